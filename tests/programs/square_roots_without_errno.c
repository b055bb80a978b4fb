// Roots, fused products and rounding follow the rounding mode, whether they are calls or instructions.
// flags: -frounding-math -fno-math-errno
// peer: none, since gcc moves these operations past fesetround
#include <fenv.h>
#include <math.h>

#include "check.h"

#define TEST(type, suffix) { \
    type roots[2], sums[2], wholes[2]; \
    for (int i = 0; i < 2; i++) { \
        fesetround(i ? FE_UPWARD : FE_DOWNWARD); \
        roots[i] = __builtin_sqrt##suffix(2); \
        sums[i] = fma##suffix(1, 1, 0x1p-120); \
        wholes[i] = rint##suffix(2.5); \
    } \
    CHECK(roots[0] > 1.41 && nextafter##suffix(roots[0], 2) == roots[1]); \
    CHECK(sums[0] == 1 && sums[1] > 1); \
    CHECK(wholes[0] == 2 && wholes[1] == 3); \
}

int main(void) {
    TEST(float, f)
    TEST(double, )
    TEST(long double, l)
}
