//! A64, the instruction set of AArch64 (Arm Architecture Reference Manual, part C).
//!
//! An [`Instruction`] is a [`Form`] from the table, a [`Shape`] that says how wide its registers are, and a number for
//! each operand in the order they are written. An alias such as `cmp` is a form like any other.
//!
//! ```text
//! Instruction::new(ADD, X, [0, 1, 2])                      add x0, x1, x2
//! Instruction::new(ADD, W, [0, 1, 2, Shift::Lsl.by(3)])    add w0, w1, w2, lsl #3
//! Instruction::new(LDR, D, [V0, SP, 8])                    ldr d0, [sp, #8]
//! Instruction::new(ADRP, X, [0]).toward(symbol)            adrp x0, symbol
//! ```

mod branch;
mod constant;
mod extension;
pub mod form;
pub mod immediate;
mod instruction;
pub mod names;
pub mod register;
pub mod relocation;
pub mod simd;
pub mod system;
pub mod table;
mod text;

pub use branch::{Branch, write_nops};
pub use constant::load_constant;
pub use form::Form;
pub use immediate::{Immediate, Shift};
pub use instruction::Instruction;
pub use names::Condition;
pub use register::{Reg, Shape};
pub use relocation::Part;

/// Where several fit, both the assembler and the disassembler take the first.
pub fn forms() -> impl Iterator<Item = &'static Form> {
    table::FORMS.iter().chain(simd::FORMS)
}
