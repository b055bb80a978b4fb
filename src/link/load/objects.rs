//! Adds objects to a link, and decides which definition each global symbol gets.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use hashbrown::{HashMap, HashSet};

use super::outline::{Key, Outline, is_own};
use crate::diag::text;
use crate::host::threads;
use crate::host::threads::Effort;
use crate::id::Id;
use crate::link::property::Properties;
use crate::link::section::{FileFlags, FileId, InputFile, InputSection};
use crate::link::symbol::{DefaultVersion, Definition, NULL, NameHash, Symbol, Traits};
use crate::link::trace::Mention;
use crate::link::warning::{Notice, take_warnings, warn_of_common};
use crate::link::{BuildId, Name, Policy, Program, Strip, property};
use crate::object;
use crate::object::elf::RelocationTable;
use crate::object::elf::names::*;
use crate::object::{Binding, Group, Object, Place, SectionId, SymbolId, fat, ir, is_debug_section};

/// Links with more relocations than this use threads.
const LARGE_LINK_RELOCATIONS: usize = 50_000;

/// Of the sections whose names start so, only the first of each name is kept.
const LINK_ONCE: &[u8] = b".gnu.linkonce.";

/// What only matters while objects are being added.
#[derive(Default)]
pub struct Objects {
    /// By signature: the group that was kept, or nothing for a `.gnu.linkonce` section.
    comdats: HashMap<Name, Option<usize>>,
    /// What `--wrap` turns references into.
    renames: HashMap<Name, Name>,
    /// The first file with code, and its `EF_*`.
    first_code: Option<(InputFile, u32)>,
    pub faults: Vec<String>,
    /// The merged properties of all objects so far.
    pub properties: Option<Properties>,
    pub notices: Vec<Notice>,
    unfinished: Vec<Unfinished>,
    /// Each reference such as `open@V2` that turned out to mean `open@@V2`.
    merged: HashMap<SymbolId, SymbolId>,
}

/// A debug section of a dropped group, and its twin in the copy of that group that was kept.
struct StandIn {
    dropped: SectionId,
    twin: SectionId,
}

/// A file whose relocations are still to be read and renumbered.
struct Unfinished {
    id: FileId,
    file: InputFile,
    sections: Range<usize>,
    tables: Vec<RelocationTable<'static>>,
    /// The link's number for each of its symbols.
    ids: Vec<SymbolId>,
}

pub fn leak(bytes: Cow<'static, [u8]>) -> Name {
    match bytes {
        Cow::Borrowed(bytes) => bytes,
        Cow::Owned(bytes) => bytes.leak(),
    }
}

impl Objects {
    pub fn new(wrapped: &[Name]) -> Self {
        let mut renames = HashMap::<Name, Name>::new();
        for &name in wrapped {
            renames.insert(name, [b"__wrap_", name].concat().leak());
            renames.insert([b"__real_", name].concat().leak(), name);
        }
        Self { renames, ..Self::default() }
    }

    pub fn add(&mut self, program: &mut Program, input: InputFile, outline: Outline) -> Result<()> {
        let Outline { object, tables, keys, has_gnu_sections, superseded } = outline;
        let Object { flags, sections, symbols, groups, .. } = object;
        let has_code = sections.iter().any(|section| section.flags & SHF_EXECINSTR != 0 && section.size != 0);
        if has_code {
            let (first, first_flags) = *self.first_code.get_or_insert((input, flags));
            ensure!(
                (flags ^ first_flags) & program.arch.abi_flags == 0,
                "it was compiled for another -mabi than {first}"
            );
        }
        program.file_flags.push(FileFlags { flags, has_code });
        let file = FileId::push(&mut program.files, input);

        let first = program.sections.len() as u32;
        for section in sections {
            Self::add_section(program, file, first, section);
        }
        if has_gnu_sections {
            self.drop_repeated(&mut program.sections[first as usize..]);
            if !program.options.is_partial() {
                take_warnings(program, SectionId(first), &mut self.notices);
            }
        }
        let first_group = program.groups.len();
        let stand_ins = self.add_groups(program, first, groups, &symbols);

        let mut ids = Vec::with_capacity(symbols.len());
        let mut keys = keys.into_iter();
        for (index, symbol) in symbols.into_iter().enumerate() {
            let key = if is_own(&symbol) { None } else { keys.next() };
            let definition = definition_of(symbol.place, first, &stand_ins);
            let object::Symbol { name, value, size, kind, binding, visibility, machine_flags, is_unique, .. } = symbol;
            let plain = Symbol::new(leak(name), definition, binding);
            let mut symbol = Symbol { value, size, kind, visibility, machine_flags, file, ..plain };
            symbol.traits.set(Traits::UNIQUE, is_unique);
            symbol.traits.set(Traits::SUPERSEDED, superseded.contains_key(&index));
            ids.push(match (key, definition) {
                (None, Definition::Undefined) => NULL,
                (None, _) => SymbolId::push(&mut program.symbols.all, symbol),
                (_, Definition::Common) if symbol.name == b"__gnu_lto_slim" => {
                    bail!("it holds only gcc's intermediate code; compile it without -flto, or add -ffat-lto-objects")
                }
                (Some(key), _) => self.add_global(program, symbol, key),
            });
        }
        for (plain, versioned) in superseded {
            ids[plain] = ids[versioned];
        }
        for group in &mut program.groups[first_group..] {
            group.signature = ids[group.signature.index()];
        }
        self.unfinished.push(Unfinished {
            id: file,
            file: input,
            sections: first as usize..program.sections.len(),
            tables,
            ids,
        });
        Ok(())
    }

    /// Takes the properties of a file of code into account. Data that the linker wraps or makes has no say.
    pub fn merge_properties(&mut self, program: &Program, file: InputFile, object: &Object) -> Result<()> {
        let mut own = Properties::default();
        for section in &object.sections {
            if section.kind == SHT_NOTE && *section.name == *property::SECTION {
                own.read(&section.data, program.arch)?;
            }
        }
        for feature in program.arch.features.iter().filter(|feature| !own.has(feature)) {
            let message = || format!("{file}: it lacks the {} property", feature.name);
            match feature.policy(&program.options) {
                Policy::Allow => {}
                Policy::Warn => program.warn(message()),
                Policy::Refuse => self.faults.push(message()),
            }
        }
        match &mut self.properties {
            Some(all) => all.merge(own),
            None => self.properties = Some(own),
        }
        Ok(())
    }

    /// The symbols that files other than these mention.
    pub fn symbols_of_others(&self, files: &HashSet<FileId>) -> impl Iterator<Item = SymbolId> {
        let others = self.unfinished.iter().filter(|file| !files.contains(&file.id));
        others.flat_map(|file| &file.ids).map(|id| *self.merged.get(id).unwrap_or(id))
    }

    /// Drops the sections of these files, except for groups, whose copies in other files are gone already.
    pub fn withdraw(&mut self, program: &mut Program, files: &HashSet<FileId>) {
        let in_groups: HashSet<_> =
            program.groups.iter().flat_map(|group| &group.sections).map(|id| id.index()).collect();
        for file in self.unfinished.iter_mut().filter(|file| files.contains(&file.id)) {
            let first = file.sections.start;
            file.tables.retain(|table| in_groups.contains(&(first + table.section.index())));
            for index in file.sections.clone().filter(|index| !in_groups.contains(index)) {
                program.sections[index].is_live = false;
                program.sections[index].relocations = Vec::new();
            }
        }
    }

    /// Gives the sections their relocations, once all objects are added.
    pub fn finish(&mut self, program: &mut Program) -> Result<()> {
        let stored: usize = self.unfinished.iter().flat_map(|file| &file.tables).map(RelocationTable::len).sum();
        let given: usize = program.sections.iter().map(|section| section.relocations.len()).sum();
        program.effort = if stored + given > LARGE_LINK_RELOCATIONS { Effort::Large } else { Effort::Small };

        if !self.merged.is_empty() {
            program.symbols.globals.retain(|id| !self.merged.contains_key(id));
            for id in self.unfinished.iter_mut().flat_map(|file| &mut file.ids) {
                *id = self.merged.get(id).copied().unwrap_or(*id);
            }
        }

        // Each job gets its own file's sections, which are split off from the end.
        let mut rest = &mut program.sections[..];
        let mut jobs = Vec::new();
        for file in self.unfinished.drain(..).rev() {
            let own = rest.split_off_mut(file.sections.start..).expect("files are in the order of their sections");
            jobs.push((&mut own[..file.sections.len()], file));
        }
        let must_sort = program.arch.shorten.is_some();
        let outcomes = threads::map(jobs, program.effort, |(sections, file)| file.relocate(sections, must_sort));
        outcomes.into_iter().rev().collect()
    }

    fn drop_repeated(&mut self, sections: &mut [InputSection]) {
        for section in sections {
            if let Some(rest) = section.name.strip_prefix(LINK_ONCE) {
                // Old code names its thunks this way where new code uses a group, and the two must meet.
                section.is_live =
                    self.comdats.try_insert(rest.strip_prefix(b"t.").unwrap_or(section.name), None).is_ok();
            }
        }
    }

    fn add_section(program: &mut Program, file: FileId, first: u32, section: object::Section<'static>) {
        let name = leak(section.name);
        let is_final = !program.options.is_partial();
        let is_live = match name {
            b".note.GNU-stack" => {
                program.stack.are_present = true;
                if section.flags & SHF_EXECINSTR != 0 {
                    program.stack.first_to_ask.get_or_insert(file);
                }
                !is_final
            }
            // The output gets notes of its own.
            property::SECTION => false,
            b".note.gnu.build-id" => program.options.build_id == BuildId::None,
            // Without these, tools assume the usual extensions.
            _ if Some(section.kind) == program.arch.attributes_section => false,
            fat::SECTION | ir::SECTION => false,
            _ if section.flags & SHF_ALLOC != 0 => true,
            _ if is_debug_section(name) => program.options.strip == Strip::Nothing,
            _ => !is_final || section.flags & SHF_EXCLUDE == 0,
        };
        let kind = if name == b".eh_frame" { SHT_PROGBITS } else { section.kind };
        program.sections.push(InputSection {
            entry_size: section.entry_size,
            size: section.size,
            data: leak(section.data),
            relocations: section.relocations,
            link: section.link.map(|own| SectionId(first + own.0)),
            is_live,
            ..InputSection::new(name, file, kind, section.flags, section.align.max(1))
        });
    }

    /// Drops the groups that an earlier file had. The rest of this file's debug information may refer to their debug
    /// sections, so those get stand-ins.
    fn add_groups(
        &mut self,
        program: &mut Program,
        first: u32,
        groups: Vec<Group>,
        symbols: &[object::Symbol<'static>],
    ) -> Vec<StandIn> {
        let mut stand_ins = Vec::new();
        for mut group in groups {
            for section in &mut group.sections {
                section.0 += first;
            }
            let signature = match &symbols[group.signature.index()] {
                object::Symbol { kind: STT_SECTION, place: Place::Section(own), .. } => {
                    program.sections[SectionId(first + own.0)].name
                }
                symbol => leak(symbol.name.clone()),
            };
            if group.is_comdat
                && let Err(taken) = self.comdats.try_insert(signature, Some(program.groups.len()))
            {
                let kept = taken.entry.get().map_or(&[][..], |index| &program.groups[index].sections);
                drop_group(&mut program.sections, &group.sections, kept, &mut stand_ins);
            } else {
                program.groups.push(group);
            }
        }
        stand_ins
    }

    fn add_global(&mut self, program: &mut Program, mut new: Symbol, key: Key) -> SymbolId {
        let mut name = &new.name[..key.length as usize];
        let mut hash = key.hash;
        new.traits.set(Traits::VERSIONED, key.is_versioned);
        let is_reference = match new.definition {
            Definition::Section(section) => !program.sections[section].is_live,
            other => other == Definition::Undefined,
        };
        if is_reference && let Some(&wrapper) = self.renames.get(name) {
            name = wrapper;
            hash = NameHash::of(wrapper);
        }
        let id = program.symbols.intern_hashed(name, hash);
        if program.options.records_mentions() {
            program.mentions.push(Mention { symbol: id, file: new.file, is_definition: !is_reference });
        }
        let old = &mut program.symbols[id];
        old.restrict(new.visibility);
        old.machine_flags |= new.machine_flags;
        old.traits |= Traits::USED | (new.traits & Traits::VERSIONED);
        if is_reference {
            if new.binding != Binding::Weak {
                old.traits |= Traits::REQUIRED;
            }
            if old.definition == Definition::Undefined && old.kind == STT_NOTYPE {
                old.kind = new.kind;
            }
            return id;
        }
        self.define(program, id, new);
        if key.is_versioned
            && let Some(default) = DefaultVersion::of(new.name)
        {
            self.answer_to(program, default.explicit_name(), id);
        }
        id
    }

    /// Weighs a new definition against the one that a symbol has.
    #[inline]
    fn define(&mut self, program: &mut Program, id: SymbolId, new: Symbol) {
        if program.options.warns_of_commons {
            warn_of_common(program, &program.symbols[id], &new);
        }
        let old = &mut program.symbols[id];
        if strength(&new) > strength(old) {
            let traits = (old.traits - Traits::SUPERSEDED - Traits::PROTECTED_IN_LIBRARY) | new.traits;
            *old = Symbol { traits, visibility: old.visibility, machine_flags: old.machine_flags, ..new };
        } else if (old.definition, new.definition) == (Definition::Common, Definition::Common) {
            if new.size > old.size {
                old.file = new.file;
            }
            old.size = old.size.max(new.size);
            old.value = old.value.max(new.value);
        } else if (old.definition, old.value) == (new.definition, new.value) {
            // `.symver f, f@@NEW` gives one definition both names.
            if DefaultVersion::of(new.name).is_some() {
                old.name = new.name;
            }
        } else if strength(&new) == Strength::Strong && !program.options.allows_duplicates {
            let name = text(new.name);
            let first = program.files[old.file];
            let second = program.files[new.file];
            let is_bss = matches!(new.definition, Definition::Section(it) if program.sections[it].kind == SHT_NOBITS);
            let hint =
                if is_bss { "\n  a variable in a header needs 'extern', or else compile with -fcommon" } else { "" };
            self.faults.push(format!("multiple definition of '{name}'\n  in {first}\n  and in {second}{hint}"));
        }
    }

    /// Sends earlier and later uses of `name` to the symbol `id`, and weighs any definition that it has.
    fn answer_to(&mut self, program: &mut Program, name: Name, id: SymbolId) {
        if let Some(earlier) = program.symbols.find(name) {
            let reference = program.symbols[earlier];
            if earlier == id {
                return;
            }
            if reference.is_defined_here() {
                self.define(program, id, reference);
            }
            program.symbols[id].traits |= reference.traits & Traits::REQUIRED;
            program.symbols[earlier] = Symbol::new(b"", Definition::Undefined, Binding::Local);
            self.merged.insert(earlier, id);
        }
        program.symbols.alias(name, id);
    }
}

impl Unfinished {
    /// Reads the file's relocations into its `sections`, against the link's symbols.
    fn relocate(self, sections: &mut [InputSection], must_sort: bool) -> Result<()> {
        for table in self.tables {
            let InputSection { name, data, relocations, .. } = &mut sections[table.section.index()];
            table.read(name, data, relocations).with_context(|| self.file.to_string())?;
        }
        for section in sections {
            for relocation in &mut section.relocations {
                relocation.symbol = self.ids[relocation.symbol.index()];
            }
            if must_sort {
                section.relocations.sort_by_key(|relocation| relocation.offset);
            }
        }
        Ok(())
    }
}

/// `first` is the link's number for the first section of the symbol's file.
#[inline]
fn definition_of(place: Place, first: u32, stand_ins: &[StandIn]) -> Definition {
    match place {
        Place::Undefined => Definition::Undefined,
        Place::Absolute => Definition::Absolute,
        Place::Common => Definition::Common,
        Place::Section(own) => {
            let section = SectionId(first + own.0);
            let stand_in = stand_ins.iter().find(|stand_in| stand_in.dropped == section);
            Definition::Section(stand_in.map_or(section, |stand_in| stand_in.twin))
        }
    }
}

fn drop_group(sections: &mut [InputSection], members: &[SectionId], kept: &[SectionId], stand_ins: &mut Vec<StandIn>) {
    for &dropped in members {
        sections[dropped].is_live = false;
        let section = &sections[dropped];
        if !section.is_allocated()
            && let Some(&twin) = kept.iter().find(|&&twin| sections[twin].name == section.name)
        {
            stand_ins.push(StandIn { dropped, twin });
        }
    }
}

/// Of two definitions of a symbol, the later in this list wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Undefined,
    Shared,
    Superseded,
    Weak,
    Common,
    Strong,
}

fn strength(symbol: &Symbol) -> Strength {
    match symbol.definition {
        Definition::Undefined => Strength::Undefined,
        Definition::Shared => Strength::Shared,
        Definition::Common => Strength::Common,
        _ if symbol.is(Traits::SUPERSEDED) => Strength::Superseded,
        _ if symbol.binding == Binding::Weak => Strength::Weak,
        _ => Strength::Strong,
    }
}
