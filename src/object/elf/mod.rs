//! Little-endian ELF files of both classes: [`read`] and [`write`] for objects, [`File`] for a view of any file.
//!
//! Reading trusts nothing: a corrupt file is an error that names the cause.

mod dynamic;
mod file;
mod note;
mod read;
mod record;
mod version;
mod write;

pub use dynamic::{DynamicSection, tag_name};
pub use file::{File, SymbolTable, string_at, u32_at};
pub use note::Note;
pub use read::{RelocationTable, read, relocation_records};
pub use record::{
    Class, DynamicEntry, FileHeader, ProgramHeader, Record, RelocationFormat, RelocationRecord, SectionHeader,
    SymbolRecord,
};
pub use version::{VersionDefinition, VersionNeeds, Versions};
pub use write::{SectionTable, StringTable, SymbolTableWriter, write};

use crate::target::Arch;

/// ELF's named numbers, with section flags as wide as [`super::Section::flags`].
pub mod names {
    pub use goblin::elf::dynamic::*;
    pub use goblin::elf::header::*;
    pub use goblin::elf::program_header::*;
    pub use goblin::elf::reloc::*;
    pub use goblin::elf::section_header::*;
    pub use goblin::elf::sym::*;

    use goblin::elf::section_header as narrow;

    pub const SHF_WRITE: u64 = narrow::SHF_WRITE as u64;
    pub const SHF_ALLOC: u64 = narrow::SHF_ALLOC as u64;
    pub const SHF_EXECINSTR: u64 = narrow::SHF_EXECINSTR as u64;
    pub const SHF_MERGE: u64 = narrow::SHF_MERGE as u64;
    pub const SHF_STRINGS: u64 = narrow::SHF_STRINGS as u64;
    pub const SHF_INFO_LINK: u64 = narrow::SHF_INFO_LINK as u64;
    pub const SHF_LINK_ORDER: u64 = narrow::SHF_LINK_ORDER as u64;
    pub const SHF_GROUP: u64 = narrow::SHF_GROUP as u64;
    pub const SHF_TLS: u64 = narrow::SHF_TLS as u64;
    pub const SHF_COMPRESSED: u64 = narrow::SHF_COMPRESSED as u64;
    pub const SHF_EXCLUDE: u64 = narrow::SHF_EXCLUDE as u64;
    pub const SHF_GNU_RETAIN: u64 = 1 << 21;
    /// Common symbols of `-mcmodel=medium`.
    pub const SHN_X86_64_LCOMMON: u32 = 0xff02;
    pub const SHT_RISCV_ATTRIBUTES: u32 = 0x7000_0003;
    pub const SHT_AARCH64_ATTRIBUTES: u32 = 0x7000_0003;
    /// The file may hold compressed instructions.
    pub const EF_RISCV_RVC: u32 = 1;
    /// 0 for soft float, and 4 for double precision.
    pub const EF_RISCV_FLOAT_ABI: u32 = 6;
    /// `STO_AARCH64_VARIANT_PCS` and `STO_RISCV_VARIANT_CC`: lazy binding would destroy the function's arguments.
    pub const STO_VARIANT_CONVENTION: u8 = 0x80;
    pub const DT_AARCH64_VARIANT_PCS: u64 = 0x7000_0005;
    pub const DT_AARCH64_BTI_PLT: u64 = 0x7000_0001;
    pub const DT_RISCV_VARIANT_CC: u64 = 0x7000_0001;
    pub const DT_AUXILIARY: u64 = 0x7fff_fffd;
    pub const DT_FILTER: u64 = 0x7fff_ffff;
    pub const SHT_RELR: u32 = 19;
    pub const DT_RELRSZ: u64 = 35;
    pub const DT_RELR: u64 = 36;
    pub const DT_RELRENT: u64 = 37;
    pub const NT_FDO_PACKAGING_METADATA: u32 = 0xcafe_1a7e;
    pub const NT_GNU_ABI_TAG: u32 = 1;
    pub const NT_GNU_BUILD_ID: u32 = 3;
    pub const NT_GNU_PROPERTY_TYPE_0: u32 = 5;
    pub const GNU_PROPERTY_STACK_SIZE: u32 = 1;
    pub const GNU_PROPERTY_NO_COPY_ON_PROTECTED: u32 = 2;
    pub const GNU_PROPERTY_AARCH64_FEATURE_1_AND: u32 = 0xc000_0000;
    pub const GNU_PROPERTY_X86_FEATURE_1_AND: u32 = 0xc000_0002;
    pub const GNU_PROPERTY_X86_ISA_1_NEEDED: u32 = 0xc000_8002;
    pub const GRP_COMDAT: u32 = 1;
    pub const VERSION_LOCAL: u16 = 0;
    pub const VERSION_GLOBAL: u16 = 1;
    /// Marks a version that is not the symbol's default one.
    pub const VERSION_HIDDEN: u16 = 0x8000;
}

use names::*;

/// How ELF files for one architecture look.
pub struct Machine {
    pub arch: Arch,
    /// `EM_*`
    pub number: u16,
    pub class: Class,
    /// The name of the format in binutils.
    pub format: &'static str,
    /// What `readelf` calls the machine.
    pub title: &'static str,
    /// The name of the architecture's family in binutils.
    pub family: &'static str,
    /// The names of the architecture in binutils. A colon and a variant may follow each.
    names: &'static [&'static str],
    /// Objects keep the assembler's own labels, and mark code and data with symbols such as `$x` and `$d`.
    pub has_marker_symbols: bool,
    /// By those markers, a linker finds the sequences of instructions that trip some processors.
    pub linker_reads_markers: bool,
    /// The name of the relocation that does nothing.
    no_relocation: &'static str,
    /// For REL formats: how many bytes of data hold the addend of each kind of relocation.
    pub implicit_addend_size: Option<fn(u32) -> usize>,
}

const RISCV64: Machine = Machine {
    arch: Arch::Riscv64,
    number: goblin::elf::header::EM_RISCV,
    class: Class::Elf64,
    format: "elf64-littleriscv",
    title: "RISC-V",
    family: "riscv",
    names: &["riscv", "riscv64"],
    has_marker_symbols: true,
    linker_reads_markers: false,
    no_relocation: "R_RISCV_NONE",
    implicit_addend_size: None,
};

pub const MACHINES: &[Machine] = &[
    Machine {
        arch: Arch::X86_64,
        number: EM_X86_64,
        class: Class::Elf64,
        format: "elf64-x86-64",
        title: "Advanced Micro Devices X86-64",
        family: "i386",
        names: &["i386:x86-64", "x86-64", "x86_64"],
        has_marker_symbols: false,
        linker_reads_markers: false,
        no_relocation: "R_X86_64_NONE",
        implicit_addend_size: None,
    },
    Machine {
        arch: Arch::I386,
        number: EM_386,
        class: Class::Elf32,
        format: "elf32-i386",
        title: "Intel 80386",
        family: "i386",
        names: &["i386", "i8086"],
        has_marker_symbols: false,
        linker_reads_markers: false,
        no_relocation: "R_386_NONE",
        implicit_addend_size: Some(|kind| match kind {
            R_386_NONE | R_386_TLS_DESC_CALL => 0,
            R_386_8 | R_386_PC8 => 1,
            R_386_16 | R_386_PC16 => 2,
            _ => 4,
        }),
    },
    Machine {
        arch: Arch::Riscv32,
        class: Class::Elf32,
        format: "elf32-littleriscv",
        names: &["riscv:rv32", "riscv32"],
        ..RISCV64
    },
    RISCV64,
    Machine {
        arch: Arch::Aarch64,
        number: EM_AARCH64,
        class: Class::Elf64,
        format: "elf64-littleaarch64",
        title: "AArch64",
        family: "aarch64",
        names: &["aarch64"],
        has_marker_symbols: true,
        linker_reads_markers: true,
        no_relocation: "R_AARCH64_NONE",
        implicit_addend_size: None,
    },
];

impl Machine {
    pub fn of(arch: Arch) -> &'static Self {
        MACHINES.iter().find(|machine| machine.arch == arch).expect("every architecture has a row")
    }

    pub fn with_format(name: &[u8]) -> Option<&'static Self> {
        MACHINES.iter().find(|machine| machine.format.as_bytes() == name)
    }

    /// Takes a name such as `riscv:rv64`. The first row counts, so `i386:x86-64` is no variant of `i386`.
    pub fn with_architecture(name: &[u8]) -> Option<&'static Self> {
        let fits = |known: &&str| matches!(name.strip_prefix(known.as_bytes()), Some([] | [b':', ..]));
        MACHINES.iter().find(|machine| machine.names.iter().any(fits))
    }

    pub fn relocation_name(&self, kind: u32) -> Option<String> {
        match goblin::elf::reloc::r_to_str(kind, self.number) {
            _ if kind == 0 => Some(self.no_relocation.into()),
            name if name.contains("UNKNOWN") => None,
            // GNU's tools spell one name unlike the i386 psABI.
            name => Some(format!("R_{}", name.trim_start_matches("R_").replace("JMP_SLOT", "JUMP_SLOT"))),
        }
    }

    pub fn relocation_format(&self) -> RelocationFormat {
        if self.implicit_addend_size.is_some() { RelocationFormat::Rel } else { RelocationFormat::Rela }
    }
}

/// The names of `PT_*`.
pub const SEGMENT_KINDS: &[(u32, &str)] = &[
    (names::PT_NULL, "NULL"),
    (names::PT_LOAD, "LOAD"),
    (names::PT_DYNAMIC, "DYNAMIC"),
    (names::PT_INTERP, "INTERP"),
    (names::PT_NOTE, "NOTE"),
    (names::PT_SHLIB, "SHLIB"),
    (names::PT_PHDR, "PHDR"),
    (names::PT_TLS, "TLS"),
    (names::PT_GNU_EH_FRAME, "GNU_EH_FRAME"),
    (names::PT_GNU_STACK, "GNU_STACK"),
    (names::PT_GNU_RELRO, "GNU_RELRO"),
    (names::PT_GNU_PROPERTY, "GNU_PROPERTY"),
];

pub fn is_elf(bytes: &[u8]) -> bool {
    bytes.starts_with(ELFMAG)
}
