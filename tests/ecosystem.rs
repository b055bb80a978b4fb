//! tc in gcc's place, under the tools that question or wrap a compiler.

pub mod common;

use std::net::TcpListener;

use common::{MACHINES, Machine, Scratch};
use pretty_assertions::assert_eq;

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("main.c", "#include <stdio.h>\nint answer(void);\nint main(void) { printf(\"%d\\n\", answer()); }\n");
    scratch.write("answer.c", "int answer(void) { return 42; }\nint other(void) { return 1; }\n");
    scratch.run("tc install bin");
    scratch
}

/// Runs with tc's links ahead of gcc and binutils.
fn with_links(scratch: &Scratch, line: &str) -> String {
    scratch.run(&format!("export PATH=\"$PWD/bin:$PATH\" HOME=\"$PWD\"; {line}"))
}

#[test]
fn questions_get_gccs_answers() {
    let scratch = project();
    for machine in MACHINES {
        let answers = |cc: &str| {
            scratch.run(&format!(
                "{cc} -print-multiarch; {cc} -print-multi-directory; {cc} -print-file-name=absent.a
                {cc} -print-prog-name=absent; realpath $({cc} -print-file-name=libc.so)
                {cc} -nostdinc -isystem $({cc} -print-file-name=include) -include stddef.h -c answer.c
                nm $({cc} --print-libgcc-file-name) 2>&1 | grep -c '[TW] __muldc3'"
            ))
        };
        assert_eq!(answers(machine.tc), answers(machine.gcc));
    }
    assert_eq!(scratch.run("tc cc -dumpfullversion -dumpversion; tc cc -dumpversion"), "12.2.0\n12\n");
    assert_eq!(scratch.run("echo __GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__ | tc cpp -P").trim(), "12 2 0");
    assert!(with_links(&scratch, "gcc -print-prog-name=ld").ends_with("/bin/ld\n"));
}

#[test]
fn a_link_may_name_all_its_start_files() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "int atexit(void (*)(void)); void _exit(int); void end(void) { _exit(42); } int main(void) { atexit(end); }",
    );
    for Machine { tc, runner, .. } in MACHINES {
        let file = |name| format!("$({tc} --print-file-name={name}.o)");
        let start = ["Scrt1", "crti", "crtbeginS"].map(file).join(" ");
        let end = ["crtendS", "crtn"].map(file).join(" ");
        scratch.run(&format!("{tc} -nostdlib {start} a.c -lc -lgcc {end}; readelf -n a.out | grep 'Build ID'"));
        assert_eq!(scratch.run(&format!("{runner} ./a.out || echo $?")), "42\n");
    }
    scratch.run("tc cc -fPIC -shared -nostartfiles a.c; readelf -n a.out | grep 'Build ID'");
}

#[test]
fn a_c_library_that_is_being_built_does_not_get_the_systems_limits() {
    let scratch = Scratch::new();
    scratch.write("own/limits.h", "#define _LIBC_LIMITS_H_\n#include_next <limits.h>\n");
    scratch.write("a.c", "#include <limits.h>\nint most = INT_MAX;\n");
    for cc in ["gcc", "tc cc"] {
        assert!(!scratch.run(&format!("{cc} -Iown -M a.c")).contains("/usr/include/limits.h"), "{cc}");
    }
}

#[test]
fn flags_fail_where_gccs_do() {
    let scratch = project();
    let flags = "-Wall -znow -Wshadow=local -Werror=format -Wno-such -Wthread-safety -Werror=such -Weverything -W \
                 -Wframe-larger-than=9000 -march=such -fuse-ld=such -finline-such -ftls-model=such -msse2 -mno-avx2 \
                 -msave-restore --param=max-inline-insns-single=9 -fno-semantic-interposition -Qunused-arguments";
    for machine in MACHINES {
        let refused =
            |cc| scratch.run(&format!("for f in {flags}; do {cc} $f -E answer.c >/dev/null || echo $f; done"));
        assert_eq!(refused(machine.tc), refused(machine.gcc), "{}", machine.name);
    }
}

#[test]
fn the_environment_names_more_folders() {
    let scratch = project();
    scratch.write("first/a.h", "").write("user/a.h", "#error").write("user/b.h", "").write("system/c.h", "");
    let line = "tc cc -c answer.c; tc ar rc user/libanswer.a answer.o
        export CPATH=absent:user C_INCLUDE_PATH=system LIBRARY_PATH=absent:user
        tc cc -Ifirst -include a.h -include b.h -include c.h main.c -lanswer; ./a.out";
    assert_eq!(scratch.run(line), "42\n");
}

#[test]
fn cmake_knows_the_compiler_and_its_folders() {
    let scratch = project();
    scratch.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nfind_library(M m REQUIRED)
        add_library(answer SHARED answer.c)\nadd_executable(main main.c)\ntarget_link_libraries(main answer ${M})
        file(WRITE facts \"${CMAKE_C_COMPILER_ID} ${CMAKE_LIBRARY_ARCHITECTURE} ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES}\")",
    );
    assert_eq!(with_links(&scratch, "{ cmake -B out && make -C out; } >&2; out/main"), "42\n");
    let facts = scratch.run("cat facts");
    assert!(facts.starts_with("GNU x86_64-linux-gnu ") && facts.ends_with(";/usr/include"), "{facts}");
}

#[test]
fn meson_knows_the_compiler_and_the_linker() {
    let scratch = project();
    scratch.write(
        "meson.build",
        "project('p', 'c')\ncc = meson.get_compiler('c')
        message(cc.get_id(), cc.version(), cc.get_linker_id(), cc.has_argument('-Wno-such'))
        libraries = both_libraries('answer', 'answer.c', version: '1.2', dependencies: cc.find_library('m'))
        executable('one', 'main.c', link_with: libraries.get_shared_lib())
        executable('two', 'main.c', link_with: libraries.get_static_lib())",
    );
    let log = with_links(&scratch, "meson setup out; ninja -C out; out/one; out/two");
    assert!(log.contains("Message: gcc 12.2.0 ld.bfd false") && log.ends_with("42\n42\n"), "{log}");
}

#[test]
fn libtool_finds_the_marks_of_gnu_binutils() {
    let scratch = project();
    let help = scratch.run("tc ld --help | grep ': supported targets:.* elf'; tc ld -v");
    assert!(help.contains("GNU") && !help.contains(" 0.") && !help.contains(" 1."), "{help}");
    scratch.run("tc nm -V | grep GNU; tc nm --help | grep @FILE; tc strip -V | grep 'GNU strip'");
    scratch.run("tc cc --shared -fPIC main.c -Wl,-rpath,/there,-soname,libmain.so");
    let names = |tool| scratch.run(&format!("{tool} -p a.out | grep -E 'NEEDED|SONAME|RUNPATH'"));
    assert_eq!(names("tc objdump"), names("objdump"));
}

#[test]
fn debians_flags_do_their_jobs() {
    let scratch = project();
    scratch.write("text.c", "void use(char *); void f(void) { char text[4]; use(text); }");
    let facts = scratch.run(
        "eval \"$(DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildflags --export=sh)\"
        tc cc $CPPFLAGS $CFLAGS $LDFLAGS -shared -fPIC text.c; readelf -ldsSW a.out; grep -c \"$PWD\" a.out || true",
    );
    for fact in ["__stack_chk_fail", "GNU_RELRO", "BIND_NOW", ".debug_info", ".note.gnu.build-id", "\n0\n"] {
        assert!(facts.contains(fact), "{fact}\n{facts}");
    }
}

#[test]
fn ccache_hits_and_sees_a_header_of_macros_change() {
    let scratch = project();
    scratch.write("answer.c", "#include <stddef.h>\n#include \"config.h\"\nint answer(void) { return N; }");
    let line = "export CCACHE_DIR=cache CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
        for n in 1 2 2; do echo \"#define N $n\" >config.h; ccache gcc -c answer.c; gcc main.c answer.o; ./a.out; done
        ccache --print-stats | grep ^direct_cache_hit";
    assert_eq!(with_links(&scratch, line), "1\n2\n2\ndirect_cache_hit\t1\n");
}

#[test]
fn distcc_compiles_on_a_server() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let line = format!(
        "chmod a+rx .; cp -L bin/cc bin/tc-gcc
        distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1 --port {port} --enable-tcp-insecure \
            --jobs 1 --log-stderr >log 2>&1 &
        trap \"kill $!\" EXIT
        for try in $(seq 200); do grep -q 'up to 1 child' log && break; sleep 0.1; done
        export DISTCC_HOSTS=127.0.0.1:{port} DISTCC_FALLBACK=0
        distcc $PWD/bin/tc-gcc -O2 -c main.c -o remote.o; gcc -O2 -c main.c; cmp main.o remote.o
        gcc remote.o answer.c; ./a.out"
    );
    assert_eq!(with_links(&project(), &line), "42\n");
}

#[test]
fn rustc_links_with_tc() {
    let scratch = project();
    scratch.write(
        "main.rs",
        r#"unsafe extern "C" { safe fn answer() -> i32; }
        fn main() { println!("{} {}", answer(), std::thread::spawn(|| panic!()).join().is_err()); }"#,
    );
    let line = "bin/cc -fPIC -c answer.c; bin/ar rcs libanswer.a answer.o
                rustc --edition 2024 -C linker=bin/cc main.rs -L. -lstatic=answer; ./main";
    assert_eq!(scratch.run(line), "42 true\n");
}

#[test]
fn threads_need_slots_from_make_and_return_them() {
    let scratch = project();
    let build = "TC_THREADS=8 strace -f -o trace tc cc -c main.c answer.c; grep -c 'clone3\\?(' trace || true";
    scratch.write("Makefile", format!("shared:\n\t+@{build}\nclosed:\n\t@{build}\n"));
    // The first thread works too, on tc's own slot.
    for (arguments, threads) in [("-j3 shared", "2\n"), ("shared", "7\n"), ("-j3 closed", "0\n")] {
        // make complains if a slot is missing at the end.
        assert_eq!(scratch.run(&format!("unset MAKEFLAGS CARGO_MAKEFLAGS; make -s {arguments} 2>&1")), threads);
    }
}

/// Python's `ctypes.util.find_library` asks so.
#[test]
fn a_trace_of_a_link_names_the_libraries() {
    let trace = Scratch::new().run("tc cc -Wl,-t -o out -lm || true; tc ld -t -o out -lm");
    assert_eq!(trace.lines().filter(|line| line.ends_with("/libm.so.6")).count(), 2, "{trace}");
}
