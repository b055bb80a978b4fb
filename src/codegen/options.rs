//! What the command line decides about generated code.

use serde::{Deserialize, Serialize};

use crate::asm::Paths;
pub use crate::asm::Sink as Format;
use crate::ir::vector::Support;
use crate::ir::{Function, Reach, Requests, SymbolRef, TlsModel, Type};
pub use crate::target::CodeModel;
use crate::target::{Restrictions, Target, x86};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    pub target: Target,
    pub position: Position,
    pub format: Format,
    /// `-ffunction-sections`
    pub function_sections: bool,
    /// `-fdata-sections`
    pub data_sections: bool,
    /// String literals go where the linker finds their twins, which costs a symbol for each.
    pub merges_strings: bool,
    pub unwind_tables: bool,
    /// Set for `-g`. Without unwind tables, the frames are then described in `.debug_frame`.
    pub debug: Option<Paths>,
    pub code_model: CodeModel,
    /// Whether a leaf function may keep its variables below the stack pointer, where the ABI has a red zone.
    pub red_zone: bool,
    /// Whether there are vector registers. Off for `-mno-sse` and `-mgeneral-regs-only`. On i386, only with SSE2.
    pub sse: bool,
    pub x86: x86::Extensions,
    /// Off for `-mno-80387` and `-mgeneral-regs-only`.
    pub x87: bool,
    /// `-mfpmath=sse` on i386.
    pub sse_math: bool,
    /// Off for AArch64's `+nosimd`.
    pub simd: bool,
    /// `-fstack-clash-protection`
    pub probes_stack: bool,
    pub flow_protection: FlowProtection,
    /// `-mbranch-protection=pac-ret+leaf`: even a return address that stays in its register is signed.
    pub signs_leaves: bool,
    pub speculation: Speculation,
    pub thread_guard: ThreadGuard,
    pub tracing: Tracing,
    /// `-mregparm`
    pub register_parameters: u8,
    pub conventions: Conventions,
    /// The stack's alignment in bytes that a function may count on: `-mincoming-stack-boundary`.
    pub stack_align: u32,
    /// That which it gives its own calls, which is no less: `-mpreferred-stack-boundary`.
    pub call_align: u32,
    /// `-ffixed-REG`: those that the code leaves alone, from [`fixed_registers`](super::fixed_registers).
    pub fixed_registers: u64,
    /// Except on x86, data that may be unaligned is accessed byte by byte.
    pub aligns_strictly: bool,
    /// Even in optimised code that could do without.
    pub keeps_frame_pointer: bool,
    pub entry_padding: EntryPadding,
    pub alignment: Alignment,
    /// `-fno-plt`: functions of other modules are called through the GOT.
    pub avoids_plt: bool,
    /// `-mtls-dialect=gnu2` on x86: thread-local variables are found through descriptors, not `__tls_get_addr`.
    pub has_tls_descriptors: bool,
    /// `-S -masm=intel`
    pub lists_intel_syntax: bool,
    /// `-fno-semantic-interposition`: whatever replaces an exported definition does the same.
    pub trusts_own_definitions: bool,
    /// `-Os`
    pub favors_size: bool,
    /// `-Os` and `-O1`: no padding, one epilogue, and the shorter of two instructions that are about as fast.
    pub is_compact: bool,
    /// Checks each global register allocation.
    pub verifies: bool,
}

bitflags::bitflags! {
    /// `-fcf-protection` on x86 and `-mbranch-protection` on AArch64, with the bits of the object's GNU property.
    #[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
    pub struct FlowProtection: u8 {
        /// Indirect branches land on `endbr` or `bti`.
        const BRANCH = 1;
        /// On x86, calls and returns are paired, as a shadow stack needs. On AArch64, return addresses are signed.
        const RETURN = 2;
    }

    /// What x86 code does against speculation, besides its thunks.
    #[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
    pub struct Speculation: u8 {
        /// `-mharden-sls`: an `int3` keeps the processor from running on past these.
        const STOPS_AFTER_RETURN = 1;
        const STOPS_AFTER_JUMP = 1 << 1;
        /// `-mindirect-branch-cs-prefix`: a branch to a thunk leaves room to be patched into `lfence` and a plain one.
        const PADS_THUNKS = 1 << 2;
    }

    /// How `-pg` calls its tracer on x86.
    #[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
    pub struct Tracing: u8 {
        /// `-mfentry`: before the prologue.
        const AT_ENTRY = 1;
        /// `-mrecord-mcount`: a section lists the calls.
        const RECORDED = 1 << 1;
        /// `-mnop-mcount`: a `nop` keeps the call's place.
        const AS_NOP = 1 << 2;
    }

    /// Changes to the calling conventions of x86.
    #[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
    pub struct Conventions: u8 {
        /// `-mrtd`
        const CALLEE_POPS = 1;
        /// `-freg-struct-return`
        const SMALL_RESULTS_IN_REGISTERS = 1 << 1;
        /// `-mno-fp-ret-in-387`
        const NO_RESULTS_ON_X87 = 1 << 2;
        /// `-mskip-rax-setup`: code without SSE does not tell a variadic function that it gets no vector register.
        const NO_VECTOR_COUNT = 1 << 3;
        /// `-mno-vzeroupper`
        const KEEPS_UPPER_HALVES = 1 << 4;
    }
}

/// What may differ between the functions of a unit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct OwnOptions {
    restrictions: Restrictions,
    extensions: x86::Extensions,
    realigns_stack: bool,
    favors_size: bool,
}

impl OwnOptions {
    pub(super) fn of(function: &Function) -> Self {
        Self {
            restrictions: function.restrictions,
            extensions: function.extensions,
            realigns_stack: function.boundary.realigns_stack,
            favors_size: function.requests.contains(Requests::SMALL_CODE),
        }
    }
}

/// Where the stack protector's guard is. What is not given is as the target's C libraries have it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ThreadGuard {
    /// The name of a segment on x86, of a system register on AArch64, and of a general register on RISC-V.
    pub register: Option<String>,
    pub offset: Option<i32>,
}

/// `-fpatchable-function-entry`: the numbers of `nop` instructions around each function's address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryPadding {
    pub before: u16,
    pub after: u16,
}

impl EntryPadding {
    /// `TOTAL` or `TOTAL,BEFORE`
    pub fn parse(counts: &str) -> Option<Self> {
        let (total, before) = counts.split_once(',').unwrap_or((counts, "0"));
        let before = before.parse().ok()?;
        Some(Self { before, after: total.parse::<u16>().ok()?.checked_sub(before)? })
    }
}

/// `-falign-functions` and its kin. `None` leaves it to the level, and 0 to the target.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Alignment {
    pub functions: Option<u32>,
    pub loops: Option<u32>,
    /// Of the labels that only jumps reach.
    pub jumps: Option<u32>,
    pub labels: Option<u32>,
}

/// Where the code may be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Position {
    /// At the address that it is linked for.
    Fixed,
    /// Anywhere, as part of an executable.
    Pie,
    /// Anywhere, even as part of a shared library.
    Pic,
}

impl Options {
    pub fn keeps_frame_pointer_in(&self, function: &Function) -> bool {
        self.keeps_frame_pointer || function.requests.contains(Requests::FRAME_POINTER)
    }

    pub fn entry_padding_of(&self, function: &Function) -> EntryPadding {
        function.entry_nops.map_or(self.entry_padding, |(all, before)| EntryPadding { before, after: all - before })
    }

    /// gcc's defaults for the target, making an object of fixed-position code.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            position: Position::Fixed,
            format: Format::Object,
            function_sections: false,
            data_sections: false,
            merges_strings: false,
            unwind_tables: true,
            debug: None,
            code_model: CodeModel::Small,
            red_zone: true,
            sse: true,
            x86: x86::Extensions::empty(),
            x87: true,
            sse_math: false,
            simd: true,
            probes_stack: false,
            flow_protection: FlowProtection::empty(),
            signs_leaves: false,
            speculation: Speculation::empty(),
            thread_guard: ThreadGuard::default(),
            tracing: Tracing::empty(),
            register_parameters: 0,
            conventions: Conventions::empty(),
            stack_align: 16,
            call_align: 16,
            fixed_registers: 0,
            aligns_strictly: !target.instruction_set().has_unaligned_access,
            keeps_frame_pointer: false,
            entry_padding: EntryPadding::default(),
            alignment: Alignment::default(),
            avoids_plt: false,
            has_tls_descriptors: false,
            lists_intel_syntax: false,
            trusts_own_definitions: false,
            favors_size: false,
            is_compact: false,
            verifies: cfg!(debug_assertions),
        }
    }

    pub fn restricted(mut self, restrictions: Restrictions) -> Self {
        self.sse &= !restrictions.contains(Restrictions::NO_VECTORS);
        self.x87 &= !restrictions.contains(Restrictions::NO_X87);
        self.sse_math = restrictions.contains(Restrictions::NO_X87_MATH);
        self.simd &= !restrictions.contains(Restrictions::NO_SIMD);
        self.aligns_strictly |= restrictions.contains(Restrictions::STRICT_ALIGN);
        self.target.generation = self.target.generation.min(restrictions.generation());
        self
    }

    /// With a function's own features.
    pub(super) fn for_function(&self, own: OwnOptions) -> Self {
        let stack_align = if own.realigns_stack { self.word().size() } else { self.stack_align };
        let favors_size = self.favors_size || own.favors_size;
        let is_compact = self.is_compact || own.favors_size;
        Self { x86: own.extensions, stack_align, favors_size, is_compact, ..self.clone() }.restricted(own.restrictions)
    }

    pub(super) fn vectors(&self) -> Option<Support> {
        let simd = self.target.instruction_set().simd.filter(|_| self.sse && self.simd);
        Support::of(simd, Restrictions::empty(), self.x86)
    }

    /// The type of pointers and of general registers.
    pub(super) fn word(&self) -> Type {
        if self.target.arch.word_size() == 8 { Type::I64 } else { Type::I32 }
    }

    /// Whether the linker can fix the symbol's distance from the code, so that no GOT or PLT entry is needed.
    pub(super) fn binds_directly(&self, symbol: SymbolRef) -> bool {
        match self.position {
            _ if self.code_model == CodeModel::Large => false,
            Position::Fixed => true,
            Position::Pie => symbol.reach != Reach::Anywhere,
            Position::Pic => symbol.reach == Reach::Local,
        }
    }

    pub(super) fn calls_through_got(&self, callee: SymbolRef) -> bool {
        self.avoids_plt && (callee.reach == Reach::Anywhere || !self.binds_directly(callee))
    }

    /// `None` unless the symbol is thread-local.
    pub(super) fn tls_model(&self, symbol: SymbolRef) -> Option<TlsModel> {
        let asked = symbol.thread_local?;
        Some(asked.max(match (self.position, symbol.reach) {
            (Position::Pic, _) => TlsModel::GeneralDynamic,
            (_, Reach::Anywhere) => TlsModel::InitialExec,
            _ => TlsModel::LocalExec,
        }))
    }
}
