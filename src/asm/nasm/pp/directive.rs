//! The table of the preprocessor's directives, and those that have no file of their own.

use std::sync::Arc;

use super::super::literal::required_string;
use super::super::operand::SIZES;
use super::super::token::{Cursor, Kind, Token, lex, spell};
use super::function::{self, Compute};
use super::single::Case::{self, Insensitive, Sensitive};
use super::single::Macro;
use super::{Context, Input, Parsed, Preprocessor, number_tokens};
use crate::asm::expansion::Expansions;
use crate::asm::nasm::warning::Class;
use crate::diag;
use crate::host::file::Bytes;

type Directive = fn(&mut Preprocessor, &mut Cursor) -> Parsed;

const DIRECTIVES: &[(&str, Directive)] = &[
    ("define", |p, c| p.definition(c, Sensitive).map(|new| p.singles.define(new))),
    ("idefine", |p, c| p.definition(c, Insensitive).map(|new| p.singles.define(new))),
    ("xdefine", |p, c| p.define_expanded(c, Sensitive)),
    ("ixdefine", |p, c| p.define_expanded(c, Insensitive)),
    ("assign", |p, c| p.define_computed(c, Sensitive, function::evaluate)),
    ("iassign", |p, c| p.define_computed(c, Insensitive, function::evaluate)),
    ("defstr", |p, c| p.define_computed(c, Sensitive, function::stringify)),
    ("idefstr", |p, c| p.define_computed(c, Insensitive, function::stringify)),
    ("deftok", |p, c| p.define_computed(c, Sensitive, function::tokenize)),
    ("ideftok", |p, c| p.define_computed(c, Insensitive, function::tokenize)),
    ("strcat", |p, c| p.define_computed(c, Sensitive, function::concatenate)),
    ("strlen", |p, c| p.define_computed(c, Sensitive, function::length)),
    ("substr", |p, c| p.define_computed(c, Sensitive, function::substring)),
    ("defalias", |p, c| p.define_alias(c, Sensitive)),
    ("idefalias", |p, c| p.define_alias(c, Insensitive)),
    ("undef", |p, c| p.macro_name(c).map(|name| p.singles.undefine(&name))),
    ("undefalias", |p, c| p.macro_name(c).map(|name| p.singles.remove(&name))),
    ("macro", |p, c| p.begin_macro(c, Sensitive)),
    ("imacro", |p, c| p.begin_macro(c, Insensitive)),
    ("unmacro", |p, c| p.remove_macro(c)),
    ("unimacro", |p, c| p.remove_macro(c)),
    ("rotate", |p, c| p.rotate(c)),
    ("exitmacro", |p, _| p.exit(|input| matches!(input, Input::Call(_)))),
    ("rep", |p, c| p.begin_repeat(c)),
    ("exitrep", |p, _| p.exit(|input| matches!(input, Input::Repetition { .. }))),
    ("endmacro", |_, _| Err("there is no '%macro' to end".into())),
    ("endrep", |_, _| Err("there is no '%rep' to end".into())),
    ("push", |p, c| p.push_context(c)),
    ("pop", |p, c| p.pop_context(c).map(drop)),
    ("repl", |p, c| p.rename_context(c)),
    ("include", |p, c| p.include(c)),
    ("use", |p, c| p.use_package(c)),
    ("stacksize", |p, c| p.stack_size(c)),
    ("arg", |p, c| p.stack_variables(c, Side::Arguments)),
    ("local", |p, c| p.stack_variables(c, Side::Locals)),
    ("error", |p, c| Err(p.message(c)?)),
    ("fatal", |p, c| Err(p.message(c).inspect(|_| p.stop())?)),
    ("warning", |p, c| p.message(c).map(|message| p.warn(Class::User, message))),
    ("pragma", |p, c| p.pragma(c)),
    ("line", |_, _| Ok(())),
];

/// What `%use` can load.
const PACKAGES: &[(&str, &str)] = &[
    ("altreg", include_str!("altreg.mac")),
    ("fp", include_str!("fp.mac")),
    ("ifunc", include_str!("ifunc.mac")),
    ("smartalign", include_str!("smartalign.mac")),
];

/// Where `%arg` and `%local` put the next variable.
#[derive(Clone, Copy)]
pub struct StackFrame {
    pointer: &'static str,
    slot: i64,
    arguments: i64,
    locals: i64,
}

const STACK_FRAMES: &[(&str, StackFrame)] = &[
    ("flat", StackFrame { pointer: "ebp", slot: 4, arguments: 8, locals: 0 }),
    ("flat64", StackFrame { pointer: "rbp", slot: 8, arguments: 16, locals: 0 }),
    ("large", StackFrame { pointer: "bp", slot: 2, arguments: 4, locals: 0 }),
    ("small", StackFrame { pointer: "bp", slot: 2, arguments: 6, locals: 0 }),
];

impl Default for StackFrame {
    fn default() -> Self {
        STACK_FRAMES[0].1
    }
}

#[derive(PartialEq, Eq)]
enum Side {
    Arguments,
    Locals,
}

pub fn names() -> impl Iterator<Item = String> {
    let conditionals = ["if", "ifdef", "ifndef", "elif", "else", "endif"];
    DIRECTIVES.iter().map(|row| row.0).chain(conditionals).map(|name| format!("%{name}"))
}

pub fn find(token: &Token) -> Option<Directive> {
    let name = token.after_percent();
    DIRECTIVES.iter().find(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes())).map(|&(_, directive)| directive)
}

impl Preprocessor<'_, '_> {
    fn define_expanded(&mut self, cursor: &mut Cursor, case: Case) -> Parsed {
        let mut new = self.definition(cursor, case)?;
        self.expand_body(&mut new).map(|()| self.singles.define(new))
    }

    fn define_computed(&mut self, cursor: &mut Cursor, case: Case, compute: Compute) -> Parsed {
        let name = self.macro_name(cursor)?;
        let arguments: Vec<_> = self.expanded(cursor)?.split(|token| token.is(",")).map(<[Token]>::to_vec).collect();
        let body = compute(self, &arguments)?;
        self.singles.define(Macro::new(name, case, body));
        Ok(())
    }

    fn define_alias(&mut self, cursor: &mut Cursor, case: Case) -> Parsed {
        let mut new =
            Macro::new(self.macro_name(cursor)?, case, vec![Token::new(Kind::Name, &self.macro_name(cursor)?)]);
        new.is_alias = true;
        self.singles.define(new);
        Ok(())
    }

    fn push_context(&mut self, cursor: &mut Cursor) -> Parsed {
        let context = Context { name: cursor.word(), number: self.fresh_number() };
        self.contexts.push(context);
        Ok(())
    }

    fn pop_context(&mut self, cursor: &mut Cursor) -> Parsed<Context> {
        let context = self.contexts.pop().ok_or("there is no context")?;
        let name = cursor.word();
        if !name.is_empty() && !name.eq_ignore_ascii_case(&context.name) {
            return Err(format!("the context is '{}', not '{}'", diag::text(&context.name), diag::text(&name)));
        }
        Ok(context)
    }

    fn rename_context(&mut self, cursor: &mut Cursor) -> Parsed {
        self.contexts.last_mut().ok_or("there is no context")?.name = cursor.word();
        Ok(())
    }

    fn include(&mut self, cursor: &mut Cursor) -> Parsed {
        let name = required_string(&mut Cursor::new(&self.expanded(cursor)?))?;
        let (path, text) = self.program.named_file(&name).inspect_err(|_| self.stop())?;
        let source = match self.included.get(&path) {
            Some(&source) => source,
            None => {
                let source = self.program.diagnostics.sources.add(&path, text.into(), self.program.place.loc);
                *self.included.entry(path).or_insert(source.ok_or("the sources are larger than 2 GiB")?)
            }
        };
        self.spend(Expansions::FILE)?;
        self.enter(self.file(source))
    }

    fn use_package(&mut self, cursor: &mut Cursor) -> Parsed {
        let tokens = self.expanded(cursor)?;
        let cursor = &mut Cursor::new(&tokens);
        let name = diag::text(&required_string(&mut { *cursor }).unwrap_or_else(|_| cursor.word())).to_lowercase();
        let (_, text) = PACKAGES
            .iter()
            .find(|row| row.0 == name)
            .ok_or_else(|| format!("the package '{name}' is not supported"))?;
        let marks = [format!("__?USE_{name}?__"), format!("__USE_{name}__")].map(|mark| mark.to_uppercase());
        if self.is_defined(marks[0].as_bytes()) {
            return Ok(());
        }
        for mark in marks {
            self.singles.define(Macro::new(mark.into(), Sensitive, Vec::new()));
        }
        self.enter(Input::Text { text: Arc::new(Bytes::Static(text.as_bytes())), at: 0, source: None })
    }

    fn stack_size(&mut self, cursor: &mut Cursor) -> Parsed {
        self.frame =
            cursor.keyword(STACK_FRAMES).ok_or_else(|| cursor.expected("'flat', 'flat64', 'large' or 'small'"))?;
        Ok(())
    }

    /// `NAME:SIZE, ...`
    fn stack_variables(&mut self, cursor: &mut Cursor, side: Side) -> Parsed {
        let before = self.frame.locals;
        while !cursor.is_at_end() {
            let name = cursor.name()?.to_vec();
            cursor.expect(":")?;
            let size = cursor.keyword(SIZES).ok_or_else(|| cursor.expected("a size"))? as u64;
            let size = size.next_multiple_of(self.frame.slot as u64) as i64;
            let frame = &mut self.frame;
            *(if side == Side::Locals { &mut frame.locals } else { &mut frame.arguments }) += size;
            let offset = if side == Side::Locals { -frame.locals } else { frame.arguments - size };
            self.singles.define(Macro::new(name, Sensitive, lex(format!("({}{offset:+})", frame.pointer).as_bytes())));
            cursor.eat(",");
        }
        if side == Side::Arguments {
            return Ok(());
        }
        let total = lex(b"%$localsize");
        let size = self.evaluated(&mut Cursor::new(&total))? + self.frame.locals - before;
        self.singles.define(Macro::new(self.context_local(&total[0])?, Sensitive, number_tokens(size)));
        Ok(())
    }

    fn message(&mut self, cursor: &mut Cursor) -> Parsed<String> {
        let tokens = self.expanded(cursor)?;
        let mut cursor = Cursor::new(&tokens);
        let text = required_string(&mut cursor).ok().filter(|_| cursor.is_at_end()).unwrap_or_else(|| spell(&tokens));
        Ok(diag::text(&text).into())
    }

    /// Pragmas are hints, but for those that rename the symbols of this format.
    fn pragma(&mut self, cursor: &mut Cursor) -> Parsed {
        let tokens = self.expanded(cursor)?;
        let mut cursor = Cursor::new(&tokens);
        let space = cursor.word().to_ascii_lowercase();
        let name = cursor.word().to_ascii_lowercase();
        let format = self.program.format.name();
        let spaces = ["asm", "output", format, format.trim_end_matches(char::is_numeric)];
        if spaces.iter().any(|ours| ours.as_bytes() == space)
            && let Some(affix) = self.program.affixes.named(&name)
        {
            *affix = cursor.word();
        }
        Ok(())
    }
}
