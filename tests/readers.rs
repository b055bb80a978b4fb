//! `readelf`, `addr2line` and `strings` against GNU's.

pub mod common;

use common::{MACHINES, Scratch};
use pretty_assertions::assert_eq;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/link");

#[track_caller]
fn compare(scratch: &Scratch, line: &str) {
    assert_eq!(scratch.run(&format!("tc {line}")), scratch.run(&format!("export LC_ALL=C; {line}")), "{line}");
}

#[test]
fn tables_are_shown_as_by_gnu_readelf() {
    let scratch = Scratch::new();
    scratch.write("versions", "V1 { global: bump; }; V2 { global: greeting; } V1;");
    for machine in MACHINES {
        scratch.run(&format!(
            "{0} -g -O1 -fPIC -c '{FOLDER}/features.c' '{FOLDER}/other.c'; rm -f both.a; ar rc both.a features.o other.o
             {0} features.o other.o -lm -o program
             {0} -shared -Wl,--version-script=versions,-soname,lib.so,-z,now other.o -o lib.so",
            machine.gcc
        ));
        for file in ["features.o", "program", "lib.so"] {
            for flags in
                ["-e", "-eW", "-s", "-sW", "--dyn-syms -W", "-r", "-rW", "-d", "-V", "-g", "-n", "-p .comment -x 1"]
            {
                compare(&scratch, &format!("readelf {flags} {file}"));
            }
        }
        compare(&scratch, "readelf -h both.a other.o");
    }
    assert!(scratch.fail("tc readelf -h versions").contains("not an ELF file"));
}

#[test]
fn addresses_get_the_lines_of_gnu_addr2line() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "volatile int sink;\nstatic inline void inner(int n) {\n  sink = n;\n}\n\
         static inline void outer(int n) {\n  inner(n + 1);\n  sink = 2;\n}\n\
         int main(int count, char **words) {\n  outer(count);\n  return !words[0];\n}\n",
    );
    for compiler in ["gcc", "tc cc"] {
        scratch.run(&format!("{compiler} -g -O2 a.c; {compiler} -g -O2 -c a.c"));
        scratch.run(r"objdump -d --disassemble=main a.out | sed -n 's/^ *\([0-9a-f]*\):.*/\1/p' >addresses");
        for flags in ["", "-f", "-afi", "-pfis"] {
            compare(&scratch, &format!("addr2line {flags} <addresses"));
        }
        compare(&scratch, "addr2line -f 0xfffffff");
    }
    compare(&scratch, "addr2line -e a.o -f -j .text 0");
    scratch.run("gcc -g -O2 a.c");
    compare(&scratch, "objdump -l --disassemble=main a.out");
}

#[test]
fn text_is_found_as_by_gnu_strings() {
    let scratch = Scratch::new();
    scratch.write("mixed", b"abc\0four\x01tab\there\nnext line\xe9caf\xe9s\0\0w\0i\0d\0e\0r\0\0\0last");
    for flags in ["", "-n 3", "-6", "-tx -f", "-o", "-w", "-eS", "-el", "-eb", "-s ,"] {
        let show = |tool: &str| scratch.run(&format!("{tool} {flags} mixed /bin/sh | od -c"));
        assert_eq!(show("tc strings"), show("strings"), "{flags}");
    }
    compare(&scratch, "strings <mixed");
    compare(&scratch, "strings -d /bin/sh");
}
