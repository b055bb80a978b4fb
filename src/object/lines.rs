//! Reads DWARF's line tables.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use gimli::{Dwarf, DwarfSections, EndianSlice, LittleEndian};

/// The file and line whose code starts at each address.
pub type Lines = BTreeMap<u64, (PathBuf, usize)>;

/// `section` gives the relocated contents for a name such as `.debug_line`, or nothing.
pub fn read<'a>(mut section: impl FnMut(&str) -> Result<Cow<'a, [u8]>>) -> Result<Lines> {
    let sections = DwarfSections::load(|id| section(id.name()))?;
    rows(&sections.borrow(|data| EndianSlice::new(data, LittleEndian)))
        .map_err(|error| anyhow!("the line tables are corrupt: {error}"))
}

fn rows(dwarf: &Dwarf<EndianSlice<LittleEndian>>) -> gimli::Result<Lines> {
    let mut headers = dwarf.units();
    let mut lines = Lines::new();
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        let Some(mut rows) = unit.line_program.clone().map(|program| program.rows()) else { continue };
        while let Some((header, row)) = rows.next_row()? {
            let Some((file, line)) = row.file(header).zip(row.line()).filter(|_| !row.end_sequence()) else {
                continue;
            };
            let folder = file.directory(header).map(|it| dwarf.attr_string(&unit, it)).transpose()?;
            let parts = [unit.comp_dir, folder, Some(dwarf.attr_string(&unit, file.path_name())?)];
            let path = parts.iter().flatten().map(|part| OsStr::from_bytes(part.slice())).collect();
            lines.insert(row.address(), (path, line.get() as usize));
        }
    }
    Ok(lines)
}
