//! The records of a `SHT_NOTE` section.

use super::u32_at;

/// The sizes of the owner's name and of the description, and then the kind.
const HEADER_SIZE: usize = 12;

pub struct Note<'a> {
    /// With its final NUL.
    pub owner: &'a [u8],
    /// `NT_*`, whose meaning is up to the owner.
    pub kind: u32,
    pub description: &'a [u8],
}

impl<'a> Note<'a> {
    pub const GNU: &'static [u8] = b"GNU\0";
    pub const FREEDESKTOP: &'static [u8] = b"FDO\0";
    /// Where the description starts in a note of [`Note::GNU`].
    pub const GNU_DESCRIPTION_OFFSET: usize = HEADER_SIZE + Self::GNU.len();

    /// Takes the first note off a section whose notes are padded to `align`. `None` if it is cut short.
    pub fn take(section: &mut &'a [u8], align: usize) -> Option<Self> {
        let owner_end = HEADER_SIZE + u32_at(section, 0)?;
        let description_start = owner_end.next_multiple_of(align);
        let description_end = description_start + u32_at(section, 4)?;
        let note = Self {
            owner: section.get(HEADER_SIZE..owner_end)?,
            kind: u32_at(section, 8)? as u32,
            description: section.get(description_start..description_end)?,
        };
        *section = section.get(description_end.next_multiple_of(align)..).unwrap_or_default();
        Some(note)
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::new();
        out.extend((self.owner.len() as u32).to_le_bytes());
        out.extend((self.description.len() as u32).to_le_bytes());
        out.extend(self.kind.to_le_bytes());
        for part in [self.owner, self.description] {
            out.extend(part);
            out.resize(out.len().next_multiple_of(4), 0);
        }
        out
    }
}
