// Under FENV_ACCESS, each operation follows the rounding mode and raises its exceptions where the source has it.
// peer: none, since gcc ignores the pragma
#include <fenv.h>
#include <math.h>

#include "check.h"

static int in_block(void) {
#pragma STDC FENV_ACCESS ON
    fesetround(FE_UPWARD);
    double third = 1.0 / 3;
    fesetround(FE_TONEAREST);
    return third == 0x1.5555555555556p-2;
}

__attribute__((optimize("rounding-math"))) static int by_attribute(double one) {
    double nearest = one / 3;
    fesetround(FE_UPWARD);
    double upward = one / 3;
    fesetround(FE_TONEAREST);
    return upward > nearest;
}

#pragma STDC FENV_ACCESS ON

static const double folded = 1.0 / 3;

int main(void) {
    CHECK(in_block() && by_attribute(1));

    double one = 1, three = 3, zero = 0, quotients[2], roots[2];
    for (int i = 0; i < 2; i++) {
        fesetround(i ? FE_UPWARD : FE_DOWNWARD);
        quotients[i] = one / three;
        roots[i] = sqrt(three);
    }
    CHECK(quotients[0] < quotients[1] && roots[0] < roots[1] && folded == 0x1.5555555555555p-2);
    CHECK((float) 16777217 == 16777218.0f && (float) 0x1.0000001p0 > 1);
    fesetround(FE_DOWNWARD);
    CHECK((float) 0x7fffffff == 0x1.fffffep30f && (double) -1ULL == 0x1.fffffffffffffp63 && !signbit((double) 0));
    char sized[(int) 2.5];
    CHECK(sizeof sized == 2);

    feclearexcept(FE_ALL_EXCEPT);
    one / zero;
    CHECK(fetestexcept(FE_DIVBYZERO));
    feclearexcept(FE_ALL_EXCEPT);
    (void) (float) 1e300;
    CHECK(fetestexcept(FE_OVERFLOW));

    // Results that are used only later are still computed here.
    feclearexcept(FE_ALL_EXCEPT);
    double infinity = one / zero;
    CHECK(fetestexcept(FE_DIVBYZERO));
    int whole = (int) (one / three);
    CHECK(fetestexcept(FE_INEXACT));
    double not_a_number = __builtin_nan("");
    int is_less = not_a_number < one;
    CHECK(fetestexcept(FE_INVALID));
    feclearexcept(FE_ALL_EXCEPT);
    CHECK(!is_less && whole == 0 && infinity > three);
    CHECK(!fetestexcept(FE_ALL_EXCEPT));

    // A signalling NaN raises an exception in a quiet comparison, even after a quiet one.
    volatile double signalling = __builtin_nans("");
    CHECK(!isless(not_a_number, signalling) && fetestexcept(FE_INVALID));
}
