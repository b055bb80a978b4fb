SECTIONS {
    . = 0x5000;
    .text : { *(.text*) }
    .nothing ALIGN(0x100) : { *(.nothing) }
    .marked : ALIGN(0x40) { marked = .; *(.nothing) }
    .gap : { . += 0x30; }
    .rodata : { *(.rodata*) }
    .seen : ALIGN(0x80) { seen = .; }
    between = .;
    .no_gap : { . = ALIGN(4); }
    .data : { *(.data) }
    .bss : { *(.bss COMMON) }
    . = ALIGN(0x100);
    after = .;
    /DISCARD/ : { *(.comment) }
    .info 0 (INFO) : { *(.remarks) }
}
