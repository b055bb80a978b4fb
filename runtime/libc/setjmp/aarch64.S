/* Saves and restores the registers that a call preserves, the stack pointer and the place to return to. */

#include "assembly.h"

    .macro preserved pair, single
    \pair x19, x20, [x0]
    \pair x21, x22, [x0, 2 * 8]
    \pair x23, x24, [x0, 4 * 8]
    \pair x25, x26, [x0, 6 * 8]
    \pair x27, x28, [x0, 8 * 8]
    \pair x29, x30, [x0, 10 * 8]
    \pair d8, d9, [x0, 12 * 8]
    \pair d10, d11, [x0, 14 * 8]
    \pair d12, d13, [x0, 16 * 8]
    \pair d14, d15, [x0, 18 * 8]
    \single x2, [x0, 20 * 8]
    .endm

FUNCTION(setjmp)
NAME(_setjmp)
    mov w1, 0
NAME(sigsetjmp)
    mov x2, sp
    preserved stp, str
    b __save_signal_mask
END(setjmp)

FUNCTION(__jump)
    preserved ldp, ldr
    mov sp, x2
    mov w0, w1
    ret
END(__jump)
