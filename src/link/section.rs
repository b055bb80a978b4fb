//! Input files and their sections.

use std::fmt;

use super::arch::Patch;
use super::{Name, OutputId};
use crate::diag::text;
use crate::object::elf::names::*;
use crate::object::{Relocation, SectionId};

id_type!(pub FileId => InputFile);
id_type!(@index SectionId, Vec<InputSection>, InputSection);
id_type!(@index SectionId, [InputSection], InputSection);

impl FileId {
    /// Stands for the linker and its scripts.
    pub const INTERNAL: Self = Self(0);
}

#[derive(Clone, Copy)]
pub struct InputFile {
    pub name: Name,
    pub archive: Option<Name>,
}

impl InputFile {
    /// What the objects that the linker makes for itself are called.
    pub const INTERNAL: Self = Self { name: b"the linker", archive: None };
}

impl fmt::Display for InputFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.archive {
            Some(archive) => write!(f, "{}({})", text(archive), text(self.name)),
            None => f.write_str(&text(self.name)),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct FileFlags {
    /// `EF_*`
    pub flags: u32,
    pub has_code: bool,
}

pub struct InputSection {
    pub name: Name,
    pub file: FileId,
    pub kind: u32,
    pub flags: u64,
    pub align: u64,
    pub entry_size: u64,
    pub size: u64,
    pub data: &'static [u8],
    /// What `data` was before its constants were merged with others.
    pub unmerged: Option<&'static [u8]>,
    /// These name symbols by the link's ids, not by their numbers in the input file.
    pub relocations: Vec<Relocation>,
    /// Relaxed instructions, to be laid over `data`.
    pub patches: Vec<Patch>,
    pub link: Option<SectionId>,
    /// Present once `data` has been edited.
    pub moves: Option<OffsetMap>,
    pub is_live: bool,
    /// Named by `KEEP`.
    pub is_kept: bool,
    /// The number of the script's rule that took it.
    pub rule: Option<u32>,
    pub output: Option<OutputId>,
    pub address: u64,
}

impl InputSection {
    pub fn new(name: Name, file: FileId, kind: u32, flags: u64, align: u64) -> Self {
        Self {
            name,
            file,
            kind,
            flags,
            align,
            entry_size: 0,
            size: 0,
            data: &[],
            unmerged: None,
            relocations: Vec::new(),
            patches: Vec::new(),
            link: None,
            moves: None,
            is_live: true,
            is_kept: false,
            rule: None,
            output: None,
            address: 0,
        }
    }

    #[inline]
    pub fn is_allocated(&self) -> bool {
        self.flags & SHF_ALLOC != 0
    }

    #[inline]
    pub fn is_code(&self) -> bool {
        self.flags & SHF_EXECINSTR != 0
    }

    pub fn set_data(&mut self, data: Vec<u8>) {
        self.size = data.len() as u64;
        self.data = data.leak();
    }

    /// Makes room at the end of a section that has no data, and returns its offset.
    pub fn reserve(&mut self, size: u64, align: u64) -> u64 {
        let offset = self.size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        self.size = offset.saturating_add(size);
        self.align = self.align.max(align);
        offset
    }
}

/// Where the bytes of an edited section went. Pieces are in order, and the first starts at 0.
pub struct OffsetMap(pub Vec<Piece>);

#[derive(Clone, Copy)]
pub struct Piece {
    pub old_offset: u32,
    /// The section that now holds the piece, or its twin.
    pub home: SectionId,
    pub new_offset: u32,
}

impl OffsetMap {
    #[inline]
    pub fn translate(&self, offset: u64) -> (SectionId, u64) {
        // An offset before the section, as a negative addend gives, counts from the first piece.
        let later = self.0.partition_point(|piece| i64::from(piece.old_offset) <= offset as i64);
        let piece = self.0[later.saturating_sub(1)];
        (piece.home, offset.wrapping_sub(piece.old_offset.into()).wrapping_add(piece.new_offset.into()))
    }

    /// The new offset, in a section whose pieces all stay in it.
    pub fn new_offset(&self, offset: u64) -> u64 {
        self.translate(offset).1
    }
}
