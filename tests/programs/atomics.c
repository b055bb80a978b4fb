// flags: -pthread -latomic
#include <pthread.h>
#include <stdatomic.h>
#include "check.h"

enum { ROUNDS = 20000 };
struct Triple { int a, b, c; };

static atomic_int added;
static _Atomic unsigned char toggled;
static _Atomic double real;
static _Atomic long double extended;
static _Atomic long long wide = 0xffffffff;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static int guarded, legacy;

static void *work(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        added++, toggled ^= 1, real += 0.5, extended += 1, wide += 1;
        __sync_fetch_and_add(&legacy, 2);
        while (atomic_flag_test_and_set(&lock)) {}
        guarded++;
        atomic_flag_clear(&lock);
    }
    return 0;
}

int main(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, 0, work, 0) == 0 && !work(0) && pthread_join(thread, 0) == 0);
    CHECK(added == 2 * ROUNDS && toggled == 0 && real == ROUNDS && extended == 2 * ROUNDS);
    CHECK(wide == 0xffffffffLL + 2 * ROUNDS && guarded == 2 * ROUNDS && legacy == 4 * ROUNDS);

    signed char small = -1, expected = 0;
    CHECK(!__atomic_compare_exchange_n(&small, &expected, 5, 0, 5, 5) && expected == -1);
    CHECK(__sync_bool_compare_and_swap(&small, -1, 6) && __atomic_nand_fetch(&small, 3, 0) == ~2);
    CHECK(__atomic_sub_fetch(&small, 127, 0) == 126 && __atomic_exchange_n(&small, 1, 2) == 126);

    static const _Atomic long long read_only = -0x123456789abcdef1;
    const _Atomic long long *volatile constant = &read_only;
    CHECK(*constant == -0x123456789abcdef1);

    int numbers[3];
    int *_Atomic cursor = numbers;
    CHECK(++cursor == numbers + 1 && __atomic_add_fetch(&cursor, sizeof(int), 5) == numbers + 2);

    _Atomic struct Triple triple;
    struct Triple seen = {1, 2, 3};
    triple = seen;
    CHECK(atomic_compare_exchange_strong(&triple, &seen, ((struct Triple){4, 5, 6})) && atomic_load(&triple).c == 6);
    CHECK(atomic_exchange(&real, 2) == ROUNDS && atomic_fetch_or(&toggled, 4) == 0 && toggled == 4);
}
