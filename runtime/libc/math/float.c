/* The functions of float. Those that are not exact are the ones of double, rounded. */
#define real float
#define NAME(name) name##f
#define LIMIT(name) FLT_##name
#define FORMAT BINARY32
#define CHUNK u32
#define EXPONENT_SHIFT 23
#include <complex.h>

#include "basic.h"

static inline float rounded(double exact) {
    float result = exact;
    if (result != exact && (result == 0 || ABS(result) == INFINITY))
        errno = ERANGE;
    return result;
}

#define ONE(name) float name##f(float x) { return rounded(name(x)); }
#define TWO(name) float name##f(float x, float y) { return rounded(name(x, y)); }

ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) ONE(log) ONE(log2) ONE(log10) ONE(log1p) TWO(pow)
ONE(sqrt) ONE(cbrt) TWO(hypot) TWO(fmod) ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan) TWO(atan2)
ONE(sinh) ONE(cosh) ONE(tanh) ONE(asinh) ONE(acosh) ONE(atanh)
ONE(erf) ONE(erfc) ONE(tgamma) ONE(lgamma) ONE(j0) ONE(j1) ONE(y0) ONE(y1)

void sincosf(float x, float *sine, float *cosine) { *sine = sin(x), *cosine = cos(x); }
float lgammaf_r(float x, int *sign) { return rounded(lgamma_r(x, sign)); }
float jnf(int n, float x) { return rounded(jn(n, x)); }
float ynf(int n, float x) { return rounded(yn(n, x)); }

#define PART(name) float (name##f)(float complex z) { return name(z); }
#define COMPLEX(name) float complex name##f(float complex z) { return name(z); }

PART(creal) PART(cimag) PART(cabs) PART(carg) COMPLEX(conj) COMPLEX(cproj) COMPLEX(csqrt) COMPLEX(cexp) COMPLEX(clog)
COMPLEX(csin) COMPLEX(ccos) COMPLEX(ctan) COMPLEX(casin) COMPLEX(cacos) COMPLEX(catan)
COMPLEX(csinh) COMPLEX(ccosh) COMPLEX(ctanh) COMPLEX(casinh) COMPLEX(cacosh) COMPLEX(catanh)

float complex cpowf(float complex z, float complex w) { return cpow(z, w); }
