//! The machines and systems that tc builds for.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    X86_64,
    I386,
}

impl Arch {
    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::I386 => "i386",
        }
    }

    /// The size of a pointer, of `long` and of a general register, in bytes.
    pub fn word_size(self) -> u32 {
        match self {
            Self::X86_64 => 8,
            Self::I386 => 4,
        }
    }
}

/// What a program runs on, and where its C library comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum System {
    LinuxGnu,
    /// Linux with tc's own start-up code, always linked statically.
    LinuxTc,
    /// Bare metal.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub arch: Arch,
    pub system: System,
}

impl Default for Target {
    fn default() -> Self {
        Self { arch: Arch::X86_64, system: System::LinuxGnu }
    }
}

impl Target {
    /// Parses a triple, with or without a vendor, or a short name.
    pub fn parse(name: &str) -> Option<Self> {
        let (arch, rest) = match name {
            "kernel" => ("i386", "none"),
            "host" => ("i386", "linux-tc"),
            _ => name.split_once('-')?,
        };
        let arch = match arch {
            "x86_64" | "amd64" => Arch::X86_64,
            "i386" | "i486" | "i586" | "i686" => Arch::I386,
            _ => return None,
        };
        let system = match rest.strip_prefix("pc-").or(rest.strip_prefix("unknown-")).unwrap_or(rest) {
            "linux-gnu" | "linux" => System::LinuxGnu,
            "linux-tc" => System::LinuxTc,
            "none" | "elf" | "none-elf" => System::None,
            _ => return None,
        };
        Some(Self { arch, system })
    }

    pub fn is_linux(self) -> bool {
        self.system != System::None
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let system = match self.system {
            System::LinuxGnu => "linux-gnu",
            System::LinuxTc => "linux-tc",
            System::None => "none",
        };
        write!(f, "{}-{system}", self.arch.name())
    }
}
