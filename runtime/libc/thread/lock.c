/* Read-write locks and spin locks.
 *
 * A thread that is released may free the object at once, so nothing is read from one after the store that does that. */

#include "thread.h"
#include <pthread.h>

/* A read-write lock's word counts its readers, or has all those bits set for a writer. Readers do not wait for
 * writers that wait, since a thread may take the lock for reading twice. */
enum { HOLDERS = INT_MAX, WRITER = HOLDERS, HAS_SLEEPERS = INT_MIN };

static int take_rwlock(pthread_rwlock_t *lock, int share, bool waits, const struct timespec *deadline) {
    for (int error = 0;;) {
        int old = __atomic_load_n(&lock->__word, __ATOMIC_RELAXED);
        int holders = old & HOLDERS;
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
    int flags = lock->__sleep_flags;
    int old;
    int new;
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
