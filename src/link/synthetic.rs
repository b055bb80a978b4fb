//! The sections that the linker makes. They exist from the start as empty input sections, so that scripts place
//! them like any other; they get sizes before layout and contents after it, and those left empty are dropped.

use super::section::{FileId, InputSection};
use super::symbol::Definition;
use super::{BuildId, Link, Name, OutputId, Product};
use crate::object::SectionId;
use crate::object::elf::names::*;
use crate::object::elf::{DynamicEntry, Note, Record, RelocationFormat, SymbolRecord};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Synthetic {
    Interpreter,
    BuildId,
    Properties,
    Hash,
    GnuHash,
    Symbols,
    Strings,
    SymbolVersions,
    VersionDefinitions,
    VersionNeeds,
    Relocations,
    PltRelocations,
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

/// The id of the first synthetic section.
#[derive(Default)]
pub struct Ids(u32);

impl Ids {
    #[inline]
    pub fn id(&self, which: Synthetic) -> SectionId {
        SectionId(self.0 + which as u32)
    }

    pub fn contains(&self, section: SectionId) -> bool {
        (self.0..self.0 + COUNT).contains(&section.0)
    }
}

impl Link {
    pub(super) fn add_synthetic_sections(&mut self) {
        let (machine, word) = (self.arch.machine(), self.arch.word_size());
        let (class, format) = (machine.class, machine.relocation_format());
        let [symbol, entry, relocation] =
            [SymbolRecord::size(class), DynamicEntry::size(class), format.record_size(class)].map(|size| size as u64);
        let (relocations, plt_relocations) = match (format, self.is_dynamic()) {
            (RelocationFormat::Rela, true) => (".rela.dyn", ".rela.plt"),
            (RelocationFormat::Rela, false) => (".rela.dyn", ".rela.iplt"),
            (RelocationFormat::Rel, true) => (".rel.dyn", ".rel.plt"),
            (RelocationFormat::Rel, false) => (".rel.dyn", ".rel.iplt"),
        };
        let plt = if self.is_dynamic() { ".plt" } else { ".iplt" };
        #[rustfmt::skip]
        let rows: [_; COUNT as usize] = [
            // name                kind                   flags          align  entry size
            (".interp",            SHT_PROGBITS,          0,             1,     0),
            (".note.gnu.build-id", SHT_NOTE,              0,             4,     0),
            (".note.gnu.property", SHT_NOTE,              0,             word,  0),
            (".hash",              SHT_HASH,              0,             word,  4),
            (".gnu.hash",          SHT_GNU_HASH,          0,             word,  0),
            (".dynsym",            SHT_DYNSYM,            0,             word,  symbol),
            (".dynstr",            SHT_STRTAB,            0,             1,     0),
            (".gnu.version",       SHT_GNU_VERSYM,        0,             2,     2),
            (".gnu.version_d",     SHT_GNU_VERDEF,        0,             word,  0),
            (".gnu.version_r",     SHT_GNU_VERNEED,       0,             word,  0),
            (relocations,          format.section_kind(), 0,             word,  relocation),
            (plt_relocations,      format.section_kind(), 0,             word,  relocation),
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
        let file = FileId(u32::from(self.files.len() > 1));
        self.synthetic = Ids(self.sections.len() as u32);
        self.sections.extend(rows.map(|(name, kind, flags, align, entry_size)| InputSection {
            entry_size,
            ..InputSection::new(name.as_bytes(), file, kind, SHF_ALLOC | flags, align)
        }));
    }

    pub(super) fn section_mut(&mut self, which: Synthetic) -> &mut InputSection {
        &mut self.sections[self.synthetic.id(which)]
    }

    #[inline]
    pub fn address_of(&self, which: Synthetic) -> u64 {
        self.sections[self.synthetic.id(which)].address
    }

    pub(super) fn size_of(&self, which: Synthetic) -> u64 {
        self.sections[self.synthetic.id(which)].size
    }

    /// The output section that holds it, if it is in use.
    pub fn home_of(&self, which: Synthetic) -> Option<OutputId> {
        let section = &self.sections[self.synthetic.id(which)];
        section.output.filter(|_| section.is_live)
    }

    fn interpreter(&self) -> Option<Name> {
        let is_wanted =
            self.is_dynamic() && self.options.product != Product::SharedLibrary && !self.options.omits_interpreter;
        is_wanted.then(|| self.options.interpreter.unwrap_or(self.arch.interpreter.as_bytes()))
    }

    pub(super) fn size_synthetic_sections(&mut self) {
        if let Some(path) = self.interpreter() {
            self.section_mut(Synthetic::Interpreter).set_data([path, b"\0"].concat());
        }
        self.make_notes();
        self.section_mut(Synthetic::FrameHeader).size = self.frame_header_size();
        let got = Definition::Section(self.synthetic.id(self.arch.got_base));
        self.tables.uses_got_base |=
            self.symbols.find(b"_GLOBAL_OFFSET_TABLE_").is_some_and(|id| self.symbols[id].definition == got);
        self.size_tables();
        if self.is_dynamic() {
            self.build_dynamic_symbols();
            // Its true size depends on which output sections there will be.
            self.section_mut(Synthetic::Dynamic).size = 1;
        }
        self.drop_empty_synthetic_sections();
    }

    pub(super) fn make_notes(&mut self) {
        let id = match &self.options.build_id {
            BuildId::None => Vec::new(),
            BuildId::Hash(size) => vec![0; *size],
            BuildId::Given(bytes) => bytes.clone(),
        };
        if !id.is_empty() {
            let note = Note { owner: Note::GNU, kind: NT_GNU_BUILD_ID, description: &id };
            self.section_mut(Synthetic::BuildId).set_data(note.encode());
        }
        // Only a loader of ELF files could find them.
        if self.options.writes_elf() {
            let note = self.properties.encode(self.arch.machine().class);
            self.section_mut(Synthetic::Properties).set_data(note);
        }
    }

    pub(super) fn drop_empty_synthetic_sections(&mut self) {
        for id in (self.synthetic.0..self.synthetic.0 + COUNT).map(SectionId) {
            let has_copies =
                self.tables.copies.iter().any(|&it| self.symbols[it].definition == Definition::Section(id));
            self.sections[id].is_live &= self.sections[id].size != 0 || has_copies;
        }
    }

    pub(super) fn fill_synthetic_sections(&mut self) {
        let [relocations, plt_relocations] = self.dynamic_relocations();
        let mut fill = |which, contents: &dyn Fn(&Self) -> Vec<u8>| {
            if self.home_of(which).is_some() {
                let data = contents(self);
                assert_eq!(data.len() as u64, self.size_of(which), "a synthetic section keeps its size");
                self.section_mut(which).set_data(data);
            }
        };
        fill(Synthetic::Relocations, &|link| link.encode_relocations(&relocations));
        fill(Synthetic::PltRelocations, &|link| link.encode_relocations(&plt_relocations));
        fill(Synthetic::Symbols, &Self::dynamic_symbol_table);
        fill(Synthetic::Plt, &Self::plt);
        fill(Synthetic::SecondPlt, &Self::second_plt);
        fill(Synthetic::FrameHeader, &Self::frame_header);
        fill(Synthetic::Dynamic, &Self::dynamic_section);
        fill(Synthetic::Got, &Self::got);
        fill(Synthetic::GotPlt, &Self::got_plt);
    }

    /// The `sh_link`, as a section, and the `sh_info` of an output section.
    pub fn section_links(&self, output: OutputId) -> (Option<OutputId>, u32) {
        let (symbols, strings) = (self.home_of(Synthetic::Symbols), self.home_of(Synthetic::Strings));
        let output = &self.layout.outputs[output];
        match output.kind {
            SHT_HASH | SHT_GNU_HASH | SHT_GNU_VERSYM | SHT_REL | SHT_RELA => (symbols, 0),
            SHT_DYNSYM => (strings, 1),
            SHT_DYNAMIC => (strings, 0),
            SHT_GNU_VERDEF => (strings, self.dynamic.definition_count),
            SHT_GNU_VERNEED => (strings, self.dynamic.need_count),
            _ => (output.members().find_map(|member| self.sections[self.sections[member].link?].output), 0),
        }
    }
}
