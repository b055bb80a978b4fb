//! The linker's flags and script commands, each against GNU ld's.

pub mod common;

use common::{MACHINES, Machine, Scratch};
use pretty_assertions::assert_eq;

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("start.s", ".globl _start; _start: nop; own: .Llabel: nop; .data; .long 7; .comm both, 4\n");
    scratch.write("stack.s", ".section .note.GNU-stack, \"x\"; .comm both, 8\n");
    scratch.write("user.s", ".globl user; user: call _start@PLT; call absent@PLT\n");
    scratch
        .run("for name in start stack user; do as -g -L --noexecstack $name.s -o $name.o; done; as stack.s -o stack.o");
    scratch
}

/// Both linkers must succeed or fail alike, and `show` must then print the same.
#[track_caller]
fn compare(scratch: &Scratch, flags: &str, show: &str) -> String {
    let outcome = |linker| {
        scratch.run(&format!("rm -f a.out; if {linker} {flags} >said 2>&1; then echo links; {show} || true; fi"))
    };
    let expected = outcome("ld --no-warn-rwx-segments");
    assert_eq!(outcome("tc ld"), expected, "{flags}");
    expected
}

#[test]
fn the_last_of_opposite_flags_counts() {
    let scratch = scratch();
    let kind = "readelf -hlW a.out | grep -oE 'DYN .*|EXEC|REL |INTERP'";
    for flags in ["-shared -pie", "-pie -shared", "-shared -no-pie", "-shared -r", "-pie --no-dynamic-linker -I/loader"]
    {
        compare(&scratch, &format!("{flags} start.o"), kind);
    }
    for flags in ["-X -s -S", "-S -s", "-x -X", "-X -x", "-x --discard-none"] {
        compare(&scratch, &format!("{flags} start.o"), "nm a.out 2>&1 | grep -oE 'own|label|_start$'");
    }
    for flags in ["--no-check-sections --check-sections", "--check-sections --no-check-sections"] {
        compare(&scratch, &format!("{flags} -Ttext=1000 -Tdata=1001 -n start.o"), "true");
    }
    compare(&scratch, "--gc-sections --print-gc-sections --no-print-gc-sections start.o", "cat said");
    compare(&scratch, "-N --no-omagic start.o", "readelf -lW a.out | grep -c RWE");
}

#[test]
fn a_long_flag_is_never_a_letter_and_its_value() {
    let scratch = scratch();
    for flag in
        ["-enable-non-contiguous-regions", "-embedded-relocs", "-emit", "-out-implib=a", "-hash=gnu", "-error-limit=0"]
    {
        assert!(scratch.fail(&format!("tc ld {flag} start.o")).contains(&format!("'{flag}'")), "{flag}");
    }
    for flag in ["-emit-llvm", "-unwindlib=libgcc"] {
        assert!(scratch.fail(&format!("tc cc {flag} -nostdlib start.o")).contains("unrecognized"), "{flag}");
    }
    compare(
        &scratch,
        "-eown_entry --defsym=own_entry=5 -uabsent -shared -hlibx-1.so start.o",
        "readelf -hd a.out | grep -E 'Entry|SONAME'",
    );
}

#[test]
fn promised_warnings_are_given() {
    let scratch = scratch();
    let cases = [
        ("start.o", true),
        ("start.o stack.o", false),
        ("start.o stack.o --no-warn-execstack", true),
        ("start.o stack.o -z noexecstack", true),
        ("start.o -z execstack --warn-execstack", false),
        ("start.o stack.o -z noexecstack --warn-common", false),
        ("start.o -N --warn-rwx-segments", false),
        ("start.o -T padded.ld --warn-section-align", false),
        ("start.o user.o --warn-unresolved-symbols", false),
    ];
    scratch.write("padded.ld", "SECTIONS { .text : { *(.text) } .data : ALIGN(64) { *(.data) } }");
    for (flags, is_quiet) in cases {
        assert_eq!(compare(&scratch, flags, "true"), "links\n");
        assert_eq!(compare(&scratch, &format!("{flags} --fatal-warnings"), "true") == "links\n", is_quiet, "{flags}");
    }
    compare(&scratch, "start.o user.o --warn-unresolved-symbols --error-unresolved-symbols", "true");
    assert_eq!(scratch.run("tc ld start.o stack.o -w --fatal-warnings 2>&1"), "");
}

#[test]
fn reports_name_the_files_of_a_symbol() {
    let scratch = scratch();
    let cross_references = compare(&scratch, "-shared user.o start.o --cref", "grep -A1 ^_start said");
    assert!(cross_references.contains("user.o"));
    let trace = compare(&scratch, "-shared user.o start.o -y _start", "cut -d: -f2- said");
    assert!(trace.contains("start.o: definition of _start"));
}

#[test]
fn the_loader_is_told_what_flags_say() {
    let scratch = scratch();
    let entries = "readelf -d a.out | grep -E 'AUDIT|FILTER|AUXILIARY|PATH' | sort";
    compare(&scratch, "-shared start.o --audit a.so --audit b.so -P c.so -F d.so -f e.so", entries);
    compare(&scratch, "start.o -F d.so", entries);
    assert!(scratch.run(&format!("LD_RUN_PATH=/here tc ld -shared start.o; {entries}")).contains("[/here]"));
    scratch.write("list", "{ _st*; };");
    for flags in ["--export-dynamic-symbol-list=list", "--dynamic-list-data"] {
        compare(&scratch, &format!("-pie start.o {flags}"), "nm -Dj a.out");
    }
}

#[test]
fn an_object_follows_its_flags() {
    let scratch = scratch();
    compare(&scratch, "-r -d start.o", "nm a.out | grep both");
    let note = "readelf -SW a.out | grep GNU-stack | grep -c ' X '";
    for flags in ["-m elf_x86_64 -z execstack -b binary start.s", "-m elf_x86_64 -z noexecstack -b binary start.s"] {
        compare(&scratch, &format!("-r {flags}"), &format!("readelf -SW a.out | grep -c GNU-stack; {note}"));
    }
}

#[test]
fn another_image_lends_its_addresses() {
    let scratch = scratch();
    scratch.run("ld -Ttext=7000 start.o -o rom");
    for flag in ["-R rom", "--just-symbols=rom"] {
        let flags = format!("-e user -Ttext=1000 --defsym absent=0 user.o {flag}");
        compare(&scratch, &flags, "objcopy -O binary a.out flat; od -tx1 flat");
    }
}

#[test]
fn scripts_say_what_to_read_and_write() {
    let scratch = scratch();
    let cases = [
        ("OUTPUT_ARCH(i386)", "true"),
        (
            "OUTPUT_ARCH(i386:x86-64) OUTPUT_FORMAT(elf32-i386)",
            "readelf -h a.out | grep -E 'Class|Machine'; nm -g a.out",
        ),
        (
            "TARGET(binary) INPUT(stack.o) TARGET(default) OUTPUT_FORMAT(elf64-x86-64)",
            "nm a.out | grep -c _binary_stack",
        ),
    ];
    for (commands, show) in cases {
        scratch.write("a.ld", format!("{commands} SECTIONS {{ .text 0x1000 : {{ *(.text) }} }}"));
        compare(&scratch, "-T a.ld start.o", show);
    }
    assert!(scratch.fail("tc ld --oformat elf64-littleriscv start.o").contains("cannot be written as"));
}

#[test]
fn with_regions_every_section_needs_one() {
    let scratch = scratch();
    let cases = [
        (".bss : { *(COMMON) }", false),
        (".bss : { *(COMMON) } >ram .stack : { . += 64; }", false),
        (".bss 0x9000 : { *(COMMON) }", true),
        (".bss : { *(COMMON) } >ram .mark : { mark = .; }", true),
        ("", true),
    ];
    for (rest, links) in cases {
        let memory = "MEMORY { ram : ORIGIN = 0x1000, LENGTH = 4K }";
        scratch.write("a.ld", format!("{memory} SECTIONS {{ .all : {{ *(.text .data) }} >ram {rest} }}"));
        assert_eq!(compare(&scratch, "-T a.ld start.o", "true") == "links\n", links, "{rest}");
    }
}

#[test]
fn a_script_in_the_sysroot_stays_there() {
    let scratch = scratch();
    scratch.run("mkdir -p root/lib; ln -s root alias; cp start.o root/lib/inside.o");
    scratch.write("root/lib/libinside.so", "INPUT(/lib/inside.o)");
    scratch.write("root/lib/liboutside.so", format!("INPUT({})", scratch.path("start.o").display()));
    for sysroot in ["root", "$PWD/root/lib/..", "alias/"] {
        assert_eq!(compare(&scratch, &format!("--sysroot={sysroot} -Lroot/lib -linside"), "true"), "links\n");
        assert_eq!(compare(&scratch, &format!("--sysroot={sysroot} -Lroot/lib -loutside"), "true"), "");
        assert_eq!(compare(&scratch, &format!("--sysroot={sysroot} =/lib/inside.o"), "true"), "links\n");
    }
}

#[test]
fn emitted_relocations_are_those_of_gnu_ld() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        r#"static int own = 1; int shared = 2; extern int absent __attribute__((weak));
        int *pointers[] = {&own, &shared, &absent};
        const char *text = "text";"#,
    );
    scratch.write(
        "b.c",
        "extern int *pointers[]; int get(void) { return *pointers[1]; } int _start(void) { return get(); }",
    );
    scratch.write("a.ld", "SECTIONS { .data 0x10000 : { *(.data* .sdata*) } .rodata 0x20000 : { *(.rodata*) } .text 0x30000 : { *(.text*) } /DISCARD/ : { *(.eh_frame) } }");
    for Machine { tc, gcc, .. } in MACHINES {
        scratch.run(&format!("{gcc} -fno-pie -fno-asynchronous-unwind-tables -c a.c b.c"));
        let list = |compiler| {
            scratch.run(&format!(
                "{compiler} -nostdlib -static -Wl,-T,a.ld,--emit-relocs,--no-relax,--build-id=none a.o b.o
                readelf -rW a.out | awk '/R_/ {{ $2 = \"\"; print }}' | sort"
            ))
        };
        let expected = list(gcc);
        assert!(expected.contains("absent") && expected.contains("get"), "{expected}");
        assert_eq!(list(tc), expected, "{tc}");
    }
}

#[test]
fn a_program_with_emitted_relocations_still_runs() {
    let scratch = Scratch::new();
    scratch.write("features.c", include_str!("link/features.c")).write("other.c", include_str!("link/other.c"));
    for Machine { tc, gcc, runner, .. } in MACHINES {
        scratch.run(&format!("{gcc} -g -O2 -fPIC -c features.c other.c"));
        let run = |flags| scratch.run(&format!("{tc} features.o other.o -lm {flags}; {runner} ./a.out"));
        assert_eq!(run(""), run("-Wl,-q,--gc-sections"));
        assert_eq!(scratch.run("readelf -rW a.out 2>&1 >listing; grep -cE 'rela?.text' listing"), "1\n");
    }
}

#[test]
fn a_flag_sets_the_start_of_a_segment() {
    let scratch = scratch();
    scratch.write("a.ld", r#"SECTIONS { . = SEGMENT_START("text", 0x100) + 16; .text : { *(.text) } }"#);
    for flags in ["", "-Ttext=4000"] {
        compare(&scratch, &format!("-T a.ld start.o {flags}"), "nm -g a.out");
    }
    assert!(scratch.fail("tc ld -T a.ld --flat-base 0x100 start.o").contains("cannot be used together"));
}

#[test]
fn flags_narrow_the_search_and_the_exports() {
    let scratch = scratch();
    scratch.write("a.ld", "SEARCH_DIR(far) INPUT(-lstart)").run("mkdir far; ar rc far/libstart.a start.o");
    assert_eq!(
        compare(&scratch, "-shared user.o a.ld --exclude-libs libstart", "nm -Dj a.out"),
        "links\nabsent\nuser\n"
    );
    assert_eq!(compare(&scratch, "-shared user.o a.ld -nostdlib", "true"), "");
}

#[test]
fn what_the_loader_cannot_run_is_refused() {
    let scratch = scratch();
    scratch.write("early.s", ".section .preinit_array, \"aw\"; .quad 0\n").run("as early.s -o early.o");
    assert_eq!(compare(&scratch, "-shared early.o", "true"), "");
    scratch.write("a.ld", "SECTIONS { .text 0 : { *(.text) } }").run("ld -shared start.o -o x.so");
    assert!(scratch.fail("tc ld -T a.ld start.o x.so").contains("needs the program's headers in memory"));
    scratch.write("main.c", "int main(void) { return 0; }").run("tc cc -static-pie -Wl,--no-relax main.c; ./a.out");
}

#[test]
fn a_partial_link_drops_garbage_and_locals() {
    let source = r#"
        int absent(void), puts(const char *);
        static __attribute__((noinline)) int own(void) { return puts("kept"); }
        __attribute__((constructor)) static void early(void) { puts("early"); }
        int unused_variable = 1;
        int unused(void) { return absent(); }
        int main(void) { return own() < 0; }
    "#;
    for Machine { tc, gcc, runner, .. } in MACHINES {
        let scratch = Scratch::new();
        scratch.write("a.c", source);
        scratch.run(&format!("{gcc} -g -funwind-tables -ffunction-sections -fdata-sections -c a.c"));
        assert!(scratch.fail(&format!("{tc} -r -Wl,--gc-sections a.o")).contains("-e or -u"));
        for flags in ["--gc-sections,-u,main", "--gc-sections,--gc-keep-exported", "--gc-sections,-e,main,-x"] {
            let show = "nm -g r.o | grep -oE ' [A-Z] [a-z_]+$' | grep -v absent";
            let outcome = |driver| scratch.run(&format!("{driver} -nostdlib -r -Wl,{flags} a.o -o r.o; {show}"));
            let expected = outcome(gcc);
            assert_eq!(outcome(tc), expected, "{gcc} {flags}");
        }
        let frames = |file| scratch.run(&format!("readelf -wf {file}")).matches("FDE").count();
        assert_eq!(frames("r.o"), frames("a.o") - 1);
        assert!(!scratch.run("nm -a r.o").contains("a.c"));
        assert_eq!(scratch.run(&format!("{gcc} r.o; {runner} ./a.out")), "early\nkept\n");
    }
}

#[test]
fn a_partial_link_has_a_build_id_until_the_next_link() {
    let scratch = scratch();
    let ids = |line: &str| scratch.run(&format!("tc ld --build-id {line} -o out; readelf -n out | grep 'Build ID'"));
    assert_ne!(ids("-r user.o"), ids("-r start.o"));
    scratch.run("cp out part.o");
    assert_eq!(ids("part.o").lines().count(), 1);
}

#[test]
fn a_program_starts_without_the_symbols_that_it_may_lack() {
    let scratch = Scratch::new();
    scratch.write(
        "lacking.c",
        "int absent(void); extern int missing; int *pointer = &missing;
        int main(int count) { return count > 5 ? absent() + missing : pointer != 0; }",
    );
    let flags = "lacking.c -Wl,--unresolved-symbols=ignore-all";
    scratch.run(&format!("gcc -fno-pic -no-pie {flags} && ./a.out"));
    for position in ["-fno-pic -no-pie", "-fPIE -pie", "-Wl,-z,now", "-rdynamic -Wl,-z,now", "-O2 -fno-plt"] {
        scratch.run(&format!("tc cc {position} {flags} && ./a.out"));
    }
    for machine in &MACHINES[1..] {
        scratch.run(&format!("{} {flags} && {} ./a.out", machine.tc, machine.runner));
    }
    for exports in ["", "-rdynamic"] {
        let imports =
            |cc| scratch.run(&format!("{cc} -fno-pic -no-pie {exports} {flags}; nm -Dju a.out | sed -n /absent/p"));
        assert_eq!(imports("tc cc"), imports("gcc"), "{exports}");
    }
}

#[test]
fn the_flags_of_firmware_builds_are_honoured() {
    let scratch = scratch();
    let part = |name: &str, align: u8| format!(".section .text.{name}; .p2align {align}; {name}: nop\n");
    scratch.write("parts.s", [part("b", 2), part("c", 4), part("a", 3)].concat()).run("as parts.s -o parts.o");
    scratch.write("parts.ld", "SECTIONS { .text : { *(.text.*) } }");
    for order in ["name", "alignment"] {
        compare(&scratch, &format!("--sort-section={order} -T parts.ld parts.o"), "nm -n a.out");
    }
    for flags in ["", "--noinhibit-exec", "--ignore-unresolved-symbol=absent", "--ignore-unresolved-symbol=other"] {
        compare(&scratch, &format!("{flags} start.o user.o"), "test -f a.out");
    }
    compare(&scratch, "--dependency-file=rule -T parts.ld parts.o", "tr -s ' \\\\' '\\n' <rule | sort -u | grep .");
}

#[test]
fn scripts_forbid_references_and_name_the_first_file() {
    let scratch = scratch();
    let sections = "SECTIONS { .one : { start.o(.text) } .two : { user.o(.text) } } absent = 0;";
    for rule in
        ["NOCROSSREFS(.one .two)", "NOCROSSREFS(.one .data)", "NOCROSSREFS_TO(.one .two)", "NOCROSSREFS_TO(.two .one)"]
    {
        scratch.write("rule.ld", format!("{rule} {sections}"));
        compare(&scratch, "-T rule.ld start.o user.o", "true");
    }
    scratch.write("first.ld", "STARTUP(start.o) SECTIONS { .text : { *(.text) } } absent = 0;");
    compare(&scratch, "user.o -T first.ld", "nm -n a.out | grep ' T '");
}

#[test]
fn a_bare_link_supplies_routines_to_libraries_as_to_programs() {
    let scratch = Scratch::new();
    scratch.write("a.s", ".globl _start; _start: call memset@PLT\n").run("as a.s -o a.o");
    for kind in ["", "-shared"] {
        assert_eq!(scratch.run(&format!("tc ld {kind} a.o; nm -u a.out")), "", "{kind}");
    }
}

/// The scripts of UEFI programs start with `.hash`, to keep their code off address 0.
#[test]
fn a_bare_link_makes_both_hash_tables() {
    compare(&scratch(), "-shared start.o", "readelf -SW a.out | grep -oE '[.a-z]*[.]hash' | sort");
}

#[test]
fn an_i386_image_that_moves_may_start_in_real_mode() {
    let scratch = Scratch::new();
    scratch.write("a.s", ".code16; .globl _start; _start: lgdt table; table: nop\n").run("as --32 a.s -o a.o");
    compare(&scratch, "-melf_i386 -pie -Ttext=0xf800 a.o", "objdump -s -j .text a.out");
}

/// As that of memtest86+ does.
#[test]
fn a_script_may_name_dynamic_relocations_by_their_sections() {
    let scratch = Scratch::new();
    scratch.write("a.s", ".data; here: .quad here, here + 8\n").run("as a.s -o a.o");
    let kept = [".dynsym", ".dynstr", ".hash", ".gnu.hash", ".dynamic", ".rela.data", ".data", ".got.plt"];
    let rules = kept.map(|name| format!("{name} : {{ *({name}) }}")).join(" ");
    scratch.write("a.ld", format!("SECTIONS {{ {rules} /DISCARD/ : {{ *(*) }} }}"));
    let count = compare(&scratch, "-shared -T a.ld a.o", "readelf -Dr a.out | grep -c RELATIVE");
    assert_eq!(count, "links\n2\n");
}

/// As that of U-Boot does, whose start-up code also needs them in the order of their addresses.
#[test]
fn a_script_may_set_some_dynamic_relocations_apart() {
    let scratch = Scratch::new();
    let section = |name: &str| format!(".section {name}, \"aw\"; 1: .quad 1b, 1b + 8\n");
    scratch.write("a.s", [".data.late", ".data.runtime", ".data.early"].map(section).concat()).run("as a.s -o a.o");
    let tables = ".runtime : { *(.rela*.runtime) } .rela.dyn : { *(.rela*) }";
    scratch.write("a.ld", format!("SECTIONS {{ .data : {{ *(.data.early) *(.data*) }} {tables} }}"));
    let listing =
        "readelf -Wr a.out | awk '/RELATIVE/ { print $1 } /^Rel/ { print $3 }'; readelf -d a.out | grep RELASZ";
    assert!(compare(&scratch, "-shared -T a.ld a.o", listing).contains(".runtime"));
}

#[test]
fn unwind_tables_that_a_script_does_not_place_are_garbage() {
    let scratch = Scratch::new();
    scratch.write("a.c", "void _start(void) {}").write("a.ld", "SECTIONS { .text : { *(.text) } }").run("gcc -c a.c");
    assert_eq!(
        compare(&scratch, "--gc-sections -e _start -T a.ld a.o", "readelf -S a.out | sed -n /eh_frame/p"),
        "links\n"
    );

    scratch.write("b.s", ".section .eh_frame, \"a\"; frames: .text; .globl _start; _start: .cfi_startproc; lea frames(%rip), %rax; .cfi_endproc\n");
    scratch.run("as b.s -o b.o");
    assert_eq!(
        compare(&scratch, "--gc-sections -e _start -T a.ld b.o", "readelf -S a.out | grep -c eh_frame"),
        "links\n1\n"
    );
}

#[test]
fn a_thin_archive_may_have_a_name_of_fifteen_bytes() {
    let scratch = Scratch::new();
    scratch.write("a.s", ".globl _start; _start: nop\n").run("as a.s -o fifteen_bytes.o; ar rcT a.a fifteen_bytes.o");
    assert_eq!(compare(&scratch, "--whole-archive a.a", "nm a.out | grep -c ' _start'"), "links\n1\n");
}

/// glibc finds the objects of its loader in the map, and edits the built-in script.
#[test]
fn what_glibc_reads_is_as_gnu_ld_writes_it() {
    let scratch = scratch();
    scratch.run("ar rc a.a start.o; ar rc an_archive_with_a_long_name.a stack.o");
    let flags = "-r user.o a.a --whole-archive an_archive_with_a_long_name.a -Map map";
    assert!(compare(&scratch, flags, "head -n 6 map").contains("user.o (_start)"));
    let anchors = r"grep -cE '^ *\*\(\.dynbss\)$|\*\(\.jcr\)|\.sdata' said";
    assert_eq!(compare(&scratch, "-shared --verbose", anchors), "links\n2\n");
    compare(&scratch, "-m elf_i386 --print-output-format", "cat said");
}

#[test]
fn what_distributions_add_to_a_link() {
    let scratch = scratch();
    let metadata = r#"'--package-metadata={"type":"deb"}' start.o"#;
    assert!(compare(&scratch, metadata, "readelf -n a.out; tc readelf -n a.out").contains("deb"));
    scratch.write("kept", "_start\n").write("high.ld", "SECTIONS { .text 0x7000 : { *(.text) } }");
    scratch.write("low.ld", "SECTIONS { .text 0x5000 : { *(.text) } }");
    compare(&scratch, "--retain-symbols-file kept start.o", "nm -j a.out | grep -E 'start$|both' | grep -v bss");
    for flags in ["-dT high.ld start.o", "-dT high.ld -T low.ld start.o"] {
        compare(&scratch, flags, "nm a.out | grep _start");
    }

    scratch.write("inner.s", ".globl absent; absent: ret\n").write("outer.s", ".globl other; other: ret\n");
    scratch
        .run("gcc -shared inner.s -o libinner.so; gcc -shared outer.s -Wl,--no-as-needed -L. -linner -o libouter.so");
    for flag in ["--copy-dt-needed-entries", "--no-copy-dt-needed-entries"] {
        let flags = format!("start.o user.o -rpath-link . {flag} libouter.so");
        compare(&scratch, &flags, "readelf -d a.out | grep -o 'lib[a-z]*.so'");
    }
}

#[test]
fn packed_relocations_are_applied() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "int target;
        int *dense[150] = {[0 ... 149] = &target}, *sparse[400] = {&target, [63] = &target, [64] = &target, [399] = &target};
        struct __attribute__((packed)) { char byte; int *pointer; } odd = {1, &target};
        int main(void) {
            int count = odd.pointer == &target;
            for (int i = 0; i < 400; i++) count += (dense[i % 150] == &target) + (sparse[i] == &target) + !sparse[i];
            return count != 801;
        }",
    );
    for Machine { tc, runner, .. } in MACHINES {
        scratch.run(&format!("{tc} -fPIE -pie a.c -Wl,-z,pack-relative-relocs; {runner} ./a.out"));
        scratch.run("readelf -dV a.out > tables; grep -q '(RELR)' tables; grep -q GLIBC_ABI_DT_RELR tables");
        assert!(scratch.run("readelf -rW a.out | grep -c _RELATIVE").trim().parse::<u32>().unwrap() < 10);
    }
}

#[test]
fn patterns_for_cpp_match_demangled_names() {
    let scratch = Scratch::new();
    let names = ["plain", "other", "_ZN5space1aE", "_ZN5space1fEv", "_Z1fi", "_Z1fd", "_ZTV3Box", "_ZTI3Box"];
    let source: String = names.iter().map(|name| format!(".globl {name}; {name}: .quad {name}\n")).collect();
    scratch.write("a.s", format!(".data\n{source}")).run("as a.s -o a.o");
    let exports = "nm -Dj --defined-only a.out";
    for script in [
        r#"{ global: extern "C++" { space::*; "f(int)"; plain; vtable?for?Box; }; local: *; };"#,
        r#"{ local: extern "C++" { f*; }; _ZTI*; };"#,
        r#"V1 { extern "C++" { "f(double)"; }; }; V2 { _Z1f*; extern "C" { other; }; } V1;"#,
        r#"{ extern "C++" { "f(long)"; }; };"#,
    ] {
        scratch.write("script", script);
        compare(&scratch, "-shared --version-script=script --no-undefined-version a.o", exports);
    }
    scratch.write("list", r#"{ extern "C++" { space::*; "typeinfo for Box"; }; };"#);
    assert!(compare(&scratch, "-pie --dynamic-list=list -e0 a.o", exports).contains("_ZTI3Box"));
}

#[test]
fn messages_show_names_as_in_the_source() {
    let scratch = Scratch::new();
    let callees = "call _ZN5space1fEi; call _RNvCs1234_5crate4item; call _ZN3old6a$LT$b17h0123456789abcdefE";
    scratch.write("a.s", format!("{callees}\n")).run("as a.s -o a.o");
    for flag in ["--demangle", "--no-demangle"] {
        let names = |linker| scratch.run(&format!("{linker} {flag} a.o 2>&1 | sed -n 's/.*reference to .//p'"));
        assert_eq!(names("tc ld"), names("ld"), "{flag}");
    }
}

#[test]
fn unique_sections_join_no_others() {
    let scratch = scratch();
    scratch.write(
        "parts.s",
        ".section .data.a, \"aw\"; .byte 1; .section .data.b, \"aw\"; .byte 2; .section own, \"a\"; .byte 3\n",
    );
    scratch.run("as parts.s -o parts.o");
    let sizes = "size -A a.out | awk '/^.data|^own/ && $2 { print $1, $2 }' | sort";
    for flags in ["--unique", "--unique=.data.a", "'-unique=.data.*' --unique=own", "-r --unique=.data.b"] {
        compare(&scratch, &format!("{flags} start.o parts.o parts.o"), sizes);
    }
}

#[test]
fn debugging_sections_are_compressed() {
    let scratch = Scratch::new();
    scratch.write("a.s", ".globl _start; _start: ret; .section .debug_info; .rept 200; .long _start; .endr\n");
    scratch.run("as a.s -o a.o");
    let show = "readelf -SW a.out | sed -n 's/.*debug_info.* C .*/compressed/p'; readelf -zx .debug_info a.out";
    for flags in ["=zlib", "=zlib-gabi -r", "=zlib --emit-relocs", "=none"] {
        compare(&scratch, &format!("--compress-debug-sections{flags} a.o"), show);
    }
}

#[test]
fn the_bounds_of_sections_take_the_visibility_that_is_asked_for() {
    let scratch = Scratch::new();
    scratch.write("a.s", ".section hooks, \"aw\"; .quad __start_hooks\n").run("as a.s -o a.o");
    for visibility in ["default", "protected", "hidden"] {
        let show = "readelf -W --dyn-syms a.out | awk '/__start_hooks/ && $6 != \"HIDDEN\" { print $6 }'";
        compare(&scratch, &format!("-shared -z start-stop-visibility={visibility} a.o"), show);
    }
}

/// The keyword is lld's. GNU ld ignores it.
#[test]
fn separate_segments_each_start_a_page() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int zero, one = 1; int main(void) { return zero + one - 1; }");
    scratch.run("gcc -c a.c; tc cc a.o -Wl,-z,separate-loadable-segments; ./a.out");
    assert_eq!(scratch.run("readelf -lW a.out | awk '/LOAD/ { print substr($2, 6) }' | xargs"), "000 000 000 000\n");
    let relro = scratch.run("echo $(($(readelf -lW a.out | awk '/RELRO/ { print $3 \"+\" $6 }') ))");
    assert_eq!(relro.trim().parse::<u64>().unwrap() % 4096, 0);
}
