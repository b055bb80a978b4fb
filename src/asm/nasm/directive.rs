//! The assembler's directives, which may be written with or without brackets (NASM manual 7, 8.1 and 8.9).

use goblin::elf::section_header::*;

use super::flat::Placement;
use super::label::{Address, Base};
use super::program::{Absolute, Program};
use super::token::{Cursor, Token};
use super::warning::Class;
use super::{Format, Parsed};
use crate::asm::section::{Identity, SECTION_KINDS, SectionSpec, alignment};
use crate::diag;
use crate::id::Id;
use crate::isa::x86::{Cpu, Mode};
use crate::object::Binding;

pub type Directive = fn(&mut Program, &mut Cursor) -> Parsed;

const DIRECTIVES: &[(&str, Directive)] = &[
    ("bits", |p, c| p.number(c).and_then(|bits| p.set_bits(bits))),
    ("use16", |p, _| p.set_bits(16)),
    ("use32", |p, _| p.set_bits(32)),
    ("use64", |p, _| p.set_bits(64)),
    ("default", |p, c| p.default(c)),
    ("cpu", |p, c| p.cpu(c)),
    ("section", |p, c| p.section(c)),
    ("segment", |p, c| p.section(c)),
    ("sectalign", |p, c| p.number(c).and_then(|boundary| p.align_section(boundary))),
    ("absolute", |p, c| p.absolute(c)),
    ("org", |p, c| p.org(c)),
    ("global", |p, c| p.declare(c, Some(Binding::Global))),
    ("static", |p, c| p.declare(c, Some(Binding::Local))),
    ("extern", |p, c| p.declare(c, None)),
    ("common", |p, c| p.common(c)),
    ("float", |_, _| Err("'float' is not supported: numbers are rounded to the nearest".into())),
    ("map", |p, c| ignore(c).map(|()| p.warn(Class::Other, "no map file is written"))),
    ("warning", |p, c| p.change_warnings(c)),
    // It only hides lines from a listing.
    ("list", |_, c| ignore(c)),
];

/// The directives that are plain names unless they are in brackets.
const BRACKETED: &[&str] = &["map", "warning", "list"];

/// ELF's section attributes: the flag that each sets or clears.
const FLAGS: &[(&str, (u32, bool))] = &[
    ("alloc", (SHF_ALLOC, true)),
    ("noalloc", (SHF_ALLOC, false)),
    ("exec", (SHF_EXECINSTR, true)),
    ("noexec", (SHF_EXECINSTR, false)),
    ("write", (SHF_WRITE, true)),
    ("nowrite", (SHF_WRITE, false)),
    ("tls", (SHF_TLS, true)),
];

/// What a section of a COFF file holds, which says all its attributes.
#[derive(Clone, Copy)]
struct Contents {
    kind: u32,
    flags: u32,
    align: u64,
}

const CODE: Contents = Contents { kind: SHT_PROGBITS, flags: SHF_ALLOC | SHF_EXECINSTR, align: 16 };
const DATA: Contents = Contents { kind: SHT_PROGBITS, flags: SHF_ALLOC | SHF_WRITE, align: 4 };
const CONSTANTS: Contents = Contents { kind: SHT_PROGBITS, flags: SHF_ALLOC, align: 8 };
const ZEROS: Contents = Contents { kind: SHT_NOBITS, ..DATA };
const INFORMATION: Contents = Contents { kind: SHT_PROGBITS, flags: 0, align: 1 };

const CONTENTS: &[(&str, Contents)] =
    &[("code", CODE), ("text", CODE), ("data", DATA), ("rdata", CONSTANTS), ("bss", ZEROS), ("info", INFORMATION)];

impl Contents {
    fn usual_for(name: &[u8]) -> Self {
        match name {
            b".data" => DATA,
            b".rdata" | b".xdata" => CONSTANTS,
            b".pdata" => Self { align: 4, ..CONSTANTS },
            b".bss" => ZEROS,
            _ => CODE,
        }
    }
}

/// A directive that stands in brackets.
pub fn find_bracketed(token: &Token) -> Option<Directive> {
    DIRECTIVES.iter().find(|(name, _)| token.is(name)).map(|&(_, directive)| directive)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    DIRECTIVES.iter().map(|row| row.0)
}

pub fn find(token: &Token) -> Option<Directive> {
    find_bracketed(token).filter(|_| !BRACKETED.iter().any(|name| token.is(name)))
}

fn ignore(cursor: &mut Cursor) -> Parsed {
    cursor.take_rest();
    Ok(())
}

impl Program<'_> {
    fn set_bits(&mut self, bits: i64) -> Parsed {
        let mode = [Mode::Bits16, Mode::Bits32, Mode::Bits64].into_iter().find(|mode| 8 * mode.word() as i64 == bits);
        self.assembler.mode = mode.ok_or("the number of bits must be 16, 32 or 64")?;
        Ok(())
    }

    /// `default rel` or `default abs`
    fn default(&mut self, cursor: &mut Cursor) -> Parsed {
        let is_relative = cursor.keyword(&[("rel", true), ("abs", false)]);
        self.is_relative = is_relative.ok_or_else(|| cursor.expected("'rel' or 'abs'"))?;
        Ok(())
    }

    /// `cpu LEVEL`, and words that choose among encodings of AVX. tc takes VEX wherever it can, as NASM does by default.
    fn cpu(&mut self, cursor: &mut Cursor) -> Parsed {
        let text: Vec<u8> = cursor.take_rest().iter().flat_map(|token| token.text.iter().copied()).collect();
        for name in diag::text(&text).to_lowercase().split([',', ' ']).filter(|name| !name.is_empty()) {
            if !["vex", "evex", "latevex", "noevex", "nolatevex"].contains(&name) {
                self.assembler.cpu = Cpu::of_nasm_level(name).ok_or_else(|| format!("unknown processor '{name}'"))?;
            }
        }
        Ok(())
    }

    /// `[warning +CLASS]`, with `-` or `*` too, and `[warning push]` and `[warning pop]`
    fn change_warnings(&mut self, cursor: &mut Cursor) -> Parsed {
        let text: Vec<u8> = cursor.take_rest().iter().flat_map(|token| token.text.iter().copied()).collect();
        match diag::text(&text).trim() {
            "push" => self.saved_warnings.push(self.warnings),
            "pop" => self.warnings = self.saved_warnings.pop().unwrap_or(self.options.warnings),
            switch => self.warnings.apply(switch, self.options.warnings),
        }
        Ok(())
    }

    fn absolute(&mut self, cursor: &mut Cursor) -> Parsed {
        self.absolute = Some(Absolute { start: self.expression(cursor)?.address()?, size: 0 });
        Ok(())
    }

    fn org(&mut self, cursor: &mut Cursor) -> Parsed {
        let origin = self.number(cursor)?;
        match self.origin.replace(origin) {
            _ if self.format != Format::Flat => Err("'org' needs a flat file: the linker places an object".into()),
            Some(earlier) if earlier != origin => Err("the origin is already set".into()),
            _ => Ok(()),
        }
    }

    fn align_section(&mut self, boundary: i64) -> Parsed {
        let boundary = alignment(boundary)?;
        let id = self.assembler.section_of(self.assembler.current);
        if self.absolute.is_none() {
            let section = &mut self.assembler.sections[id.index()];
            let placement = &mut self.placements[id.index()];
            section.align = section.align.max(boundary);
            placement.align = placement.align.max(Some(boundary));
        }
        Ok(())
    }

    /// Gives the current section, which is new, what its name implies.
    pub(super) fn begin_section(&mut self) -> Parsed {
        self.placements.push(Placement { loc: self.place.loc, ..Placement::default() });
        let id = self.assembler.section_of(self.assembler.current);
        let word = self.assembler.arch.word_size();
        let section = self.assembler.current_section();
        (section.kind, section.flags, section.align) = match (&section.name[..], self.format) {
            (name, Format::Coff(_)) => {
                let Contents { kind, flags, align } = Contents::usual_for(name);
                (kind, flags, align)
            }
            (b".bss", _) => (SHT_NOBITS, section.flags, 4),
            (_, Format::Flat) => (SHT_PROGBITS, 0, 1),
            (b".text", _) => (section.kind, section.flags, 16),
            (b".data" | b".rodata" | b".tdata" | b".tbss", _) => (section.kind, section.flags, 4),
            (b".init_array" | b".fini_array" | b".preinit_array", _) => (section.kind, SHF_ALLOC, word.into()),
            (b".comment" | b".note.GNU-stack", _) => (SHT_PROGBITS, 0, 1),
            (b".note", _) => (SHT_NOTE, 0, 4),
            _ => (SHT_PROGBITS, SHF_ALLOC, 1),
        };
        if self.format == Format::Flat {
            let name = [b"section.", &section.name[..]].concat();
            for (suffix, base) in [(".start", Base::Stored(id)), (".vstart", Base::Section(id))] {
                self.define(&[&name, suffix.as_bytes()].concat(), Some(Address { base: Some(base), offset: 0 }))?;
            }
        }
        Ok(())
    }

    /// `section NAME [ATTRIBUTE]...`
    fn section(&mut self, cursor: &mut Cursor) -> Parsed {
        let name = Some(cursor.word()).filter(|name| !name.is_empty()).ok_or("expected the name of a section")?;
        let id = self.assembler.section(SectionSpec::named(&name), Identity::default());
        self.assembler.switch_to(id, 0);
        self.absolute = None;
        if id.index() == self.placements.len() {
            self.begin_section()?;
        }
        while let Some(attribute) = cursor.peek() {
            let section = self.assembler.current_section();
            let is_flat = self.format == Format::Flat;
            if matches!(self.format, Format::Coff(_))
                && let Some(contents) = cursor.keyword(CONTENTS)
            {
                section.kind = contents.kind;
                section.flags = contents.flags;
                let asked = self.placements[id.index()].align;
                section.align = asked.map_or(contents.align, |_| section.align);
            } else if let Some(kind) = cursor.keyword(SECTION_KINDS) {
                section.kind = kind;
            } else if let Some((flag, is_set)) = cursor.keyword(FLAGS) {
                section.flags = if is_set { section.flags | flag } else { section.flags & !flag };
            } else if cursor.eat("align") {
                let boundary = alignment(cursor.expect("=").and_then(|()| self.number(cursor))?)?;
                let is_first = self.placements[id.index()].align.is_none() && self.here().offset == 0;
                let section = self.assembler.current_section();
                section.align = if is_first { boundary } else { section.align };
                self.align_section(boundary as i64)?;
            } else if !(is_flat && self.placement(cursor)?) {
                self.warn(Class::Other, format!("the section attribute '{}' is ignored", attribute.shown()));
                cursor.word();
            }
        }
        Ok(())
    }

    /// Takes an attribute that places a section in a flat file, if one comes next.
    fn placement(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let index = self.assembler.section_of(self.assembler.current).index();
        let mut after = *cursor;
        let Some(name) = after.take().filter(|_| after.eat("=")) else { return Ok(false) };
        match &name.text.to_ascii_lowercase()[..] {
            b"start" => self.placements[index].start = Some(self.number(&mut after)? as u64),
            b"vstart" => self.placements[index].virtual_start = Some(self.number(&mut after)? as u64),
            b"valign" => self.placements[index].virtual_align = Some(alignment(self.number(&mut after)?)?),
            b"follows" => self.placements[index].follows = Some(after.word()),
            b"vfollows" => self.placements[index].virtually_follows = Some(after.word()),
            _ => return Ok(false),
        }
        *cursor = after;
        Ok(true)
    }
}
