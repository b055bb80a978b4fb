//! `-fsanitize=undefined`: checks at run time.
//!
//! The operations are noted as they are read, and get their checks at the end of the function. Until then the tree
//! folds and draws warnings as it would without them.

use super::{Parsed, Parser};
use crate::diag::{self, Loc};
use crate::front::names::Name;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Length, Type};
use crate::front::{Checks, Standard};
use crate::ir::{BinaryOp, DataKind, Sign, UnaryOp};

/// Takes a message, and whether to end the program after it.
const HANDLER: &str = "__tc_undefined_behavior";

#[derive(Clone, Copy)]
pub enum Site {
    Arithmetic(ExprId),
    /// A `Deref` of a pointer that is no array's name.
    Access(ExprId),
    /// The `Deref` of an element, the node that its index passes through, and the type of the array.
    Element {
        element: ExprId,
        index: ExprId,
        array: Type,
    },
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn is_sanitizing(&self) -> bool {
        !self.function.checks.is_empty() && self.quiet == 0 && !self.is_in_static_initializer
    }

    #[inline]
    pub(super) fn note_site(&mut self, site: Site) {
        if self.is_sanitizing() {
            self.function.sites.push(site);
        }
    }

    /// An array at the end of a struct that is reached through a pointer may be longer than it says.
    pub(super) fn has_bounds(&self, array: ExprId) -> bool {
        let is_last = |base: ExprId, offset: u64| {
            self.types.record(self.ty(base)).members.iter().all(|member| member.offset <= offset)
        };
        let may_be_longer = matches!(self.kind(self.root_of(array).0), ExprKind::Deref { .. })
            && matches!(self.kind(array), ExprKind::Member { base, offset, .. } if is_last(base, offset));
        self.types.length(self.ty(array)) != Length::Unknown && !may_be_longer
    }

    pub(super) fn add_checks(&mut self) -> Parsed<()> {
        let mut addressed = std::mem::take(&mut self.function.addressed);
        addressed.sort_unstable();
        for site in std::mem::take(&mut self.function.sites) {
            match site {
                Site::Arithmetic(node) => self.check_arithmetic(node)?,
                Site::Access(node) if addressed.binary_search(&node).is_ok() => {}
                Site::Access(node) => self.check_access(node)?,
                Site::Element { element, index, array } => {
                    self.check_index(index, array, addressed.binary_search(&element).is_ok())?
                }
            }
        }
        Ok(())
    }

    /// Puts in place of `node` what a template gives for `operands` once it has tested for each of the `faults`: a check,
    /// a condition in C and a message.
    fn guard(
        &mut self,
        node: ExprId,
        operands: &[ExprId],
        faults: &[(Checks, &str, String)],
        result: &str,
    ) -> Parsed<()> {
        let (loc, ty) = (self.loc(node), self.ty(node));
        let (mut arguments, mut parameters, mut tests) =
            (operands.to_vec(), ["a", "b"][..operands.len()].join(", "), String::new());
        let (wanted, sanitizer) = (self.function.checks, self.options.sanitizer);
        for (number, (check, condition, message)) in
            faults.iter().enumerate().filter(|(_, fault)| wanted.contains(fault.0))
        {
            if sanitizer.trapping.contains(*check) {
                tests += &format!("if (__builtin_expect({condition}, 0)) __builtin_trap(); else ");
            } else {
                let is_fatal = u8::from(sanitizer.fatal.contains(*check));
                tests += &format!("if (__builtin_expect({condition}, 0)) report(message{number}, {is_fatal}); else ");
                parameters += &format!(", message{number}");
                arguments.push(self.failure_message(loc, message));
            }
        }
        if tests.is_empty() {
            return Ok(());
        }
        let (name, handler) =
            (self.pp.names.intern(HANDLER.as_bytes()), self.reading("void (char *, int)", &[], loc, Self::type_name)?);
        let symbol = self.linked_or_assumed(name, handler, loc);
        arguments.extend((arguments.len() > operands.len()).then(|| self.global(symbol, handler, loc)));
        parameters += if arguments.len() > operands.len() { ", report" } else { "" };
        let text = format!("({parameters}) ({{ T r; {tests}; (T) ({result}); }})");
        let checked =
            self.template(&text, &[("T", ty), ("U", self.unsigned_type(self.types.size(ty)))], &arguments, loc)?;
        self.body.exprs[node].kind = self.kind(checked);
        Ok(())
    }

    /// It is writable, so that the handler can mark it as given.
    fn failure_message(&mut self, loc: Loc, message: &str) -> ExprId {
        let place = self.pp.diag.sources.position(loc).map(|at| {
            format!("{}:{}:{}: ", diag::text(&self.options.file_prefixes.apply(at.name)), at.line, at.column(at.offset))
        });
        let text = format!("{}runtime error: {message}\n", place.unwrap_or_default());
        let (symbol, ty) = self.string_object(text.into_bytes(), Type::CHAR, loc);
        self.symbols.make_latest(DataKind::Writable);
        self.global(symbol, ty, loc)
    }

    fn check_arithmetic(&mut self, node: ExprId) -> Parsed<()> {
        let (ty, is_signed) = (self.show(self.ty(node)), self.model.sign(self.class(node)) == Sign::Signed);
        let overflow = |condition, what: &str| {
            (Checks::OVERFLOW, condition, format!("signed integer overflow: the {what} does not fit in {ty}"))
        };
        let by_zero = (Checks::DIVISION, "b == 0", "division by zero".to_owned());
        let too_far = (
            Checks::SHIFT_COUNT,
            "b < 0 || b >= 8 * sizeof a",
            format!("the shift count is negative or too large for {ty}"),
        );
        let (op, a, mut b) = match self.kind(node) {
            ExprKind::Binary(op, a, b) => (op, a, b),
            ExprKind::Unary(UnaryOp::Negate, a) if is_signed => {
                return self.guard(node, &[a], &[overflow("__builtin_sub_overflow(0, a, &r)", "negation")], "-a");
            }
            _ => return Ok(()),
        };
        // A wide count has been cut to an `int`.
        if let (true, ExprKind::Convert(count)) = (op.is_shift(), self.kind(b))
            && self.class(count).is_integer()
            && self.class(count) > Class::UnsignedInt
        {
            b = count;
        }
        let least_by_minus_one = "b == -1 && __builtin_sub_overflow(0, a, &r)";
        let (faults, result) = match op {
            BinaryOp::Add if is_signed => (vec![overflow("__builtin_add_overflow(a, b, &r)", "sum")], "a + b"),
            BinaryOp::Sub if is_signed => (vec![overflow("__builtin_sub_overflow(a, b, &r)", "difference")], "a - b"),
            BinaryOp::Mul if is_signed => (vec![overflow("__builtin_mul_overflow(a, b, &r)", "product")], "a * b"),
            BinaryOp::Div => (vec![by_zero, overflow(least_by_minus_one, "quotient")], "a / b"),
            BinaryOp::Rem => (vec![by_zero, overflow(least_by_minus_one, "quotient")], "a % b"),
            BinaryOp::UnsignedDiv => (vec![by_zero], "a / b"),
            BinaryOp::UnsignedRem => (vec![by_zero], "a % b"),
            BinaryOp::ShiftLeft if is_signed && self.options.language.standard >= Standard::C99 => {
                let lost = "b >= 0 && b < 8 * sizeof a && (U) a >> (8 * sizeof a - 1 - b)";
                (
                    vec![
                        too_far,
                        (Checks::SHIFT_BASE, lost, format!("left shift of a negative value, or out of {ty}")),
                    ],
                    "a << b",
                )
            }
            BinaryOp::ShiftLeft => (vec![too_far], "a << b"),
            BinaryOp::ShiftRight | BinaryOp::UnsignedShiftRight => (vec![too_far], "a >> b"),
            _ => return Ok(()),
        };
        self.guard(node, &[a, b], &faults, result)
    }

    fn check_access(&mut self, node: ExprId) -> Parsed<()> {
        let (ExprKind::Deref { pointer, align }, ty) = (self.kind(node), self.ty(node)) else { return Ok(()) };
        if matches!(ty.class(), Class::Void | Class::Array | Class::Function) {
            return Ok(());
        }
        let (shown, is_misaligned) = (self.show(ty), format!("(size_t) a % {align} != 0"));
        let faults = [
            (Checks::NULL, "!a", format!("access to {shown} through a null pointer")),
            (
                Checks::ALIGNMENT,
                &is_misaligned[..],
                format!("misaligned access to {shown}, which needs a multiple of {align}"),
            ),
        ];
        let checked = self.add(ExprKind::Convert(pointer), self.ty(pointer).unqualified(), self.loc(node));
        self.body.exprs[node].kind = ExprKind::Deref { pointer: checked, align };
        self.guard(checked, &[pointer], &faults[..if align > 1 { 2 } else { 1 }], "a")
    }

    /// An address may be one past the end.
    fn check_index(&mut self, index: ExprId, array: Type, is_address: bool) -> Parsed<()> {
        let (ExprKind::Convert(given), loc) = (self.kind(index), self.loc(index)) else { return Ok(()) };
        let (size, stride) = (self.size_of(array, loc), self.size_of(self.types.base(array), loc));
        if self.body.constant(stride) == Some(0) {
            return Ok(());
        }
        let length = self.arithmetic(crate::front::token::Kind::Slash, size, stride, loc);
        let condition = if is_address { "a < 0 || a > b" } else { "a < 0 || a >= b" };
        self.guard(
            index,
            &[given, length],
            &[(Checks::BOUNDS, condition, format!("index out of bounds for {}", self.show(array)))],
            "a",
        )
    }

    /// Those that the options ask for, less those that a function's attributes turn off.
    pub(super) fn checks_of(&mut self, function: crate::ir::SymbolId) -> Checks {
        let (name, exempt) = (self.entity(function).name, self.entity(function).attributes.unsanitized);
        let is_handler = name != Name::NONE && self.pp.names.bytes(name) == HANDLER.as_bytes();
        if self.options.sanitizer.checks.is_empty() || is_handler {
            Checks::empty()
        } else {
            let wrapping = if self.settings.wraps { Checks::OVERFLOW | Checks::SHIFT_BASE } else { Checks::empty() };
            self.options.sanitizer.checks - exempt - wrapping
        }
    }
}
