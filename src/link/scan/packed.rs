//! `-z pack-relative-relocs`: the compact table of the words to which the loader adds the image's address (gABI,
//! `SHT_RELR`).
//!
//! Each input section starts afresh in it, so that its size is known before any address is.

use super::got::moving_kind;
use super::tables::{DynamicSite, Fixup};
use crate::link::Program;
use crate::object::SectionId;
use crate::object::elf::names::*;

enum Entry {
    /// One word, by its section and offset.
    Place(SectionId, u64),
    /// The lowest bit is set, and each other stands for one of the words after those of the entry before.
    Bitmap(u64),
}

#[derive(Default)]
pub struct PackedRelocations(Vec<Entry>);

impl PackedRelocations {
    /// Takes from `sites` those that it can hold.
    pub fn take_from(sites: &mut Vec<DynamicSite>, program: &Program) -> Self {
        let options = &program.options;
        if !options.packs_relocations || options.blanks_dynamic_sites || !options.writes_elf() {
            return Self::default();
        }
        let word = program.arch.word_size();
        let fits = |site: &mut DynamicSite| {
            let section = &program.sections[site.section];
            let is_relative = site.fixup == Fixup::Moved
                && moving_kind(program, &program.symbols[site.relocation.symbol]) == program.arch.dynamic.relative;
            let is_aligned = section.align >= word && site.relocation.offset.is_multiple_of(word);
            is_relative
                && is_aligned
                && site.side_table.is_none()
                && section.flags & SHF_WRITE != 0
                && !section.is_code()
        };
        let mut places: Vec<_> =
            sites.extract_if(.., fits).map(|site| (site.section, site.relocation.offset)).collect();
        places.sort_unstable();
        places.dedup();
        Self::pack(&places, word)
    }

    fn pack(mut places: &[(SectionId, u64)], word: u64) -> Self {
        let span = (8 * word - 1) * word;
        let mut entries = Vec::new();
        while let Some(&(section, first)) = places.split_off_first() {
            entries.push(Entry::Place(section, first));
            for start in (first + word..).step_by(span as usize) {
                let count = places.partition_point(|&place| place < (section, start + span));
                if count == 0 {
                    break;
                }
                let bits = places[..count].iter().fold(0, |bits, (_, offset)| bits | 1 << ((offset - start) / word));
                entries.push(Entry::Bitmap(bits << 1 | 1));
                places = &places[count..];
            }
        }
        Self(entries)
    }

    pub fn size(&self, program: &Program) -> u64 {
        self.0.len() as u64 * program.arch.word_size()
    }

    pub fn contents(&self, program: &Program) -> Vec<u8> {
        let mut out = Vec::new();
        for entry in &self.0 {
            let word = match *entry {
                Entry::Place(section, offset) => program.sections[section].address + offset,
                Entry::Bitmap(bits) => bits,
            };
            program.arch.machine().class.put_word(word, &mut out);
        }
        out
    }
}
