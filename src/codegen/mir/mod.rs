//! The machine IR: instructions over virtual registers, which selection makes and register allocation fills in.
//!
//! An allocator never looks at a target's own part of an instruction. It sees a list of [`Operand`]s, each of which
//! reads or writes a virtual register in one of a set of physical ones, and a set of clobbered registers. Ordinary
//! instructions, calls and inline asm are all described so.
//!
//! | Virtual registers, in order | Are written by |
//! |---|---|
//! | The first [`Reg::COUNT`], which stand for the physical ones while those hold variables | [`Kind::Assign`] |
//! | Variables of optimised code: parameters, and the fields of structs that calls pass | any number of copies |
//! | Phis | one [`Kind::Copy`] at the end of each predecessor of their block |
//! | Temporaries | one instruction, which comes before their uses in the list |
//!
//! Code for the global allocator also has [`Block`]s. Code for the local one has neither blocks nor phis.

mod blocks;
mod contents;
mod insert;
mod registers;

use std::ops::Range;

pub use self::blocks::{Block, Cfg, Flow, FrameState};
pub use self::contents::{Contents, Location, Simulator};
pub use self::insert::Insertion;
pub use self::registers::{Reg, RegSet, RegisterFile, Width};
use crate::id::Id;
use crate::ir::Value;

id_type!(pub VReg => Lifetime);
id_type!(
    /// A place in a function's code. The first ones have the numbers of the IR's blocks.
    pub Label
);

impl VReg {
    #[inline]
    pub fn physical(self) -> Option<Reg> {
        (self.index() < Reg::COUNT).then_some(Reg(self.0 as u8))
    }
}

impl From<Reg> for VReg {
    #[inline]
    fn from(reg: Reg) -> Self {
        Self(reg.0.into())
    }
}

/// What building the list has shown about a virtual register.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lifetime {
    /// The index of the instruction that writes it.
    pub start: u32,
    /// The index of the last instruction that mentions it.
    pub end: u32,
    /// Whether a label lies between the two.
    pub crosses_label: bool,
    /// Where a use will want it.
    pub hint: Option<Reg>,
    pub width: Width,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Use,
    /// Written after all uses were read, so it may share a register with one.
    Def,
    /// Written while uses are still needed.
    EarlyDef,
    /// Written in the register of the use with this position among the instruction's operands.
    TiedDef(u8),
}

/// An instruction lists its uses and then its definitions, and among each those with the least choice first.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub vreg: VReg,
    pub role: Role,
    pub allowed: RegSet,
    /// The allocator's choice.
    pub reg: Reg,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind<T> {
    Machine(T),
    /// Does nothing. Its operands may name the arguments at entry.
    Nothing,
    /// Copies each of its uses to the definition in the same position, all at once. The allocator makes any moves.
    Copy,
    /// Its one definition is in this place already, and need not be stored if it leaves its register.
    InFrame(FrameOffset),
    /// Control may arrive here from elsewhere.
    Label(Label),
    /// From here on these registers, and no others, hold variables. The allocator leaves them alone.
    Reserve(RegSet),
    /// Writes a variable by asking for its one use in the variable's register, which is then reserved.
    Assign,
    Frame(FrameOp),
}

/// What opens, closes or describes the frame. The emitter expands these once the frame's layout is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameOp {
    /// Saves registers and opens the frame. Selection makes it the first instruction, and shrink-wrapping may move it.
    Prologue,
    /// Undoes that, just before a return or tail call.
    Epilogue,
    /// These two bracket an epilogue after which the list goes on with code that has the frame.
    RememberUnwindState,
    RestoreUnwindState,
    /// Tells the unwinder that the code from here on runs with the frame, although no prologue has just come.
    DescribeFrame,
    /// The same, for code that runs without the frame.
    DescribeNoFrame,
}

#[derive(Clone, Debug)]
pub struct Inst<T> {
    pub kind: Kind<T>,
    /// A range of [`Code::operands`].
    pub operands: Range<u32>,
    /// Registers whose contents it destroys, once its uses are read.
    pub clobbers: RegSet,
    /// The root of the tree that it was selected for, and the IR instruction in that tree.
    pub root: Value,
    pub source: Value,
}

/// The value that a phi gets on one edge.
#[derive(Clone, Copy)]
pub struct PhiInput {
    pub phi: VReg,
    pub value: VReg,
}

/// The pairs of source and destination among the operands of a [`Kind::Copy`].
pub fn copied_pairs(operands: &[Operand]) -> impl DoubleEndedIterator<Item = (&Operand, &Operand)> {
    let (sources, destinations) = operands.split_at(operands.len() / 2);
    sources.iter().zip(destinations)
}

/// The instructions of one function, where `T` is the target's own part of an instruction.
///
/// To add an instruction, state its operands and then [`Code::push`] it.
pub struct Code<T> {
    pub insts: Vec<Inst<T>>,
    pub operands: Vec<Operand>,
    pub lifetimes: Vec<Lifetime>,
    /// The labels below this number are those of the IR's blocks.
    pub ir_block_count: u32,
    pub label_count: u32,
    /// It is for the global allocator.
    pub is_global: bool,
    /// In the order of the code. Empty unless it `is_global`.
    pub blocks: Vec<Block>,
    /// How often the instructions that are being added run.
    pub frequency: f32,
    /// For each variable, the registers that can hold it.
    variables: Vec<RegSet>,
    /// For each phi, the same.
    phis: Vec<RegSet>,
    /// The IR instruction that is being selected in place, and the one in its tree that is in hand.
    pub root: Value,
    pub source: Value,
    /// The first operand of the instruction being built.
    first_operand: u32,
    /// The index of the instruction after the latest label.
    after_label: u32,
    /// The same for the latest instruction with clobbers.
    after_clobbers: u32,
}

impl<T> Default for Code<T> {
    fn default() -> Self {
        Self {
            insts: Vec::new(),
            operands: Vec::new(),
            lifetimes: Vec::new(),
            ir_block_count: 0,
            label_count: 0,
            is_global: false,
            blocks: Vec::new(),
            frequency: 1.0,
            variables: Vec::new(),
            phis: Vec::new(),
            root: Value(0),
            source: Value(0),
            first_operand: 0,
            after_label: 0,
            after_clobbers: 0,
        }
    }
}

impl<T> Code<T> {
    /// Starts a function whose IR has this many blocks.
    pub fn reset(&mut self, ir_block_count: usize, is_global: bool) {
        self.insts.clear();
        self.operands.clear();
        self.lifetimes.clear();
        self.lifetimes.resize(Reg::COUNT, Lifetime::default());
        self.ir_block_count = ir_block_count as u32;
        self.label_count = ir_block_count as u32;
        self.is_global = is_global;
        self.blocks.clear();
        self.frequency = 1.0;
        self.variables.clear();
        self.phis.clear();
        self.root = Value(0);
        self.source = Value(0);
        self.first_operand = 0;
        self.after_label = 0;
        self.after_clobbers = 0;
    }

    /// All variables come before any phi or temporary.
    pub fn new_variable(&mut self, class: RegSet, width: Width) -> VReg {
        self.variables.push(class);
        VReg::push(&mut self.lifetimes, Lifetime { width, ..Lifetime::default() })
    }

    /// All phis come before any temporary.
    pub fn new_phi(&mut self, class: RegSet, width: Width) -> VReg {
        self.phis.push(class);
        VReg::push(&mut self.lifetimes, Lifetime { width, ..Lifetime::default() })
    }

    /// Lets a physical register hold variables of this width, besides any that it holds at other times.
    pub fn admit_variable(&mut self, reg: Reg, width: Width) -> VReg {
        let own = &mut self.lifetimes[VReg::from(reg)].width;
        *own = width.max(*own);
        reg.into()
    }

    #[inline]
    pub fn width(&self, vreg: VReg) -> Width {
        self.lifetimes[vreg].width
    }

    /// Says that only so much of a result counts, unless an instruction has read it already.
    #[inline]
    pub fn narrow(&mut self, vreg: VReg, width: Width) {
        let lifetime = &mut self.lifetimes[vreg];
        if lifetime.start == lifetime.end {
            lifetime.width = width.min(lifetime.width);
        }
    }

    /// The first virtual register that is written only once.
    #[inline]
    pub fn first_temporary(&self) -> VReg {
        VReg::new(Reg::COUNT + self.variables.len() + self.phis.len())
    }

    pub fn is_phi(&self, vreg: VReg) -> bool {
        vreg.index() >= Reg::COUNT + self.variables.len() && vreg < self.first_temporary()
    }

    pub fn is_variable(&self, vreg: VReg) -> bool {
        vreg.index() < Reg::COUNT + self.variables.len()
    }

    /// The registers that can hold `vreg`, if it is a variable.
    #[inline]
    pub fn variable_class(&self, vreg: VReg, registers: &RegisterFile) -> Option<RegSet> {
        match vreg.physical() {
            Some(reg) => Some(registers.class_of(reg)),
            None => self.variables.get(vreg.index() - Reg::COUNT).copied(),
        }
    }

    #[inline]
    pub fn operands_of(&self, inst: &Inst<T>) -> &[Operand] {
        &self.operands[inst.operands.start as usize..inst.operands.end as usize]
    }

    /// The registers that an allocated instruction writes or destroys. The operands of a copy have none.
    #[inline]
    pub fn overwritten_by(&self, inst: &Inst<T>) -> RegSet {
        let definitions = self.operands_of(inst).iter().filter(|operand| operand.role != Role::Use);
        definitions.fold(inst.clobbers, |set, operand| set | operand.reg)
    }

    /// The position that the next operand will have in its instruction.
    #[inline]
    pub fn next_operand(&self) -> u8 {
        (self.operands.len() as u32 - self.first_operand) as u8
    }

    #[inline]
    pub fn read(&mut self, vreg: VReg, allowed: RegSet) {
        let lifetime = &mut self.lifetimes[vreg];
        lifetime.end = self.insts.len() as u32;
        lifetime.crosses_label = lifetime.start < self.after_label;
        self.operands.push(Operand { vreg, role: Role::Use, allowed, reg: Reg(0) });
    }

    #[inline]
    pub fn read_in(&mut self, vreg: VReg, reg: Reg) {
        self.lifetimes[vreg].hint = Some(reg);
        self.read(vreg, reg.into());
    }

    /// Adds an operand that writes a new virtual register.
    #[inline]
    pub fn write(&mut self, role: Role, allowed: impl Into<RegSet>, width: Width) -> VReg {
        let here = self.insts.len() as u32;
        let vreg = VReg::push(&mut self.lifetimes, Lifetime { start: here, end: here, width, ..Lifetime::default() });
        self.operands.push(Operand { vreg, role, allowed: allowed.into(), reg: Reg(0) });
        vreg
    }

    /// The virtual register that was written last.
    #[inline]
    pub fn newest(&self) -> VReg {
        VReg::new(self.lifetimes.len() - 1)
    }

    #[inline]
    pub fn push(&mut self, kind: Kind<T>) {
        self.push_clobbering(kind, RegSet::EMPTY);
    }

    #[inline]
    pub fn push_clobbering(&mut self, kind: Kind<T>, clobbers: RegSet) {
        let operands = self.first_operand..self.operands.len() as u32;
        self.first_operand = operands.end;
        self.insts.push(Inst { kind, operands, clobbers, root: self.root, source: self.source });
        if !clobbers.is_empty() {
            self.after_clobbers = self.insts.len() as u32;
        }
    }

    /// Whether control gets here only by way of an earlier instruction, and passes no call.
    pub fn is_straight_since(&self, index: u32) -> bool {
        index >= self.after_label.max(self.after_clobbers)
    }

    pub fn copy(&mut self, vreg: VReg, class: RegSet) -> VReg {
        self.read(vreg, class);
        let copy = self.write(Role::TiedDef(0), class, self.width(vreg));
        self.push(Kind::Copy);
        copy
    }

    /// Makes `vreg` the value of a variable.
    #[inline]
    pub fn assign(&mut self, variable: VReg, vreg: VReg) {
        if let Some(reg) = variable.physical() {
            self.read_in(vreg, reg);
            return self.push(Kind::Assign);
        }
        let allowed = self.variables[variable.index() - Reg::COUNT];
        self.read(vreg, allowed);
        self.operands.push(Operand { vreg: variable, role: Role::TiedDef(0), allowed, reg: Reg(0) });
        self.push(Kind::Copy);
    }

    /// Gives the phis of this block's successors their inputs. The phis' old values are lost from here on.
    pub fn pass_to_phis(&mut self, inputs: &[PhiInput]) {
        let first_phi = Reg::COUNT + self.variables.len();
        for input in inputs {
            self.read(input.value, self.phis[input.phi.index() - first_phi]);
        }
        for input in inputs {
            let allowed = self.phis[input.phi.index() - first_phi];
            self.operands.push(Operand { vreg: input.phi, role: Role::Def, allowed, reg: Reg(0) });
        }
        self.push(Kind::Copy);
    }

    /// A word that the caller has put on the stack. Only for the global allocator.
    pub fn arrive_in_frame(&mut self, place: FrameOffset, class: RegSet, width: Width) -> VReg {
        let vreg = self.write(Role::Def, class, width);
        self.push(Kind::InFrame(place));
        vreg
    }

    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    pub fn bind(&mut self, label: Label) {
        if self.is_global && self.latest_flow().is_none_or(Flow::falls_through) {
            // The moves for the edge that falls into the label go in front of this.
            self.push(Kind::Nothing);
            self.end_block(Flow::Next, &[]);
        }
        self.push(Kind::Label(label));
        self.after_label = self.insts.len() as u32;
    }
}

/// What an allocator leaves for the emitter, besides a register in every operand.
#[derive(Default)]
pub struct Allocation {
    /// In order, each with the index of the instruction that it precedes.
    pub edits: Vec<(u32, Edit)>,
    /// Every register that the function writes.
    pub written: RegSet,
}

impl Allocation {
    /// The edits that precede these instructions.
    pub fn edits_in(&self, insts: Range<u32>) -> &[(u32, Edit)] {
        &self.edits[self.edit_indices(insts)]
    }

    pub fn edit_indices(&self, insts: Range<u32>) -> Range<usize> {
        let position = |inst: u32| self.edits.partition_point(|&(before, _)| before < inst);
        position(insts.start)..position(insts.end)
    }
}

/// Moves the low `width` bytes of a register, and leaves the condition flags alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Copy { to: Reg, from: Reg, width: Width },
    Spill { to: FrameOffset, from: Reg, width: Width },
    Reload { to: Reg, from: FrameOffset, width: Width },
}

impl Edit {
    pub fn source(self) -> Location {
        match self {
            Self::Copy { from, .. } | Self::Spill { from, .. } => Location::Register(from),
            Self::Reload { from, .. } => Location::Frame(from),
        }
    }

    pub fn destination(self) -> Location {
        match self {
            Self::Copy { to, .. } | Self::Reload { to, .. } => Location::Register(to),
            Self::Spill { to, .. } => Location::Frame(to),
        }
    }

    pub fn width(self) -> Width {
        let (Self::Copy { width, .. } | Self::Spill { width, .. } | Self::Reload { width, .. }) = self;
        width
    }
}

/// A place among a function's locals, counted from their aligned top, so never positive; or else one of its stack
/// arguments, where a target has used [`Code::arrive_in_frame`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FrameOffset(pub i32);

impl FrameOffset {
    pub fn argument(offset: u32) -> Self {
        Self(offset as i32 + 1)
    }

    #[inline]
    pub fn as_argument(self) -> Option<i32> {
        (self.0 > 0).then(|| self.0 - 1)
    }
}
