//! The grammar of declaration specifiers (C17 6.7.1 to 6.7.5).

use super::Parser;
use crate::diag::Reported;
use crate::front::Standard;
use crate::front::attributes::Marks;
use crate::front::names::Name;
use crate::front::sema::Parsed;
use crate::front::sema::emulated::half;
use crate::front::sema::explain::Role;
use crate::front::sema::scope::Meaning;
use crate::front::sema::specifier::{self, Specifiers, Storage, TypeSource, TypeWords};
use crate::front::token::{Flags, Kind, Token};
use crate::front::types::{Qualifiers, RecordKind, Type};

pub fn qualifier(keyword: Kind) -> Option<Qualifiers> {
    Some(match keyword {
        Kind::Const => Qualifiers::CONST,
        Kind::Volatile => Qualifiers::VOLATILE,
        Kind::Restrict => Qualifiers::RESTRICT,
        Kind::Atomic => Qualifiers::ATOMIC,
        Kind::SegFs => Qualifiers::SEG_FS,
        Kind::SegGs => Qualifiers::SEG_GS,
        _ => return None,
    })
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

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn starts_type_name(&self, token: Token) -> bool {
        token.kind.starts_type_name()
            || (token.kind == Kind::Identifier && self.sema.typedef_named(token.name).is_some())
    }

    #[inline]
    pub(super) fn starts_declaration(&self, token: Token) -> bool {
        token.kind.starts_declaration() || self.starts_type_name(token)
    }

    /// `declaration-specifiers`, which may be none at all.
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let mut found = Specifiers::new(self.token.loc);
        let mut words = TypeWords::default();
        let mut qualifiers = Qualifiers::empty();
        let mut has_auto = false;
        loop {
            let keyword = self.token.kind;
            match keyword {
                Kind::Identifier if words.is_empty() => {
                    match specifier::typedef_type(self.sema, self.token.word(), &mut found) {
                        Some(ty) => words.set_base(ty),
                        None => {
                            self.reject_unknown_type_name()?;
                            break;
                        }
                    }
                }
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
                Kind::Float16 => words.set_base(half::float16_type(self.sema, self.token.loc)?),
                Kind::SizedFloat => {
                    words.set_base(Type::named(self.sema.pp.names.bytes(self.token.name)).expect("it is one"))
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
                    found.alignas = found.alignas.max(Some(align));
                    found.attributes.align = found.attributes.align.max(align);
                    continue;
                }
                Kind::AutoType => {
                    words.set_base(Type::INT);
                    found.source = TypeSource::Initializer;
                }
                Kind::Auto if self.sema.options.language.standard >= Standard::C23 => has_auto = true,
                Kind::Constexpr => found.attributes.marks |= Marks::CONSTEXPR,
                Kind::ThreadLocal => found.is_thread_local = true,
                Kind::Inline => {
                    found.is_inline = true;
                    found.attributes.marks |= Marks::INLINE;
                }
                Kind::Noreturn => {
                    found.is_noreturn = true;
                    found.attributes.marks |= Marks::NO_RETURN;
                }
                Kind::Extension => {}
                kind => match (qualifier(kind), storage_class(kind)) {
                    (Some(qualifier), _) => qualifiers |= qualifier,
                    (_, Storage::None) => break,
                    (_, storage) if found.storage == Storage::None => found.storage = storage,
                    _ => return self.sema.fail(self.token.loc, "a declaration has only one storage class"),
                },
            }
            self.advance();
        }
        if words.is_empty() {
            found.source = if has_auto { TypeSource::Initializer } else { TypeSource::Implicit };
        } else if has_auto {
            if found.storage != Storage::None {
                return self.sema.fail(found.loc, "a declaration has only one storage class");
            }
            found.storage = Storage::Auto;
        }
        found.ty = specifier::specified_type(self.sema, &words, qualifiers, self.previous.kind, found.loc)?;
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
        let loc = self.advance().loc;
        let ty = self.parenthesized(Self::type_name)?;
        if ty.qualifiers().is_empty() {
            Ok(ty)
        } else {
            self.sema.fail(loc, format!("'_Atomic' cannot take the qualified type {}", self.sema.show(ty)))
        }
    }

    /// Where a type is due, a name followed by a declarator was meant to be one.
    fn reject_unknown_type_name(&mut self) -> Parsed<()> {
        let is_unknown = self.sema.lookup(self.token.name).is_none_or(|binding| binding.meaning == Meaning::Undeclared);
        if is_unknown && matches!(self.peek().kind, Kind::Identifier | Kind::Star) {
            Err(self.unknown_type())
        } else {
            Ok(())
        }
    }

    /// Reports the current name, unless that has been done.
    #[cold]
    pub(super) fn unknown_type(&mut self) -> Reported {
        if self.sema.lookup(self.token.name).is_none_or(|binding| binding.meaning != Meaning::Undeclared) {
            self.sema.report_unknown(
                self.token.word(),
                Role::Type,
                format!("unknown type name {}", self.sema.quote(self.token.name)),
                None,
            );
        }
        Reported
    }

    /// `struct-or-union-specifier`, `enum-specifier` or `typeof-specifier`
    fn type_specifier(&mut self, found: &mut Specifiers) -> Parsed<Type> {
        found.is_tagged = matches!(self.token.kind, Kind::Struct | Kind::Union | Kind::Enum);
        let kind = match self.advance().kind {
            Kind::Struct => RecordKind::Struct,
            Kind::Union => RecordKind::Union,
            Kind::Enum => return self.enum_specifier(),
            keyword => {
                let ty = self.unevaluated(|this| this.parenthesized(Self::typeof_operand))?;
                return Ok(if keyword == Kind::Typeof { ty } else { self.sema.types.stripped(ty) });
            }
        };
        let ty = self.record_specifier(kind)?;
        found.is_untagged_record = self.sema.types.record(ty).tag == Name::NONE;
        Ok(ty)
    }

    /// `type-name` or `expression`
    fn typeof_operand(&mut self) -> Parsed<Type> {
        if self.starts_type_name(self.token) {
            return self.type_name();
        }
        let operand = self.expression()?;
        specifier::type_of(self.sema, operand)
    }

    /// `_Alignas ( type-name )` or `_Alignas ( constant-expression )`
    fn alignment_specifier(&mut self) -> Parsed<u32> {
        self.advance();
        self.parenthesized(|this| {
            if this.starts_type_name(this.token) {
                this.type_name().map(|ty| this.sema.types.align(ty))
            } else {
                this.alignment()
            }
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
            return self.sema.fail(specifiers.loc, "a storage class is not allowed here");
        }
        Ok(specifiers)
    }
}
