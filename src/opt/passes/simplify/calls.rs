//! The part of `simplify` that deals with calls: makes them direct, and reuses the results of those that write nothing.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Available, Simplifier};
use crate::ir::{CallId, Callee, Op, Passing, SymbolId, Type, Value};
use crate::opt::analysis::effects::Places;
use crate::opt::analysis::memory::State;

/// The calls so far that write nothing.
#[derive(Default)]
pub struct Calls {
    results: HashMap<Question, Available>,
    /// For the state of memory after each, the first state with the same contents.
    first_states: HashMap<State, State>,
}

/// All that the result of such a call depends on.
#[derive(PartialEq, Eq, Hash)]
struct Question {
    callee: SymbolId,
    arguments: SmallVec<[(Passing, Value); 2]>,
    ty: Type,
    /// `None` if it reads none.
    memory: Option<State>,
}

impl Simplifier<'_> {
    /// Gives an earlier call with the same result, if there is one.
    pub fn visit_call(&mut self, value: Value, id: CallId) -> Option<Value> {
        if let Callee::Indirect(pointer) = self.graph.function.calls[id].callee
            && let Some(symbol) = self.context.function_at(&self.graph[pointer].op)
        {
            self.graph.function.calls[id].callee = Callee::Direct(symbol);
            self.has_edited = true;
        }
        let before = self.memory.now;
        self.access_memory(value);

        let graph = &*self.graph;
        let call = &graph.function.calls[id];
        let Callee::Direct(callee) = call.callee else { return None };
        let summary = self.context.summary(graph, call);
        if summary.writes != Places::NONE {
            return None;
        }
        let state = self.calls.first_states.get(&before).copied().unwrap_or(before);
        self.calls.first_states.insert(self.memory.now, state);

        let arguments = graph.function.arguments_of(call);
        let ty = graph[value].ty;
        if ty == Type::Void || arguments.iter().any(|&(_, it)| matches!(graph[it].op, Op::ArgumentPack { .. })) {
            return None;
        }
        let memory = (summary.reads != Places::NONE).then_some(state);
        let question = Question { callee: callee.id, arguments: arguments.into(), ty, memory };
        let here = Available { value, home: self.block };
        let available = self.calls.results.entry(question).or_insert(here);
        if !graph.dominates(available.home, self.block) {
            *available = here;
        }
        Some(available.value).filter(|&earlier| earlier != value)
    }
}
