SECTIONS {
    .text 0x7c00 : { *(.text) FILL(0xdeadbeef) . += 7; *(.text.*) BYTE(1) SHORT(2) LONG(table) QUAD(SIZEOF(.data)) } =0x90
    .data : SUBALIGN(16) { *(.data) . = 0x40; LONG(ABSOLUTE(.)) } =0x1122
    .rest : { *(.rodata* .m* .fast_code .init_array*) }
    .signature 0x7c00 + 510 : { SHORT(0xaa55) }
    .bss : { *(.bss COMMON .stack) }
}
