//! Inline `asm` (GCC manual, "Extended Asm"): all of it but what a target's letters and register names mean.
//!
//! | File | Job |
//! |---|---|
//! | `constraint` | the syntax of constraints, and the letters that all targets share |
//! | `plan` | chooses a kind of place for each operand |
//! | `reserved` | the registers that flags and global variables take from the allocator |
//! | `select` | fills the inputs and collects the outputs. The allocator then treats it like any other instruction |
//! | `template` | writes the operands into the text, once they have registers |

mod constraint;
mod plan;
mod reserved;
mod select;
mod template;

use std::ops::RangeInclusive;

pub use constraint::{Allowed, overwritten_registers, spared_registers};
pub use plan::{Choice, Plan};
pub use reserved::{fixed_registers, reserved_registers, takes_frame_pointer};
pub use template::Spelling;

use super::address::Memory;
use super::mir::{Label, Reg, RegSet, RegisterFile};
use super::select::Machine;
use crate::asm::Value;
use crate::diag::Loc;
use crate::ir::{AsmId, Type};

/// In a list of clobbers. The front end writes it where a nested function may jump back.
const EVERY_REGISTER: &[u8] = b"*";

/// What a target's constraints and register names mean (GCC manual, "Machine Constraints").
pub trait Dialect: Machine {
    /// A kind of place that only this target has, and that its own selector fills and reads.
    type Special: Copy + PartialEq;

    /// The letters for integer constants, with their ranges.
    const NUMBERS: &'static [(u8, RangeInclusive<i64>)];
    /// An operand's address goes in a register, even if the target has a mode for it. So does a `p` operand.
    const NEEDS_PLAIN_ADDRESSES: bool;
    /// The registers that no call or instruction demands, although calls do not preserve them.
    const DISPENSABLE: RegSet;
    /// A dedicated register that the emitter writes at will.
    const EMITTERS_OWN: Option<Reg> = None;
    /// The dedicated register for the return address, which is free once the frame has saved it.
    const LINK_REGISTER: Option<Reg> = None;

    /// Those that calls preserve, and that some instructions demand.
    fn demanded_registers(_: &RegisterFile) -> RegSet {
        RegSet::EMPTY
    }

    /// Whether a constant suits a letter that no range describes. `None` if the letter is not one of those.
    fn takes_number(_letter: u8, _number: i64) -> Option<bool> {
        None
    }

    /// Adds what `letter` allows, and may take `more` of a longer name. `None` if it means nothing.
    fn allow(
        letter: u8,
        more: &mut impl Iterator<Item = u8>,
        file: &RegisterFile,
        allowed: &mut Allowed<Self::Special>,
    ) -> Option<()>;

    /// The register with this name, which has no `%`.
    fn spelled(name: &[u8]) -> Option<Named<Self::Special>>;

    /// The register with this number in gcc's own order.
    fn numbered(number: u8) -> Option<Named<Self::Special>>;

    /// What a clobber or a register variable names.
    fn named(name: &[u8]) -> Option<Named<Self::Special>> {
        let name = name.strip_prefix(b"%").or(name.strip_prefix(b"#")).unwrap_or(name);
        match name {
            b"" | b"memory" | b"cc" => Some(Named::Unused),
            [b'0'..=b'9', ..] => Self::numbered(str::from_utf8(name).ok()?.parse().ok()?),
            _ => Self::spelled(name),
        }
    }

    /// The place of an output such as `=@ccz`, given the name after the `@`.
    fn flag_output(_name: &[u8]) -> Option<Self::Special> {
        None
    }

    /// Whether a special place that a letter allows can hold a `ty`.
    fn holds(_: Self::Special, _: Type) -> bool {
        false
    }

    /// Those of the general `registers` that can hold an integer, or the given word of a double-word one.
    fn narrow(registers: RegSet, _: Type, _word: Option<usize>, _: &RegisterFile) -> RegSet {
        registers
    }
}

/// What a name in a clobber list or in `register ... asm("name")` stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Named<S> {
    /// It may be missing from this target.
    Register(Reg),
    /// One that holds something for good, such as the stack pointer.
    Dedicated(Reg),
    Special(S),
    /// Something that the code generator keeps nothing in across a statement.
    Unused,
}

/// A statement whose template waits for its registers.
pub struct Statement {
    pub asm: AsmId,
    pub loc: Loc,
    /// `None` for one that the template cannot mention.
    operands: Vec<Option<Shown>>,
    labels: Vec<Label>,
    detours: Vec<Detour>,
}

/// An operand that the template wants in the link register, and that the allocator has in another.
struct Detour {
    allocated: Shown,
    wanted: Shown,
    is_input: bool,
    is_output: bool,
}

/// What the template writes for an operand.
#[derive(Clone, Copy)]
pub enum Shown {
    /// The register of the allocator's operand at this position.
    Register(u8, Type),
    Dedicated(Reg, Type),
    Memory(Memory<u8>, Type),
    /// A number, a symbol or a label.
    Constant(Value),
    /// The register with this number among those that only the target knows.
    Special(u8),
}
