//! `ranlib`, which is `ar s` on any number of archives.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Operation, Request};
use crate::applet::flags::{Dashes, Page, Table, add, answer, flag, harmless};
use crate::applet::{Invocation, binutils_version};

#[derive(Default)]
struct Settings {
    archives: Vec<PathBuf>,
}

const TABLE: Table<Settings> = Table {
    usage: "Usage: tc ranlib ARCHIVE...\n\nWrites each archive's symbol index.",
    dashes: Dashes::AsSpelled,
    operand: |s, word| add(&mut s.archives, word.into()),
    flags: &[
        flag("-h --help", "show this help", |_, _| answer(TABLE.help())),
        flag("-v -V --version", "show the version", |_, _| answer(binutils_version("ranlib"))),
        harmless("-D -U -t --plugin="),
    ],
};

pub fn page() -> Page {
    TABLE.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let settings = TABLE.read(invocation.arguments)?;
    ensure!(!settings.archives.is_empty(), "no archive is named");
    let index = |archive| Request { operation: Some(Operation::WriteIndex), archive, ..Request::default() }.carry_out();
    settings.archives.into_iter().try_for_each(index)
}
