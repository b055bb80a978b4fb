//! The names of source files in debugging information, and their numbers in the line table.

use std::sync::Arc;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::diag::{Loc, PrefixMap, Sources};

/// What the command line and its surroundings say about paths.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Paths {
    /// Where tc runs.
    pub directory: Vec<u8>,
    /// `-fdebug-prefix-map`
    pub prefixes: PrefixMap,
}

pub struct Files {
    paths: Paths,
    pub(super) directory: Vec<u8>,
    pub(super) main: Vec<u8>,
    numbers: HashMap<Arc<[u8]>, u32>,
    /// The number and name of each file that has yet to be entered in the line table.
    new: Vec<(u32, Vec<u8>)>,
}

impl Files {
    /// The main file has the number 0, and for the sake of older readers 1 too.
    pub fn new(paths: &Paths, main: &[u8]) -> Self {
        let numbers = [(main.into(), 1)].into();
        let directory = paths.prefixes.apply(&paths.directory);
        let main = paths.prefixes.apply(main);
        Self { paths: paths.clone(), directory, numbers, new: vec![(1, main.clone())], main }
    }

    /// The number of the file that `loc` is in, and its line.
    pub fn find(&mut self, loc: Loc, sources: &Sources) -> Option<(u32, u32)> {
        let position = sources.position(loc)?;
        let next = self.numbers.len() as u32 + 1;
        let number = self.numbers.entry(Arc::clone(position.name)).or_insert_with(|| {
            self.new.push((next, self.paths.prefixes.apply(position.name)));
            next
        });
        Some((*number, position.line))
    }

    pub(super) fn take_new(&mut self) -> impl Iterator<Item = (u32, Vec<u8>)> {
        self.new.drain(..)
    }
}
