//! The types of an intrinsic's operands, and the patterns from which they follow for each member of a family.

/// The bytes in a short vector, and in a full one.
pub const SHORT: u8 = 8;
pub const FULL: u8 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Signed,
    Unsigned,
    Polynomial,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub kind: Kind,
    /// In bytes.
    pub size: u8,
}

impl Element {
    /// In the order of the bits of a set of them.
    pub const ALL: [Self; 14] = {
        const fn of(kind: Kind, size: u8) -> Element {
            Element { kind, size }
        }
        use Kind::*;
        [
            of(Signed, 1),
            of(Signed, 2),
            of(Signed, 4),
            of(Signed, 8),
            of(Unsigned, 1),
            of(Unsigned, 2),
            of(Unsigned, 4),
            of(Unsigned, 8),
            of(Polynomial, 1),
            of(Polynomial, 2),
            of(Polynomial, 8),
            of(Polynomial, 16),
            of(Float, 4),
            of(Float, 8),
        ]
    };

    pub fn bits(self) -> u8 {
        8 * self.size
    }

    /// As in `vadd_u8`.
    pub(super) fn write_suffix(self, name: &mut String) {
        name.push_str(["_s", "_u", "_p", "_f"][self.kind as usize]);
        name.push_str(["8", "16", "32", "64", "128"][self.size.ilog2() as usize]);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Vector {
    pub element: Element,
    /// In bytes.
    pub size: u8,
}

impl Vector {
    pub fn lane_count(self) -> u8 {
        self.size / self.element.size
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Void,
    Scalar(Element),
    Vector(Vector),
    /// A struct such as `uint8x16x4_t`.
    Array(Vector, u8),
    Pointer {
        to: Element,
        is_const: bool,
    },
    Constant {
        least: u8,
        most: u8,
    },
}

impl Operand {
    pub fn element(self) -> Option<Element> {
        match self {
            Self::Scalar(element) | Self::Pointer { to: element, .. } => Some(element),
            _ => self.vectors().map(|(vector, _)| vector.element),
        }
    }

    /// What it has in vector registers, and in how many. A `poly128_t` is in one.
    pub fn vectors(self) -> Option<(Vector, u8)> {
        match self {
            Self::Scalar(element) if element.size == FULL => Some((Vector { element, size: FULL }, 1)),
            Self::Vector(vector) => Some((vector, 1)),
            Self::Array(vector, count) => Some((vector, count)),
            _ => None,
        }
    }

    /// The types that `<arm_neon.h>` defines, each with its name.
    pub fn typedefs() -> impl Iterator<Item = (Self, String)> {
        let vectors = Element::ALL.into_iter().flat_map(|element| [SHORT, FULL].map(|size| Vector { element, size }));
        vectors.filter(|vector| vector.element.size < FULL).flat_map(|vector| {
            let kind = ["int", "uint", "poly", "float"][vector.element.kind as usize];
            let stem = format!("{kind}{}x{}", vector.element.bits(), vector.lane_count());
            let arrays = [2, 3, 4].map(|count| (Self::Array(vector, count), format!("{stem}x{count}_t")));
            arrays.into_iter().chain([(Self::Vector(vector), format!("{stem}_t"))])
        })
    }
}

/// An operand's type, relative to the element that ends the intrinsic's name.
#[derive(Clone, Copy)]
pub struct Pattern {
    pub(super) holder: Holder,
    /// The size of an element, from that of the name's.
    size: fn(u8) -> u8,
    kind: Option<Kind>,
    count: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    Void,
    Scalar,
    /// A short vector, or a full one if the name has a `q`.
    Own,
    Short,
    Full,
    Source,
    Target,
    /// The index of a lane of the operand before.
    Lane,
    /// A constant from `least` to the bits in the narrowest element, less `short_by`.
    Count {
        least: u8,
        short_by: u8,
    },
}

/// What a pattern needs to know of one member of a family.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub element: Element,
    /// The size of [`Holder::Own`]. `None` if scalars take the place of all vectors.
    pub own_size: Option<u8>,
}

impl Pattern {
    pub(super) const fn new(holder: Holder) -> Self {
        Self { holder, size: |size| size, kind: None, count: 1 }
    }

    pub(super) const fn held_in(self, holder: Holder) -> Self {
        Self { holder, ..self }
    }

    pub const fn wide(self) -> Self {
        Self { size: |size| 2 * size, ..self }
    }

    pub const fn narrow(self) -> Self {
        Self { size: |size| size / 2, ..self }
    }

    pub const fn bytes(self) -> Self {
        Self { size: |_| 1, ..self }
    }

    pub const fn doublewords(self) -> Self {
        Self { size: |_| 8, ..self }
    }

    pub const fn signed(self) -> Self {
        Self { kind: Some(Kind::Signed), ..self }
    }

    pub const fn unsigned(self) -> Self {
        Self { kind: Some(Kind::Unsigned), ..self }
    }

    pub const fn float(self) -> Self {
        Self { kind: Some(Kind::Float), ..self }
    }

    /// An array of so many.
    pub const fn times(self, count: u8) -> Self {
        Self { count, ..self }
    }

    /// `earlier` has the result and the parameters before this one.
    pub(super) fn operand(self, member: Member, earlier: &[Operand]) -> Operand {
        let kind = self.kind.unwrap_or(member.element.kind);
        let element = Element { kind, size: (self.size)(member.element.size) };
        let size = match (self.holder, member.own_size) {
            (Holder::Void, _) => return Operand::Void,
            (Holder::Source, _) => return Operand::Pointer { to: element, is_const: true },
            (Holder::Target, _) => return Operand::Pointer { to: element, is_const: false },
            (Holder::Lane, _) => {
                let (vector, _) = earlier.last().and_then(|operand| operand.vectors()).expect("it follows a vector");
                return Operand::Constant { least: 0, most: vector.size / member.element.size - 1 };
            }
            (Holder::Count { least, short_by }, _) => {
                let bits = earlier.iter().filter_map(|operand| operand.element()).map(Element::bits).min();
                return Operand::Constant { least, most: bits.expect("it follows what is shifted") - short_by };
            }
            (Holder::Scalar, _) | (_, None) => return Operand::Scalar(element),
            _ if element.size == FULL => return Operand::Scalar(element),
            (Holder::Own, Some(size)) => size,
            (Holder::Short, _) => SHORT,
            (Holder::Full, _) => FULL,
        };
        let vector = Vector { element, size };
        if self.count == 1 { Operand::Vector(vector) } else { Operand::Array(vector, self.count) }
    }
}
