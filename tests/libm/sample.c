/* Usage: sample COUNT
   Calls each function on special arguments and on COUNT random ones, and prints a line for each call:
   name, precision, errno, exceptions, three arguments, and the two parts of the result. */
#define _GNU_SOURCE
#include <assert.h>
#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "functions.h"

typedef long double real;
typedef void Call(int type, real *values);

static const struct Type { int precision; real least, normal, most; int range; } TYPES[] = {
    {FLT_MANT_DIG, FLT_TRUE_MIN, FLT_MIN, FLT_MAX, FLT_MAX_EXP},
    {DBL_MANT_DIG, DBL_TRUE_MIN, DBL_MIN, DBL_MAX, DBL_MAX_EXP},
    {LDBL_MANT_DIG, LDBL_TRUE_MIN, LDBL_MIN, LDBL_MAX, LDBL_MAX_EXP},
};

static unsigned long long next(void) {
    static unsigned long long state = 88172645463325252;
    return state ^= state << 13, state ^= state >> 7, state ^= state << 17;
}

/* Mostly between the powers of two. Some are of any size, and some very near a small integer or multiple of pi / 2. */
static real random_value(int type, int least, int most) {
    real x = 1 + next() * 0x1p-64L + next() * 0x1p-128L;
    int range = TYPES[type].range;
    switch (next() % 8) {
    case 0: x = ldexpl(x, (int)(next() % (2 * range)) - range - 2); break;
    case 1:
        x = ldexpl(x - 1.5L, -(int)(next() % TYPES[type].precision));
        x += next() % 4 ? next() % 4 : next() % 4 * M_PI_2l;
        break;
    default: x = ldexpl(x, least + (int)(next() % (most - least)));
    }
    x = next() % 4 ? x : -x;
    return type == 0 ? (float)x : type == 1 ? (double)x : x;
}

static void show(const char *name, Call *call, int type, real *values) {
    values[3] = values[4] = errno = 0;
    feclearexcept(FE_ALL_EXCEPT);
    call(type, values);
    int error = errno, raised = fetestexcept(FE_ALL_EXCEPT);
    printf("%s %d %c =%s%s%s%s", name, TYPES[type].precision, error == EDOM ? 'D' : error == ERANGE ? 'R' : '-',
           raised & FE_INVALID ? "i" : "", raised & FE_DIVBYZERO ? "z" : "", raised & FE_OVERFLOW ? "o" : "",
           raised & FE_UNDERFLOW ? "u" : "");
    printf(" %La %La %La %La %La\n", values[0], values[1], values[2], values[3], values[4]);
}

static void sample(const char *name, Call *call, int arity, int types, int least, int most, int count) {
    for (int type = 0; type < types; type++) {
        const struct Type *it = &TYPES[type];
        real special[] = {0, 1, INFINITY, NAN, 2.5, it->least, it->most, it->normal, 0.5, 2, 3};
        int kinds = 2 * (arity == 1 ? 11 : arity == 2 ? 7 : 4);
        int total = kinds * (arity > 1 ? kinds : 1) * (arity > 2 ? kinds : 1);
        for (int index = 0; index < total + count; index++) {
            real values[5] = {0};
            for (int at = 0, rest = index; at < arity; at++, rest /= kinds) {
                real chosen = special[rest % kinds / 2];
                values[at] = index >= total ? random_value(type, least, most) : rest % 2 ? -chosen : chosen;
            }
            show(name, call, type, values);
        }
    }
}

static double j9(double x) { return jn(9, x); }
static double y9(double x) { return yn(-9, x); }
static float j9f(float x) { return jnf(9, x); }
static float y9f(float x) { return ynf(-9, x); }

#define CALL(name, ...)                                                                         \
    static void call_##name(int type, real *v) {                                                \
        v[3] = type == 0 ? name##f(__VA_ARGS__) : type == 1 ? name(__VA_ARGS__) : name##l(__VA_ARGS__); \
    }
#define ONE(name, ...) CALL(name, v[0])
#define TWO(name, ...) CALL(name, v[0], v[1])
#define THREE(name, ...) CALL(name, v[0], v[1], v[2])
#define COMPLEX(name)                                                                           \
    static void call_c##name(int type, real *v) {                                               \
        long double complex z = CMPLXL(v[0], v[1]);                                             \
        z = type == 0 ? c##name##f(z) : type == 1 ? c##name(z) : c##name##l(z);                 \
        v[3] = creall(z), v[4] = cimagl(z);                                                     \
    }
REAL_FUNCTIONS EXACT_FUNCTIONS COMPLEX_FUNCTIONS
#undef ONE
#define ONE(name, ...) static void call_##name(int type, real *v) { v[3] = type ? name(v[0]) : name##f(v[0]); }
BESSEL_FUNCTIONS

#undef ONE
#undef TWO
#undef THREE
#undef COMPLEX
#define ONE(name, reference, least, most) sample(#name, call_##name, 1, types, least, most, count);
#define TWO(name, reference, least, most) sample(#name, call_##name, 2, types, least, most, count);
#define THREE(name, reference, least, most) sample(#name, call_##name, 3, types, least, most, count);
#define COMPLEX(name) sample("c" #name, call_c##name, 2, types, -4, 4, count);

/* What has no number for a result, or depends on the environment. The values follow from C17 7.6 and 7.12. */
static void check_the_rest(void) {
    int number;
    double whole;
    assert(frexp(-0x3p-1074, &number) == -0.75 && number == -1072);
    assert(ilogbl(LDBL_TRUE_MIN) == LDBL_MIN_EXP - LDBL_MANT_DIG);
    assert(ldexp(3, -1075) == 0x2p-1074 && scalblnf(1, LONG_MAX) == INFINITY && logbf(0x1p-140f) == -140);
    assert(modf(-2.25, &whole) == -0.25 && whole == -2 && remquo(-23, 4, &number) == 1 && number == -6);
    assert(nextafterl(1, 0) == 1 - LDBL_EPSILON / 2 && nexttowardf(0, -1) == -FLT_TRUE_MIN);
    assert(nextafter(DBL_MAX, INFINITY) == INFINITY && nextafterl(LDBL_MIN, 0) == LDBL_MIN - LDBL_TRUE_MIN);
    assert(lround(-2.5) == -3 && llrintl(0x1p62L + 1.5L) == (1ll << 62) + 2 && lrintf(2.5f) == 2);
    assert(lgamma(-0.5) > 0 && signgam == -1 && tgamma(23) == 1124000727777607680000. && pow(10, 22) == 1e22);
    assert(cabs(cpow(I, 2) + 1) < 2 * DBL_EPSILON && cpow(0, 0) == 1 && cproj(CMPLX(NAN, -INFINITY)) == INFINITY);

    fenv_t saved;
    assert(fesetenv(FE_DFL_ENV) == 0 && feraiseexcept(FE_OVERFLOW) == 0 && feholdexcept(&saved) == 0);
    assert(fesetround(FE_UPWARD) == 0 && nearbyint(1.25) == 2 && fetestexcept(FE_ALL_EXCEPT) == 0);
    assert(rintl(-1.75L) == -1 && sqrtl(4) == 2 && expl(0x1p-200L) == 1 + LDBL_EPSILON && feupdateenv(&saved) == 0);
    assert(fegetround() == FE_TONEAREST && fetestexcept(FE_ALL_EXCEPT) == (FE_OVERFLOW | FE_INEXACT));
}

int main(int argc, char **argv) {
    int count = atoi(argv[1]), types = 3;
    REAL_FUNCTIONS EXACT_FUNCTIONS
    count /= 4;
    COMPLEX_FUNCTIONS
    types = 2;
    BESSEL_FUNCTIONS
    check_the_rest();
    puts("end");
}
