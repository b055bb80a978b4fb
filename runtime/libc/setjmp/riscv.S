/* Saves and restores the registers that a call preserves, the stack pointer and the place to return to. */

#include "assembly.h"
#include "riscv.h"

    .macro preserved integer, float
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
    \integer s\number, \number * WORD_SIZE(a0)
#ifndef __riscv_float_abi_soft
    \float fs\number, 14 * WORD_SIZE + \number * 8(a0)
#endif
    .endr
    \integer ra, 12 * WORD_SIZE(a0)
    \integer sp, 13 * WORD_SIZE(a0)
    .endm

FUNCTION(setjmp)
NAME(_setjmp)
    li a1, 0
NAME(sigsetjmp)
    preserved STORE_WORD, STORE_FLOAT
    tail __save_signal_mask
END(setjmp)

FUNCTION(__jump)
    preserved LOAD_WORD, LOAD_FLOAT
    mv a0, a1
    ret
END(__jump)
