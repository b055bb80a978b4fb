/* Child processes. Windows cannot fork, but it can do what vfork and execve do together: the child is at first only a
 * copy of the parent's tables, which its thread works on. execve starts the real process and returns to the parent. */

#include "windows.h"
#include <setjmp.h>
#include <sys/resource.h>
#include <sys/wait.h>

static struct child {
    /* Null if it ended before execve. */
    HANDLE handle;
    pid_t id;
    DWORD code;
} children[1024];

static SRWLOCK children_lock;

struct unborn {
    struct process process;
    struct child *entry;
    Signals parents_mask;
    jmp_buf parent;
};

/* The id of an entry whose child has not yet called execve. */
enum { RESERVED = -1 };

_Noreturn void __jump(jmp_buf target, int value);

static WINAPI DWORD announce_end(void *handle) {
    WaitForSingleObject(handle, INFINITE);
    CloseHandle(handle);
    __post_signal(SIGCHLD);
    return 0;
}

/* A child gets a thread that sends SIGCHLD, if the program has shown interest in that. */
static void watch(HANDLE child) {
    if (__is_ignored(SIGCHLD) && !(__this_thread.blocked & only_signal(SIGCHLD)))
        return;
    if (!child)
        __post_signal(SIGCHLD);
    else if (DuplicateHandle(CURRENT_PROCESS, child, CURRENT_PROCESS, &child, SYNCHRONIZE, false, 0))
        CloseHandle(CreateThread(NULL, HELPER_STACK_SIZE, announce_end, child, STACK_SIZE_IS_RESERVATION, NULL));
}

static _Noreturn void return_to_parent(struct child child) {
    struct windows_thread *self = &__this_thread;
    struct unborn *unborn = (struct unborn *)self->process;
    jmp_buf parent = {*unborn->parent};
    __close_descriptors();
    self->blocked = unborn->parents_mask;
    self->process = &__first_process;
    AcquireSRWLockExclusive(&children_lock);
    *unborn->entry = child;
    watch(child.handle);
    ReleaseSRWLockExclusive(&children_lock);
    VirtualFree(unborn, 0, MEM_RELEASE);
    __deliver_signals(NULL);
    __jump(parent, child.id);
}

/* No process of Windows has an odd id. */
static void end_unborn(DWORD code) {
    struct child *entry = ((struct unborn *)__this_thread.process)->entry;
    return_to_parent((struct child){NULL, 2 * (entry - children) + 3, code});
}

static struct child *reserve_entry(void) {
    HOLD(&children_lock);
    for (struct child *child = children; child < children + LENGTH(children); child++)
        if (child->id == 0) {
            child->id = RESERVED;
            return child;
        }
    return NULL;
}

static long begin_child(void) {
    struct unborn *unborn = __this_thread.process->end ? NULL : allocate(sizeof *unborn);
    if (unborn)
        unborn->entry = reserve_entry();
    if (!unborn || !unborn->entry) {
        VirtualFree(unborn, 0, MEM_RELEASE);
        return -EAGAIN;
    }
    HOLD(&__descriptors_lock);
    unborn->process = __first_process;
    unborn->process.end = end_unborn;
    unborn->parents_mask = __this_thread.blocked;
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        if (__file_of(fd))
            __file_of(fd)->references++;
    __this_thread.process = &unborn->process;
    return (long)unborn->parent;
}

/* Returns the buffer in which vfork notes the way back. */
long __begin_child(void) { return __portable_call((long)begin_child); }

/* Without a parent to return to, the process stays only to pass on its successor's exit code. */
static _Noreturn void make_way(HANDLE successor) {
    DWORD code;
    __first_process.actions[SIGINT].sa_handler = __first_process.actions[SIGQUIT].sa_handler = SIG_IGN;
    SetConsoleCtrlHandler(NULL, true);
    __close_descriptors();
    AcquireSRWLockExclusive(&__windows_threads_lock);
    for (struct windows_thread *thread = __windows_threads; thread; thread = thread->next)
        if (thread != &__this_thread)
            SuspendThread(thread->handle);
    WaitForSingleObject(successor, INFINITE);
    GetExitCodeProcess(successor, &code);
    for (;;)
        TerminateProcess(CURRENT_PROCESS, code);
}

long __windows_execve(const char *path, char *const argv[], char *const envp[]) {
    PROCESS_INFORMATION started;
    TRY(__start_process(path, argv, envp, &started));
    CloseHandle(started.hThread);
    if (!__this_thread.process->end)
        make_way(started.hProcess);
    return_to_parent((struct child){started.hProcess, started.dwProcessId});
}

static int collect(struct child *child, int *status, struct rusage *usage) {
    if (usage)
        *usage = (struct rusage){0};
    if (child->handle) {
        GetExitCodeProcess(child->handle, &child->code);
        if (usage)
            __processor_time(child->handle, usage);
        CloseHandle(child->handle);
    }
    /* A code that does not fit must not look like success. */
    int number = __signal_for(child->code);
    int low = child->code & 0xff;
    int id = child->id;
    if (status)
        *status = number ? number : (child->code && !low ? 0xff : low) << 8;
    *child = (struct child){0};
    return id;
}

/* There are no process groups, so any id below 1 stands for all children. */
long __windows_wait4(pid_t id, int *status, int options, struct rusage *usage) {
    enum { MAXIMUM_WAIT_OBJECTS = 64 };
    for (;;) {
        HANDLE running[MAXIMUM_WAIT_OBJECTS];
        size_t count = 0;
        {
            HOLD(&children_lock);
            for (struct child *child = children; child < children + LENGTH(children); child++) {
                if (child->id <= 0 || (id > 0 && child->id != id))
                    continue;
                if (!child->handle || WaitForSingleObject(child->handle, 0) == 0)
                    return collect(child, status, usage);
                if (count < LENGTH(running))
                    running[count++] = child->handle;
            }
        }
        if (count == 0 || options & WNOHANG)
            return count == 0 ? -ECHILD : 0;
        if (due_signals(&__this_thread))
            return -ERESTART;
        WaitForMultipleObjects(count, running, false, LONGEST_WAIT);
    }
}

long __windows_getpid(void) { return GetCurrentProcessId(); }

/* Another process can only be ended. Its handlers do not run. */
long __windows_kill(pid_t id, unsigned number) {
    enum { PROCESS_TERMINATE = 1 };
    if (number >= NSIG)
        return -EINVAL;
    if (id == GetCurrentProcessId()) {
        if (number)
            __post_signal(number);
        return 0;
    }
    if (id <= 0 || (number >= SIGSTOP && number <= SIGTTOU))
        return -ENOSYS;
    HANDLE process = id % 2 ? NULL : OpenProcess(number ? PROCESS_TERMINATE : SYNCHRONIZE, false, id);
    if (!process)
        return id % 2 == 0 && GetLastError() == ERROR_ACCESS_DENIED ? -EPERM : -ESRCH;
    if (number && !(only_signal(number) & HARMLESS_SIGNALS))
        TerminateProcess(process, KILLED_BY(number));
    CloseHandle(process);
    return 0;
}
