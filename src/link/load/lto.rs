//! Link-time optimisation: puts one newly compiled object in place of those that carry IR.
//!
//! The link is first resolved with their machine code, so archives, weak symbols and errors go exactly as they would
//! without `-flto`. That machine code stays wherever the new object could not do the same.

use hashbrown::HashSet;

use super::Loader;
use super::objects::leak;
use crate::id::Id;
use crate::link::resolve::possible_exports;
use crate::link::script::{self, Command, FilePattern, Glob};
use crate::link::section::{FileId, InputFile};
use crate::link::symbol::{Definition, Symbol, Traits};
use crate::link::{Name, Program};
use crate::object::ir::{Ir, Member, Optimizer, Request};
use crate::object::{Binding, Object, Place, SectionId, SymbolId};

/// What messages and maps call a new object.
const NAME: Name = b"<the code from -flto>";

/// An object that carries IR.
pub struct Carrier {
    file: FileId,
    ir: Ir,
    /// Its global definitions, apart from the helpers that the code generator puts in groups.
    definitions: Vec<(Name, Binding)>,
    references: Vec<Name>,
}

impl Carrier {
    /// For an object that is about to be added.
    pub fn new(program: &Program, object: &Object<'static>) -> Option<Self> {
        if program.options.optimizer.is_none() || program.options.is_partial() {
            return None;
        }
        let ir = object.ir()?;
        let is_in_group = |section: SectionId| object.groups.iter().any(|group| group.sections.contains(&section));
        let mut definitions = Vec::new();
        let mut references = Vec::new();
        for symbol in object.symbols.iter().filter(|symbol| symbol.binding != Binding::Local) {
            if matches!(symbol.place, Place::Section(section) if !is_in_group(section)) {
                definitions.push((leak(symbol.name.clone()), symbol.binding));
            } else if symbol.place == Place::Undefined {
                references.push(leak(symbol.name.clone()));
            }
        }
        Some(Self { file: FileId::new(program.files.len()), ir, definitions, references })
    }

    /// The symbol with this name, if the definition that has won is this object's.
    fn winner(&self, program: &Program, name: Name) -> Option<SymbolId> {
        let id = program.symbols.find(name)?;
        let symbol = &program.symbols[id];
        (matches!(symbol.definition, Definition::Section(_)) && symbol.file == self.file).then_some(id)
    }

    /// Whether the link asks nothing of it that depends on its being an object of its own.
    fn can_be_replaced(&self, program: &Program, script: &Singled) -> bool {
        let is_ordinary = |&(name, binding): &(Name, Binding)| {
            let is_scripted =
                program.symbols.find(name).is_some_and(|id| program.definitions.scripted.contains_key(&id));
            let is_wrapped = program.options.wrapped.contains(&name);
            let is_placed = script.symbols.contains(name);
            !is_scripted
                && !is_placed
                && !is_wrapped
                && (binding == Binding::Weak || self.winner(program, name).is_some())
        };
        // A configure script that probes for a function must get its error, even if the call could be optimised away.
        let is_lacking = |name: &Name| program.symbols.find(name).is_some_and(|id| program.symbols[id].is_lacking());
        if !program.allows_undefined() && self.references.iter().any(is_lacking) {
            return false;
        }
        let file = program.files[self.file];
        self.definitions.iter().all(is_ordinary) && !script.files.iter().any(|pattern| pattern.excludes(file))
    }

    fn member<'a>(&'a self, program: &Program) -> Member<'a> {
        let names = self.definitions.iter().map(|&(name, _)| name);
        Member { ir: &self.ir, overridden: names.filter(|name| self.winner(program, name).is_none()).collect() }
    }
}

impl Loader<'_> {
    /// Returns whether it has added any object.
    pub(super) fn optimize_program(&mut self) -> anyhow::Result<bool> {
        let mut carriers = std::mem::take(&mut self.carriers);
        let program = &*self.program;
        let Some(optimizer) = program.options.optimizer.filter(|_| !carriers.is_empty()) else { return Ok(false) };
        // Such a program starts at whatever function comes first.
        if !program.options.is_library() && program.entry_symbol().is_none() {
            return Ok(false);
        }
        let script = Singled::new(program);
        carriers.retain(|carrier| carrier.can_be_replaced(program, &script));

        let mut has_added = false;
        while let Some(first) = carriers.first() {
            let settings = first.ir.settings.clone();
            let group: Vec<_> = carriers.extract_if(.., |carrier| carrier.ir.settings == settings).collect();
            has_added |= self.replace(&group, optimizer)?;
        }
        Ok(has_added)
    }

    /// Returns whether the group has been replaced.
    fn replace(&mut self, group: &[Carrier], optimizer: Optimizer) -> anyhow::Result<bool> {
        let files: HashSet<_> = group.iter().map(|carrier| carrier.file).collect();
        let used = self.symbols_used_outside(&files);
        let program = &mut *self.program;
        let mut winners = Vec::new();
        for carrier in group {
            let ids = carrier.definitions.iter().filter_map(|&(name, _)| carrier.winner(program, name));
            winners.extend(ids.map(|id| (id, carrier.file)));
        }
        let is_needed = |&id: &SymbolId| used.contains(&id) || is_toolchain_name(program.symbols[id].name);
        let request = Request {
            members: group.iter().map(|carrier| carrier.member(program)).collect(),
            needed: winners.iter().map(|&(id, _)| id).filter(is_needed).map(|id| program.symbols[id].name).collect(),
            is_library: program.options.is_library(),
        };
        let object = match optimizer(&request) {
            Ok(object) => object,
            Err(error) => {
                program.warn(format!("the objects from -flto are linked as they are: {error:#}"));
                return Ok(false);
            }
        };

        program.is_optimized = true;
        self.objects.withdraw(program, &files);
        for &(id, _) in &winners {
            let Symbol { name, traits, visibility, .. } = program.symbols[id];
            let traits = if used.contains(&id) { traits } else { Traits::empty() };
            program.symbols[id] =
                Symbol { traits, visibility, ..Symbol::new(name, Definition::Undefined, Binding::Global) };
        }
        let first_section = program.sections.len();
        self.objects.add(program, InputFile { name: NAME, archive: None }, object.into())?;

        // The new code goes where the first object's was, and `--exclude-libs` still asks where a symbol came from.
        let first_file = group[0].file;
        program.files[first_file].name = NAME;
        for section in &mut program.sections[first_section..] {
            section.file = first_file;
        }
        for (id, file) in winners {
            program.symbols[id].file = file;
        }
        Ok(true)
    }

    /// The symbols that other objects, shared libraries, the script or a flag may refer to.
    fn symbols_used_outside(&self, files: &HashSet<FileId>) -> HashSet<SymbolId> {
        let program = &*self.program;
        let mut used: HashSet<_> = self.objects.symbols_of_others(files).collect();
        used.extend(&program.symbols.mentioned);
        used.extend(possible_exports(program));
        used.extend(program.entry_symbol());
        let named = program.options.initializer.iter().chain(&program.options.finalizer);
        used.extend(named.filter_map(|name| program.symbols.find(name)));
        used
    }
}

/// Whether the linker itself, or code that is yet to be generated, may look for a symbol of this name.
fn is_toolchain_name(name: Name) -> bool {
    matches!(name, [b'_', b'_' | b'A'..=b'Z', ..] | b"_init" | b"_fini" | b"_start" | b"_mcount")
}

/// What the script singles out.
#[derive(Default)]
struct Singled<'a> {
    files: Vec<&'a FilePattern>,
    /// By the names that `-ffunction-sections` and `-fdata-sections` give their sections, as in `*(.text.reset)`.
    symbols: HashSet<Name>,
}

impl<'a> Singled<'a> {
    fn new(program: &'a Program) -> Self {
        let mut this = Self::default();
        for (command, _) in script::walk(&program.script.commands) {
            let Command::Inputs(rule) = command else { continue };
            this.files.push(&rule.file);
            this.files.extend(&rule.excluded);
            for section in &rule.sections {
                this.files.extend(&section.excluded);
                if let Glob::Exact(name) = section.name
                    && !program.script.is_builtin
                {
                    this.symbols.extend(name.splitn(3, |&byte| byte == b'.').nth(2));
                }
            }
        }
        this.files.retain(|pattern| !matches!(pattern, FilePattern { archive: None, name: Glob::Prefix([]) }));
        this
    }
}
