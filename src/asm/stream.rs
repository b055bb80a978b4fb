//! A run of bytes with gaps whose sizes wait for layout, and the relaxation that settles them.
//!
//! The bytes of known size lie together in one buffer. A [`Gap`] marks where a jump, padding or the like goes, so a
//! [`Position`] is an offset in the buffer and a count of the gaps before it.

use std::cell::Cell;

use crate::diag::Loc;
use crate::isa::x86::Mode;
use crate::isa::{Branch, Buffer, Fixup, Nops, Value};
use crate::object::SectionId;
use crate::target::Arch;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub offset: u64,
    pub gaps: u32,
    /// Which of the unit's streams.
    pub stream: u32,
}

/// What padding is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    Nops(Nops),
    /// The low `size` bytes of `pattern`, over and over.
    Pattern {
        pattern: i64,
        size: u8,
    },
}

impl Fill {
    pub fn nops(arch: Arch, mode: Mode) -> Self {
        Self::Nops(Nops::of(arch, mode))
    }

    pub const fn byte(byte: u8) -> Self {
        Self::Pattern { pattern: byte as i64, size: 1 }
    }

    pub fn write(self, count: usize, out: &mut Vec<u8>) {
        match self {
            Self::Nops(nops) => nops.write(count, out),
            Self::Pattern { pattern, size: 1 } => out.resize(out.len() + count, pattern as u8),
            Self::Pattern { pattern, size } => {
                let size = usize::from(size);
                out.resize(out.len() + count % size, 0);
                out.extend(pattern.to_le_bytes()[..size].iter().cycle().take(count - count % size));
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum GapKind {
    Branch(Branch, Value),
    /// Pads to a multiple of `boundary`, unless that takes more than `most` bytes.
    Align {
        boundary: u64,
        most: u64,
        fill: Fill,
    },
    /// Pads up to an offset in the section.
    Origin(Value, Fill),
    /// This many bytes.
    Space(Value, Fill),
    Leb128 {
        value: Value,
        is_signed: bool,
    },
    /// Takes no bytes, and follows a call that a linker may shorten.
    RelaxableCall,
    /// A function's inline `asm`, by number. It becomes real fragments when the function joins its unit.
    Text(u32),
}

pub struct Gap {
    pub kind: GapKind,
    pub offset: u64,
    pub loc: Loc,
    /// How many gaps up to this one are alignments or `.org`s, which can absorb the growth of earlier code.
    alignments: u32,
    /// In a relaxable stream, a linker may delete bytes here: it is a call, or the padding after one.
    pub is_deletable: bool,
    /// How many gaps up to this one are deletable.
    deletable: u32,
    size: Cell<u64>,
    /// The size of this gap and all before it.
    total: Cell<u64>,
}

/// What a stream's owner knows about values, given the layout so far.
pub trait Resolver {
    /// For a branch that needs no relocation: its target, and the address of that in the section.
    fn branch_target(&self, stream: &Stream, target: &Value) -> Option<(Position, u64)>;
    /// The number that `value` stands for; an address in the stream's own section counts as its offset.
    fn number(&self, stream: &Stream, value: &Value) -> Option<i64>;
}

/// A gap once the layout has settled.
pub struct PlacedGap<'a> {
    pub address: u64,
    pub gap: &'a Gap,
    pub size: u64,
}

#[derive(Default)]
pub struct Stream {
    pub id: u32,
    /// The section that it is part of, once it belongs to an assembler.
    pub section: SectionId,
    pub buffer: Buffer,
    pub gaps: Vec<Gap>,
    /// Bytes that are only counted, in a section that stores none.
    pub reserved: u64,
    /// Where it starts in its section.
    pub start: Cell<u64>,
    /// Whether a linker may shorten its calls. `linker_relaxation.rs` decides.
    pub is_relaxable: bool,
    /// By gap, once all symbols are defined: the target of a branch to a plain label in this stream. Each pass of
    /// layout reads these in order, where it would visit the symbols in any order and miss the cache.
    pub targets: Vec<Option<Position>>,
}

impl Stream {
    #[inline]
    pub fn position(&self) -> Position {
        Position {
            offset: self.buffer.data.len() as u64 + self.reserved,
            gaps: self.gaps.len() as u32,
            stream: self.id,
        }
    }

    #[inline]
    pub fn add_gap(&mut self, kind: GapKind, loc: Loc) {
        let size = match kind {
            GapKind::Branch(branch, _) => branch.size(Some(0)),
            GapKind::Leb128 { .. } => 1,
            _ => 0,
        };
        let previous = self.gaps.last();
        let alignments = previous.map_or(0, |gap| gap.alignments);
        let deletable = previous.map_or(0, |gap| gap.deletable);
        let total = previous.map_or(0, |gap| gap.total.get());
        let is_deletable =
            matches!((kind, deletable), (GapKind::RelaxableCall, _) | (GapKind::Align { boundary: 4.., .. }, 1..));
        let alignments = alignments + u32::from(matches!(kind, GapKind::Align { .. } | GapKind::Origin(..)));
        let offset = self.position().offset;
        let total = Cell::new(total + size);
        let size = Cell::new(size);
        self.gaps.push(Gap {
            kind,
            offset,
            loc,
            alignments,
            is_deletable,
            deletable: deletable + u32::from(is_deletable),
            size,
            total,
        });
    }

    pub fn has_deletable_between(&self, from: Position, to: Position) -> bool {
        self.deletable_before(from) != self.deletable_before(to)
    }

    fn deletable_before(&self, position: Position) -> u32 {
        self.gap_before(position).map_or(0, |gap| gap.deletable)
    }

    /// A linker deletes what it does not need of deletable padding, which is as long as could be needed.
    #[inline]
    fn padding(&self, gap: &Gap, address: u64, boundary: u64, most: u64) -> u64 {
        if self.is_relaxable && gap.is_deletable {
            boundary - 2 + address % 2
        } else {
            padding(address, boundary, most)
        }
    }

    #[inline]
    fn gap_before(&self, position: Position) -> Option<&Gap> {
        self.gaps.get((position.gaps as usize).wrapping_sub(1))
    }

    /// The offset of `position` in its section, by the layout so far.
    #[inline]
    pub fn address(&self, position: Position) -> u64 {
        let gaps = self.gap_before(position).map_or(0, |gap| gap.total.get());
        self.start.get().wrapping_add(position.offset).wrapping_add(gaps)
    }

    /// The bytes and the gaps by the layout so far, or `u64::MAX` if they are more.
    pub fn size(&self) -> u64 {
        self.position().offset.saturating_add(self.gaps.last().map_or(0, |gap| gap.total.get()))
    }

    pub fn placed_gaps(&self) -> impl Iterator<Item = PlacedGap<'_>> {
        self.gaps.iter().map(|gap| {
            let size = gap.size.get();
            let address = self.start.get().wrapping_add(gap.offset).wrapping_add(gap.total.get() - size);
            PlacedGap { address, gap, size }
        })
    }

    /// The place and address that the branch at gap `index` goes to, unless it needs a relocation.
    #[inline]
    fn target(&self, index: usize, value: &Value, resolver: &impl Resolver) -> Option<(Position, u64)> {
        match self.targets.get(index) {
            Some(&Some(place)) => Some((place, self.address(place))),
            _ => resolver.branch_target(self, value),
        }
    }

    /// Sizes the padding while every branch that can be is still short. Call it once, before [`Self::relax`].
    pub fn estimate(&self, resolver: &impl Resolver) {
        self.resize_gaps(|index, gap, address, _| match gap.kind {
            GapKind::Branch(branch, target) if self.target(index, &target, resolver).is_none() => branch.size(None),
            GapKind::Align { boundary, most, .. } => self.padding(gap, address, boundary, most),
            _ => gap.size.get(),
        });
    }

    /// Sizes every gap once more, and says whether any changed. Branches only grow, so repeating this ends.
    pub fn relax(&self, resolver: &impl Resolver) -> bool {
        self.resize_gaps(|index, gap, address, growth| match &gap.kind {
            GapKind::Branch(branch, target) => {
                let target = self.target(index, target, resolver);
                let distance = target.map(|(place, target)| self.distance(index, address, growth, place, target));
                branch.size(distance).max(gap.size.get())
            }
            GapKind::Align { boundary, most, .. } => self.padding(gap, address, *boundary, *most),
            GapKind::Origin(target, _) => {
                resolver.number(self, target).map_or(0, |target| target.saturating_sub(address as i64).max(0) as u64)
            }
            GapKind::Space(count, _) => resolver.number(self, count).map_or(0, |count| count.max(0) as u64),
            GapKind::Leb128 { value, is_signed } => {
                leb128_size(resolver.number(self, value).unwrap_or(0), *is_signed).max(gap.size.get())
            }
            GapKind::RelaxableCall | GapKind::Text(_) => 0,
        })
    }

    /// A target further on has not yet moved by this pass's `growth`, and may never if padding lies between.
    #[inline]
    fn distance(&self, index: usize, address: u64, growth: i64, place: Position, target: u64) -> i64 {
        let mut distance = target.wrapping_sub(address) as i64;
        if growth != 0 && place.stream == self.id && place.gaps as usize > index {
            if growth < 0 || self.gap_before(place).is_some_and(|gap| gap.alignments == self.gaps[index].alignments) {
                distance = distance.wrapping_add(growth);
            } else if distance < 0 {
                return 0;
            }
        }
        distance
    }

    /// Gives each gap the size that `measure` finds from its index, its address and how far that has just moved.
    #[inline]
    fn resize_gaps(&self, measure: impl Fn(usize, &Gap, u64, i64) -> u64) -> bool {
        let mut total = 0u64;
        let mut has_changed = false;
        for (index, gap) in self.gaps.iter().enumerate() {
            let growth = total.wrapping_sub(gap.total.get() - gap.size.get()) as i64;
            let size = measure(index, gap, self.start.get().wrapping_add(gap.offset).wrapping_add(total), growth);
            has_changed |= gap.size.replace(size) != size;
            total = total.saturating_add(size);
            gap.total.set(total);
        }
        has_changed
    }

    /// Appends the bytes and fixups to `out`, with every gap filled in.
    pub fn flatten(&self, resolver: &impl Resolver, out: &mut Buffer) {
        out.data.reserve(self.size() as usize + size_of::<i64>());
        let mut runs = Runs::new(&self.buffer);
        for (index, PlacedGap { address, gap, size }) in self.placed_gaps().enumerate() {
            runs.copy_until(gap.offset as usize, out, |value| value);
            match &gap.kind {
                GapKind::Branch(branch, target) => {
                    let is_fixed =
                        |&(to, _): &(Position, u64)| !self.is_relaxable || self.deletable_before(to) == gap.deletable;
                    let distance = self
                        .target(index, target, resolver)
                        .filter(is_fixed)
                        .map(|(_, to)| to.wrapping_sub(address) as i64);
                    branch.write(size, distance, *target, gap.loc, out);
                }
                GapKind::Align { fill, .. } | GapKind::Origin(_, fill) | GapKind::Space(_, fill) => {
                    fill.write(size as usize, &mut out.data);
                }
                GapKind::Leb128 { value, is_signed } => {
                    let number = resolver.number(self, value).unwrap_or(0);
                    let number = if *is_signed { i128::from(number) } else { i128::from(number as u64) };
                    let byte = |index| (number >> (7 * index)) as u8 & 0x7f | u8::from(index + 1 < size) << 7;
                    out.data.extend((0..size).map(byte));
                }
                GapKind::RelaxableCall | GapKind::Text(_) => {}
            }
        }
        runs.copy_until(self.buffer.data.len(), out, |value| value);
    }
}

/// Copies a buffer piece by piece, so that other things can go between the pieces.
pub struct Runs<'a> {
    data: &'a [u8],
    fixups: &'a [Fixup],
    copied: usize,
}

impl<'a> Runs<'a> {
    pub fn new(buffer: &'a Buffer) -> Self {
        Self { data: &buffer.data, fixups: &buffer.fixups, copied: 0 }
    }

    #[inline]
    pub fn copy_until(&mut self, end: usize, out: &mut Buffer, mut translate: impl FnMut(Value) -> Value) {
        while let [fixup, rest @ ..] = self.fixups
            && fixup.offset < end
        {
            let offset = fixup.offset - self.copied + out.data.len();
            out.fixups.push(Fixup { offset, value: translate(fixup.value), ..*fixup });
            self.fixups = rest;
        }
        out.data.extend_from_slice(&self.data[self.copied..end]);
        self.copied = end;
    }
}

pub fn padding(address: u64, boundary: u64, most: u64) -> u64 {
    Some(address.wrapping_neg() & (boundary - 1)).filter(|&count| count <= most).unwrap_or(0)
}

fn leb128_size(number: i64, is_signed: bool) -> u64 {
    let bits = if is_signed { 65 - (number ^ (number >> 63)).leading_zeros() } else { 64 - number.leading_zeros() };
    bits.div_ceil(7).max(1).into()
}
