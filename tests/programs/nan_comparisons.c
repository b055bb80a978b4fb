// C's ordered comparisons raise "invalid" for a NaN; equality and the classifying macros do not (C23 F.9.4, 7.12.17).
#include <fenv.h>
#include <math.h>

#include "check.h"

static volatile int truth;

#define RAISES(expression) (feclearexcept(FE_ALL_EXCEPT), truth = (expression), fetestexcept(FE_INVALID) != 0)

#define TEST(T) do { \
        static volatile T nan = NAN, one = 1; \
        CHECK(RAISES(nan < one) && RAISES(nan <= one) && RAISES(nan > one) && RAISES(nan >= one)); \
        CHECK(!RAISES(nan == one) && !RAISES(nan != one) && !RAISES(!nan)); \
        CHECK(!RAISES(isless(nan, one)) && !RAISES(isgreaterequal(one, nan)) && !RAISES(isunordered(nan, one))); \
        CHECK(!RAISES(isnan(nan)) && !RAISES(isinf(nan)) && !RAISES(isfinite(nan)) && !RAISES(isnormal(nan))); \
    } while (0)

int main(void) {
    TEST(float);
    TEST(double);
    TEST(long double);
}
