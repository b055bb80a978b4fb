//! The rewriting of paths that `-ffile-prefix-map` and its kin ask for.

use serde::{Deserialize, Serialize};

/// Starts of paths, each with its replacement. The last that fits counts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PrefixMap(pub Vec<(Vec<u8>, Vec<u8>)>);

impl PrefixMap {
    pub fn apply(&self, path: &[u8]) -> Vec<u8> {
        let replaced = |(old, new): &(Vec<u8>, Vec<u8>)| Some([new, path.strip_prefix(&old[..])?].concat());
        self.0.iter().rev().find_map(replaced).unwrap_or_else(|| path.to_vec())
    }
}
