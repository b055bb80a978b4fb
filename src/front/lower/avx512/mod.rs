//! The intrinsics of AVX-512, each by its [`Recipe`].
//!
//! | File | Job |
//! |---|---|
//! | `lanes` | those that are operations on lanes: vectors from scalars, casts and reductions |
//! | `memory` | those that load and store |

mod lanes;
mod memory;

use smallvec::SmallVec;

use super::{Builder, NO_VALUE};
use crate::front::tree::{Avx512Call, ExprId};
use crate::ir::vector::VectorOp;
use crate::ir::{Access, Address, Avx512, Base, BinaryOp, Op, Sign, Type, UnaryOp, Value};
use crate::target::avx512::{Intrinsic, IntrinsicId, Operand, Recipe, Roles};

type Values = SmallVec<[Value; 8]>;

impl Builder<'_> {
    /// Puts a result that is a vector in the call's slot.
    pub(super) fn avx512_object(&mut self, expr: ExprId, call: Avx512Call) -> Address {
        let start = Base::Slot(call.slot.expect("it gives a vector")).into();
        let result = self.avx512(expr, call);
        self.store(start, result, Access::plain(self.operand_type(call.intrinsic.get().result)));
        start
    }

    pub(super) fn avx512(&mut self, expr: ExprId, call: Avx512Call) -> Value {
        let intrinsic = call.intrinsic.get();
        if !self.has_extensions(intrinsic.needs - self.body.head.features.extensions, expr) {
            return NO_VALUE;
        }
        let mut operands = Values::new();
        for (operand, &parameter) in self.body.list(call.operands).zip(&intrinsic.parameters) {
            let value = match parameter.vector_size() {
                Some(size) => self.pieces(operand, Type::I64, size.into())[0],
                None => self.value(operand),
            };
            match operands.last_mut() {
                Some(interval) if parameter == Operand::MantissaSign => *interval = self.with_sign(*interval, value),
                _ => operands.push(value),
            }
        }
        self.loc = self.body.exprs[expr].loc;
        if !self.is_live() || self.fault.is_some() || matches!(intrinsic.recipe, Recipe::Line(_)) {
            return NO_VALUE;
        }
        let must_stay = intrinsic.is_floating && self.accesses_float_environment();
        if let Some(index) = intrinsic.operands().position(|it| it.vector_size().is_some()).filter(|_| must_stay) {
            operands[index] = self.through_memory(operands[index]);
        }
        let result = match intrinsic.recipe {
            Recipe::Instruction(_) => self.evex_instruction(call.intrinsic, &operands),
            Recipe::Load | Recipe::Store | Recipe::Gather | Recipe::Scatter => {
                self.transfer_lanes(intrinsic, intrinsic.roles(&operands))
            }
            _ => self.compute_on_lanes(intrinsic, intrinsic.roles(&operands)),
        };
        if must_stay { self.through_memory(result) } else { result }
    }

    fn operand_type(&self, operand: Operand) -> Type {
        Type::of_operand(operand, self.model.word)
    }

    /// The one immediate of `getmant`, from the two constants of its intrinsics.
    fn with_sign(&mut self, interval: Value, sign: Value) -> Value {
        const PLACE: i128 = 2;
        if self.is_live()
            && let (Op::Const(interval), Op::Const(sign)) = (self.out.insts[interval].op, self.out.insts[sign].op)
        {
            return self.constant((sign << PLACE | interval).into(), Type::I32);
        }
        let sign = self.with_constant(BinaryOp::ShiftLeft, sign, PLACE, Type::I32);
        self.emit(Op::Binary(BinaryOp::Or, interval, sign), Type::I32)
    }

    fn evex_instruction(&mut self, id: IntrinsicId, given: &[Value]) -> Value {
        let intrinsic = id.get();
        let is_mask_in_vector =
            |this: &Self, operand: Operand| operand.vector_size().is_none() && this.operand_type(operand) == Type::V128;
        let mut operands = Values::from_slice(given);
        for (value, operand) in operands.iter_mut().zip(intrinsic.operands()) {
            if is_mask_in_vector(self, operand) {
                *value = self.emit(Op::Vector(Type::I64, VectorOp::Splat(*value)), Type::V128);
            }
        }
        let instruction = Avx512::new(id, &operands).expect("the call was checked");
        let result = self.emit(Op::Avx512(instruction), self.operand_type(intrinsic.result));
        if is_mask_in_vector(self, intrinsic.result) {
            return self.emit(Op::Vector(Type::I64, VectorOp::Extract { vector: result, index: 0 }), Type::I64);
        }
        result
    }

    /// For the recipes that have no instruction of their own, and so apply their masks in a step of its own.
    fn compute_on_lanes(&mut self, intrinsic: &Intrinsic, Roles { fallback, mask, sources }: Roles<Value>) -> Value {
        let ty = self.operand_type(intrinsic.result);
        let lane = Type::of_element(intrinsic.element);
        let mask = mask.map(|(_, mask)| mask);
        let values: Vec<Value> = sources.iter().map(|&(_, value)| value).collect();
        let result = match intrinsic.recipe {
            Recipe::Repeat => {
                let part = if sources[0].0.vector_size().is_some() { self.operand_type(sources[0].0) } else { lane };
                self.emit(Op::Vector(part, VectorOp::Splat(values[0])), ty)
            }
            Recipe::Set(order) => self.vector_of_scalars(values, order, lane),
            Recipe::Cast => self.resized(values[0], ty),
            Recipe::ZeroExtend => self.zero_extended(values[0]),
            Recipe::FirstLane => self.lowest_lane(values[0], lane),
            Recipe::Lanewise(operator) => {
                self.emit(Op::Vector(lane, lanes::operation(operator, Sign::Signed, values[0], values[1])), ty)
            }
            Recipe::Magnitude => self.emit(Op::Vector(lane, VectorOp::Unary(UnaryOp::Abs, values[0])), ty),
            Recipe::Reduce(operator) => return self.fold_lanes(operator, intrinsic, mask, values[0]),
            recipe => unreachable!("{recipe:?} is not computed on lanes"),
        };
        mask.map_or(result, |mask| self.masked_move(intrinsic, fallback, mask, result))
    }

    /// Without a `fallback`, the lanes that the mask leaves out become zero.
    fn masked_move(&mut self, intrinsic: &Intrinsic, fallback: Option<Value>, mask: Value, vector: Value) -> Value {
        let size = self.out.insts[vector].ty.size() as u8;
        let id = IntrinsicId::masked_move(size, intrinsic.element, fallback.is_some());
        let operands: Values = fallback.into_iter().chain([mask, vector]).collect();
        self.evex_instruction(id, &operands)
    }
}
