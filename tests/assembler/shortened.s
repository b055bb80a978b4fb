# Calls that a linker shortens, and all that must move with them.
        .file   1 "shortened.c"
        .globl  _start
_start: .cfi_startproc
        .loc    1 1
        addi    sp, sp, -16
        .cfi_def_cfa_offset 16
1:      call    leaf
        .loc    1 2
        beqz    a0, 2f
        call    leaf
        .cfi_offset ra, -8
        bnez    a0, 1b
        .loc    1 30
.rept 40
        call    leaf
.endr
2:      jal     leaf
        .cfi_def_cfa_offset 0
        .balign 16
aligned:
        j       1b
        tail    leaf
        .cfi_endproc
        .size   _start, . - _start
        .balign 8
leaf:   .loc    1 40
        ret
        .half   leaf - _start
        .word   _start - .

        .data
table:  .word   aligned - table, leaf - _start
        .byte   aligned - 2b
        .dword  leaf
