//! Writes instructions in Intel's syntax, as GNU's tools spell it.

use std::io::Write;

use super::form::{Place, Width};
use super::select::Choice;
use super::{Class, Instruction, Mem, Op, Operand, Reg, Role, Size, Style};
use crate::isa::Value;

fn size_name(size: Size) -> &'static str {
    match size {
        Size::Byte => "BYTE",
        Size::Word => "WORD",
        Size::Dword => "DWORD",
        Size::Qword => "QWORD",
        Size::Tword => "TBYTE",
        Size::Xmmword => "XMMWORD",
        Size::Ymmword => "YMMWORD",
        Size::Zmmword => "ZMMWORD",
    }
}

impl Instruction<'_> {
    pub(super) fn write_intel<S: Style>(&self, choice: Choice, style: &S, start: usize, out: &mut Vec<u8>) {
        self.write_intel_mnemonic(choice, out);
        if !self.operands.is_empty() {
            style.gap(start, out);
        }
        if let (Op::Ljmp | Op::Lcall, [Operand::Imm(offset), Operand::Imm(segment)]) = (self.op, self.operands) {
            style.value(segment, Role::Immediate(Size::Word), out);
            out.push(b':');
            return style.value(offset, Role::Immediate(choice.size.unwrap_or(Size::Dword)), out);
        }
        let last_register = self.operands.iter().rposition(|operand| matches!(operand, Operand::Reg(_)));
        for (index, operand) in self.operands.iter().enumerate() {
            if index > 0 {
                out.extend(S::COMMA.bytes());
            }
            let slot = &choice.form.slots[index];
            match operand {
                Operand::Imm(target) if slot.place == Place::Relative => style.value(target, Role::BranchTarget, out),
                Operand::Imm(value) => write_immediate(value, choice.size_of(index), style, out),
                Operand::Reg(Reg { class: Class::Float, .. }) if slot.place == Place::Implied => out.extend(b"st"),
                Operand::Reg(_) => operand.write_intel(style, out),
                Operand::Mem(mem) => self.write_sized_memory(mem, choice, index, style, out),
            }
            if index == 0 {
                self.write_mask("", out);
            }
            if let Some(rounding) = self.decorations.rounding.filter(|_| Some(index) == last_register) {
                let _ = write!(out, "{{{}}}", rounding.name());
            }
        }
        // The row for a shift by one has no operand for the count.
        if (Op::Rol..=Op::Sar).contains(&self.op) && self.operands.len() == 1 {
            let _ = write!(out, "{}1", S::COMMA);
        }
    }

    fn write_intel_mnemonic(&self, choice: Choice, out: &mut Vec<u8>) {
        let name = match self.op {
            Op::Ljmp => "jmp",
            Op::Lcall => "call",
            Op::Movsx if choice.size_of(1) == Some(Size::Dword) => "movsxd",
            op => op.name(),
        };
        out.extend(name.bytes().map(|letter| letter.to_ascii_lowercase()));
        let has_memory = self.operands.iter().any(|operand| matches!(operand, Operand::Mem(_)));
        match choice.size.filter(|&size| !has_memory && self.needs_suffix(choice, size)) {
            Some(Size::Word) => out.push(b'w'),
            Some(Size::Dword) => out.push(b'd'),
            Some(Size::Qword) => out.push(b'q'),
            _ => {}
        }
    }

    fn write_sized_memory(&self, mem: &Mem, choice: Choice, index: usize, style: &impl Style, out: &mut Vec<u8>) {
        let Choice { form, size } = choice;
        let _ = match (self.op, form.slots[index].width) {
            _ if self.decorations.broadcast.is_some() => write!(out, "{} BCST ", size_name(form.element)),
            (Op::Ljmp | Op::Lcall, _) if size == Some(Size::Word) => write!(out, "DWORD PTR "),
            (Op::Ljmp | Op::Lcall, _) => write!(out, "FWORD PTR "),
            (_, Width::Any) => Ok(()),
            _ if form.slots[index].place == Place::Offset => Ok(()),
            _ => choice.size_of(index).map_or(Ok(()), |size| write!(out, "{} PTR ", size_name(size))),
        };
        write_address(mem, style, out);
        if let Some(count) = self.decorations.broadcast.filter(|_| self.op.has_length_suffix()) {
            let _ = write!(out, "{{1to{count}}}");
        }
    }
}

impl Operand {
    pub(super) fn write_intel(&self, style: &impl Style, out: &mut Vec<u8>) {
        match self {
            Self::Reg(Reg { class: Class::Float, number }) => _ = write!(out, "st({number})"),
            Self::Reg(reg) => _ = write!(out, "{reg}"),
            Self::Imm(value) => write_immediate(value, None, style, out),
            Self::Mem(mem) => {
                if let Some(size) = mem.size {
                    let _ = write!(out, "{} PTR ", size_name(size));
                }
                write_address(mem, style, out);
            }
        }
    }
}

/// A bare symbol would stand for the memory there.
fn write_immediate(value: &Value, size: Option<Size>, style: &impl Style, out: &mut Vec<u8>) {
    if value.constant().is_none() {
        out.extend(b"OFFSET FLAT:");
    }
    style.value(value, Role::Immediate(size.unwrap_or(Size::Qword)), out);
}

fn write_address(mem: &Mem, style: &impl Style, out: &mut Vec<u8>) {
    let is_absolute = mem.base.is_none() && mem.index.is_none();
    if let Some(segment) = mem.segment.or(is_absolute.then_some(Reg::DS)) {
        let _ = write!(out, "{segment}:");
    }
    if is_absolute {
        return style.value(&mem.displacement, Role::Address, out);
    }
    out.push(b'[');
    if let Some(base) = mem.base {
        let _ = write!(out, "{base}");
    }
    if let Some(index) = mem.index {
        let _ = write!(out, "{}{index}", if mem.base.is_some() { "+" } else { "" });
        if index.class != Class::Word {
            let _ = write!(out, "*{}", mem.scale);
        }
    }
    if mem.displacement.constant() != Some(0) || style.shows_zero() {
        if mem.displacement.constant().is_none_or(|number| number >= 0) {
            out.push(b'+');
        }
        style.value(&mem.displacement, Role::Displacement, out);
    }
    out.push(b']');
}
