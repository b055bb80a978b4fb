# General and system instructions in 64-bit mode.
        .irp op, add, or, adc, sbb, and, sub, xor, cmp, test, mov
        \op %al, %bl; \op %ah, %ch; \op %sil, %r9b; \op %ax, %r10w; \op %ecx, %edx; \op %r8, %r15
        \op (%rax), %ebx; \op %rdi, -8(%rbp); \op $1, %al; \op $-128, %ax; \op $128, %eax; \op $-129, %rax
        \op $0xffffffff, %ebx; \op $0xff80, %cx; \op $outside, %eax; \op\()b $200, (%rsp); \op\()w $3, (%r12)
        \op\()l $70000, outside(%rip); \op\()q $-1, 128(%r13,%r9,8); \op %fs:40, %rax; \op outside@GOTPCREL(%rip), %rcx
        .endr
        .irp op, inc, dec, not, neg, mul, imul, div, idiv
        \op %bl; \op %r8w; \op %esi; \op %r11; \op\()b (%rax); \op\()q 1(,%rax,4)
        .endr
        .irp op, rol, ror, rcl, rcr, shl, sal, shr, sar
        \op %eax; \op $1, %bl; \op $5, %r9; \op %cl, %dx; \op\()l $3, (%rdi); \op\()q (%rdi)
        .endr
        .irp cc, o, no, b, c, nae, ae, e, z, ne, be, a, s, ns, p, po, l, ge, le, g, nle
        set\cc %dil; cmov\cc %eax, %r8d; cmov\cc\()q (%rax), %rbx; j\cc .; j\cc outside
        .endr
        .irp op, bt, bts, btr, btc
        \op %eax, %ebx; \op $63, %rax; \op\()l $1, (%rax)
        .endr
        movabs $1, %rax; mov $0x123456789, %rbx; movabs 0x1122334455, %eax; movabs $outside, %r11; movq $0xffffffff, %rax
        movzbl %al, %eax; movzbw (%rax), %ax; movzwq %cx, %rdx; movsbq %sil, %r8; movswl (%rax), %eax
        movslq %eax, %rax; movsx %al, %ecx; movzx %ax, %ecx; cbtw; cwtl; cltq; cwtd; cltd; cqto; cdq; cqo
        lea 8(%eax,%ebx), %ecx; leaq 0(,%rax,8), %rdx; lea (%rbp,%rax), %rax; lea outside+4(%rip), %rdi
        xchg %eax, %ebx; xchg %rbx, %rax; xchg %eax, %eax; xchg %ax, %ax; xchg %cl, (%rax); xchg %ecx, %edx
        lock xadd %eax, (%rbx); lock cmpxchg %rcx, (%rdx); cmpxchg16b (%rax); bswap %r9; movbe (%rax), %ecx
        push %rax; push %r12; pushq $1; push $1000; pushq (%rax); pushw %ax; push %fs; pop %gs; popq 8(%rsp); pushfq; popf
        imul $3, %eax; imul $300, (%rax), %rbx; imul %ecx, %edx; shld $4, %eax, %ebx; shrd %cl, %rax, (%rbx)
        call outside; call outside@PLT; call *%rax; call *8(%rax); jmp *outside(,%rax,8); call *outside@GOTPCREL(%rip)
        notrack jmp *%rax; ret; retq; ret $8; rep ret; leave; enter $16, $0; lretq; iretq; sysretq; ljmp *(%rax)
1:      loop 1b; jrcxz 1b; jecxz 1b; int $3; int $0x80; ud2; hlt; pause; nop; nopl (%rax); nopw 0(%rax,%rax,1); endbr64
        rep movsb; rep stosq; repne scasb; repz cmpsb; lodsl; movsl; rep stos %eax, %es:(%rdi); insw; outsb; xlat
        in %dx, %al; inw $0x60, %ax; outl %eax, %dx; outb %al, $0x80; inb (%dx), %al
        mov %cr3, %rax; mov %rax, %cr0; mov %rax, %cr8; mov %db7, %rax; mov %ds, %ax; mov %eax, %ss; mov %es, (%rax)
        lgdt (%rax); sidt (%rax); ltr %ax; str %eax; lldt %ax; invlpg (%rax); swapgs; syscall; cpuid; rdtsc; rdmsr
        wrfsbase %rax; rdrand %eax; fxsave (%rax); xrstor64 (%rax); xgetbv; mfence; clflush (%rax); prefetcht0 (%rax)
        bsf %eax, %ebx; rep bsf %rax, %rbx; tzcnt %ax, %bx; popcnt (%rax), %rbx; crc32b (%rax), %eax; crc32q %rax, %rbx
        andn %eax, %ebx, %ecx; shlx %rax, (%rbx), %r9; bzhi %eax, %ebx, %ecx; blsr %rax, %rbx; rorx $3, %eax, %ebx
        mulx %rax, %rbx, %rcx; pext (%rax), %ebx, %ecx; adcx %rax, %rbx
        data16 leaq local@tlsgd(%rip), %rdi; .value 0x6666; rex64; call __tls_get_addr@PLT
        movq local@gottpoff(%rip), %rax; movl %fs:local@tpoff, %eax; leaq local@dtpoff(%rax), %rax
