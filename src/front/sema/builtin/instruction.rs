//! Builtins that are one instruction of the target: those of [`target::intrinsics`](crate::target::intrinsics), and the
//! functions of `<math.h>` that it has instructions for.

use super::library_call;
use crate::diag::Loc;
use crate::front::builtins::MathInstruction;
use crate::front::sema::conversion::Purpose;
use crate::front::sema::gnu::features;
use crate::front::sema::{Parsed, Sema};
use crate::front::tree::{ExprId, ExprKind, Instruction, Intrinsic};
use crate::front::types::{Class, Type};
use crate::ir::{self, Requests, Rounding, UnaryOp};
use crate::target::FloatInstructions;
use crate::target::intrinsics::{IntrinsicId, Shape};

/// A vector result has the type of the first argument if that has its size, and otherwise holds `long long`s.
pub fn intrinsic(sema: &mut Sema, id: IntrinsicId, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    let family = id.family();
    if arguments.len() != family.operands.len() {
        return sema.fail(loc, format!("this builtin takes {} arguments", family.operands.len()));
    }
    let first = sema.ty(arguments[0]).unqualified();
    let has_two_sizes = matches!(family.operands[0], Shape::Vector | Shape::Word);
    let is_wide = has_two_sizes && sema.types.size(first) > family.operands[0].size(false).into();
    let mut operands = Vec::new();
    for (number, (&argument, &shape)) in (1..).zip(arguments.iter().zip(family.operands)) {
        let size = u64::from(shape.size(is_wide));
        operands.push(match scalar_type(sema, shape, is_wide, loc)? {
            Some(ty) => sema.assignable(argument, ty, Purpose::Argument(number))?,
            None if sema.class(argument) == Class::Vector && sema.types.size(sema.ty(argument)) == size => {
                sema.rvalue(argument)?
            }
            None => return sema.fail(sema.loc(argument), format!("a vector of {size} bytes is needed here")),
        });
    }
    let size = u64::from(family.result.size(is_wide));
    let ty = match scalar_type(sema, family.result, is_wide, loc)? {
        Some(ty) => ty,
        None if sema.types.size(first) == size => first,
        None => sema.types.vector_of(Type::basic(Class::LongLong), size / 8),
    };
    features::pass_on_need(sema, family.needs(is_wide));
    let operands = sema.body.add_list(operands);
    let slot = family.result.is_vector().then(|| sema.new_slot(ty));
    Ok(sema.add(ExprKind::Instruction(Instruction { id, is_wide, operands, slot }), ty, loc))
}

/// `None` for a vector.
fn scalar_type(sema: &mut Sema, shape: Shape, is_wide: bool, loc: Loc) -> Parsed<Option<Type>> {
    Ok(Some(match shape {
        Shape::Vector | Shape::Xmm | Shape::Ymm => return Ok(None),
        _ if shape.size(is_wide) > sema.model.word.size() => {
            return sema.fail(loc, "this builtin needs a 64-bit target");
        }
        Shape::Word => sema.unsigned_type(shape.size(is_wide).into()),
        Shape::Int | Shape::Char | Shape::Short | Shape::Immediate => Type::INT,
        Shape::LongLong => Type::basic(Class::LongLong),
    }))
}

/// Calls the library, unless the function in hand may use the instruction.
pub fn math(sema: &mut Sema, math: MathInstruction, name: &[u8], arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    let instructions = sema.options.target.float_instructions(sema.body.head.features);
    let sets_errno = !sema.body.head.requests.contains(Requests::NO_MATH_ERRNO);
    library_call::call_or_replace(sema, name, arguments, loc, |sema, arguments, loc| match (math, arguments) {
        (MathInstruction::MulAdd, &[left, right, addend]) if instructions.has_mul_add => {
            Some(sema.intrinsic(Intrinsic::MulAdd(left, right, addend), sema.ty(addend).unqualified(), loc))
        }
        (MathInstruction::Round(op), &[operand]) if instructions.has_rounding => Some(sema.unary(op, operand, loc)),
        (MathInstruction::RoundToInteger(class), &[operand]) if !sets_errno => {
            let rounded = nearest_integer(sema, operand, instructions, loc)?;
            Some(sema.convert(rounded, Type::basic(class)))
        }
        (MathInstruction::SquareRoot, &[operand]) if !sets_errno => {
            let has_instruction = match sema.model.machine_type(sema.class(operand)) {
                ir::Type::F80 => true,
                ir::Type::F128 => false,
                _ => instructions.has_square_root,
            };
            has_instruction.then(|| sema.unary(UnaryOp::SquareRoot, operand, loc))
        }
        _ => None,
    })
}

/// The value in the current rounding mode, as an integer or still as a float, if that takes one instruction.
fn nearest_integer(sema: &mut Sema, operand: ExprId, instructions: FloatInstructions, loc: Loc) -> Option<ExprId> {
    let Some([for_float, for_double]) = instructions.rounding_conversions else {
        let round = UnaryOp::Round(Rounding::CurrentInexact);
        return instructions.has_rounding.then(|| sema.unary(round, operand, loc));
    };
    let id = IntrinsicId::named(if sema.class(operand) == Class::Float { for_float } else { for_double })?;
    let operands = sema.body.add_list(vec![operand]);
    let instruction = Instruction { id, is_wide: false, operands, slot: None };
    Some(sema.add(ExprKind::Instruction(instruction), Type::basic(Class::LongLong), loc))
}
