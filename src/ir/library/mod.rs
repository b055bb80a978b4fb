//! What functions of the C library give for constant arguments. The front end and the optimiser both fold through here.

mod elementary;
mod math;
mod real;
mod text;

pub use self::math::{Accuracy, MathFunction};
pub use self::text::{Answer, Known, Query, terminated};
