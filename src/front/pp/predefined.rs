//! The macros that are defined before the first line. They go from tables straight into the table of macros.
//!
//! They claim only what works. `__GNUC__` says 12.2, whose features glibc's headers then use.

use std::ops::Range;

use smallvec::SmallVec;

use super::Preprocessor;
use super::define::{Body, Form, Macro, MacroId, Tokens};
use crate::diag::Loc;
use crate::front::lex::{self, Alphabet};
use crate::front::names::Name;
use crate::front::settings::ComplexRules;
use crate::front::token::{Flags, Kind, Token};
use crate::front::types::{Class, Model};
use crate::front::{Options, Standard, Syntax};
use crate::id::Id;
use crate::ir::Requests;
use crate::ir::{Sign, Type};
use crate::target::{Features, Restrictions, System, x86};

/// Names and their replacements.
const EVERYWHERE: &[(&str, &str)] = &[
    ("__tc__", "1"),
    ("__VERSION__", concat!("\"tc ", env!("CARGO_PKG_VERSION"), "\"")),
    ("__STDC__", "1"),
    ("__STDC_UTF_16__", "1"),
    ("__STDC_UTF_32__", "1"),
    ("__STDC_EMBED_NOT_FOUND__", "0"),
    ("__STDC_EMBED_FOUND__", "1"),
    ("__STDC_EMBED_EMPTY__", "2"),
    ("__GNUC__", "12"),
    ("__GNUC_MINOR__", "2"),
    ("__GNUC_PATCHLEVEL__", "0"),
    ("__ELF__", "1"),
    ("__USER_LABEL_PREFIX__", ""),
    ("__REGISTER_PREFIX__", ""),
    ("__CHAR_BIT__", "8"),
    ("__BITINT_MAXWIDTH__", "65535"),
    ("__PRAGMA_REDEFINE_EXTNAME", "1"),
    ("__GNUC_EXECUTION_CHARSET_NAME", "\"UTF-8\""),
    ("__BIGGEST_ALIGNMENT__", "16"),
    ("__ORDER_LITTLE_ENDIAN__", "1234"),
    ("__ORDER_BIG_ENDIAN__", "4321"),
    ("__ORDER_PDP_ENDIAN__", "3412"),
    ("__BYTE_ORDER__", "__ORDER_LITTLE_ENDIAN__"),
    ("__FLOAT_WORD_ORDER__", "__ORDER_LITTLE_ENDIAN__"),
    ("__FLT_RADIX__", "2"),
    ("__DECIMAL_DIG__", "__LDBL_DECIMAL_DIG__"),
    ("__ATOMIC_RELAXED", "0"),
    ("__ATOMIC_CONSUME", "1"),
    ("__ATOMIC_ACQUIRE", "2"),
    ("__ATOMIC_RELEASE", "3"),
    ("__ATOMIC_ACQ_REL", "4"),
    ("__ATOMIC_SEQ_CST", "5"),
    ("__GCC_ATOMIC_TEST_AND_SET_TRUEVAL", "1"),
    ("__WINT_MIN__", "0U"),
    ("__SIG_ATOMIC_MIN__", "(-__SIG_ATOMIC_MAX__ - 1)"),
];

/// The characteristics of a floating type (C17 5.2.4.2.2), by the names that follow `FLT_`.
struct FloatFormat {
    counts: [(&'static str, &'static str); 7],
    /// Constants that still lack their type's suffix.
    limits: [(&'static str, &'static str); 4],
}

#[rustfmt::skip]
fn float_format(ty: Type) -> &'static FloatFormat {
    match ty {
        Type::F16 => &FloatFormat {
            counts: [
                ("MANT_DIG", "11"), ("DIG", "3"), ("DECIMAL_DIG", "5"),
                ("MIN_EXP", "(-13)"), ("MIN_10_EXP", "(-4)"), ("MAX_EXP", "16"), ("MAX_10_EXP", "4"),
            ],
            limits: [
                ("MAX", "0x1.ffcp+15"),
                ("MIN", "0x1p-14"), ("EPSILON", "0x1p-10"), ("DENORM_MIN", "0x1p-24"),
            ],
        },
        Type::F32 => &FloatFormat {
            counts: [
                ("MANT_DIG", "24"), ("DIG", "6"), ("DECIMAL_DIG", "9"),
                ("MIN_EXP", "(-125)"), ("MIN_10_EXP", "(-37)"), ("MAX_EXP", "128"), ("MAX_10_EXP", "38"),
            ],
            limits: [
                ("MAX", "0x1.fffffep+127"),
                ("MIN", "0x1p-126"), ("EPSILON", "0x1p-23"), ("DENORM_MIN", "0x1p-149"),
            ],
        },
        Type::F64 => &FloatFormat {
            counts: [
                ("MANT_DIG", "53"), ("DIG", "15"), ("DECIMAL_DIG", "17"),
                ("MIN_EXP", "(-1021)"), ("MIN_10_EXP", "(-307)"), ("MAX_EXP", "1024"), ("MAX_10_EXP", "308"),
            ],
            limits: [
                ("MAX", "0x1.fffffffffffffp+1023"),
                ("MIN", "0x1p-1022"), ("EPSILON", "0x1p-52"), ("DENORM_MIN", "0x1p-1074"),
            ],
        },
        Type::F128 => &FloatFormat {
            counts: [
                ("MANT_DIG", "113"), ("DIG", "33"), ("DECIMAL_DIG", "36"),
                ("MIN_EXP", "(-16381)"), ("MIN_10_EXP", "(-4931)"), ("MAX_EXP", "16384"), ("MAX_10_EXP", "4932"),
            ],
            limits: [
                ("MAX", "0x1.ffffffffffffffffffffffffffffp+16383"),
                ("MIN", "0x1p-16382"), ("EPSILON", "0x1p-112"), ("DENORM_MIN", "0x1p-16494"),
            ],
        },
        _ => &FloatFormat {
            counts: [
                ("MANT_DIG", "64"), ("DIG", "18"), ("DECIMAL_DIG", "21"),
                ("MIN_EXP", "(-16381)"), ("MIN_10_EXP", "(-4931)"), ("MAX_EXP", "16384"), ("MAX_10_EXP", "4932"),
            ],
            limits: [
                ("MAX", "0xf.fffffffffffffffp+16380"),
                ("MIN", "0x1p-16382"), ("EPSILON", "0x1p-63"), ("DENORM_MIN", "0x1p-16445"),
            ],
        },
    }
}

/// Enters macros in the preprocessor's table. Their tokens stand in no source, and so have no location.
struct Definer<'a, 'b> {
    pp: &'a mut Preprocessor<'b>,
    options: &'b Options,
    model: Model,
}

/// The macros that are defined under flags such as `-ffast-math`.
const MATH_MACROS: [(&str, Requests); 6] = [
    ("__FAST_MATH__", Requests::PERMISSIONS),
    ("__ASSOCIATIVE_MATH__", Requests::REASSOCIATION),
    ("__RECIPROCAL_MATH__", Requests::RECIPROCALS),
    ("__NO_SIGNED_ZEROS__", Requests::NO_SIGNED_ZEROS),
    ("__NO_MATH_ERRNO__", Requests::NO_MATH_ERRNO),
    ("__ROUNDING_MATH__", Requests::FLOAT_ENVIRONMENT),
];

impl Preprocessor<'_> {
    pub(super) fn predefine(&mut self) {
        let mut definer = Definer { options: self.options, model: self.model, pp: self };
        for (name, replacement) in EVERYWHERE {
            definer.define(&[name], replacement);
        }
        definer.language();
        definer.target();
        definer.atomics();
        definer.basic_integers();
        definer.sized_integers();
        definer.floating_types();
        definer.floating_conformance();
    }

    pub(super) fn redefine_features(&mut self, features: Features) {
        let old = std::mem::replace(&mut self.features, features);
        let mut definer = Definer { options: self.options, model: self.model, pp: self };
        definer.features(old, |definer, name, _| {
            let name = definer.intern(name);
            definer.pp.names[name].macro_definition = None;
        });
        definer.features(features, Definer::define);
    }
}

/// A name or number is given in pieces, such as `["__", "INT", "_MAX__"]`.
impl Definer<'_, '_> {
    fn intern(&mut self, pieces: &[&str]) -> Name {
        let mut spelling = SmallVec::<[u8; 64]>::new();
        for piece in pieces {
            spelling.extend_from_slice(piece.as_bytes());
        }
        self.pp.names.intern(&spelling)
    }

    fn add(&mut self, name: &[&str], parameters: Range<u32>, tokens: &[Token]) {
        let name = self.intern(name);
        let pp = &mut *self.pp;
        let spelling = pp.names.bytes(name);
        if self.options.has_only_standard_macros && !spelling.starts_with(b"__STDC") && spelling != b"__ASSEMBLER__" {
            return;
        }
        let start = pp.macro_bodies.len() as u32;
        pp.macro_bodies.extend_from_slice(tokens);
        let range = start..pp.macro_bodies.len() as u32;
        let form = if parameters.is_empty() { Form::Object } else { Form::Function };
        let expanded = pp.list_expanded_parameters(start as usize, parameters.len());
        let body = Body::Read(Tokens { range, expanded, needs_substitution: form == Form::Function });
        let id = MacroId::push(&mut pp.macros, Macro { name, loc: Loc::NONE, form, parameters, body });
        pp.names[name].macro_definition = Some(id);
    }

    /// The replacement is fixed, with one space between any tokens that need one.
    fn define(&mut self, name: &[&str], replacement: &'static str) {
        let mut tokens = SmallVec::<[Token; 8]>::new();
        let mut rest = replacement.as_bytes();
        while !rest.is_empty() {
            let flags = if rest[0] == b' ' { Flags::SPACE } else { Flags::empty() };
            rest = rest.trim_ascii_start();
            let (kind, length) = lex::scan(rest, Alphabet::C);
            let name = if kind.is_punctuator() { Name::NONE } else { self.pp.names.intern(&rest[..length]) };
            tokens.push(Token { kind, flags, name, loc: Loc::NONE });
            rest = &rest[length..];
        }
        self.add(name, 0..0, &tokens);
    }

    fn define_number(&mut self, name: &[&str], number: &[&str]) {
        let number = Token::new(Kind::Number, self.intern(number), Loc::NONE);
        self.add(name, 0..0, &[number]);
    }

    /// `#define name(c) c ## suffix`
    fn define_constant_macro(&mut self, name: &[&str], suffix: &str) {
        let first = self.pp.macro_parameters.len() as u32;
        let parameter = self.intern(&["c"]);
        self.pp.macro_parameters.push(parameter);
        let constant = Token::new(Kind::Parameter, Name::new(0), Loc::NONE);
        if suffix.is_empty() {
            return self.add(name, first..first + 1, &[constant]);
        }
        let constant = Token { flags: Flags::PASTE, ..constant };
        let suffix =
            Token { kind: Kind::Identifier, flags: Flags::SPACE, name: self.intern(&[suffix]), loc: Loc::NONE };
        self.add(name, first..first + 1, &[constant, suffix]);
    }

    /// Defines each as 1.
    fn flags(&mut self, names: &[&str]) {
        for name in names {
            self.define(&[name], "1");
        }
    }

    fn language(&mut self) {
        let options = self.options;
        match options.language.standard {
            _ if self.pp.syntax == Syntax::Assembly => self.flags(&["__ASSEMBLER__"]),
            Standard::C89 => {}
            Standard::C99 => self.define(&["__STDC_VERSION__"], "199901L"),
            Standard::C11 => self.define(&["__STDC_VERSION__"], "201112L"),
            Standard::C17 => self.define(&["__STDC_VERSION__"], "201710L"),
            Standard::C23 => self.define(&["__STDC_VERSION__"], "202311L"),
        }
        if options.has_exceptions && options.target.can_unwind() {
            self.flags(&["__EXCEPTIONS"]);
        }
        self.flags(&[if options.is_optimizing { "__OPTIMIZE__" } else { "__NO_INLINE__" }]);
        if options.favors_size {
            self.flags(&["__OPTIMIZE_SIZE__"]);
        }
        let requests = options.settings.requests;
        self.define(&["__FINITE_MATH_ONLY__"], if requests.contains(Requests::FINITE_MATH) { "1" } else { "0" });
        for &(name, _) in MATH_MACROS.iter().filter(|&&(_, needed)| requests.contains(needed)) {
            self.flags(&[name]);
        }
        self.define(&["__STDC_HOSTED__"], if options.is_freestanding { "0" } else { "1" });
        self.flags(&[if options.has_gnu89_inline() { "__GNUC_GNU_INLINE__" } else { "__GNUC_STDC_INLINE__" }]);
        if !options.language.is_gnu {
            self.flags(&["__STRICT_ANSI__"]);
        }
    }

    fn target(&mut self) {
        let options = self.options;
        let is_gnu = options.language.is_gnu;
        let gnu_macros = if is_gnu { options.target.dialect().gnu_macros } else { &[] };
        for (name, value) in options.target.macros().iter().chain(gnu_macros) {
            self.define(&[name], value);
        }
        self.features(options.features, Self::define);
        // The x87 rounds to 64 bits before a result is rounded to its type, which is none of the standard's methods.
        let lacks_sse = options.features.restrictions.contains(Restrictions::NO_VECTORS);
        let has_x87 = self.model.machine_type(Class::LongDouble) == Type::F80;
        let uses_x87 = self.prefers_x87(options.features) || has_x87 && lacks_sse;
        self.define(&["__FLT_EVAL_METHOD__"], if uses_x87 { "-1" } else { "0" });
        // Even `_Float16` is rounded to its own type.
        self.define(&["__FLT_EVAL_METHOD_TS_18661_3__"], if uses_x87 { "-1" } else { "16" });
        if options.target.system == System::Ape {
            self.flags(&["__TC_APE__"]);
        }
        if options.target.system == System::Uefi {
            self.flags(&["__UEFI__"]);
        }
        if options.target.system == System::Cosmo {
            self.flags(&["__COSMOPOLITAN__", "__COSMOCC__", "__unix__", "__unix"]);
        } else if options.target.is_linux() {
            self.flags(&["__linux__", "__linux", "__gnu_linux__", "__unix__", "__unix"]);
            if is_gnu {
                self.flags(&["linux", "unix"]);
            }
        }
        if self.model.sign(Class::Char) == Sign::Unsigned {
            self.flags(&["__CHAR_UNSIGNED__"]);
        }
    }

    fn prefers_x87(&self, features: Features) -> bool {
        self.model.layout.always_uses_x87 && !features.restrictions.contains(Restrictions::NO_X87_MATH)
    }

    /// Visits the name and value of each macro that tells of the processor's features.
    fn features(&mut self, features: Features, mut visit: impl FnMut(&mut Self, &[&str], &'static str)) {
        for (name, _) in features.extensions.iter_names() {
            visit(self, &["__", name, "__"], "1");
        }
        for (name, value) in features.aarch64().macros() {
            visit(self, &[name], value);
        }
        if !features.aarch64_promised.is_empty() {
            visit(self, &["__ARM_SIZEOF_MINIMAL_ENUM"], if self.options.settings.has_short_enums { "1" } else { "4" });
        }
        if !features.aarch64_promised.is_empty() && self.model.allows_unaligned_access(features) {
            visit(self, &["__ARM_FEATURE_UNALIGNED"], "1");
        }
        if features.extensions.contains(x86::Extensions::SSE2) {
            visit(self, &["__FXSR__"], "1");
            // The intrinsics of MMX are computed with SSE2.
            if features.vector_registers.contains(x86::VectorRegisters::MMX) {
                visit(self, &["__MMX__"], "1");
            }
        }
        if features.extensions.contains(x86::Extensions::SSE2) && !self.prefers_x87(features) {
            visit(self, &["__SSE_MATH__"], "1");
            visit(self, &["__SSE2_MATH__"], "1");
        }
        if self.options.target.float_instructions(features).has_mul_add {
            for suffix in ["", "F", "F32", "F64", "F32x"] {
                visit(self, &["__FP_FAST_FMA", suffix], "1");
            }
        }
    }

    fn atomics(&mut self) {
        let largest_lock_free = self.options.target.largest_lock_free();
        for size in [1, 2, 4, 8] {
            if size <= largest_lock_free {
                self.define(&["__GCC_HAVE_SYNC_COMPARE_AND_SWAP_", &size.to_string()], "1");
            }
        }
        let word = self.model.word.size();
        let types = [
            ("BOOL", 1),
            ("CHAR", 1),
            ("CHAR16_T", 2),
            ("CHAR32_T", 4),
            ("WCHAR_T", self.model.size(self.model.wchar())),
            ("SHORT", 2),
            ("INT", 4),
            ("LONG", word),
            ("LLONG", 8),
            ("POINTER", word),
        ];
        for (name, size) in types {
            let always_or_sometimes = if size <= largest_lock_free { "2" } else { "1" };
            self.define(&["__GCC_ATOMIC_", name, "_LOCK_FREE"], always_or_sometimes);
        }
    }

    /// What `<limits.h>` and `<stddef.h>` need.
    fn basic_integers(&mut self) {
        let model = self.model;
        self.size("SHORT", Class::Short);
        self.size("INT", Class::Int);
        self.size("LONG", Class::Long);
        self.size("LONG_LONG", Class::LongLong);
        self.size("POINTER", Class::Pointer);
        self.size("SIZE_T", model.size_t());
        self.size("PTRDIFF_T", model.ptrdiff());
        self.size("WCHAR_T", model.wchar());
        self.size("WINT_T", Class::UnsignedInt);
        if model.has_int128 {
            self.size("INT128", Class::Int128);
        }

        self.maximum("SCHAR", "", Class::SignedChar);
        self.maximum("SHRT", "", Class::Short);
        self.maximum("INT", "", Class::Int);
        self.maximum("LONG", "", Class::Long);
        self.maximum("LONG_LONG", "", Class::LongLong);

        self.typedef("SIZE", "", model.size_t());
        self.typedef("PTRDIFF", "", model.ptrdiff());
        self.typedef("WCHAR", "", model.wchar());
        let least_wide_char = match model.wchar() {
            Class::UnsignedShort => "0",
            Class::UnsignedInt => "0U",
            _ => "(-__WCHAR_MAX__ - 1)",
        };
        self.define(&["__WCHAR_MIN__"], least_wide_char);
        let wide_encoding = if model.size(model.wchar()) == 2 { "\"UTF-16LE\"" } else { "\"UTF-32LE\"" };
        self.define(&["__GNUC_WIDE_EXECUTION_CHARSET_NAME"], wide_encoding);
        self.typedef("WINT", "", Class::UnsignedInt);
        self.typedef("SIG_ATOMIC", "", Class::Int);
        self.define(&["__CHAR16_TYPE__"], Class::UnsignedShort.spelling());
        self.define(&["__CHAR32_TYPE__"], Class::UnsignedInt.spelling());
    }

    /// What `<stdint.h>` needs.
    fn sized_integers(&mut self) {
        let word = self.model.ptrdiff();
        let int64 = self.model.integer_class(8, Sign::Signed).expect("every target has one");
        let widths =
            [("8", Class::SignedChar), ("16", Class::Short), ("32", Class::Int), ("64", int64), ("MAX", int64)];
        let families =
            [("INT", "INT_LEAST", "INT_FAST", Sign::Signed), ("UINT", "UINT_LEAST", "UINT_FAST", Sign::Unsigned)];
        for (exact, least, fast, sign) in families {
            self.typedef(exact, "PTR", word.with_sign(sign));
            for (width, class) in widths {
                let fast_class = if matches!(width, "16" | "32") { word } else { class }.with_sign(sign);
                let class = class.with_sign(sign);
                self.typedef(exact, width, class);
                self.define_constant_macro(&["__", exact, width, "_C"], suffix(class));
                if width != "MAX" {
                    self.typedef(least, width, class);
                    self.typedef(fast, width, fast_class);
                }
            }
        }
    }

    fn size(&mut self, name: &str, class: Class) {
        self.define_number(&["__SIZEOF_", name, "__"], &[&self.model.size(class).to_string()]);
    }

    /// For the family `INT_FAST` and the member `8`: `__INT_FAST8_TYPE__`, and its maximum.
    fn typedef(&mut self, family: &str, member: &str, class: Class) {
        self.define(&["__", family, member, "_TYPE__"], class.spelling());
        self.maximum(family, member, class);
    }

    fn maximum(&mut self, family: &str, member: &str, class: Class) {
        let size = self.model.size(class) as usize;
        let first_digit = if self.model.sign(class) == Sign::Signed { "0x7" } else { "0xf" };
        let other_digits = &"fffffffffffffff"[..2 * size - 1];
        self.define_number(&["__", family, member, "_MAX__"], &[first_digit, other_digits, suffix(class)]);
        if !family.starts_with("UINT") {
            self.define_number(&["__", family, member, "_WIDTH__"], &[&(8 * size).to_string()]);
        }
    }

    fn floating_types(&mut self) {
        self.size("FLOAT", Class::Float);
        self.size("DOUBLE", Class::Double);
        self.size("LONG_DOUBLE", Class::LongDouble);
        let long_double = self.model.machine_type(Class::LongDouble);
        let types = [
            ("FLT", Type::F32, "F"),
            ("DBL", Type::F64, ""),
            ("LDBL", long_double, "L"),
            ("FLT32", Type::F32, "F32"),
            ("FLT64", Type::F64, "F64"),
            ("FLT128", Type::F128, "F128"),
            ("FLT32X", Type::F64, "F32x"),
            ("FLT64X", long_double, "F64x"),
        ];
        let half = self.model.layout.has_float16.then_some(("FLT16", Type::F16, "F16"));
        for (prefix, ty, suffix) in types.into_iter().chain(half) {
            let format = float_format(ty);
            for (name, value) in format.counts {
                self.define(&["__", prefix, "_", name, "__"], value);
            }
            for (name, value) in format.limits.into_iter().chain([("NORM_MAX", format.limits[0].1)]) {
                self.define_number(&["__", prefix, "_", name, "__"], &[value, suffix]);
            }
            for name in ["DENORM", "INFINITY", "QUIET_NAN"] {
                self.define(&["__", prefix, "_HAS_", name, "__"], "1");
            }
            self.define(&["__", prefix, "_IS_IEC_60559__"], "2");
        }
    }

    /// Whether Annexes F and G of the standard hold: 2 if so, and 0 if not. `stdc-predef.h` makes `__STDC_IEC_559__`
    /// and its kin of these.
    fn floating_conformance(&mut self) {
        let options = self.options;
        let takes_liberties = options.settings.requests.intersects(Requests::UNSAFE_MATH | Requests::FINITE_MATH);
        let real_conforms = !takes_liberties && options.target.has_float_unit(options.features);
        let complex_conforms = real_conforms && options.settings.complex_rules == ComplexRules::Standard;
        self.define(&["__GCC_IEC_559"], if real_conforms { "2" } else { "0" });
        self.define(&["__GCC_IEC_559_COMPLEX"], if complex_conforms { "2" } else { "0" });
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
