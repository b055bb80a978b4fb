//! The instructions that make a number.

use super::register::shapes::{W, X};
use super::table::{MOV_BITMASK, MOVK, MOVN, MOVZ};
use super::{Immediate, Instruction, Reg};

/// Gives `emit` up to four instructions that leave `number` in `rd` and touch no other register.
pub fn load_constant(rd: Reg, number: i64, emit: &mut impl FnMut(Instruction)) {
    let shape = if number >> 32 == 0 { W } else { X };
    if Immediate::MovedBitmask.holds(number, shape) {
        return emit(Instruction::new(MOV_BITMASK, shape, [rd, number]));
    }
    let halves = (0..i64::from(shape.general)).step_by(16).map(|at| (number >> at & 0xffff, at));
    let count = |filler: i64| halves.clone().filter(|half| half.0 == filler).count();
    let (first, filler) = if count(0xffff) > count(0) { (MOVN, 0xffff) } else { (MOVZ, 0) };
    let mut others = halves.filter(|half| half.0 != filler);
    let (half, at) = others.next().unwrap_or((filler, 0));
    emit(Instruction::new(first, shape, [rd, half ^ filler, at]));
    for (half, at) in others {
        emit(Instruction::new(MOVK, shape, [rd, half, at]));
    }
}
