//! `-ftrivial-auto-var-init`: fills each automatic variable that has no initializer.

use crate::diag::Loc;
use crate::front::attributes::Marks;
use crate::front::sema::builtin::library;
use crate::front::sema::call::Arguments;
use crate::front::sema::declarator::Declarator;
use crate::front::sema::{Parsed, Sema};
use crate::front::tree::{ExprId, ExprKind, Stmt};
use crate::front::types::{Class, Type};
use crate::ir::SlotId;
use crate::ir::constant::Bits;

/// The byte that a variable is filled with, if any.
#[inline]
pub fn filler(sema: &Sema, declarator: &Declarator) -> Option<u8> {
    sema.settings.filler.filter(|_| !declarator.attributes.marks.contains(Marks::UNINITIALIZED))
}

pub fn fill_variable(sema: &mut Sema, slot: SlotId, ty: Type, byte: u8, loc: Loc) -> Parsed<()> {
    let ty = ty.unqualified();
    let target = sema.local(slot, ty, loc);
    let size = sema.types.size(ty);
    let is_small_scalar = ty.class().is_scalar() && size <= 8;
    let fill = if is_small_scalar {
        let has_spare_bits = ty.is(Class::Bool) || sema.types.bit_width(ty).is_some();
        let bits = if has_spare_bits { 0 } else { Bits::from_le_bytes([byte; 16]) };
        let bits =
            if ty.class().is_floating() { bits & ((1 << (8 * size)) - 1) } else { sema.model.wrap(bits, ty.class()) };
        let value = sema.constant(bits, ty, loc);
        sema.add(ExprKind::Assign { target, value }, ty, loc)
    } else if byte == 0 {
        sema.add(ExprKind::Zero { target, size }, Type::VOID, loc)
    } else {
        let start = sema.address_of(target, loc);
        let size = sema.size_constant(size, loc);
        fill_block(sema, start, byte, size, loc)?
    };
    sema.push_statement(Stmt::Preset(fill));
    Ok(())
}

/// A call of `memset`.
pub fn fill_block(sema: &mut Sema, start: ExprId, byte: u8, size: ExprId, loc: Loc) -> Parsed<ExprId> {
    let memset = library::function_named(sema, b"memset", loc)?.expect("the library has it");
    let byte = sema.int(byte, loc);
    let bytes = sema.void_pointer();
    let bytes = sema.convert(start, bytes);
    sema.call_with(memset, Arguments::from_slice(&[bytes, byte, size]), loc)
}
