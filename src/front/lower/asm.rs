//! Inline assembly: evaluates the operands, and stores the outputs.

use super::Builder;
use super::memory::Place;
use crate::front::tree::{Asm, AsmRole, ExprId};
use crate::front::types::Qualifiers;
use crate::id::Id;
use crate::ir::{self, Access, AsmSource, Op, Sign, Type};

impl Builder<'_> {
    pub(super) fn asm(&mut self, statement: &Asm) {
        let (mut asm, mut outputs) = (statement.asm.clone(), Vec::new());
        for (index, (operand, &(expr, role))) in asm.operands.iter_mut().zip(&statement.operands).enumerate() {
            operand.source = match role {
                AsmRole::Memory => {
                    let address = self.address(expr);
                    self.touch(address, None);
                    AsmSource::Memory(address)
                }
                AsmRole::Input if self.machine_type(expr) != Type::Void => AsmSource::Value(self.value(expr)),
                _ => {
                    let place = self.operand_place(expr, operand.ty);
                    outputs.extend((role != AsmRole::Input).then_some((index as u32, place)));
                    if role == AsmRole::Output { AsmSource::None } else { AsmSource::Value(self.read(place)) }
                }
            };
        }
        if !self.is_live() {
            return;
        }
        for (target, &label) in asm.labels.iter_mut().zip(&statement.labels) {
            target.1 = self.target(label.into());
        }
        self.loc = statement.loc;
        let id = ir::AsmId::push(&mut self.out.asms, asm);
        self.emit(Op::Asm(id), Type::Void);
        let values: Vec<_> =
            outputs.iter().map(|&(index, place)| self.emit(Op::AsmOutput(index), place.access.ty.widened())).collect();
        if !statement.labels.is_empty() {
            let next = self.new_block();
            self.open(next);
        }
        for ((_, place), value) in outputs.into_iter().zip(values) {
            let value = self.extended(value, place.access.ty, place.sign);
            self.write(place, value);
        }
    }

    /// An aggregate that goes in a register is seen as a `ty`.
    fn operand_place(&mut self, expr: ExprId, ty: Type) -> Place {
        if self.machine_type(expr) != Type::Void {
            return self.place(expr);
        }
        let is_volatile = self.body.exprs[expr].ty.has(Qualifiers::VOLATILE);
        let access = Access { is_volatile, is_unaligned: true, ..Access::plain(ty) };
        Place { address: self.address(expr), access, sign: Sign::Unsigned, bits: None }
    }
}
