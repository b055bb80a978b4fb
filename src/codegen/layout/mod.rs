//! Gives allocated code its final shape: no block that only passes control on, and no jump to the next instruction.
//!
//! | File | Job |
//! |---|---|
//! | `graph` | takes the code apart into nodes whose jumps are yet to be chosen |
//! | `tail_merging` | lets nodes that end alike share one copy of their end, where size counts more than a jump |
//! | `tail_duplication` | for speed, puts a copy of a short node in place of a jump to it |
//! | `write` | lists the instructions again, with the jumps that the order needs |
//!
//! Needs: allocated code with blocks. Leaves: the instructions in the order of the blocks, none of them in two, and
//! each label in a block of its own.

mod graph;
mod tail_duplication;
mod tail_merging;
mod write;

use self::graph::Graph;
use self::tail_merging::Scope;
use super::mir::{Allocation, Code};
use super::{Backend, Options};

pub(super) fn run<M: Backend>(code: &mut Code<M::Op>, allocation: &mut Allocation, options: &Options, has_frame: bool) {
    let mut graph = Graph::new::<M>(code, allocation);
    if options.favors_size {
        tail_merging::run::<M>(&mut graph, code, Scope::Everywhere);
    } else if !options.is_compact {
        tail_merging::run::<M>(&mut graph, code, Scope::SideRoads { has_frame });
        tail_duplication::run::<M>(&mut graph, code);
    }
    write::run::<M>(&graph, code, allocation);
}
