//! `objcopy`, `strip`, `nm` and `size` against GNU's.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/link");

/// Makes `features.o`, `other.o`, `both.a`, the program `hosted`, and the kernels `rom` (i386) and `wide`.
fn samples() -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!(
        "cp -r '{FOLDER}'/* .
        gcc -g -O1 -c features.c other.c; ar rc both.a features.o other.o; gcc features.o other.o -lm -o hosted
        as first.s -o first.o; as second.s -o second.o; ld -T scripts/higher_half.ld first.o second.o -o wide 2>&1
        as --32 first.s -o first.o; as --32 second.s -o second.o
        ld -m elf_i386 -T scripts/regions.ld first.o second.o -o rom 2>&1"
    ));
    scratch
}

/// Runs a command line that starts with a tool's name, with GNU's tool and with tc's.
#[track_caller]
fn compare(scratch: &Scratch, line: &str) {
    assert_eq!(scratch.run(&format!("export LC_ALL=C; {line}")), scratch.run(&format!("tc {line}")), "{line}");
}

#[test]
fn flat_images() {
    let scratch = samples();
    let choices = ["", "-j .text -j '.ro*'", "-S -R .vectors", "--gap-fill 0xff", "-R .data --gap-fill=1"];
    for format in ["binary", "ihex", "srec"] {
        for (file, flags) in ["rom", "wide"].into_iter().flat_map(|file| choices.map(|flags| (file, flags))) {
            compare(&scratch, &format!("objcopy -O {format} {flags} {file} out; od -Ax -tx1 out"));
        }
    }
    for arguments in [
        "--pad-to 0x8001000 rom",
        "--set-section-flags .bss=alloc,load,contents wide",
        "hosted",
        "-j .text other.o",
        "-I binary --pad-to 5000 --gap-fill 7 first.s",
    ] {
        compare(&scratch, &format!("objcopy -O binary {arguments} out; od -Ax -tx1 out"));
    }
}

#[test]
fn addresses_move_and_images_change_format() {
    let scratch = samples();
    let show = "objdump -fhw out | awk '/^ +[0-9]/ { $1 = $6 = \"\"; print } /^start/'; objdump -s out; nm out 2>&1 | grep ^0 || true";
    for arguments in [
        "--change-section-lma .data+0x1000 rom",
        "--change-section-address .data=0x5000 rom",
        "--change-addresses 0x100000 -R .remarks rom",
        "--set-start 0x1234 --change-start 2 rom",
        "--prefix-sections=.in second.o",
        "--prefix-alloc-sections=.init other.o",
        "--add-symbol mark=.text:4,global,function --add-symbol size=0x99 other.o",
        "-N absent --strip-unneeded-symbol=choice --strip-unneeded-symbol=bump other.o",
    ] {
        compare(&scratch, &format!("objcopy {arguments} out; {show}"));
    }
    scratch.write("words", "0123456789abcdef").run("objcopy -O ihex rom rom.ihex; objcopy -O srec rom rom.srec");
    for arguments in [
        "-O verilog rom",
        "-O verilog --verilog-data-width=4 -j .text rom",
        "-I ihex -O binary rom.ihex",
        "-I srec -O ihex rom.srec",
        "-I binary -O ihex --change-addresses 0x8000 words",
        "-I binary -O binary --reverse-bytes=4 words",
    ] {
        compare(&scratch, &format!("objcopy {arguments} out; od -c out"));
    }
    scratch.write("bad.ihex", ":0100000041BF\n");
    assert!(scratch.fail("tc objcopy -I ihex -O binary bad.ihex out").contains("checksum"));
}

#[test]
fn edits() {
    let scratch = samples();
    scratch.write("pairs", "# a comment\nbump lift\n").write("names", "lift\r\n  greeting\n");
    scratch.run("echo '.data; .type u, @gnu_unique_object; u: .byte 1' | as -o unique.o");
    let show = "objdump -hw out | awk '/^ +[0-9]/ { $1 = $6 = \"\"; print }'; objdump -rs out; nm out";
    for arguments in [
        "-I binary -O elf32-i386 -B i386 --rename-section .data=.rodata,alloc,load,readonly,data,contents first.s",
        "-I binary -O elf64-x86-64 --redefine-sym _binary_first_s_start=blob first.s",
        "-R .remarks --add-section .extra=first.s --prefix-symbols=k_ second.o",
        "-g -L bump -W greeting --globalize-symbol=choice other.o",
        "-G bump -R .comment --set-section-alignment .data=64 other.o",
        "--redefine-sym bump=lift -L lift -g other.o",
        "-g --prefix-symbols=k_ -L k_bump -W greeting other.o",
        "-g --redefine-syms=pairs --localize-symbols=names --keep-section=.debug_str other.o",
        "-g --keep-global-symbols names other.o",
        "-g --weaken other.o",
        "-g unique.o",
        "-g -G other unique.o",
        "-g --weaken features.o",
        "--strip-unneeded features.o",
        "-O elf32-i386 wide",
        "-S -j .text -j .data rom",
        "-S -K work rom",
        "-g --add-gnu-debuglink=rom hosted",
    ] {
        compare(&scratch, &format!("objcopy {arguments} out; {show}"));
    }
}

#[test]
fn stripped_files_still_work() {
    let scratch = samples();
    let expected = scratch.run("./hosted");
    for line in [
        "cp hosted a.out; ln -s a.out alias; tc strip alias; test -L alias; test -z \"$(nm a.out)\"",
        "tc strip -R .comment -R '.note*' hosted -o a.out",
        "cp both.a lean.a; tc strip --strip-unneeded lean.a; gcc lean.a -lm; ! readelf -S a.out | grep debug_",
    ] {
        assert_eq!(scratch.run(&format!("{line}; ./a.out")), expected, "{line}");
    }
    scratch.run("tc objcopy --only-keep-debug hosted facts; tc objcopy -S --add-gnu-debuglink=facts hosted lean");
    let place = scratch.run("addr2line -se lean $(nm facts | awk '/ T bump/ { print $1 }')");
    assert_eq!(place, "other.c:9\n");
}

#[test]
fn strip_goes_on_after_a_bad_file_and_keeps_the_marks_of_symbols() {
    let scratch = Scratch::new();
    scratch.write("script", "true\n").run("echo '.globl f; .variant_pcs f; f: ret' | aarch64-linux-gnu-as -g -o f.o");
    assert!(scratch.fail("tc strip -g script f.o").contains("script: not an ELF file"));
    let contents = scratch.run("readelf -Ss f.o");
    assert!(contents.contains("VARIANT_PCS") && !contents.contains(".debug"), "{contents}");
    assert!(scratch.run("tc strip --strip-unneeded f.o; readelf -s f.o").contains("$x"));
}

#[test]
fn a_replaced_member_moves_to_the_given_position() {
    let scratch = Scratch::new();
    for change in ["rb a x.a c", "ra c x.a a", "r x.a b"] {
        let order = |ar| scratch.run(&format!("touch a b c; rm -f x.a; ar rc x.a a b c; {ar} {change}; ar t x.a"));
        assert_eq!(order("tc ar"), order("ar"), "{change}");
    }
}

#[test]
fn listings() {
    let scratch = samples();
    for files in ["features.o", "both.a", "hosted rom first.o"] {
        for flags in
            ["", "-gn", "-u", "-S --defined-only -r", "-A", "-P", "-p", "--size-sort", "-t d", "-j", "-a", "-D"]
        {
            compare(&scratch, &format!("nm {flags} {files}"));
        }
        for flags in ["", "-A", "-t", "-x", "-Ax", "-o"] {
            compare(&scratch, &format!("size {flags} {files}"));
        }
    }
}

#[test]
fn refusals() {
    let scratch = samples();
    for (line, expected) in [
        ("objcopy -R .data other.o out", "other.o: section '.data' cannot be removed, because"),
        ("objcopy -O elf32-i386 other.o out", "cannot be converted to i386"),
        ("objcopy -O pe-i386 rom out", "the format 'pe-i386' is not supported"),
        ("objcopy --update-section .text=first.s rom out", "its size in the file cannot change"),
        ("strip -N puts other.o -o out", "'puts' cannot be removed"),
        ("nm first.s rom", "first.s: not an ELF file"),
    ] {
        let message = scratch.fail(&format!("tc {line}"));
        assert!(message.contains(expected) && !scratch.path("out").exists(), "{line}\n{message}");
    }
}

#[test]
fn members_have_dates_only_on_request() {
    let scratch = Scratch::new();
    scratch.run("echo text > old; cp old new; touch -d '2001-02-03 UTC' old; tc ar rcU x.a old; tc ar r x.a new");
    let listing = scratch.run("TZ=UTC ar tv x.a");
    assert!(listing.contains("Feb  3 00:00 2001 old") && listing.contains("Jan  1 00:00 1970 new"), "{listing}");
}

#[test]
fn a_script_joins_archives_and_listings_show_dates() {
    let scratch = Scratch::new();
    scratch.run("for name in a b c; do echo \"int $name;\" | gcc -xc -c - -o $name.o; done; touch -d @1700000000 a.o");
    scratch.run("ar rcU first.a a.o b.o");
    assert_eq!(scratch.run("tc ar tv first.a"), scratch.run("TZ=UTC ar tv first.a"));
    scratch.write("script", "create all.a\nADDLIB first.a ; both\nADDMOD c.o\nDELETE b.o\nSAVE\nEND\n");
    assert_eq!(scratch.run("tc ar -M <script; ar t all.a | sort; nm -s all.a | grep -c ' in '"), "a.o\nc.o\n2\n");
    assert!(scratch.fail("echo ADDMOD a.o | tc ar -M").contains("line 1"));
}

#[test]
fn members_keep_their_dates_and_modes_on_request() {
    let scratch = Scratch::new();
    let start = "export TZ=UTC; umask 022; rm -rf x.a out; mkdir out; echo 'int a;' | gcc -xc -c - -o a.o; echo b >b
        chmod 750 a.o; chmod 600 b; touch -d @1600000000 a.o b";
    for steps in [
        "$ar rcU x.a a.o b; $ar tv x.a",
        "ar rcU x.a a.o b; cd out; $ar xo ../x.a; stat -c '%n %a %Y' *",
        "ar rcU x.a a.o b; echo old >b; touch -d @1500000000 b; touch -d @1700000000 a.o; $ar ruvU x.a a.o b; ar p x.a b",
        "ar rcS x.a a.o; $ar ts x.a >/dev/null; nm -s x.a",
        "ar rcU x.a a.o; $strip -gpU x.a; ar tv x.a | cut -c22-; $strip -gp x.a; ar tv x.a | cut -c-13,22-",
        "ar rc x.a a.o; for flag in -U -D; do $ranlib $flag x.a; head -c 26 x.a | tail -c 2 | tr 1-9 0; done",
    ] {
        let output =
            |tc| scratch.run(&format!("{start}; ar='{tc} ar' strip='{tc} strip' ranlib='{tc} ranlib'; {steps}"));
        assert_eq!(output("tc"), output("env"), "{steps}");
    }
}

#[test]
fn emitted_relocations_stay_unless_all_is_stripped() {
    let scratch = Scratch::new();
    scratch.write("a.c", "static int own = 1; int shared; int *both[] = {&own, &shared}; int f(void) { return own; }");
    let show = "objdump -r out; objdump -T out 2>&1 | grep shared; nm out 2>&1; readelf -a out 2>&1 >/dev/null";
    for build in ["gcc -shared -fPIC", "i686-linux-gnu-gcc -shared -fPIC"] {
        scratch.run(&format!("{build} -g -Wl,-q a.c -o in"));
        for tool in ["objcopy", "objcopy -g", "objcopy --strip-unneeded", "objcopy -x", "objcopy -R .comment"] {
            compare(&scratch, &format!("{tool} in out; {show}"));
        }
        for tool in ["strip", "strip -g -R '.rel*.text'", "strip -g --remove-relocations=.data*", "strip -K shared"] {
            compare(&scratch, &format!("{tool} in -o out; objdump -r out"));
        }
        // Sections are numbered anew, and dynamic symbols must follow.
        assert_eq!(
            scratch.run("tc strip in -o out; objdump -T out | tail -n +3"),
            scratch.run("objdump -T in | tail -n +3")
        );
    }
}

#[test]
fn lesser_flags_are_honoured() {
    let scratch = samples();
    scratch.run("echo '.Lused: .Lidle: plain: .long .Lused' | as -L -o labels.o");
    for line in [
        "objcopy -X labels.o out; nm out",
        "objcopy -w -L '*' -L '!bump' other.o out; nm out",
        "objcopy -v -O srec rom out",
        "objcopy -g -R .rela.text other.o out; objdump -r out",
        "objcopy -O binary --set-section-flags .data=alloc,load,noload rom out; cksum out",
    ] {
        compare(&scratch, line);
    }
    assert!(scratch.run("tc objcopy -I binary -O elf -B aarch64 first.s out; readelf -h out").contains("AArch64"));
}

#[test]
fn debug_sections_are_compressed_and_expanded() {
    let scratch = samples();
    scratch.run("i686-linux-gnu-gcc -g -c features.c -o narrow.o; tc objcopy --only-keep-debug hosted facts");
    for file in ["features.o", "narrow.o", "hosted", "facts"] {
        let info = |file| scratch.run(&format!("readelf --debug-dump=info,rawline --notes {file} 2>/dev/null"));
        scratch.run(&format!("tc objcopy --compress-debug-sections {file} small; readelf -t small | grep -q ZLIB"));
        scratch.run("tc objcopy --decompress-debug-sections small large; ! readelf -t large | grep -q ZLIB");
        assert_eq!(info("small"), info(file), "{file}");
        assert_eq!(info("large"), info(file), "{file}");
    }
    assert_eq!(scratch.run("tc objcopy --compress-debug-sections hosted small; ./small"), scratch.run("./hosted"));
}

#[test]
fn names_from_other_compilers_are_listed_and_indexed() {
    let scratch = samples();
    scratch.write("a.cc", "namespace n { struct S { int f(const char *); }; int S::f(const char *) { return 1; } }");
    scratch.run("g++ -c a.cc; gcc -flto -c features.c other.c");
    compare(&scratch, "nm -CP a.o features.o other.o");
    compare(&scratch, "objdump -Ctdr a.o");
    scratch.run("tc ar rc --plugin any lto.a other.o; gcc -flto features.o lto.a -lm; ./a.out");
}

#[test]
fn the_index_of_an_archive_and_the_version_after_a_plugin() {
    let scratch = Scratch::new();
    scratch.write("a.s", ".globl strong; .weak weak; strong: weak: nop\n").run("as a.s -o a.o; ar rcs a.a a.o");
    for line in ["nm -s a.a", "nm -W a.o"] {
        compare(&scratch, line);
    }
    assert!(scratch.run("tc ar --plugin liblto_plugin.so --version").starts_with("GNU ar"));
}

#[test]
fn stripping_can_keep_the_names_of_files() {
    let scratch = Scratch::new();
    scratch.write("a.c", "static int own; int main(void) { return own; }").run("gcc -g a.c");
    for flags in ["-g", "--strip-unneeded --no-merge-notes", "-s"] {
        compare(&scratch, &format!("strip {flags} --keep-file-symbols a.out -o out; nm -aj out | grep -xE 'a.c|own'"));
    }
}

#[test]
fn s_records_take_a_length_and_a_width() {
    let scratch = Scratch::new();
    scratch.write("data", "0123456789".repeat(60));
    for flags in ["--srec-forceS3", "--srec-len=7", "--srec-len 999 --srec-forceS3 --pad-to 700"] {
        compare(&scratch, &format!("objcopy -I binary -O srec {flags} data out; grep -v ^S0 out"));
    }
}

#[test]
fn split_debugging_information_is_moved_out() {
    let scratch = Scratch::new();
    scratch
        .write("a.c", "int shared; int main(void) { return shared; }")
        .run("gcc -g -gsplit-dwarf -S a.c; as a.s -o a.o");
    let show = "size -A out | awk '/^[.]/ { print $1, $2 }'; nm out 2>&1";
    for tool in ["objcopy --extract-dwo a.o out", "objcopy --strip-dwo a.o out", "strip --strip-dwo a.o -o out"] {
        compare(&scratch, &format!("{tool}; {show}"));
    }
}

#[test]
fn symbols_in_the_format_of_system_v() {
    let scratch = Scratch::new();
    let source =
        ".globl f; .type f, @function; f: call a_name_of_more_than_twenty_bytes; .size f, 5; .comm c, 4; n = 5";
    scratch.write("a.s", format!("{source}\n")).run("as a.s -o a.o; as --32 a.s -o b.o; ar rc both.a a.o b.o");
    for arguments in ["a.o b.o", "-A both.a", "-pa -td a.o", "-u b.o"] {
        compare(&scratch, &format!("nm --format=sysv {arguments}"));
    }
}
