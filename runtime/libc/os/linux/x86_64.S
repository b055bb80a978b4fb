/* Entering the program, the kernel and new threads on x86-64. */

#include "assembly.h"
#include <sys/syscall.h>

FUNCTION(_start)
    xor %ebp, %ebp
    mov %rsp, %rdi
    and $-16, %rsp
    call __linux_start
#ifdef __TC_APE__
NAME(__windows_start)
    and $-16, %rsp
    call __windows_begin
#endif
END(_start)

    .macro load_arguments
    mov %rdi, %rax
    mov %rsi, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    mov %r8, %r10
    mov %r9, %r8
    mov 8(%rsp), %r9
    .endm

FUNCTION(__linux_call)
    load_arguments
    syscall
    ret
END(__linux_call)

FUNCTION(__linux_wait)
    load_arguments
LABEL(__linux_wait_start)
    mov %fs:__due_cancellation@tpoff, %rcx
    test %rcx, %rcx
    jnz 1f
    syscall
LABEL(__linux_wait_end)
    ret
1:  jmp *%rcx
END(__linux_wait)

FUNCTION(__linux_clone)
    mov %rcx, %r10
    mov $SYS_clone, %eax
    syscall
    test %eax, %eax
    jz 1f
    ret
1:  xor %ebp, %ebp
#ifdef __TC_APE__
    mov %r8, %rdi
    call __linux_set_thread_pointer
#endif
    call *(%rsp)
END(__linux_clone)

#ifdef __TC_APE__
#define vfork __linux_vfork
#endif

/* The child overwrites the stack, so the way back waits in a register. */
FUNCTION(vfork)
    pop %rdx
    mov $SYS_vfork, %eax
    syscall
    push %rdx
    mov %rax, %rdi
    jmp __posix_result
END(vfork)

/* Debuggers know a signal's frame by exactly these instructions. */
FUNCTION(__linux_return_from_signal)
NAME(__linux_return_from_plain_signal)
    mov $SYS_rt_sigreturn, %rax
    syscall
END(__linux_return_from_signal)
