/* What the __atomic_ and __sync_ routines share. */
#pragma once
#include "helper.h"

/* The real names belong to built-in functions, so they are given as labels. */
#define ROUTINE(result, name, label, parameters)         \
    HELPER result __tc_##name parameters __asm__(label); \
    result __tc_##name parameters

#define SIZED(result, name, size, parameters) ROUTINE(result, name##_##size, "__" #name "_" #size, parameters)

/* Applies a macro to each read-modify-write operation, with the result that it makes of `old` and `value`. */
#define FOR_EACH_UPDATE(apply, type, size) \
    apply(add, type, size, old + value)    \
    apply(sub, type, size, old - value)    \
    apply(and, type, size, old & value)    \
    apply(or, type, size, old | value)     \
    apply(xor, type, size, old ^ value)    \
    apply(nand, type, size, ~(old & value))

/* Applies a macro to each type and size that a compiler may not do in line. */
#if __riscv_xlen == 64
#define FOR_EACH_SIZE(apply) apply(u8, 1) apply(u16, 2) apply(pair, 16)
#elif __riscv_xlen == 32
#define FOR_EACH_SIZE(apply) apply(u8, 1) apply(u16, 2) apply(pair, 8)
#elif defined __SIZEOF_INT128__
#define FOR_EACH_SIZE(apply) apply(pair, 16)
#else
#define FOR_EACH_SIZE(apply) apply(u8, 1) apply(u16, 2) apply(u32, 4) apply(pair, 8)
#endif
