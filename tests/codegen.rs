//! The code generator against gcc: each program in `tests/codegen` prints the same on every target and position.

pub mod common;

use common::{AARCH64, I386, LEVELS, Machine, RISCV64, Scratch, X86_64};
use pretty_assertions::assert_eq;

const POSITIONS: [&str; 3] = ["-fno-pic -no-pie", "-fPIE -pie", "-fPIC -pie"];

fn sources(machine: Machine) -> [String; 5] {
    let inline_asm = match machine.name {
        "riscv64" => "riscv_asm",
        "aarch64" => "aarch64_asm",
        _ => "x86_asm",
    };
    ["integers", "floats", "memory", "calls", inline_asm]
        .map(|name| format!("'{}/tests/codegen/{name}.c'", env!("CARGO_MANIFEST_DIR")))
}

/// gcc links, so that its linker also judges the relocations.
fn agrees_with_gcc(machine: Machine) {
    let (scratch, Machine { tc, gcc, runner, .. }) = (Scratch::new(), machine);
    for source in sources(machine) {
        let expected =
            scratch.run(&format!("{gcc} -w -funwind-tables {source} -latomic -o expected; {runner} ./expected"));
        // The longest program names too few symbols to be worth building for every position.
        let positions = if source.ends_with("integers.c'") { &POSITIONS[..1] } else { &POSITIONS };
        for (position, level) in positions.iter().flat_map(|position| LEVELS.map(|level| (position, level))) {
            let build =
                format!("{tc} -w {level} {position} -c {source} -o actual.o; {gcc} {position} actual.o -o actual");
            assert_eq!(scratch.run(&format!("{build}; {runner} ./actual")), expected, "{build}");
        }
    }
}

#[test]
fn x86_64_programs_agree_with_gcc() {
    agrees_with_gcc(X86_64);
}

#[test]
fn i386_programs_agree_with_gcc() {
    agrees_with_gcc(I386);
}

#[test]
fn riscv64_programs_agree_with_gcc() {
    agrees_with_gcc(RISCV64);
}

#[test]
fn riscv_code_uses_zba_and_zbb_if_allowed() {
    let scratch = Scratch::new();
    let Machine { tc, gcc, runner, .. } = RISCV64;
    for (body, expected) in [
        ("return p[a];", "sh3add"),
        ("return p[(unsigned)a];", "sh3add.uw"),
        ("return (unsigned long)(unsigned)a << 9;", "slli.uw"),
        ("return a & ~b;", "andn"),
        ("return (unsigned)a << 5 | (unsigned)a >> 27;", "ror"),
        ("return __builtin_clz(a);", "clzw"),
        ("return __builtin_popcountl(a);", "cpop"),
        ("return __builtin_bswap32(a);", "rev8"),
        ("return (short)a;", "sext.h"),
    ] {
        scratch.write("a.c", format!("long f(long a, long b, long *p) {{ {body} }}"));
        let code = |march: &str| scratch.run(&format!("{tc} -O2 -march={march} -S a.c -o -"));
        assert!(code("rv64gc_zba_zbb").contains(expected), "{}", code("rv64gc_zba_zbb"));
        assert!(!code("rv64gc").contains(expected));
    }
    for source in &sources(RISCV64)[..3] {
        let expected = scratch.run(&format!("{gcc} -w {source} -latomic; {runner} ./a.out"));
        for level in ["-O0", "-O2"] {
            let build = format!("{tc} -w {level} -march=rv64gc_zba_zbb -c {source} -o a.o; {gcc} a.o");
            assert_eq!(
                scratch.run(&format!("{build}; {runner} -cpu rv64,zba=true,zbb=true ./a.out")),
                expected,
                "{build}"
            );
        }
    }
}

#[test]
fn x86_code_repeats_no_move_or_comparison() {
    let scratch = Scratch::new();
    for (body, instruction, count) in [
        ("return g(a) + a;", "\tmov", 1),
        ("if (a == b) return 5; if (a < b) return g(a); return g(b);", "\tcmp", 1),
        ("double sum = 0; do sum = *p * p[1] + sum; while (p += 2, --a); return sum;", "\tmovaps", 0),
    ] {
        scratch.write("a.c", format!("long g(long); long f(long a, long b, double *p) {{ {body} }}"));
        let code = scratch.run("tc cc -O1 -S a.c -o -");
        assert_eq!(code.matches(instruction).count(), count, "{code}");
    }
}

#[test]
fn a_spill_takes_no_more_of_the_frame_than_its_value() {
    let scratch = Scratch::new();
    scratch
        .write("a.c", "float g(void); float f(float a, float b, float c, float d) { return (g() * a + b) * c + d; }");
    let code = scratch.run("tc cc -O2 -S a.c -o -");
    assert!(code.contains("sub\t$24, %rsp") && !code.contains("movups"), "{code}");
    scratch.write("a.c", "double g(void); double f(double a) { return g() * a; }");
    let code = scratch.run("tc cc -O2 -S a.c -o -");
    assert!(code.contains("sub\t$8, %rsp"), "{code}");
}

#[test]
fn arrays_that_no_path_uses_together_share_the_frame() {
    let scratch = Scratch::new();
    let body = "char a[800], b[800]; if (n) g(a, 1); else g(b, 2); g(0, 0);";
    scratch.write("a.c", format!("void g(char *, int); void f(int n) {{ {body} }}"));
    let code = scratch.run("tc cc -O2 -S a.c -o -");
    assert!(code.contains("sub\t$808, %rsp"), "{code}");
}

#[test]
fn ways_that_end_alike_share_their_end_in_small_code() {
    let scratch = Scratch::new();
    let body = "if (a) { h(1); g(b, 7); } else { h(b); h(2); g(b, 7); } return b;";
    scratch.write("a.c", format!("void g(int, int), h(int); int f(int a, int b) {{ {body} }}"));
    for Machine { tc, .. } in [X86_64, I386, RISCV64, AARCH64] {
        let code = scratch.run(&format!("{tc} -Os -fno-pie -S a.c -o -"));
        assert_eq!(code.lines().filter(|line| line.ends_with("\tg")).count(), 1, "{code}");
    }
}

#[test]
fn side_roads_and_cold_functions_share_their_ends_in_fast_code() {
    let scratch = Scratch::new();
    let rare = |test: &str, code: u8| format!("if (__builtin_expect({test}, 0)) {{ h({code}); g(b, 7); return -1; }}");
    let side_roads = format!("int f(int b) {{ {} {} return h(b) + b; }}", rare("h(0)", 1), rare("h(2)", 3));
    let cold = "[[gnu::cold]] int f(int a, int b) { if (a) h(1), g(b, 7); else h(b), h(2), g(b, 7); return b; }";
    for function in [&side_roads, cold] {
        scratch.write("a.c", format!("void g(int, int); int h(int); {function}"));
        for Machine { tc, .. } in [X86_64, I386, RISCV64, AARCH64] {
            let code = scratch.run(&format!("{tc} -O2 -fno-pie -S a.c -o -"));
            assert_eq!(code.lines().filter(|line| line.ends_with("\tg")).count(), 1, "{code}");
        }
    }
}

/// Only one of them may follow a `vzeroupper`.
#[test]
fn calls_that_pass_vectors_of_two_widths_are_not_shared() {
    let scratch = Scratch::new();
    let way = |key: u8, ty: &str| {
        format!(
            "if (__builtin_expect(k == {key}, 0)) {{ ((void (*)({ty})) f)(*({ty} *) v); o[0] = 1, o[3] = 2; return; }}"
        )
    };
    let types = "typedef float narrow __attribute__((vector_size(16))), wide __attribute__((vector_size(32)));";
    let ways = way(7, "narrow") + &way(1, "wide");
    scratch.write("a.c", format!("{types} void g(int k, void *f, void *v, int *o) {{ {ways} }}"));
    for level in ["-Os", "-O2"] {
        assert_eq!(scratch.run(&format!("tc cc {level} -mavx -S a.c -o - | grep -c call")), "2\n");
    }
}

#[test]
fn i386_computes_with_sse2_if_asked() {
    let scratch = Scratch::new();
    let Machine { tc, gcc, runner, .. } = I386;
    scratch.write("a.c", "_Static_assert(__FLT_EVAL_METHOD__ == 0); void f(double *p) { p[0] = p[1] * p[2] + 1; }");
    let code = scratch.run(&format!("{tc} -O2 -msse2 -mfpmath=sse -S a.c -o -"));
    assert!(code.contains("mulsd") && !code.contains("fld"), "{code}");
    for source in &sources(I386)[1..] {
        let expected = scratch.run(&format!("{gcc} -w -msse2 -mfpmath=sse {source} -latomic; {runner} ./a.out"));
        for level in ["-O0", "-O2"] {
            let build = format!("{tc} -w {level} -msse2 -mfpmath=sse -c {source} -o a.o; {gcc} a.o");
            assert_eq!(scratch.run(&format!("{build}; {runner} ./a.out")), expected, "{build}");
        }
    }
}

#[test]
fn aarch64_programs_agree_with_gcc() {
    agrees_with_gcc(AARCH64);
}

#[test]
fn assembling_the_listing_gives_the_same_object() {
    let scratch = Scratch::new();
    // The names of local labels differ, so relocations against them show once they are applied.
    let contents = |objdump: &str, object: &str| {
        let sections = ".text .data .rodata .rodata.str1.1 .data.rel.ro .tdata .init_array .eh_frame";
        let dump = format!("for name in {sections}; do {objdump} -s -r -j .text -j $name any.o | sort; done");
        // A listing names a section only when it first fills it, so their order may differ too.
        let applied = "tc ld --sort-section=name --unresolved-symbols=ignore-all -e main any.o -o any
            tc objcopy -O binary any; cksum any";
        scratch.run(&format!("cp {object} any.o; ({dump}; nm -S any.o) | grep -v ' \\.L'; {applied}"))
    };
    for (machine, assembler) in [
        (X86_64, "--64"),
        (I386, "--32"),
        (RISCV64, "--target=riscv64-linux-gnu"),
        (AARCH64, "--target=aarch64-linux-gnu"),
    ] {
        let objdump = machine.gcc.replace("gcc", "objdump");
        // The first is by far the longest, and has the least to tell here.
        for source in &sources(machine)[1..] {
            for position in ["-fno-pic", "-fPIC", "-fPIE -O2"] {
                let compile = format!("{} -w {position} {source}", machine.tc);
                scratch.run(&format!(
                    "{compile} -c -o direct.o; {compile} -S -o text.s; tc as {assembler} text.s -o text.o"
                ));
                assert_eq!(contents(&objdump, "text.o"), contents(&objdump, "direct.o"), "{compile}");
            }
        }
    }
}

/// Integer code that could tempt a compiler into vector registers and the red zone.
const KERNEL: &str = "
    struct big { long words[9]; } first, second;
    void *copy(void) { struct big zero = {0}; first = second; second = zero; return &first; }
    long leaf(long value) { volatile long kept = value; return kept; }
    long long next(int count, ...) {
        __builtin_va_list list;
        __builtin_va_start(list, count);
        return __builtin_va_arg(list, long long);
    }";

#[test]
fn kernel_code_keeps_to_general_registers_and_its_own_stack() {
    let scratch = Scratch::new();
    scratch.write("kernel.c", KERNEL);
    for flags in ["--target=kernel", "--target=x86_64-none -mcmodel=kernel -mno-red-zone -mgeneral-regs-only"] {
        let code = scratch.run(&format!("tc cc {flags} -c kernel.c; objdump -dr --no-show-raw-insn kernel.o"));
        assert!(!code.contains("mm") && !code.contains(":\tf"), "{code}");
        let leaf = code.split("<leaf>:").nth(1).unwrap().split("ret").next().unwrap();
        assert!(leaf.contains("sub "), "{code}");
    }
    scratch.run("ld -Ttext=0xffffffff80100000 -e leaf kernel.o -o kernel");
}

#[test]
fn x86_code_tests_for_zero_only_what_has_not_set_the_flags() {
    let scratch = Scratch::new();
    for (body, needs_test) in [
        ("do g(); while (--a);", false),
        ("if ((a &= b)) *p = a;", false),
        ("if ((a *= b)) *p = a;", true),
        // A sum that overflows has not the flags of its sign.
        ("if ((long)(a += b) > 0) *p = a;", true),
    ] {
        scratch.write("a.c", format!("void g(void); void f(unsigned long a, long b, long *p) {{ {body} }}"));
        let code = scratch.run("tc cc -O2 -S a.c -o -");
        assert_eq!(code.contains("\ttest"), needs_test, "{code}");
    }
}

#[test]
fn aarch64_code_keeps_to_the_registers_that_it_may_use() {
    let scratch = Scratch::new();
    let code = scratch.write("kernel.c", KERNEL).run(&format!("{} -mgeneral-regs-only -S kernel.c -o -", AARCH64.tc));
    assert!(!code.contains("\tq") && !code.contains("\tv"), "{code}");
    let values = || (0..30).map(|index| format!("a{index}"));
    let loads: String = values().map(|name| format!("long {name} = *p;")).collect();
    let stores: String = values().map(|name| format!("*p = {name};")).collect();
    scratch.write("many.c", format!("void f(volatile long *p) {{ {loads} {stores} }}"));
    for level in ["-O0", "-O2"] {
        let uses = |flags: &str| scratch.run(&format!("{} {level} {flags} -S many.c -o -", AARCH64.tc)).contains("x18");
        assert!(uses("") && !uses("-ffixed-x18"));
    }
}

#[test]
fn aarch64_code_uses_the_richer_instructions() {
    let scratch = Scratch::new();
    for (body, expected) in [
        ("return a + (b << 7);", ", lsl #7"),
        ("return p[(int)a];", ", sxtw #3]"),
        ("return p[1] - p[2];", "\tldp\t"),
        ("p[3] = a, p[4] = b; return 0;", "\tstp\t"),
        ("return a < b ? a : b;", "\tcsel\t"),
        ("if (a) g(); return 0;", "\tcb"),
        ("if (a & 64) g(); return 0;", "\ttb"),
        ("return a * b + *p;", "\tmadd\t"),
        ("while (*p) a ^= *p++; return a;", "#8]!"),
        ("do a = a * 3 + *p++; while (a < b); return a;", "], #8"),
        ("if (a > b && b != 7) g(); return 0;", "\tccmp\t"),
    ] {
        scratch.write("a.c", format!("void g(void); long f(long a, long b, long *p) {{ {body} }}"));
        let code = scratch.run(&format!("{} -O2 -S a.c -o -", AARCH64.tc));
        assert!(code.contains(expected), "{code}");
    }
    scratch.write("a.c", "void f(volatile long *p) { p[0] = 0, p[1] = 0; }");
    assert!(!scratch.run(&format!("{} -O2 -S a.c -o -", AARCH64.tc)).contains("stp"));
}

#[test]
fn aarch64_branches_span_any_function() {
    let scratch = Scratch::new();
    let skip = r#"__asm__ volatile("b 1f; .skip 1 << 20; 1:");"#;
    let main = format!(
        "int main(int n, char **v) {{ if (n & 2) {{ {skip} }} if (!n) {{ {skip} }} while (n++ < 3) {{ {skip} }} return n; }}"
    );
    let Machine { tc, runner, .. } = AARCH64;
    assert_eq!(scratch.write("a.c", main).run(&format!("{tc} a.c; {runner} a.out || echo $?")), "4\n");
}

#[test]
fn riscv_code_makes_unaligned_accesses_only_if_allowed() {
    let scratch = Scratch::new();
    scratch.write(
        "packed.c",
        "struct __attribute__((packed)) odd { char tag; double real; } one, *other;
        struct bytes { char all[16]; };
        struct __attribute__((packed)) { char tag; struct pair { long a, b; } pair; } *outer;
        struct { char tag; int bits : 16; } *field;
        void take(struct odd, struct bytes, struct pair);
        void move(struct bytes *bytes, long *number) {
            one.real = other->real + field->bits++;
            other[1] = one;
            __builtin_memcpy(number, bytes, 8);
            take(*other, *bytes, outer->pair);
        }",
    );
    let has_wide_access = |flags: &str| {
        let code = scratch.run(&format!("tc cc --target=riscv64-elf {flags} -S packed.c -o -"));
        let is_wide = |line: &&str| {
            ["ld", "lw", "lwu", "lh", "lhu", "fld", "sd", "sw", "sh", "fsd"]
                .iter()
                .any(|name| line.starts_with(&format!("\t{name}\t")))
        };
        code.lines().filter(is_wide).any(|line| !line.ends_with("(sp)") && !line.contains("%lo("))
    };
    assert!(!has_wide_access("-O0") && !has_wide_access("-O2") && has_wide_access("-mno-strict-align"));
}

#[test]
fn riscv_code_without_the_a_extension_calls_the_atomic_routines() {
    let scratch = Scratch::new();
    scratch.write(
        "main.c",
        r#"signed char swap(signed char *, signed char, int) __asm__("__atomic_exchange_1");
        signed char swap(signed char *object, signed char new, int order) {
            signed char old = *object;
            return *object = new + order, old;
        }
        int main(void) {
            unsigned char flag = 200;
            return !(__atomic_exchange_n(&flag, 1, __ATOMIC_SEQ_CST) == 200 && flag == 1 + __ATOMIC_SEQ_CST);
        }"#,
    );
    scratch
        .run(&format!("{} -march=rv64imfdc -c main.c; {} main.o; {} a.out", RISCV64.tc, RISCV64.gcc, RISCV64.runner));
}

#[test]
fn riscv_functions_are_aligned_as_instructions_need() {
    let scratch = Scratch::new();
    scratch.write("odd.c", r#"__asm__(".text; .byte 1"); void f(void) {}"#);
    for (march, address) in [("rv64gc", 2), ("rv64g", 4)] {
        let symbols = scratch.run(&format!("tc cc --target=riscv64-elf -march={march} -c odd.c; nm odd.o"));
        assert!(symbols.contains(&format!("{address:016x} T f")), "{symbols}");
    }
    assert!(scratch.fail("tc cc --target=riscv64-elf -mgeneral-regs-only -c odd.c").contains("for x86"));
}

#[test]
fn what_cannot_be_compiled_is_refused() {
    let scratch = Scratch::new();
    for (flags, source, message) in [
        ("-mno-sse", "double f(double x) { return x; }", "SSE register"),
        ("-mgeneral-regs-only", "int f(int x) { return x * 1.5; }", "x87"),
        ("", r#"void f(int x) { asm("" :: "i"(x)); }"#, "is impossible"),
        ("", r#"void f(int x) { asm("" :: "y"(x)); }"#, "unsupported letter 'y'"),
        ("", r#"void f(int x) { asm("inc %1" : "=r"(x)); }"#, "out of range"),
        ("", r#"void f(int x) { asm("" :: "a"(x), "a"(x + 1)); }"#, "more registers"),
        ("", r#"void f(void) { asm("" ::: "zax"); }"#, "unknown register name 'zax'"),
        ("", r#"void f(long x) { register long sp asm("rsp") = x; asm("" :: "r"(sp)); }"#, "a value in 'rsp'"),
        (
            "-m32 -fno-omit-frame-pointer",
            r#"void f(int x) { register int bp asm("ebp") = x; asm("" :: "r"(bp)); }"#,
            "a value in 'ebp'",
        ),
        (
            "--target=riscv64-elf",
            r#"void f(long x) { register long t asm("tp"); t = x; asm("" : "+r"(t)); }"#,
            "in 'tp'",
        ),
        ("--target=riscv64-elf", r#"void f(void) { asm("" :: "K"(32)); }"#, "is impossible"),
        ("--target=riscv64-elf -fno-omit-frame-pointer", r#"void f(void) { asm("" ::: "s0"); }"#, "frame pointer"),
        ("--target=riscv64-elf -march=rv64imac", r#"void f(float x) { asm("" :: "f"(x)); }"#, "is impossible"),
        ("--target=aarch64-elf -mgeneral-regs-only", "int f(int x) { return x * 1.5; }", "-mgeneral-regs-only"),
        ("--target=aarch64-elf -mgeneral-regs-only", "void f(double x) {}", "-mgeneral-regs-only"),
        ("--target=aarch64-elf", r#"void f(void) { asm("" :: "L"(5)); }"#, "is impossible"),
        ("", "void g(char *); void f(void) { char a[3L << 30]; g(a); }", "2 GiB"),
    ] {
        let errors = scratch.write("bad.c", source).fail(&format!("tc cc {flags} -c bad.c"));
        assert!(errors.starts_with("bad.c:1:") && errors.contains(message), "{source}: {errors}");
    }
}

#[test]
fn a_section_attribute_may_end_in_flags_and_a_comment() {
    let scratch = Scratch::new();
    let source = r#"char kept[4096] __attribute__((section(".kept,\"aw\",@nobits" COMMENT)));
                    const int open __attribute__((section(".open,\"aw\",@progbits" COMMENT))) = 1;"#;
    scratch.write("a.c", source);
    for (Machine { tc, gcc, .. }, comment) in [(X86_64, "#"), (RISCV64, " #"), (AARCH64, "//")] {
        let list = "readelf -SW a.o | grep -oP '\\.(kept|open).*' | awk '{ print $1, $2, $5, $7 }' | sort";
        let sections = |cc| scratch.run(&format!("{cc} '-DCOMMENT=\"{comment}\"' -c a.c; {list}"));
        assert_eq!(sections(tc), sections(gcc));
    }
}

#[test]
fn a_constant_address_in_asm_can_be_printed_bare() {
    let source = r#"long slot = 1234;
        int main(void) { long value; __asm__("movq %P1, %0" : "=r"(value) : "p"(&slot)); return value != 1234; }"#;
    Scratch::new()
        .write("a.c", source)
        .run("for level in -O0 -O2; do tc cc $level -fno-pie -no-pie a.c; ./a.out; done");
}

#[test]
fn a_register_variable_that_is_never_written_gives_its_register() {
    let source = r#"unsigned long stack_now(void) { register unsigned long stack __asm__("sp"); return stack; }
        int main(void) { char here; return (unsigned long)&here - stack_now() + 4096 > 8192; }"#;
    let scratch = Scratch::new();
    for (Machine { tc, runner, .. }, level) in [(RISCV64, "-O0"), (RISCV64, "-O2"), (AARCH64, "-O0"), (AARCH64, "-O2")]
    {
        scratch.write("a.c", source).run(&format!("{tc} {level} a.c; {runner} ./a.out"));
    }
}

#[test]
fn vectors_small_structs_and_checked_products_stay_in_registers() {
    let scratch = Scratch::new();
    let cases = [
        ("typedef char V __attribute__((vector_size(16))); V f(V a, V b) { return a + b; }", 1),
        ("typedef float V __attribute__((vector_size(16))); V f(V a, float k) { return a * k; }", 2),
        ("_Complex double f(_Complex double a, _Complex double b) { return a + b; }", 2),
        ("struct S { long a; double b; }; struct S f(struct S s) { s.a++; return s; }", 4),
        ("_Bool f(long a, long b, long *p) { return __builtin_mul_overflow(a, b, p); }", 5),
        ("__int128 f(long a, long b) { return (__int128) a * b; }", 3),
    ];
    for machine in [X86_64, AARCH64] {
        for (source, most) in cases {
            scratch.write("f.c", source);
            let listing = scratch.run(&format!("{} -O2 -S f.c -o -", machine.tc));
            let words = listing.lines().filter(|line| line.starts_with('\t')).map(str::trim_start);
            let instructions = words.filter(|line| !line.starts_with('.') && *line != "ret").count();
            assert!((1..=most).contains(&instructions), "{listing}");
            assert!(!listing.contains("sp"), "{listing}");
        }
    }
}

#[test]
fn a_struct_parameter_is_read_with_its_own_alignment() {
    let scratch = Scratch::new();
    scratch.write("f.c", "struct S { long a, b, c; }; long f(struct S s) { return s.a + s.b * s.c; }");
    let listing = scratch.run(&format!("{} -O2 -mstrict-align -S f.c -o -", AARCH64.tc));
    assert!(listing.contains("madd") && !listing.contains("q0"), "{listing}");
}

#[test]
fn passing_the_integers_of_a_union_on_bare_metal_needs_no_vector_register() {
    let source = "union U { int __attribute__((vector_size(16))) vector; long words[2]; };
        void take(union U);
        void f(union U u) { u.words[0] += u.words[1]; take(u); }";
    let scratch = Scratch::new();
    scratch.write("f.c", source);
    for (target, registers) in [("x86_64-elf", ["xmm0", "xmm1"]), ("aarch64-elf", ["q0", "v0"])] {
        let listing = scratch.run(&format!("tc cc --target={target} -O2 -S f.c -o -"));
        assert!(listing.contains("take") && !registers.iter().any(|name| listing.contains(name)), "{listing}");
    }
}

#[test]
fn buffers_are_placed_as_by_gcc() {
    let scratch = Scratch::new();
    scratch.write("a.c", "char flag, buffer[100];");
    for Machine { tc, gcc, .. } in [X86_64, I386] {
        let align = |cc| scratch.run(&format!("{cc} -Os -c a.c; objdump -h a.o | awk '/.bss/ {{ print $7 }}'"));
        assert_eq!(align(tc), align(gcc));
    }
}

#[test]
fn lrint_needs_no_call_without_errno() {
    let scratch = Scratch::new();
    scratch.write("a.c", "#include <math.h>\nlong f(double x, float y) { return lrint(x) + llrintf(y); }");
    for Machine { tc, .. } in [X86_64, AARCH64] {
        assert_eq!(scratch.run(&format!("{tc} -O2 -fno-math-errno -c a.c; tc nm -u a.o")), "");
        assert!(scratch.run(&format!("{tc} -O2 -c a.c; tc nm -u a.o")).contains("llrintf"));
    }
}
