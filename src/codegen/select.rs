//! The part of instruction selection that all targets share: the order of work, and control flow.
//!
//! Instructions whose [`Timing`] is `InPlace` are selected in order. Each pulls in the rest of its step's tree by
//! asking for its operands, and may look into them first to fold them into one machine instruction.

use smallvec::SmallVec;

use super::address::Constant;
use super::analysis::{Analysis, PhiEdge, Step, Timing};
use super::frame::Frame;
use super::inline_asm::Statement;
use super::kept_constants::KeptConstant;
use super::legalize::Abilities;
use super::memory::Temporary;
use super::mir::{
    Code, Flow, FrameOffset, FrameOp, Kind, Label, PhiInput, Reg, RegSet, RegisterFile, Role, VReg, Width,
};
use super::operations::{Calls, Conditions, Operations};
use super::switch::Scrutinee;
use super::variables::{Home, Variables};
use super::{Mention, Options};
use crate::diag::{Fault, Loc};
use crate::id::Id;
use crate::ir::{Address, Base, BlockId, Function, Op, PhiId, Type, Value};

/// What a target's instructions and frames are like. [`Operations`] has the rest of what selection needs.
pub trait Machine: Sized {
    /// The target's own part of a machine instruction.
    type Op: Clone + PartialEq;
    /// Where things are in a finished frame.
    type Layout;

    /// Whether an `I32` on the stack is extended to a word.
    const EXTENDS_ARGUMENTS: bool;
    const STACK_POINTER: Reg;
    const FRAME_POINTER: Reg;
    const FRAME_RECORD: FrameRecord;
    /// Whether even optimised code traps where control cannot come.
    const ALWAYS_TRAPS: bool = false;
    /// Whether ordinary arithmetic writes its result over its first operand.
    const OVERWRITES_OPERANDS: bool = false;

    /// Calls [`Selector::select`], so that asking for an operand's place needs no bound but this trait.
    fn select(selector: &mut Selector<'_, Self>, value: Value) -> Place;

    fn jump(target: Label) -> Self::Op;
    /// The instruction that uses a size, and defines the address of so many new bytes of stack.
    fn alloca(align: u32) -> Self::Op;
    /// The conditional jump to `target` that is taken exactly when this one is not.
    fn inverted(branch: &Self::Op, target: Label) -> Option<Self::Op>;

    fn departure(instruction: &Self::Op) -> Option<Departure>;
    /// Whether it can run only after the prologue: it calls, or uses a place in the frame other than an argument.
    fn needs_frame(instruction: &Self::Op) -> bool;

    /// Whether a constant goes in one register, and costs enough to stay there for other uses nearby.
    fn is_worth_keeping(selector: &Selector<'_, Self>, constant: Value) -> bool;

    /// Whether the instruction is shorter if it writes its result over its first operand.
    fn is_shorter_in_place(_: &Self::Op) -> bool {
        false
    }

    /// For an instruction with two uses and a result of this width that is tied to the first: the instruction that gives
    /// the same result with the uses swapped.
    fn commuted(_: &Self::Op, _: Width) -> Option<Self::Op> {
        None
    }

    /// A use that could as well be read from the frame, which `fold_use` then arranges.
    fn foldable_use(_: &Self::Op) -> Option<FoldableUse> {
        None
    }

    fn fold_use(_: &mut Self::Op, _position: u8, _: FrameOffset) {}
}

/// How an instruction leaves its function. The epilogue comes first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Departure {
    Return,
    TailCall,
}

pub struct FoldableUse {
    /// Among the instruction's operands.
    pub position: u8,
    /// How much the instruction would read there.
    pub width: Width,
}

/// How many words from where a frame pointer points these are saved.
pub struct FrameRecord {
    /// The caller's frame pointer.
    pub caller: i32,
    pub return_address: i32,
}

/// Where selection has put a value.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    Nowhere,
    Register(VReg),
    Pair(Words),
    Frame(FrameOffset),
}

/// The halves of a double-word integer.
#[derive(Clone, Copy, Debug)]
pub struct Words {
    pub low: VReg,
    pub high: VReg,
}

impl Words {
    pub fn both(self) -> [VReg; 2] {
        [self.low, self.high]
    }
}

/// What selection gathers about a function besides its instructions.
#[derive(Default)]
pub struct Tables {
    /// The symbols that the code mentions.
    pub mentions: Vec<Mention>,
    pub constants: Vec<Constant>,
    pub statements: Vec<Statement>,
    /// For each operand of the latest `asm` statement: where its output is.
    pub asm_outputs: Vec<Place>,
    /// Places of 16 bytes for values that die with their tree.
    pub scratch: Vec<FrameOffset>,
    /// The root of the tree that is using `scratch`, and how many of the places.
    pub scratch_user: Option<Value>,
    pub scratch_used: usize,
    pub kept_constants: Vec<KeptConstant>,
    pub temporaries: Vec<Temporary>,
    /// What [`Analysis::last_uses_within_blocks`] gives, once a temporary is needed.
    pub last_uses: Vec<Option<Step>>,
    /// The arithmetic that the latest `Overflows` in this block has done on the way, and its result.
    pub wrapped: Option<(Op, VReg)>,
    /// The IR block in hand.
    block: Option<BlockId>,
    /// For each of [`Analysis::phis`], the register that the predecessors of its block write.
    phis: Vec<VReg>,
    /// For each value that has been selected. Those of the function before may linger, unless variables are followed.
    pub places: Vec<Place>,
}

impl Tables {
    fn reset(&mut self, function: &Function) {
        self.mentions.clear();
        self.constants.clear();
        self.statements.clear();
        self.scratch.clear();
        self.scratch_user = None;
        self.kept_constants.clear();
        self.temporaries.clear();
        self.last_uses.clear();
        self.wrapped = None;
        self.block = if let Op::Label(entry) = function.insts[0].op { Some(entry) } else { None };
        self.phis.clear();
        if function.origins.bindings.are_followed() {
            self.places.clear();
        }
        if self.places.len() < function.insts.len() {
            self.places.resize(function.insts.len(), Place::Nowhere);
        }
    }
}

pub struct Selector<'a, M: Machine> {
    pub options: &'a Options,
    pub abilities: Abilities,
    pub registers: RegisterFile,
    pub function: &'a Function,
    pub analysis: &'a mut Analysis,
    pub variables: &'a Variables,
    pub frame: &'a mut Frame,
    pub code: &'a mut Code<M::Op>,
    pub machine: &'a mut M,
    pub tables: &'a mut Tables,
    /// The first thing that could not be compiled. Selection carries on regardless, to keep its hot paths simple.
    pub fault: Option<Fault>,
}

impl<M: Machine> Selector<'_, M>
where
    Self: Operations,
{
    pub fn run(mut self) -> Result<(), Fault> {
        let insts = &self.function.insts[..];
        self.tables.reset(self.function);
        self.create_phis();
        self.code.push(Kind::Frame(FrameOp::Prologue));
        self.enter();
        let mut reserved = self.variables.reserved[0];
        let mut index = 1;
        while index < insts.len() {
            let note = self.analysis.notes[index];
            if note.timing == Timing::InPlace {
                self.code.root = Value::new(index);
                self.code.source = self.code.root;
                self.reserve(&mut reserved, self.variables.reserved[note.step as usize]);
                index = self.select_in_place(index);
            } else {
                index += 1;
            }
        }
        self.fault.map_or(Ok(()), Err)
    }

    #[inline]
    fn reserve(&mut self, reserved: &mut RegSet, wanted: RegSet) {
        if *reserved != wanted {
            *reserved = wanted;
            self.code.push(Kind::Reserve(wanted));
        }
    }

    /// Gives the index of the next instruction to look at.
    #[inline]
    fn select_in_place(&mut self, index: usize) -> usize {
        let function = self.function;
        let value = Value::new(index);
        match function.insts[index].op {
            Op::Label(block) => {
                self.tables.wrapped = None;
                let note = self.analysis.blocks[block.index()];
                if note.destination != block {
                    return index + 2;
                }
                if note.is_target {
                    self.code.bind(Label(block.0));
                }
                self.tables.block = Some(block);
                // If all that counts is size, every block is as frequent as any other.
                if !self.options.favors_size {
                    self.code.frequency = function.blocks[block].frequency;
                }
            }
            Op::Phi(inputs) => self.tables.places[index] = Place::Register(self.phi(value, inputs)),
            Op::Jump(target) => {
                self.pass_to_phis();
                self.jump_unless_next(target, self.block_after(index));
            }
            Op::Branch { condition, nonzero, zero } => {
                self.pass_to_phis();
                let next = self.block_after(index);
                let when = Some(self.destination(nonzero)) != next;
                let (taken, other) = if when { (nonzero, zero) } else { (zero, nonzero) };
                let taken = self.label(taken);
                self.branch(condition, when, taken);
                self.code.end_block(Flow::Branch, &[taken]);
                self.jump_unless_next(other, next);
            }
            Op::Switch(value, switch) => {
                let scrutinee = Scrutinee { vreg: self.register(value), ty: self.type_of(value) };
                self.switch(scrutinee, &function.switches[switch]);
            }
            Op::IndirectJump(_) if self.code.is_global => {
                self.pass_to_phis();
                self.select(value);
                let labelled = (0..).zip(&function.blocks).filter(|(_, block)| block.symbol.is_some());
                self.code.end_block(Flow::Indirect, &labelled.map(|(index, _)| Label(index)).collect::<Vec<_>>());
            }
            Op::ArgumentPack { .. } => {
                self.tables.places[index] = self.refuse("this builtin is in a function that is not inlined")
            }
            Op::Return(_) if self.code.latest_flow() == Some(Flow::Away) => {}
            Op::Return(_) | Op::Trap | Op::Unreachable => {
                // A block ends in an instruction, even where the target needs none.
                let before = self.code.insts.len();
                self.select(value);
                if self.code.insts.len() == before {
                    self.code.push(Kind::Nothing);
                }
                self.code.end_block(Flow::Away, &[]);
            }
            _ => self.tables.places[index] = self.select_for_keeps(value),
        }
        index + 1
    }

    fn create_phis(&mut self) {
        for &phi in &self.analysis.phis {
            let ty = self.type_of(phi);
            let vreg = self.code.new_phi(self.registers.class_for(ty), self.registers.width_for(ty));
            self.tables.phis.push(vreg);
        }
    }

    fn register_of_phi(&self, phi: Value) -> VReg {
        self.tables.phis[self.analysis.phis.partition_point(|&other| other < phi)]
    }

    /// A predecessor with a choice of ways writes the phi before it chooses, while the old value may still be needed.
    /// Then the uses of the phi get a copy, which the allocator removes if it can.
    fn phi(&mut self, phi: Value, inputs: PhiId) -> VReg {
        let vreg = self.register_of_phi(phi);
        if self.function.phis[inputs].iter().all(|&(from, _)| self.analysis.blocks[from.index()].ends_in_jump) {
            return vreg;
        }
        self.code.copy(vreg, self.registers.class_for(self.type_of(phi)))
    }

    /// Gives the phis of the successors of the block in hand their inputs.
    #[inline]
    fn pass_to_phis(&mut self) {
        let Some(block) = self.tables.block.filter(|_| !self.tables.phis.is_empty()) else { return };
        let edges = SmallVec::<[PhiEdge; 8]>::from_slice(self.analysis.phi_edges_from(block));
        let mut inputs = SmallVec::<[PhiInput; 8]>::new();
        for edge in edges {
            inputs.push(PhiInput { phi: self.register_of_phi(edge.phi), value: self.register(edge.input) });
        }
        if !inputs.is_empty() {
            self.code.pass_to_phis(&inputs);
        }
    }

    /// A value that outlives its step must not stay in a variable's register.
    #[inline]
    fn select_for_keeps(&mut self, value: Value) -> Place {
        match self.select(value) {
            Place::Register(vreg) => Place::Register(self.detach(vreg)),
            Place::Pair(Words { low, high }) => Place::Pair(Words { low: self.detach(low), high: self.detach(high) }),
            place => place,
        }
    }

    /// The block that the terminator at `index` would fall into.
    #[inline]
    fn block_after(&self, mut index: usize) -> Option<BlockId> {
        loop {
            let Op::Label(block) = self.function.insts.get(index + 1)?.op else { return None };
            if self.destination(block) == block {
                return Some(block);
            }
            index += 2;
        }
    }

    #[inline]
    fn jump_unless_next(&mut self, target: BlockId, next: Option<BlockId>) {
        if Some(self.destination(target)) != next {
            let label = self.label(target);
            self.jump(label);
        }
    }
}

impl<'a, M: Machine> Selector<'a, M> {
    /// Copies `vreg` if it is a variable's register.
    #[inline]
    pub fn detach(&mut self, vreg: VReg) -> VReg {
        self.code.variable_class(vreg, &self.registers).map_or(vreg, |class| self.code.copy(vreg, class))
    }

    /// The variable at `address`, if it is not in memory at all.
    #[inline]
    pub fn variable(&self, address: Address) -> Option<VReg> {
        let Base::Slot(slot) = address.base else { return None };
        match self.variables.homes[slot.index()] {
            Home::Register(variable) => Some(variable),
            Home::Fields(index) => {
                let fields = &self.variables.fields[index as usize];
                fields.iter().find(|it| it.field.offset as i32 == address.offset).map(|it| it.variable)
            }
            _ => None,
        }
    }

    #[inline]
    fn destination(&self, block: BlockId) -> BlockId {
        self.analysis.blocks[block.index()].destination
    }

    #[inline]
    pub fn jump(&mut self, target: Label) {
        self.push(M::jump(target));
        self.code.end_block(Flow::Jump, &[target]);
    }

    /// The label for a jump to `block`.
    #[inline]
    pub fn label(&mut self, block: BlockId) -> Label {
        let block = self.destination(block);
        self.analysis.blocks[block.index()].is_target = true;
        Label(block.0)
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.function.insts[value].ty
    }

    /// The operation that computes `value`, if its user may fold it in instead of asking for its place.
    #[inline]
    pub fn foldable(&self, value: Value) -> Option<&'a Op> {
        (self.analysis.notes[value.index()].timing != Timing::InPlace).then(|| &self.function.insts[value].op)
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Option<i64> {
        match self.function.insts[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// Selects `value` unless that was done in place. Each use of a value asks at most once.
    #[inline]
    pub fn place(&mut self, value: Value) -> Place {
        match self.analysis.notes[value.index()].timing {
            Timing::InPlace => self.tables.places[value.index()],
            Timing::Constant if self.code.is_global && M::is_worth_keeping(self, value) => {
                let inst = &self.function.insts[value];
                let vreg = self.kept_constant(inst.op, inst.ty).unwrap_or_else(|| {
                    let Place::Register(vreg) = M::select(self, value) else { return self.misplaced(Place::Nowhere) };
                    self.keep_constant(inst.op, inst.ty, vreg);
                    vreg
                });
                self.tables.places[value.index()] = Place::Register(vreg);
                Place::Register(vreg)
            }
            timing => {
                let user = self.code.source;
                self.code.source = if timing == Timing::WithUser { value } else { user };
                let place = M::select(self, value);
                self.code.source = user;
                self.tables.places[value.index()] = place;
                place
            }
        }
    }

    #[inline]
    pub fn register(&mut self, value: Value) -> VReg {
        match self.place(value) {
            Place::Register(vreg) => vreg,
            place => self.misplaced(place),
        }
    }

    pub fn pair(&mut self, value: Value) -> Words {
        match self.place(value) {
            Place::Pair(words) => words,
            place => Words { low: self.misplaced(place), high: self.misplaced(place) },
        }
    }

    #[inline]
    pub fn push(&mut self, instruction: impl Into<M::Op>) {
        self.code.push(Kind::Machine(instruction.into()));
    }

    /// States a use, and gives its position.
    #[inline]
    pub fn read(&mut self, vreg: VReg, allowed: RegSet) -> u8 {
        let position = self.code.next_operand();
        self.code.read(vreg, allowed);
        position
    }

    /// States the definition of a whole general register.
    #[inline]
    pub fn write_word(&mut self, role: Role, allowed: impl Into<RegSet>) -> VReg {
        self.code.write(role, allowed, self.registers.word_width())
    }

    /// Stands in for a value that was refused.
    #[cold]
    pub fn misplaced(&self, place: Place) -> VReg {
        assert!(self.fault.is_some(), "a value is unexpectedly in {place:?}");
        VReg(0)
    }

    #[cold]
    pub fn refuse(&mut self, message: impl Into<String>) -> Place {
        let loc = self.function.insts[self.code.root].loc;
        self.refuse_at(if loc == Loc::NONE { self.function.loc } else { loc }, message);
        Place::Nowhere
    }

    #[cold]
    pub fn refuse_at(&mut self, loc: Loc, message: impl Into<String>) {
        self.fault.get_or_insert_with(|| Fault::new(loc, message));
    }
}
