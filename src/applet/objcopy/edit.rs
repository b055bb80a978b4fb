//! The changes that the flags ask for, made to one ELF file: first to its sections, and then to its symbols.

use anyhow::{Context, Result, ensure};

use super::convert::PeChoices;
use super::flags::DEBUG_LINK;
use super::{Pattern, Settings, Strip};
use crate::diag::text;
use crate::host::file::{self, Mode};
use crate::id::Id;
use crate::image::{Format, zeroed};
use crate::link::{Glob, Name};
use crate::object::edit::Editable;
use crate::object::elf::Machine;
use crate::object::elf::names::*;
use crate::object::{Binding, Object, Place, Section, SectionId, Symbol, Visibility, fat, is_debug_section};

#[derive(Clone, Copy)]
pub enum SectionChange {
    Rename(Name),
    Flags(SectionFlags),
    Align(u64),
    Contents(Name),
}

#[derive(Clone, Copy)]
pub struct SectionFlags {
    /// `SHF_*`
    pub flags: u64,
    pub has_contents: bool,
    /// A flat image leaves it out.
    pub is_never_loaded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolChange {
    Keep,
    Remove,
    RemoveIfUnused,
    Localize,
    /// Localizes all others.
    KeepGlobal,
    Globalize,
    Weaken,
}

/// `--add-symbol`
pub struct NewSymbol {
    /// Its value is an offset in `section`, if it has one.
    pub symbol: Symbol<'static>,
    pub section: Option<Name>,
}

impl NewSymbol {
    fn placed_in(&self, file: &Editable) -> Result<Symbol<'static>> {
        let Some(name) = self.section else { return Ok(Symbol { place: Place::Absolute, ..self.symbol.clone() }) };
        let index = file.object.sections.iter().position(|section| section.name == name);
        let index = index.with_context(|| format!("there is no section '{}'", text(name)))?;
        let value = self.symbol.value.wrapping_add(file.placements[index].address);
        Ok(Symbol { place: Place::Section(SectionId::new(index)), value, ..self.symbol.clone() })
    }
}

fn selects(patterns: &[Pattern], name: &[u8]) -> bool {
    let mut matching = patterns.iter().filter(|pattern| pattern.glob.matches(name)).peekable();
    matching.peek().is_some() && matching.all(|pattern| !pattern.is_exception)
}

impl Settings {
    pub(super) fn edit(&self, file: &mut Editable) -> Result<()> {
        let format = self.output_format();
        // Only ELF has room for relocations.
        let is_flat = format != Format::Elf;
        ensure!(matches!(format, Format::Flat(_)) || self.pad_to.is_none(), "only flat images can be padded");
        ensure!(is_flat || self.gap_fill.is_none(), "only flat images can be filled");
        ensure!(
            matches!(format, Format::Uefi(_)) || self.pe == PeChoices::default(),
            "some of the flags are only for PE files"
        );
        for (name, path) in &self.dumped_sections {
            let section = file.object.sections.iter().find(|section| section.name == *name);
            let section = section.with_context(|| format!("there is no section '{}'", text(name)))?;
            file::write(path, Mode::Data, &section.data)?;
        }
        self.remove_relocations(&mut file.object, is_flat);
        if self.strip == Some(Strip::AllButDebug) {
            file.keep_only_debug();
        }
        let drops_debug =
            matches!(self.strip, Some(Strip::Debug | Strip::Unneeded | Strip::All)) || self.discards_locals;
        file.retain_sections(|section| {
            let is_split = section.name.ends_with(b".dwo");
            let is_removed = !self.only_sections.is_empty() && !selects(&self.only_sections, &section.name)
                || selects(&self.removed_sections, &section.name)
                || self.strip == Some(if is_split { Strip::SplitDebug } else { Strip::AllButSplitDebug })
                || drops_debug && is_debug_section(&section.name);
            !is_removed || selects(&self.kept_sections, &section.name)
        })?;
        for &(name, data) in &self.added_sections {
            let kind = if name.starts_with(b".note") && name != b".note.GNU-stack" { SHT_NOTE } else { SHT_PROGBITS };
            let size = data.len() as u64;
            let align = if name == DEBUG_LINK { 4 } else { 1 };
            file.add_section(Section {
                name: name.into(),
                kind,
                size,
                align,
                data: data.into(),
                ..Section::default()
            })?;
        }
        self.addresses.apply(file);
        for section in &mut file.object.sections {
            self.change_section(section, is_flat)?;
            if section.name == fat::SECTION && self.arch.is_none() && !is_flat && self.dumped_sections.is_empty() {
                let mut half = Editable::read(&section.data)?;
                let data = self.edit(&mut half).and_then(|()| half.write())?;
                section.size = data.len() as u64;
                section.data = data.into();
            }
        }
        self.edit_symbols(file, drops_debug)?;
        for new in &self.added_symbols {
            file.object.symbols.push(new.placed_in(file)?);
        }
        self.arch.map_or(Ok(()), |arch| file.convert(arch))
    }

    fn remove_relocations(&self, object: &mut Object, is_flat: bool) {
        let strips_all = self.strip == Some(Strip::All);
        let prefix = Machine::of(object.arch).relocation_format().section_prefix();
        for section in &mut object.sections {
            let table = [prefix, &section.name].concat();
            // As in GNU's, a pattern such as `*` is not about tables of relocations.
            let is_removed = self.removes_relocation_tables
                && selects(&self.removed_sections, &table)
                && !selects(&self.kept_sections, &table);
            if is_flat || is_removed || selects(&self.unrelocated_sections, &section.name) {
                section.relocations.clear();
            } else if strips_all {
                let is_kept = |symbol: &Symbol| self.changes_of(&symbol.name).contains(&SymbolChange::Keep);
                section.relocations.retain(|relocation| is_kept(&object.symbols[relocation.symbol.index()]));
            }
        }
        if is_flat || strips_all {
            object.groups.clear();
        }
    }

    fn change_section(&self, section: &mut Section, is_flat: bool) -> Result<()> {
        const SETTABLE: u64 = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_EXCLUDE;
        let name = section.name.clone();
        for &(_, change) in self.section_changes.iter().filter(|(glob, _)| glob.matches(&name)) {
            match change {
                SectionChange::Rename(name) => section.name = name.into(),
                SectionChange::Align(align) => section.align = align,
                SectionChange::Flags(SectionFlags { flags, has_contents, is_never_loaded }) => {
                    section.flags = section.flags & !SETTABLE | flags;
                    if is_flat && is_never_loaded {
                        section.flags &= !SHF_ALLOC;
                    }
                    if has_contents && section.kind == SHT_NOBITS {
                        section.data = zeroed(section.size)?.into();
                        section.kind = SHT_PROGBITS;
                    }
                }
                SectionChange::Contents(data) => {
                    ensure!(section.kind != SHT_NOBITS, "section '{}' has no contents", text(&name));
                    section.data = data.into();
                    section.size = data.len() as u64;
                    section.relocations = Vec::new();
                }
            }
        }
        let prefix = self.allocated_prefix.filter(|_| section.flags & SHF_ALLOC != 0).unwrap_or(self.section_prefix);
        if !prefix.is_empty() {
            section.name = [prefix, &section.name].concat().into();
        }
        if let Some(count) = self.reversed_bytes.filter(|_| !is_flat || section.flags & SHF_ALLOC != 0) {
            ensure!(
                section.data.len().is_multiple_of(count),
                "the size of '{}' is no multiple of {count}",
                text(&name)
            );
            section.data.to_mut().chunks_mut(count).for_each(<[u8]>::reverse);
        }
        Ok(())
    }

    /// Under `-w`, a pattern that starts with `!` exempts a symbol from the others of its flag.
    fn changes_of(&self, name: &[u8]) -> Vec<SymbolChange> {
        let mut changes = Vec::new();
        let mut exemptions = Vec::new();
        for &(pattern, change) in &self.symbol_changes {
            match pattern {
                _ if !self.has_wildcards => changes.extend((pattern == name).then_some(change)),
                [b'!', rest @ ..] => exemptions.extend(Glob::new(rest).matches(name).then_some(change)),
                _ => changes.extend(Glob::new(pattern).matches(name).then_some(change)),
            }
        }
        changes.retain(|change| !exemptions.contains(change));
        changes
    }

    fn edit_symbols(&self, file: &mut Editable, drops_debug: bool) -> Result<()> {
        let is_used = file.used_symbols();
        let is_linked = file.is_linked();
        let localizes_others = self.symbol_changes.iter().any(|&(_, change)| change == SymbolChange::KeepGlobal);
        let needs_markers = Machine::of(file.object.arch).linker_reads_markers && !is_linked;
        let mut keeps = Vec::with_capacity(is_used.len());
        for (symbol, is_used) in file.object.symbols.iter_mut().zip(is_used) {
            self.rename(symbol);
            let changes = if symbol.name.is_empty() { Vec::new() } else { self.changes_of(&symbol.name) };
            let is_removed = changes.contains(&SymbolChange::Remove);
            ensure!(!(is_removed && is_used), "'{}' cannot be removed: a relocation uses it", text(&symbol.name));
            let is_wanted = match self.strip {
                _ if self.keeps_file_symbols && symbol.kind == STT_FILE => true,
                _ if self.keeps_section_symbols && symbol.kind == STT_SECTION => true,
                Some(Strip::All | Strip::AllButSplitDebug) => false,
                _ if changes.contains(&SymbolChange::RemoveIfUnused) => false,
                _ if needs_markers && matches!(*symbol.name, [b'$', b'x' | b'd'] | [b'$', b'x' | b'd', b'.', ..]) => {
                    true
                }
                Some(Strip::Unneeded) => symbol.is_offered() && !is_linked,
                _ if drops_debug && matches!(symbol.kind, STT_FILE | STT_SECTION) => false,
                _ if symbol.binding != Binding::Local => true,
                _ => !(self.discards_locals || self.discards_labels && symbol.name.starts_with(b".L")),
            };
            keeps.push(changes.contains(&SymbolChange::Keep) || (is_wanted && !is_removed));
            self.change_symbol(symbol, &changes, localizes_others);
        }
        file.retain_symbols(|id, _| keeps[id.index()]);
        Ok(())
    }

    /// As in GNU's, the other flags know a symbol by its new name.
    fn rename(&self, symbol: &mut Symbol) {
        if let Some(&(_, new)) = self.renamed_symbols.iter().find(|(old, _)| **old == *symbol.name) {
            symbol.name = new.into();
        }
        if !self.symbol_prefix.is_empty() && !symbol.name.is_empty() {
            symbol.name = [self.symbol_prefix, &symbol.name].concat().into();
        }
    }

    fn change_symbol(&self, symbol: &mut Symbol, changes: &[SymbolChange], localizes_others: bool) {
        let is_hidden = matches!(symbol.visibility, Visibility::Hidden | Visibility::Internal);
        let becomes_local = changes.contains(&SymbolChange::Localize)
            || (localizes_others && !changes.contains(&SymbolChange::KeepGlobal))
            || (self.localizes_hidden && is_hidden);
        symbol.binding = match symbol.binding {
            Binding::Local if changes.contains(&SymbolChange::Globalize) && symbol.kind != STT_FILE => Binding::Global,
            // The other copies of these must still be merged with them.
            binding if symbol.is_unique || symbol.place == Place::Common => binding,
            _ if becomes_local && symbol.place != Place::Undefined => Binding::Local,
            Binding::Global if changes.contains(&SymbolChange::Weaken) || self.weakens_all => Binding::Weak,
            binding => binding,
        };
    }
}
