//! What inlining needs at every level: a callee's slots and tables, copied into its caller.

use std::ops::Range;

use super::{
    Access, Address, AggregateId, AsmId, AsmSource, Base, Call, CallId, Function, Op, Passing, Slot, SlotId, SwitchId,
    Value,
};
use crate::id::Id;

impl Function {
    /// Whether a call passes what `callee` takes. Without a prototype, it need not.
    pub fn call_fits(&self, call: &Call, callee: &Self) -> bool {
        let agree = |given: Passing, taken: Passing| match (given, taken) {
            (Passing::Scalar(a, _), Passing::Scalar(b, _)) => a.widened() == b.widened(),
            (Passing::Aggregate(a), Passing::Aggregate(b)) => self.aggregates[a].size == callee.aggregates[b].size,
            _ => given == taken,
        };
        let arguments = self.arguments_of(call);
        let has_enough = match callee.signature.named {
            Some(_) => arguments.len() >= callee.parameters.len(),
            None => arguments.len() == callee.parameters.len(),
        };
        has_enough
            && agree(call.signature.result, callee.signature.result)
            && call.signature.has_chain == callee.signature.has_chain
            && arguments.iter().zip(&callee.parameters).all(|(given, taken)| agree(given.0, taken.0))
    }

    /// Whether its code can stand in another function. `ops` are its instructions.
    pub fn can_be_inlined(&self, mut ops: impl Iterator<Item = Op>) -> bool {
        !self.calls_returns_twice
            && self.blocks.iter().all(|block| block.symbol.is_none())
            && !ops.any(|op| matches!(op, Op::VaStart(_)))
    }
}

impl Op {
    /// Whether it means something else once it is inlined, so that only `always_inline` may move it.
    pub fn is_bound_to_frame(&self) -> bool {
        matches!(self, Self::Alloca { .. } | Self::FrameAddress(_) | Self::ReturnAddress(_))
    }
}

/// One copy of a callee in a caller. Slots keep their order, from the given first one on.
#[derive(Clone, Copy)]
pub struct Import<'a> {
    pub callee: &'a Function,
    pub first_slot: u32,
    /// The callee's slots that are copied, in order, unless all are.
    chosen_slots: Option<&'a [SlotId]>,
}

impl<'a> Import<'a> {
    /// `scope` gives the range in the caller of each slot's range in the callee.
    pub fn new(caller: &mut Function, callee: &'a Function, scope: impl Fn(&Range<u32>) -> Range<u32>) -> Self {
        let first_slot = caller.slots.len() as u32;
        caller.slots.extend(callee.slots.iter().map(|slot| Slot { live: scope(&slot.live), ..slot.clone() }));
        Self { callee, first_slot, chosen_slots: None }
    }

    /// The same, for code that uses only these slots.
    pub fn of_slots(
        caller: &mut Function,
        callee: &'a Function,
        slots: &'a [SlotId],
        scope: impl Fn(&Range<u32>) -> Range<u32>,
    ) -> Self {
        let first_slot = caller.slots.len() as u32;
        let chosen = slots.iter().map(|&slot| &callee.slots[slot]);
        caller.slots.extend(chosen.map(|slot| Slot { live: scope(&slot.live), ..slot.clone() }));
        Self { callee, first_slot, chosen_slots: Some(slots) }
    }

    pub fn slot(self, slot: SlotId) -> SlotId {
        let index = match self.chosen_slots {
            Some(slots) => slots.binary_search(&slot).expect("it was chosen") as u32,
            None => slot.0,
        };
        SlotId(self.first_slot + index)
    }

    fn address(self, address: Address) -> Address {
        match address.base {
            Base::Slot(slot) => Address { base: Base::Slot(self.slot(slot)), ..address },
            _ => address,
        }
    }

    fn passing(self, caller: &mut Function, passing: Passing) -> Passing {
        match passing {
            Passing::Aggregate(id) => {
                Passing::Aggregate(AggregateId::push(&mut caller.aggregates, self.callee.aggregates[id].clone()))
            }
            _ => passing,
        }
    }

    /// What puts an argument or result, passed as the callee says, in a slot of the caller.
    pub fn transfer(self, slot: SlotId, value: Value, passing: Passing, address: impl FnOnce(Op) -> Value) -> Op {
        let place = Base::Slot(slot).into();
        match passing {
            Passing::Scalar(ty, _) => Op::Store { to: place, value, access: Access::plain(ty) },
            Passing::Aggregate(id) => {
                let size = self.callee.aggregates[id].size;
                Op::Copy { to: address(Op::Address(place)), from: value, size, align: 1 }
            }
            Passing::Void => unreachable!("it has a value"),
        }
    }

    /// Copies what an operation keeps in the callee's tables, and renumbers all in it but values, blocks, phis and
    /// wide constants.
    pub fn op(self, caller: &mut Function, mut op: Op) -> Op {
        match &mut op {
            Op::Address(address) | Op::Load { from: address, .. } | Op::Store { to: address, .. } => {
                *address = self.address(*address)
            }
            Op::VaArg { passing, into, .. } => {
                *passing = self.passing(caller, *passing);
                *into = into.map(|slot| self.slot(slot));
            }
            Op::Switch(_, id) => *id = SwitchId::push(&mut caller.switches, self.callee.switches[*id].clone()),
            Op::Asm(id) => {
                let mut asm = self.callee.asms[*id].clone();
                for operand in &mut asm.operands {
                    if let AsmSource::Memory(address) = &mut operand.source {
                        *address = self.address(*address);
                    }
                }
                *id = AsmId::push(&mut caller.asms, asm);
            }
            Op::Call(id) => {
                let mut call = self.callee.calls[*id].clone();
                let start = caller.arguments.len() as u32;
                for &(passing, value) in self.callee.arguments_of(&call) {
                    let passing = self.passing(caller, passing);
                    caller.arguments.push((passing, value));
                }
                call.arguments = start..caller.arguments.len() as u32;
                call.signature.result = self.passing(caller, call.signature.result);
                call.result = call.result.map(|slot| self.slot(slot));
                *id = CallId::push(&mut caller.calls, call);
            }
            _ => {}
        }
        op
    }
}
