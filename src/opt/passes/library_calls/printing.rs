//! `printf` and its kin, where the format leaves nothing to convert.
//!
//! The functions that stand in for those that write to a stream give other results, so the result must be unused.

use super::folder::{Folder, Need};
use super::routine::{Print, Sink};
use crate::ir::{Signature, Type, Value};
use crate::opt::Goal;

/// All that a call prints.
#[derive(Clone, Copy)]
enum Output {
    /// The string at this pointer.
    Text(Value),
    /// The same, and a newline.
    Line(Value),
    Character(Value),
}

impl Folder<'_> {
    pub fn print(&mut self, print: Print, arguments: &[Value], need: Need) -> Option<Value> {
        let (fixed, rest) = arguments.split_at(print.parameters().len());
        let output = self.output_of(*fixed.last()?, if print.has_list { &[] } else { rest });
        match (print.sink, fixed) {
            (Sink::StandardOutput, _) if need == Need::Nothing => self.put(output?),
            (Sink::Stream, &[stream, ..]) if need == Need::Nothing => match output? {
                Output::Text(text) => self.call("fputs", &[text, stream], need),
                Output::Character(character) => self.add_call("fputc", &[character, stream], Type::I32),
                Output::Line(_) => None,
            },
            (Sink::Buffer | Sink::SizedBuffer, _) => {
                let copied = self.attempt(|this| this.print_to_buffer(print, fixed, output?, need));
                copied.or_else(|| self.drop_print_check(print, fixed))
            }
            _ => None,
        }
    }

    fn output_of(&self, format: Value, rest: &[Value]) -> Option<Output> {
        let is = |value: Value, ty: Type| self.graph[value].ty == ty;
        match (&self.text_at(format)?[..], rest) {
            (b"%s", &[text]) if is(text, self.graph.word) => Some(Output::Text(text)),
            (b"%s\n", &[text]) if is(text, self.graph.word) => Some(Output::Line(text)),
            (b"%c", &[character]) if is(character, Type::I32) => Some(Output::Character(character)),
            (plain, _) => (!plain.contains(&b'%')).then_some(Output::Text(format)),
        }
    }

    /// To the standard output.
    fn put(&mut self, output: Output) -> Option<Value> {
        match output {
            Output::Line(text) => self.add_call("puts", &[text], Type::I32),
            Output::Character(character) => self.add_call("putchar", &[character], Type::I32),
            Output::Text(text) => match self.text_at(text)?[..] {
                [] => Some(self.int(0)),
                [only] => {
                    let character = self.int(only.into());
                    self.put(Output::Character(character))
                }
                [ref line @ .., b'\n'] if self.context.may_call("puts", false) => {
                    let line = self.graph.pool_string(line)?;
                    self.put(Output::Line(line))
                }
                _ => None,
            },
        }
    }

    /// For a call whose result is unused.
    pub fn fputs(&mut self, text: Value, stream: Value) -> Option<Value> {
        match self.text_at(text)?[..] {
            [] => Some(self.int(0)),
            [only] => {
                let character = self.int(only.into());
                self.add_call("fputc", &[character, stream], Type::I32)
            }
            _ if self.context.options.goal == Goal::Size => None,
            ref bytes => {
                let arguments = [text, self.size(1), self.size(bytes.len()), stream];
                self.add_call("fwrite", &arguments, self.graph.word)
            }
        }
    }

    fn print_to_buffer(&mut self, print: Print, fixed: &[Value], output: Output, need: Need) -> Option<Value> {
        let Output::Text(text) = output else { return None };
        let buffer = fixed[0];
        let limit = (print.sink == Sink::SizedBuffer).then(|| fixed[1]);
        let room = print.is_checked.then(|| fixed[fixed.len() - 2]).filter(|&room| !self.is_unknown(room));
        let Some(length) = self.text_at(text).map(|text| text.len()) else {
            let is_plain = need == Need::Nothing && limit.is_none() && room.is_none();
            return is_plain.then(|| self.call("strcpy", &[buffer, text], need))?;
        };
        let fits = limit.into_iter().chain(room).all(|size| self.holds_text(size, length));
        if !fits || room.zip(limit).is_some_and(|(room, limit)| !self.holds(room, limit)) {
            return None;
        }
        self.copy_text(buffer, text, length)?;
        Some(self.int(i32::try_from(length).ok()?))
    }

    /// A flag other than 0 also asks for checks of the format, such as that of `%n`.
    fn drop_print_check(&mut self, print: Print, fixed: &[Value]) -> Option<Value> {
        let [.., flag, room, format] = *Some(fixed).filter(|_| print.is_checked)? else { return None };
        let is_sized = print.sink == Sink::SizedBuffer;
        let fits = if is_sized { self.holds(room, fixed[1]) } else { self.is_unknown(room) };
        let is_harmless = |format: Vec<u8>| format == b"%s" || !format.contains(&b'%');
        if !fits || (self.number(flag) != Some(0) && !self.text_at(format).is_some_and(is_harmless)) {
            return None;
        }
        let name = match (print.has_list, is_sized) {
            (false, false) => "sprintf",
            (false, true) => "snprintf",
            (true, false) => "vsprintf",
            (true, true) => "vsnprintf",
        };
        let original = &self.graph.function.calls[self.call];
        let mut arguments = self.graph.function.arguments_of(original).to_vec();
        arguments.drain(fixed.len() - 3..fixed.len() - 1);
        let named = (!print.has_list).then_some(fixed.len() as u32 - 2);
        self.add_call_with(name, arguments, Signature { named, ..Signature::default() }, Type::I32)
    }
}
