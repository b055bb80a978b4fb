//! Takes from archives the members that define wanted symbols.

use anyhow::{Context, Result};
use hashbrown::{HashMap, HashSet};

use super::{Loader, outline};
use crate::diag::text;
use crate::host::file;
use crate::host::threads::Ahead;
use crate::link::resolve::Outline;
use crate::link::section::InputFile;
use crate::link::symbol::{DefaultVersion, Definition, Traits};
use crate::link::{InputStyle, Name, keep, path_of};
use crate::object::archive::{self, Archive, Member, MemberOffset};
use crate::object::elf::names::*;
use crate::object::{Binding, Place, elf, fat};

/// Passes over an archive's index take members in GNU ld's order, but a chain of references can need one for each.
const MOST_PLAIN_PASSES: u32 = 32;

/// Taking a member of this size has other threads read later ones, in case they are wanted too.
const LARGE_MEMBER: usize = 32 << 10;
/// So many for each that is taken, which bounds the wasted work.
const MEMBERS_AHEAD: usize = 2;

pub struct OpenArchive {
    path: Name,
    archive: Archive<'static>,
    /// The part of its index that may still be of use.
    offers: Vec<(Name, MemberOffset)>,
    taken: HashSet<MemberOffset>,
    ahead: HashMap<MemberOffset, Ahead<Result<Outline>>>,
    /// The first member that has not been considered for reading ahead, as an index into `order`.
    next_ahead: usize,
    order: Vec<MemberOffset>,
}

impl OpenArchive {
    /// Whether a member has a definition of the variable that outranks a common symbol. An index does not tell.
    fn initializes(&self, offset: MemberOffset, variable: Name) -> Result<bool> {
        let inspect = || -> Result<bool> {
            let file = elf::File::parse(member_data(&self.archive.member(offset)?, self.path)?)?;
            for symbol in file.symbols(SHT_SYMTAB)?.iter() {
                let symbol = symbol?;
                let name = symbol.name.split(|&byte| byte == b'@').next();
                if symbol.binding == Binding::Global && name == Some(variable) {
                    let is_function = matches!(symbol.kind, STT_FUNC | STT_GNU_IFUNC);
                    return Ok(!is_function && !matches!(symbol.place, Place::Undefined | Place::Common));
                }
            }
            Ok(false)
        };
        inspect().with_context(|| text(self.path).into_owned())
    }

    fn read_ahead(&mut self) {
        let mut wanted = MEMBERS_AHEAD;
        while let Some(&offset) = self.order.get(self.next_ahead).filter(|_| wanted > 0) {
            self.next_ahead += 1;
            let member = self.archive.member(offset).ok().filter(|_| !self.taken.contains(&offset));
            if let Some(ahead) = member.as_ref().and_then(start_reading) {
                self.ahead.insert(offset, ahead);
                wanted -= 1;
            }
        }
    }
}

fn start_reading(member: &Member<'static>) -> Option<Ahead<Result<Outline>>> {
    member.data.filter(|bytes| bytes.len() >= LARGE_MEMBER).map(|bytes| Ahead::start(|| outline(bytes)))
}

impl Loader<'_> {
    pub(super) fn add_archive(&mut self, path: Name, bytes: &'static [u8], style: InputStyle) -> Result<()> {
        if style.whole_archive {
            let members = Archive::parse(bytes).and_then(|it| it.members()).with_context(|| text(path).into_owned())?;
            let aheads: Vec<_> = members.iter().map(start_reading).collect();
            return members.iter().zip(aheads).try_for_each(|(member, ahead)| self.add_member(path, member, ahead));
        }
        self.search_for(path, bytes, None)
    }

    /// Opens an archive and takes what is wanted of it: of all that it offers, or of `only` one symbol.
    pub(super) fn search_for(&mut self, path: Name, bytes: &'static [u8], only: Option<Name>) -> Result<()> {
        let context = || text(path).into_owned();
        let archive = Archive::parse(bytes).with_context(context)?;
        let mut offers = match archive.index().with_context(context)? {
            // An index tells of the first halves.
            Some(index) if !self.link.options.takes_second_halves || self.last_resort == Some(path) => index,
            _ => build_index(&archive, path, self.link.options.takes_second_halves).with_context(context)?,
        };
        if let Some(only) = only {
            offers.retain(|&(name, _)| name == only);
        }
        let offers = spell_out_versions(offers);
        let order = offers.chunk_by(|a, b| a.1 == b.1).map(|own| own[0].1).collect();
        let (taken, ahead) = Default::default();
        self.archives.push(OpenArchive { path, archive, offers, taken, ahead, next_ahead: 0, order });
        self.search_archives(self.archives.len() - 1).map(drop)
    }

    fn add_member(
        &mut self,
        archive: Name,
        member: &Member<'static>,
        ahead: Option<Ahead<Result<Outline>>>,
    ) -> Result<()> {
        let file = InputFile { name: member.name, archive: Some(archive) };
        let read = ahead.and_then(Ahead::take).unwrap_or_else(|| outline(member_data(member, archive)?));
        self.add_input(file, read.with_context(|| file.to_string())?)
    }

    pub(super) fn end_group(&mut self) -> Result<()> {
        let first = self.groups.pop().context("--end-group comes before --start-group")?;
        self.search_archives(first).map(drop)
    }

    /// Takes members from `archives[first..]` until none is wanted. Returns whether it took any.
    pub(super) fn search_archives(&mut self, first: usize) -> Result<bool> {
        let start = self.link.files.len();
        loop {
            let before_round = self.link.files.len();
            for index in first..self.archives.len() {
                for pass in 1.. {
                    let known = self.link.symbols.globals.len();
                    if !self.search_archive(index)? {
                        break;
                    } else if pass >= MOST_PLAIN_PASSES {
                        self.follow_references(index, known)?;
                    }
                }
            }
            if self.link.files.len() == before_round || self.archives.len() == first + 1 {
                return Ok(self.link.files.len() > start);
            }
        }
    }

    /// Goes once through an archive's index. Returns whether it took a member.
    fn search_archive(&mut self, index: usize) -> Result<bool> {
        let (offers, before) = (std::mem::take(&mut self.archives[index].offers), self.link.files.len());
        let mut remaining = Vec::with_capacity(offers.len());
        for own in offers.chunk_by(|a, b| a.1 == b.1) {
            let kept = remaining.len();
            for &(name, offset) in own {
                let Some(id) = self.link.symbols.find(name) else {
                    remaining.push((name, offset));
                    continue;
                };
                let symbol = &self.link.symbols[id];
                let is_taken = match symbol.definition {
                    _ if symbol.is(Traits::SCRIPTED) => false,
                    Definition::Undefined if symbol.is(Traits::REQUIRED | Traits::WANTED_BY_LIBRARY) => {
                        !self.link.bind(id, |_, _| true) && self.take_member(index, offset)?
                    }
                    Definition::Undefined => {
                        remaining.push((name, offset));
                        false
                    }
                    Definition::Common => {
                        !self.link.bind_common(id)
                            && self.archives[index].initializes(offset, name)?
                            && self.take_member(index, offset)?
                    }
                    _ => false,
                };
                if is_taken {
                    remaining.truncate(kept);
                    break;
                }
            }
        }
        self.archives[index].offers = remaining;
        Ok(self.link.files.len() > before)
    }

    /// Returns whether the member is new to the link.
    fn take_member(&mut self, index: usize, offset: MemberOffset) -> Result<bool> {
        if !self.archives[index].taken.insert(offset) {
            return Ok(false);
        }
        let open = &mut self.archives[index];
        let (path, ahead) = (open.path, open.ahead.remove(&offset));
        let member = open.archive.member(offset).with_context(|| text(path).into_owned())?;
        if member.data.is_some_and(|bytes| bytes.len() >= LARGE_MEMBER) {
            open.read_ahead();
        }
        self.add_member(path, &member, ahead).map(|()| true)
    }

    /// Takes what the global symbols from `next` on need of an archive, and what that needs in turn.
    fn follow_references(&mut self, index: usize, mut next: usize) -> Result<()> {
        let offers: HashMap<_, _> = self.archives[index].offers.iter().rev().copied().collect();
        while let Some(&id) = self.link.symbols.globals.get(next) {
            let symbol = &self.link.symbols[id];
            if let Some(&offset) =
                offers.get(symbol.name).filter(|_| self.is_missing(id) && !symbol.is(Traits::SCRIPTED))
                && !self.link.bind(id, |_, _| true)
            {
                self.take_member(index, offset)?;
            }
            next += 1;
        }
        Ok(())
    }
}

/// Replaces each offer of `open@@V2` by offers of `open` and `open@V2`.
fn spell_out_versions(offers: Vec<(Name, MemberOffset)>) -> Vec<(Name, MemberOffset)> {
    if !offers.iter().any(|&(name, _)| DefaultVersion::of(name).is_some()) {
        return offers;
    }
    let mut spelled = Vec::with_capacity(offers.len());
    for (name, offset) in offers {
        match DefaultVersion::of(name) {
            Some(default) => spelled.extend([(default.plain_name, offset), (default.explicit_name(), offset)]),
            None => spelled.push((name, offset)),
        }
    }
    spelled
}

fn member_data(member: &Member<'static>, archive: Name) -> Result<&'static [u8]> {
    member.data.map_or_else(|| file::read(&member.path(path_of(archive))).map(keep), Ok)
}

fn build_index(archive: &Archive<'static>, path: Name, takes_second_halves: bool) -> Result<Vec<(Name, MemberOffset)>> {
    let mut index = Vec::new();
    for member in archive.members()? {
        let whole = member_data(&member, path)?;
        let half = if takes_second_halves { fat::second_half(whole)? } else { None };
        let names = archive::defined_symbols(half.unwrap_or(whole))?;
        index.extend(names.into_iter().map(|name| (name, member.offset)));
    }
    Ok(index)
}
