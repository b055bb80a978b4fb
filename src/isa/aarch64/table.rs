//! The base, system and floating-point instructions. An alias that disassembly prefers comes before what it stands
//! for, and one that is only accepted comes after.

use super::form::Slot::{Number, Only, Register, Twin, Word};
use super::form::slots::*;
use super::form::{Family, Form, Slot, View, forms};
use super::names::Names;
use super::register::shapes::*;
use super::register::{Look, Shape};
use super::{Immediate as I, simd};

const PLAIN: Family = Family::new(&[X], |_| 0);
const GENERAL: Family = Family::new(&[W, X], |shape| shape.is_x() << 31);
const ONLY_X: Family = GENERAL.with(&[X]);
const BIT_FIELD: Family = Family::new(&[W, X], |shape| shape.is_x() << 31 | shape.is_x() << 22);
const TESTED: Family = Family::new(&[W, X], |_| 0);
const CHECKSUM: Family = Family {
    shapes: &[WB, WH, W, X],
    bits: |shape| shape.is_x() << 31 | u32::from(shape.size) << 10,
    suffix: |shape| ["b", "h", "w", "x"][usize::from(shape.size)],
};
const ACCESS: Family = Family {
    shapes: &[WB, WH, W, X, B, H, S, D, Q],
    bits: |Shape { size, general, .. }| {
        u32::from(size & 3) << 30 | u32::from(general == 0) << 26 | u32::from(size & 4) << 21
    },
    suffix: |shape| if shape.general == 0 { "" } else { ["b", "h", "", ""][usize::from(shape.size)] },
};
const INTEGER: Family = ACCESS.with(&[WB, WH, W, X]);
const SIGNED: Family = Family {
    shapes: &[WB, WH, XB, XH, XS],
    bits: |shape| u32::from(shape.size) << 30 | (1 - shape.is_x()) << 22,
    suffix: CHECKSUM.suffix,
};
const LITERAL: Family =
    Family::new(&[W, X, S, D, Q], |shape| u32::from(shape.size - 2) << 30 | u32::from(shape.general == 0) << 26);
const PAIR: Family = Family::new(LITERAL.shapes, |shape| if shape == X { 1 << 31 } else { (LITERAL.bits)(shape) });
const WORD_PAIR: Family = PLAIN.with(&[XS]);
const WHOLE_PAIR: Family = LITERAL.with(&[W, X]);
const FLOAT: Family = Family::new(&[H, S, D], |shape| [0, 3, 0, 1][usize::from(shape.size)] << 22);
const CONVERSION: Family = Family::new(&[WH, W, WD, XH, XS, X], |shape| shape.is_x() << 31 | (FLOAT.bits)(shape));

const RM: Slot = Register(16, View::General);
const RA: Slot = Register(10, View::General);
const SD: Slot = Register(0, View::Stack);
const SN: Slot = Register(5, View::Stack);
const SM: Slot = Register(16, View::Stack);
const WM: Slot = Register(16, View::Fixed(Look::W));
const NEXT: Slot = Register(0, View::Next);
const UPDATE: Slot = Slot::Close("]!");
const TWELVE: Slot = Number(I::Twelve);
const BY_TWELVE: Slot = Number(I::TwelveShift);
const SHIFTED: Slot = Number(I::Shifted);
const ROTATED: Slot = Number(I::Rotated);
const BY_STACK: Slot = Number(I::StackShifted);
const BITMASK: Slot = Number(I::Bitmask);
const LOWEST: Slot = Number(I::Position(16));
const CONDITION: Slot = Number(I::Named(Names::Conditions, 12));
const OPPOSITE: Slot = Number(I::Opposite);
const FLAGS: Slot = Number(I::Hex(0, 4));
const OFFSET: Slot = Number(I::Offset);
const UNSCALED: Slot = Number(I::Unscaled { updates: false });
const STEP: Slot = Number(I::Unscaled { updates: true });
const PAIR_OFFSET: Slot = Number(I::PairOffset { updates: false });
const PAIR_STEP: Slot = Number(I::PairOffset { updates: true });
const GRANULES: Slot = Number(I::Granules { updates: false });
const GRANULE_STEP: Slot = Number(I::Granules { updates: true });
const INDEX: Slot = Number(I::Index);
const NARROW_INDEX: Slot = Number(I::NarrowIndex);
const AT: Slot = Number(I::NoOffset);
const HINT: Slot = Number(I::Named(Names::Prefetches, 0));
const SYSTEM_REGISTER: Slot = Number(I::Named(Names::SystemRegisters, 5));
const OP1: Slot = Number(I::Decimal(16, 3));
const CN: Slot = Number(I::Named(Names::Controls, 12));
const CM: Slot = Number(I::Named(Names::Controls, 8));
const OP2: Slot = Number(I::Decimal(5, 3));
const EITHER_IS_SP: Slot = Only(|bits| bits & 31 == 31 || bits >> 5 & 31 == 31);
const SOURCE_IS_SP: Slot = Only(|bits| bits >> 5 & 31 == 31);

const fn operation(names: Names) -> Slot {
    Number(I::Named(names, 5))
}

const fn scalar(size: u8) -> Slot {
    Register(0, View::Fixed(Look::Scalar(size)))
}

#[rustfmt::skip]
forms! {
    // Moves
    GENERAL, [RD, RM] { MOV = "mov" 0x2a00_03e0 }
    GENERAL, [SD, SN, EITHER_IS_SP] { "mov" 0x1100_0000 }
    GENERAL, [RD, Number(I::Moved)] { "mov" 0x5280_0000 }
    GENERAL, [RD, Number(I::MovedInverse)] { "mov" 0x1280_0000 }
    GENERAL, [SD, Number(I::MovedBitmask)] { MOV_BITMASK = "mov" 0x3200_03e0 }
    GENERAL, [SD, BITMASK, Only(|bits| bits & 31 == 31)] { "mov" 0x3200_03e0 }
    GENERAL, [RD, Number(I::Half), Number(I::HalfShift)] {
        MOVN = "movn" 0x1280_0000, MOVZ = "movz" 0x5280_0000, MOVK = "movk" 0x7280_0000
    }
    PLAIN, [XD, Number(I::Address)] { ADR = "adr" 0x1000_0000 }
    PLAIN, [XD, Number(I::Page)] { ADRP = "adrp" 0x9000_0000 }

    // Sums
    GENERAL, [RN, RM, SHIFTED] { "cmn" 0x2b00_001f, CMP = "cmp" 0x6b00_001f }
    GENERAL, [RD, RM, SHIFTED] { NEG = "neg" 0x4b00_03e0, "negs" 0x6b00_03e0 }
    GENERAL, [RD, RN, RM, SHIFTED] { ADD = "add" 0x0b00_0000, ADDS = "adds" 0x2b00_0000, SUB = "sub" 0x4b00_0000, SUBS = "subs" 0x6b00_0000 }
    GENERAL, [SN, RM, BY_STACK, SOURCE_IS_SP] { "cmn" 0x2b20_001f, "cmp" 0x6b20_001f }
    GENERAL, [SN, WM, Number(I::Extended)] { "cmn" 0x2b20_001f, CMP_EXTENDED = "cmp" 0x6b20_001f }
    GENERAL, [SN, RM, Number(I::WholeExtended)] { "cmn" 0x2b20_001f, CMP_WITH_SP = "cmp" 0x6b20_001f }
    GENERAL, [SD, SN, RM, BY_STACK, EITHER_IS_SP] { ADD_TO_SP = "add" 0x0b20_0000, SUB_FROM_SP = "sub" 0x4b20_0000 }
    GENERAL, [SD, SN, WM, Number(I::Extended)] { ADD_EXTENDED = "add" 0x0b20_0000, SUB_EXTENDED = "sub" 0x4b20_0000 }
    GENERAL, [SD, SN, RM, Number(I::WholeExtended)] { "add" 0x0b20_0000, "sub" 0x4b20_0000 }
    GENERAL, [RD, SN, RM, BY_STACK, SOURCE_IS_SP] { "adds" 0x2b20_0000, "subs" 0x6b20_0000 }
    GENERAL, [RD, SN, WM, Number(I::Extended)] { "adds" 0x2b20_0000, "subs" 0x6b20_0000 }
    GENERAL, [RD, SN, RM, Number(I::WholeExtended)] { "adds" 0x2b20_0000, "subs" 0x6b20_0000 }
    GENERAL, [SN, TWELVE, BY_TWELVE] { "cmn" 0x3100_001f, "cmp" 0x7100_001f }
    GENERAL, [SD, SN, TWELVE, BY_TWELVE] { ADD_PART = "add" 0x1100_0000, "sub" 0x5100_0000 }
    GENERAL, [RD, SN, TWELVE, BY_TWELVE] { "adds" 0x3100_0000, "subs" 0x7100_0000 }
    GENERAL, [SN, Number(I::Addend)] { "cmn" 0x3100_001f, CMP_NUMBER = "cmp" 0x7100_001f }
    GENERAL, [SD, SN, Number(I::Addend)] { ADD_NUMBER = "add" 0x1100_0000, "sub" 0x5100_0000 }
    GENERAL, [RD, SN, Number(I::Addend)] { "adds" 0x3100_0000, "subs" 0x7100_0000 }
    GENERAL, [RD, RM] { "ngc" 0x5a00_03e0, "ngcs" 0x7a00_03e0 }
    GENERAL, [RD, RN, RM] { ADC = "adc" 0x1a00_0000, "adcs" 0x3a00_0000, SBC = "sbc" 0x5a00_0000, "sbcs" 0x7a00_0000 }

    // Logic
    GENERAL, [RN, RM, ROTATED] { TST = "tst" 0x6a00_001f }
    GENERAL, [RD, RM, ROTATED] { MVN = "mvn" 0x2a20_03e0 }
    GENERAL, [RD, RN, RM, ROTATED] {
        AND = "and" 0x0a00_0000, BIC = "bic" 0x0a20_0000, ORR = "orr" 0x2a00_0000, ORN = "orn" 0x2a20_0000,
        EOR = "eor" 0x4a00_0000, EON = "eon" 0x4a20_0000, "ands" 0x6a00_0000, "bics" 0x6a20_0000
    }
    GENERAL, [RN, BITMASK] { TST_NUMBER = "tst" 0x7200_001f }
    GENERAL, [SD, RN, BITMASK] { AND_NUMBER = "and" 0x1200_0000, ORR_NUMBER = "orr" 0x3200_0000, EOR_NUMBER = "eor" 0x5200_0000 }
    GENERAL, [RD, RN, BITMASK] { "ands" 0x7200_0000 }
    GENERAL, [SD, RN, Number(I::InvertedBitmask)] { "bic" 0x1200_0000 }

    // Shifts and bit fields
    GENERAL, [RD, RN, RM] { LSL = "lsl" 0x1ac0_2000, LSR = "lsr" 0x1ac0_2400, ASR = "asr" 0x1ac0_2800, "ror" 0x1ac0_2c00 }
    GENERAL, [RD, RN, RM] { "lslv" 0x1ac0_2000, "lsrv" 0x1ac0_2400, "asrv" 0x1ac0_2800, "rorv" 0x1ac0_2c00 }
    BIT_FIELD, [RD, RN, Number(I::RightShift)] { ASR_NUMBER = "asr" 0x1300_0000, LSR_NUMBER = "lsr" 0x5300_0000 }
    BIT_FIELD, [RD, RN, Number(I::LeftShift)] { LSL_NUMBER = "lsl" 0x5300_0000 }
    BIT_FIELD, [RD, WN] { "sxtb" 0x1300_1c00, "sxth" 0x1300_3c00 }
    ONLY_X, [RD, WN] { "sxtw" 0x1340_7c00 }
    TESTED, [RD, WN] { "uxtb" 0x5300_1c00, "uxth" 0x5300_3c00 }
    TESTED, [RD, WM] { "uxtw" 0x2a00_03e0 }
    BIT_FIELD, [RD, RN, LOWEST, Number(I::ExtractedWidth)] { SBFX = "sbfx" 0x1300_0000, "bfxil" 0x3300_0000, UBFX = "ubfx" 0x5300_0000 }
    BIT_FIELD, [RD, Number(I::InsertedAt), Number(I::InsertedWidth)] { "bfc" 0x3300_03e0 }
    BIT_FIELD, [RD, RN, Number(I::InsertedAt), Number(I::InsertedWidth)] {
        SBFIZ = "sbfiz" 0x1300_0000, "bfi" 0x3300_0000, UBFIZ = "ubfiz" 0x5300_0000
    }
    BIT_FIELD, [RD, RN, LOWEST, Number(I::Position(10))] { "sbfm" 0x1300_0000, "bfm" 0x3300_0000, "ubfm" 0x5300_0000 }
    BIT_FIELD, [RD, RN, Twin(16), Number(I::Position(10))] { "ror" 0x1380_0000 }
    BIT_FIELD, [RD, RN, RM, Number(I::Position(10))] { EXTR = "extr" 0x1380_0000 }
    GENERAL, [RD, RN] { RBIT = "rbit" 0x5ac0_0000, REV16 = "rev16" 0x5ac0_0400, CLZ = "clz" 0x5ac0_1000, "cls" 0x5ac0_1400 }
    Family::new(&[W, X], |shape| shape.is_x() << 31 | (2 + shape.is_x()) << 10), [RD, RN] { REV = "rev" 0x5ac0_0000 }
    ONLY_X, [RD, RN] { "rev32" 0x5ac0_0800, "rev64" 0x5ac0_0c00 }
    CHECKSUM, [WT, WN, RM] { "crc32" 0x1ac0_4000, "crc32c" 0x1ac0_5000 }

    // Products and quotients
    GENERAL, [RD, RN, RM] { MUL = "mul" 0x1b00_7c00, "mneg" 0x1b00_fc00, UDIV = "udiv" 0x1ac0_0800, SDIV = "sdiv" 0x1ac0_0c00 }
    GENERAL, [RD, RN, RM, RA] { MADD = "madd" 0x1b00_0000, MSUB = "msub" 0x1b00_8000 }
    ONLY_X, [RD, WN, WM] { SMULL = "smull" 0x1b20_7c00, "smnegl" 0x1b20_fc00, UMULL = "umull" 0x1ba0_7c00, "umnegl" 0x1ba0_fc00 }
    ONLY_X, [RD, WN, WM, RA] {
        SMADDL = "smaddl" 0x1b20_0000, SMSUBL = "smsubl" 0x1b20_8000, UMADDL = "umaddl" 0x1ba0_0000, UMSUBL = "umsubl" 0x1ba0_8000
    }
    ONLY_X, [RD, RN, RM] { SMULH = "smulh" 0x1b40_7c00, UMULH = "umulh" 0x1bc0_7c00 }

    // Conditions
    GENERAL, [RD, OPPOSITE] { CSET = "cset" 0x1a9f_07e0, "csetm" 0x5a9f_03e0 }
    GENERAL, [RD, RN, Twin(16), OPPOSITE] { "cinc" 0x1a80_0400, "cinv" 0x5a80_0000, "cneg" 0x5a80_0400 }
    GENERAL, [RD, RN, RM, CONDITION] {
        CSEL = "csel" 0x1a80_0000, CSINC = "csinc" 0x1a80_0400, CSINV = "csinv" 0x5a80_0000, CSNEG = "csneg" 0x5a80_0400
    }
    GENERAL, [RN, RM, FLAGS, CONDITION] { "ccmn" 0x3a40_0000, CCMP = "ccmp" 0x7a40_0000 }
    GENERAL, [RN, Number(I::Hex(16, 5)), FLAGS, CONDITION] { "ccmn" 0x3a40_0800, CCMP_NUMBER = "ccmp" 0x7a40_0800 }

    // Jumps
    PLAIN, [Number(I::Jump)] { JUMP = "b" 0x1400_0000 }
    PLAIN, [Number(I::Call)] { BL = "bl" 0x9400_0000 }
    PLAIN, [Number(I::Suffix), Number(I::Branch)] { B_IF = "b." 0x5400_0000 }
    GENERAL, [RD, Number(I::Branch)] { CBZ = "cbz" 0x3400_0000, CBNZ = "cbnz" 0x3500_0000 }
    TESTED, [RD, Number(I::TestedBit), Number(I::Test)] { TBZ = "tbz" 0x3600_0000, TBNZ = "tbnz" 0x3700_0000 }
    PLAIN, [] { RET = "ret" 0xd65f_03c0, "eret" 0xd69f_03e0, "drps" 0xd6bf_03e0, "retaa" 0xd65f_0bff, "retab" 0xd65f_0fff }
    PLAIN, [XN] { BR = "br" 0xd61f_0000, BLR = "blr" 0xd63f_0000, "ret" 0xd65f_0000 }

    // Loads and stores
    ACCESS, [VD, BASE, OFFSET, CLOSE] { STR = "str" 0x3900_0000, LDR = "ldr" 0x3940_0000 }
    ACCESS, [VD, BASE, UNSCALED, CLOSE] { STUR = "stur" 0x3800_0000, LDUR = "ldur" 0x3840_0000, "str" 0x3800_0000, "ldr" 0x3840_0000 }
    ACCESS, [VD, BASE, CLOSE, STEP] { STR_AFTER = "str" 0x3800_0400, LDR_AFTER = "ldr" 0x3840_0400 }
    ACCESS, [VD, BASE, STEP, UPDATE] { STR_BEFORE = "str" 0x3800_0c00, LDR_BEFORE = "ldr" 0x3840_0c00 }
    ACCESS, [VD, BASE, XM, INDEX, CLOSE] { STR_INDEXED = "str" 0x3820_0800, LDR_INDEXED = "ldr" 0x3860_0800 }
    ACCESS, [VD, BASE, WM, NARROW_INDEX, CLOSE] { STR_EXTENDED = "str" 0x3820_0800, LDR_EXTENDED = "ldr" 0x3860_0800 }
    INTEGER, [VD, BASE, UNSCALED, CLOSE] { "sttr" 0x3800_0800, "ldtr" 0x3840_0800 }
    SIGNED, [VD, BASE, OFFSET, CLOSE] { LDRS = "ldrs" 0x3980_0000 }
    SIGNED, [VD, BASE, UNSCALED, CLOSE] { LDURS = "ldurs" 0x3880_0000, "ldtrs" 0x3880_0800, "ldrs" 0x3880_0000 }
    SIGNED, [VD, BASE, CLOSE, STEP] { LDRS_AFTER = "ldrs" 0x3880_0400 }
    SIGNED, [VD, BASE, STEP, UPDATE] { LDRS_BEFORE = "ldrs" 0x3880_0c00 }
    SIGNED, [VD, BASE, XM, INDEX, CLOSE] { LDRS_INDEXED = "ldrs" 0x38a0_0800 }
    SIGNED, [VD, BASE, WM, NARROW_INDEX, CLOSE] { LDRS_EXTENDED = "ldrs" 0x38a0_0800 }
    LITERAL, [VD, Number(I::Literal)] { LDR_LITERAL = "ldr" 0x1800_0000 }
    WORD_PAIR, [VD, Number(I::Literal)] { "ldrsw" 0x9800_0000 }
    PAIR, [VD, VA, BASE, PAIR_OFFSET, CLOSE] { STP = "stp" 0x2900_0000, LDP = "ldp" 0x2940_0000, "stnp" 0x2800_0000, "ldnp" 0x2840_0000 }
    PAIR, [VD, VA, BASE, CLOSE, PAIR_STEP] { STP_AFTER = "stp" 0x2880_0000, LDP_AFTER = "ldp" 0x28c0_0000 }
    PAIR, [VD, VA, BASE, PAIR_STEP, UPDATE] { STP_BEFORE = "stp" 0x2980_0000, "ldp" 0x29c0_0000 }
    WORD_PAIR, [VD, VA, BASE, PAIR_OFFSET, CLOSE] { "ldpsw" 0x6940_0000 }
    WORD_PAIR, [VD, VA, BASE, CLOSE, PAIR_STEP] { "ldpsw" 0x68c0_0000 }
    WORD_PAIR, [VD, VA, BASE, PAIR_STEP, UPDATE] { "ldpsw" 0x69c0_0000 }
    PLAIN, [HINT, BASE, OFFSET, CLOSE] { PRFM = "prfm" 0xf980_0000 }
    PLAIN, [HINT, BASE, UNSCALED, CLOSE] { "prfum" 0xf880_0000, "prfm" 0xf880_0000 }
    PLAIN, [HINT, BASE, XM, INDEX, CLOSE] { "prfm" 0xf8a0_0800 }
    PLAIN, [HINT, BASE, WM, NARROW_INDEX, CLOSE] { "prfm" 0xf8a0_0800 }
    PLAIN, [HINT, Number(I::Literal)] { "prfm" 0xd800_0000 }

    // Exclusive, ordered and atomic accesses
    INTEGER, [RD, BASE, AT, CLOSE] {
        LDXR = "ldxr" 0x085f_7c00, LDAXR = "ldaxr" 0x085f_fc00, STLR = "stlr" 0x089f_fc00, LDAR = "ldar" 0x08df_fc00, "ldapr" 0x38bf_c000
    }
    INTEGER, [WM, RD, BASE, AT, CLOSE] { STXR = "stxr" 0x0800_7c00, STLXR = "stlxr" 0x0800_fc00 }
    WHOLE_PAIR, [RD, RA, BASE, AT, CLOSE] { "ldxp" 0x887f_0000, "ldaxp" 0x887f_8000 }
    WHOLE_PAIR, [WM, RD, RA, BASE, AT, CLOSE] { "stxp" 0x8820_0000, "stlxp" 0x8820_8000 }
    WHOLE_PAIR, [RM, NEXT, RD, NEXT, BASE, CLOSE] { "casp" 0x0820_7c00, "caspa" 0x0860_7c00, "caspl" 0x0820_fc00, "caspal" 0x0860_fc00 }
    INTEGER, [RM, BASE, AT, CLOSE] {
        "stadd"  0x3820_001f, "staddl"  0x3860_001f, "stclr"  0x3820_101f, "stclrl"  0x3860_101f,
        "steor"  0x3820_201f, "steorl"  0x3860_201f, "stset"  0x3820_301f, "stsetl"  0x3860_301f,
        "stsmax" 0x3820_401f, "stsmaxl" 0x3860_401f, "stsmin" 0x3820_501f, "stsminl" 0x3860_501f,
        "stumax" 0x3820_601f, "stumaxl" 0x3860_601f, "stumin" 0x3820_701f, "stuminl" 0x3860_701f
    }
    INTEGER, [RM, RD, BASE, AT, CLOSE] {
        "cas"    0x08a0_7c00, "casl"    0x08a0_fc00, "casa"    0x08e0_7c00, "casal"    0x08e0_fc00,
        "ldadd"  0x3820_0000, "ldaddl"  0x3860_0000, "ldadda"  0x38a0_0000, "ldaddal"  0x38e0_0000,
        "ldclr"  0x3820_1000, "ldclrl"  0x3860_1000, "ldclra"  0x38a0_1000, "ldclral"  0x38e0_1000,
        "ldeor"  0x3820_2000, "ldeorl"  0x3860_2000, "ldeora"  0x38a0_2000, "ldeoral"  0x38e0_2000,
        "ldset"  0x3820_3000, "ldsetl"  0x3860_3000, "ldseta"  0x38a0_3000, "ldsetal"  0x38e0_3000,
        "ldsmax" 0x3820_4000, "ldsmaxl" 0x3860_4000, "ldsmaxa" 0x38a0_4000, "ldsmaxal" 0x38e0_4000,
        "ldsmin" 0x3820_5000, "ldsminl" 0x3860_5000, "ldsmina" 0x38a0_5000, "ldsminal" 0x38e0_5000,
        "ldumax" 0x3820_6000, "ldumaxl" 0x3860_6000, "ldumaxa" 0x38a0_6000, "ldumaxal" 0x38e0_6000,
        "ldumin" 0x3820_7000, "lduminl" 0x3860_7000, "ldumina" 0x38a0_7000, "lduminal" 0x38e0_7000,
        "swp"    0x3820_8000, "swpl"    0x3860_8000, "swpa"    0x38a0_8000, "swpal"    0x38e0_8000
    }

    // The system
    PLAIN, [Number(I::Hex(5, 16))] { "svc" 0xd400_0001, "hvc" 0xd400_0002, "smc" 0xd400_0003, BRK = "brk" 0xd420_0000, "hlt" 0xd440_0000 }
    PLAIN, [Number(I::Decimal(0, 16))] { "udf" 0x0000_0000 }
    PLAIN, [] {
        NOP = "nop" 0xd503_201f, "yield" 0xd503_203f, "wfe" 0xd503_205f, "wfi" 0xd503_207f, "sev" 0xd503_209f, "sevl" 0xd503_20bf,
        XPACLRI = "xpaclri" 0xd503_20ff, "esb" 0xd503_221f, "csdb" 0xd503_229f, "bti" 0xd503_241f,
        PACIASP = "paciasp" 0xd503_233f, "pacibsp" 0xd503_237f, AUTIASP = "autiasp" 0xd503_23bf, "autibsp" 0xd503_23ff,
        "pacia1716" 0xd503_211f, "pacib1716" 0xd503_215f, "autia1716" 0xd503_219f, "autib1716" 0xd503_21df,
        "paciaz" 0xd503_231f, "pacibz" 0xd503_235f, "autiaz" 0xd503_239f, "autibz" 0xd503_23df, "clearbhb" 0xd503_22df,
        "clrex" 0xd503_3f5f, "isb" 0xd503_3fdf, "ssbb" 0xd503_309f, "pssbb" 0xd503_349f, "sb" 0xd503_30ff
    }
    PLAIN, [Word("c")] { BTI_CALL = "bti" 0xd503_245f }
    PLAIN, [Word("j")] { BTI_JUMP = "bti" 0xd503_249f }
    PLAIN, [Word("jc")] { "bti" 0xd503_24df }
    PLAIN, [Word("csync")] { "psb" 0xd503_223f, "tsb" 0xd503_225f }
    PLAIN, [Word("sy")] { "isb" 0xd503_3fdf }
    PLAIN, [Number(I::Hex(5, 7))] { "hint" 0xd503_201f }
    PLAIN, [Number(I::Hex(8, 4))] { "clrex" 0xd503_305f, "isb" 0xd503_30df }
    PLAIN, [Number(I::Named(Names::Barriers, 8))] { "dsb" 0xd503_309f, DMB = "dmb" 0xd503_30bf }
    PLAIN, [Number(I::State(Names::Masks)), Number(I::Hex(8, 4))] { "msr" 0xd500_001f }
    PLAIN, [Number(I::State(Names::States)), Number(I::Hex(8, 1))] { "msr" 0xd500_001f }
    PLAIN, [operation(Names::DataCache), XD] { "dc" 0xd500_0000 }
    PLAIN, [operation(Names::Translations), XD] { "at" 0xd500_0000 }
    PLAIN, [operation(Names::InstructionCache), XD] { "ic" 0xd500_0000 }
    PLAIN, [operation(Names::WholeInstructionCache)] { "ic" 0xd500_001f }
    PLAIN, [operation(Names::Tlb), XD] { "tlbi" 0xd500_0000 }
    PLAIN, [operation(Names::WholeTlb)] { "tlbi" 0xd500_001f }
    PLAIN, [OP1, CN, CM, OP2] { "sys" 0xd508_001f }
    PLAIN, [OP1, CN, CM, OP2, XD] { "sys" 0xd508_0000 }
    PLAIN, [XD, OP1, CN, CM, OP2] { "sysl" 0xd528_0000 }
    PLAIN, [XD, SYSTEM_REGISTER] { MRS = "mrs" 0xd520_0000 }
    PLAIN, [SYSTEM_REGISTER, XD] { "msr" 0xd500_0000 }

    // Pointer authentication
    PLAIN, [XD, SN] {
        "pacia" 0xdac1_0000, "pacib" 0xdac1_0400, "pacda" 0xdac1_0800, "pacdb" 0xdac1_0c00,
        "autia" 0xdac1_1000, "autib" 0xdac1_1400, "autda" 0xdac1_1800, "autdb" 0xdac1_1c00
    }
    PLAIN, [XD] {
        "paciza" 0xdac1_23e0, "pacizb" 0xdac1_27e0, "pacdza" 0xdac1_2be0, "pacdzb" 0xdac1_2fe0,
        "autiza" 0xdac1_33e0, "autizb" 0xdac1_37e0, "autdza" 0xdac1_3be0, "autdzb" 0xdac1_3fe0,
        "xpaci" 0xdac1_43e0, "xpacd" 0xdac1_47e0
    }
    PLAIN, [XD, XN, SM] { "pacga" 0x9ac0_3000 }
    PLAIN, [XN, SD] { "braa" 0xd71f_0800, "brab" 0xd71f_0c00, "blraa" 0xd73f_0800, "blrab" 0xd73f_0c00 }
    PLAIN, [XN] { "braaz" 0xd61f_081f, "brabz" 0xd61f_0c1f, "blraaz" 0xd63f_081f, "blrabz" 0xd63f_0c1f }
    PLAIN, [] { "eretaa" 0xd69f_0bff, "eretab" 0xd69f_0fff }

    // Memory tags
    PLAIN, [SD, SN] { "irg" 0x9adf_1000 }
    PLAIN, [SD, SN, XM] { "irg" 0x9ac0_1000 }
    PLAIN, [XD, SN, XM] { "gmi" 0x9ac0_1400 }
    PLAIN, [SN, SM] { "cmpp" 0xbac0_001f }
    PLAIN, [XD, SN, SM] { "subp" 0x9ac0_0000, "subps" 0xbac0_0000 }
    PLAIN, [XD, BASE, CLOSE] { "stzgm" 0xd920_0000, "stgm" 0xd9a0_0000, "ldgm" 0xd9e0_0000 }
    PLAIN, [XD, BASE, GRANULES, CLOSE] { "ldg" 0xd960_0000 }
    PLAIN, [SD, BASE, GRANULES, CLOSE] { "stg" 0xd920_0800, "stzg" 0xd960_0800, "st2g" 0xd9a0_0800, "stz2g" 0xd9e0_0800 }
    PLAIN, [SD, BASE, CLOSE, GRANULE_STEP] { "stg" 0xd920_0400, "stzg" 0xd960_0400, "st2g" 0xd9a0_0400, "stz2g" 0xd9e0_0400 }
    PLAIN, [SD, BASE, GRANULE_STEP, UPDATE] { "stg" 0xd920_0c00, "stzg" 0xd960_0c00, "st2g" 0xd9a0_0c00, "stz2g" 0xd9e0_0c00 }

    // Floating point
    FLOAT, [VD, VN] {
        FMOV = "fmov" 0x1e20_4000, FABS = "fabs" 0x1e20_c000, FNEG = "fneg" 0x1e21_4000, FSQRT = "fsqrt" 0x1e21_c000,
        "frintn" 0x1e24_4000, FRINTP = "frintp" 0x1e24_c000, FRINTM = "frintm" 0x1e25_4000, FRINTZ = "frintz" 0x1e25_c000,
        "frinta" 0x1e26_4000, FRINTX = "frintx" 0x1e27_4000, FRINTI = "frinti" 0x1e27_c000
    }
    FLOAT.with(&[H, D]), [scalar(2), VN] { FCVT_TO_S = "fcvt" 0x1e22_4000 }
    FLOAT.with(&[H, S]), [scalar(3), VN] { FCVT_TO_D = "fcvt" 0x1e22_c000 }
    FLOAT.with(&[S, D]), [scalar(1), VN] { "fcvt" 0x1e23_c000 }
    FLOAT, [VD, VN, VM] {
        FMUL = "fmul" 0x1e20_0800, FDIV = "fdiv" 0x1e20_1800, FADD = "fadd" 0x1e20_2800, FSUB = "fsub" 0x1e20_3800,
        "fmax" 0x1e20_4800, "fmin" 0x1e20_5800, "fmaxnm" 0x1e20_6800, "fminnm" 0x1e20_7800, "fnmul" 0x1e20_8800
    }
    FLOAT, [VD, VN, VM, VA] { FMADD = "fmadd" 0x1f00_0000, "fmsub" 0x1f00_8000, "fnmadd" 0x1f20_0000, "fnmsub" 0x1f20_8000 }
    FLOAT, [VN, VM] { FCMP = "fcmp" 0x1e20_2000, FCMPE = "fcmpe" 0x1e20_2010 }
    FLOAT, [VN, FLOAT_ZERO] { FCMP_ZERO = "fcmp" 0x1e20_2008, FCMPE_ZERO = "fcmpe" 0x1e20_2018 }
    FLOAT, [VN, VM, FLAGS, CONDITION] { "fccmp" 0x1e20_0400, "fccmpe" 0x1e20_0410 }
    FLOAT, [VD, VN, VM, CONDITION] { FCSEL = "fcsel" 0x1e20_0c00 }
    FLOAT, [VD, Number(I::Float)] { FMOV_NUMBER = "fmov" 0x1e20_1000 }
    CONVERSION, [RD, FN] {
        "fcvtns" 0x1e20_0000, "fcvtnu" 0x1e21_0000, "fcvtas" 0x1e24_0000, "fcvtau" 0x1e25_0000, "fcvtps" 0x1e28_0000,
        "fcvtpu" 0x1e29_0000, "fcvtms" 0x1e30_0000, "fcvtmu" 0x1e31_0000, FCVTZS = "fcvtzs" 0x1e38_0000, FCVTZU = "fcvtzu" 0x1e39_0000
    }
    CONVERSION, [FD, RN] { SCVTF = "scvtf" 0x1e22_0000, UCVTF = "ucvtf" 0x1e23_0000 }
    CONVERSION, [RD, FN, Number(I::FractionBits)] { "fcvtzs" 0x1e18_0000, "fcvtzu" 0x1e19_0000 }
    CONVERSION, [FD, RN, Number(I::FractionBits)] { "scvtf" 0x1e02_0000, "ucvtf" 0x1e03_0000 }
    CONVERSION.with(&[WH, W, XH, X]), [RD, FN] { FMOV_OUT = "fmov" 0x1e26_0000 }
    CONVERSION.with(&[WH, W, XH, X]), [FD, RN] { FMOV_IN = "fmov" 0x1e27_0000 }
    PLAIN, [RD, simd::LANE_N, Number(I::UpperLane)] { FMOV_UPPER_OUT = "fmov" 0x9eae_0000 }
    PLAIN, [simd::LANE_D, Number(I::UpperLane), RN] { FMOV_UPPER_IN = "fmov" 0x9eaf_0000 }
}

pub use simd::{BIC_VECTOR, EOR_VECTOR, MOV_VECTOR, MOVI_BYTES};
