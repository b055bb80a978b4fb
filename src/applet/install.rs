//! `install`: makes a link to tc for each tool, so that builds find them under their usual names.

use std::os::unix::fs::symlink;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::flags::{Dashes, Page, Table, add, answer, flag, set, utf8};
use super::{APPLETS, Invocation, VERSION};
use crate::target::Target;

/// They are tc's own, and `install` would hide the system's program of that name.
const UNLINKED: [&str; 5] = ["opt", "run", "install", "manual", "completions"];

#[derive(Default)]
struct Settings {
    folders: Vec<PathBuf>,
    prefix: Option<String>,
}

const FLAGS: Table<Settings> = Table {
    usage: "Usage: tc install FOLDER [--prefix TRIPLE-]\n\nMakes links to tc in FOLDER, named cc, gcc, as, ld and so on.\n\
        Without a prefix, each is also made with this machine's triple in front, as Debian's rules call it.",
    flags: &[
        flag("--prefix=", "put this before each name; it sets the target", |s, prefix| {
            let triple = utf8(prefix)?.trim_end_matches('-');
            ensure!(triple == "tc" || Target::parse(triple).is_some(), "unknown target '{triple}'");
            set(&mut s.prefix, Some(format!("{triple}-")))
        }),
        flag("--help", "print this page", |_, _| answer(FLAGS.help())),
        flag("--version", "print the version", |_, _| answer(format!("tc install {VERSION}\n"))),
    ],
    dashes: Dashes::AsSpelled,
    operand: |s, path| add(&mut s.folders, path.into()),
};

pub fn page() -> Page {
    FLAGS.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let settings = FLAGS.read(invocation.arguments)?;
    let [folder] = &settings.folders[..] else { bail!("name one folder for the links") };
    let names = APPLETS.iter().flat_map(|applet| applet.names).filter(|name| !UNLINKED.contains(name));
    let prefixes =
        settings.prefix.map_or_else(|| vec![String::new(), format!("{}-", Target::default())], |it| vec![it]);
    let links_for = |name| prefixes.iter().map(move |prefix| folder.join(format!("{prefix}{name}")));
    let links: Vec<_> = names.flat_map(links_for).collect();
    let program = std::env::current_exe().context("cannot find tc's own path")?;
    // A link to an older tc is replaced. Anything else is somebody's compiler.
    let is_ours = |link: &PathBuf| link.read_link().is_ok_and(|target| target.file_name() == program.file_name());
    if let Some(other) = links.iter().find(|link| link.symlink_metadata().is_ok() && !is_ours(link)) {
        bail!("'{}' exists and is not a link to tc; nothing was changed", other.display());
    }
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make '{}'", folder.display()))?;
    for link in links {
        let cleared = if is_ours(&link) { std::fs::remove_file(&link) } else { Ok(()) };
        cleared.and_then(|()| symlink(&program, &link)).with_context(|| format!("cannot make '{}'", link.display()))?;
    }
    Ok(())
}
