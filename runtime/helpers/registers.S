/* Saves and loads the registers of a frame; see frame.h. Each lies at its DWARF number. */

#define FUNCTION(name) .globl name; .hidden name; .type name, @function; name:

    .text
#ifdef __x86_64__
FUNCTION(__tc_save_registers)
    mov %rbx, 3*8(%rdi)
    mov %rbp, 6*8(%rdi)
    lea 8(%rsp), %rax
    mov %rax, 7*8(%rdi)
    mov %r12, 12*8(%rdi)
    mov %r13, 13*8(%rdi)
    mov %r14, 14*8(%rdi)
    mov %r15, 15*8(%rdi)
    mov (%rsp), %rax
    mov %rax, 16*8(%rdi)
    /* Without a shadow stack, `rdssp` does nothing. */
    mov $-8, %rax
    rdsspq %rax
    add $8, %rax
    mov %rax, 17*8(%rdi)
    ret

/* The stack pointer comes last, since a signal may then overwrite what is being read. */
FUNCTION(__tc_load_registers)
    mov $1, %ecx
1:  xor %eax, %eax
    rdsspq %rax
    cmp 17*8(%rdi), %rax
    jae 2f
    incsspq %rcx
    jmp 1b
2:  mov 0*8(%rdi), %rax
    mov 1*8(%rdi), %rdx
    mov 3*8(%rdi), %rbx
    mov 6*8(%rdi), %rbp
    mov 12*8(%rdi), %r12
    mov 13*8(%rdi), %r13
    mov 14*8(%rdi), %r14
    mov 15*8(%rdi), %r15
    mov 16*8(%rdi), %rcx
    mov 7*8(%rdi), %rsp
    jmp *%rcx
#elif defined __i386__
FUNCTION(__tc_save_registers)
    mov 4(%esp), %ecx
    mov %ebx, 3*4(%ecx)
    lea 4(%esp), %eax
    mov %eax, 4*4(%ecx)
    mov %ebp, 5*4(%ecx)
    mov %esi, 6*4(%ecx)
    mov %edi, 7*4(%ecx)
    mov (%esp), %eax
    mov %eax, 8*4(%ecx)
    ret

/* The address goes where the call that is being left had its return address. */
FUNCTION(__tc_load_registers)
    mov 4(%esp), %eax
    mov 4*4(%eax), %ecx
    mov 8*4(%eax), %edx
    mov %edx, -4(%ecx)
    mov 2*4(%eax), %edx
    mov 3*4(%eax), %ebx
    mov 5*4(%eax), %ebp
    mov 6*4(%eax), %esi
    mov 7*4(%eax), %edi
    mov 0*4(%eax), %eax
    lea -4(%ecx), %esp
    ret
#elif defined __aarch64__
    .macro preserved move
    .irp number, 8, 9, 10, 11, 12, 13, 14, 15
    \move d\number, [x9, (64 + \number) * 8]
    .endr
    .irp number, 0, 1, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
    \move x\number, [x9, \number * 8]
    .endr
    \move x10, [x9, 31 * 8]
    \move x11, [x9, 80 * 8]
    .endm

FUNCTION(__tc_save_registers)
    mov x9, x0
    mov x10, sp
    mov x11, x30
    preserved str
    ret

FUNCTION(__tc_load_registers)
    mov x9, x0
    preserved ldr
    mov sp, x10
    br x11
#else
#include "riscv.h"

/* Moves the stack pointer last; see above. A float is left as it is if a column has no room for it. */
    .macro preserved integer, float
#if defined __riscv_flen && __riscv_flen <= __riscv_xlen
    .irp number, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
    \float f\number, (32 + \number) * WORD_SIZE(t0)
    .endr
#endif
    .irp number, 1, 8, 9, 10, 11, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 2
    \integer x\number, \number * WORD_SIZE(t0)
    .endr
    .endm

FUNCTION(__tc_save_registers)
    mv t0, a0
    STORE_WORD ra, 64 * WORD_SIZE(t0)
    preserved STORE_WORD, STORE_FLOAT
    ret

FUNCTION(__tc_load_registers)
    mv t0, a0
    LOAD_WORD t1, 64 * WORD_SIZE(t0)
    preserved LOAD_WORD, LOAD_FLOAT
    jr t1
#endif

    .section .note.GNU-stack, "", @progbits
