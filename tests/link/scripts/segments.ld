PHDRS {
    text PT_LOAD FILEHDR PHDRS FLAGS(5);
    constants PT_LOAD FLAGS(4);
    data PT_LOAD;
}
SECTIONS {
    . = 0x200000 + SIZEOF_HEADERS;
    .text : { *(.text .text.*) } :text
    . = ALIGN(CONSTANT(MAXPAGESIZE));
    .rodata : { *(.rodata .rodata.*) } :constants
    . += CONSTANT(MAXPAGESIZE);
    .data : { *(.data) } :data
    .bss : { *(.bss) *(COMMON) }
}
