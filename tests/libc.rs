//! The built-in C library: what its functions do, what its headers promise, how it links, and its cache.

pub mod common;

use std::collections::{BTreeMap, BTreeSet};

use common::{MACHINES, Machine, RISCV32, RISCV64, Scratch, X86_64};
use pretty_assertions::assert_eq;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const HELLO: &str = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n";

fn tc(machine: Machine) -> String {
    format!("tc cc --target={}-linux-tc", machine.name)
}

/// Builds `sources` on the library, and returns what the program prints.
fn output_of(scratch: &Scratch, machine: Machine, sources: &str) -> String {
    let runner = machine.emulator();
    scratch.run(&format!("{} {sources} && {runner} ./a.out", tc(machine)))
}

/// A program of `tests/libc` must print on `machines` what it prints with the glibc of `peer`.
fn agrees_with_glibc(name: &str, peer: Machine, machines: &[Machine]) {
    let source = format!("-fno-builtin '{ROOT}/tests/libc/{name}.c' -lm -lpthread");
    let expected = Scratch::new().run(&format!("{} -w {source} && {} ./a.out", peer.gcc, peer.runner));
    assert!(!expected.is_empty());
    for &machine in machines {
        let printed = output_of(&Scratch::new(), machine, &source);
        let difference = printed.lines().zip(expected.lines()).enumerate().find(|(_, (ours, theirs))| ours != theirs);
        assert_eq!((difference, printed.len()), (None, expected.len()), "on {}", machine.name);
    }
}

macro_rules! as_on_glibc {
    ($machines:expr => $($name:ident)*) => {$(
        #[test]
        fn $name() {
            agrees_with_glibc(stringify!($name), X86_64, &$machines);
        }
    )*};
}

as_on_glibc!([&MACHINES[..], &[RISCV32]].concat() => heap patterns streams strings text threads time);
// On RV32, QEMU 7 lacks the 64-bit time limits of sockets, and maps the wrong part of a file beyond 4 GiB.
as_on_glibc!(MACHINES => network system);

/// The sizes of `long` and `long double` show here.
#[test]
fn numbers() {
    MACHINES.into_iter().for_each(|machine| agrees_with_glibc("numbers", machine, &[machine]));
}

#[test]
fn names_come_from_files_and_name_servers() {
    let scratch = Scratch::new();
    scratch.write("hosts", "# 192.0.2.9 nick\n2001:db8::1\tlisted.test nick # comment\n");
    scratch.write("services", "own-service 53/tcp alias\n");
    scratch.write("resolv.conf", "nameserver 127.0.0.1\nsearch elsewhere.test test\noptions timeout:30\n");
    let sources = format!("'{ROOT}/tests/libc/resolver.c' -Wl,--wrap=.L.fopen,--wrap=__socket_address");
    for machine in MACHINES {
        assert_eq!(output_of(&scratch, machine, &sources), "resolved\n");
    }
}

fn public_headers() -> Vec<String> {
    let listing = Scratch::new().run(&format!("cd '{ROOT}/runtime/libc/include' && find * -name '*.h' | sort"));
    listing.lines().filter(|name| !name.starts_with("bits/")).map(Into::into).collect()
}

fn including(headers: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    headers.into_iter().map(|name| format!("#include <{}>\n", name.as_ref())).collect()
}

#[test]
fn each_header_stands_alone() {
    let scratch = Scratch::new();
    for (index, header) in public_headers().iter().enumerate() {
        scratch.write(&format!("{index}.c"), including([header, header]));
    }
    scratch.run("for flags in -std=c89 -std=c17 -D_GNU_SOURCE; do tc cc --target=host $flags -fsyntax-only *.c; done");
}

#[test]
fn headers_declare_only_what_is_defined() {
    let scratch = Scratch::new();
    scratch.write("all.c", including(public_headers()));
    for machine in MACHINES {
        // gcc lists each function as `/* place */ extern TYPE NAME (PARAMETERS);`.
        let (tc, gcc) = (tc(machine), machine.gcc);
        let declared = scratch.run(&format!(
            r"{tc} -D_GNU_SOURCE -E all.c -o all.i && {gcc} -w -fsyntax-only -aux-info functions all.i
              sed -n 's/ ([^*].*//; s/.*\*\/ extern .*[ *]//p' functions
              grep '^extern [^(]*$' all.i | grep -o '[a-z_0-9]*[[,;]' | tr -d '[,;'"
        ));
        let names: BTreeSet<_> = declared.split_whitespace().collect();
        assert!(names.contains("signal") && names.contains("sinl") && names.contains("environ"));
        let uses: String = names.iter().map(|name| format!("(void *)&{name},\n")).collect();
        scratch.write("uses.c", format!("#include \"all.c\"\nvoid *uses[] = {{{uses}}};\nint main(void) {{}}\n"));
        output_of(&scratch, machine, "-D_GNU_SOURCE uses.c");
    }
}

#[test]
fn constants_have_the_values_of_linux() {
    // These belong to the library alone, or select the kernel's calls for 64-bit times.
    const OWN: &str = "ABDAY_ ABMON_ DAY_ MON_ CODESET RADIXCHAR THOUSEP YESEXPR NOEXPR CRNCYSTR D_ T_ AM_ PM_ ERA ALT_ \
        LC_ALL_MASK MB_LEN_MAX NL_ARGMAX PTHREAD_KEYS_MAX PTHREAD_STACK_MIN MINSIGSTKSZ SIGSTKSZ SIGRTM FP_ _POSIX_ O_LARGEFILE \
        ONCE_FLAG_INIT SHMLBA";
    let scratch = Scratch::new();
    scratch.write("all.c", including(public_headers()));
    for machine in MACHINES {
        let macros = scratch.run(&format!("{} -D_GNU_SOURCE -dM -E all.c", tc(machine)));
        let definitions = macros.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
        let is_number = |value: &str| value.trim_start_matches(['(', '-']).starts_with(|c: char| c.is_ascii_digit());
        let is_shared =
            |name: &str| !name.starts_with("__") && !OWN.split_whitespace().any(|own| name.starts_with(own));
        let numbers: BTreeMap<_, _> = definitions
            .filter(|&(name, value)| is_shared(name) && !name.contains('(') && is_number(value) && !value.contains('.'))
            .collect();
        assert!(numbers.len() > 1000);
        let checks = numbers.iter().map(|(name, value)| format!("_Static_assert({name} == {value}, \"{name}\");\n"));
        scratch.write("checks.c", including(["all.c"]) + &checks.collect::<String>());
        let flags = "-D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -I. -w -fsyntax-only";
        scratch.run(&format!("{} {flags} checks.c", machine.gcc));
    }
}

#[test]
fn a_program_in_iso_c_may_use_any_other_name() {
    let headers = "assert ctype errno inttypes limits locale setjmp signal stdio stdlib string time wchar wctype";
    let program = r#"
        typedef char pid_t, off_t, sigset_t, uint;
        int getline, strdup, index, kill, random, timezone, PATH_MAX, fileno;
        void open(void) { abort(); }
        void write(void) { abort(); }
        void stpcpy(void) { abort(); }
        void flockfile(void) { abort(); }
        int main(void) { fclose(fopen("file", "w")); puts(strerror(-1)); }"#;
    let scratch = Scratch::new();
    scratch.write("main.c", including(headers.split(' ').map(|name| format!("{name}.h"))) + program);
    assert_eq!(output_of(&scratch, X86_64, "-std=c17 main.c"), "Unknown error -1\n");
}

#[test]
fn a_programs_own_malloc_and_memcpy_serve_the_library() {
    let program = r#"
        static char arena[100000];
        static int used, copies;
        void *malloc(size_t size) { used += size; return memset(arena + used - size, 1, size); }
        void free(void *block) {}
        void *memcpy(void *to, const void *from, size_t size) { copies++; return memmove(to, from, size); }
        int main(void) {
            char *copy = strdup("text"), *zeros = calloc(2, 3);
            printf("%s %d %d %d %d\n", copy, copy == arena, used, zeros[5], copies);
        }"#;
    let scratch = Scratch::new();
    scratch.write("main.c", including(["stdio.h", "stdlib.h", "string.h"]) + program);
    for machine in MACHINES {
        assert_eq!(output_of(&scratch, machine, "main.c"), "text 1 11 0 1\n");
    }
}

#[test]
fn only_what_is_used_is_linked() {
    let scratch = Scratch::new();
    scratch.write("hello.c", HELLO);
    for machine in MACHINES {
        assert_eq!(output_of(&scratch, machine, "hello.c -lc -lm -ldl -lrt -lutil -pthread"), "hello\n");
        assert!(scratch.read("a.out").len() < 20 << 10);
        assert_eq!(scratch.run("nm a.out | grep -cw 'puts\\|malloc\\|fgets\\|fopen\\|printf'"), "1\n");
    }
    assert!(scratch.fail("tc cc --target=host -nostdlib -e main hello.c").contains("puts"));
}

#[test]
fn objects_from_gcc_work_on_it() {
    let program = r#"
        int puts(const char *);
        __thread char text[] = "hello";
        static void *pick(void) { return puts; }
        int show(const char *) __attribute__((ifunc("pick")));
        int main(void) { show(text); }"#;
    let scratch = Scratch::new();
    for machine in MACHINES {
        scratch.write("main.c", program).run(&format!("{} -w -c -fPIC -fstack-protector-all main.c", machine.gcc));
        assert_eq!(output_of(&scratch, machine, "main.o"), "hello\n");
    }
}

#[test]
fn it_is_built_for_each_calling_convention() {
    let source = format!("'{ROOT}/tests/libc/system.c'");
    let expected = output_of(&Scratch::new(), X86_64, &source);
    assert_eq!(output_of(&Scratch::new(), common::I386, &format!("-mregparm=3 {source}")), expected);
    let scratch = Scratch::new();
    scratch
        .write("main.c", including(["stdio.h", "stdlib.h"]) + r#"int main(void) { printf("%g", atof("1.5") / 4); }"#);
    assert_eq!(output_of(&scratch, RISCV64, "-march=rv64imac -mabi=lp64 main.c"), "0.375");
}

#[test]
fn the_cache_survives_a_kill_and_parallel_first_use() {
    let scratch = Scratch::new();
    scratch.write("hello.c", HELLO).run(
        r#"export TC_CACHE="$PWD/new cache"
        tc cc --target=host hello.c -o killed & victim=$!
        until [ -d "$TC_CACHE" ]; do sleep 0.01; done
        kill -KILL $victim || true
        for name in a b c d; do tc cc --target=host hello.c -o $name & done
        wait"#,
    );
    assert_eq!(scratch.run("./a; ./b; ./c; ./d; ls 'new cache' | wc -l"), "hello\n".repeat(4) + "1\n");
}

#[test]
fn a_home_that_cannot_be_written_only_costs_time() {
    let scratch = Scratch::new();
    // Nobody can make a folder below a file, not even root.
    let line = "unset TC_CACHE XDG_CACHE_HOME; HOME=$PWD/hello.c tc run --target=host hello.c 2>&1";
    assert_eq!(scratch.write("hello.c", HELLO).run(line), "hello\n");
}
