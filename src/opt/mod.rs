//! The optimiser, for all targets.
//!
//! | Module | Its job |
//! |---|---|
//! | [`unit`] | Takes functions bottom-up over the call graph, in parallel, and drops those that nothing refers to |
//! | [`statics`] | Finds the variables that no pointer from elsewhere can reach |
//! | [`graph`] | A function in SSA form, as passes see it |
//! | [`pool`] | Constant data that passes make |
//! | [`passes`] | The passes, and their order |
//! | [`analysis`] | What passes may ask about a function |
//! | [`transform`] | Edits that several passes share |
//! | [`finish`] | Lays the blocks out for the code generator |

mod analysis;
mod call_graph;
mod candidates;
mod context;
mod finish;
mod graph;
mod machine;
mod passes;
mod pipeline;
mod pool;
mod statics;
mod transform;
mod unit;
mod verify;

use serde::{Deserialize, Serialize};

pub use self::call_graph::symbols_of;
use self::context::Context;
pub use self::context::is_library_routine;
pub use self::machine::Machine;
pub use self::passes::passes_named;
use self::pipeline::Change;
pub use self::pipeline::Pass;
pub use self::unit::{find_needed, optimize, run_passes};
use crate::diag::Loc;
use crate::target::Target;

/// The levels of optimisation, in the order of how much work each allows. A pass names the first at which it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Goal {
    /// `-Og`: nothing is inlined unless it must be, and no code is copied or moved.
    Debugging,
    /// `-Os`: code is rewritten, as long as it does not grow.
    Size,
    /// `-O1`: code is moved and lightly copied, but only functions that ask for it are inlined at a price in size.
    Balance,
    /// `-O2` and above.
    Speed,
}

/// What a pass says of its work, for `-fopt-info`.
#[derive(Clone)]
pub struct Remark {
    pub loc: Loc,
    pub text: String,
}

bitflags::bitflags! {
    /// The kinds of [`Remark`].
    #[derive(Clone, Copy, Default)]
    pub struct Remarks: u8 {
        const DONE = 1;
        /// Why something was not done.
        const MISSED = 1 << 1;
    }
}

#[derive(Clone)]
pub struct Options {
    pub goal: Goal,
    pub machine: Machine,
    /// Undefined functions with the C library's names do what the standard says.
    pub knows_library: bool,
    /// The exceptions to that, from `-fno-builtin-NAME`.
    pub unknown_functions: Vec<Vec<u8>>,
    /// No object is at address zero.
    pub is_hosted: bool,
    /// The code may go in a shared library, where another library can replace what it exports.
    pub allows_interposition: bool,
    /// Checks the IR after every pass.
    pub verifies: bool,
    pub remarks: Remarks,
    /// The passes around which each function is printed.
    pub printed: Vec<&'static Pass>,
    /// The passes that are left out.
    pub skipped: Vec<&'static Pass>,
}

impl Options {
    /// For code at a fixed address, which may itself be the C library.
    pub fn new(target: Target, goal: Goal) -> Self {
        Self {
            goal,
            machine: Machine::new(target, false),
            knows_library: false,
            unknown_functions: Vec::new(),
            is_hosted: target.is_linux(),
            allows_interposition: false,
            verifies: false,
            remarks: Remarks::empty(),
            printed: Vec::new(),
            skipped: Vec::new(),
        }
    }
}
