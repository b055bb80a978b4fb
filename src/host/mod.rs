//! What tc needs from the machine that it runs on.

pub mod calendar;
pub mod file;
mod signals;
pub mod threads;
