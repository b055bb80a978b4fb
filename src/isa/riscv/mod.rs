//! RV64GC with Zicsr, Zifencei and the privileged instructions.
//!
//! An [`Instruction`] is an [`Op`] and its fields, each under the name that the specification gives it. Every `Op`
//! has one row in `table.rs`, and a compressed form is a second way to hold the same fields.
//!
//! ```text
//! Instruction::r(Op::Add, A0, A0, T0)                          add a0, a0, t0
//! Instruction::i(Op::Ld, A0, SP, 8)                            ld a0, 8(sp)
//! Instruction::store(Op::Sd, A0, SP, 8)                        sd a0, 8(sp)
//! Instruction::u(Op::Lui, A0, symbol.with(Modifier::Hi))       lui a0, %hi(symbol)
//! Instruction::r(Op::AmoaddW, A0, T0, T1).ordering(true, true) amoadd.w.aqrl a0, t1, (t0)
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

pub use branch::{Branch, call, write_nops};
pub use constant::load_constant;
pub use immediate::Immediate;
pub use instruction::{Instruction, Role, Rounding};
pub use register::*;
pub use table::Op;
