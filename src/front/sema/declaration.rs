//! What declarations declare (C17 6.7): types, static objects, and automatic variables.

use super::call::Arguments;
use super::declarator::Declarator;
use super::function::UnsetVariable;
use super::gnu::exceptions;
use super::gnu::pinned::PinnedStatic;
use super::gnu::{nested, preset, register};
use super::jump::{self, GuardKind};
use super::scope::Meaning;
use super::specifier::{self, Specifiers, Storage, TypeSource};
use super::symbol::InlineStatic;
use super::symbol::{Origin, State};
use super::{Parsed, Sema, recorder};
use crate::diag::{Loc, Warning};
use crate::front::Standard;
use crate::front::attributes::Marks;
use crate::front::names::Name;
use crate::front::tree::{ExprId, Intrinsic, Stmt};
use crate::front::types::{Class, Qualifiers, Type};
use crate::ir::{SlotId, SymbolId};

/// What a declarator has declared, as far as its initializer is concerned.
pub enum Object {
    /// It can have no initializer.
    None,
    /// Or a function.
    Static(SymbolId),
    Automatic(SlotId),
    /// The slot is to hold the array's address.
    VariableArray(SlotId),
}

/// Adds the statements that compute the sizes of the variable-length array types just read.
#[inline]
pub fn compute_sizes(sema: &mut Sema, first: usize) {
    for index in first..sema.size_computations.len() {
        sema.push_statement(Stmt::Expr(sema.size_computations[index]));
    }
    sema.size_computations.truncate(first);
}

/// C17 6.7p2
pub fn check_empty_declaration(sema: &mut Sema, specifiers: &Specifiers) {
    let has_storage = specifiers.storage != Storage::None || !specifiers.ty.qualifiers().is_empty();
    if specifiers.is_tagged && has_storage {
        sema.warn(
            Warning::Unnamed,
            specifiers.loc,
            "this declares no name, so its storage class or qualifier has no effect",
        );
    } else if !specifiers.is_tagged && (has_storage || specifiers.source == TypeSource::Written) {
        sema.warn(Warning::Violation, specifiers.loc, "this declares nothing");
    }
}

/// The constraints on what specifiers and a declarator may say together.
#[inline]
pub fn check_declarator(
    sema: &mut Sema,
    specifiers: &Specifiers,
    declarator: &Declarator,
    has_initializer: bool,
) -> Parsed<()> {
    let &Declarator { name, loc, ty, .. } = declarator;
    let storage = specifiers.storage;
    let is_file_scope = sema.scopes.is_file_scope();
    let is_function = ty.is(Class::Function);
    let other = match storage {
        Storage::Typedef => Some("a 'typedef'"),
        _ => is_function.then_some("a function"),
    };
    if sema.types.is_variably_modified(ty) {
        if is_file_scope || storage == Storage::Extern {
            return sema.fail(loc, "only a local variable or type can have a size that is not constant");
        }
        if storage == Storage::Typedef || !sema.has_variable_size(ty) {
            let nothing = sema.sequence(Vec::new(), loc);
            jump::add_guard(sema, nothing, GuardKind::VariableArray);
        }
    }
    if has_initializer && other.is_some() {
        return sema.fail(loc, "only a variable can have an initializer");
    }
    if specifiers.is_thread_local && (other.is_some() || !(is_file_scope || storage.is_static_or_extern())) {
        return sema.fail(loc, "only a variable with static storage can be thread-local");
    }
    if (specifiers.is_inline || specifiers.is_noreturn) && (!is_function || storage == Storage::Typedef) {
        sema.warn(Warning::Violation, loc, "only a function can be 'inline' or '_Noreturn'");
    }
    if declarator.has_parameters && std::mem::take(&mut sema.parameter_list.is_identifier_list) {
        sema.warn(Warning::Violation, loc, "only a function's definition can name parameters without their types");
    }
    if storage == Storage::Extern
        && has_initializer
        && is_file_scope
        && !sema.types.innermost(ty).has(Qualifiers::CONST)
    {
        sema.warn(Warning::Unnamed, loc, format!("{} is 'extern', but its initializer defines it", sema.quote(name)));
    }
    if storage == Storage::Static
        && sema.function.is_external_inline
        && !sema.types.innermost(ty).has(Qualifiers::CONST)
    {
        sema.symbols.inline_statics.push(InlineStatic { function: sema.body.head.symbol, name, loc });
    }
    specifier::check_alignas(
        sema,
        specifiers,
        ty,
        other.or((storage == Storage::Register).then_some("a 'register' variable")),
    )
}

/// Declares a declarator's name. It `has_initializer` if `=` follows; one whose type `is_deduced` has had its value.
#[inline]
pub fn declare_object(
    sema: &mut Sema,
    specifiers: &Specifiers,
    declarator: &mut Declarator,
    has_initializer: bool,
    is_deduced: bool,
) -> Parsed<Object> {
    let is_file_scope = sema.scopes.is_file_scope();
    let is_function = declarator.ty.is(Class::Function);
    let loc = declarator.loc;
    let mut storage = specifiers.storage;
    if declarator.attributes.marks.contains(Marks::CONSTEXPR) {
        if storage == Storage::Extern || !(is_deduced || has_initializer) {
            return sema.fail(loc, "a 'constexpr' object needs an initializer, and cannot be 'extern'");
        }
        declarator.ty = sema.types.qualify(declarator.ty, Qualifiers::CONST);
        storage = Storage::Static;
    }
    let specifiers = &Specifiers { storage, ..*specifiers };
    match storage {
        Storage::Typedef => type_definition(sema, declarator).map(|()| Object::None),
        Storage::Register if let Some(register) = declarator.asm_name.filter(|_| is_file_scope) => {
            register::declare_global(sema, declarator, register, has_initializer).map(|()| Object::None)
        }
        Storage::Auto if is_function && !is_file_scope => nested::declare(sema, declarator).map(|_| Object::None),
        Storage::Auto | Storage::Register if is_file_scope || is_function => {
            sema.fail(loc, "only a local variable can be 'auto' or 'register'")
        }
        Storage::Static if is_function && !is_file_scope => sema.fail(loc, "a function in a block cannot be 'static'"),
        Storage::Extern if !is_file_scope && has_initializer => {
            sema.fail(loc, "an 'extern' variable in a block cannot have an initializer")
        }
        _ if is_file_scope || is_function || storage == Storage::Extern => {
            sema.declare_linked(specifiers, declarator).map(Object::Static)
        }
        Storage::Static => declare_block_static(sema, specifiers, declarator, has_initializer).map(Object::Static),
        _ => declare_automatic(sema, storage, declarator, has_initializer),
    }
}

fn declare_block_static(
    sema: &mut Sema,
    specifiers: &Specifiers,
    declarator: &Declarator,
    has_initializer: bool,
) -> Parsed<SymbolId> {
    let &Declarator { name, loc, ty, .. } = declarator;
    if sema.has_variable_size(ty) {
        return sema.fail(loc, "the size of a static array must be constant");
    }
    let symbol = sema.new_entity(name, loc, ty, Origin::Block);
    sema.symbols[symbol].is_thread_local = specifiers.is_thread_local;
    sema.add_attributes(symbol, declarator)?;
    let is_pinned = declarator.attributes.marks.contains(Marks::USED) || declarator.attributes.section.is_some();
    if is_pinned && sema.function.is_inline && sema.function.depth == 0 {
        sema.symbols.pinned_statics.push(PinnedStatic { symbol, function: sema.body.head.symbol });
    }
    sema.declare(name, loc, ty, Meaning::Global(symbol))?;
    if !has_initializer {
        check_complete(sema, declarator)?;
    }
    Ok(symbol)
}

/// For something with static storage that has no initializer (C17 6.9.2).
pub fn note_tentative(sema: &mut Sema, symbol: SymbolId, specifiers: &Specifiers, declarator: &Declarator) {
    let entity = &mut sema.symbols[symbol];
    if specifiers.storage != Storage::Extern && !declarator.ty.is(Class::Function) && entity.state == State::Declared {
        entity.state = State::Tentative;
        sema.anchor(symbol);
    }
}

fn declare_automatic(
    sema: &mut Sema,
    storage: Storage,
    declarator: &Declarator,
    has_initializer: bool,
) -> Parsed<Object> {
    let &Declarator { name, loc, ty, ref attributes, asm_name, .. } = declarator;
    if attributes.section.or(attributes.alias).is_some() || attributes.marks.contains(Marks::WEAK) {
        return sema.fail(loc, "an automatic variable has no section or symbol, so this attribute cannot apply");
    }
    if sema.has_variable_size(ty) {
        let pointer = sema.types.pointer_to(ty);
        let slot = sema.new_slot(pointer);
        sema.keep_visible(slot);
        sema.declare(name, loc, ty, Meaning::VariableArray(slot))?;
        note_stated_alignment(sema, slot, attributes.align);
        return Ok(Object::VariableArray(slot));
    }
    let slot = sema.new_slot(ty);
    sema.body.slots[slot].align = sema.body.slots[slot].align.max(attributes.align);
    sema.keep_visible(slot);
    note_stated_alignment(sema, slot, attributes.align);
    sema.declare(name, loc, ty, Meaning::Local(slot))?;
    if !(ty.is(Class::Array) && has_initializer) {
        check_complete(sema, declarator)?;
    }
    if storage == Storage::Register {
        sema.function.registers.insert(slot, asm_name);
    } else if asm_name.is_some() {
        sema.warn(Warning::Unnamed, loc, "'asm' is ignored without 'register'");
    }
    Ok(Object::Automatic(slot))
}

/// Ends the declaration of an automatic variable that `setup` initializes. That has completed its type to `ty`.
pub fn initialize(sema: &mut Sema, slot: SlotId, declarator: &Declarator, setup: ExprId, ty: Type) -> Parsed<()> {
    sema.push_statement(Stmt::Expr(setup));
    sema.retype(declarator.name, ty);
    arrange_cleanup(sema, slot, declarator, ty)
}

/// Ends the declaration of an automatic variable that has no initializer.
pub fn leave_uninitialized(
    sema: &mut Sema,
    slot: SlotId,
    specifiers: &Specifiers,
    declarator: &Declarator,
) -> Parsed<()> {
    let &Declarator { name, loc, ty, asm_name, .. } = declarator;
    if let (Storage::Register, Some(register)) = (specifiers.storage, asm_name) {
        register::declare_unwritten(sema, slot, ty, register, loc);
        return arrange_cleanup(sema, slot, declarator, ty);
    }
    if sema.body.slots[slot].scalar.is_some() && asm_name.is_none() && sema.wants(Warning::Uninitialized) {
        sema.function.unset_variables.push(UnsetVariable { slot, name, loc });
    }
    if let Some(byte) = preset::filler(sema, declarator) {
        preset::fill_variable(sema, slot, ty, byte, loc)?;
    }
    arrange_cleanup(sema, slot, declarator, ty)
}

fn arrange_cleanup(sema: &mut Sema, slot: SlotId, declarator: &Declarator, ty: Type) -> Parsed<()> {
    let Some(function) = declarator.attributes.cleanup else { return Ok(()) };
    let variable = sema.local(slot, ty, declarator.loc);
    clean_up(sema, declarator.name, variable, function, declarator.loc)
}

/// Makes room on the stack for a variable-length array until its scope is left, and puts its address in `slot`.
pub fn allocate_array(sema: &mut Sema, slot: SlotId, declarator: &Declarator, is_cleared: bool) -> Parsed<()> {
    let &Declarator { name, loc, ty, attributes, .. } = declarator;
    let pointer = sema.types.pointer_to(ty);
    let mut setup = Vec::new();
    let top = sema.intrinsic(Intrinsic::StackSave, pointer, loc);
    let top = sema.saved(top, &mut setup);
    let size = sema.size_of(ty, loc);
    let align = sema.frame_align(ty).max(attributes.align);
    let start = sema.local(slot, pointer, loc);
    let room = sema.intrinsic(Intrinsic::Alloca { size, align }, pointer, loc);
    setup.push(sema.store(start, room, loc));
    if is_cleared {
        sema.extension_before(Standard::C23, loc, "empty initializers");
    }
    if let Some(byte) = if is_cleared { Some(0) } else { preset::filler(sema, declarator) } {
        setup.push(preset::fill_block(sema, start, byte, size, loc)?);
    }
    let setup = sema.sequence(setup, loc);
    sema.push_statement(Stmt::Expr(setup));
    let release = sema.intrinsic(Intrinsic::StackRestore(top), Type::VOID, Loc::NONE);
    jump::add_guard(sema, release, GuardKind::VariableArray);

    let Some(function) = attributes.cleanup else { return Ok(()) };
    let variable = sema.deref(start, loc);
    clean_up(sema, name, variable, function, loc)
}

fn type_definition(sema: &mut Sema, declarator: &Declarator) -> Parsed<()> {
    let &Declarator { name, loc, mut ty, attributes, .. } = declarator;
    if attributes.align != 0 {
        ty = sema.types.realigned(ty, attributes.align);
    }
    if attributes.marks.contains(Marks::TRANSPARENT_UNION) && ty.is(Class::Record) {
        let id = sema.types.record_id(ty);
        sema.types.records[id].is_transparent = true;
    }
    let ty = recorder::note_alias(sema, name, loc, ty);
    let is_same =
        |earlier: Type| sema.types.length(earlier) == sema.types.length(ty) && !sema.types.is_variably_modified(ty);
    match sema.in_innermost_scope(sema.pp.names[name].ordinary) {
        Some(earlier)
            if earlier.meaning == Meaning::Typedef && sema.types.compatible(earlier.ty, ty) && is_same(earlier.ty) =>
        {
            if attributes.align > sema.types.align(earlier.ty) {
                sema.retype(name, ty);
            }
            Ok(())
        }
        // As in gcc, a program may define a built-in type's name for itself.
        Some(earlier) if earlier.loc == Loc::NONE => {
            sema.retype(name, ty);
            Ok(())
        }
        _ => sema.declare(name, loc, ty, Meaning::Typedef).map(drop),
    }
}

fn check_complete(sema: &mut Sema, &Declarator { name, loc, ty, .. }: &Declarator) -> Parsed<()> {
    if sema.types.is_complete(ty) {
        return Ok(());
    }
    sema.bind(name, loc, Type::INT, Meaning::Undeclared);
    Err(sema.incomplete(loc, &format!("{} has", sema.quote(name)), ty))
}

fn note_stated_alignment(sema: &mut Sema, slot: SlotId, align: u32) {
    if align != 0 {
        sema.function.stated_alignments.insert(slot, align);
    }
}

/// Has `function` called with the variable's address whenever its scope is left.
fn clean_up(sema: &mut Sema, name: Name, variable: ExprId, function: ExprId, loc: Loc) -> Parsed<()> {
    sema.excuse(name, Marks::USED);
    let address = sema.address_of(variable, loc);
    let call = sema.call_with(function, Arguments::from_slice(&[address]), loc)?;
    jump::add_guard(sema, call, GuardKind::Cleanup);
    if sema.options.has_exceptions {
        exceptions::record_cleanup(sema, call, loc)?;
    }
    Ok(())
}
