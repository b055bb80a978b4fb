/* Entering the program, the kernel and new threads on RISC-V. */

#include "assembly.h"
#include "riscv.h"
#include <sys/syscall.h>

#define CLONE_VM 0x100
#define CLONE_VFORK 0x4000
#define SIGCHLD 17

FUNCTION(_start)
    .option push
    .option norelax
    lla gp, __global_pointer$
    .option pop
    li s0, 0
    mv a0, sp
    andi sp, sp, -16
    call __linux_start
END(_start)

    .macro load_arguments
    mv a7, a0
    mv a0, a1
    mv a1, a2
    mv a2, a3
    mv a3, a4
    mv a4, a5
    mv a5, a6
    .endm

FUNCTION(__linux_call)
    load_arguments
    ecall
    ret
END(__linux_call)

FUNCTION(__linux_wait)
    load_arguments
    lui t0, %tprel_hi(__due_cancellation)
    add t0, t0, tp
LABEL(__linux_wait_start)
    LOAD_WORD t1, %tprel_lo(__due_cancellation)(t0)
    bnez t1, 1f
    ecall
LABEL(__linux_wait_end)
    ret
1:  jr t1
END(__linux_wait)

FUNCTION(__linux_clone)
    li a7, SYS_clone
    ecall
    beqz a0, 1f
    ret
1:  li s0, 0
    LOAD_WORD t1, 0(sp)
    jalr t1
END(__linux_clone)

FUNCTION(vfork)
    li a0, CLONE_VM | CLONE_VFORK | SIGCHLD
    li a1, 0
    li a7, SYS_clone
    ecall
    tail __posix_result
END(vfork)
