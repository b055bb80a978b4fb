//! The attribute `target_clones`: a function is compiled once for each of some processors, and becomes an indirect
//! function whose resolver picks the best of them when the program is loaded.

use crate::diag::{self, Loc};
use crate::front::attributes::{Marks, can_choose_clones};
use crate::front::builtins::Form;
use crate::front::names::Name;
use crate::front::sema::gnu::{always_inline, features};
use crate::front::sema::symbol::{Origin, State};
use crate::front::sema::{Parsed, Sema, builtin, recorder};
use crate::front::tree::{ExprId, ExprKind, Head, Stmt};
use crate::front::types::Type;
use crate::ir::{self, SymbolId};
use crate::target::Features;

/// What a clone can be for, from the least preferred to the most, in gcc's order. Each is also the name of its test.
const TARGETS: &str = "default mmx sse sse2 sse3 ssse3 sse4a sse4.1 sse4.2 popcnt arch=x86-64-v2 aes pclmul avx bmi \
    fma4 xop fma bmi2 avx2 arch=x86-64-v3 avx512f arch=x86-64-v4";

/// The targets in a list, from the least preferred to the most.
fn ranked(sema: &Sema, list: Name) -> Vec<&'static str> {
    let list = diag::text(sema.pp.names.bytes(list));
    TARGETS.split(' ').filter(|known| Features::parts(&list).any(|part| part == *known)).collect()
}

pub fn check_targets(sema: &mut Sema, list: Name, loc: Loc) -> Parsed<()> {
    if !can_choose_clones(sema.options.target) {
        return sema.fail(loc, "'target_clones' is for x86 with glibc");
    }
    let known = ranked(sema, list);
    let text = sema.pp.names.show(list).into_owned();
    if let Some(other) = Features::parts(&text).find(|part| !known.contains(part)) {
        return sema.fail(loc, format!("tc cannot make a clone for the target '{other}'"));
    }
    if !known.contains(&"default") {
        return sema.fail(loc, "one of the targets must be 'default'");
    }
    Ok(())
}

/// Before the function's body, whose calls of itself go through the resolver's choice too.
#[inline]
pub fn start_definition(sema: &mut Sema, function: SymbolId) {
    let attributes = &mut sema.symbols[function].attributes;
    if attributes.clones != Name::NONE {
        attributes.marks |= Marks::INDIRECT_FUNCTION;
        attributes.marks -= Marks::ALWAYS_INLINE | Marks::INLINE;
    }
}

/// Hands over the function that was just read once for each target, and then its resolver.
pub fn define(sema: &mut Sema, function: SymbolId) -> Parsed<()> {
    let loc = sema.body.head.loc;
    if sema.body.labels.iter().any(|label| label.symbol.is_some()) {
        return sema.fail(loc, "a function that takes the address of a label cannot have clones");
    }
    let usual_features = sema.body.head.features;
    let mut clones = Vec::new();
    for target in ranked(sema, sema.symbols[function].attributes.clones) {
        let mut features = features::changed_by(sema, usual_features, target.as_bytes(), loc)?;
        // The body may already rely on these.
        features.extensions |= usual_features.extensions;
        let suffix = target.replace(['.', '=', '-'], "_");
        let clone = helper_of(sema, function, &suffix, sema.symbols[function].ty);
        sema.symbols[clone].attributes = sema.symbols[function].attributes.copied();
        sema.symbols[clone].attributes.features = Some(features);
        sema.symbols[clone].attributes.constructor = None;
        sema.symbols[clone].attributes.destructor = None;
        sema.body.head.symbol = clone;
        sema.body.head.features = features;
        if !clones.is_empty() {
            recorder::repeat_function(sema);
        }
        always_inline::emit_or_wait(sema);
        clones.push((target, clone));
    }
    let ty = sema.type_from_text("void *(void)", &[], loc)?;
    let resolver = helper_of(sema, function, "resolver", ty);
    sema.symbols[function].attributes.alias = Some(sema.symbols[resolver].name);
    sema.symbols[function].state = State::Declared;
    define_resolver(sema, resolver, &clones, loc)
}

/// A new `static` function, named as gcc names it.
fn helper_of(sema: &mut Sema, function: SymbolId, suffix: &str, ty: Type) -> SymbolId {
    let name = [sema.pp.names.bytes(sema.symbols[function].name), b".", suffix.as_bytes()].concat();
    let name = sema.pp.names.intern(&name);
    let symbol = sema.linked_or_assumed(name, ty, sema.body.head.loc);
    sema.symbols[symbol].origin = Origin::Internal;
    sema.symbols[symbol].state = State::Defined;
    symbol
}

/// It runs before the C library is ready, so it has no canary and calls no tracer.
fn define_resolver(sema: &mut Sema, resolver: SymbolId, clones: &[(&str, SymbolId)], loc: Loc) -> Parsed<()> {
    sema.forget_nodes();
    sema.symbols[resolver].attributes.marks |= Marks::UNPROFILED;
    let pointer = sema.void_pointer();
    let address_of = |sema: &mut Sema, clone: SymbolId| -> ExprId {
        let function = sema.global(clone, sema.symbols[clone].ty, loc);
        sema.address_as(function, pointer, loc)
    };
    let start = sema.template("() __builtin_cpu_init()", &[], &[], loc)?;
    let mut best = address_of(sema, clones[0].1);
    for &(target, clone) in &clones[1..] {
        let condition = builtin::processor_test(sema, Form::CpuSupports, target.trim_start_matches("arch="), loc)?;
        let then = address_of(sema, clone);
        best = sema.add(ExprKind::Conditional { condition, then, otherwise: best }, pointer, loc);
    }
    let value = Some(sema.after(vec![start], best));
    let root = Some(sema.add_statement(Stmt::Return { value, from: None }));
    let signature = ir::Signature { result: sema.passing(pointer), ..ir::Signature::default() };
    sema.body.head =
        Head { symbol: resolver, loc, root, signature, features: sema.options.features, ..Head::default() };
    always_inline::emit_or_wait(sema);
    Ok(())
}
