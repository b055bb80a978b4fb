# x87, MMX, SSE and AVX.
        .irp op, fadd, fmul, fsub, fsubr, fdiv, fdivr
        \op\()s (%rax); \op\()l (%rax); \op %st(2), %st; \op %st, %st(3); \op %st(1); \op\()p %st, %st(1); \op\()p
        .endr
        flds (%rax); fldl (%rax); fldt (%rax); fld %st(1); fstpt (%rax); fsts (%rax); fstp %st(0); filds (%rax)
        fildl (%rax); fildq (%rax); fistpll (%rax); fisttpl (%rax); fiaddl (%rax); fxch; fxch %st(2); fucomip %st(1), %st
        fcomi %st(2), %st; fcmovnbe %st(1), %st; fucompp; fcoml (%rax); fnstsw %ax; fstsw (%rax); fnstcw (%rax)
        fldcw (%rax); finit; fninit; fchs; fldz; fprem; fsqrt; fwait; fnstenv (%rax); ffreep %st(0)
        .irp op, addps, subpd, mulss, divsd, minps, xorpd, unpcklps, paddq, pmulld, pshufb, pcmpeqb, punpcklbw, aesenc
        \op %xmm1, %xmm9; \op (%r8), %xmm2; v\op %xmm10, %xmm2, %xmm3; v\op 16(%rax), %xmm12, %xmm13
        .endr
        .irp op, movaps, movupd, movdqa, movdqu
        \op %xmm1, %xmm2; \op %xmm8, (%rax); v\op %ymm9, %ymm1; v\op (%rax), %ymm1; v\op %xmm3, (%r9)
        .endr
        movd %eax, %xmm0; movd %xmm0, (%rax); movq %rax, %xmm0; movq %xmm0, %rax; movq %xmm1, %xmm2; movq (%rax), %xmm0
        movq %xmm0, (%rax); movq %mm0, %mm1; movd %eax, %mm0; paddb %mm1, %mm2; psllq $3, %mm0; emms; vmovq %xmm8, %xmm1
        movss (%rax), %xmm0; movsd %xmm0, (%rax); movhlps %xmm1, %xmm2; movhps (%rax), %xmm1; pmovmskb %xmm1, %eax
        cvtsi2sd %rax, %xmm0; cvtsi2ssl (%rax), %xmm0; cvtsi2sdq (%rax), %xmm0; cvttsd2si %xmm0, %rax; cvttss2sil %xmm0, %eax
        cmpltsd %xmm1, %xmm0; vcmpge_oqps %ymm1, %ymm2, %ymm3; shufps $1, %xmm1, %xmm2; pshufd $0x1b, (%rax), %xmm1
        psrldq $8, %xmm1; pinsrw $1, %eax, %xmm0; pextrq $1, %xmm0, %rax; pblendvb %xmm0, %xmm1, %xmm2; ldmxcsr (%rax)
        vpbroadcastb %xmm0, %ymm1; vinserti128 $1, %xmm1, %ymm2, %ymm3; vextracti128 $1, %ymm1, (%rax); vzeroupper
        vpermq $8, %ymm1, %ymm2; vpblendvb %ymm1, %ymm2, %ymm3, %ymm4; vpgatherdd %ymm1, (%rax,%ymm2,4), %ymm3
        vfmadd231sd %xmm1, %xmm2, %xmm3; vcvtpd2psy (%rax), %xmm0; vpmovzxbw (%rax), %ymm0; vpslld $2, %ymm1, %ymm9
        vmovsd %xmm9, %xmm1, %xmm2; pclmullqhqdq %xmm1, %xmm2
