//! Prints a function as text, for people who work on the compiler. Nothing reads the text back.
//!
//! `%n` is a value, `$n` a slot, `@n` a symbol and `bn` a block.

use std::fmt::{self, Display, Formatter};

use super::{Access, Address, Base, BlockId, CallId, Callee, Function, Op, SlotId, SwitchId, Type, Value};
use crate::diag;

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "function @{} (", self.symbol.0)?;
        for (passing, slot) in &self.parameters {
            write!(f, " {slot}: {passing:?}")?;
        }
        writeln!(f, " ) -> {:?}", self.signature.result)?;
        for (index, slot) in self.slots.iter().enumerate().filter(|_| !self.is_optimized) {
            write!(
                f,
                "  ${index}: size {} align {} weight {} live {:?}",
                slot.size, slot.align, slot.weight, slot.live
            )?;
            match slot.scalar {
                Some(ty) => writeln!(f, " scalar {ty:?}")?,
                None => writeln!(f)?,
            }
        }
        for (index, inst) in self.insts.iter().enumerate() {
            match inst.op {
                Op::Label(_) => {}
                _ if inst.ty == Type::Void => write!(f, "  ")?,
                _ => write!(f, "  %{index}: {:?} = ", inst.ty)?,
            }
            self.print_op(&inst.op, f)?;
            writeln!(f)?;
        }
        Ok(())
    }
}

impl Function {
    fn print_op(&self, op: &Op, f: &mut Formatter<'_>) -> fmt::Result {
        match *op {
            Op::Const(bits) => write!(f, "{bits}"),
            Op::WideConst(id) => write!(f, "{:#x}", self.wide_constants[id.0 as usize]),
            Op::Address(address) => write!(f, "Address {address}"),
            Op::Load { from, access, sign } => write!(f, "Load {sign:?} {access} {from}"),
            Op::Store { to, value, access } => write!(f, "Store {access} {to}, {value}"),
            Op::Unary(op, value) => write!(f, "{op:?} {value}"),
            Op::Binary(op, left, right) => write!(f, "{op:?} {left}, {right}"),
            Op::Compare(condition, left, right) => write!(f, "{condition:?} {left}, {right}"),
            Op::Extend { value, from, sign } => write!(f, "Extend {sign:?} {from:?} {value}"),
            Op::Truncate(value) => write!(f, "Truncate {value}"),
            Op::Select(condition, then, otherwise) => write!(f, "Select {condition} ? {then} : {otherwise}"),
            Op::Phi(phi) => {
                write!(f, "Phi").and(self.phis[phi].iter().try_for_each(|(from, value)| write!(f, " {from}:{value}")))
            }
            Op::Call(call) => self.print_call(call, f),
            Op::Asm(asm) => write!(f, "Asm {:?} {:?}", diag::text(&self.asms[asm].template), self.asms[asm].operands),
            Op::Label(block) => write!(f, "{block}:"),
            Op::Jump(block) => write!(f, "Jump {block}"),
            Op::Branch { condition, nonzero, zero } => write!(f, "Branch {condition} ? {nonzero} : {zero}"),
            Op::Switch(value, switch) => self.print_switch(value, switch, f),
            Op::Return(Some(value)) => write!(f, "Return {value}"),
            _ => write!(f, "{op:?}"),
        }
    }

    fn print_call(&self, call: CallId, f: &mut Formatter<'_>) -> fmt::Result {
        let call = &self.calls[call];
        write!(f, "{}", if call.is_tail { "Tail" } else { "" })?;
        match call.callee {
            Callee::Direct(symbol) => write!(f, "Call @{} (", symbol.id.0)?,
            Callee::Indirect(value) => write!(f, "Call {value} (")?,
            Callee::Helper(name) => write!(f, "Call {name} (")?,
        }
        for (_, argument) in self.arguments_of(call) {
            write!(f, " {argument}")?;
        }
        match call.result {
            Some(slot) => write!(f, " ) into {slot}"),
            None => write!(f, " )"),
        }
    }

    fn print_switch(&self, value: Value, switch: SwitchId, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Switch {value}")?;
        for case in &self.switches[switch].cases {
            write!(f, ", {}..={} {}", case.low, case.high, case.target)?;
        }
        write!(f, ", default {}", self.switches[switch].default)
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

impl Display for SlotId {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "${}", self.0)
    }
}

impl Display for BlockId {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.base {
            Base::Slot(slot) => write!(f, "[{slot}{:+}]", self.offset),
            Base::Symbol(symbol) => write!(f, "[@{}{:+}]", symbol.id.0, self.offset),
            Base::Value(value) => write!(f, "[{value}{:+}]", self.offset),
        }
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.is_volatile {
            write!(f, "volatile ")?;
        }
        if let Some(ordering) = self.ordering {
            write!(f, "{ordering:?} ")?;
        }
        write!(f, "{:?}", self.ty)
    }
}
