//! The rows of AMD's own vector instructions: 3DNow!, XOP and FMA4 (AMD64 Architecture Programmer's Manual, volumes 4
//! and 5).
//!
//! In XOP and FMA4, either of the last two sources may be memory, and the W bit says which.

use super::Size;
use super::form::Map::{Xop8, Xop9};
use super::form::slots::*;
use super::form::{Form, Place, Slot, form, vex, xop};

const X_IN_LAST: Slot = X.at(Place::LastByte);
const Y_IN_LAST: Slot = Y.at(Place::LastByte);

/// All of 3DNow! shares one opcode, and a last byte names the operation.
pub const fn three_d_now(operation: u64) -> [Form; 1] {
    [form(0x0f0f00 | operation, &[MM, MM_M64])]
}

pub const fn horizontal(opcode: u64) -> [Form; 1] {
    [xop(Xop9, opcode, &[X, X_M128])]
}

pub const fn packed_fraction(opcode: u64) -> [Form; 2] {
    [xop(Xop9, opcode, &[X, X_M128]), xop(Xop9, opcode, &[Y, Y_M256])]
}

pub const fn scalar_fraction(opcode: u64, size: Size) -> [Form; 1] {
    [xop(Xop9, opcode, &[X, X.or_memory(size)])]
}

pub const fn accumulate(opcode: u64) -> [Form; 1] {
    [xop(Xop8, opcode, &[X, XV, X_M128, X_IN_LAST])]
}

pub const fn compare_integers(opcode: u64) -> [Form; 1] {
    [xop(Xop8, opcode, &[X, XV, X_M128, IMM8])]
}

pub const fn shift_by_lanes(opcode: u64) -> [Form; 2] {
    [xop(Xop9, opcode, &[X, X_M128, XV]), xop(Xop9, opcode, &[X, XV, X_M128]).w()]
}

pub const fn rotate_lanes(by_lanes: u64, by_immediate: u64) -> [Form; 3] {
    let [first, second] = shift_by_lanes(by_lanes);
    [first, second, xop(Xop8, by_immediate, &[X, X_M128, IMM8])]
}

/// With no operand in memory both encodings would do: NASM sets the W bit, and GNU as does not.
pub const fn select_bytes(opcode: u64) -> [Form; 3] {
    let with_w = xop(Xop8, opcode, &[X, XV, X_IN_LAST, X_M128]).w();
    [with_w.nasm_only(), accumulate(opcode)[0], with_w]
}

pub const fn select_bits(opcode: u64) -> [Form; 4] {
    let [_, first, second] = select_bytes(opcode);
    [first, second, xop(Xop8, opcode, &[Y, YV, Y_M256, Y_IN_LAST]), xop(Xop8, opcode, &[Y, YV, Y_IN_LAST, Y_M256]).w()]
}

/// Here it is GNU as that sets the W bit when no operand is in memory.
const fn fused_four(code: u64, register: Slot, size: Size) -> [Form; 3] {
    let first = register.at(Place::Vvvv);
    let last = register.at(Place::LastByte);
    let with_w = vex(code, &[register, first, last, register.or_memory(size)]).w();
    [with_w.gnu_only(), vex(code, &[register, first, register.or_memory(size), last]), with_w.nasm_only()]
}

pub const fn scalar_fma4(opcode: u64, size: Size) -> [Form; 3] {
    fused_four(0x660f3a00 | opcode, X, size)
}

pub const fn packed_fma4(opcode: u64) -> [Form; 6] {
    let narrow = fused_four(0x660f3a00 | opcode, X, Size::Xmmword);
    let wide = fused_four(0x660f3a00 | opcode, Y, Size::Ymmword);
    [narrow[0], narrow[1], narrow[2], wide[0], wide[1], wide[2]]
}
