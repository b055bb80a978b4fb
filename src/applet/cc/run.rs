//! `run`: builds a program in memory, and becomes it.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{MemfdFlags, memfd_create};

use super::job::Language;
use super::{Goal, Operand, Question, Settings, flags};
use crate::applet::{Invocation, ld, print};

const USAGE: &str = "Usage: tc run [OPTION]... FILE [ARGUMENT]...\n\n\
    Builds FILE and runs it with the arguments. The options are those of 'tc cc'.\n\
    FILE may start with a '#!' line, such as '#!/usr/bin/env -S tc run -lm'.\n";

pub fn run(invocation: Invocation) -> Result<()> {
    let mut settings = Settings { target: invocation.target.unwrap_or_default(), ..Settings::default() };
    let rest = flags::TABLE.parse_flags(&mut settings, &invocation.arguments)?;
    match &settings.question {
        Some(Question::Help) => return print(USAGE),
        Some(question) => return print(&settings.answer(question)?),
        None => ensure!(settings.goal == Goal::Linked && settings.output.is_none(), "'tc run' writes no output"),
    }
    let [program, arguments @ ..] = rest else { bail!("no program to run") };
    let language = settings.language.or(Language::of(program.as_ref())?).unwrap_or(Language::C);
    // Libraries must follow the code that needs them.
    settings.operands.insert(0, Operand::Source(program.into(), language));
    let inputs = settings.build_inputs()?;
    let image = ld::link_to_memory(Some(settings.target()), settings.linker_arguments(inputs)?)?;

    let mut file =
        File::from(memfd_create("tc run", MemfdFlags::CLOEXEC).context("cannot hold the program in memory")?);
    file.write_all(&image)?;
    let error = Command::new(format!("/proc/self/fd/{}", file.as_raw_fd())).arg0(program).args(arguments).exec();
    Err(error).with_context(|| format!("cannot start '{}'", program.display()))
}
