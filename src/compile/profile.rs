//! `-fprofile-generate` and `-fprofile-use`, for a unit that has been lowered.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Compilation;
use crate::diag::{self, Loc, Warning};
use crate::host::file;
use crate::instrument::Context;
use crate::instrument::profile::{Profile, add_counters};
use crate::ir::{Function, Module};
use crate::opt;

/// What is done with a unit's profile, and the file that holds it.
#[derive(Clone, Default)]
pub struct Profiling {
    pub used: Option<PathBuf>,
    /// An absolute path, since the program may run anywhere.
    pub generated: Option<PathBuf>,
}

impl Compilation<'_> {
    pub(super) fn profile(&mut self, functions: &mut Vec<Function>, module: &mut Module) {
        let Profiling { used, generated } = self.profiling.clone();
        if used.is_none() && generated.is_none() {
            return;
        }
        let is_needed = opt::find_needed(functions, module);
        let needed = functions.iter_mut().zip(is_needed).filter_map(|(it, is_needed)| is_needed.then_some(it));
        let mut counted: Vec<_> = needed.filter(|it| !module.symbols[it.symbol].hints.is_unprofiled).collect();
        if counted.is_empty() {
            return;
        }
        if let Some(path) = generated {
            let context = Context { target: self.options.front.target, is_optimizing: true };
            let constructor = add_counters(counted, module, path.as_os_str().as_bytes(), context);
            functions.push(constructor);
        } else if let Some(path) = used {
            self.use_profile(&path, &mut counted, module);
        }
    }

    fn use_profile(&mut self, path: &Path, functions: &mut [&mut Function], module: &Module) {
        let shown = path.display();
        let bytes = match file::try_read(path) {
            Ok(bytes) => bytes,
            Err(error) => {
                let message = format!("cannot read the profile '{shown}': {error}");
                return self.diagnostics.warn(Warning::MissingProfile, Loc::NONE, message);
            }
        };
        let Some(profile) = Profile::parse(&bytes) else {
            let message = format!("'{shown}' is damaged, or is not a profile from tc, and so is not used");
            return self.diagnostics.warn(Warning::CoverageMismatch, Loc::NONE, message);
        };
        for function in functions {
            if !profile.apply(function, module) {
                let name = diag::text(module.symbols[function.symbol].name.as_deref().unwrap_or_default());
                let message = format!("'{name}' has changed since the profile '{shown}' was made");
                self.diagnostics.warn(Warning::CoverageMismatch, function.loc, message);
            }
        }
    }
}
