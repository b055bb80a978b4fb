//! A function, and the tables that its instructions point into.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::{Address, Boundary, Inst, Segment, Sign, SymbolId, SymbolRef, Type, Value};
use crate::diag::Loc;
use crate::target::Restrictions;
use crate::target::aarch64;
use crate::target::x86::{Extensions, VectorRegisters};

id_type!(pub BlockId => Block);
id_type!(pub SlotId => Slot);
id_type!(pub CallId => Call);
id_type!(pub SwitchId => Switch);
id_type!(pub PhiId => Vec<(BlockId, Value)>);
id_type!(pub AsmId => InlineAsm);
id_type!(pub AggregateId => Arc<Aggregate>);
id_type!(
    /// An index into [`Function::wide_constants`].
    pub WideId
);

/// Reused from one function to the next, so its tables are rarely allocated.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Function {
    pub symbol: SymbolId,
    pub loc: Loc,
    pub signature: Signature,
    /// Each parameter is in its slot when the entry block starts.
    pub parameters: Vec<(Passing, SlotId)>,
    pub insts: Vec<Inst>,
    /// A block that nothing refers to may have no label.
    pub blocks: Vec<Block>,
    pub slots: Vec<Slot>,
    pub calls: Vec<Call>,
    pub arguments: Vec<(Passing, Value)>,
    pub switches: Vec<Switch>,
    pub asms: Vec<InlineAsm>,
    pub aggregates: Vec<Arc<Aggregate>>,
    pub wide_constants: Vec<u128>,
    pub phis: Vec<Vec<(BlockId, Value)>>,
    /// For some terminators, how often each way is taken. Only the optimiser reads these.
    #[serde(serialize_with = "write_in_order")]
    pub edge_weights: HashMap<Value, Vec<EdgeWeight>>,
    /// From a profile: how often it is called, where code that runs once or more by this measure is hot.
    pub heat: Option<f32>,
    /// It has been through the optimiser: most values outlive their blocks, blocks have frequencies, and the slots'
    /// ranges only show which are disjoint.
    pub is_optimized: bool,
    /// It calls `setjmp` or the like, so its variables must stay in memory and share no place.
    pub calls_returns_twice: bool,
    /// Set for `-g`.
    pub debug: Option<super::debug::FunctionId>,
    /// The instructions of each block that a debugger is told of. Optimised code has `origins` instead.
    pub scopes: Vec<Range<u32>>,
    #[serde(skip)]
    pub origins: super::origins::Origins,
    /// What its code must do without, by the unit's flags or by its own `target` attribute.
    pub restrictions: Restrictions,
    /// The extensions of x86 that its code may use, by the same flags and attribute.
    pub extensions: Extensions,
    /// The same of AArch64.
    pub aarch64: aarch64::Extensions,
    /// What is asked of the stack protector.
    pub protection: Option<(Coverage, Guard)>,
    pub requests: Requests,
    /// From the attribute `patchable_function_entry`: how many nops, and how many of those come before the entry.
    pub entry_nops: Option<(u16, u16)>,
    pub boundary: Boundary,
    /// The registers that global variables live in, and where each is declared.
    pub reserved_registers: Vec<(Arc<[u8]>, Loc)>,
}

bitflags::bitflags! {
    /// What flags and attributes ask of one function's code.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Requests: u32 {
        const FRAME_POINTER = 1;
        const NO_TAIL_CALLS = 1 << 1;
        const NO_JUMP_TABLES = 1 << 2;
        /// Only what must be is inlined into it.
        const NO_INLINING = 1 << 3;
        /// An object may be at address zero.
        const NULL_CHECKS = 1 << 4;
        /// It may change the rounding mode and test the exceptions, so floats are computed where the source says.
        const FLOAT_ENVIRONMENT = 1 << 5;
        /// Small loops of many rounds are unrolled.
        const UNROLLING = 1 << 6;
        const NO_LOOP_VECTORIZING = 1 << 7;
        const NO_BLOCK_VECTORIZING = 1 << 15;
        /// `-ffast-math`: floats may be summed in another order, and computed where the program would not.
        const REASSOCIATION = 1 << 8;
        /// The math library's functions need not set `errno`.
        const NO_MATH_ERRNO = 1 << 9;
        /// No operand or result is a NaN or an infinity.
        const FINITE_MATH = 1 << 16;
        /// Either zero may stand for the other.
        const NO_SIGNED_ZEROS = 1 << 17;
        /// A quotient may be computed as a product with the reciprocal.
        const RECIPROCALS = 1 << 18;
        /// No `switch` becomes a table of its results.
        const NO_SWITCH_CONVERSION = 1 << 19;
        /// It seldom runs, so its code is made as `-Os` would. The optimiser sets this last.
        const SMALL_CODE = 1 << 20;
        /// No loop becomes a call such as `memset`, which a C library may define as that very loop.
        const NO_LOOP_IDIOMS = 1 << 24;
    }
}

impl Requests {
    /// Those that give a promise up, and so must not spread to code that is inlined.
    pub const PERMISSIONS: Self = Self::UNSAFE_MATH.union(Self::NO_MATH_ERRNO).union(Self::FINITE_MATH);
    /// `-funsafe-math-optimizations`
    pub const UNSAFE_MATH: Self = Self::REASSOCIATION.union(Self::NO_SIGNED_ZEROS).union(Self::RECIPROCALS);
}

/// Which functions get a canary, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Coverage {
    /// Those with the attribute `stack_protect`.
    Explicit,
    /// Those with a [`Holds::Buffer`] or `alloca`.
    Buffers,
    /// Those with `alloca` or any variable that must be in memory.
    Strong,
    All,
}

impl Coverage {
    /// Whether a function that uses this slot gets a canary for its sake.
    pub fn exposes(self, slot: &Slot) -> bool {
        match self {
            Self::Buffers => slot.holds == Holds::Buffer,
            _ => slot.scalar.is_none() && !slot.is_in_transit,
        }
    }
}

/// Where a canary's value comes from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Guard {
    /// Beside the thread pointer, or where the flags say.
    InThread,
    Global(SymbolRef),
    /// On x86, at the symbol's address in a segment.
    InSegment(Segment, SymbolRef),
}

/// The order of slots from the top of a protected frame, so that an overrun array reaches the canary and no scalar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Holds {
    Canary,
    /// A character array that is not tiny, perhaps as a member.
    Buffer,
    Array,
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Block {
    /// Names the block, if its address is taken. The code generator defines the symbol.
    pub symbol: Option<SymbolId>,
    /// How often it is expected to run in one call of the function.
    pub frequency: f32,
    pub starts_hot_loop: bool,
    /// It heads a loop that only runs where a faster form of that loop cannot.
    pub starts_fallback: bool,
    /// It runs only for an exception, and uses no value of the rest of the function. If it has a symbol, it is the
    /// landing pad, where the unwinder may go on from any call but that of [`RESUME_UNWINDING`].
    pub is_unwinding: bool,
}

/// How often control goes to `target`, in proportion to the other ways out of the same block.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct EdgeWeight {
    pub target: BlockId,
    pub weight: u32,
}

/// A variable or temporary in the function's frame.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    pub size: u64,
    pub align: u32,
    /// Set if the slot can live in a register: besides receiving a parameter, it is only ever the base of plain
    /// loads and stores of this type at offset 0.
    pub scalar: Option<Type>,
    /// How often it is used, with uses in loops counting more.
    pub weight: u32,
    /// The instructions during which it holds anything: its C scope. Slots whose ranges are disjoint can share.
    pub live: Range<u32>,
    pub holds: Holds,
    /// A debugger may ask for it anywhere in its scope, so it keeps its place there. Set at `-O0`, with or without `-g`.
    /// For optimised code, `-g` sets it to have the variable followed.
    pub is_visible: bool,
    /// It only carries one small aggregate into or out of a call, field by field, so it need not be in memory.
    /// The aggregate is one that [`Aggregate::can_be_in_transit`].
    pub is_in_transit: bool,
    /// It is a parameter that is a `restrict` pointer, and is only ever moved within its object.
    pub is_restrict: bool,
    /// Its `volatile` store and load only hide a value from the optimiser, and may go once that is done.
    pub is_barrier: bool,
}

impl Slot {
    pub const ALWAYS_LIVE: Range<u32> = 0..u32::MAX;

    /// A scalar whose scope is the whole function.
    pub fn variable(ty: Type) -> Self {
        let size = ty.size().next_power_of_two();
        Self { size: size.into(), align: size, scalar: Some(ty), live: Self::ALWAYS_LIVE, ..Self::default() }
    }

    pub fn has_common_scope(&self, other: &Self) -> bool {
        self.live.start < other.live.end && other.live.start < self.live.end
    }
}

/// How a parameter, argument or result travels. The value of an aggregate argument is its address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Passing {
    #[default]
    Void,
    Scalar(Type, Sign),
    Aggregate(AggregateId),
}

/// What calling conventions ask about a struct, union, complex number or short vector.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Aggregate {
    pub size: u64,
    pub align: u32,
    pub kind: AggregateKind,
    /// Every scalar in it, nested ones and array elements too. Those of a union overlap.
    /// Empty above [`Aggregate::LARGEST_DESCRIBED`] bytes, where no convention looks.
    pub fields: Vec<Field>,
    /// The range of `fields` that each struct or union with any covers, outer ones before inner ones.
    pub records: Vec<Range<usize>>,
    /// Its integers and floats in order, if they are one or two and it holds no union, pointer or vector.
    pub leaves: Vec<Leaf>,
    /// It is a complex number, or one such or floating member fills it, with no union on the way there.
    pub is_lone_float: bool,
    /// The type of the elements, if it is a vector or one fills it, with no union on the way there.
    pub lanes: Option<Type>,
    /// It is a vector with elements of at most 8 bytes, or one fills it, perhaps in a union.
    pub is_filled_by_vector: bool,
    /// It, or some part of it, has another size than 1, 2, 4 or 8 bytes.
    pub has_odd_size: bool,
    /// It holds a scalar or vector that is aligned to 16 bytes, and is not packed around it.
    pub has_aligned_member: bool,
    /// The type of the one to four floats or vectors that fill it, if they are all alike.
    pub homogeneous: Option<Type>,
    /// The alignment that its members ask for, whatever its own attribute says.
    pub member_align: u32,
}

impl Aggregate {
    pub const LARGEST_DESCRIBED: u64 = 64;
    /// More fields than this holds are better moved as a block.
    const LARGEST_IN_TRANSIT: u64 = 32;

    /// Whether it is small, and no convention passes it in an x87 register. A vector of more than 16 bytes counts
    /// only in a function whose `widest` registers hold it.
    pub fn can_be_in_transit(&self, widest: Type) -> bool {
        let is_wide_vector = self.size > 16 && (self.is_filled_by_vector || self.lanes.is_some());
        let is_simple = if is_wide_vector {
            self.size <= widest.size().into() && self.is_filled_by_vector
        } else {
            (1..=Self::LARGEST_IN_TRANSIT).contains(&self.size) && self.align <= 16
        };
        is_simple && self.fields.iter().all(|field| !matches!(field.ty, Type::Void | Type::F16 | Type::F80))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AggregateKind {
    Record,
    Complex,
    Vector,
}

/// A scalar in an aggregate. A bit-field appears as one `I8` for each byte that it touches, a vector of 32 or 64
/// bytes as a `V256` or `V512`, and any other of 16 or more as one `V128`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub offset: u32,
    pub ty: Type,
}

impl Field {
    /// Stands for a member that gcc has no register class for on x86-64, such as a vector of one float.
    pub const IN_MEMORY: Self = Self { offset: 0, ty: Type::Void };

    pub fn end(self) -> u32 {
        self.offset + self.ty.size()
    }

    pub fn is_aligned(self) -> bool {
        self.offset.is_multiple_of(self.ty.size().next_power_of_two())
    }
}

/// A member of a small struct, as RISC-V flattens it. A bit-field is one integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaf {
    pub offset: u8,
    pub size: u8,
    pub is_float: bool,
}

/// What a caller and its callee agree on, apart from the arguments.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Signature {
    pub result: Passing,
    /// For a variadic function, the number of named parameters.
    pub named: Option<u32>,
    /// A call passes its arguments as named ones, but the callee may turn out to be variadic.
    pub lacks_prototype: bool,
    /// The first argument is the closure of a nested function. It has a register that no other argument takes.
    pub has_chain: bool,
    /// The call names a function of the library with `__builtin_`, so it does what the standard says whatever the flags.
    pub is_builtin: bool,
    pub convention: Convention,
    /// On x86, those that the psABI may pass vectors in, beyond the `xmm` registers of x86-64.
    pub vector_registers: VectorRegisters,
}

/// The conventions other than the default exist on x86 only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Convention {
    pub style: CallStyle,
    /// `regparm`; without it, `-mregparm` decides.
    pub register_parameters: Option<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CallStyle {
    #[default]
    C,
    Stdcall,
    Fastcall,
    /// The caller pops the arguments, although `-mrtd` has made `Stdcall` of `C`.
    Cdecl,
    /// `ms_abi` on i386: the caller pops the address of a result too.
    CallerPopsResult,
    /// `ms_abi`, the only other one on x86-64.
    Microsoft,
}

impl CallStyle {
    pub fn usual_on(target: crate::target::Target) -> Self {
        if target.dialect().is_microsoft_abi_usual { Self::Microsoft } else { Self::C }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub callee: Callee,
    pub signature: Signature,
    /// A range of [`Function::arguments`].
    pub arguments: Range<u32>,
    /// Receives an aggregate result. Nothing else refers to the slot until the call returns.
    pub result: Option<SlotId>,
    /// The function returns its result at once, and it needs nothing in the frame.
    pub is_tail: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Callee {
    Direct(SymbolRef),
    Indirect(Value),
    /// A routine of the runtime or the C library.
    Helper(#[serde(deserialize_with = "read_routine_name")] RoutineName),
}

/// The order of a hash table differs from run to run, and an object must not.
fn write_in_order<S: serde::Serializer>(
    weights: &HashMap<Value, Vec<EdgeWeight>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    weights.iter().collect::<BTreeMap<_, _>>().serialize(serializer)
}

pub type RoutineName = &'static str;

pub const RESUME_UNWINDING: RoutineName = "_Unwind_Resume";

/// Few functions call a helper before they are legalised, so little is leaked.
fn read_routine_name<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<RoutineName, D::Error> {
    Ok(String::deserialize(deserializer)?.leak())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Switch {
    /// Disjoint, and sorted as signed numbers of the value's type.
    pub cases: Vec<Case>,
    pub default: BlockId,
}

impl Switch {
    pub fn target(&self, value: i64) -> BlockId {
        let next = self.cases.get(self.cases.partition_point(|case| case.high < value));
        next.filter(|case| case.low <= value).map_or(self.default, |case| case.target)
    }
}

/// The values from `low` to `high` inclusive, sign-extended from the value's type.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Case {
    pub low: i64,
    pub high: i64,
    pub target: BlockId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InlineAsm {
    pub template: Arc<[u8]>,
    /// Without operand lists, `%` is an ordinary character.
    pub is_basic: bool,
    /// `-masm=intel`
    pub is_intel: bool,
    pub is_volatile: bool,
    /// The outputs, then the inputs, as the template numbers them.
    pub operands: Vec<AsmOperand>,
    /// `*` stands for every register.
    pub clobbers: Vec<Arc<[u8]>>,
    /// The targets of an `asm goto`, with their names.
    pub labels: Vec<(Arc<[u8]>, BlockId)>,
    /// An `asm goto` with outputs in registers has these names in place of `labels`. It always falls through, so that
    /// its outputs are valid on every path. One more output, after the inputs, gives the number of the exit that
    /// was taken: from 1, or 0 for none.
    pub exits: Vec<Arc<[u8]>>,
}

impl InlineAsm {
    /// Whether its outputs, all of them values, are the only reason to run it.
    pub fn only_computes(&self) -> bool {
        let names_memory = self.operands.iter().any(|operand| matches!(operand.source, AsmSource::Memory(_)));
        !(self.is_volatile || names_memory || self.clobbers.iter().any(|name| &name[..] == b"memory"))
            && self.labels.is_empty()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AsmOperand {
    /// As in `[name]`.
    pub name: Option<Arc<[u8]>>,
    /// As written, with any `=`, `+` and `&`.
    pub constraint: Arc<[u8]>,
    /// The operand is a variable declared `register ... asm("name")`.
    pub register: Option<Arc<[u8]>>,
    /// The program has given that variable a value, and so does not merely look at the register.
    pub is_assigned: bool,
    /// As it would be in memory, so it may be narrow. `Void` for an aggregate in memory.
    pub ty: Type,
    pub source: AsmSource,
    /// That of an operand in memory.
    pub segment: Option<Segment>,
    pub loc: Loc,
}

impl AsmOperand {
    /// One of a statement that the compiler makes for an intrinsic.
    pub fn unnamed(constraint: &str, ty: Type, source: AsmSource, loc: Loc) -> Self {
        let constraint = constraint.as_bytes().into();
        Self { name: None, constraint, register: None, is_assigned: true, ty, source, segment: None, loc }
    }

    pub fn memory(&self) -> Option<Address> {
        if let AsmSource::Memory(address) = self.source { Some(address) } else { None }
    }
}

/// The front end picks `Memory` where the constraint allows nothing else, or allows memory and the operand is an
/// aggregate. For the others, the code generator picks any place that the constraint allows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum AsmSource {
    /// An output that is not read.
    None,
    /// An input, or the initial value of a `+` output. Constants are `Op::Const` or the `Op::Address` of a symbol.
    Value(Value),
    Memory(Address),
}
