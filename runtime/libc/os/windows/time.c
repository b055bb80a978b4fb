/* Clocks, sleeps, the interval timer and the time zone. */

#include "windows.h"
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>

#define SECOND 1000000000L
/* Windows counts steps of 100 ns, since 1601. */
#define STEP 100
#define STEPS_PER_SECOND (SECOND / STEP)
#define SECONDS_BEFORE_1970 11644473600

struct timespec __from_file_time(int64_t time) {
    return (struct timespec){time / STEPS_PER_SECOND - SECONDS_BEFORE_1970, time % STEPS_PER_SECOND * STEP};
}

int64_t __to_file_time(struct timespec time) {
    return (time.tv_sec + SECONDS_BEFORE_1970) * STEPS_PER_SECOND + time.tv_nsec / STEP;
}

int64_t __now(void) {
    int64_t count;
    int64_t rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return count / rate * SECOND + count % rate * SECOND / rate;
}

int64_t __processor_time(HANDLE owner, struct rusage *usage) {
    int64_t start;
    int64_t end;
    int64_t kernel;
    int64_t user;
    (owner == CURRENT_THREAD ? GetThreadTimes : GetProcessTimes)(owner, &start, &end, &kernel, &user);
    if (usage)
        *usage = (struct rusage){{user / STEPS_PER_SECOND, user % STEPS_PER_SECOND / 10},
                                 {kernel / STEPS_PER_SECOND, kernel % STEPS_PER_SECOND / 10}};
    return (kernel + user) * STEP;
}

static int64_t read_clock(clockid_t clock) {
    int64_t steps;
    switch (clock) {
    case CLOCK_REALTIME: case CLOCK_REALTIME_COARSE:
        GetSystemTimePreciseAsFileTime(&steps);
        return (steps - SECONDS_BEFORE_1970 * STEPS_PER_SECOND) * STEP;
    case CLOCK_MONOTONIC: case CLOCK_MONOTONIC_RAW: case CLOCK_MONOTONIC_COARSE: case CLOCK_BOOTTIME:
        return __now();
    case CLOCK_PROCESS_CPUTIME_ID: case CLOCK_THREAD_CPUTIME_ID:
        return __processor_time(clock == CLOCK_THREAD_CPUTIME_ID ? CURRENT_THREAD : CURRENT_PROCESS, NULL);
    default:
        return -EINVAL;
    }
}

static struct timespec split(int64_t time) { return (struct timespec){time / SECOND, time % SECOND}; }

long __windows_clock_gettime(clockid_t clock, struct timespec *time) {
    *time = split(TRY(read_clock(clock)));
    return 0;
}

long __windows_clock_getres(clockid_t clock, struct timespec *step) {
    TRY(read_clock(clock));
    if (step)
        *step = split(STEP);
    return 0;
}

long __windows_getrusage(int who, struct rusage *usage) {
    if (who == RUSAGE_CHILDREN)
        return -ENOSYS;
    __processor_time(who == RUSAGE_SELF ? CURRENT_PROCESS : CURRENT_THREAD, usage);
    return 0;
}

static clock_t ticks(struct timeval time) { return time.tv_sec * 100 + time.tv_usec / 10000; }

long __windows_times(struct tms *used) {
    struct rusage usage;
    __processor_time(CURRENT_PROCESS, &usage);
    if (used)
        *used = (struct tms){ticks(usage.ru_utime), ticks(usage.ru_stime)};
    return __now() / (SECOND / 100);
}

static int64_t deadline_from(int64_t origin, const struct timespec *time) {
    return !time || time->tv_sec > NEVER / 2 / SECOND ? NEVER : origin + time->tv_sec * SECOND + time->tv_nsec;
}

int64_t __deadline_after(const struct timespec *duration) { return deadline_from(__now(), duration); }

int64_t __deadline_at(clockid_t clock, const struct timespec *time) {
    int64_t reading = read_clock(clock);
    return deadline_from(__now() - reading, time);
}

DWORD __time_until(int64_t deadline, DWORD most) {
    int64_t left = deadline - __now();
    return left <= 0 ? 0 : MIN((left - 1) / MILLISECOND + 1, most);
}

int __sleep_on(int *word, int value, int64_t deadline) {
    struct windows_thread *self = &__this_thread;
    int own = value;
    int result;
    self->sleeps_on = word ? word : &own;
    for (;;) {
        DWORD left = __time_until(deadline, INFINITE - 1);
        if (due_signals(self))
            result = -EINTR;
        else
            result = left == 0 ? -ETIMEDOUT : 0;
        if (result)
            break;
        if (WaitOnAddress(self->sleeps_on, &value, sizeof value, left) && word
            && (*word != value || !due_signals(self)))
            break;
    }
    self->sleeps_on = NULL;
    return result;
}

long __windows_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *rest) {
    TRY(is_bad_time(time) ? -EINVAL : read_clock(clock));
    int64_t deadline = flags & TIMER_ABSTIME ? __deadline_at(clock, time) : __deadline_after(time);
    if (__sleep_on(NULL, 0, deadline) != -EINTR)
        return 0;
    int64_t left = deadline - __now();
    if (rest && !(flags & TIMER_ABSTIME))
        *rest = split(MAX(left, 0));
    return -EINTR;
}

/* A thread of its own sends SIGALRM. */
static struct {
    SRWLOCK lock;
    HANDLE thread;
    int64_t deadline;
    int64_t interval;
} timer = {.deadline = NEVER};

static WINAPI DWORD run_timer(void *unused) {
    for (;;) {
        AcquireSRWLockExclusive(&timer.lock);
        int64_t now = __now();
        bool is_due = now >= timer.deadline;
        if (is_due)
            timer.deadline = timer.interval ? MAX(timer.deadline + timer.interval, now) : NEVER;
        int64_t deadline = timer.deadline;
        ReleaseSRWLockExclusive(&timer.lock);
        if (is_due)
            __post_signal(SIGALRM);
        WaitOnAddress(&timer.deadline, &deadline, sizeof deadline, __time_until(deadline, INFINITE - 1));
    }
}

static int64_t joined(struct timeval time) {
    return MIN(time.tv_sec, NEVER / 4 / SECOND) * SECOND + time.tv_usec * 1000;
}
static struct timeval in_microseconds(int64_t time) { return (struct timeval){time / SECOND, time % SECOND / 1000}; }

long __windows_setitimer(int which, const struct itimerval *new, struct itimerval *old) {
    if (which != ITIMER_REAL)
        return -ENOSYS;
    HOLD(&timer.lock);
    int64_t now = __now();
    int64_t left = timer.deadline == NEVER ? 0 : MAX(timer.deadline - now, 1000);
    *old = (struct itimerval){in_microseconds(timer.interval), in_microseconds(left)};
    if (!new)
        return 0;
    timer.interval = joined(new->it_interval);
    timer.deadline = joined(new->it_value) ? now + joined(new->it_value) : NEVER;
    WakeByAddressAll(&timer.deadline);
    timer.thread =
        timer.thread ?: CreateThread(NULL, HELPER_STACK_SIZE, run_timer, NULL, STACK_SIZE_IS_RESERVATION, NULL);
    return timer.thread ? 0 : -EAGAIN;
}

long __windows_getitimer(int which, struct itimerval *value) { return __windows_setitimer(which, NULL, value); }

/* A name such as <+0130>, as in the time zone database, and the offset. `west` counts minutes. */
static char *append_offset(char *to, int west) {
    int hours = abs(west) / 60;
    int minutes = abs(west) % 60;
    char name[] = {
        '<', west > 0 ? '-' : '+', '0' + hours / 10, '0' + hours % 10, '0' + minutes / 10, '0' + minutes % 10, 0};
    name[minutes ? 6 : 4] = 0;
    to = __append_decimal(stpcpy(stpcpy(to, name), west < 0 ? ">-" : ">"), hours);
    return __append_decimal(stpcpy(to, ":"), minutes);
}

static char *append_date(char *to, SYSTEMTIME date) {
    const int fields[] = {date.wMonth, date.wDay, date.wDayOfWeek, date.wHour, date.wMinute};
    *to++ = ',';
    for (size_t i = 0; i < LENGTH(fields); i++) {
        *to++ = "M../:"[i];
        to = __append_decimal(to, fields[i]);
    }
    return to;
}

/* This year's rule, as a value for TZ. */
long __windows_default_zone(void) {
    static char rule[96];
    TIME_ZONE_INFORMATION zone = {0};
    GetTimeZoneInformation(&zone);
    char *end = append_offset(rule, zone.Bias + zone.Standard.Bias);
    if (zone.Daylight.Date.wMonth != 0)
        append_date(append_date(append_offset(end, zone.Bias + zone.Daylight.Bias), zone.Daylight.Date),
                    zone.Standard.Date);
    return (long)rule;
}
