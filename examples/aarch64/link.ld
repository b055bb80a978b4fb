/* The board loads a flat image 512 KiB into its memory, and starts at the first byte. */
ENTRY(_start)

SECTIONS {
    . = 0x40080000;
    .text : { *(.text.start) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .data : { *(.data .data.*) }
    .bss : { bss_start = .; *(.bss .bss.*) . = ALIGN(16); bss_end = .; }
    stack_top = . + 16K;
    free_memory = ALIGN(stack_top, 4K);
}
