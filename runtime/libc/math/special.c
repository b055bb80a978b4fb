/* The error and gamma functions of double. */
#include "constants.h"

/* erfc(x) for 0 <= x <= 6, from the nearest node a. The slope at a + h is that at a times e^(-2ah - h^2), whose
   series has Hermite's recurrence. */
static Pair pair_erfc(double x) {
    int index = x * 16 + 0.5;
    double h = x - index * (1. / 16);
    double linear = index * (-1. / 8) * h;
    double quadratic = -2 * h * h;
    double previous = 1;
    double term = linear;
    double rest = 0;
    for (int n = 2; n < 15; n++) {
        double next = (linear * term + quadratic * previous) / n;
        previous = term;
        term = next;
        rest += term / (n + 1);
    }
    Pair rise = pair_multiply(ERROR_NODES[index].slope, ordered_sum(h, h * (0.5 * linear + rest)));
    return pair_add(ERROR_NODES[index].value, pair_negative(rise));
}

double erf(double x) {
    if (IS_WITHIN(x, -30, 1024))
        return __builtin_copysign(pair_add(ONE, pair_negative(pair_erfc(fmin(__builtin_fabs(x), 6)))).high, x);
    return slowly(wide_erf, x);
}

double erfc(double x) {
    if (IS_WITHIN(x, -30, 1024) && x <= 6)
        return x > 0 ? pair_erfc(x).high : pair_add((Pair){2, 0}, pair_negative(pair_erfc(fmin(-x, 6)))).high;
    return slowly(wide_erfc, x);
}

/* Stirling's series from 16 on, for a positive x. The error is about 2^-60, however small the result. */
static Pair pair_lgamma(double value) {
    Pair x = {value, 0};
    Pair product = ONE;
    for (; x.high < 16; x = pair_add(x, ONE))
        product = pair_multiply(product, x);
    double r = 1 / x.high;
    double r2 = r * r;
    double last = 1. / 1188 + r2 * (r2 * (1. / 156 - r2 * (3617. / 122400)) - 691. / 360360);
    double correction = r * (1. / 12 + r2 * (r2 * (1. / 1260 + r2 * (r2 * last - 1. / 1680)) - 1. / 360));
    Pair sum = pair_add(pair_multiply(pair_add(x, (Pair){-0.5, 0}), pair_log(x)), pair_negative(x));
    sum = pair_add(sum, pair_add(PAIR_LOG_SQRT_2PI, (Pair){correction, 0}));
    return pair_add(sum, pair_negative(pair_log(product)));
}

double lgamma_r(double x, int *sign) {
    if (IS_POSITIVE_WITHIN(x, -60, 50)) {
        double result = pair_lgamma(x).high;
        *sign = 1;
        if (!IS_BELOW(result, -5))
            return result;
    }
    return to_double(wide_lgamma(from_double(x), sign));
}

int signgam;

double lgamma(double x) { return lgamma_r(x, &signgam); }

double tgamma(double x) {
    if (!IS_POSITIVE_WITHIN(x, -60, 7))
        return slowly(wide_tgamma, x);
    Pair logarithm = pair_lgamma(x);
    return rounded(pair_exp(logarithm.high, logarithm.low));
}
