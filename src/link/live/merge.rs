//! Keeps one copy of each string or constant in `SHF_MERGE` sections: the first, in the section that had it.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::host::threads;
use crate::id::Id;
use crate::link::section::{InputSection, OffsetMap, Piece};
use crate::link::{Name, OutputId, Program};
use crate::object::SectionId;
use crate::object::elf::names::*;

/// Sections share their contents only with those of the same kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind {
    destination: Destination,
    holds_strings: bool,
    entry_size: usize,
    align: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Destination {
    Output(OutputId),
    /// No rule of the script takes it, so it will join its namesakes.
    Orphan(Name),
}

/// A string or constant as it lies in one section.
struct Part {
    range: Range<u32>,
    hash: u64,
}

/// A section's new contents after merging, and where its old offsets have moved.
struct Merged {
    id: SectionId,
    data: Vec<u8>,
    moves: OffsetMap,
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
        let entry_size = section.entry_size as usize;
        let align = section.align as usize;
        let is_plain =
            section.is_live && section.flags & (SHF_MERGE | SHF_WRITE) == SHF_MERGE && section.relocations.is_empty();
        let is_whole =
            (1..1 << 31).contains(&section.data.len()) && section.data.len().checked_rem(entry_size) == Some(0);
        if !is_plain || !is_whole {
            return None;
        }
        let holds_strings = section.flags & SHF_STRINGS != 0;
        let is_sound = if holds_strings {
            is_zero(&section.data[section.data.len() - entry_size..])
        } else {
            entry_size.is_multiple_of(align)
        };
        let destination = section.output.map_or(Destination::Orphan(section.name), Destination::Output);
        is_sound.then_some(Self { destination, holds_strings, entry_size, align })
    }

    fn split(self, data: &[u8], hasher: &DefaultHashBuilder) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut offset = 0;
        while offset < data.len() {
            let bytes = &data[offset..][..self.measure(&data[offset..])];
            let is_padding = self.holds_strings && bytes.len() == self.entry_size && offset % self.align != 0;
            if !is_padding {
                parts.push(Part { range: offset as u32..(offset + bytes.len()) as u32, hash: hasher.hash_one(bytes) });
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

pub fn merge_constants(program: &mut Program) {
    if !program.options.shares_duplicates() {
        return;
    }
    let mut by_kind = HashMap::<Kind, Vec<SectionId>>::new();
    for (index, section) in program.sections.iter().enumerate() {
        if let Some(kind) = Kind::of(section) {
            by_kind.entry(kind).or_default().push(SectionId::new(index));
        }
    }
    let merged = threads::map(by_kind.into_iter().collect(), program.effort, |(kind, ids)| merge(program, kind, &ids));
    for Merged { id, data, moves } in merged.into_iter().flatten() {
        let section = &mut program.sections[id];
        if data.is_empty() {
            section.align = 1;
        }
        section.unmerged = Some(section.data);
        section.set_data(data);
        section.moves = Some(moves);
    }
}

fn merge(program: &Program, kind: Kind, ids: &[SectionId]) -> Vec<Merged> {
    let hasher = DefaultHashBuilder::default();
    let all_parts = threads::map(ids.to_vec(), program.effort, |id| kind.split(program.sections[id].data, &hasher));

    // Find the distinct entries. Until they have their places, a piece's `new_offset` says which of them it is.
    let mut indices = HashTable::<u32>::with_capacity(all_parts.iter().map(Vec::len).sum());
    let mut entries = Vec::<Entry>::new();
    let mut results = Vec::with_capacity(ids.len());
    for (home, (&id, parts)) in ids.iter().zip(all_parts).enumerate() {
        let data = program.sections[id].data;
        let mut pieces = Vec::with_capacity(parts.len());
        for Part { range, hash } in parts {
            let bytes = &data[range.start as usize..range.end as usize];
            let bytes_of = |&index: &u32| entries[index as usize].bytes;
            let place = indices.entry(hash, |index| bytes_of(index) == bytes, |index| hasher.hash_one(bytes_of(index)));
            let index = *place.or_insert(entries.len() as u32).get();
            if index as usize == entries.len() {
                entries.push(Entry { bytes, home: home as u32, offset: 0, host: None });
            }
            pieces.push(Piece { old_offset: range.start, home: id, new_offset: index });
        }
        results.push(Merged { id, data: Vec::with_capacity(data.len()), moves: OffsetMap(pieces) });
    }
    if kind.holds_strings && program.options.merges_string_tails {
        find_hosts(&mut entries, kind.align);
    }

    // Give them their places, and point the pieces there.
    for entry in entries.iter_mut().filter(|entry| entry.host.is_none()) {
        let data = &mut results[entry.home as usize].data;
        data.resize(data.len().next_multiple_of(kind.align), 0);
        entry.offset = data.len() as u32;
        data.extend_from_slice(entry.bytes);
    }
    for piece in results.iter_mut().flat_map(|merged| &mut merged.moves.0) {
        let entry = &entries[piece.new_offset as usize];
        let host = entry.host.map_or(entry, |host| &entries[host as usize]);
        piece.home = ids[host.home as usize];
        piece.new_offset = host.offset + (host.bytes.len() - entry.bytes.len()) as u32;
    }
    results
}

/// The last bytes of a string, backwards, which settle most comparisons without a look at the strings. In front of
/// them is the length modulo `align`, since only strings that agree in that can share their ends.
fn tail_key(bytes: &[u8], align: usize) -> u128 {
    const TAIL: usize = 12;
    let tail = bytes.iter().rev().chain(&[0; TAIL]).take(TAIL);
    tail.fold((bytes.len() % align) as u128, |key, &byte| key << 8 | u128::from(byte))
}

/// Sorting strings from their ends puts each just before those that end with it.
fn find_hosts(entries: &mut [Entry], align: usize) {
    let mut order: Vec<(u128, usize)> = entries.iter().map(|entry| tail_key(entry.bytes, align)).zip(0..).collect();
    let backwards = |index: usize| entries[index].bytes.iter().rev();
    order.sort_unstable_by(|&(left_key, left), &(right_key, right)| {
        left_key.cmp(&right_key).then_with(|| backwards(left).cmp(backwards(right)))
    });
    let Some((_, mut host)) = order.pop() else { return };
    for (_, index) in order.into_iter().rev() {
        match entries[host].bytes.strip_suffix(entries[index].bytes) {
            Some(head) if head.len() % align == 0 => entries[index].host = Some(host as u32),
            _ => host = index,
        }
    }
}
