//! Carries source locations to the link, where the sources are no longer at hand, as names of files and lines.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::asm::Paths;
use crate::diag::{Loc, Sources};
use crate::host::file::Bytes;
use crate::ir::{Function, Module};

/// The locations of one unit, or of several that have been joined. Its paths have had their prefixes mapped.
#[derive(Default, Serialize, Deserialize)]
pub struct Lines {
    /// That of the first unit's main file, and of the folder that it was compiled in.
    name: Vec<u8>,
    directory: Vec<u8>,
    files: Vec<Arc<[u8]>>,
    /// Sorted by location.
    lines: Vec<Line>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    loc: Loc,
    file: u32,
    number: u32,
}

impl Lines {
    /// For a unit without `-g`.
    pub fn unknown(name: &[u8]) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn new(name: &[u8], paths: &Paths, sources: &Sources, functions: &mut [Function], module: &mut Module) -> Self {
        let mut locs = BTreeSet::new();
        module.visit_locs(|loc| _ = locs.insert(*loc));
        for function in functions {
            function.visit_locs(|loc| _ = locs.insert(*loc));
        }
        let mut this = Self::unknown(&paths.prefixes.apply(name));
        this.directory = paths.prefixes.apply(&paths.directory);
        let mut numbers = HashMap::new();
        for loc in locs {
            let Some(position) = sources.position(loc) else { continue };
            let file = *numbers.entry(position.name).or_insert_with(|| {
                this.files.push(paths.prefixes.apply(position.name).into());
                this.files.len() as u32 - 1
            });
            this.lines.push(Line { loc, file, number: position.line });
        }
        this
    }

    /// Adds another unit's, and returns what becomes of each of its locations. They are numbered from 1 up.
    pub fn append(&mut self, other: Self) -> HashMap<Loc, Loc> {
        if self.name.is_empty() {
            self.name = other.name;
            self.directory.clone_from(&other.directory);
        }
        let first_file = self.files.len() as u32;
        for file in other.files {
            let is_reachable = other.directory == self.directory || file.starts_with(b"/");
            self.files.push(if is_reachable { file } else { [&other.directory[..], b"/", &file].concat().into() });
        }
        let mut new_locs = HashMap::with_capacity(other.lines.len());
        for line in other.lines {
            let loc = Loc(self.lines.len() as u32 + 1);
            new_locs.insert(line.loc, loc);
            self.lines.push(Line { loc, file: first_file + line.file, number: line.number });
        }
        new_locs
    }

    pub fn paths(&self) -> Paths {
        Paths { directory: self.directory.clone(), ..Paths::default() }
    }

    /// Makes the first of `sources` a text with an empty line for each location, marked as `#line` would mark it.
    /// Returns the name of the main file.
    pub fn register(self, sources: &mut Sources) -> Result<Vec<u8>> {
        let text = Arc::new(Bytes::Owned(vec![b'\n'; self.lines.len()]));
        let source = sources.add(&self.name, text, Loc::NONE).context("they have too many lines")?;
        for line in self.lines {
            let offset = (line.loc.0 - sources[source].start.0) as usize;
            sources.mark_line(source, offset, line.number, self.files[line.file as usize].clone(), false);
        }
        Ok(self.name)
    }
}
