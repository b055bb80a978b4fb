//! Explains where a symbol is used, and why it is undefined. This runs only after a link has failed, so it may be slow.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::library::{HashedName, Library};
use super::load::{Loaded, arch_of};
use super::symbol::{Definition, Symbol};
use super::{Input, InputStyle, Name, Options, Program, Source, keep};
use crate::diag;
use crate::diag::{Sources, text};
use crate::host::file;
use crate::object::archive::Archive;
use crate::object::lines::Lines;
use crate::object::{Binding, SectionId, elf, lines};
use crate::target::Arch;

/// They are tried first, and may be scripts, as glibc's `libm.so` is.
const COMMON_LIBRARIES: &[&str] = &["m", "pthread", "dl", "rt", "resolv", "util"];

/// A program defines these itself. A library that has one is no help to a program that forgot it.
const PROGRAM_ENTRIES: &[Name] = &[b"main", b"_start", b"start"];

/// Where the section in question is taken to start, so that its lines stand apart from those of all others.
const APART: u64 = 1 << 31;

/// A library that `-l` could name.
struct Candidate {
    name: Vec<u8>,
    contents: Contents,
}

enum Contents {
    Shared(Box<Library>),
    /// The names in an archive's index.
    Archive(Vec<Name>),
}

impl Candidate {
    fn read(path: &Path, arch: Arch) -> Option<Self> {
        let name = path.file_stem()?.as_bytes().strip_prefix(b"lib")?.to_vec();
        let bytes = || file::try_read(path).ok().map(keep).filter(|bytes| arch_of(bytes) == Some(arch));
        let contents = match path.extension()?.as_bytes() {
            b"so" => {
                let file = elf::File::parse(bytes()?).ok()?;
                Contents::Shared(Box::new(Library::read(&file, b"", false).ok()?))
            }
            b"a" if !path.with_extension("so").exists() => {
                let index = Archive::parse(bytes()?).ok()?.index().ok()??;
                Contents::Archive(index.into_iter().map(|(name, _)| name).collect())
            }
            _ => return None,
        };
        Some(Self { name, contents })
    }

    fn defines(&self, symbol: Name) -> bool {
        match &self.contents {
            Contents::Shared(library) => library.find(HashedName::new(symbol), None).is_some(),
            Contents::Archive(names) => names.contains(&symbol),
        }
    }
}

/// The libraries in the search path. They are read when advice first needs them.
#[derive(Default)]
pub struct Installed(OnceCell<Vec<Candidate>>);

/// By offset. Empty unless the section's file has sound debugging information.
pub fn lines_of(program: &Program, code: SectionId) -> Lines {
    let relocated = |name: &str| {
        let mut own = program.sections.iter().filter(|section| section.file == program.sections[code].file);
        let Some(section) = own.find(|section| section.name == name.as_bytes()) else { return Ok(Cow::default()) };
        let mut data = section.unmerged.unwrap_or(section.data).to_vec();
        for relocation in &section.relocations {
            let symbol = &program.symbols[relocation.symbol];
            let start = if symbol.definition == Definition::Section(code) { APART } else { 0 };
            let value = start.wrapping_add(symbol.value).wrapping_add_signed(relocation.addend);
            let place = data.get_mut(relocation.offset as usize..).unwrap_or_default();
            if let Some(formula) = (program.arch.classify)(relocation.kind).filter(|it| it.field.size() <= place.len())
            {
                formula.field.store(place, value);
            }
        }
        Ok(data.into())
    };
    let mut lines = lines::read(relocated).unwrap_or_default();
    lines.split_off(&APART).into_iter().map(|(address, line)| (address - APART, line)).collect()
}

pub fn advise_on_undefined(program: &Program, installed: &Installed, name: Name) -> Option<String> {
    let defined = || program.symbols.all.iter().filter(|symbol| symbol.is_defined_here() && !symbol.name.is_empty());
    if let Some(namesake) = defined().find(|symbol| symbol.name == name && symbol.binding == Binding::Local) {
        let file = program.files[namesake.file];
        return Some(format!("{file} defines it only for itself: drop 'static' there, or declare it global"));
    }
    let by_library =
        library_defining(program, installed, name).map(|it| format!("link with -l{}, which defines it", text(it)));
    let by_spelling = similar_symbol(program, name).map(|similar| {
        format!("did you mean '{}', which {} defines?", text(similar.name), program.files[similar.file])
    });
    match (by_library, by_spelling) {
        (Some(library), Some(spelling)) => Some(format!("{spelling}\n  if not, {library}")),
        (None, None) if name == b"main" => {
            Some("a program must define it; use -c for an object, or -shared for a library".to_owned())
        }
        (library, spelling) => library.or(spelling),
    }
}

fn library_defining<'i>(program: &Program, installed: &'i Installed, name: Name) -> Option<&'i [u8]> {
    if PROGRAM_ENTRIES.contains(&name) {
        return None;
    }
    if let Some(common) = COMMON_LIBRARIES.iter().find(|library| is_in_library(program, name, library)) {
        return Some(common.as_bytes());
    }
    let candidates = installed.0.get_or_init(|| find_candidates(program));
    candidates.iter().find(|candidate| candidate.defines(name)).map(|candidate| &candidate.name[..])
}

fn similar_symbol(program: &Program, name: Name) -> Option<&Symbol> {
    // All toolchains disagree on leading underscores.
    let stem = |name: Name| &name[name.iter().take_while(|&&byte| byte == b'_').count()..];
    let defined = || program.symbols.iter_globals().filter(|it| it.is_defined_here());
    let meant = diag::closest(stem(name), defined().map(|symbol| stem(symbol.name)));
    let with_stem = |wanted: &[u8]| defined().find(|symbol| stem(symbol.name) == wanted);
    with_stem(stem(name)).or_else(|| with_stem(meant?))
}

/// The libraries for the link's architecture, folder by folder and then with the shortest names first.
fn find_candidates(program: &Program) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for entries in program.library_folders().filter_map(|folder| folder.read_dir().ok()) {
        let mut paths: Vec<_> = entries.filter_map(|entry| Some(entry.ok()?.path())).collect();
        paths.sort_by_key(|path| (path.file_stem().map(|stem| stem.len()), path.clone()));
        candidates.extend(paths.iter().filter_map(|path| Candidate::read(path, program.arch.arch)));
    }
    candidates
}

/// Tries a link of nothing but `-lLIBRARY`.
fn is_in_library(program: &Program, name: Name, library: &'static str) -> bool {
    let options = Options {
        ignores_system_folders: program.options.ignores_system_folders,
        sysroot: program.options.sysroot.clone(),
        required: vec![name],
        ..Options::new(Some(program.arch.arch))
    };
    let input = Input { source: Source::Library(library.as_bytes()), style: InputStyle::default() };
    Loaded::new(options, vec![input], &mut Sources::default()).is_ok()
}
