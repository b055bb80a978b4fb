//! The part of `simplify` that deals with memory: folds addresses, and replaces loads by values that are at hand.

use super::Simplifier;
use crate::ir::constant::{self, Bits};
use crate::ir::{Access, Address, AsmSource, Base, BinaryOp, Contents, Op, Sign, Type, Value};
use crate::opt::analysis::alias::{Footprint, Reach, Region};

/// Only this many places are remembered, which keeps the pass linear and values from living too long.
const MOST_KNOWN: usize = 24;
/// The code models leave room for offsets this large after any symbol.
const LARGEST_OFFSET: i64 = 1 << 24;

/// The low part of `value` is in `region`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Known {
    region: Region,
    value: Value,
}

/// `None` if the offset would be too large.
pub fn displaced(address: Address, distance: i64) -> Option<Address> {
    let offset = distance
        .checked_add(address.offset.into())
        .filter(|offset| (-LARGEST_OFFSET..LARGEST_OFFSET).contains(offset))?;
    Some(Address { offset: offset as i32, ..address })
}

impl Simplifier<'_> {
    /// Notes what an instruction does to memory. Gives the result of a load, if it is known.
    pub fn access_memory(&mut self, value: Value) -> Option<Value> {
        let mut op = self.graph[value].op;
        match &mut op {
            Op::Load { from, .. } => *from = self.folded(*from),
            Op::Store { to, value, access } => {
                *to = self.folded(*to);
                *value = self.low_part(*value, access.ty);
            }
            Op::Asm(asm) => {
                for index in 0..self.graph.function.asms[*asm].operands.len() {
                    let operand = &self.graph.function.asms[*asm].operands[index];
                    let source = match (operand.source, operand.ty) {
                        (AsmSource::Memory(address), _) => AsmSource::Memory(self.folded(address)),
                        // As in gcc for x86, the rest of a narrow operand's register is unspecified.
                        (AsmSource::Value(value), ty @ (Type::I8 | Type::I16))
                            if self.context.options.machine.has_rich_operands =>
                        {
                            AsmSource::Value(self.low_part(value, ty))
                        }
                        (source, _) => source,
                    };
                    self.graph.function.asms[*asm].operands[index].source = source;
                }
            }
            _ => {}
        }
        self.has_edited |= std::mem::replace(&mut self.graph[value].op, op) != op;
        let Footprint { read, written } = self.aliases.footprint(self.graph, &op);
        if !matches!(written, Reach::Nothing) {
            self.known.retain(|known| !self.aliases.touches(&written, &known.region));
        }
        match (op, read, written) {
            (Op::Load { access, sign, .. }, Reach::Region(region), _) if access.is_ordinary() => {
                let found = self
                    .recall(region, access, sign)
                    .or_else(|| self.constant_at(region.address, access.ty, sign))
                    .or_else(|| self.constant_vector(region, access.ty));
                if found.is_none() {
                    self.remember(Known { region, value });
                }
                return found;
            }
            (Op::Store { value, access, .. }, _, Reach::Region(region)) if access.is_ordinary() => {
                self.remember(Known { region, value })
            }
            _ => {}
        }
        None
    }

    fn remember(&mut self, known: Known) {
        if self.known.len() == MOST_KNOWN {
            self.known.remove(0);
        }
        self.known.push(known);
    }

    /// The result of a load from `region`, if a known value covers it.
    fn recall(&mut self, region: Region, access: Access, sign: Sign) -> Option<Value> {
        let is_usable = |known: &&Known| {
            known.region == region || known.region.covers(&region) && known.region.size <= self.graph.word.size().into()
        };
        let Known { region: whole, mut value } = *self.known.iter().rev().find(is_usable)?;
        let held = self.graph[value].ty;
        if held != access.ty && !self.context.machine(self.graph).carries_bits(held) {
            return None;
        }
        if whole != region {
            value = self.bytes_of(value, region.address.offset - whole.address.offset, access.ty)?;
        }
        match (self.graph[value].ty, access.ty) {
            (_, from @ (Type::I8 | Type::I16)) => Some(self.make(Op::Extend { value, from, sign }, Type::I32)),
            (held, wanted) if held == wanted => Some(value),
            (_, wanted) => (wanted.size() <= 8).then(|| self.make(Op::Bitcast(value), wanted)),
        }
    }

    /// A vector whose elements have each been set to a constant.
    fn constant_vector(&mut self, region: Region, ty: Type) -> Option<Value> {
        if ty != Type::V128 {
            return None;
        }
        let mut bytes = [0; 16];
        // One bit for each byte that is not known yet.
        let mut missing = u32::from(u16::MAX);
        for known in self.known.iter().filter(|known| region.covers(&known.region)) {
            let start = (known.region.address.offset - region.address.offset) as usize;
            let size = known.region.size as usize;
            bytes[start..][..size].copy_from_slice(&self.graph.bits(known.value)?.to_le_bytes()[..size]);
            missing &= !(((1 << size) - 1) << start);
        }
        (missing == 0).then(|| self.graph.constant(Bits::from_le_bytes(bytes), ty))
    }

    /// An `I32` that starts with the bytes of `value` from `offset` on, for a load of a smaller type.
    fn bytes_of(&mut self, value: Value, offset: i32, wanted: Type) -> Option<Value> {
        let ty = Type::integer(self.graph[value].ty.size().into()).filter(|_| wanted.size() <= 4)?;
        let bits = if self.graph[value].ty == ty { value } else { self.make(Op::Bitcast(value), ty) };
        let count = self.graph.constant(8 * offset, Type::I32);
        let shifted = self.make(Op::Binary(BinaryOp::UnsignedShiftRight, bits, count), ty);
        Some(if ty == Type::I32 { shifted } else { self.make(Op::Truncate(shifted), Type::I32) })
    }

    /// What a constant object holds.
    fn constant_at(&mut self, address: Address, ty: Type, sign: Sign) -> Option<Value> {
        let Base::Symbol(symbol) = address.base else { return None };
        let data = self.context.constant(symbol.id)?;
        let start = u64::try_from(address.offset).ok()?;
        let end = Some(start + u64::from(ty.size())).filter(|&end| end <= data.size)?;
        let mut bytes = [0; size_of::<Bits>()];
        let first = data.pieces.partition_point(|piece| piece.offset + piece.contents.size() <= start);
        for piece in data.pieces[first..].iter().take_while(|piece| piece.offset < end) {
            match piece.contents {
                Contents::Bytes(ref run) => {
                    let overlap = start.max(piece.offset)..end.min(piece.offset + run.len() as u64);
                    for at in overlap {
                        bytes[(at - start) as usize] = run[(at - piece.offset) as usize];
                    }
                }
                Contents::Address { symbol, minus: None, addend, .. }
                    if piece.offset == start && ty == self.graph.word =>
                {
                    let address = displaced(Base::Symbol(self.context.reference(symbol)?).into(), addend)?;
                    return Some(self.graph.float(Op::Address(address), ty));
                }
                Contents::Address { .. } => return None,
            }
        }
        let bits = Bits::from_le_bytes(bytes);
        Some(self.graph.constant(if ty.is_integer() { constant::wrap(bits, ty, sign) } else { bits }, ty.widened()))
    }

    /// Skips what changes only bits that are not stored.
    fn low_part(&self, value: Value, ty: Type) -> Value {
        match self.graph[value].op {
            Op::Extend { value: inner, from, .. }
                if from.size() >= ty.size() && self.graph[inner].ty == ty.widened() =>
            {
                inner
            }
            Op::Binary(BinaryOp::And, inner, mask)
                if ty.size() < 4
                    && self.graph.integer(mask).is_some_and(|mask| mask.trailing_ones() >= 8 * ty.size()) =>
            {
                inner
            }
            _ => value,
        }
    }

    /// Moves the constant parts of an address into its offset.
    fn folded(&mut self, address: Address) -> Address {
        let Base::Value(pointer) = address.base else { return address };
        if let Op::Address(start) = self.graph[pointer].op {
            return displaced(start, address.offset.into()).unwrap_or(address);
        }
        let (rest, distance) = match self.graph[pointer].op {
            Op::Binary(BinaryOp::Add, base, index) if self.graph.integer(index).is_none() => {
                let (base, near) = self.without_constant(base);
                let (index, far) = self.without_constant(index);
                let distance = near.wrapping_add(far);
                if distance == 0 || displaced(address, distance).is_none() {
                    return address;
                }
                (self.make(Op::Binary(BinaryOp::Add, base, index), self.graph.word), distance)
            }
            Op::Binary(BinaryOp::Add, ..) => self.without_constant(pointer),
            _ => return address,
        };
        self.aliases.derive(self.graph, rest, pointer);
        displaced(Address { base: Base::Value(rest), ..address }, distance)
            .map_or(address, |simpler| self.folded(simpler))
    }

    /// Splits a word into a sum of something and a constant.
    fn without_constant(&mut self, value: Value) -> (Value, i64) {
        match self.graph[value].op {
            Op::Binary(BinaryOp::Add, rest, number) if let Some(number) = self.graph.integer(number) => (rest, number),
            Op::Binary(BinaryOp::ShiftLeft, sum, by)
                if let (Op::Binary(BinaryOp::Add, rest, number), Some(count @ 0..16)) =
                    (self.graph[sum].op, self.graph.integer(by))
                    && let Some(number) = self.graph.integer(number) =>
            {
                (self.make(Op::Binary(BinaryOp::ShiftLeft, rest, by), self.graph.word), number << count)
            }
            _ => (value, 0),
        }
    }
}
