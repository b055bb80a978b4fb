/* Condition variables, barriers, read-write locks and spin locks.
 *
 * A thread that is released may free the object at once, so nothing is read from one after the store that does that. */

#include "thread.h"
#include <pthread.h>

/* A waiter sleeps for as long as the sequence number stays what it was while the waiter still held the mutex. */
int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes) {
    *condition = (pthread_cond_t){0};
    if (attributes)
        condition->__sleep_flags = attributes->__is_shared * SLEEP_SHARED | attributes->__clock * SLEEP_MONOTONIC;
    return 0;
}

/* Those that have been woken may not have left yet. A process that died while waiting never will. */
int pthread_cond_destroy(pthread_cond_t *condition) {
    while (!(condition->__sleep_flags & SLEEP_SHARED) && __atomic_load_n(&condition->__waiters, __ATOMIC_ACQUIRE) > 0) {
        pthread_cond_broadcast(condition);
        sched_yield();
    }
    return 0;
}

static int notify(pthread_cond_t *condition, int count) {
    int flags = condition->__sleep_flags;
    if (__atomic_load_n(&condition->__waiters, __ATOMIC_SEQ_CST) > 0) {
        __atomic_fetch_add(&condition->__sequence, 1, __ATOMIC_SEQ_CST);
        __os_wake(&condition->__sequence, count, flags);
    }
    return 0;
}

int pthread_cond_signal(pthread_cond_t *condition) { return notify(condition, 1); }
int pthread_cond_broadcast(pthread_cond_t *condition) { return notify(condition, INT_MAX); }

struct wait {
    pthread_cond_t *condition;
    pthread_mutex_t *mutex;
    int error;
};

static void end_wait(void *argument) {
    struct wait *wait = argument;
    __atomic_fetch_sub(&wait->condition->__waiters, 1, __ATOMIC_RELEASE);
    wait->error = pthread_mutex_lock(wait->mutex) ?: wait->error;
}

static int wait_on(pthread_cond_t *condition, pthread_mutex_t *mutex, int flags, const struct timespec *deadline) {
    __atomic_fetch_add(&condition->__waiters, 1, __ATOMIC_SEQ_CST);
    int sequence = __atomic_load_n(&condition->__sequence, __ATOMIC_SEQ_CST);
    struct wait wait = {condition, mutex, pthread_mutex_unlock(mutex)};
    if (wait.error) {
        __atomic_fetch_sub(&condition->__waiters, 1, __ATOMIC_RELEASE);
        return wait.error;
    }
    pthread_cleanup_push(end_wait, &wait);
    do
        wait.error = __os_sleep_while(&condition->__sequence, sequence, condition->__sleep_flags | flags, deadline);
    while (wait.error == EINTR);
    pthread_cleanup_pop(true);
    return wait.error;
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline) {
    return wait_on(condition, mutex, SLEEP_CANCELLABLE, deadline);
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    return pthread_cond_timedwait(condition, mutex, NULL);
}

ZERO_ATTRIBUTES(pthread_condattr)
NUMBER_ATTRIBUTE(pthread_condattr, clock, clockid_t, __clock, value == CLOCK_REALTIME || value == CLOCK_MONOTONIC)
NUMBER_ATTRIBUTE(pthread_condattr, pshared, int, __is_shared, is_flag(value))

int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attributes, unsigned count) {
    if (count == 0)
        return EINVAL;
    int is_shared = attributes && attributes->__is_shared;
    *barrier = (pthread_barrier_t){.__count = count};
    pthread_mutex_init(&barrier->__mutex, &(pthread_mutexattr_t){.__is_shared = is_shared});
    return pthread_cond_init(&barrier->__changed, &(pthread_condattr_t){.__is_shared = is_shared});
}

int pthread_barrier_wait(pthread_barrier_t *barrier) {
    pthread_mutex_lock(&barrier->__mutex);
    unsigned round = barrier->__round;
    bool is_last = ++barrier->__arrived == barrier->__count;
    if (is_last) {
        barrier->__leaving += barrier->__count;
        barrier->__arrived = 0;
        barrier->__round++;
    }
    while (barrier->__round == round)
        wait_on(&barrier->__changed, &barrier->__mutex, 0, NULL);
    if (--barrier->__leaving == 0 || is_last)
        pthread_cond_broadcast(&barrier->__changed);
    pthread_mutex_unlock(&barrier->__mutex);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

int pthread_barrier_destroy(pthread_barrier_t *barrier) {
    pthread_mutex_lock(&barrier->__mutex);
    while (barrier->__leaving > 0)
        wait_on(&barrier->__changed, &barrier->__mutex, 0, NULL);
    return pthread_mutex_unlock(&barrier->__mutex);
}

ZERO_ATTRIBUTES(pthread_barrierattr)
NUMBER_ATTRIBUTE(pthread_barrierattr, pshared, int, __is_shared, is_flag(value))

/* A read-write lock's word counts its readers, or has all those bits set for a writer. Readers do not wait for
 * writers that wait, since a thread may take the lock for reading twice. */
enum { HOLDERS = INT_MAX, WRITER = HOLDERS, HAS_SLEEPERS = INT_MIN };

static int take_rwlock(pthread_rwlock_t *lock, int share, bool waits, const struct timespec *deadline) {
    for (int error = 0;;) {
        int old = __atomic_load_n(&lock->__word, __ATOMIC_RELAXED), holders = old & HOLDERS;
        if (holders == 0 || (share != WRITER && holders < WRITER - 1)) {
            if (!__sync_bool_compare_and_swap(&lock->__word, old, old + share))
                continue;
            if (share == WRITER)
                lock->__writer = __self.id;
            return 0;
        }
        if (!waits || lock->__writer == __self.id)
            return waits ? EDEADLK : EBUSY;
        if (__sync_bool_compare_and_swap(&lock->__word, old, old | HAS_SLEEPERS))
            error = __os_sleep_while(&lock->__word, old | HAS_SLEEPERS, lock->__sleep_flags, deadline);
        if (error && error != EINTR)
            return error;
    }
}

int pthread_rwlock_rdlock(pthread_rwlock_t *lock) { return take_rwlock(lock, 1, true, NULL); }
int pthread_rwlock_wrlock(pthread_rwlock_t *lock) { return take_rwlock(lock, WRITER, true, NULL); }
int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock) { return take_rwlock(lock, 1, false, NULL); }
int pthread_rwlock_trywrlock(pthread_rwlock_t *lock) { return take_rwlock(lock, WRITER, false, NULL); }

int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *deadline) {
    return take_rwlock(lock, 1, true, deadline);
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *deadline) {
    return take_rwlock(lock, WRITER, true, deadline);
}

int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    int flags = lock->__sleep_flags, old, new;
    lock->__writer = 0;
    do {
        old = __atomic_load_n(&lock->__word, __ATOMIC_RELAXED);
        new = (old & HOLDERS) == WRITER || (old & HOLDERS) <= 1 ? 0 : old - 1;
    } while (!__sync_bool_compare_and_swap(&lock->__word, old, new));
    if (new == 0 && old & HAS_SLEEPERS)
        __os_wake(&lock->__word, INT_MAX, flags);
    return 0;
}

int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes) {
    *lock = (pthread_rwlock_t){.__sleep_flags = attributes && attributes->__is_shared ? SLEEP_SHARED : 0};
    return 0;
}

int pthread_rwlock_destroy(pthread_rwlock_t *lock) { return 0; }

ZERO_ATTRIBUTES(pthread_rwlockattr)
NUMBER_ATTRIBUTE(pthread_rwlockattr, pshared, int, __is_shared, is_flag(value))

int pthread_spin_init(pthread_spinlock_t *lock, int is_shared) { return pthread_spin_unlock(lock); }
int pthread_spin_destroy(pthread_spinlock_t *lock) { return 0; }
int pthread_spin_trylock(pthread_spinlock_t *lock) { return try_lock(lock) ? 0 : EBUSY; }

int pthread_spin_lock(pthread_spinlock_t *lock) {
    while (__atomic_load_n(lock, __ATOMIC_RELAXED) || !try_lock(lock)) {}
    return 0;
}

int pthread_spin_unlock(pthread_spinlock_t *lock) {
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
    return 0;
}
