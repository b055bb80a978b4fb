//! Directives that choose the current section.

use goblin::elf::section_header::*;

use super::cursor::Cursor;
use super::{Parsed, Parser};
use crate::asm::assembler::Assembler;
use crate::asm::section::{Identity, SECTION_FLAGS, SECTION_KINDS, SectionSpec};
use crate::asm::symbol::{Definition, SymbolRef};
use crate::diag;
use crate::id::Id;
use crate::object::SectionId;

#[derive(Default)]
pub struct State {
    /// Set after `.struct`, which lays out offsets and stores nothing: the value of `.`.
    pub offset: Option<i64>,
    previous: Option<Destination>,
    stack: Vec<Pushed>,
}

/// Where statements go.
#[derive(Clone, Copy)]
struct Destination {
    stream: u32,
    offset: Option<i64>,
}

/// What `.pushsection` saves.
struct Pushed {
    current: Destination,
    previous: Option<Destination>,
}

/// Lets a name such as `.text`, unless the source has declared it, stand for the start of its section.
pub fn define_names(Assembler { sections, symbols, .. }: &mut Assembler) {
    for section in sections.iter().filter(|section| section.name.starts_with(b".")) {
        let is_free = |&id: &SymbolRef| !symbols[id].is_defined() && symbols[id].binding.is_none();
        if let Some(symbol) = symbols.find(&section.name).filter(is_free) {
            symbols.take_name(symbol);
            symbols[symbol].definition = Definition::At(section.start());
        }
    }
}

impl Parser<'_> {
    fn destination(&self) -> Destination {
        Destination { stream: self.assembler.current, offset: self.state.sections.offset }
    }

    fn return_to(&mut self, destination: Destination) {
        self.assembler.current = destination.stream;
        self.state.sections.offset = destination.offset;
    }

    fn enter(&mut self, section: SectionId, subsection: u32) {
        self.state.sections.previous = Some(self.destination());
        self.state.sections.offset = None;
        self.assembler.switch_to(section, subsection);
    }

    /// `.text [SUBSECTION]`
    pub(super) fn usual_section(&mut self, cursor: &mut Cursor, name: &str) -> Parsed {
        let subsection = if cursor.is_at_end() { 0 } else { self.bounded(cursor)? };
        let section = self.assembler.section(SectionSpec::named(name.as_bytes()), Identity::default());
        self.enter(section, subsection);
        Ok(())
    }

    pub(super) fn subsection(&mut self, cursor: &mut Cursor) -> Parsed {
        let subsection = self.bounded(cursor)?;
        self.enter(self.assembler.section_of(self.assembler.current), subsection);
        Ok(())
    }

    /// `.section NAME [, SUBSECTION] [, "FLAGS" [, @TYPE [, ARGUMENT]...]]`
    pub(super) fn section(&mut self, cursor: &mut Cursor) -> Parsed {
        let name = match cursor.peek() {
            b'"' => cursor.string()?,
            0 | b',' => return Err(cursor.expected("the name of a section")),
            _ => cursor.take_while(|byte| byte != b',' && !byte.is_ascii_whitespace()).to_vec(),
        };
        let mut spec = SectionSpec::named(&name);
        let mut identity = Identity::default();
        let mut subsection = 0;
        let mut is_comdat = false;
        let mut has_more = cursor.eat(b',');
        if has_more && cursor.peek().is_ascii_digit() {
            subsection = self.bounded(cursor)?;
            has_more = cursor.eat(b',');
        }
        if has_more {
            is_comdat = self.attributes(cursor, &mut spec, &mut identity)?;
        }
        let id = self.assembler.section(spec, identity);
        let section = &mut self.assembler.sections[id.index()];
        section.is_comdat |= is_comdat;
        if has_more && spec.flags & !section.flags != 0 {
            self.warn(format!("section '{}' keeps the flags that it was first given", diag::text(&name)));
        }
        self.enter(id, subsection);
        Ok(())
    }

    /// The flags of `.section` and what follows them. Says whether the section's group is a COMDAT.
    fn attributes(&mut self, cursor: &mut Cursor, spec: &mut SectionSpec, identity: &mut Identity) -> Parsed<bool> {
        let mut is_comdat = false;
        let implied = std::mem::take(&mut spec.flags);
        for letter in cursor.string()? {
            match SECTION_FLAGS.iter().find(|row| row.0 == letter) {
                Some(&(_, flag)) => spec.flags |= flag,
                None if letter == b'?' => {
                    let current = self.assembler.current_section();
                    identity.group = current.identity.group;
                    is_comdat = current.is_comdat;
                }
                None => return Err(format!("unknown section flag '{}'", letter.escape_ascii())),
            }
        }
        // A name's own flags are added, unless the source asks for a kind of access that they lack.
        if spec.flags & (SHF_WRITE | SHF_EXECINSTR) & !implied == 0 {
            spec.flags |= implied;
        }
        if matches!(cursor.rest(), [b',', rest @ ..] if matches!(rest.trim_ascii(), [b'@' | b'%' | b'"', ..])) {
            cursor.advance(1);
            let _ = cursor.eat(b'@') || cursor.eat(b'%');
            let kind = match cursor.peek() {
                b'0'..=b'9' => self.bounded(cursor)?,
                _ => {
                    let name = cursor.name()?;
                    let row = SECTION_KINDS.iter().find(|row| row.0.as_bytes() == name);
                    row.ok_or_else(|| format!("unknown section type '{}'", diag::text(name)))?.1
                }
            };
            // Old compilers call `.init_array` mere `progbits`.
            if kind != SHT_PROGBITS || !matches!(spec.kind, SHT_INIT_ARRAY | SHT_FINI_ARRAY | SHT_PREINIT_ARRAY) {
                spec.kind = kind;
            }
        }
        if spec.flags & SHF_MERGE != 0 {
            cursor.expect(b',')?;
            spec.entry_size = self.bounded(cursor)?;
        }
        if spec.flags & SHF_LINK_ORDER != 0 {
            cursor.expect(b',')?;
            identity.link = Some(self.symbol(cursor.name()?));
        }
        if spec.flags & SHF_GROUP != 0 {
            cursor.expect(b',')?;
            identity.group = Some(self.symbol(cursor.name()?));
        }
        while cursor.eat(b',') {
            if cursor.eat_word("unique") {
                cursor.expect(b',')?;
                identity.unique = Some(self.bounded(cursor)?);
            } else if cursor.eat_word("comdat") {
                is_comdat = true;
            } else {
                return Err(cursor.expected("'comdat' or 'unique'"));
            }
        }
        Ok(is_comdat)
    }

    pub(super) fn push_section(&mut self, cursor: &mut Cursor) -> Parsed {
        let pushed = Pushed { current: self.destination(), previous: self.state.sections.previous };
        self.state.sections.stack.push(pushed);
        self.section(cursor)
    }

    pub(super) fn pop_section(&mut self) -> Parsed {
        let pushed = self.state.sections.stack.pop().ok_or("there is no '.pushsection' to undo")?;
        self.return_to(pushed.current);
        self.state.sections.previous = pushed.previous;
        Ok(())
    }

    pub(super) fn previous_section(&mut self) -> Parsed {
        let previous = self.state.sections.previous.ok_or("there is no previous section")?;
        self.state.sections.previous = Some(self.destination());
        self.return_to(previous);
        Ok(())
    }

    /// `.struct OFFSET`
    pub(super) fn begin_offsets(&mut self, cursor: &mut Cursor) -> Parsed {
        let offset = if cursor.is_at_end() { 0 } else { self.number(cursor)? };
        self.state.sections.previous = Some(self.destination());
        self.state.sections.offset = Some(offset);
        Ok(())
    }

    /// `.version "TEXT"` adds to `.note`.
    pub(super) fn version_note(&mut self, cursor: &mut Cursor) -> Parsed {
        const NT_VERSION: u32 = 1;
        let mut text = cursor.string()?;
        text.push(0);
        let header = [text.len() as u32, 0, NT_VERSION];
        text.resize(text.len().next_multiple_of(4), 0);
        let current = self.assembler.current;
        let notes = self.assembler.section(SectionSpec::named(b".note"), Identity::default());
        self.assembler.switch_to(notes, 0);
        self.assembler.align(4, u64::MAX, None, self.loc);
        self.assembler.buffer().data.extend(header.into_iter().flat_map(u32::to_le_bytes).chain(text));
        self.assembler.current = current;
        Ok(())
    }

    /// `.ident "TEXT"` adds to `.comment`.
    pub(super) fn ident(&mut self, cursor: &mut Cursor) -> Parsed {
        let spec = SectionSpec { name: b".comment", kind: SHT_PROGBITS, flags: SHF_MERGE | SHF_STRINGS, entry_size: 1 };
        let current = self.assembler.current;
        let comment = self.assembler.section(spec, Identity::default());
        self.assembler.switch_to(comment, 0);
        if self.assembler.buffer().data.is_empty() {
            self.assembler.buffer().data.push(0);
        }
        let outcome = self.strings(cursor, 1, b"\0");
        self.assembler.current = current;
        outcome
    }
}
