//! Decides which symbols the dynamic loader sees, under which versions, and which of them it may rebind.

use anyhow::Result;
use hashbrown::{HashMap, HashSet};

use super::library::{HashedName, Library};
use super::script::VersionNode;
use super::symbol::{Definition, Symbol, Traits};
use super::{BATCH, Glob, Link, Name, Product, Symbolic, fail_with, path_of};
use crate::diag::text;
use crate::host::threads;
use crate::object::elf::names::*;
use crate::object::{Binding, SymbolId, Visibility};

/// The patterns of the version scripts: exact names come first, then wildcards, and `*` last.
#[derive(Default)]
struct Versions {
    exact: HashMap<Name, u16>,
    wildcards: Vec<(Glob, u16)>,
}

impl Versions {
    fn new(nodes: &[VersionNode]) -> Self {
        let mut versions = Self::default();
        let globals = nodes.iter().flat_map(|node| node.global.iter().map(|&it| (it, version_index(nodes, node.name))));
        let locals = nodes.iter().flat_map(|node| node.local.iter().map(|&glob| (glob, Some(VERSION_LOCAL))));
        for (glob, version) in globals.chain(locals) {
            let version = version.unwrap_or(VERSION_GLOBAL);
            match glob {
                Glob::Exact(name) => _ = versions.exact.entry(name).or_insert(version),
                _ => versions.wildcards.push((glob, version)),
            }
        }
        versions.wildcards.sort_by_key(|(glob, _)| matches!(glob, Glob::Prefix([])));
        versions
    }

    fn of(&self, name: Name) -> u16 {
        let by_wildcard = || self.wildcards.iter().find(|(glob, _)| glob.matches(name)).map(|&(_, version)| version);
        self.exact.get(name).copied().or_else(by_wildcard).unwrap_or(VERSION_GLOBAL)
    }
}

fn version_index(nodes: &[VersionNode], name: Name) -> Option<u16> {
    let position = nodes.iter().filter(|node| !node.name.is_empty()).position(|node| node.name == name)?;
    Some(VERSION_GLOBAL + 1 + position as u16)
}

impl Link {
    pub(super) fn choose_exports(&mut self) -> Result<()> {
        if !self.is_dynamic() {
            return Ok(());
        }
        let used =
            self.loaded_libraries().flat_map(Library::references).filter_map(|(name, _)| self.symbols.find(name));
        let rivals = self.libraries.iter().filter(|library| library.is_needed && !self.offers_all());
        for id in used.chain(rivals.flat_map(|library| self.overriding(library))).collect::<Vec<_>>() {
            self.symbols[id].traits |= Traits::WANTED_BY_LIBRARY;
        }
        let (versions, mut faults) = (Versions::new(&self.script.versions), Vec::new());
        let is_dynamic = |&id: &SymbolId| {
            let symbol = &self.symbols[id];
            !symbol.is_defined_here() || !symbol.is_hidden() && self.is_offered(symbol)
        };
        let chosen = threads::map(self.symbols.globals.chunks(BATCH).collect(), self.effort, |ids| {
            ids.iter().copied().filter(is_dynamic).collect::<Vec<_>>()
        });
        for id in chosen.into_iter().flatten() {
            let mut symbol = self.symbols[id];
            if !symbol.is_defined_here() {
                symbol.traits.set(Traits::PREEMPTIBLE, self.is_imported(&symbol));
            } else {
                symbol.version = self.version_of(&symbol, &versions).unwrap_or_else(|fault| {
                    faults.push(fault);
                    VERSION_LOCAL
                });
                symbol.traits.set(Traits::EXPORTED, symbol.version != VERSION_LOCAL);
                symbol.traits.set(Traits::PREEMPTIBLE, symbol.is(Traits::EXPORTED) && self.may_be_interposed(&symbol));
            }
            self.symbols[id] = symbol;
        }
        if self.options.checks_libraries() {
            faults.extend(self.unmet_references());
        }
        if self.options.checks_versions {
            faults.extend(self.undefined_exports());
        }
        self.define_version_names();
        fail_with(faults)
    }

    fn undefined_exports(&self) -> Vec<String> {
        let defined = self.symbols.globals.iter().map(|&id| &self.symbols[id]).filter(|it| it.is_defined_here());
        let defined: HashSet<Name> = defined.map(|symbol| symbol.split_version().0).collect();
        let faults = self.script.versions.iter().flat_map(|node| &node.global).filter_map(|glob| match glob {
            Glob::Exact(name) if !defined.contains(name) => {
                Some(format!("the version script names '{}', which is not defined", text(name)))
            }
            _ => None,
        });
        faults.collect()
    }

    /// As in GNU ld, each version is also an absolute symbol. Debian's lists of a library's symbols include them.
    fn define_version_names(&mut self) {
        let nodes = &self.script.versions;
        for name in nodes.iter().map(|node| node.name) {
            if let (Some(version), None) = (version_index(nodes, name), self.symbols.find(name)) {
                let (id, symbol) = (
                    self.symbols.mention(name, Traits::USED),
                    Symbol::new(name, Definition::Absolute, Binding::Global),
                );
                self.symbols[id] =
                    Symbol { version, kind: STT_OBJECT, traits: Traits::USED | Traits::EXPORTED, ..symbol };
            }
        }
    }

    pub(super) fn allows_undefined(&self) -> bool {
        self.options.allows_undefined.unwrap_or(self.options.product == Product::SharedLibrary)
    }

    fn is_imported(&self, symbol: &Symbol) -> bool {
        let has_loader = self.options.product == Product::SharedLibrary || !self.options.omits_interpreter;
        let may_be_missing = !symbol.is(Traits::REQUIRED) || self.allows_undefined();
        symbol.definition == Definition::Shared
            || (has_loader
                && may_be_missing
                && symbol.visibility == Visibility::Default
                && !symbol.is(Traits::VERSIONED))
    }

    fn is_listed(&self, symbol: &Symbol) -> bool {
        self.options.exported.iter().any(|glob| glob.matches(symbol.name))
    }

    fn is_offered(&self, symbol: &Symbol) -> bool {
        let archive = || self.files[symbol.file].archive.and_then(|archive| path_of(archive).file_name());
        let is_excluded = |name: &Name| archive().is_some_and(|it| *name == b"ALL" || it == path_of(name));
        (self.offers_all() || symbol.is(Traits::WANTED_BY_LIBRARY) || self.is_listed(symbol))
            && !self.options.excluded_libraries.iter().any(is_excluded)
    }

    fn offers_all(&self) -> bool {
        self.options.product == Product::SharedLibrary || self.options.exports_all
    }

    /// What a library defines too. It must be made to use these definitions instead.
    fn overriding(&self, library: &Library) -> Vec<SymbolId> {
        // Either side may have far more names than the other.
        let mut ids = match library.names() {
            names if names.len() < self.symbols.globals.len() => names.filter_map(|it| self.symbols.find(it)).collect(),
            _ => self.symbols.globals.clone(),
        };
        let overrides = |it: &Symbol| it.is_defined_here() && library.find(HashedName::new(it.name), None).is_some();
        ids.retain(|&id| overrides(&self.symbols[id]));
        ids
    }

    fn version_of(&self, symbol: &Symbol, versions: &Versions) -> Result<u16, String> {
        if symbol.name.starts_with(b"_Z") && self.script.versions.iter().any(|node| node.has_demangled_patterns) {
            return Err(format!("tc cannot match '{}' with the version script's C++ patterns", text(symbol.name)));
        }
        let (name, Some(suffix)) = symbol.split_version() else { return Ok(versions.of(symbol.name)) };
        let (version, hiding) = suffix.strip_prefix(b"@").map_or((suffix, VERSION_HIDDEN), |default| (default, 0));
        match version_index(&self.script.versions, version) {
            Some(index) => Ok(index | hiding),
            None if self.options.product != Product::SharedLibrary => Ok(VERSION_GLOBAL | hiding),
            None => Err(format!("no version script defines '{}', the version of '{}'", text(version), text(name))),
        }
    }

    fn may_be_interposed(&self, symbol: &Symbol) -> bool {
        let is_bound = match self.options.symbolic {
            Symbolic::Nothing => !self.options.dynamic_lists.is_empty(),
            Symbolic::Functions => matches!(symbol.kind, STT_FUNC | STT_GNU_IFUNC),
            Symbolic::All => true,
        };
        self.options.product == Product::SharedLibrary
            && symbol.visibility == Visibility::Default
            && (!is_bound || self.is_listed(symbol))
    }
}
