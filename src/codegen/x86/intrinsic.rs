//! Selects the instructions that [`target::intrinsics`](crate::target::intrinsics) lists, by their rows.

use smallvec::SmallVec;

use super::Selector;
use super::condition::Flags;
use super::instruction::Arg::{self, *};
use super::instruction::{Instruction, VECTOR, size_of};
use super::registers::{AX, CX, DX, xmm};
use super::vector::Source;
use crate::codegen::mir::{Role, VReg, Width};
use crate::codegen::operations::FORBIDDEN_BY_CALLER;
use crate::ir::{Intrinsic, Type};
use crate::isa::x86::{Condition, Op, Size};
use crate::target::intrinsics::{Form, Shape};

/// The instruction, and the condition in its name if its flags are the result.
fn decode(intrinsic: &Intrinsic) -> (Op, Option<Condition>) {
    let name = intrinsic.id.name();
    let (mnemonic, suffix) = name.split_once('_').unwrap_or((name, ""));
    (named(mnemonic), Condition::from_name(suffix.as_bytes()))
}

pub fn named(mnemonic: &str) -> Op {
    Op::all().find(|op| op.name().eq_ignore_ascii_case(mnemonic)).expect("an intrinsic names its instruction")
}

pub fn gives_flags(intrinsic: &Intrinsic) -> bool {
    matches!(intrinsic.id.family().form, Form::Test | Form::Strings) && decode(intrinsic).1.is_some()
}

impl Selector<'_> {
    pub(super) fn select_intrinsic(&mut self, intrinsic: &Intrinsic, ty: Type) -> VReg {
        if gives_flags(intrinsic) {
            let flags = self.intrinsic_flags(intrinsic);
            return self.read_flags(flags);
        }
        let op = decode(intrinsic).0;
        let Some(mut args) = self.intrinsic_args(intrinsic) else { return VReg(0) };
        match (intrinsic.id.family().form, &args[..]) {
            (Form::InPlace, &[Use(first, size), ..]) => args[0] = Modify(first, size),
            (Form::WithXmm0, &[Use(left, _), right, Use(third, _)]) => {
                let right = match right {
                    Use(vreg, _) => Source::Register(vreg),
                    Mem(memory, _) => Source::Memory(memory),
                    _ => unreachable!("it is a vector"),
                };
                return self.lanes(ty).with_third(op, left.into(), right, third.into());
            }
            (Form::Strings, _) => return self.compare_strings(op, &args),
            _ => args.insert(0, Def(size_of(ty))),
        }
        self.emit_slice(op, &args);
        self.code.newest()
    }

    /// Runs an instruction whose flags are the result.
    pub(super) fn intrinsic_flags(&mut self, intrinsic: &Intrinsic) -> Flags {
        let (op, condition) = decode(intrinsic);
        match self.intrinsic_args(intrinsic) {
            Some(args) if intrinsic.id.family().form == Form::Strings => _ = self.compare_strings(op, &args),
            Some(args) => self.emit_slice(op, &args),
            None => {}
        }
        Flags::When(condition.expect("its name has one"))
    }

    /// Computes the operands. `None` if the instruction is refused.
    fn intrinsic_args(&mut self, intrinsic: &Intrinsic) -> Option<SmallVec<[Arg; 5]>> {
        let family = intrinsic.id.family();
        let lacks_registers = family.operands[0].is_vector() && self.registers.vector.is_empty();
        if lacks_registers || !self.has(family.needs(intrinsic.is_wide)) {
            self.refuse(FORBIDDEN_BY_CALLER);
            return None;
        }
        let last_vector = family.operands.iter().rposition(|shape| shape.is_vector());
        let in_memory = match family.form {
            _ if !family.reads_memory => None,
            Form::WithXmm0 => Some(1),
            Form::InPlace => last_vector.filter(|&index| index > 0),
            _ => last_vector,
        };
        let mut args = SmallVec::new();
        for (index, (&operand, &shape)) in intrinsic.operands().iter().zip(family.operands).enumerate() {
            let ty = self.type_of(operand);
            args.push(match (shape, self.constant(operand)) {
                (Shape::Immediate, Some(number)) => Imm(number & 0xff),
                (Shape::Immediate, None) => {
                    self.refuse("this intrinsic needs a constant for its immediate operand");
                    return None;
                }
                (Shape::Char, _) => Use(self.register(operand), Size::Byte),
                (Shape::Short, _) => Use(self.register(operand), Size::Word),
                _ if Some(index) == in_memory => self.lanes(ty).source(operand).sized(size_of(ty)),
                _ => Use(self.register(operand), size_of(ty)),
            });
        }
        Some(args)
    }

    /// Gives the index or the mask that the instruction leaves.
    fn compare_strings(&mut self, op: Op, args: &[Arg]) -> VReg {
        let &[left, right, mode, ref lengths @ ..] = args else { unreachable!("it has three operands at least") };
        for (length, reg) in lengths.iter().zip([AX, DX]) {
            let &Use(length, _) = length else { unreachable!("it is an integer") };
            self.code.read_in(length, reg);
        }
        let plain = self.describe(op, [left, right, mode]);
        let result = match op {
            Op::Pcmpistrm | Op::Pcmpestrm => self.code.write(Role::Def, xmm(0), Width::holding(VECTOR as u32)),
            _ => self.code.write(Role::Def, CX, Width::Bytes4),
        };
        self.push(Instruction::Plain(plain));
        result
    }
}
