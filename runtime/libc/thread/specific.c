/* Data that each thread keeps under a key, and initialisation that happens once. */

#include "thread.h"
#include <pthread.h>

/* A key's generation is odd while it is in use. Values from an earlier use of it do not count. */
static struct key {
    unsigned generation;
    void (*destroy)(void *);
} keys[PTHREAD_KEYS_MAX];

struct specific {
    unsigned generation;
    void *value;
};

enum { SPECIFICS_SIZE = PTHREAD_KEYS_MAX * sizeof(struct specific) };

static bool is_key(pthread_key_t key) { return key < PTHREAD_KEYS_MAX && keys[key].generation % 2; }

static void destroy_specifics(void) {
    bool has_run = __self.specifics;
    for (int round = 0; has_run && round < PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
        has_run = false;
        for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
            void *value = pthread_getspecific(key);
            void (*destroy)(void *) = keys[key].destroy;
            if (value && destroy) {
                __self.specifics[key].value = NULL;
                destroy(value);
                has_run = true;
            }
        }
    }
    if (__self.specifics)
        os_call(munmap, __self.specifics, SPECIFICS_SIZE);
    __self.specifics = NULL;
}

int pthread_key_create(pthread_key_t *result, void (*destroy)(void *)) {
    __destroy_specifics = destroy_specifics;
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
        unsigned old = __atomic_load_n(&keys[key].generation, __ATOMIC_RELAXED);
        if (old % 2 == 0 && __sync_bool_compare_and_swap(&keys[key].generation, old, old + 1)) {
            keys[key].destroy = destroy;
            *result = key;
            return 0;
        }
    }
    return EAGAIN;
}

int pthread_key_delete(pthread_key_t key) {
    if (!is_key(key))
        return EINVAL;
    __atomic_fetch_add(&keys[key].generation, 1, __ATOMIC_RELEASE);
    return 0;
}

void *pthread_getspecific(pthread_key_t key) {
    const struct specific *all = __self.specifics;
    return all && key < PTHREAD_KEYS_MAX && all[key].generation == keys[key].generation ? all[key].value : NULL;
}

/* It does not call malloc, since allocators call it. */
int pthread_setspecific(pthread_key_t key, const void *value) {
    if (!is_key(key))
        return EINVAL;
    if (!__self.specifics)
        __self.specifics = __os_allocate(SPECIFICS_SIZE);
    if (!__self.specifics)
        return ENOMEM;
    __self.specifics[key] = (struct specific){keys[key].generation, (void *)value};
    return 0;
}

enum { NOT_RUN, RUNNING, DONE };

static void settle(pthread_once_t *state, int outcome) {
    __atomic_store_n(state, outcome, __ATOMIC_RELEASE);
    __os_wake(state, INT_MAX, 0);
}

static void give_up(void *state) { settle(state, NOT_RUN); }

int pthread_once(pthread_once_t *state, void (*run)(void)) {
    while (__atomic_load_n(state, __ATOMIC_ACQUIRE) != DONE) {
        if (__sync_bool_compare_and_swap(state, NOT_RUN, RUNNING)) {
            pthread_cleanup_push(give_up, state);
            run();
            pthread_cleanup_pop(false);
            settle(state, DONE);
        } else {
            __os_sleep_while(state, RUNNING, 0, NULL);
        }
    }
    return 0;
}
