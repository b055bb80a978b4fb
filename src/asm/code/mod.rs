//! One function's machine code, built with no access to the unit and so on any thread.
//!
//! - **Instructions:** [`Code::op0`] to [`Code::op2`], or [`Code::emit`] and [`Code::prefixed`]. `isa::x86` shows how
//!   operands are written. One that has no encoding is a fault in tc, and panics.
//!   `riscv.rs` and `aarch64.rs` have the instructions and jumps of those targets.
//! - **Values:** a number, a [`UnitSymbol`], a [`Label`] or a [`Code::name`], with [`Value::plus`] and
//!   [`Value::with`]. As in GNU as, `add $_GLOBAL_OFFSET_TABLE_+N, %ebx` adds the distance to the GOT from N bytes
//!   before that instruction, so N is 1 after `call 1f; 1: pop %ebx`.
//! - **Jumps** to labels go through [`Code::jump`] and [`Code::jump_if`], and are as short as they can be. `Op::Jmp`
//!   to a symbol, for a tail call, is always long.
//! - **Inline `asm`** is text in which [`Code::write_operand`] and [`Code::write_value`] have put placeholders for
//!   names. It is parsed when the function joins its unit.
//!
//! [`Code::finish`] ends the work, and [`Code::clear`] makes the buffers ready for another function.

mod aarch64;
mod riscv;

use std::mem::take;
use std::ops::Range;

use super::Sink;
use super::frame::Cfi;
use super::listing::{self, Spelling};
use super::stream::{Fill, GapKind, Position, Resolver, Stream};
use crate::diag::Loc;
use crate::id::Id;
use crate::isa::x86::Syntax;
use crate::isa::x86::{Branch, Condition, Decorations, Instruction, Mem, Memo, Mode, Op, Operand, Prefixes, Reg};
use crate::isa::{Buffer, Field, Label, Modifier, Ref, UnitSymbol, Value};
use crate::target::Target;

/// What each entry of a jump table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableKind {
    /// The target's address, in a word.
    Absolute,
    /// The target minus the table, in four bytes.
    Relative,
}

/// A note at a position in the code, such as a symbol's definition. It takes no bytes.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    Define(UnitSymbol),
    SetSize(UnitSymbol),
    Cfi(Cfi),
    Point(u32),
}

/// Read-only data that only this function uses.
pub(super) struct Constant {
    pub label: Label,
    pub align: u64,
    pub contents: Contents,
}

pub(super) enum Contents {
    /// A range of `Code::constant_bytes`.
    Bytes(Range<usize>),
    /// A range of `Code::table_entries`.
    Table(TableKind, Range<usize>),
}

pub struct Code {
    target: Target,
    /// For x86.
    mode: Mode,
    sink: Sink,
    /// That of its own text. In the unit, AT&T's is in force between functions.
    pub(super) syntax: Syntax,
    pub(super) stream: Stream,
    /// The alignment of the first byte.
    pub(super) align: u64,
    pub(super) labels: Vec<Option<Position>>,
    pub(super) marks: Vec<(Position, Mark)>,
    pub(super) names: Vec<&'static str>,
    pub(super) constants: Vec<Constant>,
    pub(super) constant_bytes: Vec<u8>,
    pub(super) table_entries: Vec<Label>,
    /// Each inline `asm` statement.
    pub(super) statements: Vec<Vec<u8>>,
    /// The whole function, for [`Sink::Text`].
    pub(super) text: Vec<u8>,
    /// Swaps with the stream's buffer in [`Self::finish`].
    spare: Buffer,
    memo: Memo,
}

impl Code {
    pub fn new(target: Target, sink: Sink) -> Self {
        Self {
            target,
            mode: Mode::of(target.arch),
            sink,
            syntax: Syntax::Att,
            stream: Stream::default(),
            align: 1,
            labels: Vec::new(),
            marks: Vec::new(),
            names: Vec::new(),
            constants: Vec::new(),
            constant_bytes: Vec::new(),
            table_entries: Vec::new(),
            statements: Vec::new(),
            text: Vec::new(),
            spare: Buffer::default(),
            memo: Memo::new(Mode::of(target.arch)),
        }
    }

    pub fn in_intel_syntax_if(self, is_intel: bool) -> Self {
        Self { syntax: if is_intel { Syntax::Intel } else { Syntax::Att }, ..self }
    }

    /// Forgets the function, and keeps the memory.
    pub fn clear(&mut self) {
        self.stream.buffer.data.clear();
        self.stream.buffer.fixups.clear();
        self.stream.gaps.clear();
        self.align = 1;
        self.labels.clear();
        self.marks.clear();
        self.names.clear();
        self.constants.clear();
        self.constant_bytes.clear();
        self.table_entries.clear();
        self.statements.clear();
        self.text.clear();
    }

    /// Gives the finished function in no more memory than it needs, and leaves the large buffers here.
    pub fn take(&mut self) -> Self {
        let buffer = Buffer { data: self.stream.buffer.data.clone(), fixups: self.stream.buffer.fixups.clone() };
        Self {
            stream: Stream { buffer, gaps: self.stream.gaps.drain(..).collect(), ..Stream::default() },
            labels: self.labels.clone(),
            marks: self.marks.clone(),
            names: take(&mut self.names),
            constants: take(&mut self.constants),
            constant_bytes: take(&mut self.constant_bytes),
            table_entries: take(&mut self.table_entries),
            statements: take(&mut self.statements),
            text: take(&mut self.text),
            spare: Buffer::default(),
            memo: Memo::new(self.mode),
            ..*self
        }
    }

    pub fn has_constants(&self) -> bool {
        !self.constants.is_empty()
    }

    #[inline]
    pub fn op0(&mut self, op: Op) {
        self.emit(op, &[]);
    }

    #[inline]
    pub fn op1(&mut self, op: Op, operand: impl Into<Operand>) {
        self.emit(op, &[operand.into()]);
    }

    #[inline]
    pub fn op2(&mut self, op: Op, destination: impl Into<Operand>, source: impl Into<Operand>) {
        self.emit(op, &[destination.into(), source.into()]);
    }

    #[inline]
    pub fn emit(&mut self, op: Op, operands: &[Operand]) {
        self.prefixed(Prefixes::empty(), op, operands);
    }

    /// An instruction with `LOCK`, `REP` or `REPNE`.
    pub fn prefixed(&mut self, prefixes: Prefixes, op: Op, operands: &[Operand]) {
        let instruction = || Instruction { prefixes, ..Instruction::new(self.mode, op, operands) };
        debug_assert!(!instruction().is_ambiguous(), "{op:?} {operands:?} needs the size of its memory");
        let outcome = match self.sink {
            Sink::Object if prefixes.is_empty() => self.memo.encode(op, operands, &mut self.stream.buffer),
            Sink::Object => instruction().encode(&mut self.stream.buffer),
            Sink::Text => listing::write_instruction(&instruction(), self.syntax, &self.names, &mut self.text),
        };
        if let Err(mismatch) = outcome {
            panic!("cannot encode {op:?} {operands:?}: {mismatch}");
        }
    }

    /// An instruction of AVX-512, which may have a mask or a rounding mode.
    pub fn decorated(&mut self, decorations: Decorations, op: Op, operands: &[Operand]) {
        let instruction = Instruction { decorations, ..Instruction::new(self.mode, op, operands) };
        let outcome = match self.sink {
            Sink::Object => instruction.encode(&mut self.stream.buffer),
            Sink::Text => listing::write_instruction(&instruction, self.syntax, &self.names, &mut self.text),
        };
        if let Err(mismatch) = outcome {
            panic!("cannot encode {op:?} {operands:?}: {mismatch}");
        }
    }

    /// Raw bytes, such as the padding prefixes of a TLS call.
    pub fn bytes(&mut self, bytes: &[u8]) {
        match self.sink {
            Sink::Object => self.stream.buffer.data.extend_from_slice(bytes),
            Sink::Text => listing::write_bytes(bytes, &mut self.text),
        }
    }

    /// Calls the function in the TLS descriptor of `symbol`, to which `descriptor` points.
    pub fn call_descriptor(&mut self, descriptor: Reg, symbol: Value) {
        let mark = symbol.with(Modifier::TlsCall);
        match self.sink {
            Sink::Object => {
                self.stream.buffer.hole(Field::data(0), mark, Loc::NONE);
                self.op1(Op::Call, Mem::at(descriptor, 0));
            }
            Sink::Text => self.op1(Op::Call, Mem::at(descriptor, mark)),
        }
    }

    /// A symbol with a fixed name, such as `memcpy`.
    pub fn name(&mut self, name: &'static str) -> Value {
        let index = self.names.iter().position(|&known| known == name).unwrap_or(self.names.len());
        if index == self.names.len() {
            self.names.push(name);
        }
        Ref::Name(index as u32).into()
    }

    /// Labels are numbered from 0 in the order they are made.
    #[inline]
    pub fn new_label(&mut self) -> Label {
        Label::push(&mut self.labels, None)
    }

    /// Puts `label` here.
    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.labels[label.index()] = Some(self.stream.position());
        if self.sink == Sink::Text {
            listing::write_label(label, &mut self.text);
        }
    }

    #[inline]
    pub fn jump(&mut self, target: Label) {
        self.branch(Op::Jmp, target);
    }

    #[inline]
    pub fn jump_if(&mut self, condition: Condition, target: Label) {
        self.branch(Op::jump(condition), target);
    }

    fn branch(&mut self, op: Op, target: Label) {
        match self.sink {
            Sink::Object => {
                self.stream.add_gap(GapKind::Branch(Branch::new(op, self.mode).into(), target.into()), Loc::NONE)
            }
            Sink::Text => listing::write_branch(op, target, &mut self.text),
        }
    }

    /// Pads with no-ops to a multiple of `boundary`, a power of two.
    pub fn align(&mut self, boundary: u64) {
        if self.sink == Sink::Text {
            listing::write_align(boundary, &mut self.text);
        } else if self.stream.position() == Position::default() && self.marks.is_empty() {
            self.align = self.align.max(boundary);
        } else {
            let fill = Fill::nops(self.target.arch, self.mode);
            self.stream.add_gap(GapKind::Align { boundary, most: u64::MAX, fill }, Loc::NONE);
        }
    }

    /// Puts `symbol` here: a function, or a label whose address is in static data.
    pub fn define(&mut self, symbol: UnitSymbol) {
        self.mark(Mark::Define(symbol));
    }

    /// Says that `symbol` reaches up to here.
    pub fn set_size(&mut self, symbol: UnitSymbol) {
        self.mark(Mark::SetSize(symbol));
    }

    /// An unwind record, which takes effect here. [`Cfi::Start`] and [`Cfi::End`] enclose a function's.
    #[inline]
    pub fn cfi(&mut self, record: Cfi) {
        self.mark(Mark::Cfi(record));
    }

    /// Something for a debugger: the [`Point`](super::Point) with this index when the function joins its unit.
    pub fn point(&mut self, index: u32) {
        self.mark(Mark::Point(index));
    }

    #[inline]
    fn mark(&mut self, mark: Mark) {
        self.marks.push((self.stream.position(), mark));
        if self.sink == Sink::Text {
            listing::write_mark(mark, &mut self.text);
        }
    }

    /// Read-only bytes, such as a floating-point constant.
    pub fn constant(&mut self, bytes: &[u8], align: u64) -> Label {
        let label = self.new_label();
        let start = self.constant_bytes.len();
        self.constant_bytes.extend_from_slice(bytes);
        self.constants.push(Constant { label, align, contents: Contents::Bytes(start..start + bytes.len()) });
        label
    }

    /// A read-only table of `targets`, which need not be bound yet.
    pub fn jump_table(&mut self, kind: TableKind, targets: impl IntoIterator<Item = Label>) -> Label {
        let label = self.new_label();
        let start = self.table_entries.len();
        self.table_entries.extend(targets);
        let align = if kind == TableKind::Absolute { self.target.arch.word_size().into() } else { 4 };
        self.constants.push(Constant {
            label,
            align,
            contents: Contents::Table(kind, start..self.table_entries.len()),
        });
        label
    }

    /// Appends an operand to the text of an `asm` statement.
    pub fn write_operand(&self, operand: &Operand, syntax: Syntax, text: &mut Vec<u8>) {
        operand.write(syntax, &Spelling(&self.names), text);
    }

    /// Appends a value with no `$` to the text of an `asm` statement, as `%c0` and `%l0` ask.
    pub fn write_value(&self, value: Value, text: &mut Vec<u8>) {
        Spelling(&self.names).write(&value, text);
    }

    /// An `asm` statement whose operands are filled in. Errors in it point at `loc`.
    pub fn inline_asm(&mut self, text: Vec<u8>, loc: Loc) {
        self.inline_asm_in(Syntax::Att, text, loc);
    }

    pub fn inline_asm_in(&mut self, syntax: Syntax, mut text: Vec<u8>, loc: Loc) {
        if !text.trim_ascii().is_empty() {
            text = listing::in_syntax(text, syntax, self.syntax);
        }
        if self.sink == Sink::Text {
            self.text.extend(b"\t".iter().chain(&text).chain(b"\n"));
        } else if !text.trim_ascii().is_empty() {
            self.stream.add_gap(GapKind::Text(self.statements.len() as u32), loc);
            self.statements.push(text);
        }
    }

    /// Settles the jumps, unless that must wait for the unit, so that joining it is little more than a copy.
    pub fn finish(&mut self) {
        let must_wait = |kind: &GapKind| match *kind {
            GapKind::Align { boundary, .. } => boundary > self.align,
            GapKind::Branch(..) => false,
            _ => true,
        };
        if self.stream.gaps.is_empty() || self.stream.gaps.iter().any(|gap| must_wait(&gap.kind)) {
            return;
        }
        let stream = &self.stream;
        let labels = Labels(&self.labels);
        stream.estimate(&labels);
        while stream.relax(&labels) {}
        self.spare.data.clear();
        self.spare.fixups.clear();
        stream.flatten(&labels, &mut self.spare);
        for position in self.labels.iter_mut().flatten().chain(self.marks.iter_mut().map(|mark| &mut mark.0)) {
            *position = Position { offset: stream.address(*position), ..Position::default() };
        }
        self.stream.gaps.clear();
        std::mem::swap(&mut self.stream.buffer, &mut self.spare);
    }

    /// The field of a jump table's entry.
    pub(super) fn entry_field(&self, kind: TableKind) -> Field {
        Field::data(if kind == TableKind::Absolute { self.target.arch.word_size() as u8 } else { 4 })
    }
}

struct Labels<'a>(&'a [Option<Position>]);

impl Resolver for Labels<'_> {
    #[inline]
    fn branch_target(&self, stream: &Stream, target: &Value) -> Option<(Position, u64)> {
        let Value { target: Ref::Label(label), addend: 0, modifier: Modifier::None } = *target else { return None };
        let position = self.0[label.index()].expect("a label that is jumped to is bound");
        Some((position, stream.address(position)))
    }

    fn number(&self, _: &Stream, value: &Value) -> Option<i64> {
        value.constant()
    }
}
