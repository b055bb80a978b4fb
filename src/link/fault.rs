//! What can be wrong with a relocation, and how that is put to the user.

use anyhow::Result;
use hashbrown::HashMap;

use super::advice::{Installed, advise_on_undefined, lines_of};
use super::arch::Base;
use super::section::InputSection;
use super::symbol::Definition;
use super::{MOST_ERRORS, Program, fail_with};
use crate::diag::text;
use crate::object::{Relocation, SectionId};

/// How many places are listed for one undefined symbol.
const MOST_PLACES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Problem {
    Undefined,
    Discarded,
    Unsupported,
    NeedsPic,
    TlsMismatch,
    TextRelocation,
    /// The executable would have to stand in for a library's symbol, which that library keeps to itself.
    Protected,
    CopyForbidden,
    OutOfSection,
    Unpaired,
    OutOfRange {
        value: i64,
        /// The symbol is in a section that is not loaded.
        is_unallocated: bool,
    },
}

pub struct Fault {
    pub section: SectionId,
    pub relocation: Relocation,
    pub problem: Problem,
}

/// Fails with one message for each symbol and problem.
pub fn report_faults(program: &Program, faults: Vec<Fault>) -> Result<()> {
    let mut line_tables = HashMap::new();
    let installed = Installed::default();
    let mut messages = Vec::new();
    for faults in group_faults(faults) {
        let first = &faults[0];
        let mut message = explain(program, first);
        // Details take time, and the messages beyond this number are only counted.
        if messages.len() < MOST_ERRORS {
            for &Fault { section, relocation, .. } in faults.iter().take(MOST_PLACES) {
                message += &format!("\n  used at {}", program.describe_place(section, relocation.offset));
                let lines = line_tables.entry(section).or_insert_with(|| lines_of(program, section));
                if let Some((_, (path, line))) = lines.range(..=relocation.offset).next_back() {
                    message += &format!(", at {}:{line}", path.display());
                }
            }
            if faults.len() > MOST_PLACES {
                message += &format!("\n  and at {} more places", faults.len() - MOST_PLACES);
            }
            let name = program.symbols[first.relocation.symbol].name;
            if first.problem == Problem::Undefined
                && let Some(advice) = advise_on_undefined(program, &installed, name)
            {
                message += &format!("\n  {advice}");
            }
        }
        messages.push(message);
    }
    fail_with(messages)
}

/// By symbol and kind of problem, in the order in which they first occur.
fn group_faults(faults: Vec<Fault>) -> Vec<Vec<Fault>> {
    let mut groups = Vec::<Vec<Fault>>::new();
    let mut indices = HashMap::new();
    for fault in faults {
        let key = (fault.relocation.symbol, std::mem::discriminant(&fault.problem));
        let index = *indices.entry(key).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(fault);
    }
    groups
}

fn explain(program: &Program, Fault { relocation, problem, .. }: &Fault) -> String {
    let symbol = &program.symbols[relocation.symbol];
    let name = program.symbol_name(relocation.symbol);
    let subject = format!("relocation {} against '{name}'", program.arch.relocation_name(relocation.kind));
    let is_library = program.options.is_library();
    match (*problem, symbol.definition) {
        (Problem::Discarded, Definition::Discarded(section)) => {
            let InputSection { name: section, file, .. } = program.sections[section];
            format!("'{name}' is in section '{}' of {}, which is discarded", text(section), program.files[file])
        }
        (Problem::Undefined | Problem::Discarded, _) if symbol.is_hidden() => {
            format!("undefined reference to hidden symbol '{name}'")
        }
        (Problem::Undefined | Problem::Discarded, _) => format!("undefined reference to '{name}'"),
        (Problem::Unsupported, _) => format!("{subject} is not supported here"),
        (Problem::NeedsPic, _) if is_library => {
            format!("{subject} cannot be used in a shared library; compile with -fPIC")
        }
        (Problem::NeedsPic, _) => {
            format!(
                "{subject} cannot be used in a position-independent executable; compile with -fPIE, or link with -no-pie"
            )
        }
        (Problem::TlsMismatch, _) => format!("'{name}' is thread-local in one file and not in another"),
        (Problem::TextRelocation, _) => {
            format!("{subject} would change a read-only section at run time; compile with -fPIC")
        }
        (Problem::Protected, _) => {
            let library = symbol.library.map_or(&b""[..], |library| program.libraries[library].path);
            format!(
                "'{name}' is protected in {}, and {subject} would give it a second address; compile with -fPIC",
                text(library)
            )
        }
        (Problem::CopyForbidden, _) => {
            format!("{subject} needs a copy of the variable, which -z nocopyreloc forbids; compile with -fPIC")
        }
        (Problem::Unpaired, _) => format!("{subject} finds no relocation for the upper bits at that label"),
        (Problem::OutOfSection, _) => format!("{subject} reaches past the end of its section"),
        (Problem::OutOfRange { value, is_unallocated }, _) => {
            format!("{subject} is out of range: {}", explain_range(program, relocation, value, is_unallocated))
        }
    }
}

/// Says why `value` does not fit, and what is likely to help.
fn explain_range(program: &Program, relocation: &Relocation, value: i64, is_unallocated: bool) -> String {
    let formula = (program.arch.classify)(relocation.kind).expect("it was applied");
    let step = formula.field.step();
    if (step > 2 && value % step != 0) || formula.base == Base::InPage {
        return format!("the instruction needs an address that is a multiple of {step}");
    }
    let advice = if is_unallocated {
        "its section is not allocated, and so has no address; give the section the \"a\" flag"
    } else {
        (program.arch.advise_on_range)(formula, value)
    };
    format!("{value:#x} does not fit in {} bits\n  {advice}", formula.field.bits())
}
