//! Source lines: the records behind `.file` and `.loc`, and `.debug_line` made from them (DWARF 5 section 6.2).

use std::collections::BTreeMap;

use gimli::constants::DW_LANG_Mips_Assembler;

use super::assembler::Assembler;
use super::dwarf::{ADDRESS_RANGES, Entries, Section, address_ranges_header, append};
use super::files::Files;
use super::section::{Identity, SectionSpec};
use super::stream::Position;
use super::symbol::Definition;
use crate::diag::Loc;
use crate::id::Id;
use crate::isa::{Buffer, Value};

const LINE_BASE: i64 = -5;
const LINE_RANGE: u64 = 14;
/// How many operands each standard opcode has. The special opcodes come after them.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const FIRST_SPECIAL: u8 = OPERAND_COUNTS.len() as u8 + 1;

// `DW_LNS_*`
const COPY: u8 = 1;
const ADVANCE_PC: u8 = 2;
const ADVANCE_LINE: u8 = 3;
const SET_FILE: u8 = 4;
const SET_COLUMN: u8 = 5;
const NEGATE_STATEMENT: u8 = 6;
const FIXED_ADVANCE_PC: u8 = 9;
const SET_PROLOGUE_END: u8 = 10;
// `DW_LNE_*`
const END_SEQUENCE: u8 = 1;
const SET_ADDRESS: u8 = 2;
/// A directory has one column: `DW_LNCT_path` as `DW_FORM_string`.
const DIRECTORY_FORMAT: [u8; 3] = [1, 1, 8];
/// A file also has `DW_LNCT_directory_index` as `DW_FORM_udata`, without which elfutils reads no line.
const FILE_FORMAT: [u8; 5] = [2, 1, 8, 2, 0x0f];

#[derive(Clone, Copy)]
pub struct Row {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub is_statement: bool,
    pub ends_prologue: bool,
}

impl Row {
    pub const INITIAL: Self = Self { file: 1, line: 1, column: 0, is_statement: true, ends_prologue: false };
}

#[derive(Default)]
pub struct Lines {
    /// Where the compiler ran.
    pub directory: Vec<u8>,
    pub files: BTreeMap<u32, Vec<u8>>,
    pub rows: Vec<(Position, Row)>,
}

impl Lines {
    pub fn start(&mut self, files: &Files) {
        self.directory.clone_from(&files.directory);
        self.files.insert(0, files.main.clone());
    }
}

impl Assembler {
    /// Adds the entry by which a debugger finds the rows of an assembly source.
    pub(super) fn describe_source(&mut self, mut files: Files) {
        let mut firsts = BTreeMap::new();
        for &(at, _) in &self.lines.rows {
            let section = self.section_of(at.stream);
            firsts.entry(section).or_insert(self.sections[section.index()].start());
        }
        if firsts.is_empty() || self.sections.iter().any(|section| section.name == Section::Info.name()) {
            return self.lines.rows.clear();
        }
        self.lines.start(&files);
        self.lines.files.extend(files.take_new());
        let ranges =
            firsts.into_iter().map(|(section, first)| (self.address_of(first), self.address_of(self.end_of(section))));
        let code: Vec<_> = ranges.collect();
        let starts = Section::ALL.map(|_| self.symbols.nameless(Definition::Undefined));
        // All assemblers claim this language, whatever their machine.
        let entries =
            Entries::new(self.arch.word_size() as u8, starts.map(Into::into), DW_LANG_Mips_Assembler, &files, &code);
        for (section, contents) in entries.finish() {
            let id = self.section(SectionSpec::named(section.name()), Identity::default());
            self.switch_to(id, 0);
            self.symbols[starts[section as usize]].definition = Definition::At(self.position());
            append(&contents, self.buffer());
        }
        self.write_address_ranges(starts[Section::Info as usize].into(), &code);
    }

    fn write_address_ranges(&mut self, info: Value, code: &[(Value, Value)]) {
        let word = self.arch.word_size() as u8;
        let section = self.section(SectionSpec::named(ADDRESS_RANGES), Identity::default());
        self.switch_to(section, 0);
        append(&address_ranges_header(word, info, code.len()), self.buffer());
        for &(start, end) in code {
            let length = self.difference(end, start);
            self.value(start, word, Loc::NONE);
            self.value(length, word, Loc::NONE);
        }
        self.buffer().data.extend(std::iter::repeat_n(0, 2 * usize::from(word)));
    }

    /// Writes the line table. The layout of the code must be known.
    pub(super) fn write_lines(&mut self) {
        let mut lines = std::mem::take(&mut self.lines);
        if lines.files.is_empty() {
            return;
        }
        let section = self.section(SectionSpec::named(b".debug_line"), Identity::default());
        self.switch_to(section, 0);
        if lines.rows.is_empty() && !self.buffer().data.is_empty() {
            return;
        }
        lines.rows.sort_by_key(|&(at, _)| (self.section_of(at.stream), self.address(at)));
        self.write_entry(|this| {
            let word = this.arch.word_size() as u8;
            this.buffer().data.extend([5, 0, word, 0]);
            this.write_entry(|this| write_header(&lines, this.buffer()));
            let sections: Vec<_> = this.streams.iter().map(|stream| stream.section).collect();
            for rows in lines.rows.chunk_by(|a, b| sections[a.0.stream as usize] == sections[b.0.stream as usize]) {
                this.write_sequence(rows);
            }
        });
    }

    /// The rows of one section.
    fn write_sequence(&mut self, rows: &[(Position, Row)]) {
        let mut place = rows[0].0;
        let mut previous = Row::INITIAL;
        self.write_address(place);
        for &(at, row) in rows {
            let advance = self.advance(std::mem::replace(&mut place, at), at);
            write_row(std::mem::replace(&mut previous, row), row, advance, self.buffer());
        }
        let rest = self.advance(place, self.end_of(self.section_of(place.stream)));
        write_opcode(ADVANCE_PC, rest, self.buffer());
        self.buffer().data.extend([0, 1, END_SEQUENCE]);
    }

    fn write_address(&mut self, at: Position) {
        let address = self.address_of(at);
        let word = self.arch.word_size() as u8;
        self.buffer().data.extend([0, word + 1, SET_ADDRESS]);
        self.value(address, word, Loc::NONE);
    }

    /// Gives how far the next opcode must advance. A distance that a linker may change gets an opcode of its own.
    fn advance(&mut self, from: Position, to: Position) -> u64 {
        match self.address(to) - self.address(from) {
            distance if !self.may_shrink(from, to) => return distance,
            0x10000.. => self.write_address(to),
            _ => {
                self.buffer().data.push(FIXED_ADVANCE_PC);
                self.distance(from, to, 2);
            }
        }
        0
    }
}

fn write_header(lines: &Lines, out: &mut Buffer) {
    out.data.extend([1, 1, 1, LINE_BASE as u8, LINE_RANGE as u8, FIRST_SPECIAL]);
    out.data.extend(OPERAND_COUNTS.iter().chain(&DIRECTORY_FORMAT).chain(&[1]).chain(&lines.directory).chain(&[0]));
    out.data.extend(FILE_FORMAT);
    let last = lines.files.last_key_value().map_or(0, |entry| *entry.0);
    out.unsigned_leb128(u64::from(last) + 1);
    for number in 0..=last {
        // Before DWARF 5 there was no file 0, and the first file stands in for it.
        out.data.extend(lines.files.range(number..).take(1).flat_map(|(_, name)| name).chain(&[0]));
        // Every relative name starts from the one directory.
        out.unsigned_leb128(0);
    }
}

fn write_opcode(opcode: u8, operand: u64, out: &mut Buffer) {
    out.data.push(opcode);
    out.unsigned_leb128(operand);
}

fn write_row(previous: Row, row: Row, advance: u64, out: &mut Buffer) {
    if row.file != previous.file {
        write_opcode(SET_FILE, row.file.into(), out);
    }
    if row.column != previous.column {
        write_opcode(SET_COLUMN, row.column.into(), out);
    }
    if row.is_statement != previous.is_statement {
        out.data.push(NEGATE_STATEMENT);
    }
    if row.ends_prologue {
        out.data.push(SET_PROLOGUE_END);
    }
    let mut step = i64::from(row.line) - i64::from(previous.line);
    if !(LINE_BASE..LINE_BASE + LINE_RANGE as i64).contains(&step) {
        out.data.push(ADVANCE_LINE);
        out.signed_leb128(std::mem::take(&mut step));
    }
    let special = |advance: u64| {
        u8::try_from(
            advance.saturating_mul(LINE_RANGE).saturating_add((step - LINE_BASE) as u64 + u64::from(FIRST_SPECIAL)),
        )
    };
    let opcode = special(advance).or_else(|_| {
        write_opcode(ADVANCE_PC, advance, out);
        special(0)
    });
    out.data.push(opcode.unwrap_or(COPY));
}
