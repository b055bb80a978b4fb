/* Facts about the machine, its limits, and scheduling. */

#include "os/os.h"
#include <paths.h>
#include <sched.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>

int uname(struct utsname *names) { return posix_call(uname, names); }
int sethostname(const char *name, size_t length) { return posix_call(sethostname, name, length); }

int gethostname(char *name, size_t size) {
    struct utsname names;
    if (uname(&names) < 0)
        return -1;
    return strlcpy(name, names.nodename, size) < size ? 0 : fail(ENAMETOOLONG);
}

int getrlimit(int resource, struct rlimit *limit) { return posix_call(prlimit64, 0, resource, 0, limit); }
int setrlimit(int resource, const struct rlimit *limit) { return posix_call(prlimit64, 0, resource, limit, 0); }
int getrusage(int who, struct rusage *usage) { return __posix_result(__os_usage(who, usage)); }

/* -1 if there is none. */
static long limit_of(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) < 0 || limit.rlim_cur > LONG_MAX ? -1 : (long)limit.rlim_cur;
}

int __count_processors(const cpu_set_t *set) {
    int count = 0;
    for (size_t i = 0; i < sizeof set->__bits; i++)
        count += __builtin_popcount(set->__bits[i]);
    return count;
}

long sysconf(int name) {
    /* Arguments may fill a quarter of the stack, within these bounds. */
    enum { LEAST_FOR_ARGUMENTS = 128 << 10, MOST_FOR_ARGUMENTS = 6 << 20 };
    long total;
    long available;
    cpu_set_t processors;
    switch (name) {
    case _SC_ARG_MAX:
        total = limit_of(RLIMIT_STACK);
        return total < 0 ? MOST_FOR_ARGUMENTS : MIN(MAX(total / 4, LEAST_FOR_ARGUMENTS), MOST_FOR_ARGUMENTS);
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN:
        return sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1;
    case _SC_PHYS_PAGES:
    case _SC_AVPHYS_PAGES:
        __os_memory_size(&total, &available);
        return name == _SC_PHYS_PAGES ? total : available;
    case _SC_CHILD_MAX: return limit_of(RLIMIT_NPROC);
    case _SC_OPEN_MAX: return limit_of(RLIMIT_NOFILE);
    case _SC_PAGESIZE: return __program.page_size;
    case _SC_CLK_TCK: return 100;
    case _SC_NGROUPS_MAX: return NGROUPS_MAX;
    case _SC_SEM_VALUE_MAX: return SEM_VALUE_MAX;
    case _SC_LINE_MAX: return LINE_MAX;
    case _SC_RE_DUP_MAX: return RE_DUP_MAX;
    case _SC_IOV_MAX: return IOV_MAX;
    case _SC_LOGIN_NAME_MAX: return LOGIN_NAME_MAX;
    case _SC_TTY_NAME_MAX: return TTY_NAME_MAX;
    case _SC_HOST_NAME_MAX: return HOST_NAME_MAX;
    case _SC_THREAD_KEYS_MAX: return PTHREAD_KEYS_MAX;
    case _SC_THREAD_STACK_MIN: return PTHREAD_STACK_MIN;
    case _SC_SYMLOOP_MAX: return 40;
    case _SC_GETGR_R_SIZE_MAX: case _SC_GETPW_R_SIZE_MAX: return 1024;
    case _SC_JOB_CONTROL: case _SC_SAVED_IDS: return 1;
    case _SC_VERSION: case _SC_THREADS: case _SC_MONOTONIC_CLOCK: return _POSIX_VERSION;
    case _SC_STREAM_MAX: case _SC_TZNAME_MAX: return -1;
    default: return fail(EINVAL);
    }
}

static long file_limit(const struct statvfs *system, int name) {
    switch (name) {
    case _PC_NAME_MAX: return system->f_namemax;
    case _PC_LINK_MAX: return 127;
    case _PC_MAX_CANON: return MAX_CANON;
    case _PC_MAX_INPUT: return MAX_INPUT;
    case _PC_PATH_MAX: return PATH_MAX;
    case _PC_PIPE_BUF: return PIPE_BUF;
    case _PC_VDISABLE: return _POSIX_VDISABLE;
    case _PC_CHOWN_RESTRICTED: case _PC_NO_TRUNC: return 1;
    default: return fail(EINVAL);
    }
}

long pathconf(const char *path, int name) {
    struct statvfs system;
    return statvfs(path, &system) < 0 ? -1 : file_limit(&system, name);
}

long fpathconf(int fd, int name) {
    struct statvfs system;
    return fstatvfs(fd, &system) < 0 ? -1 : file_limit(&system, name);
}

size_t confstr(int name, char *buffer, size_t size) {
    if (name == _CS_PATH)
        return strlcpy(buffer, "/bin:/usr/bin", size) + 1;
    errno = EINVAL;
    return 0;
}

int getpagesize(void) { return __program.page_size; }
int getdtablesize(void) { return limit_of(RLIMIT_NOFILE); }

int getloadavg(double *loads, int count) {
    char text[64] = "";
    char *at = text;
    int fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    count = MIN(count, 3);
    for (int i = 0; i < count; i++)
        loads[i] = strtod(at, &at);
    return size > 0 ? count : -1;
}

ssize_t getrandom(void *buffer, size_t size, unsigned flags) { return posix_wait(getrandom, buffer, size, flags); }

/* The kernel never cuts a request of this size short. */
int getentropy(void *buffer, size_t size) {
    long result = size > 256 ? -EIO : -EINTR;
    while (result == -EINTR)
        result = os_call(getrandom, buffer, size, 0);
    return __posix_result(result) < 0 ? -1 : 0;
}

/* The kernel counts down from 20, to keep its answer positive. */
int getpriority(int kind, id_t who) {
    int result = posix_call(getpriority, kind, who);
    return result < 0 ? -1 : NZERO - result;
}

int setpriority(int kind, id_t who, int value) { return posix_call(setpriority, kind, who, value); }

int nice(int change) {
    if (setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + MIN(MAX(change, -2 * NZERO), 2 * NZERO)) < 0)
        return fail(errno == EACCES ? EPERM : errno);
    return getpriority(PRIO_PROCESS, 0);
}

int sched_yield(void) { return posix_call(sched_yield); }
int sched_get_priority_min(int policy) { return posix_call(sched_get_priority_min, policy); }
int sched_get_priority_max(int policy) { return posix_call(sched_get_priority_max, policy); }
int sched_getparam(pid_t who, struct sched_param *value) { return posix_call(sched_getparam, who, value); }
int sched_setparam(pid_t who, const struct sched_param *value) { return posix_call(sched_setparam, who, value); }
int sched_getscheduler(pid_t who) { return posix_call(sched_getscheduler, who); }

int sched_setscheduler(pid_t who, int policy, const struct sched_param *value) {
    return posix_call(sched_setscheduler, who, policy, value);
}

int sched_getaffinity(pid_t who, size_t size, cpu_set_t *set) {
    return posix_call(sched_getaffinity, who, size, memset(set, 0, size)) < 0 ? -1 : 0;
}

int sched_setaffinity(pid_t who, size_t size, const cpu_set_t *set) {
    return posix_call(sched_setaffinity, who, size, set);
}

int sched_getcpu(void) {
    unsigned processor;
    return posix_call(getcpu, &processor, 0, 0) < 0 ? -1 : (int)processor;
}
