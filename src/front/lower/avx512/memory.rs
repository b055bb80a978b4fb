//! The intrinsics of AVX-512 that load and store.
//!
//! One on a whole vector becomes a plain access, which the optimiser understands. The others touch only some of the
//! bytes, and the rest need not exist. Only an `asm` statement can say that, so they become one.

use crate::diag::Fault;
use crate::front::lower::{Builder, NO_VALUE};
use crate::id::Id;
use crate::ir::{self, Access, AsmOperand, AsmSource, Base, InlineAsm, Op, Sign, Type, Value};
use crate::target::avx512::{Intrinsic, Operand, Recipe, Roles};

fn unaligned(ty: Type) -> Access {
    Access { is_unaligned: true, ..Access::plain(ty) }
}

impl Builder<'_> {
    pub(super) fn transfer_lanes(&mut self, intrinsic: &Intrinsic, roles: Roles<Value>) -> Value {
        let first = roles.sources[0].1;
        match intrinsic.recipe {
            Recipe::Load if intrinsic.mnemonic.is_empty() => {
                self.load(Base::Value(first).into(), unaligned(self.operand_type(intrinsic.result)), Sign::Unsigned)
            }
            Recipe::Store if intrinsic.mnemonic.is_empty() => {
                let (operand, vector) = roles.sources[1];
                self.store(Base::Value(first).into(), vector, unaligned(self.operand_type(operand)));
                NO_VALUE
            }
            Recipe::Load | Recipe::Store => self.transfer_some(intrinsic, roles),
            _ => self.transfer_by_indices(intrinsic, roles),
        }
    }

    /// Moves lanes to or from one place.
    fn transfer_some(&mut self, intrinsic: &Intrinsic, Roles { fallback, mask, sources }: Roles<Value>) -> Value {
        let memory = AsmSource::Memory(Base::Value(sources[0].1).into());
        let mut operands = match sources.get(1) {
            Some(&(_, stored)) => vec![self.asm_operand("+m", Type::Void, memory), self.asm_input("v", stored)],
            None => vec![self.loaded_operand(intrinsic, fallback), self.asm_operand("m", Type::Void, memory)],
        };
        let mut template = format!("{}\t%1, %0", intrinsic.mnemonic);
        if let Some(mask) = mask {
            operands.push(self.mask_operand("Yk", mask));
            template.push_str(if intrinsic.zeroes { "%{%2%}%{z%}" } else { "%{%2%}" });
        }
        self.run_transfer(intrinsic, &template, operands, &[])
    }

    /// A gather or a scatter. It always has a mask, and clears it.
    fn transfer_by_indices(&mut self, intrinsic: &Intrinsic, Roles { fallback, mask, sources }: Roles<Value>) -> Value {
        let mask = mask.unwrap_or_else(|| (Operand::WriteMask(2), self.constant(0xffff, Type::I32)));
        let mask = self.mask_operand("+Yk", mask);
        let values: Vec<Value> = sources.iter().map(|&(_, value)| value).collect();
        let (template, mut operands, address) = match values[..] {
            [indices, base, scale] => {
                // Starting from zeros, it need not wait for what was in the register.
                let start = fallback.unwrap_or_else(|| self.constant(0, self.operand_type(intrinsic.result)));
                let loaded =
                    AsmOperand { constraint: b"+&v"[..].into(), ..self.loaded_operand(intrinsic, Some(start)) };
                ("(%2,%3,%c4), %0%{%1%}", vec![loaded, mask], [base, indices, scale])
            }
            [base, indices, stored, scale] => {
                ("%1, (%2,%3,%c4)%{%0%}", vec![mask, self.asm_input("v", stored)], [base, indices, scale])
            }
            _ => unreachable!("it is one of the two"),
        };
        let [.., scale] = address;
        if matches!(self.out.insts[scale].op, Op::Const(scale) if !matches!(scale, 1 | 2 | 4 | 8)) {
            self.fault.get_or_insert(Fault::new(self.loc, "the scale of this intrinsic must be 1, 2, 4 or 8"));
        }
        operands.extend(["r", "v", "n"].into_iter().zip(address).map(|(letter, value)| self.asm_input(letter, value)));
        self.run_transfer(intrinsic, &format!("{}\t{template}", intrinsic.mnemonic), operands, &["memory"])
    }

    /// Gives what a load leaves in its first operand.
    fn run_transfer(
        &mut self,
        intrinsic: &Intrinsic,
        template: &str,
        operands: Vec<AsmOperand>,
        clobbers: &[&str],
    ) -> Value {
        let outputs = (0..).zip(&operands).filter(|(_, operand)| operand.memory().is_none());
        let outputs = outputs.filter(|(_, operand)| matches!(operand.constraint[0], b'=' | b'+'));
        let outputs: Vec<_> = outputs.map(|(index, operand)| (index, operand.ty.widened())).collect();
        let asm = InlineAsm {
            template: template.as_bytes().into(),
            is_basic: false,
            is_intel: false,
            is_volatile: intrinsic.result == Operand::Void,
            operands,
            clobbers: clobbers.iter().map(|name| name.as_bytes().into()).collect(),
            labels: Vec::new(),
            exits: Vec::new(),
        };
        let id = ir::AsmId::push(&mut self.out.asms, asm);
        self.emit(Op::Asm(id), Type::Void);
        let values: Vec<_> = outputs.into_iter().map(|(index, ty)| self.emit(Op::AsmOutput(index), ty)).collect();
        if intrinsic.result == Operand::Void { NO_VALUE } else { values[0] }
    }

    fn loaded_operand(&self, intrinsic: &Intrinsic, fallback: Option<Value>) -> AsmOperand {
        match fallback {
            Some(fallback) => self.asm_input("+v", fallback),
            None => self.asm_operand("=v", self.operand_type(intrinsic.result), AsmSource::None),
        }
    }

    fn mask_operand(&self, constraint: &str, (operand, mask): (Operand, Value)) -> AsmOperand {
        let Operand::WriteMask(size) = operand else { unreachable!("it is a mask") };
        self.asm_operand(constraint, ir::vector::lane_of_size(size.into()), AsmSource::Value(mask))
    }

    fn asm_input(&self, constraint: &str, value: Value) -> AsmOperand {
        self.asm_operand(constraint, self.out.insts[value].ty, AsmSource::Value(value))
    }

    fn asm_operand(&self, constraint: &str, ty: Type, source: AsmSource) -> AsmOperand {
        AsmOperand::unnamed(constraint, ty, source, self.loc)
    }
}
