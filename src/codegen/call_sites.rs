//! The table that leads the unwinder from a function's calls to its landing pad: the language-specific data that
//! `__gcc_personality_v0` reads.

use super::emit::{Emitter, label};
use super::mir::{self, Label};
use super::select::Machine;
use crate::asm;
use crate::diag::Fault;
use crate::id::Id;
use crate::ir::{Callee, Function, Op, RESUME_UNWINDING};

/// A word that holds the personality routine's address, which all the objects of a module share.
const PERSONALITY: &str = "\
    .ifndef DW.ref.__gcc_personality_v0
    .pushsection .data.rel.ro.DW.ref.__gcc_personality_v0, \"awG\", @progbits, DW.ref.__gcc_personality_v0, comdat
    .balign 8
    .weak DW.ref.__gcc_personality_v0
    .hidden DW.ref.__gcc_personality_v0
    DW.ref.__gcc_personality_v0: .dc.a __gcc_personality_v0
    .popsection
    .endif
    .cfi_personality 0x9b, DW.ref.__gcc_personality_v0
";

/// An entry has a start, a length and a landing pad of four bytes each, and one byte for no action.
const ENTRY_SIZE: usize = 13;

pub struct CallSites {
    function: asm::Label,
    pad: asm::Label,
    /// Where each starts and ends.
    pub calls: Vec<(asm::Label, asm::Label)>,
}

pub fn is_resuming(callee: Callee) -> bool {
    matches!(callee, Callee::Helper(RESUME_UNWINDING))
}

/// Whether an exception from this instruction must go to the landing pad.
pub fn may_throw<M: Machine>(function: &Function, inst: &mir::Inst<M::Op>) -> bool {
    let mir::Kind::Machine(op) = &inst.kind else { return false };
    match function.insts[inst.root].op {
        Op::Asm(_) => false,
        Op::Call(call) if is_resuming(function.calls[call].callee) => false,
        _ => !inst.clobbers.is_empty() && M::departure(op).is_none(),
    }
}

impl<M: Machine> Emitter<'_, M> {
    /// At the start of a function. Gives nothing if it has no landing pad.
    #[inline]
    pub(super) fn begin_call_sites(&mut self) -> Result<Option<CallSites>, Fault> {
        let mut blocks = self.function.blocks.iter();
        let Some(pad) = blocks.position(|block| block.is_unwinding && block.symbol.is_some()) else { return Ok(None) };
        if !self.options.unwind_tables {
            return Err(Fault::new(self.function.loc, "this function's cleanups need '-fexceptions' in the link too"));
        }
        Ok(Some(CallSites { function: self.label_here(), pad: label(Label::new(pad)), calls: Vec::new() }))
    }

    pub(super) fn label_here(&mut self) -> asm::Label {
        let here = self.out.new_label();
        self.out.bind(here);
        here
    }

    pub(super) fn write_call_sites(&mut self, sites: &CallSites) {
        let number = self.function.symbol.0;
        // In a section of its own, the table does not keep an unused function in a link.
        let section = if self.options.function_sections { format!(".{number}") } else { String::new() };
        let size = ENTRY_SIZE * sites.calls.len();
        // The bytes say: pads count from the function, there are no types, and offsets have four bytes.
        let mut text = format!(
            "{PERSONALITY}\t.cfi_lsda 0x1b, .Lcall_sites{number}
            .pushsection .gcc_except_table{section}, \"a\", @progbits
            .Lcall_sites{number}: .byte 0xff, 0xff, 3; .uleb128 {size}\n"
        )
        .into_bytes();
        for &(start, end) in &sites.calls {
            for (to, from) in [(start, sites.function), (end, start), (sites.pad, sites.function)] {
                text.extend(b"\t.4byte ");
                self.out.write_value(to.into(), &mut text);
                text.extend(b" - ");
                self.out.write_value(from.into(), &mut text);
                text.push(b'\n');
            }
            text.extend(b"\t.byte 0\n");
        }
        text.extend(b"\t.popsection");
        self.out.inline_asm(text, self.function.loc);
    }
}
