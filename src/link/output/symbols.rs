//! The link's symbols as the output's tables show them: `.symtab` and `.dynsym`.

use std::borrow::Cow;

use crate::id::Id;
use crate::link::layout::Layout;
use crate::link::scan::dynamic::{Dynamic, DynamicSymbol};
use crate::link::symbol::{Definition, Symbol, Traits};
use crate::link::{Options, Program, StripLocals};
use crate::object;
use crate::object::elf::names::*;
use crate::object::elf::{Record, SymbolRecord};
use crate::object::{Binding, Place, SectionId, SymbolId, Visibility};

/// The section of the result is an index into [`Layout::order`].
pub fn output_symbol(program: &Program, layout: &Layout, symbol: &Symbol) -> object::Symbol<'static> {
    let mut shown = object::Symbol {
        name: Cow::Borrowed(symbol.name),
        place: Place::Absolute,
        value: program.defined_address(symbol),
        size: symbol.size,
        kind: symbol.kind,
        binding: symbol.binding,
        visibility: symbol.visibility,
        is_unique: symbol.is(Traits::UNIQUE),
        machine_flags: symbol.machine_flags,
    };
    if !symbol.is_defined_here() {
        shown.place = Place::Undefined;
        shown.value = if symbol.is(Traits::CANONICAL_PLT) { symbol.address } else { 0 };
        shown.size = 0;
        // A program that was allowed an undefined symbol must start without it, as it does when GNU ld makes that null.
        let is_forgiven =
            symbol.definition != Definition::Shared && program.has_loader() && !program.options.is_library();
        shown.binding = if symbol.is(Traits::REQUIRED) && !is_forgiven { Binding::Global } else { Binding::Weak };
        shown.is_unique = false;
        if symbol.kind == STT_GNU_IFUNC {
            shown.kind = STT_FUNC;
        }
    } else if symbol.definition == Definition::Common {
        shown.place = Place::Common;
        shown.value = symbol.value;
    } else if let Some(output) = program.output_of(symbol)
        && let Some(position) = layout.position_near(output)
    {
        shown.place = Place::Section(SectionId::new(position));
        if symbol.kind == STT_TLS && !program.options.is_partial() {
            shown.value = shown.value.wrapping_sub(layout.tls.block);
        }
    }
    shown
}

/// The local symbols, then the global ones that the link has made local, and then the rest.
pub fn symbol_table(program: &Program, layout: &Layout) -> impl Iterator<Item = (SymbolId, object::Symbol<'static>)> {
    let options = &program.options;
    let all = (0..).map(SymbolId).zip(&program.symbols.all);
    let globals = program.symbols.globals.iter().map(|&id| (id, &program.symbols[id]));

    let locals = all.filter(|(_, symbol)| symbol.binding == Binding::Local && is_listed_local(options, symbol));
    let localized = globals.clone().filter(|(_, symbol)| is_localized(symbol) && !is_dropped_label(options, symbol));
    let visible = globals.filter(|(_, symbol)| {
        let is_used = symbol.is(Traits::IMPORTED | Traits::IN_EMITTED_RELOCATION);
        !is_localized(symbol) && (symbol.is_defined_here() || is_used)
    });

    let as_local =
        |(id, symbol)| (id, object::Symbol { binding: Binding::Local, ..output_symbol(program, layout, symbol) });
    let as_it_is = |(id, symbol)| (id, output_symbol(program, layout, symbol));
    let is_retained = |(id, _): &(SymbolId, _)| {
        let symbol = &program.symbols[*id];
        let is_needed = !symbol.is_defined_here() || symbol.is(Traits::IN_EMITTED_RELOCATION);
        options.retained_symbols.as_ref().is_none_or(|names| is_needed || names.contains(symbol.name))
    };
    locals.chain(localized).map(as_local).chain(visible.map(as_it_is)).filter(is_retained)
}

/// Whether a global symbol's visibility, or a version script, keeps it within the output.
fn is_localized(symbol: &Symbol) -> bool {
    let is_unexported = symbol.version == VERSION_LOCAL && symbol.library.is_none();
    symbol.is_defined_here() && (symbol.is_hidden() || is_unexported)
}

fn is_listed_local(options: &Options, symbol: &Symbol) -> bool {
    let is_wanted = options.strip_locals != StripLocals::All || symbol.is(Traits::IN_EMITTED_RELOCATION);
    let is_named = !symbol.name.is_empty() && symbol.kind != STT_SECTION;
    is_wanted && is_named && symbol.is_defined_here() && !is_dropped_label(options, symbol)
}

fn is_dropped_label(options: &Options, symbol: &Symbol) -> bool {
    symbol.name.starts_with(b".L")
        && options.strip_locals != StripLocals::Nothing
        && !symbol.is(Traits::IN_EMITTED_RELOCATION)
}

pub fn dynamic_symbol_table(program: &Program, layout: &Layout, dynamic: &Dynamic) -> Vec<u8> {
    let class = program.arch.machine().class;
    let mut out = vec![0; SymbolRecord::size(class)];
    for &DynamicSymbol { id, name } in &dynamic.symbols {
        let symbol = &program.symbols[id];
        let mut shown = output_symbol(program, layout, symbol);
        if symbol.is(Traits::CANONICAL_PLT) {
            shown.kind = STT_FUNC;
            shown.value = symbol.address;
        }
        match &mut shown.place {
            // The loader only asks whether there is a section, so a large number may be cut short.
            Place::Section(position) => position.0 = (position.0 + 1).min(SHN_LORESERVE - 1),
            Place::Undefined => shown.visibility = Visibility::Default,
            _ => {}
        }
        SymbolRecord { name, ..SymbolRecord::from(&shown) }.encode(class, &mut out);
    }
    out
}
