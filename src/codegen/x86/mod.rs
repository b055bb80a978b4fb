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

pub use abi::next_argument;
pub use call::{arrivals, can_omit_frame_pointer};
pub use emit::{Emitter, unit_symbol};
pub use instruction::Instruction;
pub use registers::file as register_file;

use super::analysis::{Analysis, Features};
use super::mir::{FrameOffset, Label, RegSet, RegisterFile, VReg};
use super::select::{self, Machine, Place};
use super::switch::Scrutinee;
use super::{Options, Position};
use crate::diag::Loc;
use crate::ir::{Condition, Function, Op, SymbolId, Type, Value};
use crate::isa::x86::Op::{Jmp, Ud2};
use instruction::Constant;
use registers::{BX, DI, SCRATCH, SI};

type Selector<'a> = select::Selector<'a, X86>;

/// What selection learns about a function besides its instructions.
#[derive(Default)]
pub struct X86 {
    /// The symbols that the code mentions.
    pub references: Vec<SymbolId>,
    constants: Vec<Constant>,
    statements: Vec<asm_select::Statement>,
    /// For each operand of the latest `asm` statement: where its output is.
    asm_outputs: Vec<Place>,
    /// Places of 16 bytes for values that die with their tree.
    scratch: Vec<FrameOffset>,
    /// The root of the tree that is using `scratch`, and how much of it.
    scratch_used: (u32, usize),
    /// The address of the global offset table, in position-independent i386 code.
    got: Option<VReg>,
    entry: call::Entry,
}

impl X86 {
    /// Where the `asm` statement is that an instruction came from.
    pub fn statement_loc(&self, instruction: &Instruction) -> Option<Loc> {
        let Instruction::Asm(index) = *instruction else { return None };
        Some(self.statements[index as usize].loc)
    }
}

/// The registers that variables may have: all but those that the function's instructions can demand.
pub fn variable_registers(options: &Options, file: &RegisterFile, function: &Function, analysis: &Analysis) -> RegSet {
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
    if options.word() == Type::I32 && analysis.features.contains(Features::ATOMICS) && analysis.has_type(Type::I64) {
        available = available - BX - SI;
    }
    function.asms.iter().fold(available, |available, asm| available & asm_constraint::spared_registers(asm, file))
}

impl Machine for X86 {
    type Op = Instruction;

    fn enter(selector: &mut Selector<'_>) {
        let machine = &mut *selector.machine;
        machine.references.clear();
        machine.constants.clear();
        machine.statements.clear();
        machine.scratch.clear();
        (machine.scratch_used, machine.got) = ((0, 0), None);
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
            Op::High(wide) => self.pair(wide).1,
            Op::Pair(low, high) => return Place::Pair(self.register(low), self.register(high)),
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
            Op::AsmOutput(index) => return self.machine.asm_outputs[index as usize],
            Op::AtomicUpdate { op, address, value, access } => self.atomic_update(op, address, value, access.ty),
            Op::CompareExchange { address, expected, new, access } => {
                return self.compare_exchange(address, expected, new, access.ty);
            }
            Op::Alloca { size, align } => self.alloca(size, align),
            Op::StackSave => self.stack_save(),
            Op::FrameAddress(level) => self.frame_address(level),
            Op::ReturnAddress(level) => self.return_address(level),
            _ => {
                self.effect(&inst.op, inst.loc);
                return Place::Nowhere;
            }
        })
    }

    /// Selects an instruction that has no result.
    #[inline]
    fn effect(&mut self, op: &Op, loc: Loc) {
        match *op {
            Op::Store { to, value, access } => self.store(to, value, access),
            Op::Copy { to, from, size, .. } => {
                let (to, from) = (self.pointer(to, 0), self.pointer(from, 0));
                self.copy_block(to, from, size);
            }
            Op::Zero { to, size, .. } => {
                let to = self.pointer(to, 0);
                self.zero_block(to, size);
            }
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
            _ => unreachable!("{op:?} is legalised or selected elsewhere"),
        }
    }
}
