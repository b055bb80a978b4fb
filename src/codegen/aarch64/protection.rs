//! `-mbranch-protection`: marks where indirect branches may land, and signs return addresses.
//!
//! All the instructions are hints, which a processor that lacks the feature skips.

use super::Emitter;
use crate::asm::Cfi;
use crate::codegen::FlowProtection;
use crate::codegen::emit::Landing;
use crate::ir::Role;
use crate::isa::aarch64::Reg;
use crate::isa::aarch64::register::IP0;
use crate::isa::aarch64::register::shapes::X;
use crate::isa::aarch64::table::*;

/// `DW_CFA_AARCH64_negate_ra_state` tells an unwinder that the return address has gained or lost its signature.
const SIGNATURE_CHANGES: Cfi = Cfi::Escape(0x2d);
const LINK: Reg = 30;

impl Emitter<'_> {
    #[inline]
    fn signs_return_address(&self) -> bool {
        self.options.flow_protection.contains(FlowProtection::RETURN)
            && self.function.boundary.role != Role::Naked
            && (self.options.signs_leaves || self.layout.saved.contains(&LINK))
    }

    /// A call may also land on the instruction that signs.
    pub(super) fn mark_branch_target(&mut self, landing: Landing) {
        let signs_at_once = self.signs_return_address() && self.options.entry_padding_of(self.function).after == 0;
        match landing {
            Landing::Call if signs_at_once => {}
            Landing::Call => self.put(BTI_CALL, X, []),
            Landing::Jump | Landing::TableJump => self.put(BTI_JUMP, X, []),
        }
    }

    #[inline]
    pub(super) fn sign(&mut self) {
        if self.signs_return_address() {
            self.put(PACIASP, X, []);
            self.cfi(SIGNATURE_CHANGES);
        }
    }

    /// Checks the signature, and has `leave` write the branch. For the code that follows, it is still signed.
    #[inline]
    pub(super) fn authenticate_and(&mut self, leave: impl FnOnce(&mut Self)) {
        if !self.signs_return_address() {
            return leave(self);
        }
        self.put(AUTIASP, X, []);
        self.cfi(SIGNATURE_CHANGES);
        leave(self);
        self.cfi(SIGNATURE_CHANGES);
    }

    /// Only a jump through `x16` or `x17` may land where a call does.
    pub(super) fn jump_to_function(&mut self, address: Reg) {
        if self.tracks_branches() {
            self.put(MOV, X, [IP0, address]);
        }
        self.put(BR, X, [if self.tracks_branches() { IP0 } else { address }]);
    }

    /// The instruction works only on `x30`, which the function has saved.
    pub(super) fn strip_signature(&mut self, plain: Reg, signed: Reg) {
        self.put(MOV, X, [LINK, signed]);
        self.put(XPACLRI, X, []);
        self.put(MOV, X, [plain, LINK]);
    }
}
