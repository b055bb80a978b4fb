//! Code that a linker may still shorten, as it does RISC-V's calls (psABI, "Linker Relaxation").
//!
//! A distance across such a call is not known until the link, so whatever holds one needs relocations. Where the source
//! needs one in a way that no relocation can give, the whole object is left unrelaxed, and every distance is a number.

use super::assembler::Assembler;
use super::stream::PlacedGap;
use super::stream::{Fill, GapKind, Position, Stream};
use super::symbol::{Definition, Sum, Symbol};
use crate::diag::Loc;
use crate::id::Id;
use crate::isa::Nops;
use crate::isa::riscv::{CALL_SIZE, relocation};
use crate::isa::{Field, Modifier, Ref, Value};
use crate::object::elf::names::{R_RISCV_ALIGN, R_RISCV_RELAX};
use crate::object::{Relocation, SymbolId};

impl Assembler {
    /// Makes the streams that have [`GapKind::RelaxableCall`] relaxable, if all can be. Call it before layout.
    pub(super) fn allow_shortening(&mut self) {
        let has_calls = |stream: &Stream| stream.has_deletable_between(Position::default(), stream.position());
        for stream in &mut self.streams {
            stream.is_relaxable = has_calls(stream);
        }
        if !self.streams.iter().any(|stream| stream.is_relaxable) {
            return;
        }
        // Most values are a bare label. This table says so without a visit to the symbol, which would miss the cache.
        let is_place = |symbol: &Symbol| matches!(symbol.definition, Definition::At(_) | Definition::Undefined);
        let places: Vec<_> = self.symbols.all.iter().map(is_place).collect();
        let mut named = self.symbols.all.iter().filter(|symbol| !symbol.is_temporary());
        let can_be = self.streams.iter().all(|stream| self.can_follow(stream, &places))
            && named.all(|symbol| symbol.equated().is_none_or(|value| self.is_relocatable(&value, None)));
        for stream in &mut self.streams {
            stream.is_relaxable &= can_be;
        }
    }

    /// Whether all that `stream` holds stays right when calls are shortened.
    fn can_follow(&self, stream: &Stream, places: &[bool]) -> bool {
        let is_relocatable = |value: &Value, field| {
            matches!(value.target, Ref::Symbol(index) if value.addend == 0 && places[index as usize])
                || self.is_relocatable(value, field)
        };
        let section = &self.sections[self.section_of(stream.id).index()];
        let is_placed_freely = |kind: &GapKind| match kind {
            GapKind::Align { most, fill, .. } => {
                !stream.is_relaxable || (*most, *fill) == (u64::MAX, Fill::Nops(Nops::Riscv))
            }
            GapKind::Origin(value, _) => !stream.is_relaxable && is_relocatable(value, None),
            GapKind::Branch(_, value) | GapKind::Space(value, _) | GapKind::Leb128 { value, .. } => {
                is_relocatable(value, None)
            }
            GapKind::RelaxableCall | GapKind::Text(_) => true,
        };
        (!stream.is_relaxable || section.is_code() && section.subsections.len() == 1)
            && stream.gaps.iter().all(|gap| is_placed_freely(&gap.kind))
            && stream.buffer.fixups.iter().all(|fixup| is_relocatable(&fixup.value, Some(fixup.field)))
    }

    /// A linker moves symbols, but not what is added to them, and only a plain datum can hold a difference.
    fn is_relocatable(&self, value: &Value, field: Option<Field>) -> bool {
        let Ok(Sum { plus, minus, addend, modifier }) = self.evaluate_for_linker(value) else { return false };
        let mut places = [plus, minus].into_iter().flatten().filter_map(|term| term.place);
        !places.any(|place| self.streams[place.position.stream as usize].is_relaxable)
            || addend == 0
                && (minus.is_none()
                    || plus.is_some() && modifier == Modifier::None && field.and_then(relocation::difference).is_some())
    }

    /// Whether a linker may change how far apart two places are.
    pub(super) fn may_shrink(&self, from: Position, to: Position) -> bool {
        let stream = &self.streams[from.stream as usize];
        stream.is_relaxable && from.stream == to.stream && stream.has_deletable_between(from, to)
    }

    /// A datum of `size` bytes that holds the distance between two places, once the layout is known.
    pub(super) fn distance(&mut self, from: Position, to: Position, size: u8) {
        let value = if self.may_shrink(from, to) {
            let to = self.address_of(to);
            let from = self.address_of(from);
            self.difference(to, from)
        } else {
            (self.address(to).wrapping_sub(self.address(from)) as i64).into()
        };
        self.value(value, size, Loc::NONE);
    }
}

impl Stream {
    /// The relocations that show a linker what it may delete. They need no symbol, but must name one.
    pub(super) fn relaxations(&self, symbol: SymbolId) -> impl Iterator<Item = Relocation> {
        let gaps = self.placed_gaps().filter(|_| self.is_relaxable);
        gaps.filter_map(move |PlacedGap { address, gap, size }| match gap.kind {
            GapKind::RelaxableCall => {
                Some(Relocation { offset: address - CALL_SIZE, kind: R_RISCV_RELAX, symbol, addend: 0 })
            }
            GapKind::Align { .. } if gap.is_deletable => {
                Some(Relocation { offset: address + size % 2, kind: R_RISCV_ALIGN, symbol, addend: (size & !1) as i64 })
            }
            _ => None,
        })
    }
}
