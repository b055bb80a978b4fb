/* Prints a digest of what each helper routine gives for seeded operands, to be compared with libgcc's. */
#include <fenv.h>
#include <stdio.h>
#include <string.h>

typedef unsigned long long u64;
#ifdef __SIZEOF_INT128__
#define PAIR __int128
#else
#define PAIR long long
#endif
#if defined __riscv || defined __aarch64__
typedef long double quad;
enum { LONG_DOUBLE_BYTES = 16 };
#else
typedef __float128 quad;
enum { LONG_DOUBLE_BYTES = 10 };
#endif
typedef _Complex float __attribute__((mode(TC))) complex_quad;

static u64 state = 88172645463325252, digest;

static u64 next(void) {
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

/* Runs of equal bits find the faults in carries and rounding. */
static u64 pattern(void) {
    u64 mask = -1ull >> next() % 64;
    switch (next() % 6) {
    case 0: return 0;
    case 1: return mask;
    case 2: return ~mask;
    case 3: return next() & ~mask;
    default: return next();
    }
}

static PAIR integer(void) {
    unsigned PAIR value = (unsigned PAIR)pattern() << 32 << 32;
    value |= pattern();
    value >>= next() % (8 * sizeof value);
    return next() % 2 ? value : -value;
}

/* Exponents cluster where something changes: at the limits of each format, and around 1. */
static quad real(void) {
    static const int CENTRES[] = {0, 0, 32767, 32767, 16383, 16383, 16383, 16440, 16510, 16250, 15340, 17406, 8191};
    int exponent = CENTRES[next() % 13];
    exponent += next() % 2 ? (int)(next() % 5) - 2 : (int)(next() % 130) - 65;
    u64 bits[2] = {pattern()};
    bits[1] = pattern() >> 16 | (u64)(exponent < 0 ? 0 : exponent > 32767 ? 32767 : exponent) << 48;
    bits[1] |= next() << 63;
    quad value;
    memcpy(&value, bits, sizeof value);
    return value;
}

static void absorb(const volatile void *value, size_t size) {
    for (size_t index = 0; index < size; index++)
        digest = (digest ^ ((const volatile unsigned char *)value)[index]) * 1099511628211;
}

/* Which NaN comes out is not specified. */
#define ABSORB(expression)                                                                             \
    do {                                                                                               \
        volatile __typeof__(expression) result = (expression);                                         \
        if (result == result)                                                                          \
            absorb(&result, _Generic(result, long double: LONG_DOUBLE_BYTES, default: sizeof result)); \
        digest = digest * 3 + 1;                                                                       \
    } while (0)

#define CHECK(condition, expression)                                                             \
    digest = 0;                                                                                  \
    for (int round = 0; round < 20000; round++) {                                                \
        volatile PAIR i = integer(), j = integer();                                              \
        volatile unsigned PAIR u = i, v = j;                                                     \
        volatile quad a = real(), b = real();                                                    \
        volatile float f = a;                                                                    \
        volatile double d = a;                                                                   \
        volatile long double x = a;                                                              \
        if (condition) {                                                                         \
            fesetround((int[]){FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[round % 4]); \
            feclearexcept(FE_ALL_EXCEPT);                                                        \
            ABSORB(expression);                                                                  \
            ABSORB(fetestexcept(exceptions));                                                    \
            fesetround(FE_TONEAREST);                                                            \
        }                                                                                        \
    }                                                                                            \
    printf("%s %llx\n", #expression, digest);

#define FITS(value, type) (value > ((type)-1 < 0 ? -LIMIT(type) : -1) && value < LIMIT(type))
#define LIMIT(type) ((quad)((type)1 << (8 * sizeof(type) - 2)) * ((type)-1 < 0 ? 2 : 4))
#define BOTH_WAYS(value, type) CHECK(1, (__typeof__(+value))(type)i) CHECK(FITS(value, type), (type)value)

/* Every mix of these parts, where results are exact or not finite. */
#define COMPLEX(type, complex)                                                                               \
    digest = 0;                                                                                              \
    for (int index = 0; index < 7 * 7 * 7 * 7; index++) {                                                    \
        static const float PARTS[] = {0, -0.0, 2, -2, __builtin_inf(), -__builtin_inf(), __builtin_nan("")}; \
        union { type parts[2]; complex whole; } left = {{PARTS[index % 7], PARTS[index / 7 % 7]}},           \
                                                right = {{PARTS[index / 49 % 7], PARTS[index / 343]}};       \
        complex product = left.whole * right.whole, quotient = left.whole / right.whole;                     \
        ABSORB(__real__ product);                                                                            \
        ABSORB(__imag__ product);                                                                            \
        ABSORB(__real__ quotient + 0);                                                                       \
        ABSORB(__imag__ quotient + 0);                                                                       \
    }                                                                                                        \
    printf("%s %llx\n", #complex, digest);

int main(void) {
    int exceptions = FE_ALL_EXCEPT;
    CHECK(j != 0, i / j) CHECK(j != 0, i % j) CHECK(v != 0, u / v) CHECK(v != 0, u % v)
    CHECK(1, __builtin_popcountll(i)) CHECK(1, __builtin_popcount(i)) CHECK(1, __builtin_clrsbll(i))
    CHECK((u64)i != 0, __builtin_ctzll(i)) CHECK(1, __builtin_ffsll(i))
    CHECK((u64)i != 0, __builtin_clzll(i)) CHECK(1, __builtin_bswap64(i)) CHECK(1, __builtin_bswap32(i))
    CHECK(1, a + b) CHECK(1, a - b) CHECK(1, a * b)
#ifndef __i386__
    /* libgcc for i386 takes some inexact quotients for exact. */
    CHECK(1, a / b)
#endif
    CHECK(1, a == b) CHECK(1, a != a) CHECK(1, a < b) CHECK(1, a <= b) CHECK(1, a > b) CHECK(1, a >= b)
    CHECK(1, __builtin_isunordered(a, b))
    CHECK(1, (float)a) CHECK(1, (double)a) CHECK(1, (long double)a)
    CHECK(1, (quad)f) CHECK(1, (quad)d) CHECK(1, (quad)x)

    /* No other exception is specified for these. */
    exceptions = FE_INVALID;
    BOTH_WAYS(a, int) BOTH_WAYS(a, unsigned) BOTH_WAYS(a, long long) BOTH_WAYS(a, u64)
    BOTH_WAYS(a, PAIR) BOTH_WAYS(a, unsigned PAIR) BOTH_WAYS(x, PAIR) BOTH_WAYS(x, unsigned PAIR)
    BOTH_WAYS(d, PAIR) BOTH_WAYS(d, unsigned PAIR) BOTH_WAYS(f, PAIR) BOTH_WAYS(f, unsigned PAIR)
    CHECK(1, __builtin_powil(x, (int)(i % 9)))

    COMPLEX(float, _Complex float) COMPLEX(double, _Complex double)
    COMPLEX(long double, _Complex long double) COMPLEX(quad, complex_quad)
    volatile _Complex double huge = 0x1p1023 + 0x1p1023i, tiny = 0x1p-1070 + 0x3p-1070i, small = 0x1p-1072 + 0x1p-1072i;
    printf("%g %g %g\n", __real__(huge / huge), __real__(tiny / small), __imag__(tiny / small));
}
