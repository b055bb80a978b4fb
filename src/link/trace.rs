//! Reports on which files define and use each symbol, in the words of GNU ld's: `--trace-symbol` and `--cref`.

use super::Link;
use super::section::FileId;
use crate::diag::text;
use crate::object::SymbolId;

/// Where the names of files start in the table of cross references.
const FILE_COLUMN: usize = 50;

/// A global symbol in the table of one object.
#[derive(Clone, Copy)]
pub struct Mention {
    pub symbol: SymbolId,
    pub file: FileId,
    pub is_definition: bool,
}

impl Link {
    fn defining_library(&self, id: SymbolId) -> Option<String> {
        self.symbols[id].library.map(|library| text(self.libraries[library].path).into_owned())
    }

    pub(super) fn trace_symbols(&self) {
        for &name in &self.options.traced {
            let Some(id) = self.symbols.find(name) else { continue };
            for mention in self.mentions.iter().filter(|mention| mention.symbol == id) {
                let what = if mention.is_definition { "definition of" } else { "reference to" };
                eprintln!("tc ld: {}: {what} {}", self.files[mention.file], text(name));
            }
            if let Some(library) = self.defining_library(id) {
                eprintln!("tc ld: {library}: definition of {}", text(name));
            }
        }
    }

    /// Each symbol with the file that defines it, and then those that use it.
    pub fn cross_references(&self) -> String {
        let mut mentions = self.mentions.clone();
        mentions.sort_by_key(|mention| (self.symbols[mention.symbol].name, !mention.is_definition));
        let mut page = format!("\nCross Reference Table\n\n{:FILE_COLUMN$}File\n", "Symbol");
        for mentions in mentions.chunk_by(|left, right| left.symbol == right.symbol) {
            let id = mentions[0].symbol;
            let objects = mentions.iter().map(|mention| self.files[mention.file].to_string());
            let mut label = format!("{} ", text(self.symbols[id].name));
            for file in self.defining_library(id).into_iter().chain(objects) {
                page += &format!("{label:FILE_COLUMN$}{file}\n");
                label.clear();
            }
        }
        page
    }
}
