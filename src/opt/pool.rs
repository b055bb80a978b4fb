//! Constant data that passes make, such as a table for a `switch`.
//!
//! Functions are optimised in parallel, and output must not depend on which comes first. So each has one
//! object of its own, its *pool*, to which the late passes add.

use super::graph::Graph;
use crate::id::Id;
use crate::ir::{
    Address, Base, Contents, Data, DataKind, Module, Op, Piece, Reach, Symbol, SymbolId, SymbolRef, Value,
};

/// The code models leave room for larger offsets after any symbol.
const LARGEST: u64 = 1 << 20;

#[derive(Clone)]
pub struct Pool {
    data: Data,
    align: u32,
}

impl Pool {
    /// Adds a symbol for the pool of each of `count` functions, and gives the pools.
    pub fn reserve(module: &mut Module, count: usize) -> Vec<Self> {
        let mut reserve = || {
            let symbol = SymbolId::push(&mut module.symbols, Symbol::default());
            Self {
                data: Data {
                    symbol,
                    size: 0,
                    kind: DataKind::Constant,
                    is_on_demand: true,
                    is_spelled_out: false,
                    pieces: Vec::new(),
                },
                align: 1,
            }
        };
        (0..count).map(|_| reserve()).collect()
    }

    pub fn addresses(&self) -> impl Iterator<Item = SymbolId> {
        self.data.addresses()
    }

    pub fn define(self, module: &mut Module) {
        if self.data.size > 0 {
            // With a name it can have a section of its own, and then keeps nothing alive that the linker could drop.
            let name = self.addresses().next().map(|_| format!("switch.{}", self.data.symbol.0).as_bytes().into());
            module.symbols[self.data.symbol] = Symbol { name, align: self.align, ..Symbol::default() };
            module.data.push(self.data);
        }
    }
}

impl Graph {
    /// The address of a new constant that holds these things one after another. `None` before the late passes.
    pub fn pool_constant(&mut self, contents: Vec<Contents>, align: u32) -> Option<Value> {
        let pool = self.pool.as_mut().filter(|pool| pool.data.size < LARGEST)?;
        let data = &mut pool.data;
        let start = data.size.next_multiple_of(align.into());
        data.size = start;
        for contents in contents {
            let offset = data.size;
            data.size += contents.size();
            match (data.pieces.last_mut(), contents) {
                (Some(Piece { contents: Contents::Bytes(run), .. }), Contents::Bytes(bytes)) if offset > start => {
                    run.extend(bytes);
                }
                (_, contents) => data.pieces.push(Piece { offset, contents }),
            }
        }
        pool.align = pool.align.max(align);
        let symbol = SymbolRef {
            id: data.symbol,
            reach: Reach::Local,
            thread_local: None,
            align: align as u8,
            may_be_absent: false,
        };
        Some(self.float(Op::Address(Address { base: Base::Symbol(symbol), offset: start as i32 }), self.word))
    }

    pub fn pool_string(&mut self, text: &[u8]) -> Option<Value> {
        self.pool_constant(vec![Contents::Bytes([text, b"\0"].concat())], 1)
    }
}
