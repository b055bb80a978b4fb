//! Conditionals, macros and repetition: what decides which statements are assembled, and how often.

use std::sync::Arc;

use hashbrown::HashMap;

use super::arguments::{Argument, Commas, Parameter};
use super::cursor::{Cursor, end_of_quoted, is_name_byte};
use super::directive::{self, Directive};
use super::substitution::Substitution;
use super::{Origin, Parsed, Parser};
use crate::asm::expansion::{Branch, Expansions};
use crate::diag::{self, Diagnostics, Loc};

pub const CONDITIONALS: &[(&str, Directive)] = &[
    ("if ifne", |p, c| p.conditional(|p| Ok(p.number(c)? != 0))),
    ("ifeq", |p, c| p.conditional(|p| Ok(p.number(c)? == 0))),
    ("iflt", |p, c| p.conditional(|p| Ok(p.number(c)? < 0))),
    ("ifle", |p, c| p.conditional(|p| Ok(p.number(c)? <= 0))),
    ("ifgt", |p, c| p.conditional(|p| Ok(p.number(c)? > 0))),
    ("ifge", |p, c| p.conditional(|p| Ok(p.number(c)? >= 0))),
    ("ifdef", |p, c| p.conditional(|p| p.is_defined(c))),
    ("ifndef ifnotdef", |p, c| p.conditional(|p| Ok(!p.is_defined(c)?))),
    ("ifb", |p, c| p.conditional(|_| Ok(c.take_rest().is_empty()))),
    ("ifnb", |p, c| p.conditional(|_| Ok(!c.take_rest().is_empty()))),
    ("ifc", |p, c| p.conditional(|_| are_same(c))),
    ("ifnc", |p, c| p.conditional(|_| Ok(!are_same(c)?))),
    ("ifeqs", |p, c| p.conditional(|_| are_same_strings(c))),
    ("ifnes", |p, c| p.conditional(|_| Ok(!are_same_strings(c)?))),
];

pub struct Macro {
    parameters: Vec<Parameter>,
    body: Vec<u8>,
}

/// What a block is for.
enum Purpose {
    Macro(Vec<u8>, Vec<Parameter>),
    Repeat(i64),
    ForEach(Parameter, Vec<Argument<'static>>),
}

/// The statements so far of a `.macro`, `.rept` or `.irp`.
struct Block {
    purpose: Purpose,
    body: Vec<u8>,
    /// How many blocks of its kind are open inside it.
    depth: u32,
    loc: Loc,
}

#[derive(Default)]
pub struct State {
    /// By name in lower case.
    macros: HashMap<Vec<u8>, Arc<Macro>>,
    conditionals: Vec<(Branch, Loc)>,
    block: Option<Block>,
    /// The value of `\@`.
    calls: u64,
    /// How many names `LOCAL` has made.
    locals: u64,
    /// `.altmacro` is in force.
    pub is_alternate: bool,
    /// How many expansions are being read.
    active: u32,
    /// `.exitm` was seen, and its expansion has yet to end.
    pub is_exiting: bool,
}

impl State {
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<Arc<Macro>> {
        if self.macros.is_empty() { None } else { self.macros.get(&name.to_ascii_lowercase()).cloned() }
    }

    /// Whether statements are being skipped, or kept for later.
    #[inline]
    pub fn is_passing_over(&self) -> bool {
        self.block.is_some() || self.conditionals.last().is_some_and(|last| last.0 != Branch::Taken)
    }

    /// The text of one expansion.
    fn substitute(&mut self, body: &[u8], parameters: &[Parameter], arguments: &[Argument]) -> Vec<u8> {
        let mut substitution = Substitution::new(parameters, arguments, self.calls);
        if self.is_alternate { substitution.alternate(body, &mut self.locals) } else { substitution.plain(body) }
    }

    pub fn finish(self, diagnostics: &mut Diagnostics) {
        if let Some(block) = self.block {
            diagnostics.error(block.loc, "this block has no '.endm' or '.endr'");
        } else if let Some(&(_, loc)) = self.conditionals.last() {
            diagnostics.error(loc, "this conditional has no '.endif'");
        }
    }
}

impl Parser<'_> {
    /// Takes a statement that is not assembled now, and heeds only how it nests.
    pub(super) fn pass_over(&mut self, cursor: &mut Cursor) -> Parsed {
        let start = *cursor;
        let mut labels = 0;
        let mut name = cursor.word();
        while cursor.eat(b':') {
            labels = cursor.offset() - start.offset();
            name = cursor.word();
        }
        let dialect = self.state.dialect;
        let name = name.to_ascii_lowercase();
        let state = &mut self.state.macros;
        let Some(block) = &mut state.block else {
            match (&name[..], directive::find(dialect, &name)) {
                (b".else" | b".elsec" | b".elseif" | b".endif" | b".endc", Some(directive)) => {
                    return directive(self, cursor);
                }
                ([b'.', b'i', b'f', ..], Some(_)) => state.conditionals.push((Branch::Done, self.loc)),
                _ => {}
            }
            return Ok(());
        };
        match (matches!(block.purpose, Purpose::Macro(..)), &name[..]) {
            (true, b".macro") | (false, b".rept" | b".rep" | b".irp" | b".irpc") => block.depth += 1,
            (true, b".endm") | (false, b".endr") if block.depth > 0 => block.depth -= 1,
            (true, b".endm") | (false, b".endr") => {
                block.body.extend(&start.rest()[..labels]);
                return state.block.take().map_or(Ok(()), |block| self.end_block(block));
            }
            _ => {}
        }
        block.body.extend(start.rest().iter().chain(b"\n"));
        Ok(())
    }

    fn conditional(&mut self, test: impl FnOnce(&mut Self) -> Parsed<bool>) -> Parsed {
        self.state.macros.conditionals.push((Branch::Waiting, self.loc));
        self.otherwise(test)
    }

    /// Starts the next branch, which is taken if it is the first whose `test` holds.
    pub(super) fn otherwise(&mut self, test: impl FnOnce(&mut Self) -> Parsed<bool>) -> Parsed {
        let (branch, loc) = self.state.macros.conditionals.pop().ok_or("there is no '.if' before this")?;
        let outcome = (branch == Branch::Waiting).then(|| test(self)).transpose();
        let branch = match outcome {
            Ok(Some(true)) => Branch::Taken,
            Ok(Some(false)) => Branch::Waiting,
            _ => Branch::Done,
        };
        self.state.macros.conditionals.push((branch, loc));
        outcome.map(drop)
    }

    /// After a branch that was taken, the condition is not even read.
    pub(super) fn else_if(&mut self, cursor: &mut Cursor) -> Parsed {
        self.otherwise(|parser| {
            let number = parser.number(cursor)?;
            cursor.expect_end().map(|()| number != 0)
        })?;
        directive::ignore(cursor)
    }

    pub(super) fn end_conditional(&mut self) -> Parsed {
        Ok(self.state.macros.conditionals.pop().map(drop).ok_or("there is no '.if' before this")?)
    }

    fn is_defined(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let name = cursor.name()?;
        let symbols = &self.assembler.symbols;
        Ok(symbols.find(name).is_some_and(|symbol| symbols[symbol].is_defined())
            || self.state.register_names.contains_key(name))
    }

    fn begin(&mut self, purpose: Purpose) -> Parsed {
        self.state.macros.block = Some(Block { purpose, body: Vec::new(), depth: 0, loc: self.loc });
        Ok(())
    }

    /// `.macro NAME [PARAMETER[:req|:vararg][=DEFAULT]]...`
    pub(super) fn begin_macro(&mut self, cursor: &mut Cursor) -> Parsed {
        let name = cursor.name()?.to_ascii_lowercase();
        let mut parameters = Vec::new();
        cursor.eat(b',');
        while !cursor.is_at_end() {
            let mut parameter = Parameter { name: cursor.name()?.to_vec(), ..Parameter::default() };
            if cursor.eat(b':') {
                parameter.is_required = cursor.eat_word("req");
                parameter.takes_the_rest = !parameter.is_required && cursor.eat_word("vararg");
            }
            if cursor.eat(b'=') {
                parameter.default = self.argument(cursor, Commas::Bracketed)?.into_owned();
            }
            cursor.eat(b',');
            parameters.push(parameter);
        }
        self.begin(Purpose::Macro(name, parameters))
    }

    /// `.rept COUNT`
    pub(super) fn begin_repeat(&mut self, cursor: &mut Cursor) -> Parsed {
        let count = self.number(cursor).and_then(|count| match count {
            0.. => Ok(count),
            _ => Err(format!("a block cannot be repeated {count} times")),
        });
        self.begin(Purpose::Repeat(*count.as_ref().unwrap_or(&0))).and(count.map(drop))
    }

    /// `.irp NAME, VALUE...`
    pub(super) fn begin_for_each_argument(&mut self, cursor: &mut Cursor) -> Parsed {
        let parameter = loop_variable(cursor)?;
        let mut values = Vec::new();
        while values.is_empty() || !cursor.is_at_end() {
            values.push(self.argument(cursor, Commas::Bracketed)?.into_owned().into());
            cursor.eat(b',');
        }
        self.begin(Purpose::ForEach(parameter, values))
    }

    /// `.irpc NAME, CHARACTERS`
    pub(super) fn begin_for_each_character(&mut self, cursor: &mut Cursor) -> Parsed {
        let parameter = loop_variable(cursor)?;
        let is_quoted = cursor.peek() == b'"';
        let characters = if is_quoted { cursor.quoted()? } else { cursor.take_rest() };
        let mut values: Vec<_> = characters
            .iter()
            .filter(|byte| is_quoted || !byte.is_ascii_whitespace())
            .map(|&byte| vec![byte].into())
            .collect();
        values.resize(values.len().max(1), Argument::default());
        self.begin(Purpose::ForEach(parameter, values))
    }

    fn end_block(&mut self, Block { purpose, body, loc, .. }: Block) -> Parsed {
        self.loc = loc;
        match purpose {
            Purpose::Macro(name, _) if self.state.macros.macros.contains_key(&name) => {
                return Err(format!("macro '{}' is already defined", diag::text(&name)));
            }
            Purpose::Macro(name, parameters) => {
                _ = self.state.macros.macros.insert(name, Arc::new(Macro { parameters, body }))
            }
            Purpose::Repeat(count) => {
                // All at once, so that a mistaken count is refused before any work.
                self.spend((body.len() as u64 + Expansions::PIECE).saturating_mul(count as u64))?;
                self.expand(|parser, origin| {
                    for _ in 0..count {
                        parser.read(&body, origin);
                    }
                    Ok(())
                })?
            }
            Purpose::ForEach(parameter, values) => {
                let parameters = [parameter];
                self.expand(|parser, origin| {
                    values.into_iter().try_for_each(|value| {
                        let text = parser.state.macros.substitute(&body, &parameters, &[value]);
                        parser.read_made(&text, origin)
                    })
                })?;
            }
        }
        Ok(())
    }

    fn read_made(&mut self, text: &[u8], origin: Origin) -> Parsed {
        if self.state.has_ended {
            return Ok(());
        }
        self.spend(text.len() as u64 + Expansions::PIECE).map(|()| self.read(text, origin))
    }

    /// Reads the texts of one expansion, up to any `.exitm`.
    fn expand(&mut self, read: impl FnOnce(&mut Self, Origin) -> Parsed) -> Parsed {
        let origin = Origin::At(self.loc);
        let open = self.state.macros.conditionals.len();
        self.state.macros.active += 1;
        let outcome = self.nested(|parser| read(parser, origin));
        let state = &mut self.state.macros;
        state.active -= 1;
        if std::mem::take(&mut state.is_exiting) || self.state.has_ended {
            state.conditionals.truncate(open);
        }
        outcome
    }

    /// `NAME [[PARAMETER=]ARGUMENT]...`
    pub(super) fn call(&mut self, called: &Macro, cursor: &mut Cursor) -> Parsed {
        let arguments = self.arguments(&called.parameters, cursor)?;
        let text = self.state.macros.substitute(&called.body, &called.parameters, &arguments);
        self.state.macros.calls += 1;
        self.expand(|parser, origin| parser.read_made(&text, origin))
    }

    /// `.altmacro` and `.noaltmacro`
    pub(super) fn set_alternate_macros(&mut self, is_alternate: bool) -> Parsed {
        self.state.macros.is_alternate = is_alternate;
        Ok(())
    }

    pub(super) fn exit_macro(&mut self) -> Parsed {
        self.state.macros.is_exiting = self.state.macros.active > 0;
        if self.state.macros.is_exiting { Ok(()) } else { Err("'.exitm' is not inside a macro".into()) }
    }

    pub(super) fn purge_macro(&mut self, cursor: &mut Cursor) -> Parsed {
        cursor
            .list(|cursor| cursor.name().map(|name| drop(self.state.macros.macros.remove(&name.to_ascii_lowercase()))))
    }
}

fn loop_variable(cursor: &mut Cursor) -> Parsed<Parameter> {
    let name = cursor.name()?.to_vec();
    cursor.eat(b',');
    Ok(Parameter { name, ..Parameter::default() })
}

/// `TEXT, TEXT`. Outside quotes, space only parts words.
fn are_same(cursor: &mut Cursor) -> Parsed<bool> {
    let first = if cursor.peek() == b'"' {
        cursor.advance(end_of_quoted(cursor.rest(), 0))
    } else {
        cursor.take_while(|byte| byte != b',')
    };
    cursor.expect(b',')?;
    let first = first.trim_ascii_end();
    let second = cursor.take_rest();
    let words = |text| {
        let runs = <[u8]>::chunk_by(text, |&left, &right| is_name_byte(left) && is_name_byte(right));
        runs.filter(|run| !run[0].is_ascii_whitespace())
    };
    Ok(if first.starts_with(b"\"") { first == second } else { words(first).eq(words(second)) })
}

/// `"STRING", "STRING"`
fn are_same_strings(cursor: &mut Cursor) -> Parsed<bool> {
    let first = cursor.string()?;
    cursor.expect(b',')?;
    let second = cursor.string()?;
    Ok(first == second)
}
