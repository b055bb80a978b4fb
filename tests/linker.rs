//! `tc ld` behind gcc, on gcc's objects and glibc.

pub mod common;

use common::{MACHINES, Machine, Scratch};
use pretty_assertions::assert_eq;

const FEATURES: &str = "first second third\nthread 13 15 1 0\nmain 3 9 0\nsymbols 9 2 -1\nifunc 7 7 1\nsection 2 42\n\
                        libc 1 1 1 3\nthird 1\natexit\ndestructor\n";
const GCC: &str = "gcc -B bin";
const GCC_I386: &str = "i686-linux-gnu-gcc -B bin";
const GCC_RISCV: &str = "riscv64-linux-gnu-gcc -B bin";
/// Debian's cross glibc is not where its programs look for it.
const LOADER_I386: &str =
    "-Wl,-I/usr/i686-linux-gnu/lib/ld-linux.so.2,-rpath,/usr/i686-linux-gnu/lib,--disable-new-dtags";

const QEMU_RISCV: &str = "qemu-riscv64 -L /usr/riscv64-linux-gnu";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("features.c", include_str!("link/features.c")).write("other.c", include_str!("link/other.c"));
    scratch.run("mkdir bin; ln -s \"$(command -v tc)\" bin/ld");
    scratch
}

/// Links each kind of code into each kind of executable that can hold it.
fn every_executable(gcc: &str, loader: &str) {
    let scratch = scratch();
    for code in ["-O0 -fno-pie", "-O2 -fPIE -g", "-O2 -fPIC", "-O2 -fPIC -fno-plt", "-O2 -fPIC -mtls-dialect=gnu2"] {
        scratch.run(&format!("{gcc} {code} -ffunction-sections -c features.c other.c"));
        let kinds =
            [&format!("-no-pie {loader}"), "-static", &format!("-pie {loader}"), "-static-pie -Wl,--gc-sections"];
        for kind in &kinds[..if code.contains("no-pie") { 2 } else { 4 }] {
            assert_eq!(
                scratch.run(&format!("{gcc} {kind} features.o other.o -lm; ./a.out")),
                FEATURES,
                "{code} {kind}"
            );
        }
    }
}

#[test]
fn x86_64_executables() {
    every_executable(GCC, "");
}

#[test]
fn i386_executables() {
    every_executable(GCC_I386, LOADER_I386);
}

#[test]
fn riscv_executables() {
    let scratch = scratch();
    for code in
        ["-O0 -fno-pie", "-O2 -fno-pie -mcmodel=medany", "-O2 -fPIE -g -falign-functions=16", "-Os -fPIC -march=rv64g"]
    {
        scratch.run(&format!("{GCC_RISCV} {code} -funwind-tables -c features.c other.c"));
        for kind in &["-no-pie", "-static -Wl,--gc-sections", "-pie -Wl,--no-relax", "-pie"]
            [..if code.contains("no-pie") { 2 } else { 4 }]
        {
            let output = scratch.run(&format!("{GCC_RISCV} {kind} features.o other.o -lm; {QEMU_RISCV} a.out"));
            assert_eq!(output, FEATURES, "{code} {kind}");
        }
        scratch.run(&format!(
            "{GCC_RISCV} -fPIC -shared other.c -o libother.so; {GCC_RISCV} -no-pie features.o ./libother.so -lm"
        ));
        assert!(scratch.run(&format!("{QEMU_RISCV} a.out")).contains("thread 13 15 1 0\nmain 3 9 0\n"), "{code}");
    }
}

#[test]
fn aarch64_executables() {
    let (scratch, Machine { gcc, runner, .. }) = (scratch(), common::AARCH64);
    for code in ["-O0 -fno-pie", "-O2 -fpie -g", "-O2 -fPIC", "-Os -fpic -mcmodel=tiny -ftls-model=initial-exec"] {
        scratch.run(&format!("{gcc} {code} -c features.c other.c"));
        let kinds = ["-no-pie", "-static -Wl,--gc-sections", "-pie", "-static-pie"];
        for kind in &kinds[..if code.contains("no-pie") { 2 } else { 4 }] {
            let output = scratch.run(&format!("{gcc} -B bin {kind} features.o other.o -lm; {runner} a.out"));
            assert_eq!(output, FEATURES, "{code} {kind}");
        }
        scratch.run(&format!(
            "{gcc} -B bin -fPIC -shared other.c -o libother.so; {gcc} -B bin -no-pie features.o ./libother.so -lm"
        ));
        assert!(scratch.run(&format!("{runner} a.out")).contains("thread 13 15 1 0\nmain 3 9 0\n"), "{code}");
    }
}

#[test]
fn shared_libraries() {
    let scratch = scratch();
    scratch.write("library.c", "#include \"other.c\"\nint offered(void) { return bump(); }");
    scratch.write(
        "main.c",
        "#include <stdio.h>
        extern __thread int far_tls; extern int tentative;
        int offered(void), picked(void); void *address_of_puts(void);
        int main(void) { far_tls += 10; printf(\"%d %d %d %d\", offered(), tentative, picked(), address_of_puts() == puts); }",
    );
    for (gcc, loader) in [(GCC, ""), (GCC_I386, LOADER_I386)] {
        for model in ["", "-mtls-dialect=gnu2", "-ftls-model=initial-exec -Wl,-z,now,--hash-style=sysv"] {
            scratch.run(&format!("{gcc} -O2 -fPIC {model} -shared -Wl,-soname,libx.so library.c -o libx.so"));
            for code in ["-fno-pie -no-pie", "-fPIC"] {
                let line = format!("{gcc} {code} {loader} main.c -L. -lx '-Wl,-rpath,$ORIGIN'; ./a.out");
                assert_eq!(scratch.run(&line), "first 19 9 7 1", "{gcc} {model} {code}");
            }
        }
    }
}

#[test]
fn a_plugin_calls_back_into_its_program() {
    let scratch = scratch();
    scratch.write("plugin.c", "extern int base; static _Thread_local int own = 2; int twice(int); int run(void) { return twice(base + own); }");
    scratch.write(
        "main.c",
        "#include <dlfcn.h>
        int base = 19; int twice(int n) { return 2 * n; }
        int main(void) { return ((int (*)(void))dlsym(dlopen(\"./plugin.so\", RTLD_NOW), \"run\"))(); }",
    );
    for Machine { tc, runner, .. } in MACHINES {
        scratch.run(&format!("{tc} -shared -fPIC plugin.c -o plugin.so; {tc} -rdynamic main.c -ldl"));
        assert_eq!(scratch.run(&format!("{runner} ./a.out || echo $?")), "42\n");
        let message = scratch.fail(&format!("{tc} -shared -fPIC -Wl,-z,defs plugin.c"));
        assert!(message.contains("undefined reference to 'twice'"));
    }
}

#[test]
fn versions_choose_exports() {
    let scratch = scratch();
    scratch.write("map", "V1 { global: f; local: *; }; V2 { global: f; g*; } V1;");
    scratch.write(
        "x.c",
        "int old(void) { return 1; } int new(void) { return 2; } int go(void) { return 3; }
        __asm__(\".symver old, f@V1; .symver new, f@@V2\");",
    );
    scratch.write(
        "main.c",
        "int f(void), f1(void); __asm__(\".symver f1, f@V1\"); int main() { return f() * 10 + f1(); }",
    );
    scratch.run(&format!("{GCC} -shared -fPIC x.c -Wl,--version-script=map -o libx.so; {GCC} main.c ./libx.so"));
    assert_eq!(scratch.run("./a.out || echo $?; nm -Dj --defined-only libx.so | grep @"), "21\nf@V1\nf@@V2\ngo@@V2\n");
}

#[test]
fn cpp_exceptions_and_comdats() {
    let scratch = scratch();
    scratch.write("both.h", "inline int &counter() { static int count; return count; }\nvoid fail();\n");
    scratch.write("a.cc", "#include \"both.h\"\nvoid fail() { counter() += 4; throw 3; }");
    scratch
        .write("b.cc", "#include \"both.h\"\nint main() { try { fail(); } catch (int n) { return n + counter(); } }");
    for kind in ["", "-static", "-ffunction-sections -Wl,--gc-sections"] {
        assert_eq!(scratch.run(&format!("g++ -B bin -g {kind} a.cc b.cc; ./a.out || echo $?")), "7\n", "{kind}");
    }
}

#[test]
fn partial_links_serve_gnu_ld() {
    let scratch = scratch();
    for (gcc, link) in [("gcc", "gcc"), ("i686-linux-gnu-gcc", "i686-linux-gnu-gcc -static")] {
        scratch.run(&format!("{gcc} -O2 -g -c features.c other.c; tc ld -r features.o other.o -o both.o"));
        let output = |objects| scratch.run(&format!("{link} {objects} -lm; ./a.out"));
        assert_eq!(output("both.o"), output("features.o other.o"));
    }
}

#[test]
fn programs_are_hardened_lean_and_reproducible() {
    let scratch = scratch();
    let link = format!("{GCC} features.o other.o -lm -Wl,--gc-sections,--as-needed -lresolv");
    scratch
        .run(&format!("gcc -g -ffunction-sections -c features.c other.c; {link} -o one; TC_THREADS=1 {link} -o two"));
    assert!(scratch.read("one") == scratch.read("two"));
    let facts = scratch.run("readelf -ldW one; nm one; addr2line -se one $(nm one | awk '/ T bump/ { print $1 }')");
    for fact in ["GNU_RELRO", "GNU_EH_FRAME", "RW  0x10\n", "[libm.so.6]", "other.c:9\n"] {
        assert!(facts.contains(fact), "{fact}\n{facts}");
    }
    assert!(!facts.contains("never_called") && !facts.contains("libresolv"));
}

#[test]
fn archives_give_only_what_is_wanted() {
    let scratch = scratch();
    scratch.write(
        "main.c",
        "int a(void), __real_a(void); int __wrap_a(void) { return __real_a() + 1; } int b(void);
                             int main(void) { return b(); }",
    );
    scratch.write("a.c", "int a(void) { return 4; }").write("b.c", "int a(void); int b(void) { return a() * 2; }");
    scratch.write("unused.c", "int missing(void); int unused(void) { return missing(); }");
    scratch.run("gcc -c *.c; tc ar rc liba.a a.o unused.o; tc ar rcT libb.a b.o");
    assert_eq!(scratch.run(&format!("{GCC} main.o -L. -la -lb -Wl,--wrap=a; ./a.out || echo $?")), "10\n");
    let message =
        scratch.fail(&format!("{GCC} main.o -Wl,--wrap=a,--whole-archive liba.a libb.a -Wl,--no-whole-archive"));
    assert!(
        message
            .contains("undefined reference to 'missing'\n  used at liba.a(unused.o):(.text+0x5), in function 'unused'")
    );
}

#[test]
fn undefined_symbols_get_advice() {
    let scratch = scratch();
    scratch.write("a.c", "double cbrt(double); int hidden(), kernel_mian(); int main(int n) { return cbrt(n) + hidden() + kernel_mian(); }");
    let message =
        scratch.write("b.c", "static int hidden; int kernel_main;").fail(&format!("gcc -c a.c b.c; {GCC} a.o b.o"));
    for advice in ["link with -lm", "b.o defines it only for itself", "did you mean 'kernel_main', which b.o defines?"]
    {
        assert!(message.contains(advice), "{message}");
    }
}

#[test]
fn faults_name_their_files() {
    let scratch = scratch();
    scratch.write("a.c", "int x = 1; int *f(void) { return &x; }").write("text.o", "not an object\0");
    scratch.run("gcc -fno-pie -c a.c; cp a.o b.o; gcc -m32 -c a.c -o narrow.o; gcc -flto -c a.c -o lto.o; head -c 99 a.o >cut.o");
    let cases = [
        ("a.o b.o", "multiple definition of 'x'\n  in a.o\n  and in b.o"),
        ("a.o narrow.o", "narrow.o: it is for i386, but the output is for x86_64"),
        ("-pie a.o", "compile with -fPIE, or link with -no-pie"),
        ("a.o -lnowhere", "cannot find -lnowhere"),
        ("lto.o", "lto.o: it holds only gcc's intermediate code"),
        ("cut.o", "cut.o: the section headers lie past the end of the file"),
        ("text.o", "text.o: not an object"),
        ("a.o --frobnicate", "unrecognized command-line option '--frobnicate'"),
        ("a.o -o a.o", "'a.o' is both an input and the output"),
        ("", "no input files"),
    ];
    for (arguments, expected) in cases {
        let message = scratch.fail(&format!("tc ld {arguments}"));
        assert!(message.contains(expected), "{arguments}\n{message}");
        assert!(!scratch.path("a.out").exists());
    }
}

#[test]
fn every_tls_model_works_in_a_library() {
    let scratch = scratch();
    scratch.write(
        "library.c",
        "__thread int open_to_all = 30; static __thread int own = 10; extern __thread int of_program;
        int sum(void) { return ++own + open_to_all + of_program; }",
    );
    scratch.write("main.c", "__thread int of_program = 1; int sum(void); int main(void) { return sum(); }");
    for Machine { tc, gcc, runner, .. } in MACHINES {
        for model in ["global-dynamic", "local-dynamic", "initial-exec"] {
            scratch.run(&format!("{tc} -O2 -fPIC -ftls-model={model} -c library.c"));
            let relocations = scratch.run("readelf -rW library.o");
            assert_eq!(["tls_get_addr", "TLSDESC"].iter().any(|it| relocations.contains(it)), model != "initial-exec");
            for linker in [tc, gcc] {
                let line =
                    format!("{linker} -shared library.o -o x.so; {tc} main.c ./x.so; {runner} ./a.out || echo $?");
                assert_eq!(scratch.run(&line), "42\n", "{linker} {model}");
            }
        }
        let line = format!("{tc} -fPIC -ftls-model=local-exec main.c library.c; {runner} ./a.out || echo $?");
        assert_eq!(scratch.run(&line), "42\n");
        assert!(
            scratch.fail(&format!("{tc} -fPIC -ftls-model=local-exec -shared library.c")).contains("shared library")
        );
    }
    scratch
        .write("a.c", "extern __thread int n __attribute__((tls_model(\"initial-exec\"))); int f(void) { return n; }");
    assert!(scratch.run("tc cc -fPIC -c a.c; readelf -r a.o").contains("GOTTPOFF"));
}

#[test]
fn x86_can_use_tls_descriptors() {
    let scratch = scratch();
    scratch.write(
        "library.c",
        "__thread int open_to_all = 30; static __thread int own = 10; extern __thread int of_program;
        int sum(void) { return ++own + open_to_all + of_program; }",
    );
    scratch.write("main.c", "__thread int of_program = 1; int sum(void); int main(void) { return sum(); }");
    for Machine { tc, gcc, runner, .. } in &MACHINES[..2] {
        for compile in ["-O0 -c library.c".into(), format!("-O2 -S library.c; {gcc} -c library.s")] {
            scratch.run(&format!("{tc} -fPIC -mtls-dialect=gnu2 {compile}"));
            let relocations = scratch.run("readelf -rW library.o");
            assert!(relocations.contains("DESC_CALL") && !relocations.contains("tls_get_addr"), "{relocations}");
            for linker in [tc, gcc] {
                for library in ["./x.so", "library.o"] {
                    scratch.run(&format!("{linker} -shared library.o -o x.so; {linker} main.c {library}"));
                    assert_eq!(scratch.run(&format!("{runner} ./a.out || echo $?")), "42\n", "{linker} {library}");
                }
            }
        }
    }
}

#[test]
fn libraries_are_checked_and_described_as_by_gnu_ld() {
    let scratch = scratch();
    scratch.write("x.c", "int missing(void), count; int f(void) { return missing(); } void start(void) { count++; }");
    scratch.write("main.c", "int f(void); int main(void) { return f(); }");
    scratch.write("map", "V1 { global: f; absent; local: *; };").write("missing.c", "int missing(void) { return 0; }");
    for Machine { tc, gcc, .. } in MACHINES {
        let report = |cc: &str| {
            scratch.run(&format!(
                "{tc} -fPIC -ffunction-sections -c x.c main.c missing.c
                link() {{ {cc} \"$@\" 2>/dev/null && echo links || echo fails; }}
                link -shared x.o -o libx.so -Wl,--version-script=map,--no-undefined-version
                link -shared x.o -o libx.so -Wl,--version-script=map,-init,start,--gc-sections
                nm -D --defined-only libx.so | cut -d' ' -f2- | sed s/V1@@//
                readelf -n libx.so | grep -c 'Build ID'
                nm libx.so | grep -c \"$(readelf -d libx.so | sed -n 's/.*(INIT) *0x//p') . start\"
                link main.o libx.so; link main.o libx.so missing.o; link main.o libx.so -Wl,--allow-shlib-undefined
                link -shared main.o libx.so; link -shared main.o libx.so -Wl,--no-allow-shlib-undefined"
            ))
        };
        assert_eq!(report(tc), report(gcc), "{tc}");
    }
}

#[test]
fn a_library_binds_as_its_flags_say() {
    let scratch = scratch();
    scratch.write("user.c", "extern int one(void), two; int get(void) { return one() * 10 + two; }");
    scratch
        .write("parts.c", "int one(void) { return 1; } int two = 2;")
        .write("wrap.c", "int __wrap_one(void) { return 5; }");
    scratch.write("main.c", "int get(void), two = 4; int one(void) { return 3; } int main(void) { return get(); }");
    for Machine { tc, runner, .. } in MACHINES {
        scratch.run(&format!("{tc} -O2 -fPIC -c *.c; rm -f all.a; tc ar rcT all.a user.o parts.o wrap.o"));
        for (flags, status) in [
            ("-z,now", "34"),
            ("-Bsymbolic-functions", "14"),
            ("-Bsymbolic", "12"),
            ("--wrap=one", "54"),
            ("-h,libx.so,--hash-style=sysv", "34"),
        ] {
            let line = format!(
                "{tc} -shared -Wl,{flags},--whole-archive all.a -Wl,--no-whole-archive -o libx.so
                {tc} main.o -L. -lx -Wl,-rpath,$PWD; {runner} ./a.out || echo $?"
            );
            assert_eq!(scratch.run(&line).trim(), status, "{tc} {flags}");
        }
    }
}

#[test]
fn the_dependencies_of_libraries_are_followed() {
    let scratch = Scratch::new();
    scratch.write("deep.c", "int back(void); int deep(void) { return back(); }");
    scratch.write("near.c", "int deep(void); int near(void) { return deep(); }");
    scratch.write("main.c", "int near(void); int back(void) { return 0; } int main(void) { return near(); }");
    scratch.run(
        "mkdir far old; tc cc -shared -fPIC deep.c -o far/libdeep.so; tc cc -shared -xc /dev/null -o old/libdeep.so",
    );
    scratch.run("tc cc -shared -fPIC near.c -Lfar -ldeep -o libnear.so");
    scratch.run("tc cc main.c -L. -lnear -Wl,-rpath-link,far; LD_LIBRARY_PATH=.:far ./a.out");
    assert!(scratch.fail("tc cc main.c -L. -lnear -Wl,-rpath-link,old").contains("undefined reference to 'deep'"));
}

#[test]
fn an_undefined_symbol_gets_its_line_and_its_library() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "int rare(void);\nint first(void) { return 1; }\nint main(void) {\n first();\n return rare();\n}\n",
    );
    for common::Machine { tc, gcc, .. } in common::MACHINES {
        scratch.run(&format!("echo 'int rare;' | {tc} -xc -c - -o rare.o; tc ar rc libseldom.a rare.o"));
        for compiler in [tc, gcc] {
            let message = scratch.fail(&format!("{compiler} -g -ffunction-sections -c a.c; {tc} a.o -L."));
            assert!(["function 'main'", "a.c:5", "-lseldom"].iter().all(|it| message.contains(it)), "{message}");
        }
    }
}

#[test]
fn a_long_chain_of_members_is_followed() {
    let scratch = Scratch::new();
    for n in 100..200 {
        scratch.write(&format!("m{n}.s"), format!(".globl f{n}; f{n}: call f{}", (n - 1).max(100)));
    }
    assert_eq!(scratch.run("tc cc -c m*.s; tc ar rc a.a m*.o; tc ld -e f189 a.a; nm a.out | grep -c ' f1'"), "90\n");
}
