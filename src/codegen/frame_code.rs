//! Places the instructions that open and close the frame, and those that keep the unwind tables in step.
//!
//! Unwind records apply in the order of the addresses, not of control. So wherever the list goes from code with the
//! frame to code without it, or back, a record must say so.

use super::mir::{Allocation, Code, FrameOp, FrameState, Insertion, Kind, Label};
use super::select::{Departure, Machine};

/// How the returns of a function with a frame close it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Epilogues {
    /// Each has its own.
    Repeated,
    /// All jump to that of the last.
    Shared,
}

/// Needs: a function that has a frame, in its final order.
pub fn place<M: Machine>(code: &mut Code<M::Op>, allocation: &mut Allocation, epilogues: Epilogues) {
    assert!(matches!(code.insts[0].kind, Kind::Frame(FrameOp::Prologue)), "a pass has lost the prologue");
    if code.blocks.first().is_some_and(|entry| entry.frame == FrameState::Absent) {
        move_prologue(code, allocation);
    }
    add_epilogues::<M>(code, allocation, epilogues);
}

/// Takes the prologue from the entry to the blocks that shrink-wrapping has chosen.
fn move_prologue<T>(code: &mut Code<T>, allocation: &mut Allocation) {
    code.insts[0].kind = Kind::Nothing;
    let mut insertions = Vec::new();
    let mut has_frame = false;
    // A block with a label holds nothing else.
    for block in code.blocks.iter().filter(|block| block.label.is_none()) {
        let mut insert =
            |op| insertions.push(Insertion { before: block.insts.start, kind: Kind::Frame(op), follows_edits: false });
        match (has_frame, block.frame) {
            (false, FrameState::Open) => insert(FrameOp::DescribeFrame),
            (true, FrameState::Absent | FrameState::Opening) => insert(FrameOp::DescribeNoFrame),
            _ => {}
        }
        if block.frame == FrameState::Opening {
            insert(FrameOp::Prologue);
        }
        has_frame = block.frame != FrameState::Absent;
    }
    code.insert(insertions, allocation);
}

/// An instruction that leaves the function while the frame is open.
struct Exit {
    index: usize,
    departure: Departure,
}

fn find_exits<M: Machine>(code: &Code<M::Op>) -> Vec<Exit> {
    let mut exits = Vec::new();
    let mut has_frame = false;
    for (index, inst) in code.insts.iter().enumerate() {
        match &inst.kind {
            Kind::Machine(op) if has_frame && let Some(departure) = M::departure(op) => {
                exits.push(Exit { index, departure })
            }
            Kind::Frame(op) => has_frame = *op != FrameOp::DescribeNoFrame,
            _ => {}
        }
    }
    exits
}

fn add_epilogues<M: Machine>(code: &mut Code<M::Op>, allocation: &mut Allocation, epilogues: Epilogues) {
    let exits = find_exits::<M>(code);
    let last_return = exits.iter().rfind(|exit| exit.departure == Departure::Return).map(|exit| exit.index);
    let mut shared: Option<Label> = None;
    let mut insertions = Vec::new();
    for Exit { index, departure } in exits {
        if epilogues == Epilogues::Shared && departure == Departure::Return && Some(index) != last_return {
            let label = *shared.get_or_insert_with(|| code.new_label());
            code.insts[index].kind = Kind::Machine(M::jump(label));
            continue;
        }
        let mut insert = |kind| insertions.push(Insertion { before: index as u32, kind, follows_edits: true });
        if let Some(label) = shared.filter(|_| Some(index) == last_return) {
            insert(Kind::Label(label));
        }
        let is_needed_again = is_frame_needed_after(code, index);
        if is_needed_again {
            insert(Kind::Frame(FrameOp::RememberUnwindState));
        }
        insert(Kind::Frame(FrameOp::Epilogue));
        if is_needed_again {
            let kind = Kind::Frame(FrameOp::RestoreUnwindState);
            insertions.push(Insertion { before: index as u32 + 1, kind, follows_edits: false });
        }
    }
    code.insert(insertions, allocation);
}

/// Whether the list goes on after an exit, with code that relies on the description of the frame before it.
fn is_frame_needed_after<T>(code: &Code<T>, exit: usize) -> bool {
    let next = code.insts[exit + 1..].iter().find(|inst| !matches!(inst.kind, Kind::Label(_)));
    next.is_some_and(|next| !matches!(next.kind, Kind::Frame(FrameOp::DescribeNoFrame)))
}
