/* The complex functions for the type `real`, after basic.h, with the special cases of C17's Annex G.
   The inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions". */
#include <complex.h>

#define Z real complex
#define MAKE(x, y) __builtin_complex((real)(x), (real)(y))
#define TAKE_APART(z)    \
    real x = __real__ z; \
    real y = __imag__ z

/* Beside the square of a larger number, 1 does not count. */
#define LARGE (1 / LIMIT(EPSILON))
/* e to this power is still in range. */
#define LARGEST_EXPONENT (LIMIT(MAX_EXP) * 2 / 3)

static Z times_i(Z z) { return MAKE(-__imag__ z, __real__ z); }
static Z over_i(Z z) { return MAKE(__imag__ z, -__real__ z); }
static int is_large(Z z) { return isgreater(ABS(__real__ z), LARGE) || isgreater(ABS(__imag__ z), LARGE); }

real NAME(creal)(Z z) { return __real__ z; }
real NAME(cimag)(Z z) { return __imag__ z; }
real NAME(cabs)(Z z) { return NAME(hypot)(__real__ z, __imag__ z); }
real NAME(carg)(Z z) { return NAME(atan2)(__imag__ z, __real__ z); }
Z NAME(conj)(Z z) { return MAKE(__real__ z, -__imag__ z); }
Z NAME(cproj)(Z z) { return isinf(__real__ z) || isinf(__imag__ z) ? MAKE(INFINITY, WITH_SIGN(0, __imag__ z)) : z; }

/* An even power of two by which z can be scaled, so that its size neither overflows nor loses bits. */
static int safe_scale(Z z) {
    real larger = NAME(fmax)(ABS(__real__ z), ABS(__imag__ z));
    if (isgreater(larger, LIMIT(MAX) / 4))
        return -2;
    return isless(larger, LIMIT(MIN) * 4) ? 2 * PRECISION : 0;
}

Z NAME(csqrt)(Z z) {
    TAKE_APART(z);
    if (isinf(y) || (x == 0 && y == 0))
        return MAKE(ABS(y), y);
    int scale = safe_scale(z);
    real a = NAME(scalbn)(ABS(x), scale);
    real size = NAME(hypot)(a, NAME(scalbn)(y, scale));
    real larger = NAME(scalbn)(NAME(sqrt)((a + size) / 2), -scale / 2);
    real smaller = ABS(y) / (2 * larger);
    return signbit(x) ? MAKE(smaller, WITH_SIGN(larger, y)) : MAKE(larger, WITH_SIGN(smaller, y));
}

/* x^2 + y^2 - 1, which may cancel entirely. */
static real beyond_circle(real x, real y) {
    Wide a = doubly_precise(widened(FORMAT, &x));
    Wide b = doubly_precise(widened(FORMAT, &y));
    if (compare(a, b) < 0)
        return beyond_circle(y, x);
    narrow(FORMAT, &x, add(subtract(square(a), integer(1)), square(b)));
    return x;
}

Z NAME(clog)(Z z) {
    TAKE_APART(z);
    int scale = safe_scale(z);
    real size = NAME(hypot)(NAME(scalbn)(x, scale), NAME(scalbn)(y, scale));
    if (scale == 0 && isless(ABS(size - 1), (real)0.375))
        return MAKE(NAME(log1p)(beyond_circle(x, y)) / 2, NAME(carg)(z));
    return MAKE(NAME(log)(size) - scale * (real)M_LN2l, NAME(carg)(z));
}

/* factor * e^x, which can be in range when e^x is not. A zero stays one. */
static real times_exp(real factor, real x) {
    for (int step = 0; step < 2 && isgreater(x, LARGEST_EXPONENT); step++, x -= LARGEST_EXPONENT)
        factor *= NAME(exp)(LARGEST_EXPONENT);
    return factor == 0 ? factor : factor * NAME(exp)(x);
}

Z NAME(cexp)(Z z) {
    TAKE_APART(z);
    if (isinf(x) && !isfinite(y))
        return x < 0 ? MAKE(0, 0) : MAKE(x, y - y);
    return MAKE(times_exp(NAME(cos)(y), x), times_exp(NAME(sin)(y), x));
}

Z NAME(cpow)(Z z, Z w) {
    if (w == 0 || (z == 0 && isgreater(__real__ w, 0)))
        return w == 0;
    return NAME(cexp)(w * NAME(clog)(z));
}

/* factor * cosh(x) or factor * sinh(x), where a zero wins over infinity and NaN. */
static real times_hyperbolic(real factor, real x, int is_sinh) {
    if (is_sinh && signbit(x))
        factor = -factor;
    if (factor == 0 || (is_sinh && x == 0))
        return isnan(factor) ? 0 : 0 * factor;
    if (isgreater(ABS(x), LARGEST_EXPONENT))
        return times_exp(factor * (NAME(exp)(1) / 2), ABS(x) - 1);
    return factor * (is_sinh ? NAME(sinh)(ABS(x)) : NAME(cosh)(x));
}

static Z hyperbolic(Z z, int is_sinh) {
    TAKE_APART(z);
    if (isinf(x) && !isfinite(y))
        return MAKE(INFINITY, y - y);
    return MAKE(times_hyperbolic(NAME(cos)(y), x, is_sinh), times_hyperbolic(NAME(sin)(y), x, !is_sinh));
}

Z NAME(csinh)(Z z) { return hyperbolic(z, 1); }
Z NAME(ccosh)(Z z) { return hyperbolic(z, 0); }

Z NAME(ctanh)(Z z) {
    TAKE_APART(z);
    if (isinf(x) && !isfinite(y))
        return MAKE(WITH_SIGN(1, x), WITH_SIGN(0, y));
    real sine = NAME(sin)(y);
    real cosine = NAME(cos)(y);
    if (isgreater(ABS(x), PRECISION) && isfinite(y))
        return MAKE(WITH_SIGN(1, x), 4 * sine * cosine * NAME(exp)(-ABS(x)) * NAME(exp)(-ABS(x)));
    real stretch = NAME(sinh)(x);
    real denominator = stretch * stretch + cosine * cosine;
    return MAKE(x == 0 ? x : stretch * NAME(cosh)(x) / denominator, y == 0 ? y : sine * cosine / denominator);
}

Z NAME(cacosh)(Z z) {
    TAKE_APART(z);
    if (is_large(z))
        return NAME(clog)(z) + (real)M_LN2l;
    Z below = NAME(csqrt)(MAKE(x - 1, y));
    Z above = NAME(csqrt)(MAKE(x + 1, y));
    real size = NAME(asinh)(__real__ below * __real__ above + __imag__ below * __imag__ above);
    return MAKE(size, x == 0 && isnan(y) ? (real)M_PI_2l : 2 * NAME(atan2)(__imag__ below, __real__ above));
}

Z NAME(cacos)(Z z) {
    Z area = NAME(cacosh)(z);
    return MAKE(ABS(__imag__ area), WITH_SIGN(__real__ area, -__imag__ z));
}

Z NAME(casinh)(Z z) {
    TAKE_APART(z);
    real a = ABS(x);
    real b = ABS(y);
    Z result = MAKE(a + b, b == 0 ? 0 : a + b);
    if (is_large(z)) {
        result = NAME(clog)(MAKE(a, b)) + (real)M_LN2l;
        __imag__ result = b == 0 ? 0 : __imag__ result;
    } else if (!isunordered(a, b)) {
        Z below = NAME(csqrt)(MAKE(1 - b, a));
        Z above = NAME(csqrt)(MAKE(1 + b, a));
        result = MAKE(NAME(asinh)(__real__ below * __imag__ above + __imag__ below * __real__ above),
                      NAME(atan2)(b, __real__ below * __real__ above + __imag__ below * __imag__ above));
    }
    return MAKE(WITH_SIGN(__real__ result, x), WITH_SIGN(__imag__ result, y));
}

Z NAME(catanh)(Z z) {
    TAKE_APART(z);
    real a = ABS(x);
    real size;
    real angle;
    if (is_large(z)) {
        real half = NAME(hypot)(a / 2, y / 2);
        size = isinf(half) ? 0 : a / half / 4 / half;
        angle = isnan(y) || (isnan(x) && isfinite(y)) ? NAN : (real)M_PI_2l;
    } else {
        /* Squares could underflow near the pole. */
        real distance = NAME(hypot)(1 - a, y);
        if (isless(distance, LIMIT(EPSILON)))
            size = ((real)M_LN2l - NAME(log)(distance)) / 2;
        else if (a == 0)
            size = 0;
        else
            size = NAME(log1p)(4 * a / ((1 - a) * (1 - a) + y * y)) / 4;
        angle = NAME(atan2)(2 * ABS(y), 0 - beyond_circle(x, y)) / 2;
    }
    return MAKE(WITH_SIGN(size, x), WITH_SIGN(angle, y));
}

Z NAME(ccos)(Z z) { return NAME(ccosh)(times_i(z)); }
Z NAME(csin)(Z z) { return over_i(NAME(csinh)(times_i(z))); }
Z NAME(ctan)(Z z) { return over_i(NAME(ctanh)(times_i(z))); }
Z NAME(casin)(Z z) { return over_i(NAME(casinh)(times_i(z))); }
Z NAME(catan)(Z z) { return over_i(NAME(catanh)(times_i(z))); }
