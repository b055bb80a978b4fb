OFFSET = 0x40000000;
SECTIONS {
    . = 0x100000;
    .boot : { *(.multiboot) }
    . += OFFSET;
    .text ALIGN(0x1000) : AT(ADDR(.text) - OFFSET) { text_start = .; *(.text*) text_end = .; }
    .rodata ALIGN(0x1000) : AT(ADDR(.rodata) - OFFSET) { *(.rodata*) }
    .data ALIGN(0x1000) : AT(ADDR(.data) - OFFSET) { *(.data) }
    hooks : AT(ADDR(hooks) - OFFSET) { *(hooks) }
    .init_array : { *(.init_array*) }
    .bss ALIGN(0x1000) : AT(ADDR(.bss) - OFFSET) { *(COMMON) *(.bss) *(.stack) }
    physical_end = . - OFFSET;
    /DISCARD/ : { *(.remarks) *(.comment) }
}
