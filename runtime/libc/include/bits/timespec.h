/* A time in seconds and nanoseconds, as the kernel's 64-bit calls take it. */
#pragma once

#include <bits/types.h>

typedef __time_t time_t;

struct timespec {
    time_t tv_sec;
    long tv_nsec;
#if __SIZEOF_LONG__ == 4
    int : 32;
#endif
};
