//! Inline assembly: evaluates the operands, and stores the outputs.

use super::Builder;
use super::memory::Place;
use super::segment::in_segment;
use crate::diag::Loc;
use crate::front::tree::{Asm, AsmRole, ExprId, LabelId};
use crate::front::types::Qualifiers;
use crate::id::Id;
use crate::ir::{self, Access, AsmOperand, AsmSource, Case, InlineAsm, Op, Sign, Switch, SwitchId, Type};

impl Builder<'_> {
    pub(super) fn asm(&mut self, statement: &Asm) {
        let mut asm = statement.asm.clone();
        let mut outputs = Vec::new();
        for (index, (operand, &(expr, role))) in asm.operands.iter_mut().zip(&statement.operands).enumerate() {
            operand.source = match role {
                AsmRole::Memory => {
                    let address = self.address(expr);
                    self.touch(address, None);
                    operand.segment = self.segment_of(expr);
                    AsmSource::Memory(address)
                }
                AsmRole::Input if self.machine_type(expr) != Type::Void => AsmSource::Value(self.value(expr)),
                _ => {
                    let place = self.operand_place(expr, operand.ty);
                    if role != AsmRole::Input {
                        outputs.push((index as u32, place));
                    }
                    if role == AsmRole::Output { AsmSource::None } else { AsmSource::Value(self.read(place)) }
                }
            };
        }
        if !self.is_live() {
            return;
        }
        let has_exits = !outputs.is_empty() && !asm.labels.is_empty();
        if has_exits {
            turn_labels_into_exits(&mut asm, statement.loc);
        }
        for ((_, block), &label) in asm.labels.iter_mut().zip(&statement.labels) {
            *block = self.target(label.into());
        }
        self.loc = statement.loc;
        let id = ir::AsmId::push(&mut self.out.asms, asm);
        self.emit(Op::Asm(id), Type::Void);
        let values: Vec<_> =
            outputs.iter().map(|&(index, place)| self.emit(Op::AsmOutput(index), place.access.ty.widened())).collect();
        let exit = has_exits.then(|| self.emit(Op::AsmOutput(statement.operands.len() as u32), Type::I32));
        for ((_, place), value) in outputs.into_iter().zip(values) {
            let value = self.extended(value, place.access.ty, place.sign);
            self.write(place, value);
        }
        if statement.labels.is_empty() {
            return;
        }
        let next = self.new_block();
        if let Some(exit) = exit {
            let case = |(number, &label): (i64, &LabelId)| Case {
                low: number,
                high: number,
                target: self.target(label.into()),
            };
            let cases = (1..).zip(&statement.labels).map(case).collect();
            let switch = SwitchId::push(&mut self.out.switches, Switch { cases, default: next });
            self.terminate(Op::Switch(exit, switch));
        }
        self.open(next);
    }

    /// An aggregate that goes in a register is seen as a `ty`.
    fn operand_place(&mut self, expr: ExprId, ty: Type) -> Place {
        if self.machine_type(expr) != Type::Void {
            return self.place(expr);
        }
        let is_volatile = self.body.exprs[expr].ty.has(Qualifiers::VOLATILE);
        let access = Access { is_volatile, is_unaligned: true, ..Access::plain(ty) };
        let access = in_segment(access, self.segment_of(expr));
        Place { address: self.address(expr), access, sign: Sign::Unsigned, bits: None }
    }
}

/// The outputs of an `asm goto` must be stored on every way out. So the statement gets one more output, which says
/// which label it took, and the jump is made after the stores.
fn turn_labels_into_exits(asm: &mut InlineAsm, loc: Loc) {
    asm.exits = asm.labels.drain(..).map(|(name, _)| name).collect();
    asm.is_volatile = true;
    let alternatives = asm.operands[0].constraint.iter().filter(|&&byte| byte == b',').count();
    let constraint = format!("=r{}", ",r".repeat(alternatives));
    asm.operands.push(AsmOperand {
        name: None,
        constraint: constraint.as_bytes().into(),
        register: None,
        is_assigned: false,
        ty: Type::I32,
        source: AsmSource::None,
        segment: None,
        loc,
    });
}
