//! The decoder: finds the row of the table that some bytes were made from, and the operands.

use std::sync::LazyLock;

use hashbrown::HashMap;

use super::encode::{ADDRESSES_16, EVEX, REX, REX_B, REX_R, REX_W, REX_X, SEGMENT_PREFIXES, VEX_PREFIXES, XOP};
use super::form::{Form, Map, Place, Slot, Traits, WAIT, Width, shape, sizes};
use super::select::Choice;
use super::{Class, Instruction, Mem, Mode, Op, Operand, Operands, Prefixes, RAX, RCX, RDX, RSP, Reg, Size};
use super::{Decorations, Style, Syntax};

const LONGEST_INSTRUCTION: usize = 15;

/// What picks the rows that an instruction may match.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// The bit `VEX` or `EVEX` of [`Traits`], or none.
    encoding: u32,
    map: u8,
    opcode: u8,
}

/// What a VEX or EVEX prefix says, besides the opcode map and the bits of REX.
#[derive(Clone, Copy)]
struct Vex {
    /// The legacy prefix that it stands for.
    prefix: u8,
    /// The field `vvvv`.
    register: u8,
    is_256: bool,
    /// The last byte of EVEX.
    controls: Option<u8>,
    /// EVEX's fifth bit of the register in ModRM's `reg` field, as 0 or 16.
    high_reg: u8,
}

/// The rows for each opcode, those that ask the most first.
static ROWS: LazyLock<HashMap<Key, Vec<(Op, &Form)>>> = LazyLock::new(|| {
    let mut rows = HashMap::<_, Vec<_>>::new();
    for (op, form) in Op::all().flat_map(|op| op.all_forms().map(move |form| (op, form))) {
        let variants: &[u8] =
            match form.slots.iter().find(|slot| matches!(slot.place, Place::Opcode | Place::OpcodeMiddle)) {
                _ if form.has(Traits::ALIAS) => &[],
                Some(slot) if slot.place == Place::Opcode => &[0, 1, 2, 3, 4, 5, 6, 7],
                Some(slot) if slot.accepts == shape::FS_OR_GS => &[4 << 3, 5 << 3],
                Some(_) => &[0, 1 << 3, 2 << 3, 3 << 3],
                None if form.has(Traits::SIZE_IN_OPCODE) => &[0, 1],
                None => &[0],
            };
        for variant in variants {
            let encoding = (form.traits & (Traits::VEX | Traits::EVEX)).bits();
            let key = Key { encoding, map: form.map as u8, opcode: form.opcode | variant };
            rows.entry(key).or_default().push((op, form));
        }
    }
    let rank = |(op, form): &(Op, &Form)| {
        (form.prefix == 0, form.suffix.is_none(), !form.has(Traits::W) && form.sizes != sizes::Q, *op != Op::Nop)
    };
    for rows in rows.values_mut() {
        rows.sort_by_key(rank);
    }
    rows
});

pub struct Decoded {
    pub length: usize,
    /// The address that a jump, or an operand relative to `rip`, leads to.
    pub target: Option<u64>,
    /// Whether its address has a displacement, even one of zero.
    pub has_displacement: bool,
    head: Instruction<'static>,
    operands: Operands,
    choice: Choice,
}

impl Decoded {
    pub fn is_branch(&self) -> bool {
        self.choice.form.slots[0].place == Place::Relative
    }

    pub fn write(&self, syntax: Syntax, style: &impl Style, out: &mut Vec<u8>) {
        let mut instruction = Instruction { operands: &self.operands, ..self.head };
        instruction.decorations.is_forced =
            self.choice.form.has(Traits::EVEX) && instruction.choose().is_ok_and(|it| it.form.has(Traits::VEX));
        instruction.write_chosen(self.choice, syntax, style, out);
    }
}

/// The bytes of one instruction, and what those before the opcode say.
#[derive(Clone, Copy)]
struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    mode: Mode,
    /// `LOCK`, `REP`, `REPNE` and `OPERAND_SIZE`, until a row accounts for them.
    prefixes: Prefixes,
    segment: Option<Reg>,
    address_size: Size,
    /// A `wait` that may be part of an x87 instruction.
    waits: bool,
    rex: u8,
    vex: Option<Vex>,
    opcode: u8,
    modrm: u8,
    has_displacement: bool,
}

/// The instruction at the start of `bytes`, which lie at `address`.
pub fn decode(bytes: &[u8], mode: Mode, address: u64) -> Option<Decoded> {
    let bytes = &bytes[..bytes.len().min(LONGEST_INSTRUCTION)];
    let attempt = |waits: bool| {
        let mut reader = Reader {
            bytes,
            at: waits.into(),
            mode,
            prefixes: Prefixes::default(),
            segment: None,
            address_size: mode.word(),
            waits,
            rex: 0,
            vex: None,
            opcode: 0,
            modrm: 0,
            has_displacement: false,
        };
        let key = reader.opcode()?;
        ROWS.get(&key)?.iter().find_map(|&(op, form)| { reader }.row(op, form, address))
    };
    bytes.starts_with(&[WAIT]).then(|| attempt(true)).flatten().or_else(|| attempt(false))
}

impl Reader<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.at += 1;
        self.bytes.get(self.at - 1).copied()
    }

    /// A little-endian number with its sign.
    fn number(&mut self, size: Size) -> Option<i64> {
        let bytes = self.bytes.get(self.at..self.at + size as usize)?;
        self.at += bytes.len();
        Some(size.sign_extend(bytes.iter().rfold(0, |number, &byte| number << 8 | i64::from(byte))))
    }

    /// Reads the prefixes and the opcode.
    fn opcode(&mut self) -> Option<Key> {
        let is_64 = self.mode == Mode::Bits64;
        let mut first = loop {
            match self.byte()? {
                0xf0 => self.prefixes |= Prefixes::LOCK,
                0xf2 => self.prefixes |= Prefixes::REPNE,
                0xf3 => self.prefixes |= Prefixes::REP,
                0x66 => self.prefixes |= Prefixes::OPERAND_SIZE,
                0x67 => self.address_size = if self.mode == Mode::Bits32 { Size::Word } else { Size::Dword },
                byte => match memchr::memchr(byte, &SEGMENT_PREFIXES) {
                    Some(number) => self.segment = Some(Reg::new(Class::Segment, number as u8)),
                    None => break byte,
                },
            }
        };
        if is_64 && first & 0xf0 == REX {
            self.rex = first;
            first = self.byte()?;
        }
        let (map, escapes) = match (first, self.bytes.get(self.at)) {
            // Outside 64-bit mode, these are `les` and `lds` if an address follows.
            (0xc4 | 0xc5, Some(&next)) if is_64 || next >= 0xc0 => (self.vex(first)?, 0),
            // With a lower map, this is `pop`.
            (XOP, Some(&next)) if next & 0x1f >= Map::Xop8 as u8 => (self.vex(0xc4)?, 0),
            // And this is `bound`.
            (EVEX, Some(&next)) if is_64 || next >= 0xc0 => (self.evex()?, 0),
            (0x0f, Some(0x38)) => (Map::X0F38 as u8, 1),
            (0x0f, Some(0x3a)) => (Map::X0F3A as u8, 1),
            (0x0f, _) => (Map::X0F as u8, 0),
            _ => (Map::Plain as u8, -1),
        };
        self.at = self.at.checked_add_signed(escapes)?;
        self.opcode = self.byte()?;
        let encoding =
            self.vex.map_or(Traits::empty(), |vex| if vex.controls.is_some() { Traits::EVEX } else { Traits::VEX });
        Some(Key { encoding: encoding.bits(), map, opcode: self.opcode })
    }

    /// Reads the rest of a VEX prefix, and gives its map.
    fn vex(&mut self, first: u8) -> Option<u8> {
        let second = self.byte()?;
        let (middle, last) = if first == 0xc4 { (second, self.byte()?) } else { (second & 0x80 | 0x61, second & 0x7f) };
        let is_64 = self.mode == Mode::Bits64;
        self.rex = ((last >> 7) * REX_W) | if is_64 { !middle >> 5 } else { 0 };
        self.vex = Some(Vex {
            prefix: VEX_PREFIXES[usize::from(last & 3)],
            register: !last >> 3 & if is_64 { 15 } else { 7 },
            is_256: last & 4 != 0,
            controls: None,
            high_reg: 0,
        });
        Some(middle & 0x1f)
    }

    /// The same for EVEX, which starts as the longer VEX does.
    fn evex(&mut self) -> Option<u8> {
        let map = self.vex(0xc4)?;
        let controls = self.byte()?;
        // In the place of VEX's length is a bit that is always set.
        let vex = self.vex.as_mut().filter(|vex| vex.is_256)?;
        vex.controls = Some(controls);
        if self.mode == Mode::Bits64 {
            vex.high_reg = !map & 16;
            vex.register |= (!controls & 8) << 1;
        }
        Some(map & 15)
    }

    /// The instruction, if it is this row.
    fn row(&mut self, mut op: Op, form: &'static Form, address: u64) -> Option<Decoded> {
        let is_exchange = self.rex & REX_B != 0 || self.prefixes.contains(Prefixes::OPERAND_SIZE);
        let is_excluded = form.has(if self.mode == Mode::Bits64 { Traits::NOT_64 } else { Traits::ONLY_64 })
            || form.has(Traits::W) && self.rex & REX_W == 0
            || form.address_size.is_some_and(|size| size != self.address_size)
            || op == Op::Nop && form.map == Map::Plain && is_exchange;
        if is_excluded || !self.take_prefix(form) {
            return None;
        }
        let size = if form.sizes == 0 { None } else { Some(self.operand_size(form)?) };
        let mut memory = None;
        let mut decorations = Decorations::default();
        if form.has(Traits::HAS_MODRM) {
            self.modrm = self.byte()?;
            if form.slots.iter().all(|slot| slot.place != Place::Reg) && self.modrm >> 3 & 7 != form.digit {
                return None;
            }
            if let Some(Vex { controls: Some(controls), .. }) = self.vex {
                decorations = Decorations::decode(controls, form, self.modrm < 0xc0)?;
            }
            if self.modrm < 0xc0 {
                let unit = form.displacement_unit(size, decorations.broadcast.is_some());
                memory = Some(self.address(form.slots.iter().find(|slot| slot.place == Place::Rm)?, unit)?);
            }
        }
        if form.suffix.is_some_and(|suffix| self.byte() != Some(suffix)) {
            return None;
        }
        let slots = form.slots.iter().take_while(|slot| slot.accepts != shape::ABSENT);
        let mut operands = slots.map(|slot| self.operand(slot, size, memory)).collect::<Option<Operands>>()?;
        let from_end = |distance: i64| address.wrapping_add(self.at as u64).wrapping_add(distance as u64);
        let mut target = memory.filter(|mem| mem.base == Some(Reg::RIP)).map(|mem| from_end(mem.displacement.addend));
        if let (Place::Relative, [Operand::Imm(distance)]) = (form.slots[0].place, &mut operands[..]) {
            let mask = u64::MAX >> (64 - 8 * size.unwrap_or(self.mode.word().max(Size::Dword)) as u32);
            *distance = (*target.insert(from_end(distance.addend) & mask) as i64).into();
        }
        let is_wide = |slot: &Slot| {
            slot.place == Place::WideImmediate || slot.place == Place::Offset && self.address_size == Size::Qword
        };
        if form.slots.iter().any(is_wide) {
            op = Op::Movabs;
        }
        let head = Instruction {
            prefixes: self.prefixes,
            decorations,
            segment: self.segment,
            ..Instruction::new(self.mode, op, &[])
        };
        // The W bit gives the size of what is broadcast, so it cannot be ignored.
        if form.has(Traits::BROADCASTS) && form.has(Traits::W) != (self.rex & REX_W != 0) {
            return None;
        }
        if form.has(Traits::EVEX) {
            Instruction { operands: &operands, ..head }.check_decorations(form).ok()?;
        }
        Some(Decoded {
            length: self.at,
            target,
            has_displacement: self.has_displacement,
            head,
            operands,
            choice: Choice { form, size },
        })
    }

    /// Whether the prefix that belongs to the row's opcode is there.
    fn take_prefix(&mut self, form: &Form) -> bool {
        let needed = match (self.vex, form.prefix) {
            (Some(Vex { prefix, is_256, controls, .. }), _) => {
                return prefix == form.prefix && (controls.is_some() || is_256 == form.has(Traits::VEX_256));
            }
            (_, WAIT) => return self.waits,
            (_, 0x66) => Prefixes::OPERAND_SIZE,
            (_, 0xf2) => Prefixes::REPNE,
            (_, 0xf3) => Prefixes::REP,
            _ => Prefixes::empty(),
        };
        let is_there = self.prefixes.contains(needed);
        self.prefixes.remove(needed);
        is_there && !self.waits
    }

    fn operand_size(&mut self, form: &Form) -> Option<Size> {
        let is_resized = self.prefixes.contains(Prefixes::OPERAND_SIZE);
        let is_fixed = form.has(Traits::NO_SIZE_PREFIX);
        let size = match form.sizes {
            sizes::B => Size::Byte,
            sizes::W if is_fixed => Size::Word,
            _ if form.has(Traits::SIZE_IN_OPCODE) && self.opcode & 1 == 0 => Size::Byte,
            _ if self.rex & REX_W != 0 && self.mode == Mode::Bits64 && form.sizes & sizes::Q != 0 => Size::Qword,
            _ if form.has(Traits::STACK) && self.mode == Mode::Bits64 && !is_resized => Size::Qword,
            _ if is_fixed && form.sizes & sizes::W == 0 => Size::Dword,
            _ if self.rex & REX_W != 0 && form.sizes.count_ones() == 1 => return None,
            _ => {
                self.prefixes.remove(Prefixes::OPERAND_SIZE);
                if is_resized { self.mode.other_operand_size() } else { self.mode.operand_size() }
            }
        };
        (form.sizes & size as u8 != 0).then_some(size)
    }

    /// The three bits of a register, with the REX bit that extends them.
    fn extended(&self, bits: u8, rex: u8) -> u8 {
        bits & 7 | u8::from(self.rex & rex != 0) << 3
    }

    fn operand(&mut self, slot: &Slot, size: Option<Size>, memory: Option<Mem>) -> Option<Operand> {
        let number = match (slot.place, memory) {
            (Place::Rm, Some(mem)) => return Some(mem.into()),
            (Place::Offset, _) => {
                let address = self.number(self.address_size)?;
                return Some(Mem { segment: self.segment.take(), ..Mem::absolute(address) }.into());
            }
            (Place::Immediate | Place::WideImmediate | Place::SignedByte | Place::Relative, _) => {
                return Some(self.number(slot.immediate_size(size)?)?.into());
            }
            (Place::Implied, _) if slot.accepts == shape::CL => return Some(Reg::general(RCX, Size::Byte).into()),
            (Place::Implied, _) if slot.accepts == shape::DX => return Some(Reg::general(RDX, Size::Word).into()),
            (Place::Implied, _) => RAX,
            (Place::Reg, _) => self.extended(self.modrm >> 3, REX_R) | self.vex.map_or(0, |vex| vex.high_reg),
            (Place::Rm, None) if self.vex.is_some_and(|vex| vex.controls.is_some()) && self.rex & REX_X != 0 => {
                self.extended(self.modrm, REX_B) | 16
            }
            (Place::Rm, None) => self.extended(self.modrm, REX_B),
            (Place::Opcode, _) => self.extended(self.opcode, REX_B),
            (Place::OpcodeMiddle, _) => self.opcode >> 3 & 7,
            (Place::Vvvv, _) => self.vex?.register,
            (Place::LastByte, _) => self.byte()? >> 4,
        };
        let class = match CLASSES.iter().find(|row| slot.accepts & row.0 != 0)?.1 {
            _ if slot.width == Width::Operand => Reg::general(number, size?).class,
            class => class,
        };
        Some(Operand::Reg(match class {
            Class::Byte if self.rex == 0 && number >= RSP => Reg::new(Class::HighByte, number),
            Class::Segment if number > Reg::GS.number => return None,
            Class::Mmx | Class::Float | Class::Mask => Reg::new(class, number & 7),
            Class::Xmm | Class::Ymm | Class::Zmm => Reg::new(class, number),
            _ => Reg::new(class, number & 15),
        }))
    }

    /// The address that ModRM describes, if `slot` takes one. A short displacement counts `unit`s.
    fn address(&mut self, slot: &Slot, unit: i64) -> Option<Mem> {
        let index_class = match slot.accepts {
            shape::XMM_INDEXED => Some(Class::Xmm),
            shape::YMM_INDEXED => Some(Class::Ymm),
            shape::ZMM_INDEXED => Some(Class::Zmm),
            accepts if accepts & shape::MEMORY != 0 => None,
            _ => return None,
        };
        let size = self.address_size;
        let kind = self.modrm >> 6;
        let mut low = self.modrm & 7;
        if index_class.is_some() && (low != RSP || size == Size::Word) {
            return None;
        }
        // In 64-bit mode, only `fs` and `gs` mean anything.
        let segment = self.segment.take_if(|it| self.mode != Mode::Bits64 || it.number >= Reg::FS.number);
        let mut mem = Mem { segment, ..Mem::absolute(0) };
        let lacks_base = if size == Size::Word {
            let (base, index) = ADDRESSES_16[usize::from(low)];
            mem.base = Some(Reg::general(base, size));
            mem.index = index.map(|index| Reg::general(index, size));
            (kind, low) == (0, 6)
        } else {
            if low == RSP {
                let sib = self.byte()?;
                let index = self.extended(sib >> 3, REX_X);
                let general = (index != RSP).then_some(Reg::general(index, size));
                mem.index =
                    index_class.map(|it| Reg::new(it, index | self.vex.map_or(0, |vex| vex.register & 16))).or(general);
                mem.scale = 1 << (sib >> 6);
                low = sib & 7;
            }
            mem.base = Some(Reg::general(self.extended(low, REX_B), size));
            (kind, low) == (0, 5)
        };
        if lacks_base {
            let is_relative = self.mode == Mode::Bits64 && self.modrm & 7 != RSP;
            mem.base = is_relative.then_some(if size == Size::Qword { Reg::RIP } else { Reg::EIP });
        }
        self.has_displacement = kind != 0 || lacks_base;
        if self.has_displacement {
            mem.displacement =
                if kind == 1 { self.number(Size::Byte)? * unit } else { self.number(size.min(Size::Dword))? }.into();
        }
        Some(mem)
    }
}

/// The class of a register, by the first of these shapes that its slot accepts.
const CLASSES: [(u32, Class); 14] = [
    (shape::DWORD | shape::ACCUMULATOR, Class::Dword),
    (shape::BYTE, Class::Byte),
    (shape::WORD, Class::Word),
    (shape::QWORD, Class::Qword),
    (shape::OLD_SEGMENT, Class::Segment),
    (shape::FS_OR_GS, Class::Segment),
    (shape::CONTROL, Class::Control),
    (shape::DEBUG, Class::Debug),
    (shape::FLOAT | shape::ST0, Class::Float),
    (shape::MMX, Class::Mmx),
    (shape::XMM | shape::XMM0, Class::Xmm),
    (shape::YMM, Class::Ymm),
    (shape::ZMM, Class::Zmm),
    (shape::MASK, Class::Mask),
];
