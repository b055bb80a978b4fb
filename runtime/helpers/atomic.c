/* libatomic's operations, for sizes that a compiler may not do in line. All are sequentially consistent. */
#include "atomic.h"

#if !defined __riscv || defined __riscv_atomic
enum { LOCK_COUNT = 64, CACHE_LINE = 64 };

/* The linker makes all modules of a process share these, or hides them if no routine in use takes one. */
struct { _Alignas(CACHE_LINE) int is_held; } __tc_atomic_locks[LOCK_COUNT];

static void copy(void *to, const void *from, word size) {
    for (word index = 0; index < size; index++)
        ((u8 *)to)[index] = ((const u8 *)from)[index];
}

/* Where compilers may work in line, these routines must take no lock either. */
#ifdef X86
#ifdef __x86_64__
#define SWAP_PAIR "lock cmpxchg16b"

static word widest_lock_free(void) { return sizeof(pair); }

static int can_swap(word size, const void *object) { return size == sizeof(pair) && (word)object % size == 0; }
#else
#define SWAP_PAIR "lock cmpxchg8b"

/* The 486 brought the first of these flags and cmpxchg. The second comes with cpuid. */
enum { ALIGNMENT_CHECK_FLAG = 1 << 18, CPUID_FLAG = 1 << 21, CPUID_HAS_CMPXCHG8B = 1 << 8 };

static int has_flag(word flag) {
    word before;
    word after;
    __asm__ __volatile__("pushfl; popl %0; movl %0, %1; xorl %2, %1\n"
                         "pushl %1; popfl; pushfl; popl %1\n"
                         "pushl %0; popfl"
                         : "=&r"(before), "=&r"(after)
                         : "r"(flag)
                         : "cc");
    return (before ^ after) & flag;
}

static word ask_processor(void) {
    if (!has_flag(CPUID_FLAG))
        return has_flag(ALIGNMENT_CHECK_FLAG) ? 4 : 0;
    word leaf = 1;
    word features;
    __asm__("cpuid" : "+a"(leaf), "=d"(features) : : "ebx", "ecx");
    return features & CPUID_HAS_CMPXCHG8B ? 8 : 4;
}

/* Code built for an old processor may share an object with code built for the one that runs it. */
static word widest_lock_free(void) {
    static volatile word answer_plus_one;
    if (!answer_plus_one)
        answer_plus_one = ask_processor() + 1;
    return answer_plus_one - 1;
}

/* These instructions work at any address. */
static int can_swap(word size, const void *object) {
    return size != 0 && (size & (size - 1)) == 0 && size <= widest_lock_free();
}
#endif

#define SWAP_PART(instruction) \
    __asm__ __volatile__(instruction : "+a"(low) : "S"(object), "c"((word)desired) : "memory", "cc")

static _Bool swap(word size, void *object, pair *expected, pair desired) {
    word low = (word)*expected;
    word high = high_word(*expected);
    pair wanted = *expected;
    if (size == 1)
        SWAP_PART("lock cmpxchgb %%cl, (%1)");
    else if (size == 2)
        SWAP_PART("lock cmpxchgw %%cx, (%1)");
    else if (size == 4)
        SWAP_PART("lock cmpxchgl %%ecx, (%1)");
    else
        __asm__ __volatile__(SWAP_PAIR " (%2)"
                             : "+a"(low), "+d"(high)
                             : "S"(object), "b"((word)desired), "c"(high_word(desired))
                             : "memory", "cc");
    *expected = make_pair(high, low);
    return *expected == wanted;
}
#else
static word widest_lock_free(void) { return sizeof(word); }

static int can_swap(word size, const void *object) { return (size == 1 || size == 2) && (word)object % size == 0; }

/* Works on the four bytes around the object. */
static _Bool swap(word size, void *object, pair *expected, pair desired) {
    u32 *whole = (u32 *)((word)object & -4);
    u32 shift = (word)object % 4 * 8;
    u32 mask = ((1u << 8 * size) - 1) << shift;
    u32 old = __atomic_load_n(whole, __ATOMIC_SEQ_CST);
    while ((old & mask) >> shift == *expected) {
        u32 new = (old & ~mask) | (u32)desired << shift;
        if (__atomic_compare_exchange_n(whole, &old, new, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            return 1;
    }
    *expected = (old & mask) >> shift;
    return 0;
}
#endif

/* Reads the object into `old`, and then stores `desired`, unless that is null or `expected` differs from the object.
   Any of the three may be null, and they may be the same. Returns whether `expected` was right. If it was, `old` is not
   written: it may be part of what the store has just handed to other threads (C17 7.17.7.4). */
static _Bool transact(word size, void *object, void *old, const void *expected, const void *desired) {
    _Bool is_expected = 1;
    if (can_swap(size, object)) {
        pair seen = 0;
        pair next = 0;
        copy(&seen, expected, expected ? size : 0);
        copy(&next, desired, desired ? size : 0);
        do
            is_expected = swap(size, object, &seen, next);
        while (!is_expected && desired && !expected);
        copy(old, &seen, old && !(expected && is_expected) ? size : 0);
        return is_expected;
    }
    int *lock = &__tc_atomic_locks[(word)object / CACHE_LINE % LOCK_COUNT].is_held;
    while (__atomic_exchange_n(lock, 1, __ATOMIC_SEQ_CST)) {}
    u8 *bytes = object;
    for (word index = 0; expected && index < size; index++)
        is_expected &= bytes[index] == ((const u8 *)expected)[index];
    for (word index = 0; index < size; index++) {
        u8 before = bytes[index];
        if (desired && is_expected)
            bytes[index] = ((const u8 *)desired)[index];
        if (old && !(expected && is_expected))
            ((u8 *)old)[index] = before;
    }
    __atomic_store_n(lock, 0, __ATOMIC_SEQ_CST);
    return is_expected;
}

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
    return size <= widest_lock_free() && (size & (size - 1)) == 0 && ((word)object & (size - 1)) == 0;
}

#define UPDATE(name, type, size, next, result)                       \
    SIZED(type, name, size, (void *object, type value, int order)) { \
        type old = 0, new;                                           \
        do                                                           \
            new = next;                                              \
        while (!transact(size, object, &old, &old, &new));           \
        return result;                                               \
    }

#define UPDATES(operation, type, size, next)                \
    UPDATE(atomic_fetch_##operation, type, size, next, old) \
    UPDATE(atomic_##operation##_fetch, type, size, next, new)

#define OPERATIONS(type, size)                                                                                   \
    SIZED(type, atomic_load, size, (void *object, int order)) {                                                  \
        type value;                                                                                              \
        transact(size, object, &value, 0, 0);                                                                    \
        return value;                                                                                            \
    }                                                                                                            \
    SIZED(void, atomic_store, size, (void *object, type value, int order)) {                                     \
        transact(size, object, 0, 0, &value);                                                                    \
    }                                                                                                            \
    SIZED(_Bool, atomic_compare_exchange, size, (void *object, void *old, type new, int success, int failure)) { \
        return transact(size, object, old, old, &new);                                                           \
    }                                                                                                            \
    UPDATE(atomic_exchange, type, size, value, old)                                                              \
    FOR_EACH_UPDATE(UPDATES, type, size)

FOR_EACH_SIZE(OPERATIONS)
#endif
