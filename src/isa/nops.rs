//! The instructions that do nothing, of which padding in code is made.

use super::x86::{self, Mode};
use super::{aarch64, riscv};
use crate::target::Arch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nops {
    X86(Mode),
    Riscv,
    Aarch64,
}

impl Nops {
    pub fn of(arch: Arch, mode: Mode) -> Self {
        match arch {
            Arch::X86_64 | Arch::I386 => Self::X86(mode),
            Arch::Riscv64 | Arch::Riscv32 => Self::Riscv,
            Arch::Aarch64 => Self::Aarch64,
        }
    }

    /// Appends `count` bytes of them.
    pub fn write(self, count: usize, out: &mut Vec<u8>) {
        match self {
            Self::X86(mode) => x86::write_nops(mode, count, out),
            Self::Riscv => riscv::write_nops(count, out),
            Self::Aarch64 => aarch64::write_nops(count, out),
        }
    }
}
