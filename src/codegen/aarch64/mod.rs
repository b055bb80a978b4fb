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
mod neon;
mod peephole;
mod protection;
mod registers;
mod vector;

use super::abi::Location;
use super::address::Target;
use super::analysis::Analysis;
use super::frame::Frame;
use super::inline_asm::overwritten_registers;
use super::legalize::{Abilities, Builder, Lacks};
use super::load_store::{self, LoadStore};
use super::mir::{Allocation, Code, Label, Reg, RegSet, RegisterFile};
use super::select::{self, Departure, FrameRecord, Machine, Place};
use super::{Backend, Options, repeated_comparisons};
use crate::ir::{Function, Passing, Type, Value};
use crate::isa::aarch64::register::ZR;
use instruction::Instruction;
use registers::{LR, RESULTS, SAVED_VECTORS, SCRATCH};

type Op = load_store::Op<Instruction>;
type Selector<'a> = select::Selector<'a, Aarch64>;
type Emitter<'a> = super::emit::Emitter<'a, Aarch64>;

/// What selection learns about a function besides its instructions.
#[derive(Default)]
pub struct Aarch64 {
    entry: call::Entry,
    /// The first vector of each table of several that `tbl` or `tbx` reads.
    tables: Vec<Value>,
}

impl Backend for Aarch64 {
    fn abilities(options: &Options) -> Abilities {
        let mut lacks = Lacks::empty();
        lacks.set(Lacks::UNALIGNED_ACCESS, options.aligns_strictly);
        Abilities { word: Type::I64, lacks, counts_ones: false, loads_double_words: false, orders_double_words: false }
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

    fn variable_registers(_: &Options, file: &RegisterFile, _: &Function, _: &Analysis) -> RegSet {
        (file.general | file.vector) - SCRATCH - RESULTS
    }

    fn statement(instruction: &Op) -> Option<u32> {
        instruction.statement()
    }

    fn tidy(code: &mut Code<Op>, allocation: &mut Allocation) {
        repeated_comparisons::remove(code, allocation);
        peephole::chain_comparisons(code, allocation);
        peephole::update_bases(code, allocation);
    }

    /// A load writes its register last, unless the address is a symbol's.
    fn writes_at_once(instruction: &Op) -> bool {
        match instruction {
            Op::Own(Instruction::Transfer(transfer)) => transfer.memory.target == Target::None,
            _ => matches!(instruction, Op::Own(Instruction::Plain { .. })),
        }
    }

    /// An `asm` statement may clobber what the allocator does not manage.
    fn saved_registers(function: &Function, frame: &Frame, file: &RegisterFile, written: RegSet) -> RegSet {
        let saved = written & file.callee_saved | overwritten_registers::<Self>(function) & (SAVED_VECTORS | LR);
        if frame.makes_calls { saved | LR } else { saved }
    }

    fn layout(&self, options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> frame::Layout {
        frame::layout(options, function, frame, saved)
    }

    fn has_frame(layout: &Self::Layout) -> bool {
        layout.size > 0
    }

    fn locals_depth(layout: &Self::Layout) -> i64 {
        layout.locals
    }

    fn depth(layout: &Self::Layout) -> i64 {
        layout.size
    }

    fn dwarf_number(_: &Options, reg: Reg) -> u16 {
        registers::physical(reg) as u16
    }
}

impl Machine for Aarch64 {
    type Op = Op;
    type Layout = frame::Layout;

    const EXTENDS_ARGUMENTS: bool = false;
    const STACK_POINTER: Reg = registers::SP;
    const FRAME_POINTER: Reg = registers::FP;
    const FRAME_RECORD: FrameRecord = FrameRecord { caller: 0, return_address: 1 };

    #[inline]
    fn select(selector: &mut Selector<'_>, value: Value) -> Place {
        let ty = selector.type_of(value);
        selector.check_vectors(!ty.is_integer() && ty != Type::Void);
        selector.select(value)
    }

    fn jump(target: Label) -> Op {
        Op::Jump(target)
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
        let Op::Own(Instruction::Branch { cue, condition, .. }) = *branch else { return None };
        Some(Op::Own(Instruction::Branch { cue, condition: condition.opposite(), target }))
    }
}

impl LoadStore for Aarch64 {
    type Fixed = i64;

    const ZERO: i64 = ZR;
    const UNFIT_FOR_CALLEES: RegSet = RegSet::EMPTY;
    const MOST_CHUNKS: u64 = 16;
    const MOST_CHUNKS_FOR_SIZE: u64 = 10;

    /// Words go in pairs.
    fn sweep_unit(bytes: u32) -> Type {
        Type::integer(bytes.into()).filter(|_| bytes < abi::WORD).unwrap_or(Type::I128)
    }
}
