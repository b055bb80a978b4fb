/* Complex products and quotients, with the infinities of C17 G.5.1, and integer powers.

   Included once for each type, with these defined:
     REAL, COMPLEX      the types of the operands and of the result
     WIDE               the type in which quotients are worked out
     LARGEST, SMALLEST  its largest and smallest normal values
     NAMED(stem)        the name of a function for the type, such as __muldc3 for __mul
     POWER              the name of the power function */
#include "helper.h"

#ifndef INFINITY
#define INFINITY __builtin_inff()
#define IS_NAN(x) ((x) != (x))
#define IS_INFINITE(x) ((x) == INFINITY || (x) == -INFINITY)
#define IS_FINITE(x) (!IS_NAN(x) && !IS_INFINITE(x))
#define MAGNITUDE(x) ((x) < 0 ? -(x) : (x))
/* Narrowing keeps the sign, even of a zero or a NaN. */
#define WITH_SIGN_OF(x, value) (__builtin_signbit((double)(x)) ? -(value) : (value))
/* Shrinks a part of an infinite number to 1 or 0, which keeps only its direction. */
#define DIRECTION(x) WITH_SIGN_OF(x, IS_INFINITE(x) ? 1.0f : 0.0f)
#define NAN_AS_ZERO(x) (IS_NAN(x) ? WITH_SIGN_OF(x, 0.0f) : (x))
#endif

static COMPLEX NAMED(join)(REAL real, REAL imaginary) {
    union { REAL parts[2]; COMPLEX whole; } number = {{real, imaginary}};
    return number.whole;
}

/* (a + bi)(c + di) */
HELPER COMPLEX NAMED(__mul)(REAL a, REAL b, REAL c, REAL d) {
    REAL ac = a * c;
    REAL bd = b * d;
    REAL ad = a * d;
    REAL bc = b * c;
    REAL real = ac - bd;
    REAL imaginary = ad + bc;
    if (!IS_NAN(real) || !IS_NAN(imaginary))
        return NAMED(join)(real, imaginary);
    int is_left_infinite = IS_INFINITE(a) || IS_INFINITE(b);
    int is_right_infinite = IS_INFINITE(c) || IS_INFINITE(d);
    int overflows = IS_INFINITE(ac) || IS_INFINITE(bd) || IS_INFINITE(ad) || IS_INFINITE(bc);
    if (!is_left_infinite && !is_right_infinite && !overflows)
        return NAMED(join)(real, imaginary);
    a = is_left_infinite ? DIRECTION(a) : NAN_AS_ZERO(a);
    b = is_left_infinite ? DIRECTION(b) : NAN_AS_ZERO(b);
    c = is_right_infinite ? DIRECTION(c) : NAN_AS_ZERO(c);
    d = is_right_infinite ? DIRECTION(d) : NAN_AS_ZERO(d);
    return NAMED(join)(INFINITY * (a * c - b * d), INFINITY * (a * d + b * c));
}

/* Smith's method, which never squares an operand. Needs |c| >= |d|. */
static void NAMED(smith)(WIDE a, WIDE b, WIDE c, WIDE d, REAL *real, REAL *imaginary) {
    /* Scaling all four changes nothing, but keeps the sums below from overflowing or losing bits. */
    const WIDE boost = 0x1p120f;
    WIDE larger = MAGNITUDE(a) < MAGNITUDE(b) ? MAGNITUDE(b) : MAGNITUDE(a);
    WIDE scale = 1;
    if (MAGNITUDE(c) >= LARGEST / 2 || (larger >= LARGEST / 2 && MAGNITUDE(c) >= 0.5f))
        scale = 0.5f;
    else if (MAGNITUDE(c) < LARGEST / boost / 2 && larger < LARGEST / boost / 2)
        scale = boost;
    a *= scale;
    b *= scale;
    c *= scale;
    d *= scale;
    WIDE ratio = d / c;
    WIDE divisor = c + d * ratio;
    int is_tiny = MAGNITUDE(ratio) < SMALLEST && d != 0;
    *real = (a + (is_tiny ? d * (b / c) : b * ratio)) / divisor;
    *imaginary = (b - (is_tiny ? d * (a / c) : a * ratio)) / divisor;
}

/* (a + bi) / (c + di) */
HELPER COMPLEX NAMED(__div)(REAL a, REAL b, REAL c, REAL d) {
    REAL real;
    REAL imaginary;
    if (MAGNITUDE(c) < MAGNITUDE(d))
        NAMED(smith)(b, -a, d, -c, &real, &imaginary);
    else
        NAMED(smith)(a, b, c, d, &real, &imaginary);
    if (!IS_NAN(real) || !IS_NAN(imaginary))
        return NAMED(join)(real, imaginary);
    if (c == 0 && d == 0)
        return NAMED(join)(WITH_SIGN_OF(c, INFINITY) * a, WITH_SIGN_OF(c, INFINITY) * b);
    REAL size;
    if ((IS_INFINITE(a) || IS_INFINITE(b)) && IS_FINITE(c) && IS_FINITE(d)) {
        size = INFINITY;
        a = DIRECTION(a);
        b = DIRECTION(b);
    } else if ((IS_INFINITE(c) || IS_INFINITE(d)) && IS_FINITE(a) && IS_FINITE(b)) {
        size = 0;
        c = DIRECTION(c);
        d = DIRECTION(d);
    } else {
        return NAMED(join)(real, imaginary);
    }
    return NAMED(join)(size * (a * c + b * d), size * (b * c - a * d));
}

HELPER REAL POWER(REAL base, int exponent) {
    unsigned count = exponent < 0 ? -(unsigned)exponent : exponent;
    REAL result = count & 1 ? base : 1;
    while (count >>= 1) {
        base *= base;
        if (count & 1)
            result = result * base;
    }
    return exponent < 0 ? 1 / result : result;
}

#undef REAL
#undef COMPLEX
#undef WIDE
#undef LARGEST
#undef SMALLEST
#undef NAMED
#undef POWER
