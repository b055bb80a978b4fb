; The second stage: loads the kernel, and enters it in 32-bit protected mode.

%include "load.inc"

        bits 16
        org STAGE2

        load_file 1, KERNEL

        cli
        in al, 0x92                     ; Open the A20 gate.
        or al, 2
        out 0x92, al
        lgdt [gdt.pointer]
        mov eax, cr0
        or al, 1
        mov cr0, eax
        jmp (gdt.code - gdt):protected

        disk_routine

        bits 32
protected:
        mov ax, gdt.data - gdt
        mov ds, ax
        mov es, ax
        mov ss, ax
        jmp KERNEL

        align 8
gdt:    dq 0
.code:  dq 0x00cf_9a00_0000_ffff        ; Both cover all 4 GiB.
.data:  dq 0x00cf_9200_0000_ffff
.pointer:
        dw $ - gdt - 1
        dd gdt
