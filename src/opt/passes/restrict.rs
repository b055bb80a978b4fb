//! Writes what `restrict` parameters promise on each load and store, where it outlasts inlining.
//!
//! An access that is based on such a parameter gets its number as the base. One that surely is based on none gets 0.

use crate::ir::{Op, Restrict, ScopeId, SlotId, Type};
use crate::opt::analysis::origins::Origin;
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("restrict", run, Goal::Size);

fn run(graph: &mut Graph, context: &Context) -> Change {
    let slots = graph.function.parameters.iter().map(|&(_, slot)| slot);
    let is_restrict = |&slot: &SlotId| graph.function.slots[slot].is_restrict;
    let is_variable = |&slot: &SlotId| graph.function.slots[slot].scalar.is_some();
    let restricted: Vec<_> = slots.filter(is_restrict).collect();
    // A parameter whose own address is taken could come back as any pointer.
    if restricted.is_empty() || restricted.len() > u8::MAX.into() || !restricted.iter().all(is_variable) {
        return Change::Nothing;
    }
    let origins = graph.aliases(context).origins;
    let mut bases = Vec::new();
    for value in graph.instructions() {
        let (Op::Load { from: address, access, .. } | Op::Store { to: address, access, .. }) = graph[value].op else {
            continue;
        };
        let base = match origins.of_address(graph, address) {
            _ if !access.is_ordinary() || access.restrict.is_some() => continue,
            Origin::Slot(slot) if !origins.escapes(slot) => continue,
            Origin::Unknown if origins.has_restrict_escaped => continue,
            Origin::Parameter(slot) => restricted.iter().position(|&other| other == slot).map_or(0, |index| index + 1),
            _ => 0,
        };
        bases.push((value, base as u8));
    }
    if graph.parameter_scope.is_none() && bases.iter().all(|&(_, base)| base == 0) {
        return Change::Nothing;
    }
    let Some(scope) = parameter_scope(graph) else { return Change::Nothing };
    for &(value, base) in &bases {
        graph[value].op.access_mut().expect("it is a load or store").restrict = Some(Restrict { scope, base });
    }
    Change::Values.only_if(!bases.is_empty())
}

fn parameter_scope(graph: &mut Graph) -> Option<ScopeId> {
    if graph.parameter_scope.is_none() {
        let scope = graph.new_scope()?;
        let enter = graph.add(Op::EnterScope(scope), Type::Void, graph.function.loc);
        let entry = graph.entry;
        graph[entry].insts.insert(0, enter);
        graph.parameter_scope = Some(scope);
    }
    graph.parameter_scope
}
