//! Function definitions (C17 6.9.1), old-style ones included.

use std::sync::Arc;

use hashbrown::HashMap;

use super::attribute::Marks;
use super::declarator::{Context, Declarator, Parameter};
use super::jump::Jumps;
use super::nested::Closure;
use super::sanitize::Site;
use super::scope::Binding;
use super::specifier::{Specifiers, Storage};
use super::symbol::{Origin, State};
use super::{Parsed, Parser};
use crate::diag::{Loc, Warning};
use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::tree::{ExprId, Stmt, StmtId};
use crate::front::types::{Class, Type};
use crate::front::{Checks, Standard};
use crate::id::Id;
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
    /// Those that ask for a register and that nothing has written so far, with their mentions.
    pub unwritten_registers: HashMap<SlotId, Vec<ExprId>>,
    pub jumps: Jumps,
    /// The last expression statement, which may give a statement expression its value.
    pub last_expression: Option<StmtId>,
    /// Under `-fportcosmo`, where automatic variables are evaluated.
    pub automatic_uses: Vec<Loc>,
    /// The constant that a `constexpr` object was last folded to, and the object.
    pub latest_constexpr: Option<(ExprId, ExprId)>,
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
    /// It is `inline` and has external linkage.
    pub is_external_inline: bool,
    pub is_deprecated: bool,
    /// The scalars that are declared without an initializer.
    pub unset_variables: Vec<(SlotId, Name, Loc)>,
    /// What `-fsanitize` checks in it, and where.
    pub checks: Checks,
    pub sites: Vec<Site>,
    /// The `Deref`s of which only the address is wanted.
    pub addressed: Vec<ExprId>,
}

/// That of the last declarator that a body could follow.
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

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn at_function_body(&self, declarator: &Declarator) -> bool {
        let at_parameter_declaration = || self.parameter_list.is_identifier_list && self.starts_declaration(self.token);
        declarator.has_parameters && (self.at(Kind::LeftBrace) || at_parameter_declaration())
    }

    /// `[declaration ...] { block-item ... }`, after the declarator
    pub(super) fn function_definition(&mut self, specifiers: &Specifiers, mut declarator: Declarator) -> Parsed<()> {
        if !matches!(specifiers.storage, Storage::None | Storage::Static | Storage::Extern)
            || specifiers.is_thread_local
        {
            return self.fail(specifiers.loc, "a function cannot have this storage class");
        }
        if let Some(loc) = self.parameter_list.unspecified_length {
            return self.fail(loc, "'[*]' is allowed only in a declaration that is no definition");
        }
        self.adopt_prototype(&mut declarator)?;
        if specifiers.is_inline && self.pp.names.bytes(declarator.name) == b"main" && !self.options.is_freestanding {
            self.warn(Warning::Violation, declarator.loc, "'main' cannot be 'inline'");
        }
        let symbol = self.declare_linked(specifiers, &declarator)?;
        self.supersede_inline_definition(symbol, specifiers);
        self.check_undefined(symbol, declarator.loc)?;
        let entity = self.entity(symbol);
        (entity.loc, entity.is_builtin, entity.state) = (declarator.loc, false, State::Defined);
        self.function.is_external_inline = specifiers.is_inline && self.entity(symbol).origin == Origin::External;
        if specifiers.is_inline {
            self.add_inline_copy(symbol);
        }
        self.define_body(symbol, &declarator)?;
        if let Some(loc) = self.function.argument_pack.take().filter(|_| !self.options.is_optimizing) {
            return self.leave_to_library(symbol, specifiers, loc);
        }
        let is_forced = self.entity(symbol).attributes.marks.contains(Marks::ALWAYS_INLINE);
        let kept = (specifiers.is_inline || is_forced).then(|| Arc::new(self.body.clone()));
        if let Some(body) = kept.as_ref().filter(|_| is_forced) {
            self.note_forced_body(symbol, body);
        }
        match specifiers.is_inline {
            true => self.symbols.inline_bodies.extend(kept),
            false => self.emit_or_wait(),
        }
        Ok(())
    }

    /// Reads what follows the declarator, and completes the head of the body.
    pub(super) fn define_body(&mut self, symbol: SymbolId, declarator: &Declarator) -> Parsed<()> {
        (self.body.head.symbol, self.body.head.loc) = (symbol, declarator.loc);
        self.body.head.has_own_section = self.entity(symbol).attributes.section.is_some();
        let outer_settings = self.settings;
        self.enter_settings_of(symbol);
        self.body.head.features = self.features_of(symbol);
        self.body.head.protection = self.protection_of(symbol, declarator.loc);
        (self.function.name, self.function.name_string) = (declarator.name, None);
        std::mem::swap(&mut self.function.parameters, &mut self.parameter_list.parameters);
        self.function.is_deprecated = self.entity(symbol).attributes.marks.contains(Marks::DEPRECATED);
        self.function.checks = self.checks_of(symbol);
        let first_scope = self.notes.scopes.len();
        let read = self.scoped(|this| this.function_body(declarator)).and_then(|root| {
            self.body.head.root = Some(root);
            self.note_function(declarator, first_scope);
            self.body.head.prologue = self.prepare_for_nested()?;
            self.check_flow();
            self.add_checks()
        });
        (self.function.name, self.function.name_string) = (Name::NONE, None);
        (self.function.is_external_inline, self.function.is_deprecated, self.function.checks) = Default::default();
        // Recovery must not take the `;` of an old-style declaration for the end.
        if read.is_err() && self.previous.kind == Kind::Semicolon && self.eat(Kind::LeftBrace) {
            self.open_braces += 1;
        }
        self.parameter_list.is_identifier_list = false;
        self.function.closures.clear();
        self.function.sites.clear();
        self.function.unset_variables.clear();
        self.finish_jumps();
        self.settings = outer_settings;
        read
    }

    /// Drops a definition that only inlining could compile, if it merely stands in for an external one.
    fn leave_to_library(&mut self, symbol: SymbolId, specifiers: &Specifiers, loc: Loc) -> Parsed<()> {
        let entity = self.entity(symbol);
        if !specifiers.is_inline || entity.origin != Origin::External || entity.needs_external_definition {
            return self.fail(loc, "tc inlines a function, as this builtin needs, only when it optimises");
        }
        (entity.state, entity.inline_copy) = (State::Declared, None);
        Ok(())
    }

    /// An old-style definition takes the type of an earlier prototype, as in gcc.
    fn adopt_prototype(&mut self, declarator: &mut Declarator) -> Parsed<()> {
        let earlier = self.linked(declarator.name).map(|symbol| self.entity(symbol));
        let earlier =
            earlier.filter(|it| it.state != State::Assumed && it.ty.is(Class::Function)).map(|it| (it.ty, it.loc));
        let Some((ty, loc)) = earlier.filter(|_| !self.types.signature(declarator.ty).is_prototype) else {
            return Ok(());
        };
        let signature = self.types.signature(ty);
        if signature.is_prototype && signature.parameters.len() != self.parameter_list.parameters.len() {
            return self.clash(declarator.loc, "the number of parameters differs from that in the prototype", loc);
        }
        if self.types.compatible(self.types.base(ty), self.types.base(declarator.ty)) {
            declarator.ty = ty;
        }
        Ok(())
    }

    /// Under the GNU rules, an `extern inline` definition gives way to an ordinary one.
    fn supersede_inline_definition(&mut self, symbol: SymbolId, specifiers: &Specifiers) {
        let is_extern_inline = specifiers.is_inline && specifiers.storage == Storage::Extern;
        if !self.entity(symbol).is_defined() || !self.has_gnu_inline(symbol) || is_extern_inline {
            return;
        }
        let Some(index) = self.symbols.inline_bodies.iter().position(|body| body.head.symbol == symbol) else { return };
        let entity = self.entity(symbol);
        if entity.origin == Origin::External && (specifiers.is_inline || !entity.needs_external_definition) {
            entity.state = State::Declared;
            match entity.inline_copy.take() {
                Some(copy) => Arc::make_mut(&mut self.symbols.inline_bodies[index]).head.symbol = copy,
                None => _ = self.symbols.inline_bodies.remove(index),
            }
        }
    }

    /// Where gcc would inline a call, the program may have no external definition for it to reach.
    fn add_inline_copy(&mut self, symbol: SymbolId) {
        let is_optimizing = self.options.is_optimizing;
        let entity = self.entity(symbol);
        let is_inlined = is_optimizing || entity.attributes.marks.contains(Marks::ALWAYS_INLINE);
        if entity.origin == Origin::External && is_inlined && !entity.needs_external_definition {
            let (name, loc, ty, marks) = (entity.name, entity.loc, entity.ty, entity.attributes.marks);
            let copy = self.new_entity(name, loc, ty, Origin::Block);
            self.entity(copy).state = State::Defined;
            self.entity(copy).attributes.marks = marks - Marks::WEAK - Marks::USED;
            self.entity(copy).attributes.features = Some(self.features_of(symbol));
            self.entity(symbol).inline_copy = Some(copy);
        }
    }

    fn function_body(&mut self, declarator: &Declarator) -> Parsed<StmtId> {
        let (first_size, first_slot) = (self.size_computations.len(), self.scope_slots.len());
        self.size_computations.append(&mut self.parameter_list.size_computations);
        for index in 0..self.parameter_list.scope.len() {
            let binding = self.parameter_list.scope[index];
            let link = self.bind(binding.name, binding.loc, binding.ty, binding.meaning);
            self.scopes.bindings[link.index()].usage = binding.usage;
        }
        if self.parameter_list.is_identifier_list {
            self.old_style_parameters(declarator)?;
        }
        self.scope_slots.truncate(first_slot);
        let result = self.types.base(declarator.ty);
        if !result.is(Class::Void) && !self.types.is_complete(result) {
            return Err(self.incomplete(declarator.loc, "the function returns", result));
        }
        self.function.result = result;
        self.block(|this| {
            this.receive_parameters(declarator.ty)?;
            this.compute_sizes(first_size);
            this.braced(Self::block_items)?;
            if this.pp.names.bytes(declarator.name) == b"main" && result.is(Class::Int) {
                let value = Some(this.int(0, this.previous.loc));
                this.push_statement(Stmt::Return { value, from: this.function.jumps.guard });
            }
            Ok(())
        })
    }

    /// `declaration ...`, which gives types to the names in an identifier list.
    fn old_style_parameters(&mut self, function: &Declarator) -> Parsed<()> {
        let mut declared = HashMap::new();
        while !self.at(Kind::LeftBrace) {
            if let Err(reported) = self.parameter_declaration(&mut declared) {
                while !self.at(Kind::LeftBrace) && !self.at(Kind::End) {
                    self.advance();
                }
                return Err(reported);
            }
        }
        for Parameter { name, loc, .. } in self.function.parameters.clone() {
            if !declared.contains_key(&name) && self.options.language.standard >= Standard::C99 {
                self.warn_of_implicit_int(loc);
            }
        }
        if !self.types.signature(function.ty).is_prototype {
            let promoted = self.function.parameters.iter().map(|parameter| parameter.ty.as_default_argument());
            self.symbols.old_style_parameters.insert(self.body.head.symbol, promoted.collect());
        }
        Ok(())
    }

    /// `declaration-specifiers declarator, ... ;`
    fn parameter_declaration(&mut self, declared: &mut HashMap<Name, Loc>) -> Parsed<()> {
        if !self.starts_declaration(self.token) {
            return Err(self.missing(Kind::LeftBrace));
        }
        let specifiers = self.specifiers()?;
        loop {
            let Declarator { name, loc, ty, attributes, .. } = self.declarator(&specifiers, Context::Parameter)?;
            self.check_parameter(name, loc, ty, &specifiers)?;
            if let Some(earlier) = declared.insert(name, loc) {
                return self.clash(loc, format!("redeclaration of {}", self.quote(name)), earlier);
            }
            self.excuse(name, attributes.marks);
            let Some(parameter) = self.function.parameters.iter_mut().find(|parameter| parameter.name == name) else {
                return self.fail(loc, "this declares none of the function's parameters");
            };
            parameter.ty = ty;
            let slot = parameter.slot;
            self.body.slots[slot] = self.slot_for(ty);
            if let Some(link) = self.pp.names[name].ordinary {
                let binding = &mut self.scopes.bindings[link.index()];
                (binding.ty, binding.loc) = (ty, loc);
            }
            if !self.eat(Kind::Comma) {
                return self.expect(Kind::Semicolon).map(drop);
            }
        }
    }

    /// Sets the body's signature. An old-style parameter that arrives as another type is converted on entry.
    fn receive_parameters(&mut self, function: Type) -> Parsed<()> {
        let signature = self.types.signature(function).clone();
        for index in 0..self.function.parameters.len() {
            let Parameter { loc, ty, mut slot, .. } = self.function.parameters[index];
            if !self.types.is_complete(ty) {
                return Err(self.incomplete(loc, "this parameter has", ty));
            }
            self.keep_visible(slot);
            let passed = self.types.parameters(&signature).get(index).copied().unwrap_or(ty.as_default_argument());
            let agrees = |own: Type| self.types.compatible_unqualified(passed, own);
            if self.parameter_list.is_identifier_list && !agrees(ty) && !agrees(ty.as_default_argument()) {
                return self.fail(loc, format!("the prototype gives this parameter the type {}", self.show(passed)));
            }
            if passed.class() != ty.class() {
                let variable = self.local(slot, ty, loc);
                slot = self.new_slot(passed);
                // A parameter's slot is in use before the body's block starts.
                self.scope_slots.pop();
                let incoming = self.local(slot, passed, loc);
                let value = self.convert(incoming, ty);
                let store = self.store(variable, value, loc);
                self.push_statement(Stmt::Expr(store));
            }
            let passing = self.passing(if ty.class().is_scalar() { passed } else { ty });
            self.body.head.parameters.push((passing, slot));
        }
        let named = signature.is_variadic.then_some(self.body.head.parameters.len() as u32);
        let result = self.passing(self.function.result);
        let vector_registers = self.own_vector_registers();
        self.body.head.signature = ir::Signature {
            result,
            named,
            convention: signature.convention,
            vector_registers,
            ..ir::Signature::default()
        };
        Ok(())
    }
}
