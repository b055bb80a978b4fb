/* What every call has in common: errors, and the signals that are handled when it returns. */

#include "windows.h"

bool __is_windows;
struct process __first_process;
_Thread_local struct windows_thread __this_thread;
struct windows_thread *__windows_threads;
SRWLOCK __windows_threads_lock;
_Atomic Signals __pending_for_process;

int __last_error(void) {
    static const struct {
        unsigned short code;
        unsigned short error;
    } ERRORS[] = {
        {1, EINVAL},         {2, ENOENT},      {3, ENOENT},    {4, EMFILE},     {5, EACCES},    {6, EBADF},
        {8, ENOMEM},         {14, ENOMEM},     {15, ENOENT},   {17, EXDEV},     {19, EROFS},    {21, ENXIO},
        {32, EBUSY},         {33, EAGAIN},     {39, ENOSPC},   {50, ENOTSUP},   {53, ENOENT},   {67, ENOENT},
        {80, EEXIST},        {87, EINVAL},     {109, EPIPE},   {112, ENOSPC},   {123, ENOENT},  {131, EINVAL},
        {145, ENOTEMPTY},    {161, ENOENT},    {183, EEXIST},  {193, ENOEXEC},  {216, ENOEXEC}, {232, EPIPE},
        {206, ENAMETOOLONG}, {233, EPIPE},     {267, ENOTDIR}, {303, ENOENT},   {487, ENOMEM},  {995, ERESTART},
        {998, EFAULT},       {1113, EILSEQ},   {1142, EMLINK}, {1224, ETXTBSY}, {1314, EPERM},  {1455, ENOMEM},
        {1784, EFAULT},      {1921, ELOOP},
    };
    DWORD code = GetLastError();
    for (size_t i = 0; i < LENGTH(ERRORS); i++)
        if (ERRORS[i].code == code)
            return -ERRORS[i].error;
    return -EIO;
}

bool __is_ignored(int number) {
    void (*handler)(int) = __first_process.actions[number].sa_handler;
    return handler == SIG_IGN || (handler == SIG_DFL && only_signal(number) & HARMLESS_SIGNALS);
}

static void return_mask(struct windows_thread *self) {
    if (self->has_lent_mask) {
        self->blocked = self->usual_mask;
        self->has_lent_mask = false;
    }
}

/* Returns whether an interrupted call may go on. */
static bool run_handler(struct windows_thread *self, int number, mcontext_t *interrupted) {
    struct sigaction action = __first_process.actions[number];
    if (action.sa_handler == SIG_DFL)
        TerminateProcess(CURRENT_PROCESS, KILLED_BY(number));
    if (action.sa_flags & SA_RESETHAND)
        __first_process.actions[number].sa_handler = SIG_DFL;
    return_mask(self);
    siginfo_t details = {.si_signo = number};
    if (number == self->fault.number) {
        details.si_code = self->fault.code;
        details.si_addr = self->fault.address;
        self->fault.number = 0;
    }
    ucontext_t context = {.uc_sigmask = {self->blocked}};
    if (interrupted)
        context.uc_mcontext = *interrupted;
    self->blocked |= action.sa_mask.__bits | (action.sa_flags & SA_NODEFER ? 0 : only_signal(number));
    self->is_in_call = false;
    action.sa_sigaction(number, &details, &context);
    self->is_in_call = true;
    if (interrupted)
        *interrupted = context.uc_mcontext;
    self->blocked = context.uc_sigmask.__bits;
    return action.sa_flags & SA_RESTART;
}

/* A signal that comes once `is_in_call` is false interrupts the thread wherever it is. */
bool __deliver_signals(mcontext_t *interrupted) {
    struct windows_thread *self = &__this_thread;
    for (bool restarts = true;;) {
        if (!due_signals(self))
            return_mask(self);
        self->is_in_call = false;
        Signals due = due_signals(self);
        if (!due)
            return restarts;
        self->is_in_call = true;
        int number = __builtin_ctzll(due) + 1;
        if (take_signal(self, due & -due) && !__is_ignored(number))
            restarts &= run_handler(self, number, interrupted);
    }
}

typedef long Call(long, long, long, long, long, long);

static long make(bool may_cancel, Call *call, long a, long b, long c, long d, long e, long f) {
    long result = -ERESTART;
    bool restarts = true;
    for (;;) {
        if (may_cancel && (result == -ERESTART || result == -EINTR) && __due_cancellation)
            __due_cancellation();
        if (result != -ERESTART || !restarts)
            return result == -ERESTART ? -EINTR : result;
        __this_thread.is_in_call = true;
        result = call(a, b, c, d, e, f);
        restarts = __deliver_signals(NULL);
    }
}

long __windows_call(Call *call, long a, long b, long c, long d, long e, long f) {
    return make(false, call, a, b, c, d, e, f);
}

long __windows_wait(Call *call, long a, long b, long c, long d, long e, long f) {
    return make(true, call, a, b, c, d, e, f);
}
