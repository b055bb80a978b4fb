//! Finds where each virtual register is live, by walking back from its reads to its writes.

use smallvec::{SmallVec, smallvec};

use super::occupancy::Occupancy;
use super::positions::Positions;
use super::{Budget, CLOBBER, EARLY_WRITE, Hint, MOVES_IN, MOVES_OUT, Mention, Position, Segment, WRITE, Web, at};
use crate::codegen::mir::{Cfg, Code, Kind, Operand, Reg, RegSet, RegisterFile, Role, VReg, copied_pairs};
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

/// A segment, and which value is in it. Copies have the value of their source, and so do not interfere with it.
#[derive(Clone, Copy)]
pub struct Held {
    pub segment: Segment,
    pub value: VReg,
}

/// Sorted and disjoint.
pub type Holdings = SmallVec<[Held; 2]>;

/// Two virtual registers that save a move if they share a place.
pub struct Affinity {
    pub from: VReg,
    pub to: VReg,
    pub frequency: f32,
}

#[derive(Clone, Copy)]
struct Write {
    position: Position,
    value: VReg,
}

/// The last virtual registers that were found to be live at the two ends of a block.
#[derive(Clone, Copy, Default)]
struct Marks {
    live_in: Option<VReg>,
    live_out: Option<VReg>,
}

pub struct Liveness {
    /// For each virtual register, a web without its segments.
    pub webs: Vec<Web>,
    pub held: Vec<Holdings>,
    pub affinities: Vec<Affinity>,
    /// So far, only what instructions demand or destroy.
    pub occupancy: Occupancy,
    /// For each virtual register, in order.
    writes: Vec<SmallVec<[Write; 1]>>,
    /// Where the labels of the IR's blocks are.
    joins: Vec<Position>,
    first_temporary: VReg,
    registers: RegisterFile,
}

/// The instruction whose operands are being noted.
#[derive(Clone, Copy)]
struct Site {
    index: u32,
    frequency: f32,
}

impl Site {
    fn span(self, start: u32, end: u32) -> Segment {
        Segment { start: at(self.index, start), end: at(self.index, end) }
    }

    /// A read by one of the moves before the instruction, which can be from memory.
    fn read_by_move(self, hint: Hint) -> Mention {
        Mention {
            span: self.span(0, MOVES_IN),
            frequency: self.frequency,
            is_write: false,
            allowed: RegSet::EMPTY,
            hint,
        }
    }

    /// A write by one of the moves after it.
    fn written_by_move(self, hint: Hint) -> Mention {
        Mention { span: self.span(MOVES_OUT, MOVES_OUT + 1), is_write: true, ..self.read_by_move(hint) }
    }
}

pub fn analyze<M: Machine>(code: &Code<M::Op>, cfg: &Cfg, positions: &Positions, registers: &RegisterFile) -> Liveness {
    let count = code.lifetimes.len();
    let mut this = Liveness {
        webs: code.lifetimes.iter().map(|lifetime| Web { width: lifetime.width, ..Web::default() }).collect(),
        held: Vec::with_capacity(count),
        affinities: Vec::new(),
        occupancy: Occupancy::new(registers.general | registers.vector, positions.end()),
        writes: vec![SmallVec::new(); count],
        joins: Vec::new(),
        first_temporary: code.first_temporary(),
        registers: *registers,
    };
    let mut watched = registers.general | registers.vector;
    if code.operands.iter().all(|operand| (operand.allowed & registers.vector).is_empty()) {
        watched -= registers.vector - registers.callee_saved;
    }
    for (index, inst) in (0..).zip(&code.insts) {
        let site = Site { index, frequency: positions.block_at(at(index, 0)).frequency };
        let operands = code.operands_of(inst);
        match &inst.kind {
            Kind::Label(label) if label.0 < code.ir_block_count => this.joins.push(at(index, 0)),
            Kind::Copy => this.note_copy(site, operands),
            Kind::InFrame(_) => {
                let mention = Site { frequency: 0.0, ..site }.written_by_move(Hint::None);
                this.note_write(&operands[0], mention, operands[0].vreg);
                this.webs[operands[0].vreg.index()].arrives_in_frame = true;
            }
            Kind::Machine(op) => this.note_operands::<M>(site, Some(op), operands),
            _ => this.note_operands::<M>(site, None, operands),
        }
        for reg in (inst.clobbers & watched).iter() {
            this.occupancy.reserve(reg, site.span(CLOBBER, WRITE));
        }
    }
    this.find_segments(cfg, positions);
    this
}

impl Liveness {
    /// Either side of a copy may be in memory.
    fn note_copy(&mut self, site: Site, operands: &[Operand]) {
        for (from, to) in copied_pairs(operands) {
            self.webs[from.vreg.index()].mentions.push(site.read_by_move(Hint::Like(to.vreg)));
            let mention =
                Mention { span: site.span(MOVES_IN, MOVES_OUT), ..site.written_by_move(Hint::Like(from.vreg)) };
            self.note_write(to, mention, self.value_at(from.vreg, at(site.index, 0)));
            self.affinities.push(Affinity { from: from.vreg, to: to.vreg, frequency: site.frequency });
        }
    }

    fn note_operands<M: Machine>(&mut self, site: Site, op: Option<&M::Op>, operands: &[Operand]) {
        let frequency = site.frequency;
        // A slot has nothing above its value, where a register has zeros.
        let foldable = op
            .and_then(M::foldable_use)
            .filter(|it| it.width <= self.webs[operands[usize::from(it.position)].vreg.index()].width)
            .map(|it| usize::from(it.position));
        for (position, operand @ &Operand { vreg, role, .. }) in operands.iter().enumerate() {
            let is_write = role != Role::Use;
            let span = match role {
                Role::Use => site.span(MOVES_IN, CLOBBER),
                Role::Def => site.span(WRITE, MOVES_OUT),
                Role::EarlyDef => site.span(EARLY_WRITE, MOVES_OUT),
                Role::TiedDef(_) => site.span(MOVES_IN, MOVES_OUT),
            };
            let in_place = |allowed: RegSet, hint: Hint| Mention { span, frequency, is_write, allowed, hint };
            let mention = match (demand(operands, position), role) {
                (Demand::Fixed(reg), _) => {
                    self.occupancy.reserve(reg, span);
                    let hint = Hint::Register(reg);
                    if is_write { site.written_by_move(hint) } else { site.read_by_move(hint) }
                }
                (Demand::Tied(definition), _) => site.read_by_move(Hint::Like(operands[definition].vreg)),
                (Demand::Among(allowed), Role::TiedDef(tie)) => {
                    let from = operands[usize::from(tie)].vreg;
                    self.affinities.push(Affinity { from, to: vreg, frequency });
                    in_place(allowed, Hint::Like(from))
                }
                (Demand::Among(allowed), Role::Use)
                    if foldable == Some(position) && allowed == self.registers.general =>
                {
                    in_place(RegSet::EMPTY, Hint::None)
                }
                (Demand::Among(allowed), Role::Def) if op.is_some_and(M::is_shorter_in_place) => {
                    in_place(allowed, Hint::Near(operands[0].vreg))
                }
                (Demand::Among(allowed), _) => in_place(allowed, Hint::None),
            };
            if is_write {
                self.note_write(operand, mention, vreg);
            } else {
                self.webs[vreg.index()].mentions.push(mention);
            }
        }
    }

    fn note_write(&mut self, operand: &Operand, mention: Mention, value: VReg) {
        let web = &mut self.webs[operand.vreg.index()];
        web.mentions.push(mention);
        web.class = operand.allowed.first().map_or(self.registers.general, |reg| self.registers.class_of(reg));
        self.writes[operand.vreg.index()].push(Write { position: mention.span.start, value });
    }

    /// The last write of `vreg` in the list before `end`.
    fn write_before(&self, vreg: VReg, end: Position) -> Option<Write> {
        let writes = &self.writes[vreg.index()];
        writes[..writes.partition_point(|write| write.position < end)].last().copied()
    }

    /// A variable or phi holds what was last written to it since the start of the IR's block, or else a value of its own.
    fn value_at(&self, vreg: VReg, position: Position) -> VReg {
        let Some(write) = self.write_before(vreg, position + 1) else { return vreg };
        if vreg >= self.first_temporary {
            return write.value;
        }
        let next_join = self.joins.get(self.joins.partition_point(|&join| join <= write.position));
        if next_join.is_some_and(|&join| join <= position) { vreg } else { write.value }
    }

    fn find_segments(&mut self, cfg: &Cfg, positions: &Positions) {
        let mut marks = vec![Marks::default(); positions.blocks.len()];
        let mut budget = Budget::new(positions.instruction_count());
        for vreg in (0..self.webs.len()).map(VReg::new) {
            self.webs[vreg.index()].mentions.sort_by_key(|mention| mention.span.start);
            let held = self.walk(vreg, cfg, positions, &mut marks, &mut budget);
            self.webs[vreg.index()].is_unbounded = held.is_none();
            let everywhere = Held { segment: Segment { start: 0, end: positions.end() }, value: vreg };
            self.held.push(held.unwrap_or_else(|| smallvec![everywhere]));
        }
    }

    /// `None` if that takes more than the budget allows.
    fn walk(
        &self,
        vreg: VReg,
        cfg: &Cfg,
        positions: &Positions,
        marks: &mut [Marks],
        budget: &mut Budget,
    ) -> Option<Holdings> {
        let mut held = Holdings::new();
        // The ends of the segments whose starts are still to be found.
        let mut pending = SmallVec::<[Position; 8]>::new();
        for mention in &self.webs[vreg.index()].mentions {
            match mention.is_write {
                true => held.push(Held { segment: mention.span, value: self.value_at(vreg, mention.span.start) }),
                false => pending.push(mention.span.end),
            }
        }
        let mut allowance = budget.allowance();
        while let Some(end) = pending.pop() {
            let index = positions.block_index_at(end - 1) as usize;
            let block = &positions.blocks[index];
            let write = self.write_before(vreg, end).filter(|write| write.position >= block.start);
            let start = write.map_or(block.start, |write| write.position);
            held.push(Held { segment: Segment { start, end }, value: self.value_at(vreg, start) });
            if write.is_some() || marks[index].live_in == Some(vreg) {
                continue;
            }
            marks[index].live_in = Some(vreg);
            budget.spend(1);
            allowance = allowance.checked_sub(1)?;
            for &from in &cfg.predecessors[index] {
                if marks[from as usize].live_out != Some(vreg) {
                    marks[from as usize].live_out = Some(vreg);
                    pending.push(positions.blocks[from as usize].end);
                }
            }
        }
        held.sort_unstable_by_key(|held| held.segment.start);
        join_equal(&mut held);
        Some(held)
    }
}

/// Joins the sorted segments that touch and hold the same value.
pub fn join_equal(held: &mut Holdings) {
    held.dedup_by(|later, earlier| {
        let is_joined = later.segment.start <= earlier.segment.end && later.value == earlier.value;
        if is_joined {
            earlier.segment.end = earlier.segment.end.max(later.segment.end);
        }
        is_joined
    });
}
