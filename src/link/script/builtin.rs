//! The scripts that lay a program out when the user gives none.

use crate::link::Options;
use crate::link::arch::Architecture;
use crate::object::elf::{Machine, RelocationFormat};

/// Windows maps sections from the start of a page. Its list of libraries, and that of each one's functions, ends in zeros.
const WINDOWS_DATA_START: &str = ". = ALIGN(CONSTANT(MAXPAGESIZE));
  .idata : { *(.idata.library.*) . += 20; *(SORT(.idata.slot.*)) . += 8; }";

/// Where gcc's start files still run `.ctors` and `.dtors` themselves, theirs hold the marks of the lists' ends.
const LIST_ENDS: &str = "EXCLUDE_FILE(*crtbegin.o *crtbegin?.o *crtend.o *crtend?.o)";

pub fn builtin(options: &Options, arch: &Architecture) -> String {
    match options.flat_base {
        // Every section is an orphan, and so joins only its namesakes.
        _ if options.is_partial() => String::new(),
        Some(base) => flat(base),
        None => hosted(options, arch),
    }
}

fn flat(base: u64) -> String {
    format!(
        "SECTIONS {{
  .text {base:#x} : {{ *(.text .text.*) }}
  .rodata : ALIGN(4) {{ *(.rodata .rodata.* .srodata .srodata.*) }}
  .data : ALIGN(4) {{ *(.data .data.* .sdata .sdata.*) *(.got .got.plt) }}
  .bss : ALIGN(4) {{ _bss_start = .; *(.bss .bss.* .sbss .sbss.*) *(COMMON) . = ALIGN(4); _bss_end = .; }}
  /DISCARD/ : {{ *(.eh_frame .note.* .comment) }}
}}
"
    )
}

/// Four segments: headers and dynamic tables, code, constants, and data. Addresses come out as with GNU ld, on which
/// kernels that are linked with just `-Ttext` rely.
///
/// glibc edits this text with `sed`, and adds its own sections after the lines of `.jcr` and `.dynbss`.
fn hosted(options: &Options, arch: &Architecture) -> String {
    let base = if options.is_position_independent() { 0 } else { arch.image_base + options.file_start };
    let word = arch.arch.word_size();
    let rel = if Machine::of(arch.arch).relocation_format() == RelocationFormat::Rel { "rel" } else { "rela" };
    let when = |condition, text| if condition { text } else { "" };
    let next_page = when(options.is_paged() && options.separates_code(), ". = ALIGN(CONSTANT(MAXPAGESIZE));");
    let data_start = if options.file_start != 0 && arch.runs_on_windows() {
        WINDOWS_DATA_START
    } else {
        when(!options.has_writable_code, ". = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));")
    };
    let data_end = marks(options, &["_edata", "__bss_start"]) + " PROVIDE(edata = .);";
    let end = marks(options, &["_end"]);
    let eager_slots = when(options.binds_now, "*(.got.plt) ");
    let lazy_slots = when(!options.binds_now, "*(.got.plt)");
    let reserved = arch.reserved_slots * arch.word_size();
    // glibc's `configure` takes the word `.sdata` in this script to mean that the machine has small data.
    let [small_data, small_zeros] = match arch.small_data_start {
        "" => Default::default(),
        start => [
            format!(".sdata : {{ {start} *(.srodata .srodata.*) *(.sdata .sdata.*) }}"),
            ".sbss : { *(.sbss .sbss.*) }".into(),
        ],
    };
    format!(
        "ENTRY(_start)
SECTIONS {{
  PROVIDE(__executable_start = SEGMENT_START(\"text-segment\", {base:#x}));
  . = SEGMENT_START(\"text-segment\", {base:#x}) + SIZEOF_HEADERS;
  .interp : {{ *(.interp) }}
  .note.gnu.build-id : {{ *(.note.gnu.build-id) }}
  .note.gnu.property : {{ *(.note.gnu.property) }}
  .note.package : {{ *(.note.package) }}
  .hash : {{ *(.hash) }}
  .gnu.hash : {{ *(.gnu.hash) }}
  .dynsym : {{ *(.dynsym) }}
  .dynstr : {{ *(.dynstr) }}
  .gnu.version : {{ *(.gnu.version) }}
  .gnu.version_d : {{ *(.gnu.version_d) }}
  .gnu.version_r : {{ *(.gnu.version_r) }}
  .{rel}.dyn : {{ *(.{rel}.dyn) }}
  .{rel}.plt : {{
    *(.{rel}.plt)
    PROVIDE_HIDDEN(__{rel}_iplt_start = .); *(.{rel}.iplt) PROVIDE_HIDDEN(__{rel}_iplt_end = .);
  }}
  .relr.dyn : {{ *(.relr.dyn) }}
  {next_page}
  .init : {{ KEEP(*(.init)) }}
  .plt : {{ *(.plt .iplt) }}
  .plt.sec : {{ *(.plt.sec) }}
  .text : {{
    *(.text.unlikely .text.unlikely.*) *(.text.exit .text.exit.*) *(.text.startup .text.startup.*)
    *(.text.hot .text.hot.*) *(.text .text.* .gnu.linkonce.t.*)
  }}
  .fini : {{ KEEP(*(.fini)) }}
  PROVIDE(__etext = .); PROVIDE(_etext = .); PROVIDE(etext = .);
  {next_page}
  .rodata : {{ *(.rodata .rodata.*) }}
  .eh_frame_hdr : {{ *(.eh_frame_hdr) }}
  .eh_frame : {{ KEEP(*(.eh_frame)) }}
  .gcc_except_table : {{ *(.gcc_except_table .gcc_except_table.*) }}
  {data_start}
  .tdata : {{ *(.tdata .tdata.*) }}
  .tbss : {{ *(.tbss .tbss.* .tcommon) }}
  .preinit_array : {{
    PROVIDE_HIDDEN(__preinit_array_start = .); KEEP(*(.preinit_array)) PROVIDE_HIDDEN(__preinit_array_end = .);
  }}
  .init_array : {{
    PROVIDE_HIDDEN(__init_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*))) KEEP(*(.init_array {LIST_ENDS} .ctors))
    PROVIDE_HIDDEN(__init_array_end = .);
  }}
  .fini_array : {{
    PROVIDE_HIDDEN(__fini_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*))) KEEP(*(.fini_array {LIST_ENDS} .dtors))
    PROVIDE_HIDDEN(__fini_array_end = .);
  }}
  .jcr : {{ KEEP(*(.jcr)) }}
  .data.rel.ro : {{ *(.data.rel.ro.local*) *(.data.rel.ro .data.rel.ro.*) }}
  .dynamic : {{ *(.dynamic) }}
  .got : {{ {eager_slots}*(.got) }}
  . = DATA_SEGMENT_RELRO_END(MIN(SIZEOF(.got.plt), {reserved}), .);
  .got.plt : {{ {lazy_slots} }}
  .data : {{ *(.data .data.*) }}
  .data1 : {{ *(.data1) }}
  {small_data}
  {data_end}
  {small_zeros}
  .bss : {{
    *(.dynbss)
    *(.bss .bss.*) *(COMMON) . = ALIGN(. != 0 ? {word} : 1);
  }}
  .lbss : {{ *(.lbss .lbss.*) }}
  .lrodata ALIGN(CONSTANT(MAXPAGESIZE)) : {{ *(.lrodata .lrodata.*) }}
  .ldata ALIGN(CONSTANT(MAXPAGESIZE)) : {{ *(.ldata .ldata.*) }}
  . = ALIGN({word});
  {end} PROVIDE(end = .);
  . = DATA_SEGMENT_END(.);
}}
"
    )
}

/// Symbols that every executable has, and a shared library only if it uses them.
fn marks(options: &Options, names: &[&str]) -> String {
    let is_library = options.is_library();
    names
        .iter()
        .map(|name| if is_library { format!("PROVIDE({name} = .); ") } else { format!("{name} = .; ") })
        .collect()
}
