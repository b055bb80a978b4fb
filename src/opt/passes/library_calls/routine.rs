//! The functions of the C library that passes know, and how a call of one is recognised.

use crate::ir::library::{MathFunction, Query};
use crate::ir::{Call, CallStyle, Callee, Op, Passing, Type, Value};
use crate::opt::Context;
use crate::opt::graph::Graph;

/// The functions that a folded call may be turned into a call of.
pub const REPLACEMENTS: &[&str] = &[
    "calloc",
    "ceilf",
    "floorf",
    "fputc",
    "fputs",
    "fwrite",
    "memcpy",
    "memmove",
    "mempcpy",
    "memset",
    "nearbyintf",
    "putchar",
    "puts",
    "rintf",
    "roundf",
    "sincos",
    "sincosf",
    "snprintf",
    "sprintf",
    "sqrt",
    "sqrtf",
    "stpcpy",
    "stpncpy",
    "strcat",
    "strchr",
    "strcpy",
    "strlen",
    "strncat",
    "strncpy",
    "truncf",
    "vsnprintf",
    "vsprintf",
];

#[derive(Clone, Copy)]
pub enum Routine {
    Bcopy,
    Bzero,
    Memcpy,
    Memmove,
    Mempcpy,
    Memset,
    Stpcpy,
    Stpncpy,
    Strcat,
    Strcpy,
    Strncat,
    Strncpy,
    Query(Query),
    Fputs,
    Print(Print),
    /// A form for `_FORTIFY_SOURCE` of the routine with this name. Its last argument is the room at the target.
    Checked(&'static str),
    Malloc,
    Calloc,
    /// Its second argument is the size of the block that it gives.
    Realloc,
    Math(Math, MathFunction),
}

/// A member of the family of `printf`.
#[derive(Clone, Copy)]
pub struct Print {
    pub sink: Sink,
    /// It takes a `va_list`.
    pub has_list: bool,
    /// It is the form for `_FORTIFY_SOURCE`.
    pub is_checked: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sink {
    StandardOutput,
    Stream,
    Buffer,
    SizedBuffer,
}

/// What can be done with a function of `<math.h>` whose arguments are no constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Math {
    Sqrt,
    Sine,
    Cosine,
    Pow,
    Fmin,
    Fmax,
    /// It rounds a `double` to a whole number, as the function with this name does a `float`.
    Rounds(&'static str),
    Other,
}

impl Routine {
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"bcopy" => Self::Bcopy,
            b"bzero" => Self::Bzero,
            b"memcpy" => Self::Memcpy,
            b"memmove" => Self::Memmove,
            b"mempcpy" => Self::Mempcpy,
            b"memset" => Self::Memset,
            b"stpcpy" => Self::Stpcpy,
            b"stpncpy" => Self::Stpncpy,
            b"strcat" => Self::Strcat,
            b"strcpy" => Self::Strcpy,
            b"strncat" => Self::Strncat,
            b"strncpy" => Self::Strncpy,
            b"fputs" => Self::Fputs,
            b"malloc" => Self::Malloc,
            b"calloc" => Self::Calloc,
            b"realloc" | b"aligned_alloc" => Self::Realloc,
            _ if let Some(plain) = name.strip_prefix(b"__").and_then(|name| name.strip_suffix(b"_chk")) => {
                return Self::checked(plain);
            }
            _ if let Some(query) = Query::named(name) => Self::Query(query),
            _ if let Some(print) = Print::named(name) => Self::Print(print),
            _ => Self::Math(Math::named(name), MathFunction::named(name)?),
        })
    }

    fn checked(plain: &[u8]) -> Option<Self> {
        const WRITERS: [&str; 10] =
            ["memcpy", "memmove", "mempcpy", "memset", "stpcpy", "stpncpy", "strcat", "strcpy", "strncat", "strncpy"];
        match Print::named(plain) {
            Some(print) => Some(Self::Print(Print { is_checked: true, ..print })),
            None => WRITERS.into_iter().find(|name| name.as_bytes() == plain).map(Self::Checked),
        }
    }

    /// The routine that a checked one stands for.
    pub fn unchecked(self) -> Self {
        match self {
            Self::Checked(plain) => Self::named(plain.as_bytes()).expect("it is listed"),
            _ => self,
        }
    }

    /// Its result and then its parameters: `w` is a pointer or size, `i` an `int`, and `v` nothing.
    /// `None` for those that check their arguments as they fold.
    pub fn types(self) -> Option<&'static [u8]> {
        use Query::*;
        Some(match self {
            Self::Bcopy => b"vwww",
            Self::Bzero => b"vww",
            Self::Memcpy | Self::Memmove | Self::Mempcpy | Self::Stpncpy | Self::Strncat | Self::Strncpy => b"wwww",
            Self::Memset | Self::Query(Memchr) => b"wwiw",
            Self::Stpcpy | Self::Strcat | Self::Strcpy | Self::Calloc | Self::Realloc => b"www",
            Self::Query(Strcspn | Strnlen | Strpbrk | Strspn | Strstr) => b"www",
            Self::Query(Memcmp | Strncmp) => b"iwww",
            Self::Query(Strcmp) | Self::Fputs => b"iww",
            Self::Query(Strchr | Strrchr) => b"wwi",
            Self::Query(Strlen) | Self::Malloc => b"ww",
            Self::Checked(_) | Self::Print(_) | Self::Math(..) => return None,
        })
    }

    /// A call without a prototype may pass anything.
    fn has_types(self, graph: &Graph, result: Type, arguments: &[Value]) -> bool {
        let (result_letter, parameters) = match (self, self.types()) {
            (_, Some([result, parameters @ ..])) => (*result, parameters),
            (Self::Checked(_), _) if let [plain @ .., room] = arguments => {
                return graph[*room].ty == graph.word && self.unchecked().has_types(graph, result, plain);
            }
            (Self::Print(print), _) if let Some(fixed) = arguments.get(..print.parameters().len()) => {
                return result == Type::I32 && are_typed(graph, fixed, print.parameters());
            }
            _ => return matches!(self, Self::Math(..)),
        };
        result == type_of(graph, result_letter) && are_typed(graph, arguments, parameters)
    }
}

pub fn type_of(graph: &Graph, letter: u8) -> Type {
    match letter {
        b'w' => graph.word,
        b'i' => Type::I32,
        _ => Type::Void,
    }
}

fn are_typed(graph: &Graph, arguments: &[Value], letters: &[u8]) -> bool {
    arguments.iter().map(|&it| graph[it].ty).eq(letters.iter().map(|&letter| type_of(graph, letter)))
}

impl Print {
    fn named(name: &[u8]) -> Option<Self> {
        let rest = name.strip_prefix(b"v").unwrap_or(name);
        let sink = match rest {
            b"printf" => Sink::StandardOutput,
            b"fprintf" => Sink::Stream,
            b"sprintf" => Sink::Buffer,
            b"snprintf" => Sink::SizedBuffer,
            _ => return None,
        };
        Some(Self { sink, has_list: rest.len() < name.len(), is_checked: false })
    }

    /// Up to the format. The checked forms add a flag, and the room in a buffer.
    pub fn parameters(self) -> &'static [u8] {
        match (self.sink, self.is_checked) {
            (Sink::StandardOutput, false) => b"w",
            (Sink::StandardOutput, true) => b"iw",
            (Sink::Stream | Sink::Buffer, false) => b"ww",
            (Sink::Stream, true) => b"wiw",
            (Sink::Buffer, true) => b"wiww",
            (Sink::SizedBuffer, false) => b"www",
            (Sink::SizedBuffer, true) => b"wwiww",
        }
    }
}

impl Math {
    fn named(name: &[u8]) -> Self {
        match name {
            b"sqrt" | b"sqrtf" => Self::Sqrt,
            b"pow" | b"powf" | b"powl" => Self::Pow,
            b"sin" | b"sinf" => Self::Sine,
            b"cos" | b"cosf" => Self::Cosine,
            b"fmin" | b"fminf" => Self::Fmin,
            b"fmax" | b"fmaxf" => Self::Fmax,
            b"ceil" => Self::Rounds("ceilf"),
            b"floor" => Self::Rounds("floorf"),
            b"nearbyint" => Self::Rounds("nearbyintf"),
            b"rint" => Self::Rounds("rintf"),
            b"round" => Self::Rounds("roundf"),
            b"trunc" => Self::Rounds("truncf"),
            _ => Self::Other,
        }
    }
}

/// By the callee's name alone.
pub fn routine_of(call: &Call, context: &Context) -> Option<Routine> {
    match call.callee {
        Callee::Direct(symbol) => context.routine(symbol.id, call.signature.is_builtin),
        Callee::Helper(name) => Routine::named(name.as_bytes()),
        Callee::Indirect(_) => None,
    }
}

/// The routine that an instruction calls, and its arguments.
pub fn routine_call(graph: &Graph, context: &Context, value: Value) -> Option<(Routine, Vec<Value>)> {
    let Op::Call(call) = graph[value].op else { return None };
    let call = &graph.function.calls[call];
    let routine = routine_of(call, context).filter(|_| call.signature.convention.style == CallStyle::C)?;
    let takes_list = matches!(routine, Routine::Print(Print { has_list: true, .. }));
    let plain = |&(passing, argument): &(Passing, Value)| {
        let is_scalar = takes_list || matches!(passing, Passing::Scalar(..));
        (is_scalar && !matches!(graph[argument].op, Op::ArgumentPack { .. })).then_some(argument)
    };
    let arguments: Vec<_> = graph.function.arguments_of(call).iter().map(plain).collect::<Option<_>>()?;
    routine.has_types(graph, graph[value].ty, &arguments).then_some((routine, arguments))
}
