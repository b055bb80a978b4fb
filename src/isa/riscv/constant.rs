//! The instructions behind `li`.

use super::immediate::split;
use super::{Instruction, Op, Reg, ZERO};

/// Gives `emit` instructions that leave `number` in `rd` and touch no other register. They are those of GNU as.
pub fn load_constant(rd: Reg, number: i64, emit: &mut impl FnMut(Instruction)) {
    match split(number) {
        (_, lower) if lower == number => emit(Instruction::i(Op::Addi, rd, ZERO, number)),
        _ => build(rd, number, emit),
    }
}

fn build(rd: Reg, number: i64, emit: &mut impl FnMut(Instruction)) {
    let (upper, lower) = split(number);
    if i32::try_from(number).is_ok() {
        if upper != 0 {
            emit(Instruction::u(Op::Lui, rd, upper));
        }
        if lower != 0 || upper == 0 {
            emit(Instruction::i(Op::Addiw, rd, if upper == 0 { ZERO } else { rd }, lower));
        }
        return;
    }
    let rest = number.wrapping_sub(lower);
    build(rd, rest >> rest.trailing_zeros(), emit);
    emit(Instruction::i(Op::Slli, rd, rd, i64::from(rest.trailing_zeros())));
    if lower != 0 {
        emit(Instruction::i(Op::Addi, rd, rd, lower));
    }
}
