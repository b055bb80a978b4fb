//! Expressions, with GNU as's own precedence: `|` and `&` bind tighter than `+`.

use super::cursor::{Cursor, is_name_byte};
use super::{Parsed, Parser, Syntax};
use crate::asm::expansion::Expansions;
use crate::asm::symbol::{Operator, fixed_distance};
use crate::diag;
use crate::isa::{Modifier, Value};

/// Keeps the parser's own stack small.
const DEEPEST_EXPRESSION: u32 = 200;
/// The precedence of the operands of `+`.
pub const TERM: u8 = 5;

/// Spelling, operator and precedence. Longer spellings come first.
const OPERATORS: &[(&str, Operator, u8)] = &[
    ("+", Operator::Add, 4),
    ("-", Operator::Subtract, 4),
    ("||", Operator::LogicalOr, 1),
    ("&&", Operator::LogicalAnd, 2),
    ("==", Operator::Equal, 3),
    ("!=", Operator::NotEqual, 3),
    ("<>", Operator::NotEqual, 3),
    ("<=", Operator::LessOrEqual, 3),
    (">=", Operator::GreaterOrEqual, 3),
    ("<<", Operator::ShiftLeft, 6),
    (">>", Operator::ShiftRight, 6),
    ("<", Operator::Less, 3),
    (">", Operator::Greater, 3),
    ("|", Operator::Or, 5),
    ("&", Operator::And, 5),
    ("^", Operator::Xor, 5),
    ("!", Operator::OrNot, 5),
    ("*", Operator::Multiply, 6),
    ("/", Operator::Divide, 6),
    ("%", Operator::Remainder, 6),
];

/// What Intel syntax also spells as words.
const WORDS: &[(&str, Operator, u8)] = &[
    ("or", Operator::Or, 5),
    ("and", Operator::And, 5),
    ("xor", Operator::Xor, 5),
    ("shl", Operator::ShiftLeft, 6),
    ("shr", Operator::ShiftRight, 6),
    ("mod", Operator::Remainder, 6),
];

/// The state that all parts of one expression share while it is parsed.
#[derive(Default)]
pub struct Context {
    /// `@PLT` and the like apply to the whole, wherever they are written.
    pub modifier: Modifier,
    depth: u32,
}

impl Context {
    pub fn descend(&mut self) -> Parsed {
        self.depth += 1;
        if self.depth > DEEPEST_EXPRESSION {
            return Err(format!("the expression nests too deeply: the limit is {DEEPEST_EXPRESSION}"));
        }
        Ok(())
    }

    pub fn apply(&self, value: Value) -> Value {
        if self.modifier == Modifier::None { value } else { value.with(self.modifier) }
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self, cursor: &mut Cursor) -> Parsed<Value> {
        let mut context = Context::default();
        let value = self.binary(cursor, 0, &mut context)?;
        Ok(context.apply(value))
    }

    /// An expression whose value is known by now.
    pub(super) fn number(&mut self, cursor: &mut Cursor) -> Parsed<i64> {
        let start = *cursor;
        self.expression(cursor)?.constant().ok_or_else(|| {
            *cursor = start;
            "this must be a number that is known at this point".into()
        })
    }

    /// A number that fits `T`.
    pub(super) fn bounded<T: TryFrom<i64>>(&mut self, cursor: &mut Cursor) -> Parsed<T> {
        let number = self.number(cursor)?;
        T::try_from(number).map_err(|_| format!("{number} is out of range"))
    }

    /// `, NUMBER`, of which the number or both may be left out.
    pub(super) fn optional_number(&mut self, cursor: &mut Cursor) -> Parsed<Option<i64>> {
        let is_given = cursor.eat(b',') && !cursor.is_at_end() && cursor.peek() != b',';
        is_given.then(|| self.number(cursor)).transpose()
    }

    /// Operands joined by operators of at least the precedence `lowest`.
    pub(super) fn binary(&mut self, cursor: &mut Cursor, lowest: u8, context: &mut Context) -> Parsed<Value> {
        let mut left = self.unary(cursor, context)?;
        while let Some(&(spelling, operator, precedence)) = self.operator(cursor)
            && precedence >= lowest
        {
            cursor.advance(spelling.len());
            let right = self.binary(cursor, precedence + 1, context)?;
            left = self.assembler.symbols.combine(operator, left, right)?;
        }
        Ok(left)
    }

    fn operator(&self, cursor: &Cursor) -> Option<&'static (&'static str, Operator, u8)> {
        let mut after = *cursor;
        match cursor.peek() {
            0 | b',' | b'(' | b')' => None,
            b'*' if self.state.syntax == Syntax::Intel && after.eat(b'*') && self.register(&mut after).is_some() => {
                None
            }
            byte if is_name_byte(byte) => {
                WORDS.iter().find(|(word, ..)| self.state.syntax == Syntax::Intel && after.eat_word(word))
            }
            _ => OPERATORS.iter().find(|(spelling, ..)| cursor.rest().starts_with(spelling.as_bytes())),
        }
    }

    pub(super) fn unary(&mut self, cursor: &mut Cursor, context: &mut Context) -> Parsed<Value> {
        context.descend()?;
        let value = match cursor.peek() {
            sign @ (b'+' | b'-' | b'~' | b'!') => {
                cursor.advance(1);
                let operand = self.unary(cursor, context)?;
                let symbols = &mut self.assembler.symbols;
                match sign {
                    b'+' => operand,
                    b'-' => symbols.combine(Operator::Subtract, 0.into(), operand)?,
                    b'~' => symbols.combine(Operator::Xor, (-1).into(), operand)?,
                    _ => {
                        let is_zero = symbols.combine(Operator::Equal, 0.into(), operand)?;
                        symbols.combine(Operator::And, is_zero, 1.into())?
                    }
                }
            }
            open @ (b'(' | b'[') => {
                cursor.advance(1);
                let inner = self.binary(cursor, 0, context)?;
                cursor.expect(if open == b'(' { b')' } else { b']' })?;
                inner
            }
            b'%' if let Some(read_modifier) = self.state.dialect.percent_modifier => {
                cursor.advance(1);
                context.modifier = read_modifier(cursor)?;
                self.unary(cursor, context)?
            }
            b'\'' => i64::from(cursor.character()?).into(),
            b'0'..=b'9' => self.numeral(cursor.word())?,
            _ if self.state.syntax == Syntax::Intel && cursor.eat_word("not") => {
                let operand = self.unary(cursor, context)?;
                self.assembler.symbols.combine(Operator::Xor, (-1).into(), operand)?
            }
            _ if let Some(truth) = self.register_comparison(cursor) => truth.into(),
            _ if self.state.has_bare_registers && self.register(&mut { *cursor }).is_some() => {
                return Err(cursor.expected("a value, not a register,"));
            }
            byte if byte == b'"' || is_name_byte(byte) => self.named_value(cursor.name()?, context)?,
            _ => return Err(cursor.expected("an expression")),
        };
        if cursor.eat(b'@') {
            let found = Modifier::NAMES.iter().find(|row| cursor.eat_word(row.0));
            context.modifier = found.ok_or_else(|| cursor.expected("a relocation such as PLT"))?.1;
        }
        context.depth -= 1;
        Ok(value)
    }

    /// `REGISTER == REGISTER` or `REGISTER != REGISTER`, if one is next.
    #[inline]
    fn register_comparison(&self, cursor: &mut Cursor) -> Option<i64> {
        let mut after = *cursor;
        let left = self.register(&mut after)?;
        let &(spelling, operator, _) = self.operator(&after)?;
        after.advance(spelling.len());
        let right = self.register(&mut after).filter(|_| matches!(operator, Operator::Equal | Operator::NotEqual))?;
        *cursor = after;
        operator.apply(0, i64::from(left != right)).ok()
    }

    /// A number, or a reference to a numbered label such as `1f`.
    fn numeral(&mut self, word: &[u8]) -> Parsed<Value> {
        match word {
            [digits @ .., direction @ (b'b' | b'f')] if digits.iter().all(u8::is_ascii_digit) => {
                Ok(self.numbered_label(digits, *direction)?.into())
            }
            _ => match u64::try_from(integer(word)?) {
                Ok(number) => Ok((number as i64).into()),
                Err(_) => Err(format!("'{}' does not fit in 64 bits", diag::text(word))),
            },
        }
    }

    fn named_value(&mut self, name: &[u8], context: &mut Context) -> Parsed<Value> {
        if name == b"." || name == b"$" && self.state.syntax == Syntax::Intel {
            return Ok(self.state.sections.offset.map_or_else(|| self.assembler.here(), Value::from));
        }
        if let Some(formula) = self.state.symbols.formulas.get(name).cloned() {
            self.spend(formula.len() as u64 + Expansions::PIECE)?;
            return self.binary(&mut Cursor::new(&formula), 0, context);
        }
        let symbol = self.symbol(name);
        let is_equated = self.assembler.symbols[symbol].is_equated();
        let sum = is_equated.then(|| self.assembler.symbols.evaluate(&symbol.into(), &fixed_distance).ok());
        Ok(sum.flatten().and_then(|sum| sum.constant()).map_or(symbol.into(), Value::from))
    }
}

/// An integer in C's spelling.
pub fn integer(word: &[u8]) -> Parsed<u128> {
    let suffix = word.iter().rev().take_while(|byte| matches!(byte, b'u' | b'U' | b'l' | b'L')).count();
    let (radix, digits) = match &word[..word.len() - suffix] {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        digits @ [b'0', ..] => (8, digits),
        digits => (10, digits),
    };
    let number = str::from_utf8(digits).ok().and_then(|digits| u128::from_str_radix(digits, radix).ok());
    number.ok_or_else(|| format!("'{}' is not a valid number", diag::text(word)))
}
