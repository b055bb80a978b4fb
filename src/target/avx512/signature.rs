//! The types of an intrinsic's operands, and the patterns from which they follow for each member of a family.

/// The bytes in each kind of register.
pub const XMM: u8 = 16;
pub const YMM: u8 = 32;
pub const ZMM: u8 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    /// A float in every lane.
    Packed,
    /// A float in the first lane only.
    Single,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub kind: Kind,
    /// In bytes.
    pub size: u8,
}

/// An element, and how names and mnemonics spell it.
pub(super) struct Spelling {
    pub element: Element,
    pub suffix: &'static str,
    pub letters: &'static str,
    /// In the mnemonics that start with `vcvt`.
    pub in_conversions: &'static str,
}

const fn spelling(
    kind: Kind,
    size: u8,
    suffix: &'static str,
    letters: &'static str,
    in_conversions: &'static str,
) -> Spelling {
    Spelling { element: Element { kind, size }, suffix, letters, in_conversions }
}

/// In the order of the bits of a set of elements.
pub(super) const SPELLINGS: [Spelling; 14] = [
    spelling(Kind::Signed, 1, "epi8", "b", ""),
    spelling(Kind::Signed, 2, "epi16", "w", ""),
    spelling(Kind::Signed, 4, "epi32", "d", "dq"),
    spelling(Kind::Signed, 8, "epi64", "q", "qq"),
    spelling(Kind::Unsigned, 1, "epu8", "b", ""),
    spelling(Kind::Unsigned, 2, "epu16", "w", ""),
    spelling(Kind::Unsigned, 4, "epu32", "d", "udq"),
    spelling(Kind::Unsigned, 8, "epu64", "q", "uqq"),
    spelling(Kind::Packed, 4, "ps", "ps", "ps"),
    spelling(Kind::Packed, 8, "pd", "pd", "pd"),
    spelling(Kind::Single, 4, "ss", "ss", "ss"),
    spelling(Kind::Single, 8, "sd", "sd", "sd"),
    // C sees floats of half precision as their bits.
    spelling(Kind::Unsigned, 2, "ph", "ph", "ph"),
    // A whole vector of integers.
    spelling(Kind::Signed, 8, "si", "q", ""),
];

impl Element {
    /// What every vector of integers holds, as far as C's types go.
    const LONG_LONG: Self = Self { kind: Kind::Signed, size: 8 };

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Packed | Kind::Single)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Void,
    /// `element` is `float`, `double` or `long long`.
    Vector {
        element: Element,
        size: u8,
    },
    Scalar(Element),
    /// An `__mmask8` to `__mmask64` of so many bytes, which chooses the lanes to work on.
    WriteMask(u8),
    /// One that is data.
    Mask(u8),
    /// To `void`, if there is no element.
    Pointer {
        to: Option<Element>,
        is_const: bool,
    },
    /// A constant, of which one byte counts.
    Immediate,
    /// The third and fourth bits of the immediate before it.
    MantissaSign,
    /// How far to shift. It need not be a constant.
    Count,
    /// `_MM_FROUND_CUR_DIRECTION`, or `_MM_FROUND_NO_EXC` with a rounding mode.
    Rounding,
    /// The same, for an instruction that does not round.
    Exceptions,
}

impl Operand {
    /// The bytes of a vector.
    pub fn vector_size(self) -> Option<u8> {
        if let Self::Vector { size, .. } = self { Some(size) } else { None }
    }
}

/// An operand's type, relative to a [`Member`].
#[derive(Clone, Copy)]
pub enum Pattern {
    Exactly(Operand),
    /// A vector of the member's elements.
    Vector,
    /// A vector of as many of its source's.
    Source,
    /// A vector of integers with the size of `Vector`.
    Integers,
    /// A vector of the member's elements with this size.
    Sized(u8),
    Scalar,
    SourceScalar,
    /// A scalar for each lane.
    EachLane,
    /// A pointer to one element.
    Place,
    /// A bit for each lane.
    Mask,
}

/// What a pattern needs to know of one member of a family.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub element: Element,
    /// What a conversion starts from, or the indices of a gather. Otherwise it is `element` again.
    pub source: Element,
    /// The bytes in its longest vector.
    pub length: u8,
}

impl Member {
    pub fn is_on_one_lane(self) -> bool {
        self.element.kind == Kind::Single || self.source.kind == Kind::Single
    }

    pub fn lane_count(self) -> u8 {
        if self.is_on_one_lane() { 1 } else { self.length / self.element.size.max(self.source.size) }
    }
}

/// The bytes in the mask for so many lanes.
pub(super) fn mask_size(lane_count: u8) -> u8 {
    lane_count.div_ceil(8)
}

impl Pattern {
    pub(super) fn operand(self, member: Member) -> Operand {
        let vector = |element: Element, size: u8| {
            let element = if element.is_float() { element } else { Element::LONG_LONG };
            Operand::Vector { element, size: size.max(XMM) }
        };
        let Member { element, source, .. } = member;
        let lane_count = member.lane_count();
        match self {
            Self::Exactly(operand) => operand,
            Self::Vector => vector(element, lane_count * element.size),
            Self::Source => vector(source, lane_count * source.size),
            Self::Integers => vector(Element::LONG_LONG, lane_count * element.size),
            Self::Sized(size) => vector(element, size),
            Self::Scalar | Self::EachLane => Operand::Scalar(element),
            Self::SourceScalar => Operand::Scalar(source),
            Self::Place => Operand::Pointer { to: Some(element), is_const: false },
            Self::Mask => Operand::Mask(mask_size(lane_count)),
        }
    }
}
