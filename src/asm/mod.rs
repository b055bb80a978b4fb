//! The assembler: one stream of fragments per unit, fed by the code generator and by the two text syntaxes.
//!
//! The code generator needs two types. A [`Code`] holds one function, and is filled on any thread. A [`Unit`] takes
//! functions, data and top-level `asm` in source order on one thread, and gives an object or, for `-S`, text.
//!
//! ```text
//! let mut code = Code::new(target, sink);           // on a worker
//! code.align(16);
//! code.define(function);
//! code.cfi(Cfi::Start);
//! code.op1(Op::Push, rbp);
//! ...
//! code.cfi(Cfi::End);
//! code.set_size(function);
//! code.finish();
//!
//! let mut unit = Unit::new(target, sink, &options); // on the main thread
//! let text = unit.section(SectionSpec::named(b".text"));
//! let constants = unit.section(SectionSpec::named(b".rodata"));
//! unit.switch_to(text);
//! unit.append(&code, constants, &[], diagnostics);
//! unit.declare(function, &Declaration { name: b"main", .. });
//! let output = unit.finish(diagnostics)?;
//! ```

mod assembler;
mod attributes;
mod builder;
mod code;
pub mod dwarf;
mod expansion;
mod files;
mod float;
mod frame;
pub mod gnu;
mod layout;
mod lines;
mod linker_relaxation;
mod listing;
pub mod nasm;
mod output;
mod section;
mod stream;
mod symbol;
mod unit;

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

pub use code::{Code, TableKind};
pub use files::{Files, Paths};
pub use frame::Cfi;
pub use lines::Row;
pub use section::SectionSpec;
pub use unit::{Declaration, Output, Point, Sink, SymbolKind, Unit};

use crate::diag;
use crate::host::file::{self, Bytes};
pub use crate::isa::{Label, Modifier, UnitSymbol, Value};

/// The message for a `name` that is none of those `known`, whose order does not matter.
fn unknown<T: AsRef<[u8]> + Ord>(what: &str, name: &[u8], known: impl Iterator<Item = T>) -> String {
    let known: std::collections::BTreeSet<_> = known.collect();
    format!("unknown {what} '{}'{}", diag::text(name), diag::did_you_mean(name, known))
}

/// Reads a file that a source names, from the current folder or else one of `folders`. Gives its path too.
fn find_file(name: &[u8], folders: &[PathBuf]) -> Result<(Vec<u8>, Bytes), String> {
    let name = OsStr::from_bytes(name);
    for path in [name.into()].into_iter().chain(folders.iter().map(|folder| folder.join(name))) {
        match file::try_read(&path) {
            Ok(bytes) => return Ok((path.into_os_string().into_vec(), bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(format!("cannot read '{}': {error}", path.display())),
        }
    }
    Err(format!("cannot find '{}'", name.display()))
}
