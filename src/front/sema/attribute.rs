//! What the attributes `mode`, `vector_size` and the calling conventions do to a type.

use super::{Parsed, Sema};
use crate::diag::{self, Loc};
use crate::front::attributes::Mode;
use crate::front::attributes::{Attributes, combined, without_underscores};
use crate::front::token::Word;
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
        b"word" | b"pointer" | b"unwind_word" => integer(sema.model.word.size()),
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
