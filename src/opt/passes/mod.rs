//! The passes, and the order in which they run on a function.
//!
//! To add one, write a file that defines `PASS`, name the file here, and put the pass in a list below, in the group of
//! its kind. A rule that only looks at one instruction and its operands belongs in `simplify/algebra.rs` instead.

pub mod arguments;
pub mod bit_tests;
pub mod branch_weights;
pub mod byte_merging;
pub mod call_hoisting;
pub mod code_hoisting;
pub mod conditional_constants;
pub mod constant_division;
pub mod constant_hoisting;
pub mod copy_forwarding;
pub mod dead_code;
pub mod dead_ends;
pub mod dead_store;
pub mod final_values;
pub mod if_conversion;
pub mod inline;
pub mod jump_threading;
pub mod library_calls;
pub mod licm;
pub mod loop_idioms;
pub mod loop_rotation;
pub mod mem2reg;
pub mod object_sizes;
pub mod partial_redundancy;
pub mod predictive_commoning;
pub mod range_tests;
pub mod reassociation;
pub mod reciprocals;
pub mod restrict;
pub mod scalar_promotion;
pub mod simplify;
pub mod simplify_cfg;
pub mod sinking;
pub mod square_roots;
pub mod sroa;
pub mod store_sinking;
pub mod strength_reduction;
pub mod switch_conversion;
pub mod tail_calls;
pub mod tail_recursion;
pub mod unroll_and_jam;
pub mod unrolling;
pub mod unswitching;
pub mod value_ranges;
pub mod vectorize;
pub mod versioning;

use anyhow::{Context, Result};

use super::Pass;

/// Before inlining, and again after it. The first `simplify` finds the addresses that `sroa` needs.
pub const EARLY: &[&Pass] = &[
    &branch_weights::PASS,
    &mem2reg::PASS,
    &simplify::PASS,
    &object_sizes::PASS,
    &dead_ends::PASS,
    &dead_code::PASS,
    &library_calls::PASS,
    &sroa::PASS,
    &mem2reg::PASS,
    &simplify_cfg::PASS,
    &restrict::PASS,
    &simplify::PASS,
    &dead_code::PASS,
    &jump_threading::PASS,
    &simplify_cfg::PASS,
];

/// [`unit`](super::unit) runs each of these in its own place, between the two lists.
const ACROSS_CALLS: &[&Pass] =
    &[&inline::PASS, &object_sizes::MEMBERS, &tail_recursion::PASS, &arguments::PASS, &inline::recursion::PASS];

/// Once no more calls are to be inlined, in the function or of it.
pub const LATE: &[&Pass] = &[
    // Calls of the library become instructions, and aggregates become values.
    &simplify::PASS,
    &dead_ends::PASS,
    &dead_code::PASS,
    &library_calls::PASS,
    &square_roots::PASS,
    &sroa::PASS,
    &sroa::ACROSS_CALLS,
    &copy_forwarding::PASS,
    &mem2reg::PASS,
    &simplify_cfg::PASS,
    // Loops get their test at the end, and what is known or needless goes.
    &conditional_constants::PASS,
    &value_ranges::PASS,
    &call_hoisting::PASS,
    &licm::PASS,
    &call_hoisting::PASS,
    &loop_rotation::PASS,
    &jump_threading::PASS,
    &simplify::PASS,
    &dead_store::PASS,
    &dead_code::PASS,
    &simplify_cfg::PASS,
    // Branches become arithmetic.
    &switch_conversion::PASS,
    &bit_tests::PASS,
    &range_tests::PASS,
    &code_hoisting::PASS,
    &store_sinking::PASS,
    &if_conversion::PASS,
    &range_tests::PASS,
    &simplify_cfg::PASS,
    // Loops are made simple, and then replaced by faster ones.
    &unrolling::SHORT,
    &licm::PASS,
    &reciprocals::PASS,
    &scalar_promotion::PASS,
    &unswitching::PASS,
    &final_values::PASS,
    &versioning::PASS,
    &loop_idioms::PASS,
    &vectorize::loops::PASS,
    &unrolling::PASS,
    &unroll_and_jam::PASS,
    &versioning::ON_WRAPPING,
    // Operations take the forms that are cheapest to run, which the passes above would not recognise.
    &byte_merging::PASS,
    &predictive_commoning::PASS,
    &strength_reduction::PASS,
    &simplify::PASS,
    &partial_redundancy::PASS,
    &reassociation::PASS,
    &constant_division::PASS,
    &licm::PASS,
    &simplify::PASS,
    &dead_code::PASS,
    &simplify_cfg::PASS,
    &vectorize::blocks::PASS,
    // `simplify` would undo these.
    &sinking::PASS,
    &tail_calls::PASS,
    &constant_hoisting::PASS,
];

/// What folds away after a pass has copied code.
const CLEAN_UP: &[&Pass] = &[&simplify::PASS, &dead_code::PASS, &simplify_cfg::PASS];

/// Other names that the flags take.
const SYNONYMS: &[(&str, &Pass)] = &[
    ("convert", &if_conversion::PASS),
    ("divide", &constant_division::PASS),
    ("hoist", &licm::PASS),
    ("library", &library_calls::PASS),
    ("pin", &constant_hoisting::PASS),
    ("promote", &mem2reg::PASS),
    ("reduce", &strength_reduction::PASS),
    ("rotate", &loop_rotation::PASS),
    ("split", &sroa::PASS),
    ("square-root", &square_roots::PASS),
    ("tail-call", &tail_calls::PASS),
    ("thread", &jump_threading::PASS),
    ("tidy", &simplify_cfg::PASS),
];

/// The passes in a list of names with commas between them.
pub fn passes_named(list: &str) -> Result<Vec<&'static Pass>> {
    let named = |name: &str| {
        let all = EARLY.iter().chain(LATE).chain(ACROSS_CALLS).map(|&pass| (pass.name, pass));
        let found = all.chain(SYNONYMS.iter().copied()).find(|&(known, _)| known == name);
        found.map(|(_, pass)| pass).with_context(|| format!("no pass is called '{name}'"))
    };
    list.split(',').map(named).collect()
}
