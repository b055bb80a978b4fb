//! The syntax of instructions. A new operation or type is one row here. [`syntax`](super::syntax) explains the rows.

use super::parser::Parser;
use super::printer::Printer;
use super::syntax::{Omissible, Syntax};
use crate::diag::Loc;
use crate::ir::vector::{Extremum, Half, Picks, Reduction, VectorOp};
use crate::ir::*;
use crate::target::avx512;
use crate::target::intrinsics::IntrinsicId;
use crate::target::neon::{Arrangement, Mnemonic};

variants! { Op:
    Const(bits) => ["constant" bits],
    WideConst(bits) => ["wide_constant" bits],
    Address(address) => ["address" "[" address "]"],
    Load { from, access, sign } => ["load" sign access "[" from "]"],
    Store { to, value, access } => ["store" access "[" to "]" "," value],
    Copy { to, from, size, align } => ["copy" to "," from "size" size "align" align],
    Zero { to, size, align } => ["zero" to "size" size "align" align],

    Offset(pointer, distance) => ["offset" pointer "," distance],
    Unary(operator, value) => [operator value],
    Binary(operator, left, right) => [operator left "," right],
    Compare(condition, left, right) => [condition left "," right],
    Overflows(checked) => ["overflows" checked],
    Vector(lane, operation) => ["lanes" lane operation],
    MulAdd(left, right, addend) => ["mul_add" left "," right "," addend],
    Intrinsic(intrinsic) => ["intrinsic" intrinsic],
    Neon(instruction) => ["neon" instruction],
    Avx512(call) => ["avx512" call],
    Extend { value, from, sign } => ["extend" sign from "of" value],
    Truncate(value) => ["truncate" value],
    IntToFloat(value, sign) => ["int_to_float" sign value],
    FloatToInt(value, sign) => ["float_to_int" sign value],
    FloatToFloat(value) => ["float_to_float" value],
    Bitcast(value) => ["bitcast" value],
    Pair(low, high) => ["pair" low "," high],
    High(value) => ["high" value],
    WideningMul(sign, left, right) => ["widening_mul" sign left "," right],
    Select(condition, then, otherwise) => ["select" condition "," then "," otherwise],

    Phi(inputs) => ["phi" inputs],
    IsConstant(value) => ["is_constant" value],
    ObjectSize(pointer, question) => ["object_size" question pointer],
    Subobject { start, size } => ["subobject" start "size" size],
    Probe { pointer, size } => ["probe" pointer "size" size],
    ArgumentPack { is_count } => ["argument_pack" ("count" is_count)],
    Unlikely => ["unlikely"],
    EnterScope(scope) => ["enter_scope" scope],
    Require { rule, sign, left, right, site } => ["require" rule sign left "," right "at" site],

    Call(call) => ["call" call],
    Asm(asm) => ["asm" asm],
    AsmOutput(index) => ["asm_output" index],

    AtomicUpdate { op, address, value, access } => ["atomic_update" op access "at" address "," value],
    CompareExchange { address, expected, new, access } => ["compare_exchange" access "at" address "," expected "," new],
    Fence(ordering) => ["fence" ordering],
    Prefetch(address) => ["prefetch" address],

    VaStart(list) => ["va_start" list],
    VaArg { list, passing, into } => ["va_arg" list "," passing ("into" into)],
    Alloca { size, align } => ["alloca" size "align" align],
    StackSave => ["stack_save"],
    StackRestore(saved) => ["stack_restore" saved],
    FrameAddress(depth) => ["frame_address" depth],
    ReturnAddress(depth) => ["return_address" depth],
    ThreadGuard => ["thread_guard"],

    Jump(target) => ["jump" target],
    Branch { condition, nonzero, zero } => ["branch" condition "," nonzero "," zero],
    Switch(value, cases) => ["switch" value cases],
    IndirectJump(address) => ["indirect_jump" address],
    Return(result) => ["return" result],
    Trap => ["trap"],
    Unreachable => ["unreachable"],
    Label(block) => [block ":"],
}

record! { Checked { op, sign, left, right } => [op sign left "," right] }

record! { SizeQuestion { is_of_member, is_least, is_dynamic } =>
    [("member" is_of_member) ("least" is_least) ("dynamic" is_dynamic)]
}

variants! { VectorOp:
    Unary(operator, vector) => [operator vector],
    Binary(operator, left, right) => [operator left "," right],
    Shift(operator, vector, count) => ["all" operator vector "," count],
    Compare(condition, left, right) => [condition left "," right],
    Select { mask, then, otherwise } => ["select" mask "," then "," otherwise],
    Extremum(extremum, left, right) => [extremum left "," right],
    MulAdd(left, right, addend) => ["mul_add" left "," right "," addend],
    Convert { to, vector } => ["convert" vector "to" to],
    Widen { to, sign, half, vector } => ["widen" sign half vector "to" to],
    Narrow { to, low, high } => ["narrow" low "," high "to" to],
    Splat(scalar) => ["splat" scalar],
    Extract { vector, index } => ["extract" vector "at" index],
    Insert { vector, index, scalar } => ["insert" vector "at" index "," scalar],
    Shuffle { left, right, picks } => ["shuffle" left "," right picks],
    Reduce(reduction, vector) => ["reduce" reduction vector],
}

variants! { Extremum:
    Minimum => ["minimum"],
    Maximum => ["maximum"],
    UnsignedMinimum => ["unsigned_minimum"],
    UnsignedMaximum => ["unsigned_maximum"],
}

variants! { Reduction:
    Binary(operator) => [operator],
    Extremum(extremum) => [extremum],
}

variants! { Half:
    Low => ["low"],
    High => ["high"],
}

impl Syntax for Picks {
    fn print(&self, printer: &mut Printer) {
        self.pattern().to_vec().print(printer);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let picks = Vec::<u8>::parse(parser).filter(|picks| picks.len() <= Type::V256.size() as usize)?;
        Self::new(picks.into_iter().collect())
    }
}

/// `wide pavgb [%a, %b]`
impl Syntax for Intrinsic {
    fn print(&self, printer: &mut Printer) {
        if self.is_wide {
            printer.word("wide");
        }
        printer.word(self.id.name());
        self.operands().to_vec().print(printer);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let is_wide = parser.accept("wide");
        let id = parser.token(|name| IntrinsicId::named(name.as_bytes()))?;
        Self::new(id, is_wide, &Vec::parse(parser)?)
    }
}

/// `_mm512_maskz_abs_epi8 [%mask, %a]`
impl Syntax for Avx512 {
    fn print(&self, printer: &mut Printer) {
        printer.word(&self.id.get().name);
        self.operands().to_vec().print(printer);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let id = parser.token(|name| avx512::IntrinsicId::named(name.as_bytes()))?;
        Self::new(id, &Vec::parse(parser)?)
    }
}

/// `in_place umlal b8 [%sum, %a, %b]`
impl Syntax for Neon {
    fn print(&self, printer: &mut Printer) {
        if self.is_in_place {
            printer.word("in_place");
        }
        printer.word(self.mnemonic.name());
        self.arrangement.print(printer);
        self.operands().to_vec().print(printer);
    }

    fn parse(parser: &mut Parser) -> Option<Self> {
        let is_in_place = parser.accept("in_place");
        let mnemonic = parser.token(Mnemonic::named)?;
        let arrangement = Arrangement::parse(parser)?;
        let operands = Vec::parse(parser).filter(|operands| operands.len() <= Self::MOST_OPERANDS)?;
        Some(Self::new(mnemonic, arrangement, &operands).in_place(is_in_place))
    }
}

variants! { Arrangement:
    B => ["b"],
    H => ["h"],
    S => ["s"],
    D => ["d"],
    B8 => ["b8"],
    H4 => ["h4"],
    S2 => ["s2"],
    B16 => ["b16"],
    H8 => ["h8"],
    S4 => ["s4"],
    D2 => ["d2"],
}

variants! { Type:
    Void => ["void"],
    I8 => ["i8"],
    I16 => ["i16"],
    I32 => ["i32"],
    I64 => ["i64"],
    I128 => ["i128"],
    F16 => ["f16"],
    F32 => ["f32"],
    F64 => ["f64"],
    F80 => ["f80"],
    F128 => ["f128"],
    V128 => ["v128"],
    V256 => ["v256"],
    V512 => ["v512"],
}

variants! { Sign:
    Unsigned => ["unsigned"],
    Signed => [],
}

variants! { UnaryOp:
    Negate => ["negate"],
    Not => ["not"],
    Abs => ["abs"],
    SquareRoot => ["square_root"],
    Round(rounding) => ["round" rounding],
    LeadingZeros => ["leading_zeros"],
    TrailingZeros => ["trailing_zeros"],
    CountOnes => ["count_ones"],
    SwapBytes => ["swap_bytes"],
}

variants! { Rounding:
    Down => ["down"],
    Up => ["up"],
    TowardZero => ["toward_zero"],
    Current => ["current"],
    CurrentInexact => ["current_inexact"],
}

variants! { BinaryOp:
    Add => ["add"],
    Sub => ["sub"],
    Mul => ["mul"],
    Div => ["div"],
    UnsignedDiv => ["unsigned_div"],
    Rem => ["rem"],
    UnsignedRem => ["unsigned_rem"],
    And => ["and"],
    Or => ["or"],
    Xor => ["xor"],
    ShiftLeft => ["shift_left"],
    ShiftRight => ["shift_right"],
    UnsignedShiftRight => ["unsigned_shift_right"],
}

variants! { Condition:
    Equal => ["equal"],
    NotEqual => ["not_equal"],
    Less => ["less"],
    LessEqual => ["less_equal"],
    Greater => ["greater"],
    GreaterEqual => ["greater_equal"],
    Below => ["below"],
    BelowEqual => ["below_equal"],
    Above => ["above"],
    AboveEqual => ["above_equal"],
}

variants! { AtomicOp:
    Exchange => ["exchange"],
    Add => ["add"],
}

variants! { Ordering:
    Relaxed => ["relaxed"],
    Acquire => ["acquire"],
    Release => ["release"],
    AcquireRelease => ["acquire_release"],
    Sequential => ["sequential"],
    FullBarrier => ["full_barrier"],
}

variants! { Rule:
    SumFits => ["sum_fits"],
    DifferenceFits => ["difference_fits"],
    ProductFits => ["product_fits"],
    QuotientFits => ["quotient_fits"],
    NegationFits => ["negation_fits"],
    DivisorIsNonzero => ["divisor_is_nonzero"],
    CountIsInRange => ["count_is_in_range"],
    ShiftFits => ["shift_fits"],
    IsNotNull => ["is_not_null"],
    IsAligned => ["is_aligned"],
    IndexIsInside => ["index_is_inside"],
    IndexIsAtMostEnd => ["index_is_at_most_end"],
}

variants! { Base:
    Slot(slot) => [slot],
    Symbol(symbol) => [symbol],
    Value(value) => [value],
}

variants! { Callee:
    Direct(symbol) => [symbol],
    Indirect(pointer) => [pointer],
    Helper(name) => ["helper" name],
}

variants! { AsmSource:
    None => ["none"],
    Value(value) => [value],
    Memory(address) => ["[" address "]"],
}

record! { Access { ty, is_volatile, is_unaligned, ordering, segment, restrict } =>
    [("volatile" is_volatile) ("unaligned" is_unaligned) ("atomic" ordering) ("segment" segment) ("restrict" restrict) ty]
}

variants! { Segment:
    Fs => ["fs"],
    Gs => ["gs"],
}

record! { Restrict { scope, base } => [scope "base" base] }

record! { Switch { cases, default } => [cases "default" default] }

record! { EdgeWeight { target, weight } => [target ":" weight] }

record! { InlineAsm { template, is_basic, is_intel, is_volatile, operands, clobbers, labels, exits } => [
    ("basic" is_basic) ("intel" is_intel) ("volatile" is_volatile) template
    ("operands" operands) ("clobbers" clobbers) ("labels" labels) ("exits" exits)
] }

record! { AsmOperand { name, constraint, register, is_assigned, segment, ty, source; loc: Loc::NONE } =>
    [("named" name) constraint ("register" register) ("assigned" is_assigned) ("segment" segment) ty ":" source]
}
