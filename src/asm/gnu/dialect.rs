//! What GNU syntax leaves to each architecture. The rows are beside the architectures' instructions.

use std::sync::LazyLock;

use super::cursor::Cursor;
use super::directive::ByName;
use super::{Parsed, Parser, State, aarch64, riscv, x86_dialect};
use crate::asm::assembler::Assembler;
use crate::isa::Modifier;
use crate::target::{Arch, Target};

/// A register that a `.cfi_*` directive names.
pub(super) struct NamedRegister {
    pub dwarf_number: Option<u8>,
}

pub(super) struct Dialect {
    /// The shared directives, and the architecture's own.
    pub directives: LazyLock<ByName>,
    /// Reads one instruction, and appends it.
    pub instruction: fn(&mut Parser, &mut Cursor) -> Parsed,
    /// Reads a register's name, if one is next.
    pub register: fn(&Parser, &mut Cursor) -> Option<NamedRegister>,
    /// Set if `%` starts a modifier, as in `%hi(symbol)`: reads its name.
    pub percent_modifier: Option<fn(&mut Cursor) -> Parsed<Modifier>>,
    /// Within a statement, `#` marks a number and starts no comment.
    pub hash_marks_numbers: bool,
    /// The punctuation that counts as part of an operand, so that a space before it starts a macro's next argument.
    pub operand_marks: &'static [u8],
    /// As the fill of an alignment in code, this byte asks for no-ops of any length.
    pub nop_fill: Option<i64>,
    /// Whether, after the directives so far, instructions are assembled as the compiler encodes them.
    pub encodes_as_compiler: fn(&State, &Assembler, Target) -> bool,
    pub flag_directives: FlagDirectives,
}

/// The directives that flags of `as` stand for. Each is `None` if the architecture has no use for its flag.
pub struct FlagDirectives {
    /// Turns the value of `-march` into lines of directives.
    pub architecture: fn(&str) -> Vec<String>,
    /// Comes before the value of `-mcpu`.
    pub core: Option<&'static str>,
    /// `-fpic`
    pub pic: Option<&'static str>,
    /// `-mno-relax`
    pub no_relax: Option<&'static str>,
    /// `-mtcc-syntax`
    pub tcc_syntax: Option<&'static str>,
}

impl Dialect {
    pub fn of(arch: Arch) -> &'static Self {
        match arch {
            Arch::X86_64 | Arch::I386 => &x86_dialect::DIALECT,
            Arch::Riscv64 | Arch::Riscv32 => &riscv::DIALECT,
            Arch::Aarch64 => &aarch64::DIALECT,
        }
    }
}

impl FlagDirectives {
    pub fn of(arch: Arch) -> &'static Self {
        &Dialect::of(arch).flag_directives
    }
}
