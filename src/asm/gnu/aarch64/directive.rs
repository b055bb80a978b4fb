//! The directives that only AArch64 has, or that mean something else there, and its literal pools.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::asm::Cfi;
use crate::asm::assembler::Assembler;
use crate::asm::gnu::cursor::Cursor;
use crate::asm::gnu::data::AlignUnit;
use crate::asm::gnu::directive::Directive;
use crate::asm::gnu::{Parsed, Parser};
use crate::asm::stream::Fill;
use crate::asm::symbol::{Definition, SymbolRef};
use crate::diag::{self, Loc};
use crate::isa::Value;
use crate::isa::aarch64::register::Name;
use crate::isa::aarch64::relocation;
use crate::target::aarch64::Extensions;

const DW_CFA_AARCH64_NEGATE_RA_STATE: u8 = 0x2d;

pub const DIRECTIVES: &[(&str, Directive)] = &[
    ("word", |p, c| p.integers(c, 4)),
    ("dword xword", |p, c| p.integers(c, 8)),
    ("align", |p, c| p.align(c, AlignUnit::PowerOfTwo, 1)),
    ("variant_pcs", |p, c| p.mark_variant_convention(c)),
    ("inst", |p, c| p.raw_instructions(c)),
    ("ltorg pool", |p, _| p.place_literals()),
    ("tlsdesccall", |p, c| p.descriptor_call(c)),
    ("unreq", |p, c| c.name().map(|name| _ = p.state.aarch64.register_names.remove(&name.to_ascii_lowercase()))),
    ("cfi_negate_ra_state cfi_window_save", |p, _| p.cfi(Cfi::Escape(DW_CFA_AARCH64_NEGATE_RA_STATE))),
    ("arch", |p, c| p.choose_extensions(c, |_, name| Extensions::of_architecture(name))),
    ("cpu", |p, c| p.choose_extensions(c, |_, name| Extensions::of_core(name))),
    ("arch_extension", |p, c| p.choose_extensions(c, Extensions::changed)),
];

/// What `ldr x0, =VALUE` reads.
struct Literal {
    value: Value,
    size: u8,
    label: SymbolRef,
    loc: Loc,
}

#[derive(Default)]
pub struct State {
    /// `None` allows every instruction.
    pub extensions: Option<Extensions>,
    /// From `.req`, in lower case.
    pub(super) register_names: HashMap<Vec<u8>, Name>,
    /// By stream: the literals that have no place yet.
    pools: BTreeMap<u32, Vec<Literal>>,
}

impl State {
    /// Puts each pool that is left at the end of its subsection.
    pub fn finish(self, assembler: &mut Assembler) {
        for (stream, pool) in self.pools {
            assembler.current = stream;
            place(pool, assembler);
        }
    }
}

fn place(mut pool: Vec<Literal>, assembler: &mut Assembler) {
    pool.sort_by_key(|literal| literal.size);
    for Literal { value, size, label, loc } in pool {
        assembler.align(size.into(), u64::MAX, Some(Fill::byte(0)), loc);
        assembler.symbols[label].definition = Definition::At(assembler.position());
        assembler.value(value, size, loc);
    }
}

impl Parser<'_> {
    /// Gives the address that `value` will have in the next pool.
    pub(super) fn literal(&mut self, value: Value, size: u8) -> Value {
        let pool = self.state.aarch64.pools.entry(self.assembler.current).or_default();
        let known = pool.iter().find(|literal| (literal.value, literal.size) == (value, size)).map(|it| it.label);
        match known {
            Some(label) => Value::from(label),
            None => {
                let label = self.assembler.symbols.nameless(Definition::Undefined);
                pool.push(Literal { value, size, label, loc: self.loc });
                Value::from(label)
            }
        }
    }

    fn choose_extensions(
        &mut self,
        cursor: &mut Cursor,
        choose: fn(Extensions, &str) -> anyhow::Result<Extensions>,
    ) -> Parsed {
        let allowed = &mut self.state.aarch64.extensions;
        let chosen = choose(allowed.unwrap_or(Extensions::all()), diag::text(cursor.take_rest()).trim());
        *allowed = Some(chosen.map_err(|error| error.to_string())?);
        Ok(())
    }

    fn place_literals(&mut self) -> Parsed {
        place(self.state.aarch64.pools.remove(&self.assembler.current).unwrap_or_default(), self.assembler);
        Ok(())
    }

    fn raw_instructions(&mut self, cursor: &mut Cursor) -> Parsed {
        self.align_instruction();
        self.integers(cursor, 4)
    }

    fn descriptor_call(&mut self, cursor: &mut Cursor) -> Parsed {
        let symbol = self.expression(cursor)?;
        relocation::mark_descriptor_call(symbol, self.loc, self.assembler.buffer());
        Ok(())
    }

    /// What follows `NAME .req`.
    pub(super) fn name_register(&mut self, name: &[u8], cursor: &mut Cursor) -> Parsed {
        let start = *cursor;
        let register = self.aarch64_register(cursor).ok_or_else(|| start.expected("a register"))?;
        self.state.aarch64.register_names.insert(name.to_vec(), register);
        Ok(())
    }
}
