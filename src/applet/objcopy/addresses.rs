//! The flags that move sections and the entry point. They change no code or data.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context, Result};

use crate::applet::flags::{leak, number};
use crate::diag::{Severity, say, text};
use crate::id::Id;
use crate::link::{Glob, Name};
use crate::object::SectionId;
use crate::object::edit::{Editable, Placement};
use crate::object::elf::Machine;
use crate::object::elf::names::SHF_ALLOC;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Which {
    Run,
    Load,
    Both,
}

#[derive(Clone, Copy)]
enum Move {
    To(u64),
    By(u64),
}

struct SectionMove {
    pattern: Name,
    which: Which,
    how: Move,
}

#[derive(Default)]
pub struct Addresses {
    /// How far the sections move that no flag names.
    pub distance: u64,
    pub entry: Option<u64>,
    pub entry_distance: u64,
    pub is_silent: bool,
    sections: Vec<SectionMove>,
}

/// A number, which wraps around if it has a `-`.
pub fn distance(word: &OsStr) -> Result<u64> {
    match word.as_bytes() {
        [b'-', digits @ ..] => Ok(number(OsStr::from_bytes(digits))?.wrapping_neg()),
        [b'+', digits @ ..] | digits => number(OsStr::from_bytes(digits)),
    }
}

impl Addresses {
    pub fn change_nothing(&self) -> bool {
        self.sections.is_empty() && self.entry.is_none() && self.distance == 0 && self.entry_distance == 0
    }

    /// `SECTION=ADDRESS`, `SECTION+DISTANCE` or `SECTION-DISTANCE`
    pub fn add(&mut self, which: Which, word: &OsStr) -> Result<()> {
        let word = leak(word);
        let sign = b"=+-".iter().find_map(|&sign| memchr::memrchr(sign, word));
        let (pattern, rest) = word.split_at(sign.context("expected a section, then '=', '+' or '-', and a number")?);
        let how = match rest.strip_prefix(b"=") {
            Some(address) => Move::To(number(OsStr::from_bytes(address))?),
            None => Move::By(distance(OsStr::from_bytes(rest))?),
        };
        self.sections.push(SectionMove { pattern, which, how });
        Ok(())
    }

    pub fn apply(&self, file: &mut Editable) {
        if self.change_nothing() {
            return;
        }
        let mask = u64::MAX >> (64 - 8 * Machine::of(file.object.arch).class.word_size());
        file.entry = self.entry.unwrap_or(file.entry).wrapping_add(self.entry_distance) & mask;
        for (index, Placement { address, load_address }) in file.placements.clone().into_iter().enumerate() {
            let section = &file.object.sections[index];
            let usual = Move::By(if section.flags & SHF_ALLOC != 0 { self.distance } else { 0 });
            let moved = |old: u64, which| {
                let applies = |it: &&SectionMove| {
                    [which, Which::Both].contains(&it.which) && Glob::new(it.pattern).matches(&section.name)
                };
                match self.sections.iter().rfind(applies).map_or(usual, |it| it.how) {
                    Move::To(address) => address,
                    Move::By(distance) => old.wrapping_add(distance) & mask,
                }
            };
            let placement =
                Placement { address: moved(address, Which::Run), load_address: moved(load_address, Which::Load) };
            file.place(SectionId::new(index), placement);
        }
        for SectionMove { pattern, .. } in self.sections.iter().filter(|_| !self.is_silent) {
            if !file.object.sections.iter().any(|section| Glob::new(pattern).matches(&section.name)) {
                say("tc objcopy", Severity::Warning, format!("there is no section '{}' to move", text(pattern)));
            }
        }
    }
}
