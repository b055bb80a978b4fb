//! The IR as text, which is both printed and read. `docs/ir.md` describes it.
//!
//! ```text
//! function @twice($x: i32) -> i32 {
//! entry:
//!   %x: i32 = load i32 [$x]
//!   %sum: i32 = add %x, %x
//!   return %sum
//! }
//! ```
//!
//! One row of a table in [`operations`] or [`declarations`] says how a thing is printed and how it is read. The text
//! leaves out source locations and debugging information.

#[macro_use]
mod syntax;

mod declarations;
mod lexer;
mod operands;
mod operations;
mod parser;
mod printer;

pub use self::parser::parse;
pub use self::printer::{print_declarations, print_function};
