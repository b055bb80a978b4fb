    .text
    .globl work
    .balign 4
work:
    mov $ending, %eax
    mov $__start_hooks, %eax
    mov $__stop_hooks, %eax
    ret

    .section .text.middle, "ax"
    .balign 32
middle:
    ret

    .section .fast_code, "ax"
fast:
    ret

    .section .rodata.str1.1, "aMS", @progbits, 1
ending:
    .string "goodbye"

    .section .messages, "a"
    .ascii "abc"

    .data
    .balign 2
    .globl setting
setting:
    .short 7

    .section hooks, "aw"
    .balign 4
    .long work

    .section .init_array.00101, "aw"
    .long 101

    .bss
buffer:
    .zero 7

    .section .remarks, ""
    .ascii "not loaded"

    .section .note.GNU-stack, "", @progbits
