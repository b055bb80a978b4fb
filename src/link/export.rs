//! Decides which symbols the dynamic loader sees, under which versions, and which of them it may rebind.

use anyhow::Result;
use hashbrown::HashSet;

use super::library::{HashedName, Library};
use super::symbol::{Definition, Symbol, Traits};
use super::version::{self, Version, Versioner};
use super::{BATCH, Glob, Link, Name, Product, Symbolic, fail_with, path_of};
use crate::diag::text;
use crate::host::threads;
use crate::object::elf::names::*;
use crate::object::{Binding, SymbolId, Visibility};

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
        let default_version = self.options.has_default_version.then(|| self.own_name());
        let is_executable = self.options.product != Product::SharedLibrary;
        let mut versioner = Versioner::new(&self.script.versions, default_version, is_executable);
        let mut faults = version::check(&self.script.versions);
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
                symbol.version = versioner.version_of(&symbol).unwrap_or_else(|fault| {
                    faults.push(fault);
                    VERSION_LOCAL
                });
                symbol.traits.set(Traits::EXPORTED, symbol.version != VERSION_LOCAL);
                symbol.traits.set(Traits::PREEMPTIBLE, symbol.is(Traits::EXPORTED) && self.may_be_interposed(&symbol));
            }
            self.symbols[id] = symbol;
        }
        self.hide_namesakes_of_old_versions(&versioner);
        if self.options.checks_libraries() {
            match self.options.only_warns_of_undefined {
                true => self.unmet_references().iter().for_each(|fault| self.warn(fault)),
                false => faults.extend(self.unmet_references()),
            }
        }
        if self.options.checks_versions {
            faults.extend(self.undefined_exports());
        }
        if let Some(id) = self.process_wide {
            self.export_to_process(id);
        }
        self.define_version_names(&versioner.defined);
        self.dynamic.versions = versioner.defined;
        fail_with(faults)
    }

    /// Where `V1 { f; }` meets both `f` and `f@V1`, it means the latter.
    fn hide_namesakes_of_old_versions(&mut self, versioner: &Versioner) {
        for &(name, version) in &versioner.old_versions {
            let Some(id) = self.symbols.find(name) else { continue };
            let plain = &mut self.symbols[id];
            if plain.is(Traits::EXPORTED) && plain.name == name && versioner.exact_version(name) == Some(version) {
                plain.version = VERSION_LOCAL;
                plain.traits -= Traits::EXPORTED | Traits::PREEMPTIBLE;
            }
        }
    }

    /// Makes all modules of a process share one definition, whatever this one chooses to export.
    fn export_to_process(&mut self, id: SymbolId) {
        let symbol = &mut self.symbols[id];
        symbol.version = VERSION_GLOBAL;
        // Even an executable asks the loader for it, since the first lookup of a unique symbol settles all later ones.
        symbol.traits |= Traits::EXPORTED | Traits::UNIQUE | Traits::PREEMPTIBLE;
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
    fn define_version_names(&mut self, versions: &[Version]) {
        for (&Version { name, .. }, version) in versions.iter().zip(VERSION_GLOBAL + 1..) {
            if self.symbols.find(name).is_none() {
                let id = self.symbols.intern(name);
                let symbol = Symbol::new(name, Definition::Absolute, Binding::Global);
                self.symbols[id] =
                    Symbol { version, kind: STT_OBJECT, traits: Traits::USED | Traits::EXPORTED, ..symbol };
            }
        }
    }

    pub(super) fn allows_undefined(&self) -> bool {
        self.options.allows_undefined.unwrap_or(self.options.product == Product::SharedLibrary)
    }

    fn is_imported(&self, symbol: &Symbol) -> bool {
        let may_be_missing = match symbol.is(Traits::REQUIRED) {
            true => self.allows_undefined() || self.options.only_warns_of_undefined,
            false => !self.options.settles_weak_references,
        };
        symbol.definition == Definition::Shared
            || (self.has_loader()
                && may_be_missing
                && symbol.visibility == Visibility::Default
                && !symbol.is(Traits::VERSIONED))
    }

    fn is_listed(&self, symbol: &Symbol) -> bool {
        let (name, _) = symbol.split_version();
        (self.options.lists_data && symbol.kind == STT_OBJECT)
            || self.options.exported.iter().any(|glob| glob.matches(name))
    }

    fn is_offered(&self, symbol: &Symbol) -> bool {
        let archive = || self.files[symbol.file].archive.and_then(|archive| path_of(archive).file_name());
        let is_excluded = |name: &Name| {
            archive().is_some_and(|it| {
                let stem = it.as_encoded_bytes().strip_suffix(b".a");
                *name == b"ALL" || it == path_of(name) || stem == Some(name)
            })
        };
        (self.offers_all() || symbol.is(Traits::WANTED_BY_LIBRARY) || self.is_listed(symbol))
            && !symbol.is(Traits::SUPERSEDED)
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
        let overrides =
            |it: &Symbol| it.is_defined_here() && library.find(HashedName::new(it.split_version().0), None).is_some();
        ids.retain(|&id| overrides(&self.symbols[id]));
        ids
    }

    fn may_be_interposed(&self, symbol: &Symbol) -> bool {
        let is_bound = match self.options.symbolic {
            Symbolic::Nothing => !self.options.dynamic_lists.is_empty() || self.options.lists_data,
            Symbolic::Functions => matches!(symbol.kind, STT_FUNC | STT_GNU_IFUNC),
            Symbolic::All => true,
        };
        self.options.product == Product::SharedLibrary
            && symbol.visibility == Visibility::Default
            && (!is_bound || self.is_listed(symbol) || symbol.is(Traits::UNIQUE))
    }
}
