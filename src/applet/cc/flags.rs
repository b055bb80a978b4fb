//! The flags of `cc`. A flag that would change the meaning of a program is honoured or refused, never dropped.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::depfile::Headers;
use super::job::Language;
use super::link::Product;
use super::probe::GCC_VERSION;
use super::temporaries::Place;
use super::{Goal, Operand, Question, Settings};
use crate::applet::depfile;
use crate::applet::flags::{Dashes, Flag, Table, add, flag, harmless, prefix_map, set, unrecognized, utf8};
use crate::codegen::{CodeModel, Conventions, EntryPadding, Position, Speculation, Tracing};
use crate::compile::Timings;
use crate::diag::{self, WarningPolicy};
use crate::front::{self, Listing, MacroChange, Refusal, Standard};
use crate::ir::Checks;
use crate::ir::debug::Level;
use crate::ir::{Sign, TlsModel};
use crate::opt;
use crate::target::{Arch, FlagGroups, Target, x86};

/// The libraries of gcc's installation whose routines tc's own runtime has.
const RUNTIME_LIBRARIES: [&str; 3] = ["gcc", "gcc_eh", "atomic"];

#[rustfmt::skip]
pub const TABLE: Table<Settings> = Table {
    usage: "Usage: tc cc [OPTION]... FILE...\n\n\
        Compiles C (.c .i) and assembly (.s .S), and links them with objects and libraries.\n\
        'tc cpp [OPTION]... [INPUT [OUTPUT]]' only preprocesses. '-' is standard input, and @FILE holds more options.",
    flags: &[
        flag("-o+ --output=", "write to this file", |s, path| set(&mut s.output, Some(path.into()))),
        flag("-c --compile", "stop at object files", |s, _| s.stop_at(Goal::Object)),
        flag("-S --assemble", "stop at assembly", |s, _| s.stop_at(Goal::Assembly)),
        flag("-E --preprocess", "only preprocess", |s, _| s.stop_at(Goal::Preprocessed)),
        flag("-fsyntax-only --parse-only", "only check the sources", |s, _| s.stop_at(Goal::Checked)),
        flag("-x+ --language=", "read the next files as this language", |s, name| set(&mut s.language, Language::named(name)?)),
        flag("--target= -target=", "build for this triple, 'ape', 'kernel' or 'host'", Settings::choose_target),
        flag("-m32", "build for i386", |s, _| s.choose_width(Arch::I386, false)),
        flag("-m64", "build for x86-64", |s, _| s.choose_width(Arch::X86_64, false)),
        flag("-m16", "build for i386's real mode, as '.code16gcc' does", |s, _| s.choose_width(Arch::I386, true)),
        flag("-mcpu=*", "on AArch64, keep to this processor, as in cortex-a53+nofp", |s, name| set(&mut s.core, Some(utf8(name)?.into()))),
        flag("-march=*", "keep to this processor or architecture, as in i486, rv64imac or armv8-a+nosimd", |s, name| set(&mut s.machine, Some(utf8(name)?.into()))),
        flag("-mtune=*", "name a processor; the code stays the same", |s, name| set(&mut s.tuning, Some(utf8(name)?.into()))),
        flag("-mabi=*", "on RISC-V, lp64 or ilp32, with f or d after it to pass floats in their registers", |s, name| set(&mut s.abi, Some(utf8(name)?.into()))),
        flag("--sysroot=", "find headers and libraries under this folder", |s, path| set(&mut s.sysroot, Some(path.into()))),
        flag("-specs= --specs=", "add flags and choose start files by this spec file", |s, path| s.specs.read(path.as_ref())),
        flag("-save-temps --save-temps -save-temps=obj", "also write the preprocessed text, assembly and object", |s, _| set(&mut s.temporaries, Some(Place::BesideOutput))),
        flag("-save-temps=cwd", "the same, in the current folder", |s, _| set(&mut s.temporaries, Some(Place::CurrentFolder))),

        flag("-D+ --define-macro=", "define a macro", |s, text| s.change_macro(MacroChange::Define, text)),
        flag("-U+ --undefine-macro=", "undefine a macro", |s, text| s.change_macro(MacroChange::Undefine, text)),
        flag("-I+ --include-directory=", "search this folder for headers", |s, path| add(&mut s.compiling.user_folders, path.into())),
        flag("-iquote+", "the same, for \"...\" only", |s, path| add(&mut s.compiling.quote_folders, path.into())),
        flag("-isystem+", "the same, for system headers", |s, path| add(&mut s.compiling.system_folders, path.into())),
        flag("-idirafter+", "the same, after all others", |s, path| add(&mut s.compiling.last_folders, path.into())),
        flag("-iprefix+", "start the folders of the next two with this", |s, prefix| set(&mut s.compiling.folder_prefix, Some(prefix.into()))),
        flag("-iwithprefix+", "like -isystem", |s, name| s.prefixed_folder(name).map(|path| s.compiling.system_folders.push(path))),
        flag("-iwithprefixbefore+", "like -I", |s, name| s.prefixed_folder(name).map(|path| s.compiling.user_folders.push(path))),
        flag("-isysroot+", "like --sysroot, for headers only", |s, path| set(&mut s.compiling.header_root, Some(path.into()))),
        flag("-H --trace-includes", "list each header as it is read", |s, _| set(&mut s.lists_headers, true)),
        flag("-fpreprocessed", "take C sources to be preprocessed already", |s, _| set(&mut s.is_preprocessed, true)),
        flag("-nostdinc --no-standard-includes", "search no standard folder", |s, _| set(&mut s.compiling.has_no_standard_folders, true)),
        flag("-include+ --include=", "read this file first", |s, path| add(&mut s.compiling.front.forced_includes, path.as_bytes().into())),
        flag("-imacros+ --imacros=", "the same, for its macros only", |s, path| add(&mut s.compiling.front.forced_macros, path.as_bytes().into())),
        flag("-undef", "define no macro that names the compiler or the target", |s, _| set(&mut s.compiling.front.has_only_standard_macros, true)),
        flag("-C", "with -E, keep comments", |s, _| set(&mut s.compiling.front.keeps_comments, true)),
        flag("-dD", "with -E, keep #define and #undef", |s, _| set(&mut s.compiling.front.keeps_definitions, true)),
        flag("-P", "with -E, write no line markers", |s, _| { s.listing = s.listing.max(Listing::Bare); Ok(()) }),
        flag("-dM", "with -E, write only the macros", |s, _| set(&mut s.listing, Listing::Macros)),
        flag("-Wp,*", "pass options to the preprocessor", Settings::preprocessor_options),
        flag("-Xpreprocessor=", "pass one option to it", |s, word| TABLE.parse(s, &[word.into()])),
        flag("-M", "write a rule for make in place of any output", |s, _| s.only_dependencies(Headers::All)),
        flag("-MM", "the same, without system headers", |s, _| s.only_dependencies(Headers::Own)),
        flag("-MD --write-dependencies", "write a rule for make beside the output", |s, _| set(&mut s.dependencies.headers, Some(Headers::All))),
        flag("-MMD --write-user-dependencies", "the same, without system headers", |s, _| set(&mut s.dependencies.headers, Some(Headers::Own))),
        flag("-MF+", "write the rule to this file", |s, path| set(&mut s.dependencies.path, Some(path.into()))),
        flag("-MT+", "give the rule this target", |s, name| add(&mut s.dependencies.targets, name.as_bytes().into())),
        flag("-MQ+", "the same, quoted for make", |s, name| add(&mut s.dependencies.targets, depfile::quote(name.as_bytes())?)),
        flag("-MG", "with -M, list a missing header as one to be made", |s, _| set(&mut s.compiling.front.lists_missing_headers, true)),
        flag("-MP", "add an empty rule for each header", |s, _| set(&mut s.dependencies.has_phony_targets, true)),
        flag("-MJ+", "write entries for compile_commands.json to this file", |s, path| set(&mut s.database, Some(path.into()))),

        flag("-std=* --std=*", "c89, c99, c11, c17 or c23, or gnu89 and so on", Settings::choose_standard),
        flag("-ansi --ansi", "the same as -std=c89", |s, _| s.choose_standard("c89".as_ref())),
        flag("-traditional -traditional-cpp", "refuse the macros that a traditional preprocessor would read differently", |s, _| set(&mut s.compiling.front.is_traditional, true)),
        flag("-trigraphs --trigraphs", "replace trigraphs", |s, _| set(&mut s.compiling.front.language.has_trigraphs, true)),
        flag("-fno-asm", "let 'asm' and 'typeof' be ordinary names", |s, _| set(&mut s.compiling.has_gnu_keywords, Some(false))),
        flag("-fasm", "make them keywords", |s, _| set(&mut s.compiling.has_gnu_keywords, Some(true))),
        flag("-ffreestanding", "assume no C library", |s, _| set(&mut s.compiling.is_freestanding, Some(true))),
        flag("-fhosted", "assume a C library", |s, _| set(&mut s.compiling.is_freestanding, Some(false))),
        flag("-fbuiltin", "take library functions to do what the standard says", |s, _| set(&mut s.compiling.front.has_no_builtins, false)),
        flag("-fno-builtin", "assume nothing of library functions", |s, _| set(&mut s.compiling.front.has_no_builtins, true)),
        flag("-fno-builtin-*", "assume nothing of this one", |s, name| add(&mut s.compiling.front.unknown_functions, name.as_bytes().into())),
        flag("-fportcosmo", "let run-time values stand for constants", |s, _| set(&mut s.compiling.front.has_late_constants, true)),
        flag("-fmacro-prefix-map=*", "OLD=NEW: change the start of __FILE__", Settings::map_macro_prefix),
        flag("-finput-charset=ascii -finput-charset=ASCII", "refuse any other character in the source", |s, _| set(&mut s.compiling.front.is_ascii_only, true)),
        flag("-finput-charset=utf-8 -finput-charset=UTF-8", "the default", |s, _| set(&mut s.compiling.front.is_ascii_only, false)),
        flag("-fcommon", "merge tentative definitions", |s, _| set(&mut s.compiling.front.has_common_symbols, true)),
        flag("-fno-common", "do not", |s, _| set(&mut s.compiling.front.has_common_symbols, false)),
        flag("-fgnu89-inline", "give 'inline' its GNU meaning", |s, _| set(&mut s.compiling.front.gnu89_inline, Some(true))),
        flag("-fno-gnu89-inline", "give it C99's", |s, _| set(&mut s.compiling.front.gnu89_inline, Some(false))),
        flag("-fsigned-char -fno-unsigned-char", "make 'char' signed", |s, _| set(&mut s.compiling.front.char_sign, Some(Sign::Signed))),
        flag("-funsigned-char -fno-signed-char", "make it unsigned", |s, _| set(&mut s.compiling.front.char_sign, Some(Sign::Unsigned))),
        flag("-fshort-enums", "hold each enumeration in the smallest type that fits", |s, _| s.set("short-enums")),
        flag("-fshort-wchar", "give 'wchar_t' 16 bits, as UEFI does", |s, _| set(&mut s.compiling.has_short_wchar, Some(true))),
        flag("-fno-short-wchar", "", |s, _| set(&mut s.compiling.has_short_wchar, Some(false))),
        flag("-fpack-struct", "pack every struct and union", |s, _| set(&mut s.compiling.front.packs_records, true)),
        flag("-fno-pack-struct", "", |s, _| set(&mut s.compiling.front.packs_records, false)),
        flag("-fpack-struct=*", "align no member to more than this", |s, bytes| {
            let align = number_up_to(16, bytes)?;
            ensure!(align.is_power_of_two(), "expected 1, 2, 4, 8 or 16");
            set(&mut s.compiling.front.largest_member_align, Some(align.into()))
        }),
        flag("-mms-bitfields", "on x86, lay structs out as Microsoft's compiler does", |s, _| set(&mut s.compiling.front.has_microsoft_layout, true).and(s.require(FlagGroups::X86))),
        flag("-mno-ms-bitfields", "", |s, _| set(&mut s.compiling.front.has_microsoft_layout, false).and(s.require(FlagGroups::X86))),
        flag("-fms-extensions", "let a struct that has a name be an anonymous member", |s, _| set(&mut s.compiling.front.has_microsoft_extensions, true)),
        flag("-fno-ms-extensions", "", |s, _| set(&mut s.compiling.front.has_microsoft_extensions, false)),
        flag("-fno-toplevel-reorder", "keep all functions, objects and 'asm', in the order of the source", |s, _| set(&mut s.compiling.front.keeps_source_order, true)),
        flag("-ftoplevel-reorder", "", |s, _| set(&mut s.compiling.front.keeps_source_order, false)),
        flag("-fno-zero-initialized-in-bss", "put objects that are initialised with zeros in .data", |s, _| set(&mut s.compiling.front.keeps_zeros_in_data, true)),
        flag("-fzero-initialized-in-bss", "", |s, _| set(&mut s.compiling.front.keeps_zeros_in_data, false)),
        flag("-fvisibility=*", "give definitions this visibility", |s, name| {
            set(&mut s.compiling.front.visibility, front::visibility_named(name.as_bytes()).context("unknown visibility")?)
        }),
        flag("-w --no-warnings", "give no warnings", |s, _| set(&mut s.warnings.silent, true)),
        flag("-pedantic --pedantic", "warn of GNU extensions", |s, _| { s.warnings.apply("pedantic"); Ok(()) }),
        flag("-pedantic-errors --pedantic-errors", "make errors of those, and of all that the standard forbids", |s, _| { s.warnings.forbid_violations(); Ok(()) }),
        flag("-fsanitize=*", "check at run time for undefined behaviour", |s, names| checks(names).map(|it| s.compiling.sanitizer.checks |= it)),
        flag("-fno-sanitize=*", "leave out those checks", |s, names| utf8(names).map(|it| s.compiling.sanitizer.checks -= Checks::among(it))),
        flag("-fsanitize-recover=*", "go on after a report", |s, names| utf8(names).map(|it| s.compiling.sanitizer.fatal -= Checks::among(it))),
        flag("-fno-sanitize-recover=*", "exit after it", |s, names| utf8(names).map(|it| s.compiling.sanitizer.fatal |= Checks::among(it))),
        flag("-fsanitize-recover", "go on after any", |s, _| set(&mut s.compiling.sanitizer.fatal, Checks::empty())),
        flag("-fno-sanitize-recover", "exit after any", |s, _| set(&mut s.compiling.sanitizer.fatal, Checks::all())),
        flag("-fsanitize-trap=*", "trap in place of a report", |s, names| utf8(names).map(|it| s.compiling.sanitizer.trapping |= Checks::among(it))),
        flag("-fsanitize-trap -fsanitize-undefined-trap-on-error", "do so for all", |s, _| set(&mut s.compiling.sanitizer.trapping, Checks::all())),
        flag("-fwrapv -fno-strict-overflow", "let signed integers wrap even under '-fsanitize'", |s, _| s.set("wrapv")),
        flag("-ftrapv", "trap if a signed integer overflows", |s, _| s.set("trapv")),
        flag("-fdiagnostics-color -fdiagnostics-color=always", "colour messages", |s, _| set(&mut s.style.is_colored, Some(true))),
        flag("-fno-diagnostics-color -fdiagnostics-color=never", "never do so", |s, _| set(&mut s.style.is_colored, Some(false))),
        flag("-fdiagnostics-color=auto", "do so on a terminal", |s, _| set(&mut s.style.is_colored, None)),
        flag("-fdiagnostics-format=*", "write messages as text or json", |_, format| {
            ensure!(format == "text" || format == "json", "the formats are 'text' and 'json'");
            diag::use_json(format == "json");
            Ok(())
        }),
        flag("-fno-diagnostics-show-caret -fdiagnostics-plain-output", "quote no source", |s, _| set(&mut s.style.has_quotes, false)),
        flag("-fmax-errors=*", "stop after so many errors; 0 is no limit", |s, count| {
            set(&mut s.style.most_errors, std::num::NonZero::new(utf8(count)?.parse()?).map_or(usize::MAX, usize::from))
        }),
        flag("-Wfatal-errors", "stop at the first error", |s, _| set(&mut s.style.most_errors, 1)),
        flag("-Wframe-larger-than=*", "warn if a function's variables take more bytes of stack", |s, bytes| {
            s.stack_limit("frame-larger-than", bytes).map(|limit| s.compiling.stack_limits.locals = limit)
        }),
        flag("-Werror=frame-larger-than=*", "", |s, bytes| match bytes.is_empty() {
            true => { s.warnings.apply("error=frame-larger-than"); Ok(()) }
            false => s.stack_limit("error=frame-larger-than", bytes).map(|limit| s.compiling.stack_limits.locals = limit),
        }),
        flag("-Wstack-usage=*", "warn if its whole frame may", |s, bytes| s.stack_limit("stack-usage", bytes).map(|limit| s.compiling.stack_limits.total = limit)),
        flag("-Werror=stack-usage=*", "", |s, bytes| s.stack_limit("error=stack-usage", bytes).map(|limit| s.compiling.stack_limits.total = limit)),
        flag("-fstack-usage", "list the size of each frame in a file with the suffix .su", |s, _| set(&mut s.compiling.reports_stack, true)),
        flag("-W*", "turn a warning on or off, or make it an error", |s, name| {
            ensure!(WarningPolicy::knows(utf8(name)?), unrecognized(&["-W", "-Werror="], WarningPolicy::names()));
            utf8(name).map(|name| s.warnings.apply(name))
        }),

        flag("-O*", "optimise: 0 not at all, 1 to 3 for speed, s and z for size, g a little", Settings::choose_level),
        flag("-fno-optimize-sibling-calls", "make no tail calls", |s, _| s.set("no-optimize-sibling-calls")),
        flag("-fno-inline", "inline only what is 'always_inline'", |s, _| s.set("no-inline")),
        flag("-fno-jump-tables", "compile a 'switch' to comparisons", |s, _| s.set("no-jump-tables")),
        flag("-fno-delete-null-pointer-checks", "let an object be at address zero", |s, _| s.set("no-delete-null-pointer-checks")),
        flag("-frounding-math", "let the program change the rounding mode, as FENV_ACCESS does", |s, _| s.set("rounding-math")),
        flag("-fsignaling-nans", "the same, so that signalling NaNs raise their exception", |s, _| {
            s.change_macro(MacroChange::Define, "__SUPPORT_SNAN__".as_ref()).and(s.set("rounding-math"))
        }),
        flag("-ffast-math", "all of the next six", |s, _| s.set("fast-math")),
        flag("-fno-math-errno", "let 'sqrt' leave 'errno' alone", |s, _| s.set("no-math-errno")),
        flag("-fassociative-math", "let sums and products of floats be regrouped", |s, _| s.set("associative-math")),
        flag("-freciprocal-math", "let a division multiply by the reciprocal", |s, _| s.set("reciprocal-math")),
        flag("-ffinite-math-only", "assume no NaN and no infinity", |s, _| s.set("finite-math-only")),
        flag("-fno-signed-zeros", "let the sign of a zero be lost", |s, _| s.set("no-signed-zeros")),
        flag("-fcx-limited-range", "multiply and divide complex numbers with no care for range", |s, _| s.set("cx-limited-range")),
        flag("-fno-tree-switch-conversion", "turn no 'switch' into a table of its results", |s, _| s.set("no-tree-switch-conversion")),
        flag("-falign-functions*", "=N: start each function at a multiple of N bytes", |s, text| set(&mut s.compiling.alignment.functions, alignment(text)?)),
        flag("-falign-loops*", "the same for innermost loops", |s, text| set(&mut s.compiling.alignment.loops, alignment(text)?)),
        flag("-falign-jumps*", "for code that only jumps reach", |s, text| set(&mut s.compiling.alignment.jumps, alignment(text)?)),
        flag("-falign-labels*", "for every label", |s, text| set(&mut s.compiling.alignment.labels, alignment(text)?)),
        flag("-fno-align-functions", "pad no function", |s, _| set(&mut s.compiling.alignment.functions, Some(1))),
        flag("-fno-align-loops", "", |s, _| set(&mut s.compiling.alignment.loops, Some(1))),
        flag("-fno-align-jumps", "", |s, _| set(&mut s.compiling.alignment.jumps, None)),
        flag("-fno-align-labels", "", |s, _| set(&mut s.compiling.alignment.labels, None)),
        flag("-funroll-loops", "also unroll loops of many rounds", |s, _| s.set("unroll-loops")),
        flag("-fno-tree-loop-vectorize", "", |s, _| s.set("no-tree-loop-vectorize")),
        flag("-fno-tree-slp-vectorize", "", |s, _| s.set("no-tree-slp-vectorize")),
        flag("-fno-tree-vectorize", "vectorise nothing", |s, _| s.set("no-tree-vectorize")),
        flag("-fopt-info-vec -fopt-info-vec-optimized", "say which loops are vectorised", |s, _| s.remark_on(opt::Remarks::DONE)),
        flag("-fopt-info-vec-missed", "say why the others are not", |s, _| s.remark_on(opt::Remarks::MISSED)),
        flag("-fopt-info-vec-all", "say both", |s, _| s.remark_on(opt::Remarks::all())),
        flag("-fno-omit-frame-pointer", "keep a frame pointer", |s, _| set(&mut s.compiling.keeps_frame_pointer, Some(true))),
        flag("-fomit-frame-pointer", "do not", |s, _| set(&mut s.compiling.keeps_frame_pointer, Some(false))),
        flag("-flto -flto=*", "optimise across files at the link", |s, _| set(&mut s.compiling.uses_lto, Some(true))),
        flag("-fno-lto", "do not, even with objects that allow it", |s, _| set(&mut s.compiling.uses_lto, Some(false))),
        flag("-fprofile-generate", "make the program count its branches and calls", |s, _| set(&mut s.profiles.are_generated, true)),
        flag("-fprofile-generate=*", "the same, with the counts in this folder", |s, path| { s.profiles.are_generated = true; set(&mut s.profiles.place, Some(path.into())) }),
        flag("-fno-profile-generate", "do not", |s, _| set(&mut s.profiles.are_generated, false)),
        flag("-fprofile-use", "optimise by those counts", |s, _| set(&mut s.profiles.are_used, true)),
        flag("-fprofile-use=*", "the same, from this folder or file", |s, path| { s.profiles.are_used = true; set(&mut s.profiles.place, Some(path.into())) }),
        flag("-fno-profile-use", "do not", |s, _| set(&mut s.profiles.are_used, false)),
        flag("-fprofile-dir=*", "keep the counts in this folder", |s, path| set(&mut s.profiles.place, Some(path.into()))),
        flag("-f*", "with the name of one of gcc's passes, as in -fno-tree-vrp: no effect", |s, name| s.set(utf8(name)?)),
        flag("-fopt-print=*", "print the IR around these passes", |s, list| add_passes(&mut s.compiling.printed_passes, list)),
        flag("-fopt-skip=*", "leave these passes out", |s, list| add_passes(&mut s.compiling.skipped_passes, list)),
        flag("-fopt-verify", "check the IR after each pass, and the registers", |s, _| set(&mut s.compiling.verifies, true)),
        flag("-fPIC -fpic", "make code for a shared library", |s, _| set(&mut s.compiling.position, Some(Position::Pic))),
        flag("-fPIE -fpie", "make code for a PIE", |s, _| set(&mut s.compiling.position, Some(Position::Pie))),
        flag("-fno-pic -fno-PIC -fno-pie -fno-PIE", "make code for a fixed address", |s, _| {
            set(&mut s.compiling.position, Some(Position::Fixed))
        }),
        flag("-fno-plt", "call other modules' functions through the GOT", |s, _| set(&mut s.compiling.avoids_plt, true)),
        flag("-fplt", "through the PLT", |s, _| set(&mut s.compiling.avoids_plt, false)),
        flag("-fno-semantic-interposition", "let a library inline and directly call what it exports", |s, _| set(&mut s.compiling.trusts_own_definitions, true)),
        flag("-fsemantic-interposition", "do not", |s, _| set(&mut s.compiling.trusts_own_definitions, false)),
        flag("-ftls-model=*", "reach thread-local variables this way, or faster", |s, name| {
            set(&mut s.compiling.front.tls_model, TlsModel::named(name.as_bytes()).context("unknown TLS model")?)
        }),
        flag("-mtls-dialect=gnu2", "on x86, let a shared library find them through descriptors", |s, _| s.choose_tls_descriptors(true)),
        flag("-mtls-dialect=gnu", "or by calling __tls_get_addr", |s, _| s.choose_tls_descriptors(false)),
        flag("-fstack-protector", "check frames that hold character arrays", |s, _| s.set("stack-protector")),
        flag("-fstack-protector-strong", "those that hold any variable in memory", |s, _| s.set("stack-protector-strong")),
        flag("-fstack-protector-all", "all frames", |s, _| s.set("stack-protector-all")),
        flag("-fstack-protector-explicit", "those marked 'stack_protect'", |s, _| s.set("stack-protector-explicit")),
        flag("-fno-stack-protector", "none", |s, _| s.set("no-stack-protector")),
        flag("--param=", "ssp-buffer-size=N: the smallest array that -fstack-protector guards; others have no effect", Settings::parameter),
        flag("-fstack-clash-protection", "touch each page as the stack grows", |s, _| set(&mut s.protection.probes_stack, true)),
        flag("-fno-stack-clash-protection", "do not", |s, _| set(&mut s.protection.probes_stack, false)),
        flag("-fcf-protection*", "on x86, suit CET: =branch, =return, =full or =none", Settings::protect_flow),
        flag("-fexceptions", "let exceptions pass through, and run each 'cleanup' on their way", |s, _| set(&mut s.compiling.front.has_exceptions, true)),
        flag("-fno-exceptions", "do not", |s, _| set(&mut s.compiling.front.has_exceptions, false)),
        flag("-mfpmath=*", "on i386, compute floats with 387 or, given -msse2, with sse", |s, name| set(&mut s.compiling.float_unit, Some(name.into()))),
        flag("-mstack-protector-guard=global", "check against __stack_chk_guard", |s, _| set(&mut s.compiling.front.has_global_guard, Some(true))),
        flag("-mstack-protector-guard=tls -mstack-protector-guard=sysreg", "against a copy for each thread or processor", |s, _| set(&mut s.compiling.front.has_global_guard, Some(false))),
        flag("-mstack-protector-guard-reg=*", "find that copy from this register", |s, name| set(&mut s.protection.thread_guard.register, Some(utf8(name)?.trim_start_matches('%').into()))),
        flag("-mstack-protector-guard-offset=*", "at this offset", |s, text| set(&mut s.protection.thread_guard.offset, Some(offset(text)?))),
        flag("-mstack-protector-guard-symbol=*", "or on x86, at this symbol", |s, name| set(&mut s.protection.guard_symbol, Some(name.as_bytes().into()))),
        flag("-mbranch-protection=*", "on AArch64, suit BTI and sign return addresses: bti, pac-ret[+leaf] or standard", |s, list| s.protect_branches(utf8(list)?)),
        flag("-msign-return-address=*", "the same for signing alone: non-leaf or all", Settings::sign_return_addresses),
        flag("-mindirect-branch=*", "on x86, replace indirect branches: thunk, thunk-inline, thunk-extern or keep", |s, name| {
            s.thunk(name).map(|thunk| s.compiling.front.settings.boundary.branch_thunk = thunk)
        }),
        flag("-mfunction-return=*", "the same for returns", |s, name| s.thunk(name).map(|thunk| s.compiling.front.settings.boundary.return_thunk = thunk)),
        flag("-mindirect-branch-cs-prefix", "make every branch to a thunk long enough to be patched", |s, _| {
            s.protection.speculation |= Speculation::PADS_THUNKS;
            s.require(FlagGroups::X86)
        }),
        flag("-mharden-sls=*", "on x86, put 'int3' after a return, an indirect-jmp, all or none", Settings::stop_speculation),
        flag("-ftrivial-auto-var-init=*", "fill variables that have no initialiser: zero, pattern or uninitialized", |s, how| s.set(&format!("trivial-auto-var-init={}", utf8(how)?))),
        flag("-fzero-call-used-regs=*", "clear registers before a return: used-gpr, used, all-gpr, all or skip", |s, which| s.set(&format!("zero-call-used-regs={}", utf8(which)?))),
        flag("-pg -p", "start each function with a call of 'mcount', for gprof or a kernel's tracer", |s, _| set(&mut s.compiling.front.settings.boundary.calls_tracer, true)),
        flag("-mfentry", "on x86, call '__fentry__' before the prologue instead", |s, _| s.trace(Tracing::AT_ENTRY, true)),
        flag("-mno-fentry", "", |s, _| s.trace(Tracing::AT_ENTRY, false)),
        flag("-mrecord-mcount", "list those calls in the section __mcount_loc", |s, _| s.trace(Tracing::RECORDED, true)),
        flag("-mno-record-mcount", "", |s, _| s.trace(Tracing::RECORDED, false)),
        flag("-mnop-mcount", "write a 'nop' in place of each", |s, _| s.trace(Tracing::AS_NOP, true)),
        flag("-ffunction-sections", "give each function a section", |s, _| set(&mut s.compiling.function_sections, true)),
        flag("-fno-function-sections", "do not", |s, _| set(&mut s.compiling.function_sections, false)),
        flag("-fdata-sections", "give each object a section", |s, _| set(&mut s.compiling.data_sections, true)),
        flag("-fno-data-sections", "do not", |s, _| set(&mut s.compiling.data_sections, false)),
        flag("-g --debug -g2 -g3 -ggdb -ggdb2 -ggdb3", "write debugging information", |s, _| set(&mut s.compiling.front.debug, Level::Full)),
        flag("-gdwarf -gdwarf-2 -gdwarf-3 -gdwarf-4 -gdwarf-5", "the same: it is always DWARF 5", |s, _| set(&mut s.compiling.front.debug, Level::Full)),
        flag("-g1 -ggdb1", "only for lines and functions", |s, _| set(&mut s.compiling.front.debug, Level::Lines)),
        flag("-g0 -ggdb0", "write none", |s, _| set(&mut s.compiling.front.debug, Level::None)),
        flag("-fdebug-prefix-map=* --debug-prefix-map=", "replace the start of paths in it, as OLD=NEW", Settings::map_debug_prefix),
        flag("-ffile-prefix-map=*", "and in __FILE__ too", |s, map| s.map_macro_prefix(map).and(s.map_debug_prefix(map))),
        flag("-fasynchronous-unwind-tables -funwind-tables", "write .eh_frame", |s, _| {
            set(&mut s.compiling.unwind_tables, Some(true))
        }),
        flag("-fno-asynchronous-unwind-tables", "do not", |s, _| set(&mut s.compiling.unwind_tables, Some(false))),
        flag("-mcmodel=small -mcmodel=medlow", "symbols are in the lowest 2 GiB", |s, _| set(&mut s.compiling.code_model, Some(CodeModel::Small))),
        flag("-mcmodel=kernel", "they are in the highest", |s, _| set(&mut s.compiling.code_model, Some(CodeModel::Kernel))),
        flag("-mcmodel=medany", "on RISC-V, they are in any 2 GiB", |s, _| set(&mut s.compiling.code_model, Some(CodeModel::Anywhere))),
        flag("-mcmodel=large", "on x86-64 and AArch64, they are anywhere", |s, _| set(&mut s.compiling.code_model, Some(CodeModel::Large))),
        flag("-mcmodel=tiny", "on AArch64, they are within 1 MiB of the code", |s, _| set(&mut s.compiling.code_model, Some(CodeModel::Tiny))),
        flag("-mfix-cortex-a53-843419", "have the linker avoid that erratum, as it does for Linux", |s, _| set(&mut s.linking.avoids_erratum, Some(true)).and(s.require(FlagGroups::AARCH64))),
        flag("-mno-fix-cortex-a53-843419", "", |s, _| set(&mut s.linking.avoids_erratum, Some(false)).and(s.require(FlagGroups::AARCH64))),
        flag("-mno-relax", "on RISC-V, let no linker shorten calls", |s, _| add(&mut s.compiling.assembler_words, "-mno-relax".into())),
        flag("-mrelax", "do", |s, _| add(&mut s.compiling.assembler_words, "-mrelax".into())),
        flag("-mstrict-align", "on RISC-V and AArch64, make no unaligned access", |s, _| set(&mut s.compiling.aligns_strictly, Some(true))),
        flag("-mno-strict-align", "do", |s, _| set(&mut s.compiling.aligns_strictly, Some(false))),
        flag("-ffixed-*", "leave this register alone", |s, name| add(&mut s.compiling.fixed_registers, utf8(name)?.into())),
        flag("-fpatchable-function-entry=*", "N or N,M: give each function N nops, M of them before it", |s, counts| {
            set(&mut s.compiling.entry_padding, Some(EntryPadding::parse(utf8(counts)?).context("expected N or N,M with M at most N")?))
        }),
        flag("-mno-direct-extern-access", "in a PIE for x86-64, reach the objects of other files through the GOT", |s, _| {
            set(&mut s.compiling.avoids_copies, true).and(s.require(FlagGroups::X86))
        }),
        flag("-mdirect-extern-access", "", |s, _| set(&mut s.compiling.avoids_copies, false).and(s.require(FlagGroups::X86))),
        flag("-mred-zone", "use the 128 bytes below the stack", |s, _| set(&mut s.compiling.red_zone, Some(true))),
        flag("-mno-red-zone", "do not", |s, _| set(&mut s.compiling.red_zone, Some(false))),
        flag("-m*", "on x86, allow an extension such as sse4.2, aes, avx2 or bmi2; -mno-sse uses no vector register", Settings::choose_extension),
        flag("-mno-80387 -msoft-float", "use no x87 register", |s, _| set(&mut s.compiling.has_no_x87, true)),
        flag("-m80387 -mhard-float", "", |s, _| set(&mut s.compiling.has_no_x87, false).and(s.require(FlagGroups::X86))),
        flag("-mfma4", "allow the AVX that it implies; tc has none of its own instructions", |s, _| s.choose_extension("avx".as_ref())),
        flag("-mcx16", "on x86-64, say that atomic operations on 16 bytes take no lock", |s, _| set(&mut s.compiling.swaps_pairs, true).and(s.require(FlagGroups::X86))),
        flag("-mno-cx16", "", |s, _| set(&mut s.compiling.swaps_pairs, false).and(s.require(FlagGroups::X86))),
        flag("-mmmx", "", |s, _| s.choose_vector_registers("mmx")),
        flag("-mno-mmx", "", |s, _| s.choose_vector_registers("no-mmx")),
        flag("-mgeneral-regs-only", "use neither SSE nor the x87, and on AArch64 no floating point", |s, _| {
            s.compiling.x86.choose_registers("no-mmx");
            s.compiling.x86.apply("no-sse");
            set(&mut s.compiling.has_no_x87, true)
        }),
        flag("-masm=intel", "on x86, use Intel's syntax in 'asm' and with -S", |s, _| set(&mut s.compiling.front.has_intel_asm, true).and(s.require(FlagGroups::X86))),
        flag("-masm=att", "use AT&T's", |s, _| set(&mut s.compiling.front.has_intel_asm, false).and(s.require(FlagGroups::X86))),
        flag("-mregparm=*", "on i386, pass up to 3 words in registers", |s, count| {
            set(&mut s.compiling.register_parameters, number_up_to(3, count)?)
        }),
        flag("-mrtd", "on i386, let a function pop its own arguments", |s, _| s.change_convention(Conventions::CALLEE_POPS, true)),
        flag("-mno-rtd", "", |s, _| s.change_convention(Conventions::CALLEE_POPS, false)),
        flag("-freg-struct-return -fno-pcc-struct-return", "on i386, return a struct of 1, 2, 4 or 8 bytes in registers", |s, _| s.return_structs(true)),
        flag("-fpcc-struct-return -fno-reg-struct-return", "", |s, _| s.return_structs(false)),
        flag("-mno-vzeroupper", "leave the upper halves of vector registers in use at calls and returns", |s, _| s.change_convention(Conventions::KEEPS_UPPER_HALVES, true)),
        flag("-mvzeroupper", "", |s, _| s.change_convention(Conventions::KEEPS_UPPER_HALVES, false)),
        flag("-mskip-rax-setup", "without SSE, do not set %al for variadic calls", |s, _| s.change_convention(Conventions::NO_VECTOR_COUNT, true)),
        flag("-mno-fp-ret-in-387", "refuse results on the x87", |s, _| s.change_convention(Conventions::NO_RESULTS_ON_X87, true)),
        flag("-mstackrealign", "on x86, expect callers to align the stack only to a word", |s, _| {
            set(&mut s.compiling.front.settings.boundary.realigns_stack, true).and(s.require(FlagGroups::X86))
        }),
        flag("-mno-stackrealign", "", |s, _| set(&mut s.compiling.front.settings.boundary.realigns_stack, false).and(s.require(FlagGroups::X86))),
        flag("-mpreferred-stack-boundary=*", "align the stack to 2 to this power", |s, power| {
            set(&mut s.compiling.stack_align, Some(1 << number_up_to(12, power)?.max(2)))
        }),
        flag("-mincoming-stack-boundary=*", "expect callers to align it only to 2 to this power", |s, power| {
            set(&mut s.compiling.incoming_stack_align, Some(1 << number_up_to(12, power)?.max(2))).and(s.require(FlagGroups::X86))
        }),
        flag("-Wa,*", "pass options to the assembler", |s, list| split(list).try_for_each(|word| add(&mut s.compiling.assembler_words, word))),
        flag("-msse2avx", "on x86, give the SSE instructions of assembly the encodings of AVX", |s, _| add(&mut s.compiling.assembler_words, "-msse2avx".into()).and(s.require(FlagGroups::X86))),
        flag("-mtcc-syntax", "on RISC-V, accept old TinyCC's 'sd a0, s1, 8'", |s, _| add(&mut s.compiling.assembler_words, "-mtcc-syntax".into())),
        flag("-Xassembler= --for-assembler=", "pass one option to it", |s, word| add(&mut s.compiling.assembler_words, word.into())),

        flag("-l+", "link this library", |s, name| match RUNTIME_LIBRARIES.iter().any(|&library| name == library) {
            true => Ok(()),
            false => s.pass_on("-l", name),
        }),
        flag("-L+ -B+ --library-directory=", "search this folder for libraries", |s, path| s.pass_on("-L", path)),
        flag("-static --static", "use no shared library", |s, _| set(&mut s.linking.is_static, true)),
        flag("-pie --pie", "make a position-independent executable", |s, _| s.make(Product::PositionIndependent)),
        flag("-no-pie", "make one at a fixed address", |s, _| s.make(Product::Executable)),
        flag("-static-pie --static-pie", "make a static PIE", |s, _| set(&mut s.linking.is_static, true).and(s.make(Product::PositionIndependent))),
        flag("-shared --shared", "make a shared library", |s, _| set(&mut s.linking.product, Some(Product::SharedLibrary))),
        flag("-r", "join the inputs into one object", |s, _| set(&mut s.linking.product, Some(Product::Relocatable))),
        flag("-pthread", "use POSIX threads", |s, _| {
            s.linking.uses_threads = true;
            s.change_macro(MacroChange::Define, "_REENTRANT".as_ref())
        }),
        flag("-nostartfiles", "link no start files", |s, _| set(&mut s.linking.has_no_start_files, true)),
        flag("-nodefaultlibs -nolibc", "link no C library", |s, _| set(&mut s.linking.has_no_libraries, true)),
        flag("-nostdlib", "link neither", |s, _| set(&mut s.linking.has_no_start_files, true).and(set(&mut s.linking.has_no_libraries, true))),
        flag("-static-libgcc", "unwind with tc's own routines", |s, _| set(&mut s.linking.keeps_own_unwinder, true)),
        flag("-shared-libgcc", "unwind with libgcc_s, if it is there", |s, _| set(&mut s.linking.keeps_own_unwinder, false)),
        flag("-T+", "use this linker script; also -Ttext=ADDRESS", Settings::script_or_address),
        flag("-Ttext=", "start the code at this address", |s, address| s.pass_on("-Ttext", address)),
        flag("-e% --entry=", "start at this symbol", |s, name| s.pass_on("-e", name)),
        flag("-u%", "link the definition of this symbol", |s, name| s.pass_on("-u", name)),
        flag("-z+", "pass a keyword to the linker", |s, keyword| s.pass_on("-z", utf8(keyword)?.trim_start().as_ref())),
        flag("-s", "leave out the symbol table", |s, _| s.linker_word("-s".into())),
        flag("-rdynamic -export-dynamic", "export every symbol", |s, _| s.linker_word("--export-dynamic".into())),
        flag("--format=", "write 'elf' or a flat 'bin' image", |s, name| {
            s.linking.is_flat |= name == "bin";
            s.pass_on("--format", name)
        }),
        flag("--flat-base=", "lay the image out from this address", |s, address| {
            s.linking.is_flat = true;
            s.pass_on("--flat-base", address)
        }),
        flag("-Wl,*", "pass options to the linker", |s, list| split(list).try_for_each(|word| s.linker_word(word))),
        flag("-Xlinker= --for-linker=", "pass one option to it", |s, word| s.linker_word(word.into())),

        flag("-v --verbose", "print the version, the target and the folders searched", |s, _| set(&mut s.is_verbose, true)),
        flag("-###", "print the version and the link's command, and do nothing", |s, _| set(&mut s.is_dry_run, true)),
        flag("-ftime-report", "print the time that each phase takes", |s, _| set(&mut s.timings, Timings::enabled())),
        flag("--help", "print this page", |s, _| s.ask(Question::Help)),
        flag("--version", "print the version", |s, _| s.ask(Question::Version)),
        flag("-dumpfullversion", "print the version of gcc that tc claims", |s, _| s.ask(Question::Text(GCC_VERSION))),
        flag("-dumpversion", "print its first number", |s, _| s.ask(Question::Text(GCC_VERSION.split('.').next().unwrap_or_default()))),
        flag("-dumpmachine", "print the target", |s, _| s.ask(Question::Machine)),
        flag("-print-multiarch --print-multiarch", "print Debian's name for it", |s, _| s.ask(Question::Multiarch)),
        flag("-print-sysroot --print-sysroot", "print the sysroot", |s, _| s.ask(Question::Sysroot)),
        flag("-print-search-dirs --print-search-dirs", "print where libraries are found", |s, _| s.ask(Question::SearchFolders)),
        flag("-print-file-name=* --print-file-name=", "print the path of a library, or of 'include'", |s, name| s.ask(Question::File(name.into()))),
        flag("-print-prog-name=* --print-prog-name=", "print the path of a tool", |s, name| s.ask(Question::Program(name.into()))),
        flag("-print-libgcc-file-name --print-libgcc-file-name", "print the path of tc's helper routines", |s, _| {
            s.ask(Question::File("libgcc.a".into()))
        }),
        flag("-print-multi-lib --print-multi-lib", "print the one set of libraries", |s, _| s.ask(Question::Text(".;"))),
        flag("-print-multi-directory -print-multi-os-directory --print-multi-directory --print-multi-os-directory", "print its folder", |s, _| {
            s.ask(Question::Text("."))
        }),

        // These choose among forms of the debugging information, or leave out what tc never writes.
        harmless("-fno-dwarf2-cfi-asm -gstrict-dwarf -gno-* -gcolumn-info -gz -gz=* -fvar-tracking* -fno-var-tracking*"),
        harmless("-femit-struct-debug-baseonly -femit-struct-debug-reduced"),
        harmless("-fdebug-types-section -fno-merge-debug-strings -feliminate-unused-debug-* -fno-working-directory"),
        harmless("-gdwarf32 -gpubnames -ggnu-pubnames -gas-loc-support -gas-locview-support -gdescribe-dies -ginline-points"),
        harmless("-gstatement-frontiers -gvariable-location-views -fdwarf2-cfi-asm -fmerge-debug-strings -fworking-directory"),
        // These add or remove remarks that no program reads.
        harmless("-fident -fno-ident -Qn -fverbose-asm -frecord-gcc-switches -grecord-gcc-switches"),
        // These change only the look of messages.
        harmless("-fdiagnostics-* -fno-diagnostics-* -fmessage-length=* -ftabstop=* -fshow-column -fno-show-column"),
        harmless("-ftrack-macro-expansion* -ftree-vectorizer-verbose=*"),
        // These are about gcc's own programs and files. tc's output has nothing random, and C++ has no headers or library here.
        harmless("-pipe --pipe -pass-exit-codes -no-canonical-prefixes -frandom-seed=* -nostdinc++ -static-libstdc++"),
        harmless("-fuse-ld=bfd -fuse-ld=gold -fuse-ld=lld -fuse-ld=mold"),
        // These only permit optimisation. Objects always hold machine code.
        harmless("-ffat-lto-objects -fno-fat-lto-objects -flto-partition=* -fuse-linker-plugin -fno-use-linker-plugin"),
        harmless("-flto-compression-level=* -fwhole-program -fopenmp-simd -fstack-reuse=all -fno-keep-static-consts"),
        // As in gcc, only -fno-asynchronous-unwind-tables leaves the tables out.
        harmless("-fno-unwind-tables"),
        // These ask for what tc always does.
        harmless("-fsigned-bitfields -fstrict-volatile-bitfields -fdollars-in-identifiers -fno-leading-underscore"),
        harmless("-fexec-charset=UTF-8 -fexec-charset=utf-8"),
        harmless("-fextended-identifiers -ftrampolines -fwrapv-pointer -fno-canonical-system-headers -fno-gnu-unique"),
        // These turn off what tc never does.
        harmless("-fno-stack-check -fno-stack-limit -fno-split-stack"),
        harmless("-fno-signaling-nans -fno-openmp -fno-non-call-exceptions -fno-keep-inline-functions"),
        harmless("-fno-profile-arcs -fno-test-coverage -fno-instrument-functions"),
        // Counts only guide choices, so those that threads have lost or a run has missed need no care.
        harmless("-fprofile-correction -fprofile-partial-training -fprofile-update=* -fprofile-reproducible=*"),
        // tc's code always does what these ask.
        for_x86("-minline-all-stringops -mieee-fp -mno-stack-arg-probe"),
        for_x86("-mlong-double-80 -mfp-ret-in-387 -mfancy-math-387 -mno-cld -mno-align-double"),
        // A thunk always takes its target in a register.
        for_x86("-mindirect-branch-register"),
        for_aarch64("-mno-outline-atomics -mno-fix-cortex-a53-835769 -mtls-dialect=desc"),
        for_riscv("-mno-save-restore -mdiv -mfdiv -mriscv-attribute"),
        // It never uses these extensions.
        for_x86("-mno-3dnow -mno-sse4a -mno-avx512er -mno-avx512pf -mno-avx5124* -mno-avx512bf16 -mno-avx512fp16"),
        for_x86("-mno-avx512vp2intersect"),
        // These choose among sequences that do the same, and differ only in speed or size.
        for_x86("-maccumulate-outgoing-args -mno-accumulate-outgoing-args -mpush-args -mno-push-args"),
        for_x86("-mprefer-vector-width=* -mprefer-avx128 -mmove-max=* -mstore-max=* -mbranch-cost=* -mstv -mno-stv -m8bit-idiv"),
        for_x86("-mavx256-split-unaligned-* -mno-avx256-split-unaligned-* -mstringop-strategy=* -mno-align-stringops"),
        for_aarch64("-moutline-atomics -mpc-relative-literal-loads -mno-pc-relative-literal-loads"),
        for_riscv("-mshorten-memrefs -mno-shorten-memrefs"),
        for_riscv("-msave-restore -mplt -mno-plt -mexplicit-relocs -mno-explicit-relocs -msmall-data-limit=*"),
        // No program can see the section `.riscv.attributes`, which is not loaded.
        for_riscv("-mno-riscv-attribute"),
        // Thread-local variables are always reached by way of the thread pointer, which suits both.
        for_x86("-mtls-direct-seg-refs -mno-tls-direct-seg-refs"),
        flag("-mlittle-endian", "", |s, _| s.require(FlagGroups::BYTE_ORDER)),
        // A leaf function is in no other function's backtrace.
        flag("-momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer", "", |s, _| s.require(FlagGroups::LEAF_FRAME_POINTER)),
    ],
    dashes: Dashes::AsSpelled,
    operand: |s, path| match s.language.map_or_else(|| Language::of(path.as_ref()), |chosen| Ok(Some(chosen)))? {
        Some(language) => add(&mut s.operands, Operand::Source(path.into(), language)),
        None => add(&mut s.operands, Operand::File(path.into())),
    },
};

/// Harmless where gcc has them, and errors elsewhere.
const fn for_x86(spellings: &'static str) -> Flag<Settings> {
    flag(spellings, "", |s, _| s.require(FlagGroups::X86))
}

const fn for_riscv(spellings: &'static str) -> Flag<Settings> {
    flag(spellings, "", |s, _| s.require(FlagGroups::RISCV))
}

const fn for_aarch64(spellings: &'static str) -> Flag<Settings> {
    flag(spellings, "", |s, _| s.require(FlagGroups::AARCH64))
}

fn split(list: &OsStr) -> impl Iterator<Item = OsString> {
    list.as_bytes().split(|&byte| byte == b',').map(|word| OsStr::from_bytes(word).into())
}

fn add_passes(passes: &mut Vec<&'static opt::Pass>, list: &OsStr) -> Result<()> {
    passes.extend(opt::passes_named(utf8(list)?)?);
    Ok(())
}

/// What follows `-falign-functions`: nothing, or `=N` and perhaps further limits, which only save padding.
fn alignment(text: &OsStr) -> Result<Option<u32>> {
    const LARGEST: u32 = 1 << 16;
    if text.is_empty() {
        return Ok(Some(0));
    }
    let numbers: Option<Vec<u32>> =
        utf8(text)?.strip_prefix('=').and_then(|list| list.split(':').map(|it| it.parse().ok()).collect());
    match numbers.as_deref() {
        Some([0, ..]) => Ok(Some(0)),
        Some(&[bytes @ ..=LARGEST, ..]) => Ok(Some(bytes.next_power_of_two())),
        _ => bail!("expected '=' and a number up to {LARGEST}"),
    }
}

/// A number in C's notation.
fn offset(text: &OsStr) -> Result<i32> {
    let text = utf8(text)?;
    let number = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i32::from_str_radix(digits, 16));
    number.context("expected a number of bytes")
}

fn number_up_to(largest: u8, text: &OsStr) -> Result<u8> {
    utf8(text)?
        .parse()
        .ok()
        .filter(|&number| number <= largest)
        .with_context(|| format!("expected a number up to {largest}"))
}

impl Settings {
    fn stop_at(&mut self, goal: Goal) -> Result<()> {
        self.goal = self.goal.min(goal);
        Ok(())
    }

    /// One of the flags that a source can set too, without its `-f`.
    fn set(&mut self, name: &str) -> Result<()> {
        self.compiling.front.settings.apply(name).map_err(|refusal| match refusal {
            Refusal::Unknown => unrecognized(&["-f", "-fno-"], front::Settings::harmless_names()),
            Refusal::Unsupported => anyhow!("tc does not support this flag"),
        })
    }

    /// `NAME=VALUE`. All but one only tune gcc's passes.
    fn parameter(&mut self, text: &OsStr) -> Result<()> {
        if let Some(size) = utf8(text)?.strip_prefix("ssp-buffer-size=") {
            self.compiling.front.smallest_buffer = Some(size.parse().context("expected a number of bytes")?);
        }
        Ok(())
    }

    fn change_convention(&mut self, change: Conventions, is_on: bool) -> Result<()> {
        self.compiling.conventions.set(change, is_on);
        self.require(FlagGroups::X86)
    }

    fn choose_tls_descriptors(&mut self, are_used: bool) -> Result<()> {
        self.compiling.has_tls_descriptors = are_used;
        self.require(FlagGroups::X86)
    }

    /// The other targets return small structs in registers anyway.
    fn return_structs(&mut self, are_in_registers: bool) -> Result<()> {
        self.compiling.conventions.set(Conventions::SMALL_RESULTS_IN_REGISTERS, are_in_registers);
        set(&mut self.compiling.returns_structs_in_memory, !are_in_registers)
    }

    /// For `-WNAME=BYTES`.
    fn stack_limit(&mut self, name: &str, bytes: &OsStr) -> Result<Option<u64>> {
        self.warnings.apply(name);
        Ok(Some(utf8(bytes)?.parse().context("expected a number of bytes")?))
    }

    /// The first question counts: `-dumpfullversion -dumpversion` is how builds ask a gcc of any age.
    fn ask(&mut self, question: Question) -> Result<()> {
        self.question.get_or_insert(question);
        Ok(())
    }

    fn choose_target(&mut self, name: &OsStr) -> Result<()> {
        self.has_chosen_target = true;
        set(
            &mut self.target,
            Target::parse(utf8(name)?).with_context(|| format!("unknown target '{}'", name.display()))?,
        )
    }

    /// Notes a flag that only the targets with this group take.
    pub(super) fn require(&mut self, group: FlagGroups) -> Result<()> {
        self.flag_groups |= group;
        Ok(())
    }

    fn choose_width(&mut self, arch: Arch, is_for_real_mode: bool) -> Result<()> {
        self.compiling.is_for_real_mode = is_for_real_mode;
        set(&mut self.arch, Some(arch))
    }

    /// tc's code has no instructions of the extension, but it may pass vectors in its registers.
    fn choose_vector_registers(&mut self, flag: &str) -> Result<()> {
        self.compiling.x86.choose_registers(flag);
        self.require(FlagGroups::X86)
    }

    fn choose_extension(&mut self, name: &OsStr) -> Result<()> {
        self.require(FlagGroups::X86)?;
        self.compiling.x86.apply(utf8(name)?).ok_or_else(|| unrecognized(&["-m", "-mno-"], x86::NAMES.split(' ')))
    }

    /// Without `-iprefix`, the name is that of a folder of tc's own.
    fn prefixed_folder(&self, name: &OsStr) -> Result<PathBuf> {
        match &self.compiling.folder_prefix {
            Some(prefix) => Ok([prefix, name].into_iter().collect::<OsString>().into()),
            None => self.find_file(name.as_ref()),
        }
    }

    fn change_macro(&mut self, change: fn(Vec<u8>) -> MacroChange, text: &OsStr) -> Result<()> {
        add(&mut self.compiling.front.macros, change(text.as_bytes().into()))
    }

    fn only_dependencies(&mut self, headers: Headers) -> Result<()> {
        self.dependencies.headers = Some(headers);
        self.dependencies.replaces_output = true;
        self.stop_at(Goal::Preprocessed)
    }

    /// The preprocessor's own `-MD` and `-MMD` take the name of a file.
    fn preprocessor_options(&mut self, list: &OsStr) -> Result<()> {
        let with_file =
            |word: OsString| if word == "-MD" || word == "-MMD" { vec![word, "-MF".into()] } else { vec![word] };
        TABLE.parse(self, &split(list).flat_map(with_file).collect::<Vec<_>>())
    }

    fn choose_standard(&mut self, name: &OsStr) -> Result<()> {
        let name = utf8(name)?;
        let standard = match name.trim_start_matches("gnu").trim_start_matches('c').trim_start_matches("iso9899:") {
            "89" | "90" | "1990" | "199409" => Standard::C89,
            "99" | "9x" | "1999" => Standard::C99,
            "11" | "1x" | "2011" => Standard::C11,
            "17" | "18" | "2017" | "2018" => Standard::C17,
            "23" | "2x" | "2024" => Standard::C23,
            _ => bail!("tc knows C89, C99, C11, C17 and C23"),
        };
        let is_gnu = name.starts_with("gnu");
        set(
            &mut self.compiling.front.language,
            front::Language {
                standard,
                is_gnu,
                has_gnu_keywords: is_gnu,
                has_trigraphs: !is_gnu && standard < Standard::C23,
            },
        )
    }

    fn map_macro_prefix(&mut self, map: &OsStr) -> Result<()> {
        add(&mut self.compiling.front.file_prefixes.0, prefix_map(map)?)
    }

    fn map_debug_prefix(&mut self, map: &OsStr) -> Result<()> {
        add(&mut self.compiling.debug_prefixes.0, prefix_map(map)?)
    }

    fn choose_level(&mut self, level: &OsStr) -> Result<()> {
        let goal = match utf8(level)? {
            "g" => Some(opt::Goal::Debugging),
            "s" | "z" => Some(opt::Goal::Size),
            "" | "1" => Some(opt::Goal::Balance),
            "fast" => Some(opt::Goal::Speed),
            number => (number.parse::<u32>().context("unknown level")? > 0).then_some(opt::Goal::Speed),
        };
        if level == "fast" {
            self.set("fast-math")?;
        }
        set(&mut self.compiling.goal, goal)
    }

    fn remark_on(&mut self, remarks: opt::Remarks) -> Result<()> {
        self.compiling.remarks |= remarks;
        Ok(())
    }

    /// `-shared` and `-r` outrank the choice between kinds of executable, whatever their order.
    fn make(&mut self, product: Product) -> Result<()> {
        if !matches!(self.linking.product, Some(Product::SharedLibrary | Product::Relocatable)) {
            self.linking.product = Some(product);
        }
        Ok(())
    }

    fn linker_word(&mut self, word: OsString) -> Result<()> {
        add(&mut self.operands, Operand::LinkerWord(word))
    }

    fn pass_on(&mut self, flag: &str, value: &OsStr) -> Result<()> {
        self.linker_word(flag.into()).and(self.linker_word(value.into()))
    }

    /// The linker tells `-Tdata=ADDRESS` from the name of a script.
    fn script_or_address(&mut self, rest: &OsStr) -> Result<()> {
        self.linker_word(["-T".as_ref(), rest].into_iter().collect())
    }
}

/// The names after `-fsanitize=`.
fn checks(names: &OsStr) -> Result<Checks> {
    utf8(names)?
        .split(',')
        .map(|name| Checks::named(name).with_context(|| format!("tc has no sanitizer '{name}'")))
        .collect()
}
