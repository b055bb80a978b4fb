//! Where each kind of immediate keeps its bits.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    I,
    S,
    U,
    B,
    J,
    Shift,
    WordShift,
    /// What `csrrwi` and its kin have in place of `rs1`.
    CsrSource,
    /// The offset of a prefetch: an `S` without its five low bits.
    Block,
    Ci,
    CShift,
    CUpper,
    CStackChange,
    CStackAddress,
    CWord,
    CDouble,
    CLoadStackWord,
    CLoadStackDouble,
    CStoreStackWord,
    CStoreStackDouble,
    Cb,
    Cj,
    // Unscaled fields, for `.insn`.
    CRawWide,
    CRawStack,
    CRawMemory,
    /// The `U` of an `auipc` and the `I` of the `jalr` after it, as one relocation.
    Call,
    /// The operand of `li`, which takes as many instructions as it needs.
    Any,
    /// No bits, only a relocation that tells the linker what the instruction is for.
    Marker,
}

/// The lowest bit of a run in the number, its length, and its lowest bit in the instruction.
type Run = (u8, u8, u8);

impl Immediate {
    /// The run with the highest bit comes last.
    #[inline]
    const fn runs(self) -> &'static [Run] {
        match self {
            Self::I => &[(0, 12, 20)],
            Self::S => &[(0, 5, 7), (5, 7, 25)],
            Self::U => &[(0, 20, 12)],
            Self::B => &[(1, 4, 8), (5, 6, 25), (11, 1, 7), (12, 1, 31)],
            Self::J => &[(1, 10, 21), (11, 1, 20), (12, 8, 12), (20, 1, 31)],
            Self::Shift => &[(0, 6, 20)],
            Self::WordShift => &[(0, 5, 20)],
            Self::CsrSource => &[(0, 5, 15)],
            Self::Block => &[(5, 7, 25)],
            Self::Ci | Self::CShift | Self::CUpper => &[(0, 5, 2), (5, 1, 12)],
            Self::CStackChange => &[(4, 1, 6), (5, 1, 2), (6, 1, 5), (7, 2, 3), (9, 1, 12)],
            Self::CStackAddress => &[(2, 1, 6), (3, 1, 5), (4, 2, 11), (6, 4, 7)],
            Self::CWord => &[(2, 1, 6), (3, 3, 10), (6, 1, 5)],
            Self::CDouble => &[(3, 3, 10), (6, 2, 5)],
            Self::CLoadStackWord => &[(2, 3, 4), (5, 1, 12), (6, 2, 2)],
            Self::CLoadStackDouble => &[(3, 2, 5), (5, 1, 12), (6, 3, 2)],
            Self::CStoreStackWord => &[(2, 4, 9), (6, 2, 7)],
            Self::CStoreStackDouble => &[(3, 3, 10), (6, 3, 7)],
            Self::Cb => &[(1, 2, 3), (3, 2, 10), (5, 1, 2), (6, 2, 5), (8, 1, 12)],
            Self::Cj => &[(1, 3, 3), (4, 1, 11), (5, 1, 2), (6, 1, 7), (7, 1, 6), (8, 2, 9), (10, 1, 8), (11, 1, 12)],
            Self::CRawWide => &[(0, 8, 5)],
            Self::CRawStack => &[(0, 6, 7)],
            Self::CRawMemory => &[(0, 2, 5), (2, 3, 10)],
            Self::Call | Self::Any | Self::Marker => &[],
        }
    }

    /// Whether it is the distance to the target of a jump.
    #[inline]
    pub fn is_relative(self) -> bool {
        matches!(self, Self::B | Self::J | Self::Cb | Self::Cj | Self::Call)
    }

    /// The bits of an instruction that hold `number`.
    #[inline]
    pub fn scatter(self, number: i64) -> u32 {
        self.runs().iter().fold(0, |bits, &(from, count, to)| bits | ((number >> from) as u32 & !(!0 << count)) << to)
    }

    /// The number that an instruction holds.
    #[inline]
    pub fn gather(self, bits: u32) -> i64 {
        let run = |&(from, count, to): &Run| i64::from(bits >> to & !(!0 << count)) << from;
        let number: i64 = self.runs().iter().map(run).sum();
        let spare = self.runs().last().map_or(0, |&(from, count, _)| 64 - from - count);
        match self {
            Self::I
            | Self::S
            | Self::Block
            | Self::Ci
            | Self::CStackChange
            | Self::B
            | Self::J
            | Self::Cb
            | Self::Cj => number << spare >> spare,
            Self::CUpper => number << spare >> spare & 0xf_ffff,
            _ => number,
        }
    }

    #[inline]
    pub fn encode(self, number: i64) -> Option<u32> {
        let is_reserved = number == 0 && matches!(self, Self::CUpper | Self::CStackChange | Self::CStackAddress);
        Some(self.scatter(number)).filter(|&bits| self.gather(bits) == number && !is_reserved)
    }
}

/// What `lui` or `auipc` and an `I` or `S` immediate hold to make `number`. The lower part counts as signed.
pub fn split(number: i64) -> (i64, i64) {
    (number.wrapping_add(0x800) >> 12 & 0xf_ffff, number << 52 >> 52)
}
