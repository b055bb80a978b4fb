//! The back end: turns IR functions into machine code, and a finished unit into an object or assembly text.
//!
//! A [`Compiler`] takes one function at a time through these stages, on any thread:
//!
//! | Stage | Leaves |
//! |---|---|
//! | `legalize` | only operations that the machine has; skipped for most functions |
//! | `analysis` | expression trees, and where each slot is used |
//! | `variables` | a register or a place in the frame for each slot |
//! | `select`, `x86` | machine instructions over virtual registers (`mir`) |
//! | `local_allocator`, or `global` for optimised code | a register for each operand, and the moves between |
//! | `x86::Emitter` | encoded bytes |
//!
//! [`finish`] then joins the functions with the unit's data and symbols.

mod abi;
mod analysis;
mod constraint;
mod frame;
mod global;
mod legalize;
mod local_allocator;
mod mir;
mod options;
mod select;
mod switch;
mod unit;
mod variables;
mod x86;

pub use options::{CodeModel, Format, Options, Position};
pub use unit::{Item, finish};

use crate::asm;
pub use crate::asm::Output;
use crate::diag::Fault;
use crate::ir::{Function, SymbolId, Value};
use analysis::Analysis;
use frame::Frame;
use legalize::Legalizer;
use local_allocator::{Exhausted, LocalAllocator};
use mir::{Allocation, Kind, RegisterFile};
use select::{Place, Selector};
use variables::Variables;

/// A larger function goes to the local allocator, whose time is linear whatever the code.
const LARGEST_GLOBAL: usize = 60_000;

pub struct CompiledFunction {
    pub symbol: SymbolId,
    code: asm::Code,
    references: Vec<SymbolId>,
}

impl CompiledFunction {
    /// The symbols that its code mentions, some perhaps more than once.
    pub fn references(&self) -> impl Iterator<Item = SymbolId> + '_ {
        self.references.iter().copied()
    }
}

/// Holds every stage's buffers, so that compiling a function allocates little but its result.
pub struct Compiler {
    options: Options,
    /// Those of the function in hand.
    registers: RegisterFile,
    analysis: Analysis,
    legalizer: Legalizer,
    variables: Variables,
    places: Vec<Place>,
    machine: x86::X86,
    code: mir::Code<x86::Instruction>,
    allocator: LocalAllocator,
    allocation: Allocation,
    out: asm::Code,
}

impl Compiler {
    pub fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            registers: RegisterFile::default(),
            analysis: Analysis::default(),
            legalizer: Legalizer::default(),
            variables: Variables::default(),
            places: Vec::new(),
            machine: x86::X86::default(),
            code: mir::Code::default(),
            allocator: LocalAllocator::default(),
            allocation: Allocation::default(),
            out: asm::Code::new(options.target, options.format),
        }
    }

    /// May rewrite `function`.
    pub fn compile(&mut self, function: &mut Function) -> Result<CompiledFunction, Fault> {
        if cfg!(debug_assertions)
            && let Err(complaint) = function.verify(self.options.word())
        {
            panic!("invalid IR: {complaint}\n{function}");
        }
        self.analyze(function);
        let is_global =
            function.is_optimized && !function.calls_returns_twice && function.insts.len() <= LARGEST_GLOBAL;
        let frame = self.select_and_allocate(function, is_global)?;
        let saved = self.allocation.written & self.registers.callee_saved;
        self.out.clear();
        x86::Emitter::new(&self.options, function, &self.machine, &self.code, &frame, saved, &mut self.out)
            .run(&self.allocation)?;
        self.out.finish();
        Ok(CompiledFunction {
            symbol: function.symbol,
            code: self.out.take(),
            references: self.machine.references.clone(),
        })
    }

    fn analyze(&mut self, function: &mut Function) {
        let (options, word) = (&self.options, self.options.word());
        self.analysis.run(function);
        if legalize::is_needed(&self.analysis, word) {
            self.legalizer
                .run(function, word, &|builder, list, passing| x86::next_argument(options, builder, list, passing));
            self.analysis.run(function);
        }
    }

    fn select(&mut self, function: &Function, is_global: bool, frame: &mut Frame) -> Result<(), Fault> {
        let Self { options, analysis, variables, places, machine, code, .. } = self;
        frame.omits_pointer =
            is_global && !options.keeps_frame_pointer && x86::can_omit_frame_pointer(options, function, analysis);
        self.registers = x86::register_file(options, frame.omits_pointer);
        let (registers, root, fault) = (self.registers, Value(0), None);
        code.reset(function.blocks.len(), is_global);
        variables.reset(function, analysis, x86::arrivals(options, function));
        if is_global {
            variables.place_in_virtual_registers(function, analysis, &registers, code);
        } else if !function.calls_returns_twice {
            let available = x86::variable_registers(options, &registers, function, analysis);
            variables.place_in_registers(function, analysis, &registers, available);
        }
        variables.place_in_memory(function, analysis, registers.word_size, frame);
        Selector { options, registers, function, analysis, variables, frame, code, machine, places, root, fault }.run()
    }

    fn select_and_allocate(&mut self, function: &Function, is_global: bool) -> Result<Frame, Fault> {
        let mut frame = Frame::new(self.options.stack_align);
        self.select(function, is_global, &mut frame)?;
        let Self { options, registers, code, allocator, allocation, .. } = self;
        let outcome = match is_global {
            true => global::allocate::<x86::X86>(code, registers, options, &mut frame, allocation),
            false => allocator.run(code, registers, &mut frame, !function.calls_returns_twice, allocation),
        };
        match outcome {
            // The local allocator can still fit an `asm` statement that takes every register.
            Err(_) if is_global => self.select_and_allocate(function, false),
            Err(Exhausted { inst }) => {
                let kind = &self.code.insts[inst].kind;
                let loc =
                    if let Kind::Machine(instruction) = kind { self.machine.statement_loc(instruction) } else { None };
                let loc = loc.unwrap_or_else(|| panic!("too few registers for {kind:?}"));
                Err(Fault::new(loc, "the operands of this 'asm' need more registers than there are"))
            }
            Ok(()) if frame.is_too_large() => {
                Err(Fault::new(function.loc, "the function's variables and arguments take more than 2 GiB of stack"))
            }
            Ok(()) => Ok(frame),
        }
    }
}
