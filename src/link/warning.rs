//! Warnings about a link that succeeds: those that inputs carry in `.gnu.warning` sections, and those of `--warn-*`.

use hashbrown::HashMap;

use super::layout::Layout;
use super::section::InputSection;
use super::symbol::{Definition, Symbol, Traits};
use super::{Name, Program};
use crate::diag::text;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::{SectionId, SymbolId};

const SECTION: &[u8] = b".gnu.warning";

/// What an object says to the users of one of its symbols.
pub struct Notice {
    pub symbol: Name,
    pub message: Name,
}

/// The symbol that a section such as `.gnu.warning.gets` is about.
#[inline]
pub fn subject(section: Name) -> Option<Name> {
    section.strip_prefix(SECTION)?.strip_prefix(b".")
}

fn message_in(data: &[u8]) -> String {
    text(data.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// Takes the warnings out of the sections from `first` on. One that names no symbol is about its whole file.
pub fn take_warnings(program: &mut Program, first: SectionId, notices: &mut Vec<Notice>) {
    for index in first.index()..program.sections.len() {
        let InputSection { name, file, data, .. } = program.sections[index];
        match subject(name) {
            Some(symbol) => notices.push(Notice { symbol, message: data }),
            None if name == SECTION => program.warn(format!("{}: {}", program.files[file], message_in(data))),
            None => continue,
        }
        program.sections[index].is_live = false;
    }
}

/// What to say at the first use of each symbol.
fn messages_for_uses(program: &Program, notices: &[Notice]) -> HashMap<SymbolId, String> {
    let symbols = &program.symbols;
    let find_used = |name| symbols.find(name).filter(|&id| symbols[id].is(Traits::REQUIRED));
    let mut messages = HashMap::new();
    for notice in notices {
        if let Some(id) = find_used(notice.symbol) {
            messages.insert(id, message_in(notice.message));
        }
    }
    for library in &program.libraries {
        for notice in &library.notices {
            if let Some(id) = find_used(notice.symbol)
                && let Some(source) = symbols[id].library
                && program.libraries[source].soname == library.soname
            {
                messages.insert(id, message_in(notice.message));
            }
        }
    }
    if program.options.only_warns_of_undefined && !program.allows_undefined() {
        for &id in symbols.globals.iter().filter(|&&id| symbols[id].is_lacking()) {
            messages.insert(id, format!("undefined reference to '{}'", text(symbols[id].name)));
        }
    }
    messages
}

/// Shows each symbol's warning at its first use. Uses in code that was dropped do not count.
pub fn warn_of_uses(program: &Program, notices: &[Notice]) {
    let mut messages = messages_for_uses(program, notices);
    for (id, section) in program.live_sections().filter(|(_, section)| section.is_allocated()) {
        if messages.is_empty() {
            return;
        }
        for relocation in &section.relocations {
            if let Some(message) = messages.remove(&relocation.symbol) {
                let name = program.symbol_name(relocation.symbol);
                let place = program.describe_place(id, relocation.offset);
                program.warn(format!("{message}\n  '{name}' is used at {place}"));
            }
        }
    }
}

/// `--warn-common`
pub fn warn_of_common(program: &Program, old: &Symbol, new: &Symbol) {
    if !old.is_defined_here() {
        return;
    }
    let name = text(new.name);
    let first = program.files[old.file];
    let second = program.files[new.file];
    match (old.definition == Definition::Common, new.definition == Definition::Common) {
        (true, true) => program.warn(format!("'{name}' is a common symbol in both {first} and {second}")),
        (true, false) => program.warn(format!("'{name}' is a common symbol in {first}, and is defined in {second}")),
        (false, true) => program.warn(format!("'{name}' is a common symbol in {second}, and is defined in {first}")),
        (false, false) => {}
    }
}

/// Tells of memory that can be both written and executed.
pub fn warn_of_permissions(program: &Program, layout: &Layout) {
    if program.options.is_partial() {
        return;
    }
    match (program.options.has_executable_stack, program.stack.first_to_ask) {
        (Some(true), _) if program.options.warns_of_executable_stack == Some(true) => {
            program.warn("the stack is executable, because of -z execstack");
        }
        (None, Some(file)) if program.options.warns_of_executable_stack != Some(false) => {
            let file = program.files[file];
            program.warn(format!("{file} requires executable stack, as its .note.GNU-stack section says"));
        }
        _ => {}
    }
    let mut headers = layout.segments.iter().map(|segment| segment.header);
    let is_open = |flags| flags & PF_W != 0 && flags & PF_X != 0;
    if program.options.warns_of_writable_code
        && let Some(header) = headers.find(|it| it.kind == PT_LOAD && it.memory_size != 0 && is_open(it.flags))
    {
        program.warn(format!("the segment at {:#x} can be both written and executed", header.address));
    }
}
