//! Carries parameters, arguments and results to and from the places that a target's classifier has chosen.

use smallvec::SmallVec;

use super::abi::{Carrier, Location, Part, StackArguments};
use super::address::{Addressing, Base, Memory};
use super::memory::{Moves, align_at, chunks, integer_like};
use super::mir::{FrameOffset, Kind, Reg, RegSet, Role, VReg, Width};
use super::operations::Integers;
use super::select::{Machine, Place, Selector, Words};
use super::transit::FieldVariable;
use super::variables::Home;
use crate::id::Id;
use crate::ir::{BinaryOp, Call, Passing, Sign, Slot, SlotId, Type, Value};

/// Values, each with the register that must carry it.
pub type Carried = SmallVec<[(VReg, Reg); 8]>;

/// One for each parameter or argument.
pub type Locations = SmallVec<[Location; 8]>;

/// A call whose arguments are computed.
#[derive(Default)]
pub struct Site {
    pub carried: Carried,
    /// Receives a result that has no slot, and that comes back in memory.
    temporary: Option<FrameOffset>,
}

/// A part of this size in a vector register is a `_Float16`, which moves by way of a general register.
const HALF_SIZE: u8 = 2;

/// The type that moves a part in a vector register.
pub fn vector_type(part: Part) -> Type {
    match part.size {
        64 => Type::V512,
        32 => Type::V256,
        16 => Type::V128,
        5.. => Type::F64,
        _ => Type::F32,
    }
}

fn incoming(offset: u32) -> Memory {
    Memory::new(Base::Arguments, offset as i32)
}

fn outgoing(offset: u32) -> Memory {
    Memory::new(Base::Outgoing, offset as i32)
}

impl<M: Machine> Selector<'_, M>
where
    Self: Moves + Integers,
{
    /// Brings the parameters to their homes, and gives the `hidden` address of the result.
    pub fn receive_parameters(&mut self, hidden: Option<Carrier>, locations: &[Location]) -> Option<VReg> {
        let mut arrived = SmallVec::<[VReg; 8]>::new();
        for location in hidden.map(Location::Reference).iter().chain(locations) {
            arrived.extend(location.registers().iter().map(|&part| self.write_part(part)));
        }
        self.code.push(Kind::Nothing);
        let mut arrived = &arrived[..];
        let mut next = |location: Location| arrived.split_off(..location.registers().len()).unwrap_or_default();
        let result_address = hidden.map(|carrier| self.received_address(carrier, next(Location::Reference(carrier))));
        for (&(passing, slot), &location) in self.function.parameters.iter().zip(locations) {
            self.receive(passing, slot, location, next(location));
        }
        self.code.push(Kind::Reserve(self.variables.reserved[0]));
        result_address
    }

    /// States the definition of the register in which a part arrives.
    #[inline]
    fn write_part(&mut self, part: Part) -> VReg {
        let mut width = Width::holding(part.size.into());
        if !self.registers.vector.contains(part.reg) {
            width = width.clamp(self.registers.narrowest_integer, self.registers.word_width());
        }
        self.code.write(Role::Def, part.reg, width)
    }

    fn received_address(&mut self, carrier: Carrier, arrived: &[VReg]) -> VReg {
        match carrier {
            Carrier::Register(_) => arrived[0],
            Carrier::Stack(offset) => self.load_word(incoming(offset)),
        }
    }

    #[inline]
    fn receive(&mut self, passing: Passing, slot: SlotId, location: Location, arrived: &[VReg]) {
        match (self.variables.homes[slot.index()], location, passing) {
            (Home::Nowhere | Home::Argument(_), ..) => {}
            (Home::Register(variable), Location::Stack { offset, .. }, Passing::Scalar(ty, sign)) => {
                let vreg = match self.code.is_global && ty.is_integer() && !M::EXTENDS_ARGUMENTS {
                    true => self.code.arrive_in_frame(
                        FrameOffset::argument(offset),
                        self.registers.general,
                        self.registers.width_for(ty),
                    ),
                    false => self.load_register(incoming(offset), self.abilities.held(ty), sign),
                };
                self.code.assign(variable, vreg);
            }
            (Home::Register(variable), Location::Registers(parts), Passing::Scalar(ty, _)) if parts.len() == 1 => {
                let vreg = self.received_scalar(arrived[0], parts[0].reg, ty);
                self.code.assign(variable, vreg);
            }
            (Home::Register(variable), Location::Reference(carrier), Passing::Scalar(ty, sign)) => {
                let from = self.received_address(carrier, arrived);
                let vreg = self.load_register(Memory::at(from, 0), ty, sign);
                self.code.assign(variable, vreg);
            }
            // A float that has come as two words.
            (Home::Register(variable), _, Passing::Scalar(ty, sign)) => {
                let memory = self.scratch().into();
                self.receive_in_memory(memory, passing, slot, location, arrived);
                let vreg = self.load_register(memory, ty, sign);
                self.code.assign(variable, vreg);
            }
            _ if let Some(fields) = self.fields_of(slot) => {
                self.receive_fields(fields, passing, slot, location, arrived)
            }
            _ => {
                let to = self.slot_address(slot);
                self.receive_in_memory(to, passing, slot, location, arrived);
            }
        }
    }

    fn receive_fields(
        &mut self,
        fields: &[FieldVariable],
        passing: Passing,
        slot: SlotId,
        location: Location,
        arrived: &[VReg],
    ) {
        let from = match location {
            Location::Registers(parts) if self.unpack(fields, &parts, arrived).is_some() => return,
            Location::Stack { offset, align } if self.can_reach(fields, incoming(offset), align) => incoming(offset),
            _ => {
                let temporary = self.temporary_like(passing).into();
                self.receive_in_memory(temporary, passing, slot, location, arrived);
                temporary
            }
        };
        self.load_fields(from, fields);
    }

    /// Room in the frame for a value that travels so, and for the rest of its last register.
    fn temporary_like(&mut self, passing: Passing) -> FrameOffset {
        let size = match passing {
            Passing::Aggregate(id) => self.function.aggregates[id].size.next_multiple_of(16),
            _ => 16,
        };
        self.frame.allocate_below(self.frame.size, size, 16).0
    }

    /// Where an aggregate argument or result is. One whose fields are in registers is stored first.
    fn aggregate_memory(&mut self, value: Value, passing: Passing) -> Memory {
        let Some(fields) = self.fields_at(value) else { return self.pointer(value, 0) };
        let temporary = self.temporary_like(passing).into();
        self.store_fields(temporary, fields);
        temporary
    }

    fn receive_in_memory(&mut self, to: Memory, passing: Passing, slot: SlotId, location: Location, arrived: &[VReg]) {
        let word = self.registers.word_size;
        let Slot { size, mut align, .. } = self.function.slots[slot];
        // The caller's copy may be less aligned than the slot.
        if let Passing::Aggregate(id) = passing {
            align = align.min(self.function.aggregates[id].align);
        }
        if !matches!(location, Location::Reference(_)) {
            for (&part, &vreg) in location.registers().iter().zip(arrived) {
                self.store_part(to, part, vreg, passing);
            }
        }
        match location {
            Location::Registers(_) => {}
            Location::Stack { offset, .. } => self.copy_block(to, incoming(offset), size, align),
            Location::Split(_) => self.copy_block(to.plus(word as i32), incoming(0), size - u64::from(word), align),
            Location::Reference(carrier) => {
                let from = self.received_address(carrier, arrived);
                self.copy_block(to, Memory::at(from, 0), size, align);
            }
        }
    }

    /// A float may have come in a general register, with anything above its bits.
    #[inline]
    fn received_scalar(&mut self, vreg: VReg, reg: Reg, ty: Type) -> VReg {
        match self.abilities.held(ty) {
            _ if ty.is_integer() || self.registers.vector.contains(reg) => {
                self.code.narrow(vreg, self.registers.width_for(ty));
                vreg
            }
            held if held == self.abilities.word => vreg,
            Type::I32 => {
                let at_top = self.with_constant(BinaryOp::ShiftLeft, vreg, 32);
                self.with_constant(BinaryOp::ShiftRight, at_top, 32)
            }
            _ => self.reinterpret(vreg, ty),
        }
    }

    /// Stores a part of the value at `to`, in the frame. An aggregate's slot has room for whole words.
    fn store_part(&mut self, to: Memory, part: Part, mut vreg: VReg, passing: Passing) {
        let to = to.plus(part.offset.into());
        let mut is_vector = self.registers.vector.contains(part.reg);
        if is_vector && part.size == HALF_SIZE {
            vreg = self.reinterpret(vreg, Type::I32);
            is_vector = false;
        }
        let ty = match passing {
            Passing::Scalar(ty, _) if ty.is_integer() && !self.is_double_word(ty) => ty,
            // A wider store could run past the slot.
            _ if part.size <= 2 && !part.offset.is_multiple_of(4) => Type::I16,
            _ if is_vector => vector_type(part),
            _ if part.size <= 4 => Type::I32,
            _ => self.abilities.word,
        };
        let widest = self.widest_access(to, align_at(self.registers.word_size, part.offset.into()));
        if widest >= ty.size() {
            return self.store_register(to, vreg, ty);
        }
        if is_vector && ty.size() > self.registers.word_size {
            let aligned = self.scratch().into();
            self.store_register(aligned, vreg, ty);
            return self.copy_block(to, aligned, ty.size().into(), widest);
        }
        if is_vector {
            vreg = self.reinterpret(vreg, integer_like(ty));
        }
        for (offset, ty) in chunks(part.size.into(), widest) {
            let chunk = self.with_constant(BinaryOp::UnsignedShiftRight, vreg, 8 * i64::from(offset));
            self.store_register(to.plus(offset), chunk, ty);
        }
    }

    /// Loads a part of the aggregate at `from`, and reads nothing beyond it.
    fn load_part(&mut self, from: Memory, align: u32, part: Part) -> VReg {
        let from = from.plus(part.offset.into());
        let is_vector = self.registers.vector.contains(part.reg);
        let widest = self.widest_access(from, align_at(align, part.offset.into()));
        if is_vector && widest >= part.size.into() && part.size.is_multiple_of(4) {
            return self.load_register(from, vector_type(part), Sign::Unsigned);
        }
        if part.size > self.registers.word_size as u8 {
            let aligned = self.scratch().into();
            self.copy_block(aligned, from, part.size.into(), widest);
            return self.load_register(aligned, vector_type(part), Sign::Unsigned);
        }
        let mut whole = None;
        for (offset, ty) in chunks(part.size.into(), widest.min(self.registers.word_size)) {
            let is_last = offset as u32 + ty.size() == part.size.into();
            let from = from.plus(offset);
            let mut chunk =
                if is_last { self.load_register(from, ty, Sign::Unsigned) } else { self.load_bits(from, ty) };
            if let Some(lower) = whole {
                chunk = self.with_constant(BinaryOp::ShiftLeft, chunk, 8 * i64::from(offset));
                chunk = self.merge(chunk, lower);
            }
            whole = Some(chunk);
        }
        let mut whole = whole.expect("a part has bytes");
        if is_vector && part.size == HALF_SIZE {
            // RISC-V wants the rest of the register filled with ones, and the others do not look.
            whole = self.with_constant(BinaryOp::Add, whole, !0xffff);
        }
        if is_vector { self.reinterpret(whole, vector_type(part)) } else { whole }
    }

    /// Computes the parts of an argument or result that goes in registers.
    #[inline]
    pub fn carry(&mut self, value: Value, passing: Passing, parts: &[Part], carried: &mut Carried) {
        match (passing, parts) {
            (Passing::Aggregate(id), _) => {
                if self.fields_at(value).and_then(|fields| self.pack(fields, parts, carried)).is_some() {
                    return;
                }
                let from = self.aggregate_memory(value, passing);
                let align = self.function.aggregates[id].align;
                carried.extend(parts.iter().map(|&part| (self.load_part(from, align, part), part.reg)));
            }
            (_, [low, high]) => {
                let words = self.words_of(value);
                carried.extend([(words.low, low.reg), (words.high, high.reg)]);
            }
            (_, [part]) => {
                let vreg = self.register(value);
                let ty = self.type_of(value);
                let is_at_home = ty.is_integer() || self.registers.vector.contains(part.reg);
                carried.push((if is_at_home { vreg } else { self.reinterpret(vreg, integer_like(ty)) }, part.reg));
            }
            _ => {}
        }
    }

    /// Writes an argument or result to memory.
    pub fn pass_in_memory(&mut self, to: Memory, value: Value, passing: Passing) {
        match (passing, self.type_of(value)) {
            (Passing::Aggregate(id), _) => {
                let aggregate = &self.function.aggregates[id];
                if let Some(fields) = self.fields_at(value).filter(|fields| self.can_reach(fields, to, aggregate.align))
                {
                    return self.store_fields(to, fields);
                }
                let from = self.aggregate_memory(value, passing);
                self.copy_block(to, from, aggregate.size, aggregate.align);
            }
            // Only some ABIs ask for the whole word. gcc pushes it on x86-64 too, and code in assembly has come to read it.
            (_, Type::I32) => self.store_value(to, value, self.abilities.word),
            (_, ty) => self.store_value(to, value, ty),
        }
    }

    /// Computes a call's arguments, and stores those that go on the stack. The copies of those that go by reference
    /// are added to the `stack`.
    pub fn pass_arguments(
        &mut self,
        call: &Call,
        hidden: Option<Carrier>,
        locations: &[Location],
        stack: &mut StackArguments,
    ) -> Site {
        let mut site = Site::default();
        for (&(passing, value), &location) in self.function.arguments_of(call).iter().zip(locations) {
            match (location, passing) {
                (Location::Registers(parts), _) => self.carry(value, passing, &parts, &mut site.carried),
                (Location::Stack { offset, .. }, _) => self.pass_in_memory(outgoing(offset), value, passing),
                (Location::Split(reg), _) => site.carried.push((self.pass_split(value, passing, reg), reg)),
                (Location::Reference(carrier), _) => {
                    let (size, align) = match passing {
                        Passing::Aggregate(id) => {
                            (self.function.aggregates[id].size, self.function.aggregates[id].align)
                        }
                        _ => (16, 16),
                    };
                    let copy = outgoing(stack.reserve(size, align, self.registers.word_size));
                    self.pass_in_memory(copy, value, passing);
                    self.pass_address(copy, carrier, &mut site.carried);
                }
            }
        }
        if let Some(carrier) = hidden {
            let result = self.result_memory(call, &mut site);
            self.pass_address(result, carrier, &mut site.carried);
        }
        site
    }

    /// Stores all but the first word, and gives that.
    fn pass_split(&mut self, value: Value, passing: Passing, reg: Reg) -> VReg {
        let word = self.registers.word_size;
        let Passing::Aggregate(id) = passing else {
            let Words { low, high } = self.words_of(value);
            self.store_register(outgoing(0), high, self.abilities.word);
            return low;
        };
        let from = self.aggregate_memory(value, passing);
        let aggregate = &self.function.aggregates[id];
        self.copy_block(outgoing(0), from.plus(word as i32), aggregate.size - u64::from(word), aggregate.align);
        self.load_part(from, aggregate.align, Part { reg, offset: 0, size: word as u8 })
    }

    fn pass_address(&mut self, memory: Memory, carrier: Carrier, carried: &mut Carried) {
        let address = self.address_in_register(memory);
        match carrier {
            Carrier::Register(reg) => carried.push((address, reg)),
            Carrier::Stack(offset) => self.store_register(outgoing(offset), address, self.abilities.word),
        }
    }

    /// The call's slot if that is in memory, or else a temporary.
    pub fn result_memory(&mut self, call: &Call, site: &mut Site) -> Memory {
        match call.result {
            Some(slot) if self.fields_of(slot).is_none() => self.slot_address(slot),
            // A callee may count on a wide vector's alignment, which is more than the frame's.
            _ if let Passing::Aggregate(id) = call.signature.result
                && let align @ 32.. = self.function.aggregates[id].align =>
            {
                let room = self.function.aggregates[id].size as u32 + align;
                let start = *site.temporary.get_or_insert_with(|| self.frame.allocate(room, 16));
                self.realigned(start.into(), align)
            }
            _ => (*site.temporary.get_or_insert_with(|| self.temporary_like(call.signature.result))).into(),
        }
    }

    /// Copies the variables whose registers earlier arguments are about to take, and gives all that are taken.
    #[inline]
    pub fn clear_the_way(&mut self, carried: &mut Carried) -> RegSet {
        let mut demanded = RegSet::EMPTY;
        for (vreg, reg) in carried.iter_mut() {
            *vreg = self.clear_of(*vreg, demanded);
            demanded |= *reg;
        }
        demanded
    }

    #[inline]
    pub fn clear_of(&mut self, vreg: VReg, demanded: RegSet) -> VReg {
        if vreg.physical().is_some_and(|reg| demanded.contains(reg)) { self.detach(vreg) } else { vreg }
    }

    /// States the uses of a call or return.
    #[inline]
    pub fn demand(&mut self, carried: &Carried) {
        carried.iter().for_each(|&(vreg, reg)| self.code.read_in(vreg, reg));
    }

    /// Adds a call whose uses are stated, and takes its result from the registers of `parts`.
    pub fn finish_call(&mut self, instruction: M::Op, call: &Call, parts: &[Part], mut site: Site) -> Place {
        let results: SmallVec<[_; 2]> = parts.iter().map(|&part| self.write_part(part)).collect();
        self.code.push_clobbering(Kind::Machine(instruction), self.registers.caller_saved());
        match (call.signature.result, &results[..]) {
            (Passing::Scalar(ty, _), &[only]) => Place::Register(self.received_scalar(only, parts[0].reg, ty)),
            (Passing::Scalar(ty, _), &[low, high]) => self.joined(Words { low, high }, ty),
            (passing, _) => {
                let fields = call.result.and_then(|slot| self.fields_of(slot));
                if fields.and_then(|fields| self.unpack(fields, parts, &results)).is_some() {
                    return Place::Nowhere;
                }
                for (&part, &vreg) in parts.iter().zip(&results) {
                    let to = self.result_memory(call, &mut site);
                    self.store_part(to, part, vreg, passing);
                }
                if let Some(fields) = fields {
                    let from = self.result_memory(call, &mut site);
                    self.load_fields(from, fields);
                }
                site.temporary.map_or(Place::Nowhere, Place::Frame)
            }
        }
    }
}
