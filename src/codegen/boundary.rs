//! The registers that a function's [`Boundary`](crate::ir::Boundary) has it save or clear, beyond those of the ABI.

use super::frame::Frame;
use super::mir::{Allocation, Code, Kind, RegSet, RegisterFile};
use super::select::{Departure, Machine};
use crate::diag::Fault;
use crate::ir::{Function, Role, Wiping};

/// What `-pg` calls once the frame is open.
#[derive(Clone, Copy)]
pub struct TracerCall {
    pub name: &'static str,
    /// Otherwise the tracer finds it through the frame pointer.
    pub passes_return_address: bool,
}

pub fn check_frame(function: &Function, frame: &Frame) -> Result<(), Fault> {
    if function.boundary.role == Role::Naked && (frame.size + frame.outgoing_size > 0 || frame.is_dynamic) {
        return Err(Fault::new(function.loc, "this naked function has C code that needs a frame"));
    }
    Ok(())
}

/// All that the function or its callees may change, but for those of its result.
pub fn changed_registers<M: Machine>(
    function: &Function,
    frame: &Frame,
    code: &Code<M::Op>,
    allocation: &Allocation,
    file: &RegisterFile,
) -> RegSet {
    let is_opaque = frame.makes_calls || function.asms.iter().any(|asm| asm.is_basic);
    let changed = if is_opaque { allocation.written | file.caller_saved() } else { allocation.written };
    (changed & (file.general | file.vector)) - result_registers::<M>(code)
}

/// Those that are cleared before each return. Needs: returns that do not share an epilogue yet.
#[inline]
pub fn wiped_registers<M: Machine>(
    function: &Function,
    code: &Code<M::Op>,
    allocation: &Allocation,
    file: &RegisterFile,
) -> RegSet {
    let wiping = function.boundary.wiping;
    if wiping.is_empty() || function.boundary.role != Role::Ordinary {
        return RegSet::EMPTY;
    }
    let mut wiped = file.caller_saved() - result_registers::<M>(code);
    if !wiping.contains(Wiping::FLOATING) {
        wiped = wiped & file.general;
    }
    if wiping.contains(Wiping::ONLY_USED) {
        let operands = code.insts.iter().flat_map(|inst| code.operands_of(inst));
        wiped = wiped & operands.fold(allocation.written, |used, operand| used | operand.reg);
    }
    wiped
}

fn result_registers<M: Machine>(code: &Code<M::Op>) -> RegSet {
    let is_return =
        |kind: &Kind<M::Op>| matches!(kind, Kind::Machine(op) if M::departure(op) == Some(Departure::Return));
    let results = code.insts.iter().filter(|inst| is_return(&inst.kind)).flat_map(|inst| code.operands_of(inst));
    results.fold(RegSet::EMPTY, |all, result| all | result.reg)
}
