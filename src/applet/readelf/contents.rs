//! `-x` and `-p`: what a section holds, as bytes or as strings.

use std::ffi::OsStr;
use std::io::Write;

use anyhow::Result;

use super::{Dump, Report};
use crate::diag::{Severity, say, text};
use crate::object::edit::compress::expanded;
use crate::object::elf::names::*;

const ROW: usize = 16;

pub fn write_dumps(report: &mut Report) -> Result<()> {
    let file = report.file;
    let dumps = &report.settings.dumps;
    let mut is_found = vec![false; dumps.len()];
    for (index, section) in file.sections.iter().enumerate().filter(|_| !dumps.is_empty()) {
        let name = file.name(section)?;
        let is_meant = |word: &OsStr| word.as_encoded_bytes() == name || *word == *index.to_string();
        for ((dump, _), is_found) in dumps.iter().zip(&mut is_found).filter(|((_, word), _)| is_meant(word)) {
            *is_found = true;
            let data = if report.settings.expands { expanded(file, section)? } else { file.data(section)?.into() };
            let page = &mut *report.page;
            if data.is_empty() {
                writeln!(page, "Section '{}' has no data to dump.", text(name))?;
                continue;
            }
            let is_relocated = file.sections.iter().any(|table| {
                matches!(table.kind, SHT_REL | SHT_RELA) && table.info as usize == index && table.size != 0
            });
            let (title, note) = if *dump == Dump::Bytes { ("Hex", " NOTE") } else { ("String", "  Note") };
            writeln!(page, "\n{title} dump of section '{}':", text(name))?;
            if is_relocated {
                writeln!(
                    page,
                    "{note}: This section has relocations against it, but these have NOT been applied to this dump."
                )?;
            }
            match dump {
                Dump::Bytes => write_bytes(&data, section.address, page)?,
                Dump::Strings => write_strings(&data, page)?,
            }
            writeln!(page)?;
        }
    }
    for ((_, word), _) in dumps.iter().zip(is_found).filter(|&(_, is_found)| !is_found) {
        say("tc readelf", Severity::Warning, format!("there is no section '{}'", word.display()));
    }
    Ok(())
}

fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~')
}

fn write_bytes(data: &[u8], address: u64, page: &mut Vec<u8>) -> Result<()> {
    for (number, row) in data.chunks(ROW).enumerate() {
        let group = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>() + " ";
        let groups: String = row.chunks(4).map(group).collect();
        write!(page, "  {:#010x} {groups:36}", address.wrapping_add((number * ROW) as u64))?;
        page.extend(row.iter().map(|&byte| if is_printable(byte) { byte } else { b'.' }));
        writeln!(page)?;
    }
    Ok(())
}

/// A string starts at a printable character, and ends at a null. Control characters are shown as `^X`.
fn write_strings(data: &[u8], page: &mut Vec<u8>) -> Result<()> {
    let mut offset = 0;
    let start = page.len();
    for piece in data.split(|&byte| byte == 0) {
        if let Some(first) = piece.iter().position(|&byte| is_printable(byte)) {
            write!(page, "  [{:6x}]  ", offset + first)?;
            for (index, &byte) in piece.iter().enumerate().skip(first) {
                match byte {
                    b'\n' if index + 1 == piece.len() => page.extend(b"\\n"),
                    b'\n' => page.extend(b"\\n\n            "),
                    _ if byte.is_ascii_control() => page.extend([b'^', byte ^ 0x40]),
                    _ => page.push(byte),
                }
            }
            writeln!(page)?;
        }
        offset += piece.len() + 1;
    }
    if page.len() == start {
        write!(page, "  No strings found in this section.")?;
    }
    Ok(())
}
