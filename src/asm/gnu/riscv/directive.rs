//! The directives that only RISC-V has, or that mean something else there.

use crate::asm::attributes::{ARCHITECTURE, Attribute, TAGS};
use crate::asm::gnu::cursor::Cursor;
use crate::asm::gnu::data::AlignUnit;
use crate::asm::gnu::directive::Directive;
use crate::asm::gnu::{Parsed, Parser};
use crate::diag;
use crate::isa::Modifier;
use crate::target::riscv::Extensions;

pub const DIRECTIVES: &[(&str, Directive)] = &[
    ("half", |p, c| p.integers(c, 2)),
    ("word", |p, c| p.integers(c, 4)),
    ("dword", |p, c| p.integers(c, 8)),
    ("dtprelword", |p, c| p.module_offset(c, 4)),
    ("dtpreldword", |p, c| p.module_offset(c, 8)),
    ("align", |p, c| p.align(c, AlignUnit::PowerOfTwo, 1)),
    ("variant_cc", |p, c| p.mark_variant_convention(c)),
    ("option", |p, c| p.option(c)),
    ("attribute", |p, c| p.attribute(c)),
    ("insn", |p, c| p.raw_instruction(c)),
];

/// What `.option` chooses.
#[derive(Clone, Copy)]
pub struct Choices {
    pub extensions: Extensions,
    /// `la` reads the GOT.
    pub is_pic: bool,
    pub relaxes: bool,
    pub takes_tcc_syntax: bool,
}

pub struct State {
    pub current: Choices,
    pushed: Vec<Choices>,
}

impl State {
    pub fn new(extensions: Extensions) -> Self {
        Self {
            current: Choices { extensions, is_pic: false, relaxes: true, takes_tcc_syntax: false },
            pushed: Vec::new(),
        }
    }
}

impl Parser<'_> {
    fn module_offset(&mut self, cursor: &mut Cursor, size: u8) -> Parsed {
        let value = self.expression(cursor)?;
        self.assembler.value(value.with(Modifier::DtpOff), size, self.loc);
        Ok(())
    }

    /// `.option NAME` or `.option arch, CHANGE, ...`
    fn option(&mut self, cursor: &mut Cursor) -> Parsed {
        let State { current, pushed } = &mut self.state.riscv;
        match cursor.take_while(|byte| byte.is_ascii_alphabetic() || byte == b'-') {
            b"push" => pushed.push(*current),
            b"pop" => *current = pushed.pop().ok_or("there is no '.option push' to undo")?,
            name @ (b"rvc" | b"norvc") => current.extensions.set(Extensions::COMPRESSED, name == b"rvc"),
            name @ (b"pic" | b"nopic") => current.is_pic = name == b"pic",
            name @ (b"tcc-syntax" | b"no-tcc-syntax") => current.takes_tcc_syntax = name == b"tcc-syntax",
            name @ (b"relax" | b"norelax") => current.relaxes = name == b"relax",
            // It would only warn of registers that the extensions lack, and tc allows every one.
            b"csr-check" | b"no-csr-check" => {}
            b"arch" => {
                while cursor.eat(b',') {
                    let change = diag::text(cursor.take_while(|byte| byte != b',').trim_ascii());
                    current.extensions = current.extensions.changed(&change).map_err(|error| error.to_string())?;
                }
            }
            name => return Err(format!("unknown option '{}'", diag::text(name))),
        }
        self.assembler.riscv.extensions |= current.extensions & Extensions::COMPRESSED;
        Ok(())
    }

    /// `.attribute TAG, VALUE`
    fn attribute(&mut self, cursor: &mut Cursor) -> Parsed {
        let named = TAGS.iter().find(|row| cursor.eat_word(row.0) || cursor.eat_word(&format!("Tag_RISCV_{}", row.0)));
        let tag = named.map_or_else(|| self.bounded(cursor), |&(_, tag)| Ok(tag))?;
        cursor.expect(b',')?;
        let value =
            if tag % 2 == 0 { Attribute::Number(self.bounded(cursor)?) } else { Attribute::Text(cursor.string()?) };
        if let (ARCHITECTURE, Attribute::Text(name)) = (tag, &value) {
            let extensions = self.extensions().changed(&diag::text(name)).map_err(|error| error.to_string())?;
            self.state.riscv.current.extensions = extensions;
            self.assembler.riscv.extensions = extensions;
        } else {
            self.assembler.attributes.insert(tag, value);
        }
        Ok(())
    }
}
