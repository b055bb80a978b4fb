//! Picks the rule for a call, and has what all rules need: facts about arguments, and ways to add instructions.

use std::borrow::Cow;

use super::routine::{Routine, type_of};
use crate::ir::library::terminated;
use crate::ir::{Address, Base, Call, CallId, Callee, Contents, Op, Passing, Sign, Signature, Type, Value};
use crate::opt::Context;
use crate::opt::graph::Graph;

/// The zeros that follow an initialiser are added to a copy of it, if it is no longer than this, and up to this length.
const LONGEST_PADDED: usize = 1024;

/// What the program asks of a call's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Nothing,
    /// Only whether it is zero.
    Truth,
    /// Only the nearest `float`.
    Float,
    Value,
}

/// Each rule gives what stands for the call's result, as far as that is needed.
pub struct Folder<'a> {
    pub graph: &'a mut Graph,
    pub context: &'a Context<'a>,
    pub out: &'a mut Vec<Value>,
    /// The instruction that is being replaced, and its call.
    pub original: Value,
    pub call: CallId,
}

impl<'a> Folder<'a> {
    /// Takes back what a rule has added, if it gives up.
    pub fn attempt(&mut self, rule: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        let count = self.out.len();
        let result = rule(self);
        if result.is_none() {
            self.out.truncate(count);
        }
        result
    }

    pub fn fold(&mut self, routine: Routine, arguments: &[Value], need: Need) -> Option<Value> {
        match (routine, arguments) {
            (Routine::Bcopy, &[from, to, size]) => self.call("memmove", &[to, from, size], need),
            (Routine::Bzero, &[to, size]) => {
                let zero = self.int(0);
                self.call("memset", &[to, zero, size], need)
            }
            (Routine::Memcpy, &[to, from, size]) => self.memcpy(to, from, size),
            (Routine::Memmove, &[to, from, size]) => self.memmove(to, from, size),
            (Routine::Mempcpy, &[to, from, size]) => self.mempcpy(to, from, size, need),
            (Routine::Memset, &[to, byte, size]) => self.memset(to, byte, size),
            (Routine::Stpcpy, &[to, from]) => self.stpcpy(to, from, need),
            (Routine::Strcat, &[to, from]) => self.strcat(to, from),
            (Routine::Strcpy, &[to, from]) => self.strcpy(to, from),
            (Routine::Strncat, &[to, from, limit]) => self.strncat(to, from, limit),
            (Routine::Strncpy, &[to, from, size]) => self.strncpy(to, from, size),
            (Routine::Query(query), _) => self.answer(query, arguments).or_else(|| self.query(query, arguments, need)),
            (Routine::Fputs, &[text, stream]) if need == Need::Nothing => self.fputs(text, stream),
            (Routine::Print(print), _) => self.print(print, arguments, need),
            (Routine::Checked(plain), [rest @ .., room]) => self.drop_check(plain, rest, *room, need),
            (Routine::Math(kind, function), _) => self.math(kind, function, arguments, need),
            _ => None,
        }
    }

    /// An integer constant, read as unsigned.
    pub fn number(&self, value: Value) -> Option<u64> {
        let number = self.graph.integer(value)?;
        Some(if self.graph[value].ty == Type::I32 { u64::from(number as u32) } else { number as u64 })
    }

    pub fn bytes_at(&self, pointer: Value) -> Option<Cow<'a, [u8]>> {
        bytes_at(self.graph, self.context, pointer)
    }

    /// The constant string that a pointer leads to.
    pub fn text_at(&self, pointer: Value) -> Option<Vec<u8>> {
        terminated(&self.bytes_at(pointer)?).map(<[u8]>::to_vec)
    }

    pub fn push(&mut self, op: Op, ty: Type) -> Value {
        let value = self.graph.add(op, ty, self.graph[self.original].loc);
        self.out.push(value);
        value
    }

    pub fn int(&mut self, number: i32) -> Value {
        self.graph.constant(number, Type::I32)
    }

    pub fn size(&mut self, size: usize) -> Value {
        self.graph.constant(size as u64, self.graph.word)
    }

    pub fn offset(&mut self, pointer: Value, distance: Value) -> Value {
        self.push(Op::Offset(pointer, distance), self.graph.word)
    }

    /// Does what a [`Routine`] with fixed parameters does: in place if it can, and otherwise by a call.
    pub fn call(&mut self, name: &'static str, arguments: &[Value], need: Need) -> Option<Value> {
        let routine = Routine::named(name.as_bytes()).expect("passes know it");
        let result = type_of(self.graph, routine.types().expect("its types are fixed")[0]);
        self.attempt(|this| this.fold(routine, arguments, need)).or_else(|| self.add_call(name, arguments, result))
    }

    /// `None` if the program may lack the function, or have one of its own.
    pub fn add_call(&mut self, name: &'static str, arguments: &[Value], result: Type) -> Option<Value> {
        let passed = |&argument: &Value| (Passing::Scalar(self.graph[argument].ty, Sign::Signed), argument);
        let arguments: Vec<_> = arguments.iter().map(passed).collect();
        self.add_call_with(name, arguments, Signature::default(), result)
    }

    pub fn add_call_with(
        &mut self,
        name: &'static str,
        arguments: Vec<(Passing, Value)>,
        signature: Signature,
        result: Type,
    ) -> Option<Value> {
        let original = &self.graph.function.calls[self.call];
        let is_builtin = original.signature.is_builtin;
        // Even a program without a library has these, and one that asks for a checked form has the plain one.
        let is_implied = matches!(name, "memcpy" | "memmove" | "memset") || self.checks(name);
        if !self.context.may_call(name, is_builtin && is_implied) {
            return None;
        }
        let call = Call {
            callee: Callee::Helper(name),
            signature: Signature { result: Passing::Scalar(result, Sign::Signed), is_builtin, ..signature },
            arguments: self.graph.function.add_arguments(arguments),
            result: None,
            is_tail: false,
        };
        let call = self.graph.add_call(call, self.call);
        Some(self.push(Op::Call(call), result))
    }

    /// Whether the original call is of the checked form of this function.
    fn checks(&self, name: &str) -> bool {
        let Callee::Direct(symbol) = self.graph.function.calls[self.call].callee else { return false };
        self.context.symbols[symbol.id].name.as_deref() == Some(format!("__{name}_chk").as_bytes())
    }
}

/// The bytes from a pointer on, if it leads into a constant object. They may stop short of the object's end.
pub fn bytes_at<'a>(graph: &Graph, context: &Context<'a>, pointer: Value) -> Option<Cow<'a, [u8]>> {
    let Op::Address(Address { base: Base::Symbol(symbol), offset }) = graph[pointer].op else { return None };
    let data = context.constant(symbol.id)?;
    let start = u64::try_from(offset).ok().filter(|&start| start < data.size)?;
    let mut pieces = &data.pieces[data.pieces.partition_point(|it| it.offset + it.contents.size() <= start)..];
    let mut written: &[u8] = &[];
    if let [first, rest @ ..] = pieces
        && first.offset <= start
    {
        let Contents::Bytes(bytes) = &first.contents else { return None };
        written = &bytes[(start - first.offset) as usize..];
        pieces = rest;
    }
    let known = pieces.first().map_or(data.size, |next| next.offset) - start;
    let padded = known.min(LONGEST_PADDED as u64) as usize;
    let mut bytes = Cow::Borrowed(written);
    if padded > written.len() {
        bytes.to_mut().resize(padded, 0);
    }
    Some(bytes)
}
