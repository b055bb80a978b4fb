/* libatomic's operations on objects wider than a register. All are sequentially consistent, whatever is asked. */
#include "helper.h"

enum { LOCK_COUNT = 64, CACHE_LINE = 64 };

static struct { _Alignas(CACHE_LINE) int is_held; } locks[LOCK_COUNT];

/* Compilers do these in line, so they must take no lock here either. */
static int is_lock_free_pair(word size, const void *object) {
    return size == sizeof(pair) && (word)object % sizeof(pair) == 0;
}

static void copy(void *to, const void *from, word size) {
    for (word index = 0; index < size; index++)
        ((u8 *)to)[index] = ((const u8 *)from)[index];
}

static _Bool swap_pair(void *object, pair *expected, pair desired) {
    word low = (word)*expected, high = high_word(*expected);
    pair wanted = *expected;
#ifdef __x86_64__
#define SWAP "lock cmpxchg16b"
#else
#define SWAP "lock cmpxchg8b"
#endif
    __asm__ __volatile__(SWAP " (%2)"
                         : "+a"(low), "+d"(high)
                         : "S"(object), "b"((word)desired), "c"(high_word(desired))
                         : "memory", "cc");
    *expected = make_pair(high, low);
    return *expected == wanted;
}

/* Reads the object into `old`, and then stores `desired`, unless that is null or `expected` differs from the object.
   Any of the three may be null, and they may be the same. Returns whether `expected` was right. */
static _Bool transact(word size, void *object, void *old, const void *expected, const void *desired) {
    _Bool is_expected = 1;
    if (is_lock_free_pair(size, object)) {
        pair seen = 0, next = 0;
        copy(&seen, expected, expected ? size : 0);
        copy(&next, desired, desired ? size : 0);
        do
            is_expected = swap_pair(object, &seen, next);
        while (!is_expected && desired && !expected);
        copy(old, &seen, old ? size : 0);
        return is_expected;
    }
    int *lock = &locks[(word)object / CACHE_LINE % LOCK_COUNT].is_held;
    while (__atomic_exchange_n(lock, 1, __ATOMIC_SEQ_CST))
        __asm__ __volatile__("pause");
    u8 *bytes = object;
    for (word index = 0; expected && index < size; index++)
        is_expected &= bytes[index] == ((const u8 *)expected)[index];
    for (word index = 0; index < size; index++) {
        u8 before = bytes[index];
        if (desired && is_expected)
            bytes[index] = ((const u8 *)desired)[index];
        if (old)
            ((u8 *)old)[index] = before;
    }
    __atomic_store_n(lock, 0, __ATOMIC_SEQ_CST);
    return is_expected;
}

/* The real names belong to built-in functions, so they are given as labels. */
#define ROUTINE(result, name, label, parameters)         \
    HELPER result __tc_##name parameters __asm__(label); \
    result __tc_##name parameters

ROUTINE(void, load, "__atomic_load", (word size, void *object, void *result, int order)) {
    transact(size, object, result, 0, 0);
}

ROUTINE(void, store, "__atomic_store", (word size, void *object, void *value, int order)) {
    transact(size, object, 0, 0, value);
}

ROUTINE(void, exchange, "__atomic_exchange", (word size, void *object, void *value, void *result, int order)) {
    transact(size, object, result, 0, value);
}

ROUTINE(_Bool, compare_exchange, "__atomic_compare_exchange",
        (word size, void *object, void *expected, void *desired, int success, int failure)) {
    return transact(size, object, expected, expected, desired);
}

ROUTINE(_Bool, is_lock_free, "__atomic_is_lock_free", (word size, const void *object)) {
    return size <= sizeof(pair) && (size & (size - 1)) == 0 && ((word)object & (size - 1)) == 0;
}

#ifdef __SIZEOF_INT128__
#define SIZED(name) "__atomic_" name "_16"
#else
#define SIZED(name) "__atomic_" name "_8"
#endif

ROUTINE(pair, load_pair, SIZED("load"), (void *object, int order)) {
    pair value;
    transact(sizeof value, object, &value, 0, 0);
    return value;
}

ROUTINE(void, store_pair, SIZED("store"), (void *object, pair value, int order)) {
    transact(sizeof value, object, 0, 0, &value);
}

ROUTINE(pair, exchange_pair, SIZED("exchange"), (void *object, pair value, int order)) {
    transact(sizeof value, object, &value, 0, &value);
    return value;
}

ROUTINE(_Bool, compare_exchange_pair, SIZED("compare_exchange"),
        (void *object, void *expected, pair desired, int success, int failure)) {
    return transact(sizeof desired, object, expected, expected, &desired);
}

#define UPDATE(name, label, next, result)                                      \
    ROUTINE(pair, name, SIZED(label), (void *object, pair value, int order)) { \
        pair old = 0, new;                                                     \
        do                                                                     \
            new = next;                                                        \
        while (!transact(sizeof old, object, &old, &old, &new));               \
        return result;                                                         \
    }

#define UPDATES(operation, next)                              \
    UPDATE(fetch_##operation, "fetch_" #operation, next, old) \
    UPDATE(operation##_fetch, #operation "_fetch", next, new)

UPDATES(add, old + value)
UPDATES(sub, old - value)
UPDATES(and, old & value)
UPDATES(or, old | value)
UPDATES(xor, old ^ value)
UPDATES(nand, ~(old & value))
