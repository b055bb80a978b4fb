/* Division of integers that fill two registers. */
#include "helper.h"

/* Needs high < divisor. Division by zero traps, as it does for narrower integers. */
static word divide_by_word(word high, word low, word divisor, word *remainder) {
    __asm__("div %2" : "+a"(low), "+d"(high) : "r"(divisor) : "cc");
    *remainder = high;
    return low;
}

static pair divide(pair dividend, pair divisor, pair *remainder) {
    word high = high_word(dividend), rest;
    if (high_word(divisor) == 0) {
        word upper = 0;
        if (high >= (word)divisor)
            upper = divide_by_word(0, high, (word)divisor, &high);
        word lower = divide_by_word(high, (word)dividend, (word)divisor, &rest);
        *remainder = rest;
        return make_pair(upper, lower);
    }
    /* Dividing by the leading word of the divisor gives the quotient, or one more. */
    int shift = __builtin_clzl(high_word(divisor));
    word estimate = divide_by_word(high >> 1, (word)(dividend >> 1), high_word(divisor << shift), &rest);
    word quotient = estimate >> (WORD_BITS - 1 - shift);
    quotient -= quotient != 0;
    dividend -= divisor * quotient;
    if (dividend >= divisor) {
        dividend -= divisor;
        quotient++;
    }
    *remainder = dividend;
    return quotient;
}

static pair negate_if(int condition, pair value) { return condition ? -value : value; }

static signed_pair divide_signed(signed_pair dividend, signed_pair divisor, signed_pair *remainder) {
    pair rest, quotient = divide(negate_if(dividend < 0, dividend), negate_if(divisor < 0, divisor), &rest);
    *remainder = negate_if(dividend < 0, rest);
    return negate_if((dividend < 0) != (divisor < 0), quotient);
}

/* Defines the quotient, the remainder, and both at once. */
#define DIVISIONS(type, divide, div, mod, divmod)                        \
    HELPER type PAIR(div, 3)(type dividend, type divisor) {              \
        type rest;                                                       \
        return divide(dividend, divisor, &rest);                         \
    }                                                                    \
    HELPER type PAIR(mod, 3)(type dividend, type divisor) {              \
        type rest;                                                       \
        divide(dividend, divisor, &rest);                                \
        return rest;                                                     \
    }                                                                    \
    HELPER type PAIR(divmod, 4)(type dividend, type divisor, type *to) { \
        type rest;                                                       \
        return divide(dividend, divisor, to ? to : &rest);               \
    }

DIVISIONS(pair, divide, __udiv, __umod, __udivmod)
DIVISIONS(signed_pair, divide_signed, __div, __mod, __divmod)
