//! Macro expansion (C17 6.10.3.1 to 6.10.3.4).

use std::ops::Range;

use smallvec::SmallVec;

use super::Preprocessor;
use super::define::{Form, MacroId, indices, stands_for_itself};
use crate::diag::{Loc, Reported};
use crate::front::names::Name;
use crate::front::token::{Flags, Kind, Token};
use crate::front::{Syntax, lex};
use crate::id::Id;

/// Macro uses inside macro arguments may nest this deep.
const DEEPEST_ARGUMENT: usize = 1024;
/// One use of a macro may make this many tokens, which stops exponential ones early.
const MOST_EXPANDED_TOKENS: isize = 1 << 24;
/// On the way there, it may make this many in all, since a token is made again each time that it is an argument.
const MOST_SCANNED_TOKENS: usize = 1 << 28;
/// In bytes. `#` and `##` can double a token at each level.
const LONGEST_MADE_TOKEN: usize = 1 << 24;

/// One argument, as ranges of the preprocessor's `scratch`.
struct Argument {
    raw: Range<usize>,
    expanded: Option<Range<usize>>,
}

/// One use of a macro.
struct Invocation {
    arguments: SmallVec<[Argument; 4]>,
    is_variadic: bool,
    /// No variable argument was given, not even an empty one.
    omits_variable_argument: bool,
    /// Added to a location in the body, this gives the location in this expansion.
    relocation: u32,
}

/// The edges of a substitution at which an empty argument stands. There, `##` pastes that and not its neighbour.
#[derive(Clone, Copy, Default)]
struct Placemarkers {
    at_start: bool,
    at_end: bool,
    /// White space comes before the one at the end.
    is_spaced: bool,
}

impl Invocation {
    #[inline]
    fn locate(&self, token: Token) -> Token {
        Token { loc: Loc(token.loc.0.wrapping_add(self.relocation)), ..token }
    }
}

impl Preprocessor<'_> {
    /// Replaces a macro's name, and its arguments, by its expansion. Returns false if the name stands for itself.
    pub(super) fn expand(&mut self, name: Token, id: MacroId) -> bool {
        match self.macros[id.index()].form {
            Form::Builtin(builtin) => return self.expand_builtin(name, builtin),
            Form::Object => {}
            Form::Function | Form::Variadic => {
                let next = self.next_raw();
                if next.kind != Kind::LeftParen {
                    self.pending.push(next);
                    return false;
                }
            }
        }
        let scratch_length = self.scratch.len();
        // After an error the use vanishes.
        let _ = self.replace(name, id);
        self.scratch.truncate(scratch_length);
        true
    }

    fn replace(&mut self, name: Token, id: MacroId) -> Result<(), Reported> {
        let form = self.macros[id.index()].form;
        let is_variadic = form == Form::Variadic;
        let mut invocation =
            Invocation { arguments: SmallVec::new(), is_variadic, omits_variable_argument: false, relocation: 0 };
        if form != Form::Object {
            self.collect_arguments(name, self.macros[id.index()].parameters.len(), &mut invocation)?;
        }
        let body = self.body(id);
        let range = indices(&body.range);
        if !range.is_empty() {
            let first = self.macro_bodies[range.start].loc;
            let last = self.macro_bodies[range.end - 1].loc;
            let start = self.diag.sources.add_expansion(first, last.0 - first.0, name.loc);
            let start = start.ok_or_else(|| self.stop(name.loc, "macro expansions in this file exceed 1.5 GiB"))?;
            invocation.relocation = start.0.wrapping_sub(first.0);
        }

        let marker = Token::new(Kind::EndOfMacro, name.name, name.loc);
        let length = if body.needs_substitution {
            self.expand_arguments(indices(&body.expanded), &mut invocation, name.loc)?;
            let start = self.scratch.len();
            self.substitute(range, &invocation);
            self.pending.push(marker);
            self.pending.extend(self.scratch[start..].iter().rev());
            self.scratch.len() - start
        } else {
            self.pending.push(marker);
            self.pending.extend(self.macro_bodies[range.clone()].iter().rev().map(|&token| invocation.locate(token)));
            range.len()
        };
        // If the expansion is empty, the marker hands the white space on.
        let first = self.pending.last_mut().expect("the marker is there");
        *first = first.spaced_as(name);
        self.names[name.name].is_being_expanded = true;

        self.expanded_tokens += length as isize + 1;
        self.scanned_tokens += length + 1;
        if self.expanded_tokens > MOST_EXPANDED_TOKENS {
            return Err(self.stop(name.loc, format!("macro expands to more than {MOST_EXPANDED_TOKENS} tokens")));
        }
        if self.scanned_tokens > MOST_SCANNED_TOKENS {
            return Err(self.stop(name.loc, format!("macro rescans more than {MOST_SCANNED_TOKENS} tokens")));
        }
        Ok(())
    }

    /// Reads the arguments after `(` into `scratch`.
    fn collect_arguments(&mut self, name: Token, wanted: usize, invocation: &mut Invocation) -> Result<(), Reported> {
        let mut start = self.scratch.len();
        let mut depth = 0;
        loop {
            self.take_argument_run(&mut depth);
            let mut token = self.next_raw();
            self.expanded_tokens -= 1;
            let takes_the_rest = invocation.is_variadic && invocation.arguments.len() + 1 == wanted;
            match token.kind {
                Kind::RightParen | Kind::Comma if depth == 0 && !(token.kind == Kind::Comma && takes_the_rest) => {
                    invocation.arguments.push(Argument { raw: start..self.scratch.len(), expanded: None });
                    start = self.scratch.len();
                    if token.kind == Kind::RightParen {
                        break;
                    }
                    continue;
                }
                Kind::LeftParen => depth += 1,
                Kind::RightParen => depth -= 1,
                Kind::End | Kind::EndOfLine => {
                    self.pending.push(token);
                    let message = format!("unterminated argument list invoking macro '{}'", self.show(name));
                    return Err(self.error(name.loc, message));
                }
                _ => {}
            }
            if token.flags.contains(Flags::LINE_START) {
                token.flags = (token.flags - Flags::LINE_START) | Flags::SPACE;
            }
            self.scratch.push(token);
        }

        let given = invocation.arguments.len();
        let gives_nothing = given == 1 && invocation.arguments[0].raw.is_empty();
        if invocation.is_variadic && given + 1 == wanted {
            invocation.arguments.push(Argument { raw: start..start, expanded: None });
        } else if given != wanted && !(gives_nothing && wanted == 0) {
            let message = format!("macro '{}' takes {wanted} argument(s), but {given} given", self.show(name));
            return Err(self.error(name.loc, message));
        }
        invocation.omits_variable_argument =
            given < wanted || (gives_nothing && wanted == 1 && self.options.language.is_gnu);
        Ok(())
    }

    /// Moves the tokens that surely go on with an argument from `pending` to `scratch`. `depth` counts the parentheses
    /// that are open within it.
    #[inline]
    fn take_argument_run(&mut self, depth: &mut i32) {
        let mut length = 0;
        for token in self.pending.iter_mut().rev() {
            let ends_argument = (*depth == 0) & matches!(token.kind, Kind::RightParen | Kind::Comma);
            if ends_argument | (token.kind < Kind::Identifier) | token.flags.contains(Flags::LINE_START) {
                break;
            }
            *depth += i32::from(token.kind == Kind::LeftParen) - i32::from(token.kind == Kind::RightParen);
            if self.names[token.name].is_being_expanded {
                token.flags |= Flags::INERT;
            }
            length += 1;
        }
        self.expanded_tokens -= length as isize;
        self.take_pending(length);
    }

    /// Moves the next `length` tokens from `pending` to `scratch`.
    #[inline]
    fn take_pending(&mut self, length: usize) {
        let rest = self.pending.len() - length;
        self.scratch.extend(self.pending[rest..].iter().rev());
        self.pending.truncate(rest);
    }

    /// Expands the arguments for a range of `expanded_parameters`.
    fn expand_arguments(
        &mut self,
        listed: Range<usize>,
        invocation: &mut Invocation,
        loc: Loc,
    ) -> Result<(), Reported> {
        for index in listed {
            let argument = &mut invocation.arguments[self.expanded_parameters[index] as usize];
            argument.expanded = Some(self.expand_fully(argument.raw.clone(), loc)?);
        }
        Ok(())
    }

    #[inline]
    fn is_macro(&self, token: &Token) -> bool {
        self.names[token.name].macro_definition.is_some()
    }

    fn expand_fully(&mut self, raw: Range<usize>, loc: Loc) -> Result<Range<usize>, Reported> {
        if !self.scratch[raw.clone()].iter().any(|token| self.is_macro(token)) {
            return Ok(raw);
        }
        if self.argument_depth == DEEPEST_ARGUMENT {
            return Err(self.stop(loc, format!("macro arguments are nested more than {DEEPEST_ARGUMENT} deep")));
        }
        self.argument_depth += 1;
        self.pending.push(Token::new(Kind::EndOfLine, Name::NONE, loc));
        self.expanded_tokens += raw.len() as isize;
        self.pending.extend(self.scratch[raw].iter().rev());
        let start = self.scratch.len();
        loop {
            let is_plain = |token: &&Token| token.kind >= Kind::Identifier && !self.is_macro(token);
            self.take_pending(self.pending.iter().rev().take_while(is_plain).count());
            match self.next() {
                token if matches!(token.kind, Kind::EndOfLine | Kind::End) => break,
                token => self.scratch.push(token),
            }
        }
        self.argument_depth -= 1;
        self.expanded_tokens -= (self.scratch.len() - start) as isize;
        if self.has_stopped { Err(Reported) } else { Ok(start..self.scratch.len()) }
    }

    /// Appends the body to `scratch`, with parameters replaced and tokens pasted.
    fn substitute(&mut self, mut body: Range<usize>, invocation: &Invocation) -> Placemarkers {
        let mut placemarkers = Placemarkers::default();
        let mut is_first = true;
        // After `##`, the index in `scratch` at which its left operand begins.
        let mut paste_onto = None;
        // The white space that an empty operand hands on to the next.
        let mut space = Flags::empty();
        loop {
            if paste_onto.is_none() && space.is_empty() && self.copy_run(&mut body, invocation) {
                placemarkers.at_end = false;
                is_first = false;
            }
            let Some(index) = body.next() else { break };
            let mut token = invocation.locate(self.macro_bodies[index]);
            let start = self.scratch.len();
            let precedes_paste = token.flags.contains(Flags::PASTE);
            let mut left = paste_onto;
            token.flags -= Flags::PASTE;
            if left.is_some() {
                token.flags -= Flags::SPACE;
            }
            token.flags |= space;
            let mut inner = Placemarkers::default();
            match token.kind {
                Kind::Parameter => {
                    let argument = &invocation.arguments[token.name.index()];
                    let expanded = argument.expanded.clone().filter(|_| left.is_none() && !precedes_paste);
                    self.scratch.extend_from_within(expanded.unwrap_or(argument.raw.clone()));
                    // GNU: in `, ## __VA_ARGS__` nothing is pasted, and the comma goes if the argument is missing.
                    let is_variable = invocation.is_variadic && token.name.index() + 1 == invocation.arguments.len();
                    if is_variable
                        && left.is_some_and(|left| left < start && self.scratch[start - 1].kind == Kind::Comma)
                    {
                        if invocation.omits_variable_argument {
                            self.scratch.pop();
                        }
                        left = None;
                    } else if let Some(first) = self.scratch.get_mut(start) {
                        *first = first.spaced_as(token);
                    }
                }
                Kind::Stringified => {
                    let string = self.stringify(invocation.arguments[token.name.index()].raw.clone(), token);
                    self.scratch.push(string);
                }
                Kind::VaOpt => {
                    let governed = body.start..body.start + token.name.index();
                    body.start = governed.end;
                    inner = self.substitute_optional(token, governed, invocation);
                }
                _ => self.scratch.push(token),
            }
            let is_empty = self.scratch.len() <= start;
            space = if is_empty { token.flags & Flags::SPACE } else { Flags::empty() };
            if inner.is_spaced {
                space = Flags::SPACE;
            }
            if left.is_some_and(|left| left < start) && !is_empty && !inner.at_start {
                self.paste(start - 1, token.loc);
            }
            let operand_start = if inner.at_end && !is_empty { self.scratch.len() } else { left.unwrap_or(start) };
            paste_onto = precedes_paste.then_some(operand_start);
            if !precedes_paste {
                placemarkers.at_end = self.scratch.len() <= operand_start;
                placemarkers.at_start |= is_first && placemarkers.at_end;
                is_first = false;
            }
        }
        Placemarkers { is_spaced: !space.is_empty(), ..placemarkers }
    }

    /// Moves the tokens that stand for themselves from the start of `body` to `scratch`. Says whether there were any.
    #[inline]
    fn copy_run(&mut self, body: &mut Range<usize>, invocation: &Invocation) -> bool {
        let tokens = &self.macro_bodies[body.clone()];
        let length = tokens.iter().take_while(|token| stands_for_itself(token)).count();
        self.scratch.extend(tokens[..length].iter().map(|&token| invocation.locate(token)));
        body.start += length;
        length > 0
    }

    /// `[#] __VA_OPT__ ( governed )` (C23 6.10.5.2)
    fn substitute_optional(&mut self, keyword: Token, governed: Range<usize>, invocation: &Invocation) -> Placemarkers {
        let start = self.scratch.len();
        let mut placemarkers = Placemarkers::default();
        let variable_arguments = invocation.arguments.last().and_then(|last| last.expanded.as_ref());
        if variable_arguments.is_some_and(|tokens| !tokens.is_empty()) {
            placemarkers = self.substitute(governed, invocation);
        }
        if keyword.flags.contains(Flags::STRINGIFIED) {
            let string = self.stringify(start..self.scratch.len(), keyword);
            self.scratch.splice(start.., [string]);
            return Placemarkers::default();
        }
        let takes_spacing = !placemarkers.at_start || keyword.flags.intersects(Flags::SPACING);
        if takes_spacing && let Some(first) = self.scratch.get_mut(start) {
            *first = first.spaced_as(keyword);
        }
        placemarkers
    }

    /// Joins the token at `index` in `scratch` with the next.
    fn paste(&mut self, index: usize, loc: Loc) {
        let left = self.scratch[index];
        let right = self.scratch[index + 1];
        let mut text = SmallVec::<[u8; 64]>::from_slice(self.names.spelling(left));
        text.extend_from_slice(self.names.spelling(right));
        let (kind, length) = lex::scan(&text, self.alphabet());
        if self.is_too_long(&text, loc) {
            self.scratch.remove(index + 1);
        } else if length == text.len() && kind != Kind::UnterminatedComment {
            let name = if text[..] == *kind.spelling() { Name::NONE } else { self.names.intern(&text) };
            self.scratch[index] = Token::new(kind, name, loc).spaced_as(left);
            self.scratch[index].flags.set(Flags::DIGRAPH, kind.is_punctuator() && name != Name::NONE);
            self.scratch.remove(index + 1);
        } else if self.syntax == Syntax::Assembly {
            self.scratch[index + 1].flags -= Flags::SPACE;
        } else {
            let left = self.show(left);
            let right = self.show(right);
            self.error(loc, format!("pasting '{left}' and '{right}' does not give a valid preprocessing token"));
        }
    }

    fn is_too_long(&mut self, token: &[u8], loc: Loc) -> bool {
        if token.len() > LONGEST_MADE_TOKEN {
            self.error(loc, format!("this token passes the limit of {} MiB", LONGEST_MADE_TOKEN >> 20));
            self.has_stopped = true;
        }
        token.len() > LONGEST_MADE_TOKEN
    }

    /// Applies the operator `hash`.
    fn stringify(&mut self, argument: Range<usize>, hash: Token) -> Token {
        let mut text = vec![b'"'];
        for (index, &token) in self.scratch[argument].iter().enumerate() {
            if index > 0 && token.flags.intersects(Flags::SPACING) {
                text.push(b' ');
            }
            for &byte in self.names.spelling(token) {
                if byte == b'"' || (byte == b'\\' && token.kind != Kind::Stray) {
                    text.push(b'\\');
                }
                text.push(byte);
            }
        }
        if self.is_too_long(&text, hash.loc) {
            text.truncate(1);
        }
        // A lone backslash at the end would escape the closing quote.
        if text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            text.pop();
        }
        text.push(b'"');
        Token::new(Kind::String, self.names.intern(&text), hash.loc).spaced_as(hash)
    }
}
