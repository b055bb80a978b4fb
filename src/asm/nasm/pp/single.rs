//! Single-line macros, and the pasting of tokens (NASM manual 4.1).

use std::rc::Rc;

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::super::literal::{quote, reserved_name};
use super::super::token::{Cursor, Kind, Token, lex, lower_case, spell, trim};
use super::{Parsed, Preprocessor, condition, function, number_tokens, size_of_text};
use crate::host::calendar;

/// Expansions that nest deeper, or a line that grows longer, are taken to be endless.
pub const DEEPEST_EXPANSION: usize = 200;
const MOST_TOKENS: usize = 1 << 22;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Sensitive,
    Insensitive,
}

impl Case {
    pub fn matches(self, left: &[u8], right: &[u8]) -> bool {
        left == right || self == Self::Insensitive && left.eq_ignore_ascii_case(right)
    }
}

#[derive(Default)]
struct Parameter {
    name: Vec<u8>,
    /// `=`
    is_evaluated: bool,
    /// `&`
    is_quoted: bool,
    /// `+`
    takes_the_rest: bool,
}

pub struct Macro {
    name: Vec<u8>,
    case: Case,
    parameters: Option<Vec<Parameter>>,
    pub body: Vec<Token>,
    /// Defining or undefining it acts on the macro that its body names.
    pub is_alias: bool,
}

impl Macro {
    pub fn new(name: Vec<u8>, case: Case, body: Vec<Token>) -> Self {
        Self { name, case, parameters: None, body, is_alias: false }
    }

    fn count(&self) -> Option<usize> {
        self.parameters.as_ref().map(Vec::len)
    }

    fn takes(&self, count: usize) -> bool {
        let parameters = self.parameters.as_deref().unwrap_or_default();
        count == parameters.len()
            || count + 1 >= parameters.len() && parameters.last().is_some_and(|last| last.takes_the_rest)
    }
}

/// By name in lower case.
#[derive(Default)]
pub struct Table(HashMap<Vec<u8>, Vec<Rc<Macro>>>);

impl Table {
    fn named(&self, name: &[u8]) -> impl Iterator<Item = &Rc<Macro>> {
        self.0.get(&lower_case(name)[..]).into_iter().flatten().rev().filter(move |it| it.case.matches(&it.name, name))
    }

    pub fn is_alias(&self, name: &[u8]) -> bool {
        self.named(name).any(|it| it.is_alias)
    }

    /// The name that a chain of aliases leads to.
    fn resolve(&self, name: &[u8]) -> Vec<u8> {
        let target = |name: &Vec<u8>| self.named(name).find(|it| it.is_alias).map(|alias| spell(&alias.body));
        std::iter::successors(Some(name.to_vec()), target).take(DEEPEST_EXPANSION).last().unwrap_or_default()
    }

    pub fn define(&mut self, mut new: Macro) {
        if !new.is_alias && self.is_alias(&new.name) {
            new.name = self.resolve(&new.name);
        }
        let macros = self.0.entry_ref(&lower_case(&new.name)[..]).or_default();
        macros.retain(|old| !old.case.matches(&old.name, &new.name) || old.count() != new.count());
        macros.push(Rc::new(new));
    }

    pub fn undefine(&mut self, name: &[u8]) {
        self.remove(&self.resolve(name));
    }

    /// Removes a macro, even if it is an alias.
    pub fn remove(&mut self, name: &[u8]) {
        if let Some(macros) = self.0.get_mut(&name.to_ascii_lowercase()) {
            macros.retain(|old| !old.case.matches(&old.name, name));
        }
    }
}

/// What is still to be expanded, last token first, and the macros that it is inside.
struct Pending {
    tokens: Vec<Token>,
    active: Vec<Active>,
}

/// A macro whose expansion is being read, and which therefore does not expand again.
struct Active {
    definition: Rc<Macro>,
    /// How many of the pending tokens come after that expansion.
    tokens_after: usize,
}

impl Pending {
    /// The arguments in the parentheses that come next, and how many tokens they and the parentheses are.
    fn arguments(&self) -> Option<(Vec<Vec<Token>>, usize)> {
        let mut tokens = self.tokens.iter().rev().enumerate().skip_while(|(_, token)| token.is_space());
        tokens.next().filter(|(_, token)| token.is("("))?;
        let mut arguments = vec![Vec::new()];
        let mut depth = 0;
        for (index, token) in tokens {
            match token.text[..] {
                [b')'] if depth == 0 => return Some((arguments, index + 1)),
                [b','] if depth == 0 => {
                    arguments.push(Vec::new());
                    continue;
                }
                [b'(' | b'{'] => depth += 1,
                [b')' | b'}'] => depth -= 1,
                _ => {}
            }
            arguments.last_mut()?.push(token.clone());
        }
        None
    }
}

/// An argument, less the spaces and any braces around it.
pub fn unbraced(argument: &[Token]) -> &[Token] {
    match trim(argument) {
        [open, inside @ .., close] if open.is("{") && close.is("}") => inside,
        whole => whole,
    }
}

fn is_word(token: &Token) -> bool {
    matches!(token.kind, Kind::Name | Kind::Number | Kind::ContextLocal)
}

/// Joins the tokens around each `%+`, and words with nothing between. Says whether there were any.
fn paste(tokens: &mut Vec<Token>) -> bool {
    let touches = |left: &Token, right: &Token| is_word(left) && left.kind != Kind::Number && is_word(right);
    let joins = |left: &Token, right: &Token| touches(left, right) && right.kind != Kind::ContextLocal;
    if !tokens.iter().any(|token| token.is("%+")) && !tokens.windows(2).any(|pair| joins(&pair[0], &pair[1])) {
        return false;
    }
    let mut runs = Vec::<SmallVec<[Token; 2]>>::with_capacity(tokens.len());
    let mut is_pasting = false;
    for token in tokens.drain(..) {
        if token.is("%+") {
            while runs.pop_if(|run| run[0].is_space()).is_some() {}
            is_pasting = true;
        } else if !(is_pasting && token.is_space()) {
            match runs.last_mut() {
                Some(run) if is_pasting || joins(&run[0], &token) => run.push(token),
                _ => runs.push(smallvec![token]),
            }
            is_pasting = false;
        }
    }
    for mut run in runs {
        if run[0].kind == Kind::ContextLocal {
            run[0] = Token::new(Kind::ContextLocal, &[b"%", run[0].after_percent()].concat());
        }
        if run.len() == 1 {
            tokens.extend(run);
        } else {
            tokens.extend(lex(&spell(&run)));
        }
    }
    true
}

impl Preprocessor<'_, '_> {
    pub(super) fn is_defined(&self, name: &[u8]) -> bool {
        self.singles.named(&self.singles.resolve(name)).next().is_some() || self.built_in(name).is_some()
    }

    /// The name that a directive acts on, which may be pasted together from several tokens.
    pub(super) fn macro_name(&mut self, cursor: &mut Cursor) -> Parsed<Vec<u8>> {
        let (name, rest) = cursor.rest().split_at(cursor.rest().iter().take_while(|token| is_word(token)).count());
        let name = if name.len() > 1 { &self.expand_once(name, &[])? } else { name };
        let mut name = name.to_vec();
        paste(&mut name);
        let name = match &name[..] {
            [name] if name.kind == Kind::Name => name.text.to_vec(),
            [name] if name.kind == Kind::ContextLocal => self.context_local(name)?,
            _ => return Err(cursor.expected("the name of a macro")),
        };
        *cursor = Cursor::new(rest);
        Ok(name)
    }

    /// `NAME[(PARAMETER, ...)] BODY`
    pub(super) fn definition(&mut self, cursor: &mut Cursor, case: Case) -> Parsed<Macro> {
        let has_parameters = cursor.rest().iter().find(|token| !is_word(token)).is_some_and(|token| token.is("("));
        let mut new = Macro::new(self.macro_name(cursor)?, case, Vec::new());
        while has_parameters && (cursor.eat(",") || new.parameters.is_none() && cursor.eat("(")) {
            let mut parameter = Parameter::default();
            while let Some(token) = cursor.take_if(|token| (!token.is(",") && !token.is(")")).then_some(token)) {
                match token.text[..] {
                    [b'='] => parameter.is_evaluated = true,
                    [b'&'] => parameter.is_quoted = true,
                    [b'+'] => parameter.takes_the_rest = true,
                    _ if token.kind == Kind::Name => parameter.name = token.text.to_vec(),
                    _ => return Err(format!("expected a parameter before '{}'", token.shown())),
                }
            }
            new.parameters.get_or_insert_default().push(parameter);
        }
        if has_parameters {
            cursor.expect(")")?;
        }
        new.body = cursor.take_rest().to_vec();
        Ok(new)
    }

    /// Expands the body of a macro now, all but its parameters.
    pub(super) fn expand_body(&mut self, new: &mut Macro) -> Parsed {
        let is_parameter = |token: &Token| new.parameters.iter().flatten().any(|it| it.name[..] == token.text[..]);
        let body: Vec<_> =
            new.body.iter().map(|token| Token { is_spent: is_parameter(token), ..token.clone() }).collect();
        new.body = self.expand(&body)?;
        for token in &mut new.body {
            token.is_spent = false;
        }
        Ok(())
    }

    pub(super) fn expand(&mut self, tokens: &[Token]) -> Parsed<Vec<Token>> {
        self.expand_fully(tokens, &[])
    }

    fn expand_fully(&mut self, tokens: &[Token], active: &[Active]) -> Parsed<Vec<Token>> {
        let mut tokens = self.expand_once(tokens, active)?;
        for _ in 0..DEEPEST_EXPANSION {
            if !paste(&mut tokens) {
                return Ok(tokens);
            }
            tokens = self.expand_once(&tokens, active)?;
        }
        Err("the expansion of a macro never ends".into())
    }

    /// Expands every macro but the `active` ones, and pastes nothing.
    fn expand_once(&mut self, tokens: &[Token], active: &[Active]) -> Parsed<Vec<Token>> {
        let active =
            active.iter().map(|outer| Active { definition: Rc::clone(&outer.definition), tokens_after: 0 }).collect();
        let mut pending = Pending { tokens: tokens.iter().rev().cloned().collect(), active };
        let mut out = Vec::with_capacity(tokens.len());
        self.depth += 1;
        let outcome = self.drain(&mut pending, &mut out);
        self.depth -= 1;
        outcome?;
        self.spend(size_of_text(&out).saturating_sub(size_of_text(tokens))).map(|()| out)
    }

    fn drain(&mut self, pending: &mut Pending, out: &mut Vec<Token>) -> Parsed {
        while let Some(mut token) = pending.tokens.pop() {
            while pending.active.pop_if(|active| active.tokens_after > pending.tokens.len()).is_some() {}
            if self.depth > DEEPEST_EXPANSION || out.len() + pending.tokens.len() > MOST_TOKENS {
                self.stop();
                return Err(format!(
                    "a macro's expansion passes the limit of {DEEPEST_EXPANSION} levels or {MOST_TOKENS} tokens"
                ));
            }
            let replacement = match token.kind {
                Kind::Name | Kind::ContextLocal if !token.is_spent => self.replace(&mut token, pending)?,
                Kind::Environment => Some(lex(&condition::environment(&token).unwrap_or_default())),
                Kind::Directive => match function::find(&token).zip(pending.arguments()) {
                    Some((function, (arguments, length))) => {
                        pending.tokens.truncate(pending.tokens.len() - length);
                        Some(function.call(self, &arguments)?)
                    }
                    None => None,
                },
                _ => None,
            };
            match replacement {
                Some(tokens) => pending.tokens.extend(tokens.into_iter().rev()),
                None => out.push(token),
            }
        }
        Ok(())
    }

    /// If `token` calls a macro, takes the arguments and gives the body.
    fn replace(&mut self, token: &mut Token, pending: &mut Pending) -> Parsed<Option<Vec<Token>>> {
        let local = (token.kind == Kind::ContextLocal).then(|| self.context_local(token).unwrap_or_default());
        let name = local.as_deref().unwrap_or(&token.text);
        let Some(latest) = self.singles.named(name).next() else { return Ok(self.built_in(name)) };
        let (called, arguments, length) = match latest.parameters.as_ref().and_then(|_| pending.arguments()) {
            Some((arguments, length)) => {
                (self.singles.named(name).find(|it| it.takes(arguments.len())), arguments, length)
            }
            None => (self.singles.named(name).find(|it| it.parameters.is_none()), Vec::new(), 0),
        };
        let Some(called) = called.cloned() else { return Ok(None) };
        if pending.active.iter().any(|active| Rc::ptr_eq(&active.definition, &called)) {
            token.is_spent = true;
            return Ok(None);
        }
        pending.tokens.truncate(pending.tokens.len() - length);
        let parameters = called.parameters.as_deref().unwrap_or_default();
        let mut values = Vec::with_capacity(parameters.len());
        for (index, parameter) in parameters.iter().enumerate() {
            let rest = parameter.takes_the_rest.then(|| arguments[index..].join(&Token::new(Kind::Punctuation, b",")));
            let argument = rest.as_deref().map_or_else(|| unbraced(&arguments[index]), trim);
            let value = self.expand_fully(argument, &pending.active)?;
            let value = if parameter.is_evaluated { number_tokens(self.value(&value)?) } else { value };
            values.push(if parameter.is_quoted { vec![quote(&spell(&value))] } else { value });
        }
        let body = substitute(&called, token, &values);
        pending.active.push(Active { definition: called, tokens_after: pending.tokens.len() });
        Ok(Some(body))
    }

    /// The macros whose values change as the source is read.
    fn built_in(&self, name: &[u8]) -> Option<Vec<Token>> {
        let position = || self.program.diagnostics.sources.position(self.program.place.loc);
        Some(match reserved_name(name)? {
            b"FILE" => vec![quote(position()?.name)],
            b"LINE" => number_tokens(position()?.line.into()),
            b"BITS" => number_tokens(8 * self.program.assembler.mode.word() as i64),
            b"OUTPUT_FORMAT" => lex(self.program.format.name().as_bytes()),
            other => lex(clock_reading(other)?.as_bytes()),
        })
    }
}

/// The macros for the date and the time, which are all in UTC.
fn clock_reading(name: &[u8]) -> Option<String> {
    let name = name.strip_prefix(b"UTC_").unwrap_or(name);
    let spelled: fn(u64) -> String = match name {
        b"POSIX_TIME" => return Some(calendar::build_time().ok()?.to_string()),
        b"TIME" | b"TIME_NUM" => calendar::time,
        b"DATE" | b"DATE_NUM" => |seconds| {
            let calendar::Date { year, month, day } = calendar::Date::at(seconds);
            format!("{year}-{month:02}-{day:02}")
        },
        _ => return None,
    };
    let text = spelled(calendar::build_time().ok()?);
    Some(if name.ends_with(b"_NUM") { text.replace(['-', ':'], "") } else { format!("\"{text}\"") })
}

/// The body of a macro that `call` named, with `values` for its parameters.
fn substitute(called: &Macro, call: &Token, values: &[Vec<Token>]) -> Vec<Token> {
    let mut body = Vec::with_capacity(called.body.len());
    let mut comma = None;
    for token in &called.body {
        let start = body.len();
        match called.parameters.iter().flatten().position(|parameter| parameter.name[..] == token.text[..]) {
            Some(index) => body.extend_from_slice(&values[index]),
            None if token.is("%?") => body.push(call.clone()),
            None if token.is("%??") => body.push(Token::new(Kind::Name, &called.name)),
            None if token.is("%,") => comma = Some(start),
            None => body.push(token.clone()),
        }
        // `%,` is a comma only if something follows it.
        if let Some(at) = comma.take_if(|_| !trim(&body[start..]).is_empty()) {
            body.insert(at, Token::new(Kind::Punctuation, b","));
        }
    }
    body
}
