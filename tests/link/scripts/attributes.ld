MEMORY { rom (rx) : o = 0x1000, l = 0x2000  ram (w!x) : o = 0x8000, l = 0x2000 }
SECTIONS { .text : { *(.text*) } .data : { *(.data) } .bss : { *(.bss COMMON) } }
