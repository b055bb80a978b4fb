//! Picks the first row of an instruction that fits its operands, and with it the operand size.

use std::fmt;

use super::form::{Form, Place, Slot, Traits, Width, shape, sizes};
use super::{Class, Dialect, Instruction, Mem, Mode, Operand, Prefixes, RAX, RCX, RDX, Reg, Size};
use crate::isa::{Modifier, Value};

const NOP: u8 = 0x90;

/// Why an instruction cannot be encoded. Of several reasons, the greatest is the most telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    OperandCount,
    Operands,
    Mode,
    Sizes,
    Decorations,
    Range,
    UnknownSize,
    Address,
    Displacement,
    HighByte,
    Needs64,
    Prefix,
    /// The chosen processor lacks this feature.
    Feature(&'static str),
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OperandCount => "wrong number of operands",
            Self::Operands => "invalid combination of operands",
            Self::Mode => "not available in this processor mode",
            Self::Sizes => "invalid or mismatched operand sizes",
            Self::Decorations => "the mask, broadcast or rounding does not suit the instruction",
            Self::Range => "the immediate is out of range",
            Self::UnknownSize => "the operand size is not specified",
            Self::Address => "invalid effective address",
            Self::Displacement => "the displacement is out of range",
            Self::HighByte => "ah, bh, ch and dh cannot be used where a REX prefix is needed",
            Self::Needs64 => "a register or operand size needs 64-bit mode",
            Self::Prefix => "the size prefix contradicts the instruction",
            Self::Feature(name) => return write!(f, "it needs '{name}', which the chosen processor lacks"),
        })
    }
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub form: &'static Form,
    pub size: Option<Size>,
}

/// The shapes of a register, by class and then by number; numbers from 7 up are all alike.
const REGISTER_SHAPES: [[u32; 8]; 15] = {
    use shape::*;
    let classes = [BYTE, WORD, DWORD, QWORD, BYTE, OLD_SEGMENT, CONTROL, DEBUG, FLOAT, MMX, XMM, YMM, ZMM, MASK, 0];
    let mut shapes = [[0; 8]; 15];
    let mut class = 0;
    while class < classes.len() {
        shapes[class] = [classes[class]; 8];
        if class <= Class::Qword as usize {
            shapes[class][RAX as usize] |= ACCUMULATOR;
        }
        class += 1;
    }
    shapes[Class::Byte as usize][RCX as usize] |= CL;
    shapes[Class::Word as usize][RDX as usize] |= DX;
    shapes[Class::Segment as usize][Reg::FS.number as usize] = FS_OR_GS;
    shapes[Class::Segment as usize][Reg::GS.number as usize] = FS_OR_GS;
    shapes[Class::Float as usize][0] |= ST0;
    shapes[Class::Xmm as usize][0] |= XMM0;
    shapes
};

impl Instruction<'_> {
    #[inline]
    pub(super) fn choose(&self) -> Result<Choice, Mismatch> {
        let shapes = self.shapes()?;
        let mut mismatch = Mismatch::OperandCount;
        for form in self.plain_forms().iter().filter(|form| accepts(form, &shapes)) {
            match self.operand_size(form) {
                Ok(size) if form.has(Traits::VEX) => return Ok(Choice { form: self.shorter_vex(form, &shapes), size }),
                Ok(Some(Size::Dword)) if form.opcode == NOP && self.must_clear_upper_half() => {}
                Ok(size) => return Ok(Choice { form, size }),
                Err(reason) => mismatch = mismatch.max(reason),
            }
        }
        self.choose_evex(&shapes, mismatch)
    }

    /// Whether some row fits its operands and decorations.
    pub fn has_form(&self) -> bool {
        self.choose().is_ok()
    }

    #[inline]
    fn plain_forms(&self) -> &'static [Form] {
        if self.needs_evex() { &[] } else { self.op.forms() }
    }

    #[cold]
    fn choose_evex(&self, shapes: &[u32; 4], mut mismatch: Mismatch) -> Result<Choice, Mismatch> {
        for form in self.op.evex_forms().iter().filter(|form| accepts(form, shapes)) {
            match self.check_decorations(form).and_then(|()| self.operand_size(form)) {
                Ok(size) => return Ok(Choice { form, size }),
                Err(reason) => mismatch = mismatch.max(reason),
            }
        }
        Err(self.explain(mismatch))
    }

    /// In 64-bit mode `xchg eax, eax` does something, so it cannot have the opcode of `nop`.
    fn must_clear_upper_half(&self) -> bool {
        self.mode == Mode::Bits64 && matches!(self.operands, [first, second] if first == second)
    }

    /// GNU as moves a high register to a low one with the storing row, where the VEX prefix is a byte shorter.
    fn shorter_vex(&self, form: &'static Form, shapes: &[u32; 4]) -> &'static Form {
        let may_swap = self.dialect == Dialect::Gnu && !self.prefixes.contains(Prefixes::LONG_VEX);
        match self.operands {
            [Operand::Reg(to), .., Operand::Reg(from)] if may_swap && to.number < 8 && from.number >= 8 => {
                let is_store = |other: &&Form| other.slots[0].place == Place::Rm && accepts(other, shapes);
                self.op.forms().iter().find(is_store).unwrap_or(form)
            }
            _ => form,
        }
    }

    #[cold]
    fn explain(&self, mismatch: Mismatch) -> Mismatch {
        let count = |form: &Form| form.slots.iter().filter(|slot| slot.accepts != shape::ABSENT).count();
        let is_right_count = self.op.all_forms().any(|form| count(form) == self.operands.len());
        if is_right_count { mismatch.max(Mismatch::Operands) } else { mismatch }
    }

    /// Whether rows for different sizes of memory fit, as they do for `fld [x]`. The encoder takes the first.
    pub fn is_ambiguous(&self) -> bool {
        let is_unsized = |operand: &Operand| matches!(operand, Operand::Mem(Mem { size: None, .. }));
        let (Some(index), Ok(shapes)) = (self.operands.iter().position(is_unsized), self.shapes()) else {
            return false;
        };
        let takes_decorations = |form: &&Form| self.check_decorations(form).is_ok();
        let forms = self.plain_forms().iter().chain(self.op.evex_forms().iter().filter(takes_decorations));
        let forms = forms.filter(|form| accepts(form, &shapes));
        let mut widths = forms.filter_map(|form| match (form.slots[index].width, self.operand_size(form).ok()?) {
            (Width::Fixed(size), _) | (Width::Operand, Some(size)) => Some(size),
            _ => None,
        });
        widths.next().is_some_and(|first| widths.any(|other| other != first))
    }

    #[inline]
    fn shapes(&self) -> Result<[u32; 4], Mismatch> {
        let mut shapes = [shape::ABSENT; 4];
        if self.operands.len() > shapes.len() {
            return Err(Mismatch::OperandCount);
        }
        for (shape, operand) in shapes.iter_mut().zip(self.operands) {
            *shape = match operand {
                Operand::Reg(reg) => REGISTER_SHAPES[reg.class as usize][usize::from(reg.number.min(7))],
                Operand::Mem(mem) => self.memory_shape(mem),
                Operand::Imm(value) if value.constant() == Some(1) && self.immediate_size.is_none() => {
                    shape::IMMEDIATE | shape::ONE
                }
                Operand::Imm(_) => shape::IMMEDIATE,
            };
        }
        Ok(shapes)
    }

    #[inline]
    fn memory_shape(&self, mem: &Mem) -> u32 {
        match (mem.base, mem.index) {
            (_, Some(Reg { class: Class::Xmm, .. })) => shape::XMM_INDEXED,
            (_, Some(Reg { class: Class::Ymm, .. })) => shape::YMM_INDEXED,
            (_, Some(Reg { class: Class::Zmm, .. })) => shape::ZMM_INDEXED,
            (None, None) if self.prefers_offset(mem) => shape::MEMORY | shape::OFFSET,
            _ => shape::MEMORY,
        }
    }

    /// Whether an address with no registers is better off without a ModRM byte.
    fn prefers_offset(&self, mem: &Mem) -> bool {
        let address_size = self.address_size.unwrap_or(self.mode.word());
        // Hints for lock elision need a ModRM byte.
        if self.prefixes.intersects(Prefixes::REP.union(Prefixes::REPNE)) {
            return false;
        } else if address_size != Size::Qword {
            let is_other_size = self.displacement_size.is_some_and(|size| size != address_size);
            return mem.displacement.modifier != Modifier::Got && !is_other_size;
        }
        let is_far = mem.displacement.constant().is_some_and(|address| i32::try_from(address).is_err());
        self.op == super::Op::Movabs || self.displacement_size == Some(Size::Qword) || is_far && !self.truncates
    }

    /// The operand size with which `form`, whose shapes fit, encodes this instruction.
    #[inline]
    fn operand_size(&self, form: &Form) -> Result<Option<Size>, Mismatch> {
        let is_64 = self.mode == Mode::Bits64;
        if form.has(if self.dialect == Dialect::Gnu { Traits::NASM_ONLY } else { Traits::GNU_ONLY }) {
            return Err(Mismatch::OperandCount);
        }
        if form.has(if is_64 { Traits::NOT_64 } else { Traits::ONLY_64 }) {
            return Err(Mismatch::Mode);
        }
        let mut allowed = form.sizes & self.size.map_or(u8::MAX, size_bit);
        let mut has_immediate = false;
        for (slot, operand) in form.slots.iter().zip(self.operands) {
            match (operand, slot.width) {
                (Operand::Imm(_), _) => has_immediate = true,
                (Operand::Reg(reg), Width::Operand) => allowed &= reg.size().map_or(0, size_bit),
                (Operand::Mem(Mem { size: Some(size), .. }), Width::Operand) => allowed &= size_bit(*size),
                (Operand::Mem(Mem { size: Some(size), .. }), Width::Fixed(width))
                    if *size != if self.decorations.broadcast.is_some() { form.element } else { width } =>
                {
                    return Err(Mismatch::Sizes);
                }
                _ => {}
            }
        }
        let size = match allowed {
            0 if form.sizes == 0 && self.size.is_none() => None,
            0 => return Err(Mismatch::Sizes),
            _ => Some(self.settle_size(form, allowed)?),
        };
        if has_immediate {
            self.check_immediates(form, size)?;
        }
        Ok(size)
    }

    /// Narrows the operand sizes that the operands allow to the one that the mode does.
    #[inline]
    fn settle_size(&self, form: &Form, allowed: u8) -> Result<Size, Mismatch> {
        let (absent, mismatch) = match self.mode {
            Mode::Bits64 if form.has(Traits::STACK) => (sizes::D, Mismatch::Mode),
            Mode::Bits64 => (0, Mismatch::Mode),
            _ => (sizes::Q, Mismatch::Needs64),
        };
        match allowed & !absent {
            0 => Err(mismatch),
            sizes::B => Ok(Size::Byte),
            sizes::W => Ok(Size::Word),
            sizes::D => Ok(Size::Dword),
            sizes::Q => Ok(Size::Qword),
            _ if form.has(Traits::STACK) => Ok(self.mode.word()),
            _ if form.has(Traits::DEFAULT_SIZE) && form.sizes & sizes::W == 0 => Ok(Size::Dword),
            _ if form.has(Traits::DEFAULT_SIZE) => Ok(self.mode.operand_size()),
            _ => Err(Mismatch::UnknownSize),
        }
    }

    #[inline]
    fn check_immediates(&self, form: &Form, size: Option<Size>) -> Result<(), Mismatch> {
        let mut forced = self.immediate_size;
        for (slot, operand) in form.slots.iter().zip(self.operands) {
            let Operand::Imm(value) = operand else { continue };
            let Some(width) = slot.immediate_size(size) else { continue };
            let is_forced = match forced.take() {
                Some(forced) if forced != width => return Err(Mismatch::Sizes),
                forced => forced.is_some(),
            };
            if !self.fits(value, slot, size.unwrap_or(width), is_forced) {
                return Err(Mismatch::Range);
            }
        }
        Ok(())
    }

    #[inline]
    fn fits(&self, value: &Value, slot: &Slot, size: Size, is_forced: bool) -> bool {
        let Some(number) = value.constant() else { return slot.place != Place::SignedByte || is_forced };
        match (slot.place, slot.width) {
            (Place::SignedByte, _) if self.truncates && is_forced => true,
            (Place::SignedByte, _) if self.truncates && size == Size::Qword => i8::try_from(number as i32).is_ok(),
            (Place::SignedByte, _) => {
                (self.truncates || size.holds(number)) && i8::try_from(size.sign_extend(number)).is_ok()
            }
            (Place::Immediate, _) if self.truncates => true,
            (Place::Immediate, Width::Fixed(width)) => width.holds(number),
            (Place::Immediate, _) if size == Size::Qword => i32::try_from(number).is_ok(),
            (Place::Immediate, _) => size.holds(number),
            _ => true,
        }
    }
}

impl Slot {
    /// The bytes that an immediate takes here, given the operand size.
    #[inline]
    pub(super) fn immediate_size(&self, operand_size: Option<Size>) -> Option<Size> {
        match (self.place, self.width) {
            (Place::SignedByte | Place::LastByte, _) => Some(Size::Byte),
            (Place::WideImmediate, _) => Some(Size::Qword),
            (Place::Immediate | Place::Relative, Width::Fixed(size)) => Some(size),
            (Place::Immediate | Place::Relative, _) => operand_size.min(Some(Size::Dword)),
            _ => None,
        }
    }
}

#[inline]
fn accepts(form: &Form, shapes: &[u32; 4]) -> bool {
    form.slots.iter().zip(shapes).all(|(slot, shape)| slot.accepts & shape != 0)
}

#[inline]
fn size_bit(size: Size) -> u8 {
    if size <= Size::Qword { size as u8 } else { 0 }
}
