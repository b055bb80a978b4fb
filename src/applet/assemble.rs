//! `as`: GNU assembly, or NASM's with `-f`, to an object file.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::flags::{Dashes, Page, Table, add, answer, expand_response_files, flag, harmless, prefix_map, set, utf8};
use super::{BINUTILS_VERSION, Invocation, binutils_version};
use crate::asm::Paths;
use crate::asm::gnu::{self, FlagDirectives};
use crate::diag::{Diagnostics, Level, Loc, PrefixMap, SourceId};
use crate::host::file::{self, Mode};
use crate::isa::PsAbi;
use crate::object::elf;
use crate::target::dialect::{EXECUTABLE_STACK, PLAIN_STACK};
use crate::target::riscv::Riscv;
use crate::target::{Arch, Target};

#[derive(Default)]
struct Settings {
    arch: Option<Arch>,
    target: Option<Target>,
    machine: Option<String>,
    core: Option<String>,
    abi: Option<String>,
    is_pic: bool,
    forbids_relaxation: bool,
    has_lines: bool,
    debug_prefixes: PrefixMap,
    takes_tcc_syntax: bool,
    inputs: Vec<PathBuf>,
    output: Option<PathBuf>,
    options: gnu::Options,
    is_silent: bool,
    has_fatal_warnings: bool,
    is_intel: bool,
    has_bare_registers: bool,
}

impl Settings {
    fn prepend(&mut self, statement: &[u8]) -> Result<()> {
        self.options.prelude.extend(statement.iter().chain(b"\n"));
        Ok(())
    }

    fn prepend_directive(&mut self, directive: &str) -> Result<()> {
        self.prepend(format!("\t{directive}").as_bytes())
    }

    fn define(&mut self, definition: &OsStr) -> Result<()> {
        ensure!(definition.as_bytes().contains(&b'='), "expected NAME=VALUE");
        self.prepend(definition.as_bytes())
    }

    fn choose_target(&mut self, name: &OsStr) -> Result<()> {
        set(&mut self.target, Some(Target::parse(utf8(name)?).context("unknown target")?))
    }

    fn take_options(&mut self, arch: Arch) -> Result<gnu::Options> {
        self.options.debug = self.has_lines.then(|| debug_paths(&self.debug_prefixes)).transpose()?;
        self.options.warnings = match (self.is_silent, self.has_fatal_warnings) {
            (true, _) => Some(Level::Ignored),
            (_, true) => Some(Level::Error),
            _ => None,
        };
        let directives = FlagDirectives::of(arch);
        self.choose_processor(directives)?;
        if self.is_intel {
            self.prepend_directive(".intel_syntax noprefix")?;
        } else if self.has_bare_registers {
            self.prepend_directive(".att_syntax noprefix")?;
        }
        if self.is_pic
            && let Some(directive) = directives.pic
        {
            self.prepend_directive(directive)?;
        }
        if self.forbids_relaxation
            && let Some(directive) = directives.no_relax
        {
            self.prepend_directive(directive)?;
        }
        if self.takes_tcc_syntax {
            self.prepend_directive(directives.tcc_syntax.context("'-mtcc-syntax' is for RISC-V")?)?;
        }
        Ok(std::mem::take(&mut self.options))
    }

    /// Turns `-march` and `-mcpu` into directives.
    fn choose_processor(&mut self, directives: &FlagDirectives) -> Result<()> {
        if let Some(name) = self.core.take() {
            let directive = directives.core.context("'-mcpu' is for AArch64")?;
            self.prepend_directive(&format!("{directive} {name}"))?;
        }
        let Some(name) = self.machine.take() else { return Ok(()) };
        (directives.architecture)(&name).iter().try_for_each(|directive| self.prepend_directive(directive))
    }
}

const FLAGS: Table<Settings> = Table {
    usage: "Usage: tc as [OPTION]... [FILE]...\n\nAssembles the files, or standard input, into one object.\n\
            With -f bin, -f elf64 or the like, the syntax and the options are those of 'tc nasm'.",
    flags: &[
        flag("-o+", "write to this file, not a.out", |s, path| set(&mut s.output, Some(path.into()))),
        flag("--32", "make an i386 object", |s, _| set(&mut s.arch, Some(Arch::I386))),
        flag("--64", "make an x86-64 object", |s, _| set(&mut s.arch, Some(Arch::X86_64))),
        flag("--target=", "assemble for this triple, such as riscv64-elf", Settings::choose_target),
        flag("-march=*", "allow only the instructions of this processor or architecture", |s, name| {
            set(&mut s.machine, Some(utf8(name)?.into()))
        }),
        flag("-mcpu=*", "on AArch64, those of this core", |s, name| set(&mut s.core, Some(utf8(name)?.into()))),
        flag("-mabi=*", "on RISC-V, lp64 or ilp32, perhaps with f or d after it", |s, name| {
            set(&mut s.abi, Some(utf8(name)?.into()))
        }),
        flag("-fpic -fPIC", "on RISC-V, let 'la' read the GOT", |s, _| set(&mut s.is_pic, true)),
        flag("-fno-pic", "do not", |s, _| set(&mut s.is_pic, false)),
        flag("-mno-relax", "on RISC-V, let no linker shorten calls", |s, _| set(&mut s.forbids_relaxation, true)),
        flag("-mrelax", "do", |s, _| set(&mut s.forbids_relaxation, false)),
        flag("-mno-arch-attr", "on RISC-V, do not record the extensions in the object", |s, _| {
            set(&mut s.options.style.omits_attributes, true)
        }),
        flag("-march-attr", "do", |s, _| set(&mut s.options.style.omits_attributes, false)),
        flag("-mrelax-relocations=no", "on x86, let no linker rewrite loads from the GOT", |s, _| {
            set(&mut s.options.style.keeps_got_loads, true)
        }),
        flag("-mrelax-relocations=yes", "do", |s, _| set(&mut s.options.style.keeps_got_loads, false)),
        flag("-msse2avx", "on x86, give SSE instructions the encodings of AVX", |s, _| {
            set(&mut s.options.style.encodes_sse_as_avx, true)
        }),
        flag("-L --keep-locals", "list the labels that start with .L as symbols", |s, _| {
            set(&mut s.options.style.keeps_labels, true)
        }),
        flag("-mtcc-syntax", "on RISC-V, accept old TinyCC's 'sd a0, s1, 8'", |s, _| {
            set(&mut s.takes_tcc_syntax, true)
        }),
        flag("-I+", "search this folder for included files", |s, path| {
            add(&mut s.options.include_folders, path.into())
        }),
        flag("--defsym=", "define a symbol, as NAME=VALUE", Settings::define),
        flag("--alternate", "start with '.altmacro'", |s, _| s.prepend_directive(".altmacro")),
        flag("-msyntax=intel", "start in Intel syntax", |s, _| set(&mut s.is_intel, true)),
        flag("-msyntax=att", "start in AT&T's", |s, _| set(&mut s.is_intel, false)),
        flag("-mnaked-reg", "let registers go without '%'", |s, _| set(&mut s.has_bare_registers, true)),
        flag("--noexecstack -noexecstack", "say that the stack need not be executable", |s, _| {
            s.prepend(PLAIN_STACK.as_bytes())
        }),
        flag("--execstack -execstack", "say that the stack must be executable", |s, _| {
            s.prepend(EXECUTABLE_STACK.as_bytes())
        }),
        flag("-g --gen-debug --gdwarf* -gdwarf*", "write a line table for debuggers", |s, _| {
            set(&mut s.has_lines, true)
        }),
        flag("--debug-prefix-map=", "replace the start of paths in it, as OLD=NEW", |s, map| {
            add(&mut s.debug_prefixes.0, prefix_map(map)?)
        }),
        flag("-W --no-warn", "give no warnings", |s, _| set(&mut s.is_silent, true)),
        flag("--warn", "give them", |s, _| set(&mut s.is_silent, false).and(set(&mut s.has_fatal_warnings, false))),
        flag("--fatal-warnings", "treat warnings as errors", |s, _| {
            set(&mut s.has_fatal_warnings, true).and(set(&mut s.is_silent, false))
        }),
        flag("--help", "print this page", |_, _| answer(FLAGS.help())),
        flag("--version", "print the version", |_, _| answer(binutils_version("assembler"))),
        // OpenSSL looks for these words.
        flag("-v -V -version", "print it on standard error, and go on", |_, _| {
            eprintln!("GNU assembler version {BINUTILS_VERSION} (tc)");
            Ok(())
        }),
        // GNU as ignores these too.
        harmless("-Qy -Qn -k -s"),
        // tc always does what these ask.
        harmless("-divide --divide -mlittle-endian -EL -mno-csr-check"),
        harmless("--nocompress-debug-sections --traditional-format --size-check=error --elf-stt-common=no -mamd64"),
        harmless("--generate-missing-build-notes=no"),
        // These change only the size of debugging sections, the no-ops that pad, and a note that is not loaded.
        harmless("--compress-debug-sections* -mtune=* -mx86-used-note=*"),
        harmless("--gdwarf-sections --gdwarf-cie-version=*"),
        // These change only messages.
        harmless("-mverbose-error -mno-verbose-error"),
        // These change only the speed of the code, or that of the assembler.
        harmless("-mbranches-within-32B-boundaries -malign-branch=* -malign-branch-boundary=*"),
        harmless("-malign-branch-prefix-size=* --hash-size= --reduce-memory-overheads"),
        // tc takes the instructions and registers of every version of RISC-V's specifications.
        harmless("-misa-spec=* -mpriv-spec=*"),
    ],
    dashes: Dashes::AsSpelled,
    operand: |s, path| add(&mut s.inputs, path.into()),
};

pub fn page() -> Page {
    FLAGS.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let mut settings = Settings::default();
    let arguments = expand_response_files(invocation.arguments)?;
    let names_format = |word: &[u8]| word.starts_with(b"-f") && !word.to_ascii_lowercase().ends_with(b"pic");
    if arguments.iter().any(|word| names_format(word.as_bytes())) {
        return super::nasm::run(Invocation { arguments, ..invocation });
    }
    FLAGS.parse(&mut settings, &arguments)?;
    if settings.inputs.is_empty() {
        settings.inputs.push("-".into());
    }
    let target = settings.target.or(invocation.target).unwrap_or_default();
    // Where `-march` leaves no mark on the object, it has the assembler's own names.
    let is_recorded = PsAbi::of(target.arch).records_extensions;
    let extensions = settings.machine.take_if(|name| is_recorded || name.starts_with("rv"));
    let target = target.refined(settings.arch, extensions.as_deref(), settings.abi.as_deref())?;
    let options = settings.take_options(target.arch)?;
    let mut diagnostics = Diagnostics::default();
    let sources = settings.inputs.iter().map(|path| load(path, &mut diagnostics)).collect::<Result<Vec<_>>>()?;
    let object = gnu::assemble(target, &sources, &options, &mut diagnostics);
    diagnostics.finish()?;
    file::write(&settings.output.unwrap_or("a.out".into()), Mode::Data, &elf::write(&object?))
}

/// What the words that `cc` passes on with `-Wa,` ask for.
pub fn options(words: &[std::ffi::OsString], target: Target, is_pic: bool) -> Result<gnu::Options> {
    let mut settings = Settings { is_pic, ..Settings::default() };
    FLAGS.parse(&mut settings, words).context("in the options for the assembler")?;
    ensure!(settings.inputs.is_empty() && settings.output.is_none(), "the options for the assembler cannot name files");
    let arch = settings.arch.or(settings.target.map(|target| target.arch)).unwrap_or(target.arch);
    let abi = settings.abi.as_deref().filter(|_| PsAbi::of(arch).records_extensions);
    let is_own = |abi| Riscv::new(target.riscv.extensions, Some(abi)).is_ok_and(|chosen| chosen == target.riscv);
    ensure!(
        arch == target.arch && abi.is_none_or(is_own),
        "the options for the assembler cannot change the architecture or the ABI; give those to the compiler"
    );
    settings.take_options(target.arch)
}

pub fn debug_paths(prefixes: &PrefixMap) -> Result<Paths> {
    let directory = std::env::current_dir().context("cannot find the current folder")?;
    Ok(Paths { directory: directory.as_os_str().as_bytes().to_vec(), prefixes: prefixes.clone() })
}

pub fn load(path: &Path, diagnostics: &mut Diagnostics) -> Result<SourceId> {
    let name = if path == Path::new("-") { b"<stdin>" } else { path.as_os_str().as_bytes() };
    diagnostics.sources.add(name, file::read(path)?.into(), Loc::NONE).context("the sources are larger than 2 GiB")
}
