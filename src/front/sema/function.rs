//! Function definitions (C17 6.9.1), old-style ones included.

use std::sync::Arc;

use hashbrown::HashMap;

use super::builtin::object_size;
use super::declarator::{self, Declarator, Parameter};
use super::gnu::label_values::{self, LabelValue};
use super::gnu::nested::{self, Closure};
use super::gnu::{always_inline, boundary, clones, features, optimize, protection};
use super::jump::{self, Jumps};
use super::sanitize::{self, Site};
use super::scope::Binding;
use super::specifier::{self, Specifiers, Storage};
use super::symbol::Entity;
use super::symbol::{Origin, State};
use super::{Parsed, Sema, recorder};
use crate::diag::{Loc, Warning};
use crate::front::attributes::Marks;
use crate::front::names::Name;
use crate::front::tree::{ExprId, Stmt, StmtId};
use crate::front::types::{Class, Qualifiers, Type};
use crate::front::{Settings, Standard, lint};
use crate::id::Id;
use crate::ir::Checks;
use crate::ir::{self, SlotId, SymbolId};

/// What is known of the function being read.
#[derive(Default)]
pub struct FunctionState {
    /// `NONE` outside a function.
    pub name: Name,
    /// The object for `__func__`, once it is used.
    pub name_string: Option<(SymbolId, Type)>,
    pub result: Type,
    /// The variables declared `register`, and the register that each asks for.
    pub registers: HashMap<SlotId, Option<Name>>,
    /// Those that ask for a register, and have been initialised or assigned to.
    pub assigned_registers: Vec<SlotId>,
    /// What `aligned` or `_Alignas` asks of each variable that has one.
    pub stated_alignments: HashMap<SlotId, u32>,
    /// The null pointers to `void` that are no null pointer constants, such as `(void *)(char *)0`.
    pub computed_nulls: Vec<ExprId>,
    /// The functions that are named with `__builtin_`, and whose calls are being read.
    pub library_callees: Vec<ExprId>,
    /// Those that ask for a register and that nothing has written so far, with their mentions.
    pub unwritten_registers: HashMap<SlotId, Vec<ExprId>>,
    pub jumps: Jumps,
    pub label_values: Vec<LabelValue>,
    /// The last expression statement, which may give a statement expression its value.
    pub last_expression: Option<StmtId>,
    /// Under `-fportcosmo`, where automatic variables are evaluated.
    pub automatic_uses: Vec<Loc>,
    /// The `constexpr` object that was last folded.
    pub latest_constexpr: Option<Folded>,
    /// Where it passes on its variable arguments with `__builtin_va_arg_pack`, or counts them.
    pub argument_pack: Option<Loc>,
    pub parameters: Vec<Parameter>,
    pub closures: Vec<Closure>,
    /// The slots before this are those of the functions around it.
    pub first_slot: usize,
    /// How many functions are around it.
    pub depth: u32,
    /// An assignment in parentheses draws no warning as a condition.
    pub latest_parenthesized: Option<ExprId>,
    /// How many are open.
    pub statement_expressions: u32,
    pub is_inline: bool,
    /// It is `inline` and has external linkage.
    pub is_external_inline: bool,
    pub is_deprecated: bool,

    pub unset_variables: Vec<UnsetVariable>,
    /// What `-fsanitize` checks in it, and where.
    pub checks: Checks,
    pub sites: Vec<Site>,
    /// The `Deref`s of which only the address is wanted.
    pub addressed: Vec<ExprId>,
}

/// A `constexpr` object, and the constant that stands for it in an expression.
#[derive(Clone, Copy)]
pub struct Folded {
    pub object: ExprId,
    pub constant: ExprId,
}

/// A scalar that is declared without an initializer.
#[derive(Clone, Copy)]
pub struct UnsetVariable {
    pub slot: SlotId,
    pub name: Name,
    pub loc: Loc,
}

/// The parameter list of the last declarator that a body could follow.
#[derive(Default)]
pub struct ParameterList {
    pub parameters: Vec<Parameter>,
    /// Everything that is declared among them.
    pub scope: Vec<Binding>,
    pub size_computations: Vec<ExprId>,
    pub is_identifier_list: bool,
    /// Where a parameter has `[*]`.
    pub unspecified_length: Option<Loc>,
}

/// What to restore when a function's body has been read.
pub struct OpenBody {
    outer_settings: Settings,
    /// The first of its blocks that the notes for `-g` hold.
    first_scope: usize,
}

/// Declares a function at file scope whose body follows.
pub fn start_definition(sema: &mut Sema, specifiers: &Specifiers, declarator: &mut Declarator) -> Parsed<SymbolId> {
    if !matches!(specifiers.storage, Storage::None | Storage::Static | Storage::Extern) || specifiers.is_thread_local {
        return sema.fail(specifiers.loc, "a function cannot have this storage class");
    }
    if let Some(loc) = sema.parameter_list.unspecified_length {
        return sema.fail(loc, "'[*]' is allowed only in a declaration that is no definition");
    }
    adopt_prototype(sema, declarator)?;
    if specifiers.is_inline && sema.pp.names.bytes(declarator.name) == b"main" && !sema.options.is_freestanding {
        sema.warn(Warning::Violation, declarator.loc, "'main' cannot be 'inline'");
    }
    let symbol = sema.declare_linked(specifiers, declarator)?;
    supersede_inline_definition(sema, symbol, specifiers);
    sema.check_undefined(symbol, declarator.loc)?;
    clones::start_definition(sema, symbol);
    let is_inline = specifiers.is_inline && sema.symbols[symbol].attributes.clones == Name::NONE;
    let entity = &mut sema.symbols[symbol];
    entity.loc = declarator.loc;
    entity.is_builtin = false;
    entity.state = State::Defined;
    sema.function.is_inline = is_inline;
    sema.function.is_external_inline = is_inline && entity.origin == Origin::External;
    // Every file that sees an inline definition has its clones.
    if specifiers.is_inline && !is_inline && entity.origin == Origin::External && !entity.needs_external_definition {
        entity.attributes.marks |= Marks::WEAK;
    }
    if is_inline {
        add_inline_copy(sema, symbol);
    } else if sema.options.keeps_source_order {
        entity.attributes.marks |= Marks::USED;
    }
    Ok(symbol)
}

/// Hands over the function that was just read, or keeps it if it is `inline`.
pub fn finish_definition(sema: &mut Sema, symbol: SymbolId, specifiers: &Specifiers) -> Parsed<()> {
    if let Some(loc) = sema.function.argument_pack.take().filter(|_| !sema.options.is_optimizing) {
        return leave_to_library(sema, symbol, specifiers, loc);
    }
    if sema.symbols[symbol].attributes.clones != Name::NONE {
        return clones::define(sema, symbol);
    }
    let is_forced = sema.symbols[symbol].attributes.marks.contains(Marks::ALWAYS_INLINE);
    let kept = (specifiers.is_inline || is_forced).then(|| Arc::new(sema.body.clone()));
    if let Some(body) = kept.as_ref().filter(|_| is_forced) {
        always_inline::note_forced_body(sema, symbol, body);
    }
    if specifiers.is_inline {
        sema.symbols.inline_bodies.extend(kept);
    } else {
        always_inline::emit_or_wait(sema);
    }
    Ok(())
}

/// Makes `symbol` the function that is being read, and fills in the head of its body.
pub fn enter_body(sema: &mut Sema, symbol: SymbolId, declarator: &Declarator) -> OpenBody {
    let open = OpenBody { outer_settings: sema.settings, first_scope: sema.notes.scopes.len() };
    sema.body.head.symbol = symbol;
    sema.body.head.loc = declarator.loc;
    sema.body.head.has_own_section = sema.symbols[symbol].attributes.section.is_some();
    optimize::enter_settings_of(sema, symbol);
    sema.body.head.features = features::for_function(sema, symbol);
    sema.body.head.protection = protection::for_function(sema, symbol, declarator.loc);
    sema.function.name = declarator.name;
    sema.function.name_string = None;
    std::mem::swap(&mut sema.function.parameters, &mut sema.parameter_list.parameters);
    sema.function.is_deprecated = sema.symbols[symbol].attributes.marks.contains(Marks::DEPRECATED);
    sema.function.checks = sanitize::checks_of(sema, symbol);
    open
}

/// For a body that has been read to its end.
pub fn complete_body(sema: &mut Sema, open: &OpenBody, declarator: &Declarator, root: StmtId) -> Parsed<()> {
    sema.body.head.root = Some(root);
    recorder::note_function(sema, declarator, open.first_scope);
    sema.body.head.prologue = nested::prologue(sema)?;
    sema.report(lint::check_flow(sema));
    label_values::detach_from_labels(sema)?;
    sanitize::mark_sites(sema);
    object_size::mark_members(sema);
    Ok(())
}

/// Forgets the function, whether or not its body was complete.
pub fn leave_body(sema: &mut Sema, open: OpenBody) {
    let function = &mut sema.function;
    function.name = Name::NONE;
    function.name_string = None;
    function.is_inline = false;
    function.is_external_inline = false;
    function.is_deprecated = false;
    function.checks = Checks::empty();
    function.closures.clear();
    function.label_values.clear();
    function.sites.clear();
    function.unset_variables.clear();
    sema.parameter_list.is_identifier_list = false;
    jump::finish(sema);
    sema.settings = open.outer_settings;
}

/// Declares again, in the body's scope, what the parameter list declared.
pub fn reopen_parameters(sema: &mut Sema) {
    sema.size_computations.append(&mut sema.parameter_list.size_computations);
    for index in 0..sema.parameter_list.scope.len() {
        let binding = sema.parameter_list.scope[index];
        let link = sema.bind(binding.name, binding.loc, binding.ty, binding.meaning);
        sema.scopes.bindings[link.index()].usage = binding.usage;
    }
}

pub fn set_result_type(sema: &mut Sema, declarator: &Declarator) -> Parsed<()> {
    let result = sema.types.base(declarator.ty);
    if !result.is(Class::Void) && !sema.types.is_complete(result) {
        return Err(sema.incomplete(declarator.loc, "the function returns", result));
    }
    sema.function.result = result;
    Ok(())
}

/// At its closing brace, `main` returns 0 (C17 5.1.2.2.3).
pub fn return_from_main(sema: &mut Sema) {
    if sema.pp.names.bytes(sema.function.name) == b"main" && sema.function.result.is(Class::Int) {
        let value = Some(sema.int(0, sema.position));
        sema.push_statement(Stmt::Return { value, from: sema.function.jumps.guard });
    }
}

/// Gives an old-style parameter its type. `declared` has those that got theirs before.
pub fn declare_old_style(
    sema: &mut Sema,
    specifiers: &Specifiers,
    declarator: &Declarator,
    declared: &mut HashMap<Name, Loc>,
) -> Parsed<()> {
    let &Declarator { name, loc, ty, .. } = declarator;
    declarator::check_parameter(sema, name, loc, ty, specifiers)?;
    if let Some(earlier) = declared.insert(name, loc) {
        return sema.clash(loc, format!("redeclaration of {}", sema.quote(name)), earlier);
    }
    sema.excuse(name, declarator.attributes.marks);
    let Some(parameter) = sema.function.parameters.iter_mut().find(|parameter| parameter.name == name) else {
        return sema.fail(loc, "this declares none of the function's parameters");
    };
    parameter.ty = ty;
    let slot = parameter.slot;
    sema.body.slots[slot] = sema.slot_for(ty);
    if let Some(link) = sema.pp.names[name].ordinary {
        let binding = &mut sema.scopes.bindings[link.index()];
        binding.ty = ty;
        binding.loc = loc;
    }
    Ok(())
}

/// After the declarations of the old-style parameters of a `function`.
pub fn finish_old_style(sema: &mut Sema, function: Type, declared: &HashMap<Name, Loc>) {
    for Parameter { name, loc, .. } in sema.function.parameters.clone() {
        if !declared.contains_key(&name) && sema.options.language.standard >= Standard::C99 {
            specifier::warn_of_implicit_int(sema, loc);
        }
    }
    if !sema.types.signature(function).is_prototype {
        let promoted = sema.function.parameters.iter().map(|parameter| parameter.ty.as_default_argument());
        sema.symbols.old_style_parameters.insert(sema.body.head.symbol, promoted.collect());
    }
}

/// Drops a definition that only inlining could compile, if it merely stands in for an external one.
fn leave_to_library(sema: &mut Sema, symbol: SymbolId, specifiers: &Specifiers, loc: Loc) -> Parsed<()> {
    let entity = sema.entity(symbol);
    if !specifiers.is_inline || entity.origin != Origin::External || entity.needs_external_definition {
        return sema.fail(loc, "tc inlines a function, as this builtin needs, only when it optimises");
    }
    entity.state = State::Declared;
    entity.inline_copy = None;
    Ok(())
}

/// An old-style definition takes the type of an earlier prototype, as in gcc.
fn adopt_prototype(sema: &mut Sema, declarator: &mut Declarator) -> Parsed<()> {
    let Some(symbol) = sema.linked(declarator.name) else { return Ok(()) };
    let Entity { ty, loc, state, .. } = sema.symbols[symbol];
    if state == State::Assumed || !ty.is(Class::Function) || sema.types.signature(declarator.ty).is_prototype {
        return Ok(());
    }
    let signature = sema.types.signature(ty);
    if signature.is_prototype && signature.parameters.len() != sema.parameter_list.parameters.len() {
        return sema.clash(declarator.loc, "the number of parameters differs from that in the prototype", loc);
    }
    if sema.types.compatible(sema.types.base(ty), sema.types.base(declarator.ty)) {
        declarator.ty = ty;
    }
    Ok(())
}

/// Under the GNU rules, an `extern inline` definition gives way to an ordinary one.
fn supersede_inline_definition(sema: &mut Sema, symbol: SymbolId, specifiers: &Specifiers) {
    let is_extern_inline = specifiers.is_inline && specifiers.storage == Storage::Extern;
    if !sema.symbols[symbol].is_defined() || !sema.has_gnu_inline(symbol) || is_extern_inline {
        return;
    }
    let Some(index) = sema.symbols.inline_bodies.iter().position(|body| body.head.symbol == symbol) else { return };
    let entity = sema.entity(symbol);
    if entity.origin == Origin::External && (specifiers.is_inline || !entity.needs_external_definition) {
        entity.state = State::Declared;
        if let Some(copy) = entity.inline_copy.take() {
            Arc::make_mut(&mut sema.symbols.inline_bodies[index]).head.symbol = copy;
        } else {
            sema.symbols.inline_bodies.remove(index);
        }
    }
}

/// Where gcc would inline a call, the program may have no external definition for it to reach.
fn add_inline_copy(sema: &mut Sema, symbol: SymbolId) {
    let is_optimizing = sema.options.is_optimizing;
    let entity = sema.entity(symbol);
    let is_inlined = is_optimizing || entity.attributes.marks.contains(Marks::ALWAYS_INLINE);
    if entity.origin == Origin::External && is_inlined && !entity.needs_external_definition {
        let name = entity.name;
        let loc = entity.loc;
        let ty = entity.ty;
        let marks = entity.attributes.marks;
        let copy = sema.new_entity(name, loc, ty, Origin::Block);
        sema.symbols[copy].state = State::Defined;
        sema.symbols[copy].attributes.marks = marks - Marks::WEAK - Marks::USED;
        sema.symbols[copy].attributes.features = Some(features::for_function(sema, symbol));
        sema.symbols[symbol].inline_copy = Some(copy);
    }
}

/// Sets the body's signature. An old-style parameter that arrives as another type is converted on entry.
pub fn receive_parameters(sema: &mut Sema, function: Type) -> Parsed<()> {
    let signature = sema.types.signature(function).clone();
    for index in 0..sema.function.parameters.len() {
        let Parameter { loc, ty, mut slot, .. } = sema.function.parameters[index];
        if !sema.types.is_complete(ty) {
            return Err(sema.incomplete(loc, "this parameter has", ty));
        }
        sema.keep_visible(slot);
        let passed = sema.types.parameters(&signature).get(index).copied().unwrap_or(ty.as_default_argument());
        let agrees = |own: Type| sema.types.compatible_unqualified(passed, own);
        if sema.parameter_list.is_identifier_list && !agrees(ty) && !agrees(ty.as_default_argument()) {
            return sema.fail(loc, format!("the prototype gives this parameter the type {}", sema.show(passed)));
        }
        if passed.class() != ty.class() {
            let variable = sema.local(slot, ty, loc);
            slot = sema.new_slot(passed);
            // A parameter's slot is in use before the body's block starts.
            sema.scope_slots.pop();
            let incoming = sema.local(slot, passed, loc);
            let value = sema.convert(incoming, ty);
            let store = sema.store(variable, value, loc);
            sema.push_statement(Stmt::Expr(store));
        }
        let passing = sema.passing(if ty.class().is_scalar() { passed } else { ty });
        sema.body.slots[slot].is_restrict = ty.has(Qualifiers::RESTRICT);
        sema.body.head.parameters.push((passing, slot));
    }
    let named = signature.is_variadic.then_some(sema.body.head.parameters.len() as u32);
    let result = sema.passing(sema.function.result);
    let vector_registers = features::own_vector_registers(sema);
    sema.body.head.signature =
        ir::Signature { result, named, convention: signature.convention, vector_registers, ..ir::Signature::default() };
    boundary::settle(sema)
}
