//! Which of the compiler's machine-dependent flags each architecture takes. It refuses the others.

use super::{Arch, Target};

bitflags::bitflags! {
    /// Groups of `-m` flags that need nothing from the target but that its gcc has them too.
    #[derive(Clone, Copy, Default)]
    pub struct FlagGroups: u8 {
        /// Each of these is a section of "Machine-Dependent Options" in gcc's manual.
        const X86 = 1;
        const RISCV = 1 << 1;
        const AARCH64 = 1 << 2;
        /// `-momit-leaf-frame-pointer` and its opposite.
        const LEAF_FRAME_POINTER = 1 << 3;
    }
}

/// The macros that tell a program its code model.
pub struct ModelMacros {
    /// For code that is linked at a fixed, low address.
    pub low: &'static str,
    pub anywhere: &'static str,
}

pub struct MachineFlags {
    pub groups: FlagGroups,
    /// `-mcpu`
    pub takes_core: bool,
    /// `-mstrict-align`
    pub takes_strict_align: bool,
    /// `-mcmodel=kernel`
    pub takes_kernel_model: bool,
    /// `-mcmodel=medany`
    pub takes_anywhere_model: bool,
    /// `-ffixed-xN`
    pub takes_fixed_registers: bool,
    /// `-mgeneral-regs-only`
    pub takes_general_registers_only: bool,
    /// `-mno-sse`, `-mno-80387`, `-mregparm` and the flags that change the stack's alignment.
    pub takes_convention_changes: bool,
    /// `-mfpmath`
    pub takes_float_unit: bool,
    /// `-fstack-clash-protection` and `-fcf-protection`
    pub takes_hardening: bool,
    pub model_macros: Option<ModelMacros>,
    /// `-march` defines macros such as `__i686__`.
    pub has_processor_macros: bool,
}

const NONE: MachineFlags = MachineFlags {
    groups: FlagGroups::empty(),
    takes_core: false,
    takes_strict_align: false,
    takes_kernel_model: false,
    takes_anywhere_model: false,
    takes_fixed_registers: false,
    takes_general_registers_only: false,
    takes_convention_changes: false,
    takes_float_unit: false,
    takes_hardening: false,
    model_macros: None,
    has_processor_macros: false,
};

const X86: MachineFlags = MachineFlags {
    groups: FlagGroups::X86.union(FlagGroups::LEAF_FRAME_POINTER),
    takes_general_registers_only: true,
    takes_convention_changes: true,
    takes_float_unit: true,
    takes_hardening: true,
    ..NONE
};

const X86_64: MachineFlags = MachineFlags { takes_kernel_model: true, ..X86 };

const I386: MachineFlags = MachineFlags { has_processor_macros: true, ..X86 };

const RISCV64: MachineFlags = MachineFlags {
    groups: FlagGroups::RISCV,
    takes_strict_align: true,
    takes_anywhere_model: true,
    model_macros: Some(ModelMacros { low: "__riscv_cmodel_medlow", anywhere: "__riscv_cmodel_medany" }),
    ..NONE
};

const AARCH64: MachineFlags = MachineFlags {
    groups: FlagGroups::AARCH64.union(FlagGroups::LEAF_FRAME_POINTER),
    takes_core: true,
    takes_strict_align: true,
    takes_fixed_registers: true,
    takes_general_registers_only: true,
    ..NONE
};

impl Target {
    pub fn machine_flags(self) -> &'static MachineFlags {
        match self.arch {
            Arch::X86_64 => &X86_64,
            Arch::I386 => &I386,
            Arch::Riscv64 => &RISCV64,
            Arch::Aarch64 => &AARCH64,
        }
    }
}
