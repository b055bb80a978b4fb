//! Executables and shared libraries in ELF: headers, segments, the other sections, symbols, section headers.

use anyhow::{Result, ensure};
use hashbrown::HashMap;

use crate::diag::text;
use crate::host::threads;
use crate::id::Id;
use crate::link::{BuildId, EmittedRelocation, Link, MissingEntry, OutputId, Referent, Strip, Synthetic};
use crate::object::elf::names::*;
use crate::object::elf::{
    FileHeader, Note, ProgramHeader, Record, RelocationRecord, SectionHeader, SectionTable, SymbolTableWriter,
};
use crate::object::{Place, SectionId, Symbol, SymbolId};

/// Only a mistake in a script makes a file larger than this.
const LARGEST_FILE: u64 = 16 << 30;

pub fn zeroed(size: u64) -> Result<Vec<u8>> {
    ensure!(
        size <= LARGEST_FILE,
        "the output would take {size} bytes, past the limit of {} GiB; is an address or a size mistaken?",
        LARGEST_FILE >> 30
    );
    Ok(vec![0; size as usize])
}

/// Where things lie in the file.
struct Offsets {
    /// By `OutputId`.
    sections: Vec<Option<u64>>,
    segments: Vec<ProgramHeader>,
    end: u64,
}

impl Offsets {
    fn new(link: &Link) -> Self {
        let layout = &link.layout;
        let mut offsets = Self {
            sections: vec![None; layout.outputs.len()],
            segments: layout.segments.iter().map(|segment| segment.header).collect(),
            end: link.program.options.file_start + layout.headers_size(),
        };
        offsets.place_loaded_segments(link);
        offsets.place_other_sections(link);
        offsets.place_other_segments(link);
        offsets
    }

    fn place_loaded_segments(&mut self, link: &Link) {
        let options = &link.program.options;
        for (segment, header) in link.layout.segments.iter().zip(&mut self.segments) {
            if header.kind != PT_LOAD {
                continue;
            }
            // A loader maps whole pages, so offsets and addresses must agree within one.
            let page = if options.is_paged() { link.program.page_size() } else { header.align };
            let padding = header.address.wrapping_sub(self.end) % page;
            header.offset = if segment.has_headers { options.file_start } else { self.end.saturating_add(padding) };
            for &id in &segment.sections {
                let in_segment = link.layout.outputs[id].address - header.address;
                self.sections[id.index()] = Some(header.offset.saturating_add(in_segment));
            }
            if header.file_size != 0 {
                self.end = self.end.max(header.offset.saturating_add(header.file_size));
            }
        }
    }

    /// The sections that are not loaded follow all that are.
    fn place_other_sections(&mut self, link: &Link) {
        for (id, output) in link.layout.present() {
            if self.sections[id.index()].is_some() {
                continue;
            }
            let align = output.align.min(link.program.page_size());
            let offset = self.end.checked_next_multiple_of(align).unwrap_or(self.end);
            self.sections[id.index()] = Some(offset);
            if output.has_contents() {
                self.end = offset.saturating_add(output.size);
            }
        }
    }

    /// The other segments only point into what has been placed.
    fn place_other_segments(&mut self, link: &Link) {
        for (segment, header) in link.layout.segments.iter().zip(&mut self.segments) {
            header.offset = match header.kind {
                PT_LOAD => continue,
                PT_PHDR => program_headers_offset(link),
                _ => segment.sections.first().and_then(|id| self.sections[id.index()]).unwrap_or(0),
            };
        }
    }

    fn of(&self, id: OutputId) -> u64 {
        self.sections[id.index()].expect("it is present")
    }
}

/// `.symtab`. If relocations are emitted, it starts with a symbol for each section.
struct Symbols {
    table: SymbolTableWriter,
    /// Where in it the link's symbols are, if relocations are emitted.
    indices: HashMap<SymbolId, u32>,
}

impl Symbols {
    fn new(link: &Link) -> Self {
        let mut table = SymbolTableWriter::new(link.program.file_machine().class);
        let mut indices = HashMap::new();
        let section_index = |position: SectionId| position.0 + 1;
        if link.program.options.emits_relocations {
            for (position, (_, output)) in link.layout.present().enumerate() {
                let place = Place::Section(SectionId::new(position));
                table.add(
                    &Symbol { place, value: output.address, kind: STT_SECTION, ..Symbol::default() },
                    section_index,
                );
            }
        }
        for (id, symbol) in link.symbol_table() {
            let index = table.add(&symbol, section_index);
            if link.program.options.emits_relocations {
                indices.insert(id, index);
            }
        }
        Self { table, indices }
    }

    fn index_of(&self, referent: Referent) -> u32 {
        match referent {
            Referent::Nothing => 0,
            Referent::Section(position) => position as u32 + 1,
            Referent::Symbol(id) => self.indices[&id],
        }
    }
}

/// `--emit-relocs`. The symbol table must be the next section.
fn append_relocations(link: &Link, symbols: &Symbols, table: &mut SectionTable, file: &mut Vec<u8>) {
    let class = link.program.arch.machine().class;
    let format = link.program.arch.machine().relocation_format();
    let emitted = link.emitted_relocations();
    let symbol_table = (1 + link.layout.order.len() + emitted.len()) as u32;
    for (id, relocations) in emitted {
        let output = &link.layout.outputs[id];
        let mut records = Vec::with_capacity(relocations.len() * format.record_size(class));
        for EmittedRelocation { address, kind, referent, addend } in relocations {
            let symbol = symbols.index_of(referent);
            RelocationRecord { offset: address, kind, symbol, addend }.encode(class, format, &mut records);
        }
        let header = SectionHeader {
            kind: format.section_kind(),
            flags: SHF_INFO_LINK,
            link: symbol_table,
            info: output.position.expect("it is present") as u32 + 1,
            align: class.word_size() as u64,
            entry_size: format.record_size(class) as u64,
            ..SectionHeader::default()
        };
        table.append(&[format.section_prefix(), output.name].concat(), header, &records, file);
    }
}

pub fn write(link: &Link) -> Result<Vec<u8>> {
    let machine = link.program.file_machine();
    let offsets = Offsets::new(link);
    let mut file = zeroed(offsets.end)?;
    let symbols = || (link.program.options.strip != Strip::All).then(|| Symbols::new(link));
    let (symbols, outcome) = threads::join(link.program.effort, symbols, || render(link, &offsets, &mut file));
    outcome?;

    let mut headers = Vec::new();
    for segment in &offsets.segments {
        segment.encode(machine.class, &mut headers);
    }
    let segments_offset = program_headers_offset(link) as usize;
    file[segments_offset..][..headers.len()].copy_from_slice(&headers);

    let mut table = section_table(link, &offsets);
    if let Some(symbols) = symbols {
        if link.program.options.emits_relocations {
            append_relocations(link, &symbols, &mut table, &mut file);
        }
        symbols.table.finish(&mut table, &mut file);
    }
    let entry = link.entry().unwrap_or_else(|MissingEntry { name, fallback }| {
        link.program.warn(format!("cannot find the entry symbol '{}'; starting at {fallback:#x}", text(name)));
        fallback
    });
    let header = FileHeader {
        os_abi: if link.program.has_gnu_symbols() { ELFOSABI_GNU } else { ELFOSABI_NONE },
        kind: if link.program.options.is_position_independent() { ET_DYN } else { ET_EXEC },
        machine: machine.number,
        flags: link.program.machine_flags(),
        entry,
        segments_offset: segments_offset as u64,
        segment_count: offsets.segments.len() as u16,
        ..FileHeader::default()
    };
    table.finish(header, &mut file);
    if let Some(place) = BuildIdPlace::find(link) {
        let id = place.hash(&file);
        file[offsets.of(place.section) as usize + place.offset..][..id.len()].copy_from_slice(&id);
    }
    Ok(file)
}

fn render(link: &Link, offsets: &Offsets, file: &mut [u8]) -> Result<()> {
    let mut sections: Vec<_> = link.layout.present().filter(|(_, it)| it.has_contents() && it.size != 0).collect();
    sections.sort_by_key(|&(id, _)| offsets.of(id));
    let mut targets = Vec::new();
    // The part of the file that no section has taken yet, and its offset.
    let mut rest = file;
    let mut position = 0;
    for (id, output) in sections {
        let offset = offsets.of(id);
        ensure!(offset >= position, "section '{}' overlaps another in its segment", text(output.name));
        let (own, later) = rest[(offset - position) as usize..].split_at_mut(output.size as usize);
        targets.push((id, own));
        rest = later;
        position = offset + output.size;
    }
    link.render(targets)
}

fn program_headers_offset(link: &Link) -> u64 {
    link.program.options.file_start + FileHeader::size(link.program.file_machine().class) as u64
}

fn section_table(link: &Link, offsets: &Offsets) -> SectionTable {
    let mut table = SectionTable::new(link.program.file_machine().class);
    for (id, output) in link.layout.present() {
        let (linked, info) = link.section_links(id);
        let header = SectionHeader {
            name: 0,
            kind: output.kind,
            flags: output.flags,
            address: output.address,
            offset: offsets.of(id),
            size: output.size,
            link: linked.and_then(|it| link.layout.outputs[it].position).map_or(0, |position| position as u32 + 1),
            info,
            align: output.align,
            entry_size: output.entry_size,
        };
        table.add(output.name, header);
    }
    table
}

/// `-r`
pub fn write_object(link: &Link) -> Result<Vec<u8>> {
    let mut object = link.to_object()?;
    if let Some(place) = BuildIdPlace::find(link) {
        let id = place.hash(&crate::object::elf::write(&object));
        let position = link.layout.outputs[place.section].position.expect("it is present");
        object.sections[position].data.to_mut()[place.offset..][..id.len()].copy_from_slice(&id);
    }
    Ok(crate::object::elf::write(&object))
}

/// Where a build id goes that is a hash of the file.
struct BuildIdPlace {
    section: OutputId,
    offset: usize,
    size: usize,
}

impl BuildIdPlace {
    fn find(link: &Link) -> Option<Self> {
        let BuildId::Hash(size) = link.program.options.build_id else { return None };
        let section = link.program.home_of(Synthetic::BuildId)?;
        let output = &link.layout.outputs[section];
        let note = (link.program.address_of(Synthetic::BuildId) - output.address) as usize;
        output.has_contents().then_some(Self { section, offset: note + Note::GNU_DESCRIPTION_OFFSET, size })
    }

    /// The id of a file in which this place still holds zeros.
    fn hash(&self, file: &[u8]) -> Vec<u8> {
        let hash = xxhash_rust::xxh3::xxh3_128(file).to_le_bytes();
        hash.into_iter().cycle().take(self.size).collect()
    }
}
