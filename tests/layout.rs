//! Layouts against GNU ld's: every section, symbol and loaded byte must be where it puts them.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/link");
/// Each emulation with the assembler's flag for it.
const MACHINES: [(&str, &str); 2] = [("elf_x86_64", "--64"), ("elf_i386", "--32")];

fn objects(width: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!("for name in first second; do as {width} '{FOLDER}'/$name.s -o $name.o; done"));
    scratch
}

fn layout(scratch: &Scratch, linker: &str, flags: &str) -> String {
    scratch.run(&format!(
        "{linker} {flags} first.o second.o -o out
        objdump -hw out | awk '/ALLOC/ {{ print $2, $3, $4, /CONTENTS/ ? $5 : 0 }}' | sort
        nm out | awk '{{ print $3, $1 }}'
        readelf -h out | grep Entry
        objcopy -O binary out flat; od -Ax -tx1 flat"
    ))
}

fn compare(flags: &str) {
    for (emulation, width) in MACHINES {
        let (scratch, flags) = (objects(width), format!("-m {emulation} {flags}"));
        assert_eq!(layout(&scratch, "ld", &flags), layout(&scratch, "tc ld", &flags), "{flags}");
    }
}

macro_rules! scripts {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            compare(&format!("-T '{FOLDER}/scripts/{}.ld'", stringify!($name)));
        }
    )*};
}

scripts! {
    absolute attributes data_and_fills empty_sections expressions higher_half load_regions multiboot only_text orphans overlay regions
    segments sorting
}

#[test]
fn addresses_from_flags() {
    for flags in [
        "-Ttext 0x1000",
        "-N -Ttext 0x7c00 -e work",
        "-n -z norelro -Ttext=0x8000 -Tdata=0x20000",
        "-Ttext-segment=0x20000",
    ] {
        compare(flags);
    }
}

#[test]
fn a_symbol_that_is_only_tested_draws_in_no_member() {
    let scratch = objects("--64");
    scratch.write("hook.s", ".globl hook; hook: ret\n").write("test.ld", "chosen = !DEFINED(hook) ? work : hook;");
    scratch.run("as hook.s -o hook.o; ar rc hooks.a hook.o");
    let symbols =
        |linker| scratch.run(&format!("{linker} test.ld first.o second.o hooks.a; nm a.out | grep -c hook || true"));
    assert_eq!(symbols("ld"), symbols("tc ld"));
}

#[test]
fn garbage_collection_under_a_script() {
    compare(&format!("--gc-sections --defsym extra=work+4 -T '{FOLDER}/scripts/multiboot.ld'"));
}

#[test]
fn flat_output_and_memory_usage() {
    let scratch = objects("--32");
    for (script, flag, show) in
        [("regions", "--print-memory-usage", "true"), ("multiboot", "--oformat binary", "od -Ax -tx1 out")]
    {
        let flags = format!("-m elf_i386 -T '{FOLDER}/scripts/{script}.ld' {flag}");
        let link = |linker| scratch.run(&format!("{linker} {flags} first.o second.o -o out; {show}"));
        assert_eq!(link("ld"), link("tc ld"));
    }
}

#[test]
fn compiled_code_gives_the_same_flat_image() {
    let scratch = Scratch::new();
    scratch.write("a.c", "char *b(void); int count = 3; char *a(void) { return count ? b() : \"same\"; }");
    scratch.write("b.c", "char *b(void) { return \"same\"; }").run("gcc -m32 -O2 -fno-pie -c a.c b.c");
    scratch
        .run("flags='-m elf_i386 -Ttext 0x1000 -e a --oformat binary a.o b.o'; ld $flags -o gnu; tc ld $flags -o own");
    assert!(scratch.read("gnu") == scratch.read("own"));
}

#[test]
fn flat_base_packs_from_the_address() {
    let scratch = Scratch::new();
    scratch.write("a.s", "nop; .section .rodata; .byte 1; .data; .long _bss_start, _bss_end; .bss; .zero 5\n");
    scratch.run("as --32 a.s -o a.o; tc ld --format bin --flat-base 0x1000 a.o -o flat");
    assert_eq!(scratch.read("flat"), [0x90, 0, 0, 0, 1, 0, 0, 0, 0x10, 0x10, 0, 0, 0x18, 0x10, 0, 0]);
}

#[test]
fn includes_and_raw_inputs() {
    let scratch = objects("--32");
    scratch.write("main.ld", "\u{feff}OUTPUT_FORMAT(binary)\r\nOUTPUT_ARCH(i386)\r\nSECTIONS\u{a0}{ INCLUDE part.ld }");
    scratch.write("more/part.ld", ".data 16 : { *.txt(.data) BYTE(_binary_a_txt_end) } /DISCARD/ : { *(*) }");
    scratch.write("a.txt", "abc").run("tc ld -m elf_i386 -L more -T main.ld -b binary a.txt -o flat -Map map");
    assert_eq!(scratch.read("flat"), b"abc\x13");
    assert!(scratch.run("cat map").contains(" .data          0x00000010        0x3 a.txt"));
}

#[test]
fn faults_are_explained() {
    let scratch = objects("--32");
    let cases = [
        ("SECTIONS {\n .text : { *(.text) \n}", "bad.ld:3:2: error: expected '}', found the end of the script"),
        ("SECTIONS { .text : { *(.text) } >ROM }", "bad.ld:1:12: error: there is no memory region 'ROM'"),
        ("x = missing + 1;", "bad.ld:1:5: error: the symbol 'missing' is not defined"),
        ("ASSERT(1 > 2, \"too small\")", "error: too small"),
        ("SECTIONS { .text : { *(.text) . = 4; } }", "what comes before is 24 bytes too long"),
        ("SECTIONS { .text 0 : { *(.text) } .data 4 : { *(.data) } }", "overlap in memory"),
        ("SECTIONS { /DISCARD/ : { *(.bss) } }", "'.bss' is in section '.bss' of first.o, which is discarded"),
        (
            "MEMORY { M : o = 0, l = 100 } SECTIONS { .all : { *(.stack) } >M .rest 0x1000 : { *(*) } }",
            "region 'M' of 100 bytes overflowed by 156 bytes; its largest parts are\n         256  .stack of first.o",
        ),
    ];
    for (script, expected) in cases {
        let message = scratch.write("bad.ld", script).fail("tc ld -T bad.ld first.o second.o -o out");
        assert!(message.contains(expected), "{script}\n{message}");
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn kernels_get_warnings() {
    let scratch = objects("--32");
    let warnings = |script| scratch.write("a.ld", script).run("tc ld -T a.ld first.o second.o --format bin 2>&1");
    let gap = warnings("SECTIONS { .text 0 : { *(.m* .text* .f* .r*) } .data 3M : { *(.data) } }");
    assert!(gap.contains("between '.text'") && gap.contains("and '.data' at 0x300000"), "{gap}");
    assert_eq!(warnings("SECTIONS { .text 0 : { *(.m* .text* .f* .r*) } .data 2M : { *(.data) } }"), "");
    let deep = warnings("SECTIONS { .text : { *(.text) . = 9000; *(.multiboot) } }");
    assert!(deep.contains("the Multiboot header at file offset 0x2328 is too deep"), "{deep}");
    let wrong = warnings("SECTIONS { .text : { LONG(0x1badb002) LONG(0) LONG(5) } /DISCARD/ : { *(.multiboot) } }");
    assert!(wrong.contains("has the checksum 0x5, but needs 0xe4524ffe"), "{wrong}");
    assert_eq!(warnings("SECTIONS { .text : { *(.multiboot) } }"), "");
}

#[test]
fn a_relocation_out_of_range_names_the_flag() {
    let message = objects("--64").fail("tc ld -Ttext 0xffffffff80100000 first.o second.o");
    assert!(
        message.contains("R_X86_64_32 against '__start_hooks'") && message.contains("-mcmodel=kernel"),
        "{message}"
    );
}

#[test]
fn riscv_code_shrinks_as_with_gnu_ld() {
    let scratch = Scratch::new();
    scratch.write("a.ld", "SECTIONS { . = 0x80200000; .text : { *(.text*) } .data : { *(.data) } }");
    for (march, relax) in [("rv64gc", "--relax"), ("rv64g", "--relax"), ("rv64gc", "--no-relax")] {
        scratch.run(&format!("riscv64-linux-gnu-as -march={march} '{FOLDER}/riscv.s' -o a.o"));
        let link = |linker| {
            scratch.run(&format!(
                "{linker} {relax} -T a.ld a.o -o out; riscv64-linux-gnu-objcopy -O binary out flat; od -Ax -tx1 flat
                tc nm -S out; readelf -h out | grep Flags"
            ))
        };
        assert_eq!(link("riscv64-linux-gnu-ld"), link("tc ld"), "{march} {relax}");
    }
    scratch
        .write("b.s", "lui a0, %hi(_start)\n")
        .run("riscv64-linux-gnu-as b.s -o b.o; riscv64-linux-gnu-as -mabi=lp64 b.s -o c.o");
    assert!(scratch.fail("tc ld -T a.ld a.o b.o").contains("compile with -mcmodel=medany"));
    assert!(scratch.fail("tc ld a.o c.o").contains("c.o: it was compiled for another -mabi than a.o"));
}

#[test]
fn riscv_differences_fill_leb128() {
    let scratch = Scratch::new();
    let source =
        ".text; a: call b; .zero 200; b: .data; .reloc ., R_RISCV_SET6, b; .reloc ., R_RISCV_SUB6, a; .byte 0x80, 0\n";
    scratch.write("a.s", source).run("riscv64-linux-gnu-as a.s -o a.o");
    // This assembler has no names for the two relocations, so they are renumbered in the file.
    let mut object = scratch.read("a.o");
    for (old, new) in [(53, 60), (52, 61)] {
        let record = object.windows(12).position(|it| it == [0, 0, 0, 0, 0, 0, 0, 0, old, 0, 0, 0]).unwrap();
        object[record + 8] = new;
    }
    scratch.write("a.o", object).run("tc ld -e 0 a.o; tc objcopy -O binary -j .data a.out flat");
    assert_eq!(scratch.read("flat"), [0xcc, 0x01]);
}
