//! Matches input sections against the script's patterns. This comes early, since the script may keep or discard them.

use super::{OutputSection, Step};
use crate::host::threads;
use crate::id::Id;
use crate::link::script::{Command, FilePattern, Head, InputRule, OutputRule, SectionPattern};
use crate::link::section::{InputFile, InputSection};
use crate::link::{BATCH, Glob, OutputId, Program, Synthetic};
use crate::object::elf::names::*;

/// The output sections that the script describes, with no contents or addresses yet.
pub struct Draft {
    pub(super) outputs: Vec<OutputSection>,
    pub(super) steps: Vec<Step>,
    /// In the order of their rules.
    matchers: Vec<Matcher>,
}

/// The patterns that could take a table of relocations.
pub struct RelocationRules<'a> {
    prefix: &'static [u8],
    matchers: Vec<&'a Matcher>,
    /// Where the main table goes.
    usual: Option<OutputId>,
}

/// Where a table of relocations goes.
pub struct Destination {
    pub name: Vec<u8>,
    pub rule: u32,
    pub output: OutputId,
}

/// One pattern for the names of sections, with where the sections go that its rule takes.
struct Matcher {
    head: Head,
    glob: Glob,
    rule: &'static InputRule,
    /// `None` for `/DISCARD/`.
    output: Option<OutputId>,
}

impl Draft {
    /// Gives each section the first rule that takes it, and that rule's output section.
    pub fn new(program: &mut Program) -> Self {
        let mut draft = Self { outputs: Vec::new(), steps: Vec::new(), matchers: Vec::new() };
        let mut matchers = Vec::new();
        for command in &program.script.commands {
            match command {
                Command::Output(rule) if rule.discards() => {
                    draft.steps.push(Step::Command(command));
                    add_matchers(rule, None, &mut matchers);
                }
                Command::Output(rule) if meets_condition(program, rule) => {
                    let id = OutputId::push(&mut draft.outputs, OutputSection::new(rule));
                    draft.steps.push(Step::Output(id));
                    add_matchers(rule, Some(id), &mut matchers);
                }
                Command::Output(_) => {}
                _ => draft.steps.push(Step::Command(command)),
            }
        }
        matchers.sort_by_key(|matcher| matcher.rule.number);
        name_dynamic_relocations(program, &matchers);
        match_sections(program, &matchers);
        Self { matchers, ..draft }
    }

    pub fn relocation_rules(&self, program: &Program) -> RelocationRules<'_> {
        let main = &program.sections[program.synthetic.id(Synthetic::Relocations)];
        let prefix: &[u8] = if main.kind == SHT_RELA { b".rela" } else { b".rel" };
        let names_relocations = |matcher: &&Matcher| matcher.glob.text().starts_with(b".rel");
        RelocationRules {
            prefix,
            matchers: self.matchers.iter().filter(names_relocations).collect(),
            usual: main.output,
        }
    }

    pub fn find(&self, name: &[u8]) -> Option<OutputId> {
        self.outputs.iter().position(|output| output.name == name).map(OutputId::new)
    }
}

impl RelocationRules<'_> {
    /// For the relocations of the section with this name, unless they go with the main table.
    pub fn destination(&self, relocated: &[u8]) -> Option<Destination> {
        let name = [self.prefix, relocated].concat();
        let matcher = self.matchers.iter().find(|matcher| matcher.glob.matches(&name))?;
        let output = matcher.output.filter(|&output| Some(output) != self.usual)?;
        Some(Destination { name, rule: matcher.rule.number, output })
    }
}

fn add_matchers(output_rule: &'static OutputRule, output: Option<OutputId>, matchers: &mut Vec<Matcher>) {
    for rule in output_rule.input_rules() {
        for pattern in &rule.sections {
            matchers.push(Matcher { head: pattern.name.head(), glob: pattern.name, rule, output });
        }
    }
}

/// GNU ld names them after the sections that they apply to, so a script may keep `.rela.data` and discard the rest.
fn name_dynamic_relocations(program: &mut Program, matchers: &[Matcher]) {
    let is_kept = |name: &[u8]| matchers.iter().find(|it| it.glob.matches(name)).is_some_and(|it| it.output.is_some());
    let section = program.synthetic_mut(Synthetic::Relocations);
    let of_data: &[u8] = if section.kind == SHT_RELA { b".rela.data" } else { b".rel.data" };
    if !is_kept(section.name) && is_kept(of_data) {
        section.name = of_data;
    }
}

fn match_sections(program: &mut Program, matchers: &[Matcher]) {
    threads::map(program.sections.chunks_mut(BATCH).collect(), program.effort, |sections| {
        for section in sections.iter_mut().filter(|section| section.is_live && !program.options.is_unique(section)) {
            let file = program.files[section.file];
            let head = Head::of(section.name);
            let takes = |matcher: &&Matcher| {
                matcher.head.may_start(head)
                    && matcher.glob.matches(section.name)
                    && matcher.rule.pattern_for(section, file).is_some()
            };
            if let Some(&Matcher { rule, output, .. }) = matchers.iter().find(takes) {
                section.rule = Some(rule.number);
                section.output = output;
                section.is_kept = rule.keeps;
                section.is_live = output.is_some();
            }
        }
    });
    // A section with `SHF_LINK_ORDER` goes with the one that it describes.
    for index in 0..program.sections.len() {
        if program.sections[index].link.is_some_and(|owner| !program.sections[owner].is_live) {
            program.sections[index].is_live = false;
        }
    }
}

/// `ONLY_IF_RO` and `ONLY_IF_RW`
fn meets_condition(program: &Program, rule: &OutputRule) -> bool {
    let is_taken = |section: &InputSection| {
        section.is_live && rule.input_rules().any(|it| it.pattern_for(section, program.files[section.file]).is_some())
    };
    let is_writable = || program.sections.iter().any(|section| section.flags & SHF_WRITE != 0 && is_taken(section));
    rule.only_if_writable.is_none_or(|wanted| wanted == is_writable())
}

impl FilePattern {
    fn matches(&self, file: InputFile) -> bool {
        match (self.archive, file.archive) {
            (None, _) => self.name.matches(file.name),
            (Some(pattern), Some(archive)) => pattern.matches(archive) && self.name.matches(file.name),
            (Some(pattern), None) => matches!(pattern, Glob::Exact([])) && self.name.matches(file.name),
        }
    }

    /// Naming an archive excludes all its members.
    pub fn excludes(&self, file: InputFile) -> bool {
        self.matches(file) || (self.archive.is_none() && file.archive.is_some_and(|it| self.name.matches(it)))
    }
}

impl InputRule {
    #[inline]
    pub(super) fn pattern_for(&self, section: &InputSection, file: InputFile) -> Option<&SectionPattern> {
        let admits = |excluded: &[FilePattern]| !excluded.iter().any(|pattern| pattern.excludes(file));
        let pattern = self.sections.iter().find(|it| it.name.matches(section.name) && admits(&it.excluded))?;
        let has_flags = section.flags & (self.flags.set | self.flags.clear) == self.flags.set;
        // A plain name also stands for the members of the archive that it names.
        let is_from_file =
            self.file.matches(file) || (matches!(self.file.name, Glob::Exact(_)) && self.file.excludes(file));
        (has_flags && is_from_file && admits(&self.excluded)).then_some(pattern)
    }
}
