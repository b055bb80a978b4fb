//! What the constraint letters and register names of inline asm mean on x86 (GCC manual, "Machine Constraints").

use std::ops::RangeInclusive;

use super::X86;
use super::registers::{ABCD, AX, BP, BX, CX, DI, DX, LEGACY, R8, SI, SP, xmm};
use crate::codegen::inline_asm::{Allowed, Dialect, Named};
use crate::codegen::mir::{Reg, RegSet, RegisterFile};
use crate::ir::Type;
use crate::isa::x86::{self, Class, Condition};

#[derive(Clone, Copy, PartialEq)]
pub enum Special {
    /// This far from the top of the x87's stack.
    X87(u8),
    Flag(Condition),
    /// One of AVX-512's mask registers, or any.
    Mask(Option<u8>),
}

/// Stands for any depth, and sorts after the others.
pub const ANY_DEPTH: u8 = u8::MAX;

impl Dialect for X86 {
    type Special = Special;

    const NUMBERS: &'static [(u8, RangeInclusive<i64>)] = &[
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
    ];
    const NEEDS_PLAIN_ADDRESSES: bool = false;
    const DISPENSABLE: RegSet = RegSet::run(xmm(8), 8);

    fn demanded_registers(file: &RegisterFile) -> RegSet {
        if file.word_size == 4 { LEGACY } else { RegSet::EMPTY }
    }

    fn allow(
        letter: u8,
        more: &mut impl Iterator<Item = u8>,
        file: &RegisterFile,
        allowed: &mut Allowed<Special>,
    ) -> Option<()> {
        match letter {
            b'l' => allowed.registers |= file.general,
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
            b'k' if file.vector_size == Type::V512.size() => allowed.special = Some(Special::Mask(None)),
            b'k' => {}
            b'Y' => match more.next()? {
                b'z' => allowed.registers |= file.vector & xmm(0),
                b'k' => Self::allow(b'k', more, file, allowed)?,
                _ => return None,
            },
            b't' => allowed.special = Some(Special::X87(0)),
            b'u' => allowed.special = Some(Special::X87(1)),
            b'f' => allowed.special = Some(Special::X87(ANY_DEPTH)),
            // A vector of zeros, which is taken in a register or in memory instead.
            b'C' => {}
            _ => return None,
        }
        Some(())
    }

    fn spelled(name: &[u8]) -> Option<Named<Special>> {
        let name = str::from_utf8(name).ok()?.replace(['(', ')'], "");
        let number_after = |prefix| name.strip_prefix(prefix)?.parse::<u8>().ok();
        let vector_number = ["xmm", "ymm", "zmm"].into_iter().find_map(number_after);
        match (name.as_str(), vector_number) {
            ("flags" | "fpsr" | "fpcr" | "dirflag" | "redzone", _) | (_, Some(16..32)) => return Some(Named::Unused),
            (_, Some(number @ ..16)) => return Some(Named::Register(xmm(number))),
            ("st", _) => return Some(Named::Special(Special::X87(0))),
            _ if let Some(number @ ..8) = number_after("k") => {
                return Some(Named::Special(Special::Mask(Some(number))));
            }
            _ => {}
        }
        let reg = x86::Reg::all().find(|reg| reg.to_string() == name)?;
        Some(match reg.class {
            Class::Byte | Class::Word | Class::Dword | Class::Qword if reg.number == SP.0 => Named::Dedicated(SP),
            Class::Byte | Class::Word | Class::Dword | Class::Qword => Named::Register(Reg(reg.number)),
            Class::HighByte => Named::Register(Reg(reg.number - 4)),
            Class::Float => Named::Special(Special::X87(reg.number)),
            Class::Mmx => Named::Unused,
            _ => return None,
        })
    }

    fn numbered(number: u8) -> Option<Named<Special>> {
        Some(match number {
            0..7 => Named::Register([AX, DX, CX, BX, SI, DI, BP][usize::from(number)]),
            7 => Named::Dedicated(SP),
            8..=15 => Named::Special(Special::X87(number - 8)),
            20..28 => Named::Register(xmm(number - 20)),
            36..44 => Named::Register(Reg(R8.0 + number - 36)),
            44..52 => Named::Register(xmm(8 + number - 44)),
            68..76 => Named::Special(Special::Mask(Some(number - 68))),
            // The flags, the registers of MMX, and `xmm16` to `xmm31`.
            17 | 18 | 28..36 | 52..68 => Named::Unused,
            _ => return None,
        })
    }

    fn flag_output(name: &[u8]) -> Option<Special> {
        name.strip_prefix(b"cc").and_then(Condition::from_name).map(Special::Flag)
    }

    fn holds(place: Special, ty: Type) -> bool {
        match place {
            Special::Mask(_) => ty.is_integer() && ty.size() <= 8,
            _ => matches!(ty, Type::F32 | Type::F64 | Type::F80),
        }
    }

    fn narrow(registers: RegSet, ty: Type, word: Option<usize>, file: &RegisterFile) -> RegSet {
        match word {
            Some(word) if registers == RegSet::of(&[AX, DX]) => [AX, DX][word].into(),
            None if ty == Type::I8 && file.word_size == 4 && registers.len() > 1 => registers & ABCD,
            _ => registers,
        }
    }
}
