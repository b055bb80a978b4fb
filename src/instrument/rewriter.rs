//! Writes a function's instructions afresh, so that a pass can put code and blocks of its own among them.

use super::Context;
use crate::diag::Loc;
use crate::id::Id;
use crate::ir::constant::Bits;
use crate::ir::{
    Access, Base, BinaryOp, Block, BlockId, Call, CallId, Callee, Condition, Function, Inst, Op, Passing, Sign,
    Signature, Slot, SlotId, Type, Value, WideId,
};

pub struct Rewriter<'a> {
    pub function: &'a mut Function,
    context: Context,
    /// The type of addresses.
    pub word: Type,
    /// That of the instruction that is being replaced.
    loc: Loc,
}

/// Calls `replace` on each instruction, with its operands renumbered. It emits what stands for the instruction and
/// returns the value of that, or returns `None` to keep it.
pub fn rewrite(function: &mut Function, context: Context, mut replace: impl FnMut(&mut Rewriter, Op) -> Option<Value>) {
    let old = std::mem::take(&mut function.insts);
    let old_slots = function.slots.len();
    let word = Type::integer(context.target.arch.word_size().into()).expect("a word is an integer");
    let mut out = Rewriter { function, context, word, loc: Loc::NONE };
    // For each old instruction, its new value and where its new code starts.
    let mut values: Vec<Value> = Vec::with_capacity(old.len());
    let mut positions = Vec::with_capacity(old.len() + 1);
    for Inst { mut op, ty, loc } in old {
        positions.push(out.position());
        out.loc = loc;
        out.function.map_operands(&mut op, |operand| values[operand.index()]);
        values.push(replace(&mut out, op).unwrap_or_else(|| out.emit(op, ty)));
    }
    positions.push(out.position());

    let moved = |position: u32| positions.get(position as usize).copied().unwrap_or(u32::MAX);
    let slot_ranges = function.slots[..old_slots].iter_mut().map(|slot| &mut slot.live);
    for range in slot_ranges.chain(&mut function.scopes) {
        *range = moved(range.start)..moved(range.end);
    }
}

impl Rewriter<'_> {
    fn position(&self) -> u32 {
        self.function.insts.len() as u32
    }

    pub fn emit(&mut self, op: Op, ty: Type) -> Value {
        Value::push(&mut self.function.insts, Inst { op, ty, loc: self.loc })
    }

    pub fn new_block(&mut self) -> BlockId {
        BlockId::push(&mut self.function.blocks, Block::default())
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.insts[value].ty
    }

    /// Whether [`Op::Overflows`] can check `op` on operands of type `ty`.
    pub fn machine_checks(&self, op: BinaryOp, ty: Type) -> bool {
        ty.size() <= self.word.size() && (op != BinaryOp::Mul || self.context.target.instruction_set().has_multiply)
    }

    pub fn constant(&mut self, bits: Bits, ty: Type) -> Value {
        let op = match ty {
            Type::I32 => Op::Const((bits as i32).into()),
            Type::I64 => Op::Const(bits as i64),
            _ => Op::WideConst(WideId::push(&mut self.function.wide_constants, bits as u128)),
        };
        self.emit(op, ty)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op, left, right), self.type_of(left))
    }

    pub fn binary_with(&mut self, op: BinaryOp, left: Value, right: Bits) -> Value {
        let right = self.constant(right, if op.is_shift() { Type::I32 } else { self.type_of(left) });
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Value {
        self.emit(Op::Compare(condition, left, right), Type::I32)
    }

    pub fn compare_with(&mut self, condition: Condition, left: Value, right: Bits) -> Value {
        let right = self.constant(right, self.type_of(left));
        self.compare(condition, left, right)
    }

    /// Extends or truncates an integer to `ty`.
    pub fn resize(&mut self, value: Value, sign: Sign, ty: Type) -> Value {
        let from = self.type_of(value);
        if from == ty {
            value
        } else if from.size() < ty.size() {
            self.emit(Op::Extend { value, from, sign }, ty)
        } else {
            self.emit(Op::Truncate(value), ty)
        }
    }

    /// Runs what `emit_code` emits only if `condition` is not zero, which is seldom. That code may end in a trap.
    pub fn seldom_if(&mut self, condition: Value, emit_code: impl FnOnce(&mut Self)) {
        let rare = self.new_block();
        let rest = self.new_block();
        let first_slot = self.function.slots.len();
        self.emit(Op::Branch { condition, nonzero: rare, zero: rest }, Type::Void);
        self.emit(Op::Label(rare), Type::Void);
        // The optimiser leaves a function that may return twice as it is, hints included.
        if self.context.is_optimizing && !self.function.calls_returns_twice {
            self.emit(Op::Unlikely, Type::Void);
        }
        emit_code(self);
        if !self.function.insts.last().is_some_and(|last| last.op.is_terminator()) {
            self.emit(Op::Jump(rest), Type::Void);
        }
        let end = self.position();
        for slot in &mut self.function.slots[first_slot..] {
            slot.live.end = end;
        }
        self.emit(Op::Label(rest), Type::Void);
    }

    /// The address of a copy of `value`. Within [`Self::seldom_if`], the copy lasts to the end of the rare code.
    pub fn spill(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        let live = self.position()..u32::MAX;
        let slot = Slot { size: ty.size().into(), align: self.word.size(), weight: 1, live, ..Slot::default() };
        let to = Base::Slot(SlotId::push(&mut self.function.slots, slot)).into();
        self.emit(Op::Store { to, value, access: Access::plain(ty) }, Type::Void);
        self.emit(Op::Address(to), self.word)
    }

    /// Calls a routine of the runtime that returns nothing.
    pub fn call(&mut self, routine: &'static str, arguments: &[Value]) {
        let start = self.function.arguments.len() as u32;
        for &argument in arguments {
            let passing = Passing::Scalar(self.type_of(argument), Sign::Signed);
            self.function.arguments.push((passing, argument));
        }
        let call = Call {
            callee: Callee::Helper(routine),
            signature: Signature::default(),
            arguments: start..self.function.arguments.len() as u32,
            result: None,
            is_tail: false,
        };
        let call = CallId::push(&mut self.function.calls, call);
        self.emit(Op::Call(call), Type::Void);
    }
}
