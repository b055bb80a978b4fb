/* Roots, fused multiply-add and fmod: by the machine where it has an instruction. */
#include "pair.h"

/* Needs a number that is not below zero. */
static inline double plain_sqrt(double x) {
#ifdef __x86_64__
    __asm__("sqrtsd %0, %0" : "+x"(x));
#elif defined __i386__
    /* Rounding to 64 bits first would sometimes give the wrong neighbour. */
    unsigned short control;
    __asm__ __volatile__("fnstcw %0" : "=m"(control));
    unsigned short in_double = (control & ~0x300) | 0x200;
    __asm__("fldcw %1; fsqrt; fldcw %2" : "+t"(x) : "m"(in_double), "m"(control));
#elif defined __aarch64__
    __asm__("fsqrt %d0, %d0" : "+w"(x));
#elif __riscv_flen >= 64
    __asm__("fsqrt.d %0, %0" : "+f"(x));
#else
    x = slowly(wide_sqrt, x);
#endif
    return x;
}

double sqrt(double x) { return BITS(x) <= BITS(-0.0) ? plain_sqrt(x) : slowly(wide_sqrt, x); }

long double sqrtl(long double x) {
#ifdef X86
    if (!__builtin_signbit(x)) {
        __asm__("fsqrt" : "+t"(x));
        return x;
    }
#endif
    return to_long_double(wide_sqrt(from_long_double(x)));
}

double cbrt(double x) {
    if (!IS_WITHIN(x, -300, 300))
        return slowly(wide_cbrt, x);
    /* A third of the bits is within 6%. Halley's steps cube that error, and one of Newton's in pairs ends it. */
    double size = __builtin_fabs(x);
    double y = FROM_BITS((u64)((u32)(BITS(size) >> 32) / 3 + (682 << 20)) << 32);
    for (int step = 0; step < 2; step++)
        y *= (y * y * y + 2 * size) / (2 * y * y * y + size);
    Pair cube = pair_multiply(exact_product(y, y), (Pair){y, 0});
    return __builtin_copysign(y + (size - cube.high - cube.low) / (3 * y * y), x);
}

double hypot(double x, double y) {
    if (x == 0 || y == 0)
        return __builtin_fabs(x) + __builtin_fabs(y);
    if (IS_WITHIN(x, -200, 200) && IS_WITHIN(y, -200, 200))
        return rounded(pair_sqrt(pair_add(exact_product(x, x), exact_product(y, y))));
    return slowly_of_two(wide_hypot, x, y);
}

#ifdef __x86_64__
static int has_fma(void) {
    /* FMA and OSXSAVE in cpuid's leaf 1, and then whether the system saves the vector registers. */
    enum { FEATURES = 1 << 12 | 1 << 27, VECTOR_STATE = 6 };
    static signed char known;
    if (!__atomic_load_n(&known, __ATOMIC_RELAXED)) {
        unsigned leaf = 1;
        unsigned features;
        unsigned saved = 0;
        __asm__("cpuid" : "+a"(leaf), "=c"(features) : : "rbx", "rdx");
        if ((features & FEATURES) == FEATURES)
            __asm__ __volatile__("xgetbv" : "=a"(saved) : "c"(0) : "rdx");
        __atomic_store_n(&known, (saved & VECTOR_STATE) == VECTOR_STATE ? 1 : -1, __ATOMIC_RELAXED);
    }
    return __atomic_load_n(&known, __ATOMIC_RELAXED) > 0;
}

#define TRY_MACHINE(x86, riscv, arm) \
    if (has_fma())                   \
    return ({ __asm__(x86 " %2, %1, %0" : "+x"(z) : "x"(x), "x"(y)); z; })
#elif defined __aarch64__
#define TRY_MACHINE(x86, riscv, arm) \
    return ({ __asm__("fmadd %" arm "0, %" arm "1, %" arm "2, %" arm "0" : "+w"(z) : "w"(x), "w"(y)); z; })
#elif __riscv_flen >= 64
#define TRY_MACHINE(x86, riscv, arm) return ({ __asm__(riscv " %0, %1, %2, %0" : "+f"(z) : "f"(x), "f"(y)); z; })
#else
#define TRY_MACHINE(x86, riscv, arm)
#endif

float fmaf(float x, float y, float z) {
    TRY_MACHINE("vfmadd231ss", "fmadd.s", "s");
    narrow(BINARY32, &z, wide_fma(from_double(x), from_double(y), from_double(z)));
    return z;
}

double fma(double x, double y, double z) {
    TRY_MACHINE("vfmadd231sd", "fmadd.d", "d");
    return to_double(wide_fma(from_double(x), from_double(y), from_double(z)));
}

long double fmal(long double x, long double y, long double z) {
    return to_long_double(wide_fma(from_long_double(x), from_long_double(y), from_long_double(z)));
}

long double fmodl(long double x, long double y) {
    if (isunordered(x, y))
        return x + y;
    if (isinf(x) || y == 0)
        return to_long_double(domain_error());
    long double rest = __builtin_fabsl(x);
    long double divisor = __builtin_fabsl(y);
    /* Each subtraction is exact, and takes at least the top bit. */
    while (rest >= divisor) {
        int gap = ilogbl(rest) - ilogbl(divisor);
        long double multiple = scalbnl(divisor, gap);
        rest -= multiple <= rest ? multiple : scalbnl(divisor, gap - 1);
    }
    return __builtin_copysignl(rest, x);
}

double fmod(double x, double y) {
    /* A unit in the last place of y is then a normal number. */
    if (!IS_BELOW(x, 1024) || !IS_WITHIN(y, -970, 1024))
        return fmodl(x, y);
    if (__builtin_fabs(x) < __builtin_fabs(y))
        return x;
    u64 top = 1ull << 52;
    u64 rest = (BITS(x) & (top - 1)) | top;
    u64 divisor = (BITS(y) & (top - 1)) | top;
    int unit = BITS(y) >> 52 & 0x7ff;
    int gap = (BITS(x) >> 52 & 0x7ff) - unit;
    int zeros = __builtin_ctzll(divisor);
    /* The divisor's low zeros close the gap for nothing, and leave room for longer steps. */
    zeros = zeros < gap ? zeros : gap;
    divisor >>= zeros;
    unit += zeros;
    gap -= zeros;
    for (int room = 11;; room = 11 + zeros) {
        int step = gap < room ? gap : room;
        rest = (rest << step) % divisor;
        gap -= step;
        if (gap == 0)
            return (s64)rest * FROM_BITS((BITS(x) & 1ull << 63) | (u64)(unit - 52) << 52);
    }
}
