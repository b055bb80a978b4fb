/* Times in microseconds (POSIX). */
#pragma once

#include <sys/select.h>

#define ITIMER_REAL 0
#define ITIMER_VIRTUAL 1
#define ITIMER_PROF 2

struct itimerval {
    struct timeval it_interval, it_value;
};

struct timezone {
    int tz_minuteswest, tz_dsttime;
};

int gettimeofday(struct timeval *, void *), settimeofday(const struct timeval *, const struct timezone *);
int getitimer(int, struct itimerval *), setitimer(int, const struct itimerval *, struct itimerval *);
int utimes(const char *, const struct timeval[2]), lutimes(const char *, const struct timeval[2]);
int futimes(int, const struct timeval[2]);

#define timerisset(time) ((time)->tv_sec || (time)->tv_usec)
#define timerclear(time) ((time)->tv_sec = (time)->tv_usec = 0)
#define timercmp(a, b, relation) \
    ((a)->tv_sec == (b)->tv_sec ? (a)->tv_usec relation(b)->tv_usec : (a)->tv_sec relation(b)->tv_sec)
#define timeradd(a, b, sum) \
    ((sum)->tv_sec = (a)->tv_sec + (b)->tv_sec, (sum)->tv_usec = (a)->tv_usec + (b)->tv_usec, \
     (void)((sum)->tv_usec >= 1000000 && ((sum)->tv_sec++, (sum)->tv_usec -= 1000000)))
#define timersub(a, b, rest) \
    ((rest)->tv_sec = (a)->tv_sec - (b)->tv_sec, (rest)->tv_usec = (a)->tv_usec - (b)->tv_usec, \
     (void)((rest)->tv_usec < 0 && ((rest)->tv_sec--, (rest)->tv_usec += 1000000)))
