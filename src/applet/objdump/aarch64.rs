//! AArch64 instructions, as GNU's `objdump` shows them but for its comments.

use crate::isa::aarch64::table::{ADRP, LDR};
use crate::isa::aarch64::{Immediate, Instruction};

const PAGE: u64 = 0x1000;

/// The length and the text of the first instruction. `name` spells an address.
pub fn instruction(bytes: &[u8], address: u64, name: &dyn Fn(u64) -> String) -> (usize, Vec<u8>) {
    let Some(bits) = word(bytes) else { return (1, format!(".byte\t{:#x}", bytes[0]).into()) };
    let text = Instruction::decode(bits).map(|instruction| {
        instruction.text(&|distance, immediate| {
            let from = if immediate == Immediate::Page { address - address % PAGE } else { address };
            name(from.wrapping_add_signed(distance.addend))
        })
    });
    (4, text.unwrap_or_else(|| format!(".inst\t{bits:#010x} ; undefined")).into())
}

fn word(bytes: &[u8]) -> Option<u32> {
    bytes.first_chunk().copied().map(u32::from_le_bytes)
}

/// The bytes of an instruction as one number.
pub fn column(bytes: &[u8]) -> String {
    word(bytes).map_or_else(|| format!("{:02x}       ", bytes[0]), |bits| format!("{bits:08x} "))
}

/// The address that an entry of the PLT reads.
pub fn slot(entry: &[u8], address: u64) -> Option<u64> {
    const BTI_C: [u8; 4] = 0xd503_245f_u32.to_le_bytes();
    let entry = entry.strip_prefix(&BTI_C).unwrap_or(entry);
    let operands = |at: usize, name: &str| {
        Instruction::decode(word(entry.get(at..)?)?).filter(|it| it.form.name == name).map(|it| it.operands)
    };
    Some((address - address % PAGE).wrapping_add_signed(operands(0, ADRP.name)?[1] + operands(4, LDR.name)?[2]))
}
