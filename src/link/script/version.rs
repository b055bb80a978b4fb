//! Version scripts, which say what a shared library exports and under which versions.

use std::borrow::Cow;
use std::cell::OnceCell;

use anyhow::Result;

use super::scanner::{Scanner, Word};
use super::{Glob, fault};
use crate::diag::text;
use crate::link::Name;
use crate::object::demangle::demangled;

/// Which of a symbol's names a pattern is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Language {
    /// The name as it stands.
    C,
    /// The demangled one.
    Cpp,
}

#[derive(Clone, Copy)]
pub struct SymbolPattern {
    pub glob: Glob,
    pub language: Language,
}

impl SymbolPattern {
    pub fn matches(self, symbol: &Spellings) -> bool {
        self.glob.matches(symbol.in_language(self.language))
    }
}

/// A symbol's name, which is demangled when a pattern first needs that.
pub struct Spellings {
    mangled: Name,
    demangled: OnceCell<Cow<'static, [u8]>>,
}

impl Spellings {
    pub fn new(mangled: Name) -> Self {
        Self { mangled, demangled: OnceCell::new() }
    }

    pub fn in_language(&self, language: Language) -> &[u8] {
        match language {
            Language::C => self.mangled,
            Language::Cpp => self.demangled.get_or_init(|| demangled(self.mangled)),
        }
    }
}

#[derive(Default)]
pub struct VersionNode {
    /// Empty if the script only chooses what to export.
    pub name: Name,
    pub global: Vec<SymbolPattern>,
    pub local: Vec<SymbolPattern>,
    pub parents: Vec<Name>,
}

impl Scanner {
    /// `[name] { [global:] pattern; ... [local: pattern; ...] } [parent ...] ;`
    pub fn version_node(&mut self) -> Result<VersionNode> {
        let mut node = VersionNode { name: self.try_word(Word::Section).unwrap_or_default(), ..Default::default() };
        self.expect("{")?;
        let mut is_local = false;
        // One for each open brace.
        let mut languages = vec![Language::C];
        while let Some(&language) = languages.last() {
            let loc = self.loc();
            let is_quoted = self.sees("\"");
            if self.eat("}") {
                languages.pop();
            } else if self.eat_keyword("extern") {
                languages.push(match self.word(Word::Pattern)? {
                    b"C" => Language::C,
                    b"C++" => Language::Cpp,
                    other => return Err(fault(loc, format!("patterns for {} names are not supported", text(other)))),
                });
                self.expect("{")?;
            } else if !self.eat(";") {
                match self.word(if languages.len() > 1 { Word::Pattern } else { Word::Section })? {
                    label @ (b"global" | b"local") if self.eat(":") => is_local = label == b"local",
                    word => {
                        let patterns = if is_local { &mut node.local } else { &mut node.global };
                        let glob = if is_quoted { Glob::Exact(word) } else { Glob::new(word) };
                        patterns.push(SymbolPattern { glob, language });
                    }
                }
            }
        }
        node.parents.extend(std::iter::from_fn(|| self.try_word(Word::Section)));
        self.expect(";")?;
        Ok(node)
    }
}
