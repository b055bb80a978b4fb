//! What surrounds each architecture's programs: glibc's headers, the machines that run them, and tc's own runtime.

use super::x86::Generation;
use super::{Arch, Target};

pub struct Platform {
    /// Where Debian keeps glibc's headers, below the root and in the order of search.
    pub glibc_headers: &'static [&'static str],
    /// Another architecture whose machines run these programs without an emulator.
    pub also_runs_on: Option<Arch>,
    /// Its half of a portable executable runs on Windows too.
    pub runs_on_windows: bool,
    /// Position-independent code gives up a register, since no operand is relative to the program counter.
    pub pic_costs_a_register: bool,
    /// A position-independent executable gets copies of the shared libraries' objects that it names, as in gcc.
    pub pie_copies_objects: bool,
    /// Set if its oldest processors lack instructions that tc uses by default.
    pub oldest_generation: Option<Generation>,
    /// UEFI programs must leave it alone.
    pub firmware_register: Option<&'static str>,
}

const X86_64: Platform = Platform {
    glibc_headers: &["usr/local/include", "usr/include/x86_64-linux-gnu", "usr/include"],
    also_runs_on: None,
    runs_on_windows: true,
    pie_copies_objects: true,
    pic_costs_a_register: false,
    oldest_generation: None,
    firmware_register: None,
};

const I386: Platform = Platform {
    glibc_headers: &[
        "usr/i686-linux-gnu/include",
        "usr/include/i386-linux-gnu",
        "usr/include/x86_64-linux-gnu",
        "usr/include",
    ],
    also_runs_on: Some(Arch::X86_64),
    runs_on_windows: false,
    pie_copies_objects: false,
    pic_costs_a_register: true,
    oldest_generation: Some(Generation::I386),
    firmware_register: None,
};

const RISCV64: Platform = Platform {
    glibc_headers: &["usr/riscv64-linux-gnu/include", "usr/include/riscv64-linux-gnu", "usr/include"],
    also_runs_on: None,
    runs_on_windows: false,
    pie_copies_objects: false,
    pic_costs_a_register: false,
    oldest_generation: None,
    firmware_register: None,
};

const RISCV32: Platform = Platform {
    glibc_headers: &["usr/riscv32-linux-gnu/include", "usr/include/riscv32-linux-gnu", "usr/include"],
    ..RISCV64
};

const AARCH64: Platform = Platform {
    glibc_headers: &["usr/aarch64-linux-gnu/include", "usr/include/aarch64-linux-gnu", "usr/include"],
    also_runs_on: None,
    runs_on_windows: false,
    pie_copies_objects: false,
    pic_costs_a_register: false,
    oldest_generation: None,
    firmware_register: Some("x18"),
};

impl Target {
    pub fn platform(self) -> &'static Platform {
        match self.arch {
            Arch::X86_64 => &X86_64,
            Arch::I386 => &I386,
            Arch::Riscv64 => &RISCV64,
            Arch::Riscv32 => &RISCV32,
            Arch::Aarch64 => &AARCH64,
        }
    }
}
