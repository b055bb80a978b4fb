/* C's threads, on top of POSIX's. */

#include "libc.h"
#include <pthread.h>
#include <threads.h>

static int outcome(int error) {
    switch (error) {
    case 0: return thrd_success;
    case EBUSY: return thrd_busy;
    case ENOMEM: return thrd_nomem;
    case ETIMEDOUT: return thrd_timedout;
    default: return thrd_error;
    }
}

struct start {
    thrd_start_t run;
    void *argument;
};

static void *run_thread(void *argument) {
    struct start start = *(struct start *)argument;
    free(argument);
    return (void *)(intptr_t)start.run(start.argument);
}

int thrd_create(thrd_t *thread, thrd_start_t run, void *argument) {
    struct start *start = malloc(sizeof *start);
    if (!start)
        return thrd_nomem;
    *start = (struct start){run, argument};
    if (pthread_create(thread, NULL, run_thread, start) == 0)
        return thrd_success;
    free(start);
    return thrd_nomem;
}

int thrd_join(thrd_t thread, int *result) {
    void *pointer;
    int error = pthread_join(thread, &pointer);
    if (result && !error)
        *result = (intptr_t)pointer;
    return outcome(error);
}

int thrd_detach(thrd_t thread) { return outcome(pthread_detach(thread)); }
thrd_t thrd_current(void) { return pthread_self(); }
int thrd_equal(thrd_t a, thrd_t b) { return a == b; }
void thrd_exit(int result) { pthread_exit((void *)(intptr_t)result); }
void thrd_yield(void) { sched_yield(); }
void call_once(once_flag *flag, void (*run)(void)) { pthread_once(flag, run); }

int thrd_sleep(const struct timespec *duration, struct timespec *rest) {
    int error = clock_nanosleep(CLOCK_REALTIME, 0, duration, rest);
    if (error == 0)
        return 0;
    return error == EINTR ? -1 : -2;
}

int mtx_init(mtx_t *mutex, int kind) {
    pthread_mutexattr_t attributes = {.__type = kind & mtx_recursive ? PTHREAD_MUTEX_RECURSIVE : PTHREAD_MUTEX_NORMAL};
    return outcome(pthread_mutex_init(mutex, &attributes));
}

int mtx_lock(mtx_t *mutex) { return outcome(pthread_mutex_lock(mutex)); }
int mtx_trylock(mtx_t *mutex) { return outcome(pthread_mutex_trylock(mutex)); }
int mtx_timedlock(mtx_t *mutex, const struct timespec *deadline) {
    return outcome(pthread_mutex_timedlock(mutex, deadline));
}
int mtx_unlock(mtx_t *mutex) { return outcome(pthread_mutex_unlock(mutex)); }
void mtx_destroy(mtx_t *mutex) { pthread_mutex_destroy(mutex); }

int cnd_init(cnd_t *condition) { return outcome(pthread_cond_init(condition, NULL)); }
int cnd_signal(cnd_t *condition) { return outcome(pthread_cond_signal(condition)); }
int cnd_broadcast(cnd_t *condition) { return outcome(pthread_cond_broadcast(condition)); }
int cnd_wait(cnd_t *condition, mtx_t *mutex) { return outcome(pthread_cond_wait(condition, mutex)); }
void cnd_destroy(cnd_t *condition) { pthread_cond_destroy(condition); }

int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline) {
    return outcome(pthread_cond_timedwait(condition, mutex, deadline));
}

int tss_create(tss_t *key, tss_dtor_t destroy) { return outcome(pthread_key_create(key, destroy)); }
void *tss_get(tss_t key) { return pthread_getspecific(key); }
int tss_set(tss_t key, void *value) { return pthread_setspecific(key, value) ? thrd_error : thrd_success; }
void tss_delete(tss_t key) { pthread_key_delete(key); }
