//! Checks the calls of the intrinsics of [`<arm_neon.h>`](crate::target::neon).

use hashbrown::HashMap;

use crate::diag::Loc;
use crate::front::sema::conversion::Purpose;
use crate::front::sema::scope::Meaning;
use crate::front::sema::{Parsed, Sema};
use crate::front::token::Word;
use crate::front::tree::{ExprId, ExprKind, NeonCall};
use crate::front::types::{Class, Qualifiers, Type};
use crate::id::Id;
use crate::ir::Sign;
use crate::ir::constant::Bits;
use crate::target::neon::{Element, IntrinsicId, Kind, Operand};

/// The header's types of vectors and of arrays of them. Empty until it is included.
pub type Types = HashMap<Operand, Type>;

/// Carries out the pragma that ends the header. `None` if a type is missing.
pub fn enable(sema: &mut Sema) -> Option<()> {
    let with_type = |(operand, name): (Operand, String)| {
        let name = sema.pp.names.intern(name.as_bytes());
        let binding = sema.scopes.bindings[sema.pp.names[name].ordinary?.index()];
        let (vector, count) = operand.vectors()?;
        let is_complete_type = binding.meaning == Meaning::Typedef && sema.types.is_complete(binding.ty);
        let fits = is_complete_type && sema.types.size(binding.ty) == u64::from(vector.size * count);
        (fits && !binding.ty.class().is_scalar()).then_some((operand, binding.ty))
    };
    sema.pragmas.neon = Operand::typedefs().map(with_type).collect::<Option<_>>()?;
    Some(())
}

/// The intrinsic that an undeclared name stands for.
pub fn named(sema: &Sema, word: Word) -> Option<IntrinsicId> {
    if sema.pragmas.neon.is_empty() { None } else { IntrinsicId::named(sema.pp.names.bytes(word.name)) }
}

pub fn call(sema: &mut Sema, id: IntrinsicId, arguments: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    let intrinsic = id.get();
    let count = intrinsic.parameters.len();
    if arguments.len() != count {
        return sema.fail(loc, format!("this intrinsic takes {count} argument{}", if count == 1 { "" } else { "s" }));
    }
    let mut operands = Vec::new();
    for (number, (&argument, &parameter)) in (1..).zip(arguments.iter().zip(&intrinsic.parameters)) {
        let ty = type_of(sema, parameter);
        let operand = sema.assignable(argument, ty, Purpose::Argument(number))?;
        // As in gcc, it may become a constant later, when its function is inlined.
        if let Operand::Constant { least, most } = parameter
            && sema.body.constant(operand).is_some_and(|bits| !(Bits::from(least)..=most.into()).contains(&bits))
        {
            return sema.fail(sema.loc(argument), format!("a constant from {least} to {most} is needed here"));
        }
        operands.push(operand);
    }
    let ty = type_of(sema, intrinsic.result);
    let operands = sema.body.add_list(operands);
    let slot = intrinsic.result.vectors().map(|_| sema.new_slot(ty));
    Ok(sema.add(ExprKind::Neon(NeonCall { intrinsic: id, operands, slot }), ty, loc))
}

fn type_of(sema: &mut Sema, operand: Operand) -> Type {
    match operand {
        Operand::Void => Type::VOID,
        Operand::Constant { .. } => Type::INT,
        Operand::Scalar(element) => scalar_type(sema, element),
        Operand::Pointer { to, is_const } => {
            let qualifiers = if is_const { Qualifiers::CONST } else { Qualifiers::empty() };
            let pointee = scalar_type(sema, to).with(qualifiers);
            sema.types.pointer_to(pointee)
        }
        Operand::Vector(_) | Operand::Array(..) => sema.pragmas.neon[&operand],
    }
}

fn scalar_type(sema: &Sema, Element { kind, size }: Element) -> Type {
    let sign = match kind {
        Kind::Float => return Type::basic(if size == 4 { Class::Float } else { Class::Double }),
        Kind::Signed => Sign::Signed,
        Kind::Unsigned | Kind::Polynomial => Sign::Unsigned,
    };
    Type::basic(sema.model.integer_class(size.into(), sign).expect("AArch64 has integers of each size"))
}
