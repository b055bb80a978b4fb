//! Brings what NASM lets one write into the form that the table has, and makes NASM's choice among encodings.

use super::operand::Written;
use crate::isa::x86::{Class, Instruction, Mismatch, Mode, Op, Operand, Prefixes, RAX, Reg, Size};

pub fn adapt(head: &mut Instruction, written: &mut Written) -> Result<(), Mismatch> {
    let is_accumulator = |register: &Reg| register.number == RAX && register.size() > Some(Size::Byte);
    let has = |class| written.operands.iter().any(|operand| matches!(operand, Operand::Reg(it) if it.class == class));
    // NASM sets REX.W on these, where it makes no difference.
    if matches!(head.op, Op::Extractps | Op::Movmskps | Op::Movmskpd | Op::Pextrw | Op::Pinsrw | Op::Invpcid)
        && has(Class::Qword)
        && !has(Class::Mmx)
    {
        head.prefixes |= Prefixes::REX_W;
    }
    match (head.op, &mut written.operands[..]) {
        _ if written.reach.is_some() => return Err(Mismatch::Operands),
        (_, [Operand::Reg(_)]) if written.is_to => written.operands.push(Reg::st(0).into()),
        (Op::Clzero | Op::Invlpga, [Operand::Reg(address), ..]) if is_accumulator(address) => {
            head.address_size = address.size();
            written.operands.clear();
        }
        (Op::Monitor | Op::Mwait, [Operand::Reg(first), Operand::Reg(_), ..]) if is_accumulator(first) => {
            written.operands.clear();
        }
        (Op::Lea, [_, Operand::Mem(mem)]) => mem.size = None,
        (
            Op::Punpcklbw | Op::Punpcklwd | Op::Punpckldq,
            [Operand::Reg(Reg { class: Class::Mmx, .. }), Operand::Mem(mem)],
        ) => {
            mem.size = mem.size.filter(|&size| size != Size::Qword);
        }
        (Op::Cvtsi2ss | Op::Cvtsi2sd | Op::Vcvtsi2ss | Op::Vcvtsi2sd, [.., Operand::Mem(mem)]) => {
            mem.size = mem.size.or(Some(Size::Dword));
        }
        (Op::Mov, [Operand::Reg(segment), Operand::Mem(mem)] | [Operand::Mem(mem), Operand::Reg(segment)])
            if segment.is_segment() && mem.size == Some(Size::Qword) =>
        {
            head.prefixes |= Prefixes::REX_W;
            mem.size = None;
        }
        (Op::Pinsrb | Op::Vpinsrb, [.., Operand::Reg(source @ Reg { class: Class::Byte, .. }), _]) => {
            source.class = Class::Dword;
        }
        (Op::Sldt | Op::Vpextrd, [Operand::Reg(to @ Reg { class: Class::Qword, .. }), ..]) => to.class = Class::Dword,
        (Op::Rdpid, [Operand::Reg(to @ Reg { class: Class::Dword, .. })]) if head.mode == Mode::Bits64 => {
            to.class = Class::Qword
        }
        (Op::Mov, [Operand::Reg(to), Operand::Imm(_)]) if to.class == Class::Qword && head.mode == Mode::Bits64 => {
            wide_move(head, written);
            return Ok(());
        }
        _ => {}
    }
    size_immediate(head, written)
}

/// `mov` of an immediate to a 64-bit register, which has three lengths.
fn wide_move(head: &mut Instruction, written: &mut Written) {
    let [Operand::Reg(to), Operand::Imm(value)] = &mut written.operands[..] else { return };
    let number = value.constant().filter(|_| !written.is_strict);
    let may_narrow = written.immediate_size != Some(Size::Dword);
    if may_narrow && number.is_some_and(|number| u32::try_from(number).is_ok()) {
        *to = Reg::general(to.number, Size::Dword);
    } else if written.immediate_size.is_none_or(|size| size == Size::Qword)
        && number.is_none_or(|it| i32::try_from(it).is_err())
    {
        head.op = Op::Movabs;
    } else {
        head.immediate_size = written.immediate_size.min(Some(Size::Dword));
    }
}

/// Applies `strict` and the size before an immediate.
fn size_immediate(head: &mut Instruction, written: &Written) -> Result<(), Mismatch> {
    let operand_size = match written.operands[..] {
        [Operand::Imm(_)] if head.op == Op::Push => {
            let is_possible = |&size: &Size| size != Size::Byte && (head.mode, size) != (Mode::Bits64, Size::Dword);
            head.size = written.immediate_size.filter(is_possible);
            head.size.or(Some(head.mode.word()))
        }
        [Operand::Reg(first), .., Operand::Imm(_)] => first.size(),
        [Operand::Mem(first), .., Operand::Imm(_)] => first.size.or(written.immediate_size),
        _ => None,
    };
    let full = operand_size.map(|size| size.min(Size::Dword));
    head.immediate_size = match written.immediate_size {
        Some(Size::Byte) => Some(Size::Byte),
        Some(size) if full.is_some() && Some(size) != full && Some(size) != operand_size => {
            return Err(Mismatch::Sizes);
        }
        Some(Size::Dword) if (head.op, operand_size) == (Op::Imul, Some(Size::Qword)) => full,
        _ if written.is_strict && head.op.has_full_immediate() => full,
        _ => None,
    };
    Ok(())
}
