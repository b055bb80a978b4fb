; What both boot stages share: where things go in memory, and how to read the disk.

BOOT        equ 0x7c00
DIRECTORY   equ 0x7e00
STAGE2      equ 0x8000
KERNEL      equ 0x10000

; `struct file` of fs.h.
struc file
    .name:      resb 24
    .sector:    resd 1
    .size:      resd 1
endstruc

; load_file INDEX, ADDRESS
%macro load_file 2
        mov eax, [DIRECTORY + %1 * file_size + file.sector]
        mov ecx, [DIRECTORY + %1 * file_size + file.size]
        add ecx, 511
        shr ecx, 9
        mov bx, %2 >> 4
        call read_sectors
%endmacro

%macro disk_routine 0
; Reads cx sectors, from sector eax of drive dl, to segment bx. Halts if the BIOS cannot.
read_sectors:
        push dword 0                    ; The request is built on the stack, last field first.
        push eax
        push bx
        push word 0
        push cx
        push word 16
        mov si, sp
        mov ah, 0x42
        int 0x13
        jc .failed
        add sp, 16
        ret
.failed:
        hlt
        jmp .failed
%endmacro
