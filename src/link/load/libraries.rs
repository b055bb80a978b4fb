//! Binds symbols to shared libraries, decides which libraries are needed, and finds those that they load in turn.

use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use crate::host::file;
use crate::link::library::{HashedName, Library, LibraryId, bind};
use crate::link::symbol::{Definition, Symbol, Traits};
use crate::link::{InputStyle, Name, Options, Program, keep, path_of};
use crate::object::elf::names::*;
use crate::object::{SymbolId, elf};

pub fn add_shared_library(program: &mut Program, library: Library, style: InputStyle) {
    if let Some(same) = program.libraries.iter_mut().find(|known| known.soname == library.soname) {
        same.is_needed |= library.is_needed;
        same.is_demanded |= library.is_demanded;
        return;
    }
    for name in library.plain_references() {
        program.symbols.mention(name, Traits::WANTED_BY_LIBRARY);
    }
    let brought: Vec<_> = dependencies_of(&library).take_while(|_| style.brings_dependencies).collect();
    program.libraries.push(library);
    for dependency in brought {
        if let Some(library) = find_dependency(program, &dependency) {
            add_shared_library(program, library, style);
        }
    }
}

/// Binds a symbol to the first library that defines it. Returns whether any does.
pub fn bind_to_any(program: &mut Program, id: SymbolId) -> bool {
    bind(&mut program.symbols[id], &program.libraries, |_, _| true)
}

/// Lets a common symbol yield to a library that initialises the variable. Returns whether it did.
///
/// As in GNU ld, it does not yield to a function or a weak definition, and a variable of zeros only adds to its size.
pub fn bind_common(program: &mut Program, id: SymbolId) -> bool {
    let name = HashedName::new(program.symbols[id].name);
    let found = program.libraries.iter().find_map(|library| Some((library, library.find(name, None)?.record)));
    let Some((library, record)) = found else { return false };
    if record.binding == STB_WEAK || matches!(record.kind, STT_FUNC | STT_GNU_IFUNC) {
        return false;
    }
    if library.section_of(record).is_some_and(|section| section.kind == SHT_NOBITS) {
        let common = &mut program.symbols[id];
        common.size = common.size.max(record.size);
        common.value = common.value.max(library.alignment_of(record));
        return false;
    }
    let is_bound = bind_to_any(program, id);
    if is_bound {
        program.symbols[id].traits |= Traits::REQUIRED;
    }
    is_bound
}

/// Binds what is still undefined, and settles which `--as-needed` libraries are needed.
pub fn bind_to_libraries(program: &mut Program) {
    if program.libraries.is_empty() {
        return;
    }
    let mut bound = Vec::new();
    for index in 0..program.symbols.globals.len() {
        let id = program.symbols.globals[index];
        let is_bound = match program.symbols[id].definition {
            Definition::Undefined | Definition::Shared => {
                rebind(&mut program.symbols[id], &program.libraries, |_, _| true)
            }
            Definition::Common => bind_common(program, id),
            _ => false,
        };
        if is_bound {
            bound.push(id);
        }
    }
    for &id in &bound {
        let symbol = &program.symbols[id];
        if symbol.is(Traits::REQUIRED)
            && let Some(library) = symbol.library
        {
            program.libraries[library].is_needed = true;
        }
    }
    while let Some(library) = find_unlisted_dependency(program) {
        program.libraries[library].is_needed = true;
    }
    // A weak reference does not make a library needed, so it must look among those that are.
    for id in bound {
        let symbol = &mut program.symbols[id];
        if symbol.library.is_some_and(|library| !program.libraries[library].is_needed) {
            rebind(symbol, &program.libraries, |_, library| library.is_needed);
        }
    }
}

fn rebind(symbol: &mut Symbol, libraries: &[Library], is_eligible: impl Fn(LibraryId, &Library) -> bool) -> bool {
    symbol.definition = Definition::Undefined;
    symbol.library = None;
    symbol.version = VERSION_GLOBAL;
    symbol.traits -= Traits::PROTECTED_IN_LIBRARY;
    bind(symbol, libraries, is_eligible)
}

/// Settles the `--as-needed` libraries again, from the symbols that the loader will see. Optimising the whole program
/// may have removed every use of one.
pub fn drop_unused_libraries(program: &mut Program, dynamic_symbols: &[SymbolId]) {
    let used: HashSet<_> = dynamic_symbols.iter().filter_map(|&id| program.symbols[id].library).collect();
    let mut dropped = Vec::new();
    for (id, library) in (0..).map(LibraryId).zip(&mut program.libraries) {
        if library.is_needed && !library.is_demanded && !used.contains(&id) {
            library.is_needed = false;
            dropped.push(id);
        }
    }
    while let Some(index) = find_missed_library(program, &dropped) {
        program.libraries[dropped.remove(index)].is_needed = true;
    }
}

/// Which of the `dropped` libraries would bring a symbol that the others use and now lack.
fn find_missed_library(program: &Program, dropped: &[LibraryId]) -> Option<usize> {
    let defines = |libraries: &[&Library], name| libraries.iter().any(|library| library.find(name, None).is_some());
    let loaded = with_dependencies(program, program.needed_libraries().collect());
    let references = loaded.iter().flat_map(|library| library.plain_references());
    let outside = references.filter(|name| program.symbols.find_defined(name).is_none()).map(HashedName::new);
    let lacking: Vec<_> = outside.filter(|&name| !defines(&loaded, name)).collect();
    dropped.iter().position(|&id| {
        let brought = with_dependencies(program, vec![&program.libraries[id]]);
        lacking.iter().any(|&name| defines(&brought, name))
    })
}

/// Adds the libraries that these load, as far as the link has read them.
fn with_dependencies<'p>(program: &'p Program, mut libraries: Vec<&'p Library>) -> Vec<&'p Library> {
    let mut others: Vec<_> = program.libraries.iter().chain(program.indirect_libraries.iter().flatten()).collect();
    let mut next = 0;
    while let Some(&user) = libraries.get(next) {
        libraries.extend(others.extract_if(.., |other| user.dependencies.contains(&other.soname)));
        next += 1;
    }
    libraries
}

/// A library that a needed one uses, though nothing would load it.
fn find_unlisted_dependency(program: &Program) -> Option<LibraryId> {
    let is_listed =
        |library: &Library| program.needed_libraries().any(|user| user.dependencies.contains(&library.soname));
    for name in program.needed_libraries().flat_map(Library::plain_references) {
        if let Some(symbol) = program.symbols.find(name)
            && let Some(id) = program.symbols[symbol].library
            && !program.libraries[id].is_needed
            && !is_listed(&program.libraries[id])
        {
            return Some(id);
        }
    }
    None
}

/// One `DT_NEEDED` entry of a library.
struct Dependency {
    name: Name,
    /// The path of the library that has the entry, and that library's run path.
    user: Name,
    run_path: Name,
}

fn dependencies_of(user: &Library) -> impl Iterator<Item = Dependency> {
    user.dependencies.iter().map(|&name| Dependency { name, user: user.path, run_path: user.run_path })
}

/// Follows the dependencies of the needed libraries. Returns whether there are any outside the link, and all were found.
pub fn find_indirect_libraries(program: &mut Program) -> bool {
    let mut found = Vec::new();
    let mut pending: Vec<_> = program.loaded_libraries().flat_map(dependencies_of).collect();
    let mut seen: HashSet<Name> = program.needed_libraries().map(|library| library.soname).collect();
    while let Some(dependency) = pending.pop() {
        if !seen.insert(dependency.name) {
            continue;
        }
        if let Some(library) = program.libraries.iter_mut().find(|library| library.soname == dependency.name) {
            library.is_dependency = true;
            pending.extend(dependencies_of(library));
        } else {
            let Some(library) = find_dependency(program, &dependency) else { return false };
            pending.extend(dependencies_of(&library));
            found.push(library);
        }
    }
    for name in found.iter().flat_map(Library::plain_references) {
        program.symbols.mention(name, Traits::WANTED_BY_LIBRARY);
    }
    let has_any = !found.is_empty();
    program.indirect_libraries = Some(found);
    has_any
}

/// Searches in GNU ld's order, with the folders of `-L` before the system's.
fn find_dependency(program: &Program, dependency: &Dependency) -> Option<Library> {
    let options = &program.options;
    let user = path_of(dependency.user);
    let variable = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let mut folders = Vec::new();
    for list in &options.dependency_paths {
        folders.extend(folders_of(list).map(|folder| options.in_sysroot(folder)));
    }
    for list in &options.run_paths {
        folders.extend(folders_of(list).map(|folder| folder_of_run_path(options, folder, user)));
    }
    folders.extend(folders_of(variable.as_bytes()).map(PathBuf::from));
    folders.extend(folders_of(dependency.run_path).map(|folder| folder_of_run_path(options, folder, user)));
    folders.into_iter().chain(program.library_folders()).find_map(|folder| {
        let path = folder.join(path_of(dependency.name));
        let bytes = keep(file::try_read(&path).ok()?);
        let file = elf::File::parse(bytes).ok().filter(|file| file.machine.arch == program.arch.arch)?;
        let library = Library::read(&file, dependency.name, false).ok()?;
        Some(library.at(path.into_os_string().into_vec().leak()))
    })
}

/// The folders of a list such as `/lib:/usr/lib`.
fn folders_of(list: &[u8]) -> impl Iterator<Item = &Path> {
    list.split(|&byte| byte == b':').filter(move |_| !list.is_empty()).map(path_of)
}

/// Where a folder that the library at `user` would search at run time is now.
fn folder_of_run_path(options: &Options, folder: &Path, user: &Path) -> PathBuf {
    if let Ok(rest) = folder.strip_prefix("$ORIGIN").or(folder.strip_prefix("${ORIGIN}")) {
        return user.with_file_name(rest);
    }
    if !options.sysroot.as_os_str().is_empty()
        && let Ok(relative) = folder.strip_prefix("/")
    {
        let under_sysroot = options.sysroot.join(relative);
        if under_sysroot.is_dir() {
            return under_sysroot;
        }
    }
    options.in_sysroot(folder)
}
