//! The machines and systems that tc builds for.

pub mod aarch64;
pub mod avx512;
pub mod data_model;
pub mod dialect;
mod features;
mod flags;
mod instruction_set;
pub mod intrinsics;
pub mod neon;
mod platform;
pub mod riscv;
pub mod x86;

use std::fmt;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub use self::features::{Features, Restrictions};
pub use self::flags::{CodeModel, FlagGroups};
pub use self::instruction_set::{FloatInstructions, FloatSelects, Indexing, Simd};
use self::riscv::{Extensions, Riscv};
use self::x86::{Generation, Processor};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arch {
    X86_64,
    I386,
    Riscv64,
    Aarch64,
    Riscv32,
}

impl Arch {
    pub const ALL: [Self; 5] = [Self::X86_64, Self::I386, Self::Riscv64, Self::Riscv32, Self::Aarch64];

    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::I386 => "i386",
            Self::Riscv64 => "riscv64",
            Self::Riscv32 => "riscv32",
            Self::Aarch64 => "aarch64",
        }
    }

    /// What Debian calls it in the names of cross packages and their folders.
    pub fn debian_triple(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64-linux-gnu",
            Self::I386 => "i686-linux-gnu",
            Self::Riscv64 => "riscv64-linux-gnu",
            Self::Riscv32 => "riscv32-linux-gnu",
            Self::Aarch64 => "aarch64-linux-gnu",
        }
    }

    fn is_x86(self) -> bool {
        matches!(self, Self::X86_64 | Self::I386)
    }

    fn is_riscv(self) -> bool {
        matches!(self, Self::Riscv64 | Self::Riscv32)
    }

    /// What the files of `runtime/` are called that are for it alone.
    pub fn runtime_name(self) -> &'static str {
        if self.is_riscv() { "riscv" } else { self.name() }
    }

    /// The size of a pointer, of `long` and of a general register, in bytes.
    pub fn word_size(self) -> u32 {
        match self {
            Self::X86_64 | Self::Riscv64 | Self::Aarch64 => 8,
            Self::I386 | Self::Riscv32 => 4,
        }
    }
}

/// What a program runs on, and where its C library comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum System {
    LinuxGnu,
    LinuxMusl,
    /// Linux with tc's own C library, always linked statically.
    LinuxTc,
    /// Linux and Windows at once, with tc's own C library.
    Ape,
    /// The systems of Cosmopolitan Libc.
    Cosmo,
    /// The firmware, before a system has started.
    Uefi,
    /// Bare metal.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    pub arch: Arch,
    pub system: System,
    /// The output also holds code for [`Target::second_half`].
    pub is_fat: bool,
    /// The default for other architectures.
    pub riscv: Riscv,
    /// The default except on i386.
    pub generation: Generation,
}

/// What `-march` or `-mcpu` names, in the terms of the target's architecture.
#[derive(Default)]
pub struct ChosenProcessor {
    pub x86: Option<Processor>,
    /// What the assembler allows.
    pub aarch64: Option<aarch64::Extensions>,
    /// What the compiler counts on.
    pub aarch64_promised: aarch64::Extensions,
}

impl Default for Target {
    fn default() -> Self {
        Self::new(Arch::X86_64, System::LinuxGnu)
    }
}

impl Target {
    pub fn new(arch: Arch, system: System) -> Self {
        Self { arch, system, is_fat: false, riscv: Riscv::usual(arch), generation: Generation::default() }
    }

    /// Parses a triple, with or without a vendor, or a short name.
    pub fn parse(name: &str) -> Option<Self> {
        let (arch, rest) = match name {
            "kernel" => ("i386", "none"),
            "ape" => return Some(Self { is_fat: true, ..Self::new(Arch::X86_64, System::Ape) }),
            "host" => ("i386", "linux-tc"),
            _ => name.split_once('-')?,
        };
        // `i386` names the whole architecture.
        let generation = match arch {
            "i486" => Generation::I486,
            "i586" => Generation::Pentium,
            _ => Generation::default(),
        };
        let arch = match arch {
            "x86_64" | "amd64" => Arch::X86_64,
            "i386" | "i486" | "i586" | "i686" => Arch::I386,
            "riscv64" => Arch::Riscv64,
            "riscv32" => Arch::Riscv32,
            "aarch64" | "arm64" => Arch::Aarch64,
            _ => return None,
        };
        let system = match rest.strip_prefix("pc-").or(rest.strip_prefix("unknown-")).unwrap_or(rest) {
            "linux-gnu" | "linux" => System::LinuxGnu,
            "linux-musl" => System::LinuxMusl,
            "linux-tc" => System::LinuxTc,
            "ape" if matches!(arch, Arch::X86_64 | Arch::Aarch64) => System::Ape,
            "cosmo" | "linux-cosmo" if arch == Arch::X86_64 => System::Cosmo,
            "uefi" if matches!(arch, Arch::X86_64 | Arch::Aarch64) => System::Uefi,
            "none" | "elf" | "none-elf" => System::None,
            _ => return None,
        };
        Some(Self { generation, ..Self::new(arch, system) })
    }

    /// Applies `-m32` or `-m64`, `-march` and `-mabi`. On AArch64, `-march` is only checked here.
    pub fn refined(self, arch: Option<Arch>, machine: Option<&str>, abi: Option<&str>) -> Result<Self> {
        if self.arch.is_x86() {
            ensure!(abi.is_none_or(|name| name == "sysv"), "on x86, the only ABI is 'sysv'");
            ensure!(!machine.is_some_and(|name| name.starts_with("rv")), "this '-march' needs a RISC-V target");
            let arch = arch.unwrap_or(self.arch);
            ensure!(arch == self.arch || !self.is_portable(), "portable executables have 64 bits");
            ensure!(arch == self.arch || self.system != System::Uefi, "tc's UEFI programs have 64 bits");
            let generation = Self { arch, ..self }.x86_processor(machine)?.generation;
            return Ok(Self { arch, generation, ..self });
        }
        ensure!(arch.is_none(), "'-m32' and '-m64' are for x86");
        if self.arch == Arch::Aarch64 {
            ensure!(abi.is_none_or(|name| name == "lp64"), "on AArch64, the only ABI is 'lp64'");
            machine.map(aarch64::Extensions::of_architecture).transpose().context("in '-march'")?;
            return Ok(self);
        }
        // As with gcc, either triple builds for both widths.
        let riscv = Riscv::new(machine.map_or(Ok(self.riscv.extensions), Extensions::parse)?, abi)?;
        let arch = if riscv.extensions.contains(Extensions::RV32) { Arch::Riscv32 } else { Arch::Riscv64 };
        Ok(Self { arch, riscv, ..self })
    }

    /// Reads `-march` and `-mcpu`, and on x86 checks `-mtune`. RISC-V's choices are in the target itself.
    pub fn choose_processor(
        self,
        machine: Option<&str>,
        core: Option<&str>,
        tuning: Option<&str>,
    ) -> Result<ChosenProcessor> {
        let mut chosen = ChosenProcessor::default();
        match self.arch {
            Arch::X86_64 | Arch::I386 => {
                chosen.x86 = Some(self.x86_processor(machine)?);
                if let Some(name) = tuning {
                    let is_known = matches!(name, "generic" | "intel") || Processor::named(name, self.arch).is_some();
                    ensure!(is_known, "unknown processor '{name}'");
                }
            }
            Arch::Aarch64 => {
                let of_core = core.map(aarch64::Extensions::of_core).transpose().context("in '-mcpu'")?;
                chosen.aarch64 = machine.map(aarch64::Extensions::of_architecture).transpose()?.or(of_core);
                chosen.aarch64_promised = aarch64::Extensions::promised(machine, core)?;
            }
            Arch::Riscv64 | Arch::Riscv32 => {}
        }
        Ok(chosen)
    }

    /// The one that `-march` names, or else the usual one.
    fn x86_processor(self, machine: Option<&str>) -> Result<Processor> {
        let Some(name) = machine else { return Ok(Processor::usual(self.arch, self.generation)) };
        Processor::named(name, self.arch).with_context(|| format!("'-march' names no {} processor", self.arch.name()))
    }

    /// The size of the largest object that instructions can update atomically in any way.
    pub fn largest_lock_free(self) -> u32 {
        match self.generation {
            _ if !self.riscv.extensions.contains(Extensions::ATOMIC) => 0,
            _ if self.arch.is_riscv() => self.arch.word_size(),
            Generation::I386 => 0,
            Generation::I486 => 4,
            Generation::Pentium | Generation::PentiumPro => 8,
        }
    }

    /// Whether its programs run on Linux, if perhaps not only there.
    pub fn is_linux(self) -> bool {
        !matches!(self.system, System::None | System::Uefi)
    }

    /// Whether its programs are Actually Portable Executables.
    pub fn is_portable(self) -> bool {
        matches!(self.system, System::Ape | System::Cosmo)
    }

    /// Whether an unwinder can find a program's tables.
    pub fn can_unwind(self) -> bool {
        self.is_linux() && !self.is_portable()
    }

    pub fn has_builtin_libc(self) -> bool {
        matches!(self.system, System::LinuxTc | System::Ape)
    }

    pub fn second_half(self) -> Option<Self> {
        self.is_fat.then(|| Self::new(Arch::Aarch64, self.system))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let system = match self.system {
            System::LinuxGnu => "linux-gnu",
            System::LinuxMusl => "linux-musl",
            System::LinuxTc => "linux-tc",
            System::Ape if self.is_fat => return f.write_str("ape"),
            System::Ape => "ape",
            System::Cosmo => "cosmo",
            System::Uefi => "uefi",
            System::None => "none",
        };
        write!(f, "{}-{system}", self.arch.name())
    }
}
