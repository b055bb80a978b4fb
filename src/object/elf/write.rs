//! Writes an [`Object`] as a relocatable ELF file, and offers the table builders that every ELF writer needs.

use super::names::*;
use super::{Class, FileHeader, Machine, Record, RelocationRecord, SectionHeader, SymbolRecord};
use crate::id::Id;
use crate::object::{Binding, Object, Place, Section, SectionId, Symbol};

/// Nothing maps a relocatable file, so larger alignments would only waste space.
const LARGEST_FILE_ALIGNMENT: u64 = 64;

/// The file holds, in order: groups, the object's sections, their relocations, then the tables.
pub fn write(object: &Object) -> Vec<u8> {
    let machine = Machine::of(object.arch);
    let first_section = 1 + object.groups.len() as u32;
    let mut next_index = first_section + object.sections.len() as u32;
    // For each section, the index of its table of relocations.
    let mut relocation_indices = Vec::with_capacity(object.sections.len());
    for section in &object.sections {
        if section.relocations.is_empty() {
            relocation_indices.push(None);
        } else {
            relocation_indices.push(Some(next_index));
            next_index += 1;
        }
    }
    let (symbols, symbol_indices) = symbol_table(object, machine.class, first_section);
    let size = |section: &Section| section.data.len() + 24 * section.relocations.len() + 256;
    let mut out = Vec::with_capacity(object.sections.iter().map(size).sum::<usize>() + symbols.size() + 512);
    out.resize(FileHeader::size(machine.class), 0);
    let table = SectionTable::new(machine.class);
    let mut writer = Writer { object, machine, out, table, first_section, symbol_table: next_index, symbol_indices };

    let group_flags = writer.groups(&relocation_indices);
    for (section, &group_flag) in object.sections.iter().zip(&group_flags) {
        writer.section(section, group_flag);
    }
    for (index, section) in object.sections.iter().enumerate().filter(|(_, it)| !it.relocations.is_empty()) {
        writer.relocations(section, first_section + index as u32, group_flags[index]);
    }
    let Writer { mut out, mut table, .. } = writer;
    let is_gnu = object.symbols.iter().any(|symbol| symbol.kind == STT_GNU_IFUNC || symbol.is_unique)
        || object.sections.iter().any(|section| section.flags & SHF_GNU_RETAIN != 0);
    let os_abi = if is_gnu { ELFOSABI_GNU } else { ELFOSABI_NONE };
    symbols.finish(&mut table, &mut out);
    table.finish(
        FileHeader { os_abi, kind: ET_REL, machine: machine.number, flags: object.flags, ..FileHeader::default() },
        &mut out,
    );
    out
}

/// The table with local symbols first, and each symbol's number in it.
fn symbol_table(object: &Object, class: Class, first_section: u32) -> (SymbolTableWriter, Vec<u32>) {
    let mut table = SymbolTableWriter::new(class);
    let mut indices = vec![0; object.symbols.len()];
    for wants_local in [true, false] {
        for (symbol, index) in object.symbols.iter().zip(&mut indices) {
            let is_local = symbol.binding == Binding::Local;
            let is_null = is_local && symbol.place == Place::Undefined && symbol.name.is_empty();
            if is_local == wants_local && !is_null {
                *index = table.add(symbol, |section| first_section + section.0);
            }
        }
    }
    (table, indices)
}

struct Writer<'o> {
    object: &'o Object<'o>,
    machine: &'static Machine,
    out: Vec<u8>,
    table: SectionTable,
    first_section: u32,
    symbol_table: u32,
    symbol_indices: Vec<u32>,
}

impl Writer<'_> {
    /// Returns, for each section, `SHF_GROUP` or nothing.
    fn groups(&mut self, relocation_indices: &[Option<u32>]) -> Vec<u64> {
        let mut flags = vec![0; self.object.sections.len()];
        for group in &self.object.groups {
            let mut words = vec![if group.is_comdat { GRP_COMDAT } else { 0 }];
            for member in &group.sections {
                flags[member.index()] = SHF_GROUP;
                words.push(self.first_section + member.0);
                words.extend(relocation_indices[member.index()]);
            }
            let link = self.symbol_table;
            let info = self.symbol_indices[group.signature.index()];
            let header = SectionHeader { kind: SHT_GROUP, link, info, align: 4, entry_size: 4, ..Default::default() };
            let data: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
            self.table.append(b".group", header, &data, &mut self.out);
        }
        flags
    }

    fn section(&mut self, section: &Section, group_flag: u64) {
        let Section { kind, entry_size, size, .. } = *section;
        let flags = section.flags & !SHF_GROUP | group_flag;
        let align = section.align.max(1);
        let link = section.link.map_or(0, |link| self.first_section + link.0);
        let header = SectionHeader { kind, flags, size, link, align, entry_size, ..SectionHeader::default() };
        self.table.append(&section.name, header, &section.data, &mut self.out);
        if let Some(addend_size) = self.machine.implicit_addend_size {
            let start = self.out.len() - section.data.len();
            for relocation in &section.relocations {
                let addend = &relocation.addend.to_le_bytes()[..addend_size(relocation.kind)];
                self.out[start + relocation.offset as usize..][..addend.len()].copy_from_slice(addend);
            }
        }
    }

    fn relocations(&mut self, section: &Section, index: u32, group_flag: u64) {
        let class = self.machine.class;
        let format = self.machine.relocation_format();
        let header = SectionHeader {
            kind: format.section_kind(),
            flags: SHF_INFO_LINK | group_flag,
            link: self.symbol_table,
            info: index,
            align: class.word_size() as u64,
            entry_size: format.record_size(class) as u64,
            ..SectionHeader::default()
        };
        let name = [format.section_prefix(), &section.name].concat();
        self.table.append_with(&name, header, &mut self.out, |out| {
            for relocation in &section.relocations {
                let offset = relocation.offset;
                let kind = relocation.kind;
                let addend = relocation.addend;
                let symbol = self.symbol_indices[relocation.symbol.index()];
                RelocationRecord { offset, kind, symbol, addend }.encode(class, format, out);
            }
        });
    }
}

pub struct StringTable(pub Vec<u8>);

impl Default for StringTable {
    fn default() -> Self {
        Self(vec![0])
    }
}

impl StringTable {
    #[inline]
    pub fn add(&mut self, string: &[u8]) -> u32 {
        if string.is_empty() {
            return 0;
        }
        let offset = self.0.len() as u32;
        self.0.extend_from_slice(string);
        self.0.push(0);
        offset
    }
}

/// The section headers of a file that is being written.
pub struct SectionTable {
    class: Class,
    headers: Vec<SectionHeader>,
    names: StringTable,
}

impl SectionTable {
    pub fn new(class: Class) -> Self {
        Self { class, headers: vec![SectionHeader::default()], names: StringTable::default() }
    }

    /// Adds a section that already has its place in the file.
    pub fn add(&mut self, name: &[u8], header: SectionHeader) {
        self.headers.push(SectionHeader { name: self.names.add(name), ..header });
    }

    /// Adds a section and puts its data at the end of `file`.
    pub fn append(&mut self, name: &[u8], header: SectionHeader, data: &[u8], file: &mut Vec<u8>) {
        self.append_with(name, header, file, |file| file.extend_from_slice(data));
    }

    fn append_with(&mut self, name: &[u8], header: SectionHeader, file: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
        let offset = file.len().next_multiple_of(header.align.clamp(1, LARGEST_FILE_ALIGNMENT) as usize);
        file.resize(offset, 0);
        fill(file);
        let size = if header.kind == SHT_NOBITS { header.size } else { (file.len() - offset) as u64 };
        self.add(name, SectionHeader { offset: offset as u64, size, ..header });
    }

    /// Appends the section names and headers to `file`, and stores the completed `header` at its start.
    pub fn finish(mut self, mut header: FileHeader, file: &mut Vec<u8>) {
        let name = self.names.add(b".shstrtab");
        let names_index = self.headers.len() as u32;
        let offset = file.len() as u64;
        let size = self.names.0.len() as u64;
        self.headers.push(SectionHeader { name, kind: SHT_STRTAB, offset, size, align: 1, ..Default::default() });
        file.extend_from_slice(&self.names.0);
        file.resize(file.len().next_multiple_of(self.class.word_size()), 0);
        header.sections_offset = file.len() as u64;
        header.section_count = (names_index + 1) as u16;
        header.section_names = names_index as u16;
        if names_index + 1 >= SHN_LORESERVE {
            header.section_count = 0;
            self.headers[0].size = u64::from(names_index) + 1;
        }
        if names_index >= SHN_LORESERVE {
            header.section_names = SHN_XINDEX as u16;
            self.headers[0].link = names_index;
        }
        for section in &self.headers {
            section.encode(self.class, file);
        }
        let mut start = Vec::new();
        header.encode(self.class, &mut start);
        file[..start.len()].copy_from_slice(&start);
    }
}

/// Builds `.symtab` and its companions. Local symbols must be added first.
pub struct SymbolTableWriter {
    class: Class,
    records: Vec<u8>,
    names: StringTable,
    count: u32,
    local_count: u32,
    /// `.symtab_shndx`, as far as the last symbol that needs it.
    large_indices: Vec<u8>,
}

impl SymbolTableWriter {
    pub fn new(class: Class) -> Self {
        let records = vec![0; SymbolRecord::size(class)];
        Self { class, records, names: StringTable::default(), count: 1, local_count: 1, large_indices: Vec::new() }
    }

    fn size(&self) -> usize {
        self.records.len() + self.names.0.len()
    }

    /// Returns the symbol's number. `elf_index` numbers its section.
    #[inline]
    pub fn add(&mut self, symbol: &Symbol, elf_index: impl FnOnce(SectionId) -> u32) -> u32 {
        let mut record = SymbolRecord { name: self.names.add(&symbol.name), ..SymbolRecord::from(symbol) };
        if let Place::Section(section) = symbol.place {
            let index = elf_index(section);
            record.section = if index < SHN_LORESERVE { index } else { SHN_XINDEX } as u16;
            if index >= SHN_LORESERVE {
                self.large_indices.resize(4 * self.count as usize, 0);
                self.large_indices.extend(index.to_le_bytes());
            }
        }
        record.encode(self.class, &mut self.records);
        self.local_count += u32::from(symbol.binding == Binding::Local);
        self.count += 1;
        self.count - 1
    }

    /// Appends the tables to `file`, with `.symtab` as the next section.
    pub fn finish(mut self, table: &mut SectionTable, file: &mut Vec<u8>) {
        let own_index = table.headers.len() as u32;
        let plain = |kind, align| SectionHeader { kind, align, ..SectionHeader::default() };
        let link = own_index + 1;
        let info = self.local_count;
        let entry_size = SymbolRecord::size(self.class) as u64;
        let header = SectionHeader { link, info, entry_size, ..plain(SHT_SYMTAB, self.class.word_size() as u64) };
        table.append(b".symtab", header, &self.records, file);
        table.append(b".strtab", plain(SHT_STRTAB, 1), &self.names.0, file);
        if !self.large_indices.is_empty() {
            self.large_indices.resize(4 * self.count as usize, 0);
            let header = SectionHeader { link: own_index, entry_size: 4, ..plain(SHT_SYMTAB_SHNDX, 4) };
            table.append(b".symtab_shndx", header, &self.large_indices, file);
        }
    }
}

impl From<&Symbol<'_>> for SymbolRecord {
    /// Leaves the name out, and takes a section's id as its ELF index.
    #[inline]
    fn from(symbol: &Symbol) -> Self {
        let binding = match symbol.binding {
            Binding::Local => STB_LOCAL,
            Binding::Global if symbol.is_unique => STB_GNU_UNIQUE,
            Binding::Global => STB_GLOBAL,
            Binding::Weak => STB_WEAK,
        };
        let section = match symbol.place {
            Place::Undefined => SHN_UNDEF,
            Place::Absolute => SHN_ABS,
            Place::Common => SHN_COMMON,
            Place::Section(section) => section.0,
        } as u16;
        let Symbol { kind, value, size, .. } = *symbol;
        Self { name: 0, kind, binding, other: symbol.visibility as u8 | symbol.machine_flags, section, value, size }
    }
}
