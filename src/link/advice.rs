//! Explains where a symbol is used, and why it is undefined. This runs only after a link has failed, so it may be slow.

use std::borrow::Cow;
use std::os::unix::ffi::OsStrExt;

use super::library::{HashedName, Library};
use super::symbol::{Definition, Symbol};
use super::{Input, InputStyle, Link, Name, Options, Source, keep, load};
use crate::diag::{self, Sources, text};
use crate::host::file;
use crate::object::archive::Archive;
use crate::object::lines::{self, Lines};
use crate::object::{Binding, SectionId, elf};

/// They are tried first, and may be scripts, as glibc's `libm.so` is.
const COMMON_LIBRARIES: &[&str] = &["m", "pthread", "dl", "rt", "resolv", "util"];

/// A program defines these itself. A library that has one is no help to a program that forgot it.
const PROGRAM_ENTRIES: &[Name] = &[b"main", b"_start", b"start"];

/// Where the section in question is taken to start, so that its lines stand apart from those of all others.
const APART: u64 = 1 << 31;

/// A library that `-l` could name.
pub struct Candidate {
    name: Vec<u8>,
    defines: Box<dyn Fn(Name) -> bool + Send + Sync>,
}

impl Link {
    /// By offset. Empty unless the section's file has sound debugging information.
    pub(super) fn lines_of(&self, code: SectionId) -> Lines {
        let relocated = |name: &str| {
            let mut own = self.sections.iter().filter(|section| section.file == self.sections[code].file);
            let Some(section) = own.find(|section| section.name == name.as_bytes()) else { return Ok(Cow::default()) };
            let mut data = section.unmerged.unwrap_or(section.data).to_vec();
            for relocation in &section.relocations {
                let symbol = &self.symbols[relocation.symbol];
                let start = if symbol.definition == Definition::Section(code) { APART } else { 0 };
                let value = start.wrapping_add(symbol.value).wrapping_add_signed(relocation.addend);
                let place = data.get_mut(relocation.offset as usize..).unwrap_or_default();
                if let Some(formula) = (self.arch.classify)(relocation.kind).filter(|it| it.field.size() <= place.len())
                {
                    formula.field.store(place, value);
                }
            }
            Ok(data.into())
        };
        let mut lines = lines::read(relocated).unwrap_or_default();
        lines.split_off(&APART).into_iter().map(|(address, line)| (address - APART, line)).collect()
    }

    pub(super) fn advise_on_undefined(&self, name: Name) -> Option<String> {
        let defined = || self.symbols.all.iter().filter(|symbol| symbol.is_defined_here() && !symbol.name.is_empty());
        if let Some(namesake) = defined().find(|symbol| symbol.name == name && symbol.binding == Binding::Local) {
            let file = self.files[namesake.file];
            return Some(format!("{file} defines it only for itself: drop 'static' there, or declare it global"));
        }
        let by_library = self.library_defining(name).map(|it| format!("link with -l{}, which defines it", text(it)));
        let by_spelling = self.similar_symbol(name).map(|similar| {
            format!("did you mean '{}', which {} defines?", text(similar.name), self.files[similar.file])
        });
        match (by_library, by_spelling) {
            (Some(library), Some(spelling)) => Some(format!("{spelling}\n  if not, {library}")),
            (None, None) if name == b"main" => {
                Some("a program must define it; use -c for an object, or -shared for a library".to_owned())
            }
            (library, spelling) => library.or(spelling),
        }
    }

    fn library_defining(&self, name: Name) -> Option<&[u8]> {
        if PROGRAM_ENTRIES.contains(&name) {
            return None;
        }
        let common = COMMON_LIBRARIES.iter().find(|library| self.is_in_library(name, library)).map(|it| it.as_bytes());
        let installed = || self.candidates.get_or_init(|| self.find_candidates()).iter().find(|it| (it.defines)(name));
        common.or_else(|| Some(&installed()?.name))
    }

    fn similar_symbol(&self, name: Name) -> Option<&Symbol> {
        // All toolchains disagree on leading underscores.
        let stem = |name: Name| &name[name.iter().take_while(|&&byte| byte == b'_').count()..];
        let defined = || self.symbols.globals.iter().map(|&id| &self.symbols[id]).filter(|it| it.is_defined_here());
        let meant = diag::closest(stem(name), defined().map(|symbol| stem(symbol.name)));
        let with_stem = |wanted: &[u8]| defined().find(|symbol| stem(symbol.name) == wanted);
        with_stem(stem(name)).or_else(|| with_stem(meant?))
    }

    /// Those of the link's architecture, folder by folder and then with the shortest names first.
    fn find_candidates(&self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for entries in self.library_folders().filter_map(|folder| folder.read_dir().ok()) {
            let mut paths: Vec<_> = entries.filter_map(|entry| Some(entry.ok()?.path())).collect();
            paths.sort_by_key(|path| (path.file_stem().map(|stem| stem.len()), path.clone()));
            candidates.extend(paths.iter().filter_map(|path| {
                let name = path.file_stem()?.as_bytes().strip_prefix(b"lib")?.to_vec();
                let bytes =
                    || file::try_read(path).ok().map(keep).filter(|it| load::arch_of(it) == Some(self.arch.arch));
                let defines: Box<dyn Fn(Name) -> bool + Send + Sync> = match path.extension()?.as_bytes() {
                    b"so" => {
                        let library = Library::read(&elf::File::parse(bytes()?).ok()?, b"", false).ok()?;
                        Box::new(move |name| library.find(HashedName::new(name), None).is_some())
                    }
                    b"a" if !path.with_extension("so").exists() => {
                        let index = Archive::parse(bytes()?).ok()?.index().ok()??;
                        Box::new(move |name| index.iter().any(|offer| offer.0 == name))
                    }
                    _ => return None,
                };
                Some(Candidate { name, defines })
            }));
        }
        candidates
    }

    fn is_in_library(&self, name: Name, library: &'static str) -> bool {
        let Options { ignores_system_folders, ref sysroot, .. } = self.options;
        let (sysroot, undefined) = (sysroot.clone(), vec![name]);
        let mut trial =
            Self::empty(Options { ignores_system_folders, sysroot, undefined, ..Options::new(Some(self.arch.arch)) });
        let input = Input { source: Source::Library(library.as_bytes()), style: InputStyle::default() };
        load::load(&mut trial, vec![input], &mut Sources::default()).is_ok()
            && trial.symbols.find(name).is_some_and(|id| trial.symbols[id].definition != Definition::Undefined)
    }
}
