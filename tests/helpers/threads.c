/* Cleanups run when a thread exits or is cancelled, backtraces reach main, and wide atomics lose no update. */
#include <execinfo.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#ifdef __SIZEOF_INT128__
static _Atomic unsigned __int128 pair = -1ull - 5;
#else
static _Atomic unsigned long long pair = -1ull - 5;
#endif
static _Atomic struct Triple { long a, b, c; } triple;
static _Atomic unsigned short halves[2];
static int channel[2];

static void say(void *text) { puts(text); }

static void *leave(void *result) {
    pthread_cleanup_push(say, "outer");
    pthread_cleanup_push(say, "inner");
    pthread_exit(result);
    pthread_cleanup_pop(0);
    pthread_cleanup_pop(0);
}

/* Is cancelled inside fgets, whose own cleanup must unlock the stream. */
static void *block(void *stream) {
    char line[8];
    pthread_cleanup_push(say, "cancelled");
    fgets(line, sizeof line, stream);
    pthread_cleanup_pop(0);
    return 0;
}

static void *count(void *unused) {
    for (int round = 0; round < 20000; round++) {
        struct Triple old = triple;
        while (!atomic_compare_exchange_weak(&triple, &old, ((struct Triple){old.a + 1, old.b + 2, old.c + 3}))) {}
        pair += 2;
        halves[1]++;
    }
    return 0;
}

/* An exchange that succeeds writes nothing to the expected value, which here is in read-only memory. */
static int leaves_expected_alone(void) {
    static const struct Triple no_triple = {0};
    static const __typeof__(pair + 0) first_pair = -1ull - 5;
    return atomic_compare_exchange_strong(&triple, (struct Triple *)&no_triple, no_triple)
           && atomic_compare_exchange_strong(&pair, (__typeof__(pair + 0) *)&first_pair, first_pair);
}

__attribute__((noinline)) static int depth(int more) {
    void *addresses[32];
    volatile int result = more ? depth(more - 1) : backtrace(addresses, 32);
    return result;
}

int main(void) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, 0, leave, "left");
    pthread_join(thread, &result);
    puts(result);

    if (pipe(channel) != 0 || !leaves_expected_alone())
        return 1;
    FILE *stream = fdopen(channel[0], "r");
    pthread_create(&thread, 0, block, stream);
    usleep(50000);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    printf("%d %d\n", result == PTHREAD_CANCELED, ftrylockfile(stream));

    pthread_create(&thread, 0, count, 0);
    count(0);
    pthread_join(thread, 0);
    struct Triple last = atomic_exchange(&triple, ((struct Triple){7}));
    printf("%ld %ld %ld %d\n", last.a, last.c, ((struct Triple)triple).a, (int)pair);
    printf("%d %d\n", halves[0], halves[1]);
    printf("%d\n", depth(5) - depth(1));
}
