//! The attribute `target` and `#pragma GCC target`, which change what a function may use of the processor.

use crate::diag::{self, Loc};
use crate::front::attributes::Marks;
use crate::front::names::Name;
use crate::front::pp::pragma_strings;
use crate::front::sema::symbol::{Origin, State};
use crate::front::sema::{Parsed, Sema};
use crate::front::tree::ExprId;
use crate::front::types::Class;
use crate::ir::SymbolId;
use crate::target::Features;
use crate::target::x86::{Extensions, VectorRegisters};

/// Those of a function that is declared here without the attribute.
pub fn in_force(sema: &Sema) -> Features {
    sema.pragmas.features.unwrap_or(sema.options.features)
}

/// Takes the whole text of the pragma. It holds until `pop_options` or `reset_options`.
pub fn target_pragma(sema: &mut Sema, text: &[u8], loc: Loc) {
    for list in pragma_strings(text) {
        if let Ok(features) = changed_by(sema, in_force(sema), list, loc) {
            sema.pragmas.features = Some(features);
        }
    }
}

pub fn changed_by(sema: &mut Sema, mut features: Features, list: &[u8], loc: Loc) -> Parsed<Features> {
    for part in Features::parts(&diag::text(list)) {
        let Some(changed) = features.changed(part, sema.options.target) else {
            return sema.fail(loc, format!("tc does not support the target '{part}'"));
        };
        features = changed;
    }
    Ok(features)
}

/// Settles the features of a function whose definition starts here.
pub fn for_function(sema: &mut Sema, function: SymbolId) -> Features {
    let current = in_force(sema);
    *sema.symbols[function].attributes.features.get_or_insert(current)
}

/// The extensions that an `always_inline` function asks for beyond those of the flags, and that the function being
/// defined lacks.
pub fn missing_for(sema: &mut Sema, callee: ExprId) -> Extensions {
    let stated = sema.named_entity(callee).and_then(|entity| entity.attributes.features).unwrap_or_default();
    pass_on_need(sema, stated.extensions - sema.options.features.extensions)
}

/// Gives those of the `needed` extensions that the function being defined lacks. If it is `always_inline`, it takes
/// them on instead, and so passes the need to its own callers.
pub fn pass_on_need(sema: &mut Sema, needed: Extensions) -> Extensions {
    let missing = needed - sema.body.head.features.extensions;
    if missing.is_empty() || sema.function.name == Name::NONE {
        return missing;
    }
    let caller = &mut sema.symbols[sema.body.head.symbol].attributes;
    match &mut caller.features {
        Some(features) if caller.marks.contains(Marks::ALWAYS_INLINE) => {
            features.extensions |= missing.with_foundations();
            sema.body.head.features.extensions |= missing.with_foundations();
            Extensions::empty()
        }
        _ => missing,
    }
}

/// The registers in which the function being defined takes vectors.
pub fn own_vector_registers(sema: &Sema) -> VectorRegisters {
    passing_registers(sema, sema.body.head.features, sema.symbols[sema.body.head.symbol].origin)
}

/// Those in which a call passes them. As in gcc, the caller's features count if the callee's are not known.
#[inline]
pub fn vector_registers_for(sema: &Sema, callee: ExprId) -> VectorRegisters {
    let callers = sema.body.head.features;
    let Some(callee) = sema.named_entity(callee).filter(|entity| entity.ty.is(Class::Function)) else {
        return passing_registers(sema, callers, Origin::External);
    };
    let is_known = callee.state == State::Defined || callee.origin != Origin::External;
    let stated = callee.attributes.features.filter(|_| is_known);
    passing_registers(sema, stated.unwrap_or(callers), callee.origin)
}

/// tc can pass vectors in the registers that it computes in. It refuses to in the others, and so leaves those out where
/// no other compiler's code can take part.
#[inline]
fn passing_registers(sema: &Sema, features: Features, origin: Origin) -> VectorRegisters {
    match origin {
        Origin::External => features.vector_registers,
        _ if sema.model.vectors(features).is_none() => VectorRegisters::empty(),
        _ => features.vector_registers - VectorRegisters::MMX,
    }
}
