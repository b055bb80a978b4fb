/* The functions under test: the name, MPFR's, and the powers of two between which most arguments are taken. */
#define REAL_FUNCTIONS                                                                                        \
    ONE(exp, exp, -8, 10) ONE(exp2, exp2, -8, 11) ONE(exp10, exp10, -8, 9) ONE(expm1, expm1, -10, 6)          \
    ONE(log, log, -2, 2) ONE(log2, log2, -2, 2) ONE(log10, log10, -2, 2) ONE(log1p, log1p, -35, 3)            \
    ONE(sin, sin, -8, 52) ONE(cos, cos, -8, 52) ONE(tan, tan, -8, 30)                                         \
    ONE(asin, asin, -8, 0) ONE(acos, acos, -8, 0) ONE(atan, atan, -8, 8) TWO(atan2, atan2, -5, 5)             \
    ONE(sinh, sinh, -8, 6) ONE(cosh, cosh, -8, 6) ONE(tanh, tanh, -8, 6)                                      \
    ONE(asinh, asinh, -28, 8) ONE(acosh, acosh, 0, 3) ONE(atanh, atanh, -28, 0)                               \
    ONE(cbrt, cbrt, -4, 4) TWO(hypot, hypot, -4, 4) TWO(pow, pow, -3, 8)                                      \
    ONE(erf, erf, -6, 3) ONE(erfc, erfc, -3, 5) ONE(lgamma, log_gamma, -3, 6) ONE(tgamma, gamma, -3, 8)

#define EXACT_FUNCTIONS                                                                                       \
    ONE(sqrt, sqrt, -2, 2) ONE(floor, rint_floor, -2, 70) ONE(ceil, rint_ceil, -2, 70)                        \
    ONE(trunc, rint_trunc, -2, 115) ONE(round, rint_round, -2, 55) ONE(rint, rint, -2, 55)                    \
    ONE(nearbyint, rint, -2, 9) TWO(fmod, fmod, -9, 40) TWO(remainder, remainder, -9, 9) TWO(fdim, dim, -2, 2) \
    TWO(fmax, max, -1, 1) TWO(fmin, min, -1, 1) THREE(fma, fma, -1, 1)

#define BESSEL_FUNCTIONS \
    ONE(j0, j0, -3, 8) ONE(j1, j1, -3, 8) ONE(y0, y0, -3, 8) ONE(y1, y1, -3, 8) ONE(j9, j9, -3, 8) ONE(y9, y9, -3, 8)

#define COMPLEX_FUNCTIONS                                                                                     \
    COMPLEX(sqrt) COMPLEX(exp) COMPLEX(log) COMPLEX(sin) COMPLEX(cos) COMPLEX(tan) COMPLEX(sinh) COMPLEX(cosh) \
    COMPLEX(tanh) COMPLEX(asin) COMPLEX(acos) COMPLEX(atan) COMPLEX(asinh) COMPLEX(acosh) COMPLEX(atanh)
