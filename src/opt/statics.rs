//! Finds the `static` variables whose address never escapes, and those among them that nothing writes.
//!
//! Such a variable is *hidden*: only code that names it can reach it, and no pointer from elsewhere leads into it.

use crate::id::Id;
use crate::ir::{Address, AsmSource, Base, Data, Function, Module, Op, SymbolId, Value};

/// What a unit does with a symbol. Each includes those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Read,
    Written,
    /// Code that the optimiser cannot follow may read and write it.
    #[default]
    Escaped,
}

/// For each symbol.
pub fn find_usages<'a>(module: &Module, functions: impl Iterator<Item = &'a Function>) -> Vec<Usage> {
    let mut usages = vec![Usage::Escaped; module.symbols.len()];
    for data in &module.data {
        let symbol = &module.symbols[data.symbol];
        if !symbol.is_root() && symbol.section.is_none() && !symbol.hints.is_opaque {
            usages[data.symbol.index()] = Usage::Read;
        }
    }
    let aliased = module.symbols.iter().filter_map(|symbol| symbol.alias_of);
    for symbol in module.data.iter().flat_map(Data::addresses).chain(aliased) {
        usages[symbol.index()] = Usage::Escaped;
    }
    let mut scanner = Scanner { usages, origins: Vec::new() };
    for function in functions {
        scanner.scan(function);
    }
    scanner.usages
}

struct Scanner {
    usages: Vec<Usage>,
    /// For each value of the function in hand, the symbol that it points into.
    origins: Vec<Option<SymbolId>>,
}

impl Scanner {
    fn scan(&mut self, function: &Function) {
        self.origins.clear();
        for inst in &function.insts {
            let origin = match inst.op {
                Op::Address(address) => self.origin(address.base),
                Op::Offset(pointer, _) | Op::Probe { pointer, .. } => self.origin(Base::Value(pointer)),
                _ => None,
            };
            self.origins.push(origin);
        }
        for inst in &function.insts {
            self.note_uses(function, &inst.op);
        }
    }

    fn origin(&self, base: Base) -> Option<SymbolId> {
        match base {
            Base::Slot(_) => None,
            Base::Symbol(symbol) => Some(symbol.id),
            Base::Value(pointer) => self.origins.get(pointer.index()).copied().flatten(),
        }
    }

    fn note_uses(&mut self, function: &Function, op: &Op) {
        match *op {
            Op::Address(_) | Op::Compare(..) | Op::Probe { .. } => {}
            Op::Offset(_, distance) => self.escape(distance),
            Op::Load { access, .. } if access.is_ordinary() => {}
            Op::Load { from, .. } => self.note(from.base, Usage::Escaped),
            Op::Store { to, value, access } => {
                self.note(to.base, if access.is_ordinary() { Usage::Written } else { Usage::Escaped });
                self.escape(value);
            }
            Op::Copy { to, .. } | Op::Zero { to, .. } => self.note(Base::Value(to), Usage::Written),
            Op::Asm(asm) => {
                for operand in &function.asms[asm].operands {
                    match operand.source {
                        AsmSource::Memory(Address { base, .. }) => self.note(base, Usage::Escaped),
                        AsmSource::Value(value) => self.escape(value),
                        AsmSource::None => {}
                    }
                }
            }
            _ => function.for_each_operand(op, |operand| self.escape(operand)),
        }
    }

    fn escape(&mut self, pointer: Value) {
        self.note(Base::Value(pointer), Usage::Escaped);
    }

    fn note(&mut self, base: Base, usage: Usage) {
        if let Some(symbol) = self.origin(base) {
            let known = &mut self.usages[symbol.index()];
            *known = usage.max(*known);
        }
    }
}
