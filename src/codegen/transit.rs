//! Keeps small structs out of memory on their way into and out of calls.
//!
//! The optimiser hands each over in a slot of its own, which is [in transit](crate::ir::Slot::is_in_transit). Here each
//! field of such a slot becomes a variable, and is packed into or unpacked from the registers of the calling convention.

use smallvec::SmallVec;

use super::abi::Part;
use super::address::{Addressing, Memory};
use super::call::{Carried, vector_type};
use super::memory::{Moves, integer_like};
use super::mir::VReg;
use super::operations::Integers;
use super::select::{Machine, Selector};
use super::variables::Home;
use crate::id::Id;
use crate::ir::{
    Access, Address, AsmSource, Base, BinaryOp, Callee, Field, Function, Op, Passing, Sign, SlotId, Type, Value,
};

/// A field of a slot in transit.
#[derive(Clone, Copy, Debug)]
pub struct FieldVariable {
    pub field: Field,
    pub variable: VReg,
}

/// The fields that are used of one slot, in order.
pub type Fields = SmallVec<[Field; 4]>;

/// For each slot: its fields, if it is in transit and nothing needs it to be in memory.
pub fn find_fields(function: &Function) -> Vec<Option<Fields>> {
    let mut slots: Vec<_> = function.slots.iter().map(|slot| slot.is_in_transit.then(Fields::new)).collect();
    let is_aggregate = |passing: Passing| matches!(passing, Passing::Aggregate(_));
    for inst in &function.insts {
        let mut needs_memory = SmallVec::<[SlotId; 2]>::new();
        let mut note_pointer = |value: Value| needs_memory.extend(slot_at(function, value));
        match inst.op {
            Op::Call(call) => {
                let call = &function.calls[call];
                if let Callee::Indirect(callee) = call.callee {
                    note_pointer(callee);
                }
                let scalars = function.arguments_of(call).iter().filter(|(passing, _)| !is_aggregate(*passing));
                scalars.for_each(|&(_, value)| note_pointer(value));
            }
            Op::Return(_) if is_aggregate(function.signature.result) => {}
            op => function.for_each_operand(&op, note_pointer),
        }
        match inst.op {
            Op::Load { from: Address { base: Base::Slot(slot), offset }, access, .. }
            | Op::Store { to: Address { base: Base::Slot(slot), offset }, access, .. } => {
                slots[slot.index()].take_if(|fields| add_field(fields, offset, access).is_none());
            }
            Op::Address(Address { base: Base::Slot(slot), offset }) if offset != 0 => needs_memory.push(slot),
            Op::VaArg { into, .. } => needs_memory.extend(into),
            Op::Asm(asm) => {
                needs_memory.extend(function.asms[asm].operands.iter().filter_map(|operand| match operand.source {
                    AsmSource::Memory(Address { base: Base::Slot(slot), .. }) => Some(slot),
                    _ => None,
                }))
            }
            _ => {}
        }
        for slot in needs_memory {
            slots[slot.index()] = None;
        }
    }
    slots
}

/// The slot whose address `pointer` is.
fn slot_at(function: &Function, pointer: Value) -> Option<SlotId> {
    match function.insts[pointer].op {
        Op::Address(Address { base: Base::Slot(slot), .. }) => Some(slot),
        _ => None,
    }
}

/// `None` unless the access is to the whole of one field.
fn add_field(fields: &mut Fields, offset: i32, access: Access) -> Option<()> {
    let new = Field { offset: u32::try_from(offset).ok()?, ty: access.ty };
    let position = fields.partition_point(|field| field.end() <= new.offset);
    match fields.get(position).filter(|next| next.offset < new.end()) {
        None => fields.insert(position, new),
        Some(&same) if same == new => {}
        Some(_) => return None,
    }
    (access == Access::plain(access.ty)).then_some(())
}

/// Whether the part holds all of the field, where shifts can reach it.
fn holds(part: Part, field: Field, word_size: u32) -> bool {
    let start = u32::from(part.offset);
    let is_inside = start <= field.offset && field.end() <= start + u32::from(part.size);
    is_inside && (u32::from(part.size) <= word_size || field.ty.size() == part.size.into())
}

fn overlaps(part: Part, field: Field) -> bool {
    u32::from(part.offset) < field.end() && field.offset < u32::from(part.offset + part.size)
}

impl<'a, M: Machine> Selector<'a, M>
where
    Self: Moves + Integers,
{
    /// The fields of the aggregate at `pointer`, if they are variables.
    pub fn fields_at(&self, pointer: Value) -> Option<&'a [FieldVariable]> {
        self.fields_of(slot_at(self.function, pointer)?)
    }

    pub fn fields_of(&self, slot: SlotId) -> Option<&'a [FieldVariable]> {
        let Home::Fields(index) = self.variables.homes[slot.index()] else { return None };
        Some(&self.variables.fields[index as usize])
    }

    /// Whether each field can be read or written by itself, in an aggregate at `memory` with this alignment.
    pub fn can_reach(&self, fields: &[FieldVariable], memory: Memory, align: u32) -> bool {
        let widest = self.widest_access(memory, align);
        fields.iter().all(|it| it.field.ty.size() <= widest)
    }

    pub fn store_fields(&mut self, to: Memory, fields: &[FieldVariable]) {
        for &FieldVariable { field, variable } in fields {
            self.store_register(to.plus(field.offset as i32), variable, field.ty);
        }
    }

    pub fn load_fields(&mut self, from: Memory, fields: &[FieldVariable]) {
        for &FieldVariable { field, variable } in fields {
            let vreg = self.load_register(from.plus(field.offset as i32), field.ty, Sign::Unsigned);
            self.code.assign(variable, vreg);
        }
    }

    /// Adds the parts to what is carried. Does nothing and gives `None` if the fields do not line up with them.
    pub fn pack(&mut self, fields: &[FieldVariable], parts: &[Part], carried: &mut Carried) -> Option<()> {
        let within = |part: Part| fields.iter().copied().filter(move |it| overlaps(part, it.field));
        let lines_up = |part: Part| {
            within(part).next().is_some() && within(part).all(|it| holds(part, it.field, self.registers.word_size))
        };
        if !parts.iter().all(|&part| lines_up(part)) {
            return None;
        }
        for &part in parts {
            let fields: SmallVec<[_; 4]> = within(part).collect();
            carried.push((self.pack_part(&fields, part), part.reg));
        }
        Some(())
    }

    fn pack_part(&mut self, fields: &[FieldVariable], part: Part) -> VReg {
        let is_vector = self.registers.vector.contains(part.reg);
        match *fields {
            [only] if only.field.offset == part.offset.into() && only.field.ty.is_integer() != is_vector => {
                return only.variable;
            }
            [low, high]
                if is_vector
                    && (low.field.ty, high.field.ty) == (Type::F32, Type::F32)
                    && let Some(pair) = self.pair_floats(low.variable, high.variable) =>
            {
                return pair;
            }
            _ => {}
        }
        let mut whole = None;
        for (index, &FieldVariable { field, variable }) in fields.iter().enumerate() {
            let mut bits =
                if field.ty.is_integer() { variable } else { self.reinterpret(variable, integer_like(field.ty)) };
            if index + 1 < fields.len() {
                let own = Type::integer(field.ty.size().into()).expect("it is less than a word");
                bits = self.extend_register(bits, own, Sign::Unsigned, self.abilities.word);
            }
            if let distance @ 1.. = field.offset - u32::from(part.offset) {
                bits = self.with_constant(BinaryOp::ShiftLeft, bits, 8 * i64::from(distance));
            }
            whole = Some(whole.map_or(bits, |lower| self.merge(bits, lower)));
        }
        let whole = whole.expect("the part has a field");
        if is_vector { self.reinterpret(whole, vector_type(part)) } else { whole }
    }

    /// Sets the fields from the parts that have `arrived`. Does nothing and gives `None` if they do not line up.
    pub fn unpack(&mut self, fields: &[FieldVariable], parts: &[Part], arrived: &[VReg]) -> Option<()> {
        let holder =
            |it: &FieldVariable| parts.iter().position(|&part| holds(part, it.field, self.registers.word_size));
        let holders: SmallVec<[usize; 4]> = fields.iter().map(holder).collect::<Option<_>>()?;
        for (&FieldVariable { field, variable }, index) in fields.iter().zip(holders) {
            let vreg = self.unpack_field(field, parts[index], arrived[index]);
            self.code.assign(variable, vreg);
        }
        Some(())
    }

    fn unpack_field(&mut self, field: Field, part: Part, arrived: VReg) -> VReg {
        let is_vector = self.registers.vector.contains(part.reg);
        let distance = field.offset - u32::from(part.offset);
        if is_vector && !field.ty.is_integer() {
            // Not even the lower half of a register is a float as it stands: RISC-V wants ones above it.
            if field.ty.size() == part.size.into() {
                return arrived;
            }
            if let Some(half) = self.float_of_pair(arrived, (distance / 4) as u8) {
                return half;
            }
        }
        let mut bits = if is_vector { self.reinterpret(arrived, integer_like(vector_type(part))) } else { arrived };
        if field.ty == Type::I32 && M::EXTENDS_ARGUMENTS && self.abilities.word == Type::I64 {
            let at_top = self.with_constant(BinaryOp::ShiftLeft, bits, 32 - 8 * i64::from(distance));
            return self.with_constant(BinaryOp::ShiftRight, at_top, 32);
        }
        if distance > 0 {
            bits = self.with_constant(BinaryOp::UnsignedShiftRight, bits, 8 * i64::from(distance));
        }
        if field.ty.is_integer() { bits } else { self.reinterpret(bits, field.ty) }
    }
}
