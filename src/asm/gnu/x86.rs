//! x86 instructions: prefixes, the mnemonic and operands become one call on the encoder.

use super::cursor::Cursor;
use super::intel::Marks;
use super::{Parsed, Parser, Syntax, att};
use crate::asm::stream::GapKind;
use crate::diag;
use crate::isa::x86::{
    Branch, Class, Decorations, Instruction, Mem, Mismatch, Mnemonic, Mode, Op, Operand, Operands, Prefixes, Reg, Size,
};
use crate::isa::x86::{RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP};
use crate::isa::{Field, Modifier};

/// The string instructions, with their members for 1, 2, 4 and 8 bytes.
const STRINGS: &[(&str, &[Op])] = &[
    ("movs", &[Op::Movsb, Op::Movsw, Op::Movsd, Op::Movsq]),
    ("cmps", &[Op::Cmpsb, Op::Cmpsw, Op::Cmpsd, Op::Cmpsq]),
    ("stos", &[Op::Stosb, Op::Stosw, Op::Stosd, Op::Stosq]),
    ("lods", &[Op::Lodsb, Op::Lodsw, Op::Lodsd, Op::Lodsq]),
    ("scas", &[Op::Scasb, Op::Scasw, Op::Scasd, Op::Scasq]),
    ("ins", &[Op::Insb, Op::Insw, Op::Insd]),
    ("outs", &[Op::Outsb, Op::Outsw, Op::Outsd]),
    ("xlat", &[Op::Xlatb]),
];

impl Parser<'_> {
    /// `PREFIX... MNEMONIC OPERAND, ...`
    pub(super) fn x86_instruction(&mut self, cursor: &mut Cursor) -> Parsed {
        let mut head = Instruction { loc: self.loc, ..Instruction::new(self.assembler.mode, Op::Nop, &[]) };
        let (start, name) = loop {
            pseudo_prefixes(cursor, &mut head)?;
            let start = *cursor;
            let name = cursor.lower_case_word();
            if !prefix(&name, &mut head) {
                break (start, name);
            }
            let _ = cursor.eat(b'/') || cursor.eat(b':');
            if cursor.is_at_end() {
                head.write_prefixes_alone(&mut self.assembler.buffer().data);
                return Ok(());
            }
        };
        let name = without_size_hint(&name, &mut head);
        let (mut operands, marks) = match self.state.syntax {
            Syntax::Att => {
                let (mut operands, is_indirect) = self.att_operands(cursor, &mut head.decorations)?;
                att::unwrap_port(name, &mut operands);
                (operands, Marks { is_indirect, ..Marks::default() })
            }
            Syntax::Intel => self.intel_operands(cursor, &mut head.decorations)?,
        };
        cursor.expect_end()?;
        let outcome = match string_instruction(name, &mut operands, &mut head) {
            Some(mnemonic) => Some(mnemonic),
            None if self.state.syntax == Syntax::Att => att_mnemonic(name, &mut operands),
            None => Mnemonic::find(name).or_else(|| att_mnemonic(name, &mut operands)),
        };
        let outcome = outcome.ok_or_else(|| unknown_instruction(name)).and_then(|mnemonic| {
            mnemonic.complete(&mut operands);
            head.op = mnemonic.op;
            head.size = mnemonic.size;
            self.check_marks(head.op, &operands, &marks)?;
            self.adapt(&mut head, &mut operands, &marks);
            self.imply_size(&mut head, &operands, &marks);
            self.emit(Instruction { operands: &operands, ..head })
                .map_err(|why| format!("'{}': {why}{}", diag::text(name), self.advice_on_syntax(start.rest())))
        });
        outcome.inspect_err(|_| *cursor = start)
    }

    /// A register, which outside 64-bit mode may be a symbol of the same name instead.
    pub(super) fn register(&self, cursor: &mut Cursor) -> Option<Reg> {
        let mut after = *cursor;
        let has_sign = after.eat(b'%');
        let names = &self.state.register_names;
        let is_possible = has_sign || self.state.has_bare_registers;
        if !is_possible && names.is_empty() {
            return None;
        }
        let register = match after.word() {
            b"st" | b"ST" if is_possible => match (after.eat(b'('), after) {
                (false, _) => Reg::st(0),
                (true, _) => match (after.word(), after.eat(b')')) {
                    (&[digit @ b'0'..=b'7'], true) => Reg::st(digit - b'0'),
                    _ => return None,
                },
            },
            &[b'd', b'b', digit @ b'0'..=b'7'] if has_sign => Reg::new(Class::Debug, digit - b'0'),
            name => {
                let exists = |register: &Reg| has_sign || self.assembler.mode == Mode::Bits64 || !register.needs_64();
                let known = Reg::find(name).filter(|register| is_possible && exists(register));
                known.or_else(|| names.get(name).copied())?
            }
        };
        *cursor = after;
        Some(register)
    }

    /// Intel's syntax reads as symbols in AT&T's.
    fn advice_on_syntax(&self, statement: &[u8]) -> &'static str {
        let mut words = statement.split(|byte| b" \t,[]+*".contains(byte)).skip(1);
        if !self.state.has_bare_registers && words.any(|word| Reg::find(word).is_some()) {
            "; a register needs '%' here, and Intel's syntax needs '.intel_syntax noprefix'"
        } else {
            ""
        }
    }

    /// In AT&T syntax, `*` is only for the target of a jump or call, and `$` never is.
    fn check_marks(&self, op: Op, operands: &[Operand], marks: &Marks) -> Parsed {
        match (self.state.syntax, operands) {
            (Syntax::Att, [Operand::Imm(_)]) if op.is_relative_branch() => {
                Err("the target of a jump or call takes no '$'".into())
            }
            (Syntax::Att, _) if marks.is_indirect && !matches!(op, Op::Jmp | Op::Call | Op::Ljmp | Op::Lcall) => {
                Err("'*' is only for the target of a jump or call".into())
            }
            _ => Ok(()),
        }
    }

    /// Gives an instruction that has no suffix the size that a prefix, `PTR` or `.code16gcc` asks for.
    fn imply_size(&self, head: &mut Instruction, operands: &[Operand], marks: &Marks) {
        use Op::*;
        if head.size.is_some() || matches!(operands, [Operand::Reg(reg)] if !reg.is_segment()) {
            return;
        }
        // The prefix changes the length of such an immediate. In 64-bit mode it is mere padding, as in TLS calls.
        let has_wide_immediate = match operands {
            [Operand::Imm(_), ..] => matches!(head.op, Push | Call | Ljmp | Lcall) || head.op.has_two_lengths(),
            [Operand::Mem(Mem { size: None, .. }), Operand::Imm(_)] => true,
            _ => false,
        };
        let is_on_stack =
            matches!(head.op, Call | Lcall | Ret | Retf | Enter | Leave | Push | Pop | Pushf | Popf | Pusha | Popa);
        if has_wide_immediate && head.prefixes.contains(Prefixes::OPERAND_SIZE) && head.mode != Mode::Bits64 {
            head.prefixes -= Prefixes::OPERAND_SIZE;
            head.size = Some(head.mode.other_operand_size());
        } else if head.op == Push && marks.immediate_size == Some(head.mode.other_operand_size()) {
            head.size = marks.immediate_size;
        } else if is_on_stack && self.state.has_wide_stack {
            head.size = Some(Size::Dword);
        }
    }

    /// Brings what GNU as lets one write into the form that the table has.
    fn adapt(&self, head: &mut Instruction, operands: &mut Operands, marks: &Marks) {
        // In Intel's 16-bit code, a double word is a segment and an offset.
        let is_pair =
            head.mode == Mode::Bits16 && matches!(operands[..], [Operand::Mem(Mem { size: Some(Size::Dword), .. })]);
        if is_pair
            && matches!(head.op, Op::Jmp | Op::Call)
            && let [Operand::Mem(pointer)] = &mut operands[..]
        {
            pointer.size = None;
        }
        if matches!(head.op, Op::Loop | Op::Loope | Op::Loopne) {
            head.address_size = head.size.take().or(head.address_size);
        }
        let is_far = marks.is_far || is_pair || operands.len() == 2;
        match (head.op, &mut operands[..]) {
            (Op::Jmp, _) if is_far => head.op = Op::Ljmp,
            (Op::Call, _) if is_far => head.op = Op::Lcall,
            (Op::Int, [Operand::Imm(number)]) if number.constant() == Some(3) => {
                head.op = Op::Int3;
                *operands = Operands::new();
            }
            (Op::Xchg, [a, b])
                if a == b && *a == Reg::general(RAX, Size::Qword).into() && head.mode == Mode::Bits64 =>
            {
                head.op = Op::Nop;
                head.size = None;
                *operands = Operands::new();
            }
            (Op::In | Op::Out, [_]) => {
                let data = Reg::general(RAX, head.size.unwrap_or(head.mode.operand_size()));
                operands.insert(usize::from(head.op == Op::Out), data.into());
            }
            (
                Op::Tpause | Op::Umwait,
                [_, Operand::Reg(Reg { number: RDX, .. }), Operand::Reg(Reg { number: RAX, .. })],
            ) => {
                operands.truncate(1);
            }
            (op, written) if let Some(address) = implied_registers(op, written) => {
                head.address_size = address.or(head.address_size);
                operands.clear();
            }
            (op, [target]) if op.is_relative_branch() && !marks.is_indirect => {
                if let Operand::Mem(Mem { displacement, base: None, index: None, segment: None, .. }) = *target {
                    *target = displacement.into();
                }
            }
            _ => {}
        }
        if matches!(head.op, Op::Ljmp | Op::Lcall) && self.state.syntax == Syntax::Intel {
            operands.reverse();
            head.size = head.size.or(marks.is_far.then_some(Size::Dword));
        }
        for operand in operands {
            if let Operand::Mem(mem) = operand {
                mem.segment = mem.segment.filter(|&segment| segment != default_segment(mem));
            }
        }
    }

    /// Writes the AVX sibling of an SSE instruction, whose first source may be its destination.
    fn emit_as_avx(&mut self, instruction: Instruction) -> Result<(), Mismatch> {
        let op = instruction.op.vex_form().ok_or(Mismatch::Operands)?;
        let with_source: Operands = instruction.operands.iter().take(1).chain(instruction.operands).copied().collect();
        let out = self.assembler.buffer();
        Instruction { op, operands: &with_source, ..instruction }
            .encode(out)
            .or_else(|_| Instruction { op, ..instruction }.encode(out))
    }

    fn emit(&mut self, instruction: Instruction) -> Result<(), Mismatch> {
        let Instruction { op, mode, loc, .. } = instruction;
        let is_free = instruction.displacement_size.is_none_or(|size| size == Size::Byte)
            && instruction.size.is_none_or(|size| size == mode.word());
        if let Some(feature) = self.assembler.cpu.lacks_for(&instruction) {
            return Err(Mismatch::Feature(feature));
        }
        let skips = op != Op::Jmp && !self.assembler.cpu.has_32_bits();
        match *instruction.operands {
            [Operand::Imm(_)] if op.has_two_lengths() && skips && self.state.x86.keeps_jumps_short => {
                return Instruction { immediate_size: Some(Size::Byte), ..instruction }.encode(self.assembler.buffer());
            }
            [Operand::Imm(target)] if op.has_two_lengths() && is_free => {
                instruction.write_prefixes_alone(&mut self.assembler.buffer().data);
                self.assembler.stream().add_gap(GapKind::Branch(Branch { op, mode, skips }.into(), target), loc);
                return Ok(());
            }
            // This marks the call for the linker, and adds nothing to the address.
            [Operand::Mem(mem)] if mem.displacement.modifier == Modifier::TlsCall => {
                self.assembler.buffer().hole(Field::data(0), mem.displacement, loc);
                return self
                    .emit(Instruction { operands: &[Mem { displacement: 0.into(), ..mem }.into()], ..instruction });
            }
            _ => {}
        }
        if self.assembler.style.encodes_sse_as_avx && self.emit_as_avx(instruction).is_ok() {
            return Ok(());
        }
        let is_att = self.state.syntax == Syntax::Att;
        if instruction.is_ambiguous() {
            if !is_att {
                return Err(Mismatch::UnknownSize);
            }
            self.warn("nothing gives the size of the memory operand, so it is taken to be the smallest");
        }
        match instruction.encode(self.assembler.buffer()) {
            Err(Mismatch::UnknownSize) if is_att => {
                self.warn("no suffix or register gives the operand size, so it is taken to be the mode's");
                Instruction { size: Some(mode.operand_size()), ..instruction }.encode(self.assembler.buffer())
            }
            outcome => outcome,
        }
    }
}

fn unknown_instruction(name: &[u8]) -> String {
    let suffix = name.last().filter(|letter| b"bwlq".contains(letter)).map(|&letter| char::from(letter));
    let sized = Op::all()
        .filter(|op| op.has_full_immediate() || op.name().len() == 3)
        .filter_map(|op| Some(format!("{}{}", op.name().to_lowercase(), suffix?)));
    crate::asm::unknown("instruction", name, Op::all().map(|op| op.name().to_lowercase()).chain(sized))
}

/// Whether `written` are the registers that `op` always uses, which need not be written. If so, gives the size of the
/// address that it takes from the accumulator, if it takes one.
fn implied_registers(op: Op, written: &[Operand]) -> Option<Option<Size>> {
    let (implied, has_address): (&[u8], _) = match op {
        Op::Vmrun | Op::Vmload | Op::Vmsave | Op::Clzero | Op::Psmash => (&[RAX], true),
        Op::Invlpga | Op::Rmpupdate => (&[RAX, RCX], true),
        Op::Monitor | Op::Monitorx | Op::Invlpgb | Op::Pvalidate | Op::Rmpadjust => (&[RAX, RCX, RDX], true),
        Op::Skinit => (&[RAX], false),
        Op::Mwait => (&[RAX, RCX], false),
        Op::Mwaitx => (&[RAX, RCX, RBX], false),
        _ => return None,
    };
    let size_of = |number: u8| {
        written.iter().find_map(|operand| match operand {
            Operand::Reg(reg) if reg.number == number => reg.size(),
            _ => None,
        })
    };
    let are_written = written.len() == implied.len() && implied.iter().all(|&number| size_of(number).is_some());
    are_written.then(|| size_of(RAX).filter(|_| has_address))
}

/// Takes `.d8` or `.d32` off a mnemonic. They are the old spellings of `{disp8}` and `{disp32}`.
fn without_size_hint<'n>(name: &'n [u8], head: &mut Instruction) -> &'n [u8] {
    let (stem, size) = match name {
        [stem @ .., b'.', b'd', b'8'] => (stem, Size::Byte),
        [stem @ .., b'.', b'd', b'3', b'2'] => (stem, Size::Dword),
        _ => return name,
    };
    head.displacement_size = Some(size);
    stem
}

fn default_segment(mem: &Mem) -> Reg {
    // In a 16-bit address `bp` is the base wherever it is written.
    let is_on_stack = mem.base.is_some_and(|base| matches!(base.number, RSP | RBP))
        || mem.index == Some(Reg::general(RBP, Size::Word));
    if is_on_stack { Reg::SS } else { Reg::DS }
}

/// Notes a prefix, if `name` is one.
fn prefix(name: &[u8], head: &mut Instruction) -> bool {
    match (name, head.mode) {
        (b"data16", Mode::Bits32 | Mode::Bits64) | (b"data32", Mode::Bits16) => head.prefixes |= Prefixes::OPERAND_SIZE,
        (b"addr16", Mode::Bits32) => head.address_size = Some(Size::Word),
        (b"addr32", Mode::Bits16 | Mode::Bits64) => head.address_size = Some(Size::Dword),
        (b"rex", Mode::Bits64) => head.prefixes |= Prefixes::REX,
        (b"rex64" | b"rex.w", Mode::Bits64) => head.prefixes |= Prefixes::REX_W,
        (b"bnd", _) => head.prefixes |= Prefixes::REPNE,
        (b"notrack", _) => head.segment = Some(Reg::DS),
        ([b'c'..=b'g' | b's', b's'], _) => head.segment = Reg::find(name),
        _ => match Prefixes::find(name) {
            Some(prefix) => head.prefixes |= prefix,
            None => return false,
        },
    }
    true
}

/// Words in braces that choose among encodings.
fn pseudo_prefixes(cursor: &mut Cursor, head: &mut Instruction) -> Parsed {
    while cursor.eat(b'{') {
        match cursor.word() {
            b"disp8" => head.displacement_size = Some(Size::Byte),
            b"disp16" => head.displacement_size = Some(Size::Word),
            b"disp32" => head.displacement_size = Some(Size::Dword),
            b"rex" => head.prefixes |= Prefixes::REX,
            b"evex" => head.decorations.is_forced = true,
            b"vex3" => head.prefixes |= Prefixes::LONG_VEX,
            b"vex" | b"vex2" | b"nooptimize" => {}
            other => return Err(format!("'{{{}}}' is not supported", diag::text(other))),
        }
        cursor.expect(b'}')?;
    }
    Ok(())
}

/// AVX-512's words in braces, such as `{%k1}{z}`.
pub(super) fn read_decorations(cursor: &mut Cursor, decorations: &mut Decorations) -> Parsed {
    while cursor.eat(b'{') {
        let word = cursor.advance(cursor.rest().iter().take_while(|&&byte| byte != b'}').count());
        decorations.add(word).ok_or_else(|| format!("'{{{}}}' is unknown or repeated", diag::text(word)))?;
        cursor.expect(b'}')?;
    }
    Ok(())
}

/// Finds an AT&T mnemonic, and gives the operands what it says about them.
fn att_mnemonic(name: &[u8], operands: &mut Operands) -> Option<Mnemonic> {
    let att::Spelling { mut mnemonic, memory } = att::spelling(name, operands)?;
    for operand in operands.iter_mut() {
        if let Operand::Mem(mem) = operand {
            mem.size = mem.size.or(memory);
        }
    }
    if mnemonic.op.keeps_operand_order() {
        operands.reverse();
    }
    mnemonic.op = mnemonic.op.att_counterpart(operands);
    Some(mnemonic)
}

/// If this is a string instruction, moves what its operands say into `head`.
fn string_instruction(name: &[u8], operands: &mut Operands, head: &mut Instruction) -> Option<Mnemonic> {
    let (suffix, members) =
        STRINGS.iter().find_map(|&(stem, members)| Some((name.strip_prefix(stem.as_bytes())?, members)))?;
    let mut size = att::string_size(suffix)?;
    let mut segment = head.segment;
    let mut address_size = head.address_size;
    let has_registers = !matches!(members[0], Op::Movsb | Op::Cmpsb);
    for operand in operands.iter() {
        let given = match *operand {
            Operand::Reg(reg) if has_registers && reg == Reg::general(RDX, Size::Word) => None,
            Operand::Reg(reg) if has_registers && reg.number == RAX => reg.size(),
            Operand::Mem(mem @ Mem { base: Some(base), index: None, .. }) if mem.displacement == 0.into() => {
                match base.number {
                    RDI if mem.segment.is_none_or(|segment| segment == Reg::ES) => {}
                    RSI | RBX => segment = mem.segment.filter(|&segment| segment != Reg::DS).or(segment),
                    _ => return None,
                }
                address_size = base.size();
                mem.size
            }
            _ => return None,
        };
        if given.is_some_and(|given| *size.get_or_insert(given) != given) {
            return None;
        }
    }
    let op = if let [only] = members { only } else { members.get((size? as u32).ilog2() as usize)? };
    head.segment = segment;
    head.address_size = address_size;
    operands.clear();
    Some((*op).into())
}
