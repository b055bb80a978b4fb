/* Cancelling threads. `os_wait` looks for a request just before it enters the kernel, and a signal covers the time
 * from then on. A call that has had an effect is never cut short, so no descriptor or data is lost. */

#include "thread.h"
#include <pthread.h>

void __push_cleanup(struct __cleanup *cleanup, void (*run)(void *), void *argument) {
    *cleanup = (struct __cleanup){run, argument, __self.cleanups};
    __atomic_store_n(&__self.cleanups, cleanup, __ATOMIC_RELEASE);
}

void __pop_cleanup(struct __cleanup *cleanup, int should_run) {
    __self.cleanups = cleanup->__outer;
    if (should_run)
        cleanup->__run(cleanup->__argument);
}

static void end_thread(void) { pthread_exit(PTHREAD_CANCELED); }

static bool is_due(void) {
    return __atomic_load_n(&__self.is_cancelled, __ATOMIC_SEQ_CST) && !__self.refuses_cancellation;
}

static void take_note(void) {
    __due_cancellation = NULL;
    if (is_due())
        __due_cancellation = end_thread;
    if (__due_cancellation && __self.cancels_at_once)
        end_thread();
}

void pthread_testcancel(void) {
    if (is_due())
        end_thread();
}

static void handle_request(int signal, siginfo_t *details, void *interrupted) {
    ucontext_t *context = interrupted;
    take_note();
    if (!__due_cancellation)
        return;
    if (__os_was_waiting(context)) {
        os_restore_signals(context->uc_sigmask);
        end_thread();
    }
    /* This may have interrupted another handler, which interrupted a wait. The signal comes again when that ends. */
    context->uc_sigmask.__bits |= 1ULL << (SIGNAL_CANCEL - 1);
    raise(SIGNAL_CANCEL);
}

int pthread_cancel(pthread_t handle) {
    struct thread *thread = thread_of(handle);
    struct sigaction action = {.sa_sigaction = handle_request, .sa_flags = SA_SIGINFO | SA_RESTART};
    __os_signal_action(SIGNAL_CANCEL, &action, NULL);
    if (__atomic_exchange_n(&thread->is_cancelled, true, __ATOMIC_SEQ_CST))
        return 0;
    return __atomic_load_n(&thread->refuses_cancellation, __ATOMIC_SEQ_CST) ? 0 : pthread_kill(handle, SIGNAL_CANCEL);
}

static int change(bool *setting, int new, int *old) {
    if (!is_flag(new))
        return EINVAL;
    if (old)
        *old = *setting;
    __atomic_store_n(setting, new, __ATOMIC_SEQ_CST);
    take_note();
    return 0;
}

int pthread_setcancelstate(int new, int *old) { return change(&__self.refuses_cancellation, new, old); }
int pthread_setcanceltype(int new, int *old) { return change(&__self.cancels_at_once, new, old); }
