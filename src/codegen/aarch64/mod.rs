//! The code generator's AArch64 part, for Armv8-A.

mod abi;
mod address;
mod atomic;
mod call;
mod condition;
mod emit;
mod float;
mod frame;
mod inline_asm;
mod instruction;
mod integer;
mod memory;
mod registers;

use super::abi::Location;
use super::address::Addressing;
use super::analysis::{Analysis, Features};
use super::frame::Frame;
use super::inline_asm::spared_registers;
use super::legalize::{Abilities, Builder, Lacks};
use super::mir::{Label, Reg, RegSet, RegisterFile};
use super::select::{self, Machine, Place};
use super::switch::Scrutinee;
use super::{Backend, Options, Position};
use crate::diag::Loc;
use crate::ir::{Condition, Function, Op, Passing, Type, Value};
use crate::isa::aarch64::register::SP;
use crate::isa::aarch64::register::shapes::X;
use crate::isa::aarch64::table::{ADD_NUMBER, BR, BRK, MUL, PRFM, UMULH};
use instruction::Instruction;
use registers::{LR, SAVED_VECTORS, SCRATCH};

/// The number in gcc's `brk`.
const TRAP: i64 = 1000;

type Selector<'a> = select::Selector<'a, Aarch64>;
type Emitter<'a> = super::emit::Emitter<'a, Aarch64>;

/// What selection learns about a function besides its instructions.
#[derive(Default)]
pub struct Aarch64 {
    entry: call::Entry,
}

impl Backend for Aarch64 {
    fn abilities(options: &Options) -> Abilities {
        let lacks = if options.aligns_strictly { Lacks::UNALIGNED_ACCESS } else { Lacks::empty() };
        Abilities { word: Type::I64, lacks, counts_ones: false }
    }

    fn next_argument(_: &Options, builder: &mut Builder<'_>, list: Value, passing: Passing) -> Value {
        abi::next_argument(builder, list, passing)
    }

    fn arrivals(_: &Options, function: &Function) -> impl Iterator<Item = Location> {
        let mut assigner = abi::Assigner::new(function, &function.signature);
        function.parameters.iter().map(move |&(passing, _)| assigner.next(passing))
    }

    fn register_file(_: &Options, omits_frame_pointer: bool) -> RegisterFile {
        registers::file(omits_frame_pointer)
    }

    fn unfit_vectors(analysis: &Analysis) -> RegSet {
        if analysis.has_type(Type::F128) || analysis.has_type(Type::V128) { SAVED_VECTORS } else { RegSet::EMPTY }
    }

    fn variable_registers(options: &Options, file: &RegisterFile, function: &Function, analysis: &Analysis) -> RegSet {
        let mut available = (file.general | file.vector) - SCRATCH;
        if options.position == Position::Pic && analysis.features.contains(Features::THREAD_LOCALS) {
            available -= registers::x(0);
        }
        function.asms.iter().fold(available, |available, asm| available & spared_registers::<Self>(asm, file))
    }

    fn statement(instruction: &Instruction) -> Option<u32> {
        if let Instruction::Asm(index) = *instruction { Some(index) } else { None }
    }

    /// An `asm` statement may clobber what the allocator does not manage.
    fn saved_registers(function: &Function, frame: &Frame, file: &RegisterFile, written: RegSet) -> RegSet {
        let clobbers = function.asms.iter().flat_map(|asm| &asm.clobbers);
        let clobbered = clobbers.fold(RegSet::EMPTY, |all, name| match registers::named(name) {
            Some(reg) => all | reg,
            None if **name == *b"*" => all | SAVED_VECTORS | LR,
            None => all,
        });
        let saved = written & file.callee_saved | clobbered & (SAVED_VECTORS | LR);
        if frame.makes_calls { saved | LR } else { saved }
    }

    fn layout(&self, options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> frame::Layout {
        frame::Layout::new(options, function, frame, saved)
    }

    fn locals_depth(layout: &Self::Layout) -> i64 {
        layout.locals
    }

    fn dwarf_number(_: &Options, reg: Reg) -> u16 {
        registers::physical(reg) as u16
    }
}

impl Machine for Aarch64 {
    type Op = Instruction;
    type Layout = frame::Layout;

    const EXTENDS_ARGUMENTS: bool = false;
    const STACK_POINTER: Reg = registers::SP;
    const FRAME_POINTER: Reg = registers::FP;
    const FRAME_RECORD: [i32; 2] = [0, 1];

    fn enter(selector: &mut Selector<'_>) {
        selector.enter();
    }

    #[inline]
    fn select(selector: &mut Selector<'_>, value: Value) -> Place {
        selector.select(value)
    }

    fn jump(selector: &mut Selector<'_>, target: Label) {
        selector.push(Instruction::Jump(target));
    }

    fn branch(selector: &mut Selector<'_>, condition: Value, when: bool, target: Label) {
        let test = selector.test(condition);
        selector.branch(if when { test } else { test.opposite() }, target);
    }

    fn branch_on_constant(selector: &mut Selector<'_>, left: Scrutinee, test: Condition, right: i64, target: Label) {
        let test = selector.compare_with(left, test, right);
        selector.branch(test, target);
    }

    fn subtract_constant(selector: &mut Selector<'_>, left: Scrutinee, right: i64) -> Scrutinee {
        let vreg = if right == 0 { left.vreg } else { selector.add_constant(left.vreg, right.wrapping_neg(), left.ty) };
        Scrutinee { vreg, ..left }
    }

    fn jump_through_table(selector: &mut Selector<'_>, index: Scrutinee, table: &[Label]) {
        selector.jump_to_entry(index, table.to_vec());
    }

    fn alloca(align: u32) -> Instruction {
        Instruction::Alloca { align }
    }

    fn inverted(branch: &Instruction, target: Label) -> Option<Instruction> {
        let Instruction::Branch { cue, condition, .. } = *branch else { return None };
        Some(Instruction::Branch { cue, condition: condition.opposite(), target })
    }
}

impl Selector<'_> {
    fn select(&mut self, value: Value) -> Place {
        let inst = &self.function.insts[value];
        let ty = inst.ty;
        self.check_vectors(!ty.is_integer() && ty != Type::Void);
        Place::Register(match inst.op {
            Op::Load { from, access, sign } => self.load(from, access, sign),
            Op::Const(number) if ty.is_integer() => self.integer(number, ty),
            Op::Address(address) => {
                let memory = self.address(address);
                self.address_in_register(memory)
            }
            Op::Binary(op, left, right) if ty.is_integer() => self.integer_binary(op, left, right, ty),
            Op::Unary(op, operand) if ty.is_integer() => self.integer_unary(op, operand, ty),
            Op::Compare(condition, left, right) => {
                let test = self.compare(condition, left, right);
                self.truth(test)
            }
            Op::Select(condition, then, otherwise) => self.choose_integer(condition, then, otherwise, ty),
            Op::Extend { value, from, sign } => self.extend(value, from, sign, ty),
            Op::Truncate(wide) => match self.place(wide) {
                Place::Pair(low, _) => low,
                place => return place,
            },
            Op::High(wide) if let Some(&Op::WideningMul(left, right)) = self.foldable(wide) => {
                let factors = [self.source(left), self.source(right)];
                self.compute(UMULH, ty, &factors)
            }
            Op::WideningMul(left, right) => {
                let factors = [self.source(left), self.source(right)];
                return Place::Pair(self.compute(MUL, Type::I64, &factors), self.compute(UMULH, Type::I64, &factors));
            }
            Op::Const(_)
            | Op::WideConst(_)
            | Op::Binary(..)
            | Op::Unary(..)
            | Op::IntToFloat(..)
            | Op::FloatToInt(..)
            | Op::FloatToFloat(_)
            | Op::Bitcast(_) => self.floating(inst.op, ty),
            Op::Call(call) => return self.call(&self.function.calls[call]),
            Op::AsmOutput(index) => return self.tables.asm_outputs[index as usize],
            Op::AtomicUpdate { op, address, value, access } => self.atomic_update(op, [address, value], access),
            Op::CompareExchange { address, expected, new, access } => {
                self.compare_exchange([address, expected, new], access)
            }
            _ => return self.effect(&inst.op, inst.loc),
        })
    }

    /// Selects an instruction that has no result, or that all targets select alike.
    fn effect(&mut self, op: &Op, loc: Loc) -> Place {
        match *op {
            Op::Store { to, value, access } => self.store(to, value, access),
            Op::Asm(asm) => self.inline_asm(asm, loc),
            Op::Fence(ordering) => self.fence(ordering),
            Op::VaStart(list) => self.va_start(list),
            Op::StackRestore(saved) => {
                self.frame.is_dynamic = true;
                let saved = self.register(saved);
                self.emit(ADD_NUMBER, X, &[SP.into(), saved.into()]);
            }
            Op::IndirectJump(target) => {
                let target = self.register(target);
                self.emit(BR, X, &[target.into()]);
            }
            Op::Prefetch(address) => {
                let address = self.register(address);
                self.emit(PRFM, X, &[0.into(), address.into()]);
            }
            Op::Return(value) => self.leave(value),
            Op::Unreachable if self.function.is_optimized => {}
            Op::Trap | Op::Unreachable => self.emit(BRK, X, &[TRAP.into()]),
            _ => return self.select_common(*op),
        }
        Place::Nowhere
    }
}
