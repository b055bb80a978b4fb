//! Selects an `asm` statement: chooses a kind of place for each operand, fills the inputs and collects the outputs.
//! The allocator then treats it like any other instruction.

use super::Selector;
use super::asm_constraint::{self, Named, StackPlace};
use super::condition::Flags;
use super::instruction::Arg::Mem;
use super::instruction::{Base, Field, Instruction, Memory, VECTOR, register_size, size_of};
use super::registers::{AX, BP, DX, SP, physical};
use crate::codegen::Position;
use crate::codegen::constraint::{Constraint, Match};
use crate::codegen::mir::{Flow, FrameOffset, Kind, Label, Reg, RegSet, Role, VReg};
use crate::codegen::select::Place;
use crate::diag::{self, Fault, Loc};
use crate::ir::{self, AsmId, AsmOperand, AsmSource, InlineAsm, Op, Sign, SymbolRef, Type, Value};
use crate::isa::Modifier;
use crate::isa::x86::{self, Condition, Size};

/// As in gcc.
const MOST_OPERANDS: usize = 30;

/// A statement whose template waits for its registers.
pub struct Statement {
    pub asm: AsmId,
    pub loc: Loc,
    pub operands: Vec<Shown>,
    pub labels: Vec<Label>,
}

/// What the template writes for an operand.
#[derive(Clone, Copy)]
pub struct Shown {
    pub field: Field,
    pub memory: Memory<u8>,
    pub immediate: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Number(i64),
    Symbol(SymbolRef, i32),
    /// One of these, or two for a double word.
    Registers(RegSet),
    /// The stack or frame pointer.
    Pointer(Reg),
    Memory,
    X87(StackPlace),
    Flag(Condition),
    /// The same place as this output.
    Matched(usize),
}

/// An operand on its way through selection.
struct Plan {
    choice: Choice,
    ty: Type,
    is_output: bool,
    is_early: bool,
    /// What the place holds beforehand: the operand's own value, or that of the input that matches it.
    input: Option<Value>,
    memory: Option<Memory>,
    temporary: Option<FrameOffset>,
    shown: Shown,
}

/// One register of an operand.
struct Demand {
    plan: usize,
    is_high: bool,
    allowed: RegSet,
    input: Option<VReg>,
    position: u8,
    output: Option<VReg>,
}

#[derive(Default)]
struct Clobbers {
    registers: RegSet,
    /// A bit for each x87 register.
    x87: u8,
}

impl Selector<'_> {
    pub(super) fn inline_asm(&mut self, id: AsmId, loc: Loc) {
        let asm = &self.function.asms[id];
        self.machine.asm_outputs.clear();
        self.machine.asm_outputs.resize(asm.operands.len(), Place::Nowhere);
        let planned = self.clobbers(asm, loc).and_then(|clobbers| Ok((self.plan(asm, &clobbers, loc)?, clobbers)));
        let (mut plans, clobbers) = match planned {
            Ok(planned) => planned,
            Err(fault) => return self.refuse_at(fault.loc, fault.message),
        };
        let mut demands = Vec::new();
        for (index, (plan, operand)) in plans.iter_mut().zip(&asm.operands).enumerate() {
            self.prepare(plan, operand, index, &mut demands);
        }
        let left_on_x87 = self.push_x87_inputs(&mut plans, clobbers.x87);
        self.state_operands(&mut plans, &mut demands, clobbers.registers);
        let instruction = Instruction::Asm(self.machine.statements.len() as u32);
        self.code.push_clobbering(Kind::Machine(instruction), clobbers.registers);
        let labels: Vec<_> = asm.labels.iter().map(|&(_, block)| self.label(block)).collect();
        if !labels.is_empty() {
            self.code.mark_exit(Flow::Branch, &labels);
        }
        self.collect_outputs(&mut plans, &demands);
        (0..left_on_x87).for_each(|_| self.drop_x87());
        let shown =
            |plan: &Plan| if let Choice::Matched(output) = plan.choice { plans[output].shown } else { plan.shown };
        self.machine.statements.push(Statement { asm: id, loc, operands: plans.iter().map(shown).collect(), labels });
    }

    fn clobbers(&self, asm: &InlineAsm, loc: Loc) -> Result<Clobbers, Fault> {
        let mut clobbers = Clobbers::default();
        for name in &asm.clobbers {
            match asm_constraint::named(name) {
                Some(Named::Register(BP)) => {
                    return Err(Fault::new(loc, "the frame pointer cannot be clobbered in 'asm'"));
                }
                Some(Named::Register(reg)) => {
                    clobbers.registers |= (self.registers.general | self.registers.vector) & reg
                }
                Some(Named::X87(number)) => clobbers.x87 |= 1 << number,
                Some(Named::Unused) => {}
                None => return Err(unknown_register(name, loc)),
            }
        }
        Ok(clobbers)
    }

    /// Takes the first alternative that suits every operand.
    fn plan(&self, asm: &InlineAsm, clobbers: &Clobbers, loc: Loc) -> Result<Vec<Plan>, Fault> {
        if asm.operands.len() > MOST_OPERANDS {
            return Err(Fault::new(loc, format!("more than {MOST_OPERANDS} operands in 'asm'")));
        }
        let count = asm.operands.iter().map(|operand| Constraint::new(&operand.constraint).alternative_count()).max();
        let attempt = |alternative| self.plan_alternative(asm, alternative, clobbers);
        (1..count.unwrap_or(1)).fold(attempt(0), |plans, alternative| plans.or_else(|_| attempt(alternative)))
    }

    fn plan_alternative(&self, asm: &InlineAsm, alternative: usize, clobbers: &Clobbers) -> Result<Vec<Plan>, Fault> {
        let mut plans: Vec<Plan> = Vec::new();
        for operand in &asm.operands {
            let constraint = Constraint::new(&operand.constraint);
            let choice = self.choose(asm, operand, alternative, clobbers)?;
            let mut input = if let AsmSource::Value(value) = operand.source { Some(value) } else { None };
            if let Choice::Matched(output) = choice {
                let output = plans.get_mut(output).filter(|output| output.is_output && output.input.is_none());
                let output = output.filter(|output| !matches!(output.choice, Choice::Flag(_)));
                output.ok_or_else(|| impossible(operand, "matches no output that is free"))?.input = input.take();
            }
            let shown = Shown { field: Field::None, memory: Memory::new(Base::Absolute, 0), immediate: 0 };
            let (is_output, is_early) = (constraint.is_output, constraint.alternative(alternative).is_early_clobber());
            plans.push(Plan {
                choice,
                ty: operand.ty,
                is_output,
                is_early,
                input,
                memory: None,
                temporary: None,
                shown,
            });
        }
        Ok(plans)
    }

    fn choose(
        &self,
        asm: &InlineAsm,
        operand: &AsmOperand,
        index: usize,
        clobbers: &Clobbers,
    ) -> Result<Choice, Fault> {
        let constraint = Constraint::new(&operand.constraint);
        let alternative = constraint.alternative(index);
        if let Some(name) = alternative.special() {
            let condition = name.strip_prefix(b"cc").and_then(Condition::from_name).filter(|_| !constraint.is_read);
            return condition.map(Choice::Flag).ok_or_else(|| impossible(operand, "names no condition to output"));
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
        let allowed = asm_constraint::allowed(alternative, number, &self.registers).map_err(|letter| {
            impossible(operand, &format!("has the unsupported letter '{}'", letter.escape_ascii()))
        })?;
        if let Some(name) = operand.register.as_ref().filter(|_| !allowed.registers.is_empty() || allowed.x87.is_some())
        {
            return self.named_place(name, operand.loc);
        }
        let registers = self.suitable(allowed.registers - clobbers.registers, operand.ty);
        let is_crowded = asm.operands.len() as u32 > (self.registers.general - clobbers.registers).len();
        let takes_symbol = allowed.symbol && (self.options.position == Position::Fixed || registers.is_empty());
        Ok(match (number, value.map(|value| self.function.insts[value].op), allowed.x87) {
            (Some(number), ..) if allowed.number && (registers.is_empty() || i32::try_from(number).is_ok()) => {
                Choice::Number(number)
            }
            (_, Some(Op::Address(ir::Address { base: ir::Base::Symbol(symbol), offset })), _)
                if takes_symbol && !symbol.is_thread_local =>
            {
                Choice::Symbol(symbol, offset)
            }
            (.., Some(place)) if matches!(operand.ty, Type::F32 | Type::F64 | Type::F80) => Choice::X87(place),
            _ if allowed.memory && (registers.is_empty() || is_crowded) => Choice::Memory,
            _ if !registers.is_empty() => Choice::Registers(registers),
            _ => return Err(impossible(operand, "is impossible for its operand")),
        })
    }

    fn integer_constant(&self, value: Value) -> Option<i64> {
        match self.function.insts[value].op {
            Op::Pair(low, high) if !self.is_64_bit() => {
                Some(self.constant(high)? << 32 | self.constant(low)? & 0xffff_ffff)
            }
            _ => self.constant(value).filter(|_| self.type_of(value).is_integer()),
        }
    }

    fn named_place(&self, name: &[u8], loc: Loc) -> Result<Choice, Fault> {
        match asm_constraint::named(name) {
            Some(Named::Register(reg @ (SP | BP))) => Ok(Choice::Pointer(reg)),
            Some(Named::Register(reg)) if (self.registers.general | self.registers.vector).contains(reg) => {
                Ok(Choice::Registers(reg.into()))
            }
            Some(Named::X87(0)) => Ok(Choice::X87(StackPlace::Top)),
            Some(Named::X87(1)) => Ok(Choice::X87(StackPlace::Second)),
            _ => Err(unknown_register(name, loc)),
        }
    }

    /// Those of `registers` that can hold a `ty`: of one class, its own if possible.
    fn suitable(&self, registers: RegSet, ty: Type) -> RegSet {
        let words = ty.size().div_ceil(self.registers.word_size);
        let general = registers & self.registers.general;
        let general = if ty == Type::I8 && general.len() > 1 { general & self.class(Size::Byte) } else { general };
        let general = if words <= general.len().min(2) && ty != Type::F80 { general } else { RegSet::EMPTY };
        let vector = if ty == Type::F80 { RegSet::EMPTY } else { registers & self.registers.vector };
        if vector.is_empty() || ty.is_integer() && !general.is_empty() { general } else { vector }
    }

    /// The type in which a `ty` travels in each of these registers, and how many of them it takes.
    fn carrier(&self, registers: RegSet, ty: Type) -> (Type, u32) {
        let is_vector = !(registers & self.registers.vector).is_empty();
        match (is_vector, ty.size()) {
            (true, _) if !ty.is_integer() => (ty, 1),
            (true, ..=4) => (Type::F32, 1),
            (true, 8) => (Type::F64, 1),
            (true, _) => (Type::V128, 1),
            (false, size) if size > self.registers.word_size => (self.options.word(), 2),
            (false, size) => (Type::integer(size.into()).unwrap_or(Type::I32), 1),
        }
    }

    /// Computes an operand's address or input.
    fn prepare(&mut self, plan: &mut Plan, operand: &AsmOperand, index: usize, demands: &mut Vec<Demand>) {
        match plan.choice {
            Choice::Number(number) => (plan.shown.field, plan.shown.immediate) = (Field::Immediate, number),
            Choice::Symbol(symbol, offset) => {
                plan.shown.memory = Memory::new(Base::Absolute, offset).toward(self.target(symbol), Modifier::None);
                plan.shown.field = Field::Address;
            }
            Choice::Pointer(reg) => plan.shown.field = Field::Fixed(physical(reg, size_of(plan.ty).min(self.word()))),
            Choice::Memory => {
                let memory = match operand.source {
                    AsmSource::Memory(address) => self.address(address),
                    _ => (*plan.temporary.insert(self.frame.allocate(16, 16))).into(),
                };
                let memory = self.without_index(memory);
                if let Some(value) = plan.input {
                    self.store_value(memory, value, if plan.ty.is_integer() { plan.ty } else { self.type_of(value) });
                }
                plan.memory = Some(memory);
            }
            Choice::X87(_) => plan.memory = plan.input.map(|value| self.memory_of(value)),
            Choice::Registers(registers) => {
                let (carrier, count) = self.carrier(registers, plan.ty);
                let inputs = plan.input.map(|value| self.asm_input(value, carrier, count));
                let is_edx_eax = count == 2 && registers == RegSet::of(&[AX, DX]);
                for word in 0..count as usize {
                    let allowed = if is_edx_eax { [AX, DX][word].into() } else { registers };
                    let input = inputs.map(|inputs| inputs[word]);
                    demands.push(Demand { plan: index, is_high: word == 1, allowed, input, position: 0, output: None });
                }
            }
            Choice::Flag(_) | Choice::Matched(_) => {}
        }
    }

    /// Puts `value` in `count` registers of its own, so that no two operands share one.
    fn asm_input(&mut self, value: Value, carrier: Type, count: u32) -> [VReg; 2] {
        let ty = self.type_of(value);
        if count == 1 && ty.is_integer() == carrier.is_integer() && !self.is_in_memory(ty) && !self.is_double_word(ty) {
            let (vreg, class) = (self.register(value), self.class(if ty.is_integer() { Size::Dword } else { VECTOR }));
            return [self.code.copy(vreg, class); 2];
        }
        let memory = self.scratch().into();
        self.zero_block(memory, 16);
        self.store_value(memory, value, ty);
        let low = self.load_register(memory, carrier, Sign::Unsigned);
        [low, if count == 2 { self.load_word(memory.plus(self.word() as i32)) } else { low }]
    }

    /// Gives how many of them the statement leaves on the stack: it pops those that are outputs or clobbered.
    fn push_x87_inputs(&mut self, plans: &mut [Plan], clobbered: u8) -> usize {
        let mut operands: Vec<_> = (plans.iter_mut())
            .filter_map(|plan| if let Choice::X87(place) = plan.choice { Some((place, plan)) } else { None })
            .collect();
        operands.sort_by_key(|(place, _)| *place);
        let (mut depth, mut left) = (0, 0);
        for (place, plan) in &mut operands {
            let number = if plan.input.is_some() { depth } else { u8::from(*place == StackPlace::Second) };
            plan.shown.field = Field::Fixed(x86::Reg::st(number % 8));
            depth += u8::from(plan.input.is_some());
            left += usize::from(!plan.is_output && clobbered >> (number % 8) & 1 == 0);
        }
        for (_, plan) in operands.iter_mut().rev() {
            if let (Some(value), Some(memory)) = (plan.input, plan.memory.take()) {
                self.x87(x86::Op::Fld, [Mem(memory, size_of(self.type_of(value)))]);
            }
        }
        left
    }

    /// Tells the allocator of every register, those with the least choice first.
    fn state_operands(&mut self, plans: &mut [Plan], demands: &mut [Demand], clobbers: RegSet) {
        let fixed = |wanted: fn(&Plan) -> bool| {
            let demands = demands.iter().filter(|demand| wanted(&plans[demand.plan]));
            demands.filter_map(|demand| demand.allowed.only()).fold(RegSet::EMPTY, |set, reg| set | reg)
        };
        let (outputs, early) = (fixed(|plan| plan.is_output), fixed(|plan| plan.is_output && plan.is_early));
        for demand in demands.iter_mut().filter(|demand| demand.allowed.len() > 1) {
            demand.allowed -= if plans[demand.plan].is_output { outputs } else { early };
        }
        demands.sort_by_key(|demand| demand.allowed.len());
        for demand in demands.iter_mut() {
            if let Some(input) = demand.input {
                self.code.lifetimes[input].hint = demand.allowed.only();
                demand.position = self.read(input, demand.allowed);
            }
        }
        for plan in plans.iter_mut() {
            if let Some(memory) = plan.memory {
                plan.shown.memory = self.read_address(memory, self.registers.general - clobbers - outputs);
                plan.shown.field = Field::Memory(size_of(plan.ty));
            }
        }
        demands.sort_by_key(|demand| demand.input.is_none());
        for demand in demands.iter_mut() {
            let plan = &mut plans[demand.plan];
            if plan.is_output {
                let unshared = if plan.is_early { Role::EarlyDef } else { Role::Def };
                let role = if demand.input.is_some() { Role::TiedDef(demand.position) } else { unshared };
                demand.position = self.code.next_operand();
                demand.output = Some(self.code.write(role, demand.allowed));
            }
            if !demand.is_high {
                let carrier = self.carrier(demand.allowed, plan.ty).0;
                plan.shown.field = Field::Register(demand.position, register_size(carrier));
            }
        }
    }

    fn collect_outputs(&mut self, plans: &mut [Plan], demands: &[Demand]) {
        for wanted in [StackPlace::Top, StackPlace::Second, StackPlace::Any] {
            for plan in plans.iter_mut().filter(|plan| plan.is_output && plan.choice == Choice::X87(wanted)) {
                let temporary = *plan.temporary.insert(self.lasting_temporary(plan.ty));
                self.pop_x87(temporary.into(), plan.ty);
            }
        }
        for (index, plan) in plans.iter().enumerate().filter(|(_, plan)| plan.is_output) {
            let word =
                |is_high| demands.iter().find(|demand| demand.plan == index && demand.is_high == is_high)?.output;
            self.machine.asm_outputs[index] = match (plan.choice, plan.temporary, word(false)) {
                (_, Some(temporary), _) => self.take(temporary, plan.ty),
                (Choice::Flag(condition), ..) => Place::Register(self.truth(Flags::When(condition))),
                (Choice::Pointer(reg), ..) => Place::Register(self.copy_of(reg)),
                (Choice::Registers(registers), _, Some(low)) => {
                    let place = word(true).map_or(Place::Register(low), |high| Place::Pair(low, high));
                    self.asm_output(place, self.carrier(registers, plan.ty).0, plan.ty)
                }
                _ => Place::Nowhere,
            };
        }
    }

    /// Brings an output from registers of the `carrier`'s class to where its own type lives.
    fn asm_output(&mut self, place: Place, carrier: Type, ty: Type) -> Place {
        if carrier.is_integer() == ty.is_integer() {
            return place;
        }
        let temporary = self.lasting_temporary(ty);
        self.store_place(temporary.into(), place, carrier);
        self.take(temporary, ty)
    }
}

fn impossible(operand: &AsmOperand, complaint: &str) -> Fault {
    Fault::new(operand.loc, format!("the 'asm' constraint \"{}\" {complaint}", diag::text(&operand.constraint)))
}

fn unknown_register(name: &[u8], loc: Loc) -> Fault {
    Fault::new(loc, format!("unknown register name '{}' in 'asm'", diag::text(name)))
}
