//! `--gc-sections`: drops the allocated sections that nothing refers to.

use anyhow::{Result, ensure};
use hashbrown::{HashMap, HashSet};

use super::define::Anchor;
use super::section::InputSection;
use super::symbol::{Definition, Traits};
use super::{BATCH, Link, Options};
use crate::diag::{Severity, say, text};
use crate::host::threads;
use crate::id::Id;
use crate::object::elf::names::*;
use crate::object::{SectionId, SymbolId};

/// Something that a section keeps alive.
#[derive(Clone, Copy)]
enum Tie {
    Section(SectionId),
    Symbol(SymbolId),
}

/// Those for which a section has no relocation.
struct Ties {
    /// Sorted by the section that holds each.
    all: Vec<(SectionId, Tie)>,
    /// Where those of each section start, and at last where all end.
    bounds: Vec<u32>,
}

impl Ties {
    fn of(&self, section: SectionId) -> &[(SectionId, Tie)] {
        &self.all[self.bounds[section.index()] as usize..self.bounds[section.index() + 1] as usize]
    }
}

struct Marker<'l> {
    link: &'l Link,
    /// For each symbol. The walk jumps about, and this is far smaller than the symbols.
    definitions: Vec<Definition>,
    /// For each section: it is marked, or is dead already.
    is_marked: Vec<bool>,
    pending: Vec<SectionId>,
    /// `__start_` and `__stop_` symbols that have not been reached, with the name of their sections.
    bounds: HashMap<SymbolId, &'l [u8]>,
}

fn is_root(section: &InputSection) -> bool {
    section.is_kept || section.kind == SHT_NOTE || section.flags & SHF_GNU_RETAIN != 0
}

impl Link {
    pub(super) fn collect_garbage(&mut self) {
        if !self.options.collects_garbage {
            return;
        }
        let is_marked = self.mark();
        for (section, is_marked) in self.sections.iter_mut().zip(is_marked) {
            if section.is_live && !is_marked {
                section.is_live = false;
                if self.options.prints_garbage && section.size != 0 {
                    let (name, file) = (text(section.name), self.files[section.file]);
                    say("tc ld", Severity::Note, format!("removing unused section '{name}' in file '{file}'"));
                }
            }
        }
    }

    /// Under `-r`, the final link must still find what it would keep without a reference.
    pub(super) fn collect_partial_garbage(&mut self) -> Result<()> {
        let Options { undefined, required, entry, keeps_exported, .. } = &self.options;
        let has_roots = !undefined.is_empty() || !required.is_empty() || entry.or(self.script.entry).is_some();
        ensure!(has_roots || *keeps_exported, "with -r, --gc-sections needs -e or -u to name a symbol to keep");
        let mut bounded = HashSet::new();
        for &id in &self.symbols.globals {
            let name = self.symbols[id].name;
            bounded.extend(name.strip_prefix(b"__start_").or(name.strip_prefix(b"__stop_")));
        }
        for section in &mut self.sections {
            let is_list = matches!(section.kind, SHT_PREINIT_ARRAY | SHT_INIT_ARRAY | SHT_FINI_ARRAY);
            section.is_kept |=
                is_list || super::constructors::is_old_list(section.name) || bounded.contains(section.name);
        }
        self.collect_garbage();
        // The final link might choose what is left of a group over a whole copy of it.
        for group in &self.groups {
            let is_dead_code = |&id: &SectionId| self.sections[id].is_allocated() && !self.sections[id].is_live;
            if group.sections.iter().any(is_dead_code) {
                for &member in &group.sections {
                    self.sections[member].is_live &= self.sections[member].is_allocated();
                }
            }
        }
        Ok(())
    }

    fn mark(&self) -> Vec<bool> {
        // These stay, but keep nothing else: frames and debug information describe code without using it.
        let is_exempt = |id: SectionId, section: &InputSection| {
            let is_used_blindly = !section.is_allocated() && (!section.is_kept || section.name.starts_with(b".debug"));
            is_used_blindly || section.name == b".eh_frame" || self.synthetic.contains(id)
        };
        let bounds = self.definitions.anchors.iter().filter_map(|&(id, anchor)| match anchor {
            Anchor::SectionStart(name) | Anchor::SectionEnd(name) => Some((id, name)),
            Anchor::Headers => None,
        });
        let start = || {
            let definitions = self.symbols.all.iter().map(|symbol| symbol.definition).collect();
            let (is_marked, pending) = (Vec::with_capacity(self.sections.len()), Vec::new());
            let mut marker = Marker { link: self, definitions, is_marked, pending, bounds: bounds.collect() };
            for (id, section) in (0..).map(SectionId).zip(&self.sections) {
                marker.is_marked.push(!section.is_live || is_exempt(id, section));
                if is_root(section) {
                    marker.mark_section(id);
                }
            }
            marker
        };
        let (mut marker, ties) = threads::join(self.effort, start, || self.ties());
        let Options { undefined, required, .. } = &self.options;
        let hooks = [self.options.initializer, self.options.finalizer].into_iter().flatten().collect();
        let names =
            [undefined, required, &self.script.externs, &self.script_operands(), &hooks].map(Vec::as_slice).concat();
        let exported = self.symbols.globals.iter().copied().filter(|&id| {
            let symbol = &self.symbols[id];
            symbol.is(Traits::EXPORTED) || (self.options.keeps_exported && !symbol.is_hidden())
        });
        for id in names.iter().filter_map(|name| self.symbols.find(name)).chain(exported).chain(self.entry_symbol()) {
            marker.mark_symbol(id);
        }

        // A generation in the order of the sections reads memory nearly in order.
        while !marker.pending.is_empty() {
            let mut generation = std::mem::take(&mut marker.pending);
            generation.sort_unstable();
            let reached = threads::map(generation.chunks(BATCH).collect(), self.effort, |sections| {
                let mut reached = Vec::new();
                for &section in sections {
                    let used = self.sections[section].relocations.iter().map(|relocation| relocation.symbol);
                    reached.extend(used.filter(|&symbol| marker.may_be_new(symbol)).map(Tie::Symbol));
                    reached.extend(ties.of(section).iter().map(|&(_, tie)| tie));
                }
                reached
            });
            for tie in reached.into_iter().flatten() {
                match tie {
                    Tie::Section(section) => marker.mark_section(section),
                    Tie::Symbol(symbol) => marker.mark_symbol(symbol),
                }
            }
        }
        marker.is_marked
    }

    fn ties(&self) -> Ties {
        let mut ties: Vec<_> = self.frame_dependencies().map(|(code, symbol)| (code, Tie::Symbol(symbol))).collect();
        for (index, section) in self.sections.iter().enumerate() {
            ties.extend(section.link.map(|owner| (owner, Tie::Section(SectionId::new(index)))));
        }
        for group in self.groups.iter().filter(|group| group.sections.len() > 1) {
            // A ring through the members keeps them all if any is kept.
            let members = group.sections.iter().copied().filter(|&member| self.sections[member].is_allocated());
            ties.extend(members.clone().zip(members.cycle().skip(1).map(Tie::Section)));
        }
        ties.sort_by_key(|&(from, _)| from);
        let mut ends = vec![0; self.sections.len() + 1];
        ties.iter().for_each(|(from, _)| ends[from.index() + 1] += 1);
        (1..ends.len()).for_each(|index| ends[index] += ends[index - 1]);
        Ties { all: ties, bounds: ends }
    }
}

impl Marker<'_> {
    #[inline]
    fn may_be_new(&self, id: SymbolId) -> bool {
        match self.definitions[id.index()] {
            Definition::Section(section) => !self.is_marked[section.index()],
            other => matches!(other, Definition::Computed(_)),
        }
    }

    #[inline]
    fn mark_section(&mut self, id: SectionId) {
        if !std::mem::replace(&mut self.is_marked[id.index()], true) {
            self.pending.push(id);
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
        let link = self.link;
        if let Some(Some(original)) = link.definitions.scripted.get(&id)
            && let Definition::Section(section) = original.definition
        {
            self.mark_section(section);
        }
        if let Some(name) = self.bounds.remove(&id) {
            let namesakes = link.sections.iter().enumerate().filter(|(_, section)| section.name == name);
            namesakes.for_each(|(index, _)| self.mark_section(SectionId::new(index)));
        }
    }
}
