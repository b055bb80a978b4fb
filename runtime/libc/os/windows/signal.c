/* Signals within the process, and from the console and the processor. A thread that runs the program's code is
 * stopped and sent to its handlers. One that is in a call is woken, and runs them as the call returns. */

#include "windows.h"

#define UNBLOCKABLE (only_signal(SIGKILL) | only_signal(SIGSTOP))

static bool is_in_program(const CONTEXT *context) {
    extern const char etext[];
    return context->Rip >= IMAGE_BASE && context->Rip < (uintptr_t)etext;
}

/* x86_64.S: saves the vector registers, runs the handlers, and goes on with the registers that they leave. */
_Noreturn void __run_diverted(mcontext_t *interrupted, bool has_xsave);

/* Saves the general registers below `stack`, and changes the context into a call of the handlers. Windows cannot be
 * left to restore a copy of it, since it keeps the larger vector registers outside a CONTEXT. */
static void divert(CONTEXT *context, uintptr_t stack) {
    enum { PF_XSAVE_ENABLED = 17, TRAP_FLAG = 0x100, DIRECTION_FLAG = 0x400 };
    mcontext_t *saved = (mcontext_t *)(stack & -16) - 1;
    *saved = (mcontext_t){.gregs = {
        [REG_RDI] = context->Rdi, [REG_RSI] = context->Rsi, [REG_RBP] = context->Rbp, [REG_RBX] = context->Rbx,
        [REG_RDX] = context->Rdx, [REG_RAX] = context->Rax, [REG_RCX] = context->Rcx, [REG_RSP] = context->Rsp,
        [REG_RIP] = context->Rip, [REG_EFL] = context->EFlags,
    }};
    memcpy(&saved->gregs[REG_R8], context->R8To15, sizeof context->R8To15);
    context->Rdi = (uintptr_t)saved;
    context->Rsi = IsProcessorFeaturePresent(PF_XSAVE_ENABLED) != 0;
    context->Rsp = (uintptr_t)saved;
    context->Rip = (uintptr_t)__run_diverted;
    context->EFlags &= ~(TRAP_FLAG | DIRECTION_FLAG);
}

static bool try_to_divert(struct windows_thread *thread) {
    enum { CONTEXT_FULL = 0x10000b, RED_ZONE = 128 };
    CONTEXT context = {.ContextFlags = CONTEXT_FULL};
    SuspendThread(thread->handle);
    bool is_possible = GetThreadContext(thread->handle, &context) && !thread->is_in_call && is_in_program(&context);
    if (is_possible) {
        divert(&context, context.Rsp - RED_ZONE);
        SetThreadContext(thread->handle, &context);
    }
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
    if (thread && number && !offer(thread, number)) {
        thread->pending |= only_signal(number);
        alert(thread);
    }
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

/* What Linux would tell a handler. */
static struct fault describe_fault(int number, const EXCEPTION_POINTERS *exception) {
    const DWORD INTEGER_DIVIDE_BY_ZERO = 0xc0000094;
    const DWORD INTEGER_OVERFLOW = 0xc0000095;
    DWORD code = exception->ExceptionRecord->ExceptionCode;
    void *instruction = exception->ExceptionRecord->ExceptionAddress;
    bool has_data = exception->ExceptionRecord->NumberParameters >= 2;
    void *data = has_data ? exception->ExceptionRecord->ExceptionInformation[1] : instruction;
    if (number == SIGSEGV)
        return (struct fault){number, region_at(data).State == MEM_FREE ? SEGV_MAPERR : SEGV_ACCERR, data};
    if (number == SIGBUS)
        return (struct fault){number, BUS_ADRERR, data};
    if (number == SIGILL)
        return (struct fault){number, ILL_ILLOPN, instruction};
    if (code == INTEGER_DIVIDE_BY_ZERO || code == INTEGER_OVERFLOW)
        return (struct fault){number, FPE_INTDIV, instruction};
    return (struct fault){number, SI_KERNEL, instruction};
}

static WINAPI int catch_fault(EXCEPTION_POINTERS *exception) {
    enum { CONTINUE_SEARCH = 0, CONTINUE_EXECUTION = -1, ROOM_FOR_WINDOWS = 4096 };
    CONTEXT *context = exception->ContextRecord;
    int number = __signal_for(exception->ExceptionRecord->ExceptionCode);
    void (*handler)(int) = __first_process.actions[number].sa_handler;
    /* Generated code, and a call through a wild pointer, lie outside the program but in none of Windows' libraries. */
    bool is_own = is_in_program(context) || region_at((void *)context->Rip).Type != MEM_IMAGE;
    if (!is_own || handler == SIG_DFL || handler == SIG_IGN || __this_thread.blocked & only_signal(number))
        return CONTINUE_SEARCH;
    /* Windows would run the breakpoint again, where Linux goes on after it. */
    if (number == SIGTRAP)
        context->Rip = (uintptr_t)exception->ExceptionRecord->ExceptionAddress + 1;
    __this_thread.fault = describe_fault(number, exception);
    __this_thread.pending |= only_signal(number);
    divert(context, (uintptr_t)&number - ROOM_FOR_WINDOWS);
    return CONTINUE_EXECUTION;
}

static WINAPI BOOL catch_console_event(DWORD event) {
    enum { CTRL_C_EVENT, CTRL_BREAK_EVENT, GRACE = 5000 };
    switch (event) {
    case CTRL_C_EVENT: __post_signal(SIGINT); break;
    case CTRL_BREAK_EVENT: __post_signal(SIGQUIT); break;
    default: __post_signal(SIGHUP);
    }
    /* When the window is closed, the process ends as this returns. */
    if (event > CTRL_BREAK_EVENT)
        Sleep(GRACE);
    return true;
}

static void listen_to_system(void) {
    static bool is_listening;
    if (!__atomic_exchange_n(&is_listening, true, __ATOMIC_RELAXED)) {
        SetConsoleCtrlHandler(catch_console_event, true);
        AddVectoredExceptionHandler(false, catch_fault);
    }
}

long __windows_signal_action(int number, const struct sigaction *new, struct sigaction *old) {
    struct sigaction *action = &__this_thread.process->actions[number];
    struct sigaction previous = *action;
    if (new && only_signal(number) & UNBLOCKABLE)
        return -EINVAL;
    if (new) {
        *action = *new;
        listen_to_system();
    }
    if (old)
        *old = previous;
    return 0;
}

long __windows_rt_sigprocmask(unsigned how, const Signals *new, Signals *old) {
    Signals previous = __this_thread.blocked;
    if (new && how > SIG_SETMASK)
        return -EINVAL;
    if (new) {
        Signals wanted = *new;
        if (how == SIG_BLOCK)
            wanted = previous | *new;
        else if (how == SIG_UNBLOCK)
            wanted = previous & ~*new;
        __this_thread.blocked = wanted & ~UNBLOCKABLE;
    }
    if (__this_thread.blocked & only_signal(SIGINT))
        listen_to_system();
    if (old)
        *old = previous;
    return 0;
}

long __windows_rt_sigpending(Signals *set) {
    *set = __this_thread.pending | __pending_for_process;
    return 0;
}

long __windows_rt_sigsuspend(const sigset_t *mask) {
    lend_mask(mask);
    return __sleep_on(NULL, 0, NEVER);
}

long __windows_rt_sigtimedwait(const Signals *set, siginfo_t *details, const struct timespec *timeout) {
    struct windows_thread *self = &__this_thread;
    if (is_bad_time(timeout))
        return -EINVAL;
    Signals mask = self->blocked;
    self->awaited = *set;
    self->blocked = mask & ~*set;
    int result = __sleep_on(NULL, 0, __deadline_after(timeout));
    Signals due = due_signals(self) & *set;
    self->blocked = mask;
    self->awaited = 0;
    if (!due || !take_signal(self, due & -due))
        return result == -ETIMEDOUT ? -EAGAIN : -EINTR;
    int number = __builtin_ctzll(due) + 1;
    if (details)
        *details = (siginfo_t){.si_signo = number};
    return number;
}
