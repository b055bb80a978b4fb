//! Version scripts, which say what a shared library exports and under which versions.

use anyhow::Result;

use super::scanner::{Scanner, Word};
use super::{Glob, fault};
use crate::diag::text;
use crate::link::Name;

#[derive(Default)]
pub struct VersionNode {
    /// Empty if the script only chooses what to export.
    pub name: Name,
    pub global: Vec<Glob>,
    pub local: Vec<Glob>,
    pub parents: Vec<Name>,
    /// It has patterns for C++. They match a name that is not mangled as any pattern does.
    pub has_demangled_patterns: bool,
}

impl Scanner {
    /// `[name] { [global:] pattern; ... [local: pattern; ...] } [parent ...] ;`
    pub fn version_node(&mut self) -> Result<VersionNode> {
        let mut node = VersionNode { name: self.try_word(Word::Section).unwrap_or_default(), ..Default::default() };
        self.expect("{")?;
        let mut is_local = false;
        let mut open_braces = 1;
        while open_braces > 0 {
            let loc = self.loc();
            let is_quoted = self.sees("\"");
            if self.eat("}") {
                open_braces -= 1;
            } else if self.eat_keyword("extern") {
                let language = self.word(Word::Pattern)?;
                node.has_demangled_patterns |= language == b"C++";
                if language != b"C" && language != b"C++" {
                    return Err(fault(loc, format!("patterns for {} names are not supported", text(language))));
                }
                self.expect("{")?;
                open_braces += 1;
            } else if !self.eat(";") {
                match self.word(if open_braces > 1 { Word::Pattern } else { Word::Section })? {
                    label @ (b"global" | b"local") if self.eat(":") => is_local = label == b"local",
                    word => {
                        let patterns = if is_local { &mut node.local } else { &mut node.global };
                        patterns.push(if is_quoted { Glob::Exact(word) } else { Glob::new(word) });
                    }
                }
            }
        }
        node.parents.extend(std::iter::from_fn(|| self.try_word(Word::Section)));
        self.expect(";")?;
        Ok(node)
    }
}
