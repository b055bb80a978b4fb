//! `__builtin_clear_padding`: zeroes the bits of an object that are part of no value.

use crate::diag::Loc;
use crate::front::sema::{Parsed, Sema};
use crate::front::token::Kind;
use crate::front::tree::ExprId;
use crate::front::types::{Class, Qualifiers, Type, Types};

/// The mask of a type takes as much room as the type.
const LARGEST_MASK: u64 = 1 << 20;
/// Up to this many bytes are cleared one by one, and more by a loop over a mask.
const MOST_STEPS: usize = 32;

const BY_MASK: &str = "(unsigned char *bytes, size_t size, const unsigned char *mask, size_t period) ({
    for (size_t index = 0; index < size; index++) bytes[index] &= mask[index % period];
    (void) 0; })";

pub fn clear(sema: &mut Sema, pointer: ExprId, loc: Loc) -> Parsed<ExprId> {
    let pointer = sema.rvalue(pointer)?;
    let ty = sema.types.base(sema.ty(pointer));
    let element = sema.types.innermost(ty);
    let is_fit = sema.class(pointer) == Class::Pointer && sema.types.is_complete(ty);
    if !is_fit || element.has(Qualifiers::CONST) || sema.has_variable_size(element) {
        return sema.fail(loc, "this builtin needs a pointer to a complete type that is not 'const'");
    }
    let period = sema.types.size(element);
    if period > LARGEST_MASK {
        return sema
            .fail(loc, format!("this builtin takes a type of at most {LARGEST_MASK} bytes, or an array of such"));
    }
    let mut mask = vec![0; period as usize];
    mark_values(&sema.types, element, &mut mask);
    let byte = Type::basic(Class::UnsignedChar);
    let byte_pointer = sema.types.pointer_to(byte);
    let bytes = sema.convert(pointer, byte_pointer);
    let padded = (0..).zip(mask.iter().copied()).filter(|&(_, kept)| kept != u8::MAX);
    let count = padded.clone().count();
    if count == 0 || count <= MOST_STEPS && !ty.is(Class::Array) {
        let mut steps = Vec::new();
        let bytes = sema.saved(bytes, &mut steps);
        for (offset, kept) in padded {
            let object = sema.deref(bytes, loc);
            let target = sema.part(object, offset, None, byte);
            let mut value = sema.int(kept, loc);
            if kept != 0 {
                value = sema.real_operator(Kind::Ampersand, target, value, loc);
            }
            steps.push(sema.assignment(target, value, loc)?);
        }
        return Ok(sema.sequence(steps, loc));
    }
    let (symbol, mask_type) = sema.string_object(mask, byte, loc);
    let mask = sema.global(symbol, mask_type, loc);
    let size = sema.size_of(ty, loc);
    let period = sema.size_constant(period, loc);
    sema.template(BY_MASK, &[], &[bytes, size, mask, period], loc)
}

/// Sets the bits that hold values in an object of this type, which starts where `mask` does.
fn mark_values(types: &Types, ty: Type, mask: &mut [u8]) {
    let size = types.size(ty) as usize;
    match ty.class() {
        _ if size == 0 => {}
        Class::Record => {
            for member in types.record(ty).members.iter().filter(|member| !member.is_padding()) {
                let rest = &mut mask[member.offset as usize..];
                let Some(field) = member.bits else {
                    mark_values(types, member.ty, rest);
                    continue;
                };
                for bit in (usize::from(field.shift)..).take(field.width.into()) {
                    rest[bit / 8] |= 1 << (bit % 8);
                }
            }
        }
        Class::Array | Class::Complex | Class::Vector => {
            let element = types.base(ty);
            for part in mask[..size].chunks_mut(types.size(element) as usize) {
                mark_values(types, element, part);
            }
        }
        _ => mask[..types.significant_size(ty) as usize].fill(u8::MAX),
    }
}
