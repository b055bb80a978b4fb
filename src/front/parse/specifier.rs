//! Declaration specifiers (C17 6.7.1 to 6.7.5).

use super::attribute::{Attributes, Marks};
use super::explain::Role;
use super::scope::{Binding, Meaning, Use};
use super::unavailable::Subject;
use super::{Parsed, Parser};
use crate::diag::{Loc, Reported, Warning};
use crate::front::Standard;
use crate::front::names::Name;
use crate::front::token::{Flags, Kind, Token};
use crate::front::types::{Class, Qualifiers, RecordKind, Type};
use crate::ir::Sign;
use crate::ir::constant::Bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    None,
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeSource {
    Written,
    /// No type was given, so it is `int`.
    Implicit,
    /// `__auto_type`, or C23's `auto`
    Initializer,
}

pub struct Specifiers {
    pub ty: Type,
    pub source: TypeSource,
    pub storage: Storage,
    pub is_thread_local: bool,
    pub is_inline: bool,
    pub is_noreturn: bool,
    /// The type is a struct or union that was defined right here, without a tag.
    pub is_untagged_record: bool,
    /// The type is named by `struct`, `union` or `enum`.
    pub is_tagged: bool,
    /// What `_Alignas` asks for, if it is there.
    pub alignas: Option<u32>,
    pub attributes: Attributes,
    pub loc: Loc,
}

/// The type specifiers seen so far.
#[derive(Default)]
struct TypeWords {
    /// A typedef name, a tagged type, or a keyword such as `int` or `double`.
    base: Option<Type>,
    /// The base is a keyword, which the other words can modify.
    is_keyword: bool,
    sign: Option<Sign>,
    shorts: u32,
    longs: u32,
    is_complex: bool,
    /// Of `_BitInt`, whose base is `int`.
    width: Option<Bits>,
    has_conflict: bool,
}

impl TypeWords {
    fn is_empty(&self) -> bool {
        self.base.is_none() && !self.has_modifiers() && !self.is_complex
    }

    fn has_modifiers(&self) -> bool {
        self.sign.is_some() || self.shorts + self.longs > 0
    }

    fn set_base(&mut self, ty: Type) {
        self.has_conflict |= self.base.replace(ty).is_some();
    }

    /// Takes a keyword that is part of a basic type's name.
    fn take(&mut self, keyword: Kind) -> bool {
        let class = match keyword {
            Kind::Void => Class::Void,
            Kind::Bool => Class::Bool,
            Kind::Char => Class::Char,
            Kind::Int => Class::Int,
            Kind::Int128 => Class::Int128,
            Kind::Float => Class::Float,
            Kind::Double => Class::Double,
            Kind::Float128 => Class::Float128,
            _ => {
                match keyword {
                    Kind::Signed => self.has_conflict |= self.sign.replace(Sign::Signed).is_some(),
                    Kind::Unsigned => self.has_conflict |= self.sign.replace(Sign::Unsigned).is_some(),
                    Kind::Short => self.shorts += 1,
                    Kind::Long => self.longs += 1,
                    Kind::Complex => self.is_complex = true,
                    _ => return false,
                }
                return true;
            }
        };
        self.set_base(Type::basic(class));
        self.is_keyword = true;
        true
    }

    /// The type that the words name, apart from `_Complex`.
    fn resolve(&self) -> Option<Type> {
        let base = match self.base {
            _ if self.has_conflict || self.width.is_some() && (self.shorts + self.longs > 0 || self.is_complex) => {
                return None;
            }
            Some(base) if !self.has_modifiers() => return Some(base),
            Some(base) => self.is_keyword.then(|| base.class())?,
            None if self.is_complex && !self.has_modifiers() => Class::Double,
            None => Class::Int,
        };
        let class = match (base, self.shorts, self.longs) {
            (_, 0, 0) => base,
            (Class::Int, 1, 0) => Class::Short,
            (Class::Int, 0, 1) => Class::Long,
            (Class::Int, 0, 2) => Class::LongLong,
            (Class::Double, 0, 1) => Class::LongDouble,
            _ => return None,
        };
        match self.sign {
            Some(sign) => (class.is_integer() && class != Class::Bool).then(|| Type::basic(class.with_sign(sign))),
            None => Some(Type::basic(class)),
        }
    }
}

pub fn qualifier(keyword: Kind) -> Option<Qualifiers> {
    Some(match keyword {
        Kind::Const => Qualifiers::CONST,
        Kind::Volatile => Qualifiers::VOLATILE,
        Kind::Restrict => Qualifiers::RESTRICT,
        Kind::Atomic => Qualifiers::ATOMIC,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn starts_type_name(&self, token: Token) -> bool {
        token.kind.starts_type_name() || (token.kind == Kind::Identifier && self.typedef_named(token.name).is_some())
    }

    #[inline]
    pub(super) fn starts_declaration(&self, token: Token) -> bool {
        token.kind.starts_declaration() || self.starts_type_name(token)
    }

    /// `declaration-specifiers`, which may be none at all.
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let mut found = Specifiers {
            ty: Type::INT,
            source: TypeSource::Written,
            storage: Storage::None,
            is_thread_local: false,
            is_inline: false,
            is_noreturn: false,
            is_untagged_record: false,
            is_tagged: false,
            alignas: None,
            attributes: Attributes::default(),
            loc: self.token.loc,
        };
        let (mut words, mut qualifiers, mut has_auto) = (TypeWords::default(), Qualifiers::empty(), false);
        loop {
            let keyword = self.token.kind;
            match keyword {
                Kind::Identifier if words.is_empty() => match self.lookup(self.token.name) {
                    Some(&Binding { meaning: Meaning::Typedef, ty, usage, loc, .. }) => {
                        if !found.attributes.marks.contains(Marks::UNAVAILABLE) {
                            self.check_available(Subject::Declaration(loc), self.token.name, self.token.loc);
                        }
                        words.set_base(ty);
                        found.attributes.marks |= if usage == Use::Read { Marks::UNUSED } else { Marks::empty() };
                    }
                    _ => break self.reject_unknown_type_name()?,
                },
                kind if kind < Kind::Extension => break,
                kind if words.take(kind) => {}
                Kind::Atomic if self.peek().kind == Kind::LeftParen => {
                    words.set_base(self.atomic_specifier()?);
                    qualifiers |= Qualifiers::ATOMIC;
                    continue;
                }
                Kind::BitInt => {
                    self.advance();
                    words.width = Some(self.parenthesized(Self::integer_constant)?);
                    words.take(Kind::Int);
                    continue;
                }
                Kind::SizedFloat => {
                    words.set_base(Type::named(self.pp.names.bytes(self.token.name)).expect("it is one"))
                }
                Kind::Struct | Kind::Union | Kind::Enum | Kind::Typeof | Kind::TypeofUnqualified => {
                    words.set_base(self.nested(|this| this.type_specifier(&mut found))?);
                    if self.previous.kind == Kind::RightBrace && self.starts_another_declaration() {
                        self.missing(Kind::Semicolon);
                        words = TypeWords::default();
                    }
                    continue;
                }
                Kind::Attribute if self.token.name == Name::NONE && !words.is_empty() => {
                    self.type_attributes(&mut found.attributes)?;
                    continue;
                }
                Kind::Attribute => {
                    self.attributes(&mut found.attributes)?;
                    continue;
                }
                Kind::Alignas => {
                    let align = self.alignment_specifier()?;
                    (found.alignas, found.attributes.align) =
                        (found.alignas.max(Some(align)), found.attributes.align.max(align));
                    continue;
                }
                Kind::AutoType => {
                    words.set_base(Type::INT);
                    found.source = TypeSource::Initializer;
                }
                Kind::Auto if self.options.language.standard >= Standard::C23 => has_auto = true,
                Kind::Constexpr => found.attributes.marks |= Marks::CONSTEXPR,
                Kind::ThreadLocal => found.is_thread_local = true,
                Kind::Inline => {
                    (found.is_inline, found.attributes.marks) = (true, found.attributes.marks | Marks::INLINE)
                }
                Kind::Noreturn => {
                    (found.is_noreturn, found.attributes.marks) = (true, found.attributes.marks | Marks::NO_RETURN)
                }
                Kind::Extension => {}
                kind => match (qualifier(kind), storage_class(kind)) {
                    (Some(qualifier), _) => qualifiers |= qualifier,
                    (_, Storage::None) => break,
                    (_, storage) if found.storage == Storage::None => found.storage = storage,
                    _ => return self.fail(self.token.loc, "a declaration has only one storage class"),
                },
            }
            self.advance();
        }
        if words.is_empty() {
            found.source = if has_auto { TypeSource::Initializer } else { TypeSource::Implicit };
        } else if has_auto && std::mem::replace(&mut found.storage, Storage::Auto) != Storage::None {
            return self.fail(found.loc, "a declaration has only one storage class");
        }
        found.ty = self.specified_type(&words, qualifiers, found.loc)?;
        Ok(found)
    }

    /// Whether a line starts with a type, where the type just defined could not go on with one.
    fn starts_another_declaration(&self) -> bool {
        let is_type = self.token.kind.starts_type_name() && qualifier(self.token.kind).is_none();
        is_type
            && self.token.flags.contains(Flags::LINE_START)
            && !matches!(self.token.kind, Kind::Attribute | Kind::Complex)
    }

    /// `_Atomic ( type-name )`
    fn atomic_specifier(&mut self) -> Parsed<Type> {
        let (loc, ty) = (self.advance().loc, self.parenthesized(Self::type_name)?);
        if ty.qualifiers().is_empty() {
            Ok(ty)
        } else {
            self.fail(loc, format!("'_Atomic' cannot take the qualified type {}", self.show(ty)))
        }
    }

    /// C17 6.7.5. A declaration that cannot have `_Alignas` says what it declares.
    #[inline]
    pub(super) fn check_alignas(&mut self, specifiers: &Specifiers, ty: Type, unsuited: Option<&str>) -> Parsed<()> {
        match (specifiers.alignas, unsuited) {
            (Some(_), Some(what)) => self.fail(specifiers.loc, format!("{what} cannot have '_Alignas'")),
            (Some(align @ 1..), _) if align < self.types.align(ty) => {
                self.fail(specifiers.loc, format!("'_Alignas' cannot lower the alignment of {}", self.show(ty)))
            }
            _ => Ok(()),
        }
    }

    fn specified_type(&mut self, words: &TypeWords, qualifiers: Qualifiers, loc: Loc) -> Parsed<Type> {
        let Some(mut ty) = words.resolve().filter(|ty| !words.is_complex || ty.class().is_real()) else {
            return self.fail(loc, "these type specifiers do not go together");
        };
        if matches!(ty.class(), Class::Int128 | Class::UnsignedInt128) && words.is_keyword {
            if !self.model.has_int128() {
                return self.fail(loc, "'__int128' is not supported on this target");
            }
            if self.previous.kind == Kind::Int128 {
                self.extension(self.previous.loc, "'__int128' types");
            }
        }
        if let Some(width) = words.width {
            ty = self.bit_int_type(width, self.model.sign(ty.class()), loc)?;
        }
        if words.is_complex {
            ty = self.types.complex_of(ty.unqualified());
        }
        if qualifiers.contains(Qualifiers::ATOMIC) && ty.class() >= Class::Array {
            return self.fail(loc, format!("{} cannot be '_Atomic'", self.show(ty)));
        }
        if qualifiers.contains(Qualifiers::RESTRICT) && !self.types.innermost(ty).is(Class::Pointer) {
            return self.fail(loc, format!("'restrict' needs a pointer, not {}", self.show(ty)));
        }
        Ok(self.types.qualify(ty, qualifiers))
    }

    /// Where a type is due, a name followed by a declarator was meant to be one.
    fn reject_unknown_type_name(&mut self) -> Parsed<()> {
        let is_unknown = self.lookup(self.token.name).is_none_or(|binding| binding.meaning == Meaning::Undeclared);
        if is_unknown && matches!(self.peek().kind, Kind::Identifier | Kind::Star) {
            Err(self.unknown_type())
        } else {
            Ok(())
        }
    }

    #[cold]
    pub(super) fn unknown_type(&mut self) -> Reported {
        if self.lookup(self.token.name).is_none_or(|binding| binding.meaning != Meaning::Undeclared) {
            self.report_unknown(
                self.token,
                Role::Type,
                format!("unknown type name {}", self.quote(self.token.name)),
                None,
            );
        }
        Reported
    }

    fn type_specifier(&mut self, found: &mut Specifiers) -> Parsed<Type> {
        found.is_tagged = matches!(self.token.kind, Kind::Struct | Kind::Union | Kind::Enum);
        let kind = match self.advance().kind {
            Kind::Struct => RecordKind::Struct,
            Kind::Union => RecordKind::Union,
            Kind::Enum => return self.enum_specifier(),
            Kind::Typeof => return self.unevaluated(|this| this.parenthesized(Self::typeof_operand)),
            _ => {
                return self
                    .unevaluated(|this| this.parenthesized(Self::typeof_operand))
                    .map(|ty| self.types.stripped(ty));
            }
        };
        let ty = self.record_specifier(kind)?;
        found.is_untagged_record = self.types.record(ty).tag == Name::NONE;
        Ok(ty)
    }

    /// `type-name` or `expression`, which is evaluated only if its type is variably modified.
    fn typeof_operand(&mut self) -> Parsed<Type> {
        if self.starts_type_name(self.token) {
            return self.type_name();
        }
        let operand = self.expression().map(|operand| self.unfolded(operand))?;
        if self.bit_field(operand).is_some() {
            return self.fail(self.loc(operand), "'typeof' cannot be applied to a bit-field");
        }
        if self.types.is_variably_modified(self.ty(operand)) {
            self.size_computations.push(operand);
        }
        Ok(self.ty(operand))
    }

    /// `_Alignas ( type-name )` or `_Alignas ( constant-expression )`
    fn alignment_specifier(&mut self) -> Parsed<u32> {
        self.advance();
        self.parenthesized(|this| match this.starts_type_name(this.token) {
            true => this.type_name().map(|ty| this.types.align(ty)),
            false => this.alignment(),
        })
    }

    /// `specifier-qualifier-list`
    pub(super) fn type_specifiers(&mut self) -> Parsed<Specifiers> {
        if !self.starts_declaration(self.token) && !self.at(Kind::Extension) {
            if self.at(Kind::Identifier) {
                self.reject_unknown_type_name()?;
            }
            return Err(self.expected("a type"));
        }
        let specifiers = self.specifiers()?;
        if specifiers.storage != Storage::None || specifiers.is_thread_local || specifiers.is_inline {
            return self.fail(specifiers.loc, "a storage class is not allowed here");
        }
        Ok(specifiers)
    }

    pub(super) fn warn_of_implicit_int(&mut self, loc: Loc) {
        let is_c99 = self.options.language.standard >= Standard::C99;
        self.warn(
            if is_c99 { Warning::ImplicitInt } else { Warning::ImplicitIntInC89 },
            loc,
            "the type defaults to 'int'",
        );
    }
}

fn storage_class(keyword: Kind) -> Storage {
    match keyword {
        Kind::Typedef => Storage::Typedef,
        Kind::Extern => Storage::Extern,
        Kind::Static => Storage::Static,
        Kind::Auto => Storage::Auto,
        Kind::Register => Storage::Register,
        _ => Storage::None,
    }
}
