//! Hands each IR operation to the part of a target that selects it, and selects those that all targets do alike.
//!
//! A target's selector implements each trait here in a file of its own. Operands are legal: `legalize` has rewritten
//! whatever the machine lacks.

use super::address::{Addressing, Memory};
use super::memory::Moves;
use super::mir::{Label, Role, VReg};
use super::select::{Machine, Place, Selector, Words};
use super::switch::Scrutinee;
use crate::diag::Loc;
use crate::ir::vector::VectorOp;
use crate::ir::{
    Access, AsmId, AtomicOp, Avx512, BinaryOp, Call, Checked, Condition, Intrinsic, Neon, Op, Ordering, Sign, Type,
    UnaryOp, Value,
};

pub const FORBIDDEN_BY_CALLER: &str =
    "this code is inlined from a function that uses instructions which its caller's 'target' forbids";

/// Arithmetic on at most a word. `ty` is the type of the result.
pub trait Integers {
    fn integer(&mut self, number: i64, ty: Type) -> VReg;
    fn integer_binary(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type) -> VReg;
    fn integer_unary(&mut self, op: UnaryOp, operand: Value, ty: Type) -> VReg;
    fn extend(&mut self, value: Value, from: Type, sign: Sign, ty: Type) -> VReg;
    /// The same, for an integer that is in a register already.
    fn extend_register(&mut self, narrow: VReg, from: Type, sign: Sign, ty: Type) -> VReg;
    /// The `I32` at the bottom of an `I64`.
    fn truncate(&mut self, wide: Value) -> VReg;
    fn widening_product(&mut self, sign: Sign, factors: [Value; 2]) -> Words;
    /// The high word alone.
    fn high_product(&mut self, sign: Sign, factors: [Value; 2]) -> VReg {
        self.widening_product(sign, factors).high
    }
    /// The sum or difference of two double words.
    fn wide_sum(&mut self, _: BinaryOp, _left: Value, _right: Value) -> Words {
        unreachable!("only a target with a carry flag gets such a sum")
    }
    fn checked(&mut self, checked: Checked) -> Outcome;
}

/// What checked arithmetic gives.
pub struct Outcome {
    pub wrapped: VReg,
    /// The `I32` 0 or 1.
    pub overflows: VReg,
}

pub trait Vectors {
    /// Selects the value that an operation on such lanes gives.
    fn vector(&mut self, _: Value, _lane: Type, _: VectorOp) -> Place {
        unreachable!("only a target with vector instructions gets 'Vector'")
    }
    fn intrinsic(&mut self, _: &Intrinsic, _: Type) -> VReg {
        unreachable!("only a target that has intrinsics gets one")
    }
    fn avx512(&mut self, _: &Avx512, _: Type) -> VReg {
        unreachable!("only x86 gets 'Avx512'")
    }
    fn neon(&mut self, _: &Neon, _: Type) -> Place {
        unreachable!("only AArch64 gets 'Neon'")
    }
}

pub trait Floats {
    /// Selects a constant or an operation that takes or gives anything but integers, except a comparison.
    fn floating(&mut self, value: Value) -> Place;
}

/// Comparisons, and the jumps that are not plain. Whatever jumps does so in the last instruction that it adds.
pub trait Conditions {
    /// The `I32` 0 or 1.
    fn truth(&mut self, condition: Condition, left: Value, right: Value) -> VReg;
    fn choose_integer(&mut self, _condition: Value, _then: Value, _otherwise: Value, _: Type) -> VReg {
        unreachable!("only a target with a conditional move gets 'Select'")
    }
    fn choose_float(&mut self, _condition: Value, _then: Value, _otherwise: Value, _: Type) -> VReg {
        unreachable!("only a target with a choice between floats gets such a 'Select'")
    }
    /// Jumps if the truth of `condition` is `when`.
    fn branch(&mut self, condition: Value, when: bool, target: Label);
    fn branch_on_constant(&mut self, left: Scrutinee, condition: Condition, right: i64, target: Label);
    /// The result can index a table.
    fn subtract_constant(&mut self, left: Scrutinee, right: i64) -> VReg;
    /// `index` is known to be within the table.
    fn jump_to_entry(&mut self, index: VReg, table: Vec<Label>);
    fn jump_indirectly(&mut self, target: Value);
    fn trap(&mut self);
}

/// Atomic loads and stores are left to [`Moves`].
pub trait Atomics {
    fn fence(&mut self, ordering: Ordering);
    /// The operands are the address, and what to store or add. Gives the old value.
    fn atomic_update(&mut self, op: AtomicOp, operands: [Value; 2], access: Access) -> VReg;
    /// The operands are the address, the expected value and the new one. Gives the old value.
    fn compare_exchange(&mut self, operands: [Value; 3], access: Access) -> Place;
}

/// What follows from the calling convention.
pub trait Calls {
    /// Brings the parameters to their homes. It comes first in each function.
    fn enter(&mut self);
    fn va_start(&mut self, list: Value);
    /// A tail call ends its block.
    fn call(&mut self, value: Value, call: &Call) -> Place;
    fn leave(&mut self, result: Option<Value>);
    /// Sets the stack pointer.
    fn stack_restore(&mut self, saved: Value);
    /// Loads the stack protector's guard from the place that [`ThreadGuard`](super::ThreadGuard) describes.
    fn thread_guard(&mut self) -> VReg;
    /// The address that a saved return address stands for.
    fn without_signature(&mut self, saved: VReg) -> VReg {
        saved
    }
}

/// Takes the steps of `inline_asm/select.rs`, and sees to the target's special places between them.
pub trait Statements {
    fn inline_asm(&mut self, id: AsmId, loc: Loc);
    /// Brings an output into the form in which the target holds a `ty`.
    fn asm_result(&mut self, place: Place, _: Type) -> Place {
        place
    }
}

/// A whole selector.
pub trait Operations: Moves + Integers + Floats + Vectors + Conditions + Atomics + Calls + Statements {}

impl<T: Moves + Integers + Floats + Vectors + Conditions + Atomics + Calls + Statements> Operations for T {}

impl<M: Machine> Selector<'_, M>
where
    Self: Operations,
{
    /// Selects any instruction but a `Label`, `Jump`, `Branch` or `Switch`.
    pub fn select(&mut self, value: Value) -> Place {
        let inst = &self.function.insts[value];
        let ty = inst.ty;
        Place::Register(match inst.op {
            Op::Load { from, access, sign } => match self.variable(from) {
                Some(variable) if access.ty == ty => variable,
                Some(variable) => self.extend_register(variable, access.ty, sign, Type::I32),
                None => return self.load(value, from, access, sign),
            },
            Op::Const(number) if ty.is_integer() => self.integer(number, ty),
            Op::Address(address) => {
                let memory = self.address(address);
                self.address_in_register(memory)
            }
            Op::Binary(op, left, right) if self.is_double_word(ty) => {
                return Place::Pair(self.wide_sum(op, left, right));
            }
            Op::Binary(op, left, right) if ty.is_integer() => match self.tables.wrapped {
                Some((computed, vreg)) if computed == inst.op => vreg,
                _ => self.integer_binary(op, left, right, ty),
            },
            Op::Overflows(checked) => {
                let Outcome { wrapped, overflows } = self.checked(checked);
                self.tables.wrapped = Some((Op::Binary(checked.op, checked.left, checked.right), wrapped));
                overflows
            }
            Op::Vector(lane, op) if self.has_lane_operation(ty, lane, op) => return self.vector(value, lane, op),
            Op::Vector(..) => return self.refuse(FORBIDDEN_BY_CALLER),
            Op::Intrinsic(ref intrinsic) => self.intrinsic(intrinsic, ty),
            Op::Avx512(ref call) => self.avx512(call, ty),
            Op::Neon(ref instruction) => return self.neon(instruction, ty),
            Op::Unary(op, operand) if ty.is_integer() => self.integer_unary(op, operand, ty),
            Op::Compare(condition, left, right) => self.truth(condition, left, right),
            Op::Select(condition, then, otherwise) if ty.is_float() => {
                self.choose_float(condition, then, otherwise, ty)
            }
            Op::Select(condition, then, otherwise) => self.choose_integer(condition, then, otherwise, ty),
            Op::Extend { value, from, sign } => self.extend(value, from, sign, ty),
            Op::Truncate(wide) if self.is_double_word(self.type_of(wide)) => self.pair(wide).low,
            Op::Truncate(wide) => self.truncate(wide),
            Op::High(wide) => match self.foldable(wide) {
                Some(&Op::WideningMul(sign, left, right)) => self.high_product(sign, [left, right]),
                _ => self.pair(wide).high,
            },
            Op::Pair(low, high) => return Place::Pair(Words { low: self.register(low), high: self.register(high) }),
            Op::WideningMul(sign, left, right) => return Place::Pair(self.widening_product(sign, [left, right])),
            Op::Const(_)
            | Op::WideConst(_)
            | Op::Binary(..)
            | Op::Unary(..)
            | Op::MulAdd(..)
            | Op::IntToFloat(..)
            | Op::FloatToInt(..)
            | Op::FloatToFloat(_)
            | Op::Bitcast(_) => return self.sized_floating(value),
            Op::Call(call) => return self.call(value, &self.function.calls[call]),
            Op::AsmOutput(index) => return self.asm_result(self.tables.asm_outputs[index as usize], ty),
            Op::AtomicUpdate { op, address, value, access } => self.atomic_update(op, [address, value], access),
            Op::CompareExchange { address, expected, new, access } => {
                return self.compare_exchange([address, expected, new], access);
            }
            Op::Alloca { size, align } => self.alloca(size, align),
            Op::StackSave => self.copy_of(M::STACK_POINTER),
            Op::FrameAddress(level) => self.frame_address(level),
            Op::ReturnAddress(level) => {
                let frame = self.frame_address(level);
                let saved = self.load_from_record(frame, M::FRAME_RECORD.return_address);
                self.without_signature(saved)
            }
            Op::ThreadGuard => self.thread_guard(),
            _ => {
                self.effect(&inst.op, inst.loc);
                return Place::Nowhere;
            }
        })
    }

    /// An instruction may write a whole vector register, of which a new scalar needs only the start.
    fn sized_floating(&mut self, value: Value) -> Place {
        let newest_before = self.code.newest();
        let place = self.floating(value);
        if let Place::Register(vreg) = place
            && vreg > newest_before
        {
            self.code.narrow(vreg, self.registers.width_for(self.type_of(value)));
        }
        place
    }

    fn has_lane_operation(&self, ty: Type, lane: Type, op: VectorOp) -> bool {
        let ty = op.scalar_source().map_or(ty, |vector| self.type_of(vector));
        self.options.vectors().is_some_and(|support| support.cost(ty, lane, op).is_some())
    }

    /// Selects an instruction that has no result.
    #[inline]
    fn effect(&mut self, op: &Op, loc: Loc) {
        match *op {
            Op::Store { to, value, access } => match self.variable(to) {
                Some(variable) => self.assign_variable(variable, value, access.ty),
                None => self.store(to, value, access),
            },
            Op::Copy { to, from, size, align } => {
                let to = self.pointer(to, 0);
                let from = self.pointer(from, 0);
                self.copy_block(to, from, size, align);
            }
            Op::Zero { to, size, align } => {
                let to = self.pointer(to, 0);
                self.zero_block(to, size, align);
            }
            Op::Asm(asm) => self.inline_asm(asm, loc),
            Op::Fence(ordering) => self.fence(ordering),
            Op::Prefetch(pointer) => self.prefetch(pointer),
            Op::VaStart(list) => self.va_start(list),
            Op::StackRestore(saved) => {
                self.frame.is_dynamic = true;
                self.stack_restore(saved);
            }
            Op::IndirectJump(target) => self.jump_indirectly(target),
            Op::Return(result) => self.leave(result),
            Op::Unreachable if self.function.is_optimized && !M::ALWAYS_TRAPS => {}
            Op::Trap | Op::Unreachable => self.trap(),
            _ => unreachable!("{op:?} is legalised or selected elsewhere"),
        }
    }

    /// Only loads extend a narrow variable.
    #[inline]
    fn assign_variable(&mut self, variable: VReg, value: Value, ty: Type) {
        let vreg = self.register(if ty == ty.widened() { value } else { self.low_part(value, ty) });
        self.code.assign(variable, vreg);
    }

    fn alloca(&mut self, size: Value, align: u32) -> VReg {
        self.frame.is_dynamic = true;
        let size = self.register(size);
        self.code.read(size, self.registers.general);
        let address = self.write_word(Role::Def, self.registers.general);
        self.push(M::alloca(align));
        address
    }

    fn frame_address(&mut self, level: u32) -> VReg {
        let own = self.copy_of(M::FRAME_POINTER);
        (0..level).fold(own, |frame, _| self.load_from_record(frame, M::FRAME_RECORD.caller))
    }

    fn load_from_record(&mut self, frame: VReg, words: i32) -> VReg {
        self.load_word(Memory::at(frame, words * self.registers.word_size as i32))
    }
}
