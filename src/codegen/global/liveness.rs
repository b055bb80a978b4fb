//! Finds where each virtual register is live, by walking back from its reads to its writes.

use smallvec::SmallVec;

use super::blocks::Blocks;
use super::occupancy::Occupancy;
use super::{CLOBBER, EARLY_WRITE, Hint, MOVES_IN, MOVES_OUT, Mention, Position, Segment, WRITE, Web, at};
use crate::codegen::mir::{Code, Inst, Kind, Operand, Reg, RegSet, RegisterFile, Role, VReg};
use crate::codegen::select::Machine;
use crate::id::Id;

/// How an operand gets its register.
#[derive(Clone, Copy)]
pub enum Demand {
    /// By a move from or to wherever its value is.
    Fixed(Reg),
    /// A use, by a move into the register of the definition at this position.
    Tied(usize),
    /// Its value is in one of these already, or is written there.
    Among(RegSet),
}

pub fn demand(operands: &[Operand], position: usize) -> Demand {
    let tie = match operands[position].role {
        Role::TiedDef(tie) => Some(usize::from(tie)),
        Role::Use => operands.iter().position(|other| other.role == Role::TiedDef(position as u8)),
        _ => None,
    };
    let allowed = tie.map_or(operands[position].allowed, |tie| operands[position].allowed & operands[tie].allowed);
    match (allowed.only(), tie) {
        (Some(reg), _) => Demand::Fixed(reg),
        (_, Some(definition)) if definition > position => Demand::Tied(definition),
        _ => Demand::Among(allowed),
    }
}

pub fn is_copy<T>(inst: &Inst<T>, operands: &[Operand]) -> bool {
    matches!((&inst.kind, operands), (Kind::Nothing, [_, Operand { role: Role::TiedDef(0), .. }]))
}

/// A segment, and which value is in it. Copies have the value of their source, and so do not interfere with it.
pub type Held = (Segment, VReg);

pub struct Copy {
    pub from: VReg,
    pub to: VReg,
    pub frequency: f32,
}

pub struct Liveness {
    /// For each virtual register, a web without its segments.
    pub webs: Vec<Web>,
    pub held: Vec<SmallVec<[Held; 2]>>,
    pub copies: Vec<Copy>,
    /// So far, only what instructions demand or destroy.
    pub occupancy: Occupancy,
    /// For each instruction.
    pub is_copy: Vec<bool>,
    /// For each virtual register: each write, and the value written.
    writes: Vec<SmallVec<[(Position, VReg); 1]>>,
    /// Where the labels of the IR's blocks are.
    joins: Vec<Position>,
    first_temporary: VReg,
}

pub fn analyze<M: Machine>(code: &Code<M::Op>, blocks: &Blocks, registers: &RegisterFile) -> Liveness {
    let count = code.lifetimes.len();
    let mut this = Liveness {
        webs: code.lifetimes.iter().map(|lifetime| Web { width: lifetime.width, ..Web::default() }).collect(),
        held: Vec::with_capacity(count),
        copies: Vec::new(),
        occupancy: Occupancy::new(registers.general | registers.vector, at(code.insts.len() as u32, 0)),
        is_copy: Vec::with_capacity(code.insts.len()),
        writes: vec![SmallVec::new(); count],
        joins: Vec::new(),
        first_temporary: code.first_temporary(),
    };
    let has_vectors = code.operands.iter().any(|operand| !(operand.allowed & registers.vector).is_empty());
    for (index, inst) in (0..).zip(&code.insts) {
        if matches!(inst.kind, Kind::Label(label) if label.0 < code.block_count) {
            this.joins.push(at(index, 0));
        }
        this.note_operands::<M>(index, inst, code.operands_of(inst), blocks.at(at(index, 0)).frequency, registers);
        let clobbers =
            if has_vectors { inst.clobbers } else { inst.clobbers - (registers.vector - registers.callee_saved) };
        for reg in (clobbers & (registers.general | registers.vector)).iter() {
            this.occupancy.reserve(reg, Segment { start: at(index, CLOBBER), end: at(index, WRITE) });
        }
    }
    let mut marks = vec![[u32::MAX; 2]; blocks.all.len()];
    for vreg in (0..count).map(VReg::new) {
        this.webs[vreg.index()].mentions.sort_by_key(|mention| mention.span.start);
        let held = this.walk(vreg, blocks, &mut marks);
        this.held.push(held);
    }
    this
}

impl Liveness {
    fn note_operands<M: Machine>(
        &mut self,
        index: u32,
        inst: &Inst<M::Op>,
        operands: &[Operand],
        frequency: f32,
        registers: &RegisterFile,
    ) {
        let span = |start: u32, end: u32| Segment { start: at(index, start), end: at(index, end) };
        let foldable = if let Kind::Machine(op) = &inst.kind { M::foldable_use(op) } else { None };
        // A slot has nothing above the value, where a register has zeros.
        let foldable = foldable
            .filter(|it| it.width <= self.webs[operands[usize::from(it.position)].vreg.index()].width)
            .map(|it| usize::from(it.position));
        self.is_copy.push(is_copy(inst, operands));
        for (position, &Operand { vreg, role, allowed, .. }) in operands.iter().enumerate() {
            let first = match role {
                Role::Def => WRITE,
                Role::EarlyDef => EARLY_WRITE,
                Role::Use | Role::TiedDef(_) => MOVES_IN,
            };
            let in_place = span(first, if role == Role::Use { CLOBBER } else { MOVES_OUT });
            let (span, among, hint) = match (demand(operands, position), role) {
                _ if matches!(inst.kind, Kind::InFrame(_)) => {
                    (span(MOVES_OUT, MOVES_OUT + 1), RegSet::EMPTY, Hint::None)
                }
                (Demand::Fixed(reg), _) => {
                    self.occupancy.reserve(reg, in_place);
                    (
                        if role == Role::Use { span(0, MOVES_IN) } else { span(MOVES_OUT, MOVES_OUT + 1) },
                        RegSet::EMPTY,
                        Hint::Register(reg),
                    )
                }
                (Demand::Tied(definition), _) => {
                    (span(0, MOVES_IN), RegSet::EMPTY, Hint::Like(operands[definition].vreg))
                }
                (Demand::Among(among), Role::TiedDef(tie)) => {
                    self.copies.push(Copy { from: operands[usize::from(tie)].vreg, to: vreg, frequency });
                    (in_place, among, Hint::Like(operands[usize::from(tie)].vreg))
                }
                (Demand::Among(among), Role::Use) if foldable == Some(position) && among == registers.general => {
                    (in_place, RegSet::EMPTY, Hint::None)
                }
                (Demand::Among(among), Role::Def) if matches!(&inst.kind, Kind::Machine(op) if M::is_shorter_in_place(op)) => {
                    (in_place, among, Hint::Near(operands[0].vreg))
                }
                (Demand::Among(among), _) => (in_place, among, Hint::None),
            };
            let (web, frequency) =
                (&mut self.webs[vreg.index()], if matches!(inst.kind, Kind::InFrame(_)) { 0.0 } else { frequency });
            web.mentions.push(Mention { span, frequency, is_write: role != Role::Use, allowed: among, hint });
            if role != Role::Use {
                web.class = allowed.first().map_or(registers.general, |reg| registers.class_of(reg));
                let is_copied = is_copy(inst, operands);
                // A virtual register that is written more than once is only ever written by copies.
                let value = if is_copied { self.value_at(operands[0].vreg, at(index, 0)) } else { vreg };
                self.writes[vreg.index()].push((span.start, value));
            }
        }
    }

    /// A variable holds what was last written to it since the start of the IR's block, or else a value of its own.
    fn value_at(&self, vreg: VReg, position: Position) -> VReg {
        let writes = &self.writes[vreg.index()];
        let Some(&(written, value)) = writes[..writes.partition_point(|write| write.0 <= position)].last() else {
            return vreg;
        };
        let joins_between = || {
            self.joins.get(self.joins.partition_point(|&join| join <= written)).is_some_and(|&join| join <= position)
        };
        if vreg < self.first_temporary && joins_between() { vreg } else { value }
    }

    /// `marks` has, for each block, the last virtual register that was found live at its start and at its end.
    fn walk(&self, vreg: VReg, blocks: &Blocks, marks: &mut [[u32; 2]]) -> SmallVec<[Held; 2]> {
        let (writes, mut held, mut pending) =
            (&self.writes[vreg.index()], SmallVec::<[Held; 2]>::new(), SmallVec::<[Position; 8]>::new());
        for mention in &self.webs[vreg.index()].mentions {
            match mention.is_write {
                true => held.push((mention.span, self.value_at(vreg, mention.span.start))),
                false => pending.push(mention.span.end),
            }
        }
        while let Some(end) = pending.pop() {
            let index = blocks.index_at(end - 1) as usize;
            let block = &blocks.all[index];
            let written = writes[..writes.partition_point(|write| write.0 < end)]
                .last()
                .map(|write| write.0)
                .filter(|&it| it >= block.start());
            let start = written.unwrap_or(block.start());
            held.push((Segment { start, end }, self.value_at(vreg, start)));
            if written.is_none() && std::mem::replace(&mut marks[index][0], vreg.0) != vreg.0 {
                let unmarked = block
                    .predecessors
                    .iter()
                    .filter(|&&from| std::mem::replace(&mut marks[from as usize][1], vreg.0) != vreg.0);
                pending.extend(unmarked.map(|&from| blocks.all[from as usize].end()));
            }
        }
        held.sort_unstable_by_key(|(segment, _)| segment.start);
        join_equal(&mut held);
        held
    }
}

/// Joins the sorted segments that touch and hold the same value.
pub fn join_equal(held: &mut SmallVec<[Held; 2]>) {
    held.dedup_by(|later, earlier| {
        let is_joined = later.0.start <= earlier.0.end && later.1 == earlier.1;
        if is_joined {
            earlier.0.end = earlier.0.end.max(later.0.end);
        }
        is_joined
    });
}
