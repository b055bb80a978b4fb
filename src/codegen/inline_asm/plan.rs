//! Chooses a kind of place for each operand of a statement.

use super::constraint::{Constraint, Match};
use super::{Allowed, Dialect, EVERY_REGISTER, Named, Shown};
use crate::codegen::address::Memory;
use crate::codegen::mir::{FrameOffset, Reg, RegSet};
use crate::codegen::select::Selector;
use crate::codegen::{CodeModel, Position};
use crate::diag::{self, Fault, Loc};
use crate::ir::{self, AsmOperand, AsmSource, InlineAsm, Op, SymbolRef, Type, Value};

/// As in gcc.
const MOST_OPERANDS: usize = 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Choice<S> {
    Number(i64),
    Symbol(SymbolRef, i32),
    /// One of these, or two for a double word.
    Registers(RegSet),
    Dedicated(Reg),
    Memory,
    Special(S),
    /// The same place as this output.
    Matched(usize),
}

/// An operand on its way through selection.
pub struct Plan<S> {
    pub choice: Choice<S>,
    pub ty: Type,
    pub is_output: bool,
    pub(super) is_early: bool,
    /// What the place holds beforehand: the operand's own value, or that of the input that matches it.
    pub input: Option<Value>,
    pub(super) memory: Option<Memory>,
    /// Holds the output afterwards.
    pub temporary: Option<FrameOffset>,
    pub shown: Option<Shown>,
}

type Plans<M> = Vec<Plan<<M as Dialect>::Special>>;

impl<M: Dialect> Selector<'_, M> {
    fn managed(&self) -> RegSet {
        self.registers.general | self.registers.vector
    }

    fn is_reserved(&self, reg: Reg) -> bool {
        RegSet(self.options.fixed_registers).contains(reg)
            || self.function.reserved_registers.iter().any(|(name, _)| M::named(name) == Some(Named::Register(reg)))
    }

    pub(super) fn clobbers(&self, asm: &InlineAsm, loc: Loc) -> Result<RegSet, Fault> {
        asm.clobbers.iter().try_fold(RegSet::EMPTY, |clobbers, name| match M::named(name) {
            Some(Named::Register(reg)) if reg == M::FRAME_POINTER && !self.frame.omits_pointer => {
                Err(Fault::new(loc, "this function needs its frame pointer, so 'asm' cannot clobber that"))
            }
            Some(Named::Register(reg)) => Ok(clobbers | self.managed() & reg),
            Some(_) => Ok(clobbers),
            None if **name == *EVERY_REGISTER => Ok(self.managed()),
            None => Err(unknown_register(name, loc)),
        })
    }

    /// Takes the first alternative that suits every operand.
    pub(super) fn plan(&self, asm: &InlineAsm, clobbers: RegSet, loc: Loc) -> Result<Plans<M>, Fault> {
        if asm.operands.len() > MOST_OPERANDS {
            return Err(Fault::new(loc, format!("more than {MOST_OPERANDS} operands in 'asm'")));
        }
        let count = asm.operands.iter().map(|operand| Constraint::new(&operand.constraint).alternative_count()).max();
        let attempt = |alternative| self.plan_alternative(asm, alternative, clobbers);
        (1..count.unwrap_or(1)).fold(attempt(0), |plans, alternative| plans.or_else(|_| attempt(alternative)))
    }

    fn plan_alternative(&self, asm: &InlineAsm, alternative: usize, clobbers: RegSet) -> Result<Plans<M>, Fault> {
        let mut plans = Plans::<M>::new();
        for operand in &asm.operands {
            let constraint = Constraint::new(&operand.constraint);
            let choice = self.choose(asm, operand, alternative, clobbers)?;
            let mut input = if let AsmSource::Value(value) = operand.source { Some(value) } else { None };
            if let Choice::Matched(output) = choice {
                let is_flag = asm.operands.get(output).is_some_and(|output| output.constraint.contains(&b'@'));
                let output =
                    plans.get_mut(output).filter(|output| output.is_output && output.input.is_none() && !is_flag);
                output.ok_or_else(|| impossible(operand, "matches no output that is free"))?.input = input.take();
            }
            let is_output = constraint.is_output;
            let is_early = constraint.alternative(alternative).is_early_clobber();
            plans.push(Plan {
                choice,
                ty: operand.ty,
                is_output,
                is_early,
                input,
                memory: None,
                temporary: None,
                shown: None,
            });
        }
        Ok(plans)
    }

    fn choose(
        &self,
        asm: &InlineAsm,
        operand: &AsmOperand,
        index: usize,
        clobbers: RegSet,
    ) -> Result<Choice<M::Special>, Fault> {
        let constraint = Constraint::new(&operand.constraint);
        let alternative = constraint.alternative(index);
        if let Some(name) = alternative.special() {
            let flag = M::flag_output(name).filter(|_| !constraint.is_read);
            return flag.map(Choice::Special).ok_or_else(|| impossible(operand, "names no condition to output"));
        }
        let value = match operand.source {
            AsmSource::Memory(_) => return Ok(Choice::Memory),
            AsmSource::Value(value) if !constraint.is_output => Some(value),
            _ => None,
        };
        match alternative.matched() {
            Some(Match::Number(output)) => return Ok(Choice::Matched(output)),
            Some(Match::Name(name)) => {
                let output = asm.operands.iter().position(|other| other.name.as_deref() == Some(name));
                return output.map(Choice::Matched).ok_or_else(|| impossible(operand, "names no operand"));
            }
            None => {}
        }
        let number = value.and_then(|value| self.integer_constant(value));
        let allowed = Allowed::by::<M>(alternative, number, &self.registers).map_err(|letter| {
            impossible(operand, &format!("has the unsupported letter '{}'", letter.escape_ascii()))
        })?;
        if let Some(name) =
            operand.register.as_ref().filter(|_| !allowed.registers.is_empty() || allowed.special.is_some())
        {
            let place = self.named_place(name, operand.loc)?;
            let has_one_end = asm.labels.is_empty() && asm.exits.is_empty();
            if self.link_register_of(operand).is_some() && has_one_end {
                return Ok(Choice::Registers(self.registers.general - clobbers));
            }
            if matches!(place, Choice::Dedicated(_)) && operand.is_assigned && constraint.is_read {
                let message = format!(
                    "tc cannot put a value in '{}' for an 'asm'; move it there in the template",
                    diag::text(name)
                );
                return Err(Fault::new(operand.loc, message));
            }
            return Ok(place);
        }
        let registers = self.suitable(allowed.registers - clobbers, operand.ty);
        let is_crowded = asm.operands.len() as u32 > (self.registers.general - clobbers).len();
        let takes_symbol = allowed.symbol && (self.options.position == Position::Fixed || registers.is_empty());
        Ok(match (number, value.map(|value| self.function.insts[value].op), allowed.special) {
            (Some(number), ..) if allowed.number && (registers.is_empty() || i32::try_from(number).is_ok()) => {
                Choice::Number(number)
            }
            (_, Some(Op::Address(ir::Address { base: ir::Base::Symbol(symbol), offset })), _)
                if (takes_symbol || allowed.address && self.is_addressable(symbol))
                    && symbol.thread_local.is_none() =>
            {
                Choice::Symbol(symbol, offset)
            }
            (.., Some(place)) if M::holds(place, operand.ty) => Choice::Special(place),
            _ if allowed.memory && (registers.is_empty() || is_crowded) => Choice::Memory,
            _ if !registers.is_empty() => Choice::Registers(registers),
            _ => return Err(impossible(operand, "is impossible for its operand")),
        })
    }

    /// The link register, if the operand is a variable that the program keeps there.
    pub(super) fn link_register_of(&self, operand: &AsmOperand) -> Option<Reg> {
        let named = M::named(operand.register.as_ref()?)?;
        let fits = operand.ty.size() <= self.registers.word_size;
        M::LINK_REGISTER.filter(|&link| named == Named::Dedicated(link) && operand.is_assigned && fits)
    }

    /// Whether an instruction can name the symbol with no register's help. i386 has no addresses relative to the code.
    fn is_addressable(&self, symbol: SymbolRef) -> bool {
        let is_absolute = self.options.position == Position::Fixed && self.options.code_model != CodeModel::Large;
        is_absolute || self.registers.word_size == 8 && self.options.binds_directly(symbol)
    }

    fn integer_constant(&self, value: Value) -> Option<i64> {
        match self.function.insts[value].op {
            Op::Pair(low, high) if self.registers.word_size == 4 => {
                Some(self.constant(high)? << 32 | self.constant(low)? & 0xffff_ffff)
            }
            _ => self.constant(value).filter(|_| self.type_of(value).is_integer()),
        }
    }

    fn named_place(&self, name: &[u8], loc: Loc) -> Result<Choice<M::Special>, Fault> {
        match M::named(name) {
            Some(Named::Register(reg)) if self.managed().contains(reg) => Ok(Choice::Registers(reg.into())),
            Some(Named::Register(reg)) if reg == M::FRAME_POINTER || self.is_reserved(reg) => {
                Ok(Choice::Dedicated(reg))
            }
            Some(Named::Dedicated(reg)) => Ok(Choice::Dedicated(reg)),
            Some(Named::Special(place)) => Ok(Choice::Special(place)),
            _ => Err(unknown_register(name, loc)),
        }
    }

    /// Those of `registers` that can hold a `ty`: of one class, its own if possible.
    fn suitable(&self, registers: RegSet, ty: Type) -> RegSet {
        let file = &self.registers;
        let words = ty.size().div_ceil(file.word_size);
        let general = M::narrow(registers & file.general, ty, None, file);
        let general = if words <= general.len().min(2) && ty != Type::F80 { general } else { RegSet::EMPTY };
        let vector =
            if ty == Type::F80 || ty.size() > file.vector_size { RegSet::EMPTY } else { registers & file.vector };
        if vector.is_empty() || ty.is_integer() && !general.is_empty() { general } else { vector }
    }
}

fn impossible(operand: &AsmOperand, complaint: &str) -> Fault {
    Fault::new(operand.loc, format!("the 'asm' constraint \"{}\" {complaint}", diag::text(&operand.constraint)))
}

pub(super) fn unknown_register(name: &[u8], loc: Loc) -> Fault {
    Fault::new(loc, format!("unknown register name '{}' in 'asm'", diag::text(name)))
}
