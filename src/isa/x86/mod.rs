//! x86 in its 16-, 32- and 64-bit modes.
//!
//! An [`Instruction`] is an [`Op`] with operands in Intel's order, destination first. Each `Op` has a few rows in
//! `table.rs`, and the first row that fits the operands is encoded, with no string work and no allocation. The rows of
//! AVX-512 are in `evex_table.rs`, and are tried only after those.
//!
//! Registers carry their size. A memory operand needs one ([`Mem::sized`]) only when no register implies it:
//!
//! ```text
//! Op::Add,   Reg::general(RAX, Size::Dword), Mem::at(rbp, -8)                     add -8(%rbp), %eax
//! Op::Mov,   Mem::at(rbp, -8).sized(Size::Word), 7                                movw $7, -8(%rbp)
//! Op::Movzx, Reg::general(RAX, Size::Dword), Mem::at(rbp, -8).sized(Size::Byte)   movzbl -8(%rbp), %eax
//! Op::Lea,   Reg::general(RDI, Size::Qword), Mem::rip(symbol)                     lea symbol(%rip), %rdi
//! Op::Call,  Value::from(symbol).with(Modifier::Plt)                              call symbol@PLT
//! Op::Fld,   Mem::at(rbp, -16).sized(Size::Tword)                                 fldt -16(%rbp)
//! Op::set(Condition::Less), Reg::general(RAX, Size::Byte)                         setl %al
//! ```
//!
//! Names and meanings are Intel's: `Movsxd`, `Cdq`, `Cqo`, `Movsb`, and `Fsubp` computes `st(1) - st(0)`.

mod amd;
pub mod att;
mod branch;
mod decode;
mod encode;
mod evex;
mod evex_family;
mod evex_table;
mod family;
mod feature;
mod form;
mod intel;
mod memo;
mod names;
mod operand;
mod register;
pub mod relocation;
mod select;
mod table;
mod text;

pub use branch::{Branch, Condition, write_nops};
pub use decode::decode;
pub use evex::{Decorations, Rounding};
pub use feature::Cpu;
pub use memo::Memo;
pub use names::{Mnemonic, Operands};
pub use operand::{Dialect, Instruction, Mem, Mode, Operand, Prefixes, Size};
pub use register::*;
pub use select::Mismatch;
pub use table::Op;
pub use text::{Role, Style, Syntax};
