//! Directives that put data or padding in the current section.

use super::cursor::Cursor;
use super::{Parsed, Parser, expression};
use crate::asm::float::FloatFormat;
use crate::asm::section::alignment;
use crate::asm::stream::{Fill, GapKind, padding};
use crate::asm::symbol::Operator;
use crate::diag;
use crate::isa::{Field, Value};

/// How an alignment is given.
#[derive(Clone, Copy)]
pub enum AlignUnit {
    Bytes,
    PowerOfTwo,
}

impl Parser<'_> {
    pub(super) fn integers(&mut self, cursor: &mut Cursor, size: u8) -> Parsed {
        cursor.list(|cursor| {
            let value = self.expression(cursor)?;
            if self.state.sections.offset.is_some() && value.constant() == Some(0) {
                return self.pad(i64::from(size).into(), Fill::byte(0));
            }
            if let Some(number) = value.constant().filter(|&number| !Field::data(size).holds(number)) {
                self.warn(format!("the value {number:#x} is cut down to {} bits", 8 * size));
            }
            self.assembler.value(value, size, self.loc);
            Ok(())
        })
    }

    pub(super) fn wide_integers(&mut self, cursor: &mut Cursor) -> Parsed {
        cursor.list(|cursor| {
            let mut after = *cursor;
            let literal = expression::integer(after.word()).ok().filter(|_| matches!(after.peek(), 0 | b','));
            let number = match literal {
                Some(number) => {
                    *cursor = after;
                    number
                }
                None => self.number(cursor)? as u128,
            };
            self.assembler.buffer().data.extend(number.to_le_bytes());
            Ok(())
        })
    }

    pub(super) fn leb128(&mut self, cursor: &mut Cursor, is_signed: bool) -> Parsed {
        cursor.list(|cursor| {
            let value = self.expression(cursor)?;
            match value.constant() {
                Some(number) if is_signed => self.assembler.buffer().signed_leb128(number),
                Some(number) => self.assembler.buffer().unsigned_leb128(number as u64),
                None => self.assembler.stream().add_gap(GapKind::Leb128 { value, is_signed }, self.loc),
            }
            Ok(())
        })
    }

    pub(super) fn floats(&mut self, cursor: &mut Cursor, format: FloatFormat) -> Parsed {
        cursor.list(|cursor| {
            let literal =
                diag::text(cursor.take_while(|byte| byte != b',')).replace([' ', '\t', '\r'], "").to_lowercase();
            let literal = ["0f", "0d", "0r"].iter().find_map(|mark| literal.strip_prefix(mark)).unwrap_or(&literal);
            self.assembler.buffer().data.extend(&format.bits(literal)?.to_le_bytes()[..format.size()]);
            Ok(())
        })
    }

    /// Strings whose characters take `size` bytes, each followed by `end`. Adjacent strings are one.
    pub(super) fn strings(&mut self, cursor: &mut Cursor, size: usize, end: &[u8]) -> Parsed {
        cursor.list(|cursor| {
            let mut string = cursor.string()?;
            while cursor.peek() == b'"' {
                string.extend(cursor.string()?);
            }
            for &byte in string.iter().chain(end) {
                self.assembler.buffer().integer(byte.into(), size);
            }
            Ok(())
        })
    }

    /// `.incbin "FILE" [, SKIP [, COUNT]]`, where a count of 0 takes the rest.
    pub(super) fn include_bytes(&mut self, cursor: &mut Cursor) -> Parsed {
        let (_, bytes) = self.named_file(cursor)?;
        let skip = self.optional_number(cursor)?.unwrap_or(0);
        let count = self.optional_number(cursor)?;
        let count = count.filter(|&count| count != 0);
        let part = bytes.get(skip as usize..).and_then(|rest| count.map_or(Some(rest), |n| rest.get(..n as usize)));
        self.assembler.buffer().data.extend(part.ok_or_else(|| format!("the file has only {} bytes", bytes.len()))?);
        Ok(())
    }

    /// `.space COUNT [, BYTE]`
    pub(super) fn space(&mut self, cursor: &mut Cursor) -> Parsed {
        let count = self.expression(cursor)?;
        let fill = Fill::byte(self.optional_number(cursor)?.unwrap_or(0) as u8);
        self.pad(count, fill)
    }

    /// `.fill REPEATS [, SIZE [, VALUE]]`, of whose value only four bytes count.
    pub(super) fn fill(&mut self, cursor: &mut Cursor) -> Parsed {
        let repeats = self.expression(cursor)?;
        let size = self.optional_number(cursor)?.unwrap_or(1).clamp(0, 8);
        let pattern = i64::from(self.optional_number(cursor)?.unwrap_or(0) as u32);
        let count = self.assembler.symbols.combine(Operator::Multiply, repeats, size.into())?;
        self.pad(count, Fill::Pattern { pattern, size: size.max(1) as u8 })
    }

    /// `.dcb.SIZE REPEATS [, VALUE]` and `.ds.SIZE REPEATS [, VALUE]`
    pub(super) fn block(&mut self, cursor: &mut Cursor, size: u8) -> Parsed {
        let repeats = self.expression(cursor)?;
        let pattern = self.optional_number(cursor)?.unwrap_or(0);
        let count = self.assembler.symbols.combine(Operator::Multiply, repeats, i64::from(size).into())?;
        self.pad(count, Fill::Pattern { pattern, size })
    }

    /// `.nops COUNT [, LONGEST]`
    pub(super) fn nops(&mut self, cursor: &mut Cursor) -> Parsed {
        let count = self.expression(cursor)?;
        let Some(longest) = self.optional_number(cursor)?.filter(|&longest| longest > 0) else {
            return self.pad(count, self.assembler.nops());
        };
        let count = count.constant().filter(|&count| count >= 0).ok_or("the size must be known, and not negative")?;
        self.repeat_nop(count / longest, longest)?;
        self.pad((count % longest).into(), self.assembler.nops())
    }

    /// `.nop [SIZE]`: the shortest no-op, as often as it takes to fill that many bytes.
    pub(super) fn single_nops(&mut self, cursor: &mut Cursor) -> Parsed {
        let size: u32 = if cursor.is_at_end() { 1 } else { self.bounded(cursor)? };
        let stream = self.assembler.current as usize;
        let start = self.assembler.streams[stream].buffer.data.len();
        (self.state.dialect.instruction)(self, &mut Cursor::new(b"nop"))?;
        let nop = self.assembler.streams[stream].buffer.data[start..].to_vec();
        let more = (size as usize).div_ceil(nop.len()).saturating_sub(1);
        self.assembler.claim((more * nop.len()) as u64)?;
        self.assembler.buffer().data.extend(nop.repeat(more));
        Ok(())
    }

    fn repeat_nop(&mut self, times: i64, size: i64) -> Parsed {
        self.assembler.claim((times * size) as u64)?;
        let nops = self.assembler.nops();
        for _ in 0..times {
            nops.write(size as usize, &mut self.assembler.buffer().data);
        }
        Ok(())
    }

    fn pad(&mut self, count: Value, fill: Fill) -> Parsed {
        if let (Some(offset), Some(count)) = (&mut self.state.sections.offset, count.constant()) {
            *offset = offset.wrapping_add(count);
            return Ok(());
        }
        match count.constant().map(u64::try_from) {
            Some(Ok(count)) => return self.assembler.fill(count, fill),
            _ => self.assembler.stream().add_gap(GapKind::Space(count, fill), self.loc),
        }
        Ok(())
    }

    /// `.org OFFSET [, BYTE]`
    pub(super) fn origin(&mut self, cursor: &mut Cursor) -> Parsed {
        let target = self.expression(cursor)?;
        let fill = Fill::byte(self.optional_number(cursor)?.unwrap_or(0) as u8);
        match (&mut self.state.sections.offset, target.constant()) {
            (Some(offset), Some(target)) => *offset = target,
            _ => self.assembler.stream().add_gap(GapKind::Origin(target, fill), self.loc),
        }
        Ok(())
    }

    /// `.balign BOUNDARY [, PATTERN [, MOST]]`, where the pattern has `size` bytes.
    pub(super) fn align(&mut self, cursor: &mut Cursor, unit: AlignUnit, size: u8) -> Parsed {
        let number: u32 = if cursor.is_at_end() { 0 } else { self.bounded(cursor)? };
        let boundary = match (number, unit) {
            (bytes, AlignUnit::Bytes) => alignment(bytes.into())?,
            (power, AlignUnit::PowerOfTwo) => alignment(1 << power.min(62))?,
        };
        let is_code = self.assembler.current_section().is_code();
        let nop_fill = self.state.dialect.nop_fill.filter(|_| is_code && size == 1);
        let pattern = self.optional_number(cursor)?.filter(|&pattern| Some(pattern) != nop_fill);
        let most = self.optional_number(cursor)?.filter(|&most| most > 0).map_or(u64::MAX, |most| most as u64);
        if let Some(offset) = self.state.sections.offset {
            return self.pad((padding(offset as u64, boundary, most) as i64).into(), Fill::byte(0));
        }
        self.assembler.align(boundary, most, pattern.map(|pattern| Fill::Pattern { pattern, size }), self.loc);
        Ok(())
    }
}
