/* Bessel functions, in wide numbers. Section numbers are those of NIST's DLMF. */
#include "wide.h"

/* Below 48, the power series loses up to 70 bits, and then as many as a double has near a zero. Above, the asymptotic
   series is good to e^-96. A number beyond 2^OUT_OF_RANGE is certain to overflow, and its inverse to underflow. */
enum { SIZE = 7, FAR = 48, OUT_OF_RANGE = 4000 };

typedef struct { Wide j, y; } Both;

/* For the orders 0 and 1, by 10.2.2 and 10.8.1. */
static Both by_power_series(int n, Wide x) {
    Wide one = divide(x, x);
    Wide half = shifted(x, -1);
    Wide z = negative(square(half));
    Wide term = n ? half : one;
    Wide harmonic = integer(n);
    Wide j = integer(0);
    Wide weighted = j;
    int first = term.exponent;
    for (int k = 1; term.exponent > first - 32 * SIZE; k++) {
        j = add(j, term);
        weighted = add(weighted, multiply(term, harmonic));
        term = scaled(multiply(term, z), 1, k * (k + n));
        harmonic = add(harmonic, scaled(one, 2 * k + n, k * (k + n)));
    }
    Wide y = subtract(multiply(shifted(j, 1), add(wide_log(half), constant(EULER, SIZE))), weighted);
    return (Both){j, divide(subtract(y, divide(integer(n), half)), constant(PI, SIZE))};
}

/* For x above FAR and above the square of the order, by 10.17.3 and 10.17.4. */
static Both by_asymptotic_series(s64 n, Wide x) {
    /* P, Q, -P and -Q take the terms in turn. */
    Wide term = integer(1);
    Wide sums[2] = {term, integer(0)};
    Wide step = divide(term, shifted(x, 3));
    for (int k = 1; k < 2 * FAR && term.exponent > -32 * SIZE; k++) {
        term = multiply(multiply(term, step), integer(2 * n + 2 * k - 1));
        term = scaled(multiply(term, integer(2 * n - 2 * k + 1)), 1, k);
        sums[k & 1] = add(sums[k & 1], k & 2 ? negative(term) : term);
    }
    /* The cosine and sine of x - pi / 4 - n pi / 2, times the root of 2. */
    Wide sin_x = wide_sin(x);
    Wide cos_x = wide_cos(x);
    Wide cosine = add(sin_x, cos_x);
    Wide sine = subtract(sin_x, cos_x);
    for (int turn = 0; turn < n % 4; turn++) {
        Wide old = cosine;
        cosine = sine;
        sine = negative(old);
    }
    Wide scale = root(multiply(x, constant(PI, SIZE)));
    return (Both){divide(subtract(multiply(sums[0], cosine), multiply(sums[1], sine)), scale),
                  divide(add(multiply(sums[0], sine), multiply(sums[1], cosine)), scale)};
}

/* One step of the recurrence 10.6.1, in either direction. `rate` is 2 / x. */
static Wide recur(s64 n, Wide rate, Wide current, Wide previous) {
    return subtract(scaled(multiply(rate, current), n, 1), previous);
}

/* J(n + 1) / J(n), for an order above x. The recurrence downwards forgets where it starts. */
static Wide ratio_of_orders(s64 n, Wide rate) {
    Wide above = integer(0);
    Wide current = integer(1);
    for (s64 order = n + 40 + (16 << (66 - __builtin_clzll(n)) / 3); order > n; order--) {
        Wide below = recur(order, rate, current, above);
        above = current;
        current = below;
    }
    return divide(above, current);
}

/* For a positive x, and an order that is not negative. */
static Both bessel(s64 n, Wide x) {
    int is_far = compare(x, integer(FAR)) > 0;
    if (is_far && compare(x, integer(n * n)) > 0)
        return by_asymptotic_series(n, x);
    if (n < 2)
        return by_power_series(n, x);
    Both current = bessel(0, x);
    Both next = bessel(1, x);
    Wide rate = divide(integer(2), x);
    for (s64 order = 1; order <= n && current.y.exponent < OUT_OF_RANGE; order++) {
        Both after = {recur(order, rate, next.j, current.j), recur(order, rate, next.y, current.y)};
        current = next;
        next = after;
    }
    /* Beyond x, the recurrence upwards is stable for Y alone, and the Wronskian (10.5.2) gives J. */
    if (compare(x, integer(n)) < 0) {
        Wide cross = subtract(multiply(ratio_of_orders(n, rate), current.y), next.y);
        current.j = divide(rate, multiply(cross, constant(PI, SIZE)));
    }
    return current;
}

double jn(int n, double value) {
    Wide x = from_double(value);
    int is_flipped = n & 1 & ((n < 0) != x.is_negative) && x.kind != INFINITE;
    x.size = SIZE;
    if (!is_number(x))
        return value + value;
    Wide j = x.kind == FINITE ? bessel(n < 0 ? -(s64)n : n, with_sign(x, 0)).j : integer(x.kind == ZERO && n == 0);
    return to_double(is_flipped ? negative(j) : j);
}

double yn(int n, double value) {
    Wide x = from_double(value);
    int is_flipped = n & 1 && n < 0 && x.kind != INFINITE;
    x.size = SIZE;
    if (!is_number(x))
        return value + value;
    if (x.kind == ZERO || x.is_negative)
        return to_double(x.kind == ZERO ? pole(!is_flipped) : domain_error());
    Wide y = x.kind == FINITE ? bessel(n < 0 ? -(s64)n : n, x).y : integer(0);
    return to_double(is_flipped ? negative(y) : y);
}

double j0(double x) { return jn(0, x); }
double j1(double x) { return jn(1, x); }
double y0(double x) { return yn(0, x); }
double y1(double x) { return yn(1, x); }
