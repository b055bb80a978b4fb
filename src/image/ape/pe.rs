//! The headers by which Windows maps the x86-64 program: a section for each of its ELF segments. The C library brings
//! the table of imports, as the section `.idata`.

use anyhow::{Context, Result, ensure};

pub use crate::image::pe::FILE_ALIGN;
use crate::image::pe::{self, DOS_SIZE, Directory, Extent, PAGE, Reserve, SECTION_SIZE, Section, machine, traits};
use crate::link::Link;
use crate::object::elf::names::{PF_W, PF_X};
use crate::object::elf::{Class, ProgramHeader, u32_at};

/// The table of imports counts on it.
const BASE: u64 = 0x40_0000;
const ENTRY: &[u8] = b"__windows_start";
/// As on Linux. All of it is committed at once, so that no function has to probe it.
const USUAL_STACK_SIZE: u64 = 8 << 20;
const STACK_GUARD_SIZE: u64 = 64 << 10;
const WINDOWS_8: [u16; 2] = [6, 2];
const CONSOLE: u16 = 3;

/// From the signature to the end of the table of sections.
pub struct Header(Vec<u8>);

impl Header {
    /// `None` if the program has no way in for Windows.
    pub fn new(link: &Link, segments: &[ProgramHeader]) -> Result<Option<Self>> {
        let imports = link.layout.find(b".idata").map(|id| &link.layout.outputs[id]);
        let (Some(entry), Some(imports)) = (link.address_named(ENTRY), imports) else { return Ok(None) };
        let base = segments[0].address - segments[0].offset;
        let is_aligned = base == BASE && segments.iter().all(|segment| segment.address % PAGE == 0);
        ensure!(is_aligned, "for Windows, the program must start at {BASE:#x} and each segment on a page");
        let end = segments.iter().map(|it| it.address + it.memory_size).fold(base, u64::max).next_multiple_of(PAGE);
        ensure!(end - base < 1 << 31, "Windows cannot map a program of 2 GiB");
        let stack_size = link.program.options.stack_size.max(USUAL_STACK_SIZE);
        // Windows allows no gaps between sections.
        let ends = segments.iter().skip(1).map(|next| next.address).chain([end]);
        let section = |(segment, end): (&ProgramHeader, u64)| {
            let is_code = segment.flags & PF_X != 0;
            let is_writable = segment.flags & PF_W != 0;
            Section {
                name: Section::name(Section::usual_name(is_code, is_writable)),
                extent: Extent { address: segment.address - base, size: end - segment.address },
                offset: segment.offset,
                stored: segment.file_size.next_multiple_of(FILE_ALIGN as u64),
                is_code,
                is_writable,
            }
        };
        let header = pe::Header {
            machine: machine::AMD64,
            class: Class::Elf64,
            file_traits: traits::RELOCATIONS_STRIPPED | traits::EXECUTABLE | traits::LARGE_ADDRESSES,
            image_traits: traits::NO_EXECUTE | traits::TERMINAL_SERVER_AWARE,
            subsystem: CONSOLE,
            version: WINDOWS_8,
            base,
            entry: entry - base,
            section_align: PAGE,
            file_align: FILE_ALIGN as u64,
            headers_size: segments[0].offset,
            stack: Reserve { reserved: stack_size, committed: stack_size - STACK_GUARD_SIZE },
            heap: Reserve { reserved: 1 << 20, committed: PAGE },
            directory: (Directory::Imports, Extent { address: imports.address - base, size: imports.size }),
            sections: segments.iter().zip(ends).map(section).collect(),
        };
        Ok(Some(Self(header.encode())))
    }

    /// The start of the file. The MS-DOS header lies within the string that the magic opens and the script closes, and
    /// no shell reads as far as the PE header.
    pub fn around(&self, magic: &[u8], script: &[u8]) -> Vec<u8> {
        // A multiple of 16 in the first page has no byte that is a quote.
        let offset = (DOS_SIZE + script.len()).next_multiple_of(16);
        let mut head = magic.to_vec();
        head.resize(DOS_SIZE - 4, 0);
        head.extend((offset as u32).to_le_bytes().iter().chain(script));
        head.resize(offset, b'\n');
        [&head[..], &self.0].concat()
    }
}

/// Leaves of a portable executable only what Windows reads.
pub fn extract(file: &[u8]) -> Result<Vec<u8>> {
    ensure!(file.starts_with(b"MZ"), "it has no code for Windows");
    let plain = || {
        let field = |offset| u32_at(file, offset);
        let start = field(DOS_SIZE - 4)?;
        let count = field(start + 4)? >> 16;
        let table = start + 24 + (field(start + 20)? & 0xffff);
        let mut end = table + count * SECTION_SIZE;
        for section in (table..end).step_by(SECTION_SIZE) {
            end = end.max(field(section + 16)? + field(section + 20)?);
        }
        let mut plain = file.get(..end)?.to_vec();
        plain.get_mut(2..DOS_SIZE - 4)?.fill(0);
        plain.get_mut(DOS_SIZE..start)?.fill(0);
        Some(plain)
    };
    plain().context("its PE header is damaged")
}
