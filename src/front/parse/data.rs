//! Objects with static storage: address constants (C17 6.6), and the bytes that initializers leave.

use super::Parser;
use super::attribute::Marks;
use super::image::Image;
use super::initializer::{Part, Step};
use super::scope::Meaning;
use super::symbol::{Origin, State};
use crate::diag::Loc;
use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::{Class, Length, Qualifiers, Type};
use crate::id::Id;
use crate::ir::constant::Bits;
use crate::ir::{self, BinaryOp, Contents, DataKind, Piece, SymbolId};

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
        let (symbol, minus) = (one_of(self.symbol, other.symbol)?, one_of(self.minus, other.minus)?);
        let (symbol, minus) = if symbol == minus { (None, None) } else { (symbol, minus) };
        Some(Self { symbol, minus, addend: self.addend.wrapping_add(other.addend) })
    }

    fn negated(self) -> Self {
        Self { symbol: self.minus, minus: self.symbol, addend: self.addend.wrapping_neg() }
    }

    fn as_number(self) -> Option<i64> {
        (self.symbol.is_none() && self.minus.is_none()).then_some(self.addend)
    }
}

impl Parser<'_, '_> {
    pub(super) fn define_object(&mut self, symbol: SymbolId, size: u64, pieces: Vec<Piece>) {
        let (index, entity) = (self.symbols.data.len() as u32, &mut self.symbols[symbol]);
        let qualifiers = self.types.innermost(entity.ty).qualifiers();
        let is_constant = qualifiers.contains(Qualifiers::CONST) && !qualifiers.contains(Qualifiers::VOLATILE);
        let is_pinned = entity.attributes.marks.contains(Marks::USED) || entity.attributes.section.is_some();
        let is_on_demand = !matches!(entity.origin, Origin::External | Origin::Internal) && !is_pinned;
        let kind = if is_constant || entity.origin == Origin::String { DataKind::Constant } else { DataKind::Writable };
        entity.attributes.marks -= Marks::COMMON;
        entity.state = State::Initialized(index);
        self.symbols.data.push(ir::Data { symbol, size, kind, is_on_demand, pieces });
    }

    /// An array of `unit` that holds `bytes` and a final zero.
    pub(super) fn string_object(&mut self, mut bytes: Vec<u8>, unit: Type, loc: Loc) -> (SymbolId, Type) {
        let unit_size = self.types.size(unit);
        let is_mergeable = unit_size == 1 && !bytes.contains(&0);
        bytes.resize(bytes.len() + unit_size as usize, 0);
        let size = bytes.len() as u64;
        let ty = self.types.array_of(unit, Length::Known(size / unit_size));
        let symbol = self.new_entity(Name::NONE, loc, ty, Origin::String);
        self.define_object(symbol, size, vec![Piece { offset: 0, contents: Contents::Bytes(bytes) }]);
        if is_mergeable {
            self.symbols.make_latest(DataKind::String);
        }
        (symbol, ty)
    }

    /// The value of an integer or pointer, if it is known by the time that the program is loaded.
    fn relocatable(&self, mut expr: ExprId) -> Option<Relocatable> {
        let (mut total, mut is_narrowed) = (Relocatable::default(), false);
        loop {
            let class =
                Some(self.class(expr)).filter(|class| class.is_integer_or_pointer() && *class != Class::Bool)?;
            is_narrowed |= self.model.size(class) < self.model.word.size();
            expr = match self.kind(expr) {
                ExprKind::Constant(bits) => break total = total.plus(number(bits.get() as i64))?,
                ExprKind::Convert(operand) => operand,
                ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) => {
                    let right = self.relocatable(right)?;
                    total = total.plus(if op == BinaryOp::Add { right } else { right.negated() })?;
                    left
                }
                ExprKind::AddressOf(place) => {
                    let (root, offset) = self.root_of(place);
                    total = total.plus(number(offset as i64))?;
                    match self.kind(root) {
                        ExprKind::Deref { pointer, .. } => pointer,
                        ExprKind::Global { symbol, .. } if symbol.thread_local.is_none() => {
                            break total = total.plus(Relocatable { symbol: Some(symbol.id), ..number(0) })?;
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
    pub(super) fn static_distance(&self, left: ExprId, right: ExprId) -> Option<i64> {
        self.relocatable(left)?.plus(self.relocatable(right)?.negated())?.as_number()
    }

    /// Where a constant is needed, two numbers that compare as two addresses do.
    pub(super) fn comparable_addresses(&self, left: ExprId, right: ExprId) -> Option<(Bits, Bits)> {
        if !self.is_constant_needed() || self.class(left) != Class::Pointer {
            return None;
        }
        if self.body.constant(right) == Some(0) && self.is_automatic_address(left) {
            return Some((1, 0));
        }
        let (left, right) = (self.relocatable(left)?, self.relocatable(right)?);
        let is_nonzero = |it: Relocatable| it.symbol.is_some_and(|symbol| !self.symbols[symbol].is_weak());
        match (left.as_number(), right.as_number(), left.plus(right.negated()).and_then(Relocatable::as_number)) {
            (.., Some(distance)) => Some((distance.max(0).into(), -Bits::from(distance.min(0)))),
            (None, Some(0), _) if is_nonzero(left) => Some((1, 0)),
            (Some(0), None, _) if is_nonzero(right) => Some((0, 1)),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn is_constant_needed(&self) -> bool {
        self.is_in_static_initializer || self.needs_constant
    }

    fn is_automatic_address(&self, pointer: ExprId) -> bool {
        let ExprKind::AddressOf(object) = self.kind(pointer) else { return false };
        match self.kind(self.root_of(object).0) {
            ExprKind::Deref { pointer, .. } if let ExprKind::Local(slot) = self.kind(pointer) => {
                self.scopes.bindings.iter().rev().any(|binding| binding.meaning == Meaning::VariableArray(slot))
            }
            kind => matches!(kind, ExprKind::Local(_)),
        }
    }

    pub(super) fn is_static_literal(&self, expr: ExprId) -> bool {
        self.named_entity(expr).is_some_and(|entity| entity.origin == Origin::CompoundLiteral)
    }

    /// What the `size` bytes at an address hold, if they are in a literal or a constant whose initializer was read.
    fn known_pieces(&self, address: Relocatable, size: u64) -> Option<Vec<Piece>> {
        let entity = &self.symbols.entities[address.symbol.filter(|_| address.minus.is_none())?.index()];
        let State::Initialized(index) = entity.state else { return None };
        let (data, start) = (&self.symbols.data[index as usize], u64::try_from(address.addend).ok()?);
        let is_fixed =
            (data.kind != DataKind::Writable && !entity.is_weak()) || entity.origin == Origin::CompoundLiteral;
        let end = start.checked_add(size).filter(|&end| is_fixed && end <= data.size)?;
        let first = data.pieces.partition_point(|piece| piece.offset + piece.contents.size() <= start);
        let clip = |Piece { offset, contents }: &Piece| {
            let (from, to) = (start.max(*offset), end.min(offset + contents.size()));
            let contents = match contents {
                Contents::Bytes(bytes) => {
                    Contents::Bytes(bytes[(from - offset) as usize..(to - offset) as usize].to_vec())
                }
                address => (to - from == address.size()).then(|| address.clone())?,
            };
            Some(Piece { offset: from - start, contents })
        };
        data.pieces[first..].iter().take_while(|piece| piece.offset < end).map(clip).collect()
    }

    fn known_pieces_of(&self, mut object: ExprId, size: u64) -> Option<Vec<Piece>> {
        while let ExprKind::Convert(inner) = self.kind(object) {
            object = inner;
        }
        let (root, offset) = self.root_of(object);
        let start = match self.kind(root) {
            ExprKind::Global { symbol, .. } => Relocatable { symbol: Some(symbol.id), ..number(0) },
            ExprKind::Deref { pointer, .. } => self.relocatable(pointer)?,
            _ => return None,
        };
        self.known_pieces(start.plus(number(offset as i64))?, size)
    }

    /// The value of a scalar lvalue, if it is known. gcc allows these in static initializers.
    pub(super) fn known_contents(&mut self, expr: ExprId) -> Option<ExprId> {
        let (ty, loc) = (self.ty(expr).unqualified(), self.loc(expr));
        if !ty.class().is_scalar() || !self.is_lvalue(expr) || self.bit_field(expr).is_some() {
            return None;
        }
        let mut bytes = [0; size_of::<Bits>()];
        for piece in self.known_pieces_of(expr, self.model.machine_type(ty.class()).size().into())? {
            match piece.contents {
                Contents::Bytes(run) => bytes[piece.offset as usize..][..run.len()].copy_from_slice(&run),
                Contents::Address { symbol, minus: None, addend, .. } if ty.class().is_integer_or_pointer() => {
                    let (object, addend) =
                        (self.global(symbol, Type::CHAR, loc), self.constant(addend.into(), ty, loc));
                    let address = self.address_as(object, ty, loc);
                    return Some(self.arithmetic(Kind::Plus, address, addend, loc));
                }
                Contents::Address { .. } => return None,
            }
        }
        let bits = Bits::from_le_bytes(bytes);
        Some(self.constant(if ty.class().is_floating() { bits } else { self.model.wrap(bits, ty.class()) }, ty, loc))
    }

    /// The text that a pointer leads to, if it is known.
    pub(super) fn known_text(&self, pointer: ExprId) -> Option<Vec<u8>> {
        let address = self.relocatable(pointer)?;
        let entity = Some(&self.symbols.entities[address.symbol?.index()]).filter(|it| it.origin == Origin::String)?;
        let size = self.types.size(entity.ty).checked_sub(u64::try_from(address.addend).ok()?)?;
        let Contents::Bytes(mut bytes) = self.known_pieces(address, size)?.pop()?.contents else { return None };
        bytes.truncate(memchr::memchr(0, &bytes)?);
        Some(bytes)
    }

    /// A static object of type `to` that starts with the bytes of a constant `value`.
    pub(super) fn static_copy(&mut self, value: ExprId, to: Type) -> Option<ExprId> {
        let (mut image, loc, ty) = (Image::default(), self.loc(value), self.ty(value));
        self.write_value(&mut image, Part { ty, offset: 0, bits: None }, self.types.size(ty), value)?;
        let symbol = self.new_entity(Name::NONE, loc, to, Origin::CompoundLiteral);
        self.define_object(symbol, self.types.size(to), image.into_pieces());
        let object = self.global(symbol, to, loc);
        self.known_contents(object).or(Some(object))
    }

    /// Gives `None` if the value is no constant.
    pub(super) fn write_step(&self, image: &mut Image, Step { part, size, value, .. }: Step) -> Option<()> {
        let Some(value) = value else {
            image.clear(part.offset..part.offset + size);
            return Some(());
        };
        self.write_value(image, part, size, value)
    }

    fn write_value(&self, image: &mut Image, part: Part, size: u64, value: ExprId) -> Option<()> {
        match (self.kind(value), part.bits) {
            (ExprKind::Constant(bits), Some(field)) => image.write_bit_field(part.offset, field, bits.get()),
            (ExprKind::Constant(bits), None) => {
                image.write_bytes(part.offset, &bits.get().to_le_bytes()[..size as usize])
            }
            (_, Some(_)) => return None,
            (ExprKind::Elements { elements, .. }, _) => {
                let ty = self.types.base(part.ty);
                let offsets = (part.offset..).step_by(self.types.size(ty) as usize);
                for (element, offset) in self.body.list(elements).zip(offsets) {
                    self.write_value(image, Part { ty, offset, bits: None }, self.types.size(ty), element)?;
                }
            }
            _ if !part.ty.class().is_scalar() => {
                let pieces = self.known_pieces_of(value, size)?;
                image.clear(part.offset..part.offset + size);
                pieces.into_iter().for_each(|piece| image.write(part.offset + piece.offset, piece.contents));
            }
            _ => image.write(part.offset, self.relocated_contents(self.relocatable(value)?, size)?),
        }
        Some(())
    }

    fn relocated_contents(&self, Relocatable { symbol, minus, addend }: Relocatable, size: u64) -> Option<Contents> {
        let is_label = |symbol: SymbolId| self.symbols[symbol].origin == Origin::Label;
        let is_valid = match (symbol, minus) {
            (None, None) => return Some(Contents::Bytes(Bits::from(addend).to_le_bytes()[..size as usize].to_vec())),
            (Some(symbol), Some(minus)) => is_label(symbol) && is_label(minus) && size <= self.model.word.size().into(),
            _ => size == self.model.word.size().into(),
        };
        is_valid.then_some(Contents::Address { symbol: symbol?, minus, addend, size: size as u32 })
    }
}

fn number(addend: i64) -> Relocatable {
    Relocatable { addend, ..Relocatable::default() }
}
