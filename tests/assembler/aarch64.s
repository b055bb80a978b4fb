// What the table's own test does not reach: other spellings, relocations, literal pools and directives.
# A comment that starts a line.
        .arch   armv8.1-a
        .set    LANE, 3
        .text
        .globl  _start
_start: .cfi_startproc
        stp     fp, lr, [sp, -32]!      /* no # is needed */
        .cfi_def_cfa_offset 32
        .cfi_offset x29, -32
        .cfi_offset lr, -24
        str     d8, [sp, #16]
        .cfi_offset d8, -16
        ADD     X0, IP0, W1, SXTW#2 ; mov w0, #'a'
        add     x0, x1, #-8
        sub     sp, sp, 1 << 12
        cmp     w0, #-4096
        and     w0, w1, #~7
        bic     x0, x1, #15
        mov     w0, #-1
        mov     x0, #0xffff0000ffff0000
        mov     x0, -(1 << 32)
        ldr     x0, [x1, #-8]
        ldr     x0, [x1, 4]
        ldrb    w0, [x1, x2, lsl #0]
        ldr     w0, [x1, x2, lsl 0]
        ldxr    w0, [x1, #0]
        fmov    d0, 1.0e+0
        fmov    s0, #-2
        fcmp    d0, #0.0
        movi    v0.16b, 0xffffffffffffff80
        ld1     {v30.16b - v31.16b}, [x0], 32
        ld2     {v31.4s, v0.4s}, [x0]
        mov     w0, v1.4s[LANE]
        mrs     x0, S3_1_C15_C2_1
        mrs     x0, CurrentEL
        dmb     #11
1:      beq     1b
        b.hs    2f
        b.lo    d1
        tbz     x0, 3, d1
        cbnz    w0, outside
        bl      outside
        b       outside + 8
2:      ret
        .cfi_endproc

count   .req    x3
lanes   .req    v2
d1:     add     count, count, LATER
        mov     COUNT, #(end - d1)
        ldr     x0, [count, #LATER]
        cnt     lanes.8b, lanes.8b
        .unreq  count
        .set    LATER, 24

        adr     x0, d1
        adr     x0, text + 1
        adrp    x0, text
        add     x0, x0, :lo12:text
        adrp    x0, :pg_hi21_nc:numbers + 16
        ldrb    w1, [x0, #:lo12:numbers + 1]
        ldrsh   x1, [x0, #:lo12:numbers + 2]
        str     s1, [x0, #:lo12:numbers + 4]
        ldr     x1, [x0, #:lo12:numbers + 8]
        ldr     q1, [x0, #:lo12:numbers + 16]
        ldr     x1, numbers
        movz    x0, #:abs_g3:numbers
        movk    x0, #:abs_g2_nc:numbers
        movk    x0, #:abs_g1_nc:numbers
        movk    x0, #:abs_g0_nc:numbers
        movz    w0, #:abs_g1:numbers
        movz    x0, #:abs_g1_s:numbers - 0x100000
        movz    x0, #:abs_g1:0x12345678
        movk    x0, #:abs_g0_nc:0x12345678
        movz    x0, #:abs_g0_s:-5

        add     x0, x0, :tprel_hi12:own
        add     x0, x0, #:tprel_hi12:own, lsl #12
        add     x0, x0, :tprel_lo12_nc:own
        ldr     w0, [x0, :tprel_lo12:own]
        movz    x0, #:tprel_g1:own
        movk    x0, #:tprel_g0_nc:own
        adrp    x0, :tlsdesc:own
        ldr     x1, [x0, :tlsdesc_lo12:own]
        add     x0, x0, :tlsdesc_lo12:own
        .tlsdesccall own
        blr     x1

        ldr     x0, =0x123456789abcdef0
        ldr     w1, =0x12345678
        ldr     x2, =numbers + 8
        ldr     d0, =0x123456789abcdef0
        .ltorg
        .inst   0xd503201f, 0xd503203f
        .byte   1
        nop
        .align  5
end:    ldr     w0, =text

        .section .text.other, "ax", %progbits
        .globl  outside
outside: b.ne   _start
        tbnz    w0, #31, d1
        ret

        .data
        .balign 16
numbers: .xword _start, 1
        .word   outside - ., text
        .hword  3
text:   .asciz  "# no comment"

        .section .tdata, "awT"
        .word   0
own:    .word   1
