//! Takes the parameters from the functions that no ordinary call enters: naked ones, and x86's interrupt handlers.

use super::Context;
use super::rewriter::{Rewriter, rewrite};
use crate::diag::Fault;
use crate::ir::{Access, Address, Base, BinaryOp, Function, Op, Role, Sign, Slot, SlotId, Type};

/// The end of a naked function is never reached, since its `asm` must leave it.
pub fn strip_naked(function: &mut Function, context: Context) -> Result<(), Fault> {
    for (_, slot) in std::mem::take(&mut function.parameters) {
        if let Some(inst) = function.insts.iter().find(|inst| names_slot(function, inst.op, slot)) {
            return Err(Fault::new(inst.loc, "only its 'asm' text can reach the parameters of a naked function"));
        }
        function.slots[slot] = Slot { align: 1, ..Slot::default() };
    }
    rewrite(function, context, |out, op| matches!(op, Op::Return(_)).then(|| out.emit(Op::Unreachable, Type::Void)));
    Ok(())
}

fn names_slot(function: &Function, op: Op, slot: SlotId) -> bool {
    let is_slot = |address: Address| address.base == Base::Slot(slot);
    match op {
        Op::Address(address) | Op::Load { from: address, .. } | Op::Store { to: address, .. } => is_slot(address),
        Op::Asm(asm) => function.asms[asm].operands.iter().any(|operand| operand.memory().is_some_and(is_slot)),
        _ => false,
    }
}

/// Where a call leaves its return address, the processor leaves any error code, and then the state to return to.
pub fn fetch_processor_state(function: &mut Function, context: Context) {
    let parameters: Vec<_> = std::mem::take(&mut function.parameters).into_iter().map(|(_, slot)| slot).collect();
    let has_error_code = function.boundary.role == Role::Exception;
    let mut is_entry = true;
    rewrite(function, context, |out, op| {
        std::mem::take(&mut is_entry).then(|| {
            let label = out.emit(op, Type::Void);
            let word = out.word.size() as i32;
            let frame = out.emit(Op::FrameAddress(0), out.word);
            let above_frame = |words: i32| Address { base: Base::Value(frame), offset: words * word };
            let distance = out.constant((word * (1 + i32::from(has_error_code))).into(), out.word);
            set_parameter(out, parameters[0], Op::Binary(BinaryOp::Add, frame, distance));
            if has_error_code {
                let access = Access::plain(out.word);
                set_parameter(out, parameters[1], Op::Load { from: above_frame(1), access, sign: Sign::Unsigned });
            }
            label
        })
    });
}

fn set_parameter(out: &mut Rewriter, slot: SlotId, source: Op) {
    let value = out.emit(source, out.word);
    out.emit(Op::Store { to: Base::Slot(slot).into(), value, access: Access::plain(out.word) }, Type::Void);
}
