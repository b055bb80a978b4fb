//! ELF's fixed-size records, in one form for both classes. They are read field by field, so need no alignment.

use super::names::*;

/// The value is the size of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Elf32 = 4,
    Elf64 = 8,
}

impl Class {
    #[inline]
    pub fn word_size(self) -> usize {
        self as usize
    }

    #[inline]
    fn pick<T>(self, narrow: T, wide: T) -> T {
        if self == Self::Elf32 { narrow } else { wide }
    }

    #[inline]
    pub fn put_word(self, value: u64, out: &mut Vec<u8>) {
        match self {
            Self::Elf32 => out.extend_from_slice(&(value as u32).to_le_bytes()),
            Self::Elf64 => out.extend_from_slice(&value.to_le_bytes()),
        }
    }
}

pub trait Record: Sized {
    fn size(class: Class) -> usize;
    /// `bytes` holds at least [`Record::size`] bytes.
    fn decode(bytes: &[u8], class: Class) -> Self;
    fn encode(&self, class: Class, out: &mut Vec<u8>);

    /// Every whole record in `bytes`.
    #[inline]
    fn decode_all(bytes: &[u8], class: Class) -> impl ExactSizeIterator<Item = Self> {
        bytes.chunks_exact(Self::size(class)).map(move |record| Self::decode(record, class))
    }
}

/// The unread fields of one record.
struct Fields<'a> {
    bytes: &'a [u8],
    class: Class,
}

impl Fields<'_> {
    #[inline]
    fn take<const N: usize>(&mut self) -> [u8; N] {
        let (field, rest) = self.bytes.split_first_chunk().expect("the record is whole");
        self.bytes = rest;
        *field
    }

    #[inline]
    fn u16(&mut self) -> u16 {
        u16::from_le_bytes(self.take())
    }

    #[inline]
    fn u32(&mut self) -> u32 {
        u32::from_le_bytes(self.take())
    }

    #[inline]
    fn word(&mut self) -> u64 {
        match self.class {
            Class::Elf32 => self.u32().into(),
            Class::Elf64 => u64::from_le_bytes(self.take()),
        }
    }
}

/// `Elf_Ehdr`. Counts are as stored: extended numbering is the business of readers and writers.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileHeader {
    pub os_abi: u8,
    /// `ET_*`
    pub kind: u16,
    pub machine: u16,
    pub entry: u64,
    pub segments_offset: u64,
    pub sections_offset: u64,
    pub flags: u32,
    pub segment_count: u16,
    pub section_count: u16,
    pub section_names: u16,
}

impl Record for FileHeader {
    fn size(class: Class) -> usize {
        class.pick(52, 64)
    }

    fn decode(bytes: &[u8], class: Class) -> Self {
        let mut fields = Fields { bytes: &bytes[SIZEOF_IDENT..], class };
        let kind = fields.u16();
        let machine = fields.u16();
        let _version = fields.u32();
        let entry = fields.word();
        let segments_offset = fields.word();
        let sections_offset = fields.word();
        let flags = fields.u32();
        let _own_size = fields.u16();
        let _segment_size = fields.u16();
        let segment_count = fields.u16();
        let _section_size = fields.u16();
        let section_count = fields.u16();
        let section_names = fields.u16();
        let os_abi = bytes[EI_OSABI];
        Self {
            os_abi,
            kind,
            machine,
            entry,
            segments_offset,
            sections_offset,
            flags,
            segment_count,
            section_count,
            section_names,
        }
    }

    fn encode(&self, class: Class, out: &mut Vec<u8>) {
        out.extend(ELFMAG);
        out.extend([class.pick(ELFCLASS32, ELFCLASS64), ELFDATA2LSB, EV_CURRENT, self.os_abi]);
        out.extend([0; 8]);
        out.extend([self.kind, self.machine].map(u16::to_le_bytes).as_flattened());
        out.extend(u32::from(EV_CURRENT).to_le_bytes());
        for word in [self.entry, self.segments_offset, self.sections_offset] {
            class.put_word(word, out);
        }
        out.extend(self.flags.to_le_bytes());
        let segment_size = if self.segment_count == 0 { 0 } else { ProgramHeader::size(class) as u16 };
        let own_size = Self::size(class) as u16;
        let section_size = SectionHeader::size(class) as u16;
        let halves = [own_size, segment_size, self.segment_count, section_size, self.section_count, self.section_names];
        out.extend(halves.map(u16::to_le_bytes).as_flattened());
    }
}

/// `Elf_Shdr`
#[derive(Clone, Copy, Debug, Default)]
pub struct SectionHeader {
    pub name: u32,
    /// `SHT_*`
    pub kind: u32,
    pub flags: u64,
    pub address: u64,
    pub offset: u64,
    pub size: u64,
    pub link: u32,
    pub info: u32,
    pub align: u64,
    pub entry_size: u64,
}

impl SectionHeader {
    pub fn is_loaded(&self) -> bool {
        self.flags & SHF_ALLOC != 0
    }

    /// Whether it only serves the other sections, as names, symbols and relocations do. Listings leave it out.
    pub fn is_table(&self) -> bool {
        matches!(self.kind, SHT_NULL | SHT_SYMTAB | SHT_SYMTAB_SHNDX | SHT_STRTAB | SHT_REL | SHT_RELA)
            && !self.is_loaded()
    }

    /// Where a loader puts it, which need not be where it runs.
    pub fn load_address(&self, segments: &[ProgramHeader]) -> u64 {
        let loads = segments.iter().filter(|segment| segment.kind == PT_LOAD);
        // Some linkers leave all load addresses at zero.
        let are_unset = loads.clone().count() > 1 && loads.clone().all(|segment| segment.load_address == 0);
        let segment = loads.filter(|_| !are_unset).find(|segment| segment.holds(self));
        segment.map_or(self.address, |it| it.load_address.wrapping_add(self.address - it.address))
    }
}

impl Record for SectionHeader {
    fn size(class: Class) -> usize {
        class.pick(40, 64)
    }

    #[inline]
    fn decode(bytes: &[u8], class: Class) -> Self {
        let mut fields = Fields { bytes, class };
        Self {
            name: fields.u32(),
            kind: fields.u32(),
            flags: fields.word(),
            address: fields.word(),
            offset: fields.word(),
            size: fields.word(),
            link: fields.u32(),
            info: fields.u32(),
            align: fields.word(),
            entry_size: fields.word(),
        }
    }

    fn encode(&self, class: Class, out: &mut Vec<u8>) {
        out.extend([self.name, self.kind].map(u32::to_le_bytes).as_flattened());
        for word in [self.flags, self.address, self.offset, self.size] {
            class.put_word(word, out);
        }
        out.extend([self.link, self.info].map(u32::to_le_bytes).as_flattened());
        class.put_word(self.align, out);
        class.put_word(self.entry_size, out);
    }
}

/// `Elf_Phdr`
#[derive(Clone, Copy, Debug, Default)]
pub struct ProgramHeader {
    /// `PT_*`
    pub kind: u32,
    /// `PF_*`
    pub flags: u32,
    pub offset: u64,
    pub address: u64,
    pub load_address: u64,
    pub file_size: u64,
    pub memory_size: u64,
    pub align: u64,
}

impl ProgramHeader {
    /// Whether a section lies in its part of memory and, if it has contents, of the file.
    pub fn holds(&self, section: &SectionHeader) -> bool {
        let within = |start: u64, base: u64, size: u64| {
            start.checked_sub(base).is_some_and(|offset| offset < size && section.size <= size - offset)
        };
        let is_phantom = section.kind == SHT_NOBITS && section.flags & SHF_TLS != 0;
        section.is_loaded()
            && (!is_phantom || self.kind == PT_TLS)
            && within(section.address, self.address, self.memory_size)
            && (section.kind == SHT_NOBITS || within(section.offset, self.offset, self.file_size))
    }
}

impl Record for ProgramHeader {
    fn size(class: Class) -> usize {
        class.pick(32, 56)
    }

    fn decode(bytes: &[u8], class: Class) -> Self {
        let mut fields = Fields { bytes, class };
        let kind = fields.u32();
        // The two classes have the flags in different places.
        let early_flags = (class == Class::Elf64).then(|| fields.u32());
        let offset = fields.word();
        let address = fields.word();
        let load_address = fields.word();
        let file_size = fields.word();
        let memory_size = fields.word();
        let flags = early_flags.unwrap_or_else(|| fields.u32());
        Self { kind, flags, offset, address, load_address, file_size, memory_size, align: fields.word() }
    }

    fn encode(&self, class: Class, out: &mut Vec<u8>) {
        out.extend(self.kind.to_le_bytes());
        if class == Class::Elf64 {
            out.extend(self.flags.to_le_bytes());
        }
        for word in [self.offset, self.address, self.load_address, self.file_size, self.memory_size] {
            class.put_word(word, out);
        }
        if class == Class::Elf32 {
            out.extend(self.flags.to_le_bytes());
        }
        class.put_word(self.align, out);
    }
}

/// `Elf_Sym`
#[derive(Clone, Copy, Debug, Default)]
pub struct SymbolRecord {
    pub name: u32,
    /// `STT_*`
    pub kind: u8,
    /// `STB_*`
    pub binding: u8,
    /// `STV_*` in the low two bits.
    pub other: u8,
    /// An index, or one of `SHN_*`.
    pub section: u16,
    pub value: u64,
    pub size: u64,
}

impl Record for SymbolRecord {
    #[inline]
    fn size(class: Class) -> usize {
        class.pick(16, 24)
    }

    #[inline]
    fn decode(bytes: &[u8], class: Class) -> Self {
        let mut fields = Fields { bytes, class };
        let name = fields.u32();
        // The two classes have the value and the size in different places.
        let early_extent = (class == Class::Elf32).then(|| (fields.word(), fields.word()));
        let [info, other] = fields.take();
        let section = fields.u16();
        let (value, size) = early_extent.unwrap_or_else(|| (fields.word(), fields.word()));
        Self { name, kind: info & 0xf, binding: info >> 4, other, section, value, size }
    }

    #[inline]
    fn encode(&self, class: Class, out: &mut Vec<u8>) {
        let [low, high] = self.section.to_le_bytes();
        let attributes = [self.binding << 4 | self.kind, self.other, low, high];
        out.extend_from_slice(&self.name.to_le_bytes());
        if class == Class::Elf64 {
            out.extend_from_slice(&attributes);
        }
        class.put_word(self.value, out);
        class.put_word(self.size, out);
        if class == Class::Elf32 {
            out.extend_from_slice(&attributes);
        }
    }
}

/// `Elf_Dyn`
#[derive(Clone, Copy, Debug)]
pub struct DynamicEntry {
    /// `DT_*`
    pub tag: u64,
    pub value: u64,
}

impl Record for DynamicEntry {
    fn size(class: Class) -> usize {
        2 * class.word_size()
    }

    fn decode(bytes: &[u8], class: Class) -> Self {
        let mut fields = Fields { bytes, class };
        Self { tag: fields.word(), value: fields.word() }
    }

    fn encode(&self, class: Class, out: &mut Vec<u8>) {
        class.put_word(self.tag, out);
        class.put_word(self.value, out);
    }
}

/// Whether addends are kept in the relocated data or in the records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationFormat {
    Rel,
    Rela,
}

impl RelocationFormat {
    #[inline]
    pub fn record_size(self, class: Class) -> usize {
        class.word_size() * if self == Self::Rel { 2 } else { 3 }
    }

    /// `SHT_*`
    pub fn section_kind(self) -> u32 {
        if self == Self::Rel { SHT_REL } else { SHT_RELA }
    }

    pub fn section_prefix(self) -> &'static [u8] {
        if self == Self::Rel { b".rel" } else { b".rela" }
    }
}

/// `Elf_Rel` or `Elf_Rela`
#[derive(Clone, Copy, Debug)]
pub struct RelocationRecord {
    pub offset: u64,
    pub kind: u32,
    pub symbol: u32,
    pub addend: i64,
}

impl RelocationRecord {
    #[inline]
    pub fn decode(bytes: &[u8], class: Class, format: RelocationFormat) -> Self {
        let mut fields = Fields { bytes, class };
        let offset = fields.word();
        let info = fields.word();
        let addend = if format == RelocationFormat::Rela { fields.word() } else { 0 };
        match class {
            Class::Elf32 => {
                Self { offset, kind: info as u8 as u32, symbol: info as u32 >> 8, addend: addend as i32 as i64 }
            }
            Class::Elf64 => Self { offset, kind: info as u32, symbol: (info >> 32) as u32, addend: addend as i64 },
        }
    }

    #[inline]
    pub fn encode(&self, class: Class, format: RelocationFormat, out: &mut Vec<u8>) {
        class.put_word(self.offset, out);
        class.put_word(u64::from(self.symbol) << class.pick(8, 32) | u64::from(self.kind), out);
        if format == RelocationFormat::Rela {
            class.put_word(self.addend as u64, out);
        }
    }
}
