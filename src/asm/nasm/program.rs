//! One pass over the preprocessed lines: what it has assembled so far, and how a line is taken apart.

use hashbrown::HashMap;

use super::affix::Affixes;
use super::flat::Placement;
use super::label::{Address, Base, Labels};
use super::token::{Cursor, Kind, Token};
use super::warning::{Class, Warnings};
use super::{Format, Options, Parsed, data, directive, instruction};
use crate::asm::assembler::{Assembler, LARGEST_OBJECT};
use crate::asm::expansion::Expansions;
use crate::asm::section::SectionSpec;
use crate::asm::stream::Fill;
use crate::asm::symbol::SymbolRef;
use crate::diag::{Diagnostics, Level, Loc, Warning};
use crate::isa::x86::{Mode, Op};
use crate::target::{Arch, System, Target};

const MOST_MESSAGES: usize = 10_000;
const MOST_SUGGESTIONS: usize = 10;
/// Of something that holds an address, and so is assembled anew each time.
const MOST_TIMES: u64 = 1 << 22;

/// Where a line comes from.
#[derive(Clone, Copy, Default)]
pub struct Place {
    /// The line itself, or the outermost macro call that led to it.
    pub loc: Loc,
    /// The line of the macro.
    pub within: Loc,
}

/// Held back until the pass proves to be the last.
struct Message {
    place: Place,
    is_error: bool,
    text: String,
}

/// After `absolute`: addresses are counted, and nothing is stored.
#[derive(Clone, Copy)]
pub struct Absolute {
    pub start: Address,
    pub size: i64,
}

pub struct Program<'a> {
    pub format: Format,
    pub options: &'a Options,
    pub diagnostics: &'a mut Diagnostics,
    pub labels: &'a mut Labels,
    pub assembler: Assembler,
    /// The assembler's symbol for each base that is in use.
    pub anchors: HashMap<Base, SymbolRef>,
    /// By section, for a flat file.
    pub placements: Vec<Placement>,
    pub origin: Option<i64>,
    pub absolute: Option<Absolute>,
    /// `default rel`
    pub is_relative: bool,
    pub affixes: Affixes,
    pub warnings: Warnings,
    pub saved_warnings: Vec<Warnings>,
    pub place: Place,
    /// The value of `$`.
    pub line_start: Address,
    /// Every file that the source has named.
    pub files: Vec<Vec<u8>>,
    pub expansions: Expansions,
    messages: Vec<Message>,
    has_errors: bool,
}

impl<'a> Program<'a> {
    pub fn new(format: Format, options: &'a Options, labels: &'a mut Labels, diagnostics: &'a mut Diagnostics) -> Self {
        let (arch, mode) = match format {
            Format::Flat => (Arch::X86_64, Mode::Bits16),
            Format::Elf(arch) | Format::Coff(arch) => (arch, Mode::of(arch)),
        };
        let assembler = Assembler::new(Target::new(arch, System::None), SectionSpec::named(b".text"));
        let mut program = Self {
            format,
            options,
            diagnostics,
            labels,
            assembler,
            anchors: HashMap::new(),
            placements: Vec::new(),
            origin: None,
            absolute: None,
            is_relative: false,
            affixes: options.affixes.clone(),
            warnings: options.warnings,
            saved_warnings: Vec::new(),
            place: Place::default(),
            line_start: Address { base: None, offset: 0 },
            files: Vec::new(),
            expansions: Expansions::default(),
            messages: Vec::new(),
            has_errors: false,
        };
        program.assembler.mode = mode;
        program.begin_section().expect("no label is defined yet");
        program
    }

    /// How much this pass has stored or expanded, as a share of the limit on that.
    pub fn load(&self) -> f64 {
        let stored: usize = self.assembler.streams.iter().map(|stream| stream.buffer.data.len()).sum();
        f64::max(stored as f64 / LARGEST_OBJECT as f64, self.expansions.0 as f64 / Expansions::MOST_BYTES as f64)
    }

    pub fn error(&mut self, text: impl Into<String>) {
        self.note(true, text.into());
    }

    fn note(&mut self, is_error: bool, text: String) {
        // The first error must not be crowded out by warnings.
        if self.messages.len() < MOST_MESSAGES || is_error && !self.has_errors {
            self.messages.push(Message { place: self.place, is_error, text });
        }
        self.has_errors |= is_error;
    }

    /// Whether a message is worth the search for a similar name. The first pass has one for each forward reference.
    pub fn suggests(&self) -> bool {
        self.messages.len() < MOST_SUGGESTIONS
    }

    pub fn unknown_instruction(&self, name: &[u8]) -> String {
        let known = Op::all()
            .map(|op| op.name())
            .chain(directive::names())
            .chain(["resb", "resw", "resd", "resq", "incbin", "times"]);
        crate::asm::unknown("instruction", name, known.take_while(|_| self.suggests()).map(str::to_lowercase))
    }

    pub fn warn(&mut self, class: Class, text: impl Into<String>) {
        match self.warnings.level(class) {
            Level::Ignored => {}
            level => self.note(level == Level::Error, text.into()),
        }
    }

    pub fn report(&mut self) {
        self.messages.dedup_by(|a, b| a.place.loc == b.place.loc && a.text == b.text);
        for Message { place, is_error, text } in std::mem::take(&mut self.messages) {
            let loc = self.subject(place.loc, &text).unwrap_or(place.loc);
            if is_error {
                self.diagnostics.error(loc, text);
            } else {
                self.diagnostics.warn(Warning::Unnamed, loc, text);
            }
            if place.within != Loc::NONE && place.within != place.loc {
                self.diagnostics.note(place.within, "from this line of a macro");
            }
        }
    }

    /// Tokens have no places of their own, so a message points at the first word that it quotes, if its line has that.
    fn subject(&self, start: Loc, message: &str) -> Option<Loc> {
        let at = self.diagnostics.sources.position(start)?;
        let word = message.split('\'').nth(1)?.as_bytes();
        let line = at.source.text[at.offset..].split(|byte| b"\n;".contains(byte)).next()?;
        let is_in_word =
            |offset: usize| line.get(offset).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let mut places = memchr::memmem::find_iter(line, word);
        places
            .find(|&offset| !is_in_word(offset.wrapping_sub(1)) && !is_in_word(offset + word.len()))
            .map(|it| start.plus(it))
    }

    pub fn begin_line(&mut self, place: Place) {
        self.place = place;
        self.line_start = self.here();
    }

    pub fn section_start(&self) -> Address {
        let section = Base::Section(self.assembler.section_of(self.assembler.current));
        self.absolute.map_or(Address { base: Some(section), offset: 0 }, |absolute| absolute.start)
    }

    pub fn here(&self) -> Address {
        let start = self.section_start();
        let size = self.assembler.position().offset as i64;
        Address { offset: start.offset.wrapping_add(self.absolute.map_or(size, |absolute| absolute.size)), ..start }
    }

    pub fn reserve(&mut self, count: u64) -> Parsed {
        match &mut self.absolute {
            Some(absolute) => absolute.size = absolute.size.wrapping_add(count as i64),
            None => self.assembler.fill(count, Fill::byte(0))?,
        }
        Ok(())
    }

    /// `[DIRECTIVE]`, or `[LABEL[:]] [times COUNT] [OPERATION]`
    pub fn line(&mut self, tokens: &[Token]) -> Parsed {
        if let [open, inside @ .., close] = super::token::trim(tokens)
            && open.is("[")
            && close.is("]")
        {
            let cursor = &mut Cursor::new(inside);
            let directive = cursor.take_if(directive::find_bracketed).ok_or_else(|| cursor.expected("a directive"))?;
            return directive(self, cursor).and_then(|()| cursor.expect_end());
        }
        let cursor = &mut Cursor::new(tokens);
        let mut after = Cursor::new(tokens);
        if let Some(first) = after.take().filter(|first| first.kind == Kind::Name) {
            let has_colon = after.eat(":");
            if after.eat("equ") {
                let value = self.expression(&mut after)?;
                self.define(&first.text, Some(value.address()?).filter(|_| !value.is_unknown))?;
                return after.expect_end();
            }
            if has_colon && instruction::is_prefix(first) {
                return Err(format!("'{}' is a prefix, and cannot be a label", first.shown()));
            }
            if has_colon || !starts_operation(first) {
                if !has_colon && after.peek().is_some_and(|second| !starts_operation(second)) {
                    return Err(self.unknown_instruction(&first.text));
                }
                self.label(&first.text, !has_colon && after.is_at_end())?;
                *cursor = after;
            }
        }
        match cursor.take_if(directive::find) {
            Some(directive) => directive(self, cursor)?,
            None if cursor.eat("times") => self.times(cursor)?,
            None => self.repeat(1, cursor, &mut Self::operation)?,
        }
        cursor.expect_end()
    }

    /// `times COUNT OPERATION`. As in NASM, only 32 bits of the count matter, which x86inc.asm relies on.
    fn times(&mut self, cursor: &mut Cursor) -> Parsed {
        match self.number(cursor)? as i32 {
            count @ 0.. => self.repeat(count as u64, cursor, &mut Self::operation),
            count => Err(format!(
                "the count of 'times' is negative: what comes before is {} bytes too long",
                count.unsigned_abs()
            )),
        }
    }

    /// Assembles what `item` reads `count` times over.
    pub fn repeat(
        &mut self,
        count: u64,
        cursor: &mut Cursor,
        item: &mut dyn FnMut(&mut Self, &mut Cursor) -> Parsed,
    ) -> Parsed {
        let text = *cursor;
        let start = self.here().offset;
        let absolute = self.absolute;
        let reserved = self.assembler.stream().reserved;
        let buffer = self.assembler.buffer();
        let stored = buffer.data.len();
        let fixups = buffer.fixups.len();
        item(self, cursor)?;
        let stores_nothing = self.assembler.current_section().stores_nothing();
        let size = self.here().offset.wrapping_sub(start) as u64;
        let buffer = self.assembler.buffer();
        let is_reserved = buffer.data.len() == stored;
        let has_fixups = buffer.fixups.len() > fixups;
        if count == 0 || stores_nothing && !is_reserved && self.absolute.is_none() {
            let is_lost = count > 0 && (has_fixups || buffer.data[stored..].iter().any(|&byte| byte != 0));
            buffer.data.truncate(stored);
            buffer.fixups.truncate(fixups);
            self.assembler.stream().reserved = reserved;
            self.absolute = absolute;

            if is_lost {
                self.warn(
                    Class::Zeroing,
                    "this section stores nothing, so the value is ignored and only space is reserved",
                );
            }
            self.reserve(size.saturating_mul(count))?;
        } else if !is_reserved && self.absolute.is_some() {
            return Err("only space can be reserved in a 'struc' or after 'absolute'".into());
        } else if is_reserved {
            self.reserve(size.saturating_mul(count - 1))?;
        } else if has_fixups && count > MOST_TIMES {
            return Err(format!("{count} repetitions of an address pass the limit of {MOST_TIMES}"));
        } else if count > 1 {
            let more = size.saturating_mul(count - 1);
            self.assembler.claim(more)?;
            if has_fixups {
                return (1..count).try_for_each(|_| item(self, &mut { text }));
            }
            let data = &mut self.assembler.buffer().data;
            let end = data.len() + more as usize;
            data.reserve(more as usize);
            while data.len() < end {
                data.extend_from_within(stored..data.len().min(stored + end - data.len()));
            }
        }
        Ok(())
    }

    fn operation(&mut self, cursor: &mut Cursor) -> Parsed {
        match cursor.take_if(data::find) {
            Some(operation) => self.data(operation, cursor),
            None if cursor.is_at_end() => Ok(()),
            None => self.instruction(cursor),
        }
    }

    /// Reads a file that the source names.
    pub fn named_file(&mut self, name: &[u8]) -> Parsed<(Vec<u8>, crate::host::file::Bytes)> {
        let (path, bytes) = crate::asm::find_file(name, &self.options.include_folders)?;
        if !self.files.contains(&path) {
            self.files.push(path.clone());
        }
        Ok((path, bytes))
    }
}

fn starts_operation(token: &Token) -> bool {
    instruction::starts_instruction(token)
        || data::find(token).is_some()
        || token.is("times")
        || directive::find(token).is_some()
}
