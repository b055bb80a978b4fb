//! The attribute and the pragma `optimize`, and the pragmas of the floating-point environment (C23 7.6.1, 7.6.2).

use super::attribute::Marks;
use super::{Parsed, Parser};
use crate::diag::{self, Loc, Warning};
use crate::front::names::Name;
use crate::front::token::Kind;
use crate::front::{Refusal, Settings};
use crate::ir::{Requests, SymbolId};

impl Parser<'_, '_> {
    /// `string, ...` or `number, ...`. Gives the options in one list, after the `earlier` ones.
    pub(super) fn optimize_options(&mut self, earlier: Name) -> Parsed<Name> {
        let mut list = self.pp.names.show(earlier).into_owned();
        loop {
            let loc = self.token.loc;
            let options = match self.at(Kind::String) {
                true => diag::text(&self.narrow_string()?).into_owned(),
                false => self.integer_constant()?.to_string(),
            };
            self.apply_options(Settings::default(), &options, loc);
            list = format!("{list},{options}");
            if !self.eat(Kind::Comma) {
                return Ok(self.pp.names.intern(list.as_bytes()));
            }
        }
    }

    /// Changes `settings` by a list of options, and reports those that it cannot honour.
    pub(super) fn apply_options(&mut self, mut settings: Settings, list: &str, loc: Loc) -> Settings {
        for option in options(list) {
            match settings.apply_option(option) {
                Ok(()) => {}
                Err(Refusal::Unknown) => {
                    self.warn(Warning::Attributes, loc, format!("unknown option '{option}' ignored"))
                }
                Err(Refusal::Unsupported) => {
                    self.error(loc, format!("tc does not support the option '{option}' for a single function"));
                }
            }
        }
        settings
    }

    /// Puts the settings of a function in force, for its body.
    #[inline]
    pub(super) fn enter_settings_of(&mut self, function: SymbolId) {
        let attributes = &mut self.symbols[function].attributes;
        if attributes.optimize != Name::NONE {
            // They were checked where they were read.
            options(&self.pp.names.show(attributes.optimize)).for_each(|option| _ = self.settings.apply_option(option));
        }
        let head = &mut self.body.head;
        head.requests = self.settings.requests;
        head.entry_nops = attributes.entry_nops;
        // Programs ask for `O0` to keep stores that wipe a secret. A function that may return twice keeps its
        // variables in memory, is not inlined and makes no tail calls.
        if self.settings.is_unoptimized
            && self.options.is_optimizing
            && !attributes.marks.contains(Marks::ALWAYS_INLINE)
        {
            head.calls_returns_twice = true;
        }
    }

    /// `#pragma STDC FENV_ACCESS`. Once it is on in a function, it stays on for all of that.
    pub(super) fn access_float_environment(&mut self, switch: &[u8]) -> Option<()> {
        let is_on = match switch {
            b"ON" => true,
            b"OFF" | b"DEFAULT" => self.options.settings.requests.contains(Requests::FLOAT_ENVIRONMENT),
            _ => return None,
        };
        // A pragma that follows a function is read as the closing brace is passed.
        let follows_function = self.open_braces == 1 && self.previous.kind == Kind::RightBrace;
        if self.function.name == Name::NONE || follows_function {
            self.pragmas.settings.requests.set(Requests::FLOAT_ENVIRONMENT, is_on);
        } else if is_on {
            self.body.head.requests |= Requests::FLOAT_ENVIRONMENT;
        }
        Some(())
    }

    /// Whether floating-point operations on constants can be done now, and not by the program.
    #[inline]
    pub(super) fn folds_floats(&self) -> bool {
        let is_deferred = self.body.head.requests.contains(Requests::FLOAT_ENVIRONMENT);
        !is_deferred || self.is_constant_needed()
    }
}

fn options(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|option| !option.is_empty())
}
