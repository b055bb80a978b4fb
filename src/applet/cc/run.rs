//! `run`: builds a program in memory, and becomes it.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::{FdFlags, fcntl_setfd};

use super::job::Language;
use super::{Goal, Operand, Question, Settings, flags};
use crate::applet::{Invocation, ld, print};
use crate::diag;
use crate::host::threads;
use crate::image::ape;
use crate::target::{Arch, Target};

const USAGE: &str = "Usage: tc run [OPTION]... FILE [ARGUMENT]...\n\n\
    Builds FILE and runs it with the arguments. The options are those of 'tc cc'.\n\
    FILE may start with a '#!' line, such as '#!/usr/bin/env -S tc run -lm'.\n";

pub fn run(invocation: Invocation) -> Result<()> {
    let mut settings = Settings::new(invocation.target);
    let rest = flags::TABLE.parse_flags(&mut settings, &invocation.arguments)?;
    settings.command_line = invocation.arguments[..invocation.arguments.len() - rest.len()].to_vec();
    settings.apply_specs()?;
    settings.settle_target()?;
    settings.target.is_fat = false;
    match &settings.question {
        Some(Question::Help) => return print(USAGE),
        Some(question) => return print(&settings.answer(question)?),
        None => ensure!(settings.goal == Goal::Linked && settings.output.is_none(), "'tc run' writes no output"),
    }
    ensure!(settings.target.is_linux(), "a program for bare metal needs a machine to boot it");
    let [program, arguments @ ..] = rest else { bail!("no program to run") };
    let language = settings.language.or(Language::of(program.as_ref())?).unwrap_or(Language::C);
    // Libraries must follow the code that needs them.
    settings.operands.insert(0, Operand::Source(program.into(), language));
    let inputs = settings.build_inputs()?;
    let image = ld::link_to_memory(Some(settings.target), settings.linker_arguments(inputs)?)?;
    let image = if ape::is_portable(&image) { ape::Portable::parse(&image).elf(None)? } else { image };
    threads::return_slots();
    diag::end_json();
    start(&image, settings.target, program, arguments)
}

/// Replaces this process by the program, or by QEMU if the machine cannot run it.
fn start(image: &[u8], target: Target, name: &OsStr, arguments: &[OsString]) -> Result<()> {
    let mut file =
        File::from(memfd_create("tc run", MemfdFlags::CLOEXEC).context("cannot hold the program in memory")?);
    file.write_all(image)?;
    let path = format!("/proc/self/fd/{}", file.as_raw_fd());
    let names_host = |arch: Arch| arch.name() == std::env::consts::ARCH;
    let is_host = names_host(target.arch);
    if is_host || target.platform().also_runs_on.is_some_and(names_host) {
        let error = Command::new(&path).arg0(name).args(arguments).exec();
        // An i386 program fails here if the machine has no loader for it.
        ensure!(!is_host, "cannot start '{}': {error}", name.display());
    }
    fcntl_setfd(&file, FdFlags::empty())?;
    let emulator = format!("qemu-{}", target.arch.name());
    let root = format!("/usr/{}", target.arch.debian_triple());
    let error = Command::new(&emulator).args(["-L", &root, "-0"]).arg(name).arg(path).args(arguments).exec();
    Err(error).with_context(|| format!("cannot start '{emulator}', which is in the package 'qemu-user'"))
}
