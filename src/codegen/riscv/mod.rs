//! The code generator's RISC-V part, for RV32I or RV64I and any of the M, A, F, D and C extensions.

mod abi;
mod address;
mod atomic;
mod bit_manipulation;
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
use super::address::Base;
use super::analysis::{Analysis, Features};
use super::frame::Frame;
use super::legalize::{Abilities, Builder, Lacks};
use super::load_store::{self, LoadStore};
use super::mir::{Label, Reg, RegSet, RegisterFile};
use super::select::{self, Departure, FrameRecord, Machine, Place};
use super::{Backend, Options, Position};
use crate::ir::{Function, Passing, Type, Value};
use crate::isa::riscv;
use crate::target::riscv::Extensions;
use instruction::{Field, Instruction};

type Op = load_store::Op<Instruction>;
type Selector<'a> = select::Selector<'a, Riscv>;
type Emitter<'a> = super::emit::Emitter<'a, Riscv>;

/// What selection learns about a function besides its instructions.
#[derive(Default)]
pub struct Riscv {
    entry: call::Entry,
    /// The largest offset from a place in the frame that any instruction has.
    farthest: u32,
}

#[inline]
fn word_type(options: &Options) -> Type {
    if options.target.riscv.extensions.contains(Extensions::RV32) { Type::I32 } else { Type::I64 }
}

impl Backend for Riscv {
    const HAS_RELAXED_CALLS: bool = true;

    fn abilities(options: &Options) -> Abilities {
        let word = word_type(options);
        let mut lacks = Lacks::NARROW_ATOMICS | Lacks::CARRY | Lacks::SELECT | Lacks::WIDE_CONVERSIONS;
        // RV32 keeps values of 16 bytes in memory.
        lacks |= if word == Type::I64 { Lacks::VECTORS } else { Lacks::DOUBLE_WORD_ATOMICS };
        for (extension, ability) in [
            (Extensions::MULTIPLY, Lacks::MULTIPLY),
            (Extensions::ATOMIC, Lacks::ATOMICS | Lacks::ATOMIC_EXCHANGE),
            (Extensions::ZBB, Lacks::ZERO_COUNTS | Lacks::BYTE_SWAP),
            (Extensions::SINGLE, Lacks::SINGLE),
            (Extensions::DOUBLE, Lacks::DOUBLE),
        ] {
            lacks.set(ability, !options.target.riscv.extensions.contains(extension));
        }
        lacks.set(Lacks::UNALIGNED_ACCESS, options.aligns_strictly);
        let counts_ones = options.target.riscv.extensions.contains(Extensions::ZBB);
        Abilities { word, lacks, counts_ones, loads_double_words: false, orders_double_words: false }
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

    fn variable_registers(options: &Options, file: &RegisterFile, _: &Function, analysis: &Analysis) -> RegSet {
        let calls_unseen = options.position == Position::Pic && analysis.features.contains(Features::THREAD_LOCALS);
        if calls_unseen {
            file.callee_saved
        } else {
            (file.general | file.vector) - registers::SCRATCH - registers::RESULTS
        }
    }

    fn statement(instruction: &Op) -> Option<u32> {
        instruction.statement()
    }

    fn writes_at_once(instruction: &Op) -> bool {
        match instruction {
            Op::Own(Instruction::Access { memory, .. }) => matches!(memory.base, Base::Register(_)),
            _ => matches!(instruction, Op::Own(Instruction::Plain { .. })),
        }
    }

    fn has_frame(layout: &Self::Layout) -> bool {
        layout.size > 0
    }

    fn can_jump_without_frame(function: &Function) -> bool {
        function.insts.len() <= frame::LONGEST_NEAR
    }

    fn locals_depth(layout: &Self::Layout) -> i64 {
        layout.locals
    }

    fn depth(layout: &Self::Layout) -> i64 {
        layout.size
    }

    fn dwarf_number(_: &Options, reg: Reg) -> u16 {
        registers::physical(reg).0.into()
    }

    fn layout(&self, options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> frame::Layout {
        frame::layout(self, options, function, frame, saved)
    }
}

impl Machine for Riscv {
    type Op = Op;
    type Layout = frame::Layout;

    const EXTENDS_ARGUMENTS: bool = true;
    const STACK_POINTER: Reg = registers::SP;
    const FRAME_POINTER: Reg = registers::S0;
    const FRAME_RECORD: FrameRecord = FrameRecord { caller: -2, return_address: -1 };

    #[inline]
    fn select(selector: &mut Selector<'_>, value: Value) -> Place {
        selector.select(value)
    }

    fn jump(target: Label) -> Op {
        Op::Jump(target)
    }

    fn is_shorter_in_place(instruction: &Op) -> bool {
        let Op::Own(Instruction::Plain { pattern, registers: [_, Field::Operand(0), _] }) = instruction else {
            return false;
        };
        !pattern.op.compressed_forms().is_empty()
    }

    #[inline]
    fn is_worth_keeping(selector: &Selector<'_>, constant: Value) -> bool {
        selector.is_costly_constant(constant)
    }

    fn alloca(align: u32) -> Op {
        Op::Alloca { align }
    }

    #[inline]
    fn departure(instruction: &Op) -> Option<Departure> {
        instruction.departure()
    }

    fn needs_frame(instruction: &Op) -> bool {
        instruction.needs_frame(Instruction::needs_frame)
    }

    fn inverted(branch: &Op, target: Label) -> Option<Op> {
        let Op::Own(Instruction::Branch { op, compared, .. }) = *branch else { return None };
        Some(Op::Own(Instruction::Branch { op: op.opposite(), compared, target }))
    }
}

impl LoadStore for Riscv {
    type Fixed = riscv::Reg;

    const ZERO: riscv::Reg = riscv::ZERO;
    /// Predictors would take a jump through `t0` for a return.
    const UNFIT_FOR_CALLEES: RegSet = RegSet::of(&[registers::T0]);
    const MOST_CHUNKS: u64 = 12;
    const MOST_CHUNKS_FOR_SIZE: u64 = 5;

    fn sweep_unit(bytes: u32) -> Type {
        Type::integer(bytes.into()).unwrap_or(Type::I8)
    }
}
