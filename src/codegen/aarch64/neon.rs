//! Selects the instructions that intrinsics name, by finding their rows in the encoder's table. Also merges the moves
//! of single lanes with loads and stores.

use std::sync::LazyLock;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Selector;
use super::instruction::{Field, Instruction, Source};
use super::registers::{physical, v};
use crate::codegen::address::Addressing;
use crate::codegen::mir::{Reg, RegSet, Role, VReg};
use crate::codegen::operations::FORBIDDEN_BY_CALLER;
use crate::codegen::select::Place;
use crate::ir::{self, Access, Neon, Op, Type, Value};
use crate::isa::aarch64::form::{Slot, View};
use crate::isa::aarch64::register::Look;
use crate::isa::aarch64::simd::{LD1_LANE, ST1_LANE};
use crate::isa::aarch64::{Form, Shape, forms};
use crate::target::neon::{Arrangement, Mnemonic};

/// Where the registers of a function's tables start. Each table gets the next, so that several can stay in place.
const TABLE_REGISTERS: [u8; 4] = [28, 24, 20, 16];

static BY_MNEMONIC: LazyLock<HashMap<Mnemonic, Vec<&'static Form>>> = LazyLock::new(|| {
    let mut table = HashMap::<_, Vec<_>>::new();
    for form in forms() {
        if let Some(mnemonic) = Mnemonic::named(form.name) {
            table.entry(mnemonic).or_default().push(form);
        }
    }
    table
});

/// A slot of a form, with the operands that go in it.
struct Binding<'a> {
    slot: Slot,
    operands: &'a [Value],
}

/// Always the destination first.
type Bindings<'a> = SmallVec<[Binding<'a>; 4]>;

/// The shapes that a form may list this arrangement as, the most likely first.
fn shapes_for(arrangement: Arrangement) -> [Shape; 3] {
    let size = arrangement.lane_size().ilog2() as u8;
    let lanes = arrangement.lane_count();
    let beside_general_register = Shape::mixed(if size == 3 { 64 } else { 32 }, size);
    [Shape::vector(size, if lanes == 1 { 0 } else { lanes }), Shape::vector(size, lanes), beside_general_register]
}

fn takes_integer(slot: Slot, shape: Shape) -> bool {
    match slot {
        Slot::Register(_, view) => matches!(view.look(shape), Look::W | Look::X),
        _ => true,
    }
}

impl Selector<'_> {
    pub(super) fn select_neon(&mut self, instruction: &Neon, ty: Type) -> Place {
        if self.options.vectors().is_none() {
            return self.refuse(FORBIDDEN_BY_CALLER);
        }
        let &Neon { mnemonic, arrangement, .. } = instruction;
        let operands = instruction.operands();
        let number = operands.get(1).filter(|&&it| self.type_of(it) == Type::I32).and_then(|&it| self.constant(it));
        match (mnemonic.name(), number) {
            ("sshr" | "ushr", Some(0)) => Place::Register(self.register(operands[0])),
            ("dup", Some(0)) if arrangement.lane_count() == 1 => Place::Register(self.register(operands[0])),
            ("sshll" | "ushll", Some(count)) if count == 8 * i64::from(arrangement.lane_size()) => {
                self.by_form(&Neon::new(Mnemonic::known("shll"), arrangement, operands), ty)
            }
            ("ins", Some(lane)) if let Some(loaded) = self.load_lane(instruction, lane, ty) => Place::Register(loaded),
            _ => self.by_form(instruction, ty),
        }
    }

    fn by_form(&mut self, instruction: &Neon, ty: Type) -> Place {
        let rows = BY_MNEMONIC.get(&instruction.mnemonic).map_or(&[][..], Vec::as_slice);
        let found = shapes_for(instruction.arrangement).into_iter().find_map(|shape| {
            let mut fitting = rows.iter().filter(|form| form.family.shapes.contains(&shape));
            fitting.find_map(|&form| Some((form, shape, self.bind(form, shape, instruction, ty)?)))
        });
        let Some((form, shape, bindings)) = found else {
            return self.refuse(format!("'{}' takes no such operands", instruction.mnemonic.name()));
        };
        let mut fields = [Field::Fixed(0); 4];
        // Each register with its field, and with those that it may be in.
        let mut uses = SmallVec::<[(usize, VReg, RegSet); Neon::MOST_OPERANDS]>::new();
        for (index, &Binding { slot, operands }) in bindings.iter().enumerate() {
            match (slot, operands) {
                (_, []) => {}
                (Slot::Number(immediate), &[operand]) => match self.constant(operand) {
                    Some(number) if immediate.holds(number, shape) => fields[index] = Field::Fixed(number),
                    Some(number) => return self.refuse(format!("{number} is out of range for this intrinsic")),
                    None => return self.refuse("this intrinsic needs a constant for its immediate operand"),
                },
                (_, &[operand]) => uses.push((index, self.register(operand), self.allowed_in(slot, shape))),
                (_, table) => {
                    let first = self.first_register_of(table);
                    fields[index] = Field::Fixed(physical(first));
                    for (number, &operand) in (first.0..).zip(table) {
                        uses.push((index, self.register(operand), Reg(number).into()));
                    }
                }
            }
        }
        uses.sort_by_key(|&(_, _, allowed)| allowed.len());
        for (index, vreg, allowed) in uses {
            match allowed.iter().next().filter(|_| bindings[index].operands.len() > 1) {
                Some(reg) => self.code.read_in(vreg, reg),
                None => fields[index] = Field::Operand(self.read(vreg, allowed)),
            }
        }
        let role = if let Field::Operand(position) = fields[0] { Role::TiedDef(position) } else { Role::Def };
        let (result, destination) = self.define(role, ty);
        fields[0] = destination;
        self.push(Instruction::Plain { form, shape, fields });
        Place::Register(result)
    }

    /// `None` unless the form has a slot of the right kind for each operand, and no other.
    fn bind<'a>(&self, form: &Form, shape: Shape, instruction: &'a Neon, ty: Type) -> Option<Bindings<'a>> {
        let mut rest = instruction.operands();
        let mut bindings = Bindings::new();
        for &slot in form.slots.iter().filter(|slot| slot.has_operand()) {
            let count = match slot {
                _ if bindings.is_empty() => instruction.is_in_place.into(),
                Slot::Register(_, view) => view.listed().unwrap_or(1),
                _ => 1,
            };
            let operands = rest.split_off(..usize::from(count))?;
            let own = operands.first().map_or(ty, |&operand| self.type_of(operand));
            if own.is_integer() != takes_integer(slot, shape) {
                return None;
            }
            bindings.push(Binding { slot, operands });
        }
        rest.is_empty().then_some(bindings)
    }

    fn allowed_in(&self, slot: Slot, shape: Shape) -> RegSet {
        match slot {
            Slot::Register(_, View::Factor) if shape.size == 1 => self.registers.vector & RegSet::run(v(0), 16),
            _ if takes_integer(slot, shape) => self.registers.general,
            _ => self.registers.vector,
        }
    }

    /// At `-O0`, all registers but the first few may hold variables.
    fn first_register_of(&mut self, table: &[Value]) -> Reg {
        if !self.code.is_global {
            return v(0);
        }
        let known = &mut self.machine.tables;
        let index = known.iter().position(|&first| first == table[0]).unwrap_or_else(|| {
            known.push(table[0]);
            known.len() - 1
        });
        v(TABLE_REGISTERS[index % TABLE_REGISTERS.len()])
    }

    /// The address from which `scalar` is loaded, if it has this size and nothing else needs it.
    pub(super) fn loaded_lane(&mut self, scalar: Value, size: u32) -> Option<VReg> {
        let &Op::Load { from, access, .. } = self.foldable(scalar)? else { return None };
        if access.ty.size() != size || self.variable(from).is_some() {
            return None;
        }
        let from = self.address(from);
        Some(self.address_in_register(from))
    }

    /// `ins` of what is in memory.
    fn load_lane(&mut self, insertion: &Neon, lane: i64, ty: Type) -> Option<VReg> {
        let [shape, ..] = shapes_for(insertion.arrangement.one_lane());
        let &[old, _, scalar, ref source_lane @ ..] = insertion.operands() else { return None };
        if source_lane.iter().any(|&index| self.constant(index) != Some(0)) || !(0..16 >> shape.size).contains(&lane) {
            return None;
        }
        let address = self.loaded_lane(scalar, 1 << shape.size)?;
        let old = self.register(old);
        let position = self.read(old, self.registers.vector);
        let address = self.field(Source::General(address));
        let (result, destination) = self.define(Role::TiedDef(position), ty);
        let fields = [destination, Field::Fixed(lane), address, Field::Fixed(0)];
        self.push(Instruction::Plain { form: LD1_LANE, shape, fields });
        Some(result)
    }

    /// Stores `value` straight from its vector, if it is a lane of one. Gives whether it is.
    pub(super) fn store_lane(&mut self, to: ir::Address, value: Value, access: Access) -> bool {
        let Some(Op::Neon(extraction)) = self.foldable(value) else { return false };
        let &[vector, index] = extraction.operands() else { return false };
        let [shape, ..] = shapes_for(extraction.arrangement);
        let is_lane = matches!(extraction.mnemonic.name(), "umov" | "smov" | "dup")
            && u32::from(extraction.arrangement.size()) == access.ty.size()
            && shape.lanes == 0;
        let is_plain = !access.is_volatile && access.ordering.is_none() && self.options.vectors().is_some();
        let Some(lane) =
            self.constant(index).filter(|lane| is_lane && is_plain && (0..16 >> shape.size).contains(lane))
        else {
            return false;
        };
        let to = self.address(to);
        let vector = self.float(vector);
        if lane == 0 && shape.size >= 2 {
            self.write_memory(to, vector, if shape.size == 2 { Type::F32 } else { Type::F64 });
        } else {
            let address = self.address_in_register(to);
            self.emit(ST1_LANE, shape, &[vector, lane.into(), address.into()]);
        }
        true
    }
}
