/* Written by runtime/libc/math/tables.py, with mpmath. pair.h and wide.h say what the tables hold. */
#pragma once
#include "pair.h"

#define PAIR_PI ((Pair){0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53})
#define PAIR_LN2 ((Pair){0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56})
#define PAIR_LN10 ((Pair){0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53})
#define PAIR_LOG2E ((Pair){0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56})
#define PAIR_LOG10E ((Pair){0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57})
#define PAIR_LOG_SQRT_2PI ((Pair){0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55})

/* Parts of a constant. All but the last have at most the bits that their names say. */
#define PI_THIRD_PART (-0x1.f1976b7ed8fbcp-109)
#define PI_HIGH_28 (0x1.921fb54p+1)
#define PI_MIDDLE_28 (0x1.10b4612p-29)
#define PI_LOW_28 (-0x1.676733ae8fe48p-59)
#define LN2_HIGH_35 (0x1.62e42fefcp-1)
#define LN2_LOW_35 (-0x1.c610ca86c3899p-37)
#define LN2_HIGH_42 (0x1.62e42fefa38p-1)
#define LN2_LOW_42 (0x1.ef35793c7673p-45)
