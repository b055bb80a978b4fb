//! The classes of C types, and what the target makes of the basic ones.

use crate::front::{Options, Standard};
use crate::ir::constant::{self, Bits};
use crate::ir::vector::Support;
use crate::ir::{self, Sign};
use crate::target::data_model::{self, DataModel, WideChar};
use crate::target::{Features, Simd};

macro_rules! classes {
    ($($class:ident $spelling:literal,)*) => {
        /// The integer classes are in order of rank, each signed one just before its unsigned twin.
        /// An enumerated type has the class of its underlying type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Class {
            $($class,)*
        }

        impl Class {
            pub const ALL: &[Self] = &[$(Self::$class,)*];

            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$class => $spelling,)*
                }
            }
        }
    };
}

classes! {
    Void "void",
    Bool "_Bool",
    Char "char",
    SignedChar "signed char",
    UnsignedChar "unsigned char",
    Short "short int",
    UnsignedShort "short unsigned int",
    Int "int",
    UnsignedInt "unsigned int",
    Long "long int",
    UnsignedLong "long unsigned int",
    LongLong "long long int",
    UnsignedLongLong "long long unsigned int",
    Int128 "__int128",
    UnsignedInt128 "unsigned __int128",
    Float "float",
    Double "double",
    LongDouble "long double",
    Float128 "__float128",
    Pointer "pointer",
    Complex "_Complex",
    Emulated "_Float16 or _BitInt",
    Vector "vector",
    Record "struct or union",
    Array "array",
    Function "function",
}

impl Class {
    #[inline]
    pub fn is_integer(self) -> bool {
        (Self::Bool..=Self::UnsignedInt128).contains(&self)
    }

    #[inline]
    pub fn is_floating(self) -> bool {
        (Self::Float..=Self::Float128).contains(&self)
    }

    /// Arithmetic, and held in one IR value.
    #[inline]
    pub fn is_real(self) -> bool {
        (Self::Bool..=Self::Float128).contains(&self)
    }

    #[inline]
    pub fn is_arithmetic(self) -> bool {
        self.is_real() || matches!(self, Self::Complex | Self::Emulated)
    }

    #[inline]
    pub fn is_integer_or_pointer(self) -> bool {
        self.is_integer() || self == Self::Pointer
    }

    /// Held in one IR value.
    #[inline]
    pub fn is_scalar(self) -> bool {
        (Self::Bool..=Self::Pointer).contains(&self)
    }

    /// Held in memory, and assigned and passed whole.
    #[inline]
    pub fn is_aggregate(self) -> bool {
        (Self::Complex..=Self::Record).contains(&self)
    }

    /// The integer class of the same rank with the given signedness.
    pub fn with_sign(self, sign: Sign) -> Self {
        let pair = (self.max(Self::SignedChar) as usize - Self::SignedChar as usize) / 2;
        Self::ALL[Self::SignedChar as usize + 2 * pair + usize::from(sign == Sign::Unsigned)]
    }
}

/// The target's data model.
#[derive(Clone, Copy)]
pub struct Model {
    pub layout: &'static DataModel,
    /// The machine type of pointers.
    pub word: ir::Type,
    long_double: ir::Type,
    /// The flags allow SSE2.
    pub has_vector_registers: bool,
    simd: Option<Simd>,
    has_unaligned_access: bool,
    /// As in C89, a decimal constant that `long` cannot hold may be unsigned.
    pub has_unsigned_decimals: bool,
    /// As in C23, a `u8` string holds `unsigned char`.
    pub has_char8: bool,
    /// As in C23, types with the same tag and the same contents are compatible.
    pub has_structural_tags: bool,
    /// `__seg_fs` and `__seg_gs` exist.
    pub has_segments: bool,
    pub has_int128: bool,
    has_mmx: bool,
    has_short_wchar: bool,
    char_sign: Sign,
}

/// A scalar type as the machine sees it in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Scalar {
    pub ty: ir::Type,
    pub sign: Sign,
}

impl Scalar {
    pub fn signed(ty: ir::Type) -> Self {
        Self { ty, sign: Sign::Signed }
    }

    pub fn unsigned(ty: ir::Type) -> Self {
        Self { ty, sign: Sign::Unsigned }
    }
}

impl Model {
    /// What `__attribute__((aligned))` asks for.
    pub const LARGEST_ALIGN: u32 = 16;
    /// Up to this width, a `_BitInt` is laid out as a standard integer. A wider one is [emulated](super::Emulated).
    pub const WIDEST_SCALAR_BIT_INT: u8 = 64;
    /// As in gcc 14.
    pub const WIDEST_BIT_INT: u16 = u16::MAX;

    /// The vector instructions of a function with these features.
    pub fn vectors(&self, features: Features) -> Option<Support> {
        Support::of(self.simd, features.restrictions, features.extensions)
    }

    pub fn allows_unaligned_access(&self, features: Features) -> bool {
        self.has_unaligned_access && !features.restrictions.contains(crate::target::Restrictions::STRICT_ALIGN)
    }

    pub fn new(options: &Options) -> Self {
        let layout = options.target.data_model();
        let usual_sign = if layout.is_char_signed { Sign::Signed } else { Sign::Unsigned };
        Self {
            layout,
            word: if options.target.arch.word_size() == 8 { ir::Type::I64 } else { ir::Type::I32 },
            long_double: if layout.long_double == data_model::LongDouble::X87 { ir::Type::F80 } else { ir::Type::F128 },
            has_vector_registers: options.features.extensions.contains(crate::target::x86::Extensions::SSE2),
            simd: options.target.instruction_set().simd,
            has_unaligned_access: options.target.instruction_set().has_unaligned_access,
            has_unsigned_decimals: options.language.standard == Standard::C89,
            has_char8: options.language.standard >= Standard::C23,
            has_structural_tags: options.language.standard >= Standard::C23,
            has_segments: options.target.dialect().has_segments,
            has_int128: options.target.has_int128(),
            has_mmx: options.features.vector_registers.contains(crate::target::x86::VectorRegisters::MMX),
            has_short_wchar: options.has_short_wchar,
            char_sign: options.char_sign.unwrap_or(usual_sign),
        }
    }

    /// The type in memory of a scalar. Other classes have none.
    #[inline]
    pub fn machine_type(self, class: Class) -> ir::Type {
        use Class::*;
        match class {
            Bool | Char | SignedChar | UnsignedChar => ir::Type::I8,
            Short | UnsignedShort => ir::Type::I16,
            Int | UnsignedInt => ir::Type::I32,
            Long | UnsignedLong | Pointer => self.word,
            LongLong | UnsignedLongLong => ir::Type::I64,
            Int128 | UnsignedInt128 => ir::Type::I128,
            Float => ir::Type::F32,
            Double => ir::Type::F64,
            LongDouble => self.long_double,
            Float128 => ir::Type::F128,
            Void | Complex | Emulated | Vector | Record | Array | Function => ir::Type::Void,
        }
    }

    #[inline]
    pub fn sign(self, class: Class) -> Sign {
        use Class::*;
        match class {
            Char => self.char_sign,
            Bool | UnsignedChar | UnsignedShort | UnsignedInt | UnsignedLong | UnsignedLongLong | UnsignedInt128
            | Pointer => Sign::Unsigned,
            _ => Sign::Signed,
        }
    }

    /// How a scalar is read when it is converted. As in gcc, a pointer extends to a wider integer by its sign.
    #[inline]
    pub fn as_converted(self, class: Class) -> Scalar {
        let sign = if class == Class::Pointer { Sign::Signed } else { self.sign(class) };
        Scalar { ty: self.machine_type(class), sign }
    }

    /// Of a scalar. As in GNU C, `void` and functions have size 1.
    #[inline]
    pub fn size(self, class: Class) -> u32 {
        match self.machine_type(class) {
            ir::Type::F80 => ir::Type::F80.size().next_multiple_of(self.word.size()),
            ty => ty.size().max(1),
        }
    }

    #[inline]
    pub fn align(self, class: Class) -> u32 {
        if class == Class::Float128 {
            self.size(class)
        } else {
            self.size(class).min(self.layout.largest_scalar_align.into())
        }
    }

    pub fn vector_align(self, size: u32, lane: Class) -> u32 {
        // Without registers for it, gcc lays such a vector out as a `long long`.
        if size == 8 && !lane.is_floating() && !self.has_mmx {
            return self.align(Class::LongLong);
        }
        size.min(self.layout.largest_vector_align)
    }

    #[inline]
    pub fn wrap(self, value: Bits, class: Class) -> Bits {
        constant::wrap(value, self.machine_type(class), self.sign(class))
    }

    /// The integer class of least rank that has this size.
    pub fn integer_class(self, size: u64, sign: Sign) -> Option<Class> {
        let classes = [Class::SignedChar, Class::Short, Class::Int, Class::Long, Class::LongLong, Class::Int128];
        let class = classes.into_iter().find(|&class| u64::from(self.size(class)) == size)?;
        (class != Class::Int128 || self.has_int128).then(|| class.with_sign(sign))
    }

    pub fn ptrdiff(self) -> Class {
        if self.word == ir::Type::I64 { Class::Long } else { Class::Int }
    }

    pub fn size_t(self) -> Class {
        self.ptrdiff().with_sign(Sign::Unsigned)
    }

    pub fn wchar(self) -> Class {
        match self.layout.wide_char {
            _ if self.has_short_wchar => Class::UnsignedShort,
            WideChar::Int => Class::Int,
            WideChar::UnsignedInt => Class::UnsignedInt,
            WideChar::Long => Class::Long,
        }
    }

    /// The size of the largest object.
    pub fn largest_size(self) -> u64 {
        u64::MAX >> (65 - 8 * self.word.size())
    }
}
