//! Rewrites an executable or a shared library. Whatever is loaded keeps its place in the file; the rest follows it.

use anyhow::{Context, Result, ensure};

use super::{Placement, renumber, retain};
use crate::diag::text;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::elf::{
    Class, File, FileHeader, Machine, ProgramHeader, Record, RelocationRecord, SectionHeader, SectionTable,
    SymbolRecord, SymbolTableWriter, relocation_records,
};
use crate::object::{Binding, Object, Place, Relocation, Section, SectionId, SymbolId};

#[derive(Clone)]
pub struct Program<'a> {
    bytes: &'a [u8],
    header: FileHeader,
    segments: Vec<ProgramHeader>,
    /// By `SectionId`, and missing for added sections. A link is a `SectionId` plus one, or zero.
    originals: Vec<SectionHeader>,
    /// By `SectionId`: the ELF index that the section had.
    old_indices: Vec<u32>,
    /// The loaded sections that were removed.
    removed: Vec<SectionHeader>,
}

impl<'a> Program<'a> {
    pub fn read(file: &File<'a>) -> Result<(Object<'a>, Self)> {
        ensure!(file.sections.len() > 1, "it has no section headers");
        let mut sections = Vec::new();
        for header in &file.sections {
            let SectionHeader { kind, flags, align, entry_size, size, .. } = *header;
            let name = file.name(header)?.into();
            let data = file.data(header)?.into();
            sections.push(Section { name, kind, flags, align, entry_size, size, data, ..Section::default() });
        }
        // Tables that number symbols are made anew.
        let is_content = |section: &Section| match section.kind {
            SHT_NULL | SHT_SYMTAB | SHT_SYMTAB_SHNDX => false,
            SHT_STRTAB | SHT_REL | SHT_RELA => section.flags & SHF_ALLOC != 0 || section.name.starts_with(b".stab"),
            _ => true,
        };
        let keeps: Vec<_> = sections.iter().map(is_content).collect();
        let indices = renumber(&keeps);
        let mut symbols = file.symbols(SHT_SYMTAB)?.iter().collect::<Result<Vec<_>>>()?;
        read_emitted_relocations(file, symbols.len(), &mut sections)?;
        for symbol in &mut symbols {
            if let Place::Section(old) = symbol.place {
                let new = indices.get(old.index()).copied().flatten();
                symbol.place = new.map_or(Place::Absolute, |index| Place::Section(SectionId(index)));
            }
        }
        retain(&mut sections, &keeps);
        let bytes = file.bytes;
        let header = file.header;
        let originals = file.sections.clone();
        let mut old_indices = (0..originals.len() as u32).collect();
        retain(&mut old_indices, &keeps);
        let mut program =
            Self { bytes, header, segments: file.segments()?, originals, old_indices, removed: Vec::new() };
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
            for link in links.into_iter().flatten() {
                *link = position(*link).map_or(0, |index| index + 1);
            }
        }
    }

    pub fn retain(&mut self, keeps: &[bool]) {
        let indices = renumber(keeps);
        self.relink(|old| *indices.get((old as usize).checked_sub(1)?)?);
        let lost = self.originals.iter().zip(keeps).filter(|(header, keeps)| !**keeps && header.is_loaded());
        self.removed.extend(lost.map(|(header, _)| *header));
        retain(&mut self.originals, keeps);
        retain(&mut self.old_indices, keeps);
    }

    /// Takes all contents out of the segments, but for those of notes.
    pub fn unload(&mut self) {
        self.bytes = &[];
    }

    pub fn placements(&self) -> Vec<Placement> {
        let placement =
            |it: &SectionHeader| Placement { address: it.address, load_address: it.load_address(&self.segments) };
        self.originals.iter().map(placement).collect()
    }

    /// The same file with its sections at new addresses. A segment whose sections part ways becomes several.
    pub fn moved(&self, placements: &[Placement], entry: u64) -> Result<Self> {
        let mut moved = Self { header: FileHeader { entry, ..self.header }, ..self.clone() };
        let old = self.placements();
        if old.iter().zip(placements).all(|(old, new)| old == new)
            && placements[old.len()..].iter().all(|it| it.address == 0)
        {
            return Ok(moved);
        }
        let distances = |&index: &usize| Placement {
            address: placements[index].address.wrapping_sub(old[index].address),
            load_address: placements[index].load_address.wrapping_sub(old[index].load_address),
        };
        moved.segments.clear();
        for segment in self.segments.iter().filter_map(|segment| self.trim(segment)) {
            let mut held: Vec<_> = (0..old.len()).filter(|&index| segment.holds(&self.originals[index])).collect();
            held.sort_by_key(|&index| old[index].address);
            let runs: Vec<_> = held.chunk_by(|a, b| distances(a) == distances(b)).collect();
            ensure!(
                runs.len() <= 1 || segment.kind == PT_LOAD,
                "the sections of a segment that is not a LOAD must move together"
            );
            if runs.is_empty() {
                moved.segments.push(segment);
            }
            for run in &runs {
                let sections = run.iter().map(|&index| &self.originals[index]);
                let part = if runs.len() == 1 { Some(segment) } else { shrunk(&segment, sections, None) };
                moved.segments.extend(part.map(|part| shifted(part, distances(&run[0]))));
            }
        }
        // An added section gets a header only now, and is in no segment.
        moved.originals.resize(placements.len(), SectionHeader::default());
        for (header, placement) in moved.originals.iter_mut().zip(placements) {
            header.address = placement.address;
        }
        // The segments are already trimmed.
        moved.removed.iter_mut().for_each(|header| header.flags &= !SHF_ALLOC);
        Ok(moved)
    }

    /// Shrinks a segment to the sections that are left in it.
    fn trim(&self, segment: &ProgramHeader) -> Option<ProgramHeader> {
        if !self.removed.iter().any(|section| segment.holds(section)) {
            return Some(*segment);
        }
        let left = self.originals.iter().filter(|section| segment.holds(section));
        let has_headers = segment.kind == PT_LOAD && segment.offset == 0 && segment.file_size != 0;
        shrunk(segment, left, has_headers.then(|| self.headers_end(Class::Elf64).min(segment.file_size)))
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
            for byte in out.iter_mut().skip(section.offset as usize).take(section.size as usize) {
                *byte = 0;
            }
        }
        Ok(out)
    }

    /// Dynamic symbols name their sections by ELF index, which changes when an earlier section goes.
    fn renumber_dynamic_symbols(&self, records: &mut [u8], class: Class, numbering: &Numbering) {
        let mut encoded = Vec::new();
        for bytes in records.chunks_exact_mut(SymbolRecord::size(class)) {
            let mut record = SymbolRecord::decode(bytes, class);
            let is_special = u32::from(record.section) >= SHN_LORESERVE;
            if !is_special && let Ok(id) = self.old_indices.binary_search(&record.section.into()) {
                record.section = numbering.sections[id] as u16;
                encoded.clear();
                record.encode(class, &mut encoded);
                bytes.copy_from_slice(&encoded);
            }
        }
    }

    pub fn write(&self, object: &Object) -> Result<Vec<u8>> {
        let machine = Machine::of(object.arch);
        let mut segments: Vec<_> = self.segments.iter().filter_map(|segment| self.trim(segment)).collect();
        let mut out = self.loaded_part(&segments, machine.class)?;
        let mut table = SectionTable::new(machine.class);
        let is_mapped = |old: &SectionHeader| !self.bytes.is_empty() && segments.iter().any(|it| it.holds(old));
        let numbering = Numbering::of(object);
        let (symbols, symbol_numbers) = symbol_table(object, machine.class, &numbering);
        let mut moves = Vec::new();
        for (index, section) in object.sections.iter().enumerate() {
            let old = numbering.relinked(self.originals.get(index).copied().unwrap_or_default());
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
                for (byte, &new) in place.zip(&*section.data) {
                    *byte = new;
                }
                if kind == SHT_DYNSYM {
                    let records = out.get_mut(old.offset as usize..).and_then(|rest| rest.get_mut(..size as usize));
                    self.renumber_dynamic_symbols(records.unwrap_or_default(), machine.class, &numbering);
                }
                table.add(&section.name, header);
            } else if old.is_loaded() && (size == 0 || kind == SHT_NOBITS) {
                table.add(&section.name, SectionHeader { offset: old.offset.min(out.len() as u64), ..header });
            } else {
                table.append(&section.name, header, &section.data, &mut out);
                moves.push((old.offset, (out.len() - section.data.len()) as u64));
            }
            if !section.relocations.is_empty() {
                let (name, header, records) = relocation_section(section, machine, &symbol_numbers);
                let header = SectionHeader { link: numbering.symbol_table, info: numbering.sections[index], ..header };
                table.append(&name, header, &records, &mut out);
            }
        }
        let headers_end = self.headers_end(machine.class);
        for segment in segments.iter_mut().filter(|_| self.bytes.is_empty()) {
            match moves.iter().find(|&&(old, _)| segment.kind == PT_NOTE && old == segment.offset) {
                Some(&(_, new)) => segment.offset = new,
                None if segment.offset < headers_end => {
                    segment.file_size = segment.file_size.min(headers_end - segment.offset)
                }
                None => {
                    segment.offset %= segment.align.max(1);
                    segment.file_size = 0;
                }
            }
        }
        let has_relocations = object.sections.iter().any(|section| !section.relocations.is_empty());
        if has_relocations || object.symbols.iter().any(|symbol| !symbol.is_null()) {
            symbols.finish(&mut table, &mut out);
        }
        let segments_offset = FileHeader::size(machine.class);
        let mut headers = Vec::new();
        for segment in segments.iter() {
            segment.encode(machine.class, &mut headers);
        }
        out[segments_offset..][..headers.len()].copy_from_slice(&headers);
        let segment_count = segments.len().try_into().context("it has too many segments")?;
        let segments_offset = segments_offset as u64;
        table.finish(FileHeader { machine: machine.number, segments_offset, segment_count, ..self.header }, &mut out);
        Ok(out)
    }
}

/// The part of a segment that holds `sections`, and before them perhaps the file's headers, of this size.
fn shrunk<'s>(
    segment: &ProgramHeader,
    sections: impl Iterator<Item = &'s SectionHeader> + Clone,
    headers_size: Option<u64>,
) -> Option<ProgramHeader> {
    let starts = sections.clone().map(|section| section.address - segment.address);
    let start = if headers_size.is_some() { 0 } else { starts.min()? };
    let end = |section: &SectionHeader| section.address - segment.address + section.size - start;
    let least = headers_size.unwrap_or(0);
    Some(ProgramHeader {
        offset: segment.offset.wrapping_add(start),
        address: segment.address + start,
        load_address: segment.load_address.wrapping_add(start),
        file_size: sections.clone().filter(|section| section.kind != SHT_NOBITS).map(end).fold(least, u64::max),
        memory_size: sections.map(end).fold(least, u64::max),
        ..*segment
    })
}

/// Its bytes stay where they are in the file, so it may have to give up some of its alignment.
fn shifted(segment: ProgramHeader, distances: Placement) -> ProgramHeader {
    ProgramHeader {
        address: segment.address.wrapping_add(distances.address),
        load_address: segment.load_address.wrapping_add(distances.load_address),
        align: segment.align.min(1 << distances.address.trailing_zeros().min(63)),
        ..segment
    }
}

/// The ELF indices in the new file, where the relocations of a section follow it.
struct Numbering {
    /// By `SectionId`.
    sections: Vec<u32>,
    symbol_table: u32,
}

impl Numbering {
    fn of(object: &Object) -> Self {
        let mut sections = Vec::with_capacity(object.sections.len());
        let mut next = 1;
        for section in &object.sections {
            sections.push(next);
            next += if section.relocations.is_empty() { 1 } else { 2 };
        }
        Self { sections, symbol_table: next }
    }

    /// Turns the links of one of [`Program::originals`] into ELF indices.
    fn relinked(&self, mut header: SectionHeader) -> SectionHeader {
        let index = |link: u32| link.checked_sub(1).map_or(0, |id| self.sections[id as usize]);
        header.link = index(header.link);
        if header.flags & SHF_INFO_LINK != 0 {
            header.info = index(header.info);
        }
        header
    }
}

/// The table with local symbols first, and each symbol's number in it.
fn symbol_table(object: &Object, class: Class, numbering: &Numbering) -> (SymbolTableWriter, Vec<u32>) {
    let mut table = SymbolTableWriter::new(class);
    let mut numbers = vec![0; object.symbols.len()];
    let named = object.symbols.iter().enumerate().filter(|(_, symbol)| !symbol.is_null());
    let (locals, globals) = named.partition::<Vec<_>, _>(|(_, symbol)| symbol.binding == Binding::Local);
    for (index, symbol) in locals.into_iter().chain(globals) {
        numbers[index] = table.add(symbol, |section| numbering.sections[section.index()]);
    }
    (table, numbers)
}

/// Gives `sections`, which are by ELF index, the relocations that `ld --emit-relocs` left. These have been applied, so
/// they are kept as they are stored: an offset is an address, and an implicit addend stays in the data.
fn read_emitted_relocations(file: &File, symbol_count: usize, sections: &mut [Section]) -> Result<()> {
    for table in file.sections.iter().filter(|it| matches!(it.kind, SHT_REL | SHT_RELA) && !it.is_loaded()) {
        let section = sections.get_mut(table.info as usize).context("some relocations belong to no section")?;
        for RelocationRecord { offset, kind, symbol, addend } in relocation_records(file, table)? {
            ensure!((symbol as usize) < symbol_count, "a relocation uses symbol number {symbol}, which does not exist");
            section.relocations.push(Relocation { offset, kind, symbol: SymbolId(symbol), addend });
        }
    }
    Ok(())
}

/// The name, the header without its links, and the contents.
fn relocation_section(
    section: &Section,
    machine: &Machine,
    symbol_numbers: &[u32],
) -> (Vec<u8>, SectionHeader, Vec<u8>) {
    let format = machine.relocation_format();
    let mut records = Vec::new();
    for &Relocation { offset, kind, symbol, addend } in &section.relocations {
        let record = RelocationRecord { offset, kind, symbol: symbol_numbers[symbol.index()], addend };
        record.encode(machine.class, format, &mut records);
    }
    let header = SectionHeader {
        kind: format.section_kind(),
        flags: SHF_INFO_LINK,
        align: machine.class.word_size() as u64,
        entry_size: format.record_size(machine.class) as u64,
        ..SectionHeader::default()
    };
    ([format.section_prefix(), &section.name].concat(), header, records)
}
