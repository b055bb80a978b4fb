//! The vocabulary of the instruction table: a [`Form`] is one row, and a [`Slot`] one of its operands.

use super::Size;

/// A set of kinds of operand. An operand has every shape that it could pass for.
pub mod shape {
    pub const ABSENT: u32 = 1;
    pub const BYTE: u32 = 1 << 1;
    pub const WORD: u32 = 1 << 2;
    pub const DWORD: u32 = 1 << 3;
    pub const QWORD: u32 = 1 << 4;
    pub const GENERAL: u32 = BYTE | WORD | DWORD | QWORD;
    pub const ACCUMULATOR: u32 = 1 << 5;
    pub const CL: u32 = 1 << 6;
    pub const DX: u32 = 1 << 7;
    /// `es`, `cs`, `ss` or `ds`.
    pub const OLD_SEGMENT: u32 = 1 << 8;
    pub const FS_OR_GS: u32 = 1 << 9;
    pub const CONTROL: u32 = 1 << 10;
    pub const DEBUG: u32 = 1 << 11;
    pub const FLOAT: u32 = 1 << 12;
    pub const ST0: u32 = 1 << 13;
    pub const MMX: u32 = 1 << 14;
    pub const XMM: u32 = 1 << 15;
    pub const XMM0: u32 = 1 << 16;
    pub const YMM: u32 = 1 << 17;
    pub const MEMORY: u32 = 1 << 18;
    /// Memory at an address with no register in it.
    pub const OFFSET: u32 = 1 << 19;
    pub const XMM_INDEXED: u32 = 1 << 20;
    pub const YMM_INDEXED: u32 = 1 << 21;
    pub const IMMEDIATE: u32 = 1 << 22;
    pub const ONE: u32 = 1 << 23;
    pub const ZMM: u32 = 1 << 24;
    pub const ZMM_INDEXED: u32 = 1 << 25;
    pub const MASK: u32 = 1 << 26;
}

/// Where an operand goes in the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Implied,
    /// ModRM's `reg` field.
    Reg,
    /// ModRM's `mod` and `r/m` fields.
    Rm,
    /// VEX's register field.
    Vvvv,
    /// The low three bits of the opcode.
    Opcode,
    /// Bits 3 to 5 of the opcode.
    OpcodeMiddle,
    /// The high half of a last byte.
    LastByte,
    /// An address with no ModRM byte.
    Offset,
    /// An immediate of at most four bytes.
    Immediate,
    /// An immediate of eight bytes.
    WideImmediate,
    /// One byte, sign-extended to the operand size.
    SignedByte,
    /// A distance from the end of the instruction.
    Relative,
}

/// The size of a slot's memory or immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Any,
    Fixed(Size),
    /// The instruction's operand size, which a register in this slot also has.
    Operand,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub accepts: u32,
    pub place: Place,
    pub width: Width,
}

impl Slot {
    /// The same operand, encoded elsewhere.
    pub const fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    /// This register or memory of `size`, in ModRM's `r/m` field.
    pub const fn or_memory(self, size: Size) -> Self {
        Self { accepts: self.accepts | shape::MEMORY, place: Place::Rm, width: Width::Fixed(size) }
    }
}

/// The slots, named as in Intel's manual. Those with no size in their name have the operand size.
pub mod slots {
    use super::Place::*;
    use super::Size::*;
    use super::Width::{Any, Fixed, Operand};
    use super::{Place, Size, Slot, Width, shape};

    pub const fn slot(accepts: u32, place: Place, width: Width) -> Slot {
        Slot { accepts, place, width }
    }

    pub const fn memory(size: Size) -> Slot {
        slot(shape::MEMORY, Rm, Fixed(size))
    }

    pub const ABSENT: Slot = slot(shape::ABSENT, Implied, Any);

    pub const R: Slot = slot(shape::GENERAL, Reg, Operand);
    pub const RM: Slot = slot(shape::GENERAL | shape::MEMORY, Rm, Operand);
    pub const M: Slot = slot(shape::MEMORY, Rm, Operand);
    pub const R_IN_RM: Slot = R.at(Rm);
    pub const R_IN_OPCODE: Slot = R.at(Opcode);
    pub const R_IN_VEX: Slot = R.at(Vvvv);
    pub const ACC: Slot = slot(shape::ACCUMULATOR, Implied, Operand);
    pub const MOFFS: Slot = slot(shape::OFFSET, Offset, Operand);
    pub const CL: Slot = slot(shape::CL, Implied, Any);
    pub const DX: Slot = slot(shape::DX, Implied, Any);
    pub const R32: Slot = slot(shape::DWORD, Reg, Any);
    pub const R64: Slot = slot(shape::QWORD, Reg, Any);
    /// A register whose upper half makes no difference.
    pub const R32_64: Slot = slot(shape::DWORD | shape::QWORD, Reg, Any);
    pub const RM8: Slot = slot(shape::BYTE, Rm, Any).or_memory(Byte);
    pub const RM16: Slot = slot(shape::WORD, Rm, Any).or_memory(Word);
    pub const RM32: Slot = R32.or_memory(Dword);
    /// A selector, in memory or in the low word of any register.
    pub const SELECTOR: Slot = slot(shape::WORD | shape::DWORD | shape::QWORD, Rm, Any).or_memory(Word);

    pub const MEM: Slot = slot(shape::MEMORY, Rm, Any);
    pub const M16: Slot = memory(Word);
    pub const M32: Slot = memory(Dword);
    pub const M64: Slot = memory(Qword);
    pub const M80: Slot = memory(Tword);
    pub const M128: Slot = memory(Xmmword);
    pub const M256: Slot = memory(Ymmword);
    pub const XMM_INDEXED: Slot = slot(shape::XMM_INDEXED, Rm, Any);
    pub const YMM_INDEXED: Slot = slot(shape::YMM_INDEXED, Rm, Any);

    pub const SREG: Slot = slot(shape::OLD_SEGMENT | shape::FS_OR_GS, Reg, Any);
    pub const OLD_SREG: Slot = slot(shape::OLD_SEGMENT, OpcodeMiddle, Any);
    pub const FS_OR_GS: Slot = slot(shape::FS_OR_GS, OpcodeMiddle, Any);
    pub const CR: Slot = slot(shape::CONTROL, Reg, Any);
    pub const DR: Slot = slot(shape::DEBUG, Reg, Any);
    pub const ST0: Slot = slot(shape::ST0, Implied, Any);
    pub const STI: Slot = slot(shape::FLOAT, Rm, Any);

    pub const MM: Slot = slot(shape::MMX, Reg, Any);
    pub const MM_IN_RM: Slot = MM.at(Rm);
    pub const MM_M64: Slot = MM.or_memory(Qword);
    pub const X: Slot = slot(shape::XMM, Reg, Any);
    pub const XMM0: Slot = slot(shape::XMM0, Implied, Any);
    pub const X_IN_RM: Slot = X.at(Rm);
    pub const XV: Slot = X.at(Vvvv);
    pub const X_M32: Slot = X.or_memory(Dword);
    pub const X_M64: Slot = X.or_memory(Qword);
    pub const X_M128: Slot = X.or_memory(Xmmword);
    pub const Y: Slot = slot(shape::YMM, Reg, Any);
    pub const Y_IN_RM: Slot = Y.at(Rm);
    pub const YV: Slot = Y.at(Vvvv);
    pub const Y_M256: Slot = Y.or_memory(Ymmword);
    pub const K: Slot = slot(shape::MASK, Reg, Any);
    pub const K_IN_RM: Slot = K.at(Rm);
    pub const KV: Slot = K.at(Vvvv);

    pub const ONE: Slot = slot(shape::ONE, Implied, Any);
    pub const IMM: Slot = slot(shape::IMMEDIATE, Immediate, Operand);
    pub const IMM8: Slot = slot(shape::IMMEDIATE, Immediate, Fixed(Byte));
    pub const IMM16: Slot = slot(shape::IMMEDIATE, Immediate, Fixed(Word));
    pub const IMM64: Slot = IMM.at(WideImmediate);
    pub const SIMM8: Slot = IMM.at(SignedByte);
    pub const REL: Slot = IMM.at(Relative);
    pub const REL8: Slot = IMM8.at(Relative);
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        const NOT_64 = 1;
        const ONLY_64 = 1 << 1;
        /// In 64-bit mode the operand size is 64 with no REX.W, and cannot be 32. It need not be given.
        const STACK = 1 << 2;
        /// The operand size need not be given.
        const DEFAULT_SIZE = 1 << 3;
        /// The operand size never takes the 0x66 prefix.
        const NO_SIZE_PREFIX = 1 << 4;
        /// The operand size never sets REX.W.
        const NO_W = 1 << 5;
        const W = 1 << 6;
        const VEX = 1 << 7;
        const VEX_256 = 1 << 8;
        /// A linker may rewrite it to bypass the GOT.
        const REWRITABLE = 1 << 9;
        const GNU_ONLY = 1 << 10;
        const NASM_ONLY = 1 << 11;
        /// The first operand size is a byte, and the others set the low bit of the opcode.
        const SIZE_IN_OPCODE = 1 << 12;
        const HAS_MODRM = 1 << 13;
        /// Another spelling of an earlier row or of another instruction, which the decoder passes over.
        const ALIAS = 1 << 14;
        /// Its length is 128, or else in `VEX_256` or `EVEX_512`.
        const EVEX = 1 << 15;
        const EVEX_512 = 1 << 16;
        /// One element in memory may stand for a whole vector.
        const BROADCASTS = 1 << 17;
        /// A short displacement counts elements, and not whole operands.
        const STEPS_BY_ELEMENT = 1 << 18;
        /// It takes a rounding mode, as in `{rn-sae}`.
        const ROUNDS = 1 << 19;
        /// It takes `{sae}`.
        const SUPPRESSES = 1 << 20;
        const TAKES_NO_MASK = 1 << 21;
        const NEEDS_MASK = 1 << 22;
    }
}

/// The escape bytes before an opcode, numbered as in VEX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Map {
    Plain,
    X0F,
    X0F38,
    X0F3A,
    /// AMD's XOP prefix is the longer VEX with another first byte, and has maps of its own.
    Xop8 = 8,
    Xop9,
}

/// Operand sizes, as the sum of their byte counts.
pub mod sizes {
    pub const B: u8 = 1;
    pub const W: u8 = 2;
    pub const D: u8 = 4;
    pub const Q: u8 = 8;
}

pub const WAIT: u8 = 0x9b;

#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub slots: [Slot; 4],
    pub traits: Traits,
    /// The operand sizes that it has, if any.
    pub sizes: u8,
    /// 0x66, 0xf2, 0xf3, [`WAIT`] or 0.
    pub prefix: u8,
    pub map: Map,
    pub opcode: u8,
    /// ModRM's `reg` field, when no operand is there.
    pub digit: u8,
    /// A fixed byte where ModRM would be, or for 3DNow! after the address.
    pub suffix: Option<u8>,
    /// The address size that it implies.
    pub address_size: Option<Size>,
    /// For `BROADCASTS` and `STEPS_BY_ELEMENT`.
    pub element: Size,
}

/// A row whose bytes are `code`, written as in the manual: prefix, escape, opcode and any fixed byte after it.
pub const fn form(code: u64, operands: &[Slot]) -> Form {
    let bytes = code.to_be_bytes();
    let (prefix, rest) = match bytes.split_at(((code | 1).leading_zeros() / 8) as usize).1 {
        [prefix @ (0x66 | 0xf2 | 0xf3 | WAIT), rest @ ..] if !rest.is_empty() => (*prefix, rest),
        rest => (0, rest),
    };
    let (map, rest) = match rest {
        [0x0f, 0x38, rest @ ..] => (Map::X0F38, rest),
        [0x0f, 0x3a, rest @ ..] => (Map::X0F3A, rest),
        [0x0f, rest @ ..] => (Map::X0F, rest),
        _ => (Map::Plain, rest),
    };
    let suffix = if rest.len() > 1 { Some(rest[1]) } else { None };
    let slots = [slots::ABSENT; 4];
    let traits = Traits::empty();
    let mut form = Form {
        slots,
        traits,
        sizes: 0,
        prefix,
        map,
        opcode: rest[0],
        digit: 0,
        suffix,
        address_size: None,
        element: Size::Byte,
    };
    let mut index = 0;
    while index < operands.len() {
        form.slots[index] = operands[index];
        if matches!(operands[index].width, Width::Operand) {
            form.sizes = sizes::W | sizes::D | sizes::Q;
        }
        if matches!(operands[index].place, Place::Rm) {
            form.traits = Traits::HAS_MODRM;
        }
        index += 1;
    }
    form
}

/// A VEX row. Its length is 256 if any operand is a `ymm` register.
pub const fn vex(code: u64, operands: &[Slot]) -> Form {
    let form = form(code, operands).with(Traits::VEX);
    let shapes = form.slots[0].accepts | form.slots[1].accepts;
    if shapes & (shape::YMM | shape::YMM_INDEXED) != 0 { form.with(Traits::VEX_256) } else { form }
}

/// An XOP row, which is a VEX row in all but its map.
pub const fn xop(map: Map, opcode: u64, operands: &[Slot]) -> Form {
    Form { map, ..vex(opcode, operands) }
}

impl Form {
    pub const fn with(self, traits: Traits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    /// The manual's `/digit`.
    pub const fn digit(self, digit: u8) -> Self {
        Self { digit, ..self }
    }

    pub const fn sizes(self, sizes: u8) -> Self {
        Self { sizes, ..self }
    }

    /// Adds the byte size, which has this opcode; the larger sizes have the next.
    pub const fn or_byte(self) -> Self {
        self.sizes(self.sizes | sizes::B).with(Traits::SIZE_IN_OPCODE)
    }

    /// Has the sizes 32 and 64, told apart by the W bit alone.
    pub const fn by_w(self) -> Self {
        self.sizes(sizes::D | sizes::Q).with(Traits::NO_SIZE_PREFIX)
    }

    pub const fn stack(self) -> Self {
        self.sizes(sizes::W | sizes::D | sizes::Q).with(Traits::STACK)
    }

    /// Has every size, and the mode's unless told otherwise.
    pub const fn default_size(self) -> Self {
        self.sizes(sizes::W | sizes::D | sizes::Q).with(Traits::DEFAULT_SIZE)
    }

    /// Is encoded alike for all its sizes.
    pub const fn size_ignored(self) -> Self {
        self.with(Traits::NO_SIZE_PREFIX).with(Traits::NO_W).with(Traits::DEFAULT_SIZE)
    }

    pub const fn addressing(self, size: Size) -> Self {
        Self { address_size: Some(size), ..self }
    }

    pub const fn not_64(self) -> Self {
        self.with(Traits::NOT_64)
    }

    pub const fn only_64(self) -> Self {
        self.with(Traits::ONLY_64)
    }

    pub const fn w(self) -> Self {
        self.with(Traits::W)
    }

    pub const fn alias(self) -> Self {
        self.with(Traits::ALIAS)
    }

    pub const fn rewritable(self) -> Self {
        self.with(Traits::REWRITABLE)
    }

    pub const fn gnu_only(self) -> Self {
        self.with(Traits::GNU_ONLY)
    }

    pub const fn nasm_only(self) -> Self {
        self.with(Traits::NASM_ONLY).alias()
    }

    /// Adds a last operand.
    pub const fn and(mut self, slot: Slot) -> Self {
        let mut index = 0;
        while self.slots[index].accepts != shape::ABSENT {
            index += 1;
        }
        self.slots[index] = slot;
        self
    }

    #[inline]
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }
}
