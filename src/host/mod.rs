//! What tc needs from the machine that it runs on.

pub mod file;
pub mod threads;
