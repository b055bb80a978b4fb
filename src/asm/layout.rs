//! Settles the size of every gap, and gives values their numbers under the layout so far.
//!
//! Each pass is linear in the number of gaps, and passes repeat until nothing moves.

use super::assembler::Assembler;
use super::section::Section;
use super::stream::{Gap, GapKind, Position, Resolver, Stream};
use super::symbol::Location;
use super::symbol::{Definition, Sum, SymbolRef, Term};
use crate::diag::{self, Diagnostics, Loc, Reported};
use crate::isa::{Modifier, Ref, Value};
use crate::object::{Binding, SectionId, Visibility};

/// Layout that still moves after this many passes, beyond one for each gap, depends on itself.
const SPARE_PASSES: usize = 64;
impl Resolver for Assembler {
    fn branch_target(&self, stream: &Stream, target: &Value) -> Option<(Position, u64)> {
        let sum = self.evaluate(target).ok().filter(|sum| sum.minus.is_none())?;
        let (term, symbol) = sum.plus.map(|term| (term, &self.symbols[term.symbol]))?;
        let is_bound_here = match sum.modifier {
            _ if self.symbols.is_indirect(term.symbol) || symbol.binding == Some(Binding::Weak) => false,
            Modifier::None => true,
            Modifier::Plt => symbol.is_local() || symbol.visibility != Visibility::Default,
            _ => false,
        };
        let (section, address) = self.locate(term).filter(|_| is_bound_here)?;
        (section == self.section_of(stream.id))
            .then_some((term.place?.position, address.wrapping_add(sum.addend) as u64))
    }

    fn number(&self, stream: &Stream, value: &Value) -> Option<i64> {
        let sum = self.evaluate(value).ok().filter(|sum| sum.minus.is_none())?;
        let Some(term) = sum.plus else { return Some(sum.addend) };
        let (section, address) = self.locate(term)?;
        (section == self.section_of(stream.id)).then_some(address.wrapping_add(sum.addend))
    }
}

impl Assembler {
    /// Makes the first guess at every gap, once all symbols are defined.
    pub(super) fn estimate(&mut self) {
        for index in 0..self.streams.len() {
            let stream = &self.streams[index];
            if stream.gaps.iter().any(|gap| matches!(gap.kind, GapKind::Branch(..))) {
                self.streams[index].targets = stream.gaps.iter().map(|gap| self.plain_target(stream, gap)).collect();
            }
            self.streams[index].estimate(self);
        }
    }

    fn plain_target(&self, stream: &Stream, gap: &Gap) -> Option<Position> {
        let GapKind::Branch(_, value @ Value { target: Ref::Symbol(index), addend: 0, .. }) = gap.kind else {
            return None;
        };
        let Definition::At(place) = self.symbols[SymbolRef(index)].definition else { return None };
        (place.stream == stream.id && self.branch_target(stream, &value).is_some()).then_some(place)
    }

    pub(super) fn lay_out(&self, diagnostics: &mut Diagnostics) -> Result<(), Reported> {
        let gaps = || self.streams.iter().flat_map(|stream| &stream.gaps);
        for _ in 0..SPARE_PASSES + gaps().count() {
            let mut has_changed = self.place_subsections();
            for stream in &self.streams {
                has_changed |= stream.relax(self);
            }
            if !has_changed {
                return self.check_sizes(diagnostics);
            }
        }
        let culprit = gaps().find(|gap| matches!(gap.kind, GapKind::Space(..) | GapKind::Origin(..)));
        Err(diagnostics.error(culprit.map_or(Loc::NONE, |gap| gap.loc), "a size depends on itself and never settles"))
    }

    /// Addresses wrap while layout settles, so a section that is too large could pass for a small one.
    fn check_sizes(&self, diagnostics: &mut Diagnostics) -> Result<(), Reported> {
        let most = self.largest_size();
        for section in &self.sections {
            if self.streams_of(section).map(Stream::size).fold(0, u64::saturating_add) > most {
                let largest = self.streams_of(section).flat_map(Stream::placed_gaps).max_by_key(|placed| placed.size);
                let name = diag::text(&section.name);
                let message = format!("section '{name}' passes the limit of {most} bytes");
                return Err(diagnostics.error(largest.map_or(Loc::NONE, |placed| placed.gap.loc), message));
            }
        }
        Ok(())
    }

    /// Puts each subsection after the one before it, and says whether any moved.
    fn place_subsections(&self) -> bool {
        let mut has_moved = false;
        for section in &self.sections {
            let mut end = 0;
            for stream in self.streams_of(section) {
                has_moved |= stream.start.replace(end) != end;
                end = stream.address(stream.position());
            }
        }
        has_moved
    }

    pub(super) fn streams_of<'a>(&'a self, section: &'a Section) -> impl Iterator<Item = &'a Stream> {
        section.subsections.iter().map(|subsection| &self.streams[subsection.stream as usize])
    }

    #[inline]
    pub(super) fn evaluate(&self, value: &Value) -> Result<Sum, String> {
        self.symbols.evaluate(value, &|to, from| self.span(to, from))
    }

    /// Leaves the distances that a linker may change as differences.
    #[inline]
    pub(super) fn evaluate_for_linker(&self, value: &Value) -> Result<Sum, String> {
        self.symbols.evaluate(value, &|to, from| self.span(to, from).filter(|_| !self.may_shrink(from, to)))
    }

    fn span(&self, to: Position, from: Position) -> Option<i64> {
        let is_known = self.section_of(to.stream) == self.section_of(from.stream);
        is_known.then(|| self.address(to).wrapping_sub(self.address(from)) as i64)
    }

    #[inline]
    pub(super) fn locate(&self, term: Term) -> Option<(SectionId, i64)> {
        let Location { position, offset } = term.place?;
        Some((self.section_of(position.stream), (self.address(position) as i64).wrapping_add(offset)))
    }
}
