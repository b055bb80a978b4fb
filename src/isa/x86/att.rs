//! Writes instructions in AT&T syntax, and holds the facts about that syntax which its parser shares.

use std::io::Write;

use super::form::{Place, Traits, Width, sizes};
use super::select::Choice;
use super::{Class, Instruction, Mem, Op, Operand, Reg, Role, Size, Style};

/// Instructions that AT&T syntax names differently.
pub const RENAMED: &[(&str, Op)] = &[
    ("cbtw", Op::Cbw),
    ("cwtl", Op::Cwde),
    ("cltq", Op::Cdqe),
    ("cwtd", Op::Cwd),
    ("cltd", Op::Cdq),
    ("cqto", Op::Cqo),
    ("lret", Op::Retf),
];

impl Op {
    /// Whether the operands come in Intel's order even in AT&T syntax.
    pub fn keeps_operand_order(self) -> bool {
        matches!(self, Self::Enter | Self::Bound)
    }

    /// Whether a register or memory operand is written with a `*`.
    pub fn is_call_or_jump(self) -> bool {
        matches!(self, Self::Call | Self::Jmp | Self::Lcall | Self::Ljmp)
    }

    /// Whether an `x`, `y` or `z` may follow its name, since its registers do not always tell the size of its memory.
    pub fn has_length_suffix(self) -> bool {
        use Op::*;
        matches!(
            self,
            Vcvtpd2ps
                | Vcvtpd2dq
                | Vcvttpd2dq
                | Vcvtpd2udq
                | Vcvttpd2udq
                | Vcvtqq2ps
                | Vcvtuqq2ps
                | Vcvtneps2bf16
                | Vfpclassps
                | Vfpclasspd
        )
    }

    /// The sizes of memory that an x87 instruction's suffixes stand for.
    pub fn x87_suffixes(self) -> &'static [(&'static str, Size)] {
        match self.name().as_bytes() {
            _ if self.forms().len() < 2 || !self.forms()[0].has(Traits::HAS_MODRM) => &[],
            _ if !matches!(self.forms()[1].slots[0].width, Width::Fixed(_)) => &[],
            [b'F', b'i', ..] => &[("s", Size::Word), ("l", Size::Dword), ("ll", Size::Qword), ("q", Size::Qword)],
            [b'F', ..] => &[("s", Size::Dword), ("l", Size::Qword), ("t", Size::Tword)],
            _ => &[],
        }
    }

    /// Translates either way between Intel's name and AT&T's, which swaps `fsub` with `fsubr` and `fdiv` with
    /// `fdivr` when the destination is not `st(0)`.
    pub fn att_counterpart(self, operands: &[Operand]) -> Self {
        let is_to_other = matches!(operands, [Operand::Reg(first), _] if *first != Reg::st(0));
        match self {
            Self::Fsubp => Self::Fsubrp,
            Self::Fsubrp => Self::Fsubp,
            Self::Fdivp => Self::Fdivrp,
            Self::Fdivrp => Self::Fdivp,
            _ if !is_to_other && !operands.is_empty() => self,
            Self::Fsub => Self::Fsubr,
            Self::Fsubr => Self::Fsub,
            Self::Fdiv => Self::Fdivr,
            Self::Fdivr => Self::Fdiv,
            _ => self,
        }
    }
}

pub fn suffix(size: Size) -> u8 {
    match size {
        Size::Byte => b'b',
        Size::Word => b'w',
        Size::Dword => b'l',
        Size::Qword => b'q',
        Size::Tword => b't',
        Size::Xmmword => b'x',
        Size::Ymmword => b'y',
        Size::Zmmword => b'z',
    }
}

impl Instruction<'_> {
    pub(super) fn write_att<S: Style>(&self, choice: Choice, style: &S, start: usize, out: &mut Vec<u8>) {
        self.write_mnemonic(choice, out);
        let count = self.operands.len();
        for position in 0..count {
            if position == 0 {
                style.gap(start, out);
            } else {
                out.extend(S::COMMA.bytes());
            }
            let index = if self.op.keeps_operand_order() { position } else { count - 1 - position };
            if let Some(rounding) = self.decorations.rounding.filter(|_| Some(index) == self.last_vector()) {
                let _ = write!(out, "{{{}}}{}", rounding.name(), S::COMMA);
            }
            let slot = &choice.form.slots[index];
            match &self.operands[index] {
                Operand::Imm(target) if slot.place == Place::Relative => style.value(target, Role::BranchTarget, out),
                Operand::Imm(value) => {
                    out.push(b'$');
                    style.value(value, Role::Immediate(choice.size_of(index).unwrap_or(Size::Qword)), out);
                }
                Operand::Reg(Reg { class: Class::Float, .. }) if slot.place == Place::Implied => out.extend(b"%st"),
                operand => {
                    if self.op.is_call_or_jump() {
                        out.push(b'*');
                    }
                    operand.write_att(style, out);
                }
            }
            if let (Operand::Mem(_), Some(count)) = (&self.operands[index], self.decorations.broadcast) {
                let _ = write!(out, "{{1to{count}}}");
            }
            if index == 0 {
                self.write_mask("%", out);
            }
        }
    }

    /// The operand before which AT&T syntax puts the rounding mode.
    fn last_vector(&self) -> Option<usize> {
        self.operands.iter().rposition(|operand| matches!(operand, Operand::Reg(reg) if reg.is_vector()))
    }

    fn write_mnemonic(&self, choice: Choice, out: &mut Vec<u8>) {
        let op = self.op.att_counterpart(self.operands);
        let width = |index: usize| choice.size_of(index).unwrap_or(Size::Qword);
        if matches!(op, Op::Movzx | Op::Movsx | Op::Movsxd) {
            out.extend(if op == Op::Movzx { b"movz" } else { b"movs" });
            return out.extend([suffix(width(1)), suffix(width(0))]);
        }
        let name = RENAMED.iter().find(|&&(_, renamed)| renamed == op).map_or(op.name(), |&(name, _)| name);
        out.extend(name.bytes().map(|letter| letter.to_ascii_lowercase()));
        if op.is_string() && self.operands.is_empty() && out.ends_with(b"d") {
            out.pop();
            return out.push(b'l');
        }
        let memory = self.operands.iter().position(|operand| matches!(operand, Operand::Mem(_)));
        if let Some(row) = memory.and_then(|index| op.x87_suffixes().iter().find(|row| row.1 == width(index))) {
            out.extend(row.0.bytes());
        } else if let Some(size) = choice.size.filter(|&size| self.needs_suffix(choice, size)) {
            out.push(suffix(size));
        } else if let Some(index) = memory.filter(|_| op.has_length_suffix() && self.hides_length()) {
            out.push(suffix(width(index)));
        }
    }

    /// Whether nothing else in the text gives the operand size.
    pub(super) fn needs_suffix(&self, Choice { form, .. }: Choice, size: Size) -> bool {
        let mut operands = form.slots.iter().zip(self.operands);
        if operands.any(|(slot, operand)| slot.width == Width::Operand && matches!(operand, Operand::Reg(_))) {
            return false;
        }
        if form.has(Traits::STACK) {
            return size != self.mode.word();
        }
        if form.has(Traits::DEFAULT_SIZE) {
            return self.op == Op::Nop || size != self.mode.operand_size() && !form.has(Traits::NO_W);
        }
        let sizes = if self.mode == super::Mode::Bits64 { form.sizes } else { form.sizes & !sizes::Q };
        sizes.count_ones() > 1 || self.op == Op::Crc32
    }
}

impl Operand {
    pub(super) fn write_att(&self, style: &impl Style, out: &mut Vec<u8>) {
        match self {
            Self::Reg(reg) => write_register(*reg, out),
            Self::Mem(mem) => write_memory(mem, style, out),
            Self::Imm(value) => {
                out.push(b'$');
                style.value(value, Role::Immediate(Size::Qword), out);
            }
        }
    }
}

fn write_register(reg: Reg, out: &mut Vec<u8>) {
    let _ = match reg.class {
        Class::Float => write!(out, "%st({})", reg.number),
        Class::Debug => write!(out, "%db{}", reg.number),
        _ => write!(out, "%{reg}"),
    };
}

fn write_memory(mem: &Mem, style: &impl Style, out: &mut Vec<u8>) {
    if let Some(segment) = mem.segment {
        write_register(segment, out);
        out.push(b':');
    }
    if mem.base.is_none() && mem.index.is_none() {
        return style.value(&mem.displacement, Role::Address, out);
    }
    if mem.displacement.constant() != Some(0) || style.shows_zero() {
        style.value(&mem.displacement, Role::Displacement, out);
    }
    out.push(b'(');
    if let Some(base) = mem.base {
        write_register(base, out);
    }
    if let Some(index) = mem.index {
        out.push(b',');
        write_register(index, out);
        if index.class != Class::Word {
            out.extend([b',', b'0' + mem.scale]);
        }
    }
    out.push(b')');
}
