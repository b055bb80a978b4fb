//! What the text of `asm` statements may do behind the optimiser's back.

use crate::ir::Function;

/// The directives that define what other code can use, or that read files.
const FAR_REACHING: &[&str] = &[
    ".comm",
    ".equ",
    ".equiv",
    ".global",
    ".globl",
    ".hidden",
    ".incbin",
    ".include",
    ".lcomm",
    ".macro",
    ".protected",
    ".pushsection",
    ".section",
    ".set",
    ".symver",
    ".weak",
    ".weakref",
];

/// All that could be the name of a symbol or a directive.
pub fn words(function: &Function) -> impl Iterator<Item = &[u8]> {
    let is_separator = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_.".contains(byte);
    function.asms.iter().flat_map(move |asm| asm.template.split(is_separator)).filter(|word| !word.is_empty())
}

pub fn reaches_beyond_statement(word: &[u8]) -> bool {
    FAR_REACHING.iter().any(|directive| word.eq_ignore_ascii_case(directive.as_bytes()))
}
