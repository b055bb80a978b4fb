//! What the dynamic linker reads: the dynamic section, the versions and the dynamic relocations. Debian's packaging
//! finds a program's dependencies in these listings.

use std::io::Write;

use anyhow::{Context, Result};

use super::Settings;
use super::view::{Relocation, View};
use crate::diag::text;
use crate::object::elf::names::*;
use crate::object::elf::{DynamicEntry, File, Record, chain, relocation_records, string_at, u32_at};

/// The names of the tags from 0 on (gABI, "Dynamic Section").
#[rustfmt::skip]
const STANDARD_TAGS: [&str; 38] = [
    "NULL", "NEEDED", "PLTRELSZ", "PLTGOT", "HASH", "STRTAB", "SYMTAB", "RELA", "RELASZ", "RELAENT", "STRSZ", "SYMENT",
    "INIT", "FINI", "SONAME", "RPATH", "SYMBOLIC", "REL", "RELSZ", "RELENT", "PLTREL", "DEBUG", "TEXTREL", "JMPREL",
    "BIND_NOW", "INIT_ARRAY", "FINI_ARRAY", "INIT_ARRAYSZ", "FINI_ARRAYSZ", "RUNPATH", "FLAGS", "0x1f", "PREINIT_ARRAY",
    "PREINIT_ARRAYSZ", "SYMTAB_SHNDX", "RELRSZ", "RELR", "RELRENT",
];

const DT_AUXILIARY: u64 = 0x7fff_fffd;
const DT_FILTER: u64 = 0x7fff_ffff;

const GNU_TAGS: &[(u64, &str)] = &[
    (DT_GNU_HASH, "GNU_HASH"),
    (DT_DEPAUDIT, "DEPAUDIT"),
    (DT_AUDIT, "AUDIT"),
    (DT_VERSYM, "VERSYM"),
    (DT_RELACOUNT, "RELACOUNT"),
    (DT_RELCOUNT, "RELCOUNT"),
    (DT_FLAGS_1, "FLAGS_1"),
    (DT_VERDEF, "VERDEF"),
    (DT_VERDEFNUM, "VERDEFNUM"),
    (DT_VERNEED, "VERNEED"),
    (DT_VERNEEDNUM, "VERNEEDNUM"),
    (DT_AUXILIARY, "AUXILIARY"),
    (DT_FILTER, "FILTER"),
];

/// The tags whose value is an offset into the string table.
const STRING_TAGS: [u64; 8] =
    [DT_NEEDED, DT_SONAME, DT_RPATH, DT_RUNPATH, DT_DEPAUDIT, DT_AUDIT, DT_AUXILIARY, DT_FILTER];

fn tag_name(tag: u64) -> String {
    let gnu_name = || GNU_TAGS.iter().find(|&&(known, _)| known == tag).map(|(_, name)| name);
    let name = STANDARD_TAGS.get(tag as usize).or_else(gnu_name);
    name.map_or_else(|| format!("{tag:#x}"), |&name| name.into())
}

/// The contents of a section, and of the string table that it links to.
struct Table<'a> {
    records: &'a [u8],
    strings: &'a [u8],
}

impl<'a> Table<'a> {
    fn find(file: Option<&File<'a>>, kind: u32) -> Result<Option<Self>> {
        let Some((file, section)) = file.and_then(|file| Some((file, file.find(kind)?))) else { return Ok(None) };
        Ok(Some(Self { records: file.data(section)?, strings: file.data(file.section(section.link)?)? }))
    }

    /// The string that the field at `offset` in a record names.
    fn string(&self, record: &[u8], offset: usize) -> Option<String> {
        string_at(self.strings, u32_at(record, offset)? as u32).map(|bytes| text(bytes).into())
    }

    /// Each `Elf_Verdef` leads to a list of `Elf_Verdaux`: its own name, and then those of its parents.
    fn version_definitions(&self) -> Option<String> {
        let mut lines = String::new();
        for record in chain(self.records, 16) {
            let flags = u16_at(record, 2)?;
            let number = u16_at(record, 4)?;
            let hash = u32_at(record, 8)?;
            let names = chain(record.get(u32_at(record, 12)?..)?, 4).map(|name| self.string(name, 0));
            let names: Vec<_> = names.collect::<Option<_>>()?;
            let (name, parents) = names.split_first()?;
            lines += &format!("{number} {flags:#04x} {hash:#010x} {name}\n");
            if !parents.is_empty() {
                lines += &format!("\t{} \n", parents.join(" "));
            }
        }
        Some(lines)
    }

    /// Each `Elf_Verneed` leads to a list of `Elf_Vernaux`.
    fn version_references(&self) -> Option<String> {
        let mut lines = String::new();
        for library in chain(self.records, 12) {
            lines += &format!("  required from {}:\n", self.string(library, 4)?);
            for record in chain(library.get(u32_at(library, 8)?..)?, 12) {
                let hash = u32_at(record, 0)?;
                let flags = u16_at(record, 4)?;
                let number = u16_at(record, 6)?;
                lines += &format!("    {hash:#010x} {flags:#04x} {number:02} {}\n", self.string(record, 8)?);
            }
        }
        Some(lines)
    }
}

fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

impl View<'_> {
    pub fn write_dynamic_section(&self, page: &mut Vec<u8>) -> Result<()> {
        let (Some(file), Some(table)) = (self.file, Table::find(self.file, SHT_DYNAMIC)?) else { return Ok(()) };
        writeln!(page, "\nDynamic Section:")?;
        let entries = DynamicEntry::decode_all(table.records, file.class());
        for DynamicEntry { tag, value } in entries.take_while(|entry| entry.tag != DT_NULL) {
            let shown = if STRING_TAGS.contains(&tag) {
                text(string_at(table.strings, value as u32).unwrap_or_default()).into_owned()
            } else {
                format!("0x{value:0digits$x}", digits = self.digits())
            };
            writeln!(page, "  {:20} {shown}", tag_name(tag))?;
        }
        Ok(())
    }

    pub fn write_versions(&self, page: &mut Vec<u8>) -> Result<()> {
        const CORRUPT: &str = "its versions are corrupt";
        if let Some(table) = Table::find(self.file, SHT_GNU_VERDEF)? {
            write!(page, "\nVersion definitions:\n{}", table.version_definitions().context(CORRUPT)?)?;
        }
        if let Some(table) = Table::find(self.file, SHT_GNU_VERNEED)? {
            write!(page, "\nVersion References:\n{}", table.version_references().context(CORRUPT)?)?;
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
