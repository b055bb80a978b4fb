//! The linker's flags, under GNU ld's names.

use std::ffi::OsStr;
use std::hash::{BuildHasher, RandomState};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{Banner, Settings};
use crate::applet::flags::{Dashes, Table, add, flag, harmless, leak, number, set, utf8};
use crate::diag::did_you_mean;
use crate::host::file;
use crate::image::Format;
use crate::link::arch::ARCHITECTURES;
use crate::link::{
    BuildId, Filtee, Glob, Language, Name, Options, OrphanPolicy, Policy, Product, SectionStart, Separation, SortKey,
    Source, Strip, StripLocals, SymbolPattern, Symbolic,
};
use crate::object::Visibility;
use crate::object::edit::compress::Compression;
use crate::object::elf::names::*;

#[rustfmt::skip]
pub const TABLE: Table<Settings> = Table {
    usage: "Usage: tc ld [OPTION]... FILE...\n\nLinks objects, archives, shared libraries and scripts.",
    dashes: Dashes::OneOrTwo,
    operand: |s, word| s.add(Source::File(word.into())),
    flags: &[
        flag("-o+ --output=", "name the output", |s, v| set(&mut s.options.output, Some(v.into()))),
        flag("-m+", "choose the architecture", emulation),
        flag("--pie --pic-executable", "make a position-independent executable", |s, _| s.make(Product::PositionIndependentExecutable)),
        flag("--no-pie", "make an executable at a fixed address", |s, _| s.make(Product::Executable)),
        flag("--shared -Bshareable", "make a shared library", |s, _| s.make(Product::SharedLibrary)),
        flag("-r -i -Ur --relocatable", "make an object", |s, _| s.make(Product::Relocatable)),
        flag("-d -dc -dp", "even there, give common symbols room", |s, _| set(&mut s.options.allocates_commons, true)),
        flag("--oformat=", "write this format", |s, v| s.write_as(leak(v))),
        flag("-b+ --format=", "bin or elf: write that; binary: wrap later files as data", format),
        flag("-e% --entry=", "start at this symbol or address", |s, v| set(&mut s.options.entry, Some(leak(v)))),

        flag("-l+ --library=", "use libARG.so or libARG.a", |s, v| s.add(Source::Library(leak(v)))),
        flag("-L+ --library-path=", "look for libraries here", |s, v| add(&mut s.options.library_folders, v.into())),
        flag("--sysroot=", "the root of the target's files", |s, v| set(&mut s.options.sysroot, v.into())),
        flag("--nostdlib", "search only the folders of -L", |s, _| {
            s.options.ignores_script_folders = true;
            set(&mut s.options.ignores_system_folders, true)
        }),
        flag("--static -Bstatic -dn -non_shared", "use only archives from here on", |s, _| set(&mut s.style.static_only, true)),
        flag("-Bdynamic -dy -call_shared", "use shared libraries again", |s, _| set(&mut s.style.static_only, false)),
        flag("--as-needed", "depend on later libraries only if used", |s, _| set(&mut s.style.as_needed, true)),
        flag("--no-as-needed", "depend on all later libraries", |s, _| set(&mut s.style.as_needed, false)),
        flag("--copy-dt-needed-entries --add-needed", "also use what later libraries depend on", |s, _| set(&mut s.style.brings_dependencies, true)),
        flag("--no-copy-dt-needed-entries --no-add-needed", "use only the libraries that are named", |s, _| set(&mut s.style.brings_dependencies, false)),
        flag("--whole-archive", "take all members of later archives", |s, _| set(&mut s.style.whole_archive, true)),
        flag("--no-whole-archive", "take only wanted members", |s, _| set(&mut s.style.whole_archive, false)),
        flag("--static-libgcc", "use tc's own unwinder, not libgcc_s", |s, _| set(&mut s.keeps_own_unwinder, true)),
        flag("--just-symbols=", "use the addresses of this file's symbols", |s, v| s.add(Source::SymbolsOf(v.into()))),
        flag("--push-state", "save the flags that apply to inputs", |s, _| add(&mut s.saved_styles, s.style)),
        flag("--pop-state", "restore them", |s, _| set(&mut s.style, s.saved_styles.pop().context("no state is saved")?)),
        flag("-( --start-group", "search these archives repeatedly", |s, _| s.add(Source::GroupStart)),
        flag("-) --end-group", "end the group", |s, _| s.add(Source::GroupEnd)),

        flag("-u% --undefined=", "take this symbol from an archive", |s, v| add(&mut s.options.undefined, leak(v))),
        flag("--require-defined=", "the same, and fail without it", |s, v| add(&mut s.options.required, leak(v))),
        flag("--defsym=", "define SYMBOL=EXPRESSION", |s, v| s.add(Source::Assignment(leak(v)))),
        flag("--wrap=", "send uses of ARG to __wrap_ARG", |s, v| add(&mut s.options.wrapped, leak(v))),
        flag("--no-undefined", "refuse undefined symbols in a library", |s, _| set(&mut s.options.allows_undefined, Some(false))),
        flag("--allow-shlib-undefined", "let input libraries lack symbols", |s, _| set(&mut s.options.checks_libraries, Some(false))),
        flag("--no-allow-shlib-undefined", "refuse that, even for a library", |s, _| set(&mut s.options.checks_libraries, Some(true))),
        flag("--unresolved-symbols=", "ignore-all or report-all", unresolved),
        flag("--warn-unresolved-symbols", "only warn of undefined symbols", |s, _| set(&mut s.options.only_warns_of_undefined, true)),
        flag("--noinhibit-exec", "the same; other errors still leave no output", |s, _| set(&mut s.options.only_warns_of_undefined, true)),
        flag("--ignore-unresolved-symbol=", "let this symbol be undefined", |s, v| add(&mut s.options.forgiven, leak(v))),
        flag("--error-unresolved-symbols", "refuse them", |s, _| set(&mut s.options.only_warns_of_undefined, false)),
        flag("--allow-multiple-definition", "let the first definition win", |s, _| set(&mut s.options.allows_duplicates, true)),
        flag("--gc-sections", "drop unused sections", |s, _| set(&mut s.options.collects_garbage, true)),
        flag("--no-gc-sections", "keep unused sections", |s, _| set(&mut s.options.collects_garbage, false)),
        flag("--gc-keep-exported", "count all visible symbols as used", |s, _| set(&mut s.options.keeps_exported, true)),
        flag("--print-gc-sections", "list the dropped sections", |s, _| set(&mut s.options.prints_garbage, true)),
        flag("--no-print-gc-sections", "do not list them", |s, _| set(&mut s.options.prints_garbage, false)),
        flag("--relax", "shorten calls and GOT accesses", |s, _| set(&mut s.options.keeps_long_code, false)),
        flag("--fix-cortex-a53-843419", "on AArch64, avoid that erratum", |s, _| set(&mut s.options.avoids_hazards, true)),
        flag("--no-relax", "keep them as they are", |s, _| set(&mut s.options.keeps_long_code, true)),
        flag("-O+", "from 2, share the ends of strings", |s, v| set(&mut s.options.merges_string_tails, number(v)? > 1)),

        flag("-I+ --dynamic-linker=", "name the loader", |s, v| {
            s.options.omits_interpreter = false;
            set(&mut s.options.interpreter, Some(leak(v)))
        }),
        flag("--no-dynamic-linker", "name no loader", |s, _| set(&mut s.options.omits_interpreter, true)),
        flag("-h+ --soname=", "name a shared library", |s, v| set(&mut s.options.soname, Some(leak(v)))),
        flag("--rpath=", "look for libraries here at run time", run_path),
        flag("-R+", "--rpath for a folder, --just-symbols for a file", |s, v| if Path::new(v).is_file() {
            s.add(Source::SymbolsOf(v.into()))
        } else {
            run_path(s, v)
        }),
        flag("--rpath-link=", "look here for what libraries depend on", |s, v| add(&mut s.options.dependency_paths, leak(v))),
        flag("--enable-new-dtags", "record that as DT_RUNPATH", |s, _| set(&mut s.options.uses_old_tags, false)),
        flag("--disable-new-dtags", "record that as DT_RPATH", |s, _| set(&mut s.options.uses_old_tags, true)),
        flag("-E --export-dynamic", "export all symbols", |s, _| set(&mut s.options.exports_all, true)),
        flag("--no-export-dynamic", "export only what libraries use", |s, _| set(&mut s.options.exports_all, false)),
        flag("--export-dynamic-symbol=", "export matching symbols", |s, v| {
            add(&mut s.options.exported, SymbolPattern { glob: Glob::new(leak(v)), language: Language::C })
        }),
        flag("--export-dynamic-symbol-list=", "export those that match this file", |s, v| add(&mut s.options.export_lists, v.into())),
        flag("--dynamic-list-data", "count all variables as listed", |s, _| set(&mut s.options.lists_data, true)),
        flag("--dynamic-list=", "export the listed symbols", |s, v| add(&mut s.options.dynamic_lists, v.into())),
        flag("--version-script=", "choose exports and their versions", |s, v| add(&mut s.options.version_scripts, v.into())),
        flag("--no-undefined-version", "refuse names there that nothing defines", |s, _| set(&mut s.options.checks_versions, true)),
        flag("--undefined-version", "allow them", |s, _| set(&mut s.options.checks_versions, false)),
        flag("--default-symver", "give other exports the soname as their version", |s, _| set(&mut s.options.has_default_version, true)),
        flag("-F= --filter=", "take definitions from this library at run time", |s, v| add(&mut s.options.filtered, Filtee { tag: DT_FILTER, library: leak(v) })),
        flag("-f= --auxiliary=", "the same, where it has them", |s, v| add(&mut s.options.filtered, Filtee { tag: DT_AUXILIARY, library: leak(v) })),
        flag("--audit=", "let this library watch the loader", |s, v| add(&mut s.options.auditors, leak(v))),
        flag("-P+ --depaudit=", "the same, on behalf of a dependency", |s, v| add(&mut s.options.dependency_auditors, leak(v))),
        flag("--init=", "run this function on loading, not _init", |s, v| set(&mut s.options.initializer, Some(leak(v)))),
        flag("--fini=", "run this one on unloading, not _fini", |s, v| set(&mut s.options.finalizer, Some(leak(v)))),
        flag("--exclude-libs=", "export nothing from these archives", |s, v| {
            s.options.excluded_libraries.extend(leak(v).split(|byte| b",:".contains(byte)));
            Ok(())
        }),
        flag("-Bsymbolic", "bind a library to its own symbols", |s, _| set(&mut s.options.symbolic, Symbolic::All)),
        flag("-Bsymbolic-functions", "bind it to its own functions", |s, _| set(&mut s.options.symbolic, Symbolic::Functions)),
        flag("-Bno-symbolic", "do neither", |s, _| set(&mut s.options.symbolic, Symbolic::Nothing)),
        flag("--hash-style=", "gnu, sysv or both (the default)", hash_style),
        flag("-z+", "see the keywords below", keyword),

        flag("-T+ --script=", "lay out by this script", |s, v| s.add(Source::Script(v.into()))),
        flag("-dT= --default-script=", "the same, after all other inputs and unless -T is given", |s, v| set(&mut s.default_script, Some(v.into()))),
        flag("-Ttext=", "put .text at this hexadecimal address", |s, v| s.start(b".text", v)),
        flag("-Tdata=", "put .data there", |s, v| s.start(b".data", v)),
        flag("-Tbss=", "put .bss there", |s, v| s.start(b".bss", v)),
        flag("--section-start=", "put SECTION=ADDRESS", |s, v| {
            let (section, address) = utf8(v)?.split_once('=').context("expected SECTION=ADDRESS")?;
            s.start(leak(section.as_ref()), address.as_ref())
        }),
        flag("-Ttext-segment= --image-base=", "start the image there", |s, v| set(&mut s.options.text_segment, Some(hexadecimal(v)?))),
        flag("--flat-base=", "pack code, data and bss from this address", |s, v| set(&mut s.options.flat_base, Some(number(v)?))),
        flag("-n --nmagic", "do not align segments to pages; use only archives", |s, _| {
            s.style.static_only = true;
            set(&mut s.options.is_packed, true)
        }),
        flag("-N --omagic", "the same, with writable code", |s, _| {
            s.style.static_only = true;
            set(&mut s.options.has_writable_code, true)
        }),
        flag("--no-omagic", "align segments, with read-only code", |s, _| {
            s.options.is_packed = false;
            set(&mut s.options.has_writable_code, false)
        }),
        flag("--orphan-handling=", "place, warn or error", orphans),
        flag("--unique", "give each such section an output section of its own", |s, _| set(&mut s.options.separates_orphans, true)),
        flag("--unique=*", "the same for matching sections, whatever the script says", |s, v| add(&mut s.options.unique_sections, Glob::new(leak(v)))),
        flag("--sort-section=", "sort what each pattern takes, by name or alignment", section_order),
        flag("--no-apply-dynamic-relocs", "leave zeros where the loader is to store addresses", |s, _| set(&mut s.options.blanks_dynamic_sites, true)),
        flag("--apply-dynamic-relocs", "store them as for an image that has not moved", |s, _| set(&mut s.options.blanks_dynamic_sites, false)),
        flag("--no-check-sections", "let sections overlap", |s, _| set(&mut s.options.allows_overlaps, true)),
        flag("--check-sections", "refuse that", |s, _| set(&mut s.options.allows_overlaps, false)),

        flag("--eh-frame-hdr", "index the unwind tables", |s, _| set(&mut s.options.has_frame_header, true)),
        flag("--no-eh-frame-hdr", "do not index them", |s, _| set(&mut s.options.has_frame_header, false)),
        flag("--build-id*", "add an id; =md5, =sha1, =0xHEX or =none", build_id),
        flag("--package-metadata=", "add a note with this JSON text", |s, v| set(&mut s.options.package_metadata, Some(leak(v)).filter(|json| !json.is_empty()))),
        flag("--retain-symbols-file=", "leave out the symbols that this file does not list", retain_symbols),
        flag("-s --strip-all", "leave out symbols and debug information", |s, _| set(&mut s.options.strip, Strip::All)),
        flag("-S --strip-debug", "leave out debug information", |s, _| set(&mut s.options.strip, Strip::Debug)),
        flag("-x --discard-all", "leave out local symbols", |s, _| set(&mut s.options.strip_locals, StripLocals::All)),
        flag("-X --discard-locals", "leave out only those that start with .L", |s, _| set(&mut s.options.strip_locals, StripLocals::Labels)),
        flag("--discard-none", "keep all local symbols", |s, _| set(&mut s.options.strip_locals, StripLocals::Nothing)),
        flag("--compress-debug-sections=", "zlib or none; zlib-gnu and zstd count as none", compression),
        flag("-q --emit-relocs", "keep the relocations in the output", |s, _| set(&mut s.options.emits_relocations, true)),
        flag("--Map=", "write a map of the layout", |s, v| set(&mut s.map, Some(v.into()))),
        flag("-M --print-map", "print that map", |s, _| set(&mut s.map, Some("-".into()))),
        flag("--dependency-file=", "write a rule for make that lists the inputs", |s, v| set(&mut s.depfile, Some(v.into()))),
        flag("--cref", "list the files that use each symbol", |s, _| set(&mut s.options.has_cross_references, true)),
        flag("-y% --trace-symbol=", "tell which files mention this symbol", |s, v| add(&mut s.options.traced, leak(v))),
        flag("-t --trace", "print the name of each input", |s, _| set(&mut s.options.prints_inputs, true)),
        flag("--print-memory-usage", "print how full each region is", |s, _| set(&mut s.prints_memory_usage, true)),
        flag("--warn-common", "warn when a common symbol meets a namesake", |s, _| set(&mut s.options.warns_of_commons, true)),
        flag("--warn-execstack", "warn of any executable stack", |s, _| set(&mut s.options.warns_of_executable_stack, Some(true))),
        flag("--no-warn-execstack", "never warn of one", |s, _| set(&mut s.options.warns_of_executable_stack, Some(false))),
        flag("--warn-rwx-segments", "warn of writable code", |s, _| set(&mut s.options.warns_of_writable_code, true)),
        flag("--no-warn-rwx-segments", "do not warn of it", |s, _| set(&mut s.options.warns_of_writable_code, false)),
        flag("--warn-section-align", "warn when alignment moves a section", |s, _| set(&mut s.options.warns_of_padding, true)),
        flag("--warn-textrel --warn-shared-textrel", "warn of relocations in read-only sections", |s, _| {
            set(&mut s.options.text_relocations, Policy::Warn)
        }),
        flag("--demangle --demangle=auto", "show C++ and Rust names as they are in the source", |s, _| set(&mut s.options.shows_mangled_names, false)),
        flag("--no-demangle", "show them as they are in the objects", |s, _| set(&mut s.options.shows_mangled_names, true)),
        flag("-w --no-warnings", "give no warnings", |s, _| set(&mut s.options.hides_warnings, true)),
        flag("--fatal-warnings", "fail after a warning", |s, _| set(&mut s.has_fatal_warnings, true)),
        flag("--no-fatal-warnings", "do not fail after one", |s, _| set(&mut s.has_fatal_warnings, false)),
        flag("-v", "show the version", |s, _| set(&mut s.banner, Some(Banner::Version))),
        flag("-V", "show it with the emulations", |s, _| set(&mut s.banner, Some(Banner::WithEmulations))),
        flag("--no-lto", "link objects from -flto by their machine code", |s, _| set(&mut s.options.optimizer, None)),
        flag("--verbose", "show it with the built-in script", |s, _| set(&mut s.banner, Some(Banner::WithScript))),
        flag("--print-output-format", "show the name of the output's format", |s, _| set(&mut s.banner, Some(Banner::OutputFormat))),
        flag("--print-sysroot", "show the folder of --sysroot", |s, _| set(&mut s.banner, Some(Banner::Sysroot))),
        flag("--version", "show it and stop", |s, _| set(&mut s.banner, Some(Banner::VersionOnly))),
        flag("--help", "show this help", |s, _| set(&mut s.banner, Some(Banner::Help))),

        // Without a row, this would read as -o with a value.
        flag("--out-implib=", "not supported", |_, _| bail!("it is not supported")),

        // They concern intermediate code, and an object that holds nothing else is refused.
        harmless("--plugin= --plugin-opt="),
        // They ask for what tc does anyway.
        harmless("-EL --no-ld-generated-unwind-info --no-relax-gp --warn-once"),
        harmless("--pic-veneer --strip-discarded --no-print-map-discarded --no-accept-unknown-input-arch --no-ctf-variables"),
        // They only save room in the output.
        harmless("--sort-common --sort-common=* --relax-gp --traditional-format"),
        // They only tune or measure the linker itself.
        harmless("--reduce-memory-overheads --no-keep-memory --hash-size= --max-cache-size= --stats"),
        // They only change messages. Inputs that do not match are still refused.
        harmless("--no-warn-mismatch --no-warn-search-mismatch --warn-multiple-gp --warn-alternate-em"),
        harmless("--no-enum-size-warning --no-wchar-size-warning"),
        // GNU ld ignores these too, for ELF.
        harmless("-g -Qy --warn-constructors -flto -flto=* -flto-partition=* -fuse-ld=* --map-whole-files --no-map-whole-files"),
    ],
};

struct Keyword {
    /// One that ends in `=` takes a number.
    name: &'static str,
    apply: fn(&mut Options, u64),
}

#[rustfmt::skip]
const KEYWORDS: &[Keyword] = &[
    Keyword { name: "now",               apply: |options, _| options.binds_now = true },
    Keyword { name: "lazy",              apply: |options, _| options.binds_now = false },
    Keyword { name: "relro",             apply: |options, _| options.has_relro = true },
    Keyword { name: "norelro",           apply: |options, _| options.has_relro = false },
    Keyword { name: "execstack",         apply: |options, _| options.has_executable_stack = Some(true) },
    Keyword { name: "noexecstack",       apply: |options, _| options.has_executable_stack = Some(false) },
    Keyword { name: "separate-code",     apply: |options, _| options.separation = Separation::Code },
    Keyword { name: "noseparate-code",   apply: |options, _| options.separation = Separation::Nothing },
    Keyword { name: "separate-loadable-segments", apply: |options, _| options.separation = Separation::All },
    Keyword { name: "defs",              apply: |options, _| options.allows_undefined = Some(false) },
    Keyword { name: "undefs",            apply: |options, _| options.allows_undefined = Some(true) },
    Keyword { name: "muldefs",           apply: |options, _| options.allows_duplicates = true },
    Keyword { name: "text",              apply: |options, _| options.text_relocations = Policy::Refuse },
    Keyword { name: "notext",            apply: |options, _| options.text_relocations = Policy::Allow },
    Keyword { name: "textoff",           apply: |options, _| options.text_relocations = Policy::Allow },
    Keyword { name: "nocopyreloc",       apply: |options, _| options.forbids_copies = true },
    Keyword { name: "dynamic-undefined-weak",   apply: |options, _| options.settles_weak_references = false },
    Keyword { name: "nodynamic-undefined-weak", apply: |options, _| options.settles_weak_references = true },
    Keyword { name: "loadfltr",          apply: |options, _| options.dynamic_flags |= DF_1_LOADFLTR },
    Keyword { name: "origin",            apply: |options, _| options.dynamic_flags |= DF_1_ORIGIN },
    Keyword { name: "global",            apply: |options, _| options.dynamic_flags |= DF_1_GLOBAL },
    Keyword { name: "globalaudit",       apply: |options, _| options.dynamic_flags |= DF_1_GLOBAUDIT },
    Keyword { name: "initfirst",         apply: |options, _| options.dynamic_flags |= DF_1_INITFIRST },
    Keyword { name: "interpose",         apply: |options, _| options.dynamic_flags |= DF_1_INTERPOSE },
    Keyword { name: "nodelete",          apply: |options, _| options.dynamic_flags |= DF_1_NODELETE },
    Keyword { name: "nodlopen",          apply: |options, _| options.dynamic_flags |= DF_1_NOOPEN },
    Keyword { name: "nodump",            apply: |options, _| options.dynamic_flags |= DF_1_NODUMP },
    Keyword { name: "nodefaultlib",      apply: |options, _| options.dynamic_flags |= DF_1_NODEFLIB },
    Keyword { name: "stack-size=",       apply: |options, size| options.stack_size = size },
    Keyword { name: "max-page-size=",    apply: |options, size| options.max_page_size = Some(size) },
    Keyword { name: "common-page-size=", apply: |options, size| options.common_page_size = Some(size) },
    Keyword { name: "ibt",               apply: |options, _| options.forced_features.push("ibt") },
    Keyword { name: "shstk",             apply: |options, _| options.forced_features.push("shstk") },
    Keyword { name: "force-bti",         apply: |options, _| options.forced_features.push("force-bti") },
    Keyword { name: "ibtplt",            apply: |options, _| options.has_guarded_plt = true },
    Keyword { name: "cet-report=none",   apply: |options, _| options.missing_features = Some(Policy::Allow) },
    Keyword { name: "cet-report=warning", apply: |options, _| options.missing_features = Some(Policy::Warn) },
    Keyword { name: "cet-report=error",  apply: |options, _| options.missing_features = Some(Policy::Refuse) },
    Keyword { name: "x86-64-baseline",   apply: |options, _| need_level(options, "x86-64-baseline") },
    Keyword { name: "x86-64-v2",         apply: |options, _| need_level(options, "x86-64-v2") },
    Keyword { name: "x86-64-v3",         apply: |options, _| need_level(options, "x86-64-v3") },
    Keyword { name: "x86-64-v4",         apply: |options, _| need_level(options, "x86-64-v4") },
    Keyword { name: "pack-relative-relocs",   apply: |options, _| options.packs_relocations = true },
    Keyword { name: "nopack-relative-relocs", apply: |options, _| options.packs_relocations = false },
    Keyword { name: "start-stop-gc",     apply: |options, _| options.ignores_section_bounds = true },
    Keyword { name: "nostart-stop-gc",   apply: |options, _| options.ignores_section_bounds = false },
    Keyword { name: "start-stop-visibility=default",   apply: |options, _| options.bounds_visibility = Some(Visibility::Default) },
    Keyword { name: "start-stop-visibility=protected", apply: |options, _| options.bounds_visibility = Some(Visibility::Protected) },
    Keyword { name: "start-stop-visibility=hidden",    apply: |options, _| options.bounds_visibility = Some(Visibility::Hidden) },
    Keyword { name: "start-stop-visibility=internal",  apply: |options, _| options.bounds_visibility = Some(Visibility::Internal) },
    // These ask for what tc does anyway.
    Keyword { name: "combreloc",         apply: |_, _| () },
    Keyword { name: "nounique",          apply: |_, _| () },
    Keyword { name: "nounique-symbol",   apply: |_, _| () },
    Keyword { name: "nocommon",          apply: |_, _| () },
    Keyword { name: "noindirect-extern-access", apply: |_, _| () },
    Keyword { name: "noextern-protected-data",  apply: |_, _| () },
    // This changes only the order of the loader's table of relocations.
    Keyword { name: "nocombreloc",       apply: |_, _| () },
];

/// The last level that is named counts.
fn need_level(options: &mut Options, keyword: &'static str) {
    options.forced_features.retain(|earlier| !earlier.starts_with("x86-64-"));
    options.forced_features.push(keyword);
}

pub fn keyword_help() -> String {
    KEYWORDS.iter().fold("Keywords:\n".to_owned(), |page, keyword| format!("{page}  -z {}\n", keyword.name))
}

fn keyword(settings: &mut Settings, word: &OsStr) -> Result<()> {
    let word = utf8(word)?;
    // `dpkg-buildflags` adds this to show in a log that LDFLAGS was passed on. It asks for nothing.
    if word.starts_with("deb-canary-") {
        return Ok(());
    }
    let (name, value) = word.split_at(word.find('=').map_or(word.len(), |equals| equals + 1));
    let keyword = KEYWORDS.iter().find(|it| it.name == name || it.name == word).with_context(|| {
        format!("unknown keyword '{word}'{}", did_you_mean(name.as_bytes(), KEYWORDS.iter().map(|it| it.name)))
    })?;
    let value = if keyword.name.ends_with('=') { number(value.as_ref())? } else { 0 };
    ensure!(value.is_power_of_two() || !name.ends_with("page-size="), "a page size must be a power of two");
    (keyword.apply)(&mut settings.options, value);
    Ok(())
}

impl Settings {
    /// The last choice counts, but `-r` outranks the kind of executable that a compiler asks for by default.
    fn make(&mut self, product: Product) -> Result<()> {
        match (self.options.product, product) {
            (Product::Relocatable, Product::SharedLibrary) | (Product::SharedLibrary, Product::Relocatable) => {
                bail!("-r and -shared cannot be used together")
            }
            (Product::Relocatable, _) => Ok(()),
            _ => set(&mut self.options.product, product),
        }
    }

    fn write_as(&mut self, format: Name) -> Result<()> {
        Format::parse(format)?;
        set(&mut self.options.output_format, Some(format))
    }

    fn start(&mut self, section: Name, address: &OsStr) -> Result<()> {
        add(&mut self.options.section_starts, SectionStart { section, address: hexadecimal(address)? })
    }
}

fn hexadecimal(word: &OsStr) -> Result<u64> {
    let text = utf8(word)?;
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    u64::from_str_radix(digits, 16).ok().with_context(|| format!("'{text}' is not a hexadecimal number"))
}

fn emulation(settings: &mut Settings, word: &OsStr) -> Result<()> {
    let found = ARCHITECTURES
        .iter()
        .find(|arch| word == arch.emulation || arch.emulation_aliases.iter().any(|&alias| word == alias));
    let arch = found.with_context(|| format!("the emulation '{}' is not supported; -V lists them", word.display()))?;
    set(&mut settings.options.arch, Some(arch.arch))
}

fn format(settings: &mut Settings, word: &OsStr) -> Result<()> {
    match word.as_bytes() {
        b"bin" => settings.write_as(b"binary"),
        b"elf" => settings.write_as(b"elf"),
        b"binary" => set(&mut settings.style.is_raw, true),
        other if other == b"default" || Format::parse(other)? == Format::Elf => set(&mut settings.style.is_raw, false),
        _ => bail!("'{}' can be written, with --oformat, but not read", word.display()),
    }
}

fn run_path(settings: &mut Settings, word: &OsStr) -> Result<()> {
    let paths = &mut settings.options.run_paths;
    if !paths.contains(&word.as_bytes()) {
        paths.push(leak(word));
    }
    Ok(())
}

fn retain_symbols(settings: &mut Settings, path: &OsStr) -> Result<()> {
    let list: Name = file::read(Path::new(path))?.to_vec().leak();
    settings.options.retained_symbols.get_or_insert_default().extend(list.split(u8::is_ascii_whitespace));
    Ok(())
}

fn hash_style(settings: &mut Settings, word: &OsStr) -> Result<()> {
    ensure!(word == "gnu" || word == "sysv" || word == "both", "expected gnu, sysv or both");
    settings.options.omits_sysv_hash = word == "gnu";
    settings.options.omits_gnu_hash = word == "sysv";
    Ok(())
}

fn unresolved(settings: &mut Settings, word: &OsStr) -> Result<()> {
    let (in_objects, in_libraries) = match word.as_bytes() {
        b"ignore-all" => (false, false),
        b"ignore-in-object-files" => (false, true),
        b"ignore-in-shared-libs" => (true, false),
        b"report-all" => (true, true),
        _ => bail!("expected ignore-all or report-all"),
    };
    settings.options.allows_undefined = Some(!in_objects);
    settings.options.checks_libraries = Some(in_libraries);
    Ok(())
}

fn section_order(settings: &mut Settings, word: &OsStr) -> Result<()> {
    match word.as_bytes() {
        b"name" => set(&mut settings.options.section_order, Some(SortKey::Name)),
        b"alignment" => set(&mut settings.options.section_order, Some(SortKey::Alignment)),
        _ => bail!("expected name or alignment"),
    }
}

/// The methods that tc lacks would only save room, so a build that names one goes on.
fn compression(settings: &mut Settings, word: &OsStr) -> Result<()> {
    match word.as_bytes() {
        b"zlib" | b"zlib-gabi" => set(&mut settings.options.debug_compression, Some(Compression::Zlib)),
        b"none" | b"zlib-gnu" | b"zstd" => set(&mut settings.options.debug_compression, None),
        _ => bail!("expected zlib or none"),
    }
}

fn orphans(settings: &mut Settings, word: &OsStr) -> Result<()> {
    settings.options.orphans = match word.as_bytes() {
        b"place" => OrphanPolicy::Place,
        b"warn" => OrphanPolicy::Warn,
        b"error" => OrphanPolicy::Error,
        _ => bail!("expected place, warn or error"),
    };
    Ok(())
}

/// The names of hashes choose only the length.
fn build_id(settings: &mut Settings, suffix: &OsStr) -> Result<()> {
    let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok().filter(|_| pair.len() == 2);
    settings.options.build_id = match suffix.as_bytes() {
        b"" | b"=sha1" | b"=tree" => BuildId::Hash(20),
        b"=md5" => BuildId::Hash(16),
        b"=uuid" => BuildId::Given([0, 1].map(|half| RandomState::new().hash_one(half).to_le_bytes()).concat()),
        b"=fast" => BuildId::Hash(8),
        b"=none" => BuildId::None,
        other => {
            let bytes = other.strip_prefix(b"=0x").and_then(|digits| digits.chunks(2).map(byte).collect());
            BuildId::Given(bytes.context("expected md5, sha1, none or 0x and pairs of hexadecimal digits")?)
        }
    };
    Ok(())
}
