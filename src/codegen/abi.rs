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
    /// As many as `regparm(3)` gives one struct.
    const MOST: usize = 3;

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
}

/// The stack arguments of one call so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct StackArguments {
    pub size: u64,
    pub align: u32,
}

impl StackArguments {
    /// Every argument takes a multiple of `unit` bytes. An offset beyond 32 bits is refused with the frame.
    pub fn push(&mut self, size: u64, align: u32, unit: u32) -> Location {
        let align = align.max(unit);
        let offset = self.size.next_multiple_of(align.into());
        self.size = offset.saturating_add(size.next_multiple_of(unit.into())).min(u32::MAX.into());
        self.align = self.align.max(align);
        Location::Stack { offset: offset as u32, align }
    }
}
