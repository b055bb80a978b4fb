//! Unwind tables: drops the records of dead code and repeated CIEs from `.eh_frame`, and indexes the rest in
//! `.eh_frame_hdr`. The formats are those of the Linux Standard Base.
//!
//! An FDE says how to unwind one function. It points back to a CIE, which holds what many functions have in common.

use std::ops::Range;

use anyhow::{Context, Result};
use hashbrown::HashMap;

use crate::host::threads;
use crate::link::layout::Layout;
use crate::link::section::{InputSection, OffsetMap, Piece};
use crate::link::symbol::{Definition, Symbols};
use crate::link::{OutputId, Program, Synthetic};
use crate::object::elf::u32_at;
use crate::object::{Relocation, SectionId, SymbolId};

/// The offsets in an FDE of its pointers to its CIE and to its code.
const CIE_POINTER: usize = 4;
const CODE_POINTER: usize = 8;
/// Version 1; then the encodings of the frame pointer (relative, 4 bytes), the count (4 bytes), and the table
/// (relative to the header, 4 bytes).
const HEADER_START: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

/// [`HEADER_START`], the frame pointer and the count.
const HEADER_SIZE: u64 = 12;
const HEADER_ENTRY_SIZE: u64 = 8;

/// The records of all inputs, as they were read.
pub struct FrameRecords(Vec<FrameSection>);

struct FrameSection {
    id: SectionId,
    records: Vec<FrameRecord>,
}

struct FrameRecord {
    bytes: Range<usize>,
    /// Indices into the relocations of its section.
    relocations: Range<usize>,
    kind: RecordKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RecordKind {
    Cie,
    /// `cie` is an index into the records of the same section.
    Fde {
        cie: usize,
    },
    Terminator,
}

/// An FDE of code that has not been dropped.
#[derive(Clone, Copy)]
struct LiveFde {
    /// The index of its CIE among the records of its section.
    cie: usize,
    code: SectionId,
    /// The relocation that names the code.
    pointer: Relocation,
}

/// The FDEs that were kept, in the order of their sections.
#[derive(Default)]
pub struct Frames(Vec<KeptFde>);

struct KeptFde {
    fde: Position,
    cie: Position,
    code: Relocation,
}

/// A place in a section's edited data.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Position {
    section: SectionId,
    offset: usize,
}

impl Position {
    fn address(self, program: &Program) -> u64 {
        program.sections[self.section].address + self.offset as u64
    }
}

/// What makes CIEs interchangeable.
#[derive(PartialEq, Eq, Hash)]
struct CieKey {
    output: Option<OutputId>,
    bytes: &'static [u8],
    /// The symbol and addend of each relocation.
    targets: Vec<(SymbolId, i64)>,
}

fn holds_frames(section: &InputSection) -> bool {
    section.is_live && section.name == b".eh_frame"
}

/// `None` if the section is corrupt.
fn split_section(section: &InputSection) -> Option<Vec<FrameRecord>> {
    let mut records = Vec::<FrameRecord>::new();
    let mut start = 0;
    let mut first_relocation = 0;
    while start < section.data.len() {
        let length = u32_at(section.data, start)?;
        let end = start + 4 + length;
        if end > section.data.len() || (1..4).contains(&length) {
            return None;
        }
        let kind = if length == 0 {
            RecordKind::Terminator
        } else if let distance @ 1.. = u32_at(section.data, start + CIE_POINTER)? {
            let cie_start = (start + CIE_POINTER).checked_sub(distance)?;
            let cie = records.binary_search_by_key(&cie_start, |record| record.bytes.start).ok()?;
            if records[cie].kind != RecordKind::Cie {
                return None;
            }
            RecordKind::Fde { cie }
        } else {
            RecordKind::Cie
        };
        let count = section.relocations[first_relocation..].iter().take_while(|it| it.offset < end as u64).count();
        records.push(FrameRecord { bytes: start..end, relocations: first_relocation..first_relocation + count, kind });
        start = end;
        first_relocation += count;
    }
    Some(records)
}

impl FrameRecord {
    fn as_live_fde(&self, section: &InputSection, symbols: &Symbols) -> Option<LiveFde> {
        let RecordKind::Fde { cie } = self.kind else { return None };
        let &pointer = section.relocations[self.relocations.clone()].first()?;
        let Definition::Section(code) = symbols[pointer.symbol].definition else { return None };
        (pointer.offset == (self.bytes.start + CODE_POINTER) as u64).then_some(LiveFde { cie, code, pointer })
    }
}

impl FrameRecords {
    pub fn split(program: &mut Program) -> Result<Self> {
        let sections = (0..).map(SectionId).zip(&mut program.sections);
        let jobs = sections.filter(|(_, section)| holds_frames(section) && !section.data.is_empty()).collect();
        let outcomes = threads::map(jobs, program.effort, |(id, section)| {
            section.relocations.sort_by_key(|relocation| relocation.offset);
            let corrupt = || format!("{}: .eh_frame is corrupt", program.files[section.file]);
            Ok(FrameSection { id, records: split_section(section).with_context(corrupt)? })
        });
        Ok(Self(outcomes.into_iter().collect::<Result<_>>()?))
    }

    /// Visits each section of code with what unwinding it needs: its exception table and its personality routine.
    pub fn for_each_dependency(&self, program: &Program, mut visit: impl FnMut(SectionId, SymbolId)) {
        for FrameSection { id, records } in &self.0 {
            let section = &program.sections[*id];
            for record in records {
                let Some(fde) = record.as_live_fde(section, &program.symbols) else { continue };
                // The first relocation of an FDE names the code itself.
                for index in record.relocations.clone().skip(1).chain(records[fde.cie].relocations.clone()) {
                    visit(fde.code, section.relocations[index].symbol);
                }
            }
        }
    }

    /// Rewrites the sections with only the FDEs of live code, and one copy of each CIE that those use.
    pub fn prune(self, program: &mut Program) -> Frames {
        // Archive members may follow the file that brings the terminator, so it moves to the very end.
        let is_terminated =
            self.0.iter().flat_map(|input| &input.records).any(|record| record.kind == RecordKind::Terminator);
        let mut frames = Frames::default();
        let mut cies = HashMap::new();
        for (index, input) in self.0.iter().enumerate() {
            if !program.options.shares_duplicates() {
                cies.clear();
            }
            let mut data = input.prune(program, &mut cies, &mut frames);
            if is_terminated && index + 1 == self.0.len() {
                data.extend([0; 4]);
            }
            program.sections[input.id].set_data(data);
        }
        // A gap between two inputs would read as a terminator, and records need no more alignment than this.
        for section in program.sections.iter_mut().filter(|section| holds_frames(section)).skip(1) {
            section.align = section.align.min(4);
        }
        frames
    }
}

impl FrameSection {
    /// Updates the section's relocations and offsets, and returns its new data.
    fn prune(&self, program: &mut Program, cies: &mut HashMap<CieKey, Position>, frames: &mut Frames) -> Vec<u8> {
        let section = &mut program.sections[self.id];
        let fdes: Vec<_> = self.records.iter().map(|record| record.as_live_fde(section, &program.symbols)).collect();
        let mut is_used_cie = vec![false; self.records.len()];
        for fde in fdes.iter().flatten() {
            is_used_cie[fde.cie] = true;
        }

        let mut data = Vec::with_capacity(section.data.len());
        let mut relocations = Vec::new();
        let mut pieces = Vec::new();
        // For each record so far: where it, or the copy that stands for it, now is.
        let mut positions = Vec::with_capacity(self.records.len());
        for (index, record) in self.records.iter().enumerate() {
            let bytes = &section.data[record.bytes.clone()];
            let own_relocations = &section.relocations[record.relocations.clone()];
            let here = Position { section: self.id, offset: data.len() };
            positions.push(here);
            pieces.push(Piece { old_offset: record.bytes.start as u32, home: self.id, new_offset: here.offset as u32 });
            let is_kept = if is_used_cie[index] {
                let targets = own_relocations.iter().map(|relocation| (relocation.symbol, relocation.addend)).collect();
                positions[index] = *cies.entry(CieKey { output: section.output, bytes, targets }).or_insert(here);
                positions[index] == here
            } else if let Some(fde) = fdes[index] {
                frames.0.push(KeptFde { fde: here, cie: positions[fde.cie], code: fde.pointer });
                true
            } else {
                false
            };
            if is_kept {
                let shift = (record.bytes.start - here.offset) as u64;
                relocations.extend(own_relocations.iter().map(|&old| Relocation { offset: old.offset - shift, ..old }));
                data.extend_from_slice(bytes);
            }
        }
        section.relocations = relocations;
        section.moves = Some(OffsetMap(pieces));
        data
    }
}

impl Frames {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Points the FDEs of one input section, whose bytes are `out`, at their CIEs.
    pub fn point_at_cies(&self, program: &Program, section: SectionId, out: &mut [u8]) {
        let first = self.0.partition_point(|kept| kept.fde.section < section);
        for KeptFde { fde, cie, .. } in self.0[first..].iter().take_while(|kept| kept.fde.section == section) {
            let pointer = fde.address(program) + CIE_POINTER as u64;
            let distance = pointer.wrapping_sub(cie.address(program)) as u32;
            out[fde.offset + CIE_POINTER..][..4].copy_from_slice(&distance.to_le_bytes());
        }
    }

    pub fn header_size(&self) -> u64 {
        if self.is_empty() { 0 } else { HEADER_SIZE + HEADER_ENTRY_SIZE * self.0.len() as u64 }
    }

    /// `.eh_frame_hdr`, whose table lets an unwinder find a function's FDE by binary search.
    pub fn header(&self, program: &Program, layout: &Layout) -> Vec<u8> {
        let header = program.address_of(Synthetic::FrameHeader);
        let relative = |address: u64| address.wrapping_sub(header) as i32;
        let mut table = Vec::with_capacity(self.0.len());
        for kept in &self.0 {
            table.push([relative(program.target_address(kept.code)), relative(kept.fde.address(program))]);
        }
        table.sort();

        let home = program.sections[self.0[0].fde.section].output;
        let frames_start = home.map_or(0, |output| layout.outputs[output].address);
        let mut out = HEADER_START.to_vec();
        // This pointer counts from its own place.
        out.extend(relative(frames_start).wrapping_sub(HEADER_START.len() as i32).to_le_bytes());
        out.extend((table.len() as u32).to_le_bytes());
        out.extend(table.into_iter().flatten().flat_map(i32::to_le_bytes));
        out
    }
}
