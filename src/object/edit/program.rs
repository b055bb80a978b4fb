//! Rewrites an executable or a shared library. Whatever is loaded keeps its place in the file; the rest follows it.

use anyhow::{Context, Result, ensure};

use super::{renumber, retain};
use crate::diag::text;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::elf::{
    Class, File, FileHeader, Machine, ProgramHeader, Record, SectionHeader, SectionTable, SymbolTableWriter,
};
use crate::object::{Binding, Object, Place, Section, SectionId};

pub struct Program<'a> {
    bytes: &'a [u8],
    header: FileHeader,
    segments: Vec<ProgramHeader>,
    /// By `SectionId`, and missing for added sections. Their links count as in the new file.
    originals: Vec<SectionHeader>,
    /// The loaded sections that were removed.
    removed: Vec<SectionHeader>,
}

impl<'a> Program<'a> {
    pub fn read(file: &File<'a>) -> Result<(Object<'a>, Self)> {
        ensure!(file.sections.len() > 1, "it has no section headers");
        let mut sections = Vec::new();
        for header in &file.sections {
            let SectionHeader { kind, flags, align, entry_size, size, .. } = *header;
            let (name, data) = (file.name(header)?.into(), file.data(header)?.into());
            sections.push(Section { name, kind, flags, align, entry_size, size, data, ..Section::default() });
        }
        // Tables that number symbols are made anew or, like those of `ld --emit-relocs`, left out.
        let is_content = |section: &Section| match section.kind {
            SHT_NULL | SHT_SYMTAB | SHT_SYMTAB_SHNDX => false,
            SHT_STRTAB | SHT_REL | SHT_RELA => section.flags & SHF_ALLOC != 0 || section.name.starts_with(b".stab"),
            _ => true,
        };
        let keeps: Vec<_> = sections.iter().map(is_content).collect();
        let indices = renumber(&keeps);
        let mut symbols = file.symbols(SHT_SYMTAB)?.iter().skip(1).collect::<Result<Vec<_>>>()?;
        for symbol in &mut symbols {
            if let Place::Section(old) = symbol.place {
                let new = indices.get(old.index()).copied().flatten();
                symbol.place = new.map_or(Place::Absolute, |index| Place::Section(SectionId(index)));
            }
        }
        retain(&mut sections, &keeps);
        let (bytes, header, originals) = (file.bytes, file.header, file.sections.clone());
        let mut program = Self { bytes, header, segments: file.segments()?, originals, removed: Vec::new() };
        let is_whole =
            |it: &ProgramHeader| it.file_size == 0 || it.offset.saturating_add(it.file_size) <= bytes.len() as u64;
        ensure!(program.segments.iter().all(is_whole), "a segment lies past the end of the file");
        program.relink(|old| indices.get(old as usize).copied().flatten());
        retain(&mut program.originals, &keeps);
        Ok((Object { arch: file.machine.arch, flags: header.flags, sections, symbols, groups: Vec::new() }, program))
    }

    /// `position` gives the new `SectionId` for an old ELF index.
    fn relink(&mut self, position: impl Fn(u32) -> Option<u32>) {
        for header in &mut self.originals {
            let links = [Some(&mut header.link), (header.flags & SHF_INFO_LINK != 0).then_some(&mut header.info)];
            links.into_iter().flatten().for_each(|link| *link = position(*link).map_or(0, |index| index + 1));
        }
    }

    pub fn retain(&mut self, keeps: &[bool]) {
        let indices = renumber(keeps);
        self.relink(|old| *indices.get((old as usize).checked_sub(1)?)?);
        let lost = self.originals.iter().zip(keeps).filter(|(header, keeps)| !**keeps && header.is_loaded());
        self.removed.extend(lost.map(|(header, _)| *header));
        retain(&mut self.originals, keeps);
    }

    /// Takes all contents out of the segments, but for those of notes.
    pub fn unload(&mut self) {
        self.bytes = &[];
    }

    pub fn entry(&self) -> u64 {
        self.header.entry
    }

    pub fn load_address(&self, id: SectionId) -> u64 {
        self.originals.get(id.index()).map_or(0, |section| section.load_address(&self.segments))
    }

    /// Shrinks a segment to the sections that are left in it.
    fn trim(&self, segment: &ProgramHeader) -> Option<ProgramHeader> {
        if !self.removed.iter().any(|section| segment.holds(section)) {
            return Some(*segment);
        }
        let left = self.originals.iter().filter(|section| segment.holds(section));
        let has_headers = segment.kind == PT_LOAD && segment.offset == 0 && segment.file_size != 0;
        let starts = left.clone().map(|section| section.address - segment.address);
        let start = if has_headers { 0 } else { starts.min()? };
        let end = |section: &SectionHeader| section.address - segment.address + section.size - start;
        let least = if has_headers { self.headers_end(Class::Elf64).min(segment.file_size) } else { 0 };
        Some(ProgramHeader {
            offset: segment.offset.wrapping_add(start),
            address: segment.address + start,
            load_address: segment.load_address.wrapping_add(start),
            file_size: left.clone().filter(|section| section.kind != SHT_NOBITS).map(end).fold(least, u64::max),
            memory_size: left.map(end).fold(least, u64::max),
            ..*segment
        })
    }

    fn headers_end(&self, class: Class) -> u64 {
        (FileHeader::size(class) + self.segments.len() * ProgramHeader::size(class)) as u64
    }

    /// The start of the new file: room for its headers, and all that the segments hold.
    fn loaded_part(&self, segments: &[ProgramHeader], class: Class) -> Result<Vec<u8>> {
        let headers_end = self.headers_end(class);
        let solid = self.originals.iter().filter(|it| it.is_loaded() && it.kind != SHT_NOBITS && it.size != 0);
        let has_room = self.bytes.is_empty() || solid.into_iter().all(|section| section.offset >= headers_end);
        ensure!(has_room, "there is no room for larger headers before its first section");
        let ends = segments.iter().filter(|it| it.file_size != 0).map(|it| it.offset.saturating_add(it.file_size));
        let mut out = self.bytes[..self.bytes.len().min(ends.max().unwrap_or(0) as usize)].to_vec();
        out.resize(out.len().max(headers_end as usize), 0);
        for section in self.removed.iter().filter(|section| section.kind != SHT_NOBITS) {
            out.iter_mut().skip(section.offset as usize).take(section.size as usize).for_each(|byte| *byte = 0);
        }
        Ok(out)
    }

    pub fn write(&self, object: &Object) -> Result<Vec<u8>> {
        let machine = Machine::of(object.arch);
        let mut segments: Vec<_> = self.segments.iter().filter_map(|segment| self.trim(segment)).collect();
        let (mut out, mut table) = (self.loaded_part(&segments, machine.class)?, SectionTable::new(machine.class));
        let is_mapped = |old: &SectionHeader| !self.bytes.is_empty() && segments.iter().any(|it| it.holds(old));
        let mut moves = Vec::new();
        for (index, section) in object.sections.iter().enumerate() {
            let old = self.originals.get(index).copied().unwrap_or_default();
            let Section { kind, flags, size, align, entry_size, .. } = *section;
            let header = SectionHeader { kind, flags, size, align, entry_size, ..old };
            let fits = |address: u64| machine.class == Class::Elf64 || address >> 32 == 0 || address as i64 >> 31 == -1;
            ensure!(fits(old.address), "the address of section '{}' does not fit 32 bits", text(&section.name));
            if is_mapped(&old) {
                let keeps_size = size == old.size && (kind == SHT_NOBITS || old.kind != SHT_NOBITS);
                ensure!(
                    keeps_size,
                    "section '{}' is loaded, so its size in the file cannot change",
                    text(&section.name)
                );
                let place = out.iter_mut().skip(old.offset as usize);
                place.zip(&*section.data).for_each(|(byte, &new)| *byte = new);
                table.add(&section.name, header);
            } else if old.is_loaded() && (size == 0 || kind == SHT_NOBITS) {
                table.add(&section.name, SectionHeader { offset: old.offset.min(out.len() as u64), ..header });
            } else {
                table.append(&section.name, header, &section.data, &mut out);
                moves.push((old.offset, (out.len() - section.data.len()) as u64));
            }
        }
        let headers_end = self.headers_end(machine.class);
        for segment in segments.iter_mut().filter(|_| self.bytes.is_empty()) {
            match moves.iter().find(|&&(old, _)| segment.kind == PT_NOTE && old == segment.offset) {
                Some(&(_, new)) => segment.offset = new,
                None if segment.offset < headers_end => {
                    segment.file_size = segment.file_size.min(headers_end - segment.offset)
                }
                None => (segment.offset, segment.file_size) = (segment.offset % segment.align.max(1), 0),
            }
        }
        if !object.symbols.is_empty() {
            let (locals, globals) = object.symbols.iter().partition::<Vec<_>, _>(|it| it.binding == Binding::Local);
            let mut symbols = SymbolTableWriter::new(machine.class);
            locals.into_iter().chain(globals).for_each(|symbol| _ = symbols.add(symbol, |id| id.0 + 1));
            symbols.finish(&mut table, &mut out);
        }
        let (segments_offset, mut headers) = (FileHeader::size(machine.class), Vec::new());
        segments.iter().for_each(|segment| segment.encode(machine.class, &mut headers));
        out[segments_offset..][..headers.len()].copy_from_slice(&headers);
        let segment_count = segments.len().try_into().context("it has too many segments")?;
        let segments_offset = segments_offset as u64;
        table.finish(FileHeader { machine: machine.number, segments_offset, segment_count, ..self.header }, &mut out);
        Ok(out)
    }
}
