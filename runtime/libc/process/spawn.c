/* posix_spawn. The child borrows the parent's memory until it has become the new program. */

#include "os/os.h"
#include <spawn.h>
#include <sys/wait.h>

struct __spawn_action {
    enum { OPEN, CLOSE, DUPLICATE, ENTER_PATH, ENTER_DESCRIPTOR } kind;
    /* The descriptor that is read, or -1. */
    int source;
    /* The descriptor that is replaced, or -1. */
    int target;
    int flags;
    mode_t mode;
    char *path;
};

struct request {
    __typeof__(execve) *execute;
    const char *path;
    char *const *argv;
    char *const *envp;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
    sigset_t mask;
    /* The child writes its error here. A successful start closes it. */
    int report;
};

static int perform(const struct __spawn_action *action) {
    int fd;
    int result;
    switch (action->kind) {
    case OPEN:
        os_call(close, action->target);
        fd = os_open(action->path, action->flags, action->mode);
        if (fd < 0 || fd == action->target)
            return fd;
        result = os_call(dup3, fd, action->target, action->flags & O_CLOEXEC);
        os_call(close, fd);
        return result;
    case CLOSE:
        os_call(close, action->target);
        return 0;
    case DUPLICATE:
        if (action->source == action->target)
            return os_call(fcntl, action->target, F_SETFD, 0);
        return os_call(dup3, action->source, action->target, 0);
    case ENTER_PATH:
        return os_call(chdir, action->path);
    default:
        return os_call(fchdir, action->source);
    }
}

/* The parent's handlers must not run in the child, where they would change the parent's memory. */
static void reset_signals(const posix_spawnattr_t *attributes) {
    for (int number = 1; number < NSIG; number++) {
        struct sigaction old;
        bool is_asked = attributes->__flags & POSIX_SPAWN_SETSIGDEF && sigismember(&attributes->__defaults, number);
        __os_signal_action(number, NULL, &old);
        if (old.sa_handler != SIG_DFL && (is_asked || old.sa_handler != SIG_IGN))
            __os_signal_action(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
}

static int take_attributes(const posix_spawnattr_t *attributes) {
    int flags = attributes->__flags;
    int result = 0;
    if (flags & POSIX_SPAWN_SETSID)
        result = os_call(setsid);
    if (result >= 0 && flags & POSIX_SPAWN_SETPGROUP)
        result = os_call(setpgid, 0, attributes->__group);
    if (result >= 0 && flags & POSIX_SPAWN_SETSCHEDULER)
        result = os_call(sched_setscheduler, 0, attributes->__policy, &attributes->__parameters);
    else if (result >= 0 && flags & POSIX_SPAWN_SETSCHEDPARAM)
        result = os_call(sched_setparam, 0, &attributes->__parameters);
    if (result >= 0 && flags & POSIX_SPAWN_RESETIDS) {
        result = os_call(setresgid, -1, getgid(), -1);
        if (result == 0)
            result = os_call(setresuid, -1, getuid(), -1);
    }
    return result;
}

static NOINLINE _Noreturn void run_child(const struct request *request) {
    const posix_spawnattr_t *attributes = request->attributes;
    reset_signals(attributes);
    int result = take_attributes(attributes);
    int report = request->report;
    for (size_t i = 0; result >= 0 && request->actions && i < request->actions->__count; i++) {
        const struct __spawn_action *action = &request->actions->__actions[i];
        if (action->target == report)
            report = os_call(fcntl, report, F_DUPFD_CLOEXEC, 0);
        result = action->source == report ? -EBADF : perform(action);
    }
    if (result >= 0) {
        os_restore_signals(attributes->__flags & POSIX_SPAWN_SETSIGMASK ? attributes->__mask : request->mask);
        request->execute(request->path, request->argv, request->envp);
        result = -errno;
    }
    os_call(write, report, &result, sizeof result);
    _Exit(127);
}

static NOINLINE pid_t start_child(const struct request *request) {
    pid_t child = vfork();
    if (child == 0)
        run_child(request);
    return child < 0 ? -errno : child;
}

static int spawn(pid_t *result, struct request request) {
    static const posix_spawnattr_t NO_ATTRIBUTES;
    int ends[2];
    int earlier_error = errno;
    int error = os_call(pipe2, ends, O_CLOEXEC);
    if (error < 0)
        return -error;
    if (!request.attributes)
        request.attributes = &NO_ATTRIBUTES;
    request.report = ends[1];
    request.mask = os_block_signals();
    pid_t child = start_child(&request);
    os_call(close, ends[1]);
    if (child < 0)
        error = child;
    else if (os_call(read, ends[0], &error, sizeof error) == sizeof error)
        __os_reap(child, NULL);
    else if (result)
        *result = child;
    os_call(close, ends[0]);
    os_restore_signals(request.mask);
    errno = earlier_error;
    return -error;
}

int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) {
    return spawn(child, (struct request){execve, path, argv, envp, actions, attributes});
}

int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) {
    return spawn(child, (struct request){execvpe, name, argv, envp, actions, attributes});
}

int posix_spawn_file_actions_init(posix_spawn_file_actions_t *actions) {
    *actions = (posix_spawn_file_actions_t){0};
    return 0;
}

int posix_spawn_file_actions_destroy(posix_spawn_file_actions_t *actions) {
    for (size_t i = 0; i < actions->__count; i++)
        free(actions->__actions[i].path);
    free(actions->__actions);
    return 0;
}

static int add(posix_spawn_file_actions_t *actions, struct __spawn_action action, const char *path) {
    struct __spawn_action *list = reallocarray(actions->__actions, actions->__count + 1, sizeof *list);
    if (list)
        actions->__actions = list;
    if (!list)
        return ENOMEM;
    if (path) {
        action.path = strdup(path);
        if (!action.path)
            return ENOMEM;
    }
    list[actions->__count++] = action;
    return 0;
}

int posix_spawn_file_actions_addopen(posix_spawn_file_actions_t *actions, int fd, const char *path, int flags,
                                     mode_t mode) {
    return fd < 0 ? EBADF : add(actions, (struct __spawn_action){OPEN, -1, fd, flags, mode}, path);
}

int posix_spawn_file_actions_addclose(posix_spawn_file_actions_t *actions, int fd) {
    return fd < 0 ? EBADF : add(actions, (struct __spawn_action){CLOSE, -1, fd}, NULL);
}

int posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions, int fd, int copy) {
    return fd < 0 || copy < 0 ? EBADF : add(actions, (struct __spawn_action){DUPLICATE, fd, copy}, NULL);
}

int posix_spawn_file_actions_addchdir_np(posix_spawn_file_actions_t *actions, const char *path) {
    return add(actions, (struct __spawn_action){ENTER_PATH, -1, -1}, path);
}

int posix_spawn_file_actions_addfchdir_np(posix_spawn_file_actions_t *actions, int fd) {
    return fd < 0 ? EBADF : add(actions, (struct __spawn_action){ENTER_DESCRIPTOR, fd, -1}, NULL);
}

ZERO_ATTRIBUTES(posix_spawnattr)
NUMBER_ATTRIBUTE(posix_spawnattr, flags, short, __flags, value >= 0 && value < 2 * POSIX_SPAWN_SETSID)
NUMBER_ATTRIBUTE(posix_spawnattr, pgroup, pid_t, __group, true)
NUMBER_ATTRIBUTE(posix_spawnattr, schedpolicy, int, __policy, true)
RECORD_ATTRIBUTE(posix_spawnattr, schedparam, struct sched_param, __parameters)
RECORD_ATTRIBUTE(posix_spawnattr, sigdefault, sigset_t, __defaults)
RECORD_ATTRIBUTE(posix_spawnattr, sigmask, sigset_t, __mask)
