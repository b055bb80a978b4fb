//! Multi-line macros and `%rep` (NASM manual 4.5 and 4.7).

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::rc::Rc;

use hashbrown::HashMap;

use super::super::literal::integer;
use super::super::program::Place;
use super::super::token::{Cursor, Kind, Token, lex, lower_case, spell, trim};
use super::single::DEEPEST_EXPANSION;
use super::single::{Case, unbraced};
use super::{Input, Line, Parsed, Preprocessor, unique_label};
use crate::diag::{self, Loc};
use crate::isa::x86::Condition;

/// As in NASM, more repetitions than this are taken for a mistake.
const MOST_REPETITIONS: i64 = 1_000_000;

/// Room for the text of most lines.
const USUAL_LINE: usize = 128;

pub struct Macro {
    name: Vec<u8>,
    case: Case,
    counts: RangeInclusive<usize>,
    /// `+`: the last parameter takes the rest of the line.
    is_greedy: bool,
    defaults: Vec<Vec<Token>>,
    body: Rc<[Line]>,
}

impl Macro {
    fn most(&self) -> usize {
        if self.is_greedy { usize::MAX } else { *self.counts.end() }
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.case.matches(&self.name, &other.name)
            && *self.counts.start() <= other.most()
            && *other.counts.start() <= self.most()
    }
}

/// By name in lower case.
pub type Table = HashMap<Vec<u8>, Vec<Rc<Macro>>>;

/// A macro that is being read.
pub struct Call {
    pub body: Rc<[Line]>,
    pub next: usize,
    pub loc: Loc,
    called: Rc<Macro>,
    /// The name as the call spelled it.
    name: Vec<u8>,
    label: Vec<u8>,
    arguments: Vec<Vec<Token>>,
    number: u32,
}

enum Purpose {
    Macro(Macro),
    Repeat(i64),
}

/// The lines so far of a `%macro` or `%rep`.
pub struct Block {
    purpose: Purpose,
    body: Vec<Line>,
    /// How many blocks of its kind are open inside it.
    depth: u32,
    pub place: Place,
}

/// Cuts at the commas outside braces, into `most` arguments at most.
fn split_arguments(tokens: &[Token], most: usize) -> Vec<&[Token]> {
    let tokens = trim(tokens);
    let mut depth = 0;
    let is_separator = |token: &Token| {
        depth += i32::from(token.is("{")) - i32::from(token.is("}"));
        depth == 0 && token.is(",")
    };
    if tokens.is_empty() { Vec::new() } else { tokens.splitn(most.max(1), is_separator).collect() }
}

impl Call {
    /// What `%1`, `%{-1}`, `%{1:3}`, `%+1` and the like stand for.
    fn parameter(&self, token: &Token) -> Parsed<Vec<u8>> {
        let text = diag::text(token.after_percent());
        let count = self.arguments.len() as i64;
        let invalid = || format!("'{}' is not a parameter of this macro", token.shown());
        let argument = |number: i64| self.arguments.get((number - 1) as usize).map_or(Vec::new(), |it| spell(it));
        if let Some((first, last)) = text.split_once(':') {
            let index = |text: &str| text.parse().ok().map(|n: i64| if n < 0 { n + count + 1 } else { n });
            let argument_number = |text| index(text).filter(|number| (1..=count).contains(number));
            let first = argument_number(first);
            let last = argument_number(last);
            let (first, last) = first.zip(last).ok_or_else(invalid)?;
            let all = (0..=(last - first).abs()).map(|step| argument(first + step * (last - first).signum()));
            return Ok(all.collect::<Vec<_>>().join(&b','));
        }
        let number: i32 = text.parse().map_err(|_| invalid())?;
        Ok(match text.as_bytes() {
            b"0" => count.to_string().into_bytes(),
            b"00" => self.label.clone(),
            [sign @ (b'+' | b'-'), ..] => {
                let name = argument(i64::from(number).abs());
                let condition =
                    Condition::from_name(&name).ok_or_else(|| format!("'{}' is not a condition", token.shown()))?;
                if *sign == b'+' { name.to_ascii_lowercase() } else { negated(&name.to_ascii_lowercase(), condition) }
            }
            _ => argument(number.into()),
        })
    }
}

fn negated(name: &[u8], condition: Condition) -> Vec<u8> {
    match name {
        b"pe" | b"po" => Condition::ALL[condition.negated() as usize].1[1].into(),
        [b'n', rest @ ..] => rest.to_vec(),
        _ => [b"n", name].concat(),
    }
}

impl Preprocessor<'_, '_> {
    /// `NAME [LEAST[-MOST|-*]][+][.nolist]`. With no count, it stands for any.
    fn signature(&mut self, cursor: &mut Cursor, case: Case) -> Parsed<Macro> {
        let name = self.macro_name(cursor)?;
        let rest = self.expanded(cursor)?;
        let cursor = &mut Cursor::new(&rest);
        let count = |cursor: &mut Cursor| {
            let count = cursor.take_if(|token| {
                if token.is("*") { Some(usize::MAX) } else { integer(&token.text).ok()?.try_into().ok() }
            });
            count.ok_or_else(|| cursor.expected("a number of parameters"))
        };
        let counts = if cursor.is_at_end() {
            0..=usize::MAX
        } else {
            let least = count(cursor)?;
            let most = if cursor.eat("-") { count(cursor)? } else { least };
            least..=most
        };
        let is_greedy = cursor.eat("+");
        cursor.eat(".nolist");
        let defaults = split_arguments(cursor.rest(), usize::MAX).into_iter().map(|it| unbraced(it).to_vec()).collect();
        Ok(Macro { name, case, counts, is_greedy, defaults, body: Rc::new([]) })
    }

    fn begin(&mut self, purpose: Parsed<Purpose>) -> Parsed {
        let (purpose, outcome) = purpose.map_or_else(|message| (Purpose::Repeat(0), Err(message)), |it| (it, Ok(())));
        self.block = Some(Block { purpose, body: Vec::new(), depth: 0, place: self.program.place });
        outcome
    }

    pub(super) fn begin_macro(&mut self, cursor: &mut Cursor, case: Case) -> Parsed {
        let purpose = self.signature(cursor, case).map(Purpose::Macro)?;
        self.begin(Ok(purpose))
    }

    pub(super) fn begin_repeat(&mut self, cursor: &mut Cursor) -> Parsed {
        let mut rest = self.expanded(cursor)?;
        rest.retain(|token| !token.is(".nolist"));
        let purpose = self.value(&rest).and_then(|count| match count {
            ..=MOST_REPETITIONS => Ok(Purpose::Repeat(count)),
            _ => Err(format!("a block cannot be repeated more than {MOST_REPETITIONS} times")),
        });
        self.begin(purpose)
    }

    /// Adds a line to the open block, or ends that.
    pub(super) fn collect(&mut self, line: Line) -> Parsed {
        let Some(mut block) = self.block.take() else { return Ok(()) };
        let first = trim(&line.tokens).first().filter(|first| first.kind == Kind::Directive);
        match (&block.purpose, &lower_case(first.map_or(b"", Token::after_percent))[..]) {
            (Purpose::Macro(_), b"macro" | b"imacro") | (Purpose::Repeat(_), b"rep") => block.depth += 1,
            (Purpose::Macro(_), b"endmacro" | b"endm") | (Purpose::Repeat(_), b"endrep") => match block.depth {
                0 => return self.end_block(block),
                _ => block.depth -= 1,
            },
            _ => {}
        }
        block.body.push(line);
        self.block = Some(block);
        Ok(())
    }

    fn end_block(&mut self, Block { purpose, body, .. }: Block) -> Parsed {
        match purpose {
            Purpose::Macro(new) => {
                let macros = self.multis.entry(new.name.to_ascii_lowercase()).or_default();
                macros.push(Rc::new(Macro { body: body.into(), ..new }));
            }
            Purpose::Repeat(remaining @ 1..) => {
                self.enter(Input::Repetition { body: body.into(), next: 0, remaining })?
            }
            Purpose::Repeat(_) => {}
        }
        Ok(())
    }

    pub(super) fn is_macro(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let wanted = self.signature(cursor, Case::Sensitive)?;
        Ok(self.multis.get(&wanted.name.to_ascii_lowercase()).into_iter().flatten().any(|it| it.overlaps(&wanted)))
    }

    pub(super) fn remove_macro(&mut self, cursor: &mut Cursor) -> Parsed {
        let wanted = self.signature(cursor, Case::Sensitive)?;
        let macros = self.multis.entry(wanted.name.to_ascii_lowercase()).or_default();
        macros.retain(|it| !(it.overlaps(&wanted) && it.counts == wanted.counts && it.is_greedy == wanted.is_greedy));
        Ok(())
    }

    fn calls(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.inputs.iter().filter_map(|open| if let Input::Call(call) = &open.input { Some(call) } else { None })
    }

    /// The place of the outermost macro call that is being read.
    pub(super) fn outermost_call(&self) -> Option<Loc> {
        self.calls().next().map(|call| call.loc)
    }

    /// If the line is `[LABEL[:]] MACRO ARGUMENT, ...`, starts to read the macro.
    pub(super) fn call(&mut self, tokens: &[Token]) -> Parsed<bool> {
        let mut cursor = Cursor::new(tokens);
        let mut label = None;
        let (name, called) = loop {
            let Some(name) = cursor.take().filter(|it| matches!(it.kind, Kind::Name | Kind::ContextLocal)) else {
                return Ok(false);
            };
            if let Some(called) = self.find_macro(name, cursor.rest())
                && !cursor.is_at(":")
            {
                break (name, called);
            } else if label.replace(name).is_some() {
                return Ok(false);
            }
            cursor.eat(":");
        };
        let given = split_arguments(cursor.rest(), if called.is_greedy { *called.counts.end() } else { usize::MAX });
        let mut arguments: Vec<_> = given.into_iter().map(|argument| unbraced(argument).to_vec()).collect();
        arguments.extend(called.defaults.iter().skip(arguments.len() - called.counts.start()).cloned());
        let takes_label = || called.body.iter().any(|line| line.tokens.iter().any(|token| token.is("%00")));
        if let Some(label) = label
            && !takes_label()
        {
            self.assemble(vec![label.clone(), Token::new(Kind::Punctuation, b":")])?;
        }
        let name = name.text.to_vec();
        let label = label.map_or(Vec::new(), |label| label.text.to_vec());
        let body = Rc::clone(&called.body);
        let loc = self.program.place.loc;
        let number = self.fresh_number();
        self.enter(Input::Call(Call { body, next: 0, loc, called, name, label, arguments, number })).map(|()| true)
    }

    /// A macro is not called from within itself, so it may have the name of an instruction that it uses.
    fn find_macro(&self, name: &Token, arguments: &[Token]) -> Option<Rc<Macro>> {
        let macros = self.multis.get(&lower_case(&name.text)[..])?;
        let count = split_arguments(arguments, usize::MAX).len();
        let fits = |it: &&Rc<Macro>| {
            it.case.matches(&it.name, &name.text) && (*it.counts.start()..=it.most()).contains(&count)
        };
        macros.iter().rev().filter(fits).find(|it| !self.calls().any(|call| Rc::ptr_eq(&call.called, it))).cloned()
    }

    /// Replaces the parameters and local labels of the current macro, and each `%[...]`. They join what they touch.
    pub(super) fn fill_in<'t>(&mut self, tokens: &'t [Token]) -> Parsed<Cow<'t, [Token]>> {
        let is_blank = |token: &Token| matches!(token.kind, Kind::Parameter | Kind::MacroLocal | Kind::Indirection);
        if !tokens.iter().any(|token| is_blank(token) || token.text.starts_with(b"%?")) {
            return Ok(tokens.into());
        }
        let mut text = Vec::with_capacity(USUAL_LINE);
        for token in tokens {
            let call = self.calls().next_back();
            match (token.kind, call) {
                (Kind::Indirection, _) => {
                    let inside = token.text[2..].strip_suffix(b"]").ok_or("'%[' has no ']'")?;
                    if inside.iter().filter(|&&byte| byte == b'[').count() > DEEPEST_EXPANSION {
                        return Err(format!("'%[' nests too deeply: the limit is {DEEPEST_EXPANSION}"));
                    }
                    let inside = lex(inside);
                    let inside = self.fill_in(&inside)?;
                    text.extend(spell(&self.expand(&inside)?));
                }
                (Kind::Parameter, Some(call)) => text.extend(call.parameter(token)?),
                (Kind::MacroLocal, Some(call)) => text.extend(unique_label(call.number, &token.after_percent()[1..])),
                (Kind::Parameter | Kind::MacroLocal, None) => {
                    return Err(format!("'{}' is not inside a macro", token.shown()));
                }
                (Kind::ContextLocal, _) => text.extend([b"%{", token.after_percent(), b"}"].concat()),
                (_, Some(call)) if token.is("%?") => text.extend(&call.name),
                (_, Some(call)) if token.is("%??") => text.extend(&call.called.name),
                _ if token.is("%+") => text.extend(b"%+ "),
                _ => text.extend_from_slice(&token.text),
            }
        }
        Ok(lex(&text).into())
    }

    pub(super) fn rotate(&mut self, cursor: &mut Cursor) -> Parsed {
        let steps = self.evaluated(cursor)?;
        let call = self
            .inputs
            .iter_mut()
            .rev()
            .find_map(|open| if let Input::Call(call) = &mut open.input { Some(call) } else { None });
        let arguments = &mut call.ok_or("'%rotate' is not inside a macro")?.arguments;
        let steps = steps.checked_rem_euclid(arguments.len() as i64).unwrap_or(0);
        arguments.rotate_left(steps as usize);
        Ok(())
    }

    /// Leaves the innermost input that `is_wanted`.
    pub(super) fn exit(&mut self, is_wanted: fn(&Input) -> bool) -> Parsed {
        let index =
            self.inputs.iter().rposition(|open| is_wanted(&open.input)).ok_or("there is nothing to exit from")?;
        self.conditionals.truncate(self.inputs[index].outer_conditionals);
        self.inputs.truncate(index);
        Ok(())
    }
}
