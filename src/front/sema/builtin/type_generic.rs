//! `__builtin_tgmath(functions, arguments)`, on which glibc builds its `<tgmath.h>` (C17 7.25).
//!
//! The parameters whose types differ among the functions are *generic*. The arguments for those choose the function.

use crate::diag::Loc;
use crate::front::sema::call::Arguments;
use crate::front::sema::{Parsed, Sema};
use crate::front::tree::ExprId;
use crate::front::types::{Class, Type};

struct Candidate {
    function: ExprId,
    result: Type,
    parameters: Vec<Type>,
}

fn candidate(sema: &Sema, function: ExprId) -> Option<Candidate> {
    let own = sema.ty(function);
    let ty =
        Some(if own.is(Class::Pointer) { sema.types.base(own) } else { own }).filter(|it| it.is(Class::Function))?;
    let parameters = sema.types.parameters(sema.types.signature(ty)).to_vec();
    Some(Candidate { function, result: sema.types.base(ty), parameters })
}

fn real_part(sema: &Sema, ty: Type) -> Type {
    if ty.is(Class::Complex) { sema.types.base(ty) } else { ty.unqualified() }
}

pub fn call(sema: &mut Sema, operands: &[ExprId], loc: Loc) -> Parsed<ExprId> {
    let count = operands.first().and_then(|&first| candidate(sema, first)).map_or(0, |first| first.parameters.len());
    let (functions, arguments) = operands.split_at(operands.len().saturating_sub(count));
    let candidates = functions.iter().map(|&it| candidate(sema, it).filter(|it| it.parameters.len() == count));
    let Some(candidates) = candidates.collect::<Option<Vec<_>>>().filter(|all| all.len() >= 2) else {
        return sema.fail(loc, "this builtin takes two or more like functions, and then their arguments");
    };
    let differs = |index: &usize| {
        candidates.iter().any(|it| !sema.types.compatible(it.parameters[*index], candidates[0].parameters[*index]))
    };
    let generic: Vec<usize> = (0..count).filter(differs).collect();
    let types: Vec<Type> = generic.iter().map(|&index| sema.ty(arguments[index])).collect();
    if types.is_empty() || !types.iter().all(|ty| real_part(sema, *ty).class().is_real()) {
        return sema.fail(loc, "these functions need arguments of real or complex types");
    }
    let takes_complex = |it: &Candidate| it.parameters[generic[0]].is(Class::Complex);
    let is_complex = types.iter().any(|ty| ty.is(Class::Complex)) || candidates.iter().all(takes_complex);
    // Functions such as `f32addf64` round to one type, and count an integer as a `_Float64` (C23 H.13).
    let result = candidates[0].result;
    let is_narrowing =
        result.class().is_floating() && candidates.iter().all(|it| sema.types.compatible(it.result, result));
    let for_integers = match Type::named(b"_Float64") {
        Some(sized) if is_narrowing && result.name().is_some() => sized,
        _ => Type::basic(Class::Double),
    };
    let floating =
        types.iter().map(|&ty| real_part(sema, ty)).map(|ty| if ty.class().is_floating() { ty } else { for_integers });
    let wanted = floating.reduce(|a, b| sema.types.common(a, b)).expect("there is a generic argument");
    let own_type = |it: &Candidate| real_part(sema, it.parameters[generic[0]]);
    let mut fitting = candidates.iter().filter(|it| takes_complex(it) == is_complex);
    let exact = fitting.clone().find(|it| sema.types.compatible(own_type(it), wanted));
    let alike = fitting.clone().find(|it| own_type(it).class() == wanted.class());
    let wider = fitting.find(|it| is_narrowing && own_type(it).class() >= wanted.class());
    match exact.or(wider).or(alike) {
        Some(chosen) => sema.call_with(chosen.function, Arguments::from_slice(arguments), loc),
        None => sema.fail(loc, format!("none of these functions is for {}", sema.show(wanted))),
    }
}
