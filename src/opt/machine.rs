//! What the optimiser knows of a target: the facts of [`Target::instruction_set`], in the terms of the IR.

use crate::ir::vector::Support;
use crate::ir::{Function, Sign, Type};
use crate::target::{FloatSelects, Indexing, Restrictions, Simd, Target};

#[derive(Clone, Copy)]
pub struct Machine {
    /// The type of pointers.
    pub word: Type,
    pub is_position_independent: bool,
    /// The widest type in which memory is copied.
    pub widest: Type,
    simd: Option<Simd>,
    /// The operations on lanes. It is only set for a function.
    pub vectors: Option<Support>,
    /// A conditional move for integers.
    pub has_select: bool,
    pub float_selects: FloatSelects,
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
    pub indexing: Indexing,
    pub passes_on_stack: bool,
    /// About how many registers there are for integers.
    pub general_registers: usize,
    /// How many registers a loop can spare for constants.
    pub spare_registers: usize,
}

impl Machine {
    /// Whether any bytes can be loaded as a `ty` and stored again unchanged.
    pub fn carries_bits(&self, ty: Type) -> bool {
        self.moves_floats_exactly || !matches!(ty, Type::F32 | Type::F64)
    }

    pub fn new(target: Target, is_position_independent: bool) -> Self {
        let facts = target.instruction_set();
        let word = Type::integer(target.arch.word_size().into()).expect("a word is an integer");
        Self {
            word,
            is_position_independent,
            widest: if facts.copies_with_vectors { Type::V128 } else { word },
            simd: facts.simd,
            vectors: None,
            has_select: facts.has_select,
            float_selects: facts.float_selects,
            has_multiply: facts.has_multiply,
            has_square_root: facts.has_square_root,
            has_unaligned_access: facts.has_unaligned_access,
            moves_floats_exactly: facts.moves_floats_exactly,
            free_extension: if facts.extends_by_sign { Sign::Signed } else { Sign::Unsigned },
            immediate_bits: facts.immediate_bits,
            has_rich_operands: facts.has_rich_operands,
            indexes_from_registers: is_position_independent || !facts.indexes_symbols,
            indexing: facts.indexing,
            passes_on_stack: facts.passes_on_stack,
            general_registers: facts.general_registers,
            spare_registers: facts.spare_registers,
        }
    }

    /// With what a function's flags and attributes add, and without what they forbid.
    pub fn for_function(mut self, function: &Function) -> Self {
        let restrictions = function.restrictions;
        if restrictions.contains(Restrictions::NO_VECTORS) {
            self.widest = self.word;
            self.float_selects = FloatSelects::None;
            self.has_square_root = false;
            self.moves_floats_exactly = false;
        }
        self.vectors = Support::of(self.simd, restrictions, function.extensions);
        self.has_select &= !restrictions.contains(Restrictions::NO_PENTIUM_PRO);
        self.has_unaligned_access &= !restrictions.contains(Restrictions::STRICT_ALIGN);
        self
    }
}
