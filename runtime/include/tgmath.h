/* Type-generic math (C17 7.25). */
#ifndef _TGMATH_H
#define _TGMATH_H 1

#include <complex.h>
#include <math.h>

/* A zero of the type in which an argument is worked on: its own if that is floating, and otherwise double. */
#define __TG_TYPE(x) ((__typeof__(_Generic((x) + 0, float: 0.0f, float _Complex: 0.0f, default: 0.0) + (x)))0)
#define __TG_COMMON(x, y) (__TG_TYPE(x) + __TG_TYPE(y))

#define __TG_PICK(name, type) _Generic(__real__(type), float: name##f, long double: name##l, default: name)
#define __TG_EITHER(real, other, type) \
    __builtin_choose_expr(sizeof(type) == sizeof __real__(type), __TG_PICK(real, type), __TG_PICK(other, type))

/* For real and complex numbers. */
#define acos(x) __TG_EITHER(acos, cacos, __TG_TYPE(x))(x)
#define acosh(x) __TG_EITHER(acosh, cacosh, __TG_TYPE(x))(x)
#define asin(x) __TG_EITHER(asin, casin, __TG_TYPE(x))(x)
#define asinh(x) __TG_EITHER(asinh, casinh, __TG_TYPE(x))(x)
#define atan(x) __TG_EITHER(atan, catan, __TG_TYPE(x))(x)
#define atanh(x) __TG_EITHER(atanh, catanh, __TG_TYPE(x))(x)
#define cos(x) __TG_EITHER(cos, ccos, __TG_TYPE(x))(x)
#define cosh(x) __TG_EITHER(cosh, ccosh, __TG_TYPE(x))(x)
#define exp(x) __TG_EITHER(exp, cexp, __TG_TYPE(x))(x)
#define fabs(x) __TG_EITHER(fabs, cabs, __TG_TYPE(x))(x)
#define log(x) __TG_EITHER(log, clog, __TG_TYPE(x))(x)
#define sin(x) __TG_EITHER(sin, csin, __TG_TYPE(x))(x)
#define sinh(x) __TG_EITHER(sinh, csinh, __TG_TYPE(x))(x)
#define sqrt(x) __TG_EITHER(sqrt, csqrt, __TG_TYPE(x))(x)
#define tan(x) __TG_EITHER(tan, ctan, __TG_TYPE(x))(x)
#define tanh(x) __TG_EITHER(tanh, ctanh, __TG_TYPE(x))(x)
#define pow(x, y) __TG_EITHER(pow, cpow, __TG_COMMON(x, y))(x, y)

/* For real numbers. */
#define cbrt(x) __TG_PICK(cbrt, __TG_TYPE(x))(x)
#define ceil(x) __TG_PICK(ceil, __TG_TYPE(x))(x)
#define erf(x) __TG_PICK(erf, __TG_TYPE(x))(x)
#define erfc(x) __TG_PICK(erfc, __TG_TYPE(x))(x)
#define exp2(x) __TG_PICK(exp2, __TG_TYPE(x))(x)
#define expm1(x) __TG_PICK(expm1, __TG_TYPE(x))(x)
#define floor(x) __TG_PICK(floor, __TG_TYPE(x))(x)
#define ilogb(x) __TG_PICK(ilogb, __TG_TYPE(x))(x)
#define lgamma(x) __TG_PICK(lgamma, __TG_TYPE(x))(x)
#define llrint(x) __TG_PICK(llrint, __TG_TYPE(x))(x)
#define llround(x) __TG_PICK(llround, __TG_TYPE(x))(x)
#define log10(x) __TG_PICK(log10, __TG_TYPE(x))(x)
#define log1p(x) __TG_PICK(log1p, __TG_TYPE(x))(x)
#define log2(x) __TG_PICK(log2, __TG_TYPE(x))(x)
#define logb(x) __TG_PICK(logb, __TG_TYPE(x))(x)
#define lrint(x) __TG_PICK(lrint, __TG_TYPE(x))(x)
#define lround(x) __TG_PICK(lround, __TG_TYPE(x))(x)
#define nearbyint(x) __TG_PICK(nearbyint, __TG_TYPE(x))(x)
#define rint(x) __TG_PICK(rint, __TG_TYPE(x))(x)
#define round(x) __TG_PICK(round, __TG_TYPE(x))(x)
#define tgamma(x) __TG_PICK(tgamma, __TG_TYPE(x))(x)
#define trunc(x) __TG_PICK(trunc, __TG_TYPE(x))(x)
#define frexp(x, y) __TG_PICK(frexp, __TG_TYPE(x))(x, y)
#define ldexp(x, y) __TG_PICK(ldexp, __TG_TYPE(x))(x, y)
#define nexttoward(x, y) __TG_PICK(nexttoward, __TG_TYPE(x))(x, y)
#define scalbln(x, y) __TG_PICK(scalbln, __TG_TYPE(x))(x, y)
#define scalbn(x, y) __TG_PICK(scalbn, __TG_TYPE(x))(x, y)
#define atan2(x, y) __TG_PICK(atan2, __TG_COMMON(x, y))(x, y)
#define copysign(x, y) __TG_PICK(copysign, __TG_COMMON(x, y))(x, y)
#define fdim(x, y) __TG_PICK(fdim, __TG_COMMON(x, y))(x, y)
#define fmax(x, y) __TG_PICK(fmax, __TG_COMMON(x, y))(x, y)
#define fmin(x, y) __TG_PICK(fmin, __TG_COMMON(x, y))(x, y)
#define fmod(x, y) __TG_PICK(fmod, __TG_COMMON(x, y))(x, y)
#define hypot(x, y) __TG_PICK(hypot, __TG_COMMON(x, y))(x, y)
#define nextafter(x, y) __TG_PICK(nextafter, __TG_COMMON(x, y))(x, y)
#define remainder(x, y) __TG_PICK(remainder, __TG_COMMON(x, y))(x, y)
#define remquo(x, y, quotient) __TG_PICK(remquo, __TG_COMMON(x, y))(x, y, quotient)
#define fma(x, y, z) __TG_PICK(fma, __TG_COMMON(x, y) + __TG_TYPE(z))(x, y, z)

/* For complex numbers. */
#undef cimag
#undef creal
#define carg(x) __TG_PICK(carg, __TG_TYPE(x))(x)
#define cimag(x) __TG_PICK(cimag, __TG_TYPE(x))(x)
#define conj(x) __TG_PICK(conj, __TG_TYPE(x))(x)
#define cproj(x) __TG_PICK(cproj, __TG_TYPE(x))(x)
#define creal(x) __TG_PICK(creal, __TG_TYPE(x))(x)

#endif
