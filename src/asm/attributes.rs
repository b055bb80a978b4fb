//! `.riscv.attributes`, which tells linkers and disassemblers what an object needs (RISC-V psABI, "Attributes").

use super::assembler::Assembler;
use super::section::{Identity, SectionSpec};
use crate::isa::Buffer;
use crate::object::elf::names::SHT_RISCV_ATTRIBUTES;

pub const ARCHITECTURE: u64 = 5;
/// An odd tag has text, and an even one a number.
pub const TAGS: &[(&str, u64)] = &[
    ("stack_align", 4),
    ("arch", ARCHITECTURE),
    ("unaligned_access", 6),
    ("priv_spec", 8),
    ("priv_spec_minor", 10),
    ("priv_spec_revision", 12),
    ("atomic_abi", 14),
];
const VENDOR: &[u8] = b"riscv\0";
const WHOLE_FILE: u8 = 1;

pub enum Attribute {
    Number(u64),
    Text(Vec<u8>),
}

impl Assembler {
    pub(super) fn write_attributes(&mut self) {
        let mut list = Buffer::default();
        self.attributes.insert(ARCHITECTURE, Attribute::Text(self.riscv.extensions.name().into()));
        for (&tag, attribute) in &self.attributes {
            list.unsigned_leb128(tag);
            match attribute {
                Attribute::Number(number) => list.unsigned_leb128(*number),
                Attribute::Text(text) => list.data.extend(text.iter().chain(&[0])),
            }
        }
        let spec = SectionSpec { kind: SHT_RISCV_ATTRIBUTES, ..SectionSpec::named(b".riscv.attributes") };
        let section = self.section(spec, Identity::default());
        self.switch_to(section, 0);
        // Each size counts itself, and the inner one its tag too.
        let inner = list.data.len() as u32 + 5;
        let outer = inner + VENDOR.len() as u32 + 4;
        let parts = [b"A", &outer.to_le_bytes()[..], VENDOR, &[WHOLE_FILE], &inner.to_le_bytes(), &list.data];
        self.buffer().data.extend(parts.concat());
    }
}
