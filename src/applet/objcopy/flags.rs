//! The flags of `objcopy` and `strip`, under GNU's names.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::addresses::{Which, distance};
use super::edit::{NewSymbol, SectionChange, SectionFlags, SymbolChange};
use super::{Pattern, Settings, Strip};
use crate::applet::binutils_version;
use crate::applet::flags::{Dashes, Table, add, answer, flag, harmless, leak, number, set, utf8};
use crate::diag::text;
use crate::host::file;
use crate::image::flat::Encoding;
use crate::image::{Format, uefi};
use crate::link::{Glob, Name};
use crate::object::edit::compress::Compression;
use crate::object::elf::Machine;
use crate::object::elf::names::*;
use crate::object::{Binding, Symbol};

pub const DEBUG_LINK: Name = b".gnu_debuglink";

/// Puts the flags that both tools have after the given ones.
#[rustfmt::skip]
macro_rules! with_common_flags {
    ($($own:expr,)*) => { &[
        $($own,)*
        flag("--strip-unneeded", "remove the symbols that linking does not need", |s, _| s.strip(Strip::Unneeded)),
        flag("--strip-dwo", "remove the sections of gcc's -gsplit-dwarf", |s, _| s.strip(Strip::SplitDebug)),
        flag("--only-keep-debug", "keep only what a debugger needs", |s, _| s.strip(Strip::AllButDebug)),
        flag("-R+ --remove-section=", "remove matching sections", |s, v| {
            s.removes_relocation_tables |= v.as_bytes().starts_with(b".rel");
            add(&mut s.removed_sections, pattern(v))
        }),
        flag("--keep-section=", "keep them, whatever other flags say", |s, v| add(&mut s.kept_sections, pattern(v))),
        flag("-K+ --keep-symbol=", "keep this symbol", |s, v| s.symbol(v, SymbolChange::Keep)),
        flag("-N+ --strip-symbol=", "remove this symbol", |s, v| s.symbol(v, SymbolChange::Remove)),
        flag("-x --discard-all", "remove local symbols", |s, _| set(&mut s.discards_locals, true)),
        flag("-w --wildcard", "take symbols' names as patterns", |s, _| set(&mut s.has_wildcards, true)),
        flag("-p --preserve-dates", "keep the input's date", |s, _| set(&mut s.keeps_dates, true)),
        flag("-I+ --input-target=", "binary: wrap the input as data; or ihex or srec", |s, v| s.read_as(v)),
        flag("-O+ --output-target=", "write one of the formats below", |s, v| s.write_as(v)),
        flag("-F+ --target=", "both of those", |s, v| s.use_format(v)),
        flag("--keep-file-symbols", "keep the symbols that name source files", |s, _| set(&mut s.keeps_file_symbols, true)),
        flag("--keep-section-symbols", "keep those that name sections", |s, _| set(&mut s.keeps_section_symbols, true)),
        flag("--info", "list the formats", |_, _| answer(Format::names().replace(' ', "\n") + "\n")),
        // Merging would only make the notes of Red Hat's annobin smaller.
        harmless("-M --merge-notes --no-merge-notes"),
        flag("-X --discard-locals", "remove the assembler's own labels", |s, _| set(&mut s.discards_labels, true)),
        flag("--remove-relocations=", "remove those of matching sections", |s, v| add(&mut s.unrelocated_sections, pattern(v))),
        flag("-U --disable-deterministic-archives", "keep members' dates, owners and modes", |s, _| set(&mut s.keeps_status, true)),
        flag("-D --enable-deterministic-archives", "do not (the default)", |s, _| set(&mut s.keeps_status, false)),
        flag("-v --verbose", "name each file that is copied", |s, _| set(&mut s.is_verbose, true)),
    ] };
}

#[rustfmt::skip]
pub const OBJCOPY: Table<Settings> = Table {
    usage: "Usage: tc objcopy [OPTION]... INPUT [OUTPUT]\n\nCopies an object, archive or program, with changes.",
    dashes: Dashes::Clustered,
    operand: |s, word| add(&mut s.files, word.into()),
    flags: with_common_flags![
        flag("-h --help", "show this help", |_, _| answer(help(&OBJCOPY))),
        flag("-V --version", "show the version", |_, _| answer(binutils_version("objcopy"))),
        flag("-j+ --only-section=", "keep only matching sections", |s, v| add(&mut s.only_sections, pattern(v))),
        flag("--gap-fill=", "fill a flat image's gaps with this byte", |s, v| {
            set(&mut s.gap_fill, Some(number(v)?.try_into().context("expected one byte")?))
        }),
        flag("--pad-to=", "pad a flat image up to this address", |s, v| set(&mut s.pad_to, Some(number(v)?))),
        flag("--add-section=", "add SECTION=FILE", |s, v| add(&mut s.added_sections, section_from_file(v)?)),
        flag("--update-section=", "replace SECTION=FILE", |s, v| {
            let (name, data) = section_from_file(v)?;
            add(&mut s.section_changes, (Glob::Exact(name), SectionChange::Contents(data)))
        }),
        flag("--dump-section=", "save SECTION=FILE", |s, v| {
            let (name, path) = pair(v)?;
            add(&mut s.dumped_sections, (name, OsStr::from_bytes(path).into()))
        }),
        flag("--rename-section=", "rename OLD=NEW[,FLAG]...", rename_section),
        flag("--set-section-flags=", "set SECTION=FLAG,...", |s, v| {
            let (name, flags) = pair(v)?;
            add(&mut s.section_changes, (Glob::new(name), section_flags(flags)?))
        }),
        flag("--set-section-alignment=", "set SECTION=BYTES", |s, v| {
            let (name, align) = pair(v)?;
            let align = power_of_two(OsStr::from_bytes(align))?;
            add(&mut s.section_changes, (Glob::new(name), SectionChange::Align(align)))
        }),
        flag("--prefix-sections=", "start all sections' names with this", |s, v| set(&mut s.section_prefix, leak(v))),
        flag("--prefix-alloc-sections=", "only those that take memory", |s, v| set(&mut s.allocated_prefix, Some(leak(v)))),
        flag("--reverse-bytes=", "reverse each group of so many bytes", |s, v| set(&mut s.reversed_bytes, Some(power_of_two(v)? as usize))),
        flag("--change-section-lma=", "move where it is loaded: SECTION=ADDRESS, or + or - a distance", |s, v| s.addresses.add(Which::Load, v)),
        flag("--change-section-vma=", "move where it runs", |s, v| s.addresses.add(Which::Run, v)),
        flag("--change-section-address= --adjust-section-vma=", "move both", |s, v| s.addresses.add(Which::Both, v)),
        flag("--change-addresses= --adjust-vma=", "move the other sections and the entry point this far", |s, v| {
            s.addresses.distance = distance(v)?;
            set(&mut s.addresses.entry_distance, distance(v)?)
        }),
        flag("--change-start= --adjust-start=", "move only the entry point", |s, v| set(&mut s.addresses.entry_distance, distance(v)?)),
        flag("--set-start=", "set the entry point", |s, v| set(&mut s.addresses.entry, Some(number(v)?))),
        flag("--no-change-warnings --no-adjust-warnings", "do not warn if no section has such a name", |s, _| set(&mut s.addresses.is_silent, true)),
        flag("--change-warnings --adjust-warnings", "do (the default)", |s, _| set(&mut s.addresses.is_silent, false)),
        flag("--srec-len=", "the bytes of data in an S-record", |s, v| set(&mut s.record_style.length, number(v)? as usize)),
        flag("--srec-forceS3", "give all S-records addresses of 32 bits", |s, _| set(&mut s.record_style.has_long_addresses, true)),
        flag("--verilog-data-width=", "the bytes in a word of Verilog's hex", |s, v| {
            ensure!(power_of_two(v)? <= 16, "expected 1, 2, 4, 8 or 16");
            set(&mut s.verilog_width, Some(number(v)? as usize))
        }),
        flag("--subsystem=", "for PE: efi-app, efi-bsd, efi-rtd or a number, then perhaps :MAJOR.MINOR", subsystem),
        flag("--image-base=", "for PE: the address of the headers", |s, v| set(&mut s.pe.base, Some(number(v)?))),
        flag("--section-alignment=", "for PE: that of sections in memory", |s, v| set(&mut s.pe.section_align, Some(power_of_two(v)?))),
        flag("--file-alignment=", "for PE: that of sections in the file", |s, v| set(&mut s.pe.file_align, Some(power_of_two(v)?))),
        flag("--add-symbol=", "add NAME=[SECTION:]VALUE[,FLAG]...", new_symbol),
        flag("--strip-unneeded-symbol=", "remove this symbol, if no relocation uses it", |s, v| s.symbol(v, SymbolChange::RemoveIfUnused)),
        flag("--strip-unneeded-symbols=", "the same, for each name in a file", |s, v| s.symbols(v, SymbolChange::RemoveIfUnused)),
        flag("--add-gnu-debuglink=", "name the file with the debug information", debug_link),
        flag("--redefine-sym=", "rename the symbol OLD=NEW", |s, v| add(&mut s.renamed_symbols, pair(v)?)),
        flag("--redefine-syms=", "the same, for each line 'OLD NEW' of a file", |s, path| {
            lines(path)?.into_iter().try_for_each(|words| match words[..] {
                [old, new] => add(&mut s.renamed_symbols, (old, new)),
                _ => bail!("expected two names on the line of '{}'", text(words[0])),
            })
        }),
        flag("--prefix-symbols=", "start all symbols' names with this", |s, v| set(&mut s.symbol_prefix, leak(v))),
        flag("-L+ --localize-symbol=", "make this symbol local", |s, v| s.symbol(v, SymbolChange::Localize)),
        flag("-G+ --keep-global-symbol=", "make all other symbols local", |s, v| s.symbol(v, SymbolChange::KeepGlobal)),
        flag("--localize-hidden", "make hidden symbols local", |s, _| set(&mut s.localizes_hidden, true)),
        flag("--globalize-symbol=", "make this symbol global", |s, v| s.symbol(v, SymbolChange::Globalize)),
        flag("-W+ --weaken-symbol=", "make this symbol weak", |s, v| s.symbol(v, SymbolChange::Weaken)),
        flag("--weaken", "make all global symbols weak", |s, _| set(&mut s.weakens_all, true)),
        flag("--keep-symbols=", "as -K, for each name in a file", |s, v| s.symbols(v, SymbolChange::Keep)),
        flag("--strip-symbols=", "as -N, for each name in a file", |s, v| s.symbols(v, SymbolChange::Remove)),
        flag("--localize-symbols=", "as -L, for each name in a file", |s, v| s.symbols(v, SymbolChange::Localize)),
        flag("--keep-global-symbols=", "as -G, for each name in a file", |s, v| s.symbols(v, SymbolChange::KeepGlobal)),
        flag("--weaken-symbols=", "as -W, for each name in a file", |s, v| s.symbols(v, SymbolChange::Weaken)),
        flag("--globalize-symbols=", "as --globalize-symbol, for each name in a file", |s, v| s.symbols(v, SymbolChange::Globalize)),
        flag("-S --strip-all", "remove symbols, relocations and debug information", |s, _| s.strip(Strip::All)),
        flag("-g --strip-debug", "remove debug information", |s, _| s.strip(Strip::Debug)),
        flag("--extract-dwo", "keep only the sections of gcc's -gsplit-dwarf", |s, _| s.strip(Strip::AllButSplitDebug)),
        flag("-B+ --binary-architecture=", "the machine for raw data, if the format names none", binary_architecture),
        flag("--compress-debug-sections*", "compress debug information; =zlib (the default) or =none", compression),
        flag("--decompress-debug-sections", "expand it", |s, _| set(&mut s.compression, Some(Compression::None))),
    ],
};

#[rustfmt::skip]
pub const STRIP: Table<Settings> = Table {
    usage: "Usage: tc strip [OPTION]... FILE...\n\nRemoves symbols and debug information.",
    dashes: Dashes::Clustered,
    operand: |s, word| add(&mut s.files, word.into()),
    flags: with_common_flags![
        flag("-h --help", "show this help", |_, _| answer(help(&STRIP))),
        // libtool strips libraries only if this names GNU strip.
        flag("-V --version", "show the version", |_, _| answer(binutils_version("strip"))),
        flag("-o+", "write here, not in place", |s, v| set(&mut s.output, Some(v.into()))),
        flag("-s --strip-all", "remove all symbols (the default)", |s, _| s.strip(Strip::All)),
        flag("-g -S -d --strip-debug", "remove only debug information", |s, _| s.strip(Strip::Debug)),
    ],
};

fn help(table: &Table<Settings>) -> String {
    format!("{}\nsupported targets: {}\n", table.help(), Format::names())
}

impl Settings {
    fn strip(&mut self, strip: Strip) -> Result<()> {
        set(&mut self.strip, Some(strip))
    }

    fn symbol(&mut self, name: &OsStr, change: SymbolChange) -> Result<()> {
        add(&mut self.symbol_changes, (leak(name), change))
    }

    fn symbols(&mut self, path: &OsStr, change: SymbolChange) -> Result<()> {
        self.symbol_changes.extend(lines(path)?.iter().map(|words| (words[0], change)));
        Ok(())
    }

    fn read_as(&mut self, format: &OsStr) -> Result<()> {
        match Format::parse(format.as_bytes())? {
            Format::Elf => set(&mut self.flat_input, None),
            Format::Flat(Encoding::Verilog(_)) | Format::Uefi(_) => {
                bail!("'{}' can be written but not read", format.display())
            }
            Format::Flat(encoding) => set(&mut self.flat_input, Some(encoding)),
        }
    }

    /// `--target` names the input's format too, unless that is one that only ELF is turned into.
    fn use_format(&mut self, format: &OsStr) -> Result<()> {
        self.write_as(format)?;
        if matches!(self.format, Some(Format::Uefi(_))) { Ok(()) } else { self.read_as(format) }
    }

    fn write_as(&mut self, format: &OsStr) -> Result<()> {
        self.arch = Machine::with_format(format.as_bytes()).map(|machine| machine.arch);
        set(&mut self.format, Some(Format::parse(format.as_bytes())?))
    }
}

fn power_of_two(word: &OsStr) -> Result<u64> {
    Some(number(word)?)
        .filter(|number| number.is_power_of_two() && *number <= 1 << 30)
        .context("expected a power of two")
}

fn subsystem(settings: &mut Settings, word: &OsStr) -> Result<()> {
    let word = utf8(word)?;
    let (name, version) = word.split_once(':').map_or((word, None), |(name, version)| (name, Some(version)));
    if let Some(version) = version {
        let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
        settings.pe.version = Some([major.parse()?, minor.parse()?]);
    }
    let number = match name {
        "efi-app" => uefi::APPLICATION,
        "efi-bsd" => uefi::BOOT_SERVICE_DRIVER,
        "efi-rtd" => uefi::RUNTIME_DRIVER,
        _ => number(name.as_ref())?.try_into()?,
    };
    set(&mut settings.pe.subsystem, Some(number))
}

fn new_symbol(settings: &mut Settings, word: &OsStr) -> Result<()> {
    let (name, rest) = pair(word)?;
    let mut fields = rest.split(|&byte| byte == b',');
    let place = fields.next().unwrap_or_default();
    let (section, value) = split(place, b':').map_or((None, place), |(section, value)| (Some(section), value));
    let value = number(OsStr::from_bytes(value))?;
    let mut symbol = Symbol { name: name.into(), value, binding: Binding::Global, ..Symbol::default() };
    for field in fields {
        match field {
            b"global" | b"export" => symbol.binding = Binding::Global,
            b"local" => symbol.binding = Binding::Local,
            b"weak" => symbol.binding = Binding::Weak,
            b"function" => symbol.kind = STT_FUNC,
            b"object" => symbol.kind = STT_OBJECT,
            b"file" => symbol.kind = STT_FILE,
            b"indirect-function" => symbol.kind = STT_GNU_IFUNC,
            _ => bail!("the symbol flag '{}' is unknown or not supported", text(field)),
        }
    }
    add(&mut settings.added_symbols, NewSymbol { symbol, section })
}

fn binary_architecture(settings: &mut Settings, name: &OsStr) -> Result<()> {
    let machine =
        Machine::with_architecture(name.as_bytes()).context("expected i386, i386:x86-64, riscv or aarch64")?;
    set(&mut settings.raw_arch, Some(machine.arch))
}

fn compression(settings: &mut Settings, suffix: &OsStr) -> Result<()> {
    match suffix.as_bytes() {
        b"" | b"=zlib" | b"=zlib-gabi" => set(&mut settings.compression, Some(Compression::Zlib)),
        b"=none" => set(&mut settings.compression, Some(Compression::None)),
        _ => bail!("expected zlib or none"),
    }
}

/// The words of each line of a file that has any. A `#` starts a comment.
fn lines(path: &OsStr) -> Result<Vec<Vec<Name>>> {
    let words = |line: Name| {
        let content = split(line, b'#').map_or(line, |parts| parts.0);
        content.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect::<Vec<_>>()
    };
    let text: Name = file::read_text(path.as_ref())?.to_vec().leak();
    Ok(text.split(|&byte| byte == b'\n').map(words).filter(|words| !words.is_empty()).collect())
}

fn pattern(word: &OsStr) -> Pattern {
    let word = leak(word);
    let exception = word.strip_prefix(b"!");
    Pattern { glob: Glob::new(exception.unwrap_or(word)), is_exception: exception.is_some() }
}

fn split(word: Name, separator: u8) -> Option<(Name, Name)> {
    memchr::memchr(separator, word).map(|at| (&word[..at], &word[at + 1..]))
}

fn pair(word: &OsStr) -> Result<(Name, Name)> {
    split(leak(word), b'=').context("expected two parts with '=' between them")
}

fn section_from_file(word: &OsStr) -> Result<(Name, Name)> {
    let (name, path) = pair(word)?;
    Ok((name, file::read(OsStr::from_bytes(path).as_ref())?.to_vec().leak()))
}

fn rename_section(settings: &mut Settings, word: &OsStr) -> Result<()> {
    let (old, mut new) = pair(word)?;
    if let Some((name, flags)) = split(new, b',') {
        settings.section_changes.push((Glob::Exact(old), section_flags(flags)?));
        new = name;
    }
    add(&mut settings.section_changes, (Glob::Exact(old), SectionChange::Rename(new)))
}

fn section_flags(list: &[u8]) -> Result<SectionChange> {
    let mut wanted = SectionFlags { flags: SHF_WRITE, has_contents: false, is_never_loaded: false };
    for word in list.to_ascii_lowercase().split(|&byte| byte == b',') {
        match word {
            b"alloc" => wanted.flags |= SHF_ALLOC,
            b"code" => wanted.flags |= SHF_EXECINSTR,
            b"exclude" => wanted.flags |= SHF_EXCLUDE,
            b"readonly" => wanted.flags &= !SHF_WRITE,
            b"contents" | b"load" => wanted.has_contents = true,
            b"noload" => wanted.is_never_loaded = true,
            // Neither ELF nor a flat image has a way to say these.
            b"data" | b"rom" | b"debug" => {}
            _ => bail!("the section flag '{}' is unknown or not supported", text(word)),
        }
    }
    Ok(SectionChange::Flags(wanted))
}

/// The section holds the file's name and its CRC-32.
fn debug_link(settings: &mut Settings, path: &OsStr) -> Result<()> {
    let checksum = crc32fast::hash(&file::read(path.as_ref())?);
    let mut data = Path::new(path).file_name().unwrap_or_default().as_bytes().to_vec();
    data.resize((data.len() + 1).next_multiple_of(4), 0);
    data.extend(checksum.to_le_bytes());
    add(&mut settings.added_sections, (DEBUG_LINK, data.leak()))
}
