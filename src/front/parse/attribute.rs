//! The grammar of GNU and C23 attributes. [`attributes`](crate::front::attributes) says what each one does.

use super::Parser;
use crate::diag::{self, Loc, Warning};
use crate::front::Settings;
use crate::front::attributes::{
    Attributes, Effect, Format, Marks, effect, standard_attribute, visibility_named, without_underscores,
};
use crate::front::attributes::{Complaint, Mode};
use crate::front::names::Name;
use crate::front::sema::gnu::{boundary, clones, features, optimize};
use crate::front::sema::{Parsed, attribute};
use crate::front::token::{Kind, Token, Word};
use crate::front::types::Model;
use crate::ir::Checks;
use crate::ir::{self, CallStyle, Role, Thunk, Wiping};
use crate::target::Features;

/// As in gcc.
const LARGEST_ALIGNMENT: u32 = 1 << 28;

impl Parser<'_, '_> {
    /// Any number of `__attribute__ (( attribute, ... ))` and `[[ attribute, ... ]]`
    #[inline]
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        while self.eat(Kind::Attribute) {
            if self.previous.name == Name::NONE { self.standard_attributes(into)? } else { self.attribute_list(into)? }
        }
        Ok(())
    }

    /// Any number of `__attribute__ (( attribute, ... ))`, which after a closing brace belong to the definition.
    pub(super) fn gnu_attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        while self.token.name != Name::NONE && self.eat(Kind::Attribute) {
            self.attribute_list(into)?;
        }
        Ok(())
    }

    /// `[[ attribute, ... ]]` after a type specifier. They belong to a type that is complete, and cannot pack it.
    pub(super) fn type_attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        let loc = self.advance().loc;
        let was_packed = into.marks.contains(Marks::PACKED);
        self.standard_attributes(into)?;
        if into.marks.contains(Marks::PACKED) && !was_packed {
            into.marks -= Marks::PACKED;
            self.sema.warn(
                Warning::Attributes,
                loc,
                "'packed' is ignored here; put it after 'struct', 'union' or 'enum'",
            );
        }
        Ok(())
    }

    /// Reads attributes in a place where none that tc honours applies.
    pub(super) fn ignored_attributes(&mut self) -> Parsed<()> {
        self.attributes(&mut Attributes::default())
    }

    /// After `[[`: `[prefix ::] name [( arguments )], ... ]]`
    fn standard_attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        let word = |this: &mut Self| {
            if this.token.kind.is_keyword() { Ok(this.advance()) } else { this.expect(Kind::Identifier) }
        };
        while !self.eat(Kind::RightBracket) {
            if self.eat(Kind::Comma) {
                continue;
            }
            let first = word(self)?;
            let mut second = None;
            if self.eat(Kind::Colon) {
                self.expect(Kind::Colon)?;
                second = Some(word(self)?);
            }
            match (second, standard_attribute(self.sema.pp.names.bytes(first.name))) {
                (Some(name), _) if without_underscores(self.sema.pp.names.bytes(first.name)) == b"gnu" => {
                    self.attribute(name, into)?
                }
                (None, Some((marks, _))) => into.marks |= marks,
                _ => self.warn_of_unknown_attribute(second.unwrap_or(first)),
            }
            self.skip_arguments()?;
        }
        self.expect(Kind::RightBracket).map(drop)
    }

    fn warn_of_unknown_attribute(&mut self, name: Token) {
        self.sema.warn(
            Warning::Attributes,
            name.loc,
            format!("unknown attribute {} ignored", self.sema.quote(name.name)),
        );
    }

    /// `(( attribute, ... ))`, after `__attribute__`
    fn attribute_list(&mut self, into: &mut Attributes) -> Parsed<()> {
        self.expect(Kind::LeftParen)?;
        self.parenthesized(|this| {
            loop {
                if this.at(Kind::Identifier) || this.token.kind.is_keyword() {
                    let name = this.advance();
                    this.attribute(name, into)?;
                }
                if !this.eat(Kind::Comma) {
                    return Ok(());
                }
            }
        })?;
        self.expect(Kind::RightParen).map(drop)
    }

    /// `[( arguments )]`, after an attribute's `name`
    fn attribute(&mut self, name: Token, into: &mut Attributes) -> Parsed<()> {
        let Some(effect) = effect(self.sema.pp.names.bytes(name.name)) else {
            self.warn_of_unknown_attribute(name);
            return self.skip_arguments();
        };
        let dialect = self.sema.options.target.dialect();
        match effect {
            Effect::Mark(Marks::MICROSOFT_LAYOUT | Marks::GNU_LAYOUT) if !dialect.has_microsoft_layout => {
                self.warn_of_unknown_attribute(name)
            }
            Effect::Mark(mark) => into.marks |= mark,
            Effect::Aligned => {
                into.align = into.align.max(self.optional_argument(Self::alignment)?.unwrap_or(Model::LARGEST_ALIGN));
            }
            Effect::Section => into.section = Some(self.parenthesized(Self::string_as_name)?),
            Effect::InSection(section) => into.section = Some(self.sema.pp.names.intern(section)),
            Effect::Optimize => into.optimize = self.parenthesized(|this| this.optimize_options(into.optimize))?,
            Effect::EntryNops => into.entry_nops = Some(self.parenthesized(Self::entry_nops)?),
            Effect::Unavailable => {
                into.marks |= Marks::UNAVAILABLE;
                into.reason = self.optional_argument(Self::string_as_name)?.unwrap_or(into.reason);
            }
            Effect::Role(Role::Preserving) if !dialect.has_x86_handlers => {
                return self.sema.fail(name.loc, "'no_caller_saved_registers' is for x86");
            }
            Effect::Role(role) => boundary::give_role(into, role),
            Effect::Interrupt => {
                let mode = self.optional_argument(Self::narrow_string)?;
                boundary::give_role(into, boundary::handler_role(self.sema, mode.as_deref(), name.loc)?);
            }
            Effect::BranchThunk => into.branch_thunk = Some(self.thunk_argument()?),
            Effect::ReturnThunk => into.return_thunk = Some(self.thunk_argument()?),
            Effect::Wiping => {
                let wiping = Wiping::named(&self.parenthesized(Self::narrow_string)?);
                into.wiping = Some(wiping.ok_or_else(|| self.sema.error(name.loc, "unknown choice of registers"))?);
            }
            Effect::Alias(mark) => {
                into.marks |= mark;
                into.alias = self.optional_argument(Self::string_as_name)?.or(into.alias);
            }
            Effect::Visibility => {
                let visibility = visibility_named(&self.parenthesized(Self::narrow_string)?);
                into.visibility = Some(visibility.ok_or_else(|| self.sema.error(name.loc, "unknown visibility"))?);
            }
            Effect::TlsModel => {
                let model = ir::TlsModel::named(&self.parenthesized(Self::narrow_string)?);
                into.tls_model = Some(model.ok_or_else(|| self.sema.error(name.loc, "unknown TLS model"))?);
            }
            Effect::Protection(is_protected) => into.is_protected = Some(is_protected),
            Effect::Constructor => into.constructor = Some(self.priority(name.loc)?),
            Effect::Destructor => into.destructor = Some(self.priority(name.loc)?),
            Effect::Cleanup => into.cleanup = Some(self.parenthesized(Self::assignment_expression)?),
            Effect::Copy => {
                let model = self.unevaluated(|this| this.parenthesized(Self::assignment_expression))?;
                attribute::copy_from(self.sema, model, into);
            }
            Effect::Version => into.versions = self.parenthesized(|this| this.string_list(into.versions))?,
            Effect::Clones => {
                into.clones = self.parenthesized(|this| this.string_list(Name::NONE))?;
                clones::check_targets(self.sema, into.clones, name.loc)?;
            }
            Effect::Complaint { is_error } => {
                let message = self.parenthesized(Self::string_as_name)?;
                into.complaint = Some(Complaint { message, is_error });
            }
            Effect::Format => into.format = self.parenthesized(Self::format_arguments)?.or(into.format),
            Effect::AllocatedSize => into.size_arguments = self.parenthesized(Self::size_arguments)?,
            Effect::Unsanitized => {
                into.unsanitized |= self.optional_argument(Self::sanitizer_names)?.unwrap_or(Checks::all())
            }
            Effect::Mode => into.mode = Some(self.parenthesized(Self::mode_argument)?),
            Effect::VectorSize => into.vector_size = self.parenthesized(Self::alignment)?,
            Effect::Style(CallStyle::Microsoft) if dialect.has_microsoft_abi => {
                into.convention.style = CallStyle::Microsoft
            }
            Effect::Style(CallStyle::Microsoft) if dialect.has_i386_conventions => leave_result_to_caller(into),
            Effect::Style(CallStyle::Microsoft) => return self.sema.fail(name.loc, "'ms_abi' is for x86"),
            Effect::ResultPopping if dialect.has_i386_conventions => {
                if self.parenthesized(Self::integer_constant)? == 0 {
                    leave_result_to_caller(into);
                }
            }
            Effect::Style(CallStyle::C) if self.sema.options.usual_style == CallStyle::Microsoft => {
                return self.sema.fail(name.loc, "tc does not support 'sysv_abi' on this target");
            }
            // To name the usual convention does not change a function's type.
            Effect::Style(CallStyle::C) => {}
            Effect::Style(CallStyle::Cdecl) if !self.sema.options.callee_pops => {}
            Effect::Style(CallStyle::Stdcall) if self.sema.options.callee_pops => {}
            Effect::Style(style) if dialect.has_i386_conventions => into.convention.style = style,
            Effect::RegisterParameters if dialect.has_i386_conventions => {
                match self.parenthesized(Self::integer_constant)? {
                    count @ 0..=3 => into.convention.register_parameters = Some(count as u8),
                    _ => return self.sema.fail(name.loc, "'regparm' takes a number from 0 to 3"),
                }
            }
            Effect::Target => into.features = Some(self.parenthesized(|this| this.target_attribute(into.features))?),
            Effect::Harmless | Effect::Style(_) | Effect::RegisterParameters | Effect::ResultPopping => {}
            Effect::Refused => {
                return self
                    .sema
                    .fail(name.loc, format!("tc does not support the attribute {}", self.sema.quote(name.name)));
            }
        }
        self.skip_arguments()
    }

    /// `string, ...`. Gives them in one text, after the `earlier` ones, with commas between them.
    fn string_list(&mut self, earlier: Name) -> Parsed<Name> {
        let mut list =
            if earlier == Name::NONE { Vec::new() } else { vec![self.sema.pp.names.bytes(earlier).to_vec()] };
        loop {
            list.push(self.narrow_string()?);
            if !self.eat(Kind::Comma) {
                return Ok(self.sema.pp.names.intern(&list.join(&b',')));
            }
        }
    }

    /// The `attribute` that `__builtin_has_attribute` asks for.
    pub(super) fn sought_attribute(&mut self) -> Parsed<(Word, Attributes)> {
        let name = if self.token.kind.is_keyword() { self.advance() } else { self.expect(Kind::Identifier)? };
        let mut sought = Attributes::default();
        if self.at(Kind::LeftParen) {
            self.attribute(name, &mut sought)?;
        }
        Ok((name.word(), sought))
    }

    /// `( string )`
    fn thunk_argument(&mut self) -> Parsed<Thunk> {
        let loc = self.token.loc;
        match Thunk::named(&self.parenthesized(Self::narrow_string)?) {
            None => self.sema.fail(loc, "expected 'keep', 'thunk', 'thunk-inline' or 'thunk-extern'"),
            Some(thunk) if thunk == Thunk::None || self.sema.options.target.machine_flags().takes_hardening => {
                Ok(thunk)
            }
            Some(_) => self.sema.fail(loc, "thunks are for x86"),
        }
    }

    /// `identifier`
    fn mode_argument(&mut self) -> Parsed<Mode> {
        let mode = self.expect_identifier()?;
        attribute::machine_mode(self.sema, mode)
    }

    /// `count [, count-before-the-entry]`
    fn entry_nops(&mut self) -> Parsed<(u16, u16)> {
        let loc = self.token.loc;
        let all = self.integer_constant()?;
        let before = if self.eat(Kind::Comma) { self.integer_constant()? } else { 0 };
        match (u16::try_from(all), u16::try_from(before)) {
            (Ok(all), Ok(before)) if before <= all => Ok((all, before)),
            _ => self.sema.fail(loc, "these are counts up to 65535, of which the second is at most the first"),
        }
    }

    /// `[( [argument] )]`. Empty parentheses are left for [`Self::skip_arguments`].
    fn optional_argument<T>(&mut self, argument: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        let is_given = self.at(Kind::LeftParen) && self.peek().kind != Kind::RightParen;
        is_given.then(|| self.parenthesized(argument)).transpose()
    }

    /// `archetype , string-index , first-to-check`
    fn format_arguments(&mut self) -> Parsed<Option<Format>> {
        let kind = self.advance().name;
        let string = self.argument_number()?;
        let first = self.argument_number()?;
        Ok(match without_underscores(self.sema.pp.names.bytes(kind)) {
            b"printf" | b"gnu_printf" => Some(Format { is_scan: false, string, first }),
            b"scanf" | b"gnu_scanf" => Some(Format { is_scan: true, string, first }),
            _ => None,
        })
    }

    /// `position [, position]`. With one that is out of range, the attribute says nothing.
    fn size_arguments(&mut self) -> Parsed<[u8; 2]> {
        let first = u8::try_from(self.integer_constant()?).unwrap_or(0);
        let second = self.at(Kind::Comma).then(|| self.argument_number()).transpose()?;
        Ok(if first == 0 || second == Some(0) { [0; 2] } else { [first, second.unwrap_or(0)] })
    }

    /// `, constant-expression`. A number that is out of range gives 0, which stands for no argument.
    fn argument_number(&mut self) -> Parsed<u8> {
        let number = self.after_comma(Self::integer_constant)?;
        Ok(u8::try_from(number).unwrap_or(0))
    }

    /// `string, ...`
    fn sanitizer_names(&mut self) -> Parsed<Checks> {
        let mut checks = Checks::among(&diag::text(&self.narrow_string()?));
        while self.eat(Kind::Comma) {
            checks |= Checks::among(&diag::text(&self.narrow_string()?));
        }
        Ok(checks)
    }

    /// `[( balanced-tokens )]`
    fn skip_arguments(&mut self) -> Parsed<()> {
        let mut depth = usize::from(self.eat(Kind::LeftParen));
        while depth > 0 {
            match self.token.kind {
                Kind::LeftParen => depth += 1,
                Kind::RightParen => depth -= 1,
                Kind::End | Kind::Semicolon => return Err(self.missing(Kind::RightParen)),
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }

    /// A constant expression that is a power of two, or zero.
    pub(super) fn alignment(&mut self) -> Parsed<u32> {
        let loc = self.token.loc;
        match u32::try_from(self.integer_constant()?) {
            Ok(align) if align.count_ones() <= 1 && align <= LARGEST_ALIGNMENT => Ok(align),
            _ => self.sema.fail(loc, format!("this must be a power of two, and at most {LARGEST_ALIGNMENT}")),
        }
    }

    /// `[( constant-expression )]`, after `constructor` or `destructor`
    fn priority(&mut self, loc: Loc) -> Parsed<u16> {
        let priority =
            self.optional_argument(Self::integer_constant)?.map_or(Ok(ir::Symbol::DEFAULT_PRIORITY), u16::try_from);
        priority.map_err(|_| self.sema.error(loc, "a priority is a number from 0 to 65535"))
    }

    /// The arguments of the attribute: `string, ...`
    fn target_attribute(&mut self, earlier: Option<Features>) -> Parsed<Features> {
        let mut features = earlier.unwrap_or(features::in_force(self.sema));
        loop {
            let loc = self.token.loc;
            let list = self.narrow_string()?;
            features = features::changed_by(self.sema, features, &list, loc)?;
            if !self.eat(Kind::Comma) {
                return Ok(features);
            }
        }
    }

    /// `string, ...` or `number, ...`. Gives the options in one list, after the `earlier` ones.
    fn optimize_options(&mut self, earlier: Name) -> Parsed<Name> {
        let mut list = self.sema.pp.names.show(earlier).into_owned();
        loop {
            let loc = self.token.loc;
            let options = if self.at(Kind::String) {
                diag::text(&self.narrow_string()?).into_owned()
            } else {
                self.integer_constant()?.to_string()
            };
            optimize::apply_options(self.sema, Settings::default(), &options, loc);
            list = format!("{list},{options}");
            if !self.eat(Kind::Comma) {
                return Ok(self.sema.pp.names.intern(list.as_bytes()));
            }
        }
    }
}

/// A callee that pops all its arguments pops the address of its result too.
fn leave_result_to_caller(attributes: &mut Attributes) {
    if matches!(attributes.convention.style, CallStyle::C | CallStyle::Cdecl) {
        attributes.convention.style = CallStyle::CallerPopsResult;
    }
}
