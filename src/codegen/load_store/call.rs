//! Calls and returns, once a target's classifier has said what goes where.

use super::{Destination, LoadStore, Op};
use crate::codegen::abi::{Carrier, Location, PartList, StackArguments};
use crate::codegen::address::Addressing;
use crate::codegen::address::Memory;
use crate::codegen::call::Carried;
use crate::codegen::memory::Moves;
use crate::codegen::mir::{Flow, RegSet, VReg};
use crate::codegen::operations::Integers;
use crate::codegen::select::{Place, Selector};
use crate::ir::{Call, Callee, Value};

/// What a classifier finds out about a call, besides the location of each argument.
#[derive(Clone, Copy, Default)]
pub struct Handover {
    pub stack: StackArguments,
    /// Empty for a result in memory.
    pub result: PartList,
    /// Where the address of a result in memory goes.
    pub hidden: Option<Carrier>,
}

impl<T, M: LoadStore<Op = Op<T>>> Selector<'_, M>
where
    Self: Moves + Integers,
{
    /// A call in tail position becomes a jump if it needs nothing of the frame.
    pub fn call_or_jump(&mut self, call: &Call, locations: &[Location], handover: Handover) -> Place {
        let Handover { mut stack, result, hidden } = handover;
        let mut site = self.pass_arguments(call, hidden, locations, &mut stack);
        if call.is_tail && self.code.is_global && stack.size == 0 && hidden.is_none() {
            let excluded = self.registers.callee_saved | M::UNFIT_FOR_CALLEES;
            let destination = self.destination_of(call.callee, &mut site.carried, excluded);
            self.push(Op::TailCall(destination));
            self.code.end_block(Flow::Away, &[]);
            return Place::Nowhere;
        }
        self.frame.note_call(stack.size, stack.align);
        let destination = self.destination_of(call.callee, &mut site.carried, M::UNFIT_FOR_CALLEES);
        self.finish_call(Op::Call(destination), call, &result, site)
    }

    /// States the uses of a call. A pointer to the callee is in none of the `excluded` registers.
    fn destination_of(&mut self, callee: Callee, carried: &mut Carried, excluded: RegSet) -> Destination {
        let demanded = self.clear_the_way(carried);
        let pointer = match callee {
            Callee::Direct(symbol) if self.options.calls_through_got(symbol) => {
                let memory = self.symbol_address(symbol);
                self.address_in_register(memory)
            }
            Callee::Direct(symbol) => {
                self.target(symbol);
                self.demand(carried);
                return Destination::Symbol(symbol.id);
            }
            Callee::Helper(name) => {
                self.demand(carried);
                return Destination::Helper(name);
            }
            Callee::Indirect(pointer) => self.register(pointer),
        };
        let pointer = self.clear_of(pointer, demanded | excluded);
        self.demand(carried);
        Destination::Register(self.read(pointer, self.registers.general - excluded - demanded))
    }

    /// Adds a return, whose result goes to `address` if there is one, and otherwise in `parts`.
    pub fn return_with(&mut self, value: Option<Value>, parts: PartList, address: Option<VReg>) {
        let passing = self.function.signature.result;
        let mut carried = Carried::new();
        match (value, address) {
            (Some(value), Some(address)) => self.pass_in_memory(Memory::at(address, 0), value, passing),
            (Some(value), None) => self.carry(value, passing, &parts, &mut carried),
            (None, _) => {}
        }
        self.clear_the_way(&mut carried);
        self.demand(&carried);
        self.push(Op::Return);
    }
}
