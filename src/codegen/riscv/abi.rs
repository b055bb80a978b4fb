//! The ILP32 and LP64 calling conventions, with their variants for floats (RISC-V psABI, "Procedure Calling Convention").

use std::ops::Range;

use smallvec::SmallVec;

use super::registers::{ARGUMENTS, T2, a, fa};
use crate::codegen::Options;
use crate::codegen::abi::{Location, Part, PartList};
use crate::codegen::legalize::Builder;
use crate::codegen::load_store::Handover;
use crate::ir::{Aggregate, Function, Leaf, Passing, Signature, Type, Value};
use crate::target::riscv::FloatAbi;

/// Assigns a call's result, and then its arguments one by one.
pub struct Assigner<'a> {
    function: &'a Function,
    /// The bytes in an integer register. Twice that is the most that goes by value in those.
    word: u32,
    /// The largest float that goes in a register of its own kind.
    largest_float: u32,
    pub integers_used: u8,
    floats_left: Range<u8>,
    named_left: u32,
    /// The next argument is the static chain.
    has_chain: bool,
    pub handover: Handover,
}

impl<'a> Assigner<'a> {
    pub fn new(options: &Options, function: &'a Function, signature: &Signature) -> Self {
        let largest_float = match options.target.riscv.abi {
            FloatAbi::Soft => 0,
            FloatAbi::Single => 4,
            FloatAbi::Double => 8,
        };
        let fresh = |named_left: u32| Self {
            function,
            word: options.target.arch.word_size(),
            largest_float,
            integers_used: 0,
            floats_left: 0..ARGUMENTS,
            named_left,
            has_chain: false,
            handover: Handover::default(),
        };
        // A result goes where a first argument of its type would.
        let mut assigner = Self { has_chain: signature.has_chain, ..fresh(signature.named.unwrap_or(u32::MAX)) };
        match fresh(1).next(signature.result) {
            Location::Reference(carrier) => (assigner.integers_used, assigner.handover.hidden) = (1, Some(carrier)),
            location => assigner.handover.result = location.registers(),
        }
        assigner
    }

    pub fn next(&mut self, passing: Passing) -> Location {
        let is_named = self.named_left > 0;
        self.named_left -= u32::from(is_named);
        if std::mem::take(&mut self.has_chain) {
            return Location::chain(T2);
        }
        let flattened = match passing {
            _ if !is_named => None,
            Passing::Scalar(ty, _) if ty.is_float() => self.flatten(&[float_leaf(0, ty)]),
            Passing::Aggregate(id) => self.flatten(&leaves(&self.function.aggregates[id])),
            _ => None,
        };
        let word = self.word;
        match (flattened, layout(self.function, passing, word)) {
            (Some(parts), _) => Location::Registers(parts),
            (_, (size, _)) if size > (2 * word).into() => {
                Location::Reference(self.in_words(word as u8, word).carrier())
            }
            (_, (size, align)) => {
                if !is_named && align == 2 * word && size > 0 {
                    self.integers_used = self.integers_used.next_multiple_of(2);
                }
                self.in_words(size as u8, align)
            }
        }
    }

    /// The hardware floating-point convention: a register for each leaf, if one is a float and there are enough.
    fn flatten(&mut self, leaves: &[Leaf]) -> Option<PartList> {
        let floats = leaves.iter().filter(|leaf| leaf.is_float).count();
        let has_room = floats <= self.floats_left.len() && (floats == leaves.len() || self.integers_used < ARGUMENTS);
        let fits = |leaf: &Leaf| u32::from(leaf.size) <= if leaf.is_float { self.largest_float } else { self.word };
        if floats == 0 || !has_room || !leaves.iter().all(fits) {
            return None;
        }
        let part = |&Leaf { offset, size, is_float }: &Leaf| {
            Some(Part {
                reg: if is_float { fa(self.floats_left.next()?) } else { a(self.next_integer()?) },
                offset,
                size,
            })
        };
        leaves.iter().map(part).collect()
    }

    fn next_integer(&mut self) -> Option<u8> {
        (self.integers_used < ARGUMENTS).then(|| {
            self.integers_used += 1;
            self.integers_used - 1
        })
    }

    /// The integer convention.
    fn in_words(&mut self, size: u8, align: u32) -> Location {
        let word = self.word;
        let offsets = (0..size).step_by(word as usize);
        let part = |offset| Some(Part { reg: a(self.next_integer()?), offset, size: (size - offset).min(word as u8) });
        let parts: PartList = offsets.clone().map_while(part).collect();
        match parts[..] {
            _ if parts.len() == offsets.len() => Location::Registers(parts),
            [first] => {
                self.handover.stack.push(word.into(), word, word);
                Location::Split(first.reg)
            }
            _ => self.handover.stack.push(size.into(), align, word),
        }
    }
}

/// gcc passes a struct that one aligned float or complex number fills as that, whatever empty members it has.
fn leaves(aggregate: &Aggregate) -> SmallVec<[Leaf; 2]> {
    if aggregate.is_lone_float
        && aggregate.fields.iter().all(|field| field.ty.is_float() && field.ty.size() <= aggregate.align)
    {
        return aggregate.fields.iter().map(|field| float_leaf(field.offset, field.ty)).collect();
    }
    SmallVec::from_slice(&aggregate.leaves)
}

fn float_leaf(offset: u32, ty: Type) -> Leaf {
    Leaf { offset: offset as u8, size: ty.size() as u8, is_float: true }
}

/// The size, and the alignment among the arguments.
fn layout(function: &Function, passing: Passing, word: u32) -> (u64, u32) {
    match passing {
        Passing::Void => (0, 1),
        Passing::Scalar(ty, _) => (ty.size().into(), ty.size()),
        Passing::Aggregate(id) => (function.aggregates[id].size, function.aggregates[id].align.min(2 * word)),
    }
}

/// A variadic function saves its registers right below its stack arguments, so a list is just a pointer.
pub fn next_argument(builder: &mut Builder<'_>, list: Value, passing: Passing) -> Value {
    let word = builder.word.size();
    let (size, align) = layout(builder.function, passing, word);
    let is_reference = size > (2 * word).into();
    let cursor = builder.load(builder.word, list, 0);
    if size == 0 {
        return cursor;
    }
    let (size, align) = if is_reference { (word.into(), word) } else { (size, align) };
    let (argument, end) = builder.next_on_stack(cursor, size, align);
    builder.store(list, 0, end);
    if is_reference { builder.load(builder.word, argument, 0) } else { argument }
}
