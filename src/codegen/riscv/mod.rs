//! The code generator's RISC-V part, for RV64I and any of the M, A, F, D and C extensions.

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
use crate::isa::riscv::{
    self,
    Op::{Ebreak, Mul, Mulhu},
};
use crate::target::riscv::Extensions;
use instruction::{Field, Instruction, ZERO};

type Selector<'a> = select::Selector<'a, Riscv>;
type Emitter<'a> = super::emit::Emitter<'a, Riscv>;

/// What selection learns about a function besides its instructions.
#[derive(Default)]
pub struct Riscv {
    entry: call::Entry,
    /// The largest offset from a place in the frame that any instruction has.
    farthest: u32,
}

impl Backend for Riscv {
    fn abilities(options: &Options) -> Abilities {
        let mut lacks = Lacks::VECTORS | Lacks::BIT_OPERATIONS | Lacks::NARROW_ATOMICS;
        for (extension, ability) in [
            (Extensions::MULTIPLY, Lacks::MULTIPLY),
            (Extensions::ATOMIC, Lacks::ATOMICS),
            (Extensions::SINGLE, Lacks::SINGLE),
            (Extensions::DOUBLE, Lacks::DOUBLE),
        ] {
            lacks.set(ability, !options.target.riscv.extensions.contains(extension));
        }
        lacks.set(Lacks::UNALIGNED_ACCESS, options.aligns_strictly);
        Abilities { word: Type::I64, lacks, counts_ones: false }
    }

    fn next_argument(_: &Options, builder: &mut Builder<'_>, list: Value, passing: Passing) -> Value {
        abi::next_argument(builder, list, passing)
    }

    fn arrivals(options: &Options, function: &Function) -> impl Iterator<Item = Location> {
        let mut assigner = abi::Assigner::new(options, function, &function.signature);
        function.parameters.iter().map(move |&(passing, _)| assigner.next(passing))
    }

    fn register_file(options: &Options, omits_frame_pointer: bool) -> RegisterFile {
        registers::file(options, omits_frame_pointer)
    }

    fn variable_registers(options: &Options, file: &RegisterFile, function: &Function, analysis: &Analysis) -> RegSet {
        let calls_unseen = options.position == Position::Pic && analysis.features.contains(Features::THREAD_LOCALS);
        let available =
            if calls_unseen { file.callee_saved } else { (file.general | file.vector) - registers::SCRATCH };
        function.asms.iter().fold(available, |available, asm| available & spared_registers::<Self>(asm, file))
    }

    fn statement(instruction: &Instruction) -> Option<u32> {
        if let Instruction::Asm(index) = *instruction { Some(index) } else { None }
    }

    fn locals_depth(layout: &Self::Layout) -> i64 {
        layout.locals
    }

    fn dwarf_number(_: &Options, reg: Reg) -> u16 {
        registers::physical(reg).0.into()
    }

    fn layout(&self, options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> frame::Layout {
        frame::Layout::new(self, options, function, frame, saved)
    }
}

impl Machine for Riscv {
    type Op = Instruction;
    type Layout = frame::Layout;

    const EXTENDS_ARGUMENTS: bool = true;
    const STACK_POINTER: Reg = registers::SP;
    const FRAME_POINTER: Reg = registers::S0;
    const FRAME_RECORD: [i32; 2] = [-2, -1];

    fn enter(selector: &mut Selector<'_>) {
        selector.machine.farthest = 0;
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
        let (op, sources) = selector.test(condition);
        selector.branch((if when { op } else { op.opposite() }, sources), target);
    }

    fn branch_on_constant(selector: &mut Selector<'_>, left: Scrutinee, test: Condition, right: i64, target: Label) {
        selector.branch_on_constant(left, test, right, target);
    }

    fn subtract_constant(selector: &mut Selector<'_>, left: Scrutinee, right: i64) -> Scrutinee {
        let vreg =
            if right == 0 { left.vreg } else { selector.add_constant(left.vreg.into(), right.wrapping_neg(), left.ty) };
        Scrutinee { vreg, ..left }
    }

    fn jump_through_table(selector: &mut Selector<'_>, index: Scrutinee, table: &[Label]) {
        selector.jump_to_entry(index, table.to_vec());
    }

    fn is_shorter_in_place(instruction: &Instruction) -> bool {
        matches!(instruction, Instruction::Plain { pattern, registers: [_, Field::Operand(0), _] } if !pattern.op.compressed_forms().is_empty())
    }

    fn alloca(align: u32) -> Instruction {
        Instruction::Alloca { align }
    }

    fn inverted(branch: &Instruction, target: Label) -> Option<Instruction> {
        let Instruction::Branch { op, compared, .. } = *branch else { return None };
        Some(Instruction::Branch { op: op.opposite(), compared, target })
    }
}

impl Selector<'_> {
    fn select(&mut self, value: Value) -> Place {
        let inst = &self.function.insts[value];
        let ty = inst.ty;
        Place::Register(match inst.op {
            Op::Load { from, access, sign } => self.load(from, access, sign),
            Op::Const(number) if ty.is_integer() => self.integer(number),
            Op::Address(address) => {
                let memory = self.address(address);
                self.address_in_register(memory)
            }
            Op::Binary(op, left, right) if ty.is_integer() => self.integer_binary(op, left, right, ty),
            Op::Unary(op, operand) if ty.is_integer() => self.integer_unary(op, operand, ty),
            Op::Compare(condition, left, right) => self.truth(condition, left, right),
            Op::Extend { value, from, sign } => self.extend(value, from, sign),
            Op::Truncate(wide) if self.type_of(wide) == Type::I64 => self.truncate(wide),
            Op::Truncate(wide) => self.pair(wide).0,
            Op::High(wide) if let Some(&Op::WideningMul(left, right)) = self.foldable(wide) => {
                let (left, right) = (self.source(left), self.source(right));
                self.operate(Mulhu, left, right)
            }
            Op::WideningMul(left, right) => {
                let (left, right) = (self.source(left), self.source(right));
                return Place::Pair(self.operate(Mul, left, right), self.operate(Mulhu, left, right));
            }
            Op::Const(_)
            | Op::Binary(..)
            | Op::Unary(..)
            | Op::IntToFloat(..)
            | Op::FloatToInt(..)
            | Op::FloatToFloat(_)
            | Op::Bitcast(_) => self.floating(inst.op, ty),
            Op::Call(call) => return self.call(&self.function.calls[call]),
            Op::AsmOutput(index) => return self.asm_result(index, ty),
            Op::AtomicUpdate { op, address, value, access } => return self.atomic_update(op, address, value, access),
            Op::CompareExchange { address, expected, new, .. } => {
                return self.compare_exchange([address, expected, new], ty);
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
            Op::StackRestore(saved) => self.stack_restore(saved),
            Op::IndirectJump(target) => {
                let target = self.register(target);
                self.jump_to(target);
            }
            Op::Return(value) => self.leave(value),
            Op::Prefetch(_) => {}
            Op::Unreachable if self.function.is_optimized => {}
            Op::Trap | Op::Unreachable => self.emit(riscv::Instruction::bare(Ebreak), ZERO),
            _ => return self.select_common(*op),
        }
        Place::Nowhere
    }
}
