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
//! | `local_allocator` | a register for each operand, and the moves between |
//! | `x86::Emitter` | encoded bytes |
//!
//! [`finish`] then joins the functions with the unit's data and symbols.

mod abi;
mod analysis;
mod constraint;
mod frame;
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
            registers: x86::register_file(options),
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
        let mut frame = Frame::new(self.options.stack_align);
        self.select(function, &mut frame)?;
        self.allocate(function, &mut frame)?;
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

    fn select(&mut self, function: &Function, frame: &mut Frame) -> Result<(), Fault> {
        let Self { options, registers, analysis, variables, places, machine, code, .. } = self;
        let available = x86::variable_registers(options, registers, function, analysis);
        variables.place(function, analysis, x86::arrivals(options, function), registers, available, frame);
        let (registers, root, fault) = (*registers, Value(0), None);
        Selector { options, registers, function, analysis, variables, frame, code, machine, places, root, fault }.run()
    }

    fn allocate(&mut self, function: &Function, frame: &mut Frame) -> Result<(), Fault> {
        let reuses_spills = !function.calls_returns_twice;
        let outcome = self.allocator.run(&mut self.code, &self.registers, frame, reuses_spills, &mut self.allocation);
        if let Err(Exhausted { inst }) = outcome {
            let kind = &self.code.insts[inst].kind;
            let loc =
                if let Kind::Machine(instruction) = kind { self.machine.statement_loc(instruction) } else { None };
            let loc = loc.unwrap_or_else(|| panic!("too few registers for {kind:?}"));
            return Err(Fault::new(loc, "the operands of this 'asm' need more registers than there are"));
        }
        if frame.is_too_large() {
            return Err(Fault::new(
                function.loc,
                "the function's variables and arguments take more than 2 GiB of stack",
            ));
        }
        Ok(())
    }
}
