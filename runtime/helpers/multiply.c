/* Products and quotients for RISC-V without the M extension. */
#include "helper.h"

#if defined __riscv && !defined __riscv_mul
HELPER pair __multi3(pair left, pair right) {
    pair product = 0;
    for (; right != 0; left += left, right >>= 1)
        if (right & 1)
            product += left;
    return product;
}

HELPER u64 __muldi3(u64 left, u64 right) { return (u64)__multi3(left, right); }

/* Division by zero gives all ones and leaves the dividend, as with the extension. */
static u64 divide(u64 dividend, u64 divisor, u64 *remainder) {
    u64 quotient = 0;
    for (int shift = 63; shift >= 0; shift--) {
        if (dividend >> shift >= divisor) {
            dividend -= divisor << shift;
            quotient |= 1ull << shift;
        }
    }
    *remainder = dividend;
    return quotient;
}

static u64 negate_if(int condition, u64 value) { return condition ? -value : value; }

HELPER u64 __udivdi3(u64 a, u64 b) { return divide(a, b, &a); }
HELPER u64 __umoddi3(u64 a, u64 b) {
    divide(a, b, &a);
    return a;
}
HELPER s64 __moddi3(s64 a, s64 b) { return negate_if(a < 0, __umoddi3(negate_if(a < 0, a), negate_if(b < 0, b))); }

HELPER s64 __divdi3(s64 a, s64 b) {
    return negate_if((a < 0) != (b < 0), __udivdi3(negate_if(a < 0, a), negate_if(b < 0, b)));
}

HELPER int __divsi3(int a, int b) { return (int)__divdi3(a, b); }
HELPER int __modsi3(int a, int b) { return (int)__moddi3(a, b); }
HELPER u32 __udivsi3(u32 a, u32 b) { return (u32)__udivdi3(a, b); }
HELPER u32 __umodsi3(u32 a, u32 b) { return (u32)__umoddi3(a, b); }
#endif
