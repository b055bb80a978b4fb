//! The sections that the linker makes. They exist from the start as empty input sections, so that scripts place
//! them like any other; they get sizes before layout and contents after it, and those left empty are dropped.

use super::Program;
use super::section::{FileId, InputSection};
use crate::object::SectionId;
use crate::object::elf::names::*;
use crate::object::elf::{DynamicEntry, Record, RelocationFormat, SymbolRecord};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Synthetic {
    Interpreter,
    BuildId,
    Properties,
    /// `--package-metadata`
    Package,
    Hash,
    GnuHash,
    Symbols,
    Strings,
    SymbolVersions,
    VersionDefinitions,
    VersionNeeds,
    Relocations,
    PltRelocations,
    /// `-z pack-relative-relocs`
    PackedRelocations,
    Plt,
    /// The entries of a PLT that keeps them apart from its code for lazy binding.
    SecondPlt,
    FrameHeader,
    Dynamic,
    Got,
    GotPlt,
    /// Copies of shared libraries' constants, which are protected once the loader has made them.
    ConstantCopies,
    /// Copies of their other variables.
    Copies,
}

const COUNT: u32 = Synthetic::Copies as u32 + 1;

/// The id of the first synthetic section. The others follow it, in the order of [`Synthetic`].
#[derive(Default)]
pub struct SyntheticIds(u32);

impl SyntheticIds {
    #[inline]
    pub fn id(&self, which: Synthetic) -> SectionId {
        SectionId(self.0 + which as u32)
    }

    pub fn all(&self) -> impl Iterator<Item = SectionId> + use<> {
        (self.0..self.0 + COUNT).map(SectionId)
    }

    pub fn contains(&self, section: SectionId) -> bool {
        (self.0..self.0 + COUNT).contains(&section.0)
    }
}

pub fn add_synthetic_sections(program: &mut Program) {
    let word = program.arch.word_size();
    let class = program.arch.machine().class;
    let format = program.arch.machine().relocation_format();
    let symbol = SymbolRecord::size(class) as u64;
    let entry = DynamicEntry::size(class) as u64;
    let relocation = format.record_size(class) as u64;
    let (relocations, plt_relocations) = match (format, program.is_dynamic()) {
        (RelocationFormat::Rela, true) => (".rela.dyn", ".rela.plt"),
        (RelocationFormat::Rela, false) => (".rela.dyn", ".rela.iplt"),
        (RelocationFormat::Rel, true) => (".rel.dyn", ".rel.plt"),
        (RelocationFormat::Rel, false) => (".rel.dyn", ".rel.iplt"),
    };
    let plt = if program.is_dynamic() { ".plt" } else { ".iplt" };
    #[rustfmt::skip]
    let rows: [_; COUNT as usize] = [
        // name                kind                   flags          align  entry size
        (".interp",            SHT_PROGBITS,          0,             1,     0),
        (".note.gnu.build-id", SHT_NOTE,              0,             4,     0),
        (".note.gnu.property", SHT_NOTE,              0,             word,  0),
        (".note.package",      SHT_NOTE,              0,             4,     0),
        (".hash",              SHT_HASH,              0,             word,  4),
        (".gnu.hash",          SHT_GNU_HASH,          0,             word,  0),
        (".dynsym",            SHT_DYNSYM,            0,             word,  symbol),
        (".dynstr",            SHT_STRTAB,            0,             1,     0),
        (".gnu.version",       SHT_GNU_VERSYM,        0,             2,     2),
        (".gnu.version_d",     SHT_GNU_VERDEF,        0,             word,  0),
        (".gnu.version_r",     SHT_GNU_VERNEED,       0,             word,  0),
        (relocations,          format.section_kind(), 0,             word,  relocation),
        (plt_relocations,      format.section_kind(), 0,             word,  relocation),
        (".relr.dyn",          SHT_RELR,              0,             word,  word),
        (plt,                  SHT_PROGBITS,          SHF_EXECINSTR, 16,    0),
        (".plt.sec",           SHT_PROGBITS,          SHF_EXECINSTR, 16,    0),
        (".eh_frame_hdr",      SHT_PROGBITS,          0,             4,     0),
        (".dynamic",           SHT_DYNAMIC,           SHF_WRITE,     word,  entry),
        (".got",               SHT_PROGBITS,          SHF_WRITE,     word,  word),
        (".got.plt",           SHT_PROGBITS,          SHF_WRITE,     word,  word),
        (".data.rel.ro",       SHT_PROGBITS,          SHF_WRITE,     1,     0),
        (".dynbss",            SHT_NOBITS,            SHF_WRITE,     1,     0),
    ];
    // As in GNU ld they count as part of the first object, which decides their order among orphans.
    let file = if program.files.len() > 1 { FileId(1) } else { FileId::INTERNAL };
    program.synthetic = SyntheticIds(program.sections.len() as u32);
    for (name, kind, flags, align, entry_size) in rows {
        let section = InputSection::new(name.as_bytes(), file, kind, SHF_ALLOC | flags, align);
        program.sections.push(InputSection { entry_size, ..section });
    }
}
