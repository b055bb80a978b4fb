//! What a call may do: by its callee's attributes, by the C standard, or by what the callee's code was seen to do.

use std::ops::BitOrAssign;

use super::alias::{Aliases, Reach};
use super::origins::Origin;
use crate::ir::{BlockId, Call, Callee, Effects, Op, Passing, Requests, Role, SymbolId};
use crate::opt::graph::Graph;
use crate::opt::passes::library_calls::{Routine, routine_of};
use crate::opt::{Context, Goal};

/// A set of [hidden](crate::opt::statics) variables. Several share a bit, so it may hold more than was put in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Statics(u64);

impl Statics {
    pub fn only(id: SymbolId) -> Self {
        Self(1 << (id.0 % u64::BITS))
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOrAssign for Statics {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Memory outside a callee's own frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Places {
    /// All that a pointer from elsewhere can lead to.
    pub has_escaped: bool,
    pub has_errno: bool,
    pub statics: Statics,
}

impl Places {
    pub const NONE: Self = Self { has_escaped: false, has_errno: false, statics: Statics(0) };
    const ERRNO: Self = Self { has_errno: true, ..Self::NONE };
    const ESCAPED: Self = Self { has_escaped: true, ..Self::ERRNO };
    const ALL: Self = Self { statics: Statics(u64::MAX), ..Self::ESCAPED };

    pub fn reach(self) -> Reach {
        match self {
            Self::NONE => Reach::Nothing,
            Self::ALL => Reach::Shared,
            _ => Reach::Places(self),
        }
    }
}

impl BitOrAssign for Places {
    fn bitor_assign(&mut self, other: Self) {
        self.has_escaped |= other.has_escaped;
        self.has_errno |= other.has_errno;
        self.statics |= other.statics;
    }
}

/// All that a call of a function may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Summary {
    pub reads: Places,
    pub writes: Places,
    /// It neither loops nor traps, and so surely comes back.
    pub returns: bool,
    /// Its code has no `Return`.
    pub never_returns: bool,
}

impl Summary {
    pub const ANYTHING: Self = Self { reads: Places::ALL, writes: Places::ALL, returns: false, never_returns: false };
    const NOTHING: Self = Self { reads: Places::NONE, writes: Places::NONE, returns: true, never_returns: false };
    const READS_POINTERS: Self = Self { reads: Places::ESCAPED, ..Self::NOTHING };

    /// Whether a call need not be made if its result is unused.
    pub fn only_computes(self) -> bool {
        self.returns && self.writes == Places::NONE
    }

    /// What the standard says of the library function with this name.
    pub fn of_library(name: &[u8]) -> Option<Self> {
        match name {
            b"abs" | b"labs" | b"llabs" => Some(Self::NOTHING),
            b"memchr" | b"memcmp" | b"strchr" | b"strcmp" | b"strcspn" | b"strlen" | b"strncmp" | b"strpbrk"
            | b"strrchr" | b"strspn" | b"strstr" => Some(Self::READS_POINTERS),
            b"memcpy" | b"memmove" | b"memset" | b"strcat" | b"strcpy" | b"strncat" | b"strncpy" => {
                Some(Self { writes: Places::ESCAPED, ..Self::READS_POINTERS })
            }
            _ => Self::of_math(name).or_else(|| Self::of_math(name.strip_suffix(b"f").or(name.strip_suffix(b"l"))?)),
        }
    }

    /// They count as readers, so that none is moved past a call that changes the rounding mode.
    fn of_math(name: &[u8]) -> Option<Self> {
        match name {
            b"ceil" | b"copysign" | b"fabs" | b"floor" | b"fmax" | b"fmin" | b"nearbyint" | b"rint" | b"round"
            | b"trunc" => Some(Self::READS_POINTERS),
            b"acos" | b"acosh" | b"asin" | b"asinh" | b"atan" | b"atan2" | b"atanh" | b"cbrt" | b"cos" | b"cosh"
            | b"erf" | b"erfc" | b"exp" | b"exp2" | b"expm1" | b"fdim" | b"fma" | b"fmod" | b"hypot" | b"ldexp"
            | b"llrint" | b"llround" | b"log" | b"log10" | b"log1p" | b"log2" | b"lrint" | b"lround" | b"pow"
            | b"remainder" | b"scalbn" | b"sin" | b"sinh" | b"sqrt" | b"tan" | b"tanh" | b"tgamma" => {
                Some(Self { writes: Places::ERRNO, ..Self::READS_POINTERS })
            }
            _ => None,
        }
    }

    /// What a function's own code shows.
    pub fn infer(graph: &Graph, context: &Context) -> Self {
        let is_return = |&block: &BlockId| matches!(graph[graph.terminator(block)].op, Op::Return(_));
        // A naked function returns by its `asm`.
        let never_returns = graph.function.boundary.role == Role::Ordinary && !graph.order.iter().any(is_return);
        Self { never_returns, ..Self::of_instructions(graph, context) }
    }

    fn of_instructions(graph: &Graph, context: &Context) -> Self {
        let function = &graph.function;
        if context.options.goal == Goal::Debugging
            || function.calls_returns_twice
            || function.requests.contains(Requests::FLOAT_ENVIRONMENT)
            || matches!(function.signature.result, Passing::Aggregate(_))
        {
            return Self::ANYTHING;
        }
        let aliases = graph.aliases(context);
        let closes_cycle =
            |&block: &BlockId| graph[block].successors.iter().any(|&next| !graph.is_forward(block, next));
        let mut summary = Self { returns: !graph.order.iter().any(closes_cycle), ..Self::NOTHING };
        // The pointers of unknown origin may lead to these.
        summary.reads.statics = aliases.origins.escaped_statics;
        summary.writes.statics = aliases.origins.escaped_statics;
        for value in graph.instructions() {
            summary |= Self::of_instruction(graph, context, &aliases, &graph[value].op);
            if summary == Self::ANYTHING {
                break;
            }
        }
        summary
    }

    fn of_instruction(graph: &Graph, context: &Context, aliases: &Aliases, op: &Op) -> Self {
        match *op {
            _ if op.is_pure() => Self::NOTHING,
            Op::Trap | Op::Unreachable | Op::IndirectJump(_) => Self { returns: false, ..Self::NOTHING },
            Op::Load { access, .. } | Op::Store { access, .. } if !access.is_ordinary() => Self::ANYTHING,
            Op::Prefetch(_) => Self { returns: false, ..Self::NOTHING },
            // A recursive call does what the rest of the function does, perhaps for ever.
            Op::Call(call) if graph.calls_itself(&graph.function.calls[call]) => {
                let reads = reads_of_arguments(graph, &graph.function.calls[call]);
                Self { reads, returns: false, ..Self::NOTHING }
            }
            Op::Call(call) => context.summary(graph, &graph.function.calls[call]),
            _ => {
                let footprint = aliases.footprint(graph, op);
                if let Reach::Shared = footprint.written {
                    return Self::ANYTHING;
                }
                let reads = places_of(footprint.read, context, aliases);
                Self { reads, writes: places_of(footprint.written, context, aliases), ..Self::NOTHING }
            }
        }
    }
}

impl BitOrAssign for Summary {
    fn bitor_assign(&mut self, other: Self) {
        self.reads |= other.reads;
        self.writes |= other.writes;
        self.returns &= other.returns;
    }
}

/// The part of `reach` that a caller can see.
fn places_of(reach: Reach, context: &Context, aliases: &Aliases) -> Places {
    match reach {
        Reach::Nothing | Reach::Scope(_) => Places::NONE,
        Reach::Shared => Places::ALL,
        Reach::Places(places) => places,
        Reach::Region(region) => match region.origin {
            Origin::Slot(_) => Places::NONE,
            _ if aliases.is_constant(&region) => Places::NONE,
            Origin::Symbol(id) if context.is_hidden(id) => Places { statics: Statics::only(id), ..Places::NONE },
            _ => Places::ESCAPED,
        },
    }
}

/// A call copies its aggregate arguments.
fn reads_of_arguments(graph: &Graph, call: &Call) -> Places {
    let is_aggregate = |(passing, _): &(Passing, _)| matches!(passing, Passing::Aggregate(_));
    if graph.function.arguments_of(call).iter().any(is_aggregate) { Places::ESCAPED } else { Places::NONE }
}

impl Graph {
    pub fn calls_itself(&self, call: &Call) -> bool {
        matches!(call.callee, Callee::Direct(symbol) if symbol.id == self.function.symbol)
    }
}

impl Context<'_> {
    /// What a call in `graph` may do.
    pub fn summary(&self, graph: &Graph, call: &Call) -> Summary {
        if call.result.is_some() {
            return Summary::ANYTHING;
        }
        let known = match call.callee {
            Callee::Direct(symbol) => self.summary_of(symbol.id),
            Callee::Helper(name) => Summary::of_library(name.as_bytes()),
            Callee::Indirect(_) => None,
        };
        // Summaries do not tell of floating-point exceptions.
        let known = known.filter(|_| !graph.function.requests.contains(Requests::FLOAT_ENVIRONMENT));
        let mut summary = known.unwrap_or(Summary::ANYTHING);
        if graph.function.requests.contains(Requests::NO_MATH_ERRNO)
            && known.is_some()
            && matches!(routine_of(call, self), Some(Routine::Math(..)))
        {
            summary = Summary::NOTHING;
        }
        if let Callee::Direct(symbol) = call.callee
            && self.symbols[symbol.id].hints.effects == Effects::Reads
        {
            summary = Summary { reads: summary.reads, ..Summary::NOTHING };
        }
        if !summary.reads.has_escaped {
            summary.reads |= reads_of_arguments(graph, call);
        }
        summary
    }
}
