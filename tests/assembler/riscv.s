# Every instruction, pseudo-instruction and directive of RISC-V, on both sides of what can be compressed.
        .globl  _start
_start:
.irp op, add, sub, sll, slt, sltu, xor, srl, sra, or, and, addw, subw, sllw, srlw, sraw, sgt, sgtu, mul, mulh, mulhsu, mulhu, div, divu, rem, remu, mulw, divw, divuw, remw, remuw
.irp rd, zero, sp, s0, a5, x31
.irp rs1, zero, s0, t6
.irp rs2, x0, fp, a5, t6
        \op     \rd, \rs1, \rs2
.endr
.endr
.endr
.endr

.irp op, addi, slti, sltiu, xori, ori, andi, addiw, addw, and, or, xor, slt, sltu
.irp number, -2048, -528, -512, -33, -32, 0, 4, 16, 31, 32, 496, 512, 1020, 1024, 2047
.irp registers, "zero, zero", "a0, zero", "sp, sp", "a0, sp", "a0, a0", "t0, t0", "t0, a0"
        \op     \registers, \number
.endr
.endr
.endr

        add a0, a0, 1; add a0, sp, 8; add a0, a1, -2048

.irp registers, "zero, zero", "a0, a0", "t0, t0", "t0, a0", "a0, zero", "zero, a0"
.irp op, slli, srli, srai, sll, srl, sra
.irp count, 0, 1, 32, 63
        \op     \registers, \count
.endr
.endr
.irp op, slliw, srliw, sraiw, sllw, srlw, sraw
        \op     \registers, 31
.endr
.endr
.irp registers, "a0, a0", "t0, t0", "t0, a0", "zero, a0"
.irp op, mv, move, not, neg, negw, seqz, snez, sltz, sgtz, sext.b, sext.h, sext.w, zext.b, zext.h, zext.w
        \op     \registers
.endr
.endr

.irp rd, zero, sp, a0
.irp number, 0, 1, 31, 32, 0xfffdf, 0xfffe0, 0xfffff, %hi(0x12345800)
        lui     \rd, \number
        auipc   \rd, \number
.endr
.endr
.irp number, 0, -1, 31, 2047, -2048, 2048, 4096, 0x12345, 0x7ffff800, 0x7fffffff, -0x80000000, 0x80000000, 0xffffffff, 1<<63, 0x7fffffffffffffff, 0x123456789abcdef0, 0xfedcba9876543211, 0x3ffffff000
        li      a0, \number
        li      t0, \number
.endr

.irp offset, , -2048, -8, 1, 4, 8, 124, 128, 248, 252, 256, 504, 512, 2047, (4+4), %lo(0x12345800)
.irp base, sp, s1, t0
.irp op, lb, lh, lw, ld, lbu, lhu, lwu, sb, sh, sw, sd
.irp register, zero, a0, t1
        \op     \register, \offset(\base)
.endr
.endr
.irp op, flw, fld, fsw, fsd
.irp register, f0, fa0, ft11
        \op     \register, \offset(\base)
.endr
.endr
.endr
.endr

.irp suffix, .w, .w.aq, .w.rl, .w.aqrl, .d, .d.aq, .d.rl, .d.aqrl
        lr\suffix a0, (t1)
.endr
.irp op, sc, amoswap, amoadd, amoxor, amoand, amoor, amomin, amomax, amominu, amomaxu
.irp suffix, .w, .w.aq, .w.rl, .w.aqrl, .d, .d.aq, .d.rl, .d.aqrl
        \op\suffix t2, a1, 0(s3)
.endr
.endr

.macro rounded op, operands:vararg
        \op     \operands
.irp mode, rne, rtz, rdn, rup, rmm, dyn
        \op     \operands, \mode
.endr
.endm
.irp op, fmadd.s, fmsub.s, fnmsub.s, fnmadd.s, fmadd.d, fmsub.d, fnmsub.d, fnmadd.d
        rounded \op, fa0, ft1, fs2, f31
.endr
.irp op, fadd.s, fsub.s, fmul.s, fdiv.s, fadd.d, fsub.d, fmul.d, fdiv.d
        rounded \op, fa0, ft1, fs2
.endr
.irp op, fsgnj.s, fsgnjn.s, fsgnjx.s, fmin.s, fmax.s, fsgnj.d, fsgnjn.d, fsgnjx.d, fmin.d, fmax.d
        \op     fa7, fs0, ft3
.endr
.irp op, feq.s, flt.s, fle.s, fgt.s, fge.s, feq.d, flt.d, fle.d, fgt.d, fge.d
        \op     a0, fs1, ft3
.endr
.irp op, fmv.s, fneg.s, fabs.s, fmv.d, fneg.d, fabs.d
        \op     fa0, fa1
.endr
.irp integer, w, wu, l, lu
        rounded fcvt.\integer\().s, a0, fa1
        rounded fcvt.\integer\().d, a0, fa1
        rounded fcvt.s.\integer, fa0, a1
        fcvt.d.\integer fa0, a1
.endr
.irp op, fclass.s, fclass.d, fmv.x.w, fmv.x.s, fmv.x.d
        \op     a0, fa1
.endr
.irp op, fmv.w.x, fmv.s.x, fmv.d.x
        \op     fa0, a1
.endr
        rounded fsqrt.s, fs11, ft8
        rounded fsqrt.d, fs11, ft8
        rounded fcvt.d.l, fa0, a1
        rounded fcvt.d.lu, fa0, a1
        rounded fcvt.s.d, fa0, fa1
        fcvt.d.s fa0, fa1

.irp csr, fflags, sstatus, satp, mhartid, pmpcfg0, pmpaddr15, hpmcounter31, 0x7c0, 4095
.irp op, csrrw, csrrs, csrrc
        \op     a0, \csr, t1
        \op     a0, \csr, 31
.endr
.irp op, csrw, csrs, csrc
        \op     \csr, t1
        \op     \csr, 31
.endr
        csrr a0, \csr; csrrwi a0, \csr, 1; csrrsi a0, \csr, 1; csrrci a0, \csr, 1
        csrwi \csr, 1; csrsi \csr, 1; csrci \csr, 1
.endr
.irp op, rdcycle, rdtime, rdinstret, frflags, frrm, frcsr, frsr, fsflags, fsrm, fscsr, fssr
        \op     a0
.endr
.irp op, fsflags, fsrm, fscsr, fssr
        \op     a0, a1
.endr
        fsflagsi 3; fsflagsi a0, 3; fsrmi 2; fsrmi a0, 2

        nop; NOP; ecall; ebreak; scall; sbreak; unimp; uret; sret; mret; dret; wfi
        fence; fence.i; fence.tso; fence rw, w; fence iorw, io; fence r, or
.option push
.option arch, +h, +zihintpause
        pause
.irp op, sfence.vma, hfence.vvma, hfence.gvma
        \op; \op a0; \op a0, a1; \op zero, zero
.endr
.irp op, hlv.b, hlv.bu, hlv.h, hlv.hu, hlvx.hu, hlv.w, hlv.wu, hlvx.wu, hlv.d, hsv.b, hsv.h, hsv.w, hsv.d
        \op     a0, (a1)
.endr
.option pop

        ret; jr t0; jr t0, 8; jr 8(t0); jalr t0; jalr t0, 8; jalr 8(t0); jalr a0, t0; jalr a0, t0, -4; jalr a0, -4(t0)

# Each jump: near, beyond a compressed one, beyond a full one, and in another section.
.macro jumps target
.irp op, beq, bne, blt, bge, bltu, bgeu, bgt, ble, bgtu, bleu
        \op     a0, t1, \target
.endr
.irp op, beqz, bnez, blez, bgez, bltz, bgtz
        \op     a0, \target
        \op     t0, \target
.endr
        j \target; jal \target; jal t0, \target
.endm
1:      jumps   1b
        jumps   2f
        .skip   300
2:      jumps   3f
        .skip   2100
3:      jumps   1b
        jumps   4f
        .skip   4100
4:      jumps   1b
.option norvc
        jumps   f1
.option rvc
.irp target, f1, 4b, _start
        call \target; call t0, \target; tail \target; jump \target, t2
.endr

        call f1@plt; tail f1@plt
        lui a0, %hi(x1 + 2044); addi a0, a0, %lo(x1 + 2044); lw a1, %lo(x1)(a0); fsd fa1, %lo(x1)(a0)
1:      auipc a0, %pcrel_hi(x1); addi a1, a0, %pcrel_lo(1b); sd a1, %pcrel_lo(1b)(a0)
1:      auipc a0, %got_pcrel_hi(x1); ld a0, %pcrel_lo(1b)(a0)
1:      auipc a0, %tls_ie_pcrel_hi(mine); ld a0, %pcrel_lo(1b)(a0)
1:      auipc a0, %tls_gd_pcrel_hi(mine); addi a0, a0, %pcrel_lo(1b)
        lui a0, %tprel_hi(mine); add a0, a0, tp, %tprel_add(mine); lw a1, %tprel_lo(mine)(a0); sw a1, %tprel_lo(mine)(a0)
        lla a0, x1 + 8; la gp, __global_pointer$; la a0, 0x12345; la.tls.ie a0, mine; la.tls.gd a0, mine
        lbu a0, x1; ld a0, x1 + 8; fld fa0, x1, t0; sh a0, x1, t0; fsw fa0, x1, t0
.option push
.option pic
.option norvc
        la a0, x1; addi a0, a0, 1; ret
.option pop
        la a0, x1; addi a0, a0, 1
        .align  4

1:      c.nop; c.unimp; c.ebreak; c.addi4spn a0, sp, 1020; c.addi t0, -32; c.addi16sp sp, -512; c.li t0, 31
        c.mv t0, t1; c.addiw t0, 0; c.lui t0, 0xfffe0; c.slli t0, 63; c.srli a0, 1; c.srai a0, 32; c.andi a0, -1
        c.sub a0, s1; c.xor a0, s1; c.or a0, s1; c.and a0, s1; c.subw a0, s1; c.addw a0, s1; c.add t0, t1
        c.j 1b; c.jr t0; c.jalr t0; c.beqz a0, 1b; c.bnez s0, 1b
        c.lwsp t0, 252(sp); c.ldsp t0, 504(sp); c.fldsp ft0, 8(sp); c.swsp t0, 4(sp); c.sdsp t0, 8(sp); c.fsdsp ft0, (sp)
        c.lw a0, 124(s1); c.ld a0, 248(s1); c.fld fa0, 8(s1); c.sw a0, 4(s1); c.sd a0, 8(s1); c.fsd fa0, (s1)

        .insn   r OP, 0, 1, a0, a1, a2
        .insn   r 0x43, 7, 1, fa0, fa1, fa2, fa3
        .insn   r4 MADD, 7, 1, fa0, fa1, fa2, fa3
        .insn   i CUSTOM_0, 5, a0, a1, -13
        .insn   i LOAD, 3, a0, %lo(x1)(a1)
        .insn   s STORE_FP, 3, fa0, 40(sp)
        .insn   b BRANCH, 1, a0, a1, 1b
        .insn   u LUI, a0, 0xfffff
        .insn   j JAL, a0, f1
        .insn   cr C2, 9, a0, a1
        .insn   ci C1, 0, a0, -4
        .insn   ciw C0, 0, a1, 0xa5
        .insn   css C2, 6, a0, 0x25
        .insn   cl C0, 2, a0, 0x15(a1)
        .insn   cs C0, 6, a0, 0x0e(a1)
        .insn   ca C1, 0x23, 3, a0, a1
        .insn   cb C1, 6, a1, 1b
        .insn   cj C1, 5, 1b
        .insn   0x0001
        .insn   4, 0x0000100f
        .align  4

        .section .text.other, "ax"
f1:     .cfi_startproc
        addi    sp, sp, -16
        .cfi_def_cfa_offset 16
        sd      ra, 8(sp)
        .cfi_offset ra, -8
        .cfi_offset fs0, -16
        ret
        .cfi_endproc

        .data
        .globl  x1
x1:     .byte   1
        .align  3
        .half   2, f1 - _start
        .word   3, f1, f1 - _start, f1 - .
        .dword  4, x1, f1 - _start

        .section .tbss, "awT", @nobits
        .zero   4000
mine:   .zero   8
