//! Complex numbers, and the elements that both they and vectors are taken apart into.

use super::call::Arguments;
use super::{Parsed, Sema};
use crate::diag::Loc;
use crate::front::settings::ComplexRules;
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind, Intrinsic};
use crate::front::types::{Class, Type};
use crate::ir::{self, Requests, UnaryOp, constant};

/// The runtime's routines, which get infinities and extreme magnitudes right (C17 G.5.1): type, product, quotient.
const COMPLEX_ROUTINES: [(ir::Type, &str, &str); 4] = [
    (ir::Type::F32, "__mulsc3", "__divsc3"),
    (ir::Type::F64, "__muldc3", "__divdc3"),
    (ir::Type::F80, "__mulxc3", "__divxc3"),
    (ir::Type::F128, "__multc3", "__divtc3"),
];

impl Sema<'_> {
    /// A complex number or vector of type `ty`.
    pub(super) fn elements(&mut self, mut elements: Vec<ExprId>, ty: Type, loc: Loc) -> ExprId {
        let element_type = self.types.base(ty);
        for element in elements.iter_mut() {
            *element = self.convert(*element, element_type);
        }
        let elements = self.body.add_list(elements);
        let slot = self.new_slot(ty);
        self.add(ExprKind::Elements { elements, slot }, ty.unqualified(), loc)
    }

    /// Expressions for the elements of a complex number or vector, which can be repeated after `setup`.
    pub(super) fn split(&mut self, value: ExprId, setup: &mut Vec<ExprId>) -> Vec<ExprId> {
        let whole = self.saved(value, setup);
        let element = self.types.base(self.ty(value));
        if let ExprKind::Elements { elements, .. } = self.kind(whole) {
            return self.body.list(elements).collect();
        }
        let offsets = (0..self.types.size(self.ty(value))).step_by(self.types.size(element) as usize);
        offsets.map(|offset| self.part(whole, offset, None, element)).collect()
    }

    /// The real and, unless `value` is real, the imaginary part of an arithmetic value, converted to `ty`.
    fn complex_parts(&mut self, value: ExprId, ty: Type, setup: &mut Vec<ExprId>) -> (ExprId, Option<ExprId>) {
        let parts =
            if self.class(value) == Class::Complex { self.split(value, setup) } else { vec![self.saved(value, setup)] };
        (self.convert(parts[0], ty), parts.get(1).map(|&imaginary| self.convert(imaginary, ty)))
    }

    fn real_type(&self, ty: Type) -> Type {
        if ty.is(Class::Complex) { self.types.base(ty) } else { ty.unqualified() }
    }

    pub(super) fn common_complex(&mut self, a: Type, b: Type) -> Type {
        let a = self.real_type(a);
        let b = self.real_type(b);
        self.types.complex_of(if self.types.same(a, b) { a } else { self.types.common(a, b) })
    }

    /// Converts from or to a complex type.
    pub(super) fn convert_complex(&mut self, value: ExprId, to: Type) -> ExprId {
        let part = self.real_type(to);
        let loc = self.loc(value);
        let mut setup = Vec::new();
        if self.types.compatible_unqualified(self.ty(value), to) {
            return value;
        }
        let (real, imaginary) = self.complex_parts(value, part, &mut setup);
        if !to.is(Class::Complex) {
            return self.after(setup, real);
        }
        let imaginary = imaginary.unwrap_or_else(|| self.constant(0, part, loc));
        let result = self.elements(vec![real, imaginary], to, loc);
        self.after(setup, result)
    }

    pub(super) fn complex_truth(&mut self, value: ExprId) -> ExprId {
        let loc = self.loc(value);
        let mut setup = Vec::new();
        let parts = self.split(value, &mut setup);
        let real = self.boolean(parts[0]);
        let imaginary = self.boolean(parts[1]);
        let either = self.logical(Kind::OrOr, real, imaginary, loc);
        self.after(setup, either)
    }

    /// `__real__ operand` or `__imag__ operand`
    pub fn complex_part(&mut self, keyword: Kind, operand: ExprId, loc: Loc) -> Parsed<ExprId> {
        let ty = self.ty(operand);
        let index = usize::from(keyword == Kind::Imag);
        let part = self.real_type(ty);
        match ty.class() {
            Class::Complex if self.is_lvalue(operand) => {
                Ok(self.part(operand, index as u64 * self.types.size(part), None, part.with(ty.qualifiers())))
            }
            class if class.is_real() && index == 0 => Ok(operand),
            class if class.is_arithmetic() => {
                let mut setup = Vec::new();
                let (real, imaginary) = self.complex_parts(operand, part, &mut setup);
                let chosen = [Some(real), imaginary][index].unwrap_or_else(|| self.constant(0, part, loc));
                Ok(self.after(setup, chosen))
            }
            _ => self.fail(loc, format!("{} has no real or imaginary part", self.show(ty))),
        }
    }

    /// Negates or complements. The complement of a complex number is its conjugate.
    pub(super) fn elementwise_unary(&mut self, op: UnaryOp, value: ExprId, loc: Loc) -> ExprId {
        let ty = self.ty(value);
        let mut setup = Vec::new();
        let is_conjugate = ty.is(Class::Complex) && op == UnaryOp::Not;
        let mut elements = self.split(value, &mut setup);
        for element in &mut elements[usize::from(is_conjugate)..] {
            let promoted = self.promote(*element);
            *element = self.unary(if is_conjugate { UnaryOp::Negate } else { op }, promoted, loc);
        }
        let result = self.elements(elements, ty, loc);
        self.after(setup, result)
    }

    /// A binary operator with at least one complex operand.
    pub(super) fn complex_operator(&mut self, operator: Kind, left: ExprId, right: ExprId, loc: Loc) -> Option<ExprId> {
        let ty = self.common_complex(self.ty(left), self.ty(right));
        let mut setup = Vec::new();
        let part = self.types.base(ty);
        let (a, given_b) = self.complex_parts(left, part, &mut setup);
        let (c, given_d) = self.complex_parts(right, part, &mut setup);
        let zero = self.constant(0, part, loc);
        let b = given_b.unwrap_or(zero);
        let d = given_d.unwrap_or(zero);
        let mut apply = |x, operator, y| self.real_operator(operator, x, y, loc);
        let parts = match (operator, given_b, given_d) {
            (Kind::EqualEqual | Kind::BangEqual, ..) => {
                let real = apply(a, operator, c);
                let imaginary = apply(b, operator, d);
                let joint = if operator == Kind::EqualEqual { Kind::AndAnd } else { Kind::OrOr };
                let result = self.logical(joint, real, imaginary, loc);
                return Some(self.after(setup, result));
            }
            (Kind::Plus | Kind::Minus, _, None) => [apply(a, operator, c), b],
            (Kind::Plus, None, _) => [apply(a, operator, c), d],
            (Kind::Minus, None, _) if part.class().is_floating() => {
                [apply(a, operator, c), self.unary(UnaryOp::Negate, d, loc)]
            }
            (Kind::Plus | Kind::Minus, ..) => [apply(a, operator, c), apply(b, operator, d)],
            (Kind::Star | Kind::Slash, _, None) => [apply(a, operator, c), apply(b, operator, c)],
            (Kind::Star, None, _) => [apply(a, operator, c), apply(a, operator, d)],
            (Kind::Star | Kind::Slash, ..) if part.class().is_floating() => {
                let result = self.complex_product_or_quotient(operator, [a, b, c, d], ty, loc);
                return Some(self.after(setup, result));
            }
            (Kind::Star | Kind::Slash, ..) => self.by_textbook(operator, [a, b, c, d], loc),
            _ => return None,
        };
        let result = self.elements(parts.to_vec(), ty, loc);
        Some(self.after(setup, result))
    }

    /// The parts of the product or quotient of `a + bi` and `c + di`, with no care for their range.
    fn by_textbook(&mut self, operator: Kind, [a, b, c, d]: [ExprId; 4], loc: Loc) -> [ExprId; 2] {
        let mut apply = |x, operator, y| self.real_operator(operator, x, y, loc);
        let [ac, bd, bc, ad] = [(a, c), (b, d), (b, c), (a, d)].map(|(x, y)| apply(x, Kind::Star, y));
        if operator == Kind::Star {
            return [apply(ac, Kind::Minus, bd), apply(bc, Kind::Plus, ad)];
        }
        let cc = apply(c, Kind::Star, c);
        let dd = apply(d, Kind::Star, d);
        let norm = apply(cc, Kind::Plus, dd);
        let numerators = [apply(ac, Kind::Plus, bd), apply(bc, Kind::Minus, ad)];
        numerators.map(|numerator| apply(numerator, Kind::Slash, norm))
    }

    /// Of two floating complex numbers, given by their parts.
    fn complex_product_or_quotient(&mut self, operator: Kind, parts: [ExprId; 4], ty: Type, loc: Loc) -> ExprId {
        let is_product = operator == Kind::Star;
        let part = self.types.base(ty);
        let machine_type = self.model.machine_type(part.class());
        if let [Some(a), Some(b), Some(c), Some(d)] = parts.map(|part| self.body.constant(part))
            && self.folds_floats()
            && let Some(folded) = constant::complex_binary(is_product, machine_type, [a, b, c, d])
        {
            let folded = folded.map(|bits| self.constant(bits, part, loc));
            return self.elements(folded.to_vec(), ty, loc);
        }
        let is_careless = match self.settings.complex_rules {
            ComplexRules::Standard => is_product && self.settings.requests.contains(Requests::FINITE_MATH),
            ComplexRules::Fortran => is_product,
            ComplexRules::LimitedRange => true,
        };
        if is_careless {
            let result = self.by_textbook(operator, parts, loc);
            return self.elements(result.to_vec(), ty, loc);
        }
        let routines = COMPLEX_ROUTINES.into_iter().find(|row| row.0 == machine_type);
        let (_, product, quotient) = routines.expect("every floating type has a row");
        let call =
            self.call_routine(if is_product { product } else { quotient }, ty, Arguments::from_slice(&parts), loc);
        let is_for_speed = self.options.is_optimizing && !self.options.favors_size && machine_type != ir::Type::F128;
        if is_product && is_for_speed { self.product_in_place(parts, call, loc) } else { call }
    }

    /// The routine does more than the textbook only where that gives NaNs, so it is called only then.
    fn product_in_place(&mut self, parts: [ExprId; 4], call: ExprId, loc: Loc) -> ExprId {
        let mut setup = Vec::new();
        let mut result = Vec::new();
        for value in self.by_textbook(Kind::Star, parts, loc) {
            let variable = self.temporary(self.ty(value), loc);
            setup.push(self.store(variable, value, loc));
            result.push(variable);
        }
        let mut recovery = Vec::new();
        for (&variable, value) in result.iter().zip(self.split(call, &mut recovery)) {
            recovery.push(self.store(variable, value, loc));
        }
        let is_nan = self.arithmetic(Kind::BangEqual, result[0], result[0], loc);
        let condition = self.intrinsic(Intrinsic::Expect { value: is_nan, is_likely: false }, Type::INT, loc);
        let then = self.sequence(recovery, loc);
        let otherwise = self.sequence(Vec::new(), loc);
        setup.push(self.add(ExprKind::Conditional { condition, then, otherwise }, Type::VOID, loc));
        let product = self.elements(result, self.ty(call), loc);
        self.after(setup, product)
    }
}
