/* Entering the program, the kernel and new threads on i386. A C function gets its argument both in %eax and on the
 * stack, to suit any -mregparm. */

#include "assembly.h"
#include <sys/syscall.h>

FUNCTION(_start)
    xor %ebp, %ebp
    mov %esp, %eax
    and $-16, %esp
    sub $12, %esp
    push %eax
    call __linux_start
END(_start)

    .macro save_and_load first
    push %ebx
    push %esi
    push %edi
    push %ebp
    mov \first(%esp), %ebx
    mov \first+4(%esp), %ecx
    mov \first+8(%esp), %edx
    mov \first+12(%esp), %esi
    mov \first+16(%esp), %edi
    mov \first+20(%esp), %ebp
    .endm

    .macro restore
    pop %ebp
    pop %edi
    pop %esi
    pop %ebx
    .endm

FUNCTION(__linux_call)
    mov 4(%esp), %eax
    save_and_load 24
    int $0x80
    restore
    ret
END(__linux_call)

FUNCTION(__linux_wait)
    mov 4(%esp), %eax
    save_and_load 24
LABEL(__linux_wait_start)
    cmpl $0, %gs:__due_cancellation@ntpoff
    jne 1f
    int $0x80
LABEL(__linux_wait_end)
    restore
    ret
1:  jmp *%gs:__due_cancellation@ntpoff
END(__linux_wait)

FUNCTION(__linux_clone)
    mov $SYS_clone, %eax
    save_and_load 20
    int $0x80
    test %eax, %eax
    jz 1f
    restore
    ret
1:  xor %ebp, %ebp
    call *(%esp)
END(__linux_clone)

/* The child overwrites the stack, so the way back waits in a register. */
FUNCTION(vfork)
    pop %edx
    mov $SYS_vfork, %eax
    int $0x80
    push %edx
    sub $8, %esp
    push %eax
    call __posix_result
    add $12, %esp
    ret
END(vfork)

/* Debuggers know a signal's frame by exactly these instructions. */
FUNCTION(__linux_return_from_signal)
    mov $SYS_rt_sigreturn, %eax
    int $0x80
NAME(__linux_return_from_plain_signal)
    pop %eax
    mov $SYS_sigreturn, %eax
    int $0x80
END(__linux_return_from_signal)
