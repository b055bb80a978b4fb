/* Complex arithmetic and powers for binary128, whose range is that of long double. */
#include "helper.h"

#ifdef X86
typedef __float128 quad;
typedef _Complex float __attribute__((mode(TC))) complex_quad;
#else
typedef long double quad;
typedef _Complex long double complex_quad;
#endif

#define REAL quad
#define COMPLEX complex_quad
#define WIDE quad
#define LARGEST __LDBL_MAX__
#define SMALLEST __LDBL_MIN__
#define NAMED(stem) stem##tc3
#define POWER __powitf2
#include "arithmetic.h"
