//! The sections that tell the loader of versions (Linux Standard Base, "Symbol Versioning"). Each is a list of
//! records, and each record is followed by a list of its own.

use super::hash::sysv_hash;
use crate::id::Id;
use crate::link::library::{Library, LibraryId};
use crate::link::resolve::version::Version;
use crate::link::symbol::Symbol;
use crate::link::{Name, Program, Synthetic};
use crate::object::SymbolId;
use crate::object::elf::StringTable;
use crate::object::elf::names::*;

/// The revision of these records' format.
const REVISION: u16 = 1;
/// Marks the definition that stands for the file itself.
const VER_FLG_BASE: u16 = 1;

const VERDEF_SIZE: usize = 20;
const VERDAUX_SIZE: usize = 8;
const VERNEED_SIZE: usize = 16;
const VERNAUX_SIZE: usize = 16;

/// A version of a library that the output uses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NeededVersion {
    library: LibraryId,
    name: Name,
}

/// The distance to the next record of a list, which is 0 for the last.
fn next_offset(index: usize, count: usize, size: usize) -> u32 {
    if index + 1 == count { 0 } else { size as u32 }
}

/// `.gnu.version_d`: a record for the file itself, and one for each of its versions. Returns how many there are.
pub fn write_version_definitions(program: &mut Program, versions: &[Version], strings: &mut StringTable) -> u32 {
    if versions.is_empty() {
        return 0;
    }
    let file = Version { name: program.own_name(), parents: &[] };
    let count = versions.len() + 1;
    let mut out = Vec::new();
    for (index, version) in std::iter::once(&file).chain(versions).enumerate() {
        let names = [&[version.name], version.parents].concat();
        let flags = if index == 0 { VER_FLG_BASE } else { 0 };
        out.extend(REVISION.to_le_bytes()); // vd_version
        out.extend(flags.to_le_bytes()); // vd_flags
        out.extend((index as u16 + 1).to_le_bytes()); // vd_ndx
        out.extend((names.len() as u16).to_le_bytes()); // vd_cnt
        out.extend(sysv_hash(version.name).to_le_bytes()); // vd_hash
        out.extend((VERDEF_SIZE as u32).to_le_bytes()); // vd_aux
        out.extend(next_offset(index, count, VERDEF_SIZE + VERDAUX_SIZE * names.len()).to_le_bytes()); // vd_next
        for (index, name) in names.iter().enumerate() {
            out.extend(strings.add(name).to_le_bytes()); // vda_name
            out.extend(next_offset(index, names.len(), VERDAUX_SIZE).to_le_bytes()); // vda_next
        }
    }
    program.synthetic_mut(Synthetic::VersionDefinitions).set_data(out);
    count as u32
}

fn needed_version(program: &Program, symbol: &Symbol) -> Option<NeededVersion> {
    let library = symbol.library?;
    Some(NeededVersion { library, name: program.libraries[library].versions.name(symbol.version)? })
}

/// An older glibc would pass over the packed relocations. Needing this version makes it refuse the file.
fn version_for_packed_relocations(program: &Program) -> Option<NeededVersion> {
    let is_glibc = |library: &Library| library.is_needed && library.soname == b"libc.so.6";
    let library = LibraryId::new(program.libraries.iter().position(is_glibc)?);
    (program.size_of(Synthetic::PackedRelocations) != 0)
        .then_some(NeededVersion { library, name: b"GLIBC_ABI_DT_RELR" })
}

/// `.gnu.version`, with the version of each of the dynamic symbols `ids`, and `.gnu.version_r`, with a record for each
/// library whose versions are used. Returns how many such libraries there are.
pub fn write_version_needs(
    program: &mut Program,
    ids: &[SymbolId],
    definition_count: u32,
    strings: &mut StringTable,
) -> u32 {
    let mut needs: Vec<_> = ids.iter().filter_map(|&id| needed_version(program, &program.symbols[id])).collect();
    needs.extend(version_for_packed_relocations(program));
    needs.sort_unstable();
    needs.dedup();
    if needs.is_empty() && definition_count == 0 {
        return 0;
    }
    // Their numbers go on from those of the output's own versions.
    let first_number = definition_count.max(1) as u16 + 1;
    let number_of = |need| first_number + needs.partition_point(|&other| other < need) as u16;

    let mut numbers = VERSION_LOCAL.to_le_bytes().to_vec();
    for symbol in ids.iter().map(|&id| &program.symbols[id]) {
        let number = match needed_version(program, symbol) {
            Some(need) => number_of(need),
            None if symbol.library.is_some() => VERSION_GLOBAL,
            None => symbol.version,
        };
        numbers.extend(number.to_le_bytes());
    }

    let by_library: Vec<_> = needs.chunk_by(|left, right| left.library == right.library).collect();
    let mut out = Vec::new();
    for (index, needs) in by_library.iter().enumerate() {
        let size = VERNEED_SIZE + VERNAUX_SIZE * needs.len();
        out.extend(REVISION.to_le_bytes()); // vn_version
        out.extend((needs.len() as u16).to_le_bytes()); // vn_cnt
        out.extend(strings.add(program.libraries[needs[0].library].soname).to_le_bytes()); // vn_file
        out.extend((VERNEED_SIZE as u32).to_le_bytes()); // vn_aux
        out.extend(next_offset(index, by_library.len(), size).to_le_bytes()); // vn_next
        for (index, &need) in needs.iter().enumerate() {
            out.extend(sysv_hash(need.name).to_le_bytes()); // vna_hash
            out.extend(0u16.to_le_bytes()); // vna_flags
            out.extend(number_of(need).to_le_bytes()); // vna_other
            out.extend(strings.add(need.name).to_le_bytes()); // vna_name
            out.extend(next_offset(index, needs.len(), VERNAUX_SIZE).to_le_bytes()); // vna_next
        }
    }
    program.synthetic_mut(Synthetic::SymbolVersions).set_data(numbers);
    program.synthetic_mut(Synthetic::VersionNeeds).set_data(out);
    by_library.len() as u32
}
