//! A C toolchain in one binary: compiler, assembler, linker and archiver.
//!
//! The whole API is [`run`], which takes a command line. `docs/architecture.md` maps the modules.

#[macro_use]
mod id;

#[macro_use]
mod stderr;

mod applet;

mod asm;

mod codegen;

mod compile;

mod diag;

mod front;

mod host;

mod image;

mod instrument;

mod ir;

mod isa;

mod link;

mod object;

mod opt;

mod target;

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs one command line, whose first word is the program's name, as the `tc` binary would.
///
/// The status is 0 on success, 1 for a fault in the input and 4 for a fault in tc, which ends the process.
///
/// ```
/// assert_eq!(tc::run(["tc", "--version"]), std::process::ExitCode::SUCCESS);
/// ```
pub fn run(command_line: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    applet::main(command_line.into_iter().map(Into::into).collect())
}
