//! Predictive commoning: what a round loads, and the round before has stored or loaded, is carried in a register.
//!
//! In `a[i] = a[i - 1] + b[i]`, each round would otherwise wait for the last one's store to come back from memory.

use super::{dead_code, simplify};
use crate::diag::Loc;
use crate::ir::{Access, Base, Inst, Op, Value};
use crate::opt::analysis::alias::Aliases;
use crate::opt::analysis::induction::{Evolution, Stream};
use crate::opt::analysis::linear::Linear;
use crate::opt::graph::Graph;
use crate::opt::transform::loop_edit::edit_loops;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass =
    Pass::new("predictive-commoning", run, Goal::Speed).followed_by(&[&simplify::PASS, &dead_code::PASS]);

const LARGEST_LOOP: usize = 150;
/// Each takes a register.
const MOST_CARRIED: usize = 6;

fn run(graph: &mut Graph, context: &Context) -> Change {
    if graph.loops().is_empty() {
        return Change::Nothing;
    }
    let aliases = graph.aliases(context);
    edit_loops(
        graph,
        LARGEST_LOOP,
        |simple| simple.runs_to_its_end() && simple.has_stores,
        |evolution, _| carry(evolution, &aliases),
    )
}

fn carry(evolution: &mut Evolution, aliases: &Aliases) -> Option<()> {
    let simple = Some(evolution.simple).filter(|simple| !simple.enters_scope(evolution.graph))?;
    let count = evolution.sure_trip_count();
    let mut streams = Vec::new();
    // The stores whose addresses say nothing.
    let mut wild = Vec::new();
    for &value in &simple.insts {
        match evolution.stream(value) {
            Some(stream) if evolution.is_sure(count.as_ref(), &stream.address) => streams.push(stream),
            _ if matches!(evolution.graph[value].op, Op::Store { .. }) => wild.push(value),
            _ => {}
        }
    }
    let finder = Finder { evolution, aliases, streams: &streams, wild };
    let pairs = (0..streams.len()).filter_map(|load| Some((&streams[load], finder.source_of(load)?)));
    let room = MOST_CARRIED.saturating_sub(simple.carried(evolution.graph).len());
    let pairs: Vec<_> = pairs.take(room).collect();
    for &(load, source) in &pairs {
        replace(evolution, load, source);
    }
    (!pairs.is_empty()).then_some(())
}

struct Finder<'a, 'e> {
    evolution: &'a Evolution<'e>,
    aliases: &'a Aliases<'a>,
    /// In the order of the code.
    streams: &'a [Stream],
    wild: Vec<Value>,
}

impl Finder<'_, '_> {
    /// The value that the load with this index gives in the next round.
    fn source_of(&self, index: usize) -> Option<Value> {
        let Evolution { graph, survey, simple, .. } = self.evolution;
        let load = &self.streams[index];
        let is_regular = |stream: &Stream| survey.always_computes(graph, simple, stream.value);
        let step = &load.address.step;
        if load.is_store || step.is_zero() || !is_regular(load) {
            return None;
        }
        let next_address = load.address.start.plus(step).wrapped(graph.word);
        let is_source = |other: &Stream| {
            let is_same_place =
                other.address.step == load.address.step && other.address.start.wrapped(graph.word) == next_address;
            is_same_place && other.access.ty == load.access.ty && is_regular(other)
        };
        let source = self.streams.iter().rposition(is_source)?;
        let source_op = graph[self.streams[source].value].op;
        // A load that waits for no store costs no more than the copy that would carry it.
        let is_written_back =
            self.streams.iter().any(|other| other.is_store && other.address.start.terms == next_address.terms);
        if !is_written_back {
            return None;
        }

        // Nothing may write the place in the rest of the source's round, or in the load's round before the load.
        let region = self.aliases.region_of(graph, load.value);
        let is_apart = |store: Value| self.aliases.are_always_apart(&region, &self.aliases.region_of(graph, store));
        let misses = |store: &Stream, place: &Linear| {
            let distance = store.address.start.minus(place).wrapped(graph.word);
            let is_beside =
                distance.as_number().is_some_and(|distance| distance >= load.size || distance <= -store.size);
            !store.is_store || (store.address.step == load.address.step && is_beside) || is_apart(store.value)
        };
        let is_untouched = self.wild.iter().all(|&store| is_apart(store))
            && self.streams[source + 1..].iter().all(|later| misses(later, &next_address))
            && self.streams[..index].iter().all(|earlier| misses(earlier, &load.address.start));
        is_untouched.then_some(if let Op::Store { value, .. } = source_op { value } else { self.streams[source].value })
    }
}

/// Replaces a load by a phi: of a load in front of the loop, and of what the round before has stored or loaded.
fn replace(evolution: &mut Evolution, load: &Stream, stored: Value) {
    let pointer = evolution.pointer(load.object, &load.address.start);
    let Evolution { graph, draft, simple, .. } = evolution;
    let Inst { op: Op::Load { sign, .. }, ty, loc } = graph[load.value] else { unreachable!("it is a load") };
    draft.place(graph, pointer, simple.preheader);
    let access = Access { restrict: None, ..load.access };
    let first = graph.add(Op::Load { from: Base::Value(pointer).into(), access, sign }, ty, loc);
    graph.insert_before_exit(simple.preheader, first);
    let mut next = stored;
    if access.ty != ty {
        next = graph.add(Op::Extend { value: stored, from: access.ty, sign }, ty, Loc::NONE);
        graph.insert_before_exit(simple.latch, next);
    }
    let phi = graph.new_phi(vec![(simple.preheader, first), (simple.latch, next)], ty);
    graph[simple.header].insts.insert(0, phi);
    graph.replace(load.value, phi);
}
