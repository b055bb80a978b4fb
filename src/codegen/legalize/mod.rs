//! Rewrites a function so that it holds only what selection handles.
//!
//! Leaves: no arithmetic on integers wider than a register or on `F128`, no unsigned conversions between integers
//! and floats, no `CountOnes` and no `VaArg`. A double-word integer remains only where it crosses into a call, asm,
//! atomic or x87 operation, made by `Pair` and taken apart by `Truncate` and `High`.

mod float;
mod wide;

use super::analysis::{Analysis, Features};
use crate::diag::Loc;
use crate::id::Id;
use crate::ir::{
    Access, Address, Base, BinaryOp, Block, BlockId, Call, CallId, Callee, Condition, Function, Inst, Op, Passing,
    Sign, Signature, Slot, SlotId, Type, UnaryOp, Value,
};

/// A value of the rewritten function.
#[derive(Clone, Copy, Debug)]
pub enum Parts {
    One(Value),
    /// The low and high words of a double-word integer.
    Two(Value, Value),
}

/// A target's `va_arg`: takes the next argument from the list at the given address, and gives its address.
pub type NextArgument<'a> = &'a dyn Fn(&mut Builder<'_>, Value, Passing) -> Value;

fn double_of(word: Type) -> Type {
    if word == Type::I64 { Type::I128 } else { Type::I64 }
}

pub fn is_needed(analysis: &Analysis, word: Type) -> bool {
    analysis.features.contains(Features::EXPANDED)
        || analysis.has_type(double_of(word))
        || analysis.has_type(Type::F128)
}

/// The buffers that last from one function to the next.
#[derive(Default)]
pub struct Legalizer {
    original: Vec<Inst>,
    /// For each original instruction: its result, and where its replacements start.
    results: Vec<Parts>,
    positions: Vec<u32>,
}

impl Legalizer {
    pub fn run(&mut self, function: &mut Function, word: Type, next_argument: NextArgument<'_>) {
        std::mem::swap(&mut self.original, &mut function.insts);
        function.insts.clear();
        self.results.clear();
        self.positions.clear();
        let double = double_of(word);
        let mut builder = Builder { function, word, double, loc: Loc::NONE, next_argument };
        for inst in &self.original {
            self.positions.push(builder.function.insts.len() as u32);
            builder.loc = inst.loc;
            let result = builder.rewrite(inst, &self.results);
            self.results.push(result);
        }
        let end = function.insts.len() as u32;
        let position = |index: u32| self.positions.get(index as usize).copied().unwrap_or(end);
        for slot in &mut function.slots {
            if !function.is_optimized {
                slot.live = position(slot.live.start)..position(slot.live.end);
            }
            slot.scalar = slot.scalar.filter(|&ty| ty != double);
        }
    }
}

/// Appends instructions to the function. Methods on [`Parts`] legalise what they are given; those on plain
/// [`Value`]s need it to be legal already.
pub struct Builder<'a> {
    pub function: &'a mut Function,
    pub word: Type,
    double: Type,
    loc: Loc,
    next_argument: NextArgument<'a>,
}

impl Builder<'_> {
    fn rewrite(&mut self, inst: &Inst, results: &[Parts]) -> Parts {
        let parts = |value: Value| results[value.index()];
        let one = |value: Value| parts(value).low();
        let address = |address: Address| match address.base {
            Base::Value(base) => Address { base: Base::Value(one(base)), ..address },
            _ => address,
        };
        let ty = inst.ty;
        match inst.op {
            Op::Const(bits) if ty == self.double => self.wide_constant(bits as u128),
            Op::WideConst(id) if ty == self.double => self.wide_constant(self.function.wide_constants[id.index()]),
            Op::Load { from, access, sign } => self.load_any(address(from), access, sign),
            Op::Store { to, value, access } if access.ty == self.double => {
                self.wide_store(address(to), parts(value), access)
            }
            Op::Unary(op, value) => self.unary(op, parts(value), ty),
            Op::Binary(op, left, right) => self.binary_any(op, parts(left), parts(right)),
            Op::Compare(condition, left, right) => Parts::One(self.compare_any(condition, parts(left), parts(right))),
            Op::Extend { value, from, sign } => self.extend(parts(value), from, sign, ty),
            Op::Truncate(value) => Parts::One(self.truncate(one(value), ty)),
            Op::High(value) => Parts::One(parts(value).high()),
            Op::Select(condition, then, otherwise) => {
                let condition = self.either_word(parts(condition));
                Parts::One(self.push(Op::Select(condition, one(then), one(otherwise)), ty))
            }
            Op::IntToFloat(value, sign) => Parts::One(self.int_to_float(parts(value), sign, ty)),
            Op::FloatToInt(value, sign) => self.float_to_int(one(value), sign, ty),
            Op::FloatToFloat(value) => Parts::One(self.float_to_float(one(value), ty)),
            Op::AtomicUpdate { op, address, value, access } if ty == self.double => {
                self.wide_atomic_update(op, one(address), parts(value), access)
            }
            Op::VaArg { list, passing, into } => self.va_arg(one(list), passing, into),
            Op::Branch { condition, nonzero, zero } => {
                let condition = self.either_word(parts(condition));
                Parts::One(self.push(Op::Branch { condition, nonzero, zero }, Type::Void))
            }
            Op::Switch(value, switch) if matches!(parts(value), Parts::Two(..)) => {
                self.wide_switch(parts(value), switch)
            }
            mut op => {
                // The function is borrowed while its operands are replaced, so any `Pair`s wait to be added.
                let (first, mut pairs) = (self.function.insts.len(), Vec::new());
                self.function.map_operands(&mut op, |operand| match parts(operand) {
                    Parts::One(value) => value,
                    Parts::Two(low, high) => Value::new(first + Value::push(&mut pairs, Op::Pair(low, high)).index()),
                });
                for pair in pairs {
                    self.push(pair, self.double);
                }
                self.push_any(op, ty)
            }
        }
    }

    fn va_arg(&mut self, list: Value, passing: Passing, into: Option<SlotId>) -> Parts {
        let from = (self.next_argument)(self, list, passing);
        match (passing, into) {
            (Passing::Scalar(ty, sign), _) => self.load_any(Base::Value(from).into(), Access::plain(ty), sign),
            (Passing::Aggregate(aggregate), Some(slot)) => {
                let size = self.function.aggregates[aggregate].size;
                let to = self.push(Op::Address(Base::Slot(slot).into()), self.word);
                Parts::One(self.push(Op::Copy { to, from, size, align: 1 }, Type::Void))
            }
            _ => Parts::One(from),
        }
    }

    fn load_any(&mut self, from: Address, access: Access, sign: Sign) -> Parts {
        if access.ty == self.double {
            return self.wide_load(from, access);
        }
        Parts::One(self.push(Op::Load { from, access, sign }, access.ty.widened()))
    }

    fn unary(&mut self, op: UnaryOp, operand: Parts, ty: Type) -> Parts {
        match operand {
            Parts::Two(low, high) => self.wide_unary(op, low, high),
            Parts::One(value) if op == UnaryOp::CountOnes => Parts::One(self.count_ones(value)),
            Parts::One(value) => Parts::One(self.push(Op::Unary(op, value), ty)),
        }
    }

    /// Sums the bits in twos, fours and eights, and then the bytes by multiplying.
    fn count_ones(&mut self, value: Value) -> Value {
        let bits = i64::from(self.type_of(value).size() * 8);
        let mut sum = value;
        for (width, mask) in [(1, 0x5555_5555_5555_5555), (2, 0x3333_3333_3333_3333), (4, 0x0f0f_0f0f_0f0f_0f0f)] {
            let shifted = self.with_constant(BinaryOp::UnsignedShiftRight, sum, width);
            let (even, odd) =
                (self.with_constant(BinaryOp::And, sum, mask), self.with_constant(BinaryOp::And, shifted, mask));
            sum = self.binary(BinaryOp::Add, even, odd);
        }
        let total = self.with_constant(BinaryOp::Mul, sum, 0x0101_0101_0101_0101);
        self.with_constant(BinaryOp::UnsignedShiftRight, total, bits - 8)
    }

    fn binary_any(&mut self, op: BinaryOp, left: Parts, right: Parts) -> Parts {
        match left {
            Parts::Two(..) => self.wide_binary(op, left, right),
            Parts::One(left) if self.type_of(left) == Type::F128 => self.quad_binary(op, left, right.low()),
            Parts::One(left) => Parts::One(self.binary(op, left, right.low())),
        }
    }

    fn compare_any(&mut self, condition: Condition, left: Parts, right: Parts) -> Value {
        match left {
            Parts::Two(..) => self.wide_compare(condition, left, right),
            Parts::One(left) if self.type_of(left) == Type::F128 => self.quad_compare(condition, left, right.low()),
            Parts::One(left) => self.compare(condition, left, right.low()),
        }
    }

    fn extend(&mut self, value: Parts, from: Type, sign: Sign, ty: Type) -> Parts {
        let low_type = if ty == self.double { self.word } else { ty };
        let value = value.low();
        let low = if from == low_type { value } else { self.push(Op::Extend { value, from, sign }, low_type) };
        match sign {
            _ if ty != self.double => Parts::One(low),
            Sign::Signed => Parts::Two(low, self.sign_mask(low)),
            Sign::Unsigned => Parts::Two(low, self.constant(self.word, 0)),
        }
    }

    fn truncate(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.push(Op::Truncate(value), ty) }
    }

    fn call_helper(&mut self, name: &'static str, arguments: &[Parts], result: Type) -> Parts {
        let start = self.function.arguments.len() as u32;
        for &argument in arguments {
            let value = self.join(argument);
            self.function.arguments.push((Passing::Scalar(self.function.insts[value].ty, Sign::Signed), value));
        }
        let call = Call {
            callee: Callee::Helper(name),
            signature: Signature { result: Passing::Scalar(result, Sign::Signed), ..Signature::default() },
            arguments: start..self.function.arguments.len() as u32,
            result: None,
            is_tail: false,
        };
        let call = CallId::push(&mut self.function.calls, call);
        self.push_any(Op::Call(call), result)
    }

    /// Adds an instruction that selection handles even if its result is a double word.
    fn push_any(&mut self, op: Op, ty: Type) -> Parts {
        let value = self.push(op, ty);
        if ty != self.double {
            return Parts::One(value);
        }
        Parts::Two(self.push(Op::Truncate(value), self.word), self.push(Op::High(value), self.word))
    }

    fn join(&mut self, parts: Parts) -> Value {
        match parts {
            Parts::One(value) => value,
            Parts::Two(low, high) => self.push(Op::Pair(low, high), self.double),
        }
    }

    fn new_block(&mut self) -> BlockId {
        BlockId::push(&mut self.function.blocks, Block::default())
    }

    fn type_of(&self, value: Value) -> Type {
        self.function.insts[value].ty
    }

    fn type_of_parts(&self, parts: Parts) -> Type {
        match parts {
            Parts::One(value) => self.type_of(value),
            Parts::Two(..) => self.double,
        }
    }

    fn as_constant(&self, value: Value) -> Option<i64> {
        match self.function.insts[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn push(&mut self, op: Op, ty: Type) -> Value {
        Value::push(&mut self.function.insts, Inst { op, ty, loc: self.loc })
    }

    /// A slot in memory, aligned to its size, for the whole function.
    pub fn temporary(&mut self, size: u32) -> SlotId {
        let slot = Slot { size: size.into(), align: size, scalar: None, weight: 0, live: 0..u32::MAX };
        SlotId::push(&mut self.function.slots, slot)
    }

    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.push(Op::Const(if ty == Type::I32 { i64::from(bits as i32) } else { bits }), ty)
    }

    pub fn load(&mut self, ty: Type, base: Value, offset: i32) -> Value {
        let from = Address { base: Base::Value(base), offset };
        self.push(Op::Load { from, access: Access::plain(ty), sign: Sign::Unsigned }, ty.widened())
    }

    pub fn store(&mut self, base: Value, offset: i32, value: Value) {
        let (to, access) = (Address { base: Base::Value(base), offset }, Access::plain(self.type_of(value)));
        self.push(Op::Store { to, value, access }, Type::Void);
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.push(Op::Binary(op, left, right), self.type_of(left))
    }

    pub fn with_constant(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.constant(if op.is_shift() { Type::I32 } else { self.type_of(left) }, right);
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Value {
        self.push(Op::Compare(condition, left, right), Type::I32)
    }

    /// Zero-extends an `I32` or a word to a word.
    pub fn widen(&mut self, value: Value) -> Value {
        self.extend(Parts::One(value), self.type_of(value), Sign::Unsigned, self.word).low()
    }

    /// Rounds an integer up to a multiple of a power of two.
    pub fn align_up(&mut self, value: Value, align: u32) -> Value {
        let raised = self.with_constant(BinaryOp::Add, value, i64::from(align) - 1);
        self.with_constant(BinaryOp::And, raised, -i64::from(align))
    }

    /// A word of ones if the `I32` is 1, or of zeros if it is 0.
    pub fn mask_of(&mut self, truth: Value) -> Value {
        let truth = self.widen(truth);
        self.push(Op::Unary(UnaryOp::Negate, truth), self.word)
    }

    /// A word with each bit equal to the sign of this one.
    fn sign_mask(&mut self, value: Value) -> Value {
        self.with_constant(BinaryOp::ShiftRight, value, self.word_bits() - 1)
    }

    /// Chooses between two integers by a mask of all ones or all zeros, without a branch.
    pub fn select(&mut self, mask: Value, if_ones: Value, if_zeros: Value) -> Value {
        let difference = self.binary(BinaryOp::Xor, if_ones, if_zeros);
        let change = self.binary(BinaryOp::And, difference, mask);
        self.binary(BinaryOp::Xor, change, if_zeros)
    }

    fn word_bits(&self) -> i64 {
        i64::from(self.word.size() * 8)
    }
}

impl Parts {
    fn low(self) -> Value {
        let (Self::One(low) | Self::Two(low, _)) = self;
        low
    }

    fn high(self) -> Value {
        let (Self::One(high) | Self::Two(_, high)) = self;
        high
    }
}
