//! Links for the `ape` targets: once for each architecture, and once more for each one's loader.

use anyhow::{Context, Result};

use super::{Argument, Linked, Settings};
use crate::compile::runtime::{self, Library};
use crate::diag::{Severity, say};
use crate::image::ape::Writer;
use crate::link::Separation;
use crate::link::arch::Architecture;
use crate::object::elf;
use crate::target::Target;

/// Windows keeps a thread's 64th TLS slot this far from `%gs`. `runtime/libc/os/windows/layout.h` has it too.
const THREAD_POINTER_SLOT: u32 = 0x1480 + 63 * 8;

/// Returns `None` if only a question was asked.
pub fn link(target: Target, arguments: Vec<Argument>) -> Result<Option<Linked>> {
    let mut writer = Writer::default();
    let mut second = target.second_half().map(|half| (half, arguments.clone()));
    let Some(mut first) = link_half(target, arguments, &writer)? else { return Ok(None) };
    if let Some((half, _)) = &second
        && let Some(file) = first.link.program.lone_object
    {
        let missing = half.arch.name();
        let left = target.arch.name();
        say("tc ld", Severity::Warning, format!("{file} has no code for {missing}, so the output is only for {left}"));
        second = None;
    }
    let is_object = first.link.program.options.is_partial();
    if !is_object {
        writer.add(first.link, &first.bytes, link_loader(target)?)?;
    }
    if let Some((half, arguments)) = second {
        let context = || format!("for {} ('--target={}-ape' leaves it out)", half.arch.name(), target.arch.name());
        let linked = link_half(half, arguments, &writer).with_context(context)?.expect("the first half had inputs");
        if is_object {
            let mut object = elf::read(&first.bytes)?;
            object.add_second_half(&elf::read(&linked.bytes)?);
            first.bytes = elf::write(&object);
        } else {
            writer.add(linked.link, &linked.bytes, link_loader(half)?)?;
        }
    }
    Ok(Some(if is_object { first } else { Linked { bytes: writer.finish(&loader_version()), ..first } }))
}

fn link_half(target: Target, mut arguments: Vec<Argument>, writer: &Writer) -> Result<Option<Linked>> {
    for argument in &mut arguments {
        if let Argument::Runtime(library) = argument {
            library.target = Target::new(target.arch, library.target.system);
        }
    }
    let mut settings = Settings::parse(Some(target), arguments)?;
    let options = &mut settings.options;
    let is_first = Architecture::of(target.arch).runs_on_windows();
    options.takes_second_halves = !is_first;
    if !options.is_partial() {
        options.file_start = writer.next_start();
        options.thread_pointer_slot = is_first.then_some(THREAD_POINTER_SLOT);
        options.separation = Separation::Nothing;
        options.has_relro = false;
    }
    if writer.has_programs() {
        settings.map = None;
        settings.banner = None;
    }
    settings.carry_out()
}

fn link_loader(target: Target) -> Result<Vec<u8>> {
    let target = Target::new(target.arch, target.system);
    // It lies far from any program that it loads.
    let flags = "-static -s -z noseparate-code -z norelro -e __ape_loader_start -Ttext-segment=0x7f000000";
    let words = flags.split(' ').map(|word| Argument::Word(word.into()));
    let arguments = words.chain([Argument::Runtime(Library { target, register_parameters: 0 })]).collect();
    let linked = Settings::parse(Some(target), arguments)?.carry_out()?.expect("no question was asked");
    Ok(linked.bytes)
}

/// Programs share a loader if this is the same.
fn loader_version() -> String {
    let hash = xxhash_rust::xxh3::xxh3_64(runtime::file(b"ape/loader.c").expect("it is built in"));
    format!("{}-{:08x}", env!("CARGO_PKG_VERSION"), hash as u32)
}
