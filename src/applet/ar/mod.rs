//! `ar`. Archives are deterministic: members have a date, an owner and a mode of their own only with `U`.

pub mod ranlib;
mod script;
mod show;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::flags::{Page, expand_response_files, set, split_words};
use super::{Invocation, binutils_version, print};
use crate::diag::text;
use crate::host::calendar;
use crate::host::file::{self, Bytes, Edit, Outdated};
use crate::object::archive::{self, Archive, Index, NewMember, Status, Storage};
use crate::object::lto;

const HELP: &str = "\
Usage: tc ar [-]OPERATION[MODIFIER]... [POSITION] [COUNT] ARCHIVE [FILE]...
       tc ar -M <SCRIPT, with CREATE, CREATETHIN, OPEN, ADDLIB, ADDMOD, REPLACE, DELETE, EXTRACT, LIST, CLEAR, SAVE, END

Operations:
  r  insert or replace members     q  append members        d  delete members
  t  list members                  x  extract members       p  print members
  m  move members                  s  only write the index

Modifiers:
  c  create the archive silently   v  be verbose            T  make a thin archive (or --thin)
  s  write an index (the default)  S  write no index        P  match names by their whole path
  a  place after POSITION          b, i  place before POSITION
  N  act on the COUNT-th member of that name
  U  record the files' dates, owners and modes             D  do not (the default)
  u  keep members that are newer than their files          o  extract with the recorded dates
  --output=DIR  extract into DIR   @FILE  read more arguments from FILE
  --plugin=FILE  index gcc's intermediate code, which is done anyway; refuse LLVM's
";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Replace,
    Append,
    Delete,
    Move,
    List,
    Print,
    Extract,
    WriteIndex,
}

#[derive(Clone, Copy)]
enum Side {
    Before = 0,
    After = 1,
}

#[derive(Default)]
struct Request {
    operation: Option<Operation>,
    storage: Storage,
    /// `s` or `S`
    wants_index: Option<bool>,
    side: Option<Side>,
    position: OsString,
    /// Which of the members with one name is meant, from 1.
    count: Option<usize>,
    creates_silently: bool,
    is_verbose: bool,
    keeps_paths: bool,
    records_status: bool,
    keeps_newer_members: bool,
    restores_dates: bool,
    has_plugin: bool,
    output_folder: PathBuf,
    archive: PathBuf,
    files: Vec<OsString>,
}

struct Member {
    name: Vec<u8>,
    data: Bytes,
    status: Status,
    /// Added or replaced by this run.
    is_new: bool,
}

pub fn run(invocation: Invocation) -> Result<()> {
    let words = expand_response_files(invocation.arguments)?;
    // `gcc-ar` puts its plugin before the user's words.
    let first = match &words[..] {
        [flag, _, rest @ ..] if flag == "--plugin" => rest.first(),
        [flag, rest @ ..] if flag.as_bytes().starts_with(b"--plugin=") => rest.first(),
        all => all.first(),
    };
    match first.and_then(|word| word.to_str()) {
        Some("--help" | "-h") => print(HELP),
        Some("--version" | "-V" | "V") => print(&binutils_version("ar")),
        Some("-M" | "M") => script::run(),
        _ => Request::parse(words)?.carry_out(),
    }
}

/// Its letters are no flags, so they have no table.
pub fn page() -> Page {
    Page { usage: HELP, honoured: Vec::new(), harmless: Vec::new() }
}

impl Request {
    fn parse(words: Vec<OsString>) -> Result<Self> {
        let mut request = Self::default();
        let mut words = words.into_iter();
        let mut operands = Vec::new();
        let mut has_letters = false;
        while let Some(word) = words.next() {
            match word.as_bytes() {
                b"--" => operands.extend(words.by_ref()),
                b"--thin" => request.storage = Storage::Thin,
                b"--plugin" => request.has_plugin = words.next().is_some(),
                b"--output" => request.output_folder = words.next().context("missing argument to '--output'")?.into(),
                long if long.starts_with(b"--plugin=") => request.has_plugin = true,
                long @ [b'-', b'-', ..] => {
                    let folder = long.strip_prefix(b"--output=");
                    let folder =
                        folder.with_context(|| format!("unrecognized command-line option '{}'", text(long)))?;
                    request.output_folder = OsStr::from_bytes(folder).into();
                }
                letters if !has_letters || (letters.starts_with(b"-") && operands.is_empty()) => {
                    has_letters = true;
                    letters.strip_prefix(b"-").unwrap_or(letters).iter().try_for_each(|&it| request.take_letter(it))?;
                }
                _ => operands.push(word),
            }
        }
        request.operation = request.operation.or(request.wants_index.map(|_| Operation::WriteIndex));
        ensure!(request.operation.is_some(), "no operation is given; see 'tc ar --help'");
        let mut operands = operands.into_iter();
        if request.side.is_some() {
            request.position = operands.next().context("no position is named")?;
        }
        if request.count.is_some() {
            let count = operands.next().and_then(|word| word.to_str()?.parse().ok()).filter(|&count| count > 0);
            request.count = Some(count.context("'N' needs a positive count")?);
        }
        request.archive = operands.next().context("no archive is named")?.into();
        request.files = operands.collect();
        Ok(request)
    }

    fn take_letter(&mut self, letter: u8) -> Result<()> {
        let operation = match letter {
            b'r' => Operation::Replace,
            b'q' => Operation::Append,
            b'd' => Operation::Delete,
            b'm' => Operation::Move,
            b't' => Operation::List,
            b'p' => Operation::Print,
            b'x' => Operation::Extract,
            b's' => return set(&mut self.wants_index, Some(true)),
            b'S' => return set(&mut self.wants_index, Some(false)),
            b'c' => return set(&mut self.creates_silently, true),
            b'v' => return set(&mut self.is_verbose, true),
            b'T' => return set(&mut self.storage, Storage::Thin),
            b'P' => return set(&mut self.keeps_paths, true),
            b'a' => return set(&mut self.side, Some(Side::After)),
            b'b' | b'i' => return set(&mut self.side, Some(Side::Before)),
            b'N' => return set(&mut self.count, Some(1)),
            b'D' | b'U' => return set(&mut self.records_status, letter == b'U'),
            b'u' => return set(&mut self.keeps_newer_members, true),
            b'o' => return set(&mut self.restores_dates, true),
            _ => bail!("unknown operation or modifier '{}'", letter.escape_ascii()),
        };
        ensure!(self.operation.replace(operation).is_none_or(|other| other == operation), "two operations are given");
        Ok(())
    }

    fn carry_out(mut self) -> Result<()> {
        if matches!(self.operation, Some(Operation::List | Operation::Print | Operation::Extract)) {
            let members = self.load()?;
            self.show(&members)?;
            if self.wants_index != Some(true) {
                return Ok(());
            }
        }
        // An archive that does not exist yet cannot be locked, so another run may be first to make it.
        loop {
            match self.update() {
                Err(error) if error.is::<Outdated>() => {}
                outcome => return outcome,
            }
        }
    }

    fn update(&mut self) -> Result<()> {
        let edit = Edit::begin(&self.archive);
        let mut members = self.load()?;
        match self.operation {
            Some(Operation::Replace | Operation::Append) => self.insert(&mut members)?,
            Some(Operation::Delete) => self.delete(&mut members)?,
            Some(Operation::Move) => self.reorder(&mut members)?,
            _ => {}
        }
        self.save(edit, &members)
    }

    fn save(&self, edit: Edit, members: &[Member]) -> Result<()> {
        let index = match self.wants_index {
            Some(false) => Index::Omitted,
            _ => Index::Included { date: if self.records_status { calendar::now() } else { 0 } },
        };
        let mut written = Vec::with_capacity(members.len());
        for Member { name, data, status, .. } in members {
            let needs_plugin = self.has_plugin && index != Index::Omitted && lto::is_llvm_bitcode(data);
            ensure!(!needs_plugin, "'{}' is LLVM's intermediate code, and tc loads no plugin to index it", text(name));
            written.push(NewMember { name, data, status: *status });
        }
        edit.finish(&archive::write_as(&written, self.storage, index)?)
    }

    fn load(&mut self) -> Result<Vec<Member>> {
        let may_create = matches!(self.operation, Some(Operation::Replace | Operation::Append));
        if may_create && self.archive.metadata().map_or(true, |existing| existing.len() == 0) {
            if !self.creates_silently {
                eprintln!("tc ar: creating {}", self.archive.display());
            }
            return Ok(Vec::new());
        }
        let bytes = file::read(&self.archive)?;
        let mut read = || {
            let archive = Archive::parse(&bytes)?;
            ensure!(self.storage == Storage::Inline || archive.storage == Storage::Thin, "it cannot be made thin");
            self.storage = archive.storage;
            members_of(&archive, &self.archive)
        };
        read().with_context(|| self.archive.display().to_string())
    }

    /// The name that the file at `path` has as a member.
    fn member_name(&self, path: &Path) -> Result<Vec<u8>> {
        let name = match self.storage {
            Storage::Thin => relative_to(&self.archive, path)?,
            Storage::Inline if self.keeps_paths => path.into(),
            Storage::Inline => path.file_name().unwrap_or_default().into(),
        };
        Ok(name.into_os_string().into_vec())
    }

    fn find(&self, members: &[Member], file: &OsStr) -> Result<Option<usize>> {
        let name = self.member_name(file.as_ref())?;
        let mut namesakes = (0..members.len()).filter(|&index| members[index].name == name);
        Ok(namesakes.nth(self.count.unwrap_or(1) - 1))
    }

    fn require(&self, members: &[Member], file: &OsStr) -> Result<usize> {
        self.find(members, file)?
            .with_context(|| format!("'{}' has no member '{}'", self.archive.display(), file.display()))
    }

    fn insertion_point(&self, members: &[Member]) -> Result<usize> {
        self.side.map_or(Ok(members.len()), |side| Ok(self.require(members, &self.position)? + side as usize))
    }

    fn announce(&self, action: char, name: &[u8]) -> Result<()> {
        if self.is_verbose { print(&format!("{action} - {}\n", text(name))) } else { Ok(()) }
    }

    fn insert(&self, members: &mut Vec<Member>) -> Result<()> {
        let mut point = self.insertion_point(members)?;
        let mut paths: Vec<PathBuf> = self.files.iter().rev().map(PathBuf::from).collect();
        while let Some(path) = paths.pop() {
            let data = file::read(&path)?;
            if self.storage == Storage::Thin
                && let Ok(inner @ Archive { storage: Storage::Thin, .. }) = Archive::parse(&data)
            {
                paths.extend(inner.members()?.iter().rev().map(|member| member.path(&path)));
                continue;
            }
            let status = if self.records_status { status_of(&path)? } else { Status::DETERMINISTIC };
            let member = Member { name: self.member_name(&path)?, data, status, is_new: true };
            let replaces =
                |old: &Member| self.operation == Some(Operation::Replace) && !old.is_new && old.name == member.name;
            if let Some(index) = members.iter().position(replaces) {
                if self.keeps_newer_members && members[index].status.date > status_of(&path)?.date {
                    continue;
                }
                self.announce('r', path.as_os_str().as_bytes())?;
                if self.side.is_none() {
                    members[index] = member;
                    continue;
                }
                members.remove(index);
                point -= usize::from(index < point);
            } else {
                self.announce('a', path.as_os_str().as_bytes())?;
            }
            members.insert(point, member);
            point += 1;
        }
        Ok(())
    }

    fn delete(&self, members: &mut Vec<Member>) -> Result<()> {
        for file in &self.files {
            if let Some(index) = self.find(members, file)? {
                self.announce('d', &members.remove(index).name)?;
            }
        }
        Ok(())
    }

    fn reorder(&self, members: &mut Vec<Member>) -> Result<()> {
        for file in &self.files {
            let member = members.remove(self.require(members, file)?);
            self.announce('m', &member.name)?;
            members.insert(self.insertion_point(members)?, member);
        }
        Ok(())
    }
}

fn status_of(path: &Path) -> Result<Status> {
    let file = path.metadata().with_context(|| format!("cannot read '{}'", path.display()))?;
    Ok(Status { date: file.mtime().try_into().unwrap_or(0), user: file.uid(), group: file.gid(), mode: file.mode() })
}

fn members_of(archive: &Archive, path: &Path) -> Result<Vec<Member>> {
    let load = |member: archive::Member| {
        let data = member.data.map_or_else(|| file::read(&member.path(path)), |data| Ok(Bytes::Owned(data.into())))?;
        Ok(Member { name: member.name.into(), data, status: archive.status(&member), is_new: false })
    };
    archive.members()?.into_iter().map(load).collect()
}

/// `path` as seen from the folder that holds `archive`.
fn relative_to(archive: &Path, path: &Path) -> Result<PathBuf> {
    if path.is_absolute() {
        return Ok(path.into());
    }
    let real_folder = |file: &Path| {
        let folder = Path::new(".").join(file.parent().unwrap_or(file));
        folder.canonicalize().with_context(|| format!("cannot find the folder of '{}'", file.display()))
    };
    let from = real_folder(archive)?;
    let to = real_folder(path)?;
    let shared = from.components().zip(to.components()).take_while(|(left, right)| left == right).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    Ok(up.chain(to.components().skip(shared)).chain(path.file_name().map(Component::Normal)).collect())
}
