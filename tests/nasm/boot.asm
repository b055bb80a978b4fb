; A boot sector and a second stage: three modes, forward references and placed sections.
        bits 16
        org 0x7c00
start:  jmp short main
        nop
drive   db 0
main:   xor ax, ax
        mov ds, ax
        mov [drive], dl
        mov si, message
.next:  lodsb
        or al, al
        jz .done
        int 10h
        jmp .next
.done:  mov bx, [es:bp+di+FIELD]
        add sp, FIELD
        cmp word [bx], byte 5
        push dword 1
        o32 lgdt [gdt.pointer]
        mov eax, cr0
        a32 rep movsd
        jc protected
        jmp dword CODE:protected
        call far [bx]
FIELD   equ 6
CODE    equ gdt.code - gdt

message db `Booting\r\n\0`, "it's", 'a', 0
        align 8, db 0
gdt:    dq 0
.code:  dw 0xffff, 0
        db 0, 1001_1010b, 0cfh, $0
.pointer:
        dw $ - gdt - 1
        dd gdt
        times 510 - ($ - $$) db 0
        dw 0xaa55

        bits 32
protected:
        mov esp, stack.top
        lea eax, [ebx*5 + table]
        mov ecx, [nosplit eax*2]
        mov edx, [eax + esp]
        add eax, strict dword 1
        imul eax, 10
        times 70 jnz long_mode
        fadd to st2
        fld tword [eax]
        loop $, cx

        bits 64
        default rel
long_mode:
        mov rax, 1
        mov rax, -1
        mov rax, table
        mov r9b, [table]
        mov eax, [abs table]
        mov rax, [fs:0x28]
        vpaddd ymm1, [rsi + r9*4]
        vgatherdps ymm0, [rax + ymm1*4], ymm2
        shlx rax, rbx, rcx
        cvtsi2sd xmm0, [rax]
        movmskps rax, xmm1
        jmp far [rax]

        section .data
table:  dd 1.5, -0x1.8p1, 16777219.0, __?Infinity?__, 'abcde', 10 // -3, 1 << 4 | 3, 5 > 4 ? 7 : 8
        dw 3 dup (1, ?), __?utf16?__("é"), section.high.start, section.high.vstart
        dt 1.1, -123p
        db 17q, 0o17, 0y11, 12d, 0x_f, 1.0
        section high vstart=0x9000 align=16
moved:  jmp start
        dq moved, stack
        section early follows=.text
        db 1
        section .bss
        alignb 16
stack:  resd 16
.top:
