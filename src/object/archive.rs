//! Archives in the GNU and System V format, ordinary and thin.
//!
//! Reading is lazy: a link touches only the index and the members that it takes. Writing is deterministic.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::elf::names::SHT_SYMTAB;
use super::{Binding, Place, elf, lto};

pub const MAGIC: &[u8] = b"!<arch>\n";
const THIN_MAGIC: &[u8] = b"!<thin>\n";
const HEADER_SIZE: usize = 60;
const NAME_FIELD_SIZE: usize = 16;
const DATE_FIELD: Range<usize> = 16..28;
const USER_FIELD: Range<usize> = 28..34;
const GROUP_FIELD: Range<usize> = 34..40;
const MODE_FIELD: Range<usize> = 40..48;
const SIZE_FIELD: Range<usize> = 48..58;
/// Where an archive that has an index keeps the index's date.
pub const INDEX_DATE: Range<usize> = MAGIC.len() + DATE_FIELD.start..MAGIC.len() + DATE_FIELD.end;

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(THIN_MAGIC)
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    Inline,
    /// Members are files of their own, named relative to the archive.
    Thin,
}

/// What a header says of the file that a member was made from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Status {
    /// In seconds since 1970, or zero if it has none.
    pub date: u64,
    pub user: u32,
    pub group: u32,
    pub mode: u32,
}

impl Status {
    /// The same for every file, so that an archive depends only on its members' contents.
    pub const DETERMINISTIC: Self = Self { date: 0, user: 0, group: 0, mode: 0o644 };
}

/// Where a member's header lies in its archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberOffset(usize);

/// A symbol, and the member that defines it.
pub type Offer<'a> = (&'a [u8], MemberOffset);

pub struct Archive<'a> {
    bytes: &'a [u8],
    pub storage: Storage,
    /// The symbol index, and the size of each number in it.
    index: Option<(&'a [u8], usize)>,
    long_names: &'a [u8],
    first_member: usize,
}

pub struct Member<'a> {
    pub offset: MemberOffset,
    pub name: &'a [u8],
    /// `None` in a thin archive: see [`Member::path`].
    pub data: Option<&'a [u8]>,
    next: usize,
}

impl Member<'_> {
    /// The file that holds a member of the thin archive at `archive`.
    pub fn path(&self, archive: &Path) -> PathBuf {
        archive.parent().unwrap_or(archive).join(OsStr::from_bytes(self.name))
    }
}

impl<'a> Archive<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        ensure!(is_archive(bytes), "not an archive");
        let storage = if bytes.starts_with(THIN_MAGIC) { Storage::Thin } else { Storage::Inline };
        let mut archive = Self { bytes, storage, index: None, long_names: &[], first_member: MAGIC.len() };
        while archive.first_member < bytes.len() {
            let (name, size) = archive.header(archive.first_member)?;
            let data = || archive.data(archive.first_member, size);
            match name {
                b"/" => archive.index = Some((data()?, 4)),
                b"/SYM64/" => archive.index = Some((data()?, 8)),
                b"//" => archive.long_names = data()?,
                _ => break,
            }
            archive.first_member += HEADER_SIZE + size.next_multiple_of(2);
        }
        Ok(archive)
    }

    /// The name field and the size.
    fn header(&self, offset: usize) -> Result<(&'a [u8], usize)> {
        let header = self.bytes.get(offset..).and_then(|rest| rest.get(..HEADER_SIZE));
        let header = header.context("the archive is cut short")?;
        let size = decimal(&header[SIZE_FIELD]).filter(|_| header.ends_with(b"`\n"));
        let size = size.with_context(|| format!("the member header at offset {offset} is corrupt"))?;
        Ok((header[..NAME_FIELD_SIZE].trim_ascii_end(), size))
    }

    fn data(&self, offset: usize, size: usize) -> Result<&'a [u8]> {
        self.bytes[offset + HEADER_SIZE..].get(..size).context("the archive is cut short")
    }

    pub fn member(&self, offset: MemberOffset) -> Result<Member<'a>> {
        let (mut name, size) = self.header(offset.0)?;
        let mut data = (self.storage == Storage::Inline).then(|| self.data(offset.0, size)).transpose()?;
        let next = offset.0 + HEADER_SIZE + data.map_or(0, <[u8]>::len).next_multiple_of(2);
        // In a thin archive, GNU ar may leave the end of a short name in the field's last byte.
        let reference = name.strip_prefix(b"/").map(|rest| rest.strip_suffix(b"/").unwrap_or(rest));
        if let Some(start) = reference.and_then(decimal) {
            let rest = self.long_names.get(start..).context("a member's name lies outside the table of names")?;
            name = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        } else if let (Some(length), Some(both)) = (name.strip_prefix(b"#1/").and_then(decimal), data) {
            // BSD puts a long name in front of the data.
            let (padded, rest) = both.split_at_checked(length).context("a member's name is longer than the member")?;
            name = &padded[..memchr::memchr(0, padded).unwrap_or(length)];
            data = Some(rest);
        }
        Ok(Member { offset, name: name.strip_suffix(b"/").unwrap_or(name), data, next })
    }

    pub fn status(&self, member: &Member) -> Status {
        let header = &self.bytes[member.offset.0..];
        let number = |field: Range<usize>| decimal(&header[field]).unwrap_or(0);
        let mode = str::from_utf8(header[MODE_FIELD].trim_ascii_end()).ok();
        Status {
            date: number(DATE_FIELD) as u64,
            user: number(USER_FIELD) as u32,
            group: number(GROUP_FIELD) as u32,
            mode: mode.and_then(|octal| u32::from_str_radix(octal, 8).ok()).unwrap_or(Status::DETERMINISTIC.mode),
        }
    }

    pub fn first(&self) -> Option<Member<'a>> {
        self.member(MemberOffset(self.first_member)).ok()
    }

    pub fn members(&self) -> Result<Vec<Member<'a>>> {
        let mut members = Vec::new();
        let mut offset = self.first_member;
        while offset < self.bytes.len() {
            let member = self.member(MemberOffset(offset))?;
            offset = member.next;
            members.push(member);
        }
        Ok(members)
    }

    /// `None` if the archive has no index.
    pub fn index(&self) -> Result<Option<Vec<Offer<'a>>>> {
        let Some((index, width)) = self.index else { return Ok(None) };
        let number = |bytes: &[u8]| bytes.iter().fold(0, |value, &byte| value << 8 | usize::from(byte));
        let entries = || {
            let (count, rest) = index.split_at_checked(width)?;
            let (offsets, names) = rest.split_at_checked(number(count).checked_mul(width)?)?;
            let mut ends = memchr::memchr_iter(0, names);
            let mut start = 0;
            let mut entries = Vec::with_capacity(number(count));
            for offset in offsets.chunks_exact(width) {
                let end = ends.next()?;
                entries.push((&names[start..end], MemberOffset(number(offset))));
                start = end + 1;
            }
            Some(entries)
        };
        entries().context("the archive's index is corrupt").map(Some)
    }
}

fn decimal(field: &[u8]) -> Option<usize> {
    str::from_utf8(field.trim_ascii_end()).ok()?.parse().ok()
}

/// The names that a member offers to a link. Members that are not ELF files offer none.
pub fn defined_symbols(member: &[u8]) -> Result<Vec<&[u8]>> {
    let mut names = Vec::new();
    if elf::is_elf(member) {
        let file = elf::File::parse(member)?;
        let symbols = match lto::symbols(&file)? {
            Some(symbols) => symbols.into_iter().map(|entry| entry.symbol).collect(),
            None => file.symbols(SHT_SYMTAB)?.iter().collect::<Result<Vec<_>>>()?,
        };
        for symbol in symbols {
            if symbol.binding != Binding::Local
                && symbol.place != Place::Undefined
                && let std::borrow::Cow::Borrowed(name) = symbol.name
            {
                names.push(name);
            }
        }
    }
    Ok(names)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Index {
    Included { date: u64 },
    Omitted,
}

/// A member that is to be written.
#[derive(Clone, Copy)]
pub struct NewMember<'a> {
    pub name: &'a [u8],
    pub data: &'a [u8],
    pub status: Status,
}

/// An ordinary archive, with an index, of `(name, contents)` pairs.
pub fn write(members: &[(impl AsRef<[u8]>, impl AsRef<[u8]>)]) -> Result<Vec<u8>> {
    let status = Status::DETERMINISTIC;
    let members = members.iter().map(|(name, data)| NewMember { name: name.as_ref(), data: data.as_ref(), status });
    write_as(&members.collect::<Vec<_>>(), Storage::Inline, Index::Included { date: 0 })
}

pub fn write_as(members: &[NewMember], storage: Storage, index: Index) -> Result<Vec<u8>> {
    let stored = |data: &[u8]| if storage == Storage::Thin { 0 } else { data.len() };
    let mut long_names = Vec::new();
    let mut name_fields = Vec::new();
    let mut symbols = Vec::new();
    let mut body_size = 0;
    for &NewMember { name, data, .. } in members {
        let shown = || format!("member '{}'", String::from_utf8_lossy(name));
        ensure!(!name.is_empty() && !name.contains(&b'\n'), "{} has a name that an archive cannot hold", shown());
        if name.len() < NAME_FIELD_SIZE && storage == Storage::Inline && !name.contains(&b'/') {
            name_fields.push([name, b"/"].concat());
        } else {
            name_fields.push(format!("/{}", long_names.len()).into_bytes());
            long_names.extend([name, b"/\n"].concat());
        }
        ensure!(data.len().to_string().len() <= SIZE_FIELD.len(), "{} is too large for an archive", shown());
        if index != Index::Omitted {
            symbols.extend(defined_symbols(data).with_context(shown)?.into_iter().map(|name| (name, body_size)));
        }
        body_size += HEADER_SIZE + stored(data).next_multiple_of(2);
    }
    long_names.resize(long_names.len().next_multiple_of(2), b'\n');

    let mut out = Vec::with_capacity(body_size + long_names.len() + 32 * symbols.len() + 256);
    out.extend(if storage == Storage::Thin { THIN_MAGIC } else { MAGIC });
    let names_size = if long_names.is_empty() { 0 } else { HEADER_SIZE + long_names.len() };
    if let Index::Included { date } = index
        && members.iter().any(|member| elf::is_elf(member.data))
    {
        put_index(&mut out, &symbols, names_size, date)?;
    }
    if !long_names.is_empty() {
        put_header(&mut out, b"//", None, long_names.len());
        out.extend(long_names);
    }
    for (&NewMember { data, status, .. }, name_field) in members.iter().zip(name_fields) {
        put_header(&mut out, &name_field, Some(status), data.len());
        out.extend_from_slice(&data[..stored(data)]);
        out.resize(out.len().next_multiple_of(2), b'\n');
    }
    Ok(out)
}

/// `symbols` hold offsets from the first member, which starts `gap` bytes after the index.
fn put_index(out: &mut Vec<u8>, symbols: &[(&[u8], usize)], gap: usize, date: u64) -> Result<()> {
    let size = (4 + symbols.iter().map(|(name, _)| 4 + name.len() + 1).sum::<usize>()).next_multiple_of(2);
    put_header(out, b"/", Some(Status { date, mode: 0, ..Status::DETERMINISTIC }), size);
    let end = out.len() + size;
    out.extend((symbols.len() as u32).to_be_bytes());
    for (_, offset) in symbols {
        out.extend(u32::try_from(end + gap + offset).context("an archive is limited to 4 GiB")?.to_be_bytes());
    }
    for (name, _) in symbols {
        out.extend_from_slice(name);
        out.push(0);
    }
    out.resize(end, 0);
    Ok(())
}

/// Without a status, its fields are blank.
fn put_header(out: &mut Vec<u8>, name: &[u8], status: Option<Status>, size: usize) {
    let mut header = [b' '; HEADER_SIZE];
    // An owner or a date that is too long for its field becomes zero.
    let mut put = |field: Range<usize>, text: String| {
        let text = if text.len() <= field.len() { &text } else { "0" };
        header[field][..text.len()].copy_from_slice(text.as_bytes());
    };
    if let Some(Status { date, user, group, mode }) = status {
        put(DATE_FIELD, date.to_string());
        put(USER_FIELD, user.to_string());
        put(GROUP_FIELD, group.to_string());
        put(MODE_FIELD, format!("{mode:o}"));
    }
    put(SIZE_FIELD, size.to_string());
    header[..name.len()].copy_from_slice(name);
    header[SIZE_FIELD.end..].copy_from_slice(b"`\n");
    out.extend(header);
}
