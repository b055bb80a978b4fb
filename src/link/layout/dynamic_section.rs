//! `.dynamic`, the list in which the loader finds all its other tables. Which entries it has is known once the output
//! sections have their members, and the entries' values once they have addresses.

use std::ops::Range;

use super::Layout;
use crate::link::scan::dynamic::Dynamic;
use crate::link::scan::tables::Tables;
use crate::link::{Name, Product, Program, Symbolic, Synthetic};
use crate::object::elf::names::*;
use crate::object::elf::{DynamicEntry, Record, RelocationFormat};

#[derive(Default)]
struct Entries(Vec<DynamicEntry>);

impl Entries {
    fn add(&mut self, tag: u64, value: u64) {
        self.0.push(DynamicEntry { tag, value });
    }

    /// Adds the address of a synthetic section, and then the `details`, if that section is in the output.
    fn add_table(&mut self, program: &Program, which: Synthetic, tag: u64, details: &[(u64, u64)]) {
        if program.home_of(which).is_some() {
            self.add(tag, program.address_of(which));
            for &(tag, value) in details {
                self.add(tag, value);
            }
        }
    }
}

pub fn encode_dynamic_section(program: &Program, layout: &Layout, tables: &Tables, dynamic: &Dynamic) -> Vec<u8> {
    let mut entries = Entries(dynamic.string_entries.clone());
    add_start_up_code(&mut entries, program, layout);
    add_tables(&mut entries, program, tables, dynamic);
    add_flags(&mut entries, program, tables);
    entries.add(DT_NULL, 0);
    let mut out = Vec::new();
    for entry in entries.0 {
        entry.encode(program.arch.machine().class, &mut out);
    }
    out
}

fn add_start_up_code(entries: &mut Entries, program: &Program, layout: &Layout) {
    let mut add_function = |tag, name| {
        if let Some(id) = program.symbols.find_defined(name) {
            entries.add(tag, program.symbols[id].address);
        }
    };
    add_function(DT_INIT, program.options.initializer.unwrap_or(b"_init"));
    add_function(DT_FINI, program.options.finalizer.unwrap_or(b"_fini"));

    let mut add_array = |name: Name, tag, size_tag| {
        if let Some(array) = layout.find(name).map(|id| &layout.outputs[id])
            && array.members().next().is_some()
        {
            entries.add(tag, array.address);
            entries.add(size_tag, array.size);
        }
    };
    add_array(b".preinit_array", DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ);
    add_array(b".init_array", DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
    add_array(b".fini_array", DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
}

fn add_tables(entries: &mut Entries, program: &Program, tables: &Tables, dynamic: &Dynamic) {
    let [table_tag, size_tag, entry_tag, count_tag] = match program.arch.machine().relocation_format() {
        RelocationFormat::Rela => [DT_RELA, DT_RELASZ, DT_RELAENT, DT_RELACOUNT],
        RelocationFormat::Rel => [DT_REL, DT_RELSZ, DT_RELENT, DT_RELCOUNT],
    };
    let entry_size = |which| program.sections[program.synthetic.id(which)].entry_size;
    let of_plt_relocations = [(DT_PLTRELSZ, program.size_of(Synthetic::PltRelocations)), (DT_PLTREL, table_tag)];
    entries.add_table(program, Synthetic::Hash, DT_HASH, &[]);
    entries.add_table(program, Synthetic::GnuHash, DT_GNU_HASH, &[]);
    entries.add_table(program, Synthetic::Strings, DT_STRTAB, &[(DT_STRSZ, program.size_of(Synthetic::Strings))]);
    entries.add_table(program, Synthetic::Symbols, DT_SYMTAB, &[(DT_SYMENT, entry_size(Synthetic::Symbols))]);
    entries.add_table(program, Synthetic::GotPlt, DT_PLTGOT, &[]);
    entries.add_table(program, Synthetic::PltRelocations, DT_JMPREL, &of_plt_relocations);
    if let Some(span) = relocation_span(program, tables) {
        entries.add(table_tag, span.start);
        entries.add(size_tag, span.end - span.start);
        entries.add(entry_tag, entry_size(Synthetic::Relocations));
        entries.add(count_tag, if tables.side_tables.is_empty() { tables.relative_count } else { 0 });
    }
    let packed = Synthetic::PackedRelocations;
    entries.add_table(
        program,
        packed,
        DT_RELR,
        &[(DT_RELRSZ, program.size_of(packed)), (DT_RELRENT, entry_size(packed))],
    );
    entries.add_table(program, Synthetic::SymbolVersions, DT_VERSYM, &[]);
    entries.add_table(
        program,
        Synthetic::VersionDefinitions,
        DT_VERDEF,
        &[(DT_VERDEFNUM, dynamic.definition_count.into())],
    );
    entries.add_table(program, Synthetic::VersionNeeds, DT_VERNEED, &[(DT_VERNEEDNUM, dynamic.need_count.into())]);
}

/// As GNU ld does, this takes it that a script puts the tables one after another.
fn relocation_span(program: &Program, tables: &Tables) -> Option<Range<u64>> {
    let main = program.home_of(Synthetic::Relocations).map(|_| program.synthetic.id(Synthetic::Relocations));
    let ids = tables.side_tables.iter().copied().chain(main);
    let sections = ids.map(|id| &program.sections[id]);
    let start = sections.clone().map(|section| section.address).min()?;
    Some(start..start + sections.map(|section| section.size).sum::<u64>())
}

fn add_flags(entries: &mut Entries, program: &Program, tables: &Tables) {
    let options = &program.options;
    if !options.is_library() {
        entries.add(DT_DEBUG, 0);
    }
    if tables.has_text_relocations {
        entries.add(DT_TEXTREL, 0);
    }
    let when = |condition, flag| if condition { flag } else { 0 };
    let flags = when(options.binds_now, DF_BIND_NOW)
        | when(options.dynamic_flags & DF_1_ORIGIN != 0, DF_ORIGIN)
        | when(options.is_library() && options.symbolic == Symbolic::All, DF_SYMBOLIC)
        | when(tables.has_text_relocations, DF_TEXTREL)
        | when(options.is_library() && tables.got.uses_static_tls(), DF_STATIC_TLS);
    if flags != 0 {
        entries.add(DT_FLAGS, flags);
    }
    let more_flags = options.dynamic_flags
        | when(options.binds_now, DF_1_NOW)
        | when(options.product == Product::PositionIndependentExecutable, DF_1_PIE);
    if more_flags != 0 {
        entries.add(DT_FLAGS_1, more_flags);
    }
    if let Some(tag) = tables.plt.code.tag
        && program.home_of(Synthetic::Plt).is_some()
    {
        entries.add(tag, 0);
    }
    if let Some(tag) = program.arch.variant_tag
        && tables.plt.calls_variant_convention(&program.symbols)
    {
        entries.add(tag, 0);
    }
}
