//! What the stack protector needs to know of a function's source. The code generator does the rest.

use crate::diag::Loc;
use crate::front::sema::Sema;
use crate::front::types::{Class, Type};
use crate::ir::{Coverage, Guard, Holds, Reach, SymbolId, SymbolRef};

/// As in gcc, unless `--param ssp-buffer-size` is given.
const SMALLEST_BUFFER: u64 = 8;

pub fn for_function(sema: &mut Sema, function: SymbolId, loc: Loc) -> Option<(Coverage, Guard)> {
    let coverage = match (sema.settings.stack_coverage?, sema.symbols[function].attributes.is_protected) {
        (_, Some(false)) | (Coverage::Explicit, None) => return None,
        (_, Some(true)) => Coverage::All,
        (coverage, None) => coverage,
    };
    let target = sema.options.target;
    let is_in_thread = target.dialect().has_guard_in_thread && target.is_linux() && !target.is_portable();
    let options = sema.options;
    let (name, segment) = match &options.guard_symbol {
        _ if options.has_global_guard.unwrap_or(!is_in_thread) => (&b"__stack_chk_guard"[..], None),
        Some((segment, name)) => (&name[..], Some(*segment)),
        None => return Some((coverage, Guard::InThread)),
    };
    let name = sema.pp.names.intern(name);
    let id = sema.linked_or_assumed(name, Type::basic(Class::UnsignedLong), loc);
    sema.symbols[id].is_referenced = true;
    let symbol = SymbolRef { id, reach: Reach::Anywhere, thread_local: None, align: 1, may_be_absent: false };
    Some((coverage, segment.map_or(Guard::Global(symbol), |segment| Guard::InSegment(segment, symbol))))
}

pub fn holds(sema: &Sema, ty: Type) -> Holds {
    match ty.class() {
        _ if sema.settings.stack_coverage.is_none() => Holds::Other,
        Class::Array => {
            let element = sema.types.innermost(ty);
            let smallest = sema.options.smallest_buffer.unwrap_or(SMALLEST_BUFFER);
            let is_buffer = sema.types.size(element) == 1 && sema.types.size(ty) >= smallest;
            holds(sema, element).min(if is_buffer { Holds::Buffer } else { Holds::Array })
        }
        Class::Record => {
            sema.types.record(ty).members.iter().map(|member| holds(sema, member.ty)).min().unwrap_or(Holds::Other)
        }
        _ => Holds::Other,
    }
}
