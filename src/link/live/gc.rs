//! `--gc-sections`: drops the allocated sections that nothing refers to.

use anyhow::{Result, ensure};
use hashbrown::{HashMap, HashSet};

use super::constructors::is_old_list;
use super::eh_frame::FrameRecords;
use crate::diag::{Severity, say, text};
use crate::host::threads;
use crate::id::Id;
use crate::link::load::define::{Anchor, script_operands};
use crate::link::section::InputSection;
use crate::link::symbol::{Definition, Symbol, Traits};
use crate::link::{BATCH, Name, Options, Program};
use crate::object::elf::names::*;
use crate::object::{SectionId, SymbolId};

/// Something that a section keeps alive.
#[derive(Clone, Copy)]
enum Target {
    Section(SectionId),
    Symbol(SymbolId),
}

struct Edge {
    from: SectionId,
    to: Target,
}

/// The edges of the graph that no relocation stands for.
struct ImplicitEdges {
    /// Sorted by `from`.
    all: Vec<Edge>,
    /// Where in `all` each section's edges start, and at last where all end.
    starts: Vec<u32>,
}

impl ImplicitEdges {
    fn new(program: &Program, frames: &FrameRecords) -> Self {
        let mut all = Vec::new();
        frames.for_each_dependency(program, |code, symbol| all.push(Edge { from: code, to: Target::Symbol(symbol) }));
        for (index, section) in program.sections.iter().enumerate() {
            if let Some(owner) = section.link {
                all.push(Edge { from: owner, to: Target::Section(SectionId::new(index)) });
            }
        }
        for group in program.groups.iter().filter(|group| group.sections.len() > 1) {
            // A ring through the members keeps them all if any is kept.
            let members = group.sections.iter().copied().filter(|&member| program.sections[member].is_allocated());
            for (from, next) in members.clone().zip(members.cycle().skip(1)) {
                all.push(Edge { from, to: Target::Section(next) });
            }
        }
        all.sort_by_key(|edge| edge.from);

        let mut starts = vec![0; program.sections.len() + 1];
        for edge in &all {
            starts[edge.from.index() + 1] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        Self { all, starts }
    }

    fn from(&self, section: SectionId) -> &[Edge] {
        &self.all[self.starts[section.index()] as usize..self.starts[section.index() + 1] as usize]
    }
}

/// Mark and sweep.
pub fn collect_garbage(program: &mut Program, frames: &FrameRecords) {
    let (mut marker, edges) =
        threads::join(program.effort, || Marker::new(program), || ImplicitEdges::new(program, frames));
    for id in root_symbols(program) {
        marker.mark_symbol(id);
    }
    let is_marked = marker.mark_all_reachable(&edges);
    for (section, is_marked) in program.sections.iter_mut().zip(is_marked) {
        if section.is_live && !is_marked {
            section.is_live = false;
            if program.options.prints_garbage && section.size != 0 {
                let name = text(section.name);
                let file = program.files[section.file];
                say("tc ld", Severity::Note, format!("removing unused section '{name}' in file '{file}'"));
            }
        }
    }
    if program.options.is_partial() {
        drop_remains_of_groups(program);
    }
}

/// Under `-r`, the final link must still find what it would keep without a reference.
pub fn keep_for_final_link(program: &mut Program) -> Result<()> {
    let Options { undefined, required, entry, keeps_exported, .. } = &program.options;
    let has_roots = !undefined.is_empty() || !required.is_empty() || entry.or(program.script.entry).is_some();
    ensure!(has_roots || *keeps_exported, "with -r, --gc-sections needs -e or -u to name a symbol to keep");
    let section_of = |symbol: &Symbol| symbol.name.strip_prefix(b"__start_").or(symbol.name.strip_prefix(b"__stop_"));
    let globals = program.symbols.iter_globals().filter(|_| !program.options.ignores_section_bounds);
    let bounded: HashSet<Name> = globals.filter_map(section_of).collect();
    for section in &mut program.sections {
        let is_list = matches!(section.kind, SHT_PREINIT_ARRAY | SHT_INIT_ARRAY | SHT_FINI_ARRAY);
        section.is_kept |= is_list || is_old_list(section.name) || bounded.contains(section.name);
    }
    Ok(())
}

/// Drops the debug sections of groups whose code is gone. The final link might choose such a group over a whole copy.
fn drop_remains_of_groups(program: &mut Program) {
    let sections = &mut program.sections;
    for group in &program.groups {
        if group.sections.iter().any(|&member| sections[member].is_allocated() && !sections[member].is_live) {
            for &member in &group.sections {
                sections[member].is_live &= sections[member].is_allocated();
            }
        }
    }
}

/// The symbols that flags and the script name, and those that other modules can see.
fn root_symbols(program: &Program) -> Vec<SymbolId> {
    let Program { options, symbols, .. } = program;
    let mut names = script_operands(program);
    names.extend(&options.undefined);
    names.extend(&options.required);
    names.extend(&program.script.externs);
    names.extend(options.initializer);
    names.extend(options.finalizer);
    let mut roots: Vec<_> = names.iter().filter_map(|name| symbols.find(name)).collect();
    let is_visible = |symbol: &Symbol| symbol.is(Traits::EXPORTED) || (options.keeps_exported && !symbol.is_hidden());
    roots.extend(symbols.globals.iter().filter(|&&id| is_visible(&symbols[id])));
    roots.extend(program.entry_symbol());
    roots
}

fn is_root(section: &InputSection) -> bool {
    section.is_kept || section.kind == SHT_NOTE || section.flags & SHF_GNU_RETAIN != 0
}

/// Such a section stays, but keeps nothing else: frames and debug information describe code without using it.
fn only_describes(section: &InputSection) -> bool {
    let is_information = !section.is_allocated() && (!section.is_kept || section.name.starts_with(b".debug"));
    is_information || section.name == b".eh_frame"
}

struct Marker<'p> {
    program: &'p Program,
    /// For each symbol. The walk jumps about, and this is far smaller than the symbols.
    definitions: Vec<Definition>,
    /// For each section: it is marked, or needs no mark.
    is_marked: Vec<bool>,
    /// The marked sections whose edges are still to be followed.
    worklist: Vec<SectionId>,
    /// `__start_` and `__stop_` symbols that have not been reached, with the name of their sections.
    bounds: HashMap<SymbolId, Name>,
}

impl<'p> Marker<'p> {
    /// Starts with the sections that are roots.
    fn new(program: &'p Program) -> Self {
        let mut marker = Self {
            program,
            definitions: program.symbols.all.iter().map(|symbol| symbol.definition).collect(),
            is_marked: Vec::with_capacity(program.sections.len()),
            worklist: Vec::new(),
            bounds: HashMap::new(),
        };
        for &(id, anchor) in program.definitions.anchors.iter().filter(|_| !program.options.ignores_section_bounds) {
            if let Anchor::SectionStart(name) | Anchor::SectionEnd(name) = anchor {
                marker.bounds.insert(id, name);
            }
        }
        for (id, section) in (0..).map(SectionId).zip(&program.sections) {
            marker.is_marked.push(!section.is_live || only_describes(section) || program.synthetic.contains(id));
            if is_root(section) {
                marker.mark_section(id);
            }
        }
        marker
    }

    /// A breadth-first search. Returns, for each section, whether it stays.
    fn mark_all_reachable(mut self, edges: &ImplicitEdges) -> Vec<bool> {
        while !self.worklist.is_empty() {
            // A level in the order of the sections reads memory nearly in order.
            let mut level = std::mem::take(&mut self.worklist);
            level.sort_unstable();
            let batches = level.chunks(BATCH).collect();
            let reached = threads::map(batches, self.program.effort, |sections| self.targets_of(sections, edges));
            for target in reached.into_iter().flatten() {
                match target {
                    Target::Section(section) => self.mark_section(section),
                    Target::Symbol(symbol) => self.mark_symbol(symbol),
                }
            }
        }
        self.is_marked
    }

    fn targets_of(&self, sections: &[SectionId], edges: &ImplicitEdges) -> Vec<Target> {
        let mut targets = Vec::new();
        for &section in sections {
            for relocation in &self.program.sections[section].relocations {
                if self.may_be_new(relocation.symbol) {
                    targets.push(Target::Symbol(relocation.symbol));
                }
            }
            targets.extend(edges.from(section).iter().map(|edge| edge.to));
        }
        targets
    }

    #[inline]
    fn may_be_new(&self, id: SymbolId) -> bool {
        match self.definitions[id.index()] {
            Definition::Section(section) => !self.is_marked[section.index()],
            other => matches!(other, Definition::Computed(_)),
        }
    }

    #[inline]
    fn mark_section(&mut self, id: SectionId) {
        if !self.is_marked[id.index()] {
            self.is_marked[id.index()] = true;
            self.worklist.push(id);
        }
    }

    #[inline]
    fn mark_symbol(&mut self, id: SymbolId) {
        match self.definitions[id.index()] {
            Definition::Section(section) => self.mark_section(section),
            Definition::Computed(_) => self.mark_computed(id),
            _ => {}
        }
    }

    fn mark_computed(&mut self, id: SymbolId) {
        let program = self.program;
        if let Some(Some(original)) = program.definitions.scripted.get(&id)
            && let Definition::Section(section) = original.definition
        {
            self.mark_section(section);
        }
        if let Some(name) = self.bounds.remove(&id) {
            for (section, _) in program.live_sections().filter(|(_, section)| section.name == name) {
                self.mark_section(section);
            }
        }
    }
}
