/* The functions of long double. The transcendental ones are those of wide numbers. */
#define real long double
#define NAME(name) name##l
#define LIMIT(name) LDBL_##name
#define FORMAT LONG_DOUBLE
#define CHUNK u64
#define EXPONENT_SHIFT (LDBL_MANT_DIG == 64 ? 64 : 112)
#include "basic.h"
#include "complex_functions.h"

static real of_one(Unary *function, real x) { return to_long_double(function(from_long_double(x))); }

#define ONE(name) real name##l(real x) { return of_one(wide_##name, x); }
#define TWO(name) \
    real name##l(real x, real y) { return to_long_double(wide_##name(from_long_double(x), from_long_double(y))); }

ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) ONE(log) ONE(log2) ONE(log10) ONE(log1p) TWO(pow) ONE(cbrt) TWO(hypot)
ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan) TWO(atan2)
ONE(sinh) ONE(cosh) ONE(tanh) ONE(asinh) ONE(acosh) ONE(atanh) ONE(erf) ONE(erfc) ONE(tgamma)

void sincosl(real x, real *sine, real *cosine) {
    *sine = sinl(x);
    *cosine = cosl(x);
}
real lgammal_r(real x, int *sign) { return to_long_double(wide_lgamma(from_long_double(x), sign)); }
real lgammal(real x) { return lgammal_r(x, &signgam); }
