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
        -mpopcnt -mno-sse4,-march=nehalem -march=core2 -march=x86-64-v2 -march=haswell -march=znver2 -march=native";
    for flags in flags.split(' ').map(|flags| flags.replace(',', " ")) {
        let macros = |compiler: &str| {
            scratch.run(&format!(
                "{compiler} {flags} -dM -E - </dev/null | grep -E '__(SS+E[0-9_]*|POPCNT|AES|PCLMUL)__' | sort"
            ))
        };
        assert_eq!(macros("tc cc"), macros("gcc"), "{flags}");
    }
    scratch.write("count.c", "int count(long x) { return __builtin_popcountl(x); }");
    scratch.run("tc cc -mpopcnt -S -o - count.c | grep popcnt; ! tc cc -S -o - count.c | grep popcnt");
    assert!(scratch.fail("tc cc -mavx2 -c count.c").contains("-mavx2"));
}
