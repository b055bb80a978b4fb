//! Where each instruction comes from, for `-g`: its line, its inlined call, its scope, and its variables' values.
//!
//! Such an instruction has a spare [`Loc`], which stands for an [`Origin`]. So the passes, which hand on locations
//! anyway, need not know of any of this.

use hashbrown::HashMap;

use super::bindings::{Binding, Bindings, Part, StateId, VariableId};
use super::debug::FunctionId;
use super::{Function, Inst, SlotId, Value};
use crate::diag::Loc;
use crate::id::Id;

id_type!(pub SiteId => Site);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Origin {
    pub loc: Loc,
    /// Set if it was inlined.
    pub site: Option<SiteId>,
    /// In optimised code, the number of the innermost scope around it, in its own function.
    pub scope: Option<u32>,
    pub state: StateId,
}

/// A call that was replaced by its callee's code.
#[derive(Clone, Copy)]
pub struct Site {
    pub callee: FunctionId,
    pub call: Loc,
    /// Set if the call itself is in inlined code. It is an earlier site.
    pub outer: Option<SiteId>,
    /// In optimised code, the number of the innermost scope around the call.
    pub scope: Option<u32>,
    /// Set at `-O0`.
    pub numbering: Option<Numbering>,
}

/// What to add to the numbers of an inlined function's slots and scopes, to get those in its caller.
#[derive(Clone, Copy, Default)]
pub struct Numbering {
    pub first_slot: u32,
    pub first_scope: usize,
}

impl Numbering {
    fn within(self, outer: Self) -> Self {
        Self { first_slot: outer.first_slot + self.first_slot, first_scope: outer.first_scope + self.first_scope }
    }
}

/// A callee's code that has just been copied in place of a call.
pub struct InlinedCall<'a> {
    pub callee: &'a Function,
    pub loc: Loc,
    pub numbering: Option<Numbering>,
    /// The callee's slots that optimised code has been given, and the number of the first copy.
    pub slots: &'a [SlotId],
    pub first_slot: u32,
    pub copy_of: &'a dyn Fn(Value) -> Option<Value>,
}

#[derive(Clone, Default)]
pub struct Origins {
    /// The calls that were inlined.
    pub sites: Vec<Site>,
    pub bindings: Bindings,
    /// One for each spare location.
    origins: Vec<Origin>,
}

impl Origins {
    pub fn clear(&mut self) {
        self.sites.clear();
        self.origins.clear();
        if self.bindings.are_followed() {
            self.bindings = Bindings::default();
        }
    }

    /// `None` for a location in the text.
    pub fn get(&self, loc: Loc) -> Option<Origin> {
        loc.0.checked_sub(Loc::FIRST_SPARE.0).map(|index| self.origins[index as usize])
    }

    /// The origin for any location.
    pub fn of(&self, loc: Loc) -> Origin {
        self.get(loc).unwrap_or(Origin { loc, site: None, scope: None, state: StateId::EMPTY })
    }

    /// A spare location that stands for `origin`.
    pub fn add(&mut self, origin: Origin) -> Loc {
        if self.origins.last() != Some(&origin) {
            self.origins.push(origin);
        }
        Loc::FIRST_SPARE.plus(self.origins.len() - 1)
    }

    /// A table of just these locations, which it changes. `renew` gives the bindings that a state is to have.
    pub(super) fn renewed<'a>(
        &self,
        locs: impl Iterator<Item = &'a mut Loc>,
        mut renew: impl FnMut(StateId) -> Vec<Binding>,
    ) -> Self {
        let mut new = Self { sites: self.sites.clone(), bindings: self.bindings.without_states(), origins: Vec::new() };
        let mut states = vec![None; self.bindings.now().index()];
        for loc in locs {
            let Some(origin) = self.get(*loc) else { continue };
            let state = states[origin.state.index()]
                .get_or_insert_with(|| new.bindings.add_state(renew(origin.state).into_iter()));
            *loc = new.add(Origin { state: *state, ..origin });
        }
        new
    }

    /// Gives the instructions their real locations back, and the origin of each. Gives none if no instruction has one.
    pub fn separate(&self, insts: &mut [Inst]) -> Vec<Option<Origin>> {
        let separate = |inst: &mut Inst| self.get(inst.loc).inspect(|origin| inst.loc = origin.loc);
        if self.origins.is_empty() { Vec::new() } else { insts.iter_mut().map(separate).collect() }
    }

    /// Notes that `copies` of a callee's instructions replace a call.
    fn add_site(&mut self, call: &InlinedCall, callee: FunctionId, copies: &[Inst]) -> SiteMap {
        let Origin { loc, site: outer, scope, .. } = self.of(call.loc);
        let numbering = call.numbering;
        let own = SiteId::push(&mut self.sites, Site { callee, call: loc, outer, scope, numbering });
        let inner_origins = &call.callee.origins;
        // At `-O0` every site has variables. Otherwise those with no code left are dropped, or they could double at each
        // level of inlining.
        let is_kept = match numbering {
            Some(_) => vec![true; inner_origins.sites.len()],
            None => inner_origins.sites_with_code(copies),
        };
        let mut map = SiteMap { own, inner: Vec::with_capacity(is_kept.len()) };
        for (inner, is_kept) in inner_origins.sites.iter().zip(is_kept) {
            let numbering = inner.numbering.zip(numbering).map(|(inner, outer)| inner.within(outer));
            let site = Site { outer: map.adopt(inner.outer), numbering, ..*inner };
            map.inner.push(is_kept.then(|| SiteId::push(&mut self.sites, site)));
        }
        map
    }

    /// For each site, whether any of the instructions is in it or in a site within it.
    fn sites_with_code(&self, insts: &[Inst]) -> Vec<bool> {
        let mut has_code = vec![false; self.sites.len()];
        for inst in insts {
            let mut next = self.of(inst.loc).site;
            while let Some(site) = next.filter(|site| !has_code[site.index()]) {
                has_code[site.index()] = true;
                next = self.sites[site.index()].outer;
            }
        }
        has_code
    }
}

/// The sites in a caller that stand for a callee's code.
struct SiteMap {
    own: SiteId,
    /// For each of the callee's sites, unless it is dropped.
    inner: Vec<Option<SiteId>>,
}

impl SiteMap {
    fn adopt(&self, site: Option<SiteId>) -> Option<SiteId> {
        site.map_or(Some(self.own), |site| self.inner[site.index()])
    }

    fn adopt_part(&self, part: Part) -> Option<Part> {
        let site = Some(self.adopt(part.variable.site)?);
        Some(Part { variable: VariableId { site, ..part.variable }, ..part })
    }
}

impl Function {
    /// Starts to follow the variables of a function that is about to be optimised, if a debugger is told of any.
    pub fn follow_variables(&mut self) {
        if self.scopes.is_empty() {
            return;
        }
        self.origins.bindings.start(&self.slots, self.insts.len());
        let mut innermost = vec![None; self.insts.len()];
        // A scope has a higher number than those within it.
        for (number, range) in std::mem::take(&mut self.scopes).into_iter().enumerate().rev() {
            let positions = innermost.iter_mut().take(range.end as usize).skip(range.start as usize);
            positions.for_each(|scope| *scope = Some(number as u32));
        }
        for (inst, scope) in self.insts.iter_mut().zip(innermost).filter(|(inst, _)| inst.loc != Loc::NONE) {
            inst.loc = self.origins.add(Origin { scope, ..self.origins.of(inst.loc) });
        }
    }

    /// Gives an instruction with an origin another state.
    pub fn set_state(&mut self, value: Value, state: StateId) {
        let origin = self.origins.of(self.insts[value].loc);
        self.insts[value].loc = self.origins.add(Origin { state, ..origin });
    }

    pub fn state_of(&self, value: Value) -> Option<StateId> {
        self.origins.get(self.insts[value].loc).map(|origin| origin.state)
    }

    /// Notes that the instructions from `first_copy` on are copies of a callee's, which still have its locations.
    pub fn note_inlined_call(&mut self, call: InlinedCall, first_copy: usize) {
        let Some(id) = call.callee.debug else { return };
        let Self { origins, insts, .. } = self;
        let callee = &call.callee.origins;
        let sites = origins.add_site(&call, id, &insts[first_copy..]);
        for (&slot, copy) in call.slots.iter().zip(call.first_slot..) {
            if let Some(part) = callee.bindings.part_in(slot).and_then(|part| sites.adopt_part(part)) {
                origins.bindings.set_part(SlotId(copy), part);
            }
        }
        // The caller's variables keep their values all through the call.
        let around = origins.bindings.resolve(origins.of(call.loc).state, insts);
        let adopt =
            |binding: Binding| Binding { part: sites.adopt_part(binding.part)?, ..binding }.map_value(call.copy_of);
        let mut states = HashMap::new();
        for copy in insts[first_copy..].iter_mut().filter(|copy| copy.loc != Loc::NONE) {
            let inner = callee.of(copy.loc);
            let state = *states.entry(inner.state).or_insert_with(|| {
                let own = callee.bindings.resolve(inner.state, &call.callee.insts).into_iter().filter_map(adopt);
                origins.bindings.add_state(own.chain(around.iter().copied()))
            });
            copy.loc = origins.add(Origin { site: sites.adopt(inner.site), state, ..inner });
        }
    }

    /// Notes that a region has been copied within the function. `copies` pairs each instruction with its copy.
    ///
    /// Within the region and its copy, a variable's value is the one on the same side. Anywhere else it could be either,
    /// and so is unknown, unless [`Bindings::resolve_with`] is told which.
    pub fn note_cloning(&mut self, copies: &[(Value, Value)], copy_of: impl Fn(Value) -> Value) {
        if !self.origins.bindings.are_followed() {
            return;
        }
        let time = self.origins.bindings.now();
        let mut states = HashMap::new();
        for &(original, copy) in copies {
            let Some(old) = self.state_of(original) else { continue };
            let bindings = &mut self.origins.bindings;
            let [for_original, for_copy] = *states.entry(old).or_insert_with(|| {
                let own = bindings.resolve(old, &self.insts);
                let copied = own.iter().filter_map(|binding| binding.map_value(|value| Some(copy_of(value))));
                [bindings.add_state(own.iter().copied()), bindings.add_state(copied)]
            });
            self.set_state(original, for_original);
            self.set_state(copy, for_copy);
        }
        for &(original, _) in copies {
            self.origins.bindings.note_cloning(original, time);
        }
    }
}
