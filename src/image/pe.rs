//! The headers of a PE file, from its signature to its table of sections ("PE Format", Microsoft).

use crate::object::coff::content;
pub use crate::object::coff::{SECTION_SIZE, machine};
use crate::object::elf::Class;

pub const PAGE: u64 = 4096;
pub const FILE_ALIGN: usize = 512;
/// The MS-DOS header, which ends with the offset of the PE header.
pub const DOS_SIZE: usize = 64;
const DIRECTORY_COUNT: usize = 16;

/// `IMAGE_FILE_*`, and then `IMAGE_DLLCHARACTERISTICS_*`
pub mod traits {
    pub const RELOCATIONS_STRIPPED: u16 = 1;
    pub const EXECUTABLE: u16 = 2;
    pub const LARGE_ADDRESSES: u16 = 0x20;
    pub const WORDS_OF_32_BITS: u16 = 0x100;

    pub const NO_EXECUTE: u16 = 0x100;
    pub const TERMINAL_SERVER_AWARE: u16 = 0x8000;
}

/// The data directories, by their numbers.
#[derive(Clone, Copy)]
pub enum Directory {
    Imports = 1,
    BaseRelocations = 5,
}

/// A part of the image in memory. Its address counts from the image's base.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub address: u64,
    pub size: u64,
}

pub struct Section {
    pub name: [u8; 8],
    pub extent: Extent,
    /// Where its bytes are in the file, and how many, with their padding.
    pub offset: u64,
    pub stored: u64,
    pub is_code: bool,
    pub is_writable: bool,
}

impl Section {
    /// A name that is too long is cut short.
    pub fn name(name: &[u8]) -> [u8; 8] {
        std::array::from_fn(|index| name.get(index).copied().unwrap_or(0))
    }

    /// The name of one that stands for a whole ELF segment.
    pub fn usual_name(is_code: bool, is_writable: bool) -> &'static [u8] {
        match (is_code, is_writable) {
            (true, _) => b".text",
            (false, true) => b".data",
            (false, false) => b".rdata",
        }
    }

    fn flags(&self) -> u32 {
        let kind = if self.is_code { content::CODE | content::EXECUTE } else { content::DATA };
        kind | content::READ | if self.is_writable { content::WRITE } else { 0 }
    }
}

/// How much address space to set aside, and how much of that to back with memory at once.
#[derive(Clone, Copy, Default)]
pub struct Reserve {
    pub reserved: u64,
    pub committed: u64,
}

pub struct Header {
    pub machine: u16,
    pub class: Class,
    pub file_traits: u16,
    pub image_traits: u16,
    pub subsystem: u16,
    /// The major and the minor number of the oldest system that can load it.
    pub version: [u16; 2],
    pub base: u64,
    /// From the base.
    pub entry: u64,
    pub section_align: u64,
    pub file_align: u64,
    /// With all that comes before the first section.
    pub headers_size: u64,
    pub stack: Reserve,
    pub heap: Reserve,
    pub directory: (Directory, Extent),
    /// By address.
    pub sections: Vec<Section>,
}

struct Fields(Vec<u8>);

impl Fields {
    fn half(&mut self, field: u16) {
        self.0.extend(field.to_le_bytes());
    }

    fn word(&mut self, field: u64) {
        self.0.extend((field as u32).to_le_bytes());
    }
}

impl Header {
    fn optional_size(class: Class) -> usize {
        80 + 4 * class.word_size() + 8 * DIRECTORY_COUNT
    }

    pub fn size(class: Class, section_count: usize) -> usize {
        24 + Self::optional_size(class) + SECTION_SIZE * section_count
    }

    pub fn image_size(&self) -> u64 {
        let ends = self.sections.iter().map(|section| section.extent.address + section.extent.size);
        ends.fold(self.headers_size, u64::max).next_multiple_of(self.section_align)
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = Fields(b"PE\0\0".into());
        out.half(self.machine);
        out.half(self.sections.len() as u16);
        out.word(0); // TimeDateStamp
        out.word(0); // PointerToSymbolTable
        out.word(0); // NumberOfSymbols
        out.half(Self::optional_size(self.class) as u16);
        out.half(self.file_traits);
        self.encode_optional(&mut out);
        for section in &self.sections {
            out.0.extend(section.name);
            out.word(section.extent.size);
            out.word(section.extent.address);
            out.word(section.stored);
            out.word(section.offset);
            out.0.extend([0; 12]); // The relocations and line numbers of an object
            out.word(section.flags().into());
        }
        out.0
    }

    fn encode_optional(&self, out: &mut Fields) {
        let of_kind = |is_code| self.sections.iter().filter(move |section| section.is_code == is_code);
        let size_of = |is_code| of_kind(is_code).map(|section| section.stored).sum();
        let start_of = |is_code| of_kind(is_code).next().map_or(0, |section| section.extent.address);
        out.half(if self.class == Class::Elf32 { 0x10b } else { 0x20b });
        out.half(0); // The linker's version
        out.word(size_of(true));
        out.word(size_of(false));
        out.word(0); // SizeOfUninitializedData
        out.word(self.entry);
        out.word(start_of(true));
        if self.class == Class::Elf32 {
            out.word(start_of(false));
        }
        self.class.put_word(self.base, &mut out.0);
        out.word(self.section_align);
        out.word(self.file_align);
        // The versions of the system, the image and the subsystem.
        for part in [self.version, [0, 0], self.version].as_flattened() {
            out.half(*part);
        }
        out.word(0); // Win32VersionValue
        out.word(self.image_size());
        out.word(self.headers_size);
        out.word(0); // CheckSum
        out.half(self.subsystem);
        out.half(self.image_traits);
        for size in [self.stack.reserved, self.stack.committed, self.heap.reserved, self.heap.committed] {
            self.class.put_word(size, &mut out.0);
        }
        out.word(0); // LoaderFlags
        out.word(DIRECTORY_COUNT as u64);
        let (directory, extent) = self.directory;
        for number in 0..DIRECTORY_COUNT {
            let Extent { address, size } = if number == directory as usize { extent } else { Extent::default() };
            out.word(address);
            out.word(size);
        }
    }
}
