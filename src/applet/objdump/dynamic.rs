//! What the dynamic linker reads: the dynamic section, the versions and the dynamic relocations. Debian's packaging
//! finds a program's dependencies in these listings.

use std::io::Write;

use anyhow::{Context, Result};

use super::Settings;
use super::view::{Relocation, View};
use crate::diag::text;
use crate::object::elf::names::*;
use crate::object::elf::{DynamicSection, VersionDefinition, VersionNeeds, relocation_records, tag_name};

impl View<'_> {
    pub fn write_dynamic_section(&self, page: &mut Vec<u8>) -> Result<()> {
        let Some(section) = self.file.map(DynamicSection::read).transpose()?.flatten() else { return Ok(()) };
        writeln!(page, "\nDynamic Section:")?;
        for &entry in &section.entries {
            let number = || format!("0x{:0digits$x}", entry.value, digits = self.digits()).into();
            writeln!(page, "  {:20} {}", tag_name(entry.tag), section.string(entry).map_or_else(number, text))?;
        }
        Ok(())
    }

    pub fn write_versions(&self, page: &mut Vec<u8>) -> Result<()> {
        let Some(file) = self.file else { return Ok(()) };
        if file.find(SHT_GNU_VERDEF).is_some() {
            writeln!(page, "\nVersion definitions:")?;
        }
        for VersionDefinition { number, flags, hash, name, parents, .. } in VersionDefinition::read_all(file)? {
            writeln!(page, "{number} {flags:#04x} {hash:#010x} {}", text(name))?;
            if !parents.is_empty() {
                let names: Vec<_> = parents.iter().map(|parent| text(parent.name)).collect();
                writeln!(page, "\t{} ", names.join(" "))?;
            }
        }
        if file.find(SHT_GNU_VERNEED).is_some() {
            writeln!(page, "\nVersion References:")?;
        }
        for needs in VersionNeeds::read_all(file)? {
            writeln!(page, "  required from {}:", text(needs.library))?;
            for need in needs.versions {
                writeln!(page, "    {:#010x} {:#04x} {:02} {}", need.hash, need.flags, need.number, text(need.name))?;
            }
        }
        Ok(())
    }

    pub fn write_dynamic_relocations(&self, settings: &Settings, page: &mut Vec<u8>) -> Result<()> {
        let file = self.file.filter(|file| file.find(SHT_DYNSYM).is_some()).context("not a dynamic object")?;
        let mut relocations = Vec::new();
        for table in file.sections.iter().filter(|it| matches!(it.kind, SHT_REL | SHT_RELA) && it.is_loaded()) {
            relocations.extend(relocation_records(file, table)?.map(|record| Relocation::new(file, record, 0)));
        }
        if relocations.is_empty() {
            return Ok(writeln!(page, "DYNAMIC RELOCATION RECORDS (none)\n")?);
        }
        writeln!(page, "DYNAMIC RELOCATION RECORDS")?;
        Ok(self.write_relocation_rows(settings, &relocations, &self.versioned_symbols()?, page)?)
    }
}
