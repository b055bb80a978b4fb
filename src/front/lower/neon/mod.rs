//! The intrinsics of `<arm_neon.h>`, each by its [`Recipe`]. `memory` has those that load and store.

mod memory;

use smallvec::{SmallVec, smallvec};

use super::{Builder, NO_VALUE};
use crate::diag::Fault;
use crate::front::tree::{ExprId, ExprKind, NeonCall};
use crate::ir::vector::{self, VectorOp};
use crate::ir::{Access, Address, Base, BinaryOp, Neon, Op, Sign, Type, Value};
use crate::target::neon::{Arrangement, Element, Intrinsic, Kind, Mnemonic, Operand, Recipe, Vector};

/// One for each vector of an array.
type Values = SmallVec<[Value; Neon::MOST_OPERANDS]>;

/// The type that stands for so many bytes of a vector register.
fn register_type(size: u8) -> Type {
    match size {
        ..=4 => Type::F32,
        8 => Type::F64,
        _ => Type::V128,
    }
}

/// As it is in memory.
fn lane_type(element: Element) -> Type {
    if element.kind == Kind::Float { register_type(element.size) } else { vector::lane_of_size(element.size.into()) }
}

fn vector_of(operand: Operand) -> Vector {
    operand.vectors().expect("the recipe has a vector here").0
}

impl Builder<'_> {
    /// The value of a call that gives a scalar or nothing.
    pub(super) fn neon_value(&mut self, expr: ExprId, call: NeonCall) -> Value {
        if call.slot.is_none() {
            return self.neon(expr, call).first().copied().unwrap_or(NO_VALUE);
        }
        let polynomial = self.neon_object(expr, call);
        self.load(polynomial, Access::plain(Type::I128), Sign::Unsigned)
    }

    /// Puts a result that is in vector registers in the call's slot.
    pub(super) fn neon_object(&mut self, expr: ExprId, call: NeonCall) -> Address {
        let start = Base::Slot(call.slot.expect("it gives vectors")).into();
        let ty = register_type(vector_of(call.intrinsic.get().result).size);
        for (index, value) in self.neon(expr, call).into_iter().enumerate() {
            let to = self.piece_at(start, ty, index);
            self.store(to, value, Access::plain(ty));
        }
        start
    }

    fn neon(&mut self, expr: ExprId, call: NeonCall) -> Values {
        let intrinsic = call.intrinsic.get();
        let loc = self.body.exprs[expr].loc;
        if let Some(name) =
            (intrinsic.needs - self.body.head.features.aarch64()).latest_name().filter(|_| self.is_live())
        {
            let message = format!(
                "this needs '+{name}' in '-march', or the attribute 'target(\"+{name}\")' on the function that it is in"
            );
            self.fault.get_or_insert(Fault::new(loc, message));
        }
        let mut operands = Values::new();
        for (operand, &parameter) in self.body.list(call.operands).zip(&intrinsic.parameters) {
            operands.extend(self.neon_operand(operand, parameter));
        }
        self.loc = loc;
        if !self.is_live() || self.fault.is_some() {
            return smallvec![NO_VALUE; intrinsic.result.vectors().map_or(1, |(_, count)| count.into())];
        }
        self.follow_recipe(intrinsic, &operands)
    }

    fn neon_operand(&mut self, operand: ExprId, parameter: Operand) -> Values {
        let Some((vector, count)) = parameter.vectors() else { return smallvec![self.value(operand)] };
        if let ExprKind::Neon(call) = self.body.exprs[operand].kind {
            return self.descend(operand, smallvec![NO_VALUE; count.into()], |this| this.neon(operand, call));
        }
        let ty = register_type(vector.size);
        if let Operand::Scalar(_) = parameter {
            let polynomial = self.value(operand);
            let slot = self.new_slot(Type::I128);
            self.set_slot(slot, polynomial, Type::I128);
            return smallvec![self.load(Base::Slot(slot).into(), Access::plain(ty), Sign::Unsigned)];
        }
        let object = self.side(operand);
        let load = |index: usize| {
            let from = self.piece_at(object.address, ty, index);
            self.load(from, object.access(ty), Sign::Unsigned)
        };
        (0..count.into()).map(load).collect()
    }

    fn follow_recipe(&mut self, intrinsic: &Intrinsic, operands: &[Value]) -> Values {
        let &Intrinsic { result, arrangement, .. } = intrinsic;
        let mnemonic = || intrinsic.mnemonic.expect("the recipe has one");
        let first = operands[0];
        smallvec![match intrinsic.recipe {
            Recipe::Fresh | Recipe::InPlace | Recipe::Swapped | Recipe::AgainstZero | Recipe::Unfused => {
                self.compute(intrinsic, mnemonic(), operands)
            }
            Recipe::Pairwise => {
                let vector = vector_of(intrinsic.parameters[0]);
                let mut folded = first;
                for _ in 0..vector.lane_count().ilog2() {
                    folded = self.on_lanes(Neon::new(mnemonic(), arrangement, &[folded; 2]), vector.size);
                }
                self.first_lane(folded, vector.element)
            }
            Recipe::BothHalves => {
                let both = [mnemonic(), Mnemonic::known(&mnemonic().name().replace('1', "2"))];
                let half = |mnemonic| self.on_lanes(Neon::new(mnemonic, arrangement, operands), arrangement.size());
                return both.into_iter().map(half).collect();
            }
            Recipe::Window => {
                let start = match self.out.insts[operands[2]].op {
                    Op::Const(lane) => self.constant((lane * i64::from(arrangement.lane_size())).into(), Type::I32),
                    _ => self.with_constant(BinaryOp::Mul, operands[2], arrangement.lane_size().into(), Type::I32),
                };
                let bytes = Arrangement::new(1, arrangement.size());
                self.on_lanes(Neon::new(mnemonic(), bytes, &[first, operands[1], start]), bytes.size())
            }
            Recipe::ShortTable => self.look_up_in_short_table(mnemonic(), operands),
            Recipe::SameBits => self.in_vector_register(first),
            Recipe::Repeat => self.in_every_lane(first, vector_of(result)),
            Recipe::GetLane => self.get_lane(first, operands[1], result.element().expect("it is a scalar")),
            Recipe::SetLane => self.set_lane(operands[1], operands[2], first, vector_of(result)),
            Recipe::LowHalf => self.half(first, 0),
            Recipe::HighHalf => self.half(first, 1),
            Recipe::Combine => self.emit(Op::Neon(Neon::combining(first, operands[1])), Type::V128),
            Recipe::Structures
            | Recipe::Load
            | Recipe::Store
            | Recipe::LoadRepeated
            | Recipe::LoadLane
            | Recipe::StoreLane => return self.transfer_vectors(intrinsic, first, &operands[1..]),
        }]
    }

    /// For the recipes that give the operands to the instruction.
    fn compute(&mut self, intrinsic: &Intrinsic, mnemonic: Mnemonic, given: &[Value]) -> Value {
        let &Intrinsic { result, arrangement, recipe, .. } = intrinsic;
        let element = result.element().expect("it has a result");
        let size = result.vectors().map_or(element.size, |(vector, _)| vector.size);
        let mut operands = self.instruction_operands(intrinsic, given);
        // Of the scalar forms of these, only the one that multiplies by a lane exists.
        let lacks_lane = arrangement.lane_count() == 1 && operands.len() == 3 && mnemonic.name().starts_with("fml");
        match recipe {
            Recipe::Swapped => operands.swap(0, 1),
            Recipe::Unfused => {
                let product = self.on_lanes(Neon::new(Mnemonic::known("fmul"), arrangement, &operands[1..]), size);
                operands = smallvec![operands[0], product];
            }
            _ if recipe == Recipe::AgainstZero || lacks_lane => operands.push(self.constant(0, Type::I32)),
            _ => {}
        }
        let value =
            self.on_lanes(Neon::new(mnemonic, arrangement, &operands).in_place(recipe == Recipe::InPlace), size);
        match result.vectors() {
            None if element.kind != Kind::Float && element.size >= 4 => {
                self.emit(Op::Bitcast(value), lane_type(element))
            }
            None if element.kind != Kind::Float => self.first_lane(value, element),
            _ => value,
        }
    }

    /// Brings the scalars into vector registers. No intrinsic has both a scalar and an array.
    fn instruction_operands(&mut self, intrinsic: &Intrinsic, given: &[Value]) -> Values {
        let mut operands = Values::from_slice(given);
        for (index, &parameter) in intrinsic.parameters.iter().enumerate() {
            let Operand::Scalar(element) = parameter else { continue };
            match (intrinsic.repeats_last, element.kind) {
                // A float is the first lane of its register already.
                (true, Kind::Float) => operands.push(self.constant(0, Type::I32)),
                (true, _) => {
                    operands[index] =
                        self.in_every_lane(given[index], Vector { element, size: intrinsic.arrangement.size() })
                }
                (false, _) => operands[index] = self.in_vector_register(given[index]),
            }
        }
        operands
    }

    /// An instruction whose result is `size` bytes of a vector register.
    fn on_lanes(&mut self, mut instruction: Neon, size: u8) -> Value {
        let must_stay = self.accesses_float_environment() && instruction.mnemonic.is_floating();
        if let Some(first) = (&mut instruction).into_iter().next().filter(|_| must_stay) {
            *first = self.through_memory(*first);
        }
        let result = self.emit(Op::Neon(instruction), register_type(size));
        if must_stay { self.through_memory(result) } else { result }
    }

    fn in_vector_register(&mut self, value: Value) -> Value {
        match self.out.insts[value].ty {
            ty if ty.is_integer() => self.emit(Op::Bitcast(value), register_type(ty.size() as u8)),
            _ => value,
        }
    }

    fn half(&mut self, vector: Value, index: u8) -> Value {
        self.emit(Op::Vector(Type::F64, VectorOp::Extract { vector, index }), Type::F64)
    }

    fn in_every_lane(&mut self, scalar: Value, vector: Vector) -> Value {
        if vector.lane_count() == 1 {
            return self.in_vector_register(scalar);
        }
        let full = self.emit(Op::Vector(lane_type(vector.element), VectorOp::Splat(scalar)), Type::V128);
        if register_type(vector.size) == Type::V128 { full } else { self.half(full, 0) }
    }

    fn first_lane(&mut self, vector: Value, element: Element) -> Value {
        let index = self.constant(0, Type::I32);
        self.get_lane(vector, index, element)
    }

    fn get_lane(&mut self, vector: Value, index: Value, element: Element) -> Value {
        let mnemonic = Mnemonic::known(match element.kind {
            Kind::Float => "dup",
            Kind::Signed if element.size < 4 => "smov",
            _ => "umov",
        });
        let lane = Arrangement::new(element.size, element.size);
        self.emit(Op::Neon(Neon::new(mnemonic, lane, &[vector, index])), lane_type(element).widened())
    }

    fn set_lane(&mut self, old: Value, index: Value, scalar: Value, vector: Vector) -> Value {
        let mut operands: Values = smallvec![old, index, scalar];
        if vector.element.kind == Kind::Float {
            operands.push(self.constant(0, Type::I32));
        }
        let lane = Arrangement::new(vector.element.size, vector.element.size);
        self.on_lanes(Neon::new(Mnemonic::known("ins"), lane, &operands).in_place(true), vector.size)
    }

    /// The operands are what `tbx` keeps for an index past the end, the vectors of the table, and the indices.
    fn look_up_in_short_table(&mut self, mnemonic: Mnemonic, operands: &[Value]) -> Value {
        const BYTES: Vector = Vector { element: Element { kind: Kind::Unsigned, size: 1 }, size: 8 };
        let on_bytes = |name: &str, operands: &[Value]| Neon::new(Mnemonic::known(name), Arrangement::B8, operands);
        let (kept, rest) = operands.split_at(usize::from(mnemonic.name() == "tbx"));
        let (&indices, table) = rest.split_last().expect("it has indices");
        let mut joined = Values::new();
        for pair in table.chunks(2) {
            let high = pair.get(1).copied().unwrap_or_else(|| self.constant(0, Type::F64));
            joined.push(self.emit(Op::Neon(Neon::combining(pair[0], high)), Type::V128));
        }
        joined.push(indices);
        match *kept {
            [] => self.on_lanes(on_bytes("tbl", &joined), BYTES.size),
            [kept] if table.len() % 2 == 0 => {
                joined.insert(0, kept);
                self.on_lanes(on_bytes("tbx", &joined).in_place(true), BYTES.size)
            }
            // The table ends in the middle of a register.
            _ => {
                let found = self.on_lanes(on_bytes("tbl", &joined), BYTES.size);
                let end = self.constant(8 * table.len() as i128, Type::I32);
                let end = self.in_every_lane(end, BYTES);
                let is_past_end = self.on_lanes(on_bytes("cmhs", &[indices, end]), BYTES.size);
                self.on_lanes(on_bytes("bsl", &[is_past_end, kept[0], found]).in_place(true), BYTES.size)
            }
        }
    }
}
