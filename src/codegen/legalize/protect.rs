//! The stack protector: keeps a secret word, the canary, above a function's arrays, and checks it on the way out.

use super::Builder;
use crate::codegen::analysis::{Analysis, Mentions};
use crate::id::Id;
use crate::ir::{
    Access, Base, Block, BlockId, Condition, Coverage, Function, Guard, Holds, Inst, Op, Sign, SlotId, Type, Value,
};

/// What the x86-64 psABI gives a large array.
const LARGEST_ARRAY_ALIGN: u32 = 16;

/// Follows a function's instructions, and adds to them.
pub(super) struct Protector {
    guard: Guard,
    canary: SlotId,
    /// Where a failed check goes. A function that never returns has no check, and objtool would warn of the block.
    failure: Option<BlockId>,
    /// The canary has been stored, after the entry's label.
    is_set: bool,
    /// The block in hand has had its check.
    is_checked: bool,
}

/// The function's guard, if it has one and its frame, as the optimiser has left it, calls for a canary.
pub fn needed_guard(function: &Function, analysis: &Analysis) -> Option<Guard> {
    let (coverage, guard) = function.protection?;
    // As in gcc, unoptimised code guards even an array that it never uses. Linux tests the flag with one.
    let is_there = |mentions: &Mentions| mentions.any() || !function.is_optimized;
    let is_needed = coverage == Coverage::All
        || function
            .slots
            .iter()
            .zip(&analysis.slots)
            .any(|(slot, mentions)| is_there(mentions) && coverage.exposes(slot))
        || function.insts.iter().any(|inst| matches!(inst.op, Op::Alloca { .. }));
    is_needed.then_some(guard)
}

impl Protector {
    pub(super) fn new(builder: &mut Builder<'_>, guard: Guard) -> Self {
        let canary = builder.temporary(builder.word.size());
        // With the alignment of the arrays below it, it leaves no gap that an overrun could fill unseen.
        let arrays = builder.function.slots.iter().filter(|slot| slot.holds < Holds::Other);
        let align = arrays.map(|slot| slot.align.min(LARGEST_ARRAY_ALIGN)).fold(builder.word.size(), u32::max);
        builder.function.slots[canary].align = align;
        builder.function.slots[canary].holds = Holds::Canary;
        Self { guard, canary, failure: None, is_set: false, is_checked: false }
    }

    /// Adds what must come before `inst`.
    pub(super) fn precede(&mut self, builder: &mut Builder<'_>, inst: &Inst) {
        if !builder.function.insts.is_empty() && !std::mem::replace(&mut self.is_set, true) {
            let to = Base::Slot(self.canary).into();
            let value = self.load_guard(builder);
            builder.push(Op::Store { to, value, access: volatile(builder.word) }, Type::Void);
        }
        match inst.op {
            Op::Label(_) => self.is_checked = false,
            Op::Return(_) => self.check(builder),
            Op::Call(call) if builder.function.calls[call].is_tail => self.check(builder),
            _ => {}
        }
    }

    pub(super) fn finish(self, builder: &mut Builder<'_>) {
        let Some(failure) = self.failure else { return };
        builder.start_block(failure);
        builder.call_helper("__stack_chk_fail", &[], Type::I32);
        builder.push(Op::Unreachable, Type::Void);
    }

    fn check(&mut self, builder: &mut Builder<'_>) {
        if self.is_checked {
            return;
        }
        self.is_checked = true;
        let canary = load(builder, Base::Slot(self.canary));
        let guard = self.load_guard(builder);
        let condition = builder.compare(Condition::NotEqual, canary, guard);
        let failure =
            *self.failure.get_or_insert_with(|| BlockId::push(&mut builder.function.blocks, Block::default()));
        let intact = builder.new_block();
        builder.push(Op::Branch { condition, nonzero: failure, zero: intact }, Type::Void);
        builder.start_block(intact);
    }

    fn load_guard(&self, builder: &mut Builder<'_>) -> Value {
        match self.guard {
            Guard::InThread => builder.push(Op::ThreadGuard, builder.word),
            Guard::Global(symbol) => load(builder, Base::Symbol(symbol)),
            Guard::InSegment(segment, symbol) => {
                let access = Access { segment: Some(segment), ..volatile(builder.word) };
                builder.push(Op::Load { from: Base::Symbol(symbol).into(), access, sign: Sign::Unsigned }, builder.word)
            }
        }
    }
}

fn volatile(ty: Type) -> Access {
    Access { is_volatile: true, ..Access::plain(ty) }
}

fn load(builder: &mut Builder<'_>, base: Base) -> Value {
    builder.push(Op::Load { from: base.into(), access: volatile(builder.word), sign: Sign::Unsigned }, builder.word)
}
