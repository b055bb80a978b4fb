/* Timers that are read like files (Linux). */
#pragma once

#include <time.h>

#define TFD_NONBLOCK 0x800
#define TFD_CLOEXEC 0x80000
#define TFD_TIMER_ABSTIME 0x1

struct itimerspec;

int timerfd_create(int, int), timerfd_gettime(int, struct itimerspec *);
int timerfd_settime(int, int, const struct itimerspec *, struct itimerspec *);
