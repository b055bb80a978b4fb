SECTIONS {
    . = 0x400000;
    .text : { *(.text) }
    text_end = .;
    . = ALIGN(0x1000);
    data_start = .;
    .data : { *(.data) }
    data_end = .;
    .bss : { *(.bss) }
    end = .;
}
