//! Machine instructions over virtual registers: what selection makes and register allocation fills in.
//!
//! An allocator never looks at a target's own part of an instruction. It sees a list of [`Operand`]s, each of which
//! reads or writes a virtual register in one of a set of physical ones, and a set of clobbered registers. Ordinary
//! instructions, calls and inline asm are all described so.
//!
//! A virtual register is written once, before its uses in the list. The first [`Reg::COUNT`] of them stand for the
//! physical registers: they are only read, and only while they hold a variable (see [`Kind::Reserve`]).
//!
//! For the global allocator, variables are instead the next virtual registers, and copies write them any number of
//! times. That allocator also needs the [`Exit`]s, which make the control-flow graph.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub, SubAssign};

use crate::id::Id;
use crate::ir::{Type, Value};

/// A physical register, as its target numbers them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reg(pub u8);

impl Reg {
    pub const COUNT: usize = 64;

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: Self = Self(0);

    pub const fn of(registers: &[Reg]) -> Self {
        match registers {
            [] => Self::EMPTY,
            [first, rest @ ..] => Self(1 << first.0 | Self::of(rest).0),
        }
    }

    /// So many in a row, fewer than all.
    pub const fn run(first: Reg, count: u8) -> Self {
        Self(((1 << count) - 1) << first.0)
    }

    #[inline]
    pub fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.index() & 1 != 0
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub fn first(self) -> Option<Reg> {
        (self.0 != 0).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    #[inline]
    pub fn last(self) -> Option<Reg> {
        self.0.checked_ilog2().map(|index| Reg(index as u8))
    }

    /// The set's register, if it has exactly one.
    #[inline]
    pub fn only(self) -> Option<Reg> {
        if self.0 & self.0.wrapping_sub(1) == 0 { self.first() } else { None }
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || self.first().inspect(|&first| self -= first))
    }
}

impl From<Reg> for RegSet {
    #[inline]
    fn from(reg: Reg) -> Self {
        Self(1 << reg.index())
    }
}

impl<T: Into<RegSet>> BitOr<T> for RegSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<RegSet>> BitAnd<T> for RegSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: T) -> Self {
        Self(self.0 & other.into().0)
    }
}

impl<T: Into<RegSet>> Sub<T> for RegSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: T) -> Self {
        Self(self.0 & !other.into().0)
    }
}

impl<T: Into<RegSet>> BitOrAssign<T> for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<RegSet>> SubAssign<T> for RegSet {
    #[inline]
    fn sub_assign(&mut self, other: T) {
        *self = *self - other;
    }
}

/// How many of a register's low bytes hold a value. Copies, spills and reloads need move no more than these.
///
/// On x86-64 and AArch64, writing four bytes of a general register clears the other four, and selection relies on it.
/// So a move of four bytes clears them too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    #[default]
    Bytes4 = 4,
    Bytes8 = 8,
    Bytes16 = 16,
    Bytes32 = 32,
}

impl Width {
    pub const COUNT: usize = 4;

    /// The narrowest that has room for so many bytes.
    #[inline]
    pub fn holding(bytes: u32) -> Self {
        match bytes {
            ..=4 => Self::Bytes4,
            5..=8 => Self::Bytes8,
            9..=16 => Self::Bytes16,
            17.. => Self::Bytes32,
        }
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        self as u32
    }

    /// From 0 for the narrowest.
    #[inline]
    pub fn index(self) -> usize {
        (self.bytes() / 4).ilog2() as usize
    }
}

/// The registers that a target lets an allocator use: neither the stack pointer nor a frame pointer in use.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegisterFile {
    pub general: RegSet,
    /// For floats, and for vectors if they fit.
    pub vector: RegSet,
    /// Those that a call preserves.
    pub callee_saved: RegSet,
    /// Those that compressed instructions can name, if the target has any. They lead the saved ones and the others.
    pub compact: RegSet,
    /// The bytes in a general register.
    pub word_size: u32,
    /// The bytes of a vector register that the function may use.
    pub vector_size: u32,
    /// The width of an `I32`: a whole word, on a target that keeps it extended.
    pub narrowest_integer: Width,
}

impl RegisterFile {
    pub fn remove(&mut self, registers: RegSet) {
        [&mut self.general, &mut self.vector, &mut self.callee_saved].into_iter().for_each(|set| *set -= registers);
    }

    #[inline]
    pub fn caller_saved(&self) -> RegSet {
        (self.general | self.vector) - self.callee_saved
    }

    /// The registers that can hold a `ty`, if any can.
    #[inline]
    pub fn class_for(&self, ty: Type) -> RegSet {
        if ty.is_integer() { self.general } else { self.vector }
    }

    /// The width of a `ty` in its class of registers.
    #[inline]
    pub fn width_for(&self, ty: Type) -> Width {
        let width = Width::holding(ty.size());
        if ty.is_integer() { width.max(self.narrowest_integer) } else { width }
    }

    #[inline]
    pub fn word_width(&self) -> Width {
        Width::holding(self.word_size)
    }

    /// The width of all of one of these registers, which are of one class.
    #[inline]
    pub fn full_width(&self, registers: impl Into<RegSet>) -> Width {
        Width::holding(if (self.vector & registers).is_empty() { self.word_size } else { self.vector_size })
    }

    /// The registers to and from which `reg` can be copied.
    #[inline]
    pub fn class_of(&self, reg: Reg) -> RegSet {
        if self.vector.contains(reg) { self.vector } else { self.general }
    }
}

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
    /// Does nothing, so its operands are all that counts: they make copies, and name the arguments at entry.
    Nothing,
    /// Its one definition is in this place already, and need not be stored if it leaves its register.
    InFrame(FrameOffset),
    /// Control may arrive here from elsewhere.
    Label(Label),
    /// From here on these registers, and no others, hold variables. The allocator leaves them alone.
    Reserve(RegSet),
    /// Writes a variable by asking for its one use in the variable's register, which is then reserved.
    Assign,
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

/// An instruction that may send control elsewhere. It is the last of its block.
#[derive(Clone)]
pub struct Exit {
    pub inst: u32,
    pub flow: Flow,
    /// A range of [`Code::targets`].
    targets: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// To its one target.
    Jump,
    /// To a target, or on to the next instruction.
    Branch,
    /// To any of its targets.
    Indirect,
    /// Out of the function, or nowhere.
    Away,
}

/// The instructions of one function, where `T` is the target's own part of an instruction.
///
/// To add an instruction, state its operands and then [`Code::push`] it.
pub struct Code<T> {
    pub insts: Vec<Inst<T>>,
    pub operands: Vec<Operand>,
    pub lifetimes: Vec<Lifetime>,
    pub block_count: u32,
    pub label_count: u32,
    /// It is for the global allocator. Otherwise the next four stay empty.
    pub is_global: bool,
    /// For each variable, the registers that can hold it.
    variables: Vec<RegSet>,
    pub exits: Vec<Exit>,
    targets: Vec<Label>,
    /// How often the instructions run from each of these on.
    pub frequencies: Vec<(u32, f32)>,
    /// The IR instruction that is being selected in place, and the one in its tree that is in hand.
    pub root: Value,
    pub source: Value,
    /// The first operand of the instruction being built.
    first_operand: u32,
    /// The index of the instruction after the latest label.
    block_start: u32,
}

impl<T> Default for Code<T> {
    fn default() -> Self {
        Self {
            insts: Vec::new(),
            operands: Vec::new(),
            lifetimes: Vec::new(),
            block_count: 0,
            label_count: 0,
            is_global: false,
            variables: Vec::new(),
            exits: Vec::new(),
            targets: Vec::new(),
            frequencies: Vec::new(),
            root: Value(0),
            source: Value(0),
            first_operand: 0,
            block_start: 0,
        }
    }
}

impl<T> Code<T> {
    /// Starts a function whose IR has this many blocks.
    pub fn reset(&mut self, blocks: usize, is_global: bool) {
        self.insts.clear();
        self.operands.clear();
        self.lifetimes.clear();
        self.lifetimes.resize(Reg::COUNT, Lifetime::default());
        self.variables.clear();
        self.exits.clear();
        self.targets.clear();
        self.frequencies.clear();
        (self.block_count, self.label_count, self.is_global) = (blocks as u32, blocks as u32, is_global);
        (self.root, self.source, self.first_operand, self.block_start) = (Value(0), Value(0), 0, 0);
    }

    /// All variables come before any other virtual register.
    pub fn new_variable(&mut self, class: RegSet, width: Width) -> VReg {
        self.variables.push(class);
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
        VReg::new(Reg::COUNT + self.variables.len())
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

    /// The position that the next operand will have in its instruction.
    #[inline]
    pub fn next_operand(&self) -> u8 {
        (self.operands.len() as u32 - self.first_operand) as u8
    }

    #[inline]
    pub fn read(&mut self, vreg: VReg, allowed: RegSet) {
        let lifetime = &mut self.lifetimes[vreg];
        lifetime.end = self.insts.len() as u32;
        lifetime.crosses_label = lifetime.start < self.block_start;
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
    }

    pub fn copy(&mut self, vreg: VReg, class: RegSet) -> VReg {
        self.read(vreg, class);
        let copy = self.write(Role::TiedDef(0), class, self.width(vreg));
        self.push(Kind::Nothing);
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
        self.push(Kind::Nothing);
    }

    /// A word that the caller has put on the stack. Only for the global allocator.
    pub fn arrive_in_frame(&mut self, place: FrameOffset, class: RegSet, width: Width) -> VReg {
        let vreg = self.write(Role::Def, class, width);
        self.push(Kind::InFrame(place));
        vreg
    }

    /// Says where the latest instruction may go.
    #[inline]
    pub fn mark_exit(&mut self, flow: Flow, targets: &[Label]) {
        if self.is_global {
            let start = self.targets.len() as u32;
            self.targets.extend_from_slice(targets);
            self.exits.push(Exit {
                inst: self.insts.len() as u32 - 1,
                flow,
                targets: start..self.targets.len() as u32,
            });
        }
    }

    pub fn targets_of(&self, exit: &Exit) -> &[Label] {
        &self.targets[exit.targets.start as usize..exit.targets.end as usize]
    }

    /// How control leaves the latest instruction, if that is marked as an exit.
    #[inline]
    pub fn latest_flow(&self) -> Option<Flow> {
        self.exits.last().filter(|exit| exit.inst as usize + 1 == self.insts.len()).map(|exit| exit.flow)
    }

    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    pub fn bind(&mut self, label: Label) {
        // The moves for the edge that falls into the label go in front of this.
        if self.is_global && matches!(self.latest_flow(), None | Some(Flow::Branch)) {
            self.push(Kind::Nothing);
        }
        self.push(Kind::Label(label));
        self.block_start = self.insts.len() as u32;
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

/// Moves the low `width` bytes of a register, and leaves the condition flags alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Copy { to: Reg, from: Reg, width: Width },
    Spill { to: FrameOffset, from: Reg, width: Width },
    Reload { to: Reg, from: FrameOffset, width: Width },
}

/// A place among a function's locals, counted from their aligned top, so never positive; or else one of its stack
/// arguments, where a target has used [`Code::arrive_in_frame`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
