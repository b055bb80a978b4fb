//! x86's row of GNU syntax, with the directives that only x86 has, or that mean something else there.

use std::sync::LazyLock;

use super::cursor::Cursor;
use super::data::AlignUnit;
use super::dialect::{Dialect, FlagDirectives, NamedRegister};
use super::directive::{Directive, by_name};
use super::{Parsed, Parser, Syntax};
use crate::asm::float::FloatFormat;
use crate::isa::x86::{Class, Cpu, Mode, Reg};
use crate::target::Arch;

pub static DIALECT: Dialect = Dialect {
    directives: LazyLock::new(|| by_name(DIRECTIVES)),
    instruction: |parser, cursor| parser.x86_instruction(cursor),
    register: |parser, cursor| {
        let register = Reg::find(cursor.word())?;
        Some(NamedRegister { dwarf_number: dwarf_number(parser.assembler.arch, register) })
    },
    percent_modifier: None,
    hash_marks_numbers: false,
    operand_marks: b"%*-([{}",
    nop_fill: Some(0x90),
    encodes_as_compiler: |_, assembler, target| assembler.mode == Mode::of(target.arch) && assembler.cpu == Cpu::ANY,
    flag_directives: FlagDirectives {
        architecture: architecture_directives,
        core: None,
        pic: None,
        no_relax: None,
        tcc_syntax: None,
    },
};

const DIRECTIVES: &[(&str, Directive)] = &[
    ("word", |p, c| p.integers(c, 2)),
    ("tfloat dc.x", |p, c| p.floats(c, FloatFormat::Extended)),
    ("align", |p, c| p.align(c, AlignUnit::Bytes, 1)),
    ("arch", |p, c| p.x86_architecture(c)),
    ("code16", |p, _| p.set_mode(Mode::Bits16)),
    ("code16gcc", |p, _| p.set_mode(Mode::Bits16).map(|()| p.state.has_wide_stack = true)),
    ("code32", |p, _| p.set_mode(Mode::Bits32)),
    ("code64", |p, _| p.set_mode(Mode::Bits64)),
    ("att_syntax", |p, c| p.set_syntax(c, Syntax::Att)),
    ("intel_syntax", |p, c| p.set_syntax(c, Syntax::Intel)),
];

/// Reads `[PROCESSOR][+EXTENSION]...`, in which a comma may come before each `+`.
fn architecture_directives(name: &str) -> Vec<String> {
    let mut parts = name.split('+').map(|part| part.trim_end_matches(','));
    let processor = parts.next().filter(|name| !name.is_empty()).map(|name| format!(".arch {name}"));
    let extensions = parts.map(|name| format!(".arch .{name}"));
    processor.into_iter().chain(extensions).collect()
}

/// A register's number in DWARF (x86-64 psABI figure 3.36, i386 psABI table 2.14).
fn dwarf_number(arch: Arch, Reg { class, number }: Reg) -> Option<u8> {
    Some(match (arch, class) {
        (Arch::X86_64, Class::Qword) => *[0, 2, 1, 3, 7, 6, 4, 5].get(usize::from(number)).unwrap_or(&number),
        (Arch::X86_64, Class::Pointer) => 16,
        (Arch::X86_64, Class::Xmm) => 17 + number,
        (Arch::X86_64, Class::Float) => 33 + number,
        (Arch::X86_64, Class::Mmx) => 41 + number,
        (Arch::X86_64, Class::Segment) => 50 + number,
        (Arch::I386, Class::Dword) => number,
        (Arch::I386, Class::Pointer) => 8,
        (Arch::I386, Class::Float) => 11 + number,
        (Arch::I386, Class::Xmm) => 21 + number,
        (Arch::I386, Class::Mmx) => 29 + number,
        (Arch::I386, Class::Segment) => 40 + number,
        _ => return None,
    })
}

impl Parser<'_> {
    fn set_mode(&mut self, mode: Mode) -> Parsed {
        self.assembler.mode = mode;
        self.state.has_wide_stack = false;
        Ok(())
    }

    fn set_syntax(&mut self, cursor: &mut Cursor, syntax: Syntax) -> Parsed {
        self.state.syntax = syntax;
        self.state.has_bare_registers = !cursor.eat_word("prefix") && cursor.eat_word("noprefix");
        Ok(())
    }
}
