//! Advanced SIMD, without its half-precision arithmetic. A family with scalar shapes covers an instruction's scalar
//! twin too, as `add d0, d1, d2` is of `add v0.2d, v1.2d, v2.2d`.

use super::Immediate as I;
use super::form::Slot::{Number, Register, Twin};
use super::form::slots::*;
use super::form::{Family, Form, Slot, View, forms};
use super::register::shapes::*;
use super::register::{Look, Shape};

/// `Q`, or the bits that make an instruction scalar.
fn length(shape: Shape) -> u32 {
    if shape.lanes == 0 { 0x5000_0000 } else { shape.is_full() << 30 }
}

fn size(shape: Shape) -> u32 {
    shape.size.into()
}

/// An instruction that widens or narrows takes or gives the upper half of a full vector.
const fn halved(family: Family) -> Family {
    Family { suffix: |shape| if shape.is_full() == 1 { "2" } else { "" }, ..family }
}

const VECTORS: Family = Family::new(&[B8, B16, H4, H8, S2, S4, D2], |shape| length(shape) | size(shape) << 22);
const WITH_D: Family = VECTORS.with(&[B8, B16, H4, H8, S2, S4, D2, D]);
const ANY: Family = VECTORS.with(&[B8, B16, H4, H8, S2, S4, D2, B, H, S, D]);
const SMALL: Family = VECTORS.with(&[B8, B16, H4, H8, S2, S4]);
const ANY_SMALL: Family = VECTORS.with(&[B8, B16, H4, H8, S2, S4, B, H, S]);
const MIDDLE: Family = VECTORS.with(&[H4, H8, S2, S4]);
const ANY_MIDDLE: Family = VECTORS.with(&[H4, H8, S2, S4, H, S]);
const BYTES: Family = VECTORS.with(&[B8, B16]);
const ACROSS: Family = VECTORS.with(&[B8, B16, H4, H8, S4]);
const FLOATS: Family = Family::new(&[S2, S4, D2], |shape| length(shape) | (size(shape) - 2) << 22);
const ANY_FLOAT: Family = FLOATS.with(&[S2, S4, D2, S, D]);
const NARROW_FLOATS: Family = halved(Family::new(MIDDLE.shapes, |shape| length(shape) | (size(shape) - 1) << 22));
const FLOAT_PAIR: Family = Family::new(&[S2, D2], |shape| (size(shape) - 2) << 22);
const SHIFTS: Family = Family::new(WITH_D.shapes, |shape| length(shape) | 8 << 16 << size(shape));
const COPIES: Family = Family::new(VECTORS.shapes, |shape| shape.is_full() << 30 | 1 << 16 << size(shape));
const INSERTS: Family = Family::new(&[WB, WH, W, X], |shape| 1 << 16 << size(shape));
const EXTRACTS: Family = Family::new(INSERTS.shapes, |shape| shape.is_x() << 30 | 1 << 16 << size(shape));
const LENGTH: Family = Family::new(&[S2, S4], length);
const SHIFTED_BYTE: Family = Family::new(MIDDLE.shapes, |shape| length(shape) | (size(shape) & 1) << 15);
const LISTS: Family = Family::new(&[B8, B16, H4, H8, S2, S4, D1, D2], |shape| length(shape) | size(shape) << 10);
const WOVEN: Family = LISTS.with(VECTORS.shapes);
const LANES: Family = Family::new(&[B, H, S, D], |shape| [0, 0x4000, 0x8000, 0x8400][usize::from(shape.size)]);

const fn only(shape: &'static [Shape]) -> Family {
    Family::new(shape, |_| 0)
}

pub const LANE_D: Slot = Register(0, View::Lane);
pub const LANE_N: Slot = Register(5, View::Lane);
const LANE: Slot = Number(I::Lane);
const FACTOR: Slot = Register(16, View::Factor);
const FACTOR_LANE: Slot = Number(I::FactorLane);
const WIDE_D: Slot = Register(0, View::Wide);
const WIDE_N: Slot = Register(5, View::Wide);
const WIDE_M: Slot = Register(16, View::Wide);
const BYTES_N: Slot = Register(5, View::Bytes);
const BYTES_M: Slot = Register(16, View::Bytes);
const FOUR_BYTES: Slot = Register(16, View::Fixed(Look::Vector(0, 4)));
const QD: Slot = Register(0, View::Fixed(Look::Scalar(4)));
const QN: Slot = Register(5, View::Fixed(Look::Scalar(4)));
const LEFT: Slot = Number(I::LaneLeftShift);
const RIGHT: Slot = Number(I::LaneRightShift);
const BYTE: Slot = Number(I::Byte);
const LOADED: Slot = Number(I::LoadedLane);
/// A register that steps the base, which the zero register cannot.
const STRIDES: Slot = Slot::Only(|bits| bits >> 16 & 31 != 31);

const fn list(count: u8) -> Slot {
    Register(0, View::List(count))
}

const fn lanes(count: u8) -> Slot {
    Register(0, View::Lanes(count))
}

const fn table(count: u8) -> Slot {
    Register(5, View::Table(count))
}

const fn list_size(count: u8) -> Slot {
    Number(I::ListSize(count))
}

const fn lanes_size(count: u8) -> Slot {
    Number(I::LanesSize(count))
}

#[rustfmt::skip]
forms! {
    // Moves
    BYTES, [VD, VN, Twin(16)] { MOV_VECTOR = "mov" 0x0ea0_1c00 }
    COPIES, [VD, LANE_N, LANE] { DUP_LANE = "dup" 0x0e00_0400 }
    COPIES.with(&[B, H, S, D]), [VD, LANE_N, LANE] { "mov" 0x5e00_0400, "dup" 0x5e00_0400 }
    COPIES.with(SMALL.shapes), [VD, WN] { DUP_W = "dup" 0x0e00_0c00 }
    COPIES.with(&[D2]), [VD, XN] { DUP_X = "dup" 0x0e00_0c00 }
    INSERTS, [LANE_D, LANE, RN] { "mov" 0x4e00_1c00, INS_GENERAL = "ins" 0x4e00_1c00 }
    INSERTS, [LANE_D, LANE, LANE_N, Number(I::SourceLane)] { "mov" 0x6e00_0400, INS_LANE = "ins" 0x6e00_0400 }
    EXTRACTS.with(&[W, X]), [RD, LANE_N, LANE] { "mov" 0x0e00_3c00 }
    EXTRACTS, [RD, LANE_N, LANE] { UMOV = "umov" 0x0e00_3c00 }
    EXTRACTS.with(&[WB, WH, XB, XH, XS]), [RD, LANE_N, LANE] { "smov" 0x0e00_2c00 }
    BYTES, [VD, BYTE, Number(I::ByteShift)] { MOVI_BYTE = "movi" 0x0f00_e400 }
    SHIFTED_BYTE, [VD, BYTE, Number(I::ByteShift)] { MOVI_SHIFTED = "movi" 0x0f00_0400, "orr" 0x0f00_1400, MVNI_SHIFTED = "mvni" 0x2f00_0400, "bic" 0x2f00_1400 }
    LENGTH, [VD, BYTE, Number(I::OnesShift)] { "movi" 0x0f00_c400, "mvni" 0x2f00_c400 }
    Family::new(&[D, D2], |shape| shape.is_full() << 30), [VD, Number(I::ByteMask)] { MOVI_BYTES = "movi" 0x2f00_e400 }
    Family::new(FLOATS.shapes, |shape| length(shape) | (size(shape) - 2) << 29), [VD, Number(I::LaneFloat)] { FMOV_LANES = "fmov" 0x0f00_f400 }

    // Permutations
    VECTORS, [VD, VN, VM] {
        UZP1 = "uzp1" 0x0e00_1800, TRN1 = "trn1" 0x0e00_2800, ZIP1 = "zip1" 0x0e00_3800, UZP2 = "uzp2" 0x0e00_5800, TRN2 = "trn2" 0x0e00_6800, ZIP2 = "zip2" 0x0e00_7800
    }
    BYTES, [VD, VN, VM, Number(I::FirstByte)] { EXT = "ext" 0x2e00_0000 }
    BYTES, [VD, table(1), VM] { TBL = "tbl" 0x0e00_0000, TBX = "tbx" 0x0e00_1000 }
    BYTES, [VD, table(2), VM] { "tbl" 0x0e00_2000, "tbx" 0x0e00_3000 }
    BYTES, [VD, table(3), VM] { "tbl" 0x0e00_4000, "tbx" 0x0e00_5000 }
    BYTES, [VD, table(4), VM] { "tbl" 0x0e00_6000, "tbx" 0x0e00_7000 }

    // Integers, with two sources
    BYTES, [VD, VN, VM] {
        AND_VECTOR = "and" 0x0e20_1c00, BIC_VECTOR = "bic" 0x0e60_1c00, ORR_VECTOR = "orr" 0x0ea0_1c00, "orn" 0x0ee0_1c00,
        EOR_VECTOR = "eor" 0x2e20_1c00, BSL = "bsl" 0x2e60_1c00, "bit" 0x2ea0_1c00, "bif" 0x2ee0_1c00, "pmul" 0x2e20_9c00
    }
    SMALL, [VD, VN, VM] {
        "shadd" 0x0e20_0400, "srhadd" 0x0e20_1400, "shsub" 0x0e20_2400, SMAX_VECTOR = "smax" 0x0e20_6400, SMIN_VECTOR = "smin" 0x0e20_6c00,
        "uhadd" 0x2e20_0400, "urhadd" 0x2e20_1400, "uhsub" 0x2e20_2400, UMAX_VECTOR = "umax" 0x2e20_6400, UMIN_VECTOR = "umin" 0x2e20_6c00,
        "sabd" 0x0e20_7400, "saba" 0x0e20_7c00, "smaxp" 0x0e20_a400, "sminp" 0x0e20_ac00, "mla" 0x0e20_9400, MUL_VECTOR = "mul" 0x0e20_9c00,
        "uabd" 0x2e20_7400, "uaba" 0x2e20_7c00, "umaxp" 0x2e20_a400, "uminp" 0x2e20_ac00, "mls" 0x2e20_9400
    }
    WITH_D, [VD, VN, VM] {
        CMGT = "cmgt" 0x0e20_3400, CMGE = "cmge" 0x0e20_3c00, SSHL = "sshl" 0x0e20_4400, "srshl" 0x0e20_5400, ADD_VECTOR = "add" 0x0e20_8400, "cmtst" 0x0e20_8c00,
        CMHI = "cmhi" 0x2e20_3400, CMHS = "cmhs" 0x2e20_3c00, USHL = "ushl" 0x2e20_4400, "urshl" 0x2e20_5400, SUB_VECTOR = "sub" 0x2e20_8400, CMEQ = "cmeq" 0x2e20_8c00
    }
    ANY, [VD, VN, VM] {
        "sqadd" 0x0e20_0c00, "sqsub" 0x0e20_2c00, "sqshl" 0x0e20_4c00, "sqrshl" 0x0e20_5c00,
        "uqadd" 0x2e20_0c00, "uqsub" 0x2e20_2c00, "uqshl" 0x2e20_4c00, "uqrshl" 0x2e20_5c00
    }
    VECTORS, [VD, VN, VM] { "addp" 0x0e20_bc00 }
    ANY_MIDDLE, [VD, VN, VM] { "sqdmulh" 0x0e20_b400, "sqrdmulh" 0x2e20_b400, "sqrdmlah" 0x2e00_8400, "sqrdmlsh" 0x2e00_8c00 }
    LENGTH, [VD, BYTES_N, BYTES_M] { "sdot" 0x0e80_9400, "udot" 0x2e80_9400 }
    halved(SMALL), [WIDE_D, VN, VM] {
        "saddl" 0x0e20_0000, "ssubl" 0x0e20_2000, "sabal" 0x0e20_5000, "sabdl" 0x0e20_7000,
        "uaddl" 0x2e20_0000, "usubl" 0x2e20_2000, "uabal" 0x2e20_5000, "uabdl" 0x2e20_7000,
        "smlal" 0x0e20_8000, "smlsl" 0x0e20_a000, "smull" 0x0e20_c000, "umlal" 0x2e20_8000, "umlsl" 0x2e20_a000, "umull" 0x2e20_c000
    }
    halved(ANY_MIDDLE), [WIDE_D, VN, VM] { "sqdmlal" 0x0e20_9000, "sqdmlsl" 0x0e20_b000, "sqdmull" 0x0e20_d000 }
    halved(VECTORS.with(&[B8, B16, D1, D2])), [WIDE_D, VN, VM] { "pmull" 0x0e20_e000 }
    halved(SMALL), [WIDE_D, WIDE_N, VM] { "saddw" 0x0e20_1000, "ssubw" 0x0e20_3000, "uaddw" 0x2e20_1000, "usubw" 0x2e20_3000 }
    halved(SMALL), [VD, WIDE_N, WIDE_M] { "addhn" 0x0e20_4000, "subhn" 0x0e20_6000, "raddhn" 0x2e20_4000, "rsubhn" 0x2e20_6000 }
    MIDDLE, [VD, VN, FACTOR, FACTOR_LANE] { "mul" 0x0f00_8000, "mla" 0x2f00_0000, "mls" 0x2f00_4000 }
    ANY_MIDDLE, [VD, VN, FACTOR, FACTOR_LANE] { "sqdmulh" 0x0f00_c000, "sqrdmulh" 0x0f00_d000, "sqrdmlah" 0x2f00_d000, "sqrdmlsh" 0x2f00_f000 }
    LENGTH, [VD, BYTES_N, FOUR_BYTES, FACTOR_LANE] { "sdot" 0x0f80_e000, "udot" 0x2f80_e000 }
    halved(MIDDLE), [WIDE_D, VN, FACTOR, FACTOR_LANE] {
        "smlal" 0x0f00_2000, "smlsl" 0x0f00_6000, "smull" 0x0f00_a000, "umlal" 0x2f00_2000, "umlsl" 0x2f00_6000, "umull" 0x2f00_a000
    }
    halved(ANY_MIDDLE), [WIDE_D, VN, FACTOR, FACTOR_LANE] { "sqdmlal" 0x0f00_3000, "sqdmlsl" 0x0f00_7000, "sqdmull" 0x0f00_b000 }

    // Integers, with one source
    BYTES, [VD, VN] { "rev16" 0x0e20_1800, "cnt" 0x0e20_5800, MVN_VECTOR = "mvn" 0x2e20_5800, "not" 0x2e20_5800, "rbit" 0x2e60_5800 }
    VECTORS.with(&[B8, B16, H4, H8]), [VD, VN] { "rev32" 0x2e20_0800 }
    SMALL, [VD, VN] { REV64_VECTOR = "rev64" 0x0e20_0800, "cls" 0x0e20_4800, "clz" 0x2e20_4800 }
    WITH_D, [VD, VN] { ABS_VECTOR = "abs" 0x0e20_b800, NEG_VECTOR = "neg" 0x2e20_b800 }
    ANY, [VD, VN] { "suqadd" 0x0e20_3800, "sqabs" 0x0e20_7800, "usqadd" 0x2e20_3800, "sqneg" 0x2e20_7800 }
    LENGTH, [VD, VN] { "urecpe" 0x0ea1_c800, "ursqrte" 0x2ea1_c800 }
    WITH_D, [VD, VN, Number(I::Zero)] { "cmgt" 0x0e20_8800, "cmeq" 0x0e20_9800, "cmlt" 0x0e20_a800, "cmge" 0x2e20_8800, "cmle" 0x2e20_9800 }
    SMALL, [Register(0, View::Paired), VN] { "saddlp" 0x0e20_2800, "sadalp" 0x0e20_6800, "uaddlp" 0x2e20_2800, "uadalp" 0x2e20_6800 }
    halved(SMALL), [VD, WIDE_N] { "xtn" 0x0e21_2800 }
    halved(ANY_SMALL), [VD, WIDE_N] { "sqxtn" 0x0e21_4800, "sqxtun" 0x2e21_2800, "uqxtn" 0x2e21_4800 }
    halved(SMALL), [WIDE_D, VN, Number(I::LaneWidth)] { "shll" 0x2e21_3800 }
    ACROSS, [FD, VN] { SMAXV = "smaxv" 0x0e30_a800, SMINV = "sminv" 0x0e31_a800, ADDV = "addv" 0x0e31_b800, UMAXV = "umaxv" 0x2e30_a800, UMINV = "uminv" 0x2e31_a800 }
    ACROSS, [Register(0, View::WideScalar), VN] { "saddlv" 0x0e30_3800, "uaddlv" 0x2e30_3800 }
    only(&[D2]), [FD, VN] { "addp" 0x5ef1_b800 }

    // Shifts by a number
    SHIFTS, [VD, VN, RIGHT] {
        SSHR = "sshr" 0x0f00_0400, "ssra" 0x0f00_1400, "srshr" 0x0f00_2400, "srsra" 0x0f00_3400,
        USHR = "ushr" 0x2f00_0400, "usra" 0x2f00_1400, "urshr" 0x2f00_2400, "ursra" 0x2f00_3400, "sri" 0x2f00_4400
    }
    SHIFTS, [VD, VN, LEFT] { SHL = "shl" 0x0f00_5400, "sli" 0x2f00_5400 }
    SHIFTS.with(ANY.shapes), [VD, VN, LEFT] { "sqshl" 0x0f00_7400, "sqshlu" 0x2f00_6400, "uqshl" 0x2f00_7400 }
    halved(SHIFTS.with(SMALL.shapes)), [VD, WIDE_N, RIGHT] { "shrn" 0x0f00_8400, "rshrn" 0x0f00_8c00 }
    halved(SHIFTS.with(ANY_SMALL.shapes)), [VD, WIDE_N, RIGHT] {
        "sqshrn" 0x0f00_9400, "sqrshrn" 0x0f00_9c00, "sqshrun" 0x2f00_8400, "sqrshrun" 0x2f00_8c00, "uqshrn" 0x2f00_9400, "uqrshrn" 0x2f00_9c00
    }
    halved(SHIFTS.with(SMALL.shapes)), [WIDE_D, VN] { SXTL = "sxtl" 0x0f00_a400, UXTL = "uxtl" 0x2f00_a400 }
    halved(SHIFTS.with(SMALL.shapes)), [WIDE_D, VN, LEFT] { "sshll" 0x0f00_a400, "ushll" 0x2f00_a400 }
    SHIFTS.with(ANY_FLOAT.shapes), [VD, VN, RIGHT] { "scvtf" 0x0f00_e400, "fcvtzs" 0x0f00_fc00, "ucvtf" 0x2f00_e400, "fcvtzu" 0x2f00_fc00 }

    // Floats
    FLOATS, [VD, VN, VM] {
        "fmaxnm" 0x0e20_c400, FMLA_VECTOR = "fmla" 0x0e20_cc00, FADD_VECTOR = "fadd" 0x0e20_d400, "fmax" 0x0e20_f400,
        "fminnm" 0x0ea0_c400, "fmls" 0x0ea0_cc00, FSUB_VECTOR = "fsub" 0x0ea0_d400, "fmin" 0x0ea0_f400, FMUL_VECTOR = "fmul" 0x2e20_dc00, FDIV_VECTOR = "fdiv" 0x2e20_fc00,
        "fmaxnmp" 0x2e20_c400, "faddp" 0x2e20_d400, "fmaxp" 0x2e20_f400, "fminnmp" 0x2ea0_c400, "fminp" 0x2ea0_f400
    }
    ANY_FLOAT, [VD, VN, VM] {
        "fmulx" 0x0e20_dc00, FCMEQ = "fcmeq" 0x0e20_e400, "frecps" 0x0e20_fc00, "frsqrts" 0x0ea0_fc00, "fabd" 0x2ea0_d400,
        FCMGE = "fcmge" 0x2e20_e400, "facge" 0x2e20_ec00, FCMGT = "fcmgt" 0x2ea0_e400, "facgt" 0x2ea0_ec00
    }
    ANY_FLOAT, [VD, VN, FACTOR, FACTOR_LANE] { "fmla" 0x0f80_1000, "fmls" 0x0f80_5000, "fmul" 0x0f80_9000, "fmulx" 0x2f80_9000 }
    FLOATS, [VD, VN] {
        FABS_VECTOR = "fabs" 0x0ea0_f800, FNEG_VECTOR = "fneg" 0x2ea0_f800, FSQRT_VECTOR = "fsqrt" 0x2ea1_f800, "frintn" 0x0e21_8800, FRINTM_VECTOR = "frintm" 0x0e21_9800,
        FRINTP_VECTOR = "frintp" 0x0ea1_8800, FRINTZ_VECTOR = "frintz" 0x0ea1_9800, "frinta" 0x2e21_8800, FRINTX_VECTOR = "frintx" 0x2e21_9800, FRINTI_VECTOR = "frinti" 0x2ea1_9800
    }
    ANY_FLOAT, [VD, VN] {
        "fcvtns" 0x0e21_a800, "fcvtms" 0x0e21_b800, "fcvtas" 0x0e21_c800, SCVTF_VECTOR = "scvtf" 0x0e21_d800, "fcvtps" 0x0ea1_a800, FCVTZS_VECTOR = "fcvtzs" 0x0ea1_b800,
        "fcvtnu" 0x2e21_a800, "fcvtmu" 0x2e21_b800, "fcvtau" 0x2e21_c800, "ucvtf" 0x2e21_d800, "fcvtpu" 0x2ea1_a800, "fcvtzu" 0x2ea1_b800,
        "frecpe" 0x0ea1_d800, "frsqrte" 0x2ea1_d800
    }
    FLOATS.with(&[S, D]), [VD, VN] { "frecpx" 0x0ea1_f800 }
    ANY_FLOAT, [VD, VN, FLOAT_ZERO] { "fcmgt" 0x0ea0_c800, "fcmeq" 0x0ea0_d800, "fcmlt" 0x0ea0_e800, "fcmge" 0x2ea0_c800, "fcmle" 0x2ea0_d800 }
    NARROW_FLOATS, [VD, WIDE_N] { FCVTN = "fcvtn" 0x0e21_6800 }
    NARROW_FLOATS.with(&[S2, S4, S]), [VD, WIDE_N] { "fcvtxn" 0x2e21_6800 }
    NARROW_FLOATS, [WIDE_D, VN] { FCVTL = "fcvtl" 0x0e21_7800 }
    only(&[S4]), [FD, VN] { "fmaxnmv" 0x6e30_c800, "fmaxv" 0x6e30_f800, "fminnmv" 0x6eb0_c800, "fminv" 0x6eb0_f800 }
    FLOAT_PAIR, [FD, VN] { "fmaxnmp" 0x7e30_c800, "faddp" 0x7e30_d800, "fmaxp" 0x7e30_f800, "fminnmp" 0x7eb0_c800, "fminp" 0x7eb0_f800 }

    // Cryptography
    only(&[B16]), [VD, VN] { "aese" 0x4e28_4800, "aesd" 0x4e28_5800, "aesmc" 0x4e28_6800, "aesimc" 0x4e28_7800 }
    only(&[S]), [VD, VN] { "sha1h" 0x5e28_0800 }
    only(&[S4]), [VD, VN] { "sha1su1" 0x5e28_1800, "sha256su0" 0x5e28_2800 }
    only(&[S4]), [VD, VN, VM] { "sha1su0" 0x5e00_3000, "sha256su1" 0x5e00_6000 }
    only(&[S4]), [QD, FN, VM] { "sha1c" 0x5e00_0000, "sha1p" 0x5e00_1000, "sha1m" 0x5e00_2000 }
    only(&[S4]), [QD, QN, VM] { "sha256h" 0x5e00_4000, "sha256h2" 0x5e00_5000 }
    only(&[D2]), [QD, QN, VM] { "sha512h" 0xce60_8000, "sha512h2" 0xce60_8400 }
    only(&[D2]), [VD, VN] { "sha512su0" 0xcec0_8000 }
    only(&[D2]), [VD, VN, VM] { "sha512su1" 0xce60_8800, "rax1" 0xce60_8c00 }
    only(&[D2]), [VD, VN, VM, Number(I::Decimal(10, 6))] { "xar" 0xce80_0000 }
    only(&[B16]), [VD, VN, VM, VA] { "eor3" 0xce00_0000, "bcax" 0xce20_0000 }
    only(&[S4]), [VD, VN, VM, VA] { "sm3ss1" 0xce40_0000 }
    only(&[S4]), [VD, VN, Register(16, View::Lane), Number(I::WordLane)] {
        "sm3tt1a" 0xce40_8000, "sm3tt1b" 0xce40_8400, "sm3tt2a" 0xce40_8800, "sm3tt2b" 0xce40_8c00
    }
    only(&[S4]), [VD, VN, VM] { "sm3partw1" 0xce60_c000, "sm3partw2" 0xce60_c400, "sm4ekey" 0xce60_c800 }
    only(&[S4]), [VD, VN] { "sm4e" 0xcec0_8400 }

    // Loads and stores of whole registers, of one lane, and of one value to all lanes
    LISTS, [list(1), BASE, CLOSE] { "st1" 0x0c00_7000, "ld1" 0x0c40_7000 }
    LISTS, [list(1), BASE, CLOSE, list_size(1)] { "st1" 0x0c9f_7000, "ld1" 0x0cdf_7000 }
    LISTS, [list(1), BASE, CLOSE, XM, STRIDES] { "st1" 0x0c80_7000, "ld1" 0x0cc0_7000 }
    LISTS, [list(2), BASE, CLOSE] { "st1" 0x0c00_a000, "ld1" 0x0c40_a000 }
    LISTS, [list(2), BASE, CLOSE, list_size(2)] { "st1" 0x0c9f_a000, "ld1" 0x0cdf_a000 }
    LISTS, [list(2), BASE, CLOSE, XM, STRIDES] { "st1" 0x0c80_a000, "ld1" 0x0cc0_a000 }
    LISTS, [list(3), BASE, CLOSE] { "st1" 0x0c00_6000, "ld1" 0x0c40_6000 }
    LISTS, [list(3), BASE, CLOSE, list_size(3)] { "st1" 0x0c9f_6000, "ld1" 0x0cdf_6000 }
    LISTS, [list(3), BASE, CLOSE, XM, STRIDES] { "st1" 0x0c80_6000, "ld1" 0x0cc0_6000 }
    LISTS, [list(4), BASE, CLOSE] { "st1" 0x0c00_2000, "ld1" 0x0c40_2000 }
    LISTS, [list(4), BASE, CLOSE, list_size(4)] { "st1" 0x0c9f_2000, "ld1" 0x0cdf_2000 }
    LISTS, [list(4), BASE, CLOSE, XM, STRIDES] { "st1" 0x0c80_2000, "ld1" 0x0cc0_2000 }
    WOVEN, [list(2), BASE, CLOSE] { "st2" 0x0c00_8000, "ld2" 0x0c40_8000 }
    WOVEN, [list(2), BASE, CLOSE, list_size(2)] { "st2" 0x0c9f_8000, "ld2" 0x0cdf_8000 }
    WOVEN, [list(2), BASE, CLOSE, XM, STRIDES] { "st2" 0x0c80_8000, "ld2" 0x0cc0_8000 }
    WOVEN, [list(3), BASE, CLOSE] { "st3" 0x0c00_4000, "ld3" 0x0c40_4000 }
    WOVEN, [list(3), BASE, CLOSE, list_size(3)] { "st3" 0x0c9f_4000, "ld3" 0x0cdf_4000 }
    WOVEN, [list(3), BASE, CLOSE, XM, STRIDES] { "st3" 0x0c80_4000, "ld3" 0x0cc0_4000 }
    WOVEN, [list(4), BASE, CLOSE] { "st4" 0x0c00_0000, "ld4" 0x0c40_0000 }
    WOVEN, [list(4), BASE, CLOSE, list_size(4)] { "st4" 0x0c9f_0000, "ld4" 0x0cdf_0000 }
    WOVEN, [list(4), BASE, CLOSE, XM, STRIDES] { "st4" 0x0c80_0000, "ld4" 0x0cc0_0000 }
    LANES, [lanes(1), LOADED, BASE, CLOSE] { ST1_LANE = "st1" 0x0d00_0000, LD1_LANE = "ld1" 0x0d40_0000 }
    LANES, [lanes(1), LOADED, BASE, CLOSE, lanes_size(1)] { "st1" 0x0d9f_0000, "ld1" 0x0ddf_0000 }
    LANES, [lanes(1), LOADED, BASE, CLOSE, XM, STRIDES] { "st1" 0x0d80_0000, "ld1" 0x0dc0_0000 }
    LANES, [lanes(2), LOADED, BASE, CLOSE] { "st2" 0x0d20_0000, "ld2" 0x0d60_0000 }
    LANES, [lanes(2), LOADED, BASE, CLOSE, lanes_size(2)] { "st2" 0x0dbf_0000, "ld2" 0x0dff_0000 }
    LANES, [lanes(2), LOADED, BASE, CLOSE, XM, STRIDES] { "st2" 0x0da0_0000, "ld2" 0x0de0_0000 }
    LANES, [lanes(3), LOADED, BASE, CLOSE] { "st3" 0x0d00_2000, "ld3" 0x0d40_2000 }
    LANES, [lanes(3), LOADED, BASE, CLOSE, lanes_size(3)] { "st3" 0x0d9f_2000, "ld3" 0x0ddf_2000 }
    LANES, [lanes(3), LOADED, BASE, CLOSE, XM, STRIDES] { "st3" 0x0d80_2000, "ld3" 0x0dc0_2000 }
    LANES, [lanes(4), LOADED, BASE, CLOSE] { "st4" 0x0d20_2000, "ld4" 0x0d60_2000 }
    LANES, [lanes(4), LOADED, BASE, CLOSE, lanes_size(4)] { "st4" 0x0dbf_2000, "ld4" 0x0dff_2000 }
    LANES, [lanes(4), LOADED, BASE, CLOSE, XM, STRIDES] { "st4" 0x0da0_2000, "ld4" 0x0de0_2000 }
    LISTS, [list(1), BASE, CLOSE] { LD1R = "ld1r" 0x0d40_c000 }
    LISTS, [list(1), BASE, CLOSE, lanes_size(1)] { "ld1r" 0x0ddf_c000 }
    LISTS, [list(1), BASE, CLOSE, XM, STRIDES] { "ld1r" 0x0dc0_c000 }
    LISTS, [list(2), BASE, CLOSE] { "ld2r" 0x0d60_c000 }
    LISTS, [list(2), BASE, CLOSE, lanes_size(2)] { "ld2r" 0x0dff_c000 }
    LISTS, [list(2), BASE, CLOSE, XM, STRIDES] { "ld2r" 0x0de0_c000 }
    LISTS, [list(3), BASE, CLOSE] { "ld3r" 0x0d40_e000 }
    LISTS, [list(3), BASE, CLOSE, lanes_size(3)] { "ld3r" 0x0ddf_e000 }
    LISTS, [list(3), BASE, CLOSE, XM, STRIDES] { "ld3r" 0x0dc0_e000 }
    LISTS, [list(4), BASE, CLOSE] { "ld4r" 0x0d60_e000 }
    LISTS, [list(4), BASE, CLOSE, lanes_size(4)] { "ld4r" 0x0dff_e000 }
    LISTS, [list(4), BASE, CLOSE, XM, STRIDES] { "ld4r" 0x0de0_e000 }
}
