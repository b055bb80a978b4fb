//! Decides which region of `MEMORY` each output section runs in, and which it is loaded from.

use anyhow::Result;

use super::{Layout, OutputSection, Region, Step};
use crate::diag::{Loc, did_you_mean, text};
use crate::link::script::Script;
use crate::link::{Name, script};
use crate::object::elf::names::*;

pub fn choose_regions(script: &Script, layout: &mut Layout) -> Result<()> {
    layout.regions = script.regions.iter().map(|rule| Region { name: rule.name, ..Region::default() }).collect();
    let mut previous_region = None;
    let mut previous_load_region = None;
    for id in layout.steps.iter().filter_map(Step::as_output) {
        let output = &mut layout.outputs[id];
        let rule = output.rule;
        let mut region = region_named(script, rule.region, rule.loc)?;
        let mut load_region = region_named(script, rule.load_region, rule.loc)?;
        if rule.address.is_none() {
            // With only `AT>region`, a section runs where it is loaded.
            region = region.or(load_region);
            if rule.load_address.is_none() && region == previous_region {
                load_region = load_region.or(previous_load_region);
            }
            region = region.or_else(|| script.regions.iter().position(|it| attracts(it.attributes, output)));
        }
        output.region = region;
        output.load_region = load_region;
        previous_region = region;
        previous_load_region = load_region;
    }
    Ok(())
}

fn region_named(script: &Script, name: Option<Name>, loc: Loc) -> Result<Option<usize>> {
    let Some(name) = name else { return Ok(None) };
    let found = script.find_region(name);
    if found.is_none() {
        let meant = did_you_mean(name, script.regions.iter().map(|region| region.name));
        return Err(script::fault(loc, format!("there is no memory region '{}'{meant}", text(name))));
    }
    Ok(found)
}

/// Whether a region with these attributes takes a section that names no region.
fn attracts(attributes: &[u8], output: &OutputSection) -> bool {
    let mut is_negated = false;
    let mut is_wanted = false;
    for letter in attributes {
        let has = match letter.to_ascii_lowercase() {
            b'r' => output.flags & SHF_WRITE == 0,
            b'w' => output.flags & SHF_EXECINSTR == 0 && (output.has_contents() || output.flags & SHF_WRITE != 0),
            b'x' => output.flags & SHF_EXECINSTR != 0,
            b'a' => true,
            b'i' | b'l' => output.has_contents(),
            _ => false,
        };
        is_negated ^= *letter == b'!';
        if has && is_negated {
            return false;
        }
        is_wanted |= has;
    }
    is_wanted && output.is_allocated()
}
