//! The registers that the allocator must do without, since `-ffixed-REG` or a global variable takes them.

use std::sync::Arc;

use anyhow::bail;

use super::constraint::Constraint;
use super::plan::unknown_register;
use super::{Dialect, Named};
use crate::codegen::mir::{RegSet, RegisterFile};
use crate::codegen::{Backend, Options};
use crate::diag::{self, Fault};
use crate::ir::{AsmOperand, Function, InlineAsm};

/// Those that calls preserve, and that no instruction demands.
fn spare_registers<M: Dialect>(file: &RegisterFile) -> RegSet {
    (file.callee_saved - M::demanded_registers(file)) | M::FRAME_POINTER
}

pub fn fixed_registers<M: Backend>(options: &Options, names: &[String]) -> anyhow::Result<u64> {
    let file = M::register_file(options, false);
    let is_managed = |reg| (file.general | file.vector).contains(reg);
    let mut fixed = RegSet::EMPTY;
    for name in names {
        match M::named(name.as_bytes()) {
            Some(Named::Register(reg)) if (spare_registers::<M>(&file) | M::DISPENSABLE).contains(reg) => fixed |= reg,
            Some(Named::Register(reg)) if !is_managed(reg) => {}
            Some(Named::Dedicated(reg)) if Some(reg) != M::EMITTERS_OWN => {}
            Some(Named::Unused) => {}
            Some(_) => bail!("'-ffixed-{name}': tc's code cannot do without this register"),
            None => bail!("'-ffixed-{name}': unknown register"),
        }
    }
    Ok(fixed.0)
}

/// The fixed registers, and those of global variables. Calls must preserve one of those, unless it is fixed too.
pub fn reserved_registers<M: Dialect>(
    function: &Function,
    options: &Options,
    file: &RegisterFile,
) -> Result<RegSet, Fault> {
    let fixed = RegSet(options.fixed_registers);
    let spare = (spare_registers::<M>(file) - file.vector) | fixed;
    function.reserved_registers.iter().try_fold(fixed, |reserved, (name, loc)| match M::named(name) {
        Some(Named::Register(reg)) if spare.contains(reg) => Ok(reserved | reg),
        Some(Named::Dedicated(_)) => Ok(reserved),
        Some(_) => Err(Fault::new(*loc, format!("tc cannot keep '{}' for a global variable", diag::text(name)))),
        None => Err(unknown_register(name, *loc)),
    })
}

/// Whether a statement puts a value of its own in that register, and does not merely look at the frame through it.
pub fn takes_frame_pointer<M: Dialect>(asm: &InlineAsm) -> bool {
    let is_frame_pointer = |name: &Arc<[u8]>| M::named(name) == Some(Named::Register(M::FRAME_POINTER));
    let is_written = |operand: &&AsmOperand| {
        operand.is_assigned || Constraint::new(&operand.constraint).is_output && !asm.template.is_empty()
    };
    let written = asm.operands.iter().filter(is_written).flat_map(|operand| &operand.register);
    written.chain(&asm.clobbers).any(is_frame_pointer)
}
