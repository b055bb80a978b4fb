/* What goes with AVX-512's intrinsics: calls, `asm`, masks that guard memory and exceptions, and C's own operators.

   It is compiled twice, by one compiler or by two: with CALLEES defined, and without. */
#include <fenv.h>
#include <immintrin.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct { __m512 only; } Wrapped;
typedef union { __m512i whole; __m256i half; } Either;
typedef struct { __m512i first, second; } Pair;

__m512i ten(__m512i a, int n, __m512i b, __m512i c, __m512i d, __m512i e, __m512i f, __m512i g, __m512i h, __m512i i, __m512i j);
Wrapped wrapped(double x, Wrapped a, __m256 b);
Either either(Either a);
Pair pair(int n, Pair a);
__m512d variadic(__m512d first, int count, ...);

#ifdef CALLEES

__m512i ten(__m512i a, int n, __m512i b, __m512i c, __m512i d, __m512i e, __m512i f, __m512i g, __m512i h, __m512i i, __m512i j) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + n * j;
}

Wrapped wrapped(double x, Wrapped a, __m256 b) { return (Wrapped){a.only * (float)x + b[7]}; }

Either either(Either a) { return (Either){a.whole + a.half[3]}; }

Pair pair(int n, Pair a) { return (Pair){a.second + n, a.first}; }

__m512d variadic(__m512d first, int count, ...) {
    va_list list;
    va_start(list, count);
    while (count--) {
        first += va_arg(list, __m512d);
        first *= va_arg(list, double);
    }
    va_end(list);
    return first;
}

#else

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define SAME(a, b) ({ __typeof__(a) left = a, right = b; CHECK(!memcmp(&left, &right, sizeof left)); })

static volatile int one = 1;

static __m512i ramp(void) { return _mm512_setr_epi64(one, 2, 3, 4, 5, 6, 7, 8); }

static void calls(void) {
    __m512i a = ramp();
    CHECK(_Alignof(Pair) == 64 && (size_t)&a % 64 == 0);
    SAME(ten(a, 10, a + 1, a, a, a, a, a, a, a - 1, a + 2), 55 * a + 13);
    __m512 floats = _mm512_cvtepi32_ps(a);
    SAME(wrapped(2, (Wrapped){floats}, _mm256_set1_ps(3)).only, floats * 2 + 3);
    SAME(either((Either){a}).whole, a + 4);
    Pair swapped = pair(5, (Pair){a, -a});
    SAME(swapped.first, 5 - a);
    SAME(swapped.second, a);
    __m512d doubles = _mm512_cvtepi64_pd(a);
    SAME(variadic(doubles, 2, doubles, 3.0, doubles + 1, 2.0), doubles * 14 + 2);
}

static void statements(void) {
    __m512i a = ramp(), sum = a;
    __mmask8 greater;
    __asm__("vpcmpgtq %2, %1, %0" : "=k"(greater) : "v"(a), "v"(_mm512_set1_epi64(5)));
    CHECK(greater == 0xe0);
    __asm__("vpaddq %1, %1, %0%{%2%}" : "+v"(sum) : "v"(a), "Yk"(greater) : "k1", "zmm7");
    SAME(sum, _mm512_setr_epi64(1, 2, 3, 4, 5, 12, 14, 16));
    __mmask64 wide = 0x8000000100000001 * one;
    __asm__("kshiftrq $1, %0, %0" : "+k"(wide));
    CHECK(wide == 0x4000000080000000);
    register __mmask16 fixed __asm__("k5") = 6 * one;
    int copy;
    __asm__("kmovw %%k5, %0" : "=r"(copy) : "k"(fixed));
    CHECK(copy == 6);
    __m128i low;
    __asm__("vextracti32x4 $3, %g1, %x0" : "=v"(low) : "v"(a));
    CHECK(low[0] == 7 && low[1] == 8);
}

/* A mask stays right across a statement, a call and a loop that each use the mask registers too. */
static void lasting_masks(void) {
    __m512i a = ramp();
    __mmask8 odd = _mm512_test_epi64_mask(a, _mm512_set1_epi64(1));
    __asm__ volatile(".irp n,1,2,3,4,5,6,7; kxorw %%k0, %%k0, %%k\\n; .endr" ::: "k1", "k2", "k3", "k4", "k5", "k6", "k7");
    __m512i total = _mm512_maskz_mov_epi64(odd, a);
    statements();
    for (int round = 0; round < 3 * one; round++) {
        total = _mm512_mask_add_epi64(total, odd, total, a);
#define ABOVE(n) total = _mm512_mask_sub_epi64(total, _mm512_cmpgt_epi64_mask(a, _mm512_set1_epi64(n)), total, _mm512_set1_epi64(1));
        ABOVE(0) ABOVE(1) ABOVE(2) ABOVE(3) ABOVE(4) ABOVE(5) ABOVE(6) ABOVE(7)
        odd = _knot_mask8(odd);
    }
    SAME(total, _mm512_setr_epi64(0, -4, 0, -8, 0, -12, 0, -16));
}

static void memory_at_the_edge(void) {
    char *pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(!mprotect(pages + 4096, 4096, PROT_NONE));
    char *last = pages + 4096 - 5;
    memcpy(last - 1, "<abcde", 6);
    __m512i loaded = _mm512_maskz_loadu_epi8(31, last);
    CHECK(!strcmp((char *)&loaded, "abcde"));
    _mm512_mask_storeu_epi8(last, 21, _mm512_set1_epi8('-'));
    CHECK(!memcmp(last - 1, "<-b-d-", 6));
    _mm512_mask_compressstoreu_epi32(last + 1, 0x100, _mm512_set1_epi32(0x34333231));
    CHECK(!memcmp(last, "-1234", 5));
    __m512i indices = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    CHECK(_mm512_cvtsi512_si32(_mm512_mask_i32gather_epi32(loaded, 1, indices, last + 1, 4)) == 0x34333231);
    _mm512_mask_i32scatter_epi32(last + 1, 1, indices, indices, 4);
    CHECK(!memcmp(last, "-\0\0\0", 5));
}

static void exceptions(void) {
    static volatile __m512 result;
    static volatile __m512 divisors = {1, 0, 1};
    feclearexcept(FE_ALL_EXCEPT);
    result = _mm512_maskz_div_ps(5, _mm512_set1_ps(1), divisors);
    result = _mm512_div_round_ps(_mm512_set1_ps(1), divisors, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
    CHECK(!fetestexcept(FE_ALL_EXCEPT));
    result = _mm512_maskz_div_ps(7, _mm512_set1_ps(1), divisors);
    CHECK(fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO);
}

static void constants(void) {
    __m512i a = ramp();
    SAME(_mm512_shuffle_epi32(a, _MM_PERM_BADC), _mm512_setr_epi64(2, 1, 4, 3, 6, 5, 8, 7));
    SAME(_mm512_ternarylogic_epi64(a, a + 1, a + 2, _MM_TERNLOG_A & _MM_TERNLOG_B ^ _MM_TERNLOG_C), a & a + 1 ^ a + 2);
    CHECK(_mm512_cmp_epi64_mask(a, _mm512_set1_epi64(3), _MM_CMPINT_GE) == 0xfc);
    CHECK(_mm512_getmant_pd(_mm512_set1_pd(-6 * one), _MM_MANT_NORM_p5_1, _MM_MANT_SIGN_zero)[7] == 0.75);
    SAME(_mm512_slli_epi64(a, 256), _mm512_setzero_si512());
    SAME(_mm512_srai_epi64(-a, 300 * one), _mm512_set1_epi64(-1));
}

int main(void) {
    calls();
    lasting_masks();
    memory_at_the_edge();
    exceptions();
    constants();
}

#endif
