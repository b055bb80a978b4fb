//! Edits of a graph that several passes share.

pub mod cloner;
pub mod preheaders;
pub mod split_blocks;
pub mod ssa_updater;
pub mod tail_duplication;
pub mod weights;
