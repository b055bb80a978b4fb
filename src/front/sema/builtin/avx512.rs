//! Checks the calls of the intrinsics of [AVX-512](crate::target::avx512).

use crate::diag::Loc;
use crate::front::sema::conversion::Purpose;
use crate::front::sema::gnu::features;
use crate::front::sema::{Parsed, Sema};
use crate::front::token::Word;
use crate::front::tree::{Avx512Call, ExprId, ExprKind};
use crate::front::types::{Class, Qualifiers, Type};
use crate::target::avx512::{Element, IntrinsicId, Kind, Operand, Recipe};

/// The intrinsic that an undeclared name stands for.
pub fn named(sema: &Sema, word: Word) -> Option<IntrinsicId> {
    if sema.pragmas.knows_avx512 { IntrinsicId::named(sema.pp.names.bytes(word.name)) } else { None }
}

pub fn call(sema: &mut Sema, id: IntrinsicId, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    let intrinsic = id.get();
    let count = intrinsic.parameters.len();
    if arguments.len() != count {
        return sema.fail(loc, format!("this intrinsic takes {count} argument{}", if count == 1 { "" } else { "s" }));
    }
    let exceeds_word = |it: &Operand| matches!(it, Operand::Scalar(it) if u32::from(it.size) > sema.model.word.size());
    if matches!(intrinsic.recipe, Recipe::Instruction(_))
        && intrinsic.parameters.iter().chain([&intrinsic.result]).any(exceeds_word)
    {
        return sema.fail(loc, "this intrinsic needs a 64-bit target");
    }
    let mut operands = Vec::new();
    for (number, (&argument, &parameter)) in (1..).zip(arguments.iter().zip(&intrinsic.parameters)) {
        let ty = type_of(sema, parameter);
        let operand = sema.assignable(argument, ty, Purpose::Argument(number))?;
        operands.push(if ty.class().is_scalar() { sema.convert(operand, ty) } else { operand });
    }
    features::pass_on_need(sema, intrinsic.needs);
    let ty = type_of(sema, intrinsic.result);
    if let Recipe::Line(line) = intrinsic.recipe {
        // This node only lets lowering check the extensions.
        let check = node(sema, id, Vec::new(), Type::VOID, loc);
        let value = sema.template(line, &[], &operands, loc)?;
        let value = sema.quietly_if(true, |sema| sema.cast(value, ty, loc))?;
        return Ok(sema.after(vec![check], value));
    }
    Ok(node(sema, id, operands, ty, loc))
}

fn node(sema: &mut Sema, intrinsic: IntrinsicId, operands: Vec<ExprId>, ty: Type, loc: Loc) -> ExprId {
    let operands = sema.body.add_list(operands);
    let slot = ty.is(Class::Vector).then(|| sema.new_slot(ty));
    sema.add(ExprKind::Avx512(Avx512Call { intrinsic, operands, slot }), ty, loc)
}

fn type_of(sema: &mut Sema, operand: Operand) -> Type {
    match operand {
        Operand::Void => Type::VOID,
        Operand::Vector { element, size } => sema.types.vector_of(scalar_type(element), (size / element.size).into()),
        Operand::Scalar(element) => scalar_type(element),
        Operand::WriteMask(size) | Operand::Mask(size) => scalar_type(Element { kind: Kind::Unsigned, size }),
        Operand::Pointer { to, is_const } => {
            let qualifiers = if is_const { Qualifiers::CONST } else { Qualifiers::empty() };
            sema.types.pointer_to(to.map_or(Type::VOID, scalar_type).with(qualifiers))
        }
        Operand::Immediate | Operand::MantissaSign | Operand::Count | Operand::Rounding | Operand::Exceptions => {
            Type::INT
        }
    }
}

/// Intel's integers of 8 bytes are `long long`s, even where a `long` has that size.
fn scalar_type(Element { kind, size }: Element) -> Type {
    use Class::*;
    Type::basic(match kind {
        Kind::Packed | Kind::Single if size == 4 => Float,
        Kind::Packed | Kind::Single => Double,
        Kind::Signed => [Char, Short, Int, LongLong][size.ilog2() as usize],
        Kind::Unsigned => [UnsignedChar, UnsignedShort, UnsignedInt, UnsignedLongLong][size.ilog2() as usize],
    })
}
