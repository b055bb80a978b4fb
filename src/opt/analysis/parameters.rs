//! Where a function reads its parameters.

use crate::ir::{Address, Base, Op, Passing, SlotId, Value};
use crate::opt::graph::Graph;

impl Graph {
    /// For each parameter, the loads that read it. `None` for one that is not a scalar, or that lives in memory.
    /// The slot of any other is never written: see `Graph::receive_parameters`.
    pub fn parameter_loads(&self) -> Vec<Option<Vec<Value>>> {
        let parameters = &self.function.parameters;
        let is_variable = |&(passing, slot): &(Passing, SlotId)| matches!(passing, Passing::Scalar(ty, _) if self.function.slots[slot].scalar == Some(ty));
        let mut loads: Vec<_> = parameters.iter().map(|parameter| is_variable(parameter).then(Vec::new)).collect();
        let index_of = |slot: SlotId| parameters.iter().position(|&(_, other)| other == slot);
        for value in self.instructions() {
            match self[value].op {
                Op::Load { from: Address { base: Base::Slot(slot), .. }, .. } if let Some(index) = index_of(slot) => {
                    if let Some(loads) = &mut loads[index] {
                        loads.push(value);
                    }
                }
                Op::Store { to: Address { base: Base::Slot(slot), .. }, .. } if let Some(index) = index_of(slot) => {
                    loads[index] = None;
                }
                _ => {}
            }
        }
        loads
    }

    /// If the load of a parameter is narrow, the operation that gives its result for an argument.
    pub fn narrowing(&self, load: Value, argument: Value) -> Option<Op> {
        let Op::Load { access, sign, .. } = self[load].op else { unreachable!("it is a load") };
        (access.ty != self[load].ty).then_some(Op::Extend { value: argument, from: access.ty, sign })
    }
}
