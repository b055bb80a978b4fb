//! The attribute and the pragma `optimize`, and the pragmas of the floating-point environment (C23 7.6.1, 7.6.2).

use crate::diag::{Loc, Warning};
use crate::front::attributes::Marks;
use crate::front::names::Name;
use crate::front::sema::Sema;
use crate::front::{Refusal, Settings};
use crate::ir::{Requests, SymbolId};

/// Changes `settings` by a list of options, and reports those that it cannot honour.
pub fn apply_options(sema: &mut Sema, mut settings: Settings, list: &str, loc: Loc) -> Settings {
    for option in options(list) {
        match settings.apply_option(option) {
            Ok(()) => {}
            Err(Refusal::Unknown) => sema.warn(Warning::Attributes, loc, format!("unknown option '{option}' ignored")),
            Err(Refusal::Unsupported) => {
                sema.error(loc, format!("tc does not support the option '{option}' for a single function"));
            }
        }
    }
    settings
}

/// Puts the settings of a function in force, for its body.
#[inline]
pub fn enter_settings_of(sema: &mut Sema, function: SymbolId) {
    let attributes = &mut sema.symbols[function].attributes;
    if attributes.optimize != Name::NONE {
        // They were checked where they were read.
        for option in options(&sema.pp.names.show(attributes.optimize)) {
            _ = sema.settings.apply_option(option);
        }
    }
    let head = &mut sema.body.head;
    head.requests = sema.settings.requests;
    head.entry_nops = attributes.entry_nops;
    // Programs ask for `O0` to keep stores that wipe a secret. A function that may return twice keeps its
    // variables in memory, is not inlined and makes no tail calls.
    if sema.settings.is_unoptimized && sema.options.is_optimizing && !attributes.marks.contains(Marks::ALWAYS_INLINE) {
        head.calls_returns_twice = true;
    }
}

/// `#pragma STDC FENV_ACCESS`. Once it is on in a function, it stays on for all of that.
pub fn access_float_environment(sema: &mut Sema, switch: &[u8], follows_function: bool) -> Option<()> {
    let is_on = match switch {
        b"ON" => true,
        b"OFF" | b"DEFAULT" => sema.options.settings.requests.contains(Requests::FLOAT_ENVIRONMENT),
        _ => return None,
    };

    if sema.function.name == Name::NONE || follows_function {
        sema.pragmas.settings.requests.set(Requests::FLOAT_ENVIRONMENT, is_on);
    } else if is_on {
        sema.body.head.requests |= Requests::FLOAT_ENVIRONMENT;
    }
    Some(())
}

fn options(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|option| !option.is_empty())
}
