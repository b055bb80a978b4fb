/* Trigonometric functions of double, and their inverses. */
#include "constants.h"

/* What is left of a large x, still positive, without its whole turns. */
static Pair without_turns(double x) {
    double turns = (s64)(x * (0.5 / M_PI) - 1);
    Pair first = exact_product(turns, 2 * M_PI);
    Pair second = exact_product(turns, 2 * PAIR_PI.low);
    Pair rest = pair_add(exact_sum(x - first.high, -first.low), pair_negative(second));
    return (Pair){rest.high, rest.low - turns * (2 * PI_THIRD_PART)};
}

/* The sine of |x| + steps * pi / 64, for |x| < 2^50. It is good to 60 bits unless it is below NEAR_ZERO. */
INLINE Pair pair_sine(double x, int steps) {
    double low = 0;
    x = __builtin_fabs(x);
    /* The count of steps times 28 bits must be exact. */
    if (x >= 0x1p20) {
        Pair rest = without_turns(x);
        x = rest.high;
        low = rest.low;
    }
    int count = x * (64 / M_PI) + 0.5;
    double n = count;
    double first = x - n * (PI_HIGH_28 / 64);
    double second = n * (PI_MIDDLE_28 / 64);
    double high = first - second;
    low += first - high - second - n * (PI_LOW_28 / 64);

    /* sin(a + r) = sin(a) + cos(a) r + sin(a) (cos(r) - 1) + cos(a) (sin(r) - r) */
    const Pair *sine = &SINES[(count + steps) & 127];
    const Pair *cosine = &SINES[(count + steps + 32) & 127];
    double r = high + low;
    double r2 = r * r;
    double r4 = r2 * r2;
    double top = UPPER(r);
    double rise = cosine->high * top;
    double sum = sine->high + rise;
    double even = r2 * (r2 * (1. / 24) - 1. / 2 + r4 * (r2 * (1. / 40320) - 1. / 720));
    double odd = r * r2 * (r2 * (1. / 120) - 1. / 6 - r4 * (1. / 5040));
    double rest = (sine->high - sum + rise) + sine->low + cosine->low * r + cosine->high * (high - top + low);
    return (Pair){sum, rest + ((sine->high + sine->low) * even + (cosine->high + cosine->low) * odd)};
}

#define NEAR_ZERO 0x1p-28

double sin(double x) {
    if (IS_WITHIN(x, -27, 50)) {
        Pair sine = pair_sine(x, BITS(x) >> 63 << 6);
        if (__builtin_fabs(sine.high) > NEAR_ZERO)
            return sine.high + sine.low;
    }
    return IS_TINY(x) ? x : slowly(wide_sin, x);
}

double cos(double x) {
    if (IS_WITHIN(x, -27, 50)) {
        Pair cosine = pair_sine(x, 32);
        if (__builtin_fabs(cosine.high) > NEAR_ZERO)
            return cosine.high + cosine.low;
    }
    return IS_BELOW(x, -27) ? 1 : slowly(wide_cos, x);
}

void sincos(double x, double *sine, double *cosine) {
    *sine = sin(x);
    *cosine = cos(x);
}

double tan(double x) {
    if (IS_WITHIN(x, -27, 50)) {
        Pair sine = pair_sine(x, BITS(x) >> 63 << 6);
        Pair cosine = pair_sine(x, 32);
        if (__builtin_fabs(sine.high * cosine.high) > NEAR_ZERO)
            return rounded(pair_divide(ordered_sum(sine.high, sine.low), ordered_sum(cosine.high, cosine.low)));
    }
    return IS_TINY(x) ? x : slowly(wide_tan, x);
}

/* For 0 <= y <= x. The table's angle, of slope c, leaves one whose slope is (y - c x) / (x + c y). */
static Pair first_octant(Pair y, Pair x) {
    int index = y.high / x.high * 32 + 0.5;
    double c = index * (1. / 32);
    double x1 = UPPER(x.high);
    double y1 = UPPER(y.high);
    Pair slope = pair_divide(exact_sum(y.high - c * x1, y.low - c * (x.high - x1 + x.low)),
                             pair_add(ordered_sum(x.high, c * y1), (Pair){x.low + c * (y.high - y1 + y.low), 0}));
    double r = slope.high;
    double r2 = r * r;
    slope.low += r * r2 * (r2 * (1. / 5) - 1. / 3 + r2 * r2 * (r2 * (1. / 9) - 1. / 7));
    return pair_add(ARCTANGENTS[index], slope);
}

/* The angle of a point other than the origin. */
static double angle(Pair y, Pair x) {
    Pair a = __builtin_signbit(y.high) ? pair_negative(y) : y;
    Pair b = x.high < 0 ? pair_negative(x) : x;
    int is_steep = a.high > b.high;
    int is_behind = x.high < 0;
    Pair part = is_steep ? first_octant(b, a) : first_octant(a, b);
    double halves = is_steep ? 0.5 : is_behind;
    part = pair_add((Pair){halves * M_PI, halves * PAIR_PI.low}, is_steep != is_behind ? pair_negative(part) : part);
    return __builtin_copysign(part.high, y.high);
}

double atan2(double y, double x) {
    int is_y_ordinary = IS_WITHIN(y, -70, 70);
    int is_x_ordinary = IS_WITHIN(x, -70, 70);
    if (is_y_ordinary ? is_x_ordinary || x == 0 : is_x_ordinary && y == 0)
        return angle((Pair){y, 0}, (Pair){x, 0});
    return slowly_of_two(wide_atan2, y, x);
}

double atan(double x) { return IS_TINY(x) ? x : atan2(x, 1); }

static Pair other_side(double x) { return pair_sqrt(pair_add(ONE, exact_product(x, -x))); }

double asin(double x) {
    if (IS_WITHIN(x, -27, 0))
        return angle((Pair){x, 0}, other_side(x));
    return IS_TINY(x) ? x : slowly(wide_asin, x);
}

double acos(double x) {
    return IS_WITHIN(x, -70, 0) || x == 0 ? angle(other_side(x), (Pair){x, 0}) : slowly(wide_acos, x);
}
