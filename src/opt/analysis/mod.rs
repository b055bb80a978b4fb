//! What passes may ask about a function.

pub mod alias;
pub mod dominators;
pub mod frequency;
pub mod known_bits;
pub mod loops;
