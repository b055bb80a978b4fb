//! The helper routines in `runtime/`, called by gcc's objects and by glibc, against gcc's own libraries.

mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Makes `helpers.a`, and lets gcc link with tc.
fn build(gcc: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!(
        "mkdir bin; ln -s \"$(command -v tc)\" bin/ld
        {gcc} -O1 -Wall -Werror -fPIC -ffreestanding -c '{ROOT}'/runtime/helpers/*.[cS]; tc ar rc helpers.a *.o"
    ));
    scratch
}

fn check(gcc: &str, kinds: &[&str]) {
    let scratch = build(gcc);
    let link = format!("{gcc} -B bin -Wl,--eh-frame-hdr -nodefaultlibs");
    scratch.run(&format!("{gcc} -frounding-math -c '{ROOT}/tests/helpers/arithmetic.c'"));
    assert_eq!(
        scratch.run(&format!("{gcc} -static arithmetic.o -lm; ./a.out")),
        scratch.run(&format!("{link} -static arithmetic.o -lm -lc helpers.a; ./a.out"))
    );
    for kind in kinds {
        let output = scratch.run(&format!("{link} {kind} '{ROOT}/tests/helpers/threads.c' -lc helpers.a; ./a.out"));
        assert_eq!(output, "inner\nouter\nleft\ncancelled\n1 0\n40000 120000 7 79994\n4\n", "{kind}");
    }
}

#[test]
fn x86_64() {
    check("gcc", &["-static", "-static -O2 -fexceptions", "-fexceptions"]);
}

#[test]
fn i386() {
    check("i686-linux-gnu-gcc", &["-static", "-static -O2 -fexceptions"]);
}
