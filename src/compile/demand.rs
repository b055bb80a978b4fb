//! Finds the inline functions that a unit needs. Headers define thousands, and most are never called.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::front::Body;
use crate::ir::{Data, Module, SymbolId};

pub struct Demand<'a> {
    /// The functions that nothing has referred to so far, with their positions in the source.
    unused: HashMap<SymbolId, (usize, &'a Body)>,
    /// The same for the objects that are emitted only if something refers to them.
    unused_data: HashMap<SymbolId, &'a Data>,
    /// References that are still to be followed.
    wanted: Vec<SymbolId>,
}

impl<'a> Demand<'a> {
    /// Starts with what the module's data and aliases refer to.
    pub fn new(module: &'a Module, on_demand: &'a [Arc<Body>]) -> Self {
        let bodies = on_demand.iter().enumerate();
        let unused = bodies.map(|(position, body)| (body.head.symbol, (position, &**body))).collect();
        let mut demand = Self { unused, unused_data: HashMap::new(), wanted: Vec::new() };
        if demand.is_exhausted() {
            return demand;
        }
        for data in &module.data {
            if !data.is_on_demand {
                demand.wanted.extend(data.addresses());
            } else if data.addresses().next().is_some() {
                demand.unused_data.insert(data.symbol, data);
            }
        }
        demand.wanted.extend(module.symbols.iter().filter_map(|symbol| symbol.alias_of));
        demand
    }

    /// Whether every function has been handed out.
    pub fn is_exhausted(&self) -> bool {
        self.unused.is_empty()
    }

    pub fn want(&mut self, symbols: impl IntoIterator<Item = SymbolId>) {
        self.wanted.extend(symbols);
    }

    /// A function that is wanted and has not been handed out before, with its position in the source.
    pub fn next_needed(&mut self) -> Option<(usize, &'a Body)> {
        while let Some(symbol) = self.wanted.pop() {
            if let Some(found) = self.unused.remove(&symbol) {
                return Some(found);
            }
            self.wanted.extend(self.unused_data.remove(&symbol).into_iter().flat_map(Data::addresses));
        }
        None
    }
}
