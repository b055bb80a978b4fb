//! Symbols that scripts and the linker itself define. They are declared while loading and get values in layout.

use anyhow::Result;
use hashbrown::{HashMap, HashSet};

use crate::diag::text;
use crate::link::script::{Assignment, Command};
use crate::link::symbol::{Definition, Symbol, Symbols, Traits};
use crate::link::{Name, Program, Synthetic, fail_with, script};
use crate::object;
use crate::object::elf::names::*;
use crate::object::{Binding, Object, Place, Relocation, Section, SectionId, SymbolId, Visibility};

/// The variable by which the C library tells one module's exit handlers from another's.
pub const DSO_HANDLE: Name = b"__dso_handle";

#[derive(Default)]
pub struct Definitions {
    /// The symbols that the script's assignments set, each with the definition that it had from an object.
    pub scripted: HashMap<SymbolId, Option<Symbol>>,
    /// The symbols that only a `PROVIDE` sets.
    pub provided: HashSet<SymbolId>,
    pub anchors: Vec<(SymbolId, Anchor)>,
}

/// The place that a symbol such as `__start_hooks` marks.
#[derive(Clone, Copy)]
pub enum Anchor {
    Headers,
    SectionStart(Name),
    SectionEnd(Name),
}

/// Lets a script's symbols steer the search of the archives that come after it.
pub fn note_script_symbols(symbols: &mut Symbols, commands: &[Command]) {
    for (command, _) in script::walk(commands) {
        match command {
            Command::Assign(Assignment { is_provided: true, symbol, .. }) => {
                if let Some(name) = symbol
                    && name.contains(&b'@')
                {
                    symbols.mention(name, Traits::empty());
                }
            }
            Command::Assign(Assignment { symbol, value, .. }) => {
                for name in value.symbols() {
                    let need = if value.tests(name) { Traits::USED } else { Traits::USED | Traits::REQUIRED };
                    symbols.mention(name, need);
                }
                if let Some(name) = symbol {
                    symbols.mention(name, Traits::SCRIPTED);
                }
            }
            _ => {
                for name in command.operands().flat_map(|value| value.symbols()) {
                    symbols.mention(name, Traits::USED);
                }
            }
        }
    }
}

/// The symbols whose values the script uses, which garbage collection must keep.
pub fn script_operands(program: &Program) -> Vec<Name> {
    let is_provided = |name| program.symbols.find(name).is_some_and(|id| program.definitions.provided.contains(&id));
    let mut names = Vec::new();
    for (command, _) in script::walk(&program.script.commands) {
        match command {
            Command::Assign(Assignment { is_provided: true, symbol: Some(name), .. }) if !is_provided(name) => {}
            _ => names.extend(command.operands().flat_map(|value| value.symbols())),
        }
    }
    names
}

/// Defines what the script assigns, and what is used but left to the linker. May be repeated as inputs are added.
/// Returns an object to add if one is needed.
pub fn define_symbols(program: &mut Program) -> Option<Object<'static>> {
    // One provided symbol may make use of another, in either order.
    loop {
        let count = program.definitions.scripted.len();
        for (command, is_inside) in script::walk(&program.script.commands) {
            if let Command::Assign(assignment) = command {
                declare(program, assignment, is_inside);
            }
        }
        if program.definitions.scripted.len() == count {
            break;
        }
    }
    if program.options.is_partial() {
        return None;
    }
    for index in 0..program.symbols.globals.len() {
        let id = program.symbols.globals[index];
        if is_open(&program.symbols[id]) && program.symbols[id].name.starts_with(b"_") {
            define_reserved(program, id);
        }
    }
    let handle = program.symbols.find(DSO_HANDLE).filter(|&id| is_open(&program.symbols[id]))?;
    if program.options.is_library() {
        // The runtime has this one, with the code that runs the library's exit handlers when it is unloaded.
        program.symbols[handle].traits |= Traits::REQUIRED;
        program.symbols[handle].restrict(Visibility::Hidden);
        return None;
    }
    Some(dso_handle(program))
}

/// Whether something uses the symbol, and no input defines it.
fn is_open(symbol: &Symbol) -> bool {
    !symbol.is_defined_here() && symbol.is(Traits::USED | Traits::WANTED_BY_LIBRARY)
}

fn redefine(symbol: &mut Symbol, definition: Definition) {
    let Symbol { name, traits, visibility, .. } = *symbol;
    *symbol = Symbol { traits, visibility, ..Symbol::new(name, definition, Binding::Global) };
}

/// Makes the target of an assignment a computed symbol. `is_inside` tells whether it stands in an output section.
fn declare(program: &mut Program, assignment: &Assignment, is_inside: bool) {
    let Some(name) = assignment.symbol else { return };
    let Some(id) = program.symbols.find(name) else { return };
    let old = program.symbols[id];
    if !program.definitions.scripted.contains_key(&id) {
        if assignment.is_provided && (!is_open(&program.symbols[id]) || old.is(Traits::SCRIPTED)) {
            return;
        }
        if assignment.is_provided {
            program.definitions.provided.insert(id);
            for operand in assignment.value.symbols() {
                program.symbols.mention(operand, Traits::USED);
            }
        }
        program.definitions.scripted.insert(id, old.is_defined_here().then_some(old));
        let symbol = &mut program.symbols[id];
        redefine(symbol, Definition::Computed(None));
        // The assignment decides the version.
        symbol.name = name;
        symbol.traits -= Traits::SUPERSEDED;
        // Its own name in `a = DEFINED(a) ? a : 1` does not make it an address.
        symbol.traits |= Traits::FIXED;
    } else if assignment.is_provided && !program.definitions.provided.contains(&id) {
        return;
    }
    let original = |id| program.definitions.scripted.get(&id).and_then(Option::as_ref);
    let moves =
        |name| program.symbols.find(name).is_some_and(|id| original(id).unwrap_or(&program.symbols[id]).moves());
    let is_fixed = match assignment.value.as_absolute() {
        Some(operand) if is_inside => !operand.moves(&moves),
        _ => !is_inside && !assignment.value.moves(&moves),
    };
    // A plain alias is the same kind of thing as its target.
    let target = assignment.value.as_symbol().and_then(|name| program.symbols.find(name));
    let kind = target.map_or(STT_NOTYPE, |target| program.symbols[target].kind);
    let machine_flags = target.map_or(0, |target| program.symbols[target].machine_flags);
    let symbol = &mut program.symbols[id];
    symbol.kind = kind;
    symbol.machine_flags = machine_flags;
    symbol.traits.set(Traits::FIXED, is_fixed);
    if assignment.is_hidden {
        symbol.restrict(Visibility::Hidden);
    }
}

/// Defines the symbol if it is one of those that the linker itself supplies.
fn define_reserved(program: &mut Program, id: SymbolId) {
    let name = program.symbols[id].name;
    let synthetic = match name {
        b"_GLOBAL_OFFSET_TABLE_" => Some(program.arch.got_base),
        b"_DYNAMIC" if program.is_dynamic() => Some(Synthetic::Dynamic),
        _ => None,
    };
    if let Some(which) = synthetic {
        let symbol = &mut program.symbols[id];
        redefine(symbol, Definition::Section(program.synthetic.id(which)));
        symbol.restrict(Visibility::Hidden);
    } else if let Some(anchor) = anchor_named(program, name) {
        program.definitions.anchors.push((id, anchor));
        let visibility = match anchor {
            Anchor::Headers => Visibility::Hidden,
            _ => program.options.bounds_visibility.unwrap_or(Visibility::Protected),
        };
        let symbol = &mut program.symbols[id];
        redefine(symbol, Definition::Computed(None));
        symbol.restrict(visibility);
    }
}

fn anchor_named(program: &Program, name: Name) -> Option<Anchor> {
    let exists = |wanted: Name| program.live_sections().any(|(_, section)| section.name == wanted);
    if let Some(section) = name.strip_prefix(b"__start_") {
        exists(section).then_some(Anchor::SectionStart(section))
    } else if let Some(section) = name.strip_prefix(b"__stop_") {
        exists(section).then_some(Anchor::SectionEnd(section))
    } else {
        (name == b"__ehdr_start").then_some(Anchor::Headers)
    }
}

/// An executable's [`DSO_HANDLE`]. It points to itself, unless the executable is at a fixed address.
fn dso_handle(program: &Program) -> Object<'static> {
    let size = program.arch.word_size();
    let own_address = Relocation { offset: 0, kind: program.arch.dynamic.absolute, symbol: SymbolId(0), addend: 0 };
    let section = Section {
        name: b".data"[..].into(),
        kind: SHT_PROGBITS,
        flags: SHF_ALLOC | SHF_WRITE,
        align: size,
        size,
        data: vec![0; size as usize].into(),
        relocations: Vec::from_iter(program.options.is_position_independent().then_some(own_address)),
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
    Object { arch: program.arch.arch, flags: 0, sections: vec![section], symbols: vec![symbol], groups: Vec::new() }
}

pub fn check_required_symbols(program: &Program) -> Result<()> {
    let is_defined =
        |name| program.symbols.find(name).is_some_and(|id| program.symbols[id].definition != Definition::Undefined);
    let missing = program.options.required.iter().filter(|name| !is_defined(name));
    fail_with(missing.map(|name| format!("the required symbol '{}' is not defined", text(name))).collect())
}
