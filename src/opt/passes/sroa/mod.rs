//! Scalar replacement of aggregates: splits a slot into one scalar slot for each field, if every access to it is at a
//! known offset. An access to one lane of a vector field takes that lane out, or puts it in.
//!
//! Leaves: slots for `mem2reg`. Copies to and from a split slot become loads and stores of its fields.

mod plan;

use self::plan::{Field, Plan};
use crate::diag::Loc;
use crate::id::Id;
use crate::ir::vector::{Support, VectorOp};
use crate::ir::{Access, Address, Aggregate, AggregateId, Base, CallId, Op, Passing, Sign, Slot, SlotId, Type, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("sroa", run, Goal::Debugging);
/// Comes after inlining, which would only take the slots in transit apart again.
pub const ACROSS_CALLS: Pass = Pass::new("sroa-calls", run_across_calls, Goal::Size);

/// Of two slots that are copied to each other, one waits for the next round, when the copy has shown it the fields.
const ROUNDS: usize = 4;

/// Which slots are split.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// Those that no call sees.
    WithinFunction,
    /// Parameters, arguments and results too. Each is handed over in a new slot, which is in transit.
    AcrossCalls,
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    split(graph, context, Reach::WithinFunction)
}

fn run_across_calls(graph: &mut Graph, context: &Context) -> Change {
    // Where floats change on their way through registers, aggregates travel in memory anyway.
    if graph.function.aggregates.is_empty() || !context.machine(graph).moves_floats_exactly {
        return Change::Nothing;
    }
    split(graph, context, Reach::AcrossCalls)
}

fn split(graph: &mut Graph, context: &Context, reach: Reach) -> Change {
    let mut change = Change::Nothing;
    for _ in 0..if graph.function.calls_returns_twice { 0 } else { ROUNDS } {
        let mut plan = Plan::new(graph, &context.machine(graph), reach);
        if plan.is_empty() {
            break;
        }
        change = Change::Values;
        for (whole, usage) in (0..).map(SlotId).zip(&mut plan.usages) {
            for field in usage.iter_mut().flat_map(|usage| &mut usage.fields) {
                field.slot = graph.new_variable(field.ty);
                graph.function.origins.bindings.note_split(whole, field.slot, field.offset, field.ty.size());
            }
        }
        graph.rewrite(|graph, _, value, out| Splitter { graph, plan: &plan, out }.instruction(value));
        let mut prologue = Vec::new();
        Splitter { graph, plan: &plan, out: &mut prologue }.receive_parameters();
        let entry = graph.entry;
        graph[entry].insts.splice(..0, prologue);
        if !plan.has_postponed() {
            break;
        }
    }
    change
}

fn in_slot(graph: &Graph, pointer: Value) -> Option<(SlotId, i64)> {
    match graph[pointer].op {
        Op::Address(Address { base: Base::Slot(slot), offset }) => Some((slot, offset.into())),
        _ => None,
    }
}

/// The aggregate that travels so, if it may be split.
fn in_transit(graph: &Graph, passing: Passing, reach: Reach) -> Option<&Aggregate> {
    let Passing::Aggregate(id) = passing else { return None };
    let widest = Support::widest_with(graph.function.extensions);
    Some(&*graph.function.aggregates[id]).filter(|it| reach == Reach::AcrossCalls && it.can_be_in_transit(widest))
}

struct Splitter<'a> {
    graph: &'a mut Graph,
    plan: &'a Plan,
    out: &'a mut Vec<Value>,
}

impl<'a> Splitter<'a> {
    fn instruction(&mut self, value: Value) {
        match self.graph[value].op {
            Op::Load { from, access, sign } if let Some(field) = self.field(from) => {
                self.graph[value].op = self.read(field, from.offset, access.ty, sign);
                self.push(value);
            }
            Op::Store { to, value, access } if let Some(field) = self.field(to) => {
                self.write(field, to.offset, access.ty, value);
            }
            Op::Zero { to, size, .. } if let Some(fields) = self.fields_at(to, size) => {
                for field in fields {
                    let zero = self.graph.constant(0, field.ty.widened());
                    self.set(field, zero);
                }
            }
            Op::Copy { to, from, size, align } if let Some(fields) = self.fields_at(to, size) => {
                self.copy_in(fields, self.pointee(from), align);
            }
            Op::Copy { to, from, size, align } if let Some(fields) = self.fields_at(from, size) => {
                self.copy_out(fields, self.pointee(to), align);
            }
            Op::Call(call) => self.call(value, call),
            Op::Return(Some(result)) => {
                let result = self.send(result, self.graph.function.signature.result);
                self.graph[value].op = Op::Return(Some(result));
                self.push(value);
            }
            _ => _ = self.push(value),
        }
    }

    /// What takes the place of a load of `ty` at `offset`, which is in the field.
    fn read(&mut self, field: Field, offset: i32, ty: Type, sign: Sign) -> Op {
        if ty == field.ty {
            return Op::Load { from: Base::Slot(field.slot).into(), access: Access::plain(ty), sign };
        }
        let whole = self.get(field);
        if !field.ty.is_vector() {
            return Op::Bitcast(whole);
        }
        let (vector, part) = self.part_with_lane(whole, field, offset, ty);
        let lane = Op::Vector(ty, VectorOp::Extract { vector, index: lane_index(part, offset, ty) });
        if ty == ty.widened() { lane } else { Op::Extend { value: self.emit(lane, Type::I32), from: ty, sign } }
    }

    fn write(&mut self, field: Field, offset: i32, ty: Type, value: Value) {
        let whole = match field.ty {
            _ if ty == field.ty => value,
            _ if field.ty.is_vector() => {
                let old = self.get(field);
                let (vector, part) = self.part_with_lane(old, field, offset, ty);
                let new = self.with_lane(vector, part, offset, ty, value);
                if part.ty == field.ty { new } else { self.with_lane(old, field, offset, part.ty, new) }
            }
            _ => self.emit(Op::Bitcast(value), field.ty),
        };
        self.set(field, whole);
    }

    /// The vector in `field` itself, or the half of it that has this lane if the whole is too long to give it.
    fn part_with_lane(&mut self, vector: Value, field: Field, offset: i32, lane: Type) -> (Value, Field) {
        if field.ty != Type::V512 || lane == Type::V256 {
            return (vector, field);
        }
        let ty = Type::V256;
        let index = lane_index(field, offset, ty);
        let half = Field { offset: field.offset + i64::from(index) * i64::from(ty.size()), ty, ..field };
        (self.emit(Op::Vector(ty, VectorOp::Extract { vector, index }), ty), half)
    }

    fn with_lane(&mut self, vector: Value, field: Field, offset: i32, lane: Type, scalar: Value) -> Value {
        let index = lane_index(field, offset, lane);
        self.emit(Op::Vector(lane, VectorOp::Insert { vector, index, scalar }), field.ty)
    }

    fn call(&mut self, value: Value, call: CallId) {
        for index in self.graph.function.calls[call].arguments.clone() {
            let (passing, argument) = self.graph.function.arguments[index as usize];
            self.graph.function.arguments[index as usize].1 = self.send(argument, passing);
        }
        self.push(value);
        if let Some(slot) = self.graph.function.calls[call].result {
            let passing = self.graph.function.calls[call].signature.result;
            self.graph.function.calls[call].result = Some(self.receive(slot, passing));
        }
    }

    fn receive_parameters(&mut self) {
        for index in 0..self.graph.function.parameters.len() {
            let (passing, slot) = self.graph.function.parameters[index];
            self.graph.function.parameters[index].1 = self.receive(slot, passing);
        }
    }

    /// What is passed in place of `value`: the address of a slot in transit, if it points into one that is split.
    fn send(&mut self, value: Value, passing: Passing) -> Value {
        let Passing::Aggregate(id) = passing else { return value };
        let size = self.graph.function.aggregates[id].size;
        let Some(fields) = self.fields_at(value, size) else { return value };
        let (slot, align) = self.new_transit(id);
        self.copy_out(fields, Base::Slot(slot).into(), align);
        self.graph.float(Op::Address(Base::Slot(slot).into()), self.graph.word)
    }

    /// Where a value arrives that is meant for `slot`: in a slot in transit, if that one is split.
    fn receive(&mut self, slot: SlotId, passing: Passing) -> SlotId {
        let Passing::Aggregate(id) = passing else { return slot };
        let size = self.graph.function.aggregates[id].size;
        let Some(fields) = self.fields((slot, 0), size) else { return slot };
        let (transit, align) = self.new_transit(id);
        self.copy_in(fields, Base::Slot(transit).into(), align);
        transit
    }

    /// Gives the slot and its alignment, which is the most that any field of it could call for.
    fn new_transit(&mut self, id: AggregateId) -> (SlotId, u32) {
        let Aggregate { size, align, .. } = *self.graph.function.aggregates[id];
        let align = align.max(1 << size.ilog2().min(4));
        let slot = Slot { size, align, live: Slot::ALWAYS_LIVE, is_in_transit: true, ..Slot::default() };
        (SlotId::push(&mut self.graph.function.slots, slot), align)
    }

    /// Sets the fields from the memory at `start`.
    fn copy_in(&mut self, fields: impl Iterator<Item = Field>, start: Address, align: u32) {
        for field in fields {
            let (from, access) = counterpart(start, field, align);
            let value = self.emit(Op::Load { from, access, sign: Sign::Unsigned }, field.ty.widened());
            self.set(field, value);
        }
    }

    fn copy_out(&mut self, fields: impl Iterator<Item = Field>, start: Address, align: u32) {
        for field in fields {
            let (to, access) = counterpart(start, field, align);
            let value = self.get(field);
            self.emit(Op::Store { to, value, access }, Type::Void);
        }
    }

    /// The fields in a part of a slot that is split, with their offsets from the start of that part.
    fn fields(&self, (slot, start): (SlotId, i64), size: u64) -> Option<impl Iterator<Item = Field> + use<'a>> {
        let fields = self.plan.usages.get(slot.index())?.as_ref()?.fields.iter();
        let inside = fields.filter(move |field| (start..start + size as i64).contains(&field.offset));
        Some(inside.map(move |field| Field { offset: field.offset - start, ..*field }))
    }

    fn fields_at(&self, pointer: Value, size: u64) -> Option<impl Iterator<Item = Field> + use<'a>> {
        self.fields(in_slot(self.graph, pointer)?, size)
    }

    /// The field that an address is in, if its slot is split.
    fn field(&self, address: Address) -> Option<Field> {
        let Base::Slot(slot) = address.base else { return None };
        let fields = &self.plan.usages.get(slot.index())?.as_ref()?.fields;
        fields.iter().copied().find(|field| field.end() > address.offset.into())
    }

    fn pointee(&self, pointer: Value) -> Address {
        if let Op::Address(address) = self.graph[pointer].op { address } else { Base::Value(pointer).into() }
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
}

fn lane_index(vector: Field, offset: i32, lane: Type) -> u8 {
    ((i64::from(offset) - vector.offset) / i64::from(lane.size())) as u8
}

/// Where a field is in the other object of a copy, which begins at `start`.
fn counterpart(start: Address, field: Field, align: u32) -> (Address, Access) {
    let is_unaligned = (field.offset | i64::from(align)).trailing_zeros() < field.ty.size().ilog2();
    (
        Address { offset: start.offset + field.offset as i32, ..start },
        Access { is_unaligned, ..Access::plain(field.ty) },
    )
}
