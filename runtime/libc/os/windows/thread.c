/* Threads and futexes. A thread runs on the stack that the library has made for it, as a fiber would. */

#include "windows.h"

_Noreturn void __run_on_stack(void (*run)(void), char *top);

/* Windows checks a thread's frames against the bounds in its environment block. */
static struct stack exchange_bounds(struct stack new) {
    enum { BASE = 1, LIMIT = 2, DEALLOCATION_STACK = 0x1478 / sizeof(char *) };
    char **block;
    __asm__("mov %%gs:0x30, %0" : "=r"(block));
    struct stack old = {NULL, block[BASE], block[LIMIT], block[DEALLOCATION_STACK]};
    block[BASE] = new.base;
    block[LIMIT] = new.limit;
    block[DEALLOCATION_STACK] = new.bottom;
    return old;
}

/* It lies at the top of the new stack. */
struct launch {
    void (*run)(void);
    char *thread_pointer;
    unsigned short x87_control;
    unsigned sse_control;
};

static NOINLINE _Noreturn void leave_home(struct launch *launch) {
    MEMORY_BASIC_INFORMATION region;
    VirtualQuery(launch, &region, sizeof region);
    __this_thread.home =
        exchange_bounds((struct stack){NULL, (char *)launch, region.AllocationBase, region.AllocationBase});
    __this_thread.home.pointer = (char *)&region;
    __run_on_stack(launch->run, (char *)launch);
}

static WINAPI DWORD begin(void *argument) {
    struct launch *launch = argument;
    __asm__ __volatile__("fldcw %0; ldmxcsr %1" : : "m"(launch->x87_control), "m"(launch->sse_control));
    TlsSetValue(THREAD_POINTER_INDEX, launch->thread_pointer);
    leave_home(launch);
}

long __windows_start_thread(void (*run)(void), char *stack_top, char *thread_pointer, int *id) {
    enum { CREATE_SUSPENDED = 4 };
    struct launch *launch = (struct launch *)((uintptr_t)stack_top & -16) - 1;
    struct windows_thread *thread = (void *)(thread_pointer + ((char *)&__this_thread - __os_thread_pointer()));
    *launch = (struct launch){run, thread_pointer};
    __asm__ __volatile__("fnstcw %0; stmxcsr %1" : "=m"(launch->x87_control), "=m"(launch->sse_control));
    HANDLE handle =
        CreateThread(NULL, HELPER_STACK_SIZE, begin, launch, CREATE_SUSPENDED | STACK_SIZE_IS_RESERVATION, id);
    if (!handle)
        return -EAGAIN;
    HOLD(&__windows_threads_lock);
    *thread = (struct windows_thread){.process = &__first_process, .handle = handle, .id = *id, .id_to_clear = id};
    thread->blocked = __this_thread.blocked;
    thread->next = __windows_threads;
    __windows_threads = thread;
    ResumeThread(handle);
    return thread->id;
}

/* Once its id is cleared, another thread may free this one's stack and variables. */
static void end(void) {
    int *id = __this_thread.id_to_clear;
    __atomic_store_n(id, 0, __ATOMIC_RELEASE);
    WakeByAddressAll(id);
    ExitThread(0);
}

void __windows_exit(void) {
    struct windows_thread *self = &__this_thread;
    struct windows_thread **link = &__windows_threads;
    AcquireSRWLockExclusive(&__windows_threads_lock);
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    ReleaseSRWLockExclusive(&__windows_threads_lock);
    CloseHandle(self->handle);
    if (!self->home.pointer)
        end();
    exchange_bounds(self->home);
    __run_on_stack(end, self->home.pointer);
}

long __windows_gettid(void) { return __this_thread.id; }
long __windows_sched_yield(void) {
    Sleep(0);
    return 0;
}

/* Those of the operations that the library uses, within one process. */
long __windows_futex(int *word, int operation, int value, const struct timespec *deadline) {
    enum { WAKE = 1, WAIT_BITSET = 9, PRIVATE = 128, REALTIME = 256 };
    switch (operation & ~(PRIVATE | REALTIME)) {
    case WAKE:
        if (value == 1)
            WakeByAddressSingle(word);
        else
            WakeByAddressAll(word);
        return 0;
    case WAIT_BITSET:
        if (is_bad_time(deadline) || __atomic_load_n(word, __ATOMIC_SEQ_CST) != value)
            return is_bad_time(deadline) ? -EINVAL : -EAGAIN;
        clockid_t clock = operation & REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
        int result = __sleep_on(word, value, deadline ? __deadline_at(clock, deadline) : NEVER);
        return result == -EINTR && !deadline ? -ERESTART : result;
    default:
        return -ENOSYS;
    }
}
