//! The macros that are defined before the first line, as text for the preprocessor to read.
//!
//! They claim only what works. `__GNUC__` says 12.2, whose features glibc's headers then use.

use std::fmt::Write;

use crate::front::types::{Class, Model};
use crate::front::{MacroChange, Options, Standard, Syntax};
use crate::ir::{Sign, Type};
use crate::target::{Restrictions, System, x86};

const EVERYWHERE: &str = concat!(
    "#define __tc__ 1\n#define __VERSION__ \"tc ",
    env!("CARGO_PKG_VERSION"),
    "\"\n",
    "\
#define __STDC__ 1
#define __STDC_UTF_16__ 1
#define __STDC_UTF_32__ 1
#define __STDC_EMBED_NOT_FOUND__ 0
#define __STDC_EMBED_FOUND__ 1
#define __STDC_EMBED_EMPTY__ 2
#define __GNUC__ 12
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 0
#define __ELF__ 1
#define __USER_LABEL_PREFIX__
#define __REGISTER_PREFIX__
#define __CHAR_BIT__ 8
#define __BITINT_MAXWIDTH__ 64
#define __BIGGEST_ALIGNMENT__ 16
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __FLOAT_WORD_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __FINITE_MATH_ONLY__ 0
#define __FLT_RADIX__ 2
#define __DECIMAL_DIG__ __LDBL_DECIMAL_DIG__
#define __ATOMIC_RELAXED 0
#define __ATOMIC_CONSUME 1
#define __ATOMIC_ACQUIRE 2
#define __ATOMIC_RELEASE 3
#define __ATOMIC_ACQ_REL 4
#define __ATOMIC_SEQ_CST 5
#define __GCC_ATOMIC_TEST_AND_SET_TRUEVAL 1
#define __WINT_MIN__ 0U
#define __SIG_ATOMIC_MIN__ (-__SIG_ATOMIC_MAX__ - 1)
"
);

/// The characteristics of C17 5.2.4.2.2, in the order of [`FloatFormat::values`].
const FLOAT_COUNTS: [&str; 7] = ["MANT_DIG", "DIG", "DECIMAL_DIG", "MIN_EXP", "MIN_10_EXP", "MAX_EXP", "MAX_10_EXP"];
const FLOAT_LIMITS: [&str; 4] = ["MAX", "MIN", "EPSILON", "DENORM_MIN"];

struct FloatFormat {
    values: [&'static str; 7],
    limits: [&'static str; 4],
}

fn float_format(ty: Type) -> FloatFormat {
    match ty {
        Type::F32 => FloatFormat {
            values: ["24", "6", "9", "(-125)", "(-37)", "128", "38"],
            limits: ["0x1.fffffep+127", "0x1p-126", "0x1p-23", "0x1p-149"],
        },
        Type::F64 => FloatFormat {
            values: ["53", "15", "17", "(-1021)", "(-307)", "1024", "308"],
            limits: ["0x1.fffffffffffffp+1023", "0x1p-1022", "0x1p-52", "0x1p-1074"],
        },
        Type::F128 => FloatFormat {
            values: ["113", "33", "36", "(-16381)", "(-4931)", "16384", "4932"],
            limits: ["0x1.ffffffffffffffffffffffffffffp+16383", "0x1p-16382", "0x1p-112", "0x1p-16494"],
        },
        _ => FloatFormat {
            values: ["64", "18", "21", "(-16381)", "(-4931)", "16384", "4932"],
            limits: ["0xf.fffffffffffffffp+16380", "0x1p-16382", "0x1p-63", "0x1p-16445"],
        },
    }
}

struct Definitions {
    text: String,
    model: Model,
}

/// The predefined macros, followed by `-D` and `-U` in order.
pub fn definitions(options: &Options, model: Model, syntax: Syntax) -> Vec<u8> {
    let mut out = Definitions { text: String::with_capacity(16 << 10), model };
    out.text += EVERYWHERE;
    out.language(options, syntax);
    out.target(options);
    out.atomics(options.target.largest_lock_free());
    out.integer_types();
    out.floating_types();

    if options.has_only_standard_macros {
        let is_standard = |line: &&str| line.starts_with("#define __STDC") || line.starts_with("#define __ASSEMBLER__");
        out.text = out.text.split_inclusive('\n').filter(is_standard).collect();
    }
    let mut text = out.text.into_bytes();
    for change in &options.macros {
        let (MacroChange::Define(spelled) | MacroChange::Undefine(spelled)) = change;
        let line = spelled.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let mut sides = line.splitn(2, |&byte| byte == b'=');
        let name = sides.next().unwrap_or_default();
        let value = sides.next().unwrap_or(b"1");
        // The empty comment keeps a final backslash from joining the next line.
        text.extend(match change {
            MacroChange::Define(_) => [b"#define ", name, b" ", value, b" /**/\n"].concat(),
            MacroChange::Undefine(_) => [b"#undef ", name, b" /**/\n"].concat(),
        });
    }
    text
}

impl Definitions {
    /// Defines the concatenation of `name` as the concatenation of `value`.
    fn define(&mut self, name: &[&str], value: &[&str]) {
        self.text.extend([&["#define "], name, &[" "], value, &["\n"]].into_iter().flatten().copied());
    }

    fn flags(&mut self, names: &[&str]) {
        for name in names {
            self.define(&[name], &["1"]);
        }
    }

    fn language(&mut self, options: &Options, syntax: Syntax) {
        let language = options.language;
        match language.standard {
            _ if syntax == Syntax::Assembly => self.flags(&["__ASSEMBLER__"]),
            Standard::C89 => {}
            Standard::C99 => self.define(&["__STDC_VERSION__"], &["199901L"]),
            Standard::C11 => self.define(&["__STDC_VERSION__"], &["201112L"]),
            Standard::C17 => self.define(&["__STDC_VERSION__"], &["201710L"]),
            Standard::C23 => self.define(&["__STDC_VERSION__"], &["202311L"]),
        }
        self.flags(&[if options.is_optimizing { "__OPTIMIZE__" } else { "__NO_INLINE__" }]);
        self.flags(if options.favors_size { &["__OPTIMIZE_SIZE__"] } else { &[] });
        self.define(&["__STDC_HOSTED__"], &[if options.is_freestanding { "0" } else { "1" }]);
        self.flags(&[if options.has_gnu89_inline() { "__GNUC_GNU_INLINE__" } else { "__GNUC_STDC_INLINE__" }]);
        if !language.is_gnu {
            self.flags(&["__STRICT_ANSI__"]);
        }
    }

    fn target(&mut self, options: &Options) {
        let is_gnu = options.language.is_gnu;
        let gnu_macros = if is_gnu { options.target.dialect().gnu_macros } else { &[] };
        for (name, value) in options.target.macros().iter().chain(gnu_macros) {
            self.define(&[name], &[value]);
        }
        for (name, _) in options.features.extensions.iter_names() {
            self.define(&["__", name, "__"], &["1"]);
        }
        if options.features.extensions.contains(x86::Extensions::SSE2) {
            self.flags(&["__SSE_MATH__", "__SSE2_MATH__"]);
        }
        // The x87 rounds to 64 bits before a result is rounded to its type, which is none of the standard's methods.
        let lacks_sse = options.features.restrictions.contains(Restrictions::NO_VECTORS);
        let has_x87 = self.model.machine_type(Class::LongDouble) == Type::F80;
        let uses_x87 = self.model.layout.always_uses_x87 || has_x87 && lacks_sse;
        self.define(&["__FLT_EVAL_METHOD__"], &[if uses_x87 { "-1" } else { "0" }]);
        self.flags(if options.target.system == System::Ape { &["__TC_APE__"] } else { &[] });
        if options.target.system == System::Cosmo {
            self.flags(&["__COSMOPOLITAN__", "__COSMOCC__", "__unix__", "__unix"]);
        } else if options.target.is_linux() {
            self.flags(&["__linux__", "__linux", "__gnu_linux__", "__unix__", "__unix"]);
            self.flags(if is_gnu { &["linux", "unix"] } else { &[] });
        }
        if self.model.sign(Class::Char) == Sign::Unsigned {
            self.flags(&["__CHAR_UNSIGNED__"]);
        }
    }

    fn atomics(&mut self, largest_lock_free: u32) {
        for (size, name) in [(1, "1"), (2, "2"), (4, "4"), (8, "8")] {
            if size <= largest_lock_free {
                self.define(&["__GCC_HAVE_SYNC_COMPARE_AND_SWAP_", name], &["1"]);
            }
        }
        let word = self.model.word.size();
        let types = [
            ("BOOL", 1),
            ("CHAR", 1),
            ("CHAR16_T", 2),
            ("CHAR32_T", 4),
            ("WCHAR_T", 4),
            ("SHORT", 2),
            ("INT", 4),
            ("LONG", word),
            ("LLONG", 8),
            ("POINTER", word),
        ];
        for (name, size) in types {
            let always_or_sometimes = if size <= largest_lock_free { "2" } else { "1" };
            self.define(&["__GCC_ATOMIC_", name, "_LOCK_FREE"], &[always_or_sometimes]);
        }
    }

    fn integer_types(&mut self) {
        let model = self.model;
        let word = model.ptrdiff();
        let int64 = model.integer_class(8, Sign::Signed).expect("every target has one");
        for (name, class) in [("SHORT", Class::Short), ("INT", Class::Int), ("LONG", Class::Long)] {
            self.size(name, class);
        }
        for (name, class) in [("LONG_LONG", Class::LongLong), ("POINTER", Class::Pointer), ("SIZE_T", word)] {
            self.size(name, class);
        }
        for (name, class) in [("PTRDIFF_T", word), ("WCHAR_T", model.wchar()), ("WINT_T", Class::Int)] {
            self.size(name, class);
        }
        if model.has_int128() {
            self.size("INT128", Class::Int128);
        }
        for (name, class) in [("SCHAR", Class::SignedChar), ("SHRT", Class::Short), ("INT", Class::Int)] {
            self.maximum(&[name], class);
        }
        self.maximum(&["LONG"], Class::Long);
        self.maximum(&["LONG_LONG"], Class::LongLong);
        for (name, class) in [("SIZE", model.size_t()), ("PTRDIFF", word), ("WCHAR", model.wchar())] {
            self.typedef(&[name], class);
        }
        let is_signed = model.sign(model.wchar()) == Sign::Signed;
        self.define(&["__WCHAR_MIN__"], &[if is_signed { "(-__WCHAR_MAX__ - 1)" } else { "0U" }]);
        self.typedef(&["WINT"], Class::UnsignedInt);
        self.typedef(&["SIG_ATOMIC"], Class::Int);
        self.define(&["__CHAR16_TYPE__"], &[Class::UnsignedShort.spelling()]);
        self.define(&["__CHAR32_TYPE__"], &[Class::UnsignedInt.spelling()]);

        let exact = [("8", Class::SignedChar), ("16", Class::Short), ("32", Class::Int), ("64", int64), ("MAX", int64)];
        for (prefix, sign) in [("INT", Sign::Signed), ("UINT", Sign::Unsigned)] {
            self.typedef(&[prefix, "PTR"], word.with_sign(sign));
            for (width, class) in exact {
                let fast = if matches!(width, "16" | "32") { word } else { class }.with_sign(sign);
                let class = class.with_sign(sign);
                self.typedef(&[prefix, width], class);
                let paste = if suffix(class).is_empty() { "c" } else { "c ## " };
                self.define(&["__", prefix, width, "_C(c)"], &[paste, suffix(class)]);
                if width != "MAX" {
                    self.typedef(&[prefix, "_LEAST", width], class);
                    self.typedef(&[prefix, "_FAST", width], fast);
                }
            }
        }
    }

    fn size(&mut self, name: &str, class: Class) {
        let _ = writeln!(self.text, "#define __SIZEOF_{name}__ {}", self.model.size(class));
    }

    fn typedef(&mut self, name: &[&str], class: Class) {
        self.define(&[&["__"], name, &["_TYPE__"]].concat(), &[class.spelling()]);
        self.maximum(name, class);
    }

    fn maximum(&mut self, name: &[&str], class: Class) {
        let first_digit = if self.model.sign(class) == Sign::Signed { "0x7" } else { "0xf" };
        let other_digits = &"fffffffffffffff"[..self.model.size(class) as usize * 2 - 1];
        self.define(&[&["__"], name, &["_MAX__"]].concat(), &[first_digit, other_digits, suffix(class)]);
        if !name[0].starts_with("UINT") {
            let width = ["8", "16", "32", "64"][self.model.size(class).ilog2() as usize];
            self.define(&[&["__"], name, &["_WIDTH__"]].concat(), &[width]);
        }
    }

    fn floating_types(&mut self) {
        let types = [
            ("FLT", "FLOAT", Class::Float, "F"),
            ("DBL", "DOUBLE", Class::Double, ""),
            ("LDBL", "LONG_DOUBLE", Class::LongDouble, "L"),
        ];
        for (prefix, long_name, class, suffix) in types {
            self.size(long_name, class);
            let format = float_format(self.model.machine_type(class));
            for (name, value) in FLOAT_COUNTS.into_iter().zip(format.values) {
                self.define(&["__", prefix, "_", name, "__"], &[value]);
            }
            for (name, value) in FLOAT_LIMITS.into_iter().zip(format.limits) {
                self.define(&["__", prefix, "_", name, "__"], &[value, suffix]);
            }
            for name in ["DENORM", "INFINITY", "QUIET_NAN"] {
                self.define(&["__", prefix, "_HAS_", name, "__"], &["1"]);
            }
        }
    }
}

/// What gives a constant the type that `class` has after promotion.
fn suffix(class: Class) -> &'static str {
    match class {
        Class::UnsignedInt => "U",
        Class::Long => "L",
        Class::UnsignedLong => "UL",
        Class::LongLong => "LL",
        Class::UnsignedLongLong => "ULL",
        _ => "",
    }
}
