//! The functions on strings, where one of the strings is a constant.

use super::blocks::{Chunk, LARGEST_BLOCK};
use super::folder::{Folder, Need};
use crate::ir::library::{Answer, Known, Query};
use crate::ir::{Op, Sign, Type, Value};
use crate::opt::Goal;

/// At `-Os`, only a copy of up to this size is smaller than a call of `strcpy`.
const LARGEST_COMPACT_COPY: usize = 4;

impl Folder<'_> {
    /// The result of a function that only reads, if all that it reads is constant.
    pub fn answer(&mut self, query: Query, arguments: &[Value]) -> Option<Value> {
        let contents: Vec<_> = arguments.iter().map(|&argument| self.bytes_at(argument)).collect();
        let mut known = Vec::new();
        for (&argument, bytes) in arguments.iter().zip(&contents) {
            known.push(bytes.as_deref().map(Known::Bytes).or(self.number(argument).map(Known::Number))?);
        }
        let is_order = matches!(query, Query::Memcmp | Query::Strcmp | Query::Strncmp);
        Some(match query.evaluate(&known)? {
            Answer::Number(number) => self.graph.constant(number, if is_order { Type::I32 } else { self.graph.word }),
            Answer::Null => self.size(0),
            Answer::Found(distance) => {
                let distance = self.size(distance);
                self.offset(arguments[0], distance)
            }
        })
    }

    pub fn query(&mut self, query: Query, arguments: &[Value], need: Need) -> Option<Value> {
        use Query::*;
        let last = self.number(*arguments.last()?);
        match (query, arguments) {
            (Memcmp | Strncmp, _) if last == Some(0) => Some(self.int(0)),
            (Memchr | Strnlen, _) if last == Some(0) => Some(self.size(0)),
            (Memcmp | Strcmp | Strncmp, &[left, right, ..]) if left == right => Some(self.int(0)),
            (Memcmp, &[left, right, size]) => {
                self.compare_in_place(left, right, self.small_size(size)?, need == Need::Value)
            }
            (Strncmp, &[left, right, _]) if last == Some(1) => self.compare_in_place(left, right, 1, true),
            (Strncmp, &[left, right, _]) => self.compare_strings(left, right, last?, need),
            (Strcmp, &[left, right]) => self.compare_strings(left, right, u64::MAX, need),
            (Strlen, &[text]) if need == Need::Truth => {
                let first = self.load(text, Chunk::FIRST_BYTE);
                let word = self.graph.word;
                let extended = Op::Extend { value: first, from: Type::I32, sign: Sign::Unsigned };
                Some(if word == Type::I32 { first } else { self.push(extended, word) })
            }
            (Strchr | Strrchr, &[text, _]) if last? as u8 == 0 && self.context.options.goal > Goal::Size => {
                self.end_of(text)
            }
            (Strcspn | Strpbrk | Strspn | Strstr, &[text, other]) => match (query, &self.text_at(other)?[..]) {
                (Strstr, []) => Some(text),
                (Strpbrk | Strspn, []) => Some(self.size(0)),
                (Strcspn, []) => self.call("strlen", &[text], need),
                (Strpbrk | Strstr, &[only]) => {
                    let wanted = self.int(only.into());
                    self.call("strchr", &[text, wanted], need)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Compares with a constant as `memcmp` would, where the other string's object has that many bytes to read.
    fn compare_strings(&mut self, left: Value, right: Value, limit: u64, need: Need) -> Option<Value> {
        let (constant, other) =
            self.text_at(right).map(|it| (it, left)).or(self.text_at(left).map(|it| (it, right)))?;
        let size = limit.min(constant.len() as u64 + 1);
        let is_readable =
            matches!(self.graph[other].op, Op::Address(address) if self.context.is_readable(self.graph, address, size));
        if size > LARGEST_BLOCK || (size > 1 && !is_readable) {
            return None;
        }
        self.compare_in_place(left, right, size, need == Need::Value)
    }

    fn end_of(&mut self, text: Value) -> Option<Value> {
        let length = self.call("strlen", &[text], Need::Value)?;
        Some(self.offset(text, length))
    }

    /// Copies a constant string of this length, and the zero after it.
    pub fn copy_text(&mut self, to: Value, from: Value, length: usize) -> Option<Value> {
        let size = self.size(length + 1);
        self.call("memcpy", &[to, from, size], Need::Value)
    }

    pub fn strcpy(&mut self, to: Value, from: Value) -> Option<Value> {
        let length = self.text_at(from)?.len();
        let pays = self.context.options.goal > Goal::Size || length < LARGEST_COMPACT_COPY;
        pays.then(|| self.copy_text(to, from, length))?
    }

    pub fn stpcpy(&mut self, to: Value, from: Value, need: Need) -> Option<Value> {
        if need == Need::Nothing {
            return self.call("strcpy", &[to, from], need);
        }
        self.strcpy(to, from)?;
        let length = self.size(self.text_at(from)?.len());
        Some(self.offset(to, length))
    }

    pub fn strncpy(&mut self, to: Value, from: Value, size: Value) -> Option<Value> {
        let count = self.number(size)?;
        if count == 0 {
            return Some(to);
        }
        let length = self.text_at(from)?.len();
        if count <= length as u64 + 1 {
            return self.call("memcpy", &[to, from, size], Need::Value);
        }
        let padding = self.small_size(size).filter(|_| self.context.options.goal > Goal::Size)? as usize - length;
        let length = self.size(length);
        let end = self.mempcpy(to, from, length, Need::Value)?;
        let zero = self.int(0);
        let padding = self.size(padding);
        self.memset(end, zero, padding).map(|_| to)
    }

    pub fn strcat(&mut self, to: Value, from: Value) -> Option<Value> {
        match self.text_at(from)?.len() {
            0 => Some(to),
            _ if self.context.options.goal == Goal::Size => None,
            length => {
                let end = self.end_of(to)?;
                self.copy_text(end, from, length).map(|_| to)
            }
        }
    }

    pub fn strncat(&mut self, to: Value, from: Value, limit: Value) -> Option<Value> {
        match self.number(limit)? {
            0 => Some(to),
            limit if limit >= self.text_at(from)?.len() as u64 => self.call("strcat", &[to, from], Need::Value),
            _ => None,
        }
    }
}
