/* Condition variables, and barriers on top of them.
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
