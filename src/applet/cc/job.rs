//! What the driver does with one source file.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{Goal, Settings};
use crate::asm::Sink;
use crate::codegen::Output;
use crate::compile::{Compilation, Cores, Options, Phase, Timings};
use crate::diag::{Diagnostics, Loc, Reported, Severity, say};
use crate::front::{Input, Syntax};
use crate::host::file::{self, Bytes, Mode};
use crate::object::{Object, elf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Header,
    PreprocessedC,
    Assembly,
    AssemblyWithMacros,
    Nasm,
}

/// Each language, its name for `-x`, and its suffixes.
const LANGUAGES: [(Language, &str, &[&str]); 6] = [
    (Language::C, "c", &["c"]),
    (Language::Header, "c-header", &["h"]),
    (Language::PreprocessedC, "cpp-output", &["i"]),
    (Language::Assembly, "assembler", &["s"]),
    (Language::AssemblyWithMacros, "assembler-with-cpp", &["S", "sx"]),
    (Language::Nasm, "nasm", &["asm", "nasm"]),
];

/// They would otherwise be handed to the linker, whose message would not help.
const FOREIGN_SUFFIXES: [&str; 8] = ["cc", "cpp", "cxx", "c++", "C", "m", "mm", "f90"];

impl Language {
    /// `None` for `-x none`.
    pub fn named(name: &OsStr) -> Result<Option<Self>> {
        match LANGUAGES.iter().find(|&&(_, known, _)| known == name) {
            None if name != "none" => bail!("tc does not know the language '{}'", name.display()),
            found => Ok(found.map(|&(language, ..)| language)),
        }
    }

    /// `None` for a file that is for the linker.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        let is_suffix = |&suffix: &&str| path.extension().is_some_and(|extension| extension == suffix);
        if FOREIGN_SUFFIXES.iter().any(is_suffix) {
            bail!("'{}' is neither C nor assembly", path.display());
        }
        if path == "-" {
            return Ok(Some(Self::C));
        }
        let row = LANGUAGES.iter().find(|(_, _, suffixes)| suffixes.iter().any(is_suffix));
        Ok(row.map(|&(language, ..)| language))
    }
}

pub struct Job<'a> {
    settings: &'a Settings,
    options: &'a Options,
    compilation: Compilation<'a>,
    cores: Cores,
    path: &'a Path,
    language: Language,
    /// What goes to standard output, once it is this job's turn.
    printed: Vec<u8>,
    /// The messages from compiling the source for the second architecture of a fat object.
    second_diagnostics: Diagnostics,
}

pub struct Outcome {
    pub timings: Timings,
    diagnostics: Diagnostics,
    second_diagnostics: Diagnostics,
    printed: Vec<u8>,
    /// For `-H`.
    header_tree: String,
    /// The object, if it is to be linked.
    result: Result<Option<Object<'static>>>,
}

impl Outcome {
    /// Prints what the job has to say.
    pub fn conclude(self) -> Result<Option<Object<'static>>, Reported> {
        eprint!("{}", self.header_tree);
        self.diagnostics.finish()?;
        self.second_diagnostics.finish()?;
        let result =
            self.result.and_then(|object| file::write(Path::new("-"), Mode::Data, &self.printed).map(|()| object));
        result.map_err(|error| {
            say("tc cc", Severity::Error, format!("{error:#}"));
            Reported
        })
    }
}

impl<'a> Job<'a> {
    pub fn new(settings: &'a Settings, options: &'a Options, cores: Cores, path: &'a Path, language: Language) -> Self {
        let mut diagnostics = Diagnostics::new(settings.warnings.clone());
        diagnostics.style = settings.style;
        let compilation = Compilation::new(options, cores, diagnostics, settings.timings.blank());
        Self {
            settings,
            options,
            compilation,
            cores,
            path,
            language,
            printed: Vec::new(),
            second_diagnostics: Diagnostics::default(),
        }
    }

    /// `second` are the options for the second half of a fat object.
    pub fn run(mut self, second: Option<&'a Options>) -> Outcome {
        let result = self.reach_goal(second);
        let sources = &self.compilation.diagnostics.sources;
        Outcome {
            header_tree: if self.settings.lists_headers { sources.inclusion_tree() } else { String::new() },
            timings: self.compilation.timings,
            diagnostics: self.compilation.diagnostics,
            second_diagnostics: self.second_diagnostics,
            printed: self.printed,
            result,
        }
    }

    fn reach_goal(&mut self, second: Option<&'a Options>) -> Result<Option<Object<'static>>> {
        let settings = self.settings;
        let text = file::read(self.path)?;
        if settings.temporaries.is_some() {
            settings.save_stages(self.options, self.path, self.language, || self.input(Bytes::Owned(text.to_vec())))?;
        }
        // Only a source with macros can suit two architectures.
        let is_neutral = matches!(self.language, Language::C | Language::AssemblyWithMacros);
        // Preprocessed text and assembly can show only one of them.
        let shows_text =
            matches!(settings.goal, Goal::Preprocessed | Goal::Assembly) && !settings.dependencies.replaces_output;
        let output = match second.filter(|_| is_neutral && !shows_text) {
            Some(second) => self.translate_twice(text, second)?,
            None => self.translate(text)?,
        };
        if settings.dependencies.is_wanted() && self.language != Language::Assembly {
            let (path, rules) = settings.depfile(self.path, &self.compilation.dependencies)?;
            self.write(&path, &rules)?;
        }
        if let Some(report) = self.compilation.stack_report.take() {
            let beside_output = settings.output.as_ref().filter(|path| settings.goal != Goal::Linked && *path != "-");
            let path = beside_output.map_or_else(|| with_suffix(self.path, "su"), |path| path.with_extension("su"));
            self.write(&path, &report)?;
        }
        let (bytes, usual_path) = match output {
            None => return Ok(None),
            Some(Output::Object(object)) if settings.goal == Goal::Linked => {
                if settings.temporaries.is_some() {
                    self.write(&settings.temporary_path(self.path, "o"), &elf::write(&object))?;
                }
                return Ok(Some(object));
            }
            Some(Output::Object(object)) => {
                (self.compilation.timings.measure(Phase::Write, || elf::write(&object)), with_suffix(self.path, "o"))
            }
            Some(Output::Text(text)) if settings.goal == Goal::Assembly => (text, with_suffix(self.path, "s")),
            Some(Output::Text(text)) => (text, "-".into()),
        };
        self.write(settings.output.as_ref().unwrap_or(&usual_path), &bytes)?;
        Ok(None)
    }

    /// The second half adds its code, its headers, and the messages that the first has not given.
    fn translate_twice(&mut self, text: Bytes, options: &'a Options) -> Result<Option<Output>> {
        let copy = Bytes::Owned(text.to_vec());
        let mut output = self.translate(text)?;
        let mut second = Job::new(self.settings, options, self.cores, self.path, self.language);
        let second_output = second.translate(copy);

        let mut diagnostics = second.compilation.diagnostics;
        diagnostics.drop_repeats_of(&self.compilation.diagnostics);
        let arch = options.front.target.arch.name();
        diagnostics.note(Loc::NONE, format!("this is for {arch}; '--target=x86_64-ape' leaves it out"));
        let has_failed = diagnostics.has_errors();
        self.second_diagnostics = diagnostics;
        ensure!(!has_failed, Reported);

        if let (Some(Output::Object(object)), Some(Output::Object(half))) = (&mut output, second_output?) {
            object.add_second_half(&half);
        }
        let known = &mut self.compilation.dependencies;
        let mut found = second.compilation.dependencies;
        found.retain(|header| known.iter().all(|it| it.path != header.path));
        known.extend(found);
        self.compilation.timings.add(&second.compilation.timings);
        Ok(output)
    }

    fn name(&self) -> &'a [u8] {
        if self.path == "-" { b"<stdin>" } else { self.path.as_os_str().as_bytes() }
    }

    fn input(&self, text: Bytes) -> Input {
        let syntax = match self.language {
            Language::C | Language::Header => Syntax::C,
            Language::PreprocessedC => Syntax::Preprocessed,
            Language::Assembly | Language::AssemblyWithMacros | Language::Nasm => Syntax::Assembly,
        };
        Input { name: self.name().to_vec(), text, syntax }
    }

    fn translate(&mut self, text: Bytes) -> Result<Option<Output>> {
        let name = self.name();
        let input = self.input(text);
        let settings = self.settings;
        ensure!(
            !settings.compiling.front.is_traditional
                || input.syntax == Syntax::Assembly
                || settings.goal == Goal::Preprocessed,
            "as in gcc, '-traditional' is only for preprocessing and for assembly"
        );
        let compilation = &mut self.compilation;
        compilation.profiling = settings.profiling(self.path)?;
        Ok(match (self.language, settings.goal) {
            (Language::Assembly, Goal::Object | Goal::Linked) => {
                Some(Output::Object(compilation.assemble(name, input.text)?))
            }
            (Language::Nasm, goal) => {
                let is_text = matches!(goal, Goal::Preprocessed | Goal::Assembly);
                let output =
                    compilation.assemble_nasm(name, input.text, if is_text { Sink::Text } else { Sink::Object })?;
                (goal != Goal::Checked && !settings.dependencies.replaces_output).then_some(output)
            }
            (Language::Assembly, _) | (Language::AssemblyWithMacros, Goal::Checked) => None,
            (_, Goal::Preprocessed) | (Language::AssemblyWithMacros, Goal::Assembly) => {
                let text = compilation.preprocess(input, settings.listing)?;
                (!settings.dependencies.replaces_output).then_some(Output::Text(text))
            }
            (Language::AssemblyWithMacros, _) => Some(Output::Object(compilation.assemble_with_macros(input)?)),
            (_, Goal::Checked) => compilation.check(input).map(|()| None)?,
            (Language::Header, _) => {
                bail!("tc does not precompile headers; '-x c' compiles '{}' as C", self.path.display())
            }
            _ => {
                compilation.stack_report = settings.compiling.reports_stack.then(Vec::new);
                Some(compilation.compile(input)?)
            }
        })
    }

    fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        if path == "-" {
            self.printed.extend_from_slice(bytes);
            return Ok(());
        }
        self.compilation.timings.measure(Phase::Write, || file::write(path, Mode::Data, bytes))
    }
}

/// The name in the current folder that an output has by default.
pub fn with_suffix(source: &Path, suffix: &str) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension(suffix)
}
