/* The boundary to the operating system. No other folder makes a system call by itself.
 *
 * `os_call(name, ...)` makes the call of that name in 64-bit Linux's newest interface (openat, ppoll, statx), with
 * Linux's constants and records. Like the functions below, it returns a result or a negated error number. Another
 * system provides the same names, and translates. `os_wait` is the same for calls at which a thread may be cancelled.
 */
#pragma once

#include "libc.h"
#include "linux/calls.h"
#include <fcntl.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#if defined __TC_APE__ && defined __x86_64__
#include "windows/calls.h"
#else
#define ON_WINDOWS false
#define DEFER_TO_WINDOWS(name, ...)
#endif

struct itimerval;
struct rusage;
struct stat;
struct statvfs;

static inline bool os_failed(long result) { return (unsigned long)result > -4096UL; }

/* Turns a result into POSIX's form: -1 for an error, with its number in errno. */
long __posix_result(long result);
#define posix_call(...) __posix_result(os_call(__VA_ARGS__))
#define posix_wait(...) __posix_result(os_wait(__VA_ARGS__))

/* What the system told the program at its start. */
struct program {
    unsigned long *auxiliary;
    size_t page_size;
    /* The first values of thread-local variables; the rest of `tls_size` is zero. */
    const char *tls_image;
    size_t tls_image_size;
    size_t tls_size;
    size_t tls_align;
};
extern struct program __program;
extern uintptr_t __stack_chk_guard;
void __find_tls(void);
/* The environment follows the arguments. Thread-local variables must exist by now. */
_Noreturn void __start_program(int argc, char **argv);

/* Files */
static inline int os_open(const char *path, int flags, mode_t mode) {
    return os_call(openat, AT_FDCWD, path, flags | OS_LARGE_FILE, mode);
}

/* Rewrites a path that is in the system's own form, so that slashes part it and one starts it if it is absolute. */
static inline int os_use_slashes(char *path) {
    DEFER_TO_WINDOWS(use_slashes, path);
    return 0;
}

/* A path that leads to an open file. */
enum { DESCRIPTOR_PATH_SIZE = sizeof "/proc/self/fd/-2147483648" };
static inline char *os_descriptor_path(char path[DESCRIPTOR_PATH_SIZE], int fd) {
    __append_decimal(stpcpy(path, "/proc/self/fd/"), fd);
    return path;
}

/* Returns 0 or the error, and moves `offset` to the result. */
int __os_seek(int fd, off_t *offset, int whence);
int __os_status(int folder, const char *path, int flags, struct stat *status);
int __os_file_system_status(int fd, struct statvfs *status);
bool __os_is_terminal(int fd);

/* Memory */
long __os_map(void *address, size_t size, int protection, int flags, int fd, off_t offset);
/* Fresh pages of zeros, or null. */
void *__os_allocate(size_t size);
/* Named shared memory is files in this folder. The function sets errno if it fails. */
#define SHARED_MEMORY_FOLDER "/dev/shm/"
enum { SHARED_MEMORY_PATH_SIZE = sizeof SHARED_MEMORY_FOLDER + NAME_MAX };
bool __shared_memory_path(char path[SHARED_MEMORY_PATH_SIZE], const char *prefix, const char *name);

/* Time and resources */
int __os_read_clock(clockid_t clock, struct timespec *time);
int __os_interval_timer(int which, const struct itimerval *new, struct itimerval *old);
int __os_usage(int who, struct rusage *usage);
long __os_wait_for_child(pid_t child, int *status, int options, struct rusage *usage);
/* The same, where the thread must not be cancelled. */
long __os_reap(pid_t child, int *status);
/* The value of TZ that applies if it is not set. */
const char *__os_default_zone(void);
/* In pages. */
int __os_memory_size(long *total, long *available);

/* Signals. The library keeps two for itself. */
enum { SIGNAL_CANCEL = 32, SIGNAL_REPEAT_CALL = 33 };
int __os_signal_action(int number, const struct sigaction *new, struct sigaction *old);
/* Whether a signal came while `os_wait` had done nothing yet. */
bool __os_was_waiting(const ucontext_t *context);

static inline sigset_t os_block_signals(void) {
    sigset_t all = {-1};
    sigset_t old;
    os_call(rt_sigprocmask, SIG_BLOCK, &all, &old, sizeof old);
    return old;
}

static inline void os_restore_signals(sigset_t mask) { os_call(rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask); }

/* Threads */
size_t __os_tls_room(void);
/* Fills that much zeroed memory with a thread's variables, and returns its thread pointer. */
char *__os_make_tls(char *room);
char *__os_thread_pointer(void);
/* Sets `id` before the thread starts. When the thread has ended, `id` is cleared and those who sleep on it woken. */
int __os_start_thread(void (*run)(void), char *stack_top, char *thread_pointer, int *id);
long __os_fork(void);

/* Sleeping on a word of memory. A sleep returns 0, or EINTR, ETIMEDOUT or EINVAL as a positive number. */
enum { SLEEP_SHARED = 1, SLEEP_MONOTONIC = 2, SLEEP_CANCELLABLE = 4 };
int __os_sleep_while(int *word, int value, int flags, const struct timespec *deadline);
void __os_wake(int *word, int count, int flags);

/* A mutex's word holds its owner's id and these bits. The kernel reads them, to lend priority or when an owner dies. */
enum { MUTEX_OWNER = 0x3fffffff, MUTEX_OWNER_DIED = 0x40000000, MUTEX_HAS_WAITERS = INT_MIN };
int __os_lock_with_priority(int *word, int flags, const struct timespec *deadline);
int __os_unlock_with_priority(int *word, int flags);
