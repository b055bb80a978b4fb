/* Succeeds if curses finds a line of 9,600 baud, and can change its mode. */
#include <curses.h>
#include <termios.h>

int main(void) {
    struct termios mode;
    initscr();
    raw();
    tcgetattr(0, &mode);
    int speed = baudrate();
    endwin();
    return speed != 9600 || mode.c_lflag & (ICANON | ISIG);
}
