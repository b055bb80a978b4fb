//! Edits of a graph that several passes share.

pub mod cloner;
pub mod draft;
pub mod loop_edit;
pub mod main_loop;
pub mod preheaders;
pub mod split_blocks;
pub mod ssa_updater;
pub mod tail_duplication;
pub mod weights;
