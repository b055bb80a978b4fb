/* The error and gamma functions of wide numbers. Section numbers are those of NIST's DLMF. */
#include "wide.h"

/* e^(-x^2) / sqrt(pi) */
static Wide bell(Wide x) { return divide(wide_exp(negative(square(x))), root(constant(PI, x.size))); }

/* From here on, the terms of the asymptotic series get small enough before they grow. */
static int is_in_tail(Wide x) { return compare(square(x), integer(17 * x.size)) > 0; }

/* 7.6.2 */
static Wide central_erf(Wide x) {
    Wide sum = series(shifted(x, 1), shifted(square(x), 1), (Ratio){{0, 1}, {2, 1}, {0, 1}}, CONVERGES);
    return multiply(sum, bell(x));
}

/* erfc(|x|), by 7.12.1 */
static Wide tail(Wide x) {
    Wide z = divide(integer(-1), shifted(square(x), 1));
    return series(divide(bell(x), with_sign(x, 0)), z, (Ratio){{2, -1}, {0, 1}, {0, 1}}, 17 * x.size);
}

Wide wide_erf(Wide x) {
    if (!is_number(x))
        return x;
    return is_in_tail(x) ? with_sign(subtract(integer(1), tail(x)), x.is_negative) : central_erf(x);
}

Wide wide_erfc(Wide x) {
    if (!is_number(x))
        return x;
    if (is_in_tail(x))
        return x.is_negative ? subtract(integer(2), tail(x)) : tail(x);
    return subtract(integer(1), central_erf(doubly_precise(x)));
}

/* B(2), B(4) and so on. */
static const struct { s64 numerator; int denominator; } BERNOULLI[] = {
    {1, 6}, {-1, 30}, {1, 42}, {-1, 30}, {5, 66}, {-691, 2730}, {7, 6}, {-3617, 510}, {43867, 798}, {-174611, 330},
    {854513, 138}, {-236364091, 2730}, {8553103, 6}, {-23749461029, 870}, {8615841276005, 14322},
    {-7709321041217, 510}, {2577687858367, 6},
};

/* For a positive x: Stirling's series (5.11.1), from where its first missing term, 2^33 / x^35, does not count. */
static Wide log_gamma(Wide x) {
    Wide product = integer(1);
    Wide start = integer(1 << (32 * x.size + 33) / 35);
    if (compare(x, integer(1)) == 0 || compare(x, integer(2)) == 0)
        return (Wide){ZERO, 0, x.size};
    for (; compare(x, start) < 0; x = add(x, integer(1)))
        product = multiply(product, x);
    Wide power = divide(integer(1), x);
    Wide step = square(power);
    Wide sum = subtract(multiply(add(x, shifted(integer(-1), -1)), wide_log(x)), x);
    for (int k = 1; k <= sizeof BERNOULLI / sizeof *BERNOULLI; k++) {
        Wide term = multiply(power, integer(BERNOULLI[k - 1].numerator));
        sum = add(sum, scaled(term, 1, BERNOULLI[k - 1].denominator * 2 * k * (2 * k - 1)));
        power = multiply(power, step);
    }
    return add(sum, wide_log(divide(root(shifted(constant(PI, x.size), 1)), product)));
}

Wide wide_lgamma(Wide x, int *sign) {
    int whole;
    /* Near a zero, half of the bits cancel. */
    x = doubly_precise(x);
    Wide rest = fraction(x, &whole);
    Wide pi = constant(PI, x.size);
    *sign = x.kind == ZERO && x.is_negative ? -1 : 1;
    if (x.kind >= INFINITE)
        return with_sign(x, 0);
    if (x.kind == ZERO || (x.is_negative && rest.kind == ZERO))
        return pole(0);
    if (!x.is_negative)
        return log_gamma(x);
    /* 5.5.3 */
    *sign = rest.is_negative != (whole & 1) ? -1 : 1;
    Wide ratio = divide(pi, multiply(x, wide_sin(multiply(pi, rest))));
    return subtract(wide_log(with_sign(ratio, 0)), log_gamma(negative(x)));
}

Wide wide_tgamma(Wide x) {
    int sign;
    int whole;
    if (x.is_negative && (x.kind == INFINITE || (x.kind == FINITE && fraction(x, &whole).kind == ZERO)))
        return domain_error();
    Wide size = snapped(wide_exp(wide_lgamma(x, &sign)));
    return with_sign(size, sign < 0);
}
