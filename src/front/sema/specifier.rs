//! What declaration specifiers say, and the type that they name (C17 6.7.1 to 6.7.5).

use super::gnu::unavailable::{self, Subject};
use super::scope::{Binding, Meaning, Use};
use super::{Parsed, Sema, primary};
use crate::diag::{Loc, Warning};
use crate::front::Standard;
use crate::front::attributes::{Attributes, Marks};
use crate::front::token::{Kind, Word};
use crate::front::tree::ExprId;
use crate::front::types::{Class, Qualifiers, Type};
use crate::ir::Sign;
use crate::ir::constant::Bits;

impl Storage {
    pub fn is_static_or_extern(self) -> bool {
        matches!(self, Self::Static | Self::Extern)
    }
}

impl Specifiers {
    /// Those of a declaration at `loc` that has none yet.
    #[inline]
    pub fn new(loc: Loc) -> Self {
        Self {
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
            loc,
        }
    }
}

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
pub struct TypeWords {
    /// A typedef name, a tagged type, or a keyword such as `int` or `double`.
    base: Option<Type>,
    /// The base is a keyword, which the other words can modify.
    is_keyword: bool,
    sign: Option<Sign>,
    shorts: u32,
    longs: u32,
    is_complex: bool,
    /// Of `_BitInt`, whose base is `int`.
    pub width: Option<Bits>,
    has_conflict: bool,
}

impl TypeWords {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.base.is_none() && !self.has_modifiers() && !self.is_complex
    }

    #[inline]
    fn has_modifiers(&self) -> bool {
        self.sign.is_some() || self.shorts + self.longs > 0
    }

    #[inline]
    pub fn set_base(&mut self, ty: Type) {
        self.has_conflict |= self.base.replace(ty).is_some();
    }

    /// Takes a keyword that is part of a basic type's name.
    #[inline]
    pub fn take(&mut self, keyword: Kind) -> bool {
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
    #[inline]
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

/// C17 6.7.5. A declaration that cannot have `_Alignas` says what it declares.
#[inline]
pub fn check_alignas(sema: &mut Sema, specifiers: &Specifiers, ty: Type, unsuited: Option<&str>) -> Parsed<()> {
    match (specifiers.alignas, unsuited) {
        (Some(_), Some(what)) => sema.fail(specifiers.loc, format!("{what} cannot have '_Alignas'")),
        (Some(align @ 1..), _) if align < sema.types.align(ty) => {
            sema.fail(specifiers.loc, format!("'_Alignas' cannot lower the alignment of {}", sema.show(ty)))
        }
        _ => Ok(()),
    }
}

#[inline]
pub fn specified_type(
    sema: &mut Sema,
    words: &TypeWords,
    qualifiers: Qualifiers,
    last_word: Kind,
    loc: Loc,
) -> Parsed<Type> {
    let Some(mut ty) = words.resolve().filter(|ty| !words.is_complex || ty.class().is_real()) else {
        return sema.fail(loc, "these type specifiers do not go together");
    };
    if matches!(ty.class(), Class::Int128 | Class::UnsignedInt128) && words.is_keyword {
        if !sema.model.has_int128 {
            return sema.fail(loc, "'__int128' is not supported on this target");
        }
        if last_word == Kind::Int128 {
            sema.extension(sema.position, "'__int128' types");
        }
    }
    if let Some(width) = words.width {
        ty = sema.bit_int_type(width, sema.model.sign(ty.class()), loc)?;
    }
    if words.is_complex {
        ty = sema.types.complex_of(ty.unqualified());
    }
    if qualifiers.contains(Qualifiers::ATOMIC) && ty.class() >= Class::Array {
        return sema.fail(loc, format!("{} cannot be '_Atomic'", sema.show(ty)));
    }
    if qualifiers.contains(Qualifiers::RESTRICT) && !sema.types.innermost(ty).is(Class::Pointer) {
        return sema.fail(loc, format!("'restrict' needs a pointer, not {}", sema.show(ty)));
    }
    Ok(sema.types.qualify(ty, qualifiers))
}

/// The type that a name stands for among the specifiers `found` so far, if it is a `typedef`.
#[inline]
pub fn typedef_type(sema: &mut Sema, word: Word, found: &mut Specifiers) -> Option<Type> {
    let &Binding { meaning: Meaning::Typedef, ty, usage, loc, .. } = sema.lookup(word.name)? else { return None };
    if !found.attributes.marks.contains(Marks::UNAVAILABLE) {
        unavailable::check_use(sema, Subject::Declaration(loc), word.name, word.loc);
    }
    if usage == Use::Read {
        found.attributes.marks |= Marks::UNUSED;
    }
    Some(ty)
}

/// `typeof` of an expression, which is evaluated only if its type is variably modified.
pub fn type_of(sema: &mut Sema, operand: ExprId) -> Parsed<Type> {
    let operand = primary::unfolded(sema, operand);
    if sema.bit_field(operand).is_some() {
        return sema.fail(sema.loc(operand), "'typeof' cannot be applied to a bit-field");
    }
    if sema.types.is_variably_modified(sema.ty(operand)) && !sema.only_designates(operand) {
        sema.size_computations.push(operand);
    }
    Ok(sema.ty(operand))
}

pub fn warn_of_implicit_int(sema: &mut Sema, loc: Loc) {
    let is_c99 = sema.options.language.standard >= Standard::C99;
    sema.warn(if is_c99 { Warning::ImplicitInt } else { Warning::ImplicitIntInC89 }, loc, "the type defaults to 'int'");
}
