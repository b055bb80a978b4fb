//! Objects for two architectures. A fat object is an x86-64 object, which any tool can read, with one more section
//! that holds the whole ELF object for AArch64.

use std::borrow::Cow;

use anyhow::Result;

use super::elf::names::{SHF_EXCLUDE, SHT_PROGBITS};
use super::elf::{self, File};
use super::{Object, Section};

pub const SECTION: &[u8] = b".ape.aarch64";

impl<'a> Object<'a> {
    pub fn add_second_half(&mut self, half: &Object) {
        let data = elf::write(half);
        let name = SECTION.into();
        let size = data.len() as u64;
        let kind = SHT_PROGBITS;
        let flags = SHF_EXCLUDE;
        let data = data.into();
        self.sections.push(Section { name, kind, flags, align: 1, size, data, ..Section::default() });
    }

    pub fn second_half(&self) -> Option<&Cow<'a, [u8]>> {
        self.sections.iter().find(|section| section.name == SECTION).map(|section| &section.data)
    }
}

/// The second half of a file that is a fat object.
pub fn second_half(bytes: &[u8]) -> Result<Option<&[u8]>> {
    if !elf::is_elf(bytes) {
        return Ok(None);
    }
    let file = File::parse(bytes)?;
    let section = file.sections.iter().find(|section| file.name(section).is_ok_and(|name| name == SECTION));
    section.map(|section| file.data(section)).transpose()
}
