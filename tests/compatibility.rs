//! What builds expect because tc says that it is gcc 12: its driver's flags, and attributes that reach other tools.

pub mod common;

use common::{AARCH64, I386, Machine, Scratch, X86_64};
use pretty_assertions::assert_eq;

const MAIN: &str = "#include <stddef.h>\n#include \"own.h\"\nsize_t size;\nint main(void) { return size; }\n";

fn with_main() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("main.c", MAIN).write("own.h", "#include \"inner.h\"\n").write("inner.h", "");
    scratch
}

#[test]
fn temporaries_are_named_as_gccs_are() {
    let scratch = with_main();
    for flags in ["", "-o main", "-o out/program", "-c -o out/other.o", "-S", "-save-temps=cwd -c -o out/other.o"] {
        let made = |compiler| {
            let list = "find . -type f ! -name '*.[ch]' -print -delete | sort";
            scratch.run(&format!("mkdir -p out; {compiler} -save-temps main.c {flags}; {list}"))
        };
        assert_eq!(made("tc cc"), made("gcc"), "{flags}");
    }
    scratch.run("tc cc -save-temps -c main.c; tc cc main.i -o one; gcc main.s -o two; ./one; ./two");
    scratch.write("bad.c", "#define N 1\nint a = N +;").fail("tc cc -save-temps -c bad.c");
    scratch.run("grep 'a = 1 +' bad.i");
}

#[test]
fn the_driver_tells_what_it_does() {
    let scratch = with_main();
    let tree = |compiler| scratch.run(&format!(r"{compiler} -H -c main.c 2>&1 | grep '^\.' | sed 's, .*/, ,'"));
    assert_eq!(tree("tc cc"), tree("gcc"));
    let shown = scratch.run("rm main.o; tc cc -### main.c -lm -o program 2>&1; test ! -e program");
    assert!(shown.contains(" ld --output=program ") && shown.contains(" main.o -l m "), "{shown}");
    let read = "import json; entry, = json.loads('[' + open('entry').read().rstrip(',\\n') + ']'); \
        print(entry['file'], entry['output'], *entry['arguments'][2:], sep='|')";
    let entry = scratch.write("read.py", read).run(r#"tc cc -MJ entry '-DA="b\c"' -c main.c; python3 read.py"#);
    assert_eq!(entry, "main.c|main.o|-DA=\"b\\c\"|-c|main.c\n");
}

#[test]
fn other_tools_can_open_the_built_in_headers() {
    let scratch = with_main();
    let is_there = r#"| grep -o '/[^ "]*/stddef\.h' | head -1 | xargs grep -c ptrdiff_t"#;
    for command in ["-E main.c", "-g -c main.c; readelf --debug-dump=decodedline,line main.o; strings main.o"] {
        scratch.run(&format!("export TC_CACHE=cache; rm -rf cache; (tc cc {command}) {is_there}"));
    }
    // The old `fixdep` of BusyBox takes only one rule.
    assert_eq!(scratch.run("export TC_CACHE=unused; tc cc -MD -c main.c; test ! -e unused; grep -c : main.d"), "1\n");
    scratch.write("Makefile", "main.o: main.c\n\ttc cc -MD -c main.c\n-include main.d\n");
    scratch.run("export TC_CACHE=cache; rm main.o; make; make -q; rm -rf cache; make -q");
}

#[test]
fn spec_files_add_flags_as_in_gcc() {
    let scratch = with_main();
    let text = "# Comment\n*self_spec:\n+ %{!shared:%{!fPIE:%{!pie:-fno-PIE -no-pie}}}\n\n\
        %rename cpp old_cpp\n\n*mine:\n%{O*|static:-DFIRST;w:-DSECOND;:-DTHIRD}\n\n*cpp:\n%(old_cpp) %(mine)\n\n\
        *link:\n+ %{!static:-z now}\n";
    scratch.write("a.specs", text).write("show.c", "FIRST SECOND THIRD __PIE__");
    for flags in ["", "-O2 -w", "-w -fPIE -pie"] {
        let facts = |compiler| {
            let compiler = format!("{compiler} -specs=a.specs {flags}");
            scratch.run(&format!(
                "{compiler} -E -P show.c; {compiler} main.c; readelf -hd a.out | grep -o 'EXEC\\|BIND_NOW'"
            ))
        };
        assert_eq!(facts("tc cc"), facts("gcc"), "{flags}");
    }
    scratch.write("d.specs", "*cpp:\n+ -DFIRST=\\\"%:getenv(ONE :%:getenv(TWO \\\"))\n");
    let shown = |compiler| scratch.run(&format!("ONE='a b' TWO=c {compiler} -specs=d.specs -E -P show.c"));
    assert_eq!(shown("tc cc").trim(), shown("gcc").trim());
    scratch.write("b.specs", "*link:\n%<static\n").write("c.specs", "*cpp:\n%(cpp)\n");
    assert!(scratch.fail("tc cc -specs=b.specs main.c").contains("does not support '%<static'"));
    assert!(scratch.fail("tc cc -specs=c.specs main.c").contains("nested"));
}

/// The file has the form of musl-gcc's.
#[test]
fn a_spec_file_can_choose_the_c_library() {
    let scratch = with_main();
    let text = "*cc1:\n%(cc1_cpu) -nostdinc -isystem libc -isystem include%s\n\n*link_libgcc:\n-Llibc -L .%s\n\n\
        *libgcc:\nlibgcc.a%s %:if-exists(libgcc_eh.a%s)\n\n*startfile:\n%{!shared: libc/start.o} crtbeginS.o%s\n\n\
        *endfile:\ncrtendS.o%s\n\n*link:\n-nostdlib %{static:-static}\n";
    scratch.write("libc.specs", text).write("libc/status.h", "#define STATUS 42\nvoid leave(int);");
    scratch.write("start.c", "#include <status.h>\nint main(void); void _start(void) { leave(main() + STATUS); }");
    scratch.write("leave.c", "void leave(int status) { __sys_exit(status); }");
    let build =
        "CC='tc cc -specs libc.specs'; $CC -c start.c -o libc/start.o; $CC -c leave.c; tc ar rc libc/libc.a leave.o";
    assert_eq!(scratch.run(&format!("{build}; $CC -static main.c; ./a.out || echo $?")), "42\n");
}

#[test]
fn symver_gives_the_versions_that_gcc_does() {
    let scratch = Scratch::new();
    scratch.write("map", "V1 { global: get; other; count; local: *; }; V2 { global: get; } V1;").write(
        "library.c",
        r#"__attribute__((symver("get@V1"), symver("other@V1"))) int old(void) { return 1; }
        int new(void) { return 2; }
        extern __typeof__(new) new __attribute__((__symver__("get@@V2")));
        __attribute__((symver("count@V1"), weak)) int tally;"#,
    );
    let exports = |build: &str| {
        scratch.run(&format!(
            "{build} -shared -fPIC -Wl,--version-script=map; nm -D --defined-only a.out | cut -c18- | sort"
        ))
    };
    let expected = exports("gcc library.c");
    for build in ["tc cc library.c", "tc cc -O2 -flto library.c", "tc cc -fPIC -S library.c; gcc library.s"] {
        assert_eq!(exports(build), expected, "{build}");
    }
}

#[test]
fn the_best_clone_runs_and_uses_its_extensions() {
    let scratch = Scratch::new();
    scratch.write(
        "clones.c",
        r#"__attribute__((target_clones("popcnt", "default"))) int ones(unsigned bits) { return __builtin_popcount(bits); }
        int main(void) { return ones(7) != 3; }"#,
    );
    scratch.run("tc cc -O2 clones.c; objdump --disassemble=ones.popcnt a.out | grep 'popcnt  *%'");
    let trace =
        |processor| scratch.run(&format!("qemu-x86_64 -cpu {processor} -d in_asm ./a.out 2>&1 | grep 'IN: ones'"));
    assert!(trace("Nehalem").contains("ones.popcnt"));
    assert!(trace("core2duo").contains("ones.default"));
}

#[test]
fn calls_get_the_preferred_stack_boundary() {
    let scratch = Scratch::new();
    scratch.write(
        "aligned.c",
        "__attribute__((noipa)) int slack(int n, ...) { return ((long)__builtin_frame_address(0) + 2 * sizeof(long)) % 64; }
        __attribute__((noipa)) int jumps(int n) { return slack(n); }
        int main(int n) { char bytes[n]; return slack(n, bytes, 1, 2, 3, 4, 5, 6) | jumps(n); }",
    );
    for Machine { tc, runner, .. } in [X86_64, I386] {
        for level in ["-O0", "-Os", "-O2"] {
            scratch.run(&format!("{tc} -w {level} -mpreferred-stack-boundary=6 aligned.c; {runner} ./a.out"));
        }
    }
}

#[test]
fn sse2avx_reaches_the_assembler() {
    let scratch = Scratch::new();
    scratch.write("add.c", r#"void add(void) { __asm__("addsd %xmm1, %xmm0"); }"#);
    scratch.run("tc cc -msse2avx -c add.c; objdump -d add.o | grep vaddsd");
}

#[test]
fn trapv_stops_an_overflow_unless_wrapv_follows() {
    let scratch = Scratch::new();
    scratch.write("sum.c", "int main(int n) { volatile int sum = 0x7fffffff; sum += n; return 0; }");
    for (flags, traps) in [("-ftrapv", true), ("-O2 -fwrapv -ftrapv", true), ("-ftrapv -fwrapv", false)] {
        let status = scratch.run(&format!("tc cc -w {flags} sum.c; ulimit -c 0; ./a.out || echo trapped"));
        assert_eq!(status == "trapped\n", traps, "{flags}");
    }
}

#[test]
fn microsofts_layout_is_gccs() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut source = String::new();
    for record in 0..300 {
        let mut members = String::new();
        let mut values = Vec::new();
        for member in 0..random.usize(1..6) {
            let (ty, bits) = [("char", 8), ("short", 16), ("int", 32), ("long long", 64)][random.usize(..4)];
            let attribute =
                ["__attribute__((packed))", "__attribute__((aligned(8)))"].get(random.usize(..14)).unwrap_or(&"");
            let width = random.u32(1..=bits);
            match random.u8(..8) {
                0 => members += &format!("{ty} : 0; "),
                1 => members += &format!("{ty} : {width}; "),
                2 | 3 => members += &format!("{ty} m{member} {attribute}; "),
                _ => members += &format!("{ty} m{member} : {width} {attribute}; "),
            }
            if members.contains(&format!("m{member} ")) {
                values.push(format!(".m{member} = {}", 2 * member + 1));
            }
        }
        let keyword = if random.u8(..6) == 0 { "union" } else { "struct" };
        let packed = if random.u8(..6) == 0 { ", packed" } else { "" };
        let pack = ["1", "2", "4"].get(random.usize(..9)).unwrap_or(&"");
        source += &format!(
            "#pragma pack({pack})\n{keyword} __attribute__((ms_struct{packed})) s{record} {{ {members}}} v{record} = {{{}}};\n\
            int a{record} = _Alignof({keyword} s{record});\n",
            values.join(", ")
        );
    }
    let scratch = Scratch::new();
    scratch.write("layout.c", source);
    for Machine { tc, gcc, .. } in [X86_64, I386] {
        let contents = |compiler| {
            let flags = "-w -fdata-sections -fno-zero-initialized-in-bss";
            scratch.run(&format!("{compiler} {flags} -c layout.c; objdump -s layout.o >dump"));
            let dump = String::from_utf8(scratch.read("dump")).unwrap();
            let objects = dump.split("Contents of section ").filter(|part| part.starts_with(".data."));
            objects.map(str::to_owned).collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(contents(tc), contents(gcc), "{tc}");
    }
}

#[test]
fn float16_is_passed_as_gcc_passes_it() {
    let scratch = Scratch::new();
    let shared = "typedef _Float16 H; typedef struct { H a, b, c; } Three; typedef struct { H a[5]; } Five;
        typedef struct { H a; float b; short c; } Mixed;
        Three call(H one, Three three, Five five, Mixed mixed, H a, H b, H c, H d, ...)";
    let callee = "{
        __builtin_va_list list;
        __builtin_va_start(list, d);
        H more = __builtin_va_arg(list, H);
        Three last = __builtin_va_arg(list, Three);
        return (Three){one + three.c + five.a[4], mixed.a + mixed.b + mixed.c, a + d + more + last.c}; }";
    let caller = "; int main(void) {
        Three got = call(1, (Three){9, 9, 2}, (Five){{[4] = 4}}, (Mixed){1, 2, 3}, 10, 0, 0, 20, (H)40, (Three){9, 9, 80});
        return got.a != 7 || got.b != 6 || got.c != 150; }";
    scratch.write("callee.c", format!("{shared}{callee}")).write("caller.c", format!("{shared}{caller}"));
    for Machine { tc, gcc, runner, .. } in [X86_64, AARCH64] {
        for (ours, theirs) in [("callee", "caller"), ("caller", "callee")] {
            scratch.run(&format!("{gcc} -c {theirs}.c"));
            for level in ["-O0", "-O2"] {
                scratch.run(&format!("{tc} {level} {ours}.c {theirs}.o; {runner} ./a.out"));
            }
        }
    }
}

#[test]
fn the_library_s_macros_are_defined_before_the_source() {
    let scratch = Scratch::new();
    scratch.write("empty.c", "").write("own/stdc-predef.h", "#define __STDC_ISO_10646__ 1\n");
    let wanted = "PREDEF|IEC_559|IEC_60559_(BFP|COMPLEX)|DBL_IS_IEC|10646|WIDE_EXEC|FAST_FMA|MINIMAL_ENUM";
    let compare = |machine: common::Machine, flags: &str| {
        let facts = |compiler| {
            scratch.run(&format!(
                "{compiler} {flags} -dM -E empty.c | grep -E '{wanted}' | sort; {compiler} {flags} -M empty.c | grep -c predef || true"
            ))
        };
        assert_eq!(facts(machine.tc), facts(machine.gcc), "{} {flags}", machine.name);
    };
    for machine in common::MACHINES {
        compare(machine, "");
    }
    let others = "-ffreestanding -nostdinc -Iown -ffast-math -ffinite-math-only -fcx-limited-range -fshort-wchar \
                  -mgeneral-regs-only -mfma";
    for flags in others.split(' ') {
        compare(common::X86_64, flags);
    }
    compare(common::AARCH64, "-fshort-enums -mgeneral-regs-only");
    compare(common::RISCV64, "-march=rv64imac -mabi=lp64");
}
