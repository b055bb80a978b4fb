; The boot sector. The BIOS loads it, with the number of the drive in dl.

%include "load.inc"

        bits 16
        org BOOT

        jmp 0:start                     ; Some BIOSes come in at 0x7c0:0.
start:  xor ax, ax
        mov ds, ax
        mov ss, ax
        mov sp, BOOT

        mov eax, 1
        mov cx, 1
        mov bx, DIRECTORY >> 4
        call read_sectors
        load_file 0, STAGE2
        jmp STAGE2

        disk_routine

        times 510 - ($ - $$) db 0
        dw 0xaa55
