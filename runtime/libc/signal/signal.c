/* Sending, handling, blocking and awaiting signals. */

#include "thread/thread.h"

static bool is_signal(int number) { return number > 0 && number < NSIG; }
static unsigned long long bit_of(int number) { return 1ULL << (number - 1); }

/* A program can neither handle nor block the library's own. */
#define RESERVED (bit_of(SIGNAL_CANCEL) | bit_of(SIGNAL_REPEAT_CALL))

int sigemptyset(sigset_t *set) {
    set->__bits = 0;
    return 0;
}

int sigfillset(sigset_t *set) {
    set->__bits = ~RESERVED;
    return 0;
}

int sigaddset(sigset_t *set, int number) {
    if (!is_signal(number) || bit_of(number) & RESERVED)
        return fail(EINVAL);
    set->__bits |= bit_of(number);
    return 0;
}

int sigdelset(sigset_t *set, int number) {
    if (!is_signal(number) || bit_of(number) & RESERVED)
        return fail(EINVAL);
    set->__bits &= ~bit_of(number);
    return 0;
}

int sigismember(const sigset_t *set, int number) {
    return is_signal(number) ? (set->__bits & bit_of(number)) != 0 : fail(EINVAL);
}

int sigaction(int number, const struct sigaction *new, struct sigaction *old) {
    if (!is_signal(number) || bit_of(number) & RESERVED)
        return fail(EINVAL);
    return __posix_result(__os_signal_action(number, new, old));
}

/* As on BSD, the handler stays, and interrupted calls go on. */
void (*signal(int number, void (*handler)(int)))(int) {
    struct sigaction new = {.sa_handler = handler, .sa_flags = SA_RESTART};
    struct sigaction old;
    int result = handler == SIG_ERR ? fail(EINVAL) : sigaction(number, &new, &old);
    return result == 0 ? old.sa_handler : SIG_ERR;
}

int siginterrupt(int number, int interrupts) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0)
        return -1;
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return sigaction(number, &action, NULL);
}

int sigaltstack(const stack_t *new, stack_t *old) { return posix_call(sigaltstack, new, old); }

int pthread_sigmask(int how, const sigset_t *new, sigset_t *old) {
    sigset_t allowed = {new ? new->__bits & ~RESERVED : 0};
    return -os_call(rt_sigprocmask, how, new ? &allowed : NULL, old, sizeof *old);
}

int sigprocmask(int how, const sigset_t *new, sigset_t *old) { return __posix_result(-pthread_sigmask(how, new, old)); }
int sigpending(sigset_t *set) { return posix_call(rt_sigpending, set, sizeof *set); }
int sigsuspend(const sigset_t *mask) { return posix_wait(rt_sigsuspend, mask, sizeof *mask); }
int pause(void) { return posix_wait(ppoll, 0, 0, 0, 0, 0); }

int sigtimedwait(const sigset_t *set, siginfo_t *details, const struct timespec *timeout) {
    return posix_wait(rt_sigtimedwait, set, details, timeout, sizeof *set);
}

int sigwaitinfo(const sigset_t *set, siginfo_t *details) { return sigtimedwait(set, details, NULL); }

int sigwait(const sigset_t *set, int *number) {
    int result;
    while ((result = os_wait(rt_sigtimedwait, set, 0, 0, sizeof *set)) == -EINTR) {}
    if (result < 0)
        return -result;
    *number = result;
    return 0;
}

int kill(pid_t process, int number) { return posix_call(kill, process, number); }
int killpg(pid_t group, int number) { return group < 0 ? fail(EINVAL) : kill(-group, number); }

/* Asks for the thread's id anew, since this may be the child of vfork. */
int raise(int number) { return posix_call(tkill, os_call(gettid), number); }

int pthread_kill(pthread_t thread, int number) {
    int id = __atomic_load_n(&thread_of(thread)->id, __ATOMIC_RELAXED);
    /* A thread that has ended is still there until it is joined. */
    int result = id ? os_call(tgkill, getpid(), id, number) : 0;
    return result == -ESRCH ? 0 : -result;
}

int sigqueue(pid_t process, int number, union sigval value) {
    siginfo_t details = {.si_signo = number, .si_code = SI_QUEUE};
    details.si_pid = getpid();
    details.si_uid = getuid();
    details.si_value = value;
    return posix_call(rt_sigqueueinfo, process, number, &details);
}
