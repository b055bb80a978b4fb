//! Runs the script: decides which output section each input goes to, and where everything lies in memory.
//!
//! The rules are GNU ld's, since scripts are written against them. A layout knows addresses only: what a file format
//! makes of them is the business of `image`.

mod address;
mod check;
mod evaluate;
mod gather;
mod orphan;
mod segment;

use hashbrown::HashSet;
use smallvec::SmallVec;

pub use segment::Segment;

use super::Name;
use super::arch::Architecture;
use super::script::{Command, OutputRule};
use crate::object::elf::names::*;
use crate::object::{SectionId, SymbolId};

id_type!(pub OutputId => OutputSection);

#[derive(Default)]
pub struct Layout {
    /// Includes those that came out empty, and so are absent from the result.
    pub outputs: Vec<OutputSection>,
    /// The sections of the result, in the order of the script.
    pub order: Vec<OutputId>,
    pub segments: Vec<Segment>,
    pub regions: Vec<Region>,
    /// Where the ELF headers are loaded, if they are.
    pub headers_address: Option<u64>,
    pub tls_start: u64,
    pub thread_pointer: u64,
    /// The script's top level, with the orphans in their places.
    steps: Vec<Step>,
    data_segment: address::DataSegment,
    /// The script's symbols that count as absolute in its expressions, whatever section the output shows them in.
    absolute_symbols: HashSet<SymbolId>,
}

#[derive(Clone, Copy)]
enum Step {
    /// Among these is `/DISCARD/`, which lays nothing out but bounds the places of orphans.
    Command(&'static Command),
    Output(OutputId),
}

/// A region of `MEMORY`.
#[derive(Clone, Default)]
pub struct Region {
    pub name: Name,
    pub origin: u64,
    pub length: u64,
    /// Its next free address.
    pub next: u64,
}

pub struct OutputSection {
    pub name: Name,
    pub kind: u32,
    pub flags: u64,
    pub align: u64,
    pub entry_size: u64,
    pub address: u64,
    pub load_address: u64,
    pub size: u64,
    /// Its index in [`Layout::order`].
    pub position: Option<usize>,
    /// For an orphan, one that says only what it inherits.
    rule: &'static OutputRule,
    items: Vec<Item>,
    /// The bytes that come from no input.
    fillers: Vec<Filler>,
    /// The largest alignment of its inputs.
    input_align: u64,
    /// How far its alignment moved it.
    padding: u64,
    /// Its inputs need no new addresses unless it moves.
    is_settled: bool,
    /// Indices into [`Layout::regions`].
    region: Option<usize>,
    load_region: Option<usize>,
}

enum Item {
    Command(&'static Command),
    Sections(Vec<SectionId>),
}

struct Filler {
    offset: u64,
    size: u64,
    /// Repeated to the size. If empty, instructions that do nothing.
    pattern: Pattern,
}

type Pattern = SmallVec<[u8; 8]>;

impl OutputSection {
    fn new(rule: &'static OutputRule) -> Self {
        Self {
            name: rule.name,
            kind: SHT_NULL,
            flags: 0,
            align: 1,
            entry_size: 0,
            address: 0,
            load_address: 0,
            size: 0,
            position: None,
            rule,
            items: Vec::new(),
            fillers: Vec::new(),
            input_align: 1,
            padding: 0,
            is_settled: false,
            region: None,
            load_region: None,
        }
    }

    /// Its input sections, in order.
    pub fn members(&self) -> impl Iterator<Item = SectionId> {
        self.items.iter().flat_map(|item| if let Item::Sections(ids) = item { &ids[..] } else { &[] }).copied()
    }

    pub fn is_allocated(&self) -> bool {
        self.flags & SHF_ALLOC != 0
    }

    pub fn has_contents(&self) -> bool {
        self.kind != SHT_NOBITS
    }

    /// Whether it is like `.tbss`, which only describes each thread's copy and takes no room in the image.
    fn is_phantom(&self) -> bool {
        self.flags & SHF_TLS != 0 && !self.has_contents()
    }

    fn end(&self) -> u64 {
        self.address.wrapping_add(self.size)
    }

    pub(super) fn fill_gaps(&self, out: &mut [u8], arch: &Architecture) {
        for Filler { offset, size, pattern } in &self.fillers {
            let gap = &mut out[*offset as usize..][..*size as usize];
            if pattern.is_empty() {
                gap.chunks_mut(arch.nops.len()).for_each(|part| part.copy_from_slice(arch.nops[part.len() - 1]));
            } else {
                let block = pattern.repeat(gap.len().isqrt().max(1));
                gap.chunks_mut(block.len()).for_each(|part| part.copy_from_slice(&block[..part.len()]));
            }
        }
    }
}

impl Layout {
    /// Of several with that name, prefers one that has contents.
    pub fn find(&self, name: &[u8]) -> Option<OutputId> {
        let namesakes = self.outputs.iter().zip(0..).filter(|(output, _)| output.name == name);
        namesakes.min_by_key(|(output, _)| output.kind == SHT_NULL).map(|(_, index)| OutputId(index))
    }

    /// The sections of the result.
    pub fn present(&self) -> impl Iterator<Item = (OutputId, &OutputSection)> + Clone {
        self.order.iter().map(|&id| (id, &self.outputs[id]))
    }

    /// The position of a section or, if it is absent, of the nearest one that could hold its symbols.
    pub fn position_near(&self, id: OutputId) -> Option<usize> {
        let address = self.outputs[id].address;
        self.outputs[id].position.or_else(|| {
            let candidates = self.present().filter(|(_, it)| it.is_allocated() && it.flags & SHF_TLS == 0);
            candidates.min_by_key(|(_, it)| (it.address > address, it.address.abs_diff(address)))?.1.position
        })
    }
}
