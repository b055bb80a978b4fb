//! What is particular to AT&T syntax: size suffixes, and the shape of operands.

use super::cursor::Cursor;
use super::x86::read_decorations;
use super::{Parsed, Parser};
use crate::isa::x86::{Class, Decorations, Mem, Mnemonic, Op, Operand, Operands, RDX, Reg, Size, att};

/// An AT&T mnemonic.
pub struct Spelling {
    pub mnemonic: Mnemonic,
    /// The size that its suffix gives to a memory operand, where that is not the operand size.
    pub memory: Option<Size>,
}

fn suffix_size(letter: u8) -> Option<Size> {
    [Size::Byte, Size::Word, Size::Dword, Size::Qword].into_iter().find(|&size| att::suffix(size) == letter)
}

fn unsuffixed(name: &[u8]) -> Option<Mnemonic> {
    Mnemonic::find(name)
        .or_else(|| att::RENAMED.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, op)| op.into()))
}

/// Reads a mnemonic in lower case. Some mean different things with different operands.
pub fn spelling(name: &[u8], operands: &[Operand]) -> Option<Spelling> {
    let sized = |mut mnemonic: Mnemonic, size, memory| {
        mnemonic.size = mnemonic.size.or(size);
        Some(Spelling { mnemonic, memory })
    };
    let has_class = |class| operands.iter().any(|operand| matches!(operand, Operand::Reg(reg) if reg.class == class));
    match *name {
        [b'm', b'o', b'v', b'q'] if !has_class(Class::Xmm) && !has_class(Class::Mmx) => {
            return sized(Op::Mov.into(), Some(Size::Qword), None);
        }
        [b'm', b'o', b'v', kind @ (b's' | b'z'), ref suffixes @ ..] if matches!(operands, [Operand::Reg(_), _]) => {
            let op = if kind == b's' { Op::Movsx } else { Op::Movzx };
            if let [from, ref to @ ..] = *suffixes.strip_prefix(b"x").unwrap_or(suffixes)
                && let (Some(from), [] | [b'w' | b'l' | b'q']) = (suffix_size(from), to)
                && !matches!(operands[1], Operand::Reg(reg) if reg.size() != Some(from))
            {
                return sized(op.into(), to.first().copied().and_then(suffix_size), Some(from));
            }
        }
        _ => {}
    }
    if let Some(mnemonic) = unsuffixed(name) {
        return sized(mnemonic, None, None);
    }
    let (&letter, stem) = name.split_last()?;
    let mnemonic = unsuffixed(stem)
        .or_else(|| unsuffixed(name.strip_suffix(b"ll")?).filter(|it| !it.op.x87_suffixes().is_empty()))?;
    let suffix = &name[mnemonic.op.name().len().min(name.len())..];
    match (mnemonic.op, mnemonic.op.x87_suffixes(), letter) {
        (op, _, b'x'..=b'z') if op.has_length_suffix() => {
            sized(mnemonic, None, Size::from_bytes(16 << (letter - b'x')))
        }
        (_, [], _) if mnemonic.size.is_none() => sized(mnemonic, Some(suffix_size(letter)?), None),
        (_, suffixes, _) => sized(mnemonic, None, Some(suffixes.iter().find(|row| row.0.as_bytes() == suffix)?.1)),
    }
}

/// The size that a string instruction's last letter gives.
pub fn string_size(suffix: &[u8]) -> Option<Option<Size>> {
    match *suffix {
        [] => Some(None),
        [b'd'] => Some(Some(Size::Dword)),
        [letter] => suffix_size(letter).map(Some),
        _ => None,
    }
}

/// The port of `in`, `out`, `ins` and `outs` may be written `(%dx)`.
pub fn unwrap_port(name: &[u8], operands: &mut [Operand]) {
    let port = Reg::general(RDX, Size::Word);
    if let Some(rest) = name.strip_prefix(b"in").or(name.strip_prefix(b"out"))
        && string_size(rest.strip_prefix(b"s").unwrap_or(rest)).is_some()
        && let Some(operand) =
            operands.iter_mut().find(|it| matches!(it, Operand::Mem(mem) if *mem == Mem::at(port, 0)))
    {
        *operand = port.into();
    }
}

impl Parser<'_> {
    /// The operands in Intel's order, and whether one had a `*`.
    pub(super) fn att_operands(
        &mut self,
        cursor: &mut Cursor,
        decorations: &mut Decorations,
    ) -> Parsed<(Operands, bool)> {
        let mut operands = Operands::new();
        let mut is_indirect = false;
        cursor.list(|cursor| {
            is_indirect |= cursor.eat(b'*');
            if cursor.peek() != b'{' {
                operands.push(self.att_operand(cursor)?);
            }
            read_decorations(cursor, decorations)
        })?;
        operands.reverse();
        Ok((operands, is_indirect))
    }

    /// `$VALUE`, `%REGISTER` or `[%SEGMENT:][DISPLACEMENT][(BASE, INDEX, SCALE)]`
    fn att_operand(&mut self, cursor: &mut Cursor) -> Parsed<Operand> {
        if cursor.eat(b'$') {
            return Ok(self.expression(cursor)?.into());
        }
        let mut mem = Mem::absolute(0);
        match self.optional_register(cursor)? {
            Some(segment) if segment.is_segment() && cursor.eat(b':') => mem.segment = Some(segment),
            Some(register) => return Ok(register.into()),
            None => {}
        }
        let mut inside = *cursor;
        if !(inside.eat(b'(') && (matches!(inside.peek(), b',' | b'%') || self.register(&mut inside).is_some())) {
            mem.displacement = self.expression(cursor)?;
        }
        if cursor.eat(b'(') {
            mem.base = self.optional_register(cursor)?;
            if cursor.eat(b',') {
                mem.index = self.optional_register(cursor)?;
                if (mem.index.is_none() || cursor.eat(b',')) && cursor.peek() != b')' {
                    mem.scale = self.bounded(cursor)?;
                }
            }
            cursor.expect(b')')?;
        }
        Ok(mem.into())
    }

    fn optional_register(&self, cursor: &mut Cursor) -> Parsed<Option<Reg>> {
        match self.register(cursor) {
            None if cursor.peek() == b'%' => {
                let mut after = *cursor;
                after.advance(1);
                Err(crate::asm::unknown(
                    "register",
                    &[b"%", after.word()].concat(),
                    Reg::all().map(|reg| format!("%{reg}")),
                ))
            }
            register => Ok(register),
        }
    }
}
