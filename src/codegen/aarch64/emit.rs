//! Writes each allocated instruction. `x16` holds whatever lies beyond an instruction's reach.

use super::Emitter;
use super::address::index_shift;
use super::instruction::{Cue, Direction, Field, Instruction, Transfer, shape_of};
use super::registers::{VECTORS, physical};
use crate::asm::{self, Modifier, Value};
use crate::codegen::address::{Base, Memory};
use crate::codegen::emit::{Departure, Emit, Framing, label, unit_symbol};
use crate::codegen::load_store::Destination;
use crate::codegen::mir::{self, Edit, FrameOffset, Operand, Width};
use crate::diag::Fault;
use crate::ir::Type;
use crate::isa::aarch64::names::THREAD_POINTER;
use crate::isa::aarch64::register::shapes::{B16, D, Q, S, W, X};
use crate::isa::aarch64::register::{IP0, ZR};
use crate::isa::aarch64::table::*;
use crate::isa::aarch64::{Condition, Form, Immediate, Instruction as Encoded, Part, Reg, Shape, load_constant};

#[inline]
fn operand(field: Field, operands: &[Operand]) -> i64 {
    match field {
        Field::Operand(position) => physical(operands[usize::from(position)].reg),
        Field::Fixed(number) => number,
    }
}

/// The shape of so much of a register.
fn shape_for(reg: mir::Reg, width: Width) -> Shape {
    match (VECTORS.contains(reg), width) {
        (false, Width::Bytes4) => W,
        (false, _) => X,
        (true, Width::Bytes4) => S,
        (true, Width::Bytes8) => D,
        (true, _) => Q,
    }
}

impl Emit<Instruction> for Emitter<'_> {
    const FETCH_ALIGN: u64 = 8;
    const HAS_PAIRS: bool = true;

    fn instruction_align(&self) -> u64 {
        4
    }

    #[inline]
    fn departure(instruction: &Instruction) -> Option<Departure> {
        match instruction {
            Instruction::Return => Some(Departure::Return),
            Instruction::TailCall(_) => Some(Departure::TailCall),
            _ => None,
        }
    }

    fn jump(&mut self, target: asm::Label) {
        self.out.aarch64_branch(Encoded::new(JUMP, X, []), target);
    }

    fn edit(&mut self, edit: Edit) {
        let spill = |direction, reg: mir::Reg, offset: FrameOffset, width: Width| Transfer {
            direction,
            shape: shape_for(reg, width),
            register: Field::Fixed(physical(reg)),
            memory: Memory::in_frame(offset),
            is_volatile: false,
        };
        match edit {
            Edit::Copy { to, from, width } if VECTORS.contains(to) => {
                self.copy_vector(physical(to), physical(from), width)
            }
            Edit::Copy { to, from, width } => self.put(MOV, shape_for(to, width), [to, from].map(physical)),
            Edit::Spill { to, from, width } => self.transfer(&spill(Direction::Store, from, to, width), &[]),
            Edit::Reload { to, from, width } => self.transfer(&spill(Direction::Load, to, from, width), &[]),
        }
    }

    #[inline]
    fn instruction(&mut self, instruction: &Instruction, operands: &[Operand]) -> Result<(), Fault> {
        let nth = |position: usize| physical(operands[position].reg);
        match *instruction {
            Instruction::Plain { form, shape, fields } => self.put(form, shape, fields.map(|it| operand(it, operands))),
            Instruction::Transfer(ref transfer) => self.transfer(transfer, operands),
            Instruction::Address(ref memory) => self.address(nth(0), memory),
            Instruction::Constant(number) => load_constant(nth(0), number, &mut |it| self.out.aarch64(it)),
            Instruction::Descriptor(symbol) => self.call_descriptor(unit_symbol(symbol).into()),
            Instruction::Jump(target) => self.jump(label(target)),
            Instruction::Branch { cue, condition, target } => {
                let choice = usize::from(condition == Condition::NE);
                let jump = match cue {
                    Cue::Flags => Encoded::new(B_IF, X, [condition.0.into()]),
                    Cue::Register(shape) => Encoded::new([CBZ, CBNZ][choice], shape, [nth(0)]),
                    Cue::Bit(bit) => {
                        Encoded::new([TBZ, TBNZ][choice], if bit < 32 { W } else { X }, [nth(0), bit.into()])
                    }
                };
                self.out.aarch64_branch(jump, label(target));
            }
            Instruction::Call(destination) => self.call([BL, BLR], destination, operands),
            Instruction::TailCall(destination) => self.call([JUMP, BR], destination, operands),
            Instruction::Return => self.put(RET, X, []),
            Instruction::Alloca { align } => self.alloca(operands[0].reg, operands[1].reg, align),
            Instruction::AtomicUpdate { op, shape, ordering } => {
                self.atomic_update(op, shape, ordering, [0, 1, 2, 3].map(nth))
            }
            Instruction::CompareExchange { shape, ordering } => {
                self.compare_exchange(shape, ordering, [0, 1, 2, 3].map(nth))
            }
            Instruction::Sweep { unit, copies } => self.sweep(unit, nth(0), nth(1), copies.then(|| (nth(2), nth(5)))),
            Instruction::Asm(index) => return self.inline_asm(index, operands),
        }
        Ok(())
    }

    /// Two loads or two stores of neighbouring places become `ldp` or `stp`.
    #[inline]
    fn pair(&mut self, both: [(&Instruction, &[Operand]); 2]) -> bool {
        let [first, second] = both.map(|(instruction, operands)| match instruction {
            Instruction::Transfer(it) if !it.is_volatile && it.memory.index.is_none() && it.shape.size >= 2 => {
                let (base, offset) = self.locate(&it.memory, operands)?;
                Some(((it.direction, it.shape, base), operand(it.register, operands), offset))
            }
            _ => None,
        });
        let (Some(first), Some(second)) = (first, second) else { return false };
        let ((direction, shape, base), [low, high]) =
            (first.0, if first.2 < second.2 { [first, second] } else { [second, first] });
        let form = match direction {
            Direction::Store => STP,
            Direction::Load if first.1 != base && first.1 != second.1 => LDP,
            _ => return false,
        };
        let fits = first.0 == second.0
            && high.2 - low.2 == 1 << shape.size
            && Immediate::PairOffset { updates: false }.holds(low.2, shape);
        if fits {
            self.put(form, shape, [low.1, high.1, base, low.2]);
        }
        fits
    }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn put<const COUNT: usize>(&mut self, form: &'static Form, shape: Shape, operands: [i64; COUNT]) {
        self.out.aarch64(Encoded::new(form, shape, operands));
    }

    /// Without Advanced SIMD, the upper half goes by way of `x16`.
    fn copy_vector(&mut self, to: Reg, from: Reg, width: Width) {
        if self.options.simd {
            return self.put(MOV_VECTOR, B16, [to, from]);
        }
        if width <= Width::Bytes8 {
            return self.put(FMOV, D, [to, from]);
        }
        self.put(FMOV_UPPER_OUT, X, [IP0, from, 1]);
        self.put(FMOV, D, [to, from]);
        self.put(FMOV_UPPER_IN, X, [to, 1, IP0]);
    }

    fn put_toward(&mut self, form: &'static Form, shape: Shape, registers: [Reg; 2], value: Value) {
        self.out.aarch64(Encoded::new(form, shape, registers).toward(value));
    }

    pub(super) fn jump_if(&mut self, condition: Condition, target: asm::Label) {
        self.out.aarch64_branch(Encoded::new(B_IF, X, [condition.0.into()]), target);
    }

    /// `forms` go to a symbol, and through a register.
    fn call(&mut self, forms: [&'static Form; 2], destination: Destination, operands: &[Operand]) {
        let callee = match destination {
            Destination::Symbol(symbol) => unit_symbol(symbol).into(),
            Destination::Helper(name) => self.out.name(name),
            Destination::Register(position) => {
                return self.put(forms[1], X, [operand(Field::Operand(position), operands)]);
            }
        };
        self.put_toward(forms[0], X, [0; 2], callee);
    }

    /// The sequence that a linker knows how to rewrite.
    fn call_descriptor(&mut self, symbol: Value) {
        self.put_toward(ADRP, X, [0; 2], symbol.with(Part::TlsDesc.into()));
        self.put_toward(LDR, X, [IP0, 0], symbol.with(Part::TlsDescLo12.into()));
        self.put_toward(ADD_PART, X, [0; 2], symbol.with(Part::TlsDescLo12.into()));
        self.out.mark_descriptor_call(symbol);
        self.put(BLR, X, [IP0]);
    }

    /// The base register and the offset, unless the address is a symbol's.
    #[inline]
    fn locate(&self, memory: &Memory<u8>, operands: &[Operand]) -> Option<(Reg, i64)> {
        match memory.base {
            Base::Register(position) => Some((operand(Field::Operand(position), operands), memory.offset.into())),
            Base::Locals | Base::Arguments | Base::Outgoing => {
                let (base, offset) = self.locate_in_frame(memory.base, memory.offset);
                Some((physical(base), offset))
            }
            Base::Absolute | Base::Code | Base::Thread | Base::Guard => None,
        }
    }

    fn address(&mut self, to: Reg, memory: &Memory<u8>) {
        let symbol = self.displacement(memory);
        match self.locate(memory, &[]) {
            Some((base, offset)) => self.add(to, base, offset),
            None if memory.base == Base::Thread => {
                self.put(MRS, X, [to, THREAD_POINTER]);
                self.out
                    .aarch64(Encoded::new(ADD_PART, X, [to, to, 0, 12]).toward(symbol.with(Part::TprelHi12.into())));
                self.put_toward(ADD_PART, X, [to; 2], symbol.with(Part::UncheckedTprelLo12.into()));
            }
            None => {
                self.put_toward(ADRP, X, [to, 0], symbol);
                self.put_toward(ADD_PART, X, [to; 2], symbol.with(Part::Lo12.into()));
            }
        }
    }

    #[inline]
    fn transfer(&mut self, &Transfer { direction, shape, register, ref memory, .. }: &Transfer, operands: &[Operand]) {
        let [scaled, unscaled, indexed, extended] = match direction {
            Direction::Store => [STR, STUR, STR_INDEXED, STR_EXTENDED],
            Direction::Load => [LDR, LDUR, LDR_INDEXED, LDR_EXTENDED],
            Direction::SignedLoad => [LDRS, LDURS, LDRS_INDEXED, LDRS_EXTENDED],
        };
        let reg = operand(register, operands);
        let Some((base, offset)) = self.locate(memory, operands) else {
            let low = match memory.modifier {
                Modifier::Aarch64(Part::Got) => Part::GotLo12,
                Modifier::Aarch64(Part::GotTprel) => Part::GotTprelLo12,
                _ => Part::Lo12,
            };
            let (symbol, page) = (self.displacement(memory), if low == Part::Lo12 { IP0 } else { reg });
            self.put_toward(ADRP, X, [page, 0], symbol);
            return self.put_toward(scaled, shape, [reg, page], symbol.with(low.into()));
        };
        if let Some(index) = memory.index {
            let form = if memory.extension.is_some() { extended } else { indexed };
            self.put(form, shape, [reg, base, operand(Field::Operand(index), operands), index_shift(memory)]);
        } else if Immediate::Offset.holds(offset, shape) {
            self.put(scaled, shape, [reg, base, offset]);
        } else if (Immediate::Unscaled { updates: false }).holds(offset, shape) {
            self.put(unscaled, shape, [reg, base, offset]);
        } else {
            let is_one_step = Immediate::Addend.holds(offset, X) || !Immediate::Offset.holds(offset & 0xfff, shape);
            let rest = if is_one_step { 0 } else { offset & 0xfff };
            self.add(IP0, base, offset - rest);
            self.put(scaled, shape, [reg, IP0, rest]);
        }
    }

    /// `source` is where a copy comes from, and the register that it passes through.
    fn sweep(&mut self, unit: Type, to: Reg, end: Reg, source: Option<(Reg, Reg)>) {
        let (again, step) = (self.out.new_label(), unit.size().into());
        let advance = |this: &mut Self, forms: [&'static Form; 2], [first, second]: [Reg; 2], base: Reg| match unit {
            Type::I128 => this.put(forms[1], X, [first, second, base, step]),
            _ => this.put(forms[0], shape_of(unit), [first, base, step]),
        };
        self.out.bind(again);
        if let Some((from, carrier)) = source {
            advance(self, [LDR_AFTER, LDP_AFTER], [carrier, IP0], from);
        }
        advance(self, [STR_AFTER, STP_AFTER], source.map_or([ZR; 2], |(_, carrier)| [carrier, IP0]), to);
        self.put(CMP, X, [to, end]);
        self.jump_if(Condition::NE, again);
    }
}
