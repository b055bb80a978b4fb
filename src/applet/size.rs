//! `size`: how much code, data and zeroed memory files hold, in the formats of GNU's.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::flags::{Dashes, Page, Table, add, answer, flag, harmless, set};
use super::survey::{Radix, Subject, survey};
use super::{Invocation, binutils_version, print};
use crate::diag::text;
use crate::object::elf::names::*;

const HEADING: &str = "   text\t   data\t    bss\t";

#[derive(Default)]
struct Settings {
    files: Vec<PathBuf>,
    lists_sections: bool,
    shows_totals: bool,
    radix: Option<Radix>,
}

#[rustfmt::skip]
const TABLE: Table<Settings> = Table {
    usage: "Usage: tc size [OPTION]... [FILE]...\n\nShows the sizes of sections.",
    dashes: Dashes::Clustered,
    operand: |s, word| add(&mut s.files, word.into()),
    flags: &[
        flag("-B", "sum up text, data and bss (the default)", |s, _| set(&mut s.lists_sections, false)),
        flag("-A", "list each section", |s, _| set(&mut s.lists_sections, true)),
        flag("--format=", "berkeley, as -B, or sysv, as -A", |s, v| match v.to_ascii_lowercase().as_encoded_bytes() {
            [initial @ (b'b' | b's'), ..] => set(&mut s.lists_sections, *initial == b's'),
            _ => bail!("expected berkeley or sysv"),
        }),
        flag("-t --totals", "add a line of totals", |s, _| set(&mut s.shows_totals, true)),
        flag("-d", "show decimal numbers", |s, _| set(&mut s.radix, Some(Radix::Decimal))),
        flag("-o", "show octal numbers", |s, _| set(&mut s.radix, Some(Radix::Octal))),
        flag("-x", "show hexadecimal numbers", |s, _| set(&mut s.radix, Some(Radix::Hexadecimal))),
        flag("--radix=", "8, 10 or 16", |s, v| set(&mut s.radix, Some(Radix::parse(v)?))),
        flag("-h -H --help", "show this help", |_, _| answer(TABLE.help())),
        flag("-v -V --version", "show the version", |_, _| answer(binutils_version("size"))),
        // GNU's ignores it too.
        harmless("-f"),
    ],
};

pub fn page() -> Page {
    TABLE.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let settings = TABLE.read(invocation.arguments)?;
    if settings.lists_sections {
        return survey("size", &settings.files, |subject, page| settings.list_sections(&subject, page));
    }
    let mut totals = None;
    survey("size", &settings.files, |subject, page| {
        if totals.is_none() {
            let sum = if settings.radix == Some(Radix::Octal) { "oct" } else { "dec" };
            writeln!(page, "{HEADING}    {sum}\t    hex\tfilename")?;
        }
        let sizes = sizes(&subject);
        for (sum, size) in totals.get_or_insert([0u64; 3]).iter_mut().zip(sizes) {
            *sum = sum.wrapping_add(size);
        }
        let name = match subject.member {
            Some(member) => format!("{} (ex {})", text(member), text(subject.path)),
            None => text(subject.path).into_owned(),
        };
        Ok(page.write_all(settings.row(sizes, &name).as_bytes())?)
    })?;
    totals.filter(|_| settings.shows_totals).map_or(Ok(()), |totals| print(&settings.row(totals, "(TOTALS)")))
}

/// Text, which includes constants, data and bss.
fn sizes(subject: &Subject) -> [u64; 3] {
    let mut sizes = [0u64; 3];
    for section in subject.file.sections.iter().filter(|section| section.flags & SHF_ALLOC != 0) {
        let is_text = section.flags & SHF_EXECINSTR != 0 || section.flags & SHF_WRITE == 0;
        let column = if is_text { 0 } else { 1 + usize::from(section.kind == SHT_NOBITS) };
        sizes[column] = sizes[column].wrapping_add(section.size);
    }
    sizes
}

impl Settings {
    fn show(&self, value: u64) -> String {
        match self.radix.unwrap_or(Radix::Decimal) {
            Radix::Octal => format!("0{value:o}"),
            Radix::Decimal => value.to_string(),
            Radix::Hexadecimal => format!("{value:#x}"),
        }
    }

    fn row(&self, sizes: [u64; 3], name: &str) -> String {
        let [code, data, bss] = sizes.map(|size| self.show(size));
        let total = sizes.into_iter().fold(0, u64::wrapping_add);
        let sum = self.radix.filter(|&radix| radix == Radix::Octal).unwrap_or(Radix::Decimal).digits(total);
        format!("{code:>7}\t{data:>7}\t{bss:>7}\t{sum:>7}\t{total:7x}\t{name}\n")
    }

    fn list_sections(&self, &Subject { path, member, ref file }: &Subject, page: &mut Vec<u8>) -> Result<()> {
        let mut rows = vec![["section", "size", "addr"].map(String::from)];
        let mut total = 0u64;
        for section in &file.sections {
            if !section.is_table() {
                rows.push([text(file.name(section)?).into(), self.show(section.size), self.show(section.address)]);
                total = total.wrapping_add(section.size);
            }
        }
        let widest = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        let total = self.show(total);
        let names = widest(0);
        let sizes = widest(1).max(total.len());
        let addresses = widest(2);
        match member {
            Some(member) => writeln!(page, "{}   (ex {}):", text(member), text(path))?,
            None => writeln!(page, "{}  :", text(path))?,
        }
        for [name, size, address] in &rows {
            writeln!(page, "{name:names$}   {size:>sizes$}   {address:>addresses$}")?;
        }
        Ok(writeln!(page, "{:names$}   {total:>sizes$}\n\n", "Total")?)
    }
}
