//! GNU and C23 attributes. Each is honoured, known to be harmless to ignore, or refused; unknown ones draw a warning.

use super::format::Format;
use super::{Parsed, Parser};
use crate::diag::{self, Loc, Warning};
use crate::front::Checks;
use crate::front::names::Name;
use crate::front::token::{Kind, Token};
use crate::front::tree::ExprId;
use crate::front::types::{Class, Model, Type};
use crate::ir::{self, CallStyle, Convention, Visibility};
use crate::target::{Arch, Features};

/// As in gcc.
const LARGEST_ALIGNMENT: u32 = 1 << 28;
/// Each operation on a vector is written out for every element.
const LARGEST_VECTOR: u64 = 1 << 16;

bitflags::bitflags! {
    /// The attributes that take no argument.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u32 {
        const PACKED = 1;
        const WEAK = 1 << 1;
        const WEAK_REFERENCE = 1 << 2;
        const USED = 1 << 3;
        const NO_RETURN = 1 << 4;
        const RETURNS_TWICE = 1 << 5;
        const ALWAYS_INLINE = 1 << 6;
        const GNU_INLINE = 1 << 7;
        const TRANSPARENT_UNION = 1 << 8;
        const COMMON = 1 << 9;
        const NOT_COMMON = 1 << 10;
        /// The alias names a resolver.
        const INDIRECT_FUNCTION = 1 << 11;
        const NEVER_INLINE = 1 << 12;
        /// The keyword.
        const INLINE = 1 << 13;
        const COLD = 1 << 14;
        const PURE = 1 << 15;
        /// The keyword.
        const CONSTEXPR = 1 << 16;
        const UNUSED = 1 << 17;
        const DEPRECATED = 1 << 18;
        /// `warn_unused_result`
        const RESULT_MATTERS = 1 << 19;
        /// Of a nested function: it uses nothing of the functions around it.
        const STANDS_ALONE = 1 << 20;
        /// Of a nested function: its address is taken, and it may use something of them.
        const NEEDS_TRAMPOLINE = 1 << 21;
        const UNAVAILABLE = 1 << 22;
    }
}

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub marks: Marks,
    /// From `aligned` or `_Alignas`; otherwise 0.
    pub align: u32,
    pub section: Option<Name>,
    pub alias: Option<Name>,
    pub visibility: Option<Visibility>,
    pub tls_model: Option<ir::TlsModel>,
    /// From `stack_protect` or `no_stack_protector`.
    pub is_protected: Option<bool>,
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    /// From `error` or `warning`, and whether it is the first.
    pub complaint: Option<(Name, bool)>,
    /// The message of `unavailable`.
    pub reason: Name,
    /// The options of `optimize`, with commas between them.
    pub optimize: Name,
    /// The arguments of `patchable_function_entry`.
    pub entry_nops: Option<(u16, u16)>,
    pub cleanup: Option<ExprId>,
    pub format: Option<Format>,
    pub unsanitized: Checks,
    pub convention: Convention,
    /// From `target`.
    pub features: Option<Features>,
    /// The real class that `mode` asks for, and whether it asks for a complex number of it.
    pub mode: Option<(Class, bool)>,
    pub vector_size: u32,
}

#[derive(Clone, Copy)]
enum Effect {
    Mark(Marks),
    Aligned,
    Section,
    /// It stands for `section` with this name.
    InSection(&'static [u8]),
    Alias(Marks),
    Visibility,
    TlsModel,
    Protection(bool),
    Constructor,
    Destructor,
    Cleanup,
    Format,
    Unsanitized,
    Complaint {
        is_error: bool,
    },
    Mode,
    Optimize,
    EntryNops,
    Unavailable,
    Target,
    VectorSize,
    Style(CallStyle),
    RegisterParameters,
    /// No correct program can tell that it is ignored. Its row says why.
    Harmless,
    /// It is refused, unless this argument asks for what tc does anyway.
    Only(&'static [u8]),
    /// It changes the meaning of the program in a way that tc cannot give.
    Refused,
}

fn without_underscores(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"__")).unwrap_or(name)
}

#[rustfmt::skip]
fn effect(name: &[u8]) -> Option<Effect> {
    Some(match without_underscores(name) {
        b"alias" => Effect::Alias(Marks::empty()),
        b"aligned" => Effect::Aligned,
        b"always_inline" => Effect::Mark(Marks::ALWAYS_INLINE),
        b"cleanup" => Effect::Cleanup,
        b"cold" => Effect::Mark(Marks::COLD),
        b"common" => Effect::Mark(Marks::COMMON),
        b"const" | b"pure" => Effect::Mark(Marks::PURE),
        b"constructor" => Effect::Constructor,
        b"deprecated" => Effect::Mark(Marks::DEPRECATED),
        b"destructor" => Effect::Destructor,
        b"error" => Effect::Complaint { is_error: true },
        b"fastcall" => Effect::Style(CallStyle::Fastcall),
        b"format" => Effect::Format,
        b"gnu_inline" => Effect::Mark(Marks::GNU_INLINE),
        b"ifunc" => Effect::Alias(Marks::INDIRECT_FUNCTION),
        b"mode" => Effect::Mode,
        b"ms_abi" => Effect::Style(CallStyle::Microsoft),
        b"no_sanitize" | b"no_sanitize_undefined" => Effect::Unsanitized,
        b"no_stack_protector" => Effect::Protection(false),
        b"nocommon" => Effect::Mark(Marks::NOT_COMMON),
        b"noinline" | b"noipa" => Effect::Mark(Marks::NEVER_INLINE),
        b"noinit" => Effect::InSection(b".noinit"),
        b"noreturn" => Effect::Mark(Marks::NO_RETURN),
        b"optimize" => Effect::Optimize,
        b"packed" => Effect::Mark(Marks::PACKED),
        b"patchable_function_entry" => Effect::EntryNops,
        b"persistent" => Effect::InSection(b".persistent"),
        b"regparm" => Effect::RegisterParameters,
        b"returns_twice" => Effect::Mark(Marks::RETURNS_TWICE),
        b"section" => Effect::Section,
        b"stack_protect" => Effect::Protection(true),
        b"stdcall" => Effect::Style(CallStyle::Stdcall),
        b"target" => Effect::Target,
        b"tls_model" => Effect::TlsModel,
        b"transparent_union" => Effect::Mark(Marks::TRANSPARENT_UNION),
        b"unavailable" => Effect::Unavailable,
        b"unused" => Effect::Mark(Marks::UNUSED),
        b"used" => Effect::Mark(Marks::USED),
        b"vector_size" => Effect::VectorSize,
        b"visibility" => Effect::Visibility,
        b"warn_unused_result" => Effect::Mark(Marks::RESULT_MATTERS),
        b"warning" => Effect::Complaint { is_error: false },
        b"weak" => Effect::Mark(Marks::WEAK),
        b"weakref" => Effect::Alias(Marks::WEAK_REFERENCE),

        // These only let an optimiser assume more, or guide its choices.
        b"alloc_align" | b"alloc_size" | b"assume_aligned" | b"flatten" | b"hot" | b"leaf" | b"malloc" | b"nonnull"
        | b"noplt" | b"nothrow" | b"returns_nonnull" | b"simd" => Effect::Harmless,
        // These only guide warnings or a debugger.
        b"access" | b"artificial" | b"designated_init" | b"fallthrough" | b"format_arg" | b"nonstring" | b"sentinel"
        | b"warn_if_not_aligned" => Effect::Harmless,
        // These ask for what tc always does. Under `-fcf-protection`, every function can be called through a pointer.
        b"cdecl" | b"externally_visible" | b"gcc_struct" | b"may_alias" | b"no_reorder" | b"nocf_check"
        | b"sysv_abi" => Effect::Harmless,
        // These turn off what tc never does.
        b"no_address_safety_analysis" | b"no_icf" | b"no_instrument_function" | b"no_profile_instrument_function"
        | b"no_sanitize_address" | b"no_sanitize_coverage" | b"no_sanitize_thread" | b"no_split_stack"
        | b"no_stack_limit" | b"noclone" | b"uninitialized" => Effect::Harmless,

        b"function_return" | b"indirect_branch" => Effect::Only(b"keep"),
        b"zero_call_used_regs" => Effect::Only(b"skip"),
        b"aarch64_vector_pcs" | b"callee_pop_aggregate_return" | b"copy" | b"force_align_arg_pointer"
        | b"indirect_return" | b"interrupt" | b"ms_hook_prologue" | b"ms_struct" | b"naked"
        | b"no_caller_saved_registers" | b"nodirect_extern_access" | b"retain" | b"scalar_storage_order"
        | b"sseregparm" | b"symver" | b"target_clones" | b"thiscall" => Effect::Refused,
        _ => return None,
    })
}

/// Those of C23 6.7.13, with the dates that `__has_c_attribute` gives for them.
fn standard_attribute(name: &[u8]) -> Option<(Marks, u32)> {
    Some(match without_underscores(name) {
        b"deprecated" => (Marks::DEPRECATED, 201_904),
        b"fallthrough" => (Marks::empty(), 201_910),
        b"maybe_unused" => (Marks::UNUSED, 202_106),
        b"nodiscard" => (Marks::RESULT_MATTERS, 202_003),
        b"noreturn" | b"_Noreturn" => (Marks::NO_RETURN, 202_202),
        b"unsequenced" | b"reproducible" => (Marks::empty(), 202_207),
        _ => return None,
    })
}

/// What `__has_attribute` or `__has_c_attribute` gives for a name with or without a prefix.
pub fn attribute_version(words: &[&[u8]], is_standard: bool) -> u32 {
    let is_honoured =
        |name: &[u8]| effect(name).is_some_and(|effect| !matches!(effect, Effect::Refused | Effect::Only(_)));
    match *words {
        [name] => standard_attribute(name).map_or(u32::from(!is_standard && is_honoured(name)), |it| it.1),
        [prefix, name] => u32::from(without_underscores(prefix) == b"gnu" && is_honoured(name)),
        _ => 0,
    }
}

pub fn visibility_named(name: &[u8]) -> Option<Visibility> {
    Some(match name {
        b"default" => Visibility::Default,
        b"hidden" => Visibility::Hidden,
        b"internal" => Visibility::Internal,
        b"protected" => Visibility::Protected,
        _ => return None,
    })
}

/// What two sets of attributes say of a calling convention together.
pub fn combined(earlier: Convention, later: Convention) -> Convention {
    Convention {
        style: if later.style == CallStyle::C { earlier.style } else { later.style },
        register_parameters: later.register_parameters.or(earlier.register_parameters),
    }
}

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
            self.warn(Warning::Attributes, loc, "'packed' is ignored here; put it after 'struct', 'union' or 'enum'");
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
            let second =
                self.eat(Kind::Colon).then(|| self.expect(Kind::Colon).and_then(|_| word(self))).transpose()?;
            match (second, standard_attribute(self.pp.names.bytes(first.name))) {
                (Some(name), _) if without_underscores(self.pp.names.bytes(first.name)) == b"gnu" => {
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
        self.warn(Warning::Attributes, name.loc, format!("unknown attribute {} ignored", self.quote(name.name)));
    }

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

    fn attribute(&mut self, name: Token, into: &mut Attributes) -> Parsed<()> {
        let Some(effect) = effect(self.pp.names.bytes(name.name)) else {
            self.warn_of_unknown_attribute(name);
            return self.skip_arguments();
        };
        let is_i386 = self.model.arch == Arch::I386;
        match effect {
            Effect::Mark(mark) => into.marks |= mark,
            Effect::Aligned => {
                into.align = into.align.max(self.optional_argument(Self::alignment)?.unwrap_or(Model::LARGEST_ALIGN));
            }
            Effect::Section => into.section = Some(self.parenthesized(Self::string_as_name)?),
            Effect::InSection(section) => into.section = Some(self.pp.names.intern(section)),
            Effect::Optimize => into.optimize = self.parenthesized(|this| this.optimize_options(into.optimize))?,
            Effect::EntryNops => into.entry_nops = Some(self.parenthesized(Self::entry_nops)?),
            Effect::Unavailable => {
                into.marks |= Marks::UNAVAILABLE;
                into.reason = self.optional_argument(Self::string_as_name)?.unwrap_or(into.reason);
            }
            Effect::Only(usual) if self.parenthesized(Self::narrow_string)? == usual => {}
            Effect::Alias(mark) => {
                into.marks |= mark;
                into.alias = self.optional_argument(Self::string_as_name)?.or(into.alias);
            }
            Effect::Visibility => {
                let visibility = visibility_named(&self.parenthesized(Self::narrow_string)?);
                into.visibility = Some(visibility.ok_or_else(|| self.error(name.loc, "unknown visibility"))?);
            }
            Effect::TlsModel => {
                let model = ir::TlsModel::named(&self.parenthesized(Self::narrow_string)?);
                into.tls_model = Some(model.ok_or_else(|| self.error(name.loc, "unknown TLS model"))?);
            }
            Effect::Protection(is_protected) => into.is_protected = Some(is_protected),
            Effect::Constructor => into.constructor = Some(self.priority(name.loc)?),
            Effect::Destructor => into.destructor = Some(self.priority(name.loc)?),
            Effect::Cleanup if self.options.has_exceptions => {
                return self.fail(name.loc, "tc runs no 'cleanup' for an exception; compile without '-fexceptions'");
            }
            Effect::Cleanup => into.cleanup = Some(self.parenthesized(Self::assignment_expression)?),
            Effect::Complaint { is_error } => {
                into.complaint = Some((self.parenthesized(Self::string_as_name)?, is_error))
            }
            Effect::Format => into.format = self.parenthesized(Self::format_arguments)?.or(into.format),
            Effect::Unsanitized => {
                into.unsanitized |= self.optional_argument(Self::sanitizer_names)?.unwrap_or(Checks::all())
            }
            Effect::Mode => into.mode = Some(self.parenthesized(Self::machine_mode)?),
            Effect::VectorSize => into.vector_size = self.parenthesized(Self::alignment)?,
            Effect::Style(CallStyle::Microsoft) => match self.model.arch {
                Arch::X86_64 => into.convention.style = CallStyle::Microsoft,
                _ => return self.fail(name.loc, "'ms_abi' is for x86-64"),
            },
            Effect::Style(style) if is_i386 => into.convention.style = style,
            Effect::RegisterParameters if is_i386 => match self.parenthesized(Self::integer_constant)? {
                count @ 0..=3 => into.convention.register_parameters = Some(count as u8),
                _ => return self.fail(name.loc, "'regparm' takes a number from 0 to 3"),
            },
            Effect::Target => into.features = Some(self.parenthesized(|this| this.target_attribute(into.features))?),
            Effect::Harmless | Effect::Style(_) | Effect::RegisterParameters => {}
            Effect::Refused | Effect::Only(_) => {
                return self.fail(name.loc, format!("tc does not support the attribute {}", self.quote(name.name)));
            }
        }
        self.skip_arguments()
    }

    /// `count [, count-before-the-entry]`
    fn entry_nops(&mut self) -> Parsed<(u16, u16)> {
        let loc = self.token.loc;
        let all = self.integer_constant()?;
        let before = if self.eat(Kind::Comma) { self.integer_constant()? } else { 0 };
        match (u16::try_from(all), u16::try_from(before)) {
            (Ok(all), Ok(before)) if before <= all => Ok((all, before)),
            _ => self.fail(loc, "these are counts up to 65535, of which the second is at most the first"),
        }
    }

    fn optional_argument<T>(&mut self, argument: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        let is_given = self.at(Kind::LeftParen) && self.peek().kind != Kind::RightParen;
        is_given.then(|| self.parenthesized(argument)).transpose()
    }

    /// `archetype , string-index , first-to-check`
    fn format_arguments(&mut self) -> Parsed<Option<Format>> {
        let kind = self.advance().name;
        let mut index =
            || self.expect(Kind::Comma).and_then(|_| self.integer_constant()).map(|it| u8::try_from(it).unwrap_or(0));
        let (string, first) = (index()?, index()?);
        Ok(match without_underscores(self.pp.names.bytes(kind)) {
            b"printf" | b"gnu_printf" => Some(Format { is_scan: false, string, first }),
            b"scanf" | b"gnu_scanf" => Some(Format { is_scan: true, string, first }),
            _ => None,
        })
    }

    /// `string, ...`
    fn sanitizer_names(&mut self) -> Parsed<Checks> {
        let mut checks = Checks::among(&diag::text(&self.narrow_string()?));
        while self.eat(Kind::Comma) {
            checks |= Checks::among(&diag::text(&self.narrow_string()?));
        }
        Ok(checks)
    }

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
            _ => self.fail(loc, format!("this must be a power of two, and at most {LARGEST_ALIGNMENT}")),
        }
    }

    fn priority(&mut self, loc: Loc) -> Parsed<u16> {
        let priority =
            self.optional_argument(Self::integer_constant)?.map_or(Ok(ir::Symbol::DEFAULT_PRIORITY), u16::try_from);
        priority.map_err(|_| self.error(loc, "a priority is a number from 0 to 65535"))
    }

    fn machine_mode(&mut self) -> Parsed<(Class, bool)> {
        let token = self.expect(Kind::Identifier)?;
        let name = without_underscores(self.pp.names.bytes(token.name));
        let integer = |size: u32| self.model.integer_class(size.into(), ir::Sign::Signed);
        let class = match name {
            b"QI" | b"byte" => integer(1),
            b"HI" => integer(2),
            b"SI" => integer(4),
            b"DI" => integer(8),
            b"TI" => integer(16),
            b"word" | b"pointer" | b"unwind_word" => integer(self.model.word.size()),
            b"SF" | b"SC" => Some(Class::Float),
            b"DF" | b"DC" => Some(Class::Double),
            b"XF" | b"XC" => self.model.arch.is_x86().then_some(Class::LongDouble),
            b"TF" | b"TC" => Some(if self.model.arch.is_x86() { Class::Float128 } else { Class::LongDouble }),
            _ => None,
        };
        match class {
            Some(class) => Ok((class, name.ends_with(b"C"))),
            None => self.fail(token.loc, format!("tc does not support the machine mode '{}'", diag::text(name))),
        }
    }

    /// Applies `mode` and `vector_size`, which change the type that the specifiers name.
    #[inline]
    pub(super) fn attributed_base(&mut self, base: Type, attributes: &Attributes, loc: Loc) -> Parsed<Type> {
        if attributes.mode.is_none() && attributes.vector_size == 0 {
            return Ok(base);
        }
        let mut ty = match attributes.mode {
            None => base.unqualified(),
            Some((class, true)) if base.is(Class::Complex) => self.types.complex_of(Type::basic(class)),
            Some((class, false)) if class.is_floating() && base.class().is_floating() => Type::basic(class),
            Some((class, false)) if class.is_integer() && base.class().is_integer() => {
                Type::basic(class.with_sign(self.model.sign(base.class())))
            }
            Some(_) => return self.fail(loc, format!("this machine mode does not suit {}", self.show(base))),
        };
        if attributes.vector_size != 0 {
            let (size, element_size) = (u64::from(attributes.vector_size), self.types.size(ty));
            if size > LARGEST_VECTOR {
                return self.fail(loc, format!("a vector can have at most {LARGEST_VECTOR} bytes"));
            }
            if !ty.class().is_real()
                || ty.is(Class::Bool)
                || self.types.bit_width(ty).is_some()
                || !size.is_multiple_of(element_size)
            {
                return self.fail(loc, format!("a vector of {size} bytes cannot be made of {}", self.show(ty)));
            }
            ty = self.types.vector_of(ty, size / element_size);
        }
        Ok(ty.with(base.qualifiers()))
    }

    /// Gives a calling convention to a function, or to the one that a pointer or array leads to.
    pub(super) fn with_convention(&mut self, ty: Type, convention: Convention) -> Type {
        match ty.class() {
            _ if convention == Convention::default() => ty,
            Class::Function => {
                let mut signature = self.types.signature(ty).clone();
                signature.convention = combined(signature.convention, convention);
                self.types.function_returning(self.types.base(ty), signature)
            }
            Class::Pointer => {
                let pointee = self.with_convention(self.types.base(ty), convention);
                self.types.pointer_to(pointee).with(ty.qualifiers())
            }
            Class::Array => {
                let element = self.with_convention(self.types.base(ty), convention);
                self.types.array_of(element, self.types.length(ty))
            }
            _ => ty,
        }
    }
}
