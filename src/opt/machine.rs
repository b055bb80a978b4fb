//! What the optimiser knows of a target.

use crate::ir::{Sign, Type};
use crate::target::riscv::Extensions;
use crate::target::x86::Generation;
use crate::target::{Arch, Restrictions, Target};

#[derive(Clone, Copy)]
pub struct Machine {
    /// The type of pointers.
    pub word: Type,
    /// The widest type in which memory is copied.
    pub widest: Type,
    /// A conditional move for integers.
    pub has_select: bool,
    pub has_multiply: bool,
    pub has_square_root: bool,
    pub has_unaligned_access: bool,
    /// A `float` or `double` keeps all its bits in a register. The x87 quiets a signalling NaN as it loads one.
    pub moves_floats_exactly: bool,
    /// How it widens an `I32` for nothing.
    pub free_extension: Sign,
    /// The width of the signed constants that arithmetic instructions hold.
    pub immediate_bits: u32,
    /// Instructions can also store, compare with and multiply by constants, and read floats from memory.
    pub has_rich_operands: bool,
    /// An indexed access needs a symbol's address in a register.
    pub indexes_from_registers: bool,
    /// How many registers a loop can spare for constants.
    pub spare_registers: usize,
}

impl Machine {
    /// Whether any bytes can be loaded as a `ty` and stored again unchanged.
    pub fn carries_bits(&self, ty: Type) -> bool {
        self.moves_floats_exactly || !matches!(ty, Type::F32 | Type::F64)
    }

    pub fn new(target: Target, is_position_independent: bool) -> Self {
        let x86_64 = Self {
            word: Type::I64,
            // A kernel may not have set up the vector registers.
            widest: if target.is_linux() { Type::V128 } else { Type::I64 },
            has_select: target.generation == Generation::PentiumPro,
            has_multiply: true,
            has_square_root: true,
            has_unaligned_access: true,
            moves_floats_exactly: true,
            free_extension: Sign::Unsigned,
            immediate_bits: 32,
            has_rich_operands: true,
            indexes_from_registers: is_position_independent,
            spare_registers: 3,
        };
        match target.arch {
            Arch::X86_64 => x86_64,
            Arch::I386 => Self {
                word: Type::I32,
                widest: Type::I32,
                has_square_root: false,
                moves_floats_exactly: false,
                spare_registers: 0,
                ..x86_64
            },
            Arch::Aarch64 => Self {
                has_unaligned_access: target.is_linux(),
                immediate_bits: 13,
                has_rich_operands: false,
                indexes_from_registers: true,
                spare_registers: 8,
                ..x86_64
            },
            Arch::Riscv64 => Self {
                word: Type::I64,
                widest: Type::I64,
                has_select: false,
                has_multiply: target.riscv.extensions.contains(Extensions::MULTIPLY),
                has_square_root: target.riscv.extensions.contains(Extensions::DOUBLE),
                has_unaligned_access: false,
                moves_floats_exactly: true,
                free_extension: Sign::Signed,
                immediate_bits: 12,
                has_rich_operands: false,
                indexes_from_registers: true,
                spare_registers: 8,
            },
        }
    }

    pub fn restricted(mut self, restrictions: Restrictions) -> Self {
        if restrictions.contains(Restrictions::NO_VECTORS) {
            self.widest = self.word;
            self.has_square_root = false;
            self.moves_floats_exactly = false;
        }
        self.has_select &= !restrictions.contains(Restrictions::NO_PENTIUM_PRO);
        self.has_unaligned_access &= !restrictions.contains(Restrictions::STRICT_ALIGN);
        self
    }
}
