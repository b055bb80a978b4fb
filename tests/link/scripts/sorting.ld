SECTIONS {
    . = 0x10000;
    .early : { second.o(.text) }
    .text : { *(SORT_BY_NAME(.text.*)) *(EXCLUDE_FILE(*second.o) .text) }
    .init_array : { start = .; KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) count = (. - start) / 4; }
    .data : { *(SORT_BY_ALIGNMENT(.[dr][ao]*)) }
    .bss : { *irst.o(.bss COMMON) *(.b?s) }
}
