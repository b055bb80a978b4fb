//! How calling conventions describe where arguments and results go. Each target has one classifier that fills these
//! in for the caller, the callee and `va_arg` alike.

use std::ops::Deref;

use super::mir::Reg;

/// Some bytes of a value, and the register that carries them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Part {
    pub reg: Reg,
    pub offset: u8,
    pub size: u8,
}

/// The parts of one value, in the order of their offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PartList {
    parts: [Part; Self::MOST],
    count: u8,
}

impl PartList {
    /// As many as AArch64 gives a struct of floats.
    const MOST: usize = 4;

    #[inline]
    pub fn push(&mut self, part: Part) {
        self.parts[usize::from(self.count)] = part;
        self.count += 1;
    }
}

impl FromIterator<Part> for PartList {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Part>>(parts: I) -> Self {
        let mut list = Self::default();
        parts.into_iter().for_each(|part| list.push(part));
        list
    }
}

impl Deref for PartList {
    type Target = [Part];

    #[inline]
    fn deref(&self) -> &[Part] {
        &self.parts[..usize::from(self.count)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// With no parts for an empty struct.
    Registers(PartList),
    /// At this offset among the stack arguments, which is a multiple of `align`.
    Stack { offset: u32, align: u32 },
    /// The first word is in this register, and the rest is the first of the stack arguments.
    Split(Reg),
    /// The caller passes the address of a copy.
    Reference(Carrier),
}

/// Where an address goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    Register(Reg),
    Stack(u32),
}

impl Location {
    /// The registers that it takes.
    #[inline]
    pub fn registers(self) -> PartList {
        match self {
            Self::Registers(parts) => parts,
            Self::Split(reg) | Self::Reference(Carrier::Register(reg)) => {
                PartList::from_iter([Part { reg, offset: 0, size: 8 }])
            }
            Self::Stack { .. } | Self::Reference(Carrier::Stack(_)) => PartList::default(),
        }
    }

    /// Of the closure that a nested function takes, given the target's register for it.
    pub fn chain(reg: Reg) -> Self {
        Self::Registers(PartList::from_iter([Part { reg, offset: 0, size: 8 }]))
    }

    /// For the location of a pointer.
    pub fn carrier(self) -> Carrier {
        match self {
            Self::Stack { offset, .. } => Carrier::Stack(offset),
            _ => Carrier::Register(self.registers()[0].reg),
        }
    }
}

/// The stack arguments of one call so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct StackArguments {
    pub size: u64,
    pub align: u32,
}

impl StackArguments {
    pub fn push(&mut self, size: u64, align: u32, unit: u32) -> Location {
        Location::Stack { offset: self.reserve(size, align, unit), align: align.max(unit) }
    }

    /// Takes a multiple of `unit` bytes, and gives their offset. One beyond 32 bits is refused with the frame.
    pub fn reserve(&mut self, size: u64, align: u32, unit: u32) -> u32 {
        let align = align.max(unit);
        let offset = self.size.next_multiple_of(align.into());
        self.size = offset.saturating_add(size.next_multiple_of(unit.into())).min(u32::MAX.into());
        self.align = self.align.max(align);
        offset as u32
    }
}
