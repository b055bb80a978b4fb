//! Follows a pointer back to the objects that it may lead into, and bounds the room that is left in them.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use crate::ir::constant::Bits;
use crate::ir::{Address, Base, Callee, Op, Sign, Value};
use crate::opt::Context;
use crate::opt::analysis::interval::Interval;
use crate::opt::graph::Graph;
use crate::opt::passes::library_calls::{Routine, routine_call};

/// A search gives up after this many values.
const MOST_STEPS: usize = 256;
/// A value that is met this often at new distances is taken to move in a loop.
const VISITS_BEFORE_WIDENING: u32 = 4;
/// How far a size is followed through choices among constants.
const DEEPEST_SIZE: u32 = 4;

/// Stands for any distance. Unlike an unbounded interval, one that reaches this far on one side keeps its other end.
const ANYWHERE: Interval = Interval { low: -(1 << 80), high: 1 << 80 };

/// Where a pointer comes from.
pub enum Source {
    Object(Object),
    /// It lies this far after another pointer.
    Moved(Value, Interval),
    /// It is a phi or a select of these.
    Choice(SmallVec<[Value; 2]>),
}

pub struct Object {
    pub kind: Kind,
    /// Its size is this number, times these values.
    pub size: u64,
    pub factors: SmallVec<[Value; 2]>,
    /// How far into it the pointer is.
    pub position: Bits,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Declared, or made by `malloc`, `alloca` and their kin.
    Whole,
    /// Made by a function with `alloc_size`, which may keep a header in front of it.
    Carved,
    Member,
}

/// The bytes from a pointer to the end of its object.
#[derive(Clone, Copy)]
pub struct Extent {
    pub least: Bits,
    pub most: Option<Bits>,
    pub has_member: bool,
    /// A correct program may step back from the start of one of the objects.
    pub is_open_in_front: bool,
}

impl Extent {
    fn either(self, other: Self) -> Self {
        Self { most: self.most.zip(other.most).map(|(a, b)| a.max(b)), ..self.within(other) }
    }

    /// Where both bounds hold.
    pub fn within(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.into_iter().chain(other.most).min(),
            has_member: self.has_member || other.has_member,
            is_open_in_front: self.is_open_in_front || other.is_open_in_front,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub context: &'a Context<'a>,
    /// A member counts as an object.
    pub stops_at_members: bool,
}

impl Finder<'_> {
    /// `None` if the pointer may lead into an unknown object.
    pub fn extent(&self, graph: &Graph, pointer: Value) -> Option<Extent> {
        // For each choice: how far after it the pointer may lie, and how often it has been met.
        let mut choices: HashMap<Value, (Interval, u32)> = HashMap::new();
        let mut pending = vec![(pointer, Interval::point(0))];
        let mut extent: Option<Extent> = None;
        for _ in 0..MOST_STEPS {
            let Some((value, mut distance)) = pending.pop() else { return extent };
            match self.source(graph, value)? {
                Source::Object(object) => {
                    let found = object.extent(graph, distance);
                    extent = Some(extent.map_or(found, |earlier| earlier.either(found)));
                }
                Source::Moved(start, step) => pending.push((start, distance.plus(step).intersection(ANYWHERE))),
                Source::Choice(inputs) => {
                    let (known, visits) = choices.entry(value).or_insert((distance, 0));
                    if *visits > 0 && known.union(distance) == *known {
                        continue;
                    }
                    *visits += 1;
                    if *visits > VISITS_BEFORE_WIDENING {
                        distance = widened(*known, distance);
                    }
                    *known = known.union(distance);
                    pending.extend(inputs.into_iter().map(|input| (input, *known)));
                }
            }
        }
        None
    }

    pub fn source(&self, graph: &Graph, pointer: Value) -> Option<Source> {
        let step = |distance: Value| graph.integer(distance).map_or(ANYWHERE, |it| Interval::point(it.into()));
        let fixed = |kind, size, position| Source::Object(Object { kind, size, factors: smallvec![], position });
        Some(match graph[pointer].op {
            Op::Address(Address { base, offset }) => match base {
                Base::Value(start) => Source::Moved(start, Interval::point(offset.into())),
                Base::Slot(slot) => fixed(Kind::Whole, graph.function.slots[slot].size, offset.into()),
                Base::Symbol(symbol) => fixed(Kind::Whole, self.context.size_of(symbol.id)?, offset.into()),
            },
            Op::Subobject { size, .. } if self.stops_at_members => fixed(Kind::Member, size.into(), 0),
            Op::Subobject { start, .. } => Source::Moved(start, Interval::point(0)),
            Op::Offset(start, distance) => Source::Moved(start, step(distance)),
            Op::Select(_, then, otherwise) => Source::Choice(smallvec![then, otherwise]),
            Op::Phi(phi) => Source::Choice(graph.function.phis[phi].iter().map(|&(_, input)| input).collect()),
            Op::Alloca { size, .. } => block(Kind::Whole, &[size]),
            Op::Call(_) => return self.result_of_call(graph, pointer),
            _ => return None,
        })
    }

    fn result_of_call(&self, graph: &Graph, value: Value) -> Option<Source> {
        use Routine::*;
        match routine_call(graph, self.context, value).map(|(routine, arguments)| (routine.unchecked(), arguments)) {
            Some((Malloc | Calloc, arguments)) => return Some(block(Kind::Whole, &arguments)),
            Some((Realloc, arguments)) => return Some(block(Kind::Whole, &arguments[1..])),
            Some((Memcpy | Memmove | Memset | Strcat | Strcpy | Strncat | Strncpy, arguments)) => {
                return Some(Source::Moved(arguments[0], Interval::point(0)));
            }
            _ => {}
        }
        let Op::Call(call) = graph[value].op else { return None };
        let call = &graph.function.calls[call];
        let Callee::Direct(symbol) = call.callee else { return None };
        let positions = Some(&self.context.symbols[symbol.id].hints.size_arguments).filter(|it| !it.is_empty())?;
        let factor = |&position: &u8| {
            let &(_, argument) = graph.function.arguments_of(call).get(usize::from(position))?;
            let ty = graph[argument].ty;
            (ty.is_integer() && ty.size() <= graph.word.size()).then_some(argument)
        };
        Some(block(Kind::Carved, &positions.iter().map(factor).collect::<Option<Vec<_>>>()?))
    }
}

fn block(kind: Kind, factors: &[Value]) -> Source {
    Source::Object(Object { kind, size: 1, factors: factors.into(), position: 0 })
}

fn widened(known: Interval, new: Interval) -> Interval {
    Interval {
        low: if new.low < known.low { ANYWHERE.low } else { known.low },
        high: if new.high > known.high { ANYWHERE.high } else { known.high },
    }
}

impl Object {
    /// For a pointer that has moved by `distance` since.
    fn extent(&self, graph: &Graph, distance: Interval) -> Extent {
        let is_open_in_front = matches!(self.kind, Kind::Carved | Kind::Member);
        let unknown = Extent { least: 0, most: None, has_member: self.kind == Kind::Member, is_open_in_front };
        let times = |size: Interval, &factor: &Value| Some(size.times(numbers(graph, factor, DEEPEST_SIZE)?));
        let size = self.factors.iter().try_fold(Interval::point(self.size.into()), times);
        let Some(size) = size.filter(|size| size.low >= 0 && size.fits(graph.word, Sign::Signed)) else {
            return unknown;
        };
        let position = distance.plus(Interval::point(self.position));
        let most = match self.kind {
            _ if position.low >= 0 => Some((size.high - position.low).max(0)),
            Kind::Whole if position.high < 0 => Some(0),
            // Among others, programs carry a pointer over to a block that has moved by adding the distance between them.
            _ => None,
        };
        let least = if position.low < 0 { 0 } else { (size.low - position.high).max(0) };
        Extent { least, most, ..unknown }
    }
}

/// The bounds of a constant, or of a choice among constants.
fn numbers(graph: &Graph, value: Value, depth: u32) -> Option<Interval> {
    let deeper = |input: Value| numbers(graph, input, depth.checked_sub(1)?);
    match graph[value].op {
        Op::Select(_, then, otherwise) => Some(deeper(then)?.union(deeper(otherwise)?)),
        Op::Phi(phi) if graph.function.phis[phi].len() <= DEEPEST_SIZE as usize => {
            graph.function.phis[phi].iter().map(|&(_, input)| deeper(input)).reduce(|a, b| Some(a?.union(b?)))?
        }
        Op::Extend { value: narrow, from, .. } => {
            deeper(narrow).filter(|it| it.low >= 0 && it.fits(from, Sign::Signed))
        }
        _ => graph.integer(value).map(|number| Interval::point(number.into())),
    }
}
