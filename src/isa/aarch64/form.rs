//! What a row of the table says: fixed bits, the shapes that it comes in, and slots in the order they are written.

use super::register::{Look, Reg, SP, V0, ZR};
use super::{Immediate, Shape};

#[derive(Debug)]
pub struct Form {
    pub name: &'static str,
    pub bits: u32,
    pub family: Family,
    pub slots: &'static [Slot],
}

impl PartialEq for Form {
    fn eq(&self, other: &Self) -> bool {
        let kinds = |form: &Self| form.slots.iter().map(std::mem::discriminant);
        self.bits == other.bits && self.name == other.name && kinds(self).eq(kinds(other))
    }
}

/// The operand shapes that a form allows, with the bits and the mnemonic's suffix that each one adds.
#[derive(Clone, Copy, Debug)]
pub struct Family {
    pub shapes: &'static [Shape],
    pub bits: fn(Shape) -> u32,
    pub suffix: fn(Shape) -> &'static str,
}

impl Family {
    pub const fn new(shapes: &'static [Shape], bits: fn(Shape) -> u32) -> Self {
        Self { shapes, bits, suffix: |_| "" }
    }

    pub const fn with(self, shapes: &'static [Shape]) -> Self {
        Self { shapes, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Slot {
    /// With the place of its five bits.
    Register(u8, View),
    Number(Immediate),
    /// An operand that is always this text.
    Word(&'static str),
    /// `]` or `]!`, after a [`View::Base`].
    Close(&'static str),
    /// Not written: the register at this place is the one before.
    Twin(u8),
    /// Not written: the form has only the encodings that pass.
    Only(fn(u32) -> bool),
}

impl Slot {
    /// Whether an instruction has a number for it.
    #[inline]
    pub fn has_operand(self) -> bool {
        matches!(self, Self::Register(..) | Self::Number(_))
    }
}

/// How a register's look follows from the shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    General,
    /// Like `General`, but 31 is the stack pointer.
    Stack,
    /// `[` and an `x` register or `sp`.
    Base,
    /// The one after the register before, which is even. It has no bits.
    Next,
    /// The shape itself: a general register if it has any, and otherwise a scalar or a vector.
    Own,
    /// With lanes of twice the size. A vector has 16 bytes.
    Wide,
    /// With half as many lanes of twice the size.
    Paired,
    /// As many bytes as the shape has.
    Bytes,
    /// A scalar of the shape's size, and of twice that.
    Scalar,
    WideScalar,
    /// `v0.s`, before its index.
    Lane,
    /// The same, but the index of a halfword takes the register's top bit.
    Factor,
    Fixed(Look),
    /// So many consecutive registers in braces: of the shape, as lanes, and of 16 bytes.
    List(u8),
    Lanes(u8),
    Table(u8),
}

impl View {
    #[inline]
    pub fn look(self, Shape { size, lanes, general }: Shape) -> Look {
        let general_look = if general == 64 { Look::X } else { Look::W };
        match self {
            Self::General | Self::Stack | Self::Next => general_look,
            Self::Base => Look::X,
            Self::Own if general != 0 => general_look,
            Self::Own if lanes == 0 => Look::Scalar(size),
            Self::Own | Self::List(_) => Look::Vector(size, lanes),
            Self::Wide if lanes != 0 => Look::Vector(size + 1, 8 >> size),
            Self::Paired => Look::Vector(size + 1, lanes / 2),
            Self::Bytes => Look::Vector(0, lanes << size),
            Self::Scalar => Look::Scalar(size),
            Self::Wide | Self::WideScalar => Look::Scalar(size + 1),
            Self::Lane | Self::Factor | Self::Lanes(_) => Look::Vector(size, 0),
            Self::Fixed(look) => look,
            Self::Table(_) => Look::Vector(0, 16),
        }
    }

    /// How many registers it has in braces.
    pub fn listed(self) -> Option<u8> {
        if let Self::List(count) | Self::Lanes(count) | Self::Table(count) = self { Some(count) } else { None }
    }

    /// The register that a field means.
    #[inline]
    pub fn decode(self, field: u32, shape: Shape, previous: Reg) -> Reg {
        match (self, self.look(shape), field & 31) {
            (Self::Next, ..) if previous & 1 == 0 => Self::General.decode(previous as u32 + 1, shape, 0),
            (Self::Next, ..) => -1,
            (Self::Stack | Self::Base, _, 31) => SP,
            (_, Look::W | Look::X, 31) => ZR,
            (_, Look::W | Look::X, number) => number.into(),
            (Self::Factor, _, number) if shape.size == 1 => V0 + Reg::from(number & 15),
            (.., number) => V0 + Reg::from(number),
        }
    }

    #[inline]
    pub fn encode(self, reg: Reg, shape: Shape, previous: Reg) -> Option<u32> {
        let field = if self == Self::Next { 0 } else { reg as u32 & 31 };
        (reg >= 0 && self.decode(field, shape, previous) == reg).then_some(field)
    }
}

/// Makes `FORMS` from groups of rows, each a family and slots and then the names and bits that share them. A row that
/// the compiler uses starts with the name of a constant.
macro_rules! forms {
    ($($family:expr, $slots:tt { $($($constant:ident =)? $name:literal $bits:literal),* })*) => {
        pub const FORMS: &[Form] = &[$($(Form { name: $name, bits: $bits, family: $family, slots: &$slots },)*)*];
        $($($(pub const $constant: &Form = &Form { name: $name, bits: $bits, family: $family, slots: &$slots };)?)*)*
    };
}
pub(super) use forms;

/// The slots that both tables use.
pub mod slots {
    use super::*;

    pub const RD: Slot = Slot::Register(0, View::General);
    pub const RN: Slot = Slot::Register(5, View::General);
    pub const WT: Slot = Slot::Register(0, View::Fixed(Look::W));
    pub const WN: Slot = Slot::Register(5, View::Fixed(Look::W));
    pub const XD: Slot = Slot::Register(0, View::Fixed(Look::X));
    pub const XN: Slot = Slot::Register(5, View::Fixed(Look::X));
    pub const XM: Slot = Slot::Register(16, View::Fixed(Look::X));
    pub const VD: Slot = Slot::Register(0, View::Own);
    pub const VN: Slot = Slot::Register(5, View::Own);
    pub const VM: Slot = Slot::Register(16, View::Own);
    pub const VA: Slot = Slot::Register(10, View::Own);
    pub const FD: Slot = Slot::Register(0, View::Scalar);
    pub const FN: Slot = Slot::Register(5, View::Scalar);
    pub const BASE: Slot = Slot::Register(5, View::Base);
    pub const CLOSE: Slot = Slot::Close("]");
    pub const FLOAT_ZERO: Slot = Slot::Number(Immediate::FloatZero);
}
