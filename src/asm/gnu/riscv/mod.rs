//! RISC-V instructions. A mnemonic has several spellings, and the first whose operands fit is taken.

mod directive;
mod operand;
mod raw;
mod sequence;
mod vector;

use std::sync::LazyLock;

use hashbrown::HashMap;

use self::directive::DIRECTIVES;
pub use self::directive::State;
use super::cursor::Cursor;
use super::dialect::{Dialect, FlagDirectives, NamedRegister};
use super::directive::by_name;
use super::{Parsed, Parser};
use crate::asm::stream::GapKind;
use crate::diag;
use crate::isa::Value;
use crate::isa::riscv::form::{Form, Slot, slots};
use crate::isa::riscv::table::{COMPRESSED, FORMS};
use crate::isa::riscv::{Branch, Instruction, Op, Reg, Role, ZERO, alias, text};
use crate::target::riscv::Extensions;

pub(super) static DIALECT: Dialect = Dialect {
    directives: LazyLock::new(|| by_name(DIRECTIVES)),
    instruction: |parser, cursor| parser.riscv_instruction(cursor),
    register: |_, cursor| Reg::find(cursor.word()).map(|register| NamedRegister { dwarf_number: Some(register.0) }),
    percent_modifier: Some(Parser::riscv_modifier),
    hash_marks_numbers: false,
    operand_marks: b"",
    nop_fill: None,
    encodes_as_compiler: |state, _, target| state.riscv.current.extensions == target.riscv.extensions,
    flag_directives: FlagDirectives {
        architecture: |name| vec![format!(".option arch, {name}")],
        core: None,
        pic: Some(".option pic"),
        no_relax: Some(".option norelax"),
        tcc_syntax: Some(".option tcc-syntax"),
    },
};

/// How a mnemonic's parsed operands become instructions.
#[derive(Clone, Copy)]
enum Meaning {
    /// One instruction, in its shortest form.
    Single,
    /// The same, with `rs1` as `rs2` too.
    RepeatedSource,
    Exactly(&'static Form),
    Other(fn(&mut Parser, Instruction) -> Parsed),
}

#[derive(Clone, Copy)]
struct Spelling {
    /// Has what is not written.
    pattern: Instruction,
    slots: &'static [Slot],
    meaning: Meaning,
}

impl Spelling {
    fn needs(&self) -> Extensions {
        if let Meaning::Exactly(form) = self.meaning { form.needs } else { self.pattern.op.form().needs }
    }
}

static BY_NAME: LazyLock<HashMap<Vec<u8>, Vec<Spelling>>> = LazyLock::new(|| {
    let mut table = HashMap::<_, Vec<_>>::new();
    let mut add = |name: &str, spelling| table.entry(name.into()).or_default().push(spelling);
    // These are also the names of sequences, which become the one instruction where it exists.
    let is_sequence = |form: &Form| matches!(form.op, Op::SextB | Op::SextH | Op::ZextH | Op::ZextH32);
    for form in FORMS.iter().chain(COMPRESSED).filter(|form| !is_sequence(form)) {
        let pattern = Instruction::bare(form.op);
        let slots = form.slots;
        let meaning = if form.size() == 2 { Meaning::Exactly(form) } else { Meaning::Single };
        add(form.name, Spelling { pattern, slots, meaning });
        for (control, suffix) in (0..).zip(text::ORDERINGS).skip(1).filter(|_| slots.contains(&slots::AQRL)) {
            let pattern = Instruction { control: Some(control), ..pattern };
            add(&[form.name, suffix].concat(), Spelling { pattern, slots, meaning });
        }
    }
    for alias in alias::PREFERRED.iter().chain(alias::ACCEPTED) {
        let meaning = if alias.repeats_source { Meaning::RepeatedSource } else { Meaning::Single };
        add(alias.name, Spelling { pattern: alias.pattern, slots: alias.slots, meaning });
    }
    for (name, spelling) in sequence::spellings() {
        add(name, spelling);
    }
    table
});

impl Parser<'_> {
    /// `MNEMONIC OPERAND, ...`
    fn riscv_instruction(&mut self, cursor: &mut Cursor) -> Parsed {
        let start = *cursor;
        let name = cursor.lower_case_word();
        let Some(spellings) = BY_NAME.get(&name[..]) else {
            if let Some(form) = vector::BY_NAME.get(&name[..]) {
                return self.vector_instruction(cursor, form).map_err(|why| format!("'{}': {why}", form.name));
            }
            *cursor = start;
            return Err(crate::asm::unknown("instruction", &name, BY_NAME.keys()));
        };
        // The message is that of the spelling that got furthest.
        let operands = *cursor;
        let mut message = None;
        // Some names have a row for each width.
        let base = self.extensions();
        let has_own = spellings.iter().any(|spelling| base.suits(spelling.needs()));
        for spelling in spellings.iter().filter(|spelling| base.suits(spelling.needs()) || !has_own) {
            let mut attempt = operands;
            match self.operands(&mut attempt, spelling.slots, spelling.pattern) {
                Ok(instruction) => {
                    let outcome = self.carry_out(spelling, instruction);
                    *cursor = if outcome.is_ok() { attempt } else { start };
                    return outcome.map_err(|why| format!("'{}': {why}", diag::text(&name)));
                }
                Err(why) if message.is_none() || attempt.offset() > cursor.offset() => {
                    *cursor = attempt;
                    message = Some(why);
                }
                Err(_) => {}
            }
        }
        Err(format!("'{}': {}", diag::text(&name), message.unwrap_or_default()))
    }

    /// Checks that an instruction is allowed, and aligns the section for it.
    fn prepare_for(&mut self, needs: Extensions) -> Parsed {
        if let Some(missing) = (needs - self.extensions()).iter().next() {
            return Err(format!("needs {}, which '-march' or '.option' leaves out", missing.title()));
        }
        let smallest = if self.extensions().contains(Extensions::COMPRESSED) { 2 } else { 4 };
        let section = self.assembler.current_section();
        section.align = section.align.max(smallest);
        Ok(())
    }

    fn carry_out(&mut self, spelling: &Spelling, mut instruction: Instruction) -> Parsed {
        self.prepare_for(spelling.needs())?;
        match spelling.meaning {
            Meaning::Single => self.single(instruction),
            Meaning::RepeatedSource => {
                instruction[Role::Rs2] = instruction[Role::Rs1];
                self.single(instruction)
            }
            Meaning::Exactly(form) => self.exactly(form, instruction),
            Meaning::Other(expand) => expand(self, instruction),
        }
    }

    fn extensions(&self) -> Extensions {
        self.state.riscv.current.extensions
    }

    fn single(&mut self, instruction: Instruction) -> Parsed {
        let Instruction { op, value, .. } = instruction;
        let extensions = self.extensions();
        if op.is_conditional_branch() || (op, instruction[Role::Rd]) == (Op::Jal, ZERO) {
            let compared = [instruction[Role::Rs1], instruction[Role::Rs2]];
            let branch = Branch { op, compared, scratch: None, extensions };
            self.assembler.stream().add_gap(GapKind::Branch(branch.into(), value), self.loc);
            return Ok(());
        }
        Ok(instruction.write(extensions, self.loc, self.assembler.buffer()).ok_or("the operands do not fit")?)
    }

    fn exactly(&mut self, form: &Form, instruction: Instruction) -> Parsed {
        Ok(form.write(&instruction, self.loc, self.assembler.buffer()).ok_or("the operands do not fit")?)
    }

    /// The same place as a symbol: a number that is the target of a jump is an address, not a distance.
    fn as_address(&mut self, value: Value) -> Value {
        match value.constant() {
            Some(_) => self.assembler.symbols.nameless(crate::asm::symbol::Definition::Equal(value)).into(),
            None => value,
        }
    }
}
