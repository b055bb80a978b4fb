//! Registers and their names.

use std::fmt;

use super::Size;

// The numbers of the general registers; `r8` to `r15` are 8 to 15.
pub const RAX: u8 = 0;
pub const RCX: u8 = 1;
pub const RDX: u8 = 2;
pub const RBX: u8 = 3;
pub const RSP: u8 = 4;
pub const RBP: u8 = 5;
pub const RSI: u8 = 6;
pub const RDI: u8 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Byte,
    Word,
    Dword,
    Qword,
    /// `ah`, `ch`, `dh` and `bh`, numbered 4 to 7.
    HighByte,
    Segment,
    Control,
    Debug,
    /// The x87 stack.
    Float,
    Mmx,
    Xmm,
    Ymm,
    Zmm,
    /// AVX-512's `k0` to `k7`.
    Mask,
    /// `rip` is number 0, and `eip` number 1.
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg {
    pub class: Class,
    pub number: u8,
}

/// The names of one class: some are words, and the rest are `prefix`, a number below `count`, and `suffix`.
struct Names {
    class: Class,
    words: &'static [&'static str],
    prefix: &'static str,
    suffix: &'static str,
    count: u8,
}

const fn names(class: Class, words: &'static [&'static str], affixes: [&'static str; 2], count: u8) -> Names {
    Names { class, words, prefix: affixes[0], suffix: affixes[1], count }
}

/// In the order of [`Class`].
const NAMES: [Names; 15] = [
    names(Class::Byte, &["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"], ["r", "b"], 16),
    names(Class::Word, &["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"], ["r", "w"], 16),
    names(Class::Dword, &["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"], ["r", "d"], 16),
    names(Class::Qword, &["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"], ["r", ""], 16),
    names(Class::HighByte, &["", "", "", "", "ah", "ch", "dh", "bh"], ["", ""], 8),
    names(Class::Segment, &["es", "cs", "ss", "ds", "fs", "gs"], ["", ""], 6),
    names(Class::Control, &[], ["cr", ""], 16),
    names(Class::Debug, &[], ["dr", ""], 16),
    names(Class::Float, &[], ["st", ""], 8),
    names(Class::Mmx, &[], ["mm", ""], 8),
    names(Class::Xmm, &[], ["xmm", ""], 32),
    names(Class::Ymm, &[], ["ymm", ""], 32),
    names(Class::Zmm, &[], ["zmm", ""], 32),
    names(Class::Mask, &[], ["k", ""], 8),
    names(Class::Pointer, &["rip", "eip"], ["", ""], 2),
];

impl Reg {
    pub const RIP: Self = Self::new(Class::Pointer, 0);
    pub const EIP: Self = Self::new(Class::Pointer, 1);
    pub const ES: Self = Self::new(Class::Segment, 0);
    pub const SS: Self = Self::new(Class::Segment, 2);
    pub const DS: Self = Self::new(Class::Segment, 3);
    pub const FS: Self = Self::new(Class::Segment, 4);
    pub const GS: Self = Self::new(Class::Segment, 5);

    #[inline]
    pub const fn new(class: Class, number: u8) -> Self {
        Self { class, number }
    }

    /// The low `size` bytes of a general register.
    #[inline]
    pub const fn general(number: u8, size: Size) -> Self {
        let class = match size {
            Size::Byte => Class::Byte,
            Size::Word => Class::Word,
            Size::Dword => Class::Dword,
            _ => Class::Qword,
        };
        Self { class, number }
    }

    #[inline]
    pub const fn xmm(number: u8) -> Self {
        Self::new(Class::Xmm, number)
    }

    #[inline]
    pub const fn st(number: u8) -> Self {
        Self::new(Class::Float, number)
    }

    /// The size of a general register.
    #[inline]
    pub fn size(self) -> Option<Size> {
        match self.class {
            Class::Byte | Class::HighByte => Some(Size::Byte),
            Class::Word => Some(Size::Word),
            Class::Dword => Some(Size::Dword),
            Class::Qword => Some(Size::Qword),
            _ => None,
        }
    }

    pub fn is_vector(self) -> bool {
        matches!(self.class, Class::Xmm | Class::Ymm | Class::Zmm)
    }

    pub fn is_segment(self) -> bool {
        self.class == Class::Segment
    }

    /// Every register.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().flat_map(|names| {
            let first = names.words.iter().take_while(|word| word.is_empty()).count() as u8;
            (first..names.count).map(|number| Self::new(names.class, number))
        })
    }
}

/// Intel's name, with no `%`.
impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = &NAMES[self.class as usize];
        match names.words.get(usize::from(self.number)) {
            Some(word) => f.write_str(word),
            None => write!(f, "{}{}{}", names.prefix, self.number, names.suffix),
        }
    }
}
