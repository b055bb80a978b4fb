//! Honours `always_inline` at `-O0`, where there is no optimiser to do so.
//!
//! Nothing is folded here, so inlining a large function many times would cost much and gain nothing. Its calls stay
//! calls, unless a program could tell: by its frame, through an `asm` statement, or by the section that it runs in.

use std::ops::Range;

use hashbrown::HashMap;

use super::Lowerer;
use crate::diag::{Fault, Loc};
use crate::front::tree::Body;
use crate::id::Id;
use crate::ir::origins::{InlinedCall, Numbering};
use crate::ir::{
    Access, Base, BlockId, Call, Callee, Function, Import, Inst, Op, Passing, Sign, Slot, SlotId, SymbolId, Type,
    Value, WideId,
};

/// A function of up to this many instructions is inlined even if no program could tell.
const SMALL: usize = 40;
/// Functions that each inline the one before twice double in size at each step.
const LARGEST: usize = 1 << 22;

/// What is known of each `always_inline` function that has been met.
#[derive(Default)]
pub struct Callees(HashMap<SymbolId, Status>);

enum Status {
    /// It can reach a cycle of such functions. This also marks those whose callees are still being lowered.
    Recursive,
    /// It is never defined, or its code cannot be moved.
    Fixed,
    Lowered {
        function: Box<Function>,
        is_wanted: bool,
    },
}

impl Lowerer {
    /// Lowers the `always_inline` functions that a body can reach, callees first.
    pub(super) fn lower_callees(&mut self, body: &Body) -> Result<(), Fault> {
        let mut path = vec![(None, body, body.forced_callees.iter())];
        while let Some((symbol, body, rest)) = path.last_mut() {
            if let Some((callee, definition)) = rest.find(|(callee, _)| !self.callees.0.contains_key(callee)) {
                let definition = definition.get();
                self.callees.0.insert(*callee, if definition.is_some() { Status::Recursive } else { Status::Fixed });
                path.extend(definition.map(|body| (Some(*callee), &**body, body.forced_callees.iter())));
                continue;
            }
            let is_recursive = |(callee, _): &(SymbolId, _)| matches!(self.callees.0[callee], Status::Recursive);
            if let Some(symbol) = *symbol
                && !body.forced_callees.iter().any(is_recursive)
            {
                let status = Status::of(self.lower_alone(body)?);
                self.callees.0.insert(symbol, status);
            }
            path.pop();
        }
        Ok(())
    }
}

impl Status {
    fn of(function: &Function) -> Self {
        let ops = || function.insts.iter().map(|inst| inst.op);
        if !function.can_be_inlined(ops()) {
            return Self::Fixed;
        }
        let is_observable = ops().any(|op| op.is_bound_to_frame()) || function.asms.iter().any(|asm| !asm.is_basic);
        Self::Lowered {
            function: Box::new(function.clone()),
            is_wanted: is_observable || function.insts.len() <= SMALL,
        }
    }
}

impl Callees {
    /// In a caller that has a section of its own, no such call may stay.
    pub fn inline_into(&self, caller: &mut Function, word: Type, has_own_section: bool) -> Result<(), Fault> {
        let inlinable_call = |caller: &Function, op: Op| {
            let Op::Call(call) = op else { return None };
            let Callee::Direct(symbol) = caller.calls[call].callee else { return None };
            let Status::Lowered { function, is_wanted } = self.0.get(&symbol.id)? else { return None };
            let is_chosen = (*is_wanted || has_own_section) && caller.call_fits(&caller.calls[call], function);
            is_chosen.then(|| (caller.calls[call].clone(), &**function))
        };
        while caller.insts.iter().any(|inst| inlinable_call(caller, inst.op).is_some()) {
            let old = std::mem::take(&mut caller.insts);
            let own_slots = caller.slots.len();
            let own_scopes = caller.scopes.len();
            let mut splicer = Splicer { caller, word, values: Vec::with_capacity(old.len()) };
            let mut positions = Vec::with_capacity(old.len() + 1);
            for inst in old {
                positions.push(splicer.position());
                match inlinable_call(splicer.caller, inst.op) {
                    Some((call, callee)) => splicer.replace_call(&call, callee, inst.loc),
                    None => splicer.keep(inst),
                }
                if splicer.caller.insts.len() > LARGEST {
                    let message = format!("'always_inline' makes this function larger than {LARGEST} operations");
                    return Err(Fault::new(splicer.caller.loc, message));
                }
            }
            positions.push(splicer.position());
            let moved = |position: u32| positions.get(position as usize).copied().unwrap_or(u32::MAX);
            let ranges = caller.slots[..own_slots].iter_mut().map(|slot| &mut slot.live);
            for range in ranges.chain(&mut caller.scopes[..own_scopes]) {
                *range = moved(range.start)..moved(range.end);
            }
        }
        Ok(())
    }
}

/// Writes a caller's instructions afresh.
struct Splicer<'a> {
    caller: &'a mut Function,
    word: Type,
    /// The new value of each of its old instructions so far.
    values: Vec<Value>,
}

impl Splicer<'_> {
    fn position(&self) -> u32 {
        self.caller.insts.len() as u32
    }

    fn push(&mut self, op: Op, ty: Type, loc: Loc) -> Value {
        Value::push(&mut self.caller.insts, Inst { op, ty, loc })
    }

    fn keep(&mut self, mut inst: Inst) {
        self.caller.map_operands(&mut inst.op, |operand| self.values[operand.index()]);
        let value = self.push(inst.op, inst.ty, inst.loc);
        self.values.push(value);
    }

    fn replace_call(&mut self, call: &Call, callee: &Function, loc: Loc) {
        let start = self.position();
        let result = match callee.signature.result {
            Passing::Scalar(ty, _) => Some(self.new_slot(ty)),
            _ => call.result,
        };
        let import = Import::new(self.caller, callee, Range::clone);
        for (index, &(passing, slot)) in callee.parameters.iter().enumerate() {
            let (_, argument) = self.caller.arguments_of(call)[index];
            let argument = self.values[argument.index()];
            self.transfer(import, import.slot(slot), argument, passing, loc);
        }

        let numbering = Numbering { first_slot: import.first_slot, first_scope: self.caller.scopes.len() };
        let first_copy = self.caller.insts.len();
        let (positions, rest) = self.copy_body(import, result);
        let inlined =
            InlinedCall { callee, loc, numbering: Some(numbering), slots: &[], first_slot: 0, copy_of: &|_| None };
        self.caller.note_inlined_call(inlined, first_copy);
        self.push(Op::Label(rest), Type::Void, loc);

        // A slot that lasts as long as the callee also holds while the arguments are stored.
        let moved = |position: u32| positions[(position as usize).min(callee.insts.len())];
        for slot in &mut self.caller.slots[import.first_slot as usize..] {
            slot.live = if slot.live.start == 0 { start } else { moved(slot.live.start) }..moved(slot.live.end);
        }
        self.caller.scopes.extend(callee.scopes.iter().map(|scope| moved(scope.start)..moved(scope.end)));

        let mut value = Value(0);
        if let (Passing::Scalar(ty, _), Some(slot)) = (callee.signature.result, result) {
            let load = Op::Load { from: Base::Slot(slot).into(), access: Access::plain(ty), sign: Sign::Signed };
            value = self.push(load, ty.widened(), loc);
            self.caller.slots[slot].live = start..self.position();
        }
        self.values.push(value);
    }

    fn new_slot(&mut self, ty: Type) -> SlotId {
        let size = ty.size().next_power_of_two();
        let slot = Slot { size: size.into(), align: size, scalar: Some(ty), weight: 2, ..Slot::default() };
        SlotId::push(&mut self.caller.slots, slot)
    }

    fn transfer(&mut self, import: Import, slot: SlotId, value: Value, passing: Passing, loc: Loc) {
        let op = import.transfer(slot, value, passing, |address| self.push(address, self.word, loc));
        self.push(op, Type::Void, loc);
    }

    /// Gives the position of each of the callee's instructions and of their end, and the block that it returns to.
    fn copy_body(&mut self, import: Import, result: Option<SlotId>) -> (Vec<u32>, BlockId) {
        let callee = import.callee;
        let first_block = self.caller.blocks.len() as u32;
        let block = |block: BlockId| BlockId(first_block + block.0);
        self.caller.blocks.extend_from_slice(&callee.blocks);
        let rest = BlockId::push(&mut self.caller.blocks, Default::default());

        let mut positions: Vec<u32> = Vec::with_capacity(callee.insts.len() + 1);
        for &Inst { op, ty, loc } in &callee.insts {
            if positions.is_empty()
                && let Op::Label(entry) = op
            {
                self.push(Op::Jump(block(entry)), Type::Void, Loc::NONE);
            }
            positions.push(self.position());
            let mut op = import.op(self.caller, op);
            self.caller.map_operands(&mut op, |operand| Value(positions[operand.index()]));
            self.caller.map_targets(&mut op, block);
            let op = match op {
                Op::Label(label) => Op::Label(block(label)),
                Op::WideConst(id) => {
                    Op::WideConst(WideId::push(&mut self.caller.wide_constants, callee.wide_constants[id.index()]))
                }
                Op::Return(value) => {
                    if let Some((slot, value)) = result.zip(value) {
                        self.transfer(import, slot, value, callee.signature.result, loc);
                    }
                    Op::Jump(rest)
                }
                _ => op,
            };
            self.push(op, ty, loc);
        }
        positions.push(self.position());
        (positions, rest)
    }
}
