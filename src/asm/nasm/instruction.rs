//! Instructions: turns NASM's keywords, and its choices among encodings, into one call on the encoder.

use super::adapt::adapt;
use super::expression::register;
use super::operand::{ADDRESS_SIZES, Reach, Written};
use super::program::Program;
use super::token::{Cursor, Token};
use super::warning::Class;
use super::{Parsed, Shortening};
use crate::isa::Buffer;
use crate::isa::x86::{Branch, Dialect, Instruction, Mem, Mismatch, Mnemonic, Mode, Op, Operand, Prefixes, RCX, Size};

const OPERAND_SIZES: &[(&str, Size)] = &[("o16", Size::Word), ("o32", Size::Dword), ("o64", Size::Qword)];
const PSEUDO_PREFIXES: &[(&str, Prefixes)] =
    &[("rex", Prefixes::REX), ("vex", Prefixes::empty()), ("vex2", Prefixes::empty()), ("vex3", Prefixes::LONG_VEX)];

/// Notes the prefix that `token` is, if it is one.
fn prefix(token: &Token, head: &mut Instruction) -> Option<()> {
    let find = |table: &[(&str, Size)]| table.iter().find(|(name, _)| token.is(name)).map(|&(_, size)| size);
    let other = |usual| if usual == Size::Dword { Size::Word } else { Size::Dword };
    if let Some(size) = find(OPERAND_SIZES).or(token.is("osp").then(|| other(head.mode.operand_size()))) {
        head.prefixes |= match size {
            Size::Qword => Prefixes::REX_W,
            _ if size == head.mode.operand_size() => Prefixes::USUAL_OPERAND_SIZE,
            _ => Prefixes::OPERAND_SIZE,
        };
    } else if let Some(size) = find(ADDRESS_SIZES).or(token.is("asp").then(|| other(head.mode.word()))) {
        head.address_size = Some(size);
    } else if let Some(segment) = register(&token.text).filter(|register| register.is_segment()) {
        head.segment = Some(segment);
    } else {
        head.prefixes |= Prefixes::find(&token.text)?;
    }
    Some(())
}

pub fn is_prefix(token: &Token) -> bool {
    prefix(token, &mut Instruction::new(Mode::Bits32, Op::Nop, &[])).is_some()
}

fn mnemonic(token: &Token) -> Option<Mnemonic> {
    Mnemonic::find(&token.text).filter(|found| !matches!(found.op, Op::Ljmp | Op::Lcall | Op::Movabs))
}

pub fn starts_instruction(token: &Token) -> bool {
    mnemonic(token).is_some() || is_prefix(token) || token.is("{")
}

impl Program<'_> {
    /// `PREFIX... MNEMONIC OPERAND, ...`
    pub(super) fn instruction(&mut self, cursor: &mut Cursor) -> Parsed {
        let head = Instruction::new(self.assembler.mode, Op::Nop, &[]);
        let mut head = Instruction { dialect: Dialect::Nasm, truncates: true, loc: self.place.loc, ..head };
        loop {
            if cursor.eat("{") {
                if cursor.eat("evex") {
                    head.decorations.is_forced = true;
                } else {
                    let expected = "'rex', 'vex2', 'vex3' or 'evex'";
                    head.prefixes |= cursor.keyword(PSEUDO_PREFIXES).ok_or_else(|| cursor.expected(expected))?;
                }
                cursor.expect("}")?;
            } else if cursor.take_if(|token| prefix(token, &mut head)).is_none() {
                break;
            }
        }
        let Some(name) = cursor.take() else {
            head.write_prefixes_alone(&mut self.assembler.buffer().data);
            return Ok(());
        };
        let mnemonic = mnemonic(name).ok_or_else(|| self.unknown_instruction(&name.text))?;
        head.op = mnemonic.op;
        head.size = mnemonic.size;
        let mut written = self.operands(cursor, &mut head)?;
        mnemonic.complete(&mut written.operands);
        // These have 64 bits without being told.
        if matches!((head.op, &written.operands[..]), (Op::Push | Op::Jrcxz, [Operand::Imm(_)]))
            && head.mode == Mode::Bits64
        {
            head.prefixes -= Prefixes::REX_W;
        }
        let outcome = if head.op.is_relative_branch() {
            self.branch(head, written)
        } else {
            written.is_strict |= match (self.options.shortening, head.op) {
                (Shortening::Nothing, _) | (Shortening::Immediates, Op::Mov) => true,
                (Shortening::Immediates | Shortening::All, _) => false,
            };
            adapt(&mut head, &mut written).and_then(|()| self.emit(head, written))
        };
        outcome.map_err(|why| format!("'{}': {why}", name.shown()))
    }

    fn branch(&mut self, mut head: Instruction, mut written: Written) -> Result<(), Mismatch> {
        match (&mut written.operands[..], head.op, written.reach) {
            (operands, Op::Jmp | Op::Call, Some(Reach::Far)) => {
                head.op = if head.op == Op::Jmp { Op::Ljmp } else { Op::Lcall };
                head.size = match operands {
                    [Operand::Mem(mem)] => mem.size.take().or(Some(head.mode.word())),
                    _ => written.immediate_size.take(),
                };
            }
            (_, _, Some(Reach::Far)) => return Err(Mismatch::Operands),
            ([Operand::Imm(_), Operand::Reg(counter)], Op::Loop | Op::Loope | Op::Loopne, _)
                if counter.number == RCX =>
            {
                if std::mem::replace(&mut head.address_size, counter.size())
                    .is_some_and(|it| Some(it) != counter.size())
                {
                    return Err(Mismatch::Prefix);
                }
                written.operands.pop();
            }
            ([Operand::Imm(_)], op, reach) => {
                let size = written.immediate_size.take();
                let is_allowed = match self.options.shortening {
                    Shortening::Nothing => op != Op::Jmp,
                    Shortening::Immediates => false,
                    Shortening::All => true,
                };
                let may_shrink =
                    is_allowed && op.has_two_lengths() && reach.is_none() && size.is_none() && !written.is_strict;
                if reach == Some(Reach::Short)
                    || size == Some(Size::Byte)
                    || may_shrink && self.is_near(&head, &written)
                {
                    head.immediate_size = Some(Size::Byte);
                } else if may_shrink && op != Op::Jmp && !self.assembler.cpu.has_32_bits() {
                    let jump = Branch::new(Op::Jmp, head.mode);
                    let skip = Branch::new(op.negated_jump(), head.mode);
                    skip.write_opcode(Branch::SHORT_SIZE, &mut self.assembler.buffer().data);
                    self.assembler.buffer().data.push(jump.long_size() as u8);
                    head.op = Op::Jmp;
                } else if op.has_two_lengths() || op == Op::Call {
                    head.size = size.filter(|_| head.mode != Mode::Bits64);
                }
            }
            _ => {}
        }
        self.emit(head, written)
    }

    /// Whether a short jump from here reaches its target, as far as this pass knows.
    fn is_near(&self, head: &Instruction, written: &Written) -> bool {
        let here = self.here();
        let mut prefixes = Vec::new();
        head.write_prefixes_alone(&mut prefixes);
        let drift = written.immediate.label.map_or(0, |label| self.labels.expected_drift(label));
        let distance =
            |offset: i64| offset.wrapping_add(drift).wrapping_sub(here.offset).wrapping_sub(prefixes.len() as i64);
        let target = written.immediate.address().ok().filter(|_| written.immediate.special.is_none());
        written.immediate.is_unknown
            || target.is_some_and(|to| to.base == here.base && Branch::short_reaches(distance(to.offset)))
    }

    fn emit(&mut self, head: Instruction, mut written: Written) -> Result<(), Mismatch> {
        let mut outcome = self.encode(Instruction { operands: &written.operands, ..head });
        if outcome == Err(Mismatch::UnknownSize) && written.immediate_size.is_some() {
            outcome = self.encode(Instruction { operands: &written.operands, size: written.immediate_size, ..head });
        }
        // An AVX instruction may leave out a first source that is also the destination.
        if let (Err(Mismatch::OperandCount | Mismatch::Operands), Some(&first @ Operand::Reg(_))) =
            (outcome, written.operands.first())
            && head.op.has_vex_source()
        {
            written.operands.insert(0, first);
            outcome = self.encode(Instruction { operands: &written.operands, ..head }).or(outcome);
        }
        outcome
    }

    fn encode(&mut self, instruction: Instruction) -> Result<(), Mismatch> {
        if instruction.is_ambiguous() {
            return Err(Mismatch::UnknownSize);
        }
        instruction.encode(self.assembler.buffer())?;
        if let Some(feature) = self.assembler.cpu.lacks_for(&instruction) {
            return Err(Mismatch::Feature(feature));
        }
        let is_large = |operand: &Operand| match operand {
            Operand::Imm(value) | Operand::Mem(Mem { displacement: value, .. }) => i8::try_from(value.addend).is_err(),
            Operand::Reg(_) => false,
        };
        if instruction.operands.iter().any(is_large)
            && (Instruction { truncates: false, ..instruction }).encode(&mut Buffer::default()).is_err()
        {
            self.warn(Class::NumberOverflow, "a value is cut down to fit the instruction");
        }
        Ok(())
    }
}
