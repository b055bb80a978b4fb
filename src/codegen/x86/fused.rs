//! Fused multiply-add, of scalars and of lanes. A negated factor or addend is part of the instruction.

use super::Selector;
use super::instruction::Arg::{self, *};
use super::instruction::{register_size, size_of};
use crate::codegen::mir::VReg;
use crate::ir::vector::VectorOp;
use crate::ir::{Op, Type, UnaryOp, Value};
use crate::isa::x86::Op::{self as X, *};

/// By whether the product is negated, and then the addend: the instructions for one `F32`, one `F64`, and lanes of each.
type Family = [[[X; 4]; 2]; 2];

/// These overwrite the addend, and may read a factor from memory.
const INTO_ADDEND: Family = [
    [[Vfmadd231ss, Vfmadd231sd, Vfmadd231ps, Vfmadd231pd], [Vfmsub231ss, Vfmsub231sd, Vfmsub231ps, Vfmsub231pd]],
    [
        [Vfnmadd231ss, Vfnmadd231sd, Vfnmadd231ps, Vfnmadd231pd],
        [Vfnmsub231ss, Vfnmsub231sd, Vfnmsub231ps, Vfnmsub231pd],
    ],
];

/// These overwrite a factor, and may read the addend from memory.
const INTO_FACTOR: Family = [
    [[Vfmadd213ss, Vfmadd213sd, Vfmadd213ps, Vfmadd213pd], [Vfmsub213ss, Vfmsub213sd, Vfmsub213ps, Vfmsub213pd]],
    [
        [Vfnmadd213ss, Vfnmadd213sd, Vfnmadd213ps, Vfnmadd213pd],
        [Vfnmsub213ss, Vfnmsub213sd, Vfnmsub213ps, Vfnmsub213pd],
    ],
];

impl Selector<'_> {
    /// `ty` is the type of the operands, which is `lane` for scalars.
    pub(super) fn mul_add(&mut self, operands: [Value; 3], lane: Type, ty: Type) -> VReg {
        let negated = operands.map(|operand| self.negated_float(operand, lane));
        let [left, right, addend] = [0, 1, 2].map(|index| negated[index].unwrap_or(operands[index]));
        let negates_product = negated[0].is_some() != negated[1].is_some();
        let column = 2 * usize::from(ty.is_vector()) + usize::from(lane == Type::F64);
        let instruction =
            |family: Family| family[usize::from(negates_product)][usize::from(negated[2].is_some())][column];

        let size = register_size(ty);
        let (left, right) = self.commuted(left, right);
        let left = self.register(left);
        match self.float_source(addend) {
            Use(addend, _) => {
                let right = self.float_source(right);
                self.compute(instruction(INTO_ADDEND), [Modify(addend, size), Use(left, size), right])
            }
            addend => {
                let right = self.register(right);
                self.compute(instruction(INTO_FACTOR), [Modify(left, size), Use(right, size), addend])
            }
        }
    }

    /// What `value` is the negation of.
    fn negated_float(&self, value: Value, lane: Type) -> Option<Value> {
        match *self.foldable(value)? {
            Op::Unary(UnaryOp::Negate, inner) => Some(inner),
            Op::Vector(own, VectorOp::Unary(UnaryOp::Negate, inner)) if own == lane => Some(inner),
            _ => None,
        }
    }

    fn float_source(&mut self, value: Value) -> Arg {
        match self.type_of(value) {
            ty if ty.is_vector() => self.lanes(ty).source(value).sized(size_of(ty)),
            _ => self.register_or_memory(value),
        }
    }
}
