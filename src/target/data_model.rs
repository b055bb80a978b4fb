//! How each target lays out C's types, as its psABI and gcc have it.

use super::{Arch, Target};

/// The C type that `wchar_t` stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WideChar {
    Int,
    UnsignedInt,
    Long,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LongDouble {
    /// 80 bits, padded to a multiple of the word.
    X87,
    /// IEEE binary128.
    Quad,
}

pub struct DataModel {
    pub is_char_signed: bool,
    pub wide_char: WideChar,
    pub long_double: LongDouble,
    /// A scalar is aligned to its size, up to this. `__float128` is exempt.
    pub largest_scalar_align: u8,
    /// A `_BitInt` of more than 64 bits is made of chunks of this size and alignment.
    pub bit_int_chunk: u8,
    /// `_Float16` exists. On i386 it would be returned in a register that most of its processors lack.
    pub has_float16: bool,
    /// A vector is aligned to its size, up to this.
    pub largest_vector_align: u32,
    /// A variable that is an array of at least 16 bytes, or of variable length, is aligned to 16.
    pub aligns_large_arrays: bool,
    /// As with gcc, a variable of zeros that is at least this large is placed at a multiple of it. No code relies on that.
    pub buffer_align: Option<u64>,
    /// The type of a bit-field without a name counts for the alignment of its struct.
    pub unnamed_bit_fields_align: bool,
    /// The elements of an array of length 0 count for the registers that its struct is passed in.
    pub classifies_empty_arrays: bool,
    /// `float` and `double` are computed on the x87, whatever else the processor has.
    pub always_uses_x87: bool,
}

const X86_64: DataModel = DataModel {
    is_char_signed: true,
    wide_char: WideChar::Int,
    long_double: LongDouble::X87,
    largest_scalar_align: 16,
    bit_int_chunk: 8,
    has_float16: true,
    largest_vector_align: u32::MAX,
    aligns_large_arrays: true,
    buffer_align: Some(32),
    unnamed_bit_fields_align: false,
    classifies_empty_arrays: true,
    always_uses_x87: false,
};

const I386: DataModel = DataModel {
    is_char_signed: true,
    wide_char: WideChar::Long,
    long_double: LongDouble::X87,
    largest_scalar_align: 4,
    bit_int_chunk: 4,
    has_float16: false,
    largest_vector_align: u32::MAX,
    aligns_large_arrays: false,
    buffer_align: Some(32),
    unnamed_bit_fields_align: false,
    classifies_empty_arrays: false,
    always_uses_x87: true,
};

const AARCH64: DataModel = DataModel {
    is_char_signed: false,
    wide_char: WideChar::UnsignedInt,
    long_double: LongDouble::Quad,
    largest_scalar_align: 16,
    bit_int_chunk: 16,
    has_float16: true,
    largest_vector_align: 16,
    aligns_large_arrays: false,
    buffer_align: None,
    unnamed_bit_fields_align: true,
    classifies_empty_arrays: false,
    always_uses_x87: false,
};

/// Both halves of a portable executable have the same `char`.
const PORTABLE_AARCH64: DataModel = DataModel { is_char_signed: true, ..AARCH64 };

const RISCV: DataModel = DataModel {
    is_char_signed: false,
    wide_char: WideChar::Int,
    long_double: LongDouble::Quad,
    largest_scalar_align: 16,
    bit_int_chunk: 16,
    has_float16: true,
    largest_vector_align: u32::MAX,
    aligns_large_arrays: false,
    buffer_align: None,
    unnamed_bit_fields_align: false,
    classifies_empty_arrays: false,
    always_uses_x87: false,
};

const RISCV32: DataModel = DataModel { bit_int_chunk: 8, ..RISCV };

impl Target {
    /// `__int128` is two words, so only targets with words of 8 bytes have it.
    pub fn has_int128(self) -> bool {
        self.arch.word_size() == 8
    }

    pub fn data_model(self) -> &'static DataModel {
        match self.arch {
            Arch::X86_64 => &X86_64,
            Arch::I386 => &I386,
            Arch::Aarch64 if self.is_portable() => &PORTABLE_AARCH64,
            Arch::Aarch64 => &AARCH64,
            Arch::Riscv64 => &RISCV,
            Arch::Riscv32 => &RISCV32,
        }
    }
}
