/* What gcc's -moutline-atomics calls, as Debian's glibc does. Each changes only its result, x15 to x17 and the flags. */

    .macro function name
    .section .text.\name, "ax", @progbits
    .weak \name
    .hidden \name
    .type \name, @function
\name:
    .endm

    .macro finish order
    .ifc \order, sync
    dmb ish
    .endif
    ret
    .endm

/* The operand is in x0 and the address in x1. */
    .macro update name, size, r, order, load, store, change:vararg
    function __aarch64_\name\size\()_\order
    mov x16, x0
1:  \load \r\()0, [x1]
    \change
    \store w15, \r\()17, [x1]
    cbnz w15, 1b
    finish \order
    .endm

    .macro operations size, r, extension, order, load, store
    update swp, \size, \r, \order, \load, \store, mov x17, x16
    update ldadd, \size, \r, \order, \load, \store, add x17, x0, x16
    update ldclr, \size, \r, \order, \load, \store, bic x17, x0, x16
    update ldeor, \size, \r, \order, \load, \store, eor x17, x0, x16
    update ldset, \size, \r, \order, \load, \store, orr x17, x0, x16

/* The expected value is in x0, the new one in x1 and the address in x2. */
    function __aarch64_cas\size\()_\order
    mov x16, x0
1:  \load \r\()0, [x2]
    cmp x0, \r\()16, \extension
    b.ne 2f
    \store w15, \r\()1, [x2]
    cbnz w15, 1b
2:  finish \order
    .endm

    .macro ordered order, load, store
    operations 1, w, uxtb, \order, \load\()rb, \store\()rb
    operations 2, w, uxth, \order, \load\()rh, \store\()rh
    operations 4, w, uxtw, \order, \load\()r, \store\()r
    operations 8, x, uxtx, \order, \load\()r, \store\()r

/* A pair has been read in one piece only once a store succeeds, so a mismatch stores what it found. */
    function __aarch64_cas16_\order
    mov x16, x0
    mov x17, x1
1:  \load\()p x0, x1, [x4]
    cmp x0, x16
    ccmp x1, x17, 0, eq
    b.ne 2f
    \store\()p w15, x2, x3, [x4]
    b 3f
2:  \store\()p w15, x0, x1, [x4]
3:  cbnz w15, 1b
    finish \order
    .endm

    ordered relax, ldx, stx
    ordered acq, ldax, stx
    ordered rel, ldx, stlx
    ordered acq_rel, ldax, stlx
    ordered sync, ldx, stlx

    .section .note.GNU-stack, "", @progbits
