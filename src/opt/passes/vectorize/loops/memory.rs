//! How a loop's accesses move through memory, and what it takes for several rounds to be done at once.
//!
//! A vector loop does each access for all its rounds before the next access. That is wrong only if a later access
//! touches, in some round, what an earlier one touches a few rounds on, and one of the two writes.

use crate::ir::{Address, Base, Condition, Op, Type};
use crate::opt::Context;
use crate::opt::analysis::alias::Aliases;
use crate::opt::analysis::induction::{Assumption, Assumptions, Evolution, Stream, merge};
use crate::opt::analysis::interval::Interval;
use crate::opt::analysis::linear::Linear;
use crate::opt::analysis::trip_count::TripCount;
use crate::opt::passes::vectorize::Outcome;

/// The most elements that are taken apart or woven together by shuffles.
const LARGEST_RECORD: i64 = 4;
const DEPENDENT: &str = "a round uses memory that an earlier one has just written, or the other way round";

/// How the elements of successive rounds lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// All rounds load one element.
    Fixed,
    Forward,
    Backward,
    /// It is one field of records that follow each other.
    Field {
        index: u8,
        count: u8,
    },
    /// Each element is moved by itself.
    Scattered,
}

pub struct Transfer {
    pub stream: Stream,
    pub layout: Layout,
    /// The index of the transfer at which it is done. The fields of a record are stored together with the last.
    pub turn: usize,
}

pub struct Accesses {
    /// In the order of the code.
    pub transfers: Vec<Transfer>,
    /// All that move do so backwards. The lanes then keep the order of memory, and have the last round first.
    pub runs_backward: bool,
    /// The indices of those that may touch the same memory, and of which one writes. The first is done first.
    conflicts: Vec<(usize, usize)>,
}

/// Distances between two addresses that would make rounds depend on each other. They exclude their ends.
struct Hazard {
    terms: Linear,
    distances: Interval,
}

impl Accesses {
    pub fn new(evolution: &mut Evolution, context: &Context, aliases: &Aliases) -> Outcome<Self> {
        let simple = evolution.simple;
        let mut streams = Vec::new();
        for &value in &simple.insts {
            if let Op::Load { access, .. } | Op::Store { access, .. } = evolution.graph[value].op {
                if !matches!(access.ty, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F32 | Type::F64) {
                    return Err("vectors have no lanes of a type that it uses");
                }
                streams.push(evolution.stream(value).ok_or("an address does not move by a fixed step")?);
            }
        }
        let mut transfers = Vec::new();
        for (index, stream) in streams.iter().enumerate() {
            check_is_safe(evolution, context, stream, &streams)?;
            transfers.push(Transfer::new(stream, index, &streams)?);
        }

        let graph = &*evolution.graph;
        let enters_scope = simple.enters_scope(graph);
        let region = |transfer: &Transfer| {
            let region = aliases.region_of(graph, transfer.stream.value);
            if enters_scope { region.unrestricted() } else { region }
        };
        let mut conflicts = Vec::new();
        for (later, b) in transfers.iter().enumerate() {
            for (earlier, a) in transfers[..later].iter().enumerate() {
                if (a.stream.is_store || b.stream.is_store) && !aliases.are_always_apart(&region(a), &region(b)) {
                    conflicts.push(if a.turn <= b.turn { (earlier, later) } else { (later, earlier) });
                }
            }
        }
        let has = |wanted: fn(Layout) -> bool| transfers.iter().any(|transfer| wanted(transfer.layout));
        let runs_backward =
            has(|layout| layout == Layout::Backward) && !has(|it| !matches!(it, Layout::Backward | Layout::Fixed));
        Ok(Self { transfers, runs_backward, conflicts })
    }

    pub fn element_types(&self) -> impl Iterator<Item = Type> {
        let moving = self.transfers.iter().filter(|transfer| transfer.layout != Layout::Fixed);
        moving.map(|transfer| transfer.stream.access.ty)
    }

    /// Whether whole records are loaded although the loop does not read their last field. That field may only be there
    /// if another round follows.
    pub fn reads_ahead(&self) -> bool {
        let loads = || self.transfers.iter().filter(|transfer| !transfer.stream.is_store);
        loads().any(|transfer| {
            let Layout::Field { index, count } = transfer.layout else { return false };
            let last_field =
                transfer.stream.address.start.plus_number(i64::from(count - 1 - index) * transfer.stream.size);
            !loads().any(|other| {
                other.layout != Layout::Scattered
                    && is_like(&other.stream, &transfer.stream)
                    && other.stream.address.start == last_field
            })
        })
    }

    /// What it takes for `width` rounds to be done at once.
    pub fn independence(&self, evolution: &mut Evolution, count: &TripCount, width: u32) -> Outcome<Assumptions> {
        let mut assumptions = Assumptions::new();
        for transfer in &self.transfers {
            merge(&mut assumptions, &transfer.stream.address.assumptions);
        }
        let mut hazards = Vec::new();
        for &(first, second) in &self.conflicts {
            let a = &self.transfers[first].stream;
            let b = &self.transfers[second].stream;
            let Some(step) = a.address.step.as_number().filter(|_| a.address.step == b.address.step) else {
                merge(&mut assumptions, &evolution.assume_apart(count, a, b).ok_or(DEPENDENT)?);
                continue;
            };
            // If the two have changed places, even one round must not see both at the same byte.
            let rounds_on = i64::from(first < second)..i64::from(width);
            let distance = b.address.start.minus(&a.address.start).wrapped(evolution.graph.word);
            let around = |round: i64| {
                let travel = i128::from(round) * i128::from(step) - i128::from(distance.constant);
                Interval { low: travel - i128::from(b.size), high: travel + i128::from(a.size) }
            };
            if distance.terms.is_empty() {
                if rounds_on.map(around).any(|near| near.low < 0 && 0 < near.high) {
                    return Err(DEPENDENT);
                }
            } else {
                let distances = around(rounds_on.start).union(around(rounds_on.end - 1));
                add_hazard(&mut hazards, Hazard { terms: distance.without_constant(), distances });
            }
        }
        for Hazard { terms, distances } in hazards {
            let inside = i32::try_from(distances.high - distances.low - 1).map_err(|_| DEPENDENT)?;
            let position = terms.plus_number((-distances.low - 1) as i64);
            let test = evolution.require(Condition::AboveEqual, &position, &Linear::number(inside.into()));
            assumptions.extend(test.ok_or(DEPENDENT)?.map(Assumption::Holds));
        }
        Ok(assumptions)
    }
}

/// One test serves for two hazards between the same arrays, if they meet.
fn add_hazard(hazards: &mut Vec<Hazard>, new: Hazard) {
    let mirrored = Hazard { terms: new.terms.times(-1), distances: new.distances.negated() };
    for old in hazards.iter_mut() {
        for same in [&new, &mirrored] {
            if old.terms == same.terms
                && old.distances.low < same.distances.high
                && same.distances.low < old.distances.high
            {
                old.distances = old.distances.union(same.distances);
                return;
            }
        }
    }
    hazards.push(new);
}

/// Every lane is loaded and stored, whether or not its round would have done so.
fn check_is_safe(evolution: &mut Evolution, context: &Context, stream: &Stream, all: &[Stream]) -> Outcome<()> {
    let is_always_done =
        |stream: &Stream| evolution.survey.always_computes(evolution.graph, evolution.simple, stream.value);
    if is_always_done(stream) {
        return Ok(());
    }
    if stream.is_store {
        return Err("only some rounds store");
    }
    let is_same = |other: &Stream| is_like(other, stream) && other.address.start == stream.address.start;
    let is_touched_anyway = all.iter().any(|other| is_same(other) && is_always_done(other));
    if is_touched_anyway || is_within_object(evolution, context, stream).is_some() {
        Ok(())
    } else {
        Err("only some rounds load, and the others might fault")
    }
}

fn is_within_object(evolution: &mut Evolution, context: &Context, stream: &Stream) -> Option<()> {
    let most = i64::try_from(evolution.trip_count()?.most).ok()?;
    let start = &stream.address.start;
    let [object] = start.terms[..] else { return None };
    let Op::Address(Address { base: base @ (Base::Slot(_) | Base::Symbol(_)), .. }) = evolution.graph[object.value].op
    else {
        return None;
    };
    let step =
        stream.address.step.as_number().filter(|&step| object.factor == 1 && (0..=stream.size).contains(&step))?;
    let size = most.checked_mul(step)?.checked_add(stream.size)?;
    let first = Address { base, offset: start.constant.try_into().ok()? };
    context.is_readable(evolution.graph, first, size as u64).then_some(())
}

fn is_like(a: &Stream, b: &Stream) -> bool {
    a.access.ty == b.access.ty && a.address.step == b.address.step && a.address.start.terms == b.address.start.terms
}

impl Transfer {
    fn new(stream: &Stream, index: usize, all: &[Stream]) -> Outcome<Self> {
        let size = stream.size;
        let alone = |layout: Layout| Ok(Self { stream: stream.clone(), layout, turn: index });
        let step = match stream.address.step.as_number() {
            Some(0) if stream.is_store => return Err("all rounds store to one place"),
            Some(0) => return alone(Layout::Fixed),
            Some(step) if step == size => return alone(Layout::Forward),
            Some(step) if step == -size => return alone(Layout::Backward),
            Some(step) if step % size == 0 && (2..=LARGEST_RECORD).contains(&(step / size)) => step,
            Some(step) if step.unsigned_abs() < size as u64 => return Err(DEPENDENT),
            _ => return alone(Layout::Scattered),
        };
        let offset = |other: &Stream| other.address.start.constant.wrapping_sub(stream.address.start.constant);
        let is_sibling =
            |other: &Stream| is_like(other, stream) && other.is_store == stream.is_store && offset(other) % size == 0;
        // Each record starts with an access, since the bytes before one may not be there.
        let mut up_to_own: Vec<_> = all.iter().filter(|it| is_sibling(it)).map(offset).filter(|&it| it <= 0).collect();
        up_to_own.sort_unstable();
        let start_of_record = |start: i64, next: i64| if next.abs_diff(start) < step as u64 { start } else { next };
        let into_record = -up_to_own.into_iter().reduce(start_of_record).expect("it is its own sibling");
        let layout = Layout::Field { index: (into_record / size) as u8, count: (step / size) as u8 };
        let is_in_record =
            |other: &Stream| is_sibling(other) && (-into_record..step - into_record).contains(&offset(other));
        let fields: Vec<_> = all.iter().enumerate().filter(|(_, other)| is_in_record(other)).collect();
        if !stream.is_store {
            return alone(layout);
        }
        // Bytes between the fields must not be written.
        let has_field = |field: i64| fields.iter().any(|(_, other)| offset(other) + into_record == field * size);
        if fields.len() as i64 != step / size || !(0..step / size).all(has_field) {
            return alone(Layout::Scattered);
        }
        Ok(Self { stream: stream.clone(), layout, turn: fields[fields.len() - 1].0 })
    }
}
