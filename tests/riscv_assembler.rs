//! `tc as` and `tc objdump` for RISC-V, against GNU's.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/assembler");
const GNU: &str = "riscv64-linux-gnu";
const AS: &str = "tc as --target=riscv64-elf";

#[track_caller]
fn assert_same_lines(ours: &str, theirs: &str) {
    let differences: Vec<_> = ours.lines().zip(theirs.lines()).filter(|pair| pair.0 != pair.1).take(10).collect();
    assert!(differences.is_empty(), "ours, then GNU's: {differences:#?}");
    assert_eq!(ours.lines().count(), theirs.lines().count());
}

/// The two settle different references themselves, so GNU's linker finishes both objects.
#[track_caller]
fn assert_like_gnu(scratch: &Scratch, source: &str) {
    let linked = |assembler: &str| {
        scratch.run(&format!(
            "{assembler} -march=rv64gc -mno-relax '{source}'
             {GNU}-ld --no-relax --unresolved-symbols=ignore-all -Ttext=0x20000 -Tdata=0x80000 -e 0 a.out -o linked
             {GNU}-objcopy -O binary -j .text linked code
             {GNU}-objdump -D -b binary -m riscv:rv64 -M no-aliases code
             {GNU}-objdump -s -j .data -j .rodata linked | tail -n +4
             {GNU}-readelf -h linked | grep Flags
             {GNU}-readelf --debug-dump=frames-interp linked | sed '/CIE\\|FDE/d'"
        ))
    };
    assert_same_lines(&linked(AS), &linked(&format!("{GNU}-as")));
}

#[test]
fn every_form_matches_gnu_as() {
    assert_like_gnu(&Scratch::new(), &format!("{SOURCES}/riscv.s"));
}

#[test]
fn the_further_extensions_match_gnu_as_and_objdump() {
    let scratch = Scratch::new();
    let source = format!("'{SOURCES}/riscv_bits.s'");
    let arch = "rv64gcv_zicbom_zicbop_zicboz_zawrs_zba_zbb_zbc_zbs_svinval";
    let listing = |assembler: &str, objdump: &str| {
        scratch.run(&format!("{assembler} -march={arch} {source}; {objdump} -d -M no-aliases a.out"))
    };
    let expected = listing(&format!("{GNU}-as"), &format!("{GNU}-objdump"));
    assert_same_lines(&listing(AS, &format!("{GNU}-objdump")), &expected);
    assert_same_lines(&listing(&format!("{GNU}-as"), "tc objdump"), &expected);
    assert!(scratch.fail(&format!("{AS} -march=rv64gc_zbb {source}")).contains("needs the Zba extension"));
}

#[test]
fn rv32_is_assembled_linked_and_shown_as_by_gnu_binutils() {
    let scratch = Scratch::new();
    let addresses = "-Ttext=0x80000000 -Tdata=0x7ffff800 --section-start=.far=0x1000";
    for arch in ["rv32gc_zbb", "rv32gc"] {
        scratch.run(&format!(
            "cp '{SOURCES}/riscv32.s' a.s; case {arch} in *zbb) ;; *) sed -i '/rev8\\|rori/d' a.s; esac"
        ));
        let listing = |assembler: &str, linker: &str, objdump: &str| {
            scratch.run(&format!(
                "{assembler} -march={arch} -mno-relax a.s; {linker} -melf32lriscv {addresses} -e 0 a.out -o linked
                 {objdump} -d -M no-aliases linked | sed 's/ # .*//'; {objdump} -s -j .data linked
                 {GNU}-readelf -h linked | grep 'Class\\|Flags'"
            ))
        };
        let expected = listing(&format!("{GNU}-as"), &format!("{GNU}-ld"), &format!("{GNU}-objdump"));
        assert_same_lines(&listing(AS, "tc ld", "tc objdump"), &expected);
    }
    for line in
        ["ld a0, (a1)", "addw a0, a1, a2", "slli a0, a0, 32", "li a0, 1 << 32", "zext.w a0, a1", "c.ld a0, (a1)"]
    {
        assert!(scratch.write("a.s", line).fail("tc as --target=riscv32-elf a.s").contains("a.s:1"), "{line}");
    }
    assert!(scratch.write("a.s", "c.jal .").fail(&format!("{AS} a.s")).contains("needs RV32"));
}

/// As Linux's vDSO for 32-bit programs is.
#[test]
fn rv32_libraries_are_linked_as_by_gnu_ld() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "int count, *at = &count, other(int); __thread int own; int f(void) { return other(own + *at); }",
    );
    scratch.write("a.ld", "OUTPUT_ARCH(riscv)");
    scratch.run("tc cc --target=riscv64-linux-gnu -march=rv32g -mabi=ilp32 -fPIC -c a.c");
    let listing = |linker: &str| {
        scratch.run(&format!(
            "{linker} -melf32lriscv -shared a.ld a.o -o a.so; {GNU}-readelf -rW a.so | awk '/R_RISCV/ {{ print $3, $5 }}' | sort
             {GNU}-objdump -d -j .plt -M no-aliases a.so | cut -sf3; {GNU}-objdump -d -j .plt a.so | grep -o 'srl.*\\|lw.t0.*'"
        ))
    };
    assert_eq!(listing("tc ld"), listing(&format!("{GNU}-ld")));
}

#[test]
fn the_output_of_gcc_matches_gnu_as() {
    let scratch = Scratch::new();
    for flags in ["-O0 -fno-pic", "-O2 -fPIC -g", "-Os -fno-pic -mcmodel=medany -funwind-tables"] {
        scratch.run(&format!("{GNU}-gcc {flags} -S '{SOURCES}/sample.c'"));
        assert_like_gnu(&scratch, "sample.s");
    }
}

#[test]
fn the_disassembly_matches_gnu_objdump() {
    let scratch = Scratch::new();
    scratch
        .run(&format!("{GNU}-as -march=rv64gch_zicbop_zihintpause '{SOURCES}/riscv.s'; {GNU}-ld -s a.out -o linked"));
    // GNU's `objdump` keeps what `lui` gave even after the register has changed, and names addresses by it.
    let listing =
        |tool: &str| scratch.run(&format!("{tool} -d -M no-aliases linked | sed 's/ # .*//; s/c.addi.zero,0/c.nop/'"));
    assert_same_lines(&listing("tc objdump"), &listing(&format!("{GNU}-objdump")));

    scratch.run(&format!("{GNU}-gcc -O1 -g -c '{SOURCES}/sample.c'"));
    let listing = |tool: &str| scratch.run(&format!("{tool} -Sr -M no-aliases sample.o | sed 's/ # .*//'"));
    assert_same_lines(&listing("tc objdump"), &listing(&format!("{GNU}-objdump")));
}

#[test]
fn gnu_as_reads_the_usual_names_back() {
    let scratch = Scratch::new();
    let assemble = format!("{GNU}-as -march=rv64gh_zicbop_zihintpause");
    // The target of a jump is shown as an address, which means something else to an assembler.
    let text = |tool: &str| {
        format!("{tool} -d --no-show-raw-insn | cut -sf2- | grep -Ev '<|byte|unimp|\\.\\.\\.' | sed 's/ #.*//'")
    };
    scratch.run(&format!("sed '/^1: *c.nop/,/insn *4/d; /option rvc/d' '{SOURCES}/riscv.s' | {assemble}"));
    let original = scratch.run(&text("tc objdump -M no-aliases"));
    scratch.run(&format!("{} > again.s; {assemble} again.s", text("tc objdump")));
    assert_same_lines(&scratch.run(&text("tc objdump -M no-aliases")), &original);
}

#[test]
fn both_linkers_shorten_calls_and_keep_what_depends_on_them() {
    let scratch = Scratch::new();
    scratch.run(&format!("cp '{SOURCES}/shortened.s' ."));
    for linker in ["tc ld".into(), format!("{GNU}-ld")] {
        let linked = |assembler: &str| {
            scratch.run(&format!(
                "{assembler} -march=rv64gc shortened.s; {linker} -Ttext=0x20000 -Tdata=0x80000 a.out -o linked
                 {GNU}-objdump -d --stop-address=0x200ca linked | grep -v '>:$\\|^$' | sed 's/ <.*//'
                 {GNU}-objdump -s --start-address=0x200ca --stop-address=0x200d0 linked
                 {GNU}-objdump -s -j .data linked
                 {GNU}-nm -S linked | grep -i ' t [a-z_]*$'
                 {GNU}-readelf --debug-dump=frames-interp,decodedline linked | grep '^0000000000\\| 0x2'"
            ))
        };
        let ours = linked(AS);
        assert!(!ours.contains("auipc"), "{ours}");
        assert_eq!(ours, linked(&format!("{GNU}-as")));
    }
}

#[test]
fn a_distance_that_no_relocation_can_give_turns_shortening_off() {
    let scratch = Scratch::new();
    let relaxes = |text: &str| {
        scratch.write("a.s", format!("a: call f\nb: ret\n{text}\n"));
        scratch.run(&format!("{AS} a.s; tc objdump -r a.out")).contains("R_RISCV_RELAX")
    };
    assert!(relaxes(".word b - a; .balign 8; j a"));
    for text in [".uleb128 b - a", ".word (b - a) / 2", "li a0, b - a", ".org 32", "j a + 8", "n = b - a", ".text 1"] {
        assert!(!relaxes(text), "{text}");
    }
}

#[test]
fn calls_and_addresses_are_named() {
    let scratch = Scratch::new();
    scratch.write("a.s", ".globl _start\n_start: la a0, text; call puts\n.data\n.byte 0\ntext: .asciz \"x\"\n");
    let listing = scratch.run(&format!("{AS} a.s; {GNU}-gcc -nostartfiles a.out -o linked; tc objdump -d linked"));
    assert!(listing.contains(" <text>\n") && listing.contains(" <puts@plt>\n"), "{listing}");
}

#[test]
fn the_loads_and_stores_of_old_tinycc_need_a_flag() {
    let scratch = Scratch::new();
    scratch.write("old.s", "sd a0, s1, 8\nld s1, sp, -16\nfsd sp, fa0, 0\n");
    scratch.write("new.s", "sd s1, 8(a0)\nld s1, -16(sp)\nfsd fa0, 0(sp)\n");
    assert!(scratch.fail(&format!("{AS} old.s")).contains("write 'sd s1, 8(a0)', or pass '-mtcc-syntax'"));
    scratch.run(&format!("{AS} new.s -o new.o; {AS} -mtcc-syntax old.s; cmp a.out new.o"));
    scratch.run("tc cc --target=riscv64-elf -mtcc-syntax -c old.s; cmp old.o new.o");
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let cases = [
        ("movl a0, a1", "1:1: error: unknown instruction 'movl'"),
        ("addi a0, a0, 2048", "2048 is out of range"),
        ("addi a0, a0, a1", "1:14: error: 'addi': expected a number"),
        ("add a0, fa0, a1", "expected an integer register"),
        ("ld a0, 8", "needs a base register"),
        ("lr.w a0, 4(a1)", "4 is out of range"),
        ("c.lw t0, 0(a0)", "one of s0, s1 and a0 to a5"),
        ("csrr a0, nothing", "the name or number of a CSR"),
        ("lui a0, %lo(x)", "no relocation"),
        ("j 1f; .skip 1 << 20; 1:", "cannot reach"),
        (".option arch, rv64i; mul a0, a0, a0", "needs the M extension"),
        (".option arch, +zvkb", "no instructions of the extension 'zvkb'"),
        ("vid.v v1; .option arch, +zve64x; vid.v v1", "needs the Zve32x extension"),
        (".option pop", "no '.option push'"),
        (".code32", "unknown directive"),
    ];
    let scratch = Scratch::new();
    for (text, expected) in cases {
        let message = scratch.write("bad.s", text).fail(&format!("{AS} bad.s"));
        assert!(message.contains(expected), "{text}: {message}");
    }
}
