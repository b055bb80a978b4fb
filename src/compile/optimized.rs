//! From `-O1` up: the whole unit is lowered first, and then optimised and compiled in parallel.

use std::sync::Mutex;

use super::{Compilation, Phase};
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
        let (mut lowerer, mut lowered, mut timings) = (Lowerer::new(&self.options.front), Vec::new(), self.timings);
        let options = self.options;
        let mut lower = |body: &Body| lowered.push(options.lower(&mut lowerer, body).cloned());
        let (Unit { mut module, on_demand }, asms) = timings.measure(Phase::Parse, || self.parse(input, &mut lower));
        self.unless_failed(())?;
        timings.measure(Phase::Lower, || on_demand.into_iter().for_each(|body| lower(&body)));
        let functions =
            lowered.into_iter().collect::<Result<_, _>>().map_err(|fault| self.diagnostics.report(fault))?;

        let (idle, back) = (Mutex::new(Vec::new()), &self.options.back);
        let compile = |mut function: Function| {
            let idle = || idle.lock().expect("a panic ends the process");
            let spare = idle().pop();
            let mut compiler = spare.unwrap_or_else(|| Compiler::new(back));
            let result = compiler.compile(&mut function);
            idle().push(compiler);
            result
        };
        let (results, printed) =
            timings.measure(Phase::Optimize, || opt::optimize(functions, &module, optimizer, compile));
        self.timings = timings;
        eprint!("{printed}");

        let mut items = asms;
        for (position, result) in results {
            items.extend(
                result
                    .map_err(|fault| self.diagnostics.report(fault))
                    .map(|function| (position, Item::Function(function))),
            );
        }
        items.sort_by_key(|&(position, _)| position);
        drop_unused_data(&mut module);
        self.unless_failed((items.into_iter().map(|(_, item)| item).collect(), module))
    }
}

fn drop_unused_data(module: &mut Module) {
    let aliased: Vec<_> = module.symbols.iter().filter_map(|symbol| symbol.alias_of).collect();
    for data in &mut module.data {
        data.is_on_demand = !module.symbols[data.symbol].is_root() && !aliased.contains(&data.symbol);
    }
}
