//! `.insn`: an instruction that has no name, by its format and fields or as one number.

use crate::asm::gnu::cursor::Cursor;
use crate::asm::gnu::{Parsed, Parser};
use crate::isa::riscv::Immediate::{CRawMemory, CRawStack, CRawWide, Cb, Ci, Cj};
use crate::isa::riscv::Role::{self, Rd, Rs1, Rs2, Rs3};
use crate::isa::riscv::form::slots::{FAR, IMM, LOAD, NEAR, STORE, UPPER};
use crate::isa::riscv::form::{Slot, field};
use crate::isa::riscv::{F0, Instruction, Op, Reg, S0, ZERO};
use crate::isa::{Field, Fixup};

/// The shift and width of a number that tells instructions apart.
type Function = (u8, u8);

const OPCODE: Function = (0, 7);
const FUNCT3: Function = (12, 3);
const QUADRANT: Function = (0, 2);
const SHORT: &[Function] = &[QUADRANT, (13, 3)];

/// An integer or floating-point register.
const fn either(role: Role) -> Slot {
    Slot::Register(field(role, ZERO, 6, 0))
}

const D: Slot = either(Rd);
const S: Slot = either(Rs1);
const T: Slot = either(Rs2);
const SHORT_MEMORY: Slot = Slot::Memory(Some(CRawMemory), field(Rs1, S0, 3, 7));

/// Where `rd`, `rs1`, `rs2` and `rs3` go, each as its shift and width.
type Places = [(u8, u8); 4];

const LONG: Places = [(7, 5), (15, 5), (20, 5), (27, 5)];
const ANY: Places = [(7, 5), (0, 0), (2, 5), (0, 0)];
const POPULAR: Places = [(2, 3), (7, 3), (2, 3), (0, 0)];

/// Each format's names, the numbers that come first, its operands, and where its registers go.
const FORMATS: &[(&str, &[Function], &[Slot], Places)] = &[
    ("r", &[OPCODE, FUNCT3, (25, 7)], &[D, S, T], LONG),
    ("r r4", &[OPCODE, FUNCT3, (25, 2)], &[D, S, T, either(Rs3)], LONG),
    ("i", &[OPCODE, FUNCT3], &[D, S, IMM], LONG),
    ("i", &[OPCODE, FUNCT3], &[D, LOAD], LONG),
    ("s", &[OPCODE, FUNCT3], &[T, STORE], LONG),
    ("b sb", &[OPCODE, FUNCT3], &[S, T, NEAR], LONG),
    ("u", &[OPCODE], &[D, UPPER], LONG),
    ("j uj", &[OPCODE], &[D, FAR], LONG),
    ("cr", &[QUADRANT, (12, 4)], &[D, T], ANY),
    ("ci", SHORT, &[D, Slot::Number(Ci)], ANY),
    ("css", SHORT, &[T, Slot::Number(CRawStack)], ANY),
    ("ciw", SHORT, &[D, Slot::Number(CRawWide)], POPULAR),
    ("cl cs", SHORT, &[D, SHORT_MEMORY], POPULAR),
    ("ca", &[QUADRANT, (10, 6), (5, 2)], &[S, T], POPULAR),
    ("cb", SHORT, &[S, Slot::Number(Cb)], POPULAR),
    ("cj", SHORT, &[Slot::Number(Cj)], POPULAR),
];

/// The opcodes of 32-bit instructions, by their bits 2 to 6.
const OPCODES: &str = "LOAD LOAD_FP CUSTOM_0 MISC_MEM OP_IMM AUIPC OP_IMM_32 - STORE STORE_FP CUSTOM_1 AMO OP LUI \
                       OP_32 - MADD MSUB NMSUB NMADD OP_FP OP_V CUSTOM_2 - BRANCH JALR - JAL SYSTEM - CUSTOM_3";

impl Parser<'_> {
    /// `.insn FORMAT FUNCTION, ... OPERAND, ...` or `.insn [SIZE,] BITS`
    pub(super) fn raw_instruction(&mut self, cursor: &mut Cursor) -> Parsed {
        let mut operands = *cursor;
        let name = operands.word();
        let mut failure = None;
        let formats = FORMATS.iter().filter(|(names, ..)| names.split(' ').any(|known| known.as_bytes() == name));
        for &(_, functions, slots, places) in formats {
            *cursor = operands;
            match self.formatted(cursor, functions, slots, places) {
                Ok(()) => return Ok(()),
                Err(message) => failure = failure.or(Some(message)),
            }
        }
        failure.map_or_else(|| self.numbered(cursor), Err)
    }

    fn numbered(&mut self, cursor: &mut Cursor) -> Parsed {
        let first = self.number(cursor)?;
        let second = self.optional_number(cursor)?;
        let bits = second.unwrap_or(first);
        let size = Instruction::size_of(bits as u8).ok_or("instructions of more than 8 bytes are not supported")?;
        if second.is_some() && first != size as i64 || (bits as u64).unbounded_shr(8 * size as u32) != 0 {
            return Err(format!("the low bits say that this instruction has {size} bytes"));
        }
        self.assembler.buffer().integer(bits, size);
        Ok(())
    }

    fn formatted(&mut self, cursor: &mut Cursor, functions: &[Function], slots: &[Slot], places: Places) -> Parsed {
        let mut bits = 0;
        for &(shift, width) in functions {
            bits |= self.function(cursor, width)? << shift;
            cursor.expect(b',')?;
        }
        if (bits & 3 == 3) != (places == LONG) {
            return Err("the opcode is that of an instruction of another size".into());
        }
        let written = self.operands(cursor, slots, Instruction::bare(Op::Unimp))?;
        for &slot in slots {
            if let Slot::Register(field) | Slot::Memory(_, field) = slot {
                bits |= place(written[field.role], places[field.role as usize])?;
            }
        }
        let size = if places == LONG { 4 } else { 2 };
        let loc = self.loc;
        let out = self.assembler.buffer();
        match (slots.iter().find_map(|slot| slot.immediate()), written.value.constant()) {
            (Some(immediate), Some(number)) => bits |= immediate.scatter(number),
            (Some(immediate), None) => {
                let field = Field::riscv(immediate, size);
                out.fixups.push(Fixup { offset: out.data.len(), field, value: written.value, loc });
            }
            (None, _) => {}
        }
        out.integer(bits.into(), size.into());
        Ok(())
    }

    fn function(&mut self, cursor: &mut Cursor, width: u8) -> Parsed<u32> {
        let long = (3..).step_by(4).zip(OPCODES.split(' '));
        let named = long.chain((0..).zip(["C0", "C1", "C2"])).find(|row| cursor.eat_word(row.1));
        let number = named.map_or_else(|| self.bounded(cursor), |row| Ok(row.0))?;
        if number >> width == 0 { Ok(number) } else { Err(format!("{number} does not fit in {width} bits")) }
    }
}

fn place(register: Reg, (shift, width): (u8, u8)) -> Parsed<u32> {
    let bits = field(Rd, if width == 3 { S0 } else { ZERO }, width, shift).encode(Reg(register.0 % F0.0));
    bits.ok_or_else(|| format!("this format has no room for '{}'", register.name()))
}
