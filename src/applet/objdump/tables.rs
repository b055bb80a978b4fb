//! The headers, symbols, relocations and bytes. Makefiles parse these, so the columns are exactly GNU's.

use std::io::{Result, Write};
use std::ops::Range;

use super::Settings;
use super::view::{Machine, Relocation, Section, View};
use crate::diag::text;
use crate::isa::x86::Mode;
use crate::object::elf::names::*;
use crate::object::elf::{SEGMENT_KINDS, Versions};
use crate::object::{Binding, Place, Symbol, Visibility};

fn names_of<const N: usize>(flags: [(bool, &str); N]) -> String {
    flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect::<Vec<_>>().join(", ")
}

impl View<'_> {
    pub fn write_header(&self, page: &mut Vec<u8>) -> Result<()> {
        let (kind, entry) = self.file.map_or((ET_NONE, 0), |file| (file.header.kind, file.header.entry));
        let flags = [
            (self.sections.iter().any(|section| !section.relocations.is_empty()), "HAS_RELOC", 1),
            (kind == ET_EXEC, "EXEC_P", 2),
            (!self.symbols.is_empty() || kind == ET_DYN, "HAS_SYMS", 0x10),
            (kind == ET_DYN, "DYNAMIC", 0x40),
            (!self.segments.is_empty(), "D_PAGED", 0x100),
        ];
        let bits: u32 = flags.iter().filter(|&&(is_set, ..)| is_set).map(|&(.., bit)| bit).sum();
        let architecture = match self.machine {
            Machine::X86(Mode::Bits64) => "i386:x86-64",
            Machine::X86(_) => "i386",
            Machine::Riscv(base) if base.width() == 32 => "riscv:rv32",
            Machine::Riscv(_) => "riscv:rv64",
            Machine::Aarch64 => "aarch64",
        };
        writeln!(
            page,
            "architecture: {architecture}, flags {bits:#010x}:\n{}",
            names_of(flags.map(|(is_set, name, _)| (is_set, name)))
        )?;
        writeln!(page, "start address 0x{entry:0digits$x}", digits = self.digits())
    }

    pub fn write_segments(&self, page: &mut Vec<u8>) -> Result<()> {
        writeln!(page, "\nProgram Header:")?;
        for segment in &self.segments {
            // GNU objdump 2.40 has no name for the segment of properties.
            let kind = SEGMENT_KINDS.iter().find(|row| row.0 == segment.kind && row.0 != PT_GNU_PROPERTY);
            let kind =
                kind.map_or_else(|| format!("{:#x}", segment.kind), |row| row.1.trim_start_matches("GNU_").into());
            let [offset, address, stored, file_size, size] =
                [segment.offset, segment.address, segment.load_address, segment.file_size, segment.memory_size]
                    .map(|number| format!("0x{number:0digits$x}", digits = self.digits()));
            let letter = |&(flag, letter): &(u32, char)| if segment.flags & flag != 0 { letter } else { '-' };
            let flags: String = [(PF_R, 'r'), (PF_W, 'w'), (PF_X, 'x')].iter().map(letter).collect();
            writeln!(
                page,
                "{kind:>8} off    {offset} vaddr {address} paddr {stored} align 2**{}",
                segment.align.max(1).ilog2()
            )?;
            writeln!(page, "         filesz {file_size} memsz {size} flags {flags}")?;
        }
        Ok(())
    }

    pub fn write_sections(&self, settings: &Settings, page: &mut Vec<u8>) -> Result<()> {
        let longest = settings.chosen(self).map(|section| section.name.len()).filter(|_| settings.is_wide).max();
        let width = longest.unwrap_or(0).max(13);
        let digits = self.digits();
        let (last, gap) = if settings.is_wide { ("  Flags", "  ") } else { ("", "\n                  ") };
        writeln!(
            page,
            "Sections:\nIdx {:width$} Size      {:digits$}  {:digits$}  File off  Algn{last}",
            "Name", "VMA", "LMA"
        )?;
        for section in settings.chosen(self) {
            let header = &section.header;
            let name = text(section.name);
            let stored = section.header.load_address(&self.segments);
            write!(page, "{:3} {name:width$} {:08x}  {:0digits$x}  ", section.number, header.size, header.address)?;
            writeln!(
                page,
                "{stored:0digits$x}  {:08x}  2**{}{gap}{}",
                header.offset,
                header.align.max(1).ilog2(),
                section.flags()
            )?;
        }
        Ok(())
    }

    /// `kind` is `SHT_SYMTAB` or `SHT_DYNSYM`.
    pub fn write_symbols(&self, settings: &Settings, kind: u32, page: &mut Vec<u8>) -> anyhow::Result<()> {
        let is_dynamic = kind == SHT_DYNSYM;
        let digits = self.digits();
        let symbols = self.listed_symbols(kind)?;
        let versions = self.file.filter(|file| file.find(SHT_GNU_VERSYM).is_some()).map(Versions::read).transpose()?;
        let title = if is_dynamic { "DYNAMIC " } else { "" };
        let lack = if symbols.len() > 1 { "" } else { "\nno symbols" };
        writeln!(page, "{title}SYMBOL TABLE:{lack}")?;
        for (index, symbol) in symbols.iter().enumerate().skip(1) {
            let (section, value, size) = match (symbol.place, self.section_of(symbol)) {
                (_, Some(section)) => (text(section.name), symbol.value, symbol.size),
                (Place::Undefined, _) => ("*UND*".into(), symbol.value, symbol.size),
                (Place::Common, _) => ("*COM*".into(), symbol.size, symbol.value),
                _ => ("*ABS*".into(), symbol.value, symbol.size),
            };
            if !settings.sections.is_empty() && !settings.sections.iter().any(|name| name == section.as_bytes()) {
                continue;
            }
            let visibility = match symbol.visibility {
                Visibility::Default => "",
                Visibility::Internal => " .internal",
                Visibility::Hidden => " .hidden",
                Visibility::Protected => " .protected",
            };
            let version = versions
                .as_ref()
                .map(|all| version_column(all, if is_dynamic { all.of(index) } else { VERSION_LOCAL }));
            let letters = letters(symbol, is_dynamic);
            let version = version.unwrap_or_default();
            write!(page, "{value:0digits$x} {letters} {section}\t{size:0digits$x}{version}{visibility} ")?;
            page.extend(symbol.name.iter().chain(b"\n"));
        }
        Ok(writeln!(page, "\n")?)
    }

    pub fn write_relocations(&self, settings: &Settings, section: &Section, page: &mut Vec<u8>) -> Result<()> {
        if section.relocations.is_empty() {
            return Ok(());
        }
        writeln!(page, "RELOCATION RECORDS FOR [{}]:", text(section.name))?;
        self.write_relocation_rows(settings, &section.relocations, &self.symbols, page)
    }

    pub fn write_relocation_rows(
        &self,
        settings: &Settings,
        relocations: &[Relocation],
        symbols: &[Symbol],
        page: &mut Vec<u8>,
    ) -> Result<()> {
        let digits = self.digits();
        let window = settings.start..=settings.stop.unwrap_or(u64::MAX);
        writeln!(page, "{:digits$} TYPE              VALUE", "OFFSET")?;
        for relocation in relocations.iter().filter(|relocation| window.contains(&relocation.offset)) {
            let Relocation { offset, kind, .. } = relocation;
            writeln!(page, "{offset:0digits$x} {kind:16}  {}", relocation.target(symbols, digits))?;
        }
        writeln!(page, "\n")
    }
}

fn version_column(versions: &Versions, version: u16) -> String {
    match versions.name(version).map(text) {
        Some(name) if versions.is_default(version) => format!("  {name:11}"),
        Some(name) => format!(" {:12}", format!("({name})")),
        None => format!("  {:11}", if version == VERSION_GLOBAL { "Base" } else { "" }),
    }
}

fn letters(symbol: &Symbol, is_dynamic: bool) -> String {
    let binding = match symbol.binding {
        Binding::Local => "l ",
        Binding::Weak => " w",
        Binding::Global if matches!(symbol.place, Place::Undefined | Place::Common) => "  ",
        Binding::Global if symbol.is_unique => "u ",
        Binding::Global => "g ",
    };
    let indirection = if symbol.kind == STT_GNU_IFUNC { 'i' } else { ' ' };
    let (usage, kind) = match (if is_dynamic { 'D' } else { ' ' }, symbol.kind) {
        (_, STT_FILE) => ('d', 'f'),
        (_, STT_SECTION) => ('d', ' '),
        (usage, STT_FUNC) => (usage, 'F'),
        (usage, STT_OBJECT | STT_COMMON) => (usage, 'O'),
        (usage, _) => (usage, ' '),
    };
    format!("{binding}  {indirection}{usage}{kind}")
}

impl Section<'_> {
    fn flags(&self) -> String {
        let has = |flag| self.header.flags & flag != 0;
        let is_stored = self.header.kind != SHT_NOBITS;
        let is_debugging = !has(SHF_ALLOC) && self.name.starts_with(b".debug");
        names_of([
            (is_stored, "CONTENTS"),
            (has(SHF_ALLOC), "ALLOC"),
            (has(SHF_ALLOC) && is_stored, "LOAD"),
            (!self.relocations.is_empty(), "RELOC"),
            (!has(SHF_WRITE), "READONLY"),
            (has(SHF_EXECINSTR), "CODE"),
            (has(SHF_ALLOC) && is_stored && !has(SHF_EXECINSTR), "DATA"),
            (is_debugging, "DEBUGGING, OCTETS"),
            (has(SHF_EXCLUDE), "EXCLUDE"),
            (has(SHF_TLS), "THREAD_LOCAL"),
            (self.header.kind == SHT_GROUP, "GROUP, LINK_ONCE_DISCARD"),
        ])
    }

    pub fn write_contents(&self, window: Range<usize>, page: &mut Vec<u8>) -> Result<()> {
        const ROW: usize = 16;
        if window.is_empty() {
            return Ok(());
        }
        writeln!(page, "Contents of section {}:", text(self.name))?;
        let address = |offset: usize| self.header.address.wrapping_add(offset as u64);
        let digits = format!("{:04x}", address(window.end - 1)).len();
        for start in window.clone().step_by(ROW) {
            let row = &self.data[start..window.end.min(start + ROW)];
            // The gaps stand at multiples of four bytes, wherever the row starts.
            let mut hexadecimal = String::new();
            for column in 0..ROW {
                hexadecimal += &row.get(column).map_or("  ".into(), |byte| format!("{byte:02x}"));
                if (start + column) % 4 == 3 {
                    hexadecimal.push(' ');
                }
            }
            let shown: String =
                row.iter().map(|&byte| if matches!(byte, b' '..=b'~') { byte.into() } else { '.' }).collect();
            writeln!(page, " {:0digits$x} {hexadecimal} {shown:ROW$}", address(start))?;
        }
        Ok(())
    }
}
