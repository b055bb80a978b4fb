//! Reports on which files define and use each symbol, in the words of GNU ld's: `--trace-symbol`, `--cref` and the
//! start of a map.

use hashbrown::HashMap;

use super::Program;
use super::section::{FileId, InputFile};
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

/// Why a member of an archive is in the link.
pub struct Inclusion {
    pub member: InputFile,
    /// `None` under `--whole-archive`.
    pub wanted: Option<SymbolId>,
}

/// glibc finds the objects of its loader in this list.
pub fn archive_members(program: &Program) -> String {
    const REASON_COLUMN: usize = 30;
    if program.inclusions.is_empty() {
        return String::new();
    }
    let uses = program.mentions.iter().filter(|mention| !mention.is_definition);
    let first_users: HashMap<_, _> = uses.rev().map(|mention| (mention.symbol, mention.file)).collect();
    let mut page = String::from("Archive member included to satisfy reference by file (symbol)\n\n");
    for &Inclusion { member, wanted } in &program.inclusions {
        let mut member = member.to_string();
        if member.len() + 1 >= REASON_COLUMN {
            page += &std::mem::take(&mut member);
            page.push('\n');
        }
        let user = wanted.and_then(|id| first_users.get(&id)).map(|&file| format!("{} ", program.files[file]));
        let reason = wanted.map_or("--whole-archive".into(), |id| text(program.symbols[id].name));
        page += &format!("{member:REASON_COLUMN$}{}({reason})\n", user.unwrap_or_default());
    }
    page + "\n"
}

fn defining_library(program: &Program, id: SymbolId) -> Option<String> {
    program.symbols[id].library.map(|library| text(program.libraries[library].path).into_owned())
}

pub fn trace_symbols(program: &Program) {
    for &name in &program.options.traced {
        let Some(id) = program.symbols.find(name) else { continue };
        for mention in program.mentions.iter().filter(|mention| mention.symbol == id) {
            let what = if mention.is_definition { "definition of" } else { "reference to" };
            eprintln!("tc ld: {}: {what} {}", program.files[mention.file], text(name));
        }
        if let Some(library) = defining_library(program, id) {
            eprintln!("tc ld: {library}: definition of {}", text(name));
        }
    }
}

/// Each symbol with the file that defines it, and then those that use it.
pub fn cross_references(program: &Program) -> String {
    let mut mentions = program.mentions.clone();
    mentions.sort_by_key(|mention| (program.symbols[mention.symbol].name, !mention.is_definition));
    let mut page = format!("\nCross Reference Table\n\n{:FILE_COLUMN$}File\n", "Symbol");
    for mentions in mentions.chunk_by(|left, right| left.symbol == right.symbol) {
        let id = mentions[0].symbol;
        let objects = mentions.iter().map(|mention| program.files[mention.file].to_string());
        let mut label = format!("{} ", text(program.symbols[id].name));
        for file in defining_library(program, id).into_iter().chain(objects) {
            page += &format!("{label:FILE_COLUMN$}{file}\n");
            label.clear();
        }
    }
    page
}
