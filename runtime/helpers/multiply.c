/* Products and quotients for RISC-V without the M extension. */
#include "helper.h"

#if defined __riscv && !defined __riscv_mul
#define PRODUCT(type, name)                               \
    HELPER type name(type left, type right) {             \
        type product = 0;                                 \
        for (; right != 0; left += left, right >>= 1)     \
            if (right & 1)                                \
                product += left;                          \
        return product;                                   \
    }

PRODUCT(word, WORD(__mul, 3))
PRODUCT(pair, PAIR(__mul, 3))

/* Division by zero gives all ones and leaves the dividend, as with the extension. */
static word divide(word dividend, word divisor, word *remainder) {
    word quotient = 0;
    for (int shift = WORD_BITS - 1; shift >= 0; shift--) {
        if (dividend >> shift >= divisor) {
            dividend -= divisor << shift;
            quotient |= 1ul << shift;
        }
    }
    *remainder = dividend;
    return quotient;
}

static word negate_if(int condition, word value) { return condition ? -value : value; }

HELPER word WORD(__udiv, 3)(word a, word b) { return divide(a, b, &a); }

HELPER word WORD(__umod, 3)(word a, word b) {
    divide(a, b, &a);
    return a;
}

HELPER long WORD(__mod, 3)(long a, long b) {
    return negate_if(a < 0, WORD(__umod, 3)(negate_if(a < 0, a), negate_if(b < 0, b)));
}

HELPER long WORD(__div, 3)(long a, long b) {
    return negate_if((a < 0) != (b < 0), WORD(__udiv, 3)(negate_if(a < 0, a), negate_if(b < 0, b)));
}

#if __riscv_xlen == 64
HELPER int __divsi3(int a, int b) { return (int)__divdi3(a, b); }
HELPER int __modsi3(int a, int b) { return (int)__moddi3(a, b); }
HELPER u32 __udivsi3(u32 a, u32 b) { return (u32)__udivdi3(a, b); }
HELPER u32 __umodsi3(u32 a, u32 b) { return (u32)__umoddi3(a, b); }
#endif
#endif
