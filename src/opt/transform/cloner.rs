//! Copies a region of blocks, within one function or from a callee into its caller.
//!
//! Within the region, the copies use and jump to each other. What the region takes from outside or jumps to outside
//! stays as it is. The caller leads edges into the copy. If the region's values are used beyond it, the caller also
//! hands [`Cloner::copies`] to the [`SsaUpdater`](super::ssa_updater::SsaUpdater).

use hashbrown::HashMap;

use crate::id::Id;
use crate::ir::{AsmId, BlockId, CallId, Import, Inst, Op, PhiId, SwitchId, Value};
use crate::opt::graph::Graph;

/// Another function that a region is copied from.
#[derive(Clone, Copy)]
pub struct Foreign<'a> {
    pub graph: &'a Graph,
    /// Its slots, which the caller has been given.
    pub import: Import<'a>,
    /// Where each of its calls stands among the caller's scopes. See [`Graph::call_positions`].
    pub call_positions: &'a [u32],
}

/// Makes one copy of one region.
#[derive(Default)]
pub struct Cloner<'a> {
    foreign: Option<Foreign<'a>>,
    values: HashMap<Value, Value>,
    blocks: HashMap<BlockId, BlockId>,
    /// Each instruction of the region with its copy, in order.
    copies: Vec<(Value, Value)>,
}

impl<'a> Cloner<'a> {
    pub fn from_callee(callee: Foreign<'a>) -> Self {
        Self { foreign: Some(callee), ..Self::default() }
    }

    /// The copy of a block of the region, or else the block itself.
    pub fn block(&self, block: BlockId) -> BlockId {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    /// The copy of a value of the region, or else the value itself.
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    pub fn copy_of(&self, value: Value) -> Option<Value> {
        self.values.get(&value).copied()
    }

    pub fn copies(&self) -> &[(Value, Value)] {
        &self.copies
    }

    fn source<'g>(&self, graph: &'g Graph) -> &'g Graph
    where
        'a: 'g,
    {
        self.foreign.map_or(graph, |foreign| foreign.graph)
    }

    /// Needs: the edges out of the region are as [`Graph::update_cfg`] last saw them.
    ///
    /// The copy of a phi has all the inputs of the original, until [`Graph::update_cfg`] drops those without an edge.
    pub fn clone_region(&mut self, graph: &mut Graph, region: &[BlockId]) {
        let size = region.iter().map(|&block| self.source(graph)[block].insts.len()).sum();
        self.values.reserve(size);
        self.copies.reserve(size);
        self.blocks.extend(region.iter().map(|&block| (block, graph.new_block())));
        for &block in region {
            let mut insts = self.source(graph)[block].insts.clone();
            for value in &mut insts {
                *value = self.clone_instruction(graph, *value);
            }
            graph[self.block(block)].insts = insts;
        }
        match self.foreign {
            Some(foreign) => self.adopt_constants(graph, foreign),
            None => graph.function.note_cloning(&self.copies, |value| self.value(value)),
        }
        for &(_, copy) in &self.copies {
            graph.map_operands(copy, |operand| self.value(operand));
        }
        for &block in region {
            let copy = self.block(block);
            if let Some(weights) = self.source(graph).live_weights(block) {
                graph.function.edge_weights.insert(graph.terminator(copy), weights);
            }
            graph.map_targets(copy, |target| self.block(target));
            graph.map_phi_sources(copy, |from| self.block(from));
        }
    }

    /// Gives the phis that the region leads to an input for each edge from its copy.
    pub fn extend_exit_phis(&self, graph: &mut Graph, region: &[BlockId]) {
        for &block in region {
            for exit in graph[block].successors.clone().into_iter().filter(|exit| !self.blocks.contains_key(exit)) {
                for (_, phi) in graph.phis(exit) {
                    let input = self.value(graph.input(phi, block));
                    graph.function.phis[phi].push((self.block(block), input));
                }
            }
        }
    }

    /// The copy still has the operands and targets of the original.
    fn clone_instruction(&mut self, graph: &mut Graph, value: Value) -> Value {
        let Inst { op, ty, loc } = self.source(graph)[value];
        if let Op::Call(call) = op {
            let positions = self.foreign.map_or(&graph.call_positions[..], |foreign| foreign.call_positions);
            graph.call_positions.push(positions[call.index()]);
        }
        let op = match (op, self.foreign) {
            (Op::Phi(phi), _) => {
                let inputs = self.source(graph).function.phis[phi].clone();
                Op::Phi(PhiId::push(&mut graph.function.phis, inputs))
            }
            (_, Some(foreign)) => foreign.import.op(&mut graph.function, op),
            (_, None) => with_own_tables(graph, op),
        };
        let copy = graph.add(op, ty, loc);
        self.values.insert(value, copy);
        self.copies.push((value, copy));
        copy
    }

    /// Gives the caller the constants that the region uses. They are in no block, so they have no copies yet.
    fn adopt_constants(&mut self, graph: &mut Graph, foreign: Foreign) {
        let callee = foreign.graph;
        for &(original, _) in &self.copies {
            callee.for_each_operand(original, |operand| {
                let Inst { op, ty, .. } = callee[operand];
                if !op.floats() {
                    return;
                }
                self.values.entry(operand).or_insert_with(|| match callee.bits(operand) {
                    Some(bits) => graph.constant(bits, ty),
                    None => {
                        let address = foreign.import.op(&mut graph.function, op);
                        graph.float(address, ty)
                    }
                });
            });
        }
    }
}

/// Copies the row that an operation has in one of the function's tables, so that each copy can be changed alone.
fn with_own_tables(graph: &mut Graph, op: Op) -> Op {
    let function = &mut graph.function;
    match op {
        Op::Switch(value, id) => {
            let switch = function.switches[id].clone();
            Op::Switch(value, SwitchId::push(&mut function.switches, switch))
        }
        Op::Asm(id) => {
            let asm = function.asms[id].clone();
            Op::Asm(AsmId::push(&mut function.asms, asm))
        }
        Op::Call(id) => {
            let mut call = function.calls[id].clone();
            call.arguments = function.add_arguments(function.arguments_of(&call).to_vec());
            Op::Call(CallId::push(&mut function.calls, call))
        }
        _ => op,
    }
}
