//! `-MJ`: an entry of a JSON compilation database for each source, in the form that clang writes.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Context, Result};

use super::job::with_suffix;
use super::{Goal, Settings};
use crate::applet::flags::utf8;
use crate::host::file::{self, Mode};

fn json_string(text: impl AsRef<OsStr>) -> Result<String> {
    Ok(format!("\"{}\"", escape8259::escape(utf8(text.as_ref())?)))
}

impl Settings {
    /// Each entry ends in a comma, so that a build can join the files between brackets.
    pub(super) fn write_database(&self) -> Result<()> {
        let Some(path) = &self.database else { return Ok(()) };
        let entries: Result<String> = self.sources().map(|(source, _)| self.database_entry(source)).collect();
        file::write(path, Mode::Data, entries?.as_bytes())
    }

    fn database_entry(&self, source: &Path) -> Result<String> {
        let directory = json_string(std::env::current_dir().context("cannot find the current folder")?)?;
        let usual_output = with_suffix(source, if self.goal == Goal::Assembly { "s" } else { "o" });
        let output = json_string(self.output.as_ref().unwrap_or(&usual_output))?;
        let mut arguments = vec![json_string("cc")?];
        let mut words = self.command_line.iter();
        while let Some(word) = words.next() {
            let is_other_source = word != source && self.sources().any(|(other, _)| other == word);
            if word == "-MJ" {
                words.next();
            } else if !is_other_source && !word.as_encoded_bytes().starts_with(b"-MJ") {
                arguments.push(json_string(word)?);
            }
        }
        // The program's name may have chosen it.
        arguments.insert(1, json_string(format!("--target={}", self.target))?);
        let arguments = arguments.join(", ");
        let file = json_string(source)?;
        Ok(format!(r#"{{"directory": {directory}, "file": {file}, "output": {output}, "arguments": [{arguments}]}},"#)
            + "\n")
    }
}
