//! What one function may use of its processor: the `target` attribute and `#pragma GCC target` change it.

use serde::{Deserialize, Serialize};

use super::riscv;
use super::x86::{self, Generation, VectorRegisters};
use super::{Arch, Target, aarch64};

bitflags::bitflags! {
    /// What a function's code must do without, even if the flags of its unit allow it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Restrictions: u8 {
        /// SSE's registers on x86, and all floating-point ones on AArch64.
        const NO_VECTORS = 1;
        const NO_X87 = 1 << 1;
        /// `-mfpmath=sse` on i386: where there is SSE2, the x87 computes no `float` or `double`.
        const NO_X87_MATH = 1 << 2;
        /// What each of these generations of x86 added.
        const NO_I486 = 1 << 3;
        const NO_PENTIUM = 1 << 4;
        const NO_PENTIUM_PRO = 1 << 5;
        /// AArch64's Advanced SIMD.
        const NO_SIMD = 1 << 6;
        const STRICT_ALIGN = 1 << 7;
    }
}

impl Restrictions {
    /// Forbids what the generations after this one added.
    pub(super) fn before(generation: Generation) -> Self {
        match generation {
            Generation::I386 => Self::NO_I486 | Self::NO_PENTIUM | Self::NO_PENTIUM_PRO,
            Generation::I486 => Self::NO_PENTIUM | Self::NO_PENTIUM_PRO,
            Generation::Pentium => Self::NO_PENTIUM_PRO,
            Generation::PentiumPro => Self::empty(),
        }
    }

    pub fn allow_simd(self) -> bool {
        !self.intersects(Self::NO_VECTORS | Self::NO_SIMD)
    }

    /// The newest whose instructions are all allowed.
    pub fn generation(self) -> Generation {
        let old = [Generation::I386, Generation::I486, Generation::Pentium];
        old.into_iter().find(|&generation| self.contains(Self::before(generation))).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    pub restrictions: Restrictions,
    pub vector_registers: VectorRegisters,
    /// Those whose instructions its code may use, and whose intrinsics it may call.
    pub extensions: x86::Extensions,
    /// The same on AArch64, where the restrictions may take some away.
    pub aarch64_promised: aarch64::Extensions,
}

impl Features {
    pub fn aarch64(self) -> aarch64::Extensions {
        self.aarch64_promised.restricted(self.restrictions)
    }

    /// The parts of one string of the attribute or pragma.
    pub fn parts(list: &str) -> impl Iterator<Item = &str> {
        list.split(',').map(str::trim).filter(|part| !part.is_empty())
    }

    /// Applies one part of the attribute, such as `no-sse` or `arch=i486`. `None` if tc cannot honour it.
    pub fn changed(mut self, part: &str, target: Target) -> Option<Self> {
        match target.arch {
            Arch::X86_64 | Arch::I386 => x86::change_features(&mut self, part, target.arch)?,
            Arch::Aarch64 => aarch64::change_features(&mut self, part)?,
            Arch::Riscv64 | Arch::Riscv32 => {
                part.split(';').all(|part| keeps_riscv_extensions(part, target)).then_some(())?
            }
        }
        Some(self)
    }
}

/// On RISC-V, all functions of a unit use the same extensions.
fn keeps_riscv_extensions(part: &str, target: Target) -> bool {
    let used = target.riscv.extensions;
    match part.strip_prefix("arch=").unwrap_or(part) {
        whole if whole.starts_with("rv") => riscv::Extensions::parse(whole).is_ok_and(|named| named.contains(used)),
        part => part.starts_with('+') || part.starts_with("tune=") || part == "default",
    }
}
