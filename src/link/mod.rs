//! The linker: from objects, archives, shared libraries and scripts to a laid-out program, which `image` writes.
//!
//! A link goes through the phases that [`run_phases`] lists. Each is a type in a folder of its own, and can be made
//! only from the one before. The first owns the [`Program`], and each later one takes over the borrow of it, so a step
//! cannot use what has not been worked out yet.
//!
//! Input files are never released, which lets everything borrow from them freely and saves unmapping them.

// The phases.
mod layout;
mod live;
mod load;
mod output;
mod resolve;
mod scan;

// What they share.
mod advice;
pub mod arch;
mod fault;
mod library;
mod options;
mod program;
mod property;
mod script;
mod section;
mod symbol;
mod synthetic;
mod trace;
mod warning;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Result, anyhow};

pub use layout::OutputId;
pub use options::{
    BuildId, Filtee, Input, InputStyle, Options, OrphanPolicy, Policy, Product, Runtime, SectionStart, Separation,
    Source, Strip, StripLocals, Symbolic,
};
pub use output::{EmittedRelocation, Link, MissingEntry, Referent};
pub use program::Program;
pub use script::{Glob, Language, SortKey, SymbolPattern, builtin as builtin_script, number};
pub use synthetic::Synthetic;

use crate::diag::{self, Diagnostics, Reported, Severity, Sources};
use crate::host::file::Bytes;
use layout::Placed;
use live::Live;
use load::Loaded;
use resolve::Resolved;
use scan::Scanned;
use script::ScriptFault;

/// How many sections or symbols a thread takes at a time.
const BATCH: usize = 64;
/// Beyond this many errors, more would only bury the first.
const MOST_ERRORS: usize = 20;

pub type Name = &'static [u8];

/// Does all but write the result. A fault in a script is shown with the script's text.
pub fn link(options: Options, inputs: Vec<Input>) -> Result<Link<'static>> {
    let mut diagnostics = Diagnostics::default();
    run_phases(options, inputs, &mut diagnostics.sources).or_else(|error| {
        diagnostics.report(error.downcast::<ScriptFault>()?.0);
        Err(diagnostics.finish().err().unwrap_or(Reported).into())
    })
}

fn run_phases(options: Options, inputs: Vec<Input>, sources: &mut Sources) -> Result<Link<'static>> {
    // The process is about to end, which frees memory faster than we could.
    let loaded = Box::leak(Box::new(Loaded::new(options, inputs, sources)?));
    let resolved = Resolved::new(loaded)?;
    let live = Live::new(resolved)?;
    let scanned = Scanned::new(live)?;
    let placed = Placed::new(scanned)?;
    Ok(Link::new(placed))
}

/// Fails if there are any messages, and prints all but the last, which becomes the error.
fn fail_with(mut messages: Vec<String>) -> Result<()> {
    if messages.len() > MOST_ERRORS {
        let rest = messages.drain(MOST_ERRORS..).count();
        messages.push(format!("{rest} more errors are not shown"));
    }
    let Some(last) = messages.pop() else { return Ok(()) };
    for message in &messages {
        diag::say("tc ld", Severity::Error, message);
    }
    Err(anyhow!(last))
}

fn keep(bytes: Bytes) -> &'static [u8] {
    Box::leak(Box::new(bytes))
}

fn path_of(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
}
