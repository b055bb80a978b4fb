//! The encoding of one compilation unit's debugging entries, with their abbreviations and lists (DWARF 5 chapter 7).
//!
//! An entry gives a stretch of code by two addresses, never by a length. That stays right when a linker shortens the
//! code, and becomes empty when it drops the code.

use gimli::constants::*;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::files::Files;
use crate::diag::Loc;
use crate::isa::{Buffer, Field, Fixup, Value};

const VERSION: i64 = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Info,
    Abbreviations,
    Ranges,
    Locations,
    /// The assembler fills this one.
    Lines,
}

impl Section {
    pub const ALL: [Self; 5] = [Self::Info, Self::Abbreviations, Self::Ranges, Self::Locations, Self::Lines];

    pub fn name(self) -> &'static [u8] {
        [".debug_info", ".debug_abbrev", ".debug_rnglists", ".debug_loclists", ".debug_line"][self as usize].as_bytes()
    }
}

/// Names an entry: the attribute that refers to it, and a number.
pub type Key = (DwAt, u32);

/// The value of an attribute. One that is `Absent`, a false flag or an empty text is left out.
#[derive(Clone, Copy)]
pub enum Datum<'a> {
    Absent,
    Flag(bool),
    Number(u64),
    Signed(i64),
    Text(&'a [u8]),
    Address(Value),
    /// A place in another of the sections.
    Offset(Value),
    /// The entry that has this key, before or after this one.
    Entry(Key),
    Expression(&'a Buffer),
}

impl From<Option<u64>> for Datum<'_> {
    fn from(number: Option<u64>) -> Self {
        number.map_or(Self::Absent, Self::Number)
    }
}

impl Datum<'_> {
    fn form(self) -> Option<DwForm> {
        Some(match self {
            Self::Absent | Self::Flag(false) | Self::Text([]) => return None,
            Self::Flag(true) => DW_FORM_flag_present,
            Self::Number(_) => DW_FORM_udata,
            Self::Signed(_) => DW_FORM_sdata,
            Self::Text(_) => DW_FORM_string,
            Self::Address(_) => DW_FORM_addr,
            Self::Offset(_) => DW_FORM_sec_offset,
            Self::Entry(_) => DW_FORM_ref4,
            Self::Expression(_) => DW_FORM_exprloc,
        })
    }
}

type Shape = (DwTag, SmallVec<[(DwAt, DwForm); 10]>);

/// The offsets of an entry's code, and of the end of its attributes.
struct Open {
    code: usize,
    end: usize,
}

pub struct Entries {
    word: u8,
    sections: [Buffer; Section::ALL.len()],
    /// The address of each section's first byte.
    starts: [Value; Section::ALL.len()],
    abbreviations: HashMap<Shape, u64>,
    open: Vec<Open>,
    /// The offset of the entry with each key, and the offsets that wait for one.
    keys: HashMap<Key, u32>,
    references: Vec<(usize, Key)>,
}

impl Entries {
    /// Opens the unit's own entry. `code` is where each of its pieces of code starts and ends.
    pub fn new(word: u8, starts: [Value; 5], language: DwLang, files: &Files, code: &[(Value, Value)]) -> Self {
        let mut this = Self {
            word,
            sections: Default::default(),
            starts,
            abbreviations: HashMap::new(),
            open: Vec::new(),
            keys: HashMap::new(),
            references: Vec::new(),
        };
        let info = this.start(Section::Info);
        info.data.extend([DW_UT_compile.0, word]);
        info.hole(Field::data(4), starts[Section::Abbreviations as usize], Loc::NONE);
        let ranges = if code.is_empty() { Datum::Absent } else { this.ranges(code.iter().copied()) };
        let attributes = [
            (DW_AT_producer, Datum::Text(concat!("tc ", env!("CARGO_PKG_VERSION")).as_bytes())),
            (DW_AT_language, Datum::Number(language.0.into())),
            (DW_AT_name, Datum::Text(&files.main)),
            (DW_AT_comp_dir, Datum::Text(&files.directory)),
            (DW_AT_low_pc, Datum::Address(0.into())),
            (DW_AT_ranges, ranges),
            (DW_AT_stmt_list, Datum::Offset(starts[Section::Lines as usize])),
        ];
        this.open(DW_TAG_compile_unit, &attributes);
        this
    }

    /// Writes what the headers of all sections start with: room for a length, and the version.
    fn start(&mut self, section: Section) -> &mut Buffer {
        let out = &mut self.sections[section as usize];
        out.integer(0, 4);
        out.integer(VERSION, 2);
        out
    }

    /// Starts a list of ranges or locations.
    fn list(&mut self, section: Section) -> Datum<'static> {
        if self.sections[section as usize].data.is_empty() {
            let word = self.word;
            // There are no segments and no table of offsets.
            self.start(section).data.extend([word, 0, 0, 0, 0, 0]);
        }
        Datum::Offset(self.starts[section as usize].plus(self.sections[section as usize].data.len() as i64))
    }

    fn list_range(&mut self, section: Section, kind: u8, (start, end): (Value, Value)) {
        let out = &mut self.sections[section as usize];
        out.data.push(kind);
        out.hole(Field::data(self.word), start, Loc::NONE);
        out.hole(Field::data(self.word), end, Loc::NONE);
    }

    pub fn ranges(&mut self, ranges: impl Iterator<Item = (Value, Value)>) -> Datum<'static> {
        let list = self.list(Section::Ranges);
        for range in ranges {
            self.list_range(Section::Ranges, DW_RLE_start_end.0, range);
        }
        self.sections[Section::Ranges as usize].data.push(DW_RLE_end_of_list.0);
        list
    }

    /// Locations that each hold in a range of addresses.
    pub fn location_list(&mut self, entries: impl Iterator<Item = ((Value, Value), Buffer)>) -> Datum<'static> {
        let list = self.list(Section::Locations);
        for (range, expression) in entries {
            self.list_range(Section::Locations, DW_LLE_start_end.0, range);
            write_expression(&expression, &mut self.sections[Section::Locations as usize]);
        }
        self.sections[Section::Locations as usize].data.push(DW_LLE_end_of_list.0);
        list
    }

    /// Gives the next entry a key.
    pub fn key(&mut self, key: Key) {
        self.keys.insert(key, self.sections[Section::Info as usize].data.len() as u32);
    }

    pub fn has_key(&self, key: Key) -> bool {
        self.keys.contains_key(&key)
    }

    pub fn leaf(&mut self, tag: DwTag, attributes: &[(DwAt, Datum)]) {
        self.open(tag, attributes);
        self.close();
    }

    /// Ends the children of the innermost open entry.
    pub fn close(&mut self) {
        let Open { code, end } = self.open.pop().expect("an entry is open");
        let out = &mut self.sections[Section::Info as usize].data;
        if out.len() > end {
            out[code] |= 1;
            out.push(0);
        }
    }

    /// The entries up to [`Self::close`] are its children.
    pub fn open(&mut self, tag: DwTag, attributes: &[(DwAt, Datum)]) {
        let abbreviation = self.abbreviation(tag, attributes);
        let out = &mut self.sections[Section::Info as usize];
        let code = out.data.len();
        out.unsigned_leb128(abbreviation);
        for &(_, datum) in attributes {
            match datum {
                Datum::Absent | Datum::Flag(_) | Datum::Text([]) => {}
                Datum::Number(number) => out.unsigned_leb128(number),
                Datum::Signed(number) => out.signed_leb128(number),
                Datum::Text(text) => out.data.extend(text.iter().chain(&[0])),
                Datum::Address(address) => out.hole(Field::data(self.word), address, Loc::NONE),
                Datum::Offset(offset) => out.hole(Field::data(4), offset, Loc::NONE),
                Datum::Entry(key) => {
                    self.references.push((out.data.len(), key));
                    out.integer(0, 4);
                }
                Datum::Expression(expression) => write_expression(expression, out),
            }
        }
        self.open.push(Open { code, end: out.data.len() });
    }

    /// The code for entries of this shape without children. It is even, and the next is for those with children.
    fn abbreviation(&mut self, tag: DwTag, attributes: &[(DwAt, Datum)]) -> u64 {
        let forms = attributes.iter().filter_map(|&(name, datum)| Some((name, datum.form()?)));
        let next = 2 * (self.abbreviations.len() as u64 + 1);
        *self.abbreviations.entry((tag, forms.collect())).or_insert_with_key(|(_, forms)| {
            let out = &mut self.sections[Section::Abbreviations as usize];
            for (code, children) in [(next, DW_CHILDREN_no), (next + 1, DW_CHILDREN_yes)] {
                let pairs = forms.iter().flat_map(|(name, form)| [name.0, form.0]).chain([0, 0]);
                out.unsigned_leb128(code);
                for number in [tag.0, children.0.into()].into_iter().chain(pairs) {
                    out.unsigned_leb128(number.into());
                }
            }
            next
        })
    }

    /// Closes the unit, and gives each section that it needs. Their fixups are all plain data.
    pub fn finish(mut self) -> impl Iterator<Item = (Section, Buffer)> {
        self.close();
        self.sections[Section::Abbreviations as usize].data.push(0);
        for (offset, key) in self.references {
            self.sections[Section::Info as usize].data[offset..][..4].copy_from_slice(&self.keys[&key].to_le_bytes());
        }
        for section in [Section::Info, Section::Ranges, Section::Locations] {
            if let Some((length, rest)) = self.sections[section as usize].data.split_first_chunk_mut() {
                *length = (rest.len() as u32).to_le_bytes();
            }
        }
        let sections = Section::ALL.into_iter().zip(self.sections);
        sections.filter(|(section, contents)| *section == Section::Lines || !contents.data.is_empty())
    }
}

/// The name of the table that leads from an address to its unit. elfutils finds no line without it.
pub const ADDRESS_RANGES: &[u8] = b".debug_aranges";

/// The header of that table (DWARF 5 section 6.1.2), given the start of `.debug_info`. After it come a start and a length
/// for each of `count` pieces of code, and then two words of zeros.
pub fn address_ranges_header(word: u8, info: Value, count: usize) -> Buffer {
    const TABLE_VERSION: i64 = 2;
    const HEADER_SIZE: usize = 16;
    let size = HEADER_SIZE + (count + 1) * 2 * usize::from(word);
    let mut header = Buffer::default();
    header.integer(size as i64 - 4, 4);
    header.integer(TABLE_VERSION, 2);
    header.hole(Field::data(4), info, Loc::NONE);
    header.data.push(word);
    header.data.resize(HEADER_SIZE, 0);
    header
}

fn write_expression(expression: &Buffer, out: &mut Buffer) {
    out.unsigned_leb128(expression.data.len() as u64);
    append(expression, out);
}

pub(super) fn append(contents: &Buffer, out: &mut Buffer) {
    out.fixups.extend(contents.fixups.iter().map(|&fixup| Fixup { offset: out.data.len() + fixup.offset, ..fixup }));
    out.data.extend(&contents.data);
}
