# With second.s, the sections that the scripts lay out. Both assemble for x86-64 and for i386.
    .section .multiboot, "a"
    .balign 4
    .long 0x1badb002, 3, -(0x1badb002 + 3)

    .text
    .globl _start
    .balign 16
_start:
    call work
    mov $message, %eax
    ret

    .section .text.zeta, "ax"
zeta:
    nop

    .section .text.alpha, "ax"
    .balign 8
alpha:
    ret

    .section .rodata
    .balign 4
constant:
    .long 1, 2, 3

    .section .rodata.str1.1, "aMS", @progbits, 1
message:
    .string "hello, world"

    .data
    .balign 8
    .globl table
table:
    .long work, counter, constant
    .byte 1

    .section .init_array.00200, "aw"
    .long 200

    .bss
    .balign 32
counter:
    .zero 100

    .comm shared, 24, 8

    .section .stack, "aw", @nobits
    .balign 16
    .zero 256

    .section .note.GNU-stack, "", @progbits
