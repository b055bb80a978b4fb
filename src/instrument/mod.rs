//! Passes that add checks to a function's IR. They run on each function as it comes from lowering, at every level.
//!
//! A pass is a file here that rewrites the function with a [`Rewriter`](rewriter::Rewriter), and a line in [`run`].
//! [`profile`] also adds to the module, and so runs once the whole unit is lowered.

mod handlers;
pub mod profile;
mod rewriter;
mod undefined;

use crate::diag::Fault;
use crate::ir::{Checks, Function, Role};
use crate::target::Target;

/// What `-fsanitize` and its kin ask for.
#[derive(Clone, Copy, Default)]
pub struct Sanitizer {
    pub checks: Checks,
    /// Those whose reports end the program.
    pub fatal: Checks,
    /// Those that trap, with no report.
    pub trapping: Checks,
}

/// What the code is made for.
#[derive(Clone, Copy)]
pub struct Context {
    pub target: Target,
    /// The optimiser runs next, and takes hints.
    pub is_optimizing: bool,
}

#[inline]
pub fn run(function: &mut Function, sanitizer: Sanitizer, context: Context) -> Result<(), Fault> {
    if !sanitizer.checks.is_empty() {
        undefined::run(function, sanitizer, context);
    }
    match function.boundary.role {
        Role::Naked => handlers::strip_naked(function, context)?,
        Role::Interrupt | Role::Exception => handlers::fetch_processor_state(function, context),
        _ => {}
    }
    Ok(())
}
