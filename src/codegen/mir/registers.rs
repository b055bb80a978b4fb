//! Physical registers: their sets, their widths, and those that a target lets an allocator use.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

use crate::ir::Type;

/// A physical register, as its target numbers them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Reg(pub u8);

impl Reg {
    pub const COUNT: usize = 64;

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: Self = Self(0);

    pub const fn of(registers: &[Reg]) -> Self {
        match registers {
            [] => Self::EMPTY,
            [first, rest @ ..] => Self(1 << first.0 | Self::of(rest).0),
        }
    }

    /// So many in a row, fewer than all.
    pub const fn run(first: Reg, count: u8) -> Self {
        Self(((1 << count) - 1) << first.0)
    }

    #[inline]
    pub fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.index() & 1 != 0
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub fn first(self) -> Option<Reg> {
        (self.0 != 0).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    #[inline]
    pub fn last(self) -> Option<Reg> {
        self.0.checked_ilog2().map(|index| Reg(index as u8))
    }

    /// The set's register, if it has exactly one.
    #[inline]
    pub fn only(self) -> Option<Reg> {
        if self.0 & self.0.wrapping_sub(1) == 0 { self.first() } else { None }
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || self.first().inspect(|&first| self -= first))
    }
}

impl From<Reg> for RegSet {
    #[inline]
    fn from(reg: Reg) -> Self {
        Self(1 << reg.index())
    }
}

impl<T: Into<RegSet>> BitOr<T> for RegSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<RegSet>> BitAnd<T> for RegSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: T) -> Self {
        Self(self.0 & other.into().0)
    }
}

impl<T: Into<RegSet>> Sub<T> for RegSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: T) -> Self {
        Self(self.0 & !other.into().0)
    }
}

impl<T: Into<RegSet>> BitOrAssign<T> for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<RegSet>> SubAssign<T> for RegSet {
    #[inline]
    fn sub_assign(&mut self, other: T) {
        *self = *self - other;
    }
}

/// How many of a register's low bytes hold a value. Copies, spills and reloads need move no more than these.
///
/// On x86-64 and AArch64, writing four bytes of a general register clears the other four, and selection relies on it.
/// So a move of four bytes clears them too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    #[default]
    Bytes4 = 4,
    Bytes8 = 8,
    Bytes16 = 16,
    Bytes32 = 32,
    Bytes64 = 64,
}

impl Width {
    pub const COUNT: usize = 5;

    /// The narrowest that has room for so many bytes.
    #[inline]
    pub fn holding(bytes: u32) -> Self {
        match bytes {
            ..=4 => Self::Bytes4,
            5..=8 => Self::Bytes8,
            9..=16 => Self::Bytes16,
            17..=32 => Self::Bytes32,
            33.. => Self::Bytes64,
        }
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        self as u32
    }

    /// From 0 for the narrowest.
    #[inline]
    pub fn index(self) -> usize {
        (self.bytes() / 4).ilog2() as usize
    }
}

/// The registers that a target lets an allocator use: neither the stack pointer nor a frame pointer in use.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegisterFile {
    pub general: RegSet,
    /// For floats, and for vectors if they fit.
    pub vector: RegSet,
    /// Floats stay out of the vector registers, as on i386 without `-mfpmath=sse`.
    pub has_only_vectors: bool,
    /// Those that a call preserves.
    pub callee_saved: RegSet,
    /// Those that shorter instructions can name, where that counts. They lead the saved ones and the others.
    pub compact: RegSet,
    /// The bytes in a general register.
    pub word_size: u32,
    /// The bytes of a vector register that the function may use.
    pub vector_size: u32,
    /// The width of an `I32`: a whole word, on a target that keeps it extended.
    pub narrowest_integer: Width,
}

impl RegisterFile {
    pub fn remove(&mut self, registers: RegSet) {
        self.general -= registers;
        self.vector -= registers;
        self.callee_saved -= registers;
    }

    #[inline]
    pub fn caller_saved(&self) -> RegSet {
        (self.general | self.vector) - self.callee_saved
    }

    /// The registers that can hold a `ty`, if any can.
    #[inline]
    pub fn class_for(&self, ty: Type) -> RegSet {
        match ty {
            _ if ty.is_integer() => self.general,
            _ if self.has_only_vectors && !ty.is_vector() => RegSet::EMPTY,
            _ if ty.size() > 8 && !self.holds_vectors() => RegSet::EMPTY,
            _ => self.vector,
        }
    }

    /// Whether the `vector` registers have room for more than one float.
    #[inline]
    pub fn holds_vectors(&self) -> bool {
        self.vector_size >= 16
    }

    /// The width of a `ty` in its class of registers.
    #[inline]
    pub fn width_for(&self, ty: Type) -> Width {
        let width = Width::holding(ty.size());
        if ty.is_integer() { width.max(self.narrowest_integer) } else { width }
    }

    #[inline]
    pub fn word_width(&self) -> Width {
        Width::holding(self.word_size)
    }

    /// The width of all of one of these registers, which are of one class.
    #[inline]
    pub fn full_width(&self, registers: impl Into<RegSet>) -> Width {
        Width::holding(if (self.vector & registers).is_empty() { self.word_size } else { self.vector_size })
    }

    /// The registers to and from which `reg` can be copied.
    #[inline]
    pub fn class_of(&self, reg: Reg) -> RegSet {
        if self.vector.contains(reg) { self.vector } else { self.general }
    }
}
