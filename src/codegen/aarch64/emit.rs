//! Encodes AArch64's instructions. `x16` holds whatever lies beyond an instruction's reach.

use super::Emitter;
use super::address::index_shift;
use super::instruction::{Cue, Direction, Field, Instruction, Transfer, shape_of};
use super::registers::{VECTORS, physical};
use crate::asm::{self, Modifier, Value};
use crate::codegen::CodeModel;
use crate::codegen::address::{Base, Memory};
use crate::codegen::emit::{Landing, label, unit_symbol};
use crate::codegen::load_store::{Callee, Encode};
use crate::codegen::mir::{self, Operand, Width};
use crate::ir::Type;
use crate::isa::aarch64::register::shapes::{B16, D, Q, S, W, X};
use crate::isa::aarch64::register::{IP0, ZR};
use crate::isa::aarch64::system::THREAD_POINTER;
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

fn spill_transfer(direction: Direction, reg: mir::Reg, memory: Memory<u8>, width: Width) -> Transfer {
    let register = Field::Fixed(physical(reg));
    Transfer { direction, shape: shape_for(reg, width), register, memory, is_volatile: false }
}

/// A load or store that could be one half of a pair.
#[derive(Clone, Copy)]
struct Half {
    direction: Direction,
    shape: Shape,
    reg: Reg,
    base: Reg,
    offset: i64,
}

impl Encode<Instruction> for Emitter<'_> {
    const FETCH_ALIGN: u64 = 8;
    const HAS_PAIRS: bool = true;

    fn shortest_instruction(&self) -> u64 {
        4
    }

    #[inline]
    fn own(&mut self, instruction: &Instruction, operands: &[Operand]) {
        let nth = |position: usize| physical(operands[position].reg);
        match *instruction {
            Instruction::Plain { form, shape, fields } => self.put(form, shape, fields.map(|it| operand(it, operands))),
            Instruction::Transfer(ref transfer) => self.transfer(transfer, operands),
            Instruction::Address(ref memory) => self.address(nth(0), memory),
            Instruction::Constant(number) => load_constant(nth(0), number, &mut |it| self.out.aarch64(it)),
            Instruction::Descriptor(symbol) => self.call_descriptor(unit_symbol(symbol).into()),
            Instruction::StripSignature => self.strip_signature(nth(1), nth(0)),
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
            Instruction::AtomicUpdate { op, shape, ordering } => {
                self.atomic_update(op, shape, ordering, [0, 1, 2, 3].map(nth))
            }
            Instruction::CompareExchange { shape, ordering } => {
                self.compare_exchange(shape, ordering, [0, 1, 2, 3].map(nth))
            }
        }
    }

    /// Two loads or two stores of neighbouring places become `ldp` or `stp`.
    #[inline]
    fn own_pair(&mut self, both: [(&Instruction, &[Operand]); 2]) -> bool {
        let [Some(first), Some(second)] = both.map(|(instruction, operands)| self.as_half(instruction, operands))
        else {
            return false;
        };
        let Half { direction, shape, base, .. } = first;
        let form = match direction {
            Direction::Store => STP,
            Direction::Load if first.reg != base && first.reg != second.reg => LDP,
            _ => return false,
        };
        let (low, high) = if first.offset < second.offset { (first, second) } else { (second, first) };
        let fits = (second.direction, second.shape, second.base) == (direction, shape, base)
            && high.offset - low.offset == 1 << shape.size
            && Immediate::PairOffset { updates: false }.holds(low.offset, shape);
        if fits {
            self.put(form, shape, [low.reg, high.reg, base, low.offset]);
        }
        fits
    }

    fn landing(&mut self, landing: Landing) {
        self.mark_branch_target(landing);
    }

    #[inline]
    fn start(&mut self) {
        self.sign();
    }

    fn clear(&mut self, reg: mir::Reg) {
        match VECTORS.contains(reg) {
            true if self.options.sse => {
                self.put(FMOV_IN, super::float::mixed(Type::I64, Type::F64), [physical(reg), ZR])
            }
            true => {}
            false => self.put(MOV, X, [physical(reg), ZR]),
        }
    }

    fn jump(&mut self, target: asm::Label) {
        self.out.aarch64_branch(Encoded::new(JUMP, X, []), target);
    }

    fn jump_unless_equal(&mut self, left: mir::Reg, right: mir::Reg, target: asm::Label) {
        self.put(CMP, X, [left, right].map(physical));
        self.jump_if(Condition::NE, target);
    }

    fn call(&mut self, callee: Callee) {
        match callee {
            Callee::Symbol(symbol) => self.put_toward(BL, X, [0; 2], symbol),
            Callee::Register(reg) => self.put(BLR, X, [physical(reg)]),
        }
        // `longjmp` comes back by an indirect jump.
        if self.function.calls_returns_twice && self.tracks_branches() {
            self.mark_branch_target(Landing::Jump);
        }
    }

    fn tail_call(&mut self, callee: Callee) {
        self.authenticate_and(|this| match callee {
            Callee::Symbol(symbol) => this.put_toward(JUMP, X, [0; 2], symbol),
            Callee::Register(reg) => this.jump_to_function(physical(reg)),
        });
    }

    fn ret(&mut self) {
        if !self.wiped.is_empty() {
            self.put(MOV, X, [IP0, ZR]);
        }
        self.authenticate_and(|this| this.put(RET, X, []));
    }

    fn copy(&mut self, to: mir::Reg, from: mir::Reg, width: Width) {
        if VECTORS.contains(to) {
            self.copy_vector(physical(to), physical(from), width);
        } else {
            self.put(MOV, shape_for(to, width), [to, from].map(physical));
        }
    }

    fn spill(&mut self, to: Memory<u8>, from: mir::Reg, width: Width) {
        self.transfer(&spill_transfer(Direction::Store, from, to, width), &[]);
    }

    fn reload(&mut self, to: mir::Reg, from: Memory<u8>, width: Width) {
        self.transfer(&spill_transfer(Direction::Load, to, from, width), &[]);
    }

    fn load_and_advance(&mut self, unit: Type, carrier: mir::Reg, pointer: mir::Reg) {
        self.advance([LDR_AFTER, LDP_AFTER], unit, [physical(carrier), IP0], physical(pointer));
    }

    fn store_and_advance(&mut self, unit: Type, carrier: Option<mir::Reg>, pointer: mir::Reg) {
        let carriers = carrier.map_or([ZR; 2], |carrier| [physical(carrier), IP0]);
        self.advance([STR_AFTER, STP_AFTER], unit, carriers, physical(pointer));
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

    #[inline]
    fn as_half(&self, instruction: &Instruction, operands: &[Operand]) -> Option<Half> {
        let &Instruction::Transfer(Transfer { direction, shape, register, ref memory, is_volatile: false }) =
            instruction
        else {
            return None;
        };
        let (base, offset) = self.locate(memory, operands).filter(|_| memory.index.is_none() && shape.size >= 2)?;
        Some(Half { direction, shape, reg: operand(register, operands), base, offset })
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
            Base::Absolute | Base::Code | Base::Thread => None,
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
            None if self.options.code_model == CodeModel::Tiny => self.put_toward(ADR, X, [to, 0], symbol),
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
            let symbol = self.displacement(memory);
            // Such code need not be loaded at the start of a page, as `adrp` takes for granted.
            if self.options.code_model == CodeModel::Tiny {
                if low != Part::Lo12 {
                    return self.put_toward(LDR_LITERAL, X, [reg, 0], symbol);
                }
                self.put_toward(ADR, X, [IP0, 0], symbol);
                return self.put(scaled, shape, [reg, IP0, 0]);
            }
            let page = if low == Part::Lo12 { IP0 } else { reg };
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

    /// `forms` are for one register and for two, which an `I128` takes.
    fn advance(&mut self, forms: [&'static Form; 2], unit: Type, [first, second]: [Reg; 2], pointer: Reg) {
        let step = unit.size().into();
        match unit {
            Type::I128 => self.put(forms[1], X, [first, second, pointer, step]),
            _ => self.put(forms[0], shape_of(unit), [first, pointer, step]),
        }
    }
}
