/* Complex arithmetic and powers for the types that the machine has. */

#define REAL float
#define COMPLEX _Complex float
#define WIDE double
#define LARGEST __DBL_MAX__
#define SMALLEST __DBL_MIN__
#define NAMED(stem) stem##sc3
#define POWER __powisf2
#include "arithmetic.h"

#define REAL double
#define COMPLEX _Complex double
#define WIDE double
#define LARGEST __DBL_MAX__
#define SMALLEST __DBL_MIN__
#define NAMED(stem) stem##dc3
#define POWER __powidf2
#include "arithmetic.h"

#ifdef X86
#define REAL long double
#define COMPLEX _Complex long double
#define WIDE long double
#define LARGEST __LDBL_MAX__
#define SMALLEST __LDBL_MIN__
#define NAMED(stem) stem##xc3
#define POWER __powixf2
#include "arithmetic.h"
#endif
