//! Compresses or expands the debugging sections of a finished ELF file (gABI, "Section compression").
//!
//! Needs: a file that tc has written, in which sections outside the segments lie in order after all others.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use miniz_oxide::deflate::{CompressionLevel, compress_to_vec_zlib};
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

use crate::diag::text;
use crate::object::elf::names::*;
use crate::object::elf::{Class, File, FileHeader, ProgramHeader, Record, SectionHeader};

const ELFCOMPRESS_ZLIB: u32 = 1;
/// Nothing maps the sections that move, so larger alignments would only waste space.
const LARGEST_FILE_ALIGNMENT: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    None,
    Zlib,
}

pub fn recode_debug_sections(bytes: &[u8], compression: Compression) -> Result<Vec<u8>> {
    let file = File::parse(bytes)?;
    let class = file.class();
    let segments = file.segments()?;
    let headers_end = FileHeader::size(class) + segments.len() * ProgramHeader::size(class);
    let stored = segments.iter().filter(|segment| segment.file_size != 0);
    let fixed_end = stored.map(|it| it.offset.saturating_add(it.file_size)).fold(headers_end as u64, u64::max);
    let mut out = bytes.get(..fixed_end as usize).context("a segment lies past the end of the file")?.to_vec();

    let mut headers = file.sections.clone();
    for header in headers.iter_mut().filter(|it| it.offset >= fixed_end && it.kind != SHT_NULL) {
        let name = file.name(header)?;
        let mut data = Cow::Borrowed(file.data(header)?);
        if name.starts_with(b".debug") && !header.is_loaded() && header.kind != SHT_NOBITS {
            match (compression, header.flags & SHF_COMPRESSED != 0) {
                (Compression::Zlib, false) => compress(header, &mut data, class),
                (Compression::None, true) => expand(header, &mut data, class)
                    .with_context(|| format!("cannot expand section '{}'", text(name)))?,
                _ => {}
            }
            header.size = data.len() as u64;
        }
        out.resize(out.len().next_multiple_of(header.align.clamp(1, LARGEST_FILE_ALIGNMENT) as usize), 0);
        header.offset = out.len() as u64;
        out.extend_from_slice(&data);
    }

    out.resize(out.len().next_multiple_of(class.word_size()), 0);
    let mut start = Vec::new();
    FileHeader { sections_offset: out.len() as u64, ..file.header }.encode(class, &mut start);
    out[..start.len()].copy_from_slice(&start);
    for header in headers {
        header.encode(class, &mut out);
    }
    Ok(out)
}

/// The result starts with an `Elf_Chdr`: a word each for the method, the size and the alignment. A section that would
/// not shrink stays as it is.
fn compress(header: &mut SectionHeader, data: &mut Cow<[u8]>, class: Class) {
    let mut packed = Vec::new();
    for word in [ELFCOMPRESS_ZLIB.into(), header.size, header.align] {
        class.put_word(word, &mut packed);
    }
    packed.extend(compress_to_vec_zlib(data, CompressionLevel::DefaultLevel as u8));
    if packed.len() < data.len() {
        *data = packed.into();
        header.flags |= SHF_COMPRESSED;
        header.align = class.word_size() as u64;
    }
}

/// What a section holds, whether or not it is compressed.
pub fn expanded<'a>(file: &File<'a>, header: &SectionHeader) -> Result<Cow<'a, [u8]>> {
    let mut data = Cow::Borrowed(file.data(header)?);
    if header.flags & SHF_COMPRESSED != 0 {
        expand(&mut { *header }, &mut data, file.class())?;
    }
    Ok(data)
}

fn expand(header: &mut SectionHeader, data: &mut Cow<[u8]>, class: Class) -> Result<()> {
    let width = class.word_size();
    let (words, packed) = data.split_at_checked(3 * width).context("its header is cut short")?;
    let word = |index: usize| words[index * width..][..width].iter().rfold(0, |value, &it| value << 8 | u64::from(it));
    ensure!(word(0) as u32 == ELFCOMPRESS_ZLIB, "only zlib compression is supported");
    let plain = decompress_to_vec_zlib_with_limit(packed, word(1) as usize).ok().context("its data is corrupt")?;
    header.flags &= !SHF_COMPRESSED;
    header.align = word(2);
    *data = plain.into();
    Ok(())
}
