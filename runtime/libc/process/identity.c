/* The user and groups that a process runs as. The kernel keeps them for each thread, so each repeats a change. */

#include "thread/thread.h"
#include <grp.h>

uid_t getuid(void) { return os_call(getuid); }
uid_t geteuid(void) { return os_call(geteuid); }
gid_t getgid(void) { return os_call(getgid); }
gid_t getegid(void) { return os_call(getegid); }
int getresuid(uid_t *real, uid_t *effective, uid_t *saved) { return posix_call(getresuid, real, effective, saved); }
int getresgid(gid_t *real, gid_t *effective, gid_t *saved) { return posix_call(getresgid, real, effective, saved); }
int getgroups(int most, gid_t groups[]) { return posix_call(getgroups, most, groups); }

struct change {
    enum { USER, GROUP, TWO_USERS, TWO_GROUPS, THREE_USERS, THREE_GROUPS, GROUP_LIST } kind;
    long first;
    long second;
    long third;
};

static int apply(const struct change *change) {
    switch (change->kind) {
    case USER: return os_call(setuid, change->first);
    case GROUP: return os_call(setgid, change->first);
    case TWO_USERS: return os_call(setreuid, change->first, change->second);
    case TWO_GROUPS: return os_call(setregid, change->first, change->second);
    case THREE_USERS: return os_call(setresuid, change->first, change->second, change->third);
    case THREE_GROUPS: return os_call(setresgid, change->first, change->second, change->third);
    default: return os_call(setgroups, change->first, change->second);
    }
}

/* Under the lock of the list of threads. */
static const struct change *pending;
static int is_awaited;

static void repeat_change(int signal) {
    if (!__atomic_load_n(&is_awaited, __ATOMIC_ACQUIRE))
        return;
    if (apply(pending) < 0)
        __panic("a thread cannot take the identity of the others");
    __atomic_store_n(&is_awaited, false, __ATOMIC_RELEASE);
    __os_wake(&is_awaited, 1, 0);
}

static int change_everywhere(struct change change) {
    lock(&__threads_lock);
    int result = apply(&change);
    for (struct thread *thread = __threads; thread && result == 0; thread = thread->next) {
        if (thread == &__self || thread->has_left)
            continue;
        struct sigaction action = {.sa_handler = repeat_change, .sa_flags = SA_RESTART | SA_ONSTACK};
        __os_signal_action(SIGNAL_REPEAT_CALL, &action, NULL);
        pending = &change;
        __atomic_store_n(&is_awaited, true, __ATOMIC_RELEASE);
        while (os_call(tkill, thread->id, SIGNAL_REPEAT_CALL) == -EAGAIN) {}
        while (__atomic_load_n(&is_awaited, __ATOMIC_ACQUIRE))
            __os_sleep_while(&is_awaited, true, 0, NULL);
    }
    unlock(&__threads_lock);
    return __posix_result(result);
}

int setuid(uid_t user) { return change_everywhere((struct change){USER, user}); }
int setgid(gid_t group) { return change_everywhere((struct change){GROUP, group}); }
int setreuid(uid_t real, uid_t effective) { return change_everywhere((struct change){TWO_USERS, real, effective}); }
int setregid(gid_t real, gid_t effective) { return change_everywhere((struct change){TWO_GROUPS, real, effective}); }
int seteuid(uid_t user) { return setresuid(-1, user, -1); }
int setegid(gid_t group) { return setresgid(-1, group, -1); }

int setresuid(uid_t real, uid_t effective, uid_t saved) {
    return change_everywhere((struct change){THREE_USERS, real, effective, saved});
}

int setresgid(gid_t real, gid_t effective, gid_t saved) {
    return change_everywhere((struct change){THREE_GROUPS, real, effective, saved});
}

int setgroups(size_t count, const gid_t *groups) {
    return change_everywhere((struct change){GROUP_LIST, count, (long)groups});
}
