//! GNU vectors. An operator works on whole vectors where the target has instructions for that, and otherwise on one
//! element after another. Shuffles always take elements, and the optimiser puts them together again.

use super::{Parsed, Sema};
use crate::diag::Loc;
use crate::front::token::{Kind, Operator};
use crate::front::tree::{ExprId, ExprKind, Lanewise};
use crate::front::types::{Class, Length, Type};
use crate::ir::constant::{self, Bits};
use crate::ir::vector::{Support, VECTOR_SIZE};
use crate::ir::{self, BinaryOp, Sign, UnaryOp};

impl Sema<'_> {
    /// Whether two vectors differ at most in the signedness or the name of their elements' type.
    pub(super) fn vectors_agree(&self, a: Type, b: Type) -> bool {
        let element = |vector| self.model.machine_type(self.types.base(vector).class());
        self.types.length(a) == self.types.length(b) && element(a) == element(b)
    }

    /// The elements of an argument that must be a vector.
    fn lanes(&mut self, argument: ExprId, setup: &mut Vec<ExprId>) -> Parsed<Vec<ExprId>> {
        let value = self.rvalue(argument)?;
        match self.class(value) {
            Class::Vector => Ok(self.split(value, setup)),
            _ => self.fail(self.loc(argument), format!("a vector is needed here, not {}", self.show(self.ty(value)))),
        }
    }

    /// `__builtin_convertvector(vector, type)`
    pub fn convert_vector(&mut self, vector: ExprId, to: Type, loc: Loc) -> Parsed<ExprId> {
        let mut setup = Vec::new();
        let lanes = self.lanes(vector, &mut setup)?;
        if !to.is(Class::Vector) || self.types.length(to) != Length::Known(lanes.len() as u64) {
            return self.fail(loc, format!("{} is no vector of {} elements", self.show(to), lanes.len()));
        }
        let result = self.elements(lanes, to, loc);
        Ok(self.after(setup, result))
    }

    /// `__builtin_shuffle(a, [b,] indices)`
    pub(super) fn shuffle(&mut self, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let (&[a, mask] | &[a, _, mask]) = arguments else {
            return self.fail(loc, "this builtin takes two or three vectors");
        };
        let (ty, indices, last) = (self.ty(a).unqualified(), self.ty(mask), self.ty(arguments[arguments.len() - 2]));
        let fits = ty.is(Class::Vector)
            && indices.is(Class::Vector)
            && self.types.base(indices).class().is_integer()
            && (self.types.length(ty), self.types.size(ty)) == (self.types.length(indices), self.types.size(indices));
        if !fits || !self.types.compatible_unqualified(ty, last) {
            return self.fail(loc, "this builtin takes vectors of one type, and integer indices of the same shape");
        }
        let mut setup = Vec::new();
        let first_lane = self.side_by_side(&arguments[..arguments.len() - 1], &mut setup)?;
        let indices = self.lanes(mask, &mut setup)?;
        let last_index = self.constant((indices.len() * (arguments.len() - 1) - 1) as Bits, self.size_t(), loc);
        let mut chosen = Vec::new();
        for index in indices {
            let index = self.convert(index, self.size_t());
            let index = self.arithmetic(Kind::Ampersand, index, last_index, loc);
            let address = self.quietly_if(true, |this| this.binary_operator(Kind::Plus, first_lane, index, loc))?;
            chosen.push(self.deref(address, loc));
        }
        let result = self.elements(chosen, ty, loc);
        Ok(self.after(setup, result))
    }

    /// Copies vectors of one type to one array, and gives a pointer to its first element.
    fn side_by_side(&mut self, vectors: &[ExprId], setup: &mut Vec<ExprId>) -> Parsed<ExprId> {
        let ty = self.ty(vectors[0]).unqualified();
        let loc = self.loc(vectors[0]);
        let array = self.types.array_of(ty, Length::Known(vectors.len() as u64));
        let array = self.temporary(array, loc);
        for (index, &vector) in (0..).zip(vectors) {
            let value = self.rvalue(vector)?;
            let place = self.part(array, index * self.types.size(ty), None, ty);
            setup.push(self.store(place, value, loc));
        }
        let pointer = self.types.pointer_to(self.types.base(ty));
        Ok(self.address_as(array, pointer, loc))
    }

    /// `__builtin_shufflevector(a, b, index, ...)`, where the index -1 takes any element.
    pub(super) fn shuffle_by_constants(&mut self, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let Some((&[a, b], indices)) = arguments.split_first_chunk().filter(|it| it.1.len().is_power_of_two()) else {
            return self.fail(loc, "this builtin takes two vectors, and then indices whose number is a power of two");
        };
        let mut setup = Vec::new();
        let lanes = [self.lanes(a, &mut setup)?, self.lanes(b, &mut setup)?].concat();
        let element = self.types.base(self.ty(a));
        if !self.types.compatible_unqualified(element, self.types.base(self.ty(b))) {
            return self.fail(loc, "the two vectors have elements of different types");
        }
        let mut chosen = Vec::new();
        for &index in indices {
            let number = self.body.constant(index).filter(|&it| it >= -1 && self.class(index).is_integer());
            match number.and_then(|number| lanes.get(usize::try_from(number.max(0)).ok()?)) {
                Some(&lane) => chosen.push(lane),
                None => return self.fail(self.loc(index), format!("an index is a constant below {}", lanes.len())),
            }
        }
        let ty = self.types.vector_of(element, chosen.len() as u64);
        let result = self.elements(chosen, ty, loc);
        Ok(self.after(setup, result))
    }

    /// A binary operator on two vectors, or on a vector and a real number that stands for each element.
    pub(super) fn vector_operator(&mut self, operator: Kind, left: ExprId, right: ExprId, loc: Loc) -> Option<ExprId> {
        let (ty, other) =
            if self.has_deciding_type(operator, left, right) { (self.ty(left), right) } else { (self.ty(right), left) };
        let element = self.types.base(ty);
        let Length::Known(count) = self.types.length(ty) else { return None };
        let fits = match self.class(other) {
            Class::Vector => self.vectors_agree(ty, self.ty(other)),
            class => class.is_integer() || (class.is_floating() && element.class().is_floating()),
        };
        if !fits || (operator.needs_integers() && !element.class().is_integer()) {
            return None;
        }
        let result_type = if operator.is_comparison() {
            let mask = self.model.integer_class(self.types.size(element), Sign::Signed)?;
            self.types.vector_of(Type::basic(mask), count)
        } else {
            ty.unqualified()
        };
        if let Some(operation) =
            self.lanewise(Operator::new(operator, self.model.sign(element.class())), ty, left, right)
        {
            return Some(self.add(ExprKind::Lanewise(operation), result_type, loc));
        }
        let mut setup = Vec::new();
        let [left, right] = [left, right].map(|operand| match self.class(operand) {
            Class::Vector => self.split(operand, &mut setup),
            _ => vec![self.saved(operand, &mut setup); count as usize],
        });
        let mut results = Vec::new();
        for (left, right) in left.into_iter().zip(right) {
            let left = self.convert(left, element);
            let right = self.convert(right, element);
            let result = self.real_operator(operator, left, right, loc);
            results.push(if operator.is_comparison() { self.unary(UnaryOp::Negate, result, loc) } else { result });
        }
        let result = self.elements(results, result_type, loc);
        Some(self.after(setup, result))
    }

    /// Whether the operator works in the type of `left`. As in gcc, that is the first operand that is a vector, but a
    /// comparison is unsigned if either vector is.
    fn has_deciding_type(&self, operator: Kind, left: ExprId, right: ExprId) -> bool {
        let is_right_unsigned = self.class(right) == Class::Vector
            && self.model.sign(self.types.base(self.ty(right)).class()) == Sign::Unsigned;
        self.class(left) == Class::Vector && !(operator.is_comparison() && is_right_unsigned)
    }

    /// Negates or complements a vector.
    pub(super) fn vector_unary(&mut self, op: UnaryOp, vector: ExprId, loc: Loc) -> ExprId {
        let ty = self.ty(vector).unqualified();
        if self.support_for(ty).is_none() {
            return self.elementwise_unary(op, vector, loc);
        }
        let element = self.types.base(ty);
        let size = self.types.size(element);
        let lane = ir::Type::integer(size).expect("a lane has the size of an integer");
        let mut constant = |bits: Bits| self.constant(bits, self.unsigned_type(size), loc);
        let (op, left, right) = match op {
            UnaryOp::Not => (BinaryOp::Xor, vector, constant(constant::wrap(-1, lane, Sign::Unsigned))),
            _ if element.class().is_floating() => (BinaryOp::Xor, vector, constant(1 << (8 * size - 1))),
            _ => (BinaryOp::Sub, constant(0), vector),
        };
        let operation = Lanewise { operator: Operator::Arithmetic(op), lane, left, right, slot: self.new_slot(ty) };
        self.add(ExprKind::Lanewise(operation), ty, loc)
    }

    /// What the target can do to all lanes of such a vector at once. Constant expressions, and floats whose
    /// environment the program looks at, go element by element.
    fn support_for(&self, ty: Type) -> Option<Support> {
        let element = self.types.base(ty);
        let is_plain = self.types.bit_width(element).is_none() && (element.class().is_integer() || self.folds_floats());
        let is_whole = self.types.size(ty).is_multiple_of(VECTOR_SIZE.into());
        let simd = self.model.simd(self.body.head.features.restrictions);
        Support::of(simd, self.model.machine_type(element.class()))
            .filter(|_| is_plain && is_whole && !self.is_constant_needed())
    }

    /// The operation on whole vectors of type `ty`, if the target has it.
    fn lanewise(&mut self, operator: Operator, ty: Type, left: ExprId, right: ExprId) -> Option<Lanewise> {
        let support = self.support_for(ty)?;
        let element = self.types.base(ty);
        let has_one_count =
            matches!(operator, Operator::Arithmetic(op) if op.is_shift()) && self.class(right) != Class::Vector;
        let is_supported = match operator {
            Operator::Arithmetic(op) if has_one_count => support.has_shift(op),
            Operator::Arithmetic(op) => support.has_binary(op),
            Operator::Comparison(_) => support.has_compare(),
        };
        if !is_supported {
            return None;
        }
        let mut converted = |operand: ExprId, scalar_type: Type| match self.class(operand) {
            Class::Vector => operand,
            _ => self.convert(operand, scalar_type),
        };
        let left = converted(left, element);
        let right = converted(right, if has_one_count { Type::INT } else { element });
        let lane = self.model.machine_type(element.class());
        Some(Lanewise { operator, lane, left, right, slot: self.new_slot(ty.unqualified()) })
    }
}
