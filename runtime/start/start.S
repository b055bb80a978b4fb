/* Where a program for a -linux-tc target starts. The kernel leaves argc on top of the stack, then argv and envp. */

    .text
    .globl _start
    .type _start, @function
_start:
#ifdef __x86_64__
    xor %ebp, %ebp
    mov %rsp, %rdi
    and $-16, %rsp
    call __tc_start
#else
    xor %ebp, %ebp
    mov %esp, %eax
    and $-16, %esp
    sub $12, %esp
    /* It is both in %eax and on the stack, to suit any -mregparm. */
    push %eax
    call __tc_start
#endif
    .size _start, . - _start

    .section .note.GNU-stack, "", @progbits
