//! Which functions and data refer to which symbols. Functions are known by their positions in the unit.

use super::graph::Graph;
use crate::id::Id;
use crate::ir::{Address, AsmSource, Base, Callee, Data, Function, Inlining, Module, Op, SymbolId};

/// A symbol that code or data mentions.
#[derive(Clone, Copy)]
pub struct Reference {
    pub symbol: SymbolId,
    is_call: bool,
}

impl Reference {
    pub fn by_address(symbol: SymbolId) -> Self {
        Self { symbol, is_call: false }
    }

    /// What it adds to its symbol's count. See [`CallGraph::count_references`].
    pub fn count(self) -> u32 {
        if self.is_call { 1 } else { 2 }
    }
}

pub fn references_of_function(function: &Function) -> Vec<Reference> {
    let mut found = Vec::new();
    for inst in &function.insts {
        add_references(function, &inst.op, &mut found);
    }
    found
}

/// The symbols that a function mentions, some perhaps more than once.
pub fn symbols_of(function: &Function) -> impl Iterator<Item = SymbolId> + use<> {
    references_of_function(function).into_iter().map(|reference| reference.symbol)
}

pub fn references_of_graph(graph: &Graph) -> Vec<Reference> {
    let mut found = Vec::new();
    for value in graph.instructions() {
        add_references(&graph.function, &graph[value].op, &mut found);
        graph.for_each_operand(value, |operand| {
            if graph[operand].op.floats() {
                add_references(&graph.function, &graph[operand].op, &mut found);
            }
        });
    }
    found
}

#[inline]
fn add_references(function: &Function, op: &Op, found: &mut Vec<Reference>) {
    if let Op::Call(call) = *op
        && let Callee::Direct(symbol) = function.calls[call].callee
    {
        found.push(Reference { symbol: symbol.id, is_call: true });
    }
    let mut add_address = |address: Address| {
        if let Base::Symbol(symbol) = address.base {
            found.push(Reference::by_address(symbol.id));
        }
    };
    match *op {
        Op::Address(address) | Op::Load { from: address, .. } | Op::Store { to: address, .. } => add_address(address),
        Op::Asm(asm) => {
            for operand in &function.asms[asm].operands {
                if let AsmSource::Memory(address) = operand.source {
                    add_address(address);
                }
            }
        }
        _ => {}
    }
}

pub struct CallGraph<'a> {
    module: &'a Module,
    /// For each function.
    pub symbols: Vec<SymbolId>,
    pub references: Vec<Vec<Reference>>,
    /// For each symbol.
    positions: Vec<Option<usize>>,
    data: Vec<Option<&'a Data>>,
}

impl<'a> CallGraph<'a> {
    pub fn new(functions: &[Function], module: &'a Module) -> Self {
        let mut positions = vec![None; module.symbols.len()];
        for (position, function) in functions.iter().enumerate() {
            positions[function.symbol.index()] = Some(position);
        }
        let mut data = vec![None; module.symbols.len()];
        for object in &module.data {
            data[object.symbol.index()] = Some(object);
        }
        let symbols = functions.iter().map(|function| function.symbol).collect();
        let references = functions.iter().map(references_of_function).collect();
        Self { module, symbols, references, positions, data }
    }

    /// Of the function with this symbol, if the unit defines one.
    pub fn position(&self, symbol: SymbolId) -> Option<usize> {
        self.positions[symbol.index()]
    }

    /// For each symbol, 0 if it is not needed, 1 if a single call is all that needs it, and otherwise more.
    pub fn count_references(&self) -> Vec<u32> {
        let mut pending = Vec::new();
        for (id, symbol) in (0..).map(SymbolId).zip(&self.module.symbols) {
            if symbol.is_root() {
                pending.push(Reference::by_address(id));
            }
            pending.extend(symbol.alias_of.map(Reference::by_address));
        }
        let mut counts = vec![0; self.module.symbols.len()];
        while let Some(reference) = pending.pop() {
            let index = reference.symbol.index();
            if counts[index] == 0 {
                if let Some(position) = self.positions[index] {
                    pending.extend(&self.references[position]);
                }
                if let Some(data) = self.data[index] {
                    pending.extend(data.addresses().map(Reference::by_address));
                }
            }
            counts[index] += reference.count();
        }
        counts
    }

    /// For each symbol, whether nothing but direct calls within the unit can reach it.
    pub fn find_only_called(&self) -> Vec<bool> {
        let mut is_only_called: Vec<_> = self.module.symbols.iter().map(|symbol| !symbol.is_root()).collect();
        let in_code = self.references.iter().flatten().filter(|reference| !reference.is_call).map(|it| it.symbol);
        let in_data = self.module.data.iter().flat_map(Data::addresses);
        let aliased = self.module.symbols.iter().filter_map(|symbol| symbol.alias_of);
        for symbol in in_code.chain(in_data).chain(aliased) {
            is_only_called[symbol.index()] = false;
        }
        is_only_called
    }

    /// The functions that one mentions.
    fn callees(&self, caller: usize) -> impl Iterator<Item = usize> {
        self.references[caller].iter().filter_map(|reference| self.position(reference.symbol))
    }

    /// For each function that is needed, a number above those of the functions that it mentions, except in a cycle.
    /// A cycle is never cut at the call of an `always_inline` function, if it can be cut elsewhere.
    pub fn levels(&self, counts: &[u32]) -> Vec<Option<usize>> {
        let is_forced =
            |position: usize| self.module.symbols[self.symbols[position]].hints.inlining == Inlining::Always;
        let levels = self.levels_by(counts, |_, _| true);
        let misses_callee = |caller: usize| {
            let is_missed = |callee: usize| callee != caller && is_forced(callee) && levels[callee] >= levels[caller];
            levels[caller].is_some() && self.callees(caller).any(is_missed)
        };
        if (0..levels.len()).any(misses_callee) {
            return self.levels_by(counts, |caller, callee| is_forced(callee) || !is_forced(caller));
        }
        levels
    }

    /// The same, over the edges that `counts_edge` picks. This is a depth-first search with a stack of its own.
    fn levels_by(&self, counts: &[u32], counts_edge: impl Fn(usize, usize) -> bool + Copy) -> Vec<Option<usize>> {
        let callees = |caller: usize| self.callees(caller).filter(move |&callee| counts_edge(caller, callee));
        let mut levels = vec![None; self.symbols.len()];
        let mut is_seen = vec![false; self.symbols.len()];
        for (root, symbol) in self.symbols.iter().enumerate() {
            if counts[symbol.index()] == 0 || is_seen[root] {
                continue;
            }
            is_seen[root] = true;
            let mut path = vec![(root, callees(root))];
            while let Some((caller, unvisited)) = path.last_mut() {
                if let Some(callee) = unvisited.find(|&callee| !is_seen[callee]) {
                    is_seen[callee] = true;
                    path.push((callee, callees(callee)));
                    continue;
                }
                let highest: Option<usize> = callees(*caller).filter_map(|callee| levels[callee]).max();
                levels[*caller] = Some(highest.map_or(0, |level| level + 1));
                path.pop();
            }
        }
        levels
    }
}
