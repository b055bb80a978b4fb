//! Source texts, and 32-bit locations in them.
//!
//! Every text gets its own range of locations, so a location is one addition away from a byte offset. Every macro
//! expansion gets a range too, in the upper half, from which both the spelling and the use can be recovered.
//! Lines are counted only when someone asks.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::host::file::{self, Bytes};
use crate::id::Id;

/// The name of the text that `-D` and `-U` are turned into.
pub const COMMAND_LINE: &[u8] = b"<command-line>";

const FIRST_EXPANDED: u32 = 1 << 31;
/// Counting lines over more bytes than this costs more than searching for the answer.
const FARTHEST_COUNT: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Loc(pub u32);

impl Loc {
    /// Belongs to no text.
    pub const NONE: Self = Self(0);
    /// From here up, locations belong to no text. The optimiser gives them to inlined code.
    pub const FIRST_SPARE: Self = Self(7 << 29);

    #[inline]
    pub fn plus(self, offset: usize) -> Self {
        Self(self.0 + offset as u32)
    }
}

id_type!(pub SourceId => Source);

pub struct Source {
    pub name: Arc<[u8]>,
    pub text: Arc<Bytes>,
    /// The location of the first byte.
    pub start: Loc,
    /// The directive or statement that brought this text in.
    pub included_from: Loc,
    /// Warnings are silent in system headers.
    pub is_system: bool,
    /// It is one of the headers that tc carries.
    pub is_built_in: bool,
    line_marks: Vec<LineMark>,
    /// The last answer. Lines are mostly asked for in order, so counting goes on from there.
    counted: Cell<Counted>,
    /// The offset of every newline, once a question has come far out of order.
    newlines: OnceCell<Vec<u32>>,
}

/// How many newlines come before an offset.
#[derive(Clone, Copy, Default)]
struct Counted {
    offset: usize,
    newlines: u32,
}

/// The effect of `#line`.
struct LineMark {
    offset: usize,
    newlines_before: u32,
    line: u32,
    name: Arc<[u8]>,
    is_system: bool,
}

/// One use of a macro: `start + n` stands for `body + n`, as expanded at `call`.
struct Expansion {
    start: Loc,
    body: Loc,
    call: Loc,
}

/// A location as users see it, after `#line`.
pub struct Position<'a> {
    pub source: &'a Source,
    pub offset: usize,
    pub name: &'a Arc<[u8]>,
    pub line: u32,
    pub is_system: bool,
}

impl Source {
    pub fn newlines_before(&self, offset: usize) -> u32 {
        let count = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count() as u32;
        let Counted { offset: known, newlines } = self.counted.get();
        let newlines = match offset >= known {
            true if self.newlines.get().is_none() => newlines + count(&self.text[known..offset]),
            false if known - offset <= FARTHEST_COUNT => newlines - count(&self.text[offset..known]),
            _ => {
                let find = || memchr::memchr_iter(b'\n', &self.text).map(|at| at as u32).collect();
                self.newlines.get_or_init(find).partition_point(|&at| (at as usize) < offset) as u32
            }
        };
        self.counted.set(Counted { offset, newlines });
        newlines
    }
}

#[derive(Default)]
pub struct Sources {
    sources: Vec<Source>,
    expansions: Vec<Expansion>,
    used: u32,
    used_by_expansions: u32,
}

impl std::ops::Index<SourceId> for Sources {
    type Output = Source;

    fn index(&self, id: SourceId) -> &Source {
        &self.sources[id]
    }
}

impl std::ops::IndexMut<SourceId> for Sources {
    fn index_mut(&mut self, id: SourceId) -> &mut Source {
        &mut self.sources[id]
    }
}

impl Sources {
    /// A line for each text that another brought in, in order, with a dot for each level of nesting.
    pub fn inclusion_tree(&self) -> String {
        let mut tree = String::new();
        for source in &self.sources {
            let includer = |source: &Source| self.position(source.included_from).map(|at| at.source);
            let depth = std::iter::successors(includer(source), |source| includer(source)).count();
            if depth > 0 {
                tree += &format!("{} {}\n", ".".repeat(depth), super::text(&source.name));
            }
        }
        tree
    }

    /// Registers a text, made [plain](file::plain_text). Returns `None` once all texts together pass 2 GiB.
    pub fn add(&mut self, name: &[u8], text: Arc<Bytes>, included_from: Loc) -> Option<SourceId> {
        let text = file::plain_text(&text).map_or(text, Arc::new);
        let start = Loc(self.used + 1);
        self.used = start.0.checked_add(text.len().try_into().ok()?).filter(|&end| end < FIRST_EXPANDED - 1)?;
        let source = Source {
            name: name.into(),
            text,
            start,
            included_from,
            is_system: false,
            is_built_in: false,
            line_marks: Vec::new(),
            counted: Cell::default(),
            newlines: OnceCell::new(),
        };
        Some(SourceId::push(&mut self.sources, source))
    }

    /// The first that was registered under this name.
    pub fn named(&self, name: &[u8]) -> Option<&Source> {
        self.sources.iter().find(|source| *source.name == *name)
    }

    /// Gives fresh locations to the `length` bytes at `body`, as expanded at `call`, and returns the first.
    /// Returns `None` once all expansions together pass 1.5 GiB.
    #[inline]
    pub fn add_expansion(&mut self, body: Loc, length: u32, call: Loc) -> Option<Loc> {
        let start = Loc(FIRST_EXPANDED + self.used_by_expansions);
        self.used_by_expansions =
            start.0.checked_add(length + 1).filter(|&end| end < Loc::FIRST_SPARE.0)? - FIRST_EXPANDED;
        self.expansions.push(Expansion { start, body, call });
        Some(start)
    }

    /// Says that the line which starts at `offset` is line `line` of `name`. Offsets must come in order.
    pub fn mark_line(&mut self, id: SourceId, offset: usize, line: u32, name: Arc<[u8]>, is_system: bool) {
        let source = &mut self.sources[id];
        let newlines_before = source.newlines_before(offset);
        source.line_marks.push(LineMark { offset, newlines_before, line, name, is_system });
    }

    /// Whether a macro's expansion made the token at `loc`.
    pub fn is_expanded(&self, loc: Loc) -> bool {
        loc.0 >= FIRST_EXPANDED
    }

    /// For a location inside a macro expansion: where it is spelled, and where the macro was used.
    pub fn unexpand(&self, loc: Loc) -> Option<(Loc, Loc)> {
        if !self.is_expanded(loc) {
            return None;
        }
        let expansion = &self.expansions[self.expansions.partition_point(|e| e.start <= loc) - 1];
        Some((Loc(expansion.body.0 + (loc.0 - expansion.start.0)), expansion.call))
    }

    /// Where the token at `loc` is written, which may be in a macro's body.
    pub fn spelling(&self, loc: Loc) -> Loc {
        self.unexpand(loc).map_or(loc, |(spelled, _)| spelled)
    }

    /// Whether `a` is read before `b`.
    pub fn precedes(&self, a: Loc, b: Loc) -> bool {
        let outer = |&loc: &Loc| match self.unexpand(loc) {
            Some((_, call)) => Some(call),
            None => Some(self.source_of(loc)?.included_from).filter(|&from| from != Loc::NONE),
        };
        // Compare the chains of includes and macro uses that lead to each, from the outermost in.
        let chain = |loc| std::iter::successors(Some(loc), outer).collect::<Vec<_>>();
        chain(a).iter().rev().lt(chain(b).iter().rev())
    }

    fn source_of(&self, loc: Loc) -> Option<&Source> {
        Some(&self.sources[self.sources.partition_point(|source| source.start <= loc).checked_sub(1)?])
    }

    /// The position of `loc`, or of the outermost macro use that led to it.
    pub fn position(&self, mut loc: Loc) -> Option<Position<'_>> {
        while let Some((_, call)) = self.unexpand(loc) {
            loc = call;
        }
        let source = self.source_of(loc)?;
        let offset = ((loc.0 - source.start.0) as usize).min(source.text.len());
        let newlines = source.newlines_before(offset);
        let marks = &source.line_marks[..source.line_marks.partition_point(|mark| mark.offset <= offset)];
        let (name, line, is_system) = match marks.last() {
            Some(mark) => (&mark.name, mark.line.wrapping_add(newlines - mark.newlines_before), mark.is_system),
            None => (&source.name, newlines + 1, source.is_system),
        };
        Some(Position { source, offset, name, line, is_system })
    }
}
