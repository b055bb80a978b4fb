MEMORY {
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 64K
    RAM (rwx) : org = 0x20000000, len = 20K
}
REGION_ALIAS("CODE", FLASH);
stack_top = ORIGIN(RAM) + LENGTH(RAM);
SECTIONS {
    .vectors : { . = ALIGN(4); KEEP(*(.multiboot)) . = ALIGN(64); } >CODE
    .text : { *(.text) *(.text*) . = ALIGN(4); text_end = .; } >CODE
    .rodata : { *(.rodata*) } >FLASH
    data_load = LOADADDR(.data);
    .data : { data_start = .; *(.data) *(.fast_code) . = ALIGN(4); data_end = .; } >RAM AT> FLASH
    .bss (NOLOAD) : { bss_start = .; *(.bss) *(COMMON) *(.stack) bss_end = .; } >RAM
    .heap : { . = ALIGN(8); PROVIDE(end = .); . = . + 0x200; } >RAM
    ASSERT(. <= stack_top, "no room for the stack")
}
