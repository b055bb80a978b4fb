//! Calls, a function's entry and returns, and the operations on its stack frame. `abi.rs` says what goes where.

use super::abi::Assigner;
use super::instruction::Source;
use super::memory::store_of;
use super::registers::{ARGUMENTS, a, physical};
use super::{Riscv, Selector};
use crate::codegen::ThreadGuard;
use crate::codegen::abi::PartList;
use crate::codegen::address::{Addressing, Base, Memory};
use crate::codegen::analysis::Features;
use crate::codegen::call::Locations;
use crate::codegen::inline_asm::{Dialect, Named};
use crate::codegen::memory::Moves;
use crate::codegen::mir::{RegSet, VReg};
use crate::codegen::operations::Calls;
use crate::codegen::select::{Machine, Place};
use crate::ir::{Call, Value};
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

impl Calls for Selector<'_> {
    fn enter(&mut self) {
        self.machine.farthest = 0;
        let function = self.function;
        let mut assigner = Assigner::new(self.options, function, &function.signature);
        let locations: Locations = function.parameters.iter().map(|&(passing, _)| assigner.next(passing)).collect();
        let is_variadic = self.analysis.features.contains(Features::VA_START);
        let saved = if is_variadic { assigner.integers_used..ARGUMENTS } else { 0..0 };
        let word = self.word();
        let save_area = saved.len() as u32 * word.size();
        // No virtual register exists yet, so the arguments are still where they came.
        for (offset, number) in (-(save_area as i32)..).step_by(word.size() as usize).zip(saved) {
            self.write_memory(store_of(word), Memory::new(Base::Arguments, offset), Source::Fixed(physical(a(number))));
        }
        let result = assigner.handover.result;
        let unnamed = assigner.handover.stack.size as i32 - save_area as i32;
        let result_address = self.receive_parameters(assigner.handover.hidden, &locations);
        self.machine.entry = Entry { result, result_address, save_area, unnamed };
    }

    fn va_start(&mut self, list: Value) {
        let list = self.pointer(list, 0);
        let unnamed = self.address_in_register(Memory::new(Base::Arguments, self.machine.entry.unnamed));
        self.store_register(list, unnamed, self.word());
    }

    fn call(&mut self, _: Value, call: &Call) -> Place {
        let function = self.function;
        let mut assigner = Assigner::new(self.options, function, &call.signature);
        let locations: Locations =
            function.arguments_of(call).iter().map(|&(passing, _)| assigner.next(passing)).collect();
        self.call_or_jump(call, &locations, assigner.handover)
    }

    fn leave(&mut self, value: Option<Value>) {
        self.return_with(value, self.machine.entry.result, self.machine.entry.result_address);
    }

    fn stack_restore(&mut self, saved: Value) {
        let saved = self.source(saved);
        self.emit(riscv::Instruction::i(Op::Addi, SP, SP, 0), saved);
    }

    fn thread_guard(&mut self) -> VReg {
        let ThreadGuard { register, offset } = &self.options.thread_guard;
        let reg = match register.as_ref().and_then(|name| Riscv::named(name.as_bytes())) {
            Some(Named::Dedicated(reg)) => reg,
            Some(Named::Register(reg)) if RegSet(self.options.fixed_registers).contains(reg) => reg,
            _ => {
                self.refuse("'-mstack-protector-guard-reg' must name 'tp', 'gp' or a fixed register");
                Riscv::STACK_POINTER
            }
        };
        let block = self.copy_of(reg);
        self.load_word(Memory::at(block, offset.unwrap_or(0)))
    }
}
