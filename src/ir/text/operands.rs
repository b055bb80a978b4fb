//! The syntax of what instructions refer to: values, slots, blocks, symbols, and the rows of a function's tables.

use std::sync::Arc;

use super::lexer;
use super::parser::Parser;
use super::printer::Printer;
use super::syntax::{Omissible, Syntax};
use crate::id::Id;
use crate::ir::*;

/// `%name`, a constant such as `i32 1`, or a constant address such as `&[@table + 8]`.
impl Syntax for Value {
    fn print(&self, printer: &mut Printer) {
        if let Some(number) = printer.value_number(*self) {
            return printer.word(&format!("%{number}"));
        }
        match printer.function.insts.get(self.index()) {
            Some(&Inst { op: Op::Const(bits), ty, .. }) => {
                ty.print(printer);
                printer.word(&constant_text(bits, ty));
            }
            Some(&Inst { op: Op::WideConst(bits), ty, .. }) => {
                ty.print(printer);
                bits.print(printer);
            }
            Some(&Inst { op: Op::Address(address), .. }) => {
                printer.word("&");
                printer.list("[", [address], "]", |printer, address| address.print(printer));
            }
            // Faulty IR is printed too.
            _ => printer.word("%undefined"),
        }
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        if let Some(name) = parser.name('%') {
            return Some(parser.value(name));
        }
        if parser.accept("&") {
            parser.expect("[")?;
            let address = Address::parse(parser).filter(|address| !matches!(address.base, Base::Value(_)))?;
            parser.expect("]")?;
            return Some(parser.constant(Op::Address(address), parser.word));
        }
        let ty = Type::parse(parser)?;
        let op = match ty.size() {
            ..=8 => Op::Const(parser.token(|text| constant_bits(text, ty))?),
            _ => Op::WideConst(WideId::parse(parser)?),
        };
        Some(parser.constant(op, ty))
    }
}

/// A float is a decimal fraction, or its bits in hexadecimal if it is not finite or would need an exponent.
fn constant_text(bits: i64, ty: Type) -> String {
    let fraction = match ty {
        Type::F32 => format!("{:?}", f32::from_bits(bits as u32)),
        Type::F64 => format!("{:?}", f64::from_bits(bits as u64)),
        _ => return bits.to_string(),
    };
    if fraction.contains(char::is_alphabetic) { format!("{bits:#x}") } else { fraction }
}

fn constant_bits(text: &str, ty: Type) -> Option<i64> {
    if let Some(digits) = text.strip_prefix("0x") {
        return Some(u64::from_str_radix(digits, 16).ok()? as i64);
    }
    match ty {
        Type::F32 => Some(text.parse::<f32>().ok()?.to_bits().into()),
        Type::F64 => Some(text.parse::<f64>().ok()?.to_bits() as i64),
        _ => text.parse().ok(),
    }
}

impl Syntax for WideId {
    fn print(&self, printer: &mut Printer) {
        printer.word(&format!("{:#x}", printer.function.wide_constants[self.index()]));
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let bits = parser.token(|text| u128::from_str_radix(text.strip_prefix("0x")?, 16).ok())?;
        Some(Self::push(&mut parser.function.wide_constants, bits))
    }
}

impl Syntax for SlotId {
    fn print(&self, printer: &mut Printer) {
        let number = printer.slot_number(*self);
        printer.word(&format!("${number}"));
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let name = parser.name('$')?;
        Some(parser.slot(name))
    }
}

impl Syntax for ScopeId {
    fn print(&self, printer: &mut Printer) {
        self.0.print(printer);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        u8::parse(parser).map(Self)
    }
}

impl Syntax for BlockId {
    fn print(&self, printer: &mut Printer) {
        match printer.block_number(*self) {
            Some(number) => printer.word(&format!("b{number}")),
            None => printer.word("undefined"),
        }
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        parser.block()
    }
}

/// `@name`. A symbol without a name goes by its number.
impl Syntax for SymbolId {
    fn print(&self, printer: &mut Printer) {
        let name = match printer.symbols.get(self.index()).and_then(|symbol| symbol.name.as_deref()) {
            None => self.0.to_string(),
            Some(name) if name.iter().copied().all(lexer::is_word_byte) => name.escape_ascii().to_string(),
            Some(name) => lexer::quoted(name),
        };
        printer.word(&format!("@{name}"));
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let name = parser.name('@')?;
        Some(parser.symbol(lexer::unquoted(name).unwrap_or_else(|| name.into())))
    }
}

/// `@name`, and in braces whatever is known of how to reach it.
impl Syntax for SymbolRef {
    fn print(&self, printer: &mut Printer) {
        let Self { id, reach, thread_local, align, may_be_absent } = self;
        id.print(printer);
        if *self == plain_reference(*id) {
            return;
        }
        let align = &Some(*align).filter(|&align| align != 1);
        printer.attach("{");
        reach.print(printer);
        print_item!(printer, ("thread_local" thread_local));
        print_item!(printer, ("align" align));
        print_item!(printer, ("may_be_absent" may_be_absent));
        printer.word("}");
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let id = SymbolId::parse(parser)?;
        let described = parser.attempt(|parser| {
            parser.expect("{")?;
            let reach = Reach::parse(parser)?;
            parse_item!(parser, ("thread_local" thread_local));
            parse_item!(parser, ("align" align));
            parse_item!(parser, ("may_be_absent" may_be_absent));
            parser.expect("}")?;
            Some(Self { id, reach, thread_local, align: Option::unwrap_or(align, 1), may_be_absent })
        });
        Some(described.unwrap_or(plain_reference(id)))
    }
}

fn plain_reference(id: SymbolId) -> SymbolRef {
    SymbolRef { id, reach: Reach::Anywhere, thread_local: None, align: 1, may_be_absent: false }
}

/// `base` or `base + offset`
impl Syntax for Address {
    fn print(&self, printer: &mut Printer) {
        let Self { base, offset } = self;
        base.print(printer);
        print_item!(printer, ("+" offset));
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let base = Base::parse(parser)?;
        parse_item!(parser, ("+" offset));
        Some(Self { base, offset })
    }
}

/// `low: target` or `low to high: target`
impl Syntax for Case {
    fn print(&self, printer: &mut Printer) {
        if self.low == self.high {
            (self.low, self.target).print(printer)
        } else {
            (self.low..self.high, self.target).print(printer)
        }
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let low = i64::parse(parser)?;
        let high = if parser.accept("to") { i64::parse(parser)? } else { low };
        parser.expect(":")?;
        Some(Self { low, high, target: BlockId::parse(parser)? })
    }
}

/// `[block: value, ...]`, printed in the order of the blocks.
impl Syntax for PhiId {
    fn print(&self, printer: &mut Printer) {
        let mut inputs = printer.function.phis[*self].clone();
        inputs.sort_by_key(|&(block, _)| printer.block_number(block));
        inputs.print(printer);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let inputs = Vec::parse(parser)?;
        Some(Self::push(&mut parser.function.phis, inputs))
    }
}

impl Syntax for SwitchId {
    fn print(&self, printer: &mut Printer) {
        printer.function.switches[*self].print(printer);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let switch = Switch::parse(parser)?;
        Some(Self::push(&mut parser.function.switches, switch))
    }
}

impl Syntax for AsmId {
    fn print(&self, printer: &mut Printer) {
        printer.function.asms[*self].print(printer);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let asm = InlineAsm::parse(parser)?;
        Some(Self::push(&mut parser.function.asms, asm))
    }
}

impl Syntax for AggregateId {
    fn print(&self, printer: &mut Printer) {
        printer.function.aggregates[*self].print(printer);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let aggregate = Aggregate::parse(parser)?;
        Some(Self::push(&mut parser.function.aggregates, Arc::new(aggregate)))
    }
}

/// `callee(argument, ...) signature`. An argument is followed by `as PASSING`, unless it is a signed value of its type.
impl Syntax for CallId {
    fn print(&self, printer: &mut Printer) {
        let function = printer.function;
        let call @ Call { callee, signature, result, is_tail, .. } = &function.calls[*self];
        print_item!(printer, ("tail" is_tail));
        callee.print(printer);
        printer.list("(", function.arguments_of(call), ")", |printer, &(passing, value)| {
            value.print(printer);
            if Some(passing) != usual_passing(function, value) {
                printer.word("as");
                passing.print(printer);
            }
        });
        signature.print(printer);
        print_item!(printer, ("into" result));
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        parse_item!(parser, ("tail" is_tail));
        let callee = Callee::parse(parser)?;
        let arguments = parser.list("(", ")", |parser| {
            let value = Value::parse(parser)?;
            let passing =
                if parser.accept("as") { Passing::parse(parser) } else { usual_passing(&parser.function, value) };
            Some((passing?, value))
        })?;
        let signature = Signature::parse(parser)?;
        parse_item!(parser, ("into" result));
        let arguments = parser.function.add_arguments(arguments);
        Some(Self::push(&mut parser.function.calls, Call { callee, signature, arguments, result, is_tail }))
    }
}

fn usual_passing(function: &Function, argument: Value) -> Option<Passing> {
    Some(Passing::Scalar(function.insts.get(argument.index())?.ty, Sign::Signed))
}

/// The name of a helper routine.
impl Syntax for &'static str {
    fn print(&self, printer: &mut Printer) {
        printer.word(self);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        parser.token(|name| name.bytes().all(lexer::is_word_byte).then(|| &*String::from(name).leak()))
    }
}
