//! What the text of `asm` statements may do behind the optimiser's back.

use hashbrown::HashSet;

use crate::codegen::Item;
use crate::ir::{Function, Module};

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
fn words_of(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_separator = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_.".contains(byte);
    text.split(is_separator).filter(|word| !word.is_empty())
}

pub fn words(function: &Function) -> impl Iterator<Item = &[u8]> {
    function.asms.iter().flat_map(|asm| words_of(&asm.template))
}

/// Makes opaque each symbol that assembly may name, and so may call or write.
pub fn protect_named_symbols(functions: &[Function], top_level: &[(usize, Item)], module: &mut Module) {
    let mut named: HashSet<_> = functions.iter().flat_map(words).collect();
    for (_, item) in top_level {
        if let Item::Asm(text, _) = item {
            named.extend(words_of(text));
        }
    }
    if named.is_empty() {
        return;
    }
    for symbol in &mut module.symbols {
        symbol.hints.is_opaque |= symbol.name.as_deref().is_some_and(|name| named.contains(name));
    }
}

pub fn reaches_beyond_statement(word: &[u8]) -> bool {
    FAR_REACHING.iter().any(|directive| word.eq_ignore_ascii_case(directive.as_bytes()))
}
