; The kernel's first instructions, and a stub for each interrupt.

VECTORS equ 48

        global _start, interrupt_stubs
        extern main, interrupt, _bss_start, _bss_end

        section .text
_start: cld
        mov edi, _bss_start
        mov ecx, _bss_end
        sub ecx, edi
        xor eax, eax
        rep stosb
        mov esp, stack.top
        call main

; Every stub leaves a `struct frame` on the stack, so it pushes an error code if the processor does not.
%macro stub 1
stub_%1:
    %if %1 != 8 && (%1 < 10 || %1 > 14) && %1 != 17
        push 0
    %endif
        push %1
        jmp dispatch
%endmacro

%assign vector 0
%rep VECTORS
        stub vector
    %assign vector vector + 1
%endrep

dispatch:
        pushad
        cld
        push esp
        call interrupt
        add esp, 4
        popad
        add esp, 8
        iret

        section .rodata
interrupt_stubs:
%assign vector 0
%rep VECTORS
        dd stub_%[vector]
    %assign vector vector + 1
%endrep

        section .bss
stack:  resb 16384
.top:
