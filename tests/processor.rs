//! Code keeps to the processor that flags, attributes and directives name.

pub mod common;

use common::{AARCH64, I386, RISCV64, Scratch};
use pretty_assertions::assert_eq;

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

/// What came with the 486, the Pentium and later processors, as objdump spells it.
const FROM_486: &str = r"bswap|\bxadd|cmpxchg";
const FROM_PENTIUM: &str = r"cmpxchg8b";
const FROM_PENTIUM_PRO: &str = r"cmov|fu?comi|nop[wl]|fisttp|tzcnt|[lms]fence|prefetch|endbr|%x?mm";

/// The instructions of a function, or of a whole file.
fn code_of(scratch: &Scratch, objdump: &str, arguments: &str) -> String {
    let code = scratch.run(&format!("{objdump} --no-show-raw-insn {arguments} | grep -P '^ +\\w+:\\t' | cut -f2-"));
    assert!(!code.is_empty(), "{arguments}");
    code
}

#[test]
fn old_x86_processors_get_only_their_own_instructions() {
    let scratch = Scratch::new();
    let lacks = [
        ("i386", format!("{FROM_486}|{FROM_PENTIUM_PRO}")),
        ("i486", format!("{FROM_PENTIUM}|{FROM_PENTIUM_PRO}")),
        ("k6", FROM_PENTIUM_PRO.to_owned()),
    ];
    for name in ["integers", "floats", "memory"] {
        let source = format!("'{TESTS}/codegen/{name}.c'");
        let expected = scratch.run(&format!("{} -w {source} -latomic -o theirs; {} ./theirs", I386.gcc, I386.runner));
        for ((processor, lacking), level) in lacks.iter().zip(["-O2", "-O0", "-Os"]) {
            let build = format!("tc cc -m32 -w -march={processor} {level} -c {source} -o a.o; tc cc -m32 a.o");
            assert_eq!(scratch.run(&format!("{build}; {} ./a.out", I386.runner)), expected, "{build}");
            scratch.write("code", code_of(&scratch, "objdump", "-d a.o"));
            assert_eq!(scratch.run(&format!("grep -E '{lacking}' code || true")), "", "{build}");
        }
    }
}

/// The emulated 486 traps at later instructions, in the helpers and the C library too.
#[test]
fn whole_programs_run_on_a_486() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        r#"#include <math.h>
        #include <stdio.h>
        volatile unsigned long long wide = 10000000000000000000u;
        _Atomic long long total = 1ll << 40;
        _Atomic short count = 6;
        int main(void) {
            total += wide / 1000000007, count++;
            printf("%lld %d %g %d\n", total, count, fmax(wide, 1), __builtin_ctzll(wide));
        }"#,
    );
    for processor in ["i386", "i486"] {
        let line = format!("tc cc --target=i386-linux-tc -march={processor} -O2 a.c; qemu-i386 -cpu 486 ./a.out");
        assert_eq!(scratch.run(&line), "1109511627706 7 1e+19 19\n");
    }
}

#[test]
fn macros_tell_the_truth_about_the_processor() {
    let scratch = Scratch::new();
    let old = "i386 i486 i586 pentium-mmx winchip2 c3 k6-2 i686 pentium3 geode athlon pentium4".split(' ');
    let old = old.map(|name| (I386, format!("-march={name}")));
    for (machine, flags) in old.chain([(RISCV64, "-march=rv64imfdc".into()), (AARCH64, "-march=armv8-a+nofp".into())]) {
        let wanted = r"__(i\d86|pentium(pro|4)?|k6|geode|athlon|ARM_FP|ARM_NEON)(__)? |LOCK_FREE|AND_SWAP_[1248] ";
        let macros = |cc| scratch.run(&format!("{cc} {flags} -dM -E - </dev/null | grep -P '{wanted}' | sort"));
        let without_c23 =
            |text: String| text.lines().filter(|line| !line.contains("CHAR8")).collect::<Vec<_>>().join("\n");
        assert_eq!(without_c23(macros(machine.tc)), without_c23(macros(machine.gcc)), "{flags}");
    }
    // The x87 rounds a sum of doubles twice.
    scratch.write("a.c", "#include <float.h>\nint check[FLT_EVAL_METHOD != 0 ? 1 : -1];").run("tc cc -m32 -c a.c");
    scratch.write("b.c", "_Static_assert(!__atomic_always_lock_free(4, 0), \"\");");
    scratch.run(&format!("tc cc -m32 -march=i386 -c b.c; {} -march=rv64imc -mabi=lp64 -c b.c", RISCV64.tc));
}

/// A boot sector that calls C in real mode, and writes the result to QEMU's debug console.
#[test]
fn compiled_code_runs_in_real_mode() {
    let scratch = Scratch::new();
    let program = r#"
        __asm__(".pushsection .start, \"ax\"; xorw %ax, %ax; movw %ax, %ds; movw %ax, %es; movw %ax, %ss;"
                "movl $0x7000, %esp; calll run; .popsection");
        static void put(int port, char byte) { __asm__ volatile("outb %0, %w1" : : "a"(byte), "d"(port)); }
        __attribute__((noinline)) void print(unsigned number) {
            if (number > 9)
                print(number / 10);
            put(0xe9, '0' + number % 10);
        }
        volatile unsigned factors[] = {123456, 7890};
        __attribute__((noinline)) void product(void) { print(factors[0] * factors[1]); }
        void run(void) { product(), put(0xf4, 0); }"#;
    let script =
        "SECTIONS { . = 0x7c00; .all : { *(.start) *(.text*) *(.data*) . = 510; SHORT(0xaa55) } /DISCARD/ : { *(*) } }";
    scratch.write("plain.c", program).write("marked.c", format!("__asm__(\".code16gcc\");{program}"));
    scratch.write("boot.ld", script);
    for flags in ["-m16 -O2 plain.c", "-m32 -O0 -g marked.c", "-m32 -Os marked.c"] {
        let build = format!("tc cc {flags} -fno-pie -c -o a.o; tc ld -T boot.ld --oformat binary a.o -o disk");
        let devices = "-display none -debugcon stdio -device isa-debug-exit,iobase=0xf4 -nic none";
        let run = format!("timeout 60 qemu-system-x86_64 {devices} -drive file=disk,format=raw || true");
        assert_eq!(scratch.run(&format!("{build}; {run}")), "974067840", "{flags}");
    }
}

#[test]
fn directives_in_asm_reach_the_code_that_follows() {
    let scratch = Scratch::new();
    let function = "int pick(int a, int b, int c) { return a ? b + 1 : c; }";
    scratch.write("a.c", format!("__asm__(\".option norvc\"); {function}"));
    scratch.run(&format!("{} -O2 -c a.c", RISCV64.tc));
    assert!(!code_of(&scratch, "riscv64-linux-gnu-objdump", "-d -M no-aliases a.o").contains("c."));
    scratch.write("b.c", "__asm__(\".arch i386\"); int swap(int a) { return __builtin_bswap32(a); }");
    assert!(scratch.fail("tc cc -m32 -c b.c").contains("486"));
    scratch.run("tc cc -m32 -march=i386 -c b.c");
    scratch.write("c.c", "__asm__(\".arch armv8-a+nofp\"); double twice(double a) { return a + a; }");
    assert!(scratch.fail(&format!("{} -c c.c", AARCH64.tc)).contains("fp"));
}

#[test]
fn aarch64_code_does_without_the_extensions_that_are_off() {
    let (scratch, tc) = (Scratch::new(), AARCH64.tc);
    for name in ["floats", "memory"] {
        let compile = format!("{tc} -w -O2 -march=armv8-a+nosimd -S '{TESTS}/codegen/{name}.c' -o a.s");
        scratch.run(&format!("{compile}; aarch64-linux-gnu-as -march=armv8-a+nosimd a.s"));
    }
    scratch.write("a.c", "double twice(double a) { return a + a; }");
    for flag in ["-march=armv8-a+nofp", "-mcpu=cortex-a53+nofp", "-mcpu=cortex-m4"] {
        scratch.fail(&format!("{tc} {flag} -c a.c"));
    }
}

#[test]
fn the_target_attribute_and_pragma_take_features_from_one_function() {
    let scratch = Scratch::new();
    let copy = "(struct big *to, struct big *from) { *to = *from; }";
    let count = "(long value) { return __builtin_popcountl(value); }";
    let swap = "(int value) { return __builtin_bswap32(value); }";
    let load = "(struct packed *from) { return from->value; }";
    for (tc, objdump, target, function, mark) in [
        ("tc cc", "objdump", "general-regs-only", copy, "xmm"),
        ("tc cc", "objdump", "no-sse", copy, "xmm"),
        ("tc cc -mpopcnt", "objdump", "no-popcnt", count, "popcnt"),
        (I386.tc, "objdump", "arch=i386", swap, "bswap"),
        (AARCH64.tc, "aarch64-linux-gnu-objdump", "general-regs-only", copy, "q"),
        (AARCH64.tc, "aarch64-linux-gnu-objdump", "+nofp", copy, "q"),
        (AARCH64.tc, "aarch64-linux-gnu-objdump", "strict-align", load, "ldur\t"),
    ] {
        let result = if function == copy { "void" } else { "long" };
        let source = format!(
            "struct big {{ long words[8]; }};
             struct __attribute__((packed)) packed {{ char tag; long value; }};
             __attribute__((target(\"{target}\"))) {result} by_attribute{function}
             #pragma GCC push_options
             #pragma GCC target(\"{target}\")
             {result} by_pragma{function}
             #pragma GCC pop_options
             {result} free_to_choose{function}"
        );
        scratch.write("a.c", source).run(&format!("{tc} -O2 -c a.c"));
        let has_mark = |name| code_of(&scratch, objdump, &format!("--disassemble={name} a.o")).contains(mark);
        assert_eq!(["by_attribute", "by_pragma", "free_to_choose"].map(has_mark), [false, false, true], "{target}");
    }
    scratch.write("b.c", "__attribute__((target(\"branch-protection=standard\"))) void f(void) {}");
    assert!(scratch.fail(&format!("{} -c b.c", AARCH64.tc)).contains("branch-protection"));
    scratch.write("c.c", "__attribute__((target(\"general-regs-only\"))) double f(double a) { return a + a; }");
    scratch.fail("tc cc -c c.c");
}

#[test]
fn vectors_that_tc_cannot_pass_as_gcc_does_are_refused() {
    let scratch = Scratch::new();
    let source = "typedef float wide __attribute__((vector_size(SIZE))); LINKAGE wide same(wide a) { return a; }
                  void use(wide *a) { *a = same(*a); }";
    scratch.write("a.c", source);
    for flags in ["-m32 -msse2 -DSIZE=8", "-m32 -march=pentium3 -DSIZE=16"] {
        assert!(scratch.fail(&format!("tc cc {flags} -DLINKAGE= -c a.c")).contains("vector"), "{flags}");
        scratch.run(&format!("tc cc {flags} -DLINKAGE=static -c a.c"));
    }
}

/// Neither an exclusive pair with acquire and release nor `lr.aqrl` keeps a later load behind the store.
#[test]
fn sync_builtins_end_with_a_full_barrier() {
    let scratch = Scratch::new();
    for call in ["__sync_fetch_and_add(p, 1)", "__sync_nand_and_fetch(p, 1)", "__sync_val_compare_and_swap(p, 1, 2)"] {
        scratch.write("a.c", format!("int f(int *p) {{ return {call}; }}")).run(&format!("{} -O2 -c a.c", AARCH64.tc));
        let code = code_of(&scratch, "aarch64-linux-gnu-objdump", "-d a.o");
        assert!(code.split_once("stlxr").unwrap().1.contains("dmb\tish"), "{code}");
    }
    scratch.run(&format!("{} -O2 -c a.c", RISCV64.tc));
    let code = code_of(&scratch, "riscv64-linux-gnu-objdump", "-d a.o");
    assert!(code.split_once("sc.w").unwrap().1.contains("fence"), "{code}");
}

#[test]
fn a_kernel_reads_its_canary_through_gs() {
    let scratch = Scratch::new();
    scratch.write("a.c", "void fill(char *); void f(void) { char buffer[64]; fill(buffer); }");
    let code = scratch.run("tc cc -fno-pie -mcmodel=kernel -fstack-protector -c a.c; objdump -d a.o");
    assert!(code.contains("%gs:0x28") && !code.contains("%fs"), "{code}");
}
