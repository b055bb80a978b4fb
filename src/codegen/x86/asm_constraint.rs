//! What the constraint letters and register names of inline asm mean on x86 (GCC manual, "Machine Constraints").

use std::ops::RangeInclusive;

use super::registers::{ABCD, AX, BX, CX, DI, DX, LEGACY, SI, xmm};
use crate::codegen::constraint::{Alternative, Constraint};
use crate::codegen::mir::{Reg, RegSet, RegisterFile};
use crate::ir::InlineAsm;
use crate::isa::x86::{self, Class};

/// The letters for integer constants, with their ranges.
const NUMBERS: [(u8, RangeInclusive<i64>); 12] = [
    (b'I', 0..=31),
    (b'J', 0..=63),
    (b'K', -128..=127),
    (b'L', 0xff..=0xff),
    (b'L', 0xffff..=0xffff),
    (b'L', 0xffff_ffff..=0xffff_ffff),
    (b'M', 0..=3),
    (b'N', 0..=255),
    (b'O', 0..=127),
    (b'e', i32::MIN as i64..=i32::MAX as i64),
    (b'Z', 0..=u32::MAX as i64),
    (b'n', i64::MIN..=i64::MAX),
];

/// Where an x87 operand must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StackPlace {
    Top,
    Second,
    Any,
}

/// The places that one alternative of a constraint allows.
#[derive(Clone, Copy, Default)]
pub struct Allowed {
    pub registers: RegSet,
    pub memory: bool,
    /// The constant that was asked about.
    pub number: bool,
    /// The address of a symbol.
    pub symbol: bool,
    pub x87: Option<StackPlace>,
}

/// `number` is the operand's value, if that is a constant. The error is a letter that has no meaning.
pub fn allowed(alternative: Alternative<'_>, number: Option<i64>, file: &RegisterFile) -> Result<Allowed, u8> {
    let mut allowed = Allowed::default();
    let mut letters = alternative.letters();
    while let Some(letter) = letters.next() {
        match letter {
            b'r' | b'l' | b'p' => allowed.registers |= file.general,
            b'q' => allowed.registers |= if file.word_size == 8 { file.general } else { ABCD },
            b'Q' => allowed.registers |= ABCD,
            b'R' => allowed.registers |= LEGACY,
            b'U' => allowed.registers |= file.general - file.callee_saved,
            b'a' => allowed.registers |= AX,
            b'b' => allowed.registers |= BX,
            b'c' => allowed.registers |= CX,
            b'd' => allowed.registers |= DX,
            b'S' => allowed.registers |= SI,
            b'D' => allowed.registers |= DI,
            b'A' => allowed.registers |= RegSet::of(&[AX, DX]),
            b'x' | b'v' => allowed.registers |= file.vector,
            b'Y' if letters.next() == Some(b'z') => allowed.registers |= file.vector & xmm(0),
            b't' => allowed.x87 = Some(StackPlace::Top),
            b'u' => allowed.x87 = Some(StackPlace::Second),
            b'f' => allowed.x87 = Some(StackPlace::Any),
            b'm' | b'o' | b'V' | b'<' | b'>' => allowed.memory = true,
            b's' => allowed.symbol = true,
            b'i' => (allowed.number, allowed.symbol) = (number.is_some(), true),
            b'g' | b'X' => {
                (allowed.number, allowed.symbol, allowed.memory) = (number.is_some(), true, true);
                allowed.registers |= file.general;
            }
            // Floating-point constants, which are taken in a register or in memory instead.
            b'E' | b'F' | b'G' | b'C' => {}
            _ if NUMBERS.iter().all(|row| row.0 != letter) => return Err(letter),
            _ => {
                let holds = |number| NUMBERS.iter().any(|(own, range)| *own == letter && range.contains(&number));
                allowed.number |= number.is_some_and(holds);
            }
        }
    }
    Ok(allowed)
}

/// What a name in a clobber list or in `register ... asm("name")` stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Named {
    /// It may be the stack or frame pointer, or missing from this target.
    Register(Reg),
    X87(u8),
    /// Something that the code generator keeps nothing in across a statement.
    Unused,
}

pub fn named(name: &[u8]) -> Option<Named> {
    let name = str::from_utf8(name).ok()?.trim_start_matches(['%', '#']).replace(['(', ')'], "");
    let is_numbered = |prefix| name.strip_prefix(prefix).is_some_and(|number| number.parse::<u8>().is_ok());
    match name.as_str() {
        "memory" | "cc" | "flags" | "fpsr" | "fpcr" | "dirflag" | "redzone" => return Some(Named::Unused),
        "st" => return Some(Named::X87(0)),
        _ if is_numbered("k") => return Some(Named::Unused),
        _ => {}
    }
    let reg = x86::Reg::all().find(|reg| reg.to_string() == name)?;
    Some(match reg.class {
        Class::Byte | Class::Word | Class::Dword | Class::Qword => Named::Register(Reg(reg.number)),
        Class::HighByte => Named::Register(Reg(reg.number - 4)),
        Class::Xmm | Class::Ymm => Named::Register(xmm(reg.number)),
        Class::Float => Named::X87(reg.number),
        Class::Mmx => Named::Unused,
        _ => return None,
    })
}

/// The registers in which variables can stay across `asm`: callee-saved ones that it neither names nor needs.
pub fn spared_registers(asm: &InlineAsm, file: &RegisterFile) -> RegSet {
    let mut spared = file.callee_saved;
    let names = asm.clobbers.iter().chain(asm.operands.iter().filter_map(|operand| operand.register.as_ref()));
    let mut needed = 0;
    for name in names {
        if let Some(Named::Register(reg)) = named(name) {
            spared -= reg;
            needed += u32::from(file.general.contains(reg));
        }
    }
    for operand in &asm.operands {
        needed += operand.ty.size().div_ceil(file.word_size).max(1);
        let constraint = Constraint::new(&operand.constraint);
        for alternative in (0..constraint.alternative_count()).map(|index| constraint.alternative(index)) {
            let registers = allowed(alternative, None, file).unwrap_or_default().registers;
            if registers != file.general {
                spared -= registers;
            }
        }
    }
    while let Some(reg) = spared.first().filter(|_| (file.general - spared).len() < needed) {
        spared -= reg;
    }
    spared
}
