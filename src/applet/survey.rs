//! What `nm`, `size`, `objdump` and `readelf` share: visiting each ELF file that the command line names, also inside archives.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::report;
use crate::diag::{Reported, text};
use crate::host::file::{self, Bytes, Mode};
use crate::image::ape;
use crate::object::archive::{self, Archive};
use crate::object::elf::{self, File};
use crate::object::lto;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Radix {
    Octal,
    Decimal,
    Hexadecimal,
}

impl Radix {
    pub fn parse(word: &OsStr) -> Result<Self> {
        match word.as_bytes() {
            b"o" | b"8" => Ok(Self::Octal),
            b"d" | b"10" => Ok(Self::Decimal),
            b"x" | b"16" => Ok(Self::Hexadecimal),
            _ => anyhow::bail!("expected o, d or x"),
        }
    }

    pub fn digits(self, value: u64) -> String {
        match self {
            Self::Octal => format!("{value:o}"),
            Self::Decimal => value.to_string(),
            Self::Hexadecimal => format!("{value:x}"),
        }
    }
}

pub struct Subject<'a> {
    pub path: &'a [u8],
    /// Its name in the archive at `path`.
    pub member: Option<&'a [u8]>,
    pub file: File<'a>,
}

/// Prints what `describe` says of each, or of `a.out` if there are none. A bad file does not stop the others.
pub fn survey(tool: &str, paths: &[PathBuf], describe: impl FnMut(Subject, &mut Vec<u8>) -> Result<()>) -> Result<()> {
    survey_with_archives(tool, paths, |_, _| Ok(()), describe)
}

/// The same, where `introduce` sees each archive before its members.
pub fn survey_with_archives(
    tool: &str,
    paths: &[PathBuf],
    introduce: impl Fn(&Archive, &mut Vec<u8>) -> Result<()>,
    mut describe: impl FnMut(Subject, &mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    let default = [PathBuf::from("a.out")];
    let mut outcome = Ok(());
    for path in if paths.is_empty() { &default } else { paths } {
        let mut page = Vec::new();
        let verdict = file::read(path).and_then(|bytes| {
            let name = || path.display().to_string();
            if archive::is_archive(&bytes) {
                Archive::parse(&bytes).and_then(|archive| introduce(&archive, &mut page)).with_context(name)?;
            }
            visit(path, &bytes, &mut |subject| describe(subject, &mut page)).with_context(name)
        });
        file::write(Path::new("-"), Mode::Data, &page)?;
        if let Err(error) = verdict {
            report(tool, &error);
            outcome = Err(Reported.into());
        }
    }
    outcome
}

fn visit(path: &Path, bytes: &[u8], describe: &mut dyn FnMut(Subject) -> Result<()>) -> Result<()> {
    let name = path.as_os_str().as_bytes();
    if ape::is_portable(bytes) {
        return visit(path, &ape::Portable::parse(bytes).elf(None)?, describe);
    }
    if !archive::is_archive(bytes) {
        return describe(Subject { path: name, member: None, file: File::parse(bytes)? });
    }
    for member in Archive::parse(bytes)?.members()? {
        let outside = if member.data.is_none() { file::read(&member.path(path))? } else { Bytes::Static(&[]) };
        let data = member.data.unwrap_or(&outside);
        ensure!(!lto::is_llvm_bitcode(data), "'{}' is LLVM's intermediate code", text(member.name));
        if elf::is_elf(data) {
            let outcome =
                File::parse(data).and_then(|file| describe(Subject { path: name, member: Some(member.name), file }));
            outcome.with_context(|| text(member.name).into_owned())?;
        }
    }
    Ok(())
}
