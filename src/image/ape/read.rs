//! Finds the programs in a portable executable, as its specification tells loaders to.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::{HEADER_SIZE, MAGIC, UNIX_MAGIC, pe, store_header};
use crate::object::elf::names::{PT_LOAD, SHF_ALLOC};
use crate::object::elf::{self, Class, File, FileHeader, Machine, Record};
use crate::target::Arch;

/// The statements that hold ELF headers lie within this many bytes.
const SCRIPT_LIMIT: usize = 8192;
const STATEMENT: &[u8] = b"printf '";

pub fn is_portable(bytes: &[u8]) -> bool {
    [MAGIC, UNIX_MAGIC].iter().any(|magic| bytes.starts_with(magic.trim_ascii_end()))
}

pub struct Portable<'a> {
    bytes: &'a [u8],
    /// Each ELF header, with the bytes of the script's statement that holds it.
    headers: Vec<(FileHeader, Range<usize>)>,
}

impl<'a> Portable<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        let script = &bytes[..bytes.len().min(SCRIPT_LIMIT)];
        let headers = memchr::memmem::find_iter(script, STATEMENT).filter_map(|start| {
            let text = script[start + STATEMENT.len()..].split(|&byte| byte == b'\'').next()?;
            let header = Some(unescape(text)).filter(|it| it.len() >= HEADER_SIZE && elf::is_elf(it))?;
            Some((FileHeader::decode(&header, Class::Elf64), start..start + STATEMENT.len() + text.len() + "'\n".len()))
        });
        Self { bytes, headers: headers.collect() }
    }

    /// The program for `arch`, or else the first, as an ELF file. All of it keeps its offset.
    pub fn elf(&self, arch: Option<Arch>) -> Result<Vec<u8>> {
        let is_wanted = |header: &FileHeader| arch.is_none_or(|arch| Machine::of(arch).number == header.machine);
        let header = self.headers.iter().map(|found| found.0).find(is_wanted);
        let header = header.with_context(|| format!("it has no code for {}", arch.map_or("Linux", Arch::name)))?;
        let mut file = self.with_header(header);
        // What lies before it is the script, and the code for other architectures.
        let offsets = File::parse(&file)?.segments()?.into_iter().filter(|it| it.kind == PT_LOAD).map(|it| it.offset);
        let start = offsets.fold(header.segments_offset, u64::min) as usize;
        file.get_mut(HEADER_SIZE..start).unwrap_or_default().fill(0);
        Ok(file)
    }

    fn with_header(&self, header: FileHeader) -> Vec<u8> {
        let mut file = Vec::new();
        header.encode(Class::Elf64, &mut file);
        file.extend_from_slice(&self.bytes[HEADER_SIZE..]);
        file
    }

    pub fn pe(&self) -> Result<Vec<u8>> {
        pe::extract(self.bytes)
    }

    /// The file without its symbols and debugging information, which follow all else.
    pub fn stripped(&self) -> Result<Vec<u8>> {
        const FOREIGN: &str = "only a portable executable that tc made can be stripped";
        let mut file = self.bytes.to_vec();
        let mut end = self.bytes.len() as u64;
        for (header, place) in self.headers.iter().filter(|(header, _)| header.sections_offset != 0) {
            let elf = self.with_header(*header);
            let elf = File::parse(&elf)?;
            let loads = elf.segments()?.into_iter().filter(|segment| segment.kind == PT_LOAD);
            let loaded_end = loads.map(|it| it.offset.saturating_add(it.file_size)).max().unwrap_or(u64::MAX);
            let unloaded = elf.sections.iter().skip(1).filter(|section| section.flags & SHF_ALLOC == 0);
            end = unloaded.map(|section| section.offset).fold(end, u64::min);
            let is_own = (HEADER_SIZE as u64..loaded_end).contains(&header.segments_offset) && loaded_end <= end;
            ensure!(is_own, FOREIGN);
            let bare = FileHeader { sections_offset: 0, section_count: 0, section_names: 0, ..*header };
            let statement = store_header(&bare, &mut file);
            let room = file.get_mut(place.clone()).filter(|room| room.len() == statement.len());
            room.context(FOREIGN)?.copy_from_slice(statement.as_bytes());
        }
        file.truncate(end as usize);
        Ok(file)
    }
}

/// The text of `printf`, which has only octal escapes.
fn unescape(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some(&first) = text.split_off_first() {
        let count = text.iter().take(3).take_while(|digit| first == b'\\' && matches!(digit, b'0'..=b'7')).count();
        let digits = text.split_off(..count).unwrap_or_default();
        bytes.push(if count == 0 { first } else { digits.iter().fold(0, |value, digit| value << 3 | digit & 7) });
    }
    bytes
}
