//! Replaces calls of the C library by a few instructions, where their arguments turn out to allow it.
//!
//! The front end has done this for sizes that are constant in the source. Here, inlining has shown more.

use crate::diag::Loc;
use crate::ir::{Access, Address, Base, BinaryOp, Callee, Condition, Contents, Op, Sign, Type, Value};
use crate::opt::graph::Graph;
use crate::opt::{Change, Context, Goal, Pass};

pub const PASS: Pass = Pass::new("library-calls", run, Goal::Size);

/// Above this, a call costs little beside the work.
const LARGEST_BLOCK: i64 = 64;
/// How many loads may stand for one operand of `memmove`, `memset` or `memcmp`.
const MOST_CHUNKS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Routine {
    Memcpy,
    Memmove,
    Memset,
    Memcmp,
    Strlen,
    Sqrt(Type),
    /// A form for `_FORTIFY_SOURCE`, whose last argument is the room at the target.
    Checked {
        /// The name of the routine without the check.
        plain: &'static str,
        /// The argument before the room is the number of bytes that are written.
        is_sized: bool,
    },
}

impl Routine {
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"memcpy" => Self::Memcpy,
            b"memmove" => Self::Memmove,
            b"memset" => Self::Memset,
            b"memcmp" => Self::Memcmp,
            b"strlen" => Self::Strlen,
            b"sqrt" => Self::Sqrt(Type::F64),
            b"sqrtf" => Self::Sqrt(Type::F32),
            _ => {
                let plain = name.strip_prefix(b"__")?.strip_suffix(b"_chk")?;
                let find = |names: &[&'static str]| names.iter().copied().find(|name| name.as_bytes() == plain);
                match find(&["memcpy", "memmove", "mempcpy", "memset", "strncpy", "stpncpy"]) {
                    Some(plain) => Self::Checked { plain, is_sized: true },
                    None => Self::Checked { plain: find(&["strcpy", "stpcpy", "strcat", "strncat"])?, is_sized: false },
                }
            }
        })
    }
}

pub fn routine_of(callee: Callee, context: &Context) -> Option<Routine> {
    match callee {
        Callee::Direct(symbol) => context.routine(symbol.id),
        Callee::Helper(name) => Routine::named(name.as_bytes()),
        Callee::Indirect(_) => None,
    }
}

/// The routine that an instruction calls, and its arguments.
pub fn routine_call(graph: &Graph, context: &Context, value: Value) -> Option<(Routine, Vec<Value>)> {
    let Op::Call(call) = graph[value].op else { return None };
    let call = &graph.function.calls[call];
    Some((
        routine_of(call.callee, context)?,
        graph.function.arguments_of(call).iter().map(|&(_, argument)| argument).collect(),
    ))
}

/// Calls the plain routine where the room is unknown, or is known to be enough.
fn drop_needless_check(graph: &mut Graph, context: &Context, value: Value) -> Option<()> {
    let Op::Call(call) = graph[value].op else { return None };
    let (Routine::Checked { plain, is_sized }, arguments) = routine_call(graph, context, value)? else { return None };
    let [.., size, room] = arguments[..] else { return None };
    let room = graph.integer(room)?;
    let is_safe = room == -1 || (is_sized && (0..=room).contains(&graph.integer(size)?));
    if !is_safe {
        return None;
    }
    let call = &mut graph.function.calls[call];
    call.callee = Callee::Helper(plain);
    call.arguments.end -= 1;
    Some(())
}

fn run(graph: &mut Graph, context: &Context) -> Change {
    if !graph.function.calls.iter().any(|call| routine_of(call.callee, context).is_some()) {
        return Change::Nothing;
    }
    let uses = graph.uses();
    let mut has_dropped = false;
    graph.rewrite(|graph, _, value, out| {
        has_dropped |= drop_needless_check(graph, context, value).is_some();
        let Some((routine, arguments)) = routine_call(graph, context, value) else { return out.push(value) };
        let is_ordered = !uses.users(value).iter().all(|&user| only_tests_for_zero(graph, user));
        let mut builder = Builder { context, loc: graph[value].loc, graph, out };
        match builder.expand(routine, &arguments, value, is_ordered) {
            Some(result) => graph.replace(value, result),
            None => out.push(value),
        }
    });
    graph.apply_replacements().max(Change::Values.only_if(has_dropped))
}

fn only_tests_for_zero(graph: &Graph, user: Value) -> bool {
    match graph[user].op {
        Op::Branch { .. } => true,
        Op::Compare(Condition::Equal | Condition::NotEqual, _, zero) => graph.integer(zero) == Some(0),
        _ => false,
    }
}

/// A part of a block of memory that one load or store covers.
#[derive(Clone, Copy)]
struct Chunk {
    offset: i32,
    ty: Type,
}

struct Builder<'a> {
    graph: &'a mut Graph,
    context: &'a Context<'a>,
    out: &'a mut Vec<Value>,
    loc: Loc,
}

impl Builder<'_> {
    /// `is_ordered` says that more is asked of the result than whether it is zero.
    ///
    /// Adds nothing unless it gives the call's result. A call without a prototype may pass anything.
    fn expand(&mut self, routine: Routine, arguments: &[Value], call: Value, is_ordered: bool) -> Option<Value> {
        let word = self.graph.word;
        let result = self.graph[call].ty;
        let is_word = |value: Value| self.graph[value].ty == word;
        if let (Routine::Strlen, &[text]) = (routine, arguments) {
            let length = self.length(text).filter(|_| result == word)?;
            return Some(self.graph.constant(length as u64, word));
        }
        let &[first, second, size] = arguments else { return None };
        let size = self.graph.integer(size).filter(|size| (0..=LARGEST_BLOCK).contains(size) && is_word(first))? as u64;
        match routine {
            Routine::Memcmp if is_word(second) && result == Type::I32 => {
                return self.compare(first, second, size, is_ordered);
            }
            _ if result != word => return None,
            Routine::Memcpy | Routine::Memmove if is_word(second) => {
                self.copy(first, second, size, routine == Routine::Memmove)?
            }
            Routine::Memset => self.fill(first, self.graph.integer(second)? as u8, size)?,
            _ => return None,
        }
        Some(first)
    }

    fn push(&mut self, op: Op, ty: Type) -> Value {
        let value = self.graph.add(op, ty, self.loc);
        self.out.push(value);
        value
    }

    fn load(&mut self, pointer: Value, Chunk { offset, ty }: Chunk) -> Value {
        let from = Address { base: Base::Value(pointer), offset };
        self.push(Op::Load { from, access: unaligned(ty), sign: Sign::Unsigned }, ty.widened())
    }

    fn store(&mut self, pointer: Value, Chunk { offset, ty }: Chunk, value: Value) {
        self.push(
            Op::Store { to: Address { base: Base::Value(pointer), offset }, value, access: unaligned(ty) },
            Type::Void,
        );
    }

    /// Covers `size` bytes with a few integers of one type, of which the last may overlap the one before.
    fn chunks(&self, size: u64, widest: Type) -> Option<Vec<Chunk>> {
        let widest = if self.context.machine(self.graph).has_unaligned_access { widest } else { Type::I8 };
        let step = (1 << size.checked_ilog2()?).min(widest.size().into());
        let ty = if step == widest.size().into() { widest } else { Type::integer(step)? };
        let offsets =
            (0..size).step_by(step as usize).map(|offset| Chunk { offset: offset.min(size - step) as i32, ty });
        Some(offsets.collect::<Vec<_>>()).filter(|chunks| chunks.len() <= MOST_CHUNKS)
    }

    fn copy(&mut self, to: Value, from: Value, size: u64, may_overlap: bool) -> Option<()> {
        match self.chunks(size, self.context.machine(self.graph).widest) {
            Some(chunks) if may_overlap || chunks.len() == 1 => {
                let values: Vec<_> = chunks.iter().map(|&chunk| self.load(from, chunk)).collect();
                for (chunk, value) in chunks.into_iter().zip(values) {
                    self.store(to, chunk, value);
                }
            }
            _ if size == 0 => {}
            _ if may_overlap => return None,
            _ => _ = self.push(Op::Copy { to, from, size, align: 1 }, Type::Void),
        }
        Some(())
    }

    fn fill(&mut self, to: Value, byte: u8, size: u64) -> Option<()> {
        if byte == 0 && size > 0 {
            self.push(Op::Zero { to, size, align: 1 }, Type::Void);
            return Some(());
        }
        for chunk in self.chunks(size, self.graph.word)? {
            let pattern = self.graph.constant(u64::from_le_bytes([byte; 8]), chunk.ty.widened());
            self.store(to, chunk, pattern);
        }
        Some(())
    }

    fn compare(&mut self, left: Value, right: Value, size: u64, is_ordered: bool) -> Option<Value> {
        let chunks = self.chunks(size, self.graph.word).filter(|_| !is_ordered || size == 1)?;
        let ty = chunks[0].ty.widened();
        let mut differences = None;
        for chunk in chunks {
            let a = self.load(left, chunk);
            let b = self.load(right, chunk);
            let difference = self.push(Op::Binary(if size == 1 { BinaryOp::Sub } else { BinaryOp::Xor }, a, b), ty);
            let all = differences.map(|earlier| self.push(Op::Binary(BinaryOp::Or, earlier, difference), ty));
            differences = all.or(Some(difference));
        }
        let differences = differences?;
        let zero = self.graph.constant(0, ty);
        Some(if size == 1 {
            differences
        } else {
            self.push(Op::Compare(Condition::NotEqual, differences, zero), Type::I32)
        })
    }

    /// Of a string in a constant object.
    fn length(&self, text: Value) -> Option<usize> {
        let Op::Address(Address { base: Base::Symbol(symbol), offset }) = self.graph[text].op else { return None };
        let data = self.context.constant(symbol.id)?;
        let [piece] = &data.pieces[..] else { return None };
        let Contents::Bytes(bytes) = &piece.contents else { return None };
        let rest = bytes.get(usize::try_from(offset).ok()?..).filter(|_| piece.offset == 0)?;
        memchr::memchr(0, rest).or((data.size > bytes.len() as u64).then_some(rest.len()))
    }
}

fn unaligned(ty: Type) -> Access {
    Access { is_unaligned: ty != Type::I8, ..Access::plain(ty) }
}
