//! x86 instructions, as GNU's `objdump` shows them.

use std::io::Write;

use crate::isa::Value;
use crate::isa::x86::{Mode, Role, Style, Syntax, decode};

/// The length and the text of the first instruction. `name` spells an address.
pub fn instruction(
    mode: Mode,
    syntax: Syntax,
    bytes: &[u8],
    address: u64,
    name: &dyn Fn(u64) -> String,
) -> (usize, Vec<u8>) {
    let Some(decoded) = decode(bytes, mode, address) else {
        return (1, format!(".byte {:#x}", bytes[0]).into());
    };
    let target = decoded.target.map(name).unwrap_or_default();
    let mut line = Vec::new();
    decoded.write(syntax, &Hexadecimal { mode, target: &target, shows_zero: decoded.has_displacement }, &mut line);
    if decoded.target.is_some() && !decoded.is_branch() {
        line.extend(format!("        # {target}").bytes());
    }
    (decoded.length, line)
}

/// The address that an entry of the PLT reads.
pub fn slot(mode: Mode, entry: &[u8], address: u64) -> Option<u64> {
    match entry {
        // `endbr64` or `endbr32`
        [0xf3, 0x0f, 0x1e, 0xfa | 0xfb, rest @ ..] => decode(rest, mode, address.wrapping_add(4))?.target,
        _ => decode(entry, mode, address)?.target,
    }
}

struct Hexadecimal<'a> {
    mode: Mode,
    target: &'a str,
    shows_zero: bool,
}

impl Style for Hexadecimal<'_> {
    const COMMA: &'static str = ",";

    fn gap(&self, start: usize, out: &mut Vec<u8>) {
        out.resize(out.len().max(start + 6) + 1, b' ');
    }

    fn value(&self, &Value { addend: number, .. }: &Value, role: Role, out: &mut Vec<u8>) {
        let unsigned = |size| number as u64 & u64::MAX >> (64 - 8 * size as u32);
        let _ = match role {
            Role::BranchTarget => write!(out, "{}", self.target),
            Role::Immediate(size) => write!(out, "{:#x}", unsigned(size)),
            Role::Address if number < 0 => write!(out, "{:#x}", unsigned(self.mode.word())),
            _ => write!(out, "{}{:#x}", if number < 0 { "-" } else { "" }, number.unsigned_abs()),
        };
    }

    fn shows_zero(&self) -> bool {
        self.shows_zero
    }
}
