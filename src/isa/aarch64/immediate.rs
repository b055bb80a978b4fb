//! Every operand that is no register: how it is written, and where its bits go.

use super::Shape;
use super::names::Names;

/// The shift or extension that is applied to a register or a number before it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Lsl,
    Lsr,
    Asr,
    Ror,
    Uxtb,
    Uxth,
    Uxtw,
    Uxtx,
    Sxtb,
    Sxth,
    Sxtw,
    Sxtx,
    Msl,
}

impl Shift {
    const ALL: [Self; 13] = {
        use Shift::*;
        [Lsl, Lsr, Asr, Ror, Uxtb, Uxth, Uxtw, Uxtx, Sxtb, Sxth, Sxtw, Sxtx, Msl]
    };
    /// In the amount: a zero that is written out, which for the index of a byte has a bit of its own.
    pub const WRITTEN: i64 = 0x80;

    /// As an operand.
    pub const fn by(self, amount: i64) -> i64 {
        (self as i64) << 8 | amount
    }
}

/// A pair of numbers is the place and the width of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    Hex(u8, u8),
    Decimal(u8, u8),
    Named(Names, u8),
    /// What `msr` sets to a number, which lies amid the name's bits.
    State(Names),
    /// The condition of `b.eq`, which is part of the name.
    Suffix,
    /// The condition of `cset` and its kin, which encode the opposite.
    Opposite,
    Zero,
    FloatZero,
    /// The eight bits of `fmov`, for a scalar and for a vector. The operand is the bits of a double.
    Float,
    LaneFloat,

    // Distances from the instruction
    Jump,
    Call,
    Branch,
    Test,
    Literal,
    Address,
    Page,
    /// No bits, only a relocation that tells the linker what the instruction is for.
    Marker,

    // Arithmetic
    Twelve,
    TwelveShift,
    /// Twelve bits that may be shifted by twelve. A negative one turns `add` into `sub`, and back.
    Addend,
    Bitmask,
    InvertedBitmask,
    /// The numbers that `mov` makes with `movz`, with `movn`, and otherwise with `orr`.
    Moved,
    MovedInverse,
    MovedBitmask,
    Half,
    HalfShift,
    /// Of the last register of `add`, and of `and`, which can rotate too.
    Shifted,
    Rotated,
    /// Of a `w` register, of one as wide as the others, and as `lsl` beside `sp`.
    Extended,
    WholeExtended,
    StackShifted,

    // Bit fields
    Position(u8),
    TestedBit,
    LeftShift,
    RightShift,
    InsertedAt,
    InsertedWidth,
    ExtractedWidth,
    FractionBits,

    // Addresses
    /// Twelve bits, in units of the access.
    Offset,
    /// Nine signed bits, and seven in units of the access. One that updates the base is written even if it is 0.
    Unscaled {
        updates: bool,
    },
    PairOffset {
        updates: bool,
    },
    /// Nine signed bits, in units of the 16 bytes that share a memory tag.
    Granules {
        updates: bool,
    },
    /// The shift or extension of an address's index: of an `x` register, and of a `w` one.
    Index,
    NarrowIndex,
    /// An offset that can only be 0.
    NoOffset,
    /// The bytes in so many registers, and in so many lanes.
    ListSize(u8),
    LanesSize(u8),

    // Vectors
    /// An index in brackets: above a lane's size at bit 16, at bit 11, of a factor, of a load, and the upper of two.
    Lane,
    SourceLane,
    FactorLane,
    LoadedLane,
    UpperLane,
    /// The index of a word, at bit 12.
    WordLane,
    LaneLeftShift,
    LaneRightShift,
    LaneWidth,
    FirstByte,
    Byte,
    ByteShift,
    OnesShift,
    /// Eight bytes, each all ones or all zeros.
    ByteMask,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Hex,
    Decimal,
    Float,
    Target,
    Named(Names),
    Shift,
    Lane,
}

fn unsigned(number: i64, at: u8, width: u8) -> Option<u32> {
    (number >> width == 0).then(|| (number as u32) << at)
}

fn signed(number: i64, at: u8, width: u8) -> Option<u32> {
    matches!(number >> (width - 1), 0 | -1).then(|| (number as u32 & !(!0 << width)) << at)
}

fn in_units(number: i64, size: u8) -> Option<i64> {
    (number.trailing_zeros() >= size.into()).then_some(number >> size)
}

fn below(number: i64, limit: i64) -> Option<u32> {
    (0..limit).contains(&number).then_some(number as u32)
}

/// The bits of `number` in a register, if it fits with or without a sign.
fn in_register(number: i64, shape: Shape) -> Option<u64> {
    if shape.general == 64 {
        Some(number as u64)
    } else {
        matches!(number >> 32, 0 | -1).then_some((number as u32).into())
    }
}

/// `N:immr:imms`, for a run of ones that is rotated within an element, which is repeated.
fn bitmask(number: i64, shape: Shape) -> Option<u32> {
    let bits = in_register(number, shape)?;
    let bits = Some(if shape.general == 64 { bits } else { bits << 32 | bits }).filter(|&it| it != 0 && it != !0)?;
    let start = (bits & !bits.rotate_left(1)).trailing_zeros();
    let run = bits.rotate_right(start);
    let size = run.leading_zeros() + run.trailing_ones();
    let rotation = size.wrapping_sub(start) & (size - 1);
    let length = (size.wrapping_neg() << 1 | (run.trailing_ones() - 1)) & 0x3f;
    (bits.rotate_right(size) == bits).then_some((size & 64) << 16 | rotation << 16 | length << 10)
}

fn expand_bitmask(bits: u32, shape: Shape) -> i64 {
    let size = 1u32 << ((bits >> 16 & 64) | (!bits >> 10 & 0x3f) | 1).ilog2();
    let run = u64::MAX >> (63 - (bits >> 10 & (size - 1)));
    let all = (0..64).step_by(size as usize).fold(0, |all, at| all | run << at).rotate_right(bits >> 16 & 0x3f);
    (all >> (64 - shape.general)) as i64
}

/// `hw:imm16`, if no other half of `bits` has ones.
fn one_half(bits: u64) -> Option<u32> {
    let half = bits.trailing_zeros() % 64 / 16;
    Some(unsigned((bits >> (16 * half)) as i64, 5, 16)? | half << 21)
}

fn expand_float(byte: u32) -> i64 {
    let exponent = if byte & 0x40 == 0 { 0x4000 } else { 0x3fc0 };
    i64::from((byte & 0x80) << 8 | exponent | byte & 0x3f) << 48
}

fn float_byte(bits: i64) -> Option<u32> {
    Some(((bits >> 56 & 0x80) | (bits >> 48 & 0x7f)) as u32).filter(|&byte| expand_float(byte) == bits)
}

fn scatter_byte(byte: u32) -> u32 {
    (byte >> 5) << 16 | (byte & 31) << 5
}

impl Immediate {
    pub fn notation(self) -> Notation {
        use Immediate::*;
        match self {
            Hex(..) | Twelve | Addend | Bitmask | InvertedBitmask | Half | Byte | ByteMask => Notation::Hex,
            Moved | MovedInverse | MovedBitmask => Notation::Hex,
            Named(names, _) | State(names) => Notation::Named(names),
            Suffix | Opposite => Notation::Named(Names::Conditions),
            FloatZero | Float | LaneFloat => Notation::Float,
            Jump | Call | Branch | Test | Literal | Address | Page => Notation::Target,
            TwelveShift | HalfShift | Shifted | Rotated | Extended | WholeExtended | StackShifted => Notation::Shift,
            Index | NarrowIndex | ByteShift | OnesShift => Notation::Shift,
            Lane | SourceLane | FactorLane | LoadedLane | UpperLane | WordLane => Notation::Lane,
            _ => Notation::Decimal,
        }
    }

    /// Whether 0 goes without saying.
    pub fn is_optional(self) -> bool {
        use Immediate::*;
        matches!(self, Offset | NoOffset | Unscaled { updates: false } | PairOffset { updates: false })
            || matches!(self, Granules { updates: false })
            || matches!(self, TwelveShift | HalfShift | Shifted | Rotated | StackShifted | Index | ByteShift)
    }

    /// Whether its bits depend on the operand before it.
    pub fn is_dependent(self) -> bool {
        matches!(self, Self::InsertedWidth | Self::ExtractedWidth)
    }

    /// The bits to flip in the instruction. `previous` is the operand before.
    #[inline]
    pub fn encode(self, number: i64, shape: Shape, previous: i64) -> Option<u32> {
        use Immediate::*;
        let width = i64::from(shape.general);
        let size = shape.size;
        match self {
            Hex(at, width) | Decimal(at, width) => unsigned(number, at, width),
            Named(names, at) => names.allows(number).then_some((number as u32) << at),
            State(names) => Named(names, 5).encode(number, shape, 0),
            Suffix => below(number, 16),
            Opposite => Some((below(number, 14)? ^ 1) << 12),
            Zero | FloatZero | NoOffset | Marker => (number == 0).then_some(0),
            Float => Some(float_byte(number)? << 13),
            Jump | Call => signed(in_units(number, 2)?, 0, 26),
            Branch | Literal => signed(in_units(number, 2)?, 5, 19),
            Test => signed(in_units(number, 2)?, 5, 14),
            Address => Some(signed(number >> 2, 5, 19)? | (number as u32 & 3) << 29),
            Page => Address.encode(in_units(number, 12)?, shape, 0),
            Twelve => unsigned(number, 10, 12),
            Addend => {
                let amount = number.checked_abs()?;
                let shifted = || Some(unsigned(in_units(amount, 12)?, 10, 12)? | 1 << 22);
                Some(unsigned(amount, 10, 12).or_else(shifted)? | u32::from(number < 0) << 30)
            }
            Bitmask => bitmask(number, shape),
            InvertedBitmask => bitmask(!number, shape),
            Moved => one_half(in_register(number, shape)?),
            MovedInverse => one_half(in_register(!number, shape)?).filter(|_| Moved.encode(number, shape, 0).is_none()),
            MovedBitmask => {
                bitmask(number, shape).filter(|_| [number, !number].iter().all(|&it| !Moved.holds(it, shape)))
            }
            Half => unsigned(number, 5, 16),
            Position(at) => Some(below(number, width)? << at),
            TestedBit => below(number, width).map(|bit| (bit >> 5) << 31 | (bit & 31) << 19),
            LeftShift => Some(InsertedAt.encode(number, shape, 0)? | below(width - 1 - number, width)? << 10),
            RightShift => Some(below(number, width)? << 16 | (width as u32 - 1) << 10),
            InsertedAt => Some((below(number, width)?.wrapping_neg() & (width as u32 - 1)) << 16),
            InsertedWidth => Some(below(number.wrapping_sub(1), width - previous)? << 10),
            ExtractedWidth => Some((below(number.wrapping_sub(1), width - previous)? + previous as u32) << 10),
            FractionBits => Some((63 - below(number.wrapping_sub(1), width)?) << 10),
            Offset => unsigned(in_units(number, size)?, 10, 12),
            Unscaled { .. } => signed(number, 12, 9),
            PairOffset { .. } => signed(in_units(number, size)?, 15, 7),
            Granules { .. } => signed(in_units(number, 4)?, 12, 9),
            _ if self.notation() == Notation::Shift => self.encode_shift(number, shape),
            _ => self.encode_for_vector(number, shape),
        }
    }

    #[inline]
    pub fn holds(self, number: i64, shape: Shape) -> bool {
        self.encode(number, shape, 0).is_some()
    }

    #[inline]
    fn encode_shift(self, number: i64, shape: Shape) -> Option<u32> {
        use Immediate::*;
        use Shift::*;
        let kind = *Shift::ALL.get((number >> 8) as usize)?;
        let amount = number & 0x7f;
        let width = i64::from(shape.general);
        let option = (kind as u32).wrapping_sub(Uxtb as u32) << 13;
        let scaled = || match amount {
            0 => Some(u32::from(shape.size == 0 && number & Shift::WRITTEN != 0) << 12),
            _ => (amount == shape.size.into()).then_some(1 << 12),
        };
        Some(match (self, kind) {
            (TwelveShift, Lsl) if amount % 12 == 0 => unsigned(amount / 12, 22, 1)?,
            (HalfShift, Lsl) if amount % 16 == 0 => (below(amount, width)? / 16) << 21,
            (Shifted | Rotated, Lsl | Lsr | Asr) | (Rotated, Ror) => (kind as u32) << 22 | below(amount, width)? << 10,
            (Extended, Uxtb | Uxth | Uxtw | Sxtb | Sxth | Sxtw) | (WholeExtended, Uxtx | Sxtx) => {
                option | below(amount, 5)? << 10
            }
            (StackShifted, Lsl) => (2 + shape.is_x()) << 13 | below(amount, 5)? << 10,
            (Index, Lsl) => 3 << 13 | scaled()?,
            (Index, Sxtx) | (NarrowIndex, Uxtw | Sxtw) => option | scaled()?,
            (ByteShift, Lsl) => below(in_units(amount, 3)?, 1 << shape.size)? << 13,
            (OnesShift, Msl) => below(in_units(amount, 3)? - 1, 2)? << 12,
            _ => return None,
        })
    }

    fn encode_for_vector(self, number: i64, shape: Shape) -> Option<u32> {
        use Immediate::*;
        let size = shape.size;
        let lane_width = 8 << shape.size;
        let bytes = i64::from(shape.lanes) << shape.size;
        // The lane's first byte.
        let lane = || Some(below(number, 16 >> size)? << size);
        Some(match self {
            ListSize(count) if number == i64::from(count) * bytes => 0,
            LanesSize(count) if number == i64::from(count) << size => 0,
            Lane => lane()? << 17,
            SourceLane => lane()? << 11,
            FactorLane => lane().map(|byte| (byte >> 3) << 11 | (byte & 6) << 19)?,
            LoadedLane => lane().map(|byte| (byte >> 3) << 30 | (byte & 7) << 10)?,
            WordLane => unsigned(number, 12, 2)?,
            UpperLane if number == 1 => 0,
            LaneLeftShift => below(number, lane_width)? << 16,
            LaneRightShift => below(lane_width.wrapping_sub(number), lane_width)? << 16,
            LaneWidth if number == lane_width => 0,
            FirstByte => below(number, bytes)? << 11,
            Byte if (-128..256).contains(&number) => scatter_byte(number as u32 & 0xff),
            LaneFloat => scatter_byte(float_byte(number)?),
            ByteMask if number.to_le_bytes().iter().all(|byte| matches!(byte, 0 | 0xff)) => {
                scatter_byte(number.to_be_bytes().iter().fold(0, |bits, byte| bits << 1 | u32::from(byte & 1)))
            }
            _ => return None,
        })
    }

    /// The operand, if `bits` hold one of this kind. Encoding it again tells whether they do.
    pub fn decode(self, bits: u32, shape: Shape) -> i64 {
        use Immediate::*;
        let field = |at: u8, width: u8| i64::from(bits >> at & !(!0 << width));
        let signed = |at: u8, width: u8| field(at, width) << (64 - width) >> (64 - width);
        let width = i64::from(shape.general);
        let size = shape.size;
        let byte = field(16, 3) << 5 | field(5, 5);
        let extension = Shift::Uxtb.by(0) + (field(13, 3) << 8);
        let is_scaled = field(12, 1);
        let scale = is_scaled * if size == 0 { Shift::WRITTEN } else { size.into() };
        match self {
            Hex(at, width) | Decimal(at, width) => field(at, width),
            Named(names, at) => field(at, names.width()),
            State(_) => field(5, 16) & !0x78,
            Suffix => field(0, 4),
            Opposite => field(12, 4) ^ 1,
            Zero | FloatZero | NoOffset | Marker => 0,
            Float => expand_float(field(13, 8) as u32),
            LaneFloat => expand_float(byte as u32),
            Jump | Call => signed(0, 26) << 2,
            Branch | Literal => signed(5, 19) << 2,
            Test => signed(5, 14) << 2,
            Address => signed(5, 19) << 2 | field(29, 2),
            Page => Address.decode(bits, shape) << 12,
            Twelve => field(10, 12),
            TwelveShift => 12 * field(22, 1),
            Addend => field(10, 12) << (12 * field(22, 1)),
            Bitmask | MovedBitmask => expand_bitmask(bits, shape),
            InvertedBitmask => !expand_bitmask(bits, shape),
            Moved => field(5, 16) << (16 * field(21, 2)),
            MovedInverse => !Moved.decode(bits, shape) & (u64::MAX >> (64 - width)) as i64,
            Half => field(5, 16),
            HalfShift => 16 * field(21, 2),
            Shifted | Rotated => field(22, 2) << 8 | field(10, 6),
            Extended | WholeExtended => extension | field(10, 3),
            StackShifted => field(10, 3),
            Position(at) => field(at, 6),
            TestedBit => field(31, 1) << 5 | field(19, 5),
            LeftShift | InsertedAt => -field(16, 6) & (width - 1),
            RightShift => field(16, 6),
            InsertedWidth => field(10, 6) + 1,
            ExtractedWidth => field(10, 6) + 1 - field(16, 6),
            FractionBits => 64 - field(10, 6),
            Offset => field(10, 12) << size,
            Unscaled { .. } => signed(12, 9),
            PairOffset { .. } => signed(15, 7) << size,
            Granules { .. } => signed(12, 9) << 4,
            Index if field(13, 3) == 3 => scale,
            Index | NarrowIndex => extension | scale,
            ListSize(count) => i64::from(count * shape.lanes) << size,
            LanesSize(count) => i64::from(count) << size,
            Lane => field(17, 4) >> size,
            SourceLane => field(11, 4) >> size,
            FactorLane => (field(11, 1) << 3 | field(20, 2) << 1) >> size,
            LoadedLane => (field(30, 1) << 3 | field(10, 3)) >> size,
            UpperLane => 1,
            WordLane => field(12, 2),
            LaneLeftShift => field(16, 3 + size),
            LaneRightShift => (8 << size) - field(16, 3 + size),
            LaneWidth => 8 << size,
            FirstByte => field(11, 4),
            Byte => byte,
            ByteShift => 8 * field(13, size),
            OnesShift => Shift::Msl.by(8 << is_scaled),
            ByteMask => (0..8).map(|index| (byte >> index & 1) * (0xff << (8 * index))).fold(0, |all, it| all | it),
        }
    }
}
