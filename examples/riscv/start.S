/* The ways into and out of the kernel. mscratch points at the running task's struct context. */

/* Every register but t6, which holds the context's address. */
#define REGISTERS 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30

        .section .text.start, "ax"
        .globl  _start
_start: la      t0, trap
        csrw    mtvec, t0
        la      sp, kernel_stack_top
        call    boot
        j       resume

        .balign 4
trap:   csrrw   t6, mscratch, t6
.irp n, REGISTERS
        sd      x\n, 8 * \n(t6)
.endr
        csrr    t0, mscratch
        sd      t0, 8 * 31(t6)
        csrr    t0, mepc
        sd      t0, (t6)
        la      sp, kernel_stack_top
        csrr    a0, mcause
        call    schedule

/* Continues the task whose context is in a0. */
resume: csrw    mscratch, a0
        mv      t6, a0
        ld      t0, (t6)
        csrw    mepc, t0
        li      t0, 3 << 11 | 1 << 7    # mret stays in machine mode, and turns interrupts on
        csrs    mstatus, t0
.irp n, REGISTERS, 31
        ld      x\n, 8 * \n(t6)
.endr
        mret
