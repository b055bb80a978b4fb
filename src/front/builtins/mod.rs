//! The builtins, as tables. A row names an IR operation, a library function or a fixed line of C.
//!
//! `sema::builtin` compiles the calls.

pub mod atomic;
pub mod library;

use self::atomic::AtomicBuiltin;
use self::library::{floating_variants, library_signature};
use crate::front::Options;
use crate::front::token::Kind;
use crate::front::types::Class;
use crate::ir::constant::Special;
use crate::ir::{CallStyle, Sign, UnaryOp};
use crate::target::{Arch, Target};

#[derive(Clone, Copy)]
pub enum Builtin {
    /// `T` stands for the class in it.
    Template(&'static str, Class),
    /// A raw Linux system call: its row of `SYSTEM_CALLS`, and its number.
    SystemCall(&'static str, u32),
    /// One of x86's `LANEWISE` instructions.
    Lanewise(&'static str),
    Unary(UnaryOp, Class),
    Float(Special, Class),
    /// Its operands are converted to the class first, unless that is `Void`.
    Overflow(Kind, Class),
    /// Only tells whether the result would fit the type of the third argument.
    WouldOverflow(Kind),
    Atomic(AtomicBuiltin),
    Form(Form),
    Primitive(Primitive),
}

/// Builtins whose arguments are not all ordinary expressions.
#[derive(Clone, Copy)]
pub enum Form {
    ChooseExpression,
    ConvertVector,
    CpuIs,
    CpuSupports,
    Offset,
    TypesCompatible,
    VaArg,
}

#[derive(Clone, Copy)]
pub enum Primitive {
    Alloca,
    ClassifyType,
    ClearCache,
    Complex,
    ConstantP,
    Expect,
    /// Gives its first argument as a `void *`.
    FirstPointer,
    FrameAddress,
    /// Only evaluates its arguments.
    Hint,
    LongJump,
    Prefetch,
    Printf,
    Memcpy,
    Memset,
    ObjectSize,
    ReturnAddress,
    Shuffle,
    ShuffleVector,
    SetJump,
    SignBit,
    StackSave,
    Strlen,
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
        b"memcpy" | b"memset" | b"printf" | b"strlen" | b"abs" | b"labs" | b"llabs" => true,
        b"fabs" | b"fabsf" | b"fabsl" | b"copysign" | b"copysignf" | b"copysignl" => true,
        b"creal" | b"crealf" | b"cimag" | b"cimagf" => true,
        b"alloca" => options.language.is_gnu,
        _ => false,
    };
    (is_inlined && !options.has_no_builtins) || name.starts_with(b"__builtin_") || name.starts_with(b"__sys_")
}

pub fn has_builtin(name: &[u8], target: Target) -> bool {
    let in_library = || name.strip_prefix(b"__builtin_").and_then(library_signature).is_some();
    name.starts_with(b"__") && (builtin_named(name, target).is_some() || in_library())
}

/// `name` may also be that of a library function that [`is_builtin`].
pub fn builtin_named(name: &[u8], target: Target) -> Option<Builtin> {
    if let Some(call) = name.strip_prefix(b"__sys_") {
        return system_call(call, target);
    }
    if name.starts_with(b"__atomic_") || name.starts_with(b"__sync_") {
        return AtomicBuiltin::named(name);
    }
    let name = name.strip_prefix(b"__builtin_").unwrap_or(name);
    match name {
        b"cpu_is" if target.arch.is_x86() => return Some(Builtin::Form(Form::CpuIs)),
        b"cpu_supports" if target.arch.is_x86() => return Some(Builtin::Form(Form::CpuSupports)),
        _ if let Some(rest) = name.strip_prefix(b"ia32_").filter(|_| target.arch == Arch::X86_64)
            && let Some(known) =
                LANEWISE.split(' ').find(|it| it.as_bytes() == rest.strip_suffix(b"128").unwrap_or(rest)) =>
        {
            return Some(Builtin::Lanewise(known));
        }
        _ => {}
    }
    let template = || {
        type_generic(name)
            .or_else(|| x86(name).filter(|_| target.arch.is_x86()))
            .map(|text| Builtin::Template(text, Class::Void))
    };
    parser_rule(name).or_else(|| integer(name)).or_else(|| floating(name)).or_else(template).or_else(|| overflow(name))
}

fn parser_rule(name: &[u8]) -> Option<Builtin> {
    Some(Builtin::Primitive(match name {
        b"choose_expr" => return Some(Builtin::Form(Form::ChooseExpression)),
        b"convertvector" => return Some(Builtin::Form(Form::ConvertVector)),
        b"offsetof" => return Some(Builtin::Form(Form::Offset)),
        b"types_compatible_p" => return Some(Builtin::Form(Form::TypesCompatible)),
        b"va_arg" => return Some(Builtin::Form(Form::VaArg)),
        b"bswap32" => return Some(Builtin::Unary(UnaryOp::SwapBytes, Class::UnsignedInt)),
        b"bswap64" => return Some(Builtin::Unary(UnaryOp::SwapBytes, Class::UnsignedLongLong)),
        b"alloca" => Primitive::Alloca,
        b"assume_aligned" | b"extract_return_addr" | b"frob_return_addr" => Primitive::FirstPointer,
        b"classify_type" => Primitive::ClassifyType,
        b"complex" => Primitive::Complex,
        b"constant_p" => Primitive::ConstantP,
        b"expect" | b"expect_with_probability" => Primitive::Expect,
        b"frame_address" => Primitive::FrameAddress,
        b"memcpy" => Primitive::Memcpy,
        b"memset" => Primitive::Memset,
        b"object_size" | b"dynamic_object_size" => Primitive::ObjectSize,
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
        b"strlen" => Primitive::Strlen,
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
            b"llabs" if class == Class::Int => Builtin::Template(ABS, Class::LongLong),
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
            b"copysign" => "(T x, T y) !__builtin_signbit(x) == !__builtin_signbit(y) ? x : -x",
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

/// The comparisons test for a NaN first, since `<` would raise an exception.
fn type_generic(name: &[u8]) -> Option<&'static str> {
    Some(match name {
        b"bswap16" => "(unsigned short x) (unsigned short) (x << 8 | x >> 8)",
        b"isunordered" => "(x, y) x != x || y != y",
        b"isgreater" => "(x, y) x == x && y == y && x > y",
        b"isgreaterequal" => "(x, y) x == x && y == y && x >= y",
        b"isless" => "(x, y) x == x && y == y && x < y",
        b"islessequal" => "(x, y) x == x && y == y && x <= y",
        b"islessgreater" => "(x, y) x == x && y == y && x != y",
        b"isnormal" => {
            "(x) __builtin_isfinite(x)
                && (x < 0 ? -x : x) >= __builtin_choose_expr(sizeof x == 4, 0x1p-126f,
                                    __builtin_choose_expr(sizeof x == 8, 0x1p-1022, 0x1p-16382L))"
        }
        b"fpclassify" => {
            "(int nan, int infinite, int normal, int subnormal, int zero, x)
                x != x ? nan : __builtin_isinf(x) ? infinite : __builtin_isnormal(x) ? normal : x != 0 ? subnormal : zero"
        }
        _ => return None,
    })
}

/// They treat each element by itself, so SSE2's form serves vectors of 8 bytes too.
const LANEWISE: &str = "\
    paddb paddw paddd paddsb paddsw paddusb paddusw psubb psubw psubd psubsb psubsw psubusb psubusw pmullw pmulhw \
    pmulhuw pand pandn por pxor pcmpeqb pcmpeqw pcmpeqd pcmpgtb pcmpgtw pcmpgtd pavgb pavgw pminub pmaxub pminsw pmaxsw";

pub fn lanewise_template(instruction: &str) -> String {
    format!(
        r#"(a, b) ({{ __typeof__((void) 0, a) r; __asm__("{instruction} %2, %0" : "=x"(r) : "0"(a), "x"(b)); r; }})"#
    )
}

fn x86(name: &[u8]) -> Option<&'static str> {
    Some(match name {
        b"inb" => r#"(unsigned short p) ({ unsigned char v; __asm__ volatile("inb %1, %0" : "=a"(v) : "Nd"(p)); v; })"#,
        b"inw" => {
            r#"(unsigned short p) ({ unsigned short v; __asm__ volatile("inw %1, %0" : "=a"(v) : "Nd"(p)); v; })"#
        }
        b"inl" => r#"(unsigned short p) ({ unsigned v; __asm__ volatile("inl %1, %0" : "=a"(v) : "Nd"(p)); v; })"#,
        b"outb" => {
            r#"(unsigned short p, unsigned char v) ({ __asm__("outb %0, %1" : : "a"(v), "Nd"(p) : "memory"); })"#
        }
        b"outw" => {
            r#"(unsigned short p, unsigned short v) ({ __asm__("outw %0, %1" : : "a"(v), "Nd"(p) : "memory"); })"#
        }
        b"outl" => r#"(unsigned short p, unsigned v) ({ __asm__("outl %0, %1" : : "a"(v), "Nd"(p) : "memory"); })"#,
        b"hlt" => r#"() ({ __asm__("hlt" : : : "memory"); })"#,
        b"lidt" => r#"(const volatile void *p) ({ __asm__("lidt (%0)" : : "r"(p) : "memory"); })"#,
        b"gdt_flush" => {
            r#"(const volatile void *p) ({
                __asm__("lgdt (%0); mov %k1, %%ds; mov %k1, %%es; mov %k1, %%fs; mov %k1, %%gs; mov %k1, %%ss"
                    : : "r"(p), "r"(0x10) : "memory");
                if (sizeof p == 4) __asm__("ljmp $8, $1f; 1:");
                else __asm__("sub $128, %%rsp; push $8; lea 1f(%%rip), %%rax; push %%rax; lretq; 1: add $128, %%rsp" : : : "rax");
            })"#
        }
        b"cpu_init" => "() ({ int __cpu_indicator_init(void); (void) __cpu_indicator_init(); })",
        b"ia32_crc32qi" => {
            r#"(unsigned s, unsigned char v) ({ unsigned r; __asm__("crc32b %2, %0" : "=r"(r) : "0"(s), "q"(v)); r; })"#
        }
        b"ia32_crc32hi" => {
            r#"(unsigned s, unsigned short v) ({ unsigned r; __asm__("crc32w %2, %0" : "=r"(r) : "0"(s), "r"(v)); r; })"#
        }
        b"ia32_crc32si" => {
            r#"(unsigned s, unsigned v) ({ unsigned r; __asm__("crc32l %2, %0" : "=r"(r) : "0"(s), "r"(v)); r; })"#
        }
        b"ia32_crc32di" => {
            r#"(unsigned long long s, unsigned long long v)
                ({ unsigned long long r; __asm__("crc32q %2, %0" : "=r"(r) : "0"(s), "r"(v)); r; })"#
        }
        b"ia32_emms" => r#"() ({ __asm__("emms"); })"#,
        b"ia32_lfence" => r#"() ({ __asm__("lfence" : : : "memory"); })"#,
        b"ia32_mfence" => r#"() ({ __asm__("mfence" : : : "memory"); })"#,
        b"ia32_sfence" => r#"() ({ __asm__("sfence" : : : "memory"); })"#,
        b"ia32_pmovmskb" | b"ia32_pmovmskb128" => {
            r#"(a) ({ int r; __asm__("pmovmskb %1, %0" : "=r"(r) : "x"(a)); sizeof a == 8 ? r & 255 : r; })"#
        }
        b"ia32_pause" => r#"() ({ __asm__("pause" : : : "memory"); })"#,
        b"ia32_rdtsc" => {
            r#"() ({ unsigned a, d; __asm__ volatile("rdtsc" : "=a"(a), "=d"(d)); (unsigned long long) d << 32 | a; })"#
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

/// Name, number on x86-64, number on i386, and template. Each gives the kernel's result: an error is its negative number.
const SYSTEM_CALLS: [(&[u8], u32, u32, &str); 8] = [
    (b"read", 0, 3, "(int file, void *to, size_t size) (int) CALL(file, to, size)"),
    (b"write", 1, 4, "(int file, const void *from, size_t size) (int) CALL(file, from, size)"),
    (b"open", 2, 5, "(const char *path, int flags) (int) CALL(path, flags, 0644)"),
    (b"close", 3, 6, "(int file) (int) CALL(file, 0, 0)"),
    (b"lseek", 8, 19, "(int file, long offset, int whence) CALL(file, offset, whence)"),
    (b"brk", 12, 45, "(void *end) (void *) CALL(end, 0, 0)"),
    (b"exit", 231, 252, "(int status) (CALL(status, 0, 0), __builtin_unreachable())"),
    (b"chmod", 90, 15, "(const char *path, int mode) (int) CALL(path, mode, 0)"),
];

fn system_call(name: &[u8], target: Target) -> Option<Builtin> {
    let &(_, on_x86_64, on_i386, text) =
        SYSTEM_CALLS.iter().find(|row| row.0 == name && target.is_linux() && target.arch.is_x86())?;
    Some(Builtin::SystemCall(text, if target.arch == Arch::I386 { on_i386 } else { on_x86_64 }))
}

/// A system call's template, with the instruction in place of `CALL(a, b, c)`.
pub fn system_call_template(text: &str, number: u32, arch: Arch) -> String {
    let (before, rest) = text.split_once("CALL(").expect("each has a call");
    let (arguments, after) = rest.split_once(')').expect("the call is closed");
    let (instruction, registers, clobbers) = match arch {
        Arch::I386 => ("int $0x80", ["b", "c", "d"], r#""memory""#),
        _ => ("syscall", ["D", "S", "d"], r#""rcx", "r11", "memory""#),
    };
    let inputs = registers
        .into_iter()
        .zip(arguments.split(','))
        .map(|(register, value)| format!(r#""{register}"((long) {value})"#));
    let inputs = inputs.collect::<Vec<_>>().join(", ");
    format!(
        r#"{before}({{ long r = {number}; __asm__ volatile("{instruction}" : "+a"(r) : {inputs} : {clobbers}); r; }}){after}"#
    )
}
