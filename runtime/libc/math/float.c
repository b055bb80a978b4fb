/* The functions of float. Those that are not exact are the ones of double, rounded. */
#define real float
#define NAME(name) name##f
#define LIMIT(name) FLT_##name
#define FORMAT BINARY32
#define CHUNK u32
#define EXPONENT_SHIFT 23
#include "basic.h"

#include <complex.h>

static inline float rounded(double exact) {
    float result = exact;
    if (result != exact && (result == 0 || ABS(result) == INFINITY))
        errno = ERANGE;
    return result;
}

/* For a function that gives a tiny argument back. That is exact as a double, but must underflow as a float. */
static inline float approximate(double result) {
    if (isless(__builtin_fabs(result), FLT_MIN) && result != 0)
        feraiseexcept(UNDERFLOW | INEXACT);
    return rounded(result);
}

#define ONE(name) float name##f(float x) { return rounded(name(x)); }
#define ODD(name) float name##f(float x) { return approximate(name(x)); }
#define TWO(name) float name##f(float x, float y) { return rounded(name(x, y)); }

ONE(exp) ONE(exp2) ONE(exp10) ODD(expm1) ONE(log) ONE(log2) ONE(log10) ODD(log1p) TWO(pow)
ONE(cbrt) TWO(hypot) ODD(sin) ONE(cos) ODD(tan) ODD(asin) ONE(acos) ODD(atan)
ODD(sinh) ONE(cosh) ODD(tanh) ODD(asinh) ONE(acosh) ODD(atanh)
ONE(erf) ONE(erfc) ONE(tgamma) ONE(lgamma) ONE(j0) ODD(j1) ONE(y0) ONE(y1)

float sqrtf(float x) { return sqrt(x); }
float fmodf(float x, float y) { return fmod(x, y); }
float atan2f(float y, float x) { return approximate(atan2(y, x)); }
void sincosf(float x, float *sine, float *cosine) {
    *sine = sinf(x);
    *cosine = cosf(x);
}
float lgammaf_r(float x, int *sign) { return rounded(lgamma_r(x, sign)); }
float jnf(int n, float x) { return rounded(jn(n, x)); }
float ynf(int n, float x) { return rounded(yn(n, x)); }

#define PART(name) float (name##f)(float complex z) { return name(z); }
#define COMPLEX(name) float complex name##f(float complex z) { return name(z); }

PART(creal) PART(cimag) PART(cabs) PART(carg) COMPLEX(conj) COMPLEX(cproj) COMPLEX(csqrt) COMPLEX(cexp) COMPLEX(clog)
COMPLEX(csin) COMPLEX(ccos) COMPLEX(ctan) COMPLEX(casin) COMPLEX(cacos) COMPLEX(catan)
COMPLEX(csinh) COMPLEX(ccosh) COMPLEX(ctanh) COMPLEX(casinh) COMPLEX(cacosh) COMPLEX(catanh)

float complex cpowf(float complex z, float complex w) { return cpow(z, w); }
