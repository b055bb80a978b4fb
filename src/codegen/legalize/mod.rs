//! Rewrites a function so that it holds only what selection handles.
//!
//! Leaves: no arithmetic on integers wider than a register or on `F128`, no `VaArg`, and nothing that
//! the machine [`Lacks`]. A double-word integer remains only where it crosses into a call, asm, atomic or x87
//! operation, or a sum or comparison with a carry, made by `Pair` and taken apart by `Truncate` and `High`. A float that has no registers becomes an integer
//! everywhere but in signatures.

mod abilities;
mod float;
mod integer;
mod memory;
mod phis;
mod protect;
mod wide;

pub use abilities::{Abilities, Lacks};
pub use phis::KeptPhis;
pub use protect::needed_guard;

use self::memory::Change;
use self::phis::PhiRewriter;
use self::protect::Protector;
use super::analysis::Analysis;
use super::boundary::TracerCall;
use crate::diag::Loc;
use crate::id::Id;
use crate::ir::bindings::{Binding, Known, Part};
use crate::ir::{
    Access, Address, Aggregate, Base, BinaryOp, Block, BlockId, Call, CallId, Callee, Condition, Function, Guard, Inst,
    Op, Passing, Sign, Signature, Slot, SlotId, Type, UnaryOp, Value,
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

/// What a function is legalised for.
pub struct Job<'a> {
    pub abilities: Abilities,
    /// Set if it needs a stack protector.
    pub guard: Option<Guard>,
    /// Set if it is to start with that call.
    pub tracer: Option<TracerCall>,
    pub kept_phis: KeptPhis,
    pub next_argument: NextArgument<'a>,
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
    pub fn run(
        &mut self,
        function: &mut Function,
        analysis: &Analysis,
        Job { abilities, guard, tracer, kept_phis, next_argument }: Job<'_>,
    ) {
        std::mem::swap(&mut self.original, &mut function.insts);
        function.insts.clear();
        self.results.clear();
        self.positions.clear();
        let word = abilities.word;
        let double = abilities.double_word();
        let mut builder =
            Builder { function, abilities, word, double, loc: Loc::NONE, block: BlockId(0), next_argument };
        let mut phis =
            (!analysis.phis.is_empty()).then(|| PhiRewriter::new(&mut builder, &self.original, analysis, kept_phis));
        let mut protector = guard.map(|guard| Protector::new(&mut builder, guard));
        for (index, inst) in self.original.iter().enumerate() {
            self.positions.push(builder.function.insts.len() as u32);
            builder.loc = inst.loc;
            if let Some(protector) = &mut protector {
                protector.precede(&mut builder, inst);
            }
            if let Some(phis) = &mut phis {
                phis.precede(&mut builder, &self.original, index, &self.results);
            }
            let result = match (&phis, inst.op) {
                (Some(phis), Op::Phi(_)) => phis.rewrite(&mut builder, Value::new(index), inst.ty),
                _ => builder.rewrite(inst, &self.original, &self.results),
            };
            self.results.push(result);
            if let Some(tracer) = tracer.filter(|_| index == 0) {
                let caller = tracer.passes_return_address.then(|| Parts::One(builder.push(Op::ReturnAddress(0), word)));
                builder.call_helper(tracer.name, caller.as_slice(), Type::I32);
            }
        }
        if let Some(protector) = protector {
            protector.finish(&mut builder);
        }
        let end = function.insts.len() as u32;
        let position = |index: u32| self.positions.get(index as usize).copied().unwrap_or(end);
        function.scopes.iter_mut().for_each(|scope| *scope = position(scope.start)..position(scope.end));
        for slot in &mut function.slots {
            if !function.is_optimized {
                slot.live = position(slot.live.start)..position(slot.live.end);
            }
            slot.scalar = slot.scalar.map(|ty| abilities.held(ty)).filter(|&ty| ty != double);
        }
        function.origins.bindings.rewrite(|binding, new| self.rewrite_binding(binding, word.size(), new));
        for operand in function.asms.iter_mut().flat_map(|asm| &mut asm.operands) {
            operand.ty = abilities.held(operand.ty);
        }
    }

    /// A variable of a double word gets a part for each word.
    fn rewrite_binding(&self, binding: Binding, word_size: u32, new: &mut Vec<Binding>) {
        let Known::Value(value) = binding.known else { return new.push(binding) };
        let whole = binding.part;
        match self.results[value.index()] {
            Parts::Two(low, high) if whole.size > word_size => {
                let upper = Part { offset: whole.offset + word_size, size: whole.size - word_size, ..whole };
                new.push(Binding { part: Part { size: word_size, ..whole }, known: Known::Value(low) });
                new.push(Binding { part: upper, known: Known::Value(high) });
            }
            parts => new.push(Binding { known: Known::Value(parts.low()), ..binding }),
        }
    }

    /// Makes a table with a row for each original instruction into one for the `count` that have replaced them.
    pub fn carry_over<T: Copy>(&self, table: &[T], count: usize) -> Vec<T> {
        let ends = self.positions[1..].iter().map(|&end| end as usize).chain([count]);
        let mut new = Vec::new();
        for (&row, end) in table.iter().zip(ends) {
            new.resize(end, row);
        }
        new
    }
}

/// Appends instructions to the function. Methods on [`Parts`] legalise what they are given; those on plain
/// [`Value`]s need it to be legal already.
pub struct Builder<'a> {
    pub function: &'a mut Function,
    abilities: Abilities,
    pub word: Type,
    double: Type,
    loc: Loc,
    /// The block that instructions are added to.
    block: BlockId,
    next_argument: NextArgument<'a>,
}

impl Builder<'_> {
    fn rewrite(&mut self, inst: &Inst, original: &[Inst], results: &[Parts]) -> Parts {
        let parts = |value: Value| results[value.index()];
        let one = |value: Value| parts(value).low();
        let address = |address: Address| match address.base {
            Base::Value(base) => Address { base: Base::Value(one(base)), ..address },
            _ => address,
        };
        let ty = inst.ty;
        let held = self.abilities.held(ty);
        match inst.op {
            Op::Const(bits) if held == self.double => self.wide_constant(bits as u128),
            Op::Const(bits) => Parts::One(self.constant(held, bits)),
            Op::WideConst(id) if held == self.double => self.wide_constant(self.function.wide_constants[id.index()]),
            Op::Load { from, access, sign } => self.load_any(address(from), access, sign),
            Op::Store { to, value, access } => {
                self.store_any(address(to), parts(value), access);
                parts(value)
            }
            Op::Unary(op, value) if held != ty => self.change_sign(op, parts(value)),
            Op::Unary(op, value) => self.unary(op, parts(value)),
            Op::Binary(op, left, right) if self.abilities.is_soft(ty) => {
                self.soft_binary(op, [parts(left), parts(right)], ty)
            }
            Op::Binary(op, left, right) => self.binary_any(op, parts(left), parts(right)),
            Op::Compare(condition, left, right) => Parts::One(match original[left].ty {
                ty if self.abilities.is_soft(ty) => self.soft_compare(condition, [parts(left), parts(right)], ty),
                _ => self.compare_any(condition, parts(left), parts(right)),
            }),
            Op::Extend { value, from, sign } => self.extend(parts(value), from, sign, ty),
            Op::Truncate(value) => Parts::One(self.truncate(one(value), ty)),
            Op::High(value) => Parts::One(parts(value).high()),
            Op::WideningMul(sign, left, right) => self.widening_product(sign, one(left), one(right)),
            Op::Select(condition, then, otherwise) => {
                let condition = self.either_word(parts(condition));
                Parts::One(self.choose(condition, one(then), one(otherwise)))
            }
            Op::IntToFloat(value, sign) => self.int_to_float(parts(value), sign, ty),
            Op::FloatToInt(value, sign) => self.float_to_int(parts(value), original[value].ty, sign, ty),
            Op::FloatToFloat(value) => self.float_to_float(parts(value), original[value].ty, ty),
            Op::Bitcast(value) if self.type_of_parts(parts(value)) == held => parts(value),
            Op::AtomicUpdate { op, address, value, access } => {
                self.atomic(one(address), Change::Update(op, parts(value)), access)
            }
            Op::CompareExchange { address, expected, new, access } => {
                self.atomic(one(address), Change::Replace { expected: parts(expected), new: parts(new) }, access)
            }
            Op::VaArg { list, passing, into } => self.va_arg(one(list), passing, into),
            Op::Label(block) => Parts::One(self.start_block(block)),
            Op::Branch { condition, nonzero, zero } => {
                let condition = self.either_word(parts(condition));
                Parts::One(self.push(Op::Branch { condition, nonzero, zero }, Type::Void))
            }
            Op::Switch(value, switch) if matches!(parts(value), Parts::Two(..)) => {
                self.wide_switch(parts(value), switch)
            }
            op => self.keep(op, held, results),
        }
    }

    /// Adds an operation that is legal as it is, with its new operands.
    fn keep(&mut self, mut op: Op, ty: Type, results: &[Parts]) -> Parts {
        // The function is borrowed while its operands are replaced, so any `Pair`s wait to be added.
        let first = self.function.insts.len();
        let mut pairs = Vec::new();
        self.function.map_operands(&mut op, |operand| match results[operand.index()] {
            Parts::One(value) => value,
            Parts::Two(low, high) => Value::new(first + Value::push(&mut pairs, Op::Pair(low, high)).index()),
        });
        for pair in pairs {
            self.push(pair, self.double);
        }
        self.push_any(op, ty)
    }

    fn lacks(&self, ability: Lacks) -> bool {
        self.abilities.lacks.contains(ability)
    }

    fn va_arg(&mut self, list: Value, passing: Passing, into: Option<SlotId>) -> Parts {
        let from = (self.next_argument)(self, list, passing);
        match (passing, into) {
            (Passing::Scalar(ty, sign), _) => self.load_any(Base::Value(from).into(), Access::plain(ty), sign),
            (Passing::Aggregate(aggregate), Some(slot)) => {
                let Aggregate { size, align, .. } = *self.function.aggregates[aggregate];
                let to = self.push(Op::Address(Base::Slot(slot).into()), self.word);
                Parts::One(self.push(Op::Copy { to, from, size, align: align.min(self.word.size()) }, Type::Void))
            }
            _ => Parts::One(from),
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: Parts) -> Parts {
        match operand {
            Parts::Two(low, high) => self.wide_unary(op, low, high),
            Parts::One(value) => Parts::One(self.word_unary(op, value)),
        }
    }

    fn binary_any(&mut self, op: BinaryOp, left: Parts, right: Parts) -> Parts {
        match left {
            Parts::Two(..) => self.wide_binary(op, left, right),
            Parts::One(left) => Parts::One(self.binary(op, left, right.low())),
        }
    }

    fn compare_any(&mut self, condition: Condition, left: Parts, right: Parts) -> Value {
        match left {
            Parts::Two(..) => self.wide_compare(condition, left, right),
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

    fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.push(Op::Bitcast(value), ty) }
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
        self.push_any(Op::Call(call), self.abilities.held(result))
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

    /// Gives the word that `then` makes if all `conditions` hold, and else that of `otherwise`. Only one of them runs.
    pub fn either(
        &mut self,
        conditions: &[Op],
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let access = Access::plain(self.word);
        let result = Base::Slot(SlotId::push(&mut self.function.slots, Slot::variable(self.word))).into();
        let failed = self.new_block();
        let done = self.new_block();
        for &condition in conditions {
            let condition = self.push(condition, Type::I32);
            let next = self.new_block();
            self.push(Op::Branch { condition, nonzero: next, zero: failed }, Type::Void);
            self.start_block(next);
        }
        let finish = |this: &mut Self, value: Value, next: BlockId| {
            this.push(Op::Store { to: result, value, access }, Type::Void);
            this.push(Op::Jump(done), Type::Void);
            this.start_block(next);
        };
        let value = then(self);
        finish(self, value, failed);
        let value = otherwise(self);
        finish(self, value, done);
        self.push(Op::Load { from: result, access, sign: Sign::Unsigned }, self.word)
    }

    /// A block that runs as often as the one in hand.
    fn new_block(&mut self) -> BlockId {
        let block = Block { frequency: self.frequency(), ..Block::default() };
        BlockId::push(&mut self.function.blocks, block)
    }

    fn start_block(&mut self, block: BlockId) -> Value {
        self.block = block;
        self.push(Op::Label(block), Type::Void)
    }

    fn frequency(&self) -> f32 {
        self.function.blocks[self.block].frequency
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
        let slot = Slot { size: size.into(), align: size, live: 0..u32::MAX, ..Slot::default() };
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
        let to = Address { base: Base::Value(base), offset };
        let access = Access::plain(self.type_of(value));
        self.push(Op::Store { to, value, access }, Type::Void);
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let ty = self.type_of(left);
        if self.lacks(Lacks::MULTIPLY) && ty.is_integer() && abilities::is_multiplicative(op) {
            return self.soft_multiplicative(op, left, right);
        }
        self.push(Op::Binary(op, left, right), ty)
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
    fn align_up(&mut self, value: Value, align: u32) -> Value {
        let raised = self.with_constant(BinaryOp::Add, value, i64::from(align) - 1);
        self.with_constant(BinaryOp::And, raised, -i64::from(align))
    }

    /// Finds an argument on the stack, given where the last one ended. Gives its address and its own end.
    pub fn next_on_stack(&mut self, last_end: Value, size: u64, align: u32) -> (Value, Value) {
        let word = self.word.size();
        let start = if align > word { self.align_up(last_end, align) } else { last_end };
        (start, self.with_constant(BinaryOp::Add, start, size.next_multiple_of(word.into()) as i64))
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
