//! Decides, for a whole unit, which parameters and results can go.
//!
//! Constants flow from callers to callees, and uses flow back, along the parameters that are passed on as they are.
//! Both start from the best case, so a parameter that a recursive function only hands to itself goes too.

use hashbrown::HashMap;

use crate::id::Id;
use crate::ir::{Address, Base, Call, Callee, Convention, Op, Passing, SymbolId, SymbolKind, Value};
use crate::opt::Context;
use crate::opt::call_graph::CallGraph;
use crate::opt::graph::Graph;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Kept,
    Unused,
    Constant(Op),
}

/// How one function changes.
pub struct Plan {
    pub parameters: Vec<Fate>,
    pub drops_result: bool,
    /// Its first arguments go in registers, although the target has all of them on the stack.
    pub uses_registers: bool,
}

impl Plan {
    /// Of a list with an item for each parameter.
    pub fn kept<T: Copy>(&self, all: &[T]) -> Vec<T> {
        all.iter().zip(&self.parameters).filter(|(_, fate)| **fate == Fate::Kept).map(|(&item, _)| item).collect()
    }
}

pub struct Plans(HashMap<SymbolId, Plan>);

impl Plans {
    /// `graphs` are all the functions that the unit needs.
    pub fn new(graphs: &[&Graph], call_graph: &CallGraph, context: &Context) -> Self {
        let mut planner = Planner { context, functions: HashMap::new(), parameters: Vec::new() };
        let is_only_called = call_graph.find_only_called();
        for graph in graphs {
            let id = graph.function.symbol;
            let signature = graph.function.signature;
            let is_plain = signature.named.is_none() && !signature.has_chain;
            if is_only_called[id.index()] && is_plain && !context.symbols[id].hints.is_opaque {
                planner.add_function(graph);
            }
        }
        if planner.functions.is_empty() {
            return Self(HashMap::new());
        }
        for graph in graphs {
            planner.scan(graph);
        }
        planner.spread_constants();
        planner.spread_uses();
        Self(planner.into_plans())
    }

    pub fn of(&self, function: SymbolId) -> Option<&Plan> {
        self.0.get(&function)
    }
}

/// The values that a parameter is given.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Given {
    Nothing,
    Constant(Op),
    Various,
}

id_type!(ParameterId => Parameter);

struct Parameter {
    loads: Vec<Value>,
    given: Given,
    is_used: bool,
    /// The parameters that it is passed to, and those that are passed to it.
    targets: Vec<ParameterId>,
    sources: Vec<ParameterId>,
}

impl Parameter {
    /// Returns whether that was news.
    fn give(&mut self, given: Given) -> bool {
        let before = self.given;
        self.given = match (before, given) {
            (Given::Nothing, only) | (only, Given::Nothing) => only,
            _ if before == given => given,
            _ => Given::Various,
        };
        self.given != before
    }

    fn is_needed(&self) -> bool {
        self.is_used && !matches!(self.given, Given::Constant(_))
    }
}

/// A function whose calls are all known.
struct Subject<'a> {
    graph: &'a Graph,
    parameters: Vec<ParameterId>,
    is_result_used: bool,
    /// Nothing takes the address of a parameter, and every call matches them and the usual convention.
    is_convention_free: bool,
}

struct Planner<'a> {
    context: &'a Context<'a>,
    functions: HashMap<SymbolId, Subject<'a>>,
    parameters: Vec<Parameter>,
}

impl<'a> Planner<'a> {
    fn add_function(&mut self, graph: &'a Graph) {
        let mut parameters = Vec::new();
        let mut is_convention_free = graph.function.signature.convention == Convention::default();
        for loads in graph.parameter_loads() {
            let is_used = loads.is_none();
            is_convention_free &= !is_used;
            let given = if is_used { Given::Various } else { Given::Nothing };
            let loads = loads.unwrap_or_default();
            let parameter = Parameter { loads, given, is_used, targets: Vec::new(), sources: Vec::new() };
            parameters.push(ParameterId::push(&mut self.parameters, parameter));
        }
        let is_result_used = !matches!(graph.function.signature.result, Passing::Scalar(..));
        self.functions.insert(graph.function.symbol, Subject { graph, parameters, is_result_used, is_convention_free });
    }

    fn subject_of(&mut self, call: &Call) -> Option<&mut Subject<'a>> {
        let Callee::Direct(symbol) = call.callee else { return None };
        self.functions.get_mut(&symbol.id)
    }

    /// Notes what a function passes, and which of its own parameters and its callees' results it uses.
    fn scan(&mut self, graph: &Graph) {
        let mut own = HashMap::new();
        for &id in self.functions.get(&graph.function.symbol).into_iter().flat_map(|subject| &subject.parameters) {
            own.extend(self.parameters[id].loads.iter().map(|&load| (load, id)));
        }
        for value in graph.instructions() {
            let is_passing_on = match graph[value].op {
                Op::Call(call) => self.scan_call(graph, &graph.function.calls[call], &own),
                _ => false,
            };
            graph.for_each_operand(value, |operand| match graph[operand].op {
                Op::Load { from: Address { base: Base::Slot(_), .. }, .. } if !is_passing_on => {
                    if let Some(&id) = own.get(&operand) {
                        self.parameters[id].is_used = true;
                    }
                }
                Op::Call(call) if let Some(subject) = self.subject_of(&graph.function.calls[call]) => {
                    subject.is_result_used = true;
                }
                _ => {}
            });
        }
    }

    /// Returns whether the callee's parameters decide if the arguments are used.
    fn scan_call(&mut self, graph: &Graph, call: &Call, own: &HashMap<Value, ParameterId>) -> bool {
        let Some(subject) = self.subject_of(call) else { return false };
        let targets = subject.parameters.clone();
        subject.is_convention_free &= call.signature.convention == Convention::default();
        let arguments = graph.function.arguments_of(call);
        let has_pack = arguments.iter().any(|&(_, it)| matches!(graph[it].op, Op::ArgumentPack { .. }));
        if has_pack || call.signature.named.is_some() || !graph.function.call_fits(call, &subject.graph.function) {
            subject.is_result_used = true;
            subject.is_convention_free = false;
            for target in targets {
                self.parameters[target].given = Given::Various;
                self.parameters[target].is_used = true;
            }
            return false;
        }
        for (&(_, argument), target) in arguments.iter().zip(targets) {
            let source = own.get(&argument).copied();
            if let Some(source) = source {
                self.parameters[target].sources.push(source);
            }
            match source {
                Some(source) if graph.narrowing(argument, argument).is_none() => {
                    self.parameters[source].targets.push(target);
                }
                _ => {
                    let given = self.given_by(graph[argument].op);
                    self.parameters[target].give(given);
                }
            }
        }
        true
    }

    /// An address in a named section stays where it is, since kernels check which sections refer to which.
    fn given_by(&self, op: Op) -> Given {
        match op {
            Op::Const(_) => Given::Constant(op),
            Op::Address(Address { base: Base::Symbol(symbol), .. }) => {
                let symbol = &self.context.symbols[symbol.id];
                let is_plain = matches!(symbol.kind, SymbolKind::Object | SymbolKind::Function);
                if is_plain && symbol.section.is_none() { Given::Constant(op) } else { Given::Various }
            }
            _ => Given::Various,
        }
    }

    fn ids(&self) -> impl Iterator<Item = ParameterId> + use<> {
        (0..self.parameters.len()).map(ParameterId::new)
    }

    fn spread_constants(&mut self) {
        let mut pending: Vec<_> = self.ids().collect();
        while let Some(source) = pending.pop() {
            let given = self.parameters[source].given;
            for target in self.parameters[source].targets.clone() {
                if self.parameters[target].give(given) {
                    pending.push(target);
                }
            }
        }
    }

    fn spread_uses(&mut self) {
        let mut pending: Vec<_> = self.ids().collect();
        while let Some(target) = pending.pop() {
            if !self.parameters[target].is_needed() {
                continue;
            }
            for source in std::mem::take(&mut self.parameters[target].sources) {
                self.parameters[source].is_used = true;
                pending.push(source);
            }
        }
    }

    fn into_plans(self) -> HashMap<SymbolId, Plan> {
        let fate = |&id: &ParameterId| match self.parameters[id] {
            Parameter { is_used: false, .. } => Fate::Unused,
            Parameter { given: Given::Constant(op), .. } => Fate::Constant(op),
            _ => Fate::Kept,
        };
        let mut plans = HashMap::new();
        for (&symbol, subject) in &self.functions {
            let parameters: Vec<_> = subject.parameters.iter().map(fate).collect();
            let uses_registers = self.context.options.machine.passes_on_stack
                && subject.is_convention_free
                && parameters.contains(&Fate::Kept);
            if !subject.is_result_used || uses_registers || parameters.iter().any(|&fate| fate != Fate::Kept) {
                plans.insert(symbol, Plan { parameters, drops_result: !subject.is_result_used, uses_registers });
            }
        }
        plans
    }
}
