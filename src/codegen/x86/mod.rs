//! The code generator's x86 part, for x86-64 and i386 alike: selection by topic, the ABI, and emission.

mod abi;
mod address;
mod asm_constraint;
mod asm_select;
mod asm_template;
mod atomic;
mod avx512;
mod bit_manipulation;
mod call;
mod carry;
mod condition;
mod divide;
mod emit;
mod frame;
mod fused;
mod instruction;
mod integer;
mod intrinsic;
mod masks;
mod memory;
mod registers;
mod sse;
mod tidy;
mod transfer;
mod upper_halves;
mod vector;
mod x87;

use super::abi::Location;
use super::address::Base;
use super::analysis::{Analysis, Features};
use super::boundary::TracerCall;
use super::frame::Frame;
use super::legalize::{Abilities, Builder, Lacks};
use super::mir::{Allocation, Code, FrameOffset, Label, Reg, RegSet, RegisterFile, VReg, Width};
use super::select::{self, Departure, FoldableUse, FrameRecord, Machine, Place};
use super::{Backend, CodeModel, Options, Position, repeated_comparisons};
use crate::ir::{Function, Passing, Thunk, Type, Value};
use crate::isa::x86::{Op, Prefixes};
use crate::target::x86::{Extensions, Generation};
use instruction::{Instruction, Plain, Purpose};
use registers::{BX, DI, MICROSOFT_SAVED, R11, SCRATCH, SI, SP};

type Selector<'a> = select::Selector<'a, X86>;
type Emitter<'a> = super::emit::Emitter<'a, X86>;

/// What selection learns about a function besides its instructions.
#[derive(Default)]
pub struct X86 {
    /// The address of the global offset table, in position-independent i386 code.
    got: Option<VReg>,
    entry: call::Entry,
    /// Vector instructions take their VEX forms.
    uses_vex: bool,
    /// The function writes whole `ymm` or `zmm` registers.
    dirties_upper_halves: bool,
    masks: masks::MaskRegisters,
}

impl Backend for X86 {
    const TRACER: TracerCall = TracerCall { name: "mcount", passes_return_address: false };

    fn abilities(options: &Options) -> Abilities {
        let generation = options.target.generation;
        let mut lacks = Lacks::UNSIGNED_CONVERSIONS;
        lacks.set(Lacks::BYTE_SWAP | Lacks::ATOMICS, generation < Generation::I486);
        lacks.set(Lacks::DOUBLE_WORD_ATOMICS, generation < Generation::Pentium);
        lacks.set(Lacks::SELECT, generation < Generation::PentiumPro);
        // A kernel may not have set up the x87.
        let may_use_x87 = options.x87 && options.target.is_linux();
        Abilities {
            word: options.word(),
            lacks,
            counts_ones: options.x86.contains(Extensions::POPCNT),
            orders_double_words: true,
            loads_double_words: options.word() == Type::I32 && may_use_x87 && generation >= Generation::Pentium,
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
        frame::can_omit_pointer(options, function, analysis)
    }

    fn prefers_frame_pointer(options: &Options, function: &Function) -> bool {
        frame::prefers_pointer(options, function)
    }

    fn register_file(options: &Options, omits_frame_pointer: bool) -> RegisterFile {
        registers::file(options, omits_frame_pointer)
    }

    fn variable_registers(options: &Options, file: &RegisterFile, function: &Function, analysis: &Analysis) -> RegSet {
        let mut available = (file.general | file.vector) - SCRATCH;
        let largest_block =
            function.aggregates.iter().map(|aggregate| aggregate.size).fold(analysis.largest_block, u64::max);
        if largest_block > memory::largest_unrolled_block(options) {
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
        if function.boundary.branch_thunk != Thunk::None || options.code_model == CodeModel::Large {
            available -= if options.word() == Type::I64 { R11 } else { DI };
        }
        available
    }

    fn statement(instruction: &Instruction) -> Option<u32> {
        if let Instruction::Asm(index) = *instruction { Some(index) } else { None }
    }

    fn writes_at_once(instruction: &Instruction) -> bool {
        matches!(instruction, Instruction::Plain(plain) if !plain.prefixes.contains(Prefixes::REP))
    }

    fn tidy(code: &mut Code<Instruction>, allocation: &mut Allocation) {
        tidy::keep_comparisons_with_jumps(code, allocation);
        tidy::drop_needless_tests(code, allocation);
        repeated_comparisons::remove(code, allocation);
        upper_halves::mark_clean_calls(code);
    }

    fn has_frame(layout: &Self::Layout) -> bool {
        layout.has_frame()
    }

    fn locals_depth(layout: &Self::Layout) -> i64 {
        layout.arguments - layout.locals
    }

    fn depth(layout: &Self::Layout) -> i64 {
        layout.depth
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

    fn layout(&self, options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> frame::Layout {
        frame::Layout::new(options, function, frame, saved)
    }
}

impl Machine for X86 {
    type Op = Instruction;
    type Layout = frame::Layout;

    const EXTENDS_ARGUMENTS: bool = false;
    const STACK_POINTER: Reg = SP;
    const FRAME_POINTER: Reg = registers::BP;
    const FRAME_RECORD: FrameRecord = FrameRecord { caller: 0, return_address: 1 };
    const ALWAYS_TRAPS: bool = true;
    const OVERWRITES_OPERANDS: bool = true;

    #[inline]
    fn select(selector: &mut Selector<'_>, value: Value) -> Place {
        selector.select(value)
    }

    fn jump(target: Label) -> Instruction {
        Instruction::Jump(target)
    }

    /// Those of more than 32 bits, which no other instruction holds.
    #[inline]
    fn is_worth_keeping(selector: &Selector<'_>, constant: Value) -> bool {
        let is_long = |number: i64| i32::try_from(number).is_err() && u32::try_from(number).is_err();
        selector.type_of(constant) == Type::I64 && selector.constant(constant).is_some_and(is_long)
    }

    fn alloca(align: u32) -> Instruction {
        Instruction::Alloca { align }
    }

    fn inverted(branch: &Instruction, target: Label) -> Option<Instruction> {
        let Instruction::JumpIf(flags, _) = branch else { return None };
        Some(Instruction::JumpIf(flags.negated(), target))
    }

    #[inline]
    fn departure(instruction: &Instruction) -> Option<Departure> {
        match instruction {
            Instruction::Return => Some(Departure::Return),
            Instruction::Plain(Plain { purpose: Purpose::TailCall, .. }) => Some(Departure::TailCall),
            _ => None,
        }
    }

    fn needs_frame(instruction: &Instruction) -> bool {
        match instruction {
            Instruction::Plain(plain) => {
                plain.op == Op::Call || matches!(plain.memory.base, Base::Locals | Base::Outgoing)
            }
            Instruction::Decorated(decorated) => matches!(decorated.memory.base, Base::Locals | Base::Outgoing),
            Instruction::Jump(_) | Instruction::JumpIf(..) | Instruction::Return => false,
            _ => true,
        }
    }

    #[inline]
    fn commuted(instruction: &Instruction, width: Width) -> Option<Instruction> {
        let Instruction::Plain(plain) = instruction else { return None };
        Some(Instruction::Plain(Plain { op: plain.commuted_op(width)?, ..*plain }))
    }

    fn foldable_use(instruction: &Instruction) -> Option<FoldableUse> {
        let Instruction::Plain(plain) = instruction else { return None };
        plain.foldable_field().map(|(_, position, size)| FoldableUse { position, width: instruction::width_of(size) })
    }

    fn fold_use(instruction: &mut Instruction, _: u8, offset: FrameOffset) {
        if let Instruction::Plain(plain) = instruction {
            plain.fold(offset);
        }
    }
}
