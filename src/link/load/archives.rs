//! Takes from archives the members that define wanted symbols.

use anyhow::{Context, Result};
use hashbrown::{HashMap, HashSet};

use super::libraries::{bind_common, bind_to_any};
use super::outline::Outline;
use super::{Loader, read_outline};
use crate::diag::text;
use crate::host::file;
use crate::host::threads::Ahead;
use crate::link::section::InputFile;
use crate::link::symbol::{DefaultVersion, Definition, Traits};
use crate::link::trace::Inclusion;
use crate::link::{InputStyle, Name, keep, path_of};
use crate::object::archive::{Archive, Member, MemberOffset};
use crate::object::elf::names::*;
use crate::object::{Binding, Place, SymbolId, archive, elf, fat};

/// Passes over an archive's index take members in GNU ld's order, but a chain of references can need one for each.
const MOST_PLAIN_PASSES: u32 = 32;

/// Taking a member of this size has other threads read later ones, in case they are wanted too.
const LARGE_MEMBER: usize = 32 << 10;
/// How many members are read ahead for each one that is taken. This bounds the wasted work.
const MEMBERS_AHEAD: usize = 2;

/// An entry of an archive's index.
#[derive(Clone, Copy)]
struct Offer {
    name: Name,
    member: MemberOffset,
}

pub struct OpenArchive {
    path: Name,
    archive: Archive<'static>,
    /// The part of its index that may still be of use.
    offers: Vec<Offer>,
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
        while let Some(&offset) = self.order.get(self.next_ahead)
            && wanted > 0
        {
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
    member.data.filter(|bytes| bytes.len() >= LARGE_MEMBER).map(|bytes| Ahead::start(|| read_outline(bytes)))
}

impl Loader<'_> {
    pub(super) fn add_archive(&mut self, path: Name, bytes: &'static [u8], style: InputStyle) -> Result<()> {
        if style.whole_archive {
            let members = Archive::parse(bytes).and_then(|it| it.members()).with_context(|| text(path).into_owned())?;
            let aheads: Vec<_> = members.iter().map(start_reading).collect();
            for (member, ahead) in members.iter().zip(aheads) {
                self.add_member(path, member, None, ahead)?;
            }
            return Ok(());
        }
        self.search_for(path, bytes, None)
    }

    /// Opens an archive and takes what is wanted of it: of all that it offers, or `only` of some symbols.
    pub(super) fn search_for(
        &mut self,
        path: Name,
        bytes: &'static [u8],
        only: Option<&dyn Fn(Name) -> bool>,
    ) -> Result<()> {
        let context = || text(path).into_owned();
        let archive = Archive::parse(bytes).with_context(context)?;
        let takes_second_halves = self.program.options.takes_second_halves;
        let mut offers = match archive.index().with_context(context)? {
            // The index of fat objects tells of their first halves.
            Some(index) if !takes_second_halves || self.last_resort == Some(path) => {
                index.into_iter().map(|(name, member)| Offer { name, member }).collect()
            }
            _ => build_index(&archive, path, takes_second_halves).with_context(context)?,
        };
        if let Some(only) = only {
            offers.retain(|offer| only(offer.name));
        }
        let offers = spell_out_versions(offers);
        let order = by_member(&offers).map(|own| own[0].member).collect();
        self.archives.push(OpenArchive {
            path,
            archive,
            offers,
            taken: HashSet::new(),
            ahead: HashMap::new(),
            next_ahead: 0,
            order,
        });
        self.search_archives(self.archives.len() - 1)?;
        Ok(())
    }

    fn add_member(
        &mut self,
        archive: Name,
        member: &Member<'static>,
        wanted: Option<SymbolId>,
        ahead: Option<Ahead<Result<Outline>>>,
    ) -> Result<()> {
        let file = InputFile { name: member.name, archive: Some(archive) };
        if self.program.options.has_map {
            self.program.inclusions.push(Inclusion { member: file, wanted });
        }
        let read = ahead.and_then(Ahead::take).unwrap_or_else(|| read_outline(member_data(member, archive)?));
        self.add_input(file, read.with_context(|| file.to_string())?)
    }

    pub(super) fn end_group(&mut self) -> Result<()> {
        let first = self.groups.pop().context("--end-group comes before --start-group")?;
        self.search_archives(first).map(drop)
    }

    /// Takes members from `archives[first..]` until none is wanted. Returns whether it took any.
    pub(super) fn search_archives(&mut self, first: usize) -> Result<bool> {
        let start = self.program.files.len();
        loop {
            let before_round = self.program.files.len();
            for index in first..self.archives.len() {
                for pass in 1.. {
                    let known = self.program.symbols.globals.len();
                    if !self.search_archive(index)? {
                        break;
                    } else if pass >= MOST_PLAIN_PASSES {
                        self.follow_references(index, known)?;
                    }
                }
            }
            if self.program.files.len() == before_round || self.archives.len() == first + 1 {
                return Ok(self.program.files.len() > start);
            }
        }
    }

    /// Goes once through an archive's index. Returns whether it took a member.
    fn search_archive(&mut self, index: usize) -> Result<bool> {
        let files_before = self.program.files.len();
        let offers = std::mem::take(&mut self.archives[index].offers);
        let mut remaining = Vec::with_capacity(offers.len());
        for own in by_member(&offers) {
            let remaining_before = remaining.len();
            for &offer in own {
                let Some(id) = self.program.symbols.find(offer.name) else {
                    remaining.push(offer);
                    continue;
                };
                let symbol = &self.program.symbols[id];
                let is_wanted = match symbol.definition {
                    _ if symbol.is(Traits::SCRIPTED) => false,
                    // A shared library that came earlier has the first claim.
                    Definition::Undefined if symbol.is(Traits::REQUIRED | Traits::WANTED_BY_LIBRARY) => {
                        !bind_to_any(self.program, id)
                    }
                    Definition::Undefined => {
                        remaining.push(offer);
                        false
                    }
                    Definition::Common => {
                        !bind_common(self.program, id) && self.archives[index].initializes(offer.member, offer.name)?
                    }
                    _ => false,
                };
                if is_wanted && self.take_member(index, offer.member, id)? {
                    remaining.truncate(remaining_before);
                    break;
                }
            }
        }
        self.archives[index].offers = remaining;
        Ok(self.program.files.len() > files_before)
    }

    /// Returns whether the member is new to the link.
    fn take_member(&mut self, index: usize, offset: MemberOffset, wanted: SymbolId) -> Result<bool> {
        if !self.archives[index].taken.insert(offset) {
            return Ok(false);
        }
        let open = &mut self.archives[index];
        let path = open.path;
        let ahead = open.ahead.remove(&offset);
        let member = open.archive.member(offset).with_context(|| text(path).into_owned())?;
        if member.data.is_some_and(|bytes| bytes.len() >= LARGE_MEMBER) {
            open.read_ahead();
        }
        self.add_member(path, &member, Some(wanted), ahead)?;
        Ok(true)
    }

    /// Takes what the global symbols from `next` on need of an archive, and what that needs in turn.
    fn follow_references(&mut self, index: usize, mut next: usize) -> Result<()> {
        // Of two members that offer a name, the first counts.
        let offers: HashMap<_, _> =
            self.archives[index].offers.iter().rev().map(|offer| (offer.name, offer.member)).collect();
        while let Some(&id) = self.program.symbols.globals.get(next) {
            let symbol = &self.program.symbols[id];
            if let Some(&offset) = offers.get(symbol.name)
                && symbol.is_lacking()
                && !symbol.is(Traits::SCRIPTED)
                && !bind_to_any(self.program, id)
            {
                self.take_member(index, offset, id)?;
            }
            next += 1;
        }
        Ok(())
    }
}

/// Replaces each offer of `open@@V2` by offers of `open` and `open@V2`.
fn spell_out_versions(offers: Vec<Offer>) -> Vec<Offer> {
    if !offers.iter().any(|offer| DefaultVersion::of(offer.name).is_some()) {
        return offers;
    }
    let mut spelled = Vec::with_capacity(offers.len());
    for offer in offers {
        match DefaultVersion::of(offer.name) {
            Some(default) => {
                spelled.push(Offer { name: default.plain_name, ..offer });
                spelled.push(Offer { name: default.explicit_name(), ..offer });
            }
            None => spelled.push(offer),
        }
    }
    spelled
}

fn by_member(offers: &[Offer]) -> impl Iterator<Item = &[Offer]> {
    offers.chunk_by(|left, right| left.member == right.member)
}

fn member_data(member: &Member<'static>, archive: Name) -> Result<&'static [u8]> {
    member.data.map_or_else(|| file::read(&member.path(path_of(archive))).map(keep), Ok)
}

fn build_index(archive: &Archive<'static>, path: Name, takes_second_halves: bool) -> Result<Vec<Offer>> {
    let mut index = Vec::new();
    for member in archive.members()? {
        let whole = member_data(&member, path)?;
        let half = if takes_second_halves { fat::second_half(whole)? } else { None };
        let names = archive::defined_symbols(half.unwrap_or(whole))?;
        index.extend(names.into_iter().map(|name| Offer { name, member: member.offset }));
    }
    Ok(index)
}
