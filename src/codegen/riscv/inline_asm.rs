//! What the constraints, register names and modifiers of inline asm mean on RISC-V (GCC manual, "Machine Constraints").

use std::convert::Infallible;
use std::ops::RangeInclusive;

use super::registers::{self, DEDICATED, physical};
use super::{Emitter, Riscv, Selector};
use crate::codegen::address::Base;
use crate::codegen::inline_asm::{Allowed, Dialect, Named, Shown, Spelling};
use crate::codegen::load_store;
use crate::codegen::mir::{Operand, Reg, RegSet, RegisterFile};
use crate::codegen::operations::Statements;
use crate::codegen::select::Place;
use crate::diag::Loc;
use crate::ir::{AsmId, Sign, Type};
use crate::isa::riscv;
use crate::isa::x86::Syntax;

impl Dialect for Riscv {
    type Special = Infallible;

    const NUMBERS: &'static [(u8, RangeInclusive<i64>)] = &[(b'I', -2048..=2047), (b'J', 0..=0), (b'K', 0..=31)];
    const NEEDS_PLAIN_ADDRESSES: bool = true;
    const DISPENSABLE: RegSet = registers::DISPENSABLE;
    const EMITTERS_OWN: Option<Reg> = Some(registers::RA);
    const LINK_REGISTER: Option<Reg> = Some(registers::RA);

    fn allow(
        letter: u8,
        _: &mut impl Iterator<Item = u8>,
        file: &RegisterFile,
        allowed: &mut Allowed<Infallible>,
    ) -> Option<()> {
        match letter {
            b'f' => allowed.registers |= file.vector,
            b'A' => allowed.memory = true,
            b'S' => allowed.symbol = true,
            _ => return None,
        }
        Some(())
    }

    fn spelled(name: &[u8]) -> Option<Named<Infallible>> {
        match name {
            b"frm" | b"fflags" => Some(Named::Unused),
            _ => Self::numbered(riscv::Reg::find(name)?.0),
        }
    }

    fn numbered(number: u8) -> Option<Named<Infallible>> {
        let reg = registers::encoded_as(number)?;
        Some(if DEDICATED.contains(reg) { Named::Dedicated(reg) } else { Named::Register(reg) })
    }
}

impl Statements for Selector<'_> {
    fn inline_asm(&mut self, id: AsmId, loc: Loc) {
        if let Some(mut prepared) = self.prepare_asm(id, loc) {
            self.push_asm(&mut prepared, load_store::Op::Asm);
            self.collect_asm_outputs(prepared);
        }
    }

    /// A statement may leave anything in the upper half of a register.
    fn asm_result(&mut self, place: Place, ty: Type) -> Place {
        match place {
            Place::Register(vreg) if self.is_half(ty) => {
                Place::Register(self.extend_bits(vreg.into(), 32, Sign::Signed))
            }
            place => place,
        }
    }
}

impl Spelling for Emitter<'_> {
    const HAS_DIALECTS: bool = false;
    const SET_NUMBER: &'static str = "li %0, #";
    const JUMP: &'static str = "j";
    const COPY: &'static str = "mv";

    /// `%z` writes zero as its register, and `%i` writes the `i` that a mnemonic needs for a constant.
    fn spell(
        &self,
        operand: Shown,
        modifier: Option<u8>,
        _: Syntax,
        registers: &[Operand],
        text: &mut Vec<u8>,
    ) -> Option<()> {
        let name = |position: u8| physical(registers[usize::from(position)].reg).name();
        match (modifier, operand) {
            (Some(b'i'), Shown::Constant(_)) => text.push(b'i'),
            (Some(b'i'), _) => {}
            (Some(b'z'), Shown::Constant(value)) if value.constant() == Some(0) => text.extend(b"zero"),
            (Some(b'a'), Shown::Register(position, _)) => text.extend(format!("0({})", name(position)).bytes()),
            (Some(letter), _) if letter != b'z' => return None,
            (_, Shown::Constant(value)) => self.out.write_value(value, text),
            (_, Shown::Register(position, _)) => text.extend(name(position).bytes()),
            (_, Shown::Dedicated(reg, _)) => text.extend(physical(reg).name().bytes()),
            (_, Shown::Memory(memory, _)) => {
                let Base::Register(position) = memory.base else { return None };
                text.extend(format!("0({})", name(position)).bytes());
            }
            (_, Shown::Special(_)) => return None,
        }
        Some(())
    }
}
