SECTIONS {
    . = 0x5000;
    .text : { *(.text*) }
    .nothing ALIGN(0x100) : { *(.nothing) }
    .marked : ALIGN(0x40) { marked = .; *(.nothing) }
    .gap : { . += 0x30; }
    .rodata : { *(.rodata*) }
    .data : { *(.data) }
    after = .;
    .info 0 (INFO) : { *(.remarks) }
}
