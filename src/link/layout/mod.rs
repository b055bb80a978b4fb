//! The fifth phase runs the script: it decides the order of the sections, and where everything lies in memory.
//!
//! The rules are GNU ld's, since scripts are written against them. A layout knows addresses only: what a file format
//! makes of them is the business of `image`.

mod address;
mod check;
mod data_segment;
pub mod draft;
pub mod dynamic_section;
mod evaluate;
mod gather;
mod orphan;
mod region;
mod segment;
mod shorten;
mod thunk;

use anyhow::Result;
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::arch::Architecture;
use super::live::eh_frame::Frames;
use super::scan::Scanned;
use super::scan::dynamic::Dynamic;
use super::scan::got::TlsOrigins;
use super::scan::plt::Plt;
use super::scan::tables::Tables;
use super::script::{Command, OutputRule, ScriptFault};
use super::symbol::{Definition, Traits};
use super::warning::warn_of_permissions;
use super::{BATCH, Name, Program, Synthetic};
use crate::host::threads;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::elf::{Class, FileHeader, ProgramHeader, Record};
use crate::object::{SectionId, SymbolId};
use address::assign_addresses;
use check::{check_layout, check_regions};
use data_segment::DataSegment;
use draft::Draft;
use dynamic_section::encode_dynamic_section;
use gather::gather_sections;
use segment::Segment;
use shorten::shorten_code;
use thunk::add_thunks;

id_type!(pub OutputId => OutputSection);

/// Every section has its final size, and every section and symbol its address.
pub struct Placed<'p> {
    pub program: &'p mut Program,
    pub layout: Layout,
    pub frames: Frames,
    pub tables: Tables,
    pub dynamic: Dynamic,
}

impl<'p> Placed<'p> {
    pub fn new(scanned: Scanned<'p>) -> Result<Self> {
        let Scanned { program, draft, frames, mut tables, dynamic } = scanned;
        let mut layout = Layout::new(draft, program.file_machine().class, !frames.is_empty());
        gather_sections(program, &mut layout)?;
        if program.is_dynamic() {
            let size = encode_dynamic_section(program, &layout, &tables, &dynamic).len();
            program.synthetic_mut(Synthetic::Dynamic).size = size as u64;
        }
        if !program.options.is_partial() {
            shorten_code(program, &mut layout, &mut tables)?;
            add_thunks(program, &mut layout, &tables.plt)?;
        }
        let script_fault = assign_addresses(program, &mut layout)?;
        // An overfull region is often the cause of a script's own complaint, and says more.
        check_regions(program, &layout)?;
        if let Some(fault) = script_fault {
            return Err(ScriptFault(fault).into());
        }
        check_layout(program, &layout)?;
        give_symbols_addresses(program, &tables.plt);
        warn_of_permissions(program, &layout);
        Ok(Self { program, layout, frames, tables, dynamic })
    }
}

fn give_symbols_addresses(program: &mut Program, plt: &Plt) {
    let mut all = std::mem::take(&mut program.symbols.all);
    threads::map(all.chunks_mut(BATCH).enumerate().collect(), program.effort, |(batch, symbols)| {
        for (index, symbol) in symbols.iter_mut().enumerate() {
            let is_imported_function = symbol.is(Traits::HAS_PLT) && symbol.library.is_some();
            symbol.address = if is_imported_function || symbol.is(Traits::CANONICAL_PLT) {
                plt.entry_address(program, SymbolId::new(batch * BATCH + index))
            } else {
                program.defined_address(symbol)
            };
            if symbol.kind == STT_SECTION
                && let Definition::Section(section) = symbol.definition
                && program.sections[section].moves.is_some()
            {
                symbol.traits |= Traits::ADDEND_SELECTS;
            }
        }
    });
    program.symbols.all = all;
}

pub struct Layout {
    /// Includes those that came out empty, and so are absent from the result.
    pub outputs: Vec<OutputSection>,
    /// The sections of the result, in the order of the script.
    pub order: Vec<OutputId>,
    pub segments: Vec<Segment>,
    pub regions: Vec<Region>,
    /// Where the ELF headers are loaded, if they are.
    pub headers_address: Option<u64>,
    pub tls: TlsOrigins,
    /// The class of the ELF headers.
    class: Class,
    /// Whether there are any unwind records.
    has_frames: bool,
    /// The script's top level, with the orphans in their places.
    steps: Vec<Step>,
    data_segment: DataSegment,
    /// The script's symbols that count as absolute in its expressions, whatever section the output shows them in.
    absolute_symbols: HashSet<SymbolId>,
}

#[derive(Clone, Copy)]
enum Step {
    /// Among these is `/DISCARD/`, which lays nothing out but bounds the places of orphans.
    Command(&'static Command),
    Output(OutputId),
}

impl Step {
    fn as_output(&self) -> Option<OutputId> {
        if let Self::Output(id) = *self { Some(id) } else { None }
    }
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

    /// Whether it takes room in memory.
    fn is_solid(&self) -> bool {
        self.is_allocated() && self.size != 0 && !self.is_phantom()
    }

    /// How far from its address it is loaded.
    fn displacement(&self) -> u64 {
        self.load_address.wrapping_sub(self.address)
    }

    fn end(&self) -> u64 {
        self.address.wrapping_add(self.size)
    }

    pub fn fill_gaps(&self, out: &mut [u8], arch: &Architecture) {
        for Filler { offset, size, pattern } in &self.fillers {
            let gap = &mut out[*offset as usize..][..*size as usize];
            if pattern.is_empty() {
                for part in gap.chunks_mut(arch.nops.len()) {
                    part.copy_from_slice(arch.nops[part.len() - 1]);
                }
            } else {
                let block = pattern.repeat(gap.len().isqrt().max(1));
                for part in gap.chunks_mut(block.len()) {
                    part.copy_from_slice(&block[..part.len()]);
                }
            }
        }
    }
}

impl Layout {
    fn new(draft: Draft, class: Class, has_frames: bool) -> Self {
        Self {
            outputs: draft.outputs,
            order: Vec::new(),
            segments: Vec::new(),
            regions: Vec::new(),
            headers_address: None,
            tls: TlsOrigins::default(),
            class,
            has_frames,
            steps: draft.steps,
            data_segment: DataSegment::default(),
            absolute_symbols: HashSet::new(),
        }
    }

    /// `SIZEOF_HEADERS`
    pub fn headers_size(&self) -> u64 {
        (FileHeader::size(self.class) + self.segments.len() * ProgramHeader::size(self.class)) as u64
    }

    /// The sections of the result, without their ids.
    fn sections(&self) -> impl Iterator<Item = &OutputSection> + Clone {
        self.order.iter().map(|&id| &self.outputs[id])
    }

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
