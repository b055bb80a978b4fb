/* A section with only AT> runs where it is loaded, and NOLOAD code attracts no orphans of zeros. */
MEMORY {
    rom (rx) : ORIGIN = 0x1000, LENGTH = 4K
    ram (rw) : ORIGIN = 0x8000, LENGTH = 4K
}
SECTIONS {
    .text : { *(.text .text.*) } >rom
    .fast_code (NOLOAD) : { *(.fast_code) } >rom
    .rodata : { *(.rodata*) } >rom
    .data : { *(.data) } AT>rom
}
