//! A stretch of a block in which only ordinary loads and stores touch memory, so that those may change their order.

use hashbrown::HashMap;

use crate::ir::{Base, BlockId, Op, Type, Value};
use crate::opt::analysis::alias::Aliases;
use crate::opt::graph::Graph;

/// Each access that moves is checked against all that it passes.
const LONGEST: usize = 512;

pub struct Stretch {
    pub block: BlockId,
    /// The last may be the instruction that ends it.
    pub insts: Vec<Value>,
    positions: HashMap<Value, usize>,
}

/// For each store that moves, the position of the last in its group, where they are all done together.
#[derive(Default)]
pub struct Landings(HashMap<Value, usize>);

impl Landings {
    pub fn of(&self, store: Value) -> usize {
        self.0[&store]
    }
}

fn is_movable(op: Op) -> bool {
    match op {
        Op::Load { access, .. } | Op::Store { access, .. } => access.is_ordinary(),
        _ => op.is_pure(),
    }
}

/// Whether an access could be to one lane of a vector.
pub fn is_element(graph: &Graph, access: Value) -> bool {
    let (Op::Load { from: address, access, .. } | Op::Store { to: address, access, .. }) = graph[access].op else {
        return false;
    };
    let is_lane = matches!(access.ty, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F32 | Type::F64);
    is_lane && access.is_ordinary() && graph.is_in_memory(address)
}

impl Stretch {
    /// None at all if the block has fewer than two stores.
    pub fn all_of(graph: &Graph, block: BlockId) -> Vec<Self> {
        let insts = &graph[block].insts;
        if insts.iter().filter(|&&value| matches!(graph[value].op, Op::Store { .. })).nth(1).is_none() {
            return Vec::new();
        }
        let pieces = insts.split_inclusive(|&value| !is_movable(graph[value].op)).flat_map(|run| run.chunks(LONGEST));
        pieces.map(|insts| Self { block, insts: insts.to_vec(), positions: HashMap::new() }).collect()
    }

    /// `None` unless all that follows the phis is one stretch.
    pub fn after_phis(graph: &Graph, block: BlockId) -> Option<Self> {
        let insts = &graph[block].insts[graph.phis(block).len()..];
        let (_, before_exit) = insts.split_last()?;
        if insts.len() > LONGEST || !before_exit.iter().all(|&value| is_movable(graph[value].op)) {
            return None;
        }
        let mut stretch = Self { block, insts: Vec::new(), positions: HashMap::new() };
        stretch.set_insts(insts.to_vec());
        Some(stretch)
    }

    pub fn set_insts(&mut self, insts: Vec<Value>) {
        self.positions = insts.iter().copied().zip(0..).collect();
        self.insts = insts;
    }

    /// Needs: it has some runs of stores.
    pub fn position(&self, value: Value) -> Option<usize> {
        self.positions.get(&value).copied()
    }

    /// Whether an instruction is in the stretch, and can go once nothing uses it.
    pub fn may_drop(&self, graph: &Graph, value: Value) -> bool {
        self.positions.contains_key(&value) && is_movable(graph[value].op)
    }

    /// The sets of stores of one type that follow each other in memory, each in the order of its addresses.
    pub fn runs_of_stores(&mut self, graph: &Graph) -> Vec<Vec<Value>> {
        type Members = Vec<(i64, Value)>;
        let mut families: Vec<((Base, Type), Members)> = Vec::new();
        for &value in &self.insts {
            let Op::Store { to, access, .. } = graph[value].op else { continue };
            let member = (to.offset.into(), value);
            match families.iter_mut().find(|(key, _)| *key == (to.base, access.ty)) {
                _ if !is_element(graph, value) => {}
                Some((_, members)) => members.push(member),
                None => families.push(((to.base, access.ty), vec![member])),
            }
        }
        let mut runs = Vec::new();
        for ((_, ty), mut members) in families {
            members.sort_by_key(|&(offset, _)| offset);
            let neighbours = members.chunk_by(|(before, _), (after, _)| after - before == ty.size().into());
            runs.extend(neighbours.filter(|run| run.len() > 1).map(|run| run.iter().map(|&(_, it)| it).collect()));
        }
        if !runs.is_empty() {
            let insts = std::mem::take(&mut self.insts);
            self.set_insts(insts);
        }
        runs
    }

    /// `None` if a store would pass an access that may touch the same bytes.
    pub fn move_stores(&self, graph: &Graph, aliases: &Aliases, stores: &[Value], width: usize) -> Option<Landings> {
        let mut landings = Landings(HashMap::new());
        for group in stores.chunks(width) {
            let last = group.iter().map(|store| self.positions[store]).max()?;
            landings.0.extend(group.iter().map(|&store| (store, last)));
        }
        let may_move = |&store: &Value| self.may_move(graph, aliases, &landings, store, landings.of(store));
        stores.iter().all(may_move).then_some(landings)
    }

    /// Whether an access can be put off until just before the instruction at `position`.
    pub fn may_move(
        &self,
        graph: &Graph,
        aliases: &Aliases,
        landings: &Landings,
        access: Value,
        position: usize,
    ) -> bool {
        let region = aliases.region_of(graph, access);
        let is_store = matches!(graph[access].op, Op::Store { .. });
        let is_in_the_way = |other: &Value| {
            let matters = match graph[*other].op {
                Op::Store { .. } => landings.0.get(other).is_none_or(|&landing| landing < position),
                Op::Load { .. } => is_store,
                _ => false,
            };
            if !matters {
                return false;
            }
            let other = aliases.region_of(graph, *other);
            // A store lands beside another to its object, which is therefore in scope there. A load may outlast its own.
            aliases.may_overlap(&region, &other) || (!is_store && aliases.may_share_place(graph, &region, &other))
        };
        !self.insts[self.positions[&access]..position].iter().skip(1).any(is_in_the_way)
    }
}
