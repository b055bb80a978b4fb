//! Warnings about a link that succeeds: those that inputs carry in `.gnu.warning` sections, and those of `--warn-*`.

use hashbrown::HashMap;

use super::section::InputSection;
use super::symbol::{Definition, Symbol, Traits};
use super::{Link, Name, Product};
use crate::diag::text;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::{SectionId, SymbolId};

const SECTION: &[u8] = b".gnu.warning";

/// What an object says to the users of one of its symbols.
pub struct Notice {
    symbol: Name,
    message: Name,
}

/// The symbol that a section such as `.gnu.warning.gets` is about.
#[inline]
pub fn subject(section: Name) -> Option<Name> {
    section.strip_prefix(SECTION)?.strip_prefix(b".")
}

fn message_in(data: &[u8]) -> String {
    text(data.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

impl Link {
    /// Takes the warnings out of the sections from `first` on. One that names no symbol is about its whole file.
    pub(super) fn take_warnings(&mut self, first: SectionId) {
        if self.options.product == Product::Relocatable {
            return;
        }
        for index in first.index()..self.sections.len() {
            let InputSection { name, file, data, .. } = self.sections[index];
            match subject(name) {
                Some(symbol) => self.notices.push(Notice { symbol, message: data }),
                None if name == SECTION => self.warn(format!("{}: {}", self.files[file], message_in(data))),
                None => continue,
            }
            self.sections[index].is_live = false;
        }
    }

    /// Shows each symbol's warning at its first use. Uses in code that was dropped do not count.
    pub(super) fn warn_of_uses(&self) {
        let mut messages = HashMap::<SymbolId, String>::new();
        let find_used = |name| self.symbols.find(name).filter(|&id| self.symbols[id].is(Traits::REQUIRED));
        for notice in &self.notices {
            messages.extend(find_used(notice.symbol).map(|id| (id, message_in(notice.message))));
        }
        for library in &self.libraries {
            let is_from_here =
                |&id: &SymbolId| self.symbols[id].library.is_some_and(|it| self.libraries[it].soname == library.soname);
            for &(name, message) in &library.warnings {
                messages.extend(find_used(name).filter(is_from_here).map(|id| (id, message_in(message))));
            }
        }
        if self.options.only_warns_of_undefined && !self.allows_undefined() {
            for &id in &self.symbols.globals {
                let symbol = &self.symbols[id];
                if symbol.definition == Definition::Undefined && symbol.is(Traits::REQUIRED) {
                    messages.insert(id, format!("undefined reference to '{}'", text(symbol.name)));
                }
            }
        }
        for (id, section) in self.live_sections().filter(|(_, section)| section.is_allocated()) {
            if messages.is_empty() {
                return;
            }
            for relocation in &section.relocations {
                if let Some(message) = messages.remove(&relocation.symbol) {
                    let name = self.symbol_name(relocation.symbol);
                    self.warn(format!(
                        "{message}\n  '{name}' is used at {}",
                        self.describe_place(id, relocation.offset)
                    ));
                }
            }
        }
    }

    /// `--warn-common`
    pub(super) fn warn_of_common(&self, old: &Symbol, new: &Symbol) {
        if !old.is_defined_here() {
            return;
        }
        let name = text(new.name);
        let (first, second) = (self.files[old.file], self.files[new.file]);
        match (old.definition == Definition::Common, new.definition == Definition::Common) {
            (true, true) => self.warn(format!("'{name}' is a common symbol in both {first} and {second}")),
            (true, false) => self.warn(format!("'{name}' is a common symbol in {first}, and is defined in {second}")),
            (false, true) => self.warn(format!("'{name}' is a common symbol in {second}, and is defined in {first}")),
            (false, false) => {}
        }
    }

    /// Tells of memory that can be both written and executed.
    pub(super) fn warn_of_permissions(&self) {
        if self.options.product == Product::Relocatable {
            return;
        }
        match (self.options.has_executable_stack, self.stack.first_to_ask) {
            (Some(true), _) if self.options.warns_of_executable_stack == Some(true) => {
                self.warn("the stack is executable, because of -z execstack");
            }
            (None, Some(file)) if self.options.warns_of_executable_stack != Some(false) => {
                let file = self.files[file];
                self.warn(format!("{file} requires executable stack, as its .note.GNU-stack section says"));
            }
            _ => {}
        }
        let mut headers = self.layout.segments.iter().map(|segment| segment.header);
        let is_open = |flags| flags & PF_W != 0 && flags & PF_X != 0;
        if self.options.warns_of_writable_code
            && let Some(header) = headers.find(|it| it.kind == PT_LOAD && it.memory_size != 0 && is_open(it.flags))
        {
            self.warn(format!("the segment at {:#x} can be both written and executed", header.address));
        }
    }
}
