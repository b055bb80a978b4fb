//! Turns an optimised graph into the flat list that the code generator takes.

pub mod block_layout;
mod flatten;
pub mod hints;
pub mod out_of_ssa;
pub mod schedule;
