/* Semaphores. The value and the number of sleepers change together, so a post knows in one step whether to wake any. */

#include "thread.h"
#include <pthread.h>
#include <semaphore.h>

#define ONE_SLEEPER (1ULL << 32)

static uint64_t state_of(sem_t *semaphore) { return __atomic_load_n(&semaphore->__state, __ATOMIC_RELAXED); }
static int *value_word(sem_t *semaphore) { return (int *)&semaphore->__state; }

int sem_init(sem_t *semaphore, int is_shared, unsigned value) {
    if (value > SEM_VALUE_MAX)
        return fail(EINVAL);
    *semaphore = (sem_t){value, is_shared ? SLEEP_SHARED : 0};
    return 0;
}

int sem_destroy(sem_t *semaphore) { return 0; }

int sem_getvalue(sem_t *semaphore, int *value) {
    *value = (uint32_t)state_of(semaphore);
    return 0;
}

int sem_post(sem_t *semaphore) {
    int flags = semaphore->__sleep_flags;
    uint64_t old;
    do {
        old = state_of(semaphore);
        if ((uint32_t)old == SEM_VALUE_MAX)
            return fail(EOVERFLOW);
    } while (!__sync_bool_compare_and_swap(&semaphore->__state, old, old + 1));
    if (old >= ONE_SLEEPER)
        __os_wake(value_word(semaphore), 1, flags);
    return 0;
}

static bool try_to_take(sem_t *semaphore) {
    for (;;) {
        uint64_t old = state_of(semaphore);
        if ((uint32_t)old == 0)
            return false;
        if (__sync_bool_compare_and_swap(&semaphore->__state, old, old - 1))
            return true;
    }
}

int sem_trywait(sem_t *semaphore) { return try_to_take(semaphore) ? 0 : fail(EAGAIN); }

static void stop_sleeping(void *semaphore) { __sync_fetch_and_sub(&((sem_t *)semaphore)->__state, ONE_SLEEPER); }

int sem_timedwait(sem_t *semaphore, const struct timespec *deadline) {
    pthread_testcancel();
    if (try_to_take(semaphore))
        return 0;
    int error = 0;
    __sync_fetch_and_add(&semaphore->__state, ONE_SLEEPER);
    pthread_cleanup_push(stop_sleeping, semaphore);
    while (!error && !try_to_take(semaphore))
        error = __os_sleep_while(value_word(semaphore), 0, semaphore->__sleep_flags | SLEEP_CANCELLABLE, deadline);
    pthread_cleanup_pop(true);
    return error ? fail(error) : 0;
}

int sem_wait(sem_t *semaphore) { return sem_timedwait(semaphore, NULL); }
