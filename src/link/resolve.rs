//! Adds objects to a link, and decides which definition each global symbol gets.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use hashbrown::HashMap;

use super::property::{self, Properties};
use super::section::{FileFlags, FileId, InputFile, InputSection};
use super::symbol::{DefaultVersion, Definition, NULL, NameHash, Symbol, Traits};
use super::trace::Mention;
use super::{BuildId, Link, Name, Policy, Product, Strip};
use crate::diag::text;
use crate::host::threads::{self, Effort};
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::elf::{self, RelocationTable};
use crate::object::{self, Binding, Group, Object, Place, SectionId, SymbolId, is_debug_section};

/// Links with more relocations than this use threads.
const LARGE_LINK_RELOCATIONS: usize = 50_000;

/// Of the sections whose names start so, only the first of each name is kept.
const LINK_ONCE: &[u8] = b".gnu.linkonce.";

/// What the inputs' `.note.GNU-stack` sections say.
#[derive(Default)]
pub struct StackNotes {
    pub are_present: bool,
    /// The first file that asks for an executable stack.
    pub first_to_ask: Option<FileId>,
}

/// What only matters while objects are being added.
#[derive(Default)]
pub struct Resolver {
    /// By signature: the group that was kept, or nothing for a `.gnu.linkonce` section.
    comdats: HashMap<Name, Option<usize>>,
    /// What `--wrap` turns references into.
    renames: HashMap<Name, Name>,
    /// The first file with code, and its `EF_*`.
    first_code: Option<(InputFile, u32)>,
    pub faults: Vec<String>,
    /// Those that all objects so far have together.
    pub properties: Option<Properties>,
    unfinished: Vec<Unfinished>,
    /// Each reference such as `open@V2` that turned out to mean `open@@V2`.
    merged: HashMap<SymbolId, SymbolId>,
}

/// An object that is ready to be added. All that does not depend on other objects is done, perhaps on another thread.
pub struct Outline {
    pub object: Object<'static>,
    /// Those of its relocations that are still in its file.
    tables: Vec<RelocationTable<'static>>,
    /// For each symbol that is not local to the object.
    keys: Vec<Key>,
    /// Whether a section's name starts with `.gnu.`. Most have none, and adding them need not read every name again.
    has_gnu_sections: bool,
    /// The plain name of each `.symver f, f@OLD`, and the versioned one, as indices of symbols.
    superseded: HashMap<usize, usize>,
}

/// What a global symbol is known by: all of its name, unless that names a default version.
struct Key {
    length: u32,
    hash: NameHash,
    is_versioned: bool,
}

impl Key {
    fn new(name: &[u8]) -> Self {
        let at = memchr::memchr(b'@', name);
        let length = at.filter(|&at| name[at..].starts_with(b"@@")).unwrap_or(name.len());
        Self { length: length as u32, hash: NameHash::of(&name[..length]), is_versioned: at.is_some() }
    }
}

impl Outline {
    pub fn read(file: &elf::File<'static>) -> Result<Self> {
        file.outline().map(|(object, tables)| Self { tables, ..object.into() })
    }
}

impl From<Object<'static>> for Outline {
    fn from(object: Object<'static>) -> Self {
        let keys: Vec<_> =
            object.symbols.iter().filter(|symbol| !is_own(symbol)).map(|symbol| Key::new(&symbol.name)).collect();
        let has_gnu_sections = object.sections.iter().any(|section| section.name.starts_with(b".gnu."));
        let has_versions = keys.iter().any(|key| key.is_versioned);
        let superseded = if has_versions { find_superseded(&object.symbols) } else { HashMap::new() };
        Self { object, tables: Vec::new(), keys, has_gnu_sections, superseded }
    }
}

/// Finds each `f` that is defined in the same place as an `f@OLD`. Assemblers keep both names, but only one is meant.
fn find_superseded(symbols: &[object::Symbol]) -> HashMap<usize, usize> {
    let is_defined = |symbol: &object::Symbol| symbol.binding != Binding::Local && symbol.place != Place::Undefined;
    let defined = symbols.iter().enumerate().filter(|(_, symbol)| is_defined(symbol));
    let by_name: HashMap<&[u8], usize> = defined.clone().map(|(index, symbol)| (&*symbol.name, index)).collect();
    let mut superseded = HashMap::new();
    for (index, versioned) in defined {
        if let Some(at) = memchr::memchr(b'@', &versioned.name)
            && !versioned.name[at..].starts_with(b"@@")
            && let Some(&plain) = by_name.get(&versioned.name[..at])
            && (symbols[plain].place, symbols[plain].value) == (versioned.place, versioned.value)
        {
            superseded.insert(plain, index);
        }
    }
    superseded
}

/// Whether no other object can have a say in what the symbol means.
fn is_own(symbol: &object::Symbol) -> bool {
    symbol.binding == Binding::Local
        && match symbol.place {
            Place::Section(_) | Place::Absolute => true,
            Place::Undefined => symbol.name.is_empty(),
            Place::Common => false,
        }
}

/// A file whose relocations are still to be read and renumbered.
struct Unfinished {
    file: InputFile,
    sections: Range<usize>,
    tables: Vec<RelocationTable<'static>>,
    /// The link's number for each of its symbols.
    ids: Vec<SymbolId>,
}

pub(super) fn leak(bytes: Cow<'static, [u8]>) -> Name {
    match bytes {
        Cow::Borrowed(bytes) => bytes,
        Cow::Owned(bytes) => bytes.leak(),
    }
}

impl Resolver {
    pub fn new(wrapped: &[Name]) -> Self {
        let prefixed = |prefix: &[u8], name: Name| -> Name { [prefix, name].concat().leak() };
        let pairs = wrapped.iter().flat_map(|&it| [(it, prefixed(b"__wrap_", it)), (prefixed(b"__real_", it), it)]);
        Self { renames: pairs.collect(), ..Self::default() }
    }

    pub fn add(&mut self, link: &mut Link, file: InputFile, outline: Outline) -> Result<()> {
        let Outline { object, tables, keys, has_gnu_sections, superseded } = outline;
        let Object { flags, sections, symbols, groups, .. } = object;
        let has_code = sections.iter().any(|section| section.flags & SHF_EXECINSTR != 0 && section.size != 0);
        if has_code {
            let (first, first_flags) = *self.first_code.get_or_insert((file, flags));
            ensure!((flags ^ first_flags) & link.arch.abi_flags == 0, "it was compiled for another -mabi than {first}");
        }
        link.file_flags.push(FileFlags { flags, has_code });
        let file = FileId::push(&mut link.files, file);
        let first = link.sections.len() as u32;
        for section in sections {
            Self::add_section(link, file, first, section);
        }
        if has_gnu_sections {
            self.drop_repeated(&mut link.sections[first as usize..]);
            link.take_warnings(SectionId(first));
        }
        let first_group = link.groups.len();
        let stand_ins = self.add_groups(link, first, groups, &symbols);

        let (mut ids, mut keys) = (Vec::with_capacity(symbols.len()), keys.into_iter());
        for symbol in symbols {
            let key = if is_own(&symbol) { None } else { keys.next() };
            let definition = match symbol.place {
                Place::Undefined => Definition::Undefined,
                Place::Absolute => Definition::Absolute,
                Place::Common => Definition::Common,
                Place::Section(own) => {
                    let section = SectionId(first + own.0);
                    Definition::Section(stand_ins.iter().find(|pair| pair.0 == section).map_or(section, |pair| pair.1))
                }
            };
            let object::Symbol { name, value, size, kind, binding, visibility, machine_flags, is_unique, .. } = symbol;
            let plain = Symbol::new(leak(name), definition, binding);
            let mut symbol = Symbol { value, size, kind, visibility, machine_flags, file, ..plain };
            symbol.traits.set(Traits::UNIQUE, is_unique);
            symbol.traits.set(Traits::SUPERSEDED, superseded.contains_key(&ids.len()));
            ids.push(match (key, definition) {
                (None, Definition::Undefined) => NULL,
                (None, _) => SymbolId::push(&mut link.symbols.all, symbol),
                (_, Definition::Common) if symbol.name == b"__gnu_lto_slim" => {
                    bail!("it holds only gcc's intermediate code; compile it without -flto, or add -ffat-lto-objects")
                }
                (Some(key), _) => self.add_global(link, symbol, key),
            });
        }
        for (plain, versioned) in superseded {
            ids[plain] = ids[versioned];
        }
        link.groups[first_group..].iter_mut().for_each(|group| group.signature = ids[group.signature.index()]);
        self.unfinished.push(Unfinished {
            file: link.files[file],
            sections: first as usize..link.sections.len(),
            tables,
            ids,
        });
        Ok(())
    }

    /// Takes the properties of a file of code into account. Data that the linker wraps or makes has no say.
    pub fn merge_properties(&mut self, link: &Link, file: InputFile, object: &Object) -> Result<()> {
        let mut own = Properties::default();
        for section in &object.sections {
            if section.kind == SHT_NOTE && *section.name == *property::SECTION {
                own.read(&section.data, link.arch)?;
            }
        }
        for feature in link.arch.features.iter().filter(|feature| !own.has(feature)) {
            let message = || format!("{file}: it lacks the {} property", feature.name);
            match feature.policy(&link.options) {
                Policy::Allow => {}
                Policy::Warn => link.warn(message()),
                Policy::Refuse => self.faults.push(message()),
            }
        }
        match &mut self.properties {
            Some(all) => all.merge(own),
            None => self.properties = Some(own),
        }
        Ok(())
    }

    /// Gives the sections their relocations, once all objects are added.
    pub fn finish(&mut self, link: &mut Link) -> Result<()> {
        let stored: usize = self.unfinished.iter().flat_map(|it| &it.tables).map(RelocationTable::len).sum();
        let given: usize = link.sections.iter().map(|section| section.relocations.len()).sum();
        if !self.merged.is_empty() {
            link.symbols.globals.retain(|id| !self.merged.contains_key(id));
        }
        link.effort = if stored + given > LARGE_LINK_RELOCATIONS { Effort::Large } else { Effort::Small };

        let (mut rest, mut jobs, are_sorted) = (&mut link.sections[..], Vec::new(), link.arch.shorten.is_some());
        for mut unfinished in self.unfinished.drain(..).rev() {
            if !self.merged.is_empty() {
                unfinished.ids.iter_mut().for_each(|id| *id = self.merged.get(id).copied().unwrap_or(*id));
            }
            let own =
                rest.split_off_mut(unfinished.sections.start..).expect("files are in the order of their sections");
            jobs.push((&mut own[..unfinished.sections.len()], unfinished));
        }
        let outcomes = threads::map(jobs, link.effort, |(sections, Unfinished { file, tables, ids, .. })| {
            for table in tables {
                let InputSection { name, data, relocations, .. } = &mut sections[table.section.index()];
                table.read(name, data, relocations).with_context(|| file.to_string())?;
            }
            for InputSection { relocations, .. } in sections {
                relocations.iter_mut().for_each(|relocation| relocation.symbol = ids[relocation.symbol.index()]);
                if are_sorted {
                    relocations.sort_by_key(|relocation| relocation.offset);
                }
            }
            Ok(())
        });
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

    fn add_section(link: &mut Link, file: FileId, first: u32, section: object::Section<'static>) {
        let (name, is_final) = (leak(section.name), link.options.product != Product::Relocatable);
        let is_live = match name {
            b".note.GNU-stack" => {
                link.stack.are_present = true;
                if section.flags & SHF_EXECINSTR != 0 {
                    link.stack.first_to_ask.get_or_insert(file);
                }
                !is_final
            }
            // The output gets notes of its own.
            property::SECTION => false,
            b".note.gnu.build-id" => link.options.build_id == BuildId::None,
            // Without these, tools assume the usual extensions.
            _ if section.kind == SHT_RISCV_ATTRIBUTES || name == crate::object::fat::SECTION => false,
            _ if section.flags & SHF_ALLOC != 0 => true,
            _ if is_debug_section(name) => link.options.strip == Strip::Nothing,
            _ => !is_final || section.flags & SHF_EXCLUDE == 0,
        };
        let kind = if name == b".eh_frame" { SHT_PROGBITS } else { section.kind };
        link.sections.push(InputSection {
            entry_size: section.entry_size,
            size: section.size,
            data: leak(section.data),
            relocations: section.relocations,
            link: section.link.map(|own| SectionId(first + own.0)),
            is_live,
            ..InputSection::new(name, file, kind, section.flags, section.align.max(1))
        });
    }

    /// Drops the groups that an earlier file had. Returns, for their debug sections, the twins that were kept:
    /// the rest of the file's debug information may refer to them.
    fn add_groups(
        &mut self,
        link: &mut Link,
        first: u32,
        groups: Vec<Group>,
        symbols: &[object::Symbol<'static>],
    ) -> Vec<(SectionId, SectionId)> {
        let mut stand_ins = Vec::new();
        for mut group in groups {
            group.sections.iter_mut().for_each(|section| section.0 += first);
            let signature = match &symbols[group.signature.index()] {
                object::Symbol { kind: STT_SECTION, place: Place::Section(own), .. } => {
                    link.sections[SectionId(first + own.0)].name
                }
                symbol => leak(symbol.name.clone()),
            };
            let attempt = group.is_comdat.then(|| self.comdats.try_insert(signature, Some(link.groups.len())));
            let Some(Err(taken)) = attempt else {
                link.groups.push(group);
                continue;
            };
            let kept = taken.entry.get().map_or(&[][..], |index| &link.groups[index].sections);
            for &dropped in &group.sections {
                link.sections[dropped].is_live = false;
                let section = &link.sections[dropped];
                let twin = kept.iter().find(|&&it| !section.is_allocated() && link.sections[it].name == section.name);
                stand_ins.extend(twin.map(|&twin| (dropped, twin)));
            }
        }
        stand_ins
    }

    fn add_global(&mut self, link: &mut Link, mut new: Symbol, key: Key) -> SymbolId {
        let (mut name, mut hash) = (&new.name[..key.length as usize], key.hash);
        new.traits.set(Traits::VERSIONED, key.is_versioned);
        let is_reference = match new.definition {
            Definition::Section(section) => !link.sections[section].is_live,
            other => other == Definition::Undefined,
        };
        if is_reference && let Some(&wrapper) = self.renames.get(name) {
            (name, hash) = (wrapper, NameHash::of(wrapper));
        }
        let id = link.symbols.intern_hashed(name, hash);
        if link.options.records_mentions() {
            link.mentions.push(Mention { symbol: id, file: new.file, is_definition: !is_reference });
        }
        let old = &mut link.symbols[id];
        old.restrict(new.visibility);
        old.machine_flags |= new.machine_flags;
        old.traits |= Traits::USED | (new.traits & Traits::VERSIONED);
        if is_reference {
            old.traits.set(Traits::REQUIRED, old.is(Traits::REQUIRED) || new.binding != Binding::Weak);
            if old.definition == Definition::Undefined && old.kind == STT_NOTYPE {
                old.kind = new.kind;
            }
            return id;
        }
        self.define(link, id, new);
        if key.is_versioned
            && let Some(default) = DefaultVersion::of(new.name)
        {
            self.answer_to(link, default.explicit_name(), id);
        }
        id
    }

    /// Weighs a new definition against the one that a symbol has.
    #[inline]
    fn define(&mut self, link: &mut Link, id: SymbolId, new: Symbol) {
        if link.options.warns_of_commons {
            link.warn_of_common(&link.symbols[id], &new);
        }
        let old = &mut link.symbols[id];
        if strength(&new) > strength(old) {
            let traits = (old.traits - Traits::SUPERSEDED - Traits::PROTECTED_IN_LIBRARY) | new.traits;
            *old = Symbol { traits, visibility: old.visibility, machine_flags: old.machine_flags, ..new };
        } else if (old.definition, new.definition) == (Definition::Common, Definition::Common) {
            old.file = if new.size > old.size { new.file } else { old.file };
            old.size = old.size.max(new.size);
            old.value = old.value.max(new.value);
        } else if (old.definition, old.value) == (new.definition, new.value) {
            // `.symver f, f@@NEW` gives one definition both names.
            if DefaultVersion::of(new.name).is_some() {
                old.name = new.name;
            }
        } else if strength(&new) == Strength::Strong && !link.options.allows_duplicates {
            let name = text(new.name);
            let (first, second) = (link.files[old.file], link.files[new.file]);
            let is_bss = matches!(new.definition, Definition::Section(it) if link.sections[it].kind == SHT_NOBITS);
            let hint =
                if is_bss { "\n  a variable in a header needs 'extern', or else compile with -fcommon" } else { "" };
            self.faults.push(format!("multiple definition of '{name}'\n  in {first}\n  and in {second}{hint}"));
        }
    }

    /// Sends earlier and later uses of `name` to the symbol `id`, and weighs any definition that it has.
    fn answer_to(&mut self, link: &mut Link, name: Name, id: SymbolId) {
        if let Some(earlier) = link.symbols.find(name) {
            let reference = link.symbols[earlier];
            if earlier == id {
                return;
            }
            if reference.is_defined_here() {
                self.define(link, id, reference);
            }
            link.symbols[id].traits |= reference.traits & Traits::REQUIRED;
            link.symbols[earlier] = Symbol::new(b"", Definition::Undefined, Binding::Local);
            self.merged.insert(earlier, id);
        }
        link.symbols.alias(name, id);
    }
}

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

impl Link {
    /// Gives each common symbol a section of its own, which scripts know as `COMMON`.
    pub(super) fn allocate_commons(&mut self) {
        for symbol in self.symbols.all.iter_mut().filter(|symbol| symbol.definition == Definition::Common) {
            let (name, flags): (Name, _) = if symbol.kind == STT_TLS { (b".tcommon", SHF_TLS) } else { (b"COMMON", 0) };
            let section =
                InputSection::new(name, symbol.file, SHT_NOBITS, SHF_ALLOC | SHF_WRITE | flags, symbol.value.max(1));
            let id = SectionId::push(&mut self.sections, InputSection { size: symbol.size, ..section });
            (symbol.definition, symbol.value) = (Definition::Section(id), 0);
            symbol.kind = if symbol.kind == STT_TLS { STT_TLS } else { STT_OBJECT };
        }
    }
}
