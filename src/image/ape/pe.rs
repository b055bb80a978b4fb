//! The headers by which Windows maps the x86-64 program: a section for each of its ELF segments ("PE Format",
//! Microsoft). The C library brings the table of imports, as the section `.idata`.

use anyhow::{Context, Result, ensure};

use crate::link::Link;
use crate::object::elf::names::{PF_W, PF_X};
use crate::object::elf::{ProgramHeader, u32_at};

pub const FILE_ALIGN: usize = 512;
const PAGE: u64 = 4096;
/// The table of imports counts on it.
const BASE: u64 = 0x40_0000;
const ENTRY: &[u8] = b"__windows_start";
/// The MS-DOS header, which ends with the offset of the PE header.
const DOS_SIZE: usize = 64;
const SECTION_SIZE: usize = 40;
/// As on Linux. All of it is committed at once, so that no function has to probe it.
const USUAL_STACK_SIZE: u64 = 8 << 20;

const STACK_GUARD_SIZE: u64 = 64 << 10;

/// Version 6.2, as a major and a minor number of 16 bits.
const WINDOWS_8: u64 = 6 | 2 << 16;
const MACHINE_AMD64: u64 = 0x8664;
const PE32_PLUS: u64 = 0x20b;
const RELOCATIONS_STRIPPED_EXECUTABLE_LARGE_ADDRESSES: u64 = 0x23;
const NO_EXECUTE_TERMINAL_SERVER_AWARE: u64 = 0x8100;
const CONSOLE: u64 = 3;
const DIRECTORY_COUNT: u64 = 16;
const CODE: u64 = 0x6000_0020;
const CONSTANTS: u64 = 0x4000_0040;
const WRITABLE: u64 = 0x8000_0040;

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
        let headers_size = segments[0].offset;
        let mut header = Self(b"PE\0\0".into());

        // The COFF file header.
        header.put::<2>(MACHINE_AMD64);
        header.put::<2>(segments.len() as u64); // NumberOfSections
        header.put::<4>(0); // TimeDateStamp
        header.put::<4>(0); // PointerToSymbolTable
        header.put::<4>(0); // NumberOfSymbols
        header.put::<2>(112 + 8 * DIRECTORY_COUNT); // SizeOfOptionalHeader
        header.put::<2>(RELOCATIONS_STRIPPED_EXECUTABLE_LARGE_ADDRESSES);

        // The optional header. Windows does not use the sums of the sections' sizes.
        header.put::<2>(PE32_PLUS);
        header.put::<2>(0); // The linker's version
        header.put::<4>(0); // SizeOfCode
        header.put::<4>(0); // SizeOfInitializedData
        header.put::<4>(0); // SizeOfUninitializedData
        header.put::<4>(entry - base); // AddressOfEntryPoint
        header.put::<4>(headers_size); // BaseOfCode
        header.put::<8>(base); // ImageBase
        header.put::<4>(PAGE); // SectionAlignment
        header.put::<4>(FILE_ALIGN as u64); // FileAlignment
        header.put::<4>(WINDOWS_8); // The system's version
        header.put::<4>(0); // The image's version
        header.put::<4>(WINDOWS_8); // The subsystem's version
        header.put::<4>(0); // Win32VersionValue
        header.put::<4>(end - base); // SizeOfImage
        header.put::<4>(headers_size); // SizeOfHeaders
        header.put::<4>(0); // CheckSum
        header.put::<2>(CONSOLE);
        header.put::<2>(NO_EXECUTE_TERMINAL_SERVER_AWARE);
        header.put::<8>(stack_size); // SizeOfStackReserve
        header.put::<8>(stack_size - STACK_GUARD_SIZE); // SizeOfStackCommit
        header.put::<8>(1 << 20); // SizeOfHeapReserve
        header.put::<8>(PAGE); // SizeOfHeapCommit
        header.put::<4>(0); // LoaderFlags
        header.put::<4>(DIRECTORY_COUNT);

        // The data directories, each an address and a size. Only the second, that of the imports, is used.
        header.put::<8>(0);
        header.put::<4>(imports.address - base);
        header.put::<4>(imports.size);
        for _ in 2..DIRECTORY_COUNT {
            header.put::<8>(0);
        }

        // Windows allows no gaps between sections.
        let ends = segments.iter().skip(1).map(|next| next.address).chain([end]);
        for (segment, end) in segments.iter().zip(ends) {
            header.put_section(segment, base, end);
        }
        Ok(Some(header))
    }

    fn put<const SIZE: usize>(&mut self, field: u64) {
        self.0.extend_from_slice(&field.to_le_bytes()[..SIZE]);
    }

    fn put_section(&mut self, segment: &ProgramHeader, base: u64, end: u64) {
        let (name, flags) = match (segment.flags & PF_X != 0, segment.flags & PF_W != 0) {
            (true, false) => (b".text\0\0\0", CODE),
            (true, true) => (b".text\0\0\0", CODE | WRITABLE),
            (false, true) => (b".data\0\0\0", CONSTANTS | WRITABLE),
            (false, false) => (b".rdata\0\0", CONSTANTS),
        };
        let stored = segment.file_size.next_multiple_of(FILE_ALIGN as u64);
        self.0.extend_from_slice(name);
        self.put::<4>(end - segment.address); // VirtualSize
        self.put::<4>(segment.address - base); // VirtualAddress
        self.put::<4>(stored); // SizeOfRawData
        self.put::<4>(segment.offset); // PointerToRawData
        self.put::<4>(0); // PointerToRelocations
        self.put::<4>(0); // PointerToLinenumbers
        self.put::<4>(0); // The numbers of both
        self.put::<4>(flags);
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
