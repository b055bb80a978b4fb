/* Saves and restores the registers that a call preserves, the stack pointer and the place to return to. */

#include "assembly.h"

FUNCTION(setjmp)
NAME(_setjmp)
    xor %esi, %esi
NAME(sigsetjmp)
    mov %rbx, 0(%rdi)
    mov %rbp, 8(%rdi)
    mov %r12, 16(%rdi)
    mov %r13, 24(%rdi)
    mov %r14, 32(%rdi)
    mov %r15, 40(%rdi)
    lea 8(%rsp), %rax
    mov %rax, 48(%rdi)
    mov (%rsp), %rax
    mov %rax, 56(%rdi)
    jmp __save_signal_mask
END(setjmp)

FUNCTION(__jump)
    mov %esi, %eax
    mov 0(%rdi), %rbx
    mov 8(%rdi), %rbp
    mov 16(%rdi), %r12
    mov 24(%rdi), %r13
    mov 32(%rdi), %r14
    mov 40(%rdi), %r15
    mov 56(%rdi), %rdx
    mov 48(%rdi), %rsp
    jmp *%rdx
END(__jump)
