/* Facts about the machine and its user, and the calls that Windows has nothing for. */

#include "windows.h"
#include <sys/resource.h>
#include <sys/utsname.h>

long __windows_uname(struct utsname *names) {
    enum { ComputerNameDnsHostname = 1 };
    DWORD room = sizeof names->nodename;
    DWORD major;
    DWORD minor;
    DWORD build;
    *names = (struct utsname){.sysname = "Windows", .machine = "x86_64"};
    GetComputerNameExA(ComputerNameDnsHostname, names->nodename, &room);
    RtlGetNtVersionNumbers(&major, &minor, &build);
    __append_decimal(stpcpy(__append_decimal(names->release, major), "."), minor);
    __append_decimal(names->version, build & 0xffff);
    return 0;
}

long __windows_sched_getaffinity(pid_t who, size_t room, uint64_t *set) {
    uint64_t all;
    if (room < sizeof *set)
        return -EINVAL;
    TRY(checked(GetProcessAffinityMask(CURRENT_PROCESS, set, &all)));
    return sizeof *set;
}

long __windows_prlimit64(pid_t who, int resource, const struct rlimit *new, struct rlimit *old) {
    rlim_t limit = RLIM_INFINITY;
    if (resource == RLIMIT_NOFILE)
        limit = MOST_DESCRIPTORS;
    else if (resource == RLIMIT_STACK)
        limit = 8 << 20;
    if (old)
        *old = (struct rlimit){limit, limit};
    return new ? -ENOSYS : 0;
}

/* Makes one function serve several calls. */
#define SAME(name, target) long __windows_##name() __attribute__((alias(#target)))

static long only_user(void) { return ONLY_USER; }
SAME(getuid, only_user);
SAME(geteuid, only_user);
SAME(getgid, only_user);
SAME(getegid, only_user);

static long three_ids(uid_t *real, uid_t *effective, uid_t *saved) {
    *real = *effective = *saved = ONLY_USER;
    return 0;
}
SAME(getresuid, three_ids);
SAME(getresgid, three_ids);

static long set_id(uid_t id) { return keep_identity(id, id); }
SAME(setuid, set_id);
SAME(setgid, set_id);

static long set_two_ids(uid_t real, uid_t effective) { return keep_identity(real, effective); }
SAME(setreuid, set_two_ids);
SAME(setregid, set_two_ids);

static long set_three_ids(uid_t real, uid_t effective, uid_t saved) {
    return keep_identity(real, effective) ?: set_id(saved);
}
SAME(setresuid, set_three_ids);
SAME(setresgid, set_three_ids);

static long nothing(void) { return 0; }
SAME(getgroups, nothing);
SAME(sync, nothing);

/* getppid has no way to fail. */
long __windows_getppid(void) { return 1; }

/* The answer to brk is the old end if it cannot be moved. */
SAME(brk, nothing);

/* docs/ape.md lists the functions that these belong to. */
static long missing(void) { return -ENOSYS; }
#define MISSING(name) SAME(name, missing);
MISSING(chroot) MISSING(clock_settime) MISSING(clone) MISSING(copy_file_range) MISSING(epoll_create1)
MISSING(epoll_ctl) MISSING(epoll_pwait) MISSING(eventfd2) MISSING(execveat) MISSING(getcpu) MISSING(getpgid)
MISSING(getpriority) MISSING(getsid) MISSING(inotify_add_watch) MISSING(inotify_init1) MISSING(inotify_rm_watch)
MISSING(memfd_create) MISSING(mknodat) MISSING(mlock) MISSING(mlockall) MISSING(mremap) MISSING(msgctl)
MISSING(msgget) MISSING(msgrcv) MISSING(msgsnd) MISSING(munlock) MISSING(munlockall) MISSING(prctl)
MISSING(rt_sigqueueinfo) MISSING(sched_get_priority_max) MISSING(sched_get_priority_min) MISSING(sched_getparam)
MISSING(sched_getscheduler) MISSING(sched_setaffinity) MISSING(sched_setparam) MISSING(sched_setscheduler)
MISSING(semctl) MISSING(semget) MISSING(semtimedop) MISSING(sendfile) MISSING(set_robust_list) MISSING(setgroups)
MISSING(sethostname) MISSING(setpgid) MISSING(setpriority) MISSING(setsid) MISSING(shmat) MISSING(shmctl)
MISSING(shmdt) MISSING(shmget) MISSING(sigaltstack) MISSING(symlinkat) MISSING(timer_create) MISSING(timer_delete)
MISSING(timer_getoverrun) MISSING(timer_gettime) MISSING(timer_settime) MISSING(timerfd_create)
MISSING(timerfd_gettime) MISSING(timerfd_settime) MISSING(waitid)
