//! Chooses the set of nodes that gains most, where each node has a gain or a cost of its own, and a tie between two
//! nodes costs its weight if only one of them is chosen.
//!
//! Each node's gain flows along the ties to the nearest nodes that cost something (Edmonds and Karp). What can flow no
//! further stays, and the nodes that it can still reach are the smallest best choice.

/// A search may visit each node about so often, and then keeps to what it has found.
const VISITS_PER_NODE: usize = 24;

const NO_LINK: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    /// What is left of its gain, or of its cost if negative.
    surplus: f32,
    first_link: u32,
    is_chosen: bool,
    /// The latest search that has reached it, and by which link.
    search: u32,
    reached_by: u32,
}

const NEW_NODE: Node = Node { surplus: 0.0, first_link: NO_LINK, is_chosen: false, search: 0, reached_by: NO_LINK };

/// One direction of a tie. That of the other has the index with the lowest bit flipped.
struct Link {
    to: u32,
    /// How much more can flow this way.
    room: f32,
    /// Another from the same node.
    next: u32,
}

#[derive(Default)]
pub struct Network {
    nodes: Vec<Node>,
    links: Vec<Link>,
    searches: u32,
    /// The nodes of the latest search, in the order in which it has reached them.
    reached: Vec<u32>,
}

impl Network {
    pub fn clear(&mut self) {
        self.nodes.clear();
    }

    pub fn add_node(&mut self) -> u32 {
        self.nodes.push(NEW_NODE);
        self.nodes.len() as u32 - 1
    }

    /// Keeps the nodes, and forgets all else.
    pub fn reset(&mut self) {
        self.nodes.fill(NEW_NODE);
        self.links.clear();
        self.searches = 0;
    }

    #[inline]
    pub fn pull(&mut self, node: u32, gain: f32) {
        self.nodes[node as usize].surplus += gain;
    }

    #[inline]
    pub fn tie(&mut self, a: u32, b: u32, weight: f32) {
        if a == b {
            return;
        }
        for (from, to) in [(a, b), (b, a)] {
            let next = std::mem::replace(&mut self.nodes[from as usize].first_link, self.links.len() as u32);
            self.links.push(Link { to, room: weight, next });
        }
    }

    /// What a choice would gain if ties cost nothing.
    pub fn greatest_gain(&self) -> f32 {
        self.nodes.iter().map(|node| node.surplus.max(0.0)).sum()
    }

    pub fn is_chosen(&self, node: u32) -> bool {
        self.nodes[node as usize].is_chosen
    }

    /// Makes the choice, and gives what it gains.
    pub fn cut(&mut self) -> f32 {
        let mut budget = VISITS_PER_NODE * self.nodes.len();
        for source in 0..self.nodes.len() {
            while self.nodes[source].surplus > 0.0 && !self.nodes[source].is_chosen && budget > 0 {
                self.drain(source);
                budget = budget.saturating_sub(self.reached.len());
            }
        }
        self.nodes.iter().filter(|node| node.is_chosen).map(|node| node.surplus).sum()
    }

    /// Searches breadth first, and lets the gain of `source` flow to each cost on the way. If there is none, all that
    /// the search has reached is chosen: no later flow can get out of it either.
    fn drain(&mut self, source: usize) {
        self.searches += 1;
        self.nodes[source].search = self.searches;
        self.reached.clear();
        self.reached.push(source as u32);
        let mut has_found_cost = false;
        let mut visited = 0;
        while let Some(&node) = self.reached.get(visited) {
            visited += 1;
            if self.nodes[node as usize].surplus < 0.0 {
                has_found_cost = true;
                self.augment(source, node as usize);
                if self.nodes[source].surplus == 0.0 {
                    return;
                }
            } else {
                self.reach_neighbours(node);
            }
        }
        if !has_found_cost {
            for &node in &self.reached {
                self.nodes[node as usize].is_chosen = true;
            }
        }
    }

    #[inline]
    fn reach_neighbours(&mut self, node: u32) {
        let mut index = self.nodes[node as usize].first_link;
        while let Some(link) = self.links.get(index as usize) {
            let neighbour = &mut self.nodes[link.to as usize];
            if link.room > 0.0 && neighbour.search != self.searches && !neighbour.is_chosen {
                neighbour.search = self.searches;
                neighbour.reached_by = index;
                self.reached.push(link.to);
            }
            index = link.next;
        }
    }

    /// Sends as much as fits along the path by which the search has reached `sink`.
    fn augment(&mut self, source: usize, sink: usize) {
        let mut amount = self.nodes[source].surplus.min(-self.nodes[sink].surplus);
        let mut node = sink;
        while node != source {
            let link = self.nodes[node].reached_by as usize;
            amount = amount.min(self.links[link].room);
            if amount == 0.0 {
                return;
            }
            node = self.links[link ^ 1].to as usize;
        }
        self.nodes[source].surplus -= amount;
        self.nodes[sink].surplus += amount;
        node = sink;
        while node != source {
            let link = self.nodes[node].reached_by as usize;
            self.links[link].room -= amount;
            self.links[link ^ 1].room += amount;
            node = self.links[link ^ 1].to as usize;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries every subset of small networks.
    #[test]
    fn the_cut_is_the_best_choice() {
        const COUNT: u32 = 7;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let pulls: Vec<f32> = (0..COUNT).map(|_| random.i8(-6..6).into()).collect();
            let ties: Vec<_> = (0..9).map(|_| (random.u32(..COUNT), random.u32(..COUNT), random.u8(1..5))).collect();
            let gain_of = |set: u32| {
                let has = |node: u32| set >> node & 1 != 0;
                let own: f32 = (0..COUNT).filter(|&node| has(node)).map(|node| pulls[node as usize]).sum();
                own - ties.iter().filter(|&&(a, b, _)| has(a) != has(b)).map(|tie| f32::from(tie.2)).sum::<f32>()
            };
            let mut network = Network::default();
            for &pull in &pulls {
                let node = network.add_node();
                network.pull(node, pull);
            }
            for &(a, b, weight) in &ties {
                network.tie(a, b, weight.into());
            }
            let best = (0..1 << COUNT).map(gain_of).fold(0.0, f32::max);
            assert_eq!(network.cut(), best);
            assert_eq!(gain_of((0..COUNT).map(|node| u32::from(network.is_chosen(node)) << node).sum()), best);
        }
    }
}
