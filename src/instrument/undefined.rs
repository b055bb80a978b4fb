//! `-fsanitize=undefined`: replaces each [`Op::Require`] with a test of its rule, and a report or a trap if that fails.
//!
//! Needs: IR as lowering leaves it. Leaves: no `Require`, and the marked operations themselves unchanged.

use super::rewriter::{Rewriter, rewrite};
use super::{Context, Sanitizer};
use crate::ir::constant::Bits;
use crate::ir::{Base, BinaryOp, Checked, Condition, Function, Op, Rule, Sign, SymbolRef, Type, Value};

/// `void (char *site, int what, word left, word right)`, in `runtime/helpers/undefined.c`. An operand that is wider than
/// a word is passed by its address.
const REPORT: &str = "__tc_report_undefined";

// The fields of `what`, above the number of the rule.
const IS_FATAL: Bits = 1 << 8;
const IS_SIGNED: Bits = 1 << 9;
/// Where the size of the operands starts.
const SIZE_SHIFT: u32 = 10;

#[derive(Clone, Copy)]
struct Requirement {
    rule: Rule,
    sign: Sign,
    left: Value,
    right: Value,
    site: SymbolRef,
}

pub fn run(function: &mut Function, sanitizer: Sanitizer, context: Context) {
    rewrite(function, context, |out, op| {
        let Op::Require { rule, sign, left, right, site } = op else { return None };
        let requirement = with_common_type(out, Requirement { rule, sign, left, right, site });
        let is_broken = is_broken(out, requirement);
        out.seldom_if(is_broken, |out| {
            if sanitizer.trapping.contains(rule.check()) {
                out.emit(Op::Trap, Type::Void);
            } else {
                report(out, requirement, sanitizer.fatal.contains(rule.check()));
            }
        });
        // A `Require` has no result, so nothing uses this.
        Some(is_broken)
    });
}

/// Gives both operands the wider of their types. A `right` of another type than `left` is never negative, or else is a
/// shift's count, which stays out of range.
fn with_common_type(out: &mut Rewriter, requirement: Requirement) -> Requirement {
    let Requirement { sign, left, right, .. } = requirement;
    let ty = std::cmp::max_by_key(out.type_of(left), out.type_of(right), |ty| ty.size());
    // The base of a shift keeps its width, on which its rule depends.
    let left = if requirement.rule == Rule::ShiftFits { left } else { out.resize(left, sign, ty) };
    let right = out.resize(right, Sign::Unsigned, ty);
    Requirement { left, right, ..requirement }
}

/// An `I32` that is not zero if the rule does not hold.
fn is_broken(out: &mut Rewriter, Requirement { rule, left, right, .. }: Requirement) -> Value {
    if let Some(op) = checked_operation(rule)
        && out.machine_checks(op, out.type_of(left))
    {
        return out.emit(Op::Overflows(Checked { op, sign: Sign::Signed, left, right }), Type::I32);
    }
    match rule {
        Rule::SumFits => {
            // The sum's sign differs from those of both operands.
            let sum = out.binary(BinaryOp::Add, left, right);
            signs_differ_from_both(out, sum, left, right)
        }
        Rule::DifferenceFits => {
            // `left` is the sum of the difference and `right`.
            let difference = out.binary(BinaryOp::Sub, left, right);
            signs_differ_from_both(out, left, difference, right)
        }
        Rule::ProductFits => product_overflows(out, left, right),
        Rule::QuotientFits => {
            let is_least = is_least(out, left);
            let is_minus_one = out.compare_with(Condition::Equal, right, -1);
            out.binary(BinaryOp::And, is_least, is_minus_one)
        }
        Rule::NegationFits => is_least(out, left),
        Rule::DivisorIsNonzero => out.compare_with(Condition::Equal, right, 0),
        Rule::ShiftFits => shift_overflows(out, left, right),
        Rule::IsNotNull => out.compare_with(Condition::Equal, left, 0),
        Rule::IsAligned => {
            let mask = out.binary_with(BinaryOp::Sub, right, 1);
            let excess = out.binary(BinaryOp::And, left, mask);
            out.compare_with(Condition::NotEqual, excess, 0)
        }
        // Read without its sign, a negative number is too large as well.
        Rule::CountIsInRange | Rule::IndexIsInside => out.compare(Condition::AboveEqual, left, right),
        Rule::IndexIsAtMostEnd => out.compare(Condition::Above, left, right),
    }
}

/// The operation whose overflow breaks the rule.
fn checked_operation(rule: Rule) -> Option<BinaryOp> {
    match rule {
        Rule::SumFits => Some(BinaryOp::Add),
        Rule::DifferenceFits => Some(BinaryOp::Sub),
        Rule::ProductFits => Some(BinaryOp::Mul),
        _ => None,
    }
}

fn width_of(out: &Rewriter, value: Value) -> Bits {
    8 * Bits::from(out.type_of(value).size())
}

fn is_least(out: &mut Rewriter, value: Value) -> Value {
    let least = -1 << (width_of(out, value) - 1);
    out.compare_with(Condition::Equal, value, least)
}

fn signs_differ_from_both(out: &mut Rewriter, value: Value, first: Value, second: Value) -> Value {
    let from_first = out.binary(BinaryOp::Xor, value, first);
    let from_second = out.binary(BinaryOp::Xor, value, second);
    let from_both = out.binary(BinaryOp::And, from_first, from_second);
    out.compare_with(Condition::Less, from_both, 0)
}

fn product_overflows(out: &mut Rewriter, left: Value, right: Value) -> Value {
    let ty = out.type_of(left);
    if ty.size() <= out.word.size() {
        // The exact product fits in twice the width.
        let wide = Type::integer(2 * u64::from(ty.size())).expect("two words are an integer");
        let left = out.resize(left, Sign::Signed, wide);
        let right = out.resize(right, Sign::Signed, wide);
        let exact = out.binary(BinaryOp::Mul, left, right);
        let wrapped = out.resize(exact, Sign::Signed, ty);
        let wrapped = out.resize(wrapped, Sign::Signed, wide);
        return out.compare(Condition::NotEqual, exact, wrapped);
    }
    // There is no wider type: see whether |left| > limit / |right|. A negative product may be larger by 1.
    let top = width_of(out, left) - 1;
    let signs = out.binary(BinaryOp::Xor, left, right);
    let is_negative = out.binary_with(BinaryOp::UnsignedShiftRight, signs, top);
    let limit = out.binary_with(BinaryOp::Add, is_negative, !(-1 << top));
    let left = magnitude(out, left);
    let right = magnitude(out, right);
    let is_nonzero = out.compare_with(Condition::NotEqual, right, 0);
    let is_zero = out.binary_with(BinaryOp::Xor, is_nonzero, 1);
    let one_if_zero = out.resize(is_zero, Sign::Unsigned, ty);
    let divisor = out.binary(BinaryOp::Or, right, one_if_zero);
    let largest = out.binary(BinaryOp::UnsignedDiv, limit, divisor);
    let is_too_large = out.compare(Condition::Above, left, largest);
    out.binary(BinaryOp::And, is_too_large, is_nonzero)
}

/// The absolute value, as an unsigned number.
fn magnitude(out: &mut Rewriter, value: Value) -> Value {
    let sign = out.binary_with(BinaryOp::ShiftRight, value, width_of(out, value) - 1);
    let flipped = out.binary(BinaryOp::Xor, value, sign);
    out.binary(BinaryOp::Sub, flipped, sign)
}

/// Whether a bit that is set would reach the sign's place or pass it. A count out of range breaks another rule.
fn shift_overflows(out: &mut Rewriter, base: Value, count: Value) -> Value {
    let width = width_of(out, base);
    let is_in_range = out.compare_with(Condition::Below, count, width);
    let count = out.resize(count, Sign::Unsigned, Type::I32);
    let count = out.binary_with(BinaryOp::And, count, width - 1);
    let kept = out.binary_with(BinaryOp::Xor, count, width - 1);
    let lost = out.binary(BinaryOp::UnsignedShiftRight, base, kept);
    let loses_bits = out.compare_with(Condition::NotEqual, lost, 0);
    out.binary(BinaryOp::And, is_in_range, loses_bits)
}

/// An operand as [`REPORT`] takes it.
fn as_word(out: &mut Rewriter, operand: Value, sign: Sign) -> Value {
    if out.type_of(operand).size() > out.word.size() { out.spill(operand) } else { out.resize(operand, sign, out.word) }
}

fn report(out: &mut Rewriter, Requirement { rule, sign, left, right, site }: Requirement, is_fatal: bool) {
    let ty = out.type_of(left);
    let mut what = rule as Bits | Bits::from(ty.size()) << SIZE_SHIFT;
    if is_fatal {
        what |= IS_FATAL;
    }
    if sign == Sign::Signed {
        what |= IS_SIGNED;
    }
    let right = out.resize(right, Sign::Unsigned, ty);
    let left = as_word(out, left, sign);
    let right = as_word(out, right, sign);
    let site = out.emit(Op::Address(Base::Symbol(site).into()), out.word);
    let what = out.constant(what, Type::I32);
    out.call(REPORT, &[site, what, left, right]);
}
