//! Actually Portable Executables: one file that is a Windows program, a shell script, and an ELF image for each
//! architecture. `docs/ape.md` draws the file.
//!
//! Each architecture's program is linked for the place that it will have in the file, and written as ELF. Windows
//! maps the same bytes as Linux does on x86-64.

mod pe;
mod read;
pub mod zip;

use std::fmt::Write;

use anyhow::{Context, Result, ensure};

use crate::link::Link;
use crate::object::elf::names::{PT_LOAD, SHF_ALLOC};
use crate::object::elf::{Class, File, FileHeader, Record, SectionHeader};
use crate::target::Arch;
pub use read::{Portable, is_portable};

/// The magic of a file that also runs on Windows, and of one that does not. Both open a string for the shell.
const MAGIC: &[u8] = b"MZqFpD='\n";
const UNIX_MAGIC: &[u8] = b"jartsr='\n";
const SCRIPT: &str = include_str!("start.sh");
/// The script and the PE header share the first page.
const HEAD_SIZE: usize = 4096;
/// The unit in which the script copies a loader.
const BLOCK: usize = 16;
const HEADER_SIZE: usize = 64;

struct Program {
    arch: Arch,
    header: FileHeader,
    /// What follows the loaded part of its ELF file, up to the section headers.
    unloaded: Vec<u8>,
    loaded_end: usize,
    sections: Vec<SectionHeader>,
    loader: Vec<u8>,
}

pub struct Writer {
    file: Vec<u8>,
    programs: Vec<Program>,
    windows: Option<pe::Header>,
}

impl Default for Writer {
    fn default() -> Self {
        Self { file: vec![0; HEAD_SIZE], programs: Vec::new(), windows: None }
    }
}

impl Writer {
    /// The `file_start` that the next program must be linked with.
    pub fn next_start(&self) -> u64 {
        self.file.len() as u64
    }

    pub fn has_programs(&self) -> bool {
        !self.programs.is_empty()
    }

    /// `elf` is the linked program, and `loader` the executable that starts it on Linux.
    pub fn add(&mut self, link: &Link, elf: &[u8], loader: Vec<u8>) -> Result<()> {
        ensure!(!link.program.is_dynamic(), "a portable executable is linked statically");
        ensure!(!link.program.has_custom_layout(), "a portable executable cannot have a layout of its own");
        let parsed = File::parse(elf).context("a portable executable cannot have another format")?;
        let segments: Vec<_> = parsed.segments()?.into_iter().filter(|segment| segment.kind == PT_LOAD).collect();
        let start = self.file.len();
        let loaded_end = segments.iter().map(|it| (it.offset + it.file_size) as usize).fold(start, usize::max);
        self.file.extend_from_slice(&elf[start..loaded_end]);
        // Windows maps whole sectors, and what follows the data must be zero.
        let windows = pe::Header::new(link, &segments)?;
        self.file.resize(loaded_end.next_multiple_of(if windows.is_some() { pe::FILE_ALIGN } else { BLOCK }), 0);
        self.windows = self.windows.take().or(windows);
        let arch = link.program.arch.arch;
        let header = parsed.header;
        let sections = parsed.sections;
        let unloaded = elf[loaded_end..header.sections_offset as usize].to_vec();
        self.programs.push(Program { arch, header, unloaded, loaded_end, sections, loader });
        Ok(())
    }

    /// `version` names the loaders in their users' caches.
    pub fn finish(mut self, version: &str) -> Vec<u8> {
        let mut systems = String::new();
        let mut statements = String::new();
        for program in &self.programs {
            let first = self.file.len() / BLOCK;
            self.file.extend_from_slice(&program.loader);
            self.file.resize(self.file.len().next_multiple_of(BLOCK), 0);
            let cpu = program.arch.name();
            let count = self.file.len() / BLOCK - first;
            let _ = writeln!(systems, "'Linux {cpu}') ape_blocks='{first} {count}' ;;");
        }
        for program in self.programs {
            statements += &store_header(&program.append_symbols(&mut self.file), &mut self.file);
        }
        let script = SCRIPT.replace("# @SYSTEMS@\n", &systems).replace("@VERSION@", version);
        let lines = script.split_inclusive('\n').filter(|line| !line.starts_with('#')).map(str::trim_start);
        let script = ["'\n"].into_iter().chain(lines).collect::<String>() + &statements;
        let head = match self.windows {
            Some(header) => header.around(MAGIC, script.as_bytes()),
            None => [UNIX_MAGIC, script.as_bytes()].concat(),
        };
        self.file[..HEAD_SIZE][..head.len()].copy_from_slice(&head);
        self.file
    }
}

impl Program {
    /// Moves all that is not loaded to the end of the `file`, where `strip` can cut it off.
    fn append_symbols(mut self, file: &mut Vec<u8>) -> FileHeader {
        file.resize(file.len() + self.loaded_end.wrapping_sub(file.len()) % BLOCK, 0);
        let shift = (file.len() - self.loaded_end) as u64;
        file.extend_from_slice(&self.unloaded);
        self.header.sections_offset += shift;
        for mut section in self.sections {
            section.offset += if section.flags & SHF_ALLOC == 0 && section.offset != 0 { shift } else { 0 };
            section.encode(Class::Elf64, file);
        }
        self.header
    }
}

/// Puts an ELF header in front of its program headers, and gives the statement by which loaders find it. The
/// statement has the same length for any header.
fn store_header(header: &FileHeader, file: &mut [u8]) -> String {
    let mut bytes = Vec::new();
    header.encode(Class::Elf64, &mut bytes);
    file[..header.segments_offset as usize]
        .last_chunk_mut::<HEADER_SIZE>()
        .expect("it has room")
        .copy_from_slice(&bytes);
    let escapes: String = bytes[4..].iter().map(|byte| format!("\\{byte:03o}")).collect();
    format!("printf '\\177ELF{escapes}'\n")
}
