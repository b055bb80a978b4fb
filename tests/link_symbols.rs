//! Which definition a symbol gets, under which version, and what the loader is told of it.
//!
//! Most tests run one shell script with GNU ld and with tc, on every target, and compare what it prints.

pub mod common;

use common::{AARCH64, MACHINES, Machine, RISCV64, Scratch, X86_64};
use pretty_assertions::assert_eq;

/// Runs `script` with `$CC` as gcc and as tc. In it, `status` runs `a.out` and prints its exit status, and `links`
/// prints whether a command succeeds. Both must print `expected`.
fn both_print(scratch: &Scratch, machines: &[Machine], script: &str, expected: &str) {
    for Machine { tc, gcc, runner, .. } in machines {
        for compiler in [gcc, tc] {
            let output = scratch.run(&format!(
                "CC='{compiler}'; rm -f *.o *.a *.so a.out
                status() {{ {runner} ./a.out && echo 0 || echo $?; }}
                links() {{ \"$@\" 2>messages && echo links || echo fails; }}
                exports() {{ nm -Dj --defined-only \"$1\" | grep '^api' | LC_ALL=C sort | xargs; }}
                {script}"
            ));
            assert_eq!(output, expected, "{compiler}");
        }
    }
}

#[test]
fn a_common_symbol_yields_to_an_initialised_variable() {
    let scratch = Scratch::new();
    scratch.write("data.c", "int data = 1;").write("constant.c", "const int constant = 2;");
    scratch.write("weak.c", "__attribute__((weak)) int weak = 4;").write("code.c", "void code(void) {}");
    scratch.write("zero.c", "int zero[4];");
    scratch.write(
        "main.c",
        "int data, constant, weak, code, zero[4];
        int main(void) { return data + constant + weak + code + zero[3]; }",
    );
    let script = "parts='data.o constant.o weak.o code.o zero.o'
        $CC -fPIC -fcommon -c data.c constant.c weak.c code.c zero.c; ar rc parts.a $parts; $CC -shared $parts -o parts.so
        for mode in '-fPIE -pie' '-fno-pie -no-pie'; do
            $CC -fcommon $mode main.c parts.a; status
            $CC -fcommon $mode main.c ./parts.so; status
        done";
    both_print(&scratch, &MACHINES, script, "3\n3\n3\n3\n");
}

#[test]
fn a_default_version_answers_to_both_its_names() {
    let scratch = Scratch::new();
    scratch.write("get.c", r#"int new(void) { return 2; } __asm__(".symver new, get@@V2");"#);
    scratch.write("plain.c", "int get(void); int main(void) { return get(); }");
    scratch.write("exact.c", r#"int get(void); __asm__(".symver get, get@V2"); int main(void) { return get(); }"#);
    let script = "$CC -c get.c plain.c exact.c; ar rc get.a get.o
        for inputs in 'plain.o get.a' 'exact.o get.a' 'exact.o get.o' 'get.o exact.o'; do $CC $inputs; status; done";
    both_print(&scratch, &MACHINES, script, "2\n2\n2\n2\n");
}

#[test]
fn a_symbol_may_be_a_version_of_its_own_name() {
    let scratch = Scratch::new();
    scratch.write(
        "library.c",
        r#"int api_get(void) { return 1; }
        int new(void) { return 2; }
        int api_inner(void) { return api_get(); }
        void api_gone(void) {}
        __asm__(".symver api_get, api_get@OLD; .symver new, api_get@@NEW; .symver api_gone, api_gone@OLD");"#,
    );
    scratch.write("map", "OLD { global: api_*; local: *; }; NEW { global: api_get; } OLD;");
    scratch
        .write("main.c", "int api_get(void), api_inner(void); int main(void) { return api_get() * 10 + api_inner(); }");
    // GNU ld agrees, but only for some orders of the object's symbols.
    for Machine { tc, gcc, runner, .. } in MACHINES {
        for compiler in [tc, gcc] {
            let output = scratch.run(&format!(
                "{compiler} -c -fPIC library.c; {tc} -shared library.o -Wl,--version-script=map -o x.so
                nm -Dj x.so | grep ^api | LC_ALL=C sort | xargs; {tc} main.c ./x.so; {runner} ./a.out || echo $?"
            ));
            assert_eq!(output, "api_get@@NEW api_get@OLD api_gone@OLD api_inner@@OLD\n21\n", "{compiler}");
        }
    }
}

#[test]
fn version_scripts_choose_as_in_gnu_ld() {
    let scratch = Scratch::new();
    scratch.write(
        "library.c",
        r#"int api_a, api_b, api_bb, old, new;
        __asm__(".symver old, api_v@ONE; .symver new, api_v@@TWO");"#,
    );
    let cases = [
        ("ONE { api_*; }; TWO { api_b*; };", "api_a@@ONE api_b@@TWO api_bb@@TWO api_v@@TWO api_v@ONE"),
        ("ONE { api_bb; }; TWO { api_*; };", "api_a@@TWO api_b@@TWO api_bb@@ONE api_v@@TWO api_v@ONE"),
        ("ONE { global: *; }; TWO { local: api_b*; };", "api_a@@ONE api_v@@TWO api_v@ONE"),
        ("ONE { local: api_b*; }; TWO { api_?; };", "api_a@@TWO api_b@@TWO api_v@@TWO api_v@ONE"),
        ("ONE { global: api_a; local: *; }; TWO { api_v; };", "api_a@@ONE api_v@@TWO"),
        ("ONE { api_v; }; TWO { global: api_b; local: *; };", "api_b@@TWO api_v@ONE"),
    ];
    for (map, expected) in cases {
        let script = "$CC -shared -fPIC library.c -Wl,--version-script=map -o x.so; exports x.so";
        both_print(scratch.write("map", map), &[X86_64], script, &format!("{expected}\n"));
    }
    for map in ["ONE {}; TWO {} THREE;", "ONE {}; TWO {}; ONE {};"] {
        let script = "links $CC -shared -fPIC library.c -Wl,--version-script=map";
        both_print(scratch.write("map", map), &[X86_64], script, "fails\n");
    }
}

#[test]
fn scripts_flags_and_executables_make_versions_too() {
    let scratch = Scratch::new();
    scratch.write("library.c", "int work(void) { return 7; }").write("map", "V1 {}; V2 {};");
    scratch.write("names.ld", r#""api_f@V1" = work; "api_f@@V2" = work;"#);
    scratch.write(
        "main.c",
        r#"int api_f(void), api_x; int main(void) { return api_f(); } __asm__(".symver main, api_g@V9");"#,
    );
    let script = "$CC -shared -fPIC library.c -Wl,names.ld,--version-script=map -o x.so; exports x.so
        $CC -rdynamic main.c ./x.so; status; exports a.out
        $CC -shared -fPIC -Dwork=api_w library.c -Wl,--default-symver,-soname,w.1 -o x.so; exports x.so";
    both_print(&scratch, &MACHINES, script, "api_f@@V2 api_f@V1\n7\napi_g@V9 api_x\napi_w@@w.1\n");
}

#[test]
fn copies_of_constants_are_read_only() {
    let scratch = Scratch::new();
    scratch.write("library.c", "int variable = 1; const int number = 2; int *const pointer = &variable;");
    scratch.write(
        "main.c",
        "#include <signal.h>
        #include <stdlib.h>
        extern volatile int variable, number, pointer;
        int main(void) { signal(SIGSEGV, _Exit); NAME = 0; return 0; }",
    );
    let script = "$CC -shared -fPIC library.c -o x.so
        for name in variable number pointer; do $CC -DNAME=$name -fno-pie -no-pie main.c ./x.so -Wl,-z,relro; status; done";
    both_print(&scratch, &MACHINES, script, "0\n11\n11\n");
}

#[test]
fn a_protected_symbol_never_gets_a_second_address() {
    let scratch = Scratch::new();
    scratch.write(
        "library.c",
        "#pragma GCC visibility push(protected)
        int variable = 1;
        void function(void) {}
        int is_known(void *address) { return address == &variable || address == function; }",
    );
    scratch.write(
        "main.c",
        "extern int variable; void function(void); int is_known(void *);
        int main(void) { function(); return !is_known(&NAME); }",
    );
    for Machine { tc, gcc, runner, .. } in MACHINES {
        scratch.run(&format!("{gcc} -O2 -shared -fPIC library.c -o x.so"));
        for name in ["variable", "function"] {
            scratch.run(&format!("{tc} -DNAME={name} -fPIC main.c ./x.so; {runner} ./a.out"));
            let message = scratch.fail(&format!("{gcc} -DNAME={name} -fno-pie -c main.c; {tc} -no-pie main.o ./x.so"));
            assert!(message.contains(&format!("'{name}' is protected in ./x.so")), "{message}");
        }
    }
    scratch.write("call.s", ".globl main; main: .byte 0xe9; .long function - . - 4\n");
    scratch.run("gcc -shared -fPIC library.c -o x.so; tc cc -no-pie call.s ./x.so");
}

#[test]
fn a_variant_convention_is_not_bound_lazily() {
    let scratch = Scratch::new();
    for (machine, directive, call) in [(AARCH64, "variant_pcs", "bl"), (RISCV64, "variant_cc", "call")] {
        scratch.write("callee.s", format!(".globl f; .{directive} f; .type f, %function; f: ret\n"));
        scratch.write("marked.s", format!(".{directive} f; {call} f\n")).write("plain.s", format!("{call} f\n"));
        let script = "$CC -shared -nostdlib callee.s -o x.so; $CC -c marked.s; $CC -r marked.o -o partial.o
            for inputs in marked.s partial.o 'plain.s callee.s' plain.s; do
                $CC -shared -nostdlib $inputs; readelf -Wd --dyn-syms a.out | grep -c VARIANT || true
            done";
        both_print(&scratch, &[machine], script, "2\n2\n2\n0\n");
        let marks =
            format!("{} -shared -nostdlib plain.s x.so; readelf -Wd --dyn-syms a.out | grep -c VARIANT", machine.tc);
        assert_eq!(scratch.run(&marks), "2\n");
    }
}

#[test]
fn old_lists_of_constructors_run_backwards() {
    let scratch = Scratch::new();
    scratch.write(
        "main.c",
        r#"#include <stdio.h>
        #define SAY(name) static void name(void) { printf(#name); }
        #define LIST(name) __attribute__((section(name), aligned(sizeof(void *))))
        SAY(a) SAY(b) SAY(c) SAY(d)
        LIST(".ctors") void (*late[])(void) = {d, c};
        LIST(".ctors.65000") void (*early[])(void) = {b, a};
        LIST(".dtors") void (*last[])(void) = {a, b, c};
        int main(void) { printf("-"); }"#,
    );
    for Machine { tc, runner, .. } in MACHINES {
        assert_eq!(scratch.run(&format!("{tc} main.c; {runner} ./a.out")), "abcd-abc", "{tc}");
    }
    both_print(&scratch, &[X86_64], "$CC -static main.c; ./a.out", "abcd-abc");
}

#[test]
fn a_program_can_override_an_old_version() {
    let scratch = Scratch::new();
    let hook = r#"__asm__(".symver hook, hook@V1");"#;
    scratch.write("a.c", format!("{hook} int hook(void) {{ return 1; }} int f(void) {{ return hook(); }}"));
    scratch.write(
        "main.c",
        format!("{hook} int hook(void) {{ return 42; }} int f(void); int main(void) {{ return f(); }}"),
    );
    scratch.write("versions", "V1 { f; hook; };");
    let line = "gcc -shared -fPIC a.c -Wl,--version-script=versions -o x.so; $CC main.c ./x.so; status";
    both_print(&scratch, &MACHINES[..1], line, "42\n");
}

/// glibc's loader stops with a failed assertion if the new library has no table of versions at all.
#[test]
fn a_library_may_lose_its_versions() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int f(void) { return 42; }").write("versions", "V1 { f; };");
    scratch.write("main.c", "int f(void); int main(void) { return f(); }");
    let library = "$CC -shared -fPIC a.c -Wl,--no-as-needed -o x.so";
    let line = format!("{library} -Wl,--version-script=versions; $CC main.c ./x.so; {library}; status");
    both_print(&scratch, &MACHINES, &line, "42\n");
}

#[test]
fn unloading_a_library_runs_its_exit_handlers() {
    let scratch = Scratch::new();
    scratch.write(
        "plugin.c",
        r#"#include <pthread.h>
        #include <stdio.h>
        #include <stdlib.h>
        static void handler(void) { printf("handler "); }
        __attribute__((destructor)) static void plain(void) { printf("plain "); }
        __attribute__((destructor(200))) static void ranked(void) { printf("ranked "); }
        __attribute__((constructor)) static void start(void) { atexit(handler); pthread_atfork(handler, 0, 0); }"#,
    );
    scratch.write(
        "main.c",
        r#"#include <dlfcn.h>
        #include <stdio.h>
        #include <unistd.h>
        int main(void) { dlclose(dlopen("./x.so", RTLD_NOW)); printf("closed "); if (fork() == 0) _exit(0); }"#,
    );
    let expected = "plain handler ranked closed 0\n";
    both_print(&scratch, &MACHINES, "$CC -shared -fPIC plugin.c -o x.so; $CC main.c; status", expected);
    let by_hand = "gcc -c -fPIC plugin.c; tc ld -shared plugin.o -lc -o x.so; gcc main.c; ./a.out; echo 0";
    assert_eq!(scratch.run(by_hand), expected);
}

#[test]
fn a_module_takes_its_whole_unwinder_from_the_system() {
    let scratch = Scratch::new();
    scratch.write(
        "library.c",
        "void _Unwind_RaiseException(void), _Unwind_GetIP(void), __register_frame(void);
        void *routines[] = {_Unwind_RaiseException, _Unwind_GetIP, __register_frame};",
    );
    let script = "$CC -shared -fPIC library.c -o x.so; nm -D x.so | grep -cE ' U (_Unwind|__register).*@G'";
    both_print(&scratch, &MACHINES, script, "3\n");
    scratch.write("own.c", "void _Unwind_Backtrace(void); int main(void) { _Unwind_Backtrace(); }");
    both_print(&scratch, &[X86_64], "$CC -static-libgcc own.c; readelf -d a.out | grep -c libgcc_s || true", "0\n");
}

#[test]
fn all_modules_share_the_locks_of_wide_atomics() {
    let scratch = Scratch::new();
    scratch.write(
        "count.c",
        "struct wide { long parts[5]; };
        void *COUNT(void *place) {
            _Atomic struct wide *shared = place;
            for (int round = 0; round < 100000; round++) {
                struct wide old = *shared, new;
                do
                    new = old, new.parts[0]++, new.parts[4]++;
                while (!__atomic_compare_exchange(shared, &old, &new, 0, 5, 5));
            }
            return 0;
        }",
    );
    scratch.write(
        "main.c",
        r#"#include <dlfcn.h>
        #include <pthread.h>
        void *here(void *);
        static long shared[5];
        int main(void) {
            pthread_t other;
            pthread_create(&other, 0, dlsym(dlopen("./x.so", RTLD_NOW), "there"), shared);
            here(shared);
            pthread_join(other, 0);
            return shared[0] != 200000 || shared[4] != 200000;
        }"#,
    );
    scratch.write("map", "{ global: there; local: *; };");
    let library = "-shared -fPIC -DCOUNT=there count.c -Wl,--version-script=map,-Bsymbolic -o x.so";
    for Machine { tc, gcc, runner, .. } in MACHINES {
        let program = format!("{tc} -DCOUNT=here main.c count.c; {runner} ./a.out; readelf -d a.out | grep libatomic");
        scratch.run(&format!("{tc} {library}; {program}; {gcc} {library} -latomic; {program}"));
    }
    // A system without libatomic
    let bare = "tc cc -Wl,-nostdlib -Lbare";
    scratch
        .run("mkdir bare; for file in Scrt1.o crti.o crtn.o libc.so; do cp $(gcc -print-file-name=$file) bare; done");
    scratch.run(&format!("{bare} {library}; {bare} -DCOUNT=here main.c count.c; ./a.out"));
    assert_eq!(scratch.run("nm -D a.out x.so | grep -c ' u __tc_atomic_locks'"), "2\n");
}

#[test]
fn a_sync_routine_takes_the_same_lock_as_an_atomic_one() {
    let scratch = Scratch::new();
    scratch.write("main.c", "__int128 wide = 40; int main(void) { return __sync_add_and_fetch(&wide, 2); }");
    let Machine { tc, gcc, runner, .. } = RISCV64;
    scratch.run(&format!("{gcc} -c main.c; {tc} main.o; nm -D a.out | grep ' U __atomic_compare_exchange_16@'"));
    assert_eq!(scratch.run(&format!("{runner} ./a.out || echo $?")), "42\n");
}

#[test]
fn an_input_warns_of_its_symbols() {
    let scratch = Scratch::new();
    scratch.write(
        "old.c",
        r#"int old(void) { return 0; } int fine(void) { return 0; }
        __asm__(".pushsection .gnu.warning.old; .string \"too old\"; .popsection");"#,
    );
    scratch.write("main.c", "int NAME(); int main(void) { return NAME(); }");
    let script = "$CC -fPIC -c old.c; ar rc old.a old.o
        for name in old fine; do for input in old.o old.a; do
            links $CC -DNAME=$name main.c $input -Wl,--fatal-warnings; grep -c 'too old' messages || true
        done; done
        for kind in -pie -static; do $CC -w $kind -DNAME=mktemp main.c 2>&1 | grep -c 'is dangerous'; done";
    both_print(&scratch, &MACHINES, script, "fails\n1\nfails\n1\nlinks\n0\nlinks\n0\n1\n1\n");
}

#[test]
fn a_missing_main_draws_no_advice_of_a_library() {
    let scratch = Scratch::new();
    scratch.write("demo.c", "int main(void) { return 0; }").write("a.c", "int mian(void) { return 0; }");
    let message = scratch.fail("tc cc -c demo.c; tc ar rc libdemo.a demo.o; tc cc -L. a.c");
    assert!(message.contains("did you mean 'mian'") && !message.contains("-ldemo"), "{message}");
}

#[test]
fn a_version_of_a_name_has_one_definition() {
    let scratch = Scratch::new();
    scratch.write("map", "V1 { api_f; };").write("old.c", r#"int old; __asm__(".symver old, api_f@V1");"#);
    scratch.write("plain.c", "int api_f = 1;").write("new.c", r#"int new; __asm__(".symver new, api_f@@V1");"#);
    let script = "link() { links $CC -shared -fPIC -Wl,--version-script=map old.c $1 -o x.so; }
        link plain.c; exports x.so; link new.c";
    both_print(&scratch, &[X86_64], script, "links\napi_f@V1\nfails\n");
}

#[test]
fn a_library_gets_the_routines_that_only_the_system_has() {
    let scratch = Scratch::new();
    scratch.write(
        "library.c",
        r#"void emulated(void) __asm__("__emutls_get_address"), clear(void) __asm__("atomic_flag_clear");
        void *routines[] = {emulated, clear};"#,
    );
    let script = "$CC -shared -fPIC library.c -latomic -o x.so; readelf -d x.so | grep -cE 'libgcc_s|libatomic'";
    both_print(&scratch, &MACHINES, script, "2\n");
}

#[test]
fn a_weak_thread_local_may_be_absent() {
    let scratch = Scratch::new();
    scratch.write(
        "main.c",
        "extern __thread int absent __attribute__((weak, tls_model(\"local-exec\"))); __thread int own;
        int main(int count, char **words) { return count > 1 ? absent : own; }",
    );
    both_print(&scratch, &[X86_64, AARCH64], "$CC main.c; status", "0\n");
}

#[test]
fn a_library_with_an_interpreter_runs_as_a_program() {
    let scratch = Scratch::new();
    scratch.write(
        "both.c",
        r#"void _exit(int);
        const char loader[] __attribute__((section(".interp"))) = "/lib64/ld-linux-x86-64.so.2";
        __attribute__((force_align_arg_pointer)) void start(void) { _exit(7); }"#,
    );
    both_print(&scratch, &[X86_64], "$CC -shared -fPIC both.c -Wl,-e,start,-z,deb-canary-1 2>said; status", "7\n");
}

#[test]
fn a_program_overrides_what_its_libraries_load() {
    let scratch = Scratch::new();
    scratch.write("far.c", "int choice(void) { return 1; }");
    scratch.write("near.c", "int near(void) { return 0; }");
    scratch.write("main.c", "int near(void); int choice(void) { return 2; } int main(void) { return near(); }");
    let script = "$CC -shared -fPIC far.c -o far.so; $CC -shared -fPIC near.c -Wl,--no-as-needed $PWD/far.so -o near.so
        for far in '' $PWD/far.so; do $CC main.c ./near.so $far; nm -Dj --defined-only a.out | grep choice; done";
    both_print(&scratch, &MACHINES, script, "choice\nchoice\n");
}

#[test]
fn libraries_in_the_folders_of_gcc_are_found() {
    let scratch = Scratch::new();
    scratch.write("main.c", "__float128 sqrtq(__float128); int main(int count) { return sqrtq(count * 81); }");
    both_print(
        &scratch,
        &[X86_64],
        "$CC -fno-builtin main.c -lquadmath; status; $CC -static main.c -lquadmath -lm; status",
        "9\n9\n",
    );
}

#[test]
fn string_literals_are_shared_between_files_and_dropped_with_their_code() {
    let scratch = Scratch::new();
    scratch.write(
        "other.c",
        r#"const char *word(void) { return "a shared word"; }
        const char *inside(void) { return "a shared word" + 9; }
        const char *unused(void) { return "a dead word"; }"#,
    );
    scratch.write(
        "main.c",
        r#"int puts(const char *); const char *word(void), *inside(void);
        const char *volatile table[] = {"first", "a shared word" + 2};
        int main(void) { puts(word()), puts(inside()), puts(table[1]), puts("a shared word"); }"#,
    );
    let script = "for flags in '' '-fno-pie -no-pie' '-ffunction-sections -fdata-sections -Wl,--gc-sections'; do
            $CC -O2 $flags main.c other.c; status | xargs; strings a.out | grep -E 'a (shared|dead) word' | sort | xargs
        done";
    let printed = "a shared word word shared word a shared word 0";
    let kept = format!("{printed}\na dead word a shared word\n");
    both_print(&scratch, &MACHINES, script, &format!("{kept}{kept}{printed}\na shared word\n"));
}

#[test]
fn the_visibility_pragma_counts_at_a_later_declaration() {
    let scratch = Scratch::new();
    scratch.write(
        "library.c",
        r#"void api_declared(void), api_hidden(void) __attribute__((visibility("hidden")));
        void api_defined(void) {}
        int api_object;
        #pragma GCC visibility push(default)
        void api_declared(void), api_defined(void), api_hidden(void);
        extern int api_object;
        #pragma GCC visibility pop
        void api_declared(void) {}
        void api_hidden(void) {}
        void api_other(void) {}"#,
    );
    let script = "$CC -shared -fPIC -fvisibility=hidden library.c -o x.so; exports x.so";
    both_print(&scratch, &[X86_64], script, "api_declared api_defined api_object\n");
}
