//! `ar -M`: a script of MRI's librarian on standard input. Builds use it to join archives.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Member, Operation, Request};
use crate::host::file::{self, Edit};
use crate::object::archive::Storage;

/// The archive that the script is working on. Nothing is written until `SAVE`.
struct Open {
    request: Request,
    members: Vec<Member>,
    /// Held from `OPEN` to `SAVE`.
    edit: Option<Edit>,
}

pub fn run() -> Result<()> {
    let script = file::read_text(Path::new("-"))?;
    let mut open = None;
    for (number, line) in (1..).zip(script.split(|&byte| byte == b'\n')) {
        let line = line.split(|byte| b"*;".contains(byte)).next().unwrap_or_default();
        let spaced: Vec<_> = line.iter().map(|&byte| if byte == b',' { b' ' } else { byte }).collect();
        let words: Vec<PathBuf> = super::split_words(&spaced).into_iter().map(PathBuf::from).collect();
        let Some((command, operands)) = words.split_first() else { continue };
        match &*command.to_string_lossy().to_uppercase() {
            "END" => break,
            command => {
                carry_out(&mut open, command, operands).with_context(|| format!("line {number} of the script"))?
            }
        }
    }
    Ok(())
}

fn carry_out(open: &mut Option<Open>, command: &str, operands: &[PathBuf]) -> Result<()> {
    if let ("CREATE" | "CREATETHIN" | "OPEN", [archive]) = (command, operands) {
        let storage = if command == "CREATETHIN" { Storage::Thin } else { Storage::Inline };
        let mut request = Request { archive: archive.clone(), storage, ..Request::default() };
        // The archive that was open may be the same, so its lock goes first.
        *open = None;
        let edit = (command == "OPEN").then(|| Edit::begin(archive));
        let members = if command == "OPEN" { request.load()? } else { Vec::new() };
        *open = Some(Open { request, members, edit });
        return Ok(());
    }
    let Open { request, members, edit } =
        open.as_mut().with_context(|| format!("'{command}' needs an archive: CREATE or OPEN one"))?;
    request.files = operands.iter().map(Into::into).collect();
    match (command, operands) {
        ("ADDLIB", [_]) if request.storage == Storage::Thin => request.insert(members)?,
        ("ADDLIB", [library]) => members.extend(Request { archive: library.clone(), ..Request::default() }.load()?),
        ("ADDMOD" | "REPLACE", _) => {
            request.operation = Some(if command == "ADDMOD" { Operation::Append } else { Operation::Replace });
            for member in members.iter_mut() {
                member.is_new = false;
            }
            request.insert(members)?;
        }
        ("EXTRACT", [_, ..]) | ("LIST", []) => {
            request.operation = Some(if command == "LIST" { Operation::List } else { Operation::Extract });
            request.show(members)?;
        }
        ("DELETE", _) => request.delete(members)?,
        ("CLEAR", []) => members.clear(),
        ("SAVE", []) => request.save(edit.take().unwrap_or_else(|| Edit::begin(&request.archive)), members)?,
        _ => bail!("'{command}' is unknown, or does not take these operands"),
    }
    Ok(())
}
