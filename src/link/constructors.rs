//! Lets the old lists of constructors and destructors, `.ctors` and `.dtors`, join `.init_array` and `.fini_array`.
//!
//! An old list runs in the opposite direction to its new counterpart, so its entries are reversed.

use anyhow::{Result, ensure};

use super::section::InputSection;
use super::{Link, Name};
use crate::diag::text;
use crate::object::elf::names::*;

pub fn is_old_list(name: Name) -> bool {
    matches!(name.strip_prefix(b".ctors").or(name.strip_prefix(b".dtors")), Some([] | [b'.', ..]))
}

impl Link {
    pub(super) fn reverse_old_constructors(&mut self) -> Result<()> {
        let word = self.arch.word_size();
        let lists = [b".init_array", b".fini_array"].map(|name| self.layout.find(name));
        for section in &mut self.sections {
            let is_in_list = section.output.is_some() && lists.contains(&section.output);
            if !is_in_list || !is_old_list(section.name) {
                continue;
            }
            section.kind = if section.output == lists[0] { SHT_INIT_ARRAY } else { SHT_FINI_ARRAY };
            let is_entry = |offset: u64| offset.is_multiple_of(word) && offset < section.size;
            let is_list = section.size.is_multiple_of(word) && section.relocations.iter().all(|it| is_entry(it.offset));
            ensure!(
                is_list,
                "{}: section '{}' is not a list of addresses",
                self.files[section.file],
                text(section.name)
            );
            reverse(section, word);
        }
        Ok(())
    }
}

fn reverse(section: &mut InputSection, word: u64) {
    for relocation in &mut section.relocations {
        relocation.offset = section.size - word - relocation.offset;
    }
    section.relocations.reverse();
    section.data = section.data.rchunks(word as usize).flatten().copied().collect::<Vec<_>>().leak();
}
