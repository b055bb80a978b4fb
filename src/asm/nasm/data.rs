//! `db`, `resb`, `incbin` and their kin (NASM manual 3.2).

use super::expression::Special;
use super::label::Address;
use super::literal::{self, Float};
use super::operand::SIZES;
use super::program::Program;
use super::token::{Cursor, Token};
use super::warning::Class;
use super::{Format, Parsed};
use crate::asm::assembler::ExplicitRelocation;
use crate::asm::float::FloatFormat;
use crate::isa::Field;
use crate::object::coff;
use crate::target::Arch;

/// Lists that nest deeper than this are refused, to keep the stack small.
const DEEPEST_LIST: u32 = 50;

#[derive(Clone, Copy)]
pub enum Operation {
    Define(usize),
    Reserve(usize),
    Include,
}

pub fn find(token: &Token) -> Option<Operation> {
    let size =
        |letter: u8| Some([1, 2, 4, 8, 10, 16, 32, 64][memchr::memchr(letter.to_ascii_lowercase(), b"bwdqtoyz")?]);
    match token.text[..] {
        [b'd' | b'D', letter] => size(letter).map(Operation::Define),
        [ref stem @ .., letter] if stem.eq_ignore_ascii_case(b"res") => size(letter).map(Operation::Reserve),
        _ => token.is("incbin").then_some(Operation::Include),
    }
}

fn ends_item(cursor: &Cursor) -> bool {
    cursor.is_at_end() || cursor.is_at(",") || cursor.is_at(")")
}

impl Program<'_> {
    pub(super) fn data(&mut self, operation: Operation, cursor: &mut Cursor) -> Parsed {
        match operation {
            Operation::Define(size) => self.items(size, cursor, 0),
            Operation::Reserve(size) => match self.number(cursor)? {
                count @ 0.. => self.reserve((count as u64).saturating_mul(size as u64)),
                count => Err(format!("the size is negative: what comes before is {} too long", count.unsigned_abs())),
            },
            Operation::Include => self.include_bytes(cursor),
        }
    }

    /// `incbin "FILE" [, SKIP [, MOST]]`
    fn include_bytes(&mut self, cursor: &mut Cursor) -> Parsed {
        let (_, bytes) = self.named_file(&literal::required_string(cursor)?)?;
        let skip = if cursor.eat(",") { self.number(cursor)? } else { 0 };
        let most = if cursor.eat(",") { self.number(cursor)? } else { -1 };
        self.assembler.buffer().data.extend(bytes.iter().skip(skip as usize).take(most as usize));
        Ok(())
    }

    fn items(&mut self, size: usize, cursor: &mut Cursor, depth: u32) -> Parsed {
        while !ends_item(cursor) {
            self.item(size, cursor, depth)?;
            if !cursor.eat(",") {
                break;
            }
        }
        Ok(())
    }

    /// `?`, a string, a number, `SIZE ITEM`, `%(ITEM, ...)` or `COUNT dup (ITEM, ...)`
    fn item(&mut self, size: usize, cursor: &mut Cursor, depth: u32) -> Parsed {
        if depth > DEEPEST_LIST {
            return Err(format!("the list nests too deeply: the limit is {DEEPEST_LIST}"));
        }
        let mut after = *cursor;
        if cursor.eat("%") || cursor.is_at_keyword(SIZES) {
            return self.list_or_item(size, cursor, depth + 1);
        } else if cursor.eat("?") {
            return self.reserve(size as u64);
        } else if let Some(float) = Float::read(cursor) {
            let format = FloatFormat::of_size(size).ok_or("no floating-point format has this size")?;
            self.assembler.buffer().data.extend(&float.bits(format)?.to_le_bytes()[..size]);
            return Ok(());
        } else if let Some(mut string) = literal::string(&mut after)?
            && ends_item(&after)
        {
            string.resize(string.len().next_multiple_of(size), 0);
            self.assembler.buffer().data.extend(string);
            *cursor = after;
            return Ok(());
        }
        let value = self.expression(cursor)?;
        if cursor.eat("dup") {
            let count = value.address().ok().filter(|count| count.base.is_none() && count.offset >= 0);
            let count = count.ok_or("the count of 'dup' must be a number that is not negative")?.offset as u64;
            return self.repeat(count, cursor, &mut |this, cursor| this.list_or_item(size, cursor, depth + 1));
        }
        if size > size_of::<i64>() {
            return Err("an integer can have eight bytes at most".into());
        }
        if value.special == Some(Special::ImageBase) && size == 4 && self.format == Format::Coff(Arch::X86_64) {
            return self.offset_in_image(value.address()?);
        }
        let value = self.field_value(value, false)?;
        if let Some(number) = value.constant().filter(|&number| !Field::data(size as u8).holds(number)) {
            self.warn(Class::NumberOverflow, format!("the value {number:#x} is cut down to {} bits", 8 * size));
        }
        self.assembler.value(value, size as u8, self.place.loc);
        Ok(())
    }

    /// `dd ADDRESS wrt ..imagebase`
    fn offset_in_image(&mut self, address: Address) -> Parsed {
        let relocation = ExplicitRelocation {
            section: self.assembler.section_of(self.assembler.current),
            place: self.anchored(self.here()),
            kind: coff::OFFSET_IN_IMAGE,
            target: self.anchored(address),
            loc: self.place.loc,
        };
        self.assembler.relocations.push(relocation);
        self.assembler.buffer().integer(0, 4);
        Ok(())
    }

    fn list_or_item(&mut self, size: usize, cursor: &mut Cursor, depth: u32) -> Parsed {
        let size = cursor.keyword(SIZES).map_or(size, |size| size as usize);
        cursor.eat("%");
        if !cursor.eat("(") {
            return self.item(size, cursor, depth);
        }
        self.items(size, cursor, depth)?;
        cursor.expect(")")
    }
}
