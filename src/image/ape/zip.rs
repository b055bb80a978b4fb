//! Cosmopolitan Libc reads files, such as its time zones, from a ZIP archive at the end of the program. Its script
//! gathers their records in the section `.zip`, which is not loaded.

use anyhow::{Context, Result};

use crate::image::zeroed;
use crate::link::Link;
use crate::object::elf::u32_at;

const DIRECTORY_ENTRY: &[u8] = b"PK\x01\x02";
const DIRECTORY_END: &[u8] = b"PK\x05\x06";
/// Within an entry of the central directory (PKWARE's APPNOTE, 4.3.12).
const LENGTHS: usize = 28;
const FILE_OFFSET: usize = 42;
const ENTRY_SIZE: usize = 46;

/// Appends the archive, if the link has one.
pub fn append(link: &Link, file: &mut Vec<u8>) -> Result<()> {
    let (Some(id), Some(directory)) = (link.layout.find(b".zip"), link.address_named(b"__zip_cdir_start")) else {
        return Ok(());
    };
    let section = &link.layout.outputs[id];
    let mut records = zeroed(section.size)?;
    link.render(vec![(id, &mut records)])?;
    let start = file.len() + directory.wrapping_sub(section.address) as usize;
    file.extend(records);
    finish(file, start).context("the records in the section '.zip' are damaged")
}

/// The linker has left each file's offset relative to the field that holds it.
fn finish(file: &mut Vec<u8>, start: usize) -> Option<()> {
    let mut end = start;
    let mut count = 0u16;
    while file.get(end..)?.starts_with(DIRECTORY_ENTRY) {
        let field = end + FILE_OFFSET;
        let offset = (field as u32).wrapping_add(u32_at(file, field)? as u32);
        file[field..][..4].copy_from_slice(&offset.to_le_bytes());
        let name_and_extra = u32_at(file, end + LENGTHS)?;
        let comment = u32_at(file, end + LENGTHS + 4)? & 0xffff;
        end += ENTRY_SIZE + (name_and_extra & 0xffff) + (name_and_extra >> 16) + comment;
        count = count.checked_add(1)?;
    }
    file.truncate(end);
    let count = count.to_le_bytes();
    let size = ((end - start) as u32).to_le_bytes();
    let start = (start as u32).to_le_bytes();
    file.extend([DIRECTORY_END, &[0; 4], &count, &count, &size, &start, &[0; 2]].concat());
    Some(())
}
