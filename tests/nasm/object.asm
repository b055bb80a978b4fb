; Sections, symbols and relocations, for elf32 and elf64.
        global start:function (start.end - start), table:data hidden, spare:weak
        extern outside, unused
        common shared 16:8
start:  call outside wrt ..plt
        call helper
        jz .end
        mov eax, [table + 4]
        mov ebx, outside + 8
        mov ecx, shared
%ifidn __?OUTPUT_FORMAT?__, elf64
        lea rax, [rel table]
        mov rax, [rel outside]
        mov rax, message
%else
        extern _GLOBAL_OFFSET_TABLE_
        add ebx, _GLOBAL_OFFSET_TABLE_ + $$ - start wrt ..gotpc
        lea eax, [ebx + outside wrt ..got]
%endif
.end:

        section .text.other exec align=8
helper: ret
        section .rodata
message db "text", 0
LENGTH  equ $ - message
        section .data
table:  dd start, message + 1, outside - $, spare wrt ..sym
spare:  dd LENGTH
        section .bss
buffer: resb 100
        section .note.GNU-stack noalloc noexec nowrite progbits
