/* Starting, ending and joining threads. */

#include "thread.h"
#include <pthread.h>
#include <sys/mman.h>

enum { USUAL_STACK_SIZE = 8 << 20, USUAL_GUARD_SIZE = 64 << 10 };

static void enlist(struct thread **list, struct thread *thread) {
    thread->next = *list;
    if (thread->next)
        thread->next->link = &thread->next;
    thread->link = list;
    *list = thread;
}

static void delist(struct thread *thread) {
    *thread->link = thread->next;
    if (*thread->link)
        thread->next->link = thread->link;
}

static void dispose_of(struct thread *thread) {
    delist(thread);
    if (thread->memory)
        os_call(munmap, thread->memory, thread->memory_size);
}

static void dispose_of_abandoned(void) {
    struct thread *next;
    for (struct thread *thread = __abandoned_threads; thread; thread = next) {
        next = thread->next;
        if (__atomic_load_n(&thread->id, __ATOMIC_ACQUIRE) == 0)
            dispose_of(thread);
    }
}

static void abandon_if_done(struct thread *thread) {
    dispose_of_abandoned();
    if (thread->is_detached && thread->has_left) {
        delist(thread);
        enlist(&__abandoned_threads, thread);
    }
}

static void lock_threads(void) {
    lock(&__threads_lock);
    if (!__self.link)
        enlist(&__threads, &__self);
}

void pthread_exit(void *result) {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    __self.result = result;
    while (__self.cleanups)
        __pop_cleanup(__self.cleanups, true);
    if (__destroy_specifics)
        __destroy_specifics();
    if (__return_cached_blocks)
        __return_cached_blocks();

    lock_threads();
    if (--__running_threads == 0) {
        unlock(&__threads_lock);
        exit(0);
    }
    os_block_signals();
    __self.has_left = true;
    abandon_if_done(&__self);
    unlock(&__threads_lock);
    for (;;)
        os_call(exit, 0);
}

static void run_thread(void) {
    os_restore_signals(__self.first_mask);
    /* Its creator holds the lock until the thread is set up, or has failed to be. */
    lock(&__threads_lock);
    unlock(&__threads_lock);
    pthread_exit(__self.run ? __self.run(__self.argument) : NULL);
}

/* One mapping holds the guard, the stack and the thread's variables, in this order. */
static struct thread *allocate_thread(const pthread_attr_t *attributes, char **stack_top, char **thread_pointer) {
    size_t page = __program.page_size;
    size_t guard = attributes->__stack ? 0 : round_up(attributes->__guard_size, page);
    size_t stack = attributes->__stack ? 0 : round_up(attributes->__stack_size, page);
    size_t size = guard + stack + __os_tls_room();
    long mapped = __os_map(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (os_failed(mapped))
        return NULL;
    char *memory = (char *)mapped;
    if (os_call(mprotect, memory + guard, size - guard, PROT_READ | PROT_WRITE) < 0) {
        os_call(munmap, memory, size);
        return NULL;
    }
    *stack_top = attributes->__stack ? (char *)attributes->__stack + attributes->__stack_size : memory + guard + stack;
    *thread_pointer = __os_make_tls(memory + guard + stack);
    struct thread *thread = (struct thread *)(*thread_pointer + ((char *)&__self - __os_thread_pointer()));
    *thread = (struct thread){.is_detached = attributes->__is_detached, .memory = memory, .memory_size = size};
    return thread;
}

static int start_thread(struct thread *thread, const pthread_attr_t *attributes, char *stack_top,
                        char *thread_pointer) {
    enlist(&__threads, thread);
    sigset_t mask = os_block_signals();
    thread->first_mask.__bits = mask.__bits & ~(1ULL << (SIGNAL_CANCEL - 1));
    bool has_started = __os_start_thread(run_thread, stack_top, thread_pointer, &thread->id) > 0;
    os_restore_signals(mask);
    if (!has_started) {
        dispose_of(thread);
        return EAGAIN;
    }
    __running_threads++;
    if (!attributes->__has_own_schedule)
        return 0;
    struct sched_param schedule = {attributes->__priority};
    int error = pthread_setschedparam((pthread_t)thread, attributes->__policy, &schedule);
    if (error) {
        thread->run = NULL;
        thread->is_detached = true;
    }
    return error;
}

int pthread_create(pthread_t *result, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    pthread_attr_t usual;
    if (!attributes) {
        pthread_attr_init(&usual);
        attributes = &usual;
    }
    __is_threaded = true;
    lock_threads();
    dispose_of_abandoned();
    char *stack_top;
    char *thread_pointer;
    struct thread *thread = allocate_thread(attributes, &stack_top, &thread_pointer);
    int error = EAGAIN;
    if (thread) {
        thread->run = run;
        thread->argument = argument;
        *result = (pthread_t)thread;
        error = start_thread(thread, attributes, stack_top, thread_pointer);
    }
    unlock(&__threads_lock);
    return error;
}

int pthread_join(pthread_t handle, void **result) {
    struct thread *thread = thread_of(handle);
    pthread_testcancel();
    if (thread == &__self || thread->is_detached)
        return thread->is_detached ? EINVAL : EDEADLK;
    /* The system clears the id when the thread has ended. */
    for (;;) {
        int id = __atomic_load_n(&thread->id, __ATOMIC_ACQUIRE);
        if (id == 0)
            break;
        __os_sleep_while(&thread->id, id, SLEEP_SHARED | SLEEP_CANCELLABLE, NULL);
    }
    if (result)
        *result = thread->result;
    lock_threads();
    dispose_of(thread);
    unlock(&__threads_lock);
    return 0;
}

int pthread_detach(pthread_t handle) {
    struct thread *thread = thread_of(handle);
    lock_threads();
    bool was_detached = thread->is_detached;
    thread->is_detached = true;
    if (!was_detached)
        abandon_if_done(thread);
    unlock(&__threads_lock);
    return was_detached ? EINVAL : 0;
}

pthread_t pthread_self(void) { return (pthread_t)&__self; }
int pthread_equal(pthread_t a, pthread_t b) { return a == b; }

int pthread_getschedparam(pthread_t thread, int *policy, struct sched_param *parameters) {
    int id = thread_of(thread)->id;
    int result = id ? os_call(sched_getscheduler, id) : -ESRCH;
    if (result < 0)
        return -result;
    *policy = result;
    return -os_call(sched_getparam, id, parameters);
}

int pthread_setschedparam(pthread_t thread, int policy, const struct sched_param *parameters) {
    int id = thread_of(thread)->id;
    return id ? -os_call(sched_setscheduler, id, policy, parameters) : ESRCH;
}

int pthread_getcpuclockid(pthread_t thread, clockid_t *clock) {
    *clock = os_thread_clock(thread_of(thread)->id);
    return thread_of(thread)->id ? 0 : ESRCH;
}

/* With its null character. */
enum { NAME_SIZE = 16 };

/* Reads or writes the file that holds a thread's name, and returns the size or the negated error. */
static long transfer_name(pthread_t thread, char *name, size_t size, int access) {
    char path[sizeof "/proc/self/task/-2147483648/comm"];
    strcpy(__append_decimal(stpcpy(path, "/proc/self/task/"), thread_of(thread)->id), "/comm");
    int fd = os_open(path, access | O_CLOEXEC, 0);
    if (fd < 0)
        return fd;
    long result = access == O_RDONLY ? os_call(read, fd, name, size) : os_call(write, fd, name, size);
    os_call(close, fd);
    return result;
}

int pthread_setname_np(pthread_t thread, const char *name) {
    long result = strlen(name) < NAME_SIZE ? transfer_name(thread, (char *)name, strlen(name), O_WRONLY) : -ERANGE;
    return result < 0 ? -result : 0;
}

int pthread_getname_np(pthread_t thread, char *name, size_t size) {
    long result = size >= NAME_SIZE ? transfer_name(thread, name, size, O_RDONLY) : -ERANGE;
    /* The file ends in a newline. */
    if (result > 0)
        name[result - 1] = 0;
    return result < 0 ? -result : 0;
}

int pthread_attr_init(pthread_attr_t *attributes) {
    *attributes = (pthread_attr_t){.__stack_size = USUAL_STACK_SIZE, .__guard_size = USUAL_GUARD_SIZE};
    return 0;
}

int pthread_attr_destroy(pthread_attr_t *attributes) { return 0; }

/* The sum of two sizes must not wrap around. */
#define LARGEST_SIZE (SIZE_MAX / 2 - USUAL_STACK_SIZE)

NUMBER_ATTRIBUTE(pthread_attr, detachstate, int, __is_detached, is_flag(value))
NUMBER_ATTRIBUTE(pthread_attr, inheritsched, int, __has_own_schedule, is_flag(value))
NUMBER_ATTRIBUTE(pthread_attr, stacksize, size_t, __stack_size, value >= PTHREAD_STACK_MIN && value <= LARGEST_SIZE)
NUMBER_ATTRIBUTE(pthread_attr, guardsize, size_t, __guard_size, value <= LARGEST_SIZE)
NUMBER_ATTRIBUTE(pthread_attr, schedpolicy, int, __policy, value >= SCHED_OTHER && value <= SCHED_RR)
RECORD_ATTRIBUTE(pthread_attr, schedparam, struct sched_param, __priority)

int pthread_attr_getstack(const pthread_attr_t *attributes, void **stack, size_t *size) {
    *stack = attributes->__stack;
    return pthread_attr_getstacksize(attributes, size);
}

int pthread_attr_setstack(pthread_attr_t *attributes, void *stack, size_t size) {
    int error = pthread_attr_setstacksize(attributes, size);
    if (!error)
        attributes->__stack = stack;
    return error;
}

int pthread_attr_getscope(const pthread_attr_t *attributes, int *scope) {
    *scope = PTHREAD_SCOPE_SYSTEM;
    return 0;
}

int pthread_attr_setscope(pthread_attr_t *attributes, int scope) {
    if (scope == PTHREAD_SCOPE_SYSTEM)
        return 0;
    return scope == PTHREAD_SCOPE_PROCESS ? ENOTSUP : EINVAL;
}
