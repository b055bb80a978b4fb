//! Directives for debuggers and unwinders: `.file`, `.loc` and `.cfi_*`.

use super::cursor::Cursor;
use super::expression::Context;
use super::{Parsed, Parser};
use crate::asm::frame::{Cfi, Frame, encoding};
use crate::asm::lines::Row;
use crate::asm::symbol::Definition;
use crate::isa::Value;

/// The table of files has a row for every number up to the largest.
const LARGEST_FILE_NUMBER: u32 = 1 << 20;

impl Parser<'_> {
    /// `.file "NAME"` or `.file NUMBER ["FOLDER"] "NAME" [md5 SUM]`
    pub(super) fn file(&mut self, cursor: &mut Cursor) -> Parsed {
        if cursor.peek() == b'"' {
            self.assembler.file_symbol(&cursor.string()?);
            return Ok(());
        }
        let number = Some(self.field(cursor)?)
            .filter(|&n| n <= LARGEST_FILE_NUMBER)
            .ok_or_else(|| format!("the number passes the limit of {LARGEST_FILE_NUMBER}"))?;
        if self.state.own_files.take().is_some() {
            self.assembler.lines.rows.clear();
        }
        let mut name = cursor.string()?;
        if cursor.peek() == b'"' {
            let folder = std::mem::replace(&mut name, cursor.string()?);
            if number == 0 {
                self.assembler.lines.directory = folder;
            } else if !name.starts_with(b"/") && !folder.is_empty() {
                name = [folder, name].join(&b'/');
            }
        }
        if cursor.eat_word("md5") {
            cursor.word();
        }
        self.assembler.lines.files.insert(number, name);
        Ok(())
    }

    /// For `-g`, notes the line of the instruction that comes next.
    #[inline]
    pub(super) fn own_line(&mut self) {
        let Some(files) = &mut self.state.own_files else { return };
        let found =
            files.find(self.loc, &self.diagnostics.sources).filter(|_| self.assembler.current_section().is_code());
        let at = self.assembler.position();
        self.assembler.lines.rows.extend(found.map(|(file, line)| (at, Row { file, line, ..Row::INITIAL })));
    }

    /// A number that only a space parts from the next.
    fn field(&mut self, cursor: &mut Cursor) -> Parsed<u32> {
        let number = self.unary(cursor, &mut Context::default())?.constant();
        Ok(number.and_then(|number| number.try_into().ok()).ok_or("expected a number that is not negative")?)
    }

    /// `.loc FILE LINE [COLUMN] [OPTION]...`
    pub(super) fn source_line(&mut self, cursor: &mut Cursor) -> Parsed {
        let at = self.assembler.position();
        let last = self.assembler.lines.rows.last().copied();
        let file = self.field(cursor)?;
        let line = self.field(cursor)?;
        if !self.assembler.lines.files.contains_key(&file) {
            return Err(format!("no '.file' has the number {file}"));
        }
        let column = if cursor.peek().is_ascii_digit() { self.field(cursor)? } else { 0 };
        let mut row = Row { file, line, column, ends_prologue: false, ..last.map_or(Row::INITIAL, |(_, row)| row) };
        self.state.view = if last.is_some_and(|last| last.0 == at) { self.state.view + 1 } else { 0 };
        while !cursor.is_at_end() {
            match cursor.word() {
                b"is_stmt" => row.is_statement = self.field(cursor)? != 0,
                b"view" if matches!(cursor.peek(), b'-' | b'0') => self.state.view = self.field(cursor)?.into(),
                b"view" => {
                    let symbol = self.symbol(cursor.name()?);
                    self.assembler.symbols.define(symbol, Definition::Equal(self.state.view.into()), self.loc)?;
                }
                b"discriminator" | b"isa" => _ = self.field(cursor)?,
                b"prologue_end" => row.ends_prologue = true,
                b"basic_block" | b"epilogue_begin" => {}
                _ => return Err("unknown option of '.loc'".into()),
            }
        }
        self.assembler.lines.rows.push((at, row));
        Ok(())
    }

    /// `.cfi_sections [.eh_frame] [, .debug_frame]`
    pub(super) fn frame_sections(&mut self, cursor: &mut Cursor) -> Parsed {
        let frames = &mut self.assembler.frames;
        frames.omits_eh_frame = true;
        frames.wants_debug_frame = false;
        cursor.list(|cursor| {
            match cursor.word() {
                b".eh_frame" => frames.omits_eh_frame = false,
                b".debug_frame" => frames.wants_debug_frame = true,
                _ => return Err("expected '.eh_frame' or '.debug_frame'".into()),
            }
            Ok(())
        })
    }

    /// `.cfi_startproc [simple]`
    pub(super) fn start_frame(&mut self, cursor: &mut Cursor) -> Parsed {
        if !cursor.eat_word("simple") {
            return self.cfi(Cfi::Start);
        }
        Ok(self.assembler.frames.start(self.assembler.arch, self.assembler.position(), self.loc)?)
    }

    pub(super) fn cfi(&mut self, record: Cfi) -> Parsed {
        Ok(self.assembler.frames.add(self.assembler.arch, self.assembler.position(), record, self.loc)?)
    }

    pub(super) fn frame(&mut self) -> Parsed<&mut Frame> {
        Ok(self.assembler.frames.open.as_mut().ok_or("a '.cfi' directive needs a '.cfi_startproc' before it")?)
    }

    /// A register, with or without its `%`, or its number.
    fn dwarf_register(&mut self, cursor: &mut Cursor) -> Parsed<u16> {
        let mut after = *cursor;
        after.eat(b'%');
        let Some(register) = (self.state.dialect.register)(self, &mut after) else { return self.bounded(cursor) };
        let number = register.dwarf_number.ok_or("this register has no DWARF number")?;
        *cursor = after;
        Ok(number.into())
    }

    pub(super) fn cfi_with_offset(&mut self, cursor: &mut Cursor, record: fn(i64) -> Cfi) -> Parsed {
        let offset = self.number(cursor)?;
        self.cfi(record(offset))
    }

    pub(super) fn cfi_with_registers(&mut self, cursor: &mut Cursor, record: fn(u16) -> Cfi) -> Parsed {
        cursor.list(|cursor| self.dwarf_register(cursor).and_then(|register| self.cfi(record(register))))
    }

    pub(super) fn cfi_with_both(&mut self, cursor: &mut Cursor, record: fn(u16, i64) -> Cfi) -> Parsed {
        let register = self.dwarf_register(cursor)?;
        cursor.expect(b',')?;
        let offset = self.number(cursor)?;
        self.cfi(record(register, offset))
    }

    pub(super) fn cfi_register(&mut self, cursor: &mut Cursor) -> Parsed {
        let saved = self.dwarf_register(cursor)?;
        cursor.expect(b',')?;
        let holder = self.dwarf_register(cursor)?;
        self.cfi(Cfi::Register(saved, holder))
    }

    pub(super) fn cfi_escape(&mut self, cursor: &mut Cursor) -> Parsed {
        cursor.list(|cursor| self.number(cursor).and_then(|byte| self.cfi(Cfi::Escape(byte as u8))))
    }

    /// `.cfi_label NAME`
    pub(super) fn cfi_label(&mut self, cursor: &mut Cursor) -> Parsed {
        let symbol = self.symbol(cursor.name()?);
        self.cfi(Cfi::Label(symbol))
    }

    pub(super) fn return_column(&mut self, cursor: &mut Cursor) -> Parsed {
        self.frame()?.common.return_column = self.dwarf_register(cursor)?;
        Ok(())
    }

    pub(super) fn personality(&mut self, cursor: &mut Cursor) -> Parsed {
        self.frame()?.common.personality = self.encoded_pointer(cursor)?;
        Ok(())
    }

    pub(super) fn language_data(&mut self, cursor: &mut Cursor) -> Parsed {
        let (how, pointer) = self.encoded_pointer(cursor)?.unzip();
        let frame = self.frame()?;
        frame.common.lsda_encoding = how;
        frame.lsda = pointer.unwrap_or_default();
        Ok(())
    }

    /// `ENCODING [, VALUE]`
    fn encoded_pointer(&mut self, cursor: &mut Cursor) -> Parsed<Option<(u8, Value)>> {
        let how = self.bounded(cursor)?;
        if how == encoding::OMITTED {
            return Ok(None);
        }
        encoding::size(how, self.assembler.arch.word_size() as u8).ok_or("unsupported encoding of a pointer")?;
        cursor.expect(b',')?;
        Ok(Some((how, self.expression(cursor)?)))
    }
}
