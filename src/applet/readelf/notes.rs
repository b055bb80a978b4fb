//! Notes. GNU's own are decoded, and others are shown as bytes.

use std::io::Write;

use anyhow::{Context, Result};

use super::{Report, bit_names};
use crate::diag::text;
use crate::object::elf::names::*;
use crate::object::elf::{File, Note, u32_at};

const SYSTEMS: [&str; 4] = ["Linux", "Hurd", "Solaris", "FreeBSD"];
const X86_LEVELS: &[&str] = &["x86-64-baseline", "x86-64-v2", "x86-64-v3", "x86-64-v4"];
const X86_STATE: &[&str] =
    &["x86", "x87", "MMX", "XMM", "YMM", "ZMM", "FXSR", "XSAVE", "XSAVEOPT", "XSAVEC", "TMM", "MASK"];

/// A property that is a set of bits.
struct Property {
    machines: &'static [u16],
    kind: u32,
    title: &'static str,
    bits: &'static [&'static str],
}

const X86: &[u16] = &[EM_X86_64, EM_386];

#[rustfmt::skip]
const PROPERTIES: &[Property] = &[
    Property { machines: X86, kind: GNU_PROPERTY_X86_FEATURE_1_AND, title: "x86 feature", bits: &["IBT", "SHSTK"] },
    Property { machines: X86, kind: GNU_PROPERTY_X86_ISA_1_NEEDED, title: "x86 ISA needed", bits: X86_LEVELS },
    Property { machines: X86, kind: 0xc001_0002, title: "x86 ISA used", bits: X86_LEVELS },
    Property { machines: X86, kind: 0xc001_0001, title: "x86 feature used", bits: X86_STATE },
    Property { machines: &[EM_AARCH64], kind: GNU_PROPERTY_AARCH64_FEATURE_1_AND, title: "AArch64 feature", bits: &["BTI", "PAC"] },
];

pub fn write_notes(report: &mut Report) -> Result<()> {
    let file = report.file;
    for section in file.sections.iter().filter(|section| section.kind == SHT_NOTE && section.size != 0) {
        writeln!(report.page, "\nDisplaying notes found in: {}", text(file.name(section)?))?;
        writeln!(report.page, "  Owner                Data size \tDescription")?;
        let mut rest = file.data(section)?;
        while !rest.is_empty() {
            let note = Note::take(&mut rest, if section.align == 8 { 8 } else { 4 }).context("a note is cut short")?;
            write_note(report, &note)?;
        }
    }
    Ok(())
}

fn hexadecimal(bytes: &[u8], gap: &str) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}{gap}")).collect()
}

fn write_note(report: &mut Report, note: &Note) -> Result<()> {
    let Note { owner, kind, description } = *note;
    let is_wide = report.settings.is_wide;
    let word = |index: usize| u32_at(description, 4 * index).unwrap_or_default();
    let (title, details) = match (owner, kind) {
        (Note::GNU, NT_GNU_BUILD_ID) => (
            "NT_GNU_BUILD_ID (unique build ID bitstring)".into(),
            format!("    Build ID: {}", hexadecimal(description, "")),
        ),
        (Note::GNU, NT_GNU_ABI_TAG) => {
            let system = SYSTEMS.get(word(0)).unwrap_or(&"Unknown");
            let details = format!("    OS: {system}, ABI: {}.{}.{}", word(1), word(2), word(3));
            ("NT_GNU_ABI_TAG (ABI version tag)".into(), details)
        }
        (Note::GNU, NT_GNU_PROPERTY_TYPE_0) => {
            let list = properties(report.file, description).context("a property is cut short")?;
            (
                "NT_GNU_PROPERTY_TYPE_0".into(),
                format!("      Properties: {}", list.join(if is_wide { ", " } else { "\n\t" })),
            )
        }
        (Note::FREEDESKTOP, NT_FDO_PACKAGING_METADATA) => {
            let json = description.split(|&byte| byte == 0).next().unwrap_or_default();
            ("FDO_PACKAGING_METADATA".into(), format!("    Packaging Metadata: {}", text(json)))
        }
        _ if description.is_empty() => (other_kind(kind), String::new()),
        _ => (other_kind(kind), format!("   description data: {}", hexadecimal(description, " "))),
    };
    let owner = owner.split(|&byte| byte == 0).next().filter(|name| !name.is_empty()).unwrap_or(b"(NONE)");
    let owner = report.fitted(owner, 20);
    let gap = if is_wide {
        "\t"
    } else if details.is_empty() {
        ""
    } else {
        "\n"
    };
    Ok(writeln!(report.page, "  {owner:20} {:#010x}\t{title}{gap}{details}", description.len())?)
}

fn other_kind(kind: u32) -> String {
    match kind {
        1 => "NT_VERSION (version)".into(),
        2 => "NT_ARCH (architecture)".into(),
        _ => format!("Unknown note type: ({kind:#010x})"),
    }
}

/// Each is a kind, a size and so many bytes, padded to a word.
fn properties(file: &File, mut rest: &[u8]) -> Option<Vec<String>> {
    let mut list = Vec::new();
    while !rest.is_empty() {
        let kind = u32_at(rest, 0)? as u32;
        let data = rest.get(8..)?.get(..u32_at(rest, 4)?)?;
        let known = PROPERTIES.iter().find(|it| it.kind == kind && it.machines.contains(&file.header.machine));
        list.push(match known {
            Some(Property { title, bits, .. }) => {
                format!("{title}: {}", bit_names(bits, u32_at(data, 0)? as u64).join(", "))
            }
            None => format!("<unknown type {kind:#x} data: {}>", hexadecimal(data, " ")),
        });
        rest = rest.get((8 + data.len()).next_multiple_of(file.class().word_size())..).unwrap_or_default();
    }
    Some(list)
}
