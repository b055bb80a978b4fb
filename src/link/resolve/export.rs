//! Decides which symbols the dynamic loader sees, under which versions, and which of them it may rebind.

use anyhow::Result;
use hashbrown::{HashMap, HashSet};

use super::version;
use super::version::{Version, Versioner};
use crate::diag::text;
use crate::host::threads;
use crate::link::library::{HashedName, Library};
use crate::link::script::{Language, Spellings};
use crate::link::section::InputFile;
use crate::link::symbol::{Definition, Symbol, Traits};
use crate::link::{BATCH, Glob, Name, Options, Program, Symbolic, fail_with, path_of};
use crate::object::elf::names::*;
use crate::object::{Binding, SymbolId, Visibility};

/// Returns the versions that the output defines.
pub fn choose_exports(program: &mut Program, process_wide: Option<SymbolId>) -> Result<Vec<Version>> {
    for id in wanted_by_libraries(program) {
        program.symbols[id].traits |= Traits::WANTED_BY_LIBRARY;
    }
    let default_version = program.options.has_default_version.then(|| program.own_name());
    let mut versioner = Versioner::new(&program.script.versions, default_version, !program.options.is_library());
    let mut faults = version::check(&program.script.versions);
    for id in candidates(program) {
        let mut symbol = program.symbols[id];
        if symbol.is_defined_here() {
            symbol.version = match versioner.version_of(&symbol) {
                Ok(version) => version,
                Err(fault) => {
                    faults.push(fault);
                    VERSION_LOCAL
                }
            };
            let is_exported = symbol.version != VERSION_LOCAL;
            symbol.traits.set(Traits::EXPORTED, is_exported);
            symbol.traits.set(Traits::PREEMPTIBLE, is_exported && may_be_interposed(&program.options, &symbol));
        } else {
            symbol.traits.set(Traits::PREEMPTIBLE, is_imported(program, &symbol));
        }
        program.symbols[id] = symbol;
    }
    hide_namesakes_of_old_versions(program, &versioner);
    if program.options.checks_libraries() {
        for fault in unmet_references(program) {
            if program.options.only_warns_of_undefined {
                program.warn(fault);
            } else {
                faults.push(fault);
            }
        }
    }
    if program.options.checks_versions {
        faults.extend(undefined_exports(program));
    }
    if let Some(id) = process_wide {
        export_to_process(program, id);
    }
    define_version_names(program, &versioner.defined);
    fail_with(faults)?;
    Ok(versioner.defined)
}

/// All that [`choose_exports`] may come to export, and perhaps more.
pub fn possible_exports(program: &Program) -> Vec<SymbolId> {
    let is_kept = |symbol: &Symbol| program.options.keeps_exported || is_offered(program, symbol);
    let is_visible = |&id: &SymbolId| !program.symbols[id].is_hidden() && is_kept(&program.symbols[id]);
    program.symbols.globals.iter().copied().filter(is_visible).chain(wanted_by_libraries(program)).collect()
}

/// The symbols that libraries use, or that they define too.
fn wanted_by_libraries(program: &Program) -> Vec<SymbolId> {
    let references = program.loaded_libraries().flat_map(Library::references);
    let mut wanted: Vec<_> = references.filter_map(|reference| program.symbols.find(reference.name)).collect();
    if !offers_all(&program.options) {
        for library in program.loaded_libraries() {
            wanted.extend(overriding(program, library));
        }
        wanted.extend(overriding_versions(program));
    }
    wanted
}

/// The symbols that may be imported or exported.
fn candidates(program: &Program) -> impl Iterator<Item = SymbolId> + use<> {
    let is_candidate = |&id: &SymbolId| {
        let symbol = &program.symbols[id];
        !symbol.is_defined_here() || (!symbol.is_hidden() && is_offered(program, symbol))
    };
    let batches = program.symbols.globals.chunks(BATCH).collect();
    let chosen: Vec<Vec<_>> =
        threads::map(batches, program.effort, |ids| ids.iter().copied().filter(is_candidate).collect());
    chosen.into_iter().flatten()
}

/// Complains of what needed libraries use and nothing offers. Says nothing if they load one that was not found.
fn unmet_references(program: &Program) -> Vec<String> {
    let Some(indirect) = &program.indirect_libraries else { return Vec::new() };
    let is_in_output = |name| program.symbols.find_defined(name).is_some_and(|id| !program.symbols[id].is_hidden());
    let is_in_library = |name| {
        let name = HashedName::new(name);
        program.libraries.iter().chain(indirect).any(|library| library.find(name, None).is_some())
    };
    let mut faults = Vec::new();
    for library in program.needed_libraries() {
        for name in library.plain_references().filter(|&name| !is_in_output(name) && !is_in_library(name)) {
            let name = program.shown_name(name);
            faults.push(format!("undefined reference to '{name}'\n  used by {}", text(library.soname)));
        }
    }
    faults
}

/// Where `V1 { f; }` meets both `f` and `f@V1`, it means the latter.
fn hide_namesakes_of_old_versions(program: &mut Program, versioner: &Versioner) {
    for &(name, version) in &versioner.old_versions {
        let Some(id) = program.symbols.find(name) else { continue };
        let plain = &mut program.symbols[id];
        let is_named = versioner.exact_version(&Spellings::new(name)) == Some(version);
        if plain.is(Traits::EXPORTED) && plain.name == name && is_named {
            plain.version = VERSION_LOCAL;
            plain.traits -= Traits::EXPORTED | Traits::PREEMPTIBLE;
        }
    }
}

/// Makes all modules of a process share one definition, whatever this one chooses to export.
fn export_to_process(program: &mut Program, id: SymbolId) {
    let symbol = &mut program.symbols[id];
    symbol.version = VERSION_GLOBAL;
    // Even an executable asks the loader for it, since the first lookup of a unique symbol settles all later ones.
    symbol.traits |= Traits::EXPORTED | Traits::UNIQUE | Traits::PREEMPTIBLE;
}

fn undefined_exports(program: &Program) -> Vec<String> {
    let defined = program.symbols.iter_globals().filter(|symbol| symbol.is_defined_here());
    let defined: Vec<_> = defined.map(|symbol| Spellings::new(symbol.split_version().0)).collect();
    let mut by_language = HashMap::<Language, HashSet<&[u8]>>::new();
    let mut faults = Vec::new();
    for pattern in program.script.versions.iter().flat_map(|node| &node.global) {
        let Glob::Exact(name) = pattern.glob else { continue };
        let all_names = || defined.iter().map(|symbol| symbol.in_language(pattern.language)).collect();
        if !by_language.entry(pattern.language).or_insert_with(all_names).contains(name) {
            faults.push(format!("the version script names '{}', which is not defined", text(name)));
        }
    }
    faults
}

/// As in GNU ld, each version is also an absolute symbol. Debian's lists of a library's symbols include them.
fn define_version_names(program: &mut Program, versions: &[Version]) {
    for (&Version { name, .. }, version) in versions.iter().zip(VERSION_GLOBAL + 1..) {
        if program.symbols.find(name).is_none() {
            let id = program.symbols.intern(name);
            let symbol = Symbol::new(name, Definition::Absolute, Binding::Global);
            program.symbols[id] =
                Symbol { version, kind: STT_OBJECT, traits: Traits::USED | Traits::EXPORTED, ..symbol };
        }
    }
}

fn is_imported(program: &Program, symbol: &Symbol) -> bool {
    let may_be_missing = if symbol.is(Traits::REQUIRED) {
        // As in GNU ld, a program asks the loader only for a symbol that it would also export.
        let is_allowed = program.allows_undefined() || program.options.only_warns_of_undefined;
        is_allowed && is_dynamic_name(&program.options, symbol)
    } else {
        !program.options.settles_weak_references
    };
    symbol.definition == Definition::Shared
        || (program.has_loader()
            && may_be_missing
            && symbol.visibility == Visibility::Default
            && !symbol.is(Traits::VERSIONED))
}

fn is_listed(options: &Options, symbol: &Symbol) -> bool {
    let name = Spellings::new(symbol.split_version().0);
    (options.lists_data && symbol.kind == STT_OBJECT) || options.exported.iter().any(|pattern| pattern.matches(&name))
}

/// Whether a flag or a library asks for the loader to know this name.
fn is_dynamic_name(options: &Options, symbol: &Symbol) -> bool {
    offers_all(options) || symbol.is(Traits::WANTED_BY_LIBRARY) || is_listed(options, symbol)
}

fn is_offered(program: &Program, symbol: &Symbol) -> bool {
    let options = &program.options;
    let is_excluded =
        || options.excluded_libraries.iter().any(|name| is_from_archive(program.files[symbol.file], name));
    is_dynamic_name(options, symbol) && !symbol.is(Traits::SUPERSEDED) && !is_excluded()
}

/// `name` is an argument of `--exclude-libs`.
fn is_from_archive(file: InputFile, name: Name) -> bool {
    let Some(archive) = file.archive.and_then(|archive| path_of(archive).file_name()) else { return false };
    let archive = archive.as_encoded_bytes();
    name == b"ALL" || archive == name || archive.strip_suffix(b".a") == Some(name)
}

fn offers_all(options: &Options) -> bool {
    options.is_library() || options.exports_all
}

/// What a library defines too. It must be made to use these definitions instead.
fn overriding(program: &Program, library: &Library) -> Vec<SymbolId> {
    // Either side may have far more names than the other.
    let mut ids = match library.names() {
        names if names.len() < program.symbols.globals.len() => {
            names.filter_map(|it| program.symbols.find(it)).collect()
        }
        _ => program.symbols.globals.clone(),
    };
    let overrides =
        |it: &Symbol| it.is_defined_here() && library.find(HashedName::new(it.split_version().0), None).is_some();
    ids.retain(|&id| overrides(&program.symbols[id]));
    ids
}

/// Each definition such as `f@V1` that a library has too, even if only for old programs.
fn overriding_versions(program: &Program) -> impl Iterator<Item = SymbolId> {
    program.symbols.globals.iter().copied().filter(|&id| {
        let symbol = &program.symbols[id];
        let (name, Some(suffix)) = symbol.split_version() else { return false };
        let version = suffix.strip_prefix(b"@").unwrap_or(suffix);
        let is_in = |library: &Library| library.find(HashedName::new(name), Some(version)).is_some();
        symbol.is_defined_here() && program.needed_libraries().any(is_in)
    })
}

fn may_be_interposed(options: &Options, symbol: &Symbol) -> bool {
    let is_bound = match options.symbolic {
        Symbolic::Nothing => !options.dynamic_lists.is_empty() || options.lists_data,
        Symbolic::Functions => matches!(symbol.kind, STT_FUNC | STT_GNU_IFUNC),
        Symbolic::All => true,
    };
    options.is_library()
        && symbol.visibility == Visibility::Default
        && (!is_bound || is_listed(options, symbol) || symbol.is(Traits::UNIQUE))
}
