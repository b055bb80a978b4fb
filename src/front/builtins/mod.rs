//! The builtins, as tables. A row names an IR operation, a library function or a fixed line of C.
//!
//! `sema::builtin` compiles the calls. Each table below is a function of the name, without its `__builtin_`:
//!
//! | A builtin that | Has its row in |
//! |---|---|
//! | is one line of C | [`lines_of_c`] |
//! | is one line for `int`, `long` and `long long`, or for each floating type | [`integer`], [`floating`] |
//! | needs a grammar or a tree of its own | [`operation`] |
//! | only some targets have | [`builtin_named`], with a guard that asks the `Target` |
//! | only one target has | `target/dialect/` |
//!
//! A *line of C* is a list of parameters and an expression, as in `(unsigned short x) x << 8 | x >> 8`. A parameter
//! without a type takes that of its argument. Each argument is evaluated once, constants fold, and no warning is given.

pub mod atomic;
pub mod library;

use self::atomic::AtomicBuiltin;
use self::library::{floating_variants, library_signature};
use crate::front::Options;
use crate::front::token::Kind;
use crate::front::tree::LaneOperation;
use crate::front::types::Class;
use crate::ir::constant::Special;
use crate::ir::vector::{Extremum, Reduction};
use crate::ir::{BinaryOp, CallStyle, Requests, Rounding, Sign, UnaryOp};
use crate::target::Target;
use crate::target::dialect::Row;
use crate::target::intrinsics::IntrinsicId;
use crate::target::{avx512, neon};

#[derive(Clone, Copy)]
pub enum Builtin {
    /// A line of C, in which `T` names the type of this class.
    Template(&'static str, Class),

    Unary(UnaryOp, Class),
    Float(Special, Class),
    CopySign(Class),
    /// Its operands are converted to the class first, unless that is `Void`.
    Overflow(Kind, Class),
    /// Only tells whether the result would fit the type of the third argument.
    WouldOverflow(Kind),
    Atomic(AtomicBuiltin),
    /// An operation on whole vectors that C has no operator for.
    Lanes(LaneOperation),
    Intrinsic(IntrinsicId),
    Neon(neon::IntrinsicId),
    Avx512(avx512::IntrinsicId),
    /// A function of the library, with its name.
    Math(MathInstruction, &'static [u8]),
    Form(Form),
    Primitive(Primitive),
}

#[derive(Clone, Copy)]
pub enum MathInstruction {
    MulAdd,
    Round(UnaryOp),
    /// `lrint`, whose instruction does not set `errno`.
    RoundToInteger(Class),
    SquareRoot,
}

/// The functions that some targets have an instruction for.
const MATH_INSTRUCTIONS: [(&[&str], MathInstruction); 9] = [
    (&["fma", "fmaf"], MathInstruction::MulAdd),
    (&["floor", "floorf"], MathInstruction::Round(UnaryOp::Round(Rounding::Down))),
    (&["ceil", "ceilf"], MathInstruction::Round(UnaryOp::Round(Rounding::Up))),
    (&["trunc", "truncf"], MathInstruction::Round(UnaryOp::Round(Rounding::TowardZero))),
    (&["nearbyint", "nearbyintf"], MathInstruction::Round(UnaryOp::Round(Rounding::Current))),
    (&["rint", "rintf"], MathInstruction::Round(UnaryOp::Round(Rounding::CurrentInexact))),
    (&["sqrt", "sqrtf", "sqrtl"], MathInstruction::SquareRoot),
    (&["lrint", "lrintf"], MathInstruction::RoundToInteger(Class::Long)),
    (&["llrint", "llrintf"], MathInstruction::RoundToInteger(Class::LongLong)),
];

/// `__builtin_bswap128`. As in gcc, only the targets with `__int128` have it.
const SWAP_128: &str = "(T x) (T) __builtin_bswap64(x) << 64 | __builtin_bswap64(x >> 64)";

/// Builtins whose arguments are not all ordinary expressions.
#[derive(Clone, Copy)]
pub enum Form {
    ChooseExpression,
    ConvertVector,
    CpuIs,
    CpuSupports,
    HasAttribute,
    Offset,
    TypesCompatible,
    VaArg,
}

#[derive(Clone, Copy)]
pub enum Primitive {
    Alloca,
    /// Its block lasts only until the end of the scope in gcc, and until the return in tc.
    AlignedAlloca,
    ClassifyType,
    ClearCache,
    ClearPadding,
    Complex,
    ConstantP,
    Expect,
    /// Gives its first argument as a `void *`.
    FirstPointer,
    FileName,
    FrameAddress,
    FunctionName,
    /// Only evaluates its arguments.
    Hint,
    LineNumber,
    LongJump,
    /// A floating number to the power of an `int`.
    Power(Class),
    Prefetch,
    Printf,
    Memcpy,
    Memset,
    ObjectSize {
        is_dynamic: bool,
    },
    ReturnAddress,
    Shuffle,
    ShuffleVector,
    SetJump,
    SignBit,
    SpeculationBarrier,
    StackSave,
    StackRestore,
    TypeGeneric,
    Trap,
    Unreachable,
    VaCopy,
    VaPack {
        is_count: bool,
    },
    VaStart(CallStyle),
}

/// What the name of a library function may stand for, unless builtins are turned off.
pub fn is_builtin(name: &[u8], options: &Options) -> bool {
    let is_inlined = match name {
        b"memcpy" | b"memset" | b"printf" | b"abs" | b"labs" | b"llabs" => true,
        b"fabs" | b"fabsf" | b"fabsl" | b"copysign" | b"copysignf" | b"copysignl" => true,
        b"creal" | b"crealf" | b"cimag" | b"cimagf" => true,
        b"fma" | b"fmaf" | b"floor" | b"floorf" | b"ceil" | b"ceilf" | b"trunc" | b"truncf" => true,
        b"rint" | b"rintf" | b"nearbyint" | b"nearbyintf" => true,
        b"lrint" | b"lrintf" | b"llrint" | b"llrintf" => true,
        // Elsewhere the optimiser takes these roots, and can also fold them.
        b"sqrt" | b"sqrtf" => options.settings.requests.contains(Requests::FLOAT_ENVIRONMENT),
        b"sqrtl" => true,
        b"alloca" | b"ffs" | b"ffsl" | b"ffsll" => options.language.is_gnu,
        _ => false,
    };
    (is_inlined && options.knows_function(name)) || name.starts_with(b"__builtin_") || name.starts_with(b"__sys_")
}

pub fn has_builtin(name: &[u8], target: Target) -> bool {
    let in_library = || name.strip_prefix(b"__builtin_").and_then(library_signature).is_some();
    // It cannot answer for every attribute, and programs that ask for it first have another way.
    let is_partial = name == b"__builtin_has_attribute";
    name.starts_with(b"__") && !is_partial && (builtin_named(name, target).is_some() || in_library())
}

/// `name` may also be that of a library function that [`is_builtin`].
pub fn builtin_named(name: &[u8], target: Target) -> Option<Builtin> {
    let dialect = target.dialect();
    if let Some(call) = name.strip_prefix(b"__sys_") {
        return template_in(dialect.system_calls, call).filter(|_| target.is_linux());
    }
    if name.starts_with(b"__atomic_") || name.starts_with(b"__sync_") {
        return AtomicBuiltin::named(name);
    }
    let name = name.strip_prefix(b"__builtin_").unwrap_or(name);
    match name {
        _ if let Some(instruction) = name.strip_prefix(b"x86_") => {
            IntrinsicId::named(instruction).filter(|_| dialect.has_processor_tests).map(Builtin::Intrinsic)
        }
        b"cpu_is" if dialect.has_processor_tests => Some(Builtin::Form(Form::CpuIs)),
        b"cpu_supports" if dialect.has_processor_tests => Some(Builtin::Form(Form::CpuSupports)),
        b"bswap128" if target.has_int128() => Some(Builtin::Template(SWAP_128, Class::UnsignedInt128)),
        _ => operation(name)
            .or_else(|| integer(name))
            .or_else(|| floating(name))
            .or_else(|| lines_of_c(name).map(|text| Builtin::Template(text, Class::Void)))
            .or_else(|| overflow(name))
            .or_else(|| lanes(name))
            .or_else(|| math_instruction(name))
            .or_else(|| dialect.builtins.iter().find_map(|table| template_in(table, name))),
    }
}

fn template_in(table: &[Row], name: &[u8]) -> Option<Builtin> {
    let &(_, text) = table.iter().find(|(listed, _)| listed.as_bytes() == name)?;
    Some(Builtin::Template(text, Class::Void))
}

/// Those that have a grammar of their own, or that `sema` builds a tree for.
fn operation(name: &[u8]) -> Option<Builtin> {
    Some(Builtin::Primitive(match name {
        b"choose_expr" => return Some(Builtin::Form(Form::ChooseExpression)),
        b"convertvector" => return Some(Builtin::Form(Form::ConvertVector)),
        b"has_attribute" => return Some(Builtin::Form(Form::HasAttribute)),
        b"offsetof" => return Some(Builtin::Form(Form::Offset)),
        b"types_compatible_p" => return Some(Builtin::Form(Form::TypesCompatible)),
        b"va_arg" => return Some(Builtin::Form(Form::VaArg)),
        b"bswap32" => return Some(Builtin::Unary(UnaryOp::SwapBytes, Class::UnsignedInt)),
        b"bswap64" => return Some(Builtin::Unary(UnaryOp::SwapBytes, Class::UnsignedLongLong)),
        b"alloca" => Primitive::Alloca,
        b"alloca_with_align" | b"alloca_with_align_and_max" => Primitive::AlignedAlloca,
        b"clear_padding" => Primitive::ClearPadding,
        b"FILE" => Primitive::FileName,
        b"FUNCTION" => Primitive::FunctionName,
        b"LINE" => Primitive::LineNumber,
        b"speculation_safe_value" => Primitive::SpeculationBarrier,
        b"stack_restore" => Primitive::StackRestore,
        b"tgmath" => Primitive::TypeGeneric,
        b"assume_aligned" | b"extract_return_addr" | b"frob_return_addr" => Primitive::FirstPointer,
        b"classify_type" => Primitive::ClassifyType,
        b"complex" => Primitive::Complex,
        b"constant_p" => Primitive::ConstantP,
        b"expect" | b"expect_with_probability" => Primitive::Expect,
        b"frame_address" => Primitive::FrameAddress,
        b"memcpy" => Primitive::Memcpy,
        b"memset" => Primitive::Memset,
        b"object_size" => Primitive::ObjectSize { is_dynamic: false },
        b"dynamic_object_size" => Primitive::ObjectSize { is_dynamic: true },
        b"printf" => Primitive::Printf,
        b"prefetch" => Primitive::Prefetch,
        b"va_end" | b"ms_va_end" | b"sysv_va_end" => Primitive::Hint,
        b"__clear_cache" => Primitive::ClearCache,
        b"longjmp" => Primitive::LongJump,
        b"setjmp" => Primitive::SetJump,
        b"stack_save" => Primitive::StackSave,
        b"return_address" => Primitive::ReturnAddress,
        b"shuffle" => Primitive::Shuffle,
        b"shufflevector" => Primitive::ShuffleVector,
        b"signbit" | b"signbitf" | b"signbitl" => Primitive::SignBit,
        b"trap" => Primitive::Trap,
        b"unreachable" => Primitive::Unreachable,
        b"va_arg_pack" => Primitive::VaPack { is_count: false },
        b"va_arg_pack_len" => Primitive::VaPack { is_count: true },
        b"va_copy" | b"ms_va_copy" | b"sysv_va_copy" => Primitive::VaCopy,
        b"va_start" | b"sysv_va_start" => Primitive::VaStart(CallStyle::C),
        b"ms_va_start" => Primitive::VaStart(CallStyle::Microsoft),
        _ => return None,
    }))
}

/// Each way to read `name` as a stem and a suffix for a signed integer type.
fn integer_variants(name: &[u8]) -> impl Iterator<Item = (&[u8], Class)> {
    let suffixes = [(&b""[..], Class::Int), (b"l", Class::Long), (b"ll", Class::LongLong), (b"imax", Class::LongLong)];
    suffixes.into_iter().filter_map(move |(suffix, class)| Some((name.strip_suffix(suffix)?, class)))
}

fn integer(name: &[u8]) -> Option<Builtin> {
    const ABS: &str = "(T x) x < 0 ? -x : x";
    integer_variants(name).find_map(|(stem, class)| {
        let unsigned = class.with_sign(Sign::Unsigned);
        Some(match stem {
            b"clz" => Builtin::Unary(UnaryOp::LeadingZeros, unsigned),
            b"ctz" => Builtin::Unary(UnaryOp::TrailingZeros, unsigned),
            b"popcount" => Builtin::Unary(UnaryOp::CountOnes, unsigned),
            b"parity" => Builtin::Template("(T x) __builtin_popcountll(x) & 1", unsigned),
            b"ffs" => Builtin::Template("(T x) x ? __builtin_ctzll(x) + 1 : 0", unsigned),
            b"clrsb" => {
                Builtin::Template("(T x) __builtin_clzll((x < 0 ? ~x : x) * 2ULL + 1) - 64 + 8 * (int) sizeof x", class)
            }
            b"abs" if class == Class::Int => Builtin::Template(ABS, Class::Int),
            b"labs" if class == Class::Int => Builtin::Template(ABS, Class::Long),
            b"llabs" | b"imaxabs" if class == Class::Int => Builtin::Template(ABS, Class::LongLong),
            _ => return None,
        })
    })
}

fn floating(name: &[u8]) -> Option<Builtin> {
    floating_variants(name).find_map(|(stem, class)| {
        let text = match stem {
            b"inf" | b"huge_val" => return Some(Builtin::Float(Special::Infinity, class)),
            b"nan" => return Some(Builtin::Float(Special::QuietNan, class)),
            b"nans" => return Some(Builtin::Float(Special::SignalingNan, class)),
            b"fabs" => return Some(Builtin::Unary(UnaryOp::Abs, class)),
            b"copysign" => return Some(Builtin::CopySign(class)),
            b"powi" => return Some(Builtin::Primitive(Primitive::Power(class))),
            b"creal" => "(z) (T) __real__ z",
            b"cimag" => "(z) (T) __imag__ z",
            b"conj" => "(z) __builtin_complex((T) __real__ z, -(T) __imag__ z)",
            b"isnan" => "(x) x != x",
            b"isinf" | b"isinf_sign" => "(x) (x == __builtin_inff()) - (x == -__builtin_inff())",
            b"isfinite" | b"finite" => "(x) x == x && !__builtin_isinf(x)",
            _ => return None,
        };
        Some(Builtin::Template(text, class))
    })
}

/// The comparisons test for a NaN first, since `<` would raise an exception. They test both operands, since a
/// signalling NaN must raise one.
fn lines_of_c(name: &[u8]) -> Option<&'static str> {
    Some(match name {
        b"bswap16" => "(unsigned short x) (unsigned short) (x << 8 | x >> 8)",
        b"inff16" | b"huge_valf16" => "() (_Float16) __builtin_inff()",
        b"fabsf16" => "(_Float16 x) (_Float16) __builtin_fabsf(x)",
        b"copysignf16" => "(_Float16 x, _Float16 y) (_Float16) __builtin_copysignf(x, y)",
        b"isascii" => "(unsigned c) c <= 127",
        b"isdigit" => "(unsigned c) c - '0' <= 9",
        b"toascii" => "(int c) c & 127",
        b"isunordered" => "(x, y) (x != x) | (y != y)",
        b"isgreater" => "(x, y) (x == x) & (y == y) && x > y",
        b"isgreaterequal" => "(x, y) (x == x) & (y == y) && x >= y",
        b"isless" => "(x, y) (x == x) & (y == y) && x < y",
        b"islessequal" => "(x, y) (x == x) & (y == y) && x <= y",
        b"islessgreater" => "(x, y) (x == x) & (y == y) && x != y",
        b"isnormal" => {
            "(x) __builtin_isfinite(x)
                && (x < 0 ? -x : x) >= __builtin_choose_expr(sizeof x == 2, 0x1p-14f,
                                    __builtin_choose_expr(sizeof x == 4, 0x1p-126f,
                                    __builtin_choose_expr(sizeof x == 8, 0x1p-1022, 0x1p-16382L)))"
        }
        b"fpclassify" => {
            "(int nan, int infinite, int normal, int subnormal, int zero, x)
                x != x ? nan : __builtin_isinf(x) ? infinite : __builtin_isnormal(x) ? normal : x != 0 ? subnormal : zero"
        }
        _ => return None,
    })
}

/// `add_overflow` and `add_overflow_p`, or with types in its name, as in `uaddl_overflow`.
fn overflow(name: &[u8]) -> Option<Builtin> {
    let operator = |word: &[u8]| {
        let operators = [(b"add", Kind::Plus), (b"sub", Kind::Minus), (b"mul", Kind::Star)];
        operators.into_iter().find(|row| row.0 == word).map(|row| row.1)
    };
    if let Some(word) = name.strip_suffix(b"_overflow_p") {
        return operator(word).map(Builtin::WouldOverflow);
    }
    integer_variants(name.strip_suffix(b"_overflow")?).find_map(|(stem, class)| match stem {
        [b's', word @ ..] if word.len() == 3 => Some(Builtin::Overflow(operator(word)?, class)),
        [b'u', word @ ..] => Some(Builtin::Overflow(operator(word)?, class.with_sign(Sign::Unsigned))),
        word => operator(word).filter(|_| class == Class::Int).map(|operator| Builtin::Overflow(operator, Class::Void)),
    })
}

fn math_instruction(name: &[u8]) -> Option<Builtin> {
    MATH_INSTRUCTIONS.into_iter().find_map(|(names, instruction)| {
        let own = names.iter().map(|own| own.as_bytes()).find(|&own| own == name)?;
        Some(Builtin::Math(instruction, own))
    })
}

/// Minimum and maximum become unsigned where the elements are.
fn lanes(name: &[u8]) -> Option<Builtin> {
    Some(Builtin::Lanes(match name.strip_prefix(b"lanes_")? {
        b"abs" => LaneOperation::Unary(UnaryOp::Abs),
        b"sqrt" => LaneOperation::Unary(UnaryOp::SquareRoot),
        b"min" => LaneOperation::Extremum(Extremum::Minimum),
        b"max" => LaneOperation::Extremum(Extremum::Maximum),
        b"select" => LaneOperation::Select,
        b"fma" => LaneOperation::MulAdd,
        b"reduce_add" => LaneOperation::Reduce(Reduction::Binary(BinaryOp::Add)),
        b"reduce_and" => LaneOperation::Reduce(Reduction::Binary(BinaryOp::And)),
        b"reduce_or" => LaneOperation::Reduce(Reduction::Binary(BinaryOp::Or)),
        b"reduce_xor" => LaneOperation::Reduce(Reduction::Binary(BinaryOp::Xor)),
        b"reduce_min" => LaneOperation::Reduce(Reduction::Extremum(Extremum::Minimum)),
        b"reduce_max" => LaneOperation::Reduce(Reduction::Extremum(Extremum::Maximum)),
        _ => return None,
    }))
}
