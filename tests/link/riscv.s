# Calls of every length, padding, and the relocations that must follow the bytes that are deleted.
    .weak absent
    .globl _start
    .type _start, @function
_start:
    call near
    beqz a0, near
    bltu a0, a1, middle
    tail near
1:  auipc a0, %pcrel_hi(table + 8)
    call far
    ld a1, %pcrel_lo(1b)(a0)
    sd a1, %pcrel_lo(1b)(a0)
    j middle
    .size _start, . - _start

    .balign 16
near:
    tail middle
    .option push
    .option norelax
    call near
    lla a2, absent
    .option pop
    .zero 3000
    .balign 8
middle:
    call _start
    j near
end:

    .section .text.far, "ax"
    .zero 0x100000
far:
    tail _start

    .data
table:
    .quad middle, end - _start
    .long middle - near, near - .
    .short end - near
    .byte near - _start
    .reloc ., R_RISCV_SET6, near
    .reloc ., R_RISCV_SUB6, _start
    .byte 0x40
