//! `-S`: the lines of the source, found through the DWARF line tables.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::Result;
use hashbrown::HashMap;

use super::view::Section;
use crate::host::file;
use crate::id::Id;
use crate::link::arch::Architecture;
use crate::object::Place;
use crate::object::elf::File;
use crate::object::elf::names::*;
use crate::object::lines::{self, Lines};

/// How many lines before the wanted one are shown with it, if they have not been shown yet.
const CONTEXT: usize = 5;

#[derive(Default)]
struct Text {
    lines: Vec<Vec<u8>>,
    furthest: usize,
}

#[derive(Default)]
pub struct Source {
    rows: Lines,
    /// In an object, whose sections have no addresses, their offsets in the file stand in.
    is_relocatable: bool,
    texts: HashMap<PathBuf, Text>,
    last: Option<(PathBuf, usize)>,
}

/// A debugging section, with its relocations applied.
fn load<'a>(file: &File<'a>, name: &str) -> Result<Cow<'a, [u8]>> {
    let header_of = |name: &[u8]| file.sections.iter().find(|header| file.name(header).is_ok_and(|own| own == name));
    if file.header.kind != ET_REL {
        return Ok(header_of(name.as_bytes())
            .filter(|it| it.flags & SHF_COMPRESSED == 0)
            .map_or(Ok(&[][..]), |it| file.data(it))?
            .into());
    }
    let object = file.to_object()?;
    let Some(section) = object.sections.iter().find(|it| it.name == name.as_bytes()) else { return Ok(Cow::default()) };
    let mut data = section.data.to_vec();
    for relocation in &section.relocations {
        let symbol = &object.symbols[relocation.symbol.index()];
        let Place::Section(id) = symbol.place else { continue };
        let start = header_of(&object.sections[id.index()].name)
            .filter(|it| it.flags & SHF_ALLOC != 0)
            .map_or(0, |it| it.offset);
        let value = start.wrapping_add(symbol.value).wrapping_add_signed(relocation.addend);
        if let Some(formula) = (Architecture::of(object.arch).classify)(relocation.kind) {
            formula.field.store(&mut data[relocation.offset as usize..], value);
        }
    }
    Ok(data.into())
}

impl Source {
    pub fn read(file: &File) -> Result<Self> {
        let rows = lines::read(|name| load(file, name))?;
        Ok(Self { rows, is_relocatable: file.header.kind == ET_REL, ..Self::default() })
    }

    /// Writes the lines that start at an offset in a section, if their file can be read.
    pub fn write(&mut self, section: &Section, offset: u64, page: &mut Vec<u8>) {
        let start = if self.is_relocatable { section.header.offset } else { section.header.address };
        let Some(row) = self.rows.get(&start.wrapping_add(offset)).filter(|&row| Some(row) != self.last.as_ref())
        else {
            return;
        };
        let (path, line) = self.last.insert(row.clone());
        let text = self.texts.entry(path.clone()).or_insert_with(|| {
            let lines =
                file::try_read(path).map(|bytes| bytes.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect());
            Text { lines: lines.unwrap_or_default(), furthest: 0 }
        });
        let first = line.saturating_sub(CONTEXT + 1).max(text.furthest).min(*line - 1);
        page.extend(text.lines.iter().take(*line).skip(first).flat_map(|line| line.iter().chain(b"\n")));
        text.furthest = text.furthest.max(*line);
    }
}
