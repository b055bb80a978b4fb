//! The calling convention (AAPCS64, "Parameter passing" and "Variable argument lists").

use super::registers::{ARGUMENTS, CHAIN, RESULT_ADDRESS, VECTORS, v, x};
use crate::codegen::abi::{Carrier, Location, Part};
use crate::codegen::legalize::Builder;
use crate::codegen::load_store::Handover;
use crate::ir::BinaryOp::{Add, And};
use crate::ir::{AggregateKind, Base, Condition, Function, Op, Passing, Sign, Signature, Type, Value};

pub const WORD: u32 = 8;
/// The most that goes in general registers, the most that an argument is aligned, and the size of a vector register.
pub const TWO_WORDS: u32 = 2 * WORD;

/// The members of a `va_list`. Each offset is negative, and counts from the top of its registers' save area.
pub mod va_list {
    pub const STACK: i32 = 0;
    pub const GENERAL_TOP: i32 = 8;
    pub const VECTOR_TOP: i32 = 16;
    pub const GENERAL_OFFSET: i32 = 24;
    pub const VECTOR_OFFSET: i32 = 28;
}

/// Assigns a call's result, and then its arguments one by one. Unnamed ones go where named ones would.
pub struct Assigner<'a> {
    function: &'a Function,
    pub integers_used: u8,
    pub vectors_used: u8,
    /// The next argument is the static chain.
    has_chain: bool,
    /// How many of the arguments to come are named.
    named_left: u32,
    pub handover: Handover,
    /// Some argument is a vector of one `long double`. gcc spreads that over two registers, and then gives the second
    /// to the next argument too.
    pub differs_from_gcc: bool,
}

impl<'a> Assigner<'a> {
    fn fresh(function: &'a Function) -> Self {
        Self {
            function,
            integers_used: 0,
            vectors_used: 0,
            has_chain: false,
            named_left: 0,
            handover: Handover::default(),
            differs_from_gcc: false,
        }
    }

    /// A result goes where a first argument of its type would.
    pub fn new(function: &'a Function, signature: &Signature) -> Self {
        let named_left = signature.named.unwrap_or(u32::MAX);
        let mut assigner = Self { has_chain: signature.has_chain, named_left, ..Self::fresh(function) };
        match Self::fresh(function).next(signature.result) {
            Location::Reference(_) => assigner.handover.hidden = Some(Carrier::Register(RESULT_ADDRESS)),
            location => assigner.handover.result = location.registers(),
        }
        assigner
    }

    pub fn uses_vectors(&self) -> bool {
        self.vectors_used > 0 || self.handover.result.iter().any(|part| VECTORS.contains(part.reg))
    }

    pub fn next(&mut self, passing: Passing) -> Location {
        if std::mem::take(&mut self.has_chain) {
            return Location::chain(CHAIN);
        }
        let (size, align, member) = layout(self.function, passing);
        let is_named = self.named_left > 0;
        self.named_left -= u32::from(is_named);
        // gcc finds no register for this. Yet its `va_arg` looks in the general ones, and results are there too.
        if is_named && is_vector_of_one(Type::F32, self.function, passing) {
            self.integers_used = ARGUMENTS;
        }
        self.differs_from_gcc |= is_vector_of_one(Type::F128, self.function, passing);
        let (used, register, unit): (_, fn(u8) -> _, _) = match member {
            Some(member) => (&mut self.vectors_used, v, member.size() as u8),
            None if size > TWO_WORDS.into() => {
                return Location::Reference(self.next(Passing::Scalar(Type::I64, Sign::Unsigned)).carrier());
            }
            None => (&mut self.integers_used, x, WORD as u8),
        };
        let size = size as u8;
        let count = size.div_ceil(unit);
        let first = if member.is_none() && count == 2 && align == TWO_WORDS { used.next_multiple_of(2) } else { *used };
        // Once a value does not fit, no later one takes the registers that are left.
        *used = (first + count).min(ARGUMENTS);
        if first + count > ARGUMENTS {
            return self.handover.stack.push(size.into(), align, WORD);
        }
        let part = |index: u8| Part {
            reg: register(first + index),
            offset: index * unit,
            size: (size - index * unit).min(unit),
        };
        Location::Registers((0..count).map(part).collect())
    }
}

fn is_vector_of_one(lane: Type, function: &Function, passing: Passing) -> bool {
    let Passing::Aggregate(id) = passing else { return false };
    let aggregate = &function.aggregates[id];
    aggregate.kind == AggregateKind::Vector && aggregate.lanes == Some(lane) && aggregate.size == lane.size().into()
}

/// The size, the alignment among the arguments, and the type of each part if they go in vector registers.
fn layout(function: &Function, passing: Passing) -> (u64, u32, Option<Type>) {
    match passing {
        Passing::Void => (0, 1, None),
        Passing::Scalar(ty, _) => (ty.size().into(), ty.size(), Some(ty).filter(|ty| !ty.is_integer())),
        Passing::Aggregate(id) => {
            let aggregate = &function.aggregates[id];
            (aggregate.size, aggregate.member_align.min(TWO_WORDS), aggregate.homogeneous)
        }
    }
}

pub fn next_argument(builder: &mut Builder<'_>, list: Value, passing: Passing) -> Value {
    use va_list::*;
    let Location::Registers(parts) = Assigner::fresh(builder.function).next(passing) else {
        let address = next_argument(builder, list, Passing::Scalar(Type::I64, Sign::Unsigned));
        return builder.load(Type::I64, address, 0);
    };
    let (size, align, member) = layout(builder.function, passing);
    let stack = builder.load(Type::I64, list, STACK);
    if size == 0 {
        return stack;
    }
    let (top, cursor, stride) =
        if member.is_some() { (VECTOR_TOP, VECTOR_OFFSET, TWO_WORDS) } else { (GENERAL_TOP, GENERAL_OFFSET, WORD) };
    let mut offset = builder.load(Type::I32, list, cursor);
    if member.is_none() && parts.len() == 2 && align == TWO_WORDS {
        offset = builder.with_constant(Add, offset, WORD.into());
        offset = builder.with_constant(And, offset, -i64::from(TWO_WORDS));
    }
    let end = builder.with_constant(Add, offset, i64::from(stride) * parts.len() as i64);
    let zero = builder.constant(Type::I32, 0);
    let choose = |builder: &mut Builder<'_>, in_registers: Value, on_stack: Value| {
        let fits = builder.compare(Condition::LessEqual, end, zero);
        builder.push(Op::Select(fits, in_registers, on_stack), Type::I64)
    };
    builder.store(list, cursor, end);
    let (on_stack, stack_end) = builder.next_on_stack(stack, size, align);
    let stack = choose(builder, stack, stack_end);
    builder.store(list, STACK, stack);
    let top = builder.load(Type::I64, list, top);
    let offset = builder.push(Op::Extend { value: offset, from: Type::I32, sign: Sign::Signed }, Type::I64);
    let saved = builder.binary(Add, top, offset);
    let Some(member) = member.filter(|member| parts.len() > 1 && member.size() < stride) else {
        return choose(builder, saved, on_stack);
    };
    // The members lie a whole register apart in the save area.
    // A `_Float16` moves with the two bytes after it, which the next member overwrites.
    let member = if member == Type::F16 { Type::I32 } else { member };
    let last = parts[parts.len() - 1].offset;
    let gathered = builder.temporary((u32::from(last) + member.size()).next_power_of_two());
    let gathered = builder.push(Op::Address(Base::Slot(gathered).into()), Type::I64);
    for (index, part) in (0..).zip(&*parts) {
        let saved = builder.with_constant(Add, saved, index * i64::from(stride));
        let on_stack = builder.with_constant(Add, on_stack, part.offset.into());
        let from = choose(builder, saved, on_stack);
        let value = builder.load(member, from, 0);
        builder.store(gathered, part.offset.into(), value);
    }
    gathered
}
