//! AArch64 instructions. A mnemonic has several forms and shapes, and the first whose operands fit is taken.

mod directive;
mod operand;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use hashbrown::HashMap;

use self::directive::DIRECTIVES;
pub use self::directive::State;
use super::cursor::Cursor;
use super::dialect::{Dialect, FlagDirectives, NamedRegister};
use super::directive::by_name;
use super::{Parsed, Parser};
use crate::asm::stream::Fill;
use crate::diag;
use crate::isa::aarch64::names::Names;
use crate::isa::aarch64::table::B_IF;
use crate::isa::aarch64::{Instruction, forms};
use crate::target::aarch64::Extensions;

pub(super) static DIALECT: Dialect = Dialect {
    directives: LazyLock::new(|| by_name(DIRECTIVES)),
    instruction: |parser, cursor| parser.aarch64_instruction(cursor),
    register: |parser, cursor| {
        let name = parser.aarch64_register(cursor)?;
        Some(NamedRegister { dwarf_number: Some(name.0 as u8) })
    },
    percent_modifier: None,
    hash_marks_numbers: true,
    operand_marks: b"",
    nop_fill: None,
    encodes_as_compiler: |state, _, _| {
        state.aarch64.extensions.is_none_or(|allowed| allowed.contains(Extensions::SIMD))
    },
    flag_directives: FlagDirectives {
        architecture: |name| vec![format!(".arch {name}")],
        core: Some(".cpu"),
        pic: None,
        no_relax: None,
        tcc_syntax: None,
    },
};

/// Each instruction has what its name says: the form, the shape and any condition.
static BY_NAME: LazyLock<HashMap<Vec<u8>, Vec<Instruction>>> = LazyLock::new(|| {
    let mut table = HashMap::<_, Vec<_>>::new();
    let mut add = |name: [&str; 2], pattern| table.entry(name.concat().into()).or_default().push(pattern);
    for (form, &shape) in forms().flat_map(|form| form.family.shapes.iter().map(move |shape| (form, shape))) {
        if form.name != B_IF.name {
            add([form.name, (form.family.suffix)(shape)], Instruction::new(form, shape, []));
            continue;
        }
        for (condition, suffix) in Names::Conditions.all() {
            for stem in ["b.", "b"] {
                add([stem, suffix], Instruction::new(form, shape, [condition]));
            }
        }
    }
    table
});

impl Parser<'_> {
    /// `MNEMONIC OPERAND, ...` or `NAME .req REGISTER`
    fn aarch64_instruction(&mut self, cursor: &mut Cursor) -> Parsed {
        let start = *cursor;
        let name = cursor.lower_case_word();
        if cursor.eat_word(".req") {
            return self.name_register(&name, cursor);
        }
        let Some(patterns) = BY_NAME.get(&name[..]) else {
            *cursor = start;
            return Err(crate::asm::unknown("instruction", &name, BY_NAME.keys()));
        };
        self.align_instruction();
        // The message is about the form that got furthest.
        let operands = *cursor;
        let mut reason = None;
        for &pattern in patterns {
            let mut attempt = operands;
            match self.aarch64_operands(&mut attempt, pattern) {
                Ok(instruction) if instruction.write(self.loc, self.assembler.buffer()).is_ok() => {
                    let outcome = self.check_extensions(&instruction);
                    *cursor = if outcome.is_ok() { attempt } else { start };
                    return outcome.map_err(|why| format!("'{}': {why}", diag::text(&name)));
                }
                Err(why) if attempt.offset() >= cursor.offset() => {
                    reason = why.or(reason.filter(|_| attempt.offset() == cursor.offset()));
                    *cursor = attempt;
                }
                _ => {}
            }
        }
        let name = diag::text(&name);
        let rest = diag::text(cursor.rest().trim_ascii_end());
        Err(match reason {
            Some(reason) => format!("'{name}': {reason}"),
            None if rest.is_empty() => format!("'{name}' needs more operands"),
            None => format!("tc knows no form of '{name}' that goes on with '{rest}'"),
        })
    }

    fn check_extensions(&self, instruction: &Instruction) -> Parsed {
        let Some(allowed) = self.state.aarch64.extensions else { return Ok(()) };
        match (instruction.needs() - allowed).latest_name() {
            Some(name) => Err(format!("it needs '+{name}', which '-march' or '.arch' leaves out")),
            None => Ok(()),
        }
    }

    /// Pads after data of an odd size.
    fn align_instruction(&mut self) {
        let section = self.assembler.current_section();
        section.align = section.align.max(4);
        let is_code = section.is_code();
        let stream = self.assembler.stream();
        if is_code && !(stream.position().offset - stream.gaps.last().map_or(0, |gap| gap.offset)).is_multiple_of(4) {
            self.assembler.align(4, u64::MAX, Some(Fill::byte(0)), self.loc);
        }
    }
}
