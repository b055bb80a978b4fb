/* Mutexes. The word of each holds its owner's id, so all kinds share one protocol, which is also the kernel's. */

#include "thread.h"
#include <pthread.h>

/* The bits of a mutex's kind. */
enum { TYPE = 3, IS_SHARED = 4, IS_ROBUST = 8, LENDS_PRIORITY = 16 };
/* The state of what a robust mutex protects. */
enum { CONSISTENT, INCONSISTENT, LOST };

/* When an owner dies, the kernel wakes a waiter as if the mutex were shared. */
static int sleep_flags(int kind) { return kind & (IS_SHARED | IS_ROBUST) ? SLEEP_SHARED : 0; }
static int word_of(const pthread_mutex_t *mutex) { return __atomic_load_n(&mutex->__word, __ATOMIC_RELAXED); }
static bool is_mine(const pthread_mutex_t *mutex) { return (word_of(mutex) & MUTEX_OWNER) == __self.id; }

static bool try_to_take(pthread_mutex_t *mutex, int marks) {
    int old = word_of(mutex);
    bool is_free = !(old & MUTEX_OWNER) && !(old & MUTEX_HAS_WAITERS && mutex->__kind & LENDS_PRIORITY);
    return is_free && __sync_bool_compare_and_swap(&mutex->__word, old, old | marks | __self.id);
}

static int wait_to_take(pthread_mutex_t *mutex, const struct timespec *deadline) {
    int flags = sleep_flags(mutex->__kind);
    int error = 0;
    if (mutex->__kind & LENDS_PRIORITY) {
        error = __os_lock_with_priority(&mutex->__word, flags, deadline);
        /* The kernel has seen that it can never be had. POSIX asks for the deadlock. */
        while (error == EDEADLK || error == ESRCH)
            if (__os_sleep_while(&(int){0}, 0, 0, deadline) == ETIMEDOUT)
                error = ETIMEDOUT;
        return error;
    }
    /* Having slept, it cannot know whether others still do. */
    for (int marks = 0; !try_to_take(mutex, marks); marks = MUTEX_HAS_WAITERS) {
        int old = word_of(mutex);
        if (old & MUTEX_OWNER && __sync_bool_compare_and_swap(&mutex->__word, old, old | MUTEX_HAS_WAITERS))
            error = __os_sleep_while(&mutex->__word, old | MUTEX_HAS_WAITERS, flags, deadline);
        if (error && error != EINTR)
            return error;
    }
    return 0;
}

static void let_go(pthread_mutex_t *mutex) {
    int kind = mutex->__kind;
    if (kind & LENDS_PRIORITY) {
        if (!__sync_bool_compare_and_swap(&mutex->__word, __self.id, 0))
            __os_unlock_with_priority(&mutex->__word, sleep_flags(kind));
    } else if (__atomic_exchange_n(&mutex->__word, 0, __ATOMIC_RELEASE) & MUTEX_HAS_WAITERS) {
        __os_wake(&mutex->__word, 1, sleep_flags(kind));
    }
}

/* The list is a ring through the mutexes' links. The lowest bit of a link marks a mutex that lends priority. */
static void *entry_of(pthread_mutex_t *mutex) {
    return (char *)&mutex->__next + (mutex->__kind & LENDS_PRIORITY ? 1 : 0);
}

static int open_robust_list(void) {
    struct robust_list *list = &__self.robust;
    if (list->first)
        return 0;
    *list = (struct robust_list){list, -(long)offsetof(pthread_mutex_t, __next)};
    if (os_call(set_robust_list, list, sizeof *list) == 0)
        return 0;
    list->first = NULL;
    return ENOTSUP;
}

static int take_over_robust(pthread_mutex_t *mutex) {
    if (mutex->__state == LOST) {
        let_go(mutex);
        return ENOTRECOVERABLE;
    }
    mutex->__next = __self.robust.first;
    __atomic_store_n(&__self.robust.first, entry_of(mutex), __ATOMIC_RELEASE);
    if (!(__atomic_fetch_and(&mutex->__word, ~MUTEX_OWNER_DIED, __ATOMIC_RELAXED) & MUTEX_OWNER_DIED))
        return 0;
    mutex->__depth = 0;
    mutex->__state = INCONSISTENT;
    return EOWNERDEAD;
}

static int acquire(pthread_mutex_t *mutex, bool waits, const struct timespec *deadline) {
    int type = mutex->__kind & TYPE;
    if (type == PTHREAD_MUTEX_RECURSIVE && is_mine(mutex)) {
        if (mutex->__depth == INT_MAX)
            return EAGAIN;
        mutex->__depth++;
        return 0;
    }
    if (type == PTHREAD_MUTEX_ERRORCHECK && is_mine(mutex))
        return waits ? EDEADLK : EBUSY;
    bool is_robust = mutex->__kind & IS_ROBUST && open_robust_list() == 0;
    if (is_robust)
        __self.robust.in_flux = entry_of(mutex);
    int error = 0;
    if (!try_to_take(mutex, 0))
        error = waits ? wait_to_take(mutex, deadline) : EBUSY;
    if (is_robust) {
        if (!error)
            error = take_over_robust(mutex);
        __atomic_store_n(&__self.robust.in_flux, NULL, __ATOMIC_RELEASE);
    }
    return error;
}

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    if (mutex->__kind <= TYPE && __sync_bool_compare_and_swap(&mutex->__word, 0, __self.id))
        return 0;
    return acquire(mutex, true, NULL);
}

int pthread_mutex_trylock(pthread_mutex_t *mutex) { return acquire(mutex, false, NULL); }
int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline) {
    return acquire(mutex, true, deadline);
}

static void let_go_robust(pthread_mutex_t *mutex) {
    if (mutex->__state == INCONSISTENT)
        mutex->__state = LOST;
    void **link = &__self.robust.first;
    while (*link != entry_of(mutex))
        link = (void **)((uintptr_t)*link & ~(uintptr_t)1);
    __self.robust.in_flux = *link;
    __atomic_store_n(link, mutex->__next, __ATOMIC_RELEASE);
    let_go(mutex);
    __atomic_store_n(&__self.robust.in_flux, NULL, __ATOMIC_RELEASE);
}

int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    if (mutex->__kind & ~IS_SHARED && !is_mine(mutex))
        return EPERM;
    if (mutex->__depth > 0)
        mutex->__depth--;
    else if (mutex->__kind & IS_ROBUST && __self.robust.first)
        let_go_robust(mutex);
    else
        let_go(mutex);
    return 0;
}

int pthread_mutex_consistent(pthread_mutex_t *mutex) {
    if (mutex->__state != INCONSISTENT || !is_mine(mutex))
        return EINVAL;
    mutex->__state = CONSISTENT;
    return 0;
}

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    *mutex = (pthread_mutex_t){0};
    if (attributes)
        mutex->__kind = attributes->__type | attributes->__is_shared * IS_SHARED | attributes->__is_robust * IS_ROBUST
                        | attributes->__lends_priority * LENDS_PRIORITY;
    return mutex->__kind & IS_ROBUST ? open_robust_list() : 0;
}

int pthread_mutex_destroy(pthread_mutex_t *mutex) { return word_of(mutex) && !(mutex->__kind & IS_ROBUST) ? EBUSY : 0; }

ZERO_ATTRIBUTES(pthread_mutexattr)
NUMBER_ATTRIBUTE(pthread_mutexattr, type, int, __type, value >= 0 && value <= PTHREAD_MUTEX_ERRORCHECK)
NUMBER_ATTRIBUTE(pthread_mutexattr, pshared, int, __is_shared, is_flag(value))
NUMBER_ATTRIBUTE(pthread_mutexattr, robust, int, __is_robust, is_flag(value))
NUMBER_ATTRIBUTE(pthread_mutexattr, protocol, int, __lends_priority, is_flag(value))
