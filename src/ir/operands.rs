//! Walks over the values that an instruction uses and the blocks that it may jump to.

use smallvec::SmallVec;

use super::vector::{Extremum, VectorOp};
use super::{
    Address, AsmSource, Base, BlockId, Call, Callee, Checked, Condition, Function, Op, Passing, Requests, Value,
};

/// Runs `$visit` on a reference to each value operand that is held in the [`Op`] itself. `$op` may be a shared or a
/// mutable reference, and the operands' references follow it.
macro_rules! direct_operands {
    ($op:expr, $visit:ident) => {
        match $op {
            Op::Store { to: Address { base: Base::Value(first), .. }, value: second, .. }
            | Op::Copy { to: first, from: second, .. }
            | Op::Offset(first, second)
            | Op::Binary(_, first, second)
            | Op::Compare(_, first, second)
            | Op::Require { left: first, right: second, .. }
            | Op::Pair(first, second)
            | Op::WideningMul(_, first, second)
            | Op::Overflows(Checked { left: first, right: second, .. })
            | Op::Vector(
                _,
                VectorOp::Binary(_, first, second)
                | VectorOp::Shift(_, first, second)
                | VectorOp::Compare(_, first, second)
                | VectorOp::Extremum(_, first, second)
                | VectorOp::Narrow { low: first, high: second, .. }
                | VectorOp::Insert { vector: first, scalar: second, .. }
                | VectorOp::Shuffle { left: first, right: second, .. },
            )
            | Op::AtomicUpdate { address: first, value: second, .. } => {
                $visit(first);
                $visit(second);
            }
            Op::CompareExchange { address: first, expected: second, new: third, .. }
            | Op::Vector(
                _,
                VectorOp::Select { mask: first, then: second, otherwise: third }
                | VectorOp::MulAdd(first, second, third),
            )
            | Op::MulAdd(first, second, third)
            | Op::Select(first, second, third) => {
                $visit(first);
                $visit(second);
                $visit(third);
            }
            Op::Address(Address { base: Base::Value(value), .. })
            | Op::Load { from: Address { base: Base::Value(value), .. }, .. }
            | Op::Store { value, .. }
            | Op::Zero { to: value, .. }
            | Op::Unary(_, value)
            | Op::Extend { value, .. }
            | Op::Truncate(value)
            | Op::IntToFloat(value, _)
            | Op::FloatToInt(value, _)
            | Op::FloatToFloat(value)
            | Op::Bitcast(value)
            | Op::Vector(
                _,
                VectorOp::Unary(_, value)
                | VectorOp::Convert { vector: value, .. }
                | VectorOp::Widen { vector: value, .. }
                | VectorOp::Splat(value)
                | VectorOp::Extract { vector: value, .. }
                | VectorOp::Reduce(_, value),
            )
            | Op::High(value)
            | Op::IsConstant(value)
            | Op::ObjectSize(value, _)
            | Op::Subobject { start: value, .. }
            | Op::Probe { pointer: value, .. }
            | Op::Prefetch(value)
            | Op::VaStart(value)
            | Op::VaArg { list: value, .. }
            | Op::Alloca { size: value, .. }
            | Op::StackRestore(value)
            | Op::Branch { condition: value, .. }
            | Op::Switch(value, _)
            | Op::IndirectJump(value)
            | Op::Return(Some(value)) => $visit(value),
            Op::Neon(operands) => {
                for operand in operands {
                    $visit(operand);
                }
            }
            Op::Avx512(operands) => {
                for operand in operands {
                    $visit(operand);
                }
            }
            Op::Intrinsic(operands) => {
                for operand in operands {
                    $visit(operand);
                }
            }
            Op::Const(_)
            | Op::WideConst(_)
            | Op::Address(_)
            | Op::Load { .. }
            | Op::Call(_)
            | Op::Asm(_)
            | Op::AsmOutput(_)
            | Op::Phi(_)
            | Op::ArgumentPack { .. }
            | Op::Unlikely
            | Op::EnterScope(_)
            | Op::Fence(_)
            | Op::StackSave
            | Op::ThreadGuard
            | Op::FrameAddress(_)
            | Op::ReturnAddress(_)
            | Op::Label(_)
            | Op::Jump(_)
            | Op::Return(None)
            | Op::Trap
            | Op::Unreachable => {}
        }
    };
}

impl Function {
    /// Whether `holds` is true of every value that reaches `phi`, directly or through other phis. Gives up on a large
    /// web of them. `current` maps an input to what stands for it now.
    pub fn every_source(
        &self,
        phi: Value,
        current: impl Fn(Value) -> Value,
        mut holds: impl FnMut(Value) -> bool,
    ) -> bool {
        const MOST_PHIS: usize = 8;
        const MOST_INPUTS: usize = 8;
        let mut web = SmallVec::<[Value; MOST_PHIS]>::from_slice(&[phi]);
        let mut visited = 0;
        while let Some(&phi) = web.get(visited) {
            visited += 1;
            let Op::Phi(inputs) = self.insts[phi].op else { return false };
            if self.phis[inputs].len() > MOST_INPUTS {
                return false;
            }
            for input in self.phis[inputs].iter().map(|&(_, input)| current(input)) {
                match self.insts[input].op {
                    Op::Phi(_) if web.contains(&input) => {}
                    Op::Phi(_) if web.len() < MOST_PHIS => web.push(input),
                    Op::Phi(_) => return false,
                    _ if holds(input) => {}
                    _ => return false,
                }
            }
        }
        true
    }

    /// The minimum or maximum that `condition ? then : otherwise` is of `then` and `otherwise`, if it is one.
    pub fn extremum(&self, condition: Value, then: Value, otherwise: Value) -> Option<Extremum> {
        let Op::Compare(test, left, right) = self.insts[condition].op else { return None };
        let test = match (left, right) {
            operands if operands == (then, otherwise) => test,
            operands if operands == (otherwise, then) => test.swapped(),
            _ => return None,
        };
        // Of two equal integers either will do, but the two zeros of floats differ.
        let is_integer = self.insts[then].ty.is_integer();
        let is_either = is_integer || self.requests.contains(Requests::FINITE_MATH | Requests::NO_SIGNED_ZEROS);
        match test {
            Condition::Less => Some(Extremum::Minimum),
            Condition::Greater => Some(Extremum::Maximum),
            Condition::LessEqual if is_either => Some(Extremum::Minimum),
            Condition::GreaterEqual if is_either => Some(Extremum::Maximum),
            Condition::Below | Condition::BelowEqual if is_integer => Some(Extremum::UnsignedMinimum),
            Condition::Above | Condition::AboveEqual if is_integer => Some(Extremum::UnsignedMaximum),
            _ => None,
        }
    }

    #[inline]
    pub fn arguments_of(&self, call: &Call) -> &[(Passing, Value)] {
        &self.arguments[call.arguments.start as usize..call.arguments.end as usize]
    }

    /// Stores the arguments of a new call, and gives their range.
    pub fn add_arguments(&mut self, arguments: impl IntoIterator<Item = (Passing, Value)>) -> std::ops::Range<u32> {
        let start = self.arguments.len() as u32;
        self.arguments.extend(arguments);
        start..self.arguments.len() as u32
    }

    #[inline(always)]
    pub fn for_each_operand(&self, op: &Op, mut visit: impl FnMut(Value)) {
        let mut visit = |value: &Value| visit(*value);
        match op {
            Op::Call(call) => {
                let call = &self.calls[*call];
                if let Callee::Indirect(callee) = &call.callee {
                    visit(callee);
                }
                self.arguments_of(call).iter().for_each(|(_, argument)| visit(argument));
            }
            Op::Asm(asm) => {
                for operand in &self.asms[*asm].operands {
                    if let AsmSource::Value(value) | AsmSource::Memory(Address { base: Base::Value(value), .. }) =
                        &operand.source
                    {
                        visit(value);
                    }
                }
            }
            Op::Phi(phi) => self.phis[*phi].iter().for_each(|(_, input)| visit(input)),
            _ => direct_operands!(op, visit),
        }
    }

    /// [`Function::map_operands`] for one of the function's own instructions.
    #[inline(always)]
    pub fn map_operands_of(&mut self, value: Value, mut replace: impl FnMut(Value) -> Value) {
        match &mut self.insts[value].op {
            op @ (Op::Call(_) | Op::Asm(_) | Op::Phi(_)) => {
                let mut op = *op;
                self.map_operands(&mut op, replace);
            }
            op => {
                let mut visit = |value: &mut Value| *value = replace(*value);
                direct_operands!(op, visit)
            }
        }
    }

    /// Replaces each operand of `op`, whether it is held in `op` or in one of the function's tables.
    pub fn map_operands(&mut self, op: &mut Op, mut replace: impl FnMut(Value) -> Value) {
        let mut visit = |value: &mut Value| *value = replace(*value);
        match op {
            Op::Call(call) => {
                let call = &mut self.calls[*call];
                if let Callee::Indirect(callee) = &mut call.callee {
                    visit(callee);
                }
                let arguments = &mut self.arguments[call.arguments.start as usize..call.arguments.end as usize];
                arguments.iter_mut().for_each(|(_, argument)| visit(argument));
            }
            Op::Asm(asm) => {
                for operand in &mut self.asms[*asm].operands {
                    if let AsmSource::Value(value) | AsmSource::Memory(Address { base: Base::Value(value), .. }) =
                        &mut operand.source
                    {
                        visit(value);
                    }
                }
            }
            Op::Phi(phi) => self.phis[*phi].iter_mut().for_each(|(_, input)| visit(input)),
            _ => direct_operands!(op, visit),
        }
    }

    pub fn map_targets(&mut self, op: &mut Op, mut replace: impl FnMut(BlockId) -> BlockId) {
        let mut visit = |target: &mut BlockId| *target = replace(*target);
        match op {
            Op::Jump(target) => visit(target),
            Op::Branch { nonzero, zero, .. } => [nonzero, zero].into_iter().for_each(visit),
            Op::Switch(_, switch) => {
                let switch = &mut self.switches[*switch];
                switch.cases.iter_mut().map(|case| &mut case.target).chain([&mut switch.default]).for_each(visit);
            }
            Op::Asm(asm) => self.asms[*asm].labels.iter_mut().for_each(|(_, target)| visit(target)),
            _ => {}
        }
    }

    /// Visits the blocks that `op` names as targets. An `IndirectJump` names none.
    #[inline(always)]
    pub fn for_each_target(&self, op: &Op, mut visit: impl FnMut(BlockId)) {
        match *op {
            Op::Jump(target) => visit(target),
            Op::Branch { nonzero, zero, .. } => {
                visit(nonzero);
                visit(zero);
            }
            Op::Switch(_, switch) => {
                self.switches[switch].cases.iter().for_each(|case| visit(case.target));
                visit(self.switches[switch].default);
            }
            Op::Asm(asm) => self.asms[asm].labels.iter().for_each(|(_, target)| visit(*target)),
            _ => {}
        }
    }
}
