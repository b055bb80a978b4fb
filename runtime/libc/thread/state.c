/* What even a program with one thread has: its own state, errno, and the library's locks. */

#include "thread.h"

_Thread_local struct thread __self;
_Thread_local void (*volatile __due_cancellation)(void);

bool __is_threaded;
struct thread *__threads;
struct thread *__abandoned_threads;
int __threads_lock;
int __running_threads = 1;
int __heap_lock;
int __stream_list_lock;
void (*__destroy_specifics)(void);
void (*__return_cached_blocks)(void);

static _Thread_local int error_number;

int *__errno_location(void) { return &error_number; }

long __posix_result(long result) {
    if (!os_failed(result))
        return result;
    error_number = -result;
    return -1;
}

enum { FREE, HELD, CONTENDED };

void __acquire(int *word) {
    /* The library's locks are held briefly, so a short wait is cheaper than a sleep. */
    enum { ATTEMPTS = 100 };
    for (int i = 0; i < ATTEMPTS; i++)
        if (__atomic_load_n(word, __ATOMIC_RELAXED) == FREE && try_lock(word))
            return;
    while (__atomic_exchange_n(word, CONTENDED, __ATOMIC_ACQUIRE) != FREE)
        __os_sleep_while(word, CONTENDED, 0, NULL);
}

void __release(int *word) {
    if (__atomic_exchange_n(word, FREE, __ATOMIC_RELEASE) == CONTENDED)
        __os_wake(word, 1, 0);
}
