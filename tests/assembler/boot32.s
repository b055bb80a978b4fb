# From real mode to protected mode, and position-independent code.
        .code16
start:  cli; xor %ax, %ax; mov %ax, %ds; mov $0x7c00, %sp; mov message, %al; mov %eax, 4(%bx,%si); mov (%bp), %cx
        mov (%eax,%ebx,2), %dx; lodsb; int $0x10; pusha; popal; push $1; pushl $1; call start; calll start; jmp outside
        lgdt message; lgdtl message; mov %cr0, %eax; ljmp $8, $next; ljmpl $8, $next; lcall *(%bx); jcxz start; retl
        rep movsl; mov %es:(%di), %al; iret; lret
        .p2align 3
        .code16gcc
        call start; push $1; push %ax; leave; ret
        .code32
next:   inc %eax; dec %cx; push %es; pop %ds; pushal; popa; iret; aam; daa; bound %eax, (%ebx); les (%eax), %ebx
        mov message, %eax; mov %al, message; mov message, %ebx; mov (%bx,%di), %eax; ljmp $8, $next; lcall $8, $0
        call 1f
1:      pop %ebx
        add $_GLOBAL_OFFSET_TABLE_+(.-1b), %ebx; add $_GLOBAL_OFFSET_TABLE_, %eax
        mov outside@GOT(%ebx), %eax; lea message@GOTOFF(%ebx), %eax; call outside@PLT; call *outside@GOT(%ebx)
        mov %gs:local@ntpoff, %eax; mov local@gotntpoff(%ebx), %eax; lea local@tlsgd(,%ebx,1), %eax
        .balign 16
message: .asciz "ready\r\n"
        .org 510
        .word 0xaa55
