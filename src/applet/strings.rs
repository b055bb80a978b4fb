//! `strings`: lists the runs of printable characters in any file.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::flags::{Dashes, Page, Table, add, answer, flag, number, set};
use super::survey::Radix;
use super::{Invocation, binutils_version, report};
use crate::diag::Reported;
use crate::host::file::{self, Mode};
use crate::object::elf::File;

const USUAL_LENGTH: u64 = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Encoding {
    #[default]
    SevenBits,
    EightBits,
    /// Units of so many bytes.
    LittleEndian(usize),
    BigEndian(usize),
}

#[derive(Default)]
struct Settings {
    files: Vec<PathBuf>,
    shortest: Option<u64>,
    radix: Option<Radix>,
    encoding: Encoding,
    separator: Option<OsString>,
    reads_only_data: bool,
    shows_file: bool,
    takes_all_space: bool,
}

#[rustfmt::skip]
const TABLE: Table<Settings> = Table {
    usage: "Usage: tc strings [OPTION]... [FILE]...\n\nLists the runs of text in files, or in the standard input.",
    dashes: Dashes::Clustered,
    operand: |s, word| if word == "-" { set(&mut s.reads_only_data, false) } else { add(&mut s.files, word.into()) },
    flags: &[
        flag("-a --all", "search the whole file (the default)", |s, _| set(&mut s.reads_only_data, false)),
        flag("-d --data", "search only what an ELF file loads", |s, _| set(&mut s.reads_only_data, true)),
        flag("-n+ --bytes=", "the shortest run to list, in place of 4; also as -8", shortest),
        flag("-t+ --radix=", "show offsets: o, d or x", |s, v| set(&mut s.radix, Some(Radix::parse(v)?))),
        flag("-o", "the same as -t o", |s, _| set(&mut s.radix, Some(Radix::Octal))),
        flag("-f --print-file-name", "name the file on each line", |s, _| set(&mut s.shows_file, true)),
        flag("-e+ --encoding=", "s: 7 bits; S: 8; l or b: 16; L or B: 32", |s, v| set(&mut s.encoding, encoding(v)?)),
        flag("-w --include-all-whitespace", "let line breaks be part of a run", |s, _| set(&mut s.takes_all_space, true)),
        flag("-s+ --output-separator=", "end each run with this", |s, v| set(&mut s.separator, Some(v.into()))),
        flag("-h -H --help", "show this help", |_, _| answer(TABLE.help())),
        flag("-v -V --version", "show the version", |_, _| answer(binutils_version("strings"))),
    ],
};

fn shortest(settings: &mut Settings, word: &OsStr) -> Result<()> {
    let length = number(word)?;
    ensure!(length > 0, "a run has at least one character");
    set(&mut settings.shortest, Some(length))
}

fn encoding(word: &OsStr) -> Result<Encoding> {
    Ok(match word.as_bytes() {
        b"s" => Encoding::SevenBits,
        b"S" => Encoding::EightBits,
        b"l" => Encoding::LittleEndian(2),
        b"L" => Encoding::LittleEndian(4),
        b"b" => Encoding::BigEndian(2),
        b"B" => Encoding::BigEndian(4),
        _ => bail!("expected s, S, l, L, b or B"),
    })
}

pub fn page() -> Page {
    TABLE.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let spelled_out = |word: OsString| match word.as_bytes() {
        [b'-', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
            OsStr::from_bytes(&[b"--bytes=", digits].concat()).into()
        }
        _ => word,
    };
    let settings = TABLE.read(invocation.arguments.into_iter().map(spelled_out).collect())?;
    if settings.files.is_empty() {
        return settings.list(Path::new("-"), "{standard input}".as_ref());
    }
    let failures = settings.files.iter().filter_map(|path| settings.list(path, path).err());
    ensure!(failures.inspect(|error| report("strings", error)).count() == 0, Reported);
    Ok(())
}

impl Settings {
    fn list(&self, path: &Path, name: &Path) -> Result<()> {
        let bytes = file::read(path)?;
        let mut page = Vec::new();
        match File::parse(&bytes).ok().filter(|_| self.reads_only_data) {
            Some(file) => {
                for section in file.sections.iter().filter(|section| section.is_loaded()) {
                    self.search(name, file.data(section)?, section.offset, &mut page)?;
                }
            }
            None => self.search(name, &bytes, 0, &mut page)?,
        }
        file::write(Path::new("-"), Mode::Data, &page)
    }

    /// The printable character that a unit holds, if any.
    #[inline]
    fn character(&self, unit: &[u8]) -> Option<u8> {
        let (&low, rest) =
            if let Encoding::BigEndian(_) = self.encoding { unit.split_last() } else { unit.split_first() }?;
        let is_printable = match low {
            b' '..=b'~' | b'\t' => true,
            b'\n'..=b'\r' => self.takes_all_space,
            _ => low > 0x7f && self.encoding == Encoding::EightBits,
        };
        (is_printable && rest.iter().all(|&byte| byte == 0)).then_some(low)
    }

    /// `data` lies at `offset` in its file.
    fn search(&self, name: &Path, data: &[u8], offset: u64, page: &mut Vec<u8>) -> Result<()> {
        let width = match self.encoding {
            Encoding::LittleEndian(width) | Encoding::BigEndian(width) => width,
            Encoding::SevenBits | Encoding::EightBits => 1,
        };
        let mut start = 0;
        while start < data.len() {
            let run = || data[start..].chunks_exact(width).map_while(|unit| self.character(unit));
            let length = run().count();
            if length as u64 >= self.shortest.unwrap_or(USUAL_LENGTH) {
                if self.shows_file {
                    write!(page, "{}: ", name.display())?;
                }
                if let Some(radix) = self.radix {
                    write!(page, "{:>7} ", radix.digits(offset + start as u64))?;
                }
                page.extend(run());
                page.extend(self.separator.as_deref().map_or(&b"\n"[..], OsStr::as_bytes));
            }
            start += length * width + 1;
        }
        Ok(())
    }
}
