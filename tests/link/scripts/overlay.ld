SECTIONS {
    .text 0x1000 : { *(.text) }
    .rodata : { *(.rodata* .multiboot .messages) }
    .data : { *(.data .init_array*) }
    OVERLAY 0x4000 : AT(0x2000) {
        .one { *(.text.*) }
        .two { *(.fast_code) }
    }
    after = .;
    starts = __load_start_two;
    stops = __load_stop_one;
    .bss : { *(.bss COMMON .stack) }
}
