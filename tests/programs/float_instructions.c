// fma, floor, ceil and trunc give what the standard says, whether they are calls or instructions.
#include <math.h>

#include "check.h"

#define SAME(a, b) CHECK((a) == (b) && !signbit(a) == !signbit(b))

#define ROUNDINGS(type, suffix, x, down, up, toward_zero) { \
    volatile type unknown = x; \
    SAME(floor##suffix(unknown), down), SAME(ceil##suffix(unknown), up), SAME(trunc##suffix(unknown), toward_zero); \
    SAME(floor##suffix(x), down), SAME(ceil##suffix(x), up), SAME(trunc##suffix(x), toward_zero); \
}

// (1 + e)(1 - e) is 1 - e * e, which a product by itself would round to 1.
#define TEST(type, suffix, e) { \
    volatile type above = 1 + e, below = 1 - e, one = 1; \
    SAME(fma##suffix(above, below, -one), -e * e); \
    SAME(fma##suffix(-above, below, one), e * e); \
    SAME(fma##suffix(-above, -below, -1), -e * e); \
    SAME(__builtin_fma##suffix(above, -below, -one), (type) -2); \
    SAME(fma##suffix(1 + e, 1 - e, -1), -e * e); \
    ROUNDINGS(type, suffix, 2.5, 2.0, 3.0, 2.0) \
    ROUNDINGS(type, suffix, -0.25, -1.0, -0.0, -0.0) \
    ROUNDINGS(type, suffix, 0x1p100, 0x1p100, 0x1p100, 0x1p100) \
    ROUNDINGS(type, suffix, -INFINITY, -INFINITY, -INFINITY, -INFINITY) \
}

int main(void) {
    TEST(float, f, 0x1p-20f)
    TEST(double, , 0x1p-40)
}
