//! Checks that a function keeps the IR's rules on structure, types and slots. A failure is a fault in tc.

use super::vector::VectorOp;
use super::{
    Access, Address, AsmSource, Base, BinaryOp, Callee, Function, Inst, Op, Passing, SlotId, Type, UnaryOp, Value,
};

type Checked = Result<(), &'static str>;

fn require(holds: bool, complaint: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(complaint) }
}

impl Function {
    /// `word` is the type of pointers. The error names the first instruction that breaks a rule.
    pub fn verify(&self, word: Type) -> Result<(), String> {
        let mut labels = vec![0_u32; self.blocks.len()];
        for inst in &self.insts {
            if let Op::Label(block) = inst.op {
                labels[block.0 as usize] += 1;
            }
        }
        let verifier = Verifier { function: self, word, labels };
        for (index, inst) in self.insts.iter().enumerate() {
            (verifier.structure(index, inst))
                .and_then(|()| verifier.types(inst))
                .and_then(|()| verifier.slots(index, inst))
                .map_err(|complaint| format!("instruction {index}, {:?}, {complaint}", inst.op))?;
        }
        require(self.insts.last().is_some_and(|last| last.op.is_terminator()), "the last block is open")?;
        Ok(())
    }
}

struct Verifier<'a> {
    function: &'a Function,
    word: Type,
    /// How many labels each block has.
    labels: Vec<u32>,
}

impl Verifier<'_> {
    fn type_of(&self, value: Value) -> Type {
        self.function.insts[value].ty
    }

    fn structure(&self, index: usize, inst: &Inst) -> Checked {
        let previous = index.checked_sub(1).map(|previous| self.function.insts[previous].op);
        let opens_block = previous.is_none_or(|op| op.is_terminator());
        require(opens_block == matches!(inst.op, Op::Label(_)), "breaks the order of labels and terminators")?;
        match inst.op {
            Op::Label(block) => require(self.labels[block.0 as usize] == 1, "labels its block twice")?,
            Op::AsmOutput(_) => require(matches!(previous, Some(Op::Asm(_) | Op::AsmOutput(_))), "follows no asm")?,
            Op::Switch(_, switch) => {
                let cases = &self.function.switches[switch].cases;
                let is_sorted = cases.windows(2).all(|pair| pair[0].high < pair[1].low);
                require(is_sorted && cases.iter().all(|case| case.low <= case.high), "has disordered cases")?;
            }
            _ => {}
        }
        let mut are_defined = true;
        self.function.for_each_operand(&inst.op, |value| {
            let limit = if let Op::Phi(_) = inst.op { self.function.insts.len() } else { index };
            are_defined &= (value.0 as usize) < limit && self.type_of(value) != Type::Void;
        });
        require(are_defined, "uses a value that is not defined before it")?;
        let mut are_labelled = true;
        self.function.for_each_target(&inst.op, |block| {
            are_labelled &= self.labels[block.0 as usize] == 1 && self.function.insts[0].op != Op::Label(block);
        });
        require(are_labelled, "jumps to the entry or to a block without a label")
    }

    fn types(&self, inst: &Inst) -> Checked {
        let ty = inst.ty;
        let is = |value, ty| self.type_of(value) == ty;
        let is_word = |value| is(value, self.word);
        let is_address = |address: Address| !matches!(address.base, Base::Value(base) if !is_word(base));
        let agree = match inst.op {
            Op::Const(bits) if ty == Type::I32 => i32::try_from(bits).is_ok(),
            Op::Const(_) => matches!(ty, Type::I64 | Type::F32 | Type::F64),
            Op::WideConst(_) => ty.size() > 8,
            Op::Address(address) => ty == self.word && is_address(address),
            Op::Load { from, access, .. } => ty == access.ty.widened() && is_address(from),
            Op::Store { to, value, access } => is(value, access.ty.widened()) && is_address(to),
            Op::Copy { to, from, .. } => is_word(to) && is_word(from),
            Op::Offset(pointer, distance) => ty == self.word && is_word(pointer) && is_word(distance),
            Op::Unary(op, value) => is(value, ty) && unary_takes(op, ty),
            Op::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::UnsignedShiftRight, value, count) => {
                ty.is_integer() && is(value, ty) && is(count, Type::I32)
            }
            Op::Binary(op, left, right) => is(left, ty) && is(right, ty) && binary_takes(op, ty),
            Op::Compare(_, left, right) => ty == Type::I32 && is(left, self.type_of(right)),
            Op::Overflows(super::Checked { left, right, .. }) => {
                ty == Type::I32 && is(left, self.type_of(right)) && (is(left, Type::I32) || is_word(left))
            }
            Op::Vector(lane, op) => self.vector_agrees(lane, op, ty),
            Op::MulAdd(left, right, addend) => ty.is_float() && is(left, ty) && is(right, ty) && is(addend, ty),
            // Selection checks the operands against the instruction's form.
            Op::Neon(_) => matches!(ty, Type::I32 | Type::I64 | Type::F32 | Type::F64 | Type::V128),
            Op::Avx512(call) => {
                let intrinsic = call.id.get();
                let type_of = |operand| Type::of_operand(operand, self.word);
                let mut operands = call.operands().iter().zip(intrinsic.operands());
                ty == type_of(intrinsic.result) && operands.all(|(&value, operand)| is(value, type_of(operand)))
            }
            Op::Intrinsic(intrinsic) => {
                let family = intrinsic.id.family();
                let type_of = |shape| Type::of_shape(shape, intrinsic.is_wide);
                let mut operands = intrinsic.operands().iter().zip(family.operands);
                ty == type_of(family.result) && operands.all(|(&operand, &shape)| is(operand, type_of(shape)))
            }
            Op::Extend { value, from, .. } => from.size() <= self.type_of(value).size() && from.size() < ty.size(),
            Op::Truncate(value) => ty.is_integer() && self.type_of(value).size() > ty.size(),
            Op::IntToFloat(value, _) => ty.is_float() && self.type_of(value).is_integer(),
            Op::FloatToInt(value, _) => ty.is_integer() && self.type_of(value).is_float(),
            Op::FloatToFloat(value) => ty.is_float() && self.type_of(value).is_float(),
            Op::Bitcast(value) => self.type_of(value).size() == ty.size(),
            Op::Select(_, then, otherwise) => is(then, ty) && is(otherwise, ty),
            Op::Phi(phi) => self.function.phis[phi].iter().all(|&(_, input)| is(input, ty)),
            Op::Call(call) => {
                let call = &self.function.calls[call];
                !matches!(call.callee, Callee::Indirect(callee) if !is_word(callee))
                    && self.function.arguments_of(call).iter().all(|&(passing, value)| self.passes(passing, value))
            }
            Op::AtomicUpdate { address, value, access, .. } => is_word(address) && is(value, access.ty.widened()),
            Op::CompareExchange { address, expected, new, .. } => is_word(address) && is(expected, ty) && is(new, ty),
            Op::Zero { to: value, .. }
            | Op::Prefetch(value)
            | Op::VaStart(value)
            | Op::VaArg { list: value, .. }
            | Op::Alloca { size: value, .. }
            | Op::StackRestore(value)
            | Op::IndirectJump(value) => is_word(value),
            Op::Branch { condition: value, .. } | Op::Switch(value, _) => is(value, Type::I32) || is(value, Type::I64),
            Op::Return(Some(value)) => self.passes(self.function.signature.result, value),
            _ => true,
        };
        require(agree && ty == ty.widened(), "has operands or a result of the wrong type")
    }

    fn vector_agrees(&self, lane: Type, op: VectorOp, ty: Type) -> bool {
        let is = |value, ty| self.type_of(value) == ty;
        let operands_agree = match op {
            VectorOp::Extract { vector, .. } | VectorOp::Reduce(_, vector) => {
                return op.suits(self.type_of(vector), lane) && ty == lane.widened();
            }
            VectorOp::Shift(_, vector, count) => is(vector, ty) && is(count, Type::I32),
            VectorOp::Splat(scalar) => is(scalar, lane.widened()),
            VectorOp::Insert { vector, scalar, .. } => is(vector, ty) && is(scalar, lane.widened()),
            _ => op.map(|operand| is(operand, ty)) == op.map(|_| true),
        };
        operands_agree && op.suits(ty, lane)
    }

    fn passes(&self, passing: Passing, value: Value) -> bool {
        match passing {
            Passing::Void => false,
            Passing::Scalar(ty, _) => self.type_of(value) == ty.widened(),
            Passing::Aggregate(_) => self.type_of(value) == self.word,
        }
    }

    fn slots(&self, index: usize, inst: &Inst) -> Checked {
        let mention = |slot: SlotId, offset, access| {
            let slot = &self.function.slots[slot];
            let Some(ty) = slot.scalar else { return Ok(()) };
            let is_plain = |access| matches!(access, Access { is_volatile: false, ordering: None, .. });
            let is_whole = offset == 0 && Option::is_some_and(access, |access| is_plain(access) && access.ty == ty);
            require(is_whole, "treats a scalar slot as memory")?;
            require(
                self.function.is_optimized || slot.live.contains(&(index as u32)),
                "uses a scalar slot outside its range",
            )
        };
        match inst.op {
            Op::Load { from: Address { base: Base::Slot(slot), offset }, access, .. }
            | Op::Store { to: Address { base: Base::Slot(slot), offset }, access, .. } => {
                mention(slot, offset, Some(access))
            }
            Op::Address(Address { base: Base::Slot(slot), .. }) | Op::VaArg { into: Some(slot), .. } => {
                mention(slot, 0, None)
            }
            Op::Call(call) => self.function.calls[call].result.map_or(Ok(()), |slot| mention(slot, 0, None)),
            Op::Asm(asm) => self.function.asms[asm].operands.iter().try_for_each(|operand| match operand.source {
                AsmSource::Memory(Address { base: Base::Slot(slot), .. }) => mention(slot, 0, None),
                _ => Ok(()),
            }),
            _ => Ok(()),
        }
    }
}

fn unary_takes(op: UnaryOp, ty: Type) -> bool {
    match op {
        UnaryOp::Negate => ty.is_integer() || ty.is_float(),
        UnaryOp::Not => ty.is_integer(),
        UnaryOp::Abs | UnaryOp::SquareRoot | UnaryOp::Round(_) => ty.is_float(),
        _ => matches!(ty, Type::I32 | Type::I64),
    }
}

fn binary_takes(op: BinaryOp, ty: Type) -> bool {
    ty.is_integer() || ty.is_float() && matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div)
}
