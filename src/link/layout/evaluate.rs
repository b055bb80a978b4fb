//! The values of a script's expressions, by the rules in "The Section of an Expression" in GNU ld's manual.

use super::address::Pass;
use crate::diag::{Fault, Loc, did_you_mean, text};
use crate::link::arch::COMMON_PAGE_SIZE;
use crate::link::script::{Expr, Function, Operator, Query};
use crate::link::symbol::{Definition, Traits};
use crate::link::{Name, OutputId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    /// Inside an output section, it counts from the start of that section when used as an address.
    Number(u64),
    Absolute(u64),
    /// An offset in a section.
    Relative(OutputId, u64),
}

impl Value {
    fn bits(self) -> u64 {
        let (Self::Number(bits) | Self::Absolute(bits) | Self::Relative(_, bits)) = self;
        bits
    }

    fn with_bits(self, bits: u64) -> Self {
        match self {
            Self::Number(_) => Self::Number(bits),
            Self::Absolute(_) => Self::Absolute(bits),
            Self::Relative(section, _) => Self::Relative(section, bits),
        }
    }
}

/// Takes any alignment, not just powers of two, and wraps around at the top.
pub fn align_up(value: u64, align: u64) -> u64 {
    match value.checked_rem(align) {
        None | Some(0) => value,
        Some(excess) => value.wrapping_add(align - excess),
    }
}

impl Pass<'_> {
    /// The value as an absolute address or a plain number.
    pub fn number(&mut self, expr: &Expr) -> u64 {
        let value = self.evaluate(expr);
        self.absolute(value)
    }

    pub fn absolute(&self, value: Value) -> u64 {
        match value {
            Value::Relative(section, offset) => self.layout.outputs[section].address.wrapping_add(offset),
            _ => value.bits(),
        }
    }

    fn relative(&self, section: Option<OutputId>, address: u64) -> Value {
        let offset = |section: OutputId| address.wrapping_sub(self.layout.outputs[section].address);
        section.map_or(Value::Absolute(address), |section| Value::Relative(section, offset(section)))
    }

    /// A literal or an absolute symbol is a plain number inside a section, and an absolute address outside.
    fn constant(&self, bits: u64) -> Value {
        if self.section.is_some() { Value::Number(bits) } else { Value::Absolute(bits) }
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Number(number) => self.constant(*number),
            Expr::Dot => self.relative(self.section, self.dot),
            Expr::Symbol(loc, name) => self.symbol(*loc, name),
            Expr::Binary(loc, operator, operands) => {
                let left = self.evaluate(&operands[0]);
                let right = self.evaluate(&operands[1]);
                self.binary(*loc, *operator, left, right)
            }
            Expr::Conditional(operands) => {
                let choice = if self.evaluate(&operands[0]).bits() != 0 { 1 } else { 2 };
                self.evaluate(&operands[choice])
            }
            Expr::Call(function, arguments) => self.call(*function, arguments),
            Expr::Query(loc, query, name) => self.query(*loc, *query, name),
            Expr::Assert(loc, condition, message) => {
                let value = self.evaluate(condition);
                if self.absolute(value) == 0 {
                    self.fail(*loc, || text(message).into_owned());
                }
                value
            }
        }
    }

    fn symbol(&mut self, loc: Loc, name: Name) -> Value {
        let program = &*self.program;
        let found = program.symbols.find(name).map(|id| match program.definitions.scripted.get(&id) {
            // Until the script assigns it, a symbol has the value that an object gave it.
            Some(Some(original)) if !self.assigned.contains(&id) => (original, false),
            _ => (&program.symbols[id], self.layout.absolute_symbols.contains(&id)),
        });
        let Some((symbol, is_absolute)) = found.filter(|(symbol, _)| symbol.is_defined_here()) else {
            if self.fault.is_none() {
                let defined = program.symbols.all.iter().filter(|symbol| symbol.is_defined_here());
                let meant = did_you_mean(name, defined.map(|symbol| symbol.name));
                self.fault = Some(Fault::new(loc, format!("the symbol '{}' is not defined{meant}", text(name))));
            }
            return Value::Number(0);
        };
        let address = program.defined_address(symbol);
        match program.output_of(symbol) {
            _ if is_absolute => self.constant(address),
            None if symbol.definition == Definition::Absolute || symbol.is(Traits::FIXED) => self.constant(address),
            section => self.relative(section, address),
        }
    }

    fn binary(&mut self, loc: Loc, operator: Operator, mut left: Value, mut right: Value) -> Value {
        let works_on_offsets = match (left, right) {
            (Value::Relative(one, _), Value::Relative(other, _)) => one == other,
            (Value::Number(_), _) | (_, Value::Number(_)) => true,
            _ => false,
        };
        if !works_on_offsets {
            left = Value::Absolute(self.absolute(left));
            right = Value::Absolute(self.absolute(right));
        }
        let a = left.bits();
        let b = right.bits();
        if b == 0 && matches!(operator, Operator::Divide | Operator::Remainder) {
            self.fail(loc, || "division by zero".to_owned());
            return Value::Number(0);
        }
        let truth = |holds: bool| Value::Number(holds.into());
        let bits = match operator {
            Operator::Multiply => a.wrapping_mul(b),
            Operator::Divide => (a as i64).wrapping_div(b as i64) as u64,
            Operator::Remainder => (a as i64).wrapping_rem(b as i64) as u64,
            Operator::Add => a.wrapping_add(b),
            Operator::Subtract => a.wrapping_sub(b),
            Operator::ShiftLeft => a.wrapping_shl(b as u32),
            Operator::ShiftRight => a.wrapping_shr(b as u32),
            Operator::And => a & b,
            Operator::Xor => a ^ b,
            Operator::Or => a | b,
            Operator::Max => a.max(b),
            Operator::Min => a.min(b),
            Operator::Align => align_up(a, b),
            Operator::Less => return truth(a < b),
            Operator::LessOrEqual => return truth(a <= b),
            Operator::Greater => return truth(a > b),
            Operator::GreaterOrEqual => return truth(a >= b),
            Operator::Equal => return truth(a == b),
            Operator::NotEqual => return truth(a != b),
            Operator::LogicalAnd => return truth(a != 0 && b != 0),
            Operator::LogicalOr => return truth(a != 0 || b != 0),
        };
        match (left, right) {
            (Value::Number(_), address) | (address, Value::Number(_)) => address.with_bits(bits),
            _ if matches!(operator, Operator::Max | Operator::Min | Operator::Align) => left.with_bits(bits),
            _ if self.section.is_some() => Value::Number(bits),
            _ => Value::Absolute(bits),
        }
    }

    fn call(&mut self, function: Function, arguments: &[Expr]) -> Value {
        let first = arguments.first().map_or(Value::Number(0), |it| self.evaluate(it));
        let second = arguments.get(1).map_or(Value::Number(0), |it| self.evaluate(it));
        let a = self.absolute(first);
        let b = self.absolute(second);
        let options = &self.program.options;
        match function {
            Function::Negate => first.with_bits(first.bits().wrapping_neg()),
            Function::Complement => first.with_bits(!first.bits()),
            Function::Not => first.with_bits((first.bits() == 0).into()),
            Function::Absolute => Value::Absolute(a),
            Function::AlignDot => self.relative(self.section, align_up(self.dot, a)),
            Function::Log2Ceiling => Value::Number((u64::BITS - a.saturating_sub(1).leading_zeros()).into()),
            Function::HeadersSize => Value::Number(self.layout.headers_size()),
            Function::MaxPageSize => Value::Number(self.program.page_size()),
            Function::CommonPageSize => Value::Number(options.common_page_size.unwrap_or(COMMON_PAGE_SIZE)),
            Function::SegmentStart(b"text-segment") => options.text_segment.map_or(first, Value::Absolute),
            Function::SegmentStart(name) => {
                let given = options.segment_starts.iter().rfind(|start| start.section[1..] == *name);
                given.map_or(first, |start| Value::Absolute(start.address))
            }
            Function::DataSegmentAlign => Value::Absolute(self.start_data_segment(a.max(1), b.max(1))),
            Function::DataSegmentRelroEnd => Value::Absolute(self.end_relro(a, b)),
            Function::DataSegmentEnd => {
                self.end_data_segment();
                first
            }
        }
    }

    fn query(&mut self, loc: Loc, query: Query, name: Name) -> Value {
        let program = &*self.program;
        let layout = &*self.layout;
        let section = layout.find(name).map(|id| (id, &layout.outputs[id]));
        let region = program.script.find_region(name).map(|index| &layout.regions[index]);
        let is_defined = |id| match program.definitions.scripted.get(&id) {
            Some(original) => original.is_some() || self.assigned.contains(&id),
            None => program.symbols[id].definition != Definition::Undefined,
        };
        let (value, what) = match query {
            Query::Address => (section.map(|(id, _)| Value::Relative(id, 0)), "section"),
            Query::LoadAddress => (section.map(|(_, it)| Value::Absolute(it.load_address)), "section"),
            Query::Size => (section.map(|(_, it)| Value::Number(it.size)), "section"),
            Query::Alignment => (section.map(|(_, it)| Value::Number(it.align)), "section"),
            Query::Origin => (region.map(|it| Value::Absolute(it.origin)), "memory region"),
            Query::Length => (region.map(|it| Value::Number(it.length)), "memory region"),
            Query::Defined => return Value::Number(program.symbols.find(name).is_some_and(is_defined).into()),
        };
        if value.is_none() && self.fault.is_none() {
            let names = layout.outputs.iter().map(|it| it.name).chain(layout.regions.iter().map(|it| it.name));
            let message = format!("there is no {what} '{}'{}", text(name), did_you_mean(name, names));
            self.fault = Some(Fault::new(loc, message));
        }
        value.unwrap_or(Value::Number(0))
    }
}
