//! `#pragma` and `_Pragma` (C17 6.10.6, 6.10.9). Those that are not the preprocessor's go on to the parser.

use super::Preprocessor;
use crate::diag::{self, Loc, Reported, Warning};
use crate::front::token::{Flags, Kind, Token};
use crate::target::Features;

/// Splits a pragma's text into its words and the contents of its strings.
pub fn pragma_words(text: &[u8]) -> Vec<&[u8]> {
    text.split(|byte| b" \t(),=\"".contains(byte)).filter(|word| !word.is_empty()).collect()
}

/// The contents of the strings in a pragma's text.
pub fn pragma_strings(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'"').skip(1).step_by(2)
}

impl Preprocessor<'_> {
    /// `_Pragma ( string-literal )`
    pub(super) fn pragma_operator(&mut self, loc: Loc) -> Result<(), Reported> {
        let string = self.operator_operand(loc, Kind::String, "a string literal")?;
        let spelling = self.names.bytes(string.name);
        let quote = spelling.iter().position(|&byte| byte == b'"').unwrap_or_default();
        let mut bytes = spelling[quote + 1..spelling.len() - 1].iter().copied().peekable();
        let mut text = Vec::new();
        while let Some(byte) = bytes.next() {
            text.push(bytes.next_if(|next| byte == b'\\' && matches!(next, b'\\' | b'"')).unwrap_or(byte));
        }
        self.pragma(text.trim_ascii(), loc);
        Ok(())
    }

    fn poison(&mut self, name: &[u8], loc: Loc) {
        let name = self.names.intern(name);
        if self.names[name].macro_definition.take().is_some() {
            self.diag.warn(Warning::Unnamed, loc, format!("this poisons the macro '{}'", self.names.show(name)));
        }
        if self.poisoned.insert(name) {
            // After `_Pragma`, the lexer has already read on.
            let is_written = |token: &&Token| token.name == name && !self.diag.sources.is_expanded(token.loc);
            let waiting: Vec<_> = self.pending.iter().rev().filter(is_written).copied().collect();
            self.reject_poisoned(waiting);
        }
    }

    /// For tokens that come straight from a file. A macro that was defined earlier may still expand to such a name.
    #[cold]
    pub(super) fn reject_poisoned(&mut self, tokens: impl IntoIterator<Item = Token>) {
        for token in tokens {
            if token.kind == Kind::Identifier && self.poisoned.contains(&token.name) {
                self.error(token.loc, format!("'{}' is poisoned, and cannot be used", self.show(token)));
            }
        }
    }

    /// Keeps macros such as `__AVX2__` true to `#pragma GCC target`. The parser reports what is wrong with one.
    fn follow_target(&mut self, words: &[&[u8]], text: &[u8]) {
        let mut features = self.features;
        match words {
            [b"GCC", b"push_options"] => self.saved_features.push(features),
            [b"GCC", b"pop_options"] => features = self.saved_features.pop().unwrap_or(features),
            [b"GCC", b"reset_options"] => features = self.options.features,
            [b"GCC", b"target", ..] => {
                for list in pragma_strings(text) {
                    for part in Features::parts(&diag::text(list)) {
                        features = features.changed(part, self.options.target).unwrap_or(features);
                    }
                }
            }
            _ => {}
        }
        if features != self.features {
            self.redefine_features(features);
        }
    }

    pub(super) fn pragma(&mut self, text: &[u8], loc: Loc) {
        let message = || diag::text(text.split(|&byte| byte == b'"').nth(1).unwrap_or_default());
        match pragma_words(text)[..] {
            _ if self.open_files.is_empty() => {}
            [b"once"] => self.read_current_file_once(),
            [b"push_macro", name] => {
                let name = self.names.intern(name);
                self.saved_macros.entry(name).or_default().push(self.names[name].macro_definition);
            }
            [b"pop_macro", name] => {
                let name = self.names.intern(name);
                if let Some(saved) = self.saved_macros.get_mut(&name).and_then(Vec::pop) {
                    self.names[name].macro_definition = saved;
                }
            }
            [b"GCC", b"system_header"] => {
                let file = self.current_file();
                file.is_system = true;
                let source = file.source;
                self.diag.sources[source].is_system = true;
            }
            [b"GCC", b"poison", ref names @ ..] => {
                for name in names {
                    self.poison(name, loc);
                }
            }
            [b"GCC", b"error", ..] => _ = self.error(loc, message()),
            [b"GCC", b"warning", ..] => self.diag.warn(Warning::Unnamed, loc, message()),
            ref words => {
                self.follow_target(words, text);
                let name = self.names.intern(&[b"#pragma ", text].concat());
                self.pending.push(Token { kind: Kind::Pragma, flags: Flags::LINE_START, name, loc });
            }
        }
    }
}
