/* Clocks, sleeps and timers. */

#include "os/os.h"
#include <sys/time.h>
#include <sys/times.h>

int clock_gettime(clockid_t clock, struct timespec *time) { return __posix_result(__os_read_clock(clock, time)); }
int clock_settime(clockid_t clock, const struct timespec *time) { return posix_call(clock_settime, clock, time); }
int clock_getres(clockid_t clock, struct timespec *step) { return posix_call(clock_getres, clock, step); }

int clock_getcpuclockid(pid_t process, clockid_t *clock) {
    *clock = os_process_clock(process);
    return os_call(clock_getres, *clock, 0) == 0 ? 0 : ESRCH;
}

int timespec_get(struct timespec *time, int base) {
    return base == TIME_UTC && __os_read_clock(CLOCK_REALTIME, time) == 0 ? base : 0;
}

time_t time(time_t *result) {
    struct timespec now;
    __os_read_clock(CLOCK_REALTIME, &now);
    if (result)
        *result = now.tv_sec;
    return now.tv_sec;
}

clock_t clock(void) {
    struct timespec used;
    if (__os_read_clock(CLOCK_PROCESS_CPUTIME_ID, &used) < 0 || used.tv_sec >= LONG_MAX / CLOCKS_PER_SEC)
        return -1;
    return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / 1000;
}

clock_t times(struct tms *used) { return os_call(times, used); }

/* The difference may not fit a time_t. */
double difftime(time_t end, time_t start) {
    return end >= start ? (double)((uint64_t)end - start) : -(double)((uint64_t)start - end);
}

int gettimeofday(struct timeval *time, void *zone) {
    struct timespec now;
    __os_read_clock(CLOCK_REALTIME, &now);
    if (time)
        *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    if (zone)
        *(struct timezone *)zone = (struct timezone){0};
    return 0;
}

int settimeofday(const struct timeval *time, const struct timezone *zone) {
    if (!time || time->tv_usec < 0 || time->tv_usec >= 1000000)
        return fail(EINVAL);
    return clock_settime(CLOCK_REALTIME, &(struct timespec){time->tv_sec, time->tv_usec * 1000});
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *rest) {
    return -os_wait(clock_nanosleep, clock, flags, time, rest);
}

int nanosleep(const struct timespec *duration, struct timespec *rest) {
    return __posix_result(-clock_nanosleep(CLOCK_REALTIME, 0, duration, rest));
}

int usleep(useconds_t duration) {
    return nanosleep(&(struct timespec){duration / 1000000, duration % 1000000 * 1000}, NULL);
}

unsigned sleep(unsigned seconds) {
    struct timespec rest = {seconds};
    return nanosleep(&rest, &rest) == 0 ? 0 : rest.tv_sec;
}

int setitimer(int which, const struct itimerval *new, struct itimerval *old) {
    return __posix_result(__os_interval_timer(which, new, old));
}

int getitimer(int which, struct itimerval *value) { return setitimer(which, NULL, value); }

unsigned alarm(unsigned seconds) {
    struct itimerval old;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {seconds}}, &old);
    /* An alarm that is still to come must not look like none. */
    return old.it_value.tv_sec + (old.it_value.tv_usec >= (old.it_value.tv_sec == 0 ? 1 : 500000));
}

int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer) {
    int id;
    if (event && event->sigev_notify == SIGEV_THREAD)
        return fail(ENOTSUP);
    if (posix_call(timer_create, clock, event, &id) < 0)
        return -1;
    *timer = (timer_t)(intptr_t)id;
    return 0;
}

int timer_settime(timer_t timer, int flags, const struct itimerspec *new, struct itimerspec *old) {
    return posix_call(timer_settime, timer, flags, new, old);
}

int timer_gettime(timer_t timer, struct itimerspec *value) { return posix_call(timer_gettime, timer, value); }
int timer_getoverrun(timer_t timer) { return posix_call(timer_getoverrun, timer); }
int timer_delete(timer_t timer) { return posix_call(timer_delete, timer); }
