//! The dynamic section of a linked file, for the tools that show it.

use anyhow::Result;

use super::names::*;
use super::{DynamicEntry, File, Record, string_at};

/// The names of the tags from 0 on (gABI, "Dynamic Section").
#[rustfmt::skip]
const STANDARD_TAGS: [&str; 38] = [
    "NULL", "NEEDED", "PLTRELSZ", "PLTGOT", "HASH", "STRTAB", "SYMTAB", "RELA", "RELASZ", "RELAENT", "STRSZ", "SYMENT",
    "INIT", "FINI", "SONAME", "RPATH", "SYMBOLIC", "REL", "RELSZ", "RELENT", "PLTREL", "DEBUG", "TEXTREL", "JMPREL",
    "BIND_NOW", "INIT_ARRAY", "FINI_ARRAY", "INIT_ARRAYSZ", "FINI_ARRAYSZ", "RUNPATH", "FLAGS", "0x1f", "PREINIT_ARRAY",
    "PREINIT_ARRAYSZ", "SYMTAB_SHNDX", "RELRSZ", "RELR", "RELRENT",
];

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

pub fn tag_name(tag: u64) -> String {
    let gnu_name = || GNU_TAGS.iter().find(|&&(known, _)| known == tag).map(|(_, name)| name);
    let name = STANDARD_TAGS.get(tag as usize).or_else(gnu_name);
    name.map_or_else(|| format!("{tag:#x}"), |&name| name.into())
}

pub struct DynamicSection<'a> {
    /// Where it lies in the file.
    pub offset: u64,
    /// Without the `DT_NULL` that ends them.
    pub entries: Vec<DynamicEntry>,
    strings: &'a [u8],
}

impl<'a> DynamicSection<'a> {
    pub fn read(file: &File<'a>) -> Result<Option<Self>> {
        let Some(section) = file.find(SHT_DYNAMIC) else { return Ok(None) };
        let all = DynamicEntry::decode_all(file.data(section)?, file.class());
        let entries = all.take_while(|entry| entry.tag != DT_NULL).collect();
        Ok(Some(Self { offset: section.offset, entries, strings: file.data(file.section(section.link)?)? }))
    }

    /// The value of an entry, if that is a string.
    pub fn string(&self, entry: DynamicEntry) -> Option<&'a [u8]> {
        STRING_TAGS.contains(&entry.tag).then(|| string_at(self.strings, entry.value as u32).unwrap_or_default())
    }
}
