/* The system calls whose arguments or records differ between architectures, or from the library's. */

#include "os/os.h"
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <termios.h>

enum { STATX_BASIC_STATS = 0x7ff, MMAP2_UNIT = 4096 };

int __os_seek(int fd, off_t *offset, int whence) {
#ifndef __LP64__
    return os_call(_llseek, fd, *offset >> 32, *offset, offset, whence);
#else
    long result = os_call(lseek, fd, *offset, whence);
    if (os_failed(result))
        return result;
    *offset = result;
    return 0;
#endif
}

/* The one record of a file's status that is the same on every architecture. */
struct statx {
    uint32_t mask;
    uint32_t block_size;
    uint64_t attributes;
    uint32_t links, uid, gid, mode : 16, : 16;
    uint64_t inode;
    uint64_t size;
    uint64_t blocks;
    uint64_t attributes_mask;
    struct {
        int64_t seconds;
        uint32_t nanoseconds;
        uint32_t reserved;
    } accessed, born, changed, modified;
    uint32_t special_major;
    uint32_t special_minor;
    uint32_t device_major;
    uint32_t device_minor;
    uint64_t reserved[14];
};

int __os_status(int folder, const char *path, int flags, struct stat *status) {
    DEFER_TO_WINDOWS(status, folder, path, flags, status);
    struct statx file;
    int result = linux_call(statx, folder, path, flags | AT_NO_AUTOMOUNT, STATX_BASIC_STATS, &file);
    if (result < 0)
        return result;
    *status = (struct stat){
        .st_dev = makedev(file.device_major, file.device_minor),
        .st_rdev = makedev(file.special_major, file.special_minor),
        .st_ino = file.inode,
        .st_mode = file.mode,
        .st_nlink = file.links,
        .st_uid = file.uid,
        .st_gid = file.gid,
        .st_size = file.size,
        .st_blksize = file.block_size,
        .st_blocks = file.blocks,
        .st_atim = {file.accessed.seconds, file.accessed.nanoseconds},
        .st_mtim = {file.modified.seconds, file.modified.nanoseconds},
        .st_ctim = {file.changed.seconds, file.changed.nanoseconds},
    };
    return 0;
}

int __os_file_system_status(int fd, struct statvfs *status) {
    DEFER_TO_WINDOWS(file_system_status, fd, status);
    enum { FLAGS_ARE_VALID = 0x20 };
    struct {
        unsigned long type;
        unsigned long block_size;
        uint64_t blocks;
        uint64_t free_blocks;
        uint64_t available_blocks;
        uint64_t files;
        uint64_t free_files;
        unsigned id[2];
        unsigned long longest_name;
        unsigned long fragment_size;
        unsigned long flags;
        unsigned long reserved[4];
    } system;
#ifndef __LP64__
    int result = os_call(fstatfs64, fd, sizeof system, &system);
#else
    int result = linux_call(fstatfs, fd, &system);
#endif
    if (result < 0)
        return result;
    *status = (struct statvfs){
        .f_bsize = system.block_size,
        .f_frsize = system.fragment_size,
        .f_blocks = system.blocks,
        .f_bfree = system.free_blocks,
        .f_bavail = system.available_blocks,
        .f_files = system.files,
        .f_ffree = system.free_files,
        .f_favail = system.free_files,
        .f_fsid = (uint64_t)system.id[1] << 32 | system.id[0],
        .f_flag = system.flags & ~FLAGS_ARE_VALID,
        .f_namemax = system.longest_name,
    };
    return 0;
}

bool __os_is_terminal(int fd) {
    DEFER_TO_WINDOWS(is_terminal, fd);
    struct termios settings;
    return linux_call(ioctl, fd, TCGETS, &settings) == 0;
}

long __os_map(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
#ifndef __LP64__
    if (offset % MMAP2_UNIT != 0 || (uint64_t)offset / MMAP2_UNIT > ULONG_MAX)
        return -EINVAL;
    return os_call(mmap2, address, size, protection, flags, fd, (uint64_t)offset / MMAP2_UNIT);
#else
    return os_call(mmap, address, size, protection, flags, fd, offset);
#endif
}

static long allocate(size_t size) {
    enum { ACCESS = PROT_READ | PROT_WRITE, FLAGS = MAP_PRIVATE | MAP_ANONYMOUS };
    DEFER_TO_WINDOWS(allocate, size);
#ifndef __LP64__
    return linux_call(mmap2, NULL, size, ACCESS, FLAGS, -1, 0);
#else
    return linux_call(mmap, NULL, size, ACCESS, FLAGS, -1, 0);
#endif
}

void *__os_allocate(size_t size) {
    long result = allocate(size);
    return os_failed(result) ? NULL : (void *)result;
}

/* The calls that take a `struct timeval` have no version for 64-bit times. */
struct old_timeval {
    long seconds;
    long microseconds;
};

static struct timeval widened(struct old_timeval time) { return (struct timeval){time.seconds, time.microseconds}; }

static struct old_timeval narrowed(struct timeval time) {
    return (struct old_timeval){MIN(time.tv_sec, LONG_MAX), time.tv_usec};
}

int __os_interval_timer(int which, const struct itimerval *new, struct itimerval *old) {
    struct old_timeval wanted[2];
    struct old_timeval previous[2];
    if (new) {
        wanted[0] = narrowed(new->it_interval);
        wanted[1] = narrowed(new->it_value);
    }
    int result = new ? os_call(setitimer, which, wanted, previous) : os_call(getitimer, which, previous);
    if (old && result == 0)
        *old = (struct itimerval){widened(previous[0]), widened(previous[1])};
    return result;
}

struct old_usage {
    struct old_timeval user;
    struct old_timeval system;
    long counts[14];
};

static void widen_usage(struct rusage *usage, const struct old_usage *old) {
    usage->ru_utime = widened(old->user);
    usage->ru_stime = widened(old->system);
    memcpy((char *)usage + offsetof(struct rusage, ru_maxrss), old->counts, sizeof old->counts);
}

int __os_usage(int who, struct rusage *usage) {
    struct old_usage old;
    int result = os_call(getrusage, who, &old);
    if (result == 0)
        widen_usage(usage, &old);
    return result;
}

#if __riscv_xlen == 32
/* The status of wait(2) for what waitid(2) has reported. */
static int status_of(const siginfo_t *report) {
    switch (report->si_code) {
    case CLD_EXITED: return report->si_status << 8;
    case CLD_KILLED: return report->si_status;
    case CLD_DUMPED: return report->si_status | 0x80;
    case CLD_CONTINUED: return 0xffff;
    default: return report->si_status << 8 | 0x7f;
    }
}

/* The kernel has no wait4 here. */
static long wait_for_child(pid_t child, int *status, int options, struct old_usage *usage, bool may_cancel) {
    if (child == INT_MIN)
        return -ESRCH;
    idtype_t kind = child == -1 ? P_ALL : child > 0 ? P_PID : P_PGID;
    siginfo_t report = {0};
    pid_t id = child < 0 ? -child : child;
    long result = may_cancel ? os_wait(waitid, kind, id, &report, options | WEXITED, usage)
                             : os_call(waitid, kind, id, &report, options | WEXITED, usage);
    if (result < 0)
        return result;
    if (status && report.si_pid != 0)
        *status = status_of(&report);
    return report.si_pid;
}
#else
static long wait_for_child(pid_t child, int *status, int options, struct old_usage *usage, bool may_cancel) {
    return may_cancel ? os_wait(wait4, child, status, options, usage) : os_call(wait4, child, status, options, usage);
}
#endif

long __os_reap(pid_t child, int *status) { return wait_for_child(child, status, 0, NULL, false); }

long __os_wait_for_child(pid_t child, int *status, int options, struct rusage *usage) {
    struct old_usage old;
    long result = wait_for_child(child, status, options, usage ? &old : NULL, true);
    if (usage && result > 0)
        widen_usage(usage, &old);
    return result;
}

static long default_zone(void) {
    DEFER_TO_WINDOWS(default_zone);
    return (long)"/etc/localtime";
}

const char *__os_default_zone(void) { return (const char *)default_zone(); }

int __os_memory_size(long *total, long *available) {
    DEFER_TO_WINDOWS(memory_size, total, available);
    struct {
        unsigned long uptime;
        unsigned long loads[3];
        unsigned long total;
        unsigned long free;
        unsigned long shared;
        unsigned long buffers;
        unsigned long swap;
        unsigned long free_swap;
        unsigned long processes;
        unsigned long high;
        unsigned long free_high;
        unsigned unit;
        char reserved[8];
    } system;
    linux_call(sysinfo, &system);
    *total = (uint64_t)system.total * system.unit / __program.page_size;
    *available = (uint64_t)system.free * system.unit / __program.page_size;
    return 0;
}

/* A handler returns into one of these. RISC-V's kernel brings its own. */
void __linux_return_from_signal(void);
void __linux_return_from_plain_signal(void);

int __os_signal_action(int number, const struct sigaction *new, struct sigaction *old) {
    DEFER_TO_WINDOWS(signal_action, number, new, old);
    struct {
        void (*handler)(int);
        unsigned long flags;
#ifndef __riscv
        void (*restorer)(void);
#endif
        sigset_t mask;
        /* QEMU 7 takes RISC-V's record to have a restorer too, and so looks for the mask one word later. */
        sigset_t mask_for_qemu;
    } wanted, previous;
    enum { SA_RESTORER = 0x04000000 };
    if (new) {
        wanted.handler = new->sa_handler;
        wanted.flags = (unsigned)new->sa_flags;
        wanted.mask = wanted.mask_for_qemu = new->sa_mask;
#ifndef __riscv
        wanted.flags |= SA_RESTORER;
        wanted.restorer = new->sa_flags & SA_SIGINFO ? __linux_return_from_signal : __linux_return_from_plain_signal;
#endif
    }
    int result = linux_call(rt_sigaction, number, new ? &wanted : NULL, &previous, sizeof(sigset_t));
    if (old && result == 0)
        *old = (struct sigaction){
            .sa_handler = previous.handler, .sa_mask = previous.mask, .sa_flags = previous.flags & ~SA_RESTORER};
    return result;
}

bool __os_was_waiting(const ucontext_t *context) {
    /* From the test for a pending cancellation to just after the instruction that enters the kernel. */
    extern const char __linux_wait_start[];
    extern const char __linux_wait_end[];
#if defined __x86_64__
    uintptr_t place = context->uc_mcontext.gregs[REG_RIP];
    uintptr_t result = context->uc_mcontext.gregs[REG_RAX];
#elif defined __i386__
    uintptr_t place = context->uc_mcontext.gregs[REG_EIP];
    uintptr_t result = context->uc_mcontext.gregs[REG_EAX];
#elif defined __aarch64__
    uintptr_t place = context->uc_mcontext.pc;
    uintptr_t result = context->uc_mcontext.regs[0];
#else
    uintptr_t place = context->uc_mcontext.__gregs[REG_PC];
    uintptr_t result = context->uc_mcontext.__gregs[REG_A0];
#endif
    if (place == (uintptr_t)__linux_wait_end)
        return result == (uintptr_t)-EINTR;
    return place >= (uintptr_t)__linux_wait_start && place < (uintptr_t)__linux_wait_end;
}

long syscall(long number, ...) {
    if (ON_WINDOWS)
        return fail(ENOSYS);
    long words[6];
    __builtin_va_list arguments;
    __builtin_va_start(arguments, number);
    for (size_t i = 0; i < LENGTH(words); i++)
        words[i] = __builtin_va_arg(arguments, long);
    __builtin_va_end(arguments);
    return __posix_result(__linux_call(number, words[0], words[1], words[2], words[3], words[4], words[5]));
}
