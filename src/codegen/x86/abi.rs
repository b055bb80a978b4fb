//! The System V calling conventions of x86-64 and i386, with gcc's `regparm`, `stdcall` and `fastcall`, and
//! Microsoft's convention for x86-64.

use std::ops::Range;

use super::registers::{AX, CX, DI, DX, R8, R9, R10, SI, xmm};
use crate::codegen::abi::{Carrier, Location, Part, PartList, StackArguments};
use crate::codegen::legalize::Builder;
use crate::codegen::mir::Reg;
use crate::codegen::{Conventions, Options};
use crate::ir::{
    Aggregate, AggregateKind, Base, BinaryOp, CallStyle, Condition, Field, Function, Op, Passing, Sign, Signature,
    Type, Value,
};
use crate::target::x86::VectorRegisters;

pub const INTEGER_ARGUMENTS: [Reg; 6] = [DI, SI, DX, CX, R8, R9];
pub const VECTOR_ARGUMENTS: u8 = 8;
const I386_VECTOR_ARGUMENTS: u8 = 3;
pub const MICROSOFT_ARGUMENTS: [Reg; 4] = [CX, DX, R8, R9];
const REGPARM_ARGUMENTS: [Reg; 3] = [AX, DX, CX];
const FASTCALL_ARGUMENTS: [Reg; 2] = [CX, DX];
const INTEGER_RESULTS: [Reg; 2] = [AX, DX];

/// The members of x86-64's `va_list`, and the layout of the area in which a variadic function saves its registers.
pub mod va_list {
    pub const GP_OFFSET: i32 = 0;
    pub const FP_OFFSET: i32 = 4;
    pub const OVERFLOW_ARG_AREA: i32 = 8;
    pub const REG_SAVE_AREA: i32 = 16;
    pub const FIRST_VECTOR: i32 = 6 * 8;
    pub const SAVE_AREA_SIZE: i32 = FIRST_VECTOR + 8 * 16;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returned {
    /// With no parts for `void` and for an empty struct.
    Registers(PartList),
    /// On the x87 stack, in this many registers: the real part is on top.
    X87(u8),
    /// In memory, whose address is a hidden first argument and comes back in `AX`.
    Memory(Carrier),
}

impl Returned {
    pub fn hidden(self) -> Option<Carrier> {
        if let Self::Memory(carrier) = self { Some(carrier) } else { None }
    }
}

impl Default for Returned {
    fn default() -> Self {
        Self::Registers(PartList::default())
    }
}

/// Assigns a call's result, and then its arguments one by one.
pub struct Assigner<'a> {
    function: &'a Function,
    is_64_bit: bool,
    style: CallStyle,
    integer_registers: &'static [Reg],
    pub integers_used: u8,
    pub vectors_used: u8,
    pub stack: StackArguments,
    pub result: Returned,
    /// The callee pops all the stack arguments.
    pops_arguments: bool,
    /// The callee pops the address of a result in memory.
    pops_address: bool,
    /// The register of the next argument, if that is the static chain.
    chain: Option<Reg>,
    vector_registers: VectorRegisters,
    /// How many of the arguments to come are named.
    named_left: u32,
    /// The kinds of register that the psABI puts whole vectors in, beyond the `xmm` registers of x86-64.
    pub registers_used: VectorRegisters,
    /// Some value is one that gcc [passes only half of](is_cut_short_by_gcc).
    pub differs_from_gcc: bool,
    /// Under `-freg-struct-return`, gcc returns this struct on the x87.
    pub returns_lone_float: bool,
}

impl<'a> Assigner<'a> {
    #[inline]
    pub fn new(options: &Options, function: &'a Function, signature: &Signature) -> Self {
        let is_64_bit = options.word() == Type::I64;
        let style = signature.convention.style;
        let regparm = signature.convention.register_parameters.unwrap_or(options.register_parameters);
        let registers: &[Reg] = match style {
            CallStyle::Microsoft => &MICROSOFT_ARGUMENTS,
            _ if is_64_bit => &INTEGER_ARGUMENTS,
            CallStyle::Fastcall => &FASTCALL_ARGUMENTS,
            _ => &REGPARM_ARGUMENTS[..usize::from(regparm.min(3))],
        };
        let is_variadic = signature.named.is_some();
        let pops = match style {
            CallStyle::Stdcall | CallStyle::Fastcall => true,
            CallStyle::C | CallStyle::CallerPopsResult => options.conventions.contains(Conventions::CALLEE_POPS),
            CallStyle::Cdecl | CallStyle::Microsoft => false,
        };
        let mut assigner = Self {
            function,
            is_64_bit,
            style,
            integer_registers: if is_variadic && !is_64_bit { &[] } else { registers },
            integers_used: 0,
            vectors_used: 0,
            stack: StackArguments::default(),
            result: Returned::default(),
            chain: None,
            vector_registers: if style == CallStyle::Microsoft {
                VectorRegisters::empty()
            } else {
                signature.vector_registers
            },
            named_left: u32::MAX,
            registers_used: VectorRegisters::empty(),
            differs_from_gcc: is_64_bit
                && style != CallStyle::Microsoft
                && is_cut_short_by_gcc(function, signature.result),
            returns_lone_float: false,
            pops_arguments: !is_64_bit && pops && !is_variadic,
            pops_address: registers.is_empty() && style != CallStyle::CallerPopsResult,
        };
        let result = match style {
            CallStyle::Microsoft => {
                // The caller leaves a place on the stack for each of the four registers.
                assigner.stack.reserve(8 * MICROSOFT_ARGUMENTS.len() as u64, 8, 8);
                result_microsoft(function, signature.result)
            }
            _ if let Some(size) = assigner.fills_vector_register(signature.result) => {
                Some(Returned::Registers(whole_in(xmm(0), size).registers()))
            }
            _ if is_64_bit => result_64(function, signature.result),
            _ if options.conventions.contains(Conventions::SMALL_RESULTS_IN_REGISTERS)
                && let Passing::Aggregate(id) = signature.result
                && let record @ Aggregate { kind: AggregateKind::Record, .. } = &*function.aggregates[id] =>
            {
                assigner.returns_lone_float = record.is_lone_float && record.size <= 12;
                (!record.has_odd_size).then(|| Returned::Registers(in_words(&INTEGER_RESULTS, record.size)))
            }
            _ => result_32(function, signature.result),
        };
        let address = Passing::Scalar(options.word(), Sign::Unsigned);
        assigner.result = result.unwrap_or_else(|| Returned::Memory(assigner.next(address).carrier()));
        // On i386, not even the named arguments of a variadic function go in registers.
        assigner.named_left = signature.named.map_or(u32::MAX, |count| if is_64_bit { count } else { 0 });
        assigner.chain = signature.has_chain.then_some(if is_64_bit { R10 } else { CX });
        assigner
    }

    /// Whether the register of the static chain is also one for arguments.
    pub fn lacks_chain_register(&self) -> bool {
        self.chain.is_some_and(|chain| self.integer_registers.contains(&chain))
    }

    /// The bytes of arguments that the callee takes off the stack.
    pub fn popped_by_callee(&self) -> u32 {
        match self.result {
            _ if self.pops_arguments => self.stack.size as u32,
            Returned::Memory(_) if self.pops_address => 4,
            _ => 0,
        }
    }

    #[inline]
    pub fn next(&mut self, passing: Passing) -> Location {
        let is_named = self.named_left > 0;
        self.named_left -= u32::from(is_named);
        match passing {
            _ if let Some(reg) = self.chain.take() => Location::chain(reg),
            _ if is_named
                && self.vectors_used < if self.is_64_bit { VECTOR_ARGUMENTS } else { I386_VECTOR_ARGUMENTS }
                && let Some(size) = self.fills_vector_register(passing) =>
            {
                self.vectors_used += 1;
                whole_in(xmm(self.vectors_used - 1), size)
            }
            _ if self.style == CallStyle::Microsoft => self.next_microsoft(passing),
            Passing::Scalar(Type::I32 | Type::I64, _) if self.is_64_bit && self.integers_used < 6 => {
                let reg = INTEGER_ARGUMENTS[usize::from(self.integers_used)];
                self.integers_used += 1;
                Location::Registers(PartList::from_iter([Part { reg, offset: 0, size: 8 }]))
            }
            _ if self.is_64_bit => self.next_64(passing),
            _ => self.next_32(passing),
        }
    }

    /// The size of a value that goes in a `ymm` or `zmm` register, or on i386 in an `xmm` register.
    #[inline]
    fn fills_vector_register(&mut self, passing: Passing) -> Option<u64> {
        let Passing::Aggregate(id) = passing else { return None };
        let aggregate = &self.function.aggregates[id];
        let is_vector = if self.is_64_bit {
            // The other members of a union must leave the first eightbyte SSE, and the rest SSEUP.
            let is_sse = |field: &Field| field.offset < 8 && Class::of(field.ty)[0] == Class::Sse;
            aggregate.size > 16 && aggregate.is_filled_by_vector && aggregate.fields.iter().all(is_sse)
        } else {
            aggregate.kind == AggregateKind::Vector && has_several_lanes(aggregate)
        };
        let wanted = VectorRegisters::of_size(aggregate.size) & self.vector_registers;
        if !is_vector || wanted.is_empty() {
            return None;
        }
        self.registers_used |= wanted;
        (wanted != VectorRegisters::MMX).then_some(aggregate.size)
    }

    fn next_64(&mut self, passing: Passing) -> Location {
        self.differs_from_gcc |= is_cut_short_by_gcc(self.function, passing);
        let (size, align) = layout(self.function, passing);
        if let Some(classes) = classify(self.function, passing).filter(|classes| classes[0] != Class::X87) {
            let mut integers = self.integers_used;
            let mut vectors = self.vectors_used;
            let parts = in_registers(classes, size, (&INTEGER_ARGUMENTS, &mut integers), &mut vectors);
            if let Some(parts) = parts {
                self.integers_used = integers;
                self.vectors_used = vectors;
                return Location::Registers(parts);
            }
        }
        self.stack.push(size, align, 8)
    }

    /// Each argument takes one word, and the first four positions have a register of either class.
    fn next_microsoft(&mut self, passing: Passing) -> Location {
        let size = layout(self.function, passing).0;
        let position = self.integers_used;
        let location = match MICROSOFT_ARGUMENTS.get(usize::from(position)) {
            Some(&integer) => {
                self.integers_used += 1;
                let reg = if is_sse_scalar(passing) { xmm(position) } else { integer };
                whole_in(reg, size.min(8))
            }
            None => self.stack.push(8, 8, 8),
        };
        let is_one_float = vector_of(self.function, passing)
            .is_some_and(|vector| !has_several_lanes(vector) && !has_integer_lanes(vector));
        if fits_microsoft_word(size) && !is_one_float { location } else { Location::Reference(location.carrier()) }
    }

    fn next_32(&mut self, passing: Passing) -> Location {
        let (size, align) = match passing {
            Passing::Scalar(Type::F80, _) => (12, 4),
            _ => layout(self.function, passing),
        };
        let (is_integer, is_aligned) = match passing {
            Passing::Aggregate(id) => {
                let aggregate = &self.function.aggregates[id];
                let suits_vector_register = has_several_lanes(aggregate)
                    && (size == 2 || aggregate.kind == AggregateKind::Vector && matches!(size, 8 | 16));
                (!aggregate.is_lone_float && !suits_vector_register, aggregate.has_aligned_member)
            }
            Passing::Scalar(ty, _) => (ty.is_integer(), ty == Type::F128),
            Passing::Void => (false, false),
        };
        if is_integer {
            // An argument uses up registers even if it then goes on the stack.
            let free = &self.integer_registers[usize::from(self.integers_used)..];
            let words = size.div_ceil(4);
            self.integers_used += words.min(free.len() as u64) as u8;
            let is_scalar = matches!(passing, Passing::Scalar(..))
                || vector_of(self.function, passing).is_some_and(has_integer_lanes);
            let is_excluded = self.style == CallStyle::Fastcall && (words > 1 || !is_scalar);
            if words <= free.len() as u64 && !is_excluded {
                return Location::Registers(in_words(free, size));
            }
        }
        self.stack.push(size, if is_aligned { align } else { 4 }, 4)
    }
}

/// The size and alignment in memory, on x86-64.
fn layout(function: &Function, passing: Passing) -> (u64, u32) {
    match passing {
        Passing::Void => (0, 1),
        Passing::Scalar(ty, _) => (ty.size().next_power_of_two().into(), ty.size().next_power_of_two()),
        Passing::Aggregate(id) => (function.aggregates[id].size, function.aggregates[id].align),
    }
}

/// The description of a value that is itself a vector.
fn vector_of(function: &Function, passing: Passing) -> Option<&Aggregate> {
    let Passing::Aggregate(id) = passing else { return None };
    Some(&*function.aggregates[id]).filter(|aggregate| aggregate.kind == AggregateKind::Vector)
}

fn has_several_lanes(aggregate: &Aggregate) -> bool {
    aggregate.lanes.is_some_and(|lane| u64::from(lane.size().next_power_of_two()) < aggregate.size)
}

/// Whether it is a struct or union in registers, and only a vector of one `__int128` reaches its second eightbyte.
/// gcc gives that eightbyte no class, and so loses it.
#[inline]
fn is_cut_short_by_gcc(function: &Function, passing: Passing) -> bool {
    let Passing::Aggregate(id) = passing else { return false };
    let aggregate = &function.aggregates[id];
    let upper_fields = || aggregate.fields.iter().filter(|field| field.end() > 8);
    aggregate.kind == AggregateKind::Record
        && !aggregate.is_filled_by_vector
        && upper_fields().next().is_some()
        && upper_fields().all(|field| field.ty == Type::V128)
        && classify(function, passing).is_some()
}

fn has_integer_lanes(aggregate: &Aggregate) -> bool {
    aggregate.lanes.is_some_and(Type::is_integer)
}

fn in_words(registers: &[Reg], size: u64) -> PartList {
    let offsets = (0..size as u8).step_by(4);
    offsets.zip(registers).map(|(offset, &reg)| Part { reg, offset, size: (size as u8 - offset).min(4) }).collect()
}

fn whole_in(reg: Reg, size: u64) -> Location {
    Location::Registers(PartList::from_iter([Part { reg, offset: 0, size: size as u8 }]))
}

fn is_sse_scalar(passing: Passing) -> bool {
    matches!(passing, Passing::Scalar(Type::F32 | Type::F64, _))
}

fn fits_microsoft_word(size: u64) -> bool {
    matches!(size, 1 | 2 | 4 | 8)
}

fn result_microsoft(function: &Function, passing: Passing) -> Option<Returned> {
    let size = layout(function, passing).0;
    let fills_xmm = |vector| has_several_lanes(vector) || has_integer_lanes(vector);
    let reg = match passing {
        _ if size == 0 => return Some(Returned::default()),
        Passing::Scalar(Type::F32 | Type::F64 | Type::I128 | Type::V128, _) => xmm(0),
        _ if size == 16 && vector_of(function, passing).is_some_and(fills_xmm) => xmm(0),
        _ if fits_microsoft_word(size) => AX,
        _ => return None,
    };
    Some(Returned::Registers(whole_in(reg, size).registers()))
}

fn result_32(function: &Function, passing: Passing) -> Option<Returned> {
    let size = layout(function, passing).0;
    let is_like_integer = |vector| has_integer_lanes(vector) && (size < 8 || !has_several_lanes(vector));
    match passing {
        Passing::Scalar(Type::F32 | Type::F64 | Type::F80, _) => Some(Returned::X87(1)),
        Passing::Aggregate(id) if function.aggregates[id].kind == AggregateKind::Record => None,
        _ if vector_of(function, passing).is_some_and(|vector| !is_like_integer(vector)) => None,
        _ => (size <= 8).then(|| Returned::Registers(in_words(&INTEGER_RESULTS, size))),
    }
}

#[inline]
fn result_64(function: &Function, passing: Passing) -> Option<Returned> {
    match passing {
        Passing::Void => return Some(Returned::default()),
        Passing::Scalar(Type::I32 | Type::I64, _) => {
            return Some(Returned::Registers(PartList::from_iter([Part { reg: AX, offset: 0, size: 8 }])));
        }
        Passing::Aggregate(id) => {
            let aggregate = &function.aggregates[id];
            if aggregate.kind == AggregateKind::Complex && aggregate.fields[0].ty == Type::F80 {
                return Some(Returned::X87(2));
            }
        }
        Passing::Scalar(..) => {}
    }
    match classify(function, passing)? {
        [Class::X87, _] => Some(Returned::X87(1)),
        classes => in_registers(classes, layout(function, passing).0, (&INTEGER_RESULTS, &mut 0), &mut 0)
            .map(Returned::Registers),
    }
}

/// The class of an eightbyte (x86-64 psABI, "Parameter Passing").
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    None,
    Integer,
    Sse,
    SseUp,
    X87,
    X87Up,
    Memory,
}

impl Class {
    fn merge(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::None, class) | (class, Self::None) => class,
            (Self::Memory, _) | (_, Self::Memory) => Self::Memory,
            (Self::Integer, _) | (_, Self::Integer) => Self::Integer,
            (Self::X87 | Self::X87Up, _) | (_, Self::X87 | Self::X87Up) => Self::Memory,
            _ => Self::Sse,
        }
    }

    fn of(ty: Type) -> [Self; 2] {
        match ty {
            Type::Void => [Self::None; 2],
            Type::I8 | Type::I16 | Type::I32 | Type::I64 => [Self::Integer, Self::None],
            Type::I128 => [Self::Integer; 2],
            Type::F16 | Type::F32 | Type::F64 => [Self::Sse, Self::None],
            Type::F80 => [Self::X87, Self::X87Up],
            Type::F128 | Type::V128 | Type::V256 | Type::V512 => [Self::Sse, Self::SseUp],
        }
    }
}

/// Gives `None` for a value that goes in memory.
fn classify(function: &Function, passing: Passing) -> Option<[Class; 2]> {
    let aggregate = match passing {
        Passing::Void => return Some(Class::of(Type::Void)),
        Passing::Scalar(ty, _) => return Some(Class::of(ty)),
        Passing::Aggregate(id) => &function.aggregates[id],
    };
    if aggregate.size > 16 {
        return None;
    }
    classify_fields(&aggregate.fields, 0..aggregate.fields.len(), &mut &aggregate.records[..])
}

/// Classifies some `range` of the fields. Each of the `records` in it is classified on its own first, since merging
/// is not associative where a union holds a `long double`.
fn classify_fields(fields: &[Field], mut range: Range<usize>, records: &mut &[Range<usize>]) -> Option<[Class; 2]> {
    let mut classes = [Class::None; 2];
    while !range.is_empty() {
        let field = fields[range.start];
        let (own, end) = match *records {
            [record, rest @ ..] if record.start == range.start => {
                *records = rest;
                (classify_fields(fields, record.clone(), records)?, record.end)
            }
            _ if !field.is_aligned() || field == Field::IN_MEMORY => return None,
            _ if field.offset < 8 => (Class::of(field.ty), range.start + 1),
            _ => ([Class::None, Class::of(field.ty)[0]], range.start + 1),
        };
        classes = [classes[0].merge(own[0]), classes[1].merge(own[1])];
        range.start = end;
    }
    match classes {
        [Class::X87, Class::X87Up] | [Class::Sse, Class::SseUp] => Some(classes),
        [Class::Memory | Class::X87, _] | [_, Class::Memory | Class::X87Up] => None,
        [first, Class::SseUp] => Some([first, Class::Sse]),
        _ => Some(classes),
    }
}

/// Gives each eightbyte the next register of its class, unless those run out.
fn in_registers(classes: [Class; 2], size: u64, integers: (&[Reg], &mut u8), vectors: &mut u8) -> Option<PartList> {
    let (integer_registers, integers) = integers;
    let mut parts = PartList::default();
    for (class, offset) in classes.into_iter().zip([0, 8]) {
        let (reg, used) = match class {
            Class::Integer => (*integer_registers.get(usize::from(*integers))?, &mut *integers),
            Class::Sse => ((*vectors < VECTOR_ARGUMENTS).then(|| xmm(*vectors))?, &mut *vectors),
            _ => continue,
        };
        *used += 1;
        let size = if classes[1] == Class::SseUp { 16 } else { (size as u8 - offset).min(8) };
        parts.push(Part { reg, offset, size });
    }
    Some(parts)
}

/// It has no branches.
pub fn next_argument(options: &Options, builder: &mut Builder<'_>, list: Value, passing: Passing) -> Value {
    let variadic = Signature { named: Some(0), ..Signature::default() };
    let mut assigner = Assigner::new(options, builder.function, &variadic);
    let location = assigner.next(passing);
    let Assigner { integers_used, vectors_used, .. } = assigner;
    let (size, align) = match location {
        Location::Stack { align, .. } => (assigner.stack.size, align),
        _ => layout(builder.function, passing),
    };
    let word = builder.word;
    let cursor = if word == Type::I64 { va_list::OVERFLOW_ARG_AREA } else { 0 };
    let from_stack = |builder: &mut Builder<'_>| {
        let old = builder.load(word, list, cursor);
        let (start, end) = builder.next_on_stack(old, size, align);
        builder.store(list, cursor, end);
        start
    };
    let parts = match location {
        Location::Registers(parts) if !parts.is_empty() => parts,
        Location::Registers(_) => return builder.load(word, list, cursor),
        _ => return from_stack(builder),
    };
    let mut cursors = Vec::new();
    let mut have_room = Vec::new();
    for (member, taken, end) in [
        (va_list::GP_OFFSET, 8 * i64::from(integers_used), va_list::FIRST_VECTOR),
        (va_list::FP_OFFSET, 16 * i64::from(vectors_used), va_list::SAVE_AREA_SIZE),
    ] {
        if taken > 0 {
            let offset = builder.load(Type::I32, list, member);
            let last = builder.constant(Type::I32, i64::from(end) - taken);
            have_room.push(Op::Compare(Condition::BelowEqual, offset, last));
            cursors.push(Cursor { member, offset, taken });
        }
    }
    let from_save_area = |builder: &mut Builder<'_>| {
        let saved = take_saved_registers(builder, list, &parts, &cursors);
        match parts[..] {
            [Part { offset: 0, size: carried, .. }] if u64::from(carried) >= size => saved[0],
            _ => gather(builder, &parts, &saved),
        }
    };
    builder.either(&have_room, from_save_area, from_stack)
}

/// A member of a `va_list` that counts the bytes of one class of registers, and how many an argument takes.
struct Cursor {
    member: i32,
    offset: Value,
    taken: i64,
}

/// Gives the address of each part in the save area. Of the `cursors`, that for integers comes first.
fn take_saved_registers(builder: &mut Builder<'_>, list: Value, parts: &[Part], cursors: &[Cursor]) -> Vec<Value> {
    for &Cursor { member, offset, taken } in cursors {
        let advanced = builder.with_constant(BinaryOp::Add, offset, taken);
        builder.store(list, member, advanced);
    }
    let area = builder.load(Type::I64, list, va_list::REG_SAVE_AREA);
    let addresses = parts.iter().map(|part| {
        let (cursor, within) = match INTEGER_ARGUMENTS.iter().position(|&reg| reg == part.reg) {
            Some(index) => (&cursors[0], 8 * index as i64),
            None => (&cursors[cursors.len() - 1], 16 * i64::from(part.reg.0 - xmm(0).0)),
        };
        let offset = builder.widen(cursor.offset);
        let first = builder.binary(BinaryOp::Add, offset, area);
        if within == 0 { first } else { builder.with_constant(BinaryOp::Add, first, within) }
    });
    addresses.collect()
}

/// Puts the eightbytes of a value side by side in a new slot, and gives its address.
fn gather(builder: &mut Builder<'_>, parts: &[Part], addresses: &[Value]) -> Value {
    let slot = builder.temporary(16);
    let whole = builder.push(Op::Address(Base::Slot(slot).into()), Type::I64);
    for (part, &address) in parts.iter().zip(addresses) {
        let eightbyte = builder.load(Type::I64, address, 0);
        builder.store(whole, part.offset.into(), eightbyte);
    }
    whole
}
