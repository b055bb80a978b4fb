        .intel_syntax noprefix
start:  mov eax, 1; mov rax, QWORD PTR [rbp-8]; mov BYTE PTR [rax+rbx*2+3], 4; mov eax, DWORD PTR -4[rbp]
        lea rdi, table[rip]; lea rax, [rip+table+8]; mov eax, OFFSET FLAT:table; mov rax, QWORD PTR fs:40
        movzx eax, BYTE PTR [rdi]; movsx rax, WORD PTR [8*rdi+rsi]; movsxd rax, ecx; movsx rax, DWORD PTR [rax]
        call outside; call rax; call [QWORD PTR [rax]]; jmp QWORD PTR table[0+rax*8]; jne start; shl eax; shl eax, cl
        fld TBYTE PTR [rsp]; fsubp st(1), st; fdiv st(2), st; fdivr st, st(1); rep stosq; rep movsd; cdqe; push 3
        vaddps ymm0, ymm1, YMMWORD PTR [rax]; movq xmm0, rax; cvtsi2sd xmm0, DWORD PTR [rax]; enter 8, 0; in al, dx
        mov eax, 1 shl 4 or 3
        .att_syntax
table:  mov %eax, %ebx
