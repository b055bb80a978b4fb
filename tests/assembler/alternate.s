# `.altmacro`, and the directives that kernels and firmware use more than other programs do.
        .altmacro
        .macro show a, b
        .ascii "a|b|\a|xa|a&b|&a&x|\a\()x\n"
        .endm
        show <1,2>, <x!>y>
        show %1+2, %(3*4)
        .macro labelled text, value
        LOCAL first, second
first:  .ascii text
second: .long value + second - first
        .endm
        labelled "x y", 2
        labelled "z", 3
        .irp r, %1+1, <3>, 4
        .byte r, \r
        .endr
        .macro count from, to
item\from: .byte from
        .if from < to
        count %from+1, to
        .endif
        .endm
        count 1, 4
        .noaltmacro

        .macro which reg
        .if \reg == %rsp
        .byte 1
        .elseif \reg != %rdi && 1
        .byte 2
        .elsec
        .byte 3
        .endc
        .endm
        .set stack, %rsp
        .irp reg, %rsp, %rdi, %esp, stack
        which \reg
        .endr

        .eqv .Lnext, .Lx + 1
        .Ldouble == .Lx * 2
        .Lx = 1; .byte .Lnext, .Ldouble
        .Lx = 5; .byte .Lnext, .Ldouble

        .struct 4
a:      .space 3
        .balign 4
b:      .long 0
c:      .org 40
d:      size = . - a
        .previous
        .byte a, b, c, d, size
        .offset b + 8
e:      .pushsection .data; .byte e; .popsection; .skip 2
f:      .text
        add $f, %eax

again:  .data; .byte 0; .text
again:  .dcb.w 2, 7; .dcb 1, 1; .dcb.b 2; .ds.l 1; .ds 1, 3; .dc.s 1.0; .dc.d 2.0; .string64 "a"
        .nop; .nop 5; .nops 9, 4; .version "x"

        .section .relocated, "a"
g:      .reloc g, R_X86_64_32, again + 1
        .reloc 4, BFD_RELOC_32, 5
        .reloc . + 5, BFD_RELOC_NONE, elsewhere
        .reloc 1f, R_X86_64_NONE
        .quad 0
1:      .byte 0
