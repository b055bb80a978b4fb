/* The ways into the kernel, which runs at EL1. */

/* Those that a C function need not preserve. */
#define REGISTERS 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18

        .section .text.start, "ax"
        .globl  _start
_start: ldr     x0, =stack_top
        mov     sp, x0
        adrp    x0, vectors
        add     x0, x0, :lo12:vectors
        msr     vbar_el1, x0
        ldr     x0, =bss_start
        ldr     x1, =bss_end
1:      stp     xzr, xzr, [x0], #16
        cmp     x0, x1
        b.lo    1b
        b       boot

        .balign 2048
vectors:
.rept 16
        b       trap
        .balign 128
.endr

trap:   str     x30, [sp, #-160]!
.irp n, REGISTERS
        str     x\n, [sp, #8 + 8 * \n]
.endr
        mrs     x0, esr_el1
        mrs     x1, far_el1
        bl      handle_trap
.irp n, REGISTERS
        ldr     x\n, [sp, #8 + 8 * \n]
.endr
        ldr     x30, [sp], #160
        eret
