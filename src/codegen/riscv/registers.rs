//! RISC-V's registers, numbered for the allocators, which take low ones first. Those that compressed instructions
//! can name lead each group, and among them those that calls need least, as in gcc.

use crate::codegen::Options;
use crate::codegen::mir::{Reg, RegSet, RegisterFile, Width};
use crate::isa::riscv;
use crate::target::riscv::{Extensions, FloatAbi};

#[rustfmt::skip]
const ENCODINGS: [u8; Reg::COUNT] = [
    15, 14, 13, 12, 11, 10, 16, 17,                 // a5 to a0, a6, a7
    5, 6, 7, 28, 29, 30, 31,                        // t0 to t6
    8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27,   // s0 to s11
    0, 1, 2, 3, 4,                                  // zero, ra, sp, gp, tp
    47, 46, 45, 44, 43, 42, 48, 49,                 // fa5 to fa0, fa6, fa7
    32, 33, 34, 35, 36, 37, 38, 39, 60, 61, 62, 63, // ft0 to ft11
    40, 41, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, // fs0 to fs11
];

/// There are as many for integers as for floats.
pub const ARGUMENTS: u8 = 8;

pub const fn a(number: u8) -> Reg {
    Reg(if number <= 5 { 5 - number } else { number })
}

pub const fn fa(number: u8) -> Reg {
    Reg(32 + a(number).0)
}

pub const T0: Reg = Reg(8);
pub const T2: Reg = Reg(10);
pub const S0: Reg = Reg(15);
pub const RA: Reg = Reg(28);
pub const SP: Reg = Reg(29);

const GENERAL: RegSet = RegSet::run(a(5), 27);
/// `zero`, `ra`, `sp`, `gp` and `tp`
pub const DEDICATED: RegSet = RegSet::run(Reg(27), 5);
pub const FLOATS: RegSet = RegSet::run(fa(5), 32);
/// `t3` to `t6`, and the floating-point ones that carry no argument.
pub const DISPENSABLE: RegSet = RegSet(RegSet::run(Reg(11), 4).0 | RegSet::run(Reg(40), 24).0);
const COMPACT: RegSet = RegSet(RegSet::run(a(5), 6).0 | RegSet::run(S0, 2).0);
const SAVED_GENERAL: RegSet = RegSet::run(S0, 12);
const SAVED_FLOATS: RegSet = RegSet::run(Reg(52), 12);

/// No variable lives in these, so that temporaries always have room.
pub const SCRATCH: RegSet = RegSet(RegSet::run(a(5), 2).0 | RegSet::run(T0, 3).0 | RegSet::run(fa(5), 2).0);
/// Nor in these: a result would overwrite it before the closing brace.
pub const RESULTS: RegSet = RegSet::of(&[a(0), a(1), fa(0), fa(1)]);

pub fn file(options: &Options, omits_frame_pointer: bool) -> RegisterFile {
    let riscv = options.target.riscv;
    let general = if omits_frame_pointer { GENERAL } else { GENERAL - S0 };
    let saved_floats = if riscv.abi == FloatAbi::Soft { RegSet::EMPTY } else { SAVED_FLOATS };
    let word_size = options.target.arch.word_size();
    RegisterFile {
        general,
        vector: if riscv.extensions.contains(Extensions::SINGLE) { FLOATS } else { RegSet::EMPTY },
        has_only_vectors: false,
        callee_saved: SAVED_GENERAL & general | saved_floats,
        compact: if riscv.extensions.contains(Extensions::COMPRESSED) { COMPACT } else { RegSet::EMPTY },
        word_size,
        vector_size: if riscv.extensions.contains(Extensions::DOUBLE) { 8 } else { 4 },
        narrowest_integer: Width::holding(word_size),
    }
}

#[inline]
pub fn physical(reg: Reg) -> riscv::Reg {
    riscv::Reg(ENCODINGS[reg.index()])
}

/// The floating-point registers are numbered after the general ones.
pub fn encoded_as(number: u8) -> Option<Reg> {
    ENCODINGS.iter().position(|&own| own == number).map(|index| Reg(index as u8))
}
