//! The back end: turns IR functions into machine code, and a finished unit into an object or assembly text.
//!
//! A [`Compiler`] takes one function at a time through these stages, on any thread:
//!
//! | Stage | Leaves |
//! |---|---|
//! | `legalize` | only operations that the machine has, and the stack protector's checks; skipped for most functions |
//! | `analysis` | expression trees, and where each slot is used |
//! | `variables`, `slot_sharing` | a register or a place in the frame for each slot |
//! | `select`, `operations` and the target's folder | machine instructions over virtual registers (`mir`) |
//! | `local_allocator`, or `global` for optimised code | a register for each operand, and the moves between |
//! | `shrink_wrap`, `layout` | optimised code in its final order, and for each block whether it has the frame |
//! | `frame_code` | prologues, epilogues and unwind records among the instructions |
//! | `emit` | encoded bytes |
//!
//! [`finish`] then joins the functions with the unit's data and symbols.

mod aarch64;
mod abi;
mod address;
mod analysis;
mod boundary;
mod call;
mod call_sites;
mod debug;
mod emit;
mod frame;
mod frame_code;
mod global;
mod inline_asm;
mod kept_constants;
mod layout;
mod legalize;
mod load_store;
mod local_allocator;
mod memory;
mod mir;
mod operations;
mod options;
mod patterns;
mod repeated_comparisons;
mod riscv;
mod select;
mod shrink_wrap;
mod slot_sharing;
mod switch;
mod transit;
mod unit;
mod variables;
mod x86;

pub use options::*;
pub use unit::{Item, finish};

use std::ops::BitAnd;

use crate::asm;
pub use crate::asm::Output;
use crate::diag::{Fault, Loc};
use crate::ir::origins::Origin;
use crate::ir::{Function, Guard, Passing, Role, SymbolId, Value};
use crate::target::Arch;
use abi::Location;
use analysis::{Analysis, Features};
use boundary::TracerCall;
use debug::{Trace, Tracer};
use emit::{Emit, Emitter};
use frame::Frame;
use frame_code::Epilogues;
use legalize::{Abilities, Builder, Job, KeptPhis, Legalizer};
use local_allocator::{Exhausted, LocalAllocator};
use mir::{Allocation, Cfg, Kind, Reg, RegSet, RegisterFile};
use operations::Operations;
use select::{Selector, Tables};
use variables::Variables;

/// A larger function goes to the local allocator, whose time is linear whatever the code.
const LARGEST_GLOBAL: usize = 60_000;

pub struct CompiledFunction {
    pub symbol: SymbolId,
    code: asm::Code,
    /// The symbols that its code mentions, some perhaps more than once.
    pub mentions: Vec<Mention>,
    pub stack: StackUsage,
    trace: Option<Box<Trace>>,
}

#[derive(Clone, Copy)]
pub struct Mention {
    pub symbol: SymbolId,
    pub loc: Loc,
}

/// In bytes.
#[derive(Clone, Copy)]
pub struct StackUsage {
    /// For variables, temporaries and spills.
    pub locals: u64,
    /// With the return address, the saved registers and the arguments of its calls.
    pub total: u64,
    /// It takes more at run time.
    pub is_dynamic: bool,
}

impl CompiledFunction {
    pub fn references(&self) -> impl Iterator<Item = SymbolId> + '_ {
        self.mentions.iter().map(|mention| mention.symbol)
    }
}

/// What a target decides outside selection and emission.
trait Backend: inline_asm::Dialect + Default {
    /// Whether the linker may shorten calls, so that nothing can point into the middle of one.
    const HAS_RELAXED_CALLS: bool = false;
    const TRACER: TracerCall = TracerCall { name: "_mcount", passes_return_address: true };

    fn abilities(options: &Options) -> Abilities;
    /// `va_arg`: moves the list past its next argument, and gives that argument's address.
    fn next_argument(options: &Options, builder: &mut Builder<'_>, list: Value, passing: Passing) -> Value;
    /// Where each parameter arrives.
    fn arrivals(options: &Options, function: &Function) -> impl Iterator<Item = Location>;
    /// Whether the stack pointer stays at one known distance from the frame.
    fn can_omit_frame_pointer(options: &Options, function: &Function, analysis: &Analysis) -> bool {
        !analysis.features.contains(Features::FRAMES)
            && function.aggregates.iter().all(|aggregate| aggregate.align <= options.stack_align)
    }
    /// Whether it should have a frame pointer all the same, unless an `asm` statement needs that register.
    fn prefers_frame_pointer(_: &Options, _: &Function) -> bool {
        false
    }
    fn register_file(options: &Options, omits_frame_pointer: bool) -> RegisterFile;
    /// Those that a call would not preserve in full, for the values that the function has.
    fn unfit_vectors(_: &Analysis) -> RegSet {
        RegSet::EMPTY
    }
    /// The registers that the local allocator's variables may have: none that its instructions demand, `asm` aside.
    fn variable_registers(options: &Options, file: &RegisterFile, function: &Function, analysis: &Analysis) -> RegSet;
    /// The index of the `asm` statement that an instruction is.
    fn statement(instruction: &Self::Op) -> Option<u32>;
    /// Whether it writes its registers in a single machine instruction, its last, so that no debugger sees it half done.
    fn writes_at_once(instruction: &Self::Op) -> bool;
    /// Peephole optimisations that depend on the registers. Only optimised code comes here, and comes here last.
    fn tidy(_: &mut mir::Code<Self::Op>, _: &mut Allocation) {}
    /// The registers that the prologue saves, given those that the allocator has `written`.
    fn saved_registers(_: &Function, _: &Frame, file: &RegisterFile, written: RegSet) -> RegSet {
        written & file.callee_saved
    }
    fn layout(&self, options: &Options, function: &Function, frame: &Frame, saved: RegSet) -> Self::Layout;
    /// Whether the prologue and the epilogue do anything.
    fn has_frame(layout: &Self::Layout) -> bool;
    /// Whether jumps can span the function without the frame's help.
    fn can_jump_without_frame(_: &Function) -> bool {
        true
    }
    /// How far below the stack arguments the top of the locals is.
    fn locals_depth(layout: &Self::Layout) -> i64;
    /// How far below the stack arguments the function reaches, without `alloca`.
    fn depth(layout: &Self::Layout) -> i64;
    fn dwarf_number(options: &Options, reg: Reg) -> u16;
}

/// Holds every stage's buffers, so that compiling a function allocates little but its result.
pub struct Compiler(ForArch);

enum ForArch {
    X86(Stages<x86::X86>),
    Riscv(Stages<riscv::Riscv>),
    Aarch64(Stages<aarch64::Aarch64>),
}

impl Compiler {
    pub fn new(options: &Options) -> Self {
        Self(match options.target.arch {
            Arch::X86_64 | Arch::I386 => ForArch::X86(Stages::new(options)),
            Arch::Riscv64 | Arch::Riscv32 => ForArch::Riscv(Stages::new(options)),
            Arch::Aarch64 => ForArch::Aarch64(Stages::new(options)),
        })
    }

    /// May rewrite `function`.
    pub fn compile(&mut self, function: &mut Function) -> Result<CompiledFunction, Fault> {
        match &mut self.0 {
            ForArch::X86(stages) => stages.compile(function),
            ForArch::Riscv(stages) => stages.compile(function),
            ForArch::Aarch64(stages) => stages.compile(function),
        }
    }
}

/// The set for [`Options::fixed_registers`].
pub fn fixed_registers(options: &Options, names: &[String]) -> anyhow::Result<u64> {
    match options.target.arch {
        Arch::X86_64 | Arch::I386 => inline_asm::fixed_registers::<x86::X86>(options, names),
        Arch::Riscv64 | Arch::Riscv32 => inline_asm::fixed_registers::<riscv::Riscv>(options, names),
        Arch::Aarch64 => inline_asm::fixed_registers::<aarch64::Aarch64>(options, names),
    }
}

/// One try at selection and allocation. The next gives up more to fit an `asm` statement.
#[derive(Clone, Copy)]
struct Attempt {
    is_global: bool,
    frees_frame_pointer: bool,
}

struct Stages<M: Backend> {
    unit_options: Options,
    /// These four are those of the function in hand.
    features: Option<OwnOptions>,
    options: Options,
    abilities: Abilities,
    registers: RegisterFile,
    /// For each IR instruction, if any has one.
    origins: Vec<Option<Origin>>,
    analysis: Analysis,
    legalizer: Legalizer,
    variables: Variables,
    tables: Tables,
    machine: M,
    code: mir::Code<M::Op>,
    /// That of optimised code, as selection has left it.
    cfg: Cfg,
    allocator: LocalAllocator,
    allocation: Allocation,
    out: asm::Code,
}

impl<M: Backend> Stages<M>
where
    for<'a> Emitter<'a, M>: Emit<M::Op>,
    for<'a> Selector<'a, M>: Operations,
{
    fn new(options: &Options) -> Self {
        Self {
            unit_options: options.clone(),
            features: None,
            options: options.clone(),
            abilities: M::abilities(options),
            registers: RegisterFile::default(),
            origins: Vec::new(),
            analysis: Analysis::default(),
            legalizer: Legalizer::default(),
            variables: Variables::default(),
            tables: Tables::default(),
            machine: M::default(),
            code: mir::Code::default(),
            cfg: Cfg::default(),
            allocator: LocalAllocator::default(),
            allocation: Allocation::default(),
            out: asm::Code::new(options.target, options.format).in_intel_syntax_if(options.lists_intel_syntax),
        }
    }

    fn compile(&mut self, function: &mut Function) -> Result<CompiledFunction, Fault> {
        if cfg!(debug_assertions)
            && let Err(complaint) = function.verify(self.options.word())
        {
            panic!("invalid IR: {complaint}\n{function}");
        }
        let features = Some(OwnOptions::of(function));
        if features != self.features {
            self.features = features;
            self.options = self.unit_options.for_function(OwnOptions::of(function));
            self.abilities = M::abilities(&self.options);
        }
        self.origins = function.origins.separate(&mut function.insts);
        let is_global =
            function.is_optimized && !function.calls_returns_twice && function.insts.len() <= LARGEST_GLOBAL;
        self.analysis.run(function);
        let is_traced = function.boundary.calls_tracer && !self.options.tracing.contains(Tracing::AT_ENTRY);
        let guard = legalize::needed_guard(function, &self.analysis);
        self.legalize(function, guard, is_traced.then_some(M::TRACER), is_global);
        let frees_frame_pointer = function.asms.iter().any(inline_asm::takes_frame_pointer::<M>);
        let frame = self.select_and_allocate(function, Attempt { is_global, frees_frame_pointer })?;
        boundary::check_frame(function, &frame)?;
        let wiped = boundary::wiped_registers::<M>(function, &self.code, &self.allocation, &self.registers);
        let layout = self.arrange_frame(function, &frame);
        let Self { options, origins, variables, tables, machine, code, allocation, out, .. } = self;
        let trace = function.debug.map(|id| {
            let tracer = Tracer::<M> {
                options,
                function,
                origins,
                places: &tables.places,
                variables,
                code,
                allocation,
                has_frame: M::has_frame(&layout),
                locals_depth: M::locals_depth(&layout),
                edit_counts: debug::count_edits(code, allocation),
            };
            Box::new(tracer.run(id))
        });
        let points = trace.as_ref().map_or(&[][..], |trace| &trace.points);
        let stack = StackUsage { locals: frame.size, total: M::depth(&layout) as u64, is_dynamic: frame.is_dynamic };
        out.clear();
        let has_frame = false;
        Emitter { options, function, machine, tables, code, layout, wiped, has_frame, points, points_passed: 0, out }
            .run(allocation)?;
        out.finish();
        let mentions = tables.mentions.clone();
        Ok(CompiledFunction { symbol: function.symbol, code: out.take(), mentions, stack, trace })
    }

    /// Lays the frame out, and puts the allocated code in its final form around that.
    fn arrange_frame(&mut self, function: &Function, frame: &Frame) -> M::Layout {
        let Self { options, registers, machine, code, allocation, cfg, .. } = self;
        let mut saved = M::saved_registers(function, frame, registers, allocation.written);
        if function.boundary.role.preserves_all_registers() {
            saved |= boundary::changed_registers::<M>(function, frame, code, allocation, registers);
        }
        let layout = machine.layout(options, function, frame, saved);
        let has_frame = M::has_frame(&layout) && function.boundary.role != Role::Naked;
        if code.is_global {
            if has_frame && frame.may_open_late {
                shrink_wrap::run::<M>(code, cfg, allocation, saved);
            }
            layout::run::<M>(code, allocation, options, has_frame);
        }
        if has_frame {
            let epilogues = if code.is_global && !options.is_compact { Epilogues::Repeated } else { Epilogues::Shared };
            frame_code::place::<M>(code, allocation, epilogues);
        }
        if code.is_global {
            M::tidy(code, allocation);
        }
        layout
    }

    /// Needs and leaves an analysis that is up to date.
    fn legalize(&mut self, function: &mut Function, guard: Option<Guard>, tracer: Option<TracerCall>, is_global: bool) {
        let Self { options, abilities, origins, analysis, legalizer, .. } = self;
        let kept_phis = match is_global {
            true => KeptPhis::for_global_allocator(&M::register_file(options, false)),
            false => KeptPhis::None,
        };
        let adds_nothing = guard.is_none() && tracer.is_none();
        if adds_nothing && abilities.suffice_for(function, analysis) && kept_phis.are_all_in(function, analysis) {
            return;
        }
        let next_argument =
            &|builder: &mut Builder<'_>, list, passing| M::next_argument(options, builder, list, passing);
        legalizer.run(function, analysis, Job { abilities: *abilities, guard, tracer, kept_phis, next_argument });
        *origins = legalizer.carry_over(origins, function.insts.len());
        analysis.run(function);
    }

    fn select(&mut self, function: &Function, attempt: Attempt, frame: &mut Frame) -> Result<(), Fault> {
        let Attempt { is_global, frees_frame_pointer } = attempt;
        let Self { options, analysis, variables, tables, machine, code, .. } = self;
        let reserved = inline_asm::reserved_registers::<M>(function, options, &M::register_file(options, false))?;
        let keeps_pointer = options.keeps_frame_pointer_in(function) || reserved.contains(M::FRAME_POINTER);
        let would_omit = frees_frame_pointer || is_global && !M::prefers_frame_pointer(options, function);
        frame.omits_pointer = would_omit && !keeps_pointer && M::can_omit_frame_pointer(options, function, analysis);
        frame.may_open_late = is_global
            && function.boundary.role == Role::Ordinary
            && !options.is_compact
            && !analysis.features.contains(Features::FRAMES)
            && M::can_jump_without_frame(function);
        self.registers = M::register_file(options, frame.omits_pointer);
        self.registers.remove(reserved | M::unfit_vectors(analysis));
        let abilities = self.abilities;
        let registers = self.registers;
        let fault = None;
        code.reset(function.blocks.len(), is_global);
        variables.reset(function, analysis, M::arrivals(options, function));
        if is_global {
            variables.place_in_virtual_registers(function, analysis, &registers, code);
        } else if !function.calls_returns_twice {
            let spared = function.asms.iter().map(|asm| inline_asm::spared_registers::<M>(asm, &registers));
            let available = spared.fold(M::variable_registers(options, &registers, function, analysis), BitAnd::bitand);
            variables.place_in_registers(function, analysis, &registers, available, code);
        }
        if is_global {
            slot_sharing::place(function, registers.word_size, variables, analysis, frame);
        }
        variables.place_in_memory(function, analysis, registers.word_size, frame);
        Selector { options, abilities, registers, function, analysis, variables, frame, code, machine, tables, fault }
            .run()
    }

    fn select_and_allocate(&mut self, function: &mut Function, attempt: Attempt) -> Result<Frame, Fault> {
        let is_global = attempt.is_global;
        let mut frame = Frame::new(self.options.stack_align);
        self.select(function, attempt, &mut frame)?;
        if frame.makes_calls {
            // That is more than its own only if it realigns the stack.
            frame.note_call(0, self.options.call_align);
        }
        let Self { options, registers, code, cfg, allocator, allocation, .. } = self;
        let outcome = match is_global {
            true => {
                *cfg = Cfg::new(code);
                global::allocate::<M>(code, cfg, registers, options, &mut frame, allocation)
            }
            false => allocator.run(code, registers, &mut frame, !function.calls_returns_twice, allocation),
        };
        match outcome {
            // The local allocator can still fit an `asm` statement that takes every register.
            Err(_) if is_global => {
                self.legalize(function, None, None, false);
                self.select_and_allocate(function, Attempt { is_global: false, ..attempt })
            }
            Err(_) if !attempt.frees_frame_pointer => {
                self.select_and_allocate(function, Attempt { frees_frame_pointer: true, ..attempt })
            }
            Err(Exhausted { inst }) => {
                let kind = &self.code.insts[inst].kind;
                let statement = if let Kind::Machine(instruction) = kind { M::statement(instruction) } else { None };
                let loc =
                    self.tables.statements[statement.expect("only 'asm' can need too many registers") as usize].loc;
                Err(Fault::new(loc, "the operands of this 'asm' need more registers than there are"))
            }
            Ok(()) if frame.is_too_large() => {
                Err(Fault::new(function.loc, "the function's variables and arguments take more than 2 GiB of stack"))
            }
            Ok(()) => Ok(frame),
        }
    }
}
