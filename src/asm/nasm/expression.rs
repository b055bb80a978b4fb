//! Expressions (NASM manual 3.5). A value is a number plus multiples of registers and of unsettled addresses.

use smallvec::SmallVec;

use super::Parsed;
use super::label::{Address, Base, LabelId};
use super::literal::{self, Float};
use super::program::Program;
use super::token::{Cursor, Kind, Token};
use super::warning;
use crate::asm::float::FloatFormat;
use crate::isa::x86::{Class, Reg};

/// Keeps the parser's own stack small.
const DEEPEST_EXPRESSION: u32 = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Factor {
    Register(Reg),
    Base(Base),
}

#[derive(Clone, Copy)]
pub struct Term {
    pub factor: Factor,
    pub times: i64,
    /// It was written with a `*`, which makes a register the index.
    pub is_scaled: bool,
}

/// What may follow `wrt`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    Symbol,
    Plt,
    Got,
    GotOff,
    GotPc,
    InitialExec,
    ImageBase,
}

const SPECIALS: &[(&str, Special)] = &[
    ("..sym", Special::Symbol),
    ("..plt", Special::Plt),
    ("..got", Special::Got),
    ("..gotoff", Special::GotOff),
    ("..gotpc", Special::GotPc),
    ("..gotpcrel", Special::Got),
    ("..imagebase", Special::ImageBase),
    ("..tlsie", Special::InitialExec),
    ("..gottpoff", Special::InitialExec),
];

#[derive(Clone, Default)]
pub struct Linear {
    pub number: i64,
    /// In the order they were written.
    pub terms: SmallVec<[Term; 2]>,
    /// It needs a label that no pass has reached yet.
    pub is_unknown: bool,
    /// It has a plain number among its parts, even if that is 0.
    pub has_number: bool,
    /// Two parts of one kind were added on the way, after which NASM forgets the order of the registers.
    pub is_reordered: bool,
    /// The first label in it.
    pub label: Option<LabelId>,
    pub special: Option<Special>,
}

impl From<i64> for Linear {
    fn from(number: i64) -> Self {
        Self { number, has_number: true, ..Self::default() }
    }
}

impl From<Factor> for Linear {
    fn from(factor: Factor) -> Self {
        Self { terms: [Term { factor, times: 1, is_scaled: false }].into_iter().collect(), ..Self::default() }
    }
}

impl From<Address> for Linear {
    fn from(Address { base, offset }: Address) -> Self {
        Self { number: offset, has_number: true, ..base.map(|base| Factor::Base(base).into()).unwrap_or_default() }
    }
}

impl Linear {
    pub fn unknown() -> Self {
        Self { is_unknown: true, ..Self::default() }
    }

    pub fn constant(&self) -> Option<i64> {
        (self.terms.is_empty() && !self.is_unknown).then_some(self.number)
    }

    pub fn address(&self) -> Parsed<Address> {
        match self.terms[..] {
            [] => Ok(Address { base: None, offset: self.number }),
            [Term { factor: Factor::Base(base), times: 1, .. }] => {
                Ok(Address { base: Some(base), offset: self.number })
            }
            _ => Err("this must be a number or a single address".into()),
        }
    }

    pub fn plus(mut self, other: Self) -> Self {
        for term in other.terms {
            match self.terms.iter_mut().find(|own| own.factor == term.factor) {
                Some(own) => own.times = own.times.wrapping_add(term.times),
                None => self.terms.push(term),
            }
        }
        self.is_unknown = self.is_unknown || other.is_unknown;
        self.label = self.label.or(other.label);
        self.number = if self.is_unknown { 0 } else { self.number.wrapping_add(other.number) };
        let adds_numbers = self.has_number && other.has_number;
        self.is_reordered |= other.is_reordered || adds_numbers && self.number != 0;
        self.has_number = if adds_numbers { self.number != 0 } else { self.has_number || other.has_number };
        self.terms.retain(|term| term.times != 0 && !(self.is_unknown && matches!(term.factor, Factor::Base(_))));
        self
    }

    fn times(mut self, factor: i64) -> Self {
        self.number = self.number.wrapping_mul(factor);
        for term in &mut self.terms {
            term.times = term.times.wrapping_mul(factor);
            term.is_scaled = true;
        }
        self.terms.retain(|term| term.times != 0);
        self
    }
}

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Works on the difference, so two addresses in one section will do.
    Compare(fn(i64) -> i64),
    /// Gives nothing for a division by zero.
    Scalar(fn(i64, i64) -> Option<i64>),
}

/// Spelling, precedence and meaning.
const OPERATORS: &[(&str, (u8, Operator))] = {
    use Operator::*;
    &[
        ("+", (9, Add)),
        ("-", (9, Subtract)),
        ("*", (10, Multiply)),
        ("/", (10, Scalar(|a, b| Some((a as u64).checked_div(b as u64)? as i64)))),
        ("%", (10, Scalar(|a, b| Some((a as u64).checked_rem(b as u64)? as i64)))),
        ("//", (10, Scalar(|a, b| (b != 0).then(|| a.wrapping_div(b))))),
        ("%%", (10, Scalar(|a, b| (b != 0).then(|| a.wrapping_rem(b))))),
        ("<<", (8, Scalar(|a, b| Some(a.wrapping_shl(b as u32))))),
        ("<<<", (8, Scalar(|a, b| Some(a.wrapping_shl(b as u32))))),
        (">>", (8, Scalar(|a, b| Some((a as u64).wrapping_shr(b as u32) as i64)))),
        (">>>", (8, Scalar(|a, b| Some(a.wrapping_shr(b as u32))))),
        ("&", (7, Scalar(|a, b| Some(a & b)))),
        ("^", (6, Scalar(|a, b| Some(a ^ b)))),
        ("|", (5, Scalar(|a, b| Some(a | b)))),
        ("=", (4, Compare(|difference| (difference == 0).into()))),
        ("==", (4, Compare(|difference| (difference == 0).into()))),
        ("!=", (4, Compare(|difference| (difference != 0).into()))),
        ("<>", (4, Compare(|difference| (difference != 0).into()))),
        ("<", (4, Compare(|difference| (difference < 0).into()))),
        ("<=", (4, Compare(|difference| (difference <= 0).into()))),
        (">", (4, Compare(|difference| (difference > 0).into()))),
        (">=", (4, Compare(|difference| (difference >= 0).into()))),
        ("<=>", (4, Compare(i64::signum))),
        ("&&", (3, Scalar(|a, b| Some((a != 0 && b != 0).into())))),
        ("^^", (2, Scalar(|a, b| Some(((a != 0) != (b != 0)).into())))),
        ("||", (1, Scalar(|a, b| Some((a != 0 || b != 0).into())))),
    ]
};

/// The functions that give a floating-point number's bits: its format, and the lowest bit that is wanted.
const FLOAT_PARTS: &[(&str, (FloatFormat, u32))] = &[
    ("float8", (FloatFormat::Quarter, 0)),
    ("float16", (FloatFormat::Half, 0)),
    ("bfloat16", (FloatFormat::Brain, 0)),
    ("float32", (FloatFormat::Single, 0)),
    ("float64", (FloatFormat::Double, 0)),
    ("float80m", (FloatFormat::Extended, 0)),
    ("float80e", (FloatFormat::Extended, 64)),
    ("float128l", (FloatFormat::Quad, 0)),
    ("float128h", (FloatFormat::Quad, 64)),
];

type Logarithm = fn(u64) -> Option<u32>;

const LOGARITHMS: &[(&str, Logarithm)] = &[
    ("ilog2e", |number| number.is_power_of_two().then(|| number.ilog2())),
    ("ilog2w", |number| Some(number.max(1).ilog2())),
    ("ilog2f", |number| Some(number.max(1).ilog2())),
    ("ilog2c", |number| Some(u64::BITS - number.saturating_sub(1).leading_zeros())),
];

pub fn register(name: &[u8]) -> Option<Reg> {
    Reg::find(name).filter(|register| register.class != Class::Pointer)
}

fn operator(token: &Token) -> Option<(u8, Operator)> {
    let text = Some(&token.text[..]).filter(|text| !matches!(*text, b"," | b")" | b"]"))?;
    OPERATORS.iter().find(|(spelling, _)| spelling.bytes().eq(text.iter().copied())).map(|row| row.1)
}

fn scalar(value: &Linear) -> Parsed<i64> {
    value.constant().ok_or_else(|| "this needs a number, not an address or a register".into())
}

fn apply(operator: Operator, left: Linear, right: Linear) -> Parsed<Linear> {
    Ok(match (operator, left.constant(), right.constant()) {
        (Operator::Add, ..) => left.plus(right),
        (Operator::Subtract, ..) => left.plus(right.times(-1)),
        (Operator::Multiply, _, Some(factor)) => left.times(factor),
        (Operator::Multiply, Some(factor), _) => right.times(factor),
        _ if left.is_unknown || right.is_unknown => Linear::unknown(),
        (Operator::Multiply, ..) => return Err("one side of '*' must be a number".into()),
        (Operator::Compare(judge), ..) => match left.plus(right.times(-1)).constant() {
            Some(difference) => judge(difference).into(),
            // Different registers or sections are unequal, and in no order.
            None if judge(1) == judge(-1) => judge(1).into(),
            None => return Err("these cannot be compared".into()),
        },
        (Operator::Scalar(compute), ..) => compute(scalar(&left)?, scalar(&right)?).ok_or("division by zero")?.into(),
    })
}

impl Program<'_> {
    pub(super) fn expression(&mut self, cursor: &mut Cursor) -> Parsed<Linear> {
        let mut value = self.conditional(cursor, 0)?;
        if cursor.eat("wrt") {
            value.special =
                Some(cursor.keyword(SPECIALS).ok_or_else(|| cursor.expected("'..plt', '..got' or the like"))?);
        }
        Ok(value)
    }

    /// An expression that is a number. One that a later pass will know counts as 0.
    pub(super) fn number(&mut self, cursor: &mut Cursor) -> Parsed<i64> {
        let value = self.expression(cursor)?;
        if value.is_unknown { Ok(0) } else { scalar(&value) }
    }

    /// `BINARY [? CONDITIONAL : CONDITIONAL]`
    fn conditional(&mut self, cursor: &mut Cursor, depth: u32) -> Parsed<Linear> {
        let test = self.binary(cursor, 0, depth)?;
        if !cursor.eat("?") {
            return Ok(test);
        }
        let yes = self.conditional(cursor, depth + 1)?;
        cursor.expect(":")?;
        let no = self.conditional(cursor, depth + 1)?;
        Ok(if test.is_unknown {
            test
        } else if scalar(&test)? != 0 {
            yes
        } else {
            no
        })
    }

    /// Operands joined by operators of at least the precedence `lowest`.
    fn binary(&mut self, cursor: &mut Cursor, lowest: u8, depth: u32) -> Parsed<Linear> {
        let mut left = self.unary(cursor, depth)?;
        loop {
            let mut after = *cursor;
            let Some((precedence, operator)) = after.take_if(operator).filter(|row| row.0 >= lowest) else {
                return Ok(left);
            };
            *cursor = after;
            let right = self.binary(cursor, precedence + 1, depth + 1)?;
            let was_reordered = left.is_reordered || right.is_reordered;
            left = apply(operator, left, right)?;
            left.is_reordered |= was_reordered;
        }
    }

    fn unary(&mut self, cursor: &mut Cursor, depth: u32) -> Parsed<Linear> {
        if depth > DEEPEST_EXPRESSION {
            return Err(format!("the expression nests too deeply: the limit is {DEEPEST_EXPRESSION}"));
        }
        if let Some(string) = literal::string(cursor)? {
            if string.len() > size_of::<i64>() {
                self.warn(warning::Class::NumberOverflow, "a character constant is cut down to eight bytes");
            }
            return Ok(string.iter().rfold(0, |number, &byte| number << 8 | i64::from(byte)).into());
        }
        let start = *cursor;
        let token = cursor.take().ok_or("expected an expression")?;
        if let Some((format, lowest_bit)) = literal::reserved(token, FLOAT_PARTS) {
            cursor.expect("(")?;
            let float = Float::read(cursor).ok_or_else(|| cursor.expected("a floating-point number"))?;
            return cursor.expect(")").and(float.bits(format)).map(|bits| ((bits >> lowest_bit) as i64).into());
        }
        if let Some(logarithm) = literal::reserved(token, LOGARITHMS) {
            let operand = self.unary(cursor, depth + 1)?;
            let result =
                || logarithm(scalar(&operand)? as u64).ok_or_else(|| String::from("this is not a power of two"));
            return Ok(if operand.is_unknown { Linear::unknown() } else { i64::from(result()?).into() });
        }
        match (token.kind, &token.text[..]) {
            (Kind::Number, digits) => Ok(literal::integer(digits)?.into()),
            (Kind::Name, _) if token.is("seg") => Err("'seg' means nothing in a flat or ELF file".into()),
            (Kind::Name, name) => {
                Ok(register(name).map_or_else(|| self.label_value(name), |it| Factor::Register(it).into()))
            }
            (_, b"$") => Ok(self.line_start.into()),
            (_, b"$$") => Ok(self.section_start().into()),
            (_, b"+") => self.unary(cursor, depth + 1),
            (_, b"-") => Ok(self.unary(cursor, depth + 1)?.times(-1)),
            (_, b"~") => apply(Operator::Scalar(|a, _| Some(!a)), self.unary(cursor, depth + 1)?, 0.into()),
            (_, b"!") => {
                apply(Operator::Scalar(|a, _| Some((a == 0).into())), self.unary(cursor, depth + 1)?, 0.into())
            }
            (_, b"(") => {
                let inner = self.conditional(cursor, depth + 1)?;
                cursor.expect(")").map(|()| inner)
            }
            _ => Err(start.expected("an expression")),
        }
    }
}
