//! Reports on a finished layout, in the columns of GNU ld's: `-Map` and `--print-memory-usage`.

use std::fmt::{self, Write};

use hashbrown::HashMap;

use super::symbol::{Definition, Symbol};
use super::{Link, OutputId};
use crate::diag::text;
use crate::object::SectionId;

/// A longer name gets a line of its own.
const NAME_WIDTH: usize = 16;

impl Link {
    pub fn map(&self) -> String {
        let mut page = String::new();
        self.write_map(&mut page).expect("a string takes any text");
        page
    }

    fn write_map(&self, page: &mut String) -> fmt::Result {
        let digits = 2 + 2 * self.arch.word_size() as usize;
        writeln!(page, "Memory Configuration\n\n{:17}{:19}Length", "Name", "Origin")?;
        for region in &self.layout.regions {
            writeln!(page, "{:16} {:#018x} {:#018x}", text(region.name), region.origin, region.length)?;
        }
        writeln!(page, "\nLinker script and memory map")?;
        let mut symbols = HashMap::<Result<SectionId, Option<OutputId>>, Vec<&Symbol>>::new();
        for symbol in self.symbols.globals.iter().map(|&id| &self.symbols[id]) {
            match symbol.definition {
                Definition::Section(section) => symbols.entry(Ok(section)).or_default().push(symbol),
                Definition::Computed(output) => {
                    let present = output.and_then(|output| self.layout.position_near(output));
                    symbols.entry(Err(present.map(|position| self.layout.order[position]))).or_default().push(symbol);
                }
                _ => {}
            }
        }
        let mut list = |page: &mut String, owner| {
            let mut symbols = symbols.remove(&owner).unwrap_or_default();
            symbols.sort_by_key(|symbol| symbol.address);
            let mut lines = symbols.iter().map(|symbol| (symbol.address & self.arch.address_mask(), text(symbol.name)));
            lines.try_for_each(|(address, name)| writeln!(page, "{:16}{address:#0digits$x}{:16}{name}", "", ""))
        };
        let extent = |page: &mut String, name: &str, address: u64, size: u64| {
            let gap =
                if name.len() < NAME_WIDTH { " ".repeat(NAME_WIDTH - name.len()) } else { format!("\n{:16}", "") };
            write!(page, "{name}{gap}{address:#0digits$x} {size:#10x}")
        };
        list(page, Err(None))?;
        for (id, output) in self.layout.present() {
            page.push('\n');
            extent(page, &text(output.name), output.address, output.size)?;
            if output.load_address != output.address {
                write!(page, " load address {:#0digits$x}", output.load_address)?;
            }
            page.push('\n');
            for (id, member) in output.members().map(|id| (id, &self.sections[id])) {
                extent(page, &format!(" {}", text(member.name)), member.address, member.size)?;
                writeln!(page, " {}", self.files[member.file])?;
                list(page, Ok(id))?;
            }
            list(page, Err(Some(id)))?;
        }
        Ok(())
    }

    pub fn memory_usage(&self) -> String {
        let amount = |size: u64| {
            let unit =
                [(30, "GB"), (20, "MB"), (10, "KB")].into_iter().find(|&(bits, _)| size.trailing_zeros() >= bits);
            unit.map_or(format!(" {size:10} B"), |(bits, unit)| format!("{:10} {unit}", size >> bits))
        };
        let mut page = String::from("Memory region         Used Size  Region Size  %age Used\n");
        for region in &self.layout.regions {
            let used = region.next.wrapping_sub(region.origin);
            let share = 100.0 * used as f64 / region.length.max(1) as f64;
            page += &format!("{:>16}: {}{}    {share:6.2}%\n", text(region.name), amount(used), amount(region.length));
        }
        page
    }
}
