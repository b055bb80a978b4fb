//! What the attributes `mode`, `vector_size` and the calling conventions do to a type, and what `copy` and
//! `__builtin_has_attribute` find.

use super::{Parsed, Sema};
use crate::diag::{self, Loc};
use crate::front::attributes::Mode;
use crate::front::attributes::{Attributes, Effect, Marks, combined, effect, without_underscores};
use crate::front::token::Word;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Type};
use crate::ir::{self, Convention};

/// Each operation on a vector is written out for every element.
const LARGEST_VECTOR: u64 = 1 << 16;

pub fn machine_mode(sema: &mut Sema, mode: Word) -> Parsed<Mode> {
    let name = without_underscores(sema.pp.names.bytes(mode.name));
    let integer = |size: u32| sema.model.integer_class(size.into(), ir::Sign::Signed);
    let has_x87_format = sema.model.machine_type(Class::LongDouble) == ir::Type::F80;
    let class = match name {
        b"QI" | b"byte" => integer(1),
        b"HI" => integer(2),
        b"SI" => integer(4),
        b"DI" => integer(8),
        b"TI" => integer(16),
        b"word" | b"pointer" | b"unwind_word" | b"libgcc_cmp_return" => integer(sema.model.word.size()),
        b"SF" | b"SC" => Some(Class::Float),
        b"DF" | b"DC" => Some(Class::Double),
        b"XF" | b"XC" => has_x87_format.then_some(Class::LongDouble),
        b"TF" | b"TC" => Some(if has_x87_format { Class::Float128 } else { Class::LongDouble }),
        _ => None,
    };
    match class {
        Some(class) => Ok(Mode { class, is_complex: name.ends_with(b"C") }),
        None => sema.fail(mode.loc, format!("tc does not support the machine mode '{}'", diag::text(name))),
    }
}

/// Applies `mode` and `vector_size`, which change the type that the specifiers name.
#[inline]
pub fn attributed_base(sema: &mut Sema, base: Type, attributes: &Attributes, loc: Loc) -> Parsed<Type> {
    if attributes.mode.is_none() && attributes.vector_size == 0 {
        return Ok(base);
    }
    let mut ty = match attributes.mode {
        None => base.unqualified(),
        Some(Mode { class, is_complex: true }) if base.is(Class::Complex) => sema.types.complex_of(Type::basic(class)),
        Some(Mode { class, is_complex: false }) if class.is_floating() && base.class().is_floating() => {
            Type::basic(class)
        }
        Some(Mode { class, is_complex: false }) if class.is_integer() && base.class().is_integer() => {
            Type::basic(class.with_sign(sema.model.sign(base.class())))
        }
        Some(_) => return sema.fail(loc, format!("this machine mode does not suit {}", sema.show(base))),
    };
    if attributes.vector_size != 0 {
        let size = u64::from(attributes.vector_size);
        let element_size = sema.types.size(ty);
        if size > LARGEST_VECTOR {
            return sema.fail(loc, format!("a vector can have at most {LARGEST_VECTOR} bytes"));
        }
        if !ty.class().is_real()
            || ty.is(Class::Bool)
            || sema.types.bit_width(ty).is_some()
            || !size.is_multiple_of(element_size)
        {
            return sema.fail(loc, format!("a vector of {size} bytes cannot be made of {}", sema.show(ty)));
        }
        ty = sema.types.vector_of(ty, size / element_size);
    }
    Ok(ty.with(base.qualifiers()))
}

pub fn usual_convention(sema: &Sema) -> Convention {
    Convention { style: sema.options.usual_style, ..Convention::default() }
}

/// Gives a calling convention to a function, or to the one that a pointer or array leads to.
pub fn with_convention(sema: &mut Sema, ty: Type, convention: Convention) -> Type {
    match ty.class() {
        _ if convention == Convention::default() => ty,
        Class::Function => {
            let mut signature = sema.types.signature(ty).clone();
            signature.convention = combined(signature.convention, convention);
            sema.types.function_returning(sema.types.base(ty), signature)
        }
        Class::Pointer => {
            let pointee = with_convention(sema, sema.types.base(ty), convention);
            sema.types.pointer_to(pointee).with(ty.qualifiers())
        }
        Class::Array => {
            let element = with_convention(sema, sema.types.base(ty), convention);
            sema.types.array_of(element, sema.types.length(ty))
        }
        _ => ty,
    }
}

/// Adds the attributes of the function or object that `model` names or points to, and those of its type.
pub fn copy_from(sema: &mut Sema, mut model: ExprId, into: &mut Attributes) {
    if let ExprKind::AddressOf(object) = sema.kind(model) {
        model = object;
    }
    let mut ty = sema.ty(model);
    if ty.is(Class::Pointer) && sema.named_entity(model).is_none() {
        ty = sema.types.base(ty);
    }
    into.merge(&of_type(sema, ty));
    if let Some(entity) = sema.named_entity(model) {
        into.merge(&entity.attributes.copied());
    }
    if ty.is(Class::Function) {
        into.convention = combined(sema.types.signature(ty).convention, into.convention);
    }
}

/// Those that change a type's layout.
pub fn of_type(sema: &Sema, ty: Type) -> Attributes {
    let mut attributes = Attributes { align: sema.types.stated_align(ty), ..Attributes::default() };
    if ty.is(Class::Record) {
        let record = sema.types.record(ty);
        attributes.align = attributes.align.max(record.packing.align);
        attributes.marks.set(Marks::PACKED, record.packing.is_packed);
        attributes.marks.set(Marks::TRANSPARENT_UNION, record.is_transparent);
    }
    attributes
}

/// Those of the function or variable that an expression names, and of its type. `None` for a member, whose own are not
/// kept.
pub fn of_expression(sema: &Sema, expr: ExprId) -> Option<Attributes> {
    let mut attributes = of_type(sema, sema.ty(expr));
    match sema.kind(expr) {
        ExprKind::Global { symbol, .. } => attributes.merge(&sema.symbols[symbol.id].attributes),
        ExprKind::Local(slot) => {
            attributes.align = sema.function.stated_alignments.get(&slot).copied().unwrap_or(attributes.align)
        }
        ExprKind::Member { .. } => return None,
        _ => {}
    }
    Some(attributes)
}

/// Whether the attribute `name` is among those `found`, with the argument that is in `sought` if it was given one.
/// `None` if tc does not keep enough to tell.
pub fn is_among(name: &[u8], sought: &Attributes, found: &Attributes) -> Option<bool> {
    fn agrees<T: PartialEq>(sought: Option<T>, found: Option<T>) -> bool {
        found.is_some() && (sought.is_none() || sought == found)
    }
    // Each of these has one spelling, and nothing else sets it.
    let exact_marks = Marks::PACKED
        | Marks::WEAK
        | Marks::NO_RETURN
        | Marks::ALWAYS_INLINE
        | Marks::GNU_INLINE
        | Marks::TRANSPARENT_UNION
        | Marks::COLD
        | Marks::RESULT_MATTERS;
    let stated = |align: u32| (align != 0).then_some(align);
    Some(match effect(name)? {
        Effect::Mark(mark) if exact_marks.contains(mark) => found.marks.contains(mark),
        Effect::Aligned => agrees(stated(sought.align), stated(found.align)),
        Effect::Section => agrees(sought.section, found.section),
        Effect::Visibility => agrees(sought.visibility, found.visibility),
        _ => return None,
    })
}
