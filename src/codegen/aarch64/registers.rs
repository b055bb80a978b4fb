//! AArch64's registers, numbered for the allocators: `x0` to `x30`, `sp`, and `v0` to `v31`.

use crate::codegen::mir::{Reg, RegSet, RegisterFile, Width};
use crate::isa::aarch64::register::{self, Name};

/// There are as many for integers as for floats.
pub const ARGUMENTS: u8 = 8;

pub const fn x(number: u8) -> Reg {
    Reg(number)
}

pub const fn v(number: u8) -> Reg {
    Reg(32 + number)
}

/// Carries the address of a result in memory.
pub const RESULT_ADDRESS: Reg = x(8);
/// Carries the closure of a nested function. gcc takes `x18`, which some systems keep for themselves.
pub const CHAIN: Reg = x(9);
pub const FP: Reg = x(29);
pub const LR: Reg = x(30);
pub const SP: Reg = x(31);

/// `x16` is the emitter's own.
pub const DEDICATED: RegSet = RegSet::of(&[x(16), LR, SP]);
const GENERAL: RegSet = RegSet(RegSet::run(x(0), 32).0 & !DEDICATED.0);
pub const VECTORS: RegSet = RegSet::run(v(0), 32);
pub const DISPENSABLE: RegSet = RegSet(RegSet::run(x(9), 10).0 | RegSet::run(v(16), 16).0);
/// A call preserves only their low eight bytes.
pub const SAVED_VECTORS: RegSet = RegSet::run(v(8), 8);
/// No variable lives in these, so that temporaries always have room.
pub const SCRATCH: RegSet = RegSet(RegSet::run(x(5), 5).0 | RegSet::run(v(6), 2).0);
/// Nor in these: a result would overwrite it before the closing brace, and so would a TLS descriptor's.
pub const RESULTS: RegSet = RegSet(RegSet::run(x(0), 2).0 | RegSet::run(v(0), 4).0);

pub fn file(omits_frame_pointer: bool) -> RegisterFile {
    let general = if omits_frame_pointer { GENERAL } else { GENERAL - FP };
    RegisterFile {
        general,
        vector: VECTORS,
        has_only_vectors: false,
        callee_saved: RegSet::run(x(19), 11) & general | SAVED_VECTORS,
        compact: RegSet::EMPTY,
        word_size: 8,
        vector_size: 16,
        narrowest_integer: Width::Bytes4,
    }
}

#[inline]
pub fn physical(reg: Reg) -> register::Reg {
    register::Reg::from(reg.0 & 31) + if VECTORS.contains(reg) { register::V0 } else { 0 }
}

/// By any name that the assembler knows, or as `r5`.
pub fn named(name: &[u8]) -> Option<Reg> {
    let name = name.strip_prefix(b"r").map_or_else(|| name.to_vec(), |number| [b"x", number].concat());
    let Name(wanted, _) = Name::find(&name)?;
    (0..Reg::COUNT as u8).map(Reg).find(|&reg| physical(reg) == wanted)
}
