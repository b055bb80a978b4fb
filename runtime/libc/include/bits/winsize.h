/* The size of a terminal, which termios.h and sys/ioctl.h share. */
#pragma once

struct winsize {
    unsigned short ws_row, ws_col, ws_xpixel, ws_ypixel;
};
