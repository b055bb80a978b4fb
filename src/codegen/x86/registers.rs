//! x86's registers, numbered for the allocator: the general ones as they are encoded, then the vector ones.

use crate::codegen::Options;
use crate::codegen::mir::{Reg, RegSet, RegisterFile, Width};
use crate::ir::Type;
use crate::ir::vector::Support;
use crate::isa::x86::{self, Size};

pub const AX: Reg = Reg(0);
pub const CX: Reg = Reg(1);
pub const DX: Reg = Reg(2);
pub const BX: Reg = Reg(3);
pub const SP: Reg = Reg(4);
pub const BP: Reg = Reg(5);
pub const SI: Reg = Reg(6);
pub const DI: Reg = Reg(7);
pub const R8: Reg = Reg(8);
pub const R9: Reg = Reg(9);
pub const R10: Reg = Reg(10);
pub const R11: Reg = Reg(11);

pub const fn xmm(number: u8) -> Reg {
    Reg(16 + number)
}

/// The registers that both modes have, without the stack and frame pointers.
pub const LEGACY: RegSet = RegSet::of(&[AX, CX, DX, BX, SI, DI]);
/// Those with a second byte of their own, and in 32-bit mode the only ones with a first.
pub const ABCD: RegSet = RegSet::of(&[AX, CX, DX, BX]);
const R8_TO_R15: RegSet = RegSet::run(R8, 8);
const R12_TO_R15: RegSet = RegSet::run(Reg(12), 4);
pub const XMM0_TO_XMM15: RegSet = RegSet::run(xmm(0), 16);

/// What a function of Microsoft's convention preserves, beyond what one of System V's does.
pub const MICROSOFT_SAVED: RegSet = RegSet(RegSet::of(&[SI, DI]).0 | RegSet::run(xmm(6), 10).0);

/// No variable lives in these, so that division, shifts, results and temporaries always have room.
pub const SCRATCH: RegSet = RegSet(RegSet::of(&[AX, CX, DX]).0 | RegSet::run(xmm(0), 8).0);

pub fn file(options: &Options, omits_frame_pointer: bool) -> RegisterFile {
    let bp = if omits_frame_pointer { BP.into() } else { RegSet::EMPTY };
    let vector_size = Support::widest_with(options.x86).size();
    if options.word() == Type::I64 {
        let vector = if options.sse { XMM0_TO_XMM15 } else { RegSet::EMPTY };
        RegisterFile {
            general: LEGACY | R8_TO_R15 | bp,
            vector,
            has_only_vectors: false,
            callee_saved: R12_TO_R15 | BX | bp,
            compact: if options.favors_size { LEGACY | bp } else { RegSet::EMPTY },
            word_size: 8,
            vector_size,
            narrowest_integer: Width::Bytes4,
        }
    } else {
        RegisterFile {
            general: LEGACY | bp,
            vector: if options.vectors().is_some() { RegSet::run(xmm(0), 8) } else { RegSet::EMPTY },
            has_only_vectors: !options.sse_math,
            callee_saved: RegSet::of(&[BX, SI, DI]) | bp,
            compact: RegSet::EMPTY,
            word_size: 4,
            vector_size,
            narrowest_integer: Width::Bytes4,
        }
    }
}

#[inline]
pub fn is_vector(reg: Reg) -> bool {
    XMM0_TO_XMM15.contains(reg)
}

/// The encoder's name for the low `size` bytes of a register.
#[inline]
pub fn physical(reg: Reg, size: Size) -> x86::Reg {
    match size {
        Size::Xmmword => x86::Reg::xmm(reg.0 % 16),
        Size::Ymmword => x86::Reg::new(x86::Class::Ymm, reg.0 % 16),
        Size::Zmmword => x86::Reg::new(x86::Class::Zmm, reg.0 % 16),
        _ => x86::Reg::general(reg.0, size),
    }
}

/// The number of a register in DWARF. i386 numbers the general ones as they are encoded.
pub fn dwarf_number(reg: Reg, word: Size) -> u16 {
    const X86_64: [u16; 8] = [0, 2, 1, 3, 7, 6, 4, 5];
    const FIRST_VECTOR_OF_I386: u16 = 21;
    if word == Size::Dword && is_vector(reg) {
        return FIRST_VECTOR_OF_I386 + u16::from(reg.0 - xmm(0).0);
    }
    // The return address comes between the general registers and the vector ones.
    let in_order = u16::from(reg.0) + u16::from(is_vector(reg));
    X86_64.get(reg.index()).copied().filter(|_| word == Size::Qword).unwrap_or(in_order)
}
