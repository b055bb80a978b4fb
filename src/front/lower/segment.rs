//! The named address spaces of x86, `__seg_fs` and `__seg_gs`.

use super::Builder;
use crate::diag::Fault;
use crate::front::tree::{ExprId, ExprKind};
use crate::front::types::Qualifiers;
use crate::ir::{Access, Address, Segment};

impl Builder<'_> {
    /// The segment that an object is in.
    #[inline]
    pub(super) fn segment_of(&mut self, object: ExprId) -> Option<Segment> {
        let mut whole = object;
        while let ExprKind::Member { base: inner, .. }
        | ExprKind::Convert(inner)
        | ExprKind::Comma(_, inner)
        | ExprKind::Copy { target: inner, .. } = self.body.exprs[whole].kind
        {
            whole = inner;
        }
        let qualifiers = self.body.exprs[whole].ty.qualifiers() | self.body.exprs[object].ty.qualifiers();
        let segment = qualifiers.segment()?;
        self.check_segment(whole, qualifiers);
        Some(segment)
    }

    #[cold]
    fn check_segment(&mut self, whole: ExprId, qualifiers: Qualifiers) {
        let node = &self.body.exprs[whole];
        let complaint = match node.kind {
            _ if !self.model.has_segments => "only x86 has named address spaces",
            _ if qualifiers.contains(Qualifiers::SEGMENTS) => "an object cannot be in two address spaces",
            _ if qualifiers.contains(Qualifiers::ATOMIC) => "tc has no atomic objects in a named address space",
            ExprKind::Global { symbol, .. } if symbol.thread_local.is_some() => {
                "a thread-local variable cannot be in a named address space"
            }
            ExprKind::Global { .. } | ExprKind::Deref { .. } if node.ty.qualifiers().segment().is_some() => return,
            _ => "only a whole object with static storage can be in a named address space",
        };
        self.fault.get_or_insert(Fault::new(node.loc, complaint));
    }

    /// The address of an object, for a use that cannot name a segment.
    pub(super) fn usual_address(&mut self, object: ExprId) -> Address {
        if self.segment_of(object).is_some() {
            let complaint = "copy this value out of its named address space before using it here";
            self.fault.get_or_insert(Fault::new(self.body.exprs[object].loc, complaint));
        }
        self.address(object)
    }
}

/// The optimiser knows nothing of a segment, so an access in one stays as it is.
#[inline]
pub fn in_segment(access: Access, segment: Option<Segment>) -> Access {
    Access { segment, is_volatile: access.is_volatile || segment.is_some(), ..access }
}
