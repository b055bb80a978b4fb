//! Puts a copy of a callee in place of a call.

use super::{Site, scopes};
use crate::diag::Loc;
use crate::id::Id;
use crate::ir::origins::InlinedCall;
use crate::ir::{BlockId, Call, Import, Inst, Op, Passing, Restrict, ScopeId, SlotId, Type, Value};
use crate::opt::graph::Graph;
use crate::opt::transform::cloner::{Cloner, Foreign};
use crate::opt::transform::split_blocks::BlockSplitter;

/// `sites` are in the order of the code.
pub fn expand_all(graph: &mut Graph, sites: &[Site]) {
    let gaps = scopes::open_gaps(graph, sites);
    let mut splitter = BlockSplitter::new(graph);
    for site in sites.iter().rev() {
        let rest = splitter.cut_at(graph, site.block, site.value);
        expand(graph, site, gaps[site.call.index()], rest);
        graph.inlining_depth = graph.inlining_depth.max(site.callee.graph.inlining_depth + 1);
    }
    splitter.finish(graph);
}

/// The call has been cut out of its block, and `rest` holds what followed it.
fn expand(graph: &mut Graph, site: &Site, gap: u32, rest: BlockId) {
    let callee = &site.callee.graph;
    let frame = site.callee.frame();
    let Inst { ty, loc, .. } = graph[site.value];
    let import = Import::of_slots(&mut graph.function, &callee.function, &frame.slots, |live| frame.range(gap, live));
    let mut expansion = Expansion { call: graph.function.calls[site.call].clone(), graph, import, loc };
    expansion.pass_arguments(site.block);

    let call_positions: Vec<_> = callee.call_positions.iter().map(|&position| frame.position(gap, position)).collect();
    let mut cloner = Cloner::from_callee(Foreign { graph: callee, import, call_positions: &call_positions });
    let first_copy = expansion.graph.function.insts.len();
    cloner.clone_region(expansion.graph, &callee.order);
    renumber_scopes(expansion.graph, callee, first_copy);
    let inlined = InlinedCall {
        callee: &callee.function,
        loc,
        numbering: None,
        slots: &frame.slots,
        first_slot: import.first_slot,
        copy_of: &|value| cloner.copy_of(value),
    };
    expansion.graph.function.note_inlined_call(inlined, first_copy);
    let enter = expansion.graph.add(Op::Jump(cloner.block(callee.entry)), Type::Void, loc);
    expansion.graph[site.block].insts.push(enter);

    let mut results = Vec::new();
    for block in callee.order.iter().map(|&block| cloner.block(block)) {
        if callee.function.signature.named.is_some() {
            expansion.unpack_arguments(block);
        }
        let terminator = expansion.graph.terminator(block);
        let Op::Return(result) = expansion.graph[terminator].op else { continue };
        expansion.graph[terminator].op = Op::Jump(rest);
        if let Some((slot, address)) = expansion.call.result.zip(result) {
            let deliver = expansion.transfer(slot, address, callee.function.signature.result);
            expansion.graph.insert_before_exit(block, deliver);
        }
        if ty != Type::Void {
            results.push((block, result.unwrap_or_else(|| expansion.graph.constant(0, ty))));
        }
    }
    if ty != Type::Void {
        let result = graph.new_phi(results, ty);
        graph[rest].insts.insert(0, result);
        graph.replace(site.value, result);
    }
}

/// Gives the copy's `restrict` scopes numbers of their own. If there are too few, its accesses promise nothing.
fn renumber_scopes(graph: &mut Graph, callee: &Graph, first_copy: usize) {
    if callee.scope_count == 0 {
        return;
    }
    let scopes: Vec<_> = (0..callee.scope_count).map(|_| graph.new_scope()).collect();
    let renumbered = |scope: ScopeId| scopes.get(usize::from(scope.0)).copied().flatten();
    for inst in &mut graph.function.insts[first_copy..] {
        if let Some(access) = inst.op.access_mut() {
            access.restrict = access.restrict.and_then(|old| Some(Restrict { scope: renumbered(old.scope)?, ..old }));
        } else if let Op::EnterScope(scope) = &mut inst.op {
            // Starting some other scope afresh only forgets what it promised.
            *scope = renumbered(*scope).unwrap_or(*scope);
        }
    }
}

struct Expansion<'a> {
    /// The caller.
    graph: &'a mut Graph,
    import: Import<'a>,
    call: Call,
    loc: Loc,
}

impl Expansion<'_> {
    fn pass_arguments(&mut self, block: BlockId) {
        for (index, &(passing, slot)) in self.import.callee.parameters.iter().enumerate() {
            let (_, argument) = self.graph.function.arguments_of(&self.call)[index];
            let store = self.transfer(self.import.slot(slot), argument, passing);
            self.graph[block].insts.push(store);
        }
    }

    /// An instruction that puts an argument or a result in a slot.
    fn transfer(&mut self, slot: SlotId, value: Value, passing: Passing) -> Value {
        let op = self.import.transfer(slot, value, passing, |address| self.graph.float(address, self.graph.word));
        self.graph.add(op, Type::Void, self.loc)
    }

    /// Puts the call's variable arguments, or their number, where a copied block asks for them.
    fn unpack_arguments(&mut self, block: BlockId) {
        let graph = &mut *self.graph;
        let unnamed = graph.function.arguments_of(&self.call)[self.import.callee.parameters.len()..].to_vec();
        let count = graph.constant(unnamed.len() as u64, Type::I32);
        for value in graph[block].insts.clone() {
            match graph[value].op {
                Op::ArgumentPack { .. } => graph.replace(value, count),
                Op::Call(call)
                    if let [named @ .., (_, last)] = graph.function.arguments_of(&graph.function.calls[call])
                        && graph[*last].op == (Op::ArgumentPack { is_count: false }) =>
                {
                    let all = [named, &unnamed].concat();
                    graph.function.calls[call].arguments = graph.function.add_arguments(all);
                }
                _ => {}
            }
        }
    }
}
