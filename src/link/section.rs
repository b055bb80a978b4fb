//! Input files and their sections.

use std::fmt;

use super::arch::Patch;
use super::symbol::Definition;
use super::{Link, Name, OutputId};
use crate::diag::text;
use crate::object::elf::names::*;
use crate::object::{Relocation, SectionId};

id_type!(pub FileId => InputFile);
id_type!(@index SectionId, Vec<InputSection>, InputSection);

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
    /// Their symbols are the link's.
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

    pub fn set_data(&mut self, data: Vec<u8>) {
        self.size = data.len() as u64;
        self.data = data.leak();
    }

    /// Makes room at the end of a section that has no data, and returns its offset.
    pub fn reserve(&mut self, size: u64, align: u64) -> u64 {
        let offset = self.size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        (self.size, self.align) = (offset.saturating_add(size), self.align.max(align));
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
        let piece = self.0[self.0.partition_point(|piece| i64::from(piece.old_offset) <= offset as i64).max(1) - 1];
        (piece.home, offset.wrapping_sub(piece.old_offset.into()).wrapping_add(piece.new_offset.into()))
    }
}

impl Link {
    /// The address of what lay at `offset` in a section when it was read.
    #[inline]
    pub(super) fn address_in(&self, section: SectionId, offset: u64) -> u64 {
        let moves = self.sections[section].moves.as_ref();
        let (section, offset) = moves.map_or((section, offset), |moves| moves.translate(offset));
        self.sections[section].address.wrapping_add(offset)
    }

    /// `file.o:(.text+0x10)`, and the function or variable there if it is known.
    pub(super) fn describe_place(&self, section: SectionId, offset: u64) -> String {
        let InputSection { name, file, .. } = self.sections[section];
        let before = self.symbols.all.iter().filter(|symbol| {
            let is_named = !symbol.name.is_empty() && symbol.kind != STT_SECTION && !symbol.name.starts_with(b".L");
            let reaches = symbol.value <= offset && (symbol.size == 0 || offset - symbol.value < symbol.size);
            symbol.definition == Definition::Section(section) && is_named && reaches
        });
        let owner = before.max_by_key(|symbol| (symbol.size != 0, symbol.value)).map(|symbol| {
            format!(", in {}'{}'", if symbol.kind == STT_FUNC { "function " } else { "" }, text(symbol.name))
        });
        format!("{}:({}+{offset:#x}){}", self.files[file], text(name), owner.unwrap_or_default())
    }
}
