//! Instructions and their operands.

use serde::{Deserialize, Serialize};

use super::vector::VectorOp;
use super::{
    AsmId, Avx512, BlockId, CallId, Intrinsic, Neon, Passing, PhiId, Rule, Sign, SlotId, SwitchId, SymbolRef, Type,
    WideId,
};
use crate::diag::Loc;

id_type!(pub Value => Inst);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inst {
    pub op: Op,
    /// The type of the result: never `I8` or `I16`.
    pub ty: Type,
    pub loc: Loc,
}

const _: () = assert!(size_of::<Inst>() <= 40);

/// Operands have the result's type, except where a variant says otherwise. A result may be unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// An `I32` (sign-extended) or `I64`, or the bits of an `F32` or `F64`.
    Const(i64),
    /// The bits of an `I128`, `F80`, `F128` or `V128`, or those of each 16 bytes of a longer vector.
    WideConst(WideId),
    /// The address as a value.
    Address(Address),
    /// Reads `access.ty`, and extends a narrow integer by `sign`.
    Load {
        from: Address,
        access: Access,
        sign: Sign,
    },
    /// Writes `access.ty`; a narrow integer is the low part of an `I32`.
    Store {
        to: Address,
        value: Value,
        access: Access,
    },
    /// Copies `size` bytes between addresses that are equal or do not overlap. Both are aligned to `align`.
    Copy {
        to: Value,
        from: Value,
        size: u64,
        align: u32,
    },
    Zero {
        to: Value,
        size: u64,
        align: u32,
    },

    /// A pointer plus a number of bytes. Unlike a sum of integers, it points into the object that the pointer does.
    /// Only code for the optimiser has this, and it leaves as a sum.
    Offset(Value, Value),
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    /// Compares two values of one type, and gives the `I32` 0 or 1.
    Compare(Condition, Value, Value),
    /// The `I32` 1 if the exact sum, difference or product of two integers is out of their range, and otherwise 0.
    /// They are at most a word, and a product needs a target that multiplies.
    Overflows(Checked),
    /// With the type of the operands' lanes. Only what [`vector::Support`](super::vector::Support) allows.
    Vector(Type, VectorOp),
    /// The product of the first two floats plus the third, rounded once. Only on targets that have it, and only where
    /// the program asks for it: a product and a sum are never contracted.
    MulAdd(Value, Value, Value),
    Intrinsic(Intrinsic),
    Neon(Neon),
    Avx512(Avx512),
    /// Extends the low `from` part of an integer at least that wide to the result type.
    Extend {
        value: Value,
        from: Type,
        sign: Sign,
    },
    /// The low part of a wider integer.
    Truncate(Value),
    IntToFloat(Value, Sign),
    /// Rounds toward zero.
    FloatToInt(Value, Sign),
    FloatToFloat(Value),
    /// The same bits as another type: `I32` and `F32`, or `I64` and `F64`.
    Bitcast(Value),

    /// A double-word integer from its low and high words. Only the back end makes this and the next two.
    Pair(Value, Value),
    /// The high word of a double-word integer.
    High(Value),
    /// The double-word product of two words.
    WideningMul(Sign, Value, Value),

    /// The second if the first is not zero, and otherwise the third. Only for integers of at most a word, on targets
    /// that have a conditional move, and for the floats that [`FloatSelects`](crate::target::FloatSelects) allows.
    /// A minimum or maximum is the choice between the operands of a comparison: see [`Function::extremum`].
    ///
    /// [`Function::extremum`]: super::Function::extremum
    Select(Value, Value, Value),

    /// The input that belongs to the block that control came from. Only optimised code has these.
    Phi(PhiId),
    /// The `I32` 1 if the value turns out to be a constant, and otherwise 0. This and the next six stay within the
    /// optimiser.
    IsConstant(Value),
    /// The bytes from a pointer to the end of its object, as far as that turns out to be known.
    ObjectSize(Value, SizeQuestion),
    /// Gives `start`, and tells `ObjectSize` that a member of `size` bytes is there.
    Subobject {
        start: Value,
        size: u32,
    },
    /// The pointer, if `size` bytes turn out to be readable there, and otherwise null. Only the operands of `IsConstant`
    /// and `ObjectSize` are read through it, so that no real load is replaced by one that the program never makes.
    Probe {
        pointer: Value,
        size: u32,
    },
    /// In a function that must be inlined: as a call's last argument its own variable ones, or else their number.
    ArgumentPack {
        is_count: bool,
    },
    /// Says that control seldom gets here.
    Unlikely,
    /// Starts the scope afresh: its accesses before this promise nothing about those after it. See [`Restrict`].
    EnterScope(ScopeId),

    /// Says that C leaves the next operation undefined unless `rule` holds. `sign` is that of `left`, and `site` is the
    /// writable text that describes the place. Only lowering makes this, and `instrument` removes it.
    Require {
        rule: Rule,
        sign: Sign,
        left: Value,
        right: Value,
        site: SymbolRef,
    },

    /// Gives the scalar result, if there is one. A narrow result's upper bits are unspecified.
    Call(CallId),
    /// Is followed at once by one `AsmOutput` for each output that is not in memory. An `asm goto` ends its block:
    /// after its outputs comes the `Jump` that it falls through to.
    Asm(AsmId),
    /// The value of the operand with this index in the `Asm` before. A narrow one's upper bits are unspecified.
    AsmOutput(u32),

    /// Applies `op` to the integer at `address`, and gives the old one, zero-extended if narrow.
    AtomicUpdate {
        op: AtomicOp,
        address: Value,
        value: Value,
        access: Access,
    },
    /// Stores `new` at `address` if it holds `expected`, and gives the old integer, zero-extended if narrow.
    CompareExchange {
        address: Value,
        expected: Value,
        new: Value,
        access: Access,
    },
    Fence(Ordering),
    /// Hints that the memory at this address, which may be invalid, is soon needed.
    Prefetch(Value),

    /// Initialises the `va_list` at this address.
    VaStart(Value),
    /// Takes the next argument from the `va_list` at `list`. A scalar is the result; an aggregate is put in `into`.
    VaArg {
        list: Value,
        passing: Passing,
        into: Option<SlotId>,
    },
    /// Grows the stack by `size` bytes, a word-sized value, and gives their address.
    Alloca {
        size: Value,
        align: u32,
    },
    /// Gives a word that `StackRestore` takes, to undo later `Alloca`s.
    StackSave,
    StackRestore(Value),
    /// Of this function (0) or of a caller.
    FrameAddress(u32),
    ReturnAddress(u32),
    /// The stack protector's word beside the thread pointer, on x86. Only the back end makes this.
    ThreadGuard,

    Label(BlockId),
    Jump(BlockId),
    /// Tests an `I32` or `I64` against zero.
    Branch {
        condition: Value,
        nonzero: BlockId,
        zero: BlockId,
    },
    /// On an `I32` or `I64`.
    Switch(Value, SwitchId),
    /// To the address of any block that has a symbol.
    IndirectJump(Value),
    /// With the scalar result or the address of the aggregate one. With `None`, any result is unspecified.
    Return(Option<Value>),
    Trap,
    Unreachable,
}

impl Op {
    /// Whether it is a constant, which in optimised code belongs to no block.
    #[inline]
    pub fn floats(&self) -> bool {
        matches!(
            self,
            Op::Const(_) | Op::WideConst(_) | Op::Address(Address { base: Base::Slot(_) | Base::Symbol(_), .. })
        )
    }

    pub fn is_terminator(&self) -> bool {
        use Op::*;
        matches!(self, Jump(_) | Branch { .. } | Switch(..) | IndirectJump(_) | Return(_) | Trap | Unreachable)
    }
}

/// What [`Op::ObjectSize`] asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SizeQuestion {
    /// The closest member that holds the pointer counts as its object.
    pub is_of_member: bool,
    /// It asks for a lower bound, which is 0 if nothing is known. An upper bound is then all ones.
    pub is_least: bool,
    /// The answer need not be a constant.
    pub is_dynamic: bool,
}

/// Arithmetic that is checked for overflow: `op` is `Add`, `Sub` or `Mul`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Checked {
    pub op: BinaryOp,
    pub sign: Sign,
    pub left: Value,
    pub right: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    pub base: Base,
    pub offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Base {
    Slot(SlotId),
    Symbol(SymbolRef),
    Value(Value),
}

impl From<Base> for Address {
    fn from(base: Base) -> Self {
        Self { base, offset: 0 }
    }
}

/// How memory is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    pub ty: Type,
    pub is_volatile: bool,
    /// The address may be less aligned than `ty` asks for, as in a packed struct.
    pub is_unaligned: bool,
    /// Makes the access atomic. Atomic accesses are to integers of at most 8 bytes.
    pub ordering: Option<Ordering>,
    /// The address space, unless it is the usual one. An access in another is volatile, and never atomic.
    pub segment: Option<Segment>,
    /// Only the optimiser sets this.
    pub restrict: Option<Restrict>,
}

impl Access {
    pub fn plain(ty: Type) -> Self {
        Self { ty, is_volatile: false, is_unaligned: false, ordering: None, segment: None, restrict: None }
    }
}

/// An address space of x86, in which addresses count from the base of a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Segment {
    Fs,
    Gs,
}

/// What `restrict` promises of an access, or a test at run time has shown.
///
/// Two accesses of one scope with different bases share no byte that either writes, unless an [`Op::EnterScope`] for
/// that scope runs between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Restrict {
    pub scope: ScopeId,
    /// Numbers the pointer that the address is based on. 0 stands for all that are not `restrict`.
    pub base: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ScopeId(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
    /// Of an update by a `__sync` builtin: besides that, no plain access may pass it in either direction.
    FullBarrier,
}

impl Ordering {
    pub fn acquires(self) -> bool {
        !matches!(self, Self::Relaxed | Self::Release)
    }

    pub fn releases(self) -> bool {
        !matches!(self, Self::Relaxed | Self::Acquire)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AtomicOp {
    Exchange,
    Add,
}

/// The operations from `LeadingZeros` on take an `I32` or `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    /// Of an integer or a float.
    Negate,
    Not,
    /// Of a float.
    Abs,
    /// Of an `F32` or `F64`, on targets that have it.
    SquareRoot,
    /// To an integer, of the same types and on targets that have it.
    Round(Rounding),
    /// Unspecified for zero, as is `TrailingZeros`.
    LeadingZeros,
    TrailingZeros,
    CountOnes,
    SwapBytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rounding {
    Down,
    Up,
    TowardZero,
    /// By the rounding mode.
    Current,
    /// The same, and it alone raises "inexact".
    CurrentInexact,
}

/// `Add`, `Sub`, `Mul` and `Div` take floats too. Integers wrap.
/// A shift's count is an `I32`, and the result is unspecified unless it is below the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    UnsignedDiv,
    Rem,
    UnsignedRem,
    And,
    Or,
    Xor,
    ShiftLeft,
    /// Fills with the sign bit.
    ShiftRight,
    UnsignedShiftRight,
}

/// On floats, the first six are C's operators: only `NotEqual` holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Below,
    BelowEqual,
    Above,
    AboveEqual,
}

impl BinaryOp {
    #[inline]
    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }

    #[inline]
    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::UnsignedShiftRight)
    }
}

impl Condition {
    /// For each condition: its opposite on integers, its equal with the operands swapped, and its unsigned kind.
    #[inline]
    fn relatives(self) -> [Self; 3] {
        use Condition::*;
        match self {
            Equal => [NotEqual, Equal, Equal],
            NotEqual => [Equal, NotEqual, NotEqual],
            Less => [GreaterEqual, Greater, Below],
            LessEqual => [Greater, GreaterEqual, BelowEqual],
            Greater => [LessEqual, Less, Above],
            GreaterEqual => [Less, LessEqual, AboveEqual],
            Below => [AboveEqual, Above, Below],
            BelowEqual => [Above, AboveEqual, BelowEqual],
            Above => [BelowEqual, Below, Above],
            AboveEqual => [Below, BelowEqual, AboveEqual],
        }
    }

    /// Only for integers.
    pub fn negated(self) -> Self {
        self.relatives()[0]
    }

    pub fn swapped(self) -> Self {
        self.relatives()[1]
    }

    pub fn unsigned(self) -> Self {
        self.relatives()[2]
    }

    pub fn signed(self) -> Self {
        use Condition::*;
        [Less, LessEqual, Greater, GreaterEqual].into_iter().find(|signed| signed.unsigned() == self).unwrap_or(self)
    }

    /// How it reads integers. For equality either would do.
    pub fn sign(self) -> Sign {
        use Condition::*;
        if matches!(self, Below | BelowEqual | Above | AboveEqual) { Sign::Unsigned } else { Sign::Signed }
    }
}
