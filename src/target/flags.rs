//! Which of the compiler's machine-dependent flags each architecture takes. It refuses the others.

use serde::{Deserialize, Serialize};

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
        /// `-mlittle-endian`
        const BYTE_ORDER = 1 << 4;
    }
}

/// `-mcmodel`: where the symbols of a program may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CodeModel {
    /// On AArch64, within 1 MiB of the code.
    Tiny,
    /// Within 2 GiB of the code. For code at a fixed address on x86-64 and RISC-V, in the lowest 2 GiB.
    Small,
    /// On x86-64, in the highest 2 GiB.
    Kernel,
    /// On RISC-V, in any 2 GiB.
    Anywhere,
    /// At any distance.
    Large,
}

pub struct MachineFlags {
    pub groups: FlagGroups,
    /// `-mcpu`
    pub takes_core: bool,
    /// `-mstrict-align`
    pub takes_strict_align: bool,
    /// Those that it has, each with the macro that tells a program of it. Every target takes `Small`.
    pub code_models: &'static [(CodeModel, &'static str)],
    /// `-mgeneral-regs-only`
    pub takes_general_registers_only: bool,
    /// `-mno-sse`, `-mno-80387`, `-mregparm` and the flags that change the stack's alignment.
    pub takes_convention_changes: bool,
    /// `-mfpmath`
    pub takes_float_unit: bool,
    /// `-fcf-protection`, and the thunks for indirect branches and returns.
    pub takes_hardening: bool,
    /// The type of the GNU property that says how an object's branches are protected.
    pub protection_property: u32,
    /// `-march` defines macros such as `__i686__`.
    pub has_processor_macros: bool,
}

const NONE: MachineFlags = MachineFlags {
    groups: FlagGroups::empty(),
    takes_core: false,
    takes_strict_align: false,
    code_models: &[],
    takes_general_registers_only: false,
    takes_convention_changes: false,
    takes_float_unit: false,
    takes_hardening: false,
    protection_property: 0,
    has_processor_macros: false,
};

const X86: MachineFlags = MachineFlags {
    groups: FlagGroups::X86.union(FlagGroups::LEAF_FRAME_POINTER),
    takes_general_registers_only: true,
    takes_convention_changes: true,
    takes_float_unit: true,
    takes_hardening: true,
    protection_property: 0xc000_0002,
    ..NONE
};

const X86_64: MachineFlags = MachineFlags {
    code_models: &[
        (CodeModel::Small, "__code_model_small__"),
        (CodeModel::Kernel, "__code_model_kernel__"),
        (CodeModel::Large, "__code_model_large__"),
    ],
    ..X86
};

const I386: MachineFlags = MachineFlags { has_processor_macros: true, ..X86 };

const RISCV: MachineFlags = MachineFlags {
    groups: FlagGroups::RISCV.union(FlagGroups::BYTE_ORDER),
    takes_strict_align: true,
    code_models: &[(CodeModel::Small, "__riscv_cmodel_medlow"), (CodeModel::Anywhere, "__riscv_cmodel_medany")],
    ..NONE
};

const AARCH64: MachineFlags = MachineFlags {
    groups: FlagGroups::AARCH64.union(FlagGroups::LEAF_FRAME_POINTER).union(FlagGroups::BYTE_ORDER),
    takes_core: true,
    protection_property: 0xc000_0000,
    takes_strict_align: true,
    code_models: &[
        (CodeModel::Tiny, "__AARCH64_CMODEL_TINY__"),
        (CodeModel::Small, "__AARCH64_CMODEL_SMALL__"),
        (CodeModel::Large, "__AARCH64_CMODEL_LARGE__"),
    ],
    takes_general_registers_only: true,
    ..NONE
};

impl Target {
    pub fn has_model(self, model: CodeModel) -> bool {
        model == CodeModel::Small || self.machine_flags().code_models.iter().any(|&(known, _)| known == model)
    }

    pub fn machine_flags(self) -> &'static MachineFlags {
        match self.arch {
            Arch::X86_64 => &X86_64,
            Arch::I386 => &I386,
            Arch::Riscv64 | Arch::Riscv32 => &RISCV,
            Arch::Aarch64 => &AARCH64,
        }
    }
}
