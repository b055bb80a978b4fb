//! Calls, a function's entry and returns, and the operations on its stack frame. `abi.rs` says what goes where.

use std::sync::Arc;

use super::Selector;
use super::abi::{Assigner, INTEGER_ARGUMENTS, MICROSOFT_ARGUMENTS, Returned, VECTOR_ARGUMENTS, va_list};
use super::condition::Flags;
use super::instruction::Arg::*;
use super::instruction::{Instruction, Plain, Purpose, VECTOR};
use super::registers::{AX, BX, CX, DI, DX, R11, SP, is_vector, physical, xmm};
use crate::codegen::abi::Location;
use crate::codegen::address::{Addressing, Base, Memory};
use crate::codegen::analysis::Features;
use crate::codegen::call::{Carried, Locations, Site};
use crate::codegen::call_sites::is_resuming;
use crate::codegen::memory::Moves;
use crate::codegen::mir::{Flow, FrameOffset, Role, VReg};
use crate::codegen::operations::{Calls, FORBIDDEN_BY_CALLER};
use crate::codegen::select::Place;
use crate::codegen::{CodeModel, Conventions, Position, ThreadGuard};
use crate::ir::{self, Aggregate, Call, CallStyle, Callee, Passing, Segment, Signature, Thunk, Type, Value};
use crate::isa::Modifier;
use crate::isa::x86::Op::{self, Fld, Fldz, Mov, Movups, Sub, Test};
use crate::isa::x86::{Condition, Size};
use crate::target::x86::{Extensions, VectorRegisters};

/// What the rest of a function needs to know about its entry.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    result: Returned,
    /// The hidden argument, for a result in memory.
    result_address: Option<VReg>,
    /// The bytes of arguments that returning pops.
    pub popped: u32,
    named: NamedParameters,
    /// Where a variadic x86-64 function keeps its argument registers.
    save_area: FrameOffset,
}

impl Entry {
    pub fn results_on_x87(&self) -> u8 {
        if let Returned::X87(count) = self.result { count } else { 0 }
    }

    pub fn returns_wide_vector(&self) -> bool {
        matches!(self.result, Returned::Registers(parts) if parts.iter().any(|part| part.size >= 32))
    }
}

/// What the named parameters take: registers of each class, and bytes of stack.
#[derive(Clone, Copy, Default)]
struct NamedParameters {
    integers: u8,
    vectors: u8,
    stack: u32,
}

pub fn is_microsoft(signature: &Signature) -> bool {
    signature.convention.style == CallStyle::Microsoft
}

/// C libraries keep the stack protector's secret this many words into a thread's control block.
const THREAD_GUARD: u32 = 5;

impl Selector<'_> {
    fn find_got(&mut self) -> VReg {
        let got = self.write_word(Role::Def, self.registers.general);
        self.push(Instruction::FindGot);
        got
    }
}

impl Calls for Selector<'_> {
    fn enter(&mut self) {
        self.machine.got = None;
        self.machine.masks = Default::default();
        self.choose_encoding();
        let function = self.function;
        let mut assigner = Assigner::new(self.options, function, &function.signature);
        if assigner.lacks_chain_register() {
            self.refuse("tc does not support a nested function under 'fastcall' or 'regparm(3)'");
        }
        let locations: Locations = function.parameters.iter().map(|&(passing, _)| assigner.next(passing)).collect();
        let named = NamedParameters {
            integers: assigner.integers_used,
            vectors: assigner.vectors_used,
            stack: assigner.stack.size as u32,
        };
        self.machine.entry =
            Entry { result: assigner.result, popped: assigner.popped_by_callee(), named, ..Entry::default() };
        let is_variadic = self.analysis.features.contains(Features::VA_START);
        self.frame.needs_pointer = assigner.stack.size > 0 || is_variadic || !function.asms.is_empty();
        if is_variadic && is_microsoft(&function.signature) {
            for (offset, reg) in (0..).step_by(8).zip(MICROSOFT_ARGUMENTS).skip(named.integers.into()) {
                self.emit(Mov, [self.word_at(Memory::new(Base::Arguments, offset)), Fixed(physical(reg, Size::Qword))]);
            }
        } else if is_variadic && self.is_64_bit() {
            self.save_argument_registers();
        }
        if !self.has_registers_for(&locations) || !self.can_pass(&function.signature, &assigner) {
            return;
        }
        self.machine.entry.result_address = self.receive_parameters(assigner.result.hidden(), &locations);
        if !self.is_64_bit() && self.options.position != Position::Fixed {
            self.machine.got = Some(self.find_got());
            self.frame.needs_pointer = true;
        }
    }

    fn va_start(&mut self, list: Value) {
        let Entry { named: NamedParameters { integers, vectors, stack }, save_area, .. } = self.machine.entry;
        let list = self.pointer(list, 0);
        let word = self.options.word();
        let is_microsoft = is_microsoft(&self.function.signature);
        let unused = if is_microsoft { MICROSOFT_ARGUMENTS.len() as i32 - i32::from(integers) } else { 0 };
        let unnamed = self.address_in_register(Memory::new(Base::Arguments, stack as i32 - 8 * unused));
        if is_microsoft || !self.is_64_bit() {
            return self.store_register(list, unnamed, word);
        }
        self.store_register(list.plus(va_list::OVERFLOW_ARG_AREA), unnamed, word);
        let save_area = self.address_in_register(save_area.into());
        self.store_register(list.plus(va_list::REG_SAVE_AREA), save_area, word);
        let vectors = if self.registers.vector.is_empty() { VECTOR_ARGUMENTS } else { vectors };
        let next_vector = va_list::FIRST_VECTOR + 16 * i32::from(vectors);
        for (member, offset) in [(va_list::GP_OFFSET, 8 * i32::from(integers)), (va_list::FP_OFFSET, next_vector)] {
            self.emit(Mov, [Mem(list.plus(member), Size::Dword), Imm(offset.into())]);
        }
    }

    fn call(&mut self, value: Value, call: &Call) -> Place {
        let function = self.function;
        // The optimiser's calls of the C library name no convention.
        if matches!(call.callee, Callee::Helper(name) if !name.starts_with("__"))
            && self.options.target.dialect().is_microsoft_abi_usual
            && !is_microsoft(&call.signature)
        {
            let mut call = call.clone();
            call.signature.convention.style = CallStyle::Microsoft;
            return self.call(value, &call);
        }
        let mut assigner = Assigner::new(self.options, function, &call.signature);
        let locations: Locations =
            function.arguments_of(call).iter().map(|&(passing, _)| assigner.next(passing)).collect();
        let parts = if let Returned::Registers(parts) = assigner.result { parts } else { Default::default() };
        if !self.has_registers_for(&locations)
            || !self.has_registers_for(&[Location::Registers(parts)])
            || !self.can_pass(&call.signature, &assigner)
        {
            return Place::Nowhere;
        }
        let mut site = match self.can_push(call, &locations) {
            true => self.push_arguments(call, &locations, assigner.stack.size),
            false => self.pass_arguments(call, assigner.result.hidden(), &locations, &mut assigner.stack),
        };
        let may_be_variadic = call.signature.named.is_some() || call.signature.lacks_prototype;
        let omits_count = !self.options.sse && self.options.conventions.contains(Conventions::NO_VECTOR_COUNT);
        if may_be_variadic && is_microsoft(&call.signature) {
            self.repeat_floats(&mut site.carried);
        } else if may_be_variadic && self.is_64_bit() && !omits_count {
            site.carried.push((self.load_number(assigner.vectors_used.into(), Size::Dword), AX));
        }
        if call.is_tail && self.can_jump_to(call, &assigner, &site.carried) {
            self.tail_call(call.callee, site.carried);
            return Place::Nowhere;
        }
        self.frame.note_call(assigner.stack.size, assigner.stack.align);
        let instruction = self.describe_call(call.callee, &mut site.carried);
        let result = self.finish_call(instruction, call, &parts, site);
        if let popped @ 1.. = assigner.popped_by_callee() {
            self.emit(Sub, [Fixed(physical(SP, self.word())), Imm(popped.into())]);
        }
        match (assigner.result, call.signature.result, result) {
            (Returned::X87(count), ..) => self.receive_x87(value, call, count),
            (_, Passing::Scalar(ty, sign), Place::Frame(from)) if !self.is_in_memory(ty) => {
                Place::Register(self.load_register(from.into(), ty, sign))
            }
            _ => result,
        }
    }

    fn leave(&mut self, value: Option<Value>) {
        let Entry { result, result_address, .. } = self.machine.entry;
        let passing = self.function.signature.result;
        let mut carried = Carried::new();
        match (result, value, result_address) {
            (Returned::Registers(parts), Some(value), _) if self.has_registers_for(&[Location::Registers(parts)]) => {
                self.carry(value, passing, &parts, &mut carried);
            }
            (Returned::X87(_), Some(value), _) if matches!(passing, Passing::Scalar(..)) => self.push_x87(value),
            (Returned::X87(count), Some(value), _) => {
                let from = self.pointer(value, 0);
                (0..count).rev().for_each(|index| self.x87(Fld, [Mem(from.plus(16 * i32::from(index)), Size::Tword)]));
            }
            // The caller pops the stack whether or not there is a result.
            (Returned::X87(count), None, _) => (0..count).for_each(|_| self.x87(Fldz, [])),
            (_, _, Some(address)) => {
                if let Some(value) = value {
                    self.pass_in_memory(Memory::at(address, 0), value, passing);
                }
                carried.push((address, AX));
            }
            _ => {}
        }
        self.demand(&carried);
        self.push(Instruction::Return);
    }

    fn stack_restore(&mut self, saved: Value) {
        let saved = self.register_or_memory(saved);
        self.emit(Mov, [Fixed(physical(SP, self.word())), saved]);
    }

    /// In a kernel for x86-64, the block that holds the guard is the processor's.
    fn thread_guard(&mut self) -> VReg {
        let ThreadGuard { register, offset } = &self.options.thread_guard;
        let is_in_fs = match register {
            Some(name) => name == "fs",
            None => self.is_64_bit() && self.options.code_model != CodeModel::Kernel,
        };
        let segment = Some(if is_in_fs { Segment::Fs } else { Segment::Gs });
        let offset = offset.unwrap_or((THREAD_GUARD * self.registers.word_size) as i32);
        self.load_word(Memory { segment, ..Memory::new(Base::Absolute, offset) })
    }
}

impl Selector<'_> {
    #[inline]
    fn choose_encoding(&mut self) {
        let has_widest_values = self.analysis.has_type(Type::V512);
        let has_wide_values = has_widest_values || self.analysis.has_type(Type::V256);
        let uses_vex = self.has(Extensions::AVX) && !self.registers.vector.is_empty();
        let may_take_register = |aggregate: &Arc<Aggregate>| {
            (32..=self.registers.vector_size.into()).contains(&aggregate.size) && aggregate.is_filled_by_vector
        };
        self.machine.uses_vex = uses_vex;
        self.machine.dirties_upper_halves =
            uses_vex && (has_wide_values || self.function.aggregates.iter().any(may_take_register));
        if has_wide_values && !uses_vex || has_widest_values && !self.has(Extensions::AVX512F) {
            self.refuse(FORBIDDEN_BY_CALLER);
        }
    }

    #[inline]
    fn has_registers_for(&mut self, locations: &[Location]) -> bool {
        let needs_vector = |location: &Location| location.registers().iter().any(|part| is_vector(part.reg));
        let is_possible = !self.registers.vector.is_empty() || !locations.iter().any(needs_vector);
        if !is_possible {
            self.refuse(if self.is_64_bit() {
                "the ABI passes this value in an SSE register, which '-mno-sse' or '-mgeneral-regs-only' forbids"
            } else {
                "the ABI passes this vector in an SSE register, which tc uses only with '-msse2'"
            });
        }
        is_possible
    }

    #[inline]
    fn can_pass(&mut self, signature: &Signature, assigner: &Assigner) -> bool {
        let used = assigner.registers_used;
        let complaint = if is_microsoft(signature) && matches!(signature.result, Passing::Scalar(Type::I128, _)) {
            "tc does not support '__int128' as the result of an 'ms_abi' function"
        } else if matches!(assigner.result, Returned::X87(_))
            && self.options.conventions.contains(Conventions::NO_RESULTS_ON_X87)
        {
            "tc returns this type only on the x87, which '-mno-fp-ret-in-387' forbids"
        } else if assigner.returns_lone_float {
            "under '-freg-struct-return', tc cannot return a struct of one floating member; return the member"
        } else if assigner.differs_from_gcc {
            "gcc passes only half of a struct or union that holds a vector of one '__int128'; pass a pointer"
        } else if used.contains(VectorRegisters::YMM) && !self.machine.uses_vex {
            "this call passes a vector in a ymm register, so its caller needs AVX too; or pass a pointer"
        } else if used.contains(VectorRegisters::ZMM) && !self.has(Extensions::AVX512F) {
            "this call passes a vector in a zmm register, so its caller needs AVX-512 too; or pass a pointer"
        } else if used.contains(VectorRegisters::MMX) {
            "tc cannot pass a vector in an MMX register, as the ABI asks here; pass a pointer, or use '-mno-mmx'"
        } else {
            return true;
        };
        self.refuse(complaint);
        false
    }

    /// Runs before any virtual register exists, while the arguments are still where they came.
    fn save_argument_registers(&mut self) {
        let NamedParameters { integers, vectors, .. } = self.machine.entry.named;
        let has_vectors = !self.registers.vector.is_empty();
        let size = if has_vectors { va_list::SAVE_AREA_SIZE } else { va_list::FIRST_VECTOR };
        self.machine.entry.save_area = self.frame.allocate(size as u32, 16);
        let area = Memory::from(self.machine.entry.save_area);
        for (offset, reg) in (0..).step_by(8).zip(INTEGER_ARGUMENTS).skip(integers.into()) {
            self.emit(Mov, [self.word_at(area.plus(offset)), Fixed(physical(reg, Size::Qword))]);
        }
        if has_vectors {
            let done = self.code.new_label();
            self.emit(Test, [Fixed(physical(AX, Size::Byte)), Again]);
            self.push(Instruction::JumpIf(Flags::When(Condition::Equal), done));
            for number in vectors..VECTOR_ARGUMENTS {
                let to = area.plus(va_list::FIRST_VECTOR + 16 * i32::from(number));
                self.emit(Movups, [Mem(to, VECTOR), Fixed(physical(xmm(number), VECTOR))]);
            }
            self.code.bind(done);
        }
    }

    /// A variadic function of Microsoft's looks for every argument in the integer registers.
    fn repeat_floats(&mut self, carried: &mut Carried) {
        for (vreg, reg) in carried.clone().into_iter().filter(|&(_, reg)| is_vector(reg)) {
            carried.push((self.reinterpret(vreg, Type::I64), MICROSOFT_ARGUMENTS[usize::from(reg.0 - xmm(0).0)]));
        }
    }

    /// Whether a call passes only integers, some on the stack, and the frame can be found while those are pushed.
    fn can_push(&self, call: &Call, locations: &[Location]) -> bool {
        let is_integer = |passing: Passing| matches!(passing, Passing::Scalar(ty, _) if ty.is_integer());
        self.options.is_compact
            && !(self.is_64_bit()
                || self.frame.omits_pointer
                || self.analysis.features.contains(Features::THREAD_LOCALS))
            && !matches!(call.signature.result, Passing::Aggregate(_) | Passing::Scalar(Type::F128, _))
            && self.function.arguments_of(call).iter().all(|argument| is_integer(argument.0))
            && locations.iter().all(|location| matches!(location, Location::Stack { .. } | Location::Registers(_)))
    }

    /// Pushes are much shorter than stores. They start above the area for arguments, and so end where stores would.
    fn push_arguments(&mut self, call: &Call, locations: &[Location], stack_size: u64) -> Site {
        match stack_size {
            0 => {}
            4 => _ = self.compute(Op::Pop, [Def(Size::Dword)]),
            _ => self.emit(Op::Add, [Fixed(physical(SP, Size::Dword)), Imm(stack_size as i64)]),
        }
        let mut site = Site::default();
        for (&(passing, argument), location) in self.function.arguments_of(call).iter().zip(locations).rev() {
            match location {
                Location::Registers(parts) => self.carry(argument, passing, parts, &mut site.carried),
                _ if self.is_double_word(self.type_of(argument)) => {
                    let [low, high] = self.pair_as_sources(argument);
                    self.emit(Op::Push, [high]);
                    self.emit(Op::Push, [low]);
                }
                _ => self.push_word(argument),
            }
        }
        site
    }

    fn push_word(&mut self, value: Value) {
        let source = match self.foldable(value) {
            Some(&ir::Op::Address(address @ ir::Address { base: ir::Base::Symbol(_), .. }))
                if self.options.position == Position::Fixed =>
            {
                Address(self.address(address))
            }
            _ => self.source(value, Size::Dword),
        };
        self.emit(Op::Push, [source]);
    }

    /// Whether a call needs nothing of the frame, nor of the registers that the epilogue restores.
    fn can_jump_to(&self, call: &Call, assigner: &Assigner, carried: &Carried) -> bool {
        let Entry { popped, result_address, .. } = self.machine.entry;
        let has_registers = match call.callee {
            _ if self.is_64_bit() => !is_microsoft(&self.function.signature),
            Callee::Direct(symbol) => self.options.binds_directly(symbol) && !self.options.calls_through_got(symbol),
            _ => carried.iter().all(|&(_, reg)| reg != CX),
        };
        let is_balanced = match assigner.result {
            Returned::X87(_) => self.function.signature.result != Passing::Void,
            Returned::Memory(_) => false,
            _ => true,
        };
        self.code.is_global
            && has_registers
            && is_balanced
            && assigner.stack.size == 0
            && popped == 0
            && result_address.is_none()
    }

    fn tail_call(&mut self, callee: Callee, mut carried: Carried) {
        let address = match callee {
            Callee::Indirect(target) => Some(self.register(target)),
            _ => self.address_to_call(callee),
        };
        let plain = if let Some(address) = address {
            let scratch = if self.is_64_bit() { R11 } else { CX };
            carried.push((address, scratch));
            self.demand(&carried);
            self.describe(Op::Jmp, [Fixed(physical(scratch, self.word()))])
        } else {
            let Instruction::Plain(plain) = self.describe_call(callee, &mut carried) else {
                unreachable!("no helper is a tail call")
            };
            plain
        };
        self.push(Instruction::Plain(Plain { op: Op::Jmp, purpose: Purpose::TailCall, ..plain }));
        self.code.end_block(Flow::Away, &[]);
    }

    fn receive_x87(&mut self, value: Value, call: &Call, count: u8) -> Place {
        if let Passing::Scalar(ty, _) = call.signature.result {
            let temporary = self.temporary_for(value);
            self.pop_x87(temporary.into(), ty);
            return self.take(temporary, ty);
        }
        let to = self.result_memory(call, &mut Site::default());
        (0..count).for_each(|index| self.pop_x87(to.plus(16 * i32::from(index)), Type::F80));
        Place::Nowhere
    }

    /// The callee's address, if it must be in a register: for a thunk, or since it may be far away.
    #[inline]
    fn address_to_call(&mut self, callee: Callee) -> Option<VReg> {
        let has_thunks = self.function.boundary.branch_thunk != Thunk::None;
        let is_far = self.options.code_model == CodeModel::Large && self.options.position == Position::Fixed;
        match callee {
            Callee::Indirect(target) if has_thunks => Some(self.register(target)),
            Callee::Direct(symbol) if is_far || has_thunks && self.options.calls_through_got(symbol) => {
                let memory = self.symbol_address(symbol);
                Some(self.address_in_register(memory))
            }
            _ => None,
        }
    }

    /// States the uses of a call.
    fn describe_call(&mut self, callee: Callee, carried: &mut Carried) -> Instruction {
        if let Some(address) = self.address_to_call(callee) {
            let candidates = if self.is_64_bit() { &[R11][..] } else { &[AX, DX, CX, DI] };
            let is_free = |reg: &&_| carried.iter().all(|(_, taken)| taken != *reg);
            let &reg = candidates.iter().find(is_free).expect("no argument takes the last");
            carried.push((address, reg));
            self.clear_the_way(carried);
            self.demand(carried);
            return Instruction::Plain(self.describe(Op::Call, [Fixed(physical(reg, self.word()))]));
        }
        let demanded = self.clear_the_way(carried);
        let (target, is_direct) = match callee {
            Callee::Direct(symbol) if self.options.calls_through_got(symbol) => {
                let target = self.target(symbol);
                (Some(self.word_at(self.got_entry(target, Modifier::GotPcRel, Modifier::Got))), true)
            }
            Callee::Helper(name) if self.options.avoids_plt && self.is_64_bit() => {
                self.demand(carried);
                return Instruction::CallHelper(name, Modifier::GotPcRel);
            }
            Callee::Direct(symbol) => (
                Some(Address(Memory::new(Base::Absolute, 0).toward(self.target(symbol), Modifier::None))),
                self.options.binds_directly(symbol),
            ),
            Callee::Helper(_) => (None, self.options.position == Position::Fixed),
            // Three register arguments may leave i386 no register for the target.
            Callee::Indirect(target) if !self.is_64_bit() && demanded.len() >= 3 => {
                let memory = self.scratch().into();
                let vreg = self.register(target);
                self.store_register(memory, vreg, Type::I32);
                (Some(self.word_at(memory)), true)
            }
            Callee::Indirect(target) => {
                let vreg = self.register(target);
                (Some(Use(self.clear_of(vreg, demanded), self.word())), true)
            }
        };
        // i386's procedure linkage table finds the global offset table in `ebx`.
        let got = match self.machine.got.filter(|_| !is_direct) {
            // At a landing pad, the one from the entry may be lost.
            Some(_) if is_resuming(callee) => Some(self.find_got()),
            got => got,
        };
        carried.extend(got.map(|got| (got, BX)));
        self.demand(carried);
        let modifier = if is_direct { Modifier::None } else { Modifier::Plt };
        match (target, callee) {
            (_, Callee::Helper(name)) => Instruction::CallHelper(name, modifier),
            (target, _) => {
                let mut plain = self.describe(Op::Call, [target.expect("only a helper has no operand")]);
                if !is_direct {
                    plain.memory.modifier = modifier;
                }
                Instruction::Plain(plain)
            }
        }
    }
}
