//! x86's intrinsics, and the flags and macros that go with them, against gcc.

pub mod common;

use std::collections::HashSet;

use common::{I386, Machine, Scratch, X86_64};
use pretty_assertions::assert_eq;

const VECTOR_TYPES: &str =
    "typedef int v4 __attribute__((vector_size(16))); typedef float v8 __attribute__((vector_size(32)));";

fn compare_intrinsics_with_gcc(machine: Machine, flags: &str) {
    let scratch = Scratch::new();
    scratch.write("all.c", include_str!("intrinsics/all.c"));
    let run = |compiler: &str| {
        scratch.run(&format!("{compiler} -Werror {flags} -maes -mpclmul all.c && {} ./a.out", machine.runner))
    };
    // On i386, gcc would otherwise copy floats through the x87, which quiets a signalling NaN.
    let expected = run(&format!("{} -mfpmath=sse", machine.gcc));
    for level in ["-O0", "-O2"] {
        assert_eq!(run(&format!("{} {level}", machine.tc)), expected, "{level}");
    }
}

#[test]
fn every_intrinsic_gives_what_it_does_in_gcc() {
    compare_intrinsics_with_gcc(X86_64, "-msse4.2");
}

#[test]
fn every_intrinsic_gives_the_same_in_its_vex_form() {
    compare_intrinsics_with_gcc(X86_64, "-march=x86-64-v3");
}

#[test]
fn every_intrinsic_gives_the_same_on_i386() {
    compare_intrinsics_with_gcc(I386, "-msse4.2");
}

#[test]
fn the_headers_have_every_function_that_gccs_have() {
    // Those of AVX-512 are in no header, and `avx512_intrinsics.rs` calls each.
    const LEFT_OUT: &str =
        "avx512 _mm512 _mask avxvnni amx keylocker sgx pconfig hreset mm3dnow ammintrin fma4 xop tbm lwp";
    let scratch = Scratch::new();
    scratch.write("a.c", "#include <x86intrin.h>");
    let ours = scratch.run("tc cc -E -dD a.c");
    let ours: HashSet<_> = ours.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').collect();
    let theirs = scratch.run("gcc -O -fsyntax-only -aux-info prototypes a.c; grep 'intrin.h:' prototypes");
    let wanted = theirs.lines().filter(|line| !LEFT_OUT.split(' ').any(|word| line.contains(word)));
    let names: Vec<_> = wanted.filter_map(|line| line.split(" (").next()?.rsplit([' ', '*']).next()).collect();
    assert!(names.len() > 1000);
    assert_eq!(names.into_iter().filter(|name| !ours.contains(name)).collect::<Vec<_>>(), [""; 0]);
}

/// Few processors can run all of these, and some need the kernel's rights.
#[test]
fn intrinsics_for_the_processors_state_become_the_instructions_that_they_do_in_gcc() {
    let scratch = Scratch::new();
    scratch.write("state.c", include_str!("intrinsics/state.c"));
    let flags = "-O2 -march=sapphirerapids -mrtm -mshstk -mclzero -mmwaitx";
    for Machine { tc, gcc, .. } in [X86_64, I386] {
        let special = |compiler: &str| {
            let code = scratch.run(&format!("{compiler} {flags} -c state.c; objdump -d --no-show-raw-insn state.o"));
            let mnemonics = code.lines().filter_map(|line| line.split('\t').nth(1)?.split(' ').next());
            let plain = "mov movl movq movzbl movslq movabs lea xor or add sub and shl shr sar push pop nop xchg cs data16 call ret";
            let is_special = |name: &&str| !plain.split(' ').any(|it| it == *name) && !name.starts_with("nop");
            mnemonics.filter(is_special).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(special(tc), special(gcc));
    }
}

#[test]
fn a_chain_of_intrinsics_stays_in_registers() {
    let scratch = Scratch::new();
    scratch.write(
        "chain.c",
        "#include <immintrin.h>
        __attribute__((target(\"sse4.2,popcnt\"))) int sum(const char *p, int n) {
            __m128i total = _mm_setzero_si128(), mask = _mm_set1_epi8(15);
            for (int i = 0; i < n; i += 16) {
                __m128i v = _mm_and_si128(_mm_srli_epi16(_mm_loadu_si128((const __m128i *)(p + i)), 4), mask);
                total = _mm_add_epi32(total, _mm_castps_si128(_mm_mul_ps(_mm_cvtepi32_ps(v), _mm_set1_ps(2))));
            }
            return _mm_cvtsi128_si32(_mm_shuffle_epi32(total, 1));
        }",
    );
    let code = scratch.run("tc cc -O2 -S -o - chain.c");
    assert!(code.contains("psrlw\t$4") && !["(%rsp)", "(%rbp)", "call"].iter().any(|it| code.contains(it)), "{code}");
}

#[test]
fn flags_define_the_macros_that_they_do_in_gcc() {
    let scratch = Scratch::new();
    let flags = "-O -mno-sse -mno-sse2,-msse2 -msse3 -mssse3 -msse4.1 -msse4 -msse4.2,-mno-popcnt -msse4.2,-mno-ssse3 -maes \
        -mpopcnt -mno-sse4,-march=nehalem -march=core2 -march=x86-64-v2 -march=haswell -march=znver2 -march=native \
        -mavx -mavx2,-mno-sse4.2 -mfma,-mbmi2 -march=x86-64-v3,-mno-avx2 -march=bdver2 -march=goldmont -mlzcnt,-mno-sse \
        -mf16c -mvaes,-mgfni -mxsaves -mavx2,-mno-xsave -mabm,-mmovbe -mno-mmx -march=tremont -march=sapphirerapids \
        -march=znver3 -march=tigerlake -march=btver2 -mavx512f -mavx512vbmi,-mavx512vl -march=x86-64-v4,-mno-avx512bw \
        -march=icelake-client,-mno-avx512f -march=cannonlake -march=cascadelake -march=knm -mavx512dq,-mno-avx2";
    let always = "SS+E[0-9_]*|POPCNT|AES|PCLMUL|SHA|AVX2?|FMA|BMI2?|LZCNT|ADX|RDRND|RDSEED|F16C|GFNI|VAES|VPCLMULQDQ|MOVBE|XSAVE.*|\
        AVX512(F|CD|DQ|BW|VL|IFMA|VBMI2?|VNNI|BITALG|VPOPCNTDQ)";
    let unless_native =
        "FSGSBASE|PRFCHW|CL[A-Z]*|RDPID|PKU|MWAITX|WAITPKG|MOVDIR.*|SERIALIZE|WBNOINVD|PTWRITE|ENQCMD|UINTR";
    for flags in flags.split(' ').map(|flags| flags.replace(',', " ")) {
        let more = match &flags[..] {
            "-march=native" => "MMX",
            _ if flags.ends_with("-mno-sse") => unless_native,
            _ => &format!("MMX|{unless_native}"),
        };
        let macros = |compiler: &str| {
            scratch.run(&format!("{compiler} {flags} -dM -E - </dev/null | grep -E '__({always}|{more})__' | sort"))
        };
        assert_eq!(macros("tc cc"), macros("gcc"), "{flags}");
    }
    scratch.write("count.c", "int count(long x) { return __builtin_popcountl(x); }");
    scratch.run("tc cc -mpopcnt -S -o - count.c | grep popcnt; ! tc cc -S -o - count.c | grep popcnt");
    assert!(scratch.fail("tc cc -mavxvnni -c count.c").contains("-mavxvnni"));
}

#[test]
fn an_intrinsic_needs_its_extension_as_in_gcc() {
    let scratch = Scratch::new();
    let uses = [
        ("ssse3", "*v = _mm_alignr_epi8(*v, *v, 1)"),
        ("sse4.1", "*v = _mm_mullo_epi32(*v, *v)"),
        ("sse4.2", "*n = _mm_cmpistri(*v, *v, 0)"),
        ("popcnt", "*n = _mm_popcnt_u32(*n)"),
        ("pclmul", "*v = _mm_clmulepi64_si128(*v, *v, 0)"),
        ("avx", "*(__m256 *) v = _mm256_setzero_ps()"),
        ("avx2", "*(__m256i *) v = _mm256_shuffle_epi32(*(__m256i *) v, 1)"),
        ("bmi2", "*n = _pdep_u32(*n, 5)"),
    ];
    for (extension, statement) in uses {
        let function = format!("void f(__m128i *v, unsigned *n) {{ {statement}; }}");
        scratch.write("plain.c", format!("#include <immintrin.h>\n{function}"));
        let marked = format!("__attribute__((target(\"{extension}\"))) {function}");
        let unused = function.replace("void f", "static inline void unused");
        scratch.write("marked.c", format!("#include <immintrin.h>\n{marked}\n{unused}"));
        scratch.fail("gcc -c plain.c");
        for level in ["-O0", "-O2"] {
            let message = scratch.fail(&format!("tc cc {level} -c plain.c"));
            assert!(message.contains(&format!("'-m{extension}'")), "{message}");
            scratch.run(&format!("tc cc {level} -m{extension} -c plain.c; tc cc {level} -c marked.c"));
        }
    }
}

/// Each set of extensions has its own instructions for the operations on lanes.
#[test]
fn vector_operations_are_right_with_every_extension() {
    let scratch = Scratch::new();
    for program in ["vectors.c", "vector_lanes.c", "float_instructions.c", "vectorized_loops.c"] {
        let path = format!("{}/tests/programs/{program}", env!("CARGO_MANIFEST_DIR"));
        let for_x86_64 =
            ["-mssse3", "-msse4.1", "-march=x86-64-v2", "-mavx", "-march=x86-64-v3"].map(|it| (X86_64, it));
        for (Machine { tc, runner, .. }, flag) in for_x86_64.into_iter().chain([(I386, "-msse2"), (I386, "-mavx2")]) {
            for level in ["-O0", "-O2"] {
                scratch.run(&format!("{tc} -w {level} {flag} '{path}' -lm && {runner} ./a.out"));
            }
        }
    }
}

/// The mnemonics in the code for `source`, which defines one function.
fn instructions(scratch: &Scratch, flags: &str, source: &str) -> String {
    scratch.write("a.c", format!("#include <immintrin.h>\n{VECTOR_TYPES}\n{source}"));
    let code = scratch.run(&format!("tc cc -O2 {flags} -S -o - a.c"));
    let words = code.lines().filter_map(|line| line.strip_prefix('\t')?.split_whitespace().next());
    words.filter(|word| !word.starts_with('.')).collect::<Vec<_>>().join(" ")
}

#[test]
fn extensions_select_their_instructions() {
    let scratch = Scratch::new();
    let cases = [
        ("sse4.1", "pmulld", "v4 f(v4 a, v4 b) { return a * b; }"),
        ("sse4.1", "roundsd", "double f(double a) { return __builtin_floor(a); }"),
        ("sse4.2", "pcmpgtq", "__m128i f(__m128i a, __m128i b) { return a > b; }"),
        ("avx", "vaddsd", "double f(double a, double b) { return a + b; }"),
        ("avx", "vzeroupper", "void f(v8 *a, v8 *b) { *a += *b; }"),
        ("avx2", "vpsllvd", "v4 f(v4 a, v4 b) { return a << b; }"),
        ("fma", "vfmadd", "double f(double a, double b, double c) { return __builtin_fma(a, b, c); }"),
        ("lzcnt", "lzcnt", "int f(unsigned a) { return __builtin_clz(a); }"),
        ("bmi", "andn", "long f(long a, long b) { return ~a & b; }"),
        ("bmi", "blsr", "unsigned long f(unsigned long a) { return a & (a - 1); }"),
        ("bmi", "blsi", "unsigned long f(unsigned long a) { return a & -a; }"),
        ("bmi2", "sarx", "long f(long a, int b) { return a >> b; }"),
        ("bmi2", "rorx", "unsigned f(unsigned a) { return a << 5 | a >> 27; }"),
        ("bmi2", "bzhi", "unsigned f(unsigned a, int n) { return a & ((1u << n) - 1); }"),
        ("bmi2", "mulx", "unsigned __int128 f(unsigned long a, unsigned long b) { return (unsigned __int128) a * b; }"),
    ];
    for (extension, instruction, function) in cases {
        let marked = format!("__attribute__((target(\"{extension}\"))) {function}");
        assert!(!instructions(&scratch, "", function).contains(instruction), "{function}");
        assert!(instructions(&scratch, "", &marked).contains(instruction), "{marked}");
        assert!(instructions(&scratch, &format!("-m{extension}"), function).contains(instruction), "{function}");
    }
    let unfused = instructions(&scratch, "-mfma", "double f(double a, double b, double c) { return a * b + c; }");
    assert_eq!(unfused, "vmulsd vaddsd ret");
}

#[test]
fn the_optimiser_shares_and_drops_intrinsics_and_folds_their_loads() {
    let source = "void f(__m256i *p) {
        __m256i a = p[0], unused = _mm256_sad_epu8(a, a);
        p[2] = _mm256_add_epi8(_mm256_avg_epu8(a, p[1]), _mm256_avg_epu8(a, p[1]));
    }";
    assert_eq!(instructions(&Scratch::new(), "-mavx2", source), "vmovups vpavgb vpaddb vmovups vzeroupper ret");
}

#[test]
fn the_pragma_defines_and_undefines_macros_as_in_gcc() {
    let source = r#"
        #pragma GCC push_options
        #pragma GCC target("avx2,bmi2")
        #if !defined __AVX2__ || !defined __SSE4_2__ || !defined __BMI2__ || defined __FMA__
        #error wrong inside
        #endif
        #pragma GCC pop_options
        #if defined __AVX2__ || !defined __SSE3__
        #error wrong after
        #endif
        #pragma GCC target("no-sse2")
        #if defined __SSE2__ || defined __SSE3__ || defined __SSE2_MATH__
        #error wrong without
        #endif
        #pragma GCC reset_options
        #ifndef __SSE2__
        #error wrong at last
        #endif"#;
    Scratch::new().write("a.c", source).run("gcc -msse3 -c a.c && tc cc -msse3 -c a.c");
}

#[test]
fn wide_vectors_pass_through_calls_in_registers() {
    let scratch = Scratch::new();
    assert_eq!(instructions(&scratch, "-mavx", "v8 f(v8 a, v8 b) { return a + b; }"), "vaddps ret");
    let choice = instructions(&scratch, "-mavx", "v8 f(int c, v8 a, v8 b) { return c ? a : a + b; }");
    assert!(!choice.contains("vmovups"), "{choice}");
}

#[test]
fn upper_halves_are_cleared_only_where_they_are_in_use() {
    let source = "void g(void); void f(v8 *p) { g(); *p += *p; g(); g(); *p += *p; }";
    let code = instructions(&Scratch::new(), "-mavx", source);
    let order: Vec<_> = code.split(' ').filter(|word| ["call", "vzeroupper", "ret"].contains(word)).collect();
    assert_eq!(order.join(" "), "call vzeroupper call call vzeroupper ret");
    assert!(!instructions(&Scratch::new(), "-mavx -mno-vzeroupper", source).contains("vzeroupper"));
}

#[test]
fn what_no_instruction_can_do_is_refused() {
    let scratch = Scratch::new();
    let cases = [
        ("a vector of 16 bytes", "v4 f(v4 a) { return __builtin_x86_pavgb(a, 1); }"),
        ("takes 2 arguments", "v4 f(v4 a) { return __builtin_x86_pavgb(a); }"),
        ("'-mavx2'", "void f(v8 *a) { *a = __builtin_x86_pavgb(*a, *a); }"),
        ("needs a constant", "v4 f(v4 a, int n) { return __builtin_x86_pslldq(a, n); }"),
        ("no instructions", "v4 f(v4 a) { return __builtin_lanes_sqrt(a); }"),
        ("one shape", "v4 f(v4 a, v8 *b) { return __builtin_lanes_min(a, *b); }"),
        (
            "needs AVX too",
            "__attribute__((target(\"avx\"), noinline)) static v8 g(v8 a) { return a; } void f(v8 *a) { *a = g(*a); }",
        ),
    ];
    for (complaint, function) in cases {
        scratch.write("a.c", format!("{VECTOR_TYPES}\n{function}"));
        for level in ["-O0", "-O2"] {
            let message = scratch.fail(&format!("tc cc {level} -c a.c"));
            assert!(message.contains(complaint), "{message}");
        }
    }
}
