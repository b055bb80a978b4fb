//! The preprocessor's functions, such as `%eval(1 + 2)`. Some are also directives that define a macro as the result.

use super::super::literal::{quote, required_string};
use super::super::token::{Cursor, Kind, Token, lex, lower_case, spell, trim};
use super::single::unbraced;
use super::{Parsed, Preprocessor, condition, number_tokens};

/// As in NASM.
const MOST_DIGITS: usize = 253;

type Arguments<'a> = &'a [Vec<Token>];

/// Takes arguments whose macros are expanded.
pub type Compute = fn(&mut Preprocessor, Arguments) -> Parsed<Vec<Token>>;

const FUNCTIONS: &[(&str, Compute)] = &[
    ("abs", |p, all| Ok(number_tokens(p.value(&joined(all))?.wrapping_abs()))),
    ("cond", |p, all| p.value(&all[0]).map(|test| nth(all, if test != 0 { 1 } else { 2 }).to_vec())),
    ("count", |_, all| Ok(number_tokens(all.len() as i64))),
    ("eval", evaluate),
    ("num", numeral),
    ("sel", |p, all| p.value(&all[0]).map(|index| nth(&all[1..], index.wrapping_sub(1) as usize).to_vec())),
    ("str", stringify),
    ("strcat", concatenate),
    ("strlen", length),
    ("substr", substring),
    ("tok", tokenize),
];

#[derive(Clone, Copy)]
pub enum Function {
    Plain(Compute),
    /// `%is...` for each `%if...`.
    Test(condition::Test, bool),
}

pub fn find(token: &Token) -> Option<Function> {
    let name = &lower_case(token.after_percent())[..];
    let test = name.strip_prefix(b"is").and_then(condition::find).map(|(test, wanted)| Function::Test(test, wanted));
    test.or_else(|| FUNCTIONS.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, run)| Function::Plain(run)))
}

/// Whether a line starts with the call of a function.
pub fn is_called(mut cursor: Cursor) -> bool {
    cursor.take_if(find).is_some() && cursor.is_at("(")
}

impl Function {
    pub fn call(self, preprocessor: &mut Preprocessor, arguments: Arguments) -> Parsed<Vec<Token>> {
        match self {
            Self::Plain(compute) => {
                let expanded = arguments.iter().map(|argument| preprocessor.expand(unbraced(argument)));
                let expanded = expanded.collect::<Parsed<Vec<_>>>()?;
                compute(preprocessor, &expanded)
            }
            Self::Test(test, wanted) => {
                Ok(number_tokens((test(preprocessor, &mut Cursor::new(&joined(arguments)))? == wanted).into()))
            }
        }
    }
}

fn joined(all: Arguments) -> Vec<Token> {
    all.join(&Token::new(Kind::Punctuation, b","))
}

fn nth(all: Arguments<'_>, index: usize) -> &[Token] {
    all.get(index).map_or(&[], |argument| trim(argument))
}

fn number_or(preprocessor: &mut Preprocessor, tokens: &[Token], default: i64) -> Parsed<i64> {
    if tokens.is_empty() { Ok(default) } else { preprocessor.value(tokens) }
}

pub fn evaluate(preprocessor: &mut Preprocessor, all: Arguments) -> Parsed<Vec<Token>> {
    let values = all.iter().map(|argument| preprocessor.value(argument).map(number_tokens));
    Ok(joined(&values.collect::<Parsed<Vec<_>>>()?))
}

/// `%num(VALUE, DIGITS, RADIX)`. A negative count of digits asks for as many as it takes.
fn numeral(preprocessor: &mut Preprocessor, all: Arguments) -> Parsed<Vec<Token>> {
    let mut rest = preprocessor.value(&all[0])? as u64;
    let count = number_or(preprocessor, nth(all, 1), -1)?;
    let radix = number_or(preprocessor, nth(all, 2), 10)?;
    if !(2..=36).contains(&radix) {
        return Err("the radix must be from 2 to 36".into());
    }
    let mut digits = Vec::new();
    while digits.len() < MOST_DIGITS.min(count.unsigned_abs() as usize) || count < 0 && rest != 0 {
        digits.insert(0, char::from_digit((rest % radix as u64) as u32, radix as u32).unwrap_or('0') as u8);
        rest /= radix as u64;
    }
    Ok(vec![quote(&digits)])
}

pub fn stringify(preprocessor: &mut Preprocessor, all: Arguments) -> Parsed<Vec<Token>> {
    let mut tokens = joined(all);
    preprocessor.name_context_locals(&mut tokens)?;
    Ok(vec![quote(&spell(trim(&tokens)))])
}

pub fn concatenate(_: &mut Preprocessor, all: Arguments) -> Parsed<Vec<Token>> {
    let mut text = Vec::new();
    for mut cursor in all.iter().map(|argument| Cursor::new(argument)) {
        while !cursor.is_at_end() {
            text.extend(required_string(&mut cursor)?);
        }
    }
    Ok(vec![quote(&text)])
}

pub fn length(_: &mut Preprocessor, all: Arguments) -> Parsed<Vec<Token>> {
    Ok(number_tokens(required_string(&mut Cursor::new(&all[0]))?.len() as i64))
}

/// `STRING[,] FIRST[, COUNT]`, counting from 1. A count of -1 reaches the end, and -2 the byte before.
pub fn substring(preprocessor: &mut Preprocessor, all: Arguments) -> Parsed<Vec<Token>> {
    let mut cursor = Cursor::new(&all[0]);
    let text = required_string(&mut cursor)?;
    let (first, count) = if cursor.is_at_end() { (nth(all, 1), nth(all, 2)) } else { (cursor.rest(), nth(all, 1)) };
    let rest = text.get(preprocessor.value(first)?.max(1) as usize - 1..).unwrap_or_default();
    let count = number_or(preprocessor, count, 1)?;
    let count = if count < 0 { count + 1 + rest.len() as i64 } else { count };
    Ok(vec![quote(&rest[..count.clamp(0, rest.len() as i64) as usize])])
}

pub fn tokenize(_: &mut Preprocessor, all: Arguments) -> Parsed<Vec<Token>> {
    Ok(lex(&required_string(&mut Cursor::new(&all[0]))?))
}
