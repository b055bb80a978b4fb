/* Numbers of up to 256 bits, with an exponent that does not overflow. They are made of integers, and so raise no
   exception until they are rounded to a C type.

   Every function is written once for these, by its plain formula and with all its special cases. That serves long
   double, and whatever arguments the quick code for double (pair.h) leaves. */
#pragma once
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <float.h>
#include <math.h>

#include "number.h"

/* Keeps a name that several files share out of a program's way. */
#define SHARED(name) __asm__("__math_" #name) INTERNAL

enum { MOST_DIGITS = 8 };

/* A FINITE one is 0.digits * 2^exponent, with the top bit set. It has `size` digits, the rest being zero, and the
   lowest bit stands for all that were cut off. A result has the size of the larger operand. */
typedef struct {
    u8 kind;
    u8 is_negative;
    u8 size;
    int exponent;
    u32 digits[MOST_DIGITS];
} Wide;

#define LONG_DOUBLE (LDBL_MANT_DIG == 64 ? EXTENDED80 : BINARY128)

/* The result has at least 32 bits more than the format. */
Wide widened(Format format, const void *value) SHARED(widened);
/* Rounds, raises the exceptions, and reports a result that is out of range. */
void narrow(Format format, void *value, Wide x) SHARED(narrow);
Wide from_double(double) SHARED(from_double);
double to_double(Wide) SHARED(to_double);
Wide from_long_double(long double) SHARED(from_long_double);
long double to_long_double(Wide) SHARED(to_long_double);

/* 0.digits * 2^exponent, from any `count` digits. */
Wide from_digits(int is_negative, int exponent, const u32 *digits, int count, int size) SHARED(from_digits);
Wide integer(s64) SHARED(integer);
/* The 32 bits that start `offset` bits after the point. */
u32 bits_at(const Wide *x, int offset) SHARED(bits_at);

/* These set errno, as does an invalid operation or a division by zero. */
Wide domain_error(void) SHARED(domain_error);
Wide pole(int is_negative) SHARED(pole);

Wide add(Wide, Wide) SHARED(add);
Wide multiply(Wide, Wide) SHARED(multiply);
Wide divide(Wide, Wide) SHARED(divide);
Wide scaled(Wide, u32 numerator, u32 denominator) SHARED(scaled);
Wide root(Wide) SHARED(root);
/* Drops the last 20 bits, with rounding, so that a result which should be exact is. */
Wide snapped(Wide) SHARED(snapped);
/* Compares the magnitudes of numbers that are not NaNs. */
int compare(Wide, Wide) SHARED(compare);
/* Gives x less the nearest integer, and the low bits of that integer. */
Wide fraction(Wide x, int *whole) SHARED(fraction);

/* The ratio of term k to term k - 1 is z * (a[0] k + a[1]) / ((b[0] k + b[1]) * (c[0] k + c[1])). */
typedef struct { int a[2], b[2], c[2]; } Ratio;
/* Sums terms until they no longer count, or there are `most`. */
Wide series(Wide first, Wide z, Ratio ratio, int most) SHARED(series);
enum { CONVERGES = 1 << 15 };

typedef enum { PI, LN2, LN10, EULER, CONSTANTS } Constant;
Wide constant(Constant, int size) SHARED(constant);

static inline int is_number(Wide x) { return x.kind < QUIET_NAN; }
static inline Wide negative(Wide x) {
    x.is_negative ^= 1;
    return x;
}
static inline Wide with_sign(Wide x, int is_negative) {
    x.is_negative = is_negative;
    return x;
}
static inline Wide shifted(Wide x, int count) {
    x.exponent += count;
    return x;
}
static inline Wide doubly_precise(Wide x) {
    x.size = x.size > 4 ? MOST_DIGITS : 2 * x.size;
    return x;
}
static inline Wide subtract(Wide a, Wide b) { return add(a, negative(b)); }
static inline Wide square(Wide x) { return multiply(x, x); }

typedef Wide Unary(Wide);
Unary wide_exp SHARED(exp), wide_exp2 SHARED(exp2), wide_exp10 SHARED(exp10), wide_expm1 SHARED(expm1);
Unary wide_log SHARED(log), wide_log2 SHARED(log2), wide_log10 SHARED(log10), wide_log1p SHARED(log1p);
Unary wide_sin SHARED(sin), wide_cos SHARED(cos), wide_tan SHARED(tan);
Unary wide_asin SHARED(asin), wide_acos SHARED(acos), wide_atan SHARED(atan);
Unary wide_sinh SHARED(sinh), wide_cosh SHARED(cosh), wide_tanh SHARED(tanh);
Unary wide_asinh SHARED(asinh), wide_acosh SHARED(acosh), wide_atanh SHARED(atanh);
Unary wide_sqrt SHARED(sqrt), wide_cbrt SHARED(cbrt);
Unary wide_erf SHARED(erf), wide_erfc SHARED(erfc), wide_tgamma SHARED(tgamma);
Wide wide_pow(Wide, Wide) SHARED(pow), wide_hypot(Wide, Wide) SHARED(hypot), wide_atan2(Wide, Wide) SHARED(atan2);
Wide wide_fma(Wide, Wide, Wide) SHARED(fma), wide_lgamma(Wide, int *sign) SHARED(lgamma);

double slowly(Unary *function, double x) SHARED(slowly);
double slowly_of_two(Wide function(Wide, Wide), double x, double y) SHARED(slowly_of_two);

extern const u32 CONSTANT_DIGITS[CONSTANTS][1 + MOST_DIGITS] SHARED(constant_digits);
/* The digits of 2 / pi, as far as the largest long double needs them. */
extern const u32 TWO_OVER_PI[] SHARED(two_over_pi);
