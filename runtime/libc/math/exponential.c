/* Exponentials, logarithms, powers and hyperbolic functions of double. */
#include "constants.h"

/* Adding this rounds to an integer, and leaves that in the low bits. */
#define ROUNDER 0x1.8p52

/* x = k log(2) / 128 + r */
INLINE Pair exponential(double high, double low) {
    double sum = high * (128 / M_LN2) + ROUNDER;
    double k = sum - ROUNDER;
    double r = high - k * (LN2_HIGH_35 / 128) + (low - k * (LN2_LOW_35 / 128));
    double r2 = r * r;
    u64 bits = BITS(sum);
    const Pair *power = &POWERS_OF_TWO[bits & 127];
    double scale = FROM_BITS(((bits >> 7) + 1023) << 52);
    double base = power->high * scale;
    double growth = r + r2 * (1. / 2 + r * (1. / 6)) + r2 * r2 * (1. / 24 + r * (1. / 120));
    return (Pair){base, base * growth + power->low * scale};
}

Pair pair_exp(double high, double low) { return exponential(high, low); }

/* Whether the exponential is to be found by pair_exp. */
#define IS_MODERATE(x) (IS_WITHIN(x, -100, 10) && __builtin_fabs(x) < LARGEST_EXPONENT)

double exp(double x) {
    if (IS_MODERATE(x)) {
        Pair power = exponential(x, 0);
        return power.high + power.low;
    }
    if (IS_BELOW(x, 0))
        return 1 + x;
    /* The tails of bell curves end here, too often to be slow. */
    if (IS_POSITIVE_WITHIN(-x, 9, 1024) && x < -750) {
        volatile double least = DBL_MIN;
        errno = ERANGE;
        return least * least;
    }
    return slowly(wide_exp, x);
}

static double power_of(Pair log_base, double x, Unary *otherwise) {
    if (!IS_WITHIN(x, -100, 10) || __builtin_fabs(x) * log_base.high >= LARGEST_EXPONENT)
        return IS_BELOW(x, 0) ? 1 + x : slowly(otherwise, x);
    Pair exponent = pair_multiply((Pair){x, 0}, log_base);
    return rounded(pair_exp(exponent.high, exponent.low));
}

double exp2(double x) { return power_of(PAIR_LN2, x, wide_exp2); }
double exp10(double x) { return power_of(PAIR_LN10, x, wide_exp10); }

static Pair pair_expm1(double x) {
    if (!IS_BELOW(x, -4))
        return pair_add(pair_exp(x, 0), pair_negative(ONE));
    double x2 = x * x;
    double last = 1. / 720 + x * (1. / 5040) + x2 * (1. / 40320 + x * (1. / 362880) + x2 * (1. / 3628800));
    return ordered_sum(x, x2 * (1. / 2 + x * (1. / 6) + x2 * (1. / 24 + x * (1. / 120) + x2 * last)));
}

double expm1(double x) {
    if (IS_MODERATE(x))
        return rounded(pair_expm1(x));
    return IS_TINY(x) ? x : slowly(wide_expm1, x);
}

double sinh(double x) {
    if (!IS_MODERATE(x))
        return IS_TINY(x) ? x : slowly(wide_sinh, x);
    Pair grown = pair_expm1(__builtin_fabs(x));
    return (x < 0 ? -0.5 : 0.5) * rounded(pair_add(grown, pair_divide(grown, pair_add(grown, ONE))));
}

double cosh(double x) {
    if (!IS_MODERATE(x))
        return IS_BELOW(x, 0) ? 1 : slowly(wide_cosh, x);
    Pair grown = pair_exp(__builtin_fabs(x), 0);
    grown = ordered_sum(grown.high, grown.low);
    return 0.5 * rounded(pair_add(grown, x * x > 1000 ? (Pair){0, 0} : pair_divide(ONE, grown)));
}

double tanh(double x) {
    if (IS_WITHIN(x, 5, 1024))
        return x < 0 ? -1 : 1;
    if (!IS_WITHIN(x, -27, 5))
        return IS_TINY(x) ? x : slowly(wide_tanh, x);
    Pair grown = pair_expm1(2 * x);
    return rounded(pair_divide(grown, pair_add(grown, (Pair){2, 0})));
}

/* Declares k, the row of the table and r, such that x = 2^k (1 + r) / row->inverse exactly, with |r| < 1/128.
   It is a macro because log() is not to pay for a call. */
#define REDUCE_LOGARITHM(x)                                                  \
    u64 offset = BITS(x) - (1023ull << 52) + (1ull << 44);                   \
    const struct Logarithm *row = &LOGARITHMS[offset >> 45 & 127];           \
    double k = (int)((s64)offset >> 52);                                     \
    double z = FROM_BITS(BITS(x) - (offset & ~0ull << 52));                  \
    double top = UPPER(z);                                                   \
    double r = top * row->inverse - 1 + (z - top) * row->inverse;            \
    double r2 = r * r

double log(double x) {
    if (!IS_POSITIVE_WITHIN(x, -1022, 1024) || x == 1)
        return x == 1 ? 0 : slowly(wide_log, x);
    REDUCE_LOGARITHM(x);
    double base = k * LN2_HIGH_42 + row->high;
    double high = base + r;
    double curve = r * (1. / 3) - 1. / 2 + r2 * (r * (1. / 5) - 1. / 4 + r2 * (r * (1. / 7) - 1. / 6 - r2 * (1. / 8)));
    return base - high + r + (k * LN2_LOW_42 + row->low) + r2 * curve + high;
}

INLINE Pair logarithm_of(Pair x) {
    REDUCE_LOGARITHM(x.high);
    double base = k * LN2_HIGH_42 + row->high;
    double linear = base + r;
    double r1 = UPPER(r);
    double half_square = 0.5 * r1 * r1;
    double high = linear - half_square;
    double last = 1. / 7 - r * (1. / 8) + r2 * (1. / 9 - r * (1. / 10));
    double curve = r * r2 * (1. / 3 - r * (1. / 4) + r2 * (1. / 5 - r * (1. / 6) + r2 * last));
    double low = (base - linear + r) + (linear - high - half_square) - 0.5 * (r - r1) * (r + r1) +
                 (k * LN2_LOW_42 + row->low) + curve;
    if (x.low != 0)
        low += x.low / x.high;
    double sum = high + low;
    return (Pair){sum, high - sum + low};
}

Pair pair_log(Pair x) { return logarithm_of(x); }

static double log_in_base(Pair factor, double x, Unary *otherwise) {
    if (!IS_POSITIVE_WITHIN(x, -1022, 1024) || x == 1)
        return x == 1 ? 0 : slowly(otherwise, x);
    return rounded(pair_multiply(pair_log((Pair){x, 0}), factor));
}

double log2(double x) { return log_in_base(PAIR_LOG2E, x, wide_log2); }
double log10(double x) { return log_in_base(PAIR_LOG10E, x, wide_log10); }

double log1p(double x) {
    if (IS_WITHIN(x, -30, 500) && x > -1)
        return pair_log(exact_sum(1, x)).high;
    if (IS_WITHIN(x, -500, -30))
        return x - 0.5 * x * x;
    return IS_TINY(x) ? x : slowly(wide_log1p, x);
}

double pow(double x, double y) {
    double sign = 1;
    double base = x;
    if (IS_POSITIVE_WITHIN(-x, -1022, 1024) && IS_BELOW(y, 31) && (int)y == y) {
        base = -x;
        sign = (int)y & 1 ? -1 : 1;
    }
    if (IS_POSITIVE_WITHIN(base, -1022, 1024) && IS_WITHIN(y, -40, 60)) {
        Pair logarithm = logarithm_of((Pair){base, 0});
        double y1 = UPPER(y);
        double top = UPPER(logarithm.high);
        double high = y1 * top;
        if (__builtin_fabs(high) < LARGEST_EXPONENT) {
            Pair power = exponential(high, (y - y1) * top + y * (logarithm.high - top + logarithm.low));
            return sign * power.high + sign * power.low;
        }
    }
    return y == 0 ? 1 : slowly_of_two(wide_pow, x, y);
}

/* log(x + sqrt(x^2 + offset)) */
static double area(double x, double offset) {
    return pair_log(pair_add((Pair){x, 0}, pair_sqrt(pair_add(exact_product(x, x), (Pair){offset, 0})))).high;
}

double asinh(double x) {
    if (IS_WITHIN(x, -27, 200))
        return x < 0 ? -area(-x, 1) : area(x, 1);
    return IS_TINY(x) ? x : slowly(wide_asinh, x);
}

double acosh(double x) { return IS_POSITIVE_WITHIN(x, 0, 200) && x != 1 ? area(x, -1) : slowly(wide_acosh, x); }

double atanh(double x) {
    if (IS_WITHIN(x, -27, 0))
        return 0.5 * pair_log(pair_divide(exact_sum(1, x), exact_sum(1, -x))).high;
    return IS_TINY(x) ? x : slowly(wide_atanh, x);
}
