//! Source files: the search for headers (C17 6.10.2), and the stack of files being read.
//!
//! Each path is tried on disk once. A header that is guarded by `#ifndef` or `#pragma once` is not read again.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;

use super::Preprocessor;
use crate::diag::{self, Loc, Reported, SourceId, Warning};
use crate::front::USUAL_HEADERS;
use crate::front::lex::{self, Lexer};
use crate::front::names::Name;
use crate::front::token::{Kind, Token};
use crate::front::{Input, MacroChange, Syntax};
use crate::host::file::{self, Bytes};
use crate::id::Id;

/// As in gcc.
const DEEPEST_INCLUDE: usize = 200;
/// A header that includes itself twice is read an exponential number of times.
const MOST_INCLUDES: usize = 1 << 20;
/// Paths that start with this name the files that tc carries in memory.
pub const BUILT_IN_FOLDER: &[u8] = b"<tc>/";

#[derive(Clone)]
pub enum Folder {
    User(PathBuf),
    System(PathBuf),
}

/// Finds a file of `<tc>/` by the rest of its path.
pub type BuiltInFiles = fn(&[u8]) -> Option<&'static [u8]>;

/// Gives the path of a copy on disk of a file of `<tc>/`.
pub type CopyOnDisk = fn(&[u8]) -> Option<PathBuf>;

#[derive(Clone, Default)]
pub struct SearchPath {
    pub folders: Vec<Folder>,
    /// The folders before this one serve `#include "..."` only.
    pub first_for_angles: usize,
    pub built_in: Option<BuiltInFiles>,
    /// Set if other tools will read the names of headers.
    pub copy_on_disk: Option<CopyOnDisk>,
}

/// A header that was read from disk. The copy of a built-in one is none, since the cache may be deleted.
pub struct Dependency {
    pub path: Vec<u8>,
    pub is_system: bool,
}

id_type!(FileId => File);

struct File {
    path: Vec<u8>,
    text: Arc<Bytes>,
    is_built_in: bool,
    /// For a built-in file, the path of a copy on disk, by which it is then known.
    copy: Option<Vec<u8>>,
    was_read: bool,
    /// While this macro is defined, the file has nothing to give.
    guard: Option<Name>,
    is_once_only: bool,
}

#[derive(Default)]
pub struct Files {
    all: Vec<File>,
    by_path: HashMap<Vec<u8>, Option<FileId>>,
    /// Whether each may exist. Most system headers are in a few, such as `bits`, which most folders lack.
    subfolders: HashMap<Vec<u8>, bool>,
    once_only: Vec<FileId>,
    opened: usize,
    dependencies: Vec<Dependency>,
}

pub struct OpenFile {
    pub lexer: Lexer,
    pub source: SourceId,
    pub is_system: bool,
    pub first_token: Loc,
    /// How many conditionals were open when the file was entered.
    pub outer_conditionals: usize,
    file: FileId,
    /// Where `#include_next` goes on searching.
    next_folder: Option<usize>,
}

struct Found {
    file: FileId,
    is_system: bool,
    next_folder: Option<usize>,
}

/// What a directive asks for.
pub struct Request {
    pub name: Vec<u8>,
    is_quoted: bool,
    is_next: bool,
    loc: Loc,
}

/// A header that is read before the source.
#[derive(Clone, Copy)]
pub enum Prelude<'a> {
    /// `-imacros`
    Macros(&'a [u8]),
    /// `<stdc-predef.h>`, where a C library defines the standard macros that depend on it.
    Library,
    /// `-include`
    Whole(&'a [u8]),
}

pub fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    let separator: &[u8] = if folder.is_empty() || folder.ends_with(b"/") { b"" } else { b"/" };
    [folder, separator, name].concat()
}

/// `-D` and `-U` as the directives that they abbreviate. They hold the user's own text, which messages must quote.
fn command_line_directives(changes: &[MacroChange]) -> Vec<u8> {
    let mut text = Vec::new();
    for change in changes {
        let (MacroChange::Define(spelled) | MacroChange::Undefine(spelled)) = change;
        let line = spelled.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let mut sides = line.splitn(2, |&byte| byte == b'=');
        let name = sides.next().unwrap_or_default();
        let value = sides.next().unwrap_or(b"1");
        // The empty comment keeps a final backslash from joining the next line.
        text.extend(match change {
            MacroChange::Define(_) => [b"#define ", name, b" ", value, b" /**/\n"].concat(),
            MacroChange::Undefine(_) => [b"#undef ", name, b" /**/\n"].concat(),
        });
    }
    text
}

impl Files {
    fn may_exist(&mut self, subfolder: Vec<u8>) -> bool {
        let look = |path: &Vec<u8>| path.starts_with(BUILT_IN_FOLDER) || as_path(path).try_exists().unwrap_or(true);
        *self.subfolders.entry(subfolder).or_insert_with_key(look)
    }
}

impl Preprocessor<'_> {
    pub(super) fn current_file(&mut self) -> &mut OpenFile {
        self.open_files.last_mut().expect("a directive is in a file")
    }

    pub(super) fn dependencies(&self) -> &[Dependency] {
        &self.files.dependencies
    }

    pub fn take_dependencies(&mut self) -> Vec<Dependency> {
        std::mem::take(&mut self.files.dependencies)
    }

    /// Opens the input, and on top of it the definitions from the command line.
    pub(super) fn open_main_file(&mut self, input: Input) {
        self.open_text(input.name, input.text);
        let lexer = self.lexer();
        if lexer.text()[lexer.position()..].starts_with(b"#!") {
            lexer.skip_raw_line();
        }
        if self.syntax != Syntax::Preprocessed {
            self.define_builtins();
            self.predefine();
            let options = self.options;
            self.preludes.extend(options.forced_macros.iter().map(|name| Prelude::Macros(name)));
            self.preludes.extend(options.reads_library_macros.then_some(Prelude::Library));
            self.preludes.extend(options.forced_includes.iter().map(|name| Prelude::Whole(name)));
            self.preludes.reverse();
            let definitions = command_line_directives(&self.options.macros);
            self.open_text(diag::COMMAND_LINE.to_vec(), Bytes::Owned(definitions));
        }
    }

    fn open_text(&mut self, name: Vec<u8>, text: Bytes) {
        let file = self.add_file(name, text, false);
        self.files.all[file].was_read = true;
        self.open(Found { file, is_system: false, next_folder: None }, Loc::NONE);
    }

    fn add_file(&mut self, path: Vec<u8>, text: Bytes, is_built_in: bool) -> FileId {
        let replaced = self.options.language.has_trigraphs.then(|| lex::replace_trigraphs(&text)).flatten();
        let text = Arc::new(replaced.map_or(text, Bytes::Owned));
        let file = File { path, text, is_built_in, copy: None, was_read: false, guard: None, is_once_only: false };
        FileId::push(&mut self.files.all, file)
    }

    fn note_read(&mut self, id: FileId, is_system: bool) {
        let file = &mut self.files.all[id];
        if std::mem::replace(&mut file.was_read, true) {
            return;
        }
        if let Some(name) = file.path.strip_prefix(BUILT_IN_FOLDER).filter(|_| file.is_built_in) {
            let copy = self.options.search_path.copy_on_disk.and_then(|find| find(name));
            file.copy = copy.map(|path| path.into_os_string().into_encoded_bytes());
        } else {
            self.files.dependencies.push(Dependency { path: file.path.clone(), is_system });
        }
    }

    /// The bytes of a file to embed, with no trigraph replaced.
    pub(super) fn resource(&mut self, request: &Request) -> Result<Option<Bytes>, Reported> {
        let Some(Found { file, is_system, .. }) = self.search(request, None)? else { return Ok(None) };
        self.note_read(file, is_system);
        let path = self.files.all[file].path.clone();
        file::try_read(as_path(&path))
            .map(Some)
            .map_err(|error| self.stop(request.loc, format!("{}: {error}", diag::text(&path))))
    }

    fn open(&mut self, Found { file: id, is_system, next_folder }: Found, from: Loc) {
        self.note_read(id, is_system);
        let file = &self.files.all[id];
        let name = file.copy.as_ref().unwrap_or(&file.path);
        let Some(source) = self.diag.sources.add(name, file.text.clone(), from) else {
            self.stop(from, "this file and its headers exceed 2 GiB");
            return;
        };
        let alphabet = self.alphabet();
        let text = &mut self.diag.sources[source];
        text.is_system = is_system;
        text.is_built_in = file.is_built_in;
        let lexer = Lexer::new(text.text.clone(), text.start, 0, alphabet);
        let first_token = text.start.plus(lexer.next_token_offset());
        if self.options.is_ascii_only
            && !file.is_built_in
            && let Some(offset) = file.text.iter().position(|byte| !byte.is_ascii())
        {
            let loc = text.start.plus(offset);
            self.diag.error(loc, "this is not ASCII, which '-finput-charset' says that the input is");
        }
        let outer_conditionals = self.conditionals.len();
        self.open_files.push(OpenFile {
            lexer,
            source,
            is_system,
            first_token,
            outer_conditionals,
            file: id,
            next_folder,
        });
    }

    pub(super) fn close_file(&mut self, end: Loc) {
        let file = self.open_files.pop().expect("the end belongs to a file");
        for conditional in self.conditionals.split_off(file.outer_conditionals) {
            self.error(conditional.loc, "unterminated conditional directive");
        }
        while self.open_files.len() == 1 {
            self.takes_only_macros = matches!(self.preludes.last(), Some(Prelude::Macros(_)));
            let Some(prelude) = self.preludes.pop() else { break };
            let _ = self.enter_prelude(prelude);
        }
        if self.open_files.is_empty() {
            self.pending.push(Token::new(Kind::End, Name::NONE, end));
        }
    }

    fn enter_prelude(&mut self, prelude: Prelude) -> Result<(), Reported> {
        let (name, is_required) = match prelude {
            Prelude::Macros(name) | Prelude::Whole(name) => (name, true),
            Prelude::Library => (&b"stdc-predef.h"[..], false),
        };
        let request = Request { name: name.to_vec(), is_quoted: is_required, is_next: false, loc: Loc::NONE };
        let found = self.search(&request, Some(Vec::new()))?;
        if found.is_some() || is_required { self.enter(found, &request) } else { Ok(()) }
    }

    /// `# include <name>`, `# include "name"`, or `# include tokens` that expand to either.
    pub(super) fn include(&mut self, loc: Loc, is_next: bool) -> Result<(), Reported> {
        let request = self.request(loc, is_next)?;
        self.check_line_end(Warning::Violation, "the name in #include");
        self.finish_directive();
        let found = self.search(&request, None)?;
        self.enter(found, &request)
    }

    /// `__has_include ( header-name )`
    pub(super) fn has_include(&mut self, operator: Token, is_next: bool) -> Result<bool, Reported> {
        if !self.in_directive || self.next().kind != Kind::LeftParen {
            let message =
                format!("'{}' is used in a directive, with a header name in parentheses", self.show(operator));
            return Err(self.error(operator.loc, message));
        }
        let request = self.request(operator.loc, is_next)?;
        if self.next().kind != Kind::RightParen {
            return Err(self.error(operator.loc, "missing ')' after the header name"));
        }
        Ok(self.search(&request, None)?.is_some())
    }

    /// The header's name with its quotes or angle brackets, as it is written or as macros make it.
    fn header_spelling(&mut self) -> Vec<u8> {
        if self.pending.is_empty()
            && let Some(written) = self.lexer().header_name()
        {
            return written.to_vec();
        }
        let mut tokens = vec![self.next()];
        if tokens[0].kind == Kind::Less {
            while !matches!(tokens[tokens.len() - 1].kind, Kind::Greater | Kind::EndOfLine) {
                tokens.push(self.next());
            }
        }
        let mut text = Vec::new();
        self.spell(&tokens, &mut text);
        text
    }

    pub(super) fn request(&mut self, loc: Loc, is_next: bool) -> Result<Request, Reported> {
        let spelling = self.header_spelling();
        match &spelling[..] {
            [b'"', name @ .., b'"'] | [b'<', name @ .., b'>'] if !name.is_empty() => {
                Ok(Request { name: name.to_vec(), is_quoted: spelling[0] == b'"', is_next, loc })
            }
            _ => Err(self.error(loc, "expected \"FILENAME\" or <FILENAME>")),
        }
    }

    fn enter(&mut self, found: Option<Found>, request: &Request) -> Result<(), Reported> {
        let Some(found) = found else {
            if self.options.lists_missing_headers {
                let path = request.name.clone();
                let is_system = !request.is_quoted || self.current_file().is_system;
                let listed = &mut self.files.dependencies;
                if listed.iter().all(|it| it.path != path) {
                    listed.push(Dependency { path, is_system });
                }
                return Ok(());
            }
            return Err(self.not_found(request));
        };
        let file = &self.files.all[found.file];
        if file.is_once_only || file.guard.is_some_and(|guard| self.names[guard].macro_definition.is_some()) {
            return Ok(());
        }
        if self.open_files.len() > DEEPEST_INCLUDE {
            return Err(self.stop(request.loc, format!("#include is nested more than {DEEPEST_INCLUDE} deep")));
        }
        if self.files.opened > MOST_INCLUDES {
            return Err(self.stop(request.loc, format!("more than {MOST_INCLUDES} headers are read for this file")));
        }
        self.files.opened += 1;
        self.open(found, request.loc);
        Ok(())
    }

    #[cold]
    fn not_found(&mut self, request: &Request) -> Reported {
        let name = diag::text(&request.name).into_owned();
        let nearby = Request { name: request.name.clone(), is_quoted: true, is_next: false, loc: request.loc };
        let advice = match diag::closest(&request.name, USUAL_HEADERS.split_ascii_whitespace()) {
            _ if !request.is_next && matches!(self.search(&nearby, None), Ok(Some(_))) => {
                format!("it is beside this file, where only #include \"{name}\" looks")
            }
            Some(header) if !request.is_quoted && !USUAL_HEADERS.contains(&name) => format!("did you mean <{header}>?"),
            _ => "'-I' adds a folder to those that are searched, and '-v' lists them".into(),
        };
        let written = self.diag.sources.position(request.loc).and_then(|at| {
            let line = at.source.text[at.offset..].split(|&byte| byte == b'\n').next()?;
            memchr::memchr2(b'<', b'"', line).map(|offset| request.loc.plus(offset + 1))
        });
        self.stop(written.unwrap_or(request.loc), format!("{name}: No such file or directory"));
        if let Some(loc) = written {
            self.diag.label(diag::Extent::Bytes(loc, request.name.len()), "");
        }
        self.diag.advise(advice);
        Reported
    }

    /// A quoted name is first looked for in `nearby`, which by default is the folder of the current file.
    fn search(&mut self, request: &Request, nearby: Option<Vec<u8>>) -> Result<Option<Found>, Reported> {
        let search_path = &self.options.search_path;
        let &mut OpenFile { file: current, is_system, next_folder, .. } = self.current_file();
        let resumed = next_folder.filter(|_| request.is_next);
        let is_absolute = request.name.starts_with(b"/");
        if is_absolute || (request.is_quoted && resumed.is_none()) {
            let current = &self.files.all[current].path;
            let beside = &current[..memchr::memrchr(b'/', current).map_or(0, |slash| slash + 1)];
            let path = join(if is_absolute { b"" } else { nearby.as_deref().unwrap_or(beside) }, &request.name);
            match self.load(path, request.loc)? {
                Some(file) => return Ok(Some(Found { file, is_system, next_folder: Some(0) })),
                None if is_absolute => return Ok(None),
                None => {}
            }
        }
        let first = resumed.unwrap_or(if request.is_quoted { 0 } else { search_path.first_for_angles });
        let subfolder = memchr::memchr(b'/', &request.name).map(|slash| &request.name[..slash]);
        for (index, folder) in search_path.folders.iter().enumerate().skip(first) {
            let (Folder::User(path) | Folder::System(path)) = folder;
            let path = path.as_os_str().as_bytes();
            if subfolder.is_none_or(|subfolder| self.files.may_exist(join(path, subfolder)))
                && let Some(file) = self.load(join(path, &request.name), request.loc)?
            {
                let is_system = is_system || !matches!(folder, Folder::User(_));
                return Ok(Some(Found { file, is_system, next_folder: Some(index + 1) }));
            }
        }
        Ok(None)
    }

    fn load(&mut self, path: Vec<u8>, loc: Loc) -> Result<Option<FileId>, Reported> {
        if let Some(&known) = self.files.by_path.get(&path) {
            return Ok(known);
        }
        if let Some((read, name)) = self.options.search_path.built_in.zip(path.strip_prefix(BUILT_IN_FOLDER)) {
            let file = read(name).map(|text| self.add_file(path.clone(), Bytes::Static(text), true));
            self.files.by_path.insert(path, file);
            return Ok(file);
        }
        let file = match file::try_read(as_path(&path)) {
            Ok(text) => {
                Some(self.once_only_twin(&path, &text).unwrap_or_else(|| self.add_file(path.clone(), text, false)))
            }
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => None,
                _ => return Err(self.stop(loc, format!("{}: {error}", diag::text(&path)))),
            },
        };
        self.files.by_path.insert(path, file);
        Ok(file)
    }

    /// A file with `#pragma once` that `path` is another way to reach.
    fn once_only_twin(&self, path: &[u8], text: &[u8]) -> Option<FileId> {
        let canonical = |path| as_path(path).canonicalize().ok();
        self.files.once_only.iter().copied().find(|&id| {
            let file = &self.files.all[id];
            **file.text == *text && canonical(&file.path) == canonical(path)
        })
    }

    pub(super) fn guard_current_file(&mut self, guard: Name) {
        let file = self.current_file().file;
        self.files.all[file].guard = Some(guard);
    }

    pub(super) fn read_current_file_once(&mut self) {
        let file = self.current_file().file;
        self.files.all[file].is_once_only = true;
        self.files.once_only.push(file);
    }
}
