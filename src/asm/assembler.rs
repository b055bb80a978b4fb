//! The sections and symbols of one object while it is assembled. The compiler and both syntaxes fill it.

use std::collections::BTreeMap;

use goblin::elf::sym::STT_FILE;
use hashbrown::HashMap;

use super::attributes::Attribute;
use super::frame::Frames;
use super::lines::Lines;
use super::section::Subsection;
use super::section::{Identity, Section, SectionSpec};
use super::stream::{self, Fill, GapKind, Position, Stream};
use super::symbol::{Definition, Operator, SymbolRef, Symbols};
use crate::diag::Loc;
use crate::id::Id;
use crate::isa::x86::{Cpu, Mode};
use crate::isa::{Buffer, Field, Value};
use crate::object::SectionId;
use crate::target::riscv::Riscv;
use crate::target::{Arch, Target};

/// The most bytes that the sections of an object may store: far above real use, and far below what would exhaust memory.
pub const LARGEST_OBJECT: u64 = 1 << 31;

/// What flags choose about the object as a whole.
#[derive(Clone, Copy, Default)]
pub struct ObjectStyle {
    /// `-mrelax-relocations=no`: no relocation lets a linker rewrite a load from the GOT.
    pub keeps_got_loads: bool,
    /// `-mno-arch-attr`: there is a section of attributes only if the source gives some.
    pub omits_attributes: bool,
    /// `-L`: the labels that start with `.L` are symbols too.
    pub keeps_labels: bool,
    /// `-msse2avx`
    pub encodes_sse_as_avx: bool,
}

/// What `.reloc` asks for.
pub struct ExplicitRelocation {
    /// An address, or an offset in `section`.
    pub place: Value,
    pub section: SectionId,
    pub kind: u32,
    pub target: Value,
    pub loc: Loc,
}

pub struct Assembler {
    pub arch: Arch,
    pub style: ObjectStyle,
    /// For x86.
    pub mode: Mode,
    pub cpu: Cpu,
    /// What the object as a whole needs. `.option` can add to it.
    pub riscv: Riscv,
    /// For RISC-V, by tag.
    pub attributes: BTreeMap<u64, Attribute>,
    pub symbols: Symbols,
    pub sections: Vec<Section>,
    pub relocations: Vec<ExplicitRelocation>,
    pub frames: Frames,
    pub lines: Lines,
    pub streams: Vec<Stream>,
    /// The stream that is being filled.
    pub current: u32,
    /// The bytes of padding and repetitions in all sections.
    filled: u64,
    sections_by_name: HashMap<(Vec<u8>, Identity), SectionId>,
}

impl Assembler {
    /// Starts in the section `first`.
    pub fn new(Target { arch, riscv, .. }: Target, first: SectionSpec) -> Self {
        let mut assembler = Self {
            arch,
            style: ObjectStyle::default(),
            mode: Mode::of(arch),
            cpu: Cpu::ANY,
            riscv,
            attributes: BTreeMap::new(),
            symbols: Symbols::default(),
            sections: Vec::new(),
            relocations: Vec::new(),
            frames: Frames::default(),
            lines: Lines::default(),
            streams: Vec::new(),
            current: 0,
            filled: 0,
            sections_by_name: HashMap::new(),
        };
        assembler.section(first, Identity::default());
        assembler
    }

    /// Finds or makes a section. One that exists keeps its attributes.
    pub fn section(&mut self, spec: SectionSpec, identity: Identity) -> SectionId {
        *self.sections_by_name.entry((spec.name.to_vec(), identity)).or_insert_with(|| {
            let SectionSpec { name, kind, flags, entry_size } = spec;
            let id = self.streams.len() as u32;
            let name = name.to_vec();
            let subsections = vec![Subsection { number: 0, stream: id }];
            let section = Section { name, kind, flags, entry_size, align: 1, identity, is_comdat: false, subsections };
            let section = SectionId::push(&mut self.sections, section);
            self.streams.push(Stream { id, section, ..Stream::default() });
            section
        })
    }

    pub fn switch_to(&mut self, section: SectionId, subsection: u32) {
        let subsections = &mut self.sections[section.index()].subsections;
        let index = subsections.partition_point(|known| known.number < subsection);
        if subsections.get(index).is_none_or(|known| known.number != subsection) {
            let id = self.streams.len() as u32;
            self.streams.push(Stream { id, section, ..Stream::default() });
            subsections.insert(index, Subsection { number: subsection, stream: id });
        }
        self.current = subsections[index].stream;
    }

    pub fn section_of(&self, stream: u32) -> SectionId {
        self.streams[stream as usize].section
    }

    pub fn current_section(&mut self) -> &mut Section {
        let section = self.section_of(self.current);
        &mut self.sections[section.index()]
    }

    #[inline]
    pub fn stream(&mut self) -> &mut Stream {
        &mut self.streams[self.current as usize]
    }

    #[inline]
    pub fn buffer(&mut self) -> &mut Buffer {
        &mut self.stream().buffer
    }

    #[inline]
    pub fn position(&self) -> Position {
        self.streams[self.current as usize].position()
    }

    /// The current address.
    pub fn here(&mut self) -> Value {
        self.address_of(self.position())
    }

    pub fn address_of(&mut self, position: Position) -> Value {
        self.symbols.nameless(Definition::At(position)).into()
    }

    /// Adds the symbol that names a source file.
    pub fn file_symbol(&mut self, name: &[u8]) {
        let symbol = self.symbols.nameless(Definition::Equal(0.into()));
        self.symbols[symbol].name = name.into();
        self.symbols[symbol].kind = STT_FILE;
    }

    /// Says that `symbol` reaches up to `end`.
    pub fn set_size(&mut self, symbol: SymbolRef, end: Position) {
        let end = self.address_of(end);
        self.symbols[symbol].size = self.difference(end, symbol.into());
    }

    pub fn difference(&mut self, left: Value, right: Value) -> Value {
        self.symbols.combine(Operator::Subtract, left, right).expect("subtraction cannot fail")
    }

    /// A datum of `size` bytes, at most 8.
    pub fn value(&mut self, value: Value, size: u8, loc: Loc) {
        match value.constant() {
            Some(number) => self.buffer().integer(number, size.into()),
            None => self.buffer().hole(Field::data(size), value, loc),
        }
    }

    /// Even space that stores nothing has a size that must fit an ELF word and the signed numbers of expressions.
    pub fn largest_size(&self) -> u64 {
        if self.arch.word_size() == 4 { u32::MAX.into() } else { i64::MAX as u64 }
    }

    /// Checks that there is room for bytes that a short source could ask for without end.
    pub fn claim(&mut self, count: u64) -> Result<(), String> {
        let stores_nothing = self.current_section().stores_nothing();
        let (used, most) = if stores_nothing {
            (self.position().offset, self.largest_size())
        } else {
            (self.position().offset.max(self.filled), LARGEST_OBJECT)
        };
        if count > most.saturating_sub(used) {
            return Err(format!("{count} more bytes would pass the limit of {most} for an object"));
        }
        self.filled += if stores_nothing { 0 } else { count };
        Ok(())
    }

    pub fn fill(&mut self, count: u64, fill: Fill) -> Result<(), String> {
        self.claim(count)?;
        if self.current_section().stores_nothing() {
            self.stream().reserved += count;
        } else {
            fill.write(count as usize, &mut self.buffer().data);
        }
        Ok(())
    }

    /// The longer no-ops of x86 have prefixes that came with the 386.
    pub fn nops(&self) -> Fill {
        const NOP: u8 = 0x90;
        if self.cpu.has_32_bits() { Fill::nops(self.arch, self.mode) } else { Fill::byte(NOP) }
    }

    /// Pads to a multiple of `boundary`, unless that takes more than `most` bytes. Code is padded with no-ops.
    pub fn align(&mut self, boundary: u64, most: u64, fill: Option<Fill>, loc: Loc) {
        let nops = self.nops();
        let position = self.position();
        let section = self.current_section();
        section.align = section.align.max(boundary);
        let fill = fill.unwrap_or(if section.is_code() { nops } else { Fill::byte(0) });
        let is_settled = position.gaps == 0 && section.subsections[0].stream == position.stream;
        // Padding that does not fit is reported with the rest of the layout.
        if boundary > 1 && !(is_settled && self.fill(stream::padding(position.offset, boundary, most), fill).is_ok()) {
            self.stream().add_gap(GapKind::Align { boundary, most, fill }, loc);
        }
    }

    /// Once the layout is known.
    pub fn size_of(&self, section: SectionId) -> u64 {
        self.address(self.end_of(section))
    }

    pub fn end_of(&self, section: SectionId) -> Position {
        let last = self.sections[section.index()].subsections.last().expect("a section starts with one");
        self.streams[last.stream as usize].position()
    }

    /// The offset of `position` in its section, once the layout is known.
    #[inline]
    pub fn address(&self, position: Position) -> u64 {
        self.streams[position.stream as usize].address(position)
    }
}
