//! Tokens, shared by the preprocessor and the parser.

use super::names::Name;
use super::{Language, Standard};
use crate::diag::Loc;
use crate::ir::{BinaryOp, Condition, Sign};

/// Millions are copied for one file. That is quickest with these fields in this order, and with no padding.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Token {
    /// The spelling, unless the token is a punctuator.
    pub name: Name,
    pub loc: Loc,
    pub kind: Kind,
    pub flags: Flags,
}

const _: () = assert!(size_of::<Token>() == 12);

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// White space or a comment comes before it.
        const SPACE = 1;
        const LINE_START = 2;
        /// It named a macro while that macro was being expanded, and so never expands (C17 6.10.3.4).
        const INERT = 4;
        /// In a macro's body, `##` follows it.
        const PASTE = 8;
        /// A punctuator that was spelled as a digraph, which `name` then holds.
        const DIGRAPH = 16;
        /// In a macro's body, a `__VA_OPT__` that follows `#`.
        const STRINGIFIED = 32;
        const SPACING = Self::SPACE.bits() | Self::LINE_START.bits();
    }
}

/// An identifier or a literal, apart from the stream that it came from.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    /// Its spelling.
    pub name: Name,
    pub loc: Loc,
}

impl Token {
    #[inline]
    pub fn word(self) -> Word {
        Word { name: self.name, loc: self.loc }
    }

    pub fn new(kind: Kind, name: Name, loc: Loc) -> Self {
        Self { kind, flags: Flags::empty(), name, loc }
    }

    /// The same token, with the white space that comes before `other`.
    pub fn spaced_as(self, other: Token) -> Self {
        Self { flags: self.flags.difference(Flags::SPACING) | (other.flags & Flags::SPACING), ..self }
    }
}

macro_rules! kinds {
    (
        others { $($(#[$meta:meta])* $other:ident,)* }
        punctuators { $($punctuator:ident $symbol:literal,)* }
        keywords { $($keyword:ident $word:literal $(| $alias:literal)*,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[repr(u16)]
        pub enum Kind {
            $($(#[$meta])* $other,)*
            $($punctuator,)*
            $($keyword,)*
        }

        impl Kind {
            pub const KEYWORDS: &[Self] = &[$(Self::$keyword,)*];

            /// The usual spelling of a punctuator or keyword, or else nothing.
            pub fn spelling(self) -> &'static [u8] {
                match self {
                    $(Self::$punctuator => $symbol,)*
                    $(Self::$keyword => $word,)*
                    _ => b"",
                }
            }

            fn keyword(word: &[u8]) -> Self {
                match word {
                    $($word $(| $alias)* => Self::$keyword,)*
                    _ => Self::Identifier,
                }
            }
        }
    };
}

kinds! {
    others {
        /// The `#` that opens a directive. This and the kinds up to `Identifier` need the preprocessor's attention.
        Directive,
        EndOfFile,
        UnterminatedComment,
        /// Follows the expansion of the macro `name`.
        EndOfMacro,
        /// Ends a directive or a macro's argument.
        EndOfLine,
        /// Ends the translation unit.
        End,
        Identifier,
        /// In a macro's body: the parameter whose index is in `name`.
        Parameter,
        /// In a macro's body: `#` and a parameter.
        Stringified,
        /// In a macro's body: `__VA_OPT__`, with the number of tokens that it governs in `name`.
        VaOpt,
        /// A pragma for the parser, with its text in `name`.
        Pragma,
        Number,
        Character,
        String,
        /// A byte that starts no token, a quote that is never closed, or a name with a [`stray_character`].
        Stray,
    }
    punctuators {
        LeftParen b"(", RightParen b")", LeftBracket b"[", RightBracket b"]", LeftBrace b"{", RightBrace b"}",
        Dot b".", Arrow b"->", Comma b",", Semicolon b";", Colon b":", Question b"?", Ellipsis b"...",
        PlusPlus b"++", MinusMinus b"--", Tilde b"~", Bang b"!", Hash b"#", HashHash b"##",
        Star b"*", Slash b"/", Percent b"%", Plus b"+", Minus b"-", ShiftLeft b"<<", ShiftRight b">>",
        Less b"<", Greater b">", LessEqual b"<=", GreaterEqual b">=", EqualEqual b"==", BangEqual b"!=",
        Ampersand b"&", Caret b"^", Pipe b"|", AndAnd b"&&", OrOr b"||",
        Equal b"=", StarEqual b"*=", SlashEqual b"/=", PercentEqual b"%=", PlusEqual b"+=", MinusEqual b"-=",
        ShiftLeftEqual b"<<=", ShiftRightEqual b">>=", AmpersandEqual b"&=", CaretEqual b"^=", PipeEqual b"|=",
    }
    keywords {
        Alignof b"_Alignof" | b"alignof",
        GnuAlignof b"__alignof__" | b"__alignof",
        Asm b"asm" | b"__asm" | b"__asm__",
        Break b"break",
        Case b"case",
        Continue b"continue",
        Default b"default",
        Do b"do",
        Else b"else",
        Extension b"__extension__",
        False b"false",
        For b"for",
        Generic b"_Generic",
        Goto b"goto",
        If b"if",
        Imag b"__imag__" | b"__imag",
        LocalLabel b"__label__",
        Nullptr b"nullptr",
        Real b"__real__" | b"__real",
        Return b"return",
        Sizeof b"sizeof",
        StaticAssert b"_Static_assert" | b"static_assert",
        Switch b"switch",
        True b"true",
        While b"while",
        // From here on, they start a declaration.
        Alignas b"_Alignas" | b"alignas",
        Auto b"auto",
        Constexpr b"constexpr",
        Extern b"extern",
        Inline b"inline" | b"__inline" | b"__inline__",
        Noreturn b"_Noreturn",
        Register b"register",
        Static b"static",
        ThreadLocal b"_Thread_local" | b"__thread" | b"thread_local",
        Typedef b"typedef",
        AutoType b"__auto_type",
        // From here on, they start a type name.
        Atomic b"_Atomic",
        Attribute b"__attribute__" | b"__attribute",
        BitInt b"_BitInt",
        Bool b"_Bool" | b"bool",
        Char b"char",
        Complex b"_Complex" | b"__complex" | b"__complex__",
        Const b"const" | b"__const" | b"__const__",
        Double b"double",
        Enum b"enum",
        Float b"float",
        Float128 b"__float128" | b"_Float128",
        Float16 b"_Float16",
        SizedFloat b"_Float32" | b"_Float64" | b"_Float32x" | b"_Float64x",
        Int b"int",
        Int128 b"__int128",
        Long b"long",
        Restrict b"restrict" | b"__restrict" | b"__restrict__",
        SegFs b"__seg_fs",
        SegGs b"__seg_gs",
        Short b"short",
        Signed b"signed" | b"__signed" | b"__signed__",
        Struct b"struct",
        Typeof b"typeof" | b"__typeof" | b"__typeof__",
        TypeofUnqualified b"__typeof_unqual__" | b"__typeof_unqual" | b"typeof_unqual",
        Union b"union",
        Unsigned b"unsigned",
        Void b"void",
        Volatile b"volatile" | b"__volatile" | b"__volatile__",
    }
}

impl Kind {
    /// What the parser sees in an identifier spelled `word`.
    pub fn of_word(word: &[u8], language: Language) -> Self {
        let is_c99 = language.standard >= Standard::C99;
        match (Self::keyword(word), word) {
            (Self::Identifier, _) if !word.is_ascii() && stray_character(word).is_some() => Self::Stray,
            (kind @ Self::Identifier, _) => kind,
            (kind, _) if language.standard >= Standard::C23 && word != b"asm" => kind,
            (Self::False | Self::True | Self::Nullptr | Self::Constexpr, _)
            | (_, b"alignas" | b"alignof" | b"bool" | b"static_assert" | b"thread_local" | b"typeof_unqual") => {
                Self::Identifier
            }
            (Self::Asm | Self::Typeof, b"asm" | b"typeof") if !language.has_gnu_keywords => Self::Identifier,
            (Self::Inline, b"inline") if !language.has_gnu_keywords && !is_c99 => Self::Identifier,
            (Self::Restrict, b"restrict") if !is_c99 => Self::Identifier,
            (kind, _) => kind,
        }
    }

    pub fn is_comparison(self) -> bool {
        (Self::Less..=Self::BangEqual).contains(&self)
    }

    pub fn needs_integers(self) -> bool {
        matches!(self, Self::Percent | Self::ShiftLeft | Self::ShiftRight | Self::Ampersand | Self::Caret | Self::Pipe)
    }

    #[inline]
    pub fn is_punctuator(self) -> bool {
        (Self::LeftParen..=Self::PipeEqual).contains(&self)
    }

    pub fn is_keyword(self) -> bool {
        self >= Self::Alignof
    }

    pub fn starts_declaration(self) -> bool {
        self >= Self::Alignas
    }

    pub fn starts_type_name(self) -> bool {
        self >= Self::Atomic
    }

    /// How tightly a binary operator binds, from 1 for `||`; 0 for any other token.
    pub fn precedence(self) -> u8 {
        match self {
            Self::OrOr => 1,
            Self::AndAnd => 2,
            Self::Pipe => 3,
            Self::Caret => 4,
            Self::Ampersand => 5,
            Self::EqualEqual | Self::BangEqual => 6,
            Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual => 7,
            Self::ShiftLeft | Self::ShiftRight => 8,
            Self::Plus | Self::Minus => 9,
            Self::Star | Self::Slash | Self::Percent => 10,
            _ => 0,
        }
    }

    /// The operator in a compound assignment.
    pub fn compound_operator(self) -> Option<Self> {
        Some(match self {
            Self::StarEqual => Self::Star,
            Self::SlashEqual => Self::Slash,
            Self::PercentEqual => Self::Percent,
            Self::PlusEqual => Self::Plus,
            Self::MinusEqual => Self::Minus,
            Self::ShiftLeftEqual => Self::ShiftLeft,
            Self::ShiftRightEqual => Self::ShiftRight,
            Self::AmpersandEqual => Self::Ampersand,
            Self::CaretEqual => Self::Caret,
            Self::PipeEqual => Self::Pipe,
            _ => return None,
        })
    }
}

/// The characters beyond ASCII that a name may hold (C17 D.1).
#[rustfmt::skip]
const NAME_CHARACTERS: &[(u32, u32)] = &[
    (0xa8, 0xa8), (0xaa, 0xaa), (0xad, 0xad), (0xaf, 0xaf), (0xb2, 0xb5), (0xb7, 0xba), (0xbc, 0xbe), (0xc0, 0xd6),
    (0xd8, 0xf6), (0xf8, 0x167f), (0x1681, 0x180d), (0x180f, 0x1fff), (0x200b, 0x200d), (0x202a, 0x202e),
    (0x203f, 0x2040), (0x2054, 0x2054), (0x2060, 0x218f), (0x2460, 0x24ff), (0x2776, 0x2793), (0x2c00, 0x2dff),
    (0x2e80, 0x2fff), (0x3004, 0x3007), (0x3021, 0x302f), (0x3031, 0xd7ff), (0xf900, 0xfd3d), (0xfd40, 0xfdcf),
    (0xfdf0, 0xfe44), (0xfe47, 0xfffd), (0x1_0000, 0xe_fffd),
];

/// The first character of a name or number that it may not hold. The lexer takes every byte beyond ASCII for a letter,
/// and so also the spaces, dashes and quotes of web pages and word processors, which look like C's own.
#[cold]
pub fn stray_character(word: &[u8]) -> Option<char> {
    let is_allowed = |code: u32| code < 0x80 || NAME_CHARACTERS.iter().any(|&(low, high)| (low..=high).contains(&code));
    let is_literal = matches!(word, [.., b'"' | b'\'']);
    if is_literal {
        return None;
    }
    // A byte that is not UTF-8 is read as Latin-1.
    word.utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|&byte| byte.into())))
        .find(|&character| !is_allowed(character.into()))
}

/// What one of C's binary operators does to operands of a given signedness. Floats count as signed.
#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Arithmetic(BinaryOp),
    Comparison(Condition),
}

impl Operator {
    pub fn new(token: Kind, sign: Sign) -> Self {
        use {BinaryOp::*, Condition::*, Operator::*};
        let is_signed = sign == Sign::Signed;
        match token {
            Kind::Plus => Arithmetic(Add),
            Kind::Minus => Arithmetic(Sub),
            Kind::Star => Arithmetic(Mul),
            Kind::Slash => Arithmetic(if is_signed { Div } else { UnsignedDiv }),
            Kind::Percent => Arithmetic(if is_signed { Rem } else { UnsignedRem }),
            Kind::Ampersand => Arithmetic(And),
            Kind::Pipe => Arithmetic(Or),
            Kind::Caret => Arithmetic(Xor),
            Kind::ShiftLeft => Arithmetic(ShiftLeft),
            Kind::ShiftRight => Arithmetic(if is_signed { ShiftRight } else { UnsignedShiftRight }),
            Kind::EqualEqual => Comparison(Equal),
            Kind::BangEqual => Comparison(NotEqual),
            Kind::Less => Comparison(if is_signed { Less } else { Below }),
            Kind::LessEqual => Comparison(if is_signed { LessEqual } else { BelowEqual }),
            Kind::Greater => Comparison(if is_signed { Greater } else { Above }),
            Kind::GreaterEqual => Comparison(if is_signed { GreaterEqual } else { AboveEqual }),
            _ => unreachable!("{token:?} is no arithmetic operator"),
        }
    }
}
