//! The dynamic section, and the versions of symbols.

use std::io::Write;

use anyhow::Result;

use super::{Report, bit_names, entries};
use crate::diag::text;
use crate::object::elf::names::*;
use crate::object::elf::{
    DynamicEntry, DynamicSection, SectionHeader, VersionDefinition, VersionNeeds, Versions, tag_name,
};

/// The bits of `DT_FLAGS`, of `DT_FLAGS_1` and of a version's flags.
const FLAGS: &[&str] = &["ORIGIN", "SYMBOLIC", "TEXTREL", "BIND_NOW", "STATIC_TLS"];
#[rustfmt::skip]
const MORE_FLAGS: &[&str] = &[
    "NOW", "GLOBAL", "GROUP", "NODELETE", "LOADFLTR", "INITFIRST", "NOOPEN", "ORIGIN", "DIRECT", "TRANS", "INTERPOSE",
    "NODEFLIB", "NODUMP", "CONFALT", "ENDFILTEE", "DISPRELDNE", "DISPRELPND", "NODIRECT", "IGNMULDEF", "NOKSYMS", "NOHDR",
    "EDITED", "NORELOC", "SYMINTPOSE", "GLOBAUDIT", "SINGLETON", "STUB", "PIE",
];
const VERSION_FLAGS: &[&str] = &["BASE", "WEAK", "INFO"];

fn shown_value(section: &DynamicSection, entry: DynamicEntry) -> String {
    let DynamicEntry { tag, value } = entry;
    if let Some(string) = section.string(entry) {
        let label = match tag {
            DT_NEEDED => "Shared library",
            DT_SONAME => "Library soname",
            DT_RPATH => "Library rpath",
            DT_RUNPATH => "Library runpath",
            DT_AUXILIARY => "Auxiliary library",
            DT_FILTER => "Filter library",
            DT_AUDIT => "Audit library",
            _ => "Dependency audit library",
        };
        return format!("{label}: [{}]", text(string));
    }
    match tag {
        DT_FLAGS => bit_names(FLAGS, value).join(" "),
        DT_FLAGS_1 => format!("Flags: {}", bit_names(MORE_FLAGS, value).join(" ")),
        DT_PLTREL => tag_name(value),
        DT_BIND_NOW => String::new(),
        DT_VERDEFNUM | DT_VERNEEDNUM | DT_RELACOUNT | DT_RELCOUNT => value.to_string(),
        _ if ["SZ", "ENT"].iter().any(|end| tag_name(tag).ends_with(end)) => format!("{value} (bytes)"),
        _ => format!("{value:#x}"),
    }
}

pub fn write_dynamic_section(report: &mut Report) -> Result<()> {
    let Some(section) = DynamicSection::read(report.file)? else {
        return Ok(writeln!(report.page, "\nThere is no dynamic section in this file.")?);
    };
    let digits = report.digits();
    let width = 37 - digits;
    let count = entries(section.entries.len() + 1);
    writeln!(report.page, "\nDynamic section at offset {:#x} contains {count}:", section.offset)?;
    writeln!(report.page, "  Tag        Type                         Name/Value")?;
    for entry in section.entries.iter().copied().chain([DynamicEntry { tag: DT_NULL, value: 0 }]) {
        let name = format!("({}) ", tag_name(entry.tag));
        writeln!(report.page, " 0x{:0digits$x} {name:width$}{}", entry.tag, shown_value(&section, entry))?;
    }
    Ok(())
}

pub fn write_versions(report: &mut Report) -> Result<()> {
    let start = report.page.len();
    for section in &report.file.sections {
        match section.kind {
            SHT_GNU_VERSYM => write_symbol_versions(report, section)?,
            SHT_GNU_VERDEF => write_definitions(report, section)?,
            SHT_GNU_VERNEED => write_needs(report, section)?,
            _ => {}
        }
    }
    if report.page.len() == start {
        writeln!(report.page, "\nNo version information found in this file.")?;
    }
    Ok(())
}

fn write_heading(report: &mut Report, what: &str, section: &SectionHeader, count: usize) -> Result<()> {
    let SectionHeader { address, offset, link, .. } = *section;
    let file = report.file;
    let linked = text(file.name(file.section(link)?)?);
    writeln!(report.page, "\nVersion {what} section '{}' contains {}:", text(file.name(section)?), entries(count))?;
    Ok(writeln!(report.page, " Addr: {address:#018x}  Offset: {offset:#010x}  Link: {link} ({linked})")?)
}

fn write_symbol_versions(report: &mut Report, section: &SectionHeader) -> Result<()> {
    const PER_ROW: usize = 4;
    let count = report.file.data(section)?.len() / 2;
    let versions = Versions::read(report.file)?;
    write_heading(report, "symbols", section, count)?;
    for first in (0..count).step_by(PER_ROW) {
        write!(report.page, "  {first:03x}:")?;
        for version in (first..count).take(PER_ROW).map(|symbol| versions.of(symbol)) {
            let scope: &[u8] = if version == VERSION_LOCAL { b"*local*" } else { b"*global*" };
            let name = text(versions.name(version).unwrap_or(scope));
            let mark = if version & VERSION_HIDDEN != 0 { 'h' } else { ' ' };
            let width = 12usize.abs_diff(name.len());
            write!(report.page, "{:4x}{mark}({name}{:width$}", version & !VERSION_HIDDEN, ")")?;
        }
        writeln!(report.page)?;
    }
    Ok(())
}

/// The offset of a record, as C's `%#06x` shows it.
fn position(offset: usize) -> String {
    if offset == 0 { "000000".into() } else { format!("{offset:#06x}") }
}

fn version_flags(flags: u16) -> String {
    if flags == 0 { "none".into() } else { bit_names(VERSION_FLAGS, flags.into()).join(" | ") }
}

fn write_definitions(report: &mut Report, section: &SectionHeader) -> Result<()> {
    let all = VersionDefinition::read_all(report.file)?;
    write_heading(report, "definition", section, all.len())?;
    for VersionDefinition { offset, flags, number, name, parents, .. } in all {
        write!(report.page, "  {}: Rev: 1  Flags: {}  Index: {number}", position(offset), version_flags(flags))?;
        writeln!(report.page, "  Cnt: {}  Name: {}", parents.len() + 1, text(name))?;
        for (number, parent) in (1..).zip(parents) {
            writeln!(report.page, "  {}: Parent {number}: {}", position(parent.offset), text(parent.name))?;
        }
    }
    Ok(())
}

fn write_needs(report: &mut Report, section: &SectionHeader) -> Result<()> {
    let all = VersionNeeds::read_all(report.file)?;
    write_heading(report, "needs", section, all.len())?;
    for VersionNeeds { offset, library, versions } in all {
        writeln!(report.page, "  {}: Version: 1  File: {}  Cnt: {}", position(offset), text(library), versions.len())?;
        for need in versions {
            write!(report.page, "  {}:   Name: {}", position(need.offset), text(need.name))?;
            writeln!(report.page, "  Flags: {}  Version: {}", version_flags(need.flags), need.number)?;
        }
    }
    Ok(())
}
