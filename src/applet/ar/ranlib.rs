//! `ranlib`, which is `ar s` on any number of archives.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Operation, Request};
use crate::applet::flags::{Dashes, Page, Table, add, answer, flag, set};
use crate::applet::{Invocation, binutils_version};

#[derive(Default)]
struct Settings {
    archives: Vec<PathBuf>,
    dates_index: bool,
    has_plugin: bool,
}

const TABLE: Table<Settings> = Table {
    usage: "Usage: tc ranlib ARCHIVE...\n\nWrites each archive's symbol index.",
    dashes: Dashes::AsSpelled,
    operand: |s, word| add(&mut s.archives, word.into()),
    flags: &[
        flag("-h --help", "show this help", |_, _| answer(TABLE.help())),
        flag("-v -V --version", "show the version", |_, _| answer(binutils_version("ranlib"))),
        flag("-U", "give the index today's date", |s, _| set(&mut s.dates_index, true)),
        flag("-D", "give it none (the default)", |s, _| set(&mut s.dates_index, false)),
        flag("-t", "bring the index up to date, as without this flag", |_, _| Ok(())),
        flag("--plugin=", "index gcc's intermediate code, which is done anyway; refuse LLVM's", |s, _| {
            set(&mut s.has_plugin, true)
        }),
    ],
};

pub fn page() -> Page {
    TABLE.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let settings = TABLE.read(invocation.arguments)?;
    ensure!(!settings.archives.is_empty(), "no archive is named");
    for archive in settings.archives {
        let request = Request {
            operation: Some(Operation::WriteIndex),
            records_status: settings.dates_index,
            has_plugin: settings.has_plugin,
            archive,
            ..Request::default()
        };
        request.carry_out()?;
    }
    Ok(())
}
