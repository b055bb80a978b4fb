//! Call frame information: the records behind `.cfi_*`, and `.eh_frame` or `.debug_frame` made from them
//! (DWARF 5 section 6.4; Linux Standard Base, "Exception Frames").

use std::ops::Range;

use goblin::elf::section_header::{SHF_ALLOC, SHT_PROGBITS};
use hashbrown::HashSet;

use super::assembler::Assembler;
use super::section::{Identity, SectionSpec};
use super::stream::Position;
use super::symbol::{Definition, SymbolRef};
use crate::diag::Loc;
use crate::isa::{Buffer, Field, PsAbi, Reading, Value};
use crate::target::Arch;

/// One `.cfi_*` directive. Registers have their DWARF numbers, and offsets are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cfi {
    /// Opens a function, in the state just after a call.
    Start,
    End,
    DefCfa(u16, i64),
    DefCfaRegister(u16),
    DefCfaOffset(i64),
    AdjustCfaOffset(i64),
    /// The register is saved at this offset from the CFA.
    Offset(u16, i64),
    /// The register is saved at this offset from the CFA's register.
    RelOffset(u16, i64),
    /// The register's value is the CFA plus this.
    ValOffset(u16, i64),
    /// The first register is saved in the second.
    Register(u16, u16),
    Restore(u16),
    Undefined(u16),
    SameValue(u16),
    RememberState,
    RestoreState,
    /// One raw byte.
    Escape(u8),
    /// Names this place in the table. It and all later records are the function's own, and not in a shared entry.
    Label(SymbolRef),
}

/// `DW_EH_PE_*`
pub mod encoding {
    pub const PC_RELATIVE: u8 = 0x10;
    pub const SIGNED_4: u8 = 0x0b;
    pub const OMITTED: u8 = 0xff;

    /// The size of a pointer in this encoding.
    pub fn size(encoding: u8, word: u8) -> Option<u8> {
        let sizes = [Some(word), None, Some(2), Some(4), Some(8), None, None, None];
        sizes[usize::from(encoding & 7)].filter(|_| matches!(encoding & 0x70, 0 | PC_RELATIVE))
    }
}

/// What the functions that share a CIE have in common, besides their first records.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Common {
    /// With its encoding.
    pub personality: Option<(u8, Value)>,
    pub lsda_encoding: Option<u8>,
    pub is_signal_frame: bool,
    pub return_column: u16,
}

pub struct Frame {
    pub common: Common,
    pub lsda: Value,
    pub loc: Loc,
    start: Position,
    end: Position,
    records: Range<usize>,
}

#[derive(Default)]
pub struct Frames {
    pub omits_eh_frame: bool,
    pub wants_debug_frame: bool,
    /// The function between `Start` and `End`.
    pub open: Option<Frame>,
    closed: Vec<Frame>,
    records: Vec<(Position, Cfi)>,
    /// The CFA's offset from its register, after those that `RememberState` saved.
    cfa_offsets: Vec<i64>,
}

impl Frames {
    /// Opens a function with no records.
    pub fn start(&mut self, arch: Arch, start: Position, loc: Loc) -> Result<(), &'static str> {
        let common = Common { return_column: PsAbi::of(arch).return_address, ..Common::default() };
        let records = self.records.len()..self.records.len();
        self.cfa_offsets.clear();
        self.cfa_offsets.push(0);
        match self.open.replace(Frame { common, lsda: Value::default(), loc, start, end: start, records }) {
            Some(_) => Err("the previous '.cfi_startproc' has no '.cfi_endproc'"),
            None => Ok(()),
        }
    }

    pub fn add(&mut self, arch: Arch, at: Position, record: Cfi, loc: Loc) -> Result<(), &'static str> {
        let word = i64::from(arch.word_size());
        if record == Cfi::Start {
            let abi = PsAbi::of(arch);
            self.start(arch, at, loc)?;
            if !abi.pushes_return_address {
                return self.add(arch, at, Cfi::DefCfa(abi.stack_pointer, 0), loc);
            }
            self.add(arch, at, Cfi::DefCfa(abi.stack_pointer, word), loc)?;
            return self.add(arch, at, Cfi::Offset(abi.return_address, -word), loc);
        }
        let (Some(frame), Some(cfa_offset)) = (&mut self.open, self.cfa_offsets.last_mut()) else {
            return Err("a '.cfi' directive needs a '.cfi_startproc' before it");
        };
        let record = match record {
            Cfi::AdjustCfaOffset(change) => Cfi::DefCfaOffset(cfa_offset.wrapping_add(change)),
            Cfi::RelOffset(register, offset) => Cfi::Offset(register, offset.wrapping_sub(*cfa_offset)),
            _ => record,
        };
        match record {
            Cfi::End => {
                frame.end = at;
                frame.records.end = self.records.len();
                self.closed.extend(self.open.take());
                return Ok(());
            }
            Cfi::DefCfa(_, offset) | Cfi::DefCfaOffset(offset) => *cfa_offset = offset,
            Cfi::Offset(_, offset) | Cfi::ValOffset(_, offset) if offset % word != 0 => {
                return Err("the offset of a saved register must be a multiple of the word size");
            }
            Cfi::RememberState => self.cfa_offsets.extend_from_within(self.cfa_offsets.len() - 1..),
            Cfi::RestoreState if self.cfa_offsets.len() == 1 => return Err("no state has been remembered"),
            Cfi::RestoreState => self.cfa_offsets.truncate(self.cfa_offsets.len() - 1),
            _ => {}
        }
        self.records.push((at, record));
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Table {
    Exceptions,
    Debug,
}

/// A common information entry that has been written. It holds what several functions' entries share.
#[derive(Clone, Copy)]
struct Cie<'a> {
    common: Common,
    /// The rules that hold at the first instruction.
    records: &'a [(Position, Cfi)],
    position: Position,
}

impl Cie<'_> {
    /// Whether a function can use it, given the records at its first instruction.
    fn suits(&self, frame: &Frame, initial: &[(Position, Cfi)]) -> bool {
        let is_prefix = self.records.len() <= initial.len()
            && self.records.iter().zip(initial).all(|((_, own), (_, wanted))| own == wanted);
        self.common == frame.common && is_prefix
    }
}

impl Assembler {
    /// Writes the unwind tables. The layout of the code must be known.
    pub(super) fn write_frames(&mut self) -> Result<(), (Loc, &'static str)> {
        let frames = std::mem::take(&mut self.frames);
        if let Some(frame) = &frames.open {
            return Err((frame.loc, "this '.cfi_startproc' has no '.cfi_endproc'"));
        }
        let mut labels = HashSet::new();
        for frame in &frames.closed {
            let mut places = frames.records[frame.records.clone()].iter().map(|record| record.0).chain([frame.end]);
            if places.any(|at| self.section_of(at.stream) != self.section_of(frame.start.stream)) {
                return Err((frame.loc, "the '.cfi' directives of this function are not all in one section"));
            }
            for &(_, record) in &frames.records[frame.records.clone()] {
                if let Cfi::Label(symbol) = record
                    && (self.symbols[symbol].is_defined() || !labels.insert(symbol))
                {
                    return Err((frame.loc, "a '.cfi_label' of this function names a symbol that is already defined"));
                }
            }
        }
        for (table, is_wanted) in
            [(Table::Exceptions, !frames.omits_eh_frame), (Table::Debug, frames.wants_debug_frame)]
        {
            if is_wanted && !frames.closed.is_empty() {
                self.write_table(&frames, table);
            }
        }
        Ok(())
    }

    fn write_table(&mut self, frames: &Frames, table: Table) {
        let (name, flags) = if table == Table::Debug { (".debug_frame", 0) } else { (".eh_frame", SHF_ALLOC) };
        let spec = SectionSpec { name: name.as_bytes(), kind: SHT_PROGBITS, flags, entry_size: 0 };
        let section = self.section(spec, Identity::default());
        let word = self.arch.word_size() as usize;
        self.switch_to(section, 0);
        self.align(word as u64, u64::MAX, None, Loc::NONE);
        // The buffer leaves out the gaps, such as that padding, so its own start need not be aligned.
        let origin = self.buffer().data.len();
        let pad = |this: &mut Self, align: usize| {
            let data = &mut this.buffer().data;
            data.resize(origin + (data.len() - origin).next_multiple_of(align), 0);
        };
        let mut cies: Vec<Cie> = Vec::new();
        for (index, frame) in frames.closed.iter().enumerate() {
            let records = &frames.records[frame.records.clone()];
            let is_initial = |(at, record): &&(Position, Cfi)| {
                *at == frame.start && !matches!(record, Cfi::RememberState | Cfi::Escape(_) | Cfi::Label(_))
            };
            let initial = &records[..records.iter().take_while(is_initial).count()];
            let align = if table == Table::Debug { word } else { 4 };
            let cie = match cies.iter().rfind(|cie| cie.suits(frame, initial)) {
                Some(&cie) => cie,
                None => {
                    let cie = Cie { common: frame.common, records: initial, position: self.position() };
                    cies.push(cie);
                    self.write_entry(|this| {
                        this.write_common(frame, initial, table);
                        pad(this, align);
                    });
                    cie
                }
            };
            let align = if index + 1 == frames.closed.len() { word } else { align };
            self.write_entry(|this| {
                this.write_function(frame, cie.position, &records[cie.records.len()..], table);
                pad(this, align);
            });
        }
    }

    /// Writes a length, and then what `body` writes.
    pub(super) fn write_entry(&mut self, body: impl FnOnce(&mut Self)) {
        let start = self.buffer().data.len();
        self.buffer().integer(0, 4);
        body(self);
        let data = &mut self.buffer().data;
        let length = (data.len() - start - 4) as u32;
        data[start..start + 4].copy_from_slice(&length.to_le_bytes());
    }

    /// The body of a CIE.
    fn write_common(&mut self, frame: &Frame, records: &[(Position, Cfi)], table: Table) {
        let common = &frame.common;
        let word = self.arch.word_size() as u8;
        let is_augmented = table == Table::Exceptions;
        let out = self.buffer();
        out.integer(if is_augmented { 0 } else { -1 }, 4);
        out.data.push(1);
        if is_augmented {
            out.data.push(b'z');
            out.data.extend(common.personality.map(|_| b'P'));
            out.data.extend(common.lsda_encoding.map(|_| b'L'));
            out.data.push(b'R');
        }
        if common.is_signal_frame {
            out.data.push(b'S');
        }
        out.data.extend([0, 1]);
        out.signed_leb128(-i64::from(word));
        out.data.push(common.return_column as u8);
        if is_augmented {
            let personality =
                common.personality.and_then(|(how, _)| encoding::size(how, word)).map_or(0, |size| size + 1);
            out.data.push(personality + u8::from(common.lsda_encoding.is_some()) + 1);
            if let Some((how, routine)) = common.personality {
                out.data.push(how);
                write_pointer(out, how, word, routine, frame.loc);
            }
            out.data.extend(common.lsda_encoding.into_iter().chain([encoding::PC_RELATIVE | encoding::SIGNED_4]));
        }
        for &(_, record) in records.iter() {
            write_record(out, record, word);
        }
    }

    /// The body of an FDE whose CIE is at `entry`.
    fn write_function(&mut self, frame: &Frame, entry: Position, records: &[(Position, Cfi)], table: Table) {
        let word = self.arch.word_size() as u8;
        let start = self.address_of(frame.start);
        if table == Table::Debug {
            let entry = self.address_of(entry);
            self.value(entry, 4, frame.loc);
            self.value(start, word, frame.loc);
            self.distance(frame.start, frame.end, word);
        } else {
            let out = self.buffer();
            out.integer(out.data.len() as i64 - entry.offset as i64, 4);
            write_pointer(out, encoding::PC_RELATIVE | encoding::SIGNED_4, word, start, frame.loc);
            self.distance(frame.start, frame.end, 4);
            let out = self.buffer();
            out.data.push(frame.common.lsda_encoding.and_then(|how| encoding::size(how, word)).unwrap_or(0));
            if let Some(how) = frame.common.lsda_encoding {
                write_pointer(out, how, word, frame.lsda, frame.loc);
            }
        }
        let mut previous = frame.start;
        for &(at, record) in records {
            self.write_advance(std::mem::replace(&mut previous, at), at);
            match record {
                // With two tables, it names the place in the first.
                Cfi::Label(symbol) if self.symbols[symbol].is_defined() => {}
                Cfi::Label(symbol) => self.symbols[symbol].definition = Definition::At(self.position()),
                _ => write_record(self.buffer(), record, word),
            }
        }
    }

    /// `DW_CFA_advance_loc` and its longer kin.
    fn write_advance(&mut self, from: Position, to: Position) {
        let (opcode, size) = match self.address(to).wrapping_sub(self.address(from)) {
            0 => return,
            distance @ 1..0x40 if !self.may_shrink(from, to) => return self.buffer().data.push(0x40 | distance as u8),
            1..0x100 => (2, 1),
            0x100..0x10000 => (3, 2),
            _ => (4, 4),
        };
        self.buffer().data.push(opcode);
        self.distance(from, to, size);
    }
}

fn write_pointer(out: &mut Buffer, how: u8, word: u8, value: Value, loc: Loc) {
    let reading = if how & encoding::PC_RELATIVE != 0 { Reading::Relative } else { Reading::Plain };
    out.hole(Field { reading, ..Field::data(encoding::size(how, word).unwrap_or(word)) }, value, loc);
}

/// Writes the `DW_CFA_*` instruction for a record (DWARF 5, table 7.29).
fn write_record(out: &mut Buffer, record: Cfi, word: u8) {
    let factored = |offset: i64| offset / -i64::from(word);
    let (opcode, registers, offset): (u8, &[u16], _) = match record {
        Cfi::DefCfa(register, offset) if offset < 0 => (0x12, &[register], Some(factored(offset))),
        Cfi::DefCfa(register, offset) => (0x0c, &[register], Some(offset)),
        Cfi::DefCfaRegister(register) => (0x0d, &[register], None),
        Cfi::DefCfaOffset(offset) if offset < 0 => (0x13, &[], Some(factored(offset))),
        Cfi::DefCfaOffset(offset) => (0x0e, &[], Some(offset)),
        Cfi::Offset(register, offset) if offset > 0 => (0x11, &[register], Some(factored(offset))),
        Cfi::Offset(register @ ..0x40, offset) => (0x80 | register as u8, &[], Some(factored(offset))),
        Cfi::Offset(register, offset) => (0x05, &[register], Some(factored(offset))),
        Cfi::ValOffset(register, offset) => (0x14 + u8::from(offset > 0), &[register], Some(factored(offset))),
        Cfi::Register(saved, holder) => (0x09, &[saved, holder], None),
        Cfi::Restore(register @ ..0x40) => (0xc0 | register as u8, &[], None),
        Cfi::Restore(register) => (0x06, &[register], None),
        Cfi::Undefined(register) => (0x07, &[register], None),
        Cfi::SameValue(register) => (0x08, &[register], None),
        Cfi::RememberState => (0x0a, &[], None),
        Cfi::RestoreState => (0x0b, &[], None),
        Cfi::Escape(byte) => (byte, &[], None),
        Cfi::Start | Cfi::End | Cfi::AdjustCfaOffset(_) | Cfi::RelOffset(..) => unreachable!("`add` replaces these"),
        Cfi::Label(_) => unreachable!("it is no instruction"),
    };
    out.data.push(opcode);
    for &register in registers.iter() {
        out.unsigned_leb128(register.into());
    }
    match offset {
        Some(offset) if matches!(opcode, 0x11..=0x13 | 0x15) => out.signed_leb128(offset),
        Some(offset) => out.unsigned_leb128(offset as u64),
        None => {}
    }
}
