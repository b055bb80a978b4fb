//! A relocatable object in memory: what the assembler makes, an ELF file holds and the linker takes.
//!
//! An object that was read borrows its bytes from the file; one that was assembled owns them. Kinds and flags
//! are ELF's own numbers (`goblin::elf`). Symbol, string, relocation and group tables are not sections here.

pub mod archive;
pub mod coff;
pub mod demangle;
pub mod edit;
pub mod elf;
pub mod fat;
pub mod ir;
pub mod lines;
pub mod lto;

use std::borrow::Cow;

use crate::target::Arch;
use elf::names::{SHF_ALLOC, SHF_WRITE, SHT_PROGBITS};

id_type!(
    #[derive(Default)]
    pub SectionId
);
id_type!(pub SymbolId);

#[derive(Clone)]
pub struct Object<'a> {
    pub arch: Arch,
    /// `EF_*`
    pub flags: u32,
    pub sections: Vec<Section<'a>>,
    /// In any order: the ELF writer puts local symbols first.
    pub symbols: Vec<Symbol<'a>>,
    pub groups: Vec<Group>,
}

impl<'a> Object<'a> {
    /// Wraps the contents of any file in a `.data` section, with `_binary_NAME_start`, `_end` and `_size`.
    pub fn from_raw(arch: Arch, file_name: &[u8], data: &'a [u8]) -> Self {
        let name = b".data"[..].into();
        let size = data.len() as u64;
        let flags = SHF_ALLOC | SHF_WRITE;
        let section =
            Section { name, kind: SHT_PROGBITS, flags, align: 1, size, data: data.into(), ..Section::default() };
        let stem: Vec<u8> =
            file_name.iter().map(|&byte| if byte.is_ascii_alphanumeric() { byte } else { b'_' }).collect();
        let symbol = |suffix: &[u8], place, value| {
            let name = [b"_binary_", &stem[..], suffix].concat().into();
            Symbol { name, place, value, binding: Binding::Global, ..Symbol::default() }
        };
        let inside = Place::Section(SectionId(0));
        let symbols =
            vec![symbol(b"_start", inside, 0), symbol(b"_end", inside, size), symbol(b"_size", Place::Absolute, size)];
        Self { arch, flags: 0, sections: vec![section], symbols, groups: Vec::new() }
    }
}

pub fn is_debug_section(name: &[u8]) -> bool {
    [&b".debug"[..], b".zdebug", b".stab", b".gdb_index"].iter().any(|prefix| name.starts_with(prefix))
}

#[derive(Clone, Default)]
pub struct Section<'a> {
    pub name: Cow<'a, [u8]>,
    /// `SHT_*`
    pub kind: u32,
    /// `SHF_*`
    pub flags: u64,
    pub align: u64,
    pub entry_size: u64,
    /// Equals `data.len()`, except that `SHT_NOBITS` sections have no data.
    pub size: u64,
    pub data: Cow<'a, [u8]>,
    pub relocations: Vec<Relocation>,
    /// The section that `SHF_LINK_ORDER` refers to.
    pub link: Option<SectionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    /// The architecture's `R_*`.
    pub kind: u32,
    pub symbol: SymbolId,
    /// Always explicit. For REL formats the reader and the writer move it out of and into the data.
    pub addend: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Symbol<'a> {
    /// Empty for a section symbol.
    pub name: Cow<'a, [u8]>,
    pub place: Place,
    /// The offset in its section, the absolute value, or the alignment of a common symbol.
    pub value: u64,
    pub size: u64,
    /// `STT_*`
    pub kind: u8,
    pub binding: Binding,
    pub visibility: Visibility,
    /// `STB_GNU_UNIQUE`, if it is global: a process has one copy, however its libraries are loaded. C++ uses this.
    pub is_unique: bool,
    /// The rest of `st_other`, such as the mark of a function with a calling convention of its own.
    pub machine_flags: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Undefined,
    Absolute,
    Common,
    Section(SectionId),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    #[default]
    Local,
    Global,
    Weak,
}

/// Numbered as `STV_*`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Internal,
    Hidden,
    Protected,
}

/// Sections that are kept or dropped together.
#[derive(Clone)]
pub struct Group {
    pub signature: SymbolId,
    /// Of all COMDAT groups with one signature, a link keeps the first.
    pub is_comdat: bool,
    pub sections: Vec<SectionId>,
}
