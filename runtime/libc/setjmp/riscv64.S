/* Saves and restores the registers that a call preserves, the stack pointer and the place to return to. */

#include "assembly.h"

    .macro preserved integer, float
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
    \integer s\number, \number * 8(a0)
#ifdef __riscv_float_abi_double
    \float fs\number, (14 + \number) * 8(a0)
#endif
    .endr
    \integer ra, 12 * 8(a0)
    \integer sp, 13 * 8(a0)
    .endm

FUNCTION(setjmp)
NAME(_setjmp)
    li a1, 0
NAME(sigsetjmp)
    preserved sd, fsd
    tail __save_signal_mask
END(setjmp)

FUNCTION(__jump)
    preserved ld, fld
    mv a0, a1
    ret
END(__jump)
