/* The __sync_ routines, which libatomic lacks. They go through its compare-and-exchange, or that of atomic.c, so that
   both families take the same locks. */
#include "atomic.h"

#if !defined __riscv || defined __riscv_atomic
#define SWAP(size, object, old, new) swap_##size(object, old, new, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

#define UPDATE(name, type, size, next, result)            \
    SIZED(type, name, size, (void *object, type value)) { \
        type old = 0, new;                                \
        do                                                \
            new = next;                                   \
        while (!SWAP(size, object, &old, new));           \
        return result;                                    \
    }

#define UPDATES(operation, type, size, next)                  \
    UPDATE(sync_fetch_and_##operation, type, size, next, old) \
    UPDATE(sync_##operation##_and_fetch, type, size, next, new)

#define OPERATIONS(type, size)                                                                     \
    _Bool swap_##size(void *, type *, type, int, int) __asm__("__atomic_compare_exchange_" #size); \
    SIZED(_Bool, sync_bool_compare_and_swap, size, (void *object, type old, type new)) {           \
        return SWAP(size, object, &old, new);                                                      \
    }                                                                                              \
    SIZED(type, sync_val_compare_and_swap, size, (void *object, type old, type new)) {             \
        SWAP(size, object, &old, new);                                                             \
        return old;                                                                                \
    }                                                                                              \
    UPDATE(sync_lock_test_and_set, type, size, value, old)                                         \
    FOR_EACH_UPDATE(UPDATES, type, size)

FOR_EACH_SIZE(OPERATIONS)
#endif
