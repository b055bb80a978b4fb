/* Forking, waiting for children, and process groups. */

#include "stdio/stream.h"
#include "thread/thread.h"
#include <pthread.h>
#include <sys/wait.h>

enum moment { BEFORE, IN_PARENT, IN_CHILD };

/* Newest first. Entries are never removed, so the list can be walked without a lock. */
static struct fork_handlers {
    void (*at[3])(void);
    struct fork_handlers *older;
} *newest_handlers;

int pthread_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    struct fork_handlers *handlers = malloc(sizeof *handlers);
    if (!handlers)
        return ENOMEM;
    *handlers = (struct fork_handlers){{before, in_parent, in_child}, NULL};
    while (!__atomic_compare_exchange_n(&newest_handlers, &handlers->older, handlers, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED)) {}
    return 0;
}

/* Before the fork, the newest runs first, and afterwards the oldest. */
static void run_handlers(const struct fork_handlers *handlers, enum moment moment) {
    if (!handlers)
        return;
    if (moment != BEFORE)
        run_handlers(handlers->older, moment);
    if (handlers->at[moment])
        handlers->at[moment]();
    if (moment == BEFORE)
        run_handlers(handlers->older, moment);
}

static void become_only_thread(void) {
    __self.id = os_call(set_tid_address, &__self.id);
    __self.robust = (struct robust_list){0};
    __self.next = NULL;
    __self.link = &__threads;
    __threads = &__self;
    __abandoned_threads = NULL;
    __running_threads = 1;
    __is_threaded = false;
    /* The other threads are gone, and will never unlock the streams that they held. */
    for (FILE *stream = __streams; stream; stream = stream->next)
        if (stream->owner != &__self) {
            stream->owner = NULL;
            stream->lock = stream->depth = 0;
        }
}

pid_t fork(void) {
    const struct fork_handlers *handlers = __atomic_load_n(&newest_handlers, __ATOMIC_ACQUIRE);
    int *const locks[] = {&__threads_lock, &__stream_list_lock, &__heap_lock};
    run_handlers(handlers, BEFORE);
    for (size_t i = 0; i < LENGTH(locks); i++)
        lock(locks[i]);
    long child = __os_fork();
    if (child == 0)
        become_only_thread();
    for (size_t i = 0; i < LENGTH(locks); i++)
        unlock(locks[i]);
    run_handlers(handlers, child == 0 ? IN_CHILD : IN_PARENT);
    return __posix_result(child);
}

int daemon(int keeps_folder, int keeps_streams) {
    pid_t child = fork();
    if (child > 0)
        _Exit(0);
    if (child < 0 || setsid() < 0 || (!keeps_folder && chdir("/") < 0))
        return -1;
    if (keeps_streams)
        return 0;
    int null = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (null < 0 || dup2(null, fd) < 0)
            return -1;
    return null > STDERR_FILENO ? close(null) : 0;
}

pid_t wait4(pid_t child, int *status, int options, struct rusage *usage) {
    return __posix_result(__os_wait_for_child(child, status, options, usage));
}

pid_t wait3(int *status, int options, struct rusage *usage) { return wait4(WAIT_ANY, status, options, usage); }
pid_t waitpid(pid_t child, int *status, int options) { return wait4(child, status, options, NULL); }
pid_t wait(int *status) { return waitpid(WAIT_ANY, status, 0); }

int waitid(idtype_t kind, id_t id, siginfo_t *details, int options) {
    return posix_wait(waitid, kind, id, details, options, 0);
}

pid_t getpid(void) { return os_call(getpid); }
pid_t getppid(void) { return os_call(getppid); }
pid_t gettid(void) { return os_call(gettid); }
pid_t getpgid(pid_t process) { return posix_call(getpgid, process); }
pid_t getpgrp(void) { return getpgid(0); }
int setpgid(pid_t process, pid_t group) { return posix_call(setpgid, process, group); }
pid_t setpgrp(void) { return setpgid(0, 0); }
pid_t getsid(pid_t process) { return posix_call(getsid, process); }
pid_t setsid(void) { return posix_call(setsid); }
