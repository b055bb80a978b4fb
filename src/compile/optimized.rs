//! From `-O1` up: the whole unit is lowered first, and then optimised and compiled in parallel.

use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use super::demand::Demand;
use super::local_aliases::LocalAliases;
use super::{Compilation, Options, Phase, asm_text};
use crate::codegen::{Compiler, Item};
use crate::diag::Reported;
use crate::front::{Body, Input, Lowerer, Unit};
use crate::ir::{Callee, Function, Module, Reach, SymbolId, SymbolRef};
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
        let (Unit { mut module, on_demand, inline_copies, .. }, asms) =
            timings.measure(Phase::Parse, || self.parse(input, &mut lower));
        self.unless_failed(())?;
        let mut functions: Vec<_> =
            lowered.into_iter().collect::<Result<_, _>>().map_err(|fault| self.diagnostics.report(fault))?;
        let faulty = timings.measure(Phase::Lower, || {
            lower_needed(options, &mut lowerer, &mut functions, &module, &on_demand, &inline_copies)
        });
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

/// Adds the inline functions that the others may need. Returns those of them that cannot be lowered, which is an error
/// only if a call of one outlasts the optimiser.
fn lower_needed(
    options: &Options,
    lowerer: &mut Lowerer,
    functions: &mut Vec<Function>,
    module: &Module,
    on_demand: &[Arc<Body>],
    inline_copies: &HashMap<SymbolId, SymbolId>,
) -> Vec<Arc<Body>> {
    for function in functions.iter_mut() {
        call_inline_copies(function, inline_copies);
    }
    let mut demand = Demand::new(module, on_demand);
    demand.want(functions.iter().flat_map(opt::symbols_of));
    // The optimiser must see that these are not the library's.
    let has_library_name = |&id: &SymbolId| module.symbols[id].name.as_deref().is_some_and(opt::is_library_routine);
    demand.want(on_demand.iter().map(|body| body.head.symbol).filter(has_library_name));

    let mut needed = Vec::new();
    let mut faulty = Vec::new();
    while let Some((position, body)) = demand.next_needed() {
        match options.lower(lowerer, body) {
            Ok(function) => {
                let mut function = function.clone();
                call_inline_copies(&mut function, inline_copies);
                demand.want(opt::symbols_of(&function));
                needed.push((position, function));
            }
            Err(_) => faulty.push(on_demand[position].clone()),
        }
    }
    needed.sort_unstable_by_key(|&(position, _)| position);
    functions.extend(needed.into_iter().map(|(_, function)| function));
    faulty
}

/// A call that comes before an inline definition names the external one, which the program need not have.
fn call_inline_copies(function: &mut Function, inline_copies: &HashMap<SymbolId, SymbolId>) {
    for call in &mut function.calls {
        if let Callee::Direct(callee) = &mut call.callee
            && let Some(&copy) = inline_copies.get(&callee.id)
        {
            *callee = SymbolRef { id: copy, reach: Reach::Local, may_be_absent: false, ..*callee };
        }
    }
}

fn drop_unused_data(module: &mut Module) {
    let aliased: Vec<_> = module.symbols.iter().filter_map(|symbol| symbol.alias_of).collect();
    for data in &mut module.data {
        data.is_on_demand = !module.symbols[data.symbol].is_root() && !aliased.contains(&data.symbol);
    }
}
