//! Under `-fno-semantic-interposition`, a shared library calls its own exported functions by `static` aliases, and so
//! not through the PLT. Their addresses still come from the GOT, since they must compare equal everywhere.

use std::sync::atomic::{AtomicBool, Ordering};

use hashbrown::HashMap;

use crate::codegen::{self, Position};
use crate::id::Id;
use crate::ir::{Callee, Function, Linkage, Module, Op, Reach, Symbol, SymbolId, SymbolKind, SymbolRef, Visibility};

struct Alias {
    symbol: SymbolId,
    is_called: AtomicBool,
}

/// By the function that each stands for.
#[derive(Default)]
pub struct LocalAliases(HashMap<SymbolId, Alias>);

impl LocalAliases {
    pub fn new(options: &codegen::Options, functions: &[Function], module: &mut Module) -> Self {
        let mut this = Self::default();
        for function in functions.iter().filter(|_| options.trusts_own_definitions && options.position == Position::Pic)
        {
            let Symbol { linkage, visibility, ref hints, .. } = module.symbols[function.symbol];
            if linkage == Linkage::External && visibility == Visibility::Default && hints.complaint.is_none() {
                let symbol = SymbolId::push(&mut module.symbols, Symbol::default());
                this.0.insert(function.symbol, Alias { symbol, is_called: AtomicBool::new(false) });
            }
        }
        this
    }

    /// For a function that has been optimised.
    pub fn redirect_calls(&self, function: &mut Function) {
        for inst in function.insts.iter().filter(|_| !self.0.is_empty()) {
            if let Op::Call(call) = inst.op
                && let Callee::Direct(callee) = &mut function.calls[call].callee
                && let Some(alias) = self.0.get(&callee.id)
            {
                alias.is_called.store(true, Ordering::Relaxed);
                *callee = SymbolRef { id: alias.symbol, reach: Reach::Local, ..*callee };
            }
        }
    }

    pub fn define(self, module: &mut Module) {
        for (target, alias) in self.0.into_iter().filter(|(_, alias)| alias.is_called.load(Ordering::Relaxed)) {
            let name = module.symbols[target].name.as_deref().map(|name| [name, b".localalias"].concat().into());
            module.symbols[alias.symbol] =
                Symbol { name, kind: SymbolKind::Function, alias_of: Some(target), ..Symbol::default() };
        }
    }
}
