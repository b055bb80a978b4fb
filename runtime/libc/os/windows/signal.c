/* Signals within the process, and from the console and the processor. A thread that runs the program's code is
 * stopped and sent to its handlers. One that is in a call is woken, and runs them as the call returns. */

#include "windows.h"

#define UNBLOCKABLE (only_signal(SIGKILL) | only_signal(SIGSTOP))

static bool is_in_program(const CONTEXT *context) {
    extern const char etext[];
    return context->Rip >= IMAGE_BASE && context->Rip < (uintptr_t)etext;
}

static void run_diverted(const CONTEXT *interrupted) {
    __asm__ __volatile__("cld; emms");
    __deliver_signals();
    NtContinue(interrupted, false);
}

/* Saves the context below `stack`, and changes it into a call of the handlers. */
static void divert(CONTEXT *context, uintptr_t stack) {
    CONTEXT *saved = (CONTEXT *)(stack & -16) - 1;
    *saved = *context;
    context->Rdi = (uintptr_t)saved;
    context->Rsp = (uintptr_t)saved - sizeof(void *);
    context->Rip = (uintptr_t)run_diverted;
}

static bool try_to_divert(struct windows_thread *thread) {
    enum { CONTEXT_FULL = 0x10000b, RED_ZONE = 128 };
    CONTEXT context = {.ContextFlags = CONTEXT_FULL};
    SuspendThread(thread->handle);
    bool is_possible = GetThreadContext(thread->handle, &context) && !thread->is_in_call && is_in_program(&context);
    if (is_possible)
        divert(&context, context.Rsp - RED_ZONE), SetThreadContext(thread->handle, &context);
    ResumeThread(thread->handle);
    return is_possible;
}

/* A thread may be just about to wait, so this is repeated until it has noticed. The caller holds the list's lock. */
static void alert(struct windows_thread *thread) {
    enum { ATTEMPTS = 2 * LONGEST_WAIT };
    if (thread->id == GetCurrentThreadId())
        return;
    for (int i = 0; i < ATTEMPTS && due_signals(thread) && (thread->is_in_call || !try_to_divert(thread)); i++) {
        int *word = thread->sleeps_on;
        if (word)
            WakeByAddressAll(word);
        if (thread->is_reading)
            CancelSynchronousIo(thread->handle);
        Sleep(i > 0);
    }
}

/* Returns whether the thread takes it now. */
static bool offer(struct windows_thread *thread, int number) {
    if (thread->blocked & only_signal(number))
        return false;
    bool is_awaited = thread->awaited & only_signal(number);
    if (!is_awaited && __is_ignored(number))
        return true;
    /* The thread might be in a call that cannot be cut short. */
    if (!is_awaited && __first_process.actions[number].sa_handler == SIG_DFL)
        TerminateProcess(CURRENT_PROCESS, KILLED_BY(number));
    thread->pending |= only_signal(number);
    alert(thread);
    return true;
}

void __post_signal(int number) {
    HOLD(&__windows_threads_lock);
    /* As on Linux, the first thread is preferred. It is the last in the list. */
    struct windows_thread *chosen = NULL;
    for (struct windows_thread *thread = __windows_threads; thread; thread = thread->next)
        chosen = thread->blocked & only_signal(number) ? chosen : thread;
    if (chosen && offer(chosen, number))
        return;
    __pending_for_process |= only_signal(number);
    for (struct windows_thread *thread = __windows_threads; thread; thread = thread->next)
        alert(thread);
}

long __windows_tkill(int id, unsigned number) {
    if (number >= NSIG)
        return -EINVAL;
    if (number && __this_thread.process->end && id == __this_thread.id)
        __this_thread.process->end(KILLED_BY(number));
    HOLD(&__windows_threads_lock);
    struct windows_thread *thread = __windows_threads;
    while (thread && thread->id != id)
        thread = thread->next;
    if (thread && number && !offer(thread, number))
        thread->pending |= only_signal(number), alert(thread);
    return thread ? 0 : -ESRCH;
}

long __windows_tgkill(int process, int id, int number) { return __windows_tkill(id, number); }

int __signal_for(DWORD code) {
    switch (code) {
    case 0xc0000005: case 0xc00000fd: return SIGSEGV;
    case 0xc0000006: case 0x80000002: return SIGBUS;
    case 0xc000001d: case 0xc0000096: return SIGILL;
    case 0xc000008d ... 0xc0000095: case 0xc00002b4: case 0xc00002b5: return SIGFPE;
    case 0x80000003: return SIGTRAP;
    case 0xc000013a: return SIGINT;
    case KILLED_BY(1) ... KILLED_BY(NSIG - 1): return code - KILLED_BY(0);
    default: return 0;
    }
}

static WINAPI int catch_fault(EXCEPTION_POINTERS *fault) {
    enum { CONTINUE_SEARCH = 0, CONTINUE_EXECUTION = -1, ROOM_FOR_WINDOWS = 4096 };
    int number = __signal_for(fault->ExceptionRecord->ExceptionCode);
    void (*handler)(int) = __first_process.actions[number].sa_handler;
    /* A call through a wild pointer leaves the program too. */
    bool is_own = is_in_program(fault->ContextRecord) || fault->ContextRecord->Rip < IMAGE_BASE;
    if (!is_own || handler == SIG_DFL || handler == SIG_IGN || __this_thread.blocked & only_signal(number))
        return CONTINUE_SEARCH;
    bool has_address = number == SIGSEGV && fault->ExceptionRecord->NumberParameters >= 2;
    __this_thread.fault_address =
        has_address ? fault->ExceptionRecord->ExceptionInformation[1] : fault->ExceptionRecord->ExceptionAddress;
    __this_thread.pending |= only_signal(number);
    divert(fault->ContextRecord, (uintptr_t)&number - ROOM_FOR_WINDOWS);
    return CONTINUE_EXECUTION;
}

static WINAPI BOOL catch_console_event(DWORD event) {
    enum { CTRL_C_EVENT, CTRL_BREAK_EVENT, GRACE = 5000 };
    __post_signal(event == CTRL_C_EVENT ? SIGINT : event == CTRL_BREAK_EVENT ? SIGQUIT : SIGHUP);
    /* When the window is closed, the process ends as this returns. */
    if (event > CTRL_BREAK_EVENT)
        Sleep(GRACE);
    return true;
}

static void listen_to_system(void) {
    static bool is_listening;
    if (!__atomic_exchange_n(&is_listening, true, __ATOMIC_RELAXED))
        SetConsoleCtrlHandler(catch_console_event, true), AddVectoredExceptionHandler(false, catch_fault);
}

long __windows_signal_action(int number, const struct sigaction *new, struct sigaction *old) {
    struct sigaction *action = &__this_thread.process->actions[number], previous = *action;
    if (new && only_signal(number) & UNBLOCKABLE)
        return -EINVAL;
    if (new)
        *action = *new, listen_to_system();
    if (old)
        *old = previous;
    return 0;
}

long __windows_rt_sigprocmask(unsigned how, const Signals *new, Signals *old) {
    Signals previous = __this_thread.blocked;
    if (new && how > SIG_SETMASK)
        return -EINVAL;
    if (new) {
        Signals wanted = how == SIG_BLOCK ? previous | *new : how == SIG_UNBLOCK ? previous & ~*new : *new;
        __this_thread.blocked = wanted & ~UNBLOCKABLE;
    }
    if (__this_thread.blocked & only_signal(SIGINT))
        listen_to_system();
    if (old)
        *old = previous;
    return 0;
}

long __windows_rt_sigpending(Signals *set) { return *set = __this_thread.pending | __pending_for_process, 0; }

long __windows_rt_sigsuspend(const sigset_t *mask) { return lend_mask(mask), __sleep_on(NULL, 0, NEVER); }

long __windows_rt_sigtimedwait(const Signals *set, siginfo_t *details, const struct timespec *timeout) {
    struct windows_thread *self = &__this_thread;
    if (is_bad_time(timeout))
        return -EINVAL;
    Signals mask = self->blocked;
    self->awaited = *set, self->blocked = mask & ~*set;
    int result = __sleep_on(NULL, 0, __deadline_after(timeout));
    Signals due = due_signals(self) & *set;
    self->blocked = mask, self->awaited = 0;
    if (!due || !take_signal(self, due & -due))
        return result == -ETIMEDOUT ? -EAGAIN : -EINTR;
    int number = __builtin_ctzll(due) + 1;
    if (details)
        *details = (siginfo_t){.si_signo = number};
    return number;
}
