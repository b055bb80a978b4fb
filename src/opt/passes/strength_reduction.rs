//! Strength reduction of addresses: what each round of a loop would work out from its counter, by widening, multiplying
//! and adding, instead grows by a step of its own. A counter that then only ends the loop is dropped.
//!
//! Leaves: starting values for `simplify` to fold, and old counters for `dead_code`.

use hashbrown::HashSet;

use crate::diag::Loc;
use crate::ir::{Address, Base, BinaryOp, Op, Type, Value};
use crate::opt::analysis::induction::{Evolution, Recurrence, Stream};
use crate::opt::analysis::linear::Linear;
use crate::opt::analysis::simple_loop::{Carried, SimpleLoop};
use crate::opt::analysis::trip_count::TripCount;
use crate::opt::graph::Graph;
use crate::opt::transform::loop_edit::{Counter, Cycle, edit_loops};
use crate::opt::{Change, Context, Goal, Machine, Pass};
use crate::target::Indexing;

pub const PASS: Pass = Pass::new("strength-reduction", run, Goal::Balance);

const LARGEST_LOOP: usize = 600;
const MOST_BASES: usize = 64;
/// The accesses of a group are at most this far from its pointer, which every target's instructions can hold.
const LARGEST_OFFSET: i64 = 2040;
/// The same where offsets have 32 bits. It leaves room for the constant part of the pointer itself.
const LARGEST_FULL_OFFSET: i64 = 1 << 30;

/// Accesses that stay at constant distances from each other, and so can share a pointer.
struct Group {
    start: Linear,
    step: Linear,
    object: Option<Value>,
    members: Vec<Stream>,
}

/// A word that the loop counts in.
#[derive(Clone)]
struct Index {
    counter: Counter,
    start: Linear,
    step: Linear,
    /// The object that it points into, if it is a pointer.
    object: Option<Value>,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let machine = context.machine(graph);
    edit_loops(
        graph,
        LARGEST_LOOP,
        |simple| simple.has_counter && !simple.is_fallback,
        |evolution, _| {
            let count = evolution.sure_trip_count();
            Reducer { evolution, machine, count, indices: Vec::new() }.reduce()
        },
    )
}

struct Reducer<'a, 'e> {
    evolution: &'a mut Evolution<'e>,
    machine: Machine,
    count: Option<TripCount>,
    indices: Vec<Index>,
}

impl Reducer<'_, '_> {
    fn reduce(mut self) -> Option<()> {
        let simple = self.evolution.simple;
        let groups = self.groups();
        let graph = &*self.evolution.graph;
        let has_calls = simple.insts.iter().any(|&value| matches!(graph[value].op, Op::Call(_)));
        // Each group takes a register, and few of those outlast a call. But where all share an index, a base that has
        // to be loaded from the frame still costs less than working an address out.
        let shares_index = |group: &Group| self.scale(group, &groups[0].step) == Some(1);
        let most_groups = match () {
            _ if has_calls => 2,
            _ if groups.iter().all(shares_index) => MOST_BASES,
            _ => self.machine.general_registers - 4,
        };
        let groups = if groups.len() <= most_groups { groups } else { Vec::new() };

        let members: HashSet<_> = groups.iter().flat_map(|group| &group.members).map(|stream| stream.value).collect();
        let mut has_changed = !groups.is_empty();
        let mut tests_idle_counter = false;
        let mut kept = Vec::new();
        for carried in simple.carried(self.evolution.graph) {
            let Some(recurrence) = self.evolution.recurrence(carried.value) else { continue };
            match self.need_for(carried.value, &members) {
                Need::ExitTest if self.can_do_without(&recurrence, &groups) => tests_idle_counter = true,
                Need::None => {}
                _ => kept.push((carried, recurrence)),
            }
        }
        for (carried, recurrence) in kept {
            has_changed |= self.keep(carried, recurrence, &groups);
        }
        for group in &groups {
            let siblings = groups.iter().filter(|other| other.step == group.step).count();
            self.rewrite(group, siblings);
        }
        if tests_idle_counter && self.replace_exit_test(&groups).is_some() {
            has_changed = true;
        }
        has_changed.then_some(())
    }

    /// The accesses whose addresses move, and are not counters of the loop already.
    fn groups(&mut self) -> Vec<Group> {
        let simple = self.evolution.simple;
        let carried = simple.carried(self.evolution.graph);
        let mut groups: Vec<Group> = Vec::new();
        for &value in &simple.insts {
            let (Op::Load { from: place, .. } | Op::Store { to: place, .. }) = self.evolution.graph[value].op else {
                continue;
            };
            let is_counter = |carried: &Carried| [carried.value, carried.next].map(Base::Value).contains(&place.base);
            if carried.iter().any(is_counter) {
                continue;
            }
            let Some(stream) = self.evolution.stream(value) else { continue };
            if stream.address.step.is_zero() || !self.evolution.is_sure(self.count.as_ref(), &stream.address) {
                continue;
            }
            let Recurrence { start, step, .. } = stream.address.clone();
            let reach = if self.machine.indexing == Indexing::Full { LARGEST_FULL_OFFSET } else { LARGEST_OFFSET };
            let is_near = |group: &&mut Group| {
                let distance = start.minus(&group.start).as_number();
                group.step == step
                    && group.object == stream.object
                    && distance.is_some_and(|it| (-reach / 8..=reach).contains(&it))
            };
            match groups.iter_mut().find(is_near) {
                Some(group) => group.members.push(stream),
                None => groups.push(Group { start, step, object: stream.object, members: vec![stream] }),
            }
        }
        // A pointer would be stepped in every round, for the sake of a few.
        let Evolution { graph, survey, .. } = &*self.evolution;
        let is_regular = |group: &Group| group.members.iter().any(|it| survey.always_computes(graph, simple, it.value));
        let steps: Vec<_> = groups.iter().filter(|group| is_regular(group)).map(|group| group.step.clone()).collect();
        groups.retain(|group| {
            is_regular(group) || (self.machine.indexing != Indexing::None && steps.contains(&group.step))
        });
        groups
    }

    /// What a counter is still for, once these accesses do without it.
    fn need_for(&self, counter: Value, rewritten: &HashSet<Value>) -> Need {
        let Evolution { graph, survey, simple, .. } = &*self.evolution;
        let mut need = Need::None;
        let mut seen = HashSet::<Value>::from([counter]);
        let mut pending = vec![counter];
        while let Some(value) = pending.pop() {
            for &user in survey.uses.users(value) {
                match graph[user].op {
                    _ if !survey.is_inside(simple, user) => return Need::Value,
                    _ if user == graph.terminator(simple.latch) => need = Need::ExitTest,
                    Op::Store { value: stored, .. } if stored == value => return Need::Value,
                    _ if rewritten.contains(&user) || !seen.insert(user) => {}
                    op if op.is_pure() => pending.push(user),
                    _ => return Need::Value,
                }
            }
        }
        need
    }

    /// Notes a counter that stays. If it is widened, the wide one takes its place. Returns whether that has happened.
    fn keep(&mut self, carried: Carried, recurrence: Recurrence, groups: &[Group]) -> bool {
        let simple = self.evolution.simple;
        let word = self.evolution.graph.word;
        if self.evolution.graph[carried.value].ty == word {
            let counter = Counter { value: carried.value, next: carried.next };
            let is_pointer = matches!(self.evolution.graph[carried.next].op, Op::Offset(..));
            let object = if is_pointer { self.evolution.object_of(carried.value) } else { None };
            self.indices.push(Index { counter, start: recurrence.start, step: recurrence.step, object });
            return false;
        }
        let graph = &*self.evolution.graph;
        let survey = self.evolution.survey;
        let is_extension =
            |&user: &Value| matches!(graph[user].op, Op::Extend { .. }) && survey.is_inside(simple, user);
        let extensions: Vec<_> = survey.uses.users(carried.value).iter().copied().filter(is_extension).collect();
        let mut wide = recurrence;
        let mut replaced = None;
        for extension in extensions {
            if let Some(found) = self.evolution.recurrence(extension)
                && self.evolution.is_sure(self.count.as_ref(), &found)
            {
                wide = found;
                replaced = Some(extension);
            }
        }
        let serves_as_index = groups.iter().any(|group| self.scale(group, &wide.step).is_some());
        if !(replaced.is_some() || serves_as_index) || carried.next == carried.value {
            return false;
        }
        let index = self.add_index(None, wide.start, wide.step);
        let graph = &mut *self.evolution.graph;
        if let Some(extension) = replaced {
            graph.replace(extension, index.counter.value);
        }
        narrow_from(self.evolution, carried, index.counter);
        true
    }

    /// By how much the accesses of a group can multiply an index with this step for nothing.
    fn scale(&self, group: &Group, step: &Linear) -> Option<i64> {
        let scale = [1, 2, 4, 8].into_iter().find(|&scale| step.times(scale) == group.step)?;
        let is_free = |member: &Stream| match self.machine.indexing {
            Indexing::None => false,
            Indexing::BySize => member.address.start == group.start && (scale == 1 || scale == member.size),
            Indexing::Full => true,
        };
        group.members.iter().all(is_free).then_some(scale)
    }

    fn add_index(&mut self, object: Option<Value>, start: Linear, step: Linear) -> Index {
        let simple = self.evolution.simple;
        let first = self.evolution.pointer(object, &start);
        let Evolution { graph, draft, .. } = &mut *self.evolution;
        let stride = draft.sum(graph, &step);
        draft.place(graph, first, simple.preheader);
        draft.place(graph, stride, simple.preheader);
        let counter = self.cycle().add_counter(self.evolution.graph, first, stride, object.is_some());
        self.indices.push(Index { counter, start, step, object });
        self.indices.last().expect("it was just added").clone()
    }

    fn cycle(&self) -> Cycle {
        let simple = self.evolution.simple;
        Cycle { entrance: simple.preheader, header: simple.header, latch: simple.latch }
    }

    /// `siblings` is the number of groups with its step, which could share an index.
    fn rewrite(&mut self, group: &Group, siblings: usize) {
        let numbers = self.indices.iter().filter(|index| index.object.is_none());
        let mut chosen = numbers.filter_map(|index| Some((index.clone(), self.scale(group, &index.step)?))).next();
        if chosen.is_none() && siblings > 1 && self.scale(group, &group.step).is_some() {
            chosen = Some((self.add_index(None, Linear::number(0), group.step.clone()), 1));
        }
        let simple = self.evolution.simple;
        let Some((index, scale)) = chosen else {
            let pointer = self.add_index(group.object, group.start.clone(), group.step.clone()).counter.value;
            return self.point(group, &group.start, |_, _| pointer);
        };
        let mut origin = group.start.minus(&index.start.times(scale));
        let mut start = group.start.clone();
        if self.machine.indexing == Indexing::Full && (-LARGEST_OFFSET..=LARGEST_OFFSET).contains(&origin.constant) {
            start = start.plus_number(-origin.constant);
            origin = origin.without_constant();
        }
        let base = self.evolution.pointer(group.object, &origin);
        self.evolution.draft.place(self.evolution.graph, base, simple.preheader);
        let survey = self.evolution.survey;
        self.point(group, &start, |graph, member| {
            let word = graph.word;
            let home = survey.home(member).expect("it is in the loop");
            let count = graph.constant(scale.ilog2(), Type::I32);
            let distance = graph.add(Op::Binary(BinaryOp::ShiftLeft, index.counter.value, count), word, Loc::NONE);
            let op = if group.object.is_some() {
                Op::Offset(base, distance)
            } else {
                Op::Binary(BinaryOp::Add, base, distance)
            };
            let pointer = graph.add(op, word, Loc::NONE);
            graph.insert_before(home, member, distance);
            graph.insert_before(home, member, pointer);
            pointer
        });
    }

    /// Makes each access of a group go through a pointer that is `start` in the first round.
    fn point(&mut self, group: &Group, start: &Linear, mut pointer_for: impl FnMut(&mut Graph, Value) -> Value) {
        let graph = &mut *self.evolution.graph;
        for member in &group.members {
            let base = Base::Value(pointer_for(graph, member.value));
            let offset = member.address.start.minus(start).constant as i32;
            if let Op::Load { from: place, .. } | Op::Store { to: place, .. } = &mut graph[member.value].op {
                *place = Address { base, offset };
            }
        }
    }

    /// Whether a counter that only ends the loop is better dropped than used as an index.
    fn can_do_without(&self, counter: &Recurrence, groups: &[Group]) -> bool {
        let has_one_step = groups.iter().all(|group| group.step == groups[0].step);
        let serves_all = groups.iter().all(|group| self.scale(group, &counter.step).is_some());
        match groups {
            [] => self.count.is_some(),
            _ => groups.iter().any(|group| self.can_end_loop(&group.step, groups)) && (has_one_step || !serves_all),
        }
    }

    /// Whether an index with this step cannot reach its last value sooner, by wrapping.
    fn can_end_loop(&self, step: &Linear, groups: &[Group]) -> bool {
        let (Some(count), Some(step)) = (&self.count, step.as_number().filter(|&step| step != 0)) else { return false };
        let word_values = 1 << (8 * self.evolution.graph.word.size());
        // No object is as large as the address space.
        let walks_object = self.evolution.simple.runs_to_its_end()
            && groups
                .iter()
                .any(|group| group.step.as_number().is_some_and(|own| own.unsigned_abs() >= step.unsigned_abs()));
        walks_object || count.most < word_values >> step.trailing_zeros()
    }

    /// Ends the loop when an index that stays reaches its last value.
    fn replace_exit_test(&mut self, groups: &[Group]) -> Option<()> {
        let count = self.count.as_ref()?;
        let simple = self.evolution.simple;
        let index = self.indices.iter().find(|index| self.can_end_loop(&index.step, groups))?.clone();
        let end = index.start.plus(&count.last.plus_number(1).times(index.step.constant));
        let end = self.evolution.pointer(index.object, &end);
        self.evolution.draft.place(self.evolution.graph, end, simple.preheader);
        self.cycle().run_until(self.evolution.graph, index.counter.next, end, simple.exit?);
        Some(())
    }
}

enum Need {
    None,
    ExitTest,
    Value,
}

/// Makes a narrow counter the low half of a wide one, whose next value is then computed where the narrow one's was.
fn narrow_from(evolution: &mut Evolution, narrow: Carried, wide: Counter) {
    let Evolution { graph, survey, simple, .. } = evolution;
    let SimpleLoop { header, latch, .. } = **simple;
    let home_of_next = survey.home(narrow.next).expect("it is in the loop");
    graph[latch].insts.retain(|&value| value != wide.next);
    graph.insert_before(home_of_next, narrow.next, wide.next);
    graph[narrow.next].op = Op::Truncate(wide.next);
    graph[header].insts.retain(|&value| value != narrow.value);
    let position = graph.phis(header).len();
    graph[header].insts.insert(position, narrow.value);
    graph[narrow.value].op = Op::Truncate(wide.value);
}
