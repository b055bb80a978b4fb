//! Writes each allocated instruction. A target only says how its own are encoded, and a few basic ones.

use super::{Destination, LoadStore, Op};
use crate::asm::{self, Value};
use crate::codegen::address::Memory;
use crate::codegen::emit::{Emit, Emitter, Framing, Landing, label, unit_symbol};
use crate::codegen::inline_asm::Spelling;
use crate::codegen::mir::{Edit, Operand, Reg, Width};
use crate::diag::Fault;
use crate::ir::Type;

/// Where a call or tail call goes, once the registers are known.
pub enum Callee {
    Symbol(Value),
    Register(Reg),
}

/// What a target's emitter provides. `T` is the type of its own instructions.
pub trait Encode<T> {
    /// The alignment of functions and of hot loops, where speed counts for more than space.
    const FETCH_ALIGN: u64;
    /// Whether [`Self::own_pair`] is worth asking.
    const HAS_PAIRS: bool = false;

    fn shortest_instruction(&self) -> u64;
    fn own(&mut self, instruction: &T, operands: &[Operand]);
    /// Writes two of its own instructions as one, if it can.
    fn own_pair(&mut self, _: [(&T, &[Operand]); 2]) -> bool {
        false
    }

    /// As those of [`Emit`].
    fn landing(&mut self, _: Landing) {}
    fn start(&mut self) {}
    fn clear(&mut self, reg: Reg);

    fn jump(&mut self, target: asm::Label);
    fn jump_unless_equal(&mut self, left: Reg, right: Reg, target: asm::Label);
    fn call(&mut self, callee: Callee);
    fn tail_call(&mut self, callee: Callee);
    fn ret(&mut self);

    fn copy(&mut self, to: Reg, from: Reg, width: Width);
    fn spill(&mut self, to: Memory<u8>, from: Reg, width: Width);
    fn reload(&mut self, to: Reg, from: Memory<u8>, width: Width);
    /// Loads a `unit`, and moves the pointer past it. What `carrier` cannot hold goes in the emitter's scratch register.
    fn load_and_advance(&mut self, unit: Type, carrier: Reg, pointer: Reg);
    /// Stores what was so loaded, or else zeros.
    fn store_and_advance(&mut self, unit: Type, carrier: Option<Reg>, pointer: Reg);
}

impl<T, M: LoadStore<Op = Op<T>>> Emit<Op<T>> for Emitter<'_, M>
where
    Self: Encode<T> + Framing,
    for<'e> Emitter<'e, M>: Spelling,
{
    const FETCH_ALIGN: u64 = <Self as Encode<T>>::FETCH_ALIGN;
    const HAS_PAIRS: bool = <Self as Encode<T>>::HAS_PAIRS;

    fn instruction_align(&self) -> u64 {
        self.shortest_instruction()
    }

    fn mark_landing(&mut self, landing: Landing) {
        self.landing(landing);
    }

    #[inline]
    fn begin(&mut self) {
        self.start();
    }

    fn edit(&mut self, edit: Edit) {
        match edit {
            Edit::Copy { to, from, width } => self.copy(to, from, width),
            Edit::Spill { to, from, width } => self.spill(Memory::in_frame(to), from, width),
            Edit::Reload { to, from, width } => self.reload(to, Memory::in_frame(from), width),
        }
    }

    #[inline]
    fn instruction(&mut self, instruction: &Op<T>, operands: &[Operand]) -> Result<(), Fault> {
        match *instruction {
            Op::Own(ref own) => self.own(own, operands),
            Op::Jump(target) => self.jump(label(target)),
            Op::Call(destination) => {
                let callee = self.callee(destination, operands);
                self.call(callee);
            }
            Op::TailCall(destination) => {
                let callee = self.callee(destination, operands);
                self.tail_call(callee);
            }
            Op::Return => {
                self.wiped.iter().for_each(|reg| self.clear(reg));
                self.ret();
            }
            Op::Alloca { align } => self.alloca(operands[0].reg, operands[1].reg, align),
            Op::Sweep { unit, copies } => self.sweep(unit, copies, operands),
            Op::Asm(index) => return self.inline_asm(index, operands),
        }
        Ok(())
    }

    #[inline]
    fn pair(&mut self, both: [(&Op<T>, &[Operand]); 2]) -> bool {
        let [(Op::Own(first), first_operands), (Op::Own(second), second_operands)] = both else { return false };
        self.own_pair([(first, first_operands), (second, second_operands)])
    }
}

impl<T, M: LoadStore<Op = Op<T>>> Emitter<'_, M>
where
    Self: Encode<T>,
{
    fn callee(&mut self, destination: Destination, operands: &[Operand]) -> Callee {
        match destination {
            Destination::Symbol(symbol) => Callee::Symbol(unit_symbol(symbol).into()),
            Destination::Helper(name) => Callee::Symbol(self.out.name(name)),
            Destination::Register(position) => Callee::Register(operands[usize::from(position)].reg),
        }
    }

    fn sweep(&mut self, unit: Type, copies: bool, operands: &[Operand]) {
        let to = operands[0].reg;
        let end = operands[1].reg;
        let carrier = operands.last().filter(|_| copies).map(|scratch| scratch.reg);
        let again = self.out.new_label();
        self.out.bind(again);
        if let Some(carrier) = carrier {
            self.load_and_advance(unit, carrier, operands[2].reg);
        }
        self.store_and_advance(unit, carrier, to);
        self.jump_unless_equal(to, end, again);
    }
}
