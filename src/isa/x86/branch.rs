//! What layout needs to know about x86: conditions, the two lengths of a jump, and padding that does nothing.

use super::encode::write_escape;
use super::form::{Form, Place};
use super::{Mode, Op};
use crate::isa::{Field, Reading, Rewrite};

/// Numbered as in opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Overflow,
    NoOverflow,
    Below,
    AboveOrEqual,
    Equal,
    NotEqual,
    BelowOrEqual,
    Above,
    Sign,
    NoSign,
    Parity,
    NoParity,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
}

impl Condition {
    /// Each condition with its spellings, the usual one first.
    pub const ALL: [(Self, &[&str]); 16] = [
        (Self::Overflow, &["o"]),
        (Self::NoOverflow, &["no"]),
        (Self::Below, &["b", "c", "nae"]),
        (Self::AboveOrEqual, &["ae", "nc", "nb"]),
        (Self::Equal, &["e", "z"]),
        (Self::NotEqual, &["ne", "nz"]),
        (Self::BelowOrEqual, &["be", "na"]),
        (Self::Above, &["a", "nbe"]),
        (Self::Sign, &["s"]),
        (Self::NoSign, &["ns"]),
        (Self::Parity, &["p", "pe"]),
        (Self::NoParity, &["np", "po"]),
        (Self::Less, &["l", "nge"]),
        (Self::GreaterOrEqual, &["ge", "nl"]),
        (Self::LessOrEqual, &["le", "ng"]),
        (Self::Greater, &["g", "nle"]),
    ];

    pub fn from_name(name: &[u8]) -> Option<Self> {
        let is_named = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()));
        Self::ALL.iter().find(|(_, names)| is_named(names)).map(|&(condition, _)| condition)
    }

    #[inline]
    pub fn negated(self) -> Self {
        Self::ALL[self as usize ^ 1].0
    }
}

impl Op {
    /// `jCC`
    #[inline]
    pub fn jump(condition: Condition) -> Self {
        Self::Jo.later(condition as usize)
    }

    /// For `jCC`, the jump that is taken when this one is not.
    pub fn negated_jump(self) -> Self {
        Self::Jo.later((self as usize - Self::Jo as usize) ^ 1)
    }

    /// `setCC`
    #[inline]
    pub fn set(condition: Condition) -> Self {
        Self::Seto.later(condition as usize)
    }

    /// `cmovCC`
    #[inline]
    pub fn cmov(condition: Condition) -> Self {
        Self::Cmovo.later(condition as usize)
    }

    /// For `cmovCC`, the one that moves when this one does not.
    pub fn negated_cmov(self) -> Option<Self> {
        let is_cmov = (Self::Cmovo..=Self::Cmovg).contains(&self);
        is_cmov.then(|| Self::Cmovo.later((self as usize - Self::Cmovo as usize) ^ 1))
    }

    /// Whether its operand can be a distance to a target.
    pub fn is_relative_branch(self) -> bool {
        self.forms().first().is_some_and(|form| form.slots[0].place == Place::Relative)
    }

    /// Whether this is `jmp` or `jCC`, whose first row is the long form and whose second is the short one.
    pub fn has_two_lengths(self) -> bool {
        self == Self::Jmp || (Self::Jo..=Self::Jg).contains(&self)
    }
}

/// A jump whose length waits for layout.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub op: Op,
    pub mode: Mode,
    /// Its long form is the opposite short jump over a `jmp`, since there was no other before the 386.
    pub skips: bool,
}

impl Branch {
    pub const SHORT_SIZE: u64 = 2;

    #[inline]
    pub fn new(op: Op, mode: Mode) -> Self {
        Self { op, mode, skips: false }
    }

    /// Whether the short form reaches `distance` from its own start.
    #[inline]
    pub fn short_reaches(distance: i64) -> bool {
        i8::try_from(distance.wrapping_sub(Self::SHORT_SIZE as i64)).is_ok()
    }

    #[inline]
    pub fn long_size(self) -> u64 {
        let opcodes = match self.op {
            Op::Jmp => 1,
            _ if self.skips => Self::SHORT_SIZE + 1,
            _ => 2,
        };
        opcodes + self.mode.operand_size() as u64
    }

    /// Writes the opcode of the form that has `size` bytes, and describes the field that must follow.
    #[inline]
    pub fn write_opcode(self, size: u64, out: &mut Vec<u8>) -> Field {
        let start = out.len();
        let mut form: &Form = &self.op.forms()[usize::from(size == Self::SHORT_SIZE)];
        if self.skips && size != Self::SHORT_SIZE {
            out.extend([self.op.negated_jump().forms()[1].opcode, (size - Self::SHORT_SIZE) as u8]);
            form = &Op::Jmp.forms()[0];
        }
        write_escape(form, 0, out);
        out.push(form.opcode);
        let lead = (out.len() - start) as u8;
        let size = size as u8 - lead;
        Field { size, reading: Reading::Branch, rewrite: Rewrite::Never, lead, rest: size }
    }
}

const NOPS_16: &[&[u8]] = &[&[0x90], &[0x66, 0x90], &[0x8d, 0x74, 0], &[0x8d, 0xb4, 0, 0]];
/// The long `nop` is newer than the i386, so these are `lea (%esi), %esi`.
const NOPS_32: &[&[u8]] = &[
    &[0x90],
    &[0x66, 0x90],
    &[0x8d, 0x76, 0],
    &[0x8d, 0x74, 0x26, 0],
    &[0x8d, 0x74, 0x26, 0, 0x90],
    &[0x8d, 0xb6, 0, 0, 0, 0],
    &[0x8d, 0xb4, 0x26, 0, 0, 0, 0],
];
const NOPS_64: &[&[u8]] = &[
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

/// Appends `count` bytes that execute as nothing. A long run starts with a jump over the rest, as GNU as has it.
pub fn write_nops(mode: Mode, mut count: usize, out: &mut Vec<u8>) {
    let (nops, most_executed) = match mode {
        Mode::Bits16 => (NOPS_16, 2),
        Mode::Bits32 => (NOPS_32, 2),
        Mode::Bits64 => (NOPS_64, 7),
    };
    if count / nops.len() > most_executed {
        let jump = Branch::new(Op::Jmp, mode);
        let size = if Branch::short_reaches(count as i64) { Branch::SHORT_SIZE } else { jump.long_size() };
        let field = jump.write_opcode(size, out);
        count -= size as usize;
        out.extend_from_slice(&count.to_le_bytes()[..field.size.into()]);
    }
    while count > 0 {
        let nop = nops[count.min(nops.len()) - 1];
        out.extend_from_slice(nop);
        count -= nop.len();
    }
}
