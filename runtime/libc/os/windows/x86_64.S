/* The ways from the library into Linux or Windows. */

#include "assembly.h"

    .macro choose name, for_linux, for_windows
FUNCTION(\name)
    cmpb $0, __is_windows(%rip)
    je \for_linux
    jmp \for_windows
END(\name)
    .endm

    choose __portable_call, __linux_call, __windows_call
    choose __portable_wait, __linux_wait, __windows_wait
    choose vfork, __linux_vfork, __windows_vfork

/* The parent returns from here a second time, as from setjmp. */
FUNCTION(__windows_vfork)
    push %rax
    call __begin_child
    pop %rdx
    xor %esi, %esi
    mov %rax, %rdi
    test %rax, %rax
    jns sigsetjmp
    jmp __posix_result
END(__windows_vfork)

/* Calls the function in %rdi on the stack that ends at %rsi. */
FUNCTION(__run_on_stack)
    mov %rsi, %rsp
    and $-16, %rsp
    xor %ebp, %ebp
    call *%rdi
END(__run_on_stack)
