//! Evaluates address constants (C17 6.6) and the contents of constant objects, and writes values into an [`Image`].

use super::image::Image;
use super::initializer::{Part, Step};
use super::scope::Meaning;
use super::symbol::{Origin, State};
use super::{Parsed, Sema};
use crate::diag::Loc;
use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Qualifiers, Type};
use crate::id::Id;
use crate::ir::constant::Bits;
use crate::ir::{BinaryOp, Contents, DataKind, Piece, SymbolId};

/// `symbol - minus + addend`, which the linker can work out.
#[derive(Clone, Copy, Default)]
struct Relocatable {
    symbol: Option<SymbolId>,
    minus: Option<SymbolId>,
    addend: i64,
}

impl Relocatable {
    fn plus(self, other: Self) -> Option<Self> {
        let one_of = |a: Option<SymbolId>, b: Option<SymbolId>| (a.is_none() || b.is_none()).then(|| a.or(b));
        let symbol = one_of(self.symbol, other.symbol)?;
        let minus = one_of(self.minus, other.minus)?;
        let addend = self.addend.wrapping_add(other.addend);
        Some(if symbol == minus { number(addend) } else { Self { symbol, minus, addend } })
    }

    fn negated(self) -> Self {
        Self { symbol: self.minus, minus: self.symbol, addend: self.addend.wrapping_neg() }
    }

    fn as_number(self) -> Option<i64> {
        (self.symbol.is_none() && self.minus.is_none()).then_some(self.addend)
    }
}

/// The value of an integer or pointer, if it is known by the time that the program is loaded.
fn relocatable(sema: &Sema, mut expr: ExprId) -> Option<Relocatable> {
    let mut total = Relocatable::default();
    let mut is_narrowed = false;
    loop {
        let class = Some(sema.class(expr)).filter(|class| class.is_integer_or_pointer() && *class != Class::Bool)?;
        is_narrowed |= sema.model.size(class) < sema.model.word.size();
        expr = match sema.kind(expr) {
            ExprKind::Constant(bits) => {
                total = total.plus(number(bits.get() as i64))?;
                break;
            }
            ExprKind::Convert(operand) => operand,
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) => {
                let right = relocatable(sema, right)?;
                total = total.plus(if op == BinaryOp::Add { right } else { right.negated() })?;
                left
            }
            ExprKind::AddressOf(place) => {
                let (root, offset) = sema.root_of(place);
                total = total.plus(number(offset as i64))?;
                match sema.kind(root) {
                    ExprKind::Deref { pointer, .. } => pointer,
                    ExprKind::Global { symbol, .. } if symbol.thread_local.is_none() => {
                        total = total.plus(Relocatable { symbol: Some(symbol.id), ..number(0) })?;
                        break;
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
    }
    // Part of an address is not a constant, but the distance between two labels fits in few bytes.
    (!is_narrowed || total.symbol.is_some() == total.minus.is_some()).then_some(total)
}

/// `left - right` in bytes, for two addresses in one static object.
pub fn static_distance(sema: &Sema, left: ExprId, right: ExprId) -> Option<i64> {
    relocatable(sema, left)?.plus(relocatable(sema, right)?.negated())?.as_number()
}

/// Where a constant is needed, two numbers that compare as two addresses do.
pub fn comparable_addresses(sema: &Sema, left: ExprId, right: ExprId) -> Option<(Bits, Bits)> {
    if sema.class(left) != Class::Pointer {
        return None;
    }
    if !sema.is_constant_needed() {
        return members_of_one_object(sema, left, right);
    }
    if sema.body.constant(right) == Some(0) && is_automatic_address(sema, left) {
        return Some((1, 0));
    }
    let left = relocatable(sema, left)?;
    let right = relocatable(sema, right)?;
    let is_nonzero = |it: Relocatable| it.symbol.is_some_and(|symbol| !sema.symbols[symbol].is_weak());
    match (left.as_number(), right.as_number(), left.plus(right.negated()).and_then(Relocatable::as_number)) {
        (.., Some(distance)) => Some((distance.max(0).into(), -Bits::from(distance.min(0)))),
        (None, Some(0), _) if is_nonzero(left) => Some((1, 0)),
        (Some(0), None, _) if is_nonzero(right) => Some((0, 1)),
        _ => None,
    }
}

/// For `&p->a` and `&p->b`, whatever the casts: the two offsets. gcc knows this even at `-O0`.
fn members_of_one_object(sema: &Sema, left: ExprId, right: ExprId) -> Option<(Bits, Bits)> {
    let member = |address: ExprId| {
        let ExprKind::AddressOf(place) = sema.kind(without_pointer_casts(sema, address)) else { return None };
        let (root, offset) = sema.root_of(place);
        let ExprKind::Deref { pointer, .. } = sema.kind(root) else { return None };
        Some((pointer, Bits::from(offset)))
    };
    let (left_pointer, left_offset) = member(left)?;
    let (right_pointer, right_offset) = member(right)?;
    are_same_path(sema, left_pointer, right_pointer).then_some((left_offset, right_offset))
}

fn without_pointer_casts(sema: &Sema, mut pointer: ExprId) -> ExprId {
    while let ExprKind::Convert(inner) = sema.kind(pointer)
        && sema.class(pointer) == Class::Pointer
        && sema.class(inner) == Class::Pointer
    {
        pointer = inner;
    }
    pointer
}

/// Whether two expressions take the same steps from one variable, with no side effect, and so have one value.
fn are_same_path(sema: &Sema, mut left: ExprId, mut right: ExprId) -> bool {
    loop {
        left = without_pointer_casts(sema, left);
        right = without_pointer_casts(sema, right);
        let qualifiers = sema.ty(left).qualifiers() | sema.ty(right).qualifiers();
        if !(qualifiers - Qualifiers::CONST - Qualifiers::RESTRICT).is_empty() || sema.class(left) != sema.class(right)
        {
            return false;
        }
        (left, right) = match (sema.kind(left), sema.kind(right)) {
            (ExprKind::Local(a), ExprKind::Local(b)) => return a == b,
            (ExprKind::Global { symbol: a, .. }, ExprKind::Global { symbol: b, .. }) => return a.id == b.id,
            (ExprKind::AddressOf(a), ExprKind::AddressOf(b)) => (a, b),
            (ExprKind::Deref { pointer: a, .. }, ExprKind::Deref { pointer: b, .. }) => (a, b),
            (
                ExprKind::Member { base: a, offset, bits: None, .. },
                ExprKind::Member { base: b, offset: other, bits: None, .. },
            ) if offset == other => (a, b),
            _ => return false,
        };
    }
}

fn is_automatic_address(sema: &Sema, pointer: ExprId) -> bool {
    let ExprKind::AddressOf(object) = sema.kind(pointer) else { return false };
    match sema.kind(sema.root_of(object).0) {
        ExprKind::Deref { pointer, .. } if let ExprKind::Local(slot) = sema.kind(pointer) => {
            sema.scopes.bindings.iter().rev().any(|binding| binding.meaning == Meaning::VariableArray(slot))
        }
        kind => matches!(kind, ExprKind::Local(_)),
    }
}

pub fn is_static_literal(sema: &Sema, expr: ExprId) -> bool {
    sema.named_entity(expr).is_some_and(|entity| entity.origin == Origin::CompoundLiteral)
}

/// What the `size` bytes at an address hold, if they are in a literal or a constant whose initializer was read.
fn known_pieces(sema: &Sema, address: Relocatable, size: u64) -> Option<Vec<Piece>> {
    let entity = &sema.symbols.entities[address.symbol.filter(|_| address.minus.is_none())?.index()];
    let State::Initialized(index) = entity.state else { return None };
    let data = &sema.symbols.data[index as usize];
    let start = u64::try_from(address.addend).ok()?;
    let is_fixed = (data.kind != DataKind::Writable && !entity.is_weak()) || entity.origin == Origin::CompoundLiteral;
    let end = start.checked_add(size).filter(|&end| is_fixed && end <= data.size)?;
    let first = data.pieces.partition_point(|piece| piece.offset + piece.contents.size() <= start);
    let clip = |Piece { offset, contents }: &Piece| {
        let from = start.max(*offset);
        let to = end.min(offset + contents.size());
        let contents = match contents {
            Contents::Bytes(bytes) => Contents::Bytes(bytes[(from - offset) as usize..(to - offset) as usize].to_vec()),
            address => (to - from == address.size()).then(|| address.clone())?,
        };
        Some(Piece { offset: from - start, contents })
    };
    data.pieces[first..].iter().take_while(|piece| piece.offset < end).map(clip).collect()
}

fn known_pieces_of(sema: &Sema, mut object: ExprId, size: u64) -> Option<Vec<Piece>> {
    while let ExprKind::Convert(inner) = sema.kind(object) {
        object = inner;
    }
    let (root, offset) = sema.root_of(object);
    let start = match sema.kind(root) {
        ExprKind::Global { symbol, .. } => Relocatable { symbol: Some(symbol.id), ..number(0) },
        ExprKind::Deref { pointer, .. } => relocatable(sema, pointer)?,
        _ => return None,
    };
    known_pieces(sema, start.plus(number(offset as i64))?, size)
}

/// The value of a real or pointer lvalue, if it is known. gcc allows these in static initializers.
pub fn known_contents(sema: &mut Sema, expr: ExprId) -> Option<ExprId> {
    let ty = sema.ty(expr).unqualified();
    let loc = sema.loc(expr);
    if ty.is(Class::Emulated) && sema.is_lvalue(expr) {
        let limb = sema.types.base(ty);
        let offsets = (0..sema.types.size(ty)).step_by(sema.types.size(limb) as usize);
        let parts: Vec<_> = offsets.map(|offset| sema.part(expr, offset, None, limb)).collect();
        let limbs = parts.into_iter().map(|part| known_contents(sema, part)).collect::<Option<_>>()?;
        return Some(sema.elements(limbs, ty, loc));
    }
    if !ty.class().is_scalar() || !sema.is_lvalue(expr) || sema.bit_field(expr).is_some() {
        return None;
    }
    let mut bytes = [0; size_of::<Bits>()];
    for piece in known_pieces_of(sema, expr, sema.model.machine_type(ty.class()).size().into())? {
        match piece.contents {
            Contents::Bytes(run) => bytes[piece.offset as usize..][..run.len()].copy_from_slice(&run),
            Contents::Address { symbol, minus: None, addend, .. } if ty.class().is_integer_or_pointer() => {
                let object = sema.global(symbol, Type::CHAR, loc);
                let addend = sema.constant(addend.into(), ty, loc);
                let address = sema.address_as(object, ty, loc);
                return Some(sema.arithmetic(Kind::Plus, address, addend, loc));
            }
            Contents::Address { .. } => return None,
        }
    }
    let bits = Bits::from_le_bytes(bytes);
    Some(sema.constant(if ty.class().is_floating() { bits } else { sema.model.wrap(bits, ty.class()) }, ty, loc))
}

/// The text that a pointer leads to, if it is known.
pub fn known_text(sema: &Sema, pointer: ExprId) -> Option<Vec<u8>> {
    let mut bytes = known_bytes(sema, pointer)?;
    bytes.truncate(memchr::memchr(0, &bytes)?);
    Some(bytes)
}

/// The rest of the string literal that a pointer leads into.
pub fn known_bytes(sema: &Sema, pointer: ExprId) -> Option<Vec<u8>> {
    let address = relocatable(sema, pointer)?;
    let entity = Some(&sema.symbols.entities[address.symbol?.index()]).filter(|it| it.origin == Origin::String)?;
    let size = sema.types.size(entity.ty).checked_sub(u64::try_from(address.addend).ok()?)?;
    let Contents::Bytes(bytes) = known_pieces(sema, address, size)?.pop()?.contents else { return None };
    Some(bytes)
}

/// A static object of type `to` that starts with the bytes of a constant `value`.
pub fn static_copy(sema: &mut Sema, value: ExprId, to: Type) -> Option<ExprId> {
    let mut image = Image::default();
    let loc = sema.loc(value);
    let ty = sema.ty(value);
    write_value(sema, &mut image, Part { ty, offset: 0, bits: None }, sema.types.size(ty), value)?;
    let symbol = sema.new_entity(Name::NONE, loc, to, Origin::CompoundLiteral);
    sema.define_object(symbol, sema.types.size(to), image.into_pieces());
    let object = sema.global(symbol, to, loc);
    known_contents(sema, object).or(Some(object))
}

/// Gives `None` if the value is no constant.
pub fn write_step(sema: &Sema, image: &mut Image, Step { part, size, value, .. }: Step) -> Option<()> {
    let Some(value) = value else {
        image.clear(part.offset..part.offset + size);
        return Some(());
    };
    write_value(sema, image, part, size, value)
}

fn write_value(sema: &Sema, image: &mut Image, part: Part, size: u64, value: ExprId) -> Option<()> {
    match (sema.kind(value), part.bits) {
        (ExprKind::Constant(bits), Some(field)) => image.write_bit_field(part.offset, field, bits.get()),
        (ExprKind::Constant(bits), None) => image.write_bytes(part.offset, &bits.get().to_le_bytes()[..size as usize]),
        (_, Some(_)) => return None,
        (ExprKind::Elements { elements, .. }, _) => {
            let ty = sema.types.base(part.ty);
            let offsets = (part.offset..).step_by(sema.types.size(ty) as usize);
            for (element, offset) in sema.body.list(elements).zip(offsets) {
                write_value(sema, image, Part { ty, offset, bits: None }, sema.types.size(ty), element)?;
            }
        }
        _ if !part.ty.class().is_scalar() => {
            let pieces = known_pieces_of(sema, value, size)?;
            image.clear(part.offset..part.offset + size);
            for piece in pieces {
                image.write(part.offset + piece.offset, piece.contents);
            }
        }
        _ => image.write(part.offset, relocated_contents(sema, relocatable(sema, value)?, size)?),
    }
    Some(())
}

fn relocated_contents(sema: &Sema, Relocatable { symbol, minus, addend }: Relocatable, size: u64) -> Option<Contents> {
    let is_label = |symbol: SymbolId| sema.symbols[symbol].origin == Origin::Label;
    let is_valid = match (symbol, minus) {
        (None, None) => return Some(Contents::Bytes(Bits::from(addend).to_le_bytes()[..size as usize].to_vec())),
        (Some(symbol), Some(minus)) => is_label(symbol) && is_label(minus) && size <= sema.model.word.size().into(),
        _ => size == sema.model.word.size().into(),
    };
    is_valid.then_some(Contents::Address { symbol: symbol?, minus, addend, size: size as u32 })
}

/// The value of an integer constant expression.
pub fn integer_value(sema: &mut Sema, value: ExprId, loc: Loc) -> Parsed<Bits> {
    match sema.body.constant(value) {
        Some(bits) if sema.class(value).is_integer() => Ok(bits),
        _ => sema.fail(loc, "an integer constant is needed here"),
    }
}

fn number(addend: i64) -> Relocatable {
    Relocatable { addend, ..Relocatable::default() }
}
