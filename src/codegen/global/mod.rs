//! The register allocator for optimised code, which sees the whole function.
//!
//! | Stage | Leaves |
//! |---|---|
//! | `commute` | the operands of commutative instructions in the order that needs the fewest copies |
//! | `positions` | a number for each moment in the code, and *bundles* of the block ends that edges connect |
//! | `liveness` | where each virtual register is live, and what its instructions ask of it |
//! | `coalesce` | *webs*: sets of virtual registers that copies and phis join, and that can share a place |
//! | `frameless` | the positions at which saved registers and spills would spoil shrink-wrapping |
//! | `assign`, `region`, `min_cut` | *pieces* of webs, each in a register. Elsewhere, a web is in its slot in the frame |
//! | `resolve`, `slots`, `parallel_move` | a register in every operand, and the moves between pieces and into phis |
//! | `redundant_moves`, `clean_slots` | no move to a place that has the value already |
//! | `dead_moves` | no move to a place that nothing reads, and fewer edges that need a block for their moves |
//!
//! A web has the same place at both ends of every edge, so all moves are inside blocks. An operand that must be in
//! one certain register gets there by a move too, which vanishes if the web's piece is given that register.

mod assign;
mod check;
mod clean_slots;
mod coalesce;
mod commute;
mod dead_moves;
mod frameless;
mod liveness;
mod min_cut;
mod occupancy;
mod parallel_move;
mod positions;
mod redundant_moves;
mod region;
mod resolve;
mod slots;

use smallvec::SmallVec;

use self::frameless::Frameless;
use self::positions::Positions;
use super::frame::Frame;
use super::local_allocator::Exhausted;
use super::mir::{Allocation, Cfg, Code, Reg, RegSet, RegisterFile, VReg, Width};
use super::select::Machine;
use super::{Options, shrink_wrap};

/// A moment in the code: an instruction's index times [`STEPS`], plus one of the steps below.
type Position = u32;

const STEPS: u32 = 8;
/// The moves that come before an instruction. Their sources are live until here, and their targets from here.
const MOVES_IN: u32 = 1;
const EARLY_WRITE: u32 = 2;
/// Uses are live until here.
const CLOBBER: u32 = 3;
const WRITE: u32 = 4;
/// The moves that come after an instruction.
const MOVES_OUT: u32 = 5;

fn at(inst: u32, step: u32) -> Position {
    inst * STEPS + step
}

/// From `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Segment {
    start: Position,
    end: Position,
}

/// Sorted and disjoint.
type Segments = SmallVec<[Segment; 2]>;

/// What an instruction asks of a virtual register.
#[derive(Clone, Copy, Debug)]
struct Mention {
    span: Segment,
    frequency: f32,
    is_write: bool,
    /// Empty if memory will do.
    allowed: RegSet,
    hint: Hint,
}

/// The place that would save a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Hint {
    None,
    Register(Reg),
    /// That of another virtual register, or after coalescing of another web.
    Like(VReg),
    /// The same, where it would only shorten an instruction.
    Near(VReg),
}

/// Known by one of its virtual registers. The others have empty entries.
#[derive(Clone, Default)]
struct Web {
    segments: Segments,
    /// In order.
    mentions: SmallVec<[Mention; 2]>,
    /// All general or all vector registers.
    class: RegSet,
    /// That of its widest member.
    width: Width,
    /// It starts as a stack argument, which is then its slot.
    arrives_in_frame: bool,
    /// Its liveness was too costly to find, so it is taken to be live everywhere.
    is_unbounded: bool,
}

/// The result of coalescing.
struct Webs {
    /// One for each virtual register.
    all: Vec<Web>,
    /// For each virtual register, the one that its web is known by.
    leaders: Vec<u32>,
}

impl Web {
    fn mentions_in(&self, segment: Segment) -> &[Mention] {
        let from = |position: Position| self.mentions.partition_point(|mention| mention.span.start < position);
        &self.mentions[from(segment.start)..from(segment.end)]
    }

    fn is_live_at(&self, position: Position) -> bool {
        self.segments.get(self.segments.partition_point(|it| it.end <= position)).is_some_and(|it| it.start <= position)
    }
}

/// Appends a segment that starts no earlier than the last.
fn append(segments: &mut Segments, next: Segment) {
    match segments.last_mut().filter(|last| last.end >= next.start) {
        Some(last) => last.end = last.end.max(next.end),
        None => segments.push(next),
    }
}

/// The representative of a set, where each member names another or itself (union-find with path halving).
fn leader(parents: &mut [u32], mut member: u32) -> u32 {
    while parents[member as usize] != member {
        parents[member as usize] = parents[parents[member as usize] as usize];
        member = parents[member as usize];
    }
    member
}

/// Limits a stage whose work can grow with the number of values times the number of blocks that they live in.
/// Ordinary functions never reach the limit. Beyond it, the stage gives up on the values that span many blocks.
struct Budget {
    /// In visits of one block for one value.
    left: usize,
}

impl Budget {
    const BASE: usize = 1 << 18;
    const PER_INSTRUCTION: usize = 32;
    /// What any one value may spend, even when nothing is left.
    const PER_VALUE: usize = 32;

    fn new(instruction_count: usize) -> Self {
        Self { left: Self::BASE + Self::PER_INSTRUCTION * instruction_count }
    }

    /// The most that the next value may spend.
    fn allowance(&self) -> usize {
        self.left.max(Self::PER_VALUE)
    }

    fn spend(&mut self, visits: usize) {
        self.left = self.left.saturating_sub(visits);
    }
}

pub fn allocate<M: Machine>(
    code: &mut Code<M::Op>,
    cfg: &Cfg,
    registers: &RegisterFile,
    options: &Options,
    frame: &mut Frame,
    allocation: &mut Allocation,
) -> Result<(), Exhausted> {
    if M::OVERWRITES_OPERANDS {
        commute::run::<M>(code);
    }
    let positions = Positions::new(code, cfg);
    let mut liveness = liveness::analyze::<M>(code, cfg, &positions, registers);
    let webs = coalesce::run(code, &mut liveness);
    let plan = if frame.may_open_late { shrink_wrap::plan_before_allocation::<M>(code, cfg) } else { None };
    let frameless = Frameless::new(plan, &positions);
    let assignment = assign::run(&webs.all, &positions, frameless, liveness.occupancy, registers)?;
    let folded = resolve::run::<M>(code, &positions, &webs, &assignment, registers, frame, allocation);
    redundant_moves::remove(code, cfg, registers, allocation);
    clean_slots::run(code, cfg, allocation);
    dead_moves::run::<M>(code, cfg, &folded, &assignment.frameless, options.favors_size, allocation);
    if options.verifies
        && let Err(complaint) = check::run(code, cfg, allocation, &folded)
    {
        panic!("invalid register allocation: {complaint}");
    }
    Ok(())
}
