//! The optimiser, for all targets. [`passes`] has the order of its work on one function.
//!
//! Functions are taken bottom-up over the call graph, those of one level in parallel, so that a callee is simplified
//! before it is inlined. Those that nothing refers to any more are dropped.

mod algebra;
mod alias;
mod bits;
mod context;
mod convert;
mod dead_code;
mod dead_store;
mod divide;
mod duplicate;
mod flow;
mod frequency;
mod graph;
mod hoist;
mod inline;
mod layout;
mod leave;
mod loops;
mod memory;
mod passes;
mod promote;
mod reduce;
mod rotate;
mod schedule;
mod simplify;
mod split;
mod tail_call;
mod thread;
mod tidy;
mod unit;

use self::context::Context;
pub use self::passes::is_name as is_pass;
pub use self::unit::optimize;
use crate::ir::{Sign, Type};
use crate::target::Target;
use crate::target::riscv::Extensions;

/// In the order of how much work each allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// `-Og`: nothing is inlined unless it must be, and no code is copied or moved.
    Debugging,
    Size,
    Speed,
}

#[derive(Clone)]
pub struct Options {
    pub goal: Goal,
    /// The type of pointers.
    pub word: Type,
    /// The target has a conditional move for integers.
    pub has_select: bool,
    pub has_multiply: bool,
    /// How the target widens an `I32` for nothing.
    pub free_extension: Sign,
    /// No object is at address zero.
    pub is_hosted: bool,
    /// The code may go in a shared library, where another library can replace what it exports.
    pub allows_interposition: bool,
    pub makes_tail_calls: bool,
    /// Checks the IR after every pass.
    pub verifies: bool,
    /// The passes after which each function is printed, and those that are left out.
    pub printed: Vec<String>,
    pub skipped: Vec<String>,
}

impl Options {
    /// For code in an executable.
    pub fn new(target: Target, goal: Goal) -> Self {
        Self {
            goal,
            word: Type::integer(target.arch.word_size().into()).expect("a word is an integer"),
            has_select: target.arch.is_x86(),
            has_multiply: target.riscv.extensions.contains(Extensions::MULTIPLY),
            free_extension: if target.arch.is_x86() { Sign::Unsigned } else { Sign::Signed },
            is_hosted: target.is_linux(),
            allows_interposition: false,
            makes_tail_calls: true,
            verifies: false,
            printed: Vec::new(),
            skipped: Vec::new(),
        }
    }
}
