/* Arithmetic and comparisons in the formats that the machine lacks. */
#include "number.h"

/* x86's default NaN is negative. */
static Number invalid(void) { return (Number){SIGNALLING_NAN, 1}; }

/* The result of an operation on a NaN: as on the x87, the one with the larger payload. */
static Number either_nan(Number a, Number b) {
    Number chosen = !is_nan(a) || (is_nan(b) && is_less(a.significand, b.significand)) ? b : a;
    if (a.kind == SIGNALLING_NAN || b.kind == SIGNALLING_NAN)
        chosen.kind = SIGNALLING_NAN;
    return chosen;
}

/* Needs two numbers that are not NaNs. */
static int is_smaller(Number a, Number b) {
    if (a.kind != FINITE || b.kind != FINITE)
        return a.kind < b.kind;
    return a.exponent != b.exponent ? a.exponent < b.exponent : is_less(a.significand, b.significand);
}

static Number add(Number a, Number b) {
    if (is_nan(a) || is_nan(b))
        return either_nan(a, b);
    if (is_smaller(a, b))
        return add(b, a);
    int is_difference = a.is_negative != b.is_negative;
    if (is_difference && !is_smaller(b, a))
        return a.kind == INFINITE ? invalid() : (Number){ZERO, rounding() == DOWNWARD};
    if (a.kind == INFINITE || b.kind == ZERO)
        return a;
    /* One spare bit at the top takes the carry. */
    Bits large = shift_right(a.significand, 1);
    Bits small = shift_right_sticky(b.significand, 1 + a.exponent - b.exponent);
    return (Number){FINITE, a.is_negative, a.exponent + 1, is_difference ? minus(large, small) : plus(large, small)};
}

static Bits product(u64 a, u64 b) {
#ifdef __SIZEOF_INT128__
    pair whole = (pair)a * b;
    return (Bits){(u64)whole, high_word(whole)};
#else
    u64 a_low = (u32)a;
    u64 a_high = a >> 32;
    u64 b_low = (u32)b;
    u64 b_high = b >> 32;
    Bits middle = plus((Bits){a_low * b_high, 0}, (Bits){a_high * b_low, 0});
    return plus((Bits){a_low * b_low, a_high * b_high}, shift_left(middle, 32));
#endif
}

static Number multiply(Number a, Number b) {
    int is_negative = a.is_negative != b.is_negative;
    if (is_nan(a) || is_nan(b))
        return either_nan(a, b);
    if (a.kind == INFINITE || b.kind == INFINITE)
        return a.kind == ZERO || b.kind == ZERO ? invalid() : (Number){INFINITE, is_negative};
    if (a.kind == ZERO || b.kind == ZERO)
        return (Number){ZERO, is_negative};
    /* Halving both keeps the sum of the middle terms within 128 bits, and loses only zeros. */
    Bits x = shift_right(a.significand, 1);
    Bits y = shift_right(b.significand, 1);
    Bits low = product(x.low, y.low);
    Bits middle = plus(plus(product(x.low, y.high), product(x.high, y.low)), (Bits){low.high, 0});
    Bits high = plus(product(x.high, y.high), (Bits){middle.high, 0});
    high.low |= (middle.low | low.low) != 0;
    return (Number){FINITE, is_negative, a.exponent + b.exponent + 3, high};
}

static Number divide(Number a, Number b) {
    /* 113 bits, a leading one that may be zero, and two to round by. */
    enum { QUOTIENT_BITS = 116 };
    int is_negative = a.is_negative != b.is_negative;
    if (is_nan(a) || is_nan(b))
        return either_nan(a, b);
    if (a.kind == FINITE && b.kind == ZERO)
        __sfp_handle_exceptions(DIVISION_BY_ZERO);
    if (a.kind != FINITE || b.kind != FINITE)
        return a.kind == b.kind ? invalid() : (Number){a.kind > b.kind ? INFINITE : ZERO, is_negative};
    Bits rest = shift_right(a.significand, 1);
    Bits divisor = shift_right(b.significand, 1);
    Bits quotient = {0, 0};
    for (int count = 0; count < QUOTIENT_BITS; count++) {
        quotient = plus(quotient, quotient);
        if (!is_less(rest, divisor)) {
            rest = minus(rest, divisor);
            quotient.low |= 1;
        }
        rest = plus(rest, rest);
    }
    quotient.low |= !is_zero(rest);
    return (Number){FINITE, is_negative, a.exponent - b.exponent + 128 - QUOTIENT_BITS, quotient};
}

static Number negated(Number number) {
    number.is_negative ^= !is_nan(number);
    return number;
}

/* -1, 0 or 1; or `if_unordered`. NaNs of the kind `offending` and worse are invalid operands.
   gcc's code reads a whole register of the result. */
static long compare(Number a, Number b, long if_unordered, Kind offending) {
    if (a.kind >= offending || b.kind >= offending)
        __sfp_handle_exceptions(INVALID);
    if (is_nan(a) || is_nan(b))
        return if_unordered;
    if (a.kind == ZERO && b.kind == ZERO)
        return 0;
    long order = a.is_negative != b.is_negative ? 1 : is_smaller(b, a) - is_smaller(a, b);
    return a.is_negative ? -order : order;
}

#define UNPACK(real, value) __tc_unpack(FORMAT_##real, &value)

#define OPERATION(name, real, number)               \
    HELPER real __##name##real##3(real a, real b) { \
        __tc_pack(FORMAT_##real, &a, number);       \
        return a;                                   \
    }

#define COMPARISON(name, real, if_unordered, offending, test)                           \
    HELPER long __##name##real##2(real a, real b) {                                     \
        return compare(UNPACK(real, a), UNPACK(real, b), if_unordered, offending) test; \
    }

#define IN_SOFTWARE(real)                                                \
    OPERATION(add, real, add(UNPACK(real, a), UNPACK(real, b)))          \
    OPERATION(sub, real, add(UNPACK(real, a), negated(UNPACK(real, b)))) \
    OPERATION(mul, real, multiply(UNPACK(real, a), UNPACK(real, b)))     \
    OPERATION(div, real, divide(UNPACK(real, a), UNPACK(real, b)))       \
    COMPARISON(eq, real, 1, SIGNALLING_NAN, != 0)                        \
    COMPARISON(ne, real, 1, SIGNALLING_NAN, != 0)                        \
    COMPARISON(lt, real, 2, QUIET_NAN, )                                 \
    COMPARISON(le, real, 2, QUIET_NAN, )                                 \
    COMPARISON(gt, real, -2, QUIET_NAN, )                                \
    COMPARISON(ge, real, -2, QUIET_NAN, )                                \
    COMPARISON(unord, real, 2, SIGNALLING_NAN, == 2)                     \
    HELPER real __neg##real##2(real value) {                             \
        ((u8 *)&value)[sizeof value - 1] ^= 0x80;                        \
        return value;                                                    \
    }

IN_SOFTWARE(tf)
#if defined __riscv && __riscv_flen < 64
IN_SOFTWARE(sf)
IN_SOFTWARE(df)
#endif
