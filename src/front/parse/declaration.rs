//! Declarations (C17 6.7), at file scope and in blocks.

use super::attribute::Marks;
use super::call::Arguments;
use super::declarator::{Context, Declarator};
use super::jump::GuardKind;
use super::scope::Meaning;
use super::specifier::{Specifiers, Storage, TypeSource};
use super::symbol::{Origin, State};
use super::{Parsed, Parser};
use crate::diag::{self, Loc, Warning};
use crate::front::Standard;
use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::tree::{ExprId, Intrinsic, Stmt};
use crate::front::types::{Class, Length, Qualifiers, Type};
use crate::ir::{SlotId, SymbolId};
use crate::target::Arch;

impl Parser<'_, '_> {
    /// Declares the types that every file starts with.
    pub(super) fn declare_builtin_types(&mut self) {
        let declarations = match self.model.arch {
            Arch::X86_64 => {
                "typedef struct __va_list_tag { unsigned gp_offset, fp_offset; void *overflow_arg_area, *reg_save_area; }
                    __builtin_va_list[1], __builtin_sysv_va_list[1];
                typedef char *__builtin_ms_va_list;
                typedef __int128 __int128_t; typedef unsigned __int128 __uint128_t; typedef long double __float80;"
            }
            Arch::I386 => "typedef char *__builtin_va_list; typedef long double __float80;",
            Arch::Aarch64 => {
                "typedef struct __va_list { void *__stack, *__gr_top, *__vr_top; int __gr_offs, __vr_offs; } __builtin_va_list;
                typedef __int128 __int128_t; typedef unsigned __int128 __uint128_t;"
            }
            Arch::Riscv64 => "typedef void *__builtin_va_list; typedef __int128 __int128_t; typedef unsigned __int128 __uint128_t;",
        };
        self.pp.insert(declarations, Loc::NONE);
    }

    /// `function-definition`, `declaration` or `asm ( string ) ;`
    pub(super) fn external_declaration(&mut self) -> Parsed<()> {
        match self.token.kind {
            Kind::Semicolon => {
                let loc = self.advance().loc;
                self.extension(loc, "semicolons between declarations");
            }
            Kind::Extension => self.extended(Self::external_declaration)?,
            Kind::Asm => self.file_scope_asm()?,
            Kind::Identifier | Kind::Star | Kind::LeftParen | Kind::StaticAssert => self.declaration()?,
            kind if kind.starts_declaration() => self.declaration()?,
            _ => return Err(self.expected("a declaration")),
        }
        Ok(())
    }

    /// `declaration-specifiers [init-declarator, ...] ;`, or at file scope a function's definition
    pub(super) fn declaration(&mut self) -> Parsed<()> {
        if self.at(Kind::StaticAssert) {
            return self.static_assertion();
        }
        let (is_file_scope, first_size) = (self.scopes.is_file_scope(), self.size_computations.len());
        let specifiers = self.specifiers()?;
        if specifiers.source == TypeSource::Implicit && self.previous.kind == Kind::RightBracket && !is_file_scope {
            // There were only `[[attributes]]`, which belong to the label or statement that follows.
            return if self.at_label() { self.label(specifiers.attributes) } else { Ok(()) };
        }
        let mut context = Context::First;
        self.compute_sizes(first_size);
        if self.eat(Kind::Semicolon) {
            self.check_empty_declaration(&specifiers);
            return Ok(());
        }
        loop {
            let start = self.start();
            let declarator = self.declarator(&specifiers, context)?;
            if context == Context::First && self.at_function_body(&declarator) {
                return match is_file_scope {
                    true => self.function_definition(&specifiers, declarator),
                    false if self.size_computations.len() > first_size => self
                        .fail(declarator.loc, "tc does not support a size that is not constant in a function's result"),
                    false => self.nested_function(&specifiers, declarator, start),
                };
            }
            self.compute_sizes(first_size);
            let (name, marks) = (declarator.name, declarator.attributes.marks);
            self.check_declarator(&specifiers, &declarator).inspect_err(|_| self.presume(name))?;
            self.init_declarator(&specifiers, declarator).inspect_err(|_| self.presume(name))?;
            self.excuse(name, marks);
            if !self.eat(Kind::Comma) {
                return self.expect(Kind::Semicolon).map(drop);
            }
            context = Context::Named;
        }
    }

    /// Adds the statements that compute the sizes of the variable-length array types just read.
    pub(super) fn compute_sizes(&mut self, first: usize) {
        for index in first..self.size_computations.len() {
            self.push_statement(Stmt::Expr(self.size_computations[index]));
        }
        self.size_computations.truncate(first);
    }

    /// `_Static_assert ( constant-expression [, string] ) ;`
    pub(super) fn static_assertion(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        let (value, message) = self.parenthesized(|this| {
            Ok((this.integer_constant()?, this.eat(Kind::Comma).then(|| this.narrow_string()).transpose()?))
        })?;
        self.expect(Kind::Semicolon)?;
        if value == 0 {
            let reason = message.map(|message| format!(": {}", diag::text(&message))).unwrap_or_default();
            self.error(loc, format!("static assertion failed{reason}"));
        }
        Ok(())
    }

    /// C17 6.7p2
    fn check_empty_declaration(&mut self, specifiers: &Specifiers) {
        let has_storage = specifiers.storage != Storage::None || !specifiers.ty.qualifiers().is_empty();
        if specifiers.is_tagged && has_storage {
            self.warn(
                Warning::Unnamed,
                specifiers.loc,
                "this declares no name, so its storage class or qualifier has no effect",
            );
        } else if !specifiers.is_tagged && (has_storage || specifiers.source == TypeSource::Written) {
            self.warn(Warning::Violation, specifiers.loc, "this declares nothing");
        }
    }

    /// The constraints on what specifiers and a declarator may say together.
    fn check_declarator(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Parsed<()> {
        let (&Declarator { name, loc, ty, .. }, storage) = (declarator, specifiers.storage);
        let (is_file_scope, is_function) = (self.scopes.is_file_scope(), ty.is(Class::Function));
        let other = match storage {
            Storage::Typedef => Some("a 'typedef'"),
            _ => is_function.then_some("a function"),
        };
        if self.types.is_variably_modified(ty) {
            if is_file_scope || storage == Storage::Extern {
                return self.fail(loc, "only a local variable or type can have a size that is not constant");
            }
            if storage == Storage::Typedef || !self.has_variable_size(ty) {
                let nothing = self.sequence(Vec::new(), loc);
                self.add_guard(nothing, GuardKind::VariableArray);
            }
        }
        if self.at(Kind::Equal) && other.is_some() {
            return self.fail(loc, "only a variable can have an initializer");
        }
        if specifiers.is_thread_local && (other.is_some() || !(is_file_scope || storage.is_static_or_extern())) {
            return self.fail(loc, "only a variable with static storage can be thread-local");
        }
        if (specifiers.is_inline || specifiers.is_noreturn) && (!is_function || storage == Storage::Typedef) {
            self.warn(Warning::Violation, loc, "only a function can be 'inline' or '_Noreturn'");
        }
        if declarator.has_parameters && std::mem::take(&mut self.parameter_list.is_identifier_list) {
            self.warn(Warning::Violation, loc, "only a function's definition can name parameters without their types");
        }
        if storage == Storage::Extern
            && self.at(Kind::Equal)
            && is_file_scope
            && !self.types.innermost(ty).has(Qualifiers::CONST)
        {
            self.warn(
                Warning::Unnamed,
                loc,
                format!("{} is 'extern', but its initializer defines it", self.quote(name)),
            );
        }
        if storage == Storage::Static
            && self.function.is_external_inline
            && !self.types.innermost(ty).has(Qualifiers::CONST)
        {
            self.symbols.inline_statics.push((self.body.head.symbol, name, loc));
        }
        self.check_alignas(specifiers, ty, other.or((storage == Storage::Register).then_some("a 'register' variable")))
    }

    /// `[= initializer]`, after a declarator
    fn init_declarator(&mut self, specifiers: &Specifiers, mut declarator: Declarator) -> Parsed<()> {
        let (is_file_scope, loc) = (self.scopes.is_file_scope(), declarator.loc);
        let deduced = match specifiers.source {
            TypeSource::Initializer => Some(self.deduce_type(specifiers, &mut declarator)?),
            _ => None,
        };
        let is_function = declarator.ty.is(Class::Function);
        let is_constexpr = declarator.attributes.marks.contains(Marks::CONSTEXPR);
        if is_constexpr && (specifiers.storage == Storage::Extern || (deduced.is_none() && !self.at(Kind::Equal))) {
            return self.fail(loc, "a 'constexpr' object needs an initializer, and cannot be 'extern'");
        }
        if is_constexpr {
            declarator.ty = self.types.qualify(declarator.ty, Qualifiers::CONST);
        }
        let specifiers =
            &Specifiers { storage: if is_constexpr { Storage::Static } else { specifiers.storage }, ..*specifiers };
        match specifiers.storage {
            Storage::Typedef => self.type_definition(&declarator),
            Storage::Register if let Some(register) = declarator.asm_name.filter(|_| is_file_scope) => {
                self.global_register(&declarator, register)
            }
            Storage::Auto if is_function && !is_file_scope => self.declare_nested(&declarator).map(drop),
            Storage::Auto | Storage::Register if is_file_scope || is_function => {
                self.fail(loc, "only a local variable can be 'auto' or 'register'")
            }
            Storage::Static if is_function && !is_file_scope => {
                self.fail(loc, "a function in a block cannot be 'static'")
            }
            Storage::Extern if !is_file_scope && self.at(Kind::Equal) => {
                self.fail(loc, "an 'extern' variable in a block cannot have an initializer")
            }
            storage if is_file_scope || is_function || storage == Storage::Extern => {
                let symbol = self.declare_linked(specifiers, &declarator)?;
                self.static_object(symbol, specifiers, &declarator, deduced)
            }
            Storage::Static => self.block_static(specifiers, &declarator, deduced),
            _ => self.local_variable(specifiers, &declarator, deduced),
        }
    }

    /// `= assignment-expression`, whose type an `__auto_type` variable takes.
    fn deduce_type(&mut self, specifiers: &Specifiers, declarator: &mut Declarator) -> Parsed<ExprId> {
        if declarator.ty != specifiers.ty {
            return self.fail(declarator.loc, "a type can be deduced only for a plain name");
        }
        self.expect(Kind::Equal)?;
        let value = self.assignment_expression()?;
        let value = self.rvalue(value)?;
        declarator.ty = self.ty(value).unqualified().with(specifiers.ty.qualifiers());
        Ok(value)
    }

    fn type_definition(&mut self, declarator: &Declarator) -> Parsed<()> {
        let &Declarator { name, loc, mut ty, attributes, .. } = declarator;
        if attributes.align != 0 {
            ty = self.types.realigned(ty, attributes.align);
        }
        if attributes.marks.contains(Marks::TRANSPARENT_UNION) && ty.is(Class::Record) {
            let id = self.types.record_id(ty);
            self.types.records[id].is_transparent = true;
        }
        let ty = self.note_alias(name, loc, ty);
        let is_same =
            |earlier: Type| self.types.length(earlier) == self.types.length(ty) && !self.types.is_variably_modified(ty);
        match self.in_innermost_scope(self.pp.names[name].ordinary) {
            Some(earlier)
                if earlier.meaning == Meaning::Typedef
                    && self.types.compatible(earlier.ty, ty)
                    && is_same(earlier.ty) =>
            {
                if attributes.align > self.types.align(earlier.ty) {
                    self.retype(name, ty);
                }
                Ok(())
            }
            // As in gcc, a program may define a built-in type's name for itself.
            Some(earlier) if earlier.loc == Loc::NONE => {
                self.retype(name, ty);
                Ok(())
            }
            _ => self.declare(name, loc, ty, Meaning::Typedef).map(drop),
        }
    }

    fn block_static(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        deduced: Option<ExprId>,
    ) -> Parsed<()> {
        let &Declarator { name, loc, ty, .. } = declarator;
        if let Length::Variable(_) = self.types.length(ty) {
            return self.fail(loc, "the size of a static array must be constant");
        }
        let symbol = self.new_entity(name, loc, ty, Origin::Block);
        self.entity(symbol).is_thread_local = specifiers.is_thread_local;
        self.add_attributes(symbol, declarator)?;
        self.declare(name, loc, ty, Meaning::Global(symbol))?;
        if !self.at(Kind::Equal) {
            self.check_complete(declarator)?;
        }
        self.static_object(symbol, specifiers, declarator, deduced)
    }

    /// Reads the initializer of something with static storage, or notes a tentative definition.
    fn static_object(
        &mut self,
        symbol: SymbolId,
        specifiers: &Specifiers,
        declarator: &Declarator,
        deduced: Option<ExprId>,
    ) -> Parsed<()> {
        if deduced.is_some() || self.eat(Kind::Equal) {
            self.check_undefined(symbol, declarator.loc)?;
            let ty = self.static_initializer(symbol, deduced)?;
            self.retype(declarator.name, ty);
            self.entity(symbol).loc = declarator.loc;
        } else if specifiers.storage != Storage::Extern && !declarator.ty.is(Class::Function) {
            let entity = self.entity(symbol);
            if entity.state == State::Declared {
                entity.state = State::Tentative;
            }
        }
        Ok(())
    }

    fn check_complete(&mut self, &Declarator { name, loc, ty, .. }: &Declarator) -> Parsed<()> {
        if self.types.is_complete(ty) {
            return Ok(());
        }
        self.bind(name, loc, Type::INT, Meaning::Undeclared);
        Err(self.incomplete(loc, &format!("{} has", self.quote(name)), ty))
    }

    fn local_variable(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        deduced: Option<ExprId>,
    ) -> Parsed<()> {
        let &Declarator { name, loc, mut ty, attributes, asm_name, .. } = declarator;
        if attributes.section.or(attributes.alias).is_some() || attributes.marks.contains(Marks::WEAK) {
            return self.fail(loc, "an automatic variable has no section or symbol, so this attribute cannot apply");
        }
        if let Length::Variable(_) = self.types.length(ty) {
            return self.variable_length_array(declarator);
        }
        let slot = self.new_slot(ty);
        self.body.slots[slot].align = self.body.slots[slot].align.max(attributes.align);
        self.keep_visible(slot);
        self.note_stated_alignment(slot, attributes.align);
        self.declare(name, loc, ty, Meaning::Local(slot))?;
        if !(ty.is(Class::Array) && self.at(Kind::Equal)) {
            self.check_complete(declarator)?;
        }
        match specifiers.storage {
            Storage::Register => _ = self.function.registers.insert(slot, asm_name),
            _ if asm_name.is_some() => self.warn(Warning::Unnamed, loc, "'asm' is ignored without 'register'"),
            _ => {}
        }
        if deduced.is_some() || self.eat(Kind::Equal) {
            self.function.assigned_registers.extend(asm_name.map(|_| slot));
            let setup;
            (setup, ty) = self.automatic_initializer(slot, ty, deduced, loc)?;
            self.push_statement(Stmt::Expr(setup));
            self.retype(name, ty);
        } else if let (Storage::Register, Some(register)) = (specifiers.storage, asm_name) {
            self.unwritten_register(slot, ty, register, loc);
        } else if self.body.slots[slot].scalar.is_some() && asm_name.is_none() && self.lints(Warning::Uninitialized) {
            self.function.unset_variables.push((slot, name, loc));
        }
        let Some(function) = attributes.cleanup else { return Ok(()) };
        let variable = self.local(slot, ty, loc);
        self.clean_up(name, variable, function, loc)
    }

    fn note_stated_alignment(&mut self, slot: SlotId, align: u32) {
        if align != 0 {
            self.function.stated_alignments.insert(slot, align);
        }
    }

    fn variable_length_array(&mut self, declarator: &Declarator) -> Parsed<()> {
        let &Declarator { name, loc, ty, attributes, .. } = declarator;
        let pointer = self.types.pointer_to(ty);
        let slot = self.new_slot(pointer);
        self.keep_visible(slot);
        self.declare(name, loc, ty, Meaning::VariableArray(slot))?;
        self.note_stated_alignment(slot, attributes.align);
        let is_cleared = self.eat(Kind::Equal);
        if is_cleared && !(self.eat(Kind::LeftBrace) && self.eat(Kind::RightBrace)) {
            self.open_braces += usize::from(self.previous.kind == Kind::LeftBrace);
            return self.fail(loc, "a variable-length array can have no initializer but '{}'");
        }
        let (mut setup, top) = (Vec::new(), self.intrinsic(Intrinsic::StackSave, pointer, loc));
        let top = self.saved(top, &mut setup);
        let (size, align) = (self.size_of(ty, loc), self.frame_align(ty).max(attributes.align));
        let (start, room) =
            (self.local(slot, pointer, loc), self.intrinsic(Intrinsic::Alloca { size, align }, pointer, loc));
        setup.push(self.store(start, room, loc));
        if is_cleared {
            self.extension_before(Standard::C23, loc, "empty initializers");
            let memset = self.library_function(b"memset", loc)?.expect("the library has it");
            let zero = self.int(0, loc);
            let bytes = self.void_pointer();
            let bytes = self.convert(start, bytes);
            setup.push(self.call_with(memset, Arguments::from_slice(&[bytes, zero, size]), loc)?);
        }
        let setup = self.sequence(setup, loc);
        self.push_statement(Stmt::Expr(setup));
        let release = self.intrinsic(Intrinsic::StackRestore(top), Type::VOID, Loc::NONE);
        self.add_guard(release, GuardKind::VariableArray);

        let Some(function) = attributes.cleanup else { return Ok(()) };
        let variable = self.deref(start, loc);
        self.clean_up(name, variable, function, loc)
    }

    /// Has `function` called with the variable's address whenever its scope is left.
    fn clean_up(&mut self, name: Name, variable: ExprId, function: ExprId, loc: Loc) -> Parsed<()> {
        self.excuse(name, Marks::USED);
        let address = self.address_of(variable, loc);
        let call = self.call_with(function, Arguments::from_slice(&[address]), loc)?;
        self.add_guard(call, GuardKind::Cleanup);
        Ok(())
    }
}

impl Storage {
    fn is_static_or_extern(self) -> bool {
        matches!(self, Self::Static | Self::Extern)
    }
}
