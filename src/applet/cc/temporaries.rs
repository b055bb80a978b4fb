//! `-save-temps`: the files that gcc passes between its stages. tc has no use for them, and makes each by itself.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::job::Language;
use super::{Goal, Settings};
use crate::codegen::{Format, Output};
use crate::compile::{Compilation, Cores, Options, Timings};
use crate::diag::Diagnostics;
use crate::front::{Input, Listing};
use crate::host::file::{self, Mode};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    BesideOutput,
    CurrentFolder,
}

impl Settings {
    /// As in gcc, a link puts the program's name in front of the source's, unless they are the same.
    pub(super) fn temporary_path(&self, source: &Path, suffix: &str) -> PathBuf {
        let output = self.output.as_deref().filter(|&path| path != "-" && path != "/dev/null");
        let own_stem = source.file_stem().unwrap_or_default();
        let mut name = OsString::new();
        if self.goal == Goal::Linked {
            let program = output.and_then(Path::file_name).filter(|&name| name != "a.out").unwrap_or("a".as_ref());
            if program != own_stem || self.sources().count() > 1 {
                name.extend([program, "-".as_ref()]);
            }
            name.push(own_stem);
        } else {
            name.push(output.and_then(Path::file_stem).unwrap_or(own_stem));
        }
        name.push(format!(".{suffix}"));
        let folder = output.and_then(Path::parent).filter(|_| self.temporaries == Some(Place::BesideOutput));
        folder.unwrap_or("".as_ref()).join(name)
    }

    /// Writes the text of each stage before the goal, as far as the source gets. The real compilation gives the messages.
    pub(super) fn save_stages(
        &self,
        options: &Options,
        source: &Path,
        language: Language,
        input: impl Fn() -> Input,
    ) -> Result<()> {
        let mut options = options.clone();
        options.back.format = Format::Text;
        options.saves_ir = false;
        let silent = || Compilation::new(&options, Cores::Busy, Diagnostics::default(), Timings::default());
        let save = |suffix, text: &[u8]| file::write(&self.temporary_path(source, suffix), Mode::Data, text);
        let preprocessed_suffix = match language {
            Language::C if self.goal > Goal::Preprocessed => Some("i"),
            Language::AssemblyWithMacros if self.goal > Goal::Assembly => Some("s"),
            _ => None,
        };
        if let Some(suffix) = preprocessed_suffix
            && let Ok(text) = silent().preprocess(input(), Listing::Marked)
        {
            save(suffix, &text)?;
        }
        if matches!(language, Language::C | Language::PreprocessedC) && self.goal > Goal::Assembly {
            let mut compilation = silent();
            compilation.profiling = self.profiling(source)?;
            if let Ok(Output::Text(text)) = compilation.compile(input()) {
                save("s", &text)?;
            }
        }
        Ok(())
    }
}
