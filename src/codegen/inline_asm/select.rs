//! Selects a statement in three steps, between which a target sees to its special places.

use super::{Choice, Detour, Dialect, Plan, Shown, Statement};
use crate::asm;
use crate::codegen::address::{Addressing, Memory};
use crate::codegen::emit::unit_symbol;
use crate::codegen::memory::{FULLY_ALIGNED, Moves};
use crate::codegen::mir::{Flow, Kind, Label, RegSet, Role, VReg, Width};
use crate::codegen::select::{Place, Selector, Words};
use crate::diag::Loc;
use crate::ir::{AsmId, AsmOperand, AsmSource, Sign, Type, Value};

/// A statement whose inputs are computed.
pub struct Prepared<S> {
    pub plans: Vec<Plan<S>>,
    asm: AsmId,
    loc: Loc,
    clobbers: RegSet,
    demands: Vec<Demand>,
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

impl<M: Dialect> Selector<'_, M>
where
    Self: Moves,
{
    /// `None` if the statement is refused.
    pub fn prepare_asm(&mut self, id: AsmId, loc: Loc) -> Option<Prepared<M::Special>> {
        let asm = &self.function.asms[id];
        self.tables.asm_outputs.clear();
        self.tables.asm_outputs.resize(asm.operands.len(), Place::Nowhere);
        let planned = self.clobbers(asm, loc).and_then(|clobbers| Ok((self.plan(asm, clobbers, loc)?, clobbers)));
        let (mut plans, clobbers) = planned.map_err(|fault| self.refuse_at(fault.loc, fault.message)).ok()?;
        let mut demands = Vec::new();
        for (index, (plan, operand)) in plans.iter_mut().zip(&asm.operands).enumerate() {
            self.prepare_operand(plan, operand, index, &mut demands);
        }
        Some(Prepared { plans, asm: id, loc, clobbers, demands })
    }

    /// Adds the instruction, which is made from an index into the function's statements.
    pub fn push_asm(&mut self, prepared: &mut Prepared<M::Special>, instruction: fn(u32) -> M::Op) {
        let Prepared { ref mut plans, asm, loc, clobbers, ref mut demands } = *prepared;
        self.state_operands(plans, demands, clobbers);
        self.code.push_clobbering(Kind::Machine(instruction(self.tables.statements.len() as u32)), clobbers);
        let labels: Vec<Label> = self.function.asms[asm].labels.iter().map(|&(_, block)| self.label(block)).collect();
        if !labels.is_empty() {
            self.code.end_block(Flow::Branch, &labels);
        }
        let mut detours = Vec::new();
        for (plan, operand) in plans.iter_mut().zip(&self.function.asms[asm].operands) {
            if let (Some(link), Some(allocated @ Shown::Register(..))) = (self.link_register_of(operand), plan.shown) {
                let wanted = *plan.shown.insert(Shown::Dedicated(link, plan.ty));
                detours.push(Detour { allocated, wanted, is_input: plan.input.is_some(), is_output: plan.is_output });
            }
        }
        let shown =
            |plan: &Plan<_>| if let Choice::Matched(output) = plan.choice { plans[output].shown } else { plan.shown };
        self.tables.statements.push(Statement {
            asm,
            loc,
            operands: plans.iter().map(shown).collect(),
            labels,
            detours,
        });
    }

    /// Leaves each output where `Op::AsmOutput` finds it.
    pub fn collect_asm_outputs(&mut self, Prepared { plans, demands, .. }: Prepared<M::Special>) {
        for (index, plan) in plans.iter().enumerate().filter(|(_, plan)| plan.is_output) {
            let word =
                |is_high| demands.iter().find(|demand| demand.plan == index && demand.is_high == is_high)?.output;
            self.tables.asm_outputs[index] = match (plan.choice, plan.temporary, word(false)) {
                (_, Some(temporary), _) => self.take(temporary, plan.ty),
                (Choice::Dedicated(reg), ..) => Place::Register(self.copy_of(reg)),
                (Choice::Registers(registers), _, Some(low)) => {
                    let place = word(true).map_or(Place::Register(low), |high| Place::Pair(Words { low, high }));
                    self.asm_output(place, self.carrier(registers, plan.ty).0, plan.ty)
                }
                _ => continue,
            };
        }
    }

    /// The type in which a `ty` travels in each of these registers, and how many of them it takes.
    fn carrier(&self, registers: RegSet, ty: Type) -> (Type, u32) {
        let is_vector = !(registers & self.registers.vector).is_empty();
        match (is_vector, ty.size()) {
            (true, _) if !ty.is_integer() => (ty, 1),
            (true, ..=4) => (Type::F32, 1),
            (true, 8) => (Type::F64, 1),
            (true, _) => (Type::V128, 1),
            (false, size) if size > self.registers.word_size => (self.abilities.word, 2),
            (false, size) => (Type::integer(size.into()).unwrap_or(Type::I32), 1),
        }
    }

    /// Computes an operand's address or input.
    fn prepare_operand(
        &mut self,
        plan: &mut Plan<M::Special>,
        operand: &AsmOperand,
        index: usize,
        demands: &mut Vec<Demand>,
    ) {
        match plan.choice {
            Choice::Number(number) => plan.shown = Some(Shown::Constant(number.into())),
            Choice::Symbol(symbol, offset) => {
                self.target(symbol);
                plan.shown = Some(Shown::Constant(asm::Value::from(unit_symbol(symbol.id)).plus(offset.into())));
            }
            Choice::Dedicated(reg) => plan.shown = Some(Shown::Dedicated(reg, plan.ty)),
            Choice::Memory => {
                let memory = match operand.source {
                    AsmSource::Memory(address) => self.address(address),
                    _ => (*plan.temporary.insert(self.frame.allocate(plan.ty.size().max(16), 16))).into(),
                };
                let memory = match M::NEEDS_PLAIN_ADDRESSES {
                    true => Memory::at(self.address_in_register(memory), 0),
                    false => self.reusable(memory),
                };
                if let Some(value) = plan.input {
                    self.store_value(memory, value, if plan.ty.is_integer() { plan.ty } else { self.type_of(value) });
                }
                plan.memory = Some(Memory { segment: operand.segment, ..memory });
            }
            Choice::Registers(registers) => {
                let (carrier, count) = self.carrier(registers, plan.ty);
                let inputs = plan.input.map(|value| self.asm_input(value, carrier, count));
                for word in 0..count as usize {
                    let allowed =
                        if count == 2 { M::narrow(registers, plan.ty, Some(word), &self.registers) } else { registers };
                    let input = inputs.map(|inputs| inputs[word]);
                    demands.push(Demand { plan: index, is_high: word == 1, allowed, input, position: 0, output: None });
                }
            }
            Choice::Special(_) | Choice::Matched(_) => {}
        }
    }

    /// Puts `value` in `count` registers of its own, so that no two operands share one.
    fn asm_input(&mut self, value: Value, carrier: Type, count: u32) -> [VReg; 2] {
        let ty = self.type_of(value);
        if count == 1 && ty.is_integer() == carrier.is_integer() && !self.is_in_memory(ty) && !self.is_double_word(ty) {
            let vreg = self.register(value);
            return [self.code.copy(vreg, self.registers.class_for(ty)); 2];
        }
        let memory = self.scratch().into();
        self.zero_block(memory, 16, FULLY_ALIGNED);
        self.store_value(memory, value, ty);
        let low = self.load_register(memory, carrier, Sign::Unsigned);
        [low, if count == 2 { self.load_word(memory.plus(self.registers.word_size as i32)) } else { low }]
    }

    /// Tells the allocator of every register, those with the least choice first.
    fn state_operands(&mut self, plans: &mut [Plan<M::Special>], demands: &mut [Demand], clobbers: RegSet) {
        let fixed = |wanted: fn(&Plan<M::Special>) -> bool| {
            let demands = demands.iter().filter(|demand| wanted(&plans[demand.plan]));
            demands.filter_map(|demand| demand.allowed.only()).fold(RegSet::EMPTY, |set, reg| set | reg)
        };
        let outputs = fixed(|plan| plan.is_output);
        let early = fixed(|plan| plan.is_output && plan.is_early);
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
                let memory = self.read_address(memory, self.registers.general - clobbers - outputs);
                plan.shown = Some(Shown::Memory(memory, plan.ty));
            }
        }
        demands.sort_by_key(|demand| demand.input.is_none());
        for demand in demands.iter_mut() {
            let plan = &mut plans[demand.plan];
            if plan.is_output {
                let unshared = if plan.is_early { Role::EarlyDef } else { Role::Def };
                let role = if demand.input.is_some() { Role::TiedDef(demand.position) } else { unshared };
                demand.position = self.code.next_operand();
                // A copy of all of a `zmm` register is slower, and only an operand of that size needs it.
                let width = self.registers.full_width(demand.allowed).min(Width::holding(plan.ty.size().max(32)));
                demand.output = Some(self.code.write(role, demand.allowed, width));
            }
            if !demand.is_high {
                plan.shown = Some(Shown::Register(demand.position, self.carrier(demand.allowed, plan.ty).0));
            }
        }
    }

    /// Brings an output from registers of the `carrier`'s class to where its own type lives.
    fn asm_output(&mut self, place: Place, carrier: Type, ty: Type) -> Place {
        if carrier.is_integer() == ty.is_integer() && !self.is_in_memory(ty) {
            return place;
        }
        let temporary = self.lasting_temporary(ty);
        self.store_place(temporary.into(), place, carrier);
        self.take(temporary, ty)
    }
}
