/* Entering the program, the kernel and new threads on AArch64. */

#include "assembly.h"
#include <sys/syscall.h>

#define CLONE_VM 0x100
#define CLONE_VFORK 0x4000
#define SIGCHLD 17

FUNCTION(_start)
    mov x29, 0
    mov x30, 0
    mov x0, sp
    and sp, x0, -16
    b __linux_start
END(_start)

    .macro load_arguments
    mov x8, x0
    mov x0, x1
    mov x1, x2
    mov x2, x3
    mov x3, x4
    mov x4, x5
    mov x5, x6
    .endm

FUNCTION(__linux_call)
    load_arguments
    svc 0
    ret
END(__linux_call)

FUNCTION(__linux_wait)
    load_arguments
    mrs x9, tpidr_el0
    add x9, x9, :tprel_hi12:__due_cancellation, lsl 12
LABEL(__linux_wait_start)
    ldr x10, [x9, :tprel_lo12_nc:__due_cancellation]
    cbnz x10, 1f
    svc 0
LABEL(__linux_wait_end)
    ret
1:  br x10
END(__linux_wait)

FUNCTION(__linux_clone)
    mov x8, SYS_clone
    svc 0
    cbz x0, 1f
    ret
1:  mov x29, 0
    ldr x9, [sp]
    blr x9
END(__linux_clone)

FUNCTION(vfork)
    mov x0, CLONE_VM | CLONE_VFORK | SIGCHLD
    mov x1, 0
    mov x8, SYS_clone
    svc 0
    b __posix_result
END(vfork)

/* Debuggers know a signal's frame by exactly these instructions. */
FUNCTION(__linux_return_from_signal)
NAME(__linux_return_from_plain_signal)
    mov x8, SYS_rt_sigreturn
    svc 0
END(__linux_return_from_signal)
