//! Draws up vector code, without changing the function, and counts what it would cost.
//!
//! One scalar instruction stands for the same operation in all lanes. [`Scalars`] says what those lanes are.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Outcome;
use super::masks::Mask;
use crate::diag::Loc;
use crate::ir::constant::Bits;
use crate::ir::vector::{self, Support, VectorBits, VectorOp};
use crate::ir::{Access, Address, BinaryOp, Op, Sign, Type, UnaryOp, Value};
use crate::opt::analysis::interval::Range;
use crate::opt::graph::Graph;

/// Beside 1 for most instructions.
const DIVISION_COST: u32 = 6;
/// A value in more vectors than this would not leave registers for the others.
const MOST_PARTS: u32 = 8;
pub const UNSUPPORTED: &str = "an operation has no vector form on this processor";

#[derive(Clone, Copy)]
pub struct Shape {
    pub vector: Type,
    /// How many scalars are computed at once. Narrow ones may fill only the start of a vector.
    pub width: u32,
    /// No integer is computed in narrower lanes than these.
    pub narrowest: Type,
}

/// The vectors that hold one value for all the lanes, the first lanes first.
pub type Parts = SmallVec<[Value; 4]>;

/// What the lanes stand for: the rounds of a loop, or like instructions of a block.
pub trait Scalars: Sized {
    fn graph(&self) -> &Graph;
    fn graph_mut(&mut self) -> &mut Graph;
    /// Whether each lane computes the value for itself.
    fn is_inside(&self, value: Value) -> bool;
    /// What stands for a value, if it is the same in all lanes.
    fn uniform(&mut self, value: Value) -> Option<Value>;
    /// Whether a lane holds only a share of the value, as of a sum that is being gathered.
    fn is_partial(&self, value: Value) -> bool;
    /// What an integer can be in any lane, where `user` is computed.
    fn range(&self, value: Value, user: Value) -> Range;
    /// Whether all lanes may compute a value that can raise an exception.
    fn may_raise(&self, value: Value) -> bool;
    /// An operation on uniform values.
    fn compute_once(widener: &mut Widener<Self>, op: Op, ty: Type, cost: u32) -> Value;
    /// The vectors of a value that is not simply computed from those of its operands, such as a load or a phi.
    fn special(widener: &mut Widener<Self>, value: Value, lane: Type) -> Option<Outcome<Parts>>;
}

pub struct Widener<S> {
    pub scalars: S,
    pub support: Support,
    pub shape: Shape,
    /// They are in no block yet.
    pub insts: Vec<Value>,
    pub cost: u32,
    /// Each value that has been widened, in lanes of some type.
    pub widened: HashMap<(Value, Type), Parts>,
    pub masks: HashMap<Value, Mask>,
    /// Equal operations are one value, and are paid for once.
    numbers: HashMap<(Op, Type), Value>,
    pub loc: Loc,
}

impl<S: Scalars> Widener<S> {
    pub fn new(scalars: S, support: Support, shape: Shape) -> Self {
        Self {
            scalars,
            support,
            shape,
            insts: Vec::new(),
            cost: 0,
            widened: HashMap::new(),
            masks: HashMap::new(),
            numbers: HashMap::new(),
            loc: Loc::NONE,
        }
    }

    pub fn graph(&self) -> &Graph {
        self.scalars.graph()
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.graph()[value].ty
    }

    /// How many lanes of a type one vector has.
    pub fn lane_count(&self, lane: Type) -> u8 {
        vector::lane_count(self.shape.vector, lane)
    }

    /// How many vectors a value needs in such lanes.
    pub fn part_count(&self, lane: Type) -> Outcome<usize> {
        match self.shape.width.div_ceil(self.lane_count(lane).into()) {
            count @ ..=MOST_PARTS => Ok(count as usize),
            _ => Err("its types differ too much in size"),
        }
    }

    /// Adds an instruction.
    pub fn push(&mut self, op: Op, ty: Type, cost: u32) -> Value {
        if let Some(&known) = self.numbers.get(&(op, ty)) {
            return known;
        }
        let value = self.scalars.graph_mut().add(op, ty, self.loc);
        match op {
            Op::Store { .. } => self.numbers.retain(|(op, _), _| op.is_pure()),
            _ => _ = self.numbers.insert((op, ty), value),
        }
        self.insts.push(value);
        self.cost += cost;
        value
    }

    /// The type of an operation's result, and its cost.
    pub fn appraise(&self, lane: Type, op: VectorOp) -> Outcome<(Type, u32)> {
        let vector = self.shape.vector;
        let cost = match op {
            VectorOp::Binary(BinaryOp::Div, ..) | VectorOp::Unary(UnaryOp::SquareRoot, _) if lane.is_float() => {
                DIVISION_COST
            }
            _ => self.support.cost(vector, lane, op).ok_or(UNSUPPORTED)?,
        };
        Ok((if op.scalar_source().is_some() { lane.widened() } else { vector }, cost))
    }

    pub fn emit(&mut self, lane: Type, op: VectorOp) -> Outcome<Value> {
        let (ty, cost) = self.appraise(lane, op)?;
        Ok(self.push(Op::Vector(lane, op), ty, cost))
    }

    /// The same, for an operation on uniform values.
    pub fn emit_once(&mut self, lane: Type, op: VectorOp) -> Outcome<Value> {
        let (ty, cost) = self.appraise(lane, op)?;
        Ok(S::compute_once(self, Op::Vector(lane, op), ty, cost))
    }

    /// One operation for each of the parts.
    pub fn emit_each(&mut self, lane: Type, mut op: impl FnMut(usize) -> VectorOp) -> Outcome<Parts> {
        (0..self.part_count(lane)?).map(|part| self.emit(lane, op(part))).collect()
    }

    /// A vector that has a uniform value in each lane.
    pub fn splat(&mut self, mut scalar: Value, lane: Type) -> Outcome<Value> {
        if let Some(bits) = self.graph().bits(scalar) {
            return Ok(self.repeated(bits, lane));
        }
        if self.type_of(scalar) != lane.widened() {
            scalar = S::compute_once(self, Op::Truncate(scalar), lane.widened(), 0);
        }
        self.emit_once(lane, VectorOp::Splat(scalar))
    }

    pub fn repeated(&mut self, bits: Bits, lane: Type) -> Value {
        self.scalars.graph_mut().constant(vector::splat(bits, lane), self.shape.vector)
    }

    pub fn constant(&mut self, bits: VectorBits) -> Outcome<Value> {
        let VectorBits([low, high]) = bits;
        let vector = self.scalars.graph_mut().constant(low as Bits, self.shape.vector);
        if low == high {
            return Ok(vector);
        }
        let scalar = self.scalars.graph_mut().constant(high as Bits, Type::V128);
        self.emit_once(Type::V128, VectorOp::Insert { vector, index: 1, scalar })
    }

    /// Loads one part, as a vector or as an integer.
    pub fn load_part(&mut self, from: Address, lane: Type) -> Outcome<Value> {
        let ty = self.part_type(lane)?;
        Ok(self.push(Op::Load { from, access: unaligned(ty), sign: Sign::Unsigned }, ty, 1))
    }

    /// A short vector is followed by zeros, but a pair is repeated: its lanes may become floats, and other lanes would
    /// then raise exceptions of their own.
    pub fn as_vector(&mut self, loaded: Value) -> Outcome<Value> {
        let ty = self.type_of(loaded);
        if ty.is_vector() {
            return Ok(loaded);
        }
        if self.shape.width == 2 {
            return self.emit(ty, VectorOp::Splat(loaded));
        }
        let zeros = self.repeated(0, ty);
        let insert = VectorOp::Insert { vector: zeros, index: 0, scalar: loaded };
        Ok(self.push(Op::Vector(ty, insert), self.shape.vector, 0))
    }

    pub fn store_part(&mut self, to: Address, lane: Type, mut value: Value) -> Outcome<Value> {
        let ty = self.part_type(lane)?;
        if !ty.is_vector() {
            value = self.emit(ty, VectorOp::Extract { vector: value, index: 0 })?;
        }
        Ok(self.push(Op::Store { to, value, access: unaligned(ty) }, Type::Void, 1))
    }

    /// As what a part is loaded and stored.
    fn part_type(&self, lane: Type) -> Outcome<Type> {
        match self.shape.width * lane.size() {
            size @ (4 | 8) if self.shape.vector == Type::V128 => Ok(vector::lane_of_size(size)),
            _ if self.fills_vectors(lane) => Ok(self.shape.vector),
            _ => Err("its types differ too much in size"),
        }
    }

    /// Whether a value has been loaded as a short vector, and so has zeros in the other lanes.
    pub fn is_followed_by_zeros(&self, value: Value, lane: Type) -> bool {
        let Some(parts) = self.widened.get(&(value, lane)) else { return false };
        let Op::Vector(_, VectorOp::Insert { vector, index: 0, .. }) = self.graph()[parts[0]].op else { return false };
        self.graph().bits(vector) == Some(0)
    }

    pub fn fills_vectors(&self, lane: Type) -> bool {
        self.shape.width >= self.lane_count(lane).into()
    }
}

/// Of a vector or a part of one, which is only as aligned as its elements.
fn unaligned(ty: Type) -> Access {
    Access { is_unaligned: true, ..Access::plain(ty) }
}

pub fn scalar_cost(op: Op) -> u32 {
    match op {
        Op::Binary(BinaryOp::Div, ..) | Op::Unary(UnaryOp::SquareRoot, _) => DIVISION_COST,
        Op::Truncate(_) => 0,
        _ => 1,
    }
}
