//! The typed tree of one function.
//!
//! The parser has already checked everything, made conversions explicit, folded constants, scaled pointer
//! arithmetic and resolved members and jumps. Sizes are in the nodes, so a [`Body`] needs no other table.
//! An lvalue that stands where a value is wanted is read.

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use smallvec::{SmallVec, smallvec};

use super::types::{BitField, Type};
use crate::diag::Loc;
use crate::id::Id;
use crate::ir::constant::Bits;
use crate::ir::vector::{Extremum, Reduction, VectorOp};
use crate::ir::{self, BinaryOp, Condition, Ordering, Passing, SlotId, SymbolId, SymbolRef, UnaryOp};
use crate::target::Features;
use crate::target::intrinsics::IntrinsicId;
use crate::target::x86::Extensions;
use crate::target::{avx512, neon};

id_type!(pub ExprId => Expr);
id_type!(pub StmtId => Stmt);
id_type!(pub LabelId => Label);
id_type!(pub GuardId => Guard);
id_type!(pub CallId => Call);
id_type!(pub SwitchId => Switch);
id_type!(pub AsmId => Asm);
id_type!(pub CheckedId => Checked);

/// What a function does not share with those nested in it.
#[derive(Clone, Default)]
pub struct Head {
    pub symbol: SymbolId,
    pub loc: Loc,
    pub signature: ir::Signature,
    pub parameters: Vec<(Passing, SlotId)>,
    /// Runs before the root.
    pub prologue: Option<StmtId>,
    pub root: Option<StmtId>,
    pub calls_returns_twice: bool,
    pub landing_pad: Option<LandingPad>,
    pub features: Features,
    pub protection: Option<(ir::Coverage, ir::Guard)>,
    pub requests: ir::Requests,
    pub entry_nops: Option<(u16, u16)>,
    pub boundary: ir::Boundary,
    pub has_own_section: bool,
    /// Where the stack pointer is recorded whenever it moves.
    pub stack_records: Vec<ir::Address>,
    /// Set for `-g`.
    pub debug: Option<ir::debug::FunctionId>,
}

/// Where the unwinder enters a function that has cleanups. See `lower/landing_pad.rs`.
#[derive(Clone, Copy)]
pub struct LandingPad {
    pub symbol: SymbolId,
    /// Two words: the address of the innermost cleanup's record, and that of the exception.
    pub state: SlotId,
    /// The register that the exception arrives in.
    pub register: &'static str,
    /// Some cleanup is a nested function.
    pub passes_chain: bool,
}

#[derive(Clone, Default)]
pub struct Body {
    pub head: Head,
    pub exprs: Vec<Expr>,
    pub stmts: Vec<Stmt>,
    /// Variables and temporaries. Lowering finds out how they are used.
    pub slots: Vec<ir::Slot>,
    pub labels: Vec<Label>,
    pub guards: Vec<Guard>,
    pub calls: Vec<Call>,
    pub arguments: Vec<(Passing, ExprId)>,
    pub aggregates: Vec<Arc<ir::Aggregate>>,
    pub switches: Vec<Switch>,
    pub asms: Vec<Asm>,
    pub checked: Vec<Checked>,
    /// The members of every [`List`].
    pub lists: Vec<u32>,
    /// Those of the file's global register variables.
    pub reserved_registers: Vec<(Arc<[u8]>, Loc)>,
    /// At `-O0`, the `always_inline` functions that it calls.
    pub forced_callees: Vec<(SymbolId, ForcedBody)>,
    /// For `-g`, where each statement ends.
    pub ends: Vec<Loc>,
    /// For `-g`, the blocks that declare variables, in order.
    pub scopes: Vec<StmtId>,
}

/// The definition of an `always_inline` function, which is filled in when the parser reaches it. That may be after a
/// call, so the caller's lowering waits until all its callees' definitions are there.
pub type ForcedBody = Arc<OnceLock<Arc<Body>>>;

#[derive(Clone, Copy, Debug)]
pub struct List<T> {
    start: u32,
    end: u32,
    item: PhantomData<T>,
}

impl Body {
    /// Empties the body and keeps its memory.
    pub fn clear(&mut self) {
        self.head.parameters.clear();
        self.head = Head { parameters: std::mem::take(&mut self.head.parameters), ..Head::default() };
        self.exprs.clear();
        self.stmts.clear();
        self.slots.clear();
        self.labels.clear();
        self.guards.clear();
        self.calls.clear();
        self.arguments.clear();
        self.aggregates.clear();
        self.switches.clear();
        self.asms.clear();
        self.checked.clear();
        self.lists.clear();
        self.forced_callees.clear();
        self.ends.clear();
        self.scopes.clear();
    }

    pub fn add_list<T: Id>(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.lists.len() as u32;
        self.lists.extend(items.into_iter().map(|item| item.index() as u32));
        List { start, end: self.lists.len() as u32, item: PhantomData }
    }

    pub fn list<T: Id>(&self, list: List<T>) -> impl ExactSizeIterator<Item = T> + Clone + use<'_, T> {
        self.lists[list.start as usize..list.end as usize].iter().map(|&index| T::new(index as usize))
    }

    /// What the tree knows of the alignment of the object that `expr` designates.
    #[inline]
    pub fn alignment(&self, expr: ExprId) -> Option<u32> {
        match self.exprs[expr].kind {
            ExprKind::Local(slot) | ExprKind::Literal { slot, .. } => Some(self.slots[slot].align),
            ExprKind::Global { align, .. } | ExprKind::Deref { align, .. } | ExprKind::Member { align, .. } => {
                Some(align)
            }
            _ => None,
        }
    }

    /// The guards that are in force at `from` and not at `to`, innermost first.
    #[inline]
    pub fn guards_left(&self, mut from: Option<GuardId>, mut to: Option<GuardId>) -> impl Iterator<Item = GuardId> {
        std::iter::from_fn(move || {
            // A parent's id is smaller than its child's, so this climbs from `to` toward the guard that both share.
            while to > from {
                to = self.guards[to?].parent;
            }
            let guard = from.filter(|_| from != to)?;
            from = self.guards[guard].parent;
            Some(guard)
        })
    }

    /// The expressions that `expr` holds, apart from those in statements, in an order in which they may be evaluated.
    pub fn operands(&self, expr: ExprId) -> SmallVec<[ExprId; 4]> {
        use {self::Intrinsic::*, ExprKind::*};
        match self.exprs[expr].kind {
            Deref { pointer, .. } | Atomic { pointer, .. } => smallvec![pointer],
            Member { base, .. } => smallvec![base],
            Literal { setup, .. } => smallvec![setup],
            Zero { target, .. } => smallvec![target],
            AddressOf(operand) | Convert(operand) | Unary(_, operand) => smallvec![operand],
            Binary(_, left, right)
            | Compare(_, left, right)
            | And(left, right)
            | Or(left, right)
            | Comma(left, right)
            | Intrinsic(Overflows(_, left, right)) => smallvec![left, right],
            Assign { target, value } | Copy { target, value, .. } => smallvec![value, target],
            Update { target, operand, .. } => smallvec![operand, target],
            Conditional { condition, then, otherwise } => smallvec![condition, then, otherwise],
            Intrinsic(MulAdd(left, right, addend)) => smallvec![left, right, addend],
            Sequence(list)
            | Elements { elements: list, .. }
            | Lanewise(self::Lanewise { operands: list, .. })
            | Neon(NeonCall { operands: list, .. })
            | Avx512(Avx512Call { operands: list, .. })
            | Instruction(self::Instruction { operands: list, .. }) => self.list(list).collect(),
            Call(call) => {
                let self::Call { callee, ref arguments, .. } = self.calls[call];
                let arguments = self.arguments[arguments.start as usize..arguments.end as usize].iter();
                arguments.map(|&(_, argument)| argument).chain([callee]).collect()
            }
            Intrinsic(Subobject { start, .. }) => smallvec![start],
            Intrinsic(Expect { value, .. }) => smallvec![value],
            Intrinsic(VaStart(list) | VaArg { list, .. }) => smallvec![list],
            Intrinsic(Alloca { size, .. }) => smallvec![size],
            Intrinsic(StackRestore(pointer) | Prefetch(pointer)) => smallvec![pointer],
            Intrinsic(CompareExchange { pointer, expected, new, .. }) => smallvec![pointer, expected, new],
            Intrinsic(Checked(checked)) => {
                let checked = &self.checked[checked];
                std::iter::once(checked.left).chain(checked.right).collect()
            }
            Constant(_) | Local(_) | Global { .. } | Statement(_) | Old | Operand | Intrinsic(_) => SmallVec::new(),
        }
    }

    /// A measure of the work that compiling it takes.
    pub fn size(&self) -> usize {
        self.exprs.len() + self.stmts.len()
    }

    #[inline]
    pub fn constant(&self, expr: ExprId) -> Option<Bits> {
        if let ExprKind::Constant(bits) = self.exprs[expr].kind { Some(bits.get()) } else { None }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// Only an lvalue's is qualified.
    pub ty: Type,
    pub loc: Loc,
}

const _: () = assert!(size_of::<Expr>() == 32);

/// [`Bits`], without the 16-byte alignment.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub struct PackedBits(pub Bits);

impl PackedBits {
    pub fn get(self) -> Bits {
        self.0
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// Of any scalar type.
    Constant(PackedBits),

    Local(SlotId),
    Global {
        symbol: SymbolRef,
        align: u32,
    },
    Deref {
        pointer: ExprId,
        align: u32,
    },
    /// An lvalue if `base` is one.
    Member {
        base: ExprId,
        offset: u64,
        bits: Option<BitField>,
        align: u32,
    },
    /// A compound literal: the slot, after `setup` has run.
    Literal {
        setup: ExprId,
        slot: SlotId,
    },
    /// The scalar at `pointer`, accessed atomically.
    Atomic {
        pointer: ExprId,
        ordering: Ordering,
    },

    AddressOf(ExprId),
    /// Between scalars, or to `void`. Of an aggregate, it only says that the result is no lvalue.
    Convert(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Compare(Condition, ExprId, ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Comma(ExprId, ExprId),
    /// Runs each for its effects.
    Sequence(List<ExprId>),
    /// Runs a statement.
    Statement(StmtId),
    /// A complex number or vector that is put together in `slot`.
    Elements {
        elements: List<ExprId>,
        slot: SlotId,
    },
    Lanewise(Lanewise),
    Instruction(Instruction),
    Neon(NeonCall),
    Avx512(Avx512Call),

    Assign {
        target: ExprId,
        value: ExprId,
    },
    /// The assignment of an aggregate.
    Copy {
        target: ExprId,
        value: ExprId,
        size: u64,
    },
    Zero {
        target: ExprId,
        size: u64,
    },
    /// Evaluates `operand` and `target` once, and stores `value`, which is made of `Old`, `Operand` and constants.
    Update {
        target: ExprId,
        operand: ExprId,
        value: ExprId,
        yields: Yields,
    },
    /// In an `Update`, what the target held.
    Old,
    /// In an `Update`, its operand.
    Operand,

    Call(CallId),
    Intrinsic(Intrinsic),
}

impl ExprKind {
    /// Whether it designates an object or function of its own, and so is an lvalue.
    #[inline]
    pub fn is_object(&self) -> bool {
        matches!(
            self,
            Self::Local(_) | Self::Global { .. } | Self::Deref { .. } | Self::Literal { .. } | Self::Atomic { .. }
        )
    }
}

/// An operation on vectors that the target has instructions for.
#[derive(Clone, Copy, Debug)]
pub struct Lanewise {
    pub operation: LaneOperation,
    /// The type of the operands' lanes.
    pub lane: ir::Type,
    /// The bytes in each operand that is a vector.
    pub size: u16,
    /// A scalar stands for itself in every lane, and has the lanes' type unless it is the `int` count of a shift.
    pub operands: List<ExprId>,
    /// Has the size of the result, and holds it if it needs an address.
    pub slot: SlotId,
}

impl Lanewise {
    /// A vector of this size is worked on as one of twice the size, which has it in both halves.
    pub const SMALLEST: u16 = 8;
}

/// One of the target's own instructions.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub id: IntrinsicId,
    pub is_wide: bool,
    pub operands: List<ExprId>,
    /// Holds a result that is a vector.
    pub slot: Option<SlotId>,
}

/// A call of an intrinsic of `<arm_neon.h>`.
#[derive(Clone, Copy, Debug)]
pub struct NeonCall {
    pub intrinsic: neon::IntrinsicId,
    pub operands: List<ExprId>,
    /// Holds a result that is in vector registers.
    pub slot: Option<SlotId>,
}

/// A call of an intrinsic of AVX-512.
#[derive(Clone, Copy, Debug)]
pub struct Avx512Call {
    pub intrinsic: avx512::IntrinsicId,
    pub operands: List<ExprId>,
    /// Holds a result that is a vector.
    pub slot: Option<SlotId>,
}

/// Each is like the [`VectorOp`](ir::vector::VectorOp) of that name, but on vectors of any size.
#[derive(Clone, Copy, Debug)]
pub enum LaneOperation {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Shift(BinaryOp),
    Compare(Condition),
    Select,
    Extremum(Extremum),
    MulAdd,
    /// To lanes of the same size, or of twice or half the size. `sign` is that of the operand.
    Convert {
        to: ir::Type,
        sign: ir::Sign,
    },
    /// After the two vectors comes a constant for each lane of the result.
    Shuffle,
    Reduce(Reduction),
}

impl LaneOperation {
    /// The same in the IR, where `operand` gives the operand with an index. `None` if it takes more than one step.
    pub fn on<T>(self, mut operand: impl FnMut(usize) -> T) -> Option<VectorOp<T>> {
        Some(match self {
            Self::Unary(op) => VectorOp::Unary(op, operand(0)),
            Self::Binary(op) => VectorOp::Binary(op, operand(0), operand(1)),
            Self::Shift(op) => VectorOp::Shift(op, operand(0), operand(1)),
            Self::Compare(condition) => VectorOp::Compare(condition, operand(0), operand(1)),
            Self::Select => VectorOp::Select { mask: operand(0), then: operand(1), otherwise: operand(2) },
            Self::Extremum(extremum) => VectorOp::Extremum(extremum, operand(0), operand(1)),
            Self::MulAdd => VectorOp::MulAdd(operand(0), operand(1), operand(2)),
            Self::Reduce(reduction) => VectorOp::Reduce(reduction, operand(0)),
            Self::Convert { .. } | Self::Shuffle => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    Old,
    New,
}

/// Builtins that are one IR operation each.
#[derive(Clone, Copy, Debug)]
pub enum Intrinsic {
    /// These six are made only for the optimiser.
    Expect {
        value: ExprId,
        is_likely: bool,
    },
    IsConstant(ExprId),
    ObjectSize(ExprId, ir::SizeQuestion),
    Subobject {
        start: ExprId,
        size: u32,
    },
    Probe {
        pointer: ExprId,
        size: u32,
    },
    ArgumentPack {
        is_count: bool,
    },
    VaStart(ExprId),
    VaArg {
        list: ExprId,
        passing: Passing,
        into: Option<SlotId>,
    },
    Alloca {
        size: ExprId,
        align: u32,
    },
    StackSave,
    StackRestore(ExprId),
    FrameAddress(u32),
    ReturnAddress(u32),
    Fence(Ordering),
    Prefetch(ExprId),
    /// Gives the old value.
    CompareExchange {
        pointer: ExprId,
        expected: ExprId,
        new: ExprId,
        ordering: Ordering,
    },
    /// Whether the exact result for two integers of one type is out of that type's range.
    Overflows(BinaryOp, ExprId, ExprId),
    MulAdd(ExprId, ExprId, ExprId),
    Trap,
    Unreachable,
    /// Made under `-fsanitize`, once the function is complete.
    Checked(CheckedId),
}

/// An operation that C leaves undefined for some operands. Both are evaluated once, and then marked with the rules.
#[derive(Clone)]
pub struct Checked {
    pub rules: SmallVec<[ir::Rule; 2]>,
    pub left: ExprId,
    /// `None` if the rules and the result need only `left`.
    pub right: Option<ExprId>,
    pub result: CheckedResult,
    /// The text that describes the place in a report.
    pub site: SymbolRef,
}

#[derive(Clone, Copy)]
pub enum CheckedResult {
    Left,
    Negation,
    /// A shift's count may be of any integer type here.
    Binary(BinaryOp),
}

#[derive(Clone)]
pub struct Call {
    /// A pointer to the function.
    pub callee: ExprId,
    pub signature: ir::Signature,
    /// A range of [`Body::arguments`].
    pub arguments: std::ops::Range<u32>,
    /// Receives an aggregate result.
    pub result: Option<SlotId>,
    pub never_returns: bool,
    pub returns_twice: bool,
    /// What the callee, which must be inlined, uses and the caller may not. It is an error if the call is compiled.
    pub missing_extensions: Extensions,
}

#[derive(Clone, Copy, Debug)]
pub enum Stmt {
    Empty,
    Expr(ExprId),
    /// Fills a variable that the program leaves uninitialized, and that still counts as such for warnings.
    Preset(ExprId),
    /// At its end, the guards from `inner` out to `outer` are left.
    Block {
        statements: List<StmtId>,
        slots: List<SlotId>,
        inner: Option<GuardId>,
        outer: Option<GuardId>,
    },
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    Loop(Loop),
    Switch {
        value: ExprId,
        switch: SwitchId,
        body: StmtId,
    },
    /// A guard that has a record comes into force.
    EnterGuard(GuardId),
    Label(LabelId),
    /// Also `break` and `continue`.
    Goto {
        label: LabelId,
        from: Option<GuardId>,
    },
    IndirectGoto(ExprId),
    Return {
        value: Option<ExprId>,
        from: Option<GuardId>,
    },
    Asm(AsmId),
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub condition: ExprId,
    pub body: StmtId,
    pub step: Option<ExprId>,
    /// Where `continue` goes.
    pub next: LabelId,
    pub exit: LabelId,
    /// False for `do`.
    pub tests_first: bool,
    /// The body has a label or a `case`, so it can be entered from the side.
    pub has_labels: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Label {
    /// The innermost guard in force at the label.
    pub guard: Option<GuardId>,
    /// A `goto` or `&&` names it, perhaps further down.
    pub is_named: bool,
    /// Some jump to it comes from outside that guard.
    pub is_entered_from_outside: bool,
    /// Set if its address is taken.
    pub symbol: Option<SymbolId>,
}

/// Something to do on leaving a scope: call a `cleanup` function, or free a variable-length array.
/// Guards form a tree, and a child's id is larger than its parent's.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub parent: Option<GuardId>,
    pub action: ExprId,
    /// If an exception must run it too, the room where the landing pad finds its call.
    pub record: Option<SlotId>,
}

impl Guard {
    pub const RECORD_WORDS: u64 = 4;
}

#[derive(Clone)]
pub struct Switch {
    pub cases: Vec<Case>,
    pub default: Option<LabelId>,
    pub exit: LabelId,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub low: Bits,
    pub high: Bits,
    pub label: LabelId,
    pub loc: Loc,
}

#[derive(Clone)]
pub struct Asm {
    /// Lowering fills in each operand's source, and the labels' blocks.
    pub asm: ir::InlineAsm,
    pub operands: Vec<(ExprId, AsmRole)>,
    pub labels: Vec<LabelId>,
    pub loc: Loc,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AsmRole {
    Input,
    Output,
    InputOutput,
    Memory,
}
