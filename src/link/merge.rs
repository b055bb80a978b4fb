//! Keeps one copy of each string or constant in `SHF_MERGE` sections: the first, in the section that had it.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::section::{InputSection, OffsetMap, Piece};
use super::{Link, Name, OutputId};
use crate::host::threads::{self, Effort};
use crate::id::Id;
use crate::object::SectionId;
use crate::object::elf::names::*;

/// Sections share their contents only with those of the same kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind {
    /// The output section, or the name of an orphan.
    destination: Result<OutputId, Name>,
    holds_strings: bool,
    entry_size: usize,
    align: usize,
}

/// A distinct string or constant.
struct Entry {
    bytes: &'static [u8],
    /// An index into the sections of the kind.
    home: u32,
    offset: u32,
    /// A longer string that ends with this one.
    host: Option<u32>,
}

impl Kind {
    fn of(section: &InputSection) -> Option<Self> {
        let (entry_size, align) = (section.entry_size as usize, section.align as usize);
        let is_plain =
            section.is_live && section.flags & (SHF_MERGE | SHF_WRITE) == SHF_MERGE && section.relocations.is_empty();
        let is_whole =
            (1..1 << 31).contains(&section.data.len()) && section.data.len().checked_rem(entry_size) == Some(0);
        if !is_plain || !is_whole {
            return None;
        }
        let holds_strings = section.flags & SHF_STRINGS != 0;
        let is_sound = match holds_strings {
            true => is_zero(&section.data[section.data.len() - entry_size..]),
            false => entry_size % align == 0,
        };
        is_sound.then_some(Self { destination: section.output.ok_or(section.name), holds_strings, entry_size, align })
    }

    /// Where each entry lies, and its hash.
    fn split(self, data: &[u8], hasher: &DefaultHashBuilder) -> Vec<(Range<u32>, u64)> {
        let (mut parts, mut offset) = (Vec::new(), 0);
        while offset < data.len() {
            let bytes = &data[offset..][..self.measure(&data[offset..])];
            let is_padding = self.holds_strings && bytes.len() == self.entry_size && offset % self.align != 0;
            if !is_padding {
                parts.push((offset as u32..(offset + bytes.len()) as u32, hasher.hash_one(bytes)));
            }
            offset += bytes.len();
        }
        parts
    }

    /// The size of the entry at the start of `data`.
    #[inline]
    fn measure(self, data: &[u8]) -> usize {
        let terminator = match (self.holds_strings, self.entry_size) {
            (false, _) => Some(0),
            (true, 1) => memchr::memchr(0, data),
            (true, size) => data.chunks_exact(size).position(is_zero),
        };
        (terminator.expect("the section ends with a terminator") + 1) * self.entry_size
    }
}

fn is_zero(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

impl Link {
    pub(super) fn merge_constants(&mut self) {
        if !self.options.shares_duplicates() {
            return;
        }
        let mut kinds = HashMap::<Kind, Vec<(SectionId, &'static [u8])>>::new();
        for (index, section) in self.sections.iter().enumerate() {
            if let Some(kind) = Kind::of(section) {
                kinds.entry(kind).or_default().push((SectionId::new(index), section.data));
            }
        }
        let merges_tails = self.options.merges_string_tails;
        let merged = threads::map(kinds.into_iter().collect(), self.effort, |(kind, all)| {
            merge(kind, &all, merges_tails, self.effort)
        });
        for (id, data, moves) in merged.into_iter().flatten() {
            let section = &mut self.sections[id];
            section.align = if data.is_empty() { 1 } else { section.align };
            section.unmerged = Some(section.data);
            section.set_data(data);
            section.moves = Some(moves);
        }
    }
}

fn merge(
    kind: Kind,
    sections: &[(SectionId, &'static [u8])],
    merges_tails: bool,
    effort: Effort,
) -> Vec<(SectionId, Vec<u8>, OffsetMap)> {
    let hasher = DefaultHashBuilder::default();
    let parts = threads::map(sections.to_vec(), effort, |(_, data)| kind.split(data, &hasher));
    let mut indices = HashTable::<u32>::with_capacity(parts.iter().map(Vec::len).sum());
    let (mut entries, mut results) = (Vec::<Entry>::new(), Vec::with_capacity(sections.len()));
    for (home, (&(id, data), parts)) in sections.iter().zip(parts).enumerate() {
        let pieces = parts.into_iter().map(|(range, hash)| {
            let bytes = &data[range.start as usize..range.end as usize];
            let slot = indices.entry(
                hash,
                |&it| entries[it as usize].bytes == bytes,
                |&it| hasher.hash_one(entries[it as usize].bytes),
            );
            let index = *slot.or_insert(entries.len() as u32).get();
            if index as usize == entries.len() {
                entries.push(Entry { bytes, home: home as u32, offset: 0, host: None });
            }
            // Until entries have their places, `new_offset` says which entry is meant.
            Piece { old_offset: range.start, home: id, new_offset: index }
        });
        results.push((id, Vec::with_capacity(data.len()), OffsetMap(pieces.collect())));
    }
    if kind.holds_strings && merges_tails {
        find_hosts(&mut entries, kind.align);
    }
    for entry in entries.iter_mut().filter(|entry| entry.host.is_none()) {
        let data: &mut Vec<u8> = &mut results[entry.home as usize].1;
        data.resize(data.len().next_multiple_of(kind.align), 0);
        entry.offset = data.len() as u32;
        data.extend_from_slice(entry.bytes);
    }
    for piece in results.iter_mut().flat_map(|(_, _, moves)| &mut moves.0) {
        let entry = &entries[piece.new_offset as usize];
        let host = entry.host.map_or(entry, |host| &entries[host as usize]);
        piece.home = sections[host.home as usize].0;
        piece.new_offset = host.offset + (host.bytes.len() - entry.bytes.len()) as u32;
    }
    results
}

/// Sorting strings from their ends puts each just before those that end with it.
fn find_hosts(entries: &mut [Entry], align: usize) {
    // The last bytes settle most comparisons, without a look at the strings.
    let end =
        |bytes: &[u8]| bytes.iter().rev().chain(&[0; 12]).take(12).fold(0, |key, &byte| key << 8 | u128::from(byte));
    let keys = entries.iter().map(|entry| ((entry.bytes.len() % align) as u128) << 96 | end(entry.bytes));
    let mut keyed: Vec<_> = keys.zip(0..).collect();
    let backwards = |index: usize| entries[index].bytes.iter().rev();
    keyed.sort_unstable_by(|left, right| left.0.cmp(&right.0).then_with(|| backwards(left.1).cmp(backwards(right.1))));
    let mut order: Vec<usize> = keyed.into_iter().map(|(_, index)| index).collect();
    let Some(mut host) = order.pop() else { return };
    for index in order.into_iter().rev() {
        match entries[host].bytes.strip_suffix(entries[index].bytes) {
            Some(head) if head.len() % align == 0 => entries[index].host = Some(host as u32),
            _ => host = index,
        }
    }
}
