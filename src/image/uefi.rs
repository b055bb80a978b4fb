//! UEFI's programs and drivers: PE files that import nothing, and that the firmware loads at any address (UEFI
//! specification, 2.1.1).
//!
//! `objcopy` makes one of the sections of an ELF file, which then relocates itself. The linker makes one of a
//! position-independent executable, and gives the firmware its relocations.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};

use super::pe::{DOS_SIZE, Directory, Extent, FILE_ALIGN, Header, PAGE, Reserve, Section, machine, traits};
use crate::diag::text;
use crate::link::Link;
use crate::object::elf::names::*;
use crate::object::elf::{Class, File, Machine, relocation_records};
use crate::target::Arch;

pub const APPLICATION: u16 = 10;
pub const BOOT_SERVICE_DRIVER: u16 = 11;
pub const RUNTIME_DRIVER: u16 = 12;
const RELOCATIONS: &[u8] = b".reloc";

struct PeMachine {
    arch: Arch,
    number: u16,
    /// What may follow `efi-app-` or `pei-` in the name of a format.
    names: &'static [&'static str],
}

const MACHINES: &[PeMachine] = &[
    PeMachine { arch: Arch::X86_64, number: machine::AMD64, names: &["x86_64", "x86-64"] },
    PeMachine { arch: Arch::I386, number: machine::I386, names: &["ia32", "i386"] },
    PeMachine { arch: Arch::Aarch64, number: machine::ARM64, names: &["aarch64", "aarch64-little"] },
    PeMachine { arch: Arch::Riscv64, number: machine::RISCV64, names: &["riscv64", "riscv64-little"] },
];

/// What a format's name and the flags choose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Style {
    pub arch: Arch,
    pub subsystem: u16,
    pub version: [u16; 2],
    pub base: u64,
    pub section_align: u64,
    pub file_align: u64,
}

impl Style {
    /// Takes a name such as `efi-app-x86_64`, `efi-rtdrv-ia32` or `pei-aarch64-little`.
    pub fn named(name: &[u8]) -> Option<Self> {
        let kinds = [
            ("efi-app-", APPLICATION),
            ("efi-bsdrv-", BOOT_SERVICE_DRIVER),
            ("efi-rtdrv-", RUNTIME_DRIVER),
            ("pei-", APPLICATION),
        ];
        let (rest, subsystem) =
            kinds.iter().find_map(|&(start, kind)| Some((name.strip_prefix(start.as_bytes())?, kind)))?;
        let arch = MACHINES.iter().find(|machine| machine.names.iter().any(|known| known.as_bytes() == rest))?.arch;
        Some(Self { arch, subsystem, version: [0, 0], base: 0, section_align: PAGE, file_align: FILE_ALIGN as u64 })
    }

    pub fn format_names() -> impl Iterator<Item = String> {
        MACHINES.iter().map(|machine| format!("efi-app-{}", machine.names[0]))
    }
}

/// What becomes a section.
pub struct Part<'a> {
    pub name: &'a [u8],
    pub address: u64,
    /// In memory, where zeros follow the data.
    pub size: u64,
    pub data: Cow<'a, [u8]>,
    pub is_code: bool,
    pub is_writable: bool,
}

pub fn encode(style: Style, entry: u64, mut parts: Vec<Part>) -> Result<Vec<u8>> {
    parts.retain(|part| part.size != 0);
    parts.sort_by_key(|part| part.address);
    let class = Machine::of(style.arch).class;
    let padded = |size: usize| (size as u64).next_multiple_of(style.file_align);
    let headers_size = padded(DOS_SIZE + Header::size(class, parts.len()));
    let mut body = Vec::new();
    let mut sections = Vec::new();
    let mut relocations = Extent::default();
    for Part { name, address, size, data, is_code, is_writable } in parts {
        let address = address.wrapping_sub(style.base);
        ensure!(address >= headers_size, "section '{}' lies where the PE headers go; start at {PAGE:#x}", text(name));
        ensure!(address.saturating_add(size) < 1 << 31, "section '{}' lies beyond the 2 GiB of a PE file", text(name));
        let extent = Extent { address, size };
        if name == RELOCATIONS {
            relocations = extent;
        }
        let offset = if data.is_empty() { 0 } else { headers_size + body.len() as u64 };
        sections.push(Section {
            name: Section::name(name),
            extent,
            offset,
            stored: padded(data.len()),
            is_code,
            is_writable,
        });
        body.extend_from_slice(&data);
        body.resize(padded(body.len()) as usize, 0);
    }
    let header = Header {
        machine: MACHINES.iter().find(|it| it.arch == style.arch).context("UEFI has no such machine")?.number,
        class,
        file_traits: traits::EXECUTABLE
            | if class == Class::Elf32 { traits::WORDS_OF_32_BITS } else { traits::LARGE_ADDRESSES },
        image_traits: 0,
        subsystem: style.subsystem,
        version: style.version,
        base: style.base,
        entry: entry.wrapping_sub(style.base),
        section_align: style.section_align,
        file_align: style.file_align,
        headers_size,
        stack: Reserve::default(),
        heap: Reserve::default(),
        directory: (Directory::BaseRelocations, relocations),
        sections,
    };
    let mut out = b"MZ".to_vec();
    out.resize(DOS_SIZE - 4, 0);
    out.extend((DOS_SIZE as u32).to_le_bytes());
    out.extend(header.encode());
    out.resize(headers_size as usize, 0);
    out.extend(body);
    Ok(out)
}

/// Each loadable segment of the link becomes a section of whole pages.
pub fn write(link: &Link, style: Style) -> Result<Vec<u8>> {
    let program = link.program;
    ensure!(program.arch.arch == style.arch, "code for {} cannot be written in this format", program.arch.arch.name());
    ensure!(
        program.options.is_position_independent() && program.libraries.is_empty(),
        "a UEFI program is linked with -pie, and without shared libraries"
    );
    let entry =
        link.entry().map_err(|missing| anyhow::anyhow!("the entry point '{}' is not defined", text(missing.name)))?;
    let bytes = super::elf::write(link)?;
    let file = File::parse(&bytes)?;
    for section in file.sections.iter().filter(|section| section.size != 0) {
        ensure!(section.flags & SHF_TLS == 0, "UEFI has no thread-local variables");
        ensure!(!matches!(section.kind, SHT_INIT_ARRAY | SHT_FINI_ARRAY), "UEFI runs no constructors or destructors");
    }
    let mut parts = Vec::new();
    let mut end = 0;
    for segment in file.segments()?.iter().filter(|segment| segment.kind == PT_LOAD) {
        let lead = segment.address % PAGE;
        let address = segment.address - lead;
        ensure!(address >= end, "for UEFI, each segment needs pages of its own, in order");
        let stored = &bytes[segment.offset as usize..][..segment.file_size as usize];
        let is_code = segment.flags & PF_X != 0;
        let is_writable = segment.flags & PF_W != 0;
        let size = lead + segment.memory_size;
        let data = [&vec![0; lead as usize], stored].concat().into();
        parts.push(Part { name: Section::usual_name(is_code, is_writable), address, size, data, is_code, is_writable });
        end = (address + size).next_multiple_of(PAGE);
    }
    let mut sites = Vec::new();
    for table in file.sections.iter().filter(|it| matches!(it.kind, SHT_REL | SHT_RELA) && it.is_loaded()) {
        for record in relocation_records(&file, table)? {
            let name = program.arch.relocation_name(record.kind);
            ensure!(record.kind == program.arch.dynamic.relative, "UEFI has nothing like the relocation {name}");
            sites.push(record.offset);
        }
    }
    let data = base_relocations(sites, file.class());
    let size = data.len() as u64;
    parts.push(Part { name: RELOCATIONS, address: end, size, data: data.into(), is_code: false, is_writable: false });
    encode(style, entry, parts)
}

/// A block for each page that holds addresses. Some firmware wants a block even if there are none.
fn base_relocations(mut sites: Vec<u64>, class: Class) -> Vec<u8> {
    const HIGH_LOW: u16 = 3;
    const DIR64: u16 = 10;
    let kind = if class == Class::Elf32 { HIGH_LOW } else { DIR64 };
    let mut out = Vec::new();
    let mut block = |page: u64, sites: &[u64]| {
        let mut entries: Vec<u16> = sites.iter().map(|site| kind << 12 | (site % PAGE) as u16).collect();
        // An entry of zero is padding.
        entries.resize(entries.len().max(1).next_multiple_of(2), 0);
        out.extend((page as u32).to_le_bytes());
        out.extend((8 + 2 * entries.len() as u32).to_le_bytes());
        out.extend(entries.into_iter().flat_map(u16::to_le_bytes));
    };
    sites.sort_unstable();
    for run in sites.chunk_by(|a, b| a / PAGE == b / PAGE) {
        block(run[0] / PAGE * PAGE, run);
    }
    if sites.is_empty() {
        block(PAGE, &[]);
    }
    out
}
