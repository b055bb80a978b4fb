//! What every phase of a link works on: the sections and symbols of all inputs, as if they were one large object.
//!
//! This file only answers questions about them. The phases make the changes, and keep what they work out in types of
//! their own.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use super::arch::Architecture;
use super::library::Library;
use super::load::define::Definitions;
use super::property::Properties;
use super::script::Script;
use super::section::{FileFlags, FileId, InputFile, InputSection};
use super::symbol::{Definition, Symbol, Symbols, Traits};
use super::synthetic::SyntheticIds;
use super::trace::{Inclusion, Mention};
use super::{Name, Options, OutputId, Synthetic};
use crate::diag;
use crate::diag::{Severity, text};
use crate::host::threads::Effort;
use crate::object::demangle::demangled;
use crate::object::elf::Machine;
use crate::object::elf::names::*;
use crate::object::{Group, Relocation, SectionId, SymbolId};

pub struct Program {
    pub options: Options,
    pub arch: &'static Architecture,
    pub script: &'static Script,
    pub files: Vec<InputFile>,
    /// The paths of all that was read: objects, archives, libraries and scripts.
    pub paths: Vec<Name>,
    /// The file of a script's `STARTUP`, whose sections come before those of the others.
    pub startup_file: Option<FileId>,
    /// By file.
    pub file_flags: Vec<FileFlags>,
    pub sections: Vec<InputSection>,
    pub symbols: Symbols,
    /// The groups of sections that were kept.
    pub groups: Vec<Group>,
    pub libraries: Vec<Library>,
    /// What `libraries` load in turn, if all of it was found. It only answers their own references.
    pub indirect_libraries: Option<Vec<Library>>,
    /// Objects from `-flto` have been compiled anew.
    pub is_optimized: bool,
    pub definitions: Definitions,
    pub synthetic: SyntheticIds,
    pub stack: StackNotes,
    pub properties: Properties,
    /// Empty unless a flag asks for them.
    pub mentions: Vec<Mention>,
    pub inclusions: Vec<Inclusion>,
    /// Whether the link is large enough for threads.
    pub effort: Effort,
    /// The first input that is no fat object.
    pub lone_object: Option<InputFile>,
    has_warned: AtomicBool,
}

/// What the inputs' `.note.GNU-stack` sections say.
#[derive(Default)]
pub struct StackNotes {
    pub are_present: bool,
    /// The first file that asks for an executable stack.
    pub first_to_ask: Option<FileId>,
}

impl Program {
    pub fn new(options: Options) -> Self {
        Self {
            arch: options.architecture(),
            options,
            script: Box::leak(Box::default()),
            files: vec![InputFile::INTERNAL],
            paths: Vec::new(),
            startup_file: None,
            file_flags: vec![FileFlags::default()],
            sections: Vec::new(),
            symbols: Symbols::new(),
            groups: Vec::new(),
            libraries: Vec::new(),
            indirect_libraries: None,
            is_optimized: false,
            definitions: Definitions::default(),
            synthetic: SyntheticIds::default(),
            stack: StackNotes::default(),
            properties: Properties::default(),
            mentions: Vec::new(),
            inclusions: Vec::new(),
            effort: Effort::Small,
            lone_object: None,
            has_warned: AtomicBool::new(false),
        }
    }

    /// Whether the output seems to be a program for Linux, as opposed to a kernel or firmware.
    pub fn is_hosted(&self) -> bool {
        self.is_dynamic() || self.symbols.find(b"__libc_start_main").is_some()
    }

    /// The libraries that the output will name in `DT_NEEDED`.
    pub fn needed_libraries(&self) -> impl Iterator<Item = &Library> {
        self.libraries.iter().filter(|library| library.is_needed)
    }

    pub fn live_sections(&self) -> impl Iterator<Item = (SectionId, &InputSection)> {
        (0..).map(SectionId).zip(&self.sections).filter(|(_, section)| section.is_live)
    }

    /// What the output's headers say that it is for. Only a kernel's may differ from its code's architecture.
    pub fn file_machine(&self) -> &'static Machine {
        self.options.output_format.and_then(Machine::with_format).unwrap_or(self.arch.machine())
    }

    /// The folders that `-l` searches.
    pub fn library_folders(&self) -> impl Iterator<Item = PathBuf> {
        let given = self.options.library_folders.iter().map(PathBuf::as_path);
        let system = if self.options.ignores_system_folders { &[] } else { self.arch.library_folders };
        given.chain(system.iter().map(Path::new)).map(|folder| self.options.in_sysroot(folder))
    }

    /// Whether the user chose addresses, as for a kernel.
    pub fn has_custom_layout(&self) -> bool {
        !self.script.is_builtin || self.options.flat_base.is_some() || !self.options.section_starts.is_empty()
    }

    /// `EF_*`. Files of data have a say only if there is no code: a loader refuses even data of another ABI.
    pub fn machine_flags(&self) -> u32 {
        let has_code = self.file_flags.iter().any(|file| file.has_code);
        self.file_flags.iter().filter(|file| file.has_code == has_code).fold(0, |all, file| all | file.flags)
    }

    /// Whether the output has kinds of symbols that only GNU's variant of ELF knows.
    pub fn has_gnu_symbols(&self) -> bool {
        self.symbols.all.iter().any(|it| (it.kind == STT_GNU_IFUNC || it.is(Traits::UNIQUE)) && it.is_defined_here())
    }

    /// Whether the output has a dynamic section.
    pub fn is_dynamic(&self) -> bool {
        self.options.is_position_independent() || !self.libraries.is_empty()
    }

    /// Whether a dynamic loader will join the output to other modules.
    pub fn has_loader(&self) -> bool {
        self.is_dynamic() && (self.options.is_library() || !self.options.omits_interpreter)
    }

    pub fn page_size(&self) -> u64 {
        self.options.max_page_size.unwrap_or(self.arch.page_size)
    }

    pub fn warn(&self, message: impl std::fmt::Display) {
        if self.options.hides_warnings {
            return;
        }
        self.has_warned.store(true, Ordering::Relaxed);
        diag::say("tc ld", Severity::Warning, message);
    }

    pub fn has_warned(&self) -> bool {
        self.has_warned.load(Ordering::Relaxed)
    }

    /// Whether the output may leave symbols for the loader to find.
    pub fn allows_undefined(&self) -> bool {
        self.options.allows_undefined.unwrap_or(self.options.is_library())
    }

    /// The soname, or else the name of the output file.
    pub fn own_name(&self) -> Name {
        let file_name = self.options.output.as_ref().and_then(|path| path.file_name()).unwrap_or("a.out".as_ref());
        self.options.soname.unwrap_or_else(|| file_name.as_encoded_bytes().to_vec().leak())
    }

    /// The libraries that will be loaded with the output.
    pub fn loaded_libraries(&self) -> impl Iterator<Item = &Library> {
        let named = self.libraries.iter().filter(|library| library.is_needed || library.is_dependency);
        named.chain(self.indirect_libraries.iter().flatten())
    }

    /// Whether it is an error to refer to the symbol.
    #[inline]
    pub fn is_missing(&self, symbol: &Symbol) -> bool {
        symbol.definition == Definition::Undefined
            && symbol.traits & (Traits::REQUIRED | Traits::PREEMPTIBLE) == Traits::REQUIRED
            && self.options.allows_undefined != Some(true)
            && !self.options.only_warns_of_undefined
            && !self.options.forgiven.contains(&symbol.name)
    }

    pub fn entry_symbol(&self) -> Option<SymbolId> {
        match self.options.entry.or(self.script.entry) {
            Some(name) => self.symbols.find_defined(name),
            None => self.symbols.find_defined(b"start").or_else(|| self.symbols.find_defined(b"_start")),
        }
    }

    /// A symbol's own address under the current layout, as opposed to that of its PLT entry.
    pub fn defined_address(&self, symbol: &Symbol) -> u64 {
        match symbol.definition {
            Definition::Section(section) => self.address_in(section, symbol.value),
            Definition::Absolute | Definition::Computed(_) => symbol.value,
            Definition::Undefined | Definition::Common | Definition::Discarded(_) | Definition::Shared => 0,
        }
    }

    /// The output section that a symbol lies in.
    pub fn output_of(&self, symbol: &Symbol) -> Option<OutputId> {
        match symbol.definition {
            Definition::Section(section) => self.sections[section].output,
            Definition::Computed(output) => output,
            _ => None,
        }
    }

    /// For messages: a section symbol is shown as its section.
    pub fn symbol_name(&self, id: SymbolId) -> Cow<'static, str> {
        match self.symbols[id] {
            Symbol { name: [], definition: Definition::Section(it) | Definition::Discarded(it), .. } => {
                text(self.sections[it].name)
            }
            Symbol { name, .. } => self.shown_name(name),
        }
    }

    /// For messages: a symbol's name as it is in the source.
    pub fn shown_name(&self, name: Name) -> Cow<'static, str> {
        if self.options.shows_mangled_names { text(name) } else { text(&demangled(name)).into_owned().into() }
    }

    /// The address of what lay at `offset` in a section when it was read.
    #[inline]
    pub fn address_in(&self, section: SectionId, offset: u64) -> u64 {
        let moves = self.sections[section].moves.as_ref();
        let (section, offset) = moves.map_or((section, offset), |moves| moves.translate(offset));
        self.sections[section].address.wrapping_add(offset)
    }

    /// `file.o:(.text+0x10)`, and the function or variable there if it is known.
    pub fn describe_place(&self, section: SectionId, offset: u64) -> String {
        let InputSection { name, file, .. } = self.sections[section];
        let place = format!("{}:({}+{offset:#x})", self.files[file], text(name));
        let may_own = |symbol: &&Symbol| {
            let is_named = !symbol.name.is_empty() && symbol.kind != STT_SECTION && !symbol.name.starts_with(b".L");
            let reaches = symbol.value <= offset && (symbol.size == 0 || offset - symbol.value < symbol.size);
            symbol.definition == Definition::Section(section) && is_named && reaches
        };
        match self.symbols.all.iter().filter(may_own).max_by_key(|symbol| (symbol.size != 0, symbol.value)) {
            Some(owner) if owner.kind == STT_FUNC => format!("{place}, in function '{}'", self.shown_name(owner.name)),
            Some(owner) => format!("{place}, in '{}'", self.shown_name(owner.name)),
            None => place,
        }
    }

    pub fn synthetic_mut(&mut self, which: Synthetic) -> &mut InputSection {
        &mut self.sections[self.synthetic.id(which)]
    }

    #[inline]
    pub fn address_of(&self, which: Synthetic) -> u64 {
        self.sections[self.synthetic.id(which)].address
    }

    pub fn size_of(&self, which: Synthetic) -> u64 {
        self.sections[self.synthetic.id(which)].size
    }

    /// The output section that holds a synthetic one, if it is in use.
    pub fn home_of(&self, which: Synthetic) -> Option<OutputId> {
        let section = &self.sections[self.synthetic.id(which)];
        section.output.filter(|_| section.is_live)
    }

    /// The address of a relocation's symbol plus its addend, once symbols have their addresses.
    #[inline]
    pub fn target_address(&self, relocation: Relocation) -> u64 {
        let symbol = &self.symbols[relocation.symbol];
        match symbol.definition {
            Definition::Section(section) if symbol.is(Traits::ADDEND_SELECTS) => {
                self.address_in(section, symbol.value.wrapping_add_signed(relocation.addend))
            }
            _ => symbol.address.wrapping_add_signed(relocation.addend),
        }
    }
}
