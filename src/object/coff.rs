//! Writes an x86 object in the COFF format of Windows ("PE Format", Microsoft).

use anyhow::{Context, Result, bail, ensure};

use super::elf::names::*;
use super::{Binding, Object, Place, Relocation, Section, Symbol};
use crate::diag::text;
use crate::id::Id;
use crate::target::Arch;

/// A kind of relocation that ELF lacks: four bytes, for an address less that of the image.
pub const OFFSET_IN_IMAGE: u32 = u32::MAX;

/// `IMAGE_FILE_MACHINE_*`
pub mod machine {
    pub const I386: u16 = 0x14c;
    pub const AMD64: u16 = 0x8664;
    pub const ARM64: u16 = 0xaa64;
    pub const RISCV64: u16 = 0x5064;
}

/// `IMAGE_SCN_*`
pub mod content {
    pub const CODE: u32 = 0x20;
    pub const DATA: u32 = 0x40;
    pub const ZEROS: u32 = 0x80;
    pub const INFORMATION: u32 = 0x200;
    pub const REMOVE: u32 = 0x800;
    pub const MANY_RELOCATIONS: u32 = 0x100_0000;
    pub const EXECUTE: u32 = 0x2000_0000;
    pub const READ: u32 = 0x4000_0000;
    pub const WRITE: u32 = 0x8000_0000;
}

const HEADER_SIZE: usize = 20;
pub const SECTION_SIZE: usize = 40;
const SYMBOL_SIZE: usize = 18;
const LONGEST_INLINE_NAME: usize = 8;
const LARGEST_ALIGN: u64 = 8192;

// `IMAGE_SYM_*`
const UNDEFINED: i16 = 0;
const ABSOLUTE: i16 = -1;
const CLASS_EXTERNAL: u8 = 2;
const CLASS_STATIC: u8 = 3;

/// How COFF says what an ELF relocation does.
struct Conversion {
    /// `IMAGE_REL_*`
    kind: u16,
    size: usize,
    /// What the stored addend gains, since COFF counts a distance from the end of the field.
    bias: i64,
}

fn conversion(arch: Arch, kind: u32) -> Option<Conversion> {
    Some(match (arch, kind) {
        (Arch::X86_64, R_X86_64_64) => Conversion { kind: 1, size: 8, bias: 0 },
        (Arch::X86_64, R_X86_64_32 | R_X86_64_32S) => Conversion { kind: 2, size: 4, bias: 0 },
        (Arch::X86_64, OFFSET_IN_IMAGE) => Conversion { kind: 3, size: 4, bias: 0 },
        (Arch::X86_64, R_X86_64_PC32 | R_X86_64_PLT32) => Conversion { kind: 4, size: 4, bias: 4 },
        (Arch::I386, R_386_32) => Conversion { kind: 6, size: 4, bias: 0 },
        (Arch::I386, R_386_PC32) => Conversion { kind: 0x14, size: 4, bias: 4 },
        _ => return None,
    })
}

fn characteristics(section: &Section) -> Result<u32> {
    ensure!(section.align <= LARGEST_ALIGN, "COFF aligns to {LARGEST_ALIGN} bytes at most");
    let access = content::READ | if section.flags & SHF_WRITE != 0 { content::WRITE } else { 0 };
    let kind = match section.flags {
        flags if flags & SHF_ALLOC == 0 => content::INFORMATION | content::REMOVE,
        flags if flags & SHF_EXECINSTR != 0 => content::CODE | content::EXECUTE | access,
        _ if section.kind == SHT_NOBITS => content::ZEROS | access,
        _ => content::DATA | access,
    };
    Ok(kind | (section.align.max(1).ilog2() + 1) << 20)
}

#[derive(Default)]
struct Writer {
    section_headers: Vec<u8>,
    /// The bytes and the relocations of each section.
    contents: Vec<u8>,
    symbols: Vec<u8>,
    /// Without the four bytes of its size, which offsets count.
    strings: Vec<u8>,
    /// Where each of the object's symbols is in `symbols`.
    numbers: Vec<u32>,
}

pub fn write(object: &Object) -> Result<Vec<u8>> {
    let section_count = i16::try_from(object.sections.len()).context("there are too many sections for COFF")?;
    let start = HEADER_SIZE + SECTION_SIZE * object.sections.len();
    let mut writer = Writer::default();
    for symbol in &object.symbols {
        writer.add_symbol(object, symbol)?;
    }
    if object.arch == Arch::I386 && object.symbols.iter().all(|symbol| *symbol.name != *b"@feat.00") {
        // This says that the object registers all its exception handlers, which `link /safeseh` insists on.
        writer.add_record(b"@feat.00", 1, ABSOLUTE, CLASS_STATIC, 0);
    }
    for section in &object.sections {
        writer
            .add_section(object.arch, section, start)
            .with_context(|| format!("section '{}'", text(&section.name)))?;
    }

    let mut file = Vec::new();
    file.extend(if object.arch == Arch::I386 { machine::I386 } else { machine::AMD64 }.to_le_bytes());
    file.extend(section_count.to_le_bytes());
    file.extend([0; 4]); // TimeDateStamp
    file.extend(((start + writer.contents.len()) as u32).to_le_bytes());
    file.extend(((writer.symbols.len() / SYMBOL_SIZE) as u32).to_le_bytes());
    file.extend([0; 4]); // SizeOfOptionalHeader and Characteristics
    file.extend(writer.section_headers);
    file.extend(writer.contents);
    file.extend(writer.symbols);
    file.extend((4 + writer.strings.len() as u32).to_le_bytes());
    file.extend(writer.strings);
    Ok(file)
}

fn padded(name: &[u8]) -> [u8; LONGEST_INLINE_NAME] {
    std::array::from_fn(|index| name.get(index).copied().unwrap_or(0))
}

impl Writer {
    fn add_string(&mut self, name: &[u8]) -> u32 {
        let offset = 4 + self.strings.len() as u32;
        self.strings.extend(name.iter().chain(&[0]));
        offset
    }

    fn add_record(&mut self, name: &[u8], value: u64, section: i16, class: u8, auxiliary_count: u8) {
        let name = match name.len() {
            ..=LONGEST_INLINE_NAME => padded(name),
            _ => (u64::from(self.add_string(name)) << 32).to_le_bytes(),
        };
        self.symbols.extend(name);
        self.symbols.extend((value as u32).to_le_bytes());
        self.symbols.extend(section.to_le_bytes());
        self.symbols.extend([0, 0, class, auxiliary_count]);
    }

    fn add_symbol(&mut self, object: &Object, symbol: &Symbol) -> Result<()> {
        self.numbers.push((self.symbols.len() / SYMBOL_SIZE) as u32);
        let class = match symbol.binding {
            Binding::Local => CLASS_STATIC,
            Binding::Global => CLASS_EXTERNAL,
            Binding::Weak => bail!("the weak symbol '{}' needs an ELF object", text(&symbol.name)),
        };
        match (symbol.kind, symbol.place) {
            (STT_FILE, _) => {}
            (STT_SECTION, Place::Section(id)) => {
                let section = &object.sections[id.index()];
                self.add_record(&section.name, 0, id.index() as i16 + 1, class, 1);
                self.symbols.extend((section.size as u32).to_le_bytes());
                self.symbols.extend(u16::try_from(section.relocations.len()).unwrap_or(u16::MAX).to_le_bytes());
                self.symbols.resize(self.symbols.len().next_multiple_of(SYMBOL_SIZE), 0);
            }
            (STT_SECTION, _) => self.add_record(b".absolut", 0, ABSOLUTE, class, 0),
            (_, Place::Section(id)) => self.add_record(&symbol.name, symbol.value, id.index() as i16 + 1, class, 0),
            (_, Place::Absolute) => self.add_record(&symbol.name, symbol.value, ABSOLUTE, class, 0),
            (_, Place::Common) => self.add_record(&symbol.name, symbol.size, UNDEFINED, class, 0),
            (_, Place::Undefined) => self.add_record(&symbol.name, 0, UNDEFINED, class, 0),
        }
        Ok(())
    }

    /// `start` is where `contents` will be in the file.
    fn add_section(&mut self, arch: Arch, section: &Section, start: usize) -> Result<()> {
        let data_start = self.contents.len();
        self.contents.extend_from_slice(&section.data);
        let relocations_start = self.contents.len();
        let count = section.relocations.len();
        let mut flags = characteristics(section)?;
        if count >= u16::MAX.into() {
            // A first record holds the count.
            flags |= content::MANY_RELOCATIONS;
            self.add_relocation(count as u32 + 1, 0, 0);
        }
        for &Relocation { offset, kind, symbol, addend } in &section.relocations {
            let Conversion { kind, size, bias } = conversion(arch, kind)
                .with_context(|| format!("COFF has no relocation for the field at {offset:#x}"))?;
            let field = &mut self.contents[data_start + offset as usize..][..size];
            field.copy_from_slice(&addend.wrapping_add(bias).to_le_bytes()[..size]);
            self.add_relocation(offset as u32, self.numbers[symbol.index()], kind);
        }

        let name = match section.name.len() {
            ..=LONGEST_INLINE_NAME => padded(&section.name),
            _ => padded(format!("/{}", self.add_string(&section.name)).as_bytes()),
        };
        let size = u32::try_from(section.size).context("it is too large for COFF")?;
        let in_file = |offset: usize, is_there: bool| if is_there { (start + offset) as u32 } else { 0 };
        let header = &mut self.section_headers;
        header.extend(name);
        header.extend([0; 8]); // VirtualSize and VirtualAddress
        header.extend(size.to_le_bytes());
        header.extend(in_file(data_start, section.kind != SHT_NOBITS).to_le_bytes());
        header.extend(in_file(relocations_start, count > 0).to_le_bytes());
        header.extend([0; 4]); // PointerToLinenumbers
        header.extend(u16::try_from(count).unwrap_or(u16::MAX).to_le_bytes());
        header.extend([0; 2]); // NumberOfLinenumbers
        header.extend(flags.to_le_bytes());
        Ok(())
    }

    fn add_relocation(&mut self, offset: u32, symbol: u32, kind: u16) {
        self.contents.extend(offset.to_le_bytes());
        self.contents.extend(symbol.to_le_bytes());
        self.contents.extend(kind.to_le_bytes());
    }
}
