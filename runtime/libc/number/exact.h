/* Exact arithmetic for printing and parsing floating-point numbers. It works on their bits, so one piece of code
 * serves every format. */
#pragma once

#include "libc.h"
#include <float.h>

/* A natural number, least significant limb first and without leading zeros. The caller provides enough room. */
struct big {
    uint32_t *limbs;
    size_t count;
};

static inline void big_trim(struct big *number) {
    while (number->count > 0 && number->limbs[number->count - 1] == 0)
        number->count--;
}

static inline size_t big_bit_count(const struct big *number) {
    return number->count ? 32 * number->count - __builtin_clz(number->limbs[number->count - 1]) : 0;
}

void __big_multiply_add(struct big *number, uint32_t factor, uint32_t addend);
/* Returns the remainder. */
uint32_t __big_divide(struct big *number, uint32_t divisor);
void __big_shift_left(struct big *number, size_t bits);
/* Returns whether a bit that was set fell off. */
bool __big_shift_right(struct big *number, size_t bits);

/* From the top: a sign, a biased exponent, and the significand, whose leading bit only x87's format stores. */
struct format {
    int precision;
    int exponent_bits;
    int stored_bits;
};

#define FLOAT_FORMAT ((struct format){24, 8, 23})
#define DOUBLE_FORMAT ((struct format){53, 11, 52})
#define LONG_DOUBLE_FORMAT ((struct format){LDBL_MANT_DIG, 15, LDBL_MANT_DIG == 64 ? 64 : LDBL_MANT_DIG - 1})

static inline int bias_of(struct format format) { return (1 << (format.exponent_bits - 1)) - 1; }

union floating {
    uint32_t words[4];
    float single;
    double twice;
    long double extended;
};

/* What rounding drops, in units of the last place that it keeps. */
enum rest { NOTHING, BELOW_HALF, HALF, ABOVE_HALF };

/* Whether the magnitude goes up, in the current rounding mode. */
bool __rounds_away(bool is_negative, bool is_odd, enum rest rest);
