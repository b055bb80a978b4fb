//! `as`: GNU assembly, or NASM's with `-f`, to an object file.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::flags::{Dashes, Page, Table, add, answer, expand_response_files, flag, harmless, prefix_map, set, utf8};
use super::{Invocation, binutils_version};
use crate::asm::{Paths, gnu};
use crate::diag::{Diagnostics, Loc, PrefixMap, SourceId, WarningPolicy};
use crate::host::file::{self, Mode};
use crate::object::elf;
use crate::target::{Arch, Target};

#[derive(Default)]
struct Settings {
    arch: Option<Arch>,
    target: Option<Target>,
    machine: Option<String>,
    abi: Option<String>,
    is_pic: bool,
    is_rigid: bool,
    has_lines: bool,
    debug_prefixes: PrefixMap,
    takes_tcc_syntax: bool,
    inputs: Vec<PathBuf>,
    output: Option<PathBuf>,
    options: gnu::Options,
    warnings: WarningPolicy,
}

impl Settings {
    fn prepend(&mut self, statement: &[u8]) -> Result<()> {
        self.options.prelude.extend(statement.iter().chain(b"\n"));
        Ok(())
    }

    fn define(&mut self, definition: &OsStr) -> Result<()> {
        anyhow::ensure!(definition.as_bytes().contains(&b'='), "expected NAME=VALUE");
        self.prepend(definition.as_bytes())
    }

    fn choose_target(&mut self, name: &OsStr) -> Result<()> {
        set(&mut self.target, Some(Target::parse(utf8(name)?).context("unknown target")?))
    }

    fn take_options(&mut self, arch: Arch) -> Result<gnu::Options> {
        self.options.debug = self.has_lines.then(|| debug_paths(&self.debug_prefixes)).transpose()?;
        if self.is_pic && arch == Arch::Riscv64 {
            self.prepend(b"\t.option pic")?;
        }
        if self.is_rigid && arch == Arch::Riscv64 {
            self.prepend(b"\t.option norelax")?;
        }
        if self.takes_tcc_syntax {
            anyhow::ensure!(arch == Arch::Riscv64, "'-mtcc-syntax' is for RISC-V");
            self.prepend(b"\t.option tcc-syntax")?;
        }
        Ok(std::mem::take(&mut self.options))
    }

    fn mark_stack(&mut self, flags: &str) -> Result<()> {
        self.prepend(format!(".pushsection .note.GNU-stack, \"{flags}\"; .popsection").as_bytes())
    }
}

const FLAGS: Table<Settings> = Table {
    usage: "Usage: tc as [OPTION]... [FILE]...\n\nAssembles the files, or standard input, into one object.\n\
            With -f bin, -f elf32 or -f elf64, the syntax and the options are those of 'tc nasm'.",
    flags: &[
        flag("-o+", "write to this file, not a.out", |s, path| set(&mut s.output, Some(path.into()))),
        flag("--32", "make an i386 object", |s, _| set(&mut s.arch, Some(Arch::I386))),
        flag("--64", "make an x86-64 object", |s, _| set(&mut s.arch, Some(Arch::X86_64))),
        flag("--target=", "assemble for this triple, such as riscv64-elf", Settings::choose_target),
        flag("-march=*", "on RISC-V, allow these extensions", |s, name| set(&mut s.machine, Some(utf8(name)?.into()))),
        flag("-mabi=*", "on RISC-V, lp64d or lp64", |s, name| set(&mut s.abi, Some(utf8(name)?.into()))),
        flag("-fpic -fPIC", "on RISC-V, let 'la' read the GOT", |s, _| set(&mut s.is_pic, true)),
        flag("-fno-pic", "do not", |s, _| set(&mut s.is_pic, false)),
        flag("-mno-relax", "on RISC-V, let no linker shorten calls", |s, _| set(&mut s.is_rigid, true)),
        flag("-mrelax", "do", |s, _| set(&mut s.is_rigid, false)),
        flag("-mtcc-syntax", "on RISC-V, accept old TinyCC's 'sd a0, s1, 8'", |s, _| {
            set(&mut s.takes_tcc_syntax, true)
        }),
        flag("-I+", "search this folder for included files", |s, path| {
            add(&mut s.options.include_folders, path.into())
        }),
        flag("--defsym=", "define a symbol, as NAME=VALUE", Settings::define),
        flag("-msyntax=intel", "start in Intel syntax", |s, _| s.prepend(b".intel_syntax noprefix")),
        flag("--noexecstack", "say that the stack need not be executable", |s, _| s.mark_stack("")),
        flag("--execstack", "say that the stack must be executable", |s, _| s.mark_stack("x")),
        flag("-g --gen-debug --gdwarf* -gdwarf*", "write a line table for debuggers", |s, _| {
            set(&mut s.has_lines, true)
        }),
        flag("--debug-prefix-map=", "replace the start of paths in it, as OLD=NEW", |s, map| {
            add(&mut s.debug_prefixes.0, prefix_map(map)?)
        }),
        flag("-W --no-warn", "give no warnings", |s, _| set(&mut s.warnings.silent, true)),
        flag("--fatal-warnings", "treat warnings as errors", |s, _| {
            s.warnings.apply("error");
            Ok(())
        }),
        flag("--help", "print this page", |_, _| answer(FLAGS.help())),
        flag("--version", "print the version", |_, _| answer(binutils_version("as"))),
        harmless("-v -V -Qy -Qn -k -s --warn -divide --divide --traditional-format -msyntax=att -mnaked-reg"),
        harmless("--compress-debug-sections* --nocompress-debug-sections"),
        harmless("-mtune=* -mrelax-relocations=yes -mx86-used-note=*"),
        harmless("-misa-spec=* -mpriv-spec=* -mlittle-endian -EL -mcpu=* -mno-csr-check -march-attr"),
    ],
    dashes: Dashes::AsSpelled,
    operand: |s, path| add(&mut s.inputs, path.into()),
};

pub fn page() -> Page {
    FLAGS.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let (mut settings, arguments) = (Settings::default(), expand_response_files(invocation.arguments)?);
    let names_format = |word: &[u8]| word.starts_with(b"-f") && !word.to_ascii_lowercase().ends_with(b"pic");
    if arguments.iter().any(|word| names_format(word.as_bytes())) {
        return super::nasm::run(Invocation { arguments, ..invocation });
    }
    FLAGS.parse(&mut settings, &arguments)?;
    if settings.inputs.is_empty() {
        settings.inputs.push("-".into());
    }
    let target = settings.target.or(invocation.target).unwrap_or_default();
    let target = target.refined(settings.arch, settings.machine.as_deref(), settings.abi.as_deref())?;
    let options = settings.take_options(target.arch)?;
    let mut diagnostics = Diagnostics::new(settings.warnings);
    let sources = settings.inputs.iter().map(|path| load(path, &mut diagnostics)).collect::<Result<Vec<_>>>()?;
    let object = gnu::assemble(target, &sources, &options, &mut diagnostics);
    diagnostics.finish()?;
    file::write(&settings.output.unwrap_or("a.out".into()), Mode::Data, &elf::write(&object?))
}

/// What the words that `cc` passes on with `-Wa,` ask for.
pub fn options(words: &[std::ffi::OsString], arch: Arch, is_pic: bool) -> Result<gnu::Options> {
    let mut settings = Settings { is_pic, ..Settings::default() };
    FLAGS.parse(&mut settings, words).context("in the options for the assembler")?;
    if let Some(name) = settings.machine.take().filter(|_| arch == Arch::Riscv64) {
        settings.prepend(format!("\t.option arch, {name}").as_bytes())?;
    }
    settings.take_options(arch)
}

pub fn debug_paths(prefixes: &PrefixMap) -> Result<Paths> {
    let directory = std::env::current_dir().context("cannot find the current folder")?;
    Ok(Paths { directory: directory.as_os_str().as_bytes().to_vec(), prefixes: prefixes.clone() })
}

pub fn load(path: &Path, diagnostics: &mut Diagnostics) -> Result<SourceId> {
    let name = if path == Path::new("-") { b"<stdin>" } else { path.as_os_str().as_bytes() };
    diagnostics.sources.add(name, file::read(path)?.into(), Loc::NONE).context("the sources are larger than 2 GiB")
}
