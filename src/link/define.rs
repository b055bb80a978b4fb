//! Symbols that scripts and the linker itself define. They are declared while loading and get values in layout.

use anyhow::Result;
use hashbrown::{HashMap, HashSet};

use super::script::{Assignment, Command};
use super::section::FileId;
use super::symbol::{Definition, Symbol, Traits};
use super::{Link, Name, Product, Synthetic, fail_with};
use crate::diag::text;
use crate::object::elf::names::*;
use crate::object::{self, Binding, Object, Place, Relocation, Section, SectionId, SymbolId, Visibility};

/// The variable by which the C library tells one module's exit handlers from another's.
pub const DSO_HANDLE: Name = b"__dso_handle";

#[derive(Default)]
pub struct Definitions {
    /// The symbols that the script's assignments set, each with the definition that it had from an object.
    pub scripted: HashMap<SymbolId, Option<Symbol>>,
    /// Those that only a `PROVIDE` sets.
    pub provided: HashSet<SymbolId>,
    pub anchors: Vec<(SymbolId, Anchor)>,
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Headers,
    SectionStart(Name),
    SectionEnd(Name),
}

/// Calls `visit` with each command, inside and outside output sections, and with whether it is inside one.
fn walk<'c>(commands: &'c [Command], visit: &mut impl FnMut(&'c Command, bool)) {
    for command in commands {
        visit(command, false);
        if let Command::Output(rule) = command {
            rule.body.iter().for_each(|command| visit(command, true));
        }
    }
}

impl Link {
    /// Lets a script's symbols steer the search of the archives that come after it.
    pub(super) fn note_script_symbols(&mut self, commands: &[Command]) {
        walk(commands, &mut |command, _| match command {
            Command::Assign(Assignment { is_provided: true, symbol: Some(name), .. }) if name.contains(&b'@') => {
                self.symbols.mention(name, Traits::empty());
            }
            Command::Assign(Assignment { is_provided: true, .. }) => {}
            Command::Assign(Assignment { symbol, value, .. }) => {
                let need = |name| if value.tests(name) { Traits::USED } else { Traits::USED | Traits::REQUIRED };
                value.for_each_symbol(&mut |name| _ = self.symbols.mention(name, need(name)));
                symbol.inspect(|name| _ = self.symbols.mention(name, Traits::SCRIPTED));
            }
            _ => {
                for value in command.operands() {
                    value.for_each_symbol(&mut |name| _ = self.symbols.mention(name, Traits::USED));
                }
            }
        });
    }

    /// The symbols whose values the script uses, which garbage collection must keep.
    pub(super) fn script_operands(&self) -> Vec<Name> {
        let mut names = Vec::new();
        let is_provided = |name| self.symbols.find(name).is_some_and(|id| self.definitions.provided.contains(&id));
        walk(&self.script.commands, &mut |command, _| match command {
            Command::Assign(Assignment { is_provided: true, symbol: Some(name), .. }) if !is_provided(name) => {}
            _ => command.operands().for_each(|value| value.for_each_symbol(&mut |name| names.push(name))),
        });
        names
    }

    /// Defines what the script assigns, and what is used but left to the linker. May be repeated as inputs are added.
    /// Returns an object to add if one is needed.
    pub(super) fn define_symbols(&mut self) -> Option<Object<'static>> {
        // One provided symbol may make use of another, in either order.
        loop {
            let count = self.definitions.scripted.len();
            walk(&self.script.commands, &mut |command, is_inside| {
                if let Command::Assign(assignment) = command {
                    self.declare(assignment, is_inside);
                }
            });
            if self.definitions.scripted.len() == count {
                break;
            }
        }
        if self.options.product == Product::Relocatable {
            return None;
        }
        for index in 0..self.symbols.globals.len() {
            let id = self.symbols.globals[index];
            if self.is_open(id) && self.symbols[id].name.starts_with(b"_") {
                self.define_reserved(id);
            }
        }
        let handle = self.symbols.find(DSO_HANDLE).filter(|&id| self.is_open(id))?;
        if self.options.product == Product::SharedLibrary {
            // The runtime has this one, with the code that runs the library's exit handlers when it is unloaded.
            self.symbols[handle].traits |= Traits::REQUIRED;
            self.symbols[handle].restrict(Visibility::Hidden);
            return None;
        }
        Some(self.dso_handle())
    }

    fn is_open(&self, id: SymbolId) -> bool {
        !self.symbols[id].is_defined_here() && self.symbols[id].is(Traits::USED | Traits::WANTED_BY_LIBRARY)
    }

    fn redefine(&mut self, id: SymbolId, definition: Definition) -> &mut Symbol {
        let Symbol { name, traits, visibility, .. } = self.symbols[id];
        self.symbols[id] = Symbol { traits, visibility, ..Symbol::new(name, definition, Binding::Global) };
        &mut self.symbols[id]
    }

    fn declare(&mut self, assignment: &Assignment, is_inside: bool) {
        let Some(name) = assignment.symbol else { return };
        let Some(id) = self.symbols.find(name) else { return };
        let old = self.symbols[id];
        if !self.definitions.scripted.contains_key(&id) {
            if assignment.is_provided && (!self.is_open(id) || old.is(Traits::SCRIPTED)) {
                return;
            }
            if assignment.is_provided {
                self.definitions.provided.insert(id);
                assignment.value.for_each_symbol(&mut |name| _ = self.symbols.mention(name, Traits::USED));
            }
            self.definitions.scripted.insert(id, old.is_defined_here().then_some(old));
            let symbol = self.redefine(id, Definition::Computed(None));
            symbol.file = FileId::INTERNAL;
            // The assignment decides the version.
            symbol.name = name;
            symbol.traits -= Traits::SUPERSEDED;
            // Its own name in `a = DEFINED(a) ? a : 1` does not make it an address.
            symbol.traits |= Traits::FIXED;
        } else if assignment.is_provided && !self.definitions.provided.contains(&id) {
            return;
        }
        let original = |id| self.definitions.scripted.get(&id).and_then(Option::as_ref);
        let moves = |name| self.symbols.find(name).is_some_and(|id| original(id).unwrap_or(&self.symbols[id]).moves());
        let is_fixed = match assignment.value.as_absolute() {
            Some(operand) if is_inside => !operand.moves(&moves),
            _ => !is_inside && !assignment.value.moves(&moves),
        };
        // A plain alias is the same kind of thing as its target.
        let target = assignment.value.as_symbol().and_then(|name| self.symbols.find(name));
        let kind = target.map_or(STT_NOTYPE, |target| self.symbols[target].kind);
        let machine_flags = target.map_or(0, |target| self.symbols[target].machine_flags);
        let symbol = &mut self.symbols[id];
        symbol.kind = kind;
        symbol.machine_flags = machine_flags;
        symbol.traits.set(Traits::FIXED, is_fixed);
        if assignment.is_hidden {
            symbol.restrict(Visibility::Hidden);
        }
    }

    fn define_reserved(&mut self, id: SymbolId) {
        let name = self.symbols[id].name;
        let section = |prefix: &[u8]| {
            name.strip_prefix(prefix)
                .filter(|&it| self.sections.iter().any(|section| section.name == it && section.is_live))
        };
        let synthetic = |which| Definition::Section(self.synthetic.id(which));
        let (definition, anchor, visibility) = match name {
            b"_GLOBAL_OFFSET_TABLE_" => (synthetic(self.arch.got_base), None, Visibility::Hidden),
            b"_DYNAMIC" if self.is_dynamic() => (synthetic(Synthetic::Dynamic), None, Visibility::Hidden),
            b"__ehdr_start" => (Definition::Computed(None), Some(Anchor::Headers), Visibility::Hidden),
            _ => {
                let anchor =
                    section(b"__start_").map(Anchor::SectionStart).or(section(b"__stop_").map(Anchor::SectionEnd));
                if anchor.is_none() {
                    return;
                }
                (Definition::Computed(None), anchor, Visibility::Protected)
            }
        };
        self.definitions.anchors.extend(anchor.map(|anchor| (id, anchor)));
        self.redefine(id, definition).restrict(visibility);
    }

    /// An executable's [`DSO_HANDLE`]. It points to itself, unless the executable is at a fixed address.
    fn dso_handle(&self) -> Object<'static> {
        let size = self.arch.word_size();
        let own_address = Relocation { offset: 0, kind: self.arch.dynamic.absolute, symbol: SymbolId(0), addend: 0 };
        let section = Section {
            name: b".data"[..].into(),
            kind: SHT_PROGBITS,
            flags: SHF_ALLOC | SHF_WRITE,
            align: size,
            size,
            data: vec![0; size as usize].into(),
            relocations: Vec::from_iter(self.options.is_position_independent().then_some(own_address)),
            ..Section::default()
        };
        let symbol = object::Symbol {
            name: DSO_HANDLE.into(),
            place: Place::Section(SectionId(0)),
            size,
            kind: STT_OBJECT,
            binding: Binding::Weak,
            visibility: Visibility::Hidden,
            ..object::Symbol::default()
        };
        Object { arch: self.arch.arch, flags: 0, sections: vec![section], symbols: vec![symbol], groups: Vec::new() }
    }

    pub(super) fn check_required_symbols(&self) -> Result<()> {
        let is_defined =
            |name| self.symbols.find(name).is_some_and(|id| self.symbols[id].definition != Definition::Undefined);
        let missing = self.options.required.iter().filter(|name| !is_defined(name));
        fail_with(missing.map(|name| format!("the required symbol '{}' is not defined", text(name))).collect())
    }

    pub(super) fn entry_symbol(&self) -> Option<SymbolId> {
        let find = |name| self.symbols.find(name).filter(|&id| self.symbols[id].is_defined_here());
        match self.options.entry.or(self.script.entry) {
            Some(name) => find(name),
            None => find(b"start").or_else(|| find(b"_start")),
        }
    }

    pub fn address_named(&self, name: &[u8]) -> Option<u64> {
        self.symbols.find(name).map(|id| &self.symbols[id]).filter(|it| it.is_defined_here()).map(|it| it.address)
    }

    /// The entry point, or else a fallback and the name that was not found.
    pub fn entry(&self) -> Result<u64, (u64, Name)> {
        if let Some(id) = self.entry_symbol() {
            return Ok(self.symbols[id].address);
        }
        let name = self.options.entry.or(self.script.entry);
        if let Some(address) = name.and_then(super::script::number) {
            return Ok(address);
        }
        let code = self.layout.find(b".text").map_or(0, |text| self.layout.outputs[text].address);
        match name {
            _ if self.options.product == Product::SharedLibrary => Ok(0),
            Some(name) => Err((code, name)),
            None => Ok(code),
        }
    }
}
