//! What flags and attributes ask of a function's entry and exits, and of its indirect branches.
//!
//! All of it is settled in the code generator, after inlining. So code that is inlined follows its caller's rules.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Boundary {
    pub role: Role,
    /// `-mindirect-branch`
    pub branch_thunk: Thunk,
    /// `-mfunction-return`
    pub return_thunk: Thunk,
    pub wiping: Wiping,
    /// `-pg`
    pub calls_tracer: bool,
    /// It may be entered with a stack that is aligned only to a word.
    pub realigns_stack: bool,
    /// Nothing takes its address, so no indirect call can arrive.
    pub is_only_called: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    #[default]
    Ordinary,
    /// It has no prologue, no epilogue and no return.
    Naked,
    /// `no_caller_saved_registers`: it changes no register but those of its result.
    Preserving,
    /// An x86 processor enters it, with nothing on the stack but the state to return to.
    Interrupt,
    /// The same, with an error code below that state.
    Exception,
    /// A RISC-V processor enters it, in the mode that has this name.
    MachineTrap,
    SupervisorTrap,
    UserTrap,
}

impl Role {
    pub fn preserves_all_registers(self) -> bool {
        !matches!(self, Self::Ordinary | Self::Naked)
    }

    pub fn is_x86_handler(self) -> bool {
        matches!(self, Self::Interrupt | Self::Exception)
    }
}

/// What stands for an indirect branch or a return on x86, so that the processor cannot guess where it goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Thunk {
    #[default]
    None,
    /// A retpoline in place.
    Inline,
    /// A branch to a routine that the program supplies.
    External,
}

impl Thunk {
    /// gcc's `thunk` shares one retpoline among all branches, which saves only space.
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"keep" => Self::None,
            b"thunk" | b"thunk-inline" => Self::Inline,
            b"thunk-extern" => Self::External,
            _ => return None,
        })
    }
}

bitflags::bitflags! {
    /// `-fzero-call-used-regs`: which of the registers that a call may change are cleared before a return.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Wiping: u8 {
        const GENERAL = 1;
        const FLOATING = 1 << 1;
        /// Only those that the function mentions.
        const ONLY_USED = 1 << 2;
    }
}

impl Wiping {
    /// gcc's `-arg` would spare the registers that carry no argument, which saves only time.
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name.strip_suffix(b"-arg").unwrap_or(name) {
            _ if name == b"skip" => Self::empty(),
            b"used-gpr" => Self::ONLY_USED | Self::GENERAL,
            b"used" => Self::all(),
            b"all-gpr" => Self::GENERAL,
            b"all" => Self::GENERAL | Self::FLOATING,
            _ => return None,
        })
    }
}
