//! Finds the operations on whole vectors that the target has instructions for, and makes their nodes.

use crate::diag::Loc;
use crate::front::sema::{Parsed, Sema};
use crate::front::token::Operator;
use crate::front::tree::{ExprId, ExprKind, LaneOperation, Lanewise};
use crate::front::types::{Class, Type};
use crate::ir::constant::Bits;
use crate::ir::vector::{Extremum, Half, Reduction, Support, VECTOR_SIZE, VectorOp};
use crate::ir::{self, Sign};

impl Sema<'_> {
    /// What the target can do to all lanes of such a vector at once. Constant expressions, and floats whose
    /// environment the program looks at, go element by element.
    fn support_for(&self, ty: Type) -> Option<Support> {
        let is_computable = self.types.base(ty).class().is_integer() || self.folds_floats();
        self.support_for_moves(ty).filter(|_| is_computable)
    }

    fn support_for_moves(&self, ty: Type) -> Option<Support> {
        let element = self.types.base(ty);
        let is_plain = self.types.bit_width(element).is_none() && self.types.size(element) <= 8;
        let is_whole = u16::try_from(self.types.size(ty)).is_ok_and(|size| size >= Lanewise::SMALLEST);
        self.model.vectors(self.body.head.features).filter(|_| is_plain && is_whole && !self.is_constant_needed())
    }

    fn fills_registers(&self, vector: Type) -> bool {
        self.types.size(vector) >= VECTOR_SIZE.into()
    }

    fn lane_type(&self, vector: Type) -> ir::Type {
        self.model.machine_type(self.types.base(vector).class())
    }

    /// Two elements are computed sooner as scalars than they are brought into a vector register and back.
    pub(super) fn has_instructions(&self, operation: LaneOperation, ty: Type) -> bool {
        (self.fills_registers(ty) || self.element_count(ty) > 2)
            && self.support_for(ty).is_some_and(|support| has(support, self.lane_type(ty), operation))
    }

    /// The node for an operation on vectors of type `ty`.
    pub(super) fn lanewise(
        &mut self,
        operation: LaneOperation,
        ty: Type,
        operands: Vec<ExprId>,
        result: Type,
        loc: Loc,
    ) -> ExprId {
        let node = Lanewise {
            operation,
            lane: self.lane_type(ty),
            size: self.types.size(ty) as u16,
            operands: self.body.add_list(operands),
            slot: self.new_slot(result),
        };
        self.add(ExprKind::Lanewise(node), result, loc)
    }

    /// An operator on vectors of type `ty`, one of which may be a scalar.
    pub(super) fn operate_on_whole(
        &mut self,
        operator: Operator,
        ty: Type,
        [left, right]: [ExprId; 2],
        result: Type,
        loc: Loc,
    ) -> Option<ExprId> {
        let operation = match operator {
            Operator::Arithmetic(op) if op.is_shift() && self.class(right) != Class::Vector => LaneOperation::Shift(op),
            Operator::Arithmetic(op) => LaneOperation::Binary(op),
            Operator::Comparison(condition) => LaneOperation::Compare(condition),
        };
        if !self.has_instructions(operation, ty) {
            return None;
        }
        let element = self.types.base(ty);
        let mut converted = |operand: ExprId, scalar_type: Type| match self.class(operand) {
            Class::Vector => operand,
            _ => self.convert(operand, scalar_type),
        };
        let left = converted(left, element);
        let right = converted(right, if matches!(operation, LaneOperation::Shift(_)) { Type::INT } else { element });
        Some(self.lanewise(operation, ty, vec![left, right], result, loc))
    }

    /// Converts each element, in steps that at most double or halve its size.
    pub(super) fn convert_whole(&mut self, mut vector: ExprId, to: Type, loc: Loc) -> Option<ExprId> {
        let from = self.ty(vector);
        let support = self.support_for(from).and(self.support_for(to))?;
        let steps = conversion_steps(self.number_of(from), self.number_of(to))?;
        let operations = steps.windows(2).map(|pair| LaneOperation::Convert { to: pair[1].lane, sign: pair[0].sign });
        if !operations.clone().zip(&steps).all(|(operation, from)| has(support, from.lane, operation)) {
            return None;
        }
        for (operation, step) in operations.zip(&steps[1..]) {
            let element = match step.lane {
                ir::Type::F32 => Type::basic(Class::Float),
                ir::Type::F64 => Type::basic(Class::Double),
                lane => self.unsigned_type(lane.size().into()),
            };
            let result = self.types.vector_of(element, self.element_count(to));
            vector = self.lanewise(operation, self.ty(vector), vec![vector], result, loc);
        }
        Some(self.reinterpret(vector, to.unqualified()))
    }

    fn number_of(&self, vector: Type) -> Number {
        let class = self.types.base(vector).class();
        let sign = if class.is_integer() { self.model.sign(class) } else { Sign::Signed };
        Number { lane: self.lane_type(vector), sign }
    }

    /// The vector of type `ty` that has these elements of one or two `sources`.
    pub(super) fn shuffle_whole(&mut self, sources: &[ExprId], picks: &[Bits], ty: Type, loc: Loc) -> Option<ExprId> {
        let source_type = self.ty(sources[0]);
        self.support_for_moves(source_type).and(self.support_for_moves(ty))?;
        if !self.fills_registers(source_type) || !self.fills_registers(ty) {
            return None;
        }
        if sources.iter().any(|&source| self.types.size(self.ty(source)) != self.types.size(source_type)) {
            return None;
        }
        let mut operands = sources.to_vec();
        operands.extend(picks.iter().map(|&pick| self.int(pick, loc)));
        Some(self.lanewise(LaneOperation::Shuffle, source_type, operands, ty, loc))
    }

    /// The elements of a compound literal that holds only constants.
    pub(super) fn constant_elements(&self, vector: ExprId) -> Option<Vec<Bits>> {
        let ExprKind::Literal { setup, .. } = self.kind(vector) else { return None };
        let stride = self.types.size(self.types.base(self.ty(vector)));
        let mut elements = vec![0; self.element_count(self.ty(vector)) as usize];
        let mut pending = vec![setup];
        while let Some(step) = pending.pop() {
            match self.kind(step) {
                ExprKind::Sequence(_) | ExprKind::Comma(..) => pending.extend(self.body.operands(step).iter().rev()),
                ExprKind::Zero { .. } => elements.fill(0),
                ExprKind::Assign { target, value } if let ExprKind::Member { offset, .. } = self.kind(target) => {
                    *elements.get_mut((offset / stride) as usize)? = self.body.constant(value)?;
                }
                _ => return None,
            }
        }
        Some(elements)
    }

    /// `__builtin_lanes_min` and its kin. The last argument decides the type.
    pub fn lane_builtin(&mut self, operation: LaneOperation, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let mut count = 0;
        operation.on(|_| count += 1);
        if arguments.len() != count {
            return self.fail(loc, format!("this builtin takes {count} vectors"));
        }
        let vectors: Vec<_> = arguments.iter().map(|&it| self.vector_argument(it)).collect::<Parsed<_>>()?;
        let ty = self.ty(vectors[count - 1]).unqualified();
        let has_shape = |&vector: &ExprId| {
            let own = self.ty(vector);
            self.types.size(own) == self.types.size(ty) && self.element_count(own) == self.element_count(ty)
        };
        if !vectors.iter().all(has_shape) {
            return self.fail(loc, "this builtin takes vectors of one shape");
        }
        let operation = if self.number_of(ty).sign == Sign::Unsigned { unsigned(operation) } else { operation };
        let support = self.support_for_moves(ty).filter(|_| self.fills_registers(ty));
        if !support.is_some_and(|support| has(support, self.lane_type(ty), operation)) {
            return self.fail(loc, format!("the target has no instructions for this builtin on {}", self.show(ty)));
        }
        let result = if matches!(operation, LaneOperation::Reduce(_)) { self.types.base(ty) } else { ty };
        Ok(self.lanewise(operation, ty, vectors, result, loc))
    }
}

/// The type of a lane. Floats are signed.
#[derive(Clone, Copy)]
struct Number {
    lane: ir::Type,
    sign: Sign,
}

/// The types that a lane has on its way, with the first and the last. `None` if instructions would round it twice, or
/// take it for signed.
fn conversion_steps(from: Number, to: Number) -> Option<Vec<Number>> {
    use ir::Type::*;
    let is_large_unsigned = |number: Number| number.sign == Sign::Unsigned && number.lane.size() >= 4;
    if from.lane.is_float() != to.lane.is_float() && (is_large_unsigned(from) || is_large_unsigned(to)) {
        return None;
    }
    let mut steps = vec![from];
    let mut step = from;
    while step.lane != to.lane {
        let size = u64::from(step.lane.size());
        step.lane = match (step.lane, to.lane) {
            (I64, F32) | (F32, I64) => return None,
            (I32 | I64 | F32 | F64, F32 | F64) | (F64, I64) => to.lane,
            (F32 | F64, _) => I32,
            _ if step.lane.size() < to.lane.size() => ir::Type::integer(2 * size)?,
            _ => ir::Type::integer(size / 2)?,
        };
        // Once it is widened, an unsigned integer is also a signed one.
        step.sign = Sign::Signed;
        steps.push(step);
    }
    Some(steps)
}

fn has(support: Support, lane: ir::Type, operation: LaneOperation) -> bool {
    let op = match operation {
        LaneOperation::Convert { to, sign } if to.size() > lane.size() => {
            Some(VectorOp::Widen { to, sign, half: Half::Low, vector: () })
        }
        LaneOperation::Convert { to, .. } if to.size() < lane.size() => {
            Some(VectorOp::Narrow { to, low: (), high: () })
        }
        LaneOperation::Convert { to, .. } => Some(VectorOp::Convert { to, vector: () }),
        _ => operation.on(drop),
    };
    op.is_some_and(|op| support.cost(ir::Type::V128, lane, op).is_some())
}

fn unsigned(operation: LaneOperation) -> LaneOperation {
    let kind = |extremum| match extremum {
        Extremum::Minimum => Extremum::UnsignedMinimum,
        _ => Extremum::UnsignedMaximum,
    };
    match operation {
        LaneOperation::Extremum(extremum) => LaneOperation::Extremum(kind(extremum)),
        LaneOperation::Reduce(Reduction::Extremum(extremum)) => {
            LaneOperation::Reduce(Reduction::Extremum(kind(extremum)))
        }
        _ => operation,
    }
}
