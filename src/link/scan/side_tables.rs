//! The dynamic relocations that a script sets apart from the rest.
//!
//! GNU ld names them after the sections that they apply to, so `*(.rel.text.runtime)` takes those of `.text.runtime`.
//! U-Boot finds in this way what it must relocate a second time.

use hashbrown::HashMap;

use super::tables::DynamicSite;
use crate::id::Id;
use crate::link::layout::draft::{Destination, Draft};
use crate::link::section::InputSection;
use crate::link::{Program, Synthetic};
use crate::object::SectionId;

/// Makes an input section for each rule that takes some sites to another output section than the main table's. Gives
/// those sections their sizes, and returns them.
pub fn make_side_tables(sites: &mut [DynamicSite], program: &mut Program, draft: &Draft) -> Vec<SectionId> {
    let rules = draft.relocation_rules(program);
    let mut tables: Vec<SectionId> = Vec::new();
    let mut by_section = HashMap::new();
    for site in sites {
        if site.belongs_to_plt(program) {
            continue;
        }
        site.side_table = *by_section.entry(site.section).or_insert_with(|| {
            let destination = rules.destination(program.sections[site.section].name)?;
            let known = tables.iter().copied().find(|&table| program.sections[table].rule == Some(destination.rule));
            Some(known.unwrap_or_else(|| *tables.push_mut(add_section(program, destination))))
        });
        if let Some(table) = site.side_table {
            program.sections[table].size += program.sections[table].entry_size;
        }
    }
    tables
}

fn add_section(program: &mut Program, Destination { name, rule, output }: Destination) -> SectionId {
    let main = &program.sections[program.synthetic.id(Synthetic::Relocations)];
    let plain = InputSection::new(name.leak(), main.file, main.kind, main.flags, main.align);
    let section = InputSection { entry_size: main.entry_size, rule: Some(rule), output: Some(output), ..plain };
    SectionId::push(&mut program.sections, section)
}
