//! Calls, and a function's entry and returns. `abi.rs` says what goes where.

use super::Selector;
use super::abi::{Assigner, TWO_WORDS, WORD, va_list};
use super::instruction::Instruction;
use super::registers::{ARGUMENTS, CHAIN, SP, physical, v, x};
use crate::codegen::ThreadGuard;
use crate::codegen::abi::PartList;
use crate::codegen::address::{Addressing, Base, Memory};
use crate::codegen::analysis::Features;
use crate::codegen::call::Locations;
use crate::codegen::memory::Moves;
use crate::codegen::mir::{FrameOffset, Role, VReg};
use crate::codegen::operations::Calls;
use crate::codegen::operations::Integers;
use crate::codegen::select::Place;
use crate::ir::{Call, Type, Value};
use crate::isa::aarch64::names::Names;
use crate::isa::aarch64::register::shapes::X;
use crate::isa::aarch64::system::THREAD_POINTER;
use crate::isa::aarch64::table::{ADD_NUMBER, MRS};

/// What the rest of a function needs to know about its entry.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    result: PartList,
    /// The hidden argument, for a result in memory.
    result_address: Option<VReg>,
    /// For `va_start`: where the general and the vector registers are saved, and the unnamed stack arguments start.
    save_areas: [SaveArea; 2],
    unnamed: i32,
}

#[derive(Clone, Copy, Default)]
struct SaveArea {
    start: FrameOffset,
    size: u32,
}

impl Calls for Selector<'_> {
    fn enter(&mut self) {
        self.machine.tables.clear();
        let function = self.function;
        let mut assigner = Assigner::new(function, &function.signature);
        let locations: Locations = function.parameters.iter().map(|&(passing, _)| assigner.next(passing)).collect();
        self.check_passing(&assigner);
        if function.signature.has_chain && !self.registers.general.contains(CHAIN) {
            self.refuse("a nested function needs 'x9', which '-ffixed' takes");
        }
        let save_areas = match self.analysis.features.contains(Features::VA_START) {
            true => [
                self.save_arguments(assigner.integers_used, Type::I64),
                self.save_arguments(if self.options.sse { assigner.vectors_used } else { ARGUMENTS }, Type::V128),
            ],
            false => Default::default(),
        };
        let result = assigner.handover.result;
        let unnamed = assigner.handover.stack.size as i32;
        let result_address = self.receive_parameters(assigner.handover.hidden, &locations);
        self.machine.entry = Entry { result, result_address, save_areas, unnamed };
    }

    fn va_start(&mut self, list: Value) {
        let Entry { save_areas: [general, vector], unnamed, .. } = self.machine.entry;
        let list = self.pointer(list, 0);
        let list = self.reusable(list);
        let top = |area: SaveArea| Memory::from(area.start).plus(area.size as i32);
        for (member, memory) in [
            (va_list::STACK, Memory::new(Base::Arguments, unnamed)),
            (va_list::GENERAL_TOP, top(general)),
            (va_list::VECTOR_TOP, top(vector)),
        ] {
            let address = self.address_in_register(memory);
            self.store_register(list.plus(member), address, Type::I64);
        }
        for (member, area) in [(va_list::GENERAL_OFFSET, general), (va_list::VECTOR_OFFSET, vector)] {
            let offset = self.integer(-i64::from(area.size), Type::I32);
            self.store_register(list.plus(member), offset, Type::I32);
        }
    }

    fn call(&mut self, _: Value, call: &Call) -> Place {
        let function = self.function;
        let mut assigner = Assigner::new(function, &call.signature);
        let locations: Locations =
            function.arguments_of(call).iter().map(|&(passing, _)| assigner.next(passing)).collect();
        self.check_passing(&assigner);
        self.call_or_jump(call, &locations, assigner.handover)
    }

    fn leave(&mut self, value: Option<Value>) {
        self.return_with(value, self.machine.entry.result, self.machine.entry.result_address);
    }

    fn stack_restore(&mut self, saved: Value) {
        let saved = self.register(saved);
        self.emit(ADD_NUMBER, X, &[physical(SP).into(), saved.into()]);
    }

    fn thread_guard(&mut self) -> VReg {
        let ThreadGuard { register, offset } = &self.options.thread_guard;
        let number = register.as_ref().and_then(|name| Names::SystemRegisters.find(name.as_bytes()));
        if number.is_none() {
            self.refuse("'-mstack-protector-guard-reg' must name a system register");
        }
        let block = self.compute(MRS, Type::I64, &[number.unwrap_or(THREAD_POINTER).into()]);
        self.load_word(Memory::at(block, offset.unwrap_or(0)))
    }

    fn without_signature(&mut self, saved: VReg) -> VReg {
        self.read(saved, self.registers.general);
        let plain = self.write_word(Role::Def, self.registers.general);
        self.push(Instruction::StripSignature);
        plain
    }
}

impl Selector<'_> {
    fn check_passing(&mut self, assigner: &Assigner) {
        self.check_vectors(assigner.uses_vectors());
        if assigner.differs_from_gcc {
            self.refuse("gcc does not pass a vector of one 'long double' as the ABI asks; put it in a struct");
        }
    }

    pub(super) fn check_vectors(&mut self, are_needed: bool) {
        if are_needed && !self.options.sse {
            self.refuse("floating point and vectors need the registers that '-mgeneral-regs-only' or '+nofp' forbids");
        }
    }

    /// No virtual register exists yet, so the arguments are still where they came.
    fn save_arguments(&mut self, first: u8, ty: Type) -> SaveArea {
        let size = u32::from(ARGUMENTS - first) * ty.size();
        // An argument in an even pair of registers is found aligned.
        let padding = size % TWO_WORDS;
        let start = FrameOffset(self.frame.allocate(size + padding, TWO_WORDS).0 + padding as i32);
        for (offset, number) in (0..).step_by(ty.size() as usize).zip(first..ARGUMENTS) {
            let reg = if ty.size() == WORD { x(number) } else { v(number) };
            self.write_memory(Memory::from(start).plus(offset), physical(reg).into(), ty);
        }
        SaveArea { start, size }
    }
}
