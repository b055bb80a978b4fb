//! Reports on a finished layout, in the columns of GNU ld's: `-Map` and `--print-memory-usage`.

use std::fmt;

use hashbrown::HashMap;

use crate::diag::text;
use crate::link::layout::Layout;
use crate::link::symbol::{Definition, Symbol};
use crate::link::{OutputId, Program};
use crate::object::SectionId;

/// A longer name gets a line of its own.
const NAME_WIDTH: usize = 16;

/// The line of the map under which a symbol is listed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Heading {
    Top,
    Input(SectionId),
    /// After all the inputs of this section.
    Output(OutputId),
}

pub struct LinkMap<'l> {
    program: &'l Program,
    layout: &'l Layout,
    /// Each list is sorted by address.
    symbols: HashMap<Heading, Vec<&'l Symbol>>,
    /// The width of an address, with its `0x`.
    digits: usize,
}

impl<'l> LinkMap<'l> {
    pub fn new(program: &'l Program, layout: &'l Layout) -> Self {
        let mut symbols = HashMap::<Heading, Vec<&Symbol>>::new();
        for symbol in program.symbols.iter_globals() {
            let heading = match symbol.definition {
                Definition::Section(section) => Heading::Input(section),
                Definition::Computed(output) => match output.and_then(|output| layout.position_near(output)) {
                    Some(position) => Heading::Output(layout.order[position]),
                    None => Heading::Top,
                },
                _ => continue,
            };
            symbols.entry(heading).or_default().push(symbol);
        }
        for list in symbols.values_mut() {
            list.sort_by_key(|symbol| symbol.address);
        }
        Self { program, layout, symbols, digits: 2 + 2 * program.arch.word_size() as usize }
    }

    fn list_symbols(&self, page: &mut fmt::Formatter, heading: Heading) -> fmt::Result {
        let digits = self.digits;
        for symbol in self.symbols.get(&heading).into_iter().flatten() {
            let address = symbol.address & self.program.arch.address_mask();
            writeln!(page, "{:NAME_WIDTH$}{address:#0digits$x}{:16}{}", "", "", text(symbol.name))?;
        }
        Ok(())
    }

    fn show_extent(&self, page: &mut fmt::Formatter, name: &str, address: u64, size: u64) -> fmt::Result {
        let digits = self.digits;
        match NAME_WIDTH.checked_sub(name.len()) {
            Some(gap @ 1..) => write!(page, "{name}{:gap$}", "")?,
            _ => write!(page, "{name}\n{:NAME_WIDTH$}", "")?,
        }
        write!(page, "{address:#0digits$x} {size:#10x}")
    }
}

impl fmt::Display for LinkMap<'_> {
    fn fmt(&self, page: &mut fmt::Formatter) -> fmt::Result {
        let Self { program, layout, digits, .. } = *self;
        writeln!(page, "Memory Configuration\n\n{:17}{:19}Length", "Name", "Origin")?;
        for region in &layout.regions {
            writeln!(page, "{:16} {:#018x} {:#018x}", text(region.name), region.origin, region.length)?;
        }
        writeln!(page, "\nLinker script and memory map")?;
        self.list_symbols(page, Heading::Top)?;
        for (id, output) in layout.present() {
            writeln!(page)?;
            self.show_extent(page, &text(output.name), output.address, output.size)?;
            if output.load_address != output.address {
                write!(page, " load address {:#0digits$x}", output.load_address)?;
            }
            writeln!(page)?;
            for member in output.members() {
                let section = &program.sections[member];
                self.show_extent(page, &format!(" {}", text(section.name)), section.address, section.size)?;
                writeln!(page, " {}", program.files[section.file])?;
                self.list_symbols(page, Heading::Input(member))?;
            }
            self.list_symbols(page, Heading::Output(id))?;
        }
        Ok(())
    }
}

pub fn memory_usage(layout: &Layout) -> String {
    let mut page = String::from("Memory region         Used Size  Region Size  %age Used\n");
    for region in &layout.regions {
        let used = region.next.wrapping_sub(region.origin);
        let share = 100.0 * used as f64 / region.length.max(1) as f64;
        page += &format!("{:>16}: {}{}    {share:6.2}%\n", text(region.name), amount(used), amount(region.length));
    }
    page
}

/// In the largest unit that divides it.
fn amount(size: u64) -> String {
    match size.trailing_zeros() {
        30.. => format!("{:10} GB", size >> 30),
        20.. => format!("{:10} MB", size >> 20),
        10.. => format!("{:10} KB", size >> 10),
        _ => format!(" {size:10} B"),
    }
}
