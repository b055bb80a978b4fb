//! The versions that the output defines, and which of them each exported symbol gets.
//!
//! The rules are GNU ld's, since libraries' version scripts are written against them.

use anyhow::Result;
use hashbrown::HashMap;

use crate::diag::text;
use crate::link::script::{Language, Spellings, SymbolPattern, VersionNode};
use crate::link::symbol::Symbol;
use crate::link::{Glob, Name};
use crate::object::elf::names::*;

/// A version that the output defines.
pub struct Version {
    pub name: Name,
    pub parents: &'static [Name],
}

/// Which pattern decides, of several with wildcards that match a name: the first of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Global,
    Local,
    /// The pattern `*`, in a global list and in a local one.
    AllGlobal,
    AllLocal,
}

struct Wildcard {
    precedence: Precedence,
    pattern: SymbolPattern,
    /// What a name that matches gets.
    version: u16,
}

pub struct Versioner {
    nodes: &'static [VersionNode],
    /// In the order of their numbers, which start after `VERSION_GLOBAL`.
    pub defined: Vec<Version>,
    /// Each name seen so far with a version that is not its default, and that version's number.
    pub old_versions: Vec<(Name, u16)>,
    exact: HashMap<Name, u16>,
    /// The same, by demangled name.
    exact_in_cpp: HashMap<Name, u16>,
    /// The first that matches decides.
    wildcards: Vec<Wildcard>,
    /// For an exported symbol that no named version claims.
    fallback: u16,
    /// An executable needs no script for the versions that its symbols name.
    defines_on_demand: bool,
}

impl Versioner {
    pub fn new(nodes: &'static [VersionNode], default_version: Option<Name>, defines_on_demand: bool) -> Self {
        let mut versioner = Self {
            nodes,
            defined: Vec::new(),
            old_versions: Vec::new(),
            exact: HashMap::new(),
            exact_in_cpp: HashMap::new(),
            wildcards: Vec::new(),
            fallback: VERSION_GLOBAL,
            defines_on_demand,
        };
        if let Some(name) = default_version {
            versioner.fallback = versioner.define(name, &[]);
        }
        for node in nodes {
            let number =
                if node.name.is_empty() { versioner.fallback } else { versioner.define(node.name, &node.parents) };
            versioner.add_patterns(&node.global, number, Precedence::Global, Precedence::AllGlobal);
            versioner.add_patterns(&node.local, VERSION_LOCAL, Precedence::Local, Precedence::AllLocal);
        }
        // Among equals, the later version wins.
        versioner.wildcards.reverse();
        versioner.wildcards.sort_by_key(|wildcard| wildcard.precedence);
        versioner
    }

    fn add_patterns(&mut self, patterns: &[SymbolPattern], number: u16, usual: Precedence, of_star: Precedence) {
        for &pattern in patterns {
            match pattern.glob {
                Glob::Exact(name) => {
                    let exact = if pattern.language == Language::C { &mut self.exact } else { &mut self.exact_in_cpp };
                    exact.entry(name).or_insert(number);
                }
                Glob::Prefix([]) => self.wildcards.push(Wildcard { precedence: of_star, pattern, version: number }),
                _ => self.wildcards.push(Wildcard { precedence: usual, pattern, version: number }),
            }
        }
    }

    fn define(&mut self, name: Name, parents: &'static [Name]) -> u16 {
        if let Some(number) = self.number_of(name) {
            return number;
        }
        self.defined.push(Version { name, parents });
        VERSION_GLOBAL + self.defined.len() as u16
    }

    pub fn number_of(&self, name: Name) -> Option<u16> {
        let position = self.defined.iter().position(|version| version.name == name)?;
        Some(VERSION_GLOBAL + 1 + position as u16)
    }

    /// The symbol's entry in `.gnu.version`, or `VERSION_LOCAL` if it is not to be exported.
    pub fn version_of(&mut self, symbol: &Symbol) -> Result<u16, String> {
        let (name, Some(suffix)) = symbol.split_version() else { return Ok(self.version_by_pattern(symbol.name)) };
        let (version, hiding) = suffix.strip_prefix(b"@").map_or((suffix, VERSION_HIDDEN), |default| (default, 0));
        if version.is_empty() {
            return Ok(VERSION_GLOBAL | hiding);
        }
        if self.is_local_in(version, name) {
            return Ok(VERSION_LOCAL);
        }
        let number = match self.number_of(version) {
            Some(number) => number,
            None if self.defines_on_demand => self.define(version, &[]),
            None => {
                return Err(format!("no version script defines '{}', the version of '{}'", text(version), text(name)));
            }
        };
        if hiding != 0 {
            self.old_versions.push((name, number));
        }
        Ok(number | hiding)
    }

    /// The version that lists the name without wildcards.
    pub fn exact_version(&self, name: &Spellings) -> Option<u16> {
        let plain = self.exact.get(name.in_language(Language::C));
        if plain.is_some() || self.exact_in_cpp.is_empty() {
            return plain.copied();
        }
        self.exact_in_cpp.get(name.in_language(Language::Cpp)).copied()
    }

    fn version_by_pattern(&self, name: Name) -> u16 {
        let name = Spellings::new(name);
        let by_wildcard = || self.wildcards.iter().find(|it| it.pattern.matches(&name)).map(|it| it.version);
        self.exact_version(&name).or_else(by_wildcard).unwrap_or(self.fallback)
    }

    /// Only the patterns of its own version have a say over a symbol that names one.
    fn is_local_in(&self, version: Name, name: Name) -> bool {
        let name = Spellings::new(name);
        let matches = |patterns: &[SymbolPattern]| patterns.iter().any(|pattern| pattern.matches(&name));
        self.nodes.iter().any(|node| node.name == version && matches(&node.local) && !matches(&node.global))
    }
}

/// What is wrong with a version script as a whole.
pub fn check(nodes: &[VersionNode]) -> Vec<String> {
    let mut faults = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let is_defined = |name: &Name| nodes.iter().any(|other| other.name == *name);
        for parent in node.parents.iter().filter(|parent| !is_defined(parent)) {
            faults.push(format!("version '{}' follows '{}', which is not defined", text(node.name), text(parent)));
        }
        if !node.name.is_empty() && nodes[..index].iter().any(|earlier| earlier.name == node.name) {
            faults.push(format!("the version script defines '{}' twice", text(node.name)));
        }
    }
    faults
}
