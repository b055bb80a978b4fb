# The system instructions that compilers never write, and the registers that may be written after some of them.
        fxsaveq (%rdi); fxrstorq (%rdi); xsaveq (%rdi); xrstorq (%r8); xsaveoptq (%rdi)
        vmrun %rax; vmrun %eax; vmload %rax; vmsave %rax; invlpga %rax, %ecx; skinit %eax; clzero %rax
        monitorx %rax, %ecx, %edx; mwaitx %eax, %ecx, %ebx; mwait %eax, %ecx; pvalidate %rax, %ecx, %edx
        tpause %ecx; umwait %r9d; umonitor %rax; wbnoinvd; cldemote (%rax); ptwrite %eax; ptwriteq (%rax)
        wrssd %eax, (%rbx); wrssq %rax, (%rbx); wrussd %eax, (%rbx); wrussq %rax, (%rbx)
        setssbsy; saveprevssp; clrssbsy (%rax); rstorssp (%rax)
        movdiri %eax, (%rbx); movdiri %r9, (%rbx); movdir64b (%rax), %rcx; enqcmd (%rax), %r9; enqcmds (%rax), %rcx
        senduipi %rax; uiret; testui; clui; stui; pconfig; wrmsrns; rdmsrlist; wrmsrlist; xsusldtrk; xresldtrk
        encls; enclu; enclv; tdcall; seamret; seamops; seamcall; femms
        rdpru; mcommit; invlpgb; tlbsync; vmgexit; rmpupdate; rmpadjust; pvalidate; psmash
        xstore; xstorerng; xcryptecb; xcryptcbc; xcryptctr; xcryptcfb; xcryptofb; montmul; xsha1; xsha256
        gf2p8mulb %xmm0, %xmm1; gf2p8affineqb $1, (%rax), %xmm9; gf2p8affineinvqb $1, %xmm0, %xmm1
        vgf2p8mulb %ymm0, %ymm1, %ymm2; vgf2p8affineqb $1, %xmm0, %xmm1, %xmm2; vgf2p8affineinvqb $1, (%rax), %ymm1, %ymm2
1:      jmp.d32 1b; jne.d32 1b; jmp.d8 1b; movl.d32 (%rax), %eax; movl.d8 (%rax), %eax; loopl 1b; loopq 1b; loopnel 1b
        .code16
1:      loopw 1b; loopl 1b; wrssd %eax, (%bx)
