//! The two vectorisers, and what they share.
//!
//! | Module | Job |
//! |---|---|
//! | [`loops`] | Does several rounds of a loop at once, one in each lane. |
//! | [`blocks`] | Does like instructions of straight-line code at once, one in each lane. |
//! | `widen` | Draws up vector code for either, and counts what it would cost. |
//! | `lanes`, `masks` | The vector form of each operation, and of each condition. |
//! | `idioms` | Expressions that some processors have one instruction for. |
//!
//! Floats are computed in each lane exactly as they were, and never where the program would not have computed them.

pub mod blocks;
mod idioms;
mod lanes;
pub mod loops;
mod masks;
mod widen;

use crate::ir::vector::Support;
use crate::opt::Context;
use crate::opt::graph::Graph;

/// Vector code must cost at most this many eighths of the scalar code, since it also takes more room.
const EIGHTHS_TO_BEAT: u64 = 7;

/// The error says why something is not vectorised.
type Outcome<T> = Result<T, &'static str>;

/// The vectors that a function may be given without having asked for them.
fn usable_vectors(graph: &Graph, context: &Context) -> Option<Support> {
    let machine = context.machine(graph);
    // A kernel may not have set up the vector registers.
    machine.vectors.filter(|_| machine.widest.is_vector() && machine.has_unaligned_access)
}
