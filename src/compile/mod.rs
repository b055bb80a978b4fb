//! Compiles one source file: joins the front end to the back end, and preprocessing to the assembler.

mod asm_text;
mod demand;
mod local_aliases;
pub mod lto;
mod optimized;
mod profile;
mod reports;
pub mod runtime;
mod timing;
mod workers;

use std::sync::Arc;

use self::demand::Demand;
pub use self::profile::Profiling;
pub use self::reports::StackLimits;
pub use self::timing::{Phase, Timings};
pub use self::workers::Cores;
use crate::asm::{Sink, gnu, nasm};
use crate::codegen::{self, Item, Output};
use crate::diag::Fault;
use crate::diag::{Diagnostics, Level, Loc, Reported, SourceId, WarningPolicy};
use crate::front::Lowerer;
use crate::front::{self, Body, Definition, Dependency, Input, Listing, MacroChange, Unit};
use crate::host::file::Bytes;
use crate::instrument;
use crate::ir::{Function, Module};
use crate::object::Object;
use crate::object::ir::Ir;
use crate::opt;

#[derive(Clone)]
pub struct Options {
    pub front: front::Options,
    pub sanitizer: instrument::Sanitizer,
    pub back: codegen::Options,
    /// `None` at `-O0`.
    pub optimizer: Option<opt::Options>,
    /// `-flto`
    pub saves_ir: bool,
    pub assembler: gnu::Options,
    pub stack_limits: StackLimits,
}

impl Options {
    /// Lowers a body, and adds the checks that the flags ask for.
    fn lower<'a>(&self, lowerer: &'a mut Lowerer, body: &Body) -> Result<&'a mut Function, Fault> {
        let function = lowerer.lower(body)?;
        let context = instrument::Context { target: self.front.target, is_optimizing: self.optimizer.is_some() };
        instrument::run(function, self.sanitizer, context)?;
        Ok(function)
    }
}

/// The work on one source file, and what it finds besides its output.
pub struct Compilation<'a> {
    options: &'a Options,
    cores: Cores,
    pub diagnostics: Diagnostics,
    pub dependencies: Vec<Dependency>,
    pub timings: Timings,
    pub profiling: Profiling,
    /// For `-fstack-usage`, the text of the report.
    pub stack_report: Option<Vec<u8>>,
    /// Those of [`Unit::late_registers`].
    late_registers: Vec<(Arc<[u8]>, Loc)>,
    /// What the object is to carry for `-flto`.
    ir: Option<Ir>,
}

impl<'a> Compilation<'a> {
    pub fn new(options: &'a Options, cores: Cores, diagnostics: Diagnostics, timings: Timings) -> Self {
        Self {
            options,
            cores,
            diagnostics,
            dependencies: Vec::new(),
            timings,
            profiling: Profiling::default(),
            stack_report: None,
            late_registers: Vec::new(),
            ir: None,
        }
    }

    fn unless_failed<T>(&self, value: T) -> Result<T, Reported> {
        if self.diagnostics.has_errors() { Err(Reported) } else { Ok(value) }
    }

    pub fn preprocess(&mut self, input: Input, listing: Listing) -> Result<Vec<u8>, Reported> {
        let text;
        (text, self.dependencies) = self
            .timings
            .measure(Phase::Parse, || front::preprocess(input, &self.options.front, listing, &mut self.diagnostics));
        self.unless_failed(text)
    }

    pub fn check(&mut self, input: Input) -> Result<(), Reported> {
        (_, self.dependencies) = self
            .timings
            .measure(Phase::Parse, || front::parse(input, &self.options.front, &mut self.diagnostics, &mut |_| {}));
        self.unless_failed(())
    }

    fn add_source(&mut self, name: &[u8], text: Bytes) -> Result<SourceId, Reported> {
        let source = self.diagnostics.sources.add(name, Arc::new(text), Loc::NONE);
        source.ok_or_else(|| self.diagnostics.error(Loc::NONE, "the source exceeds 2 GiB"))
    }

    /// Assembles NASM syntax, or as text only preprocesses it.
    pub fn assemble_nasm(&mut self, name: &[u8], text: Bytes, sink: Sink) -> Result<Output, Reported> {
        let source = self.add_source(name, text)?;
        let Options { front, assembler, .. } = self.options;
        let mut options = nasm::Options::default();
        options.include_folders = assembler.include_folders.clone();
        options.only_preprocesses = sink == Sink::Text;
        for change in &front.macros {
            match change {
                MacroChange::Define(definition) => options.define(definition),
                MacroChange::Undefine(name) => options.undefine(name),
            }
        }
        let assemble = || nasm::assemble(nasm::Format::Elf(front.target.arch), source, &options, &mut self.diagnostics);
        let assembled = self.timings.measure(Phase::Assemble, assemble)?;
        self.dependencies = assembled.files.into_iter().map(|path| Dependency { path, is_system: false }).collect();
        Ok(match assembled.product {
            nasm::Product::Object(object) => Output::Object(object),
            nasm::Product::Bytes(text) => Output::Text(text),
        })
    }

    /// Assembles GNU syntax that needs no preprocessing.
    pub fn assemble(&mut self, name: &[u8], text: Bytes) -> Result<Object<'static>, Reported> {
        let source = self.add_source(name, text)?;
        let Options { front, assembler, .. } = self.options;
        self.timings
            .measure(Phase::Assemble, || gnu::assemble(front.target, &[source], assembler, &mut self.diagnostics))
    }

    /// Assembles GNU syntax, after preprocessing it.
    pub fn assemble_with_macros(&mut self, input: Input) -> Result<Object<'static>, Reported> {
        let name = input.name.clone();
        let text = self.preprocess(input, Listing::Marked)?;
        self.assemble(&name, Bytes::Owned(text))
    }

    /// Compiles C.
    pub fn compile(&mut self, input: Input) -> Result<Output, Reported> {
        let name = input.name.clone();
        let syntax = input.syntax;
        let policy = self.diagnostics.policy().clone();
        let output = self.compile_directly(input)?;
        if let Some(mut output) = output.filter(|_| self.late_registers.is_empty()) {
            if let (Output::Object(object), Some(ir)) = (&mut output, self.ir.take()) {
                object.add_ir(&ir);
            }
            return Ok(output);
        }
        let source = self.diagnostics.sources.named(&name).expect("the source has been read");
        let text = Bytes::Owned(source.text.to_vec());
        let input = Input { name, text, syntax };
        if self.late_registers.is_empty() {
            return self.compile_through_text(input).map(Output::Object);
        }
        self.compile_without_registers(input, policy)
    }

    /// Starts afresh, so that no function uses the register of a global variable that is declared after it.
    #[cold]
    fn compile_without_registers(&mut self, input: Input, policy: WarningPolicy) -> Result<Output, Reported> {
        let mut options = self.options.clone();
        options.front.reserved_registers = std::mem::take(&mut self.late_registers);
        let mut again = Compilation::new(&options, self.cores, Diagnostics::new(policy), Timings::default());
        again.diagnostics.style = self.diagnostics.style;
        again.profiling = self.profiling.clone();
        again.stack_report = self.stack_report.as_ref().map(|_| Vec::new());
        let output = again.compile(input);
        self.diagnostics = again.diagnostics;
        self.stack_report = again.stack_report;
        output
    }

    /// Compiles a source for a second time, so that its directives reach the compiled code as they do with gcc.
    #[cold]
    fn compile_through_text(&mut self, input: Input) -> Result<Object<'static>, Reported> {
        let mut options = self.options.clone();
        options.back.format = Sink::Text;
        let name = [&input.name[..], b".s"].concat();
        // The first time gave all the warnings, so these diagnostics are never shown.
        let mut again = Compilation::new(&options, self.cores, Diagnostics::default(), Timings::default());
        again.profiling = self.profiling.clone();
        let Ok(Some(Output::Text(text))) = again.compile_directly(input) else {
            return Err(self.diagnostics.error(Loc::NONE, "the source changed while it was compiled"));
        };
        let source = self.add_source(&name, Bytes::Owned(text))?;
        let include_folders = options.assembler.include_folders.clone();
        let assembler = gnu::Options { include_folders, warnings: Some(Level::Ignored), ..Default::default() };
        gnu::assemble(options.back.target, &[source], &assembler, &mut self.diagnostics)
    }

    /// `None` if an object needs [`Self::compile_through_text`].
    fn compile_directly(&mut self, input: Input) -> Result<Option<Output>, Reported> {
        let name = input.origin();
        let (items, module) = match &self.options.optimizer {
            Some(optimizer) => self.optimized_items(input, optimizer)?,
            None => self.items(input)?,
        };
        self.report(&items, &module);
        self.finish(&name, items, module)
    }

    /// Joins a unit's code and data. `None` as for [`Self::compile_directly`].
    fn finish(&mut self, name: &[u8], mut items: Vec<Item>, mut module: Module) -> Result<Option<Output>, Reported> {
        let prelude = [&self.options.assembler.prelude[..], &self.options.assembler.prelude_of_c].concat();
        if !prelude.is_empty() {
            items.insert(0, Item::Asm(prelude.into(), Loc::NONE));
            module.anchors.iter_mut().for_each(|anchor| anchor.position += 1);
        }
        self.timings.measure(Phase::Assemble, || {
            let Options { back, assembler, .. } = self.options;
            codegen::finish(back, assembler, name, items, module, &mut self.diagnostics)
        })
    }

    /// Submits each function as it is read. Returns each top-level `asm`, with the number of functions before it.
    fn parse(&mut self, input: Input, submit: &mut dyn FnMut(&Body)) -> (Unit, Vec<(usize, Item)>) {
        let mut asms = Vec::new();
        let mut count = 0;
        let mut unit;
        (unit, self.dependencies) =
            front::parse(input, &self.options.front, &mut self.diagnostics, &mut |definition| match definition {
                Definition::Function(body) => {
                    submit(body);
                    count += 1;
                }
                Definition::Asm(text, loc) => asms.push((count, Item::Asm(text, loc))),
            });
        self.late_registers = std::mem::take(&mut unit.late_registers);
        (unit, asms)
    }

    fn items(&mut self, input: Input) -> Result<(Vec<Item>, Module), Reported> {
        let ((Unit { module, on_demand, .. }, asms), mut items) =
            self.compile_functions(|this, submit| this.parse(input, submit))?;
        for (position, asm) in asms.into_iter().rev() {
            items.insert(position, asm);
        }
        self.add_used_functions(&mut items, &module, &on_demand)?;
        Ok((items, module))
    }

    /// Compiles the bodies that `feed` submits, and returns them in that order.
    fn compile_functions<T>(
        &mut self,
        feed: impl FnOnce(&mut Self, &mut dyn FnMut(&Body)) -> T,
    ) -> Result<(T, Vec<Item>), Reported> {
        let mut timings = std::mem::take(&mut self.timings);
        let (fed, results) = workers::compile(self.options, self.cores, &mut timings, |submit| feed(self, submit));
        self.timings = timings;
        let compiled =
            results.into_iter().filter_map(|result| result.map_err(|fault| self.diagnostics.report(fault)).ok());
        let items = compiled.map(Item::Function).collect();
        self.unless_failed((fed, items))
    }

    /// Adds the inline functions that emitted code or data refers to, and those that they refer to in turn.
    fn add_used_functions(
        &mut self,
        items: &mut Vec<Item>,
        module: &Module,
        on_demand: &[Arc<Body>],
    ) -> Result<(), Reported> {
        let mut demand = Demand::new(module, on_demand);
        let mut seen = 0;
        while !demand.is_exhausted() {
            for item in &items[seen..] {
                if let Item::Function(function) = item {
                    demand.want(function.references());
                }
            }
            let mut wave: Vec<_> = std::iter::from_fn(|| demand.next_needed()).map(|(_, body)| body).collect();
            if wave.is_empty() {
                break;
            }
            wave.sort_unstable_by_key(|body| body.head.symbol);
            seen = items.len();
            let ((), compiled) = self.compile_functions(|_, submit| wave.into_iter().for_each(submit))?;
            items.extend(compiled);
        }
        Ok(())
    }
}
