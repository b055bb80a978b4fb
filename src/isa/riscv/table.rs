//! Every instruction, and every compressed form (RISC-V Instruction Set Manual, volumes I and II).

use std::ops::Range;

use super::Immediate::{CDouble, CLoadStackDouble, CLoadStackWord, CShift, CStackAddress, CStackChange};
use super::Immediate::{CStoreStackDouble, CStoreStackWord, CUpper, CWord, Cb, Ci, Cj};
use super::form::slots::*;
use super::form::{Form, RegisterField, Slot, field};
use super::instruction::Role::{self, Rd, Rs1, Rs2};
use super::{F0, RA, Reg, S0, SP, ZERO};
use crate::target::riscv::Extensions;

const I: Extensions = Extensions::empty();
const M: Extensions = Extensions::MULTIPLY;
const A: Extensions = Extensions::ATOMIC;
const F: Extensions = Extensions::SINGLE;
const D: Extensions = Extensions::DOUBLE;
const ZBA: Extensions = Extensions::ZBA;
const ZBB: Extensions = Extensions::ZBB;
const I64: Extensions = I.union(Extensions::RV64);
const M64: Extensions = M.union(Extensions::RV64);
const A64: Extensions = A.union(Extensions::RV64);
const F64: Extensions = F.union(Extensions::RV64);
const D64: Extensions = D.union(Extensions::RV64);
const ZBA64: Extensions = ZBA.union(Extensions::RV64);
const ZBB64: Extensions = ZBB.union(Extensions::RV64);
const I32: Extensions = I.union(Extensions::RV32);
const F32: Extensions = F.union(Extensions::RV32);
const ZBB32: Extensions = ZBB.union(Extensions::RV32);
const ZBC: Extensions = Extensions::ZBC;
const ZBS: Extensions = Extensions::ZBS;
const ZICBOM: Extensions = Extensions::ZICBOM;
const ZICBOP: Extensions = Extensions::ZICBOP;
const ZICBOZ: Extensions = Extensions::ZICBOZ;
const ZAWRS: Extensions = Extensions::ZAWRS;
const SVINVAL: Extensions = Extensions::SVINVAL;

macro_rules! instructions {
    ($($op:ident = $name:literal, $needs:ident, $bits:literal, $slots:expr;)*) => {
        /// A 32-bit instruction.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op {
            $($op,)*
        }

        pub static FORMS: &[Form] = &[$(Form { name: $name, op: Op::$op, bits: $bits, slots: &$slots, needs: $needs },)*];
    };
}

instructions! {
    // Zicbop, before the `ori` whose hints these are
    PrefetchI  = "prefetch.i", ZICBOP, 0x0000_6013, [BLOCK];
    PrefetchR  = "prefetch.r", ZICBOP, 0x0010_6013, [BLOCK];
    PrefetchW  = "prefetch.w", ZICBOP, 0x0030_6013, [BLOCK];
    // RV32I and RV64I
    Lui        = "lui",         I, 0x0000_0037, [RD, UPPER];
    Auipc      = "auipc",       I, 0x0000_0017, [RD, UPPER];
    Jal        = "jal",         I, 0x0000_006f, [RD, FAR];
    Jalr       = "jalr",        I, 0x0000_0067, [RD, LOAD];
    Beq        = "beq",         I, 0x0000_0063, [RS1, RS2, NEAR];
    Bne        = "bne",         I, 0x0000_1063, [RS1, RS2, NEAR];
    Blt        = "blt",         I, 0x0000_4063, [RS1, RS2, NEAR];
    Bge        = "bge",         I, 0x0000_5063, [RS1, RS2, NEAR];
    Bltu       = "bltu",        I, 0x0000_6063, [RS1, RS2, NEAR];
    Bgeu       = "bgeu",        I, 0x0000_7063, [RS1, RS2, NEAR];
    Lb         = "lb",          I, 0x0000_0003, [RD, LOAD];
    Lh         = "lh",          I, 0x0000_1003, [RD, LOAD];
    Lw         = "lw",          I, 0x0000_2003, [RD, LOAD];
    Ld         = "ld",        I64, 0x0000_3003, [RD, LOAD];
    Lbu        = "lbu",         I, 0x0000_4003, [RD, LOAD];
    Lhu        = "lhu",         I, 0x0000_5003, [RD, LOAD];
    Lwu        = "lwu",       I64, 0x0000_6003, [RD, LOAD];
    Sb         = "sb",          I, 0x0000_0023, [RS2, STORE];
    Sh         = "sh",          I, 0x0000_1023, [RS2, STORE];
    Sw         = "sw",          I, 0x0000_2023, [RS2, STORE];
    Sd         = "sd",        I64, 0x0000_3023, [RS2, STORE];
    Addi       = "addi",        I, 0x0000_0013, [RD, RS1, IMM];
    Slti       = "slti",        I, 0x0000_2013, [RD, RS1, IMM];
    Sltiu      = "sltiu",       I, 0x0000_3013, [RD, RS1, IMM];
    Xori       = "xori",        I, 0x0000_4013, [RD, RS1, IMM];
    Ori        = "ori",         I, 0x0000_6013, [RD, RS1, IMM];
    Andi       = "andi",        I, 0x0000_7013, [RD, RS1, IMM];
    Addiw      = "addiw",     I64, 0x0000_001b, [RD, RS1, IMM];
    Slli       = "slli",        I, 0x0000_1013, [RD, RS1, SHIFT];
    Srli       = "srli",        I, 0x0000_5013, [RD, RS1, SHIFT];
    Srai       = "srai",        I, 0x4000_5013, [RD, RS1, SHIFT];
    Slliw      = "slliw",     I64, 0x0000_101b, [RD, RS1, WORD_SHIFT];
    Srliw      = "srliw",     I64, 0x0000_501b, [RD, RS1, WORD_SHIFT];
    Sraiw      = "sraiw",     I64, 0x4000_501b, [RD, RS1, WORD_SHIFT];
    Add        = "add",         I, 0x0000_0033, [RD, RS1, RS2];
    Sub        = "sub",         I, 0x4000_0033, [RD, RS1, RS2];
    Sll        = "sll",         I, 0x0000_1033, [RD, RS1, RS2];
    Slt        = "slt",         I, 0x0000_2033, [RD, RS1, RS2];
    Sltu       = "sltu",        I, 0x0000_3033, [RD, RS1, RS2];
    Xor        = "xor",         I, 0x0000_4033, [RD, RS1, RS2];
    Srl        = "srl",         I, 0x0000_5033, [RD, RS1, RS2];
    Sra        = "sra",         I, 0x4000_5033, [RD, RS1, RS2];
    Or         = "or",          I, 0x0000_6033, [RD, RS1, RS2];
    And        = "and",         I, 0x0000_7033, [RD, RS1, RS2];
    Addw       = "addw",      I64, 0x0000_003b, [RD, RS1, RS2];
    Subw       = "subw",      I64, 0x4000_003b, [RD, RS1, RS2];
    Sllw       = "sllw",      I64, 0x0000_103b, [RD, RS1, RS2];
    Srlw       = "srlw",      I64, 0x0000_503b, [RD, RS1, RS2];
    Sraw       = "sraw",      I64, 0x4000_503b, [RD, RS1, RS2];
    Pause      = "pause",       I, 0x0100_000f, [];
    Fence      = "fence",       I, 0x0000_000f, [SETS];
    FenceTso   = "fence.tso",   I, 0x8330_000f, [];
    Ecall      = "ecall",       I, 0x0000_0073, [];
    Ebreak     = "ebreak",      I, 0x0010_0073, [];
    Unimp      = "unimp",       I, 0xc000_1073, [];
    // Zifencei and Zicsr
    FenceI     = "fence.i",     I, 0x0000_100f, [];
    Csrrw      = "csrrw",       I, 0x0000_1073, [RD, CSR, RS1];
    Csrrs      = "csrrs",       I, 0x0000_2073, [RD, CSR, RS1];
    Csrrc      = "csrrc",       I, 0x0000_3073, [RD, CSR, RS1];
    Csrrwi     = "csrrwi",      I, 0x0000_5073, [RD, CSR, UIMM];
    Csrrsi     = "csrrsi",      I, 0x0000_6073, [RD, CSR, UIMM];
    Csrrci     = "csrrci",      I, 0x0000_7073, [RD, CSR, UIMM];
    // Privileged
    Uret       = "uret",        I, 0x0020_0073, [];
    Sret       = "sret",        I, 0x1020_0073, [];
    Mret       = "mret",        I, 0x3020_0073, [];
    Dret       = "dret",        I, 0x7b20_0073, [];
    Wfi        = "wfi",         I, 0x1050_0073, [];
    SfenceVma  = "sfence.vma",  I, 0x1200_0073, [RS1, RS2];
    HfenceVvma = "hfence.vvma", I, 0x2200_0073, [RS1, RS2];
    HfenceGvma = "hfence.gvma", I, 0x6200_0073, [RS1, RS2];
    HlvB       = "hlv.b",       I, 0x6000_4073, [RD, AT];
    HlvBu      = "hlv.bu",      I, 0x6010_4073, [RD, AT];
    HlvH       = "hlv.h",       I, 0x6400_4073, [RD, AT];
    HlvHu      = "hlv.hu",      I, 0x6410_4073, [RD, AT];
    HlvxHu     = "hlvx.hu",     I, 0x6430_4073, [RD, AT];
    HlvW       = "hlv.w",       I, 0x6800_4073, [RD, AT];
    HlvWu      = "hlv.wu",    I64, 0x6810_4073, [RD, AT];
    HlvxWu     = "hlvx.wu",     I, 0x6830_4073, [RD, AT];
    HlvD       = "hlv.d",     I64, 0x6c00_4073, [RD, AT];
    HsvB       = "hsv.b",       I, 0x6200_4073, [RS2, AT];
    HsvH       = "hsv.h",       I, 0x6600_4073, [RS2, AT];
    HsvW       = "hsv.w",       I, 0x6a00_4073, [RS2, AT];
    HsvD       = "hsv.d",     I64, 0x6e00_4073, [RS2, AT];
    // M
    Mul        = "mul",         M, 0x0200_0033, [RD, RS1, RS2];
    Mulh       = "mulh",        M, 0x0200_1033, [RD, RS1, RS2];
    Mulhsu     = "mulhsu",      M, 0x0200_2033, [RD, RS1, RS2];
    Mulhu      = "mulhu",       M, 0x0200_3033, [RD, RS1, RS2];
    Div        = "div",         M, 0x0200_4033, [RD, RS1, RS2];
    Divu       = "divu",        M, 0x0200_5033, [RD, RS1, RS2];
    Rem        = "rem",         M, 0x0200_6033, [RD, RS1, RS2];
    Remu       = "remu",        M, 0x0200_7033, [RD, RS1, RS2];
    Mulw       = "mulw",      M64, 0x0200_003b, [RD, RS1, RS2];
    Divw       = "divw",      M64, 0x0200_403b, [RD, RS1, RS2];
    Divuw      = "divuw",     M64, 0x0200_503b, [RD, RS1, RS2];
    Remw       = "remw",      M64, 0x0200_603b, [RD, RS1, RS2];
    Remuw      = "remuw",     M64, 0x0200_703b, [RD, RS1, RS2];
    // Zba
    AddUw      = "add.uw",  ZBA64, 0x0800_003b, [RD, RS1, RS2];
    Sh1add     = "sh1add",    ZBA, 0x2000_2033, [RD, RS1, RS2];
    Sh2add     = "sh2add",    ZBA, 0x2000_4033, [RD, RS1, RS2];
    Sh3add     = "sh3add",    ZBA, 0x2000_6033, [RD, RS1, RS2];
    Sh1addUw   = "sh1add.uw", ZBA64, 0x2000_203b, [RD, RS1, RS2];
    Sh2addUw   = "sh2add.uw", ZBA64, 0x2000_403b, [RD, RS1, RS2];
    Sh3addUw   = "sh3add.uw", ZBA64, 0x2000_603b, [RD, RS1, RS2];
    SlliUw     = "slli.uw", ZBA64, 0x0800_101b, [RD, RS1, SHIFT];
    // Zbb
    Andn       = "andn",      ZBB, 0x4000_7033, [RD, RS1, RS2];
    Orn        = "orn",       ZBB, 0x4000_6033, [RD, RS1, RS2];
    Xnor       = "xnor",      ZBB, 0x4000_4033, [RD, RS1, RS2];
    Clz        = "clz",       ZBB, 0x6000_1013, [RD, RS1];
    Ctz        = "ctz",       ZBB, 0x6010_1013, [RD, RS1];
    Cpop       = "cpop",      ZBB, 0x6020_1013, [RD, RS1];
    Clzw       = "clzw",    ZBB64, 0x6000_101b, [RD, RS1];
    Ctzw       = "ctzw",    ZBB64, 0x6010_101b, [RD, RS1];
    Cpopw      = "cpopw",   ZBB64, 0x6020_101b, [RD, RS1];
    Max        = "max",       ZBB, 0x0a00_6033, [RD, RS1, RS2];
    Maxu       = "maxu",      ZBB, 0x0a00_7033, [RD, RS1, RS2];
    Min        = "min",       ZBB, 0x0a00_4033, [RD, RS1, RS2];
    Minu       = "minu",      ZBB, 0x0a00_5033, [RD, RS1, RS2];
    SextB      = "sext.b",    ZBB, 0x6040_1013, [RD, RS1];
    SextH      = "sext.h",    ZBB, 0x6050_1013, [RD, RS1];
    ZextH      = "zext.h",  ZBB64, 0x0800_403b, [RD, RS1];
    Rol        = "rol",       ZBB, 0x6000_1033, [RD, RS1, RS2];
    Rolw       = "rolw",    ZBB64, 0x6000_103b, [RD, RS1, RS2];
    Ror        = "ror",       ZBB, 0x6000_5033, [RD, RS1, RS2];
    Rorw       = "rorw",    ZBB64, 0x6000_503b, [RD, RS1, RS2];
    Rori       = "rori",      ZBB, 0x6000_5013, [RD, RS1, SHIFT];
    Roriw      = "roriw",   ZBB64, 0x6000_501b, [RD, RS1, WORD_SHIFT];
    OrcB       = "orc.b",     ZBB, 0x2870_5013, [RD, RS1];
    Rev8       = "rev8",    ZBB64, 0x6b80_5013, [RD, RS1];
    ZextH32    = "zext.h",  ZBB32, 0x0800_4033, [RD, RS1];
    Rev8In32   = "rev8",    ZBB32, 0x6980_5013, [RD, RS1];
    // Zbc
    Clmul      = "clmul",     ZBC, 0x0a00_1033, [RD, RS1, RS2];
    Clmulr     = "clmulr",    ZBC, 0x0a00_2033, [RD, RS1, RS2];
    Clmulh     = "clmulh",    ZBC, 0x0a00_3033, [RD, RS1, RS2];
    // Zbs
    Bclr       = "bclr",      ZBS, 0x4800_1033, [RD, RS1, RS2];
    Bclri      = "bclri",     ZBS, 0x4800_1013, [RD, RS1, SHIFT];
    Bext       = "bext",      ZBS, 0x4800_5033, [RD, RS1, RS2];
    Bexti      = "bexti",     ZBS, 0x4800_5013, [RD, RS1, SHIFT];
    Binv       = "binv",      ZBS, 0x6800_1033, [RD, RS1, RS2];
    Binvi      = "binvi",     ZBS, 0x6800_1013, [RD, RS1, SHIFT];
    Bset       = "bset",      ZBS, 0x2800_1033, [RD, RS1, RS2];
    Bseti      = "bseti",     ZBS, 0x2800_1013, [RD, RS1, SHIFT];
    // Zicbom, Zicboz, Zawrs and Svinval
    CboInval   = "cbo.inval", ZICBOM, 0x0000_200f, [AT];
    CboClean   = "cbo.clean", ZICBOM, 0x0010_200f, [AT];
    CboFlush   = "cbo.flush", ZICBOM, 0x0020_200f, [AT];
    CboZero    = "cbo.zero", ZICBOZ, 0x0040_200f, [AT];
    WrsNto     = "wrs.nto", ZAWRS, 0x00d0_0073, [];
    WrsSto     = "wrs.sto", ZAWRS, 0x01d0_0073, [];
    SinvalVma  = "sinval.vma", SVINVAL, 0x1600_0073, [RS1, RS2];
    HinvalVvma = "hinval.vvma", SVINVAL, 0x2600_0073, [RS1, RS2];
    HinvalGvma = "hinval.gvma", SVINVAL, 0x6600_0073, [RS1, RS2];
    SfenceW    = "sfence.w.inval", SVINVAL, 0x1800_0073, [];
    SfenceIr   = "sfence.inval.ir", SVINVAL, 0x1810_0073, [];
    // A
    LrW        = "lr.w",        A, 0x1000_202f, [AQRL, RD, AT];
    ScW        = "sc.w",        A, 0x1800_202f, [AQRL, RD, RS2, AT];
    AmoswapW   = "amoswap.w",   A, 0x0800_202f, [AQRL, RD, RS2, AT];
    AmoaddW    = "amoadd.w",    A, 0x0000_202f, [AQRL, RD, RS2, AT];
    AmoxorW    = "amoxor.w",    A, 0x2000_202f, [AQRL, RD, RS2, AT];
    AmoandW    = "amoand.w",    A, 0x6000_202f, [AQRL, RD, RS2, AT];
    AmoorW     = "amoor.w",     A, 0x4000_202f, [AQRL, RD, RS2, AT];
    AmominW    = "amomin.w",    A, 0x8000_202f, [AQRL, RD, RS2, AT];
    AmomaxW    = "amomax.w",    A, 0xa000_202f, [AQRL, RD, RS2, AT];
    AmominuW   = "amominu.w",   A, 0xc000_202f, [AQRL, RD, RS2, AT];
    AmomaxuW   = "amomaxu.w",   A, 0xe000_202f, [AQRL, RD, RS2, AT];
    LrD        = "lr.d",      A64, 0x1000_302f, [AQRL, RD, AT];
    ScD        = "sc.d",      A64, 0x1800_302f, [AQRL, RD, RS2, AT];
    AmoswapD   = "amoswap.d", A64, 0x0800_302f, [AQRL, RD, RS2, AT];
    AmoaddD    = "amoadd.d",  A64, 0x0000_302f, [AQRL, RD, RS2, AT];
    AmoxorD    = "amoxor.d",  A64, 0x2000_302f, [AQRL, RD, RS2, AT];
    AmoandD    = "amoand.d",  A64, 0x6000_302f, [AQRL, RD, RS2, AT];
    AmoorD     = "amoor.d",   A64, 0x4000_302f, [AQRL, RD, RS2, AT];
    AmominD    = "amomin.d",  A64, 0x8000_302f, [AQRL, RD, RS2, AT];
    AmomaxD    = "amomax.d",  A64, 0xa000_302f, [AQRL, RD, RS2, AT];
    AmominuD   = "amominu.d", A64, 0xc000_302f, [AQRL, RD, RS2, AT];
    AmomaxuD   = "amomaxu.d", A64, 0xe000_302f, [AQRL, RD, RS2, AT];
    // F
    Flw        = "flw",         F, 0x0000_2007, [FD, LOAD];
    Fsw        = "fsw",         F, 0x0000_2027, [FS2, STORE];
    FmaddS     = "fmadd.s",     F, 0x0000_0043, [FD, FS1, FS2, FS3, RM];
    FmsubS     = "fmsub.s",     F, 0x0000_0047, [FD, FS1, FS2, FS3, RM];
    FnmsubS    = "fnmsub.s",    F, 0x0000_004b, [FD, FS1, FS2, FS3, RM];
    FnmaddS    = "fnmadd.s",    F, 0x0000_004f, [FD, FS1, FS2, FS3, RM];
    FaddS      = "fadd.s",      F, 0x0000_0053, [FD, FS1, FS2, RM];
    FsubS      = "fsub.s",      F, 0x0800_0053, [FD, FS1, FS2, RM];
    FmulS      = "fmul.s",      F, 0x1000_0053, [FD, FS1, FS2, RM];
    FdivS      = "fdiv.s",      F, 0x1800_0053, [FD, FS1, FS2, RM];
    FsqrtS     = "fsqrt.s",     F, 0x5800_0053, [FD, FS1, RM];
    FsgnjS     = "fsgnj.s",     F, 0x2000_0053, [FD, FS1, FS2];
    FsgnjnS    = "fsgnjn.s",    F, 0x2000_1053, [FD, FS1, FS2];
    FsgnjxS    = "fsgnjx.s",    F, 0x2000_2053, [FD, FS1, FS2];
    FminS      = "fmin.s",      F, 0x2800_0053, [FD, FS1, FS2];
    FmaxS      = "fmax.s",      F, 0x2800_1053, [FD, FS1, FS2];
    FleS       = "fle.s",       F, 0xa000_0053, [RD, FS1, FS2];
    FltS       = "flt.s",       F, 0xa000_1053, [RD, FS1, FS2];
    FeqS       = "feq.s",       F, 0xa000_2053, [RD, FS1, FS2];
    FclassS    = "fclass.s",    F, 0xe000_1053, [RD, FS1];
    FcvtWS     = "fcvt.w.s",    F, 0xc000_0053, [RD, FS1, RM];
    FcvtWuS    = "fcvt.wu.s",   F, 0xc010_0053, [RD, FS1, RM];
    FcvtLS     = "fcvt.l.s",  F64, 0xc020_0053, [RD, FS1, RM];
    FcvtLuS    = "fcvt.lu.s", F64, 0xc030_0053, [RD, FS1, RM];
    FcvtSW     = "fcvt.s.w",    F, 0xd000_0053, [FD, RS1, RM];
    FcvtSWu    = "fcvt.s.wu",   F, 0xd010_0053, [FD, RS1, RM];
    FcvtSL     = "fcvt.s.l",  F64, 0xd020_0053, [FD, RS1, RM];
    FcvtSLu    = "fcvt.s.lu", F64, 0xd030_0053, [FD, RS1, RM];
    FmvXW      = "fmv.x.w",     F, 0xe000_0053, [RD, FS1];
    FmvWX      = "fmv.w.x",     F, 0xf000_0053, [FD, RS1];
    // D
    Fld        = "fld",         D, 0x0000_3007, [FD, LOAD];
    Fsd        = "fsd",         D, 0x0000_3027, [FS2, STORE];
    FmaddD     = "fmadd.d",     D, 0x0200_0043, [FD, FS1, FS2, FS3, RM];
    FmsubD     = "fmsub.d",     D, 0x0200_0047, [FD, FS1, FS2, FS3, RM];
    FnmsubD    = "fnmsub.d",    D, 0x0200_004b, [FD, FS1, FS2, FS3, RM];
    FnmaddD    = "fnmadd.d",    D, 0x0200_004f, [FD, FS1, FS2, FS3, RM];
    FaddD      = "fadd.d",      D, 0x0200_0053, [FD, FS1, FS2, RM];
    FsubD      = "fsub.d",      D, 0x0a00_0053, [FD, FS1, FS2, RM];
    FmulD      = "fmul.d",      D, 0x1200_0053, [FD, FS1, FS2, RM];
    FdivD      = "fdiv.d",      D, 0x1a00_0053, [FD, FS1, FS2, RM];
    FsqrtD     = "fsqrt.d",     D, 0x5a00_0053, [FD, FS1, RM];
    FsgnjD     = "fsgnj.d",     D, 0x2200_0053, [FD, FS1, FS2];
    FsgnjnD    = "fsgnjn.d",    D, 0x2200_1053, [FD, FS1, FS2];
    FsgnjxD    = "fsgnjx.d",    D, 0x2200_2053, [FD, FS1, FS2];
    FminD      = "fmin.d",      D, 0x2a00_0053, [FD, FS1, FS2];
    FmaxD      = "fmax.d",      D, 0x2a00_1053, [FD, FS1, FS2];
    FleD       = "fle.d",       D, 0xa200_0053, [RD, FS1, FS2];
    FltD       = "flt.d",       D, 0xa200_1053, [RD, FS1, FS2];
    FeqD       = "feq.d",       D, 0xa200_2053, [RD, FS1, FS2];
    FclassD    = "fclass.d",    D, 0xe200_1053, [RD, FS1];
    FcvtWD     = "fcvt.w.d",    D, 0xc200_0053, [RD, FS1, RM];
    FcvtWuD    = "fcvt.wu.d",   D, 0xc210_0053, [RD, FS1, RM];
    FcvtLD     = "fcvt.l.d",  D64, 0xc220_0053, [RD, FS1, RM];
    FcvtLuD    = "fcvt.lu.d", D64, 0xc230_0053, [RD, FS1, RM];
    FcvtDW     = "fcvt.d.w",    D, 0xd200_0053, [FD, RS1];
    FcvtDWu    = "fcvt.d.wu",   D, 0xd210_0053, [FD, RS1];
    FcvtDL     = "fcvt.d.l",  D64, 0xd220_0053, [FD, RS1, RM];
    FcvtDLu    = "fcvt.d.lu", D64, 0xd230_0053, [FD, RS1, RM];
    FmvXD      = "fmv.x.d",   D64, 0xe200_0053, [RD, FS1];
    FmvDX      = "fmv.d.x",   D64, 0xf200_0053, [FD, RS1];
    FcvtSD     = "fcvt.s.d",    D, 0x4010_0053, [FD, FS1, RM];
    FcvtDS     = "fcvt.d.s",    D, 0x4200_0053, [FD, FS1];
}

/// Any of 32 registers.
const fn any(role: Role, first: Reg, shift: u8) -> Slot {
    Slot::Register(field(role, first, 5, shift))
}

/// One of the eight registers that most compressed forms have room for.
const fn popular(role: Role, first: Reg, shift: u8) -> Slot {
    Slot::Register(field(role, Reg(first.0 + S0.0), 3, shift))
}

const STACK: RegisterField = field(Rs1, SP, 0, 0);
const POINTER: RegisterField = field(Rs1, S0, 3, 7);
const WORD: Slot = Slot::Memory(Some(CWord), POINTER);
const DOUBLE: Slot = Slot::Memory(Some(CDouble), POINTER);
const SMALL: Slot = Slot::Number(Ci);
const COUNT: Slot = Slot::Number(CShift);
const TIED: Slot = Slot::Tied;
const RD_SHORT: Slot = popular(Rd, ZERO, 7);
const PAIR: [Slot; 3] = [RD_SHORT, TIED, popular(Rs2, ZERO, 2)];

macro_rules! compressed {
    ($($op:ident = $name:literal, $needs:ident, $bits:literal, $slots:expr;)*) => {
        /// The forms of one instruction lie together, and the first that fits is taken.
        pub static COMPRESSED: &[Form] = &[$(Form {
            name: $name, op: Op::$op, bits: $bits, slots: &$slots, needs: $needs.union(Extensions::COMPRESSED)
        },)*];
    };
}

compressed! {
    Unimp  = "c.unimp",    I, 0x0000, [];
    Ebreak = "c.ebreak",   I, 0x9002, [];
    Addi   = "c.nop",      I, 0x0001, [];
    Addi   = "c.addi4spn", I, 0x0000, [popular(Rd, ZERO, 2), Slot::Register(STACK), Slot::Number(CStackAddress)];
    Addi   = "c.addi",     I, 0x0001, [RD, TIED, SMALL];
    Addi   = "c.addi16sp", I, 0x6101, [Slot::Register(field(Rd, SP, 0, 0)), TIED, Slot::Number(CStackChange)];
    Addi   = "c.li",       I, 0x4001, [RD, SMALL];
    Addi   = "c.mv",       I, 0x8002, [RD, any(Rs1, ZERO, 2)];
    Addiw  = "c.addiw",  I64, 0x2001, [RD, TIED, SMALL];
    Lui    = "c.lui",      I, 0x6001, [RD, Slot::Number(CUpper)];
    Slli   = "c.slli",     I, 0x0002, [RD, TIED, COUNT];
    Srli   = "c.srli",     I, 0x8001, [RD_SHORT, TIED, COUNT];
    Srai   = "c.srai",     I, 0x8401, [RD_SHORT, TIED, COUNT];
    Andi   = "c.andi",     I, 0x8801, [RD_SHORT, TIED, SMALL];
    Sub    = "c.sub",      I, 0x8c01, PAIR;
    Xor    = "c.xor",      I, 0x8c21, PAIR;
    Or     = "c.or",       I, 0x8c41, PAIR;
    And    = "c.and",      I, 0x8c61, PAIR;
    Subw   = "c.subw",   I64, 0x9c01, PAIR;
    Addw   = "c.addw",   I64, 0x9c21, PAIR;
    Add    = "c.add",      I, 0x9002, [RD, TIED, any(Rs2, ZERO, 2)];
    Add    = "c.mv",       I, 0x8002, [RD, any(Rs2, ZERO, 2)];
    Jal    = "c.j",        I, 0xa001, [Slot::Number(Cj)];
    Jal    = "c.jal",    I32, 0x2001, [Slot::Implied(Rd, RA), Slot::Number(Cj)];
    Jalr   = "c.jr",       I, 0x8002, [any(Rs1, ZERO, 7)];
    Jalr   = "c.jalr",     I, 0x9002, [Slot::Implied(Rd, RA), any(Rs1, ZERO, 7)];
    Beq    = "c.beqz",     I, 0xc001, [popular(Rs1, ZERO, 7), Slot::Number(Cb)];
    Bne    = "c.bnez",     I, 0xe001, [popular(Rs1, ZERO, 7), Slot::Number(Cb)];
    Lw     = "c.lwsp",     I, 0x4002, [RD, Slot::Memory(Some(CLoadStackWord), STACK)];
    Lw     = "c.lw",       I, 0x4000, [popular(Rd, ZERO, 2), WORD];
    Ld     = "c.ldsp",   I64, 0x6002, [RD, Slot::Memory(Some(CLoadStackDouble), STACK)];
    Ld     = "c.ld",     I64, 0x6000, [popular(Rd, ZERO, 2), DOUBLE];
    Flw    = "c.flwsp",  F32, 0x6002, [FD, Slot::Memory(Some(CLoadStackWord), STACK)];
    Flw    = "c.flw",    F32, 0x6000, [popular(Rd, F0, 2), WORD];
    Fld    = "c.fldsp",    D, 0x2002, [FD, Slot::Memory(Some(CLoadStackDouble), STACK)];
    Fld    = "c.fld",      D, 0x2000, [popular(Rd, F0, 2), DOUBLE];
    Sw     = "c.swsp",     I, 0xc002, [any(Rs2, ZERO, 2), Slot::Memory(Some(CStoreStackWord), STACK)];
    Sw     = "c.sw",       I, 0xc000, [popular(Rs2, ZERO, 2), WORD];
    Sd     = "c.sdsp",   I64, 0xe002, [any(Rs2, ZERO, 2), Slot::Memory(Some(CStoreStackDouble), STACK)];
    Sd     = "c.sd",     I64, 0xe000, [popular(Rs2, ZERO, 2), DOUBLE];
    Fsw    = "c.fswsp",  F32, 0xe002, [any(Rs2, F0, 2), Slot::Memory(Some(CStoreStackWord), STACK)];
    Fsw    = "c.fsw",    F32, 0xe000, [popular(Rs2, F0, 2), WORD];
    Fsd    = "c.fsdsp",    D, 0xa002, [any(Rs2, F0, 2), Slot::Memory(Some(CStoreStackDouble), STACK)];
    Fsd    = "c.fsd",      D, 0xa000, [popular(Rs2, F0, 2), DOUBLE];
}

/// For each instruction, its rows in [`COMPRESSED`].
static COMPRESSED_ROWS: [Range<u8>; FORMS.len()] = {
    let mut ranges = [const { 0..0 }; FORMS.len()];
    let mut row = 0;
    while row < COMPRESSED.len() {
        let range = &mut ranges[COMPRESSED[row].op as usize];
        if range.end == 0 {
            range.start = row as u8;
        }
        range.end = row as u8 + 1;
        row += 1;
    }
    ranges
};

impl Op {
    #[inline]
    pub fn form(self) -> &'static Form {
        &FORMS[self as usize]
    }

    /// What does this one's job for the whole of a register, on a processor as wide as `base`.
    pub fn for_base(self, base: Extensions) -> Self {
        match self {
            _ if base.width() == 64 => self,
            Self::Ld => Self::Lw,
            Self::ZextH => Self::ZextH32,
            Self::Rev8 => Self::Rev8In32,
            _ => self,
        }
    }

    #[inline]
    pub fn compressed_forms(self) -> &'static [Form] {
        let Range { start, end } = COMPRESSED_ROWS[self as usize];
        &COMPRESSED[start.into()..end.into()]
    }
}
