//! The vector code for some groups of stores. It computes their values afresh from loads and scalars, so what other
//! code needs of the old instructions stays as it is, and only the rest is gained.

use hashbrown::{HashMap, HashSet};

use super::Census;
use super::bundles::{Forest, Members, address_of};
use super::stretch::{Landings, Stretch};
use crate::id::Id;
use crate::ir::vector::{Picks, Support, VectorBits, VectorOp};
use crate::ir::{Address, Base, BlockId, Op, Type, Value};
use crate::opt::analysis::alias::Aliases;
use crate::opt::analysis::interval::Range;
use crate::opt::analysis::simple_loop::Carried;
use crate::opt::graph::Graph;
use crate::opt::passes::vectorize::widen::{Parts, Scalars, Shape, UNSUPPORTED, Widener, scalar_cost};
use crate::opt::passes::vectorize::{EIGHTHS_TO_BEAT, Outcome};

/// A vector load waits long for smaller stores that have just written its bytes. That is likeliest in the frame.
const LOAD_RISK: u32 = 1;
const FRAME_LOAD_RISK: u32 = 4;
const LEAST_GAIN: i64 = 2;

#[derive(Default)]
pub struct Plan {
    /// What is to stand before the instruction at each position of the stretch.
    added: HashMap<usize, Vec<Value>>,
    /// The old roots, and what only they need.
    pub needless: HashSet<Value>,
    /// The number of uses of each value for which that changes.
    use_counts: HashMap<Value, u32>,
    scalar_cost: u32,
    vector_cost: u32,
}

/// The first value of a vector that a loop carries, and what puts it together.
pub struct Start {
    pub vector: Value,
    pub insts: Vec<Value>,
}

/// Where a plan is drawn up.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub aliases: &'a Aliases<'a>,
    pub census: &'a Census,
    pub stretch: &'a Stretch,
    pub landings: &'a Landings,
    pub support: Support,
    pub shape: Shape,
}

struct Bundles<'a> {
    graph: &'a mut Graph,
    forest: &'a Forest,
    census: &'a Census,
    block: BlockId,
    /// For each vector load, the loads whose work it does.
    loads: HashMap<Value, Members>,
}

impl<'a> Bundles<'a> {
    fn new(graph: &'a mut Graph, site: Site<'a>, forest: &'a Forest) -> Self {
        Self { graph, forest, census: site.census, block: site.stretch.block, loads: HashMap::new() }
    }

    /// Whether a loop holds the block and not the value, so that what is made from it alone can leave that loop.
    fn is_invariant(&self, value: Value) -> bool {
        let loops = self.graph.loops();
        let is_outside = |id| match self.census.homes.get(value.index()) {
            Some(&Some(home)) => !loops.contains(id, home),
            _ => self.graph[value].op.floats(),
        };
        loops.of(self.block).is_some_and(is_outside)
    }
}

impl Scalars for Bundles<'_> {
    fn graph(&self) -> &Graph {
        self.graph
    }

    fn graph_mut(&mut self) -> &mut Graph {
        self.graph
    }

    fn is_inside(&self, value: Value) -> bool {
        self.forest.bundles.contains_key(&value) || self.forest.steps.contains(&value)
    }

    fn uniform(&mut self, value: Value) -> Option<Value> {
        (!self.is_inside(value)).then_some(value)
    }

    fn is_partial(&self, _: Value) -> bool {
        false
    }

    fn range(&self, value: Value, _: Value) -> Range {
        let ranges = self.graph.ranges();
        let range_of = |&scalar: &Value| ranges.at(self.graph, scalar, self.block);
        match self.forest.bundles.get(&value) {
            Some(members) => members.iter().map(range_of).reduce(Range::union).expect("it has members"),
            None if self.is_inside(value) => Range::full(self.graph[value].ty),
            None => range_of(&value),
        }
    }

    fn may_raise(&self, _: Value) -> bool {
        true
    }

    fn compute_once(widener: &mut Widener<Self>, op: Op, ty: Type, cost: u32) -> Value {
        let bundles = &widener.scalars;
        let mut is_invariant = true;
        bundles.graph.function.for_each_operand(&op, |operand| is_invariant &= bundles.is_invariant(operand));
        widener.push(op, ty, if is_invariant { 0 } else { cost })
    }

    fn special(widener: &mut Widener<Self>, value: Value, lane: Type) -> Option<Outcome<Parts>> {
        let members = widener.scalars.forest.bundles.get(&value)?;
        match widener.graph()[value].op {
            Op::Load { access, .. } if lane == access.ty => Some(widener.load(members, lane)),
            Op::Phi(_) => Some(widener.gather(members, lane)),
            _ => None,
        }
    }
}

impl Widener<Bundles<'_>> {
    fn load(&mut self, members: &Members, lane: Type) -> Outcome<Parts> {
        let addresses: Vec<_> = members.iter().map(|&member| address_of(self.graph(), member)).collect();
        let first = *addresses.iter().min_by_key(|address| address.offset).expect("it has members");
        let mut loaded = Parts::new();
        for part in 0..self.part_count(lane)? as u32 {
            let offset = first.offset + (part * self.shape.vector.size()) as i32;
            let load = self.load_part(Address { offset, ..first }, lane)?;
            if !self.scalars.loads.contains_key(&load) {
                self.cost += if let Base::Slot(_) = first.base { FRAME_LOAD_RISK } else { LOAD_RISK };
            }
            self.scalars.loads.entry(load).or_default().extend(members.iter().copied());
            loaded.push(self.as_vector(load)?);
        }
        let picks: Vec<_> = addresses.iter().map(|it| (it.offset.abs_diff(first.offset) / lane.size()) as u8).collect();
        if picks.iter().copied().eq(0..picks.len() as u8) {
            return Ok(loaded);
        }
        let (&[left] | &[left, _]) = &loaded[..] else { return Err(UNSUPPORTED) };
        let right = loaded[loaded.len() - 1];
        let count = usize::from(self.lane_count(lane));
        let shuffle = |part: usize| {
            let pattern = (0..count).map(|index| picks[(part * count + index) % picks.len()]).collect();
            self.emit(lane, VectorOp::Shuffle { left, right, picks: Picks::new(pattern).ok_or(UNSUPPORTED)? })
        };
        (0..loaded.len()).map(shuffle).collect()
    }

    /// Puts scalars together one by one. Those of a short vector are repeated to its end.
    fn gather(&mut self, members: &Members, lane: Type) -> Outcome<Parts> {
        let count = self.lane_count(lane);
        let is_invariant = members.iter().all(|&member| self.scalars.is_invariant(member));
        let mut parts = Parts::new();
        for part in 0..self.part_count(lane)? {
            let member = |index: u8| members[(part * usize::from(count) + usize::from(index)) % members.len()];
            let bits = VectorBits::from_lanes(self.shape.vector, lane, |index| self.graph().bits(member(index)));
            if let Some(bits) = bits {
                self.cost += 1;
                parts.push(self.constant(bits)?);
                continue;
            }
            let mut vector = self.repeated(0, lane);
            for index in 0..count {
                let mut scalar = member(index);
                if self.type_of(scalar) != lane.widened() {
                    scalar = self.push(Op::Truncate(scalar), lane.widened(), 0);
                }
                let insert = VectorOp::Insert { vector, index, scalar };
                let (ty, _) = self.appraise(lane, insert)?;
                // An integer must first get into a vector register.
                let cost = u32::from(index > 0) + u32::from(lane.is_integer());
                vector = self.push(Op::Vector(lane, insert), ty, if is_invariant { 0 } else { cost });
            }
            parts.push(vector);
        }
        Ok(parts)
    }

    fn store(&mut self, stores: &[Value], value: Value) -> Outcome<()> {
        let Op::Store { to, access, .. } = self.graph()[stores[0]].op else { unreachable!("it is a store") };
        self.loc = self.graph()[stores[0]].loc;
        let parts = self.lanes(value, access.ty)?;
        self.store_part(to, access.ty, parts[0]).map(drop)
    }
}

impl Plan {
    /// `None` if the processor lacks an operation, or a load cannot wait for the others of its bundle.
    pub fn for_stores(graph: &mut Graph, site: Site, forest: &Forest) -> Option<Self> {
        let mut widener = Widener::new(Bundles::new(graph, site, forest), site.support, site.shape);
        let mut roots: Vec<_> = forest.roots.iter().collect();
        roots.sort_by_key(|(stores, _)| site.landings.of(stores[0]));
        let mut plan = Self::default();
        for (stores, value) in roots {
            widener.store(stores, *value).ok()?;
            plan.schedule(&mut widener, site, site.landings.of(stores[0]))?;
        }
        plan.find_needless(graph, site, forest);
        Some(plan)
    }

    /// Gives with the plan the first and the next value of the vector `phi`, which takes the place of the group's.
    pub fn for_accumulators(
        graph: &mut Graph,
        site: Site,
        forest: &Forest,
        group: &[Carried],
        phi: Value,
    ) -> Option<(Self, Start, Value)> {
        let lane = graph[group[0].value].ty;
        let phis: Members = group.iter().map(|carried| carried.value).collect();
        let mut widener = Widener::new(Bundles::new(graph, site, forest), site.support, site.shape);
        widener.widened.insert((forest.find(&phis)?, lane), Parts::from_slice(&[phi]));
        let vector = widener.gather(&group.iter().map(|carried| carried.start).collect(), lane).ok()?[0];
        let start = Start { vector, insts: std::mem::take(&mut widener.insts) };
        widener.cost = 0;

        let (_, root) = forest.roots[0];
        let next = widener.lanes(root, lane).ok()?[0];
        let mut plan = Self::default();
        plan.schedule(&mut widener, site, site.stretch.insts.len() - 1)?;
        plan.find_needless(graph, site, forest);
        phis.iter().all(|phi| plan.use_counts.get(phi) == Some(&0)).then_some((plan, start, next))
    }

    /// Finds places for the instructions that have been drawn up, which are needed at `landing`.
    fn schedule(&mut self, widener: &mut Widener<Bundles>, site: Site, landing: usize) -> Option<()> {
        let Site { aliases, stretch, landings, .. } = site;
        for inst in std::mem::take(&mut widener.insts) {
            let Some(members) = widener.scalars.loads.get(&inst) else {
                self.added.entry(landing).or_default().push(inst);
                continue;
            };
            // Beside its user it takes a register for the shortest time.
            let earliest = members.iter().filter_map(|&member| stretch.position(member)).max()? + 1;
            let is_safe = |&position: &usize| {
                members.iter().all(|&member| stretch.may_move(widener.graph(), aliases, landings, member, position))
            };
            match [landing, earliest].into_iter().find(is_safe)? {
                position if position == landing => self.added.entry(landing).or_default().push(inst),
                position => self.added.entry(position).or_default().insert(0, inst),
            }
        }
        self.vector_cost = widener.cost;
        Some(())
    }

    fn find_needless(&mut self, graph: &Graph, site: Site, forest: &Forest) {
        let old_count = |value: Value| site.census.use_counts.get(value.index()).copied().unwrap_or(0);
        for &inst in self.added.values().flatten() {
            graph.for_each_operand(inst, |operand| *self.use_counts.entry(operand).or_insert(old_count(operand)) += 1);
        }
        let mut pending: Vec<_> = forest.roots.iter().flat_map(|(stores, _)| stores).copied().collect();
        while let Some(value) = pending.pop() {
            self.needless.insert(value);
            self.scalar_cost += scalar_cost(graph[value].op);
            graph.for_each_operand(value, |operand| {
                let count = self.use_counts.entry(operand).or_insert(old_count(operand));
                *count -= 1;
                if *count == 0 && site.stretch.may_drop(graph, operand) {
                    pending.push(operand);
                }
            });
        }
    }

    pub fn gain(&self) -> i64 {
        i64::from(self.scalar_cost) - i64::from(self.vector_cost)
    }

    pub fn is_worthwhile(&self) -> bool {
        self.gain() >= LEAST_GAIN && 8 * u64::from(self.vector_cost) <= EIGHTHS_TO_BEAT * u64::from(self.scalar_cost)
    }

    pub fn carry_out(mut self, graph: &Graph, stretch: &mut Stretch, census: &mut Census) {
        let mut insts = Vec::new();
        for (position, value) in stretch.insts.iter().enumerate() {
            insts.extend(self.added.remove(&position).unwrap_or_default());
            if !self.needless.contains(value) {
                insts.push(*value);
            }
        }
        stretch.set_insts(insts);
        census.use_counts.resize(graph.function.insts.len(), 0);
        for (value, count) in self.use_counts {
            census.use_counts[value.index()] = count;
        }
    }
}
