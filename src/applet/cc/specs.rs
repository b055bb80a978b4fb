//! `-specs`: the part of gcc's spec files that wrappers and distributions use to add flags and to choose a C library.
//!
//! A file defines named *specs*. Each is text that expands, by the flags on the command line, to words for one stage.
//! tc's own behaviour stands in for the specs that gcc has built in. What else the language has is refused.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use hashbrown::HashMap;

use super::{Settings, flags};
use crate::applet::ld::Argument;
use crate::host::file;
use crate::target::System;

/// These give flags that the driver itself knows. The first does so before the others are expanded.
const COMPILER_SPECS: [&str; 7] =
    ["self_spec", "cpp", "cpp_options", "cpp_unique_options", "cc1", "cc1_options", "cc1_cpu"];
const ASSEMBLER_SPEC: &str = "asm";
const LINKER_SPECS: [&str; 2] = ["link", "link_libgcc"];
/// These name the files of an installed C library.
const LIBRARY_SPECS: [&str; 4] = ["startfile", "endfile", "lib", "libgcc"];
/// gcc's other specs of weight. A file may define any further name for its own use.
const REFUSED_SPECS: [&str; 6] =
    ["asm_final", "asm_options", "invoke_as", "link_command", "link_gcc_c_sequence", "linker"];
/// The files of gcc's installation whose work tc's runtime does.
const RUNTIME_FILES: [&str; 3] = ["crtbegin", "crtend", "libgcc"];
/// Specs that name each other deeper than this are taken to loop.
const DEEPEST_NESTING: usize = 64;

#[derive(Clone, Default)]
struct Spec {
    /// It starts with what tc does by itself.
    is_extension: bool,
    text: String,
}

#[derive(Default)]
pub struct Specs {
    defined: HashMap<String, Spec>,
}

enum Word {
    Text(OsString),
    /// What tc does by itself.
    Usual,
}

impl Specs {
    pub fn read(&mut self, path: &Path) -> Result<()> {
        let text = file::read_text(path)?;
        let mut lines = str::from_utf8(&text).context("a spec file is written in UTF-8")?.lines().map(str::trim);
        while let Some(line) = lines.next() {
            if let Some(name) = line.strip_prefix('*').and_then(|rest| rest.strip_suffix(':')) {
                let body = lines.by_ref().take_while(|line| !line.is_empty()).filter(|line| !line.starts_with('#'));
                self.define(name, &body.map(|line| line.trim_end_matches('\\')).collect::<Vec<_>>().join(" "))?;
            } else if let ["%rename", old, new] = line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
                let spec = self.get(old).with_context(|| format!("there is no spec '{old}' to rename"))?;
                self.defined.insert(new.into(), spec);
                self.defined.insert(old.into(), Spec::default());
            } else if !line.is_empty() && !line.starts_with('#') {
                bail!("tc does not support '{line}' in a spec file");
            }
        }
        Ok(())
    }

    fn define(&mut self, name: &str, text: &str) -> Result<()> {
        ensure!(!REFUSED_SPECS.contains(&name), "tc does not support the spec '{name}'");
        let spec = match text.strip_prefix('+') {
            Some(more) => {
                let earlier = self.get(name).unwrap_or_default();
                Spec { text: format!("{} {more}", earlier.text), ..earlier }
            }
            None => Spec { is_extension: false, text: text.into() },
        };
        self.defined.insert(name.into(), spec);
        Ok(())
    }

    fn get(&self, name: &str) -> Option<Spec> {
        let mut built_in = COMPILER_SPECS.iter().chain(&LINKER_SPECS).chain(&LIBRARY_SPECS).chain([&ASSEMBLER_SPEC]);
        let usual = || built_in.any(|&known| known == name).then(|| Spec { is_extension: true, text: String::new() });
        self.defined.get(name).cloned().or_else(usual)
    }
}

impl Settings {
    /// Adds the flags that the specs give the compiler and the assembler.
    pub(super) fn apply_specs(&mut self) -> Result<()> {
        if self.specs.defined.is_empty() {
            return Ok(());
        }
        for name in COMPILER_SPECS {
            let words = self.added_by_spec(name)?;
            flags::TABLE.parse(self, &words).with_context(|| format!("in the spec '{name}'"))?;
            if name == COMPILER_SPECS[0] {
                self.command_line.extend(words);
            }
        }
        let words = self.added_by_spec(ASSEMBLER_SPEC)?;
        self.compiling.assembler_words.extend(words);
        Ok(())
    }

    /// The linker's flags from the specs.
    pub(super) fn linker_flags_of_specs(&self) -> Result<Vec<Argument>> {
        let has_installed_library = matches!(self.target.system, System::LinuxGnu | System::LinuxMusl);
        if let Some(name) = LIBRARY_SPECS.into_iter().find(|&name| self.specs.defined.contains_key(name)) {
            ensure!(has_installed_library, "the spec '{name}' is only for targets with glibc or musl");
        }
        let mut arguments = Vec::new();
        for name in LINKER_SPECS {
            arguments.extend(self.added_by_spec(name)?.into_iter().map(Argument::Word));
        }
        Ok(arguments)
    }

    /// The linker's inputs for one of [`LIBRARY_SPECS`], for which tc by itself gives the `usual` ones.
    pub(super) fn files_of_spec(&self, name: &str, usual: &[&str]) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        for word in self.expand_spec(name)? {
            match word {
                Word::Text(text) => arguments.push(Argument::Word(text)),
                Word::Usual => arguments.extend(usual.iter().map(|&text| Argument::Word(text.into()))),
            }
        }
        Ok(arguments)
    }

    /// What tc does by itself for such a spec cannot be taken away.
    fn added_by_spec(&self, name: &str) -> Result<Vec<OsString>> {
        let words = self.expand_spec(name)?.into_iter();
        Ok(words.filter_map(|word| if let Word::Text(text) = word { Some(text) } else { None }).collect())
    }

    fn expand_spec(&self, name: &str) -> Result<Vec<Word>> {
        let mut expander = Expander { settings: self, words: Vec::new(), word: OsString::new(), depth: 0 };
        expander.spec(name).with_context(|| format!("in the spec '{name}'"))?;
        expander.end_word();
        Ok(expander.words)
    }
}

struct Expander<'a> {
    settings: &'a Settings,
    words: Vec<Word>,
    /// The one that is being put together.
    word: OsString,
    depth: usize,
}

impl<'a> Expander<'a> {
    fn end_word(&mut self) {
        if !self.word.is_empty() {
            self.words.push(Word::Text(std::mem::take(&mut self.word)));
        }
    }

    /// As in gcc, a name that nothing defines gives nothing.
    fn spec(&mut self, name: &str) -> Result<()> {
        let spec = self.settings.specs.get(name).unwrap_or_default();
        if spec.is_extension {
            self.end_word();
            self.words.push(Word::Usual);
        }
        self.text(&spec.text)
    }

    fn text(&mut self, mut text: &str) -> Result<()> {
        self.depth += 1;
        ensure!(self.depth <= DEEPEST_NESTING, "specs are nested more than {DEEPEST_NESTING} deep");
        while let Some(end) = text.find(['%', '\\', ' ', '\t']) {
            self.word.push(&text[..end]);
            text = match text[end..].split_at(1) {
                ("%", sequence) => self.sequence(sequence)?,
                ("\\", escaped) => {
                    let (character, rest) = escaped.split_at(escaped.ceil_char_boundary(1));
                    self.word.push(character);
                    rest
                }
                (_, rest) => {
                    self.end_word();
                    rest
                }
            };
        }
        self.word.push(text);
        self.depth -= 1;
        Ok(())
    }

    /// Expands what follows a `%`, and gives the rest of the text.
    fn sequence<'t>(&mut self, text: &'t str) -> Result<&'t str> {
        if let Some(inside) = text.strip_prefix('{') {
            let (clauses, rest) = split_outside(BRACES, inside, '}').context("a '}' is missing")?;
            return self.conditional(clauses).map(|()| rest);
        }
        if let Some(inside) = text.strip_prefix('(') {
            let (name, rest) = inside.split_once(')').context("a ')' is missing")?;
            return self.spec(name).map(|()| rest);
        }
        if let Some(inside) = text.strip_prefix(":if-exists(") {
            let (path, rest) = inside.split_once(')').context("a ')' is missing")?;
            self.text(path)?;
            if !Path::new(&self.word).exists() {
                self.word.clear();
            }
            return Ok(rest);
        }
        if let Some(inside) = text.strip_prefix(":getenv(") {
            let (arguments, rest) = split_outside(PARENTHESES, inside, ')').context("a ')' is missing")?;
            let (name, suffix) = arguments.split_once(' ').context("'%:getenv' takes a name and a suffix")?;
            self.word.push(std::env::var_os(name).with_context(|| format!("the variable '{name}' is not set"))?);
            return self.text(suffix).map(|()| rest);
        }
        match text.split_at_checked(1) {
            Some(("%", rest)) => {
                self.word.push("%");
                Ok(rest)
            }
            Some(("s", rest)) => self.find_file().map(|()| rest),
            _ => bail!("tc does not support '%{}'", text.split(' ').next().unwrap_or_default()),
        }
    }

    /// `%s`: the word so far names a file of the compiler or of the C library.
    fn find_file(&mut self) -> Result<()> {
        let name = std::mem::take(&mut self.word);
        if name == "." {
            // tc has no folder of libraries for `-L .%s` to name.
            self.words.pop_if(|last| matches!(last, Word::Text(flag) if flag == "-L"));
        } else if !RUNTIME_FILES.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
            self.word = self.settings.find_file(name.as_ref())?.into();
        }
        Ok(())
    }

    /// `FLAG`, which stands for itself if it was given, or `TEST:TEXT;...`, of which the first that holds counts.
    fn conditional(&mut self, mut clauses: &str) -> Result<()> {
        if !clauses.contains(':') {
            self.end_word();
            let given = self.given(clauses.trim())?;
            self.words.extend(given.into_iter().cloned().map(Word::Text));
            return Ok(());
        }
        while !clauses.trim().is_empty() {
            let (clause, rest) = split_outside(BRACES, clauses, ';').unwrap_or((clauses, ""));
            let (test, text) = clause.split_once(':').context("a ':' is missing")?;
            if self.holds(test.trim())? {
                return self.text(text);
            }
            clauses = rest;
        }
        Ok(())
    }

    /// `[!]FLAG | ...`, or nothing for the last resort.
    fn holds(&self, test: &str) -> Result<bool> {
        let mut holds = test.is_empty();
        for choice in test.split_terminator('|').map(str::trim) {
            holds |= match choice.strip_prefix('!') {
                Some(flag) => self.given(flag)?.is_empty(),
                None => !self.given(choice)?.is_empty(),
            };
        }
        Ok(holds)
    }

    /// The words of the command line that are this flag, which lacks its dash and may end in `*`.
    fn given(&self, pattern: &str) -> Result<Vec<&'a OsString>> {
        ensure!(
            !pattern.starts_with(['.', ',', '%', '<']) && !pattern.contains('&'),
            "tc does not support the test '{pattern}'"
        );
        let fits = |flag: &[u8]| match pattern.strip_suffix('*') {
            Some(start) => flag.starts_with(start.as_bytes()),
            // `--static` is `-static`.
            None => flag.strip_prefix(b"-").unwrap_or(flag) == pattern.as_bytes(),
        };
        let words = self.settings.command_line.iter();
        Ok(words.filter(|word| word.as_encoded_bytes().strip_prefix(b"-").is_some_and(fits)).collect())
    }
}

const BRACES: [char; 2] = ['{', '}'];
const PARENTHESES: [char; 2] = ['(', ')'];

/// Parts the text at the first `separator` that no such brackets are open at.
fn split_outside([opening, closing]: [char; 2], text: &str, separator: char) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    for (index, character) in text.char_indices() {
        match character {
            _ if character == separator && depth == 0 => return Some((&text[..index], &text[index + 1..])),
            _ if character == opening => depth += 1,
            _ if character == closing => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}
