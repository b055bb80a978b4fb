//! The second phase: settles what each symbol is, now that no more inputs can come.

mod export;
pub mod version;

use anyhow::Result;

use super::Program;
use super::load::Loaded;
use super::section::InputSection;
use super::symbol::Definition;
use super::warning::Notice;
use crate::id::Id;
use crate::object::SectionId;
use crate::object::elf::names::*;
use export::choose_exports;
pub use export::possible_exports;
use version::Version;

/// Common symbols have sections. Each global symbol has its version, and knows whether it is exported and whether
/// the dynamic loader may rebind it.
pub struct Resolved<'p> {
    pub program: &'p mut Program,
    pub notices: &'p [Notice],
    /// The versions that the output defines.
    pub versions: Vec<Version>,
}

impl<'p> Resolved<'p> {
    pub fn new(loaded: &'p mut Loaded) -> Result<Self> {
        let Loaded { program, notices, process_wide } = loaded;
        if !program.options.is_partial() || program.options.allocates_commons {
            allocate_commons(program);
        }
        let versions = if program.is_dynamic() { choose_exports(program, *process_wide)? } else { Vec::new() };
        Ok(Self { program, notices, versions })
    }
}

/// Gives each common symbol a section of its own, which scripts know as `COMMON`.
fn allocate_commons(program: &mut Program) {
    for symbol in program.symbols.all.iter_mut().filter(|symbol| symbol.definition == Definition::Common) {
        let align = symbol.value.max(1);
        let mut section = InputSection::new(b"COMMON", symbol.file, SHT_NOBITS, SHF_ALLOC | SHF_WRITE, align);
        section.size = symbol.size;
        if symbol.kind == STT_TLS {
            section.name = b".tcommon";
            section.flags |= SHF_TLS;
        } else {
            symbol.kind = STT_OBJECT;
        }
        symbol.definition = Definition::Section(SectionId::push(&mut program.sections, section));
        symbol.value = 0;
    }
}
