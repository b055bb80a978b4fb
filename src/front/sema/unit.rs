//! The end of a translation unit: settles each symbol's name and binding, and which definitions are emitted.

use std::sync::Arc;

use hashbrown::HashMap;

use super::builtin::object_size;
use super::gnu::{always_inline, pinned, versions};
use super::symbol::InlineStatic;
use super::symbol::{Entity, Origin, State};
use super::{Sema, recorder};
use crate::diag::Warning;
use crate::front::attributes::Marks;
use crate::front::builtins::library::library_signature;
use crate::front::names::Name;
use crate::front::tree::Body;
use crate::front::types::{Class, Length};
use crate::front::{Definition, Unit, lint};
use crate::id::Id;
use crate::ir::{self, Effects, Hints, Inlining, Linkage, SymbolId, SymbolKind, Visibility};

/// A symbol that is another name for `target`.
struct Alias {
    symbol: SymbolId,
    target: SymbolId,
}

pub fn finish(sema: &mut Sema) -> Unit {
    always_inline::emit_waiting(sema);
    apply_pragmas(sema);
    versions::add_aliases(sema);
    let mut aliases = Vec::new();
    for symbol in (0..sema.symbols.entities.len()).map(SymbolId::new) {
        if sema.symbols[symbol].state == State::Tentative {
            define_tentative(sema, symbol);
        }
        if let Some(name) = sema.symbols[symbol].attributes.alias
            && let Some(target) = alias_target(sema, symbol, name)
        {
            aliases.push(Alias { symbol, target });
        }
    }
    check_inline_statics(sema);
    pinned::release_unneeded(sema);
    for symbol in (0..sema.symbols.entities.len()).map(SymbolId::new) {
        if sema.symbols[symbol].origin == Origin::Internal {
            sema.report(lint::check_unused_entity(sema, symbol));
        }
    }
    let bodies = std::mem::take(&mut sema.symbols.inline_bodies);
    let on_demand = bodies.into_iter().filter_map(|body| settle_inline(sema, body, &mut aliases)).collect();

    let inline_copies = inline_copies(sema);

    let entities = sema.symbols.entities.iter().enumerate();
    let mut symbols: Vec<_> = entities.map(|(index, entity)| symbol_for(sema, index, entity)).collect();
    for Alias { symbol: alias, target } in aliases {
        // A weak reference to something that is not defined here is just another way to say its name.
        if sema.symbols[target].is_here() {
            symbols[alias].alias_of = Some(target)
        } else {
            symbols[alias] = symbols[target].clone()
        }
    }
    let debug = recorder::Recorder::new(sema).finish_notes();
    let data = std::mem::take(&mut sema.symbols.data);
    let anchors = std::mem::take(&mut sema.symbols.anchors);
    let late_registers = if sema.symbols.has_late_register { sema.body.reserved_registers.clone() } else { Vec::new() };
    Unit { module: ir::Module { symbols, data, debug, anchors }, on_demand, inline_copies, late_registers }
}

/// It leaves out the library's functions, whose `__builtin_` names must reach the external definitions.
fn inline_copies(sema: &Sema) -> HashMap<SymbolId, SymbolId> {
    let mut copies = HashMap::new();
    for (index, entity) in sema.symbols.entities.iter().enumerate() {
        if let Some(copy) = entity.inline_copy
            && entity.is_referenced
            && !entity.is_here()
            && library_signature(sema.pp.names.bytes(entity.name)).is_none()
        {
            copies.insert(SymbolId::new(index), copy);
        }
    }
    copies
}

fn apply_pragmas(sema: &mut Sema) {
    for (name, new) in std::mem::take(&mut sema.pragmas.renamed) {
        if let Some(symbol) = sema.linked(name) {
            sema.symbols[symbol].asm_name.get_or_insert(new);
        }
    }
    for (symbol, target) in std::mem::take(&mut sema.pragmas.aliases) {
        let ty = sema.linked(target).map(|target| sema.symbols[target].ty);
        let alias = sema.entity(symbol);
        alias.ty = ty.filter(|_| alias.state == State::Assumed).unwrap_or(alias.ty);
        alias.attributes.alias = Some(target);
    }
}

/// C17 6.9.2
fn define_tentative(sema: &mut Sema, symbol: SymbolId) {
    let &mut Entity { name, loc, mut ty, .. } = sema.entity(symbol);
    if ty.is(Class::Array) && sema.types.length(ty) == Length::Unknown {
        sema.warn(Warning::Unnamed, loc, format!("the array {} is taken to have one element", sema.quote(name)));
        ty = sema.types.array_of(sema.types.base(ty), Length::Known(1));
    } else if !sema.types.is_complete(ty) {
        sema.incomplete(loc, &format!("{} has", sema.quote(name)), ty);
    }
    let has_common_symbols = sema.options.has_common_symbols;
    let entity = sema.entity(symbol);
    if entity.attributes.alias.is_some() {
        return;
    }
    let marks = entity.attributes.marks;
    let is_common = (marks.contains(Marks::COMMON) || has_common_symbols)
        && !marks.intersects(Marks::NOT_COMMON | Marks::WEAK)
        && (entity.origin == Origin::External && entity.attributes.section.is_none() && !entity.is_thread_local);
    entity.ty = ty;
    sema.define_object(symbol, sema.types.size(ty), Vec::new());
    sema.symbols[symbol].attributes.marks.set(Marks::COMMON, is_common);
}

/// What `alias`, `weakref` or `ifunc` names. Only `weakref` may name something that is not defined here.
fn alias_target(sema: &mut Sema, alias: SymbolId, name: Name) -> Option<SymbolId> {
    let &mut Entity { ty, loc, attributes, .. } = sema.entity(alias);
    let is_renamed =
        |entity: &Entity| entity.asm_name == Some(name) && (entity.state != State::Declared || entity.is_here());
    let renamed = sema.symbols.entities.iter().position(is_renamed).map(SymbolId::new);
    let symbol = renamed.unwrap_or_else(|| sema.linked_or_assumed(name, ty, loc));
    let target = sema.entity(symbol);
    if matches!(target.state, State::Assumed | State::Declared) && target.attributes.alias.is_none() {
        if !attributes.marks.contains(Marks::WEAK_REFERENCE) {
            sema.error(loc, format!("this is an alias of {}, which is not defined in this file", sema.quote(name)));
            return None;
        }
        if !target.is_referenced {
            target.attributes.marks |= Marks::WEAK;
        }
    }
    target.is_referenced = true;
    target.is_needed = true;
    Some(symbol)
}

/// Emits or drops an inline function, or returns it if that depends on whether it is used (C17 6.7.4).
fn settle_inline(sema: &mut Sema, mut body: Arc<Body>, aliases: &mut Vec<Alias>) -> Option<Arc<Body>> {
    let entity = sema.entity(body.head.symbol);
    let attributes = entity.attributes;
    let is_wanted = match entity.origin {
        Origin::External => entity.needs_external_definition,
        _ => attributes.marks.contains(Marks::USED) || attributes.constructor.or(attributes.destructor).is_some(),
    };
    if is_wanted {
        if let Some(copy) = entity.inline_copy {
            aliases.push(Alias { symbol: copy, target: body.head.symbol });
        }
        sema.emit(Definition::Function(&body));
        return None;
    }
    if entity.origin == Origin::External {
        entity.state = State::Declared;
        let copy = entity.inline_copy?;
        Arc::make_mut(&mut body).head.symbol = copy;
    }
    Some(body)
}

fn symbol_for(sema: &Sema, index: usize, entity: &Entity) -> ir::Symbol {
    let attributes = &entity.attributes;
    let is_here = entity.is_here();
    if !is_here && !entity.is_referenced {
        return ir::Symbol::default();
    }
    let text = |name: Name| Arc::<[u8]>::from(sema.pp.names.bytes(name));
    let name = match (entity.asm_name, entity.origin) {
        (Some(name), _) => Some(text(name)),
        (_, Origin::External | Origin::Internal) => Some(text(entity.name)),
        (_, Origin::Block) => Some([sema.pp.names.bytes(entity.name), format!(".{index}").as_bytes()].concat().into()),
        _ => None,
    };
    let linkage = match entity.origin {
        Origin::External if entity.is_weak() => Linkage::Weak,
        Origin::External if attributes.marks.contains(Marks::COMMON) && is_here => Linkage::Common,
        Origin::External => Linkage::External,
        Origin::Internal if !is_here => Linkage::External,
        _ => Linkage::Internal,
    };
    let is_exported = is_here && linkage != Linkage::Internal;
    ir::Symbol {
        name,
        loc: entity.loc,
        kind: symbol_kind(entity),
        linkage,
        visibility: attributes.visibility.unwrap_or(if is_exported {
            sema.options.visibility
        } else {
            Visibility::Default
        }),
        section: attributes.section.map(text),
        is_retained: attributes.marks.contains(Marks::RETAINED),
        align: placement_align(sema, entity),
        alias_of: None,
        constructor: attributes.constructor.filter(|_| is_here),
        destructor: attributes.destructor.filter(|_| is_here),
        hints: Hints {
            complaint: attributes.complaint.map(|complaint| (text(complaint.message), complaint.is_error)),
            size: object_size::declared_size(sema, entity.ty),
            ..hints(entity)
        },
    }
}

fn placement_align(sema: &Sema, entity: &Entity) -> u32 {
    let ty = entity.ty;
    let is_named = entity.name != Name::NONE;
    match entity.attributes.align {
        0 if ty.is(Class::Function) => 0,
        // Objects that a program gathers in a section of its own must follow each other without gaps.
        0 if entity.attributes.section.is_some() => sema.types.align(ty),
        0 if is_named => sema.types.variable_align(ty),
        0 => sema.types.preferred_align(ty),
        align => align,
    }
}

/// An inline definition must not depend on what each file has its own copy of (C17 6.7.4p3).
fn check_inline_statics(sema: &mut Sema) {
    for InlineStatic { function, name, loc } in std::mem::take(&mut sema.symbols.inline_statics) {
        let entity = &sema.symbols[function];
        if !entity.needs_external_definition {
            let name = sema.quote(name);
            let function = sema.quote(entity.name);
            sema.warn(Warning::Violation, loc, format!("{name} is static, but the inline function {function} is not"));
        }
    }
}

fn hints(entity: &Entity) -> Hints {
    let has = |mark| entity.attributes.marks.contains(mark);
    let choices = [
        (Marks::NEVER_INLINE, Inlining::Never),
        (Marks::ALWAYS_INLINE, Inlining::Always),
        (Marks::INLINE, Inlining::Wanted),
    ];
    let size_arguments: Vec<_> = entity.attributes.size_arguments.iter().filter_map(|it| it.checked_sub(1)).collect();
    Hints {
        inlining: choices.into_iter().find(|&(flag, _)| has(flag)).map_or(Inlining::Allowed, |(_, choice)| choice),
        effects: if has(Marks::PURE) && !has(Marks::NO_RETURN) { Effects::Reads } else { Effects::Any },
        is_cold: has(Marks::COLD),
        is_unprofiled: has(Marks::UNPROFILED),
        // Its parameters must keep their places.
        is_opaque: has(Marks::OPAQUE) || !size_arguments.is_empty(),
        size: None,
        size_arguments,
        is_used: has(Marks::USED) || (entity.attributes.section.is_some() && !entity.ty.is(Class::Function)),
        complaint: None,
    }
}

fn symbol_kind(entity: &Entity) -> SymbolKind {
    match entity.origin {
        Origin::Label => SymbolKind::Label,
        _ if entity.attributes.marks.contains(Marks::INDIRECT_FUNCTION) => SymbolKind::IndirectFunction,
        _ if entity.ty.is(Class::Function) => SymbolKind::Function,
        _ if entity.is_thread_local => SymbolKind::ThreadLocal,
        _ => SymbolKind::Object,
    }
}
