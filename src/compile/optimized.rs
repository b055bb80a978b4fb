//! From `-O1` up: the whole unit is lowered first, and then optimised and compiled in parallel.

use std::sync::Mutex;

use super::local_aliases::LocalAliases;
use super::{Compilation, Phase, asm_text};
use crate::codegen::{Compiler, Item};
use crate::diag::Reported;
use crate::front::{Body, Input, Lowerer, Unit};
use crate::ir::{Function, Module};
use crate::opt;

impl Compilation<'_> {
    pub(super) fn optimized_items(
        &mut self,
        input: Input,
        optimizer: &opt::Options,
    ) -> Result<(Vec<Item>, Module), Reported> {
        let name = input.origin();
        let mut lowerer = Lowerer::new(&self.options.front);
        let mut lowered = Vec::new();
        let mut timings = self.timings;
        let options = self.options;
        let mut lower = |body: &Body| lowered.push(options.lower(&mut lowerer, body).cloned());
        let (Unit { mut module, on_demand, .. }, asms) =
            timings.measure(Phase::Parse, || self.parse(input, &mut lower));
        self.unless_failed(())?;
        // An inline function that cannot be compiled is an error only if it turns out to be used.
        let mut faulty = Vec::new();
        timings.measure(Phase::Lower, || {
            for body in on_demand {
                match options.lower(&mut lowerer, &body) {
                    Ok(function) => lowered.push(Ok(function.clone())),
                    Err(_) => faulty.push(body),
                }
            }
        });
        let mut functions: Vec<_> =
            lowered.into_iter().collect::<Result<_, _>>().map_err(|fault| self.diagnostics.report(fault))?;

        self.timings = timings;

        self.profile(&mut functions, &mut module);
        // Top-level `asm` may define or change anything.
        if options.saves_ir && asms.is_empty() && !options.front.keeps_source_order {
            self.ir = self.save_ir(&name, &mut functions, &mut module);
        }
        let (mut items, module) = self.optimize(functions, module, asms, optimizer);
        if !faulty.is_empty() {
            self.add_used_functions(&mut items, &module, &faulty)?;
        }
        self.unless_failed((items, module))
    }

    /// Compiles the functions that the unit needs, and puts each of `asms` after as many functions as it says.
    pub(super) fn optimize(
        &mut self,
        functions: Vec<Function>,
        mut module: Module,
        asms: Vec<(usize, Item)>,
        optimizer: &opt::Options,
    ) -> (Vec<Item>, Module) {
        asm_text::protect_named_symbols(&functions, &asms, &mut module);
        // Each thread borrows a code generator, and hands it on with the memory that it has allocated.
        let idle = Mutex::new(Vec::new());
        let back = &self.options.back;
        let aliases = LocalAliases::new(back, &functions, &mut module);
        let compile = |mut function: Function| {
            aliases.redirect_calls(&mut function);
            let idle = || idle.lock().expect("a panic ends the process");
            let spare = idle().pop();
            let mut compiler = spare.unwrap_or_else(|| Compiler::new(back));
            let result = compiler.compile(&mut function);
            idle().push(compiler);
            result
        };
        let optimized =
            self.timings.measure(Phase::Optimize, || opt::optimize(functions, &mut module, optimizer, compile));
        eprint!("{}", optimized.printed);
        for remark in optimized.remarks {
            self.diagnostics.remark(remark.loc, &remark.text);
        }

        let mut items = asms;
        for (position, result) in optimized.functions {
            match result {
                Ok(function) => items.push((position, Item::Function(function))),
                Err(fault) => _ = self.diagnostics.report(fault),
            }
        }
        items.sort_by_key(|&(position, _)| position);
        aliases.define(&mut module);
        drop_unused_data(&mut module);
        (items.into_iter().map(|(_, item)| item).collect(), module)
    }
}

fn drop_unused_data(module: &mut Module) {
    let aliased: Vec<_> = module.symbols.iter().filter_map(|symbol| symbol.alias_of).collect();
    for data in &mut module.data {
        data.is_on_demand = !module.symbols[data.symbol].is_root() && !aliased.contains(&data.symbol);
    }
}
