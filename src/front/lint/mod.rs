//! Warnings about code that is valid, and probably wrong.
//!
//! A check reads finished nodes through `&Sema`, so it cannot change them, and returns its [`Finding`]s. It asks
//! [`Sema::wants`] before it does any work. A false warning breaks a build with `-Werror`, so each check speaks only
//! where gcc certainly does.
//!
//! To add one, give it a row in `diag/warning.rs`, and call its function from the public `check_...` for that kind of
//! node, such as [`check_operator`], [`check_cast`] or [`check_condition`]. The parser and `sema` call those.

mod expression;
mod flow;
mod format;
mod statement;
mod unused;

pub use self::expression::*;
pub use self::flow::*;
pub use self::format::*;
pub use self::statement::*;
pub use self::unused::*;
use crate::diag::{Loc, Warning};
use crate::front::tree::ExprId;

/// A warning that is ready to be given.
pub struct Finding {
    pub warning: Warning,
    pub loc: Loc,
    pub message: String,
    pub details: Vec<Detail>,
}

/// What is shown below a message.
pub enum Detail {
    /// Underlines an expression.
    Operand(ExprId),
    /// The same, with its type as a label.
    TypedOperand(ExprId),
    /// Underlines a piece of the source.
    Bytes {
        start: Loc,
        length: usize,
    },
    /// Suggests `text` in place of a piece of the source.
    Fix {
        start: Loc,
        length: usize,
        text: String,
    },
    Advice(&'static str),
    Note(Loc, &'static str),
    /// Says where the variable in an expression is declared.
    Declaration(ExprId),
}

impl Finding {
    #[cold]
    fn new(warning: Warning, loc: Loc, message: impl Into<String>) -> Self {
        Self { warning, loc, message: message.into(), details: Vec::new() }
    }

    fn with(mut self, detail: Detail) -> Self {
        self.details.push(detail);
        self
    }
}
