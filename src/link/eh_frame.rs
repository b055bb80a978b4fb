//! Unwind tables: drops the records of dead code and repeated CIEs from `.eh_frame`, and indexes the rest in
//! `.eh_frame_hdr`. The formats are those of the Linux Standard Base.

use std::ops::Range;

use anyhow::{Context, Result};
use hashbrown::HashMap;

use super::section::{InputSection, OffsetMap, Piece};
use super::symbol::Definition;
use super::{Link, OutputId, Synthetic};
use crate::host::threads;
use crate::object::elf::u32_at;
use crate::object::{Relocation, SectionId, SymbolId};

/// The offsets in an FDE of its pointers to its CIE and to its code.
const CIE_POINTER: usize = 4;
const CODE_POINTER: usize = 8;
/// Version 1; then the encodings of the frame pointer (relative, 4 bytes), the count (4 bytes), and the table
/// (relative to the header, 4 bytes).
const HEADER_START: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

#[derive(Default)]
pub struct Frames {
    /// Each input section with its records.
    inputs: Vec<(SectionId, Vec<Record>)>,
    /// The FDEs that were kept.
    functions: Vec<Function>,
}

struct Record {
    bytes: Range<usize>,
    relocations: Range<usize>,
    kind: RecordKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RecordKind {
    Cie,
    /// Holds the index of its CIE's record.
    Fde(usize),
    Terminator,
}

/// An offset in a section's edited data.
type Position = (SectionId, usize);

struct Function {
    fde: Position,
    cie: Position,
    code: Relocation,
}

/// What makes CIEs interchangeable: their output section, their bytes and what those refer to.
type CieKey = (Option<OutputId>, &'static [u8], Vec<(SymbolId, i64)>);

fn split(section: &InputSection) -> Option<Vec<Record>> {
    let word = |offset: usize| u32_at(section.data, offset);
    let (mut records, mut start, mut first_relocation) = (Vec::<Record>::new(), 0, 0);
    while start < section.data.len() {
        let length = word(start)?;
        let end = Some(start + 4 + length).filter(|&end| end <= section.data.len() && !(1..4).contains(&length))?;
        let kind = match length {
            0 => RecordKind::Terminator,
            _ if word(start + CIE_POINTER)? == 0 => RecordKind::Cie,
            _ => {
                let cie = (start + CIE_POINTER).checked_sub(word(start + CIE_POINTER)?)?;
                let index = records.binary_search_by_key(&cie, |record| record.bytes.start).ok();
                RecordKind::Fde(index.filter(|&index| records[index].kind == RecordKind::Cie)?)
            }
        };
        let count = section.relocations[first_relocation..].iter().take_while(|it| it.offset < end as u64).count();
        records.push(Record { bytes: start..end, relocations: first_relocation..first_relocation + count, kind });
        (start, first_relocation) = (end, first_relocation + count);
    }
    Some(records)
}

impl Link {
    pub(super) fn split_frames(&mut self) -> Result<()> {
        let is_frames = |it: &InputSection| it.is_live && it.name == b".eh_frame" && !it.data.is_empty();
        let sections = (0..).map(SectionId).zip(&mut self.sections).filter(|(_, section)| is_frames(section));
        let inputs = threads::map(sections.collect(), self.effort, |(id, section)| {
            section.relocations.sort_by_key(|relocation| relocation.offset);
            Ok((id, split(section).with_context(|| format!("{}: .eh_frame is corrupt", self.files[section.file]))?))
        });
        self.frames.inputs = inputs.into_iter().collect::<Result<_>>()?;
        Ok(())
    }

    /// For an FDE of code that has not been dropped: the section of that code, and the relocation that names it.
    fn code_of(&self, section: SectionId, record: &Record) -> Option<(SectionId, Relocation)> {
        let &relocation = self.sections[section].relocations[record.relocations.clone()].first()?;
        let Definition::Section(code) = self.symbols[relocation.symbol].definition else { return None };
        let is_pointer = relocation.offset == (record.bytes.start + CODE_POINTER) as u64;
        (is_pointer && matches!(record.kind, RecordKind::Fde(_))).then_some((code, relocation))
    }

    /// Each section of code with what unwinding it needs: its exception table and its personality routine.
    pub(super) fn frame_dependencies(&self) -> impl Iterator<Item = (SectionId, SymbolId)> {
        self.frames.inputs.iter().flat_map(move |(section, records)| {
            let needs = move |record: &Record| {
                let (RecordKind::Fde(cie), (code, _)) = (record.kind, self.code_of(*section, record)?) else {
                    return None;
                };
                let indices = record.relocations.clone().skip(1).chain(records[cie].relocations.clone());
                Some(indices.map(move |index| (code, self.sections[*section].relocations[index].symbol)))
            };
            records.iter().filter_map(needs).flatten()
        })
    }

    pub(super) fn prune_frames(&mut self) {
        let (inputs, mut cies) = (std::mem::take(&mut self.frames.inputs), HashMap::new());
        // Archive members may follow the file that brings the terminator, so it moves to the very end.
        let is_terminated = inputs.iter().flat_map(|(_, records)| records).any(|it| it.kind == RecordKind::Terminator);
        for (index, (section, records)) in inputs.iter().enumerate() {
            if !self.options.shares_duplicates() {
                cies.clear();
            }
            self.prune(*section, records, &mut cies, is_terminated && index + 1 == inputs.len());
        }
        // A gap between two inputs would read as a terminator, and records need no more alignment than this.
        let frames = self.sections.iter_mut().filter(|section| section.is_live && section.name == b".eh_frame");
        frames.skip(1).for_each(|section| section.align = section.align.min(4));
    }

    fn prune(&mut self, id: SectionId, records: &[Record], cies: &mut HashMap<CieKey, Position>, terminates: bool) {
        let code: Vec<_> = records.iter().map(|record| self.code_of(id, record)).collect();
        let mut is_used = vec![false; records.len()];
        for (record, _) in records.iter().zip(&code).filter(|(_, code)| code.is_some()) {
            let RecordKind::Fde(cie) = record.kind else { unreachable!("only FDEs have code") };
            is_used[cie] = true;
        }
        let section = &mut self.sections[id];
        let (mut data, mut relocations, mut pieces) = (Vec::with_capacity(section.data.len()), Vec::new(), Vec::new());
        let mut positions = Vec::with_capacity(records.len());
        for (index, record) in records.iter().enumerate() {
            let (bytes, own) = (&section.data[record.bytes.clone()], &section.relocations[record.relocations.clone()]);
            let here = (id, data.len());
            positions.push(here);
            let is_kept = match (record.kind, code[index]) {
                (RecordKind::Cie, _) if is_used[index] => {
                    let key = (section.output, bytes, own.iter().map(|it| (it.symbol, it.addend)).collect());
                    positions[index] = *cies.entry(key).or_insert(here);
                    positions[index] == here
                }
                (RecordKind::Fde(cie), Some((_, code))) => {
                    self.frames.functions.push(Function { fde: here, cie: positions[cie], code });
                    true
                }
                _ => false,
            };
            pieces.push(Piece { old_offset: record.bytes.start as u32, home: id, new_offset: data.len() as u32 });
            if is_kept {
                let shift = (record.bytes.start - data.len()) as u64;
                relocations.extend(own.iter().map(|&old| Relocation { offset: old.offset - shift, ..old }));
                data.extend_from_slice(bytes);
            }
        }
        data.extend(if terminates { &[0; 4][..] } else { &[] });
        section.set_data(data);
        (section.relocations, section.moves) = (relocations, Some(OffsetMap(pieces)));
    }

    fn address_of_position(&self, (section, offset): Position) -> u64 {
        self.sections[section].address + offset as u64
    }

    /// Points the FDEs of one input section, whose bytes are `out`, at their CIEs.
    pub(super) fn link_frames(&self, section: SectionId, out: &mut [u8]) {
        let first = self.frames.functions.partition_point(|function| function.fde.0 < section);
        for function in self.frames.functions[first..].iter().take_while(|function| function.fde.0 == section) {
            let pointer = self.address_of_position(function.fde) + CIE_POINTER as u64;
            let distance = pointer.wrapping_sub(self.address_of_position(function.cie)) as u32;
            out[function.fde.1 + CIE_POINTER..][..4].copy_from_slice(&distance.to_le_bytes());
        }
    }

    pub(super) fn has_frames(&self) -> bool {
        !self.frames.functions.is_empty()
    }

    pub(super) fn frame_header_size(&self) -> u64 {
        let count = self.frames.functions.len() as u64;
        if self.options.has_frame_header && count > 0 { 12 + 8 * count } else { 0 }
    }

    pub(super) fn frame_header(&self) -> Vec<u8> {
        let functions = &self.frames.functions;
        let header = self.sections[self.synthetic.id(Synthetic::FrameHeader)].address;
        let relative = |address: u64| address.wrapping_sub(header) as i32;
        let code = |function: &Function| self.target_address(function.code);
        let mut table: Vec<_> =
            functions.iter().map(|it| [code(it), self.address_of_position(it.fde)].map(relative)).collect();
        table.sort();
        let frames = self.sections[functions[0].fde.0].output.map_or(0, |output| self.layout.outputs[output].address);
        let words =
            [relative(frames).wrapping_sub(4), table.len() as i32].into_iter().chain(table.into_iter().flatten());
        HEADER_START.into_iter().chain(words.flat_map(i32::to_le_bytes)).collect()
    }
}
