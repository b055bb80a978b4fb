//! Adds the files that scripts name, and joins all scripts of a link into one.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::define::note_script_symbols;
use super::{Addition, Loader, arch_of_format, name_of};
use crate::host::file;
use crate::id::Id;
use crate::link::script::{Command, Expr, FilePattern, Parsed, Reader, VersionNode};
use crate::link::section::FileId;
use crate::link::symbol::Traits;
use crate::link::{Glob, InputStyle, Name, SectionStart, keep, path_of, script};
use crate::object::elf;

/// Scripts that name each other as inputs deeper than this are taken to loop.
const DEEPEST_SCRIPT: u32 = 16;

impl Loader<'_> {
    pub(super) fn reader(&mut self) -> Reader<'_> {
        Reader::new(&mut self.script, self.sources, &mut self.program.options)
    }

    /// `--defsym`
    pub(super) fn add_assignment(&mut self, text: Name) -> Result<()> {
        let parsed = self.reader().script(b"--defsym", [text, b";"].concat().leak())?;
        note_script_symbols(&mut self.program.symbols, &parsed.commands);
        self.script.commands.extend(parsed.commands);
        Ok(())
    }

    pub(super) fn add_main_script(&mut self, path: &Path, style: InputStyle) -> Result<()> {
        let (path, bytes) = self.find_script(path)?;
        self.program.paths.push(name_of(&path));
        let parsed = self.reader().script(name_of(&path), bytes)?;
        self.add_script(&path, parsed, style, true)
    }

    /// Reads a script that a flag names, which may be in one of the library folders.
    fn find_script(&self, path: &Path) -> Result<(PathBuf, &'static [u8])> {
        if !path.exists()
            && let Some((found, bytes)) = self.search(&[path.as_os_str().as_bytes()])?
        {
            return Ok((found, keep(bytes)));
        }
        Ok((path.into(), keep(file::read(path)?)))
    }

    fn read_version_script(&mut self, path: &Path) -> Result<Vec<VersionNode>> {
        let (path, bytes) = self.find_script(path)?;
        self.program.paths.push(name_of(&path));
        self.reader().version_script(name_of(&path), bytes)
    }

    pub(super) fn add_script(&mut self, path: &Path, parsed: Parsed, style: InputStyle, is_main: bool) -> Result<()> {
        ensure!(
            self.script_depth < DEEPEST_SCRIPT,
            "'{}' names itself as an input, or passes the limit of {DEEPEST_SCRIPT} levels",
            path.display()
        );
        note_script_symbols(&mut self.program.symbols, &parsed.commands);
        for &name in self.script.externs.iter().chain(&self.script.entry) {
            self.program.symbols.mention(name, Traits::USED | Traits::REQUIRED);
        }
        if is_main {
            let options = &mut self.program.options;
            options.output = options.output.take().or(parsed.output.map(|name| path_of(name).into()));
            options.output_format = options.output_format.or(parsed.output_format);
            let chosen = match parsed.output_archs[..] {
                [only] => Some(only),
                _ => options.arch.or(parsed.output_format.and_then(arch_of_format)),
            };
            self.allowed_archs = parsed.output_archs;
            if let Some(arch) = chosen {
                self.adopt(arch).with_context(|| path.display().to_string())?;
            }
            self.reads_raw_data = parsed.reads_raw_data;
        }
        self.program.paths.extend(&parsed.included);
        if let Some(name) = parsed.startup {
            self.program.startup_file = Some(FileId::new(self.program.files.len()));
            self.add_script_input(path, name, style)?;
        }
        self.add_files_named_in(&parsed.commands, style)?;
        if is_main && parsed.insertion.is_none() {
            self.script.is_builtin = false;
            self.script.commands.extend(parsed.commands);
        } else {
            self.additions.push(Addition { insertion: parsed.insertion, commands: parsed.commands });
        }
        self.script_depth += 1;
        for list in parsed.inputs {
            self.groups.push(self.archives.len());
            for input in list {
                let style = InputStyle { as_needed: style.as_needed || input.as_needed, is_raw: input.is_raw, ..style };
                self.add_script_input(path, input.name, style)?;
            }
            self.end_group()?;
        }
        self.script_depth -= 1;
        Ok(())
    }

    /// A pattern such as `boot.o(.text)` makes that file an input, ahead of those that follow the script.
    fn add_files_named_in(&mut self, commands: &[Command], style: InputStyle) -> Result<()> {
        let outputs = commands.iter().filter_map(|it| if let Command::Output(rule) = it { Some(rule) } else { None });
        for rule in outputs.flat_map(|rule| rule.input_rules()) {
            let FilePattern { archive: None, name: Glob::Exact(name) } = rule.file else { continue };
            let is_loaded = self.program.files.iter().any(|file| file.name == name);
            if self.are_all_files
                && !is_loaded
                && let Ok(bytes) = file::try_read(path_of(name))
                && elf::is_elf(&bytes)
            {
                self.add_file(path_of(name), keep(bytes), style)?;
                self.named_by_script.push(path_of(name).into());
            }
        }
        Ok(())
    }

    fn add_script_input(&mut self, script: &Path, name: Name, style: InputStyle) -> Result<()> {
        if let Some(library) = name.strip_prefix(b"-l") {
            return self.add_library(library, style);
        }
        let mut path = self.program.options.in_sysroot(path_of(name));
        if let Ok(relative) = path_of(name).strip_prefix("/") {
            // Debian's cross libraries name their files in full, sysroot and all.
            let rooted = self.program.options.sysroot.join(relative);
            if self.lies_in_sysroot(script) && (rooted.exists() || !self.lies_in_sysroot(&path)) {
                path = rooted;
            }
        } else if let Some(beside) = Some(script.with_file_name(&path)).filter(|beside| beside.exists()) {
            path = beside;
        } else if !path.exists()
            && let Some((found, bytes)) = self.search(&[name])?
        {
            return self.add_named_file(name_of(&found), name, keep(bytes), style);
        }
        let bytes = file::read(&path).with_context(|| script.display().to_string())?;
        self.add_file(&path, keep(bytes), style)
    }

    fn lies_in_sysroot(&self, file: &Path) -> bool {
        let Ok(sysroot) = self.program.options.sysroot.canonicalize() else { return false };
        let is_inside = |path: &Path| path.canonicalize().is_ok_and(|path| path.starts_with(&sysroot));
        // The file may be a link to somewhere else.
        is_inside(file) || file.parent().is_some_and(is_inside)
    }

    /// `-Ttext` sets a script's `SEGMENT_START("text", ...)`, if it has one, and then not the section's address.
    fn claim_segment_starts(&mut self) {
        let segments: Vec<Name> =
            self.script.commands.iter().flat_map(Command::operands).flat_map(Expr::segments).collect();
        let is_claimed =
            |start: &mut SectionStart| start.section.strip_prefix(b".").is_some_and(|name| segments.contains(&name));
        let options = &mut self.program.options;
        options.segment_starts = options.section_starts.extract_if(.., is_claimed).collect();
    }

    /// Joins the scripts into one, falling back on the built-in script.
    pub(super) fn complete_script(&mut self) -> Result<()> {
        ensure!(
            self.script.is_builtin || self.program.options.flat_base.is_none(),
            "--flat-base and -T cannot be used together"
        );
        self.claim_segment_starts();
        self.program.options.merges_string_tails |= !self.script.is_builtin;
        if self.script.is_builtin {
            let text = script::builtin(&self.program.options, self.program.arch);
            let entry = self.script.entry;
            let parsed = self.reader().script(b"<built-in script>", text.leak().as_bytes())?;
            note_script_symbols(&mut self.program.symbols, &parsed.commands);
            self.script.commands.extend(parsed.commands);
            self.script.entry = entry.or(self.script.entry);
            self.program.stack.are_present |= self.program.options.flat_base.is_none();
        }
        if self.program.options.entry.is_none()
            && let Some(entry) = self.script.entry
            && !self.program.options.is_library()
            && self.program.symbols.find(entry).is_none()
        {
            self.program.symbols.mention(entry, Traits::USED | Traits::REQUIRED);
        }
        for Addition { insertion, commands } in std::mem::take(&mut self.additions) {
            let position = insertion.map_or(Ok(self.script.commands.len()), |it| it.position(&self.script.commands))?;
            self.script.commands.splice(position..position, commands);
        }
        for path in self.program.options.version_scripts.clone() {
            let nodes = self.read_version_script(&path)?;
            self.script.versions.extend(nodes);
        }
        for path in [&self.program.options.dynamic_lists[..], &self.program.options.export_lists].concat() {
            let nodes = self.read_version_script(&path)?;
            self.program.options.exported.extend(nodes.into_iter().flat_map(|node| node.global));
        }
        self.program.script = Box::leak(Box::new(std::mem::take(&mut self.script)));
        Ok(())
    }
}
