//! `ranlib`, which is `ar s` on any number of archives.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Operation, Request};
use crate::applet::flags::{Dashes, Page, Table, add, expand_response_files, flag, harmless, set};
use crate::applet::{Invocation, binutils_version, print};

#[derive(Default)]
struct Settings {
    archives: Vec<PathBuf>,
    answer: Option<String>,
}

const TABLE: Table<Settings> = Table {
    usage: "Usage: tc ranlib ARCHIVE...\n\nWrites each archive's symbol index.",
    dashes: Dashes::AsSpelled,
    operand: |s, word| add(&mut s.archives, word.into()),
    flags: &[
        flag("-h --help", "show this help", |s, _| set(&mut s.answer, Some(TABLE.help()))),
        flag("-v -V --version", "show the version", |s, _| set(&mut s.answer, Some(binutils_version("ranlib")))),
        harmless("-D -U -t --plugin="),
    ],
};

pub fn page() -> Page {
    TABLE.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let mut settings = Settings::default();
    TABLE.parse(&mut settings, &expand_response_files(invocation.arguments)?)?;
    if let Some(answer) = settings.answer {
        return print(&answer);
    }
    ensure!(!settings.archives.is_empty(), "no archive is named");
    let index = |archive| Request { operation: Some(Operation::WriteIndex), archive, ..Request::default() }.carry_out();
    settings.archives.into_iter().try_for_each(index)
}
