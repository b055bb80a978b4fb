//! Lets the old lists of constructors and destructors, `.ctors` and `.dtors`, join `.init_array` and `.fini_array`.
//!
//! An old list runs in the opposite direction to its new counterpart, so its entries are reversed.

use anyhow::{Result, ensure};

use crate::diag::text;
use crate::link::layout::draft::Draft;
use crate::link::section::InputSection;
use crate::link::{Name, Program};
use crate::object::elf::names::*;

pub fn is_old_list(name: Name) -> bool {
    matches!(name.strip_prefix(b".ctors").or(name.strip_prefix(b".dtors")), Some([] | [b'.', ..]))
}

pub fn reverse_old_constructors(program: &mut Program, draft: &Draft) -> Result<()> {
    let word = program.arch.word_size();
    let constructors = draft.find(b".init_array");
    let destructors = draft.find(b".fini_array");
    for section in &mut program.sections {
        let is_in_list = section.output.is_some() && (section.output == constructors || section.output == destructors);
        if !is_in_list || !is_old_list(section.name) {
            continue;
        }
        section.kind = if section.output == constructors { SHT_INIT_ARRAY } else { SHT_FINI_ARRAY };
        let is_entry = |offset: u64| offset.is_multiple_of(word) && offset < section.size;
        let is_list = section.size.is_multiple_of(word) && section.relocations.iter().all(|it| is_entry(it.offset));
        ensure!(
            is_list,
            "{}: section '{}' is not a list of addresses",
            program.files[section.file],
            text(section.name)
        );
        reverse(section, word);
    }
    Ok(())
}

fn reverse(section: &mut InputSection, word: u64) {
    for relocation in &mut section.relocations {
        relocation.offset = section.size - word - relocation.offset;
    }
    section.relocations.reverse();
    section.data = section.data.rchunks(word as usize).flatten().copied().collect::<Vec<_>>().leak();
}
