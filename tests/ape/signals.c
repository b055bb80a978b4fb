/* Signals within one process, and what a new thread needs from the machine. */

#include "../libc/show.h"
#include <fenv.h>
#include <float.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t caught;
static sigjmp_buf landing;
static int ends[2];

static void count(int number) { caught++; }
static void feed(int number) { write(ends[1], "x", 1); }

static void escape(int number, siginfo_t *details, void *context) {
    SHOW(number), SHOW((uintptr_t)details->si_addr), siglongjmp(landing, 1);
}

static void alarm_soon(void (*handler)(int), int flags, int interval) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, interval}, {0, 20000}}, NULL);
}

static void masks(void) {
    sigset_t set, pending;
    int number;
    signal(SIGUSR1, count), raise(SIGUSR1), kill(getpid(), SIGUSR1), SHOW(caught);
    sigemptyset(&set), sigaddset(&set, SIGUSR1), sigaddset(&set, SIGUSR2), sigprocmask(SIG_BLOCK, &set, NULL);
    raise(SIGUSR1), kill(getpid(), SIGUSR2), sigpending(&pending), SHOW(sigismember(&pending, SIGUSR2)), SHOW(caught);
    sigdelset(&set, SIGUSR1), sigwait(&set, &number), SHOW(number),
        SHOW_ERROR(sigtimedwait(&set, NULL, &(struct timespec){0}));
    sigaddset(&set, SIGUSR1), sigprocmask(SIG_UNBLOCK, &set, NULL), SHOW(caught), SHOW_ERROR(signal(SIGKILL, count));
}

static void interruptions(void) {
    char byte;
    pipe(ends), alarm_soon(count, 0, 5000);
    SHOW_ERROR(read(ends[0], &byte, 1)), SHOW_ERROR(pause()), SHOW(sleep(100) > 90);
    SHOW_ERROR(poll(&(struct pollfd){ends[0], POLLIN}, 1, -1));
    /* Every register must survive. */
    long double wide = 0;
    double plain = 0;
    long steps = 0;
    for (caught = 0; caught < 5; steps++)
        wide += 1, plain += 2;
    SHOW(wide == steps && plain == 2.0 * steps);
    alarm_soon(feed, SA_RESTART, 0), SHOW(read(ends[0], &byte, 1)), SHOW(alarm(100)), SHOW(alarm(0));
    signal(SIGPIPE, SIG_IGN), close(ends[0]), SHOW_ERROR(write(ends[1], "x", 1));
}

static void *use_machine(void *unused) {
    volatile long double one = 1;
    volatile char large[3 << 20];
    large[0] = 1, large[sizeof large - 1] = 2;
    SHOW(large[0] + large[sizeof large - 1]), SHOW(one + LDBL_EPSILON - one == LDBL_EPSILON),
        SHOW(fegetround() == FE_UPWARD);
    for (volatile int i = 0; i < 2; i++)
        if (sigsetjmp(landing, 1) == 0)
            *(volatile char *)24 = 0;
    return NULL;
}

int main(void) {
    pthread_t thread;
    masks(), interruptions();
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = escape, .sa_flags = SA_SIGINFO}, NULL), use_machine(NULL);
    fesetround(FE_UPWARD), pthread_create(&thread, NULL, use_machine, NULL), pthread_join(thread, NULL);
}
