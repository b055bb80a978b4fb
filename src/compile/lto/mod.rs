//! `-flto`: saves a unit's IR as it comes from lowering, and at the link compiles the saved units as one.
//!
//! The IR's own types are written with `serde`, so the format changes with every build. See [`crate::object::ir`].

mod join;
mod lines;

use std::borrow::Cow;

use anyhow::{Context, Result, anyhow, bail};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use self::join::Program;
use self::lines::Lines;
use super::{Compilation, Cores, Options, Timings, asm_text};
use crate::asm::{Paths, gnu};
use crate::codegen::{self, Output, Position};
use crate::diag::{self, Diagnostics};
use crate::host::threads::{self, Effort};
use crate::ir::{Function, Linkage, Module};
use crate::object::Object;
use crate::object::ir::{Ir, Request};
use crate::opt;
use crate::target::aarch64;

/// The fastest, which already gets most of the gain.
const COMPRESSION_LEVEL: u8 = 1;

/// What holds for a whole unit. Each function carries the rest of its flags itself.
#[derive(Serialize, Deserialize)]
struct Settings {
    /// Without the paths of `-g`.
    back: codegen::Options,
    goal: opt::Goal,
    knows_library: bool,
    unknown_functions: Vec<Vec<u8>>,
    verifies: bool,
    aarch64: Option<aarch64::Extensions>,
    prelude: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Unit<'a> {
    module: Cow<'a, Module>,
    functions: Vec<Cow<'a, Function>>,
    lines: Lines,
}

impl Compilation<'_> {
    /// `None` if the unit's code would not mean the same beside that of others. It changes nothing.
    pub(super) fn save_ir(&self, name: &[u8], functions: &mut [Function], module: &mut Module) -> Option<Ir> {
        let Options { back, assembler, optimizer, .. } = self.options;
        let optimizer = optimizer.as_ref()?;
        let lines = match &back.debug {
            Some(paths) => Lines::new(name, paths, &self.diagnostics.sources, functions, module),
            None => Lines::unknown(name),
        };
        let needed = functions.iter().zip(opt::find_needed(functions, module)).filter(|&(_, is_needed)| is_needed);
        let functions: Vec<_> = needed.map(|(function, _)| function).collect();
        if !can_be_joined(&functions, module) {
            return None;
        }
        let settings = Settings {
            back: codegen::Options { debug: back.debug.as_ref().map(|_| Paths::default()), ..back.clone() },
            goal: optimizer.goal,
            knows_library: optimizer.knows_library,
            unknown_functions: optimizer.unknown_functions.clone(),
            verifies: optimizer.verifies,
            aarch64: assembler.aarch64,
            prelude: [&assembler.prelude[..], &assembler.prelude_of_c].concat(),
        };
        let functions = functions.into_iter().map(Cow::Borrowed).collect();
        let unit = postcard::to_allocvec(&Unit { module: Cow::Borrowed(module), functions, lines }).ok()?;
        let unit = miniz_oxide::deflate::compress_to_vec(&unit, COMPRESSION_LEVEL);
        Some(Ir { settings: postcard::to_allocvec(&settings).ok()?, unit })
    }
}

/// What is in a named section relies on its place in the link, and a `static` may be renamed.
fn can_be_joined(functions: &[&Function], module: &Module) -> bool {
    let defined = functions.iter().map(|function| function.symbol).chain(module.data.iter().map(|data| data.symbol));
    if defined.clone().any(|id| module.symbols[id].section.is_some())
        || functions.iter().any(|function| !function.reserved_registers.is_empty())
    {
        return false;
    }
    // For each name, whether it is that of a `static`. Labels in `asm` can give two symbols one name.
    let mut names = HashMap::new();
    for symbol in &module.symbols {
        let Some(name) = symbol.name.as_deref() else { continue };
        let is_static = symbol.linkage == Linkage::Internal;
        if names.insert(name, is_static).is_some_and(|was_static| was_static || is_static) {
            return false;
        }
    }
    let mut words = functions.iter().flat_map(|function| asm_text::words(function));
    !words.any(|word| asm_text::reaches_beyond_statement(word) || names.get(word) == Some(&true))
}

/// Compiles the units that the linker has chosen into one object.
pub fn compile(request: &Request) -> Result<Object<'static>> {
    let first = request.members.first().context("there are none")?;
    let settings: Settings = postcard::from_bytes(&first.ir.settings).map_err(|error| anyhow!("{error}"))?;
    let units = threads::map(request.members.iter().collect(), Effort::Large, |member| read_unit(&member.ir.unit));

    let mut program = Program::default();
    for (unit, member) in units.into_iter().zip(&request.members) {
        program.add(unit?, &member.overridden)?;
    }
    program.hide_symbols(&request.needed);
    program.update_references();
    let Program { module, functions, lines, .. } = program;

    let options = settings.into_options(lines.paths(), request.is_library);
    let optimizer = options.optimizer.as_ref().expect("the settings have a goal");
    let mut compilation = Compilation::new(&options, Cores::Free, Diagnostics::default(), Timings::default());
    let name = lines.register(&mut compilation.diagnostics.sources)?;
    let (items, module) = compilation.optimize(functions, module, Vec::new(), optimizer);
    match compilation.finish(&name, items, module) {
        Ok(Some(Output::Object(object))) => Ok(object),
        _ => bail!("'{}' and the others do not compile as one, perhaps for their 'asm' statements", diag::text(&name)),
    }
}

fn read_unit(compressed: &[u8]) -> Result<Unit<'static>> {
    let bytes = miniz_oxide::inflate::decompress_to_vec(compressed).map_err(|error| anyhow!("{error}"))?;
    postcard::from_bytes(&bytes).map_err(|error| anyhow!("{error}"))
}

impl Settings {
    fn into_options(self, paths: Paths, is_library: bool) -> Options {
        let Self { mut back, goal, knows_library, unknown_functions, verifies, aarch64, prelude } = self;
        back.debug = back.debug.map(|_| paths);
        let optimizer = opt::Options {
            machine: opt::Machine::new(back.target, back.position != Position::Fixed),
            knows_library,
            unknown_functions,
            allows_interposition: is_library && back.position == Position::Pic && !back.trusts_own_definitions,
            verifies,
            ..opt::Options::new(back.target, goal)
        };
        Options {
            front: Default::default(),
            sanitizer: Default::default(),
            optimizer: Some(optimizer),
            saves_ir: false,
            stack_limits: Default::default(),
            assembler: gnu::Options { aarch64, prelude, debug: back.debug.clone(), ..Default::default() },
            back,
        }
    }
}
