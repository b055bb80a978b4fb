//! What the constraints, register names and modifiers of inline asm mean on AArch64 (GCC manual, "Machine Constraints").

use std::ops::RangeInclusive;

use super::registers::{self, DEDICATED, VECTORS, physical, v};
use super::{Aarch64, Emitter, Selector};
use crate::codegen::address::Base;
use crate::codegen::inline_asm::{Allowed, Choice, Dialect, Named, Shown, Spelling};
use crate::codegen::load_store;
use crate::codegen::mir::{Operand, Reg, RegSet, RegisterFile};
use crate::codegen::operations::Statements;
use crate::codegen::select::Place;
use crate::diag::Loc;
use crate::ir::{AsmId, Type};
use crate::isa::aarch64::names::Names;
use crate::isa::aarch64::register::shapes::{W, X};
use crate::isa::aarch64::register::{Look, Name, ZR};
use crate::isa::aarch64::table::CSET;
use crate::isa::aarch64::{Condition, Immediate};
use crate::isa::x86::Syntax;

impl Dialect for Aarch64 {
    /// An output in the flags.
    type Special = Condition;

    const NUMBERS: &'static [(u8, RangeInclusive<i64>)] = &[(b'Z', 0..=0)];
    const NEEDS_PLAIN_ADDRESSES: bool = true;
    const DISPENSABLE: RegSet = registers::DISPENSABLE;
    const EMITTERS_OWN: Option<Reg> = Some(registers::x(16));
    const LINK_REGISTER: Option<Reg> = Some(registers::LR);

    fn takes_number(letter: u8, number: i64) -> Option<bool> {
        let moves = [Immediate::Moved, Immediate::MovedInverse, Immediate::Bitmask];
        Some(match letter {
            b'I' => number >= 0 && Immediate::Addend.holds(number, X),
            b'J' => number <= 0 && Immediate::Addend.holds(number, X),
            b'K' | b'L' => Immediate::Bitmask.holds(number, if letter == b'K' { W } else { X }),
            b'M' | b'N' => moves.iter().any(|it| it.holds(number, if letter == b'M' { W } else { X })),
            _ => return None,
        })
    }

    fn allow(
        letter: u8,
        _: &mut impl Iterator<Item = u8>,
        file: &RegisterFile,
        allowed: &mut Allowed<Condition>,
    ) -> Option<()> {
        match letter {
            b'w' => allowed.registers |= file.vector,
            b'x' => allowed.registers |= file.vector & RegSet::run(v(0), 16),
            b'y' => allowed.registers |= file.vector & RegSet::run(v(0), 8),
            b'Q' => allowed.memory = true,
            b'S' => allowed.symbol = true,
            _ => return None,
        }
        Some(())
    }

    fn spelled(name: &[u8]) -> Option<Named<Condition>> {
        Self::numbered(registers::named(name)?.0)
    }

    fn numbered(number: u8) -> Option<Named<Condition>> {
        let reg = (usize::from(number) < Reg::COUNT).then_some(Reg(number))?;
        Some(if DEDICATED.contains(reg) { Named::Dedicated(reg) } else { Named::Register(reg) })
    }

    fn flag_output(name: &[u8]) -> Option<Condition> {
        let number = Names::Conditions.find(name.strip_prefix(b"cc")?)?;
        Immediate::Opposite.holds(number, W).then_some(Condition(number as u8))
    }
}

impl Statements for Selector<'_> {
    fn inline_asm(&mut self, id: AsmId, loc: Loc) {
        let Some(mut prepared) = self.prepare_asm(id, loc) else { return };
        self.push_asm(&mut prepared, load_store::Op::Asm);
        for (index, plan) in prepared.plans.iter().enumerate() {
            if let Choice::Special(condition) = plan.choice {
                self.tables.asm_outputs[index] = Place::Register(self.compute(CSET, Type::I32, &[condition.into()]));
            }
        }
        self.collect_asm_outputs(prepared);
    }
}

impl Spelling for Emitter<'_> {
    const HAS_DIALECTS: bool = false;
    const SET_NUMBER: &'static str = "mov %0, #";
    const JUMP: &'static str = "b";

    /// A modifier is the letter that a register's name starts with. `%w` and `%x` write zero as its register.
    fn spell(
        &self,
        operand: Shown,
        modifier: Option<u8>,
        _: Syntax,
        registers: &[Operand],
        text: &mut Vec<u8>,
    ) -> Option<()> {
        let at = |position: u8| registers[usize::from(position)].reg;
        let general = if modifier == Some(b'w') { Look::W } else { Look::X };
        let (reg, is_address) = match (modifier, operand) {
            (Some(b'w' | b'x'), Shown::Constant(value)) if value.constant() == Some(0) => {
                text.extend(Name(ZR, general).to_string().bytes());
                return Some(());
            }
            (None | Some(b'w' | b'x'), Shown::Constant(value)) => {
                self.out.write_value(value, text);
                return Some(());
            }
            (_, Shown::Register(position, _)) => (at(position), modifier == Some(b'a')),
            (_, Shown::Dedicated(reg, _)) => (reg, modifier == Some(b'a')),
            (None, Shown::Memory(memory, _)) if let Base::Register(position) = memory.base => (at(position), true),
            _ => return None,
        };
        let look = match (VECTORS.contains(reg), modifier) {
            (false, None | Some(b'w' | b'x' | b'a')) => general,
            (true, None) => Look::Bare,
            (true, Some(letter)) => Name::find(&[letter, b'0']).filter(|name| matches!(name.1, Look::Scalar(_)))?.1,
            (false, _) => return None,
        };
        let name = Name(physical(reg), look);
        text.extend(if is_address { format!("[{name}]") } else { name.to_string() }.bytes());
        Some(())
    }
}
