//! Runs tc and its peers in a scratch folder. Each test binary uses its own part of this, and so makes it public.

use std::path::PathBuf;
use std::process::{Command, Output};

pub const TC: &str = env!("CARGO_BIN_EXE_tc");

/// One for each distinct pipeline: `-O3` is `-O2`, and `-Oz` is `-Os`.
pub const LEVELS: [&str; 5] = ["-O0", "-Og", "-Os", "-O1", "-O2"];

/// A target with glibc: how to build for it, and what goes in front of a program to run it.
#[derive(Clone, Copy)]
pub struct Machine {
    pub name: &'static str,
    pub tc: &'static str,
    pub gcc: &'static str,
    pub runner: &'static str,
}

pub const X86_64: Machine = Machine { name: "x86_64", tc: "tc cc", gcc: "gcc", runner: "" };

pub const I386: Machine = Machine {
    name: "i386",
    tc: "tc cc -m32",
    gcc: "i686-linux-gnu-gcc",
    runner: "/usr/i686-linux-gnu/lib/ld-linux.so.2 --library-path /usr/i686-linux-gnu/lib",
};

pub const RISCV64: Machine = Machine {
    name: "riscv64",
    tc: "tc cc --target=riscv64-linux-gnu",
    gcc: "riscv64-linux-gnu-gcc",
    runner: "qemu-riscv64 -L /usr/riscv64-linux-gnu",
};

pub const AARCH64: Machine = Machine {
    name: "aarch64",
    tc: "tc cc --target=aarch64-linux-gnu",
    gcc: "aarch64-linux-gnu-gcc",
    runner: "qemu-aarch64 -L /usr/aarch64-linux-gnu",
};

/// Debian has no C library for it, so gcc only compiles, and programs use the built-in library.
pub const RISCV32: Machine = Machine {
    name: "riscv32",
    tc: "tc cc --target=riscv32-linux-tc",
    gcc: "riscv64-linux-gnu-gcc -march=rv32gc -mabi=ilp32d",
    runner: "qemu-riscv32",
};

pub const MACHINES: [Machine; 4] = [X86_64, I386, RISCV64, AARCH64];

impl Machine {
    /// What goes in front of a static program.
    pub fn emulator(self) -> &'static str {
        self.runner.split(' ').next().filter(|it| it.starts_with("qemu")).unwrap_or_default()
    }
}

pub struct Scratch(tempfile::TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// A shell command line to run in this folder, in which `tc` is the binary under test.
    pub fn command(&self, line: &str) -> Command {
        let mut path = PathBuf::from(TC).parent().unwrap().as_os_str().to_owned();
        path.push(":");
        path.push(std::env::var_os("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-ec", line]).current_dir(self.0.path()).env("PATH", path);
        command.env("TC_CACHE", PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }

    pub fn output(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// Runs a command line that must succeed, and returns its standard output.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let output = self.output(line);
        let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(output.status.success(), "`{line}` ended with {}\n{stdout}{stderr}", output.status);
        stdout.into_owned()
    }

    /// What binutils sees in an object, but for the order of sections and symbols.
    pub fn object_contents(&self, object: &str) -> Vec<String> {
        let dump = self.run(&format!("objdump -s {object}; objdump -r {object}; nm -S {object}"));
        let lines = dump.lines().filter(|line| !line.contains("file format") && !line.is_empty());
        let mut heading = "";
        let mut lines: Vec<_> = lines
            .map(|line| {
                heading = if line.ends_with(':') { line } else { heading };
                let is_symbol = line.split(' ').rev().nth(1).is_some_and(|kind| kind.len() == 1);
                format!("{} {line}", if is_symbol { "" } else { heading })
            })
            .collect();
        // Groups hold section numbers, and GNU as lists the GOT's symbol even where nothing refers to it.
        lines.retain(|line| !line.contains("section .group") && !line.ends_with("U _GLOBAL_OFFSET_TABLE_"));
        lines.sort();
        lines
    }

    /// Runs a command line that must exit with status 1, and returns its standard error.
    #[track_caller]
    pub fn fail(&self, line: &str) -> String {
        let output = self.output(line);
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(1), "`{line}`\n{stderr}");
        stderr
    }
}
