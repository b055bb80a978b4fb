//! One pass over a function that finds out all that selection needs to know in advance.
//!
//! It cuts the instructions into [`Step`]s. A step is a run of pure instructions and the effect (a store, call, jump
//! or label) that ends it. Nothing changes within a step, so selection may compute its values in any order, and
//! treats those with one use as an expression tree.

use std::ops::Range;

use bitflags::bitflags;

use crate::id::Id;
use crate::ir::{
    Access, Address, AsmSource, Base, BinaryOp, BlockId, Function, Inst, Op, Sign, SlotId, SymbolRef, Type, UnaryOp,
    Value,
};

/// Selection recurses through a step's tree, so a step ends after this many instructions even without an effect. It
/// goes on for a few more if that lets an instruction be folded into its user.
const LONGEST_STEP: u32 = 64;
const GRACE: u32 = 8;

pub type Step = u32;

/// Half a step: first its values are computed, then its effect happens.
pub type Moment = u32;

pub fn reading(step: Step) -> Moment {
    2 * step
}

pub fn writing(step: Step) -> Moment {
    2 * step + 1
}

/// When an instruction is selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Never: it is pure and unused.
    Never,
    /// As part of its one user, which is in the same step.
    WithUser,
    /// Afresh for each user: it is a constant.
    Constant,
    /// Afresh for each user: it loads a scalar slot that stays the same until the last of them.
    Variable,
    /// Where it stands.
    InPlace,
}

#[derive(Clone, Copy, Debug)]
pub struct Note {
    pub step: Step,
    pub timing: Timing,
}

/// The first and last moments at which a slot is mentioned.
#[derive(Clone, Copy, Debug)]
pub struct Mentions {
    pub first: Moment,
    pub last: Moment,
    /// The index of the latest store so far.
    stored: u32,
}

impl Mentions {
    const NONE: Self = Self { first: Moment::MAX, last: 0, stored: 0 };

    pub fn any(&self) -> bool {
        self.first <= self.last
    }

    #[inline]
    fn add(&mut self, moment: Moment) {
        self.first = self.first.min(moment);
        self.last = moment;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BlockNote {
    /// Where a jump to it really goes: elsewhere if all that it does is jump on.
    pub destination: BlockId,
    /// Whether code needs its label. Selection sets this for forward jumps, as it makes them.
    pub is_target: bool,
    /// Set only if it leads to phis.
    pub ends_in_jump: bool,
    step: Step,
    /// The index of its label.
    start: u32,
}

/// The value that a phi has when control comes from one block.
#[derive(Clone, Copy, Debug)]
pub struct PhiEdge {
    pub from: BlockId,
    pub phi: Value,
    pub input: Value,
}

bitflags! {
    /// Rare things that a function contains, so that others can skip the work for them.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Features: u8 {
        /// An operation that the legaliser expands, whatever its type.
        const EXPANDED = 1;
        const SYMBOLS = 1 << 1;
        const THREAD_LOCALS = 1 << 2;
        const ATOMICS = 1 << 3;
        const VA_START = 1 << 4;
        /// An operation that moves the stack pointer, or looks at frames.
        const FRAMES = 1 << 5;
    }
}

#[derive(Default)]
pub struct Analysis {
    /// One for each instruction.
    pub notes: Vec<Note>,
    pub slots: Vec<Mentions>,
    pub blocks: Vec<BlockNote>,
    /// The moments at which caller-saved registers are lost, in order.
    pub calls: Vec<Moment>,
    /// The stretches that a backward jump can repeat: disjoint and in order.
    pub loops: Vec<Range<Moment>>,
    pub phis: Vec<Value>,
    /// Sorted by the block that they come from.
    phi_edges: Vec<PhiEdge>,
    pub steps: Step,
    pub features: Features,
    /// The size of the largest `Copy` or `Zero`.
    pub largest_block: u64,
    /// A bit for each [`Type`] that some instruction has.
    types: u16,
    jumps: Vec<(Step, BlockId)>,
    /// The index of the latest label.
    label: u32,
    /// The step of the first label whose address is taken.
    first_indirect_target: Option<Step>,
    last_indirect_jump: Option<Step>,
}

impl Analysis {
    pub fn has_type(&self, ty: Type) -> bool {
        self.types & 1 << ty as u8 != 0
    }

    /// The step of the instruction with this index, or the one after the last.
    pub fn step_at(&self, index: u32) -> Step {
        self.notes.get(index as usize).map_or(self.steps, |note| note.step)
    }

    pub fn run(&mut self, function: &Function) {
        self.reset(function);
        let mut step_start = 0;
        for (index, inst) in (0..).zip(&function.insts) {
            self.types |= 1 << inst.ty as u8;
            function.for_each_operand(&inst.op, |operand| self.note_use(function, operand, index));
            let timing = self.note_instruction(function, inst, index);
            self.notes.push(Note { step: self.steps, timing });
            if timing == Timing::InPlace
                || (index - step_start >= LONGEST_STEP && ends_step(inst.op, index - step_start))
            {
                self.steps += 1;
                step_start = index;
            }
        }
        self.find_loops();
        if !self.phis.is_empty() {
            self.find_phi_edges(function);
        }
    }

    /// The inputs that a block gives to the phis of its successors.
    #[inline]
    pub fn phi_edges_from(&self, block: BlockId) -> &[PhiEdge] {
        let rest = &self.phi_edges[self.phi_edges.partition_point(|edge| edge.from < block)..];
        &rest[..rest.iter().take_while(|edge| edge.from == block).count()]
    }

    /// For each value, the last step that needs it, unless another block does. A phi counts as being in another.
    pub fn last_uses_within_blocks(&self, function: &Function) -> Vec<Option<Step>> {
        let mut last_uses: Vec<_> = self.notes.iter().map(|note| Some(note.step)).collect();
        let mut label = 0;
        for (index, inst) in function.insts.iter().enumerate() {
            if let Op::Label(_) = inst.op {
                label = index;
            }
            function.for_each_operand(&inst.op, |operand| {
                let is_near = operand.index() > label && !matches!(inst.op, Op::Phi(_));
                let last_use = &mut last_uses[operand.index()];
                *last_use = last_use.and(is_near.then_some(self.notes[index].step));
            });
        }
        last_uses
    }

    /// A block gives the phis their inputs as its last effect. Only the test of a branch comes later.
    fn find_phi_edges(&mut self, function: &Function) {
        for &phi in &self.phis {
            let Op::Phi(inputs) = function.insts[phi].op else { continue };
            self.phi_edges.extend(function.phis[inputs].iter().map(|&(from, input)| PhiEdge { from, phi, input }));
        }
        self.phi_edges.sort_by_key(|edge| edge.from);
        for edges in self.phi_edges.chunk_by(|a, b| a.from == b.from) {
            let mut select_in_place = |value: Value| {
                let timing = &mut self.notes[value.index()].timing;
                if *timing != Timing::Constant {
                    *timing = Timing::InPlace;
                }
            };
            for edge in edges {
                select_in_place(edge.input);
            }
            let block = &mut self.blocks[edges[0].from.index()];
            let mut indices = block.start as usize..function.insts.len();
            let end = indices.find(|&index| function.insts[index].op.is_terminator()).expect("a block has an end");
            let terminator = function.insts[end].op;
            block.ends_in_jump = matches!(terminator, Op::Jump(_));
            // What the test's operands are made from is then dead before the phis of a loop get their new values.
            let goes_back = edges.iter().any(|edge| edge.phi.index() < end);
            if let (true, Op::Branch { condition, .. }) = (goes_back, terminator)
                && let test @ (Op::Compare(..) | Op::Binary(BinaryOp::And, ..)) = function.insts[condition].op
            {
                function.for_each_operand(&test, select_in_place);
            }
        }
    }

    fn reset(&mut self, function: &Function) {
        self.notes.clear();
        self.notes.reserve(function.insts.len());
        self.slots.clear();
        self.slots.resize(function.slots.len(), Mentions::NONE);
        self.blocks.clear();
        let blocks = (0..function.blocks.len()).map(BlockId::new);
        self.blocks.extend(blocks.map(|destination| BlockNote {
            destination,
            is_target: false,
            ends_in_jump: false,
            step: 0,
            start: 0,
        }));
        self.calls.clear();
        self.loops.clear();
        self.jumps.clear();
        self.phis.clear();
        self.phi_edges.clear();
        self.steps = 0;
        self.features = Features::empty();
        self.largest_block = 0;
        self.types = 0;
        self.first_indirect_target = None;
        self.last_indirect_jump = None;
    }

    #[inline(always)]
    fn note_use(&mut self, function: &Function, value: Value, user: u32) {
        // The input of a phi may come later.
        let Some(note) = self.notes.get_mut(value.index()) else { return };
        match note.timing {
            Timing::Never if note.step == self.steps => note.timing = Timing::WithUser,
            Timing::Never | Timing::WithUser => note.timing = Timing::InPlace,
            Timing::Variable if note.step != self.steps => self.note_late_use(function, value, user),
            _ => {}
        }
    }

    /// A variable that was loaded in an earlier step must have kept its value and its place.
    fn note_late_use(&mut self, function: &Function, value: Value, user: u32) {
        let Op::Load { from: Address { base: Base::Slot(slot), .. }, .. } = function.insts[value].op else { return };
        let mentions = &mut self.slots[slot.index()];
        if value.0 > self.label && value.0 > mentions.stored && user < function.slots[slot].live.end {
            mentions.add(reading(self.steps));
        } else {
            self.notes[value.index()].timing = Timing::InPlace;
        }
    }

    /// Gives `InPlace` for an instruction with an effect.
    #[inline(always)]
    fn note_instruction(&mut self, function: &Function, inst: &Inst, index: u32) -> Timing {
        match inst.op {
            Op::Const(_) | Op::WideConst(_) => Timing::Constant,
            Op::Address(Address { base: Base::Value(_), .. }) => Timing::Never,
            Op::Address(address) => {
                self.note_address(address, reading(self.steps));
                Timing::Constant
            }
            Op::Load { from, access, .. } => {
                self.note_address(from, reading(self.steps));
                match from.base {
                    Base::Slot(slot) if function.slots[slot].scalar.is_some() => Timing::Variable,
                    _ if self.note_access(access) => Timing::Never,
                    _ => Timing::InPlace,
                }
            }
            Op::Store { to, access, .. } => {
                self.note_address(to, writing(self.steps));
                self.note_access(access);
                if let Base::Slot(slot) = to.base {
                    self.slots[slot.index()].stored = index;
                }
                Timing::InPlace
            }
            Op::IntToFloat(_, Sign::Unsigned)
            | Op::FloatToInt(_, Sign::Unsigned)
            | Op::Unary(UnaryOp::CountOnes, _) => {
                self.features |= Features::EXPANDED;
                Timing::Never
            }
            Op::Unary(..)
            | Op::Binary(..)
            | Op::Compare(..)
            | Op::Extend { .. }
            | Op::Truncate(_)
            | Op::IntToFloat(..)
            | Op::FloatToInt(..)
            | Op::FloatToFloat(_)
            | Op::Bitcast(_)
            | Op::Select(..)
            | Op::Overflows(_)
            | Op::Vector(..)
            | Op::MulAdd(..)
            | Op::Intrinsic(_)
            | Op::Neon(_)
            | Op::Avx512(_)
            | Op::Pair(..)
            | Op::High(_)
            | Op::WideningMul(..) => Timing::Never,
            _ => {
                self.note_effect(function, &inst.op, index);
                Timing::InPlace
            }
        }
    }

    /// Gives whether it is plain, so that it may be moved or dropped.
    #[inline]
    fn note_access(&mut self, access: Access) -> bool {
        if access.ordering.is_some() {
            self.features |= Features::ATOMICS;
        }
        !access.is_volatile && access.ordering.is_none()
    }

    #[inline]
    fn note_address(&mut self, address: Address, moment: Moment) {
        match address.base {
            Base::Slot(slot) => self.slots[slot.index()].add(moment),
            Base::Symbol(SymbolRef { thread_local: None, .. }) => self.features |= Features::SYMBOLS,
            Base::Symbol(_) => self.features |= Features::SYMBOLS | Features::THREAD_LOCALS,
            Base::Value(_) => {}
        }
    }

    fn note_written(&mut self, slot: Option<SlotId>) {
        if let Some(slot) = slot {
            self.slots[slot.index()].add(writing(self.steps));
        }
    }

    #[inline]
    fn note_effect(&mut self, function: &Function, op: &Op, index: u32) {
        let step = self.steps;
        function.for_each_target(op, |target| self.jumps.push((step, target)));
        match *op {
            Op::Label(block) => {
                self.label = index;
                self.blocks[block.index()].step = step;
                self.blocks[block.index()].start = index;
                if function.blocks[block].symbol.is_some() {
                    self.blocks[block.index()].is_target = true;
                    self.first_indirect_target.get_or_insert(step);
                } else if let (1.., Op::Jump(target)) = (index, function.insts[index as usize + 1].op)
                    && !function.is_optimized
                {
                    self.blocks[block.index()].destination = self.destination(target);
                }
            }
            Op::Phi(_) => self.phis.push(Value(index)),
            Op::Call(call) => {
                self.calls.push(writing(step));
                self.note_written(function.calls[call].result);
            }
            Op::Asm(asm) => {
                for operand in &function.asms[asm].operands {
                    if let AsmSource::Memory(address) = operand.source {
                        self.note_address(address, writing(step));
                    }
                }
            }
            Op::VaArg { into, .. } => {
                self.features |= Features::EXPANDED;
                self.note_written(into);
            }
            Op::Copy { size, .. } | Op::Zero { size, .. } => self.largest_block = self.largest_block.max(size),
            Op::AtomicUpdate { .. } | Op::CompareExchange { .. } => self.features |= Features::ATOMICS,
            Op::VaStart(_) => self.features |= Features::VA_START,
            Op::Alloca { .. } | Op::StackSave | Op::FrameAddress(_) | Op::ReturnAddress(_) => {
                self.features |= Features::FRAMES;
            }
            Op::IndirectJump(_) => self.last_indirect_jump = Some(step),
            _ => {}
        }
    }

    /// Follows a chain of blocks that only jump, and shortens it for next time.
    #[inline]
    fn destination(&mut self, mut block: BlockId) -> BlockId {
        while self.blocks[block.index()].destination != block {
            let next = self.blocks[self.blocks[block.index()].destination.index()].destination;
            self.blocks[block.index()].destination = next;
            block = next;
        }
        block
    }

    fn find_loops(&mut self) {
        for index in 0..self.blocks.len() {
            self.blocks[index].destination = self.destination(BlockId::new(index));
        }
        for &(from, target) in &self.jumps {
            let target = self.blocks[target.index()].destination;
            let target = &mut self.blocks[target.index()];
            if target.step <= from {
                target.is_target = true;
                self.loops.push(writing(target.step)..writing(from));
            }
        }
        if let (Some(label), Some(jump)) = (self.first_indirect_target, self.last_indirect_jump)
            && label <= jump
        {
            self.loops.push(writing(label)..writing(jump));
        }
        self.loops.sort_unstable_by_key(|stretch| stretch.start);
        self.loops.dedup_by(|later, earlier| {
            let overlap = later.start <= earlier.end;
            if overlap {
                earlier.end = earlier.end.max(later.end);
            }
            overlap
        });
    }
}

#[cold]
fn ends_step(op: Op, length: u32) -> bool {
    let is_complete = matches!(op, Op::Binary(op, ..) if !op.is_shift() && op != BinaryOp::Mul);
    is_complete || length == LONGEST_STEP + GRACE
}
