//! What each architecture's instructions can do, as far as the stages before code generation must know.

use super::riscv::Extensions;
use super::x86::{self, Generation};
use super::{Arch, Features, Restrictions, Target};

/// A set of instructions on vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simd {
    Sse2,
    /// The same, in the functions whose extensions include it.
    OptionalSse2,
    Neon,
}

/// Which choices between two `float`s or `double`s need no branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatSelects {
    None,
    /// Only the minimum and the maximum.
    Extrema,
    All,
}

/// How a load or store can add an index in a register to its base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indexing {
    None,
    /// As it is or times the size of the access, and with no constant beside it.
    BySize,
    /// Times 1, 2, 4 or 8, and with a constant of 32 bits.
    Full,
}

#[derive(Clone, Copy)]
pub struct InstructionSet {
    /// What operators on vector types are compiled to.
    pub simd: Option<Simd>,
    /// Registers of 16 bytes can be used to copy memory.
    pub copies_with_vectors: bool,
    /// There is a conditional move for integers.
    pub has_select: bool,
    pub float_selects: FloatSelects,
    pub has_multiply: bool,
    pub has_square_root: bool,
    pub has_unaligned_access: bool,
    /// A `float` or `double` keeps all its bits in a register. The x87 quiets a signalling NaN as it loads one.
    pub moves_floats_exactly: bool,
    /// A 32-bit result fills the rest of its register with its sign, and not with zeros.
    pub extends_by_sign: bool,
    /// The width of the signed constants that arithmetic instructions hold.
    pub immediate_bits: u32,
    /// Instructions can also store, compare with and multiply by constants, and read floats from memory.
    pub has_rich_operands: bool,
    /// In code at a fixed address, one operand can hold both a symbol and an index.
    pub indexes_symbols: bool,
    pub indexing: Indexing,
    /// The usual convention passes no argument in a register.
    pub passes_on_stack: bool,
    /// About how many registers there are for integers.
    pub general_registers: usize,
    /// How many registers a loop can spare for constants.
    pub spare_registers: usize,
}

/// The functions of `<math.h>` that are one instruction, for both `float` and `double`.
#[derive(Clone, Copy, Default)]
pub struct FloatInstructions {
    /// `fma`
    pub has_mul_add: bool,
    /// `floor`, `ceil` and `trunc`
    pub has_rounding: bool,
    /// `sqrt`
    pub has_square_root: bool,
    /// The intrinsics that are `llrintf` and `llrint` on a vector's first lane.
    pub rounding_conversions: Option<[&'static [u8]; 2]>,
}

impl Target {
    /// Those of a function with these features.
    pub fn float_instructions(self, features: Features) -> FloatInstructions {
        let has_square_root = self.instruction_set().has_square_root;
        match self.arch {
            _ if features.restrictions.contains(Restrictions::NO_VECTORS) => FloatInstructions::default(),
            Arch::X86_64 => FloatInstructions {
                has_mul_add: features.extensions.contains(x86::Extensions::FMA),
                has_rounding: features.extensions.contains(x86::Extensions::SSE4_1),
                has_square_root,
                rounding_conversions: Some([b"cvtss2si_64", b"cvtsd2si_64"]),
            },
            Arch::I386 => FloatInstructions::default(),
            Arch::Aarch64 => {
                FloatInstructions { has_mul_add: true, has_rounding: true, has_square_root, rounding_conversions: None }
            }
            Arch::Riscv64 | Arch::Riscv32 => FloatInstructions {
                has_mul_add: self.riscv.extensions.contains(Extensions::DOUBLE),
                has_rounding: false,
                has_square_root,
                rounding_conversions: None,
            },
        }
    }

    /// Whether such a function can use the processor's rounding modes and exception flags.
    pub fn has_float_unit(self, features: Features) -> bool {
        match self.arch {
            Arch::X86_64 => !features.restrictions.contains(Restrictions::NO_VECTORS | Restrictions::NO_X87),
            Arch::I386 => !features.restrictions.contains(Restrictions::NO_X87),
            Arch::Aarch64 => !features.restrictions.contains(Restrictions::NO_VECTORS),
            Arch::Riscv64 | Arch::Riscv32 => self.riscv.extensions.contains(Extensions::SINGLE),
        }
    }

    pub fn instruction_set(self) -> InstructionSet {
        // On bare metal, the vector registers and unaligned accesses may not have been enabled yet.
        let has_system = self.is_linux();
        let x86_64 = InstructionSet {
            simd: Some(Simd::Sse2),
            copies_with_vectors: has_system,
            has_select: self.generation == Generation::PentiumPro,
            float_selects: FloatSelects::Extrema,
            has_multiply: true,
            has_square_root: true,
            has_unaligned_access: true,
            moves_floats_exactly: true,
            extends_by_sign: false,
            immediate_bits: 32,
            has_rich_operands: true,
            indexes_symbols: true,
            indexing: Indexing::Full,
            passes_on_stack: false,
            general_registers: 15,
            spare_registers: 3,
        };
        match self.arch {
            Arch::X86_64 => x86_64,
            Arch::I386 => InstructionSet {
                simd: Some(Simd::OptionalSse2),
                copies_with_vectors: false,
                float_selects: FloatSelects::None,
                has_square_root: false,
                moves_floats_exactly: false,
                passes_on_stack: true,
                general_registers: 7,
                spare_registers: 0,
                ..x86_64
            },
            Arch::Aarch64 => InstructionSet {
                simd: Some(Simd::Neon),
                float_selects: FloatSelects::All,
                has_unaligned_access: has_system,
                immediate_bits: 13,
                has_rich_operands: false,
                indexes_symbols: false,
                indexing: Indexing::BySize,
                general_registers: 28,
                spare_registers: 8,
                ..x86_64
            },
            Arch::Riscv64 | Arch::Riscv32 => InstructionSet {
                simd: None,
                copies_with_vectors: false,
                has_select: false,
                float_selects: FloatSelects::None,
                has_multiply: self.riscv.extensions.contains(Extensions::MULTIPLY),
                has_square_root: self.riscv.extensions.contains(Extensions::DOUBLE),
                has_unaligned_access: false,
                moves_floats_exactly: true,
                extends_by_sign: true,
                immediate_bits: 12,
                has_rich_operands: false,
                indexes_symbols: false,
                indexing: Indexing::None,
                passes_on_stack: false,
                general_registers: 27,
                spare_registers: 8,
            },
        }
    }
}
