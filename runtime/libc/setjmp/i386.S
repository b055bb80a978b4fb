/* Saves and restores the registers that a call preserves, the stack pointer and the place to return to. */

#include "assembly.h"

FUNCTION(sigsetjmp)
    mov 8(%esp), %edx
    jmp 1f
NAME(setjmp)
NAME(_setjmp)
    xor %edx, %edx
1:  mov 4(%esp), %eax
    mov %ebx, 0(%eax)
    mov %esi, 4(%eax)
    mov %edi, 8(%eax)
    mov %ebp, 12(%eax)
    lea 4(%esp), %ecx
    mov %ecx, 16(%eax)
    mov (%esp), %ecx
    mov %ecx, 20(%eax)
    push %edx
    push %edx
    push %eax
    call __save_signal_mask
    add $12, %esp
    ret
END(sigsetjmp)

FUNCTION(__jump)
    mov 4(%esp), %ecx
    mov 8(%esp), %eax
    mov 0(%ecx), %ebx
    mov 4(%ecx), %esi
    mov 8(%ecx), %edi
    mov 12(%ecx), %ebp
    mov 20(%ecx), %edx
    mov 16(%ecx), %esp
    jmp *%edx
END(__jump)
