//! The part of `simplify` that deals with memory: folds addresses, and replaces loads by values that are at hand.

use hashbrown::HashMap;

use super::Simplifier;
use crate::ir::constant::{self, Bits};
use crate::ir::{Access, Address, AsmSource, Base, BinaryOp, BlockId, Contents, Op, Sign, Type, Value};
use crate::opt::analysis::alias::Region;
use crate::opt::analysis::memory::{MemorySsa, State};
use crate::opt::graph::Graph;
use crate::target::Indexing;

/// Only this many accesses from one base are looked at, which keeps the pass linear.
const MOST_KNOWN: usize = 32;
/// The code models leave room for offsets this large after any symbol.
const LARGEST_OFFSET: i64 = 1 << 24;

/// What the walk has seen of memory.
pub struct Memory {
    ssa: MemorySsa,
    /// The state where the walk is.
    pub now: State,
    /// The accesses that have been met. Those from one base are linked.
    known: Vec<Known>,
    /// For each base, by its [`key`], the index of the latest.
    latest: HashMap<u64, u32>,
}

/// What an access in the block `home` has shown of a region, in the state `since`.
#[derive(Clone, Copy)]
struct Known {
    region: Region,
    contents: Held,
    since: State,
    home: BlockId,
    /// The index of the access from the same base that every way here passes last.
    previous: Option<u32>,
}

#[derive(Clone, Copy)]
enum Held {
    /// The low part of this.
    Value(Value),
    Zeros,
}

impl Memory {
    pub fn new(graph: &Graph) -> Self {
        let ssa = MemorySsa::new(graph);
        let expected = graph.instruction_count() / 4;
        Self {
            now: ssa.at_start(graph.entry),
            ssa,
            known: Vec::with_capacity(expected),
            latest: HashMap::with_capacity(expected / 2),
        }
    }

    pub fn enter(&mut self, block: BlockId) {
        self.now = self.ssa.at_start(block);
    }
}

/// Quicker to hash than the base itself.
fn key(base: Base) -> u64 {
    match base {
        Base::Value(value) => u64::from(value.0) << 2,
        Base::Slot(slot) => u64::from(slot.0) << 2 | 1,
        Base::Symbol(symbol) => u64::from(symbol.id.0) << 2 | 2,
    }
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
        self.memory.now = self.memory.ssa.after(value).unwrap_or(self.memory.now);
        match op {
            Op::Load { from, access, sign } if access.is_ordinary() => {
                let region = self.aliases.accessed(self.graph, from, access);
                let found = self
                    .recall(region, access, sign)
                    .or_else(|| self.constant_at(region.address, access.ty, sign))
                    .or_else(|| self.constant_vector(region, access.ty));
                if found.is_none() {
                    self.remember(region, Held::Value(value));
                }
                return found;
            }
            Op::Store { to, value, access } if access.is_ordinary() => {
                self.remember(self.aliases.accessed(self.graph, to, access), Held::Value(value));
            }
            Op::Zero { to, size, .. } => {
                self.remember(self.aliases.region(self.graph, Base::Value(to).into(), size), Held::Zeros);
            }
            _ => {}
        }
        None
    }

    fn remember(&mut self, region: Region, contents: Held) {
        let home = self.block;
        let Memory { known, latest, now, .. } = &mut self.memory;
        let mut previous = latest.insert(key(region.address.base), known.len() as u32);
        // The walk never returns to the blocks that it has left behind.
        while let Some(earlier) = previous.map(|index| &known[index as usize])
            && !self.graph.dominates(earlier.home, home)
        {
            previous = earlier.previous;
        }
        known.push(Known { region, contents, since: *now, home, previous });
    }

    /// The accesses from a base that every way here has passed, the latest first.
    fn known_from(&self, base: Base) -> impl Iterator<Item = &Known> {
        let at = |index: u32| &self.memory.known[index as usize];
        let latest = self.memory.latest.get(&key(base)).copied().map(at);
        let all = std::iter::successors(latest, move |known| known.previous.map(at));
        all.take(MOST_KNOWN).filter(|known| self.graph.dominates(known.home, self.block))
    }

    fn is_unchanged(&mut self, region: Region, since: State) -> bool {
        let now = self.memory.now;
        since == now || self.memory.ssa.is_unchanged(self.graph, &self.aliases, region, since, now)
    }

    /// The result of a load from `region`, if a known value covers it.
    fn recall(&mut self, region: Region, access: Access, sign: Sign) -> Option<Value> {
        let is_usable = |known: &&Known| {
            let has_parts = known.region.size <= self.graph.word.size().into() || matches!(known.contents, Held::Zeros);
            known.region.is_same_as(&region) || (has_parts && known.region.covers(&region))
        };
        let Known { region: whole, contents, since, .. } = *self.known_from(region.address.base).find(is_usable)?;
        if !self.is_unchanged(region, since) {
            return None;
        }
        let Held::Value(mut value) = contents else { return Some(self.graph.constant(0, access.ty.widened())) };
        let held = self.graph[value].ty;
        if held != access.ty && !self.context.machine(self.graph).carries_bits(held) {
            return None;
        }
        if !whole.is_same_as(&region) {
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
        let inside = self.known_from(region.address.base).filter(|known| region.covers(&known.region));
        for known in inside.copied().collect::<Vec<_>>() {
            let Held::Value(value) = known.contents else { return None };
            let bits = self.graph.bits(value)?;
            if !self.is_unchanged(Region { restrict: region.restrict, ..known.region }, known.since) {
                continue;
            }
            let start = (known.region.address.offset - region.address.offset) as usize;
            let size = known.region.size as usize;
            bytes[start..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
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
        // A constant of more than 16 bytes repeats itself, which an object need not do.
        let data = self.context.constant(symbol.id).filter(|_| ty.size() <= 16)?;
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
            Op::Offset(base, index) if self.graph.integer(index).is_none() => {
                let (base, near) = self.without_constant(base);
                let (index, far) = self.without_constant(index);
                let distance = near.wrapping_add(far);
                if distance == 0 || displaced(address, distance).is_none() {
                    return address;
                }
                (self.make(Op::Offset(base, index), self.graph.word), distance)
            }
            Op::Offset(..) | Op::Binary(BinaryOp::Add, ..) => self.without_constant(pointer),
            _ => return address,
        };
        if rest == pointer {
            return address;
        }
        displaced(Address { base: Base::Value(rest), ..address }, distance)
            .map_or(address, |simpler| self.folded(simpler))
    }

    /// Splits a word into a sum of something and a constant.
    fn without_constant(&mut self, value: Value) -> (Value, i64) {
        match self.graph[value].op {
            Op::Binary(BinaryOp::Add, rest, number) | Op::Offset(rest, number)
                if let Some(number) = self.graph.integer(number) =>
            {
                (rest, number)
            }
            // The members of one object then share a base.
            Op::Address(Address { base: base @ (Base::Slot(_) | Base::Symbol(_)), offset })
                if self.context.options.machine.indexing == Indexing::Full =>
            {
                (self.graph.float(Op::Address(base.into()), self.graph.word), offset.into())
            }
            Op::Binary(BinaryOp::ShiftLeft, sum, by)
                if let (Op::Binary(BinaryOp::Add, rest, number), Some(count @ 0..16)) =
                    (self.graph[sum].op, self.graph.integer(by))
                    && let Some(number) = self.graph.integer(number) =>
            {
                (self.make(Op::Binary(BinaryOp::ShiftLeft, rest, by), self.graph.word), number << count)
            }
            Op::Binary(BinaryOp::Mul, sum, by)
                if let (Op::Binary(BinaryOp::Add, rest, number), Some(factor)) =
                    (self.graph[sum].op, self.graph.integer(by))
                    && let Some(number) = self.graph.integer(number) =>
            {
                (self.make(Op::Binary(BinaryOp::Mul, rest, by), self.graph.word), number.wrapping_mul(factor))
            }
            _ => (value, 0),
        }
    }
}
