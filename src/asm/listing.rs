//! The `-S` sink: the same calls that fill an object, written as GNU assembly.
//!
//! Names bind late, so text first holds placeholders: `.L$s7` is a use of unit symbol 7, `.L$n7` its name where
//! that is no use, `.L$d7` the directives that declare it, `.L$l7` label 7 of the function at hand, and `.L$p7`
//! its point 7. Inline `asm` has them too.

use std::io::Write;

use goblin::elf::section_header::SHF_MERGE;
use memchr::memmem;

use super::code::{Code, Contents, Mark, TableKind};
use super::frame::Cfi;
use super::section::{SECTION_FLAGS, SECTION_KINDS, SectionSpec};
use super::unit::{Declaration, Point, SymbolKind};
use crate::id::Id;
use crate::isa::riscv::relocation::MODIFIERS;
use crate::isa::x86::{Instruction, Mismatch, Op, Operand};
use crate::isa::x86::{Role, Style, Syntax};
use crate::isa::{Label, Modifier, Ref, UnitSymbol, Value};
use crate::object::{Binding, SectionId, Visibility};

const PLACEHOLDER: &str = ".L$";
/// Short enough to read in an editor.
const BYTES_PER_LINE: usize = 64;

/// Appends a formatted line.
macro_rules! line {
    ($out:expr, $($format:tt)*) => {
        // Writing to memory cannot fail.
        _ = writeln!($out, $($format)*)
    };
}

/// Replaces each placeholder in `text` by what `replace` writes, given its letter and number.
pub fn substitute(text: &[u8], out: &mut Vec<u8>, mut replace: impl FnMut(u8, u32, &mut Vec<u8>)) {
    let mut copied = 0;
    for start in memmem::find_iter(text, PLACEHOLDER) {
        if let Some(Placeholder { letter, number, length }) = placeholder(&text[start..]) {
            out.extend_from_slice(&text[copied..start]);
            replace(letter, number, out);
            copied = start + length;
        }
    }
    out.extend_from_slice(&text[copied..]);
}

/// Such as `.L$s7`.
pub struct Placeholder {
    pub letter: u8,
    pub number: u32,
    /// The bytes that it takes in the text.
    pub length: usize,
}

/// The placeholder that `text` starts with.
pub fn placeholder(text: &[u8]) -> Option<Placeholder> {
    let (&letter, rest) = text.strip_prefix(PLACEHOLDER.as_bytes())?.split_first()?;
    let digits = &rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()];
    let number = str::from_utf8(digits).ok()?.parse().ok()?;
    Some(Placeholder { letter, number, length: PLACEHOLDER.len() + 1 + digits.len() })
}

/// Spells values with placeholders, given a function's fixed names.
pub struct Spelling<'a>(pub &'a [&'static str]);

impl Spelling<'_> {
    pub fn write(&self, value: &Value, out: &mut Vec<u8>) {
        if let Some((name, _)) = MODIFIERS.iter().find(|&&(_, modifier)| modifier == value.modifier) {
            let _ = write!(out, "%{name}(");
            self.write(&value.with(Modifier::None), out);
            return out.push(b')');
        }
        if let Modifier::Aarch64(part) = value.modifier {
            let _ = write!(out, ":{}:", part.name().unwrap_or_default());
        }
        let _ = match value.target {
            Ref::None => return out.extend(value.addend.to_string().bytes()),
            Ref::Unit(symbol) => write!(out, "{PLACEHOLDER}s{}", symbol.0),
            Ref::Label(label) => write!(out, "{PLACEHOLDER}l{}", label.0),
            Ref::Name(index) => write!(out, "{}", self.0[index as usize]),
            Ref::Symbol(_) => unreachable!("the compiler has no such symbols"),
        };
        if let Some(name) = value.modifier.name() {
            let _ = write!(out, "@{name}");
        }
        if value.addend != 0 {
            let _ = write!(out, "{:+}", value.addend);
        }
    }
}

impl Style for Spelling<'_> {
    const COMMA: &'static str = ", ";

    fn gap(&self, _: usize, out: &mut Vec<u8>) {
        out.push(b'\t');
    }

    fn value(&self, value: &Value, _: Role, out: &mut Vec<u8>) {
        self.write(value, out);
    }

    fn shows_zero(&self) -> bool {
        false
    }
}

pub fn write_instruction(
    instruction: &Instruction,
    syntax: Syntax,
    names: &[&'static str],
    out: &mut Vec<u8>,
) -> Result<(), Mismatch> {
    out.push(b'\t');
    if instruction.op.has_two_lengths() && matches!(instruction.operands, [Operand::Imm(_)]) {
        out.extend(b"{disp32} ");
    }
    instruction.write(syntax, &Spelling(names), out)?;
    out.push(b'\n');
    Ok(())
}

/// Assembly in the syntax `own`, with the directives that it needs amid text in the syntax `around`.
pub fn in_syntax(text: Vec<u8>, own: Syntax, around: Syntax) -> Vec<u8> {
    if own == around {
        text
    } else {
        [syntax_directive(own), b"\t", text.trim_ascii(), b"\n", syntax_directive(around)].concat()
    }
}

fn syntax_directive(syntax: Syntax) -> &'static [u8] {
    match syntax {
        Syntax::Att => b"\t.att_syntax\n",
        Syntax::Intel => b"\t.intel_syntax noprefix\n",
    }
}

pub fn write_branch(op: Op, target: Label, out: &mut Vec<u8>) {
    line!(out, "\t{}\t{PLACEHOLDER}l{}", op.name().to_ascii_lowercase(), target.0);
}

pub fn write_label(label: Label, out: &mut Vec<u8>) {
    line!(out, "{PLACEHOLDER}l{}:", label.0);
}

pub fn write_align(boundary: u64, out: &mut Vec<u8>) {
    if boundary > 1 {
        line!(out, "\t.balign\t{boundary}");
    }
}

pub fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    for chunk in bytes.chunks(BYTES_PER_LINE) {
        out.extend(b"\t.ascii\t");
        write_string(chunk, out);
        out.push(b'\n');
    }
}

fn write_string(bytes: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            // A `$` could be taken for part of a placeholder.
            b' '..=b'~' if byte != b'$' => out.push(byte),
            _ => _ = write!(out, "\\{byte:03o}"),
        }
    }
    out.push(b'"');
}

pub fn write_mark(mark: Mark, out: &mut Vec<u8>) {
    match mark {
        Mark::Define(UnitSymbol(symbol)) => line!(out, "{PLACEHOLDER}d{symbol}{PLACEHOLDER}n{symbol}:"),
        Mark::SetSize(UnitSymbol(symbol)) => line!(out, "\t.size\t{PLACEHOLDER}n{symbol}, .-{PLACEHOLDER}n{symbol}"),
        Mark::Cfi(record) => write_cfi(record, out),
        Mark::Point(index) => _ = write!(out, "{PLACEHOLDER}p{index}"),
    }
}

fn write_point(Point { symbol, row }: Point, out: &mut Vec<u8>) {
    if let Some(symbol) = symbol {
        write_mark(Mark::Define(symbol), out);
    }
    if let Some(row) = row {
        line!(out, "\t.loc\t{} {}{}", row.file, row.line, if row.ends_prologue { " prologue_end" } else { "" });
    }
}

fn write_cfi(record: Cfi, out: &mut Vec<u8>) {
    out.extend(b"\t.cfi_");
    match record {
        Cfi::Start => line!(out, "startproc"),
        Cfi::End => line!(out, "endproc"),
        Cfi::DefCfa(register, offset) => line!(out, "def_cfa {register}, {offset}"),
        Cfi::DefCfaRegister(register) => line!(out, "def_cfa_register {register}"),
        Cfi::DefCfaOffset(offset) => line!(out, "def_cfa_offset {offset}"),
        Cfi::AdjustCfaOffset(change) => line!(out, "adjust_cfa_offset {change}"),
        Cfi::Offset(register, offset) => line!(out, "offset {register}, {offset}"),
        Cfi::RelOffset(register, offset) => line!(out, "rel_offset {register}, {offset}"),
        Cfi::ValOffset(register, offset) => line!(out, "val_offset {register}, {offset}"),
        Cfi::Register(saved, holder) => line!(out, "register {saved}, {holder}"),
        Cfi::Restore(register) => line!(out, "restore {register}"),
        Cfi::Undefined(register) => line!(out, "undefined {register}"),
        Cfi::SameValue(register) => line!(out, "same_value {register}"),
        Cfi::RememberState => line!(out, "remember_state"),
        Cfi::RestoreState => line!(out, "restore_state"),
        Cfi::Escape(byte) => line!(out, "escape {byte:#x}"),
        Cfi::Label(_) => unreachable!("only assembly text has one"),
    }
}

/// What follows the name in `.section`, to the end of the line.
pub fn write_section_flags(spec: SectionSpec, out: &mut Vec<u8>) {
    out.extend(b",\"");
    out.extend(SECTION_FLAGS.iter().filter(|(_, flag)| spec.flags & flag != 0).map(|(letter, _)| letter));
    let kind = SECTION_KINDS.iter().find(|row| row.1 == spec.kind).map_or("progbits", |row| row.0);
    match spec.flags & SHF_MERGE {
        0 => line!(out, "\",@{kind}"),
        _ => line!(out, "\",@{kind},{}", spec.entry_size),
    }
}

/// A symbol's name, in quotes if it is not a plain word.
fn spell_name(name: &[u8]) -> Vec<u8> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..);
    match name {
        [b'$' | b'0'..=b'9', ..] => [b"\"", name, b"\""].concat(),
        _ if name.iter().all(is_plain) => name.to_vec(),
        _ => [b"\"", name, b"\""].concat(),
    }
}

#[derive(Default)]
pub struct Listing {
    pub text: Vec<u8>,
    /// The directive that enters each section.
    sections: Vec<Vec<u8>>,
    by_name: hashbrown::HashMap<Vec<u8>, SectionId>,
    current: Option<SectionId>,
    /// How many labels the functions so far have had.
    labels: u32,
    /// Each unit symbol's name, and the directives that declare it.
    declared: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Listing {
    pub fn section(&mut self, spec: SectionSpec) -> SectionId {
        *self.by_name.entry_ref(spec.name).or_insert_with(|| {
            let mut directive = b"\t.section ".to_vec();
            if spec.name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(byte)) {
                directive.extend(spec.name);
            } else {
                write_string(spec.name, &mut directive);
            }
            write_section_flags(spec, &mut directive);
            SectionId::push(&mut self.sections, directive)
        })
    }

    pub fn switch_to(&mut self, section: SectionId) {
        if self.current.replace(section) != Some(section) {
            self.text.extend(&self.sections[section.index()]);
        }
    }

    /// Appends top-level `asm`, which may leave any section current.
    pub fn assembly(&mut self, text: &[u8]) {
        self.text.extend(text.iter().chain(b"\n"));
        self.current = None;
    }

    pub fn append(&mut self, code: &Code, constants: SectionId, points: &[Point]) {
        let mut data = Vec::new();
        for constant in &code.constants {
            write_align(constant.align, &mut data);
            write_label(constant.label, &mut data);
            match &constant.contents {
                Contents::Bytes(range) => write_bytes(&code.constant_bytes[range.clone()], &mut data),
                Contents::Table(kind, range) => {
                    for &target in &code.table_entries[range.clone()] {
                        let table = (*kind == TableKind::Relative).then_some(constant.label.into());
                        write_datum(target.into(), table, code.entry_field(*kind).size, &mut data);
                    }
                }
            }
        }
        let first = self.labels;
        let number_labels = |letter: u8, number: u32, out: &mut Vec<u8>| match letter {
            b'l' => _ = write!(out, ".LL{}", first + number),
            b'p' if let Some(&point) = points.get(number as usize) => write_point(point, out),
            _ => _ = write!(out, "{PLACEHOLDER}{}{number}", char::from(letter)),
        };
        substitute(&in_syntax(code.text.clone(), code.syntax, Syntax::Att), &mut self.text, number_labels);
        if !data.is_empty() {
            self.text.extend(b"\t.push".iter().chain(&self.sections[constants.index()][b"\t.".len()..]));
            substitute(&data, &mut self.text, number_labels);
            line!(self.text, "\t.popsection");
        }
        self.labels += code.labels.len() as u32;
    }

    pub fn zeros(&mut self, count: u64) {
        if count > 0 {
            line!(self.text, "\t.zero\t{count}");
        }
    }

    pub fn common(&mut self, UnitSymbol(symbol): UnitSymbol, size: u64, align: u64) {
        line!(self.text, "{PLACEHOLDER}d{symbol}\t.comm\t{PLACEHOLDER}s{symbol}, {size}, {align}");
    }

    pub fn alias(&mut self, UnitSymbol(symbol): UnitSymbol, target: &[u8]) {
        let _ = write!(self.text, "{PLACEHOLDER}d{symbol}\t.set\t{PLACEHOLDER}s{symbol}, ");
        self.text.extend(spell_name(target).iter().chain(b"\n"));
    }

    pub fn file(&mut self, number: Option<u32>, names: &[&[u8]]) {
        self.text.extend(b"\t.file".iter().copied().chain(number.iter().flat_map(|n| format!(" {n}").into_bytes())));
        for name in names {
            self.text.push(b' ');
            write_string(name, &mut self.text);
        }
        self.text.push(b'\n');
    }

    pub fn declare(&mut self, symbol: UnitSymbol, declaration: &Declaration) {
        let name = spell_name(declaration.name);
        let mut directives = Vec::new();
        let mut say = |directive: &str, rest: &str| {
            directives.extend([b"\t", directive.as_bytes(), b"\t", &name, rest.as_bytes(), b"\n"].concat());
        };
        match declaration.binding {
            Binding::Local => {}
            Binding::Global => say(".globl", ""),
            Binding::Weak => say(".weak", ""),
        }
        match declaration.visibility {
            Visibility::Default => {}
            Visibility::Internal => say(".internal", ""),
            Visibility::Hidden => say(".hidden", ""),
            Visibility::Protected => say(".protected", ""),
        }
        match declaration.kind {
            SymbolKind::Unknown => {}
            SymbolKind::Function => say(".type", ", @function"),
            SymbolKind::Object => say(".type", ", @object"),
            SymbolKind::ThreadLocal => say(".type", ", @tls_object"),
            SymbolKind::Indirect => say(".type", ", @gnu_indirect_function"),
        }
        if self.declared.len() <= symbol.index() {
            self.declared.resize(symbol.index() + 1, Default::default());
        }
        self.declared[symbol.index()] = (name, directives);
    }

    pub fn finish(mut self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.text.len());
        substitute(&self.text, &mut out, |letter, number, out| match self.declared.get_mut(number as usize) {
            Some((_, directives)) if letter == b'd' => out.append(directives),
            None if letter == b'd' => {}
            Some((name, _)) if !name.is_empty() => out.extend(&*name),
            _ => _ = write!(out, ".LS{number}"),
        });
        out.extend(self.declared.iter().flat_map(|(_, directives)| directives));
        out
    }
}

/// Writes `value`, or `value - minus`, as a datum of `size` bytes.
pub fn write_datum(value: Value, minus: Option<Value>, size: u8, out: &mut Vec<u8>) {
    out.extend(match size {
        1 => &b"\t.byte\t"[..],
        2 => b"\t.short\t",
        4 => b"\t.long\t",
        _ => b"\t.quad\t",
    });
    Spelling(&[]).write(&value, out);
    if let Some(minus) = minus {
        out.extend(b"-(");
        Spelling(&[]).write(&minus, out);
        out.push(b')');
    }
    out.push(b'\n');
}
