//! What AArch64 and RISC-V do alike: machines that compute only in registers, have one that is always zero, and
//! keep the return address in another.
//!
//! | File | Job |
//! |---|---|
//! | this one | the operands of instructions, and loops over blocks |
//! | `instruction` | the instructions that both have |
//! | `emit` | writes those |
//! | `call` | calls, tail calls and returns |
//! | `frame` | the steps in which a frame opens and closes |

mod call;
mod emit;
mod frame;
mod instruction;

pub use call::Handover;
pub use emit::{Callee, Encode};
pub use frame::{Layout, Steps};
pub use instruction::{Destination, Op};

use super::Backend;
use super::address::{Addressing, Memory};
use super::memory::Moves;
use super::mir::{RegSet, Role, VReg};
use super::select::Selector;
use crate::ir::{self, BinaryOp, Type, Value};

pub trait LoadStore: Backend {
    /// An operand that no allocator manages.
    type Fixed: Copy;

    const ZERO: Self::Fixed;
    /// The registers that must not hold the address of a callee.
    const UNFIT_FOR_CALLEES: RegSet;
    /// A block of more chunks than this is moved by a loop.
    const MOST_CHUNKS: u64;
    const MOST_CHUNKS_FOR_SIZE: u64;

    /// What each round of a loop moves, where one access may move so many bytes.
    fn sweep_unit(bytes: u32) -> Type;
}

/// An operand as selection states it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source<F> {
    General(VReg),
    Vector(VReg),
    Fixed(F),
}

impl<F> Source<F> {
    pub fn of(vreg: VReg, ty: Type) -> Self {
        if ty.is_integer() { Self::General(vreg) } else { Self::Vector(vreg) }
    }
}

impl<F> From<VReg> for Source<F> {
    fn from(vreg: VReg) -> Self {
        Self::General(vreg)
    }
}

/// An operand as it is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field<F> {
    /// The register of the allocator's operand at this position.
    Operand(u8),
    Fixed(F),
}

/// In bits.
pub fn width(ty: Type) -> i64 {
    i64::from(8 * ty.size())
}

/// `number` as a constant of this type.
pub fn wrapped(number: i64, ty: Type) -> i64 {
    if ty == Type::I32 { (number as i32).into() } else { number }
}

impl<M: LoadStore> Selector<'_, M> {
    /// Whether a constant or address is likely to take more than one instruction.
    #[inline]
    pub fn is_costly_constant(&self, constant: Value) -> bool {
        let inst = &self.function.insts[constant];
        match inst.op {
            ir::Op::Const(bits) if inst.ty.is_integer() => !(-0x800..0x800).contains(&bits),
            ir::Op::Const(bits) => bits != 0,
            ir::Op::WideConst(_) => inst.ty.is_vector(),
            ir::Op::Address(address) => matches!(address.base, ir::Base::Symbol(_)),
            _ => false,
        }
    }

    /// An integer as an operand.
    #[inline]
    pub fn source(&mut self, value: Value) -> Source<M::Fixed> {
        if self.constant(value) == Some(0) { Source::Fixed(M::ZERO) } else { self.register(value).into() }
    }

    pub fn float(&mut self, value: Value) -> Source<M::Fixed> {
        Source::Vector(self.register(value))
    }

    /// States a use.
    #[inline]
    pub fn field(&mut self, source: Source<M::Fixed>) -> Field<M::Fixed> {
        match source {
            Source::General(vreg) => Field::Operand(self.read(vreg, self.registers.general)),
            Source::Vector(vreg) => Field::Operand(self.read(vreg, self.registers.vector)),
            Source::Fixed(fixed) => Field::Fixed(fixed),
        }
    }

    /// States the definition of a `ty`.
    #[inline]
    pub fn define(&mut self, role: Role, ty: Type) -> (VReg, Field<M::Fixed>) {
        let position = self.code.next_operand();
        (self.code.write(role, self.registers.class_for(ty), self.registers.width_for(ty)), Field::Operand(position))
    }
}

impl<T, M: LoadStore<Op = Op<T>>> Selector<'_, M>
where
    Self: Moves,
{
    /// Copies or clears the whole units of a block in a loop, if they are many. Gives the bytes that it has done.
    pub fn sweep_if_long(&mut self, to: Memory, from: Option<Memory>, size: u64, unit: u32) -> u64 {
        if size / u64::from(unit) <= if self.options.favors_size { M::MOST_CHUNKS_FOR_SIZE } else { M::MOST_CHUNKS } {
            return 0;
        }
        let unit = M::sweep_unit(unit);
        let general = self.registers.general;
        let swept = size - size % u64::from(unit.size());
        let [to, from] = [Some(to), from].map(|memory| {
            let start = self.address_in_register(memory?);
            Some(self.code.copy(start, general))
        });
        let end = to.map(|start| self.with_constant(BinaryOp::Add, start, swept as i64));
        [to, end, from].into_iter().flatten().for_each(|vreg| self.code.read(vreg, general));
        self.write_word(Role::TiedDef(0), general);
        if from.is_some() {
            self.write_word(Role::TiedDef(2), general);
            self.write_word(Role::EarlyDef, general);
        }
        self.push(Op::Sweep { unit, copies: from.is_some() });
        swept
    }

    /// The rest of a block, in a form that is cheap to use at several offsets.
    pub fn beyond(&mut self, memory: Memory, distance: u64) -> Memory {
        if distance == 0 {
            return self.reusable(memory);
        }
        let start = self.address_in_register(memory);
        Memory::at(self.with_constant(BinaryOp::Add, start, distance as i64), 0)
    }
}
