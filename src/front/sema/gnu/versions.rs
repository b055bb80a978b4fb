//! The attribute `symver`. A versioned name, such as `get@V1`, is one more alias of its function or object.

use crate::diag::{self, Loc};
use crate::front::attributes::Marks;
use crate::front::names::Name;
use crate::front::sema::symbol::{Origin, State};
use crate::front::sema::{Parsed, Sema};
use crate::ir::{SymbolId, Visibility};

pub struct Version {
    symbol: SymbolId,
    name: Name,
    loc: Loc,
}

/// Takes a declaration's `list` of names.
pub fn note(sema: &mut Sema, symbol: SymbolId, list: Name, loc: Loc) -> Parsed<()> {
    let list = sema.pp.names.bytes(list).to_vec();
    for text in list.split(|&byte| byte == b',') {
        let parts: Vec<_> = text.split(|&byte| byte == b'@').collect();
        if !matches!(parts[..], [[_, ..], [_, ..]] | [[_, ..], [], [_, ..]]) {
            return sema.fail(loc, format!("'{}' is neither NAME@VERSION nor NAME@@VERSION", diag::text(text)));
        }
        let name = sema.pp.names.intern(text);
        match sema.symbols.versions.iter().find(|earlier| earlier.name == name) {
            Some(earlier) if earlier.symbol == symbol => {}
            Some(earlier) => return sema.clash(loc, format!("redefinition of {}", sema.quote(name)), earlier.loc),
            None => sema.symbols.versions.push(Version { symbol, name, loc }),
        }
    }
    Ok(())
}

/// At the end of the file, when it is known what is defined and how it is bound.
pub fn add_aliases(sema: &mut Sema) {
    for Version { symbol, name, loc } in std::mem::take(&mut sema.symbols.versions) {
        let entity = &sema.symbols[symbol];
        let visibility = entity.attributes.visibility.unwrap_or(sema.options.visibility);
        let is_defined = entity.is_here() || entity.state == State::Tentative;
        if !is_defined || entity.origin != Origin::External || visibility != Visibility::Default {
            let message = format!("to have a version, {} must be defined here and exported", sema.quote(entity.name));
            sema.error(loc, message);
            continue;
        }
        let target = entity.name;
        let marks = entity.attributes.marks & Marks::WEAK | Marks::USED;
        let is_thread_local = entity.is_thread_local;
        let alias = sema.new_entity(name, loc, entity.ty, Origin::External);
        let alias = sema.entity(alias);
        alias.is_thread_local = is_thread_local;
        alias.attributes.alias = Some(target);
        alias.attributes.marks = marks;
        alias.attributes.visibility = Some(Visibility::Default);
        // A common symbol has no place yet for an alias to name.
        sema.symbols[symbol].attributes.marks |= Marks::NOT_COMMON;
    }
}
