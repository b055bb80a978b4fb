/* The quick code for double works in unevaluated sums of two doubles, and rounds once at the end.

   It takes only ordinary arguments, whose steps neither overflow nor underflow, and leaves the rest to wide.h.
   Its polynomials are Taylor's: the tables keep their arguments so small that better ones would save a term at most. */
#pragma once
#include "wide.h"

typedef struct { double high, low; } Pair;

#define BITS(x) ((union { double real; u64 bits; }){.real = (x)}.bits)
#define FROM_BITS(x) ((union { double real; u64 bits; }){.bits = (x)}.real)
/* The top 26 bits. Products of these, and of what they leave, are exact. */
#define UPPER(x) FROM_BITS(BITS(x) & ~0ull << 27)

/* These look at the bits, since comparing a NaN would raise an exception. */
#define IS_WITHIN(x, least, most) (((u32)(BITS(x) >> 52) & 0x7ff) - (1023 + (least)) < (most) - (least))
#define IS_POSITIVE_WITHIN(x, least, most) ((u32)(BITS(x) >> 52) - (1023 + (least)) < (most) - (least))
#define IS_BELOW(x, power) IS_WITHIN(x, -1023, power)
/* Zero or normal, and too small for its square to count beside 1. */
#define IS_TINY(x) (IS_WITHIN(x, -1022, -27) || BITS(x) << 1 == 0)

/* For the steps of exp, pow, sin and cos. */
#define INLINE static inline __attribute__((always_inline))

#define ONE ((Pair){1, 0})

static inline double rounded(Pair x) { return x.high + x.low; }
static inline Pair pair_negative(Pair x) { return (Pair){-x.high, -x.low}; }

/* Needs |a| >= |b|. */
static inline Pair ordered_sum(double a, double b) {
    double high = a + b;
    return (Pair){high, a - high + b};
}

static inline Pair exact_sum(double a, double b) {
    double high = a + b;
    double part = high - a;
    return (Pair){high, (a - (high - part)) + (b - part)};
}

static inline Pair exact_product(double a, double b) {
    double a1 = UPPER(a);
    double a2 = a - a1;
    double b1 = UPPER(b);
    double b2 = b - b1;
    double high = a * b;
    return (Pair){high, a1 * b1 - high + a1 * b2 + a2 * b1 + a2 * b2};
}

static inline Pair pair_add(Pair a, Pair b) {
    Pair sum = exact_sum(a.high, b.high);
    return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

/* These need the low parts to be about an ulp of the high ones at most. */
static inline Pair pair_multiply(Pair a, Pair b) {
    Pair product = exact_product(a.high, b.high);
    return (Pair){product.high, product.low + (a.high * b.low + a.low * b.high)};
}

static inline Pair pair_divide(Pair a, Pair b) {
    double high = a.high / b.high;
    Pair back = exact_product(high, b.high);
    return (Pair){high, (a.high - back.high - back.low + a.low - high * b.low) / b.high};
}

static inline Pair pair_sqrt(Pair x) {
    double high = sqrt(x.high);
    Pair back = exact_product(high, high);
    return (Pair){high, (x.high - back.high - back.low + x.low) / (2 * high)};
}

/* For |x| < LARGEST_EXPONENT, to 60 bits. The low part may be 1/256 of the high one. */
Pair pair_exp(double high, double low) SHARED(pair_exp);
#define LARGEST_EXPONENT 600
/* For a positive, normal number, to 66 bits. */
Pair pair_log(Pair x) SHARED(pair_log);

/* 2^(i / 128) */
extern const Pair POWERS_OF_TWO[128] SHARED(powers_of_two);
/* 1 / (1 + i / 128) to 8 bits, and minus its logarithm, whose high part is a multiple of 2^-42. */
extern const struct Logarithm { double inverse, high, low; } LOGARITHMS[128] SHARED(logarithms);
/* sin(i pi / 64), whose high part has 26 bits. */
extern const Pair SINES[128] SHARED(sines);
/* atan(i / 32) */
extern const Pair ARCTANGENTS[33] SHARED(arctangents);
/* erfc(i / 16), and the slope of erf there. */
extern const struct ErrorNode { Pair value, slope; } ERROR_NODES[97] SHARED(error_nodes);
