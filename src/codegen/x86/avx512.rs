//! Selects the instructions that [`target::avx512`](crate::target::avx512) lists, by their rows.

use smallvec::SmallVec;

use super::Selector;
use super::instruction::Arg::{self, *};
use super::instruction::{Decorated, Instruction, VECTOR, register_size, size_of};
use super::intrinsic::named;
use super::masks::mask_register;
use super::registers::{AX, physical};
use crate::codegen::mir::VReg;
use crate::codegen::operations::FORBIDDEN_BY_CALLER;
use crate::ir::{Avx512, Type, Value};
use crate::isa::x86::{self, Decorations, Mode, Op, Rounding};
use crate::target::avx512::{Form, Operand, Recipe, Roles};

/// `_MM_FROUND_CUR_DIRECTION` and `_MM_FROUND_NO_EXC`.
const CURRENT_DIRECTION: i64 = 4;
const NO_EXCEPTIONS: i64 = 8;

type Args = SmallVec<[Arg; 5]>;

impl Selector<'_> {
    pub(super) fn select_avx512(&mut self, call: &Avx512, ty: Type) -> VReg {
        self.try_avx512(call, ty).unwrap_or_else(|complaint| {
            self.refuse(complaint);
            VReg(0)
        })
    }

    fn try_avx512(&mut self, call: &Avx512, ty: Type) -> Result<VReg, &'static str> {
        let intrinsic = call.id.get();
        let Recipe::Instruction(form) = intrinsic.recipe else { unreachable!("the IR has no other recipe") };
        if self.registers.vector.is_empty() || !self.has(intrinsic.needs) {
            return Err(FORBIDDEN_BY_CALLER);
        }
        let op = named(&intrinsic.mnemonic);
        let Roles { fallback, mask, mut sources } = intrinsic.roles(call.operands());
        let mut decorations = Decorations { zeroes: intrinsic.zeroes, ..Decorations::default() };
        if let Some(&(kind @ (Operand::Rounding | Operand::Exceptions), value)) = sources.last() {
            decorations.rounding = self.rounding(kind, value)?;
            sources.pop();
        }
        let overwritten = if let Form::InPlace(index) = form { Some(sources.remove(index.into()).1) } else { fallback };

        // Mask registers are filled last, since computing an operand may use them.
        let mask = mask.map(|(operand, value)| self.mask(value, mask_size(operand)));
        let overwritten = overwritten.map(|value| self.register(value));
        let mut args = self.evex_sources(&sources)?;
        args.extend(intrinsic.immediate.map(|number| Imm(number.into())));
        decorations.mask = mask.map_or(0, |mask| self.in_mask_register(mask));
        let result_mask = (form == Form::ToMask).then(|| self.take_mask_register());
        let size = register_size(ty);
        let destination = result_mask.map(mask_register).or(overwritten.map(|vreg| Modify(vreg, size)));
        args.insert(0, destination.unwrap_or(Def(size)));

        self.emit_evex(op, args, decorations)?;
        Ok(match result_mask {
            Some(number) => self.comparison_result(number, mask_size(intrinsic.result)),
            None => self.code.newest(),
        })
    }

    /// Computes the operands that are only read. The last vector may be left in memory.
    fn evex_sources(&mut self, sources: &[(Operand, Value)]) -> Result<Args, &'static str> {
        let last_vector = sources.iter().rposition(|(operand, _)| operand.vector_size().is_some());
        let mut args = Args::new();
        for (index, &(operand, value)) in sources.iter().enumerate() {
            let ty = self.type_of(value);
            args.push(match (operand, self.constant(value)) {
                (Operand::Immediate, Some(number)) => Imm(number & 0xff),
                (Operand::Immediate, None) => return Err("this intrinsic needs a constant for its immediate operand"),
                // All counts beyond the width of a lane do the same.
                (Operand::Count, Some(count)) => Imm(u8::try_from(count).unwrap_or(u8::MAX).into()),
                (Operand::Count, None) => Use(self.lanes(Type::V128).in_first_lane(value, Type::I32), VECTOR),
                // An instruction that has one has no other source.
                (Operand::Mask(size), _) => {
                    let mask = self.mask(value, size);
                    mask_register(self.in_mask_register(mask))
                }
                _ if Some(index) == last_vector => self.lanes(ty).source(value).sized(size_of(ty)),
                _ => Use(self.register(value), register_size(ty)),
            });
        }
        Ok(args)
    }

    fn rounding(&self, kind: Operand, value: Value) -> Result<Option<Rounding>, &'static str> {
        const BOTH: i64 = CURRENT_DIRECTION | NO_EXCEPTIONS;
        match (kind, self.constant(value)) {
            (_, Some(CURRENT_DIRECTION)) => Ok(None),
            (Operand::Exceptions, Some(NO_EXCEPTIONS | BOTH)) => Ok(Some(Rounding::Usual)),
            (Operand::Exceptions, _) => {
                Err("this intrinsic needs '_MM_FROUND_CUR_DIRECTION' or '_MM_FROUND_NO_EXC' last")
            }
            (_, Some(mode @ NO_EXCEPTIONS..BOTH)) => Ok(Some(Rounding::Mode((mode - NO_EXCEPTIONS) as u8))),
            _ => {
                Err("this intrinsic needs '_MM_FROUND_CUR_DIRECTION' last, or a rounding mode with '_MM_FROUND_NO_EXC'")
            }
        }
    }

    /// Loads an operand that is in memory first, unless the instruction has a form that reads all of it there.
    fn emit_evex(&mut self, op: Op, mut args: Args, decorations: Decorations) -> Result<(), &'static str> {
        if !self.can_encode(op, &args, decorations) {
            for arg in &mut args {
                if let Mem(_, size) = *arg {
                    *arg = Use(self.compute(Op::Movups, [Def(size), *arg]), size);
                }
            }
            if !self.can_encode(op, &args, decorations) {
                return Err("no instruction does what this intrinsic asks");
            }
        }
        let plain = self.describe_slice(op, &args);
        self.push(Instruction::Decorated(Decorated::new(plain, decorations)));
        Ok(())
    }

    fn can_encode(&self, op: Op, args: &[Arg], decorations: Decorations) -> bool {
        let example = |arg: &Arg| match *arg {
            Use(_, size) | Def(size) | Modify(_, size) => physical(AX, size).into(),
            Fixed(reg) => reg.into(),
            Mem(_, size) => x86::Mem::at(physical(AX, self.word()), 0).sized(size).into(),
            Imm(number) => number.into(),
            Again | Address(_) => unreachable!("no intrinsic has one"),
        };
        let operands: SmallVec<[x86::Operand; 4]> = args.iter().map(example).collect();
        let mode = Mode::of(self.options.target.arch);
        x86::Instruction { decorations, ..x86::Instruction::new(mode, op, &operands) }.has_form()
    }
}

/// The one bit that `_mm_comi_round_ss` gives as an `int` counts as a byte.
fn mask_size(operand: Operand) -> u8 {
    if let Operand::WriteMask(size) | Operand::Mask(size) = operand { size } else { 1 }
}
