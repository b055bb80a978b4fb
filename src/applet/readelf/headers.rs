//! The file's header, and its tables of sections, groups and segments.

use std::io::Write;

use anyhow::Result;

use super::{Parts, Report, name_in};
use crate::diag::text;
use crate::object::elf::names::*;
use crate::object::elf::{DynamicSection, File, ProgramHeader, SEGMENT_KINDS, SectionHeader, u32_at};

const SECTION_KINDS: &[(u32, &str)] = &[
    (SHT_NULL, "NULL"),
    (SHT_PROGBITS, "PROGBITS"),
    (SHT_SYMTAB, "SYMTAB"),
    (SHT_STRTAB, "STRTAB"),
    (SHT_RELA, "RELA"),
    (SHT_HASH, "HASH"),
    (SHT_DYNAMIC, "DYNAMIC"),
    (SHT_NOTE, "NOTE"),
    (SHT_NOBITS, "NOBITS"),
    (SHT_REL, "REL"),
    (SHT_DYNSYM, "DYNSYM"),
    (SHT_INIT_ARRAY, "INIT_ARRAY"),
    (SHT_FINI_ARRAY, "FINI_ARRAY"),
    (SHT_PREINIT_ARRAY, "PREINIT_ARRAY"),
    (SHT_GROUP, "GROUP"),
    (SHT_SYMTAB_SHNDX, "SYMTAB SECTION INDICES"),
    (SHT_RELR, "RELR"),
    (SHT_GNU_ATTRIBUTES, "GNU_ATTRIBUTES"),
    (SHT_GNU_HASH, "GNU_HASH"),
    (SHT_GNU_VERDEF, "VERDEF"),
    (SHT_GNU_VERNEED, "VERNEED"),
    (SHT_GNU_VERSYM, "VERSYM"),
];

/// The kinds of sections and segments that only one machine has, each after that machine.
const MACHINE_KINDS: &[((u16, u32), &str)] = &[
    ((EM_X86_64, SHT_X86_64_UNWIND), "X86_64_UNWIND"),
    ((EM_RISCV, SHT_RISCV_ATTRIBUTES), "RISCV_ATTRIBUTES"),
    ((EM_AARCH64, SHT_AARCH64_ATTRIBUTES), "AARCH64_ATTRIBUTES"),
];

const SECTION_FLAGS: &[(u64, char)] = &[
    (SHF_WRITE, 'W'),
    (SHF_ALLOC, 'A'),
    (SHF_EXECINSTR, 'X'),
    (SHF_MERGE, 'M'),
    (SHF_STRINGS, 'S'),
    (SHF_INFO_LINK, 'I'),
    (SHF_LINK_ORDER, 'L'),
    (SHF_OS_NONCONFORMING as u64, 'O'),
    (SHF_GROUP, 'G'),
    (SHF_TLS, 'T'),
    (SHF_COMPRESSED, 'C'),
    (SHF_GNU_RETAIN, 'R'),
    (SHF_X86_64_LARGE, 'l'),
    (SHF_EXCLUDE, 'E'),
];

const SHF_X86_64_LARGE: u64 = 1 << 28;

/// Sections and segments reserve the same ranges for systems and processors.
fn kind_name(file: &File, table: &[(u32, &'static str)], kind: u32) -> String {
    match name_in(table, kind).or_else(|| name_in(MACHINE_KINDS, (file.header.machine, kind))) {
        Some(name) => name.into(),
        None if kind >= SHT_LOUSER => format!("LOUSER+{:#x}", kind - SHT_LOUSER),
        None if kind >= SHT_LOPROC => format!("LOPROC+{:#x}", kind - SHT_LOPROC),
        None if kind >= SHT_LOOS => format!("LOOS+{:#x}", kind - SHT_LOOS),
        None => format!("{kind:08x}: <unknown>"),
    }
}

fn file_kind(file: &File) -> Result<String> {
    let mut entries = DynamicSection::read(file)?.into_iter().flat_map(|section| section.entries);
    let is_pie = entries.any(|entry| entry.tag == DT_FLAGS_1 && entry.value & DF_1_PIE != 0);
    Ok(match file.header.kind {
        ET_NONE => "NONE (None)".into(),
        ET_REL => "REL (Relocatable file)".into(),
        ET_EXEC => "EXEC (Executable file)".into(),
        ET_DYN if is_pie => "DYN (Position-Independent Executable file)".into(),
        ET_DYN => "DYN (Shared object file)".into(),
        ET_CORE => "CORE (Core file)".into(),
        other => format!("<unknown>: {other:x}"),
    })
}

fn machine_flags(file: &File) -> String {
    let flags = file.header.flags;
    if file.header.machine != EM_RISCV || flags == 0 {
        return format!("{flags:#x}");
    }
    let compressed = if flags & EF_RISCV_RVC != 0 { ", RVC" } else { "" };
    let precision = ["soft", "single", "double", "quad"][(flags & EF_RISCV_FLOAT_ABI) as usize >> 1];
    format!("{flags:#x}{compressed}, {precision}-float ABI")
}

pub fn write_file_header(Report { file, page, .. }: &mut Report) -> Result<()> {
    let header = file.header;
    let magic: String = file.bytes[..SIZEOF_IDENT].iter().map(|byte| format!("{byte:02x} ")).collect();
    let system = match header.os_abi {
        ELFOSABI_NONE => "UNIX - System V".into(),
        ELFOSABI_GNU => "UNIX - GNU".into(),
        ELFOSABI_FREEBSD => "UNIX - FreeBSD".into(),
        other => format!("<unknown: {other:x}>"),
    };
    // The sizes of the records follow the entry point, two offsets and the flags.
    let sizes = SIZEOF_IDENT + 12 + 3 * file.class().word_size();
    let size_at = |offset: usize| format!("{} (bytes)", u16::from_le_bytes([0, 1].map(|it| file.bytes[offset + it])));
    let section_count = match file.sections.len() {
        count if count == usize::from(header.section_count) => count.to_string(),
        count => format!("{} ({count})", header.section_count),
    };
    writeln!(page, "ELF Header:\n  Magic:   {magic}")?;
    for (label, value) in [
        ("Class:", format!("ELF{}", 8 * file.class().word_size())),
        ("Data:", "2's complement, little endian".into()),
        ("Version:", "1 (current)".into()),
        ("OS/ABI:", system),
        ("ABI Version:", file.bytes[EI_ABIVERSION].to_string()),
        ("Type:", file_kind(file)?),
        ("Machine:", file.machine.title.into()),
        ("Version:", "0x1".into()),
        ("Entry point address:", format!("{:#x}", header.entry)),
        ("Start of program headers:", format!("{} (bytes into file)", header.segments_offset)),
        ("Start of section headers:", format!("{} (bytes into file)", header.sections_offset)),
        ("Flags:", machine_flags(file)),
        ("Size of this header:", size_at(sizes)),
        ("Size of program headers:", size_at(sizes + 2)),
        ("Number of program headers:", header.segment_count.to_string()),
        ("Size of section headers:", size_at(sizes + 6)),
        ("Number of section headers:", section_count),
        ("Section header string table index:", header.section_names.to_string()),
    ] {
        writeln!(page, "  {label:34} {value}")?;
    }
    Ok(())
}

/// Such as "is 1 section header" or "are 2 section headers".
fn there(count: usize, what: &str) -> String {
    if count == 1 { format!("is 1 {what}") } else { format!("are {count} {what}s") }
}

pub fn write_sections(report: &mut Report) -> Result<()> {
    let file = report.file;
    if file.sections.is_empty() {
        return Ok(writeln!(report.page, "\nThere are no sections in this file.")?);
    }
    if !report.shows(Parts::FILE) {
        let count = there(file.sections.len(), "section header");
        writeln!(report.page, "There {count}, starting at offset {:#x}:", file.header.sections_offset)?;
    }
    let is_folded = !report.is_32_bit() && !report.settings.is_wide;
    let columns = match (report.is_32_bit(), is_folded) {
        (true, _) => "Addr     Off    Size   ES Flg Lk Inf Al",
        (false, false) => "Address          Off    Size   ES Flg Lk Inf Al",
        (false, true) => {
            " Address           Offset\n       Size              EntSize          Flags  Link  Info  Align"
        }
    };
    writeln!(report.page, "\nSection Headers:\n  [Nr] Name              Type            {columns}")?;
    let is_gnu = file.header.os_abi == ELFOSABI_GNU;
    for (index, section) in file.sections.iter().enumerate() {
        let SectionHeader { address, offset, size, entry_size, link, info, align, .. } = *section;
        let name = report.fitted(file.name(section)?, 17);
        let mut kind = kind_name(file, SECTION_KINDS, section.kind);
        if !report.settings.is_wide {
            kind.truncate(15);
        }
        let letters = SECTION_FLAGS.iter().filter(|&&(flag, _)| section.flags & flag != 0);
        let flags: String =
            letters.map(|&(flag, it)| if flag == SHF_GNU_RETAIN && !is_gnu { 'o' } else { it }).collect();
        let digits = report.digits();
        let page = &mut report.page;
        write!(page, "  [{index:2}] {name:17} {kind:15} ")?;
        if is_folded {
            writeln!(page, " {address:016x}  {offset:08x}")?;
            writeln!(page, "       {size:016x}  {entry_size:016x} {flags:>3}      {link:2}   {info:3}     {align}")?;
        } else {
            write!(page, "{address:0digits$x} {offset:06x} {size:06x} {entry_size:02x} ")?;
            writeln!(page, "{flags:>3} {link:2} {info:3} {align:2}")?;
        }
    }
    let retain = if is_gnu { "R (retain), " } else { "" };
    let large = if file.header.machine == EM_X86_64 { "l (large), " } else { "" };
    Ok(writeln!(
        report.page,
        "Key to Flags:\n  W (write), A (alloc), X (execute), M (merge), S (strings), I (info),\n  \
         L (link order), O (extra OS processing required), G (group), T (TLS),\n  \
         C (compressed), x (unknown), o (OS specific), E (exclude),\n  {retain}D (mbind), {large}p (processor specific)"
    )?)
}

pub fn write_groups(Report { file, page, .. }: &mut Report) -> Result<()> {
    if file.find(SHT_GROUP).is_none() {
        return Ok(writeln!(page, "\nThere are no section groups in this file.")?);
    }
    let symbols = file.listed_symbols(SHT_SYMTAB)?;
    for (index, group) in file.sections.iter().enumerate().filter(|(_, section)| section.kind == SHT_GROUP) {
        let data = file.data(group)?;
        let kind = if u32_at(data, 0) == Some(GRP_COMDAT as usize) { "COMDAT " } else { "" };
        let members = data.get(4..).unwrap_or_default().as_chunks().0;
        let signature = symbols.get(group.info as usize).map(|symbol| text(&symbol.name)).unwrap_or_default();
        write!(page, "\n{kind}group section [{index:5}] `{}' [{signature}] ", text(file.name(group)?))?;
        writeln!(page, "contains {} sections:\n   [Index]    Name", members.len())?;
        for member in members.iter().copied().map(u32::from_le_bytes) {
            writeln!(page, "   [{member:5}]   {}", text(file.name(file.section(member)?)?))?;
        }
    }
    Ok(())
}

pub fn write_segments(report: &mut Report) -> Result<()> {
    let file = report.file;
    let segments = file.segments()?;
    if segments.is_empty() {
        return Ok(writeln!(report.page, "\nThere are no program headers in this file.")?);
    }
    if !report.shows(Parts::FILE) {
        writeln!(report.page, "\nElf file type is {}\nEntry point {:#x}", file_kind(file)?, file.header.entry)?;
        let count = there(segments.len(), "program header");
        writeln!(report.page, "There {count}, starting at offset {}", file.header.segments_offset)?;
    }
    let is_folded = !report.is_32_bit() && !report.settings.is_wide;
    let columns = match (report.is_32_bit(), is_folded) {
        (true, _) => "Offset   VirtAddr   PhysAddr   FileSiz MemSiz  Flg Align",
        (false, false) => "Offset   VirtAddr           PhysAddr           FileSiz  MemSiz   Flg Align",
        (false, true) => {
            "Offset             VirtAddr           PhysAddr\n                 \
             FileSiz            MemSiz              Flags  Align"
        }
    };
    let digits = report.digits();
    let size_digits = if report.is_32_bit() { 5 } else { 6 };
    let page = &mut report.page;
    writeln!(page, "\nProgram Headers:\n  Type           {columns}")?;
    for segment in &segments {
        let ProgramHeader { offset, address, load_address, file_size, memory_size, align, .. } = *segment;
        let letter = |(flag, letter): (u32, char)| if segment.flags & flag != 0 { letter } else { ' ' };
        let flags = String::from_iter([(PF_R, 'R'), (PF_W, 'W'), (PF_X, 'E')].map(letter));
        write!(page, "  {:14.14} ", kind_name(file, SEGMENT_KINDS, segment.kind))?;
        if is_folded {
            writeln!(page, "{offset:#018x} {address:#018x} {load_address:#018x}")?;
            writeln!(page, "                 {file_size:#018x} {memory_size:#018x}  {flags}    {align:#x}")?;
        } else {
            let align = if align == 0 { "0".into() } else { format!("{align:#x}") };
            write!(page, "{offset:#08x} 0x{address:0digits$x} 0x{load_address:0digits$x} ")?;
            writeln!(page, "0x{file_size:0size_digits$x} 0x{memory_size:0size_digits$x} {flags} {align}")?;
        }
        if segment.kind == PT_INTERP
            && let Some(rest) = file.bytes.get(offset as usize..).filter(|_| file_size != 0)
        {
            let path = rest.split(|&byte| byte == 0).next().unwrap_or_default();
            writeln!(page, "      [Requesting program interpreter: {}]", text(path))?;
        }
    }
    if !file.sections.is_empty() {
        writeln!(page, "\n Section to Segment mapping:\n  Segment Sections...")?;
        for (index, segment) in segments.iter().enumerate() {
            write!(page, "   {index:02}     ")?;
            for section in file.sections.iter().filter(|section| is_listed_in(segment, section)) {
                write!(page, "{} ", text(file.name(section)?))?;
            }
            writeln!(page)?;
        }
    }
    Ok(())
}

fn is_listed_in(segment: &ProgramHeader, section: &SectionHeader) -> bool {
    match segment.kind {
        PT_TLS => section.flags & SHF_TLS != 0 && segment.holds(section),
        // A segment that is not loaded, such as that of RISC-V's attributes.
        _ if segment.memory_size == 0 => {
            section.size != 0 && (section.offset, section.size) == (segment.offset, segment.file_size)
        }
        _ => segment.holds(section),
    }
}
