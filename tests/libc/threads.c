/* Threads, their variables, and every way to make them wait. */

#include "show.h"
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>
#include <threads.h>

enum { THREADS = 4, ROUNDS = 5000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t barrier;
static pthread_key_t key;
static sem_t semaphore;
static int locked, written, turn, initialised;
static _Atomic int serial, destroyed;
static _Thread_local _Alignas(256) int own = 7;

static void initialise(void) { usleep(1000), initialised++; }
static void destroy(void *value) { destroyed++; }

static void *work(void *number) {
    pthread_once(&once, initialise), pthread_setspecific(key, &own);
    assert(initialised == 1 && own == 7 && (uintptr_t)&own % 256 == 0);
    errno = own = (intptr_t)number;
    for (int i = 0; i < ROUNDS; i++) {
        pthread_mutex_lock(&mutex), locked++, pthread_mutex_unlock(&mutex);
        pthread_rwlock_wrlock(&rwlock), written++, written++, pthread_rwlock_unlock(&rwlock);
        pthread_rwlock_rdlock(&rwlock), assert(written % 2 == 0), pthread_rwlock_unlock(&rwlock);
        own % 2 ? sem_post(&semaphore) : sem_wait(&semaphore);
    }
    assert(errno == own && pthread_getspecific(key) == &own);
    for (int i = 0; i < 50; i++) {
        pthread_mutex_lock(&mutex);
        while (turn % THREADS != own)
            pthread_cond_wait(&changed, &mutex);
        turn++, pthread_cond_broadcast(&changed), pthread_mutex_unlock(&mutex);
        serial += pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD;
        printf("each line is %s, %d\n", "whole", 1);
    }
    pthread_exit(number);
}

static void cooperate(void) {
    pthread_t threads[THREADS];
    void *result;
    pthread_barrier_init(&barrier, NULL, THREADS), pthread_key_create(&key, destroy), sem_init(&semaphore, 0, 0);
    EACH(thread, threads)
        pthread_create(thread, NULL, work, (void *)(thread - threads));
    assert(setuid(getuid()) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], &result), assert(result == (void *)(intptr_t)i);
    SHOW(locked), SHOW(written), SHOW(turn), SHOW(serial), SHOW(destroyed), SHOW(own),
        SHOW_ERROR(sem_trywait(&semaphore));
}

static void release(void *unused) { SHOW(pthread_mutex_trylock(&mutex)), pthread_mutex_unlock(&mutex); }

static void *block(void *way) {
    int ends[2];
    pipe(ends), pthread_mutex_lock(&mutex);
    pthread_cleanup_push(release, NULL);
    pthread_setcanceltype(way == (void *)3 ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED, NULL);
    sem_post(&semaphore);
    for (;;)
        way == (void *)0   ? read(*ends, ends, 1)
        : way == (void *)1 ? sleep(1000)
        : way == (void *)2 ? pthread_cond_wait(&changed, &mutex)
                           : 0;
    pthread_cleanup_pop(0);
}

static void cancel(void) {
    for (intptr_t i = 0; i < 8; i++) {
        pthread_t thread;
        void *result;
        pthread_create(&thread, NULL, block, (void *)(i % 4)), sem_wait(&semaphore), usleep(i / 4 * 5000);
        pthread_cancel(thread), pthread_join(thread, &result), SHOW(result == PTHREAD_CANCELED);
    }
}

static void kinds(void) {
    struct timespec past = {1};
    for (int type = 0; type < 3; type++) {
        pthread_mutexattr_t attributes;
        pthread_mutex_t each;
        pthread_mutexattr_init(&attributes), pthread_mutexattr_settype(&attributes, type),
            pthread_mutex_init(&each, &attributes);
        SHOW(pthread_mutex_lock(&each)), SHOW(pthread_cond_timedwait(&changed, &each, &past));
        SHOW(pthread_mutex_timedlock(&each, &past)), SHOW(pthread_mutex_unlock(&each));
        if (type != PTHREAD_MUTEX_NORMAL)
            SHOW(pthread_mutex_unlock(&each));
    }
    SHOW_ERROR(sem_timedwait(&semaphore, &past));
}

static int brief(void *result) { return sem_post(&semaphore), (intptr_t)result; }

static int outlive(void *first) {
    SHOW(pthread_join((pthread_t)first, NULL));
    return 0;
}

int main(void) {
    cooperate(), cancel(), kinds();
    thrd_t thread;
    int result;
    /* On i386, these stacks do not all fit at once. */
    for (int i = 0; i < 600; i++)
        assert(thrd_create(&thread, brief, NULL) == thrd_success), thrd_detach(thread), sem_wait(&semaphore);
    thrd_create(&thread, brief, (void *)-5), thrd_join(thread, &result), SHOW(result);
    thrd_create(&thread, outlive, (void *)pthread_self()), pthread_exit(NULL);
}
