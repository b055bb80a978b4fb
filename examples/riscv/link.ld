/* The board starts at the first byte of its memory. */
ENTRY(_start)

SECTIONS {
    . = 0x80000000;
    .text : { *(.text.start) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    . = ALIGN(4096);
    .data : { *(.data .data.*) }
    .bss : { *(.bss .bss.*) }
    kernel_stack_top = ALIGN(16) + 16K;
}
