//! `cc` and `cpp`: the driver, which takes each input as far as the command line asks.

mod database;
mod depfile;
mod flags;
mod job;
mod link;
mod options;
mod probe;
mod profile;
mod protection;
mod run;
mod specs;
mod temporaries;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::depfile::Dependencies;
use self::job::{Job, Language};
use self::link::Linking;
use self::options::Compiling;
use self::probe::Question;
use self::profile::Profiles;
use self::protection::Protection;
pub use self::run::run as build_and_run;
use self::specs::Specs;
use super::flags::{Page, expand_response_files};
use super::ld::{self, Argument};
use super::{Invocation, print};
use crate::compile::{Cores, Options, Phase, Timings};
use crate::diag::{Reported, Severity, Style, WarningPolicy, say};
use crate::front::Listing;
use crate::host::file;
use crate::host::threads::{self, Effort};
use crate::target::{Arch, FlagGroups, System, Target};

/// A machine has this file exactly if it has glibc's development files.
const GLIBC_HEADER: &str = "/usr/include/gnu-versions.h";

/// Where the driver stops. Of several, the earliest counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Goal {
    Preprocessed,
    Checked,
    Assembly,
    Object,
    #[default]
    Linked,
}

/// Something whose place on the command line matters to the linker.
enum Operand {
    Source(PathBuf, Language),
    /// An object or library.
    File(PathBuf),
    LinkerWord(OsString),
}

#[derive(Default)]
struct Settings {
    /// The arguments, with response files expanded.
    command_line: Vec<OsString>,
    specs: Specs,
    goal: Goal,
    target: Target,
    /// Whether the command line or the program's name gave the target.
    has_chosen_target: bool,
    /// `-m32` or `-m64`
    arch: Option<Arch>,
    /// `-march` and `-mabi`, whose meaning depends on the target.
    machine: Option<String>,
    abi: Option<String>,
    /// `-mcpu`
    core: Option<String>,
    /// `-mtune`, which is only checked.
    tuning: Option<String>,
    /// The groups of architecture-specific flags that the command line uses.
    flag_groups: FlagGroups,
    sysroot: Option<PathBuf>,
    operands: Vec<Operand>,
    /// `-x`
    language: Option<Language>,
    output: Option<PathBuf>,
    listing: Listing,
    compiling: Compiling,
    linking: Linking,
    profiles: Profiles,
    protection: Protection,
    dependencies: Dependencies,
    warnings: WarningPolicy,
    style: Style,
    timings: Timings,
    /// `-save-temps`
    temporaries: Option<temporaries::Place>,
    /// `-MJ`
    database: Option<PathBuf>,
    /// `-H`
    lists_headers: bool,
    /// `-fpreprocessed`
    is_preprocessed: bool,
    is_verbose: bool,
    /// `-###`
    is_dry_run: bool,
    question: Option<Question>,
}

pub fn page() -> Page {
    flags::TABLE.page()
}

pub fn run(invocation: Invocation) -> Result<()> {
    let mut settings = Settings::new(invocation.target);
    settings.read_command_line(invocation.arguments)?;
    settings.carry_out()
}

/// `cpp [INPUT [OUTPUT]]`, which reads C whatever the input's suffix.
pub fn run_preprocessor(invocation: Invocation) -> Result<()> {
    let mut settings = Settings { goal: Goal::Preprocessed, ..Settings::new(invocation.target) };
    settings.read_command_line(invocation.arguments)?;
    let mut files = std::mem::take(&mut settings.operands).into_iter().filter_map(|operand| match operand {
        Operand::Source(path, language @ Language::AssemblyWithMacros) => Some((path, language)),
        Operand::Source(path, _) | Operand::File(path) => Some((path, Language::C)),
        Operand::LinkerWord(_) => None,
    });
    let (input, language) = files.next().unwrap_or(("-".into(), settings.language.unwrap_or(Language::C)));
    settings.operands.push(Operand::Source(input, language));
    settings.output = files.next().map(|(path, _)| path).or(settings.output);
    ensure!(files.next().is_none(), "there is one input, and at most one output");
    settings.carry_out()
}

/// A list such as `PATH`, in which an empty element is the current folder.
fn folders_in(variable: &str) -> Vec<PathBuf> {
    let Some(list) = std::env::var_os(variable).filter(|list| !list.is_empty()) else { return Vec::new() };
    std::env::split_paths(&list).map(|path| if path.as_os_str().is_empty() { ".".into() } else { path }).collect()
}

impl Settings {
    fn new(target: Option<Target>) -> Self {
        Self { target: target.unwrap_or_default(), has_chosen_target: target.is_some(), ..Self::default() }
    }

    fn read_command_line(&mut self, arguments: Vec<OsString>) -> Result<()> {
        let words = expand_response_files(arguments)?;
        flags::TABLE.parse(self, &words)?;
        self.command_line = words;
        self.apply_specs()
    }

    /// Adds the folders that gcc's variables name, after those of the command line.
    fn read_environment(&mut self) {
        self.compiling.user_folders.extend(folders_in("CPATH"));
        self.compiling.system_folders.extend(folders_in("C_INCLUDE_PATH"));
    }

    /// Completes the target, once all flags are read.
    fn settle_target(&mut self) -> Result<()> {
        if !self.has_chosen_target && self.sysroot.is_none() && !Path::new(GLIBC_HEADER).exists() {
            self.target.system = System::LinuxTc;
        }
        self.target = self.target.refined(self.arch, self.machine.as_deref(), self.abi.as_deref())?;
        let target = self.target;
        let flags = target.machine_flags();
        ensure!(flags.groups.contains(self.flag_groups), "an '-m' option is not for {}", target.arch.name());
        ensure!(self.core.is_none() || flags.takes_core, "'-mcpu' is for AArch64");
        ensure!(
            self.compiling.aligns_strictly != Some(true) || flags.takes_strict_align || target.is_fat,
            "'-mstrict-align' is not for x86"
        );
        let chosen = target.choose_processor(self.machine.as_deref(), self.core.as_deref(), self.tuning.as_deref())?;
        self.compiling.processor = chosen.x86;
        self.compiling.aarch64 = chosen.aarch64;
        self.compiling.aarch64_promised = chosen.aarch64_promised;
        Ok(())
    }

    fn carry_out(mut self) -> Result<()> {
        self.settle_target()?;
        if self.is_verbose || self.is_dry_run {
            eprint!("{}", self.banner());
        }
        if let Some(question) = &self.question {
            return print(&self.answer(question)?);
        }
        if self.operands.is_empty() && (self.is_verbose || self.is_dry_run) {
            return Ok(());
        }
        if self.is_dry_run {
            return self.show_link();
        }
        let inputs = self.build_inputs()?;
        self.write_database()?;
        if self.goal == Goal::Linked {
            let arguments = self.linker_arguments(inputs)?;
            if self.is_verbose {
                eprint!("{}", self.link_line(&arguments));
            }
            let target = Some(self.target);
            self.timings.measure(Phase::Link, || ld::link(target, arguments))?;
        }
        eprint!("{}", self.timings);
        Ok(())
    }

    /// For `-###`. Compiling starts no other program, so only a link has a command to show.
    fn show_link(&self) -> Result<()> {
        self.options()?;
        if self.goal == Goal::Linked {
            let inputs = self.operands.iter().map(|operand| match operand {
                Operand::Source(path, _) => Argument::Word(job::with_suffix(path, "o").into()),
                Operand::File(path) => Argument::Word(path.into()),
                Operand::LinkerWord(word) => Argument::Word(word.clone()),
            });
            eprint!("{}", self.link_line(&self.linker_arguments(inputs.collect())?));
        }
        Ok(())
    }

    fn sources(&self) -> impl Iterator<Item = (&Path, Language)> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Source(path, Language::C) if self.is_preprocessed => Some((&**path, Language::PreprocessedC)),
            Operand::Source(path, language) => Some((&**path, *language)),
            _ => None,
        })
    }

    /// Takes every source to the goal. If that is linking, returns the linker's inputs.
    fn build_inputs(&mut self) -> Result<Vec<Argument>> {
        self.read_environment();
        if self.profiles.are_generated {
            ensure!(self.target.is_linux(), "'-fprofile-generate' needs a system that has files");
            // Counters are added to a whole unit, and `-O0` never holds one.
            self.compiling.goal.get_or_insert(crate::opt::Goal::Debugging);
        }
        ensure!(
            !self.compiling.front.lists_missing_headers || self.dependencies.replaces_output,
            "'-MG' needs '-M' or '-MM'"
        );
        let second_options = self.second_options()?;
        let sources: Vec<_> = self.sources().collect();
        let options = self.options()?;
        self.check_files(sources.len())?;
        if self.is_verbose && !sources.is_empty() {
            eprint!("{}", probe::search_list(&options.front.search_path));
        }
        let cores = if sources.len() > 1 { Cores::Busy } else { Cores::Free };
        let outcomes = threads::map(sources, Effort::Large, |(path, language)| {
            Job::new(self, &options, cores, path, language).run(second_options.as_ref())
        });

        let mut objects = Vec::new();
        let mut has_failed = false;
        for outcome in outcomes {
            self.timings.add(&outcome.timings);
            match outcome.conclude() {
                Ok(object) => objects.push(object),
                Err(Reported) => has_failed = true,
            }
        }
        ensure!(!has_failed, Reported);
        let mut objects = objects.into_iter();
        let inputs = self.operands.iter().filter_map(|operand| match operand {
            Operand::Source(path, _) => {
                Some(Argument::Object { name: path.display().to_string(), object: objects.next()?? })
            }
            Operand::File(path) => Some(Argument::Word(path.into())),
            Operand::LinkerWord(word) => Some(Argument::Word(word.clone())),
        });
        Ok(inputs.collect())
    }

    /// The options for the second architecture of fat objects.
    fn second_options(&mut self) -> Result<Option<Options>> {
        let Some(second) = self.target.second_half() else { return Ok(None) };
        let first = std::mem::replace(&mut self.target, second);
        let options = self.options();
        self.target = first;
        options.map(Some).context("for aarch64 ('--target=x86_64-ape' leaves it out)")
    }

    fn check_files(&self, sources: usize) -> Result<()> {
        ensure!(!self.operands.is_empty(), "no input files");
        let has_one_output = matches!(self.goal, Goal::Linked | Goal::Checked) || sources <= 1;
        ensure!(self.output.is_none() || has_one_output, "'-o' cannot name the outputs of several inputs");
        for operand in self.operands.iter().filter(|_| self.goal != Goal::Linked) {
            if let Operand::File(path) = operand {
                file::read(path)?;
                say(
                    "tc cc",
                    Severity::Warning,
                    format!("'{}' is for the linker, and nothing is linked", path.display()),
                );
            }
        }
        Ok(())
    }
}
