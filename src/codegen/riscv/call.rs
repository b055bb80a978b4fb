//! Calls, a function's entry and returns, and the operations on its stack frame. `abi.rs` says what goes where.

use super::Selector;
use super::abi::{Assigner, WORD};
use super::instruction::{Instruction, Source};
use super::registers::{ARGUMENTS, T0, a, physical};
use crate::codegen::abi::PartList;
use crate::codegen::address::{Addressing, Base, Memory};
use crate::codegen::analysis::Features;
use crate::codegen::call::Locations;
use crate::codegen::memory::Moves;
use crate::codegen::mir::{Flow, VReg};
use crate::codegen::select::Place;
use crate::ir::{Call, Type, Value};
use crate::isa::riscv::{self, Op, SP};

/// What the rest of a function needs to know about its entry.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    result: PartList,
    /// The hidden argument, for a result in memory.
    result_address: Option<VReg>,
    /// The bytes below the stack arguments in which a variadic function keeps its argument registers.
    pub save_area: u32,
    /// Where the unnamed arguments start, from the stack arguments.
    unnamed: i32,
}

impl Selector<'_> {
    pub(super) fn enter(&mut self) {
        let function = self.function;
        let mut assigner = Assigner::new(self.options, function, &function.signature);
        let locations: Locations = function.parameters.iter().map(|&(passing, _)| assigner.next(passing)).collect();
        let is_variadic = self.analysis.features.contains(Features::VA_START);
        let saved = if is_variadic { assigner.integers_used..ARGUMENTS } else { 0..0 };
        let save_area = saved.len() as u32 * WORD;
        // No virtual register exists yet, so the arguments are still where they came.
        for (offset, number) in (-(save_area as i32)..).step_by(WORD as usize).zip(saved) {
            self.write_memory(Op::Sd, Memory::new(Base::Arguments, offset), Source::Fixed(physical(a(number))));
        }
        let (result, unnamed) = (assigner.result, assigner.stack.size as i32 - save_area as i32);
        let result_address = self.receive_parameters(assigner.hidden, &locations);
        self.machine.entry = Entry { result, result_address, save_area, unnamed };
    }

    pub(super) fn va_start(&mut self, list: Value) {
        let list = self.pointer(list, 0);
        let unnamed = self.address_in_register(Memory::new(Base::Arguments, self.machine.entry.unnamed));
        self.store_register(list, unnamed, Type::I64);
    }

    pub(super) fn call(&mut self, call: &Call) -> Place {
        let function = self.function;
        let mut assigner = Assigner::new(self.options, function, &call.signature);
        let locations: Locations =
            function.arguments_of(call).iter().map(|&(passing, _)| assigner.next(passing)).collect();
        let mut site = self.pass_arguments(call, assigner.hidden, &locations, &mut assigner.stack);
        if call.is_tail && self.code.is_global && assigner.stack.size == 0 && assigner.hidden.is_none() {
            let destination = self.destination_of(call.callee, &mut site.carried, self.registers.callee_saved | T0);
            self.push(Instruction::TailCall(destination));
            self.code.mark_exit(Flow::Away, &[]);
            return Place::Nowhere;
        }
        self.frame.note_call(assigner.stack.size, assigner.stack.align);
        let destination = self.destination_of(call.callee, &mut site.carried, T0.into());
        self.finish_call(Instruction::Call(destination), call, &assigner.result, site)
    }

    pub(super) fn leave(&mut self, value: Option<Value>) {
        self.demand_result(value, self.machine.entry.result, self.machine.entry.result_address);
        self.push(Instruction::Return);
    }

    pub(super) fn stack_restore(&mut self, saved: Value) {
        self.frame.is_dynamic = true;
        let saved = self.source(saved);
        self.emit(riscv::Instruction::i(Op::Addi, SP, SP, 0), saved);
    }
}
