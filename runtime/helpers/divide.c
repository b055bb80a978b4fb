/* Division of integers that fill two registers. */
#include "helper.h"

#ifdef X86
/* Needs high < divisor. Division by zero traps, as it does for narrower integers. */
static word divide_by_word(word high, word low, word divisor, word *remainder) {
    __asm__("div %2" : "+a"(low), "+d"(high) : "r"(divisor) : "cc");
    *remainder = high;
    return low;
}
#else
enum { HALF_BITS = WORD_BITS / 2 };

static word lower_half(word value) { return value << HALF_BITS >> HALF_BITS; }

/* One step of long division in half words: brings down `digit`. Needs *rest < divisor, whose top bit is set. */
static word divide_step(word *rest, word digit, word divisor) {
    word upper = divisor >> HALF_BITS;
    word lower = lower_half(divisor);
    word guess = *rest / upper;
    word spare = *rest % upper;
    while (spare >> HALF_BITS == 0 && (guess >> HALF_BITS || guess * lower > (spare << HALF_BITS | digit))) {
        guess--;
        spare += upper;
    }
    *rest = (*rest << HALF_BITS | digit) - guess * divisor;
    return guess;
}

/* Needs high < divisor, except that division by zero gives all ones, as it does for narrower integers. */
static word divide_by_word(word high, word low, word divisor, word *remainder) {
    if (high == 0 || divisor == 0) {
        *remainder = low % divisor;
        return low / divisor;
    }
    int shift = __builtin_clzl(divisor);
    pair dividend = make_pair(high, low) << shift;
    word rest = high_word(dividend);
    word first = divide_step(&rest, (word)dividend >> HALF_BITS, divisor << shift);
    word second = divide_step(&rest, lower_half(dividend), divisor << shift);
    *remainder = rest >> shift;
    return first << HALF_BITS | second;
}
#endif

static pair divide(pair dividend, pair divisor, pair *remainder) {
    word high = high_word(dividend);
    word rest;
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
    pair rest;
    pair quotient = divide(negate_if(dividend < 0, dividend), negate_if(divisor < 0, divisor), &rest);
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
