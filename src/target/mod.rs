//! The machines and systems that tc builds for.

pub mod riscv;
pub mod x86;

use std::fmt;

use anyhow::{Result, ensure};

use self::riscv::{Extensions, FloatAbi, Riscv};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    X86_64,
    I386,
    Riscv64,
    Aarch64,
}

impl Arch {
    pub const ALL: [Self; 4] = [Self::X86_64, Self::I386, Self::Riscv64, Self::Aarch64];

    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::I386 => "i386",
            Self::Riscv64 => "riscv64",
            Self::Aarch64 => "aarch64",
        }
    }

    /// What Debian calls it in the names of cross packages and their folders.
    pub fn debian_triple(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64-linux-gnu",
            Self::I386 => "i686-linux-gnu",
            Self::Riscv64 => "riscv64-linux-gnu",
            Self::Aarch64 => "aarch64-linux-gnu",
        }
    }

    pub fn is_x86(self) -> bool {
        matches!(self, Self::X86_64 | Self::I386)
    }

    /// The size of a pointer, of `long` and of a general register, in bytes.
    pub fn word_size(self) -> u32 {
        match self {
            Self::X86_64 | Self::Riscv64 | Self::Aarch64 => 8,
            Self::I386 => 4,
        }
    }
}

/// What a program runs on, and where its C library comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum System {
    LinuxGnu,
    LinuxMusl,
    /// Linux with tc's own C library, always linked statically.
    LinuxTc,
    /// Linux and Windows at once, with tc's own C library.
    Ape,
    /// The systems of Cosmopolitan Libc.
    Cosmo,
    /// Bare metal.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub arch: Arch,
    pub system: System,
    /// The output also holds code for [`Target::second_half`].
    pub is_fat: bool,
    /// The default for other architectures.
    pub riscv: Riscv,
}

impl Default for Target {
    fn default() -> Self {
        Self::new(Arch::X86_64, System::LinuxGnu)
    }
}

impl Target {
    pub fn new(arch: Arch, system: System) -> Self {
        Self { arch, system, is_fat: false, riscv: Riscv::default() }
    }

    /// Parses a triple, with or without a vendor, or a short name.
    pub fn parse(name: &str) -> Option<Self> {
        let (arch, rest) = match name {
            "kernel" => ("i386", "none"),
            "ape" => return Some(Self { is_fat: true, ..Self::new(Arch::X86_64, System::Ape) }),
            "host" => ("i386", "linux-tc"),
            _ => name.split_once('-')?,
        };
        let arch = match arch {
            "x86_64" | "amd64" => Arch::X86_64,
            "i386" | "i486" | "i586" | "i686" => Arch::I386,
            "riscv64" => Arch::Riscv64,
            "aarch64" | "arm64" => Arch::Aarch64,
            _ => return None,
        };
        let system = match rest.strip_prefix("pc-").or(rest.strip_prefix("unknown-")).unwrap_or(rest) {
            "linux-gnu" | "linux" => System::LinuxGnu,
            "linux-musl" => System::LinuxMusl,
            "linux-tc" => System::LinuxTc,
            "ape" if matches!(arch, Arch::X86_64 | Arch::Aarch64) => System::Ape,
            "cosmo" | "linux-cosmo" if arch == Arch::X86_64 => System::Cosmo,
            "none" | "elf" | "none-elf" => System::None,
            _ => return None,
        };
        Some(Self::new(arch, system))
    }

    /// Applies `-m32` or `-m64`, `-march` and `-mabi`. Except on RISC-V, `-march` is only checked here.
    pub fn refined(self, arch: Option<Arch>, machine: Option<&str>, abi: Option<&str>) -> Result<Self> {
        if self.arch.is_x86() {
            ensure!(abi.is_none_or(|name| name == "sysv"), "on x86, the only ABI is 'sysv'");
            ensure!(!machine.is_some_and(|name| name.starts_with("rv")), "this '-march' needs a RISC-V target");
            let arch = arch.unwrap_or(self.arch);
            ensure!(arch == self.arch || !self.is_portable(), "portable executables have 64 bits");
            ensure!(
                machine.is_none_or(|name| x86::extensions_of(name, arch).is_some()),
                "'-march' names no {} processor",
                arch.name()
            );
            return Ok(Self { arch, ..self });
        }
        ensure!(arch.is_none(), "'-m32' and '-m64' are for x86");
        if self.arch == Arch::Aarch64 {
            ensure!(abi.is_none_or(|name| name == "lp64"), "on AArch64, the only ABI is 'lp64'");
            let is_known = |name: &str| name == "native" || name.starts_with("armv8") || name.starts_with("armv9");
            ensure!(machine.is_none_or(is_known), "'-march' names no AArch64 architecture, such as 'armv8-a'");
            ensure!(!machine.is_some_and(|name| name.contains("+nofp")), "for '+nofp', use '-mgeneral-regs-only'");
            return Ok(self);
        }
        let riscv = Riscv::new(machine.map(Extensions::parse).transpose()?, abi.map(FloatAbi::parse).transpose()?)?;
        Ok(Self { riscv, ..self })
    }

    /// Whether its programs run on Linux, if perhaps not only there.
    pub fn is_linux(self) -> bool {
        self.system != System::None
    }

    /// Whether its programs are Actually Portable Executables.
    pub fn is_portable(self) -> bool {
        matches!(self.system, System::Ape | System::Cosmo)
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
            System::None => "none",
        };
        write!(f, "{}-{system}", self.arch.name())
    }
}
