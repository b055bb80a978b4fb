//! Holds the functions that are ready to be inlined, for the threads that work on their callers.
//!
//! A function is freed as soon as nothing refers to it. In a chain where each function takes in the one before,
//! keeping them all would take memory that grows with the square of the chain's length.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use super::call_graph::{CallGraph, Reference, references_of_graph};
use super::graph::Graph;
use super::passes::inline::Candidate;
use crate::id::Id;

pub struct Candidates<'a> {
    call_graph: &'a CallGraph<'a>,
    /// For each function, set once it has been added.
    added: Vec<OnceLock<()>>,
    state: Mutex<State>,
}

struct State {
    /// For each function, from when it is added until it is freed.
    entries: Vec<Option<Entry>>,
    /// For each symbol, as [`CallGraph::count_references`] gives them. A function that is being worked on still counts
    /// with the references that it began with, so all that it could come to call is kept.
    counts: Vec<u32>,
}

struct Entry {
    candidate: Arc<Candidate>,
    references: Vec<Reference>,
}

/// A function that something still refers to.
pub struct Survivor {
    pub position: usize,
    pub graph: Graph,
    pub references: Vec<Reference>,
}

impl<'a> Candidates<'a> {
    pub fn new(call_graph: &'a CallGraph<'a>, counts: Vec<u32>) -> Self {
        let added = call_graph.symbols.iter().map(|_| OnceLock::new()).collect();
        let entries = call_graph.symbols.iter().map(|_| None).collect();
        Self { call_graph, added, state: Mutex::new(State { entries, counts }) }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("a panic ends the process")
    }

    /// Waits until the function at this position has been added.
    pub fn get(&self, position: usize) -> Option<Arc<Candidate>> {
        self.added[position].wait();
        self.lock().entries[position].as_ref().map(|entry| entry.candidate.clone())
    }

    /// Adds a function, and frees those that it was the last to refer to before they were inlined into it.
    pub fn add(&self, position: usize, candidate: Candidate) {
        let references = references_of_graph(&candidate.graph);
        let mut dropped = self.call_graph.references[position].clone();
        // These outlive the lock, so that other threads need not wait while they are freed.
        let mut freed = Vec::new();

        let mut state = self.lock();
        for reference in &references {
            state.counts[reference.symbol.index()] += reference.count();
        }
        state.entries[position] = Some(Entry { candidate: Arc::new(candidate), references });
        while let Some(reference) = dropped.pop() {
            let count = &mut state.counts[reference.symbol.index()];
            *count -= reference.count();
            if *count == 0
                && let Some(unused) = self.call_graph.position(reference.symbol)
                && let Some(entry) = state.entries[unused].take()
            {
                dropped.extend(entry.references);
                freed.push(entry.candidate);
            }
        }
        drop(state);
        self.added[position].get_or_init(|| ());
    }

    pub fn into_survivors(self) -> Vec<Survivor> {
        let entries = std::mem::take(&mut self.lock().entries);
        let survivor = |(position, entry): (usize, Option<Entry>)| {
            let Entry { candidate, references } = entry?;
            let graph = Arc::into_inner(candidate).expect("all inlining is done").graph;
            Some(Survivor { position, graph, references })
        };
        entries.into_iter().enumerate().filter_map(survivor).collect()
    }
}
