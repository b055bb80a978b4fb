//! The side table that follows the source's variables through the optimiser, for `-g`.
//!
//! Each instruction's [`Origin`](super::origins::Origin) has a *state*: the SSA value of each variable at that point
//! of the source. `mem2reg` makes the states. They describe the source and not the optimised code, so they stay true
//! when instructions move or vanish and when edges change. At the end, the code generator shows a variable wherever its
//! value turns out to be in a register or slot, on every path.
//!
//! Only two things can outdate a state, and the shared code that does them says so: replacing a value, and cloning
//! one. The table adds no instruction, use or value, so it cannot change the code.

use hashbrown::HashMap;

use super::origins::SiteId;
use super::{Address, Base, Function, Inst, Op, Slot, SlotId, Value};
use crate::diag::Loc;
use crate::id::Id;

/// A state with more leaves some variables out, so that the table grows no faster than the function.
pub const MOST_BINDINGS: usize = 96;

id_type!(
    /// States never change while passes run, so a state's number also tells when it was made.
    pub StateId
);

impl StateId {
    pub const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId {
    /// Set if its function was inlined.
    pub site: Option<SiteId>,
    /// The one that the front end gave it, in its own function.
    pub slot: SlotId,
}

/// Some bytes of a variable: all of a scalar, or a field that `sroa` has split off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub variable: VariableId,
    pub offset: u32,
    pub size: u32,
    pub variable_size: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Known {
    Value(Value),
    /// The bits of an [`Op::Const`], little-endian. A number would need more alignment, and so make states larger.
    Constant([u8; 8]),
    /// What the parameter with this slot arrived as. Only a finished function has this in its states.
    Parameter(SlotId),
}

/// The low bytes of what is `known` are the part.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub part: Part,
    pub known: Known,
}

impl Binding {
    pub fn map_value(self, replace: impl FnOnce(Value) -> Option<Value>) -> Option<Self> {
        let Known::Value(value) = self.known else { return Some(self) };
        Some(Self { known: Known::Value(replace(value)?), ..self })
    }
}

/// What has happened to a value since the states were last brought up to date.
#[derive(Clone, Copy)]
struct Fate {
    replacement: Option<Value>,
    /// A state from before this does not know whether it means the value or a copy.
    cloned_at: StateId,
    /// The number of copies that no update of SSA form has seen yet, and what `cloned_at` was before those.
    recent_copies: u32,
    cloned_earlier_at: StateId,
}

impl Fate {
    const NONE: Self =
        Self { replacement: None, cloned_at: StateId::EMPTY, recent_copies: 0, cloned_earlier_at: StateId::EMPTY };
}

#[derive(Clone, Default)]
pub struct Bindings {
    /// There are none unless variables are followed. In a finished function, each is sorted by part.
    states: Vec<Box<[Binding]>>,
    /// For each slot that holds some of a variable.
    parts: HashMap<SlotId, Part>,
    /// The variables that are parameters, as the function starts.
    pub at_entry: Vec<Binding>,
    /// The values below this number are those that the front end made, in the order of the source.
    pub original_count: u32,
    /// For each value, as far as any has one.
    fates: Vec<Fate>,
}

impl Bindings {
    #[inline]
    pub fn are_followed(&self) -> bool {
        !self.states.is_empty()
    }

    pub(super) fn start(&mut self, slots: &[Slot], instruction_count: usize) {
        self.states.push(Box::default());
        self.original_count = instruction_count as u32;
        for (slot, described) in (0..).map(SlotId).zip(slots).filter(|(_, slot)| slot.is_visible) {
            let Ok(size) = u32::try_from(described.size) else { continue };
            let variable = VariableId { site: None, slot };
            self.parts.insert(slot, Part { variable, offset: 0, size, variable_size: size });
        }
    }

    pub fn part_in(&self, slot: SlotId) -> Option<Part> {
        self.parts.get(&slot).copied()
    }

    pub(super) fn set_part(&mut self, slot: SlotId, part: Part) {
        self.ensure_followed();
        self.parts.insert(slot, part);
    }

    /// Notes that a parameter arrives in a slot of its own, which is only read, and goes from there to its variable.
    pub fn note_parameter(&mut self, variable: SlotId, incoming: SlotId) {
        if let Some(part) = self.part_in(variable) {
            let position = self.at_entry.partition_point(|other| other.part < part);
            self.at_entry.insert(position, Binding { part, known: Known::Parameter(incoming) });
        }
    }

    /// Notes that the new slot `field` takes over some bytes of `whole`.
    pub fn note_split(&mut self, whole: SlotId, field: SlotId, offset: i64, size: u32) {
        let Some(part) = self.part_in(whole) else { return };
        if let Ok(offset) = u32::try_from(offset)
            && offset.saturating_add(size) <= part.size
        {
            self.parts.insert(field, Part { offset: part.offset + offset, size, ..part });
        }
    }

    /// A function without variables of its own starts to follow those of a callee.
    fn ensure_followed(&mut self) {
        if self.states.is_empty() {
            self.states.push(Box::default());
        }
    }

    /// The number that the next state will have.
    pub(super) fn now(&self) -> StateId {
        StateId::new(self.states.len())
    }

    pub fn state(&self, state: StateId) -> &[Binding] {
        self.states.get(state.index()).map_or(&[], |bindings| bindings)
    }

    /// The bindings are of different parts, the most important first.
    pub fn add_state(&mut self, bindings: impl Iterator<Item = Binding>) -> StateId {
        let bindings: Box<[_]> = bindings.take(MOST_BINDINGS).collect();
        if bindings.is_empty() {
            return StateId::EMPTY;
        }
        self.ensure_followed();
        StateId::push(&mut self.states, bindings)
    }

    #[inline]
    pub fn note_replacement(&mut self, old: Value, new: Value) {
        if self.are_followed() && self.current(new) != old {
            self.fate_mut(old).replacement = Some(new);
        }
    }

    #[inline]
    fn fate(&self, value: Value) -> Fate {
        self.fates.get(value.index()).copied().unwrap_or(Fate::NONE)
    }

    fn fate_mut(&mut self, value: Value) -> &mut Fate {
        if self.fates.len() <= value.index() {
            self.fates.resize(value.index() + 1, Fate::NONE);
        }
        &mut self.fates[value.index()]
    }

    fn current(&self, mut value: Value) -> Value {
        while let Some(next) = self.fate(value).replacement {
            value = next;
        }
        value
    }

    pub(super) fn note_cloning(&mut self, original: Value, time: StateId) {
        let fate = self.fate_mut(original);
        fate.cloned_at = time;
        fate.recent_copies += 1;
    }

    /// Notes that a value has so many other definitions, unless cloning has made them and said so.
    pub fn note_definitions(&mut self, original: Value, count: usize) {
        let now = self.now();
        let fate = self.fate_mut(original);
        if fate.recent_copies == 0 {
            fate.cloned_at = now;
            fate.recent_copies = count as u32;
        }
    }

    /// Notes that the states have learnt all that they will about a value's copies so far.
    pub fn settle_cloning(&mut self, original: Value) {
        let fate = self.fate_mut(original);
        fate.recent_copies = 0;
        fate.cloned_earlier_at = fate.cloned_at;
    }

    /// What a state says now, in terms of the values that `insts` still has.
    pub fn resolve(&self, state: StateId, insts: &[Inst]) -> Vec<Binding> {
        self.resolve_with(state, insts, |_, _| None)
    }

    /// The same. For a value with so many recent copies, `choose` may tell which of them is meant.
    pub fn resolve_with(
        &self,
        state: StateId,
        insts: &[Inst],
        mut choose: impl FnMut(Value, usize) -> Option<Value>,
    ) -> Vec<Binding> {
        let mut resolved = Vec::with_capacity(self.state(state).len());
        for binding in self.state(state) {
            let Some(mut binding) = binding.map_value(|value| self.meaning(value, state, &mut choose)) else {
                continue;
            };
            if let Known::Value(value) = binding.known
                && let Op::Const(bits) = insts[value].op
            {
                binding.known = Known::Constant(bits.to_le_bytes());
            }
            resolved.push(binding);
        }
        resolved
    }

    /// The present value that `value` means in a state, if that is known.
    #[inline]
    fn meaning(
        &self,
        mut value: Value,
        state: StateId,
        choose: impl FnOnce(Value, usize) -> Option<Value>,
    ) -> Option<Value> {
        loop {
            let fate = self.fate(value);
            if state < fate.cloned_earlier_at {
                return None;
            }
            if state < fate.cloned_at {
                return choose(value, fate.recent_copies as usize).map(|chosen| self.current(chosen));
            }
            let Some(next) = fate.replacement else { return Some(value) };
            value = next;
        }
    }

    /// A table of the same variables, without any states.
    pub(super) fn without_states(&self) -> Self {
        let Self { parts, at_entry, original_count, .. } = self;
        let states = vec![Box::default()];
        Self {
            states,
            parts: parts.clone(),
            at_entry: at_entry.clone(),
            original_count: *original_count,
            fates: Vec::new(),
        }
    }

    /// Gives each binding of each state those that `rewrite` adds for it. Only for a function that is finished.
    pub fn rewrite(&mut self, mut rewrite: impl FnMut(Binding, &mut Vec<Binding>)) {
        for state in &mut self.states {
            let mut new = Vec::with_capacity(state.len());
            state.iter().for_each(|&binding| rewrite(binding, &mut new));
            *state = new.into();
        }
    }
}

impl Function {
    /// Brings the states up to date for the last time, as `insts` replace the function's own. Some values get no number.
    pub fn finish_bindings(&mut self, insts: &mut [Inst], number_of: impl Fn(Value) -> Option<Value>) {
        if !self.origins.bindings.are_followed() {
            return;
        }
        let renumber = |binding: Binding| match self.parameter_in(binding) {
            Some(slot) => Some(Binding { known: Known::Parameter(slot), ..binding }),
            None => binding.map_value(&number_of),
        };
        self.origins = self.origins.renewed(insts.iter_mut().map(|inst| &mut inst.loc), |state| {
            let mut new: Vec<_> =
                self.origins.bindings.resolve(state, &self.insts).into_iter().filter_map(renumber).collect();
            new.sort_unstable_by_key(|binding| binding.part);
            new
        });
    }

    /// Frees the states and bindings that only removed instructions need. `is_alive` is for each value.
    pub fn prune_bindings(&mut self, is_alive: &[bool]) {
        let is_useful = |binding: &Binding| match binding.known {
            Known::Value(value) => is_alive[value.index()] || self.parameter_in(*binding).is_some(),
            _ => true,
        };
        let loc_if_alive = |(inst, &is_alive): (&Inst, &bool)| if is_alive { inst.loc } else { Loc::NONE };
        let mut locs: Vec<_> = self.insts.iter().zip(is_alive).map(loc_if_alive).collect();
        self.origins = self.origins.renewed(locs.iter_mut(), |state| {
            let mut new = self.origins.bindings.resolve(state, &self.insts);
            new.retain(is_useful);
            new
        });
        for (inst, loc) in self.insts.iter_mut().zip(locs) {
            inst.loc = loc;
        }
    }

    /// The optimiser only reads the slot of a scalar parameter. So it holds the value even where no load of it is left.
    fn parameter_in(&self, binding: Binding) -> Option<SlotId> {
        let Known::Value(value) = binding.known else { return None };
        let Op::Load { from: Address { base: Base::Slot(slot), .. }, access, .. } = self.insts[value].op else {
            return None;
        };
        let is_parameter = self.slots[slot].scalar.is_some() && self.parameters.iter().any(|&(_, own)| own == slot);
        (is_parameter && binding.part.size <= access.ty.size()).then_some(slot)
    }
}
