//! RISC-V instructions, as GNU's `objdump` shows them.

use std::cell::Cell;
use std::io::Write;

use crate::isa::Value;
use crate::isa::riscv::form::Slot;
use crate::isa::riscv::{GP, Immediate, Instruction, Op, Role, ZERO, vector};
use crate::target::riscv::Extensions;

#[derive(Default)]
pub struct Disassembler {
    shows_forms: bool,
    global_pointer: Option<u64>,
    /// What `lui` or `auipc` last put in each register, until an instruction adds the lower part.
    upper_parts: [Cell<Option<u64>>; 32],
}

impl Disassembler {
    /// `shows_forms` gives each form its own name, not that of a pseudo-instruction.
    pub fn new(shows_forms: bool, global_pointer: Option<u64>) -> Self {
        Self { shows_forms, global_pointer, ..Self::default() }
    }

    /// The length and the text of the first instruction. `name` spells an address.
    pub fn instruction(
        &self,
        base: Extensions,
        bytes: &[u8],
        address: u64,
        name: &dyn Fn(u64) -> String,
    ) -> (usize, Vec<u8>) {
        let length = Instruction::size_of(bytes[0]).unwrap_or(2);
        let Some(bits) = bytes.get(..length).map(number) else { return (1, format!(".byte\t{:#x}", bytes[0]).into()) };
        let Some((instruction, form)) = Instruction::decode(bits as u32, base).filter(|_| length <= 4) else {
            let fits =
                |form: &&vector::Form| length == 4 && form.matches(bits as u32) && !(form.is_alias && self.shows_forms);
            if let Some(form) = vector::FORMS.iter().find(fits) {
                return (length, form.text(bits as u32).into());
            }
            return (length, format!(".{}\t{bits:#x}", if length == 6 { "insn" } else { DATA[length / 4] }).into());
        };
        let name = |address: u64| name(wrapped(address, base));
        let spell = |&Value { addend: number, .. }: &Value, immediate, out: &mut Vec<u8>| {
            use Immediate::{CShift, CUpper, Shift, U, WordShift};
            let _ = match immediate {
                U | CUpper | Shift | WordShift | CShift => write!(out, "{number:#x}"),
                _ if immediate.is_relative() => write!(out, "{}", name(address.wrapping_add_signed(number))),
                _ => write!(out, "{number}"),
            };
        };
        let mut line = Vec::new();
        if self.shows_forms {
            instruction.write_as(form.name, form.slots, ",", &spell, &mut line);
        } else {
            instruction.write_text(",", &spell, &mut line);
        }
        if let Some(target) = self.follow(&instruction, address) {
            line.extend(format!(" # {}", name(target)).bytes());
        }
        (length, line)
    }

    /// Notes what the instruction does to the upper parts, and gives the address that it completes.
    fn follow(&self, instruction: &Instruction, address: u64) -> Option<u64> {
        let op = instruction.op;
        let number = instruction.value.addend;
        let base = instruction[Role::Rs1];
        let part = |role| self.upper_parts.get(usize::from(instruction[role].0)).filter(|_| instruction[role] != ZERO);
        let adds = matches!(op, Op::Addi | Op::Addiw)
            || op.form().slots.iter().any(|slot| matches!(slot, Slot::Memory(Some(_), _)));
        let start = if adds {
            part(Role::Rs1).and_then(Cell::take).or(self.global_pointer.filter(|_| base == GP))
        } else {
            None
        };
        let upper = i64::from((number as i32) << 12) as u64;
        if let Some(part) = part(Role::Rd) {
            part.set(
                matches!(op, Op::Lui | Op::Auipc).then(|| upper.wrapping_add(if op == Op::Lui { 0 } else { address })),
            );
        }
        start.map(|start| start.wrapping_add_signed(number))
    }
}

fn wrapped(address: u64, base: Extensions) -> u64 {
    address & u64::MAX >> (64 - base.width())
}

const DATA: [&str; 3] = ["2byte", "4byte", "8byte"];

/// The bytes of an instruction as one number, padded as if more of its size followed, up to eight bytes.
pub fn column(bytes: &[u8]) -> String {
    let digits = 2 * bytes.len();
    format!("{:1$}", format!("{:0digits$x}", number(bytes)), 8usize.div_ceil(bytes.len()) * (digits + 1))
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The address that an entry of the PLT reads.
pub fn slot(base: Extensions, entry: &[u8], address: u64) -> Option<u64> {
    let disassembler = Disassembler::default();
    let mut steps = entry.chunks(4).take(2).map(|word| Instruction::decode(number(word) as u32, base));
    steps.find_map(|step| disassembler.follow(&step?.0, address)).map(|slot| wrapped(slot, base))
}
