//! NASM syntax, to an object or a flat file.
//!
//! In NASM the size of an instruction, and even what the preprocessor does, may depend on labels further on. So the
//! source is read whole, again and again, until a pass has used only values that it went on to confirm. A pass
//! leaves no gaps in its streams: every size is its best guess.

mod adapt;
mod affix;
mod data;
mod directive;
mod expression;
mod flat;
mod instruction;
mod label;
mod listing;
mod literal;
mod operand;
mod pp;
mod program;
mod replay;
mod token;
mod warning;

use std::path::PathBuf;

use self::label::Labels;
use self::pp::Preprocessor;
use self::program::Program;
use self::replay::Recording;
use crate::diag::{self, Diagnostics, Reported, SourceId};
use crate::object::Object;
use crate::target::Arch;

/// Labels that still move after this many passes are taken never to settle.
const MOST_PASSES: u32 = 200;
/// Each pass does all the work again, so together they get only this many times the limits of one.
const MOST_LOAD: f64 = 4.0;

/// The error is a message about the current line.
type Parsed<T = ()> = Result<T, String>;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Flat,
    Elf(Arch),
    /// The COFF of Windows.
    Coff(Arch),
}

impl Format {
    pub const NAMES: &[(&str, Self)] = &[
        ("bin", Self::Flat),
        ("elf32", Self::Elf(Arch::I386)),
        ("elf64", Self::Elf(Arch::X86_64)),
        ("elf", Self::Elf(Arch::I386)),
        ("win32", Self::Coff(Arch::I386)),
        ("win64", Self::Coff(Arch::X86_64)),
        ("win", Self::Coff(Arch::I386)),
    ];

    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|row| row.1 == self).map_or("", |row| row.0)
    }
}

/// What gets its shortest form without being asked.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Shortening {
    /// `-O0`
    Nothing,
    /// `-O1`
    Immediates,
    #[default]
    All,
}

#[derive(Clone, Default)]
pub struct Options {
    /// Searched by `%include` and `incbin`, after the current folder.
    pub include_folders: Vec<PathBuf>,
    /// Lines to read before the source.
    prelude: Vec<u8>,
    pub warnings: warning::Warnings,
    pub affixes: affix::Affixes,
    pub shortening: Shortening,
    pub wants_listing: bool,
    /// `-E`: the result is the preprocessed text.
    pub only_preprocesses: bool,
}

impl Options {
    /// Defines a macro, given as `NAME` or `NAME=VALUE`.
    pub fn define(&mut self, definition: &[u8]) {
        let mut parts = definition.splitn(2, |&byte| byte == b'=');
        self.prepend(&[b"%define", parts.next().unwrap_or_default(), parts.next().unwrap_or_default()]);
    }

    pub fn undefine(&mut self, name: &[u8]) {
        self.prepend(&[b"%undef", name]);
    }

    pub fn include(&mut self, path: &[u8]) {
        self.prepend(&[b"%include", &literal::quote(path).text]);
    }

    pub fn pragma(&mut self, text: &[u8]) {
        self.prepend(&[b"%pragma", text]);
    }

    pub fn line(&mut self, text: &[u8]) {
        self.prepend(&[text]);
    }

    fn prepend(&mut self, words: &[&[u8]]) {
        self.prelude.extend(words.join(&b' ').into_iter().chain([b'\n']));
    }
}

pub enum Product {
    Object(Object<'static>),
    Bytes(Vec<u8>),
}

pub struct Assembled {
    pub product: Product,
    /// The files that the source named.
    pub files: Vec<Vec<u8>>,
    pub listing: Vec<u8>,
}

pub fn assemble(
    format: Format,
    source: SourceId,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Result<Assembled, Reported> {
    let mut labels = Labels::default();
    let mut included = Default::default();
    let mut load = 0.0;
    let mut recording: Option<Recording> = None;
    for pass in 1.. {
        labels.start_pass();
        let mut program = Program::new(format, options, &mut labels, diagnostics);
        let mut transcript = listing::Transcript::default();
        if !recording.as_ref().is_some_and(|recording| recording.replay(&mut program)) {
            labels.restart_pass();
            let fresh = Program::new(format, options, &mut labels, diagnostics);
            pp::Outcome { program, transcript, recording } = Preprocessor::new(fresh, &mut included).run(source);
        }
        load += program.load();
        let Some((name, loc)) = program.labels.unsettled() else { return finish(program, source, transcript) };
        let fault = match pass {
            MOST_PASSES => "depends on itself and never settles".into(),
            _ if load > MOST_LOAD => {
                format!(
                    "still moves after {pass} passes, which have stored or expanded {MOST_LOAD} times the limit for one"
                )
            }
            _ => continue,
        };
        let message = format!("the value of '{}' {fault}", diag::text(name));
        diagnostics.error(loc, message);
        break;
    }
    Err(Reported)
}

fn finish(mut program: Program, source: SourceId, transcript: listing::Transcript) -> Result<Assembled, Reported> {
    let files = std::mem::take(&mut program.files);
    program.report();
    if program.format != Format::Flat {
        program.assembler.file_symbol(&program.diagnostics.sources[source].name);
    }
    program.publish_labels();
    if program.diagnostics.has_errors() {
        return Err(Reported);
    }
    let (product, listing) = match program.format {
        _ if program.options.only_preprocesses => (Product::Bytes(transcript.preprocessed), Vec::new()),
        Format::Flat => {
            let file = program.flat_file().map_err(|fault| program.diagnostics.report(fault))?;
            (Product::Bytes(file), transcript.listing(|id| &program.assembler.streams[id].buffer.data))
        }
        Format::Elf(_) | Format::Coff(_) => {
            let mut object = program.assembler.finish(program.diagnostics)?;
            program.affixes.apply(&mut object);
            let listing = transcript.listing(|id| &object.sections[id].data);
            (Product::Object(object), listing)
        }
    };
    Ok(Assembled { product, files, listing })
}
