//! Joins units into one, in which all that the rest of the link does not need is `static`.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, ensure};
use hashbrown::{HashMap, HashSet};

use super::Unit;
use super::lines::Lines;
use crate::compile::asm_text;
use crate::diag::{self, Loc};
use crate::id::Id;
use crate::ir::{Effects, Function, Linkage, Module, Reach, Symbol, SymbolId, SymbolKind, Visibility};
use crate::opt;

#[derive(Default)]
pub struct Program {
    pub module: Module,
    pub functions: Vec<Function>,
    pub lines: Lines,
    globals: HashMap<Arc<[u8]>, SymbolId>,
    /// Those among them that a unit defines.
    defined: HashSet<SymbolId>,
    /// Stands for all that units declare and never use.
    unused: Option<SymbolId>,
}

/// What becomes of one of a unit's symbols. The two differ for a weak definition that has lost.
#[derive(Clone, Copy)]
struct Renumbered {
    reference: SymbolId,
    definition: SymbolId,
}

impl Program {
    pub fn add(&mut self, unit: Unit, overridden: &HashSet<&[u8]>) -> Result<()> {
        let mut module = unit.module.into_owned();
        let mut functions: Vec<_> = unit.functions.into_iter().map(Cow::into_owned).collect();
        let new_locs = self.lines.append(unit.lines);
        let relocate = |loc: &mut Loc| *loc = new_locs.get(loc).copied().unwrap_or(Loc::NONE);
        module.visit_locs(relocate);

        // The linker has merged the common symbols, and gives them their place.
        module.data.retain(|data| module.symbols[data.symbol].linkage != Linkage::Common);
        let mut is_defined: Vec<_> = module.symbols.iter().map(|symbol| symbol.alias_of.is_some()).collect();
        for id in functions.iter().map(|function| function.symbol).chain(module.data.iter().map(|data| data.symbol)) {
            is_defined[id.index()] = true;
        }
        let aliases: Vec<_> = module.symbols.iter().map(|symbol| symbol.alias_of).collect();
        let mut ids = Vec::with_capacity(module.symbols.len());
        for (symbol, is_defined) in module.symbols.into_iter().zip(is_defined) {
            ids.push(self.add_symbol(symbol, is_defined, overridden)?);
        }
        let reference = |id: &mut SymbolId| *id = ids[id.index()].reference;
        let definition = |id: SymbolId| ids[id.index()].definition;

        for (alias, target) in (0..).map(SymbolId).zip(aliases).filter(|(_, target)| target.is_some()) {
            self.module.symbols[definition(alias)].alias_of = target.map(definition);
        }
        for mut data in module.data {
            data.symbol = definition(data.symbol);
            data.visit_references(reference);
            self.module.data.push(data);
        }
        for function in &mut functions {
            function.visit_locs(relocate);
            function.visit_definitions(|id| *id = definition(*id));
            function.visit_references(|symbol| reference(&mut symbol.id));
            if let Some(described) = &mut function.debug {
                described.0 += self.module.debug.functions.len() as u32;
            }
        }
        self.functions.extend(functions);
        self.module.debug.append(module.debug, definition);
        Ok(())
    }

    fn add_symbol(&mut self, mut symbol: Symbol, is_defined: bool, overridden: &HashSet<&[u8]>) -> Result<Renumbered> {
        // Compiling the unit by itself has reported the uses that are left.
        symbol.hints.complaint = None;
        let symbols = &mut self.module.symbols;
        let Some(name) = symbol.name.clone().filter(|_| symbol.linkage != Linkage::Internal) else {
            let id = if symbol.name.is_none() && symbol.kind == SymbolKind::Object && !is_defined {
                *self.unused.get_or_insert_with(|| SymbolId::push(symbols, symbol))
            } else {
                SymbolId::push(symbols, symbol)
            };
            return Ok(Renumbered { reference: id, definition: id });
        };
        let declaration = declaration_of(&symbol, is_defined);
        let id = *self.globals.entry(name.clone()).or_insert_with(|| SymbolId::push(symbols, declaration.clone()));
        let known = &mut symbols[id];
        let is_thread_local = |symbol: &Symbol| symbol.kind == SymbolKind::ThreadLocal;
        ensure!(
            is_thread_local(known) == is_thread_local(&symbol),
            "only some take '{}' for thread-local",
            diag::text(&name)
        );
        let visibility = stricter(known.visibility, symbol.visibility);
        known.visibility = visibility;

        if is_defined && !overridden.contains(&*name) {
            *known = Symbol { visibility, ..symbol };
            self.defined.insert(id);
            return Ok(Renumbered { reference: id, definition: id });
        }
        if !self.defined.contains(&id) {
            merge_declarations(known, &declaration);
        }
        // An alias in its own unit may still lead to a definition that has lost.
        let private = Symbol { linkage: Linkage::Internal, visibility: Visibility::Default, ..symbol };
        Ok(Renumbered { reference: id, definition: if is_defined { SymbolId::push(symbols, private) } else { id } })
    }

    /// Makes `static` all that nothing outside needs, and gives each `static` a name of its own.
    pub fn hide_symbols(&mut self, needed: &HashSet<&[u8]>) {
        let in_asm: HashSet<&[u8]> = self.functions.iter().flat_map(asm_text::words).collect();
        // Passes and the code generator add calls by name.
        let is_reserved =
            |name: &[u8]| in_asm.contains(name) || name.starts_with(b"__") || opt::is_library_routine(name);
        let mut static_names = HashSet::new();
        for (id, symbol) in (0..).map(SymbolId).zip(&mut self.module.symbols) {
            let Some(name) = symbol.name.clone() else { continue };
            if symbol.linkage == Linkage::Internal {
                if self.globals.contains_key(&name) || is_reserved(&name) || !static_names.insert(name.clone()) {
                    symbol.name = Some([&name, format!(".lto.{}", id.0).as_bytes()].concat().into());
                }
            } else if self.defined.contains(&id)
                && symbol.kind != SymbolKind::IndirectFunction
                && !(needed.contains(&*name) || symbol.hints.is_used || is_reserved(&name))
            {
                symbol.linkage = Linkage::Internal;
                symbol.visibility = Visibility::Default;
            }
        }
    }

    /// Tells the code that it can reach directly what other units define.
    pub fn update_references(&mut self) {
        for function in &mut self.functions {
            function.visit_references(|reference| {
                let symbol = &self.module.symbols[reference.id];
                if !self.defined.contains(&reference.id) || symbol.alias_of.is_some() {
                    return;
                }
                reference.reach = match (symbol.linkage, symbol.visibility) {
                    (Linkage::Weak | Linkage::Common, _) => return,
                    (Linkage::Internal, _) | (_, Visibility::Hidden | Visibility::Internal) => Reach::Local,
                    _ => Reach::Defined,
                };
                reference.may_be_absent = false;
                if symbol.kind == SymbolKind::Object {
                    reference.align = symbol.align.clamp(1, 16) as u8;
                }
            });
        }
    }
}

/// What a unit's symbol says to others about one that is defined elsewhere.
fn declaration_of(symbol: &Symbol, is_defined: bool) -> Symbol {
    let is_weak = symbol.linkage == Linkage::Weak && !is_defined;
    let mut declaration = Symbol {
        name: symbol.name.clone(),
        kind: if symbol.kind == SymbolKind::IndirectFunction { SymbolKind::Function } else { symbol.kind },
        linkage: if is_weak { Linkage::Weak } else { Linkage::External },
        visibility: symbol.visibility,
        section: symbol.section.clone(),
        ..Symbol::default()
    };
    declaration.hints.effects = symbol.hints.effects;
    declaration.hints.is_cold = symbol.hints.is_cold;
    declaration
}

/// Keeps what both say.
fn merge_declarations(known: &mut Symbol, other: &Symbol) {
    if other.linkage != Linkage::Weak {
        known.linkage = Linkage::External;
    }
    if other.hints.effects != known.hints.effects {
        known.hints.effects = Effects::Any;
    }
    if other.hints.size != known.hints.size {
        known.hints.size = None;
    }
    known.hints.is_cold &= other.hints.is_cold;
}

/// As the ELF specification combines them.
fn stricter(first: Visibility, second: Visibility) -> Visibility {
    let order = [Visibility::Internal, Visibility::Hidden, Visibility::Protected];
    order.into_iter().find(|&it| it == first || it == second).unwrap_or(Visibility::Default)
}
