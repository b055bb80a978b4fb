//! GNU's assembler and disassembler, for the tests of tables whose instructions all have four bytes.

use std::ffi::OsString;
use std::process::Command;

pub struct Peer {
    arch: &'static str,
    folder: tempfile::TempDir,
}

impl Peer {
    pub fn new(arch: &'static str) -> Self {
        Self { arch, folder: tempfile::tempdir().unwrap() }
    }

    /// Checks that tc assembles each line as GNU as does, and gives the instructions.
    pub fn assemble_alike(&self, lines: &[String], flag: &str) -> Vec<u32> {
        let path = |name: &str| self.folder.path().join(name);
        std::fs::write(path("all.s"), lines.join("\n") + "\n").unwrap();
        self.run(&format!("as -W {flag} all.s -o theirs.o"));
        let words = ["tc", "as", &format!("--target={}-elf", self.arch), flag, "-o"].map(OsString::from);
        crate::run(words.into_iter().chain(["ours.o", "all.s"].map(|name| path(name).into())));
        let ours = self.code("ours.o");
        let theirs = self.code("theirs.o");
        assert_eq!((ours.len(), theirs.len()), (lines.len(), lines.len()));
        let differences: Vec<_> = (0..lines.len()).filter(|&at| ours[at] != theirs[at]).map(|at| &lines[at]).collect();
        assert!(differences.is_empty(), "assembled otherwise: {differences:#?}");
        theirs
    }

    /// What GNU objdump makes of those instructions, without comments and addresses.
    pub fn listing(&self) -> Vec<String> {
        let listing =
            self.run("objdump -dz --no-show-raw-insn theirs.o | cut -sf2- | sed 's|\\s*//.*||; s|[0-9a-f]* <.*||'");
        String::from_utf8(listing).unwrap().lines().map(String::from).collect()
    }

    fn code(&self, object: &str) -> Vec<u32> {
        let bytes = self.run(&format!("objcopy -O binary {object} code; cat code"));
        bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
    }

    /// `line` starts with the name of one of GNU's tools.
    fn run(&self, line: &str) -> Vec<u8> {
        let line = format!("{}-linux-gnu-{line}", self.arch);
        let output = Command::new("sh").args(["-ec", &line]).current_dir(self.folder.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }
}
