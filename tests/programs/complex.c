/* Complex numbers: C17 6.2.5, 6.3.1.6 and Annex G, and the GNU extensions. */
#include <complex.h>
#include <math.h>
#include <stdarg.h>
#include <tgmath.h>

#include "check.h"

#define PARTS(z, real, imaginary) (__real__(z) == (real) && __imag__(z) == (imaginary))
#define IS_INFINITE(z) (isinf(__real__(z)) || isinf(__imag__(z)))

static double complex folded = (1 + 2 * I) * (3 - 4 * I) + 1;
static float complex quotient = (11 + 2.0fi) / (3 - 4.0fi);
static long double complex table[] = {1, 2.0iL, ~(3 + 4.0Li), -__builtin_complex(5.0, 6.0), [5] = 7.5};
static double complex infinite = __builtin_complex(0.0, __builtin_inf());
static _Complex int whole = 3 + 4i;
static double part = __imag__(2.5 + 1.5i), narrowed = 2.5 + 1.5i;
static int equal = 1.0i == 1.0fi, chosen = 0.0i ? 1 : 2;
static struct { char tag; float complex z; } record = {'z', 1 + 2.0i};

_Static_assert(sizeof(float complex) == 8 && _Alignof(float complex) == _Alignof(float), "");
_Static_assert(sizeof(long double complex) == 2 * sizeof(long double) && sizeof(_Complex char) == 2, "");

static void constants(void) {
    CHECK(PARTS(folded, 12, 2) && PARTS(quotient, 1, 2) && PARTS(whole, 3, 4) && PARTS(record.z, 1, 2));
    CHECK(PARTS(table[0], 1, 0) && PARTS(table[1], 0, 2) && PARTS(table[2], 3, -4) && PARTS(table[3], -5, -6));
    CHECK(PARTS(table[4], 0, 0) && PARTS(table[5], 7.5, 0) && PARTS(infinite, 0, INFINITY));
    CHECK(part == 1.5 && narrowed == 2.5 && equal && chosen == 2);
}

static void types(float complex f, double complex d) {
    CHECK(HAS_TYPE(f + 1, float complex) && HAS_TYPE(f * 1.0, double complex) && HAS_TYPE(d - 1.0L, long double complex));
    CHECK(HAS_TYPE(1.0fi, float complex) && HAS_TYPE(2i, _Complex int) && HAS_TYPE(2uli, _Complex unsigned long));
    CHECK(HAS_TYPE(1 ? f : 1.0, double complex) && HAS_TYPE(__real__ f, float) && HAS_TYPE(f == d, int));
    CHECK(HAS_TYPE(sqrt(f), float complex) && HAS_TYPE(fabs(d), double) && HAS_TYPE(+f, float complex));
    CHECK(HAS_TYPE(sin(1L), double) && HAS_TYPE(pow(f, 2), double complex) && HAS_TYPE(fma(1.f, 1.f, 1.L), long double));
    CHECK(HAS_TYPE(creal(f), float) && HAS_TYPE(ldexp(1.f, 1), float) && sqrt(-4.0f + 0 * I) == 2 * I);
}

#define ARITHMETIC(name, T)                                                                                  \
    static _Complex T name##_next(int count, ...) {                                                          \
        va_list list;                                                                                        \
        _Complex T sum = 0;                                                                                  \
        for (va_start(list, count); count--;) sum += va_arg(list, _Complex T);                               \
        return sum;                                                                                          \
    }                                                                                                        \
    static void name(_Complex T a, volatile _Complex T b) {                                                  \
        CHECK(PARTS(a + b, 4, -2) && PARTS(a - b, -2, 6) && PARTS(a * b, 11, 2) && PARTS(b * 2 / 2i, -4, -3)); \
        CHECK(PARTS(a * 2, 2, 4) && PARTS(3 - a, 2, -2) && PARTS(8 / (a - 1), 0, -4) && a * 4 / 2 == a + a); \
        CHECK(PARTS(-a, -1, -2) && PARTS(~a, 1, -2) && a != b && a == 1 + 2i && a != 1 && !!a && !(a - a));  \
        CHECK((int)b == 3 && (_Bool)(a - 1) && (a - 1 ? 1 : 0) && PARTS((_Complex float)b, 3, -4));          \
        _Complex T array[2] = {a, b}, *p = array;                                                            \
        *p++ *= b, *p += 1, p[0]++, --p[-1];                                                                 \
        CHECK(PARTS(array[0], 10, 2) && PARTS(array[1], 5, -4) && PARTS(array[1]--, 5, -4));                 \
        __real__ a = 7, __imag__ a += 6;                                                                     \
        CHECK(((T *)&a)[0] == 7 && ((T *)&a)[1] == 8 && &__imag__ a == (T *)&a + 1);                         \
        T real = 2;                                                                                          \
        _Bool truth = 0;                                                                                     \
        real *= a, truth += a - 7;                                                                           \
        CHECK(real == 14 && truth && __imag__ real == 0 && PARTS(name##_next(3, a, b, a), 17, 12));          \
    }

ARITHMETIC(floats, float)
ARITHMETIC(doubles, double)
ARITHMETIC(long_doubles, long double)
ARITHMETIC(ints, int)
ARITHMETIC(shorts, short)
ARITHMETIC(long_longs, long long)

static double complex large = (0x1p1000 + 0x1p1000 * I) / (0x1p1000 - 0x1p1000 * I);
static double complex small = (0x1p-1000 + 0x1p-1000 * I) / (0x1p-1000 * I);

static void extremes(volatile double zero, volatile double huge) {
    double complex unbounded = __builtin_complex((double)INFINITY, (double)NAN), one = 1 + I + zero;
    CHECK(IS_INFINITE(unbounded * one) && IS_INFINITE(unbounded / one) && one / unbounded == 0);
    CHECK(IS_INFINITE(one / (zero + zero * I)) && PARTS(one * huge / (one * huge), 1, 0));
    CHECK(PARTS(large, 0, 1) && PARTS(small, 1, -1));
    /* A real operand is not converted, so it brings no zero that could lose a sign or make a NaN. */
    CHECK(signbit(cimag(__builtin_complex(zero, -zero) + 1)) && PARTS(infinite * 2, 0, INFINITY));
}

static void library(double complex z) {
    CHECK(cabs(z) == 5 && PARTS(conj(z), 3, -4) && PARTS(csqrt(z), 2, 1) && PARTS(csqrtf(z), 2, 1));
    CHECK(PARTS(csqrtl(z), 2, 1) && creall(z) == 3 && cimagf(z) == 4 && PARTS(CMPLXF(1, 2), 1, 2));
    CHECK(PARTS(__builtin_cproj(infinite), INFINITY, 0) && PARTS(__builtin_cpow(z, 0), 1, 0));
}

int main(void) {
    constants();
    types(0, 0);
    floats(1 + 2i, 3 - 4i), doubles(1 + 2i, 3 - 4i), long_doubles(1 + 2i, 3 - 4i);
    ints(1 + 2i, 3 - 4i), shorts(1 + 2i, 3 - 4i), long_longs(1 + 2i, 3 - 4i);
    extremes(0, 0x1p1023);
    library(3 + 4 * I);
    return 0;
}
