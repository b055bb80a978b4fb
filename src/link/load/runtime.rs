//! Adds tc's own routines to a link that lacks them, or the system's where a process must have only one set.

use anyhow::Result;

use super::Loader;
use super::define::DSO_HANDLE;
use crate::link::arch::Architecture;
use crate::link::{InputStyle, Name, Program, Runtime, keep};
use crate::object::Visibility;
use crate::target::{System, Target};

/// This library has the unwinder, whose routines share the registered frames and the layout of a frame's context.
const SYSTEM_HELPERS: Name = b":libgcc_s.so.1";
/// This library holds the locks for atomic objects that no instruction can update.
const SYSTEM_ATOMICS: Name = b":libatomic.so.1";
/// The locks of `runtime/helpers/atomic.c`.
const OWN_LOCKS: Name = b"__tc_atomic_locks";

fn is_of_unwinder(name: Name) -> bool {
    let prefixes: [Name; 4] = [b"_Unwind_", b"__register_frame", b"__deregister_frame", b"__gcc_personality_v0"];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

fn may_take_lock(arch: &Architecture, routine: Name) -> bool {
    match routine.strip_prefix(b"__atomic_").or(routine.strip_prefix(b"__sync_")) {
        Some(b"load" | b"store" | b"exchange" | b"compare_exchange") => true,
        Some(operation) => operation.ends_with(b"_16") && !arch.swaps_two_words,
        None => false,
    }
}

/// What the inputs seem to be compiled for, which the runtime must match.
fn apparent_target(program: &Program) -> Target {
    let system = if program.is_hosted() { System::LinuxGnu } else { System::None };
    let mut target = Target::new(program.arch.arch, system);
    (program.arch.adopt_flags)(&mut target, program.machine_flags());
    target
}

impl Loader<'_> {
    pub(super) fn add_runtime(&mut self, runtime: &Runtime) -> Result<()> {
        if !self.lacks(|_| true) {
            return Ok(());
        }
        // A link without shared libraries may be a kernel that relocates itself.
        let is_hosted = !self.program.libraries.is_empty();
        let arch = self.program.arch;
        if runtime.is_for_bare_library {
            let is_wanted = |name: Name| {
                if is_hosted { name == DSO_HANDLE } else { !is_of_unwinder(name) && !may_take_lock(arch, name) }
            };
            return if self.lacks(is_wanted) { self.open_runtime(runtime, Some(&is_wanted)) } else { Ok(()) };
        }
        if is_hosted && !runtime.keeps_own_unwinder && self.lacks(is_of_unwinder) {
            self.add_system_library(SYSTEM_HELPERS)?;
        }
        let shares_locks = is_hosted && self.lacks(|name| may_take_lock(arch, name));
        if shares_locks {
            self.add_system_library(SYSTEM_ATOMICS)?;
        }
        if !self.lacks(|_| true) {
            return Ok(());
        }
        // tc's unwinder finds the tables through their index.
        self.program.options.has_frame_header |= self.lacks(is_of_unwinder);
        self.open_runtime(runtime, None)?;
        if is_hosted && self.lacks(|name| name.starts_with(b"_") || name.starts_with(b"atomic_")) {
            self.add_rare_routines()?;
        }
        match self.program.symbols.find_defined(OWN_LOCKS) {
            Some(id) if shares_locks => self.process_wide = Some(id),
            Some(id) => self.program.symbols[id].restrict(Visibility::Hidden),
            None => {}
        }
        Ok(())
    }

    /// Takes from the system what tc's runtime lacks. A shared library would go without it until it fails to load.
    fn add_rare_routines(&mut self) -> Result<()> {
        if self.lacks(|name| name.starts_with(b"__atomic_") || name.starts_with(b"atomic_")) {
            self.add_system_library(SYSTEM_ATOMICS)?;
        }
        self.add_system_library(SYSTEM_HELPERS)
    }

    /// Whether a symbol with such a name is required and has no definition.
    fn lacks(&self, is_meant: impl Fn(Name) -> bool) -> bool {
        self.program.symbols.iter_globals().any(|symbol| symbol.is_lacking() && is_meant(symbol.name))
    }

    /// Does nothing if the system has no such library.
    fn add_system_library(&mut self, name: Name) -> Result<()> {
        let style = InputStyle { as_needed: true, ..InputStyle::default() };
        if self.find_library(name, style)?.is_some() {
            self.add_library(name, style)?;
            self.settle()?;
        }
        Ok(())
    }

    fn open_runtime(&mut self, runtime: &Runtime, only: Option<&dyn Fn(Name) -> bool>) -> Result<()> {
        let name = *self.last_resort.insert(runtime.name.as_bytes());
        let bytes = keep((runtime.archive)(apparent_target(self.program))?);
        self.search_for(name, bytes, only)?;
        self.settle()
    }
}
