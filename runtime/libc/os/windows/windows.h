/* What the files of this folder share. Together they stand in for Linux: `__windows_name` takes the arguments of the
 * system call of that name, with Linux's constants, and returns a result or a negated error number.
 *
 * They use neither malloc nor errno, and no signal handler runs within them. A call that a signal cuts short returns
 * -ERESTART if it may be made again, and otherwise -EINTR. */
#pragma once

#include "thread/thread.h"
#include "win32.h"
#include <sys/uio.h>

/* The negated error number for GetLastError. */
int __last_error(void);
static inline int checked(BOOL has_succeeded) { return has_succeeded ? 0 : __last_error(); }

/* Returns an error from the function in which it stands. */
#define TRY(call) ({ long result_ = (call); if (result_ < 0) return result_; result_; })

static inline void release_guard(SRWLOCK **lock) { ReleaseSRWLockExclusive(*lock); }
/* Holds a lock to the end of the block. */
#define HOLD(lock) __attribute__((cleanup(release_guard))) SRWLOCK *held = (AcquireSRWLockExclusive(lock), lock)

static inline void *allocate(size_t size) { return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE); }

enum { PAGE = 4096 };

static inline MEMORY_BASIC_INFORMATION region_at(const void *address) {
    MEMORY_BASIC_INFORMATION region = {.RegionSize = PAGE, .State = MEM_FREE};
    VirtualQuery(address, &region, sizeof region);
    return region;
}

/* The user and group of every process and file. */
enum { ONLY_USER = 1000 };
static inline int keep_identity(uid_t first, uid_t second) {
    return (first == -1u || first == ONLY_USER) && (second == -1u || second == ONLY_USER) ? 0 : -EPERM;
}

/* Open files */
enum kind { DISK, FOLDER, PIPE, CONSOLE, DEVICE, RANDOM, SOCKET };

struct file {
    HANDLE handle;
    enum kind kind;
    /* O_* */
    int flags;
    /* The number of descriptors that lead here. */
    int references;
    /* Windows moves the position even for a transfer at a given offset. */
    SRWLOCK position_lock;
    /* Of a folder: whether its listing has begun, and has left out a name. */
    bool is_being_listed;
    bool has_lost_entry;
    /* Of a socket: whether its connect has not been seen to succeed. */
    bool is_connecting;
};

enum { MOST_DESCRIPTORS = 2048 };

/* The child of vfork runs in its parent's thread until it calls execve, with a copy of this. */
struct process {
    struct descriptor {
        struct file *file;
        bool closes_on_exec;
    } descriptors[MOST_DESCRIPTORS];
    struct sigaction actions[NSIG];
    mode_t allowed_modes;
    /* Only such a child has these: its working folder if it has changed that, and how it ends. */
    WCHAR folder[PATH_MAX];
    void (*end)(DWORD code);
};

extern struct process __first_process;
extern SRWLOCK __descriptors_lock;

/* Null if the descriptor is not open. */
struct file *__file_of(int fd);
#define FILE_OF(fd) ({ struct file *file_ = __file_of(fd); if (!file_) return -EBADF; file_; })
/* Takes over the handle, and returns the first free descriptor from `least` on. */
int __add_file(HANDLE handle, enum kind kind, int flags, int least);
enum kind __kind_of(HANDLE handle);
void __close_descriptors(void);
long __duplicate(int fd, int flags, unsigned least);
long __windows_close(int fd);
long __windows_getrandom(void *to, size_t size);

/* These are set by the first socket and the first lock, so that other programs do not link their code. */
extern const struct socket_calls {
    long (*transfer)(struct file *, const struct iovec *, int count, bool is_write);
    int (*available)(struct file *);
    int WINAPI (*poll)(WSAPOLLFD *, DWORD, int);
    int (*missed_events)(struct file *);
    int WINAPI (*close)(HANDLE);
} *__socket_calls;
extern void (*__release_locks)(struct file *);
long __control_lock(struct file *file, int command, struct flock *range);

/* Those of POLLIN, POLLOUT and POLLHUP that hold for a file other than a socket. */
int __readiness(struct file *file);

long __read_console(struct file *file, char *to, size_t size);
long __write_console(struct file *file, const char *from, size_t size);
bool __console_has_input(HANDLE handle);
int __control_console(unsigned request, void *argument);

/* Starts to write what the shared mappings of a file hold. The first such mapping sets it. */
extern int (*__flush_mappings)(HANDLE handle);

static inline bool is_same_file(const BY_HANDLE_FILE_INFORMATION *a, const BY_HANDLE_FILE_INFORMATION *b) {
    return a->dwVolumeSerialNumber == b->dwVolumeSerialNumber && a->nFileIndexHigh == b->nFileIndexHigh
           && a->nFileIndexLow == b->nFileIndexLow;
}

/* Paths. A buffer has room for PATH_MAX characters. No file has a name that Windows would take for another, so such a
 * path gives -ENOENT, or -EINVAL if it is for a new file. */
int __windows_path(int folder, const char *path, WCHAR *result);
int __windows_new_path(int folder, const char *path, WCHAR *result);
/* Whether the last part of a path is `.` or `..`. */
bool __ends_in_dots(const char *path);
/* Turns `C:\a\b` into `/C/a/b` in place, and all the paths in a list if `separator` is a semicolon. */
void __to_posix_paths(char *text, char separator);
/* Returns the size with the null character. */
int __posix_path(const WCHAR *path, char *result, size_t room);
int __path_of_handle(HANDLE handle, WCHAR *result);
/* Returns a handle for any file or folder, or for `folder` itself if there is no path. The flags are AT_*. */
long __open_at(int folder, const char *path, int flags, DWORD access);
bool __is_link(const WCHAR *path);
/* Leaves zeros if the file cannot be opened. The flags are FILE_FLAG_*. */
BY_HANDLE_FILE_INFORMATION __look_at(const WCHAR *path, DWORD flags);
/* Removes a name. A folder must be empty. */
int __remove_path(const WCHAR *path);

static inline size_t wide_length(const WCHAR *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

/* Whether a variable has a name in any case. `name` is in capitals, and ends with its equals sign. */
static inline bool is_named(const char *variable, const char *name) {
    while (*name && to_lower(*variable) == to_lower(*name)) {
        variable++;
        name++;
    }
    return !*name;
}

/* Threads and signals. In a set of signals, bit 0 stands for signal 1. */
typedef uint64_t Signals;
static inline Signals only_signal(int number) { return 1ULL << (number - 1); }

#define HARMLESS_SIGNALS (only_signal(SIGCHLD) | only_signal(SIGCONT) | only_signal(SIGURG) | only_signal(SIGWINCH))

extern _Thread_local struct windows_thread {
    struct process *process;
    _Atomic Signals pending;
    _Atomic Signals blocked;
    _Atomic Signals awaited;
    /* How another thread can get its attention. */
    _Atomic bool is_in_call;
    _Atomic bool is_reading;
    int *_Atomic sleeps_on;
    /* The mask to go back to after ppoll or sigsuspend has let a signal in. */
    bool has_lent_mask;
    Signals usual_mask;
    /* The signal that the processor has just raised, with its si_code and si_addr. */
    struct fault { int number, code; void *address; } fault;

    HANDLE handle;
    int id;
    int *id_to_clear;
    /* The stack that Windows gave it, on which it ends. */
    struct stack { char *pointer, *base, *limit, *bottom; } home;
    struct windows_thread *next;
} __this_thread;

extern struct windows_thread *__windows_threads;
extern SRWLOCK __windows_threads_lock;
/* Those that every thread blocked when they came. */
extern _Atomic Signals __pending_for_process;

static inline Signals due_signals(struct windows_thread *thread) {
    return thread->process->end ? 0 : (thread->pending | __pending_for_process) & ~thread->blocked;
}

/* Another thread may be quicker. */
static inline bool take_signal(struct windows_thread *thread, Signals bit) {
    return __atomic_fetch_and(&thread->pending, ~bit, __ATOMIC_SEQ_CST) & bit
           || __atomic_fetch_and(&__pending_for_process, ~bit, __ATOMIC_SEQ_CST) & bit;
}

static inline void lend_mask(const sigset_t *mask) {
    if (mask) {
        __this_thread.usual_mask = __this_thread.blocked;
        __this_thread.blocked = mask->__bits;
    }
    __this_thread.has_lent_mask = mask != NULL;
}

/* For threads that run none of the program. */
enum { HELPER_STACK_SIZE = 256 << 10, STACK_SIZE_IS_RESERVATION = 0x10000 };

/* Runs the handlers of the signals that are due. Returns whether an interrupted call may go on. The handlers may
 * change the registers of the `interrupted` code, which is null at the end of a call. */
bool __deliver_signals(mcontext_t *interrupted);
bool __is_ignored(int number);
/* Sends a signal to this process. Threads that Windows has started may call it too. */
void __post_signal(int number);
/* The exit code of a process that a signal has ended. Its low byte is what a shell would report. */
#define KILLED_BY(number) (0xe0000080 + (number))
/* The signal for the code of an exception, or 0. */
int __signal_for(DWORD code);
int __start_process(const char *path, char *const argv[], char *const envp[], PROCESS_INFORMATION *started);

/* Time, in nanoseconds on the monotonic clock. */
#define NEVER INT64_MAX
#define MILLISECOND 1000000L
int64_t __now(void);
int64_t __deadline_after(const struct timespec *duration);
int64_t __deadline_at(clockid_t clock, const struct timespec *time);
/* Milliseconds, rounded up. */
DWORD __time_until(int64_t deadline, DWORD most);
/* Of a process or of CURRENT_THREAD. `usage` may be null. */
int64_t __processor_time(HANDLE owner, struct rusage *usage);
struct timespec __from_file_time(int64_t time);
int64_t __to_file_time(struct timespec time);
static inline bool is_bad_time(const struct timespec *time) {
    return time && (time->tv_sec < 0 || (unsigned long)time->tv_nsec >= 1000000000);
}

/* Returns 0, -ETIMEDOUT or -EINTR. Without a word, it is never woken. */
int __sleep_on(int *word, int value, int64_t deadline);
/* Waits that no other thread can cut short look for signals this often, in milliseconds. */
enum { LONGEST_WAIT = 50 };
