//! Splits a slot into one scalar slot for each field, if every access to it is at a known offset.
//!
//! Leaves: slots for `promote`. Copies to and from a split slot become loads and stores of its fields.

use crate::diag::Loc;
use crate::id::Id;
use crate::ir::{Access, Address, Base, Op, Sign, SlotId, Type, Value};
use crate::opt::analysis::alias::named_slots;
use crate::opt::graph::Graph;
use crate::opt::machine::Machine;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("sroa", run, Goal::Debugging);

/// More would not stay in registers, and each makes a copy longer.
const MOST_FIELDS: usize = 24;
/// The same for a slot that is only ever copied.
const MOST_OPAQUE_FIELDS: usize = 2;
/// Of two slots that are copied to each other, one waits for the next round, when the copy has shown it the fields.
const ROUNDS: usize = 4;

#[derive(Clone, Copy)]
struct Field {
    offset: i64,
    ty: Type,
    slot: SlotId,
}

impl Field {
    fn end(&self) -> i64 {
        self.offset + i64::from(self.ty.size())
    }
}

/// How a slot is used. `None` in the table means that it stays as it is.
#[derive(Clone, Default)]
struct Usage {
    /// Sorted and disjoint.
    fields: Vec<Field>,
    /// The start and end of each part that is copied or cleared.
    blocks: Vec<(i64, i64)>,
    is_copied_in: bool,
    is_copied_out: bool,
}

impl Usage {
    fn add(&mut self, offset: i64, ty: Type) -> Option<()> {
        let new = Field { offset, ty, slot: SlotId(0) };
        let position = self.fields.partition_point(|field| field.end() <= offset);
        match self.fields.get_mut(position).filter(|next| next.offset < new.end()) {
            None => self.fields.insert(position, new),
            Some(same) if (same.offset, same.ty) == (offset, ty) => {}
            // A union may be read as an integer and as a float.
            Some(same) if (same.offset, same.end()) == (offset, new.end()) && ty.size() <= 8 => {
                same.ty = Type::integer(ty.size().into())?
            }
            Some(_) => return None,
        }
        (self.fields.len() <= MOST_FIELDS).then_some(())
    }

    /// Adds fields for the bytes that are only copied.
    fn complete(mut self, machine: &Machine, size: u64) -> Option<Self> {
        let mut edges: Vec<i64> = self.blocks.iter().flat_map(|&(start, end)| [start, end]).collect();
        edges.sort_unstable();
        let is_opaque = self.fields.is_empty();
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
                let limit =
                    edges[edges.partition_point(|&edge| edge <= offset)].min(next.map_or(end, |field| field.offset));
                let bytes = 1 << (limit - offset).ilog2().min(offset.trailing_zeros());
                let exact = Type::integer(bytes.min(machine.word.size().into()))?;
                self.add(
                    offset,
                    if is_opaque && bytes >= machine.widest.size().into() { machine.widest } else { exact },
                )?;
            }
        }
        let is_inside = self.fields.first()?.offset >= 0 && self.fields.last()?.end() as u64 <= size;
        (is_inside && (!is_opaque || self.fields.len() <= MOST_OPAQUE_FIELDS)).then_some(self)
    }
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    let mut change = Change::Nothing;
    for _ in 0..if graph.function.calls_returns_twice { 0 } else { ROUNDS } {
        let (mut plans, has_postponed) = plan(graph, &context.machine(graph));
        if plans.iter().all(Option::is_none) {
            break;
        }
        change = Change::Values;
        for field in plans.iter_mut().flatten().flat_map(|usage| &mut usage.fields) {
            field.slot = graph.new_variable(field.ty);
        }
        graph.rewrite(|graph, _, value, out| Splitter { graph, plans: &plans, out }.instruction(value));
        if !has_postponed {
            break;
        }
    }
    change
}

fn in_slot(graph: &Graph, pointer: Value) -> Option<(SlotId, i64)> {
    if let Op::Address(Address { base: Base::Slot(slot), offset }) = graph[pointer].op {
        Some((slot, offset.into()))
    } else {
        None
    }
}

/// Also says whether another round could split more.
fn plan(graph: &Graph, machine: &Machine) -> (Vec<Option<Usage>>, bool) {
    let slots = &graph.function.slots;
    let mut usages: Vec<_> = slots.iter().map(|slot| slot.scalar.is_none().then(Usage::default)).collect();
    for (_, slot) in &graph.function.parameters {
        usages[slot.index()] = None;
    }
    if usages.iter().all(Option::is_none) {
        return (usages, false);
    }
    let mut pairs = Vec::new();
    for value in graph.instructions() {
        note_uses(graph, value, &mut usages, &mut pairs);
    }
    // A slot with no fields of its own waits for those of a slot that it is copied to or from.
    for slot in pairs.iter().flat_map(|&(to, from)| [to, from]) {
        usages[slot.index()].take_if(|usage| usage.fields.is_empty());
    }
    for (usage, slot) in usages.iter_mut().zip(slots) {
        *usage = usage.take().and_then(|usage| usage.complete(machine, slot.size));
    }
    for &(to, from) in &pairs {
        if usages[to.index()].is_some() {
            usages[from.index()] = None;
        }
    }
    (usages, !pairs.is_empty())
}

fn note_uses(graph: &Graph, value: Value, usages: &mut [Option<Usage>], pairs: &mut Vec<(SlotId, SlotId)>) {
    let mut note_block = |pointer: Value, size: u64| {
        let (slot, offset) = in_slot(graph, pointer)?;
        for usage in usages[slot.index()].iter_mut() {
            usage.blocks.push((offset, offset.saturating_add_unsigned(size)));
        }
        Some(slot)
    };
    match graph[value].op {
        Op::Copy { to, from, size, .. } => {
            let target = note_block(to, size);
            let source = note_block(from, size);
            if let Some(usage) = target.and_then(|slot| usages[slot.index()].as_mut()) {
                usage.is_copied_in = true;
            }
            if let Some(usage) = source.and_then(|slot| usages[slot.index()].as_mut()) {
                usage.is_copied_out = true;
            }
            return pairs.extend(target.zip(source));
        }
        Op::Zero { to, size, .. } => return note_block(to, size).map_or((), drop),
        Op::Load { from: Address { base: Base::Slot(slot), offset }, access, .. }
        | Op::Store { to: Address { base: Base::Slot(slot), offset }, access, .. } => {
            usages[slot.index()]
                .take_if(|usage| !access.is_ordinary() || usage.add(offset.into(), access.ty).is_none());
        }
        op => named_slots(graph, op, |slot| usages[slot.index()] = None),
    }
    graph.for_each_operand(value, |operand| {
        in_slot(graph, operand).into_iter().for_each(|(slot, _)| usages[slot.index()] = None)
    });
}

struct Splitter<'a> {
    graph: &'a mut Graph,
    plans: &'a [Option<Usage>],
    out: &'a mut Vec<Value>,
}

impl<'a> Splitter<'a> {
    fn fields(&self, (slot, start): (SlotId, i64), size: u64) -> Option<impl Iterator<Item = Field> + use<'a>> {
        let fields = self.plans.get(slot.index())?.as_ref()?.fields.iter();
        Some(
            fields
                .filter(move |field| (start..start + size as i64).contains(&field.offset))
                .map(move |field| Field { offset: field.offset - start, ..*field }),
        )
    }

    fn fields_at(&self, pointer: Value, size: u64) -> Option<impl Iterator<Item = Field> + use<'a>> {
        self.fields(in_slot(self.graph, pointer)?, size)
    }

    fn field(&self, address: Address) -> Option<Field> {
        let Base::Slot(slot) = address.base else { return None };
        self.fields((slot, address.offset.into()), 1)?.next()
    }

    fn push(&mut self, value: Value) -> Value {
        self.out.push(value);
        value
    }

    fn emit(&mut self, op: Op, ty: Type) -> Value {
        let value = self.graph.add(op, ty, Loc::NONE);
        self.push(value)
    }

    fn set(&mut self, field: Field, value: Value) {
        let store = self.graph.store_variable(field.slot, value);
        self.push(store);
    }

    fn get(&mut self, field: Field) -> Value {
        let load = self.graph.load_variable(field.slot);
        self.push(load)
    }

    /// Where a field is in the other object of a copy.
    fn counterpart(&self, pointer: Value, field: Field, align: u32) -> (Address, Access) {
        let start =
            if let Op::Address(address) = self.graph[pointer].op { address } else { Base::Value(pointer).into() };
        let is_unaligned = (field.offset | i64::from(align)).trailing_zeros() < field.ty.size().ilog2();
        (
            Address { offset: start.offset + field.offset as i32, ..start },
            Access { is_unaligned, ..Access::plain(field.ty) },
        )
    }

    fn instruction(&mut self, value: Value) {
        match self.graph[value].op {
            Op::Load { from, access, sign } if let Some(field) = self.field(from) => {
                self.graph[value].op = match access.ty == field.ty {
                    true => Op::Load { from: Base::Slot(field.slot).into(), access: Access::plain(field.ty), sign },
                    false => Op::Bitcast(self.get(field)),
                };
                self.push(value);
            }
            Op::Store { to, value, access } if let Some(field) = self.field(to) => {
                let value = if access.ty == field.ty { value } else { self.emit(Op::Bitcast(value), field.ty) };
                self.set(field, value);
            }
            Op::Zero { to, size, .. } if let Some(fields) = self.fields_at(to, size) => {
                for field in fields {
                    let zero = self.graph.constant(0, field.ty.widened());
                    self.set(field, zero);
                }
            }
            Op::Copy { to, from, size, align } if let Some(fields) = self.fields_at(to, size) => {
                for field in fields {
                    let (from, access) = self.counterpart(from, field, align);
                    let value = self.emit(Op::Load { from, access, sign: Sign::Unsigned }, field.ty.widened());
                    self.set(field, value);
                }
            }
            Op::Copy { to, from, size, align } if let Some(fields) = self.fields_at(from, size) => {
                for field in fields {
                    let (to, access) = self.counterpart(to, field, align);
                    let value = self.get(field);
                    self.emit(Op::Store { to, value, access }, Type::Void);
                }
            }
            _ => _ = self.push(value),
        }
    }
}
