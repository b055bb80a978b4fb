//! `.reloc`, which asks for a relocation by its name.

use super::cursor::Cursor;
use super::{Parsed, Parser};
use crate::asm::assembler::ExplicitRelocation;
use crate::diag;
use crate::isa::{Field, Modifier};
use crate::object::elf::Machine;
use crate::target::Arch;

/// No psABI numbers a relocation higher.
const LARGEST_KIND: u32 = 2047;

/// The names that mean a plain datum on every architecture, with its size.
const GENERIC: &[(&str, u8)] = &[("BFD_RELOC_8", 1), ("BFD_RELOC_16", 2), ("BFD_RELOC_32", 4), ("BFD_RELOC_64", 8)];

fn kind_named(name: &str, arch: Arch) -> Option<u32> {
    if name == "BFD_RELOC_NONE" {
        return Some(0);
    }
    if let Some(&(_, size)) = GENERIC.iter().find(|row| row.0 == name) {
        return Field::data(size).relocation(arch, Modifier::None, false);
    }
    (0..=LARGEST_KIND).find(|&kind| Machine::of(arch).relocation_name(kind).is_some_and(|known| known == name))
}

impl Parser<'_> {
    /// `.reloc PLACE, NAME [, TARGET]`
    pub(super) fn explicit_relocation(&mut self, cursor: &mut Cursor) -> Parsed {
        let place = self.expression(cursor)?;
        cursor.expect(b',')?;
        let name = diag::text(cursor.name()?);
        let kind = kind_named(&name, self.assembler.arch).ok_or_else(|| format!("unknown relocation '{name}'"))?;
        let target = if cursor.eat(b',') { self.expression(cursor)? } else { 0.into() };
        let section = self.assembler.section_of(self.assembler.current);
        self.assembler.relocations.push(ExplicitRelocation { place, section, kind, target, loc: self.loc });
        Ok(())
    }
}
