//! GNU vectors. An operation works on whole vectors where the target has instructions for that, which `lanewise`
//! decides, and otherwise on one element after another.

mod lanewise;

use super::{Parsed, Sema};
use crate::diag::Loc;
use crate::front::token::{Kind, Operator};
use crate::front::tree::{ExprId, ExprKind, LaneOperation};
use crate::front::types::{Class, Length, Type};
use crate::ir::constant::Bits;
use crate::ir::{Sign, UnaryOp};

impl Sema<'_> {
    /// Whether two vectors differ at most in the signedness or the name of their elements' type.
    pub(super) fn vectors_agree(&self, a: Type, b: Type) -> bool {
        let element = |vector| self.model.machine_type(self.types.base(vector).class());
        self.types.length(a) == self.types.length(b) && element(a) == element(b)
    }

    /// The value of an argument that must be a vector.
    fn vector_argument(&mut self, argument: ExprId) -> Parsed<ExprId> {
        let value = self.rvalue(argument)?;
        match self.class(value) {
            Class::Vector => Ok(value),
            _ => self.fail(self.loc(argument), format!("a vector is needed here, not {}", self.show(self.ty(value)))),
        }
    }

    fn element_count(&self, vector: Type) -> u64 {
        self.types.size(vector) / self.types.size(self.types.base(vector))
    }

    /// `__builtin_convertvector(vector, type)`
    pub fn convert_vector(&mut self, vector: ExprId, to: Type, loc: Loc) -> Parsed<ExprId> {
        let vector = self.vector_argument(vector)?;
        let count = self.element_count(self.ty(vector));
        if !to.is(Class::Vector) || self.element_count(to) != count {
            return self.fail(loc, format!("{} is no vector of {count} elements", self.show(to)));
        }
        if let Some(result) = self.convert_whole(vector, to, loc) {
            return Ok(result);
        }
        let mut setup = Vec::new();
        let elements = self.split(vector, &mut setup);
        let result = self.elements(elements, to, loc);
        Ok(self.after(setup, result))
    }

    /// `__builtin_shuffle(a, [b,] indices)`
    pub(super) fn shuffle(&mut self, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
        let (&[a, mask] | &[a, _, mask]) = arguments else {
            return self.fail(loc, "this builtin takes two or three vectors");
        };
        let sources = &arguments[..arguments.len() - 1];
        let ty = self.ty(a).unqualified();
        let indices = self.ty(mask);
        let last = self.ty(sources[sources.len() - 1]);
        let fits = ty.is(Class::Vector)
            && indices.is(Class::Vector)
            && self.types.base(indices).class().is_integer()
            && self.types.length(ty) == self.types.length(indices)
            && self.types.size(ty) == self.types.size(indices);
        if !fits || !self.types.compatible_unqualified(ty, last) {
            return self.fail(loc, "this builtin takes vectors of one type, and integer indices of the same shape");
        }
        if let Some(mut picks) = self.constant_elements(mask) {
            let available = picks.len() * sources.len();
            picks.iter_mut().for_each(|pick| *pick &= available as Bits - 1);
            return self.pick_elements(sources, &picks, ty, loc);
        }
        let mut setup = Vec::new();
        let first_lane = self.side_by_side(sources, &mut setup)?;
        let mask = self.rvalue(mask)?;
        let indices = self.split(mask, &mut setup);
        let last_index = self.constant((indices.len() * sources.len() - 1) as Bits, self.size_t(), loc);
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
        let a = self.vector_argument(a)?;
        let b = self.vector_argument(b)?;
        let element = self.types.base(self.ty(a));
        if !self.types.compatible_unqualified(element, self.types.base(self.ty(b))) {
            return self.fail(loc, "the two vectors have elements of different types");
        }
        let available = Bits::from(self.element_count(self.ty(a)) + self.element_count(self.ty(b)));
        let mut picks = Vec::new();
        for &index in indices {
            match self.body.constant(index).filter(|_| self.class(index).is_integer()) {
                Some(number) if (-1..available).contains(&number) => picks.push(number.max(0)),
                _ => return self.fail(self.loc(index), format!("an index is a constant below {available}")),
            }
        }
        let ty = self.types.vector_of(element, picks.len() as u64);
        self.pick_elements(&[a, b], &picks, ty, loc)
    }

    /// The vector of type `ty` that has these elements of one or two `sources`.
    fn pick_elements(&mut self, sources: &[ExprId], picks: &[Bits], ty: Type, loc: Loc) -> Parsed<ExprId> {
        let sources: Vec<_> = sources.iter().map(|&source| self.rvalue(source)).collect::<Parsed<_>>()?;
        if let Some(result) = self.shuffle_whole(&sources, picks, ty, loc) {
            return Ok(result);
        }
        let mut setup = Vec::new();
        let available: Vec<_> = sources.into_iter().flat_map(|source| self.split(source, &mut setup)).collect();
        let chosen = picks.iter().map(|&pick| available[pick as usize]).collect();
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
        let whole = Operator::new(operator, self.model.sign(element.class()));
        if let Some(result) = self.operate_on_whole(whole, ty, [left, right], result_type, loc) {
            return Some(result);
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

    /// `condition ? then : otherwise`. Choosing between the addresses of the two would keep both in memory.
    pub(super) fn choose_vector(&mut self, condition: ExprId, sides: [ExprId; 2], ty: Type, loc: Loc) -> ExprId {
        let result = self.temporary(ty, loc);
        let [then, otherwise] = sides.map(|side| {
            let assignment = self.store(result, side, loc);
            self.sequence(vec![assignment], loc)
        });
        let choice = self.add(ExprKind::Conditional { condition, then, otherwise }, Type::VOID, loc);
        self.after(vec![choice], result)
    }

    /// Negates or complements a vector.
    pub(super) fn vector_unary(&mut self, op: UnaryOp, vector: ExprId, loc: Loc) -> ExprId {
        let ty = self.ty(vector).unqualified();
        let operation = LaneOperation::Unary(op);
        if self.has_instructions(operation, ty) {
            return self.lanewise(operation, ty, vec![vector], ty, loc);
        }
        self.elementwise_unary(op, vector, loc)
    }
}
