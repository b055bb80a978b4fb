//! The encoder: an instruction and its chosen row in, bytes and fixups out (Intel SDM volume 2, chapter 2).

use super::form::{Form, Map, Place, Traits, WAIT};
use super::select::Choice;
use super::{Class, Dialect, Instruction, Mem, Mismatch, Mode, Op, Operand, Prefixes, Reg, Size};
use super::{RBP, RBX, RDI, RSI, RSP};
use crate::isa::{Buffer, Field, Modifier, Reading, Rewrite, Value};

pub const EVEX: u8 = 0x62;
pub const XOP: u8 = 0x8f;
pub const REX: u8 = 0x40;
pub const REX_W: u8 = 8;
pub const REX_R: u8 = 4;
pub const REX_X: u8 = 2;
pub const REX_B: u8 = 1;

/// By the number of the segment register.
pub const SEGMENT_PREFIXES: [u8; 6] = [0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65];
/// The prefixes that VEX stands for, in the order of its `pp` field.
pub const VEX_PREFIXES: [u8; 4] = [0, 0x66, 0xf3, 0xf2];
/// The registers of each 16-bit address, in the order of ModRM's `r/m` field.
pub const ADDRESSES_16: [(u8, Option<u8>); 8] = [
    (RBX, Some(RSI)),
    (RBX, Some(RDI)),
    (RBP, Some(RSI)),
    (RBP, Some(RDI)),
    (RSI, None),
    (RDI, None),
    (RBP, None),
    (RBX, None),
];

/// The parts of an encoding, gathered from the operands.
#[derive(Default)]
struct Parts<'a> {
    /// The W, R, X and B bits, and [`REX`] if the prefix is needed even without them.
    rex: u8,
    opcode: u8,
    modrm: u8,
    sib: Option<u8>,
    /// With its fifth bit, which may instead be that of a vector index.
    vvvv: u8,
    /// EVEX's fifth bit of the register in ModRM's `reg` field.
    is_reg_high: bool,
    /// What a displacement of one byte is multiplied by.
    unit: i64,
    has_high_byte: bool,
    segment: Option<Reg>,
    address_size: Option<Size>,
    displacement: Option<Displacement<'a>>,
    /// The bytes after the displacement.
    tail: u8,
}

/// The constant part of an address, as the instruction holds it.
#[derive(Clone, Copy)]
struct Displacement<'a> {
    value: &'a Value,
    size: Size,
    reading: Reading,
}

impl<'a> Displacement<'a> {
    #[inline]
    fn of(mem: &'a Mem, size: Size, reading: Reading) -> Self {
        Self { value: &mem.displacement, size, reading }
    }
}

impl<'a> Instruction<'a> {
    /// Appends the instruction to `out`, which is untouched after an error.
    pub fn encode(&self, out: &mut Buffer) -> Result<(), Mismatch> {
        let choice = self.choose()?;
        let form = choice.form;
        let parts = self.gather(choice)?;
        let start = out.data.len();
        self.write_prefixes(choice, &parts, &mut out.data);
        if form.has(Traits::VEX) {
            self.write_vex(form, &parts, &mut out.data);
        } else if form.has(Traits::EVEX) {
            self.write_evex(form, &parts, &mut out.data);
        } else {
            write_escape(form, parts.rex, &mut out.data);
        }
        out.data.push(parts.opcode);
        if form.has(Traits::HAS_MODRM) {
            out.data.push(parts.modrm);
            if let Some(sib) = parts.sib {
                out.data.push(sib);
            }
        }
        if let Some(Displacement { value, size, reading }) = parts.displacement {
            match value.constant() {
                Some(number) if size == Size::Byte => out.integer(Size::Dword.sign_extend(number) / parts.unit, 1),
                Some(number) => out.integer(number, size as usize),
                None => {
                    let size = size as u8;
                    let lead = (out.data.len() - start) as u8;
                    let field =
                        Field { size, reading, rewrite: rewrite(choice, &parts), lead, rest: size + parts.tail };
                    out.hole(field, *value, self.loc);
                }
            }
        }
        if parts.tail != 0 {
            self.write_tail(choice, start, out);
        }
        Ok(())
    }

    /// The bytes of the displacement, and the bytes after it.
    pub(super) fn value_sizes(&self) -> Result<(u8, u8), Mismatch> {
        let parts = self.gather(self.choose()?)?;
        Ok((parts.displacement.map_or(0, |displacement| displacement.size as u8), parts.tail))
    }

    #[inline]
    fn gather(&self, Choice { form, size }: Choice) -> Result<Parts<'a>, Mismatch> {
        let mut parts = Parts {
            opcode: form.opcode | u8::from(form.has(Traits::SIZE_IN_OPCODE) && size != Some(Size::Byte)),
            modrm: form.digit << 3,
            segment: self.segment,
            address_size: form.address_size.or(self.address_size),
            tail: form.suffix.is_some().into(),
            unit: form.displacement_unit(size, self.decorations.broadcast.is_some()),
            ..Parts::default()
        };
        for (slot, operand) in form.slots.iter().zip(self.operands) {
            match operand {
                Operand::Reg(reg) => parts.place_register(*reg, slot.place),
                Operand::Mem(mem) => self.place_memory(mem, slot.place, &mut parts)?,
                Operand::Imm(_) => parts.tail += slot.immediate_size(size).map_or(0, |size| size as u8),
            }
        }
        if self.dialect == Dialect::Nasm {
            self.check_size_prefixes(form, size)?;
        }
        parts.rex |= self.asked_rex();
        if self.mode != Mode::Bits64 {
            if parts.rex != 0 || parts.vvvv >= 8 || parts.is_reg_high || parts.address_size == Some(Size::Qword) {
                return Err(Mismatch::Needs64);
            }
        } else if parts.address_size == Some(Size::Word) {
            return Err(Mismatch::Address);
        }
        if form.has(Traits::W) || size == Some(Size::Qword) && !form.has(Traits::STACK.union(Traits::NO_W)) {
            parts.rex |= REX_W;
        }
        if parts.has_high_byte && parts.rex != 0 { Err(Mismatch::HighByte) } else { Ok(parts) }
    }

    /// Refuses `a32 jcxz` and `o64 cbw`, where a prefix makes another instruction of the one that is named.
    fn check_size_prefixes(&self, form: &Form, size: Option<Size>) -> Result<(), Mismatch> {
        let resizes_counter = form.address_size.zip(self.address_size).is_some_and(|(own, asked)| own != asked);
        let widens_word = self.prefixes.contains(Prefixes::REX_W) && size == Some(Size::Word);
        if resizes_counter || widens_word { Err(Mismatch::Prefix) } else { Ok(()) }
    }

    #[inline]
    fn place_memory(&self, mem: &'a Mem, place: Place, parts: &mut Parts<'a>) -> Result<(), Mismatch> {
        let size_of = |reg: Reg| match reg.class {
            Class::Pointer => Some(if reg == Reg::RIP { Size::Qword } else { Size::Dword }),
            _ => reg.size(),
        };
        let size = match (mem.base.map(size_of), mem.index.and_then(size_of)) {
            (Some(Some(base)), None) => base,
            (Some(Some(base)), Some(index)) if base == index => base,
            (None, Some(index)) => index,
            (None, None) if mem.index.is_some() => self.mode.word().max(Size::Dword),
            (None, None) => parts.address_size.unwrap_or(self.mode.word()),
            _ => return Err(Mismatch::Address),
        };
        parts.address_size = Some(size);
        parts.segment = mem.segment.or(parts.segment);
        match size {
            _ if place == Place::Offset => parts.displacement = Some(Displacement::of(mem, size, Reading::Plain)),
            Size::Dword | Size::Qword => self.place_address(mem, size, parts)?,
            Size::Word => self.place_address_16(mem, parts)?,
            _ => return Err(Mismatch::Address),
        }
        let fits = |number| if size == Size::Qword { i32::try_from(number).is_ok() } else { size.holds(number) };
        match mem.displacement.constant() {
            Some(number) if !fits(number) && !self.truncates && (size, place) != (Size::Qword, Place::Offset) => {
                Err(Mismatch::Displacement)
            }
            _ => Ok(()),
        }
    }

    /// A 32- or 64-bit address.
    #[inline]
    fn place_address(&self, mem: &'a Mem, size: Size, parts: &mut Parts<'a>) -> Result<(), Mismatch> {
        const HAS_SIB: u8 = 4;
        const NO_INDEX: u8 = 4 << 3;
        const NO_BASE: u8 = 5;
        let is_extended = size == Size::Qword || self.mode == Mode::Bits64 && mem.base.is_none() && mem.index.is_none();
        let reading = if is_extended && size == Size::Qword { Reading::SignExtended } else { Reading::Plain };
        let index = match mem.index {
            None => None,
            Some(index) => {
                let is_valid = match index.class {
                    Class::Dword | Class::Qword => index.number != RSP,
                    _ => index.is_vector(),
                };
                if !is_valid || !matches!(mem.scale, 1 | 2 | 4 | 8) {
                    return Err(Mismatch::Address);
                }
                parts.rex |= (index.number >> 3 & 1) * REX_X;
                parts.vvvv |= index.number & 16;
                Some((mem.scale.trailing_zeros() as u8) << 6 | (index.number & 7) << 3)
            }
        };
        match mem.base {
            Some(Reg { class: Class::Pointer, .. }) if index.is_some() => return Err(Mismatch::Address),
            Some(Reg { class: Class::Pointer, .. }) if self.mode != Mode::Bits64 => return Err(Mismatch::Needs64),
            Some(Reg { class: Class::Pointer, .. }) => {
                parts.modrm |= NO_BASE;
                parts.displacement = Some(Displacement::of(mem, Size::Dword, Reading::Relative));
            }
            Some(base) => {
                let low = base.number & 7;
                parts.rex |= (base.number >> 3) * REX_B;
                parts.sib = (index.is_some() || low == HAS_SIB).then(|| index.unwrap_or(NO_INDEX) | low);
                parts.modrm |= if index.is_some() { HAS_SIB } else { low };
                self.place_displacement(mem, Size::Dword, reading, low == NO_BASE, parts);
            }
            None => {
                // In 64-bit mode the short way to say "no base" means `rip`.
                parts.sib = (index.is_some() || is_extended).then(|| index.unwrap_or(NO_INDEX) | NO_BASE);
                parts.modrm |= if parts.sib.is_some() { HAS_SIB } else { NO_BASE };
                parts.displacement = Some(Displacement::of(mem, Size::Dword, reading));
            }
        }
        Ok(())
    }

    #[cold]
    fn place_address_16(&self, mem: &'a Mem, parts: &mut Parts<'a>) -> Result<(), Mismatch> {
        const NO_BASE: u8 = 6;
        if mem.scale != 1 || mem.index.is_some_and(|index| index.class != Class::Word) {
            return Err(Mismatch::Address);
        }
        let registers = match (mem.base, mem.index) {
            (Some(base), Some(index)) => (base.number.min(index.number), Some(base.number.max(index.number))),
            (Some(only), None) | (None, Some(only)) => (only.number, None),
            (None, None) => {
                parts.modrm |= NO_BASE;
                parts.displacement = Some(Displacement::of(mem, Size::Word, Reading::Plain));
                return Ok(());
            }
        };
        let rm = ADDRESSES_16.iter().position(|&row| row == registers).ok_or(Mismatch::Address)? as u8;
        parts.modrm |= rm;
        self.place_displacement(mem, Size::Word, Reading::Plain, rm == NO_BASE, parts);
        Ok(())
    }

    /// Gives an address with a base the shortest displacement that holds its value.
    #[inline]
    fn place_displacement(&self, mem: &'a Mem, long: Size, reading: Reading, is_needed: bool, parts: &mut Parts<'a>) {
        let number = mem.displacement.constant().map(|number| long.sign_extend(number));
        let fits = number.is_some_and(|number| number % parts.unit == 0 && i8::try_from(number / parts.unit).is_ok());
        let is_short = match self.displacement_size {
            Some(size) => size == Size::Byte && (fits || parts.unit == 1),
            None if number == Some(0) && !is_needed => return,
            None => fits,
        };
        let (mode, size, reading) = if is_short { (1, Size::Byte, Reading::SignExtended) } else { (2, long, reading) };
        parts.modrm |= mode << 6;
        parts.displacement = Some(Displacement::of(mem, size, reading));
    }

    #[inline]
    fn write_prefixes(&self, Choice { form, size }: Choice, parts: &Parts, out: &mut Vec<u8>) {
        let resizes_operand = size == Some(self.mode.other_operand_size()) && !form.has(Traits::NO_SIZE_PREFIX);
        let resizes_address = parts.address_size.is_some_and(|size| size != self.mode.word());
        if !resizes_operand && !resizes_address && self.prefixes.is_empty() && parts.segment.is_none() {
            if form.prefix == WAIT {
                out.push(WAIT);
            }
            return;
        }
        if form.prefix == WAIT {
            out.push(WAIT);
        }
        // In `rep xcryptecb`, the prefix is part of the opcode.
        let prefixes = if form.prefix == 0xf3 { self.prefixes - Prefixes::REP } else { self.prefixes };
        Self { prefixes, ..*self }.write_legacy_prefixes(parts.segment, resizes_operand, resizes_address, out);
    }

    /// Writes the prefixes that were asked for, with no instruction after them.
    pub fn write_prefixes_alone(&self, out: &mut Vec<u8>) {
        let resizes_address = self.address_size.is_some_and(|size| size != self.mode.word());
        self.write_legacy_prefixes(self.segment, false, resizes_address, out);
        let rex = self.asked_rex();
        if rex != 0 {
            out.push(rex);
        }
    }

    #[inline]
    fn asked_rex(&self) -> u8 {
        if self.prefixes.contains(Prefixes::REX_W) {
            REX | REX_W
        } else if self.prefixes.contains(Prefixes::REX) {
            REX
        } else {
            0
        }
    }

    fn write_legacy_prefixes(
        &self,
        segment: Option<Reg>,
        resizes_operand: bool,
        resizes_address: bool,
        out: &mut Vec<u8>,
    ) {
        let asked = |prefix, byte| self.prefixes.contains(prefix).then_some(byte);
        let segment = segment.map(|segment| SEGMENT_PREFIXES[usize::from(segment.number)]);
        let resizes_operand = resizes_operand && !self.prefixes.contains(Prefixes::USUAL_OPERAND_SIZE);
        let operand = resizes_operand.then_some(0x66).or(asked(Prefixes::OPERAND_SIZE, 0x66));
        let address = resizes_address.then_some(0x67);
        let repeat = asked(Prefixes::REP, 0xf3).or(asked(Prefixes::REPNE, 0xf2));
        let lock = asked(Prefixes::LOCK, 0xf0);
        let order = match self.dialect {
            Dialect::Gnu => [segment, address, operand, repeat, lock],
            Dialect::Nasm => [repeat, lock, segment, operand, address],
        };
        out.extend(order.into_iter().flatten());
    }

    fn write_vex(&self, form: &Form, parts: &Parts, out: &mut Vec<u8>) {
        let last = (!parts.vvvv & 15) << 3 | u8::from(form.has(Traits::VEX_256)) << 2 | vex_prefix(form);
        let inverted = (!parts.rex & (REX_R | REX_X | REX_B)) << 5;
        let is_long = parts.rex & (REX_W | REX_X | REX_B) != 0 || self.prefixes.contains(Prefixes::LONG_VEX);
        if is_long || form.map != Map::X0F {
            let first = if matches!(form.map, Map::Xop8 | Map::Xop9) { XOP } else { 0xc4 };
            out.extend([first, inverted | form.map as u8, (parts.rex & REX_W) << 4 | last]);
        } else {
            out.extend([0xc5, inverted & 0x80 | last]);
        }
    }

    #[cold]
    fn write_evex(&self, form: &Form, parts: &Parts, out: &mut Vec<u8>) {
        let extensions = (!parts.rex & (REX_R | REX_X | REX_B)) << 5 | u8::from(!parts.is_reg_high) << 4;
        let operands = (parts.rex & REX_W) << 4 | (!parts.vvvv & 15) << 3 | 4 | vex_prefix(form);
        out.extend([EVEX, extensions | form.map as u8, operands, self.evex_controls(form, parts.vvvv >> 4)]);
    }

    /// Writes any fixed byte, and the immediates.
    #[inline]
    fn write_tail(&self, Choice { form, size }: Choice, start: usize, out: &mut Buffer) {
        if let Some(suffix) = form.suffix {
            out.data.push(suffix);
        }
        for (slot, operand) in form.slots.iter().zip(self.operands) {
            let Some(width) = slot.immediate_size(size) else { continue };
            match operand {
                Operand::Imm(value) if value.constant().is_some() && slot.place != Place::Relative => {
                    out.integer(value.addend, width as usize);
                }
                Operand::Imm(value) => {
                    let reading = match slot.place {
                        Place::Relative if self.op == Op::Xbegin => Reading::Relative,
                        Place::Relative => Reading::Branch,
                        Place::SignedByte => Reading::SignExtended,
                        _ if width == Size::Dword && size == Some(Size::Qword) => Reading::SignExtended,
                        _ => Reading::Plain,
                    };
                    let size = width as u8;
                    let lead = (out.data.len() - start) as u8;
                    out.hole(Field { size, reading, rewrite: Rewrite::Never, lead, rest: size }, *value, self.loc);
                }
                Operand::Reg(reg) => out.data.push(reg.number << 4),
                Operand::Mem(_) => {}
            }
        }
    }
}

impl Parts<'_> {
    #[inline]
    fn place_register(&mut self, reg: Reg, place: Place) {
        let low = reg.number & 7;
        let high = reg.number >> 3 & 1;
        let is_beyond_vex = reg.number >= 16;
        self.has_high_byte |= reg.class == Class::HighByte;
        if reg.class == Class::Byte && reg.number >= RSP {
            self.rex |= REX;
        }
        match place {
            Place::Reg => {
                self.modrm |= low << 3;
                self.rex |= high * REX_R;
                self.is_reg_high = is_beyond_vex;
            }
            Place::Rm => {
                self.modrm = self.modrm | 0xc0 | low;
                self.rex |= (high * REX_B) | (u8::from(is_beyond_vex) * REX_X);
            }
            Place::Opcode => {
                self.opcode |= low;
                self.rex |= high * REX_B;
            }
            Place::OpcodeMiddle => self.opcode |= low << 3,
            Place::Vvvv => self.vvvv = reg.number,
            Place::LastByte => self.tail += 1,
            _ => {}
        }
    }
}

/// The field `pp`.
fn vex_prefix(form: &Form) -> u8 {
    VEX_PREFIXES.iter().position(|&prefix| prefix == form.prefix).unwrap_or_default() as u8
}

/// Writes what comes between the optional prefixes and the opcode.
#[inline]
pub(super) fn write_escape(form: &Form, rex: u8, out: &mut Vec<u8>) {
    if form.prefix != 0 && form.prefix != WAIT {
        out.push(form.prefix);
    }
    if rex != 0 {
        out.push(REX | rex);
    }
    match form.map {
        Map::Plain => {}
        Map::X0F => out.push(0x0f),
        Map::X0F38 => out.extend([0x0f, 0x38]),
        Map::X0F3A => out.extend([0x0f, 0x3a]),
        Map::Xop8 | Map::Xop9 => unreachable!("only a prefix can name these maps"),
    }
}

fn rewrite(Choice { form, size }: Choice, parts: &Parts) -> Rewrite {
    let modifier = parts.displacement.map(|displacement| displacement.value.modifier);
    let uses_got = matches!(modifier, Some(Modifier::Got | Modifier::GotPcRel));
    match uses_got && form.has(Traits::REWRITABLE) && size >= Some(Size::Dword) {
        false => Rewrite::Never,
        true if parts.rex == 0 => Rewrite::Allowed,
        true => Rewrite::AllowedWithRex,
    }
}
