//! The expression of `#if`, in which every integer is an `intmax_t` or a `uintmax_t` (C17 6.10.1).

use super::Preprocessor;
use crate::diag::Reported;
use crate::front::DEEPEST_NESTING;
use crate::front::literal::{self, Number};
use crate::front::token::{Kind, Operator, Token};
use crate::ir::constant::{self, Bits};
use crate::ir::{BinaryOp, Sign, Type};

#[derive(Clone, Copy)]
struct Integer {
    bits: Bits,
    sign: Sign,
}

impl Integer {
    fn new(value: Bits, sign: Sign) -> Self {
        Self { bits: constant::wrap(value, Type::I64, sign), sign }
    }

    fn truth(holds: bool) -> Self {
        Self::new(holds.into(), Sign::Signed)
    }

    fn common_sign(self, other: Self) -> Sign {
        if self.sign == other.sign { self.sign } else { Sign::Unsigned }
    }
}

struct Evaluator<'p, 'a> {
    pp: &'p mut Preprocessor<'a>,
    token: Token,
    /// False in an operand that is short-circuited, where dividing by zero is no error.
    is_live: bool,
    depth: usize,
}

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self) -> Result<bool, Reported> {
        let mut evaluator = Evaluator { token: self.next(), pp: self, is_live: true, depth: 0 };
        let value = evaluator.expression()?;
        evaluator.expect(Kind::EndOfLine, "a binary operator")?;
        Ok(value.bits != 0)
    }

    /// `( expression )`, in the middle of a directive
    pub(super) fn parenthesized_number(&mut self) -> Result<Bits, Reported> {
        let mut evaluator = Evaluator { token: self.next(), pp: self, is_live: true, depth: 0 };
        evaluator.expect(Kind::LeftParen, "'('")?;
        let value = evaluator.expression()?;
        if evaluator.token.kind == Kind::RightParen { Ok(value.bits) } else { Err(evaluator.expected("')'")) }
    }
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.pp.next())
    }

    fn expected(&mut self, what: &str) -> Reported {
        let place = match self.token.kind {
            Kind::EndOfLine => "at the end of the condition".to_owned(),
            _ => format!("before '{}'", self.pp.show(self.token)),
        };
        self.pp.error(self.token.loc, format!("expected {what} {place}"))
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Result<Token, Reported> {
        if self.token.kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    /// Reads an operand that counts only if `is_needed`.
    fn operand(
        &mut self,
        is_needed: bool,
        read: impl FnOnce(&mut Self) -> Result<Integer, Reported>,
    ) -> Result<Integer, Reported> {
        if self.depth == DEEPEST_NESTING {
            return Err(self.pp.error(self.token.loc, format!("the condition nests more than {DEEPEST_NESTING} deep")));
        }
        let was_live = self.is_live;
        self.is_live &= is_needed;
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        self.is_live = was_live;
        value
    }

    /// `conditional-expression, ...`
    fn expression(&mut self) -> Result<Integer, Reported> {
        let mut value = self.conditional()?;
        while self.token.kind == Kind::Comma {
            self.advance();
            value = self.conditional()?;
        }
        Ok(value)
    }

    /// `binary-expression [? expression : conditional-expression]`
    fn conditional(&mut self) -> Result<Integer, Reported> {
        let condition = self.binary(1)?;
        if self.token.kind != Kind::Question {
            return Ok(condition);
        }
        self.advance();
        let holds = condition.bits != 0;
        let then = self.operand(holds, Self::expression)?;
        self.expect(Kind::Colon, "':'")?;
        let otherwise = self.operand(!holds, Self::conditional)?;
        Ok(Integer::new(if holds { then.bits } else { otherwise.bits }, then.common_sign(otherwise)))
    }

    /// `unary-expression [operator unary-expression ...]`, for operators that bind at least as tightly as `weakest`
    fn binary(&mut self, weakest: u8) -> Result<Integer, Reported> {
        let mut left = self.unary()?;
        while self.token.kind.precedence() >= weakest {
            let operator = self.advance();
            let short_circuits = if left.bits == 0 { Kind::AndAnd } else { Kind::OrOr };
            let is_decided = operator.kind == short_circuits;
            let right = self.operand(!is_decided, |this| this.binary(operator.kind.precedence() + 1))?;
            left = match operator.kind {
                Kind::AndAnd => Integer::truth(left.bits != 0 && right.bits != 0),
                Kind::OrOr => Integer::truth(left.bits != 0 || right.bits != 0),
                _ => self.apply(operator, left, right)?,
            };
        }
        Ok(left)
    }

    fn apply(&mut self, operator: Token, left: Integer, right: Integer) -> Result<Integer, Reported> {
        let is_shift = matches!(operator.kind, Kind::ShiftLeft | Kind::ShiftRight);
        let sign = if is_shift { left.sign } else { left.common_sign(right) };
        let left = Integer::new(left.bits, sign).bits;
        let right = Integer::new(right.bits, sign).bits;
        match Operator::new(operator.kind, sign) {
            Operator::Comparison(condition) => Ok(Integer::truth(constant::compare(condition, Type::I64, left, right))),
            Operator::Arithmetic(op) => match constant::binary(op, Type::I64, sign, left, right) {
                Some(bits) => Ok(Integer { bits, sign }),
                None if !self.is_live || is_shift => {
                    Ok(Integer::new(if op == BinaryOp::ShiftRight { left >> 63 } else { 0 }, sign))
                }
                None => Err(self.pp.error(operator.loc, "division by zero in #if")),
            },
        }
    }

    /// `unary-operator unary-expression`, `( expression )`, `defined`, a constant or an identifier
    fn unary(&mut self) -> Result<Integer, Reported> {
        let token = self.token;
        match token.kind {
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Bang => {
                self.advance();
                let Integer { bits, sign } = self.operand(true, Self::unary)?;
                Ok(match token.kind {
                    Kind::Minus => Integer::new(-bits, sign),
                    Kind::Tilde => Integer::new(!bits, sign),
                    Kind::Bang => Integer::truth(bits == 0),
                    _ => Integer { bits, sign },
                })
            }
            Kind::LeftParen => {
                self.advance();
                let value = self.operand(true, Self::expression)?;
                self.expect(Kind::RightParen, "')'").map(|_| value)
            }
            Kind::Identifier if self.pp.names.bytes(token.name) == b"defined" => self.defined(),
            Kind::Identifier | Kind::Number | Kind::Character => {
                self.pp.reject_stray(token.word())?;
                let value = self.literal(token).map_err(|message| self.pp.error(token.loc, message))?;
                self.advance();
                Ok(value)
            }
            _ => Err(self.expected("a value")),
        }
    }

    fn literal(&self, token: Token) -> Result<Integer, String> {
        let text = self.pp.names.bytes(token.name);
        let model = self.pp.model;
        match token.kind {
            Kind::Number => match literal::number(text, model)? {
                Number { ty, is_imaginary: false, bits, .. } if ty.class().is_integer() => {
                    let is_unsigned = bits > i64::MAX.into() || text.iter().any(|byte| matches!(byte, b'u' | b'U'));
                    Ok(Integer::new(bits, if is_unsigned { Sign::Unsigned } else { Sign::Signed }))
                }
                _ => Err("only integers are allowed in #if".to_owned()),
            },
            Kind::Character => {
                literal::character(text, model).map(|constant| Integer::new(constant.bits, model.sign(constant.class)))
            }
            _ => Ok(Integer::truth(self.pp.names[token.name].keyword == Kind::True)),
        }
    }

    /// `defined identifier` or `defined ( identifier )`
    fn defined(&mut self) -> Result<Integer, Reported> {
        self.token = self.pp.next_raw();
        let is_parenthesized = self.token.kind == Kind::LeftParen;
        if is_parenthesized {
            self.token = self.pp.next_raw();
        }
        self.pp.reject_stray(self.token.word())?;
        let name = self.expect(Kind::Identifier, "a macro name")?.name;
        if is_parenthesized {
            self.expect(Kind::RightParen, "')'")?;
        }
        Ok(Integer::truth(self.pp.names[name].macro_definition.is_some()))
    }
}
