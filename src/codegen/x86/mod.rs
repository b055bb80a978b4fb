//! The code generator's x86 part, for x86-64 and i386 alike: selection by topic, the ABI, and emission.

mod abi;
mod address;
mod asm_constraint;
mod asm_select;
mod asm_template;
mod atomic;
mod call;
mod condition;
mod divide;
mod emit;
mod instruction;
mod integer;
mod memory;
mod registers;
mod sse;
mod x87;

use super::abi::Location;
use super::address::Addressing;
use super::analysis::{Analysis, Features};
use super::frame::Frame;
use super::inline_asm::spared_registers;
use super::legalize::{Abilities, Builder, Lacks};
use super::mir::{FrameOffset, Label, Reg, RegSet, RegisterFile, VReg};
use super::select::{self, Machine, Place};
use super::switch::Scrutinee;
use super::{Backend, Options, Position};
use crate::diag::Loc;
use crate::ir::{Condition, Function, Op, Passing, Type, Value};
use crate::isa::x86::Op::{Jmp, Ud2};
use crate::target::x86::Extensions;
use instruction::Instruction;
use registers::{BX, DI, MICROSOFT_SAVED, SCRATCH, SI, SP};

type Selector<'a> = select::Selector<'a, X86>;
type Emitter<'a> = super::emit::Emitter<'a, X86>;

/// What selection learns about a function besides its instructions.
#[derive(Default)]
pub struct X86 {
    /// The address of the global offset table, in position-independent i386 code.
    got: Option<VReg>,
    entry: call::Entry,
}

impl Backend for X86 {
    fn abilities(options: &Options) -> Abilities {
        Abilities {
            word: options.word(),
            lacks: Lacks::UNSIGNED_CONVERSIONS,
            counts_ones: options.x86.contains(Extensions::POPCNT),
        }
    }

    fn next_argument(options: &Options, builder: &mut Builder<'_>, list: Value, passing: Passing) -> Value {
        abi::next_argument(options, builder, list, passing)
    }

    fn arrivals(options: &Options, function: &Function) -> impl Iterator<Item = Location> {
        let mut assigner = abi::Assigner::new(options, function, &function.signature);
        function.parameters.iter().map(move |&(passing, _)| assigner.next(passing))
    }

    fn can_omit_frame_pointer(options: &Options, function: &Function, analysis: &Analysis) -> bool {
        call::can_omit_frame_pointer(options, function, analysis)
    }

    fn register_file(options: &Options, omits_frame_pointer: bool) -> RegisterFile {
        registers::file(options, omits_frame_pointer)
    }

    fn variable_registers(options: &Options, file: &RegisterFile, function: &Function, analysis: &Analysis) -> RegSet {
        let mut available = (file.general | file.vector) - SCRATCH;
        let largest_block =
            function.aggregates.iter().map(|aggregate| aggregate.size).fold(analysis.largest_block, u64::max);
        if largest_block > memory::largest_unrolled_block(file) {
            available = available - SI - DI;
        }
        if options.position == Position::Pic && analysis.features.contains(Features::THREAD_LOCALS) {
            available = available & file.callee_saved;
        }
        if options.word() == Type::I32 && options.position != Position::Fixed {
            available -= BX;
        }
        if options.word() == Type::I32 && analysis.features.contains(Features::ATOMICS) && analysis.has_type(Type::I64)
        {
            available = available - BX - SI;
        }
        function.asms.iter().fold(available, |available, asm| available & spared_registers::<Self>(asm, file))
    }

    fn statement(instruction: &Instruction) -> Option<u32> {
        if let Instruction::Asm(index) = *instruction { Some(index) } else { None }
    }

    fn locals_depth(layout: &Self::Layout) -> i64 {
        layout.locals_depth()
    }

    fn dwarf_number(options: &Options, reg: Reg) -> u16 {
        registers::dwarf_number(reg, crate::isa::x86::Mode::of(options.target.arch).word())
    }

    /// The body of an `ms_abi` function is allocated as any other, and so is that of each function that it calls.
    fn saved_registers(function: &Function, frame: &Frame, file: &RegisterFile, written: RegSet) -> RegSet {
        let is_opaque = frame.makes_calls || !function.asms.is_empty();
        let changed = if is_opaque { written | file.caller_saved() } else { written };
        let extra = if call::is_microsoft(&function.signature) { changed & MICROSOFT_SAVED } else { RegSet::EMPTY };
        written & file.callee_saved | extra
    }

    fn layout(&self, options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> emit::Layout {
        emit::Layout::new(options, function, frame, saved)
    }
}

impl Machine for X86 {
    type Op = Instruction;
    type Layout = emit::Layout;

    const EXTENDS_ARGUMENTS: bool = false;
    const STACK_POINTER: Reg = SP;
    const FRAME_POINTER: Reg = registers::BP;
    const FRAME_RECORD: [i32; 2] = [0, 1];

    fn enter(selector: &mut Selector<'_>) {
        selector.machine.got = None;
        selector.enter();
    }

    #[inline]
    fn select(selector: &mut Selector<'_>, value: Value) -> Place {
        selector.select(value)
    }

    #[inline]
    fn jump(selector: &mut Selector<'_>, target: Label) {
        selector.push(Instruction::Jump(target));
    }

    #[inline]
    fn branch(selector: &mut Selector<'_>, condition: Value, when: bool, target: Label) {
        let flags = selector.test(condition);
        selector.push(Instruction::JumpIf(if when { flags } else { flags.negated() }, target));
    }

    fn branch_on_constant(selector: &mut Selector<'_>, left: Scrutinee, test: Condition, right: i64, target: Label) {
        selector.branch_on_constant(left, test, right, target);
    }

    fn subtract_constant(selector: &mut Selector<'_>, left: Scrutinee, right: i64) -> Scrutinee {
        selector.subtract_constant(left, right)
    }

    fn jump_through_table(selector: &mut Selector<'_>, index: Scrutinee, table: &[Label]) {
        selector.jump_to_entry(index, table.to_vec());
    }

    fn alloca(align: u32) -> Instruction {
        Instruction::Alloca { align }
    }

    fn inverted(branch: &Instruction, target: Label) -> Option<Instruction> {
        let Instruction::JumpIf(flags, _) = branch else { return None };
        Some(Instruction::JumpIf(flags.negated(), target))
    }

    fn foldable_use(instruction: &Instruction) -> Option<u8> {
        let Instruction::Plain(plain) = instruction else { return None };
        plain.foldable_field().map(|(_, position, _)| position)
    }

    fn fold_use(instruction: &mut Instruction, _: u8, offset: FrameOffset) {
        if let Instruction::Plain(plain) = instruction {
            plain.fold(offset);
        }
    }
}

impl Selector<'_> {
    fn select(&mut self, value: Value) -> Place {
        let inst = &self.function.insts[value];
        let ty = inst.ty;
        Place::Register(match inst.op {
            Op::Load { from, access, sign } => return self.load(value, from, access.ty, sign),
            Op::Const(bits) if ty.is_integer() => self.integer(bits, instruction::size_of(ty)),
            Op::Address(address) => {
                let memory = self.address(address);
                self.address_in_register(memory)
            }
            Op::Binary(op, left, right) if ty.is_integer() => self.integer_binary(op, left, right, ty),
            Op::Unary(op, operand) if ty.is_integer() => self.integer_unary(op, operand, ty),
            Op::Compare(condition, left, right) => {
                let flags = self.compare(condition, left, right);
                self.truth(flags)
            }
            Op::Select(condition, then, otherwise) => self.choose_integer(condition, then, otherwise, ty),
            Op::Extend { value, from, sign } => self.extend(value, from, sign, ty),
            Op::Truncate(wide) => match self.place(wide) {
                Place::Pair(low, _) => low,
                place => return place,
            },
            Op::WideningMul(left, right) => {
                let (left, right) = (self.register(left), self.register(right));
                let (low, high) = self.widening_multiply(left, right);
                return Place::Pair(low, high);
            }
            Op::Const(_)
            | Op::WideConst(_)
            | Op::Binary(..)
            | Op::Unary(..)
            | Op::IntToFloat(..)
            | Op::FloatToInt(..)
            | Op::FloatToFloat(_)
            | Op::Bitcast(_) => return self.floating(value),
            Op::Call(call) => return self.call(value, &self.function.calls[call]),
            Op::AsmOutput(index) => return self.tables.asm_outputs[index as usize],
            Op::AtomicUpdate { op, address, value, access } => self.atomic_update(op, address, value, access.ty),
            Op::CompareExchange { address, expected, new, access } => {
                return self.compare_exchange(address, expected, new, access.ty);
            }
            Op::ThreadGuard => self.thread_guard(),
            _ => return self.effect(&inst.op, inst.loc),
        })
    }

    /// Selects an instruction that has no result, or that all targets select alike.
    #[inline]
    fn effect(&mut self, op: &Op, loc: Loc) -> Place {
        match *op {
            Op::Store { to, value, access } => self.store(to, value, access),
            Op::Asm(asm) => self.inline_asm(asm, loc),
            Op::Fence(ordering) => self.fence(ordering),
            Op::Prefetch(pointer) => self.prefetch(pointer),
            Op::VaStart(list) => self.va_start(list),
            Op::StackRestore(saved) => self.stack_restore(saved),
            Op::IndirectJump(target) => {
                let target = self.register_or_memory(target);
                self.emit(Jmp, [target]);
            }
            Op::Return(value) => self.leave(value),
            Op::Trap | Op::Unreachable => self.emit(Ud2, []),
            _ => return self.select_common(*op),
        }
        Place::Nowhere
    }
}
