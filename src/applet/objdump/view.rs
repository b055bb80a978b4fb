//! A file as `objdump` sees it: the sections with contents of their own, each with its relocations.

use anyhow::Result;

use crate::id::Id;
use crate::isa::x86::Mode;
use crate::link::arch::Architecture;
use crate::object::demangle::demangled;
use crate::object::elf::names::*;
use crate::object::elf::{File, ProgramHeader, RelocationRecord, SectionHeader, Versions, relocation_records};
use crate::object::{Place, Symbol};
use crate::target::Arch;
use crate::target::riscv::Extensions;

/// Which instructions the code holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Machine {
    X86(Mode),
    /// With its base set.
    Riscv(Extensions),
    Aarch64,
}

pub struct View<'a> {
    /// None for raw bytes.
    pub file: Option<&'a File<'a>>,
    pub format: &'static str,
    pub machine: Machine,
    pub segments: Vec<ProgramHeader>,
    pub sections: Vec<Section<'a>>,
    /// By ELF index. That of a section has the section's name.
    pub symbols: Vec<Symbol<'a>>,
    /// In a stripped file, what it exports. Each name ends with its version.
    exports: Vec<Symbol<'a>>,
    demangles: bool,
}

pub struct Section<'a> {
    /// Its index in the ELF file, and its number among those that are shown.
    pub index: usize,
    pub number: usize,
    pub name: &'a [u8],
    pub header: SectionHeader,
    pub data: &'a [u8],
    pub relocations: Vec<Relocation>,
}

pub struct Relocation {
    /// From the start of its section, or an address if it is dynamic.
    pub offset: u64,
    pub kind: String,
    pub symbol: usize,
    pub addend: i64,
}

impl<'a> View<'a> {
    pub fn raw(data: &'a [u8], machine: Machine, address: u64) -> Self {
        let kind = SHT_PROGBITS;
        let flags = SHF_ALLOC | SHF_WRITE;
        let size = data.len() as u64;
        let header = SectionHeader { kind, flags, address, size, ..SectionHeader::default() };
        let sections = vec![Section { index: 1, number: 0, name: b".data", header, data, relocations: Vec::new() }];
        Self {
            file: None,
            format: "binary",
            machine,
            segments: Vec::new(),
            sections,
            symbols: Vec::new(),
            exports: Vec::new(),
            demangles: false,
        }
    }

    pub fn of(file: &'a File<'a>, demangles: bool) -> Result<Self> {
        let mut sections = Vec::new();
        for (index, header) in file.sections.iter().enumerate() {
            if !header.is_table() {
                let name = file.name(header)?;
                let data = file.data(header)?;
                let number = sections.len();
                sections.push(Section { index, number, name, header: *header, data, relocations: Vec::new() });
            }
        }
        for header in
            file.sections.iter().filter(|it| matches!(it.kind, SHT_REL | SHT_RELA) && it.flags & SHF_ALLOC == 0)
        {
            let Ok(found) = sections.binary_search_by_key(&(header.info as usize), |it| it.index) else { continue };
            let section = &mut sections[found];
            // In a linked file they hold addresses.
            let base = if file.header.kind == ET_REL { 0 } else { section.header.address };
            let records = relocation_records(file, header)?;
            section.relocations.extend(records.map(|record| Relocation::new(file, record, base)));
        }
        let format = file.machine.format;
        let arch = file.machine.arch;
        let machine = match arch {
            Arch::X86_64 | Arch::I386 => Machine::X86(Mode::of(arch)),
            Arch::Riscv64 => Machine::Riscv(Extensions::RV64),
            Arch::Riscv32 => Machine::Riscv(Extensions::RV32),
            Arch::Aarch64 => Machine::Aarch64,
        };
        let segments = file.segments()?;
        let mut view = Self {
            file: Some(file),
            format,
            machine,
            segments,
            sections,
            symbols: Vec::new(),
            exports: Vec::new(),
            demangles,
        };
        view.symbols = view.listed_symbols(SHT_SYMTAB)?;
        if view.symbols.is_empty() {
            view.exports = view.versioned_symbols()?;
        }
        Ok(view)
    }

    /// `kind` is `SHT_SYMTAB` or `SHT_DYNSYM`.
    pub fn listed_symbols(&self, kind: u32) -> Result<Vec<Symbol<'a>>> {
        let Some(file) = self.file else { return Ok(Vec::new()) };
        let mut symbols = file.listed_symbols(kind)?;
        for symbol in symbols.iter_mut().filter(|_| self.demangles) {
            symbol.name = demangled(&symbol.name).into_owned().into();
        }
        Ok(symbols)
    }

    /// The dynamic symbols, each with its version at the end of its name.
    pub fn versioned_symbols(&self) -> Result<Vec<Symbol<'a>>> {
        let Some(file) = self.file else { return Ok(Vec::new()) };
        let mut symbols = self.listed_symbols(SHT_DYNSYM)?;
        let versions = Versions::read(file)?;
        let has_versions = file.find(SHT_GNU_VERSYM).is_some();
        for (index, symbol) in symbols.iter_mut().enumerate() {
            let suffix = match versions.of(index) {
                VERSION_GLOBAL if has_versions && symbol.place == Place::Undefined => b"@Base".into(),
                VERSION_GLOBAL if has_versions => b"@@Base".into(),
                _ => versions.suffix(index, &symbol.name),
            };
            symbol.name.to_mut().extend(suffix);
        }
        Ok(symbols)
    }

    /// The symbols that name places in the disassembly.
    pub fn labels(&self) -> &[Symbol<'a>] {
        if self.symbols.is_empty() { &self.exports } else { &self.symbols }
    }

    /// How many digits an address has.
    pub fn digits(&self) -> usize {
        if matches!(self.machine, Machine::X86(Mode::Bits16 | Mode::Bits32) | Machine::Riscv(Extensions::RV32)) {
            8
        } else {
            16
        }
    }

    pub fn is_relocatable(&self) -> bool {
        self.file.is_some_and(|file| file.header.kind == ET_REL)
    }

    pub fn section_of(&self, symbol: &Symbol) -> Option<&Section<'a>> {
        let Place::Section(index) = symbol.place else { return None };
        Some(&self.sections[self.sections.binary_search_by_key(&index.index(), |section| section.index).ok()?])
    }
}

impl Relocation {
    /// Its offset counts from the address `base`.
    pub fn new(file: &File, record: RelocationRecord, base: u64) -> Self {
        Self {
            offset: record.offset.wrapping_sub(base),
            kind: Architecture::of(file.machine.arch).relocation_name(record.kind),
            symbol: record.symbol as usize,
            addend: record.addend,
        }
    }

    /// Its symbol and any addend, which has at least `digits` digits.
    pub fn target(&self, symbols: &[Symbol], digits: usize) -> String {
        let name = symbols.get(self.symbol).map(|symbol| &symbol.name).filter(|name| !name.is_empty());
        let name = name.map_or("*ABS*".into(), |name| crate::diag::text(name));
        match self.addend {
            0 => name.into(),
            addend => format!("{name}{}0x{:0digits$x}", if addend < 0 { '-' } else { '+' }, addend.unsigned_abs()),
        }
    }
}
