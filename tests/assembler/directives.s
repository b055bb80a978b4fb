        .file "directives.c"
/* Expressions, with GNU's
   own precedence. */
        .data
        .byte 1 + 2 | 4, 1 << 2 + 1, -7 / 2, 7 % 4, ~1, !0, 'a', '\n, 0b101, 017, 1 == 1, 2 < 1, 1 && 2, 6 ^ 3
        .short end - begin; .long (end - begin) / 2, outside + 4, outside - ., end; .quad -1, begin; .octa 0x112233445566778899
begin:  .ascii "a\tb\101\x42;#", "c"; .string "d"; .float 1.5, -0.1; .double 1e100
        .uleb128 300, end - begin; .sleb128 -300, begin - end
        .zero 3; .skip 2, 0xff; .fill 2, 3, 0x010203; .balign 8, 1; .p2align 4,,2
end:    size = end - begin
        .set counter, 1; .long counter; .set counter, counter + 1; .long counter, size, later
        .equ later, 9

        .macro entry name, value=7, rest:vararg
\name\()_\@: .long \value
        .ifnb \rest
        entry \name, \rest
        .endif
        .endm
        entry first; entry second, 1, 2, 3; entry value=4, name=third
        .rept 2; .irpc digit, 123; .byte \digit; .endr; .endr
        .ifdef nothing; .error "not taken"; .elseif counter > 1; .byte 1; .else; .byte 2; .endif
        .ifc a,a; .byte 3; .endif

        .section .rodata.str1.1,"aMS",@progbits,1
.Ltext: .string "merged"
        .section .text.inline,"axG",@progbits,inline,comdat
        .weak inline; .hidden inline
inline: ret
        .section .tbss,"awT",@nobits
local:  .zero 4
        .comm shared, 100, 32; .local own; .comm own, 10, 8; .lcomm small, 3

        .text
        .globl function; .type function, @function
function:
        .cfi_startproc
        push %rbp
        .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16
        mov %rsp, %rbp
        .cfi_def_cfa_register 6; .cfi_remember_state
1:      jz 2f; jmp 1b; lea .Ltext(%rip), %rax; call function; call inline; mov $later, %eax
        .pushsection .fixups, "a"; .long 1b - .; .popsection
        .subsection 1; ud2; .previous
        .skip 120, 0x90
2:      jnz 1b
        .p2align 5
        .cfi_restore_state; .cfi_escape 0x2e, 0; .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .size function, . - function
        .set alias, function
        .symver function, function@VERSION_1
        .ident "a compiler"
