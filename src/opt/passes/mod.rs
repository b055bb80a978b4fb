//! One file for each pass. [`pipeline`](super::pipeline) has their order.

pub mod constant_division;
pub mod constant_hoisting;
pub mod dead_code;
pub mod dead_store;
pub mod if_conversion;
pub mod inline;
pub mod jump_threading;
pub mod library_calls;
pub mod licm;
pub mod loop_rotation;
pub mod mem2reg;
pub mod simplify;
pub mod simplify_cfg;
pub mod sroa;
pub mod strength_reduction;
pub mod tail_calls;
