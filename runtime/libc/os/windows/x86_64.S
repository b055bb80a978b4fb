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

/* The offsets in an mcontext_t of the registers that iretq restores, and of the address of the vector registers. */
#define SAVED_RSP 120
#define SAVED_RIP 128
#define SAVED_FLAGS 136
#define SAVED_FPREGS 184
/* The states of the x87, SSE, AVX and AVX-512, the room for them, and their header (Intel's manual, volume 1, 13.4). */
#define XSAVE_STATES 0xe7
#define XSAVE_SIZE 2688
#define XSAVE_HEADER 512

    .macro move_vector_state without_xsave, with_xsave
    mov $XSAVE_STATES, %eax
    xor %edx, %edx
    test %ebp, %ebp
    jnz 1f
    \without_xsave (%rsp)
    jmp 2f
1:  \with_xsave (%rsp)
2:
    .endm

/* Runs the handlers of signals in place of the code whose mcontext_t is at %rdi. %esi says whether xsave exists. */
FUNCTION(__run_diverted)
    mov %rdi, %rbx
    mov %esi, %ebp
    sub $XSAVE_SIZE, %rsp
    and $-64, %rsp
    /* xsave writes only a part of the header, and xrstor wants the rest to be zero. */
    lea XSAVE_HEADER(%rsp), %rdi
    mov $8, %ecx
    xor %eax, %eax
    rep stosq
    move_vector_state fxsave64, xsave64
    emms
    mov %rsp, SAVED_FPREGS(%rbx)
    mov %rbx, %rdi
    call __deliver_signals
    move_vector_state fxrstor64, xrstor64

    /* Only iretq sets the stack pointer, the flags and the instruction pointer at once. */
    mov %ss, %eax
    push %rax
    pushq SAVED_RSP(%rbx)
    pushq SAVED_FLAGS(%rbx)
    mov %cs, %eax
    push %rax
    pushq SAVED_RIP(%rbx)
    /* The other registers lie at the start of the mcontext_t, in the order in which they are popped. */
    .irp offset, 112, 104, 96, 88, 80, 72, 64, 56, 48, 40, 32, 24, 16, 8, 0
    pushq \offset(%rbx)
    .endr
    .irp register, r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx
    pop %\register
    .endr
    iretq
END(__run_diverted)
