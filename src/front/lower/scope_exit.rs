//! Jumps that leave scopes, and so must run their guards: `cleanup` functions, and the freeing of arrays.
//!
//! A jump past a few guards has its own copy of each. If every jump did, a function with n guards and n returns would
//! grow as n squared. So a jump past more stores the number of its destination, and enters code that all such jumps
//! share. There each guard runs, and then picks by that number between a destination and the next guard out.

use std::collections::{BTreeMap, BTreeSet};

use super::Builder;
use crate::front::tree::{GuardId, LabelId};
use crate::id::Id;
use crate::ir::{self, Access, Base, BlockId, Op, Passing, Sign, Slot, SlotId, Type, Value};

/// Up to this many guards are copied at a jump, which is faster than sharing them.
const MOST_COPIED_GUARDS: usize = 4;

/// Where a jump ends. Destinations are ordered from the outermost guard inward.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Destination {
    /// The innermost guard in force there.
    guard: Option<GuardId>,
    /// `None` for the function's caller.
    label: Option<LabelId>,
}

impl Destination {
    const RETURN: Self = Self { guard: None, label: None };

    fn number(self) -> i64 {
        self.label.map_or(0, |label| 1 + i64::from(label.0))
    }
}

/// The shared copy of a guard.
struct SharedGuard {
    block: BlockId,
    /// Where the jumps that pass through it end.
    destinations: BTreeSet<Destination>,
}

#[derive(Default)]
pub struct SharedExits {
    /// The innermost guard with a record, around the statement that is being lowered.
    pub innermost: Option<GuardId>,
    /// The guards that jumps lead to, and whose code has yet to be placed.
    waiting: BTreeMap<GuardId, SharedGuard>,
    /// Holds the number of the destination while guards run.
    selector: Option<SlotId>,
    /// Holds the function's result while guards run.
    result: Option<SlotId>,
}

impl Builder<'_> {
    /// Runs a copy of each guard that is in force at `from` and not at `to`.
    #[inline]
    pub(super) fn leave_guards(&mut self, from: Option<GuardId>, to: Option<GuardId>) {
        let body = self.body;
        for guard in body.guards_left(from, to) {
            self.run_guard(guard);
        }
    }

    /// `goto`, `break` or `continue`, from where the guard `from` is the innermost.
    pub(super) fn exit_to_label(&mut self, label: LabelId, from: Option<GuardId>) {
        let destination = Destination { guard: self.body.labels[label].guard, label: Some(label) };
        if let Some(first) = self.first_shared_guard(from, destination) {
            // The label may be placed before the shared code that jumps to it.
            self.target(label.into());
            return self.enter_shared_guard(first, destination);
        }
        self.leave_guards(from, destination.guard);
        self.jump(label.into());
    }

    pub(super) fn exit_function(&mut self, result: Option<Value>, from: Option<GuardId>) {
        if let Some(first) = self.first_shared_guard(from, Destination::RETURN) {
            if let Some(result) = result {
                self.save_result(result);
            }
            return self.enter_shared_guard(first, Destination::RETURN);
        }
        let loc = self.loc;
        self.leave_guards(from, None);
        self.loc = loc;
        self.terminate(Op::Return(result));
    }

    /// The first guard that a jump passes, if it passes too many to copy them.
    #[inline]
    fn first_shared_guard(&self, from: Option<GuardId>, destination: Destination) -> Option<GuardId> {
        let mut guards = self.body.guards_left(from, destination.guard).peekable();
        let first = *guards.peek()?;
        guards.nth(MOST_COPIED_GUARDS).map(|_| first)
    }

    fn enter_shared_guard(&mut self, guard: GuardId, destination: Destination) {
        if !self.is_live() {
            return;
        }
        let number = self.constant(destination.number().into(), Type::I32);
        let selector = self.selector();
        self.set_slot(selector, number, Type::I32);
        let block = self.shared_guard(guard, BTreeSet::from([destination]));
        self.jump(block);
    }

    /// The block that runs a guard for jumps to these destinations, among others.
    fn shared_guard(&mut self, guard: GuardId, mut destinations: BTreeSet<Destination>) -> BlockId {
        let mut shared = match self.exits.waiting.remove(&guard) {
            Some(shared) => shared,
            None => SharedGuard { block: self.new_block(), destinations: BTreeSet::new() },
        };
        // Adding the smaller set to the larger keeps the work near linear.
        if destinations.len() > shared.destinations.len() {
            std::mem::swap(&mut destinations, &mut shared.destinations);
        }
        shared.destinations.extend(destinations);
        let block = shared.block;
        self.exits.waiting.insert(guard, shared);
        block
    }

    /// Places the shared copies of the guards inside `outer`. That is done at the end of their scope, where their
    /// variables still have places in the frame.
    #[inline]
    pub(super) fn place_shared_guards(&mut self, outer: Option<GuardId>) {
        if self.exits.waiting.last_key_value().is_none_or(|(&guard, _)| Some(guard) <= outer) {
            return;
        }
        let rest = self.new_block();
        self.jump(rest);
        while let Some(entry) = self.exits.waiting.last_entry().filter(|entry| Some(*entry.key()) > outer) {
            let (guard, shared) = entry.remove_entry();
            self.place_shared_guard(guard, shared);
        }
        self.label(rest);
    }

    fn place_shared_guard(&mut self, guard: GuardId, shared: SharedGuard) {
        let body = self.body;
        let parent = body.guards[guard].parent;
        self.label(shared.block);
        self.run_guard(guard);
        if !self.is_live() {
            return;
        }

        let mut cases = Vec::new();
        let mut returning = None;
        let mut onward = shared.destinations;
        // A jump to where an older guard than `parent` is the innermost has yet to leave `parent`.
        for destination in onward.split_off(&Destination { guard: parent, label: None }) {
            if body.guards_left(parent, destination.guard).next().is_some() {
                onward.insert(destination);
                continue;
            }
            let target = match destination.label {
                Some(label) => label.into(),
                None => *returning.insert(self.new_block()),
            };
            let number = destination.number();
            cases.push(ir::Case { low: number, high: number, target: self.target(target) });
        }
        cases.sort_unstable_by_key(|case| case.low);
        let default = match parent {
            Some(parent) if !onward.is_empty() => self.shared_guard(parent, onward),
            _ => cases.pop().expect("some jump passes through the guard").target,
        };
        self.pick_destination(cases, default);
        if let Some(block) = returning {
            self.label(block);
            let result = self.saved_result();
            self.terminate(Op::Return(result));
        }
    }

    fn pick_destination(&mut self, cases: Vec<ir::Case>, default: BlockId) {
        if cases.is_empty() {
            return self.jump(default);
        }
        let selector = self.selector();
        let number = self.load(Base::Slot(selector).into(), Access::plain(Type::I32), Sign::Signed);
        let default = self.target(default);
        let switch = ir::SwitchId::push(&mut self.out.switches, ir::Switch { cases, default });
        self.terminate(Op::Switch(number, switch));
    }

    fn selector(&mut self) -> SlotId {
        *self.exits.selector.get_or_insert_with(|| SlotId::push(&mut self.out.slots, Slot::variable(Type::I32)))
    }

    /// `None` if the function has no result.
    fn result_slot(&mut self) -> Option<SlotId> {
        let slot = match self.body.head.signature.result {
            Passing::Void => return None,
            Passing::Scalar(ty, _) => Slot::variable(ty),
            Passing::Aggregate(id) => {
                let aggregate = &self.out.aggregates[id];
                Slot { size: aggregate.size, align: aggregate.align, live: Slot::ALWAYS_LIVE, ..Slot::default() }
            }
        };
        Some(*self.exits.result.get_or_insert_with(|| SlotId::push(&mut self.out.slots, slot)))
    }

    fn save_result(&mut self, result: Value) {
        let Some(slot) = self.result_slot() else { return };
        if let Passing::Scalar(ty, _) = self.body.head.signature.result {
            return self.set_slot(slot, result, ty);
        }
        let to = self.address_value(Base::Slot(slot).into());
        self.emit(Op::Copy { to, from: result, size: self.out.slots[slot].size, align: 1 }, Type::Void);
    }

    fn saved_result(&mut self) -> Option<Value> {
        let address = Base::Slot(self.result_slot()?).into();
        Some(match self.body.head.signature.result {
            Passing::Scalar(ty, sign) => self.load(address, Access::plain(ty), sign),
            _ => self.address_value(address),
        })
    }
}
