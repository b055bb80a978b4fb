//! Parses the expressions and assignments of linker scripts.

use anyhow::Result;

use super::scanner::{Scanner, Word};
use super::{Assignment, Expr, Fill, Function, Operator, Query, fault};
use crate::diag::{Loc, text};
use crate::link::Name;

/// Keeps parsing and evaluation, which both recurse, within the stack.
const DEEPEST_EXPRESSION: u32 = 400;

const FUNCTIONS: &str = "\
    ABSOLUTE ADDR ALIGN ALIGNOF ASSERT BLOCK CONSTANT DATA_SEGMENT_ALIGN DATA_SEGMENT_END DATA_SEGMENT_RELRO_END DEFINED \
    LENGTH LOADADDR LOG2CEIL MAX MIN NEXT ORIGIN SEGMENT_START SIZEOF";

struct Infix {
    spelling: &'static str,
    operator: Operator,
    /// A higher one binds more tightly.
    precedence: u8,
}

/// A spelling comes before those that it starts with.
const OPERATORS: &[Infix] = &[
    Infix { spelling: "||", operator: Operator::LogicalOr, precedence: 1 },
    Infix { spelling: "&&", operator: Operator::LogicalAnd, precedence: 2 },
    Infix { spelling: "|", operator: Operator::Or, precedence: 3 },
    Infix { spelling: "^", operator: Operator::Xor, precedence: 4 },
    Infix { spelling: "&", operator: Operator::And, precedence: 5 },
    Infix { spelling: "==", operator: Operator::Equal, precedence: 6 },
    Infix { spelling: "!=", operator: Operator::NotEqual, precedence: 6 },
    Infix { spelling: "<<", operator: Operator::ShiftLeft, precedence: 8 },
    Infix { spelling: ">>", operator: Operator::ShiftRight, precedence: 8 },
    Infix { spelling: "<=", operator: Operator::LessOrEqual, precedence: 7 },
    Infix { spelling: ">=", operator: Operator::GreaterOrEqual, precedence: 7 },
    Infix { spelling: "<", operator: Operator::Less, precedence: 7 },
    Infix { spelling: ">", operator: Operator::Greater, precedence: 7 },
    Infix { spelling: "+", operator: Operator::Add, precedence: 9 },
    Infix { spelling: "-", operator: Operator::Subtract, precedence: 9 },
    Infix { spelling: "*", operator: Operator::Multiply, precedence: 10 },
    Infix { spelling: "/", operator: Operator::Divide, precedence: 10 },
    Infix { spelling: "%", operator: Operator::Remainder, precedence: 10 },
];

impl Scanner {
    /// `symbol [operator]= expression`, if that comes next.
    pub fn assignment(&mut self) -> Result<Option<Assignment>> {
        let mut ahead = *self;
        let loc = self.loc();
        let Some(name) = ahead.try_word(Word::Symbol) else { return Ok(None) };
        let infix = ahead.operator().filter(|infix| !infix.spelling.ends_with('='));
        if let Some(infix) = infix {
            ahead.eat(infix.spelling);
        }
        if !ahead.eat("=") {
            return Ok(None);
        }
        *self = ahead;
        let mut value = self.expression()?;
        if let Some(&Infix { operator, .. }) = infix {
            value = Expr::Binary(loc, operator, Box::new([named(loc, name), value]));
        }
        let symbol = (name != b".").then_some(name);
        Ok(Some(Assignment { loc, symbol, value, is_provided: false, is_hidden: false }))
    }

    /// `binary [? expression : expression]`
    pub fn expression(&mut self) -> Result<Expr> {
        let depth = self.depth;
        let mut value = self.binary(0)?;
        if self.eat("?") {
            self.descend()?;
            let then = self.expression()?;
            self.expect(":")?;
            value = Expr::Conditional(Box::new([value, then, self.expression()?]));
        }
        self.depth = depth;
        Ok(value)
    }

    /// `ASSERT ( expression , message )`, after which a `*` starts a pattern and does not multiply.
    pub fn assertion(&mut self) -> Result<Expr> {
        self.primary()
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > DEEPEST_EXPRESSION {
            return Err(fault(
                self.loc(),
                format!("the expression nests too deeply: the limit is {DEEPEST_EXPRESSION}"),
            ));
        }
        Ok(())
    }

    fn operator(&self) -> Option<&'static Infix> {
        OPERATORS.iter().find(|infix| self.sees(infix.spelling)).filter(|_| !self.sees("/DISCARD/"))
    }

    fn binary(&mut self, weaker_than_all: u8) -> Result<Expr> {
        let mut left = self.unary()?;
        while let Some(&Infix { spelling, operator, precedence }) = self.operator()
            && precedence > weaker_than_all
        {
            let loc = self.loc();
            self.eat(spelling);
            self.descend()?;
            left = Expr::Binary(loc, operator, Box::new([left, self.binary(precedence)?]));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        self.descend()?;
        let prefixes = [("-", Function::Negate), ("~", Function::Complement), ("!", Function::Not)];
        let value = match prefixes.into_iter().find(|(spelling, _)| self.eat(spelling)) {
            Some((_, function)) => Expr::Call(function, vec![self.unary()?]),
            None if self.eat("+") => self.unary()?,
            None if self.sees("(") => self.parenthesized(Self::expression)?,
            None => self.primary()?,
        };
        self.depth -= 1;
        Ok(value)
    }

    fn primary(&mut self) -> Result<Expr> {
        let loc = self.loc();
        let is_quoted = self.sees("\"");
        let word = self.try_word(Word::Symbol).ok_or_else(|| self.expected("an expression"))?;
        if is_quoted {
            return Ok(Expr::Symbol(loc, word));
        }
        if let Some(value) = number(word) {
            return Ok(Expr::Number(value));
        }
        match word {
            [b'0'..=b'9', ..] => Err(fault(loc, format!("'{}' is not a number", text(word)))),
            b"SIZEOF_HEADERS" | b"sizeof_headers" => Ok(Expr::Call(Function::HeadersSize, Vec::new())),
            [b'A'..=b'Z', ..] if self.sees("(") && !self.sees_output_kind() => {
                self.parenthesized(|scanner| scanner.call(loc, word))
            }
            _ => Ok(named(loc, word)),
        }
    }

    /// The arguments of the function `name`.
    fn call(&mut self, loc: Loc, name: Name) -> Result<Expr> {
        let mut query = |query| Ok(Expr::Query(loc, query, self.word(Word::Section)?));
        match name {
            b"ADDR" => query(Query::Address),
            b"LOADADDR" => query(Query::LoadAddress),
            b"SIZEOF" => query(Query::Size),
            b"ALIGNOF" => query(Query::Alignment),
            b"ORIGIN" => query(Query::Origin),
            b"LENGTH" => query(Query::Length),
            b"DEFINED" => query(Query::Defined),
            b"CONSTANT" if self.eat_keyword("MAXPAGESIZE") => Ok(Expr::Call(Function::MaxPageSize, Vec::new())),
            b"CONSTANT" if self.eat_keyword("COMMONPAGESIZE") => Ok(Expr::Call(Function::CommonPageSize, Vec::new())),
            b"CONSTANT" => Err(self.expected("MAXPAGESIZE or COMMONPAGESIZE")),
            b"ASSERT" => {
                let condition = self.expression()?;
                self.expect(",")?;
                Ok(Expr::Assert(loc, Box::new(condition), self.word(Word::Pattern)?))
            }
            b"SEGMENT_START" => {
                let segment = self.word(Word::Section)?;
                self.expect(",")?;
                Ok(Expr::Call(Function::SegmentStart(segment), vec![self.expression()?]))
            }
            _ => self.call_with_values(loc, name),
        }
    }

    fn call_with_values(&mut self, loc: Loc, name: Name) -> Result<Expr> {
        let mut arguments = vec![self.expression()?];
        while self.eat(",") {
            arguments.push(self.expression()?);
        }
        let binary = |operator, arguments: Vec<Expr>| {
            let Ok(pair) = arguments.into_boxed_slice().try_into() else { unreachable!("there are two arguments") };
            Ok(Expr::Binary(loc, operator, pair))
        };
        let function = match (name, arguments.len()) {
            (b"ALIGN", 2) => return binary(Operator::Align, arguments),
            (b"MAX", 2) => return binary(Operator::Max, arguments),
            (b"MIN", 2) => return binary(Operator::Min, arguments),
            (b"ALIGN" | b"BLOCK" | b"NEXT", 1) => Function::AlignDot,
            (b"ABSOLUTE", 1) => Function::Absolute,
            (b"LOG2CEIL", 1) => Function::Log2Ceiling,
            (b"DATA_SEGMENT_ALIGN", 2) => Function::DataSegmentAlign,
            (b"DATA_SEGMENT_RELRO_END", 2) => Function::DataSegmentRelroEnd,
            (b"DATA_SEGMENT_END", 1) => Function::DataSegmentEnd,
            (_, count) => {
                let arguments = if count == 1 { "one argument".into() } else { format!("{count} arguments") };
                let meant = crate::diag::did_you_mean(name, FUNCTIONS.split_ascii_whitespace());
                return Err(fault(loc, format!("there is no function '{}' of {arguments}{meant}", text(name))));
            }
        };
        Ok(Expr::Call(function, arguments))
    }

    pub fn fill(&mut self) -> Result<Fill> {
        let word = self.peek(Word::Symbol);
        let digits = word.strip_prefix(b"0x").or(word.strip_prefix(b"0X")).filter(|digits| !digits.is_empty());
        let bytes = digits.and_then(|digits| {
            let pairs = digits.rchunks(2).rev();
            pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok()).collect::<Option<Vec<u8>>>()
        });
        let mut ahead = *self;
        ahead.try_word(Word::Symbol);
        match bytes {
            Some(bytes) if ahead.operator().is_none() => {
                *self = ahead;
                Ok(Fill::Bytes(bytes))
            }
            _ => self.expression().map(Fill::Value),
        }
    }
}

fn named(loc: Loc, name: Name) -> Expr {
    if name == b"." { Expr::Dot } else { Expr::Symbol(loc, name) }
}

pub fn number(word: &[u8]) -> Option<u64> {
    if !matches!(word.first()?, b'0'..=b'9' | b'$') {
        return None;
    }
    let (word, scale) = match word {
        [digits @ .., b'K' | b'k'] => (digits, 1 << 10),
        [digits @ .., b'M' | b'm'] => (digits, 1 << 20),
        _ => (word, 1),
    };
    let (digits, radix) = match word {
        [b'0', b'x' | b'X', digits @ ..] | [b'$', digits @ ..] | [digits @ .., b'h' | b'H' | b'x' | b'X'] => {
            (digits, 16)
        }
        [digits @ .., b'o' | b'O'] => (digits, 8),
        [digits @ .., b'b' | b'B'] => (digits, 2),
        [digits @ .., b'd' | b'D'] => (digits, 10),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?.checked_mul(scale)
}
