//! Finds the slots that can be split, and their fields.

use super::{Reach, in_slot, in_transit};
use crate::id::Id;
use crate::ir::vector::VECTOR_SIZE;
use crate::ir::{Address, Aggregate, Base, Callee, Op, Passing, SlotId, Type, Value};
use crate::opt::analysis::alias::named_slots;
use crate::opt::graph::Graph;
use crate::opt::machine::Machine;

/// More would not stay in registers, and each makes a copy longer.
const MOST_FIELDS: usize = 24;
/// The same for a slot that is only ever copied.
const MOST_OPAQUE_FIELDS: usize = 2;

#[derive(Clone, Copy)]
pub struct Field {
    pub offset: i64,
    pub ty: Type,
    /// The variable that takes its place.
    pub slot: SlotId,
}

impl Field {
    pub fn end(&self) -> i64 {
        self.offset + i64::from(self.ty.size())
    }

    /// Whether this is a vector, and `other` one of its lanes.
    fn has_lane(&self, other: &Self) -> bool {
        let size = i64::from(other.ty.size());
        let is_inside = self.offset <= other.offset && other.end() <= self.end();
        let is_lane = size <= 8 || other.ty.is_vector();
        self.ty.is_vector() && is_lane && is_inside && (other.offset - self.offset) % size == 0
    }
}

/// How a slot is used.
#[derive(Clone, Default)]
pub struct Usage {
    /// Sorted and disjoint.
    pub fields: Vec<Field>,
    /// The start and end of each part that is copied or cleared.
    blocks: Vec<(i64, i64)>,
    is_copied_in: bool,
    is_copied_out: bool,
    /// It is handed to or from a call, where no vector register carries its integers.
    is_passed: bool,
    /// Floats and vectors that are only copied may go through vector registers, which a kernel may not have set up.
    allows_floats: bool,
    /// The lanes of its vectors may be read and written one by one.
    allows_lanes: bool,
    /// The offsets at which single bytes are stored, which no lane takes cheaply.
    stored_bytes: Vec<i64>,
}

impl Usage {
    fn add(&mut self, offset: i64, ty: Type) -> Option<()> {
        let new = Field { offset, ty, slot: SlotId(0) };
        let first = self.fields.partition_point(|field| field.end() <= offset);
        let last = self.fields.partition_point(|field| field.offset < new.end());
        match &mut self.fields[first..last] {
            [] => self.fields.insert(first, new),
            [same] if (same.offset, same.ty) == (offset, ty) => {}
            // A union may be read as an integer and as a float.
            [same] if (same.offset, same.end()) == (offset, new.end()) && ty.size() <= 8 => {
                same.ty = Type::integer(ty.size().into())?
            }
            [vector] if self.allows_lanes && vector.has_lane(&new) => {}
            lanes if self.allows_lanes && lanes.iter().all(|lane| new.has_lane(lane)) => {
                self.fields.splice(first..last, [new]);
            }
            _ => return None,
        }
        (self.fields.len() <= MOST_FIELDS).then_some(())
    }

    fn add_block(&mut self, offset: i64, size: u64) {
        self.blocks.push((offset, offset.saturating_add_unsigned(size)));
    }

    /// Its floats and vectors become fields, since they may travel in registers of their own.
    fn add_passed(&mut self, offset: i64, aggregate: &Aggregate) -> Option<()> {
        self.is_passed = true;
        self.add_block(offset, aggregate.size);
        for field in &aggregate.fields {
            let is_vector = field.ty.is_vector() && self.allows_lanes;
            if self.allows_floats && (field.ty.is_float() || is_vector) {
                self.add(offset + i64::from(field.offset), field.ty)?;
            }
        }
        Some(())
    }

    /// Adds fields for the bytes that are only copied.
    fn complete(mut self, machine: &Machine, size: u64) -> Option<Self> {
        let is_in_vector = |&offset: &i64| {
            self.fields.iter().any(|field| field.ty.is_vector() && (field.offset..field.end()).contains(&offset))
        };
        if self.stored_bytes.iter().any(is_in_vector) {
            return None;
        }
        let mut edges: Vec<i64> = self.blocks.iter().flat_map(|&(start, end)| [start, end]).collect();
        edges.sort_unstable();
        let is_opaque = self.fields.is_empty();
        let widest = if is_opaque && !self.is_passed { machine.widest } else { machine.word };
        // What is copied may be another member of a union, and no float at all.
        if self.is_copied_in && self.is_copied_out {
            for field in self.fields.iter_mut().filter(|field| !machine.carries_bits(field.ty)) {
                field.ty = Type::integer(field.ty.size().into())?;
            }
        }
        for (mut offset, end) in std::mem::take(&mut self.blocks) {
            while offset < end {
                let next = self.fields.iter().find(|field| field.end() > offset).copied();
                if let Some(field) = next.filter(|field| field.offset <= offset) {
                    offset = Some(field.end()).filter(|&after| field.offset == offset && after <= end)?;
                    continue;
                }
                let next_edge = edges[edges.partition_point(|&edge| edge <= offset)];
                let limit = next_edge.min(next.map_or(end, |field| field.offset));
                let bytes: u64 = 1 << (limit - offset).ilog2().min(offset.trailing_zeros());
                let integer = Type::integer(bytes.min(machine.word.size().into()))?;
                self.add(offset, if bytes >= widest.size().into() { widest } else { integer })?;
            }
        }
        let is_inside = self.fields.first()?.offset >= 0 && self.fields.last()?.end() as u64 <= size;
        (is_inside && (!is_opaque || self.fields.len() <= MOST_OPAQUE_FIELDS)).then_some(self)
    }
}

pub struct Plan {
    /// One for each slot: `None` if it stays as it is.
    pub usages: Vec<Option<Usage>>,
    /// The target and the source of each copy from one slot to another.
    copies: Vec<(SlotId, SlotId)>,
}

impl Plan {
    pub fn new(graph: &Graph, machine: &Machine, reach: Reach) -> Self {
        let slots = &graph.function.slots;
        let usages = slots.iter().map(|slot| {
            let allows_floats = machine.widest == Type::V128;
            let allows_lanes = machine.vectors.is_some() && slot.align >= VECTOR_SIZE;
            (slot.scalar.is_none() && !slot.is_in_transit).then(|| Usage {
                allows_floats,
                allows_lanes,
                ..Usage::default()
            })
        });
        let mut plan = Self { usages: usages.collect(), copies: Vec::new() };
        for &(passing, slot) in &graph.function.parameters {
            plan.note_passed((slot, 0), in_transit(graph, passing, reach));
        }
        if plan.is_empty() {
            return plan;
        }
        for value in graph.instructions() {
            plan.note_uses(graph, value, reach);
        }
        // A slot with no fields of its own waits for those of a slot that it is copied to or from.
        for slot in plan.copies.iter().flat_map(|&(to, from)| [to, from]) {
            plan.usages[slot.index()].take_if(|usage| usage.fields.is_empty());
        }
        for (usage, slot) in plan.usages.iter_mut().zip(slots) {
            *usage = usage.take().and_then(|usage| usage.complete(machine, slot.size));
        }
        for &(to, from) in &plan.copies {
            if plan.usages[to.index()].is_some() {
                plan.usages[from.index()] = None;
            }
        }
        plan
    }

    pub fn is_empty(&self) -> bool {
        self.usages.iter().all(Option::is_none)
    }

    /// Whether another round could split more.
    pub fn has_postponed(&self) -> bool {
        !self.copies.is_empty()
    }

    /// Leaves the slot as it is if `note` gives `None`.
    fn update(&mut self, slot: SlotId, note: impl FnOnce(&mut Usage) -> Option<()>) {
        self.usages[slot.index()].take_if(|usage| note(usage).is_none());
    }

    fn note_passed(&mut self, (slot, offset): (SlotId, i64), aggregate: Option<&Aggregate>) {
        self.update(slot, |usage| usage.add_passed(offset, aggregate?));
    }

    /// For an argument or result, which is the address of what is passed if that is an aggregate.
    fn note_sent(&mut self, graph: &Graph, value: Value, passing: Passing, reach: Reach) {
        if let Some(place) = in_slot(graph, value) {
            self.note_passed(place, in_transit(graph, passing, reach));
        }
    }

    fn note_block(&mut self, graph: &Graph, pointer: Value, size: u64) -> Option<&mut Usage> {
        let (slot, offset) = in_slot(graph, pointer)?;
        let usage = self.usages[slot.index()].as_mut()?;
        usage.add_block(offset, size);
        Some(usage)
    }

    fn note_uses(&mut self, graph: &Graph, value: Value, reach: Reach) {
        let function = &graph.function;
        match graph[value].op {
            Op::Copy { to, from, size, .. } => {
                if let Some(usage) = self.note_block(graph, to, size) {
                    usage.is_copied_in = true;
                }
                if let Some(usage) = self.note_block(graph, from, size) {
                    usage.is_copied_out = true;
                }
                if let (Some((target, _)), Some((source, _))) = (in_slot(graph, to), in_slot(graph, from)) {
                    self.copies.push((target, source));
                }
                return;
            }
            Op::Zero { to, size, .. } => return self.note_block(graph, to, size).map_or((), drop),
            Op::Call(call) if reach == Reach::AcrossCalls => {
                let call = &function.calls[call];
                for &(passing, argument) in function.arguments_of(call) {
                    self.note_sent(graph, argument, passing, reach);
                }
                if let Callee::Indirect(callee) = call.callee {
                    self.note_sent(graph, callee, Passing::Void, reach);
                }
                if let Some(slot) = call.result {
                    self.note_passed((slot, 0), in_transit(graph, call.signature.result, reach));
                }
                return;
            }
            Op::Return(Some(result)) => return self.note_sent(graph, result, function.signature.result, reach),
            op @ (Op::Load { from: Address { base: Base::Slot(slot), offset }, access, .. }
            | Op::Store { to: Address { base: Base::Slot(slot), offset }, access, .. }) => self.update(slot, |usage| {
                if usage.allows_lanes && access.ty == Type::I8 && matches!(op, Op::Store { .. }) {
                    usage.stored_bytes.push(offset.into());
                }
                usage.add(offset.into(), access.ty).filter(|()| access.is_ordinary())
            }),
            op => named_slots(graph, op, |slot| self.usages[slot.index()] = None),
        }
        graph.for_each_operand(value, |operand| {
            if let Some((slot, _)) = in_slot(graph, operand) {
                self.usages[slot.index()] = None;
            }
        });
    }
}
