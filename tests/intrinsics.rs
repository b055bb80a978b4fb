//! x86's intrinsics, and the flags and macros that go with them, against gcc.

pub mod common;

use common::Scratch;
use pretty_assertions::assert_eq;

#[test]
fn every_intrinsic_gives_what_it_does_in_gcc() {
    let scratch = Scratch::new();
    scratch.write("all.c", include_str!("intrinsics/all.c"));
    let run = |compiler: &str| scratch.run(&format!("{compiler} -Werror -msse4.2 -maes -mpclmul all.c && ./a.out"));
    let expected = run("gcc");
    for level in ["-O0", "-O2"] {
        assert_eq!(run(&format!("tc cc {level}")), expected, "{level}");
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
    assert!(code.contains("psrlw $4") && !["(%rsp)", "(%rbp)", "call"].iter().any(|it| code.contains(it)), "{code}");
}

#[test]
fn flags_define_the_macros_that_they_do_in_gcc() {
    let scratch = Scratch::new();
    let flags = "-O -mno-sse -mno-sse2,-msse2 -msse3 -mssse3 -msse4.1 -msse4 -msse4.2,-mno-popcnt -msse4.2,-mno-ssse3 -maes \
        -mpopcnt -mno-sse4,-march=nehalem -march=core2 -march=x86-64-v2 -march=haswell -march=znver2 -march=native \
        -mavx -mavx2,-mno-sse4.2 -mfma,-mbmi2 -march=x86-64-v3,-mno-avx2 -march=bdver2 -march=goldmont -mlzcnt,-mno-sse";
    for flags in flags.split(' ').map(|flags| flags.replace(',', " ")) {
        let macros = |compiler: &str| {
            scratch.run(&format!(
                "{compiler} {flags} -dM -E - </dev/null | grep -E '__(SS+E[0-9_]*|POPCNT|AES|PCLMUL|SHA|AVX2?|FMA|BMI2?|LZCNT|ADX|RDRND|RDSEED)__' | sort"
            ))
        };
        assert_eq!(macros("tc cc"), macros("gcc"), "{flags}");
    }
    scratch.write("count.c", "int count(long x) { return __builtin_popcountl(x); }");
    scratch.run("tc cc -mpopcnt -S -o - count.c | grep popcnt; ! tc cc -S -o - count.c | grep popcnt");
    assert!(scratch.fail("tc cc -mavx512f -c count.c").contains("-mavx512f"));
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
    for program in ["vectors.c", "vector_lanes.c"] {
        let path = format!("{}/tests/programs/{program}", env!("CARGO_MANIFEST_DIR"));
        for flag in ["-mssse3", "-msse4.1", "-march=x86-64-v2", "-mavx", "-march=x86-64-v3"] {
            for level in ["-O0", "-O2"] {
                scratch.run(&format!("tc cc -w {level} {flag} '{path}' && ./a.out"));
            }
        }
    }
}
