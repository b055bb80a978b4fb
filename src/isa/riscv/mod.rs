//! RV32GC and RV64GC, the privileged instructions, and the extensions for bits, caches and vectors.
//!
//! An [`Instruction`] is an [`Op`] and its fields, each under the name that the specification gives it. Every `Op`
//! has one row in `table.rs`, and a compressed form is a second way to hold the same fields.
//!
//! ```text
//! Instruction::r(Op::Add, S0, S0, T0)                          add s0, s0, t0
//! Instruction::i(Op::Ld, S0, SP, 8)                            ld s0, 8(sp)
//! Instruction::store(Op::Sd, S0, SP, 8)                        sd s0, 8(sp)
//! Instruction::u(Op::Lui, S0, symbol.with(Modifier::Hi))       lui s0, %hi(symbol)
//! Instruction::r(Op::AmoaddW, S0, T0, T1).ordering(true, true) amoadd.w.aqrl s0, t1, (t0)
//! ```

pub mod alias;
mod branch;
mod constant;
pub mod csr;
mod encode;
pub mod form;
mod immediate;
mod instruction;
mod register;
pub mod relocation;
pub mod table;
pub mod text;
pub mod vector;
mod vector_table;

pub use branch::{Branch, CALL_SIZE, call, write_nops};
pub use constant::load_constant;
pub use immediate::{Immediate, split};
pub use instruction::{Instruction, Role, Rounding};
pub use register::*;
pub use table::Op;
