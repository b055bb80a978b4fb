//! The instructions behind `li`.

use super::immediate::split;
use super::{Instruction, Op, Reg, ZERO};
use crate::target::riscv::Extensions;

/// Gives `emit` instructions that leave `number` in `rd` and touch no other register. They are those of GNU as.
pub fn load_constant(rd: Reg, number: i64, base: Extensions, emit: &mut impl FnMut(Instruction)) {
    match split(number) {
        (_, lower) if lower == number => emit(Instruction::i(Op::Addi, rd, ZERO, number)),
        _ => build(rd, number, if base.width() == 32 { Op::Addi } else { Op::Addiw }, emit),
    }
}

/// `add_half` adds to the low 32 bits.
fn build(rd: Reg, number: i64, add_half: Op, emit: &mut impl FnMut(Instruction)) {
    let (upper, lower) = split(number);
    if i32::try_from(number).is_ok() {
        if upper != 0 {
            emit(Instruction::u(Op::Lui, rd, upper));
        }
        if lower != 0 || upper == 0 {
            emit(Instruction::i(add_half, rd, if upper == 0 { ZERO } else { rd }, lower));
        }
        return;
    }
    let rest = number.wrapping_sub(lower);
    build(rd, rest >> rest.trailing_zeros(), add_half, emit);
    emit(Instruction::i(Op::Slli, rd, rd, i64::from(rest.trailing_zeros())));
    if lower != 0 {
        emit(Instruction::i(Op::Addi, rd, rd, lower));
    }
}
