/* The elementary functions of wide numbers. */
#include "wide.h"

/* e to the power of more than 2^HUGE is out of every type's range. */
enum { HUGE = 16 };

static const Ratio EXPM1 = {{0, 1}, {1, 1}, {0, 1}};
static const Ratio SINE = {{0, 1}, {2, 0}, {2, 1}};
static const Ratio COSINE = {{0, 1}, {2, -1}, {2, 0}};
static const Ratio ARCTANGENT = {{2, -1}, {2, 1}, {0, 1}};

static Wide plus_one(Wide x) { return add(x, integer(1)); }
static Wide minus_one(Wide x) { return add(x, integer(-1)); }
static Wide one_minus(Wide x) { return subtract(integer(1), x); }
static Wide magnitude(Wide x) { return with_sign(x, 0); }
/* The steps of a formula can round back to a tiny argument, which is still not the exact result. */
static Wide inexact(Wide x) {
    x.digits[x.size - 1] |= x.kind == FINITE;
    return x;
}
static int is_below(Wide x, int power) { return x.kind == ZERO || (x.kind == FINITE && x.exponent <= power); }

Wide wide_exp2(Wide x) {
    if (x.kind >= INFINITE)
        return x.kind == INFINITE && x.is_negative ? (Wide){ZERO, 0, x.size} : x;
    if (!is_below(x, HUGE))
        return shifted(constant(LN2, x.size), x.is_negative ? -(1 << HUGE) : 1 << HUGE);
    int whole;
    Wide rest = multiply(fraction(x, &whole), constant(LN2, x.size));
    return shifted(plus_one(series(rest, rest, EXPM1, CONVERGES)), whole);
}

Wide wide_exp(Wide x) { return wide_exp2(divide(x, constant(LN2, x.size))); }
Wide wide_exp10(Wide x) { return snapped(wide_exp(multiply(x, constant(LN10, x.size)))); }
Wide wide_expm1(Wide x) { return is_below(x, -1) ? series(x, x, EXPM1, CONVERGES) : minus_one(wide_exp(x)); }

/* log(1 + x) = 2 atanh(x / (x + 2)), for a small x. */
static Wide small_log1p(Wide x) {
    Wide s = divide(x, add(x, integer(2)));
    return shifted(series(s, square(s), ARCTANGENT, CONVERGES), 1);
}

Wide wide_log2(Wide x) {
    if (x.kind == ZERO)
        return pole(1);
    if (x.is_negative && is_number(x))
        return domain_error();
    if (x.kind != FINITE)
        return x;
    /* The rest lies between the square roots of 1/2 and 2. */
    int power = x.exponent - (x.digits[0] < 0xb504f334);
    return add(divide(small_log1p(minus_one(shifted(x, -power))), constant(LN2, x.size)), integer(power));
}

Wide wide_log(Wide x) { return multiply(wide_log2(x), constant(LN2, x.size)); }
Wide wide_log10(Wide x) { return snapped(divide(wide_log(x), constant(LN10, x.size))); }
Wide wide_log1p(Wide x) { return is_below(x, -2) ? small_log1p(x) : wide_log(plus_one(x)); }

Wide wide_pow(Wide x, Wide y) {
    int whole;
    int is_unit = is_number(x) && compare(x, integer(1)) == 0;
    int is_integer = fraction(y, &whole).kind != FINITE;
    int is_negative = x.is_negative && is_integer && (whole & 1);
    if (y.kind == ZERO || (is_unit && (!x.is_negative || y.kind == INFINITE)))
        return integer(1);
    if (!is_number(x) || !is_number(y))
        return add(x, y);
    if (x.kind == ZERO && y.kind == FINITE && y.is_negative)
        return pole(is_negative);
    if (x.kind == FINITE && x.is_negative && !is_integer)
        return domain_error();
    Wide logarithm = x.kind == ZERO ? (Wide){INFINITE, 1, x.size} : wide_log2(magnitude(x));
    Wide power = wide_exp2(multiply(y, logarithm));
    /* Snapping must not hide an underflow. */
    return with_sign(power.exponent < FLT_MIN_EXP ? power : snapped(power), is_negative);
}

/* A root that is not exact differs from every rounding boundary within twice the format's bits. */
Wide wide_sqrt(Wide x) { return snapped(root(doubly_precise(x))); }

Wide wide_cbrt(Wide x) {
    return x.kind != FINITE ? x : with_sign(snapped(wide_exp2(scaled(wide_log2(magnitude(x)), 1, 3))), x.is_negative);
}

Wide wide_hypot(Wide x, Wide y) {
    if (x.kind == INFINITE || y.kind == INFINITE)
        return (Wide){INFINITE, 0, x.size};
    return wide_sqrt(add(square(doubly_precise(x)), square(doubly_precise(y))));
}

Wide wide_fma(Wide x, Wide y, Wide z) {
    Wide product = multiply(doubly_precise(x), y);
    Wide sum = add(product, z);
    return sum.kind == ZERO && product.is_negative != z.is_negative ? with_sign(sum, rounding() == DOWNWARD) : sum;
}

Wide wide_sinh(Wide x) {
    if (x.kind != FINITE)
        return x;
    Wide grown = wide_expm1(magnitude(x));
    return inexact(with_sign(shifted(add(grown, divide(grown, plus_one(grown))), -1), x.is_negative));
}

Wide wide_cosh(Wide x) {
    Wide grown = wide_exp(magnitude(x));
    return shifted(add(grown, divide(integer(1), grown)), -1);
}

Wide wide_tanh(Wide x) {
    Wide shrunk = wide_expm1(shifted(with_sign(x, 1), 1));
    Wide ratio = divide(shrunk, add(shrunk, integer(2)));
    return with_sign(x.kind == FINITE ? inexact(ratio) : ratio, x.is_negative);
}

Wide wide_asinh(Wide x) {
    if (x.kind != FINITE)
        return x;
    Wide excess = divide(square(x), plus_one(root(plus_one(square(x)))));
    return inexact(with_sign(wide_log1p(add(magnitude(x), excess)), x.is_negative));
}

Wide wide_acosh(Wide x) {
    return wide_log1p(add(minus_one(x), multiply(root(minus_one(x)), root(plus_one(x)))));
}

Wide wide_atanh(Wide x) {
    Wide ratio = divide(shifted(magnitude(x), 1), one_minus(magnitude(x)));
    return inexact(with_sign(shifted(wide_log1p(ratio), -1), x.is_negative));
}

/* Takes quarter turns from a positive x, until at most pi / 4 is left on either side of zero (Payne and Hanek). */
static Wide reduced(Wide x, int *quarters) {
    /* Enough for 256 bits, or for the 160 that remain where binary128 comes closest to a multiple. */
    enum { PLACES = 12 };
    *quarters = 0;
    if (is_below(x, -1))
        return x;
    u32 turns[PLACES + 1] = {0};
    int whole_digits = (x.exponent + 31) >> 5;
    for (int row = 0; row <= x.size; row++) {
        u64 digit = bits_at(&x, x.exponent + 32 * (row - whole_digits));
        u64 carry = 0;
        for (int place = PLACES; place >= 0; place--) {
            int index = place + whole_digits - 2 - row;
            carry += turns[place] + (index < 0 ? 0 : digit * TWO_OVER_PI[index]);
            turns[place] = carry;
            carry >>= 32;
        }
    }
    int is_negative = turns[1] >> 31;
    *quarters = (turns[0] + is_negative) & 3;
    for (int place = 1; place <= PLACES && is_negative; place++)
        turns[place] = ~turns[place];
    return multiply(from_digits(is_negative, -1, turns + 1, PLACES, x.size), constant(PI, x.size));
}

/* The sine of |x| and so many quarter turns. */
static Wide turned_sine(Wide x, int offset) {
    if (x.kind >= INFINITE)
        return x.kind == INFINITE ? domain_error() : x;
    int quarters;
    Wide rest = reduced(magnitude(x), &quarters);
    Wide z = negative(square(rest));
    quarters += offset;
    Wide sine = quarters & 1 ? series(integer(1), z, COSINE, CONVERGES) : series(rest, z, SINE, CONVERGES);
    return with_sign(sine, sine.is_negative ^ (quarters >> 1 & 1));
}

Wide wide_sin(Wide x) { return x.kind == ZERO ? x : turned_sine(x, 2 * x.is_negative); }
Wide wide_cos(Wide x) { return turned_sine(x, 1); }
Wide wide_tan(Wide x) { return inexact(divide(wide_sin(x), wide_cos(x))); }

/* The angle of a point in the first eighth of the circle. */
static Wide first_octant(Wide y, Wide x) {
    Wide slope = y;
    if (y.kind != ZERO)
        slope = y.kind == INFINITE ? integer(1) : divide(y, x);
    Wide base = integer(0);
    if (compare(slope, shifted(integer(13), -5)) > 0) {
        base = shifted(constant(PI, y.size), -2);
        slope = divide(minus_one(slope), plus_one(slope));
    }
    return add(base, series(slope, negative(square(slope)), ARCTANGENT, CONVERGES));
}

Wide wide_atan2(Wide y, Wide x) {
    if (!is_number(x) || !is_number(y))
        return add(x, y);
    x.size = y.size = x.size > y.size ? x.size : y.size;
    Wide pi = constant(PI, y.size);
    Wide a = magnitude(y);
    Wide b = magnitude(x);
    Wide angle = compare(a, b) <= 0 ? first_octant(a, b) : subtract(shifted(pi, -1), first_octant(b, a));
    return with_sign(x.is_negative ? subtract(pi, angle) : angle, y.is_negative);
}

static Wide other_side(Wide x) { return root(multiply(one_minus(x), plus_one(x))); }

Wide wide_atan(Wide x) { return wide_atan2(x, integer(1)); }
Wide wide_asin(Wide x) { return wide_atan2(x, other_side(x)); }
Wide wide_acos(Wide x) { return wide_atan2(other_side(x), x); }
