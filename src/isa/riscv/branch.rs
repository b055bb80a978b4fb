//! What layout needs to know about RISC-V: the lengths of a jump, and padding that does nothing.

use super::immediate::split;
use super::{Immediate, Instruction, Op, Reg, ZERO};
use crate::diag::Loc;
use crate::isa::{Buffer, Field, Fixup, Value};
use crate::target::riscv::Extensions;

/// `j` or a conditional branch, whose length waits for layout.
///
/// A branch that does not reach becomes the opposite branch over a `jal`, and a `jal` becomes `auipc` and `jalr`.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// `Jal` stands for `j`.
    pub op: Op,
    pub compared: [Reg; 2],
    /// Without one, it reaches no further than `jal` does.
    pub scratch: Option<Reg>,
    pub extensions: Extensions,
}

impl Branch {
    pub fn instruction(self, target: Value) -> Instruction {
        Instruction { value: target, ..Instruction::r(self.op, ZERO, self.compared[0], self.compared[1]) }
    }

    pub fn shortest_size(self) -> u64 {
        if self.instruction(0.into()).compress(self.extensions).is_some() { 2 } else { 4 }
    }

    /// The size of the opposite branch.
    fn guard_size(self) -> u64 {
        if self.op == Op::Jal { 0 } else { self.shortest_size() }
    }

    /// The size that reaches `distance` from its own start, or else a target that the linker will find.
    pub fn size(self, distance: Option<i64>) -> u64 {
        let reaches = |immediate: Immediate, from: u64| {
            distance.is_some_and(|distance| immediate.encode(distance.wrapping_sub(from as i64) & !1).is_some())
        };
        let (short, usual) =
            if self.op == Op::Jal { (Immediate::Cj, Immediate::J) } else { (Immediate::Cb, Immediate::B) };
        if reaches(short, 0) {
            self.shortest_size()
        } else if reaches(usual, 0) {
            4
        } else {
            let guard = self.guard_size();
            guard + if self.scratch.is_none() || reaches(Immediate::J, guard) { 4 } else { 8 }
        }
    }

    /// Writes the form that has `size` bytes. What the `distance` does not settle is left to a fixup.
    pub fn write(self, size: u64, distance: Option<i64>, target: Value, loc: Loc, out: &mut Buffer) {
        let guard = if size > 4 { self.guard_size() } else { 0 };
        let mut jump = self.instruction(target);
        if guard != 0 {
            Self { op: self.op.opposite(), ..self }.write(guard, Some(size as i64), target, loc, out);
            jump = Instruction::u(Op::Jal, ZERO, target);
        }
        let distance = distance.map(|distance| distance - guard as i64);
        if let (8, Some(scratch)) = (size - guard, self.scratch) {
            return call(ZERO, scratch, distance.map_or(target, Value::from), loc, out);
        }
        let form = if size == 2 { &jump.op.compressed_forms()[0] } else { jump.op.form() };
        let direct =
            distance.and_then(|distance| form.write(&Instruction { value: distance.into(), ..jump }, loc, out));
        direct.or_else(|| form.write(&jump, loc, out)).expect("a jump takes any symbol");
    }
}

impl Op {
    pub fn is_conditional_branch(self) -> bool {
        self.form().immediate() == Some(Immediate::B)
    }

    /// The branch that is taken when this one is not.
    pub fn opposite(self) -> Self {
        super::table::FORMS[Self::Beq as usize + ((self as usize - Self::Beq as usize) ^ 1)].op
    }
}

pub const CALL_SIZE: u64 = 8;

/// `auipc` and `jalr`, to a symbol or over a distance.
pub fn call(link: Reg, scratch: Reg, target: Value, loc: Loc, out: &mut Buffer) {
    let distance = target.constant();
    if distance.is_none() {
        let field = Field::riscv(Immediate::Call, CALL_SIZE as u8);
        out.fixups.push(Fixup { offset: out.data.len(), field, value: target, loc });
    }
    let (upper, lower) = split(distance.unwrap_or(0));
    for instruction in [Instruction::u(Op::Auipc, scratch, upper), Instruction::i(Op::Jalr, link, scratch, lower)] {
        instruction.op.form().write(&instruction, loc, out).expect("the registers are integer ones");
    }
}

/// Appends `count` bytes that execute as nothing, after a zero if data has left an odd address.
pub fn write_nops(count: usize, out: &mut Vec<u8>) {
    out.extend(&[0][..count & 1]);
    out.extend(&Op::Addi.compressed_forms()[0].bits.to_le_bytes()[..count & 2]);
    out.extend(Op::Addi.form().bits.to_le_bytes().repeat(count / 4));
}
