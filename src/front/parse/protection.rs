//! What the stack protector needs to know of a function's source. The code generator does the rest.

use super::Parser;
use crate::diag::Loc;
use crate::front::types::{Class, Type};
use crate::ir::{Coverage, Guard, Holds, Reach, SymbolId, SymbolRef};

/// As in gcc, unless `--param ssp-buffer-size` is given.
const SMALLEST_BUFFER: u64 = 8;

impl Parser<'_, '_> {
    pub(super) fn protection_of(&mut self, function: SymbolId, loc: Loc) -> Option<(Coverage, Guard)> {
        let coverage = match (self.settings.stack_coverage?, self.entity(function).attributes.is_protected) {
            (_, Some(false)) | (Coverage::Explicit, None) => return None,
            (_, Some(true)) => Coverage::All,
            (coverage, None) => coverage,
        };
        let target = self.options.target;
        if !self
            .options
            .has_global_guard
            .unwrap_or(!(target.arch.is_x86() && target.is_linux()) || target.is_portable())
        {
            return Some((coverage, Guard::InThread));
        }
        let name = self.pp.names.intern(b"__stack_chk_guard");
        let id = self.linked_or_assumed(name, Type::basic(Class::UnsignedLong), loc);
        self.entity(id).is_referenced = true;
        Some((
            coverage,
            Guard::Global(SymbolRef { id, reach: Reach::Anywhere, thread_local: None, align: 1, may_be_absent: false }),
        ))
    }

    pub(super) fn holds(&self, ty: Type) -> Holds {
        match ty.class() {
            _ if self.settings.stack_coverage.is_none() => Holds::Other,
            Class::Array => {
                let element = self.types.innermost(ty);
                let smallest = self.options.smallest_buffer.unwrap_or(SMALLEST_BUFFER);
                let is_buffer = self.types.size(element) == 1 && self.types.size(ty) >= smallest;
                self.holds(element).min(if is_buffer { Holds::Buffer } else { Holds::Array })
            }
            Class::Record => {
                self.types.record(ty).members.iter().map(|member| self.holds(member.ty)).min().unwrap_or(Holds::Other)
            }
            _ => Holds::Other,
        }
    }
}
