//! What passes may ask about a function, and the cache that keeps the answers from one pass to the next.
//!
//! | Analysis | Ask with | Holds until |
//! |---|---|---|
//! | [`dominators`], edges and block order | [`Graph::dominates`] and the fields of a block | [`Graph::update_cfg`] renews them |
//! | [`loops`] | [`Graph::loops`] | the next [`Graph::update_cfg`] |
//! | [`alias`], from [`origins`] | [`Graph::aliases`] | a pass changes the function, unless it keeps [`Analyses::ALIASES`] |
//! | [`uses`] | [`Graph::uses`] | a pass changes the function, unless it keeps [`Analyses::USES`] |
//! | [`ranges`] | [`Graph::ranges`] | a pass changes the function |
//!
//! [`memory`], [`effects`], [`induction`], [`known_bits`] and [`frequency`] are worked out from those when they are asked for.
//!
//! An answer describes the function as it was when the pass began, or when the pass first asked. It is shared, so a
//! pass can hold it while it edits the graph.

pub mod alias;
pub mod assumptions;
pub mod constant_loops;
pub mod dominators;
pub mod effects;
pub mod frequency;
pub mod induction;
pub mod interval;
pub mod known_bits;
pub mod linear;
pub mod loop_memory;
pub mod loops;
pub mod memory;
pub mod origins;
mod parameters;
pub mod ranges;
pub mod simple_loop;
pub mod spans;
pub mod trip_count;
pub mod uses;

use std::sync::{Arc, OnceLock};

use self::alias::Aliases;
use self::loops::Loops;
use self::origins::Origins;
use self::ranges::Ranges;
use self::uses::Uses;
use super::Context;
use super::graph::Graph;

bitflags::bitflags! {
    /// The analyses that depend on a function's instructions, and not only on its edges.
    #[derive(Clone, Copy)]
    pub struct Analyses: u8 {
        const ALIASES = 1;
        const USES = 1 << 1;
    }
}

#[derive(Clone, Default)]
pub struct Cache {
    loops: OnceLock<Arc<Loops>>,
    origins: OnceLock<Arc<Origins>>,
    ranges: OnceLock<Arc<Ranges>>,
    uses: OnceLock<Arc<Uses>>,
}

impl Cache {
    pub fn forget_all_but(&mut self, kept: Analyses) {
        self.ranges.take();
        if !kept.contains(Analyses::ALIASES) {
            self.origins.take();
        }
        if !kept.contains(Analyses::USES) {
            self.uses.take();
        }
    }
}

impl Graph {
    pub fn loops(&self) -> Arc<Loops> {
        self.analyses.loops.get_or_init(|| Arc::new(Loops::new(self))).clone()
    }

    pub fn aliases<'a>(&self, context: &'a Context<'a>) -> Aliases<'a> {
        Aliases::new(self.analyses.origins.get_or_init(|| Arc::new(Origins::new(self, context))).clone(), context)
    }

    pub fn ranges(&self) -> Arc<Ranges> {
        self.analyses.ranges.get_or_init(|| Arc::new(Ranges::new(self))).clone()
    }

    pub fn uses(&self) -> Arc<Uses> {
        self.analyses.uses.get_or_init(|| Arc::new(Uses::new(self))).clone()
    }
}
