//! Turns a function's typed tree into IR.
//!
//! Code that cannot run is never emitted, at any level: programs rely on `if (0)` to hide calls of functions that
//! do not exist. Each slot learns here whether it can live in a register, and how much it would gain by that.

mod always_inline;
mod asm;
mod avx512;
mod bit_field;
mod block_move;
mod call;
mod checked;
mod condition;
mod expression;
mod landing_pad;
mod memory;
mod neon;
mod scope_exit;
mod segment;
mod statement;
mod update;
mod vector;

use std::ops::Range;

use super::Options;
use super::tree::{Body, ExprId, LabelId};
use super::types::{Model, Scalar};
use crate::diag::{Fault, Loc};
use crate::id::Id;
use crate::ir::constant::Bits;
use crate::ir::{self, Address, Base, BinaryOp, BlockId, Inst, Op, SlotId, Type, Value, WideId};

/// Parsing limits nesting, but `a + b + c ...` and `p->next->next ...` deepen the tree without it.
/// Sums are lowered in a loop; this bounds the rest.
const DEEPEST_TREE: u32 = 8192;
/// What one use of a slot counts for in a loop, compared with a use just outside it.
const LOOP_WEIGHT: u32 = 6;

/// Lowers one function after another, reusing its memory.
pub struct Lowerer {
    model: Model,
    is_optimizing: bool,
    function: ir::Function,
    is_target: Vec<bool>,
    callees: always_inline::Callees,
}

struct Builder<'a> {
    model: Model,
    is_optimizing: bool,
    body: &'a Body,
    out: &'a mut ir::Function,
    /// For each block, whether code that can run jumps to it. The first blocks are the body's labels.
    is_target: &'a mut Vec<bool>,
    /// Whether a block is open. When none is, the code that is being lowered cannot run.
    is_open: bool,
    loc: Loc,
    /// What a use of a slot counts for here.
    weight: u32,
    depth: u32,
    fault: Option<Fault>,
    /// In an `Update`, what `Old` stands for.
    update_old: Value,
    /// In an `Update`, what `Operand` stands for.
    update_operand: Value,
    /// The left operands that are waiting in chains of binary operators.
    chain: Vec<ExprId>,
    exits: scope_exit::SharedExits,
}

/// Stands for the result of code that cannot run.
const NO_VALUE: Value = Value(0);

impl Lowerer {
    pub fn new(options: &Options) -> Self {
        Self {
            model: Model::new(options),
            is_optimizing: options.is_optimizing,
            function: ir::Function::default(),
            is_target: Vec::new(),
            callees: Default::default(),
        }
    }

    pub fn lower(&mut self, body: &Body) -> Result<&mut ir::Function, Fault> {
        if !body.forced_callees.is_empty() {
            self.lower_callees(body)?;
        }
        self.lower_alone(body)
    }

    /// Lowers a body whose `always_inline` callees have been lowered.
    fn lower_alone(&mut self, body: &Body) -> Result<&mut ir::Function, Fault> {
        self.start(body);
        let mut builder = Builder {
            model: self.model,
            is_optimizing: self.is_optimizing,
            body,
            out: &mut self.function,
            is_target: &mut self.is_target,
            is_open: false,
            loc: body.head.loc,
            weight: 1,
            depth: 0,
            fault: None,
            update_old: NO_VALUE,
            update_operand: NO_VALUE,
            chain: Vec::new(),
            exits: Default::default(),
        };
        let entry = builder.new_block();
        builder.open(entry);
        let landing_pad = body.head.landing_pad.map(|pad| (pad, builder.prepare_landing_pad(pad)));
        if let Some(prologue) = body.head.prologue {
            builder.statement(prologue);
        }
        let root = body.head.root.expect("the function was read without errors");
        builder.statement(root);
        builder.reach_end(root);
        builder.terminate(Op::Return(None));
        builder.place_shared_guards(None);
        builder.place_dropped_labels();
        if let Some((pad, block)) = landing_pad {
            builder.place_landing_pad(pad, block);
        }
        if let Some(fault) = builder.fault {
            return Err(fault);
        }
        self.finish_slots();
        if !body.forced_callees.is_empty() {
            self.callees.inline_into(&mut self.function, self.model.word, body.head.has_own_section)?;
        }
        Ok(&mut self.function)
    }

    fn start(&mut self, body: &Body) {
        let out = &mut self.function;
        out.symbol = body.head.symbol;
        out.loc = body.head.loc;
        out.signature = body.head.signature;
        out.calls_returns_twice = body.head.calls_returns_twice;
        out.debug = body.head.debug;
        out.origins.clear();
        out.scopes.clear();
        out.scopes.resize(body.scopes.len(), 0..0);
        out.protection = body.head.protection;
        out.requests = body.head.requests;
        out.entry_nops = body.head.entry_nops;
        out.boundary = body.head.boundary;
        out.restrictions = body.head.features.restrictions;
        out.extensions = body.head.features.extensions;
        out.aarch64 = body.head.features.aarch64();
        out.parameters.clone_from(&body.head.parameters);
        out.reserved_registers.clone_from(&body.reserved_registers);
        out.slots.clone_from(&body.slots);
        out.aggregates.clone_from(&body.aggregates);
        out.blocks.clear();
        out.blocks.extend(body.labels.iter().map(|label| ir::Block { symbol: label.symbol, ..Default::default() }));
        out.insts.clear();
        out.calls.clear();
        out.arguments.clear();
        out.switches.clear();
        out.asms.clear();
        out.wide_constants.clear();
        self.is_target.clear();
        self.is_target.extend(body.labels.iter().map(|label| label.is_named));
    }

    /// Slots that no emitted code uses take no room, unless a debugger can stop in their block.
    fn finish_slots(&mut self) {
        let ir::Function { slots, parameters, .. } = &mut self.function;
        for &(_, slot) in parameters.iter() {
            slots[slot].weight = slots[slot].weight.max(1);
        }
        for slot in slots.iter_mut().filter(|slot| slot.weight == 0) {
            let is_in_block_with_code = slot.live.end != u32::MAX && !slot.live.is_empty();
            if self.is_optimizing || !(slot.is_visible && is_in_block_with_code) {
                *slot = ir::Slot { align: 1, ..Default::default() };
            }
        }
    }
}

impl From<LabelId> for BlockId {
    fn from(label: LabelId) -> Self {
        Self(label.0)
    }
}

impl Builder<'_> {
    /// Whether the next instruction has a block to go into.
    #[inline]
    fn is_live(&self) -> bool {
        self.is_open
    }

    #[inline]
    fn emit(&mut self, op: Op, ty: Type) -> Value {
        if self.is_live() { Value::push(&mut self.out.insts, Inst { op, ty, loc: self.loc }) } else { NO_VALUE }
    }

    #[inline]
    fn accesses_float_environment(&self) -> bool {
        self.body.head.requests.contains(ir::Requests::FLOAT_ENVIRONMENT)
    }

    /// An operation that may depend on the rounding mode, or raise a floating-point exception.
    #[inline]
    fn emit_arithmetic(&mut self, op: Op, ty: Type) -> Value {
        if self.accesses_float_environment() { self.emit_in_place(op, ty) } else { self.emit(op, ty) }
    }

    /// With its operands and result passed through `volatile` memory, no pass can fold, move or drop it.
    #[cold]
    fn emit_in_place(&mut self, mut op: Op, ty: Type) -> Value {
        let (Op::Binary(_, operand, _)
        | Op::Unary(ir::UnaryOp::SquareRoot | ir::UnaryOp::Round(_), operand)
        | Op::MulAdd(operand, ..)
        | Op::Compare(_, operand, _)
        | Op::IntToFloat(operand, _)
        | Op::FloatToInt(operand, _)
        | Op::FloatToFloat(operand)) = &mut op
        else {
            return self.emit(op, ty);
        };
        if !self.is_live() || !(ty.is_float() || self.out.insts[*operand].ty.is_float()) {
            return self.emit(op, ty);
        }
        *operand = self.through_memory(*operand);
        let result = self.emit(op, ty);
        self.through_memory(result)
    }

    fn through_memory(&mut self, value: Value) -> Value {
        let ty = self.out.insts[value].ty;
        let slot = self.new_slot(ty);
        self.out.slots[slot].is_barrier = true;
        let access = ir::Access { is_volatile: true, ..ir::Access::plain(ty) };
        self.store(Base::Slot(slot).into(), value, access);
        let copy = self.load(Base::Slot(slot).into(), access, ir::Sign::Signed);
        self.out.slots[slot].live.end = self.position();
        copy
    }

    #[inline]
    fn terminate(&mut self, op: Op) {
        if self.is_open {
            self.is_open = false;
            self.out.insts.push(Inst { op, ty: Type::Void, loc: self.loc });
        }
    }

    fn new_block(&mut self) -> BlockId {
        self.is_target.push(false);
        BlockId::push(&mut self.out.blocks, ir::Block::default())
    }

    /// Notes that the open block, if there is one, may go to `block`.
    #[inline]
    fn target(&mut self, block: BlockId) -> BlockId {
        self.is_target[block.index()] |= self.is_open;
        block
    }

    fn jump(&mut self, block: BlockId) {
        self.target(block);
        self.terminate(Op::Jump(block));
    }

    fn open(&mut self, block: BlockId) {
        self.jump(block);
        self.out.insts.push(Inst { op: Op::Label(block), ty: Type::Void, loc: self.loc });
        self.is_open = true;
    }

    /// Puts a block here, unless nothing jumps to it.
    #[inline]
    fn label(&mut self, block: BlockId) {
        if self.is_target[block.index()] {
            self.open(block);
        }
    }

    /// A label in an expression that never runs still needs a place if its address is taken, or if a nested function
    /// may jump to it.
    fn place_dropped_labels(&mut self) {
        if !self.body.labels.iter().any(|label| label.symbol.is_some()) {
            return;
        }
        let mut is_dropped: Vec<_> = self.body.labels.iter().map(|label| label.is_named).collect();
        for inst in &self.out.insts {
            if let Op::Label(block) = inst.op
                && let Some(is_dropped) = is_dropped.get_mut(block.index())
            {
                *is_dropped = false;
            }
        }
        for index in (0..is_dropped.len()).filter(|&index| is_dropped[index]) {
            self.open(BlockId::new(index));
            self.terminate(Op::Trap);
        }
    }

    fn position(&self) -> u32 {
        self.out.insts.len() as u32
    }

    /// Room for a value that several paths give.
    fn new_slot(&mut self, ty: Type) -> SlotId {
        let size = ty.size().next_power_of_two();
        let live = Range { start: self.position(), end: u32::MAX };
        SlotId::push(
            &mut self.out.slots,
            ir::Slot { size: size.into(), align: size, scalar: Some(ty), live, ..Default::default() },
        )
    }

    fn set_slot(&mut self, slot: SlotId, value: Value, ty: Type) {
        self.store(Address::from(Base::Slot(slot)), value, ir::Access::plain(ty));
    }

    /// Reads a slot of [`Builder::new_slot`] for the last time.
    fn take_slot(&mut self, slot: SlotId, ty: Type) -> Value {
        let value = self.load(Address::from(Base::Slot(slot)), ir::Access::plain(ty), ir::Sign::Signed);
        self.out.slots[slot].live.end = self.position();
        value
    }

    #[inline]
    fn constant(&mut self, bits: Bits, ty: Type) -> Value {
        let op = match ty {
            Type::I32 => Op::Const((bits as i32).into()),
            Type::I64 | Type::F32 | Type::F64 => Op::Const(bits as i64),
            _ => Op::WideConst(WideId::push(&mut self.out.wide_constants, bits as u128)),
        };
        self.emit(op, ty)
    }

    /// `value op constant`
    fn with_constant(&mut self, op: BinaryOp, value: Value, bits: Bits, ty: Type) -> Value {
        if op.is_shift() && bits == 0 {
            return value;
        }
        let constant = self.constant(bits, if op.is_shift() { Type::I32 } else { ty });
        self.emit(Op::Binary(op, value, constant), ty)
    }

    /// The type of a scalar expression in memory.
    #[inline]
    fn machine_type(&self, expr: ExprId) -> Type {
        self.model.machine_type(self.body.exprs[expr].ty.class())
    }

    #[inline]
    fn sign(&self, expr: ExprId) -> ir::Sign {
        self.model.sign(self.body.exprs[expr].ty.class())
    }

    #[inline]
    fn scalar(&self, expr: ExprId) -> Scalar {
        Scalar { ty: self.machine_type(expr), sign: self.sign(expr) }
    }

    /// Lowers the operands of `expr`, or gives `instead` if the tree is too deep.
    #[inline]
    fn descend<T>(&mut self, expr: ExprId, instead: T, lower: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == DEEPEST_TREE {
            let message = format!("this expression is nested more than {DEEPEST_TREE} deep");
            self.fault.get_or_insert(Fault::new(self.body.exprs[expr].loc, message));
            return instead;
        }
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        result
    }
}
