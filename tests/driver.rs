//! The `cc`, `cpp`, `run` and `install` applets, as builds use them.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
const HELLO: &str = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n";

fn with_hello() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("hello.c", HELLO);
    scratch
}

#[test]
fn every_kind_of_executable_runs() {
    let scratch = with_hello();
    for (flags, kind) in
        [("", "DYN"), ("-no-pie", "EXEC"), ("-fno-pie", "EXEC"), ("-static", "EXEC"), ("-static-pie", "DYN")]
    {
        assert_eq!(scratch.run(&format!("tc cc {flags} hello.c && ./a.out")), "hello\n");
        assert!(scratch.run("readelf -h a.out | grep Type:").contains(kind), "{flags}");
    }
}

#[test]
fn inputs_of_every_kind_mix() {
    let scratch = Scratch::new();
    let function = |name: &str, value: u32| format!("int {name}(void) {{ return {value}; }}");
    let routine = |name: &str, value: &str| format!(".globl {name}\n{name}: mov ${value}, %eax\n ret\n");
    scratch.write("a.i", function("a", 1)).write("b.s", routine("b", "2")).write("c.S", routine("c", "VALUE"));
    scratch.write("d.c", function("d", 8)).write("e.c", function("e", 16)).write("f.c", function("f", 32));
    scratch.write("g.text", function("g", 64)).write("flags", "-DVALUE=4 '-o' \"the program\"");
    scratch.run("gcc -c d.c && tc cc -c e.c && tc ar rc libe.a e.o && gcc -shared -fPIC f.c -o libf.so");
    let main = "int a(), b(), c(), d(), e(), f(), g(); int main() { return a() + b() + c() + d() + e() + f() + g(); }";
    scratch.run(&format!(
        "echo '{main}' | tc cc @flags -x c - g.text -x none a.i b.s c.S d.o -L. -le libf.so -Wl,-rpath,."
    ));
    assert_eq!(scratch.output("'./the program'").status.code(), Some(127));
    assert_eq!(scratch.output("'./the program'").stderr, b"");
}

#[test]
fn outputs_get_the_usual_names() {
    let scratch = Scratch::new();
    scratch.write("src/one.two.c", "int x;").write("other.c", "int y;");
    scratch.run("tc cc -c src/one.two.c other.c && tc cc -S -MD other.c && tc cc -fsyntax-only other.c");
    assert_eq!(scratch.run("ls"), "one.two.o\nother.c\nother.d\nother.o\nother.s\nsrc\n");
}

#[test]
fn headers_are_searched_in_gccs_order() {
    let scratch = Scratch::new();
    for folder in ["quote", "user", "system", "after"] {
        let next = if folder == "after" { "" } else { "#include_next <x.h>" };
        scratch.write(&format!("{folder}/x.h"), format!("{folder}\n{next}\n"));
    }
    scratch.write("first.h", "first\n").write("main.c", "#include \"x.h\"\n#include <x.h>\n");
    let flags = "-E -P -idirafter after -Isystem -isystem system -Iuser -iquote quote -include first.h main.c | xargs";
    assert_eq!(scratch.run(&format!("tc cc {flags}")), scratch.run(&format!("gcc {flags}")));
    assert!(with_hello().fail("tc cc -nostdinc hello.c").contains("stdio.h: No such file"));
}

#[test]
fn inline_asm_searches_the_include_folders() {
    let scratch = Scratch::new();
    scratch.write("assets/blob", "*").write(
        "a.c",
        r#"asm(".pushsection .rodata; blob: .incbin \"blob\"; .popsection");
        extern const char blob[]; int main(void) { return *blob != '*'; }"#,
    );
    scratch.run("tc cc -Iassets a.c; ./a.out; tc cc -Wa,-Iassets a.c; ./a.out");
}

#[test]
fn preprocessed_text_compiles_with_its_own_lines() {
    let scratch = with_hello();
    assert_eq!(scratch.run("tc cpp hello.c hello.i && tc cc hello.i && ./a.out"), "hello\n");
    scratch.write("bad.c", "#include <stdio.h>\n\nint x = y;\n");
    assert!(scratch.fail("tc cc -E bad.c -o bad.i && tc cc -c bad.i").starts_with("bad.c:3:9: error"));
    assert_eq!(scratch.run("echo 'A B' | tc cpp -P -DA=1 | xargs"), "1 B\n");
    assert!(scratch.run("tc cc -dM -E -m32 -x c /dev/null").contains("#define __SIZEOF_POINTER__ 4\n"));
}

#[test]
fn neighbouring_expansions_stay_apart_in_preprocessed_text() {
    let scratch = Scratch::new();
    scratch
        .write("a.c", "#define A() 1\n#define B 2\n#define I(x) x\n#define X(a,b) I(a##b)b\nA()B X(a,b) A()__STDC__\n");
    assert_eq!(scratch.run("tc cc -E -P a.c | xargs"), "1 2 ab b 1 1\n");
}

#[test]
fn predefined_macros_are_like_those_of_a_file() {
    let scratch = Scratch::new();
    scratch.write("same.c", "#define __UINT32_C(c) c ## U\n#define __SIG_ATOMIC_MIN__ (-__SIG_ATOMIC_MAX__ - 1)\n");
    assert!(scratch.run("tc cc -Werror -E -dD same.c").contains("#define __CHAR_BIT__ 8\n"));
    scratch.write("other.c", "#define __CHAR_BIT__ 9\n");
    assert!(scratch.fail("tc cc -Werror -c other.c").contains("'__CHAR_BIT__' redefined; the compiler predefines it"));
}

#[test]
fn make_reads_the_dependencies() {
    let scratch = Scratch::new();
    scratch.write("odd $name #1: a.h", "").write("main.c", "#include <stdio.h>\n#include \"odd $name #1: a.h\"\n");
    scratch.write("Makefile", "main.o:\n\ttc cc -c -MMD -MP main.c\n-include main.d\n");
    scratch.run("make && make -q && touch -d '1 minute' odd* && ! make -q");
    assert!(scratch.run("rm odd* && make -n").contains("tc cc"));

    let scratch = with_hello();
    assert_eq!(scratch.run("tc cc -MM hello.c"), "hello.o: hello.c\n");
    assert_eq!(scratch.run("tc cc -MM -MT '$(x)' -MQ '$y' -MF rule hello.c && cat rule"), "$(x) $$y: hello.c\n");
    assert!(scratch.run("tc cc -M hello.c").contains("/usr/include/stdio.h"));
    assert!(scratch.run("tc cc -c -Wp,-MD,kernel.d hello.c -o x.o && cat kernel.d").starts_with("x.o: hello.c"));
    assert!(scratch.run("tc cc -E -MD hello.c -o x.i && cat x.d").starts_with("hello.o: hello.c"));
}

#[test]
fn an_error_shows_its_place_and_leaves_no_output() {
    let scratch = Scratch::new();
    let stderr = scratch.write("bad.c", "int main(void) {\n    return 3 = 4;\n}\n").fail("tc cc bad.c");
    let lines: Vec<_> = stderr.lines().collect();
    assert_eq!(lines[0], "bad.c:2:14: error: only an lvalue can be assigned to");
    assert_eq!(lines[1].find('='), lines[2].find('^'));
    assert_eq!(scratch.run("ls -A"), "bad.c\n");
}

#[test]
fn bad_command_lines_are_refused() {
    let scratch = with_hello();
    for (arguments, message) in [
        ("-fopenmp hello.c", "unrecognized command-line option '-fopenmp'"),
        ("-fstack-check hello.c", "does not support"),
        ("-std=c++11 hello.c", "tc knows C89"),
        ("--target=vax-bsd hello.c", "unknown target 'vax-bsd'"),
        ("hello.c -o", "missing argument"),
        ("-c hello.c hello.c -o x.o", "several inputs"),
        ("hello.c -o ./hello.c", "both an input and the output"),
        ("absent.c", "cannot read 'absent.c'"),
        ("hello.cpp", "neither C nor assembly"),
        ("hello.c hello.c", "main"),
        ("", "no input files"),
    ] {
        assert!(scratch.fail(&format!("tc cc {arguments}")).contains(message), "{arguments}");
    }
    assert_eq!(scratch.read("hello.c"), HELLO.as_bytes());
}

#[test]
fn warnings_follow_their_switches() {
    let scratch = Scratch::new();
    scratch.write("old.c", "int f(void) { return g(); }");
    for loud in ["", "-std=gnu89 -Wall"] {
        assert!(scratch.run(&format!("tc cc -c {loud} old.c 2>&1")).contains("[-Wimplicit-function-declaration]"));
    }
    for quiet in ["-w", "-Wno-implicit-function-declaration -Werror", "-std=gnu89"] {
        assert_eq!(scratch.run(&format!("tc cc -c {quiet} old.c 2>&1")), "");
    }
    scratch.fail("tc cc -c -Werror old.c");
}

#[test]
fn files_as_people_save_them_compile_alike() {
    let clean = "#define TEXT \\\n \"caf\\351\"\nconst char *text = TEXT; // the end\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let old_mac = clean.replace('\n', "\r");
    let latin1 = b"#define TEXT \"caf\xe9\" /* \xe9 */\nconst char *text = TEXT;";
    let objects = [clean.as_bytes(), windows.as_bytes(), old_mac.as_bytes(), latin1].map(|text| {
        let scratch = Scratch::new();
        scratch.write("my folder/my file.c", text).run("tc cc -c 'my folder/my file.c'");
        scratch.read("my file.o")
    });
    assert!(objects.iter().all(|object| *object == objects[0]));
}

#[test]
fn threads_change_no_byte() {
    let function = |n| {
        format!(
            "static inline int i{n}(int x) {{ return x * {n}; }} int f{n}(int x) {{ return x ? i{n}(x) : \"{n}\"[x]; }}\n"
        )
    };
    let scratch = with_hello();
    scratch.write("many.c", (0..2000).map(function).collect::<String>());
    let [one, more @ ..] = [1, 2, 4].map(|threads| {
        scratch.run(&format!("export TC_THREADS={threads}; tc cc -c many.c && tc cc many.c hello.c"));
        (scratch.read("many.o"), scratch.read("a.out"))
    });
    assert!(more.iter().all(|other| *other == one));
}

#[test]
fn a_build_is_one_process_that_writes_one_file() {
    let scratch = with_hello();
    let calls =
        scratch.write("other.S", "nop\n").run("strace -f -e trace=execve,open,openat tc cc hello.c other.S 2>&1");
    assert_eq!((calls.matches("execve(").count(), calls.matches("O_TMPFILE").count()), (1, 1), "{calls}");
    assert!(!calls.contains("/gcc/"), "{calls}");
}

#[test]
fn the_runtime_works_without_a_cache() {
    let scratch = Scratch::new();
    scratch.write("divide.c", "int main(int argc) { return ((__int128)6 << 64) / ((__int128)(argc + 1) << 64) - 3; }");
    scratch.run("TC_CACHE=/dev/null/cache tc cc divide.c && ./a.out");
    scratch.run("export TC_CACHE=cache; tc cc divide.c -o one & tc cc divide.c -o two; wait; ./one && ./two");
    assert_eq!(scratch.run("ls -A cache | wc -l"), "1\n");
}

#[test]
fn run_passes_arguments_and_the_status() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&format!("tc run '{EXAMPLES}/hello.c' -o")), "Hello, -o!\n");
    assert_eq!(scratch.run(&format!("'{EXAMPLES}/mandelbrot.c'")).lines().count(), 25);
    scratch.write("script", format!("#!{} run -DSTATUS=7\nint main(int argc) {{ return STATUS + argc; }}", common::TC));
    assert_eq!(scratch.output("cp script copy && chmod +x copy && ./copy argument").status.code(), Some(9));
}

#[test]
fn installed_links_choose_the_tool_and_the_target() {
    let scratch = with_hello();
    scratch.run("tc install bin && tc install bin && tc install bin --prefix i686-elf-");
    assert_eq!(scratch.run("bin/gcc hello.c && ./a.out && bin/i686-elf-gcc -dumpmachine"), "hello\ni386-none\n");
    for tool in ["cc", "cpp", "as", "ld", "ar", "ranlib"] {
        assert!(scratch.run(&format!("bin/{tool} --help")).contains("Usage"), "{tool}");
        assert!(scratch.run(&format!("bin/{tool} --version")).contains(env!("CARGO_PKG_VERSION")), "{tool}");
    }
    assert!(scratch.write("other/gcc", "theirs").fail("tc install other").contains("not a link to tc"));
    assert_eq!(scratch.run("ls other"), "gcc\n");
}

#[test]
fn the_host_target_needs_no_library() {
    let scratch = Scratch::new();
    scratch.write(
        "copy.c",
        "int __sys_open(const char *, int);\nint create(const char *path) { return __sys_open(path, 0101); }",
    );
    scratch.write(
        "main.c",
        "int create(const char *);
        int main(int argc, char **argv) {
            char *heap = __sys_brk(0);
            int file = create(argv[1]), from = __sys_open(argv[2], 0);
            if (__sys_brk(heap + 64) != heap + 64 || __sys_lseek(from, 4, 0) != 4 || __sys_open(\"absent\", 0) != -2) __sys_exit(1);
            __sys_write(file, heap, __sys_read(from, heap, 6));
            return __sys_close(file) + __sys_chmod(argv[1], 0600) + argc;
        }",
    );
    for target in ["host", "x86_64-linux-tc"] {
        let status =
            scratch.run(&format!("rm -f out; tc cc --target={target} main.c copy.c && ./a.out out main.c || echo $?"));
        assert_eq!(status + &scratch.run("cat out; stat -c ' %a' out"), "3\ncreate 600\n");
    }
}

#[test]
fn the_preprocessor_keeps_and_drops_what_gccs_does() {
    let scratch = Scratch::new();
    let source = "/* first */\n#define F(x) x+1\nint a; // second\n#undef F\n#if 0\n/* dead */\n#endif\nint b = /* third */ SIZE;\n";
    scratch.write("a.c", source).write("sizes.h", "int dropped;\n#include \"more.h\"\n");
    scratch.write("more.h", "#define SIZE 4\nint too;").write("made.c", "#include \"made.h\"\n#include <absent.h>\n");
    for flags in ["-C a.c", "-dD -undef a.c | grep -v ' _'", "-imacros sizes.h a.c", "-MM -MG made.c", "-M -MG made.c"]
    {
        let words = |compiler: &str| {
            scratch.run(&format!("{compiler} -E -P -ffreestanding {flags}")).replace([' ', '\n', '\\'], "")
        };
        assert_eq!(words("tc cc"), words("gcc"), "{flags}");
    }
    scratch.write("lines.c", "/* one\n two */ int a; // three\n\n#define X\n/* five */\nint b = oops;\n");
    assert!(scratch.fail("tc cc -E -C lines.c -o lines.i; tc cc -c lines.i").contains("lines.c:6:"));
}

#[test]
fn misspelled_flags_draw_a_suggestion() {
    let scratch = with_hello();
    for (line, meant) in [
        ("cc -fno-omit-frame-ptr", "-fno-omit-frame-pointer"),
        ("cc -ftree-vectorise", "-ftree-vectorize"),
        ("cc -Wshadwo", "-Wshadow"),
        ("cc -sdt=c11", "-std="),
        ("cc -mpopcount", "-mpopcnt"),
        ("ld --gc-section", "--gc-sections"),
        ("ld -z noexecstak", "noexecstack"),
        ("objdmup", "objdump"),
    ] {
        let message = scratch.fail(&format!("tc {line} hello.c"));
        assert!(message.contains(&format!("did you mean '{meant}'?")), "{message}");
    }
    scratch.fail("tc cc -falign-nothing hello.c");
}

#[test]
fn flags_that_only_permit_are_taken_and_others_do_their_jobs() {
    let scratch = with_hello();
    assert_eq!(scratch.run("tc cc -O2 -flto=auto -ffast-math -fexceptions -fno-ipa-sra hello.c && ./a.out"), "hello\n");
    scratch
        .write("loose.c", "int *p = 1;")
        .write("cleanup.c", "void g(int *); void f() { [[gnu::cleanup(g)]] int a; }");
    scratch.run("tc cc -c loose.c cleanup.c");
    assert!(scratch.fail("tc cc -pedantic-errors -c loose.c").contains("int-conversion"));
    assert!(scratch.fail("tc cc --target=x86_64-elf -fexceptions -c cleanup.c").contains("-fexceptions"));
}

/// Linux preprocesses its device trees so.
#[test]
fn in_assembly_a_line_that_is_no_directive_is_kept() {
    let scratch = Scratch::new();
    scratch
        .write("a.dts", "#define CELLS 2\nsoc {\n\t#address-cells = <CELLS>;\n#size-cells = <1>;\n# has CELLS\n};\n");
    let words = |cc: &str| scratch.run(&format!("{cc} -E -P -undef -x assembler-with-cpp a.dts | tr -s ' \\t\\n' ' '"));
    assert_eq!(words("tc cc").trim(), words("gcc").trim());
    scratch.write("a.S", "#define X 1\n# it's a comment; with X\n  #another\nnop\n");
    for arch in ["x86_64", "riscv64", "aarch64"] {
        scratch.run(&format!("tc cc --target={arch}-elf -c a.S"));
    }
}

#[test]
fn input_can_be_held_to_ascii() {
    let scratch = with_hello();
    scratch.write("a.c", "#include \"a.h\"\n").write("a.h", "\n/* café */\n");
    scratch.run("tc cc -finput-charset=ascii -c hello.c; tc cc -finput-charset=ascii -finput-charset=UTF-8 -c a.c");
    assert!(scratch.fail("tc cc -finput-charset=ascii -c a.c").contains("a.h:2:7: error: this is not ASCII"));
}

#[test]
fn float_h_leaves_later_names_to_c89_programs() {
    let scratch = Scratch::new();
    scratch.write("a.c", "#include <float.h>\nint DECIMAL_DIG;\n");
    scratch.run("gcc -std=c89 -c a.c; tc cc -std=c89 -c a.c");
    scratch.fail("tc cc -std=c99 -c a.c");
}
