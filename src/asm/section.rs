//! Sections while they are being filled, and what their names imply.

use goblin::elf::section_header::*;

use super::stream::Position;
use super::symbol::SymbolRef;
use crate::object::elf::names;

/// A section's name and ELF attributes.
#[derive(Clone, Copy, Debug)]
pub struct SectionSpec<'a> {
    pub name: &'a [u8],
    /// `SHT_*`
    pub kind: u32,
    /// `SHF_*`
    pub flags: u32,
    pub entry_size: u64,
}

/// ELF32 can hold no more.
const LARGEST_ALIGNMENT: u64 = 1 << 31;
const DATA: u32 = SHF_ALLOC | SHF_WRITE;
const CODE: u32 = SHF_ALLOC | SHF_EXECINSTR;

/// The letters of `.section`'s flags.
pub const SECTION_FLAGS: &[(u8, u32)] = &[
    (b'a', SHF_ALLOC),
    (b'w', SHF_WRITE),
    (b'x', SHF_EXECINSTR),
    (b'M', SHF_MERGE),
    (b'S', SHF_STRINGS),
    (b'G', SHF_GROUP),
    (b'T', SHF_TLS),
    (b'o', SHF_LINK_ORDER),
    (b'R', names::SHF_GNU_RETAIN as u32),
    (b'e', SHF_EXCLUDE),
];

/// The names of `.section`'s types.
pub const SECTION_KINDS: &[(&str, u32)] = &[
    ("progbits", SHT_PROGBITS),
    ("nobits", SHT_NOBITS),
    ("note", SHT_NOTE),
    ("init_array", SHT_INIT_ARRAY),
    ("fini_array", SHT_FINI_ARRAY),
    ("preinit_array", SHT_PREINIT_ARRAY),
    ("unwind", SHT_X86_64_UNWIND),
];

/// Names with a meaning, which also holds for `NAME.anything`.
const KNOWN: &[(&str, u32, u32)] = &[
    (".text", SHT_PROGBITS, CODE),
    (".data", SHT_PROGBITS, DATA),
    (".rodata", SHT_PROGBITS, SHF_ALLOC),
    (".bss", SHT_NOBITS, DATA),
    (".noinit", SHT_NOBITS, DATA),
    (".persistent", SHT_PROGBITS, DATA),
    (".gnu.linkonce.b", SHT_NOBITS, DATA),
    (".tdata", SHT_PROGBITS, DATA | SHF_TLS),
    (".tbss", SHT_NOBITS, DATA | SHF_TLS),
    (".init_array", SHT_INIT_ARRAY, DATA),
    (".fini_array", SHT_FINI_ARRAY, DATA),
    (".preinit_array", SHT_PREINIT_ARRAY, DATA),
    (".note.GNU-stack", SHT_PROGBITS, 0),
    (".note", SHT_NOTE, 0),
];

impl<'a> SectionSpec<'a> {
    /// The section as `.section NAME` gives it. An unknown name has no flags.
    pub fn named(name: &'a [u8]) -> Self {
        let is_kind_of = |known: &str| matches!(name.strip_prefix(known.as_bytes()), Some([] | [b'.', ..]));
        let (kind, flags) = match KNOWN.iter().find(|(known, ..)| is_kind_of(known)) {
            Some(&(_, kind, flags)) => (kind, flags),
            None if matches!(name, b".init" | b".fini" | b".plt") => (SHT_PROGBITS, CODE),
            None if matches!(name, b".data1" | b".got") => (SHT_PROGBITS, DATA),
            None if name == b".rodata1" => (SHT_PROGBITS, SHF_ALLOC),
            None => (SHT_PROGBITS, 0),
        };
        Self { name, kind, flags, entry_size: 0 }
    }
}

/// What tells sections of one name apart.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The signature of its group.
    pub group: Option<SymbolRef>,
    /// A symbol in the section that `SHF_LINK_ORDER` refers to.
    pub link: Option<SymbolRef>,
    pub unique: Option<u32>,
}

pub struct Section {
    pub name: Vec<u8>,
    pub kind: u32,
    pub flags: u32,
    pub entry_size: u64,
    pub align: u64,
    pub identity: Identity,
    pub is_comdat: bool,
    /// In the order of their numbers. There is at least one.
    pub subsections: Vec<Subsection>,
}

/// A part of a section that `.text 1` or `.subsection 1` selects.
#[derive(Clone, Copy)]
pub struct Subsection {
    pub number: u32,
    /// An index of the assembler's streams.
    pub stream: u32,
}

impl Section {
    pub fn start(&self) -> Position {
        Position { stream: self.subsections[0].stream, ..Position::default() }
    }

    pub fn stores_nothing(&self) -> bool {
        self.kind == SHT_NOBITS
    }

    pub fn is_code(&self) -> bool {
        self.flags & SHF_EXECINSTR != 0
    }
}

/// Checks an alignment in bytes, where 0 means 1.
pub fn alignment(bytes: i64) -> Result<u64, String> {
    match (bytes as u64).max(1) {
        bytes if bytes.is_power_of_two() && bytes <= LARGEST_ALIGNMENT => Ok(bytes),
        _ => Err(format!("an alignment must be a power of two, up to {LARGEST_ALIGNMENT}")),
    }
}
