/* Complex arithmetic and powers for binary128, whose range is that of long double. */

typedef _Complex float __attribute__((mode(TC))) complex_quad;

#define REAL __float128
#define COMPLEX complex_quad
#define WIDE __float128
#define LARGEST __LDBL_MAX__
#define SMALLEST __LDBL_MIN__
#define NAMED(stem) stem##tc3
#define POWER __powitf2
#include "arithmetic.h"
