//! Changes to a finished ELF file, for `objcopy` and `strip`.
//!
//! Objects and linked files are both edited as an [`Object`]. A linked one also has a [`Program`], which remembers
//! where its sections are loaded.

pub mod compress;
mod program;

use anyhow::{Result, bail, ensure};

use super::elf::names::*;
use super::elf::{self, File};
use super::{Binding, Object, Place, Section, SectionId, Symbol, SymbolId};
use crate::diag::text;
use crate::id::Id;
use crate::target::Arch;
use program::Program;

pub struct Editable<'a> {
    pub object: Object<'a>,
    /// By `SectionId`.
    pub placements: Vec<Placement>,
    pub entry: u64,
    program: Option<Program<'a>>,
}

/// Where a section runs, and where a loader puts it. In an object, both are zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Placement {
    pub address: u64,
    pub load_address: u64,
}

impl<'a> From<Object<'a>> for Editable<'a> {
    fn from(object: Object<'a>) -> Self {
        Self { placements: vec![Placement::default(); object.sections.len()], entry: 0, object, program: None }
    }
}

/// For each item that stays, its new index.
fn renumber(keeps: &[bool]) -> Vec<Option<u32>> {
    let mut indices = 0..;
    keeps.iter().map(|&keeps| if keeps { indices.next() } else { None }).collect()
}

fn retain<T>(items: &mut Vec<T>, keeps: &[bool]) {
    let mut keeps = keeps.iter();
    items.retain(|_| keeps.next() == Some(&true));
}

impl<'a> Editable<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let file = File::parse(bytes)?;
        if file.header.kind == ET_REL {
            return file.to_object().map(Self::from);
        }
        let (object, program) = Program::read(&file)?;
        Ok(Self { object, placements: program.placements(), entry: file.header.entry, program: Some(program) })
    }

    pub fn write(&self) -> Result<Vec<u8>> {
        match &self.program {
            Some(program) => program.moved(&self.placements, self.entry)?.write(&self.object),
            None if self.placements.iter().any(|&it| it != Placement::default()) => {
                bail!("the sections of an object have no addresses; link it with '-Ttext' or a script")
            }
            None => Ok(elf::write(&self.object)),
        }
    }

    pub fn is_linked(&self) -> bool {
        self.program.is_some()
    }

    /// The symbols and relocations of a linked file hold addresses, and so move with their section.
    pub fn place(&mut self, section: SectionId, placement: Placement) {
        let old = std::mem::replace(&mut self.placements[section.index()], placement);
        let distance = placement.address.wrapping_sub(old.address);
        if distance == 0 || !self.is_linked() {
            return;
        }
        let moves = |symbol: &&mut Symbol| symbol.place == Place::Section(section) && symbol.kind != STT_TLS;
        for symbol in self.object.symbols.iter_mut().filter(moves) {
            symbol.value = symbol.value.wrapping_add(distance);
        }
        for relocation in &mut self.object.sections[section.index()].relocations {
            relocation.offset = relocation.offset.wrapping_add(distance);
        }
    }

    /// Changes only the file's class and machine, not its code.
    pub fn convert(&mut self, arch: Arch) -> Result<()> {
        let is_bound = |section: &Section| !section.relocations.is_empty() || section.kind == SHT_DYNAMIC;
        if arch != self.object.arch && self.object.sections.iter().any(is_bound) {
            bail!("its relocations are for {}, and cannot be converted to {}", self.object.arch.name(), arch.name());
        }
        self.object.arch = arch;
        Ok(())
    }

    pub fn add_section(&mut self, section: Section<'a>) -> Result<()> {
        let is_new = self.object.sections.iter().all(|old| old.name != section.name);
        ensure!(is_new, "there is already a section '{}'", text(&section.name));
        self.object.sections.push(section);
        self.placements.push(Placement::default());
        Ok(())
    }

    /// Removes the other sections, with the symbols in them and the sections that only describe them.
    pub fn retain_sections(&mut self, is_wanted: impl Fn(&Section) -> bool) -> Result<()> {
        let Object { sections, symbols, groups, .. } = &mut self.object;
        let stays = |it: &Section| is_wanted(it) && it.link.is_none_or(|owner| is_wanted(&sections[owner.index()]));
        let keeps: Vec<_> = sections.iter().map(stays).collect();
        let is_lost = |symbol: &Symbol| matches!(symbol.place, Place::Section(id) if !keeps[id.index()]);
        for (section, _) in sections.iter().zip(&keeps).filter(|(_, keeps)| **keeps) {
            let mut used = section.relocations.iter().map(|relocation| &symbols[relocation.symbol.index()]);
            if let Some(Symbol { place: Place::Section(home), .. }) = used.find(|symbol| is_lost(symbol)) {
                let home = text(&sections[home.index()].name);
                let user = text(&section.name);
                bail!("section '{home}' cannot be removed, because '{user}' refers to it");
            }
        }
        let kept_symbols: Vec<_> = symbols.iter().map(|symbol| !is_lost(symbol)).collect();
        let indices = renumber(&keeps);
        let new = |id: SectionId| indices[id.index()].map(SectionId);
        retain(sections, &keeps);
        retain(&mut self.placements, &keeps);
        for section in sections.iter_mut() {
            section.link = section.link.and_then(new);
        }
        for symbol in symbols {
            if let Place::Section(id) = symbol.place {
                symbol.place = new(id).map_or(Place::Undefined, Place::Section);
            }
        }
        for group in groups.iter_mut() {
            group.sections = group.sections.iter().copied().filter_map(new).collect();
        }
        groups.retain(|group| !group.sections.is_empty());
        if let Some(program) = &mut self.program {
            program.retain(&keeps);
        }
        self.retain_symbols(|id, _| kept_symbols[id.index()]);
        Ok(())
    }

    /// For each symbol, whether a relocation or a group refers to it.
    pub fn used_symbols(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.object.symbols.len()];
        let relocations = self.object.sections.iter().flat_map(|section| &section.relocations);
        let signatures = self.object.groups.iter().map(|group| group.signature);
        for id in relocations.map(|it| it.symbol).chain(signatures) {
            is_used[id.index()] = true;
        }
        is_used
    }

    /// Removes the other symbols, unless they are in use.
    pub fn retain_symbols(&mut self, is_wanted: impl Fn(SymbolId, &Symbol) -> bool) {
        let mut keeps = self.used_symbols();
        let Object { sections, symbols, groups, .. } = &mut self.object;
        for (index, symbol) in symbols.iter().enumerate() {
            keeps[index] |= is_wanted(SymbolId::new(index), symbol);
        }
        let indices = renumber(&keeps);
        let uses = sections.iter_mut().flat_map(|section| &mut section.relocations).map(|it| &mut it.symbol);
        for id in uses.chain(groups.iter_mut().map(|group| &mut group.signature)) {
            id.0 = indices[id.index()].expect("it is in use");
        }
        retain(symbols, &keeps);
    }

    /// Empties what is loaded, except for the notes, by which a debugger matches the two files.
    pub fn keep_only_debug(&mut self) {
        for section in self.object.sections.iter_mut().filter(|it| it.flags & SHF_ALLOC != 0 && it.kind != SHT_NOTE) {
            section.kind = SHT_NOBITS;
            section.data = Default::default();
            section.relocations = Vec::new();
        }
        if let Some(program) = &mut self.program {
            program.unload();
        }
    }
}

impl Symbol<'_> {
    /// Whether it is the first of an ELF table, which stands for no symbol.
    pub fn is_null(&self) -> bool {
        self.binding == Binding::Local && self.place == Place::Undefined && self.name.is_empty()
    }

    /// Whether other objects can link against it.
    pub fn is_offered(&self) -> bool {
        self.binding != Binding::Local && self.place != Place::Undefined
    }
}
